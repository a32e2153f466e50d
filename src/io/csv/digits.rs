//! Reads many short and plain numbers at once, eight digits to a word. The arithmetic has no branch, so it is
//! vectorised. Any other cell gives a null here, and is left to [`number::parse`](crate::io::table::number::parse).

use super::record::Span;
use crate::kernel::simd::vectorized;
use crate::value::NULL;

const ONES: u64 = u64::MAX / 0xff;
const ZEROS: u64 = ONES * b'0' as u64;
/// Cells are gathered this many at a time.
const BLOCK: usize = 256;

/// The ints of up to eight characters.
pub fn ints(text: &[u8], cells: &[Span]) -> Vec<i64> {
    let mut ints: Vec<i64> = cells.iter().map(|&[start, _]| word_at(text, start as usize) as i64).collect();
    vectorized!(for (int, &[start, end]) in ints.iter_mut().zip(cells) {
        let (magnitude, negative, fits) = whole_part(*int as u64, (end - start).into());
        let signed = if negative { -i64::from(magnitude) } else { i64::from(magnitude) };
        *int = if fits { signed } else { NULL };
    });
    ints
}

/// The numbers of up to seven characters before the `decimal` mark, if there is one, and eight digits after it.
pub fn floats(text: &[u8], cells: &[Span], decimal: u8) -> Vec<f64> {
    let mut floats = Vec::with_capacity(cells.len());
    let (mut wholes, mut fractions, mut marks) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
    for cells in cells.chunks(BLOCK) {
        vectorized!({
            for (((&[start, _], whole), fraction), mark) in
                cells.iter().zip(&mut wholes).zip(&mut fractions).zip(&mut marks)
            {
                *whole = word_at(text, start as usize);
                *mark = first_of(decimal, *whole);
                *fraction = word_at(text, (start + *mark) as usize + 1);
            }
            let mut block = [0.0; BLOCK];
            for ((((out, &[start, end]), &whole), &fraction), &mark) in
                block.iter_mut().zip(cells).zip(&wholes).zip(&fractions).zip(&marks)
            {
                *out = float(whole, fraction, mark.min(end - start).into(), (end - start).into());
            }
            floats.extend_from_slice(&block[..cells.len()]);
        });
    }
    floats
}

/// The position of the first such byte in a word, or 8.
#[inline(always)]
fn first_of(byte: u8, word: u64) -> u32 {
    let others = word ^ (ONES * u64::from(byte));
    (others.wrapping_sub(ONES) & !others & (ONES * 0x80)).trailing_zeros() / 8
}

/// The eight bytes from `start` on, or zeros near the end.
#[inline(always)]
fn word_at(text: &[u8], start: usize) -> u64 {
    text.get(start..start + 8).map_or(0, bytemuck::pod_read_unaligned::<u64>).to_le()
}

/// The number of `len` bytes that has `before` of them before its mark.
#[inline(always)]
fn float(whole: u64, fraction: u64, before: i64, len: i64) -> f64 {
    let (whole, negative, whole_fits) = whole_part(whole, before);
    let places = len - before - 1;
    let kept = if places > 0 { u64::MAX >> (places.wrapping_mul(-8) & 63) } else { 0 };
    let (fraction, fraction_fits) = eight_digits((fraction ^ ZEROS) & kept);
    // `-0` is an int, which has no negative zero.
    let fits = whole_fits
        & fraction_fits
        & (before < 8)
        & (places <= 8)
        & ((places > 0) | (places < 0) & !(negative & (whole == 0)));
    // The digits fit in the bits of a float after those of 2^52. They are exact, so the quotient is correctly rounded.
    let (digits, base) = (u64::from(whole) * 100_000_000 + u64::from(fraction), (1u64 << 52) as f64);
    let magnitude = (f64::from_bits(base.to_bits() | digits) - base) / 1e8;
    if fits { f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63) } else { f64::NAN }
}

/// The magnitude and sign of the first `len` bytes of a word, and whether they are an int with no leading zero.
#[inline(always)]
fn whole_part(word: u64, len: i64) -> (u32, bool, bool) {
    let negative = word & 0xff == u64::from(b'-');
    let (digits, count) = if negative { ((word >> 8) ^ ZEROS, len - 1) } else { (word ^ ZEROS, len) };
    let (magnitude, are_digits) = eight_digits(digits << (count.wrapping_mul(-8) & 63));
    (magnitude, negative, are_digits & (count > 0) & (len <= 8) & ((digits & 0xff != 0) | (count == 1)))
}

/// The number that eight bytes make, the most significant first, and whether each is below ten.
#[inline(always)]
fn eight_digits(digits: u64) -> (u32, bool) {
    let pairs = (digits << 3).wrapping_add(digits << 1).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100).wrapping_add(pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let int = (fours & 0xffff) * 10_000 + (fours >> 32);
    (int as u32, (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::table::number::{Number, parse};

    #[test]
    fn agrees_with_the_full_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut taken = 0;
        crate::runtime::tuning::in_every_tuning(|| {
            let text: Vec<u8> = (0..5000).map(|_| *random.choice(b"00112345678998765..-,e/:").unwrap()).collect();
            let cells: Vec<Span> = (0..4981).map(|start| [start, start + random.u32(..19)]).collect();
            let decimal = random.choice(*b".,").unwrap();
            for ((&[start, end], int), float) in
                cells.iter().zip(ints(&text, &cells)).zip(floats(&text, &cells, decimal))
            {
                let cell = &text[start as usize..end as usize];
                let (full, cell) = (parse(cell, decimal, false), cell.escape_ascii());
                assert!(int == NULL || full == Some(Number::Int(int)), "{cell}");
                assert!(
                    float.is_nan() || full.map(|full| full.as_float().to_bits()) == Some(float.to_bits()),
                    "{cell}"
                );
                taken += usize::from(int != NULL) + usize::from(!float.is_nan());
            }
        });
        assert!(taken > 2000);
    }
}
