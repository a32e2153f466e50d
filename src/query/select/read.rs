//! `select` and `eval`.

use super::explain::Plan;
use super::filter::filter;
use super::request::{Limit, Outputs, Request, source};
use super::scope::{Cells, Scope};
use super::tree::{Expr, Id, Ids, Purpose, Trees, blame};
use crate::error::{Result, error, fail};
use crate::fuse::Selection;
use crate::query::columns::table;
use crate::value::{Buffer, Dict, Host, Sym, Value, Vector};
use crate::verb::list::keys::first_occurrences;
use crate::verb::list::select::compress;
use crate::verb::list::shape::{repeat, slice};
use crate::verb::list::sort::order_rows;

pub fn eval(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    match source(host, &arguments[0])? {
        Value::Dict(dict) => value_in(host, &dict, &arguments[1]),
        other => fail!(Type, "eval needs a table or a dictionary, not {}", other.describe()),
    }
}

pub(super) fn value_in(host: &mut dyn Host, dict: &Dict, tree: &Value) -> Result<Value> {
    let mut trees = Trees::new(dict, dict.rows());
    let id = trees.bind(host, tree, Purpose::Output)?;
    let mut scope = Scope::new(&mut trees, Selection::all(dict.rows().unwrap_or(0)), false);
    scope.anticipate(host, id)?;
    let cells = scope.evaluate(host, id)?;
    scope.whole(&cells)
}

pub fn select(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let from = source(host, &arguments[0])?;
    run(host, &from, &Request::new(&arguments[1..])?, &mut None)
}

/// A query with its rows selected and grouped, and its outputs bound.
pub(super) struct Prepared<'a, 't> {
    pub scope: Scope<'a, 't>,
    pub keys: Vec<(Sym, Value)>,
    pub outputs: Vec<(Sym, Id)>,
}

pub(super) fn prepare<'a, 't>(
    host: &mut dyn Host,
    trees: &'a mut Trees<'t>,
    rows: usize,
    request: &Request,
    outputs: &[(Sym, Value)],
    plan: &mut Option<Plan>,
) -> Result<Prepared<'a, 't>> {
    trees.unseen = outputs.iter().map(|&(name, _)| name).collect();
    let mut bind = |tree| trees.bind(host, tree, Purpose::PerRow);
    let constraints: Vec<Id> = request.constraints.iter().map(&mut bind).collect::<Result<_>>()?;
    let keys: Vec<_> = request.keys.iter().map(|(name, tree)| Ok((*name, bind(tree)?))).collect::<Result<_>>()?;
    trees.unseen.clear();
    for (name, tree) in outputs {
        let id = trees.bind(host, tree, if keys.is_empty() { Purpose::Output } else { Purpose::GroupedOutput })?;
        trees.outputs.push((*name, id));
    }
    let (selection, outputs) = (filter(host, trees, rows, &constraints, plan)?, trees.outputs.clone());
    let mut scope = Scope::new(trees, selection, plan.is_some());
    let values = if keys.is_empty() { Vec::new() } else { scope.group(host, &keys)? };
    if let (Some(plan), Some(key)) = (plan, values.first()) {
        plan.grouping(&mut scope, key.count())?;
    }
    outputs.iter().try_for_each(|&(_, id)| scope.anticipate(host, id))?;
    Ok(Prepared { scope, keys: keys.into_iter().map(|(name, _)| name).zip(values).collect(), outputs })
}

pub fn run(host: &mut dyn Host, from: &Value, request: &Request, plan: &mut Option<Plan>) -> Result<Value> {
    let (table, rows) = table(from)?;
    let (grouped, bare) = (!request.keys.is_empty(), matches!(request.outputs, Outputs::Bare(_)));
    let outputs = match &request.outputs {
        Outputs::Named(outputs) => outputs,
        Outputs::Bare(tree) => &vec![(Sym::NULL, tree.clone())],
        Outputs::EveryColumn => &Vec::new(),
    };
    let mut trees = Trees::new(table, Some(rows));
    let Prepared { mut scope, keys, mut outputs } = prepare(host, &mut trees, rows, request, outputs, plan)?;
    if let Outputs::EveryColumn = request.outputs {
        let last = host.primitive("last").unwrap_or_default();
        for (name, column) in table.iter().filter(|(name, _)| keys.iter().all(|(key, _)| key != name)) {
            let id = scope.trees.add(Expr::Column(name, column.clone()));
            outputs
                .push((name, if grouped { scope.trees.add(Expr::Call(last.clone(), Ids::from(&[id]))) } else { id }));
        }
    }
    let (mut names, mut columns): (Vec<Sym>, Vec<Cells>) =
        keys.into_iter().map(|(name, key)| (name, Cells::Rows(key))).unzip();
    for &(name, id) in &outputs {
        columns.push(match (grouped, scope.groups()) {
            (false, _) => scope.evaluate(host, id).map_err(blame(name))?,
            (true, Some(_)) => Cells::Rows(scope.by_group(host, id).map_err(blame(name))?),
            (true, None) => Cells::Rows(
                over_no_rows(host, &mut scope, id)?
                    .filter(Value::is_atom)
                    .map_or(Ok(Value::empty_list()), |atom| repeat(&atom, 0))?,
            ),
        });
        names.push(if grouped { unused_name(name, &names) } else { name });
        if let Some(plan) = plan {
            plan.output(name, &mut scope)?;
        }
    }
    let len = match &columns[..] {
        [Cells::Plain(value)]
            if bare && (value.is_atom() || request.order.is_empty() && request.limit == Limit::None) =>
        {
            return Ok(value.clone());
        }
        [Cells::Rows(key), ..] if grouped => key.count(),
        _ => spread(&scope, &outputs, &mut columns)?,
    };
    let mut columns = arrange(host, &mut scope, request, &names, columns, len)?;
    if let (Some(plan), false) = (plan, request.order.is_empty() && request.limit == Limit::None) {
        plan.arranging(request, columns.first().map_or(0, Value::count))?;
    }
    Ok(if bare { columns.pop().unwrap_or_default() } else { Dict::from_iter(names.into_iter().zip(columns)).into() })
}

