//! Finds the first row of a haystack that has each needle's key.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::classify::{CROWDED, for_each_where};
use super::direct::{is_dense, mark_firsts, tabulate, translate};
use super::keys::{BLOCK, Keys};
use super::partition::{Partitions, Rows};
use super::table::{ABSENT, HashTable};
use crate::error::Result;
use crate::kernel::arrange::Sink;
use crate::kernel::bits::{self, Bits};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::{attention, memory, tuning};

/// The needles go in the table when the haystack is this many times longer.
const FEW: usize = 8;
/// When it is this many times longer, sieving it beats partitioning it, however many the needles.
const SIEVED: usize = 32;

/// Writes to `out` the first row of `haystack` with each key of `needles`, which are coded alike, or else `missing`.
/// If `thorough`, the result is true only when no needle has a second match, as with a haystack of distinct keys.
pub fn lookup(haystack: &Keys, needles: &Keys, missing: i32, thorough: bool, mut out: Sink) -> Result<bool> {
    let (len, uses) = (haystack.len(), haystack.len() + needles.len());
    let fill_in = |found: &mut [i32]| {
        if missing != ABSENT {
            vectorized!(found.iter_mut().for_each(move |row| *row = if *row == ABSENT { missing } else { *row }));
        }
    };
    let reversed = len / FEW > needles.len();
    if is_dense(haystack.most(), if reversed { needles.len().max(len / 256) } else { uses }) {
        let mut firsts = memory::filled(len.div_ceil(64), 0)?;
        mark_firsts(haystack, &mut firsts)?;
        let firsts = Bits::new(&firsts, len);
        translate(&tabulate(haystack, firsts, false, missing)?, needles, out)?;
        return Ok(firsts.count_ones() == len);
    } else if tuning::pays(len.min(needles.len()), CROWDED)
        && !(len / SIEVED > needles.len() && suits_sieve(haystack))
        && !repeats_much(haystack)?
    {
        let (partitions, rows, distinct) = by_partitions(haystack, needles)?;
        partitions.restore(
            &rows,
            out.parts(parallel::spans(needles.len(), parallel::span())),
            |found, (_, mut out)| {
                fill_in(found);
                out.write(0, found);
            },
        )?;
        return Ok(distinct == len);
    }
    let table = if reversed { first_rows(needles, uses)? } else { first_rows(haystack, uses)? };
    let (matches, single) =
        if reversed { scan(haystack, &table, needles, thorough)? } else { (Vec::new(), table.len() == len) };
    needles.map_into(out, 8, &|keys, found| {
        table.get_all(keys, found);
        if reversed {
            found.iter_mut().for_each(|needle| *needle = matches[*needle as usize].load(Relaxed) as i32);
        }
        fill_in(found);
    })?;
    Ok(single)
}

/// A bit for each key of a small range rules most rows out faster than hashing does.
fn suits_sieve(haystack: &Keys) -> bool {
    is_dense(haystack.most() / 32, haystack.len() / FEW)
}

/// Whether the first keys have so few distinct ones that a table of them all should fit in cache.
fn repeats_much(keys: &Keys) -> Result<bool> {
    let len = keys.len().min(CROWDED / 16);
    let (mut sample, mut seen) = (vec![0; len], HashTable::new(len, 0)?);
    // Rows far apart, since equal keys often lie together.
    sample.iter_mut().enumerate().for_each(|(index, key)| *key = keys.get(index * (keys.len() / len)));
    seen.insert_all(&sample, &mut vec![0; len])?;
    Ok(seen.len() < len - len / 16)
}

/// A table of the first row that has each key.
fn first_rows(keys: &Keys, uses: usize) -> Result<HashTable> {
    let mut table = HashTable::new(keys.len().min(CROWDED / 16), uses)?;
    let (mut block, mut rows) = ([0; BLOCK], [0; BLOCK]);
    for span in parallel::spans(keys.len(), BLOCK) {
        attention::poll()?;
        keys.load(span.start, &mut block[..span.len()]);
        rows.iter_mut().zip(span.clone()).for_each(|(out, row)| *out = row as i32);
        table.insert_all(&block[..span.len()], &mut rows)?;
    }
    Ok(table)
}

/// The first row of `haystack` that matches each needle that `table` names, and whether those were the only matches
/// seen. As unsigned, [`ABSENT`] is after any row.
fn scan(haystack: &Keys, table: &HashTable, needles: &Keys, thorough: bool) -> Result<(Vec<AtomicU32>, bool)> {
    let mut matches = memory::with_capacity(needles.len())?;
    matches.resize_with(needles.len(), || AtomicU32::new(ABSENT as u32));
    let mut sieve = Vec::new();
    if suits_sieve(haystack) {
        sieve = memory::filled(haystack.most() as usize / 64 + 1, 0)?;
        needles
            .blocks(0..needles.len(), |_, keys| keys.iter().for_each(|&key| bits::set(&mut sieve, key as usize, true)));
    }
    // Rounds of doubling length, so as to stop soon after the last needle is found.
    let (mut done, mut firsts, mut hits) = (0, 0, 0);
    while done < haystack.len() && (firsts < table.len() || thorough && hits == firsts) {
        let len = done.max(BLOCK).min(haystack.len() - done);
        let counts = parallel::map(8 * len, parallel::spans(len, parallel::span()), |span| {
            let (mut firsts, mut hits, mut found) = (0, 0, [0; BLOCK]);
            haystack.blocks(done + span.start..done + span.end, |start, keys| {
                let found = &mut found[..keys.len()];
                if sieve.is_empty() {
                    table.get_all(keys, found);
                } else {
                    let passes = |key: u64| (sieve[key as usize / 64] >> (key % 64) & 1) as i32;
                    vectorized!(found.iter_mut().zip(keys).for_each(|(out, &key)| *out = passes(key)));
                }
                let missed = if sieve.is_empty() { ABSENT } else { 0 };
                for_each_where(
                    found,
                    |needle| needle != missed,
                    |index| {
                        let needle = if sieve.is_empty() { found[index] } else { table.get(keys[index]) };
                        let (first, row) = (&matches[needle as usize], (start + index) as u32);
                        firsts +=
                            usize::from(first.load(Relaxed) > row && first.fetch_min(row, Relaxed) == ABSENT as u32);
                        hits += 1;
                    },
                );
            });
            (firsts, hits)
        })?;
        (firsts, hits) = counts.iter().fold((firsts, hits), |all, more| (all.0 + more.0, all.1 + more.1));
        done += len;
    }
    Ok((matches, hits == firsts))
}

/// The needles in partitions, the haystack's row for each, and the number of distinct keys in the haystack.
fn by_partitions(haystack: &Keys, needles: &Keys) -> Result<(Partitions, Vec<Vec<i32>>, usize)> {
    let (parts, work) = (Partitions::count_for(haystack.len()), 16 * (haystack.len() + needles.len()));
    let (haystack, needles) = (Partitions::by_hash(haystack, parts)?, Partitions::by_hash(needles, parts)?);
    let found = parallel::map_with(work, 0..parts, Rows::default, |part, index| {
        haystack.read(index, part);
        let table = part.insert()?;
        needles.read(index, part);
        table.get_all(&part.keys, &mut part.rows);
        Ok((std::mem::take(&mut part.rows), table.len()))
    })?;
    let (rows, distinct): (_, Vec<usize>) = found.into_iter().collect::<Result<_>>()?;
    Ok((needles, rows, distinct.iter().sum()))
}
