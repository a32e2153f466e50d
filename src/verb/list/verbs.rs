//! The verbs and system functions on lists.

use std::slice::from_ref;

use super::tally::Tally;
use super::{few, keys, order, search, select, shape, sort};
use crate::error::{Result, fail};
use crate::value::{Dict, Kind, Primitive, Role, Sym, Value, Vector};

pub static VERBS: &[Primitive] = &[
    Primitive::monad("+:", shape::flip).help(
        "+x",
        "Flip: the columns of a list of rows. An atom among the rows is repeated.",
        &[("+(1 2;3 4)", "(1 3\n 2 4)"), ("+(1 2;0)", "(1 0\n 2 0)"), ("+(1 2;3 4 5)", "length error")],
    ),
    Primitive::monad("*:", |x| Ok(shape::first(&x))).help(
        "*x",
        "First item. An empty vector gives 0, 0.0, a blank or the empty symbol.",
        &[("*5 6 7", "5"), ("*!0", "0")],
    ),
    Primitive::monad("&:", where_).help(
        "&x",
        "Where: each position, as many times as the int there says.",
        &[("&0 1 0 1", "1 3"), ("&1 0 3", "0 2 2 2")],
    ),
    Primitive::monad("|:", shape::reverse).help("|x", "Reverse.", &[("|\"stop\"", "\"pots\"")]),
    Primitive::monad("<:", |x| sort::grade(&x, false).map(Value::Vector)).help(
        "<x",
        "Grade up: the positions that put x in ascending order. Equal items keep their order; nulls come first.",
        &[("<8 3 5", "1 2 0"), ("{x@<x}`oak`ash`elm", "`ash `elm `oak")],
    ),
    Primitive::monad(">:", |x| sort::grade(&x, true).map(Value::Vector)).help(
        ">x",
        "Grade down: the positions that put x in descending order. Equal items keep their order.",
        &[(">3 8 3", "1 0 2")],
    ),
    Primitive::monad("=:", group).help(
        "=x",
        "Group: the positions of each distinct item, in order of first appearance.",
        &[("=\"noon\"", "(0 3\n 1 2)")],
    ),
    Primitive::monad("^:", |x| shape::shape(&x)).help(
        "^x",
        "Shape: the length at each depth, as deep as x is rectangular.",
        &[("^(1 2;3 4;5 6)", "3 2"), ("^(1 2;3 4 5)", ",2")],
    ),
    Primitive::monad(",:", shape::enlist).help(",x", "Enlist: a list whose only item is x.", &[("#,1 2 3", "1")]),
    Primitive::monad("#:", |x| Ok(x.count().into())).help(
        "#x",
        "Count of items; 1 for an atom.",
        &[("#\"four\"", "4"), ("#`four", "1")],
    ),
    Primitive::monad("?:", distinct).help(
        "?x",
        "Range: the distinct items, in order of first appearance.",
        &[("?3 1 3 2 1", "3 1 2")],
    ),
    Primitive::monad("@:", |x| Ok(x.is_atom().into())).help(
        "@x",
        "Atom: whether x is no list.",
        &[("@3", "1"), ("@,3", "0")],
    ),
    Primitive::monad("4::", |x| Ok(x.type_code().into())).help(
        "4:x",
        "Type: 1 int, 2 float, 3 char, 4 symbol, 8 date, 9 time, 10 timestamp, negated for a vector; \
         0 list, 5 dictionary, 6 nil, 7 function.",
        &[("4:2.5", "2"), ("4:\"text\"", "-3")],
    ),
    Primitive::dyad("~", |x, y| Ok(order::matches(&x, &y).into())).help(
        "x~y",
        "Match: whether x and y have the same types, structure and items. Floats match within tolerance.",
        &[("(1;`a`b)~(1;`a`b)", "1"), ("2~2.0", "0")],
    ),
    Primitive::dyad(",", shape::join).help("x,y", "Join.", &[("1 2,3", "1 2 3"), ("1 2,`c", "(1;2;`c)")]),
    Primitive::dyad("#", take).help(
        "x#y",
        "Take x items, from the end if x is negative and round again if y is short. Ints reshape, working out one \
         -1; symbols take entries of a dictionary.",
        &[
            ("5#1 2 3", "1 2 3 1 2"),
            ("-2#1 2 3", "2 3"),
            ("-1 2#1 2 3 4", "(1 2\n 3 4)"),
            ("!`c`a#`a`b`c!1 2 3", "`c `a"),
        ],
    ),
    Primitive::dyad("_", drop).help(
        "x _ y",
        "Drop x items, from the end if x is negative. Ascending ints cut; symbols drop entries of a dictionary.",
        &[("-1_1 2 3", "1 2"), ("0 3_\"onetwo\"", "(\"one\"\n \"two\")"), ("!`b _ `a`b`c!1 2 3", "`a `c")],
    ),
];

