//! Functions of floats.
//!
//! `exp`, `log`, `sin` and `cos` are branch-free series that vectorise, good to about an ulp. They use only
//! correctly rounded operations, so every processor gives the same bits, and atoms go through the same code.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use crate::kernel::convert::map;
use crate::kernel::op::{self, Math};
use crate::kernel::simd::vectorized;

/// Adding this rounds a float below 2^51 and leaves the whole number in the low bits.
const MAGIC: f64 = (3i64 << 51) as f64;
/// What `LN_2` lacks of the true value.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
/// What `FRAC_PI_2` lacks of the true value, in two parts.
const HALF_PI_REST: [f64; 2] = [6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
/// Beyond this an angle needs more digits of pi than those.
const LARGE_ANGLE: f64 = 1e9;

pub fn apply(function: Math, items: &[f64], out: &mut [f64]) {
    let one_by_one = |f: fn(f64) -> f64, out: &mut [f64]| out.iter_mut().zip(items).for_each(|(out, &x)| *out = f(x));
    match function {
        Math::Square => map(items, out, |x| x * x),
        Math::Sqrt => map(items, out, f64::sqrt),
        Math::Floor => map(items, out, f64::floor),
        Math::Exp => map(items, out, exp),
        Math::Log => map(items, out, log),
        Math::Sin => wave(items, 0, out, f64::sin),
        Math::Cos => wave(items, 1, out, f64::cos),
        Math::Tan => one_by_one(f64::tan, out),
        Math::Asin => one_by_one(f64::asin, out),
        Math::Acos => one_by_one(f64::acos, out),
        Math::Atan => one_by_one(f64::atan, out),
        Math::Sinh => one_by_one(f64::sinh, out),
        Math::Cosh => one_by_one(f64::cosh, out),
        Math::Tanh => one_by_one(f64::tanh, out),
    }
}

/// The function on one number.
pub fn of(function: Math, x: f64) -> f64 {
    let mut out = [0.0];
    apply(function, &[x], &mut out);
    out[0]
}

/// Tolerant floor, or with `up` ceiling, to ints.
pub fn round_to_ints(items: &[f64], up: bool, out: &mut [i64]) {
    let sign = if up { -1.0 } else { 1.0 };
    let headroom = vectorized!({
        let (sign, flip, mut headroom) = (sign, -i64::from(up), 0);
        for (out, &x) in out.iter_mut().zip(items) {
            let (x, shifted) = (sign * x, sign * x + MAGIC);
            let nearest = shifted - MAGIC;
            let overshot = nearest - x > op::slack(x, nearest);
            let whole = (shifted.to_bits().wrapping_sub(MAGIC.to_bits()) as i64).wrapping_sub(overshot.into());
            *out = (whole ^ flip).wrapping_sub(flip);
            headroom |= (MAGIC / 4.0).to_bits().wrapping_sub(x.abs().to_bits());
        }
        headroom
    });
    // The top bit tells of a null, or of a float too large for the quick way.
    if (headroom as i64) < 0 {
        map(
            items,
            out,
            #[inline(always)]
            move |x| op::whole_to_int(sign * op::floor(sign * x)),
        );
    }
}

fn all_below(items: &[f64], limit: f64) -> bool {
    vectorized!(items.iter().map(|x| usize::from(x.abs() < limit)).sum::<usize>()) == items.len()
}

/// `N` terms of the exponential's series, `1/first!` and every `step`th after it, with the given alternation.
const fn factorials<const N: usize>(first: usize, step: usize, alternation: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut sign, mut n) = ([0.0; N], 1.0, 1.0, 1);
    while n < first + step * N {
        factorial *= n as f64;
        if n >= first && (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = sign / factorial;
            sign *= alternation;
        }
        n += 1;
    }
    terms
}

/// The even and odd terms are summed apart, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<const N: usize>(terms: [f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, terms[N - 2], terms[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        (even, odd) = (even.mul_add(square, terms[2 * pair]), odd.mul_add(square, terms[2 * pair + 1]));
    }
    odd.mul_add(x, even)
}

#[inline(always)]
fn exp(x: f64) -> f64 {
    let x = x.clamp(-746.0, 710.0);
    let shifted = x.mul_add(LOG2_E, MAGIC);
    let twos = shifted - MAGIC;
    let rest = twos.mul_add(-LN_2_REST, twos.mul_add(-LN_2, x));
    let series = (rest * rest).mul_add(polynomial(const { factorials::<12>(2, 1, 1.0) }, rest), rest) + 1.0;
    // Scaling in two halves reaches overflow and the subnormals.
    let biased = shifted.to_bits().wrapping_add(2 * 1023) & 0xfff;
    series * f64::from_bits((biased / 2) << 52) * f64::from_bits((biased - biased / 2) << 52)
}

