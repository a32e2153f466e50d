//! Rows of several columns as one unsigned int each, computed a block at a time and never stored.

use std::ops::Range;

use smallvec::SmallVec;

use crate::error::{Result, fail};
use crate::kernel::arrange::Sink;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, NULL, match_ints};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::memory;

/// The keys in a block.
pub const BLOCK: usize = 256;

/// Which way a column sorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub descending: bool,
    pub nulls_last: bool,
}

impl Order {
    pub const ASCENDING: Self = Self::of_grade(false);

    /// The order of `<` or `>`, where the null is the least value.
    pub const fn of_grade(descending: bool) -> Self {
        Self { descending, nulls_last: descending }
    }
}

/// Maps the ints within some bounds to `0..=most`, in a given order.
#[derive(Clone, Copy, Debug)]
pub struct Coding {
    flip: i64,
    base: i64,
    null: Option<u64>,
    most: u64,
    /// The low bits of a float's key that are rounded away.
    blur: u32,
}

impl Coding {
    /// Gives floats one code if their keys round to the same multiple of `1 << blur`.
    pub fn blurred(blur: u32) -> Self {
        Self { blur, ..Self::new(Bounds::ANY, Order::ASCENDING) }
    }

    /// [`float_key`], rounded. Round numbers, which are the commonest, lie in the middle of their ranges.
    #[inline(always)]
    fn of_float(self, float: f64) -> i64 {
        float_key(float).wrapping_add((1 << self.blur) >> 1) & (-1 << self.blur)
    }

    #[inline]
    pub fn new(bounds: Bounds, order: Order) -> Self {
        let most = bounds.width().saturating_sub(u64::from(!bounds.nulls));
        let (flip, least) = if order.descending { (-1, !bounds.max) } else { (0, bounds.min) };
        let base = least.wrapping_sub(i64::from(bounds.nulls && !order.nulls_last));
        Self { flip, base, null: bounds.nulls.then_some(if order.nulls_last { most } else { 0 }), most, blur: 0 }
    }

    pub fn descends(self) -> bool {
        self.flip != 0
    }

    #[inline(always)]
    fn encode(self, int: i64) -> u64 {
        (int ^ self.flip).wrapping_sub(self.base) as u64
    }

    #[inline(always)]
    pub fn decode(self, code: u64) -> i64 {
        if Some(code) == self.null { NULL } else { (code as i64).wrapping_add(self.base) ^ self.flip }
    }

    /// The greatest code of a row that has `most` so far and then this column, if that fits.
    #[inline]
    pub fn after(self, most: u64) -> Option<u64> {
        (u128::from(most) * (u128::from(self.most) + 1) + u128::from(self.most)).try_into().ok()
    }
}

/// An int that sorts as the float does. Both zeros give 0, and every NaN gives `0N`.
#[inline(always)]
pub fn float_key(float: f64) -> i64 {
    let size = float.abs().to_bits() as i64;
    let signed = if float < 0.0 { -size } else { size };
    if float.is_nan() { NULL } else { signed }
}

/// The float that [`float_key`] came from.
#[inline(always)]
pub fn key_float(key: i64) -> f64 {
    if key == NULL { f64::NAN } else { f64::from_bits(key.unsigned_abs() | (key & i64::MIN) as u64) }
}

/// The codes of some columns as the digits of one number a row, the first column the most significant.
#[derive(Clone)]
pub struct Keys<'a> {
    columns: SmallVec<(Items<'a>, Coding), 2>,
    len: usize,
    most: u64,
}

