//! What a row and a cell are. This plain reader decides; the splitter is a shortcut for regular text.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

/// Where a cell starts and ends.
pub type Span = [u32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub separator: u8,
    /// A line feed, which a carriage return may precede, or else a carriage return.
    pub newline: u8,
}

/// Why a row could not be read, and where its opening quote is.
#[derive(Debug, PartialEq, Eq)]
pub enum BadQuote {
    /// The text ends inside the quotes.
    Unclosed(usize),
    /// Other text follows the closing quote, so nobody can tell where the cell was meant to end.
    Misplaced(usize),
}

impl Dialect {
    /// Reads the row that starts at `start` of `text`, which ends with a newline. Adds to `marks` the position after
    /// each cell's separator or newline, and gives the last of them.
    pub fn read_row(self, text: &[u8], mut start: usize, marks: &mut Vec<u32>) -> Result<usize, BadQuote> {
        loop {
            let end = self.cell_end(text, start)?;
            start = end + 1;
            marks.push(start as u32);
            if text[end] == self.newline {
                return Ok(start);
            }
        }
    }

    /// The cells of the row that starts at `start`, and where it ends.
    pub fn cells(self, text: &[u8], start: usize) -> Result<(Vec<&[u8]>, usize), BadQuote> {
        let mut marks = vec![start as u32];
        let end = self.read_row(text, start, &mut marks)?;
        Ok((marks.array_windows().map(|&pair| &text[range(&between(pair))]).collect(), end))
    }

    fn cell_end(self, text: &[u8], start: usize) -> Result<usize, BadQuote> {
        let is_end = |byte: u8| byte == self.separator || byte == self.newline;
        let past_padding =
            |from: usize| from + text[from..].iter().take_while(|&&b| is_padding(b) && !is_end(b)).count();
        let next_end =
            |from| from + memchr2(self.separator, self.newline, &text[from..]).expect("a newline ends the text");
        let open = past_padding(start);
        if text[open] != b'"' {
            return Ok(next_end(open));
        }
        let mut after = open + 1;
        loop {
            after += memchr(b'"', &text[after..]).ok_or(BadQuote::Unclosed(open))? + 1;
            if text[after] != b'"' {
                break;
            }
            after += 1;
        }
        match past_padding(after) {
            end if is_end(text[end]) => Ok(end),
            // As in `"Big" Al`, the quotes are part of the text.
            _ if next_end(open) > after => Ok(next_end(open)),
            _ => Err(BadQuote::Misplaced(open)),
        }
    }

    /// Whether a row has nothing but separators and padding.
    pub fn is_blank(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| byte == self.separator || byte == self.newline || is_padding(byte))
    }
}

#[inline]
fn is_padding(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

/// The cell between two marks. A mark that is repeated stands for a cell that the row lacks.
#[inline(always)]
pub fn between([start, next]: [u32; 2]) -> Span {
    [start.min(next - 1), next - 1]
}

#[inline(always)]
pub fn range(&[start, end]: &Span) -> Range<usize> {
    start as usize..end as usize
}

/// A cell without its padding and quotes, and whether it had quotes.
#[inline]
pub fn unwrap(cell: &[u8]) -> (&[u8], bool) {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] => (inner, true),
        bare => (bare, false),
    }
}

/// The text that a cell stands for.
#[inline]
pub fn text_of(cell: &[u8]) -> Cow<'_, [u8]> {
    let (mut text, quoted) = unwrap(cell);
    if text.starts_with(b"'") && needs_guard(text) {
        text = &text[1..];
    }
    if quoted && memchr(b'"', text).is_some() { undoubled(text).into() } else { text.into() }
}

/// Text with each pair of quotes as one.
#[inline(always)]
fn undoubled(mut text: &[u8]) -> Vec<u8> {
    let mut single = Vec::with_capacity(text.len());
    while let Some(quote) = memchr(b'"', text) {
        single.extend_from_slice(&text[..=quote]);
        text = text[quote + 1..].trim_prefix(b"\"");
    }
    single.extend_from_slice(text);
    single
}

/// Whether text goes behind an apostrophe: a spreadsheet would run it, or it is such text behind apostrophes of its
/// own, which reading would otherwise strip.
pub fn needs_guard(text: &[u8]) -> bool {
    let apostrophes = text.iter().take_while(|&&byte| byte == b'\'').count();
    match text[apostrophes..].trim_ascii_start() {
        [b'=', ..] => true,
        [b'+' | b'-' | b'@', rest @ ..] => {
            let is_call = |pair: &[u8]| pair[1] == b'(' && (pair[0].is_ascii_alphabetic() || pair[0] >= 0x80);
            let compact: Vec<u8> = rest.iter().copied().filter(|byte| !byte.is_ascii_digit() && *byte > b' ').collect();
            let is_link = rest.iter().position(|&byte| byte == b'!').is_some_and(|bang| {
                rest.contains(&b'|')
                    || rest.get(bang + 1).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'$')
            });
            is_link || rest.windows(2).any(|pair| pair == b"|'" || pair == b"'#") || compact.windows(2).any(is_call)
        }
        _ => false,
    }
}
