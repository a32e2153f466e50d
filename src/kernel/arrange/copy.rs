//! Copies in a fixed pattern: joined, repeated or reversed.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::error::Result;
use crate::kernel::arith::stream::{self, STREAMED};
use crate::kernel::bits::{self, Bits};
use crate::kernel::item::Int;
use crate::kernel::parallel;
use crate::kernel::simd::{line, vectorized};

/// Repeating copies from a block of about this many items, which stays in cache.
const BLOCK: usize = 1 << 11;

/// A piece of up to this many items is copied as this many, which needs no call and no branch on its length.
const SHORT: usize = 16;

/// Copies, and if the result is `streamed`, a long piece goes around the cache.
#[inline]
fn copy<T: Int>(from: &[T], out: &mut [T], streamed: bool) {
    if streamed && from.len() >= BLOCK {
        stream::copy(cast_slice(from), cast_slice_mut(out));
        stream::finish();
    } else {
        out.copy_from_slice(from);
    }
}

/// Fills `out` with pieces end to end. `offsets` says where each starts and the last ends, and `source` gives the
/// items from the start of a piece on; they may run past its end.
#[inline]
pub fn concatenate<'a, T: Int>(
    offsets: &[usize],
    source: impl Fn(usize) -> &'a [T] + Sync,
    out: &mut [T],
) -> Result<()> {
    let (cost, streamed) = (1 + 16 * offsets.len() / (out.len() + 1), size_of_val(out) >= STREAMED);
    parallel::fill(out, cost, |span, out| {
        let mut piece = offsets.partition_point(|&offset| offset <= span.start) - 1;
        let mut at = 0;
        while at < out.len() {
            let from = &source(piece)[span.start + at - offsets[piece]..];
            let len = offsets[piece + 1].min(span.end) - span.start - at;
            match (from.first_chunk::<SHORT>(), out[at..].first_chunk_mut()) {
                (Some(from), Some(out)) if len <= SHORT => *out = *from,
                _ => copy(&from[..len], &mut out[at..][..len], streamed),
            }
            (at, piece) = (at + len, piece + 1);
        }
    })
}

/// Fills `out` with the items of `from` round and round, beginning at `start`.
pub fn cycle<T: Int>(from: &[T], start: usize, out: &mut [T]) -> Result<()> {
    let streamed = size_of_val(out) >= STREAMED;
    parallel::fill(out, 1, |span, out| {
        let (tail, head) = from.split_at((start + span.start) % from.len());
        let mut done = 0;
        if let [only] = *from {
            done = out.len().min(if streamed { BLOCK } else { usize::MAX });
            vectorized!(out[..done].fill(only));
        } else {
            for part in [head, tail] {
                let len = part.len().min(out.len() - done);
                copy(&part[..len], &mut out[done..][..len], streamed);
                done += len;
            }
        }
        let mut period = done;
        while done < out.len() {
            let (len, (written, rest)) = (period.min(out.len() - done), out.split_at_mut(done));
            copy(&written[..len], &mut rest[..len], streamed);
            done += len;
            period = if period < 2 * BLOCK { done } else { period };
        }
    })
}

/// Rotates each row of `width` items left `by` fewer. All move at once, and then those that wrap round are put right.
pub fn rotate_rows<T: Int>(from: &[T], width: usize, by: usize, out: &mut [T]) -> Result<()> {
    let rotate = |(from, out): (&[T], &mut [T])| {
        let (len, back) = (from.len(), width - by);
        let (source, target, wrapped) = if by <= back { (0, back, by) } else { (by, 0, back) };
        if by <= back {
            out[..len - by].copy_from_slice(&from[by..]);
        } else {
            out[back..].copy_from_slice(&from[..len - back]);
        }
        for (from, out) in from.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
            match wrapped {
                1 => out[target] = from[source],
                _ => out[target..][..wrapped].copy_from_slice(&from[source..][..wrapped]),
            }
        }
    };
    let size = parallel::span().next_multiple_of(width);
    parallel::map(from.len(), from.chunks(size).zip(out.chunks_mut(size)), rotate).map(drop)
}

/// [`cycle`] for `len` bits.
pub fn cycle_bits(from: Bits, mut start: usize, len: usize, out: &mut [u64]) {
    // Whole words repeat after this many bits, and from there on can be copied as they are.
    let period = from.len() << (6 - from.len().trailing_zeros().min(6));
    let (mut done, first) = (0, len.min(period));
    while done < first {
        let count = (from.len() - start).min(first - done);
        bits::copy(from, start..start + count, out, done);
        (done, start) = (done + count, 0);
    }
    let mut done = first.div_ceil(64);
    while done < out.len() {
        let count = done.min(out.len() - done);
        out.copy_within(..count, done);
        done += count;
    }
    bits::clear_tail(out, len);
}

pub fn reverse<T: Int>(from: &[T], out: &mut [T]) -> Result<()> {
    let streamed = size_of_val(out) >= STREAMED;
    parallel::fill(out, 1, |span, out| {
        let from = &from[from.len() - span.end..from.len() - span.start];
        if !streamed {
            return reverse_block(from, out);
        }
        let mut block = [T::default(); 128];
        for (from, out) in from.rchunks(block.len()).zip(out.chunks_mut(block.len())) {
            reverse_block(from, &mut block[..from.len()]);
            stream::copy(cast_slice(&block[..out.len()]), cast_slice_mut(out));
        }
        stream::finish();
    })
}

/// Both are equally long. The last line overlaps the one before.
#[inline(always)]
fn reverse_block<T: Int>(from: &[T], out: &mut [T]) {
    let Some(last) = from.len().checked_sub(T::LANES) else {
        return out.iter_mut().zip(from.iter().rev()).for_each(|(out, &item)| *out = item);
    };
    vectorized!(simd => {
        let (from, last) = (from, last);
        for (out, from) in out.chunks_exact_mut(T::LANES).zip(from.rchunks_exact(T::LANES)) {
            line(simd, from, 0).reverse().store_slice(out);
        }
        line(simd, from, 0).reverse().store_slice(&mut out[last..][..T::LANES]);
    })
}

pub fn reverse_bits(from: Bits, out: &mut [u64]) {
    let (whole, rest) = (from.len() / 64, from.len() % 64);
    for (index, out) in out[..whole].iter_mut().enumerate() {
        *out = from.word_at(from.len() - 64 * (index + 1)).reverse_bits();
    }
    if rest > 0 {
        out[whole] = from.words()[0].reverse_bits() >> (64 - rest);
        bits::clear_tail(out, from.len());
    }
}
