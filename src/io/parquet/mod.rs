//! Parquet. The `parquet` crate handles the footer, page headers, codecs and rare encodings; plain and dictionary
//! pages go straight to and from narrow columns here.

mod chunk;
mod file;
mod guard;
mod hybrid;
mod meaning;
mod pages;
mod rare;
mod write;

pub use file::File;
pub use write::write;

use std::cmp::Reverse;

use self::chunk::Decoder;
use self::file::Group;
use self::guard::guarded;
use self::meaning::Meaning;
use super::progress::Progress;
use super::source::about;
use super::table::column::Column;
use super::table::options::{Options, Selected};
use super::table::{about_column, convert};
use crate::error::Result;
use crate::kernel::parallel;
use crate::value::{Dict, Unit};

/// The footer's key for the positions of int columns that are k's times. Parquet's own times stay within a day.
const SPANS_KEY: &str = "kolumn.spans";
/// How many times as long a byte of text takes to read as a byte of numbers.
const TEXT_WORK: usize = 4;

type Groups<'a> = &'a [(&'a File, &'a Group)];

/// Some row groups of one column.
struct Job<'a> {
    /// The position among the columns being read, and that among the column's parts.
    place: (usize, usize),
    groups: Groups<'a>,
    work: usize,
}

/// The rows of some files that are alike, as one table. An error names its file.
pub fn read(files: &[File], options: &Options, progress: &Progress) -> Result<Dict> {
    let first = &files[0];
    let with_meaning =
        |selected: &Selected| about_column(selected.name, || Meaning::of(&first.leaves[selected.position]));
    let selected = about(&first.path, || options.select(&first.names()))?;
    let meanings: Vec<_> = about(&first.path, || selected.iter().map(with_meaning).collect())?;
    let groups: Vec<_> = files.iter().flat_map(|file| file.groups.iter().map(move |group| (file, group))).collect();
    let columns = decode(&groups, &selected, &meanings, progress)?;
    let finish = |((column, meaning), selected): ((Column, Meaning), &Selected)| {
        let column =
            column.finish(meaning.unit().or(first.spans.contains(&selected.position).then_some(Unit::Span)))?;
        Ok((selected.name, convert::as_selected(&column, selected, options)?))
    };
    about(&first.path, || columns.into_iter().zip(meanings).zip(&selected).map(finish).collect())
}

fn decode(groups: Groups, selected: &[Selected], meanings: &[Meaning], progress: &Progress) -> Result<Vec<Column>> {
    let rows = |groups: Groups| groups.iter().fold(0usize, |rows, (_, group)| rows.saturating_add(group.rows));
    let cells = rows(groups).saturating_mul(selected.len());
    progress.expect(cells);
    let mut parts = parallel::try_map(cells.saturating_mul(8), plan(groups, selected, meanings), |job| {
        let (column, part) = job.place;
        // A column's first part makes room for the others.
        let mut decoder = Decoder::new(meanings[column], rows(if part == 0 { groups } else { job.groups }))?;
        let Selected { name, position, .. } = selected[column];
        for (file, group) in job.groups {
            let read = || decoder.read(&file.input, &group.chunks[position], group.rows);
            about(&file.path, || about_column(name, || guarded(read)))?;
            progress.advance(group.rows);
        }
        Ok((job.place, decoder.column))
    })?;
    parts.sort_by_key(|&(place, _)| place);
    let mut columns: Vec<Vec<Column>> = selected.iter().map(|_| Vec::new()).collect();
    parts.into_iter().for_each(|((column, _), part)| columns[column].push(part));
    parallel::try_map(cells, columns, |mut parts| {
        let mut whole = parts.remove(0);
        parts.into_iter().try_for_each(|part| whole.absorb(part)).map(|()| whole)
    })
}

/// The jobs, the largest first. Joining parts costs a copy, so a column is split only if it is most of one thread's
/// share of the work.
fn plan<'a>(groups: Groups<'a>, selected: &[Selected], meanings: &[Meaning]) -> Vec<Job<'a>> {
    let work = |(selected, meaning): (&Selected, &Meaning)| {
        let weight = if meaning.is_text() { TEXT_WORK } else { 1 };
        let chunks = groups.iter().map(|(_, group)| &group.chunks[selected.position]);
        chunks
            .map(|chunk| weight * chunk.uncompressed_size() as u32 as usize + chunk.num_values() as u32 as usize)
            .sum()
    };
    let works: Vec<usize> = selected.iter().zip(meanings).map(work).collect();
    let largest = works.iter().sum::<usize>() / parallel::threads() / 3 * 2 + 1;
    let mut jobs = Vec::new();
    for (column, &work) in works.iter().enumerate() {
        let parts = work.div_ceil(largest).min(parallel::threads()).min(groups.len()).max(1);
        let edge = |part: usize| part * groups.len() / parts;
        let job = |part| Job { place: (column, part), groups: &groups[edge(part)..edge(part + 1)], work: work / parts };
        jobs.extend((0..parts).map(job));
    }
    jobs.sort_by_key(|job| Reverse(job.work));
    jobs
}
