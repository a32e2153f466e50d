//! Bytes coming in. Large files are read by position, never mapped, so one that shrinks is an error and no signal.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::error::{Error, Result, error, fail};
use crate::kernel::parallel;
use crate::runtime::{attention, memory};
use crate::value::{Buffer, Value};

/// A file up to this size is read at once. That covers `/proc` and `/sys`, whose files misstate their length.
const SMALL_FILE: u64 = 1 << 16;
/// The most that one call to the system reads.
const READ_STEP: usize = 1 << 20;

/// The contents of a file or a pipe, which threads may read in any order.
pub enum Source {
    File(File, usize),
    Memory(Bytes),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_up_to(path, usize::MAX)
    }

    /// As [`Self::open`], but takes no more than `most` bytes from a pipe or a device.
    pub fn open_up_to(path: &Path, most: usize) -> Result<Self> {
        if names_stream(path, ["/dev/stdin", "/dev/fd/0"]) {
            return Self::drain(io::stdin().lock().take(most as u64));
        }
        let file = File::open(path).map_err(file_error)?;
        let facts = file.metadata().map_err(file_error)?;
        if facts.is_file() && facts.len() > SMALL_FILE {
            Ok(Self::File(file, facts.len() as usize))
        } else {
            Self::drain(file.take(most as u64))
        }
    }

    /// All that a stream yields.
    pub fn drain(mut stream: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        loop {
            attention::poll()?;
            let step = bytes.len().clamp(SMALL_FILE as usize, READ_STEP);
            memory::grow(&mut bytes, step)?;
            if stream.by_ref().take(step as u64).read_to_end(&mut bytes).map_err(file_error)? < step {
                return Ok(Self::Memory(bytes.into()));
            }
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::File(_, len) => *len,
            Self::Memory(bytes) => bytes.len(),
        }
    }

    /// Fills `out` with the bytes from `start` on.
    pub fn read_at(&self, start: usize, out: &mut [u8]) -> Result<()> {
        self.check_end(start.saturating_add(out.len()))?;
        match self {
            Self::File(file, _) => file.read_exact_at(out, start as u64).map_err(|cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof => error!(File, "it shrank while it was being read"),
                _ => file_error(cause),
            }),
            Self::Memory(bytes) => {
                out.copy_from_slice(&bytes[start..][..out.len()]);
                Ok(())
            }
        }
    }

    /// [`Self::read_at`], shared among threads.
    pub fn fill(&self, start: usize, out: &mut [u8]) -> Result<()> {
        let work = out.len();
        let parts = out.chunks_mut(READ_STEP).enumerate();
        parallel::try_map(work, parts, |(index, part)| self.read_at(start + index * READ_STEP, part)).map(drop)
    }

    /// A copy of some of the bytes.
    pub fn copy(&self, range: Range<usize>) -> Result<Buffer<u8>> {
        self.check_end(range.end)?;
        let mut copy = Buffer::unfilled(range.len())?;
        self.fill(range.start, &mut copy)?;
        Ok(copy)
    }

    /// Some of the bytes, copied only if they are not in memory yet.
    pub fn bytes(&self, range: Range<usize>) -> Result<Bytes> {
        self.check_end(range.end)?;
        match self {
            Self::Memory(bytes) => Ok(bytes.slice(range)),
            Self::File(..) => {
                let mut copy = Buffer::unfilled(range.len())?;
                self.read_at(range.start, &mut copy)?;
                Ok(Bytes::from_owner(Owned(copy)))
            }
        }
    }

    /// The first `most` bytes, or all if there are fewer.
    pub fn head(&self, most: usize) -> Result<Bytes> {
        self.bytes(0..most.min(self.len()))
    }

    pub fn all(&self) -> Result<Bytes> {
        match self {
            Self::Memory(bytes) => Ok(bytes.clone()),
            Self::File(_, len) => Ok(Bytes::from_owner(Owned(self.copy(0..*len)?))),
        }
    }

    pub fn check_end(&self, end: usize) -> Result<()> {
        if end > self.len() {
            fail!(File, "it is cut off or damaged: it has {} bytes, but needs {end}", self.len());
        }
        Ok(())
    }
}

struct Owned(Buffer<u8>);

impl AsRef<[u8]> for Owned {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Whether a path stands for a standard stream: it is empty, or one of the system's `names` for it.
pub fn names_stream(path: &Path, names: [&str; 2]) -> bool {
    path.as_os_str().is_empty() || names.iter().any(|name| path.as_os_str() == *name)
}

/// The path that a string or a symbol names.
pub fn path_of(name: &Value) -> Result<PathBuf> {
    match name.as_name() {
        Some(name) => Ok(OsStr::from_bytes(name).into()),
        None => fail!(Type, "a file is named by a string or a symbol, not {}", name.describe()),
    }
}

/// Runs `work`, and names the file in any error.
pub fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.about(title(path)))
}

/// What a message calls a file.
pub fn title(path: &Path) -> Cow<'_, str> {
    if path.as_os_str().is_empty() { "the console".into() } else { path.to_string_lossy() }
}

/// The system's complaint, without its number.
pub fn file_error(cause: io::Error) -> Error {
    let words = cause.to_string().to_lowercase();
    error!(File, "{}", words.split(" (os error").next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(4 * SMALL_FILE).unwrap();
        let source = Source::open(file.path()).unwrap();
        file.as_file().set_len(SMALL_FILE).unwrap();
        assert_eq!(source.all().unwrap_err().cause(), "it shrank while it was being read");
    }
}
