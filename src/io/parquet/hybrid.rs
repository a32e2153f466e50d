//! Parquet's encoding of levels and dictionary positions: runs of one number, and runs of numbers packed in bits.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u32x8};

use crate::kernel::simd::vectorized;

/// Numbers are packed in groups of this many.
pub const GROUP: usize = 8;
/// A number up to this wide lies within four bytes, wherever it starts.
const WIDEST_SHUFFLED: usize = 25;

/// Fills `numbers` but for its last [`GROUP`], which are scratch, if there are that many of `width` bits.
pub fn decode(mut bytes: &[u8], width: u8, numbers: &mut [u32]) -> Option<()> {
    let (width, count, mut done) = (usize::from(width), numbers.len() - GROUP, 0);
    (width <= 32).then_some(())?;
    vectorized!(simd => {
        let unpacker = Unpacker::new(simd, width);
        while done < count {
            let header = varint(&mut bytes)?;
            let run = (if header & 1 == 0 { header >> 1 } else { GROUP * (header >> 1) }).min(count - done);
            if header & 1 == 0 {
                numbers[done..][..run].fill(repeated(&mut bytes, width)?);
            } else {
                bytes.get(..(run * width).div_ceil(8))?;
                unpacker.unpack(bytes, numbers[done..][..run.next_multiple_of(GROUP)].as_chunks_mut().0);
                bytes = bytes.get((header >> 1) * width..).unwrap_or_default();
            }
            done += run;
        }
        Some(())
    })
}

/// Whether the first `count` numbers are one run of `number`.
pub fn is_all(mut bytes: &[u8], width: u8, count: usize, number: u32) -> bool {
    varint(&mut bytes).is_some_and(|header| header & 1 == 0 && header >> 1 >= count)
        && repeated(&mut bytes, width.into()) == Some(number)
}

/// Takes a number that has seven bits in each byte.
pub fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let len = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..len)?.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}

fn repeated(bytes: &mut &[u8], width: usize) -> Option<u32> {
    Some(bytes.split_off(..width.div_ceil(8))?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
}

/// Unpacks a group in registers: each number's four bytes are shuffled into its lane, then shifted and masked.
struct Unpacker<S: Simd> {
    simd: S,
    width: usize,
    sources: u8x32<S>,
    shifts: u32x8<S>,
}

impl<S: Simd> Unpacker<S> {
    #[inline(always)]
    fn new(simd: S, width: usize) -> Self {
        // Each half of a group is loaded from its own first byte.
        let source = |byte: usize| (byte / 4 * width / 8 - byte / 16 * (width / 2) + byte % 4) as u8;
        // In plain sight, the compiler would build this anew for each group.
        let sources = u8x32::from_slice(simd, &black_box(std::array::from_fn::<_, 32, _>(source)));
        let shifts = u32x8::from_slice(simd, &std::array::from_fn::<_, GROUP, _>(|lane| (lane * width % 8) as u32));
        Self { simd, width, sources, shifts }
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8], groups: &mut [[u32; GROUP]]) {
        let Self { simd, width, sources, shifts } = *self;
        let mask = ((1u64 << width) - 1) as u32;
        for (index, group) in groups.iter_mut().enumerate() {
            let rest = &bytes[index * width..];
            if let (Some(window), ..=WIDEST_SHUFFLED) = (rest.first_chunk::<32>(), width) {
                let half = |start: usize| u8x16::from_slice(simd, &window[start..][..16]);
                let lanes: u32x8<S> = half(0).combine(half(width / 2)).swizzle_dyn_within_blocks(sources).bitcast();
                (lanes >> shifts & mask).store_slice(group);
            } else {
                unpack_plainly(rest, width, group);
            }
        }
    }
}

#[inline(never)]
fn unpack_plainly(bytes: &[u8], width: usize, group: &mut [u32; GROUP]) {
    for (position, number) in group.iter_mut().enumerate() {
        let word = bytes.iter().skip(position * width / 8).take(5).rfold(0, |word, &byte| word << 8 | u64::from(byte));
        *number = (word >> (position * width % 8) & ((1 << width) - 1)) as u32;
    }
}

/// Appends numbers of `width` bits as one run.
pub fn encode(numbers: &[u32], width: u8, out: &mut Vec<u8>) {
    let (width, is_repeat) = (usize::from(width), numbers.is_empty() || numbers[1..] == numbers[..numbers.len() - 1]);
    let mut header = if is_repeat { numbers.len() << 1 } else { numbers.len().div_ceil(8) << 1 | 1 };
    while header >= 0x80 {
        out.push(header as u8 | 0x80);
        header >>= 7;
    }
    out.push(header as u8);
    if is_repeat {
        return out.extend_from_slice(&numbers.first().unwrap_or(&0).to_le_bytes()[..width.div_ceil(8)]);
    }
    let (start, end) = (out.len(), out.len() + numbers.len().div_ceil(8) * width);
    out.resize(end + 8, 0);
    match width {
        ..=7 => pack::<8>(numbers, width, &mut out[start..]),
        8..=14 => pack::<4>(numbers, width, &mut out[start..]),
        15..=28 => pack::<2>(numbers, width, &mut out[start..]),
        _ => pack::<1>(numbers, width, &mut out[start..]),
    }
    out.truncate(end);
}

/// Writes `N` numbers at a step. They fit in a word beside the bits that are left over from the step before.
fn pack<const N: usize>(numbers: &[u32], width: usize, out: &mut [u8]) {
    let (steps, rest) = numbers.as_chunks::<N>();
    vectorized!({
        let (mut at, mut pending, mut bits) = (0, 0u64, 0);
        let mut put = |numbers: &[u32]| {
            pending |= numbers.iter().rfold(0, |word, &number| word << width | u64::from(number)) << bits;
            bits += N * width;
            out[at..][..8].copy_from_slice(&pending.to_le_bytes());
            (at, pending, bits) = (at + bits / 8, pending >> (bits / 8 * 8), bits % 8);
        };
        steps.iter().for_each(|step| put(step));
        put(rest);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8], width: u8, count: usize) -> Option<Vec<u32>> {
        let mut numbers = vec![0; count + GROUP];
        decode(bytes, width, &mut numbers).map(|()| numbers[..count].into())
    }

    #[test]
    fn decodes_what_was_encoded_at_every_width() {
        let mut random = fastrand::Rng::with_seed(3);
        crate::runtime::tuning::in_every_tuning(|| {
            for (width, len) in (0..=32).flat_map(|width| [1, 7, 8, 9, 400].map(|len| (width, len))) {
                let numbers: Vec<u32> = (0..len).map(|_| random.u64(..1 << width) as u32).collect();
                let mut bytes = Vec::new();
                encode(&numbers, width, &mut bytes);
                assert_eq!(decoded(&bytes, width, len), Some(numbers));
                assert_eq!(decoded(&bytes, width, len + 8), None);
            }
        });
    }

    #[test]
    fn packs_from_the_lowest_bit() {
        assert_eq!(decoded(&[3, 0x88, 0xc6, 0xfa, 4, 5], 3, 10), Some(vec![0, 1, 2, 3, 4, 5, 6, 7, 5, 5]));
    }
}
