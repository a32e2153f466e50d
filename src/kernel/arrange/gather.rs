//! Reads and writes at positions.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use crate::kernel::bits::{self, Bits};
use crate::kernel::convert::convert;
use crate::kernel::item::{Int, Item, Items, ItemsMut, match_cells, match_ints};
use crate::kernel::parallel;
use crate::kernel::simd::{LINE, has_whole_lines, vectorized};
use crate::runtime::tuning;

/// From this many bytes a target leaves the nearer caches, and its items are asked for ahead of use.
const FAR: usize = 1 << 20;
/// From this many indices into such a target, threads share them.
const SHARED: usize = 1 << 15;

/// Writes the items of `from` at `indices`, which are ints in range, to `out`, which has `from`'s storage and is as
/// long as `indices`.
pub fn gather(from: Items, indices: Items, out: ItemsMut) {
    gather_or(from, indices, 0, out);
}

/// [`gather`], with the cell `missing` wherever an index is out of range. Tells whether none was.
pub fn gather_or(from: Items, indices: Items, missing: i64, out: ItemsMut) -> bool {
    match_cells!(from,
        cells => gather_cells(cells, indices, Int::narrow(missing), out.cast()),
        bits => gather_bits(bits, indices, out.cast()),
    )
}

/// [`gather_or`] for a slice of known type.
#[inline(always)]
pub fn gather_cells<T: Int>(from: &[T], indices: Items, missing: T, out: &mut [T]) -> bool {
    if size_of::<T>() == 1
        && from.len() <= 2 * LINE
        && out.len() >= LINE
        && match_ints!(indices, indices => shuffle(cast_slice(from), indices, cast_slice_mut(out)), _ => false)
    {
        return true;
    }
    match_ints!(indices, indices => load(from, indices, missing, out),
        Items::Bits(bits) => blend(from, bits, missing, out),
        _ => unreachable!("indices are ints"),
    )
}

fn load<T: Int, I: Int>(from: &[T], indices: &[I], missing: T, out: &mut [T]) -> bool {
    let mut complete = true;
    let mut item = |index: I| {
        from.get(index.index()).copied().unwrap_or_else(|| {
            std::hint::cold_path();
            complete = false;
            missing
        })
    };
    let ((outs, out_tail), (indices, index_tail)) = (out.as_chunks_mut::<8>(), indices.as_chunks::<8>());
    for (out, indices) in outs.iter_mut().zip(indices) {
        out.iter_mut().zip(indices).for_each(|(out, &index)| *out = item(index));
    }
    out_tail.iter_mut().zip(index_tail).for_each(|(out, &index)| *out = item(index));
    complete
}

/// Gathers a line or more from up to two lines of bytes, or from 16 bytes if a line takes several registers. Gives up
/// if an index is out of range.
fn shuffle<I: Int>(from: &[u8], indices: &[I], out: &mut [u8]) -> bool {
    let mut table = [0; 2 * LINE];
    table[..from.len()].copy_from_slice(from);
    vectorized!(simd => {
        if from.len() > 16 && !has_whole_lines(simd) {
            return false;
        }
        let (low, high) = (u8x64::from_slice(simd, &table[..LINE]), u8x64::from_slice(simd, &table[LINE..]));
        let (block, last) = (u8x64::block_splat(u8x16::from_slice(simd, &table[..16])), indices.len() - LINE);
        let (mut seen, mut most) = (I::default(), u8x64::splat(simd, 0));
        for start in (0..last).step_by(LINE).chain([last]) {
            let mut bytes = [0; LINE];
            for (byte, &index) in bytes.iter_mut().zip(&indices[start..][..LINE]) {
                (*byte, seen) = (index.into() as u8, I::from_low_bits(seen.into() | index.into()));
            }
            let bytes = u8x64::from_slice(simd, &bytes);
            let items =
                if has_whole_lines(simd) { low.concat_swizzle_dyn(high, bytes) } else { block.swizzle_dyn_within_blocks(bytes) };
            items.store_slice(&mut out[start..][..LINE]);
            most = most.max(bytes);
        }
        seen.index() < 2 * LINE && usize::from(most.reduce_max()) < from.len()
    })
}

