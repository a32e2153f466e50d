//! Words whose result at each item depends on the items near it. Each works on many runs as on one.

use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, Storage, match_cells, with_int_type};
use crate::kernel::op::{Comparison, Op};
use crate::kernel::window::{self, Fold, Greatest, Least, Number, Sum, Windows};
use crate::runtime::deeper;
use crate::value::{Adverb, Buffer, Function, Kind, NULL, Primitive, Unit, Value, Vector, cell};
use crate::verb::itemwise;
use crate::verb::list::{order, select, shape};
use crate::verb::system::cast;

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::monad("deltas", |x| run(Word::Deltas, x)).help(
        "deltas x",
        "Each item less the one before. The first is itself, or null for a date or timestamp.",
        &[("deltas 5 7 12", "5 2 5")],
    ),
    Primitive::monad("ratios", |x| run(Word::Ratios, x)).help(
        "ratios x",
        "Each item divided by the one before. The first is itself.",
        &[("ratios 2 3 12", "2 1.5 4")],
    ),
    Primitive::monad("differ", |x| run(Word::Differ, x)).help(
        "differ x",
        "Whether each item differs from the one before. The first does.",
        &[("differ`a`a`b", "1 0 1")],
    ),
    Primitive::monad("prev", |x| run(Word::Shift(1), x)).help(
        "prev x",
        "The item before each; null for the first.",
        &[("prev 5 7 12", "0N 5 7")],
    ),
    Primitive::monad("next", |x| run(Word::Shift(-1), x)).help(
        "next x",
        "The item after each; null for the last.",
        &[("next 5 7 12", "7 12 0N")],
    ),
    Primitive::dyad("xprev", |n, x| run(Word::with("xprev", &n)?, x)).help(
        "xprev[n;x]",
        "The item n places before each; after, if n is negative.",
        &[("xprev[2;5 7 12]", "0N 0N 5")],
    ),
    Primitive::monad("fills", |x| run(Word::Fills, x)).help(
        "fills x",
        "Each null replaced by the last item that was not.",
        &[("fills 0N 5 0N 7", "0N 5 5 7")],
    ),
    Primitive::dyad("msum", |n, x| run(Word::with("msum", &n)?, x)).help(
        "msum[n;x]",
        "The sum of the last n items, at each item. Nulls are skipped.",
        &[("msum[2;5 7 0N 1]", "5 12 7 1")],
    ),
    Primitive::dyad("mavg", |n, x| run(Word::with("mavg", &n)?, x)).help(
        "mavg[n;x]",
        "The mean of the last n items, at each item. Nulls are skipped.",
        &[("mavg[2;5 7 0N 1]", "5 6 7 1.0")],
    ),
    Primitive::dyad("mmin", |n, x| run(Word::with("mmin", &n)?, x)).help(
        "mmin[n;x]",
        "The least of the last n items, at each item. Nulls are skipped.",
        &[("mmin[2;5 7 9 1]", "5 5 7 1")],
    ),
    Primitive::dyad("mmax", |n, x| run(Word::with("mmax", &n)?, x)).help(
        "mmax[n;x]",
        "The greatest of the last n items, at each item. Nulls are skipped.",
        &[("mmax[2;5 7 2 1]", "5 7 7 2")],
    ),
    Primitive::dyad("ema", |weight, x| run(Word::with("ema", &weight)?, x)).help(
        "ema[a;x]",
        "The exponential moving average, in which each new item has the weight a. Nulls are skipped.",
        &[("ema[.5;4 8 2]", "4 6 4.0")],
    ),
];

/// A running word, with its left argument if it has one.
#[derive(Clone, Copy)]
enum Word {
    Deltas,
    Ratios,
    Differ,
    Shift(isize),
    Fills,
    Sum(usize),
    Average(usize),
    Min(usize),
    Max(usize),
    Exponential(f64),
}

