//! The words on whole lists. Given a table, they work on its rows.

use std::ops::Range;

use super::{keys, search, select, shape, sort, verbs};
use crate::error::{Result, fail};
use crate::kernel::item::Storage;
use crate::value::{Dict, Kind, NULL, Primitive, Role, Value, Vector};

pub static WORDS: &[Primitive] = &[
    Primitive::dyad("in", is_in).role(Role::ItemWiseIn(0)).help(
        "in[x;y]",
        "Whether each item of x, or each row of a table, is in y. An int equals the float of its value.",
        &[("in[1 2 3;2 3.0]", "0 1 1"), ("in[\"ab\";(\"ab\";\"cd\")]", "1")],
    ),
    Primitive::monad("distinct", distinct).help(
        "distinct x",
        "The distinct items or rows, in order of first appearance.",
        &[("distinct`b`a`b", "`b `a")],
    ),
    Primitive::monad("asc", |x| sorted(x, false)).help(
        "asc x",
        "The items in ascending order, or a table's rows in order of all its columns.",
        &[("asc 5 1 4", "1 4 5")],
    ),
    Primitive::monad("desc", |x| sorted(x, true)).help(
        "desc x",
        "The items in descending order, or a table's rows in order of all its columns.",
        &[("desc 5 1 4", "5 4 1")],
    ),
    Primitive::monad("rank", |x| sort::rank(&x).map(Value::Vector)).help(
        "rank x",
        "The place of each item in ascending order, from 0. Equal items go in turn, and a null stays null.",
        &[("rank 30 10 0N 10", "2 0 0N 1")],
    ),
    Primitive::monad("reverse", reverse).help(
        "reverse x",
        "The items or rows, last first.",
        &[("reverse 1 2 3", "3 2 1")],
    ),
    Primitive::monad("where", where_).help(
        "where x",
        "Each position, or each key of a dictionary, as many times as its int says.",
        &[("where 3 1 4>2", "0 2"), ("where`a`b`c!1 0 1", "`a `c")],
    ),
    Primitive::dyad("sublist", sublist).help(
        "sublist[n;x]",
        "The first n items or rows, the last if n is negative, or those of `start count`; never more than there are.",
        &[("sublist[5;1 2 3]", "1 2 3"), ("sublist[-2;1 2 3]", "2 3"), ("sublist[1 2;\"abcd\"]", "\"bc\"")],
    ),
    Primitive::monad("raze", raze).help(
        "raze x",
        "The items of x joined end to end; tables with the same columns are stacked.",
        &[("raze(1 2;3;4 5)", "1 2 3 4 5")],
    ),
    Primitive::dyad("except", |x, y| keep(x, &y, false)).help(
        "except[x;y]",
        "The items or rows of x that are not in y.",
        &[("except[1 2 3 2;2]", "1 3")],
    ),
    Primitive::dyad("inter", |x, y| keep(x, &y, true)).help(
        "inter[x;y]",
        "The items or rows of x that are in y.",
        &[("inter[1 2 3 2;2 3 4]", "2 3 2")],
    ),
];

fn as_table(x: &Value) -> Option<&Dict> {
    if let Value::Dict(dict) = x { dict.rows().map(|_| dict) } else { None }
}

fn columns(table: &Dict) -> Vec<Value> {
    table.values().cloned().collect()
}

/// Whether `one` is a string and `many` a list of them, so that `one` is an item rather than a list of characters.
fn is_string_among(one: &Value, many: &Value) -> bool {
    !one.is_atom() && one.kind() == Some(Kind::Char) && matches!(many, Value::List(list) if select::is_strings(list))
}

/// Both as floats, if one is ints and the other floats.
fn promoted(x: &Value, y: &Value) -> Result<(Value, Value)> {
    let floats = |numbers: &Value| match numbers {
        Value::Vector(vector) => vector.stored_as(Storage::F64).map(Value::Vector),
        atom => Ok(atom.as_float().map_or(Value::Nil, Value::Float)),
    };
    match (x.kind(), y.kind()) {
        (Some(a), Some(b)) if a != b && a.is_number() && b.is_number() => Ok((floats(x)?, floats(y)?)),
        _ => Ok((x.clone(), y.clone())),
    }
}

fn is_in(x: Value, y: Value) -> Result<Value> {
    if as_table(&x).is_none() && x.is_atom() || is_string_among(&x, &y) {
        let (x, y) = promoted(&x, &y)?;
        return search::member(&x, &y).map(Value::from);
    }
    mask(&x, &y).map(Value::Vector)
}

