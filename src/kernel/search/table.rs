//! A hash table from keys to row or class numbers.
//!
//! It is worked 64 keys at a time. All try their first slots without a branch, so that nothing is mispredicted and
//! loads from memory overlap; the few that meet another key there are finished afterwards.

use std::hint::select_unpredictable;

use crate::error::Result;
use crate::kernel::arrange::prefetch;
use crate::kernel::bits::{self, Bits};
use crate::kernel::simd::vectorized;
use crate::runtime::memory;

/// The value of a key that is not in a table: `0N` in 32 bits.
pub const ABSENT: i32 = i32::MIN;

/// The keys that are worked together.
pub const BATCH: usize = 64;
/// From this many slots a table leaves the nearer caches, and a batch's slots are asked for ahead of use.
const FAR: usize = 1 << 15;
/// The most slots that are added to keep a small table sparse.
const SPARE: usize = 1 << 14;

/// Mixes a key into 32 bits. It multiplies only halves, which vector instructions can.
#[inline(always)]
fn mix(key: u64) -> u32 {
    let product = ((key & 0xffff_ffff) * 0x9e37_79b1).wrapping_add((key >> 32) * 0xc2b2_ae3d);
    (product ^ product >> 32) as u32
}

/// One of `count` places for a key. Different odd `salt`s give independent places.
#[inline(always)]
pub fn scatter(key: u64, salt: u32, count: u32) -> u32 {
    ((u64::from(mix(key).wrapping_mul(salt)) * u64::from(count)) >> 32) as u32
}

/// The halves of a key, then a value that is stored so that an empty slot is all zeros.
type Slot = [u32; 3];

#[inline(always)]
fn unpack([low, high, value]: Slot) -> (u64, i32) {
    (u64::from(high) << 32 | u64::from(low), value as i32 ^ ABSENT)
}

#[inline(always)]
fn pack(key: u64, value: i32) -> Slot {
    [key as u32, (key >> 32) as u32, (value ^ ABSENT) as u32]
}

/// Open addressing with linear probing, never more than half full.
#[derive(Default)]
pub struct HashTable {
    slots: Vec<Slot>,
    len: usize,
    /// How often it will be used, which bounds the slots worth clearing.
    uses: usize,
}

impl HashTable {
    /// A table sized for `len` keys and `uses` probes.
    pub fn new(len: usize, uses: usize) -> Result<Self> {
        let mut table = Self { uses, ..Self::default() };
        table.slots = memory::filled(table.slots_for(len), [0; 3])?;
        Ok(table)
    }

    fn slots_for(&self, len: usize) -> usize {
        (2 * len + (30 * len).min(self.uses).min(SPARE) + 1).min(u32::MAX as usize)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes room for `more` keys, in amortised constant time each.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        if self.slots.len() < self.slots_for(self.len + more) { self.grow(more) } else { Ok(()) }
    }

    /// How many keys there are likely to be soon, given that these came from so many rows. So few repeats that most
    /// rows were new foretell many times more.
    pub fn foreseen(&self, rows: usize) -> usize {
        if self.len > rows / 16 * 15 { self.len * 16 } else { self.len }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        let mut larger = Self::new((2 * self.len).max(self.len + more), self.uses)?;
        for (key, value) in self.slots.iter().map(|&slot| unpack(slot)).filter(|&(_, value)| value != ABSENT) {
            larger.get_or_insert(key, value);
        }
        *self = larger;
        Ok(())
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        scatter(key, 0x85eb_ca6b, self.slots.len() as u32) as usize
    }

