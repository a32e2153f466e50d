//! The as-of join, and the ordering of a table by its keys and time that the window join shares.
//!
//! If both tables are in order of time, one sweep through them remembers the latest row for each key. Otherwise the
//! right table's rows are grouped by key and sorted, and each search starts where the last one for that key ended.

use std::ops::Range;

use super::keys::{Side, add_column, first_matches, sides};
use crate::error::{Result, fail};
use crate::kernel::item::Storage;
use crate::kernel::parallel;
use crate::kernel::search::float_key;
use crate::kernel::simd::vectorized;
use crate::kernel::window::whole_runs;
use crate::query::columns::{cells_or_nulls, null_mask};
use crate::runtime::{memory, tuning};
use crate::value::{Buffer, Kind, NULL, Runs, Value, Vector};
use crate::verb::list::{keys, select, shape, sort};

/// A row or class that is not there: the null of the 32-bit ints that they are stored in.
const NONE: i32 = i32::MIN;
/// The work that a row takes, for [`parallel`].
const COST: usize = 16;

pub fn as_of_join(arguments: &[Value]) -> Result<Value> {
    let (left, right) = sides(arguments)?;
    let classes = Classes::new(&left, &right)?;
    let last = left.keys.len() - 1;
    let (asked, times) = match (&left.keys[last], &right.keys[last]) {
        (Value::Vector(a), Value::Vector(b)) if !matches!(a.kind(), Kind::Symbol | Kind::Char) => {
            (instants(a)?, instants(b)?)
        }
        (a, b) => ranks(a, b)?,
    };
    let rows = if tuning::pays(0, 0) && is_ascending(&asked) && is_ascending(&times) {
        sweep(&classes, asked.items().cast(), times.items().cast())?
    } else {
        let (timeline, asked) = (Timeline::new(&classes, &times)?, asked.items().cast::<i64>());
        let (rows, times) = (timeline.rows.items().cast::<i32>(), &timeline.times[..]);
        timeline.search(&classes, NONE, |row, class, cursor| {
            *cursor = seek(times, class.clone(), *cursor, |time| time <= asked[row]);
            if *cursor > class.start && times[*cursor - 1] != NULL { rows[*cursor - 1] } else { NONE }
        })?
    };
    let rows = Vector::from(rows);
    let mut result = select::map_columns(left.table, |column| Ok(column.clone()))?;
    for (name, column) in right.others() {
        add_column(&mut result, right.table, name, cells_or_nulls(column, &rows)?);
    }
    Ok(result.into())
}

/// The rows of both tables, numbered by all their keys but the last.
pub struct Classes {
    right: keys::Classes,
    /// 32-bit ints; null for a row that nothing matches.
    left: Vector,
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

    fn count(&self) -> usize {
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

/// [`instants`] for any other keys: their places in order among those of both tables.
fn ranks(left: &Value, right: &Value) -> Result<(Vector, Vector)> {
    let both = shape::join(left.clone(), right.clone())?;
    let classes = keys::classify(std::slice::from_ref(&both))?;
    let places = sort::grade(&sort::grade(&select::gather(&both, &classes.firsts)?, false)?.into(), false)?;
    let mut ranks = select::gather(&places.into(), &classes.ids)?;
    if let Some(nulls) = null_mask(&both)? {
        select::scatter(&mut ranks, &select::positions(&nulls)?, &Value::Int(NULL))?;
    }
    let ranks = ranks.into_vector().stored_as(Storage::I64)?;
    Ok((ranks.slice(0..left.count()), ranks.slice(left.count()..ranks.len())))
}

fn is_ascending(instants: &Vector) -> bool {
    instants.is_known_ascending() || is_sorted(instants.items().cast())
}

fn is_sorted(times: &[i64]) -> bool {
    parallel::spans(times.len().saturating_sub(1), 1024).all(|span| {
        let pairs = times[span.clone()].iter().zip(&times[span.start + 1..]);
        vectorized!(pairs.fold(true, |sorted, (a, b)| sorted & (a <= b)))
    })
}

/// The right row for each left row, where the times `asked` of the one and the `times` of the other both ascend.
fn sweep(classes: &Classes, asked: &[i64], times: &[i64]) -> Result<Buffer<i32>> {
    let (right, count) = (classes.right.ids.stored_as(Storage::I32)?, classes.count());
    let (left, right) = (classes.left.items().cast::<i32>(), right.items().cast::<i32>());
    let (mut rows, size) = (Buffer::unfilled(asked.len())?, asked.len().div_ceil(parallel::threads()).max(1));
    let known = times.partition_point(|&time| time == NULL);
    parallel::try_map(
        asked.len() * COST,
        parallel::spans(asked.len(), size).zip(rows.chunks_mut(size)),
        |(span, out)| {
            let (asked, left) = (&asked[span.clone()], &left[span]);
            // One more slot stays empty, for rows with no class, and another takes writes that are not meant.
            let mut latest = memory::filled(count + 2, NONE)?;
            let (mut next, mut unseen) = (times.partition_point(|&time| time <= asked[0]).max(known), count);
            for row in (known..next).rev() {
                let slot = &mut latest[right[row] as usize];
                unseen -= usize::from(*slot == NONE);
                *slot = (*slot).max(row as i32);
                if unseen == 0 {
                    break;
                }
            }
            // Which table comes next cannot be predicted, so each step does the work of both without a branch.
            let (mut at, slot) = (0, |class: i32| (class as usize).min(count));
            while at < asked.len() && next < times.len() {
                let advance = times[next] <= asked[at];
                out[at] = latest[slot(left[at])];
                latest[std::hint::select_unpredictable(advance, right[next] as usize, count + 1)] = next as i32;
                (at, next) = (at + usize::from(!advance), next + usize::from(advance));
            }
            out[at..].iter_mut().zip(&left[at..]).for_each(|(out, &class)| *out = latest[slot(class)]);
            Ok(())
        },
    )?;
    Ok(rows)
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
            for class in offsets.windows(2).map(|pair| pair[0] - offsets[0]..pair[1] - offsets[0]) {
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

    /// `find` of each left row, given its class's places and a place among them that it keeps from row to row.
    /// A row with no class gets `missing`.
    pub fn search<T: bytemuck::Pod + Send + Sync>(
        &self,
        classes: &Classes,
        missing: T,
        find: impl Fn(usize, Range<usize>, &mut usize) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let (left, offsets, size) = (classes.left.items().cast::<i32>(), &self.offsets, parallel::span());
        let mut found = Buffer::unfilled(left.len())?;
        let jobs = parallel::spans(left.len(), size).zip(found.chunks_mut(size));
        parallel::map_with(
            left.len() * COST,
            jobs,
            || offsets.clone(),
            |cursors, (span, out)| {
                for (row, out) in span.zip(out) {
                    let class = left[row] as usize;
                    *out = cursors
                        .get_mut(class)
                        .map_or(missing, |cursor| find(row, offsets[class]..offsets[class + 1], cursor));
                }
            },
        )?;
        Ok(found)
    }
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
