//! One file, in whatever format it has.

use std::path::Path;

use super::format::Format;
use super::options::Options;
use crate::error::{Result, error};
use crate::io::progress::Progress;
use crate::io::source::{Source, about};
use crate::io::{csv, gzip, json, parquet};
use crate::value::Value;

/// An error names the file.
pub fn read(path: &Path, options: &Options, progress: &mut Progress) -> Result<Value> {
    progress.move_on(1);
    let source = about(path, || gzip::unpack(Source::open(path)?, progress))?;
    let value = match about(path, || options.format.or(Format::of(path)).map_or_else(|| Format::within(&source), Ok))? {
        Format::Csv => about(path, || csv::read(refuse_workbook(&source)?, options, b',', progress)),
        Format::Tsv => about(path, || csv::read(&source, options, b'\t', progress)),
        format @ (Format::Json | Format::JsonLines) => about(path, || json::read(&source, options, format, progress)),
        Format::Parquet => {
            parquet::read(&[about(path, || parquet::File::open(source, path.into()))?], options, progress)
                .map(Value::Dict)
        }
    }?;
    progress.print_remarks(path);
    Ok(value)
}

fn refuse_workbook(source: &Source) -> Result<&Source> {
    match &*source.head(4)? {
        b"PK\x03\x04" | b"\xd0\xcf\x11\xe0" => {
            Err(error!(File, "it is a workbook or a zip archive").with_hint("save it as CSV, or unpack it"))
        }
        _ => Ok(source),
    }
}
