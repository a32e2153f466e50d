//! The range of some ints, which decides how narrowly they and what is made from them can be stored.

use super::item::{Int, Items, NULL, Storage, match_ints};
use super::simd::vectorized;

/// Every int that is not null lies in `min..=max`. With no such ints, `min > max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: i64,
    pub max: i64,
    /// Whether there may be nulls.
    pub nulls: bool,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: i64::MAX, max: -i64::MAX, nulls: false };
    pub const BOOLEAN: Self = Self::new(0, 1);
    pub const BYTE: Self = Self::new(0, 255);
    pub const ANY: Self = Self { min: -i64::MAX, max: i64::MAX, nulls: true };

    /// `min..=max`, with no nulls.
    #[inline]
    pub const fn new(min: i64, max: i64) -> Self {
        Self { min, max, nulls: false }
    }

    /// The bounds of positions in a list of `len` items.
    #[inline]
    pub const fn below(len: usize) -> Self {
        Self::new(0, len as i64 - 1)
    }

    #[inline]
    pub const fn only(int: i64) -> Self {
        if int == NULL { Self { nulls: true, ..Self::EMPTY } } else { Self::new(int, int) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), nulls: self.nulls || other.nulls }
    }

    /// How many different ints fit, the null aside.
    #[inline]
    pub fn width(self) -> u64 {
        if self.min > self.max { 0 } else { self.max.abs_diff(self.min).saturating_add(1) }
    }

    /// The greatest absolute value.
    #[inline]
    pub fn magnitude(self) -> i64 {
        self.max.max(self.min.saturating_neg()).max(0)
    }

    /// The narrowest storage for such ints.
    #[inline]
    pub fn storage(self) -> Storage {
        if self.min >= 0 && self.max <= 1 && !self.nulls { Storage::Bits } else { self.int_storage() }
    }

    /// The narrowest storage but bits.
    #[inline]
    pub fn int_storage(self) -> Storage {
        match self.magnitude() {
            ..=0x7f => Storage::I8,
            0x80..=0x7fff => Storage::I16,
            0x8000..=0x7fff_ffff => Storage::I32,
            _ => Storage::I64,
        }
    }

    /// The exact bounds of ints; for other items, what their storage allows.
    pub fn of(items: Items) -> Self {
        match_ints!(items, ints => Self::of_ints(ints), other => Self::of_storage(other.storage()).unwrap_or(Self::ANY))
    }

    /// What bits, bytes or floats allow. Ints have to be looked at.
    #[inline(always)]
    pub fn of_storage(storage: Storage) -> Option<Self> {
        match storage {
            Storage::Bits => Some(Self::BOOLEAN),
            Storage::Bytes => Some(Self::BYTE),
            Storage::F64 => Some(Self::ANY),
            _ => None,
        }
    }

    /// Bounds on 64-bit ints that are loose but quick to find if all of them fit `storage`, and otherwise exact.
    pub fn fitting(ints: &[i64], storage: Storage) -> Self {
        let max = i64::MAX >> (64 - storage.bytes(8));
        let spill =
            vectorized!(ints.iter().fold(0, |spill, int| spill | int.wrapping_add(max) | int.wrapping_add(max + 1)));
        if spill as u64 <= 2 * max as u64 + 1 { Self::new(-max, max) } else { Self::of_ints(ints) }
    }

    pub fn of_ints<T: Int>(ints: &[T]) -> Self {
        // Subtracting one wraps the null round to the top, out of the way of the least of the others.
        let (least, below_least, most) = vectorized!(ints.iter().fold((T::MAX, T::MAX, T::NULL), |(a, b, c), &int| {
            (a.min(int), b.min(T::from_low_bits(int.into().wrapping_sub(1))), c.max(int))
        }));
        let nulls = least == T::NULL;
        if most == T::NULL {
            Self { nulls, ..Self::EMPTY }
        } else {
            Self { min: below_least.into() + 1, max: most.into(), nulls }
        }
    }
}
