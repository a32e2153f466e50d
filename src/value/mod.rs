//! k's values. Nothing here evaluates anything.
//!
//! Counts are not atomic: threads work on slices ([`Vector::items`]) and on [`Buffer`]s, never on values.

mod allocation;
mod blocks;
mod buffer;
mod builder;
mod dict;
mod edit;
mod facts;
mod function;
mod host;
mod list;
mod notes;
mod primitive;
mod queue;
mod runs;
mod symbol;
mod symbol_codes;
pub(crate) mod symbol_store;
pub mod time;
mod vector;

use std::fmt;

pub use buffer::Buffer;
pub use builder::ListBuilder;
pub use dict::{Dict, Entry};
pub use function::{Adverb, Func, Function, Lambda, Outline};
pub use host::{Change, Host};
pub use list::List;
pub use primitive::{Call, Example, Primitive, Role, Section};
pub use runs::{Offsets, Runs};
pub use symbol::Sym;
pub use symbol_codes::SymbolTable;
pub use time::Unit;
pub use vector::{Vector, cell};

use crate::error::{Result, fail};
use crate::kernel::convert::int_to_float;
pub use crate::kernel::item::{INFINITY, NULL};

/// Any k value. Cloning is cheap, and a change to one copy never shows in another.
#[derive(Clone, Debug, Default)]
// With a one-byte tag, values are copied in overlapping pieces, and reading those back stalls the processor.
#[repr(u32)]
pub enum Value {
    #[default]
    Nil,
    Int(i64),
    Float(f64),
    Char(u8),
    Symbol(Sym),
    /// A date, time or timestamp: a count of its unit, or [`NULL`].
    Time(Unit, i64),
    /// Atoms of one kind.
    Vector(Vector),
    /// Any other list. Its items are never all atoms of one kind.
    List(List),
    Dict(Dict),
    Func(Func),
}

const _: () = assert!(size_of::<Result<Value>>() == 16);

/// The type of an atom that has a vector form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Float,
    Char,
    Symbol,
    Time(Unit),
}

