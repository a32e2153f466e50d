//! Medians and quantiles, by selection rather than sorting.

use crate::error::Result;
use crate::kernel::item::{NULL, Storage};
use crate::kernel::parallel;
use crate::kernel::search::{float_key, key_float};
use crate::kernel::simd::vectorized;
use crate::value::{Buffer, Vector};

/// For each run of `numbers` between `offsets`, the quantile `p` of the items that are not null. Between two items
/// it is interpolated.
pub fn of_runs(p: f64, numbers: &Vector, offsets: &[usize]) -> Result<Vector> {
    let mut floats = numbers.stored_as(Storage::F64)?;
    let runs = offsets.len() - 1;
    let mut out = Buffer::unfilled(runs)?;
    let batch = (runs * parallel::span() / numbers.len().max(1)).max(1);
    let batches = parallel::spans(runs, batch);
    let items = parallel::split(
        floats.items_mut()?.cast(),
        batches.clone().map(|batch| offsets[batch.end] - offsets[batch.start]),
    );
    parallel::map(numbers.len() * 16, batches.zip(items).zip(out.chunks_mut(batch)), |((batch, items), out)| {
        for (run, out) in batch.clone().zip(out) {
            *out =
                quantile(p, &mut items[offsets[run] - offsets[batch.start]..offsets[run + 1] - offsets[batch.start]]);
        }
    })?;
    Ok(out.into())
}

fn quantile(p: f64, items: &mut [f64]) -> f64 {
    // As ints in the same order, they compare in one instruction.
    let (keys, mut known): (&mut [i64], _) = (bytemuck::cast_slice_mut(items), 0);
    vectorized!(keys.iter_mut().for_each(|key| *key = float_key(f64::from_bits(*key as u64))));
    for index in 0..keys.len() {
        keys[known] = keys[index];
        known += usize::from(keys[index] != NULL);
    }
    if known == 0 {
        return f64::NAN;
    }
    let position = p * (known - 1) as f64;
    let (_, &mut low, above) = keys[..known].select_nth_unstable(position as usize);
    match above.iter().min() {
        Some(&high) if position.fract() > 0.0 && high != low => {
            key_float(low) * (1.0 - position.fract()) + key_float(high) * position.fract()
        }
        _ => key_float(low),
    }
}
