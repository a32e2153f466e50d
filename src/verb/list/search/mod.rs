//! Finds items in lists. Items are equal when they match, so floats are compared within tolerance.

mod floats;
mod sorted;

pub use sorted::{bin, bins};

use std::slice::from_ref;

use super::keys::{self, RowIndex, cell_in, with_index};
use super::order::{Equality, Part, matches};
use super::{few, select, shape, tally};
use crate::error::{Result, fail};
use crate::kernel::bits;
use crate::kernel::op::{Comparison, Op};
use crate::kernel::search;
use crate::runtime::{deeper_regardless, tuning};
use crate::value::{Buffer, Kind, Value, Vector};
use crate::verb::itemwise;

/// Up to this many needles are sought one by one.
const SCANNED: usize = 3;
/// So are any number, up to this many comparisons in all.
const COMPARED: usize = 256;
/// A vector shorter than this is scanned faster than an index is found.
const INDEXED: usize = 512;

/// `x?y` for a list `x`: the first position of `y` as one item, or else the count.
pub fn find(x: &Value, y: &Value) -> Result<Value> {
    if x.is_atom() {
        fail!(Domain, "find looks in a list, not in {}", x.describe());
    }
    Ok(position(x, y)?.unwrap_or(x.count()).into())
}

/// The first position of `item` in the list `x`.
pub(super) fn position(x: &Value, item: &Value) -> Result<Option<usize>> {
    let len = x.count();
    if matches!(x, Value::Vector(_)) && (x.kind() != item.atom_kind() || !tuning::pays(len, INDEXED)) {
        return Ok(scan(x, item));
    }
    let probe = |index: &RowIndex| index.find_item(x, item);
    if let Some(found) = with_index(from_ref(x), Equality::Tolerant, 0, probe)? {
        return Ok(found);
    }
    let found = scan(x, item);
    // The cost is counted in about the time it takes to scan 16 bytes.
    let scanned = match x {
        Value::Vector(vector) => vector.storage().bytes(found.unwrap_or(len)) / 16,
        _ => 8 * found.unwrap_or(len),
    };
    with_index(from_ref(x), Equality::Tolerant, scanned, |_| Ok(()))?;
    Ok(found)
}

fn scan(x: &Value, item: &Value) -> Option<usize> {
    match (x, item) {
        (Value::Vector(vector), _) => search::position(vector.items(), cell_in(vector, item)?),
        (Value::List(list), _) if list.runs().is_none() => list.items().iter().position(|own| matches(own, item)),
        (_, Value::Vector(wanted)) => (0..x.count()).position(|index| {
            Part::of_item(x, index).is_some_and(|own| Equality::Tolerant.parts(&own, &Part::whole(wanted)))
        }),
        _ => None,
    }
}

fn are_few(x: &Value, needles: &Value) -> bool {
    let few = needles.count() <= SCANNED || needles.count().saturating_mul(x.count()) <= COMPARED;
    // With the fast paths forced, small inputs go the way of large ones.
    few && !tuning::pays(0, 1)
}

/// `x?/:needles` for lists.
pub fn find_each(x: &Value, needles: &Value) -> Result<Vector> {
    let len = x.count();
    if let Some(found) = few::find_each(x, needles) {
        return Ok(found);
    } else if let Some(found) = tally::find_each(x, needles)? {
        return Ok(found);
    } else if are_few(x, needles) {
        let mut found = smallvec::SmallVec::<i64, 16>::new();
        for needle in needles.iter() {
            found.push(position(x, &needle)?.unwrap_or(len) as i64);
        }
        return Vector::from_ints(&found);
    }
    let (columns, wanted) = (from_ref(x), from_ref(needles));
    if needles.count().saturating_mul(64) <= len
        && let Some(found) =
            with_index(columns, Equality::Tolerant, 4 * len, |index| index.find_all(columns, wanted, len as i64))?
    {
        return Ok(found);
    }
    find_rows(columns, wanted)
}

