//! What `readwith` and `writewith` can be told.

use encoding_rs::Encoding;

use super::format::Format;
use crate::error::{Result, error, fail};
use crate::io::text::{as_utf8, excerpt};
use crate::value::{Kind, Sym, Unit, Value};

const NAMES: &str =
    "format, columns, types, separator, header, nulls, encoding, skip, drop, ragged, decimal, dates, records";
const TYPES: &str = "`int `float `symbol `string `date `time `timestamp, or a format such as \"%d/%m/%Y\"";

/// What stands for a missing number, date or time, unless `nulls` says otherwise.
const USUAL_NULLS: [&[u8]; 8] = [b"NA", b"N/A", b"n/a", b"#N/A", b"NULL", b"null", b"None", b"\\N"];

/// The type asked of a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// [`Kind::Char`] stands for strings.
    Of(Kind),
    /// Dates or times by a `strptime` format.
    Formatted(String),
}

impl Type {
    /// The type that a letter of `0:` stands for.
    pub fn lettered(letter: u8) -> Option<Kind> {
        let times = [Unit::Date, Unit::Span, Unit::Timestamp].map(Kind::Time);
        let kinds = [Kind::Int, Kind::Float, Kind::Char, Kind::Symbol].into_iter().chain(times);
        b"IFCSDTZ".iter().zip(kinds).find(|(own, _)| **own == letter).map(|(_, kind)| kind)
    }

    /// A blank or the null symbol asks for nothing.
    fn from(value: &Value) -> Result<Option<Self>> {
        let name = text(value)?;
        let by_letter = if let [letter] = name { Self::lettered(*letter) } else { None };
        let by_name =
            b"IFSDTZ".iter().filter_map(|&letter| Self::lettered(letter)).find(|kind| kind.name().as_bytes() == name);
        match (name, by_letter.or(by_name)) {
            (b"" | b" ", _) => Ok(None),
            (_, Some(kind)) => Ok(Some(Self::Of(kind))),
            (b"string", _) => Ok(Some(Self::Of(Kind::Char))),
            (b"text", _) => Ok(Some(Self::Of(Kind::Symbol))),
            _ if name.contains(&b'%') => Ok(Some(Self::Formatted(as_utf8(name)?.into()))),
            _ => Err(error!(Domain, "{} is no type", excerpt(name)).with_hint(format!("the types are {TYPES}"))),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Of(kind) => kind.null().describe().to_string(),
            Self::Formatted(format) => format!("in the format {format:?}"),
        }
    }
}

#[derive(Clone, Default)]
enum Types {
    #[default]
    Unsaid,
    All(Option<Type>),
    ByName(foldhash::HashMap<Sym, Option<Type>>),
    InOrder(Vec<Option<Type>>),
}

#[derive(Clone, Default)]
pub struct Options {
    pub format: Option<Format>,
    columns: Option<Vec<Sym>>,
    types: Types,
    pub separator: Option<u8>,
    pub header: Option<bool>,
    /// Names for a file that has none.
    pub names: Option<Vec<Sym>>,
    pub nulls: Option<Vec<Vec<u8>>>,
    pub encoding: Option<&'static Encoding>,
    /// The lines above the table.
    pub skip: Option<usize>,
    /// Counts of lines to leave out: under the header, or at the end if negative.
    pub drop: Option<Vec<i64>>,
    /// Whether a row may stop early.
    pub ragged: bool,
    pub decimal: Option<u8>,
    pub dates: Option<String>,
    /// The keys that lead to the records in a JSON document.
    pub records: Vec<Sym>,
    /// Whether JSON is to be left as nested lists and dictionaries.
    pub nested: bool,
}

/// A column to read: its position in the file, its name, and the type asked of it.
#[derive(Clone, Copy)]
pub struct Selected<'a> {
    pub position: usize,
    pub name: Sym,
    pub wanted: Option<&'a Type>,
}

impl Options {
    pub fn new(options: &Value) -> Result<Self> {
        let mut all = Self::default();
        match options {
            Value::Dict(options) => {
                for (name, value) in options.iter() {
                    all.set(name.bytes(), value).map_err(|error| error.about(format_args!("option {name}")))?;
                }
            }
            Value::Nil => {}
            other if other.count() == 0 => {}
            other => fail!(Type, "the options must be a dictionary, not {}", other.describe()),
        }
        Ok(all)
    }

