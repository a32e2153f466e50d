//! Items on their way to becoming a vector.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::allocation::Exclusive;
use super::{Kind, Value, Vector};
use crate::error::Result;
use crate::kernel::bits;
use crate::kernel::item::{Item, Storage};

/// Like a `Vec`, but within the memory budget, never zeroed needlessly, and turned into a [`Vector`] without a copy.
/// Threads may fill one.
pub struct Buffer<T>(Exclusive<T>);

impl<T: Pod> Buffer<T> {
    /// `len` items of arbitrary value, all of which the caller will write.
    #[inline(always)]
    pub fn unfilled(len: usize) -> Result<Self> {
        Exclusive::new(len, len).map(Self)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        Exclusive::new(0, capacity).map(Self)
    }

    #[inline]
    pub fn filled(len: usize, item: T) -> Result<Self> {
        let mut buffer = Self::unfilled(len)?;
        buffer.fill(item);
        Ok(buffer)
    }

    #[inline]
    pub fn from_slice(items: &[T]) -> Result<Self> {
        let mut buffer = Self::unfilled(items.len())?;
        buffer.copy_from_slice(items);
        Ok(buffer)
    }

    #[inline(always)]
    pub fn collect(items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Result<Self> {
        let items = items.into_iter();
        let mut buffer = Self::unfilled(items.len())?;
        buffer.iter_mut().zip(items).for_each(|(out, item)| *out = item);
        Ok(buffer)
    }

    /// Changes the length. New items are arbitrary; growing takes amortised constant time an item.
    #[inline(always)]
    pub fn set_len(&mut self, len: usize) -> Result<()> {
        if self.0.try_set_len(len) { Ok(()) } else { self.grow(len) }
    }

    #[cold]
    fn grow(&mut self, len: usize) -> Result<()> {
        let mut larger = Self(Exclusive::new(len, 2 * self.len())?);
        larger[..self.len()].copy_from_slice(self);
        *self = larger;
        Ok(())
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.0.try_set_len(len.min(self.len()));
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<()> {
        let end = self.len();
        self.set_len(end + 1)?;
        self[end] = item;
        Ok(())
    }

    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<()> {
        let start = self.len();
        self.set_len(start + items.len())?;
        self[start..].copy_from_slice(items);
        Ok(())
    }

    /// The same memory as `len` items of a storage.
    #[inline(always)]
    pub(super) fn finish(self, kind: Kind, storage: Storage, len: usize) -> Vector {
        Vector(self.0.finish(kind, storage, len))
    }
}

impl Buffer<u64> {
    /// These words as a vector of `len` booleans.
    #[inline(always)]
    pub fn into_bits(mut self, len: usize) -> Vector {
        bits::clear_tail(&mut self, len);
        self.finish(Kind::Int, Storage::Bits, len)
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0.items()
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.items_mut()
    }
}

/// Ints of the buffer's width, floats, or from bytes a string.
impl<T: Item> From<Buffer<T>> for Vector {
    #[inline(always)]
    fn from(buffer: Buffer<T>) -> Self {
        let kind = match T::STORAGE {
            Storage::F64 => Kind::Float,
            Storage::Bytes => Kind::Char,
            _ => Kind::Int,
        };
        let len = buffer.len();
        buffer.finish(kind, T::STORAGE, len)
    }
}

impl<T: Item> From<Buffer<T>> for Value {
    #[inline]
    fn from(buffer: Buffer<T>) -> Self {
        Value::Vector(buffer.into())
    }
}
