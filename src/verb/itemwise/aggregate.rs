//! The aggregate words and running totals, on any list. They skip nulls.

use super::adverb::{fold, fold_block, is_one_block};
use super::descend::{dyad, monad};
use super::misfit::{as_time, counts};
use super::{operation, quantile};
use crate::error::{Result, fail};
use crate::fuse::aggregate::{Aggregate, Aggregator};
use crate::fuse::running::running;
use crate::fuse::{Formula, Groups, result_kind};
use crate::kernel::arith::fold::Fold;
use crate::kernel::op::Op;
use crate::runtime::{deeper, tuning};
use crate::value::{Adverb, Buffer, Call, Dict, Function, Kind, Primitive, Runs, Sym, Unit, Value, Vector};
use crate::verb::list::keys::first_occurrences;
use crate::verb::list::order::compare;
use crate::verb::list::select::{compress, index, is_strings, positions, scatter};
use crate::verb::pervade::common_len;
use crate::verb::segment::{lengths, run_numbers, runs_of};

/// Runs shorter than this on average are aggregated together, by group.
const SHORT_RUN: usize = 64;
/// That takes at least this many of them.
const MANY_RUNS: usize = 16;
/// From this many symbols or strings, their repeats are dropped before they are compared.
const MANY_TEXTS: usize = 256;

macro_rules! word {
    ($name:literal) => {
        Primitive::monad($name, |x| of_list(named($name).expect("it is an aggregate"), $name, &[&x]))
    };
    ($name:literal, x, y) => {
        Primitive::dyad($name, |x, y| of_list(named($name).expect("it is an aggregate"), $name, &[&x, &y]))
    };
}

pub static WORDS: &[Primitive] = &[
    Primitive::monad("count", |x| Ok(count(&x).into())).help(
        "count x",
        "The items of a list, nulls too, or the rows of a table.",
        &[("count 4 0N 6", "3")],
    ),
    Primitive::monad("first", |x| end(x, false)).help(
        "first x",
        "The first item or row; of none, a null.",
        &[("first 4 5 6", "4"), ("first[!0]", "0N")],
    ),
    Primitive::monad("last", |x| end(x, true)).help(
        "last x",
        "The last item or row; of none, a null.",
        &[("last 4 5 6", "6")],
    ),
    word!("sum").help("sum x", "The total. Like every aggregate below, it skips nulls.", &[("sum 1 0N 5", "6")]),
    word!("prd").help("prd x", "The product.", &[("prd 2 0N 5", "10")]),
    word!("avg").help("avg x", "The mean.", &[("avg 1 0N 4", "2.5")]),
    Primitive::new("min", Call::General(1, 2, |_, arguments| extreme(Fold::Min, Op::Min, arguments))).help(
        "min x, min[x;y]",
        "The least item; or the lesser of each pair, null if either is.",
        &[("min 4 0N 2", "2"), ("min[3;1 5 0N]", "1 3 0N")],
    ),
    Primitive::new("max", Call::General(1, 2, |_, arguments| extreme(Fold::Max, Op::Greatest, arguments))).help(
        "max x, max[x;y]",
        "The greatest item; or the greater of each pair, null if either is.",
        &[("max 4 0N 2", "4"), ("max[3;1 5 0N]", "3 5 0N")],
    ),
    Primitive::monad("med", |x| quantile_of(0.5, &x)).help("med x", "The median.", &[("med 9 1 4 2", "3.0")]),
    Primitive::dyad("quantile", quantiles).help(
        "quantile[p;x]",
        "The value a share p of the way through the sorted items, interpolated.",
        &[("quantile[0.25 1;10 20 30]", "15 30.0")],
    ),
    word!("var").help("var x", "The variance of a population.", &[("var 2 4 6 8", "5.0")]),
    word!("dev").help("dev x", "The standard deviation of a population.", &[("dev 1 7", "3.0")]),
    word!("svar").help("svar x", "The variance of a sample.", &[("svar 2 4 6", "4.0")]),
    word!("sdev").help("sdev x", "The standard deviation of a sample.", &[("sdev 2 4 6", "2.0")]),
    word!("cov", x, y).help(
        "cov[x;y]",
        "The covariance of a population, over the pairs with no null.",
        &[("cov[1 3;10 30]", "10.0")],
    ),
    word!("cor", x, y).help("cor[x;y]", "The correlation.", &[("cor[1 2 3;9 6 3]", "-1.0")]),
    word!("wsum", x, y).help("wsum[w;x]", "The sum of x weighted by w.", &[("wsum[2 3;10 100]", "320")]),
    word!("wavg", x, y).help("wavg[w;x]", "The mean of x weighted by w.", &[("wavg[1 3;10 30]", "25.0")]),
    word!("all").help("all x", "1 unless an item is zero.", &[("all 1 2 0", "0"), ("all[!0]", "1")]),
    word!("any").help("any x", "1 if an item is not zero.", &[("any 0 0 3", "1")]),
    Primitive::monad("sums", |x| totals(Fold::Sum, &x)).help(
        "sums x",
        "Running totals; a null adds nothing.",
        &[("sums 1 0N 5", "1 1 6")],
    ),
    Primitive::monad("prds", |x| totals(Fold::Product, &x)).help(
        "prds x",
        "Running products.",
        &[("prds 2 0N 5", "2 2 10")],
    ),
    Primitive::monad("mins", |x| totals(Fold::Min, &x)).help(
        "mins x",
        "The least so far.",
        &[("mins 5 0N 2 7", "5 5 2 2")],
    ),
    Primitive::monad("maxs", |x| totals(Fold::Max, &x)).help(
        "maxs x",
        "The greatest so far.",
        &[("maxs 5 0N 2 7", "5 5 5 7")],
    ),
];

