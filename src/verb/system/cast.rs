//! Conversions between types, as in `` `float$x ``.

use super::calendar;
use super::format::{Style, format};
use super::strings::{Strings, each_text, quoted};
use crate::error::{Result, error, fail};
use crate::kernel::convert::{self, int_to_float};
use crate::kernel::item::Storage;
use crate::kernel::op::whole_to_int;
use crate::kernel::parallel;
use crate::runtime::deeper;
use crate::value::{Buffer, INFINITY, Kind, NULL, Sym, Unit, Value, Vector};
use crate::verb::list::{keys, select};

/// `y` as the type, or the part of a time, that `name` stands for.
pub fn cast(name: Sym, y: &Value, precision: usize) -> Result<Value> {
    let kind = match name.bytes() {
        b"int" => Kind::Int,
        b"float" => Kind::Float,
        b"symbol" => return to_symbols(y, precision),
        b"date" => Kind::Time(Unit::Date),
        b"time" => Kind::Time(Unit::Span),
        b"timestamp" => Kind::Time(Unit::Timestamp),
        _ => {
            return match calendar::Part::named(name.bytes()) {
                Some(part) => over_vectors(y, part.kind, &|times| part.of(times)),
                // In k3 any symbol on the left makes symbols of text.
                None if y.as_text().is_some()
                    || matches!(Strings::of(y)?, Some(Strings::Loose(_) | Strings::Packed { .. })) =>
                {
                    to_symbols(y, precision)
                }
                None => Err(error!(Domain, "there is no cast to `{name}").with_hint(format!(
                    "the casts are int float symbol date time timestamp {}",
                    calendar::Part::names()
                ))),
            };
        }
    };
    to_kind(y, kind)
}

/// Applies `flat` to each vector inside `x`, and to each atom as a vector of one. `()` gives an empty vector.
pub fn over_vectors(x: &Value, empty: Kind, flat: &dyn Fn(&Vector) -> Result<Vector>) -> Result<Value> {
    match (x, x.kind()) {
        (Value::Vector(vector), _) => flat(vector).map(Value::Vector),
        (Value::List(list), _) if list.is_empty() => Ok(Vector::empty(empty).into()),
        (Value::List(list), _) => deeper(|| Value::build(list.len(), |at| over_vectors(&list.get(at), empty, flat))),
        (_, Some(kind)) => Ok(flat(&Vector::from_atoms(kind, std::slice::from_ref(x))?)?.get(0)),
        _ => fail!(Type, "{} cannot be made {}", x.describe(), empty.null().describe()),
    }
}

/// Numbers, times or text as numbers or times of one kind.
pub fn to_kind(y: &Value, kind: Kind) -> Result<Value> {
    match (y, kind) {
        (Value::Nil, _) => Ok(kind.null()),
        (&Value::Int(int), Kind::Float) => Ok(int_to_float(int).into()),
        _ if y.kind() == Some(kind) => Ok(y.clone()),
        _ if matches!(y.kind(), Some(Kind::Char | Kind::Symbol)) => {
            each_text("$", y, &|text| read_all(kind, text, true))
        }
        (Value::List(list), _) => match Strings::of(y)? {
            Some(strings) => read_all(kind, &strings, true),
            None => deeper(|| Value::build(list.len(), |index| to_kind(&list.get(index), kind))),
        },
        _ => over_vectors(y, kind, &|vector| convert_vector(vector, kind)),
    }
}

fn convert_vector(vector: &Vector, kind: Kind) -> Result<Vector> {
    match (vector.kind(), kind) {
        (Kind::Time(from), Kind::Time(to)) => calendar::change_unit(vector, from, to),
        (Kind::Float, Kind::Int) => whole_floats(vector),
        (Kind::Float, _) => fail!(Type, "a float cannot be made a {}; make it an int first", kind.name()),
        (_, Kind::Float) => vector.stored_as(Storage::F64),
        _ => vector.clone().with_kind(kind),
    }
}

/// Floats as the nearest ints, halves going away from zero.
pub fn whole_floats(floats: &Vector) -> Result<Vector> {
    let (floats, mut ints) = (floats.items().cast::<f64>(), Buffer::<i64>::unfilled(floats.len())?);
    parallel::fill(&mut ints, 2, |span, out| convert::map(&floats[span], out, |x| whole_to_int(x.round())))?;
    Vector::from(ints).narrowed()
}

pub fn to_symbols(y: &Value, precision: usize) -> Result<Value> {
    let style = Style::plain(precision).with_blank_nulls();
    let intern = |text: &Value| each_text("`symbol$", text, &|strings| Ok(strings.intern()?.into()));
    match y {
        _ if y.kind() == Some(Kind::Symbol) => Ok(y.clone()),
        Value::Vector(vector) if vector.kind() != Kind::Char => {
            let classes = keys::classify(std::slice::from_ref(y))?;
            select::gather(&intern(&format(&select::gather(y, &classes.firsts)?, style)?)?, &classes.ids)
        }
        Value::Dict(_) | Value::Func(_) => fail!(Type, "{} cannot be made a symbol", y.describe()),
        _ => intern(&format(y, style)?),
    }
}

/// The atom that `text` spells, blanks aside. No text is the null.
pub fn read_atom(kind: Kind, text: &[u8]) -> Option<Value> {
    match kind {
        Kind::Int => read_int(text).map(Value::Int),
        Kind::Float => read_float(text).map(Value::Float),
        Kind::Time(unit) => calendar::read(unit, text).map(|count| Value::Time(unit, count)),
        Kind::Symbol | Kind::Char => Some(Value::symbol(text)),
    }
}

/// [`read_atom`] of each string. Text that spells none is an error if `strict`, and otherwise null.
pub fn read_all(kind: Kind, strings: &Strings, strict: bool) -> Result<Value> {
    let refuse = |text: &[u8]| {
        if strict {
            fail!(Type, "{} is not {}", quoted(text), kind.null().describe());
        }
        Ok(())
    };
    let ints = match kind {
        Kind::Symbol | Kind::Char => return Ok(strings.intern()?.into()),
        Kind::Float => {
            return Ok(strings.read(|x| read_float(x).map_or_else(|| refuse(x).map(|()| f64::NAN), Ok))?.into());
        }
        Kind::Int => strings.read(|x| read_int(x).map_or_else(|| refuse(x).map(|()| NULL), Ok))?,
        Kind::Time(unit) => strings.read(|x| calendar::read(unit, x).map_or_else(|| refuse(x).map(|()| NULL), Ok))?,
    };
    Ok(Vector::from(ints).with_kind(kind)?.narrowed()?.into())
}

#[inline]
fn read_int(text: &[u8]) -> Option<i64> {
    atoi_simd::parse::<i64, false, false>(text).ok().or_else(|| match text.trim_ascii() {
        b"" | b"0N" => Some(NULL),
        b"0I" => Some(INFINITY),
        b"-0I" => Some(-INFINITY),
        digits => str::from_utf8(digits).ok()?.parse().ok(),
    })
}

#[inline]
fn read_float(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().or_else(|| match text.trim_ascii() {
        b"" | b"0n" | b"0N" => Some(f64::NAN),
        b"0i" | b"0I" => Some(f64::INFINITY),
        b"-0i" | b"-0I" => Some(f64::NEG_INFINITY),
        digits => fast_float2::parse(digits).ok(),
    })
}
