//! An index of rows of any values, which a list that is searched again and again keeps.

use std::cell::RefMut;
use std::slice::from_ref;

use foldhash::quality::RandomState;
use smallvec::SmallVec;

use super::cells::CellIndex;
use super::hash::Hashing;
use crate::error::{Result, fail};
use crate::kernel::item::Storage;
use crate::kernel::search::{ABSENT, BATCH, HashTable};
use crate::runtime::{attention, tuning};
use crate::value::{Buffer, Value, Vector};
use crate::verb::list::order::Equality;
use crate::verb::list::shape::enlist;

/// A list shorter than this is scanned faster than it is probed.
const INDEXED: usize = 64;
/// An index is built once the searches without one have cost this much a row, about what building it costs.
const SCANS: usize = 32;
/// The same for a [`CellIndex`].
const SCANS_OF_CELLS: usize = 4;
/// A needle with more floats than this at the edges of buckets is sought by a scan.
const MOST_EDGES: u32 = 8;

/// The distinct rows among the first of some columns, by hash. Different rows with one hash take it and the numbers
/// after it as their keys, in order of first appearance.
pub struct RowIndex {
    equality: Equality,
    seed: RandomState,
    table: HashTable,
    /// This takes the table's place where it can.
    cells: Option<CellIndex>,
    covered: usize,
}

/// The one column, if its stored items can be its keys.
fn lone_cells(columns: &[Value]) -> Option<&Vector> {
    match columns {
        [Value::Vector(vector)] if !matches!(vector.storage(), Storage::Bits | Storage::F64) => Some(vector),
        _ => None,
    }
}

impl RowIndex {
    pub fn new(equality: Equality) -> Self {
        Self { equality, seed: RandomState::default(), table: HashTable::default(), cells: None, covered: 0 }
    }

    fn hashing(&self, columns: &[Value], row: usize, crossings: u64) -> Hashing<'_> {
        let mut hashing = Hashing::new(&self.seed, self.equality, crossings);
        hashing.is_lone = columns.len() == 1;
        columns.iter().for_each(|column| hashing.item(column, row));
        hashing
    }

    /// Takes in the rows that have been appended.
    pub fn catch_up(&mut self, columns: &[Value]) -> Result<()> {
        let len = columns[0].count();
        if len == self.covered {
            return Ok(());
        } else if len > i32::MAX as usize {
            fail!(Limit, "at most {} items can be indexed, not {len}", i32::MAX);
        } else if let Some(vector) = lone_cells(columns) {
            if self.covered == 0 {
                self.cells = Some(CellIndex::new(vector)?);
            }
            if let Some(cells) = &mut self.cells {
                return cells.catch_up(vector, &mut self.covered);
            }
        }
        self.table.reserve(len - self.covered)?;
        while self.covered < len {
            attention::poll()?;
            let rows = self.covered..len.min(self.covered + BATCH);
            let hashes: SmallVec<u64, 4> = rows.clone().map(|row| self.hashing(columns, row, 0).finish()).collect();
            if hashes.len() > 1 {
                self.table.prefetch(&hashes);
            }
            for (row, hash) in rows.clone().zip(hashes) {
                for key in (0..).map(|step| hash.wrapping_add(step)) {
                    let holder = self.table.get_or_insert(key, row as i32) as usize;
                    if holder == row || same_row(Equality::Exact, columns, holder, columns, row) {
                        break;
                    }
                }
            }
            self.covered = rows.end;
        }
        Ok(())
    }

    /// The first position of `item` in the one column.
    #[inline]
    pub fn find_item(&self, list: &Value, item: &Value) -> Result<Option<usize>> {
        Ok(match (&self.cells, list) {
            (Some(cells), Value::Vector(vector)) => cells.find(vector, item),
            _ => self.find(from_ref(list), &[enlist(item.clone())?], 0),
        })
    }

    /// The first row of `columns` that equals a row of `needles`.
    fn find(&self, columns: &[Value], needles: &[Value], needle: usize) -> Option<usize> {
        if let (Some(cells), [Value::Vector(vector)]) = (&self.cells, columns) {
            return cells.find(vector, &needles[0].item(needle));
        }
        let equal = |&row: &usize| same_row(self.equality, columns, row, needles, needle);
        let first = |hash: u64| {
            let rows = (0..).map(|step| self.table.get(hash.wrapping_add(step))).take_while(|&row| row != ABSENT);
            rows.map(|row| row as usize).find(equal)
        };
        let own = self.hashing(needles, needle, 0);
        if own.edges > MOST_EDGES {
            return (0..self.covered).find(equal);
        }
        let others = (1..1 << own.edges).map(|crossings| self.hashing(needles, needle, crossings).finish());
        others.chain([own.finish()]).filter_map(first).min()
    }

    /// [`Self::find`] for each row of `needles`, with `missing` for those not found.
    pub fn find_all(&self, columns: &[Value], needles: &[Value], missing: i64) -> Result<Vector> {
        let mut rows = Buffer::unfilled(needles[0].count())?;
        for (needle, out) in rows.iter_mut().enumerate() {
            attention::poll()?;
            *out = self.find(columns, needles, needle).map_or(missing, |row| row as i64);
        }
        let rows = Vector::from(rows);
        rows.stored_as(rows.exact_bounds().int_storage())
    }
}

