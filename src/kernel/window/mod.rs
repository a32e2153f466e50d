//! Moving windows, and other loops that look back along a vector that may be cut into runs.
//!
//! No window is made by subtracting from a running total, so a huge item or an infinity harms only the windows that
//! hold it.
//! - A narrow window is built by doubling: windows of 2 from windows of 1, of 4 from 2, each a vector loop in cache.
//! - Otherwise the run is cut into blocks as long as the window. A window is the end of one block and the start of
//!   the next, so two scans of each block give them all (van Herk; Gil and Werman).
//!
//! The choice depends only on the window and the run, so jobs and threads never change a sum's rounding.

mod fold;

use std::ops::Range;

pub use fold::{Fold, Greatest, Least, Number, Sum};

use super::item::Items;
use super::parallel;
use super::simd::vectorized;
use crate::error::Result;

/// The widest window, and the shortest run, that doubling is used for.
const DOUBLED_WINDOW: usize = 512;
const DOUBLED_RUN: usize = 48;
/// The least output in one stretch: its input and scratch stay in cache.
const STRETCH: usize = 2048;
/// The work an item takes, for [`parallel`].
const COST: usize = 4;

/// Where the windows lie: each ends at an item, and reaches back `width` items or to the start of that item's run.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    /// Where each run starts, then where the last one ends.
    pub offsets: &'a [usize],
    /// At least 1.
    pub width: usize,
}

/// Some consecutive windows, and the items that they need.
struct Stretch<'a> {
    windows: Windows<'a>,
    input: Range<usize>,
    output: Range<usize>,
}

#[derive(Default)]
struct Scratch<T> {
    items: Vec<T>,
    counts: Vec<T>,
    work: [Vec<T>; 2],
}

/// Writes the output of a stretch.
type Job<'a, T> = dyn Fn(&Stretch, &mut Scratch<T>, &mut [T]) + Sync + 'a;

/// The runs that have items in `range`.
fn runs_over(offsets: &[usize], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let first = offsets.partition_point(|&offset| offset <= range.start).saturating_sub(1);
    let runs = offsets[first..].array_windows().map(|&[start, end]| start..end);
    runs.take_while(move |run| run.start < range.end).filter(|run| !run.is_empty())
}

impl Windows<'_> {
    /// Folds each window of `items`, which are not bits, skipping nulls.
    pub fn fold<T: Number, F: Fold<T>>(self, items: Items, nulls: bool, out: &mut [T]) -> Result<()> {
        self.for_stretches(out, &|stretch, scratch, out| {
            let mut items = stretch.load(items, nulls, &mut scratch.items);
            if nulls && !F::IDENTITY.is_null() && has_nulls(items) {
                scratch.counts.resize(items.len(), F::IDENTITY);
                super::convert::map(items, &mut scratch.counts, |item| if item.is_null() { F::IDENTITY } else { item });
                items = &scratch.counts;
            }
            stretch.fold::<T, F>(items, &mut scratch.work, out);
        })
    }

    /// The mean of the items in each window that are not null.
    pub fn average(self, items: Items, nulls: bool, out: &mut [f64]) -> Result<()> {
        self.for_stretches(out, &|stretch, scratch, out| {
            let items = stretch.load(items, nulls, &mut scratch.items);
            if nulls && has_nulls(items) {
                let mut known = vec![0.0; items.len()];
                super::convert::map(items, &mut known, |item| if item.is_nan() { 0.0 } else { item });
                stretch.fold::<f64, Sum>(&known, &mut scratch.work, out);
                super::convert::map(items, &mut known, |item| if item.is_nan() { 0.0 } else { 1.0 });
                scratch.counts.resize(out.len(), 0.0);
                stretch.fold::<f64, Sum>(&known, &mut scratch.work, &mut scratch.counts);
                return vectorized!(out.iter_mut().zip(&scratch.counts).for_each(|(sum, count)| *sum /= count));
            }
            stretch.fold::<f64, Sum>(items, &mut scratch.work, out);
            vectorized!(for (run, part) in stretch.parts() {
                let (before, width) = ((part.start - run.start) as f64, self.width as f64);
                let out = &mut out[part.start - stretch.output.start..][..part.len()];
                let (growing, full) =
                    out.split_at_mut((run.start + self.width).clamp(part.start, part.end) - part.start);
                growing.iter_mut().zip(1i64..).for_each(|(sum, count)| *sum /= before + count as f64);
                full.iter_mut().for_each(|sum| *sum /= width);
            })
        })
    }

    fn for_stretches<T: Number>(self, out: &mut [T], job: &Job<T>) -> Result<()> {
        let size = STRETCH.min(parallel::span()).max(8 * self.width);
        let share = parallel::span().next_multiple_of(size);
        let (work, jobs) = (out.len() * COST, parallel::spans(out.len(), share).zip(out.chunks_mut(share)));
        parallel::map_with(work, jobs, Scratch::default, |scratch, (span, out)| {
            for (start, out) in span.step_by(size).zip(out.chunks_mut(size)) {
                let output = start..start + out.len();
                let run_start = runs_over(self.offsets, output.clone()).next().map_or(start, |run| run.start);
                let input = self.first_needed(run_start, start)..output.end;
                job(&Stretch { windows: self, input, output }, scratch, out);
            }
        })?;
        Ok(())
    }

    /// The start of the block before the one that holds `position`.
    fn first_needed(self, run_start: usize, position: usize) -> usize {
        if position == run_start {
            return position;
        }
        run_start + ((position - run_start) / self.width).saturating_sub(1) * self.width
    }
}

