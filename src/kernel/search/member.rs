//! Searches that read the items as they are stored, with no keys between.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::direct::{BYTE_SET, is_dense};
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, match_ints};
use crate::kernel::simd::vectorized;
use crate::kernel::{bits, op, parallel};
use crate::runtime::memory;

/// Up to this many candidates, items are compared with each.
const COMPARED: usize = 8;

/// More items than this justify no larger a table, which would leave the cache.
const CACHED: usize = 1 << 17;

/// The first position of `cell` (see [`Items::int`]) among `items`. Floats match within tolerance.
pub fn position(items: Items, cell: i64) -> Option<usize> {
    match_ints!(items, ints => Int::try_narrow(cell).and_then(|wanted| first_where(ints, move |int| int == wanted)),
        Items::Bytes(bytes) => memchr::memchr(cell as u8, bytes),
        Items::F64(floats) => first_near(floats, f64::from_bits(cell as u64)),
        Items::Bits(bits) => match cell {
            0 => bits.as_bitslice().first_zero(),
            1 => bits.as_bitslice().first_one(),
            _ => None,
        },
    )
}

fn first_near(floats: &[f64], wanted: f64) -> Option<usize> {
    // A cheaper test than equality passes over the floats that are far off.
    let (reach, mut start) = (2.0 * op::TOLERANCE * wanted.abs(), 0);
    let is_far = move |float: f64| (float - wanted).abs() > reach;
    loop {
        start += first_where(&floats[start..], move |float| !is_far(float))?;
        let end = floats.len().min(start + 64);
        match floats[start..end].iter().position(|&float| op::equal(float, wanted)) {
            Some(position) => return Some(start + position),
            None => start = end,
        }
    }
}

#[inline]
fn first_where<T: Copy>(items: &[T], test: impl Fn(T) -> bool + Copy) -> Option<usize> {
    let chunks = items.as_chunks::<64>().0;
    let passed = match chunks {
        [] => 0,
        _ => vectorized!({
            let mut passed = 0;
            while passed < chunks.len() && !chunks[passed].iter().fold(false, |any, &item| any | test(item)) {
                passed += 1;
            }
            passed
        }),
    };
    items[64 * passed..].iter().position(|&item| test(item)).map(|position| 64 * passed + position)
}

/// Sets a bit of `out` for each of the ints `items` that is in `set`, whose ints have these bounds. Neither is stored
/// as bits. Gives false, and does nothing, if the set is too sparse for anything but hashing.
pub fn member(items: Items, set: Items, bounds: Bounds, out: &mut [u64]) -> Result<bool> {
    let cells = (0..set.len()).map(|index| set.int(index));
    let share = |out: &mut [u64], test: &(dyn Fn(Items, &mut [u64]) + Sync)| {
        let (len, span) = (items.len(), parallel::span());
        if len <= span {
            test(items, out);
            return Ok(true);
        }
        let jobs = parallel::spans(len, span).zip(out.chunks_mut(span / 64));
        parallel::map(2 * len, jobs, |(span, out)| test(items.slice(span), out)).map(|_| true)
    };
    match items {
        Items::I8(_) | Items::Bytes(_) => {
            let (mut flags, mut table) = ([0u8; 256], [0; 4]);
            match set {
                Items::I8(_) | Items::Bytes(_) => {
                    set.cast::<u8>().iter().for_each(|&byte| flags[usize::from(byte)] = 1)
                }
                _ => cells.filter_map(i8::try_narrow).for_each(|byte| flags[usize::from(byte as u8)] = 1),
            }
            bits::pack(&flags, &mut table, |flag| flag != 0);
            let table = bytemuck::cast(table.map(u64::to_le));
            share(out, &|items, out| in_byte_set(items.cast(), &table, out))
        }
        _ if set.len() <= COMPARED => {
            let set: smallvec::SmallVec<i64, COMPARED> = cells.collect();
            share(out, &|items, out| match_ints!(items, ints => among(ints, &set, out), _ => unreachable!("ints")))
        }
        _ if is_dense(bounds.width() / 32, items.len().min(CACHED) + set.len()) => {
            let table = IntSet::new(set, bounds)?;
            share(out, &|items, out| match_ints!(items, ints => table.test(ints, out), _ => unreachable!("ints")))
        }
        _ => Ok(false),
    }
}

