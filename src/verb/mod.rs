//! Verbs, system functions and words. Values go in and a value comes out; each picks a kernel.

pub mod itemwise;
pub mod list;
pub mod pervade;
pub mod segment;
pub mod system;
pub mod word;

use crate::error::Result;
use crate::runtime::tuning;
use crate::value::{Adverb, Section, Value};

/// This layer's primitives.
pub fn sections() -> impl Iterator<Item = &'static Section> {
    [itemwise::SECTIONS, list::SECTIONS, system::SECTIONS, word::SECTIONS].into_iter().flatten()
}

/// An adverb on a primitive as one vector operation, where there is one: `+/x`, `,/x`, `#:'x`, `x?/:y`.
/// The answer, or the error, is the one that the adverb's own loop would give.
pub fn shortcut(adverb: Adverb, operand: &Value, arguments: &[Value]) -> Result<Option<Value>> {
    // Folds have no other form: their order of addition is part of the language.
    if let Some(result) = itemwise::shortcut(adverb, operand, arguments)? {
        return Ok(Some(result));
    } else if !tuning::pays(0, 0) {
        return Ok(None);
    }
    match list::shortcut(adverb, operand, arguments)? {
        None if let Some(result) = segment::shortcut(adverb, operand, arguments)? => Ok(Some(result)),
        None => word::shortcut(adverb, operand, arguments),
        found => Ok(found),
    }
}
