//! Cells to symbols. Most columns repeat a few short cells, so each thread remembers those that it has met and leaves
//! the shared store of symbols alone.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u64x4;
use foldhash::fast::RandomState;

use crate::error::Result;
use crate::kernel::arrange::prefetch;
use crate::kernel::bits::{self, Bits};
use crate::kernel::simd::vectorized;
use crate::value::symbol_store::spread;
use crate::value::{Buffer, Sym};

/// In a table that is too large for the cache, a cell's bucket is asked for this many cells ahead.
const AHEAD: usize = 32;
const FIRST_BUCKETS: usize = 64;
/// A table up to this size stays in cache, so it is kept sparse.
const CACHED_BUCKETS: usize = 1 << 12;
/// Remembering stops paying past this many distinct cells.
const MOST_CELLS: usize = 1 << 19;
/// It also stops if this many are remembered and hardly any of them come again.
const TRIAL_CELLS: usize = 1 << 15;

/// A cell of up to 15 bytes, with its length plus one in the last.
type Key = (u64, u64);
/// The second word of every other cell's key, which no slot has.
const UNKEYED: u64 = u64::MAX;

/// A line of cache: the first words of three keys, their second words, and then as 32-bit ints their symbols' ids and
/// [`ABSENT`]. A free slot has a key of zeros.
type Bucket = [u64; 8];
const SLOTS: usize = 3;
const ABSENT: u32 = u32::MAX;

/// Where a cell lies.
pub trait Span {
    fn range(&self) -> Range<usize>;
}

impl Span for [u32; 2] {
    #[inline(always)]
    fn range(&self) -> Range<usize> {
        self[0] as usize..self[1] as usize
    }
}

impl Span for Range<usize> {
    #[inline(always)]
    fn range(&self) -> Self {
        self.clone()
    }
}

/// The symbols that one column's short cells have given so far, in a hash table. A full bucket spills into the next.
#[derive(Default)]
pub struct SymbolCache {
    hasher: RandomState,
    buckets: Option<Buffer<u64>>,
    len: usize,
    gave_up: bool,
}

impl SymbolCache {
    /// The symbols of the cells at `spans` of `text`. `clean` gives the text that a cell stands for.
    #[inline]
    pub fn symbols<'a, S: Span>(
        &mut self,
        text: &'a [u8],
        spans: &[S],
        mut clean: impl FnMut(&'a [u8]) -> Cow<'a, [u8]>,
    ) -> Vec<Sym> {
        let mut cell = |span: &S| clean(&text[span.range()]);
        if self.gave_up {
            return Sym::new_all(&spans.iter().map(cell).collect::<Vec<_>>());
        }
        let (mut ids, mut missed) = (vec![ABSENT; spans.len()], Vec::new());
        if !self.buckets().is_empty() {
            self.look_up(text, spans, &mut ids);
        }
        let mut marks = vec![0; ids.len().div_ceil(64)];
        vectorized!(bits::pack(&ids, &mut marks, |id| id == ABSENT));
        Bits::new(&marks, ids.len()).for_each_one(|position| missed.push(position));
        self.look_further(text, spans, &mut ids, &mut missed);
        let is_vain = self.len > TRIAL_CELLS && spans.len() - missed.len() < spans.len() / 256;
        let texts: Vec<_> = missed.iter().map(|&position| cell(&spans[position])).collect();
        let mut remembers = !is_vain;
        for (&position, symbol) in missed.iter().zip(Sym::new_all(&texts)) {
            ids[position] = symbol.id();
            remembers = remembers && self.learn(key(text, &spans[position]), symbol.id()).is_ok();
        }
        if !remembers || self.len > MOST_CELLS {
            *self = Self { gave_up: true, ..Self::default() };
        }
        ids.into_iter().map(Sym::from_id).collect()
    }

    fn buckets(&self) -> &[Bucket] {
        self.buckets.as_deref().unwrap_or_default().as_chunks().0
    }

    /// Writes the id of each cell that is in its own bucket.
    fn look_up<S: Span>(&self, text: &[u8], spans: &[S], ids: &mut [u32]) {
        vectorized!(simd => {
            let (hasher, text, spans, buckets) = (self.hasher.clone(), text, spans, self.buckets());
            let Some(mask) = buckets.len().checked_sub(1) else { return };
            if buckets.len() <= CACHED_BUCKETS {
                for (id, span) in ids.iter_mut().zip(spans) {
                    let key = key(text, span);
                    *id = find(simd, &buckets[hash(&hasher, key) & mask], key);
                }
                return;
            }
            let mut waiting = [((0, 0), &buckets[0]); AHEAD];
            for next in 0..spans.len() + AHEAD {
                let place = &mut waiting[next % AHEAD];
                if let Some(id) = ids.get_mut(next.wrapping_sub(AHEAD)) {
                    *id = find(simd, place.1, place.0);
                }
                if let Some(span) = spans.get(next) {
                    let key = key(text, span);
                    *place = (key, &buckets[hash(&hasher, key) & mask]);
                    prefetch(place.1, 0);
                }
            }
        })
    }

