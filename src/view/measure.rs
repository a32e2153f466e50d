//! An aggregate for each group, in a form that rows can both join and leave.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Snag;
use super::calculation::Calculation;
use super::delta::{Delta, Rows, atom};
use super::exact::Exact;
use crate::fuse::aggregate::Aggregate;
use crate::kernel::arith::fold::Fold;
use crate::kernel::convert::int_to_float;
use crate::kernel::search::key_float;
use crate::value::{Host, Kind, NULL, Unit, Value, Vector};
use crate::verb::itemwise::fold;

pub struct Measure {
    /// `None` counts the distinct items.
    aggregate: Option<Aggregate>,
    argument: Calculation,
    kind: Kind,
    groups: usize,
    /// For each group, its nulls; empty until there is one.
    missing: Vec<i64>,
    state: State,
    /// The items of the latest change.
    items: Rows,
}

enum State {
    Ints(Vec<i128>),
    Floats(Vec<Exact>),
    /// Sums of the items and of their squares.
    Moments(Vec<[Exact; 2]>),
    /// The extreme cell and how often it occurs. It cannot tell the next once that has left.
    Extreme(Vec<(i64, i64)>),
    Ordered(Vec<BTreeMap<i64, i64>>),
    Distinct(Vec<HashMap<i64, i64>>),
}

macro_rules! each_state {
    ($state:expr, $groups:ident => $body:expr) => {
        match $state {
            State::Ints($groups) => $body,
            State::Floats($groups) => $body,
            State::Moments($groups) => $body,
            State::Extreme($groups) => $body,
            State::Ordered($groups) => $body,
            State::Distinct($groups) => $body,
        }
    };
}

impl Measure {
    /// A measure of items of this kind. With `thorough`, a least or greatest one keeps them all.
    pub fn new(aggregate: Option<Aggregate>, argument: Calculation, kind: Kind, thorough: bool) -> Result<Self, Snag> {
        use Aggregate::{Average, Deviation, Variance, Verb, Word};
        let state = match (aggregate, kind) {
            (None, _) => State::Distinct(Vec::new()),
            (Some(Word(Fold::Sum) | Verb(Fold::Sum)), Kind::Int | Kind::Time(Unit::Span))
            | (Some(Average), Kind::Int) => State::Ints(Vec::new()),
            (Some(Word(Fold::Sum) | Verb(Fold::Sum) | Average), Kind::Float) => State::Floats(Vec::new()),
            (Some(Variance { .. } | Deviation { .. }), Kind::Int | Kind::Float) => State::Moments(Vec::new()),
            (
                Some(Word(Fold::Min | Fold::Max) | Verb(Fold::Min | Fold::Max)),
                Kind::Int | Kind::Float | Kind::Time(_),
            ) => {
                if thorough {
                    State::Ordered(Vec::new())
                } else {
                    State::Extreme(Vec::new())
                }
            }
            _ => return Err(Snag::Outside("an aggregate cannot be kept up as rows come and go")),
        };
        Ok(Self { aggregate, argument, kind, groups: 0, missing: Vec::new(), state, items: Rows::default() })
    }

    fn is_least(&self) -> bool {
        matches!(self.aggregate, Some(Aggregate::Word(Fold::Min) | Aggregate::Verb(Fold::Min)))
    }

    /// Makes room for new groups, up to `groups` in all.
    #[inline]
    pub fn grow(&mut self, groups: usize) {
        if groups > self.groups {
            self.groups = groups;
            self.missing.resize(if self.missing.is_empty() { 0 } else { groups }, 0);
            each_state!(&mut self.state, states => states.resize_with(groups, Default::default));
        }
    }

    /// Forgets a group; the last one takes its place.
    pub fn swap_remove(&mut self, group: usize) {
        self.groups -= 1;
        if !self.missing.is_empty() {
            self.missing.swap_remove(group);
        }
        each_state!(&mut self.state, states => { states.swap_remove(group); });
    }

