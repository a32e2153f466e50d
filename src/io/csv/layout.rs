//! Works out from the top of a file what separates its cells, where its table starts and what the columns are called.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::grid::Shape;
use super::record::{Dialect, text_of, unwrap};
use crate::error::{Result, error, fail};
use crate::io::source::Source;
use crate::io::table::calendar::Order;
use crate::io::table::names::distinct_names;
use crate::io::table::number::Number;
use crate::io::table::options::Options;
use crate::io::table::reading::Reading;
use crate::io::text::BYTE_ORDER_MARK;
use crate::value::{Sym, Unit};

/// Of separators that fit equally well the first wins: a comma is the likeliest to be part of a cell.
pub const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The longest row, in bytes.
pub const LONGEST_ROW: usize = 1 << 30;
const SAMPLE_BYTES: usize = 1 << 16;
const SAMPLE_ROWS: usize = 64;
/// The sample grows until it has this many rows.
const FEWEST_ROWS: usize = 4;

pub struct Layout {
    pub shape: Shape,
    pub names: Vec<Sym>,
    /// How many columns have names of their own or come before one that has.
    pub named: usize,
    /// Where the first row of data starts.
    pub start: usize,
}

/// A row that is not blank.
struct Row<'a> {
    cells: Vec<&'a [u8]>,
    start: usize,
    end: usize,
    after_blank: bool,
}

/// The first rows, as one dialect has them.
struct Sample<'a> {
    dialect: Dialect,
    rows: Vec<Row<'a>>,
    /// The position of the table's first row.
    top: usize,
    /// Where a row starts that could not be read.
    broken: Option<usize>,
}

impl Layout {
    /// `usual` is the separator that the file's extension suggests. A file without rows has no layout.
    pub fn of(source: &Source, options: &Options, usual: u8) -> Result<Option<Self>> {
        let mut size = SAMPLE_BYTES;
        loop {
            let mut head = source.head(size)?.to_vec();
            let is_all = size >= source.len().min(LONGEST_ROW);
            let newline = newline_of(&head);
            if is_all {
                head.push(newline);
            } else {
                head.truncate(memchr::memrchr(newline, &head).map_or(0, |last| last + 1));
            }
            let sample = Sample::best(&head, newline, options, usual);
            if is_all || sample.rows.len() >= FEWEST_ROWS {
                return sample.layout(options);
            }
            size *= 4;
        }
    }
}

/// Lines end in carriage returns if there are some between rows, and no line feeds outside quotes.
fn newline_of(head: &[u8]) -> u8 {
    let inner = head.trim_ascii_end();
    let mut unquoted = inner.split(|&byte| byte == b'"').step_by(2);
    let has_lone_return = || inner.array_windows().any(|&[byte, next]| byte == b'\r' && next != b'\n');
    if !unquoted.any(|text| text.contains(&b'\n')) && has_lone_return() { b'\r' } else { b'\n' }
}

impl<'a> Sample<'a> {
    fn best(head: &'a [u8], newline: u8, options: &Options, usual: u8) -> Self {
        let mut start = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let lines = |start: usize| head[start..].split_inclusive(move |&byte| byte == newline);
        start += lines(start).take(options.skip.unwrap_or(0)).map(<[u8]>::len).sum::<usize>();
        let mut separator = options.separator;
        // Excel's way of saying it.
        if let Some(line @ [b's', b'e', b'p', b'=', said @ (..=b'!' | b'#'..0x80), rest @ ..]) = lines(start).next()
            && rest.trim_ascii().is_empty()
            && !b"\r\n".contains(said)
        {
            (separator, start) = (separator.or(Some(*said)), start + line.len());
        }
        let sample = |separator| Self::new(head, start, Dialect { separator, newline }, options);
        let rivals = SEPARATORS.into_iter().filter(|&other| separator.is_none() && head.contains(&other)).map(sample);
        let best = rivals.filter(|sample| sample.width() > 1).min_by_key(|sample| Reverse(sample.fit()));
        best.unwrap_or_else(|| sample(separator.unwrap_or(usual)))
    }

    fn new(head: &'a [u8], mut start: usize, dialect: Dialect, options: &Options) -> Self {
        let mut sample = Self { dialect, rows: Vec::new(), top: 0, broken: None };
        let mut after_blank = false;
        while start < head.len() && sample.rows.len() < SAMPLE_ROWS {
            let Ok((cells, end)) = dialect.cells(head, start) else {
                sample.broken = Some(start);
                break;
            };
            let is_blank = dialect.is_blank(&head[start..end]);
            if !is_blank {
                sample.rows.push(Row { cells, start, end, after_blank });
            }
            (start, after_blank) = (end, is_blank);
        }
        if options.skip.is_none() && options.header != Some(false) {
            sample.top = sample.below_title().unwrap_or(0);
        }
        sample
    }

    fn width(&self) -> usize {
        self.rows.get(self.top).map_or(0, |row| row.cells.len())
    }

    /// How many rows suit the first, then whether their quotes enclose whole cells.
    fn fit(&self) -> (usize, bool) {
        let (table, width) = (&self.rows[self.top..], self.width());
        let is_tidy = |row: &Row| row.cells.iter().all(|cell| unwrap(cell).1 || !cell.contains(&b'"'));
        (table.iter().filter(|row| (row.reach()..=row.cells.len()).contains(&width)).count(), is_tidy(&table[0]))
    }

