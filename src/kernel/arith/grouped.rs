//! Folds by group into accumulators that a key indexes directly.
//!
//! Up to four sums or maxima of floats share a row of accumulators, so an item costs one address and one cache line. With
//! few groups each has [`STRIPES`] rows, taken in turn, so that equal neighbouring keys do not wait for each other.
//! Where keys come in long streaks, as sorted ones do, each streak is folded whole.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x4};
use smallvec::SmallVec;

use super::fold::{Fold, Total, count_nulls};
use crate::error::Result;
use crate::kernel::arrange::prefetch;
use crate::kernel::bits::{Bits, pack, pack_pairs};
use crate::kernel::convert::map;
use crate::kernel::item::{Int, Item, Items, Storage, match_ints};
use crate::kernel::simd::vectorized;
use crate::runtime::memory;

/// The most columns that one [`Accumulators`] folds.
pub const WIDEST: usize = 4;
const STRIPES: usize = 4;
const MOST_STRIPED_SLOTS: usize = 256;
/// Places are read this many at a time before any total is written, so that no read has to wait on a write.
const BATCH: usize = 8;
/// Accumulators larger than this are asked for so many batches ahead.
const NEAR_BYTES: usize = 1 << 20;
const AHEAD: usize = 4;
/// From this mean length, streaks of one key are folded whole.
const STREAK: usize = 24;

/// Whether `keys` come in long streaks of one key. If so, `starts` is where each begins.
pub fn streak_starts<T: Copy + PartialEq>(keys: &[T], starts: &mut Vec<usize>) -> bool {
    /// The keys that are looked at first, in which most blocks show that they have no streaks.
    const SAMPLE: usize = 16;
    starts.clear();
    if keys.len() < 4 * STREAK || keys[..SAMPLE].array_windows().filter(|[key, next]| key != next).count() > 2 {
        return false;
    }
    let mut changes = vec![0; keys.len().div_ceil(64)];
    vectorized!(pack_pairs(&keys[1..], &keys[..keys.len() - 1], &mut changes, |key, before| key != before));
    let changes = Bits::new(&changes, 64 * changes.len());
    if changes.count_ones() * STREAK <= keys.len() {
        starts.push(0);
        changes.for_each_one(|before| starts.push(before + 1));
    }
    !starts.is_empty()
}

/// For each item of a block, its row of accumulators.
pub struct Places {
    rows: Vec<u32>,
    /// Where each streak of one key starts, if they are long.
    streaks: Vec<usize>,
    /// The stripes, as a power of two.
    shift: u32,
}

impl Places {
    pub fn new(slots: usize) -> Self {
        let shift = if slots <= MOST_STRIPED_SLOTS { STRIPES.ilog2() } else { 0 };
        Self { rows: Vec::new(), streaks: Vec::new(), shift }
    }

    /// From a block's keys, which are ints below the number of slots.
    pub fn set(&mut self, keys: Items) {
        fn each<T: Int>(keys: &[T], shift: u32, rows: &mut [u32]) {
            vectorized!({
                let (shift, turns) = (shift, (1 << shift) - 1);
                for (turn, (row, &key)) in (0u32..).zip(rows.iter_mut().zip(keys)) {
                    *row = (key.into() as u32) << shift | turn & turns;
                }
            });
        }
        self.rows.resize(keys.len(), 0);
        match_ints!(keys, keys => {
            each(keys, self.shift, &mut self.rows);
            streak_starts(keys, &mut self.streaks);
        }, _ => unreachable!("keys are ints"));
    }
}

/// A sum, product or maximum of some columns for each key below `slots`.
pub struct Accumulators<T> {
    fold: Fold,
    /// Columns in a row: 1, 2 or 4.
    width: usize,
    stripes: usize,
    totals: Vec<T>,
    /// By column, the nulls skipped for each key; empty until there is one.
    missing: [Vec<i64>; WIDEST],
    /// By column, room for a block with its nulls replaced.
    patched: [Vec<T>; WIDEST],
}

