//! Lists of atoms of one kind: making them and reading them.

use std::fmt;
use std::ops::Range;

use bytemuck::Pod;

use super::allocation::{Allocation, Header};
use super::{Buffer, Kind, Sym, Value};
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::convert;
use crate::kernel::item::{Int, Items, ItemsMut, Storage, match_ints};
use crate::kernel::simd::LINE;
use crate::kernel::{bits, parallel};

/// A part at least this long may share its source's items.
const SHARED_PART: usize = 256;

/// A list of atoms of one kind. Ints have any int storage; times and symbol codes any but bits.
#[derive(Clone)]
pub struct Vector(pub(super) Allocation);

impl Vector {
    /// `len` items of arbitrary value, all of which the caller will write through [`Self::items_mut`].
    #[inline(always)]
    pub(crate) fn unfilled(kind: Kind, storage: Storage, len: usize) -> Result<Self> {
        Allocation::new(kind, storage, len, len).map(Self)
    }

    /// `len` items, all of which `fill` writes.
    #[inline(always)]
    pub(crate) fn written(kind: Kind, storage: Storage, len: usize, fill: impl FnOnce(ItemsMut)) -> Result<Self> {
        let mut vector = Self::unfilled(kind, storage, len)?;
        fill(vector.0.items_mut());
        Ok(vector)
    }

    pub fn empty(kind: Kind) -> Self {
        Self(Allocation::unbudgeted(kind, Self::storage_for(kind, Bounds::EMPTY), 0)).with_bounds(Bounds::EMPTY)
    }

    /// The narrowest storage for items of a kind whose ints or codes have these bounds.
    #[inline(always)]
    pub(crate) fn storage_for(kind: Kind, bounds: Bounds) -> Storage {
        match kind {
            Kind::Int => bounds.storage(),
            Kind::Float => Storage::F64,
            Kind::Char => Storage::Bytes,
            Kind::Symbol | Kind::Time(_) => bounds.int_storage(),
        }
    }

    /// A vector of atoms, which must all be of this kind.
    pub(crate) fn from_atoms(kind: Kind, atoms: &[Value]) -> Result<Self> {
        Self::from_cells(kind, atoms.iter().map(cell))?.tabled_if_large()
    }

    /// Ints, stored as narrowly as they can be.
    pub fn from_ints(ints: &[i64]) -> Result<Self> {
        Self::from_cells(Kind::Int, ints.iter().copied())
    }

    pub fn from_symbols(symbols: &[Sym]) -> Result<Self> {
        Self::from_cells(Kind::Symbol, symbols.iter().map(|symbol| symbol.id().into()))?.tabled_if_large()
    }

    /// A vector of one atom of this kind.
    #[inline]
    pub(crate) fn of_one(kind: Kind, atom: &Value) -> Result<Self> {
        let (cell, bounds) = (cell(atom), Bounds::only(cell(atom)));
        let storage = Self::storage_for(kind, bounds).max(Storage::I8);
        Ok(Self::written(kind, storage, 1, |out| out.set_int(0, cell))?.with_exact_bounds(bounds))
    }

    /// Items given as [`Items::int`] reads them.
    #[inline]
    pub(crate) fn from_cells(kind: Kind, cells: impl ExactSizeIterator<Item = i64> + Clone) -> Result<Self> {
        let bounds = cells.clone().fold(Bounds::EMPTY, |bounds, cell| bounds.union(Bounds::only(cell)));
        let vector = Self::written(kind, Self::storage_for(kind, bounds), cells.len(), |out| {
            match_ints!(mut out, out => out.iter_mut().zip(cells).for_each(|(out, cell)| *out = Int::narrow(cell)),
                ItemsMut::F64(out) => out.iter_mut().zip(cells).for_each(|(out, cell)| *out = f64::from_bits(cell as u64)),
                ItemsMut::Bytes(out) => out.iter_mut().zip(cells).for_each(|(out, cell)| *out = cell as u8),
                ItemsMut::Bits(words) => {
                    words.fill(0);
                    cells.enumerate().for_each(|(index, cell)| words[index / 64] |= (cell as u64) << (index % 64));
                }
            );
        })?;
        Ok(vector.with_exact_bounds(bounds))
    }

