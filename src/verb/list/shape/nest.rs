//! Verbs that add, remove or exchange levels of nesting.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{first, repeat, slice, take};
use crate::error::{Result, fail};
use crate::kernel::arrange::{self, TILE};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Storage, with_int_type};
use crate::runtime::{attention, memory, tuning};
use crate::value::{Buffer, Kind, List, Runs, Value, Vector};
use crate::verb::pervade::common_len;

/// From this many short rows, their columns are worth working on instead.
const MANY: usize = 32;
/// Up to this width a matrix is one vector, so that a verb on it is one call and can use all threads.
const WIDEST_MATRIX: usize = 4096;
/// Vectors up to this long, which lie in a cache line or two, are joined in one pass.
const GLANCED: usize = 32;

/// The list of these runs, in the form that suits their number and length.
pub fn nested(runs: Runs) -> Result<Value> {
    if tuning::pays(runs.len(), 1)
        && (runs.are_short() || runs.known_width().is_some_and(|width| width <= WIDEST_MATRIX))
    {
        return Ok(runs.into());
    }
    let mut items = memory::with_capacity(runs.len())?;
    items.extend((0..runs.len()).map(|run| Value::Vector(runs.flat.share(runs.range(run)))));
    Value::list(items)
}

/// The list `x` as `count` rows of equal length.
fn rows(x: Value, count: usize) -> Result<Value> {
    let Some(width) = x.count().checked_div(count) else { return Ok(Value::empty_list()) };
    // The rows take no room of their own yet, but most verbs will give them some.
    memory::reserve::<usize>(count)?;
    match x {
        Value::Vector(flat) => nested(Runs::rows(flat, count)),
        _ => Value::build(count, |row| slice(&x, row * width..(row + 1) * width)),
    }
}

/// `starts _ x`, for ints `starts`.
pub fn cut(starts: &Vector, x: Value) -> Result<Value> {
    let Some(len) = x.list_len() else { fail!(Rank, "{} cannot be cut into pieces", x.describe()) };
    let Some(skipped) = starts.ints().next() else { return Ok(Value::empty_list()) };
    let mut offsets = memory::with_capacity(starts.len() + 1)?;
    let starts = starts.stored_as(Storage::I64)?;
    let starts: &[i64] = starts.items().cast();
    if !starts.is_sorted() {
        fail!(Domain, "the positions to cut at must ascend");
    } else if skipped < 0 || starts[starts.len() - 1] > len as i64 {
        fail!(Length, "the positions to cut a list of {len} at must be from 0 to {len}");
    }
    offsets.extend(starts.iter().chain([&(len as i64)]).map(|start| (start - skipped) as usize));
    match slice(&x, skipped as usize..len)? {
        Value::Vector(flat) => nested(Runs::new(flat, offsets)),
        x => Value::build(starts.len(), |index| slice(&x, offsets[index]..offsets[index + 1])),
    }
}

/// `sizes#x`, for ints `sizes`, of which one may be -1.
pub fn reshape(sizes: &Vector, x: Value) -> Result<Value> {
    let is_open = |size: &i64| *size == -1;
    if sizes.ints().any(|size| size < -1) || sizes.ints().filter(is_open).count() > 1 {
        return match sizes.len() {
            1 => take(sizes.items().int(0), x),
            _ => fail!(Domain, "the sizes of a shape must be 0 or more, but for one -1"),
        };
    }
    let given =
        sizes.ints().filter(|size| !is_open(size)).fold(1, |total: usize, size| total.saturating_mul(size as usize));
    let open = x.count().checked_div(given).unwrap_or(0);
    if sizes.ints().any(|size| is_open(&size)) && open * given != x.count() {
        fail!(Length, "{} items do not divide into parts of {given}", x.count());
    }
    // How many lists, or at last items, each level has in all.
    let mut totals = Vec::new();
    for size in sizes.ints() {
        let size = if is_open(&size) { open } else { size as usize };
        totals.push(size.saturating_mul(*totals.last().unwrap_or(&1)));
    }
    let Some(len) = totals.pop() else { return Ok(first(&x)) };
    memory::reserve::<u8>(len / 8)?;
    totals.into_iter().rev().try_fold(take(len as i64, x)?, rows)
}

/// `^x`: the lengths, as deep as they agree.
pub fn shape(x: &Value) -> Result<Value> {
    let mut lengths: SmallVec<i64, 8> = x.list_len().map(|len| len as i64).into_iter().collect();
    let mut level: Level = if let Value::List(list) = x { SmallVec::from([list]) } else { Level::new() };
    while let Some((len, below)) = level_below(&level)? {
        lengths.push(len as i64);
        level = below;
    }
    Ok(Vector::from_ints(&lengths)?.into())
}