/// The first row of some equally long lists that matches each row of others, or else their count.
pub(super) fn find_rows(columns: &[Value], needles: &[Value]) -> Result<Vector> {
    let len = keys::row_count(columns)?;
    match (columns, needles) {
        _ if len == 0 || !columns.iter().zip(needles).any(|(a, b)| has_floats(a) && has_floats(b)) => {
            Ok(keys::lookup_or(columns, needles, len as i64, false)?.0)
        }
        ([Value::Vector(floats)], [Value::Vector(wanted)]) => floats::find_each(floats, wanted),
        _ => {
            let mut index = RowIndex::new(Equality::Tolerant);
            index.catch_up(columns)?;
            index.find_all(columns, needles, len as i64)
        }
    }
}

fn has_floats(x: &Value) -> bool {
    deeper_regardless(|| match x {
        Value::List(list) if let Some(runs) = list.runs() => runs.flat.kind() == Kind::Float,
        Value::List(list) => {
            list.items().iter().any(|item| item.kind().map_or_else(|| has_floats(item), |kind| kind == Kind::Float))
        }
        Value::Dict(_) | Value::Func(_) => true,
        _ => x.kind() == Some(Kind::Float),
    })
}

/// `item _in set`.
pub fn member(item: &Value, set: &Value) -> Result<bool> {
    Ok(if set.is_atom() { matches(item, set) } else { position(set, item)?.is_some() })
}

/// `x _lin set`: whether each item of `x` is in `set`. An atom on either side stands for a list of itself, but an atom
/// `x` gives an atom.
pub fn member_each(x: &Value, set: &Value) -> Result<Value> {
    if x.is_atom() { member(x, set).map(Value::from) } else { member_mask(x, set).map(Value::Vector) }
}

/// [`member_each`] for a list, as bits.
pub(super) fn member_mask(x: &Value, set: &Value) -> Result<Vector> {
    if let Some(mask) = few::member_mask(x, set) {
        return Ok(mask);
    }
    let set = &if set.is_atom() { shape::enlist(set.clone())? } else { set.clone() };
    let mut words = Buffer::unfilled(x.count().div_ceil(64))?;
    match (x, set) {
        _ if x.count() <= 64 && are_few(set, x) && x.kind().is_none_or(|kind| kind == Kind::Float) => {
            words.fill(0);
            for (index, item) in x.iter().enumerate() {
                bits::set(&mut words, index, position(set, &item)?.is_some());
            }
            return Ok(words.into_bits(x.count()));
        }
        _ if x.count().saturating_mul(64) <= set.count() => {}
        (Value::Vector(floats), Value::Vector(set)) if floats.kind() == Kind::Float && set.kind() == Kind::Float => {
            if let Some(mask) = floats::member_of_few(floats.items().cast(), set.items().cast())? {
                return Ok(mask);
            }
        }
        (Value::Vector(_), Value::Vector(_)) if let Some((items, set)) = keys::comparable(x, set)? => {
            let (items, mut set) = (items.unpacked()?, set.unpacked()?);
            if keys::key_bounds(&set).width() < set.len() as u64 / 16 {
                set = select::compress_vector(&set, &keys::first_occurrences(&[set.clone().into()])?)?;
            }
            if search::member(items.items(), set.items(), keys::key_bounds(&set), &mut words)? {
                return Ok(words.into_bits(x.count()));
            }
        }
        (Value::List(_), Value::List(_)) if let Some(mask) = keys::among_few_texts(x, set)? => return Ok(mask),
        (Value::List(_), _) if set.count() == 1 => {
            return Vector::from_test(x.count(), |index| Equality::Tolerant.items(x, index, set, 0));
        }
        _ => {}
    }
    below(&find_each(set, x)?, set.count())
}

/// Whether each of some positions, which are at most `len`, is below it.
pub(super) fn below(positions: &Vector, len: usize) -> Result<Vector> {
    Ok(itemwise::dyad(Op::Compare(Comparison::Less), &positions.clone().into(), &len.into())?.into_vector())
}

/// `x _dvl unwanted`.
pub fn without(x: &Value, unwanted: &Value) -> Result<Value> {
    if x.is_atom() {
        fail!(Rank, "items are deleted from a list, not from {}", x.describe());
    }
    select::compress(x, &select::inverted(&member_mask(x, unwanted)?)?)
}
