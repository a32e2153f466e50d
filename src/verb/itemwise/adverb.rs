//! Item-wise verbs under adverbs, as vector operations.

use super::aggregate::{of_runs, of_vectors, recognise};
use super::descend::dyad;
use super::operation;
use crate::error::Result;
use crate::fuse::aggregate::Aggregate;
use crate::fuse::result_kind;
use crate::fuse::running::running;
use crate::fuse::short::ONE_BLOCK;
use crate::kernel::arith::fold::{Fold, Total};
use crate::kernel::convert::int_to_float;
use crate::kernel::item::{Item, ItemsMut, NULL, Storage};
use crate::kernel::op::Op;
use crate::runtime::{attention, tuning};
use crate::value::{Adverb, Buffer, Function, Kind, Role, Runs, Value, Vector};
use crate::verb::list::shape::{join, slice};
use crate::verb::segment::runs_of;

/// From this many runs, if they are shorter than this, they are folded together by key.
const FOLDED_TOGETHER: usize = 64;

/// The fold, if this is `+`, `*`, `&` or `|` under over or scan.
#[inline(always)]
pub fn folded(adverb: Adverb, verb: &Value) -> Option<Fold> {
    match (adverb, verb.as_primitive()?.role) {
        (Adverb::Over | Adverb::Scan, Role::Fusable(op)) => Fold::of(op),
        _ => None,
    }
}

/// See [`crate::verb::shortcut`].
pub fn shortcut(adverb: Adverb, operand: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    let pairs_numbers = matches!(adverb, Adverb::Each | Adverb::EachRight)
        && arguments.iter().all(|argument| argument.kind().is_some_and(Kind::is_number));
    let Some(op) = operation(operand, if adverb == Adverb::Each { arguments.len() } else { 2 }, pairs_numbers) else {
        return match (adverb, arguments) {
            (Adverb::Each, [Value::List(list)])
                if let Some(Function::Derived(Adverb::Over, verb)) = operand.as_function()
                    && let Some(fold) = folded(Adverb::Over, verb)
                    && let Some(runs) = list.runs().filter(|runs| runs.flat.kind().is_number())
                    && (runs.len() < FOLDED_TOGETHER || runs.flat.len() / runs.len() >= FOLDED_TOGETHER)
                    && tuning::pays(0, 0)
                    && let Some(totals) = total_of_each(fold, runs)? =>
            {
                Ok(Some(totals))
            }
            (Adverb::Each, [Value::List(_), ..]) if tuning::pays(0, 0) => {
                recognise(operand).map_or(Ok(None), |aggregate| of_runs(aggregate, arguments))
            }
            _ => Ok(None),
        };
    };
    let closed = |vector: &Vector| {
        result_kind(op, vector.kind(), vector.kind()) == Some(vector.kind())
            && !matches!(vector.kind(), Kind::Char | Kind::Symbol)
    };
    let filled = |value: &Value| value.list_len().is_some_and(|len| len > 0);
    Ok(Some(match (adverb, arguments) {
        (Adverb::Over, [Value::Vector(x)]) if closed(x) && (!x.is_empty() || Fold::of(op).is_some()) => {
            fold_vector(op, x)?
        }
        (Adverb::Over, [seed, Value::Vector(x)])
            if closed(x) && !x.is_empty() && seed.atom_kind() == Some(x.kind()) =>
        {
            match Fold::of(op) {
                Some(_) => dyad(op, seed, &fold_vector(op, x)?)?,
                None => fold(op, &join(seed.clone(), x.clone().into())?)?,
            }
        }
        (Adverb::Over, [Value::Int(seed), x @ Value::Vector(floats)])
            if floats.kind() == Kind::Float && closed(floats) && !floats.is_empty() =>
        {
            return shortcut(adverb, operand, &[int_to_float(*seed).into(), x.clone()]);
        }
        (Adverb::Scan, [Value::Vector(x)]) if closed(x) => scan_vector(op, x)?.into(),
        (Adverb::Scan, [seed, Value::Vector(x)]) if closed(x) && seed.atom_kind() == Some(x.kind()) => {
            return shortcut(adverb, operand, &[join(seed.clone(), x.clone().into())?]);
        }
        _ if !tuning::pays(0, 0) || op == Op::Choose => return Ok(None),
        (Adverb::Over | Adverb::Scan, [x]) if let Some(rows) = runs_of(x).filter(|rows| closed(&rows.flat)) => {
            return down_rows(op, adverb, rows);
        }
        (Adverb::EachPrior, [x])
            if x.count() > 1
                && (x.kind().is_some()
                    || runs_of(x).is_some_and(|rows| closed(&rows.flat) && rows.width().is_some())) =>
        {
            dyad(op, &slice(x, 1..x.count())?, &slice(x, 0..x.count() - 1)?)?
        }
        (Adverb::EachPrior, [seed, x @ Value::Vector(vector)]) if vector.len() > 1 && seed.is_atom() => {
            return shortcut(adverb, operand, std::slice::from_ref(x))?
                .map(|rest| join(seed.clone(), rest))
                .transpose();
        }
        (Adverb::Each, [x @ Value::Vector(_)]) if filled(x) && x.kind() != Some(Kind::Symbol) => dyad(op, x, x)?,
        (Adverb::Each, [x, y])
            if (filled(x) || filled(y))
                && x.kind().is_some()
                && y.kind().is_some()
                && (x.is_atom() || y.is_atom() || x.count() == y.count()) =>
        {
            dyad(op, x, y)?
        }
        (Adverb::EachLeft, [x @ Value::Vector(_), y]) if filled(x) && y.atom_kind().is_some() => dyad(op, x, y)?,
        (Adverb::EachRight, [x, y @ Value::Vector(_)]) if filled(y) && x.atom_kind().is_some() => dyad(op, x, y)?,
        _ => return Ok(None),
    }))
}