#[inline(always)]
fn named(name: &str) -> Option<Aggregate> {
    Some(match name {
        "count" | "#:" => Aggregate::Count,
        "sum" => Aggregate::Word(Fold::Sum),
        "prd" => Aggregate::Word(Fold::Product),
        "min" => Aggregate::Word(Fold::Min),
        "max" => Aggregate::Word(Fold::Max),
        "avg" => Aggregate::Average,
        "var" | "svar" => Aggregate::Variance { sample: name == "svar" },
        "dev" | "sdev" => Aggregate::Deviation { sample: name == "sdev" },
        "cov" => Aggregate::Covariance,
        "cor" => Aggregate::Correlation,
        "wsum" => Aggregate::WeightedSum,
        "wavg" => Aggregate::WeightedAverage,
        "all" => Aggregate::All,
        "any" => Aggregate::Any,
        _ => return None,
    })
}

/// The aggregate that a function is, in any spelling.
pub fn recognise(function: &Value) -> Option<Aggregate> {
    match function.as_function()? {
        Function::Primitive(primitive) => named(primitive.name),
        Function::Derived(Adverb::Over, verb) => Fold::of(operation(verb, 2, false)?).map(Aggregate::Verb),
        _ => None,
    }
}

/// An aggregate of vectors that have items, or of those and atoms, if it has a kernel for them.
pub fn of_vectors(aggregate: Aggregate, arguments: &[&Value]) -> Result<Option<Value>> {
    let Some(len) = arguments.iter().find_map(|argument| argument.list_len()).filter(|&len| len > 0) else {
        return Ok(None);
    };
    let mut formula = Formula::new(len);
    let Some(terms) = arguments.iter().map(|argument| formula.input(argument)).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    Ok(Aggregator::new(formula, None).compute(aggregate, &terms)?.map(|result| result.get(0)))
}

