//! Encodings that few files use. The `parquet` crate reads them, and they are passed on as plain pages.

use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;

use super::hybrid::varint;
use super::meaning::short_page;
use crate::error::Result;

/// The values of a page in the plain encoding, from any that the crate knows. `encoded` is the page less its levels.
pub fn as_plain(page: &Page, mut encoded: &[u8], chunk: &ColumnChunkMetaData) -> Result<Vec<u8>> {
    fn values<T: DataType>(mut reader: ColumnReaderImpl<T>, rows: usize) -> Result<Vec<u8>> {
        let (mut values, mut plain) = (Vec::new(), Vec::new());
        reader.read_records(rows, Some(&mut Vec::new()), None, &mut values)?;
        for value in &values {
            if T::get_physical_type() == Physical::BYTE_ARRAY {
                plain.extend((value.as_bytes().len() as u32).to_le_bytes());
            }
            plain.extend_from_slice(value.as_bytes());
        }
        Ok(plain)
    }
    let rows = page.num_values() as usize;
    let lists_of_lengths = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => 0,
    };
    (0..lists_of_lengths).try_for_each(|_| skip_lengths(&mut encoded, rows)).ok_or_else(short_page)?;
    match get_column_reader(chunk.column_descr_ptr(), Box::new(OnePage(Some(page.clone())))) {
        ColumnReader::BoolColumnReader(reader) => {
            let pack = |flags: &[u8]| flags.iter().rev().fold(0, |byte, flag| byte << 1 | flag);
            Ok(values(reader, rows)?.chunks(8).map(pack).collect())
        }
        ColumnReader::Int32ColumnReader(reader) => values(reader, rows),
        ColumnReader::Int64ColumnReader(reader) => values(reader, rows),
        ColumnReader::Int96ColumnReader(reader) => values(reader, rows),
        ColumnReader::FloatColumnReader(reader) => values(reader, rows),
        ColumnReader::DoubleColumnReader(reader) => values(reader, rows),
        ColumnReader::ByteArrayColumnReader(reader) => values(reader, rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => values(reader, rows),
    }
}

/// Passes a delta-encoded list, if it has at most `rows` lengths. The crate allocates as many as the list declares.
fn skip_lengths(bytes: &mut &[u8], rows: usize) -> Option<()> {
    let (block, parts, count, _first) = (varint(bytes)?, varint(bytes)?, varint(bytes)?, varint(bytes)?);
    let part = block.checked_div(parts).filter(|&part| part > 0 && count <= rows)?;
    let mut parts_left = count.saturating_sub(1).div_ceil(part);
    while parts_left > 0 {
        let (_least, widths) = (varint(bytes)?, bytes.split_off(..parts)?);
        for &width in widths.iter().take(parts_left) {
            *bytes = bytes.get(part * usize::from(width) / 8..).unwrap_or_default();
            parts_left -= 1;
        }
    }
    Some(())
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        let facts =
            |page: &Page| PageMetadata { num_rows: None, num_levels: Some(page.num_values() as usize), is_dict: false };
        Ok(self.0.as_ref().map(facts))
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.get_next_page().map(drop)
    }
}
