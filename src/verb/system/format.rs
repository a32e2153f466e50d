//! `$`: values as text, padded or not, and text as values.

use std::io::Write;

use super::cast;
use super::strings::{Strings, append, each_text, write_runs};
use crate::error::{Result, fail};
use crate::kernel::convert::int_to_float;
use crate::runtime::{deeper, memory};
use crate::show::{self, number};
use crate::value::{Call, Host, Kind, NULL, Primitive, Role, Sym, Value, Vector, cell, time};
use crate::verb::pervade::common_len;

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::new("$:", Call::General(1, 1, |host, x| format(&x[0], Style::plain(host.precision()))))
        .role(Role::ItemWise)
        .help("$x", "Format: each atom as a string.", &[("$2024", "\"2024\""), ("$1.5 20", "(\"1.5\"\n \"20\")")]),
    Primitive::new("$", Call::General(2, 2, |host, xy| format_or_form(host, &xy[0], &xy[1])))
        .role(Role::ItemWise)
        .help(
            "x$y",
            "Pad to a width, or to width.decimals; read text as the type of x; or cast to the type or time part x names.",
            &[
                ("-6$`tea", "\"tea   \""),
                ("7.3$2.5", "\"  2.500\""),
                ("0$\"81\"", "81"),
                ("`$\"tea\"", "`tea"),
                ("`float$1 2", "1 2.0"),
                ("`year$2031.05.09", "2031"),
            ],
        ),
];

/// How atoms are written.
#[derive(Clone, Copy)]
pub struct Style {
    digits: Digits,
    /// Text is padded on the left to a positive width, and on the right to a negative one.
    width: i64,
    blank_nulls: bool,
}

#[derive(Clone, Copy)]
enum Digits {
    Significant(usize),
    Decimals(usize),
    /// Decimals, then an exponent.
    Scientific(usize),
}

impl Style {
    pub fn plain(precision: usize) -> Self {
        Self { digits: Digits::Significant(precision), width: 0, blank_nulls: false }
    }

    /// A null is the empty string, which is the null of text.
    pub fn with_blank_nulls(self) -> Self {
        Self { blank_nulls: true, ..self }
    }

    /// `8.2` is eight wide with two decimals; `-8.2` is the same with an exponent.
    fn from_float(spec: f64) -> Self {
        let decimals = (spec.abs().fract() * 10.0 + 1e-6) as usize;
        let digits = if spec < 0.0 { Digits::Scientific(decimals) } else { Digits::Decimals(decimals) };
        Self { digits, width: spec as i64, blank_nulls: false }
    }

    /// Appends an atom, given as a vector stores it. A symbol is given as its id.
    #[inline]
    fn write(self, kind: Kind, cell: i64, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        match (kind, self.digits) {
            (Kind::Int | Kind::Time(_), _) if self.blank_nulls && cell == NULL => {}
            (Kind::Int, Digits::Significant(_)) => number::write_int(cell, out),
            (Kind::Int, _) => self.write_float(int_to_float(cell), out),
            (Kind::Float, _) => self.write_float(f64::from_bits(cell as u64), out),
            (Kind::Time(unit), _) => time::write(unit, cell, out),
            (Kind::Symbol, _) => append(out, Sym::from_id(cell as u32).bytes())?,
            (Kind::Char, _) => out.push(cell as u8),
        }
        self.pad(start, out)
    }

    fn write_float(self, float: f64, out: &mut Vec<u8>) {
        match self.digits {
            _ if self.blank_nulls && float.is_nan() => {}
            Digits::Significant(precision) => number::write_float(float, precision, out),
            _ if !float.is_finite() => number::write_float(float, 1, out),
            Digits::Decimals(decimals) => write_decimals(float, decimals, out),
            Digits::Scientific(decimals) => {
                let text = format!("{float:.decimals$e}");
                let (mantissa, exponent) = text.split_once('e').expect("the text has an exponent");
                drop(write!(out, "{mantissa}e{:+03}", exponent.parse::<i32>().unwrap_or(0)));
            }
        }
    }

    /// Brings what was written from `start` on to the width, or replaces it with stars if it is too long.
    #[inline]
    fn pad(self, start: usize, out: &mut Vec<u8>) -> Result<()> {
        let (width, len) = (self.width.unsigned_abs() as usize, out.len() - start);
        if width == 0 {
            return Ok(());
        }
        memory::grow(out, width)?;
        out.resize(start + width, b' ');
        if len > width {
            out[start..].fill(b'*');
        } else if self.width > 0 {
            out[start..].rotate_left(len);
        }
        Ok(())
    }

    fn write_text(self, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        append(out, text)?;
        self.pad(out.len() - text.len(), out)
    }

    /// Appends a string, or any atom.
    fn write_value(self, value: &Value, out: &mut Vec<u8>) -> Result<()> {
        match (value.as_name(), value, self.digits) {
            (Some(text), ..) => self.write_text(text, out),
            (_, atom, _) if let Some(kind) = atom.atom_kind() => self.write(kind, cell(atom), out),
            (_, other, Digits::Significant(precision)) => self.write_text(&show::text(other, precision)?, out),
            (_, other, _) => fail!(Type, "only numbers have decimals, not {}", other.describe()),
        }
    }
}

