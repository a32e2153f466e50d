//! Chooses the kernel and the storage for one operation, from what is known of its operands.
//!
//! Bounds are carried through arithmetic, so the lane is wide enough before any item is seen.

use super::kinds::result_kind;
use crate::kernel::arith::{Kernel, Operand};
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::int_to_float;
use crate::kernel::item::{NULL, Storage};
use crate::kernel::op::{Comparison, Op, tolerance_range};
use crate::value::{Kind, Value, Vector};

/// Dividends below this are divided through floats.
pub const EXACT_DIVIDEND: i64 = 1 << 49;

/// What is known of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    pub kind: Kind,
    pub storage: Storage,
    pub bounds: Bounds,
    /// For an atom, its int, code, byte or float's bits.
    pub constant: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub kernel: Kernel,
    /// The storage that the operands must have.
    pub lane: Storage,
    pub result: Form,
}

impl Plan {
    /// Whether it takes wider ints than these operands have. Their bounds may be far too wide, if they were carried
    /// through many steps, so they should then be made exact.
    #[inline(always)]
    pub fn outgrows(self, a: Form, b: Form) -> bool {
        let widest = self.lane.max(self.result.storage);
        widest > a.storage.max(b.storage) && widest <= Storage::I64
    }
}

impl Form {
    #[inline(always)]
    pub fn of_vector(vector: &Vector) -> Self {
        Self { kind: vector.kind(), storage: vector.storage(), bounds: vector.bounds(), constant: None }
    }

    /// An atom's form. A symbol takes its code from `codes`, the vector that it will meet.
    #[inline(always)]
    pub fn of_atom(atom: &Value, codes: Option<&Vector>) -> Option<Self> {
        let (kind, cell) = match *atom {
            Value::Int(int) => (Kind::Int, int),
            Value::Float(float) => (Kind::Float, float.to_bits() as i64),
            Value::Char(byte) => (Kind::Char, byte.into()),
            Value::Time(unit, count) => (Kind::Time(unit), count),
            Value::Symbol(symbol) => (Kind::Symbol, codes?.code_of(symbol)),
            _ => return None,
        };
        Some(Self::of_cell(kind, cell))
    }

    /// The form of an atom, given its int, code, byte or float's bits.
    #[inline(always)]
    pub fn of_cell(kind: Kind, cell: i64) -> Self {
        let bounds = if kind == Kind::Float { Bounds::ANY } else { Bounds::only(cell) };
        Self { kind, storage: Vector::storage_for(kind, bounds), bounds, constant: Some(cell) }
    }

    /// An atom as an operand in `lane`.
    #[inline(always)]
    pub fn scalar(self, lane: Storage) -> Option<Operand<'static>> {
        let cell = self.constant?;
        let as_float = lane == Storage::F64 && self.kind != Kind::Float;
        Some(Operand::Scalar(if as_float { int_to_float(cell).to_bits() as i64 } else { cell }))
    }
}

