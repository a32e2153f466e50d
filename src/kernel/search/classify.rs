//! Numbers the distinct keys in order of first appearance.

use std::ops::Range;

use super::direct::{is_dense, mark_firsts, tabulate, translate};
use super::keys::{BLOCK, Keys};
use super::partition::{Partitions, Rows};
use super::table::{ABSENT, BATCH, HashTable};
use crate::error::Result;
use crate::kernel::arrange::Sink;
use crate::kernel::bits::{self, Bits};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::{attention, tuning};

/// From this many keys it pays to see whether they ascend.
const CHECKED: usize = 1 << 12;
/// From this many distinct keys a hash table is too large for the cache.
pub const CROWDED: usize = 1 << 18;
/// Threads share a round of rows if fewer than one in this many of the round before was new.
const RARE: usize = 8;

/// Writes the number of each row's class to `ids`, and sets the bit of each class's first row in `firsts`, which
/// comes zeroed.
pub fn classify(keys: &Keys, ids: Sink, firsts: &mut [u64]) -> Result<()> {
    let len = keys.len();
    if tuning::pays(len, CHECKED) && keys.are_ascending()? {
        return by_neighbours(keys, ids, firsts);
    } else if ids.is_none() && is_dense(keys.most() / 8, len) {
        return mark_firsts(keys, firsts);
    } else if is_dense(keys.most(), len) {
        mark_firsts(keys, firsts)?;
        return translate(&tabulate(keys, Bits::new(firsts, len), true, 0)?, keys, ids);
    }
    let mut table = HashTable::new(len.min(CHECKED / 4), len)?;
    let (mut out, mut done, mut rarely_new) = (Numbers { ids, firsts }, 0, false);
    while done < len {
        let rows = done..len.min(done + done.max(parallel::span() / 64).next_multiple_of(64));
        let before = table.len();
        let add = if rarely_new { add_together } else { add_in_turn };
        add(&mut table, keys, rows.clone(), &mut out)?;
        (done, rarely_new) = (rows.end, (table.len() - before) * RARE < rows.len());
        let foreseen = table.foreseen(done);
        if tuning::pays(foreseen.min(len - done), CROWDED) {
            return by_partitions(keys, out.ids, out.firsts);
        }
        table.reserve((foreseen - table.len()).min(len - done))?;
    }
    Ok(())
}

/// What [`classify`] writes.
struct Numbers<'a, 'b> {
    ids: Sink<'a>,
    firsts: &'b mut [u64],
}

fn add_in_turn(table: &mut HashTable, keys: &Keys, rows: Range<usize>, out: &mut Numbers) -> Result<()> {
    let Numbers { ids, firsts } = out;
    let (mut block, mut found) = ([0; BATCH], [0; BATCH]);
    for start in rows.clone().step_by(BATCH) {
        let block = &mut block[..BATCH.min(rows.end - start)];
        keys.load(start, block);
        firsts[start / BATCH] = table.number(block, &mut found)?;
        ids.write(start, &found[..block.len()]);
    }
    attention::poll()
}

/// All threads look keys up; then this one adds those that they missed.
fn add_together(table: &mut HashTable, keys: &Keys, rows: Range<usize>, out: &mut Numbers) -> Result<()> {
    let Numbers { ids, firsts } = out;
    let start = rows.start;
    let spans = parallel::spans(rows.len(), parallel::span()).map(|span| start + span.start..start + span.end);
    let missed = parallel::map(8 * rows.len(), ids.parts(spans), |(span, mut ids)| {
        let (mut found, mut missed) = ([0; BLOCK], Rows::default());
        keys.blocks(span.clone(), |start, keys| {
            let found = &mut found[..keys.len()];
            table.get_all(keys, found);
            ids.write(start - span.start, found);
            for_each_where(
                found,
                |id| id == ABSENT,
                |index| {
                    missed.keys.push(keys[index]);
                    missed.rows.push((start + index) as i32);
                },
            );
        });
        missed
    })?;
    let mut found = [0; BATCH];
    for (keys, rows) in missed.iter().flat_map(|missed| missed.keys.chunks(BATCH).zip(missed.rows.chunks(BATCH))) {
        let new = table.number(keys, &mut found)?;
        for (index, (&row, id)) in rows.iter().zip(found).enumerate() {
            bits::set(firsts, row as usize, new >> index & 1 == 1);
            if !ids.is_none() {
                ids.items(row as usize..row as usize + 1).set_int(0, id.into());
            }
        }
    }
    Ok(())
}