/// Appends a finite float as C's `%.{decimals}f` would.
fn write_decimals(float: f64, decimals: usize, out: &mut Vec<u8>) {
    /// Below this, scaling errs by less than [`MARGIN`].
    const SMALL: f64 = 1e12;
    const MARGIN: f64 = 1e-3;
    let unit = 10i64.pow(decimals as u32);
    let scaled = float.abs() * unit as f64;
    // Only the exact digits can tell which way a near tie goes.
    if scaled >= SMALL || (scaled - scaled as i64 as f64 - 0.5).abs() < MARGIN {
        return drop(write!(out, "{float:.decimals$}"));
    }
    let rounded = (scaled + 0.5) as i64;
    out.extend(float.is_sign_negative().then_some(b'-'));
    number::write_int(rounded / unit, out);
    if decimals > 0 {
        // A leading one keeps the fraction's zeros, and makes room for the point.
        let point = out.len();
        number::write_int(unit + rounded % unit, out);
        out[point] = b'.';
    }
}

/// Each atom in `x` as a string. A string counts as one atom.
pub fn format(x: &Value, style: Style) -> Result<Value> {
    match x {
        Value::Vector(vector) if vector.kind() != Kind::Char => format_vector(vector, style),
        Value::Vector(_) if style.width == 0 => Ok(x.clone()),
        Value::List(list) => match Strings::of(x)? {
            Some(Strings::Packed { .. }) if style.width == 0 => Ok(x.clone()),
            Some(strings) => strings.rewrite(|text, out| style.write_text(text, out)),
            None => deeper(|| Value::build(list.len(), |index| format(&list.get(index), style))),
        },
        _ => {
            let mut text = Vec::with_capacity(24);
            style.write_value(x, &mut text)?;
            Value::string(text)
        }
    }
}

fn format_vector(vector: &Vector, style: Style) -> Result<Value> {
    memory::reserve::<u8>(vector.len().saturating_mul(style.width.unsigned_abs() as usize))?;
    let (kind, items) = (vector.kind(), vector.items());
    let table = vector.symbol_table().map(|table| table.symbols());
    let runs = match table.as_deref() {
        Some(table) => write_runs(vector.len(), |at, out| style.write_text(table[items.int(at) as usize].bytes(), out)),
        None => write_runs(vector.len(), |at, out| style.write(kind, items.int(at), out)),
    };
    Ok(runs?.into())
}

fn format_or_form(host: &mut dyn Host, x: &Value, y: &Value) -> Result<Value> {
    if !x.is_atom() && x.as_text().is_none() {
        let whole = y.as_text().is_some();
        let len = if whole { x.count() } else { common_len([x, y])?.unwrap_or(1) };
        let item = |index| if whole { y.clone() } else { y.item(index) };
        return deeper(|| Value::build(len, |index| format_or_form(host, &x.item(index), &item(index))));
    }
    let plain = Style::plain(host.precision());
    match (x, y) {
        (&Value::Symbol(name), _) if name != Sym::NULL => cast::cast(name, y, host.precision()),
        (&Value::Int(width), _) if width != 0 && width != NULL => format(y, Style { width, ..plain }),
        (&Value::Float(spec), _) if spec != 0.0 && !spec.is_nan() => format(y, Style::from_float(spec)),
        _ => form(host, x, y),
    }
}

/// The text in `y` read as values of the type of `x`. What cannot be read is null.
fn form(host: &mut dyn Host, x: &Value, y: &Value) -> Result<Value> {
    match (x.kind(), y.as_text()) {
        (Some(Kind::Char), _) => format(y, Style::plain(host.precision())),
        (Some(kind), Some(text)) => Ok(cast::read_atom(kind, text).unwrap_or_else(|| kind.null())),
        (None, Some(text)) if matches!(x, Value::Func(_)) => host.execute(text),
        (Some(Kind::Symbol), _) if y.kind() == Some(Kind::Symbol) => Ok(y.clone()),
        (Some(kind), _) if y.count() > 0 && y.kind() == Some(Kind::Symbol) => {
            each_text("$", y, &|strings| cast::read_all(kind, strings, false))
        }
        (Some(kind), _)
            if y.count() > 0
                && let Some(strings) = Strings::of(y)? =>
        {
            cast::read_all(kind, &strings, false)
        }
        _ if y.count() == 0 || matches!(y, Value::List(_)) => {
            deeper(|| Value::build(y.count(), |index| form(host, x, &y.item(index))))
        }
        (Some(Kind::Int), _) => format(y, Style::plain(host.precision())),
        (Some(Kind::Float), _) => format(y, Style::from_float(0.0)),
        _ => fail!(Type, "$ with {} on its left cannot take {}", x.describe(), y.describe()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let float = f64::from(random.i32(-99_999..99_999)) * 10f64.powi(random.i32(-9..9));
            let (decimals, mut text) = (random.usize(..10), Vec::new());
            write_decimals(float, decimals, &mut text);
            assert_eq!(String::from_utf8(text).unwrap(), format!("{float:.decimals$}"));
        }
    }
}
