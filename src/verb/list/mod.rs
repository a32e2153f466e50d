//! Verbs that arrange, order and search lists.

mod few;
pub mod keys;
pub mod order;
pub mod search;
pub mod select;
pub mod shape;
mod shortcut;
pub mod sort;
pub mod tally;
#[cfg(test)]
mod tests;
mod verbs;
mod words;

pub use shortcut::shortcut;

use crate::value::Section;

pub static SECTIONS: &[Section] = &[
    Section { title: "List verbs", primitives: verbs::VERBS },
    Section { title: "Searching and deleting", primitives: verbs::SEARCHES },
    Section { title: "Words on whole lists and tables", primitives: words::WORDS },
];
