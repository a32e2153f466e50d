//! Bytes going out. A file is replaced in one step, so a failed or interrupted write leaves the old one whole.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::source::{file_error, names_stream};
use crate::error::Result;
use crate::kernel::parallel;
use crate::runtime::attention;
use crate::value::Host;

/// The most symbolic links followed in a row, as in Linux.
const MOST_LINKS: usize = 40;
/// The most that is written between two looks for Ctrl-C.
const WRITE_STEP: usize = 1 << 24;
/// How many blocks each thread makes before they are written.
const BLOCKS_A_THREAD: usize = 8;

/// Where a writer sends its bytes.
pub enum Sink<'a> {
    Console(&'a mut dyn Host),
    Stream(&'a mut (dyn Write + Send)),
}

impl Sink<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.chunks(WRITE_STEP).try_for_each(|bytes| {
            attention::poll()?;
            match self {
                Self::Console(host) => host.print(bytes),
                Self::Stream(stream) => stream.write_all(bytes).map_err(file_error),
            }
        })
    }

    /// Writes `count` blocks in order. Threads `make` the next few while the last few are written.
    pub fn write_blocks(&mut self, count: usize, make: &(dyn Fn(usize) -> Result<Vec<u8>> + Sync)) -> Result<()> {
        let mut ready: Vec<Vec<u8>> = Vec::new();
        for wave in parallel::spans(count, BLOCKS_A_THREAD * parallel::threads()) {
            let stream = match self {
                Self::Stream(stream) if !ready.is_empty() => Some(Mutex::new(stream)),
                _ => ready.iter().try_for_each(|block| self.write(block)).map(|()| None)?,
            };
            let jobs = stream.iter().map(Err).chain(wave.map(Ok));
            let made = parallel::try_map(usize::MAX, jobs, |job| match job {
                Ok(index) => make(index),
                Err(stream) => {
                    let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
                    ready.iter().try_for_each(|block| stream.write_all(block)).map_err(file_error)?;
                    Ok(Vec::new())
                }
            })?;
            ready = made;
        }
        ready.iter().try_for_each(|block| self.write(block))
    }
}

/// What produces the contents of a file.
pub type Contents<'a> = &'a mut dyn FnMut(&mut Sink) -> Result<()>;

pub fn is_console(path: &Path) -> bool {
    names_stream(path, ["/dev/stdout", "/dev/fd/1"])
}

/// Shows an unfinished line before a command runs or input is awaited. If that fails, so will the next print.
pub fn flush_console() {
    let _ = io::stdout().flush();
}

/// Writes to the console, or replaces a file.
pub fn write(host: &mut dyn Host, path: &Path, contents: Contents) -> Result<()> {
    if is_console(path) { contents(&mut Sink::Console(host)) } else { replace(path, contents) }
}

/// Writes a new file beside the old one, then gives it the old one's name, owner and permissions. A device or a pipe
/// is written to as it is.
pub fn replace(path: &Path, contents: Contents) -> Result<()> {
    let old = match File::options().append(true).open(path) {
        Ok(file) => {
            let facts = file.metadata().map_err(file_error)?;
            // `/dev/stderr` may lead to a plain file, which others hold open.
            if !facts.is_file() || path.starts_with("/dev/fd") || path == Path::new("/dev/stderr") {
                return pour(&file, contents);
            }
            Some(facts)
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(file_error(cause)),
    };
    let target = behind_links(path);
    let mode = old.as_ref().map_or(0o666, |old| old.mode() & 0o600);
    let create = |name: &Path| File::options().write(true).create_new(true).mode(mode).open(name);
    let folder = target.parent().unwrap_or(Path::new("."));
    let new = tempfile::Builder::new().prefix(".kolumn-").make_in(folder, create).map_err(file_error)?;
    pour(new.as_file(), contents)?;
    if let Some(old) = old {
        // Only root may give a file away; anyone else can still keep a group that they belong to.
        let give = |owner| std::os::unix::fs::fchown(new.as_file(), owner, Some(old.gid()));
        let _ = give(Some(old.uid())).or_else(|_| give(None));
        new.as_file().set_permissions(Permissions::from_mode(old.mode())).map_err(file_error)?;
    }
    let (file, name) = new.into_parts();
    close(file).map_err(file_error)?;
    attention::poll()?;
    name.persist(&target).map_err(|failure| file_error(failure.error))
}

/// A network file system may say only now that it is full, which dropping the file would not hear.
#[allow(unsafe_code)]
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is open, and nothing else owns it now.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Adds to the end of a file, which is made if need be. A failure takes back what was added.
pub fn append(path: &Path, contents: Contents) -> Result<()> {
    let file = File::options().append(true).create(true).open(path).map_err(file_error)?;
    let len = file.metadata().map_err(file_error)?.len();
    pour(&file, contents).inspect_err(|_| drop(file.set_len(len)))
}

fn pour(file: &File, contents: Contents) -> Result<()> {
    let mut stream = BufWriter::with_capacity(1 << 16, file);
    contents(&mut Sink::Stream(&mut stream))?;
    stream.flush().map_err(file_error)
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}
