//! A join's right table in order of its keys and time, which the as-of and window joins search.
//!
//! Each search starts where the last one for that key ended. Left rows whose times are shuffled are taken in order of
//! time, so that this is near.

use std::ops::Range;

use super::keys::{Side, first_matches};
use crate::error::{Result, fail};
use crate::kernel::item::Storage;
use crate::kernel::parallel;
use crate::kernel::search::float_key;
use crate::kernel::window::whole_runs;
use crate::runtime::tuning;
use crate::value::{Buffer, Kind, Runs, Value, Vector};
use crate::verb::list::{keys, select, shape, sort};

/// The work that a row takes, for [`parallel`].
pub const COST: usize = 16;
/// From this many right rows, binary searches among them miss the cache.
const FAR: usize = 1 << 15;

/// The rows of both tables, numbered by all their keys but the last.
pub struct Classes {
    pub right: keys::Classes,
    /// 32-bit ints; null for a row that nothing matches.
    pub left: Vector,
}

impl Classes {
    pub fn new(left: &Side, right: &Side) -> Result<Self> {
        if right.rows > i32::MAX as usize {
            fail!(Limit, "the right table of an as-of or window join may have at most {} rows", i32::MAX);
        }
        let leading = |side: &Side| match &side.keys[..side.keys.len() - 1] {
            [] => shape::repeat(&Value::Int(0), side.rows).map(|same| vec![same]),
            keys => Ok(keys.to_vec()),
        };
        let keys = leading(right)?;
        let right = keys::classify(&keys)?;
        let distinct: Vec<_> = keys.iter().map(|key| select::gather(key, &right.firsts)).collect::<Result<_>>()?;
        Ok(Self { left: first_matches(&distinct, &leading(left)?)?.0.stored_as(Storage::I32)?, right })
    }

    pub fn count(&self) -> usize {
        self.right.firsts.len()
    }
}

/// Numbers or times as 64-bit ints in the same order. A null stays the least.
pub fn instants(times: &Vector) -> Result<Vector> {
    if times.kind() != Kind::Float {
        return times.stored_as(Storage::I64);
    }
    Ok(Buffer::collect(times.items().cast().iter().copied().map(float_key))?.into())
}

/// The right table's rows, class by class, each class in order of time and then of row.
pub struct Timeline {
    pub rows: Vector,
    pub times: Buffer<i64>,
    offsets: Vec<usize>,
}

impl Timeline {
    pub fn new(classes: &Classes, instants: &Vector) -> Result<Self> {
        let Runs { flat, offsets } = keys::members(&classes.right)?;
        let mut rows = flat.stored_as(Storage::I32)?;
        drop(flat);
        let (mut times, instants) = (Buffer::<i64>::unfilled(rows.len())?, instants.items().cast::<i64>());
        let jobs: Vec<&[usize]> = whole_runs(&offsets).collect();
        let lengths = jobs.iter().map(|offsets| offsets[offsets.len() - 1] - offsets[0]);
        let outs = parallel::split(rows.items_mut()?.cast::<i32>(), lengths.clone())
            .into_iter()
            .zip(parallel::split(&mut times, lengths));
        parallel::map(instants.len() * COST, jobs.iter().zip(outs), |(offsets, (rows, times))| {
            times.iter_mut().zip(&*rows).for_each(|(time, &row)| *time = instants[row as usize]);
            let mut pairs = Vec::new();
            for class in offsets.array_windows().map(|[start, end]| start - offsets[0]..end - offsets[0]) {
                let (rows, times) = (&mut rows[class.clone()], &mut times[class]);
                if !times.is_sorted() {
                    pairs.clear();
                    pairs.extend(times.iter().copied().zip(rows.iter().copied()));
                    pairs.sort_unstable_by_key(|&(time, row)| i128::from(time) << 32 | i128::from(row));
                    times.iter_mut().zip(rows).zip(&pairs).for_each(|((time, row), &pair)| (*time, *row) = pair);
                }
            }
        })?;
        Ok(Self { rows, times, offsets: offsets.to_vec() })
    }

    /// `find` of each left row, given its number, its item of the [`instants`] `asked`, its class's places, and a place
    /// among them that it keeps from row to row. A row with no class gets `missing`.
    pub fn search<T: bytemuck::Pod + Send + Sync>(
        &self,
        classes: &Classes,
        asked: &Vector,
        missing: T,
        find: impl Fn(usize, i64, Range<usize>, &mut usize) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let is_far = tuning::pays(self.times.len(), FAR) && is_shuffled(asked.items().cast());
        let order = is_far.then(|| sort::grade(&asked.clone().into(), false)?.stored_as(Storage::I32)).transpose()?;
        let in_order =
            |items: &Vector| order.as_ref().map_or(Ok(items.clone()), |order| select::gather_vector(items, order));
        let (left, asked) = (in_order(&classes.left)?, in_order(asked)?);
        let (left, asked) = (left.items().cast::<i32>(), asked.items().cast::<i64>());
        let (order, offsets, size) =
            (order.as_ref().map(|order| order.items().cast::<i32>()), &self.offsets, parallel::span());
        let mut found = Buffer::unfilled(left.len())?;
        let jobs = parallel::spans(left.len(), size).zip(found.chunks_mut(size));
        let search = |cursors: &mut Vec<usize>, (span, out): (Range<usize>, &mut [T])| {
            for (at, out) in span.zip(out) {
                let (class, row) = (left[at] as usize, order.map_or(at, |order| order[at] as usize));
                *out = cursors
                    .get_mut(class)
                    .map_or(missing, |cursor| find(row, asked[at], offsets[class]..offsets[class + 1], cursor));
            }
        };
        parallel::map_with(left.len() * COST, jobs, || offsets.clone(), search)?;
        let Some(order) = order else { return Ok(found) };
        let mut restored = Buffer::unfilled(found.len())?;
        order.iter().zip(&*found).for_each(|(&row, &item)| restored[row as usize] = item);
        Ok(restored)
    }
}

/// Whether times fall from one row to the next nearly as often as they rise, by a sample.
fn is_shuffled(times: &[i64]) -> bool {
    let pairs = times.windows(2).step_by(times.len() / 256 + 1);
    4 * pairs.clone().filter(|pair| pair[0] > pair[1]).count() > pairs.len()
}

/// The first place in `range` whose time is not `early`. It looks just after `guess` first.
#[inline]
pub fn seek(times: &[i64], range: Range<usize>, guess: usize, early: impl Fn(i64) -> bool) -> usize {
    /// The places that are worth a look before a binary search.
    const NEAR: usize = 8;
    let near = &times[guess..range.end.min(guess + NEAR)];
    let passed = near.iter().filter(|&&time| early(time)).count();
    let rest = if passed == NEAR {
        guess + NEAR..range.end
    } else if passed == 0 && guess > range.start && !early(times[guess - 1]) {
        range.start..guess
    } else {
        return guess + passed;
    };
    rest.start + times[rest].partition_point(|&time| early(time))
}
