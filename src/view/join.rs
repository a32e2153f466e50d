//! `ij` and `lj`: d(A*B) = A*dB + dA*(B+dB). A side is kept as a bag for each key, of the columns that are used.

use foldhash::HashMap;
use std::iter::repeat_n;

use super::Snag;
use super::delta::{Delta, Row, Rows, atom, column, recycle};
use super::row_map::RowMap;
use crate::kernel::arrange::prefetch;
use crate::runtime::{attention, memory};
use crate::value::{Kind, NULL};

/// Its inputs have the keys first. Its result has all the left's columns, then the right's other than the keys.
pub struct Join {
    keys: usize,
    keeps_unmatched: bool,
    left_kinds: Vec<Option<Kind>>,
    right_kinds: Vec<Kind>,
    /// `None` until the right side has changed under left rows, which for a reference table may be never.
    left: Option<Side>,
    has_left_rows: bool,
    right: Side,
    /// Whether the rows have come out in the order that the join itself gives.
    pub is_natural: bool,
    work: Work,
}

/// What one change to the left is worked out in.
#[derive(Default)]
struct Work {
    keys: Rows,
    found: Vec<Option<usize>>,
    /// For each row of the result: its left row, its count, and its right cells.
    rows: Vec<i64>,
    counts: Vec<i64>,
    cells: Vec<i64>,
}

#[derive(Default)]
struct Side(RowMap<Bag>);

/// Rows with their counts.
enum Bag {
    One(Row, i64),
    Many(Box<HashMap<Row, i64>>),
}

impl Bag {
    #[inline]
    fn for_each(&self, mut visit: impl FnMut(&[i64], i64)) {
        match self {
            Self::One(row, count) => visit(row, *count),
            Self::Many(rows) => rows.iter().for_each(|(row, &count)| visit(row, count)),
        }
    }
}

impl Side {
    /// Adds a row so many times, and gives 1 if its key is new, -1 if its key is gone, or else 0.
    fn add(&mut self, key: &[i64], row: &[i64], count: i64) -> i64 {
        let Some(number) = self.0.find(key) else {
            self.0.insert(key, Bag::One(row.into(), count));
            return 1;
        };
        let bag = &mut self.0.values[number];
        let emptied = match bag {
            Bag::One(only, times) if **only == *row => {
                *times += count;
                *times == 0
            }
            Bag::One(only, times) => {
                *bag = Bag::Many(Box::new([(std::mem::take(only), *times), (row.into(), count)].into_iter().collect()));
                false
            }
            Bag::Many(rows) => {
                let times = rows.entry(row.into()).or_default();
                *times += count;
                if *times == 0 {
                    rows.remove(row);
                }
                rows.is_empty()
            }
        };
        if emptied {
            self.0.swap_remove(number);
        }
        -i64::from(emptied)
    }
}

impl Join {
    /// With `thorough`, the left side is kept from the start.
    pub fn new(
        keys: usize,
        keeps_unmatched: bool,
        left_kinds: Vec<Option<Kind>>,
        right_kinds: Vec<Kind>,
        thorough: bool,
    ) -> Self {
        Self {
            keys,
            keeps_unmatched,
            left_kinds,
            right_kinds,
            left: thorough.then(Side::default),
            has_left_rows: false,
            right: Side::default(),
            is_natural: true,
            work: Work::default(),
        }
    }

    /// Turns the change to the left into the change to the result, and takes in the change to the right.
    #[inline]
    pub fn step(&mut self, left: &mut Delta, right: &mut Delta) -> Result<(), Snag> {
        if right.len() == 0 {
            return if left.len() > 0 { self.left_changed(left) } else { Ok(()) };
        }
        let mut change = self.right_changed(right)?;
        right.clear();
        self.step(left, right)?;
        change.append(left)?;
        *left = change;
        Ok(())
    }

    fn split(&self, delta: &Delta) -> Result<(Rows, Rows), Snag> {
        Ok((
            Rows::new(delta.columns[..self.keys].iter(), delta.len())?,
            Rows::new(delta.columns[self.keys..].iter(), delta.len())?,
        ))
    }

