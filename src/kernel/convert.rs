//! Moves numbers from one storage to another.

use fearless_simd::prelude::*;

use super::bits::{self, Bits};
use super::item::{INFINITY, Int, Item, Items, ItemsMut, NULL, match_ints};
use super::simd::{Lane, vectorized};

/// An int as a float: `0N`, `0I` and `-0I` become `0n`, `0i` and `-0i`.
#[inline(always)]
pub fn int_to_float(int: i64) -> f64 {
    match int {
        NULL => f64::NAN,
        INFINITY => f64::INFINITY,
        _ if int == -INFINITY => f64::NEG_INFINITY,
        _ => int as f64,
    }
}

/// Copies `from` to `out`, which is as long and wide enough. Ints go to any storage and bytes to ints; floats only
/// to floats. Saying that there are no `nulls` picks a cheaper loop.
pub fn convert(from: Items, out: ItemsMut, nulls: bool) {
    match_ints!(from, ints => from_ints(ints, out, nulls),
        Items::Bits(bits) => match_ints!(mut out, out => unpack(bits, out, 1),
            ItemsMut::Bits(out) => out.copy_from_slice(bits.words()),
            ItemsMut::F64(out) => unpack(bits, out, 1.0),
            ItemsMut::Bytes(out) => unpack::<i8>(bits, bytemuck::cast_slice_mut(out), 1),
        ),
        Items::Bytes(bytes) => match_ints!(mut out, out => map(bytes, out, |byte| Int::from_low_bits(byte.into())),
            other => other.cast().copy_from_slice(bytes),
        ),
        Items::F64(floats) => out.cast().copy_from_slice(floats),
    )
}

fn from_ints<T: Int>(ints: &[T], out: ItemsMut, nulls: bool) {
    match_ints!(mut out, out => resize(ints, out, nulls),
        ItemsMut::Bits(out) => vectorized!(bits::pack(ints, out, |int| int != T::default())),
        ItemsMut::Bytes(out) => map(ints, out, |int| int.into() as u8),
        ItemsMut::F64(out) if size_of::<T>() == 8 => map(ints, out, |int| int_to_float(int.into())),
        ItemsMut::F64(out) if nulls => {
            map(ints, out, |int| if int == T::NULL { f64::NAN } else { f64::from(int.into() as i32) });
        }
        ItemsMut::F64(out) => map(ints, out, |int| f64::from(int.into() as i32)),
    )
}

fn resize<T: Int, U: Int>(ints: &[T], out: &mut [U], nulls: bool) {
    if const { size_of::<T>() == size_of::<U>() } {
        out.copy_from_slice(bytemuck::cast_slice(ints));
    } else if nulls {
        map(ints, out, |int| if int == T::NULL { U::NULL } else { U::from_low_bits(int.into()) });
    } else {
        map(ints, out, |int| U::from_low_bits(int.into()));
    }
}

/// Writes `f` of each item to `out`, with vector instructions.
#[inline(always)]
pub fn map<T: Copy, U>(items: &[T], out: &mut [U], f: impl Fn(T) -> U) {
    vectorized!({
        // Moved in, what it captures stays in registers: a write to `out` might otherwise have changed it.
        let f = f;
        for (out, &item) in out.iter_mut().zip(items) {
            *out = f(item);
        }
    })
}

/// Writes `one` for each set bit and zero for the rest.
fn unpack<T: Item + Lane>(bits: Bits, out: &mut [T], one: T) {
    let (whole, tail) = out.split_at_mut(out.len() / T::LANES * T::LANES);
    if !whole.is_empty() {
        vectorized!(simd => {
            let (one, zero, words) = (T::Line::splat(simd, one), T::Line::splat(simd, T::default()), bits.words());
            for (index, out) in whole.chunks_exact_mut(T::LANES).enumerate() {
                let start = index * T::LANES;
                let mask = <T::Line<_> as SimdBase<_>>::Mask::from_bitmask(simd, words[start / 64] >> (start % 64));
                mask.select(one, zero).store_slice(out);
            }
        });
    }
    let mut word = bits.word_at(whole.len());
    for out in tail {
        *out = if word & 1 == 1 { one } else { T::default() };
        word >>= 1;
    }
}
