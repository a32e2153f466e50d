//! The items of a general list, which can lose its first ones without moving the rest.

use std::ops::{Deref, DerefMut, Range};

use super::Value;
use crate::error::Result;
use crate::runtime::memory;

pub struct Queue {
    /// Nil in place of each item that has been dropped, and then the items.
    values: Vec<Value>,
    dropped: usize,
}

impl Queue {
    /// Where to append `more` items.
    #[inline]
    pub fn room_for(&mut self, more: usize) -> Result<&mut Vec<Value>> {
        memory::grow(&mut self.values, more).map(|()| &mut self.values)
    }

    /// Takes amortised constant time for each item that goes.
    pub fn keep(&mut self, kept: Range<usize>) {
        self.values.truncate(self.dropped + kept.end);
        self[..kept.start].fill(Value::Nil);
        self.dropped += kept.start;
        if self.dropped > kept.len() {
            self.values.drain(..self.dropped);
            self.dropped = 0;
        }
    }
}

impl From<Vec<Value>> for Queue {
    #[inline]
    fn from(values: Vec<Value>) -> Self {
        Self { values, dropped: 0 }
    }
}

impl Deref for Queue {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        &self.values[self.dropped..]
    }
}

impl DerefMut for Queue {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.values[self.dropped..]
    }
}
