//! Joins on equal keys: `ij`, `lj`, `oj` and `merge`.

use super::keys::{Side, add_column, first_matches, sides};
use super::stack::stack_columns;
use crate::error::{ErrorKind, Result};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, with_int_type};
use crate::kernel::parallel;
use crate::query::columns::{cells_or_nulls, null_mask, nulls_like};
use crate::show;
use crate::value::{Buffer, Dict, NULL, Runs, Sym, Value, Vector};
use crate::verb::list::{keys, order, select};
use crate::verb::system::format::{Style, format};

/// Which rows a join keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Matches,
    Left,
    Both,
}

/// The rows of the left table that a join's rows come from.
enum LeftRows {
    /// Each once, so the result shares the columns.
    All,
    Masked(Vector),
    Listed(Vector),
}

pub fn join(keep: Keep, arguments: &[Value]) -> Result<Value> {
    let (left, right) = sides(arguments)?;
    Ok(join_sides(keep, &left, &right)?.into())
}

/// The left table's columns, then the right table's other than its keys.
fn join_sides(keep: Keep, left: &Side, right: &Side) -> Result<Dict> {
    let (left_rows, mut right_rows) = pair_rows(keep, left, right)?;
    let mut result = match left_rows {
        LeftRows::All => select::map_columns(left.table, |column| Ok(column.clone()))?,
        LeftRows::Masked(mask) => select::map_columns(left.table, |column| select::compress(column, &mask))?,
        LeftRows::Listed(rows) => select::rows(left.table, &rows)?,
    };
    if keep == Keep::Both {
        let lone = unmatched(&right_rows, right.rows)?;
        for (name, column) in left.table.iter() {
            let rest = match left.names.iter().position(|&key| key == name) {
                Some(key) => select::gather(&right.keys[key], &lone)?,
                None => nulls_like(column, lone.len())?,
            };
            let column = stack_columns(name, std::mem::take(result.slot(name)), rest)?;
            result.insert(name, column);
        }
        right_rows.append(&lone)?;
    }
    for (name, column) in right.others() {
        add_column(&mut result, right.table, name, cells_or_nulls(column, &right_rows)?);
    }
    Ok(result)
}

/// The left and right row of each row of the result. The right one is null where a left row is kept without a match.
fn pair_rows(keep: Keep, left: &Side, right: &Side) -> Result<(LeftRows, Vector)> {
    let (found, distinct) = first_matches(&right.keys, &left.keys)?;
    if !distinct {
        let classes = keys::classify(&right.keys)?;
        let members = keys::members(&classes)?;
        let class = select::gather_or_null(&classes.ids.into(), &found)?.into_vector();
        return with_int_type!(Bounds::below(left.rows.max(right.rows)).int_storage(), T => {
            expand::<T>(&class, &members, keep != Keep::Matches)
        });
    }
    let found = Value::Vector(found);
    match if keep == Keep::Matches { null_mask(&found)? } else { None } {
        None => Ok((LeftRows::All, found.into_vector())),
        Some(missed) => {
            let matched = select::inverted(&missed)?;
            let rows = select::compress(&found, &matched)?.into_vector();
            let bounds = Bounds { nulls: false, ..rows.bounds() };
            Ok((LeftRows::Masked(matched), rows.with_bounds(bounds)))
        }
    }
}

