//! Grading and sorting. All of it is stable and exact.

use std::slice::from_ref;

use smallvec::SmallVec;

use super::keys::{self, Column, fitting, keys_of};
use super::order::compare;
use super::{few, select, shape};
use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, with_int_type};
use crate::kernel::op::{Comparison, Op};
use crate::kernel::search::{Order, key_float};
use crate::kernel::simd::vectorized;
use crate::kernel::sort::{self, HANDFUL};
use crate::kernel::{arrange, parallel};
use crate::runtime::{attention, deeper, tuning};
use crate::value::{Buffer, Kind, NULL, Runs, Value, Vector};
use crate::verb::itemwise::dyad;

/// From this many rows, a limit of a small part of them is met without sorting them all.
const LIMITED: usize = 1 << 10;
/// Ints are sorted by counting while their range is no more than this, and no more than their number.
const COUNTED: u64 = 1 << 20;

/// `<x` or `>x`.
pub fn grade(x: &Value, descending: bool) -> Result<Vector> {
    match x {
        _ if x.is_atom() => fail!(Rank, "only a list can be put in order, not {}", x.describe()),
        _ if let Some(rows) = few::grade(x, descending) => Ok(rows),
        Value::Vector(vector) if vector.is_known_ascending() && !descending => shape::iota(vector.len()),
        _ if let Some(columns) = shape::narrow_columns(x)? => grade_rows(&columns.to_items(0)?, descending),
        _ => grade_rows(from_ref(x), descending),
    }
}

/// `<+columns` or `>+columns`, for lists of one length.
pub fn grade_rows(columns: &[Value], descending: bool) -> Result<Vector> {
    let coded = columns.iter().map(|column| sort_column(column, Order::of_grade(descending)));
    grade_columns(&coded.collect::<Result<SmallVec<_, 2>>>()?)
}

/// The grades of runs that hold no symbols, end to end.
pub fn grade_runs(runs: &Runs, order: Order) -> Result<Vector> {
    let (columns, mut grades) = ([Column::new(&runs.flat, order)?], Buffer::unfilled(runs.flat.len())?);
    sort::grade_runs(&keys_of(&columns)?, &runs.offsets, &mut grades)?;
    Ok(grades.into())
}

/// The rows in order of these columns, each descending or not, with nulls last; only the first `limit` of them.
pub fn order_rows(columns: &[(Value, bool)], limit: Option<usize>) -> Result<Vector> {
    let len = keys::row_count(&columns.iter().map(|(column, _)| column.clone()).collect::<Vec<_>>())?;
    let limit = limit.map_or(len, |limit| limit.min(len));
    if limit == 0 {
        return shape::iota(0);
    }
    let coded = |(column, descending): &(Value, bool)| {
        let items = match column {
            Value::Vector(vector) if vector.kind() != Kind::Symbol => vector.clone(),
            _ => ranks(column, true)?,
        };
        Column::new(&items, Order { descending: *descending, nulls_last: true })
    };
    let columns = columns.iter().map(coded).collect::<Result<Vec<_>>>()?;
    if limit > len / 16 || !tuning::pays(len, LIMITED) {
        return Ok(grade_columns(&columns)?.slice(0..limit));
    }
    let rows = select::positions(&contenders(&columns[..fitting(&columns)], limit)?)?;
    select::gather_vector(&rows, &grade_columns(&pick(&columns, &rows)?)?.slice(0..limit))
}

/// A mask of some rows, among them the first `count` in order of these columns, which fit in one key.
fn contenders(columns: &[Column], count: usize) -> Result<Vector> {
    let keys = keys_of(columns)?;
    let bound = sort::bound_of_least(&keys, count);
    // Floats are compared where they lie faster than they are made keys.
    if let [Column { items, coding }] = columns
        && items.kind() == Kind::Float
        && coding.decode(bound) != NULL
    {
        let comparison = if coding.descends() { Comparison::AtLeast } else { Comparison::AtMost };
        let bound = key_float(coding.decode(bound)).into();
        return Ok(dyad(Op::CompareKnown(comparison), &items.clone().into(), &bound)?.into_vector());
    }
    let mut marks = Buffer::unfilled(keys.len().div_ceil(64))?;
    sort::mark_up_to(&keys, bound, &mut marks)?;
    Ok(marks.into_bits(keys.len()))
}

