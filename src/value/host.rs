//! The one way that a lower layer calls up to the evaluator.

use std::any::Any;
use std::rc::Rc;

use super::{Dict, Lambda, Outline, Sym, Value};
use crate::error::Result;

/// What an in-place change did to a table, for the views that depend on it.
pub enum Change {
    /// Rows were appended, from this one on.
    Appended { from: usize },
    /// The cells of this row were overwritten. They were the atoms `old`, one for each column.
    Replaced { row: usize, old: Vec<Value> },
    /// The rows of `removed` left and those of `added` came; a changed row is in both. The columns are as they were.
    Rows { removed: Dict, added: Dict },
    /// Anything else, or a change that nobody was watching.
    Unknown,
}

pub trait Host: Any {
    /// Applies a function to arguments, which it may take out of the slice, or indexes a noun.
    fn apply(&mut self, function: &Value, arguments: &mut [Value]) -> Result<Value>;

    /// Runs source text in the current directory and gives the last statement's value.
    fn execute(&mut self, source: &[u8]) -> Result<Value>;

    /// The global with this name or path, if it has a value.
    fn global(&mut self, name: Sym) -> Result<Option<Value>>;

    /// The built-in primitive with this name.
    fn primitive(&self, name: &str) -> Option<Value>;

    /// Lets `edit` change the global table `name` where it lies, then tells its dependents. `edit` is told whether a
    /// view is watching, and leaves the table as it was if it fails.
    fn edit_table(&mut self, name: Sym, edit: &mut dyn FnMut(&mut Dict, bool) -> Result<Change>) -> Result<()>;

    /// How the dependency of this name is kept fresh, if it is one.
    fn upkeep(&mut self, name: Sym) -> Result<Option<String>>;

    /// What a lambda computes, if it is a straight line of local assignments and applications.
    fn outline(&mut self, lambda: &Value) -> Option<Rc<Outline>>;

    /// The lambda that `source` spells, closed over `captured`. Anything but one lambda is an error, and nothing runs.
    fn lambda(&mut self, source: &[u8], captured: &Dict) -> Result<Value>;

    /// The outer locals that a lambda holds, by name.
    fn captures(&self, lambda: &Lambda) -> Dict;

    /// The significant digits that floats are shown with.
    fn precision(&self) -> usize;

    /// A fresh seed from the interpreter's random sequence.
    fn random_seed(&mut self) -> u64;

    /// Writes to the interpreter's standard output.
    fn print(&mut self, text: &[u8]) -> Result<()>;
}
