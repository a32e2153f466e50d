//! The running, text and time words.

mod round;
mod running;
mod text;
mod time;

pub use running::shortcut;

use crate::value::Section;

pub static SECTIONS: &[Section] = &[
    Section { title: "Running words", primitives: running::PRIMITIVES },
    Section { title: "Rounding", primitives: round::PRIMITIVES },
    Section { title: "Text words", primitives: text::PRIMITIVES },
    Section { title: "Time words", primitives: time::PRIMITIVES },
];
