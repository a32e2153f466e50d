//! Dates and times as files spell them.

use jiff::fmt::strtime::BrokenDownTime;

use crate::value::time::{self, DAY, HOUR, MINUTE};
use crate::value::{NULL, Unit};

/// Which spellings of a date are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// `2024-01-31` alone.
    Iso,
    /// Those with one meaning: `2024/1/31`, `31.01.2024`, `31 Jan 2024`, `January 31, 2024`.
    Evident,
    /// Those and `31/01/2024`.
    DayFirst,
    /// Those and `1/31/2024`.
    MonthFirst,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The count of `unit` that all of `text` spells. A date alone is also a timestamp, and a zone is converted to UTC.
pub fn parse(text: &[u8], unit: Unit, order: Order) -> Option<i64> {
    if unit == Unit::Span {
        return clock(text);
    }
    let mut rest = text;
    let days = iso_date(&mut rest).or_else(|| spelled_date(&mut rest, order))?;
    match (unit, rest) {
        (Unit::Date, []) => Some(days),
        (Unit::Timestamp, []) => instant(days, 0),
        (Unit::Timestamp, [b',', b' ', time @ ..] | [b'T' | b' ' | b'D', time @ ..]) => {
            let (time, offset) = split_zone(time)?;
            instant(days, clock(time).filter(|time| (0..DAY).contains(time))? - offset)
        }
        _ => None,
    }
}

fn instant(days: i64, time: i64) -> Option<i64> {
    i64::try_from(i128::from(days) * i128::from(DAY) + i128::from(time)).ok().filter(|&count| count != NULL)
}

#[inline]
fn iso_date(rest: &mut &[u8]) -> Option<i64> {
    let (date @ [_, _, _, _, b'-', _, _, b'-', _, _], after) = rest.split_first_chunk()? else { return None };
    let days = time::date_from_parts(digits(&date[..4])?, digits(&date[5..7])?, digits(&date[8..])?)?;
    *rest = after;
    Some(days)
}

#[inline]
fn digits(text: &[u8]) -> Option<i64> {
    text.iter().try_fold(0, |number, byte| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0')))
}

/// One of the three parts of a date.
enum Part {
    Year(i64),
    DayOrMonth(i64),
    Month(i64),
}

fn spelled_date(rest: &mut &[u8], order: Order) -> Option<i64> {
    use Part::{DayOrMonth, Month, Year};
    let is_gap = |byte: &u8| b"-/., ".contains(byte);
    let (first, gap) = (part(rest)?, take(rest, is_gap));
    let (second, second_gap) = (part(rest)?, take(rest, is_gap));
    let numeric = gap == second_gap && matches!(gap, b"-" | b"/" | b".");
    let (year, month, day) = match (first, second, part(rest)?, order) {
        (.., Order::Iso) => return None,
        (Year(year), DayOrMonth(month), DayOrMonth(day), _) if numeric => (year, month, day),
        (Year(year), Month(month), DayOrMonth(day), _)
        | (DayOrMonth(day), Month(month), Year(year), _)
        | (Month(month), DayOrMonth(day), Year(year), _) => (year, month, day),
        (DayOrMonth(month), DayOrMonth(day), Year(year), Order::MonthFirst) if numeric => (year, month, day),
        (DayOrMonth(day), DayOrMonth(month), Year(year), _) if numeric && (gap == b"." || order == Order::DayFirst) => {
            (year, month, day)
        }
        _ => return None,
    };
    time::date_from_parts(year, month, day)
}

fn part(rest: &mut &[u8]) -> Option<Part> {
    match take(rest, u8::is_ascii_digit) {
        year @ [_, _, _, _] => digits(year).map(Part::Year),
        number @ ([_] | [_, _]) => digits(number).map(Part::DayOrMonth),
        [] => {
            let name = take(rest, u8::is_ascii_alphabetic);
            let is_named =
                |month: &&str| month.as_bytes().get(..name.len()).is_some_and(|x| x.eq_ignore_ascii_case(name));
            Some(Part::Month(MONTHS.iter().position(is_named).filter(|_| name.len() >= 3)? as i64 + 1))
        }
        _ => None,
    }
}

fn take<'a>(rest: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| test(byte)).count());
    taken
}

