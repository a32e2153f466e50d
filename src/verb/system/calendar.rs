//! The parts of dates, times and timestamps, and the ways from one unit to another.

use jiff::civil;

use super::blocks::map_ints;
use crate::error::{Result, fail};
use crate::value::time::{self, DAY, HOUR, MINUTE, SECOND, civil_date};
use crate::value::{Kind, NULL, Unit, Vector};

/// Something that a cast takes from a time.
pub struct Part {
    name: &'static str,
    source: Source,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
enum Source {
    /// A function of a date and its count of days.
    Date(fn(civil::Date, i64) -> i64),
    /// A function of the whole seconds in a time, or in a timestamp's day.
    Seconds(fn(i64) -> i64),
}

const DATE: Kind = Kind::Time(Unit::Date);
const SPAN: Kind = Kind::Time(Unit::Span);

static PARTS: &[Part] = &[
    Part { name: "year", source: Source::Date(|date, _| date.year().into()), kind: Kind::Int },
    Part { name: "mm", source: Source::Date(|date, _| date.month().into()), kind: Kind::Int },
    Part { name: "dd", source: Source::Date(|date, _| date.day().into()), kind: Kind::Int },
    Part { name: "weekday", source: Source::Date(|_, days| weekday(days)), kind: Kind::Int },
    Part { name: "month", source: Source::Date(|date, days| days + 1 - i64::from(date.day())), kind: DATE },
    Part { name: "week", source: Source::Date(|_, days| days - weekday(days)), kind: DATE },
    Part { name: "hh", source: Source::Seconds(|seconds| seconds / (HOUR / SECOND)), kind: Kind::Int },
    Part { name: "uu", source: Source::Seconds(|seconds| seconds / 60 % 60), kind: Kind::Int },
    Part { name: "ss", source: Source::Seconds(|seconds| seconds % 60), kind: Kind::Int },
    Part { name: "minute", source: Source::Seconds(|seconds| seconds / 60 * MINUTE), kind: SPAN },
    Part { name: "second", source: Source::Seconds(|seconds| seconds * SECOND), kind: SPAN },
];

/// Monday is 0; day 0 was a Thursday.
fn weekday(days: i64) -> i64 {
    (days + 3).rem_euclid(7)
}

impl Part {
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        PARTS.iter().find(|part| part.name.as_bytes() == name)
    }

    pub fn names() -> String {
        PARTS.iter().map(|part| part.name).collect::<Vec<_>>().join(" ")
    }

    pub fn of(&self, times: &Vector) -> Result<Vector> {
        match (self.source, times.kind()) {
            (Source::Date(part), Kind::Time(unit @ (Unit::Date | Unit::Timestamp))) => {
                let days = change_unit(times, unit, Unit::Date)?;
                map_ints(&days, self.kind, |days| civil_date(days).map_or(NULL, |date| part(date, days)))
            }
            (Source::Seconds(part), Kind::Time(Unit::Timestamp)) => {
                map_ints(times, self.kind, |nanos| part(nanos.rem_euclid(DAY) / SECOND))
            }
            (Source::Seconds(part), SPAN) => map_ints(times, self.kind, |nanos| part(nanos / SECOND)),
            (source, kind) => {
                let needed = if matches!(source, Source::Date(_)) { "dates" } else { "times" };
                fail!(Type, "`{}$ takes {needed} or timestamps, not {}s", self.name, kind.name())
            }
        }
    }
}

pub fn change_unit(times: &Vector, from: Unit, to: Unit) -> Result<Vector> {
    let kind = Kind::Time(to);
    match (from, to) {
        _ if from == to => Ok(times.clone()),
        (Unit::Timestamp, Unit::Date) => map_ints(times, kind, |nanos| nanos.div_euclid(DAY)),
        (Unit::Timestamp, Unit::Span) => map_ints(times, kind, |nanos| nanos.rem_euclid(DAY)),
        (Unit::Date, Unit::Timestamp) => map_ints(times, kind, |days| days.checked_mul(DAY).unwrap_or(NULL)),
        _ => fail!(Type, "a {} cannot be made a {}", from.name(), to.name()),
    }
}

/// Reads a time written as a k literal or as in ISO 8601. No text is the null.
pub fn read(unit: Unit, text: &[u8]) -> Option<i64> {
    let text = text.trim_ascii();
    let (found, count) = if text.is_empty() { (unit, NULL) } else { time::parse(text).or_else(|| read_iso(text))? };
    match (found, unit) {
        _ if found == unit || count == NULL => Some(count),
        (Unit::Timestamp, Unit::Date) => Some(count.div_euclid(DAY)),
        (Unit::Timestamp, Unit::Span) => Some(count.rem_euclid(DAY)),
        (Unit::Date, Unit::Timestamp) => count.checked_mul(DAY),
        _ => None,
    }
}

fn read_iso(text: &[u8]) -> Option<(Unit, i64)> {
    let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
    let Some(time) = pieces.time() else { return Some((Unit::Date, days(pieces.date()))) };
    let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
    Some((Unit::Timestamp, timestamp(pieces.date(), time, offset)?))
}

/// The days from 1970 to a date.
pub fn days(date: civil::Date) -> i64 {
    date.duration_since(civil::date(1970, 1, 1)).as_secs() / (DAY / SECOND)
}

/// The nanoseconds from midnight to a time.
pub fn nanoseconds(time: civil::Time) -> i64 {
    time.duration_since(civil::Time::midnight()).as_nanos() as i64
}

/// The timestamp of a date and time that are `offset` seconds ahead of UTC, if it is within reach.
pub fn timestamp(date: civil::Date, time: civil::Time, offset: i32) -> Option<i64> {
    days(date).checked_mul(DAY)?.checked_add(nanoseconds(time) - i64::from(offset) * SECOND)
}
