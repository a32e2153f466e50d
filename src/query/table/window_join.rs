//! The window join. The rows of many windows are gathered into one table, which `select` aggregates by window.

use std::ops::Range;

use super::keys::{add_column, sides};
use super::stack::stack_columns;
use super::timeline::{Classes, Timeline, instants, seek};
use crate::error::{ErrorKind, Result, fail};
use crate::kernel::op::Op;
use crate::query::columns;
use crate::query::select::select;
use crate::runtime::{deeper, deeper_regardless};
use crate::value::{Buffer, Dict, Host, Kind, NULL, Sym, Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::{select as pick, shape};
use crate::verb::system::cast;

/// The rows that are gathered at once, unless one window has more.
const BATCH: usize = 1 << 21;

pub fn window_join(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let (reach, (left, right), aggregates) = (&arguments[0], sides(&arguments[1..4])?, &arguments[4]);
    if reach.list_len() != Some(2) {
        fail!(Length, "the window of wj is a pair (lo;hi), not {}", reach.describe());
    }
    let Value::Dict(trees) = aggregates else {
        fail!(Type, "the aggregates of wj are a dictionary of parse trees, not {}", aggregates.describe());
    };
    let (classes, last) = (Classes::new(&left, &right)?, left.keys.len() - 1);
    let edge = |end| itemwise::dyad(Op::Add, &left.keys[last], &reach.item(end));
    let [starts, ends, times] = comparable([edge(0)?, edge(1)?, right.keys[last].clone()])?;
    let timeline = Timeline::new(&classes, &times)?;
    let (ends, times) = (ends.items().cast::<i64>(), &timeline.times[..]);
    let windows = timeline.search(&classes, &starts, [0; 2], |row, start, class, cursor| {
        *cursor = seek(times, class.clone(), *cursor, |time| time < start);
        let end =
            if start == NULL { *cursor } else { seek(times, *cursor..class.end, *cursor, |time| time <= ends[row]) };
        [*cursor as u32, end as u32]
    })?;
    let mut names = Vec::new();
    trees.values().for_each(|tree| mentioned(tree, &mut names));
    let source =
        right.table.iter().filter(|(name, _)| names.contains(name)).map(|(name, column)| (name, column.clone()));
    let windows = Windows { source: source.collect(), rows: timeline.rows, windows, trees: trees.clone() };
    let outputs = windows.aggregate(host, right.table)?;
    let mut result = pick::map_columns(left.table, |column| Ok(column.clone()))?;
    outputs.iter().for_each(|(name, column)| _ = add_column(&mut result, &outputs, name, column.clone()));
    Ok(result.into())
}

/// The windows' edges and the right table's times, as [`instants`] of one type.
fn comparable(times: [Value; 3]) -> Result<[Vector; 3]> {
    let floats = times.iter().any(|times| times.kind() == Some(Kind::Float));
    let kind = if floats { Some(Kind::Float) } else { times[0].kind() };
    let [starts, ends, times] = times.map(|times| match (times.kind(), kind) {
        _ if times.count() == 0 => instants(&Vector::empty(Kind::Int)),
        (Some(_), Some(kind)) => instants(&cast::to_kind(&times, kind)?.into_vector()),
        _ => fail!(Type, "the last key of wj must hold numbers or times, not {}", times.describe()),
    });
    Ok([starts?, ends?, times?])
}

/// Collects the symbols in a tree: the columns that it reads are among them.
fn mentioned(tree: &Value, names: &mut Vec<Sym>) {
    match tree {
        Value::List(_) => deeper_regardless(|| tree.iter().for_each(|branch| mentioned(&branch, names))),
        Value::Dict(trees) => deeper_regardless(|| trees.values().for_each(|branch| mentioned(branch, names))),
        _ => names.extend(tree.as_symbols().into_iter().flatten()),
    }
}

struct Windows {
    /// The columns of the right table that the trees read.
    source: Dict,
    rows: Vector,
    /// For each left row, where its window starts and ends in `rows`.
    windows: Buffer<[u32; 2]>,
    trees: Dict,
}

impl Windows {
    fn range(&self, row: usize) -> Range<usize> {
        self.windows[row][0] as usize..self.windows[row][1] as usize
    }

    /// The outputs, with a row for each window.
    fn aggregate(&self, host: &mut dyn Host, right: &Dict) -> Result<Dict> {
        let is_filled = Vector::from_test(self.windows.len(), |row| !self.range(row).is_empty())?;
        let filled = pick::positions(&is_filled)?;
        let mut outputs = Dict::default();
        let (mut batch, mut size) = (Vec::new(), 0);
        for (at, row) in filled.ints().enumerate() {
            batch.push(self.range(row as usize));
            size += self.range(row as usize).len();
            if size >= BATCH || at + 1 == filled.len() {
                // The batch lacks the columns that are not read, so a mistyped name is better reported without it.
                let more = self.over_batch(host, &batch).or_else(|error| match error.kind() {
                    ErrorKind::Value => self.over_nothing(host, right).and(Err(error)),
                    _ => Err(error),
                })?;
                append(&mut outputs, &more)?;
                (batch, size) = (Vec::new(), 0);
            }
        }
        if filled.len() == self.windows.len() && !filled.is_empty() {
            return Ok(outputs);
        }
        append(&mut outputs, &self.over_nothing(host, right)?)?;
        let mut places = shape::repeat(&filled.len().into(), self.windows.len())?;
        pick::scatter(&mut places, &filled, &shape::iota(filled.len())?.into())?;
        pick::rows(&outputs, &places.into_vector())
    }

    fn over_batch(&self, host: &mut dyn Host, batch: &[Range<usize>]) -> Result<Dict> {
        let rows = pick::pick_ranges(&self.rows, batch.len(), |at| batch[at].clone())?.flat;
        let (mut table, window) = (pick::rows(&self.source, &rows)?, Sym::new("the window"));
        let sizes = Buffer::collect(batch.iter().map(|range| range.len() as i64))?;
        table.insert(window, pick::positions(&sizes.into())?.into());
        let outputs = select(host, &mut [table.into(), Value::empty_list(), window.into(), self.trees.clone().into()])?;
        Ok(columns::table(&outputs)?.0.iter().skip(1).map(|(name, column)| (name, column.clone())).collect())
    }

    /// One row: the outputs for an empty window.
    fn over_nothing(&self, host: &mut dyn Host, right: &Dict) -> Result<Dict> {
        let table = pick::rows(right, &Vector::empty(Kind::Int))?;
        let (mut outputs, mut earlier) = (Dict::default(), Dict::default());
        for (name, tree) in self.trees.iter() {
            let (none, tree) = (Value::empty_list(), substitute(tree, &earlier)?);
            let value = select(host, &mut [table.clone().into(), none.clone(), none, tree])?;
            if table.get(name).is_none() {
                earlier.insert(name, value.clone());
            }
            outputs.insert(name, shape::enlist(value)?);
        }
        Ok(outputs)
    }
}

/// The tree with the values of earlier outputs in place of their names.
fn substitute(tree: &Value, outputs: &Dict) -> Result<Value> {
    match tree {
        Value::Symbol(name) if let Some(value) = outputs.get(*name) => {
            if value.kind() == Some(Kind::Symbol) {
                shape::enlist(value.clone())
            } else {
                Ok(value.clone())
            }
        }
        _ if tree.count() > 1 && matches!(tree.item(0), Value::Func(_) | Value::Symbol(_)) => deeper(|| {
            Value::build(
                tree.count(),
                |at| if at == 0 { Ok(tree.item(0)) } else { substitute(&tree.item(at), outputs) },
            )
        }),
        _ => Ok(tree.clone()),
    }
}

fn append(outputs: &mut Dict, more: &Dict) -> Result<()> {
    for (name, rest) in more.iter() {
        let column = outputs.slot(name);
        *column = match std::mem::take(column) {
            Value::Nil => rest.clone(),
            first => stack_columns(name, first, rest.clone())?,
        };
    }
    Ok(())
}
