//! Stable sorting of [`Keys`].
//!
//! | keys | strategy |
//! |---|---|
//! | a handful | count those that come before each, with no branches |
//! | ascending already | nothing to do |
//! | that fit in cache | radix passes on the top bits only, enough to leave few ties; then the ties likewise |
//! | many, of a small range | a partition a key; to sort rather than grade, just count them |
//! | many | partition at cuts drawn from a sample, and sort each part in cache on its own thread |
//! | the least few of many | a sample gives a bound, and only rows within it are sorted |
//! | text | seven bytes at a time as keys, going deeper only among ties |

mod radix;
mod text;

pub use radix::{HANDFUL, grade_handful};
pub use text::{KEYED_TEXT, text_key, text_ranks};

use radix::Sorter;

use super::search::{Keys, Partitions, Rows};
use super::simd::vectorized;
use super::window::whole_runs;
use super::{bits, parallel};
use crate::error::Result;
use crate::runtime::{memory, tuning};

/// From this many keys they are partitioned first.
const PARTITIONED: usize = 1 << 16;
/// Up to this range each key has a partition of its own.
const PARTITION_A_KEY: u64 = 2048;
/// The slots of the table that leads from a key's top bits to its partition.
const GUIDE: usize = 1 << 16;
/// How many keys are sampled for each partition.
const SAMPLED: usize = 16;

/// Fills `out` with the rows in order of their keys; equal keys keep their order.
pub fn grade(keys: &Keys, out: &mut [i32]) -> Result<()> {
    if keys.most() < PARTITION_A_KEY && tuning::pays(keys.len(), PARTITIONED / 16) {
        let parts = Partitions::new(keys, keys.most() as usize + 1, (false, true), &|keys, out| {
            vectorized!(out.iter_mut().zip(keys).for_each(|(out, &key)| *out = key as u16));
        })?;
        let jobs = parallel::split(out, parts.sizes().iter().copied()).into_iter().enumerate();
        return parallel::map(keys.len(), jobs, |(part, out)| parts.read_rows(part, out)).map(drop);
    }
    in_order(keys, true, out, &|part, order, out| {
        let pairs = out.iter_mut().zip(order);
        if part.rows.is_empty() {
            pairs.for_each(|(out, &word)| *out = Sorter::index(word) as i32);
        } else {
            pairs.for_each(|(out, &word)| *out = part.rows[Sorter::index(word)]);
        }
    })
}

/// [`grade`] within each run between `offsets`, counting from its start.
pub fn grade_runs(keys: &Keys, offsets: &[usize], out: &mut [i32]) -> Result<()> {
    let jobs: Vec<&[usize]> = whole_runs(offsets).collect();
    let outs = parallel::split(out, jobs.iter().map(|offsets| offsets[offsets.len() - 1] - offsets[0]));
    let scratch = <(Vec<u64>, Sorter)>::default;
    parallel::map_with(16 * keys.len(), jobs.iter().zip(outs), scratch, |(loaded, sorter), (offsets, out)| {
        loaded.resize(out.len(), 0);
        keys.load(offsets[0], loaded);
        for run in offsets.array_windows().map(|[start, end]| start - offsets[0]..end - offsets[0]) {
            let order = sorter.order(&loaded[run.clone()]);
            out[run].iter_mut().zip(order).for_each(|(out, &word)| *out = Sorter::index(word) as i32);
        }
    })
    .map(drop)
}

/// Fills `out` with `item` of each key, in order.
pub fn sort<T: Send>(keys: &Keys, out: &mut [T], item: impl Fn(u64) -> T + Sync) -> Result<()> {
    in_order(keys, false, out, &|part, order, out| {
        out.iter_mut().zip(order).for_each(|(out, &word)| *out = item(part.keys[Sorter::index(word)]));
    })
}

/// Writes a part of the result, given its keys and their order. The whole comes without rows.
type Emit<'a, T> = &'a (dyn Fn(&Rows, &[u64], &mut [T]) + Sync);

