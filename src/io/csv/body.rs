//! The ends of a table, where people put rows that are no data: units under the header, totals at the bottom.
//!
//! Only the user can be sure of such a row, so it is kept and remarked on. The option `drop` leaves it out.

use std::ops::Range;

use super::layout::{Layout, value_of};
use super::record::{Dialect, unwrap};
use crate::error::Result;
use crate::io::source::Source;
use crate::io::table::number;
use crate::io::table::options::Options;
use crate::io::text::excerpt;

/// How much of each end is looked at.
const WINDOW: usize = 1 << 12;
/// How many rows show what a column holds.
const TOP_ROWS: usize = 8;
/// How a row of totals starts, in some languages.
const TOTALS: [&str; 10] =
    ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "totalt", "summa"];

/// Where the rows lie, less the lines that are to be dropped and the line ends after the last.
pub fn rows(source: &Source, layout: &Layout, options: &Options) -> Result<Range<usize>> {
    let trimmed = |rows: Range<usize>| {
        let tail = source.bytes(last(&rows, WINDOW))?;
        Ok(rows.start..rows.end - tail.iter().rev().take_while(|byte| b"\r\n".contains(byte)).count())
    };
    let all = trimmed(layout.start.min(source.len())..source.len())?;
    options.drop.iter().flatten().try_fold(all, |rows, &count| {
        let len = length_of_lines(source, &rows, layout.shape.dialect, count)?;
        trimmed(if count < 0 { rows.start..rows.end - len } else { rows.start + len..rows.end })
    })
}

/// The bytes in the first `count` lines that are not blank, or in the last ones if it is negative.
fn length_of_lines(source: &Source, rows: &Range<usize>, dialect: Dialect, count: i64) -> Result<usize> {
    let mut size = WINDOW;
    loop {
        let window = source.bytes(if count < 0 { last(rows, size) } else { first(rows, size) })?;
        let mut lines = window.split_inclusive(|&byte| byte == dialect.newline);
        let (mut left, mut len) = (count.unsigned_abs(), 0);
        while left > 0
            && let Some(line) = if count < 0 { lines.next_back() } else { lines.next() }
        {
            (left, len) = (left - u64::from(!dialect.is_blank(line)), len + line.len());
        }
        if len < window.len() || window.len() == rows.len() {
            return Ok(len);
        }
        size *= 4;
    }
}

fn first(rows: &Range<usize>, size: usize) -> Range<usize> {
    rows.start..rows.start + size.min(rows.len())
}

fn last(rows: &Range<usize>, size: usize) -> Range<usize> {
    rows.end - size.min(rows.len())..rows.end
}

/// A remark on each end that looks like no data.
pub fn remarks(source: &Source, rows: &Range<usize>, layout: &Layout, options: &Options) -> Result<Vec<String>> {
    let dialect = layout.shape.dialect;
    let lines = |range: Range<usize>| -> Result<Vec<Vec<u8>>> {
        let window = source.bytes(range)?;
        let lines = window.split(|&byte| byte == dialect.newline).filter(|line| !dialect.is_blank(line));
        Ok(lines.map(|line| [line, &[dialect.newline]].concat()).collect())
    };
    let (mut top, bottom) = (lines(first(rows, WINDOW))?, lines(last(rows, WINDOW))?);
    // The window may end within a line.
    top.truncate(top.len().saturating_sub((rows.len() > WINDOW).into()).min(TOP_ROWS));
    let remark = |which: &str, line: &[u8], what: &str, count: i8| {
        let line = excerpt(line.trim_ascii_end());
        let hint = format!("readwith's option drop: {count} leaves it out, 0 keeps it");
        format!("its {which} row looks like {what}: {line}\n  = hint: {hint}")
    };
    let mut remarks = Vec::new();
    if is_units(&top.iter().map(|line| cells(line, dialect)).collect::<Vec<_>>(), options) {
        remarks.push(remark("first", &top[0], "units, which makes numbers text", 1));
    }
    if let [_, .., line] = bottom.as_slice()
        && is_totals(&cells(line, dialect))
    {
        remarks.push(remark("last", line, "totals", -1));
    }
    Ok(remarks)
}

fn cells(line: &[u8], dialect: Dialect) -> Vec<&[u8]> {
    dialect.cells(line, 0).map(|(cells, _)| cells).unwrap_or_default()
}

/// Whether the first row has no values, and has text above two columns of them, or above nothing else.
fn is_units(rows: &[Vec<&[u8]>], options: &Options) -> bool {
    let [first, below @ ..] = rows else { return false };
    let is_value = |cell: &[u8]| value_of(cell).is_some() || number::plain(unwrap(cell).0, true).is_some();
    let is_null = |cell: &[u8]| options.is_null(unwrap(cell).0);
    let heads_values = |column: usize| {
        let mut cells = below.iter().filter_map(|row| row.get(column)).filter(|cell| !is_null(cell));
        !is_null(first[column]) && cells.clone().count() > 1 && cells.all(|cell| is_value(cell))
    };
    let (units, filled) =
        ((0..first.len()).filter(|&column| heads_values(column)), first.iter().filter(|cell| !is_null(cell)));
    first.len() > 1 && !first.iter().any(|cell| is_value(cell)) && units.count() >= filled.count().clamp(1, 2)
}

/// Whether a row has a word for totals, and then only numbers.
fn is_totals(row: &[&[u8]]) -> bool {
    let filled: Vec<&[u8]> = row.iter().map(|cell| unwrap(cell).0).filter(|cell| !cell.is_empty()).collect();
    let [label, numbers @ ..] = filled.as_slice() else { return false };
    let label = label.trim_suffix(b":");
    TOTALS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(label))
        && !numbers.is_empty()
        && numbers.iter().all(|cell| value_of(cell).is_some())
}
