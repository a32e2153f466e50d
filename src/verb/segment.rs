//! A verb on each of many runs as one pass over their items, which is how a query applies it to each group.
//! Each applies only where the adverb's own loop would succeed with the same result.

use std::ops::Range;

use smallvec::SmallVec;

use super::itemwise::{self, operation};
use super::list::select::{as_mask, compress_vector, gather_vector, pick_ranges, positions};
use super::list::shape::cycle_vector;
use super::list::{keys, sort};
use crate::error::Result;
use crate::kernel::arrange::replicate;
use crate::kernel::bits::Bits;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Items, Storage};
use crate::kernel::op::{Comparison, Op};
use crate::kernel::search::Order;
use crate::runtime::{memory, tuning};
use crate::value::{Adverb, Buffer, Function, Kind, NULL, Runs, Value, Vector};

/// See [`crate::verb::shortcut`].
pub fn shortcut(adverb: Adverb, operand: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    match (adverb, arguments, operation(operand, 2, false)) {
        (Adverb::EachLeft, [each, Value::Vector(whole)], Some(op)) => return against(op, each, whole, false),
        (Adverb::EachRight, [Value::Vector(whole), each], Some(op)) => return against(op, each, whole, true),
        _ => {}
    }
    let (Adverb::Each, Some(runs)) = (adverb, arguments.iter().find_map(runs_of)) else { return Ok(None) };
    let ends_in_atom = arguments.last().and_then(runs_of).is_none();
    let name = operand.as_primitive().map_or("", |primitive| primitive.name);
    let each = |x: &Vector, kind| x.len() == runs.len() && x.kind() == kind;
    let is_sortable = runs.flat.kind() != Kind::Symbol;
    Ok(Some(match (name, arguments) {
        _ if let Some(op) = operation(operand, arguments.len(), ends_in_atom) => return item_wise(op, runs, arguments),
        ("count", [_]) => lengths(runs)?.narrowed()?.into(),
        ("first", [_]) => return pick(runs, |_, _| 0),
        ("last", [_]) => return pick(runs, |_, len| len as i64 - 1),
        ("@", [_, Value::Vector(at)]) if each(at, Kind::Int) => return pick(runs, |run, _| at.items().int(run)),
        ("@", [x, at]) if let (Some(x), Some(at)) = (runs_of(x), runs_of(at)) => return index(x, at),
        ("?", [_, Value::Vector(wanted)]) if each(wanted, runs.flat.kind()) => find(runs, wanted)?.into(),
        ("&:" | "where", [_]) => return where_(runs),
        ("<:" | ">:", [_]) if is_sortable => {
            runs.with_flat(sort::grade_runs(runs, Order::of_grade(name == ">:"))?).into()
        }
        ("asc" | "desc", [_]) if is_sortable => {
            return index(runs, &runs.with_flat(sort::grade_runs(runs, Order::of_grade(name == "desc"))?));
        }
        ("rank", [_]) if is_sortable && runs.flat.kind() != Kind::Char => rank(runs)?.into(),
        ("?:" | "distinct", [_]) => {
            kept(runs, &keys::first_occurrences(&[run_numbers(runs)?.into(), runs.flat.clone().into()])?)?.into()
        }
        ("sublist", &[Value::Int(count), _]) if count != NULL => {
            let size = |len: usize| len.min(count.unsigned_abs() as usize);
            parts(runs, |len| if count < 0 { len - size(len)..len } else { 0..size(len) })?.into()
        }
        (_, [_])
            if let Some(Function::Derived(Adverb::EachPrior, verb)) = operand.as_function()
                && let Some(op) = operation(verb, 2, false)
                && (0..runs.len()).all(|run| runs.range(run).len() > 1) =>
        {
            let (later, earlier) = (parts(runs, |len| 1..len)?, parts(runs, |len| 0..len - 1)?);
            return item_wise(op, &later, &[later.clone().into(), earlier.into()]);
        }
        _ => return Ok(None),
    }))
}

/// A list's runs, if it has them and their items can be numbered in 32 bits.
pub fn runs_of(x: &Value) -> Option<&Runs> {
    let Value::List(list) = x else { return None };
    list.runs().filter(|runs| runs.flat.len().max(runs.len()) <= i32::MAX as usize)
}

