//! Verbs that change a list's length or order by position alone.

mod nest;

pub use nest::{as_runs, cut, flip, narrow_columns, nested, raze, reshape, shape};

use std::ops::Range;

use super::select;
use crate::error::{Result, fail};
use crate::kernel::arrange;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{match_cells, with_int_type};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::memory;
use crate::value::{Buffer, NULL, Runs, Value, Vector};

/// Up to this length a vector is copied by a join, which is quicker than preparing to write to it.
const COPIED: usize = 64;

/// `!len`.
pub fn iota(len: usize) -> Result<Vector> {
    let bounds = Bounds::below(len.min(i64::MAX as usize));
    let ints: Vector = with_int_type!(bounds.int_storage(), T => {
        let mut out = Buffer::<T>::unfilled(len)?;
        parallel::fill(&mut out, 1, |span, out| vectorized!({
            let mut next = span.start as T;
            for out in out {
                (*out, next) = (next, next.wrapping_add(1));
            }
        }))?;
        out.into()
    });
    Ok(ints.with_exact_bounds(if len == 0 { Bounds::EMPTY } else { bounds }).with_ascending(true))
}

/// `,x`.
#[inline]
pub fn enlist(x: Value) -> Result<Value> {
    match x.atom_kind() {
        Some(kind) => Vector::of_one(kind, &x).map(Value::Vector),
        None => Value::list(vec![x]),
    }
}

/// `*x`.
#[inline]
pub fn first(x: &Value) -> Value {
    match x {
        Value::Vector(vector) if vector.is_empty() => vector.kind().prototype(),
        _ if x.count() == 0 => Value::Nil,
        _ => x.item(0),
    }
}

/// `*|x`.
#[inline]
pub fn last(x: &Value) -> Value {
    x.count().checked_sub(1).map_or_else(|| first(x), |end| x.item(end))
}

/// `x,y`.
pub fn join(mut x: Value, y: Value) -> Result<Value> {
    match (&mut x, &y) {
        (Value::Vector(a), Value::Vector(b)) if let Some(both) = joined_by_copying(a, b) => {
            return both.map(Value::Vector);
        }
        (Value::Vector(a), _) if !a.is_unique() && Some(a.kind()) == y.atom_kind() => return join(x, enlist(y)?),
        (Value::Vector(_) | Value::List(_), _) => x.append(y)?,
        (&mut Value::Int(a), &Value::Int(b)) => return Vector::from_ints(&[a, b]).map(Value::Vector),
        _ => return join(enlist(x)?, y),
    }
    Ok(x)
}

/// `x,y` for vectors that are alike, unless it is better to append to `x`.
#[inline(always)]
pub fn joined_by_copying(x: &Vector, y: &Vector) -> Option<Result<Vector>> {
    match (x.len(), y.len()) {
        _ if !x.is_coded_like(y) => None,
        (0, _) => Some(Ok(y.clone())),
        (_, 0) => Some(Ok(x.clone())),
        (len, _) => (len <= COPIED || !x.is_unique()).then(|| x.followed_by(y)),
    }
}

/// A list of `len` copies of `item`.
pub fn repeat(item: &Value, len: usize) -> Result<Value> {
    match enlist(item.clone())? {
        Value::Vector(one) => repeat_vector(&one.narrowed()?, len).map(Value::Vector),
        _ => Value::list(memory::filled(len, item.clone())?),
    }
}

/// `len` copies of the only item of `one`.
pub(super) fn repeat_vector(one: &Vector, len: usize) -> Result<Vector> {
    Ok(cycle_vector(one, 0, len)?.with_ascending(true))
}

/// The items of the list `x` in `range`.
pub fn slice(x: &Value, range: Range<usize>) -> Result<Value> {
    match x {
        Value::Vector(vector) => Ok(vector.slice(range).into()),
        _ if range.len() == x.count() => Ok(x.clone()),
        Value::List(list) if let Some(runs) = list.runs() => Ok(runs.slice(range).into()),
        Value::List(list) => Value::list(list.items()[range].to_vec()),
        atom => repeat(atom, range.len()),
    }
}

