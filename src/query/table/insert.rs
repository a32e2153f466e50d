//! `insert` and `upsert`.

use smallvec::SmallVec;

use super::rows::Rows;
use super::stack::stack;
use super::write::{columns_mut, or_truncate, write_rows};
use crate::error::{Result, fail};
use crate::query::columns::row_count;
use crate::value::{Buffer, Change, Dict, Host, NULL, Value, Vector};
use crate::verb::list::order::identical;
use crate::verb::list::{keys, select, shape};

pub fn insert(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let [target, rows] = arguments else { unreachable!("insert takes two arguments") };
    super::edit(host, target, &mut |table, _| {
        if let Some(from) = plain_row(table, rows) {
            return push_row(table, from, rows);
        }
        let from = row_count(table)?;
        if table.is_empty() && matches!(rows, Value::Dict(_)) {
            *table = first_rows(rows)?;
            return Ok(Change::Unknown);
        }
        or_truncate(table, from, |table| match records(rows) {
            Some(records) => batches(&records).try_for_each(|batch| Rows::of_records(table, batch)?.append_to(table)),
            None => Rows::read(table, rows)?.append_to(table),
        })?;
        Ok(Change::Appended { from })
    })
}

/// The table's length, if `row` is a list with an atom of each column's own type: the usual row, which needs no
/// converting.
#[inline]
fn plain_row(table: &Dict, row: &Value) -> Option<usize> {
    let len = table.values().next().filter(|_| row.list_len() == Some(table.len()))?.count();
    for (at, column) in table.values().enumerate() {
        let kind = if let Value::Vector(row) = row { row.kind() } else { row.item(at).atom_kind()? };
        if !matches!(column, Value::Vector(column) if column.kind() == kind && column.len() == len) {
            return None;
        }
    }
    Some(len)
}

#[inline]
fn push_row(table: &mut Dict, from: usize, row: &Value) -> Result<Change> {
    or_truncate(table, from, |table| {
        columns_mut(table).enumerate().try_for_each(|(at, column)| column.push(row.item(at)))
    })?;
    Ok(Change::Appended { from })
}

/// [`upsert_rows`] for a plain row.
fn upsert_row(table: &mut Dict, from: usize, width: usize, row: &Value) -> Result<Change> {
    let mut key = SmallVec::<Value, 2>::new();
    for at in 0..width {
        key.push(shape::enlist(row.item(at))?);
    }
    let Ok(found) = usize::try_from(find(table, &key)?.items().int(0)) else { return push_row(table, from, row) };
    let old: Vec<Value> = table.values().map(|column| column.item(found)).collect();
    let written =
        columns_mut(table).enumerate().skip(width).try_for_each(|(at, column)| column.set_item(found, row.item(at)));
    if written.is_err() {
        // Only a cell that was changed is put back, which cannot fail.
        for (column, cell) in
            columns_mut(table).zip(&old).filter(|(column, cell)| !identical(&column.item(found), cell))
        {
            column.set_item(found, cell.clone())?;
        }
    }
    written.map(|()| Change::Replaced { row: found, old })
}

/// The row whose first columns hold each key, or null.
fn find(table: &Dict, keys: &[Value]) -> Result<Vector> {
    match (keys, table.values().next()) {
        ([_], Some(known)) => keys::lookup(std::slice::from_ref(known), keys),
        _ => keys::lookup(&table.values().take(keys.len()).cloned().collect::<Vec<_>>(), keys),
    }
}

/// What a table without columns becomes: the table given, or a table of the one row given.
fn first_rows(rows: &Value) -> Result<Dict> {
    match rows {
        Value::Dict(table) if table.rows().is_some() => Ok(table.clone()),
        Value::Dict(row) => select::map_columns(row, |cell| shape::enlist(cell.clone())),
        _ => Ok(Dict::default()),
    }
}

/// The items of a list of dictionaries.
fn records(rows: &Value) -> Option<Vec<&Dict>> {
    let Value::List(list) = rows else { return None };
    if list.is_empty() || list.runs().is_some() {
        return None;
    }
    list.items().iter().map(|item| if let Value::Dict(record) = item { Some(record) } else { None }).collect()
}

