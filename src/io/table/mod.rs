//! `read` and `write`, and what their formats share.

pub mod calendar;
pub mod cells;
mod codes;
pub mod column;
pub mod convert;
mod folder;
pub mod format;
mod many;
pub mod names;
pub mod number;
mod one;
pub mod options;
pub mod reading;
pub mod symbols;

use std::path::PathBuf;

use self::format::Format;
use self::options::Options;
use super::progress::Progress;
use super::sink::{self, Sink};
use super::source::{about, path_of};
use super::{csv, gzip, json, parquet};
use crate::error::{Result, error, fail};
use crate::value::{Call, Host, Primitive, Role, Sym, Value};

pub static WORDS: &[Primitive] = &[
    Primitive::monad("read", |path| read(&path, &Options::default())).role(Role::Impure).help(
        "read path",
        "The table in a CSV, TSV, JSON, JSON Lines or Parquet file, folder or pattern. \"-\" is standard input.",
        &[("\"a.csv\" 0:(\"a;b\";\"1;2,5\";\"3;4\");(read\"a.csv\")`b", "2.5 4")],
    ),
    Primitive::dyad("readwith", |path, options| read(&path, &Options::new(&options)?)).role(Role::Impure).help(
        "readwith[path;options]",
        "read, with options: format columns types separator header nulls encoding skip drop ragged decimal dates records.",
        &[("\"a.csv\" 0:(\"day\";\"03/04/2024\");readwith[\"a.csv\";.,(`dates;\"%d/%m/%Y\")]`day", ",2024.04.03")],
    ),
    Primitive::new("write", Call::General(2, 2, |host, x| write(host, &x[0], &x[1], &Options::default())))
        .role(Role::Impure)
        .help(
            "write[path;t]",
            "Replaces a file with a table, in the format that its extension names. \"-\" is standard output.",
            &[("write[\"-\";`a`b!(1 2;`x`y)]", "a,b\n1,x\n2,y")],
        ),
    Primitive::new("writewith", Call::General(3, 3, |host, x| write(host, &x[0], &x[1], &Options::new(&x[2])?)))
        .role(Role::Impure)
        .help(
            "writewith[path;t;options]",
            "write, with options: format columns types separator header nulls encoding decimal records.",
            &[("writewith[\"-\";`a`b!(,1;,`x);.,(`format;`jsonl)]", "{\"a\":1,\"b\":\"x\"}")],
        ),
];

/// `"-"` is the console.
fn data_path(name: &Value) -> Result<PathBuf> {
    match path_of(name)? {
        path if path.as_os_str() == "-" => Ok(PathBuf::new()),
        path if path.as_os_str().is_empty() => fail!(File, "the file's name is empty"),
        path => Ok(path),
    }
}

fn read(name: &Value, options: &Options) -> Result<Value> {
    let path = data_path(name)?;
    match about(&path, || folder::files(&path, options.format))? {
        Some(files) => many::read(&files, &path, options),
        None => one::read(&path, options, &mut Progress::start(1)),
    }
}

/// Runs `work`, and names the column in any error.
pub fn about_column<T>(name: Sym, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.about(format_args!("column {name}")))
}

fn write(host: &mut dyn Host, name: &Value, value: &Value, options: &Options) -> Result<Value> {
    let path = data_path(name)?;
    let packs = gzip::is_named(&path);
    let is_plain = || path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("txt"));
    about(&path, || {
        let Some(format) = options.format.or(Format::of(&path)).or(is_plain().then_some(Format::Csv)) else {
            return Err(error!(Domain, "its extension names no format")
                .with_hint("use .csv, .tsv, .json, .jsonl or .parquet, or writewith's option format"));
        };
        let mut contents = |sink: &mut Sink| match format {
            Format::Csv => csv::write(sink, value, options, b','),
            Format::Tsv => csv::write(sink, value, options, b'\t'),
            Format::Json | Format::JsonLines => json::write(sink, value, options, format),
            Format::Parquet => parquet::write(sink, value, options),
        };
        sink::write(host, &path, &mut |sink| if packs { gzip::pack(sink, &mut contents) } else { contents(sink) })
    })?;
    Ok(Value::Nil)
}
