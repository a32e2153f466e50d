//! An open Parquet file: what its footer says, without the nested schema, which only a large stack can walk.

use std::path::PathBuf;
use std::sync::Arc;

use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescPtr;

use super::SPANS_KEY;
use super::guard::{Input, damaged, guarded};
use crate::error::Result;
use crate::io::source::Source;
use crate::io::table::names::distinct_names;
use crate::value::Sym;

pub struct File {
    pub path: PathBuf,
    pub rows: usize,
    pub(super) input: Arc<Input>,
    pub(super) leaves: Vec<ColumnDescPtr>,
    pub(super) groups: Vec<Group>,
    /// The positions of the int columns that are k's times.
    pub(super) spans: Vec<usize>,
}

pub(super) struct Group {
    pub rows: usize,
    /// One for each leaf.
    pub chunks: Vec<ColumnChunkMetaData>,
}

impl File {
    pub fn open(source: Source, path: PathBuf) -> Result<Self> {
        let input = Arc::new(Input::new(source)?);
        input.with_enough_stack(|| {
            let footer = guarded(|| Ok(ParquetMetaDataReader::new().parse_and_finish(&*input)?))?;
            let leaves = footer.file_metadata().schema_descr().columns().to_vec();
            let groups =
                groups(&footer, leaves.len()).ok_or_else(|| damaged("its counts of rows or columns disagree"))?;
            let rows = groups.iter().map(|group| group.rows).sum();
            Ok(Self { path, rows, input: input.clone(), leaves, groups, spans: spans(&footer) })
        })
    }

    /// Whether both have the same columns, so that they can be read as one.
    pub fn is_like(&self, other: &Self) -> bool {
        self.leaves == other.leaves && self.spans == other.spans
    }

    /// A list is named by its outermost part, and a field of a struct by all its parts.
    pub(super) fn names(&self) -> Vec<Sym> {
        let name = |leaf: &ColumnDescPtr| match leaf.path().parts() {
            [outermost, ..] if leaf.max_rep_level() > 0 => outermost.clone(),
            parts => parts.join("_"),
        };
        distinct_names(&self.leaves.iter().map(name).collect::<Vec<_>>())
    }
}

fn groups(footer: &ParquetMetaData, columns: usize) -> Option<Vec<Group>> {
    let total = footer.row_groups().iter().try_fold(0i64, |total, group| total.checked_add(group.num_rows()))?;
    (total == footer.file_metadata().num_rows()).then_some(())?;
    let groups = footer.row_groups().iter().map(|group| {
        let chunks = Some(group.columns().to_vec()).filter(|chunks| chunks.len() == columns)?;
        Some(Group { rows: group.num_rows().try_into().ok()?, chunks })
    });
    groups.collect()
}

fn spans(footer: &ParquetMetaData) -> Vec<usize> {
    let notes = footer.file_metadata().key_value_metadata().into_iter().flatten();
    let positions = notes.filter(|note| note.key == SPANS_KEY).filter_map(|note| note.value.as_deref());
    positions.flat_map(|list| list.split(',')).filter_map(|position| position.parse().ok()).collect()
}
