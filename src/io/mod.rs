//! Files and pipes: text, k's own format, CSV, JSON, Parquet and plots.

mod csv;
mod gzip;
mod json;
mod k3;
mod parquet;
mod plot;
mod progress;
mod sink;
mod source;
mod table;
mod text;

pub use k3::{list_directory, run_command};

use crate::value::Section;

pub static SECTIONS: &[Section] = &[
    Section { title: "Files and commands", primitives: k3::VERBS },
    Section { title: "Tables in files", primitives: table::WORDS },
    Section { title: "Plots", primitives: &[plot::PLOT] },
];
