//! What Parquet's types become, and their plain encoding.

use std::borrow::Cow;

use parquet::basic::{ConvertedType as Converted, LogicalType as Logical, TimeUnit, Type as Physical};
use parquet::schema::types::ColumnDescriptor;

use super::guard::damaged;
use crate::error::ErrorKind::{self, Domain, Type};
use crate::error::{Error, Result};
use crate::io::table::column::Piece;
use crate::io::table::number::EXACT_IN_FLOAT;
use crate::io::table::symbols::SymbolCache;
use crate::value::Unit;
use crate::value::time::DAY;

/// The Julian day of 1970.01.01.
const EPOCH_DAY: i128 = 2_440_588;

#[derive(Clone, Copy)]
pub struct Meaning {
    pub physical: Physical,
    /// The bytes in a value, if they are fixed.
    size: Option<usize>,
    sense: Sense,
}

#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Truth,
    Signed,
    Unsigned,
    Float,
    /// An int to be divided by this power of ten.
    Decimal(i32),
    /// An int to be multiplied by this.
    Time(Unit, i64),
    /// Nanoseconds, then a Julian day: the timestamps of Spark and Impala.
    Julian,
    Text,
    Uuid,
}

impl Meaning {
    pub fn of(leaf: &ColumnDescriptor) -> Result<Self> {
        let physical = leaf.physical_type();
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        let sense = match (leaf.logical_type_ref(), leaf.converted_type(), physical) {
            _ if leaf.max_rep_level() > 0 => return Err(unheld(Type, "lists or maps")),
            (_, Converted::INTERVAL, _) => return Err(unheld(Type, "intervals of months and days")),
            (Some(Logical::Time(time)), ..) => Sense::Time(Unit::Span, nanoseconds(&time.unit)),
            (Some(Logical::Timestamp(time)), ..) => Sense::Time(Unit::Timestamp, nanoseconds(&time.unit)),
            (Some(Logical::Uuid), ..) => Sense::Uuid,
            (Some(Logical::Float16), ..) | (.., Physical::FLOAT | Physical::DOUBLE) => Sense::Float,
            (_, Converted::DECIMAL, _) => Sense::Decimal(leaf.type_scale()),
            (_, Converted::DATE, _) => Sense::Time(Unit::Date, 1),
            (_, Converted::TIME_MILLIS, _) => Sense::Time(Unit::Span, 1_000_000),
            (_, Converted::TIME_MICROS, _) => Sense::Time(Unit::Span, 1_000),
            (_, Converted::TIMESTAMP_MILLIS, _) => Sense::Time(Unit::Timestamp, 1_000_000),
            (_, Converted::TIMESTAMP_MICROS, _) => Sense::Time(Unit::Timestamp, 1_000),
            (_, Converted::UINT_32 | Converted::UINT_64, _) => Sense::Unsigned,
            (.., Physical::BOOLEAN) => Sense::Truth,
            (.., Physical::INT32 | Physical::INT64) => Sense::Signed,
            (.., Physical::INT96) => Sense::Julian,
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Sense::Text,
        };
        let size = match physical {
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::INT96 => Some(12),
            Physical::FIXED_LEN_BYTE_ARRAY => Some(leaf.type_length() as u32 as usize),
            Physical::BOOLEAN | Physical::BYTE_ARRAY => None,
        };
        Ok(Self { physical, size, sense })
    }

    pub fn unit(self) -> Option<Unit> {
        match self.sense {
            Sense::Time(unit, _) => Some(unit),
            Sense::Julian => Some(Unit::Timestamp),
            _ => None,
        }
    }

    /// Whether the plain encoding is that of our own floats.
    pub fn is_verbatim(self) -> bool {
        self.physical == Physical::DOUBLE && cfg!(target_endian = "little")
    }

    pub fn is_text(self) -> bool {
        self.sense == Sense::Text
    }

    /// Takes `count` values in the plain encoding from the front of `rest`. Booleans must all be taken at once.
    pub fn plain(self, rest: &mut &[u8], count: usize, cache: &mut SymbolCache) -> Result<Piece> {
        match (self.sense, self.size) {
            (Sense::Text, _) => Ok(Piece::Symbols(cache.symbols(rest, &self.arrays(rest, count)?, Cow::from))),
            (Sense::Uuid, _) => Ok(Piece::Symbols(cache.symbols(rest, &self.arrays(rest, count)?, uuid))),
            (Sense::Decimal(scale), _) => decimals(self.unscaled(rest, count)?, scale),
            (_, size) => {
                let len = size.map_or(count.div_ceil(8), |size| size * count);
                self.numbers(rest.split_off(..len).ok_or_else(short_page)?, count)
            }
        }
    }

