//! The files that a folder or a pattern stands for, and the keys that their folders' names give them.

use std::fs;
use std::path::{Path, PathBuf};

use super::format::Format;
use crate::error::{Result, error, fail};
use crate::io::source::file_error;
use crate::runtime::attention;
use crate::value::Sym;

/// How Hive and Spark name the folder of rows whose key is null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The files that a folder or a pattern stands for, in order of name. Any other path gives nothing.
pub fn files(path: &Path, format: Option<Format>) -> Result<Option<Vec<PathBuf>>> {
    let mut files = Vec::new();
    match path.to_str() {
        _ if path.is_dir() => walk(path, format, &mut files)?,
        Some(pattern) if pattern.contains(['*', '?', '[']) && !path.exists() => {
            let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
            for found in glob::glob_with(pattern, options).map_err(|error| error!(Domain, "{}", error.msg))? {
                attention::poll()?;
                let found = found.map_err(|error| error!(File, "{error}"))?;
                files.extend(Some(found).filter(|found| !found.is_dir() && !is_note(found)));
            }
        }
        _ => return Ok(None),
    }
    if files.is_empty() {
        fail!(File, "no data file is found there");
    }
    files.sort();
    Ok(Some(files))
}

/// Whether a file is one such as `_SUCCESS` or `_metadata`, which other programs leave beside their data.
fn is_note(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"_")) && Format::of(file).is_none()
}

/// Collects the data files under a folder. Names that start with `.` or `_` are other programs' bookkeeping.
fn walk(folder: &Path, format: Option<Format>, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(file_error)? {
        attention::poll()?;
        let entry = entry.map_err(file_error)?;
        let (path, name) = (entry.path(), entry.file_name());
        if matches!(name.as_encoded_bytes(), [b'.' | b'_', rest @ ..] if !rest.contains(&b'=')) {
            continue;
        } else if entry.file_type().map_err(file_error)?.is_dir() {
            walk(&path, format, files)?;
        } else if Format::of(&path).map_or(format.is_some(), |own| format.is_none_or(|format| format == own)) {
            files.push(path);
        }
    }
    Ok(())
}

/// The keys that folders such as `year=2024` give to the rows of a file, leaving out the folders that `root` names.
pub fn partition(file: &Path, root: &Path) -> Vec<(Sym, Sym)> {
    let shared = file.iter().zip(root).take_while(|(own, other)| own == other).count();
    let folders = file.parent().into_iter().flatten().skip(shared).filter_map(|name| name.to_str()?.split_once('='));
    let key = |value: &str| if value == NULL_PARTITION { Sym::NULL } else { Sym::new(unescape(value)) };
    folders.map(|(name, value)| (Sym::new(unescape(name)), key(value))).collect()
}

/// Undoes `%20` and its like.
fn unescape(text: &str) -> Vec<u8> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped =
            part.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'%', part));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    bytes
}
