//! Adverbs on list verbs that are one vector operation. Each applies only where the adverb's own loop would succeed
//! with the same result.

use std::ops::Range;

use super::order::Equality;
use super::{search, select, shape};
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::with_int_type;
use crate::kernel::op::{Comparison, Op};
use crate::kernel::search::FEW;
use crate::runtime::{memory, tuning};
use crate::value::{Adverb, Buffer, Kind, NULL, Runs, Value, Vector};
use crate::verb::itemwise;
use crate::verb::segment::runs_of;

/// Below this many results, making runs costs more than it saves.
const MANY: usize = 8;

/// See [`crate::verb::shortcut`].
pub fn shortcut(adverb: Adverb, operand: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    use Adverb::{Each, EachLeft, EachPrior, EachRight, Over};
    let Some(primitive) = operand.as_primitive() else { return Ok(None) };
    let is_list = |x: &Value| !x.is_atom();
    let has_items = |x: &Value| x.list_len().is_some_and(|len| len > 0);
    Ok(Some(match (primitive.name, adverb, arguments) {
        (",", Over, [x @ Value::List(list)]) if list.len() == 1 => x.item(0),
        (",", Over, [x]) if x.count() > 1 => shape::raze(x.clone())?,
        (",", Over, [seed, x]) if x.count() > 1 => shape::join(seed.clone(), shape::raze(x.clone())?)?,
        ("?", EachRight, [x, y]) if is_list(x) && has_items(y) => search::find_each(x, y)?.into(),
        ("_in", EachLeft, [x, y]) if has_items(x) => search::member_each(x, y)?,
        ("_bin", EachRight, [x, y]) if has_items(y) => search::bins(x, y)?,
        ("~", EachLeft, [x, y]) | ("~", EachRight, [y, x]) if has_items(x) => {
            search::member_each(x, &shape::enlist(y.clone())?)?
        }
        ("~", EachPrior, [x]) if x.count() > 1 => {
            let (later, earlier) = (shape::slice(x, 1..x.count())?, shape::slice(x, 0..x.count() - 1)?);
            return shortcut(Each, operand, &[later, earlier]);
        }
        ("~", Each, [x @ Value::Vector(a), y @ Value::Vector(b)])
            if has_items(x) && (a.kind(), a.len()) == (b.kind(), b.len()) =>
        {
            itemwise::dyad(Op::Compare(Comparison::Equal), x, y)?
        }
        ("!:", Each, [Value::Vector(counts)]) if let Some(runs) = stretched(counts)? => {
            let starts = select::gather_vector(&ints(runs.offsets.iter().copied(), runs.flat.len())?, &runs.flat)?;
            let within = itemwise::dyad(Op::Subtract, &shape::iota(runs.flat.len())?.into(), &starts.into())?;
            shape::nested(runs.with_flat(within.into_vector().narrowed()?))?
        }
        ("#", Each, [Value::Vector(counts), y])
            if y.kind().is_some()
                && y.list_len().is_none_or(|len| len == counts.len())
                && let Some(runs) = stretched(counts)? =>
        {
            let flat = if y.is_atom() { shape::repeat(y, runs.flat.len())? } else { select::gather(y, &runs.flat)? };
            shape::nested(runs.with_flat(flat.into_vector()))?
        }
        ("~", Each, [x, y]) if has_items(x) && x.list_len() == y.list_len() => {
            Vector::from_test(x.count(), |index| Equality::Tolerant.items(x, index, y, index))?.into()
        }
        ("@", EachRight, [x, y]) if is_list(x) && has_items(y) => select::index(x, y)?,
        (",", Each | EachLeft | EachRight, [x, y]) => return join_each(x, adverb != EachRight, y, adverb != EachLeft),
        (name, Each, [x]) if has_items(x) => return monad_each(name, x),
        (name @ ("#" | "_"), Each | EachRight, [Value::Int(count), x])
            if *count != NULL
                && let Some(runs) = runs_of(x) =>
        {
            return trim_each(runs, *count, name == "#");
        }
        ("!", Each | EachRight, [Value::Int(count), x])
            if let Some(rows) = runs_of(x)
                && let Some(width @ 1..) = rows.width() =>
        {
            shape::rotate_rows(*count, rows, width)?.into()
        }
        ("@", EachLeft | Each, [x, Value::Int(index @ 0..)]) if let Some(runs) = runs_of(x) => {
            return item_of_each(runs, *index as usize);
        }
        (".", EachRight, [x, y]) if let (Some(matrix), Some(places)) = (runs_of(x), runs_of(y)) => {
            return cells_at(matrix, places);
        }
        _ => return Ok(None),
    }))
}