impl<T: Total + Item> Accumulators<T> {
    pub fn new(fold: Fold, columns: usize, slots: usize) -> Result<Self> {
        let (width, stripes) = (columns.next_power_of_two(), 1 << Places::new(slots).shift);
        let totals = memory::filled(slots * stripes * width, T::identity(fold))?;
        Ok(Self { fold, width, stripes, totals, missing: Default::default(), patched: Default::default() })
    }

    /// Folds in a block. Each column comes with whether it may hold nulls.
    pub fn add(&mut self, places: &Places, columns: &[(&[T], bool)]) {
        let (slots, identity) = (self.totals.len() / (self.width * self.stripes), T::identity(self.fold));
        let mut clean = [columns[0].0; WIDEST];
        let spare = self.missing.iter_mut().zip(&mut self.patched);
        for ((clean, &(column, nulls)), (missing, patched)) in clean.iter_mut().zip(columns).zip(spare) {
            *clean = column;
            if nulls && count_nulls(column) > 0 {
                let mut nulls = vec![0; column.len().div_ceil(64)];
                missing.resize(slots, 0);
                patched.resize(column.len(), identity);
                vectorized!(pack(column, &mut nulls, T::is_null));
                map(column, patched, move |item| select_unpredictable(item.is_null(), identity, item));
                Bits::new(&nulls, column.len())
                    .for_each_one(|row| missing[(places.rows[row] >> places.shift) as usize] += 1);
                *clean = patched;
            }
        }
        if !places.streaks.is_empty() {
            return fold_streaks(self.fold, &mut self.totals, self.width, places, &clean[..columns.len()]);
        }
        // Only floats can have come straight from a table, and they all may hold nulls.
        let sources: SmallVec<_, WIDEST> = columns.iter().filter(|column| column.1).map(|column| column.0).collect();
        let (block, totals) = (Block { places: &places.rows, sources: &sources }, &mut self.totals[..]);
        match (self.fold, self.width) {
            (Fold::Sum, 1) => block.scatter(totals, clean[0], |x, y| x.combine(Fold::Sum, y)),
            (Fold::Sum, 2) => block.scatter_floats::<2, false>(totals, clean),
            (Fold::Sum, _) => block.scatter_floats::<4, false>(totals, clean),
            (Fold::Max, 1) => block.scatter(totals, clean[0], |x, y| x.combine(Fold::Max, y)),
            (Fold::Max, 2) => block.scatter_floats::<2, true>(totals, clean),
            (Fold::Max, _) => block.scatter_floats::<4, true>(totals, clean),
            (Fold::Product, _) => block.scatter(totals, clean[0], |x, y| x.combine(Fold::Product, y)),
            (Fold::Min, _) => unreachable!("a least is the greatest of negations"),
        }
    }

    /// Folds in the accumulators of later rows.
    pub fn merge(&mut self, later: Self) {
        let fold = self.fold;
        vectorized!(for (total, &more) in self.totals.iter_mut().zip(&later.totals) {
            *total = total.combine(fold, more);
        });
        for (missing, more) in self.missing.iter_mut().zip(later.missing) {
            missing.resize(missing.len().max(more.len()), 0);
            missing.iter_mut().zip(more).for_each(|(missing, more)| *missing += more);
        }
    }

    /// One column's fold for one key.
    #[inline]
    pub fn total(&self, column: usize, slot: usize) -> T {
        let stripe = |stripe: usize| self.totals[(slot * self.stripes + stripe) * self.width + column];
        (1..self.stripes).fold(stripe(0), |total, index| total.combine(self.fold, stripe(index)))
    }

    /// The nulls that one column had for each key, if it had any.
    pub fn missing(&self, column: usize) -> Option<&[i64]> {
        Some(&self.missing[column][..]).filter(|missing| !missing.is_empty())
    }
}

impl Fold {
    /// How many columns of this fold may share accumulators.
    pub fn widest(self, storage: Storage) -> usize {
        if self == Self::Product || storage != Storage::F64 { 1 } else { WIDEST }
    }
}

