//! What one step of the walk gives, and the verbs on the atoms that it can carry.

use crate::kernel::arith::math;
use crate::kernel::convert::int_to_float;
use crate::kernel::item::{Int, Items};
use crate::kernel::op::{self, Op};
use crate::value::{Kind, NULL, Sym, Value, Vector};

/// Every payload is one word, so that the whole goes in registers.
pub enum Outcome {
    Nil,
    Int(i64),
    /// Its bits.
    Float(u64),
    Char(u64),
    Symbol(u64),
    Vector(Vector),
    /// The value is in `Interpreter::parked`.
    Parked,
    /// The work that will give it is in `Interpreter::deferred`. Only a node that `feeds` gives this.
    Deferred,
}

/// The four verbs on floats that call no function, and so are cheap to do in line.
#[inline(always)]
pub fn arithmetic(op: Op, a: f64, b: f64) -> Option<f64> {
    match op {
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide => op.floats(a, b),
        _ => None,
    }
}

/// `_x`. Rounding is a call on the baseline processor, and a modest number that is not nearly whole needs none.
#[inline(always)]
fn floor(x: f64) -> i64 {
    let truncated = x as i64;
    let is_plain = (0.0..1e9).contains(&x) && x - (truncated as f64) < 0.999;
    if is_plain { truncated } else { op::whole_to_int(op::floor(x)) }
}

impl Outcome {
    /// A copy of a value that needs no parking.
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Self> {
        match *value {
            Value::Vector(ref vector) => Some(Self::Vector(vector.clone())),
            Value::Int(int) => Some(Self::Int(int)),
            Value::Float(float) => Some(Self::Float(float.to_bits())),
            Value::Char(byte) => Some(Self::Char(byte.into())),
            Value::Symbol(symbol) => Some(Self::Symbol(symbol.id().into())),
            Value::Nil => Some(Self::Nil),
            _ => None,
        }
    }

    /// The value, unless it is parked or put off.
    #[inline(always)]
    pub fn into_value(self) -> Option<Value> {
        Some(match self {
            Self::Vector(vector) => Value::Vector(vector),
            Self::Int(int) => Value::Int(int),
            Self::Float(bits) => Value::Float(f64::from_bits(bits)),
            Self::Char(byte) => Value::Char(byte as u8),
            Self::Symbol(id) => Value::Symbol(Sym::from_id(id as u32)),
            Self::Nil => Value::Nil,
            Self::Parked | Self::Deferred => return None,
        })
    }

    /// The item of a vector of numbers or characters at `at`, if there is one.
    #[inline(always)]
    pub fn item(vector: &Vector, at: usize) -> Option<Self> {
        let int = match vector.items() {
            _ if at >= vector.len() => return None,
            Items::F64(floats) => return Some(Self::Float(floats[at].to_bits())),
            Items::Bytes(bytes) => return Some(Self::Char(bytes[at].into())),
            _ if !matches!(vector.kind(), Kind::Int) => return None,
            Items::I8(ints) => ints[at].widen(),
            Items::I16(ints) => ints[at].widen(),
            Items::I32(ints) => ints[at].widen(),
            Items::I64(ints) => ints[at],
            Items::Bits(bits) => bits.get(at).into(),
        };
        Some(Self::Int(int))
    }

    /// A copy, if this is a number or a character.
    #[inline(always)]
    pub fn number_or_character(&self) -> Option<Self> {
        match *self {
            Self::Int(int) => Some(Self::Int(int)),
            Self::Float(bits) => Some(Self::Float(bits)),
            Self::Char(byte) => Some(Self::Char(byte)),
            _ => None,
        }
    }

    /// A number or a character as `vector` would store it, if it is of that kind.
    #[inline(always)]
    pub fn cell_for(&self, vector: &Vector) -> Option<i64> {
        match (self, vector.kind()) {
            (&Self::Int(int), Kind::Int) => Some(int),
            (&Self::Float(cell), Kind::Float) | (&Self::Char(cell), Kind::Char) => Some(cell as i64),
            _ => None,
        }
    }

    #[inline(never)]
    fn floats(op: Op, a: f64, b: f64) -> Option<Self> {
        match op {
            Op::Compare(test) => Some(Self::Int(test.floats(a, b).into())),
            Op::Quotient | Op::Bucket | Op::Fill | Op::Greatest => None,
            _ => Some(Self::Float(op.floats(a, b)?.to_bits())),
        }
    }

    /// The arithmetic of two ints or two floats that is cheap to do in line.
    #[inline(always)]
    pub fn combine_alike(op: Op, left: &Self, right: &Self) -> Option<Self> {
        match (left, right) {
            (&Self::Int(a), &Self::Int(b)) => op.ints(a, b).map(Self::Int),
            (&Self::Float(a), &Self::Float(b)) => {
                arithmetic(op, f64::from_bits(a), f64::from_bits(b)).map(|float| Self::Float(float.to_bits()))
            }
            _ => None,
        }
    }

    /// A verb on two atoms, where that is simple.
    #[inline(always)]
    pub fn combine(op: Op, left: &Self, right: &Self) -> Option<Self> {
        let truth = |holds: bool| Some(Self::Int(holds.into()));
        match (op, left, right) {
            (_, &Self::Int(a), &Self::Int(b)) if let Some(int) = op.ints(a, b) => Some(Self::Int(int)),
            (Op::Compare(test), Self::Char(a), Self::Char(b)) => truth(test.holds(a.cmp(b))),
            (Op::Compare(op::Comparison::Equal), Self::Symbol(a), Self::Symbol(b)) => truth(a == b),
            _ => Self::floats(op, left.float()?, right.float()?),
        }
    }

    #[inline(always)]
    fn float(&self) -> Option<f64> {
        match *self {
            Self::Float(bits) => Some(f64::from_bits(bits)),
            Self::Int(int) => Some(int_to_float(int)),
            _ => None,
        }
    }

    /// A monad on an atom, where that is simple.
    #[inline(always)]
    pub fn transform(&self, op: Op) -> Option<Self> {
        Some(match (self, op) {
            (&Self::Int(int), Op::Not) => Self::Int((int == 0).into()),
            (&Self::Int(int), Op::Negate) => Self::Int(int.wrapping_neg()),
            (&Self::Int(int), Op::Abs) if int != NULL => Self::Int(int.abs()),
            (&Self::Int(int), Op::Floor) => Self::Int(int),
            (&Self::Float(bits), Op::Floor) => Self::Int(floor(f64::from_bits(bits))),
            (&Self::Float(bits), Op::Negate) => Self::Float((0.0 - f64::from_bits(bits)).to_bits()),
            (&Self::Float(bits), Op::Abs) => Self::Float(f64::from_bits(bits).abs().to_bits()),
            (_, Op::Math(function)) => Self::Float(math::of(function, self.float()?).to_bits()),
            _ => return None,
        })
    }
}

/// Drops a value, without the call that this usually takes if it is a number or a vector.
#[inline(always)]
pub fn discard(value: Value) {
    match value {
        Value::Vector(vector) => drop(vector),
        Value::Nil | Value::Int(_) | Value::Float(_) => std::mem::forget(value),
        other => drop(other),
    }
}
