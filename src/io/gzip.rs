//! Files packed with gzip.

use std::io::{self, Read};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::progress::Progress;
use super::sink::{Contents, Sink};
use super::source::{Source, file_error};
use crate::error::{Result, fail};

const MAGIC: &[u8] = b"\x1f\x8b";

pub fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// What a source holds, unpacked if it is gzip.
pub fn unpack(source: Source, progress: &Progress) -> Result<Source> {
    if source.head(MAGIC.len())? != MAGIC {
        return Ok(source);
    }
    progress.expect(source.len());
    Source::drain(Unpacker(MultiGzDecoder::new(&source.all()?), progress)).map_err(|error| error.about("gzip"))
}

/// Packs `contents` on the way to `sink`.
pub fn pack(sink: &mut Sink, contents: Contents) -> Result<()> {
    let Sink::Stream(stream) = sink else { fail!(Domain, "gzip cannot be written to the console") };
    let mut packer = GzEncoder::new(stream, Compression::new(3));
    contents(&mut Sink::Stream(&mut packer))?;
    packer.try_finish().map_err(file_error)
}

struct Unpacker<'a>(MultiGzDecoder<&'a [u8]>, &'a Progress);

impl Read for Unpacker<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let left = self.0.get_ref().len();
        self.0.read(out).inspect(|_| self.1.advance(left - self.0.get_ref().len()))
    }
}
