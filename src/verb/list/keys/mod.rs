//! Rows of key columns: numbering, grouping and finding them. Keys are exact, and null is a key like any other.

mod cells;
mod hash;
mod index;
mod items;
mod layout;

pub(super) use cells::cell_in;
pub(super) use hash::NEAR;
pub(super) use index::{RowIndex, with_index};
pub(super) use items::among_few_texts;
pub use layout::Layout;

use std::mem::replace;

use smallvec::SmallVec;

use super::order::Equality;
use super::{select, shape};
use crate::error::{Result, fail};
use crate::kernel::arrange::Sink;
use crate::kernel::bits::Bits;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, match_ints};
use crate::kernel::search::{self, ABSENT, Coding, Keys, Order};
use crate::kernel::sort;
use crate::runtime::memory;
use crate::value::{Buffer, Kind, NULL, Runs, Value, Vector};
use crate::verb::pervade::common_len;

/// A look-up without an index costs about as much as scanning the haystack this many times.
const LOOKUP_SCANS: usize = 4;

/// Rows sorted into classes of equal keys, which are numbered in order of first appearance.
#[derive(Clone, Debug)]
pub struct Classes {
    /// The class of each row: ints, never stored as bits.
    pub ids: Vector,
    /// The first row of each class, ascending.
    pub firsts: Vector,
}

impl Classes {
    /// For each row, the nearest `later` or earlier row of its class, or `0N`.
    pub fn neighbours(&self, later: bool) -> Result<Vector> {
        let (mut latest, mut rows) =
            (memory::filled(self.firsts.len(), ABSENT)?, Buffer::<i32>::unfilled(self.ids.len())?);
        match_ints!(self.ids.items(), ids => {
            let pairs = rows.iter_mut().zip(ids).enumerate();
            let meet = |(row, (out, id)): (usize, (&mut i32, &_))| *out = replace(&mut latest[Int::index(*id)], row as i32);
            if later { pairs.rev().for_each(meet) } else { pairs.for_each(meet) }
        }, _ => unreachable!("ids are ints"));
        let bounds = Bounds { nulls: true, ..Bounds::below(rows.len()) };
        Ok(Vector::from(rows).with_bounds(bounds))
    }

    /// The ids as their own keys.
    fn column(&self) -> Result<Column> {
        Ok(Column {
            items: self.ids.unpacked()?,
            coding: Coding::new(Bounds::below(self.firsts.len()), Order::ASCENDING),
        })
    }
}

/// A vector that is not stored as bits, and how to turn its items into digits of a key.
#[derive(Clone)]
pub(super) struct Column {
    pub items: Vector,
    pub coding: Coding,
}

impl Column {
    pub fn new(items: &Vector, order: Order) -> Result<Self> {
        Ok(Self { coding: Coding::new(key_bounds(items), order), items: items.unpacked()? })
    }
}

/// The bounds to code a vector by. Loose ones will do if they are narrow anyway.
pub(super) fn key_bounds(vector: &Vector) -> Bounds {
    match vector.known_bounds() {
        Some(bounds) if bounds.width() <= 256 || vector.kind() == Kind::Float => bounds,
        _ => vector.exact_bounds(),
    }
}

pub(super) fn keys_of(columns: &[Column]) -> Result<Keys<'_>> {
    Keys::new(columns.iter().map(|column| (column.items.items(), column.coding)))
}

/// How many of the first columns fit in one key.
pub(super) fn fitting<'a>(columns: impl IntoIterator<Item = &'a Column>) -> usize {
    columns.into_iter().scan(0, |most, column| column.coding.after(*most).map(|next| *most = next)).count()
}

/// `len` ints within `bounds`, not stored as bits, which `fill` writes.
pub(super) fn ints_by<R>(len: usize, bounds: Bounds, fill: impl FnOnce(Sink) -> Result<R>) -> Result<(Vector, R)> {
    let mut ints = Vector::unfilled(Kind::Int, bounds.int_storage(), len)?;
    let result = fill(Sink::new(bounds.int_storage(), ints.items_mut()?))?;
    Ok((ints.with_bounds(bounds), result))
}