/// An aggregate of each of many short runs, if the arguments are runs cut alike.
pub fn of_runs(aggregate: Aggregate, arguments: &[Value]) -> Result<Option<Value>> {
    let all: Option<Vec<&Runs>> = arguments.iter().map(runs_of).collect();
    let Some(all) = all.filter(|all| all.iter().all(|runs| runs.offsets == all[0].offsets)) else { return Ok(None) };
    let (runs, len) = (all[0], all[0].flat.len());
    if aggregate == Aggregate::Count || len == 0 || !tuning::pays(runs.len(), MANY_RUNS.max(len / SHORT_RUN)) {
        return Ok(None);
    }
    let mut formula = Formula::new(len);
    let firsts = Buffer::collect(runs.offsets[..runs.len()].iter().map(|&start| start as i32))?;
    let groups = Groups::numbered(&mut formula, &run_numbers(runs)?, firsts.into())?;
    let terms = all.iter().map(|runs| formula.selected(&runs.flat)).collect::<Result<Vec<_>>>()?;
    let Some(results) = Aggregator::new(formula, Some(groups)).compute(aggregate, &terms)? else { return Ok(None) };
    let (mut results, empty) = (results.into(), positions(&monad(Op::Not, &lengths(runs)?.into())?.into_vector())?);
    if !empty.is_empty() {
        let nothing: Vec<Value> = all.iter().map(|runs| Vector::empty(runs.flat.kind()).into()).collect();
        let of_nothing = match aggregate {
            Aggregate::Verb(verb) => fold(verb.op(), &nothing[0])?,
            _ => of_list(aggregate, "an aggregate", &nothing.iter().collect::<Vec<_>>())?,
        };
        scatter(&mut results, &empty, &of_nothing)?;
    }
    Ok(Some(results))
}

/// The quantile `p` of each run, if they hold numbers.
pub fn quantile_of_runs(p: f64, runs: &Runs) -> Result<Option<Vector>> {
    (runs.flat.kind().is_number() && (0.0..=1.0).contains(&p))
        .then(|| quantile::of_runs(p, &runs.flat, &runs.offsets))
        .transpose()
}

fn count(x: &Value) -> usize {
    if let Value::Dict(dict) = x { dict.rows().unwrap_or(dict.len()) } else { x.count() }
}

fn end(x: Value, last: bool) -> Result<Value> {
    let position = |len: usize| if last { len - 1 } else { 0 };
    match &x {
        Value::Dict(dict) if dict.rows().is_some() => each_value(dict, |column| end(column.clone(), last)),
        Value::Dict(dict) if !dict.is_empty() => Ok(dict.entries()[position(dict.len())].value.clone()),
        _ if x.count() == 0 => Ok(x.kind().map_or(Value::Nil, Kind::null)),
        _ => Ok(x.item(position(x.count()))),
    }
}

fn each_value(dict: &Dict, f: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    deeper(|| dict.iter().map(|(key, value)| Ok((key, f(value)?))).collect::<Result<Dict>>().map(Value::Dict))
}

fn extreme(fold: Fold, op: Op, arguments: &[Value]) -> Result<Value> {
    match arguments {
        [x, y] => dyad(op, x, y),
        _ => of_list(Aggregate::Word(fold), if fold == Fold::Min { "min" } else { "max" }, &[&arguments[0]]),
    }
}

#[inline]
fn of_list(aggregate: Aggregate, name: &str, arguments: &[&Value]) -> Result<Value> {
    if let [Value::Vector(x)] = arguments
        && is_one_block(x)
    {
        match aggregate {
            Aggregate::Word(fold) => {
                let (total, missing) = fold_block(fold, x);
                return Ok(if matches!(fold, Fold::Min | Fold::Max) && missing == x.len() {
                    x.kind().null()
                } else {
                    total
                });
            }
            Aggregate::Average if x.bounds().magnitude() < 1 << 50 || x.kind() == Kind::Float => {
                let (total, missing) = fold_block(Fold::Sum, x);
                return dyad(Op::Divide, &total, &(x.len() - missing).into());
            }
            _ => {}
        }
    }
    of_any(aggregate, name, arguments)
}

