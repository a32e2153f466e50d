//! `_draw`. Each random number is a hash of the seed and its position, so threads and SIMD lanes need share nothing.

use foldhash::HashMap;

use super::blocks::generate;
use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, with_int_type};
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::attention;
use crate::value::{Buffer, Call, Host, Kind, NULL, Primitive, Role, Value, Vector};
use crate::verb::list::shape;

pub static PRIMITIVES: &[Primitive] = &[Primitive::new("_draw", Call::General(2, 2, draw)).role(Role::Impure).help(
    "n _draw k",
    "n random ints from !k; with no repeats if k is negative; floats from 0 to 1 if k is 0. n may be a shape.",
    &[("3 _draw 1", "0 0 0"), ("{x@<x}4 _draw -4", "0 1 2 3"), ("^2 5 _draw 0", "2 5")],
)];

/// A deal shuffles the whole pack if that is at most this many times the hand.
const DENSE_DEAL: usize = 8;

fn draw(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let (dimensions, range) = (&arguments[0], arguments[1].expect_int("the range of _draw")?);
    let mut len = 1usize;
    for dimension in dimensions.iter() {
        let Ok(dimension) = usize::try_from(dimension.expect_int("the count of _draw")?) else {
            fail!(Domain, "the count of _draw cannot be negative");
        };
        len = len.saturating_mul(dimension);
    }
    let seed = host.random_seed();
    let flat = Value::Vector(match range {
        NULL => fail!(Domain, "the range of _draw cannot be null"),
        0 => floats(seed, len)?,
        1.. => ints(seed, len, range as u64)?,
        _ => deal(seed, len, range.unsigned_abs() as usize)?,
    });
    if let Value::Vector(sizes) = dimensions { shape::reshape(sizes, flat) } else { Ok(flat) }
}

/// SplitMix64's output at a position.
#[inline(always)]
fn random_bits(seed: u64, position: usize) -> u64 {
    let state = seed.wrapping_add((position as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

/// The top 64 bits of `bits * range`, in steps that vector units have. The bias is below one in 2^32.
#[inline(always)]
fn scale(bits: u64, range: u32) -> u64 {
    ((bits >> 32) * u64::from(range) + (((bits & 0xffff_ffff) * u64::from(range)) >> 32)) >> 32
}

#[inline(always)]
fn below(bits: u64, range: u64) -> u64 {
    u32::try_from(range).map_or_else(|_| fastrand::Rng::with_seed(bits).u64(..range), |range| scale(bits, range))
}

fn floats(seed: u64, len: usize) -> Result<Vector> {
    let mut floats = Buffer::unfilled(len)?;
    parallel::fill(&mut floats, 2, |span, out| {
        vectorized!(for (at, out) in out.iter_mut().enumerate() {
            *out = f64::from_bits(1f64.to_bits() | random_bits(seed, span.start + at) >> 12) - 1.0;
        })
    })?;
    Ok(floats.into())
}

fn ints(seed: u64, len: usize, range: u64) -> Result<Vector> {
    generate(Kind::Int, len, Bounds::below(range as usize), &|span, out| match u32::try_from(range) {
        Ok(range) => vectorized!(for (at, out) in out.iter_mut().enumerate() {
            *out = scale(random_bits(seed, span.start + at), range) as i64;
        }),
        Err(_) => span.zip(out).for_each(|(at, out)| *out = below(random_bits(seed, at), range) as i64),
    })
}

/// The first `len` steps of a Fisher-Yates shuffle of `0..range`.
fn deal(seed: u64, len: usize, range: usize) -> Result<Vector> {
    if len > range {
        fail!(Length, "{len} different ints cannot be drawn from {range}");
    }
    let (bounds, pick) = (Bounds::below(range), |at| at + below(random_bits(seed, at), (range - at) as u64) as usize);
    if range / DENSE_DEAL <= len {
        return with_int_type!(bounds.int_storage(), T => {
            let mut pack = Buffer::collect((0..range).map(|card| T::from_low_bits(card as i64)))?;
            for span in parallel::spans(len, parallel::span()) {
                attention::poll()?;
                span.for_each(|at| pack.swap(at, pick(at)));
            }
            Ok(Vector::from(pack).with_bounds(bounds).slice(0..len))
        });
    }
    let (mut hand, mut moved) = (Buffer::<i64>::with_capacity(len)?, HashMap::default());
    for at in 0..len {
        attention::poll()?;
        let (picked, displaced) = (pick(at), moved.remove(&at).unwrap_or(at));
        hand.push(if picked == at { displaced } else { moved.insert(picked, displaced).unwrap_or(picked) } as i64)?;
    }
    Vector::from(hand).narrowed()
}
