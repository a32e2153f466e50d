//! Cells to symbols. Most columns repeat a few short cells, so each thread remembers those that it has met and leaves
//! the shared store of symbols alone.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::kernel::arrange::prefetch;
use crate::kernel::bits::Bits;
use crate::value::Sym;
use crate::value::symbol_store::spread;

/// Cells are looked up this many at a time, a bit of a word each, so that their slots are fetched together.
const BATCH: usize = 64;
const FIRST_SLOTS: usize = 64;
/// A table up to this size stays in cache, so it is kept sparse.
const CACHED_SLOTS: usize = 1 << 13;
/// Remembering stops paying past this many distinct cells.
const MOST_CELLS: usize = 1 << 19;
/// It also stops if this many are remembered and hardly any of them come again.
const TRIAL_CELLS: usize = 1 << 15;

/// A cell of up to 15 bytes, with its length plus one in the last.
type Key = [u64; 2];
/// The second word of every other cell's key, which no slot has.
const UNKEYED: u64 = u64::MAX;

/// A free slot has a key of zeros.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot {
    key: Key,
    symbol: Sym,
}

/// The symbols that one column's short cells have given so far, in a hash table with linear probing.
#[derive(Default)]
pub struct SymbolCache {
    hasher: RandomState,
    slots: Vec<Slot>,
    len: usize,
    gave_up: bool,
}

/// Some cells that are looked up together.
struct Batch {
    spans: [Range<usize>; BATCH],
    keys: [Key; BATCH],
    homes: [usize; BATCH],
    len: usize,
}

impl SymbolCache {
    /// The symbols of the cells at `spans` of `text`. `clean` gives the text that a cell stands for.
    #[inline]
    pub fn symbols<'a>(
        &mut self,
        text: &'a [u8],
        mut spans: impl Iterator<Item = Range<usize>>,
        mut clean: impl FnMut(&'a [u8]) -> Cow<'a, [u8]>,
    ) -> Vec<Sym> {
        if self.gave_up {
            return Sym::new_all(&spans.map(|span| clean(&text[span])).collect::<Vec<_>>());
        }
        if self.slots.is_empty() {
            self.slots = vec![Slot::default(); FIRST_SLOTS];
        }
        let mut symbols = Vec::with_capacity(spans.size_hint().1.unwrap_or(0));
        let mut batch = Batch { spans: [const { 0..0 }; BATCH], keys: [[0; 2]; BATCH], homes: [0; BATCH], len: BATCH };
        let (mut missed, mut texts) = (Vec::new(), Vec::new());
        while batch.len == BATCH {
            self.gather(text, &mut spans, &mut batch);
            let start = symbols.len();
            Bits::new(&[self.look_up(&batch, &mut symbols)], BATCH).for_each_one(|index| {
                missed.push((start + index, batch.keys[index]));
                texts.push(clean(&text[batch.spans[index].clone()]));
            });
        }
        self.learn(&missed, &Sym::new_all(&texts), &mut symbols);
        symbols
    }

    /// Takes the next batch from `spans`, and asks memory for its slots.
    #[inline(always)]
    fn gather(&self, text: &[u8], spans: &mut impl Iterator<Item = Range<usize>>, batch: &mut Batch) {
        let (mut len, is_far) = (0, self.slots.len() > CACHED_SLOTS);
        while len < BATCH
            && let Some(span) = spans.next()
        {
            let (low, high) = key(text, &span);
            let home = self.home([low, high]);
            if is_far {
                // A probe often runs on into the next line of cache.
                prefetch(&self.slots, home);
                prefetch(&self.slots, home + 2);
            }
            (batch.spans[len], batch.keys[len], batch.homes[len]) = (span, [low, high], home);
            len += 1;
        }
        batch.len = len;
    }

    /// Appends the symbol of each key, and gives a bit for each that is unknown and so got the wrong one. Each round
    /// tries the next slot for the keys that are left, so that no branch depends on a key.
    fn look_up(&self, Batch { keys, homes, len, .. }: &Batch, symbols: &mut Vec<Sym>) -> u64 {
        let slots = self.slots.as_slice();
        let differs = |[a, b]: Key, [c, d]: Key| u64::from((a ^ c) | (b ^ d) != 0);
        let (mut found, mut left, mut unknown) = ([Sym::NULL; BATCH], 0, 0);
        for ((symbol, &key), &home) in found[..*len].iter_mut().zip(keys).zip(homes) {
            *symbol = slots[home].symbol;
            left = left >> 1 | differs(slots[home].key, key) << 63;
        }
        left = left.unbounded_shr((BATCH - len) as u32);
        let mut step = 0;
        while left != 0 {
            Bits::new(&[std::mem::take(&mut left)], BATCH).for_each_one(|index| {
                let [passed, slot] = [step, step + 1].map(|step| slots[(homes[index] + step) & (slots.len() - 1)]);
                let is_absent = u64::from(passed.key[1] == 0);
                found[index] = slot.symbol;
                unknown |= is_absent << index;
                left |= (differs(slot.key, keys[index]) & !is_absent) << index;
            });
            step += 1;
        }
        symbols.extend_from_slice(&found[..*len]);
        unknown
    }

    /// Puts the symbols that were `found` for the cells that were missed in their places, and remembers them.
    fn learn(&mut self, missed: &[(usize, Key)], found: &[Sym], symbols: &mut [Sym]) {
        let is_vain = self.len > TRIAL_CELLS && symbols.len() - missed.len() < symbols.len() / 256;
        for (&(position, key), &symbol) in missed.iter().zip(found) {
            symbols[position] = symbol;
            if key[1] != UNKEYED {
                self.insert(Slot { key, symbol });
            }
        }
        if is_vain || self.len > MOST_CELLS {
            *self = Self { gave_up: true, ..Self::default() };
        }
    }

    #[inline(always)]
    fn home(&self, [low, high]: Key) -> usize {
        spread(self.hasher.hash_one((low, high))) as usize & (self.slots.len() - 1)
    }

    fn insert(&mut self, slot: Slot) {
        let mut at = self.home(slot.key);
        while self.slots[at].key[1] != 0 && { self.slots[at].key } != { slot.key } {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.len += usize::from(self.slots[at].key[1] == 0);
        self.slots[at] = slot;
        let sparseness = if self.slots.len() < CACHED_SLOTS { 16 } else { 2 };
        if self.len * sparseness > self.slots.len() {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            self.len = 0;
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.key[1] != 0).for_each(|slot| self.insert(slot));
        }
    }
}

#[inline(always)]
fn key(text: &[u8], span: &Range<usize>) -> (u64, u64) {
    static MASKS: [Key; 16] = {
        let (mut masks, mut len) = ([[0; 2]; 16], 0);
        while len < 16 {
            let mask = (1u128 << (8 * len)) - 1;
            masks[len] = [mask as u64, (mask >> 64) as u64];
            len += 1;
        }
        masks
    };
    let len = span.end - span.start;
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
        for count in [0, 1, 63, 64, 65, 5000, 5000] {
            let span = |_| Some(random.usize(..1980)).map(|start| start..start + random.usize(..20)).unwrap();
            let spans: Vec<_> = (0..count).map(span).collect();
            let symbols = cache.symbols(&text, spans.iter().cloned(), Cow::from);
            assert!(symbols.into_iter().eq(spans.into_iter().map(|span| Sym::new(&text[span]))));
        }
    }
}