#[inline(always)]
fn log(x: f64) -> f64 {
    const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    const TERMS: [f64; 10] =
        [2. / 3., 2. / 5., 2. / 7., 2. / 9., 2. / 11., 2. / 13., 2. / 15., 2. / 17., 2. / 19., 2. / 21.];
    let (normal, bias) = if x < f64::MIN_POSITIVE { (x * (1u64 << 54) as f64, 1023.0 + 54.0) } else { (x, 1023.0) };
    // Split into a power of two and a part between the roots of a half and of two.
    let moved = normal.to_bits().wrapping_add(1f64.to_bits() - ROOT_HALF);
    let twos = f64::from_bits(MAGIC.to_bits() + (moved >> 52)) - (MAGIC + bias);
    let f = f64::from_bits((moved & ((1 << 52) - 1)) + ROOT_HALF) - 1.0;
    // log(1+f) is twice the inverse hyperbolic tangent of s, and 2s is f - s*f.
    let s = f / (2.0 + f);
    let correction = s * (s * s).mul_add(polynomial(TERMS, s * s), -f);
    let result = twos.mul_add(LN_2, f + twos.mul_add(LN_2_REST, correction));
    if (x > 0.0) & (x < f64::INFINITY) {
        result
    } else if x == 0.0 {
        f64::NEG_INFINITY
    } else if x < 0.0 {
        f64::NAN
    } else {
        x
    }
}

/// The sine of each item plus `phase` quarter turns.
fn wave(items: &[f64], phase: u64, out: &mut [f64], exactly: fn(f64) -> f64) {
    map(
        items,
        out,
        #[inline(always)]
        move |x| {
            let shifted = x.mul_add(FRAC_2_PI, MAGIC);
            let (quarters, quadrant) = (MAGIC - shifted, shifted.to_bits().wrapping_add(phase));
            let rest =
                quarters.mul_add(HALF_PI_REST[1], quarters.mul_add(HALF_PI_REST[0], quarters.mul_add(FRAC_PI_2, x)));
            let square = rest * rest;
            let sine = (-square * rest).mul_add(polynomial(const { factorials::<8>(3, 2, -1.0) }, square), rest);
            let cosine = (-square).mul_add(polynomial(const { factorials::<8>(2, 2, -1.0) }, square), 1.0);
            f64::from_bits((if quadrant & 1 == 0 { sine } else { cosine }).to_bits() ^ (quadrant & 2) << 62)
        },
    );
    if !all_below(items, LARGE_ANGLE) {
        out.iter_mut().zip(items).filter(|(_, x)| x.abs() >= LARGE_ANGLE).for_each(|(out, &x)| *out = exactly(x));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::tuning::in_every_tuning;

    #[test]
    fn series_are_within_two_ulps_of_the_system_library_and_the_same_at_every_level() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut items = vec![0.0, 1.0, -1.0, 709.78, 709.79, -745.1, -746.0, 5e-324, 1e-310, f64::MAX, f64::INFINITY];
        items.extend([f64::NAN, f64::NEG_INFINITY, std::f64::consts::PI, 1e9, 1e22]);
        for scale in [1e-8, 1.0, 3.0, 700.0, 1e8] {
            items.extend((0..1000).map(|_| (2.0 * random.f64() - 1.0) * scale));
        }
        let functions = [
            (Math::Exp, f64::exp as fn(f64) -> f64),
            (Math::Log, f64::ln),
            (Math::Sin, f64::sin),
            (Math::Cos, f64::cos),
        ];
        for (function, exact) in functions {
            let one_by_one: Vec<f64> = items.iter().map(|&x| of(function, x)).collect();
            for (&x, &ours) in items.iter().zip(&one_by_one) {
                let close = ours.to_bits().abs_diff(exact(x).to_bits()) <= 2 || ours.is_nan() && exact(x).is_nan();
                assert!(close, "{function:?} of {x:e}: {ours:e}, not {:e}", exact(x));
            }
            in_every_tuning(|| {
                let mut out = vec![0.0; items.len()];
                apply(function, &items, &mut out);
                assert!(out.iter().zip(&one_by_one).all(|(a, b)| a == b || a.is_nan() && b.is_nan()));
            });
        }
    }
}