/// Whether each item of a list, or row of a table, is in `y`.
fn mask(x: &Value, y: &Value) -> Result<Vector> {
    match (as_table(x), as_table(y)) {
        (Some(table), Some(other)) => {
            let pair = |(name, column)| match other.get(name) {
                Some(theirs) if table.len() == other.len() => promoted(column, theirs),
                _ => fail!(Length, "rows can be compared only between tables with the same columns"),
            };
            let (needles, haystack): (Vec<_>, Vec<_>) = table.iter().map(pair).collect::<Result<_>>()?;
            search::below(&search::find_rows(&haystack, &needles)?, haystack[0].count())
        }
        (Some(_), None) => fail!(Type, "the rows of a table are sought in a table, not in {}", y.describe()),
        (None, Some(_)) => fail!(Type, "{} is sought in a list, not in a table", x.describe()),
        _ if is_string_among(y, x) => search::member_mask(x, &shape::enlist(y.clone())?),
        _ => promoted(x, y).and_then(|(x, y)| search::member_mask(&x, &y)),
    }
}

fn keep(x: Value, y: &Value, members: bool) -> Result<Value> {
    let x = if x.is_atom() && as_table(&x).is_none() { shape::enlist(x)? } else { x };
    let mask = mask(&x, y)?;
    let mask = if members { mask } else { select::inverted(&mask)? };
    each_column(&x, |column| select::compress(column, &mask))
}

/// `f` of each column of a table, or of anything else as a whole.
fn each_column(x: &Value, f: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    as_table(x).map_or_else(|| f(x), |table| select::map_columns(table, &f).map(Value::Dict))
}

fn distinct(x: Value) -> Result<Value> {
    let Some(table) = as_table(&x) else { return verbs::distinct(x) };
    let firsts = keys::first_occurrences(&columns(table))?;
    each_column(&x, |column| select::compress(column, &firsts))
}

/// The entries of a dictionary at these positions.
fn entries_at(dict: &Dict, positions: impl Iterator<Item = usize>) -> Value {
    let mut picked = Dict::default();
    let entries = positions.filter_map(|position| dict.entries().get_index(position));
    picked.entries_mut().extend(entries.map(|(key, entry)| (*key, entry.clone())));
    picked.into()
}

fn sorted(x: Value, descending: bool) -> Result<Value> {
    match &x {
        _ if let Some(table) = as_table(&x) => {
            let by: Vec<_> = table.values().map(|column| (column.clone(), descending)).collect();
            select::rows(table, &sort::order_rows(&by, None)?).map(Value::Dict)
        }
        Value::Dict(dict) => {
            let order = sort::grade(&Value::list(columns(dict))?, descending)?;
            Ok(entries_at(dict, order.ints().map(|position| position as usize)))
        }
        _ => sort::sorted(&x, descending),
    }
}

fn reverse(x: Value) -> Result<Value> {
    match &x {
        Value::Dict(dict) if dict.rows().is_none() => Ok(entries_at(dict, (0..dict.len()).rev())),
        _ => each_column(&x, |column| shape::reverse(column.clone())),
    }
}

fn where_(x: Value) -> Result<Value> {
    let Value::Dict(dict) = &x else { return verbs::where_(x) };
    select::index(&dict.key_vector()?.into(), &verbs::where_(Value::list(columns(dict))?)?)
}

fn sublist(n: Value, x: Value) -> Result<Value> {
    let range = |len: usize| -> Result<Range<usize>> {
        let within = |count: i64| len.min(count.unsigned_abs() as usize);
        match n.iter().take(3).map(|item| item.expect_int("the count of sublist")).collect::<Result<Vec<_>>>()?[..] {
            [NULL] => fail!(Domain, "the count of sublist is null"),
            [count @ (0..)] => Ok(0..within(count)),
            [count] => Ok(len - within(count)..len),
            [start @ (0..), count @ (0..)] => Ok(within(start)..within(start.saturating_add(count))),
            [_, _] => fail!(Domain, "the start and count of sublist must be 0 or more"),
            _ => fail!(Length, "sublist takes a count, or a start and a count, not {}", n.describe()),
        }
    };
    match x {
        Value::Dict(dict) if dict.rows().is_none() => Ok(entries_at(&dict, range(dict.len())?)),
        Value::Dict(_) | Value::Vector(_) | Value::List(_) => {
            each_column(&x, |column| shape::slice(column, range(column.count())?))
        }
        atom => shape::slice(&shape::enlist(atom)?, range(1)?),
    }
}

fn raze(x: Value) -> Result<Value> {
    let tables: Option<Vec<&Dict>> = match &x {
        Value::List(list) if list.runs().is_none() => list.items().iter().map(as_table).collect(),
        Value::Dict(dict) => return shape::raze(Value::list(columns(dict))?),
        _ => None,
    };
    let Some(tables @ [first, ..]) = tables.as_deref() else { return shape::raze(x) };
    let stacked = |name| {
        let parts = tables.iter().map(|table| table.get(name).filter(|_| table.len() == first.len()).cloned());
        match parts.collect::<Option<Vec<_>>>() {
            Some(parts) => Ok((name, shape::raze(Value::list(parts)?)?)),
            None => fail!(Length, "raze stacks tables with the same columns; uj stacks any"),
        }
    };
    first.keys().map(stacked).collect::<Result<Dict>>().map(Value::Dict)
}
