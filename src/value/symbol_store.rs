//! The text of every symbol, and the index from text to symbol.
//!
//! A file can bring more symbols than any cache holds, so look-ups go in batches: each step asks memory for what it will
//! need a little later. Short text lies in its entry, so that comparing it is comparing two words.

use std::hash::BuildHasher;
use std::sync::{LazyLock, PoisonError, RwLock};

use foldhash::fast::RandomState;

use crate::kernel::arrange::prefetch;

const ARENA_CHUNK: usize = 1 << 14;
const FIRST_SLOTS: usize = 1 << 10;
/// How many look-ups ahead memory is asked for.
const AHEAD: usize = 24;

/// Up to 15 bytes of text, then zeros, with the length in the last byte. In an entry for longer text, that byte is
/// [`LONG`] and the first word is its position in [`Store::long_texts`].
type Entry = [u8; 16];
const LONG: u8 = u8::MAX;

pub struct Store {
    /// By id. Reading takes no lock.
    entries: boxcar::Vec<Entry>,
    long_texts: boxcar::Vec<&'static [u8]>,
    hasher: RandomState,
    index: RwLock<Index>,
}

pub static STORE: LazyLock<Store> = LazyLock::new(|| Store {
    entries: boxcar::vec![Entry::default()],
    long_texts: boxcar::Vec::new(),
    hasher: RandomState::default(),
    index: RwLock::new(Index { slots: vec![Slot::default(); FIRST_SLOTS], arena: &mut [] }),
});

/// A hash table with linear probing. Slots are in order of hash, so growing reads no text and writes in order.
struct Index {
    slots: Vec<Slot>,
    /// Room for long text.
    arena: &'static mut [u8],
}

/// The null symbol's id marks a free slot.
#[derive(Clone, Copy, Default)]
struct Slot {
    id: u32,
    hash: u32,
}

/// Text that is being looked up.
#[derive(Clone, Copy)]
struct Sought<'a> {
    text: &'a [u8],
    /// Its entry, if it is short.
    entry: Entry,
    hash: u32,
}

impl Store {
    #[inline]
    pub fn text(&'static self, id: u32) -> &'static [u8] {
        let entry = &self.entries[id as usize];
        match entry[15] {
            LONG => self.long_texts[u128::from_le_bytes(*entry) as u32 as usize],
            len => &entry[..len.into()],
        }
    }

    /// The id of `text`, which is added if it is new.
    pub fn id(&'static self, text: &[u8]) -> u32 {
        self.add(&mut self.index.write().unwrap_or_else(PoisonError::into_inner), &self.seek(text))
    }

    /// [`Self::id`] of each text. Threads look up known text side by side, and take turns to add the rest.
    pub fn ids<'a>(&'static self, texts: impl Iterator<Item = &'a [u8]>) -> Vec<u32> {
        let sought: Vec<Sought> = texts.map(|text| self.seek(text)).collect();
        let mut ids = self.find(&sought);
        let mut unknown = ids.iter_mut().zip(&sought).filter(|(id, own)| **id == 0 && !own.text.is_empty()).peekable();
        if unknown.peek().is_some() {
            let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
            unknown.for_each(|(id, sought)| *id = self.add(&mut index, sought));
        }
        ids
    }