impl Word {
    fn name(self) -> &'static str {
        match self {
            Self::Deltas => "deltas",
            Self::Ratios => "ratios",
            Self::Differ => "differ",
            Self::Shift(1) => "prev",
            Self::Shift(-1) => "next",
            Self::Shift(_) => "xprev",
            Self::Fills => "fills",
            Self::Sum(_) => "msum",
            Self::Average(_) => "mavg",
            Self::Min(_) => "mmin",
            Self::Max(_) => "mmax",
            Self::Exponential(_) => "ema",
        }
    }

    fn monad(name: &str) -> Option<Self> {
        let monads = [Self::Deltas, Self::Ratios, Self::Differ, Self::Shift(1), Self::Shift(-1), Self::Fills];
        monads.into_iter().find(|word| word.name() == name)
    }

    fn with(name: &str, left: &Value) -> Result<Self> {
        let width = || match left.expect_int("the width of a window")? {
            width @ 1.. => Ok(width as usize),
            _ => fail!(Domain, "the window of {name} must hold at least one item"),
        };
        Ok(match (name, left.as_float()) {
            ("msum", _) => Self::Sum(width()?),
            ("mavg", _) => Self::Average(width()?),
            ("mmin", _) => Self::Min(width()?),
            ("mmax", _) => Self::Max(width()?),
            ("xprev", _) => Self::Shift(left.expect_int("the distance of xprev")? as isize),
            (_, Some(weight @ 0.0..=1.0)) => Self::Exponential(weight),
            (_, Some(weight)) => fail!(Domain, "the weight of {name} must be from 0 to 1, not {weight}"),
            (_, None) => fail!(Type, "the weight of {name} must be a number, not {}", left.describe()),
        })
    }

    /// The word on each run of `x`.
    fn on_runs(self, x: &Vector, offsets: &[usize]) -> Result<Vector> {
        let (kind, windows) = (x.kind(), |width: usize| Windows { offsets, width: width.clamp(1, x.len().max(1)) });
        let is_amount = kind.is_number() || kind == Kind::Time(Unit::Span);
        let with_previous = |op, first: Value| {
            itemwise::dyad(op, &x.clone().into(), &shift(x, offsets, 1, &first)?.into()).map(Value::into_vector)
        };
        match self {
            Self::Shift(by) => shift(x, offsets, by, &kind.null()),
            Self::Fills => fills(x, offsets),
            Self::Differ => {
                let mut changes = with_previous(Op::Compare(Comparison::Unequal), kind.null())?;
                let mut starts = offsets.iter().take_while(|&&start| start < x.len());
                starts.try_for_each(|&start| changes.set(start, &Value::Int(1)))?;
                Ok(changes)
            }
            _ if matches!(kind, Kind::Char | Kind::Symbol) => {
                fail!(Type, "{} takes numbers, not {}s", self.name(), kind.name())
            }
            Self::Min(width) => extreme::<Least>(x, windows(width)),
            Self::Max(width) => extreme::<Greatest>(x, windows(width)),
            Self::Deltas if kind == Kind::Time(Unit::Span) => with_previous(Op::Subtract, Value::Time(Unit::Span, 0)),
            Self::Deltas if kind == Kind::Float => floats_with_previous(x, offsets, |item, before| item - before),
            Self::Deltas => with_previous(Op::Subtract, kind.prototype()),
            Self::Sum(width) if is_amount => sum(x, windows(width)),
            Self::Average(width) if is_amount => {
                let (x, mut means) = (x.unpacked()?, Buffer::unfilled(x.len())?);
                windows(width).average(x.items(), x.bounds().nulls, &mut means)?;
                if kind.is_number() { Ok(means.into()) } else { cast::whole_floats(&means.into())?.with_kind(kind) }
            }
            Self::Ratios if kind.is_number() => floats_with_previous(x, offsets, |item, before| item / before),
            Self::Exponential(weight) if kind.is_number() => exponential(x, offsets, weight),
            _ => fail!(Type, "{} takes numbers, not {}s", self.name(), kind.name()),
        }
    }
}

fn run(word: Word, x: Value) -> Result<Value> {
    match &x {
        Value::Vector(vector) => Ok(word.on_runs(vector, &[0, vector.len()])?.into()),
        Value::List(_) => deeper(|| on_list(word, x)),
        Value::Dict(table) if table.rows().is_some() && matches!(word, Word::Differ) => {
            let either = |any, column: &Value| itemwise::dyad(Op::Max, &any, &run(word, column.clone())?);
            table.values().try_fold(Value::Int(0), either)
        }
        Value::Dict(table) => {
            deeper(|| select::map_columns(table, |column| run(word, column.clone()))).map(Value::Dict)
        }
        Value::Func(_) | Value::Nil => fail!(Type, "{} takes a list, not {}", word.name(), x.describe()),
        _ => Ok(run(word, shape::enlist(x)?)?.item(0)),
    }
}

fn on_list(word: Word, x: Value) -> Result<Value> {
    let len = x.count();
    let positions = |source: &mut dyn FnMut(usize) -> i64| Buffer::collect((0..len).map(source)).map(Vector::from);
    match word {
        Word::Differ => {
            Ok(Vector::from_test(len, |at| at == 0 || !order::matches(&x.item(at - 1), &x.item(at)))?.into())
        }
        _ if len == 0 => Ok(x),
        Word::Shift(by) => select::gather_or_null(&x, &shift(&shape::iota(len)?, &[0, len], by, &Value::Int(NULL))?),
        Word::Fills => {
            let known = positions(&mut |at| if order::is_null(&x.item(at)) && at > 0 { NULL } else { at as i64 })?;
            select::gather(&x, &fills(&known, &[0, len])?)
        }
        _ if x.iter().all(|item| item.as_float().is_some()) => run(word, cast::to_kind(&x, Kind::Float)?),
        _ if x.iter().all(|item| item.is_atom()) => fail!(Type, "{} takes numbers, not a mixed list", word.name()),
        // Down the columns of a matrix.
        _ => {
            let columns = shape::flip(x)?;
            shape::flip(Value::build(columns.count(), |at| run(word, columns.item(at)))?)
        }
    }
}

