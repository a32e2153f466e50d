//! Bytes to values. No count is trusted before the bytes are seen to be there, and nothing is ever run.

use super::format::{self, WORD};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::io::table::column::{Column, Piece};
use crate::io::table::symbols::SymbolCache;
use crate::kernel::parallel;
use crate::runtime::{deeper, memory};
use crate::value::{Buffer, Dict, Entry, Function, Host, Kind, ListBuilder, Sym, Value, Vector};

/// Long vectors are read this many items at a time.
const BATCH: usize = 1 << 13;

/// `_db`.
pub fn message(host: &mut dyn Host, bytes: &Value) -> Result<Value> {
    let Some(bytes) = bytes.as_text() else { fail!(Type, "_db takes a string, not {}", bytes.describe()) };
    let mut decoder = Decoder { host, rest: bytes, is_file: false };
    match (decoder.word()? as u8, decoder.word()?) {
        (start, _) if i64::from(start) != format::MESSAGE_START => fail!(Domain, "these bytes are not from _bd"),
        (_, len) if len != decoder.rest.len() as i64 => {
            fail!(Length, "{len} bytes are declared, but {} follow", decoder.rest.len())
        }
        _ => decoder.all(),
    }
}

/// The value in the bytes of a file.
pub fn file(host: &mut dyn Host, bytes: &[u8]) -> Result<Value> {
    Decoder { host, rest: bytes, is_file: true }.all()
}

struct Decoder<'a> {
    host: &'a mut dyn Host,
    rest: &'a [u8],
    is_file: bool,
}

impl<'a> Decoder<'a> {
    fn damaged(&self, sign: &str) -> Error {
        match self.is_file {
            true => Error::new(ErrorKind::File, format_args!("it is cut off or damaged: {sign}")),
            false => Error::new(ErrorKind::Domain, format_args!("the bytes are damaged: {sign}")),
        }
    }

    fn all(mut self) -> Result<Value> {
        let value = self.value()?;
        // Kona's append can leave a little more padding.
        if self.rest.len() >= 2 * WORD || self.rest.iter().any(|&byte| byte != 0) {
            return Err(self.damaged("more follows the value"));
        }
        Ok(value)
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(|| self.damaged("a value runs past the end"))
    }

    fn word(&mut self) -> Result<i64> {
        Ok(i64::from_le(bytemuck::pod_read_unaligned(self.take(WORD)?)))
    }

    /// A count of items that each take at least `size` bytes.
    fn count(&mut self, size: usize) -> Result<usize> {
        let count = self.word()? as usize;
        if count > self.rest.len() / size { Err(self.damaged("a list runs past the end")) } else { Ok(count) }
    }

    /// Passes the padding after `len` bytes. Kona leaves it out after a long symbol and at the end.
    fn pad(&mut self, len: usize) {
        if !(self.is_file && self.rest.starts_with(&format::FILE_PREFIX[0].to_le_bytes())) {
            self.rest = self.rest.get(len.wrapping_neg() % WORD..).unwrap_or_default();
        }
    }

