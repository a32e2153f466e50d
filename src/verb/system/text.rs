//! Characters as numbers, and matching, searching and replacing with patterns.

use super::pattern::{Glob, Piece};
use super::strings::{append, each_text, expect_name, rewrite_text};
use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::convert;
use crate::kernel::item::{Items, ItemsMut, Storage};
use crate::kernel::parallel;
use crate::runtime::{attention, deeper};
use crate::value::{Buffer, Call, Host, Kind, Primitive, Role, Value, Vector};
use crate::verb::pervade::{self, common_len};

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::monad("_ic", |x| keeping_runs(x, &codes))
        .role(Role::ItemWise)
        .help("_ic x", "The number, from 0 to 255, of each character.", &[("_ic\"Hi\"", "72 105")]),
    Primitive::monad("_ci", |x| keeping_runs(x, &characters))
        .role(Role::ItemWise)
        .help("_ci x", "The character with each number.", &[("_ci 111 107", "\"ok\"")]),
    Primitive::dyad("_sm", |x, y| string_match(&x, &y)).role(Role::ItemWiseIn(0)).help(
        "x _sm y",
        "Whether each string or symbol matches the pattern y, in which * is any text, ? any character and [a-z] a set.",
        &[("`tea`toast`jam _sm\"t*\"", "1 1 0"), ("\"k3\"_sm\"?[0-9]\"", "1")],
    ),
    Primitive::dyad("_ss", |x, y| search(&x, &y)).help(
        "x _ss y",
        "Where the pattern y starts in the string x, without overlaps. It may hold ? and sets; a symbol is a whole word.",
        &[("\"mississippi\"_ss\"ss\"", "2 5"), ("\"to top to\"_ss`to", "0 7")],
    ),
    Primitive::new("_ssr", Call::General(3, 3, |host, x| replace(host, &x[0], &x[1], &x[2]))).role(Role::Impure).help(
        "_ssr[x;y;z]",
        "x with each match of y replaced by the string z, or by what the function z makes of it.",
        &[("_ssr[\"a+b+c\";\"+\";\" - \"]", "\"a - b - c\""), ("_ssr[\"a12 b34\";\"[0-9]?\";|:]", "\"a21 b43\"")],
    ),
];

/// [`pervade::monad`], in one step for many short vectors.
fn keeping_runs(x: Value, flat: &dyn Fn(Value) -> Result<Value>) -> Result<Value> {
    if let Value::List(list) = &x
        && let Some(runs) = list.runs()
        && let Ok(Value::Vector(items)) = flat(runs.flat.clone().into())
    {
        return Ok(runs.with_flat(items).into());
    }
    pervade::monad(x, flat)
}

fn codes(x: Value) -> Result<Value> {
    match (&x, x.as_text()) {
        (&Value::Char(byte), _) => Ok(i64::from(byte).into()),
        (_, Some(text)) if text.is_ascii() => Ok(Vector::from(Buffer::<i8>::from_slice(bytemuck::cast_slice(text))?)
            .with_bounds(Bounds::below(128))
            .into()),
        (_, Some(text)) => {
            let mut codes = Buffer::unfilled(text.len())?;
            parallel::fill(&mut codes, 1, |span, out| convert(Items::Bytes(&text[span]), ItemsMut::I16(out), false))?;
            Ok(Vector::from(codes).with_bounds(Bounds::below(256)).into())
        }
        _ => fail!(Type, "_ic takes characters, not {}", x.describe()),
    }
}

fn characters(x: Value) -> Result<Value> {
    match &x {
        &Value::Int(int) => Ok(Value::Char(int as u8)),
        Value::Vector(ints) if ints.kind() == Kind::Int => {
            // The null's low byte is zero only at full width.
            let ints = if ints.bounds().nulls { &ints.stored_as(Storage::I64)? } else { ints };
            let (items, mut text) = (ints.items(), Buffer::unfilled(ints.len())?);
            parallel::fill(&mut text, 1, |span, out| convert(items.slice(span), ItemsMut::Bytes(out), false))?;
            Ok(text.into())
        }
        _ => fail!(Type, "_ci takes ints, not {}", x.describe()),
    }
}

