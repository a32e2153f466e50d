//! The many ways to write the rows that `insert` and `upsert` take, brought to one form.

use smallvec::SmallVec;

use super::write::columns_mut;
use crate::error::{Result, fail};
use crate::query::columns::{fit, fit_cell, nulls_for, unknown_column};
use crate::value::{Dict, Kind, Sym, Value, Vector};
use crate::verb::list::{select, shape};

/// What is given for each of a table's columns, in the table's order.
type Given = SmallVec<Option<Value>, 8>;

/// Rows that fit a table.
pub struct Rows {
    /// A cell for each column given, if there is `one` row, and otherwise a list of `len` cells.
    given: Given,
    one: bool,
    len: usize,
}

impl Rows {
    /// Reads a row, a list of columns, a list of rows, a dictionary or a table.
    pub fn read(table: &Dict, rows: &Value) -> Result<Self> {
        let given = match rows {
            Value::Dict(dict) => by_name(table, dict.iter().map(|(name, value)| (name, value.clone())))?,
            _ if rows.count() == 0 => {
                return Ok(Self { given: table.keys().map(|_| None).collect(), one: false, len: 0 });
            }
            _ if is_list_of_rows(table, rows) => return Self::of_columns(table, flipped(rows, table.len())?),
            _ if rows.count() == table.len() => rows.iter().map(Some).collect(),
            _ => fail!(Length, "the table has {} columns, but {} are given", table.len(), rows.count()),
        };
        // A list is one cell of a nested column if it comes with cells for the typed columns.
        let pairs = || table.values().zip(&given).filter_map(|(column, value)| Some((column, value.as_ref()?)));
        if pairs().all(|(column, value)| !is_cell(column, value)) && pairs().next().is_some()
            || pairs().any(|(column, value)| column.kind().is_some() && !is_cell(column, value))
        {
            return Self::of_columns(table, given);
        }
        let mut given = given;
        for ((name, column), cell) in table.iter().zip(&mut given) {
            *cell = cell.take().map(|cell| fit_cell(name, column, cell)).transpose()?;
        }
        Ok(Self { given, one: true, len: 1 })
    }

    /// Reads dictionaries, a row each, that all have the names of the first.
    pub fn of_records(table: &Dict, records: &[&Dict]) -> Result<Self> {
        let column = |name| Value::build(records.len(), |at| Ok(records[at].get(name).cloned().unwrap_or_default()));
        let columns: Vec<_> = records[0].keys().map(|name| Ok((name, column(name)?))).collect::<Result<_>>()?;
        let mut given = by_name(table, columns)?;
        for ((name, column), cells) in table.iter().zip(&mut given) {
            *cells = cells.take().map(|cells| fit(name, column, cells)).transpose()?;
        }
        Ok(Self { given, one: false, len: records.len() })
    }

    /// Cells among the columns are repeated in each row.
    fn of_columns(table: &Dict, mut given: Given) -> Result<Self> {
        let lists = table.iter().zip(&given).filter_map(|((name, column), value)| {
            value.as_ref().filter(|value| !is_cell(column, value)).map(|cells| (name, cells.count()))
        });
        let lengths: SmallVec<_, 8> = lists.collect();
        let (first, len) = lengths.first().copied().unwrap_or_default();
        if let Some((name, other)) = lengths.iter().find(|(_, other)| *other != len) {
            fail!(Length, "column {first} is given {len} values, but column {name} is given {other}");
        }
        for ((name, column), value) in table.iter().zip(&mut given) {
            *value = match value.take() {
                Some(cell) if is_cell(column, &cell) => Some(shape::repeat(&fit_cell(name, column, cell)?, len)?),
                cells => cells.map(|cells| fit(name, column, cells)).transpose()?,
            };
        }
        Ok(Self { given, one: false, len })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The cells of the column at this position, as a list, if they are given.
    pub fn column(&self, position: usize) -> Result<Option<Value>> {
        self.given[position].clone().map(|cells| if self.one { shape::enlist(cells) } else { Ok(cells) }).transpose()
    }

    /// Some of these rows.
    pub fn pick(&self, rows: &Vector) -> Result<Self> {
        let pick = |position| self.column(position)?.map(|cells| select::gather(&cells, rows)).transpose();
        Ok(Self { given: (0..self.given.len()).map(pick).collect::<Result<_>>()?, one: false, len: rows.len() })
    }

    /// Appends them, with nulls for the columns not given. On an error the columns may differ in length.
    pub fn append_to(self, table: &mut Dict) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        for (column, cells) in columns_mut(table).zip(self.given) {
            match cells {
                Some(cell) if self.one => column.push(cell)?,
                Some(cells) => column.append(cells)?,
                None => column.append(nulls_for(column, self.len)?)?,
            }
        }
        Ok(())
    }
}

fn by_name(table: &Dict, pairs: impl IntoIterator<Item = (Sym, Value)>) -> Result<Given> {
    let mut given: Given = table.keys().map(|_| None).collect();
    for (name, value) in pairs {
        given[table.entries().get_index_of(&name).ok_or_else(|| unknown_column(name, table))?] = Some(value);
    }
    Ok(given)
}

/// Whether `value` can only be one cell of `column`. A string is, unless the column holds characters.
#[inline]
fn is_cell(column: &Value, value: &Value) -> bool {
    value.is_atom() || value.kind() == Some(Kind::Char) && column.kind() != Some(Kind::Char)
}

/// Whether each item is as long as a row, and the items cannot be the columns.
fn is_list_of_rows(table: &Dict, rows: &Value) -> bool {
    let Value::List(list) = rows else { return false };
    let fits = |(name, column), cells| fit(name, column, cells).is_ok();
    list.items().iter().all(|row| row.list_len() == Some(table.len()) && row.as_text().is_none())
        && (list.len() != table.len()
            || !table.iter().zip(rows.iter()).all(|(column, cells)| fits(column, cells))
                && list.items().iter().all(|row| matches!(row, Value::List(_))))
}

fn flipped(rows: &Value, width: usize) -> Result<Given> {
    (0..width).map(|column| Value::build(rows.count(), |row| Ok(rows.item(row).item(column))).map(Some)).collect()
}
