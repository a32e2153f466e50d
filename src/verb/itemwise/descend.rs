//! An item-wise operation on any values: down through nesting to the atoms and vectors that have kernels.

use super::misfit;
use crate::error::Result;
use crate::fuse::flat;
use crate::fuse::short::{self, Flat};
use crate::kernel::op::{Op, with_known_op};
use crate::runtime::{deeper, tuning};
use crate::value::{Kind, Runs, Value, Vector};
use crate::verb::pervade::common_len;
use crate::verb::segment::{flat_beside, runs_of};

/// `op` on as many arguments as it takes.
pub fn apply(op: Op, arguments: &mut [Value]) -> Result<Value> {
    match &*arguments {
        [x] => monad(op, x),
        [x, y] => dyad(op, x, y),
        [condition, yes, no] => misfit::choose(condition, yes, no),
        _ => unreachable!("an operation takes one to three arguments"),
    }
}

pub fn monad(op: Op, x: &Value) -> Result<Value> {
    dyad(op, x, x)
}

pub fn dyad(op: Op, x: &Value, y: &Value) -> Result<Value> {
    if let (&Value::Int(a), &Value::Int(b)) = (x, y)
        && let Some(int) = op.ints(a, b)
    {
        return Ok(Value::Int(int));
    }
    let done = match (runs_of(x), runs_of(y)) {
        (None, None) => quickly(op, x.into(), y.into()).map(Value::Vector),
        (Some(a), Some(b)) if a.offsets == b.offsets => on_runs(op, a, Flat::Vector(&a.flat), Flat::Vector(&b.flat)),
        (Some(runs), None) if y.is_atom() => on_runs(op, runs, Flat::Vector(&runs.flat), y.into()),
        (None, Some(runs)) if x.is_atom() => on_runs(op, runs, x.into(), Flat::Vector(&runs.flat)),
        _ => None,
    };
    done.map_or_else(|| descend(op, x, y), Ok)
}

/// An operation on short vectors and atoms.
fn quickly(op: Op, x: Flat, y: Flat) -> Option<Vector> {
    with_known_op!(Some(op), O => short::dyad::<O>(x, y), _ => match x {
        Flat::Vector(x) => short::monad(op, x),
        _ => None,
    })
}

/// [`quickly`] on the numbers of a small matrix, or of other runs.
fn on_runs(op: Op, runs: &Runs, x: Flat, y: Flat) -> Option<Value> {
    Some(runs.with_flat(runs.flat.kind().is_number().then(|| quickly(op, x, y))??).into())
}

#[inline(never)]
fn descend(op: Op, x: &Value, y: &Value) -> Result<Value> {
    if let Some(result) = flat::apply(op, x, y)? {
        return Ok(result);
    }
    if !matches!((x, y), (Value::List(_), _) | (_, Value::List(_))) {
        return misfit::flat(op, x, y);
    } else if let Some(result) = misfit::missing_cells(op, x, y)? {
        return Ok(result);
    }
    let len = common_len([x, y])?.unwrap_or(0);
    if tuning::pays(0, 0)
        && let Some((runs, x, y)) = flattened(x, y)?
        && let Value::Vector(flat) = dyad(op, &x, &y)?
    {
        return Ok(runs.with_flat(flat).into());
    }
    deeper(|| {
        Value::build(len, |index| {
            if op.valence() == 1 { monad(op, &x.item(index)) } else { dyad(op, &x.item(index), &y.item(index)) }
        })
    })
}

/// Runs are worked on whole if they meet an atom, runs cut at the same places, or if they are short, an atom for each.
fn flattened<'a>(x: &'a Value, y: &'a Value) -> Result<Option<(&'a Runs, Value, Value)>> {
    let Some(runs) = runs_of(x).or_else(|| runs_of(y)).filter(|runs| runs.flat.kind() != Kind::Symbol) else {
        return Ok(None);
    };
    let flat = |side: &Value| match side {
        Value::Vector(_) if !runs.are_short() => Ok(None),
        _ => flat_beside(side, runs),
    };
    Ok(flat(x)?.zip(flat(y)?).map(|(x, y)| (runs, x, y)))
}
