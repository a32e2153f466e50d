//! Numbers and characters within the walk, and the verbs on them that are done in line.

use super::outcome::Outcome;
use crate::fuse::short::Flat;
use crate::kernel::arith::math;
use crate::kernel::convert::int_to_float;
use crate::kernel::op::{self, Comparison, Op};
use crate::value::{Kind, NULL, Value, Vector};

/// An [`Outcome`] that needs no drop.
#[derive(Clone, Copy)]
pub enum Atom {
    Int(i64),
    /// Its bits.
    Float(u64),
    Char(u64),
}

impl From<Atom> for Outcome {
    #[inline(always)]
    fn from(atom: Atom) -> Self {
        match atom {
            Atom::Int(int) => Self::Int(int),
            Atom::Float(bits) => Self::Float(bits),
            Atom::Char(byte) => Self::Char(byte),
        }
    }
}

/// An int or a float, for code that is compiled for each, so that it holds a bare number and tests no tag twice.
pub trait Number: Copy {
    const KIND: Kind;
    fn of(value: &Value) -> Option<Self>;
    /// The number, or else the outcome back.
    fn from_outcome(outcome: Outcome) -> Result<Self, Outcome>;
    fn atom(self) -> Atom;
    /// As a vector stores it.
    fn cell(self) -> i64;
    fn from_cell(cell: i64) -> Self;

    #[inline(always)]
    fn combine(self, op: Op, right: impl Number) -> Option<Atom> {
        Atom::combine(op, self.atom().flat(), right.atom().flat())
    }
}

macro_rules! numbers {
    ($($number:ty: $Variant:ident),*) => {$(
        impl Number for $number {
            const KIND: Kind = Kind::$Variant;

            #[inline(always)]
            fn of(value: &Value) -> Option<Self> {
                if let Value::$Variant(number) = *value { Some(number) } else { None }
            }

            #[inline(always)]
            fn from_outcome(outcome: Outcome) -> Result<Self, Outcome> {
                let Outcome::$Variant(bits) = outcome else { return Err(outcome) };
                std::mem::forget(outcome);
                Ok(bytemuck::cast(bits))
            }

            #[inline(always)]
            fn atom(self) -> Atom {
                Atom::$Variant(bytemuck::cast(self))
            }

            #[inline(always)]
            fn cell(self) -> i64 {
                bytemuck::cast(self)
            }

            #[inline(always)]
            fn from_cell(cell: i64) -> Self {
                bytemuck::cast(cell)
            }
        }
    )*};
}
numbers!(i64: Int, f64: Float);

/// Runs `body` with `number` as the int or the float that an outcome is, or else `otherwise` with the outcome.
macro_rules! with_number {
    ($outcome:expr, $number:ident => $body:expr, $other:ident => $otherwise:expr) => {
        match i64::from_outcome($outcome) {
            Ok($number) => $body,
            Err(other) => match f64::from_outcome(other) {
                Ok($number) => $body,
                Err($other) => $otherwise,
            },
        }
    };
}

pub(super) use with_number;

/// `_x`. Rounding is a call on the baseline processor, and a modest number that is not nearly whole needs none.
#[inline(always)]
fn floor(x: f64) -> i64 {
    let truncated = x as i64;
    let is_plain = (0.0..1e9).contains(&x) && x - (truncated as f64) < 0.999;
    if is_plain { truncated } else { op::whole_to_int(op::floor(x)) }
}

impl Atom {
    #[inline(always)]
    fn float(float: f64) -> Self {
        Self::Float(float.to_bits())
    }

