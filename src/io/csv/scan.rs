//! One pass over the rows of a file.
//!
//! The file is cut into chunks at what look like ends of rows. Threads read a wave of chunks into pieces, then add
//! the pieces to their columns. A chunk that ends inside quotes shows that the next cut was wrong, so the wave ends there.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::cells::{Findings, Memory, Misfit, Plan};
use super::grid::{Fault, Grid, Unfinished};
use super::layout::{LONGEST_ROW, Layout};
use crate::error::{Error, Result, error};
use crate::io::progress::Progress;
use crate::io::source::Source;
use crate::io::table::column::{Column, Piece};
use crate::io::text::is_utf8;
use crate::kernel::parallel;
use crate::runtime::memory;
use crate::runtime::tuning::{FastPaths, Tuning};

/// A chunk, its marks and its pieces fit in a core's own cache.
const CHUNK: usize = 1 << 17;
/// In a wide file chunks are larger, so that a piece is still worth its bookkeeping.
const CHUNK_A_COLUMN: usize = 1 << 10;
const CHUNKS_A_THREAD: usize = 32;
/// How much is read in search of the end of a row.
const LOOKAHEAD: usize = 1 << 12;

/// Why a pass did not finish.
pub enum Stop {
    /// The bytes have to be decoded first.
    NotUtf8,
    /// A fault in the chunk that starts here. It is not yet an error, because finding its line reads the file again.
    Broken(usize, Fault),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A column to read in a pass, and what has come of it.
pub struct Target<'a> {
    pub position: usize,
    pub plan: Plan<'a>,
    pub column: Column,
    pub findings: Findings,
    /// The first cell that did not fit, placed in the file. Nothing after it was read.
    pub misfit: Option<Misfit>,
}

pub struct Scanner<'a> {
    pub source: &'a Source,
    pub layout: &'a Layout,
    /// Where the rows lie in the source.
    pub rows: Range<usize>,
    pub progress: &'a Progress,
}

#[derive(Default)]
struct Scratch {
    text: Vec<u8>,
    grid: Grid,
    memories: Vec<Memory>,
}

struct Chunk {
    start: usize,
    rows: usize,
    unfinished: Option<Unfinished>,
    /// For each target, unless it has already met a misfit.
    pieces: Vec<Option<Result<(Piece, Findings), Misfit>>>,
}

