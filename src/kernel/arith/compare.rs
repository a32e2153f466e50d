//! Comparisons, which write packed bits, and logic on those a word at a time.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::{Operand, zip};
use crate::kernel::bits::{self, pack_pairs};
use crate::kernel::item::{Int, Items, NULL, match_ints};
use crate::kernel::op::{self, Comparison};
use crate::kernel::simd::{LINE, Lane, line, vectorized};

#[inline(always)]
pub fn pairs(comparison: Comparison, known: bool, a: Items, b: Items, out: &mut [u64]) {
    let (a, b) = if matches!(comparison, Comparison::More | Comparison::AtMost) { (b, a) } else { (a, b) };
    let equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
    match_ints!(a, a => exact(equality, a, b.cast(), out),
        Items::Bytes(_) if equality => exact::<i8>(true, a.cast(), b.cast(), out),
        Items::Bytes(a) => vectorized!(pack_pairs(a, b.cast::<u8>(), out, |a, b| a < b)),
        Items::F64(a) => tolerant(equality, a, b.cast(), out),
        Items::Bits(_) => unreachable!("bits are compared by logic"),
    );
    if matches!(comparison, Comparison::AtMost | Comparison::AtLeast | Comparison::Unequal) {
        invert(out, a.len());
    }
    if known {
        clear_where_null([a, b], out);
    }
}

#[inline(always)]
fn exact<T: Int>(equality: bool, a: &[T], b: &[T], out: &mut [u64]) {
    if equality {
        vectorized!(simd => pack_lines(simd, a, b, out, #[inline(always)] |a, b| a.simd_eq(b).to_bitmask()));
    } else {
        vectorized!(simd => pack_lines(simd, a, b, out, #[inline(always)] |a, b| a.simd_lt(b).to_bitmask()));
    }
}

#[inline(always)]
fn tolerant(equality: bool, a: &[f64], b: &[f64], out: &mut [u64]) {
    if equality {
        vectorized!(pack_pairs(a, b, out, op::equal));
    } else {
        vectorized!(pack_pairs(a, b, out, op::less));
    }
}

fn clear_where_null(sides: [Items; 2], out: &mut [u64]) {
    let (low, high) = match sides[0] {
        Items::F64(_) => (f64::NEG_INFINITY.to_bits() as i64, f64::INFINITY.to_bits() as i64),
        _ => (NULL + 1, i64::MAX),
    };
    let mut present = vec![0; out.len()];
    for side in sides {
        within(side, low, high, false, &mut present);
        out.iter_mut().zip(&present).for_each(|(word, present)| *word &= present);
    }
}

#[inline(always)]
pub fn within(items: Items, low: i64, high: i64, negated: bool, out: &mut [u64]) {
    match_ints!(items, ints => ints_within(ints, low, high, out),
        Items::Bytes(_) if low.max(0) > high.min(255) => out.fill(0),
        Items::Bytes(_) => from_start(items.cast::<i8>(), low.max(0), high.min(255), out),
        Items::F64(floats) => floats_within(floats, f64::from_bits(low as u64), f64::from_bits(high as u64), out),
        Items::Bits(_) => unreachable!("bits are compared by logic"),
    );
    if negated {
        invert(out, items.len());
    }
}

#[inline(always)]
fn floats_within(floats: &[f64], low: f64, high: f64, out: &mut [u64]) {
    vectorized!(simd => {
        let (low, high) = (fearless_simd::f64x8::splat(simd, low), fearless_simd::f64x8::splat(simd, high));
        pack_lines(simd, floats, floats, out, #[inline(always)] |x, _| (x.simd_ge(low) & x.simd_le(high)).to_bitmask())
    })
}

#[inline(always)]
fn ints_within<T: Int>(ints: &[T], low: i64, high: i64, out: &mut [u64]) {
    let (null, max) = (T::NULL.into(), T::MAX.into());
    let (low, high) = (if low == NULL { null } else { low.max(null + 1) }, high.clamp(null, max));
    if low > high { out.fill(0) } else { from_start(ints, low, high, out) }
}

/// Shifting the range to start at the least int leaves one comparison.
#[inline(always)]
fn from_start<T: Int>(ints: &[T], low: i64, high: i64, out: &mut [u64]) {
    let shift = T::from_low_bits(T::NULL.into().wrapping_sub(low));
    let last = T::from_low_bits(high.wrapping_add(shift.into()));
    vectorized!(simd => {
        let (shift, last) = (T::Line::splat(simd, shift), T::Line::splat(simd, last));
        pack_lines(simd, ints, ints, out, #[inline(always)] |x, _| (x + shift).simd_le(last).to_bitmask())
    })
}

/// Packs the bits that `test` gives for each pair of lines. It is quickest with a line of items or more.
#[inline(always)]
fn pack_lines<S: Simd, T: Lane + Pod>(
    simd: S,
    a: &[T],
    b: &[T],
    out: &mut [u64],
    test: impl Fn(T::Line<S>, T::Line<S>) -> u64,
) {
    let (len, b) = (a.len(), &b[..a.len()]);
    let Some(last) = len.checked_sub(T::LANES) else {
        let [a, b] = [padded(a), padded(b)];
        let word =
            test(line(simd, bytemuck::cast_slice::<_, T>(&a), 0), line(simd, bytemuck::cast_slice::<_, T>(&b), 0));
        return out.iter_mut().take(len.min(1)).for_each(|out| *out = word & ((1 << len) - 1));
    };
    for ((out, a), b) in out.iter_mut().zip(a.as_chunks::<64>().0).zip(b.as_chunks::<64>().0) {
        let mut word = 0;
        for index in 0..64 / T::LANES {
            word |= test(line(simd, a, index * T::LANES), line(simd, b, index * T::LANES)) << (index * T::LANES);
        }
        *out = word;
    }
    let (mut start, mut word) = (len / 64 * 64, 0);
    if start < len {
        while start < len {
            // The last line overlaps the one before.
            let at = start.min(last);
            word |= test(line(simd, a, at), line(simd, b, at)) >> (start - at) << (start % 64);
            start += T::LANES;
        }
        out[len / 64] = word;
    }
}

#[cold]
fn padded<T: Pod>(items: &[T]) -> [u64; LINE / 8] {
    let mut line = [0; _];
    bytemuck::cast_slice_mut(&mut line)[..items.len()].copy_from_slice(items);
    line
}

#[inline]
fn invert(words: &mut [u64], len: usize) {
    words.iter_mut().for_each(|word| *word = !*word);
    bits::clear_tail(words, len);
}

/// The function on words whose result for the bits `a` and `b` is bit `2a+b` of `table`.
#[inline(always)]
pub fn by_table(table: u8) -> impl Fn(u64, u64) -> u64 {
    let case = |case: u8| spread((table >> case).into());
    let (neither, only_b, only_a, both) = (case(0), case(1), case(2), case(3));
    move |a, b| a & (b & both | !b & only_a) | !a & (b & only_b | !b & neither)
}

#[inline(always)]
fn spread(bit: i64) -> u64 {
    (bit as u64 & 1).wrapping_neg()
}

pub fn logic(table: u8, a: Operand, b: Operand, len: usize, out: &mut [u64]) {
    zip(a, b, out, spread, by_table(table));
    bits::clear_tail(out, len);
}