impl Kind {
    /// `==` in one instruction rather than a dozen: these numbers are the bytes that the compiler stores.
    #[inline(always)]
    pub(crate) fn is(self, other: Self) -> bool {
        let number = |kind| match kind {
            Self::Time(unit) => unit as u8,
            Self::Int => 3,
            Self::Float => 4,
            Self::Char => 5,
            Self::Symbol => 6,
        };
        number(self) == number(other)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Float => "float",
            Self::Char => "char",
            Self::Symbol => "symbol",
            Self::Time(unit) => unit.name(),
        }
    }

    /// What `4:` gives for an atom; for a vector it is negated.
    pub fn code(self) -> i64 {
        match self {
            Self::Int => 1,
            Self::Float => 2,
            Self::Char => 3,
            Self::Symbol => 4,
            Self::Time(Unit::Date) => 8,
            Self::Time(Unit::Span) => 9,
            Self::Time(Unit::Timestamp) => 10,
        }
    }

    /// The missing value.
    pub fn null(self) -> Value {
        match self {
            Self::Int => Value::Int(NULL),
            Self::Float => Value::Float(f64::NAN),
            Self::Char => Value::Char(b' '),
            Self::Symbol => Value::Symbol(Sym::NULL),
            Self::Time(unit) => Value::Time(unit, NULL),
        }
    }

    /// What an empty vector yields as its first item.
    pub fn prototype(self) -> Value {
        match self {
            Self::Int => Value::Int(0),
            Self::Float => Value::Float(0.0),
            other => other.null(),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

impl Value {
    /// A list of these items: a vector if they are atoms of one kind.
    pub fn list(items: Vec<Value>) -> Result<Value> {
        match items.first().and_then(Value::atom_kind) {
            Some(kind) if items.iter().all(|item| item.atom_kind() == Some(kind)) => {
                Vector::from_atoms(kind, &items).map(Value::Vector)
            }
            _ => Ok(Value::List(List::mixed(items))),
        }
    }

    /// A list of what `item` gives for each position, collapsed like [`Value::list`].
    pub fn build(len: usize, mut item: impl FnMut(usize) -> Result<Value>) -> Result<Value> {
        let mut list = ListBuilder::new(len);
        for index in 0..len {
            list.push(item(index)?)?;
        }
        list.finish()
    }

    /// `()`.
    pub fn empty_list() -> Value {
        Value::List(List::mixed(Vec::new()))
    }

    pub fn string(text: impl AsRef<[u8]>) -> Result<Value> {
        Ok(Buffer::from_slice(text.as_ref())?.into())
    }

    pub fn symbol(name: impl AsRef<[u8]>) -> Value {
        Value::Symbol(Sym::new(name))
    }

    /// The kind of an atom that has a vector form.
    #[inline]
    pub fn atom_kind(&self) -> Option<Kind> {
        match self {
            Value::Int(_) => Some(Kind::Int),
            Value::Float(_) => Some(Kind::Float),
            Value::Char(_) => Some(Kind::Char),
            Value::Symbol(_) => Some(Kind::Symbol),
            Value::Time(unit, _) => Some(Kind::Time(*unit)),
            _ => None,
        }
    }

    /// The kind of such an atom, or of a vector's items.
    #[inline]
    pub fn kind(&self) -> Option<Kind> {
        if let Value::Vector(vector) = self { Some(vector.kind()) } else { self.atom_kind() }
    }

    /// What `4:` gives.
    pub fn type_code(&self) -> i64 {
        match self {
            Value::Vector(vector) => -vector.kind().code(),
            Value::List(_) => 0,
            Value::Dict(_) => 5,
            Value::Func(_) => 7,
            atom => atom.atom_kind().map_or(6, Kind::code),
        }
    }

    /// Whether this is no list. Dictionaries, functions and nil are atoms.
    #[inline]
    pub fn is_atom(&self) -> bool {
        !matches!(self, Value::Vector(_) | Value::List(_))
    }

    /// The number of items in a list; `None` for an atom.
    #[inline]
    pub fn list_len(&self) -> Option<usize> {
        match self {
            Value::Vector(vector) => Some(vector.len()),
            Value::List(list) => Some(list.len()),
            _ => None,
        }
    }

    /// `#x`: one for an atom.
    #[inline]
    pub fn count(&self) -> usize {
        self.list_len().unwrap_or(1)
    }

    /// The item at `index`, which must be below the count. An atom is its own item everywhere.
    #[inline]
    pub fn item(&self, index: usize) -> Value {
        match self {
            Value::Vector(vector) => vector.get(index),
            Value::List(list) => list.get(index),
            atom => atom.clone(),
        }
    }

    /// Each item in turn; an atom yields itself.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        (0..self.count()).map(|index| self.item(index))
    }

    /// The bytes of a string or a character.
    #[inline]
    pub fn as_text(&self) -> Option<&[u8]> {
        match self {
            Value::Char(byte) => Some(std::slice::from_ref(byte)),
            Value::Vector(vector) if vector.kind() == Kind::Char => Some(vector.items().cast()),
            _ => None,
        }
    }

    /// The bytes of a string, a character or a symbol.
    pub fn as_name(&self) -> Option<&[u8]> {
        if let Value::Symbol(symbol) = self { Some(symbol.bytes()) } else { self.as_text() }
    }

    /// An int or float atom as a float.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Value::Int(int) => Some(int_to_float(int)),
            Value::Float(float) => Some(float),
            _ => None,
        }
    }

    /// An int atom, or else an error that says what `role` it was to play.
    #[inline]
    pub(crate) fn expect_int(&self, role: &str) -> Result<i64> {
        match self {
            Value::Int(int) => Ok(*int),
            Value::Float(_) => fail!(Int, "{role} must be an int, not a float"),
            other => fail!(Type, "{role} must be an int, not {}", other.describe()),
        }
    }

    /// The vector that this is known to be, such as what a verb makes of vectors.
    pub(crate) fn into_vector(self) -> Vector {
        if let Value::Vector(vector) = self { vector } else { unreachable!("{self:?} was to be a vector") }
    }

    /// The symbols of a symbol atom or vector; none for any empty list.
    pub fn as_symbols(&self) -> Option<Vec<Sym>> {
        self.iter().map(|item| if let Value::Symbol(symbol) = item { Some(symbol) } else { None }).collect()
    }

    /// The type in words, for an error message: "an int", "a float vector of 3".
    pub(crate) fn describe(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, self.kind()) {
            (Value::Vector(vector), Some(Kind::Char)) => write!(f, "a string of {}", vector.len()),
            (_, Some(kind)) => {
                write!(f, "{} {}", if kind == Kind::Int { "an" } else { "a" }, kind.name())?;
                self.list_len().map_or(Ok(()), |len| write!(f, " vector of {len}"))
            }
            (Value::List(list), _) => write!(f, "a list of {}", list.len()),
            (Value::Dict(dict), _) => f.write_str(if dict.rows().is_some() { "a table" } else { "a dictionary" }),
            (Value::Func(_), _) => f.write_str("a function"),
            _ => f.write_str("nil"),
        })
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr),* $(,)?) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from(from: $from) -> Self {
                $convert(from)
            }
        }
    )*};
}

conversions! {
    i64 => Value::Int,
    usize => |count| Value::Int(count as i64),
    bool => |truth| Value::Int(i64::from(truth)),
    f64 => Value::Float,
    Sym => Value::Symbol,
    Vector => Value::Vector,
    Dict => Value::Dict,
    Function => |function| Value::Func(Func::new(function)),
    &'static Primitive => |primitive| Function::Primitive(primitive).into(),
}