fn in_order<T: Send>(keys: &Keys, keeps_rows: bool, out: &mut [T], emit: Emit<T>) -> Result<()> {
    let len = keys.len();
    if len < 2 || !tuning::pays(len, PARTITIONED) {
        let mut all = Rows { keys: memory::filled(len, 0)?, rows: Vec::new() };
        keys.load(0, &mut all.keys);
        emit(&all, Sorter::default().order(&all.keys), out);
        return Ok(());
    }
    let parts = by_range(keys, keeps_rows)?;
    memory::reserve::<[u64; 4]>(parts.sizes().iter().copied().max().unwrap_or(0))?;
    let jobs = parallel::split(out, parts.sizes().iter().copied()).into_iter().enumerate();
    parallel::map_with(16 * len, jobs, <(Rows, Sorter)>::default, |(part, sorter), (index, out)| {
        parts.read(index, part);
        emit(part, sorter.order(&part.keys), out);
    })
    .map(drop)
}

/// About `count` keys in order, from rows spread evenly but not periodically.
fn sample(keys: &Keys, count: usize) -> Vec<u64> {
    let (stride, mut random) = ((keys.len() / count).max(1), fastrand::Rng::with_seed(0));
    let drawn: Vec<_> = parallel::spans(keys.len(), stride).map(|rows| keys.get(random.usize(rows))).collect();
    Sorter::default().order(&drawn).iter().map(|&word| drawn[Sorter::index(word)]).collect()
}

/// Partitions of about equal size, each with keys below those of the next.
fn by_range(keys: &Keys, keeps_rows: bool) -> Result<Partitions> {
    let parts = Partitions::count_for(keys.len());
    let sample = sample(keys, parts * SAMPLED);
    // The ends are left out, so that a few stray keys do not coarsen the guide.
    let stray = sample.len() / (2 * parts);
    let (least, range) = (sample[stray], sample[sample.len() - 1 - stray] - sample[stray]);
    let slots = GUIDE.min(keys.len().next_power_of_two());
    let shift = range.bit_width().saturating_sub(slots.ilog2());
    let slot = move |key: u64| (key.saturating_sub(least) >> shift).min(slots as u64 - 1) as u16;
    let mut guide = Vec::with_capacity(slots);
    for (rank, &key) in sample.iter().enumerate() {
        guide.resize(usize::from(slot(key)) + 1, (rank * parts / sample.len()) as u16);
    }
    guide.resize(slots, parts as u16 - 1);
    Partitions::new(keys, parts, (true, keeps_rows), &|keys, out| {
        vectorized!(out.iter_mut().zip(keys).for_each(|(out, &key)| *out = slot(key)));
        out.iter_mut().for_each(|out| *out = guide[usize::from(*out)]);
    })
}

/// How often each key from 0 to the greatest occurs.
pub fn tally(keys: &Keys) -> Result<Vec<u32>> {
    let slots = keys.most() as usize + 1;
    // A job's own counts must cost far less to add up than to make.
    let span = (8 * slots).max(16 * parallel::span()).min(keys.len().div_ceil(2).max(2 * slots));
    let mut parts = parallel::try_map(2 * keys.len(), parallel::spans(keys.len(), span), |rows| keys.tally(rows))?;
    let mut total = parts.pop().map_or_else(|| memory::filled(slots, 0), Ok)?;
    for part in parts {
        total.iter_mut().zip(part).for_each(|(total, count)| *total += count);
    }
    Ok(total)
}

/// A key that none of the `count` least is above, and not many others below.
pub fn bound_of_least(keys: &Keys, count: usize) -> u64 {
    // This balances the rows sampled against those within the bound.
    let sample = sample(keys, (count * keys.len() / 4).isqrt().max(2 * count));
    sample.get(count - 1).copied().unwrap_or(keys.most())
}

/// Sets the bits of `out` for the rows whose keys are at most `bound`.
pub fn mark_up_to(keys: &Keys, bound: u64, out: &mut [u64]) -> Result<()> {
    let jobs = parallel::spans(keys.len(), parallel::span()).zip(out.chunks_mut(parallel::span() / 64));
    parallel::map(2 * keys.len(), jobs, |(span, out)| {
        keys.blocks(span.clone(), |start, keys| {
            vectorized!(bits::pack(keys, &mut out[(start - span.start) / 64..], move |key| key <= bound));
        });
    })
    .map(drop)
}