/// What an output gives for a group of no rows, which shows its type. There is no such group, so it may fail.
pub(super) fn over_no_rows(host: &mut dyn Host, scope: &mut Scope, id: Id) -> Result<Option<Value>> {
    match scope.evaluate(host, id).and_then(|cells| scope.whole(&cells)) {
        Err(error) if error.is_trappable() => Ok(None),
        result => result.map(Some),
    }
}

/// An output may not take the place of a key.
fn unused_name(name: Sym, taken: &[Sym]) -> Sym {
    let numbered = (1..).map(|number| Sym::new(format!("{name}{number}")));
    std::iter::once(name).chain(numbered).find(|name| !taken.contains(name)).unwrap_or(name)
}

/// Repeats the single cells among ungrouped outputs to the length of the lists, and gives that length.
fn spread(scope: &Scope, outputs: &[(Sym, Id)], columns: &mut [Cells]) -> Result<usize> {
    let length = |id: Id, cells: &Cells| match cells {
        Cells::Plain(value) => value
            .list_len()
            .filter(|_| !matches!(scope.trees.expr(id), Expr::Cell(_)) && !scope.trees.is_one_cell(id, value)),
        _ => Some(scope.selection().count()),
    };
    let lengths: Vec<_> =
        outputs.iter().zip(&*columns).map(|(&(name, id), cells)| length(id, cells).map(|len| (name, len))).collect();
    let (first, len) = lengths.iter().flatten().copied().next().unwrap_or((Sym::NULL, 1));
    for (cells, length) in columns.iter_mut().zip(lengths) {
        match (&*cells, length) {
            (Cells::Plain(cell), None) => *cells = Cells::Rows(repeat(cell, len)?),
            (_, Some((name, other))) if other != len => {
                let error = error!(Length, "output {first} has {len} items, but output {name} has {other}");
                return Err(error.with_hint("outputs are atoms, or lists of one length"));
            }
            _ => {}
        }
    }
    Ok(len)
}

/// Applies the order and the limit to columns of `len` items.
fn arrange(
    host: &mut dyn Host,
    scope: &mut Scope,
    request: &Request,
    names: &[Sym],
    mut columns: Vec<Cells>,
    mut len: usize,
) -> Result<Vec<Value>> {
    let finished = request.distinct || !request.keys.is_empty();
    for cells in columns.iter_mut().filter(|cells| finished || matches!(cells, Cells::Term(_))) {
        *cells = Cells::Rows(scope.whole(cells)?);
    }
    let wholes = |scope: &mut Scope, columns: &[Cells]| {
        columns.iter().map(|cells| scope.whole(cells)).collect::<Result<Vec<_>>>()
    };
    if request.distinct && !columns.is_empty() {
        let repeated = wholes(scope, &columns)?;
        let firsts = first_occurrences(&repeated)?;
        columns = repeated.iter().map(|column| compress(column, &firsts).map(Cells::Rows)).collect::<Result<_>>()?;
        len = scope.whole(&columns[0])?.count();
    }
    let range = request.limit.range(len);
    if request.order.is_empty() {
        if range.len() == len {
            return wholes(scope, &columns);
        } else if scope.selection().mask().is_none() {
            return wholes(scope, &columns)?.iter().map(|column| slice(column, range.clone())).collect();
        }
        return scope.pick(&columns, &Buffer::collect(range.map(|row| row as i64))?.into());
    }
    scope.trees.outputs_first = true;
    let mut keys = Vec::new();
    for (tree, descending) in &request.order {
        let key = match tree {
            Value::Symbol(name) if let Some(position) = names.iter().position(|other| other == name) => {
                scope.whole(&columns[position])?
            }
            _ if finished => value_in(host, &names.iter().copied().zip(wholes(scope, &columns)?).collect(), tree)?,
            _ => {
                let id = scope.trees.bind(host, tree, Purpose::PerRow)?;
                scope.evaluate(host, id).and_then(|cells| scope.whole(&cells))?
            }
        };
        match key.list_len() {
            Some(count) if count == len => keys.push((key, *descending)),
            Some(count) => fail!(Length, "an order's key has {count} items, but the result has {len} rows"),
            None if len <= 1 => {}
            None => {
                let error = error!(Type, "an order's key must have an item for each row, but is {}", key.describe());
                return Err(error.with_hint("name an output, and order by that name"));
            }
        }
    }
    let rows: Vector = if keys.is_empty() {
        Buffer::collect((0..range.end).map(|row| row as i64))?.into()
    } else {
        order_rows(&keys, (range.end < len).then_some(range.end))?
    };
    scope.pick(&columns, &rows.slice(range))
}