    #[inline(always)]
    fn seek<'a>(&self, text: &'a [u8]) -> Sought<'a> {
        let (entry, hash) = match packed(text) {
            Some(entry) => (entry, self.hasher.hash_one(entry)),
            None => (u128::MAX, self.hasher.hash_one(text)),
        };
        Sought { text, entry: entry.to_le_bytes(), hash: spread(hash) }
    }

    /// The id of each known text, or 0. Rarely, it gives 0 for a known one whose hash another shares.
    fn find(&'static self, sought: &[Sought]) -> Vec<u32> {
        let index = self.index.read().unwrap_or_else(PoisonError::into_inner);
        let likely = |(position, own): (usize, &Sought)| {
            if let Some(later) = sought.get(position + AHEAD) {
                // A probe often runs on into the next line of cache.
                prefetch(&index.slots, index.home(later.hash));
                prefetch(&index.slots, index.home(later.hash) + 4);
            }
            index.slots[index.probe(own.hash, |_| true)].id
        };
        let mut ids: Vec<u32> = sought.iter().enumerate().map(likely).collect();
        drop(index);
        for (ids, sought) in ids.chunks_mut(AHEAD).zip(sought.chunks(AHEAD)) {
            if sought[0].entry[15] == LONG {
                ids.iter().for_each(|&id| prefetch_start(self.text(id)));
            }
            ids.iter_mut().zip(sought).filter(|(id, sought)| !self.holds(**id, sought)).for_each(|(id, _)| *id = 0);
        }
        ids
    }

    #[inline(always)]
    fn holds(&'static self, id: u32, sought: &Sought) -> bool {
        if sought.entry[15] == LONG { self.text(id) == sought.text } else { self.entries[id as usize] == sought.entry }
    }

    #[inline]
    fn add(&'static self, index: &mut Index, sought: &Sought) -> u32 {
        let at = index.probe(sought.hash, |id| self.holds(id, sought));
        if index.slots[at].id != 0 || sought.text.is_empty() {
            return index.slots[at].id;
        }
        let mut entry = sought.entry;
        if entry[15] == LONG {
            entry[..4].copy_from_slice(&(self.long_texts.push(index.keep(sought.text)) as u32).to_le_bytes());
        }
        let id = self.entries.push(entry);
        index.slots[at] = Slot { id: id as u32, hash: sought.hash };
        if id > index.slots.len() / 8 * 5 {
            index.grow();
        }
        id as u32
    }
}

impl Index {
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot from a hash's home on that is free or `holds` what is sought.
    #[inline]
    fn probe(&self, hash: u32, holds: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        loop {
            match self.slots[at] {
                slot if slot.id == 0 || slot.hash == hash && holds(slot.id) => return at,
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    fn keep(&mut self, text: &[u8]) -> &'static [u8] {
        if self.arena.len() < text.len() {
            self.arena = vec![0; ARENA_CHUNK.max(text.len())].leak();
        }
        let kept = self.arena.split_off_mut(..text.len()).expect("the arena has room");
        kept.copy_from_slice(text);
        kept
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.id != 0) {
            let at = self.probe(slot.hash, |_| false);
            self.slots[at] = slot;
        }
    }
}

/// The [`Entry`] of short text, from reads that overlap rather than from a loop.
#[inline(always)]
fn packed(text: &[u8]) -> Option<u128> {
    let len = text.len();
    let (low, high) = match (text.first_chunk().zip(text.last_chunk()), text.first_chunk().zip(text.last_chunk())) {
        _ if len > 15 => return None,
        (Some((first, last)), _) => (u64::from_le_bytes(*first), u64::from_le_bytes(*last) >> 8 >> (8 * (15 - len))),
        (_, Some((first, last))) => {
            (u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4)), 0)
        }
        _ => (text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0),
    };
    Some(u128::from(low) | u128::from(high | (len as u64) << 56) << 64)
}

/// Asks memory for the first few lines of some text. The processor fetches the rest by itself.
#[inline]
pub fn prefetch_start(text: &[u8]) {
    // A branch on the length would wait for the load that gives it.
    [0, 64, 128, 192].into_iter().for_each(|line: usize| prefetch(text, line.min(text.len())));
}

/// One round of the hasher leaves numbered names such as `id017` in clusters.
#[inline(always)]
pub fn spread(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_of_any_length_has_one_id_alone_or_in_a_batch() {
        let mut random = fastrand::Rng::with_seed(6);
        let text = |_| (0..random.usize(..20)).map(|_| random.choice([0, 1, b'a', LONG]).unwrap()).collect();
        let texts: Vec<Vec<u8>> = (0..5000).map(text).collect();
        let ids = STORE.ids(texts.iter().map(Vec::as_slice));
        assert_eq!(ids, STORE.ids(texts.iter().map(Vec::as_slice)));
        for (text, id) in texts.iter().zip(ids) {
            assert_eq!((STORE.id(text), STORE.text(id)), (id, text.as_slice()));
        }
    }
}
