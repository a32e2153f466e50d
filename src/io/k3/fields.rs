//! Columns from delimited text, fixed-width text and binary records, with their types given by letters.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;

use super::lines;
use crate::error::{Result, fail};
use crate::io::table::calendar::{self, Order};
use crate::io::table::column::{Column, Piece};
use crate::io::table::number::{self, Number};
use crate::io::table::options::Type;
use crate::io::table::symbols::SymbolCache;
use crate::kernel::parallel;
use crate::runtime::{attention, memory};
use crate::value::{Buffer, Kind, NULL, Sym, Unit, Value, Vector};

/// Finds one field of one row.
type Locate<'a> = &'a (dyn Fn(usize, usize) -> Range<usize> + Sync);

/// `(types;delim)0:f` and `(types;widths)0:f`.
pub fn text(layout: &Value, file: &Value) -> Result<Value> {
    let (types, cuts) = (letters(layout, b" IFCSDTZ")?, layout.item(1));
    let lines = lines::split(super::bytes(file)?)?;
    let (text, offsets): (&[u8], &[usize]) = (lines.flat.items().cast(), &lines.offsets);
    let mut rows: Vec<usize> = memory::with_capacity(lines.len())?;
    rows.extend((0..lines.len()).filter(|&line| offsets[line] < offsets[line + 1]));
    let line = |row: usize| offsets[rows[row]]..offsets[rows[row] + 1];

    let Some(delimiter) = cuts.as_text() else {
        let starts = starts(&cuts, types.len())?;
        let width = starts[types.len()];
        if let Some(row) = (0..rows.len()).find(|&row| line(row).len() > width) {
            fail!(
                Length,
                "line {} has {} characters, but the widths add up to {width}",
                rows[row] + 1,
                line(row).len()
            );
        }
        let edge = |row: usize, field: usize| line(row).start + starts[field].min(line(row).len());
        return columns(&types, text, rows.len(), true, &|row, field| edge(row, field)..edge(row, field + 1));
    };
    let &[delimiter] = delimiter else { fail!(Length, "a delimiter is one character") };
    let mut ends: Vec<usize> = memory::with_capacity(rows.len().saturating_mul(types.len()))?;
    for line in (0..rows.len()).map(line) {
        let found = line.clone().filter(|&at| text[at] == delimiter);
        ends.extend(found.chain(std::iter::repeat(line.end)).take(types.len()));
    }
    let locate = |row: usize, field: usize| match (field, row * types.len() + field) {
        (0, at) => line(row).start..ends[at],
        (_, at) => ends[at].min(ends[at - 1] + 1)..ends[at],
    };
    if cuts.is_atom() {
        return columns(&types, text, rows.len(), false, &locate);
    }
    let name = |field: usize| if rows.is_empty() { Sym::NULL } else { Sym::new(&text[locate(0, field)]) };
    let names: Vec<Sym> = (0..types.len()).filter(|&field| types[field] != b' ').map(name).collect();
    let columns = columns(&types, text, rows.len().saturating_sub(1), false, &|row, field| locate(row + 1, field))?;
    Value::list(vec![Vector::from_symbols(&names)?.into(), columns])
}

/// `(types;widths)1:f`.
pub fn binary(layout: &Value, file: &Value) -> Result<Value> {
    let types = letters(layout, b"cbsijfdmM IFCSDTZ")?;
    let starts = starts(&layout.item(1), types.len())?;
    for (&letter, edges) in types.iter().zip(starts.windows(2)) {
        if let Some(size) = binary_size(letter).filter(|&size| size != edges[1] - edges[0]) {
            fail!(Length, "type {} is {size} bytes wide, not {}", char::from(letter), edges[1] - edges[0]);
        }
    }
    records(&types, &starts, file)
}

/// `type 1:f`: a whole file as one vector.
pub fn vector(letter: u8, file: &Value) -> Result<Value> {
    Ok(records(&[letter], &[0, binary_size(letter).unwrap_or(1)], file)?.item(0))
}

fn binary_size(letter: u8) -> Option<usize> {
    match letter {
        b'c' | b'b' => Some(1),
        b's' => Some(2),
        b'i' | b'f' | b'm' => Some(4),
        b'j' | b'd' => Some(8),
        _ => None,
    }
}

fn records(types: &[u8], starts: &[usize], file: &Value) -> Result<Value> {
    let (bytes, width) = (super::bytes(file)?, starts[types.len()]);
    if !bytes.len().is_multiple_of(width) {
        fail!(Length, "{} bytes are no whole number of {width}-byte records", bytes.len());
    }
    columns(types, &bytes, bytes.len() / width, true, &|row, field| {
        row * width + starts[field]..row * width + starts[field + 1]
    })
}

