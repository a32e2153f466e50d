//! A result that is changed where it lies, so that reading it costs nothing.

use std::iter::repeat_n;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Snag;
use super::delta::{Delta, Row, Rows, part};
use crate::runtime::attention;
use crate::value::{Buffer, Dict, Value};
use crate::verb::list::select::{gather, scatter};
use crate::verb::list::shape::slice;

pub struct Maintained {
    pub columns: Dict,
    len: usize,
    /// Whether the rows are in the order that running the query would give.
    pub is_natural: bool,
    /// The rows that have been written or moved, if an order on top wants to know.
    pub written: Option<Vec<usize>>,
    /// Where each row is; built when a row first has to be found.
    places: Option<Places>,
}

#[derive(Default)]
struct Places {
    of_row: HashMap<Row, SmallVec<usize, 2>>,
    /// For each position, where it stands in its row's list.
    listed_at: Vec<usize>,
}

impl Maintained {
    /// From a table with no rows.
    pub fn new(columns: Dict) -> Self {
        Self { columns, len: 0, is_natural: true, written: None, places: None }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn column(&mut self, position: usize) -> &mut Value {
        &mut self.columns.entries_mut()[position].value
    }

    /// Writes a delta's column to `rows`, of which those past the end come in order.
    #[inline(always)]
    pub fn write(&mut self, position: usize, rows: &[usize], cells: &Value) -> Result<(), Snag> {
        match (self.column(position), rows) {
            (Value::Vector(column), &[row]) if row < column.len() && cells.atom_kind() == Some(column.kind()) => {
                Ok(column.set(row, cells)?)
            }
            (column, _) => write(column, rows, cells),
        }
    }

    /// Ends a write to every column.
    #[inline]
    pub fn note_written(&mut self, rows: &[usize]) {
        self.len = rows.iter().fold(self.len, |len, row| len.max(row + 1));
        self.written.iter_mut().for_each(|written| written.extend(rows));
    }

    /// Adds some rows to a delta, each with this count.
    pub fn emit(&self, rows: impl Iterator<Item = usize>, count: i64, delta: &mut Delta) -> Result<(), Snag> {
        let rows: SmallVec<i64, 2> = rows.map(|row| row as i64).collect();
        delta.add(repeat_n(count, rows.len()), self.columns.len(), |position| {
            match (&self.columns.entries()[position].value, &rows[..]) {
                (column, &[row]) => part(column, row as usize..row as usize + 1),
                (column, _) => Ok(gather(column, &Buffer::from_slice(&rows)?.into())?),
            }
        })
    }

    /// Removes a row; the last one takes its place.
    pub fn swap_remove(&mut self, row: usize) -> Result<(), Snag> {
        let last = self.len - 1;
        for position in 0..self.columns.len() {
            let column = self.column(position);
            column.set_item(row, column.item(last))?;
            match column {
                Value::Vector(vector) => vector.truncate(last),
                list => *list = slice(list, 0..last)?,
            }
        }
        self.written.iter_mut().for_each(|written| written.extend([row, last]));
        (self.len, self.is_natural) = (last, false);
        Ok(())
    }

    /// Adds and removes rows as a delta says.
    pub fn apply(&mut self, delta: &Delta) -> Result<(), Snag> {
        if delta.counts.iter().all(|&count| count == 1) && self.places.is_none() {
            for position in 0..self.columns.len() {
                let cells = if delta.len() == 1 { delta.columns[position].clone() } else { delta.list(position)? };
                check_fit(self.column(position), &cells)?;
                self.column(position).append(cells)?;
            }
            let added = self.len..self.len + delta.len();
            self.len = added.end;
            self.written.iter_mut().for_each(|written| written.extend(added.clone()));
            return Ok(());
        }
        let mut places = self.places.take().map_or_else(|| self.find_places(), Ok)?;
        let rows = Rows::new(delta.columns.iter(), delta.len())?;
        for (at, &count) in delta.counts.iter().enumerate() {
            attention::poll()?;
            for _ in 0..count {
                for (position, column) in delta.columns.iter().enumerate() {
                    self.write(position, &[self.len], &column.item(at))?;
                }
                places.add(rows.get(at));
                self.note_written(&[self.len]);
            }
            for _ in count..0 {
                let last: Vec<Value> = self.columns.values().map(|column| column.item(self.len.max(1) - 1)).collect();
                let position = places.swap_remove(rows.get(at), Rows::new(last.iter(), 1)?.get(0));
                self.swap_remove(position.ok_or(Snag::Outside("a row that left was not there"))?)?;
            }
        }
        self.places = Some(places);
        Ok(())
    }

    fn find_places(&self) -> Result<Places, Snag> {
        let (rows, mut places) = (Rows::new(self.columns.values(), self.len)?, Places::default());
        for row in 0..self.len {
            attention::poll()?;
            places.add(rows.get(row));
        }
        Ok(places)
    }
}

fn write(column: &mut Value, rows: &[usize], cells: &Value) -> Result<(), Snag> {
    check_fit(column, cells)?;
    let len = column.count();
    for (at, _) in rows.iter().enumerate().filter(|&(_, &row)| row >= len) {
        column.push(cells.item(at))?;
    }
    if rows.iter().any(|&row| row < len) {
        scatter(column, &Buffer::collect(rows.iter().map(|&row| row as i32))?.into(), cells)?;
    }
    Ok(())
}

/// An empty general list takes the type of whatever comes first.
fn check_fit(column: &Value, cells: &Value) -> Result<(), Snag> {
    let fits = column.kind() == cells.kind() || column.kind().is_none() && column.count() == 0;
    if fits { Ok(()) } else { Err(Snag::Outside("an output changes its type")) }
}

impl Places {
    fn add(&mut self, row: &[i64]) {
        let positions = self.of_row.entry(row.into()).or_default();
        positions.push(self.listed_at.len());
        self.listed_at.push(positions.len() - 1);
    }

    /// Takes out one position of `row`, which the last row, `last`, moves to.
    fn swap_remove(&mut self, row: &[i64], last: &[i64]) -> Option<usize> {
        let positions = self.of_row.get_mut(row)?;
        let position = positions.pop()?;
        if positions.is_empty() {
            self.of_row.remove(row);
        }
        self.listed_at.swap_remove(position);
        if let Some(&moved) = self.listed_at.get(position) {
            self.of_row.get_mut(last)?[moved] = position;
        }
        Some(position)
    }
}