/// The number of items in each run, as 32-bit ints.
pub fn lengths(runs: &Runs) -> Result<Vector> {
    Ok(match runs.known_width() {
        Some(width) => Buffer::filled(runs.len(), width as i32)?,
        None => Buffer::collect(runs.offsets.array_windows().map(|[start, end]| (end - start) as i32))?,
    }
    .into())
}

/// For each item, `of_run` of its run.
fn spread(runs: &Runs, of_run: impl Fn(usize) -> usize + Sync) -> Result<Buffer<i32>> {
    let mut out = Buffer::unfilled(runs.flat.len())?;
    replicate(lengths(runs)?.items().cast(), |run| of_run(run) as i32, &mut out)?;
    Ok(out)
}

/// The run that each item is in.
pub fn run_numbers(runs: &Runs) -> Result<Vector> {
    Ok(Vector::from(spread(runs, |run| run)?).with_bounds(Bounds::below(runs.len())).with_ascending(true))
}

/// What pairs with the flat items of `runs` as `x` pairs with the list, if it is runs that are cut alike, an atom, or a
/// vector that has an atom for each run.
pub fn flat_beside(x: &Value, runs: &Runs) -> Result<Option<Value>> {
    Ok(match x {
        _ if let Some(own) = runs_of(x) => (own.offsets == runs.offsets).then(|| own.flat.clone().into()),
        Value::Vector(each) if each.len() == runs.len() => Some(gather_vector(each, &run_numbers(runs)?)?.into()),
        _ => x.atom_kind().map(|_| x.clone()),
    })
}

/// An item-wise verb between each row, or each item, of `each` and all of the vector `whole`, which is on the left if
/// `swapped`. Short rows are worked on together.
fn against(op: Op, each: &Value, whole: &Vector, swapped: bool) -> Result<Option<Value>> {
    /// Up to this width, repeating the vector costs less than a call for each row.
    const NARROW: usize = 256;
    let (count, width) = (each.count(), whole.len());
    let len = count.saturating_mul(width);
    if width > NARROW || len == 0 || each.is_atom() || len > i32::MAX as usize || !tuning::pays(count, 4) {
        return Ok(None);
    }
    let rows = Runs::rows(cycle_vector(whole, 0, len)?, count);
    let mut both = [each.clone(), rows.clone().into()];
    if swapped {
        both.reverse();
    }
    item_wise(op, &rows, &both)
}

/// An operation on runs that are cut alike, atoms, and vectors that have an atom for each run.
fn item_wise(op: Op, runs: &Runs, arguments: &[Value]) -> Result<Option<Value>> {
    let mut flats = SmallVec::<Value, 3>::new();
    for (position, argument) in arguments.iter().enumerate() {
        // An atom chooses between whole lists.
        let chooses_whole = op == Op::Choose && position == 0 && runs_of(argument).is_none();
        let Some(flat) = flat_beside(argument, runs)?.filter(|_| !chooses_whole) else { return Ok(None) };
        flats.push(flat);
    }
    match itemwise::apply(op, &mut flats) {
        Ok(Value::Vector(flat)) => Ok(Some(runs.with_flat(flat).into())),
        Err(error) if !error.is_trappable() => Err(error),
        _ => Ok(None),
    }
}

/// The part of each run that `part` gives for its length.
fn parts(runs: &Runs, part: impl Fn(usize) -> Range<usize>) -> Result<Runs> {
    pick_ranges(&runs.flat, runs.len(), |run| {
        let (start, part) = (runs.offsets[run], part(runs.range(run).len()));
        start + part.start..start + part.end
    })
}

/// An item of each run, at the position that `at` gives for the run's number and length, if all have one.
fn pick(runs: &Runs, at: impl Fn(usize, usize) -> i64) -> Result<Option<Value>> {
    let mut rows = Buffer::unfilled(runs.len())?;
    for (run, row) in rows.iter_mut().enumerate() {
        let Some(found) = usize::try_from(at(run, runs.range(run).len())).ok().and_then(|at| runs.range(run).nth(at))
        else {
            return Ok(None);
        };
        *row = found as i32;
    }
    Ok(Some(gather_vector(&runs.flat, &rows.into())?.into()))
}

