//! Counts how many of some ascending keys are below each of many others.

use std::hint::select_unpredictable;

use super::direct::translate;
use super::keys::{BLOCK, Keys};
use crate::error::Result;
use crate::kernel::arrange::Sink;
use crate::kernel::parallel;
use crate::runtime::memory;

/// A guide may always have this many slots, if there are needles enough to repay them.
const SMALL_GUIDE: usize = 1 << 16;

pub struct Bins {
    keys: Vec<u64>,
    /// How many keys are below each multiple of `1 << shift` past `least`; but none for the first.
    guide: Vec<u32>,
    least: u64,
    shift: u32,
}

impl Bins {
    /// Prepares ascending keys, at least one, to be searched for `needles` others.
    pub fn new(ascending: &Keys, needles: usize) -> Result<Self> {
        let len = ascending.len();
        let mut keys = memory::filled(len, 0)?;
        parallel::fill(&mut keys, 1, |span, out| ascending.load(span.start, out))?;
        let slots = len.max(SMALL_GUIDE).min(needles).max(2) as u64;
        // A null or a zero is far below the other keys, and would coarsen the guide.
        let least = if keys[len - 1] - keys[0] < slots { keys[0] } else { keys[(len - 1).min(2)] };
        let range = keys[len - 1] - least;
        let shift = (u32::from(least > keys[0])..64).find(|shift| range >> shift < slots).unwrap_or(63);
        let mut guide = memory::filled((range >> shift) as usize + 3, 0)?;
        for (count, key) in (1..).zip(&keys) {
            guide[(key.saturating_sub(least) >> shift) as usize + 1] = count;
        }
        let mut most = 0;
        for count in &mut guide {
            most = most.max(*count);
            *count = most;
        }
        Ok(Self { keys, guide, least, shift })
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Writes to `out` how many keys are below each of a block of needles.
    pub fn count_below(&self, needles: &[u64], out: &mut [i32]) {
        let (keys, last) = (&self.keys[..], self.guide.len() as u64 - 2);
        let mut widest = 0;
        for (out, &needle) in out.iter_mut().zip(needles) {
            let slot = (needle.saturating_sub(self.least) >> self.shift).min(last) as usize;
            *out = self.guide[slot] as i32;
            widest = widest.max(self.guide[slot + 1] - self.guide[slot]);
        }
        let steps = if self.shift == 0 { 0 } else { widest.bit_width() };
        for step in (0..steps).rev().map(|power| 1 << power) {
            for (below, &needle) in out.iter_mut().zip(needles) {
                let further = (*below as usize + step).min(keys.len());
                *below = select_unpredictable(keys[further - 1] < needle, further as i32, *below);
            }
        }
    }

    /// [`Self::count_below`] for all of `needles`, which are coded like the keys.
    pub fn search(&self, needles: &Keys, out: Sink) -> Result<()> {
        if needles.most() >= needles.len() as u64 / 2 {
            return needles.map_into(out, 16, &|needles, out| self.count_below(needles, out));
        }
        let all: Vec<u64> = (0..=needles.most()).collect();
        let mut table = memory::filled(all.len(), 0)?;
        all.chunks(BLOCK).zip(table.chunks_mut(BLOCK)).for_each(|(keys, out)| self.count_below(keys, out));
        translate(&table, needles, out)
    }
}