/// See [`crate::verb::shortcut`]: a running word on each of many runs, as a grouped query calls it.
pub fn shortcut(adverb: Adverb, operand: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    let (function, left, list) = match (adverb, operand.as_function(), arguments) {
        (Adverb::Each, Some(Function::Projection(function, given)), [Value::List(list)]) => match &given[..] {
            [Some(left)] | [Some(left), None] => (function, Some(left), list),
            _ => return Ok(None),
        },
        (Adverb::Each, _, [Value::List(list)]) => (operand, None, list),
        (Adverb::Each, _, [left, Value::List(list)]) if left.is_atom() => (operand, Some(left), list),
        _ => return Ok(None),
    };
    let is_ours = |primitive: &&Primitive| PRIMITIVES.iter().any(|own| own.name == primitive.name);
    let (Some(runs), Some(primitive)) = (list.runs(), function.as_primitive().filter(is_ours)) else { return Ok(None) };
    let word = match (Word::monad(primitive.name), left) {
        (Some(word), None) => word,
        (None, Some(left)) => Word::with(primitive.name, left)?,
        _ => return Ok(None),
    };
    Ok(Some(runs.with_flat(word.on_runs(&runs.flat, &runs.offsets)?).into()))
}

fn shift(x: &Vector, offsets: &[usize], by: isize, missing: &Value) -> Result<Vector> {
    let (x, missing) = (x.unpacked()?, cell(missing));
    let shifted = match_cells!(x.items(), cells => {
        let mut out = Buffer::unfilled(cells.len())?;
        window::shift(cells, offsets, by, Int::narrow(missing), &mut out)?;
        x.rearranged(out)
    }, _ => unreachable!("the bits were unpacked"));
    Ok(match x.known_bounds() {
        Some(bounds) if x.storage() <= Storage::I64 => shifted.with_bounds(bounds.union(Bounds::only(missing))),
        _ => shifted,
    })
}

fn floats_with_previous(x: &Vector, offsets: &[usize], f: impl Fn(f64, f64) -> f64 + Sync) -> Result<Vector> {
    let mut out = Buffer::unfilled(x.len())?;
    window::with_previous(x.stored_as(Storage::F64)?.items().cast(), offsets, f, &mut out)?;
    Ok(out.into())
}

fn fills(x: &Vector, offsets: &[usize]) -> Result<Vector> {
    fn forward<T: Number>(x: &Vector, items: &[T], offsets: &[usize], null: T) -> Result<Vector> {
        let mut out = Buffer::unfilled(items.len())?;
        let step = |last, item: T| {
            std::hint::select_unpredictable(item == null || item.partial_cmp(&item).is_none(), last, item)
        };
        window::scan(items, offsets, null, step, &mut out)?;
        Ok(x.rearranged(out))
    }
    match x.items() {
        _ if matches!(x.kind(), Kind::Int | Kind::Time(_)) && !x.bounds().nulls => Ok(x.clone()),
        Items::F64(floats) => forward(x, floats, offsets, f64::NAN),
        items => match_cells!(items, cells => forward(x, cells, offsets, Int::narrow(cell(&x.kind().null()))),
            _ => Ok(x.clone())),
    }
}

fn folded<T: Number, F: Fold<T>>(x: &Vector, windows: Windows) -> Result<Buffer<T>> {
    let mut out = Buffer::unfilled(x.len())?;
    windows.fold::<T, F>(x.unpacked()?.items(), x.bounds().nulls, &mut out)?;
    Ok(out)
}

fn extreme<F: Fold<i8> + Fold<i16> + Fold<i32> + Fold<i64> + Fold<f64>>(
    x: &Vector,
    windows: Windows,
) -> Result<Vector> {
    if x.kind() == Kind::Float {
        return Ok(folded::<f64, F>(x, windows)?.into());
    }
    let x = x.unpacked()?;
    with_int_type!(x.storage(), T => Ok(x.rearranged(folded::<T, F>(&x, windows)?)))
}

fn sum(x: &Vector, windows: Windows) -> Result<Vector> {
    if x.kind() == Kind::Float {
        return Ok(folded::<f64, Sum>(x, windows)?.into());
    }
    let (items, width) = (x.bounds().union(Bounds::only(0)), windows.width as i64);
    let bounds = match (items.min.checked_mul(width), items.max.checked_mul(width)) {
        (Some(min), Some(max)) if min != NULL => Bounds::new(min, max),
        _ => Bounds::ANY,
    };
    let sums = with_int_type!(bounds.int_storage(), T => Vector::from(folded::<T, Sum>(x, windows)?));
    sums.with_bounds(bounds).with_kind(x.kind())
}

fn exponential(x: &Vector, offsets: &[usize], weight: f64) -> Result<Vector> {
    let (floats, mut out) = (x.stored_as(Storage::F64)?, Buffer::unfilled(x.len())?);
    let step = |average: f64, item: f64| match (average.is_nan() || weight == 1.0, item.is_nan()) {
        (_, true) => average,
        (true, _) => item,
        _ if weight == 0.0 => average,
        _ => (1.0 - weight) * average + weight * item,
    };
    window::scan(floats.items().cast(), offsets, f64::NAN, step, &mut out)?;
    Ok(out.into())
}
