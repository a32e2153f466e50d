//! Reads the pages of one column, row group by row group.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::guard::{Input, damaged};
use super::meaning::{Meaning, short_page};
use super::{hybrid, rare};
use crate::error::{Result, fail};
use crate::io::table::column::{Column, Palette, Piece};
use crate::io::table::symbols::SymbolCache;
use crate::kernel::item::Items;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::{attention, memory};
use crate::value::{Buffer, NULL, Sym};

/// A page goes into its column this many rows at a time, which stay in the first-level cache on the way.
const BLOCK: usize = 1 << 11;

pub struct Decoder {
    pub column: Column,
    meaning: Meaning,
    cache: SymbolCache,
}

/// A row group's dictionary, and the number of its values.
type Dictionary = (Palette, u32);

/// Which rows of a page have values: those whose level is `full`. Without levels, all do.
struct Presence {
    levels: Option<Buffer<u32>>,
    full: u32,
    rows: usize,
}

impl Decoder {
    pub fn new(meaning: Meaning, expected: usize) -> Result<Self> {
        let mut decoder = Self { column: Column::new(expected)?, meaning, cache: SymbolCache::default() };
        // This gives the column its type even if no page does.
        decoder.column.push(&meaning.plain(&mut [].as_slice(), 0, &mut decoder.cache)?)?;
        Ok(decoder)
    }

    pub fn read(&mut self, input: &Arc<Input>, chunk: &ColumnChunkMetaData, mut rows: usize) -> Result<()> {
        if chunk.compression() == Compression::LZO {
            fail!(Nonce, "LZO is not supported; Snappy, Zstandard, gzip, Brotli and LZ4 are");
        }
        let mut pages = SerializedPageReader::new(input.clone(), chunk, rows, None)?;
        let mut dictionary = None;
        while rows > 0 {
            attention::poll()?;
            let page = pages.get_next_page()?.ok_or_else(|| damaged("a row group has fewer rows than it declares"))?;
            let count = page.num_values() as usize;
            // The levels, and the values in their widest form.
            memory::reserve::<[u8; 32]>(count)?;
            if page.is_dictionary_page() {
                dictionary = Some((self.read_dictionary(page.buffer(), count)?, page.num_values()));
                continue;
            }
            rows = rows.checked_sub(count).ok_or_else(|| damaged("a row group has more rows than it declares"))?;
            let (presence, bytes) = Presence::of(&page, chunk.column_descr().max_def_level() as u32)?;
            match page.encoding() {
                _ if presence.values(0..count) == 0 => self.read_plain(&presence, &[])?,
                Encoding::PLAIN => self.read_plain(&presence, bytes)?,
                Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                    self.read_picks(&presence, bytes, dictionary.as_mut())?;
                }
                _ => self.read_plain(&presence, &rare::as_plain(&page, bytes, chunk)?)?,
            }
        }
        Ok(())
    }

    fn read_dictionary(&mut self, mut bytes: &[u8], count: usize) -> Result<Palette> {
        let values = self.meaning.plain(&mut bytes, count, &mut self.cache)?;
        self.column.palette(values)
    }

    fn read_plain(&mut self, presence: &Presence, mut bytes: &[u8]) -> Result<()> {
        if self.meaning.is_verbatim() && presence.levels.is_none() {
            return self.column.push_floats(bytes.get(..8 * presence.rows).ok_or_else(short_page)?);
        }
        let block = if self.meaning.physical == Physical::BOOLEAN { usize::MAX } else { BLOCK };
        parallel::spans(presence.rows, block).try_for_each(|rows| {
            self.column.push(&match self.meaning.plain(&mut bytes, presence.values(rows.clone()), &mut self.cache)? {
                piece if presence.levels.is_none() => piece,
                Piece::Ints(ints) => Piece::Ints(presence.spread(rows, &ints, NULL)),
                Piece::Floats(floats) => Piece::Floats(presence.spread(rows, &floats, f64::NAN)),
                Piece::Symbols(symbols) => Piece::Symbols(presence.spread(rows, &symbols, Sym::NULL)),
                Piece::Strings(..) => unreachable!("text is read as symbols"),
            })
        })
    }

    fn read_picks(&mut self, presence: &Presence, bytes: &[u8], dictionary: Option<&mut Dictionary>) -> Result<()> {
        let (&width, bytes) = bytes.split_first().ok_or_else(short_page)?;
        let picks = numbers(bytes, width, presence.values(0..presence.rows))?;
        let greatest = vectorized!(picks.iter().fold(0, |most, &pick| pick.max(most)));
        let Some((palette, null)) = dictionary.filter(|(_, len)| greatest < *len) else {
            return Err(damaged("a page points outside its dictionary"));
        };
        let spread = presence.levels.is_some().then(|| presence.spread(0..presence.rows, &picks, *null));
        let picks = Items::I32(bytemuck::cast_slice(spread.as_deref().unwrap_or(&picks)));
        self.column.push_picked(palette, picks, spread.is_some())
    }
}

impl Presence {
    /// Reads the levels of a data page, and gives the bytes after them.
    fn of(page: &Page, full: u32) -> Result<(Self, &[u8])> {
        let (rows, bytes) = (page.num_values() as usize, page.buffer().as_ref());
        let parts = match *page {
            Page::DataPageV2 { rep_levels_byte_len: skipped, def_levels_byte_len: len, .. } => {
                bytes.get(skipped as usize..).and_then(|bytes| bytes.split_at_checked(len as usize))
            }
            _ if full == 0 => Some(bytes.split_at(0)),
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => bytes
                .split_first_chunk()
                .and_then(|(len, bytes)| bytes.split_at_checked(u32::from_le_bytes(*len) as usize)),
            _ => fail!(Nonce, "its nulls are in an obsolete encoding"),
        };
        let ((levels, bytes), width) = (parts.ok_or_else(short_page)?, full.bit_width() as u8);
        let mut presence = Self { levels: None, full, rows };
        if full > 0 && !hybrid::is_all(levels, width, rows, full) {
            presence.levels = Some(numbers(levels, width, rows)?);
            if presence.values(0..rows) == rows {
                presence.levels = None;
            }
        }
        Ok((presence, bytes))
    }

    /// How many of these rows have values.
    fn values(&self, rows: Range<usize>) -> usize {
        let Some(levels) = &self.levels else { return rows.len() };
        vectorized!(levels[rows].iter().map(|&level| u32::from(level == self.full)).sum::<u32>()) as usize
    }

    /// The values of some rows, with `null` in those that have none.
    fn spread<T: Copy>(&self, rows: Range<usize>, values: &[T], null: T) -> Vec<T> {
        let Some(levels) = &self.levels else { return values.into() };
        let (full, mut next) = (self.full, 0);
        let item = move |&level: &u32| {
            let value = values.get(next).unwrap_or(&null);
            next += usize::from(level == full);
            *std::hint::select_unpredictable(level == full, value, &null)
        };
        levels[rows].iter().map(item).collect()
    }
}

/// Levels or positions in a dictionary.
fn numbers(bytes: &[u8], width: u8, count: usize) -> Result<Buffer<u32>> {
    let mut numbers = Buffer::unfilled(count + hybrid::GROUP)?;
    hybrid::decode(bytes, width, &mut numbers).ok_or_else(short_page)?;
    numbers.truncate(count);
    Ok(numbers)
}
