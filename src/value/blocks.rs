//! The blocks that vectors live in. Each thread keeps a few freed ones of each small size, since a short verb would
//! otherwise spend a third of its time in the allocator.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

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
const SIZES: usize = 37;

/// The sizes of room: each step at first, and then four to a doubling.
const ROOMS: [usize; SIZES] = {
    let (mut rooms, mut size) = ([0; SIZES], 1);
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

/// The free blocks of one size. Each starts with the address of the next.
struct Shelf {
    first: Cell<Option<NonNull<u8>>>,
    count: Cell<u32>,
    room: u32,
}

struct Shelves([Shelf; SIZES]);

thread_local! {
    static SHELVES: Shelves = const {
        let (mut shelves, mut size) = ([const { Shelf { first: Cell::new(None), count: Cell::new(0), room: 0 } }; SIZES], 0);
        while size < SIZES {
            shelves[size].room = ROOMS[size] as u32;
            size += 1;
        }
        Shelves(shelves)
    };
}

impl Shelf {
    #[inline(always)]
    fn pop(&self) -> Option<(NonNull<u8>, usize)> {
        let block = self.first.get()?;
        // SAFETY: the block is ours, and `keep` wrote the next one's address at its start.
        self.first.set(unsafe { block.cast().read() });
        self.count.set(self.count.get() - 1);
        Some((block, self.room as usize))
    }
}

impl Drop for Shelves {
    fn drop(&mut self) {
        for (block, room) in self.0.iter().flat_map(|shelf| std::iter::from_fn(|| shelf.pop())) {
            // SAFETY: a shelf holds only blocks from `allocate` that have its room.
            unsafe { deallocate(block, room) }
        }
    }
}

#[inline(always)]
fn size_for(room: usize) -> Option<usize> {
    (room <= LARGEST_KEPT).then(|| SIZE_FOR[room.div_ceil(STEP)].into())
}

fn layout(room: usize) -> Option<Layout> {
    Layout::from_size_align(room.checked_add(HEADER)?, if room < LINE_ALIGNED { ALIGNMENT } else { 64 }).ok()
}

/// A kept block with at least this much room, and how much it has.
#[inline(always)]
pub fn reuse(room: usize) -> Option<(NonNull<u8>, usize)> {
    let size = size_for(room)?;
    SHELVES.try_with(|shelves| shelves.0[size].pop()).ok()?
}

/// A new block with at least this much room, and how much it has.
#[inline]
pub fn allocate(room: usize) -> Option<(NonNull<u8>, usize)> {
    // A large vector can grow by a sixty-fourth, so that adding a few rows to a loaded table does not copy it.
    let room = size_for(room).map_or(room.saturating_add(room / 64 / STEP * STEP), |size| ROOMS[size]);
    // SAFETY: the layout is not empty.
    Some((NonNull::new(unsafe { alloc::alloc(layout(room)?) })?, room))
}

/// Takes a block back.
///
/// # Safety
/// It must have come from this module with this much room, and must not be used again.
#[inline(always)]
pub unsafe fn release(block: NonNull<u8>, room: usize) {
    let keep = |shelf: &Shelf| {
        let is_wanted = shelf.count.get() < KEPT;
        if is_wanted {
            shelf.count.set(shelf.count.get() + 1);
            // SAFETY: the block is ours, and its header is aligned for an address.
            unsafe { block.cast().write(shelf.first.replace(Some(block))) }
        }
        is_wanted
    };
    if size_for(room).is_none_or(|size| SHELVES.try_with(|shelves| keep(&shelves.0[size])) != Ok(true)) {
        // SAFETY: the caller's promise.
        unsafe { deallocate(block, room) }
    }
}

/// # Safety
/// As for [`release`].
#[inline(never)]
unsafe fn deallocate(block: NonNull<u8>, room: usize) {
    // SAFETY: the layout is the one that it was allocated with.
    unsafe { alloc::dealloc(block.as_ptr(), layout(room).expect("it was allocated with this layout")) }
}
