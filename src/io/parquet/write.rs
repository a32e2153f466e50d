//! Writes Parquet with Snappy. Symbols, and ints in a narrow range, are dictionary positions already.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::statistics::Statistics;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescPtr, Type};

use super::SPANS_KEY;
use super::pages::Pages;
use crate::error::{Result, error, fail};
use crate::io::sink::Sink;
use crate::io::source::file_error;
use crate::io::table::about_column;
use crate::io::table::cells::{self, Cell, Cells};
use crate::io::table::options::Options;
use crate::io::text::as_utf8;
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::{convert, map};
use crate::kernel::item::{Int, Items, ItemsMut, match_ints};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::value::time::DAY;
use crate::value::{NULL, Sym, Unit, Value};

const GROUP_ROWS: usize = 1 << 20;
const PAGE_ROWS: usize = 1 << 15;
/// The text of this many rows is brought into cache at once.
const FETCHED_ROWS: usize = 256;
/// A page of text ends once it is this large.
const PAGE_BYTES: usize = 1 << 20;
/// A dictionary is used if it has at most one entry for this many rows.
const REUSE: usize = 4;

/// A column, and how it is stored.
struct Leaf<'a> {
    cells: Cells<'a>,
    physical: Physical,
    logical: Option<LogicalType>,
    /// What a stored int counts. Spark reads microseconds but not nanoseconds, so those are used where they suffice.
    step: i64,
}

pub fn write(sink: &mut Sink, table: &Value, options: &Options) -> Result<()> {
    let (table, rows) = cells::chosen(table, options)?;
    let leaves = cells::each_column(&table, |column| Leaf::new(Cells::of(column)?))?;
    let field = |(name, leaf): (Sym, &Leaf)| {
        let field = Type::primitive_type_builder(as_utf8(name.bytes())?, leaf.physical);
        Ok(Arc::new(field.with_repetition(Repetition::OPTIONAL).with_logical_type(leaf.logical.clone()).build()?))
    };
    let fields = table.keys().zip(&leaves).map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties =
        WriterProperties::builder().set_created_by(concat!("kolumn version ", env!("CARGO_PKG_VERSION")).into());
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;

    let is_long_span = |leaf: &Leaf| matches!(leaf.cells, Cells::Ints(_, Some(Unit::Span))) && leaf.logical.is_none();
    let spans: Vec<String> =
        (0..leaves.len()).filter(|&at| is_long_span(&leaves[at])).map(|at| at.to_string()).collect();
    if !spans.is_empty() {
        file.append_key_value_metadata(KeyValue::new(SPANS_KEY.into(), spans.join(",")));
    }
    let columns: Vec<_> = table.keys().zip(&leaves).zip(file.schema_descr().columns().to_vec()).collect();
    for group in parallel::spans(rows, GROUP_ROWS) {
        let chunks = parallel::try_map(16 * group.len() * leaves.len(), &columns, |((name, leaf), descriptor)| {
            about_column(*name, || leaf.chunk(group.clone(), descriptor))
        })?;
        let mut writer = file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, facts)| writer.append_column(&bytes, facts))?;
        writer.close()?;
        file.flush().map_err(file_error)?;
        sink.write(file.inner())?;
        file.inner_mut().clear();
    }
    sink.write(&file.into_inner()?)
}

impl<'a> Leaf<'a> {
    fn new(cells: Cells<'a>) -> Result<Self> {
        let (mut physical, mut step) = (Physical::INT64, 1);
        let logical = match &cells {
            Cells::Ints(_, None) => None,
            Cells::Ints(days, Some(Unit::Date)) => {
                if Bounds::of(*days).magnitude() > i32::MAX.into() {
                    fail!(Domain, "it holds a date beyond Parquet's range");
                }
                physical = Physical::INT32;
                Some(LogicalType::Date)
            }
            Cells::Ints(spans, Some(Unit::Span)) if Bounds::of(*spans).min < 0 || Bounds::of(*spans).max >= DAY => None,
            Cells::Ints(counts, Some(unit)) => {
                let is_coarse =
                    (0..counts.len()).map(|row| counts.int(row)).all(|count| count == NULL || count % 1000 == 0);
                let time_unit;
                (step, time_unit) = if is_coarse { (1000, TimeUnit::MICROS) } else { (1, TimeUnit::NANOS) };
                Some(if *unit == Unit::Span { LogicalType::time } else { LogicalType::timestamp }(false, time_unit))
            }
            Cells::Floats(_) => {
                physical = Physical::DOUBLE;
                None
            }
            Cells::Mixed(mixed) if !mixed.iter().all(|cell| matches!(cell, Cell::Text(_) | Cell::Null)) => {
                return Err(error!(Type, "it is of mixed types").with_hint("`float$x or `symbol$x gives it one"));
            }
            Cells::Symbols(..) | Cells::Strings(..) | Cells::Mixed(_) => {
                physical = Physical::BYTE_ARRAY;
                Some(LogicalType::String)
            }
        };
        Ok(Self { cells, physical, logical, step })
    }

