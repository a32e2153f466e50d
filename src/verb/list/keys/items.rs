//! Numbers the items of general lists by their hashes. Strings, the usual case, are read on all threads.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::hash::Hashing;
use super::{Classes, Column, classes};
use crate::error::Result;
use crate::kernel::arrange::prefetch;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Items, Storage};
use crate::kernel::parallel;
use crate::kernel::search::{Coding, Order};
use crate::runtime::attention;
use crate::value::{Buffer, Kind, Runs, Value, Vector};
use crate::verb::list::order::Equality;
use crate::verb::list::{select, shape};

/// Up to this many strings are sought by comparing each item with all of them.
const FEW_TEXTS: usize = 8;
/// How many rows ahead the string to compare with is asked for.
const AHEAD: usize = 8;

/// Runs of characters, in a form that threads can read.
#[derive(Clone, Copy)]
struct Texts<'a> {
    bytes: &'a [u8],
    offsets: &'a [usize],
}

impl<'a> Texts<'a> {
    fn new(runs: &'a Runs) -> Self {
        Self { bytes: runs.flat.items().cast(), offsets: &runs.offsets }
    }

    #[inline(always)]
    fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[self.offsets[index]..self.offsets[index + 1]]
    }

    /// A string as an int that is not negative and that no other string gives, if it is short enough.
    #[inline(always)]
    fn packed(self, index: usize) -> Option<i64> {
        let (text, rest) = (self.get(index), &self.bytes[self.offsets[index]..]);
        let word = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        // The top byte is the length of a shorter string, and an eighth character only if it cannot be taken for one.
        match *text {
            [_, _, _, _, _, _, _, 8..128] => Some(word as i64),
            _ if text.len() < 8 => Some((word & ((1 << (8 * text.len())) - 1) | (text.len() as u64) << 56) as i64),
            _ => None,
        }
    }
}

/// A list as runs, if it holds only strings.
fn strings(list: &Value) -> Result<Option<Runs>> {
    match list {
        Value::List(list) if !list.is_empty() && list.text(0).is_some() => {
            Ok(shape::as_runs(list)?.filter(|runs| runs.flat.kind() == Kind::Char))
        }
        _ => Ok(None),
    }
}

/// Numbers the items of some lists, taken end to end.
pub fn classify(lists: &[&Value]) -> Result<Classes> {
    let texts: Option<Vec<Runs>> = lists.iter().map(|list| strings(list)).collect::<Result<_>>()?;
    // Should two different items share a hash, another seed parts them.
    loop {
        let found = match (&texts, lists) {
            (Some(texts), _) => classify_texts(texts)?,
            (None, [first, rest @ ..]) => {
                classify_any(&rest.iter().try_fold((*first).clone(), |all, &list| shape::join(all, list.clone()))?)?
            }
            (None, []) => unreachable!("there is a list"),
        };
        if let Some(classes) = found {
            return Ok(classes);
        }
    }
}

fn by_hash(hashes: Buffer<i64>) -> Result<Classes> {
    classes(&[Column { items: hashes.into(), coding: Coding::new(Bounds::ANY, Order::ASCENDING) }])
}

/// `None` if different items have one hash.
fn classify_any(list: &Value) -> Result<Option<Classes>> {
    let (seed, mut hashes) = (RandomState::default(), Buffer::unfilled(list.count())?);
    for (index, out) in hashes.iter_mut().enumerate() {
        attention::poll()?;
        let mut hashing = Hashing::new(&seed, Equality::Exact, 0);
        hashing.item(list, index);
        *out = hashing.finish() as i64;
    }
    let classes = by_hash(hashes)?;
    let agrees = |(row, id): (usize, i64)| {
        let first = classes.firsts.items().int(id as usize) as usize;
        row == first || Equality::Exact.items(list, row, list, first)
    };
    let all_agree = classes.ids.ints().enumerate().all(agrees);
    Ok(all_agree.then_some(classes))
}