/// `matrix ./:places`, if each place is a row and a column that it has.
fn cells_at(matrix: &Runs, places: &Runs) -> Result<Option<Value>> {
    if places.flat.kind() != Kind::Int || places.width() != Some(2) {
        return Ok(None);
    }
    let (ints, mut positions) = (places.flat.items(), Buffer::<i64>::unfilled(places.len())?);
    for (place, out) in positions.iter_mut().enumerate() {
        let (row, column) = (ints.int(2 * place) as usize, ints.int(2 * place + 1) as usize);
        let Some(position) = (row < matrix.len()).then(|| matrix.range(row).nth(column)).flatten() else {
            return Ok(None);
        };
        *out = position as i64;
    }
    Ok(Some(select::gather_vector(&matrix.flat, &positions.into())?.into()))
}

fn lengths(runs: &Runs) -> impl ExactSizeIterator<Item = usize> + Clone {
    let (width, offsets) = (runs.known_width(), if runs.known_width().is_none() { &runs.offsets[..] } else { &[] });
    (0..runs.len()).map(move |run| width.unwrap_or_else(|| offsets[run + 1] - offsets[run]))
}

/// Counts or positions up to `most`.
fn ints(counts: impl ExactSizeIterator<Item = usize>, most: usize) -> Result<Vector> {
    let bounds = Bounds::below(most + 1);
    let ints =
        with_int_type!(bounds.int_storage(), T => Vector::from(Buffer::collect(counts.map(|count| count as T))?));
    Ok(ints.with_bounds(bounds))
}

/// `&counts`, with a run for each count, if they are many small ints and none is negative.
fn stretched(counts: &Vector) -> Result<Option<Runs>> {
    const SMALL: i64 = 1 << 10;
    let is_fit = |bounds: Bounds| !bounds.nulls && bounds.min >= 0 && bounds.max <= SMALL;
    if counts.kind() != Kind::Int
        || counts.is_empty()
        || !tuning::pays(counts.len(), MANY)
        || !is_fit(counts.exact_bounds())
    {
        return Ok(None);
    }
    let mut offsets = memory::with_capacity(counts.len() + 1)?;
    offsets.push(0);
    counts.ints().for_each(|count| offsets.push(offsets[offsets.len() - 1] + count as usize));
    Ok(Some(Runs::new(select::positions(counts)?, offsets)))
}

fn monad_each(name: &str, x: &Value) -> Result<Option<Value>> {
    Ok(Some(match (name, x, runs_of(x)) {
        ("#:", _, Some(runs)) if let Some(width) = runs.known_width() => shape::repeat(&width.into(), runs.len())?,
        ("#:", _, Some(runs)) if runs.len() <= FEW => ints(lengths(runs), runs.flat.len())?.into(),
        ("#:", _, Some(runs)) => ints(lengths(runs), runs.flat.len())?.narrowed()?.into(),
        ("#:", Value::List(list), None) => {
            ints(list.items().iter().map(Value::count), isize::MAX as usize - 1)?.narrowed()?.into()
        }
        ("#:" | "@:", Value::Vector(_), _) => shape::repeat(&Value::Int(1), x.count())?,
        ("*:" | "|:", Value::Vector(_), _) => x.clone(),
        ("*:", _, Some(runs)) => return item_of_each(runs, 0),
        (",:", Value::Vector(flat), _) => shape::nested(Runs::rows(flat.clone(), flat.len()))?,
        ("|:" | "reverse", _, Some(runs)) => {
            let Value::Vector(flat) = shape::reverse(runs.flat.clone().into())? else { return Ok(None) };
            select::pick_ranges(&flat, runs.len(), |index| {
                flat.len() - runs.offsets[index + 1]..flat.len() - runs.offsets[index]
            })?
            .into()
        }
        _ => return Ok(None),
    }))
}

/// The item at `index` of each run, if all have one.
fn item_of_each(runs: &Runs, index: usize) -> Result<Option<Value>> {
    if lengths(runs).any(|len| len <= index) {
        return Ok(None);
    }
    let positions = ints((0..runs.len()).map(|run| runs.range(run).start + index), runs.flat.len())?;
    Ok(Some(select::gather_vector(&runs.flat, &positions)?.into()))
}

