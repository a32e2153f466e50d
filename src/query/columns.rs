//! What every query word needs to know of a table and its columns.

use crate::error::{Error, Result, error, fail};
use crate::kernel::item::Storage;
use crate::kernel::op::Op;
use crate::runtime::memory;
use crate::value::{Dict, Kind, Runs, Sym, Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::order::is_null;
use crate::verb::list::{select, shape};

/// The most names that an error lists.
const NAMES_SHOWN: usize = 12;

/// The columns of a table and its number of rows.
pub fn table(value: &Value) -> Result<(&Dict, usize)> {
    match value {
        Value::Dict(dict) => Ok((dict, row_count(dict)?)),
        other => fail!(Type, "a table is needed, not {}", other.describe()),
    }
}

/// The length that all columns share. A table with no columns has no rows.
pub fn row_count(table: &Dict) -> Result<usize> {
    let mut first = None;
    for (name, column) in table.iter() {
        let Some(len) = column.list_len() else {
            return Err(error!(Type, "column {name} is {}, not a list", column.describe())
                .with_hint("a table's columns are lists; enlist an atom with a comma, as in ,1"));
        };
        let (first_name, rows) = *first.get_or_insert((name, len));
        if len != rows {
            fail!(Length, "column {first_name} has {rows} rows, but column {name} has {len}");
        }
    }
    Ok(first.map_or(0, |(_, rows)| rows))
}

pub fn column(table: &Dict, name: Sym) -> Result<&Value> {
    table.get(name).ok_or_else(|| unknown_column(name, table))
}

/// The error for a name that is no column. It offers the nearest one, or else lists them.
#[cold]
pub fn unknown_column(name: Sym, table: &Dict) -> Error {
    let wanted = name.to_string().to_lowercase();
    let likeness = |other: Sym| strsim::jaro_winkler(&wanted, &other.to_string().to_lowercase());
    let nearest = table.keys().map(|other| (other, likeness(other))).min_by(|a, b| b.1.total_cmp(&a.1));
    let Some((nearest, _)) = nearest else { return error!(Value, "no column {name}: the table has no columns") };
    let names: Vec<String> = table.keys().take(NAMES_SHOWN).map(|name| name.to_string()).collect();
    let more = if table.len() > NAMES_SHOWN { ", ..." } else { "" };
    error!(Value, "no column {name}; the nearest is {nearest}")
        .with_hint(format!("the columns are {}{more}", names.join(", ")))
}

/// Whether this is a list of strings. A character counts as one, since `"a"` is how people write it.
pub fn is_strings(column: &Value) -> bool {
    matches!(column, Value::List(list) if select::is_strings(list))
}

/// What a column holds, in a word.
pub fn type_name(column: &Value) -> &'static str {
    column.kind().map_or_else(|| if is_strings(column) { "string" } else { "list" }, Kind::name)
}

/// Bits: which cells are null, unless none is.
pub fn null_mask(column: &Value) -> Result<Option<Vector>> {
    let mask = match column {
        Value::Vector(ints) if matches!(ints.kind(), Kind::Int | Kind::Time(_)) && !ints.bounds().nulls => {
            return Ok(None);
        }
        Value::Vector(symbols) if symbols.kind() == Kind::Symbol && symbols.bounds().min > 0 => return Ok(None),
        Value::List(list) => Vector::from_test(list.len(), |row| match list.text(row) {
            Some(text) => text.is_empty(),
            None => is_null(&list.get(row)),
        })?,
        _ => itemwise::monad(Op::IsNull, column)?.into_vector().stored_as(Storage::Bits)?,
    };
    Ok(mask.items().cast::<u64>().iter().any(|&word| word != 0).then_some(mask))
}

/// `len` missing cells for this column. A general list is judged by its first cell, so that this takes no search; an
/// empty one is what is left of strings.
pub fn nulls_like(column: &Value, len: usize) -> Result<Value> {
    match column {
        Value::Vector(vector) => shape::repeat(&vector.kind().null(), len),
        Value::List(list) if list.is_empty() || list.text(0).is_some() => {
            Ok(Runs::new(Vector::empty(Kind::Char), memory::filled(len + 1, 0)?).into())
        }
        _ => Value::list(memory::filled(len, Value::Nil)?),
    }
}

/// [`nulls_like`] to add to this column. If it is an empty general list, its type is left open.
pub fn nulls_for(column: &Value, len: usize) -> Result<Value> {
    if column.count() == 0 && column.kind().is_none() {
        shape::repeat(&Value::Nil, len)
    } else {
        nulls_like(column, len)
    }
}

/// The cells of a column at `rows`, which are in range or null.
pub fn cells_or_nulls(column: &Value, rows: &Vector) -> Result<Value> {
    if column.count() == 0 { nulls_like(column, rows.len()) } else { select::gather_or_null(column, rows) }
}

/// `new`, an atom or a list of cells, as column `name` can take it. Ints go into a float column and nil is any
/// column's null; other misfits are refused.
pub fn fit(name: Sym, column: &Value, new: Value) -> Result<Value> {
    match (column.kind(), &new) {
        (Some(kind), _) if new.kind() == Some(kind) => Ok(new),
        (Some(kind), _) if new.count() == 0 => Ok(Vector::empty(kind).into()),
        (Some(Kind::Float), Value::Vector(ints)) if ints.kind() == Kind::Int => {
            Ok(ints.stored_as(Storage::F64)?.into())
        }
        (None, _) if is_strings(&new) => Ok(new),
        (None, _) if new.kind() != Some(Kind::Char) && !is_strings(column) => Ok(new),
        (None, Value::Char(_)) => Ok(new),
        _ if new.is_atom() => fit_cell(name, column, new),
        (None, _) if !is_strings(column) => Ok(new),
        _ => Value::build(new.count(), |index| fit_cell(name, column, new.item(index))),
    }
}

/// [`fit`] for one cell, which may be a list.
#[inline]
pub fn fit_cell(name: Sym, column: &Value, cell: Value) -> Result<Value> {
    match (column.kind(), &cell) {
        (Some(kind), _) if cell.atom_kind() == Some(kind) => Ok(cell),
        (Some(kind), Value::Nil) => Ok(kind.null()),
        (Some(Kind::Float), Value::Int(_)) => Ok(cell.as_float().map_or(cell, Value::Float)),
        (Some(kind), _) => Err(misfit(name, kind.name(), &cell)),
        (None, Value::Nil) => Ok(nulls_for(column, 1)?.item(0)),
        (None, Value::Char(byte)) if column.count() > 0 && column.item(0).as_text().is_some() => Value::string([*byte]),
        (None, _) if cell.as_text().is_none() && is_strings(column) => Err(misfit(name, "string", &cell)),
        (None, _) => Ok(cell),
    }
}

#[cold]
fn misfit(name: Sym, holds: &str, cell: &Value) -> Error {
    let error = error!(Type, "column {name} holds {holds}s, and cannot take {}", cell.describe());
    match (holds, cell.kind()) {
        ("symbol", Some(Kind::Char)) => error.with_hint("make a symbol of a string with `$"),
        ("int", Some(Kind::Float)) => error.with_hint(format!("convert the column first: update {name}:`float${name}")),
        _ => error,
    }
}
