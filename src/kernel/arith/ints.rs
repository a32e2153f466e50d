//! Int arithmetic in one width.
//!
//! Dividing by a constant takes a mask or shift for a power of two, and otherwise a multiplication: of floats
//! where that is exact, or else of ints. Only a varying divisor pays for the processor's division.

use super::{Operand, zip};
use crate::kernel::convert::map;
use crate::kernel::item::Int;
use crate::kernel::op::Op;

#[inline(always)]
pub fn apply<T: Int>(op: Op, a: Operand, b: Operand, out: &mut [T], nulls: bool) {
    match op {
        Op::Add => spreading_null(a, b, out, nulls, i64::wrapping_add),
        Op::Subtract => spreading_null(a, b, out, nulls, i64::wrapping_sub),
        Op::Multiply => spreading_null(a, b, out, nulls, i64::wrapping_mul),
        Op::Min => zip(a, b, out, T::narrow, T::min),
        Op::Greatest if nulls => {
            zip(a, b, out, T::narrow, |a: T, b: T| if a.min(b) == T::NULL { T::NULL } else { a.max(b) })
        }
        Op::Max | Op::Greatest => zip(a, b, out, T::narrow, T::max),
        Op::Fill => zip(a, b, out, T::narrow, |a: T, b: T| if b == T::NULL { a } else { b }),
        // The null is its own negation.
        Op::Negate => map(a.items().cast(), out, negate),
        Op::Abs => map(a.items().cast(), out, |x: T| x.max(negate(x))),
        Op::Modulo | Op::Quotient if let (Operand::Items(items), Operand::Scalar(divisor @ 1..)) = (a, b) => {
            divide_wide(op, items.cast(), divisor, out)
        }
        Op::Bucket if let (Operand::Scalar(divisor @ 1..), Operand::Items(items)) = (a, b) => {
            divide_wide(op, items.cast(), divisor, out)
        }
        _ => {
            let item = |operand, index: usize| match operand {
                Operand::Items(items) => items.cast::<T>()[index].to_wide(),
                Operand::Scalar(int) => int,
            };
            for (index, out) in out.iter_mut().enumerate() {
                *out = op.ints(item(a, index), item(b, index)).map_or(T::NULL, T::narrow);
            }
        }
    }
}

/// See [`super::Kernel::Widening`].
#[inline(always)]
pub fn widening<T: Int>(op: Op, a: Operand, b: Operand, out: &mut [T::Wide]) {
    match op {
        _ if const { size_of::<T>() == 8 } => unreachable!("no int is wider"),
        Op::Add => zip(a, b, out, T::from_low_bits, |a, b| Int::from_low_bits(a.into() + b.into())),
        Op::Subtract => zip(a, b, out, T::from_low_bits, |a, b| Int::from_low_bits(a.into() - b.into())),
        _ => zip(a, b, out, T::from_low_bits, |a, b| Int::from_low_bits(a.into() * b.into())),
    }
}

#[inline(always)]
fn negate<T: Int>(x: T) -> T {
    T::from_low_bits(x.into().wrapping_neg())
}

#[inline(always)]
fn spreading_null<T: Int>(a: Operand, b: Operand, out: &mut [T], nulls: bool, f: impl Fn(i64, i64) -> i64) {
    let plain = |a: T, b: T| T::from_low_bits(f(a.into(), b.into()));
    if nulls {
        zip(a, b, out, T::narrow, |a, b| if (a == T::NULL) | (b == T::NULL) { T::NULL } else { plain(a, b) });
    } else {
        zip(a, b, out, T::narrow, plain);
    }
}

pub fn divide_by<T: Int>(op: Op, items: &[T], divisor: i64, out: &mut [T], nulls: bool) {
    // Adding these leaves a float's rounded value in its low bits.
    const NARROW_MAGIC: f32 = (3 << 22) as f32;
    const MAGIC: f64 = (3i64 << 51) as f64;
    let narrow_divisor = T::from_low_bits(divisor);
    if op == Op::Modulo && divisor.count_ones() == 1 {
        let mask = T::from_low_bits(divisor - 1);
        map(items, out, move |x| T::from_low_bits(x.into() & mask.into()));
    } else if const { size_of::<T>() <= 2 } {
        // Half way between whole numbers, rounding error cannot carry a quotient across one.
        let (inverse, shift) = (1.0 / divisor as f32, 0.5 / divisor as f32 - 0.5);
        from_quotient(op, items, narrow_divisor, out, move |x| {
            (x as f32 * inverse + shift + NARROW_MAGIC).to_bits().into()
        });
    } else {
        let (inverse, shift) = (1.0 / divisor as f64, 0.5 / divisor as f64 - 0.5);
        from_quotient(op, items, narrow_divisor, out, move |x| {
            let float = f64::from_bits(MAGIC.to_bits().wrapping_add(x as u64)) - MAGIC;
            (float * inverse + shift + MAGIC).to_bits().wrapping_sub(MAGIC.to_bits()) as i64
        });
    }
    if nulls {
        out.iter_mut().zip(items).for_each(|(out, &x)| *out = if x == T::NULL { x } else { *out });
    }
}

/// [`divide_by`] at any size: the top half of a product with the reciprocal is the quotient, or one short of it.
fn divide_wide<T: Int>(op: Op, items: &[T], divisor: i64, out: &mut [T]) {
    let reciprocal = u128::from(u64::MAX / divisor as u64);
    for (out, item) in out.iter_mut().zip(items) {
        // Flipping a negative's bits before and after makes the division round down.
        let (x, sign) = (item.to_wide(), item.to_wide() >> 63);
        let short = (((x ^ sign) as u128 * reciprocal) >> 64) as i64;
        let quotient = (short + i64::from(((x ^ sign) - short * divisor) >= divisor)) ^ sign;
        let bucket = quotient.wrapping_mul(divisor);
        let result = match op {
            Op::Quotient => quotient,
            Op::Bucket => bucket,
            _ => x.wrapping_sub(bucket),
        };
        *out = if *item == T::NULL { T::NULL } else { T::narrow(result) };
    }
}

/// Finishes a division from `quotient`, of which only the bits that fit `T` matter.
#[inline]
fn from_quotient<T: Int>(op: Op, items: &[T], divisor: T, out: &mut [T], quotient: impl Fn(i64) -> i64) {
    let (scale, kept) = match op {
        Op::Quotient => (T::from_low_bits(1), T::default()),
        Op::Bucket => (divisor, T::default()),
        _ => (negate(divisor), T::from_low_bits(-1)),
    };
    map(
        items,
        out,
        #[inline(always)]
        move |x| T::from_low_bits(quotient(x.into()).wrapping_mul(scale.into()).wrapping_add(x.into() & kept.into())),
    );
}
