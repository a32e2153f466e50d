//! Changing lists: in place for a sole owner, on a copy otherwise. An edit that fails changes no item.

use std::ops::Range;

use super::vector::cell;
use super::{Buffer, Kind, Value, Vector};
use crate::error::Result;
use crate::kernel::bits;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{ItemsMut, Storage};
use crate::kernel::simd::LINE;
use crate::runtime::memory;

impl Vector {
    /// Makes this the sole owner of items at least as wide as `storage`, with room for `more`.
    #[inline]
    pub(super) fn make_room(&mut self, storage: Storage, more: usize) -> Result<()> {
        let needed = self.len() + more;
        if self.is_unique() && storage <= self.storage() && self.storage().bytes(needed) <= self.0.bytes().len() {
            return Ok(());
        }
        self.reallocate(storage.max(self.storage()), needed)
    }

    #[inline(never)]
    fn reallocate(&mut self, storage: Storage, needed: usize) -> Result<()> {
        let growing = needed > self.len() && self.is_unique();
        let copy = self.copied(storage, if growing { needed.max(self.len() / 2 * 3 + 16) } else { needed })?;
        if self.is_unique() {
            self.bequeath(&copy);
        }
        *self = copy;
        Ok(())
    }

    /// Gets ready to take items with these bounds, `more` of them at the end.
    #[inline(never)]
    fn admit(&mut self, bounds: Bounds, more: usize) -> Result<()> {
        self.make_room(Self::storage_for(self.kind(), bounds), more)?;
        if let Some(own) = self.known_bounds() {
            self.set_bounds(own.union(bounds), false);
        }
        Ok(())
    }

    /// An atom of this vector's kind as it would be stored here.
    #[inline]
    fn encode(&self, atom: &Value) -> i64 {
        match (atom, self.symbol_table()) {
            (Value::Symbol(symbol), Some(table)) => table.insert(*symbol).into(),
            _ => cell(atom),
        }
    }

    /// Gets ready to be given the items of `other`, of the same kind, with room for `more` at the end. Returns them
    /// in this vector's storage and symbol codes. After this, appending or writing them cannot fail.
    pub(crate) fn prepare_for(&mut self, other: &Self, more: usize) -> Result<Self> {
        let other = if self.kind() == Kind::Symbol { other.recoded_for(self)? } else { other.clone() };
        self.admit(if other.storage() > self.storage() { other.exact_bounds() } else { other.bounds() }, more)?;
        other.stored_as(self.storage())
    }

    /// The items, for writing what [`Self::prepare_for`] returned. The bounds are kept.
    #[inline(always)]
    pub(crate) fn prepared_items(&mut self) -> ItemsMut<'_> {
        self.forget_arrangement();
        self.0.items_mut()
    }

    /// Replaces the item at `index` with a cell, if that needs no copy.
    #[inline(always)]
    pub(crate) fn try_set(&mut self, index: usize, cell: i64) -> bool {
        let done = self.is_unique() && index < self.len() && self.storage().try_write(self.0.bytes_mut(), index, cell);
        if done {
            self.admit_to_bounds(cell);
            self.forget_arrangement();
        }
        done
    }

    /// Appends a cell, if that needs no copy.
    #[inline(always)]
    pub(crate) fn try_push(&mut self, cell: i64) -> bool {
        let (len, storage) = (self.len(), self.storage());
        if !self.is_unique() || !storage.try_write(self.0.bytes_mut(), len, cell) {
            return false;
        }
        self.note_appended(cell);
        self.admit_to_bounds(cell);
        self.0.set_len(len + 1);
        if let ItemsMut::Bits(words) = self.0.items_mut() {
            bits::clear_tail(words, len + 1);
        }
        true
    }

    /// Replaces the item at `index`, which must be below the length, with an atom of this vector's kind.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, atom: &Value) -> Result<()> {
        assert!(index < self.len(), "the index is below the length");
        let cell = self.encode(atom);
        while !self.try_set(index, cell) {
            self.admit(Bounds::only(cell), 0)?;
        }
        Ok(())
    }

    /// Appends an atom of this vector's kind, in amortised constant time.
    #[inline]
    pub(crate) fn push(&mut self, atom: &Value) -> Result<()> {
        let cell = self.encode(atom);
        while !self.try_push(cell) {
            self.admit(Bounds::only(cell), 1)?;
        }
        Ok(())
    }

    /// Keeps up the ascending flag for an item about to be appended.
    #[inline(always)]
    fn note_appended(&self, cell: i64) {
        if self.is_known_ascending() {
            let ordered = matches!(self.kind(), Kind::Int | Kind::Time(_));
            self.set_ascending(ordered && (self.is_empty() || self.items().int(self.len() - 1) <= cell));
        }
    }

    /// Appends a vector of the same kind, in amortised constant time an item.
    pub(crate) fn append(&mut self, other: &Self) -> Result<()> {
        if other.is_empty() {
            return Ok(());
        } else if self.is_empty() {
            *self = other.clone();
            return Ok(());
        }
        let other = self.prepare_for(other, other.len())?;
        self.note_appended(other.items().int(0));
        self.set_ascending(self.is_known_ascending() && (other.len() == 1 || other.is_known_ascending()));
        self.write_at_end(&other)
    }

    /// This vector and then `other`, which has the same kind and symbol codes, as a new one.
    #[inline]
    pub(crate) fn followed_by(&self, other: &Self) -> Result<Self> {
        /// Up to this many bytes are copied as this many, which needs no call.
        const SHORT: usize = LINE;
        let (storage, len) = (self.storage(), self.len() + other.len());
        let (middle, end) = (storage.bytes(self.len()), storage.bytes(len));
        let is_short = storage == other.storage() && storage != Storage::Bits && middle.max(end - middle) <= SHORT;
        let mut both = match (self.room().first_chunk::<SHORT>(), other.room().first_chunk::<SHORT>()) {
            (Some(first), Some(second)) if is_short => {
                let mut bytes = Buffer::<u8>::unfilled(middle + SHORT)?;
                bytes[..SHORT].copy_from_slice(first);
                bytes[middle..][..SHORT].copy_from_slice(second);
                bytes.truncate(end);
                bytes.finish(self.kind(), storage, len)
            }
            _ => {
                let mut both = self.copied(storage.max(other.storage()), len)?.with_ascending(false);
                both.write_at_end(other)?;
                both
            }
        };
        both.set_symbol_table(self.symbol_table().cloned());
        match (self.known_bounds(), other.known_bounds()) {
            (Some(first), Some(second)) => both.set_bounds(first.union(second), false),
            _ => both.forget_facts(),
        }
        Ok(both)
    }

    /// Appends the stored items of `other`, for which there is room in a storage that is wide enough.
    #[inline(never)]
    fn write_at_end(&mut self, other: &Self) -> Result<()> {
        let (len, storage) = (self.len(), self.storage());
        match storage {
            Storage::Bits => other.copy_range(0..other.len(), self.0.bytes_mut(), len),
            _ => other.convert_into(storage, &mut self.0.bytes_mut()[storage.bytes(len)..])?,
        }
        self.0.set_len(len + other.len());
        Ok(())
    }

    /// Keeps the first `len` items.
    pub(crate) fn truncate(&mut self, len: usize) {
        if !self.is_unique() {
            *self = self.slice(0..len);
            return;
        }
        let ascending = self.is_known_ascending();
        self.0.set_len(len.min(self.len()));
        if let ItemsMut::Bits(words) = self.prepared_items() {
            bits::clear_tail(words, len);
        }
        self.set_ascending(ascending);
    }
}

