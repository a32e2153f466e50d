//! Dates, times and timestamps: their units, the calendar, and their text.

use std::io::Write;

use super::{INFINITY, NULL};

pub const SECOND: i64 = 1_000_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// What the int inside a date, time or timestamp counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// Days since 1970.01.01.
    Date,
    /// k's time: a span of nanoseconds.
    Span,
    /// Nanoseconds since 1970.01.01D00:00 UTC, which reach from 1677 to 2262.
    Timestamp,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Span => "time",
            Self::Timestamp => "timestamp",
        }
    }

    /// The letter that follows `0N` or `0I` in a literal of this unit.
    pub fn suffix(self) -> u8 {
        match self {
            Self::Date => b'd',
            Self::Span => b't',
            Self::Timestamp => b'p',
        }
    }
}

/// The days since 1970 of a date, if the calendar has it.
pub fn date_from_parts(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = jiff::civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    // Counting from March puts each leap day last in its year.
    let (year, month) = if date.month() > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    Some(365 * year + leap_days + (153 * month + 2) / 5 + day - 719_469)
}

/// The calendar date of a count of days, if its year is within 9999 of year 0.
pub fn civil_date(days: i64) -> Option<jiff::civil::Date> {
    EPOCH.checked_add(jiff::SignedDuration::from_secs(days.checked_mul(86_400)?)).ok()
}

const EPOCH: jiff::civil::Date = jiff::civil::date(1970, 1, 1);

/// Reads `2024.01.15`, `09:30`, `09:30:00.250` or `2024.01.15D09:30`, or a null such as `0Nd`.
pub fn parse(text: &[u8]) -> Option<(Unit, i64)> {
    if let [b'0', b'N', suffix] = text {
        return [Unit::Date, Unit::Span, Unit::Timestamp]
            .into_iter()
            .find(|unit| unit.suffix() == *suffix)
            .map(|unit| (unit, NULL));
    }
    match text.iter().position(|&byte| byte == b'D') {
        Some(at) => {
            let time = parse_span(&text[at + 1..]).filter(|time| (0..DAY).contains(time))?;
            Some((Unit::Timestamp, parse_date(&text[..at])?.checked_mul(DAY)?.checked_add(time)?))
        }
        None if text.contains(&b':') => Some((Unit::Span, parse_span(text)?)),
        None => Some((Unit::Date, parse_date(text)?)),
    }
}

fn digits(text: &[u8]) -> Option<i64> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
    text.iter()
        .try_fold(0i64, |number, byte| number.checked_mul(10)?.checked_add(digit(byte)?))
        .filter(|_| !text.is_empty())
}

fn parse_date(text: &[u8]) -> Option<i64> {
    let [_, _, _, _, b'.', _, _, b'.', _, _] = text else { return None };
    date_from_parts(digits(&text[..4])?, digits(&text[5..7])?, digits(&text[8..])?)
}

/// Reads `hh:mm`, `hh:mm:ss` or `hh:mm:ss.fffffffff` as nanoseconds. It may be negative, or more than a day.
pub fn parse_span(text: &[u8]) -> Option<i64> {
    if let Some(rest) = text.strip_prefix(b"-").filter(|rest| !rest.starts_with(b"-")) {
        return parse_span(rest).map(|span| -span);
    }
    let (hours, rest) = text.split_at(text.iter().position(|&byte| byte == b':')?);
    let sixtieths = |text: &[u8]| digits(text).filter(|&count| count < 60);
    let within_hour = match rest {
        [b':', _, _] => 0,
        [b':', _, _, b':', _, _] => sixtieths(&rest[4..])? * SECOND,
        [b':', _, _, b':', _, _, b'.', fraction @ ..] if fraction.len() <= 9 => {
            sixtieths(&rest[4..6])? * SECOND + digits(fraction)? * 10i64.pow(9 - fraction.len() as u32)
        }
        _ => return None,
    } + sixtieths(&rest[1..3])? * MINUTE;
    digits(hours)?.checked_mul(HOUR)?.checked_add(within_hour)
}

/// Appends the text that [`parse`] reads. A date beyond the calendar shows as an infinity.
pub fn write(unit: Unit, count: i64, out: &mut Vec<u8>) {
    let date = civil_date(if unit == Unit::Date { count } else { count.div_euclid(DAY) });
    let (Some(date), true) = (date, count.unsigned_abs() < INFINITY as u64) else {
        out.extend(
            if count == NULL {
                "0N"
            } else if count < 0 {
                "-0I"
            } else {
                "0I"
            }
            .bytes(),
        );
        return out.push(unit.suffix());
    };
    if unit != Unit::Span {
        let _ = write!(out, "{:04}.{:02}.{:02}", date.year(), date.month(), date.day());
    }
    match unit {
        Unit::Date => {}
        Unit::Span => write_span(count, out),
        Unit::Timestamp => {
            out.push(b'D');
            write_span(count.rem_euclid(DAY), out);
        }
    }
}

/// Appends `hh:mm:ss`, and as many of milli-, micro- and nanoseconds as are not zero.
pub fn write_span(span: i64, out: &mut Vec<u8>) {
    let (sign, span) = (if span < 0 { "-" } else { "" }, span.saturating_abs());
    let _ = write!(out, "{sign}{:02}:{:02}:{:02}", span / HOUR, span / MINUTE % 60, span / SECOND % 60);
    let _ = match span % SECOND {
        0 => Ok(()),
        nanos if nanos % 1_000_000 == 0 => write!(out, ".{:03}", nanos / 1_000_000),
        nanos if nanos % 1_000 == 0 => write!(out, ".{:06}", nanos / 1_000),
        nanos => write!(out, ".{nanos:09}"),
    };
}
