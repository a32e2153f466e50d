//! Item-wise operations that take more than one kernel: on symbols, on times of different units, on missing cells.
//! And the errors for those that cannot be done.

use super::descend::{dyad, monad};
use crate::error::{Error, Result, error, fail};
use crate::fuse::{flat, result_kind};
use crate::kernel::item::NULL;
use crate::kernel::op::{Comparison, Op};
use crate::runtime::{deeper, tuning};
use crate::value::time::DAY;
use crate::value::{Kind, Sym, Unit, Value, Vector};
use crate::verb::list::select::is_strings;
use crate::verb::list::shape::{join, repeat};
use crate::verb::list::sort::ranks;
use crate::verb::pervade::common_len;

/// From this many items, choosing repays setting up a formula.
const CHOSEN_TOGETHER: usize = 96;
/// From this many pairs of symbols, ranking them all beats comparing each pair's text.
const RANKED: usize = 512;

const DATE: Kind = Kind::Time(Unit::Date);
const SPAN: Kind = Kind::Time(Unit::Span);
const TIMESTAMP: Kind = Kind::Time(Unit::Timestamp);

/// An operation on operands that are no general lists and that [`flat::apply`] turned down.
pub fn flat(op: Op, x: &Value, y: &Value) -> Result<Value> {
    let (Some(a), Some(b)) = (x.kind(), y.kind()) else {
        return if op == Op::IsNull { Ok(matches!(x, Value::Nil).into()) } else { Err(mismatch(op, x, y)) };
    };
    let suits = |a, b| result_kind(op, a, b).is_some();
    match (op, a, b) {
        _ if suits(a, b) => {
            common_len([x, y])?;
            match op {
                Op::Compare(comparison) | Op::CompareKnown(comparison) => compare_symbols(op, comparison, x, y),
                _ => {
                    let y = &if y.is_atom() && !x.is_atom() { repeat(y, x.count())? } else { y.clone() };
                    choose(&monad(Op::IsNull, y)?, x, y)
                }
            }
        }
        (_, DATE, SPAN | TIMESTAMP) if suits(TIMESTAMP, b) => dyad(op, &midnight(x)?, y),
        (_, SPAN | TIMESTAMP, DATE) if suits(a, TIMESTAMP) => dyad(op, x, &midnight(y)?),
        (Op::Multiply | Op::Divide, SPAN, Kind::Int | Kind::Float) | (Op::Multiply, Kind::Float, SPAN) => {
            let scaled = dyad(op, &counts(x)?, &counts(y)?)?;
            as_time(Unit::Span, monad(Op::Floor, &dyad(Op::Add, &scaled, &0.5.into())?)?)
        }
        _ => Err(mismatch(op, x, y)),
    }
}

/// The ints inside times; anything else as it is.
pub fn counts(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Time(_, count) => Value::Int(*count),
        Value::Vector(times) if matches!(times.kind(), Kind::Time(_)) => times.clone().with_kind(Kind::Int)?.into(),
        other => other.clone(),
    })
}

/// An int atom or vector as counts of a unit.
pub fn as_time(unit: Unit, counts: Value) -> Result<Value> {
    Ok(match counts {
        Value::Int(count) => Value::Time(unit, count),
        Value::Vector(counts) => counts.with_kind(Kind::Time(unit))?.into(),
        other => other,
    })
}

fn midnight(dates: &Value) -> Result<Value> {
    let days = counts(dates)?;
    let furthest = match &days {
        Value::Vector(days) => days.exact_bounds().magnitude(),
        Value::Int(days) if *days != NULL => days.abs(),
        _ => 0,
    };
    if furthest.checked_mul(DAY).is_none() {
        fail!(Domain, "timestamps reach from 1677 to 2262, and a date lies outside that");
    }
    as_time(Unit::Timestamp, dyad(Op::Multiply, &days, &DAY.into())?)
}

fn compare_symbols(op: Op, comparison: Comparison, x: &Value, y: &Value) -> Result<Value> {
    let holds = |a: Sym, b: Sym| matches!(flat::atoms(op, &a.into(), &b.into()), Some(Value::Int(1)));
    Ok(Value::Vector(match (x, y) {
        (Value::Vector(a), Value::Vector(b)) if matches!(comparison, Comparison::Equal | Comparison::Unequal) => {
            return dyad(op, &a.codes_as_in(a)?.into(), &b.codes_as_in(a)?.into());
        }
        (Value::Vector(a), Value::Vector(_)) if tuning::pays(a.len(), RANKED) => {
            let ranks = ranks(&join(x.clone(), y.clone())?, true)?;
            return dyad(op, &ranks.share(0..a.len()).into(), &ranks.share(a.len()..ranks.len()).into());
        }
        (Value::Vector(a), Value::Vector(b)) => {
            let mut pairs = a.symbols().zip(b.symbols());
            Vector::from_test(a.len(), |_| pairs.next().is_some_and(|(a, b)| holds(a, b)))?
        }
        (Value::Vector(a), &Value::Symbol(b)) => a.map_symbols(|a| holds(a, b).into())?.narrowed()?,
        (&Value::Symbol(a), Value::Vector(b)) => b.map_symbols(|b| holds(a, b).into())?.narrowed()?,
        _ => return Err(mismatch(op, x, y)),
    }))
}