    /// The pages of some rows, and what the footer says of them.
    fn chunk(&self, rows: Range<usize>, descriptor: &ColumnDescPtr) -> Result<(Bytes, ColumnCloseResult)> {
        let mut pages = Pages::new();
        let statistics = match &self.cells {
            Cells::Ints(items, _) => {
                let bounds = Bounds::of(items.slice(rows.clone()));
                if self.step == 1 && (1..=(rows.len() / REUSE) as u64).contains(&bounds.width()) {
                    pages.dictionary(&self.ints(&Vec::from_iter(bounds.min..=bounds.max)), bounds.width() as usize)?;
                }
                let (mut ints, mut picks) = (Vec::new(), Vec::new());
                for page in parallel::spans(rows.len(), PAGE_ROWS) {
                    ints.resize(page.len(), 0);
                    convert(items.slice(rows.clone()).slice(page), ItemsMut::I64(&mut ints), bounds.nulls);
                    pages.note_nulls(&mut ints, |int| int == NULL, bounds.nulls);
                    if pages.width.is_some() {
                        picks.resize(ints.len(), 0);
                        map(&ints, &mut picks, move |int| (int - bounds.min) as u32);
                        pages.picked(&picks)?;
                    } else {
                        pages.data(&self.ints(&ints))?;
                    }
                }
                let [min, max] = [bounds.min, bounds.max].map(|end| (bounds.width() > 0).then_some(end / self.step));
                let narrow = |end: Option<i64>| end.map(|end| end as i32);
                match self.physical {
                    Physical::INT32 => Statistics::int32(narrow(min), narrow(max), None, Some(pages.nulls), false),
                    _ => Statistics::int64(min, max, None, Some(pages.nulls), false),
                }
            }
            Cells::Floats(floats) => {
                for page in floats[rows.clone()].chunks(PAGE_ROWS) {
                    let mut bits: Vec<u64> = page.iter().map(|float| float.to_bits().to_le()).collect();
                    let has_nulls = vectorized!(page.iter().fold(false, |any, float| any | float.is_nan()));
                    pages.note_nulls(&mut bits, |bits| f64::from_bits(u64::from_le(bits)).is_nan(), has_nulls);
                    pages.data(bytemuck::cast_slice(&bits))?;
                }
                Statistics::double(None, None, None, Some(pages.nulls), false)
            }
            _ => {
                self.text(rows.clone(), &mut pages)?;
                Statistics::byte_array(None, None, None, Some(pages.nulls), false)
            }
        };
        pages.finish(rows.len(), descriptor, statistics)
    }

    /// Ints in the plain encoding.
    fn ints(&self, ints: &[i64]) -> Vec<u8> {
        let ints = ints.iter().copied();
        match self.physical {
            Physical::INT32 => Vec::from_iter(ints.map(|int| (int as i32).to_le_bytes())).into_flattened(),
            _ if self.step > 1 => Vec::from_iter(ints.map(|int| (int / 1000).to_le_bytes())).into_flattened(),
            _ => Vec::from_iter(ints.map(i64::to_le_bytes)).into_flattened(),
        }
    }

    fn text(&self, rows: Range<usize>, pages: &mut Pages) -> Result<()> {
        if let Cells::Symbols(codes, Some(symbols)) = &self.cells
            && symbols.len() <= 2 * rows.len()
            && as_picks(codes.slice(rows.clone()), symbols, pages)?
        {
            return Ok(());
        }
        let (mut plain, mut fetched) = (Vec::new(), None);
        for row in rows.clone() {
            let place = (row - rows.start) % FETCHED_ROWS;
            if place == 0 {
                fetched = self.cells.fetch_symbols(row..rows.end.min(row + FETCHED_ROWS));
            }
            let cell = fetched.as_ref().map_or_else(|| self.cells.get(row), |cells| cells[place]);
            let text = if let Cell::Text(text) = cell { Some(text) } else { None };
            pages.levels.push(text.is_some().into());
            text.into_iter().try_for_each(|text| push_text(text, &mut plain))?;
            if plain.len() >= PAGE_BYTES || pages.levels.len() == PAGE_ROWS || row + 1 == rows.end {
                pages.data(&plain)?;
                plain.clear();
            }
        }
        Ok(())
    }
}

/// Writes symbols as a dictionary and positions in it, if they repeat enough. Says whether it did.
fn as_picks(codes: Items, symbols: &[Sym], pages: &mut Pages) -> Result<bool> {
    const NO_PICK: u32 = u32::MAX;
    // A shared table may hold symbols that these rows lack, and those must not get into the file.
    let (mut positions, mut used) = (vec![NO_PICK; symbols.len()], Vec::new());
    match_ints!(codes, codes => codes.iter().for_each(|code| positions[code.index()] = 0), _ => return Ok(false));
    let has_nulls = mem::replace(&mut positions[0], NO_PICK) != NO_PICK;
    for (position, symbol) in positions.iter_mut().zip(symbols).filter(|(position, _)| **position != NO_PICK) {
        *position = used.len() as u32;
        used.push(symbol.bytes());
    }
    let size: usize = used.iter().map(|text| text.len()).sum();
    if !(1..codes.len() / 2).contains(&used.len()) || size >= 256 * PAGE_BYTES {
        return Ok(false);
    }
    let (mut plain, mut picks) = (Vec::new(), Vec::new());
    used.iter().try_for_each(|text| push_text(text, &mut plain))?;
    pages.dictionary(&plain, used.len())?;
    for page in parallel::spans(codes.len(), PAGE_ROWS) {
        picks.clear();
        match_ints!(codes.slice(page), codes => picks.extend(codes.iter().map(|code| positions[code.index()])), _ => {});
        pages.note_nulls(&mut picks, |pick| pick == NO_PICK, has_nulls);
        pages.picked(&picks)?;
    }
    Ok(true)
}

fn push_text(text: &[u8], plain: &mut Vec<u8>) -> Result<()> {
    if as_utf8(text)?.len() > 1 << 30 {
        fail!(Limit, "a cell is longer than 1 GiB");
    }
    plain.extend((text.len() as u32).to_le_bytes());
    plain.extend_from_slice(text);
    Ok(())
}
