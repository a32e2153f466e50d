//! Words on strings and symbols, and on lists of them. Symbols give symbols.

use memchr::memmem::Finder;
use regex::bytes::Regex;

use crate::error::{Result, error, fail};
use crate::runtime::{attention, deeper, memory};
use crate::value::{Buffer, Call, Kind, Primitive, Role, Runs, Value};
use crate::verb::list::select;
use crate::verb::system::format::{Style, format};
use crate::verb::system::strings::{Strings, append, each_text, expect_name, quoted, rewrite_text};
use crate::verb::system::text::{replace, string_match};

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::new("string", Call::General(1, 1, |host, x| string(&x[0], host.precision()))).role(Role::ItemWise).help(
        "string x",
        "Each atom as a string; a null as the empty one.",
        &[("string 12 0N", "(\"12\"\n \"\")")],
    ),
    Primitive::monad("lower", |x| change_case("lower", &x, str::to_lowercase, <[u8]>::make_ascii_lowercase))
        .role(Role::ItemWise)
        .help("lower x", "The text in lower case.", &[("lower`Oslo`ROME", "`oslo `rome")]),
    Primitive::monad("upper", |x| change_case("upper", &x, str::to_uppercase, <[u8]>::make_ascii_uppercase))
        .role(Role::ItemWise)
        .help("upper x", "The text in upper case.", &[("upper\"Tromsø\"", "\"TROMSØ\"")]),
    Primitive::monad("trim", |x| rewrite_text("trim", &x, |text, out| append(out, text.trim_ascii())))
        .role(Role::ItemWise)
        .help("trim x", "The text without blanks at either end.", &[("trim\"  a b \"", "\"a b\"")]),
    Primitive::dyad("like", |x, pattern| string_match(&x, &pattern)).role(Role::ItemWiseIn(0)).help(
        "like[x;pattern]",
        "Whether each string or symbol matches a pattern, in which * is any text, ? any character and [a-z] a set.",
        &[("like[`Oslo`Rome;\"*o\"]", "1 0")],
    ),
    Primitive::dyad("split", split).role(Role::ItemWiseIn(1)).help(
        "split[separator;x]",
        "The pieces of the text between separators.",
        &[("split[\", \";\"tea, jam\"]", "(\"tea\"\n \"jam\")")],
    ),
    Primitive::dyad("join", |separator, x| join(expect_name(&separator, "a separator")?, &x)).help(
        "join[separator;x]",
        "One string from a list of strings or symbols, with the separator between them.",
        &[("join[\"/\";`usr`bin]", "\"usr/bin\"")],
    ),
    Primitive::new("ssr", Call::General(3, 3, |host, x| replace(host, &x[0], &x[1], &x[2])))
        .role(Role::ItemWiseIn(0))
        .help(
            "ssr[x;old;new]",
            "The text with each match of the pattern old replaced, as by _ssr.",
            &[("ssr[`a_b`c_d;\"_\";\"\"]", "`ab `cd")],
        ),
    Primitive::dyad("extract", extract).role(Role::ItemWiseIn(1)).help(
        "extract[regex;x]",
        "What the first group of a regular expression matches (with no groups, all of it), or null.",
        &[("extract[\"n([0-9]+)\";(\"an12\";\"b\")]", "(\"12\"\n \"\")")],
    ),
];

fn string(x: &Value, precision: usize) -> Result<Value> {
    let style = Style::plain(precision).with_blank_nulls();
    match x {
        Value::Dict(table) => {
            deeper(|| select::map_columns(table, |column| string(column, precision))).map(Value::Dict)
        }
        _ => format(x, style),
    }
}

