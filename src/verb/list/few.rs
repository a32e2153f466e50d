//! Searching and sorting lists of a few items, where setting up a table would cost more than the work. Each gives
//! `None` unless it applies.

use super::order::{Equality, Part};
use super::{select, shape};
use crate::error::Result;
use crate::kernel::arith::compare;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, Storage, match_ints};
use crate::kernel::op::Comparison;
use crate::kernel::search::{FEW, Question, ask, float_key};
use crate::kernel::sort::{KEYED_TEXT, text_key};
use crate::runtime::tuning::{self, FastPaths};
use crate::value::{Buffer, Kind, Runs, Value, Vector};

/// The most items that ever count as few, and the most needles.
const MOST: usize = 64;

/// Room for ints that stand for items which cannot be compared as they are stored.
type Spare = [i64; FEW];

/// With the fast paths forced, short lists go the way of long ones.
#[inline(always)]
fn short_len(x: &Value) -> Option<usize> {
    x.list_len().filter(|len| (1..=MOST).contains(len) && tuning::fast_paths() == FastPaths::Auto)
}

/// A vector's own ints, as [`ask`] takes them, if they fit in a line.
#[inline(always)]
fn in_place(vector: &Vector) -> Option<Items<'_>> {
    fn padded<T: Int>(vector: &Vector) -> Option<Items<'_>> {
        vector.padded().filter(|ints| ints.len() == T::LANES).map(T::wrap)
    }
    match vector.storage() {
        Storage::I8 => padded::<i8>(vector),
        Storage::I16 => padded::<i16>(vector),
        Storage::I32 => padded::<i32>(vector),
        _ => None,
    }
}

/// Ints that are equal and ordered as a vector's stored items are.
fn widened<'a>(vector: &Vector, spare: &'a mut Spare) -> Option<Items<'a>> {
    let out = spare.get_mut(..vector.len())?.iter_mut();
    match_ints!(vector.items(), ints => out.zip(ints).for_each(|(out, int)| *out = int.to_wide()),
        Items::F64(floats) => out.zip(floats).for_each(|(out, &float)| *out = float_key(float)),
        other => out.enumerate().for_each(|(index, out)| *out = other.int(index)),
    );
    Some(Items::I64(spare))
}

/// The answers about the stored items of `x` for each of `needles`, which mean the same.
#[inline(always)]
fn answers(question: Question, x: &Vector, needles: &Vector, out: &mut [i8]) -> Option<()> {
    let is_text = x.storage() == Storage::Bytes && matches!(question, Question::Position);
    let (mut own, mut other);
    let (items, needles) = match in_place(x) {
        Some(items) if x.storage() == needles.storage() => (items, needles.items()),
        _ if is_text => (Items::I8(x.padded()?), needles.items().as_cells()),
        _ => {
            own = [0; FEW];
            let items = widened(x, &mut own)?;
            (
                items,
                if x.is_same(needles) {
                    items
                } else {
                    other = [0; FEW];
                    widened(needles, &mut other)?
                },
            )
        }
    };
    ask(question, items, x.len(), needles, out);
    Some(())
}

#[inline(always)]
fn positions(ints: Buffer<i8>, end: usize) -> Vector {
    Vector::from(ints).with_bounds(Bounds::below(end))
}

/// [`answers`] for two short vectors of one kind, unless that is `excluded`.
#[inline(always)]
fn about(question: Question, x: &Value, needles: &Value, excluded: Kind) -> Option<Buffer<i8>> {
    let (Value::Vector(a), Value::Vector(b), Some(_)) = (x, needles, short_len(x)) else { return None };
    let are_alike = a.is_coded_like(b) && a.kind() != excluded;
    let mut out = (are_alike && b.len() <= MOST).then(|| Buffer::unfilled(b.len()).ok())??;
    answers(question, a, b, &mut out).map(|()| out)
}

pub fn grade(x: &Value, descending: bool) -> Option<Vector> {
    let (len, question, mut ranks) = (short_len(x)?, Question::Rank { descending }, [0; MOST]);
    match x {
        Value::Vector(vector) if vector.kind() != Kind::Symbol => answers(question, vector, vector, &mut ranks[..len])?,
        _ => {
            let keys = text_keys(x)?;
            ask(question, Items::I64(&keys), len, Items::I64(&keys), &mut ranks[..len]);
        }
    }
    let mut rows = Buffer::unfilled(MOST).ok()?;
    let places: &mut [i8; MOST] = rows.first_chunk_mut()?;
    (0..).zip(&ranks[..len]).for_each(|(row, &rank)| places[rank as usize % MOST] = row);
    rows.truncate(len);
    Some(positions(rows, len))
}

