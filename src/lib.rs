//! Kolumn: the k3 array language with k4's table queries.
//!
//! An [`Interpreter`] is a workspace. Pass columns in as [`Value`]s, evaluate source, and take the results out.
//!
//! ```
//! use kolumn::{Interpreter, Value};
//!
//! let mut k = Interpreter::new();
//! let city = Value::symbols(&["Oslo", "Lima", "Oslo"])?;
//! let amount = Value::floats(&[2.5, 4.0, 1.0])?;
//! k.set("sales", Value::table([("city", city), ("amount", amount)])?)?;
//!
//! let totals = k.eval("select n:count i,sum amount by city from sales")?;
//! assert_eq!(totals.column("city")?.to_strings()?, ["Oslo", "Lima"]);
//! assert_eq!(totals.column("n")?.to_ints()?, [2, 1]);
//! assert_eq!(totals.column("amount")?.to_floats()?, [3.5, 4.0]);
//!
//! let error = k.eval("1 2+1 2 3").unwrap_err();
//! assert_eq!(error.name(), "length");
//! # Ok::<(), kolumn::Error>(())
//! ```
//!
//! Interpreters and values stay on the thread that made them; large operations use other threads of their own accord.

#![deny(unsafe_code)]

// Each module imports only those above it.
mod error;

mod spelling;

mod runtime;

mod kernel;

mod value;

mod show;

mod fuse;

mod verb;

mod io;

mod query;

mod view;

mod syntax;

mod eval;

mod api;

pub mod console;

pub use error::{Error, ErrorKind, Result};
pub use eval::Interpreter;
pub use runtime::attention::{clear as clear_interrupt, interrupt};
pub use runtime::memory::{Allocator, set_budget as set_memory_limit};
pub use runtime::tuning::{FastPaths, SimdLimit, Tuning};
pub use value::{Dict, Kind, List, Sym, Unit, Value, Vector};