fn fold_streaks<T: Total + Item>(fold: Fold, totals: &mut [T], width: usize, places: &Places, columns: &[&[T]]) {
    let ends = places.streaks[1..].iter().copied().chain([places.rows.len()]);
    for (&start, end) in places.streaks.iter().zip(ends) {
        for (total, column) in totals[places.rows[start] as usize * width..].iter_mut().zip(columns) {
            let items = T::STORAGE.view(cast_slice(&column[start..end]), end - start);
            *total = total.combine(fold, T::of(fold, items, false).0);
        }
    }
}

/// Some rows to fold.
#[derive(Clone, Copy)]
struct Block<'a, T> {
    places: &'a [u32],
    /// Columns that may go on in memory. Their next blocks are asked for while this one is folded.
    sources: &'a [&'a [T]],
}

impl<T: Total> Block<'_, T> {
    /// Calls `fold` with the number and the places of each whole batch, and gives the rows that are left.
    #[inline(always)]
    fn batches<R>(self, totals: &mut [R], mut fold: impl FnMut(&mut [R], usize, [u32; BATCH])) -> Range<usize> {
        let (is_far, batches) = (size_of_val(totals) > NEAR_BYTES, self.places.as_chunks::<BATCH>().0);
        for (batch, &places) in batches.iter().enumerate() {
            self.sources.iter().for_each(|source| prefetch(source, self.places.len() + batch * BATCH));
            if is_far && let Some(later) = batches.get(batch + AHEAD) {
                later.iter().for_each(|&place| prefetch(totals, place as usize));
            }
            fold(totals, batch, places);
        }
        batches.len() * BATCH..self.places.len()
    }

    fn scatter(self, totals: &mut [T], column: &[T], combine: impl Fn(T, T) -> T + Copy) {
        let (items, add) = (column.as_chunks::<BATCH>().0, move |total: &mut T, item| *total = combine(*total, item));
        let rest = vectorized!(self.batches(
            totals,
            #[inline(always)]
            move |totals, batch, places| {
                let items = &items[batch];
                for turn in 0..BATCH {
                    add(&mut totals[places[turn] as usize], items[turn]);
                }
            }
        ));
        rest.for_each(|row| add(&mut totals[self.places[row] as usize], column[row]));
    }

    /// Adds, or takes the `MAX` of, `N` columns of floats. Two rows at a time are turned into a register each.
    fn scatter_floats<const N: usize, const MAX: bool>(self, totals: &mut [T], columns: [&[T]; WIDEST]) {
        let (totals, columns) =
            (cast_slice_mut::<T, f64>(totals).as_chunks_mut::<N>().0, columns.map(cast_slice::<T, f64>));
        let batches = columns.map(|column| column.as_chunks::<BATCH>().0);
        let rest = vectorized!(simd => self.batches(totals, #[inline(always)] move |totals, batch, places| {
            let [a, b, c, d] = [&batches[0][batch], &batches[1][batch], &batches[2 % N][batch], &batches[3 % N][batch]];
            for turn in [0, 2, 4, 6] {
                let (a, b) = (f64x2::from_slice(simd, &a[turn..turn + 2]), f64x2::from_slice(simd, &b[turn..turn + 2]));
                let (c, d) = (f64x2::from_slice(simd, &c[turn..turn + 2]), f64x2::from_slice(simd, &d[turn..turn + 2]));
                let (fronts, backs) = ([a.zip_low(b), a.zip_high(b)], [c.zip_low(d), c.zip_high(d)]);
                for row in 0..2 {
                    let total = &mut totals[places[turn + row] as usize];
                    if N == 2 {
                        let (old, items) = (f64x2::from_slice(simd, total), fronts[row]);
                        (if MAX { old.max(items) } else { old + items }).store_slice(total);
                    } else {
                        let (old, items) = (f64x4::from_slice(simd, total), fronts[row].combine(backs[row]));
                        (if MAX { old.max(items) } else { old + items }).store_slice(total);
                    }
                }
            }
        }));
        for row in rest {
            for (total, column) in totals[self.places[row] as usize].iter_mut().zip(columns) {
                *total = Total::combine(*total, if MAX { Fold::Max } else { Fold::Sum }, column[row]);
            }
        }
    }
}
