//! `update` and `delete`. All the new cells are computed before any is written.

use super::explain::Plan;
use super::read::{Prepared, over_no_rows, prepare};
use super::request::{Limit, Outputs, Request, source};
use super::scope::{Cells, Scope};
use super::tree::{Expr, Id, Trees, blame};
use crate::error::{Result, error, fail};
use crate::query::columns::{column, row_count, table};
use crate::query::table::write_rows;
use crate::value::{Change, Dict, Host, Sym, Value, Vector};
use crate::verb::list::select::{compress, gather, inverted};
use crate::verb::list::shape::{raze, repeat, slice};

/// A change to a table of so many rows.
pub(super) struct Edit(usize, Action);

enum Action {
    Replace(Vec<(Sym, Value)>),
    Write(Vector, Vec<(Sym, Value)>),
    /// The rows in the mask, or all.
    DeleteRows(Option<Vector>),
    DeleteColumns(Vec<Sym>),
}

pub fn update(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let from = source(host, &arguments[0])?;
    let edit = edit(host, &from, &Request::new(&arguments[1..])?, &mut None)?;
    // Letting go of the table leaves its owner free to write in place.
    drop(from);
    match &mut arguments[0] {
        Value::Symbol(name) => host.edit_table(*name, &mut |table, watched| edit.apply(table, watched))?,
        Value::Dict(table) => drop(edit.apply(table, false)?),
        _ => unreachable!("it was found to be a table"),
    }
    Ok(std::mem::take(&mut arguments[0]))
}

pub fn fby(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let [pair, keys] = &*arguments else { unreachable!("fby is a dyad") };
    if pair.list_len() != Some(2) || !matches!(pair.item(0), Value::Func(_)) {
        fail!(Type, "fby needs a function and a list on its left, as in (max;price), not {}", pair.describe());
    }
    let (function, items) = (pair.item(0), pair.item(1));
    let keys = match keys {
        Value::Dict(keys) => keys.values().cloned().collect(),
        Value::List(list) if list.len() != items.count() => list.items().to_vec(),
        key => vec![key.clone()],
    };
    let (name, key_names) = (Sym::new("fby"), (1..=keys.len()).map(|number| Sym::new(format!("key{number}"))));
    let from: Dict = key_names.clone().zip(keys).chain([(name, items)]).collect();
    let outputs = Outputs::Named(vec![(name, Value::list(vec![function, name.into()])?)]);
    let keys = key_names.map(|key| (key, key.into())).collect();
    let request =
        Request { constraints: Vec::new(), keys, distinct: false, outputs, limit: Limit::None, order: Vec::new() };
    match edit(host, &from.into(), &request, &mut None)?.1 {
        Action::Replace(mut columns) => Ok(columns.remove(0).1),
        _ => unreachable!("there is no constraint"),
    }
}

pub(super) fn edit(host: &mut dyn Host, from: &Value, request: &Request, plan: &mut Option<Plan>) -> Result<Edit> {
    let (table, rows) = table(from)?;
    let outputs = match &request.outputs {
        Outputs::Named(outputs) => &outputs[..],
        Outputs::EveryColumn => &[],
        Outputs::Bare(names) => match names.as_symbols() {
            Some(names) if names.is_empty() => &[],
            Some(_) if !request.constraints.is_empty() => {
                fail!(Domain, "delete takes columns or constraints, not both")
            }
            Some(names) => {
                return names
                    .iter()
                    .try_for_each(|&name| column(table, name).map(drop))
                    .map(|()| Edit(rows, Action::DeleteColumns(names)));
            }
            None => fail!(Type, "update needs a dictionary of trees, or names to delete, not {}", names.describe()),
        },
    };
    let mut trees = Trees::new(table, Some(rows));
    let Prepared { mut scope, outputs, .. } = prepare(host, &mut trees, rows, request, outputs, plan)?;
    if let Outputs::Bare(_) = request.outputs {
        return Ok(Edit(rows, Action::DeleteRows(scope.selection().mask().cloned())));
    }
    let mut columns = Vec::new();
    for (name, id) in outputs {
        let cells = match (request.keys.is_empty(), scope.groups()) {
            (false, None) => match (over_no_rows(host, &mut scope, id)?, table.get(name)) {
                (Some(atom), _) if atom.is_atom() => repeat(&atom, 0)?,
                (Some(list), _) => slice(&list, 0..0)?,
                (None, column) => column.map_or(Ok(Value::empty_list()), |column| slice(column, 0..0))?,
            },
            _ => for_each_row(host, &mut scope, name, id)?,
        };
        columns.push((name, cells));
        if let Some(plan) = plan {
            plan.output(name, &mut scope)?;
        }
    }
    Ok(Edit(
        rows,
        if request.constraints.is_empty() {
            Action::Replace(columns)
        } else {
            Action::Write(scope.positions()?, columns)
        },
    ))
}