/// The number of rows in some key columns.
pub(super) fn row_count(columns: &[Value]) -> Result<usize> {
    if let Some(atom) = columns.iter().find(|column| column.is_atom()) {
        fail!(Rank, "a list is needed, not {}", atom.describe());
    }
    Ok(common_len(columns)?.unwrap_or(0))
}

/// Numbers the rows of equally long lists.
pub fn classify(columns: &[Value]) -> Result<Classes> {
    match columns {
        [list @ Value::List(_)] => items::classify(&[list]),
        _ => classes(&reduce(columns)?),
    }
}

fn classes(columns: &[Column]) -> Result<Classes> {
    let (ids, firsts) = number(columns)?;
    Ok(Classes { ids, firsts: select::positions(&firsts)? })
}

/// A mask of the rows whose keys no earlier row has.
pub fn first_occurrences(columns: &[Value]) -> Result<Vector> {
    let columns = reduce(columns)?;
    Ok(mark_firsts(&keys_of(&columns)?, Sink::none())?.0)
}

/// Columns that fit in one key and tell rows apart as `columns` do.
fn reduce(columns: &[Value]) -> Result<SmallVec<Column, 2>> {
    row_count(columns)?;
    let renumbered = |columns: &[Column]| Column::new(&number(columns)?.0, Order::ASCENDING);
    let mut reduced = SmallVec::new();
    for column in columns {
        let mut next = match column {
            Value::Vector(vector) => Column::new(vector, Order::ASCENDING)?,
            _ => Column::new(&items::classify(&[column])?.ids, Order::ASCENDING)?,
        };
        // Class numbers take 31 bits at most, so two of them always fit.
        let fits = |reduced: &[Column], next: &Column| fitting(reduced.iter().chain([next])) > reduced.len();
        if !fits(&reduced, &next) && next.coding.after(u32::MAX.into()).is_none() {
            next = renumbered(&[next])?;
        }
        if !fits(&reduced, &next) {
            reduced = SmallVec::from_iter([renumbered(&reduced)?]);
        }
        reduced.push(next);
    }
    if reduced.is_empty() {
        reduced.push(Column::new(&Vector::empty(Kind::Int), Order::ASCENDING)?);
    }
    Ok(reduced)
}

/// The class of each row, and a mask of the first row of each class.
fn number(columns: &[Column]) -> Result<(Vector, Vector)> {
    let keys = keys_of(columns)?;
    let most_classes = keys.len().min(keys.most().saturating_add(1) as usize);
    let (ids, (firsts, count)) = ints_by(keys.len(), Bounds::below(most_classes), |ids| mark_firsts(&keys, ids))?;
    let bounds = if count == 0 { Bounds::EMPTY } else { Bounds::below(count) };
    Ok((ids.with_exact_bounds(bounds).stored_as(bounds.int_storage())?.with_exact_bounds(bounds), firsts))
}

fn mark_firsts(keys: &Keys, ids: Sink) -> Result<(Vector, usize)> {
    let mut firsts = Buffer::filled(keys.len().div_ceil(64), 0)?;
    search::classify(keys, ids, &mut firsts)?;
    let count = Bits::new(&firsts, keys.len()).count_ones();
    Ok((firsts.into_bits(keys.len()), count))
}

/// The rows of each class, ascending.
pub fn members(classes: &Classes) -> Result<Runs> {
    let (count, len) = (classes.firsts.len(), classes.ids.len());
    let mut offsets = memory::with_capacity(count + 1)?;
    if count == len {
        offsets.extend(0..count + 1);
        return Ok(Runs::new(classes.firsts.clone(), offsets));
    }
    let columns = [classes.column()?];
    let mut total = 0;
    offsets.push(0);
    offsets.extend(sort::tally(&keys_of(&columns)?)?.into_iter().map(|size| {
        total += size as usize;
        total
    }));
    Ok(Runs::new(super::sort::grade_columns(&columns)?, offsets))
}

