//! What a Rust program needs to pass columns in and take results out.

use std::fmt;

use crate::error::{Error, Result, fail};
use crate::query::columns;
use crate::show::{self, number::DEFAULT_PRECISION};
use crate::value::{Buffer, Dict, Sym, Value, Vector};

impl Value {
    /// An int vector. `i64::MIN` is the null.
    pub fn ints(ints: &[i64]) -> Result<Self> {
        Ok(Vector::from_ints(ints)?.into())
    }

    /// A float vector. NaN is the null.
    pub fn floats(floats: &[f64]) -> Result<Self> {
        Ok(Buffer::from_slice(floats)?.into())
    }

    /// A symbol vector, which is how a column holds text. The empty symbol is the null.
    pub fn symbols(names: &[impl AsRef<[u8]>]) -> Result<Self> {
        Ok(Vector::from_symbols(&Sym::new_all(names))?.into())
    }

    /// A table of named columns, which must be lists of one length.
    pub fn table<'a>(named: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Self> {
        let mut table = Dict::default();
        for (name, column) in named {
            if table.get(Sym::new(name)).is_some() {
                fail!(Domain, "two columns are named {name}");
            }
            table.insert(Sym::new(name), column);
        }
        let table = table.into();
        columns::table(&table)?;
        Ok(table)
    }

    /// A table's column.
    pub fn column(&self, name: &str) -> Result<&Value> {
        columns::column(columns::table(self)?.0, Sym::new(name))
    }

    /// The items of a list of ints; an atom gives one.
    pub fn to_ints(&self) -> Result<Vec<i64>> {
        self.to_vec("ints", |item| if let Value::Int(int) = item { Some(*int) } else { None })
    }

    /// The items of a list of numbers, with NaN for a null; an atom gives one.
    pub fn to_floats(&self) -> Result<Vec<f64>> {
        self.to_vec("numbers", Value::as_float)
    }

    /// The items of a list of symbols or strings; a single one gives one. Bytes that are not UTF-8 become U+FFFD.
    pub fn to_strings(&self) -> Result<Vec<String>> {
        let text = |item: &Value| item.as_name().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        text(self).map_or_else(|| self.to_vec("symbols or strings", text), |only| Ok(vec![only]))
    }

    fn to_vec<T>(&self, wanted: &str, convert: impl Fn(&Value) -> Option<T>) -> Result<Vec<T>> {
        match self.iter().map(|item| convert(&item)).collect() {
            Some(items) => Ok(items),
            None => fail!(Type, "expected {wanted}, not {}", self.describe()),
        }
    }
}

/// What the console prints into a pipe. A value too large to show gives the error's text instead.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match show::console(self, DEFAULT_PRECISION) {
            Ok(text) => f.pad(&String::from_utf8_lossy(&text)),
            Err(error) => write!(f, "{error}"),
        }
    }
}

impl Error {
    /// The error as the console prints it: with the source, a caret, the chain of calls and a hint.
    pub fn report(&self) -> String {
        show::report(self, None)
    }
}