/// `None` if different strings have one hash.
fn classify_texts(lists: &[Runs]) -> Result<Option<Classes>> {
    let (seed, mut hashes) = (RandomState::default(), Buffer::unfilled(lists.iter().map(Runs::len).sum())?);
    let mut all_packed = true;
    for (runs, hashes) in lists.iter().zip(parallel::split(&mut hashes, lists.iter().map(Runs::len))) {
        let (texts, span) = (Texts::new(runs), parallel::span());
        let signs = parallel::map(
            16 * runs.len(),
            parallel::spans(runs.len(), span).zip(hashes.chunks_mut(span)),
            |(rows, out)| {
                out.iter_mut().zip(rows).fold(0, |signs, (out, row)| {
                    *out = texts.packed(row).unwrap_or_else(|| seed.hash_one(texts.get(row)) as i64 | i64::MIN | 1);
                    signs | *out
                })
            },
        )?;
        all_packed &= signs.iter().all(|&signs| signs >= 0);
    }
    let classes = by_hash(hashes)?;
    let is_sure = all_packed || classes.firsts.len() == classes.ids.len();
    Ok((is_sure || texts_agree(lists, &classes)?).then_some(classes))
}

/// Whether each string is the first of its class over again. Those are first put side by side, to stay in cache.
fn texts_agree(lists: &[Runs], classes: &Classes) -> Result<bool> {
    let (firsts, ids) = (classes.firsts.stored_as(Storage::I32)?, classes.ids.items());
    let (mut firsts, mut start): (&[i32], _) = (firsts.items().cast(), 0);
    let mut leaders = Runs::new(Vector::empty(Kind::Char), vec![0]);
    for runs in lists {
        let own;
        (own, firsts) = firsts.split_at(firsts.partition_point(|&row| (row as usize) < start + runs.len()));
        let more = select::pick_ranges(&runs.flat, own.len(), |at| runs.range(own[at] as usize - start))?;
        let offsets =
            leaders.offsets.iter().copied().chain(more.offsets[1..].iter().map(|end| leaders.flat.len() + end));
        let offsets = offsets.collect();
        leaders.flat.append(&more.flat)?;
        leaders = Runs::new(leaders.flat, offsets);
        if !are_leaders(Texts::new(runs), ids.slice(start..start + runs.len()), Texts::new(&leaders))? {
            return Ok(false);
        }
        start += runs.len();
    }
    Ok(true)
}

fn are_leaders(texts: Texts, ids: Items, leaders: Texts) -> Result<bool> {
    let id = |row: usize| ids.int(row.min(ids.len() - 1)) as usize;
    let agrees = |row: usize| {
        prefetch(leaders.offsets, id(row + 2 * AHEAD));
        prefetch(leaders.bytes, leaders.offsets[id(row + AHEAD)]);
        texts.get(row) == leaders.get(id(row))
    };
    let spans = parallel::spans(ids.len(), parallel::span());
    Ok(!parallel::map(16 * ids.len(), spans, |mut rows| rows.all(agrees))?.contains(&false))
}

/// Bits: whether each item of `x` is in `set`, if both hold only strings and `set` few.
pub fn among_few_texts(x: &Value, set: &Value) -> Result<Option<Vector>> {
    let (Value::List(list), ..=FEW_TEXTS) = (x, set.count()) else { return Ok(None) };
    let (Some(runs), Some(set)) = (list.runs().filter(|runs| runs.flat.kind() == Kind::Char), strings(set)?) else {
        return Ok(None);
    };
    let (texts, wanted, len) = (Texts::new(runs), Texts::new(&set), runs.len());
    let packed: Vec<i64> = (0..set.len()).filter_map(|at| wanted.packed(at)).collect();
    let long: Vec<&[u8]> = (0..set.len()).filter(|&at| wanted.packed(at).is_none()).map(|at| wanted.get(at)).collect();
    let is_wanted = |row: usize| match texts.packed(row) {
        Some(word) => packed.iter().fold(false, |any, &other| any | (other == word)),
        None => long.contains(&texts.get(row)),
    };
    let (mut words, span) = (Buffer::<u64>::unfilled(len.div_ceil(64))?, parallel::span());
    parallel::map(8 * len, parallel::spans(len, span).zip(words.chunks_mut(span / 64)), |(rows, words)| {
        for (word, start) in words.iter_mut().zip(rows.clone().step_by(64)) {
            *word =
                (start..rows.end.min(start + 64)).fold(0, |word, row| word | u64::from(is_wanted(row)) << (row % 64));
        }
    })?;
    Ok(Some(words.into_bits(len)))
}
