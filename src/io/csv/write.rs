//! Writes CSV that reads back as the same table, and that a spreadsheet will not run.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::layout::{SEPARATORS, value_of};
use super::record::needs_guard;
use crate::error::Result;
use crate::io::sink::Sink;
use crate::io::table::cells::{self, Cell, Cells};
use crate::io::table::options::Options;
use crate::io::text;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, match_ints};
use crate::kernel::simd::baseline;
use crate::value::Value;

/// A column's distinct cells are spelled ahead if each is used this often, on average.
const REUSE: usize = 4;

/// `usual` is the separator that the file's extension suggests.
pub fn write(sink: &mut Sink, table: &Value, options: &Options, usual: u8) -> Result<()> {
    let (table, rows) = cells::chosen(table, options)?;
    let separator = options.separator.unwrap_or(usual);
    let encoding = options.encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
    let encoded = |text: Vec<u8>| {
        encoding.map_or(Ok(None), |to| text::encode(&text, to).map(Some)).map(|new| new.unwrap_or(text))
    };
    let mut style = Style::new(separator, options, &SEPARATORS);
    if options.header != Some(false) {
        let mut header = Vec::new();
        for name in table.keys() {
            let name = name.bytes();
            let is_misleading =
                name.is_empty() || name.starts_with(b"sep=") || name.starts_with(b"# ") || value_of(name).is_some();
            style.text(name, is_misleading, &mut header);
            header.push(separator);
        }
        *header.last_mut().expect("there is a column") = b'\n';
        sink.write(&encoded(header)?)?;
    }
    if table.len() > 1 {
        style = Style::new(separator, options, &[]);
    }
    let columns = cells::each_column(&table, Cells::of)?;
    let row_size = columns.iter().map(|cells| cells.usual_size(rows)).sum();
    let columns: Vec<_> = columns.into_iter().map(|cells| Spelling::new(cells, rows, &style)).collect();
    let blocks = cells::blocks(rows, row_size);
    sink.write_blocks(blocks.len(), &|index| encoded(style.rows(&columns, blocks[index].clone(), row_size)))
}

struct Style<'a> {
    separator: u8,
    decimal: u8,
    null: &'a [u8],
    /// Whether text that holds a byte needs quotes.
    is_special: [bool; 256],
    /// Whether a number or a time can hold the separator.
    quotes_values: bool,
}