    /// Booleans: `test` of each position.
    pub(crate) fn from_test(len: usize, mut test: impl FnMut(usize) -> bool) -> Result<Self> {
        let word = |span: Range<usize>| span.fold(0, |word, index| word | u64::from(test(index)) << (index % 64));
        Ok(Buffer::collect(parallel::spans(len, 64).map(word))?.into_bits(len))
    }

    /// A vector of this one's kind and storage, from cells (see `match_cells!`) that were all taken from it.
    #[inline(always)]
    pub(crate) fn rearranged<T: Pod>(&self, cells: Buffer<T>) -> Self {
        let len = cells.len();
        cells.finish(self.kind(), self.storage(), len).drawn_from(self)
    }

    /// A vector of this one's kind, storage and symbol codes, from the bytes of items that have these bounds.
    pub(crate) fn with_other_items(&self, bytes: Buffer<u8>, bounds: Option<Bounds>) -> Self {
        let len = bytes.len() / self.storage().bytes(1);
        let mut vector = bytes.finish(self.kind(), self.storage(), len);
        vector.set_symbol_table(self.symbol_table().cloned());
        bounds.into_iter().fold(vector, Self::with_bounds)
    }

    /// The bytes of the items, and then arbitrary ones.
    #[inline(always)]
    pub(crate) fn room(&self) -> &[u8] {
        self.0.bytes()
    }

    /// The stored items as `T`s, which are of their size, and then arbitrary ones to fill a line. Few vectors but the
    /// empty ones lack the room.
    #[inline(always)]
    pub(crate) fn padded<T: Pod>(&self) -> Option<&[T]> {
        self.0.cells(self.len().max(LINE / size_of::<T>()))
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        self.0.header()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.header().len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.header().kind
    }

    #[inline(always)]
    pub(crate) fn storage(&self) -> Storage {
        self.header().storage
    }