/// A fold or a scan of a matrix whose rows are so narrow that a call for each would be most of the work.
fn down_rows(op: Op, adverb: Adverb, rows: &Runs) -> Result<Option<Value>> {
    const NARROW: usize = 32;
    let Some(width @ 1..=NARROW) = rows.width() else { return Ok(None) };
    let flat = scanned(op, &rows.flat, width)?;
    Ok(Some(match adverb {
        Adverb::Scan => rows.with_flat(flat.narrowed()?).into(),
        _ => flat.slice(flat.len() - width..flat.len()).into(),
    }))
}

/// Each item after the first `stride`, combined with the result that many before it. `op` gives `x`'s kind.
fn scanned(op: Op, x: &Vector, stride: usize) -> Result<Vector> {
    fn scan<T: Item>(cells: &mut [T], stride: usize, step: impl Fn(T, T) -> T) {
        (stride..cells.len()).for_each(|at| cells[at] = step(cells[at - stride], cells[at]));
    }
    let mut out = x.copied(x.storage().max(Storage::I64), 0)?;
    match out.items_mut()? {
        ItemsMut::F64(floats) => scan(floats, stride, |a, b| op.floats(a, b).unwrap_or(f64::NAN)),
        ints => scan(ints.cast(), stride, |a, b| op.ints(a, b).unwrap_or(NULL)),
    }
    Ok(out)
}

/// `op/x` for any `x`. An empty list gives what k3's `+/`, `*/`, `&/` or `|/` does.
pub fn fold(op: Op, x: &Value) -> Result<Value> {
    match x {
        Value::Vector(vector) if vector.kind().is_number() => fold_vector(op, vector),
        Value::Vector(times) if times.is_empty() && matches!(times.kind(), Kind::Time(_)) => fold_vector(op, times),
        _ if x.count() == 0 => fold_vector(op, &Vector::empty(Kind::Int)),
        _ => {
            x.iter().skip(1).try_fold(x.item(0), |total, item| attention::poll().and_then(|()| dyad(op, &total, &item)))
        }
    }
}

fn fold_vector(op: Op, x: &Vector) -> Result<Value> {
    match Fold::of(op) {
        Some(fold) => total(fold, x),
        None => Ok(scan_vector(op, x)?.get(x.len() - 1)),
    }
}

#[inline(never)]
fn total(fold: Fold, x: &Vector) -> Result<Value> {
    Ok(match (x.kind(), x.len()) {
        (Kind::Int, 0) => Value::Int([0, 1, 1, 0][fold as usize]),
        (Kind::Time(unit), 0) => Value::Time(unit, if fold == Fold::Sum { 0 } else { NULL }),
        (Kind::Float | Kind::Int, ..=ONE_BLOCK) => match fold_block(fold, x) {
            (_, missing @ 1..) if fold != Fold::Max || missing == x.len() => x.kind().null(),
            (total, _) => total,
        },
        _ => of_vectors(Aggregate::Verb(fold), &[&x.clone().into()])?.expect("the verb suits the kind"),
    })
}

/// [`total`] of each run where it lies, if none is empty, long or has a null.
fn total_of_each(fold: Fold, runs: &Runs) -> Result<Option<Value>> {
    fn each<T: Total + Item>(fold: Fold, runs: &Runs) -> Result<Option<Vector>> {
        let (flat, mut totals) = (runs.flat.unpacked()?, Buffer::<T>::unfilled(runs.len())?);
        let nulls = flat.known_bounds().is_none_or(|bounds| bounds.nulls);
        for (run, out) in totals.iter_mut().enumerate() {
            let range = runs.range(run);
            let (1..=ONE_BLOCK, (total, 0)) = (range.len(), T::of(fold, flat.items().slice(range), nulls)) else {
                return Ok(None);
            };
            *out = total.settled(fold);
        }
        Ok(Some(totals.into()))
    }
    let totals = if runs.flat.kind() == Kind::Float { each::<f64>(fold, runs)? } else { each::<i64>(fold, runs)? };
    Ok(totals.map(Value::Vector))
}

/// The fold of a short vector's numbers, and how many nulls it skipped.
#[inline(always)]
pub(super) fn fold_block(fold: Fold, x: &Vector) -> (Value, usize) {
    if x.kind() == Kind::Float {
        let (total, missing) = f64::of(fold, x.items(), true);
        (Value::Float(total.settled(fold)), missing)
    } else {
        let (total, missing) = i64::of(fold, x.items(), x.known_bounds().is_none_or(|bounds| bounds.nulls));
        (Value::Int(total), missing)
    }
}

pub(super) fn is_one_block(x: &Vector) -> bool {
    x.len() <= ONE_BLOCK && x.kind().is_number()
}

/// `op\x`, where `op` gives `x`'s kind.
fn scan_vector(op: Op, x: &Vector) -> Result<Vector> {
    match Fold::of(op) {
        _ if x.is_empty() => Ok(x.clone()),
        Some(fold) => running(fold, x.clone()),
        None => scanned(op, x, 1)?.narrowed(),
    }
}
