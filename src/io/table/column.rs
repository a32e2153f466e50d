//! A column that grows as a file is read, always in the narrowest storage for what it has seen.

use super::codes::Codes;
use crate::error::Result;
use crate::kernel::arrange::gather;
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::convert;
use crate::kernel::item::{Item, Items, ItemsMut, Storage};
use crate::runtime::memory;
use crate::value::{Buffer, Kind, NULL, Runs, Sym, SymbolTable, Unit, Value, Vector};

/// Some consecutive cells of one column. Dates and times are ints here.
pub enum Piece {
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Symbols(Vec<Sym>),
    /// Strings end to end, and where each ends.
    Strings(Vec<u8>, Vec<usize>),
}

impl Piece {
    pub fn strings(strings: impl Iterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut text = Vec::new();
        let add = |string: &[u8], text: &mut Vec<u8>| {
            text.extend_from_slice(string);
            text.len()
        };
        let ends = strings.map(|string| add(string.as_ref(), &mut text)).collect();
        Self::Strings(text, ends)
    }
}

/// A column under construction, which may move between threads. Its pieces are all of one sort, but that ints and
/// floats may mix, which gives floats.
pub struct Column {
    cells: Cells,
    bounds: Bounds,
    /// The cells to make room for.
    expected: usize,
    codes: Option<Codes>,
    /// For strings, where each starts and the last one ends.
    offsets: Vec<usize>,
}

enum Cells {
    I8(Buffer<i8>),
    I16(Buffer<i16>),
    I32(Buffer<i32>),
    I64(Buffer<i64>),
    F64(Buffer<f64>),
    Bytes(Buffer<u8>),
}

macro_rules! with_buffer {
    ($cells:expr, $buffer:ident => $body:expr) => {
        match $cells {
            Cells::I8($buffer) => $body,
            Cells::I16($buffer) => $body,
            Cells::I32($buffer) => $body,
            Cells::I64($buffer) => $body,
            Cells::F64($buffer) => $body,
            Cells::Bytes($buffer) => $body,
        }
    };
}

impl Cells {
    fn new(storage: Storage, capacity: usize) -> Result<Self> {
        Ok(match storage {
            Storage::Bits | Storage::I8 => Self::I8(Buffer::with_capacity(capacity)?),
            Storage::I16 => Self::I16(Buffer::with_capacity(capacity)?),
            Storage::I32 => Self::I32(Buffer::with_capacity(capacity)?),
            Storage::I64 => Self::I64(Buffer::with_capacity(capacity)?),
            Storage::F64 => Self::F64(Buffer::with_capacity(capacity)?),
            Storage::Bytes => Self::Bytes(Buffer::with_capacity(capacity)?),
        })
    }

    fn items(&self) -> Items<'_> {
        with_buffer!(self, buffer => Item::wrap(buffer))
    }

    /// Adds `more` cells, for the caller to write.
    fn extend(&mut self, more: usize) -> Result<ItemsMut<'_>> {
        with_buffer!(self, buffer => {
            let len = buffer.len();
            buffer.set_len(len + more)?;
            Ok(Item::wrap_mut(&mut buffer[len..]))
        })
    }
}

/// Values as one column stores them, to be picked from by position, and then a null.
pub struct Palette(Column);

impl Column {
    pub fn new(expected: usize) -> Result<Self> {
        Ok(Self {
            cells: Cells::new(Storage::I8, 0)?,
            bounds: Bounds::EMPTY,
            expected,
            codes: None,
            offsets: Vec::new(),
        })
    }

    pub fn holds_floats(&self) -> bool {
        matches!(self.cells, Cells::F64(_))
    }