    /// The position of the header, if what is above it is surely no part of the table.
    fn below_title(&self) -> Option<usize> {
        let mut reaches: Vec<usize> = self.rows[self.rows.len() / 2..].iter().map(Row::reach).collect();
        reaches.sort_unstable();
        let reach = *reaches.get(reaches.len() / 2)?;
        let is_full = |row: &Row| row.cells.len() >= reach && row.filled() >= reach.min(3);
        let is_comment = |row: &Row| row.cells[0].starts_with(b"# ") && row.cells.len() != reach;
        let top = self.rows.iter().position(|row| is_full(row) && !is_comment(row))?;
        let (above, header, below) = (&self.rows[..top], &self.rows[top], &self.rows[top + 1..]);

        let is_name = |cell: &&[u8]| value_of(cell).is_none() || header.after_blank && is_year(cell);
        let heads_values = |column: usize| {
            let values = below.iter().filter(|row| row.cells.get(column).is_some_and(|cell| value_of(cell).is_some()));
            !is_empty(header.cells[column]) && 2 * values.count() > below.len()
        };
        let is_prose = |row: &Row| is_comment(row) || row.cells.len() == 1 && row.cells[0].trim_ascii().contains(&b' ');
        let is_sure = header.after_blank
            || (0..header.cells.len()).any(heads_values)
                && above.iter().all(|row| reach > 2 || !is_empty(row.cells[0]))
            || reach > 2 && above.iter().all(is_prose);
        (is_sure && value_of(header.cells[0]).is_none() && header.cells.iter().all(is_name)).then_some(top)
    }

    /// Whether the first row is data: all its cells are values, or one is a fraction or date that heads its like.
    fn lacks_header(&self) -> bool {
        let (first, second) = (&self.rows[self.top].cells, self.rows.get(self.top + 1));
        let bare_value = |cell: &[u8]| value_of(cell).filter(|_| !unwrap(cell).1);
        let is_position = |(position, cell): (usize, &&[u8])| cell.trim_ascii() == position.to_string().as_bytes();
        let is_labels = first.iter().all(|cell| is_year(cell)) || first.iter().enumerate().all(is_position);
        let below = |column: usize| second.and_then(|row| value_of(row.cells.get(column)?));
        let heads_its_like = |(column, cell): (usize, &&[u8])| match (bare_value(cell), below(column)) {
            (Some((Reading::Number(..), Number::Int(_))), _) => false,
            (Some((reading, _)), Some((other, _))) => reading == other,
            _ => false,
        };
        let heads_unlike =
            |(column, cell): (usize, &&[u8])| !is_empty(cell) && bare_value(cell).is_none() && below(column).is_some();
        first.iter().all(|cell| bare_value(cell).is_some()) && !is_labels
            || first.iter().enumerate().any(heads_its_like) && !first.iter().enumerate().any(heads_unlike)
    }

    fn layout(&self, options: &Options) -> Result<Option<Layout>> {
        let Some(first) = self.rows.get(self.top) else {
            return if self.broken.is_some() { fail!(File, "a quote in the header is never closed") } else { Ok(None) };
        };
        if first.cells.iter().any(|cell| cell.contains(&0)) {
            return Err(error!(File, "it is not text: its first row holds NUL bytes")
                .with_hint("if it is UTF-16 without a byte-order mark, give readwith that encoding"));
        }
        let has_header = options.header.unwrap_or_else(|| !self.lacks_header());
        let (names, named): (Vec<Cow<[u8]>>, _) = match &options.names {
            Some(names) if names.is_empty() => fail!(Length, "the header names no columns"),
            Some(names) => (names.iter().map(|name| name.bytes().into()).collect(), names.len()),
            None if has_header => (first.cells.iter().map(|cell| text_of(cell)).collect(), first.reach().max(1)),
            None => (vec![Cow::default(); first.cells.len()], first.cells.len()),
        };
        let shape = Shape { dialect: self.dialect, width: names.len(), least: if options.ragged { 1 } else { named } };
        let start = if has_header { first.end } else { first.start };
        Ok(Some(Layout { shape, names: distinct_names(&names), named, start }))
    }
}

impl Row<'_> {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !is_empty(cell)).count()
    }

    /// How many cells there are, less the empty ones at the end.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |last| last + 1)
    }
}

fn is_empty(cell: &[u8]) -> bool {
    unwrap(cell).0.is_empty()
}

/// The number, date or time in a cell, and how it was read.
pub fn value_of(cell: &[u8]) -> Option<(Reading<'static>, Number)> {
    let times = [Order::DayFirst, Order::MonthFirst].map(|order| Reading::Time(Unit::Timestamp, order));
    let readings = [Reading::Number(b'.', None), Reading::Number(b',', None), Reading::Time(Unit::Span, Order::Iso)];
    let text = Some(unwrap(cell).0).filter(|text| text.iter().any(u8::is_ascii_digit))?;
    readings.into_iter().chain(times).find_map(|reading| Some((reading, reading.read(text)?)))
}

fn is_year(cell: &[u8]) -> bool {
    matches!(value_of(cell), Some((Reading::Number(..), Number::Int(1900..=2100))))
}