    fn left_changed(&mut self, delta: &mut Delta) -> Result<(), Snag> {
        self.has_left_rows = true;
        if self.left.is_some() {
            let ((keys, rests), left) = (self.split(delta)?, self.left.get_or_insert_default());
            for (row, &count) in delta.counts.iter().enumerate().filter(|&(row, _)| !keys.get(row).contains(&NULL)) {
                left.add(keys.get(row), rests.get(row), count);
            }
        }
        let (Work { keys, found, rows, counts, cells }, width) = (&mut self.work, self.right_kinds.len());
        keys.load(delta.columns[..self.keys].iter(), delta.len())?;
        recycle(found);
        recycle(rows);
        recycle(counts);
        recycle(cells);
        found.extend((0..delta.len()).map(|row| self.right.0.find(keys.get(row))));
        found.iter().flatten().for_each(|&number| prefetch(&self.right.0.values, number));
        for ((row, &count), found) in delta.counts.iter().enumerate().zip(&*found) {
            let mut emit = |matched: &[i64], times: i64| {
                rows.push(row as i64);
                counts.push(count * times);
                matched.iter().for_each(|&cell| cells.push(cell));
            };
            match found.map(|number| &self.right.0.values[number]) {
                Some(Bag::One(matched, times)) => emit(matched, *times),
                Some(bag) => {
                    self.is_natural = false;
                    bag.for_each(emit);
                    attention::poll()?;
                    memory::reserve::<i64>(2 * (cells.len() + 2 * rows.len()))?;
                }
                None if self.keeps_unmatched => emit(&repeat_n(NULL, width).collect::<Row>(), 1),
                None => {}
            }
        }
        if rows.is_empty() {
            delta.clear();
            return Ok(());
        }
        delta.pick(rows)?;
        std::mem::swap(&mut delta.counts, counts);
        for (position, &kind) in self.right_kinds.iter().enumerate() {
            delta.columns.push(column(rows.len(), |row| Ok(atom(kind, cells[row * width + position])))?);
        }
        Ok(())
    }

    fn right_changed(&mut self, delta: &Delta) -> Result<Delta, Snag> {
        if self.has_left_rows && self.left.is_none() {
            return Err(Snag::NeedsHistory);
        }
        self.is_natural &= !self.has_left_rows;
        let ((keys, rests), nulls) = (self.split(delta)?, repeat_n(NULL, self.right_kinds.len()).collect::<Row>());
        let (mut cells, mut counts) = (Vec::new(), Vec::new());
        for (row, &count) in delta.counts.iter().enumerate().filter(|&(row, _)| !keys.get(row).contains(&NULL)) {
            attention::poll()?;
            let (key, rest) = (keys.get(row), rests.get(row));
            let arrived = self.right.add(key, rest, count);
            let Some(matches) = self.left.as_ref().and_then(|left| Some(&left.0.values[left.0.find(key)?])) else {
                continue;
            };
            // A key's first match replaces the rows that had none, and they come back when its last one goes.
            let unmatched = (self.keeps_unmatched && arrived != 0).then_some((&nulls[..], -arrived));
            for (right, count) in [(rest, count)].into_iter().chain(unmatched) {
                matches.for_each(|left, times| {
                    cells.extend(key.iter().chain(left).chain(right));
                    counts.push(count * times);
                });
            }
            memory::reserve::<i64>(2 * (cells.len() + counts.len()))?;
        }
        if counts.is_empty() {
            return Ok(Delta::default());
        }
        let kinds = self.left_kinds.iter().flatten().chain(&self.right_kinds);
        let width = self.left_kinds.len() + self.right_kinds.len();
        let columns = kinds
            .enumerate()
            .map(|(position, &kind)| column(counts.len(), |row| Ok(atom(kind, cells[row * width + position]))));
        Ok(Delta { columns: columns.collect::<Result<_, _>>()?, counts })
    }
}
