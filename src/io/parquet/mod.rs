//! Parquet. The `parquet` crate handles the footer, page headers, codecs and rare encodings; plain and dictionary
//! pages go straight to and from narrow columns here.

mod chunk;
mod guard;
mod hybrid;
mod meaning;
mod rare;
mod write;

pub use write::write;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use self::chunk::Decoder;
use self::guard::{Input, guarded};
use self::meaning::Meaning;
use super::progress::Progress;
use super::source::Source;
use super::table::column::Column;
use super::table::convert;
use super::table::options::{Options, distinct_names};
use crate::error::{Result, fail};
use crate::kernel::parallel;
use crate::value::{Dict, Unit, Value};

/// The footer's key for the positions of int columns that are k's times. Parquet's own times stay within a day.
const SPANS_KEY: &str = "kolumn.spans";
/// How many times as long a byte of text takes to read as a byte of numbers.
const TEXT_WORK: usize = 4;

/// Some row groups of one column.
struct Job {
    /// The position among the columns being read.
    column: usize,
    groups: Range<usize>,
    work: usize,
}

pub fn read(source: Source, options: &Options, progress: &Progress) -> Result<Value> {
    let input = Arc::new(Input::new(source)?);
    input.with_enough_stack(|| read_table(&input, options, progress))
}

fn read_table(input: &Arc<Input>, options: &Options, progress: &Progress) -> Result<Value> {
    let footer = guarded(|| Ok(ParquetMetaDataReader::new().parse_and_finish(&**input)?))?;
    let schema = footer.file_metadata().schema_descr();
    // A list is named by its outermost part, and a field of a struct by all its parts.
    let name = |leaf: &Arc<parquet::schema::types::ColumnDescriptor>| match leaf.path().parts() {
        [outermost, ..] if leaf.max_rep_level() > 0 => outermost.clone(),
        parts => parts.join("_"),
    };
    let selected = options.select(&distinct_names(&schema.columns().iter().map(name).collect::<Vec<_>>()))?;
    let about = |column: usize| {
        let name = selected[column].name;
        move |error: crate::Error| error.about(format_args!("column {name}"))
    };
    let meaning = |column: usize| Meaning::of(&schema.column(selected[column].position)).map_err(about(column));
    let meanings = (0..selected.len()).map(meaning).collect::<Result<Vec<_>>>()?;
    let rows = group_rows(&footer)?;
    let total: usize = rows.iter().sum();

    let jobs = plan(&footer, selected.iter().map(|selected| selected.position).zip(&meanings));
    let work = total.saturating_mul(8 * selected.len());
    progress.expect(total.saturating_mul(selected.len()));
    let mut parts = parallel::try_map(work, &jobs, |job| {
        // A column's first part makes room for the others.
        let expected = if job.groups.start == 0 { total } else { rows[job.groups.clone()].iter().sum() };
        let mut decoder = Decoder::new(meanings[job.column], expected)?;
        for group in job.groups.clone() {
            let chunk = || footer.row_group(group).column(selected[job.column].position);
            guarded(|| decoder.read(input, chunk(), rows[group])).map_err(about(job.column))?;
            progress.advance(rows[group]);
        }
        Ok((job.column, job.groups.start, decoder.column))
    })?;
    parts.sort_by_key(|&(column, start, _)| (column, start));
    let mut columns: Vec<Vec<Column>> = selected.iter().map(|_| Vec::new()).collect();
    parts.into_iter().for_each(|(column, _, part)| columns[column].push(part));
    let columns = parallel::try_map(work, columns, |mut parts| {
        let mut whole = parts.remove(0);
        parts.into_iter().try_for_each(|part| whole.absorb(part)).map(|()| whole)
    })?;

    let spans = span_positions(&footer);
    let mut table = Dict::default();
    for ((column, meaning), selected) in columns.into_iter().zip(meanings).zip(&selected) {
        let column = column.finish(meaning.unit().or(spans.contains(&selected.position).then_some(Unit::Span)))?;
        table.insert(selected.name, convert::as_selected(&column, selected, options)?);
    }
    Ok(table.into())
}

fn group_rows(footer: &ParquetMetaData) -> Result<Vec<usize>> {
    let rows: Option<Vec<usize>> = footer.row_groups().iter().map(|group| group.num_rows().try_into().ok()).collect();
    let total = rows.iter().flatten().try_fold(0i64, |total, &rows| total.checked_add(rows as i64));
    match rows {
        Some(rows) if total == Some(footer.file_metadata().num_rows()) => Ok(rows),
        _ => fail!(File, "it is damaged: its counts of rows disagree"),
    }
}

fn span_positions(footer: &ParquetMetaData) -> Vec<usize> {
    let notes = footer.file_metadata().key_value_metadata().into_iter().flatten();
    let positions = notes.filter(|note| note.key == SPANS_KEY).filter_map(|note| note.value.as_deref());
    positions.flat_map(|list| list.split(',')).filter_map(|position| position.parse().ok()).collect()
}

/// The jobs, the largest first. Joining parts costs a copy, so a column is split only if it is more than one thread's
/// share of the work.
fn plan<'a>(footer: &ParquetMetaData, columns: impl Iterator<Item = (usize, &'a Meaning)>) -> Vec<Job> {
    let work = |(position, meaning): (usize, &Meaning)| {
        let chunks = footer.row_groups().iter().filter_map(|group| group.columns().get(position));
        let weight = if meaning.is_text() { TEXT_WORK } else { 1 };
        chunks
            .map(|chunk| weight * chunk.uncompressed_size() as u32 as usize + chunk.num_values() as u32 as usize)
            .sum()
    };
    let works: Vec<usize> = columns.map(work).collect();
    let (share, groups) = (works.iter().sum::<usize>() / parallel::threads() + 1, footer.num_row_groups());
    let mut jobs = Vec::new();
    for (column, &work) in works.iter().enumerate() {
        let parts = (work + share * 3 / 4).div_euclid(share).clamp(1, groups.max(1));
        let part =
            |part| Job { column, groups: part * groups / parts..(part + 1) * groups / parts, work: work / parts };
        jobs.extend((0..parts).map(part));
    }
    jobs.sort_by_key(|job| Reverse(job.work));
    jobs
}
