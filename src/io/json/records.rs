//! JSON records as a table: a column for each key, and for each key of a nested record.

use std::ops::Range;

use indexmap::IndexMap;
use jiter::{Jiter, Peek};

use super::{Fault, check_depth, document, parser};
use crate::error::{Result, error};
use crate::io::progress::Progress;
use crate::io::table::calendar::{self, Order};
use crate::io::table::column::{Column, Piece};
use crate::io::table::names::distinct_names;
use crate::io::table::number::{EXACT_IN_FLOAT, Number};
use crate::io::table::symbols::SymbolCache;
use crate::kernel::convert::int_to_float;
use crate::kernel::parallel;
use crate::runtime::{attention, deeper, memory};
use crate::value::{Dict, NULL, Unit, Value};

/// How many records are read between two reports of progress.
const REPORT: usize = 1 << 12;

/// Some consecutive records.
#[derive(Default)]
pub struct Records {
    /// By the position of the enclosing field, if there is one, and the key. They are in order of first appearance.
    fields: IndexMap<(Option<usize>, Box<str>), Field, foldhash::fast::RandomState>,
    rows: usize,
    /// Where the parser's text starts in the file.
    start: usize,
    reported: usize,
}

#[derive(Default)]
struct Field {
    /// Rows past the end are null.
    cells: Vec<Cell>,
    text: Vec<u8>,
    /// The sorts of cell that were met, as the bits below.
    sorts: u8,
}

const INTS: u8 = 1;
const FLOATS: u8 = 2;
const LONG_INTS: u8 = 4;
const TEXT: u8 = 8;
const ARRAYS: u8 = 16;
const RECORDS: u8 = 32;

#[derive(Clone, Copy)]
enum Cell {
    Null,
    Int(i64),
    Float(f64),
    /// The start and length of a string in the field's text.
    Text(usize, u32),
    /// Where an array starts in the file. It is read later, since threads cannot make values.
    Array(usize),
}

impl Records {
    /// The records in an array, if that is next and has nothing else.
    pub fn in_array(json: &mut Jiter, progress: &Progress) -> Result<Option<Self>, Fault> {
        let mut records = Self::default();
        let mut next = if json.peek()? == Peek::Array { json.known_array()? } else { None };
        while next == Some(Peek::Object) {
            records.add(json, progress)?;
            next = json.array_step()?;
        }
        Ok(Some(records).filter(|records| next.is_none() && records.rows > 0))
    }

    /// The records in text that lies at `start` of the file, if it has nothing else.
    pub fn in_lines(text: &[u8], start: usize, progress: &Progress) -> Result<Option<Self>, Fault> {
        let (mut json, mut records) = (parser(text), Self { start, ..Self::default() });
        while json.finish().is_err() {
            if json.peek()? != Peek::Object {
                return Ok(None);
            }
            records.add(&mut json, progress)?;
        }
        progress.advance(text.len() - records.reported);
        Ok(Some(records))
    }

    fn add(&mut self, json: &mut Jiter, progress: &Progress) -> Result<(), Fault> {
        attention::poll()?;
        self.add_fields(json, None, &mut 0, 1)?;
        self.rows += 1;
        if self.rows.is_multiple_of(REPORT) {
            progress.advance(json.current_index() - std::mem::replace(&mut self.reported, json.current_index()));
        }
        Ok(())
    }

    /// Keys mostly come in the same order, so the one after the last is the `likely` field.
    fn add_fields(
        &mut self,
        json: &mut Jiter,
        parent: Option<usize>,
        likely: &mut usize,
        depth: usize,
    ) -> Result<(), Fault> {
        check_depth(depth)?;
        let mut next = json.known_object()?;
        while let Some(key) = next {
            let position = match self.fields.get_index(*likely) {
                Some(((own_parent, own), _)) if *own_parent == parent && **own == *key => *likely,
                _ => {
                    let entry = self.fields.entry((parent, key.into()));
                    let position = entry.index();
                    entry.or_default();
                    position
                }
            };
            *likely = position + 1;
            match json.peek()? {
                Peek::Object => {
                    self.fields[position].sorts |= RECORDS;
                    deeper(|| self.add_fields(json, Some(position), likely, depth + 1))?;
                }
                peek => self.fields[position].add(json, peek, self.rows, self.start)?,
            }
            next = json.next_key()?;
        }
        Ok(())
    }
}

impl Field {
    fn add(&mut self, json: &mut Jiter, peek: Peek, row: usize, start: usize) -> Result<(), Fault> {
        let mut keep = |text: &[u8]| -> Result<_> {
            let len = text.len().try_into().map_err(|_| error!(Limit, "a string is longer than 4 GiB"))?;
            memory::grow(&mut self.text, text.len())?;
            self.text.extend_from_slice(text);
            Ok((Cell::Text(self.text.len() - text.len(), len), TEXT))
        };
        let (cell, sort) = match peek {
            Peek::Null => json.known_null().map(|()| (Cell::Null, 0))?,
            Peek::True | Peek::False => (Cell::Int(json.known_bool(peek)?.into()), INTS),
            Peek::String => keep(json.known_str()?.as_bytes())?,
            Peek::Array => {
                let at = start + json.current_index();
                json.known_skip(peek).map(|()| (Cell::Array(at), ARRAYS))?
            }
            _ => match document::number(json, peek)? {
                Ok(Number::Int(int)) => {
                    (Cell::Int(int), if int.unsigned_abs() > EXACT_IN_FLOAT { LONG_INTS } else { INTS })
                }
                Ok(Number::Float(float)) => (Cell::Float(float), FLOATS),
                Err(digits) => keep(digits)?,
            },
        };
        self.sorts |= sort;
        // Of a repeated key, the last counts.
        self.cells.truncate(row);
        let missing = row - self.cells.len();
        memory::grow(&mut self.cells, missing + 1)?;
        self.cells.resize(row, Cell::Null);
        self.cells.push(cell);
        Ok(())
    }

