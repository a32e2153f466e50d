//! The memory of a vector: a counted header and its items, in one block.

#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::Rc;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use bytemuck::Pod;

use super::notes::Notes;
use super::{Kind, SymbolTable, blocks};
use crate::error::{Result, error};
use crate::kernel::bits::Bits;
use crate::kernel::item::{Int, Items, ItemsMut, Storage};
use crate::runtime::memory;

/// What a vector is, apart from its items.
///
/// Invariant: `data` points to `room` initialised bytes, which are aligned for `storage` and hold `len` items of it.
/// They follow this header, unless `lender` is set: then they lie in that allocation, and only the holder of its last
/// count may change them.
///
/// A block is kept for reuse with its header in place: a count of one, no lender, no extras, and an arbitrary `len`.
#[repr(C)]
pub struct Header {
    pub len: usize,
    count: Cell<u32>,
    pub kind: Kind,
    pub storage: Storage,
    /// Which facts are known; see `facts.rs`.
    pub flags: Cell<u8>,
    size: blocks::Size,
    data: NonNull<u8>,
    room: usize,
    lender: Option<Allocation>,
    pub extras: OnceCell<Box<Extras>>,
    pub min: Cell<i64>,
    pub max: Cell<i64>,
}

const _: () = assert!(size_of::<Header>() <= blocks::HEADER);

/// What few vectors have.
#[derive(Default)]
pub struct Extras {
    pub symbols: Option<Rc<SymbolTable>>,
    pub notes: Notes,
}

pub struct Allocation(NonNull<Header>);

/// The items of a header as an [`Items`] or an [`ItemsMut`], made without the checks that the invariant has settled.
macro_rules! view {
    ($header:expr, $View:ident, $slice:ident, $words:ident => $bits:expr) => {{
        let (data, len) = ($header.data.as_ptr(), $header.len);
        match $header.storage {
            Storage::Bits => {
                let $words = $slice(data.cast(), len.div_ceil(64));
                $View::Bits($bits)
            }
            Storage::I8 => $View::I8($slice(data.cast(), len)),
            Storage::I16 => $View::I16($slice(data.cast(), len)),
            Storage::I32 => $View::I32($slice(data.cast(), len)),
            Storage::I64 => $View::I64($slice(data.cast(), len)),
            Storage::F64 => $View::F64($slice(data.cast(), len)),
            Storage::Bytes => $View::Bytes($slice(data, len)),
        }
    }};
}

impl Allocation {
    /// `len` items of arbitrary value, with room for `capacity`, within the budget.
    #[inline(always)]
    pub fn new(kind: Kind, storage: Storage, len: usize, capacity: usize) -> Result<Self> {
        let allocation = Self::with_room(storage.bytes(capacity.max(len)))?;
        // SAFETY: it is new, and has room for the items.
        Ok(unsafe { allocation.labelled(kind, storage, len) })
    }

