//! Finds the cells in a run of whole rows.
//!
//! Regular text, where every row is full and quotes only enclose cells, is split 64 bytes at a time with bit masks.
//! Anything else goes through [`Dialect::read_row`].

use fearless_simd::{Simd, prelude::*, u8x64};

use super::record::{BadQuote, Dialect, Span, between, range, unwrap};
use crate::kernel::simd::{has_whole_lines, vectorized};
use crate::runtime::tuning;

/// What every row must be.
#[derive(Clone, Copy)]
pub struct Shape {
    pub dialect: Dialect,
    pub width: usize,
    /// The fewest cells that a row may have.
    pub least: usize,
}

/// Where the cells of some text lie. Its memory is reused from one text to the next.
#[derive(Default)]
pub struct Grid {
    /// Where each cell starts; the next mark is just past its end.
    marks: Vec<u32>,
    /// How many marks there are from one row to the next.
    stride: usize,
    pub rows: usize,
    has_returns: bool,
}

/// What is wrong with a row, and where.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    Quote { at: usize, column: usize },
    Width { at: usize, cells: usize },
}

/// Where splitting stopped because the text ends inside quotes.
#[derive(Debug, PartialEq, Eq)]
pub struct Unfinished {
    pub row: usize,
    pub quote: usize,
    pub column: usize,
}

impl Grid {
    /// Splits `text`, which ends with a newline. Blank rows are left out, unless there is only one column.
    pub fn split(&mut self, text: &[u8], shape: Shape) -> Result<Option<Unfinished>, Fault> {
        self.has_returns = memchr::memchr(b'\r', text).is_some();
        if tuning::pays(0, 0) && self.split_regular(text, shape) { Ok(None) } else { self.split_any(text, shape) }
    }

    /// The cells of one column.
    pub fn column(&self, text: &[u8], column: usize) -> Vec<Span> {
        let (marks, stride) = (self.marks.as_slice(), self.stride);
        let pair = move |row: usize| {
            Span::try_from(&marks[row * stride + column..row * stride + column + 2]).expect("it is a pair")
        };
        let mut cells: Vec<Span> = (0..self.rows).map(pair).collect();
        vectorized!(cells.iter_mut().for_each(|cell| *cell = between(*cell)));
        if column + 2 >= stride && self.has_returns {
            for [start, end] in &mut cells {
                *end -= u32::from(end > start && text[*end as usize - 1] == b'\r');
            }
        }
        cells
    }

    fn split_any(&mut self, text: &[u8], shape: Shape) -> Result<Option<Unfinished>, Fault> {
        self.marks.clear();
        (self.stride, self.rows) = (shape.width + 1, 0);
        let mut at = 0;
        while at < text.len() {
            let first = self.marks.len();
            self.marks.push(at as u32);
            let row = shape.dialect.read_row(text, at, &mut self.marks);
            let cells = self.marks.len() - first - 1;
            let end = match row {
                Ok(end) => end,
                Err(BadQuote::Unclosed(quote)) => return Ok(Some(Unfinished { row: at, quote, column: cells })),
                Err(BadQuote::Misplaced(at)) => return Err(Fault::Quote { at, column: cells }),
            };
            if shape.width > 1 && shape.dialect.is_blank(&text[at..end]) {
                self.marks.truncate(first);
            } else {
                let mut extras = self.marks[first..].array_windows().skip(shape.width);
                if cells < shape.least || extras.any(|pair| !unwrap(&text[range(&between(*pair))]).0.is_empty()) {
                    return Err(Fault::Width { at, cells });
                }
                self.marks.resize(first + self.stride, end as u32);
                self.rows += 1;
            }
            at = end;
        }
        Ok(None)
    }

    fn split_regular(&mut self, text: &[u8], Shape { dialect, width, .. }: Shape) -> bool {
        let marks = &mut self.marks;
        let Some((cells, rows)) = vectorized!(simd => mark_cells(simd, text, dialect, marks)) else { return false };
        (self.stride, self.rows) = (width, rows);
        let is_full = |row: usize| {
            let row = &text[marks[row * width] as usize..marks[(row + 1) * width] as usize];
            row.last() == Some(&dialect.newline) && (width == 1 || !dialect.is_blank(row))
        };
        cells == rows * width && (0..rows).all(is_full)
    }
}

