//! Many files as one table.

use std::path::{Path, PathBuf};

use super::calendar::{self, Order};
use super::cells::Cell;
use super::folder::partition;
use super::format::Format;
use super::number::{self, Number};
use super::options::Options;
use super::{about_column, convert, one};
use crate::error::{Result, error, fail};
use crate::io::progress::Progress;
use crate::io::source::{Source, about};
use crate::io::{gzip, parquet};
use crate::kernel::item::Storage;
use crate::value::{Dict, Kind, Sym, Unit, Value};
use crate::verb::list::shape::{raze, repeat};

/// The most Parquet files that are open at once.
const MOST_OPEN: usize = 128;

/// The table of one file, or of several that were read together.
struct Part {
    table: Dict,
    files: Vec<Origin>,
}

/// A file's number of rows, and the keys that its folders give them.
struct Origin {
    rows: usize,
    keys: Vec<(Sym, Sym)>,
}

/// `files` are those that `root` stands for. Parquet files that are alike are read together, which spares a join.
pub fn read(files: &[PathBuf], root: &Path, options: &Options) -> Result<Value> {
    let key_names = |file: &Path| partition(file, root).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    let is_parquet =
        |file: &Path| options.format.or(Format::of(file)) == Some(Format::Parquet) && !gzip::is_named(file);
    let batches = files.chunk_by(|a, b| is_parquet(a) && is_parquet(b) && key_names(a) == key_names(b));
    let origin = |file: &Path, rows| Origin { rows, keys: partition(file, root) };
    let (mut progress, mut parts) = (Progress::start(files.len()), Vec::new());
    for batch in batches.flat_map(|batch| batch.chunks(MOST_OPEN)) {
        let (first, options) = (&batch[0], options.without(&key_names(&batch[0])));
        if is_parquet(first) {
            let open = |file: &PathBuf| about(file, || parquet::File::open(Source::open(file)?, file.clone()));
            for alike in batch.iter().map(open).collect::<Result<Vec<_>>>()?.chunk_by(parquet::File::is_like) {
                progress.move_on(alike.len());
                let files = alike.iter().map(|file| origin(&file.path, file.rows)).collect();
                parts.push(Part { table: parquet::read(alike, &options, &progress)?, files });
            }
        // Spark writes an empty file for a part without rows.
        } else if !first.metadata().is_ok_and(|facts| facts.is_file() && facts.len() == 0) {
            let contents = one::read(first, &options, &mut progress)?;
            let (table, rows) = about(first, || as_table(contents))?;
            parts.push(Part { table, files: vec![origin(first, rows)] });
        }
    }
    about(root, || Ok(convert::select(&stack(parts)?, options)?.into()))
}

fn as_table(contents: Value) -> Result<(Dict, usize)> {
    match contents {
        Value::Dict(table) if let Some(rows) = table.rows() => Ok((table, rows)),
        empty if empty.count() == 0 => Ok((Dict::default(), 0)),
        other => fail!(Type, "it holds {}, not a table", other.describe()),
    }
}

/// The rows of all the parts. A column that a part lacks is null there. The parts give up each column as it is joined.
fn stack(mut parts: Vec<Part>) -> Result<Dict> {
    let keys = parts.iter().flat_map(|part| &part.files).flat_map(|file| &file.keys).map(|&(name, _)| name);
    let names: indexmap::IndexSet<Sym> = parts.iter().flat_map(|part| part.table.keys()).chain(keys).collect();
    let column = |name: Sym| {
        let fallback = parts.iter().find_map(|part| part.table.get(name)).and_then(Value::kind);
        let (mut keys, mut pieces) = (key_values(&parts, name).into_iter(), Vec::new());
        for Part { table, files } in &mut parts {
            let own = table.entries_mut().swap_remove(&name).map(|entry| entry.value);
            for (file, key) in files.iter().zip(&mut keys).filter(|_| own.is_none()) {
                pieces.push((key.map(|key| repeat(&key, file.rows)).transpose()?, file.rows));
            }
            pieces.extend(own.map(|own| (Some(own.clone()).filter(|own| !is_void(own)), own.count())));
        }
        Ok((name, about_column(name, || join(pieces, fallback))?))
    };
    names.into_iter().map(column).collect()
}

/// Each file's key of this name: ints or dates if they all are, or else symbols.
fn key_values(parts: &[Part], name: Sym) -> Vec<Option<Value>> {
    let key = |file: &Origin| Some(file.keys.iter().find(|key| key.0 == name && key.1 != Sym::NULL)?.1);
    let keys = || parts.iter().flat_map(|part| &part.files).map(key);
    let all = |read: &dyn Fn(Sym) -> Option<Value>| -> Option<Vec<_>> {
        keys().map(|key| key.map_or(Some(None), |key| read(key).map(Some))).collect()
    };
    all(&|key| if let Number::Int(int) = number::plain(key.bytes(), false)? { Some(int.into()) } else { None })
        .or_else(|| all(&|key| Some(Value::Time(Unit::Date, calendar::parse(key.bytes(), Unit::Date, Order::Iso)?))))
        .unwrap_or_else(|| keys().map(|key| key.map(Value::Symbol)).collect())
}

/// Whether a column has no values, and so imposes no type.
fn is_void(column: &Value) -> bool {
    column.iter().all(|cell| matches!(Cell::of(&cell), Some(Cell::Null)))
}

/// Each piece is some cells, or else that many nulls.
fn join(pieces: Vec<(Option<Value>, usize)>, fallback: Option<Kind>) -> Result<Value> {
    let mut kinds = pieces.iter().flat_map(|(piece, _)| piece).map(Value::kind);
    let first = kinds.next().unwrap_or(fallback);
    let kind = kinds.try_fold(first, |kind, other| match (kind, other) {
        (Some(kind), Some(other)) if kind != other && kind.is_number() && other.is_number() => Ok(Some(Kind::Float)),
        (Some(kind), Some(other)) if kind != other => {
            Err(error!(Type, "it is {} in one file and {} in another", kind.name(), other.name())
                .with_hint("readwith's option types reads it as one type"))
        }
        _ => Ok(other.and(kind)),
    })?;
    let filled = |(piece, rows): (Option<Value>, usize)| match piece {
        Some(Value::Vector(numbers)) if kind == Some(Kind::Float) => Ok(numbers.stored_as(Storage::F64)?.into()),
        Some(piece) => Ok(piece),
        None => repeat(&kind.map_or(Value::Nil, Kind::null), rows),
    };
    raze(Value::list(pieces.into_iter().map(filled).collect::<Result<_>>()?)?)
}