    fn cells(&self, rows: usize) -> impl Iterator<Item = Cell> {
        (0..rows).map(|row| self.cells.get(row).copied().unwrap_or(Cell::Null))
    }

    fn spans(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        self.cells(rows).map(|cell| if let Cell::Text(start, len) = cell { start..start + len as usize } else { 0..0 })
    }
}

/// One column's field and number of rows in each run of records.
type Fields<'a> = Vec<(&'a Field, usize)>;

pub fn table(text: &[u8], parts: &[Records]) -> Result<Value, Fault> {
    let absent = Field::default();
    let mut columns: IndexMap<Vec<&str>, Fields> = IndexMap::new();
    for (index, part) in parts.iter().enumerate() {
        let mut paths: Vec<Vec<&str>> = Vec::new();
        for ((parent, key), field) in &part.fields {
            attention::poll()?;
            let path = [parent.map_or(&[][..], |parent| &paths[parent]), &[key]].concat();
            let all_absent = || parts.iter().map(|part| (&absent, part.rows)).collect();
            columns.entry(path.clone()).or_insert_with(all_absent)[index].0 = field;
            paths.push(path);
        }
    }
    let parents: foldhash::HashSet<Vec<&str>> = columns.keys().map(|path| path[..path.len() - 1].into()).collect();
    columns.retain(|path, fields| sorts(fields) != RECORDS || !parents.contains(path));
    let rows: usize = parts.iter().map(|part| part.rows).sum();
    if columns.is_empty() {
        return Ok(Value::build(rows, |_| Ok(Dict::default().into()))?);
    }
    memory::reserve::<u8>(rows.saturating_mul(columns.len()))?;
    let names = distinct_names(&columns.keys().map(|path| path.join("_")).collect::<Vec<_>>());
    let all: Vec<&Fields> = columns.values().collect();
    let typed = parallel::try_map(16 * rows * all.len(), &all, |fields| typed(fields, rows))?;
    let column = |(typed, fields): (Option<(Column, Option<Unit>)>, &Fields)| match typed {
        Some((column, unit)) => Ok(column.finish(unit)?),
        None => mixed(text, fields, rows),
    };
    let values = typed.into_iter().zip(all).map(column).collect::<Result<Vec<_>, _>>()?;
    Ok(names.into_iter().zip(values).collect::<Dict>().into())
}

fn sorts(fields: &Fields) -> u8 {
    fields.iter().fold(0, |sorts, (field, _)| sorts | field.sorts)
}

/// The column, if its cells are of one type.
fn typed(fields: &Fields, rows: usize) -> Result<Option<(Column, Option<Unit>)>> {
    let sorts = sorts(fields) & !RECORDS;
    let build = |piece: &mut dyn FnMut(&Field, usize) -> Option<Piece>| {
        let mut column = Column::new(rows)?;
        for &(field, rows) in fields {
            let Some(piece) = piece(field, rows) else { return Ok(None) };
            column.push(&piece)?;
        }
        Ok(Some(column))
    };
    let has_text = fields.iter().any(|(field, _)| !field.text.is_empty());
    for unit in [Unit::Date, Unit::Timestamp, Unit::Span].into_iter().filter(|_| sorts == TEXT && has_text) {
        let count = |text: &[u8]| if text.is_empty() { Some(NULL) } else { calendar::parse(text, unit, Order::Iso) };
        let counts =
            |field: &Field, rows| field.spans(rows).map(|span| count(&field.text[span])).collect::<Option<_>>();
        if let Some(column) = build(&mut |field, rows| counts(field, rows).map(Piece::Ints))? {
            return Ok(Some((column, Some(unit))));
        }
    }
    let int = |cell| if let Cell::Int(int) = cell { int } else { NULL };
    let float = |cell| if let Cell::Float(float) = cell { float } else { int_to_float(int(cell)) };
    let mut cache = SymbolCache::default();
    let column: Result<_> = build(&mut |field, rows| match sorts {
        0 | TEXT => {
            Some(Piece::Symbols(cache.symbols(&field.text, &field.spans(rows).collect::<Vec<_>>(), Into::into)))
        }
        _ if sorts & !(INTS | LONG_INTS) == 0 => Some(Piece::Ints(field.cells(rows).map(int).collect())),
        _ if sorts & !(INTS | FLOATS) == 0 => Some(Piece::Floats(field.cells(rows).map(float).collect())),
        _ => None,
    });
    Ok(column?.map(|column| (column, None)))
}

fn mixed(text: &[u8], fields: &Fields, rows: usize) -> Result<Value, Fault> {
    let mut items = memory::with_capacity(rows)?;
    for &(field, rows) in fields {
        for cell in field.cells(rows) {
            items.push(match cell {
                Cell::Null => Value::Nil,
                Cell::Int(int) => int.into(),
                Cell::Float(float) => float.into(),
                Cell::Text(start, len) => Value::symbol(&field.text[start..][..len as usize]),
                Cell::Array(at) => document::value(&mut parser(&text[at..]), Peek::Array, 1)?,
            });
        }
    }
    Ok(Value::list(items)?)
}
