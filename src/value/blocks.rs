//! The blocks that vectors live in. Each thread keeps a few freed ones of each small size, since a short verb would
//! otherwise spend a third of its time in the allocator.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use crate::kernel::simd::LINE;

/// The bytes of a block ahead of its room for items.
pub const HEADER: usize = 64;
/// The alignment that every block has.
pub const ALIGNMENT: usize = 16;
/// From this much room a block starts on a cache line; below it the allocator's fast path matters more.
const LINE_ALIGNED: usize = 512;
/// The most room that a block that is kept may have.
const LARGEST_KEPT: usize = 32 << 10;
/// The blocks kept of each size.
const KEPT: u32 = 12;
/// Sizes of room are multiples of this.
const STEP: usize = 32;
const SIZES: usize = 36;

/// The sizes of room: none, a line, each step for a while, and then four to a doubling.
const ROOMS: [usize; SIZES] = {
    let (mut rooms, mut size) = ([0; SIZES], 2);
    rooms[1] = LINE;
    while size < SIZES {
        let last = rooms[size - 1];
        rooms[size] = last + if last < 8 * STEP { STEP } else { 1 << (last.ilog2() - 2) };
        size += 1;
    }
    assert!(rooms[SIZES - 1] == LARGEST_KEPT);
    rooms
};

/// The least size that has room for so many steps.
static SIZE_FOR: [u8; LARGEST_KEPT / STEP + 1] = {
    let (mut sizes, mut steps) = ([0; _], 1);
    while steps < sizes.len() {
        sizes[steps] = sizes[steps - 1] + (ROOMS[sizes[steps - 1] as usize] < steps * STEP) as u8;
        steps += 1;
    }
    sizes
};

/// The position of a block's room among the sizes that are kept, or past them.
#[derive(Clone, Copy)]
pub struct Size(u8);

impl Size {
    #[inline(always)]
    fn with_room(room: usize) -> Self {
        Self(if room <= LARGEST_KEPT { SIZE_FOR[room.div_ceil(STEP)] } else { u8::MAX })
    }
}

/// The free blocks of one size. Each starts with the address of the next.
struct Shelf {
    first: Cell<Option<NonNull<u8>>>,
    /// How many more it takes.
    space: Cell<u32>,
}

/// Opens a thread's shelves, and empties them when it ends. Having no destructor of their own, they are quick to reach.
struct Keeper;

thread_local! {
    static SHELVES: [Shelf; SIZES] = const { [const { Shelf { first: Cell::new(None), space: Cell::new(0) } }; SIZES] };
    static KEEPER: Keeper = {
        SHELVES.with(|shelves| shelves.iter().for_each(|shelf| shelf.space.set(KEPT)));
        Keeper
    };
}

impl Shelf {
    #[inline(always)]
    fn pop(&self) -> Option<NonNull<u8>> {
        let block = self.first.get()?;
        // SAFETY: the block is ours, and `keep` wrote the next one's address at its start.
        self.first.set(unsafe { block.cast().read() });
        self.space.set(self.space.get() + 1);
        Some(block)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        SHELVES.with(|shelves| {
            for (shelf, room) in shelves.iter().zip(ROOMS) {
                // SAFETY: a shelf holds only blocks from `allocate` that have its room.
                std::iter::from_fn(|| shelf.pop()).for_each(|block| unsafe { deallocate(block, room) });
                shelf.space.set(0);
            }
        });
    }
}

fn layout(room: usize) -> Option<Layout> {
    Layout::from_size_align(room.checked_add(HEADER)?, if room < LINE_ALIGNED { ALIGNMENT } else { LINE }).ok()
}

/// A kept block with at least this much room. But for its first word, it holds what it did when it was kept.
#[inline(always)]
pub fn reuse(room: usize) -> Option<NonNull<u8>> {
    let Size(size) = Size::with_room(room);
    SHELVES.with(|shelves| shelves.get(usize::from(size))?.pop())
}

/// A new block with at least this much room, how much it has, and its size.
#[inline]
pub fn allocate(room: usize) -> Option<(NonNull<u8>, usize, Size)> {
    let size = Size::with_room(room);
    // A large vector can grow by a sixty-fourth, so that adding a few rows to a loaded table does not copy it.
    let room = ROOMS.get(usize::from(size.0)).copied().unwrap_or(room.saturating_add(room / 64 / STEP * STEP));
    let _ = KEEPER.try_with(|_| ());
    // SAFETY: the layout is not empty.
    Some((NonNull::new(unsafe { alloc::alloc(layout(room)?) })?, room, size))
}

/// Takes a block back for [`reuse`], if there is space for it. Says whether it did.
///
/// # Safety
/// It must have come from this module with this size, and if it is kept must not be used again.
#[inline(always)]
pub unsafe fn keep(block: NonNull<u8>, Size(size): Size) -> bool {
    SHELVES.with(|shelves| {
        let Some(shelf) = shelves.get(usize::from(size)).filter(|shelf| shelf.space.get() > 0) else { return false };
        shelf.space.set(shelf.space.get() - 1);
        // SAFETY: the block is ours, and its header is aligned for an address.
        unsafe { block.cast().write(shelf.first.replace(Some(block))) };
        true
    })
}

/// # Safety
/// The block must have come from this module with this much room, and must not be used again.
#[inline(never)]
pub unsafe fn deallocate(block: NonNull<u8>, room: usize) {
    // SAFETY: the layout is the one that it was allocated with.
    unsafe { alloc::dealloc(block.as_ptr(), layout(room).expect("it was allocated with this layout")) }
}
