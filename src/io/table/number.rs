//! Numbers as files spell them.

use smallvec::SmallVec;

use crate::kernel::convert::int_to_float;
use crate::value::NULL;

/// Every int up to this is exactly a float.
pub const EXACT_IN_FLOAT: u64 = 1 << 53;
/// With a plus sign and this many digits, it is a telephone number.
const TELEPHONE_DIGITS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn as_float(self) -> f64 {
        match self {
            Self::Int(int) => int_to_float(int),
            Self::Float(float) => float,
        }
    }
}

/// Reads a number whose decimal mark is `decimal`, with any thousands marks and any usual spelling of the sign.
///
/// What reading would damage (`007`, `+4930123456`, an int past 64 bits) is no number, unless the caller `insists`.
/// Then a currency sign is passed over too.
pub fn parse(text: &[u8], decimal: u8, insists: bool) -> Option<Number> {
    let direct = if decimal == b'.' || !text.contains(&b'.') { plain(text, insists) } else { None };
    direct.or_else(|| plain(&respell(str::from_utf8(text).ok()?, decimal.into(), insists)?, insists))
}

/// Reads a number as programs write it.
#[inline]
pub fn plain(text: &[u8], insists: bool) -> Option<Number> {
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    if !insists && matches!(unsigned, [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    if unsigned.iter().all(u8::is_ascii_digit) {
        let telephone = text.starts_with(b"+") && unsigned.len() >= TELEPHONE_DIGITS;
        match atoi_simd::parse::<i64, true, true>(text) {
            Ok(int) if int != NULL && (insists || !telephone) => return Some(Number::Int(int)),
            _ if !insists => return None,
            _ => {}
        }
    }
    let float: f64 = fast_float2::parse(text).ok()?;
    // An id such as `12e4567` would overflow.
    (float.is_finite() || insists || unsigned[0].is_ascii_alphabetic()).then_some(Number::Float(float))
}

/// A number written for people, as [`plain`] would have it.
fn respell(text: &str, decimal: char, insists: bool) -> Option<SmallVec<u8, 32>> {
    let is_unit = |c: char| insists && "$€£¥₹ \u{a0}".contains(c);
    let text = text.trim_matches(is_unit);
    // `(1)` and `1-` are more often a footnote and a range than accountants' negatives.
    let accounting = || text.strip_prefix('(').map_or(text.strip_suffix('-'), |rest| rest.strip_suffix(')'));
    let negated =
        text.strip_prefix(['-', '−']).or_else(|| accounting().filter(|_| insists || text.contains(['.', ','])));
    let unsigned = negated.or(text.strip_prefix('+').filter(|_| text.contains(decimal))).unwrap_or(text);
    let unsigned = unsigned.trim_matches(is_unit);
    let (whole, fraction) = unsigned.split_once(decimal).map_or((unsigned, None), |(a, b)| (a, Some(b)));

    let mut spelled = SmallVec::from_iter(negated.map(|_| b'-'));
    let mark = whole.chars().find(|c| !c.is_ascii_digit());
    let groups = whole.split(|c| Some(c) == mark);
    if let Some(mark) = mark {
        let is_address = mark == '.' && fraction.is_none() && groups.clone().count() == 4;
        if !".,' ’\u{a0}\u{202f}\u{2009}".contains(mark) || whole.starts_with('0') || is_address && !insists {
            return None;
        }
    }
    for (index, group) in groups.enumerate() {
        let fits = mark.is_none() || group.len() == 3 || index == 0 && matches!(group.len(), 1 | 2);
        if !fits || !group.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        spelled.extend(group.as_bytes());
    }
    if let Some(fraction) = fraction {
        fraction.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
        spelled.push(b'.');
        spelled.extend(fraction.as_bytes());
    }
    Some(spelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_written_for_people() {
        let read = |text: &str, decimal| parse(text.as_bytes(), decimal, false);
        assert_eq!(read("1,234,567", b'.'), Some(Number::Int(1_234_567)));
        assert_eq!(read("−1\u{a0}234,5", b','), Some(Number::Float(-1234.5)));
        assert_eq!(read("(0.25)", b'.'), Some(Number::Float(-0.25)));
        assert_eq!(read("1.234", b','), Some(Number::Int(1234)));
        for text in
            ["", "-", ".", "007", "1,23", "0,123", "(1)", "+4930123456", "12e4567", "$5", "12345678901234567890"]
        {
            assert_eq!(read(text, b'.'), None, "{text}");
        }
        assert_eq!(read("192.168.100.200", b','), None);
    }
}