fn of_any(aggregate: Aggregate, name: &str, arguments: &[&Value]) -> Result<Value> {
    let len = common_len(arguments.iter().copied())?;
    if let Some(result) = of_vectors(aggregate, arguments)? {
        return Ok(result);
    }
    let (x, numbers) = (arguments[0], |value: &&Value| value.kind().is_some_and(Kind::is_number));
    match (aggregate, x, x.kind()) {
        (_, Value::Dict(dict), _) if arguments.len() == 1 => match dict.rows() {
            Some(_) => each_value(dict, |column| of_list(aggregate, name, &[column])),
            None => of_list(aggregate, name, &[&index(x, &Value::Nil)?]),
        },
        (Aggregate::Word(fold @ (Fold::Min | Fold::Max)), _, Some(kind @ (Kind::Char | Kind::Symbol))) => {
            Ok(extreme_item(fold, x, |item| !matches!(item, Value::Symbol(Sym::NULL)))?.unwrap_or(kind.null()))
        }
        (Aggregate::Word(fold @ (Fold::Min | Fold::Max)), Value::List(list), _) if is_strings(list) => {
            extreme_item(fold, x, |item| item.count() > 0)?.map_or_else(|| Value::string(""), Ok)
        }
        (Aggregate::Word(Fold::Min | Fold::Max), _, Some(kind @ Kind::Time(_))) => {
            Ok(if len.is_some() { kind.null() } else { x.clone() })
        }
        (Aggregate::Word(Fold::Sum), _, Some(Kind::Time(unit @ Unit::Span))) => {
            as_time(unit, of_list(aggregate, name, &[&counts(x)?])?)
        }
        (Aggregate::Average, _, Some(Kind::Time(unit))) => {
            from_earliest(unit, x, |offsets| of_list(aggregate, name, &[offsets]))
        }
        _ if len == Some(0) && arguments.iter().all(|value| numbers(value) || matches!(value, Value::List(_))) => {
            Ok(match aggregate {
                Aggregate::Word(Fold::Sum) | Aggregate::Any => 0i64.into(),
                Aggregate::WeightedSum => fold(Op::Add, &dyad(Op::Multiply, x, arguments[1])?)?,
                Aggregate::Word(Fold::Product) | Aggregate::All => 1i64.into(),
                _ => f64::NAN.into(),
            })
        }
        _ if arguments.iter().all(numbers) => {
            let enlisted = arguments.iter().map(|&atom| Value::list(vec![atom.clone()])).collect::<Result<Vec<_>>>()?;
            of_list(aggregate, name, &enlisted.iter().collect::<Vec<_>>())
        }
        _ if len != Some(0) && arguments.iter().any(|value| matches!(value, Value::List(_))) => {
            of_nested(aggregate, name, arguments)
        }
        _ => fail!(
            Type,
            "{name} needs numbers, not {}",
            arguments.iter().find(|value| !numbers(value)).unwrap_or(&x).describe()
        ),
    }
}

/// The least or greatest of the items that are `known`.
fn extreme_item(fold: Fold, x: &Value, known: impl Fn(&Value) -> bool) -> Result<Option<Value>> {
    let many = x.list_len().is_some_and(|len| tuning::pays(len, MANY_TEXTS));
    let x = if many { compress(x, &first_occurrences(std::slice::from_ref(x))?)? } else { x.clone() };
    let items = x.iter().filter(known);
    Ok(if fold == Fold::Min { items.min_by(compare) } else { items.max_by(compare) })
}