impl Value {
    /// This list's items, each a value of its own, with room for `more`.
    pub(crate) fn to_items(&self, more: usize) -> Result<Vec<Value>> {
        let mut items = memory::with_capacity(self.count().saturating_add(more))?;
        items.extend(self.iter());
        Ok(items)
    }

    /// Appends one item to this list. An empty list imposes no type, and an atom becomes a list first.
    pub(crate) fn push(&mut self, item: Value) -> Result<()> {
        match self {
            Value::Vector(vector) if item.atom_kind() == Some(vector.kind()) => return vector.push(&item),
            Value::List(list) if !list.is_empty() => return list.push(item),
            _ => {}
        }
        let mut items = self.to_items(1)?;
        items.push(item);
        *self = Value::list(items)?;
        Ok(())
    }

    /// `self,:other`: appends the items of `other`, or `other` itself if it is an atom.
    pub(crate) fn append(&mut self, other: Value) -> Result<()> {
        match (&mut *self, &other) {
            _ if other.is_atom() => return self.push(other),
            (Value::Vector(vector), Value::Vector(other)) if vector.kind() == other.kind() => {
                return vector.append(other);
            }
            (Value::Vector(_), _) if other.count() == 0 => {}
            (this, _) if this.count() == 0 => *self = other,
            (Value::List(list), _) => return list.extend(&other),
            _ => {
                let mut items = self.to_items(other.count())?;
                items.extend(other.iter());
                *self = Value::list(items)?;
            }
        }
        Ok(())
    }

    /// Keeps a part of a general list in place, if it has no other owner. Says whether it did.
    pub(crate) fn trim_list(&mut self, kept: Range<usize>) -> Result<bool> {
        let Value::List(list) = self else { return Ok(false) };
        let done = !kept.is_empty() && list.trim(kept)?;
        if done
            && list.runs().is_none()
            && let Some(vector) = list.collapsed(0)?
        {
            *self = Value::Vector(vector);
        }
        Ok(done)
    }

    /// Replaces this list's item at `index`, which must be below the count.
    #[inline]
    pub(crate) fn set_item(&mut self, index: usize, item: Value) -> Result<()> {
        match self {
            Value::Vector(vector) if item.atom_kind() == Some(vector.kind()) => vector.set(index, &item),
            _ => self.edit_item(index, |old| {
                *old = item;
                Ok(())
            }),
        }
    }

    /// Lets `edit` change this list's item at `index` where it lies, so that a nested write copies nothing.
    pub(crate) fn edit_item<R>(&mut self, index: usize, edit: impl FnOnce(&mut Value) -> Result<R>) -> Result<R> {
        if let Value::List(list) = self {
            let result = edit(&mut list.items_mut()?[index]);
            if let Some(vector) = list.collapsed(index)? {
                *self = Value::Vector(vector);
            }
            return result;
        }
        let mut item = self.item(index);
        let result = edit(&mut item)?;
        match self {
            Value::Vector(vector) if item.atom_kind() == Some(vector.kind()) => vector.set(index, &item)?,
            _ => {
                let mut items = self.to_items(0)?;
                items[index] = item;
                *self = Value::list(items)?;
            }
        }
        Ok(result)
    }
}