/// `count#'runs` where some go round again, if none is empty.
fn cycle_each(runs: &Runs, count: i64) -> Result<Option<Value>> {
    if lengths(runs).any(|len| len == 0) {
        return Ok(None);
    }
    let width = count.unsigned_abs() as usize;
    let mut positions = Buffer::<i32>::unfilled(width.saturating_mul(runs.len()))?;
    for (index, row) in positions.chunks_mut(width).enumerate() {
        let run = runs.range(index);
        let skipped = if count < 0 { count.rem_euclid(run.len() as i64) as usize } else { 0 };
        row.iter_mut().zip((run.start + skipped..run.end).chain(run.cycle())).for_each(|(out, at)| *out = at as i32);
    }
    shape::nested(Runs::rows(select::gather_vector(&runs.flat, &positions.into())?, runs.len())).map(Some)
}

/// `count#'runs` or `count _'runs`.
fn trim_each(runs: &Runs, count: i64, takes: bool) -> Result<Option<Value>> {
    let size = count.unsigned_abs() as usize;
    if takes && lengths(runs).any(|len| len < size) {
        return if runs.are_short() && size <= FEW { cycle_each(runs, count) } else { Ok(None) };
    }
    let part = |index: usize| {
        let Range { start, end } = runs.range(index);
        let cut = if count < 0 { end - size.min(end - start) } else { start + size.min(end - start) };
        if takes == (count < 0) { cut..end } else { start..cut }
    };
    Ok(Some(select::pick_ranges(&runs.flat, runs.len(), part)?.into()))
}

/// What one side gives to each join: a part of a vector.
struct Side {
    flat: Vector,
    runs: Option<Runs>,
    /// The number of joins, if this side decides it.
    count: Option<usize>,
}

impl Side {
    fn new(x: &Value, iterated: bool) -> Result<Option<Self>> {
        Ok(match x {
            Value::Vector(flat) => Some(Self { flat: flat.clone(), runs: None, count: iterated.then_some(flat.len()) }),
            Value::List(list) if iterated => shape::as_runs(list)?.map(|runs| Self {
                flat: runs.flat.clone(),
                count: Some(runs.len()),
                runs: Some(runs),
            }),
            _ if x.atom_kind().is_some() => Self::new(&shape::enlist(x.clone())?, false)?,
            _ => None,
        })
    }

    #[inline]
    fn range(&self, index: usize) -> Range<usize> {
        match (&self.runs, self.count) {
            (Some(runs), _) => runs.range(index),
            (None, Some(_)) => index..index + 1,
            (None, None) => 0..self.flat.len(),
        }
    }
}

/// `x,'y`, `x,\:y` or `x,/:y`, where all the pieces are of one kind.
fn join_each(x: &Value, each_x: bool, y: &Value, each_y: bool) -> Result<Option<Value>> {
    let count = [(x, each_x), (y, each_y)].iter().filter(|(_, each)| *each).find_map(|(side, _)| side.list_len());
    let Some(count) = count.filter(|&count| count > 0 && tuning::pays(count, MANY)) else {
        return Ok(None);
    };
    let gives_atoms = |side: &Value, each: bool| side.list_len().is_none_or(|len| each && len == count);
    if x.kind().is_some() && x.kind() == y.kind() && gives_atoms(x, each_x) && gives_atoms(y, each_y) {
        return shape::flip(Value::list(vec![x.clone(), y.clone()])?).map(Some);
    }
    let (Some(left), Some(right)) = (Side::new(x, each_x)?, Side::new(y, each_y)?) else { return Ok(None) };
    if left.flat.kind() != right.flat.kind() || right.count.is_some_and(|own| own != count) {
        return Ok(None);
    }
    let (mut both, shift) = (left.flat.clone(), left.flat.len());
    both.append(&right.flat)?;
    let pieces = select::pick_ranges(&both, 2 * count, |piece| match right.range(piece / 2) {
        _ if piece % 2 == 0 => left.range(piece / 2),
        range => shift + range.start..shift + range.end,
    })?;
    shape::nested(Runs::new(pieces.flat, pieces.offsets.iter().copied().step_by(2).collect())).map(Some)
}