/// `x@'at`, if all the positions are in range.
fn index(x: &Runs, at: &Runs) -> Result<Option<Value>> {
    if at.flat.kind() != Kind::Int || at.len() != x.len() || at.flat.bounds().int_storage() > Storage::I32 {
        return Ok(None);
    }
    let (mut rows, offsets) = (at.flat.stored_as(Storage::I32)?, &x.offsets[..]);
    let (starts, lengths) = (spread(at, |run| offsets[run])?, spread(at, |run| offsets[run + 1] - offsets[run])?);
    let mut within = true;
    for ((row, &start), &len) in rows.items_mut()?.cast::<i32>().iter_mut().zip(&*starts).zip(&*lengths) {
        within &= (*row as u32) < len as u32;
        *row = row.wrapping_add(start);
    }
    within.then(|| Ok(at.with_flat(gather_vector(&x.flat, &rows)?).into())).transpose()
}

fn bits(mask: &Vector) -> Bits<'_> {
    if let Items::Bits(bits) = mask.items() { bits } else { unreachable!("a mask is stored as bits") }
}

/// Where the runs start once only the items in `mask` are left.
fn offsets_within(runs: &Runs, mask: &Vector) -> Result<Vec<usize>> {
    let (words, mut offsets, mut passed, mut ones) = (bits(mask).words(), memory::with_capacity(runs.len() + 1)?, 0, 0);
    for &offset in runs.offsets.iter() {
        ones += words[passed..offset / 64].iter().map(|word| word.count_ones() as usize).sum::<usize>();
        passed = offset / 64;
        offsets.push(ones + words.get(passed).map_or(0, |word| (word & !(!0 << (offset % 64))).count_ones() as usize));
    }
    Ok(offsets)
}

fn kept(runs: &Runs, mask: &Vector) -> Result<Runs> {
    Ok(Runs::new(compress_vector(&runs.flat, mask)?, offsets_within(runs, mask)?))
}

/// `&:'runs`, if they hold booleans.
fn where_(runs: &Runs) -> Result<Option<Value>> {
    let Some(mask) = (if runs.flat.kind() == Kind::Int { as_mask(&runs.flat)? } else { None }) else { return Ok(None) };
    let (rows, offsets) = (Runs::new(positions(&mask)?, offsets_within(runs, &mask)?), &runs.offsets[..]);
    let starts = spread(&rows, |run| offsets[run])?;
    let within = itemwise::dyad(Op::Subtract, &rows.flat.clone().into(), &starts.into())?;
    Ok(Some(rows.with_flat(within.into_vector()).into()))
}

/// `rank'runs`, for numbers or times.
fn rank(runs: &Runs) -> Result<Runs> {
    let grades = runs.with_flat(sort::grade_runs(runs, Order { descending: false, nulls_last: true })?);
    let (places, nulls) =
        (sort::grade_runs(&grades, Order::ASCENDING)?, itemwise::monad(Op::IsNull, &runs.flat.clone().into())?);
    Ok(runs.with_flat(itemwise::apply(Op::Choose, &mut [nulls, Value::Int(NULL), places.into()])?.into_vector()))
}

/// `runs?'wanted`.
fn find(runs: &Runs, wanted: &Vector) -> Result<Vector> {
    let wanted = gather_vector(wanted, &run_numbers(runs)?)?.into();
    let equal = itemwise::dyad(Op::Compare(Comparison::Equal), &runs.flat.clone().into(), &wanted)?;
    let equal = equal.into_vector().stored_as(Storage::Bits)?;
    let first = |run: usize| {
        let Range { start, end } = runs.range(run);
        let found = (start..end).step_by(64).map(|at| (at, bits(&equal).word_at(at))).find(|&(_, word)| word != 0);
        (found.map_or(end, |(at, word)| end.min(at + word.trailing_zeros() as usize)) - start) as i32
    };
    Vector::from(Buffer::collect((0..runs.len()).map(first))?).narrowed()
}