    fn set(&mut self, name: &[u8], value: &Value) -> Result<()> {
        match name {
            b"format" => match Format::named(text(value)?) {
                None => fail!(Domain, "it must be `csv, `tsv, `json, `jsonl or `parquet"),
                format => self.format = format,
            },
            b"columns" => self.columns = Some(names(value)?),
            b"types" => self.types = Types::new(value)?,
            b"separator" => match text(value)? {
                [byte] if byte.is_ascii() && !b"\"\r\n".contains(byte) => self.separator = Some(*byte),
                _ => fail!(Domain, "it must be one ASCII character, and no quote or line end"),
            },
            b"header" if value.kind() == Some(Kind::Symbol) => {
                (self.header, self.names) = (Some(false), Some(names(value)?))
            }
            b"header" => self.header = Some(value.expect_int("it")? != 0),
            b"nulls" => self.nulls = Some(texts(value)?),
            b"encoding" => match Encoding::for_label_no_replacement(text(value)?) {
                None => fail!(Domain, "{} is no known encoding", excerpt(text(value)?)),
                encoding => self.encoding = encoding,
            },
            b"skip" => match value.expect_int("it")?.try_into() {
                Ok(lines) => self.skip = Some(lines),
                Err(_) => fail!(Domain, "it must not be negative"),
            },
            b"drop" => self.drop = Some(value.iter().map(|count| count.expect_int("it")).collect::<Result<_>>()?),
            b"ragged" => self.ragged = value.expect_int("it")? != 0,
            b"decimal" => match text(value)? {
                [mark @ (b'.' | b',')] => self.decimal = Some(*mark),
                _ => fail!(Domain, "it must be \".\" or \",\""),
            },
            b"dates" => self.dates = Some(as_utf8(text(value)?)?.into()),
            b"records" if matches!(value, Value::Int(_)) => self.nested = value.expect_int("it")? == 0,
            b"records" => self.records = names(value)?,
            _ => return Err(error!(Domain, "there is no such option").with_hint(format!("the options are {NAMES}"))),
        }
        Ok(())
    }

    /// Whether a cell among numbers, dates or times is null.
    pub fn is_null(&self, cell: &[u8]) -> bool {
        cell.is_empty() || self.is_given_null(cell) || self.nulls.is_none() && USUAL_NULLS.contains(&cell)
    }

    pub fn is_given_null(&self, cell: &[u8]) -> bool {
        self.nulls.iter().flatten().any(|null| null == cell)
    }

    pub fn picks_columns(&self) -> bool {
        self.columns.is_some() || !matches!(self.types, Types::Unsaid)
    }

    /// These options for one file of many, whose folders supply the columns `keys`.
    pub fn without(&self, keys: &[Sym]) -> Self {
        let mut options = self.clone();
        if let (Some(columns), Types::InOrder(types)) = (&self.columns, &self.types) {
            options.types = Types::ByName(columns.iter().copied().zip(types.iter().cloned()).collect());
        }
        if let Types::ByName(types) = &mut options.types {
            types.retain(|name, _| !keys.contains(name));
        }
        // With no other column there would be nothing to count the rows by.
        options.columns.iter_mut().for_each(|columns| columns.retain(|name| !keys.contains(name)));
        options.columns.take_if(|columns| columns.is_empty());
        options
    }

    /// Which of a file's columns to read, and as what.
    pub fn select(&self, names: &[Sym]) -> Result<Vec<Selected<'_>>> {
        let positions: foldhash::HashMap<Sym, usize> = names.iter().copied().zip(0..).collect();
        let position = |name: &Sym| {
            positions.get(name).copied().ok_or_else(|| {
                let nearest =
                    names.iter().min_by_key(|other| strsim::levenshtein(&name.to_string(), &other.to_string()));
                let error = error!(Value, "there is no column {name}");
                nearest.into_iter().fold(error, |error, nearest| error.with_hint(format!("the nearest is {nearest}")))
            })
        };
        let chosen = self.columns.as_deref().unwrap_or(names);
        match &self.types {
            Types::ByName(types) => {
                types.keys().filter(|name| !positions.contains_key(name)).min().map(position).transpose()?
            }
            Types::InOrder(types) if types.len() != chosen.len() => {
                fail!(Length, "{} types were given for {} columns", types.len(), chosen.len())
            }
            _ => None,
        };
        let select = |(index, name): (usize, &Sym)| {
            let wanted = match &self.types {
                Types::Unsaid => None,
                Types::All(wanted) => wanted.as_ref(),
                Types::ByName(types) => types.get(name).and_then(Option::as_ref),
                Types::InOrder(types) => types[index].as_ref(),
            };
            Ok(Selected { position: position(name)?, name: *name, wanted })
        };
        chosen.iter().enumerate().map(select).collect()
    }
}

impl Types {
    fn new(value: &Value) -> Result<Self> {
        Ok(match value {
            Value::Dict(types) => {
                Self::ByName(types.iter().map(|(name, one)| Ok((name, Type::from(one)?))).collect::<Result<_>>()?)
            }
            Value::Symbol(_) => Self::All(Type::from(value)?),
            _ => Self::InOrder(value.iter().map(|one| Type::from(&one)).collect::<Result<_>>()?),
        })
    }
}

fn text(value: &Value) -> Result<&[u8]> {
    value.as_name().ok_or_else(|| error!(Type, "it takes a string or a symbol, not {}", value.describe()))
}

/// One string or symbol, or a list of them.
fn texts(value: &Value) -> Result<Vec<Vec<u8>>> {
    match value.as_name() {
        Some(one) => Ok(vec![one.into()]),
        None => value.iter().map(|item| text(&item).map(Vec::from)).collect(),
    }
}

fn names(value: &Value) -> Result<Vec<Sym>> {
    Ok(texts(value)?.into_iter().map(Sym::new).collect())
}
