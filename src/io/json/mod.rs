//! JSON and JSON Lines. Records become a table; any other document becomes lists and dictionaries.

mod document;
mod records;
mod write;

pub use write::write;

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, LinePosition, Peek};

use self::records::Records;
use super::progress::Progress;
use super::source::Source;
use super::table::convert;
use super::table::format::Format;
use super::table::options::Options;
use super::text;
use crate::error::{Error, Result, error, fail};
use crate::kernel::parallel;
use crate::value::{ListBuilder, Value};

/// The deepest nesting that is read or written.
const DEEPEST: usize = 200;
/// JSON Lines are shared among threads in chunks of this many bytes for each item of a usual job.
const CHUNK_SPANS: usize = 16;

/// Why reading stopped.
enum Fault {
    Syntax(JiterError),
    Other(Error),
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        match error.error_type {
            JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => Self::Other(too_deep()),
            _ => Self::Syntax(error),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Python writes `NaN` and `Infinity`.
fn parser(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > DEEPEST { Err(too_deep()) } else { Ok(()) }
}

fn too_deep() -> Error {
    error!(Limit, "it is nested more than {DEEPEST} deep")
}

pub fn read(source: &Source, options: &Options, format: Format, progress: &Progress) -> Result<Value> {
    let bytes = source.all()?;
    let text = text::decode(&bytes, Some(options.encoding.unwrap_or(encoding_rs::UTF_8)))?;
    let text = text.as_bytes();
    progress.expect(text.len());
    let value = match format {
        Format::JsonLines if !is_array_of_records(text) => lines(text, options, progress),
        _ if text.trim_ascii().is_empty() => fail!(File, "it is empty"),
        _ => whole(text, options, progress),
    };
    match value {
        Ok(Value::Dict(table)) if options.picks_columns() => Ok(convert::select(&table, options)?.into()),
        Ok(value) => Ok(value),
        Err(Fault::Other(error)) => Err(error),
        Err(Fault::Syntax(JiterError { error_type, index })) => {
            let LinePosition { line, column } = LinePosition::find(text, index);
            let rest =
                text::excerpt(text[index.min(text.len())..].split(|&byte| byte == b'\n').next().unwrap_or_default());
            Err(error!(File, "line {line}, column {column}: {error_type}, at {rest}"))
        }
    }
}

/// Whether a file that is named as JSON Lines is one array of records instead.
fn is_array_of_records(text: &[u8]) -> bool {
    let (mut start, mut all) = (parser(text), parser(text));
    start.next_array().is_ok_and(|first| first == Some(Peek::Object))
        && all.next_skip().and_then(|()| all.finish()).is_ok()
}

/// One document. If more follow it, the file is JSON Lines after all.
fn whole(text: &[u8], options: &Options, progress: &Progress) -> Result<Value, Fault> {
    let mut json = parser(text);
    if json.peek()? == Peek::Object && options.records.is_empty() {
        json.next_skip()?;
        if json.peek().is_ok_and(|next| next == Peek::Object) {
            return lines(text, options, progress);
        }
        json = parser(text);
    }
    for key in &options.records {
        let mut found = json.next_object()?.map(|own| own.as_bytes() == key.bytes());
        while found == Some(false) {
            json.next_skip()?;
            found = json.next_key()?.map(|own| own.as_bytes() == key.bytes());
        }
        found.ok_or_else(|| error!(Value, "there is no key {key}"))?;
    }
    let mut again = json.clone();
    let records = if options.nested { None } else { Records::in_array(&mut json, progress)? };
    let value = match records {
        Some(records) => records::table(text, &[records])?,
        None => {
            std::mem::swap(&mut json, &mut again);
            let peek = json.peek()?;
            document::value(&mut json, peek, 0)?
        }
    };
    if options.records.is_empty() {
        json.finish()?;
    } else {
        // The rest is not wanted, but a file that is cut off must not pass.
        parser(text).next_skip()?;
    }
    Ok(value)
}

/// Documents one after another.
fn lines(text: &[u8], options: &Options, progress: &Progress) -> Result<Value, Fault> {
    if !options.nested {
        let read = |range: Range<usize>| Records::in_lines(&text[range.clone()], range.start, progress);
        let parts =
            parallel::map(8 * text.len(), chunks(text), read)?.into_iter().collect::<Result<Option<Vec<_>>, _>>();
        // A record may be spread over lines, and only one reader of the whole can place an error.
        if let Some(parts) = parts.or_else(|_| read(0..text.len()).map(|all| all.map(|all| vec![all])))? {
            return records::table(text, &parts);
        }
    }
    let (mut json, mut documents) = (parser(text), ListBuilder::new(0));
    while json.finish().is_err() {
        let peek = json.peek()?;
        documents.push(document::value(&mut json, peek, 0)?)?;
    }
    Ok(documents.finish()?)
}

fn chunks(text: &[u8]) -> Vec<Range<usize>> {
    let (mut chunks, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let least = text.len().min(start + CHUNK_SPANS * parallel::span());
        let end = memchr::memchr(b'\n', &text[least..]).map_or(text.len(), |newline| least + newline + 1);
        chunks.push(start..end);
        start = end;
    }
    chunks
}
