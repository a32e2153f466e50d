//! Sorts keys that fit in cache.

use std::mem;

use crate::kernel::simd::vectorized;

/// The most keys that are sorted by comparing all pairs.
pub const HANDFUL: usize = 32;
/// The most bits that a pass sorts by, so that the places it writes to stay in the nearest cache.
const DIGIT: u32 = 11;
/// Sorting by this many more bits than it takes to number the keys leaves few ties.
const SPARE_BITS: u32 = 5;

/// Calls `place` with the rank and the index of each key.
#[inline(always)]
pub fn grade_handful<T: Copy + Ord>(keys: &[T], mut place: impl FnMut(usize, usize)) {
    for (index, &key) in keys.iter().enumerate() {
        let (before, after) = keys.split_at(index);
        let ahead =
            before.iter().filter(|&&other| other <= key).count() + after.iter().filter(|&&other| other < key).count();
        place(ahead, index);
    }
}

/// Scratch space for sorting. A word has some bits of a key in its high half, and the key's index in its low half.
#[derive(Default)]
pub struct Sorter {
    words: Vec<u64>,
    spare: Vec<u64>,
    counts: Vec<u32>,
}

impl Sorter {
    #[inline(always)]
    pub fn index(word: u64) -> usize {
        word as u32 as usize
    }

    /// A word for each key, in their stable order.
    pub fn order(&mut self, keys: &[u64]) -> &[u64] {
        self.words.resize(keys.len(), 0);
        if keys.len() <= HANDFUL {
            grade_handful(keys, |rank, index| self.words[rank] = index as u64);
            return &self.words;
        }
        let (least, most) = vectorized!(keys.iter().fold((u64::MAX, 0), |(a, b), &key| (a.min(key), b.max(key))));
        let (bits, len_bits) = ((most - least).bit_width(), keys.len().ilog2());
        let widest = DIGIT.min(len_bits);
        let passes = if bits <= len_bits + 1 && bits <= DIGIT + 4 {
            1
        } else {
            bits.min(len_bits + SPARE_BITS).min(30).div_ceil(widest)
        };
        let digit = if passes == 1 { bits } else { bits.div_ceil(passes).min(widest).min(32 / passes) };
        let dropped = bits.saturating_sub(passes * digit);
        vectorized!(for (index, (word, &key)) in self.words.iter_mut().zip(keys).enumerate() {
            *word = (key - least) >> dropped << 32 | index as u64;
        });
        if bits > 0 {
            (0..passes).for_each(|pass| self.pass(32 + pass * digit, digit));
        }
        if dropped > 0 {
            self.break_ties(keys);
        }
        &self.words
    }

    /// Sorts the words by `digit` bits from `shift` up.
    fn pass(&mut self, shift: u32, digit: u32) {
        self.counts.clear();
        self.counts.resize(1 << digit, 0);
        self.spare.resize(self.words.len(), 0);
        let (words, counts, out) = (&self.words[..], &mut self.counts[..], &mut self.spare[..]);
        vectorized!({
            let Some(mask) = counts.len().checked_sub(1) else { return };
            words.iter().for_each(|&word| counts[(word >> shift) as usize & mask] += 1);
            let mut total = 0;
            for count in counts.iter_mut() {
                (*count, total) = (total, total + *count);
            }
            let mut place = |word: u64| {
                let next = &mut counts[(word >> shift) as usize & mask];
                *next += 1;
                *next as usize - 1
            };
            // A counter is not read until every earlier store has its address, so the stores go in batches.
            let (batches, rest) = words.as_chunks::<4>();
            for &[a, b, c, d] in batches {
                let places = [place(a), place(b), place(c), place(d)];
                (out[places[0]], out[places[1]], out[places[2]], out[places[3]]) = (a, b, c, d);
            }
            rest.iter().for_each(|&word| out[place(word)] = word);
        });
        mem::swap(&mut self.words, &mut self.spare);
    }

    /// Orders each run of words with equal high halves by the whole keys.
    fn break_ties(&mut self, keys: &[u64]) {
        let (mut inner, mut tied) = (Self::default(), Vec::new());
        let mut rest = &mut self.words[..];
        while let Some(start) = rest.array_windows().position(|[word, next]| (word ^ next) >> 32 == 0) {
            let len = rest[start..].iter().take_while(|&word| (word ^ rest[start]) >> 32 == 0).count();
            let run;
            (run, rest) = rest[start..].split_at_mut(len);
            if let [a, b] = run {
                let swapped = keys[Self::index(*a)] > keys[Self::index(*b)];
                (*a, *b) = std::hint::select_unpredictable(swapped, (*b, *a), (*a, *b));
                continue;
            }
            tied.clear();
            tied.extend(run.iter().map(|&word| keys[Self::index(word)]));
            if !tied.is_sorted() {
                let order = inner.order(&tied);
                tied.iter_mut().zip(order).for_each(|(out, &word)| *out = run[Self::index(word)]);
                run.copy_from_slice(&tied);
            }
        }
    }
}