fn pick(columns: &[Column], rows: &Vector) -> Result<Vec<Column>> {
    columns.iter().map(|column| Ok(Column { items: select::gather_vector(&column.items, rows)?, ..*column })).collect()
}

/// The rows in order of these columns, of which there is at least one.
pub(super) fn grade_columns(columns: &[Column]) -> Result<Vector> {
    // As many of the last columns as fit in a key go first; stability keeps their order among ties of the rest.
    let (major, minor) = columns.split_at(columns.len() - fitting(columns.iter().rev()));
    let keys = keys_of(minor)?;
    let len = keys.len();
    let rows: Vector = if len <= HANDFUL {
        let (mut loaded, mut rows) = ([0; HANDFUL], Buffer::<i8>::unfilled(len)?);
        keys.load(0, &mut loaded[..len]);
        let out = &mut rows[..];
        sort::grade_handful(&loaded[..len], |rank, row| out[rank] = row as i8);
        rows.into()
    } else if keys.are_ascending()? {
        shape::iota(len)?
    } else {
        let mut rows = Buffer::unfilled(len)?;
        sort::grade(&keys, &mut rows)?;
        rows.into()
    };
    let rows = rows.with_exact_bounds(if len == 0 { Bounds::EMPTY } else { Bounds::below(len) });
    if major.is_empty() {
        return Ok(rows);
    }
    deeper(|| select::gather_vector(&rows, &grade_columns(&pick(major, &rows)?)?))
}

fn sort_column(x: &Value, order: Order) -> Result<Column> {
    match x {
        Value::Vector(vector) if vector.kind() != Kind::Symbol => Column::new(vector, order),
        _ => Column::new(&ranks(x, false)?, order),
    }
}

/// Ints, not bits, that are in the order of the items of a list and equal where they are. The null symbol, the empty
/// string and nil give `0N` if `keeps_nulls`.
pub fn ranks(x: &Value, keeps_nulls: bool) -> Result<Vector> {
    match x {
        Value::Vector(symbols) if let Some(codes) = small_code_range(symbols) => {
            let table = symbols.symbol_table().expect("the codes are of a table").symbols();
            let texts: Vec<_> = table[..=codes.max as usize].iter().map(|name| name.bytes()).collect();
            let ranks = text_ranks(texts.len(), &|code| texts[code], keeps_nulls)?;
            select::gather_vector(&ranks.narrowed()?.unpacked()?, &symbols.clone().with_kind(Kind::Int)?)
        }
        _ if tuning::pays(x.count(), LIMITED) => {
            let classes = keys::classify(from_ref(x))?;
            let ranks = rank_each(&select::gather(x, &classes.firsts)?, keeps_nulls)?;
            select::gather_vector(&ranks.narrowed()?.unpacked()?, &classes.ids)
        }
        _ => rank_each(x, keeps_nulls),
    }
}

/// The bounds of the codes of symbols, if there are fewer codes than items.
fn small_code_range(symbols: &Vector) -> Option<Bounds> {
    let tabled = symbols.symbol_table().is_some() && !symbols.is_empty();
    Some(symbols.bounds()).filter(|codes| tabled && codes.max < symbols.len() as i64)
}

fn rank_each(x: &Value, keeps_nulls: bool) -> Result<Vector> {
    let texts: Option<Vec<&[u8]>> = match x {
        Value::Vector(symbols) if symbols.kind() == Kind::Symbol => {
            Some(symbols.symbols().map(|name| name.bytes()).collect())
        }
        Value::List(list) if list.runs().is_some() || x.iter().all(|item| !item.is_atom()) => {
            (0..list.len()).map(|index| list.text(index)).collect()
        }
        _ => None,
    };
    if let Some(texts) = texts {
        return text_ranks(texts.len(), &|index| texts[index], keeps_nulls);
    }
    let (items, mut order) = (x.to_items(0)?, (0..x.count()).collect::<Vec<_>>());
    // Sorting in stages lets Ctrl-C in; the last stage only merges what is already in order.
    for stage in order.chunks_mut(parallel::span()) {
        attention::poll()?;
        stage.sort_by(|&a, &b| compare(&items[a], &items[b]));
    }
    order.sort_by(|&a, &b| compare(&items[a], &items[b]));
    let mut ranks = Buffer::<i64>::unfilled(items.len())?;
    for (rank, equal) in (0..).zip(order.chunk_by(|&a, &b| compare(&items[a], &items[b]).is_eq())) {
        equal.iter().for_each(|&row| ranks[row] = if keeps_nulls && sorts_as_null(&items[row]) { NULL } else { rank });
    }
    Ok(ranks.into())
}