    #[inline(always)]
    pub fn of(flat: Flat) -> Option<Self> {
        match flat {
            Flat::Int(int) => Some(Self::Int(int)),
            Flat::Float(bits) => Some(Self::Float(bits)),
            Flat::Char(byte) => Some(Self::Char(byte)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn flat(self) -> Flat<'static> {
        match self {
            Self::Int(int) => Flat::Int(int),
            Self::Float(bits) => Flat::Float(bits),
            Self::Char(byte) => Flat::Char(byte),
        }
    }

    /// The item of a vector of numbers or characters at `at`, if there is one.
    #[inline(always)]
    pub fn item(vector: &Vector, at: usize) -> Option<Self> {
        let cell = vector.cell(at)?;
        match vector.kind() {
            Kind::Int => Some(Self::Int(cell)),
            Kind::Float => Some(Self::Float(cell as u64)),
            Kind::Char => Some(Self::Char(cell as u64)),
            _ => None,
        }
    }

    /// As `vector` would store it, if it is of that kind.
    #[inline(always)]
    pub fn cell_for(self, vector: &Vector) -> Option<i64> {
        match (self, vector.kind()) {
            (Self::Int(int), Kind::Int) => Some(int),
            (Self::Float(cell), Kind::Float) | (Self::Char(cell), Kind::Char) => Some(cell as i64),
            _ => None,
        }
    }

    /// A dyad on two atoms, where that is simple.
    #[inline(always)]
    pub fn combine(op: Op, left: Flat, right: Flat) -> Option<Self> {
        let (a, b) = match (left, right, op) {
            (Flat::Int(a), Flat::Int(b), _) if let Some(int) = op.ints(a, b) => return Some(Self::Int(int)),
            (Flat::Float(a), Flat::Float(b), _) => (f64::from_bits(a), f64::from_bits(b)),
            (Flat::Int(a), Flat::Int(b), _) => (int_to_float(a), int_to_float(b)),
            (Flat::Int(a), Flat::Float(b), _) => (int_to_float(a), f64::from_bits(b)),
            (Flat::Float(a), Flat::Int(b), _) => (f64::from_bits(a), int_to_float(b)),
            (Flat::Char(a), Flat::Char(b), Op::Compare(test))
            | (Flat::Symbol(a), Flat::Symbol(b), Op::Compare(test @ Comparison::Equal)) => {
                return Some(Self::Int(test.of(a, b).into()));
            }
            _ => return None,
        };
        match op {
            Op::Compare(test) => Some(Self::Int(test.floats(a, b).into())),
            Op::Quotient | Op::Bucket | Op::Fill | Op::Greatest => None,
            _ => op.floats(a, b).map(Self::float),
        }
    }

    /// [`Self::combine`] for an operation that is not known beforehand: only that on ints is done in line.
    #[inline(always)]
    pub fn combine_any(op: Op, left: Flat, right: Flat) -> Option<Self> {
        #[inline(never)]
        fn any(op: Op, left: Flat, right: Flat) -> Option<Atom> {
            Atom::combine(op, left, right)
        }
        match (left, right) {
            (Flat::Int(a), Flat::Int(b)) if let Some(int) = op.ints(a, b) => Some(Self::Int(int)),
            _ => any(op, left, right),
        }
    }

    /// A monad on an atom, where that is simple.
    #[inline(always)]
    pub fn transform(op: Op, operand: Flat) -> Option<Self> {
        Some(match (operand, op) {
            (Flat::Int(int), Op::Not) => Self::Int((int == 0).into()),
            (Flat::Int(int), Op::Negate) => Self::Int(int.wrapping_neg()),
            (Flat::Int(int), Op::Abs) if int != NULL => Self::Int(int.abs()),
            (Flat::Int(int), Op::Floor) => Self::Int(int),
            (Flat::Int(int), Op::Math(function)) => Self::float(math::of(function, int_to_float(int))),
            (Flat::Float(bits), Op::Floor) => Self::Int(floor(f64::from_bits(bits))),
            (Flat::Float(bits), Op::Negate) => Self::float(0.0 - f64::from_bits(bits)),
            (Flat::Float(bits), Op::Abs) => Self::float(f64::from_bits(bits).abs()),
            (Flat::Float(bits), Op::Math(function)) => Self::float(math::of(function, f64::from_bits(bits))),
            _ => return None,
        })
    }
}