    /// Takes in a change, given each row's group.
    #[inline]
    pub fn add(&mut self, host: &mut dyn Host, delta: &Delta, groups: &[u32]) -> Result<(), Snag> {
        let (kind, least) = (self.kind, self.is_least());
        self.items.reset(1, groups.len());
        self.argument.lend(host, &delta.columns, groups.len(), |items| match items.kind() == Some(kind) {
            true => self.items.set(0, items),
            false => Err(Snag::Outside("an aggregate's items change their type")),
        })?;
        let rows = self.items.cells().iter().zip(groups).zip(&delta.counts);
        let rows = rows.map(|((&cell, &group), &count)| (cell, group as usize, count));
        let known = rows.filter(|&(cell, group, count)| {
            cell != NULL || {
                self.missing.resize(self.groups, 0);
                self.missing[group] += count;
                false
            }
        });
        match &mut self.state {
            State::Ints(sums) => known.for_each(|(cell, group, count)| {
                sums[group] = sums[group].wrapping_add(i128::from(cell) * i128::from(count))
            }),
            State::Floats(sums) => known.for_each(|(cell, group, count)| sums[group].add(key_float(cell), count)),
            State::Moments(sums) => known.for_each(|(cell, group, count)| {
                let x = if kind == Kind::Float { key_float(cell) } else { int_to_float(cell) };
                sums[group][0].add(x, count);
                sums[group][1].add_product(x, x, count);
            }),
            State::Extreme(extremes) => {
                for (cell, group, count) in known {
                    let (best, times) = &mut extremes[group];
                    if *times == 0 || cell != *best && (cell < *best) == least {
                        (*best, *times) = (cell, count);
                    } else if cell == *best {
                        *times += count;
                    }
                    if *times <= 0 {
                        return Err(Snag::NeedsHistory);
                    }
                }
            }
            State::Ordered(bags) => known.for_each(|(cell, group, count)| {
                if recount(bags[group].entry(cell).or_default(), count) {
                    bags[group].remove(&cell);
                }
            }),
            State::Distinct(bags) => known.for_each(|(cell, group, count)| {
                if recount(bags[group].entry(cell).or_default(), count) {
                    bags[group].remove(&cell);
                }
            }),
        }
        Ok(())
    }

    /// The aggregate of a group that has so many rows.
    #[inline]
    pub fn value(&self, group: usize, rows: i64) -> Result<Value, Snag> {
        const OVERFLOW: Snag = Snag::Outside("a sum has overflowed");
        let missing = self.missing.get(group).copied().unwrap_or(0);
        let (known, mean) = (rows - missing, self.aggregate == Some(Aggregate::Average));
        Ok(match (&self.state, self.aggregate) {
            (_, Some(Aggregate::Verb(verb))) if rows == 0 => fold(verb.op(), &Vector::empty(self.kind).into())?,
            (_, Some(Aggregate::Verb(Fold::Sum | Fold::Min))) if missing > 0 => self.kind.null(),
            (State::Ints(sums), _) if mean => (sums[group] as f64 / known as f64).into(),
            (State::Ints(sums), _) => atom(self.kind, sums[group] as i64),
            (State::Floats(sums), _) => {
                (sums[group].value().ok_or(OVERFLOW)? / if mean { known as f64 } else { 1.0 }).into()
            }
            (State::Moments(sums), aggregate) => {
                let sample = matches!(
                    aggregate,
                    Some(Aggregate::Variance { sample: true } | Aggregate::Deviation { sample: true })
                );
                let scatter = Exact::scatter(&sums[group][0], &sums[group][1], known).ok_or(OVERFLOW)?;
                let variance = scatter / (known as f64 * (known - i64::from(sample)) as f64);
                if matches!(aggregate, Some(Aggregate::Deviation { .. })) { variance.sqrt() } else { variance }.into()
            }
            (State::Extreme(extremes), _) => atom(self.kind, if known > 0 { extremes[group].0 } else { NULL }),
            (State::Ordered(bags), _) => {
                let end = if self.is_least() { bags[group].first_key_value() } else { bags[group].last_key_value() };
                atom(self.kind, end.map_or(NULL, |(&cell, _)| cell))
            }
            (State::Distinct(bags), _) => (bags[group].len() + usize::from(missing > 0)).into(),
        })
    }
}

/// Changes a count, and says whether it has come to nothing.
#[inline]
fn recount(count: &mut i64, change: i64) -> bool {
    *count += change;
    *count == 0
}