/// Marks each separator and newline outside quotes, and counts the cells and rows. Gives up at a stray quote.
#[inline(always)]
fn mark_cells<S: Simd>(simd: S, text: &[u8], dialect: Dialect, marks: &mut Vec<u32>) -> Option<(usize, usize)> {
    let (blocks, tail) = text.as_chunks::<64>();
    let mut last = [b'x'; 64];
    last[..tail.len()].copy_from_slice(tail);
    marks.resize(marks.len().max(1), 0);
    marks[0] = 0;
    let (mut count, mut rows, lanes) = (1, 0, u8x64::from_fn(simd, |lane| lane as u8));
    let mut quoting = Quoting { inside: 0, edges: 1 << 63, closers: 0, returns: 0 };
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::from_slice(simd, block);
        let (newlines, quotes) = (find(simd, bytes, dialect.newline), find(simd, bytes, b'"'));
        let mut ends = newlines | find(simd, bytes, dialect.separator);
        if quotes | quoting.inside | quoting.closers | quoting.returns == 0 {
            quoting.edges = ends;
        } else {
            ends &= !quoting.advance(quotes, ends, newlines, find(simd, bytes, b'\r') & !newlines)?;
        }
        rows += (ends & newlines).count_ones() as usize;
        if marks.len() < count + 64 {
            marks.resize(2 * count + 64, 0);
        }
        let out: &mut [u32; 64] = marks[count..].first_chunk_mut().expect("there is room");
        let found = ends.count_ones() as usize;
        let listed = if has_whole_lines(simd) { lanes.compress(SimdMask::from_bitmask(simd, ends)) } else { lanes };
        // Writing a few marks too many costs less than a mispredicted branch.
        for (group, out) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            if 16 * group >= found {
                break;
            }
            for (out, &lane) in out.iter_mut().zip(&listed.as_slice()[16 * group..]) {
                *out = 64 * index as u32 + 1 + if has_whole_lines(simd) { lane.into() } else { ends.trailing_zeros() };
                ends &= ends.wrapping_sub(1);
            }
        }
        count += found;
    }
    (quoting.inside == 0).then_some((count - 1, rows))
}

#[inline(always)]
fn find<S: Simd>(simd: S, bytes: u8x64<S>, byte: u8) -> u64 {
    bytes.simd_eq(u8x64::splat(simd, byte)).to_bitmask()
}

/// What the last block leaves to the next, each in its top bit.
struct Quoting {
    /// All ones inside quotes.
    inside: u64,
    /// What an opening quote may follow: the end of a cell, or the first of two quotes.
    edges: u64,
    closers: u64,
    /// Carriage returns after closing quotes.
    returns: u64,
}

impl Quoting {
    /// The bytes of a block that are inside quotes, if all its quotes are in their places.
    #[inline(always)]
    fn advance(&mut self, quotes: u64, ends: u64, newlines: u64, returns: u64) -> Option<u64> {
        let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, shift| parity ^ parity << shift) ^ self.inside;
        let after = |now: u64, before: u64| now << 1 | before >> 63;
        let (edges, closers) = (ends | quotes, quotes & !inside);
        let closed = after(closers, self.closers);
        let stray = quotes & inside & !after(edges, self.edges)
            | closed & !(edges | returns)
            | after(closed & returns, self.returns) & !newlines;
        *self = Self { inside: (inside as i64 >> 63) as u64, edges, closers, returns: closed & returns };
        (stray == 0).then_some(inside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_agree_with_the_plain_reader() {
        let cells =
            ["a", "12345", "", " ", "\"b,\n\"", "\"\"\"c\"\"\"", "\"\"", "\"d\"\r", "5\" e", "\"f\" g", " \"h\""];
        let mut random = fastrand::Rng::with_seed(2);
        let mut regular = 0;
        tuning::in_every_tuning(|| {
            for _ in 0..300 {
                let (width, variety) = (random.usize(1..5), random.usize(1..=cells.len()));
                let mut text = String::new();
                for index in 1..=width * random.usize(1..30) {
                    text += cells[random.usize(..variety)];
                    text += if index % width == 0 || random.u8(..) == 0 { ["\n", "\r\n"][variety % 2] } else { "," };
                }
                let shape = Shape { dialect: Dialect { separator: b',', newline: b'\n' }, width, least: width };
                let (text, mut fast, mut plain) = (text.as_bytes(), Grid::default(), Grid::default());
                (fast.has_returns, plain.has_returns) = (true, true);
                if fast.split_regular(text, shape) {
                    assert_eq!(plain.split_any(text, shape), Ok(None));
                    assert!((0..width).all(|column| fast.column(text, column) == plain.column(text, column)));
                    regular += 1;
                }
            }
        });
        assert!(regular > 500);
    }
}
