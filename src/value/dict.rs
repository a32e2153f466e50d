//! Dictionaries: symbols to values, in order of insertion. Tables and K-tree directories are dictionaries.

use std::cell::RefCell;
use std::rc::Rc;
use std::{fmt, mem};

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::{Kind, Sym, Value, Vector};
use crate::error::Result;
use crate::runtime::deeper_regardless;

/// A dictionary. It is copied, one level deep, when written to while shared.
#[derive(Clone, Default)]
pub struct Dict(Rc<Entries>);

#[derive(Clone, Default)]
struct Entries {
    map: IndexMap<Sym, Entry, FixedState>,
    /// The first keys as a vector, so that a loop which adds keys and asks for `!d` need not list them all each time.
    listed: RefCell<Option<Vector>>,
}

/// What a key has: a value, and perhaps attributes.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub value: Value,
    pub attributes: Option<Dict>,
}

impl Dict {
    #[inline]
    pub(crate) fn entries(&self) -> &IndexMap<Sym, Entry, FixedState> {
        &self.0.map
    }

    /// The entries, to change in any way. The methods that only add keys or change values keep [`Self::key_vector`] quick.
    #[inline]
    pub(crate) fn entries_mut(&mut self) -> &mut IndexMap<Sym, Entry, FixedState> {
        let entries = Rc::make_mut(&mut self.0);
        entries.listed.get_mut().take();
        &mut entries.map
    }

    /// The entry of `key`, to write to. A new key is appended, with nil.
    #[inline]
    pub(crate) fn entry(&mut self, key: Sym) -> &mut Entry {
        Rc::make_mut(&mut self.0).map.entry(key).or_default()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: Sym) -> Option<&mut Value> {
        Some(&mut Rc::make_mut(&mut self.0).map.get_mut(&key)?.value)
    }

    /// [`Self::get_mut`], unless that would copy the entries.
    #[inline(always)]
    pub(crate) fn get_if_unique(&mut self, key: Sym) -> Option<&mut Value> {
        Some(&mut Rc::get_mut(&mut self.0)?.map.get_mut(&key)?.value)
    }

    /// [`Self::get_if_unique`], if the key is at this position.
    #[inline(always)]
    pub(crate) fn get_at_if_unique(&mut self, position: usize, key: Sym) -> Option<&mut Value> {
        let (own, entry) = Rc::get_mut(&mut self.0)?.map.get_index_mut(position)?;
        (*own == key).then_some(&mut entry.value)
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
        &mut self.entry(key).value
    }

    /// Sets the value of `key`, keeping its place and attributes if it had any.
    #[inline]
    pub fn insert(&mut self, key: Sym, value: Value) {
        *self.slot(key) = value;
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = Sym> + Clone {
        self.entries().keys().copied()
    }

    /// `!d`.
    pub(crate) fn key_vector(&self) -> Result<Vector> {
        let mut listed = self.0.listed.borrow_mut();
        let keys = listed.get_or_insert_with(|| Vector::empty(Kind::Symbol));
        match &self.entries()[keys.len()..] {
            none if none.is_empty() => {}
            one if one.len() == 1 => one.keys().try_for_each(|&key| keys.push(&key.into()))?,
            many => keys.append(&Vector::from_symbols(&many.keys().copied().collect::<Vec<_>>())?)?,
        }
        Ok(keys.clone())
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
        let map = pairs.into_iter().map(|(key, value)| (key, Entry { value, attributes: None })).collect();
        Self(Rc::new(Entries { map, listed: RefCell::default() }))
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        let entries = mem::take(&mut self.map);
        deeper_regardless(|| drop(entries));
    }
}

impl fmt::Debug for Dict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        deeper_regardless(|| f.debug_map().entries(self.iter()).finish())
    }
}