/// Calls `visit` with the position of each of a block of values that passes `test`.
#[inline(always)]
pub fn for_each_where(values: &[i32], test: impl Fn(i32) -> bool, visit: impl FnMut(usize)) {
    let mut marks = [0; BLOCK / 64];
    vectorized!(bits::pack(values, &mut marks, &test));
    Bits::new(&marks, BLOCK).for_each_one(visit);
}

fn by_neighbours(keys: &Keys, mut ids: Sink, firsts: &mut [u64]) -> Result<()> {
    let spans = parallel::spans(keys.len(), parallel::span());
    parallel::map(keys.len(), spans.clone().zip(firsts.chunks_mut(parallel::span() / 64)), |(span, firsts)| {
        let mut before = [if span.start == 0 { !keys.get(0) } else { keys.get(span.start - 1) }; BLOCK + 1];
        keys.blocks(span.clone(), |start, keys| {
            before[1..=keys.len()].copy_from_slice(keys);
            let out = &mut firsts[(start - span.start) / 64..];
            vectorized!(bits::pack_pairs(keys, &before[..keys.len()], out, |key, before| key != before));
            before[0] = before[keys.len()];
        });
    })?;
    if !ids.is_none() {
        let ranks = Ranks::new(firsts);
        parallel::map(2 * keys.len(), ids.parts(spans), |(span, mut ids)| {
            let mut found = [0; BLOCK];
            for block in parallel::spans(span.len(), BLOCK) {
                let words = &ranks.words[(span.start + block.start) / 64..];
                for (ids, &(mut word, before)) in found.as_chunks_mut::<64>().0.iter_mut().zip(words) {
                    let mut id = before - 1;
                    for out in ids {
                        (id, word) = (id + (word & 1) as i32, word >> 1);
                        *out = id;
                    }
                }
                ids.write(block.start, &found[..block.len()]);
            }
        })?;
    }
    Ok(())
}

/// Finds each row's first equal within its partition, then numbers those first rows.
fn by_partitions(keys: &Keys, mut ids: Sink, firsts: &mut [u64]) -> Result<()> {
    let partitions = Partitions::by_hash(keys, Partitions::count_for(keys.len()))?;
    let leaders = parallel::map_with(16 * keys.len(), 0..partitions.sizes().len(), Rows::default, |part, index| {
        partitions.read(index, part);
        part.insert().map(|_| std::mem::take(&mut part.rows))
    })?;
    let leaders = leaders.into_iter().collect::<Result<Vec<Vec<i32>>>>()?;
    let spans = parallel::spans(keys.len(), parallel::span());
    partitions.restore(
        &leaders,
        spans.clone().zip(firsts.chunks_mut(parallel::span() / 64)),
        |leaders, (span, firsts)| {
            leaders.iter_mut().zip(span).for_each(|(leader, row)| *leader -= row as i32);
            vectorized!(bits::pack(leaders, firsts, |distance| distance == 0));
        },
    )?;
    if !ids.is_none() {
        let ranks = Ranks::new(firsts);
        partitions.restore(&leaders, ids.parts(spans), |leaders, (_, mut ids)| {
            vectorized!(leaders.iter_mut().for_each(|leader| *leader = ranks.of(*leader as usize)));
            ids.write(0, leaders);
        })?;
    }
    Ok(())
}

/// Each word of a mask, with the count of ones before it.
struct Ranks {
    words: Vec<(u64, i32)>,
}

impl Ranks {
    fn new(words: &[u64]) -> Self {
        let mut total = 0;
        let counted = |&word: &u64| {
            let before = total;
            total += word.count_ones() as usize;
            (word, before as i32)
        };
        let words = words.iter().map(counted).collect();
        Self { words }
    }

    /// The number, from 0, of the last one at or before `position`.
    #[inline(always)]
    fn of(&self, position: usize) -> i32 {
        let (word, before) = self.words[position / 64];
        before + (word << (63 - position % 64)).count_ones() as i32 - 1
    }
}
