//! The types that vectors are stored in, and slices of any one of them.

use std::fmt::Debug;
use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::bits::Bits;
use super::simd::Lane;

/// `0N`. Each narrower width keeps its own minimum for it.
pub const NULL: i64 = i64::MIN;
/// `0I`; `-0I` is its negation.
pub const INFINITY: i64 = i64::MAX;

/// How a vector's items lie in memory. The int widths are in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Storage {
    Bits,
    I8,
    I16,
    I32,
    I64,
    F64,
    Bytes,
}

impl Storage {
    /// The bytes that `len` items take. Bits take whole words.
    #[inline(always)]
    pub const fn bytes(self, len: usize) -> usize {
        /// A hexadecimal digit a storage, from the right: the power of two that is its size.
        const SHIFTS: u32 = 0x033_2100;
        match self {
            Self::Bits => len.div_ceil(64) * 8,
            _ if len > usize::MAX / 8 => usize::MAX,
            _ => len << (SHIFTS >> (4 * self as u32) & 3),
        }
    }

    /// Views the first `len` items of `bytes`, which must be aligned for them.
    #[inline(always)]
    pub fn view(self, bytes: &[u8], len: usize) -> Items<'_> {
        match self {
            Self::Bits => Items::Bits(Bits::new(cast_slice(&bytes[..self.bytes(len)]), len)),
            Self::I8 => Items::I8(cast_slice(&bytes[..len])),
            Self::I16 => Items::I16(cast_slice(&bytes[..2 * len])),
            Self::I32 => Items::I32(cast_slice(&bytes[..4 * len])),
            Self::I64 => Items::I64(cast_slice(&bytes[..8 * len])),
            Self::F64 => Items::F64(cast_slice(&bytes[..8 * len])),
            Self::Bytes => Items::Bytes(&bytes[..len]),
        }
    }

    /// Writes what [`Items::int`] reads, if it fits this storage and `bytes` has room for it.
    #[inline(always)]
    pub fn try_write(self, bytes: &mut [u8], index: usize, cell: i64) -> bool {
        #[inline(always)]
        fn write<const N: usize>(bytes: &mut [u8], index: usize, item: Option<[u8; N]>) -> bool {
            let (Some(item), Some(place)) = (item, bytes.as_chunks_mut().0.get_mut(index)) else { return false };
            *place = item;
            true
        }
        match self {
            Self::I8 => write(bytes, index, i8::try_narrow(cell).map(i8::to_ne_bytes)),
            Self::I16 => write(bytes, index, i16::try_narrow(cell).map(i16::to_ne_bytes)),
            Self::I32 => write(bytes, index, i32::try_narrow(cell).map(i32::to_ne_bytes)),
            Self::I64 | Self::F64 => write(bytes, index, Some(cell.to_ne_bytes())),
            Self::Bytes => write(bytes, index, Some([cell as u8])),
            Self::Bits => {
                let word = bytes.as_chunks().0.get(index / 64).filter(|_| cell as u64 <= 1);
                let changed = |word: &[u8; 8]| i64::from_ne_bytes(*word) & !(1 << (index % 64)) | cell << (index % 64);
                write(bytes, index / 64, word.map(|word| changed(word).to_ne_bytes()))
            }
        }
    }

    /// [`Self::view`], to write to.
    #[inline(always)]
    pub fn view_mut(self, bytes: &mut [u8], len: usize) -> ItemsMut<'_> {
        match self {
            Self::Bits => ItemsMut::Bits(cast_slice_mut(&mut bytes[..self.bytes(len)])),
            Self::I8 => ItemsMut::I8(cast_slice_mut(&mut bytes[..len])),
            Self::I16 => ItemsMut::I16(cast_slice_mut(&mut bytes[..2 * len])),
            Self::I32 => ItemsMut::I32(cast_slice_mut(&mut bytes[..4 * len])),
            Self::I64 => ItemsMut::I64(cast_slice_mut(&mut bytes[..8 * len])),
            Self::F64 => ItemsMut::F64(cast_slice_mut(&mut bytes[..8 * len])),
            Self::Bytes => ItemsMut::Bytes(&mut bytes[..len]),
        }
    }
}

/// A type that a vector can be stored in.
pub trait Item: Pod + Default + PartialOrd + Debug + Send + Sync {
    const STORAGE: Storage;
    fn wrap(slice: &[Self]) -> Items<'_>;
    fn wrap_mut(slice: &mut [Self]) -> ItemsMut<'_>;
}

