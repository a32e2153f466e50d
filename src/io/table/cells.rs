//! A table on its way out: its columns as plain slices, which threads may share.

use std::ops::Range;

use super::options::Options;
use super::{about_column, calendar, convert};
use crate::error::{Result, fail};
use crate::kernel::item::Items;
use crate::kernel::parallel;
use crate::runtime::memory;
use crate::runtime::tuning::{FastPaths, Tuning};
use crate::value::symbol_store::prefetch_start;
use crate::value::{Dict, Kind, NULL, Sym, Unit, Value};

/// The bytes in one block of text output, which stays in a core's own cache.
const BLOCK: usize = 1 << 18;
/// The bytes that a cell is taken to need, besides any text.
const CELL_BYTES: usize = 8;
/// How many cells are measured to judge a column's size.
const SAMPLE: usize = 16;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Time(Unit, i64),
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    /// The cell that an atom or a string makes.
    pub fn of(value: &'a Value) -> Option<Self> {
        Some(match *value {
            Value::Nil | Value::Int(NULL) | Value::Time(_, NULL) | Value::Symbol(Sym::NULL) => Self::Null,
            Value::Float(float) if float.is_nan() => Self::Null,
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float),
            Value::Time(unit, count) => Self::Time(unit, count),
            _ => Self::Text(value.as_name()?),
        })
    }

    /// Appends the text, with every digit of a float and nothing for a null.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Null => {}
            Self::Int(int) => out.extend_from_slice(itoa::Buffer::new().format(int).as_bytes()),
            Self::Float(float) => out.extend_from_slice(zmij::Buffer::new().format(float).as_bytes()),
            Self::Time(unit, count) => calendar::write(unit, count, out),
            Self::Text(text) => out.extend_from_slice(text),
        }
    }
}

pub enum Cells<'a> {
    /// Ints, or counts of a unit.
    Ints(Items<'a>, Option<Unit>),
    Floats(&'a [f64]),
    /// Codes, and the symbols that they stand for. Without those, the codes are the symbols' ids.
    Symbols(Items<'a>, Option<Vec<Sym>>),
    /// Strings end to end, and their offsets.
    Strings(&'a [u8], &'a [usize]),
    Mixed(Vec<Cell<'a>>),
}

impl<'a> Cells<'a> {
    /// The cells of a list whose items are atoms or strings.
    pub fn of(column: &'a Value) -> Result<Self> {
        match column {
            Value::Vector(vector) => Ok(match vector.kind() {
                Kind::Int => Self::Ints(vector.items(), None),
                Kind::Time(unit) => Self::Ints(vector.items(), Some(unit)),
                Kind::Float => Self::Floats(vector.items().cast()),
                Kind::Symbol => {
                    Self::Symbols(vector.items(), vector.symbol_table().map(|table| table.symbols().to_vec()))
                }
                Kind::Char => {
                    let mut cells = memory::with_capacity(vector.len())?;
                    cells.extend(vector.items().cast().chunks(1).map(Cell::Text));
                    Self::Mixed(cells)
                }
            }),
            Value::List(list) => {
                if let Some(runs) = list.runs().filter(|runs| runs.flat.kind() == Kind::Char) {
                    return Ok(Self::Strings(runs.flat.items().cast(), &runs.offsets));
                }
                let mut cells = memory::with_capacity(list.len())?;
                for (row, item) in list.items().iter().enumerate() {
                    match Cell::of(item) {
                        Some(cell) => cells.push(cell),
                        None => fail!(Type, "row {row} holds {}, which does not fit in a cell", item.describe()),
                    }
                }
                Ok(Self::Mixed(cells))
            }
            atom => fail!(Type, "{} is no column", atom.describe()),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Cell<'a> {
        match self {
            Self::Ints(ints, unit) => match (ints.int(row), unit) {
                (NULL, _) => Cell::Null,
                (int, None) => Cell::Int(int),
                (count, Some(unit)) => Cell::Time(*unit, count),
            },
            Self::Floats(floats) if floats[row].is_nan() => Cell::Null,
            Self::Floats(floats) => Cell::Float(floats[row]),
            Self::Symbols(codes, symbols) => match (codes.int(row) as usize, symbols) {
                (0, _) => Cell::Null,
                (code, Some(symbols)) => Cell::Text(symbols[code].bytes()),
                (id, None) => Cell::Text(Sym::from_id(id as u32).bytes()),
            },
            Self::Strings(text, offsets) => Cell::Text(&text[offsets[row]..offsets[row + 1]]),
            Self::Mixed(cells) => cells[row],
        }
    }

    /// The cells of some rows, if they are symbols, with their text on its way into cache. Each is at the end of a chain
    /// of loads, which in loops this short overlap.
    pub fn fetch_symbols(&self, rows: Range<usize>) -> Option<Vec<Cell<'a>>> {
        let Self::Symbols(codes, symbols) = self else { return None };
        let symbol = |code: usize| symbols.as_ref().map_or(Sym::from_id(code as u32), |symbols| symbols[code]);
        let names: Vec<Sym> = rows.map(|row| symbol(codes.int(row) as usize)).collect();
        let texts: Vec<&[u8]> = names.into_iter().map(Sym::bytes).collect();
        texts.iter().for_each(|text| prefetch_start(text));
        Some(texts.into_iter().map(|text| if text.is_empty() { Cell::Null } else { Cell::Text(text) }).collect())
    }

    /// About how many bytes one of these `rows` cells takes as text.
    pub fn usual_size(&self, rows: usize) -> usize {
        let size = |row| if let Cell::Text(text) = self.get(row) { text.len() } else { 0 };
        CELL_BYTES + (0..rows).step_by(rows / SAMPLE + 1).map(size).sum::<usize>() / SAMPLE
    }
}

/// The columns of a table that are to be written, and its rows.
pub fn chosen(table: &Value, options: &Options) -> Result<(Dict, usize)> {
    let Value::Dict(table) = table else { fail!(Type, "this format holds a table, not {}", table.describe()) };
    if let Some((name, atom)) = table.iter().find(|(_, column)| column.is_atom()) {
        fail!(Type, "this format holds a table, but column {name} is {}", atom.describe());
    }
    let chosen = convert::select(table, options)?;
    match chosen.rows() {
        Some(rows) => Ok((chosen, rows)),
        None if chosen.is_empty() => fail!(Length, "the table has no columns"),
        None => fail!(Length, "the columns differ in length"),
    }
}

/// Applies `view` to each column, and names the column in any error.
pub fn each_column<'a, T>(table: &'a Dict, view: impl Fn(&'a Value) -> Result<T>) -> Result<Vec<T>> {
    table.iter().map(|(name, column)| about_column(name, || view(column))).collect()
}

/// The rows of a table, each of about `row_size` bytes, in blocks that are each worth a thread's while.
pub fn blocks(rows: usize, row_size: usize) -> Vec<Range<usize>> {
    let size = if Tuning::current().fast_paths == FastPaths::Forced { 2 } else { BLOCK.div_ceil(row_size) };
    parallel::spans(rows, size).collect()
}
