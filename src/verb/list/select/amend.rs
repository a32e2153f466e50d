//! Amends many items of a list at once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{CACHED, check_positions};
use crate::error::{Result, fail};
use crate::kernel::arrange;
use crate::kernel::bits;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, Storage, match_cells, match_ints, with_int_type};
use crate::kernel::op::Op;
use crate::runtime::tuning;
use crate::value::{Kind, Value, Vector, cell};

/// `x[indices]:values`, for a list `x`. `values` is an atom or has an item an index. On an error, `x` is unchanged.
pub fn scatter(x: &mut Value, indices: &Vector, values: &Value) -> Result<()> {
    let Some(len) = x.list_len() else { fail!(Rank, "{} has no items to amend", x.describe()) };
    if let Some(count) = values.list_len().filter(|&count| count != indices.len()) {
        fail!(Length, "{count} values cannot go to {} positions", indices.len());
    }
    check_positions(indices, len)?;
    match x {
        _ if indices.is_empty() => {}
        Value::Vector(target) if values.kind() == Some(target.kind()) => {
            scatter_vector(target, indices, &as_vector(values)?)?;
        }
        Value::List(_) if indices.len() < len / 4 => {
            indices.ints().enumerate().try_for_each(|(at, index)| x.set_item(index as usize, values.item(at)))?;
        }
        _ => {
            let mut items = x.to_items(0)?;
            indices.ints().enumerate().for_each(|(at, index)| items[index as usize] = values.item(at));
            *x = Value::list(items)?;
        }
    }
    Ok(())
}

/// [`scatter`] for vectors of one kind, with the positions known to be good.
pub fn scatter_vector(target: &mut Vector, indices: &Vector, values: &Vector) -> Result<()> {
    let (indices, values) = (indices.unpacked()?, target.prepare_for(values, 0)?);
    let out = target.prepared_items();
    match_cells!(values.items(),
        cells => arrange::update(out.cast(), indices.items(), cells, |_, new| new),
        new => scatter_bits(out.cast(), indices.items(), new),
    );
    Ok(())
}

fn scatter_bits(words: &mut [u64], indices: Items, new: bits::Bits) {
    // Near indices share a byte less often than a word, so fewer writes wait for the one before.
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
    let place = |index: usize| ((index / 8) ^ if cfg!(target_endian = "big") { 7 } else { 0 }, 1 << (index % 8));
    let mut set = |(byte, bit): (usize, u8), on: bool| bytes[byte] = bytes[byte] & !bit | if on { bit } else { 0 };
    match_ints!(indices, indices => match new.len() {
        1 if new.get(0) => indices.iter().for_each(|index| set(place(index.index()), true)),
        1 => indices.iter().for_each(|index| set(place(index.index()), false)),
        _ => indices.iter().enumerate().for_each(|(at, index)| set(place(index.index()), new.get(at))),
    }, _ => unreachable!("indices are ints"))
}

/// An atom with a kind as a vector of one; a vector as it is.
fn as_vector(value: &Value) -> Result<Vector> {
    match (value, value.atom_kind()) {
        (Value::Vector(vector), _) => Ok(vector.clone()),
        (_, Some(kind)) => Vector::from_cells(kind, [cell(value)].into_iter()),
        _ => fail!(Type, "{} cannot go in a vector", value.describe()),
    }
}

/// `@[x;indices;op;values]` in place, where repeated indices accumulate. Gives false, with `x` unchanged, unless this
/// is `+ - * & |` on numbers that leaves `x` a vector and raises no error.
pub fn accumulate(x: &mut Value, indices: &Vector, op: Op, values: &Value) -> Result<bool> {
    let Value::Vector(target) = x else { return Ok(false) };
    let kinds = (target.kind(), values.kind());
    if !matches!(kinds, (Kind::Int, Some(Kind::Int)) | (Kind::Float, Some(Kind::Int | Kind::Float)))
        || !matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Min | Op::Max)
        || values.list_len().is_some_and(|count| count != indices.len())
        || indices.kind() != Kind::Int
        || check_positions(indices, target.len()).is_err()
    {
        return Ok(false);
    }
    let (indices, values) = (indices.unpacked()?, as_vector(values)?);
    if target.kind() == Kind::Float {
        let values = values.stored_as(Storage::F64)?;
        let (out, at, values) = (target.items_mut()?.cast(), indices.items(), values.items().cast());
        match op {
            Op::Add => arrange::update(out, at, values, |a: f64, b| a + b),
            _ => arrange::update(out, at, values, |a, b| op.floats(a, b).unwrap_or(a)),
        }
    } else {
        accumulate_ints(target, &indices, op, &values)?;
    }
    Ok(true)
}

fn accumulate_ints(target: &mut Vector, indices: &Vector, op: Op, values: &Vector) -> Result<()> {
    let (old, new) = (target.bounds(), values.bounds());
    let reach = new.magnitude().checked_mul(indices.len() as i64).and_then(|sum| sum.checked_add(old.magnitude()));
    let bounds = match (op, reach) {
        (Op::Min | Op::Max, _) => old.union(new),
        (Op::Add | Op::Subtract, Some(reach)) => Bounds { min: -reach, max: reach, nulls: old.nulls || new.nulls },
        _ => Bounds::ANY,
    };
    let storage = bounds.int_storage().max(target.storage());
    if op == Op::Add
        && storage > target.storage()
        && tuning::pays(target.len(), CACHED)
        && !bounds.nulls
        && let Some(sums) = add_narrowly(target, indices, values)?
    {
        *target = sums;
        return Ok(());
    }
    let values = values.stored_as(storage)?;
    *target = target.stored_as(storage)?;
    with_int_type!(storage, T => {
        let (out, at, values) = (target.items_mut()?.cast::<T>(), indices.items(), values.items().cast());
        match op {
            Op::Add if !bounds.nulls => arrange::update(out, at, values, T::wrapping_add),
            Op::Max => arrange::update(out, at, values, Ord::max),
            Op::Min => arrange::update(out, at, values, Ord::min),
            _ => arrange::update(out, at, values, |a, b| op.ints(a.to_wide(), b.to_wide()).map_or(a, T::narrow)),
        }
    });
    *target = target.clone().with_bounds(bounds);
    Ok(())
}

/// The sums in the target's own storage, unless one overflows it. Where there are about as many indices as items,
/// each item is likely to get few, and narrow items miss the cache less. There are no nulls.
fn add_narrowly(target: &Vector, indices: &Vector, values: &Vector) -> Result<Option<Vector>> {
    let storage = target.storage();
    if storage < values.storage().max(Storage::I16) || !(target.len() / 8..target.len() * 4).contains(&indices.len()) {
        return Ok(None);
    }
    let (mut sums, values, overflowed) = (target.clone(), values.stored_as(storage)?, AtomicBool::new(false));
    with_int_type!(storage, T => arrange::update(sums.items_mut()?.cast(), indices.items(), values.items().cast(), |a: T, b| {
        a.checked_add(b).filter(|&sum| sum != T::NULL).unwrap_or_else(|| {
            overflowed.store(true, Relaxed);
            a
        })
    }));
    Ok((!overflowed.into_inner()).then_some(sums))
}
