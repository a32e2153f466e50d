//! Folds of one block. Nulls are skipped and counted, so that the caller can apply either rule for them.
//!
//! Floats are added in a fixed number of lanes, whatever the processor, so a sum has one rounding everywhere.

use fearless_simd::prelude::*;

use crate::kernel::bounds::Bounds;
use crate::kernel::item::{INFINITY, Int, Items, match_ints};
use crate::kernel::simd::{Lane, line, vectorized};

const LANES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
}

impl Fold {
    pub const ALL: [Self; 4] = [Self::Sum, Self::Product, Self::Min, Self::Max];
}

/// What a fold accumulates in: `i64` for ints, `f64` for floats.
pub trait Total: bytemuck::Pod + Default + Send + Sync {
    fn identity(fold: Fold) -> Self;
    /// Of two numbers that are not null.
    fn combine(self, fold: Fold, other: Self) -> Self;
    fn is_null(self) -> bool;
    /// A finished fold as it is given out.
    fn settled(self, _: Fold) -> Self {
        self
    }
    /// The fold of a block, and how many nulls it skipped. Without `nulls`, ints are known to have none.
    fn of(fold: Fold, items: Items, nulls: bool) -> (Self, usize);
}

impl Total for i64 {
    #[inline(always)]
    fn identity(fold: Fold) -> Self {
        [0, 1, INFINITY, -INFINITY][fold as usize]
    }

    #[inline(always)]
    fn combine(self, fold: Fold, other: Self) -> Self {
        match fold {
            Fold::Sum => self.wrapping_add(other),
            Fold::Product => self.wrapping_mul(other),
            Fold::Min => self.min(other),
            Fold::Max => self.max(other),
        }
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    fn of(fold: Fold, items: Items, nulls: bool) -> (Self, usize) {
        match_ints!(items, ints => fold_ints(fold, ints, nulls),
            Items::Bits(bits) => (match fold {
                Fold::Sum => bits.count_ones() as i64,
                Fold::Max => bits.words().iter().any(|&word| word != 0).into(),
                Fold::Min | Fold::Product => (bits.count_ones() == bits.len()).into(),
            }, 0),
            _ => unreachable!("only ints fold to an int"),
        )
    }
}

#[inline(always)]
fn fold_ints<T: Int>(fold: Fold, ints: &[T], nulls: bool) -> (i64, usize) {
    let missing = if nulls { vectorized!(ints.iter().filter(|&&int| int == T::NULL).count()) } else { 0 };
    let total = match fold {
        _ if missing == ints.len() => i64::identity(fold),
        Fold::Sum => sum(ints).wrapping_sub(T::NULL.into().wrapping_mul(missing as i64)),
        Fold::Product => {
            ints.iter().filter(|&&int| int != T::NULL).fold(1, |total, &int| total.combine(fold, int.into()))
        }
        Fold::Min if missing > 0 => Bounds::of_ints(ints).min,
        Fold::Min => vectorized!(ints.iter().fold(T::MAX, |least, &int| least.min(int))).into(),
        Fold::Max => vectorized!(ints.iter().fold(T::NULL, |most, &int| most.max(int))).into(),
    };
    (total, missing)
}

/// Narrow ints are added in lanes twice their width, over pieces too short to overflow those.
#[inline(always)]
fn sum<T: Int>(ints: &[T]) -> i64 {
    #[inline(always)]
    fn in_lanes<T: Int, Wide: Int>(ints: &[T], piece: usize) -> i64 {
        let mut total = 0i64;
        for piece in ints.chunks(piece) {
            let mut sum = Wide::default();
            for &int in piece {
                sum = Wide::from_low_bits(sum.into().wrapping_add(int.into()));
            }
            total = total.wrapping_add(sum.into());
        }
        total
    }
    vectorized!(match size_of::<T>() {
        1 => in_lanes::<T, i16>(ints, 256),
        2 => in_lanes::<T, i32>(ints, 1 << 16),
        _ => in_lanes::<T, i64>(ints, usize::MAX),
    })
}

impl Total for f64 {
    #[inline(always)]
    fn identity(fold: Fold) -> Self {
        [0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY][fold as usize]
    }