fn in_byte_set(bytes: &[u8], table: &[u8; 32], out: &mut [u64]) {
    let (chunks, tail) = bytes.as_chunks::<64>();
    if !chunks.is_empty() {
        vectorized!(simd => {
            let table = u8x32::from_slice(simd, table);
            let bits = u8x32::from_fn(simd, |lane| 1 << (lane % 8));
            for (chunk, out) in chunks.iter().zip(&mut *out) {
                let mut word = 0;
                for half in 0..2 {
                    let bytes = u8x32::from_slice(simd, &chunk[32 * half..][..32]);
                    let found = table.swizzle_dyn(bytes >> 3) & bits.swizzle_dyn_within_blocks(bytes & 7);
                    word |= found.simd_eq(0).to_bitmask() << (32 * half);
                }
                *out = !word;
            }
        });
    }
    bits::pack(tail, &mut out[chunks.len()..], |byte| table[usize::from(byte / 8)] >> (byte & 7) & 1 == 1);
}

fn among<T: Int>(ints: &[T], set: &[i64], out: &mut [u64]) {
    let set: smallvec::SmallVec<T, COMPARED> = set.iter().filter_map(|&cell| T::try_narrow(cell)).collect();
    match set.len() {
        0 => out.fill(0),
        1 => among_exactly::<T, 1>(ints, &set, out),
        2..=4 => among_exactly::<T, 4>(ints, &set, out),
        _ => among_exactly::<T, COMPARED>(ints, &set, out),
    }
}

fn among_exactly<T: Int, const N: usize>(ints: &[T], set: &[T], out: &mut [u64]) {
    let set: [T; N] = std::array::from_fn(|index| set[index.min(set.len() - 1)]);
    vectorized!(bits::pack(
        ints,
        out,
        #[inline(always)]
        |int| set.iter().fold(false, |any, &own| any | (int == own))
    ));
}

/// A flag for each int within some bounds, then one for all others, then one for the null.
struct IntSet {
    min: i64,
    width: u64,
    packed: bool,
    flags: Vec<u8>,
}

impl IntSet {
    fn new(set: Items, bounds: Bounds) -> Result<Self> {
        let (width, packed) = (bounds.width(), bounds.width() > BYTE_SET);
        let mut table = Self { min: bounds.min, width, packed, flags: Vec::new() };
        let mut flags = memory::filled((if packed { width / 8 } else { width }) as usize + 2, 0)?;
        match_ints!(set, ints => for &int in ints {
            let slot = table.slot(int);
            if packed { flags[slot / 8] |= 1 << (slot % 8) } else { flags[slot] = 1 }
        }, _ => unreachable!("the set is of ints"));
        table.flags = flags;
        Ok(table)
    }

    #[inline(always)]
    fn slot<T: Int>(&self, int: T) -> usize {
        (if int == T::NULL { self.width + 1 } else { (int.into().wrapping_sub(self.min) as u64).min(self.width) })
            as usize
    }

    fn test<T: Int>(&self, ints: &[T], out: &mut [u64]) {
        let (mut slots, mut found) = ([0; 256], [0u8; 256]);
        vectorized!(for (ints, out) in ints.chunks(256).zip(out.chunks_mut(4)) {
            slots.iter_mut().zip(ints).for_each(|(slot, &int)| *slot = self.slot(int));
            let pairs = found.iter_mut().zip(&slots[..ints.len()]);
            if self.packed {
                pairs.for_each(|(found, &slot)| *found = self.flags[slot / 8] >> (slot % 8));
            } else {
                pairs.for_each(|(found, &slot)| *found = self.flags[slot]);
            }
            bits::pack(&found[..ints.len()], out, |flag| flag & 1 == 1);
        })
    }
}
