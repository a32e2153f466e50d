//! Grouping and finding keys of a small range, in a list so short that the passes which threads could share cost more
//! than they save. A key's low bits are its slot in a table that is at least as long as the range.

use bytemuck::Pod;

use super::keys::key_bounds;
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, Storage, match_ints};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::tuning::{self, FastPaths};
use crate::value::{Buffer, Kind, Runs, Value, Vector};

/// The most keys, so that their positions take 16 bits.
const MOST: usize = i16::MAX as usize;
/// A table may have this many slots for each key, and a few more.
const SLOTS_A_KEY: usize = 4;
const SPARE_SLOTS: usize = 256;
/// Keys are counted at any length if there are no more slots than this.
const COUNTED_SLOTS: usize = 1 << 12;

pub struct Tally {
    /// Not bits, and not null.
    keys: Vector,
    /// The most distinct keys that there can be.
    width: usize,
}

/// Runs `body` on the keys of a vector, as ints of their size.
macro_rules! with_keys {
    ($vector:expr, $keys:ident => $body:expr) => {
        match_ints!($vector.as_cells(), $keys => $body, _ => unreachable!("keys are not bits"))
    };
}

/// The place of a key in a table whose length is a power of two.
#[inline(always)]
fn slot<T>(table: &mut [T], key: impl Int) -> &mut T {
    let mask = table.len().checked_sub(1).expect("a table has a slot");
    &mut table[key.index() & mask]
}

/// The number of keys within `bounds`, if a table for them pays when it is used so many times.
fn width(bounds: Bounds, uses: usize) -> Option<usize> {
    let is_small = (1..=(SLOTS_A_KEY * uses + SPARE_SLOTS) as u64).contains(&bounds.width());
    (is_small && !bounds.nulls && tuning::fast_paths() == FastPaths::Auto).then_some(bounds.width() as usize)
}

impl Tally {
    pub fn of(keys: &Value) -> Result<Option<Self>> {
        if keys.count() <= MOST { Self::of_any_length(keys) } else { Ok(None) }
    }

    fn of_any_length(keys: &Value) -> Result<Option<Self>> {
        match keys {
            Value::Vector(keys)
                if !keys.is_empty()
                    && let Some(width) = width(key_bounds(keys), keys.len()) =>
            {
                Ok(Some(Self { keys: keys.unpacked()?, width }))
            }
            _ => Ok(None),
        }
    }

    fn table<T: Pod>(&self, item: T) -> Result<Buffer<T>> {
        Buffer::filled(self.width.next_power_of_two(), item)
    }

    /// How often each slot's key occurs.
    fn counts(&self) -> Result<Buffer<i32>> {
        const SPANS: usize = 4;
        let (keys, slots, size) = (self.keys.items(), self.width.next_power_of_two(), SPANS * parallel::span());
        let count = |keys: Items| {
            let mut counts = Buffer::filled(slots, 0)?;
            let table = &mut counts[..];
            with_keys!(keys, keys => {
                let (batches, rest) = keys.as_chunks::<8>();
                batches.iter().for_each(|batch| batch.iter().for_each(|&key| *slot(table, key) += 1));
                rest.iter().for_each(|&key| *slot(table, key) += 1);
            });
            Ok(counts)
        };
        if keys.len() <= size {
            return count(keys);
        }
        let mut parts =
            parallel::try_map(2 * keys.len(), parallel::spans(keys.len(), size), |span| count(keys.slice(span)))?;
        let mut total = parts.swap_remove(0);
        parts.iter().for_each(|part| total.iter_mut().zip(&**part).for_each(|(total, count)| *total += count));
        Ok(total)
    }

    /// The first row of each key. The search stops early once it has as many as the `counts` show, or as there can be.
    pub fn firsts(&self, counts: Option<&[i32]>) -> Result<Buffer<i32>> {
        let most = counts.map_or(self.width, |counts| {
            vectorized!(counts.iter().map(|&count| u32::from(count > 0)).sum::<u32>()) as usize
        });
        let (mut unseen, mut firsts, mut found) = (self.table(1u8)?, Buffer::unfilled(most.min(self.keys.len()))?, 0);
        let (table, out) = (&mut unseen[..], &mut firsts[..]);
        with_keys!(self.keys.items(), keys => for (row, &key) in (0..).zip(keys) {
            let Some(next) = out.get_mut(found) else { break };
            *next = row;
            found += usize::from(std::mem::take(slot(table, key)));
        });
        firsts.truncate(found);
        Ok(firsts)
    }

    /// Calls `visit` with the place in `table` of the key at each of `rows`.
    #[inline(always)]
    fn visit<T>(&self, table: &mut [T], rows: &[i32], mut visit: impl FnMut(&mut T)) {
        with_keys!(self.keys.items(), keys => rows.iter().for_each(|row| visit(slot(table, keys[row.index()]))))
    }

