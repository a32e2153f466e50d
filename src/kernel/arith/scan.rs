//! Running folds of one block, carried on from the block before.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::fold::Fold;
use crate::kernel::item::{INFINITY, Int, ItemsMut, NULL, match_ints};
use crate::kernel::op::Op;
use crate::kernel::simd::{has_whole_lines, vectorized};

impl Fold {
    /// The k3 verb that this folds.
    #[inline(always)]
    pub fn op(self) -> Op {
        [Op::Add, Op::Multiply, Op::Min, Op::Max][self as usize]
    }

    #[inline(always)]
    pub fn of(op: Op) -> Option<Self> {
        match op {
            Op::Add => Some(Self::Sum),
            Op::Multiply => Some(Self::Product),
            Op::Min => Some(Self::Min),
            Op::Max => Some(Self::Max),
            _ => None,
        }
    }

    /// What a scan starts from, as an int or a float's bits: the verb leaves any item as it is after this.
    pub fn start(self, float: bool) -> i64 {
        let index = self as usize;
        if float { [0.0, 1.0, f64::INFINITY, f64::NAN][index].to_bits() as i64 } else { [0, 1, INFINITY, NULL][index] }
    }
}

/// Runs `body` with `step` as the fold's verb on two numbers, compiled for each fold apart.
macro_rules! with_step {
    ($fold:expr, $method:ident, $step:ident => $body:expr) => {
        with_step!(@ $fold, $method, $step => $body; Sum Product Min Max)
    };
    (@ $fold:expr, $method:ident, $step:ident => $body:expr; $($variant:ident)*) => {
        match $fold {$(
            Fold::$variant => {
                let $step = |a, b| Fold::$variant.op().$method(a, b).unwrap_or_default();
                $body
            }
        )*}
    };
}

/// Replaces each item with the verb's fold of `carry` and the items up to it. Returns the next carry.
/// Without `nulls`, there are none among the items or the results.
pub fn scan(fold: Fold, items: ItemsMut, carry: i64, nulls: bool) -> i64 {
    match_ints!(mut items, ints => scan_ints(fold, ints, carry, nulls),
        ItemsMut::F64(floats) => scan_floats(fold, floats, f64::from_bits(carry as u64)).to_bits() as i64,
        _ => unreachable!("only numbers are scanned"),
    )
}

fn scan_floats(fold: Fold, floats: &mut [f64], carry: f64) -> f64 {
    with_step!(fold, floats, step => match fold {
        Fold::Min => running_extreme(floats, carry, step, |x, carry| x > carry),
        Fold::Max => running_extreme(floats, carry, step, |x, carry| x < carry),
        _ => running(floats, carry, step),
    })
}

fn scan_ints<T: Int>(fold: Fold, ints: &mut [T], carry: i64, nulls: bool) -> i64 {
    let carry = T::narrow(carry.min(T::MAX.into()));
    if fold == Fold::Product || fold == Fold::Sum && nulls {
        return running(ints, carry, |a, b| fold.op().ints(a.to_wide(), b.to_wide()).map_or(T::NULL, T::narrow))
            .to_wide();
    }
    let (whole, tail) = ints.split_at_mut(ints.len() / 16 * 16);
    let mut carry = carry;
    if !whole.is_empty() {
        carry = vectorized!(simd => {
            let (lines, rest) = whole.split_at_mut(if has_whole_lines(simd) { whole.len() / T::LANES * T::LANES } else { 0 });
            in_registers::<_, T::Line<_>>(simd, fold, lines, carry.into());
            let carry = lines.last().copied().unwrap_or(carry);
            match const { size_of::<T>() } {
                8 => _ = in_turn(fold, rest, carry),
                4 => in_registers::<_, i32x8<_>>(simd, fold, bytemuck::cast_slice_mut(rest), carry.into()),
                _ => in_registers::<_, <T::Line<_> as SimdBase<_>>::Block>(simd, fold, rest, carry.into()),
            }
            rest.last().copied().unwrap_or(carry)
        });
    }
    in_turn(fold, tail, carry).to_wide()
}

