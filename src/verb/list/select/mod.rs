//! Picks items out of lists by position or by mask, and writes them back.

mod amend;
mod mask;

pub use amend::{accumulate, scatter, scatter_vector};
pub use mask::{as_mask, compress, compress_vector, inverted, positions};

use super::shape;
use crate::error::{Error, Result, error, fail};
use crate::kernel::arrange;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Storage, match_ints, with_int_type};
use crate::kernel::parallel;
use crate::runtime::{deeper, memory};
use crate::value::{Buffer, Dict, Kind, List, NULL, Runs, Value, Vector};

/// Up to this many bits are made bytes before many are gathered from them.
const UNPACKED: usize = 1 << 18;
/// From this length a vector of symbols repays making a table.
const LONG: usize = 256;
/// A vector of up to this many items stays in the nearer caches.
const CACHED: usize = 1 << 17;

/// `x@i` for a list or dictionary `x`. The result is shaped like `i`; nil selects everything.
pub fn index(x: &Value, i: &Value) -> Result<Value> {
    match (x, i) {
        (Value::Vector(_) | Value::List(_), Value::Int(at)) => Ok(x.item(position(*at, x.count())?)),
        (Value::Vector(_) | Value::List(_), Value::Nil) => Ok(x.clone()),
        (Value::Vector(_) | Value::List(_), Value::Vector(at)) if at.kind() == Kind::Int => gather(x, at),
        (Value::Vector(_) | Value::List(_), _) if i.count() == 0 => shape::take(0, x.clone()),
        (Value::Dict(dict), Value::Symbol(key)) => Ok(dict.get(*key).cloned().unwrap_or_default()),
        (Value::Dict(dict), Value::Nil) => Value::list(dict.values().cloned().collect()),
        (Value::Dict(dict), _) if i.kind() == Some(Kind::Int) && dict.rows().is_some() => {
            map_columns(dict, |column| index(column, i)).map(Value::Dict)
        }
        (Value::Vector(from), Value::List(list)) if let Some(runs) = int_runs(list) => {
            Ok(runs.with_flat(gather_vector(from, &runs.flat)?).into())
        }
        (Value::Vector(_) | Value::List(_) | Value::Dict(_), Value::List(_)) | (Value::Dict(_), Value::Vector(_)) => {
            deeper(|| Value::build(i.count(), |at| index(x, &i.item(at))))
        }
        (Value::Dict(_), _) => fail!(Type, "a dictionary is indexed by symbols, not by {}", i.describe()),
        (Value::Vector(_) | Value::List(_), _) => fail!(Type, "a list is indexed by ints, not by {}", i.describe()),
        _ => fail!(Rank, "{} has no items to index", x.describe()),
    }
}

/// `matrix[rows;columns]`, where each index is nil, an int or some ints. `None` unless all are in range.
pub fn cells(matrix: &Runs, rows: &Value, columns: &Value) -> Result<Option<Value>> {
    let positions = |index: &Value, len: usize| -> Result<Option<Vector>> {
        let ints = match index {
            Value::Nil => shape::iota(len)?,
            Value::Int(at) => Vector::from_ints(&[*at])?,
            Value::Vector(at) if at.kind() == Kind::Int => at.clone(),
            _ => return Ok(None),
        };
        (!ints.is_empty() && check_positions(&ints, len).is_ok()).then(|| ints.stored_as(Storage::I32)).transpose()
    };
    let Some(width) = matrix.width().filter(|_| matrix.flat.len().max(matrix.len()) <= i32::MAX as usize) else {
        return Ok(None);
    };
    let (Some(down), Some(across)) = (positions(rows, matrix.len())?, positions(columns, width)?) else {
        return Ok(None);
    };
    let mut places = Buffer::<i32>::unfilled(down.len().saturating_mul(across.len()))?;
    for (out, &row) in places.chunks_mut(across.len()).zip(down.items().cast::<i32>()) {
        out.iter_mut().zip(across.items().cast::<i32>()).for_each(|(out, &column)| *out = row * width as i32 + column);
    }
    let flat = gather_vector(&matrix.flat, &places.into())?;
    Ok(Some(match (rows, columns) {
        (Value::Int(_), Value::Int(_)) => flat.get(0),
        (Value::Int(_), _) | (_, Value::Int(_)) => flat.into(),
        _ => shape::nested(Runs::rows(flat, down.len()))?,
    }))
}

fn int_runs(list: &List) -> Option<&Runs> {
    list.runs().filter(|runs| runs.flat.kind() == Kind::Int)
}