/// The general lists at one depth of a value.
type Level<'a> = SmallVec<&'a List, 8>;

/// The length that all the items of these lists have, if they have one, and those items if all are general lists.
fn level_below<'a>(level: &[&'a List]) -> Result<Option<(usize, Level<'a>)>> {
    let (mut common, mut below, mut goes_on) = (None, Level::new(), true);
    let mut agrees = |len: Option<usize>| len.is_some() && *common.get_or_insert(len) == len;
    for list in level {
        attention::poll()?;
        let is_even = match list.runs() {
            Some(runs) => {
                goes_on = false;
                agrees(runs.width())
            }
            None => list.items().iter().all(|item| {
                match item {
                    Value::List(inner) => below.push(inner),
                    _ => goes_on = false,
                }
                agrees(item.list_len())
            }),
        };
        if !is_even {
            return Ok(None);
        }
    }
    if !goes_on {
        below.clear();
    }
    // One list can stand in exponentially many places.
    below.sort_unstable_by_key(|list| list.runs().is_none().then(|| list.items().as_ptr()));
    below.dedup_by(|one, other| one.is_same(other));
    Ok(common.flatten().map(|len| (len, below)))
}

/// `+x`.
pub fn flip(x: Value) -> Result<Value> {
    let Value::List(list) = &x else { return Ok(x) };
    if let Some(runs) = list.runs()
        && let Some(width) = runs.width()
    {
        return flip_runs(runs, width);
    }
    let items = list.items();
    let Some(width) = common_len(items)? else { return Ok(x) };
    let Some(kind) = common_kind(items).filter(|_| width > 0) else {
        return Value::build(width, |column| Value::list(items.iter().map(|row| row.item(column)).collect()));
    };
    if items.iter().any(Value::is_atom) {
        let extended = |row: &Value| if row.is_atom() { repeat(row, width) } else { Ok(row.clone()) };
        return flip(Value::list(items.iter().map(extended).collect::<Result<_>>()?)?);
    } else if width < TILE && items.len() >= TILE {
        return flip_runs(&end_to_end(kind, items)?, width);
    }
    let len = items.len().saturating_mul(width);
    rows(combined(kind, items, len, Combination::Transposed)?.into(), width)
}

/// The columns of a list of many short rows of one length: records, or vectors of one kind that is not text.
pub fn narrow_columns(x: &Value) -> Result<Option<Value>> {
    let (Value::List(list), row) = (x, first(x)) else { return Ok(None) };
    let is_narrow = |width: usize| (1..TILE).contains(&width);
    if !tuning::pays(list.len(), MANY) || !row.list_len().is_some_and(is_narrow) || row.kind() == Some(Kind::Char) {
        return Ok(None);
    } else if list.runs().is_none() && x.iter().all(|own| matches!(own, Value::List(own) if own.len() == row.count())) {
        return flip(x.clone()).map(Some);
    }
    as_runs(list)?.and_then(|runs| Some(flip_runs(&runs, runs.width()?))).transpose()
}

fn flip_runs(runs: &Runs, width: usize) -> Result<Value> {
    let flat = runs.flat.unpacked()?;
    let flipped = with_int_type!(flat.storage(), T => {
        let cells: &[T] = flat.items().cast();
        flat.rebuilt(cells.len(), |out| match width {
            0 => Ok(()),
            1..TILE => arrange::unzip(cells, width, out),
            _ => arrange::transpose(&cells.chunks(width).collect::<Vec<_>>(), out),
        })?
    });
    rows(flipped.into(), width)
}

/// The kind of all these atoms and vectors, if they have but one.
fn common_kind(items: &[Value]) -> Option<Kind> {
    items.first()?.kind().filter(|&kind| items.iter().all(|item| item.kind() == Some(kind)))
}

enum Combination<'a> {
    Transposed,
    /// End to end, at these offsets.
    Joined(&'a [usize]),
}

