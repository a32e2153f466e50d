//! Dictionaries: symbols to values, in order of insertion. Tables and K-tree directories are dictionaries.

use std::rc::Rc;
use std::{fmt, mem};

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::{Sym, Value};
use crate::runtime::deeper_regardless;

/// A dictionary. It is copied, one level deep, when written to while shared.
#[derive(Clone, Default)]
pub struct Dict(Rc<Entries>);

#[derive(Clone, Default)]
struct Entries(IndexMap<Sym, Entry, FixedState>);

/// What a key has: a value, and perhaps attributes.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub value: Value,
    pub attributes: Option<Dict>,
}

impl Dict {
    #[inline]
    pub(crate) fn entries(&self) -> &IndexMap<Sym, Entry, FixedState> {
        &self.0.0
    }

    #[inline]
    pub(crate) fn entries_mut(&mut self) -> &mut IndexMap<Sym, Entry, FixedState> {
        &mut Rc::make_mut(&mut self.0).0
    }

    /// [`Self::entries_mut`], unless that would copy them.
    #[inline(always)]
    pub(crate) fn entries_if_unique(&mut self) -> Option<&mut IndexMap<Sym, Entry, FixedState>> {
        Rc::get_mut(&mut self.0).map(|entries| &mut entries.0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: Sym) -> Option<&Value> {
        self.entries().get(&key).map(|entry| &entry.value)
    }

    /// The value of `key`, to write to. A new key is appended, with nil.
    #[inline]
    pub(crate) fn slot(&mut self, key: Sym) -> &mut Value {
        &mut self.entries_mut().entry(key).or_default().value
    }

    /// Sets the value of `key`, keeping its place and attributes if it had any.
    #[inline]
    pub fn insert(&mut self, key: Sym, value: Value) {
        *self.slot(key) = value;
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = Sym> + Clone {
        self.entries().keys().copied()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.entries().values().map(|entry| &entry.value)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Sym, &Value)> + Clone {
        self.keys().zip(self.values())
    }

    /// The number of rows, if this is a table: it has a key, and its values are lists of one length.
    pub fn rows(&self) -> Option<usize> {
        let mut lengths = self.values().map(Value::list_len);
        let rows = lengths.next()??;
        lengths.all(|len| len == Some(rows)).then_some(rows)
    }

    /// Whether both are handles on one dictionary.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Of repeated keys, the first gives the place and the last the value.
impl FromIterator<(Sym, Value)> for Dict {
    fn from_iter<I: IntoIterator<Item = (Sym, Value)>>(pairs: I) -> Self {
        Self(Rc::new(Entries(pairs.into_iter().map(|(key, value)| (key, Entry { value, attributes: None })).collect())))
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        let entries = mem::take(&mut self.0);
        deeper_regardless(|| drop(entries));
    }
}

impl fmt::Debug for Dict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        deeper_regardless(|| f.debug_map().entries(self.iter()).finish())
    }
}