/// The plan for a monad (pass its operand twice) or a dyad, of which at least one side is a vector.
/// `None` if the kinds do not suit, or need more than a kernel: symbols are only tested for equality here.
#[inline(always)]
pub fn plan(op: Op, a: Form, b: Form) -> Option<Plan> {
    let kind = result_kind(op, a.kind, b.kind)?;
    let planned = |kernel, lane, storage, bounds| {
        Some(Plan { kernel, lane, result: Form { kind, storage, bounds, constant: None } })
    };
    let lane = a.storage.max(b.storage);
    if lane == Storage::Bits
        && let Some(table) = truth_table(op)
    {
        return planned(Kernel::Logic(table), lane, lane, Bounds::BOOLEAN);
    }
    match op {
        Op::Compare(_) | Op::CompareKnown(_) | Op::Not | Op::IsNull => {
            let (kernel, lane) = test(op, a, b)?;
            planned(kernel, lane, Storage::Bits, Bounds::BOOLEAN)
        }
        _ if kind == Kind::Float => planned(Kernel::Floats(op), Storage::F64, Storage::F64, Bounds::ANY),
        // Ints are whole already, and never get this far.
        Op::Floor | Op::Ceiling => planned(Kernel::Round { up: op == Op::Ceiling }, lane, Storage::I64, Bounds::ANY),
        _ if matches!(kind, Kind::Symbol | Kind::Char) => None,
        _ => {
            let (bounds, nulls) = (int_bounds(op, a.bounds, b.bounds), a.bounds.nulls || b.bounds.nulls);
            let (narrow, lane) = (lane.max(Storage::I8), lane.max(bounds.int_storage()));
            if widens(op) && !bounds.nulls && lane.bytes(1) == 2 * narrow.bytes(1) {
                return planned(Kernel::Widening(op), narrow, lane, bounds);
            }
            let (dividend, divisor) = if op == Op::Bucket { (b, a) } else { (a, b) };
            let kernel = match (op, divisor.constant) {
                (Op::Modulo | Op::Quotient | Op::Bucket, Some(divisor @ 1..EXACT_DIVIDEND))
                    if dividend.bounds.magnitude() < EXACT_DIVIDEND =>
                {
                    Kernel::DivideBy { op, divisor, nulls }
                }
                _ => Kernel::Ints { op, nulls },
            };
            planned(kernel, lane, lane, bounds)
        }
    }
}

/// Whether [`Kernel::Widening`] has this operation.
#[inline(always)]
pub fn widens(op: Op) -> bool {
    matches!(op, Op::Add | Op::Subtract | Op::Multiply)
}

/// The table of an operation that takes booleans to booleans.
#[inline(always)]
pub fn truth_table(op: Op) -> Option<u8> {
    match op {
        Op::Not => Some(0b0011),
        Op::IsNull => Some(0),
        Op::Multiply | Op::Min | Op::Max | Op::Greatest | Op::Fill | Op::Compare(_) | Op::CompareKnown(_) => {
            Some((op.ints(0, 0)? | op.ints(0, 1)? << 1 | op.ints(1, 0)? << 2 | op.ints(1, 1)? << 3) as u8)
        }
        _ => None,
    }
}

/// The kernel and lane of a comparison. One with an atom is a test for a range.
#[inline(always)]
fn test(op: Op, a: Form, b: Form) -> Option<(Kernel, Storage)> {
    let with = |atom: Value| {
        Form::of_atom(&atom, None).map(|form| if a.kind == Kind::Symbol { Form { kind: a.kind, ..form } } else { form })
    };
    let (comparison, known, b) = match op {
        Op::Compare(comparison) => (comparison, false, b),
        Op::CompareKnown(comparison) => (comparison, a.kind != Kind::Char && (a.bounds.nulls || b.bounds.nulls), b),
        Op::IsNull if a.kind != Kind::Symbol => (Comparison::Equal, false, with(a.kind.null())?),
        _ => (Comparison::Equal, false, with(Value::Int(0))?),
    };
    let ordered = !matches!(comparison, Comparison::Equal | Comparison::Unequal);
    if a.kind == Kind::Symbol && ordered {
        return None;
    }
    let lane = a.storage.max(b.storage).max(Storage::I8);
    let (comparison, vector, atom) =
        if a.constant.is_some() { (comparison.flipped(), b, a) } else { (comparison, a, b) };
    Some(match atom.scalar(lane) {
        Some(Operand::Scalar(bits)) if lane == Storage::F64 => {
            (float_range(comparison, known, f64::from_bits(bits as u64)), lane)
        }
        Some(Operand::Scalar(int)) => (int_range(comparison, known, int), vector.storage.max(Storage::I8)),
        _ => (Kernel::Compare { comparison, known }, lane),
    })
}