/// Ints in the order of some symbols or strings.
fn text_keys(x: &Value) -> Option<Spare> {
    let (mut texts, mut keys) = ([&[][..]; FEW], [0; FEW]);
    let texts = texts.get_mut(..x.count())?;
    for (row, (text, key)) in texts.iter_mut().zip(&mut keys).enumerate() {
        *text = match x {
            Value::Vector(symbols) => symbols.decode(symbols.cell(row)?).bytes(),
            _ => Part::of_item(x, row)?.text()?,
        };
        *key = (text_key(text) ^ 1 << 63) as i64;
    }
    if texts.iter().any(|text| text.len() > KEYED_TEXT) {
        keys.iter_mut()
            .zip(&*texts)
            .for_each(|(key, own)| *key = texts.iter().filter(|&text| text < own).count() as i64);
    }
    Some(keys)
}

/// Finds the position of the first item that is identical to each.
#[inline(always)]
fn leaders<'a>(x: &Value, out: &'a mut [i8; MOST]) -> Option<&'a [i8]> {
    let leaders = &mut out[..short_len(x)?];
    match x {
        Value::Vector(vector) => answers(Question::Position, vector, vector, leaders)?,
        _ if leaders.len() > FEW => return None,
        _ => {
            for row in 0..leaders.len() {
                let leads =
                    |&other: &usize| leaders[other] as usize == other && Equality::Exact.items(x, other, x, row);
                leaders[row] = (0..row).find(leads).unwrap_or(row) as i8;
            }
        }
    }
    Some(leaders)
}

/// `?x`.
pub fn distinct(x: &Value) -> Option<Result<Value>> {
    let mut room = [0; MOST];
    let (rows, mut mask) = (std::array::from_fn::<_, MOST, _>(|row| row as i8), Buffer::unfilled(1).ok()?);
    leaders(x, &mut room)?;
    compare::pairs(Comparison::Equal, false, Items::I8(&room), Items::I8(&rows), &mut mask);
    Some(select::compress(x, &mask.into_bits(x.count())))
}

/// `=x`.
pub fn group(x: &Value) -> Option<Result<Value>> {
    let (mut room, mut places) = ([0; MOST], [0u8; MOST]);
    let leaders = leaders(x, &mut room)?;
    leaders.iter().for_each(|&leader| places[leader as usize % MOST] += 1);
    let (mut offsets, mut groups, mut end) = ([0; MOST + 1], 0, 0);
    for place in &mut places[..leaders.len()] {
        groups += usize::from(*place > 0);
        (*place, end) = (end, end + *place);
        offsets[groups] = end;
    }
    let mut rows = Buffer::unfilled(leaders.len()).ok()?;
    let out = &mut rows[..];
    for (row, &leader) in (0..).zip(leaders) {
        let place = &mut places[leader as usize % MOST];
        out[usize::from(*place)] = row;
        *place += 1;
    }
    let offsets = offsets[..=groups].iter().map(|&offset| offset.into()).collect();
    Some(shape::nested(Runs::new(positions(rows, leaders.len()), offsets)))
}

/// The first position of each needle in `x`, or else the count. Floats are left out, for their tolerance.
pub fn find_each(x: &Value, needles: &Value) -> Option<Vector> {
    Some(positions(about(Question::Position, x, needles, Kind::Float)?, x.count() + 1))
}

pub fn member_mask(x: &Value, set: &Value) -> Option<Vector> {
    let found = Vector::from(about(Question::Position, set, x, Kind::Float)?);
    let mut words = Buffer::unfilled(found.len().div_ceil(64)).ok()?;
    compare::within(Items::I8(found.padded()?), 0, set.count() as i64 - 1, false, &mut words);
    Some(words.into_bits(found.len()))
}

pub fn bins(x: &Value, needles: &Value) -> Option<Vector> {
    let Value::Vector(items) = x else { return None };
    // What a search of unsorted items gives is left to the one algorithm that defines it.
    let ascends = items.is_known_ascending() || about(Question::CountBelow, x, x, Kind::Symbol)?.is_sorted();
    Some(positions(ascends.then(|| about(Question::CountBelow, x, needles, Kind::Symbol))??, items.len() + 1))
}
