//! CSV and TSV.

mod body;
mod cells;
mod digits;
mod grid;
mod layout;
mod load;
mod record;
mod scan;
mod write;

pub use write::write;

use self::layout::Layout;
use self::load::Loader;
use self::scan::{Scanner, Stop};
use super::progress::Progress;
use super::source::Source;
use super::table::options::Options;
use super::text;
use crate::error::{Result, fail};
use crate::value::{Dict, Value};

/// `usual` is the separator that the file's extension suggests.
pub fn read(source: &Source, options: &Options, usual: u8, progress: &Progress) -> Result<Value> {
    if options.encoding.is_none()
        && let Some(table) = read_utf8(source, options, usual, progress)?
    {
        return Ok(table.into());
    }
    let decoded = Source::Memory(text::decode(&source.all()?, options.encoding)?.into_owned().into());
    Ok(read_utf8(&decoded, options, usual, progress)?.expect("decoded text is UTF-8").into())
}

/// The table in a file, unless the file turns out not to be UTF-8.
fn read_utf8(source: &Source, options: &Options, usual: u8, progress: &Progress) -> Result<Option<Dict>> {
    if str::from_utf8(&source.head(1 << 12)?).is_err_and(|error| error.error_len().is_some()) {
        return Ok(None);
    }
    let Some(layout) = Layout::of(source, options, usual)? else { fail!(File, "it is empty") };
    if !text::is_utf8(&source.head(layout.start)?) {
        return Ok(None);
    }
    let rows = body::rows(source, &layout, options)?;
    let scanner = Scanner { source, layout: &layout, rows: rows.clone(), progress };
    match Loader::new(&scanner, options)?.load() {
        Ok(table) => {
            if options.drop.is_none() {
                body::remarks(source, &rows, &layout, options)?.into_iter().for_each(|remark| progress.remark(remark));
            }
            Ok(Some(table))
        }
        Err(Stop::NotUtf8) => Ok(None),
        Err(Stop::Broken(start, fault)) => Err(scanner.explain(start, &fault)),
        Err(Stop::Failed(error)) => Err(error),
    }
}