#[inline(always)]
pub fn int_range(comparison: Comparison, known: bool, int: i64) -> Kernel {
    let within = |low, high, negated| Kernel::Within { low, high, negated };
    let (least, nothing) = (if known { NULL + 1 } else { NULL }, within(1, 0, false));
    match comparison {
        _ if known && int == NULL => nothing,
        Comparison::Equal => within(int, int, false),
        Comparison::Unequal => within(int, int, true),
        Comparison::AtMost => within(least, int, false),
        Comparison::AtLeast => within(int, i64::MAX, false),
        Comparison::Less => int.checked_sub(1).map_or(nothing, |high| within(least, high, false)),
        Comparison::More => int.checked_add(1).map_or(nothing, |low| within(low, i64::MAX, false)),
    }
}

#[inline(always)]
pub fn float_range(comparison: Comparison, known: bool, x: f64) -> Kernel {
    use Comparison::*;
    let within = |low: f64, high: f64, negated| Kernel::Within {
        low: low.to_bits() as i64,
        high: high.to_bits() as i64,
        negated,
    };
    let top = f64::INFINITY;
    if x.is_nan() {
        return match comparison {
            _ if known => within(1.0, 0.0, false),
            Less | AtLeast => within(1.0, 0.0, comparison == AtLeast),
            _ => within(-top, top, matches!(comparison, Equal | AtMost)),
        };
    }
    let (low, high) = tolerance_range(x);
    let (below, above) =
        (if low == -top { f64::NAN } else { low.next_down() }, if high == top { f64::NAN } else { high.next_up() });
    match comparison {
        Equal | Unequal => within(low, high, comparison == Unequal),
        More => within(above, top, false),
        AtLeast => within(low, top, false),
        Less if known => within(-top, below, false),
        AtMost if known => within(-top, high, false),
        Less => within(low, top, true),
        AtMost => within(above, top, true),
    }
}

/// Bounds on an int operation's result. Where it may wrap, anything is possible.
#[inline(always)]
pub fn int_bounds(op: Op, a: Bounds, b: Bounds) -> Bounds {
    let nulls = a.nulls || b.nulls;
    let range = |min: Option<i64>, max: Option<i64>| match (min, max) {
        (Some(min), Some(max)) if min != NULL => Bounds { min, max, nulls },
        _ => Bounds::ANY,
    };
    match op {
        Op::Min => Bounds { min: a.min.min(b.min), max: a.max.min(b.max), nulls },
        Op::Max | Op::Greatest if !nulls => Bounds::new(a.min.max(b.min), a.max.max(b.max)),
        Op::Max | Op::Greatest => a.union(b),
        Op::Fill => Bounds { nulls: a.nulls && b.nulls, ..a.union(b) },
        _ if a.min > a.max || b.min > b.max => Bounds { nulls, ..Bounds::EMPTY },
        Op::Add => range(a.min.checked_add(b.min), a.max.checked_add(b.max)),
        Op::Subtract => range(a.min.checked_sub(b.max), a.max.checked_sub(b.min)),
        Op::Multiply if a.magnitude().checked_mul(b.magnitude()).is_some() => {
            let [p, q, r, s] = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
            Bounds { min: p.min(q).min(r.min(s)), max: p.max(q).max(r.max(s)), nulls }
        }
        Op::Negate => Bounds { min: -a.max, max: -a.min, nulls },
        Op::Abs => Bounds { min: 0, max: a.magnitude(), nulls },
        Op::Modulo if b.min > 0 => Bounds { min: 0, max: b.max - 1, nulls },
        Op::Modulo => Bounds { min: -b.magnitude(), max: b.magnitude(), nulls }.union(a),
        Op::Quotient if b.min > 0 && b.min == b.max => {
            Bounds { min: a.min.div_euclid(b.min), max: a.max.div_euclid(b.min), nulls }
        }
        Op::Quotient => Bounds { min: -a.magnitude(), max: a.magnitude(), nulls: true },
        Op::Bucket => range(b.min.checked_sub(a.max.max(0)), b.max.checked_sub(a.min.min(0))),
        _ => Bounds::ANY,
    }
}