    /// The items as they are stored: codes for symbols, counts of the unit for times.
    #[inline(always)]
    pub(crate) fn items(&self) -> Items<'_> {
        self.0.items()
    }

    /// The items, to write to: copied first if they are shared. What was known about them is forgotten.
    #[inline]
    pub(crate) fn items_mut(&mut self) -> Result<ItemsMut<'_>> {
        self.make_room(self.storage(), 0)?;
        self.forget_facts();
        Ok(self.0.items_mut())
    }

    /// Whether writing would copy nothing.
    #[inline(always)]
    pub(crate) fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    /// Whether both are handles on one vector.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }

    /// The item at `index` as [`Items::int`] reads it, if there is one.
    #[inline(always)]
    pub(crate) fn cell(&self, index: usize) -> Option<i64> {
        self.0.cell(index)
    }

    /// The atom at `index`, which must be below the length.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        let cell = self.cell(index).expect("the index is below the length");
        match self.kind() {
            Kind::Int => Value::Int(cell),
            Kind::Float => Value::Float(f64::from_bits(cell as u64)),
            Kind::Char => Value::Char(cell as u8),
            Kind::Symbol => Value::Symbol(self.decode(cell)),
            Kind::Time(unit) => Value::Time(unit, cell),
        }
    }

    /// Each stored int, code or byte, widened. For cold paths: a hot loop matches on [`Self::items`] once.
    pub(crate) fn ints(&self) -> impl ExactSizeIterator<Item = i64> + DoubleEndedIterator + Clone {
        let items = self.items();
        (0..self.len()).map(move |index| items.int(index))
    }

    /// The items in `range`. A long part that is most of them shares them.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let most = 2 * range.len() >= self.0.owner().header().len;
        self.part(range, most)
    }

    /// [`Self::slice`] for one of the pieces that together cover this vector, so that sharing wastes nothing.
    pub(crate) fn share(&self, range: Range<usize>) -> Self {
        self.part(range, true)
    }

    fn part(&self, range: Range<usize>, may_share: bool) -> Self {
        let (storage, len) = (self.storage(), range.len());
        if len == self.len() {
            return self.clone();
        }
        let part = Self(if may_share && storage != Storage::Bits && len >= SHARED_PART {
            self.0.lend(range.start, len)
        } else {
            let mut copy = Allocation::unbudgeted(self.kind(), storage, len);
            self.copy_range(range, copy.bytes_mut(), 0);
            copy
        });
        part.drawn_from(self).with_ascending(self.is_known_ascending())
    }

    /// Writes the items in `range` to follow the first `at` of `out`, which has this storage.
    #[inline(always)]
    pub(super) fn copy_range(&self, range: Range<usize>, out: &mut [u8], at: usize) {
        match (self.items(), self.storage()) {
            (Items::Bits(from), _) => bits::copy(from, range, bytemuck::cast_slice_mut(out), at),
            (_, storage) => {
                let from = &self.0.bytes()[storage.bytes(range.start)..storage.bytes(range.end)];
                out[storage.bytes(at)..][..from.len()].copy_from_slice(from);
            }
        }
    }

    /// The same items in another storage, which must be able to hold them. Ints stored as `F64` become floats.
    #[inline]
    pub(crate) fn stored_as(&self, storage: Storage) -> Result<Self> {
        if storage == self.storage() { Ok(self.clone()) } else { self.copied(storage, self.len()) }
    }

    /// A copy in `storage`, with room for at least `capacity` items.
    pub(crate) fn copied(&self, storage: Storage, capacity: usize) -> Result<Self> {
        let kind = if storage == Storage::F64 { Kind::Float } else { self.kind() };
        let mut copy = Self(Allocation::new(kind, storage, self.len(), capacity)?);
        if self.len() <= parallel::span() {
            convert(self.items(), copy.0.items_mut(), self.known_bounds().is_none_or(|bounds| bounds.nulls));
        } else {
            self.convert_into(storage, copy.0.bytes_mut())?;
        }
        Ok(if kind.is(self.kind()) { copy.drawn_from(self) } else { copy }.with_ascending(self.is_known_ascending()))
    }

    /// Writes the items to the start of `out`, in `storage`.
    #[inline(always)]
    pub(super) fn convert_into(&self, storage: Storage, out: &mut [u8]) -> Result<()> {
        let nulls = self.known_bounds().is_none_or(|bounds| bounds.nulls);
        if self.len() > parallel::span() {
            return self.convert_in_spans(storage, out, nulls);
        } else if storage == self.storage() {
            self.copy_range(0..self.len(), out, 0);
        } else {
            convert(self.items(), storage.view_mut(out, self.len()), nulls);
        }
        Ok(())
    }

    #[inline(never)]
    fn convert_in_spans(&self, storage: Storage, out: &mut [u8], nulls: bool) -> Result<()> {
        let (items, len, size) = (self.items(), self.len(), parallel::span());
        let jobs = parallel::spans(len, size).zip(out.chunks_mut(storage.bytes(size)));
        parallel::map(len, jobs, |(span, out)| {
            convert(items.slice(span.clone()), storage.view_mut(out, span.len()), nulls)
        })?;
        Ok(())
    }

    /// The same items in the narrowest storage.
    pub(crate) fn narrowed(self) -> Result<Self> {
        self.stored_as(Self::storage_for(self.kind(), self.exact_bounds()))
    }

    /// The same items, as bytes if they were bits, for loops that have no body for bits.
    #[inline]
    pub(crate) fn unpacked(&self) -> Result<Self> {
        self.stored_as(self.storage().max(Storage::I8))
    }

    /// The same stored ints with another meaning: ints as times, or times or symbol codes as ints.
    pub(crate) fn with_kind(self, kind: Kind) -> Result<Self> {
        if kind == self.kind() {
            return Ok(self);
        }
        let (bounds, ascending) = (self.known_bounds(), self.is_known_ascending() && self.kind() != Kind::Symbol);
        let mut vector = if self.storage() == Storage::Bits { self.unpacked()? } else { self };
        if !vector.is_unique() {
            vector = Self(vector.0.lend(0, vector.len()));
        }
        vector.0.relabel(kind, None);
        vector.header().flags.set(0);
        Ok(match bounds {
            Some(bounds) => vector.with_bounds(bounds),
            None => vector,
        }
        .with_ascending(ascending && kind != Kind::Symbol))
    }
}

/// An atom as [`Items::int`] would read it from a vector with no symbol table.
#[inline]
pub fn cell(atom: &Value) -> i64 {
    match *atom {
        Value::Int(int) | Value::Time(_, int) => int,
        Value::Float(float) => float.to_bits() as i64,
        Value::Char(byte) => byte.into(),
        Value::Symbol(symbol) => symbol.id().into(),
        _ => unreachable!("only atoms with a kind go into vectors"),
    }
}

impl fmt::Debug for Vector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries((0..self.len()).map(|index| self.get(index))).finish()
    }
}
