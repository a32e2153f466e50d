//! A change to a table as a bag of rows: each has a count, which is negative for one that left.

use std::ops::Range;

use smallvec::SmallVec;

use super::Snag;
use crate::kernel::item::{Int, Items, NULL, match_ints};
use crate::kernel::search::{float_key, key_float};
use crate::value::{Kind, ListBuilder, Sym, Value, Vector};
use crate::verb::list::select::{compress, gather};
use crate::verb::list::shape::{repeat, slice};

/// A row's cells as ints that are equal when the cells are; see [`cell`].
pub type Row = SmallVec<i64, 2>;

/// A buffer that has held more rows than this is not kept for the next change.
const KEPT: usize = 1 << 14;

/// Empties a buffer. They are kept from change to change, so that a small one allocates nothing.
#[inline]
pub fn recycle<T>(buffer: &mut Vec<T>) {
    if buffer.capacity() > KEPT { *buffer = Vec::new() } else { buffer.clear() }
}

#[derive(Default)]
pub struct Delta {
    /// Each is a list with an item a row, or an atom for every row. Without rows there are none.
    pub columns: Vec<Value>,
    pub counts: Vec<i64>,
}

impl Delta {
    #[inline]
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.columns.clear();
        recycle(&mut self.counts);
    }

    #[inline]
    pub fn removes(&self) -> bool {
        self.counts.iter().any(|&count| count < 0)
    }

    /// A column as a list.
    pub fn list(&self, column: usize) -> Result<Value, Snag> {
        as_list(self.columns[column].clone(), self.len())
    }

    /// Adds rows with these counts. `column` gives their cells for each of `width` positions.
    #[inline(always)]
    pub fn add(
        &mut self,
        counts: impl ExactSizeIterator<Item = i64>,
        width: usize,
        mut column: impl FnMut(usize) -> Result<Value, Snag>,
    ) -> Result<(), Snag> {
        for position in 0..if counts.len() > 0 { width } else { 0 } {
            match column(position)? {
                cells if self.len() == 0 => self.columns.push(cells),
                cells => self.extend_column(position, cells, counts.len())?,
            }
        }
        self.counts.extend(counts);
        Ok(())
    }

    fn extend_column(&mut self, position: usize, cells: Value, len: usize) -> Result<(), Snag> {
        if self.columns[position].is_atom() {
            self.columns[position] = self.list(position)?;
        }
        Ok(self.columns[position].append(if len == 1 { cells } else { as_list(cells, len)? })?)
    }

    /// Adds the rows of another.
    pub fn append(&mut self, later: &Self) -> Result<(), Snag> {
        self.add(later.counts.iter().copied(), later.columns.len(), |position| Ok(later.columns[position].clone()))
    }

    /// Keeps the rows for which `truth`, an int or an int for each, is neither zero nor null.
    pub fn retain(&mut self, truth: &Value) -> Result<(), Snag> {
        let holds = |truth: i64| truth != 0 && truth != NULL;
        match truth {
            &Value::Int(truth) if holds(truth) => {}
            Value::Int(_) => self.clear(),
            Value::Vector(truths) if truths.kind() == Kind::Int => {
                let mask = Vector::from_test(self.len(), |row| holds(truths.items().int(row)))?;
                for column in self.columns.iter_mut().filter(|column| !column.is_atom()) {
                    *column = compress(column, &mask)?;
                }
                let mut kept = mask.ints();
                self.counts.retain(|_| kept.next() == Some(1));
                if self.len() == 0 {
                    self.clear();
                }
            }
            _ => return Err(Snag::Outside("a constraint does not give ints")),
        }
        Ok(())
    }

    /// Replaces the columns with their cells at these rows.
    pub fn pick(&mut self, rows: &[i64]) -> Result<(), Snag> {
        if !rows.iter().copied().eq(0..self.len() as i64) {
            let rows = Vector::from_ints(rows)?;
            for column in self.columns.iter_mut().filter(|column| !column.is_atom()) {
                *column = gather(column, &rows)?;
            }
        }
        Ok(())
    }

    /// Replaces the columns with what `column` makes of them for each of `width` positions.
    #[inline(always)]
    pub fn project(
        &mut self,
        width: usize,
        mut column: impl FnMut(&[Value], usize) -> Result<Value, Snag>,
    ) -> Result<(), Snag> {
        let old = self.columns.len();
        for position in 0..width {
            let new = column(&self.columns[..old], position)?;
            self.columns.push(new);
        }
        (0..width).for_each(|position| self.columns.swap(position, old + position));
        self.columns.truncate(width);
        Ok(())
    }
}