    /// Finds those of the `missed` cells that have spilled, and takes them off the list.
    fn look_further<S: Span>(&self, text: &[u8], spans: &[S], ids: &mut [u32], missed: &mut Vec<usize>) {
        let buckets = self.buckets();
        let Some(mask) = buckets.len().checked_sub(1) else { return };
        let next = |position: usize| hash(&self.hasher, key(text, &spans[position])) + 1;
        for positions in missed.chunks(AHEAD) {
            positions.iter().for_each(|&position| prefetch(buckets, next(position) & mask));
            vectorized!(simd => for &position in positions {
                let (key, mut at) = (key(text, &spans[position]), next(position));
                while ids[position] == ABSENT && buckets[(at - 1) & mask][2 * SLOTS - 1] != 0 {
                    (ids[position], at) = (find(simd, &buckets[at & mask], key), at + 1);
                }
            });
        }
        missed.retain(|&position| ids[position] == ABSENT);
    }

    /// Remembers a cell, if there is the memory.
    fn learn(&mut self, key: Key, id: u32) -> Result<()> {
        let count = self.buckets().len();
        if self.len >= if count < CACHED_BUCKETS { count / 4 } else { count / 4 * 7 } {
            let mut larger =
                Buffer::filled(8 * FIRST_BUCKETS.max(if count <= CACHED_BUCKETS { 4 * count } else { 2 * count }), 0)?;
            larger.as_chunks_mut().0.iter_mut().for_each(|bucket| ids_of(bucket)[SLOTS] = ABSENT);
            self.len = 0;
            for bucket in self.buckets.replace(larger).iter_mut().flat_map(|old| old.as_chunks_mut::<8>().0) {
                (0..SLOTS).for_each(|slot| self.insert((bucket[slot], bucket[SLOTS + slot]), ids_of(bucket)[slot]));
            }
        }
        self.insert(key, id);
        Ok(())
    }

    #[inline]
    fn insert(&mut self, key @ (low, high): Key, id: u32) {
        let Some(words) = self.buckets.as_mut().filter(|_| high != 0 && high != UNKEYED) else { return };
        let buckets = words.as_chunks_mut::<8>().0;
        for at in hash(&self.hasher, key).. {
            let bucket = &mut buckets[at & (buckets.len() - 1)];
            let suits = |&slot: &usize| bucket[SLOTS + slot] == 0 || (bucket[slot], bucket[SLOTS + slot]) == key;
            if let Some(slot) = (0..SLOTS).find(suits) {
                self.len += usize::from(bucket[SLOTS + slot] == 0);
                (bucket[slot], bucket[SLOTS + slot]) = (low, high);
                return ids_of(bucket)[slot] = id;
            }
        }
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, key: Key) -> usize {
    spread(hasher.hash_one(key)) as usize
}

#[inline(always)]
fn ids_of(bucket: &mut Bucket) -> &mut [u32] {
    cast_slice_mut(&mut bucket[2 * SLOTS..])
}

/// The id that a bucket has for a key, or [`ABSENT`]. No branch depends on which slot has it.
#[inline(always)]
fn find<S: Simd>(simd: S, bucket: &Bucket, (low, high): Key) -> u32 {
    let (lows, highs) = (u64x4::from_slice(simd, &bucket[..4]), u64x4::from_slice(simd, &bucket[SLOTS..][..4]));
    let slot = ((lows.simd_eq(low) & highs.simd_eq(high)).to_bitmask() | 1 << SLOTS).trailing_zeros();
    cast_slice(&bucket[2 * SLOTS..])[slot as usize]
}

#[inline(always)]
fn key(text: &[u8], span: &impl Span) -> Key {
    static MASKS: [[u64; 2]; 16] = {
        let (mut masks, mut len) = ([[0; 2]; 16], 0);
        while len < 16 {
            let mask = (1u128 << (8 * len)) - 1;
            masks[len] = [mask as u64, (mask >> 64) as u64];
            len += 1;
        }
        masks
    };
    let span = span.range();
    let len = span.end.wrapping_sub(span.start);
    let (Some(mask), Some(window)) = (MASKS.get(len), text.get(span.start..span.start + 16)) else {
        std::hint::cold_path();
        return (0, UNKEYED);
    };
    let window = u128::from_le(bytemuck::pod_read_unaligned(window));
    (window as u64 & mask[0], (window >> 64) as u64 & mask[1] | (len as u64 + 1) << 56)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_each_cell_its_own_symbol() {
        let (mut random, mut cache) = (fastrand::Rng::with_seed(7), SymbolCache::default());
        let text: Vec<u8> = (0..2000).map(|_| random.u8(..3)).collect();
        crate::runtime::tuning::in_every_tuning(|| {
            for count in [0, 1, 31, 32, 33, 5000] {
                let span = |_| Some(random.u32(..1980)).map(|start| [start, start + random.u32(..20)]).unwrap();
                let spans: Vec<_> = (0..count).map(span).collect();
                let symbols = cache.symbols(&text, &spans, Cow::from);
                assert!(symbols.into_iter().eq(spans.iter().map(|span| Sym::new(&text[span.range()]))));
            }
        });
        assert!(cache.buckets().len() > CACHED_BUCKETS);
    }
}