    /// [`Self::new`] for a copy of part of an existing value, which is counted but not checked.
    #[inline]
    pub fn unbudgeted(kind: Kind, storage: Storage, len: usize) -> Self {
        let room = storage.bytes(len);
        let Some(allocation) = Self::reused(room).or_else(|| Self::allocated(room)) else {
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<Header>())
        };
        // SAFETY: it is new, and has room for the items.
        unsafe { allocation.labelled(kind, storage, len) }
    }

    /// Its length is arbitrary until it is labelled, as for the two below.
    #[inline(always)]
    fn with_room(room: usize) -> Result<Self> {
        #[cold]
        fn within_budget(room: usize) -> Result<Allocation> {
            memory::reserve::<u8>(room)?;
            Allocation::allocated(room).ok_or_else(|| error!(Wsfull, "the system refused {}", memory::Size(room)))
        }
        Self::reused(room).map_or_else(|| within_budget(room), Ok)
    }

    #[inline(never)]
    fn reused(room: usize) -> Option<Self> {
        let allocation = Self(blocks::reuse(room)?.cast());
        // SAFETY: the header is in place, and the items are ours.
        unsafe { freeze(allocation.header().data, allocation.header().room) };
        Some(allocation)
    }

    #[inline(never)]
    fn allocated(room: usize) -> Option<Self> {
        let (block, room, size) = blocks::allocate(room)?;
        let (kind, storage, count) = (Kind::Char, Storage::Bytes, Cell::new(1));
        let (flags, len, lender, extras, min, max) = Default::default();
        // SAFETY: a block is aligned for a header, and has space for one ahead of its room.
        unsafe {
            let data = block.add(blocks::HEADER);
            freeze(data, room);
            block.cast().write(Header { count, kind, storage, flags, size, len, data, room, lender, extras, min, max });
        }
        Some(Self(block.cast()))
    }

    /// # Safety
    /// This must be the only handle, and its room must be aligned for the items and hold them.
    #[inline(always)]
    unsafe fn labelled(mut self, kind: Kind, storage: Storage, len: usize) -> Self {
        // SAFETY: the caller's promise.
        let header = unsafe { self.0.as_mut() };
        (header.kind, header.storage, header.flags, header.len) = (kind, storage, Cell::new(0), len);
        self
    }

    /// A header for `len` of this one's items from `start` on, which are shared, not copied. Bits start on a word.
    pub fn lend(&self, start: usize, len: usize) -> Self {
        let own @ &Header { kind, storage, .. } = self.header();
        let skipped = storage.bytes(start);
        assert!(skipped <= own.room && storage.bytes(len) <= own.room - skipped, "the items are within this vector");
        let mut loan = Self::unbudgeted(kind, storage, 0);
        // SAFETY: `loan` is new, so nothing else refers to its header. The items lie within our room, at a whole number
        // of items or words from its start, and the loan keeps their owner alive.
        unsafe {
            let header = loan.0.as_mut();
            // Taking the room after them too lets a queue that drops from its front append in place.
            (header.data, header.room, header.len) = (own.data.add(skipped), own.room - skipped, len);
            header.lender = Some(self.owner().clone());
        }
        loan
    }

    /// The allocation that the items lie in.
    pub fn owner(&self) -> &Self {
        self.header().lender.as_ref().unwrap_or(self)
    }

    #[inline(always)]
    pub fn header(&self) -> &Header {
        // SAFETY: our count keeps the header alive, and it is written only through the last handle, borrowed mutably.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn items(&self) -> Items<'_> {
        let header = self.header();
        // SAFETY: the header's invariant.
        unsafe { view!(header, Items, from_raw_parts, words => Bits::new(words, header.len)) }
    }

    /// The item at `index` as [`Items::int`] reads it, if there is one.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> Option<i64> {
        let &Header { data, storage, len, .. } = self.header();
        // SAFETY: the header's invariant, with the index below the length.
        Some(unsafe {
            match storage {
                _ if index >= len => return None,
                Storage::Bits => data.cast::<i64>().add(index / 64).read() >> (index % 64) & 1,
                Storage::I8 => data.cast::<i8>().add(index).read().to_wide(),
                Storage::I16 => data.cast::<i16>().add(index).read().to_wide(),
                Storage::I32 => data.cast::<i32>().add(index).read().to_wide(),
                Storage::I64 | Storage::F64 => data.cast::<i64>().add(index).read(),
                Storage::Bytes => data.add(index).read().into(),
            }
        })
    }

    /// All the room there is, used or not.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the header's invariant.
        unsafe { from_raw_parts(self.header().data.as_ptr(), self.header().room) }
    }

    /// The start of the room as `len` items of any type, if they fit.
    #[inline(always)]
    pub fn cells<T: Pod>(&self, len: usize) -> Option<&[T]> {
        let &Header { data, room, .. } = self.header();
        // SAFETY: the bytes are within the room, and so initialised, and they are aligned.
        (len <= room / size_of::<T>() && data.cast::<T>().is_aligned())
            .then(|| unsafe { from_raw_parts(data.as_ptr().cast(), len) })
    }

    /// Whether nothing else can see the items. The methods that write panic unless this holds.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.header().count.get() == 1
            && self.header().lender.as_ref().is_none_or(|lender| lender.header().count.get() == 1)
    }

    #[inline(always)]
    fn unique_header(&mut self) -> &mut Header {
        assert!(self.is_unique(), "the vector has one owner");
        // SAFETY: this is the only handle, and it is borrowed mutably.
        unsafe { self.0.as_mut() }
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> ItemsMut<'_> {
        let header = self.unique_header();
        // SAFETY: the header's invariant; no other handle reaches the items.
        unsafe { view!(header, ItemsMut, from_raw_parts_mut, words => words) }
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let header = self.unique_header();
        // SAFETY: the header's invariant; no other handle reaches the bytes.
        unsafe { from_raw_parts_mut(header.data.as_ptr(), header.room) }
    }

    #[inline(always)]
    pub fn set_len(&mut self, len: usize) {
        let header = self.unique_header();
        assert!(header.storage.bytes(len) <= header.room, "there is room for the items");
        header.len = len;
    }

    /// Gives the items another meaning. This must be the only handle on the header; the items may be on loan.
    #[inline]
    pub fn relabel(&mut self, kind: Kind, symbols: Option<Rc<SymbolTable>>) {
        assert_eq!(self.header().count.get(), 1, "the header has one owner");
        // SAFETY: this is the only handle, and it is borrowed mutably.
        let header = unsafe { self.0.as_mut() };
        header.kind = kind;
        header.extras = if symbols.is_some() {
            Box::new(Extras { symbols, notes: Notes::default() }).into()
        } else {
            OnceCell::new()
        };
    }

    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// # Safety
