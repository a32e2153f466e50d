//! Reads the cells of one column of a chunk, and notes what they say about the column's type.

use std::borrow::Cow;

use super::digits;
use super::record::{Span, range, text_of, unwrap};
use crate::io::table::column::Piece;
use crate::io::table::number::{self, EXACT_IN_FLOAT, Number};
use crate::io::table::options::Options;
use crate::io::table::reading::Reading;
use crate::io::table::symbols::SymbolCache;
use crate::kernel::simd::vectorized;
use crate::value::{Kind, NULL};

/// How some cells bear on the choice between a reading and its rival.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Both give the same values.
    #[default]
    Moot,
    /// Both fit, and give different values.
    Doubtful,
    /// The rival does not fit.
    Proven,
}

/// What was noticed in some cells.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    pub evidence: Evidence,
    pub has_values: bool,
    pub has_na: bool,
    /// Whether a number has the mark that is not the decimal one.
    pub has_thousands: bool,
    /// Whether there is an int that a float would round.
    pub has_long_int: bool,
}

impl Findings {
    pub fn add(&mut self, other: Self) {
        self.evidence = self.evidence.max(other.evidence);
        self.has_values |= other.has_values;
        self.has_na |= other.has_na;
        self.has_thousands |= other.has_thousands;
        self.has_long_int |= other.has_long_int;
    }
}

/// A cell that does not fit the reading: where it is in the chunk, and its text.
pub struct Misfit {
    pub at: usize,
    pub text: Vec<u8>,
}

/// How to read a column.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub reading: Reading<'a>,
    pub options: &'a Options,
    /// Whether a bare `NA` is null among text.
    pub na_is_null: bool,
    /// Whether a number such as `1.234` might have a thousands point.
    pub doubts_points: bool,
}

/// What a thread keeps for a column from one chunk to the next.
#[derive(Default)]
pub struct Memory {
    symbols: SymbolCache,
    /// Kept here because a remembered cell is not looked at again.
    has_na: bool,
}

