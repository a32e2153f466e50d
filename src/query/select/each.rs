//! Plain k that is a grouped query in all but spelling: `f'values@=keys`, and `f'` of many short lists.
//!
//! Only a function without effects is run this way, so that whatever goes wrong can be left to the adverb's own loop.

use super::scope::Scope;
use super::tree::{Expr, Id, Trees, is_pure, name_of};
use crate::error::Result;
use crate::fuse::Selection;
use crate::runtime::{deeper_regardless, tuning};
use crate::value::{Dict, Host, Kind, Sym, Value};
use crate::verb::segment::{run_numbers, runs_of};

/// From this many lists, planning a query costs less than calling a lambda on each.
const MANY: usize = 256;

/// `function'values@=keys`, for vectors of one length.
pub fn each_group(host: &mut dyn Host, function: &Value, values: &Value, keys: &Value) -> Result<Option<Value>> {
    grouped(host, function, std::slice::from_ref(values), || Ok(keys.clone()), true)
}

/// `function'` of atoms and of runs that are cut alike, if it has a kernel for every step.
pub fn each_run(host: &mut dyn Host, function: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    let worthwhile = |x| runs_of(x).filter(|runs| tuning::pays(runs.len(), MANY) && runs.are_short());
    let Some(runs) = arguments.iter().find_map(worthwhile) else { return Ok(None) };
    let flat = |argument: &Value| match runs_of(argument) {
        Some(own) => (own.offsets == runs.offsets).then(|| own.flat.clone().into()),
        None => argument.atom_kind().map(|_| argument.clone()),
    };
    match arguments.iter().map(flat).collect::<Option<Vec<_>>>() {
        Some(flats) if runs.offsets.is_sorted_by(|start, end| start < end) => {
            grouped(host, function, &flats, || run_numbers(runs).map(Value::Vector), false)
        }
        _ => Ok(None),
    }
}

fn grouped(
    host: &mut dyn Host,
    function: &Value,
    arguments: &[Value],
    keys: impl FnOnce() -> Result<Value>,
    allows_loops: bool,
) -> Result<Option<Value>> {
    let (table, rows) = (Dict::default(), arguments.iter().find_map(Value::list_len).unwrap_or(0));
    let mut trees = Trees::new(&table, Some(rows));
    let leaf = |x: &Value| if x.is_atom() { Expr::Constant(x.clone()) } else { Expr::Column(Sym::NULL, x.clone()) };
    let ids = arguments.iter().map(|argument| trees.add(leaf(argument))).collect();
    let root = trees.add(Expr::Call(function.clone(), ids));
    let mut scope = Scope::new(&mut trees, Selection::all(rows), false);
    if rows == 0 || !has_no_effects(host, &mut scope, root, &mut Vec::new()) {
        return Ok(None);
    }
    scope.allows_loops = allows_loops;
    let key = scope.trees.add(leaf(&keys()?));
    let result = scope.group(host, &[(Sym::NULL, key)]).and_then(|_| {
        scope.anticipate(host, root)?;
        scope.by_group(host, root)
    });
    result.map(Some).or_else(|error| if error.is_trappable() { Ok(None) } else { Err(error) })
}

fn has_no_effects(host: &mut dyn Host, scope: &mut Scope, id: Id, checked: &mut Vec<Id>) -> bool {
    let id = scope.opened(host, id);
    if checked.contains(&id) {
        return true;
    }
    checked.push(id);
    match scope.trees.expr(id).clone() {
        Expr::Constant(value) => value.kind().is_some(),
        Expr::Call(function, ids) => {
            // These verbs apply their left argument if it is a function or names one.
            let on_list = ids.len() == 2
                && matches!(name_of(&function), "@" | "?")
                && !matches!(scope.trees.expr(ids[0]), Expr::Constant(value) if value.kind() == Some(Kind::Symbol));
            (on_list || is_pure(&function, ids.len()))
                && ids.iter().all(|&id| deeper_regardless(|| has_no_effects(host, scope, id, checked)))
        }
        _ => true,
    }
}
