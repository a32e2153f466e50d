//! Keeps the items that a mask selects, or their positions.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i16x8, i32x8, i64x4};

use super::prefetch;
use crate::error::Result;
use crate::kernel::bits::{Bits, extract};
use crate::kernel::item::{Int, Items, ItemsMut, match_cells};
use crate::kernel::parallel;
use crate::kernel::simd::{has_whole_lines, line, vectorized};

/// A mask word with no more ones than this is walked one by one.
const SPARSE: u32 = 5;

/// Items are asked for this many bytes ahead.
const AHEAD: usize = 4096;

/// The items that may be written for one word of a mask.
pub const SLACK: usize = 72;

/// The positions of the ones in each byte.
static ONES: [[i16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as i16;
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

/// [`compress`] on all threads. It is quickest with [`SLACK`] spare items at the end of `out`.
pub fn compress_all<T: Int>(from: &[T], mask: Bits, out: &mut [T]) -> Result<()> {
    by_spans(mask, out, |start, mask, out| {
        compress_cells(&from[start..][..mask.len()], mask, out);
    })
}

/// Writes the positions of the ones to the start of `out`, as [`compress_all`] would.
pub fn positions<T: Int>(mask: Bits, out: &mut [T]) -> Result<()> {
    by_spans(mask, out, |start, mask, out| vectorized!(simd => positions_from(simd, start, mask, out)))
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
fn positions_from<S: Simd, T: Int>(simd: S, start: usize, mask: Bits, out: &mut [T]) {
    let (mut at, lanes) = (0, T::Line::from_fn(simd, |lane| T::from_low_bits(lane as i64)));
    for (index, &word) in mask.words().iter().enumerate() {
        let first = (start + 64 * index) as i64;
        match out[at..].first_chunk_mut::<SLACK>() {
            Some(room) if word.count_ones() > SPARSE && has_whole_lines(simd) => shuffle(
                simd,
                #[inline(always)]
                |start| lanes + T::from_low_bits(first + start as i64),
                word,
                room,
            ),
            Some(room) if word.count_ones() > SPARSE && size_of::<T>() == 2 => {
                look_up_ones::<_, i16x8<_>>(simd, first, word, cast_slice_mut(room));
            }
            Some(room) if word.count_ones() > SPARSE && size_of::<T>() == 4 => {
                look_up_ones::<_, i32x8<_>>(simd, first, word, cast_slice_mut(room));
            }
            _ => walk_ones(word, &mut out[at..], |one| T::from_low_bits(first + one as i64)),
        }
        at += word.count_ones() as usize;
    }
}

/// Writes the positions of a word's ones, counted from `first`, a byte at a time. `V` has eight lanes.
#[inline(always)]
fn look_up_ones<S: Simd, V: SimdInt<S, Element: Int>>(simd: S, first: i64, word: u64, room: &mut [V::Element]) {
    let mut first = V::splat(simd, Int::from_low_bits(first));
    for (index, byte) in word.to_le_bytes().into_iter().enumerate() {
        let (before, ones) = ((word & ((1 << (8 * index)) - 1)).count_ones() as usize, ONES[usize::from(byte)]);
        (first + V::from_slice(simd, &ones.map(|one| Int::from_low_bits(one.into()))))
            .store_slice(&mut room[before..][..8]);
        first += V::splat(simd, Int::from_low_bits(8));
    }
}

/// [`compress`] for a slice of known type, which may be longer than the mask.
#[inline(always)]
pub fn compress_cells<T: Int>(from: &[T], mask: Bits, out: &mut [T]) -> usize {
    /// Compresses 64 items in registers of one type.
    #[inline(always)]
    fn by<S: Simd, V: SimdBase<S, Element: Int>>(simd: S, from: &[impl Int], word: u64, room: &mut [impl Int]) {
        let from = cast_slice(from);
        shuffle(
            simd,
            #[inline(always)]
            |start| V::from_slice(simd, &from[start..][..V::LEN]),
            word,
            cast_slice_mut(room),
        );
    }
    vectorized!(simd => {
        let (mut at, out, chunks) = (0, &mut *out, from[..mask.len()].as_chunks::<64>().0);
        for (from, &word) in chunks.iter().zip(mask.words()) {
            // The branches below often go wrong, which would keep the processor from reading ahead by itself.
            if size_of::<T>() >= 4 && word.count_ones() > SPARSE {
                (0..64).step_by(T::LANES).for_each(|start| prefetch(from, AHEAD / size_of::<T>() + start));
            }
            match out[at..].first_chunk_mut::<64>() {
                Some(room) if word == u64::MAX => *room = *from,
                Some(room) if word.count_ones() > SPARSE => match const { size_of::<T>() } {
                    _ if has_whole_lines(simd) => by::<_, T::Line<_>>(simd, from, word, room),
                    1 => by::<_, i8x16<_>>(simd, from, word, room),
                    2 => by::<_, i16x8<_>>(simd, from, word, room),
                    4 => by::<_, i32x8<_>>(simd, from, word, room),
                    _ => by::<_, i64x4<_>>(simd, from, word, room),
                },
                _ => walk_ones(word, &mut out[at..], |one| from[one]),
            }
            at += word.count_ones() as usize;
        }
        let (mut start, mut word) = (64 * chunks.len(), mask.words().get(chunks.len()).copied().unwrap_or(0));
        while has_whole_lines(simd)
            && start < mask.len()
            && let (Some(last), Some(room)) = (from.len().checked_sub(T::LANES), out[at..].get_mut(..T::LANES))
        {
            // The last line overlaps the one before.
            let (first, own) = (start.min(last), word & u64::MAX >> (64 - T::LANES));
            line(simd, from, first).compress(SimdMask::from_bitmask(simd, own << (start - first))).store_slice(room);
            (at, start, word) = (at + own.count_ones() as usize, start + T::LANES, word.unbounded_shr(T::LANES as u32));
        }
        walk_ones(word, &mut out[at..], |one| from[start + one]);
        at + word.count_ones() as usize
    })
}

/// Compresses 64 items, a register at a time. `from` gives the register that starts at an item.
#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>>(simd: S, from: impl Fn(usize) -> V, word: u64, room: &mut [V::Element]) {
    for start in (0..64).step_by(V::LEN) {
        let before = (word & ((1 << start) - 1)).count_ones() as usize;
        from(start).compress(V::Mask::from_bitmask(simd, word >> start)).store_slice(&mut room[before..][..V::LEN]);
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