/// Pairs a list of patterns with the strings in `x`, or with `x` itself if it is one string.
fn each_pattern(x: &Value, patterns: &Value, f: fn(&Value, &Value) -> Result<Value>) -> Result<Value> {
    if patterns.is_atom() || !matches!(patterns.kind(), None | Some(Kind::Symbol)) {
        fail!(Type, "a pattern must be a string or a symbol, not {}", patterns.describe());
    }
    let whole = x.as_text().is_some();
    let len = if whole { patterns.count() } else { common_len([x, patterns])?.unwrap_or(1) };
    deeper(|| Value::build(len, |index| f(&if whole { x.clone() } else { x.item(index) }, &patterns.item(index))))
}

pub fn string_match(x: &Value, pattern: &Value) -> Result<Value> {
    let Some(pattern) = pattern.as_name() else { return each_pattern(x, pattern, string_match) };
    let glob = Glob::new(pattern);
    let matched = match (x, x.as_name()) {
        (_, Some(text)) => Ok(glob.matches(text).into()),
        (Value::Vector(symbols), _) if symbols.kind() == Kind::Symbol => {
            Ok(symbols.map_symbols(|symbol| glob.matches(symbol.bytes()).into())?.stored_as(Storage::Bits)?.into())
        }
        _ => each_text("matching", x, &|strings| Ok(strings.test(|text| glob.matches(text))?.into())),
    };
    attention::poll().and(matched)
}

fn piece(pattern: &Value) -> Result<Piece<'_>> {
    match (pattern, expect_name(pattern, "a pattern")?) {
        (_, []) => fail!(Length, "an empty pattern cannot be searched for"),
        (Value::Symbol(_), word) => Ok(Piece::word(word)),
        (_, text) => Ok(Piece::new(text)),
    }
}

fn search(x: &Value, pattern: &Value) -> Result<Value> {
    if pattern.as_name().is_none() {
        return each_pattern(x, pattern, search);
    }
    let piece = piece(pattern)?;
    match x.as_name() {
        Some(text) => Ok(piece.positions(text)?.into()),
        None => {
            each_text("_ss", x, &|texts| Value::build(texts.len(), |at| Ok(piece.positions(texts.get(at))?.into())))
        }
    }
}

/// Each string or symbol in `x`, with each match of `pattern` replaced by a string or by a function's result.
pub fn replace(host: &mut dyn Host, x: &Value, pattern: &Value, new: &Value) -> Result<Value> {
    let piece = piece(pattern)?;
    if !matches!(new, Value::Func(_)) {
        let new = expect_name(new, "a replacement that is no function")?;
        let rewrite = |text: &[u8], out: &mut Vec<u8>| splice(text, &piece, out, |_, out| append(out, new));
        return rewrite_text("replacing", x, rewrite);
    }
    let Some(text) = x.as_name() else {
        if x.is_atom() {
            fail!(Type, "replacing works on strings and symbols, not {}", x.describe());
        }
        return deeper(|| Value::build(x.count(), |index| replace(host, &x.item(index), pattern, new)));
    };
    let mut out = Vec::new();
    splice(text, &piece, &mut out, |found, out| {
        append(out, expect_name(&host.apply(new, &mut [Value::string(found)?])?, "a replacement")?)
    })?;
    if matches!(x, Value::Symbol(_)) { Ok(Value::symbol(out)) } else { Value::string(out) }
}

/// Appends `text`, leaving it to `replace` to append something for each match.
fn splice(
    text: &[u8],
    piece: &Piece,
    out: &mut Vec<u8>,
    mut replace: impl FnMut(&[u8], &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut done = 0;
    for at in piece.matches(text) {
        append(out, &text[done..at])?;
        done = at + piece.len();
        replace(&text[at..done], out)?;
    }
    attention::poll()?;
    append(out, &text[done..])
}