/// Mixed ints and floats count as floats. Lists of lists are aggregated position by position.
fn of_nested(aggregate: Aggregate, name: &str, arguments: &[&Value]) -> Result<Value> {
    let inner = common_len(
        arguments.iter().flat_map(|argument| if let Value::List(list) = argument { list.items() } else { &[] }),
    )?;
    let across = |pick: &dyn Fn(&Value) -> Result<Value>| {
        let picked = arguments.iter().map(|&argument| match argument {
            Value::List(list) => Value::build(list.len(), |index| pick(&list.items()[index])),
            other => Ok(other.clone()),
        });
        let picked = picked.collect::<Result<Vec<_>>>()?;
        deeper(|| of_list(aggregate, name, &picked.iter().collect::<Vec<_>>()))
    };
    match inner {
        Some(len) => Value::build(len, |index| across(&|item| Ok(item.item(index)))),
        None => across(&|item| as_float(name, item)),
    }
}

fn as_float(name: &str, atom: &Value) -> Result<Value> {
    match (atom, atom.as_float()) {
        (_, Some(float)) => Ok(float.into()),
        (Value::Nil, _) => Ok(f64::NAN.into()),
        _ => fail!(Type, "{name} needs numbers, not {}", atom.describe()),
    }
}

/// A statistic of times, taken of their distances from the earliest so that floats keep every nanosecond.
fn from_earliest(unit: Unit, times: &Value, statistic: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    let times = counts(times)?;
    let earliest = of_list(Aggregate::Word(Fold::Min), "min", &[&times])?;
    let offset = statistic(&dyad(Op::Subtract, &times, &earliest)?)?;
    as_time(unit, dyad(Op::Add, &earliest, &monad(Op::Floor, &offset)?)?)
}

fn quantiles(p: Value, x: Value) -> Result<Value> {
    let one = |p: Value| match p.as_float() {
        Some(p @ 0.0..=1.0) => quantile_of(p, &x),
        Some(p) => fail!(Domain, "a quantile is from 0 to 1, not {p}"),
        None => fail!(Type, "a quantile is a number from 0 to 1, not {}", p.describe()),
    };
    if p.is_atom() { one(p) } else { Value::build(p.count(), |index| one(p.item(index))) }
}

fn quantile_of(p: f64, x: &Value) -> Result<Value> {
    match (x, x.kind()) {
        (Value::Vector(numbers), Some(Kind::Int | Kind::Float)) => {
            Ok(quantile::of_runs(p, numbers, &[0, numbers.len()])?.get(0))
        }
        (_, Some(Kind::Time(unit))) => from_earliest(unit, x, |offsets| quantile_of(p, offsets)),
        (Value::Dict(dict), _) if dict.rows().is_some() => each_value(dict, |column| quantile_of(p, column)),
        (Value::List(list), _) if list.is_empty() => Ok(f64::NAN.into()),
        _ => quantile_of(p, &Value::build(x.count(), |index| as_float("a median or quantile", &x.item(index)))?),
    }
}

/// What a null counts as in a running total or product.
pub fn neutral(fold: Fold, kind: Option<Kind>) -> Value {
    if let Some(Kind::Time(unit)) = kind { Value::Time(unit, 0) } else { Value::Int((fold == Fold::Product).into()) }
}

fn totals(fold: Fold, x: &Value) -> Result<Value> {
    match (fold, x.kind()) {
        _ if x.list_len() == Some(0) => Ok(x.clone()),
        (Fold::Min | Fold::Max, Some(Kind::Time(unit))) => as_time(unit, totals(fold, &counts(x)?)?),
        // The null is the least value, so the greatest so far skips it.
        (Fold::Min, _) => monad(Op::Negate, &totals(Fold::Max, &monad(Op::Negate, x)?)?),
        _ => match if fold == Fold::Max { x.clone() } else { dyad(Op::Fill, &neutral(fold, x.kind()), x)? } {
            Value::Vector(x) if result_kind(fold.op(), x.kind(), x.kind()) == Some(x.kind()) => {
                running(fold, x).map(Value::Vector)
            }
            atom if atom.is_atom() => Ok(atom),
            list => {
                let mut total = list.item(0);
                Value::build(list.count(), |index| {
                    total = if index == 0 { total.clone() } else { dyad(fold.op(), &total, &list.item(index))? };
                    Ok(total.clone())
                })
            }
        },
    }
}