/// A column, ready to be written.
enum Spelling<'a> {
    EachCell(Cells<'a>),
    /// Ints or codes, the least of them, and the text of each from there up, then of the null.
    Ahead(Items<'a>, i64, Vec<Short>),
}

/// What there is of a column for a block of rows.
enum Fetched<'b, 'a> {
    Nothing(&'b Cells<'a>),
    Cells(Vec<Cell<'a>>),
    Spelled(Vec<Short>),
}

/// Text of up to 15 bytes with its length in the last, which can be copied without a loop.
type Short = [u8; 16];

impl<'a> Spelling<'a> {
    fn new(cells: Cells<'a>, rows: usize, style: &Style) -> Self {
        Self::ahead(&cells, rows, style).unwrap_or(Self::EachCell(cells))
    }

    fn ahead(cells: &Cells<'a>, rows: usize, style: &Style) -> Option<Self> {
        let (items, bounds) = match cells {
            Cells::Ints(items, _) => (*items, Bounds::of(*items)),
            Cells::Symbols(items, Some(symbols)) => (*items, Bounds::below(symbols.len())),
            _ => return None,
        };
        let cell = |int: i64| match cells {
            Cells::Symbols(_, Some(symbols)) => Cell::Text(symbols[int as usize].bytes()),
            Cells::Ints(_, Some(unit)) => Cell::Time(*unit, int),
            _ => Cell::Int(int),
        };
        let mut text = Vec::new();
        let spell = |cell| {
            text.clear();
            style.cell(cell, &mut text);
            let mut short = [text.len() as u8; 16];
            short[..15].get_mut(..text.len())?.copy_from_slice(&text);
            Some(short)
        };
        (bounds.width() <= (rows / REUSE) as u64).then_some(())?;
        let spelled = (bounds.min..=bounds.max).map(cell).chain([Cell::Null]).map(spell).collect::<Option<_>>()?;
        Some(Self::Ahead(items, bounds.min, spelled))
    }

    /// Fetching the text of some rows in one loop lets the cache misses overlap.
    fn fetch(&self, rows: Range<usize>) -> Fetched<'_, 'a> {
        let (items, least, spelled) = match self {
            Self::Ahead(items, least, spelled) => (items, least, spelled),
            Self::EachCell(cells) => return cells.fetch_symbols(rows).map_or(Fetched::Nothing(cells), Fetched::Cells),
        };
        let text = |int: i64| spelled[(int.wrapping_sub(*least) as usize).min(spelled.len() - 1)];
        Fetched::Spelled(match_ints!(*items, ints => ints[rows].iter().map(|int| text(int.to_wide())).collect(),
            bits => rows.map(|row| text(bits.int(row))).collect(),
        ))
    }
}

impl<'a> Style<'a> {
    /// Text that holds one of `others` is quoted too, lest a reader take that for the separator.
    fn new(separator: u8, options: &'a Options, others: &[u8]) -> Self {
        let mut is_special = [false; 256];
        for &byte in [separator, b'"', b'\r', b'\n'].iter().chain(others) {
            is_special[usize::from(byte)] = true;
        }
        let decimal = options.decimal.unwrap_or(b'.');
        let null = options.nulls.iter().flatten().next().map_or(b"".as_slice(), Vec::as_slice);
        let quotes_values = separator == decimal || separator.is_ascii_alphanumeric() || b"-+.:".contains(&separator);
        Self { separator, decimal, null, is_special, quotes_values }
    }

    fn rows(&self, columns: &[Spelling], rows: Range<usize>, row_size: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(rows.len() * row_size / 4 * 5);
        let fetched: Vec<_> = columns.iter().map(|column| column.fetch(rows.clone())).collect();
        for (index, row) in rows.enumerate() {
            let start = out.len();
            for column in &fetched {
                match column {
                    Fetched::Nothing(cells) => self.cell(cells.get(row), &mut out),
                    Fetched::Cells(cells) => self.cell(cells[index], &mut out),
                    Fetched::Spelled(texts) => {
                        let end = out.len() + usize::from(texts[index][15]);
                        out.extend_from_slice(&texts[index]);
                        out.truncate(end);
                    }
                }
                out.push(self.separator);
            }
            // A row of nulls must not pass for a blank one.
            if out.len() - start == columns.len() {
                out.splice(start..start, *b"\"\"");
            }
            out.pop();
            out.push(b'\n');
        }
        out
    }

    #[inline]
    fn cell(&self, cell: Cell, out: &mut Vec<u8>) {
        match cell {
            Cell::Null | Cell::Text(b"") => out.extend_from_slice(self.null),
            Cell::Text(text) => self.text(text, text == b"NA" || text == self.null, out),
            value if self.decimal == b'.' && !self.quotes_values => value.write(out),
            value => {
                let mut text = Vec::new();
                value.write(&mut text);
                if let (Cell::Float(_), Some(point)) = (value, text.iter_mut().find(|byte| **byte == b'.')) {
                    *point = self.decimal;
                }
                self.text(&text, false, out);
            }
        }
    }

    fn text(&self, text: &[u8], insist_on_quotes: bool, out: &mut Vec<u8>) {
        let guard: &[u8] = if needs_guard(text) { b"'" } else { b"" };
        let is_padded = text.trim_ascii().len() < text.len() || text.starts_with(text::BYTE_ORDER_MARK);
        if !(insist_on_quotes || is_padded || text.iter().any(|&byte| self.is_special[usize::from(byte)])) {
            out.extend_from_slice(guard);
            return out.extend_from_slice(text);
        }
        out.push(b'"');
        out.extend_from_slice(guard);
        double_quotes(text, out);
        out.push(b'"');
    }
}

/// Appends text with each quote twice. A register is copied whatever it holds, and what follows a quote is taken back.
fn double_quotes(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(chunk) = text.first_chunk::<32>() {
        let (start, quotes) = (out.len(), u8x32::from_slice(baseline(), chunk).simd_eq(b'"').to_bitmask());
        let len = (quotes | 1 << 31).trailing_zeros() as usize + 1;
        out.extend_from_slice(chunk);
        out.truncate(start + len);
        out.push(b'"');
        out.truncate(start + len + usize::from(quotes != 0));
        text = &text[len..];
    }
    for part in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(part);
        out.extend(part.last().filter(|&&byte| byte == b'"'));
    }
}
