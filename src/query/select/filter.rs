//! Narrows a table's rows by one constraint after another.
//!
//! A constraint that is item-wise arithmetic cannot fail or see other rows, so while many rows are left it is run on
//! all of them, together with its neighbours. Any other sees just the rows that are left.

use super::explain::Plan;
use super::scope::Scope;
use super::tree::{Expr, Id, Trees, blame, name_of};
use crate::error::{Result, fail};
use crate::fuse::{Selection, Term};
use crate::kernel::op::{Comparison, Op};
use crate::query::columns::is_strings;
use crate::value::{Buffer, Host, Kind, NULL, Value};
use crate::verb::itemwise::{dyad, monad};
use crate::verb::list::select::as_mask;

/// With fewer than one row in this many left, reading only those beats scanning a wide column.
const SPARSE: usize = 14;
/// From this many rows a wide column is not scanned before it is known how many are left.
const MANY_ROWS: usize = 1 << 16;
/// The bytes in an item of a wide column.
const WIDE: usize = 4;

pub fn filter(
    host: &mut dyn Host,
    trees: &mut Trees,
    rows: usize,
    mut constraints: &[Id],
    plan: &mut Option<Plan>,
) -> Result<Selection> {
    let (mut selection, all) = (Selection::all(rows), constraints.len());
    while let Some(&first) = constraints.first() {
        let dense = selection.count() * SPARSE >= rows || rows < MANY_ROWS;
        let mut scope = Scope::new(trees, Selection::all(rows), plan.is_some());
        let fused = if dense && scope.fast { together(host, &mut scope, &selection, constraints)? } else { None };
        let (taken, routes);
        if let Some((narrowed, count)) = fused {
            (selection, taken, routes) = (narrowed, count, scope.routes);
        } else {
            let mut scope = Scope::new(trees, selection.clone(), plan.is_some());
            let narrowed = alone(host, &mut scope, first)
                .map_err(blame(format_args!("constraint {}", all - constraints.len() + 1)))?;
            (selection, taken, routes) = (narrowed, 1, scope.routes);
        }
        if let Some(plan) = plan {
            plan.step("where", routes.unwrap_or_default(), selection.count())?;
        }
        constraints = &constraints[taken..];
    }
    Ok(selection)
}

/// Runs one constraint on the rows that are left.
fn alone(host: &mut dyn Host, scope: &mut Scope, id: Id) -> Result<Selection> {
    let truth = scope.evaluate(host, id).and_then(|cells| scope.whole(&cells));
    truth.and_then(|truth| narrow(scope.selection(), truth)).map_err(|error| match equates_strings(scope.trees, id) {
        true => error.with_hint("= compares strings character by character; write name like \"text\""),
        false => error,
    })
}

fn equates_strings(trees: &Trees, id: Id) -> bool {
    let Expr::Call(function, ids) = trees.expr(id) else { return false };
    matches!(name_of(function), "=" | "<>")
        && ids.iter().any(|&id| matches!(trees.expr(id), Expr::Column(_, column) if is_strings(column)))
}

/// Runs the first few constraints as one formula, and says how many.
fn together(
    host: &mut dyn Host,
    scope: &mut Scope,
    before: &Selection,
    constraints: &[Id],
) -> Result<Option<(Selection, usize)>> {
    let mut all: Option<Term> = before.mask().and_then(|mask| scope.aggregator.formula.input(&mask.clone().into()));
    let mut taken = 0;
    for &id in constraints {
        let (read, noted) = (scope.aggregator.formula.bytes_a_row(), scope.routes.as_ref().map_or(0, Vec::len));
        let term = scope.term(host, id)?;
        let formula = &mut scope.aggregator.formula;
        let waits = taken > 0 && before.len() >= MANY_ROWS && formula.bytes_a_row() - read >= WIDE;
        let term = term.filter(|&term| !waits && formula.is_boolean(term) && formula.atom(term).is_none());
        let Some(term) = term.and_then(|term| all.map_or(Some(term), |all| formula.conjoin(all, term))) else {
            scope.routes.iter_mut().for_each(|routes| routes.truncate(noted));
            break;
        };
        (all, taken) = (Some(term), taken + 1);
    }
    let selection = all.filter(|_| taken > 0).map_or(Ok(None), |all| scope.aggregator.formula.rows_where(all))?;
    Ok(selection.map(|selection| (selection, taken)))
}

/// The selected rows for which `truth` is neither zero nor null.
fn narrow(selection: &Selection, truth: Value) -> Result<Selection> {
    match (&truth, truth.kind()) {
        (Value::Int(0 | NULL), _) => {
            Ok(Selection::of(Buffer::filled(selection.len().div_ceil(64), 0)?.into_bits(selection.len())))
        }
        (Value::Int(_), _) => Ok(selection.clone()),
        (Value::List(list), _) if list.is_empty() && selection.count() == 0 => Ok(selection.clone()),
        (Value::Vector(ints), Some(Kind::Int)) if ints.len() != selection.count() => {
            fail!(Length, "a constraint gives {} items for {} rows", ints.len(), selection.count())
        }
        (Value::Vector(ints), Some(Kind::Int)) => match as_mask(ints)? {
            Some(mask) => selection.narrowed(mask),
            None => narrow(selection, dyad(Op::Compare(Comparison::More), &monad(Op::Abs, &truth)?, &Value::Int(0))?),
        },
        (Value::List(_), _) => fail!(Type, "a constraint must give an int for each row, not a list for each"),
        _ => fail!(Type, "a constraint must give ints, not {}", truth.describe()),
    }
}