pub static SEARCHES: &[Primitive] = &[
    Primitive::dyad("_in", |x, y| search::member(&x, &y).map(Value::from)).help(
        "x _in y",
        "Whether x, as one item, is in the list y.",
        &[("2 _in 1 2 3", "1"), ("2 3 _in 1 2 3", "0")],
    ),
    Primitive::dyad("_lin", |x, y| search::member_each(&x, &y)).role(Role::ItemWiseIn(0)).help(
        "x _lin y",
        "Whether each item of x is in the list y.",
        &[("2 5 3 _lin 1 2 3", "1 0 1")],
    ),
    Primitive::dyad("_bin", |x, y| search::bin(&x, &y).map(Value::from)).help(
        "x _bin y",
        "Binary search: how many items of the ascending list x are below y.",
        &[("2 4 8 _bin 5", "2")],
    ),
    Primitive::dyad("_binl", |x, y| search::bins(&x, &y)).role(Role::ItemWiseIn(1)).help(
        "x _binl y",
        "How many items of the ascending list x are below each item of y.",
        &[("2 4 8 _binl 1 4 9", "0 1 3")],
    ),
    Primitive::dyad("_dv", |x, y| search::without(&x, &shape::enlist(y)?)).help(
        "x _dv y",
        "Delete value: x without the items that match y.",
        &[("1 0 2 0 _dv 0", "1 2")],
    ),
    Primitive::dyad("_dvl", |x, y| search::without(&x, &y)).help(
        "x _dvl y",
        "Delete values: x without the items that are in y.",
        &[("\"kolumn\" _dvl \"aeiou\"", "\"klmn\"")],
    ),
    Primitive::dyad("_di", delete_at).help(
        "x _di y",
        "Delete indices: x without the items at the positions y, or a dictionary without the keys y.",
        &[("`a`b`c`d _di 1 2", "`a `d")],
    ),
];

/// An int atom or vector as a vector; any empty list will do.
fn ints(x: &Value, role: &str) -> Result<Vector> {
    match x {
        Value::Vector(vector) if vector.kind() == Kind::Int => Ok(vector.clone()),
        Value::Int(int) => Vector::from_ints(&[*int]),
        _ if x.count() == 0 => Ok(Vector::empty(Kind::Int)),
        _ if x.kind() == Some(Kind::Float) => fail!(Int, "{role} must be ints, not {}", x.describe()),
        _ => fail!(Type, "{role} must be ints, not {}", x.describe()),
    }
}

pub(super) fn where_(x: Value) -> Result<Value> {
    match x {
        Value::Vector(counts) if counts.kind() == Kind::Int => select::positions(&counts),
        _ => select::positions(&ints(&x, "the counts of where")?),
    }
    .map(Value::Vector)
}

pub(super) fn group(x: Value) -> Result<Value> {
    few::group(&x).unwrap_or_else(|| match Tally::of(&x)? {
        Some(tally) => shape::nested(tally.members()?),
        None => shape::nested(keys::members(&keys::classify(&[x])?)?),
    })
}

pub(super) fn distinct(x: Value) -> Result<Value> {
    few::distinct(&x).unwrap_or_else(|| match Tally::of(&x)? {
        Some(tally) => select::gather(&x, &tally.firsts(None)?.into()),
        None => select::compress(&x, &keys::first_occurrences(from_ref(&x))?),
    })
}

/// The keys that `x` names, if it is a symbol or a vector of them.
fn names(x: &Value) -> Option<Vec<Sym>> {
    x.as_symbols().filter(|_| x.kind() == Some(Kind::Symbol))
}

fn take(x: Value, y: Value) -> Result<Value> {
    match (&x, &y) {
        (Value::Int(count), _) => shape::take(*count, y),
        (_, Value::Dict(dict)) if let Some(keys) = names(&x) => {
            let mut taken = Dict::default();
            for key in keys {
                let Some(entry) = dict.entries().get(&key) else {
                    fail!(Value, "{} has nothing named `{key}", y.describe());
                };
                taken.entries_mut().insert(key, entry.clone());
            }
            Ok(taken.into())
        }
        _ => shape::reshape(&ints(&x, "the counts to take")?, y),
    }
}

fn drop(x: Value, y: Value) -> Result<Value> {
    match (&x, y) {
        (Value::Int(count), y) => shape::drop(*count, y),
        (_, Value::Dict(dict)) if let Some(keys) = names(&x) => Ok(without_keys(dict, &keys).into()),
        (_, y) => shape::cut(&ints(&x, "the counts to drop")?, y),
    }
}

fn without_keys(mut dict: Dict, keys: &[Sym]) -> Dict {
    if let [key] = keys {
        dict.entries_mut().shift_remove(key);
    } else {
        let unwanted: foldhash::HashSet<_> = keys.iter().collect();
        dict.entries_mut().retain(|key, _| !unwanted.contains(key));
    }
    dict
}

fn delete_at(x: Value, y: Value) -> Result<Value> {
    match x {
        Value::Dict(dict) => match y.as_symbols() {
            Some(keys) => Ok(without_keys(dict, &keys).into()),
            None => fail!(Type, "a dictionary's keys are symbols, not {}", y.describe()),
        },
        _ if x.is_atom() => fail!(Rank, "items are deleted from a list, not from {}", x.describe()),
        _ => {
            // A position that the list lacks has nothing to delete.
            let unwanted =
                search::member_mask(&shape::iota(x.count())?.into(), &ints(&y, "the positions to delete")?.into())?;
            select::compress(&x, &select::inverted(&unwanted)?)
        }
    }
}