fn has_nulls<T: Number>(items: &[T]) -> bool {
    vectorized!(items.iter().fold(false, |found, item| found | item.is_null()))
}

impl Stretch<'_> {
    /// The input as items of type `T`.
    fn load<'a, T: Number>(&self, items: Items<'a>, nulls: bool, scratch: &'a mut Vec<T>) -> &'a [T] {
        let items = items.slice(self.input.clone());
        if items.storage() == T::STORAGE {
            return items.cast();
        }
        scratch.resize(items.len(), T::default());
        super::convert::convert(items, T::wrap_mut(scratch), nulls);
        scratch
    }

    /// Each run, with the part of it that is in the output.
    fn parts(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let Range { start, end } = self.output;
        runs_over(self.windows.offsets, start..end)
            .map(move |run| (run.clone(), run.start.max(start)..run.end.min(end)))
    }

    fn fold<T: Number, F: Fold<T>>(&self, input: &[T], work: &mut [Vec<T>; 2], out: &mut [T]) {
        for (run, part) in self.parts() {
            let (first, width) = (self.windows.first_needed(run.start, part.start), self.windows.width.min(run.len()));
            let items = &input[first - self.input.start..part.end - self.input.start];
            let out = &mut out[part.start - self.output.start..][..part.len()];
            if width <= DOUBLED_WINDOW && run.len() >= DOUBLED_RUN {
                by_doubling::<T, F>(items, width, work, out);
            } else {
                by_blocks::<T, F>(items, width, &mut work[0], out);
            }
        }
    }
}

/// Folds the windows that end at the last `out.len()` items.
fn by_doubling<T: Number, F: Fold<T>>(items: &[T], width: usize, work: &mut [Vec<T>; 2], out: &mut [T]) {
    let (len, padded) = (out.len() + width - 1, &mut Vec::new());
    let items = if items.len() >= len {
        &items[items.len() - len..]
    } else {
        padded.reserve(len);
        padded.resize(len - items.len(), F::IDENTITY);
        padded.extend_from_slice(items);
        padded
    };
    if width == 1 {
        return out.copy_from_slice(items);
    }
    let [from, to] = work;
    // Each step doubles the windows in `from`, which start at each item, and adds an item if the width has that bit.
    for bit in (0..width.ilog2()).rev() {
        let (half, next) = (width >> (bit + 1), width >> bit);
        to.resize(to.len().max(if bit == 0 { 0 } else { len }), F::IDENTITY);
        let source = if half == 1 { items } else { &from[..] };
        let target = if bit == 0 { &mut *out } else { &mut to[..len + 1 - next] };
        let pairs = target.iter_mut().zip(source.iter().zip(&source[half..]));
        if next.is_multiple_of(2) {
            vectorized!(pairs.for_each(|(out, (&a, &b))| *out = F::combine(a, b)));
        } else {
            vectorized!(pairs.zip(&items[2 * half..]).for_each(|((out, (&a, &b)), &c)| {
                *out = F::combine(F::combine(a, b), c);
            }));
        }
        std::mem::swap(from, to);
    }
}