/// `count#x`.
pub fn take(count: i64, x: Value) -> Result<Value> {
    if count == NULL {
        fail!(Domain, "the count to take is null");
    }
    let (wanted, len) = (count.unsigned_abs() as usize, x.count());
    match x {
        _ if x.is_atom() || (len == 0 && wanted > 0) => repeat(&first(&x), wanted),
        _ if wanted <= len => slice(&x, if count < 0 { len - wanted..len } else { 0..wanted }),
        _ => cycle(&x, if count < 0 { count.rem_euclid(len as i64) as usize } else { 0 }, wanted),
    }
}

/// The positions that `count _ x` keeps of `len` items.
pub fn left_by_drop(count: i64, len: usize) -> Range<usize> {
    let dropped = len.min(count.unsigned_abs() as usize);
    if count < 0 { 0..len - dropped } else { dropped..len }
}

/// `count _ x`. Popping from a stack or a queue copies no item.
pub fn drop(count: i64, mut x: Value) -> Result<Value> {
    let Some(len) = x.list_len() else { return Ok(x) };
    let kept = left_by_drop(count, len);
    let is_most = 2 * kept.len() >= len;
    if is_most && x.trim_list(kept.clone())? {
        return Ok(x);
    }
    match x {
        Value::Vector(mut vector) if count < 0 && vector.is_unique() && is_most => {
            vector.truncate(kept.end);
            Ok(vector.into())
        }
        _ => slice(&x, kept),
    }
}

/// `count!x`: rotates left.
pub fn rotate(count: i64, x: Value) -> Result<Value> {
    match x.count() {
        0 | 1 => Ok(x),
        len => cycle(&x, count.rem_euclid(len as i64) as usize, len),
    }
}

/// `count!'rows`, for rows of this width.
pub fn rotate_rows(count: i64, rows: &Runs, width: usize) -> Result<Runs> {
    let (from, by) = (rows.flat.unpacked()?, count.rem_euclid(width as i64) as usize);
    let rotated = with_int_type!(from.storage(), T => {
        let cells: &[T] = from.items().cast();
        from.rebuilt(cells.len(), |out| arrange::rotate_rows(cells, width, by, out))?
    });
    Ok(rows.with_flat(rotated))
}

/// `len` items of the list `x`, which has some, from `start` on and round again.
fn cycle(x: &Value, start: usize, len: usize) -> Result<Value> {
    match x {
        Value::Vector(vector) => cycle_vector(vector, start, len).map(Value::Vector),
        Value::List(list)
            if let Some(runs) = list.runs()
                && let Some(width @ 1..) = runs.known_width()
                && (len <= runs.len() || runs.are_short()) =>
        {
            Ok(Runs::rows(cycle_vector(&runs.flat, start * width, len.saturating_mul(width))?, len).into())
        }
        _ => select::gather(x, &cycle_vector(&iota(x.count())?, start, len)?),
    }
}

pub fn cycle_vector(from: &Vector, start: usize, len: usize) -> Result<Vector> {
    let from = from.spread_over(len)?;
    match_cells!(from.items(), cells => from.rebuilt(len, |out| arrange::cycle(cells, start, out)), bits => {
        let mut words = Buffer::<u64>::unfilled(len.div_ceil(64))?;
        arrange::cycle_bits(bits, start, len, &mut words);
        Ok(words.into_bits(len))
    })
}

/// `|x`.
pub fn reverse(x: Value) -> Result<Value> {
    match &x {
        Value::Vector(from) => Ok(Value::Vector(match_cells!(from.items(),
            cells => from.rebuilt(cells.len(), |out| arrange::reverse(cells, out))?,
            bits => {
                let mut words = Buffer::unfilled(bits.words().len())?;
                arrange::reverse_bits(bits, &mut words);
                words.into_bits(bits.len())
            },
        ))),
        Value::List(list) if let Some(runs) = list.runs().filter(|runs| runs.are_short()) => {
            Ok(select::pick_ranges(&runs.flat, runs.len(), |index| runs.range(runs.len() - 1 - index))?.into())
        }
        Value::List(_) => Value::list(x.iter().rev().collect()),
        _ => Ok(x),
    }
}