/// The count must be one, and nothing may use the header again.
#[inline(never)]
unsafe fn free(header: NonNull<Header>) {
    #[inline(never)]
    unsafe fn free_with_parts(mut header: NonNull<Header>) {
        // SAFETY: the caller's promise. A loan's block has no room of its own.
        unsafe {
            let end = header.cast::<u8>().add(blocks::HEADER);
            let own = header.as_mut();
            own.extras.take();
            if own.lender.take().is_some() {
                (own.data, own.room) = (end, 0);
            }
            free(header);
        }
    }
    // SAFETY: the caller's promise. Without a lender or extras, a header has nothing to drop.
    unsafe {
        let &Header { size, room, ref lender, ref extras, .. } = header.as_ref();
        if lender.is_some() || extras.get().is_some() {
            free_with_parts(header);
        } else if !blocks::keep(header.cast(), size) {
            blocks::deallocate(header.cast(), room);
        }
    }
}

/// Makes new memory count as initialised without the cost of writing it, which would double that of `a+b`.
///
/// # Safety
/// `data` must be valid for writing `len` bytes.
#[inline(always)]
unsafe fn freeze(data: NonNull<u8>, len: usize) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if !cfg!(debug_assertions) {
        // SAFETY: does nothing, but the compiler must assume that it wrote whatever `data` now holds.
        return unsafe { std::arch::asm!("/* {0} */", in(reg) data.as_ptr(), options(nostack, preserves_flags)) };
    }
    // A loud pattern, so that tests notice an item that was never written.
    // SAFETY: the caller's promise.
    unsafe { data.write_bytes(0xa5, len) }
}

impl Clone for Allocation {
    /// A count that reaches its maximum stays there, and the vector is never freed.
    #[inline(always)]
    fn clone(&self) -> Self {
        let count = &self.header().count;
        count.set(count.get().saturating_add(1));
        Self(self.0)
    }
}

impl Drop for Allocation {
    #[inline(always)]
    fn drop(&mut self) {
        let count = &self.header().count;
        match count.get() {
            // SAFETY: this was the last handle.
            1 => unsafe { free(self.0) },
            shared => count.set(shared - u32::from(shared < u32::MAX)),
        }
    }
}

/// Items of type `T` with one owner and no extras, which may therefore go to other threads.
///
/// Invariant: the header's `len` counts items of `T`, and that many fit in its room.
pub struct Exclusive<T>(Allocation, PhantomData<T>);

// SAFETY: nothing else refers to the header, it holds no `Rc`, and no method here reaches its cells.
unsafe impl<T: Pod> Send for Exclusive<T> {}
// SAFETY: as above; `&self` gives only plain items and the length.
unsafe impl<T: Pod> Sync for Exclusive<T> {}

impl<T: Pod> Exclusive<T> {
    /// `len` items of arbitrary value, with room for `capacity`, within the budget.
    #[inline(always)]
    pub fn new(len: usize, capacity: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= blocks::ALIGNMENT) }
        let mut allocation = Allocation::with_room(capacity.max(len).saturating_mul(size_of::<T>()))?;
        // SAFETY: it is new, and has room for the items.
        unsafe { allocation.0.as_mut().len = len };
        Ok(Self(allocation, PhantomData))
    }

    #[inline(always)]
    pub fn items(&self) -> &[T] {
        let header = self.0.header();
        // SAFETY: the invariant; any initialised bytes are a `T`.
        unsafe { from_raw_parts(header.data.as_ptr().cast(), header.len) }
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T] {
        let header = self.0.header();
        // SAFETY: as above, and this is the only handle.
        unsafe { from_raw_parts_mut(header.data.as_ptr().cast(), header.len) }
    }

    /// Changes the length, if there is room.
    #[inline(always)]
    pub fn try_set_len(&mut self, len: usize) -> bool {
        let fits = len <= self.0.header().room / size_of::<T>();
        if fits {
            // SAFETY: this is the only handle, and the items fit.
            unsafe { self.0.0.as_mut().len = len };
        }
        fits
    }

    #[inline(always)]
    pub fn finish(self, kind: Kind, storage: Storage, len: usize) -> Allocation {
        assert!(storage.bytes(len) == size_of_val(self.items()), "the buffer holds exactly the items");
        // SAFETY: this is the only handle, a block is aligned for any storage, and the items fit.
        unsafe { self.0.labelled(kind, storage, len) }
    }
}
