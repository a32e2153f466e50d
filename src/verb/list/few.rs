//! Searching and sorting lists of a few items, where setting up a table would cost more than the work. Each gives
//! `None` unless it applies.

use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::Items;
use crate::kernel::search::{FEW, Question, ask};
use crate::kernel::sort::{KEYED_TEXT, text_key};
use crate::runtime::tuning::{self, FastPaths};
use crate::value::{Buffer, Kind, Runs, Value, Vector};

use super::order::{Equality, Part};
use super::shape;

/// With the fast paths forced, short lists go the way of long ones.
#[inline]
fn is_short(x: &Value) -> bool {
    x.list_len().is_some_and(|len| len <= FEW) && tuning::fast_paths() == FastPaths::Auto
}

/// Two short vectors whose stored items mean the same, unless they are of the kind that is `excluded`.
#[inline]
fn both<'a>(x: &'a Value, y: &'a Value, excluded: Kind) -> Option<(&'a Vector, &'a Vector)> {
    let (Value::Vector(a), Value::Vector(b)) = (x, y) else { return None };
    (is_short(x) && b.len() <= FEW && a.kind() == b.kind() && a.kind() != excluded && a.shares_codes(b))
        .then_some((a, b))
}

#[inline]
fn positions(ints: &[i8], end: usize) -> Result<Vector> {
    Ok(Vector::from(Buffer::from_slice(ints)?).with_bounds(Bounds::below(end)))
}

pub fn grade(x: &Value, descending: bool) -> Option<Result<Vector>> {
    let (len, mut order) = (Some(x.count()).filter(|_| is_short(x))?, [0; FEW]);
    let question = if descending { Question::CountAbove } else { Question::CountBelow };
    let ahead = match x {
        Value::Vector(vector) if vector.kind() != Kind::Symbol => ask(question, vector.items(), None),
        _ => {
            let (mut texts, mut keys) = ([&[][..]; FEW], [0; FEW]);
            for (row, (text, key)) in texts[..len].iter_mut().zip(&mut keys).enumerate() {
                *text = match x {
                    Value::Vector(symbols) => symbols.decode(symbols.items().int(row)).bytes(),
                    _ => Part::of_item(x, row)?.text()?,
                };
                *key = (text_key(text) ^ 1 << 63) as i64;
            }
            let texts = &texts[..len];
            if texts.iter().any(|text| text.len() > KEYED_TEXT) {
                keys.iter_mut()
                    .zip(texts)
                    .for_each(|(key, own)| *key = texts.iter().filter(|&text| text < own).count() as i64);
            }
            ask(question, Items::I64(&keys[..len]), None)
        }
    };
    let mut tied = [0; FEW];
    for (row, ahead) in (0..).zip(ahead[..len].iter().map(|&ahead| ahead as usize % FEW)) {
        order[(ahead + usize::from(tied[ahead])) % FEW] = row;
        tied[ahead] += 1u8;
    }
    Some(positions(&order[..len], len))
}

/// The position of the first item that is identical to each.
#[inline]
fn leaders(x: &Value) -> Option<[i8; FEW]> {
    match x {
        _ if !is_short(x) => None,
        Value::Vector(vector) => Some(ask(Question::Position, vector.items(), None)),
        _ => {
            let mut leaders = [0; FEW];
            for row in 0..x.count() {
                let leads =
                    |&other: &usize| leaders[other] as usize == other && Equality::Exact.items(x, other, x, row);
                leaders[row] = (0..row).find(leads).unwrap_or(row) as i8;
            }
            Some(leaders)
        }
    }
}

/// The positions of the items that no earlier one equals.
pub fn firsts(x: &Value) -> Option<Result<Vector>> {
    let (mut firsts, mut count) = ([0; FEW], 0);
    for (row, &leader) in (0..).zip(&leaders(x)?[..x.count()]) {
        firsts[count] = row;
        count += usize::from(leader == row);
    }
    Some(positions(&firsts[..count], x.count()))
}

/// `=x`.
pub fn group(x: &Value) -> Option<Result<Value>> {
    let (leaders, len) = (leaders(x)?, x.count());
    let (mut sizes, mut places, mut rows) = ([0; FEW], [0; FEW], [0; FEW]);
    leaders[..len].iter().for_each(|&leader| sizes[leader as usize % FEW] += 1);
    let (mut offsets, mut end) = (Vec::with_capacity(len + 1), 0);
    offsets.push(0);
    for (place, size) in places.iter_mut().zip(sizes).take(len).filter(|&(_, size)| size > 0) {
        (*place, end) = (end, end + size);
        offsets.push(end);
    }
    for (row, &leader) in (0..).zip(&leaders[..len]) {
        let place = &mut places[leader as usize % FEW];
        rows[*place % FEW] = row;
        *place += 1;
    }
    Some(positions(&rows[..len], len).and_then(|rows| shape::nested(Runs::new(rows, offsets))))
}

/// The first position of each needle in `x`, or else the count. Floats are left out, for their tolerance.
fn found(x: &Value, needles: &Value) -> Option<[i8; FEW]> {
    both(x, needles, Kind::Float).map(|(x, needles)| ask(Question::Position, needles.items(), Some(x.items())))
}

pub fn find_each(x: &Value, needles: &Value) -> Option<Result<Vector>> {
    Some(positions(&found(x, needles)?[..needles.count()], x.count() + 1))
}

pub fn member_mask(x: &Value, set: &Value) -> Option<Result<Vector>> {
    let (found, missing) = (found(set, x)?, set.count() as i8);
    let word = found.iter().rfold(0, |word, &position| word << 1 | u64::from(position < missing));
    Some(Buffer::filled(x.count().div_ceil(64), word).map(|words| words.into_bits(x.count())))
}

pub fn bins(x: &Value, needles: &Value) -> Option<Result<Vector>> {
    let (items, needles) = both(x, needles, Kind::Symbol)?;
    // What a search of unsorted items gives is left to the one algorithm that defines it.
    let ascends =
        items.is_known_ascending() || ask(Question::CountBelow, items.items(), None)[..items.len()].is_sorted();
    ascends.then(|| {
        positions(&ask(Question::CountBelow, needles.items(), Some(items.items()))[..needles.len()], items.len() + 1)
    })
}