/// One of the four int widths.
pub trait Int: Item + Lane + Ord + std::hash::Hash + Into<i64> {
    /// The next width up, if there is one.
    type Wide: Int;
    const NULL: Self;
    const MAX: Self;

    /// The low bits of `value`.
    fn from_low_bits(value: i64) -> Self;

    /// As a k int: this width's null becomes `0N`. Where there are no nulls, `into()` is cheaper.
    #[inline(always)]
    fn to_wide(self) -> i64 {
        if self == Self::NULL { NULL } else { self.into() }
    }

    /// A k int that fits this width: `0N` becomes this width's null.
    #[inline(always)]
    fn narrow(value: i64) -> Self {
        if value == NULL { Self::NULL } else { Self::from_low_bits(value) }
    }

    /// A k int in this width, if it fits.
    #[inline(always)]
    fn try_narrow(value: i64) -> Option<Self> {
        if (-Self::MAX.into()..=Self::MAX.into()).contains(&value) {
            return Some(Self::from_low_bits(value));
        }
        std::hint::cold_path();
        (value == NULL).then_some(Self::NULL)
    }

    /// As a position. Negative numbers and the null become too large to be one.
    #[inline(always)]
    fn index(self) -> usize {
        self.into() as usize
    }
}

macro_rules! items {
    ($($item:ty => $variant:ident),*) => {$(
        impl Item for $item {
            const STORAGE: Storage = Storage::$variant;

            #[inline(always)]
            fn wrap(slice: &[Self]) -> Items<'_> {
                Items::$variant(slice)
            }

            #[inline(always)]
            fn wrap_mut(slice: &mut [Self]) -> ItemsMut<'_> {
                ItemsMut::$variant(slice)
            }
        }
    )*};
}
items!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, f64 => F64, u8 => Bytes);