    /// The slot that has `key`, or would, from `at` on.
    #[inline(always)]
    fn place(&self, key: u64, mut at: usize) -> usize {
        loop {
            let (own, value) = unpack(self.slots[at]);
            if (own == key) | (value == ABSENT) {
                return at;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }

    #[inline]
    pub fn get(&self, key: u64) -> i32 {
        unpack(self.slots[self.place(key, self.home(key))]).1
    }

    /// The value of `key`, which becomes `value` if it had none. There must be room.
    #[inline]
    pub fn get_or_insert(&mut self, key: u64, value: i32) -> i32 {
        self.claim(self.place(key, self.home(key)), key, value)
    }

    #[inline(always)]
    fn claim(&mut self, at: usize, key: u64, value: i32) -> i32 {
        let old = unpack(self.slots[at]).1;
        let value = select_unpredictable(old == ABSENT, value, old);
        self.slots[at] = pack(key, value);
        self.len += usize::from(old == ABSENT);
        value
    }

    /// The first slots of a batch of keys, on their way into the cache.
    #[inline(always)]
    fn homes(&self, keys: &[u64]) -> [usize; BATCH] {
        let mut homes = [0; BATCH];
        vectorized!(homes.iter_mut().zip(keys).for_each(|(home, &key)| *home = self.home(key)));
        if self.slots.len() >= FAR {
            homes[..keys.len()].iter().for_each(|&home| prefetch(&self.slots, home));
        }
        homes
    }

    /// Asks for the slots of a batch of keys ahead of their use.
    pub fn prefetch(&self, keys: &[u64]) {
        self.homes(keys);
    }

    /// Writes the value of each key to `out`.
    pub fn get_all(&self, keys: &[u64], out: &mut [i32]) {
        for (keys, out) in keys.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            let (homes, mut owners, mut displaced) = (self.homes(keys), [0; BATCH], [0]);
            for ((out, owner), &home) in out[..keys.len()].iter_mut().zip(&mut owners).zip(&homes) {
                (*owner, *out) = unpack(self.slots[home]);
            }
            vectorized!({
                let mut taken = [0];
                bits::pack(&out[..keys.len()], &mut taken, |value| value != ABSENT);
                bits::pack_pairs(keys, &owners[..keys.len()], &mut displaced, |key, owner| key != owner);
                displaced[0] &= taken[0];
            });
            Bits::new(&displaced, BATCH).for_each_one(|index| {
                out[index] = unpack(self.slots[self.place(keys[index], homes[index])]).1;
            });
        }
    }

    /// [`Self::get_or_insert`] for each key and value in turn, replacing the value with the result.
    pub fn insert_all(&mut self, keys: &[u64], values: &mut [i32]) -> Result<()> {
        self.reserve(keys.len())?;
        for (keys, values) in keys.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
            self.insert_batch(keys, values);
        }
        Ok(())
    }

    /// Gives the slot of each key.
    #[inline(always)]
    fn insert_batch(&mut self, keys: &[u64], values: &mut [i32]) -> [usize; BATCH] {
        let (mut places, mut displaced, mut added) = (self.homes(keys), 0, 0);
        let slots = &mut self.slots[..];
        for (index, ((value, &key), &home)) in values.iter_mut().zip(keys).zip(&places).enumerate() {
            let (own, old) = unpack(slots[home]);
            let (own, kept) =
                (select_unpredictable(old == ABSENT, key, own), select_unpredictable(old == ABSENT, *value, old));
            slots[home] = pack(own, kept);
            *value = select_unpredictable(own == key, kept, *value);
            added += usize::from(old == ABSENT);
            displaced |= u64::from(own != key) << index;
        }
        self.len += added;
        Bits::new(&[displaced], BATCH).for_each_one(|index| {
            places[index] = self.place(keys[index], places[index]);
            values[index] = self.claim(places[index], keys[index], values[index]);
        });
        places
    }

    /// Writes to `ids` the number of each of a batch of keys; a new key takes the next. Gives a mask of the new ones.
    pub fn number(&mut self, keys: &[u64], ids: &mut [i32]) -> Result<u64> {
        self.reserve(keys.len())?;
        // Keys do not find their slots in order, so a new one first takes its place in the batch, past the count.
        let (count, ids) = (self.len as i32, &mut ids[..keys.len()]);
        ids.iter_mut().zip(count..).for_each(|(id, provisional)| *id = provisional);
        let places = self.insert_batch(keys, ids);
        let new =
            ids.iter().enumerate().fold(0, |new, (index, &id)| new | u64::from(id - count == index as i32) << index);
        if new != 0 && self.len - (count as usize) < keys.len() {
            let (mut numbers, mut next) = ([0; BATCH], count);
            Bits::new(&[new], BATCH).for_each_one(|index| {
                (self.slots[places[index]], numbers[index]) = (pack(keys[index], next), next);
                next += 1;
            });
            for id in ids {
                *id = select_unpredictable(*id < count, *id, numbers[(*id - count) as usize % BATCH]);
            }
        }
        Ok(new)
    }
}