/// The first row of `haystack` that has each row of `needles`, or `0N`. Repeated calls build an index, which the
/// haystack keeps while it is only appended to.
pub fn lookup(haystack: &[Value], needles: &[Value]) -> Result<Vector> {
    let (len, count) = (row_count(haystack)?, row_count(needles)?);
    // A probe costs as much as scanning hundreds of ints, but only a few strings.
    let probe_cost = if haystack.iter().all(|column| column.kind().is_some()) { 256 } else { 16 };
    if count.saturating_mul(probe_cost) <= len {
        let probe = |index: &RowIndex| index.find_all(haystack, needles, NULL);
        if let Some(rows) = with_index(haystack, Equality::Exact, LOOKUP_SCANS * len, probe)? {
            return Ok(rows);
        }
    }
    Ok(lookup_or(haystack, needles, NULL, false)?.0)
}

/// [`lookup`] for a join: it neither uses an index nor leaves one. The flag is true only if no needle has a second
/// match, and always if the haystack's rows are distinct.
pub fn probe(haystack: &[Value], needles: &[Value]) -> Result<(Vector, bool)> {
    lookup_or(haystack, needles, NULL, true)
}

/// [`probe`], with `missing` for the rows that are not found. The flag means nothing unless `thorough`.
pub(super) fn lookup_or(haystack: &[Value], needles: &[Value], missing: i64, thorough: bool) -> Result<(Vector, bool)> {
    let (len, count) = (row_count(haystack)?, row_count(needles)?);
    let bounds = Bounds::below(len).union(Bounds::only(missing));
    let nowhere = || Ok((shape::repeat_vector(&Vector::from_ints(&[missing])?.unpacked()?, count)?, true));
    let (mut ours, mut theirs) = (SmallVec::<_, 2>::new(), SmallVec::<_, 2>::new());
    for (column, wanted) in haystack.iter().zip(needles) {
        let Some((column, wanted)) = comparable(column, wanted)?.filter(|_| len > 0 && count > 0) else {
            return nowhere();
        };
        let coding = Coding::new(key_bounds(&column).union(key_bounds(&wanted)), Order::ASCENDING);
        ours.push(Column { items: column.unpacked()?, coding });
        theirs.push(Column { items: wanted.unpacked()?, coding });
    }
    if ours.is_empty() {
        return nowhere();
    } else if fitting(&ours) < ours.len() {
        let both = |(a, b): (Column, Column)| shape::join(a.items.into(), b.items.into());
        let (ids, _) = number(&reduce(&ours.into_iter().zip(theirs).map(both).collect::<Result<Vec<_>>>()?)?)?;
        return lookup_or(&[ids.slice(0..len).into()], &[ids.slice(len..len + count).into()], missing, thorough);
    }
    let missing = i32::try_from(missing).unwrap_or(ABSENT);
    ints_by(count, bounds, |out| search::lookup(&keys_of(&ours)?, &keys_of(&theirs)?, missing, thorough, out))
}

/// Vectors whose stored items are equal where those of two lists are, unless none can be.
pub(super) fn comparable(x: &Value, y: &Value) -> Result<Option<(Vector, Vector)>> {
    Ok(Some(match (x, y) {
        (Value::Vector(x), Value::Vector(y)) if x.kind() != y.kind() => return Ok(None),
        (Value::Vector(x), Value::Vector(y)) if x.kind() != Kind::Symbol || x.shares_codes(y) => (x.clone(), y.clone()),
        (Value::Vector(x), Value::Vector(y)) if x.len() < y.len() => {
            (x.codes_as_in(y)?, y.clone().with_kind(Kind::Int)?)
        }
        (Value::Vector(x), Value::Vector(y)) => (x.clone().with_kind(Kind::Int)?, y.codes_as_in(x)?),
        _ if x.count() == 0 || y.count() == 0 => return Ok(None),
        _ => {
            let ids = items::classify(&[x, y])?.ids;
            (ids.slice(0..x.count()), ids.slice(x.count()..ids.len()))
        }
    }))
}
