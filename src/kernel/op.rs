//! The item-wise operations, and what each does to single numbers. The vector loops and the walker both use these.

use std::cmp::Ordering;

use super::item::{INFINITY, NULL};

/// Two floats are equal when they differ by no more than this part of the larger.
pub const TOLERANCE: f64 = 1e-13;

/// An operation that works on each item alone, so that a chain of them can run block by block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    /// `&`: the null is the least value.
    Min,
    /// `|`: the null is the least value.
    Max,
    /// `max[x;y]`: null if either is.
    Greatest,
    /// The remainder with the divisor's sign.
    Modulo,
    /// The quotient rounded down.
    Quotient,
    /// `xbar`: the right side rounded down to a multiple of the left.
    Bucket,
    /// The right side, or the left where that is null.
    Fill,
    /// k3's comparisons: the null is the least value and equals itself.
    Compare(Comparison),
    /// A template's `< > <= >=`: false if either side is null. Not for equality.
    CompareKnown(Comparison),
    Negate,
    Reciprocal,
    Not,
    Abs,
    /// Tolerant, to an int.
    Floor,
    /// Tolerant, to an int.
    Ceiling,
    IsNull,
    Math(Math),
    /// `?[c;a;b]`.
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    More,
    Equal,
    AtMost,
    AtLeast,
    Unequal,
}

/// A function from floats to floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Square,
    Sqrt,
    Exp,
    Log,
    Floor,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
}

/// An operation as a type, so that code can be compiled for it alone.
pub trait KnownOp {
    const OP: Op;
}

/// The operations that short programs lean on.
pub mod known {
    use super::{Comparison, KnownOp, Op};

    macro_rules! declare {
        ($($name:ident = $op:expr),*) => {$(
            pub struct $name;

            impl KnownOp for $name {
                const OP: Op = $op;
            }
        )*};
    }
    declare!(Add = Op::Add, Subtract = Op::Subtract, Multiply = Op::Multiply, Divide = Op::Divide);
    declare!(Modulo = Op::Modulo, Min = Op::Min, Max = Op::Max);
    declare!(Less = Op::Compare(Comparison::Less), More = Op::Compare(Comparison::More));
    declare!(Equal = Op::Compare(Comparison::Equal));
}

/// Runs `body` with `O` naming the [`KnownOp`] of a dyad, given as an option, if it has one.
macro_rules! with_known_op {
    ($op:expr, $O:ident => $body:expr, _ => $otherwise:expr) => {
        $crate::kernel::op::with_known_op!(@ $op, $O, $body, $otherwise; Add Subtract Multiply Divide Modulo Min Max Less More Equal)
    };
    (@ $op:expr, $O:ident, $body:expr, $otherwise:expr; $($name:ident)*) => {
        match $op {
            $(Some(<$crate::kernel::op::known::$name as $crate::kernel::op::KnownOp>::OP) => {
                type $O = $crate::kernel::op::known::$name;
                $body
            })*
            _ => $otherwise,
        }
    };
}

pub(crate) use with_known_op;

impl Comparison {
    /// The same test with its sides exchanged.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        match self {
            Self::Less => Self::More,
            Self::More => Self::Less,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    /// Whether it holds of two things, exactly.
    #[inline(always)]
    pub fn of<T: Ord>(self, a: T, b: T) -> bool {
        match self {
            Self::Less => a < b,
            Self::More => a > b,
            Self::Equal => a == b,
            Self::AtMost => a <= b,
            Self::AtLeast => a >= b,
            Self::Unequal => a != b,
        }
    }

    /// Whether it holds of two things that stand in this order.
    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        self.of(order, Ordering::Equal)
    }

    /// Whether it holds of two floats, tolerantly.
    #[inline(always)]
    pub fn floats(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => less(a, b),
            Self::More => less(b, a),
            Self::Equal => equal(a, b),
            Self::AtMost => !less(b, a),
            Self::AtLeast => !less(a, b),
            Self::Unequal => !equal(a, b),
        }
    }
}

impl Op {
    #[inline]
    pub fn valence(self) -> usize {
        use Op::*;
        match self {
            Negate | Reciprocal | Not | Abs | Floor | Ceiling | IsNull | Math(_) => 1,
            Choose => 3,
            _ => 2,
        }
    }

    /// A dyad on two ints, if it gives an int.
    #[inline(always)]
    pub fn ints(self, a: i64, b: i64) -> Option<i64> {
        let unless_null = |result: i64| if a == NULL || b == NULL { NULL } else { result };
        Some(match self {
            Self::Add => unless_null(a.wrapping_add(b)),
            Self::Subtract => unless_null(a.wrapping_sub(b)),
            Self::Multiply => unless_null(a.wrapping_mul(b)),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Greatest => unless_null(a.max(b)),
            Self::Modulo => unless_null(modulo(a, b)),
            Self::Quotient => unless_null(quotient(a, b)),
            Self::Bucket => unless_null(if a == 0 { b } else { b.wrapping_sub(modulo(b, a)) }),
            Self::Fill => {
                if b == NULL {
                    a
                } else {
                    b
                }
            }
            Self::Compare(comparison) => comparison.of(a, b).into(),
            Self::CompareKnown(comparison) => (a != NULL && b != NULL && comparison.of(a, b)).into(),
            _ => return None,
        })
    }