/// The `len` items of some vectors of one kind, as one vector.
fn combined(kind: Kind, vectors: &[Value], len: usize, how: Combination) -> Result<Vector> {
    memory::reserve::<u8>(len)?;
    let vectors = vectors.iter().filter_map(|item| if let Value::Vector(vector) = item { Some(vector) } else { None });
    let Some(longest) = vectors.clone().max_by_key(|vector| vector.len()) else { return Ok(Vector::empty(kind)) };
    let codes = longest.spread_over(len)?;
    let recode =
        |vector: &'_ Vector| (kind == Kind::Symbol && !vector.shares_codes(&codes)).then(|| vector.recoded_for(&codes));
    let mut parts = SmallVec::<Cow<Vector>, 8>::new();
    for vector in vectors {
        parts.push(recode(vector).transpose()?.map_or(Cow::Borrowed(vector), Cow::Owned));
    }
    let storage = parts.iter().map(|part| part.storage()).fold(Storage::I8, Ord::max);
    let bounds = parts.iter().try_fold(Bounds::EMPTY, |all, part| Some(all.union(part.known_bounds()?)));
    for part in parts.iter_mut().filter(|part| part.storage() != storage) {
        *part = Cow::Owned(part.stored_as(storage)?);
    }
    let mut result = Vector::unfilled(kind, storage, len)?.drawn_from(&codes);
    with_int_type!(storage, T => {
        let cells: SmallVec<&[T], 8> = parts.iter().map(|part| part.items().cast()).collect();
        let (cells, out) = (&cells[..], result.items_mut()?.cast());
        match how {
            Combination::Transposed => arrange::transpose(cells, out)?,
            Combination::Joined(offsets) => arrange::concatenate(offsets, |piece| cells[piece], out)?,
        }
    });
    Ok(match bounds {
        Some(bounds) => result.with_bounds(bounds),
        None => result,
    })
}

/// `,/x`.
pub fn raze(x: Value) -> Result<Value> {
    let Value::List(list) = &x else { return Ok(x) };
    if let Some(runs) = list.runs() {
        return Ok(runs.flat.clone().into());
    }
    let items = list.items();
    if let Some(flat) = joined_in_one_pass(items, |_| {})? {
        return Ok(flat.into());
    }
    match common_kind(items) {
        Some(kind) if items.len() > 2 && items.iter().all(|item| !item.is_atom()) => {
            Ok(end_to_end(kind, items)?.flat.into())
        }
        _ => items.iter().try_fold(Value::empty_list(), |joined, item| {
            attention::poll()?;
            super::join(joined, item.clone())
        }),
    }
}

/// The items of a list as runs, if they are vectors of one kind.
pub fn as_runs(list: &List) -> Result<Option<Runs>> {
    if let Some(runs) = list.runs() {
        return Ok(Some(runs.clone()));
    }
    let items = list.items();
    common_kind(items)
        .filter(|_| items.iter().all(|item| !item.is_atom()))
        .map(|kind| end_to_end(kind, items))
        .transpose()
}

/// Vectors of one kind as runs.
fn end_to_end(kind: Kind, vectors: &[Value]) -> Result<Runs> {
    let mut offsets = memory::with_capacity(vectors.len() + 1)?;
    offsets.push(0);
    if let Some(flat) = joined_in_one_pass(vectors, |end| offsets.push(end))? {
        return Ok(Runs::new(flat, offsets));
    }
    offsets.truncate(1);
    offsets.extend(vectors.iter().scan(0usize, |end, vector| {
        *end = end.saturating_add(vector.count());
        Some(*end)
    }));
    let flat = combined(kind, vectors, offsets[vectors.len()], Combination::Joined(&offsets))?;
    Ok(Runs::new(flat, offsets))
}

/// Vectors end to end, if they are stored alike and the first is short. `note_end` is told where each ends. Each lies
/// somewhere else in memory, so visiting them twice would take twice as long.
#[inline]
fn joined_in_one_pass(vectors: &[Value], mut note_end: impl FnMut(usize)) -> Result<Option<Vector>> {
    /// So many bytes are copied whatever the length, which needs no call and no branch on it.
    const COPIED: usize = 32;
    let Some(Value::Vector(first)) = vectors.first() else { return Ok(None) };
    let storage = first.storage();
    if first.len() > GLANCED || storage == Storage::Bits || !tuning::pays(0, 0) {
        return Ok(None);
    }
    let (mut bytes, size) =
        (Buffer::<u8>::unfilled(storage.bytes(first.len()) * vectors.len() + COPIED)?, storage.bytes(1));
    let (mut len, mut bounds) = (0, Some(Bounds::EMPTY));
    for item in vectors {
        let Value::Vector(vector) = item else { return Ok(None) };
        if vector.storage() != storage || !vector.is_coded_like(first) {
            return Ok(None);
        }
        let (start, count) = (len * size, vector.len() * size);
        if bytes.len() < start + count + COPIED {
            attention::poll()?;
            bytes.set_len(2 * (start + count + COPIED))?;
        }
        match vector.room().first_chunk::<COPIED>() {
            Some(chunk) if count <= COPIED => bytes[start..][..COPIED].copy_from_slice(chunk),
            _ => bytes[start..][..count].copy_from_slice(&vector.room()[..count]),
        }
        len += vector.len();
        note_end(len);
        bounds = bounds.and_then(|all| Some(all.union(vector.known_bounds()?)));
    }
    bytes.truncate(len * size);
    Ok(Some(first.with_other_items(bytes, bounds)))
}