/// `index` as a position in a list of `len` items.
#[inline]
pub fn position(index: i64, len: usize) -> Result<usize> {
    if (index as u64) < len as u64 { Ok(index as usize) } else { Err(out_of_range(index, len)) }
}

#[cold]
fn out_of_range(index: i64, len: usize) -> Error {
    match index {
        NULL => error!(Index, "0N is no position in a list of {len}"),
        _ => error!(Index, "position {index} is outside a list of {len}"),
    }
}

/// Raises the error of the first index that is no position in a list of `len` items.
pub fn check_positions(indices: &Vector, len: usize) -> Result<()> {
    let within = |bounds: Bounds| !bounds.nulls && bounds.min >= 0 && bounds.max < len as i64;
    if within(indices.bounds()) || within(indices.exact_bounds()) {
        return Ok(());
    }
    indices.ints().try_for_each(|index| position(index, len).map(drop))
}

/// The items of the list `x` at the ints `indices`.
pub fn gather(x: &Value, indices: &Vector) -> Result<Value> {
    match x {
        Value::Vector(from) => gather_vector(from, indices).map(Value::Vector),
        Value::List(list) => {
            check_positions(indices, list.len())?;
            gather_list(list, indices, &Value::Nil)
        }
        _ => fail!(Rank, "{} has no items to index", x.describe()),
    }
}

pub fn gather_vector(from: &Vector, indices: &Vector) -> Result<Vector> {
    if indices.len() >= LONG || from.storage() == Storage::Bits {
        return gather_many(from, indices);
    }
    with_int_type!(from.storage(), T => {
        let mut out = Buffer::unfilled(indices.len())?;
        if !arrange::gather_cells::<T>(from.items().cast(), indices.items(), 0, &mut out) {
            check_positions(indices, from.len())?;
        }
        Ok(from.rearranged(out).with_ascending(from.is_known_ascending() && indices.is_known_ascending()))
    })
}

#[inline(never)]
fn gather_many(from: &Vector, indices: &Vector) -> Result<Vector> {
    // Bytes are read faster than bits, unless they crowd the cache.
    if from.storage() == Storage::Bits && from.len().max(64) <= indices.len().min(UNPACKED) {
        return gather_vector(&from.unpacked()?, indices)?.stored_as(Storage::Bits);
    }
    let (result, complete) = gather_cells(&from.spread_over(indices.len())?, indices, 0)?;
    if !complete {
        check_positions(indices, from.len())?;
    }
    Ok(result.with_ascending(from.is_known_ascending() && indices.is_known_ascending()))
}

/// [`gather`], where the index `0N` gives the column's null. The other indices must be in range.
pub fn gather_or_null(x: &Value, indices: &Vector) -> Result<Value> {
    match x {
        _ if !indices.bounds().nulls || !indices.exact_bounds().nulls => gather(x, indices),
        Value::Vector(from) => {
            let null = Vector::from_atoms(from.kind(), &[from.kind().null()])?;
            let from = from.spread_over(indices.len())?.unpacked()?;
            let (result, _) = gather_cells(&from, indices, null.items().int(0))?;
            Ok(result.with_bounds(from.bounds().union(null.bounds())).into())
        }
        Value::List(list) if is_strings(list) => gather_list(list, indices, &Value::string("")?),
        Value::List(list) => gather_list(list, indices, &Value::Nil),
        _ => gather(x, indices),
    }
}

/// Whether this is a column of strings.
pub fn is_strings(list: &List) -> bool {
    match list.runs() {
        Some(runs) => runs.flat.kind() == Kind::Char,
        None => !list.is_empty() && list.items().iter().all(|item| item.as_text().is_some()),
    }
}

/// The items at `indices`, with the cell `missing` for those out of range, and whether there were none such.
fn gather_cells(from: &Vector, indices: &Vector, missing: i64) -> Result<(Vector, bool)> {
    let (items, at, len) = (from.items(), indices.items(), indices.len());
    // Items that lie far apart miss the cache, so fewer of them are worth a thread.
    let (cost, span) = if from.len() > CACHED { (32, (parallel::span() / 8).max(64)) } else { (4, parallel::span()) };
    let storage = from.storage();
    let mut result = Vector::unfilled(from.kind(), storage, len)?;
    let out = result.prepared_items();
    let complete = if len <= span {
        arrange::gather_or(items, at, missing, out)
    } else {
        let jobs = parallel::spans(len, span).zip(out.cast::<u8>().chunks_mut(storage.bytes(span)));
        let parts = parallel::map(cost * len, jobs, |(span, out)| {
            arrange::gather_or(items, at.slice(span.clone()), missing, storage.view_mut(out, span.len()))
        })?;
        !parts.contains(&false)
    };
    Ok((result.drawn_from(from), complete))
}