/// Whether an item is put last as a null. A blank keeps its place among characters.
pub(super) fn sorts_as_null(item: &Value) -> bool {
    item.atom_kind() != Some(Kind::Char) && super::order::is_null(item)
}

fn text_ranks<'a>(len: usize, text: &(dyn Fn(usize) -> &'a [u8] + Sync), keeps_nulls: bool) -> Result<Vector> {
    let mut ranks = Buffer::unfilled(len)?;
    sort::text_ranks(text, &mut ranks)?;
    for (_, rank) in
        ranks.iter_mut().enumerate().filter(|(index, rank)| keeps_nulls && **rank == 0 && text(*index).is_empty())
    {
        *rank = i32::NULL;
    }
    Ok(ranks.into())
}

/// `x@<x` or `x@>x`.
pub fn sorted(x: &Value, descending: bool) -> Result<Value> {
    let by_grade = || select::gather(x, &grade(x, descending)?);
    let Value::Vector(vector) = x else { return by_grade() };
    if vector.is_known_ascending() && !descending {
        return Ok(x.clone());
    }
    let direct = if vector.len() > HANDFUL { sort_directly(vector, descending)? } else { None };
    Ok(match direct.map_or_else(by_grade, |sorted| Ok(sorted.into()))? {
        Value::Vector(sorted) => sorted.with_ascending(!descending).into(),
        other => other,
    })
}

/// Sorts without a grade, if the items can be had back from their keys.
fn sort_directly(vector: &Vector, descending: bool) -> Result<Option<Vector>> {
    let (len, columns) = (vector.len(), [Column::new(vector, Order::of_grade(descending))?]);
    let ([Column { items, coding }], keys) = (&columns, keys_of(&columns)?);
    if keys.most() < COUNTED.min(len as u64) {
        let counts = Buffer::collect(sort::tally(&keys)?.into_iter().map(|count| count as i32))?;
        let (mut counts, codes) = (Vector::from(counts), 0..keys.most() as usize + 1);
        let mut distinct = with_int_type!(items.storage(), T => {
            items.rearranged(Buffer::collect(codes.map(|code| T::narrow(coding.decode(code as u64))))?)
        });
        if vector.kind() == Kind::Symbol {
            let order = grade(&distinct.clone().into(), descending)?;
            (distinct, counts) = (select::gather_vector(&distinct, &order)?, select::gather_vector(&counts, &order)?);
        }
        return with_int_type!(items.storage(), T => {
            let cells: &[T] = distinct.items().cast();
            items.rebuilt(len, |out| arrange::replicate(counts.items().cast(), |index| cells[index], out)).map(Some)
        });
    }
    Ok(Some(match items.items() {
        _ if vector.kind() == Kind::Symbol => return Ok(None),
        _ if keys.are_ascending()? => vector.clone(),
        Items::F64(floats) if has_negative_zero(floats)? => return Ok(None),
        Items::F64(_) => {
            let mut out = Buffer::unfilled(len)?;
            sort::sort(&keys, &mut out, |key| key_float(coding.decode(key)))?;
            out.into()
        }
        _ => with_int_type!(items.storage(), T => {
            items.rebuilt(len, |out| sort::sort(&keys, out, |key| T::narrow(coding.decode(key))))?
        }),
    }))
}

/// A key does not tell the two zeros apart.
fn has_negative_zero(floats: &[f64]) -> Result<bool> {
    let has = |floats: &[f64]| {
        vectorized!(floats.iter().fold(0, |any, float| any | u64::from(float.to_bits() == 1 << 63))) != 0
    };
    Ok(parallel::map(floats.len(), floats.chunks(parallel::span()), has)?.contains(&true))
}

/// `rank x`: the place of each item in ascending order, among those that are not null; `0N` for the nulls.
pub fn rank(x: &Value) -> Result<Vector> {
    let order = order_rows(&[(x.clone(), false)], None)?;
    let known = order.len() - order.ints().rev().take_while(|&row| sorts_as_null(&x.item(row as usize))).count();
    let places = shape::iota(known)?;
    let mut ranks =
        shape::repeat_vector(&Vector::from_ints(&[if known < order.len() { NULL } else { 0 }])?, order.len())?;
    select::scatter_vector(&mut ranks, &order.slice(0..known), &places)?;
    Ok(ranks)
}
