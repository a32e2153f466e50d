//! Live views: a query's result, kept fresh by applying each change to it.
//!
//! A query (`query`) becomes (`build`) a list of operators (`operator`) through which deltas (`delta`) flow from the tables to
//! the result (`table`). A view only ever saves work: whatever it cannot do is a [`Snag`], and then the query is run.

mod build;
mod calculation;
mod delta;
mod exact;
mod group;
mod join;
mod measure;
mod operator;
mod query;
mod row_map;
mod select;
mod table;
mod top;

pub use delta::Delta;
pub use query::Query;

use crate::error::Error;
use crate::kernel::parallel::spans;
use crate::runtime::attention;
use crate::value::{Change, Dict, Host, Value};
use operator::Flow;
use table::Maintained;
use top::Top;

/// A table is first taken in by this many rows at a time.
const LOAD: usize = 1 << 12;
/// Changes wait for a read until they are this many rows and a quarter of their table; then running the query is cheaper.
const MOST_PENDING: usize = 1 << 12;

/// Why a view cannot be kept up.
pub enum Snag {
    /// The query, or this change to it, is outside what deltas can do.
    Outside(&'static str),
    /// It could, had it kept what it did not expect to need: every item under a `max`, or a join's left side.
    NeedsHistory,
    Failed(Error),
}

impl From<Error> for Snag {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct View {
    flow: Flow,
    /// The result, unless the last operator groups and so has its own.
    rows: Option<Maintained>,
    top: Option<Top>,
}

impl View {
    /// A view that is up to date with `tables`, one for each of the query's sources. With `thorough`, it keeps all
    /// that any change could need.
    pub fn new(host: &mut dyn Host, query: &Query, tables: &[Dict], thorough: bool) -> Result<Self, Snag> {
        let (flow, rows, top) = build::build(host, query, tables, thorough)?;
        let mut view = Self { flow, rows, top };
        // A join looks its left rows up among the right ones, so those come first.
        for leaf in (0..view.flow.leaves.len()).rev() {
            let table = &tables[view.flow.leaves[leaf].source];
            for rows in spans(table.rows().unwrap_or(0), LOAD) {
                attention::poll()?;
                view.flow.leaves[leaf].take(table, rows, 1)?;
                view.step(host, None)?;
            }
        }
        Ok(view)
    }

    /// Notes a change to the table of a source, which is now `table`.
    pub fn table_changed(&mut self, source: usize, table: &Dict, change: &Change) -> Result<(), Snag> {
        for leaf in self.flow.leaves.iter_mut().filter(|leaf| leaf.source == source) {
            match change {
                &Change::Appended { from } => {
                    leaf.check_room(len(table) - from, len(table))?;
                    leaf.take(table, from..len(table), 1)?;
                }
                &Change::Replaced { row, ref old } => {
                    leaf.check_room(2, len(table))?;
                    leaf.take_columns(old, &[-1])?;
                    leaf.take(table, row..row + 1, 1)?;
                }
                Change::Rows { removed, added } => {
                    leaf.check_room(len(removed) + len(added), len(table))?;
                    leaf.take(removed, 0..len(removed), -1)?;
                    leaf.take(added, 0..len(added), 1)?;
                }
                Change::Unknown => return Err(Snag::Outside("a change is not known row by row")),
            }
        }
        Ok(())
    }

    /// Notes the change that a source's own [`Self::refresh`] gave.
    pub fn view_changed(&mut self, source: usize, table: &Dict, delta: &Delta) -> Result<(), Snag> {
        let mut uses = self.flow.leaves.iter_mut().filter(|leaf| leaf.source == source);
        uses.try_for_each(|leaf| {
            leaf.check_room(delta.len(), len(table)).and_then(|()| leaf.take_columns(&delta.columns, &delta.counts))
        })
    }

    #[inline]
    fn step(&mut self, host: &mut dyn Host, change: Option<&mut Delta>) -> Result<(), Snag> {
        let delta = self.flow.step(host, change.is_some())?;
        if let (Some(rows), 1..) = (&mut self.rows, delta.len()) {
            rows.apply(delta)?;
        }
        match change {
            Some(change) => *change = std::mem::take(delta),
            None => delta.clear(),
        }
        Ok(())
    }

    /// Applies what has changed, and gives the result; into `change`, which comes empty, goes how that changed. `None`
    /// if the answer hangs on an order of rows that has been lost, so that this once the query must be run.
    ///
    /// The last result should have been dropped: it is then written in place.
    pub fn refresh(&mut self, host: &mut dyn Host, mut change: Option<&mut Delta>) -> Result<Option<Dict>, Snag> {
        let is_arranged = self.top.is_some();
        self.step(host, change.take_if(|_| !is_arranged))?;
        let is_natural = is_arranged && self.flow.is_natural();
        let table = self.rows.as_mut().or(self.flow.table()).expect("a view has rows or groups");
        match &mut self.top {
            Some(top) => top.arrange(table, is_natural, change),
            None => Ok(Some(table.columns.clone())),
        }
    }
}

/// The rows of a table that has been checked.
#[inline]
fn len(table: &Dict) -> usize {
    table.values().next().map_or(0, Value::count)
}
