//! One item-wise operation on atoms and vectors. Short vectors go straight to the kernel, long ones block by block.

use super::formula::Formula;
use super::kinds::result_kind;
use super::plan::{Form, Plan, plan};
use crate::error::Result;
use crate::kernel::arith::{Operand, math};
use crate::kernel::convert::int_to_float;
use crate::kernel::item::{NULL, Storage};
use crate::kernel::op::{self, Op};
use crate::runtime::tuning::{self, FastPaths};
use crate::value::{Kind, Sym, Value, Vector};

/// From this length the blocks' cache use and threads outweigh setting them up.
const BLOCKED: usize = 1 << 14;

/// From this length a result that is much smaller than its operands is worth storing narrowly.
const NARROWED: usize = 64;
/// Or from this length, if it would take 64 bits an item and so more than a line.
const WIDEST_NARROWED: usize = 9;

/// A monad (pass its operand twice) or a dyad. `None` if an operand is nested, the lengths differ, or no kernel
/// takes these kinds.
pub fn apply(op: Op, x: &Value, y: &Value) -> Result<Option<Value>> {
    let vector = match (x, y) {
        (Value::Vector(a), Value::Vector(b))
            if a.len() != b.len() || a.kind() == Kind::Symbol && !a.shares_codes(b) =>
        {
            return Ok(None);
        }
        (Value::Vector(ints), _) if matches!(op, Op::Floor | Op::Ceiling) && ints.kind() == Kind::Int => {
            return Ok(Some(x.clone()));
        }
        (Value::Vector(vector), _) | (_, Value::Vector(vector)) => vector,
        _ => return Ok(atoms(op, x, y)),
    };
    if vector.len() >= BLOCKED || tuning::fast_paths() == FastPaths::Forced {
        return blocked(op, &[x, y][..op.valence()], vector.len());
    }
    loop {
        let Some(a) = Side::of(x, vector) else { return Ok(None) };
        let Some(b) = (if op.valence() == 1 { Some(a) } else { Side::of(y, vector) }) else { return Ok(None) };
        match plan(op, a.form, b.form) {
            None => return Ok(None),
            Some(plan) if !plan.outgrows(a.form, b.form) || a.is_exact() && b.is_exact() => {
                return run(op, plan, a, b, vector.len()).map(|out| Some(out.into()));
            }
            Some(_) => [a.vector, b.vector].into_iter().flatten().for_each(|vector| _ = vector.exact_bounds()),
        }
    }
}

#[derive(Clone, Copy)]
struct Side<'a> {
    /// `None` for an atom.
    vector: Option<&'a Vector>,
    form: Form,
}

impl<'a> Side<'a> {
    /// Any vector or atom. A symbol takes its code from `codes`, the vector that it will meet.
    #[inline(always)]
    fn of(value: &'a Value, codes: &Vector) -> Option<Self> {
        Some(match value {
            Value::Vector(vector) => Self { vector: Some(vector), form: Form::of_vector(vector) },
            atom => Self { vector: None, form: Form::of_atom(atom, Some(codes))? },
        })
    }

    fn is_exact(self) -> bool {
        self.vector.is_none_or(Vector::has_exact_bounds)
    }