macro_rules! ints {
    ($($int:ty => $wide:ty),*) => {$(
        impl Int for $int {
            type Wide = $wide;
            const NULL: Self = <$int>::MIN;
            const MAX: Self = <$int>::MAX;

            #[inline(always)]
            fn from_low_bits(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
ints!(i8 => i16, i16 => i32, i32 => i64, i64 => i64);

/// A slice in any storage.
#[derive(Clone, Copy, Debug)]
pub enum Items<'a> {
    Bits(Bits<'a>),
    I8(&'a [i8]),
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    F64(&'a [f64]),
    Bytes(&'a [u8]),
}

/// A slice in any storage, to write to. A writer of bits leaves those past the end zero.
#[derive(Debug)]
pub enum ItemsMut<'a> {
    Bits(&'a mut [u64]),
    I8(&'a mut [i8]),
    I16(&'a mut [i16]),
    I32(&'a mut [i32]),
    I64(&'a mut [i64]),
    F64(&'a mut [f64]),
    Bytes(&'a mut [u8]),
}

/// A `match` on [`Items`] whose first arm stands for the four int widths:
/// `match_ints!(items, ints => sum(ints), Items::Bits(bits) => bits.count_ones(), _ => 0)`.
/// Write `match_ints!(mut items, ...)` for [`ItemsMut`].
macro_rules! match_ints {
    (mut $items:expr, $($arms:tt)+) => { $crate::kernel::item::match_ints!(@ItemsMut $items, $($arms)+) };
    (@$enum:ident $items:expr, $ints:ident => $body:expr, $($rest:tt)+) => {
        match $items {
            $crate::kernel::item::$enum::I8($ints) => $body,
            $crate::kernel::item::$enum::I16($ints) => $body,
            $crate::kernel::item::$enum::I32($ints) => $body,
            $crate::kernel::item::$enum::I64($ints) => $body,
            $($rest)+
        }
    };
    ($items:expr, $($arms:tt)+) => { $crate::kernel::item::match_ints!(@Items $items, $($arms)+) };
}

/// For loops that only move items about: floats and bytes go as ints of their size, so there are four bodies and
/// one for bits. `match_cells!(items, cells => reverse(cells), bits => reverse_bits(bits))`.
macro_rules! match_cells {
    ($items:expr, $cells:ident => $body:expr, $bits:pat => $bits_body:expr $(,)?) => {
        $crate::kernel::item::match_ints!(
            $items.as_cells(),
            $cells => $body,
            $crate::kernel::item::Items::Bits($bits) => $bits_body,
            _ => unreachable!("cells are ints or bits"),
        )
    };
}

/// Runs `body` with `T` naming the int type of a storage; bits count as `i8`.
macro_rules! with_int_type {
    ($storage:expr, $T:ident => $body:expr) => {{
        use $crate::kernel::item::Storage;
        match $storage {
            Storage::Bits | Storage::I8 | Storage::Bytes => {
                type $T = i8;
                $body
            }
            Storage::I16 => {
                type $T = i16;
                $body
            }
            Storage::I32 => {
                type $T = i32;
                $body
            }
            Storage::I64 | Storage::F64 => {
                type $T = i64;
                $body
            }
        }
    }};
}

pub(crate) use {match_cells, match_ints, with_int_type};

impl<'a> Items<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match_cells!(self, cells => cells.len(), bits => bits.len())
    }

    #[inline(always)]
    pub fn storage(self) -> Storage {
        match self {
            Self::Bits(_) => Storage::Bits,
            Self::I8(_) => Storage::I8,
            Self::I16(_) => Storage::I16,
            Self::I32(_) => Storage::I32,
            Self::I64(_) => Storage::I64,
            Self::F64(_) => Storage::F64,
            Self::Bytes(_) => Storage::Bytes,
        }
    }

    /// Floats and bytes as ints of their size, bit for bit.
    #[inline(always)]
    pub fn as_cells(self) -> Self {
        match self {
            Self::F64(floats) => Self::I64(cast_slice(floats)),
            Self::Bytes(bytes) => Self::I8(cast_slice(bytes)),
            other => other,
        }
    }

    /// The same memory as bytes, or as items of another type of their size.
    #[inline(always)]
    pub fn cast<T: Pod>(self) -> &'a [T] {
        match (size_of::<T>(), self) {
            (1, Self::I8(ints)) => cast_slice(ints),
            (1, Self::Bytes(bytes)) => cast_slice(bytes),
            (1 | 2, Self::I16(ints)) => cast_slice(ints),
            (1 | 4, Self::I32(ints)) => cast_slice(ints),
            (1 | 8, Self::I64(ints)) => cast_slice(ints),
            (1 | 8, Self::F64(floats)) => cast_slice(floats),
            (1 | 8, Self::Bits(bits)) => cast_slice(bits.words()),
            _ => unreachable!("the items are of the size that is asked for"),
        }
    }

    /// A part. For bits it starts on a word, and ends on one or at the end.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        match_ints!(self, ints => Item::wrap(&ints[range]),
            Self::Bits(bits) => Self::Bits(bits.slice(range)),
            Self::F64(floats) => Self::F64(&floats[range]),
            Self::Bytes(bytes) => Self::Bytes(&bytes[range]),
        )
    }

    /// One item as a k int; a byte is its number and a float its bits.
    #[inline(always)]
    pub fn int(self, index: usize) -> i64 {
        match_ints!(self, ints => ints[index].to_wide(),
            Self::Bits(bits) => bits.get(index).into(),
            Self::F64(floats) => floats[index].to_bits() as i64,
            Self::Bytes(bytes) => bytes[index].into(),
        )
    }
}

impl<'a> ItemsMut<'a> {
    /// The same memory as bytes, or as items of another type of their size.
    #[inline(always)]
    pub fn cast<T: Pod>(self) -> &'a mut [T] {
        match (size_of::<T>(), self) {
            (1, Self::I8(ints)) => cast_slice_mut(ints),
            (1, Self::Bytes(bytes)) => cast_slice_mut(bytes),
            (1 | 2, Self::I16(ints)) => cast_slice_mut(ints),
            (1 | 4, Self::I32(ints)) => cast_slice_mut(ints),
            (1 | 8, Self::I64(ints)) => cast_slice_mut(ints),
            (1 | 8, Self::F64(floats)) => cast_slice_mut(floats),
            (1 | 8, Self::Bits(words)) => cast_slice_mut(words),
            _ => unreachable!("the items are of the size that is asked for"),
        }
    }

    /// Writes what [`Items::int`] reads. The value must fit.
    #[inline(always)]
    pub fn set_int(self, index: usize, value: i64) {
        match_ints!(mut self, ints => ints[index] = Int::narrow(value),
            Self::Bits(words) => super::bits::set(words, index, value != 0),
            Self::F64(floats) => floats[index] = f64::from_bits(value as u64),
            Self::Bytes(bytes) => bytes[index] = value as u8,
        )
    }
}