/// `null` and `fill` on a general list, where a string is one cell and is missing if empty.
pub fn missing_cells(op: Op, x: &Value, y: &Value) -> Result<Option<Value>> {
    let Value::List(list) = y else { return Ok(None) };
    let missing = |index| list.text(index).map_or_else(|| matches!(list.get(index), Value::Nil), <[u8]>::is_empty);
    Ok(Some(match op {
        Op::IsNull if list.is_empty() || is_strings(list) => Vector::from_test(list.len(), missing)?.into(),
        Op::Fill if list.is_empty() || is_strings(list) => {
            let whole = x.as_text().is_some();
            common_len([y].into_iter().chain((!whole).then_some(x)))?;
            Value::build(list.len(), |index| {
                Ok(if !missing(index) {
                    list.get(index)
                } else if whole {
                    x.clone()
                } else {
                    x.item(index)
                })
            })?
        }
        _ => return Ok(None),
    }))
}

/// `?[condition;yes;no]`.
pub fn choose(condition: &Value, yes: &Value, no: &Value) -> Result<Value> {
    let flags = match condition {
        Value::Int(flag) => return Ok(if *flag != 0 { yes } else { no }.clone()),
        Value::Vector(flags) if flags.kind() == Kind::Int => flags,
        Value::List(list) => {
            common_len([condition, yes, no])?;
            return deeper(|| {
                Value::build(list.len(), |index| choose(&list.get(index), &yes.item(index), &no.item(index)))
            });
        }
        other => fail!(Type, "the condition of ?[c;a;b] must be ints, not {}", other.describe()),
    };
    let len = flags.len();
    common_len([condition, yes, no])?;
    let one_by_one = || Value::build(len, |index| Ok(if flags.items().int(index) != 0 { yes } else { no }.item(index)));
    if len > 0 && yes.kind() == no.kind() && !tuning::pays(len, CHOSEN_TOGETHER) {
        return one_by_one();
    } else if yes.kind() == Some(Kind::Symbol) && no.kind() == Some(Kind::Symbol) {
        let vector = |symbols: &Value| match symbols {
            Value::Vector(vector) => Ok(vector.clone()),
            atom => Vector::from_atoms(Kind::Symbol, std::slice::from_ref(atom)),
        };
        let shared = vector(if yes.is_atom() { no } else { yes })?.tabled()?;
        let codes = |symbols: &Value| -> Result<Value> {
            let codes = vector(symbols)?.recoded_for(&shared)?.with_kind(Kind::Int)?;
            Ok(if symbols.is_atom() { codes.get(0) } else { codes.into() })
        };
        if let (Value::Vector(codes), Some(table)) =
            (choose(condition, &codes(yes)?, &codes(no)?)?, shared.symbol_table())
        {
            return Vector::from_codes(codes, table.clone()).map(Value::Vector);
        }
    }
    flat::blocked(Op::Choose, &[condition, yes, no], len)?.map_or_else(one_by_one, Ok)
}

fn mismatch(op: Op, x: &Value, y: &Value) -> Error {
    let (a, b) = (x.describe(), y.describe());
    let error = match op {
        Op::Add => error!(Type, "cannot add {a} and {b}"),
        Op::Subtract => error!(Type, "cannot subtract {b} from {a}"),
        Op::Multiply => error!(Type, "cannot multiply {a} by {b}"),
        Op::Divide | Op::Modulo | Op::Quotient => error!(Type, "cannot divide {a} by {b}"),
        Op::Power => error!(Type, "cannot raise {a} to the power of {b}"),
        Op::Min | Op::Max | Op::Greatest => error!(Type, "cannot take the lesser or greater of {a} and {b}"),
        Op::Bucket => error!(Type, "cannot round {b} to multiples of {a}"),
        Op::Fill => error!(Type, "cannot fill {b} with {a}"),
        Op::Compare(_) | Op::CompareKnown(_) => error!(Type, "cannot compare {a} with {b}"),
        _ => error!(Type, "a number is needed, not {a}"),
    };
    let either =
        |first, second| [(x, y), (y, x)].iter().any(|(x, y)| x.kind() == Some(first) && y.kind() == Some(second));
    if either(Kind::Symbol, Kind::Char) {
        error.with_hint("a symbol is written `abc or `\"a b\"; `$ makes one from a string")
    } else if either(SPAN, Kind::Int) || either(TIMESTAMP, Kind::Int) {
        error.with_hint("write a span of time as a time, such as 00:05 for five minutes")
    } else {
        error
    }
}