    fn numbers(self, bytes: &[u8], count: usize) -> Result<Piece> {
        Ok(match self.sense {
            Sense::Truth => Piece::Ints((0..count).map(|index| (bytes[index / 8] >> (index % 8) & 1).into()).collect()),
            Sense::Signed => Piece::Ints(self.ints(bytes)),
            Sense::Unsigned if self.size == Some(4) => Piece::Ints(each(bytes, |int| u32::from_le_bytes(int).into())),
            Sense::Unsigned => Piece::Ints(held(self.ints(bytes).into_iter().map(|int| (int as u64).into()), "ints")?),
            Sense::Float => Piece::Floats(match self.size {
                Some(2) => each(bytes, |bits| half(u16::from_le_bytes(bits))),
                Some(4) => each(bytes, |bits| f32::from_le_bytes(bits).into()),
                _ => each(bytes, f64::from_le_bytes),
            }),
            Sense::Time(unit, factor) => {
                let counts = self.ints(bytes).into_iter().map(|count| i128::from(count) * i128::from(factor));
                Piece::Ints(held(counts, if unit == Unit::Timestamp { "timestamps (1677 to 2262)" } else { "times" })?)
            }
            Sense::Julian => {
                let instant = |[time @ .., a, b, c, d]: [u8; 12]| {
                    let day = i128::from(i32::from_le_bytes([a, b, c, d])) - EPOCH_DAY;
                    day * i128::from(DAY) + i128::from(i64::from_le_bytes(time))
                };
                Piece::Ints(held(each(bytes, instant).into_iter(), "timestamps (1677 to 2262)")?)
            }
            Sense::Decimal(_) | Sense::Text | Sense::Uuid => unreachable!("these are read as arrays of bytes"),
        })
    }

    fn ints(self, bytes: &[u8]) -> Vec<i64> {
        if self.size == Some(4) {
            each(bytes, |int| i32::from_le_bytes(int).into())
        } else {
            each(bytes, i64::from_le_bytes)
        }
    }

    /// The ints that decimals are stored as.
    fn unscaled(self, rest: &mut &[u8], count: usize) -> Result<Vec<i128>> {
        if let (Physical::INT32 | Physical::INT64, Some(size)) = (self.physical, self.size) {
            let bytes = rest.split_off(..size * count).ok_or_else(short_page)?;
            return Ok(self.ints(bytes).into_iter().map(i128::from).collect());
        }
        let wide = |bytes: &[u8]| {
            let sign = bytes.first().map_or(0, |&first| i128::from(first as i8 >> 7));
            let (excess, own) = bytes.split_at(bytes.len().saturating_sub(16));
            let int = own.iter().fold(sign, |int, &byte| int << 8 | i128::from(byte));
            (excess.iter().all(|&byte| byte == sign as u8) && int >> 127 == sign).then_some(int)
        };
        let all = *rest;
        let ints = self.arrays(rest, count)?.into_iter().map(|[start, end]| wide(&all[start as usize..end as usize]));
        ints.collect::<Option<_>>().ok_or_else(|| unheld(Domain, "decimals of more than 38 digits"))
    }

    /// Takes `count` arrays of bytes from the front of `rest`, and gives where each lay in it. Unless their size is
    /// fixed, each follows its length.
    fn arrays(self, rest: &mut &[u8], count: usize) -> Result<Vec<[u32; 2]>> {
        let (bytes, mut spans, mut end) = (&rest[..rest.len().min(u32::MAX as usize)], vec![[0; 2]; count], 0);
        let mut len = self.size.unwrap_or(0);
        for span in &mut spans {
            let start = end + if self.size.is_none() { 4 } else { 0 };
            if self.size.is_none() {
                let own = u32::from_le_bytes(*bytes.get(end..).and_then(<[u8]>::first_chunk).ok_or_else(short_page)?);
                // As a branch, this lets the processor run ahead while the lengths stay the same.
                if own as usize != len {
                    len = std::hint::black_box(own as usize);
                }
            }
            end = start + len;
            *span = [start as u32, end as u32];
        }
        *rest = if end <= bytes.len() { &rest[end..] } else { return Err(short_page()) };
        Ok(spans)
    }
}

fn decimals(unscaled: Vec<i128>, scale: i32) -> Result<Piece> {
    let divisor = 10f64.powi(scale);
    let float = |int: i128| match i64::try_from(int) {
        Ok(int) if int.unsigned_abs() <= EXACT_IN_FLOAT && scale <= 22 => int as f64 / divisor,
        // Dividing would round twice.
        _ => format!("{int}e{}", -i64::from(scale)).parse().expect("it is a number"),
    };
    Ok(match scale {
        0 => Piece::Ints(held(unscaled.into_iter(), "ints")?),
        _ => Piece::Floats(unscaled.into_iter().map(float).collect()),
    })
}

fn unheld(kind: ErrorKind, what: &str) -> Error {
    Error::new(kind, format_args!("it holds {what}")).with_hint("readwith's option columns can leave it out")
}

pub fn short_page() -> Error {
    damaged("a page has fewer values than it declares")
}

fn each<const N: usize, T>(bytes: &[u8], read: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&value| read(value)).collect()
}

/// Ints, if they all fit. `what` they are is for the error.
fn held(wide: impl Iterator<Item = i128>, what: &str) -> Result<Vec<i64>> {
    let mut fits = true;
    let ints = wide.inspect(|&int| fits &= i64::try_from(int).is_ok()).map(|int| int as i64).collect();
    if fits { Ok(ints) } else { Err(unheld(Domain, &format!("a value beyond the range of {what}"))) }
}

/// A 16-bit float.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

fn uuid(bytes: &[u8]) -> Cow<'_, [u8]> {
    let pair = |(index, byte)| format!("{}{byte:02x}", if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" });
    bytes.iter().enumerate().map(pair).collect::<String>().into_bytes().into()
}