    /// As an operand in `lane`. A vector that is stored otherwise is copied to `spare`.
    #[inline(always)]
    fn operand(self, lane: Storage, spare: &'a mut Option<Vector>) -> Result<Operand<'a>> {
        let Some(mut vector) = self.vector else { return Ok(self.form.scalar(lane).expect("an atom is a constant")) };
        if self.form.storage != lane {
            vector = spare.insert(vector.stored_as(lane)?);
        }
        Ok(Operand::Items(vector.items()))
    }
}

#[inline(always)]
fn run(op: Op, plan: Plan, a: Side, b: Side, len: usize) -> Result<Vector> {
    let (mut spare_left, mut spare_right) = (None, None);
    let left = a.operand(plan.lane, &mut spare_left)?;
    let right = if op.valence() == 1 { left } else { b.operand(plan.lane, &mut spare_right)? };
    let out = Vector::written(
        plan.result.kind,
        plan.result.storage,
        len,
        #[inline(always)]
        |out| plan.kernel.run([&left, &right, &left], len, out),
    )?;
    shrunk(op, out.with_bounds(plan.result.bounds))
}

/// The result of `op`, stored narrowly if that may be much smaller than its operands.
#[inline(always)]
pub(super) fn shrunk(op: Op, out: Vector) -> Result<Vector> {
    let is_worthwhile = out.len() >= if out.storage() == Storage::I64 { WIDEST_NARROWED } else { NARROWED };
    if matches!(op, Op::Modulo | Op::Quotient | Op::Min) && is_worthwhile && out.kind() == Kind::Int {
        return out.stored_as(out.bounds().int_storage().min(out.storage()));
    }
    Ok(out)
}

/// Any operation, choice included, through a formula of its own.
#[inline(never)]
pub fn blocked(op: Op, operands: &[&Value], len: usize) -> Result<Option<Value>> {
    let mut formula = Formula::new(len);
    let terms: Option<Vec<_>> = operands.iter().map(|operand| formula.input(operand)).collect();
    terms.and_then(|terms| formula.apply(op, &terms)).map(|term| formula.store(term)).transpose()
}

/// A monad (pass its operand twice) or a dyad on atoms, if it takes their kinds.
#[inline]
pub fn atoms(op: Op, x: &Value, y: &Value) -> Option<Value> {
    let kind = result_kind(op, x.atom_kind()?, y.atom_kind()?)?;
    let count = |atom: &Value| if let Value::Int(count) | Value::Time(_, count) = *atom { Some(count) } else { None };
    let float = |atom: &Value| atom.as_float().or(count(atom).map(int_to_float));
    if let (Some(a), Some(b), false) = (count(x), count(y), kind == Kind::Float) {
        let result = match op {
            Op::Negate => a.wrapping_neg(),
            Op::Abs => a.wrapping_abs(),
            Op::Floor | Op::Ceiling => a,
            Op::Not => (a == 0).into(),
            Op::IsNull => (a == NULL).into(),
            _ => op.ints(a, b)?,
        };
        return Some(if let Kind::Time(unit) = kind { Value::Time(unit, result) } else { Value::Int(result) });
    }
    let (Some(a), Some(b)) = (float(x), float(y)) else { return text_atoms(op, x, y) };
    Some(match op {
        Op::Compare(comparison) => comparison.floats(a, b).into(),
        Op::CompareKnown(comparison) => (!a.is_nan() && !b.is_nan() && comparison.floats(a, b)).into(),
        Op::Not => (a == 0.0).into(),
        Op::IsNull => a.is_nan().into(),
        Op::Floor => op::whole_to_int(op::floor(a)).into(),
        Op::Ceiling => op::whole_to_int(-op::floor(-a)).into(),
        Op::Negate => (0.0 - a).into(),
        Op::Abs => a.abs().into(),
        Op::Reciprocal => a.recip().into(),
        Op::Math(function) => math::of(function, a).into(),
        _ => op.floats(a, b)?.into(),
    })
}

fn text_atoms(op: Op, x: &Value, y: &Value) -> Option<Value> {
    let null = |atom: &Value| matches!(atom, Value::Char(b' ') | Value::Symbol(Sym::NULL));
    let order = match (x, y) {
        (Value::Char(a), Value::Char(b)) => a.cmp(b),
        (Value::Symbol(a), Value::Symbol(b)) => a.cmp(b),
        _ => return None,
    };
    Some(match op {
        Op::CompareKnown(_) if matches!(x, Value::Symbol(_)) && (null(x) || null(y)) => false.into(),
        Op::Compare(comparison) | Op::CompareKnown(comparison) => comparison.holds(order).into(),
        Op::IsNull => null(x).into(),
        Op::Fill => if null(y) { x } else { y }.clone(),
        _ => return None,
    })
}
