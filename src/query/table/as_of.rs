//! The as-of join. If both tables are in order of time, one sweep through them remembers the latest row for each key.
//! Otherwise each left row is sought in a [`Timeline`].

use super::keys::{add_column, sides};
use super::timeline::{COST, Classes, Timeline, instants, seek};
use crate::error::Result;
use crate::kernel::item::Storage;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::query::columns::{cells_or_nulls, null_mask};
use crate::runtime::{memory, tuning};
use crate::value::{Buffer, Kind, NULL, Value, Vector};
use crate::verb::list::{keys, select, shape, sort};

/// A row or class that is not there: the null of the 32-bit ints that they are stored in.
const NONE: i32 = i32::MIN;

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
        let timeline = Timeline::new(&classes, &times)?;
        let (rows, times) = (timeline.rows.items().cast::<i32>(), &timeline.times[..]);
        timeline.search(&classes, &asked, NONE, |_, asked, class, cursor| {
            *cursor = seek(times, class.clone(), *cursor, |time| time <= asked);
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