/// Neighbouring records with the same names.
fn batches<'a>(records: &'a [&'a Dict]) -> impl Iterator<Item = &'a [&'a Dict]> {
    records.chunk_by(|a, b| a.keys().eq(b.keys()))
}

pub fn upsert(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let [target, width, rows] = arguments else { unreachable!("upsert takes three arguments") };
    let width = width.expect_int("the number of key columns")?;
    super::edit(host, target, &mut |table, watched| {
        let Some(width) = usize::try_from(width).ok().filter(|width| (1..=table.len()).contains(width)) else {
            fail!(Domain, "the key must be from 1 to {} columns, not {width}", table.len());
        };
        if let Some(from) = plain_row(table, rows) {
            return upsert_row(table, from, width, rows);
        }
        let Some(records) = records(rows) else { return upsert_rows(table, width, Rows::read(table, rows)?, watched) };
        if batches(&records).nth(1).is_none() {
            return upsert_rows(table, width, Rows::of_records(table, &records)?, watched);
        }
        // A later batch may fail after an earlier one has overwritten cells, so they work on a copy.
        let mut copy = table.clone();
        for batch in batches(&records) {
            let rows = Rows::of_records(&copy, batch)?;
            upsert_rows(&mut copy, width, rows, false)?;
        }
        *table = copy;
        Ok(Change::Unknown)
    })
}

fn upsert_rows(table: &mut Dict, width: usize, rows: Rows, watched: bool) -> Result<Change> {
    let from = row_count(table)?;
    if rows.len() == 0 {
        return Ok(Change::Appended { from });
    }
    let rows = last_of_each_key(table, width, rows)?;
    let found = find(table, &key_columns(table, width, &rows)?)?;
    let (new, old, found) = match found.ints().filter(|&row| row == NULL).count() {
        0 => (None, rows, found),
        unknown if unknown == found.len() => {
            return or_truncate(table, from, |table| rows.append_to(table)).map(|()| Change::Appended { from });
        }
        _ => {
            let is_new = Vector::from_test(found.len(), |at| found.items().int(at) == NULL)?;
            let (new, old) = (select::positions(&is_new)?, select::positions(&select::inverted(&is_new)?)?);
            (Some(rows.pick(&new)?), rows.pick(&old)?, select::gather_vector(&found, &old)?)
        }
    };
    // The keys are not written again, so that their index lives on.
    let given = table.keys().enumerate().skip(width).map(|(at, name)| Ok(old.column(at)?.map(|cells| (name, cells))));
    let columns: SmallVec<_, 8> = given.filter_map(Result::transpose).collect::<Result<_>>()?;
    let Some(new) = new else { return write_rows(table, &found, &columns, watched) };
    or_truncate(table, from, |table| {
        new.append_to(table)?;
        let appended = watched.then(|| select::map_columns(table, |column| shape::slice(column, from..column.count())));
        Ok(match (appended.transpose()?, write_rows(table, &found, &columns, watched)?) {
            // The change is made, so if it cannot be described the views must start again.
            (Some(appended), Change::Rows { removed, added }) => {
                stack(&added, &appended).map_or(Change::Unknown, |added| Change::Rows { removed, added })
            }
            _ => Change::Unknown,
        })
    })
}

fn key_columns(table: &Dict, width: usize, rows: &Rows) -> Result<SmallVec<Value, 2>> {
    let column = |(position, name)| match rows.column(position)? {
        Some(cells) => Ok(cells),
        None => fail!(Value, "the rows to upsert lack the key column {name}"),
    };
    table.keys().take(width).enumerate().map(column).collect()
}

/// One row for each key: the last, in the place of the first.
fn last_of_each_key(table: &Dict, width: usize, rows: Rows) -> Result<Rows> {
    if rows.len() == 1 {
        return Ok(rows);
    }
    let classes = keys::classify(&key_columns(table, width, &rows)?)?;
    if classes.firsts.len() == rows.len() {
        return Ok(rows);
    }
    let mut lasts = Buffer::<i64>::unfilled(classes.firsts.len())?;
    classes.ids.ints().zip(0..).for_each(|(class, row)| lasts[class as usize] = row);
    rows.pick(&lasts.into())
}