/// A time of day or a span, perhaps with `AM` or `PM`.
fn clock(text: &[u8]) -> Option<i64> {
    match text {
        [time @ .., half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M'] => {
            let time = time::parse_span(time.trim_ascii_end()).filter(|time| (HOUR..13 * HOUR).contains(time))?;
            Some(time % (12 * HOUR) + if half.eq_ignore_ascii_case(&b'p') { 12 * HOUR } else { 0 })
        }
        _ => time::parse_span(text),
    }
}

/// A time, and how far ahead of UTC the zone after it is: `Z`, `UTC`, `+01`, `+0100` or `+01:00`.
fn split_zone(text: &[u8]) -> Option<(&[u8], i64)> {
    if let Some(time) = text.strip_suffix(b"Z").or(text.strip_suffix(b" UTC")).or(text.strip_suffix(b" GMT")) {
        return Some((time, 0));
    }
    let Some(sign) = text.iter().position(|&byte| byte == b'+' || byte == b'-') else { return Some((text, 0)) };
    let (hours, minutes) = match text[sign + 1..] {
        [a, b] => (digits(&[a, b])?, 0),
        [a, b, c, d] | [a, b, b':', c, d] => (digits(&[a, b])?, digits(&[c, d])?),
        _ => return None,
    };
    let offset = (hours < 24 && minutes < 60).then_some(hours * HOUR + minutes * MINUTE)?;
    Some((text[..sign].trim_ascii_end(), if text[sign] == b'-' { -offset } else { offset }))
}

/// What a `strptime` format spells: a date, a time or both.
pub fn unit_of(format: &str) -> Unit {
    let directives = || format.split('%').skip(1).filter_map(|rest| rest.chars().find(char::is_ascii_alphabetic));
    match (directives().any(|c| "YyFDGs".contains(c)), directives().any(|c| "HIklMTRs".contains(c))) {
        (true, true) => Unit::Timestamp,
        (false, true) => Unit::Span,
        _ => Unit::Date,
    }
}

/// Reads `text` by a `strptime` format that spells `unit`.
pub fn parse_by(text: &[u8], unit: Unit, format: &str) -> Option<i64> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    let days =
        || parts.to_date().ok().and_then(|d| time::date_from_parts(d.year().into(), d.month().into(), d.day().into()));
    let time = || Some(parts.to_time().ok()?.duration_since(jiff::civil::Time::MIN).as_nanos() as i64);
    match (unit, parts.to_timestamp()) {
        (Unit::Date, _) => days(),
        (Unit::Span, _) => time(),
        (Unit::Timestamp, Ok(instant)) => instant.as_nanosecond().try_into().ok(),
        (Unit::Timestamp, _) => instant(days()?, time()?),
    }
}

/// Appends a date, time or timestamp as ISO 8601 has it.
pub fn write(unit: Unit, count: i64, out: &mut Vec<u8>) {
    let pair = |number: i64| [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8];
    let date = time::civil_date(if unit == Unit::Date { count } else { count.div_euclid(DAY) });
    let Some(date) = date.filter(|date| date.year() >= 0) else { return time::write(unit, count, out) };
    if unit != Unit::Span {
        let [century, year, month, day] =
            [date.year() / 100, date.year() % 100, date.month().into(), date.day().into()]
                .map(|part| pair(part.into()));
        out.extend_from_slice(&[
            century[0], century[1], year[0], year[1], b'-', month[0], month[1], b'-', day[0], day[1],
        ]);
    }
    let time = match unit {
        Unit::Date => return,
        Unit::Span if !(0..DAY).contains(&count) => return time::write_span(count, out),
        Unit::Span => count,
        Unit::Timestamp => {
            out.push(b'T');
            count.rem_euclid(DAY)
        }
    };
    // The same text as `write_span` gives, several times sooner.
    let [hour, minute, second] = [time / HOUR, time / MINUTE % 60, time / time::SECOND % 60].map(pair);
    out.extend_from_slice(&[hour[0], hour[1], b':', minute[0], minute[1], b':', second[0], second[1]]);
    if time % time::SECOND != 0 {
        let point = out.len();
        out.extend_from_slice(itoa::Buffer::new().format(time::SECOND + time % time::SECOND).as_bytes());
        out[point] = b'.';
        while out.ends_with(b"000") {
            out.truncate(out.len() - 3);
        }
    }
}
