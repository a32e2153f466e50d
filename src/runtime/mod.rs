//! What every layer shares: the memory budget, interruption, stack growth and the tuning switches.

pub mod attention;
pub mod memory;
pub mod tuning;

use std::cell::Cell;
use std::mem::DropGuard;

use crate::error::{Error, Result, fail};

/// Stack that any one step of a recursion may use, kernels and their scratch included.
const STACK_MARGIN: usize = if cfg!(debug_assertions) { 1 << 20 } else { 256 << 10 };
const STACK_SEGMENT: usize = 16 << 20;

thread_local! {
    /// The bytes of stack that this thread has added to its own.
    static ADDED_STACK: Cell<usize> = const { Cell::new(0) };
}

/// Runs one level of a recursion over nested data or code, on a new piece of stack if this one is nearly full.
/// Raises `stack` when there may be no more pieces.
#[inline]
pub fn deeper<T, E: From<Error>>(level: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    if has_room() { level() } else { check_stack().map_err(E::from).and_then(|()| on_new_stack(level)) }
}

/// [`deeper`] for work that cannot fail, such as freeing. It must go no deeper than something that already exists.
#[inline]
pub fn deeper_regardless<R>(level: impl FnOnce() -> R) -> R {
    if has_room() { level() } else { on_new_stack(level) }
}

/// Raises `stack` once the stack is as large as a quarter of the memory budget, which does not count it.
#[inline]
pub fn check_stack() -> Result<()> {
    match ADDED_STACK.get() {
        added @ 1.. if added >= memory::budget() / 4 => {
            fail!(Stack, "this nests too deeply; it has used {} of stack", memory::Size(added))
        }
        _ => Ok(()),
    }
}

#[inline]
fn has_room() -> bool {
    stacker::remaining_stack().is_some_and(|room| room >= STACK_MARGIN)
}

#[cold]
fn on_new_stack<R>(level: impl FnOnce() -> R) -> R {
    // The count is restored after a panic too.
    let _restore = DropGuard::new(ADDED_STACK.replace(ADDED_STACK.get() + STACK_SEGMENT), |old| ADDED_STACK.set(old));
    stacker::grow(STACK_SEGMENT, level)
}
