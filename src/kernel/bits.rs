//! Booleans packed 64 to a word, first item in the lowest bit. Bits past the end are always zero.

use std::ops::Range;

use bitvec::prelude::{BitSlice, Lsb0};

use super::item::Int;
use super::simd::vectorized;

#[derive(Clone, Copy, Debug)]
pub struct Bits<'a> {
    words: &'a [u64],
    len: usize,
}

impl<'a> Bits<'a> {
    #[inline]
    pub fn new(words: &'a [u64], len: usize) -> Self {
        debug_assert_eq!(words.len(), len.div_ceil(64));
        Self { words, len }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn words(self) -> &'a [u64] {
        self.words
    }

    #[inline]
    pub fn get(self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// For work that does not fall on word boundaries.
    pub fn as_bitslice(self) -> &'a BitSlice<u64, Lsb0> {
        &BitSlice::from_slice(self.words)[..self.len]
    }

    /// A part that starts on a word, and ends on one or at the end.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        debug_assert!(range.start.is_multiple_of(64) && (range.end.is_multiple_of(64) || range.end == self.len));
        Self::new(&self.words[range.start / 64..range.end.div_ceil(64)], range.len())
    }

    #[inline]
    pub fn count_ones(self) -> usize {
        vectorized!(self.words.iter().map(|word| word.count_ones() as usize).sum())
    }

    /// Calls `visit` with the position of each one, in order.
    #[inline(always)]
    pub fn for_each_one(self, mut visit: impl FnMut(usize)) {
        for (index, &word) in self.words.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                visit(index * 64 + rest.trailing_zeros() as usize);
                rest &= rest - 1;
            }
        }
    }

    /// Fills `out` with the positions of the ones, counted from `first`. For few ones a word.
    pub fn list_ones<T: Int>(self, first: usize, out: &mut [T]) {
        /// Writing this many whether or not they exist costs less than a branch on how many do.
        const AT_ONCE: usize = 4;
        vectorized!({
            let (out, mut at) = (&mut *out, 0);
            for (start, &word) in (first as i64..).step_by(64).zip(self.words) {
                let (mut rest, mut next) = (word, at);
                let mut take = |out: &mut T| {
                    *out = T::from_low_bits(start + i64::from(rest.trailing_zeros()));
                    rest &= rest.wrapping_sub(1);
                };
                at += word.count_ones() as usize;
                while let Some(room) = out.get_mut(next..next + AT_ONCE) {
                    room.iter_mut().for_each(&mut take);
                    next += AT_ONCE;
                    if next >= at {
                        break;
                    }
                }
                if next < at {
                    out[next..at].iter_mut().for_each(take);
                }
            }
        });
    }

    /// The 64 bits from `start` on; zero past the end.
    #[inline(always)]
    pub fn word_at(self, start: usize) -> u64 {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        ((word(start / 64) | word(start / 64 + 1) << 64) >> (start % 64)) as u64
    }
}

#[inline]
pub fn set(words: &mut [u64], index: usize, bit: bool) {
    let word = &mut words[index / 64];
    *word = *word & !(1 << (index % 64)) | u64::from(bit) << (index % 64);
}

/// Zeroes the bits of the last word that lie past `len`.
#[inline]
pub fn clear_tail(words: &mut [u64], len: usize) {
    if !len.is_multiple_of(64) {
        words[len / 64] &= (1 << (len % 64)) - 1;
    }
}

/// Copies `range` of `from` to follow the first `at` bits of `out`, and zeroes the rest of the last word written.
pub fn copy(from: Bits, range: Range<usize>, out: &mut [u64], at: usize) {
    if range.is_empty() {
        return;
    }
    let (end, kept) = (at + range.len(), at % 64);
    let (first, rest) = out[at / 64..end.div_ceil(64)].split_first_mut().expect("the range is not empty");
    *first = *first & ((1 << kept) - 1) | from.word_at(range.start) << kept;
    for (index, word) in rest.iter_mut().enumerate() {
        *word = from.word_at(range.start + 64 - kept + 64 * index);
    }
    clear_tail(out, end);
}

/// Writes `mask` to `out`, with its ones replaced by the bits of `from` from `start` on.
pub fn deposit(from: Bits, start: usize, mask: Bits, out: &mut [u64]) {
    #[inline(always)]
    fn each(from: Bits, mut start: usize, mask: Bits, out: &mut [u64], spread: impl Fn(u64, u64) -> u64) {
        for (out, &word) in out.iter_mut().zip(mask.words()) {
            *out = spread(from.word_at(start), word);
            start += word.count_ones() as usize;
        }
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = super::simd::Token::avx2() {
        fearless_simd::kernel!(
            fn by_instruction(token: Avx2, from: Bits<'_>, start: usize, mask: Bits<'_>, out: &mut [u64]) {
                each(from, start, mask, out, |bits, places| std::arch::x86_64::_pdep_u64(bits, places));
            }
        );
        return by_instruction(token, from, start, mask, out);
    }
    each(from, start, mask, out, |mut bits, mut places| {
        let mut result = 0;
        while places != 0 {
            result |= places.isolate_lowest_one() & (bits & 1).wrapping_neg();
            (places, bits) = (places & (places - 1), bits >> 1);
        }
        result
    });
}

/// The bits of `word` under `mask`, moved together. Each moves down by the zeros of the mask below it, a binary
/// digit of that distance at a step.
#[inline(always)]
pub fn extract(word: u64, mut mask: u64) -> u64 {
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

/// Packs `test` of each item into `out`. Call it inside `vectorized!`.
#[inline(always)]
pub fn pack<T: Copy>(items: &[T], out: &mut [u64], test: impl Fn(T) -> bool) {
    pack_pairs(
        items,
        items,
        out,
        #[inline(always)]
        |item, _| test(item),
    );
}

/// Packs `test` of each pair into `out`. Call it inside `vectorized!`.
#[inline(always)]
pub fn pack_pairs<A: Copy, B: Copy>(left: &[A], right: &[B], out: &mut [u64], test: impl Fn(A, B) -> bool) {
    let len = left.len().min(right.len());
    let Some(last) = len.checked_sub(64) else {
        let mut word = 0;
        for (index, (&a, &b)) in left.iter().zip(right).enumerate() {
            word |= u64::from(test(a, b)) << index;
        }
        return out.iter_mut().take(len.min(1)).for_each(|out| *out = word);
    };
    for (index, out) in out[..len.div_ceil(64)].iter_mut().enumerate() {
        // The last 64 items overlap those before.
        let start = last.min(64 * index);
        let (left, right, mut word) = (&left[start..][..64], &right[start..][..64], 0);
        // Each form is the one that the compiler vectorises best at that width.
        if size_of::<A>() == 8 {
            for index in 0..64 {
                word |= u64::from(test(left[index], right[index])) << index;
            }
        } else {
            let mut flags = [0u8; 64];
            for index in 0..64 {
                flags[index] = if test(left[index], right[index]) { 0xff } else { 0 };
            }
            word = top_bits(&flags);
        }
        *out = word >> (64 * index - start);
    }
}

/// One bit from each of 64 bytes that are all ones or all zeros.
#[inline(always)]
fn top_bits(flags: &[u8; 64]) -> u64 {
    use fearless_simd::{mask8x16, prelude::*};
    fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => {
        let mut word = 0;
        for (index, part) in bytemuck::cast_ref::<_, [[i8; 16]; 4]>(flags).iter().enumerate() {
            word |= mask8x16::from_slice(simd, part).to_bitmask() << (16 * index);
        }
        word
    })
}