    pub fn push(&mut self, piece: &Piece) -> Result<()> {
        match piece {
            Piece::Ints(ints) => self.push_items(Items::I64(ints), Bounds::of_ints(ints)),
            Piece::Floats(floats) => self.push_floats(bytemuck::cast_slice(floats)),
            Piece::Symbols(symbols) => {
                let (codes, bounds) = self.codes.get_or_insert_default().encode(symbols);
                self.push_items(Items::I32(&codes), bounds)
            }
            Piece::Strings(text, ends) => {
                self.widen(Storage::Bytes)?;
                let start = self.cells.items().len();
                memory::grow(&mut self.offsets, ends.len() + 1)?;
                if self.offsets.is_empty() {
                    self.offsets.push(0);
                }
                self.offsets.extend(ends.iter().map(|end| start + end));
                self.push_items(Items::Bytes(text), Bounds::EMPTY)
            }
        }
    }

    /// Adds floats, given as their bytes.
    pub fn push_floats(&mut self, bytes: &[u8]) -> Result<()> {
        self.widen(Storage::F64)?;
        self.cells.extend(bytes.len() / 8)?.cast().copy_from_slice(bytes);
        Ok(())
    }

    fn push_items(&mut self, items: Items, bounds: Bounds) -> Result<()> {
        self.admit(bounds)?;
        convert(items, self.cells.extend(items.len())?, bounds.nulls);
        Ok(())
    }

    /// Gets ready to be given any of these numbers or symbols by [`Self::push_picked`].
    pub fn palette(&mut self, mut values: Piece) -> Result<Palette> {
        match &mut values {
            Piece::Ints(ints) => ints.push(NULL),
            Piece::Floats(floats) => floats.push(f64::NAN),
            Piece::Symbols(symbols) => symbols.push(Sym::NULL),
            Piece::Strings(..) => unreachable!("strings are never picked"),
        }
        let mut palette = Self { codes: self.codes.take(), ..Self::new(0)? };
        palette.push(&values)?;
        self.codes = palette.codes.take();
        self.widen(palette.cells.items().storage())?;
        self.admit(Bounds { nulls: false, ..palette.bounds })?;
        Ok(Palette(palette))
    }

    /// Adds the values at `picks`, which are ints. The caller says if any is the position of the null.
    pub fn push_picked(&mut self, Palette(palette): &mut Palette, picks: Items, nulls: bool) -> Result<()> {
        self.bounds.nulls |= nulls && self.codes.is_none();
        palette.widen(self.cells.items().storage())?;
        gather(palette.cells.items(), picks, self.cells.extend(picks.len())?);
        Ok(())
    }

    /// Adds the numbers or symbols of another column.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        let items = other.cells.items();
        let Some(codes) = other.codes else { return self.push_items(items, other.bounds) };
        let mut palette = self.palette(Piece::Symbols(codes.symbols))?;
        self.push_picked(&mut palette, items, false)
    }

    fn admit(&mut self, bounds: Bounds) -> Result<()> {
        self.bounds = self.bounds.union(bounds);
        self.widen(self.bounds.int_storage())
    }

    fn widen(&mut self, storage: Storage) -> Result<()> {
        let old = self.cells.items();
        if storage > old.storage() || old.len() == 0 {
            let mut cells = Cells::new(storage.max(old.storage()), self.expected.max(old.len()))?;
            if old.len() > 0 {
                convert(old, cells.extend(old.len())?, self.bounds.nulls);
            }
            self.cells = cells;
        }
        Ok(())
    }

    /// The finished column. Its ints count `unit`, if there is one.
    pub fn finish(self, unit: Option<Unit>) -> Result<Value> {
        let vector = with_buffer!(self.cells, buffer => Vector::from(buffer));
        Ok(Value::Vector(match (vector.kind(), self.codes, unit) {
            (Kind::Char, ..) => return Ok(Runs::new(vector, self.offsets).into()),
            (Kind::Float, ..) => vector,
            (_, Some(codes), _) => Vector::from_codes(vector, SymbolTable::new(codes.symbols))?,
            (_, _, Some(unit)) => vector.with_bounds(self.bounds).with_kind(Kind::Time(unit))?,
            _ => vector.with_bounds(self.bounds).stored_as(self.bounds.storage())?,
        }))
    }
}
