//! Encodings that few files use. The `parquet` crate reads them, and they are passed on as plain pages.

use parquet::basic::Type as Physical;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;

use crate::error::Result;

/// The values of a page in the plain encoding, from any that the crate knows.
pub fn as_plain(page: &Page, chunk: &ColumnChunkMetaData) -> Result<Vec<u8>> {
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
