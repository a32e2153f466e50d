//! Which format a file has.

use std::path::Path;

use crate::error::Result;
use crate::io::gzip;
use crate::io::source::Source;
use crate::io::text::BYTE_ORDER_MARK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Parquet,
}

impl Format {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name.to_ascii_lowercase().as_slice() {
            b"csv" => Some(Self::Csv),
            b"tsv" | b"tab" => Some(Self::Tsv),
            b"json" => Some(Self::Json),
            b"jsonl" | b"ndjson" => Some(Self::JsonLines),
            b"parquet" | b"pq" => Some(Self::Parquet),
            _ => None,
        }
    }

    /// The format that a file's extension names, `.gz` aside.
    pub fn of(path: &Path) -> Option<Self> {
        let path = if gzip::is_named(path) { Path::new(path.file_stem()?) } else { path };
        Self::named(path.extension()?.as_encoded_bytes())
    }

    /// The format of a pipe, or of a file whose name does not tell.
    pub fn within(source: &Source) -> Result<Self> {
        let head = source.head(256)?;
        let text = head.trim_prefix(BYTE_ORDER_MARK);
        let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        Ok(match (marks.next(), marks.next()) {
            _ if head.starts_with(b"PAR1\x15") => Self::Parquet,
            (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"' | b'0'..=b'9')) => Self::Json,
            _ => Self::Csv,
        })
    }
}