#[inline(always)]
fn in_turn<T: Int>(fold: Fold, ints: &mut [T], carry: T) -> T {
    match fold {
        Fold::Min => running(ints, carry, T::min),
        Fold::Max => running(ints, carry, T::max),
        _ => running(ints, carry, |a, b| T::from_low_bits(a.into().wrapping_add(b.into()))),
    }
}

/// Scans a register by combining it with itself shifted by 1, 2, 4 and more lanes, so that only the carry is serial.
/// A least or greatest seldom changes, and a register in which every item loses to it is just filled.
#[inline(always)]
fn in_registers<S: Simd, V: SimdBase<S, Element: Int>>(simd: S, fold: Fold, ints: &mut [V::Element], carry: i64) {
    macro_rules! scan {
        (@ $scanned:ident, $neutral:expr, $step:expr; $($by:literal)*) => {$(
            if V::LEN > $by {
                $scanned = $step($scanned, $scanned.shift_elements_right::<$by>($neutral));
            }
        )*};
        ($neutral:expr, $step:expr, $loses:expr) => {{
            let mut carry = V::splat(simd, Int::from_low_bits(carry));
            for lanes in ints.chunks_exact_mut(V::LEN) {
                let mut scanned = V::from_slice(simd, lanes);
                if $loses(scanned, carry) {
                    carry.store_slice(lanes);
                    continue;
                }
                scan!(@ scanned, $neutral, $step; 1 2 4 8 16 32);
                $step(scanned, carry).store_slice(lanes);
                carry = $step(carry, V::splat(simd, scanned.as_slice()[V::LEN - 1]));
            }
        }};
    }
    match fold {
        Fold::Min => scan!(<V::Element as Int>::MAX, V::min, |x: V, carry: V| x.simd_ge(carry).all_true()),
        Fold::Max => scan!(<V::Element as Int>::NULL, V::max, |x: V, carry: V| x.simd_le(carry).all_true()),
        _ => scan!(Int::from_low_bits(0), <V as std::ops::Add<V>>::add, |_, _| false),
    }
}

#[inline(always)]
fn running<T: Copy>(items: &mut [T], mut carry: T, step: impl Fn(T, T) -> T) -> T {
    for item in items {
        carry = step(carry, *item);
        *item = carry;
    }
    carry
}

/// [`running`] for a least or greatest, which seldom changes: a piece in which every item `loses` is just filled.
#[inline(always)]
fn running_extreme<T: Copy>(items: &mut [T], carry: T, step: impl Fn(T, T) -> T, loses: impl Fn(T, T) -> bool) -> T {
    let (pieces, tail) = items.as_chunks_mut::<16>();
    let carry = vectorized!(pieces.iter_mut().fold(
        carry,
        #[inline(always)]
        |carry, piece| {
            if piece.iter().fold(true, |all, &item| all & loses(item, carry)) {
                *piece = [carry; 16];
                carry
            } else {
                running(piece, carry, &step)
            }
        }
    ));
    running(tail, carry, step)
}

/// [`scan`] with a carry for each key. The items are 64-bit ints or floats.
pub fn scan_by_key(fold: Fold, keys: &[i32], items: ItemsMut, carries: &mut [i64]) {
    fn run<T: Copy>(keys: &[i32], items: &mut [T], carries: &mut [T], step: impl Fn(T, T) -> T) {
        for (item, &key) in items.iter_mut().zip(keys) {
            *item = step(carries[key as usize], *item);
            carries[key as usize] = *item;
        }
    }
    match items {
        ItemsMut::F64(floats) => {
            with_step!(fold, floats, step => run(keys, floats, bytemuck::cast_slice_mut(carries), step))
        }
        ints => with_step!(fold, ints, step => run(keys, ints.cast(), carries, step)),
    }
}