fn same_row(equality: Equality, columns: &[Value], row: usize, others: &[Value], other: usize) -> bool {
    columns.iter().zip(others).all(|(column, others)| equality.items(column, row, others, other))
}

/// What the first of some key columns remembers of searches in them, exact and tolerant.
#[derive(Default)]
struct Searches([Search; 2]);

#[derive(Default)]
struct Search {
    stamps: SmallVec<u64, 2>,
    /// The cost of searching without an index so far.
    scanned: usize,
    index: Option<RowIndex>,
}

fn stamp(column: &Value) -> Option<u64> {
    match column {
        Value::Vector(vector) => Some(vector.stamp()),
        Value::List(list) => Some(list.stamp()),
        _ => None,
    }
}

fn searches(column: &Value) -> Option<RefMut<'_, Searches>> {
    match column {
        Value::Vector(vector) => Some(vector.attachment()),
        Value::List(list) => Some(list.attachment()),
        _ => None,
    }
}

/// Calls `probe` with the index of `columns`, if they have been searched enough to deserve one. If not, notes that
/// the caller searches without one, at a cost of `scanned`.
pub fn with_index<R>(
    columns: &[Value],
    equality: Equality,
    scanned: usize,
    probe: impl FnOnce(&RowIndex) -> Result<R>,
) -> Result<Option<R>> {
    let len = columns.first().map_or(0, Value::count);
    if len == 0 || !tuning::pays(len, INDEXED) {
        return Ok(None);
    }
    let stamps = columns.iter().map(stamp).collect::<Option<SmallVec<_, _>>>();
    let (Some(stamps), Some(mut searches)) = (stamps, searches(&columns[0])) else { return Ok(None) };
    let search = &mut searches.0[equality as usize];
    if search.stamps != stamps {
        *search = Search { stamps, ..Search::default() };
    }
    search.scanned = search.scanned.saturating_add(scanned);
    let scans = if lone_cells(columns).is_some() { SCANS_OF_CELLS } else { SCANS };
    if search.index.is_none() && !tuning::pays(search.scanned / scans, len) {
        return Ok(None);
    }
    let index = search.index.get_or_insert_with(|| RowIndex::new(equality));
    match index.catch_up(columns) {
        // Searching can do without the memory.
        Err(error) if error.is_trappable() => {
            *search = Search::default();
            Ok(None)
        }
        outcome => outcome.and_then(|()| probe(index)).map(Some),
    }
}
