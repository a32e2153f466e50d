//! Keeps the items that a mask selects, or their positions.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i16x8, i32x8, i64x4};

use crate::error::Result;
use crate::kernel::bits::Bits;
use crate::kernel::item::{Int, Items, ItemsMut, match_cells};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;

/// A mask word with no more ones than this is walked one by one.
const SPARSE: u32 = 5;

/// The positions of the ones in each byte.
static ONES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Writes the items of `from` where `mask` is set to the start of `out`, which has the same storage and room for
/// them, and counts them. The rest of `out` may be overwritten.
pub fn compress(from: Items, mask: Bits, out: ItemsMut) -> usize {
    match_cells!(from, cells => compress_cells(cells, mask, out.cast()), bits => compress_bits(bits, mask, out.cast()))
}

/// [`compress`] on all threads, into an `out` that the items fill.
pub fn compress_all<T: Int>(from: &[T], mask: Bits, out: &mut [T]) -> Result<()> {
    by_spans(mask, out, |start, mask, out| {
        compress_cells(&from[start..][..mask.len()], mask, out);
    })
}

/// Fills `out` with the positions of the ones.
pub fn positions<T: Int>(mask: Bits, out: &mut [T]) -> Result<()> {
    by_spans(mask, out, |start, mask, out| vectorized!(positions_from(start, mask, out)))
}

/// Fills `out` with `item` of each position, as many times as its count says.
pub fn replicate<T: Int>(counts: &[i32], item: impl Fn(usize) -> T + Sync, out: &mut [T]) -> Result<()> {
    let span = (parallel::span() * counts.len() / (out.len() + 1)).clamp(1, parallel::span());
    let (work, totals) =
        (out.len() + 4 * counts.len(), counts.chunks(span).map(|part| part.iter().map(|count| count.index()).sum()));
    let jobs = counts.chunks(span).zip(parallel::split(out, totals)).enumerate();
    parallel::map(work, jobs, |(job, (counts, out))| {
        let mut at = 0;
        for (position, count) in (job * span..).zip(counts) {
            // Writing too many costs less than a branch on how many.
            match (out[at..].first_chunk_mut::<16>(), count.index()) {
                (Some(chunk), ..=16) => *chunk = [item(position); 16],
                (_, count) => out[at..][..count].fill(item(position)),
            }
            at += count.index();
        }
    })
    .map(drop)
}

/// Gives `job` each span of the mask with its start, and the part of `out` that has an item for each of its ones.
#[inline]
fn by_spans<T: Send>(mask: Bits, out: &mut [T], job: impl Fn(usize, Bits, &mut [T]) + Sync) -> Result<()> {
    if mask.len() <= parallel::span() {
        job(0, mask, out);
        return Ok(());
    }
    let spans = parallel::spans(mask.len(), parallel::span());
    let parts = parallel::split(out, spans.clone().map(|span| mask.slice(span).count_ones()));
    parallel::map(mask.len(), spans.zip(parts), |(span, out)| job(span.start, mask.slice(span), out)).map(drop)
}

/// Writes `item` of the position of each one in `word` to the start of `out`.
#[inline(always)]
pub fn walk_ones<T>(mut word: u64, out: &mut [T], item: impl Fn(usize) -> T) {
    for out in &mut out[..word.count_ones() as usize] {
        *out = item(word.trailing_zeros() as usize);
        word &= word - 1;
    }
}

#[inline(always)]
fn positions_from<T: Int>(start: usize, mask: Bits, out: &mut [T]) {
    let mut at = 0;
    for (index, &word) in mask.words().iter().enumerate() {
        let first = (start + 64 * index) as i64;
        match out[at..].first_chunk_mut::<72>() {
            Some(room) if word.count_ones() > SPARSE => {
                for (index, byte) in word.to_le_bytes().into_iter().enumerate() {
                    let before = (word & ((1 << (8 * index)) - 1)).count_ones() as usize;
                    let found =
                        ONES[usize::from(byte)].map(|one| T::truncate(first + 8 * index as i64 + i64::from(one)));
                    room[before..][..8].copy_from_slice(&found);
                }
            }
            _ => walk_ones(word, &mut out[at..], |one| T::truncate(first + one as i64)),
        }
        at += word.count_ones() as usize;
    }
}

fn compress_cells<T: Int>(from: &[T], mask: Bits, out: &mut [T]) -> usize {
    vectorized!(simd => {
        let mut at = 0;
        for (from, &word) in from.chunks(64).zip(mask.words()) {
            match (from.first_chunk::<64>(), out[at..].first_chunk_mut::<64>()) {
                (Some(from), Some(room)) if word == u64::MAX => *room = *from,
                (Some(from), Some(room)) if word.count_ones() > SPARSE => match const { size_of::<T>() } {
                    1 => shuffle::<_, i8x16<_>>(simd, cast_slice(from), word, cast_slice_mut(room)),
                    2 => shuffle::<_, i16x8<_>>(simd, cast_slice(from), word, cast_slice_mut(room)),
                    4 => shuffle::<_, i32x8<_>>(simd, cast_slice(from), word, cast_slice_mut(room)),
                    _ => shuffle::<_, i64x4<_>>(simd, cast_slice(from), word, cast_slice_mut(room)),
                },
                _ => walk_ones(word, &mut out[at..], |one| from[one]),
            }
            at += word.count_ones() as usize;
        }
        at
    })
}

/// Compresses 64 items, a register at a time.
#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>>(simd: S, from: &[V::Element], word: u64, room: &mut [V::Element]) {
    for start in (0..64).step_by(V::LEN) {
        let before = (word & ((1 << start) - 1)).count_ones() as usize;
        let kept = V::from_slice(simd, &from[start..][..V::LEN]).compress(V::Mask::from_bitmask(simd, word >> start));
        kept.store_slice(&mut room[before..][..V::LEN]);
    }
}

fn compress_bits(from: Bits, mask: Bits, out: &mut [u64]) -> usize {
    vectorized!({
        let (mut at, mut pending) = (0, 0);
        for (&word, &mask) in from.words().iter().zip(mask.words()) {
            let (both, count) = (pending | u128::from(extract(word, mask)) << (at % 64), mask.count_ones() as usize);
            pending = both;
            if at % 64 + count >= 64 {
                (out[at / 64], pending) = (both as u64, both >> 64);
            }
            at += count;
        }
        if at % 64 != 0 {
            out[at / 64] = pending as u64;
        }
        at
    })
}

/// The bits of `word` under `mask`, moved together. Each moves down by the zeros of the mask below it, a binary
/// digit of that distance at a step.
#[inline(always)]
fn extract(word: u64, mut mask: u64) -> u64 {
    let (mut word, mut zeros) = (word & mask, !mask << 1);
    for step in 0..6 {
        let odd = (0..6).fold(zeros, |parity, shift| parity ^ parity << (1 << shift));
        let moving = odd & mask;
        mask = mask ^ moving | moving >> (1 << step);
        word = word & !moving | (word & moving) >> (1 << step);
        zeros &= !odd;
    }
    word
}
