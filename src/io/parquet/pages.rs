//! Frames and packs the pages that are written.

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::hybrid;
use crate::error::{Result, error};
use crate::kernel::simd::vectorized;

/// The pages of one column of a row group.
pub struct Pages {
    out: TrackedWrite<Vec<u8>>,
    packer: snap::raw::Encoder,
    /// For each row of the next page, 1 if it has a value.
    pub levels: Vec<u32>,
    /// The bits in a position, once there is a dictionary.
    pub width: Option<u8>,
    first_data_page: usize,
    unpacked_size: usize,
    pub nulls: u64,
}

impl Pages {
    pub fn new() -> Self {
        let (out, packer) = (TrackedWrite::new(Vec::new()), snap::raw::Encoder::new());
        Self { out, packer, levels: Vec::new(), width: None, first_data_page: 0, unpacked_size: 0, nulls: 0 }
    }

    /// Moves the nulls among the next page's `values` to its levels.
    pub fn note_nulls<T: Copy>(&mut self, values: &mut Vec<T>, is_null: impl Fn(T) -> bool, may_have_nulls: bool) {
        if may_have_nulls {
            self.levels.extend(values.iter().map(|&value| u32::from(!is_null(value))));
            values.retain(|&value| !is_null(value));
        } else {
            self.levels.resize(values.len(), 1);
        }
    }

    pub fn dictionary(&mut self, plain: &[u8], count: usize) -> Result<()> {
        self.page(plain, |buf| Page::DictionaryPage {
            buf,
            num_values: count as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })?;
        (self.width, self.first_data_page) =
            (Some(count.next_power_of_two().ilog2().max(1) as u8), self.out.bytes_written());
        Ok(())
    }

    pub fn picked(&mut self, picks: &[u32]) -> Result<()> {
        let width = self.width.expect("the dictionary comes first");
        let mut values = vec![width];
        hybrid::encode(picks, width, &mut values);
        self.data(&values)
    }

    pub fn data(&mut self, values: &[u8]) -> Result<()> {
        let (mut bytes, num_values) = (vec![0; 4], self.levels.len() as u32);
        hybrid::encode(&self.levels, 1, &mut bytes);
        self.nulls += u64::from(num_values - vectorized!(self.levels.iter().sum::<u32>()));
        self.levels.clear();
        let levels_len = bytes.len() as u32 - 4;
        bytes[..4].copy_from_slice(&levels_len.to_le_bytes());
        bytes.extend_from_slice(values);
        let encoding = if self.width.is_some() { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN };
        let (def_level_encoding, rep_level_encoding) = (Encoding::RLE, Encoding::RLE);
        self.page(&bytes, |buf| Page::DataPage {
            buf,
            num_values,
            encoding,
            def_level_encoding,
            rep_level_encoding,
            statistics: None,
        })
    }

    fn page(&mut self, bytes: &[u8], page: impl FnOnce(Bytes) -> Page) -> Result<()> {
        let packed = self.packer.compress_vec(bytes).map_err(|error| error!(Limit, "{error}"))?;
        let page = CompressedPage::new(page(packed.into()), bytes.len());
        self.unpacked_size += SerializedPageWriter::new(&mut self.out).write_page(page)?.uncompressed_size;
        Ok(())
    }

    pub fn finish(
        self,
        rows: usize,
        descriptor: &ColumnDescPtr,
        statistics: Statistics,
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let bytes = Bytes::from(self.out.into_inner()?);
        let encodings =
            [Encoding::PLAIN, Encoding::RLE].into_iter().chain(self.width.map(|_| Encoding::RLE_DICTIONARY));
        let metadata = ColumnChunkMetaData::builder(descriptor.clone())
            .set_compression(Compression::SNAPPY)
            .set_encodings(encodings.collect())
            .set_num_values(rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(self.unpacked_size as i64)
            .set_dictionary_page_offset(self.width.map(|_| 0))
            .set_data_page_offset(self.first_data_page as i64)
            .set_statistics(statistics)
            .build()?;
        let (bytes_written, rows_written) = (bytes.len() as u64, rows as u64);
        let facts = ColumnCloseResult {
            bytes_written,
            rows_written,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, facts))
    }
}
