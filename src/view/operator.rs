//! The operators that deltas flow through, in the order in which they run.
//!
//! Each use of a table has a delta, where its changes wait. The operators over that use rewrite the delta where it lies,
//! and a join leaves its result in its left one's, so the first ends up as the change to the whole.

use std::iter::repeat_n;
use std::ops::Range;

use super::delta::{Delta, part};
use super::join::Join;
use super::select::Select;
use super::table::Maintained;
use super::{MOST_PENDING, Snag};
use crate::value::{Dict, Host, Sym, Value};

#[derive(Default)]
pub struct Flow {
    /// From left to right.
    pub leaves: Vec<Leaf>,
    /// Each with the leaf whose delta it works on.
    operators: Vec<(usize, Operator)>,
}

pub enum Operator {
    Select(Select),
    /// With the delta of this leaf on the right.
    Join(usize, Box<Join>),
    /// These columns, in this order.
    Pick(Vec<usize>),
}

/// One use of a table.
pub struct Leaf {
    pub source: usize,
    /// The columns that are wanted, and where they are in the table.
    columns: Vec<(Sym, usize)>,
    delta: Delta,
    only_appended: bool,
}

impl Leaf {
    #[inline]
    pub fn check_room(&self, rows: usize, table: usize) -> Result<(), Snag> {
        let has_room = self.delta.len() + rows <= MOST_PENDING.max(table / 4);
        if has_room { Ok(()) } else { Err(Snag::Outside("too much has changed")) }
    }

    /// Takes some rows of a table, each with the same count.
    #[inline]
    pub fn take(&mut self, table: &Dict, rows: Range<usize>, count: i64) -> Result<(), Snag> {
        self.only_appended &= count > 0 || rows.is_empty();
        self.delta.add(repeat_n(count, rows.len()), self.columns.len(), |at| {
            match table.entries().get_index(self.columns[at].1) {
                Some((&name, entry)) if name == self.columns[at].0 => part(&entry.value, rows.clone()),
                _ => Err(Snag::Outside("a column has gone")),
            }
        })
    }

    /// Takes rows with these counts, given as a delta's columns, one for each of the table's.
    pub fn take_columns(&mut self, columns: &[Value], counts: &[i64]) -> Result<(), Snag> {
        self.only_appended &= counts.iter().all(|&count| count > 0);
        self.delta.add(counts.iter().copied(), self.columns.len(), |at| Ok(columns[self.columns[at].1].clone()))
    }
}

impl Flow {
    /// Adds a use of these columns of a source, and gives its number.
    pub fn add_leaf(&mut self, source: usize, columns: Vec<(Sym, usize)>) -> usize {
        self.leaves.push(Leaf { source, columns, delta: Delta::default(), only_appended: true });
        self.leaves.len() - 1
    }

    pub fn add(&mut self, leaf: usize, operator: Operator) {
        self.operators.push((leaf, operator));
    }

    /// Passes on what waits at the leaves, and gives the change to the result, which the caller must leave empty.
    /// Without `emit`, that may be left out.
    #[inline]
    pub fn step(&mut self, host: &mut dyn Host, emit: bool) -> Result<&mut Delta, Snag> {
        let count = self.operators.len();
        for (at, (leaf, operator)) in self.operators.iter_mut().enumerate() {
            let (earlier, later) = self.leaves.split_at_mut(*leaf + 1);
            let delta = &mut earlier[*leaf].delta;
            match operator {
                Operator::Join(right, join) => join.step(delta, &mut later[*right - *leaf - 1].delta)?,
                _ if delta.len() == 0 => {}
                Operator::Select(select) => select.step(host, delta, emit || at + 1 < count)?,
                Operator::Pick(positions) => {
                    delta.project(positions.len(), |columns, at| Ok(columns[positions[at]].clone()))?
                }
            }
        }
        Ok(&mut self.leaves[0].delta)
    }

    /// The result, if the last operator groups.
    #[inline]
    pub fn table(&mut self) -> Option<&mut Maintained> {
        let (_, Operator::Select(select)) = self.operators.last_mut()? else { return None };
        select.grouping().map(|grouping| &mut grouping.table)
    }

    /// Whether every row has reached the last operator in the order that running the query would give.
    pub fn is_natural(&mut self) -> bool {
        let count = self.operators.len();
        self.leaves.iter().all(|leaf| leaf.only_appended)
            && self.operators.iter_mut().enumerate().all(|(at, (_, operator))| match operator {
                Operator::Join(_, join) => join.is_natural,
                Operator::Select(select) => select.grouping().is_none() || at + 1 == count,
                Operator::Pick(_) => true,
            })
    }
}
