//! Runs an expression of item-wise verbs block by block into a sink.
//!
//! A caller builds a [`Formula`] from vectors and operations. Each node's storage is settled beforehand from the
//! bounds of its operands (`plan`), so a block is computed once, in cache, with the kernels that a lone verb uses
//! (`flat`). The sinks are store, fold, scan and fold by group; any of them may see only a [`Selection`] of the rows.

pub mod aggregate;
pub mod flat;
mod formula;
mod groups;
mod kinds;
mod leaders;
mod plan;
mod program;
mod reduce;
pub mod running;
mod selection;
pub mod short;
mod store;

pub use formula::{Formula, Term};
pub use groups::Groups;
pub use kinds::result_kind;
pub use selection::Selection;

/// From this length an expression of several verbs is worth fusing.
pub const FUSED: usize = 4096;
