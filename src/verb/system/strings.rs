//! Reading and making many strings at once, on every thread and without an allocation for each.

use std::ops::Range;

use bytemuck::Pod;

use crate::error::{Result, error, fail};
use crate::kernel::parallel;
use crate::runtime::{attention, deeper, memory, tuning};
use crate::value::{Buffer, Kind, Runs, Sym, SymbolTable, Value, Vector};
use crate::verb::list::{keys, select};

/// The work that one string takes, for [`parallel`].
const COST: usize = 64;
/// The strings in one job: few enough that their text stays in cache.
const JOB: usize = 1 << 13;
/// From this many symbols it pays to find the distinct ones first.
const DISTINCT_SYMBOLS: usize = 64;
/// The most bytes of a string that an error quotes.
const QUOTED: usize = 60;

/// The text of some strings or symbols, which any thread may read.
pub enum Strings<'a> {
    One(&'a [u8]),
    Packed { bytes: &'a [u8], offsets: &'a [usize] },
    Loose(Vec<&'a [u8]>),
    Symbols(Vec<Sym>),
}

impl<'a> Strings<'a> {
    /// The items of a symbol vector or of a list of strings; none of an empty list that is not itself a string.
    pub fn of(value: &'a Value) -> Result<Option<Self>> {
        Ok(match value {
            Value::Vector(vector) if vector.kind() == Kind::Symbol => {
                let mut symbols = memory::with_capacity(vector.len())?;
                symbols.extend(vector.symbols());
                Some(Self::Symbols(symbols))
            }
            Value::List(list) => match list.runs() {
                Some(Runs { flat, offsets }) => {
                    (flat.kind() == Kind::Char).then(|| Self::Packed { bytes: flat.items().cast(), offsets })
                }
                None => list.items().iter().map(Value::as_text).collect::<Option<_>>().map(Self::Loose),
            },
            _ => None,
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Packed { offsets, .. } => offsets.len() - 1,
            Self::Loose(texts) => texts.len(),
            Self::Symbols(symbols) => symbols.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &'a [u8] {
        match self {
            Self::One(text) => text,
            Self::Packed { bytes, offsets } => &bytes[offsets[index]..offsets[index + 1]],
            Self::Loose(texts) => texts[index],
            Self::Symbols(symbols) => symbols[index].bytes(),
        }
    }

    /// `read` of each string. The error is that of the first to fail.
    pub fn read<T: Pod + Send>(&self, read: impl Fn(&[u8]) -> Result<T> + Sync) -> Result<Buffer<T>> {
        let mut out = Buffer::unfilled(self.len())?;
        let fill = |(span, out): (Range<usize>, &mut [T])| {
            for (index, out) in span.zip(out) {
                attention::poll()?;
                *out = read(self.get(index))?;
            }
            Ok(())
        };
        if self.len() <= job() {
            fill((0..self.len(), &mut out))?;
        } else {
            parallel::try_map(self.len() * COST, parallel::spans(self.len(), job()).zip(out.chunks_mut(job())), fill)?;
        }
        Ok(out)
    }

    /// Booleans: `test` of each string.
    pub fn test(&self, test: impl Fn(&[u8]) -> bool + Sync) -> Result<Vector> {
        Vector::from(self.read(|text| Ok(i8::from(test(text))))?).narrowed()
    }

    /// The symbol with each string's text.
    pub fn intern(&self) -> Result<Vector> {
        // The null goes first, as it must in a table of symbols.
        let mut ids = Buffer::<i64>::unfilled(1 + self.len())?;
        ids[0] = Sym::NULL.id().into();
        let jobs = parallel::spans(self.len(), job()).zip(ids[1..].chunks_mut(job()));
        parallel::map(self.len() * COST, jobs, |(span, ids)| {
            let symbols = Sym::new_all(&span.map(|index| self.get(index)).collect::<Vec<_>>());
            ids.iter_mut().zip(symbols).for_each(|(id, symbol)| *id = symbol.id().into());
        })?;
        let (ids, rows) = (Vector::from(ids).narrowed()?, 1..1 + self.len());
        if !tuning::pays(self.len(), DISTINCT_SYMBOLS) {
            return ids.slice(rows).with_kind(Kind::Symbol);
        }
        let classes = keys::classify(&[ids.clone().into()])?;
        let distinct = classes.firsts.ints().map(|row| Sym::from_id(ids.items().int(row as usize) as u32));
        Vector::from_codes(classes.ids.slice(rows), SymbolTable::new(distinct.collect()))
    }

    /// What `write` appends for each string: symbols if these are symbols, and strings otherwise.
    pub fn rewrite(&self, write: impl Fn(&[u8], &mut Vec<u8>) -> Result<()> + Sync) -> Result<Value> {
        let Runs { flat, offsets } = write_runs(self.len(), |index, out| write(self.get(index), out))?;
        Ok(match self {
            Self::Symbols(_) => Strings::Packed { bytes: flat.items().cast(), offsets: &offsets }.intern()?.into(),
            _ => Runs { flat, offsets }.into(),
        })
    }
}

fn job() -> usize {
    parallel::span().min(JOB)
}

/// `len` strings: what `write` appends for each position.
pub fn write_runs(len: usize, write: impl Fn(usize, &mut Vec<u8>) -> Result<()> + Sync) -> Result<Runs> {
    memory::reserve::<usize>(len)?;
    let mut offsets = vec![0; len + 1];
    let fill = |(span, ends): (Range<usize>, &mut [usize])| {
        let mut text = Vec::with_capacity(8 * span.len() + 16);
        for (index, end) in span.zip(ends) {
            attention::poll()?;
            write(index, &mut text)?;
            *end = text.len();
        }
        Ok(text)
    };
    let flat = if len <= job() {
        Buffer::from_slice(&fill((0..len, &mut offsets[1..]))?)?
    } else {
        let jobs = parallel::spans(len, job()).zip(offsets[1..].chunks_mut(job()));
        concatenate(parallel::try_map(len * COST, jobs, fill)?, &mut offsets[1..])?
    };
    Ok(Runs::new(flat.into(), offsets))
}

/// Puts the jobs' texts end to end, and moves the ends within each to match.
fn concatenate(parts: Vec<Vec<u8>>, ends: &mut [usize]) -> Result<Buffer<u8>> {
    let mut flat = Buffer::unfilled(parts.iter().map(Vec::len).sum())?;
    let (work, places) = (flat.len(), parallel::split(&mut flat, parts.iter().map(Vec::len)));
    let starts = parts.iter().scan(0, |start, part| Some(std::mem::replace(start, *start + part.len())));
    parallel::map(
        work,
        parts.iter().zip(places).zip(starts.zip(ends.chunks_mut(job()))),
        |((part, out), (start, ends))| {
            out.copy_from_slice(part);
            ends.iter_mut().for_each(|end| *end += start);
        },
    )?;
    Ok(flat)
}

/// Descends to the strings and symbols in `x`, keeping the nesting. `each` gives a list with an item for each string.
/// It sees a repeated symbol once.
pub fn each_text(word: &str, x: &Value, each: &dyn Fn(&Strings) -> Result<Value>) -> Result<Value> {
    match x {
        Value::Symbol(symbol) => return Ok(each(&Strings::Symbols(vec![*symbol]))?.item(0)),
        Value::Vector(symbols) if symbols.kind() == Kind::Symbol && tuning::pays(symbols.len(), DISTINCT_SYMBOLS) => {
            let classes = keys::classify(std::slice::from_ref(x))?;
            let distinct = classes.firsts.ints().map(|row| symbols.decode(symbols.items().int(row as usize)));
            let results = each(&Strings::Symbols(distinct.collect()))?;
            return select::gather(&results, &classes.ids);
        }
        _ => {}
    }
    match (x.as_text(), Strings::of(x)?, x) {
        (Some(text), ..) => Ok(each(&Strings::One(text))?.item(0)),
        (_, Some(strings), _) => each(&strings),
        (.., Value::List(list)) => deeper(|| Value::build(list.len(), |index| each_text(word, &list.get(index), each))),
        _ => fail!(Type, "{word} works on strings and symbols, not {}", x.describe()),
    }
}

/// Each string and symbol in `x` as `write` rewrites it.
pub fn rewrite_text(word: &str, x: &Value, write: impl Fn(&[u8], &mut Vec<u8>) -> Result<()> + Sync) -> Result<Value> {
    let Some(text) = x.as_text() else { return each_text(word, x, &|strings| strings.rewrite(&write)) };
    let mut out = memory::with_capacity(2 * text.len().min(JOB))?;
    write(text, &mut out)?;
    Value::string(out)
}

/// The text of an argument that must be a string, a character or a symbol.
pub fn expect_name<'a>(value: &'a Value, role: &str) -> Result<&'a [u8]> {
    value.as_name().ok_or_else(|| error!(Type, "{role} must be a string or a symbol, not {}", value.describe()))
}

/// The start of `text` in quotes, for an error message.
pub fn quoted(text: &[u8]) -> String {
    let more = if text.len() > QUOTED { "..." } else { "" };
    format!("{:?}{more}", String::from_utf8_lossy(&text[..text.len().min(QUOTED)]))
}

/// Appends `text`, within the memory budget.
#[inline]
pub fn append(out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
    memory::grow(out, text.len())?;
    out.extend_from_slice(text);
    Ok(())
}