    /// Text that ends with a NUL.
    fn name(&mut self) -> Result<&'a [u8]> {
        let len = memchr::memchr(0, self.rest).unwrap_or(self.rest.len());
        Ok(&self.take(len + 1)?[..len])
    }

    fn value(&mut self) -> Result<Value> {
        if self.is_file && [self.word()?, self.word()?][0] != format::FILE_PREFIX[0] {
            return Err(self.damaged("a value does not start as it should"));
        }
        let code = self.word()?;
        match (format::kind(code.unsigned_abs()), code) {
            (Some(kind), ..0) => self.vector(kind),
            (Some(kind), _) => self.atom(kind),
            (_, format::NIL) => self.word().map(|_| Value::Nil),
            (_, format::LIST) => {
                let count = self.count(2 * WORD)?;
                // Lists within lists could each claim all the bytes that are left.
                let mut list = ListBuilder::new(count.min(16));
                deeper(|| (0..count).try_for_each(|_| list.push(self.value()?)))?;
                list.finish()
            }
            (_, format::DICTIONARY) => self.parts().and_then(|entries| self.dictionary(entries)),
            (_, format::PRIMITIVE..=format::COMPOSITION) => self.parts().and_then(|parts| self.function(code, &parts)),
            _ => Err(self.damaged(&format!("{code} is no type"))),
        }
    }

    fn parts(&mut self) -> Result<Vec<Value>> {
        let mut parts = Vec::new();
        for _ in 0..self.count(2 * WORD)? {
            memory::grow(&mut parts, 1)?;
            parts.push(deeper(|| self.value())?);
        }
        Ok(parts)
    }

    fn atom(&mut self, kind: Kind) -> Result<Value> {
        Ok(match kind {
            Kind::Int => Value::Int(self.word()?),
            Kind::Float => Value::Float(f64::from_bits(self.word()? as u64)),
            Kind::Char => Value::Char(self.word()? as u8),
            Kind::Time(unit) => Value::Time(unit, self.word()?),
            Kind::Symbol => {
                let name = self.name()?;
                self.pad(name.len() + 1);
                Value::symbol(name)
            }
        })
    }

    fn vector(&mut self, kind: Kind) -> Result<Value> {
        let len = self.count(if matches!(kind, Kind::Char | Kind::Symbol) { 1 } else { WORD })?;
        let (start, word) = (self.rest, |bytes: &[u8; WORD]| i64::from_le_bytes(*bytes));
        let value = match kind {
            _ if len == 0 && kind != Kind::Char => Vector::empty(kind).into(),
            Kind::Char => Value::string(&self.take(len + 1)?[..len])?,
            Kind::Float => {
                let words = self.take(len * WORD)?.as_chunks().0;
                let mut floats = Buffer::unfilled(len)?;
                parallel::fill(&mut floats, 2, |span, out| {
                    out.iter_mut().zip(&words[span]).for_each(|(out, bytes)| *out = f64::from_le_bytes(*bytes));
                })?;
                floats.into()
            }
            Kind::Int | Kind::Time(_) => {
                let mut column = Column::new(len)?;
                for words in self.take(len * WORD)?.as_chunks().0.chunks(BATCH) {
                    column.push(&Piece::Ints(words.iter().map(word).collect()))?;
                }
                column.finish(if let Kind::Time(unit) = kind { Some(unit) } else { None })?
            }
            Kind::Symbol => self.symbols(len)?,
        };
        self.pad(start.len() - self.rest.len());
        Ok(value)
    }

    fn symbols(&mut self, len: usize) -> Result<Value> {
        if len < BATCH {
            let names = (0..len).map(|_| self.name()).collect::<Result<Vec<_>>>()?;
            return Ok(Vector::from_symbols(&Sym::new_all(&names))?.into());
        }
        let (text, mut column, mut cache) = (self.rest, Column::new(len)?, SymbolCache::default());
        for batch in parallel::spans(len, BATCH) {
            let span = |_| {
                let start = text.len() - self.rest.len();
                Ok(start..start + self.name()?.len())
            };
            let spans = batch.map(span).collect::<Result<Vec<_>>>()?;
            column.push(&Piece::Symbols(cache.symbols(text, &spans, Into::into)))?;
        }
        column.finish(None)
    }

    fn dictionary(&self, entries: Vec<Value>) -> Result<Value> {
        let mut dict = Dict::default();
        for entry in entries {
            let (key, attributes) = match (entry.count() == 3).then(|| (entry.item(0), entry.item(2))) {
                Some((Value::Symbol(key), Value::Nil)) => (key, None),
                Some((Value::Symbol(key), Value::Dict(attributes))) => (key, Some(attributes)),
                _ => return Err(self.damaged("an entry of a dictionary is malformed")),
            };
            dict.entries_mut().insert(key, Entry { value: entry.item(1), attributes });
        }
        Ok(dict.into())
    }

    fn function(&mut self, code: i64, parts: &[Value]) -> Result<Value> {
        let text = parts.first().and_then(Value::as_text);
        let function = match (code, text, parts) {
            (format::PRIMITIVE, Some(name), [_]) => {
                str::from_utf8(name).ok().and_then(|name| self.host.primitive(name))
            }
            (format::LAMBDA, Some(source), [_, Value::Dict(captured)]) => Some(self.host.lambda(source, captured)?),
            (format::DERIVED, Some(glyph), [_, operand]) => {
                let adverb = format::ADVERBS.into_iter().find(|adverb| adverb.glyph().as_bytes() == glyph);
                adverb.map(|adverb| Function::Derived(adverb, operand.clone()).into())
            }
            (format::COMPOSITION, _, [outer, inner]) => {
                Some(Function::Composition(outer.clone(), inner.clone()).into())
            }
            (format::PROJECTION, _, [function, Value::Vector(given), arguments @ ..]) => {
                let mut rest = arguments.iter().cloned();
                let slots = given.ints().map(|given| if given == 0 { Some(None) } else { rest.next().map(Some) });
                let slots = slots.collect::<Option<_>>().filter(|_| rest.len() == 0);
                slots.map(|slots| Function::Projection(function.clone(), slots).into())
            }
            _ => None,
        };
        function.ok_or_else(|| self.damaged("a function is malformed"))
    }
}