/// Text that is not UTF-8 has only its ASCII letters changed.
fn change_case(word: &str, x: &Value, unicode: fn(&str) -> String, ascii: fn(&mut [u8])) -> Result<Value> {
    match x {
        &Value::Char(byte) => {
            let mut text = [byte];
            ascii(&mut text);
            return Ok(Value::Char(text[0]));
        }
        Value::List(list) => match list.runs() {
            Some(runs) if runs.flat.kind() == Kind::Char && runs.flat.items().cast::<u8>().is_ascii() => {
                let mut flat = runs.flat.clone();
                ascii(flat.items_mut()?.cast());
                return Ok(runs.with_flat(flat).into());
            }
            _ => return deeper(|| Value::build(list.len(), |at| change_case(word, &list.get(at), unicode, ascii))),
        },
        _ => {}
    }
    let change = |text: &[u8], out: &mut Vec<u8>| match (!text.is_ascii()).then(|| str::from_utf8(text)) {
        Some(Ok(text)) => append(out, unicode(text).as_bytes()),
        _ => {
            let start = out.len();
            append(out, text).map(|()| ascii(&mut out[start..]))
        }
    };
    rewrite_text(word, x, change)
}

fn split(separator: Value, x: Value) -> Result<Value> {
    let separator = expect_name(&separator, "a separator")?;
    if separator.is_empty() {
        fail!(Length, "text cannot be split at an empty separator");
    }
    let finder = Finder::new(separator);
    each_text("split", &x, &|strings| {
        Value::build(strings.len(), |index| {
            let text = strings.get(index);
            let (mut bytes, mut offsets, mut done) = (Buffer::with_capacity(text.len())?, vec![0], 0);
            for end in finder.find_iter(text).chain([text.len()]) {
                bytes.extend_from_slice(&text[done..end])?;
                memory::grow(&mut offsets, 1)?;
                offsets.push(bytes.len());
                done = end + separator.len();
            }
            Ok(match strings {
                Strings::Symbols(_) => Strings::Packed { bytes: &bytes, offsets: &offsets }.intern()?.into(),
                _ => Runs::new(bytes.into(), offsets).into(),
            })
        })
    })
}

fn join(separator: &[u8], x: &Value) -> Result<Value> {
    match x {
        _ if let Some(text) = x.as_text() => interleave(separator, text.chunks(1)),
        _ if let Some(strings) = Strings::of(x)? => interleave(separator, (0..strings.len()).map(|at| strings.get(at))),
        Value::Symbol(symbol) => Value::string(symbol.bytes()),
        Value::List(list) if list.runs().is_none() && list.items().iter().all(|item| item.as_name().is_some()) => {
            interleave(separator, list.items().iter().filter_map(Value::as_name))
        }
        Value::List(list) => deeper(|| Value::build(list.len(), |at| join(separator, &list.get(at)))),
        _ => {
            let error = error!(Type, "join works on strings and symbols, not {}", x.describe());
            Err(error.with_hint("make strings of them first, with string"))
        }
    }
}

fn interleave<'a>(separator: &[u8], texts: impl Iterator<Item = &'a [u8]>) -> Result<Value> {
    let mut joined = Buffer::with_capacity(0)?;
    for (index, text) in texts.enumerate() {
        attention::poll()?;
        joined.extend_from_slice(if index == 0 { &[] } else { separator })?;
        joined.extend_from_slice(text)?;
    }
    Ok(joined.into())
}

fn extract(pattern: Value, x: Value) -> Result<Value> {
    let pattern = expect_name(&pattern, "a regular expression")?;
    let regex = Regex::new(&String::from_utf8_lossy(pattern)).map_err(|error| {
        let reason = error.to_string();
        let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
        error!(Domain, "{} is no regular expression: {reason}", quoted(pattern))
    })?;
    let first_group = |text: &[u8], out: &mut Vec<u8>| {
        let found =
            if regex.captures_len() == 1 { regex.find(text) } else { regex.captures(text).and_then(|all| all.get(1)) };
        append(out, found.map_or(&[], |found| found.as_bytes()))
    };
    rewrite_text("extract", &x, first_group)
}