/// As [`by_doubling`], where `items` start a block.
fn by_blocks<T: Number, F: Fold<T>>(items: &[T], width: usize, work: &mut Vec<T>, out: &mut [T]) {
    work.resize(work.len().max(items.len()), F::IDENTITY);
    let mut previous: &[T] = &[];
    for (block, windows) in items.chunks(width).zip(work.chunks_mut(width)) {
        let mut total = F::IDENTITY;
        for (&item, window) in block.iter().zip(&mut *windows) {
            total = F::combine(total, item);
            *window = total;
        }
        let mut total = F::IDENTITY;
        for at in (1..previous.len()).rev() {
            total = F::combine(previous[at], total);
            if at <= block.len() {
                windows[at - 1] = F::combine(total, windows[at - 1]);
            }
        }
        previous = block;
    }
    out.copy_from_slice(&work[items.len() - out.len()..items.len()]);
}

/// Moves the items of each run `by` places later (earlier if negative), with `missing` in the places left empty.
pub fn shift<T: Copy + Send + Sync>(
    items: &[T],
    offsets: &[usize],
    by: isize,
    missing: T,
    out: &mut [T],
) -> Result<()> {
    parallel::fill(out, 1, |span, out| {
        for run in runs_over(offsets, span.clone()) {
            let (start, end) = (run.start.max(span.start), run.end.min(span.end));
            let moved = |edge: usize| edge.saturating_add_signed(by).clamp(start, end);
            let (kept, out) = (moved(run.start)..moved(run.end), &mut out[start - span.start..end - span.start]);
            out[..kept.start - start].fill(missing);
            out[kept.end - start..].fill(missing);
            if !kept.is_empty() {
                let source = kept.start.wrapping_sub(by as usize);
                out[kept.start - start..kept.end - start].copy_from_slice(&items[source..][..kept.len()]);
            }
        }
    })
}

/// Writes `f` of each item and the one before. The first item of a run is written as it is.
pub fn with_previous(
    items: &[f64],
    offsets: &[usize],
    f: impl Fn(f64, f64) -> f64 + Sync,
    out: &mut [f64],
) -> Result<()> {
    parallel::fill(out, 1, |span, out| {
        let first = span.start.max(1).min(span.end);
        let pairs = items[first..span.end].iter().zip(&items[first.saturating_sub(1)..]);
        vectorized!(
            out[first - span.start..].iter_mut().zip(pairs).for_each(|(out, (&item, &before))| *out = f(item, before))
        );
        for run in runs_over(offsets, span.clone()).filter(|run| run.start >= span.start) {
            out[run.start - span.start] = items[run.start];
        }
    })
}

/// The offsets of some runs at a time: enough of them to make a job.
pub fn whole_runs(mut offsets: &[usize]) -> impl Iterator<Item = &[usize]> {
    std::iter::from_fn(move || {
        let runs = offsets.get(1..)?.partition_point(|&end| end < offsets[0] + parallel::span()).max(1);
        let job = offsets.get(..=runs)?;
        offsets = &offsets[runs..];
        Some(job)
    })
}

/// Writes the state after each item, which starts as `initial` in each run. Whole runs are shared among threads.
pub fn scan<T: Copy + Send + Sync>(
    items: &[T],
    offsets: &[usize],
    initial: T,
    step: impl Fn(T, T) -> T + Sync,
    out: &mut [T],
) -> Result<()> {
    let jobs: Vec<_> = whole_runs(offsets).collect();
    let outs = parallel::split(out, jobs.iter().map(|offsets| offsets[offsets.len() - 1] - offsets[0]));
    parallel::map(items.len() * COST, jobs.into_iter().zip(outs), |(offsets, out)| {
        for run in offsets.windows(2) {
            let mut state = initial;
            for (&item, out) in items[run[0]..run[1]].iter().zip(&mut out[run[0] - offsets[0]..]) {
                state = step(state, item);
                *out = state;
            }
        }
    })?;
    Ok(())
}

#[cfg(test)]
mod tests;