    /// A dyad on two floats, if it gives a float.
    #[inline(always)]
    pub fn floats(self, a: f64, b: f64) -> Option<f64> {
        Some(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => power(a, b),
            Self::Min => {
                if (a < b) | a.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Max => {
                if (a > b) | b.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Greatest => {
                if (a > b) | a.is_nan() {
                    a
                } else {
                    b
                }
            }
            Self::Modulo => float_modulo(a, b),
            Self::Quotient => floor(a / b),
            Self::Bucket => {
                if a == 0.0 {
                    b
                } else {
                    a * floor(b / a)
                }
            }
            Self::Fill => {
                if b.is_nan() {
                    a
                } else {
                    b
                }
            }
            _ => return None,
        })
    }
}

/// How far apart two numbers may be and still count as equal.
#[inline(always)]
pub fn slack(a: f64, b: f64) -> f64 {
    TOLERANCE * if a.abs() > b.abs() { a.abs() } else { b.abs() }
}

/// Whether two numbers are within tolerance. An infinity is near nothing.
#[inline(always)]
fn near(a: f64, b: f64) -> bool {
    let gap = (a - b).abs();
    (gap <= slack(a, b)) & (gap < f64::INFINITY)
}

/// Tolerant equality; `0n` equals itself.
#[inline(always)]
pub fn equal(a: f64, b: f64) -> bool {
    (a == b) | near(a, b) | (a.is_nan() & b.is_nan())
}

/// The least and the greatest float that [`equal`] `x`, which is not `0n`. Comparing with these is exact.
#[inline(always)]
pub fn tolerance_range(x: f64) -> (f64, f64) {
    if x.is_infinite() || x == 0.0 {
        return (x, x);
    }
    // Rounding leaves each guess within one float of the edge.
    let (size, reach) = (x.abs(), TOLERANCE * x.abs());
    let step = |guess: f64, by: i64| f64::from_bits(guess.to_bits().wrapping_add_signed(by));
    let (inner, outer) = (size - reach, (size + reach).min(f64::MAX));
    let inner = step(inner, (!near(inner, size)).into());
    let outer = step(outer, i64::from(near(step(outer, 1), size)) - i64::from(!near(outer, size)));
    if x > 0.0 { (inner, outer) } else { (-outer, -inner) }
}

/// Tolerant order; `0n` is the least.
#[inline(always)]
pub fn less(a: f64, b: f64) -> bool {
    // Where `a` is the lesser this is the slack, kept finite so that an infinite gap exceeds it.
    let slack = TOLERANCE * if -a > b { -a } else { b };
    (b - a > if slack < f64::MAX { slack } else { f64::MAX }) | (a.is_nan() & !b.is_nan())
}

/// Rounds down, unless the next whole number up is the nearer and is within tolerance.
#[inline(always)]
pub fn floor(x: f64) -> f64 {
    let nearest = x.round_ties_even();
    if near(x, nearest) { nearest } else { x.floor() }
}

/// A whole float as an int: `0n` is `0N`, and what is too large an infinity.
#[inline(always)]
pub fn whole_to_int(x: f64) -> i64 {
    if x.is_nan() { NULL } else { (x as i64).max(-INFINITY) }
}

/// The commonest exponents are multiplied out, which vectorises.
#[inline(always)]
fn power(base: f64, exponent: f64) -> f64 {
    let square = base * base;
    match exponent {
        0.5 => base.sqrt(),
        2.0 => square,
        3.0 => square * base,
        4.0 => square * square,
        5.0 => square * square * base,
        _ if base.is_nan() || exponent.is_nan() => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// The remainder with the sign of `b`; `a` itself when `b` is zero.
#[inline(always)]
fn modulo(a: i64, b: i64) -> i64 {
    if b == 0 {
        return a;
    }
    let rest = a.wrapping_rem(b);
    if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest }
}

/// The quotient rounded down; null when `b` is zero.
#[inline(always)]
fn quotient(a: i64, b: i64) -> i64 {
    if b == 0 {
        return NULL;
    }
    let rest = a.wrapping_rem(b);
    a.wrapping_div(b) - i64::from(rest != 0 && (rest ^ b) < 0)
}

#[inline(always)]
fn float_modulo(a: f64, b: f64) -> f64 {
    let times = floor(a / b);
    if b == 0.0 {
        a
    } else if near(a, b * times) {
        0.0
    } else {
        a - b * times
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tolerance_range_ends_at_the_last_equal_floats() {
        let mut random = fastrand::Rng::with_seed(1);
        let any = (0..50_000).map(|_| f64::from_bits(random.u64(..) >> random.choice([0, 0, 11, 18, 40]).unwrap()));
        for x in any.chain([1.0, -2.0, 0.5, 5e-324, f64::MAX, f64::MIN_POSITIVE]).filter(|x| x.is_finite()) {
            let (low, high) = tolerance_range(x);
            assert!(
                equal(low, x) && equal(high, x) && !equal(low.next_down(), x) && !equal(high.next_up(), x),
                "{x:e}"
            );
        }
    }

    #[test]
    fn less_is_below_and_not_equal() {
        let sizes = [0.0, 5e-324, 1e-300, 1.0, 1.0 + 9e-14, 1.0 + 2e-13, 3.0, 1e300, f64::MAX, f64::INFINITY];
        let floats = || sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]);
        for (a, b) in floats().flat_map(|a| floats().map(move |b| (a, b))) {
            assert_eq!(less(a, b), (a < b || a.is_nan()) && !equal(a, b), "{a} < {b}");
        }
    }
}