fn gather_list(list: &List, indices: &Vector, missing: &Value) -> Result<Value> {
    let item = |index: i64| if index == NULL { missing.clone() } else { list.get(index as usize) };
    match list.runs() {
        // Copying the runs is linear in the result only while they are short or are not repeated much.
        Some(runs) if runs.are_short() && (missing.count() == 0 || !indices.exact_bounds().nulls) => {
            Ok(gather_runs(runs, indices)?.into())
        }
        _ => {
            let mut items = memory::with_capacity(indices.len())?;
            items.extend(indices.ints().map(item));
            Value::list(items)
        }
    }
}

/// The runs at `indices`; an empty one for `0N`.
fn gather_runs(runs: &Runs, indices: &Vector) -> Result<Runs> {
    let (count, span, indices) = (indices.len(), parallel::span(), indices.unpacked()?);
    let (mut starts, mut offsets) = (Buffer::unfilled(count)?, memory::filled(count + 1, 0usize)?);
    let (indices, ends) = (indices.items(), &runs.offsets[..]);
    let jobs = parallel::spans(count, span).zip(starts.chunks_mut(span).zip(offsets[1..].chunks_mut(span)));
    parallel::map(16 * count, jobs, |(span, (starts, lengths))| {
        match_ints!(indices.slice(span), indices => for ((start, len), index) in starts.iter_mut().zip(lengths).zip(indices) {
            (*start, *len) = match ends.get(index.index()..) {
                Some(&[start, end, ..]) => (start, end - start),
                _ => (0, 0),
            };
        }, _ => unreachable!("indices are ints"))
    })?;
    copy_ranges(&runs.flat, &starts, offsets)
}

/// `count` parts of `from` as runs.
pub fn pick_ranges(from: &Vector, count: usize, range: impl Fn(usize) -> std::ops::Range<usize>) -> Result<Runs> {
    let (mut starts, mut offsets) = (Buffer::unfilled(count)?, memory::filled(count + 1, 0usize)?);
    for (index, (start, len)) in starts.iter_mut().zip(&mut offsets[1..]).enumerate() {
        let range = range(index);
        (*start, *len) = (range.start, range.len());
    }
    copy_ranges(from, &starts, offsets)
}

/// Parts of `from` as runs, given where each starts and, after a zero, how long each is.
fn copy_ranges(from: &Vector, starts: &[usize], lengths: Vec<usize>) -> Result<Runs> {
    /// How many parts ahead their items are asked for.
    const AHEAD: usize = 24;
    let (from, mut offsets, mut total) = (from.unpacked()?, lengths, 0usize);
    for offset in &mut offsets {
        total = total.saturating_add(*offset);
        *offset = total;
    }
    let flat = with_int_type!(from.storage(), T => {
        let cells: &[T] = from.items().cast();
        let source = |at: usize| {
            arrange::prefetch(cells, starts.get(at + AHEAD).copied().unwrap_or(0));
            &cells[starts[at]..]
        };
        from.rebuilt(total, |out| arrange::concatenate(&offsets, source, out))?
    });
    Ok(Runs::new(flat, offsets))
}

/// These rows of a table.
pub fn rows(table: &Dict, indices: &Vector) -> Result<Dict> {
    map_columns(table, |column| gather(column, indices))
}

pub fn map_columns(table: &Dict, f: impl Fn(&Value) -> Result<Value>) -> Result<Dict> {
    table.iter().map(|(name, column)| Ok((name, f(column)?))).collect()
}

impl Vector {
    /// `len` of this vector's cells, as `fill` arranges them.
    #[inline]
    pub(super) fn rebuilt<T: Int>(&self, len: usize, fill: impl FnOnce(&mut [T]) -> Result<()>) -> Result<Self> {
        let mut cells = Buffer::unfilled(len)?;
        fill(&mut cells)?;
        Ok(self.rearranged(cells))
    }

    /// The same items, in the form to draw `len` from: a long vector of symbols should have a table.
    #[inline]
    pub(super) fn spread_over(&self, len: usize) -> Result<Self> {
        if len >= LONG && self.kind() == Kind::Symbol { self.tabled() } else { Ok(self.clone()) }
    }
}
