//! Sorts text.

use super::grade;
use crate::error::Result;
use crate::kernel::bits::extract;
use crate::kernel::convert::map;
use crate::kernel::parallel;
use crate::kernel::search::Keys;
use crate::runtime::{attention, memory};

/// The bytes of text in a key. Its last byte tells how many there are, and whether more follow.
pub const KEYED_TEXT: usize = 7;
/// Up to this many texts are sorted by comparing them whole.
const COMPARED: usize = 16;

/// Writes to `ranks` how many of the texts are below each.
pub fn text_ranks<'a>(text: &(dyn Fn(usize) -> &'a [u8] + Sync), ranks: &mut [i32]) -> Result<()> {
    let mut order = memory::with_capacity(ranks.len())?;
    order.extend(0..ranks.len() as i32);
    // Parts of the order whose texts agree in so many bytes.
    let mut ties = vec![(0..ranks.len(), 0)];
    while let Some((range, depth)) = ties.pop() {
        attention::poll()?;
        let (rows, mut rank) = (&mut order[range.clone()], range.start);
        let rest = |row: i32| &text(row as usize)[depth..];
        if rows.len() <= COMPARED {
            rows.sort_unstable_by_key(|&row| rest(row));
            for equal in rows.chunk_by(|&a, &b| rest(a) == rest(b)) {
                equal.iter().for_each(|&row| ranks[row as usize] = rank as i32);
                rank += equal.len();
            }
            continue;
        }
        let (mut keys, mut sorted) = (memory::filled(rows.len(), 0)?, memory::filled(rows.len(), 0)?);
        parallel::fill(&mut keys, 16, |span, out| {
            out.iter_mut().zip(&rows[span]).for_each(|(out, &row)| *out = text_key(rest(row)))
        })?;
        grade(&Keys::plain(&squeezed(&keys)?)?, &mut sorted)?;
        let keys: Vec<u64> = sorted.iter().map(|&at| keys[at as usize]).collect();
        sorted.iter_mut().for_each(|at| *at = rows[*at as usize]);
        rows.copy_from_slice(&sorted);
        for equal in keys.chunk_by(|a, b| a == b) {
            let tied = rank..rank + equal.len();
            if equal.len() > 1 && equal[0] as u8 > KEYED_TEXT as u8 {
                ties.push((tied, depth + KEYED_TEXT));
            } else {
                order[tied].iter().for_each(|&row| ranks[row as usize] = rank as i32);
            }
            rank += equal.len();
        }
    }
    Ok(())
}

/// Keys in the same order, without the bits in which all agree. Text has many, and a radix pass over them does nothing.
fn squeezed(keys: &[u64]) -> Result<Vec<u64>> {
    let (varying, mut out) = (keys.iter().fold(0, |bits, key| bits | key ^ keys[0]), memory::filled(keys.len(), 0)?);
    parallel::fill(&mut out, 4, |span, out| {
        map(
            &keys[span],
            out,
            #[inline(always)]
            move |key| extract(key, varying),
        )
    })?;
    Ok(out)
}

/// A number that is in the order of the first few bytes.
#[inline]
pub fn text_key(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) | 0xff,
        // Reads that overlap take the place of a loop.
        None if let Some((first, last)) = text.first_chunk().zip(text.last_chunk()) => {
            let (first, last) = (u64::from(u32::from_be_bytes(*first)), u64::from(u32::from_be_bytes(*last)));
            first << 32 | last << (64 - 8 * text.len()) | text.len() as u64
        }
        None => {
            text.iter().zip((1..8).rev()).fold(text.len() as u64, |key, (&byte, at)| key | u64::from(byte) << (8 * at))
        }
    }
}
