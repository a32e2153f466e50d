//! Making a list an item at a time.

use std::mem;

use super::vector::cell;
use super::{Buffer, Kind, List, Value, Vector};
use crate::error::Result;
use crate::kernel::item::Storage;
use crate::kernel::search::FEW;
use crate::runtime::{attention, memory};

/// Collects items into a list. While they are atoms of one kind, each takes eight bytes and no allocation.
pub struct ListBuilder {
    expected: usize,
    state: Collected,
}

enum Collected {
    Nothing,
    Atoms(Kind, Buffer<i64>),
    Mixed(Vec<Value>),
}

impl ListBuilder {
    /// A builder for about `expected` items.
    #[inline]
    pub fn new(expected: usize) -> Self {
        Self { expected, state: Collected::Nothing }
    }

    /// Adds an atom, given as a vector stores it, if the items so far are of its kind and there is room.
    #[inline(always)]
    pub(crate) fn try_push(&mut self, kind: Kind, cell: i64) -> bool {
        match &mut self.state {
            Collected::Atoms(own, cells) if *own == kind => cells.push(cell).is_ok(),
            _ => false,
        }
    }

    /// Adds an item. This polls for Ctrl-C, so a loop that builds a list need not.
    #[inline]
    pub fn push(&mut self, item: Value) -> Result<()> {
        attention::poll()?;
        match &mut self.state {
            Collected::Atoms(kind, cells) if item.atom_kind() == Some(*kind) => cells.push(cell(&item)),
            Collected::Mixed(items) => {
                memory::grow(items, 1)?;
                items.push(item);
                Ok(())
            }
            _ => self.change_form(item),
        }
    }

    #[inline(never)]
    fn change_form(&mut self, item: Value) -> Result<()> {
        self.state = match (mem::replace(&mut self.state, Collected::Nothing), item.atom_kind()) {
            (Collected::Nothing, Some(kind)) => Collected::Atoms(kind, Buffer::with_capacity(self.expected)?),
            (Collected::Nothing, None) => Collected::Mixed(memory::with_capacity(self.expected)?),
            (state, _) => {
                let atoms = Self { expected: 0, state }.finish()?;
                Collected::Mixed(atoms.to_items(self.expected.saturating_sub(atoms.count()))?)
            }
        };
        self.push(item)
    }

    pub fn finish(self) -> Result<Value> {
        Ok(match self.state {
            Collected::Nothing => Value::empty_list(),
            Collected::Mixed(items) => Value::List(List::mixed(items)),
            Collected::Atoms(kind, cells) => {
                let len = cells.len();
                Value::Vector(match kind {
                    Kind::Float => cells.finish(kind, Storage::F64, len),
                    Kind::Char => Buffer::collect(cells.iter().map(|&cell| cell as u8))?.into(),
                    _ if len <= FEW => Vector::from_cells(kind, cells.iter().copied())?.tabled_if_large()?,
                    _ => cells.finish(kind, Storage::I64, len).narrowed()?.tabled_if_large()?,
                })
            }
        })
    }
}