    /// The items of `table` for the keys at `rows`.
    fn picked<T: Pod>(&self, table: &mut [T], rows: &[i32]) -> Result<Buffer<T>> {
        let mut picked = Buffer::unfilled(rows.len())?;
        let mut out = picked.iter_mut();
        self.visit(table, rows, |item| out.next().into_iter().for_each(|out| *out = *item));
        Ok(picked)
    }

    /// `=keys`.
    pub fn members(&self) -> Result<Runs> {
        let (mut places, len) = (self.counts()?, self.keys.len());
        let firsts = self.firsts(Some(&places))?;
        let (mut offsets, mut end) = (Vec::with_capacity(firsts.len() + 1), 0);
        offsets.push(0);
        self.visit(&mut places, &firsts, |place| {
            (*place, end) = (end, end + *place);
            offsets.push(end.index());
        });
        let mut rows = Buffer::<i16>::unfilled(len)?;
        let (table, out) = (&mut places[..], &mut rows[..]);
        with_keys!(self.keys.items(), keys => {
            let mut claim = |key| {
                let place = slot(table, key);
                *place += 1;
                place.index() - 1
            };
            // A counter is not read until every earlier store has its address, so the stores go in batches.
            let (batches, rest) = keys.as_chunks::<8>();
            for (first, batch) in (0..).step_by(8).zip(batches) {
                (first..).zip(batch.map(&mut claim)).for_each(|(row, place)| out[place] = row);
            }
            rest.iter().zip((len - rest.len()) as i16..).for_each(|(&key, row)| out[claim(key)] = row);
        });
        Ok(Runs::new(Vector::from(rows).with_exact_bounds(Bounds::below(len)), offsets))
    }
}

/// `#:'=keys`.
pub fn sizes(keys: &Value) -> Result<Option<Vector>> {
    let is_countable =
        |tally: &Tally| keys.count() <= MOST || tally.width <= COUNTED_SLOTS && keys.count() <= i32::MAX as usize;
    let Some(tally) = Tally::of_any_length(keys)?.filter(is_countable) else { return Ok(None) };
    let mut counts = tally.counts()?;
    let firsts = tally.firsts(Some(&counts))?;
    Ok(Some(Vector::from(tally.picked(&mut counts, &firsts)?).with_bounds(Bounds::below(keys.count() + 1))))
}

/// `+/'values@=keys`, for vectors of one length.
pub fn sums(values: &Vector, keys: &Value) -> Result<Option<Vector>> {
    fn add<V: Copy, T: Pod>(tally: &Tally, values: &[V], add: impl Fn(T, V) -> T) -> Result<Buffer<T>> {
        let mut totals = tally.table(T::zeroed())?;
        let table = &mut totals[..];
        with_keys!(tally.keys.items(), keys => for (&key, &value) in keys.iter().zip(values) {
            let total = slot(table, key);
            *total = add(*total, value);
        });
        tally.picked(table, &tally.firsts(None)?)
    }
    let is_plain = values.kind() == Kind::Float || values.kind() == Kind::Int && !values.bounds().nulls;
    let Some(tally) = Tally::of(keys)?.filter(|_| is_plain) else { return Ok(None) };
    let values = values.stored_as(values.storage().max(Storage::I64))?;
    Ok(Some(match values.items() {
        Items::F64(floats) => add(&tally, floats, |total: f64, float| total + float)?.into(),
        ints => add(&tally, ints.cast(), i64::wrapping_add)?.into(),
    }))
}

/// The first position of each needle in `x`, or else the count.
pub fn find_each(x: &Value, needles: &Value) -> Result<Option<Vector>> {
    let (Value::Vector(x), Value::Vector(needles)) = (x, needles) else { return Ok(None) };
    // A few needles are better sought one by one, or in the index of a list that is searched often.
    let is_fit = x.len().max(needles.len()) < MOST && x.len() < 16 * needles.len();
    if !is_fit || !x.is_coded_like(needles) {
        return Ok(None);
    }
    let Some(width) = width(key_bounds(x).union(key_bounds(needles)), x.len() + needles.len()) else { return Ok(None) };
    let (mut table, mut found) =
        (Buffer::filled(width.next_power_of_two(), x.len() as i16)?, Buffer::unfilled(needles.len())?);
    let (table, out) = (&mut table[..], &mut found[..]);
    with_keys!(x.unpacked()?.items(), keys => keys.iter().enumerate().rev().for_each(|(row, &key)| *slot(table, key) = row as i16));
    with_keys!(needles.unpacked()?.items(), keys => out.iter_mut().zip(keys).for_each(|(out, &key)| *out = *slot(table, key)));
    Ok(Some(Vector::from(found).with_bounds(Bounds::below(x.len() + 1))))
}