fn blend<T: Int>(from: &[T], indices: Bits, missing: T, out: &mut [T]) -> bool {
    let [zero, one] = [0, 1].map(|index| from.get(index).copied().unwrap_or(missing));
    convert(Items::Bits(indices), T::wrap_mut(out), false);
    vectorized!(out.iter_mut().for_each(|out| *out = if *out == T::default() { zero } else { one }));
    from.len() > 1 || indices.len() == 0 || (from.len() == 1 && indices.count_ones() == 0)
}

fn gather_bits(from: Bits, indices: Items, out: &mut [u64]) -> bool {
    let mut complete = true;
    let mut bit = |index: usize| {
        complete &= index < from.len();
        u64::from(index < from.len() && from.get(index))
    };
    for (start, out) in (0..indices.len()).step_by(64).zip(out) {
        let indices = indices.slice(start..indices.len().min(start + 64));
        *out = match_ints!(indices, ints => ints.iter().rfold(0, |word, index| word << 1 | bit(index.index())),
            _ => (0..indices.len()).rfold(0, |word, at| word << 1 | bit(indices.int(at) as usize)),
        );
    }
    complete
}

/// Replaces the item of `target` at each index in turn with `f` of it and that item of `values`, or the only one.
/// The indices are in range, and not bits.
#[inline]
pub fn update<T: Item>(target: &mut [T], indices: Items, values: &[T], f: impl Fn(T, T) -> T + Sync) {
    // With one value, every position among the values is masked to 0.
    let mask = if values.len() == 1 { 0 } else { usize::MAX };
    if !target.is_empty() && tuning::pays(size_of_val(target), FAR) && tuning::pays(indices.len(), SHARED) {
        return update_far(target, indices, |old, at| f(old, values[at & mask]));
    }
    let mut write = |index: usize, value: T| target[index] = f(target[index], value);
    match_ints!(indices, indices => match *values {
        [only] => indices.iter().for_each(|index| write(index.index(), only)),
        _ => indices.iter().zip(values).for_each(|(index, &value)| write(index.index(), value)),
    }, _ => unreachable!("indices are ints"))
}

/// Each thread takes a part of the target, and picks the indices that fall in it out of them all.
fn update_far<T: Item>(target: &mut [T], indices: Items, f: impl Fn(T, usize) -> T + Sync) {
    let size = target.len().div_ceil(parallel::threads().min(4));
    let work = |(part, target): (usize, &mut [T])| {
        let (mut block, mut inside) = ([0i64; 256], [0; 4]);
        for span in parallel::spans(indices.len(), block.len()) {
            let (block, inside) = (&mut block[..span.len()], &mut inside[..span.len().div_ceil(64)]);
            convert(indices.slice(span.clone()), ItemsMut::I64(block), false);
            let (block, len) = (&*block, target.len());
            let place = |index: i64| (index as usize).wrapping_sub(part * size);
            vectorized!(bits::pack(block, inside, |index| place(index) < len));
            let inside = Bits::new(inside, span.len());
            inside.for_each_one(|at| prefetch(target, place(block[at])));
            inside.for_each_one(|at| target[place(block[at])] = f(target[place(block[at])], span.start + at));
        }
    };
    let mut parts: Vec<_> = target.chunks_mut(size).enumerate().map(Some).collect();
    // A write is never left half done: what Ctrl-C keeps from starting is done here, and the next poll raises it.
    let _ = parallel::map(8 * indices.len(), parts.iter_mut(), |part| part.take().map(work));
    parts.into_iter().flatten().for_each(work);
}

/// Asks for an item to be brought into the cache. The index may be out of range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch reads nothing, whatever the address, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}