    #[inline(always)]
    fn combine(self, fold: Fold, other: Self) -> Self {
        match fold {
            Fold::Sum => self + other,
            Fold::Product => self * other,
            Fold::Min => {
                if other < self {
                    other
                } else {
                    self
                }
            }
            Fold::Max => {
                if other > self {
                    other
                } else {
                    self
                }
            }
        }
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        self.is_nan()
    }

    /// Which of two zeros is the least depends on the lanes, and adding zero makes either positive.
    #[inline(always)]
    fn settled(self, fold: Fold) -> Self {
        if matches!(fold, Fold::Min | Fold::Max) { self + 0.0 } else { self }
    }

    #[inline(always)]
    fn of(fold: Fold, items: Items, _: bool) -> (Self, usize) {
        let floats: &[f64] = items.cast();
        let known = |x: f64| if x.is_nan() { f64::identity(fold) } else { x };
        match fold {
            // A sum that is a number met no null, which spares most blocks the search for one.
            Fold::Sum => match vectorized!(in_lanes(Fold::Sum, floats, |x| x)) {
                total if total.is_nan() => (vectorized!(in_lanes(Fold::Sum, floats, known)), count_nulls(floats)),
                total => (total, 0),
            },
            Fold::Product => (floats.iter().map(|&x| known(x)).product(), count_nulls(floats)),
            Fold::Min => vectorized!(simd => extreme(simd, Fold::Min, floats)),
            Fold::Max => vectorized!(simd => extreme(simd, Fold::Max, floats)),
        }
    }
}

/// The least or greatest float, and the number of nulls. A sum alongside shows whether there are any to count.
#[inline(always)]
fn extreme<S: Simd>(simd: S, fold: Fold, floats: &[f64]) -> (f64, usize) {
    let (mut best, mut sum) = (f64::identity(fold), 0.0);
    if let Some(last) = floats.len().checked_sub(f64::LANES) {
        let least = fold == Fold::Min;
        let (mut even, mut odd) = (line(simd, floats, 0), line(simd, floats, last));
        let (mut sums, (pairs, rest)) = (even + odd, floats.as_chunks::<LANES>());
        for pair in pairs {
            let (a, b) = (line(simd, pair, 0), line(simd, pair, f64::LANES));
            (even, odd) = if least { (even.min(a), odd.min(b)) } else { (even.max(a), odd.max(b)) };
            sums += a + b;
        }
        let other = line(simd, floats, last.min(floats.len() - rest.len()));
        best = if least { even.min(odd).min(other).reduce_min() } else { even.max(odd).max(other).reduce_max() };
        sum = (sums + other).reduce_sum();
    } else {
        floats.iter().for_each(|&x| (best, sum) = (best.combine(fold, x), sum + x));
    }
    if sum.is_nan() { (in_lanes(fold, floats, |x| x), count_nulls(floats)) } else { (best, 0) }
}

#[inline(always)]
fn in_lanes(fold: Fold, floats: &[f64], adjust: impl Fn(f64) -> f64) -> f64 {
    let (rows, tail) = floats.as_chunks::<LANES>();
    let mut lanes = [f64::identity(fold); LANES];
    for row in rows {
        for lane in 0..LANES {
            lanes[lane] = lanes[lane].combine(fold, adjust(row[lane]));
        }
    }
    let mut total = f64::identity(fold);
    if !rows.is_empty() {
        // Out of line, or the compiler shuffles lanes inside the loop to suit this reduction.
        total = across_lanes(fold, &lanes);
    }
    for &x in tail {
        total = total.combine(fold, adjust(x));
    }
    total
}

#[inline(never)]
fn across_lanes(fold: Fold, lanes: &[f64; LANES]) -> f64 {
    let quarters: [f64; 4] = std::array::from_fn(|at| {
        lanes[at].combine(fold, lanes[at + 4]).combine(fold, lanes[at + 8].combine(fold, lanes[at + 12]))
    });
    quarters[0].combine(fold, quarters[2]).combine(fold, quarters[1].combine(fold, quarters[3]))
}

pub fn count_nulls<T: Total>(items: &[T]) -> usize {
    vectorized!(items.iter().map(|item| usize::from(item.is_null())).sum())
}