/// An output with a cell for each selected row.
fn for_each_row(host: &mut dyn Host, scope: &mut Scope, name: Sym, id: Id) -> Result<Value> {
    let count = scope.selection().count();
    let misfit = |list: Value, rows: usize| {
        let error = error!(Length, "column {name} is given {} values for {rows} rows", list.count());
        Err(if list.as_text().is_some() {
            error.with_hint("a string is a list; a symbol, such as `text, fills every row")
        } else {
            error
        })
    };
    match scope.evaluate(host, id).map_err(blame(name))? {
        Cells::Plain(cell)
            if cell.is_atom()
                || matches!(scope.trees.expr(id), Expr::Cell(_))
                || scope.trees.is_one_cell(id, &cell) =>
        {
            repeat(&cell, count)
        }
        Cells::Plain(list) if scope.groups().is_none() => {
            if list.count() == count {
                Ok(list)
            } else {
                misfit(list, count)
            }
        }
        cells @ Cells::Groups(Value::Vector(_))
            if scope.fast
                && let Some(term) = scope.as_term(&cells)? =>
        {
            scope.whole(&Cells::Term(term))
        }
        Cells::Plain(_) | Cells::Groups(_) => {
            let each = scope.by_group(host, id)?;
            if each.kind().is_some() || scope.trees.is_one_cell(id, &each.item(0)) {
                return gather(&each, &scope.classes()?.ids);
            }
            let layout = scope.layout()?;
            let rows = |group: usize| layout.offsets[group + 1] - layout.offsets[group];
            let fitted = match &each {
                Value::List(list) if list.runs().is_some_and(|runs| runs.offsets == layout.offsets) => each,
                _ => Value::build(each.count(), |group| match (each.item(group), rows(group)) {
                    (atom, rows) if atom.is_atom() => repeat(&atom, rows),
                    (list, rows) if list.count() == rows => Ok(list),
                    (list, rows) => misfit(list, rows),
                })?,
            };
            layout.restore(&raze(fitted)?)
        }
        cells => scope.whole(&cells),
    }
}

impl Edit {
    fn apply(&self, table: &mut Dict, watched: bool) -> Result<Change> {
        if row_count(table)? != self.0 {
            fail!(Length, "the table gained or lost rows while its update was being computed");
        }
        let each = |table: &Dict, f: &dyn Fn(&Value) -> Result<Value>| {
            table.iter().map(|(name, column)| Ok((name, f(column)?))).collect::<Result<Dict>>()
        };
        let none = |column: &Value| slice(column, 0..0);
        let mut change = Change::Unknown;
        match &self.1 {
            Action::Write(rows, columns) => return write_rows(table, rows, columns, watched),
            Action::Replace(columns) => columns.iter().for_each(|(name, column)| table.insert(*name, column.clone())),
            Action::DeleteColumns(names) => table.entries_mut().retain(|name, _| !names.contains(name)),
            Action::DeleteRows(None) => {
                each(table, &none)?.iter().for_each(|(name, column)| table.insert(name, column.clone()))
            }
            Action::DeleteRows(Some(mask)) => {
                let kept = inverted(mask)?;
                if watched {
                    change = Change::Rows {
                        removed: each(table, &|column| compress(column, mask))?,
                        added: each(table, &none)?,
                    };
                }
                each(table, &|column| compress(column, &kept))?
                    .iter()
                    .for_each(|(name, column)| table.insert(name, column.clone()));
            }
        }
        Ok(change)
    }
}
