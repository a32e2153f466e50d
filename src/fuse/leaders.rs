//! The sink for the few greatest items of each group. Most items lose to the least of those and cost one comparison.

use super::aggregate::{Aggregate, Aggregator};
use super::formula::Term;
use crate::error::Result;
use crate::kernel::arith::fold::{Fold, Total, count_nulls};
use crate::kernel::item::{Item, Storage};
use crate::kernel::parallel;
use crate::runtime::memory;
use crate::value::{Buffer, Kind, Runs, Vector};

/// Past this many items a group, sorting is as good.
const MOST: usize = 32;

impl Aggregator {
    /// Each group's `most` greatest items, descending. `None` unless the term holds numbers and none is null.
    pub fn leaders(&mut self, term: Term, most: usize) -> Result<Option<Runs>> {
        match self.formula.kind(term) {
            _ if !(1..=MOST).contains(&most) => Ok(None),
            Kind::Int => self.leaders_as::<i64>(term, most),
            Kind::Float => self.leaders_as::<f64>(term, most),
            _ => Ok(None),
        }
    }

    fn leaders_as<T: Total + Item>(&mut self, term: Term, most: usize) -> Result<Option<Runs>> {
        let (Some(counts), Some(groups)) = (self.compute(Aggregate::Count, &[term])?, &self.groups) else {
            return Ok(None);
        };
        let (term, slot, slots) =
            (self.formula.stored(term, T::STORAGE), self.formula.stored(groups.slot, Storage::I32), groups.slots);
        let (program, selection) = (self.formula.compile(&[term, slot])?, self.formula.selection());
        let parts = if slots * most * parallel::threads() < selection.count() { parallel::threads() } else { 1 };
        let stretches = selection.stretches(selection.len().div_ceil(parts * parallel::span()));
        let parts = parallel::try_map(selection.count() * 8, stretches, |stretch| {
            let (mut leaders, mut complete) = (memory::filled(slots * most, T::identity(Fold::Max))?, true);
            program.run(&mut program.registers()?, stretch, false, &mut |block| {
                let (items, slots): (&[T], &[i32]) = (block.get(term).cast(), block.get(slot).cast());
                items
                    .iter()
                    .zip(slots)
                    .for_each(|(&item, &slot)| admit(&mut leaders[slot as usize * most..][..most], item));
                complete = count_nulls(items) == 0;
                complete
            })?;
            Ok(complete.then_some(leaders))
        })?;
        let Some(mut parts) = parts.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let (first, others) = parts.split_first_mut().expect("there are rows");
        let (mut flat, mut offsets) = (Buffer::with_capacity(selection.count().min(groups.count() * most))?, vec![0]);
        for (group, count) in counts.ints().enumerate() {
            let row = groups.slot_of(group) * most..(groups.slot_of(group) + 1) * most;
            others.iter().flat_map(|other| &other[row.clone()]).for_each(|&item| admit(&mut first[row.clone()], item));
            flat.extend_from_slice(&first[row][..most.min(count as usize)])?;
            offsets.push(flat.len());
        }
        Ok(Some(Runs::new(Vector::from(flat).narrowed()?, offsets)))
    }
}

/// Lets an item into a descending row if it beats the last. It comes after its equals.
#[inline(always)]
fn admit<T: Copy + PartialOrd>(row: &mut [T], mut item: T) {
    if item > row[row.len() - 1] {
        let newcomer = item;
        for leader in row {
            (*leader, item) = if newcomer > *leader { (item, *leader) } else { (*leader, item) };
        }
    }
}