fn letters(layout: &Value, allowed: &[u8]) -> Result<Vec<u8>> {
    match layout.item(0).as_text() {
        Some([]) => fail!(Length, "no types were given"),
        Some(types) if types.iter().all(|letter| allowed.contains(letter)) => Ok(types.into()),
        _ => fail!(Type, "the types must be letters from \"{}\"", allowed.escape_ascii()),
    }
}

/// Where each field starts, then the width of a row.
fn starts(widths: &Value, fields: usize) -> Result<Vec<usize>> {
    if widths.count() != fields {
        fail!(Length, "there are {fields} types but {} widths", widths.count());
    }
    let mut starts = vec![0];
    for width in widths.iter() {
        match u32::try_from(width.expect_int("a width")?) {
            Ok(width @ 1..) => starts.push(starts[starts.len() - 1] + width as usize),
            _ => fail!(Length, "a width must be from 1 to {}", u32::MAX),
        }
    }
    Ok(starts)
}

/// A column for each type but the blanks. Symbols are stripped if the fields are `padded`.
fn columns(types: &[u8], text: &[u8], rows: usize, padded: bool, locate: Locate) -> Result<Value> {
    let fields: Vec<usize> = (0..types.len()).filter(|&field| types[field] != b' ').collect();
    let columns = parallel::try_map(32 * rows * fields.len(), &fields, |&field| {
        let (mut column, mut cache) = (Column::new(rows)?, SymbolCache::default());
        for rows in parallel::spans(rows, 1 << 14).chain((rows == 0).then_some(0..0)) {
            attention::poll()?;
            column.push(&piece(types[field], text, &mut rows.map(|row| locate(row, field)), padded, &mut cache))?;
        }
        Ok(column)
    })?;
    let finish = |(column, field): (Column, usize)| match (types[field], Type::lettered(types[field])) {
        (b'c', _) => Ok(Buffer::collect((0..rows).map(|row| text[locate(row, field).start]))?.into()),
        (b'M', _) => column.finish(Some(Unit::Date)),
        (_, Some(Kind::Time(unit))) => column.finish(Some(unit)),
        _ => column.finish(None),
    };
    Value::list(columns.into_iter().zip(fields).map(finish).collect::<Result<_>>()?)
}

/// Text that is not of its type gives a null, as form does.
fn piece(
    letter: u8,
    text: &[u8],
    spans: &mut dyn Iterator<Item = Range<usize>>,
    padded: bool,
    cache: &mut SymbolCache,
) -> Piece {
    fn raw<T: Pod>(field: &[u8]) -> T {
        bytemuck::pod_read_unaligned(field)
    }
    if letter == b'S' {
        let strip = |field| {
            if padded { <[u8]>::split(field, |&byte| byte == 0).next().unwrap_or(field).trim_ascii() } else { field }
        };
        return Piece::Symbols(cache.symbols(text, &spans.collect::<Vec<_>>(), |field| Cow::from(strip(field))));
    }
    let fields = spans.map(|span| &text[span]);
    let int = |field: &[u8]| match (letter, field.trim_ascii()) {
        (b'b', _) => Some(raw::<i8>(field).into()),
        (b's', _) => Some(raw::<i16>(field).into()),
        (b'i' | b'm', _) => Some(raw::<i32>(field).into()),
        (b'j', _) => Some(raw(field)),
        (b'I', digits) => atoi_simd::parse::<i64, true, true>(digits).ok(),
        (b'D', date) => {
            calendar::parse(date, Unit::Date, Order::Evident).or_else(|| calendar::parse_by(date, Unit::Date, "%Y%m%d"))
        }
        (b'M', [year @ .., b'-' | b'.' | b'/', a, b] | [year @ .., a, b]) => {
            calendar::parse(&[year, &[b'-', *a, *b], b"-01"].concat(), Unit::Date, Order::Iso)
        }
        (b'T', time) => calendar::parse(time, Unit::Span, Order::Evident),
        (b'Z', instant) => calendar::parse(instant, Unit::Timestamp, Order::Evident),
        _ => None,
    };
    let float = |field: &[u8]| match letter {
        b'f' => raw::<f32>(field).into(),
        b'd' => raw(field),
        _ => number::plain(field.trim_ascii(), true).map_or(f64::NAN, Number::as_float),
    };
    match letter {
        b'C' => Piece::strings(fields),
        b'f' | b'd' | b'F' => Piece::Floats(fields.map(float).collect()),
        _ => Piece::Ints(fields.map(|field| int(field).unwrap_or(NULL)).collect()),
    }
}
