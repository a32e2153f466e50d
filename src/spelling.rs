//! Which known name was meant by one that is unknown.

use std::fmt::Display;

/// The one of `known` that is most like `name`, whatever their case. Of equals, the first.
pub fn nearest<T: Display>(name: impl Display, known: impl IntoIterator<Item = T>) -> Option<T> {
    let name = lower_case(name);
    let likeness = |other: T| (strsim::jaro_winkler(&name, &lower_case(&other)), other);
    known.into_iter().map(likeness).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, other)| other)
}

/// [`nearest`], of those that a slip or two of the fingers would turn into `name`.
pub fn mistyped<T: Display>(name: impl Display, known: impl IntoIterator<Item = T>) -> Option<T> {
    let name = lower_case(name);
    nearest(&name, known.into_iter().filter(|other| strsim::osa_distance(&name, &lower_case(other)) <= name.len() / 3))
}

fn lower_case(name: impl Display) -> String {
    name.to_string().to_lowercase()
}
