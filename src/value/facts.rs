//! What is known about a vector travels with it. An append keeps it up; other writes drop what they must.

use std::any::Any;
use std::cell::RefMut;

use super::allocation::Extras;
use super::{Kind, Vector};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{NULL, Storage};
use crate::kernel::parallel;

const BOUNDED: u8 = 1;
const EXACT: u8 = 2;
const NULLS: u8 = 4;
const ASCENDING: u8 = 8;

impl Vector {
    /// Bounds that hold of the stored ints or codes, if they are known without looking.
    #[inline(always)]
    pub(crate) fn known_bounds(&self) -> Option<Bounds> {
        let header = self.header();
        let flags = header.flags.get();
        if flags & BOUNDED != 0 {
            Some(Bounds { min: header.min.get(), max: header.max.get(), nulls: flags & NULLS != 0 })
        } else {
            Bounds::of_storage(header.storage)
        }
    }

    /// Widens the bounds, if any are known, to hold of one more stored item.
    #[inline(always)]
    pub(super) fn admit_to_bounds(&self, cell: i64) {
        let header = self.header();
        if cell == NULL {
            std::hint::cold_path();
            header.flags.set(header.flags.get() | NULLS);
        } else {
            header.min.set(header.min.get().min(cell));
            header.max.set(header.max.get().max(cell));
        }
    }

    /// Bounds that hold of the stored ints or codes. They may be wider than need be.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> Bounds {
        loop {
            match self.known_bounds() {
                Some(bounds) => return bounds,
                None => self.find_bounds(),
            }
        }
    }

    /// Whether [`Self::exact_bounds`] would say no more than [`Self::bounds`].
    #[inline(always)]
    pub(crate) fn has_exact_bounds(&self) -> bool {
        self.header().flags.get() & EXACT != 0 || Bounds::of_storage(self.storage()).is_some()
    }

    /// The least and greatest stored int, found once. Bits, floats and bytes give what their storage allows.
    #[inline]
    pub(crate) fn exact_bounds(&self) -> Bounds {
        if !self.has_exact_bounds() {
            self.find_bounds();
        }
        self.bounds()
    }

    #[inline(never)]
    fn find_bounds(&self) {
        let (items, len, size) = (self.items(), self.len(), parallel::span());
        let spans = parallel::spans(len, size);
        let parts = (len > size).then(|| parallel::map(len / 2, spans, |span| Bounds::of(items.slice(span))).ok());
        let bounds = parts
            .flatten()
            .map_or_else(|| Bounds::of(items), |parts| parts.into_iter().fold(Bounds::EMPTY, Bounds::union));
        self.set_bounds(bounds, true);
    }

    #[inline(always)]
    pub(super) fn set_bounds(&self, bounds: Bounds, exact: bool) {
        let header = self.header();
        if !matches!(header.storage, Storage::Bits | Storage::F64 | Storage::Bytes) {
            let flags = BOUNDED | if exact { EXACT } else { 0 } | if bounds.nulls { NULLS } else { 0 };
            header.flags.set(header.flags.get() & ASCENDING | flags);
            header.min.set(bounds.min);
            header.max.set(bounds.max);
        }
    }

    /// Records bounds that the maker of this vector knows to hold.
    #[inline(always)]
    pub(crate) fn with_bounds(self, bounds: Bounds) -> Self {
        self.set_bounds(bounds, false);
        debug_assert!(
            self.len() > 4096 || self.bounds().union(Bounds::of(self.items())) == self.bounds().union(Bounds::EMPTY),
            "{bounds:?} do not hold of {:?}",
            self.items()
        );
        self
    }

    /// Records bounds that hold and are reached.
    #[inline(always)]
    pub(crate) fn with_exact_bounds(self, bounds: Bounds) -> Self {
        self.set_bounds(bounds, true);
        self
    }

    /// Whether the items are known to be in grade's order (nulls first, symbols by their text).
    #[inline]
    pub(crate) fn is_known_ascending(&self) -> bool {
        self.header().flags.get() & ASCENDING != 0
    }

    #[inline]
    pub(crate) fn set_ascending(&self, ascending: bool) {
        let flags = &self.header().flags;
        flags.set(flags.get() & !ASCENDING | if ascending { ASCENDING } else { 0 });
    }

    #[inline]
    pub(crate) fn with_ascending(self, ascending: bool) -> Self {
        self.set_ascending(ascending);
        self
    }

    /// Marks a new vector as holding only stored items of `source`: it takes on its bounds and symbol table.
    #[inline(always)]
    pub(crate) fn drawn_from(mut self, source: &Self) -> Self {
        let (header, known) = (self.header(), source.header());
        if source.storage() == self.storage() {
            header.flags.set(known.flags.get() & (BOUNDED | NULLS));
            header.min.set(known.min.get());
            header.max.set(known.max.get());
        } else if let Some(bounds) = source.known_bounds() {
            self.set_bounds(bounds, false);
        }
        if source.kind() == Kind::Symbol {
            self.set_symbol_table(source.symbol_table().cloned());
        }
        self
    }

    fn extras(&self) -> &Extras {
        self.header().extras.get_or_init(Box::default)
    }

    /// See [`super::notes::Notes::stamp`].
    pub(crate) fn stamp(&self) -> u64 {
        self.extras().notes.stamp()
    }

    /// See [`super::notes::Notes::attachment`].
    pub(crate) fn attachment<T: Any + Default>(&self) -> RefMut<'_, T> {
        self.extras().notes.attachment()
    }

    /// Moves the notes to the copy that replaces this vector in its one owner.
    pub(super) fn bequeath(&self, heir: &Self) {
        if let Some(extras) = self.header().extras.get() {
            heir.extras().notes.swap(&extras.notes);
        }
    }

    /// Drops all that depends on which item is where.
    #[inline(always)]
    pub(super) fn forget_arrangement(&mut self) {
        let header = self.header();
        header.flags.set(header.flags.get() & !(ASCENDING | EXACT));
        if let Some(extras) = header.extras.get() {
            extras.notes.clear();
        }
    }

    #[inline]
    pub(super) fn forget_facts(&mut self) {
        self.forget_arrangement();
        self.header().flags.set(0);
    }
}
