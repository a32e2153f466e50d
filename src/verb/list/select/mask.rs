//! Where, and selecting by a mask.

use super::{gather, gather_vector};
use crate::error::{Result, fail};
use crate::kernel::arrange;
use crate::kernel::bits::Bits;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, ItemsMut, Storage, match_cells, with_int_type};
use crate::kernel::simd::Lane;
use crate::runtime::memory;
use crate::value::{Buffer, Value, Vector};

/// The ints as bits, if each is 0 or 1.
pub fn as_mask(ints: &Vector) -> Result<Option<Vector>> {
    let boolean = ints.bounds().storage() == Storage::Bits || ints.exact_bounds().storage() == Storage::Bits;
    boolean.then(|| ints.stored_as(Storage::Bits)).transpose()
}

/// The opposite of a mask that is stored as bits.
pub fn inverted(mask: &Vector) -> Result<Vector> {
    Ok(Buffer::collect(mask.items().cast::<u64>().iter().map(|word| !word))?.into_bits(mask.len()))
}

/// `&counts`, for ints: each position, as many times as its count.
pub fn positions(counts: &Vector) -> Result<Vector> {
    let bounds = Bounds::below(counts.len());
    if let Some(word) = as_word(counts) {
        let mut out = Buffer::<i8>::unfilled(word.count_ones() as usize)?;
        arrange::walk_ones(word, &mut out, |one| one as i8);
        return Ok(Vector::from(out).with_bounds(bounds).with_ascending(true));
    }
    let result: Vector = with_int_type!(bounds.int_storage(), T => match as_mask(counts)?.as_ref().map(Vector::items) {
        Some(Items::Bits(mask)) => kept::<T>(mask.count_ones(), |out| arrange::positions(mask, out))?.into(),
        _ => replicated::<T>(counts)?.into(),
    });
    Ok(result.with_bounds(bounds).with_ascending(true))
}

/// `count` items, which `fill` writes with some room to spare.
#[inline(always)]
fn kept<T: Int>(count: usize, fill: impl FnOnce(&mut [T]) -> Result<()>) -> Result<Buffer<T>> {
    let mut out = Buffer::unfilled(count + arrange::SLACK)?;
    fill(&mut out)?;
    out.truncate(count);
    Ok(out)
}

fn replicated<T: Int>(counts: &Vector) -> Result<Buffer<T>> {
    let bounds = counts.exact_bounds();
    if bounds.nulls || bounds.min < 0 {
        let at = counts.ints().position(|count| count < 0).unwrap_or_default();
        fail!(Domain, "where needs counts of 0 or more, and item {at} is negative or null");
    }
    memory::reserve::<T>(bounds.max as usize)?;
    if bounds.max > i32::MAX.into() {
        fail!(Limit, "where repeats a position at most {} times, not {}", i32::MAX, bounds.max);
    }
    let counts = counts.stored_as(Storage::I32)?;
    let counts: &[i32] = counts.items().cast();
    let mut out = Buffer::unfilled(counts.iter().map(|count| count.index()).sum())?;
    arrange::replicate(counts, |position| T::from_low_bits(position as i64), &mut out)?;
    Ok(out)
}

/// `x@&mask`, for a list `x` and ints `mask`.
pub fn compress(x: &Value, mask: &Vector) -> Result<Value> {
    match x {
        Value::Vector(from) => compress_vector(from, mask).map(Value::Vector),
        _ => gather(x, &positions(mask)?),
    }
}

pub fn compress_vector(from: &Vector, mask: &Vector) -> Result<Vector> {
    match as_word(mask).filter(|_| mask.len() == from.len() && from.storage() != Storage::Bits) {
        Some(word) => with_int_type!(from.storage(), T => {
            let (count, cells) = (word.count_ones() as usize, from.padded().unwrap_or_else(|| from.items().cast::<T>()));
            let mut out = Buffer::unfilled(count + T::LANES)?;
            arrange::compress_cells(cells, Bits::new(&[word], mask.len()), &mut out);
            out.truncate(count);
            Ok(from.rearranged(out).with_ascending(from.is_known_ascending()))
        }),
        None => compress_any(from, mask),
    }
}

/// A mask that is a single word, and so needs no planning.
#[inline(always)]
fn as_word(mask: &Vector) -> Option<u64> {
    if let Items::Bits(bits) = mask.items()
        && let &[word] = bits.words()
    {
        Some(word)
    } else {
        None
    }
}

#[inline(never)]
fn compress_any(from: &Vector, mask: &Vector) -> Result<Vector> {
    let bits = as_mask(mask)?.filter(|mask| mask.len() == from.len());
    let Some(Items::Bits(bits)) = bits.as_ref().map(Vector::items) else {
        return gather_vector(from, &positions(mask)?);
    };
    let count = bits.count_ones();
    if count == from.len() {
        return Ok(from.clone());
    }
    let result = match_cells!(from.items(),
        cells => from.rearranged(kept(count, |out| arrange::compress_all(cells, bits, out))?),
        _ => {
            let mut words = Buffer::unfilled(count.div_ceil(64))?;
            arrange::compress(from.items(), bits, ItemsMut::Bits(&mut words));
            words.into_bits(count)
        },
    );
    Ok(result.with_ascending(from.is_known_ascending()))
}