impl Scanner<'_> {
    /// Reads the rows into `targets`, or only the first chunk as a `trial`. Gives an estimate of the rows in the file.
    pub fn pass(&self, targets: &mut [Target], trial: bool) -> Result<usize, Stop> {
        let forced = Tuning::current().fast_paths == FastPaths::Forced;
        let usual = if forced { 16 } else { CHUNK.max(CHUNK_A_COLUMN * self.layout.shape.width).min(LONGEST_ROW / 16) };
        let most_chunks = if trial { 1 } else { CHUNKS_A_THREAD * parallel::threads() };
        let (mut at, mut size, mut count, mut rows) = (self.rows.start, usual, most_chunks, 0);
        let spare = Mutex::new(Vec::<Scratch>::new());
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        self.progress.expect(if trial { 0 } else { self.rows.len() });
        while at < self.rows.end && !(trial && rows > 0) {
            let (start, ranges) = (at, self.cut(at, size, count)?);
            let (work, plans) = (8 * size * ranges.len(), &*targets);
            let results = parallel::map(work, ranges.iter(), |range| {
                let mut scratch = { spare().pop() }.unwrap_or_default();
                let chunk = self.read(range, plans, &mut scratch);
                spare().push(scratch);
                chunk
            })?;
            let mut chunks = Vec::new();
            (size, count) = (usual, most_chunks.min(2 * count));
            for (range, chunk) in ranges.iter().zip(results) {
                let chunk = chunk?;
                let stop = chunk
                    .unfinished
                    .as_ref()
                    .map(|open| (range.start + open.row, range.start + open.quote, open.column));
                (at, rows) = (stop.map_or(range.end, |(row, ..)| row), rows + chunk.rows);
                chunks.push(chunk);
                if let Some((_, quote, column)) = stop {
                    if range.end == self.rows.end || 2 * (range.end - at) > LONGEST_ROW {
                        return Err(self.complain(quote, column, "this quote is never closed").into());
                    }
                    (size, count) = (usual.max(2 * (range.end - at)), 1);
                    break;
                }
            }
            parallel::try_map(work / 4, targets.iter_mut().enumerate(), |(index, target)| target.add(index, &chunks))?;
            self.progress.advance(if trial { 0 } else { at - start });
        }
        let (read, all) = (at - self.rows.start, self.rows.len());
        Ok(if read >= all { rows } else { (rows as f64 * all as f64 / read as f64 * 1.05) as usize })
    }

    /// Up to `count` chunks from `start` on, each of at least `size` bytes.
    fn cut(&self, mut start: usize, size: usize, count: usize) -> Result<Vec<Range<usize>>> {
        let mut ranges = Vec::new();
        while start < self.rows.end && ranges.len() < count {
            let mut end = start + size;
            while end < self.rows.end && end - start <= 2 * LONGEST_ROW {
                let window = self.source.bytes(end..self.rows.end.min(end + LOOKAHEAD))?;
                let found = self.likely_row_end(&window);
                end += found.unwrap_or(window.len());
                if found.is_some() {
                    break;
                }
            }
            if end - start > 2 * LONGEST_ROW {
                return Err(error!(Limit, "a row is longer than {}", memory::Size(LONGEST_ROW)));
            }
            ranges.push(start..end.min(self.rows.end));
            start = end;
        }
        Ok(ranges)
    }

    /// The position after the first newline that seems to be outside quotes, judging by the first quote that has a
    /// cell's edge on one side only.
    fn likely_row_end(&self, window: &[u8]) -> Option<usize> {
        let dialect = self.layout.shape.dialect;
        let is_edge = |byte: u8| [dialect.separator, dialect.newline, b'\r'].contains(&byte);
        let mut quotes = memchr::memchr_iter(b'"', window).enumerate();
        let starts_inside = quotes.find_map(|(earlier, at)| {
            let (before, after) = (*window.get(at.checked_sub(1)?)?, *window.get(at + 1)?);
            let is_telling = before != b'"' && after != b'"' && is_edge(before) != is_edge(after);
            is_telling.then_some(is_edge(after) == (earlier % 2 == 0))
        });
        let mut inside = starts_inside.unwrap_or(false);
        let mut stops = memchr::memchr2_iter(b'"', dialect.newline, window);
        let outside = stops.find(|&at| {
            inside ^= window[at] == b'"';
            window[at] != b'"' && !inside
        });
        // A stray quote can make all that follows look quoted.
        outside.or_else(|| memchr::memchr(dialect.newline, window)).map(|at| at + 1)
    }

    fn read(&self, range: &Range<usize>, targets: &[Target], scratch: &mut Scratch) -> Result<Chunk, Stop> {
        let Scratch { text, grid, memories } = scratch;
        let shape = self.layout.shape;
        if text.len() <= range.len() {
            // The text, its marks and its pieces.
            memory::reserve::<[u8; 8]>(range.len())?;
            text.resize(range.len() + LOOKAHEAD, 0);
        }
        self.source.read_at(range.start, &mut text[..range.len()])?;
        text[range.len()] = shape.dialect.newline;
        let text = &text[..range.len() + usize::from(text[range.len() - 1] != shape.dialect.newline)];
        if !is_utf8(text) {
            return Err(Stop::NotUtf8);
        } else if shape.least < shape.width {
            memory::reserve::<[u8; 12]>(memchr::memchr_iter(shape.dialect.newline, text).count() * shape.width)?;
        }
        let unfinished = grid.split(text, shape).map_err(|fault| Stop::Broken(range.start, fault))?;
        memories.resize_with(targets.len(), Memory::default);
        let read = |(target, memory): (&Target, &mut Memory)| {
            target.misfit.is_none().then(|| target.plan.read(text, &grid.column(text, target.position), memory))
        };
        let pieces = targets.iter().zip(memories).map(read).collect();
        Ok(Chunk { start: range.start, rows: grid.rows, unfinished, pieces })
    }

    /// The error for a fault in the chunk at `start`.
    pub fn explain(&self, start: usize, fault: &Fault) -> Error {
        let width = self.layout.shape.width;
        match *fault {
            Fault::Quote { at, column } => self
                .complain(start + at, column, "this quote is not closed at the end of a cell")
                .with_hint("a quote inside a quoted cell is written twice"),
            Fault::Width { at, cells } => {
                let problem = format!("the row has {cells} cell{}, not {width}", if cells == 1 { "" } else { "s" });
                self.complain(start + at, cells.min(width), &problem).with_hint(if cells < width {
                    "readwith's option ragged fills short rows with nulls, and drop leaves out lines at the end"
                } else {
                    "a cell that holds the separator needs quotes; readwith's option skip passes over a title"
                })
            }
        }
    }

    /// An error that names the line with position `at`, and a column.
    pub fn complain(&self, at: usize, column: usize, problem: &str) -> Error {
        let count =
            |span| Ok(memchr::memchr_iter(self.layout.shape.dialect.newline, &self.source.bytes(span)?).count());
        let name = self.layout.names.get(column).map(|name| format!(" ({name})")).unwrap_or_default();
        match parallel::spans(at, CHUNK).map(count).sum::<Result<usize>>() {
            Ok(above) => error!(File, "line {}, column {}{name}: {problem}", above + 1, column + 1),
            Err(error) => error,
        }
    }
}

impl Target<'_> {
    fn add(&mut self, index: usize, chunks: &[Chunk]) -> Result<()> {
        for chunk in chunks {
            match &chunk.pieces[index] {
                Some(Ok((piece, findings))) => {
                    self.findings.add(*findings);
                    self.column.push(piece)?;
                }
                Some(Err(misfit)) => {
                    self.misfit = Some(Misfit { at: chunk.start + misfit.at, text: misfit.text.clone() });
                    break;
                }
                None => break,
            }
        }
        Ok(())
    }
}
