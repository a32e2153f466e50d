//! `by`: the sum by a key of a change is the change of the sum. Only the groups that it touches are worked out again.

use super::Snag;
use super::calculation::Calculation;
use super::delta::{Delta, Rows, atom, column, recycle};
use super::measure::Measure;
use super::row_map::RowMap;
use super::table::Maintained;
use crate::value::{Host, Kind, Value};

pub struct Grouping {
    keys: Vec<(Calculation, Kind)>,
    measures: Vec<Measure>,
    /// Their inputs are the group's rows, then the measures.
    outputs: Vec<Calculation>,
    /// In the order of the table's rows.
    groups: RowMap<Group>,
    pub table: Maintained,
    work: Work,
}

/// What one change is worked out in.
#[derive(Default)]
struct Work {
    keys: Rows,
    /// Each row's group.
    groups: Vec<u32>,
    /// Those groups, once each.
    touched: Vec<usize>,
    inputs: Vec<Value>,
}

#[derive(Default)]
struct Group {
    rows: i64,
    touched: bool,
}

impl Grouping {
    /// `table` is empty, with a column for each key and output. Without keys, there is always one group.
    pub fn new(
        host: &mut dyn Host,
        keys: Vec<(Calculation, Kind)>,
        measures: Vec<Measure>,
        outputs: Vec<Calculation>,
        table: Maintained,
    ) -> Result<Self, Snag> {
        let mut grouping = Self { keys, measures, outputs, groups: RowMap::default(), table, work: Work::default() };
        if grouping.keys.is_empty() {
            grouping.groups.insert(&[], Group::default());
            grouping.measures.iter_mut().for_each(|measure| measure.grow(1));
            grouping.work.touched.push(0);
            grouping.publish(host)?;
        }
        Ok(grouping)
    }

    pub fn is_one_group(&self) -> bool {
        self.keys.is_empty()
    }

    /// Takes in a change. With `emit`, replaces it with the change to the result.
    pub fn step(&mut self, host: &mut dyn Host, delta: &mut Delta, emit: bool) -> Result<(), Snag> {
        let (before, removes) = (self.groups.len(), delta.removes());
        self.find_groups(host, delta)?;
        for measure in &mut self.measures {
            measure.grow(self.groups.len());
            measure.add(host, delta, &self.work.groups)?;
        }
        delta.clear();
        if emit {
            self.table.emit(self.work.touched.iter().copied().filter(|&group| group < before), -1, delta)?;
        }
        self.publish(host)?;
        let (touched, groups) = (&mut self.work.touched, &mut self.groups);
        let lives = |group: &usize| self.keys.is_empty() || groups.values[*group].rows > 0;
        if emit {
            self.table.emit(touched.iter().copied().filter(lives), 1, delta)?;
        }
        if removes {
            self.table.is_natural &= self.keys.is_empty();
            touched.retain(|group| !lives(group));
            touched.sort_unstable();
            for &group in touched.iter().rev() {
                groups.swap_remove(group);
                self.measures.iter_mut().for_each(|measure| measure.swap_remove(group));
                self.table.swap_remove(group)?;
            }
        }
        Ok(())
    }

    /// Finds or makes each row's group, and counts the row in it.
    #[inline(always)]
    fn find_groups(&mut self, host: &mut dyn Host, delta: &Delta) -> Result<(), Snag> {
        let (Work { keys, groups, touched, .. }, len) = (&mut self.work, delta.len());
        keys.reset(self.keys.len(), len);
        for (position, (key, kind)) in self.keys.iter().enumerate() {
            key.lend(host, &delta.columns, len, |key| match key.kind() == Some(*kind) {
                true => keys.set(position, key),
                false => Err(Snag::Outside("a key changes its type")),
            })?;
        }
        recycle(groups);
        recycle(touched);
        // Loops this short let the processor wait for many groups' memory at once.
        groups.extend((0..len).map(|row| {
            self.groups.find(keys.get(row)).unwrap_or_else(|| self.groups.insert(keys.get(row), Group::default()))
                as u32
        }));
        touched.resize(len, 0);
        let mut found = 0;
        for (&index, &count) in groups.iter().zip(&delta.counts) {
            let group = &mut self.groups.values[index as usize];
            group.rows += count;
            touched[found] = index as usize;
            found += usize::from(!std::mem::replace(&mut group.touched, true));
        }
        touched.truncate(found);
        Ok(())
    }

    /// Writes the rows of the groups that were touched. New groups come in order.
    #[inline(always)]
    fn publish(&mut self, host: &mut dyn Host) -> Result<(), Snag> {
        let Work { touched, inputs, .. } = &mut self.work;
        let (groups, len) = (&self.groups.values, touched.len());
        inputs.push(column(len, |at| Ok(groups[touched[at]].rows.into()))?);
        for measure in &self.measures {
            // A group with no rows is about to go; one row's worth keeps its outputs from failing.
            let rows = |group: usize| groups[group].rows.max((!self.keys.is_empty()).into());
            inputs.push(column(len, |at| measure.value(touched[at], rows(touched[at])))?);
        }
        for group in self.table.len()..groups.len() {
            for (position, &(_, kind)) in self.keys.iter().enumerate() {
                self.table.column(position).push(atom(kind, self.groups.key(group)[position]))?;
            }
        }
        for (position, output) in self.outputs.iter().enumerate() {
            output.lend(host, inputs, len, |cells| self.table.write(self.keys.len() + position, touched, cells))?;
        }
        inputs.clear();
        self.table.note_written(touched);
        touched.iter().for_each(|&group| self.groups.values[group].touched = false);
        Ok(())
    }
}
