//! `order by` and `limit` on top of a maintained result.
//!
//! Under a limit, a change that leaves the leading rows alone is compared with just those. Otherwise the result's
//! rows, never the tables', are ordered again.

use std::iter::repeat_n;

use super::Snag;
use super::delta::Delta;
use super::table::Maintained;
use crate::query::select::request::Limit;
use crate::value::{Buffer, Dict, Value, Vector};
use crate::verb::list::order::identical;
use crate::verb::list::select::{gather, gather_vector};
use crate::verb::list::sort::order_rows;

pub struct Top {
    /// Columns, each with whether it is descending.
    keys: Vec<(usize, bool)>,
    limit: Limit,
    /// The columns after these are only for the order.
    visible: usize,
    /// The rows that led last time, ascending: those up to the limit, and one more.
    leaders: Vec<usize>,
    shown: Option<Dict>,
}

impl Top {
    pub fn new(keys: Vec<(usize, bool)>, limit: Limit, visible: usize) -> Self {
        Self { keys, limit, visible, leaders: Vec::new(), shown: None }
    }

    /// See [`super::View::refresh`].
    pub fn arrange(
        &mut self,
        table: &mut Maintained,
        is_natural: bool,
        change: Option<&mut Delta>,
    ) -> Result<Option<Dict>, Snag> {
        let (range, written) = (self.limit.range(table.len()), table.written.replace(Vec::new()));
        let (wanted, is_natural) = (table.len().min(range.end + 1), is_natural && table.is_natural);
        let columns: Vec<&Value> = table.columns.values().collect();
        let rows = if self.keys.is_empty() {
            Buffer::collect((0..wanted).map(|row| row as i64))?.into()
        } else {
            let undisturbed = |written: &Vec<usize>| {
                self.leaders.len() == wanted && written.iter().all(|row| self.leaders.binary_search(row).is_err())
            };
            let contenders = written.filter(undisturbed).map(|mut rows| {
                rows.retain(|&row| row < table.len());
                rows.extend(&self.leaders);
                rows.sort_unstable();
                rows.dedup();
                Buffer::collect(rows.into_iter().map(|row| row as i64)).map(Vector::from)
            });
            self.order(&columns, contenders.transpose()?, wanted)?
        };
        self.leaders.clear();
        if wanted < table.len() {
            self.leaders.extend(rows.ints().map(|row| row as usize));
            self.leaders.sort_unstable();
        }
        let tie = |(a, b): (i64, i64)| {
            self.keys.iter().all(|&(key, _)| identical(&columns[key].item(a as usize), &columns[key].item(b as usize)))
        };
        let before = self.shown.take();
        if !is_natural && rows.ints().zip(rows.ints().skip(1)).any(tie) {
            return Ok(None);
        }
        let rows = rows.slice(range);
        let shown: Dict = table
            .columns
            .iter()
            .take(self.visible)
            .map(|(name, column)| Ok((name, gather(column, &rows)?)))
            .collect::<Result<_, Snag>>()?;
        if let Some(change) = change {
            for (table, count) in before.iter().map(|before| (before, -1)).chain([(&shown, 1)]) {
                let counts = repeat_n(count, table.rows().unwrap_or(0));
                change.add(counts, table.len(), |position| Ok(table.entries()[position].value.clone()))?;
            }
        }
        Ok(Some(self.shown.insert(shown).clone()))
    }

    /// The first `wanted` rows in order, of all or of some.
    fn order(&self, columns: &[&Value], among: Option<Vector>, wanted: usize) -> Result<Vector, Snag> {
        let key = |column: &Value| among.as_ref().map_or_else(|| Ok(column.clone()), |rows| gather(column, rows));
        let keys: Vec<_> = self
            .keys
            .iter()
            .map(|&(column, descending)| Ok((key(columns[column])?, descending)))
            .collect::<Result<_, Snag>>()?;
        let order = order_rows(&keys, (wanted < keys[0].0.count()).then_some(wanted))?;
        Ok(among.map_or_else(|| Ok(order.clone()), |rows| gather_vector(&rows, &order))?)
    }
}
