//! Inverses by Gauss-Jordan elimination, and least squares by Householder reflections.

use crate::error::Result;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::attention;
use crate::value::Buffer;

/// The rows in one job of an elimination step.
const BAND: usize = 64;

fn subtract_multiple(row: &mut [f64], factor: f64, other: &[f64]) {
    vectorized!(row.iter_mut().zip(other).for_each(|(cell, other)| *cell -= factor * other));
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The inverse of a matrix of `size` rows and columns; all null if it is singular.
pub fn invert(matrix: &[f64], size: usize) -> Result<Buffer<f64>> {
    let (mut cells, mut swaps) = (Buffer::from_slice(matrix)?, Vec::new());
    let mut originals: Vec<&[f64]> = matrix.chunks(size).collect();
    for step in 0..size {
        let weight = |row: &usize| cells[row * size + step].abs();
        let best = (step..size).max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(step);
        let pivot = cells[best * size + step];
        originals.swap(step, best);
        // When elimination cancels a cell, what is left is rounding error rather than zero.
        if pivot.abs() <= originals[step][step].abs() * f64::EPSILON * size as f64 || !pivot.is_finite() {
            return Buffer::filled(matrix.len(), f64::NAN);
        }
        (0..size).for_each(|column| cells.swap(step * size + column, best * size + column));
        swaps.push(best);
        // The column that elimination clears is reused for the inverse's.
        cells[step * size + step] = 1.0;
        let scaled: Vec<f64> = cells[step * size..][..size].iter().map(|cell| cell / pivot + 0.0).collect();
        parallel::map(matrix.len(), cells.chunks_mut(BAND * size), |band| {
            for row in band.chunks_mut(size) {
                let factor = std::mem::take(&mut row[step]);
                subtract_multiple(row, factor, &scaled);
            }
        })?;
        cells[step * size..][..size].copy_from_slice(&scaled);
    }
    for row in cells.chunks_mut(size) {
        swaps.iter().enumerate().rev().for_each(|(step, &best)| row.swap(step, best));
    }
    Ok(cells)
}

/// For each row of `targets`, the multiples of the rows of `basis` whose sum is nearest to it. All rows have `len`
/// cells. If the rows of `basis` are not independent, the multiples are null.
pub fn least_squares(basis: &[f64], targets: &[f64], len: usize) -> Result<Buffer<f64>> {
    let (count, mut rows) = (basis.len() / len, Buffer::from_slice(basis)?);
    rows.extend_from_slice(targets)?;
    let mut fitted = Buffer::filled(targets.len() / len * count, f64::NAN)?;
    for (step, original) in basis.chunks(len).enumerate() {
        attention::poll()?;
        let (row, later) = rows[step * len..].split_at_mut(len);
        let normal = &mut row[step..];
        let length = dot(normal, normal).sqrt().copysign(normal[0]);
        if length.abs() <= dot(original, original).sqrt() * f64::EPSILON * (4 * count) as f64 {
            return Ok(fitted);
        }
        normal[0] += length;
        for other in later.chunks_mut(len).map(|other| &mut other[step..]) {
            subtract_multiple(other, dot(other, normal) / (length * normal[0]), normal);
        }
        normal[0] = -length;
    }
    let (triangle, reflected) = rows.split_at(basis.len());
    for (target, out) in reflected.chunks(len).zip(fitted.chunks_mut(count)) {
        attention::poll()?;
        out.copy_from_slice(&target[..count]);
        for (step, row) in triangle.chunks(len).enumerate().rev() {
            let multiple = out[step] / row[step];
            out[step] = multiple + 0.0;
            subtract_multiple(&mut out[..step], multiple, row);
        }
    }
    Ok(fitted)
}