impl<'a> Keys<'a> {
    /// The keys of equally long columns, at least one and none of bits, whose codes fit in 64 bits together.
    #[inline]
    pub fn new(columns: impl IntoIterator<Item = (Items<'a>, Coding)>) -> Result<Self> {
        let columns: SmallVec<_, 2> = columns.into_iter().collect();
        let most = columns.iter().try_fold(0, |most, (_, coding)| coding.after(most)).expect("the codes fit");
        let len = columns[0].0.len();
        if len > i32::MAX as usize {
            fail!(Limit, "at most {} items can be sorted, grouped or searched at once, not {len}", i32::MAX);
        }
        Ok(Self { columns, len, most })
    }

    /// Keys that are already computed.
    pub fn plain(keys: &'a [u64]) -> Result<Self> {
        let coding = Coding { flip: 0, base: 0, null: None, most: u64::MAX, blur: 0 };
        Self::new([(Items::I64(bytemuck::cast_slice(keys)), coding)])
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// No key is greater.
    #[inline]
    pub fn most(&self) -> u64 {
        self.most
    }

    /// Fills `out` with the keys from row `start` on.
    pub fn load(&self, start: usize, out: &mut [u64]) {
        for (index, &(items, coding)) in self.columns.iter().enumerate() {
            let leads = index == 0;
            match_ints!(items, ints => add_digits(&ints[start..], coding, leads, out, Into::into, |int| int == Int::NULL),
                Items::F64(floats) => add_digits(&floats[start..], coding, leads, out, move |float| coding.of_float(float), f64::is_nan),
                Items::Bytes(bytes) => add_digits(&bytes[start..], coding, leads, out, Into::into, |_| false),
                Items::Bits(_) => unreachable!("keys are not made from bits"),
            )
        }
    }

    /// The items and the least of them, if the keys are just one column of positions less that.
    pub fn as_positions(&self) -> Option<(Items<'a>, usize)> {
        match self.columns[..] {
            [(Items::F64(_) | Items::Bytes(_), _)] => None,
            [(items, Coding { flip: 0, base: base @ 0.., null: None, .. })] => Some((items, base as usize)),
            _ => None,
        }
    }

    /// Fills `out` with what `f` writes for each block of keys, on all threads. `cost` is the work a key takes.
    pub fn map_into(&self, mut out: Sink, cost: usize, f: &(dyn Fn(&[u64], &mut [i32]) + Sync)) -> Result<()> {
        parallel::map(cost * self.len, out.parts(parallel::spans(self.len, parallel::span())), |(rows, mut out)| {
            let mut results = [0; BLOCK];
            self.blocks(rows.clone(), |start, keys| {
                f(keys, &mut results[..keys.len()]);
                out.write(start - rows.start, &results[..keys.len()]);
            });
        })
        .map(drop)
    }

    pub fn get(&self, row: usize) -> u64 {
        let mut key = [0];
        self.load(row, &mut key);
        key[0]
    }

    /// Calls `visit` with the first row and the keys of each block of `rows`.
    #[inline(always)]
    pub fn blocks(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &[u64])) {
        let mut block = [0; BLOCK];
        for start in rows.clone().step_by(BLOCK) {
            let block = &mut block[..BLOCK.min(rows.end - start)];
            self.load(start, block);
            visit(start, block);
        }
    }

    /// How often each key from 0 to the greatest occurs among `rows`.
    pub fn tally(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        let mut counts = memory::filled(self.most as usize + 1, 0)?;
        self.blocks(rows, |_, keys| keys.iter().for_each(|&key| counts[key as usize] += 1));
        Ok(counts)
    }

    /// Whether no key is less than the one before. Most that are not are found out in the first few.
    pub fn are_ascending(&self) -> Result<bool> {
        let ascend = |rows: Range<usize>| {
            let mut block = [0; BLOCK + 1];
            rows.step_by(BLOCK).all(|start| {
                let block = &mut block[..(BLOCK + 1).min(self.len - start)];
                self.load(start, block);
                vectorized!(block.iter().zip(&block[1..]).fold(true, |all, (a, b)| all & (a <= b)))
            })
        };
        let spans = parallel::spans(self.len, parallel::span());
        Ok(ascend(0..self.len.min(1))
            && (self.len <= BLOCK || !parallel::map(self.len, spans, ascend)?.contains(&false)))
    }
}

#[inline(always)]
fn add_digits<T: Copy>(
    items: &[T],
    coding: Coding,
    leads: bool,
    out: &mut [u64],
    int: impl Fn(T) -> i64,
    is_null: impl Fn(T) -> bool,
) {
    vectorized!({
        // Copies, which a write to `out` cannot have changed, stay in registers.
        let (coding, int) = std::convert::identity((coding, int));
        let (null, radix) = (coding.null.unwrap_or(0), coding.most.wrapping_add(1));
        let (plain, pairs) = (leads && coding.null.is_none(), out.iter_mut().zip(items));
        let code = |item: T| if is_null(item) { null } else { coding.encode(int(item)) };
        if plain {
            pairs.for_each(|(out, &item)| *out = coding.encode(int(item)));
        } else if leads {
            pairs.for_each(|(out, &item)| *out = code(item));
        } else {
            pairs.for_each(|(out, &item)| *out = out.wrapping_mul(radix).wrapping_add(code(item)));
        }
    })
}