fn as_list(cells: Value, len: usize) -> Result<Value, Snag> {
    Ok(if cells.is_atom() { repeat(&cells, len)? } else { cells })
}

/// Some rows of a table's column as a delta's column.
#[inline(always)]
pub fn part(column: &Value, rows: Range<usize>) -> Result<Value, Snag> {
    Ok(match column {
        Value::Vector(vector) if rows.len() == 1 => vector.get(rows.start),
        _ => slice(column, rows)?,
    })
}

/// Some columns' cells, row after row.
#[derive(Default)]
pub struct Rows {
    cells: Vec<i64>,
    width: usize,
}

impl Rows {
    pub fn new<'a>(columns: impl ExactSizeIterator<Item = &'a Value>, len: usize) -> Result<Self, Snag> {
        let mut rows = Self::default();
        rows.load(columns, len).map(|()| rows)
    }

    #[inline(always)]
    pub fn load<'a>(&mut self, columns: impl ExactSizeIterator<Item = &'a Value>, len: usize) -> Result<(), Snag> {
        self.reset(columns.len(), len);
        columns.enumerate().try_for_each(|(position, column)| self.set(position, column))
    }

    /// Makes room for `len` rows of `width` cells.
    #[inline(always)]
    pub fn reset(&mut self, width: usize, len: usize) {
        self.width = width;
        if self.cells.len() != width * len {
            recycle(&mut self.cells);
            self.cells.resize(width * len, 0);
        }
    }

    /// Fills in a column.
    #[inline(always)]
    pub fn set(&mut self, position: usize, column: &Value) -> Result<(), Snag> {
        match (cell(column), self.cells.len() == self.width) {
            (Some(cell), true) => self.cells[position] = cell,
            _ => self.set_many(position, column)?,
        }
        Ok(())
    }

    fn set_many(&mut self, position: usize, column: &Value) -> Result<(), Snag> {
        let out = self.cells.chunks_exact_mut(self.width).map(|row| &mut row[position]);
        let Value::Vector(vector) = column else {
            let cell = cell(column).ok_or(Snag::Outside("it would have to look up nested or mixed cells"))?;
            out.for_each(|out| *out = cell);
            return Ok(());
        };
        match vector.kind() {
            Kind::Symbol => out.zip(vector.symbols()).for_each(|(out, symbol)| *out = symbol_cell(symbol)),
            _ => match_ints!(vector.items(), ints => out.zip(ints).for_each(|(out, int)| *out = int.to_wide()),
                Items::F64(floats) => out.zip(floats).for_each(|(out, &float)| *out = float_key(float)),
                _ => out.zip(vector.ints()).for_each(|(out, int)| *out = int),
            ),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &[i64] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn cells(&self) -> &[i64] {
        &self.cells
    }
}

/// An atom as an int. Floats keep their order, and the null of every kind but characters is [`NULL`].
#[inline(always)]
pub fn cell(atom: &Value) -> Option<i64> {
    Some(match *atom {
        Value::Int(int) | Value::Time(_, int) => int,
        Value::Float(float) => float_key(float),
        Value::Char(byte) => byte.into(),
        Value::Symbol(symbol) => symbol_cell(symbol),
        _ => return None,
    })
}

#[inline]
fn symbol_cell(symbol: Sym) -> i64 {
    if symbol == Sym::NULL { NULL } else { symbol.id().into() }
}

/// The atom that a cell stands for.
#[inline]
pub fn atom(kind: Kind, cell: i64) -> Value {
    match kind {
        _ if cell == NULL => kind.null(),
        Kind::Int => Value::Int(cell),
        Kind::Float => Value::Float(key_float(cell)),
        Kind::Char => Value::Char(cell as u8),
        Kind::Symbol => Value::Symbol(Sym::from_id(cell as u32)),
        Kind::Time(unit) => Value::Time(unit, cell),
    }
}

/// A column of `len` atoms of one kind, which is the atom itself if there is one.
#[inline(always)]
pub fn column(len: usize, mut atom: impl FnMut(usize) -> Result<Value, Snag>) -> Result<Value, Snag> {
    if len == 1 { atom(0) } else { list(len, atom) }
}

#[inline(never)]
fn list(len: usize, mut atom: impl FnMut(usize) -> Result<Value, Snag>) -> Result<Value, Snag> {
    let mut list = ListBuilder::new(len);
    for index in 0..len {
        list.push(atom(index)?)?;
    }
    Ok(list.finish()?)
}
