//! Arithmetic, comparison and maths, with their folds, scans and aggregates.

mod adverb;
pub mod aggregate;
mod declarations;
mod descend;
mod misfit;
mod quantile;
#[cfg(test)]
mod tests;

pub use adverb::{fold, folded, shortcut};
pub use declarations::dot;
pub use descend::{apply, dyad, monad};

use crate::fuse::{Formula, Term};
use crate::kernel::op::Op;
use crate::value::{Role, Section, Value};

pub static SECTIONS: &[Section] = &[
    Section { title: "Arithmetic and comparison", primitives: declarations::VERBS },
    Section { title: "Maths", primitives: declarations::MATHS },
    Section { title: "Item-wise words", primitives: declarations::WORDS },
    Section { title: "Aggregates and running totals", primitives: aggregate::WORDS },
];

/// `function` on terms, if it is item-wise and has a kernel for them. `None` leaves it to plain application.
pub fn fused(formula: &mut Formula, function: &Value, arguments: &[Term]) -> Option<Term> {
    let ends_in_atom = formula.atom(*arguments.last()?).is_some();
    formula.apply(operation(function, arguments.len(), ends_in_atom)?, arguments)
}

/// The operation that `function` is when given so many arguments. `!` is one only with an atom on its right.
pub fn operation(function: &Value, arguments: usize, ends_in_atom: bool) -> Option<Op> {
    let primitive = function.as_primitive()?;
    let op = match (primitive.role, primitive.name) {
        (Role::Fusable(op), _) => op,
        (_, "min") => Op::Min,
        (_, "max") => Op::Greatest,
        (_, "!") if ends_in_atom => Op::Modulo,
        (_, "?") => Op::Choose,
        _ => return None,
    };
    (op.valence() == arguments).then_some(op)
}
