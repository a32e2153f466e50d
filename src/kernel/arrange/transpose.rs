//! Exchanges rows and columns.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i16x8, i32x4, i64x2};

use crate::error::Result;
use crate::kernel::convert::map;
use crate::kernel::item::Int;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;

/// The side of a tile. A matrix with a shorter side is zipped or unzipped instead.
pub const TILE: usize = 16;
/// The fewest columns in a job, so that it reads whole cache lines.
const BAND: usize = 128;

/// Fills `out` with the columns of equally long rows, end to end. They are at least [`TILE`] long, or few.
pub fn transpose<T: Int>(rows: &[&[T]], out: &mut [T]) -> Result<()> {
    let (height, width) = (rows.len(), out.len() / rows.len());
    let job = |(columns, out): (Range<usize>, &mut [T])| match height {
        2 => zip::<T, 2>(rows, columns, out),
        3 => zip::<T, 3>(rows, columns, out),
        4 => zip::<T, 4>(rows, columns, out),
        _ if height.min(columns.len()) >= TILE => tiles(rows, columns, out),
        _ => {
            for (index, row) in rows.iter().enumerate() {
                out.chunks_exact_mut(height).zip(&row[columns.clone()]).for_each(|(out, &item)| out[index] = item);
            }
        }
    };
    let band = (parallel::span() / height).max(BAND.min(width.div_ceil(2))).next_multiple_of(TILE);
    if band >= width {
        job((0..width, out));
        return Ok(());
    }
    parallel::map(2 * out.len(), parallel::spans(width, band).zip(out.chunks_mut(band * height)), job).map(drop)
}

/// [`transpose`] for rows of `width` that lie end to end in `from`.
pub fn unzip<T: Int>(from: &[T], width: usize, out: &mut [T]) -> Result<()> {
    let (height, span) = (from.len() / width, parallel::span());
    let column = |from: &[T], index: usize, out: &mut [T]| match width {
        2 => column_of::<T, 2>(from, index, out),
        3 => column_of::<T, 3>(from, index, out),
        4 => column_of::<T, 4>(from, index, out),
        _ => out.iter_mut().zip(from.chunks_exact(width)).for_each(|(out, row)| *out = row[index]),
    };
    if height <= span {
        out.chunks_mut(height).enumerate().for_each(|(index, out)| column(from, index, out));
        return Ok(());
    }
    let mut columns: Vec<_> = out.chunks_mut(height).map(|column| column.chunks_mut(span)).collect();
    let jobs = from.chunks(span * width).map(|from| (from, columns.iter_mut().flat_map(Iterator::next).collect()));
    parallel::map(2 * from.len(), jobs, |(from, out): (&[T], Vec<&mut [T]>)| {
        out.into_iter().enumerate().for_each(|(index, out)| column(from, index, out));
    })
    .map(drop)
}

/// Rows that start at the column let the compiler shuffle whole registers. The last may be cut short.
fn column_of<T: Int, const WIDTH: usize>(from: &[T], index: usize, out: &mut [T]) {
    let (rows, _) = from[index..].as_chunks::<WIDTH>();
    map(rows, out, |row| row[0]);
    out[out.len() - 1] = from[from.len() - WIDTH + index];
}

fn zip<T: Int, const HEIGHT: usize>(rows: &[&[T]], columns: Range<usize>, out: &mut [T]) {
    let out = out.as_chunks_mut::<HEIGHT>().0;
    let rows: [_; HEIGHT] = std::array::from_fn(|index| &rows[index][columns.start..][..out.len()]);
    vectorized!({
        let rows = rows.map(|row| &row[..out.len()]);
        for (column, out) in out.iter_mut().enumerate() {
            out.iter_mut().zip(rows).for_each(|(out, row)| *out = row[column]);
        }
    })
}

fn tiles<T: Int>(rows: &[&[T]], columns: Range<usize>, out: &mut [T]) {
    // The last tile each way overlaps the one before.
    let starts = |len: usize| (0..len - TILE).step_by(TILE).chain([len - TILE]);
    vectorized!(simd => for top in starts(rows.len()) {
        for left in starts(columns.len()) {
            let (from, at, out) = (&rows[top..][..TILE], columns.start + left, &mut out[left * rows.len() + top..]);
            match const { size_of::<T>() } {
                1 => tile::<_, _, i8x16<_>, 16>(simd, from, at, out, rows.len()),
                2 => tile::<_, _, i16x8<_>, 8>(simd, from, at, out, rows.len()),
                4 => tile::<_, _, i32x4<_>, 4>(simd, from, at, out, rows.len()),
                _ => tile::<_, _, i64x2<_>, 2>(simd, from, at, out, rows.len()),
            }
        }
    })
}

/// Writes a tile's columns from `first` on, `stride` apart, a square of `N` registers at a time. Interleaving the top
/// half of a square with the bottom, once for each binary digit of `N`, transposes it.
#[inline(always)]
fn tile<S, T, V, const N: usize>(simd: S, rows: &[&[T]], first: usize, out: &mut [T], stride: usize)
where
    S: Simd,
    T: Int,
    V: SimdBase<S, Element: Int>,
{
    for left in (0..TILE).step_by(N) {
        for top in (0..TILE).step_by(N) {
            let mut square = [V::splat(simd, Default::default()); N];
            for (register, row) in square.iter_mut().zip(&rows[top..][..N]) {
                *register = V::from_slice(simd, cast_slice(&row[first + left..][..N]));
            }
            for _ in 0..N.ilog2() {
                let before = square;
                for index in 0..N / 2 {
                    (square[2 * index], square[2 * index + 1]) = before[index].interleave(before[index + N / 2]);
                }
            }
            for (index, register) in square.into_iter().enumerate() {
                register.store_slice(cast_slice_mut(&mut out[(left + index) * stride + top..][..N]));
            }
        }
    }
}
