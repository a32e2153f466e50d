//! Writes Parquet with Snappy. Symbols, and ints in a narrow range, are dictionary positions already.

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
use crate::kernel::convert::convert;
use crate::kernel::item::ItemsMut;
use crate::kernel::parallel;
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
                    pages.dictionary(&self.ints((bounds.min..=bounds.max).collect()), bounds.width() as usize)?;
                }
                for page in parallel::spans(rows.len(), PAGE_ROWS) {
                    let mut ints = vec![0; page.len()];
                    convert(items.slice(rows.clone()).slice(page), ItemsMut::I64(&mut ints), bounds.nulls);
                    pages.note_nulls(&mut ints, |int| int == NULL, bounds.nulls);
                    match pages.width {
                        Some(_) => {
                            pages.picked(&ints.iter().map(|int| (int - bounds.min) as u32).collect::<Vec<_>>())?
                        }
                        None => pages.data(&self.ints(ints))?,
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
                    let has_nulls = page.iter().fold(false, |any, float| any | float.is_nan());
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
    fn ints(&self, mut ints: Vec<i64>) -> Vec<u8> {
        if self.step > 1 {
            ints.iter_mut().for_each(|int| *int /= 1000);
        }
        match self.physical {
            Physical::INT32 => ints.iter().map(|&int| (int as i32).to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            _ => ints.into_iter().map(i64::to_le_bytes).collect::<Vec<_>>().into_flattened(),
        }
    }

    fn text(&self, rows: Range<usize>, pages: &mut Pages) -> Result<()> {
        if let Cells::Symbols(codes, Some(symbols)) = &self.cells
            && symbols.len() <= 2 * rows.len()
        {
            // A shared table may hold symbols that these rows lack, and those must not get into the file.
            let (mut positions, mut used) = (vec![0; symbols.len()], vec![Sym::NULL]);
            let mut picks = vec![0; rows.len()];
            convert(codes.slice(rows.clone()), ItemsMut::I32(&mut picks), false);
            for code in &mut picks {
                if positions[*code as usize] == 0 && *code != 0 {
                    positions[*code as usize] = used.len() as i32;
                    used.push(symbols[*code as usize]);
                }
                *code = positions[*code as usize] - 1;
            }
            let is_small = || used.iter().map(|symbol| symbol.bytes().len()).sum::<usize>() < 256 * PAGE_BYTES;
            if (2..=rows.len() / 2).contains(&used.len()) && is_small() {
                let mut plain = Vec::new();
                used[1..].iter().try_for_each(|symbol| push_text(symbol.bytes(), &mut plain))?;
                pages.dictionary(&plain, used.len() - 1)?;
                return picks.chunks(PAGE_ROWS).try_for_each(|page| {
                    let mut picks: Vec<u32> = bytemuck::cast_slice(page).to_vec();
                    pages.note_nulls(&mut picks, |pick| pick == u32::MAX, page.contains(&-1));
                    pages.picked(&picks)
                });
            }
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

fn push_text(text: &[u8], plain: &mut Vec<u8>) -> Result<()> {
    if as_utf8(text)?.len() > 1 << 30 {
        fail!(Limit, "a cell is longer than 1 GiB");
    }
    plain.extend((text.len() as u32).to_le_bytes());
    plain.extend_from_slice(text);
    Ok(())
}