/// Pairs each left row with every right row in its class; one with no class is kept alone if `keep_lone`.
fn expand<T: Int>(class: &Vector, members: &Runs, keep_lone: bool) -> Result<(LeftRows, Vector)> {
    let (len, class, offsets) = (class.len(), class.items(), &members.offsets[..]);
    let rows = members.flat.stored_as(T::STORAGE)?;
    let (rows, lone) = (rows.items().cast::<T>(), &[T::NULL][..usize::from(keep_lone)]);
    let matches = |row: usize| match class.int(row) {
        NULL => lone,
        class => &rows[offsets[class as usize]..offsets[class as usize + 1]],
    };
    let spans = parallel::spans(len, parallel::span());
    let counts = parallel::map(8 * len, spans.clone(), |span| span.map(|row| matches(row).len()).sum::<usize>())?;
    let total = counts.iter().fold(0usize, |total, &count| total.saturating_add(count));
    let (mut lefts, mut rights) = (Buffer::<T>::unfilled(total)?, Buffer::<T>::unfilled(total)?);
    let outs =
        parallel::split(&mut lefts, counts.iter().copied()).into_iter().zip(parallel::split(&mut rights, counts));
    parallel::map(8 * total, spans.zip(outs), |(span, (lefts, rights))| {
        let mut at = 0;
        for row in span {
            for &right in matches(row) {
                (lefts[at], rights[at]) = (T::from_low_bits(row as i64), right);
                at += 1;
            }
        }
    })?;
    let lefts = Vector::from(lefts).with_bounds(Bounds::below(len)).with_ascending(true);
    Ok((if keep_lone && total == len { LeftRows::All } else { LeftRows::Listed(lefts) }, rights.into()))
}

/// The positions below `len` that are not among `rows`.
fn unmatched(rows: &Vector, len: usize) -> Result<Vector> {
    let mut lone = Buffer::filled(len, 1i8)?;
    rows.ints().filter(|&row| row != NULL).for_each(|row| lone[row as usize] = 0);
    select::positions(&lone.into())
}

pub fn merge(arguments: &[Value]) -> Result<Value> {
    let (left, right) = sides(arguments)?;
    let joined = join_sides(Keep::Both, &left, &right)?;
    let mut merged: Dict = joined.iter().take(left.table.len()).map(|(name, column)| (name, column.clone())).collect();
    for ((name, _), theirs) in right.others().zip(joined.values().skip(left.table.len())) {
        let column = merged.get(name).map_or_else(|| Ok(theirs.clone()), |ours| fold(name, ours, theirs))?;
        merged.insert(name, column);
    }
    Ok(merged.into())
}

/// One column from two: a null yields to a value, and values that differ make the column text.
fn fold(name: Sym, ours: &Value, theirs: &Value) -> Result<Value> {
    let (len, our_nulls, their_nulls) = (ours.count(), null_mask(ours)?, null_mask(theirs)?);
    let is_null = |nulls: &Option<Vector>, row| nulls.as_ref().is_some_and(|nulls| nulls.items().int(row) == 1);
    let is_conflict = |both: &Value, row| {
        !is_null(&our_nulls, row)
            && !is_null(&their_nulls, row)
            && !order::identical(&both.item(row), &both.item(len + row))
    };
    match stack_columns(name, ours.clone(), theirs.clone()) {
        Ok(both) if !(0..len).any(|row| is_conflict(&both, row)) => {
            let rows = (0..len).map(|row| if is_null(&our_nulls, row) { len + row } else { row } as i64);
            return select::gather(&both, &Buffer::collect(rows)?.into());
        }
        Err(error) if *error.kind() != ErrorKind::Type => return Err(error),
        _ if (0..len).all(|row| is_null(&their_nulls, row)) => return Ok(ours.clone()),
        _ if (0..len).all(|row| is_null(&our_nulls, row)) => return Ok(theirs.clone()),
        _ => {}
    }
    // Floats get all their digits, so that nothing is lost.
    let style = Style::plain(0).with_blank_nulls();
    let text = |cell: Value| {
        if cell.is_atom() || cell.as_text().is_some() {
            format(&cell, style)
        } else {
            Value::string(show::text(&cell, 0)?)
        }
    };
    Value::build(len, |row| {
        let (a, b) = (text(ours.item(row))?, text(theirs.item(row))?);
        match (a.as_text().unwrap_or_default(), b.as_text().unwrap_or_default()) {
            ([], _) => Ok(b),
            (ours, theirs) if theirs.is_empty() || ours == theirs => Ok(a),
            (ours, theirs) => Value::string([ours, b";", theirs].concat()),
        }
    })
}