impl Plan<'_> {
    pub fn read(&self, text: &[u8], cells: &[Span], memory: &mut Memory) -> Result<(Piece, Findings), Misfit> {
        let mut clean = |cell| self.text(cell, &mut memory.has_na);
        let piece = match self.reading {
            Reading::Symbol => Piece::Symbols(memory.symbols.symbols(text, cells, clean)),
            Reading::String => Piece::strings(cells.iter().map(|cell| clean(&text[range(cell)]))),
            _ => return self.numbers(text, cells),
        };
        Ok((piece, Findings { has_na: memory.has_na, ..Findings::default() }))
    }

    #[inline]
    fn text<'a>(&self, cell: &'a [u8], has_na: &mut bool) -> Cow<'a, [u8]> {
        let (text, quoted) = unwrap(cell);
        let is_na = text == b"NA" && !quoted;
        *has_na |= is_na;
        if is_na && self.na_is_null || !quoted && self.options.is_given_null(text) {
            Cow::default()
        } else {
            text_of(cell)
        }
    }

    /// Reads the short numbers all at once, then the other cells one by one. One float makes all of them floats.
    fn numbers(&self, text: &[u8], cells: &[Span]) -> Result<(Piece, Findings), Misfit> {
        let mut findings = Findings::default();
        let piece = match self.ints(text, cells, &mut findings)? {
            Some(ints) => {
                findings.has_values = ints.iter().any(|&int| int != NULL);
                Piece::Ints(ints)
            }
            None => {
                let floats = self.floats(text, cells, &mut findings)?;
                findings.has_values = floats.iter().any(|float| !float.is_nan());
                Piece::Floats(floats)
            }
        };
        let may_be_doubted = match (self.reading, &piece) {
            (Reading::Number(decimal, _), Piece::Floats(_)) => self.doubts_points || decimal == b',',
            (reading, _) => !matches!(reading, Reading::Number(..)),
        };
        if may_be_doubted || findings.has_thousands {
            findings.evidence = self.evidence(cells.iter().map(|cell| bare(text, cell)));
        }
        Ok((piece, findings))
    }

    /// The decimal mark, if short numbers can be read without a look for nulls such as -999.
    fn quick_decimal(&self) -> Option<u8> {
        let Reading::Number(decimal, _) = self.reading else { return None };
        self.options.nulls.iter().flatten().all(|null| self.reading.read(null).is_none()).then_some(decimal)
    }

    /// The cells, unless one is a float.
    fn ints(&self, text: &[u8], cells: &[Span], findings: &mut Findings) -> Result<Option<Vec<i64>>, Misfit> {
        let first = cells.first().map(|cell| self.number(text, cell, findings)).transpose()?;
        if matches!((self.reading, first), (Reading::Number(_, Some(Kind::Float)), _) | (_, Some(Number::Float(_)))) {
            return Ok(None);
        }
        let mut ints = self.quick_decimal().map_or_else(|| vec![NULL; cells.len()], |_| digits::ints(text, cells));
        if vectorized!(ints.iter().fold(false, |any, &int| any | (int == NULL))) {
            for (out, cell) in ints.iter_mut().zip(cells).filter(|(int, _)| **int == NULL) {
                let Number::Int(int) = self.number(text, cell, findings)? else { return Ok(None) };
                *out = int;
            }
        }
        Ok(Some(ints))
    }

    fn floats(&self, text: &[u8], cells: &[Span], findings: &mut Findings) -> Result<Vec<f64>, Misfit> {
        let quick = self.quick_decimal().map(|decimal| digits::floats(text, cells, decimal));
        let mut floats = quick.unwrap_or_else(|| vec![f64::NAN; cells.len()]);
        for (out, cell) in floats.iter_mut().zip(cells).filter(|(float, _)| float.is_nan()) {
            *out = self.number(text, cell, findings)?.as_float();
        }
        Ok(floats)
    }

    #[inline(always)]
    fn number(&self, text: &[u8], span: &Span, findings: &mut Findings) -> Result<Number, Misfit> {
        let is_usual = matches!(self.reading, Reading::Number(b'.', None)) && self.options.nulls.is_none();
        let number = match if is_usual { number::plain(&text[range(span)], false) } else { None } {
            Some(number) => number,
            None => self.unusual_number(text, span, findings)?,
        };
        findings.has_long_int |=
            matches!(number, Number::Int(int) if int != NULL && int.unsigned_abs() > EXACT_IN_FLOAT);
        Ok(number)
    }

    #[inline(never)]
    fn unusual_number(&self, text: &[u8], span: &Span, findings: &mut Findings) -> Result<Number, Misfit> {
        let cell = bare(text, span);
        if cell.is_empty() || self.options.is_given_null(cell) {
            return Ok(Number::Int(NULL));
        }
        if let Reading::Number(decimal, _) = self.reading {
            findings.has_thousands |= cell.contains(if decimal == b'.' { &b',' } else { &b'.' });
            findings.has_na |= cell == b"NA";
        }
        let is_null = !cell[0].is_ascii_digit() && self.options.is_null(cell);
        let number = if is_null { Some(Number::Int(NULL)) } else { self.reading.read(cell) };
        number.ok_or_else(|| Misfit { at: span[0] as usize, text: cell.into() })
    }

    fn evidence<'a>(&self, cells: impl Iterator<Item = &'a [u8]>) -> Evidence {
        let Some(rival) = self.reading.rival() else { return Evidence::Moot };
        let mut evidence = Evidence::Moot;
        for cell in cells {
            match (self.reading.read(cell), rival.read(cell)) {
                (Some(_), None) => return Evidence::Proven,
                (Some(Number::Float(own)), _) if own.is_nan() => {}
                (Some(own), Some(other)) if own != other => evidence = Evidence::Doubtful,
                _ => {}
            }
        }
        evidence
    }
}

/// A cell without its quotes, or padding on either side of them.
#[inline]
fn bare<'a>(text: &'a [u8], cell: &Span) -> &'a [u8] {
    unwrap(&text[range(cell)]).0.trim_ascii()
}
