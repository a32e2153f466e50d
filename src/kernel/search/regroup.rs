//! Moves a column's items into order of their rows' classes, and back, without a grade.
//!
//! Each thread reads its share of the rows in turn and has a piece of every class to itself, so while the classes are
//! not too many, both sides of the move are sequential.

use std::ops::Range;

use super::keys::Keys;
use crate::error::Result;
use crate::kernel::parallel;
use crate::runtime::{attention, memory};

/// A share has at least this many rows for each class.
const ROWS_A_CLASS: usize = 8;

pub struct Regrouping {
    /// Each share's rows, and how many of them each class has.
    shares: Vec<(Range<usize>, Vec<u32>)>,
    classes: usize,
}

impl Regrouping {
    /// For rows whose keys are the numbers of their classes.
    pub fn new(ids: &Keys) -> Result<Self> {
        let classes = ids.most() as usize + 1;
        let share = ids.len().div_ceil(parallel::threads()).max(ROWS_A_CLASS * classes).max(parallel::span());
        let shares = parallel::try_map(2 * ids.len(), parallel::spans(ids.len(), share), |rows| {
            Ok((rows.clone(), ids.tally(rows)?))
        })?;
        Ok(Self { shares, classes })
    }

    /// Where each class starts, then where the last ends.
    pub fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0; self.classes + 1];
        for class in 0..self.classes {
            offsets[class + 1] =
                self.shares.iter().fold(offsets[class], |end, (_, counts)| end + counts[class] as usize);
        }
        offsets
    }

    /// For each share, its piece of each class, which `cut` takes off the front of a column in class order.
    fn pieces<P>(&self, mut cut: impl FnMut(usize) -> Option<P>) -> Result<Vec<Vec<P>>> {
        let mut pieces = self.shares.iter().map(|_| memory::with_capacity(self.classes)).collect::<Result<Vec<_>>>()?;
        for class in 0..self.classes {
            for (pieces, (_, counts)) in pieces.iter_mut().zip(&self.shares) {
                pieces.extend(cut(counts[class] as usize));
            }
        }
        Ok(pieces)
    }

    /// Fills `out` with `items`, class by class.
    pub fn group<T: Copy + Send + Sync>(&self, ids: &Keys, items: &[T], mut out: &mut [T]) -> Result<()> {
        let pieces = self.pieces(|len| out.split_off_mut(..len))?;
        parallel::try_map(8 * items.len(), self.shares.iter().zip(pieces), |((rows, _), mut pieces)| {
            in_blocks(ids, rows, |start, ids| {
                for (&id, &item) in ids.iter().zip(&items[start..]) {
                    pieces[id as usize].split_off_first_mut().into_iter().for_each(|place| *place = item);
                }
            })
        })
        .map(drop)
    }

    /// Undoes [`Self::group`].
    pub fn restore<T: Copy + Send + Sync>(&self, ids: &Keys, mut grouped: &[T], out: &mut [T]) -> Result<()> {
        let (work, pieces) = (8 * out.len(), self.pieces(|len| grouped.split_off(..len))?);
        let outs = parallel::split(out, self.shares.iter().map(|(rows, _)| rows.len()));
        parallel::try_map(work, self.shares.iter().zip(pieces).zip(outs), |(((rows, _), mut pieces), out)| {
            in_blocks(ids, rows, |start, ids| {
                for (&id, place) in ids.iter().zip(&mut out[start - rows.start..]) {
                    pieces[id as usize].split_off_first().into_iter().for_each(|&item| *place = item);
                }
            })
        })
        .map(drop)
    }
}

#[inline(always)]
fn in_blocks(ids: &Keys, rows: &Range<usize>, mut visit: impl FnMut(usize, &[u64])) -> Result<()> {
    parallel::spans(rows.len(), parallel::span()).try_for_each(|span| {
        ids.blocks(rows.start + span.start..rows.start + span.end, &mut visit);
        attention::poll()
    })
}
