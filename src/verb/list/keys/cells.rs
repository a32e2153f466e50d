//! The index of a vector whose stored items are equal only if the items are, so that they serve as keys unhashed.

use super::key_bounds;
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::parallel;
use crate::kernel::search::{ABSENT, BLOCK, Coding, HashTable, Keys, Order, is_dense};
use crate::runtime::{attention, memory};
use crate::value::{Kind, NULL, Value, Vector};

/// The first row that has each item. A symbol goes by its id, which spares a search for its code.
pub struct CellIndex {
    /// For the keys from `least` on, if the vector's range was small when this was made. As unsigned, [`ABSENT`] is
    /// after any row.
    direct: Vec<u32>,
    least: u64,
    /// For all other keys.
    table: HashTable,
}

/// An item's code among all ints.
#[inline]
fn key(cell: i64) -> u64 {
    cell.wrapping_sub(NULL) as u64
}

impl CellIndex {
    pub fn new(vector: &Vector) -> Result<Self> {
        let bounds = match vector.symbol_table().map(|table| table.symbols()) {
            // The null is left out, since its id is far from the rest.
            Some(symbols) if symbols.len() <= 2 * vector.len() => {
                symbols[1..].iter().fold(Bounds::EMPTY, |bounds, symbol| bounds.union(Bounds::only(symbol.id().into())))
            }
            Some(_) => Bounds::EMPTY,
            None => key_bounds(vector),
        };
        let slots = if is_dense(bounds.width(), vector.len()) { bounds.width() as usize } else { 0 };
        Ok(Self { direct: memory::filled(slots, ABSENT as u32)?, least: key(bounds.min), table: HashTable::default() })
    }

    /// Takes in the rows from `covered` on, and counts them there.
    pub fn catch_up(&mut self, vector: &Vector, covered: &mut usize) -> Result<()> {
        let keys = Keys::new([(vector.items(), Coding::new(Bounds::ANY, Order::ASCENDING))])?;
        let (start, mut block, mut rows) = (*covered, [0; BLOCK], [0; BLOCK]);
        for span in parallel::spans(vector.len() - start, BLOCK) {
            attention::poll()?;
            keys.load(start + span.start, &mut block[..span.len()]);
            if let Some(symbols) = vector.symbol_table().map(|table| table.symbols()) {
                let id = |code: u64| key(symbols[code.wrapping_sub(key(0)) as usize].id().into());
                block[..span.len()].iter_mut().for_each(|code| *code = id(*code));
            }
            let mut others = 0;
            for (at, row) in span.clone().enumerate() {
                match self.direct.get_mut(block[at].wrapping_sub(self.least) as usize) {
                    Some(first) => *first = (*first).min((start + row) as u32),
                    None => (block[others], rows[others], others) = (block[at], (start + row) as i32, others + 1),
                }
            }
            if others > 0 {
                self.table.insert_all(&block[..others], &mut rows)?;
            }
            *covered = start + span.end;
            if span.end.is_power_of_two() && span.end >= BLOCK {
                self.table.reserve((self.table.foreseen(*covered) - self.table.len()).min(vector.len() - *covered))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn find(&self, vector: &Vector, atom: &Value) -> Option<usize> {
        let key = key(match (atom, vector.kind()) {
            (Value::Symbol(symbol), Kind::Symbol) => symbol.id().into(),
            _ => cell_in(vector, atom)?,
        });
        let row = match self.direct.get(key.wrapping_sub(self.least) as usize) {
            Some(&row) => row as i32,
            None if self.table.len() > 0 => self.table.get(key),
            None => ABSENT,
        };
        usize::try_from(row).ok()
    }
}

/// An atom as `vector` would store it, if it is of that kind.
#[inline]
pub fn cell_in(vector: &Vector, atom: &Value) -> Option<i64> {
    match *atom {
        _ if atom.atom_kind() != Some(vector.kind()) => None,
        Value::Int(int) | Value::Time(_, int) => Some(int),
        Value::Float(float) => Some(float.to_bits() as i64),
        Value::Char(byte) => Some(byte.into()),
        Value::Symbol(symbol) => Some(vector.code_of(symbol)),
        _ => None,
    }
}
