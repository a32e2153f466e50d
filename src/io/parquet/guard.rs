//! Stands between the `parquet` crate and a damaged file: its reads stay inside the file and its panics become errors.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::hybrid::varint;
use crate::error::{Error, Result, error, fail};
use crate::io::source::Source;
use crate::runtime::memory;

const MAGIC: &[u8] = b"PAR1";
/// In Thrift, this says that the next field is an int, which is stored doubled.
const INT_FIELD: u8 = 0x15;
/// Enough for most page headers.
const HEADER_BUFFER: usize = 512;
/// The most stack that a byte of schema can take.
const STACK_A_BYTE: usize = if cfg!(debug_assertions) { 1024 } else { 256 };

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`. A panic is taken for a sign of damage, and is not printed.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                print(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err(damaged("its parts do not fit together")))
}

pub fn damaged(sign: &str) -> Error {
    error!(File, "it is damaged: {sign}")
}

impl From<ParquetError> for Error {
    fn from(cause: ParquetError) -> Self {
        match cause {
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(|other| damaged(&other.to_string()), |own| *own)
            }
            ParquetError::NYI(what) => error!(Nonce, "{what}"),
            ParquetError::General(sign) | ParquetError::EOF(sign) => damaged(&sign),
            other => damaged(&other.to_string()),
        }
    }
}

/// A Parquet file, as the crate reads it.
pub struct Input(Arc<Source>);

impl Input {
    pub fn new(source: Source) -> Result<Self> {
        if source.head(MAGIC.len())? != MAGIC {
            fail!(File, "it is not a Parquet file, or is encrypted");
        } else if source.bytes(source.len() - MAGIC.len()..source.len())? != MAGIC {
            fail!(File, "it is cut off: it has no footer");
        }
        Ok(Self(Arc::new(source)))
    }

    /// The crate recurses as deep as the schema is nested, which only the length of the footer limits.
    pub fn with_enough_stack<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let trailer = self.0.bytes(self.0.len().saturating_sub(8)..self.0.len())?;
        let footer = trailer.first_chunk().map_or(0, |len| u32::from_le_bytes(*len) as usize).min(self.0.len());
        let stack = (STACK_A_BYTE * footer).min(memory::budget() / 4) + (1 << 20);
        stacker::maybe_grow(stack, stack, work)
    }
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for Input {
    type T = BufReader<Tail>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut reader = BufReader::with_capacity(HEADER_BUFFER, Tail { source: self.0.clone(), at: start as usize });
        // A page's header starts with its type and its unpacked size, which the crate allocates unseen.
        if let [INT_FIELD, _, INT_FIELD, size @ ..] = reader.fill_buf()? {
            memory::reserve::<u8>(varint(&mut &*size).unwrap_or(0) / 2).map_err(external)?;
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        let start = start as usize;
        self.0.bytes(start..start.saturating_add(len)).map_err(external)
    }
}

fn external(error: Error) -> ParquetError {
    ParquetError::External(error.into())
}

/// The bytes of a source from some position on.
pub struct Tail {
    source: Arc<Source>,
    at: usize,
}

impl Read for Tail {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = out.len().min(self.source.len().saturating_sub(self.at));
        self.source.read_at(self.at, &mut out[..len]).map_err(|error| io::Error::other(error.cause()))?;
        self.at += len;
        Ok(len)
    }
}
