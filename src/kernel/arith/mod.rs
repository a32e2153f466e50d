//! Arithmetic, comparison, folds and scans.
//!
//! A [`Kernel`] takes operands of one storage, its *lane*, which the caller has chosen wide enough that nothing
//! overflows but 64-bit ints. So no loop checks for overflow, and only those told of nulls look for them.

pub mod compare;
pub mod fold;
pub mod grouped;
pub mod ints;
pub mod math;
pub mod scan;
pub mod stream;

use bytemuck::Pod;

use super::convert::{convert, map};
use super::item::{Int, Item, Items, ItemsMut, match_ints, with_int_type};
use super::op::{Comparison, Op};
use super::simd::vectorized;

/// One side of a kernel. A scalar is an int, a code, a byte or a float's bits.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    Items(Items<'a>),
    Scalar(i64),
}

/// An item-wise loop, with every choice made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// To the output's storage. A scalar is repeated.
    Convert {
        nulls: bool,
    },
    Ints {
        op: Op,
        nulls: bool,
    },
    /// A sum, difference or product of ints without nulls, in twice their width.
    Widening(Op),
    /// Modulo, quotient or bucket of ints below 2^50 by a positive constant.
    DivideBy {
        op: Op,
        divisor: i64,
        nulls: bool,
    },
    Floats(Op),
    /// Floats to 64-bit ints.
    Round {
        up: bool,
    },
    /// Two slices to bits. With `known`, false where either is null.
    Compare {
        comparison: Comparison,
        known: bool,
    },
    /// To bits: whether an item lies in `low..=high`, or with `negated`, does not. `0n` lies in no range.
    Within {
        low: i64,
        high: i64,
        negated: bool,
    },
    /// Bits to bits; bit `2a+b` of the table is the result for `a` and `b`.
    Logic(u8),
    /// The second slice where the first is not zero, else the third.
    Choose,
}

impl Kernel {
    /// Writes `len` results. A monad takes the first operand.
    #[inline(always)]
    pub fn run(&self, [&a, &b, &c]: [&Operand; 3], len: usize, out: ItemsMut) {
        let slice = || match (a, b) {
            (Operand::Items(items), _) | (_, Operand::Items(items)) => items,
            _ => unreachable!("one operand is a slice"),
        };
        match *self {
            Self::Convert { nulls } => match a {
                Operand::Items(items) => convert(items, out, nulls),
                Operand::Scalar(cell) => repeat(cell, len, out),
            },
            Self::Ints { op, nulls } => {
                match_ints!(mut out, out => ints::apply(op, a, b, out, nulls), _ => unreachable!("the lane is ints"));
            }
            Self::Widening(op) => with_int_type!(slice().storage(), T => ints::widening::<T>(op, a, b, out.cast())),
            Self::DivideBy { op, divisor, nulls } => match_ints!(mut out,
                out => ints::divide_by(op, slice().cast(), divisor, out, nulls),
                _ => unreachable!("the lane is ints"),
            ),
            Self::Floats(op) => floats(op, a, b, out.cast()),
            Self::Round { up } => math::round_to_ints(slice().cast(), up, out.cast()),
            Self::Compare { comparison, known } => compare::pairs(comparison, known, a.items(), b.items(), out.cast()),
            Self::Within { low, high, negated } => compare::within(slice(), low, high, negated, out.cast()),
            Self::Logic(table) => compare::logic(table, a, b, len, out.cast()),
            Self::Choose => match_ints!(a.items(),
                flags => choose(flags, b.items().cast(), c.items().cast(), out.cast()),
                _ => unreachable!("the condition is ints"),
            ),
        }
    }
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn items(self) -> Items<'a> {
        match self {
            Self::Items(items) => items,
            Self::Scalar(_) => unreachable!("the operand is a slice"),
        }
    }
}

/// Fills `out` with `len` of a scalar.
pub fn repeat(cell: i64, len: usize, out: ItemsMut) {
    match_ints!(mut out, out => out.fill(Int::narrow(cell)),
        ItemsMut::F64(out) => out.fill(f64::from_bits(cell as u64)),
        ItemsMut::Bytes(out) => out.fill(cell as u8),
        ItemsMut::Bits(out) => compare::logic(0b1100, Operand::Scalar(cell), Operand::Scalar(0), len, out),
    )
}

/// Writes `f` of each pair; `scalar` makes an item of a scalar operand.
#[inline(always)]
fn zip<T: Pod, U: Copy>(a: Operand, b: Operand, out: &mut [U], scalar: impl Fn(i64) -> T, f: impl Fn(T, T) -> U) {
    match (a, b) {
        (Operand::Items(a), Operand::Items(b)) => {
            let (a, b) = (a.cast(), b.cast());
            vectorized!({
                let f = f;
                for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                    *out = f(a, b);
                }
            });
        }
        (Operand::Items(a), Operand::Scalar(b)) => {
            let b = scalar(b);
            map(
                a.cast(),
                out,
                #[inline(always)]
                move |a| f(a, b),
            );
        }
        (Operand::Scalar(a), Operand::Items(b)) => {
            let a = scalar(a);
            map(
                b.cast(),
                out,
                #[inline(always)]
                move |b| f(a, b),
            );
        }
        (Operand::Scalar(a), Operand::Scalar(b)) => out.fill(f(scalar(a), scalar(b))),
    }
}

#[inline(always)]
pub fn floats(op: Op, a: Operand, b: Operand, out: &mut [f64]) {
    let scalar = |bits: i64| f64::from_bits(bits as u64);
    // Naming the operation inside each closure lets the loop compile to that one alone.
    macro_rules! dyad {
        ($op:expr) => {
            zip(
                a,
                b,
                out,
                scalar,
                #[inline(always)]
                |a, b| $op.floats(a, b).unwrap_or(f64::NAN),
            )
        };
    }
    macro_rules! power {
        ($exponent:expr) => {
            map(
                a.items().cast(),
                out,
                #[inline(always)]
                |a| Op::Power.floats(a, $exponent).unwrap_or(f64::NAN),
            )
        };
    }
    match op {
        Op::Add => dyad!(Op::Add),
        Op::Subtract => dyad!(Op::Subtract),
        Op::Multiply => dyad!(Op::Multiply),
        Op::Divide => dyad!(Op::Divide),
        Op::Min => dyad!(Op::Min),
        Op::Max => dyad!(Op::Max),
        Op::Greatest => dyad!(Op::Greatest),
        Op::Fill => dyad!(Op::Fill),
        Op::Modulo => dyad!(Op::Modulo),
        Op::Quotient => dyad!(Op::Quotient),
        Op::Bucket => dyad!(Op::Bucket),
        Op::Power => match if let Operand::Scalar(bits) = b { scalar(bits) } else { 0.0 } {
            0.5 => power!(0.5),
            2.0 => power!(2.0),
            3.0 => power!(3.0),
            4.0 => power!(4.0),
            5.0 => power!(5.0),
            _ => dyad!(Op::Power),
        },
        Op::Negate => map(a.items().cast(), out, |x: f64| 0.0 - x),
        Op::Reciprocal => map(a.items().cast(), out, f64::recip),
        Op::Abs => map(a.items().cast(), out, f64::abs),
        Op::Math(function) => math::apply(function, a.items().cast(), out),
        _ => unreachable!("{op:?} gives no float"),
    }
}

fn choose<T: Item>(flags: &[T], yes: &[T], no: &[T], out: &mut [T]) {
    vectorized!(for (((out, &flag), &yes), &no) in out.iter_mut().zip(flags).zip(yes).zip(no) {
        *out = if flag != T::default() { yes } else { no };
    });
}
