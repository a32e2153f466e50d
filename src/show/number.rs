//! Numbers as text.
//!
//! A float is rounded to its significant digits in exact 128-bit arithmetic, several times faster than `format!`,
//! which is kept for magnitudes that do not fit.

use crate::value::{INFINITY, NULL};

/// The significant digits shown until `\p` says otherwise.
pub const DEFAULT_PRECISION: usize = 7;
/// The most significant digits that a float has.
pub const MAX_PRECISION: usize = 17;

const POWERS_OF_FIVE: [u128; 33] = {
    let mut powers = [1; 33];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 5 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// Appends an int: its digits, or `0N`, `0I` or `-0I`.
#[inline]
pub fn write_int(int: i64, out: &mut Vec<u8>) {
    match int {
        NULL => out.extend(b"0N"),
        INFINITY => out.extend(b"0I"),
        _ if int == -INFINITY => out.extend(b"-0I"),
        _ => out.extend(itoa::Buffer::new().format(int).as_bytes()),
    }
}

/// Appends a float as C's `%.{precision}g` would, or `0n`, `0i` or `-0i`. Precision 0 gives the fewest digits that
/// read back as the same float. A whole number gets no `.0`: see [`mark_as_float`].
pub fn write_float(float: f64, precision: usize, out: &mut Vec<u8>) {
    if float.is_nan() {
        return out.extend(b"0n");
    } else if float.is_sign_negative() {
        out.push(b'-');
    }
    match float.abs() {
        0.0 => out.push(b'0'),
        f64::INFINITY => out.extend(b"0i"),
        size if precision == 0 => Decimal::parse(&format!("{size:e}")).write(MAX_PRECISION, out),
        size => {
            let precision = precision.min(MAX_PRECISION);
            let rounded = Decimal::round(size, precision);
            rounded.unwrap_or_else(|| Decimal::parse(&format!("{size:.*e}", precision - 1))).write(precision, out);
        }
    }
}

/// Appends `.0` if the floats written from `start` on would read back as ints.
pub fn mark_as_float(start: usize, out: &mut Vec<u8>) {
    if out[start..].iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b' ')) {
        out.extend(b".0");
    }
}

/// A count of things in words: "1 row", "2,500 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

fn with_commas(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// A positive number's significant digits, and the power of ten of the first.
struct Decimal {
    digits: u64,
    exponent: i32,
}

impl Decimal {
    /// `size` to `precision` digits, ties to even, unless it is very large or very small.
    fn round(size: f64, precision: usize) -> Option<Self> {
        let binary_exponent = (size.to_bits() >> 52) as i32 - 1023;
        let mantissa = size.to_bits() & ((1 << 52) - 1) | 1 << 52;
        let bound = POWERS_OF_FIVE[precision] << precision;
        // 78913 / 2^18 is log10(2), so this is the exponent or one below it.
        let mut exponent = (binary_exponent * 78913) >> 18;
        loop {
            let digits = scaled(mantissa, binary_exponent - 52, precision as i32 - 1 - exponent)?;
            if digits < bound {
                return Some(Self { digits: digits as u64, exponent });
            }
            exponent += 1;
        }
    }

    /// Reads what `{:e}` writes.
    fn parse(text: &str) -> Self {
        let (digits, exponent) = text.split_once('e').expect("the text has an exponent");
        let digits = digits.bytes().filter(u8::is_ascii_digit).fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
        Self { digits, exponent: exponent.parse().expect("the exponent is an int") }
    }

    fn write(self, precision: usize, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits).trim_end_matches('0').as_bytes();
        let mut write_with_point = |whole: usize| match digits.split_at_checked(whole) {
            Some((whole, fraction @ [_, ..])) => {
                out.extend(whole);
                out.push(b'.');
                out.extend(fraction);
            }
            _ => {
                out.extend(digits);
                out.resize(out.len() + whole - digits.len(), b'0');
            }
        };
        match self.exponent {
            exponent @ 0.. if exponent < precision as i32 => write_with_point(exponent as usize + 1),
            exponent @ -4..0 => {
                out.extend(&b"0.000"[..(1 - exponent) as usize]);
                out.extend(digits);
            }
            exponent => {
                write_with_point(1);
                out.extend(if exponent < 0 { b"e-" } else { b"e+" });
                out.extend((exponent.abs() < 10).then_some(b'0'));
                write_int(exponent.abs().into(), out);
            }
        }
    }
}

/// `mantissa * 2^twos * 10^tens` to the nearest int, ties to even, if the working fits 128 bits.
#[inline]
fn scaled(mantissa: u64, twos: i32, tens: i32) -> Option<u128> {
    let fives = *POWERS_OF_FIVE.get(tens.unsigned_abs() as usize)?;
    let shift = |number: u128, by: i32| (by < number.leading_zeros() as i32).then(|| number << by.max(0));
    let twos = twos + tens;
    let (above, below) = if tens < 0 { (mantissa.into(), fives) } else { (u128::from(mantissa) * fives, 1) };
    let (above, below) = (shift(above, twos)?, shift(below, -twos)?);
    let quotient = if tens < 0 { above / below } else { above >> (-twos).max(0) };
    let remainder = above - quotient * below;
    Some(quotient + u128::from(2 * remainder + (quotient & 1) > below))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(float: f64, precision: usize) -> String {
        let mut out = Vec::new();
        write_float(float, precision, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn lays_digits_out_as_printf_does() {
        for (float, precision, text) in [
            (1234567.0, 7, "1234567"),
            (9999999.5, 7, "1e+07"),
            (1200.0, 7, "1200"),
            (-0.00012345678, 7, "-0.0001234568"),
            (0.000012, 7, "1.2e-05"),
            (2.5, 1, "2"),
            (3.5, 1, "4"),
            (0.1, 17, "0.10000000000000001"),
            (0.1, 0, "0.1"),
            (1e300, 7, "1e+300"),
            (5e-324, 3, "4.94e-324"),
            (f64::NEG_INFINITY, 7, "-0i"),
            (-f64::NAN, 7, "0n"),
        ] {
            assert_eq!(shown(float, precision), text);
        }
    }

    #[test]
    fn rounds_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30_000 {
            let float = match random.u8(..3) {
                0 => f64::from_bits(random.u64(..f64::INFINITY.to_bits())),
                1 => random.f64() * 10f64.powi(random.i32(-40..50)),
                _ => f64::from(random.u16(..)) / f64::from(1 << random.u8(..12)),
            };
            let precision = random.usize(1..=MAX_PRECISION);
            let expected = format!("{float:.*e}", precision - 1);
            assert_eq!(shown(float, precision).parse::<f64>(), expected.parse(), "{float:e} to {precision} digits");
        }
    }
}
