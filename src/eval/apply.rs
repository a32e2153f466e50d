//! Applying any value to arguments: valence, projection and trains.

use std::{mem, ptr};

use super::Interpreter;
use super::enter::Callee;
use super::walk::Arguments;
use crate::error::{Result, error, fail};
use crate::runtime::deeper;
use crate::value::{Adverb, Call, Function, Primitive, Value};

/// The most trains, adverbs and projections that may wrap one function.
const MAX_WRAPPING: usize = 10_000;

/// The fewest arguments that make a call rather than a projection, and the most that it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Valence {
    pub fewest: usize,
    pub most: usize,
}

impl Valence {
    fn new(fewest: usize, most: usize) -> Self {
        Self { fewest, most }
    }

    #[inline]
    pub fn of(function: &Value) -> Result<Self> {
        match function.as_function() {
            Some(Function::Primitive(primitive)) => Ok(Self::new(primitive.valence().0, primitive.valence().1)),
            Some(Function::Lambda(lambda)) => Ok(Self::new(lambda.valence, lambda.valence)),
            _ => Self::within(function, MAX_WRAPPING),
        }
    }

    fn within(function: &Value, levels: usize) -> Result<Self> {
        let inner = |inner: &Value| match levels {
            0 => fail!(Stack, "this function is wrapped in more than {MAX_WRAPPING} trains and adverbs"),
            _ if levels.is_multiple_of(64) => deeper(|| Self::within(inner, levels - 1)),
            _ => Self::within(inner, levels - 1),
        };
        Ok(match function.as_function() {
            Some(Function::Primitive(_) | Function::Lambda(_)) => Self::of(function)?,
            Some(Function::Derived(adverb, operand)) => inner(operand)?.under(*adverb),
            Some(Function::Composition(_, last)) => inner(last)?,
            Some(Function::Projection(function, given)) => {
                let (own, holes) = (inner(function)?, given.iter().filter(|given| given.is_none()).count());
                match own.fewest.saturating_sub(given.len()) {
                    0 => Self::new(holes, holes),
                    missing => Self::new(holes + missing, holes + (own.most - given.len())),
                }
            }
            // A list is indexed, at any depth.
            None => Self::new(1, usize::MAX / 2),
        })
    }

    /// The valence of the function that an adverb derives from one of this valence.
    pub fn under(self, adverb: Adverb) -> Self {
        match adverb {
            Adverb::Each => self,
            Adverb::EachLeft | Adverb::EachRight => Self::new(2, 2),
            Adverb::EachPrior => Self::new(1, 2),
            Adverb::Over | Adverb::Scan if self.fewest > 2 => self,
            Adverb::Over | Adverb::Scan => Self::new(1, self.most.max(2)),
        }
    }

    /// Whether this many arguments make a call.
    #[inline]
    pub fn is_met_by(self, count: usize) -> Result<bool> {
        if count > self.most {
            let takes = if self.fewest < self.most { "at most " } else { "" };
            let plural = if self.most == 1 { "" } else { "s" };
            return Err(error!(Valence, "this function takes {takes}{} argument{plural}, not {count}", self.most));
        }
        Ok(count >= self.fewest)
    }
}

/// Whether a glance shows that this many arguments make a call.
#[inline]
fn is_plainly_met(function: &Value, count: usize) -> bool {
    let (inner, count) = match function.as_function() {
        Some(Function::Composition(_, last)) => (last, count),
        Some(Function::Projection(inner, given)) if count + given.iter().flatten().count() >= given.len() => {
            (inner, count + given.iter().flatten().count())
        }
        _ => (function, count),
    };
    match inner.as_function() {
        Some(Function::Primitive(primitive)) if ptr::eq(inner, function) => {
            (primitive.valence().0..=primitive.valence().1).contains(&count)
        }
        Some(Function::Primitive(primitive)) => primitive.valence().0 == count,
        Some(Function::Lambda(lambda)) => lambda.valence == count,
        _ => false,
    }
}

/// A function with some of its arguments given. Projecting a projection fills its holes.
pub fn project(function: &Value, arguments: Vec<Option<Value>>) -> Result<Value> {
    Valence::of(function)?.is_met_by(arguments.len())?;
    let Some(Function::Projection(inner, given)) = function.as_function() else {
        return Ok(Function::Projection(function.clone(), arguments).into());
    };
    let mut arguments = arguments.into_iter();
    let mut all: Vec<_> = given.iter().map(|given| given.clone().or_else(|| arguments.next().flatten())).collect();
    all.extend(arguments);
    Ok(Function::Projection(inner.clone(), all).into())
}

pub fn project_on(function: &Value, arguments: &mut [Value]) -> Result<Value> {
    project(function, arguments.iter_mut().map(|argument| Some(mem::take(argument))).collect())
}

impl Interpreter {
    /// Applies a function or indexes a noun. The arguments may be taken out of the slice.
    pub(super) fn apply_value(&mut self, head: &Value, arguments: &mut [Value]) -> Result<Value> {
        if let Some(callee) = Callee::new(head, arguments.len()) {
            return self.call_lambda(callee, arguments);
        }
        match (head, head.as_function()) {
            (Value::Symbol(handle), _) => self.nested(|this| this.apply_handle(*handle, arguments)),
            (_, None) => self.index(head, arguments),
            (_, Some(Function::Derived(adverb, operand))) => self.apply_adverb(*adverb, operand, arguments),
            _ if !is_plainly_met(head, arguments.len()) && !Valence::of(head)?.is_met_by(arguments.len())? => {
                project_on(head, arguments)
            }
            (_, Some(Function::Primitive(primitive))) => self.call_primitive(primitive, arguments),
            (_, Some(Function::Projection(function, given))) => {
                let (mut rest, mut all) = (arguments.iter_mut().map(mem::take), Arguments::new());
                for given in given {
                    all.push(given.clone().or_else(|| rest.next()).unwrap_or_default());
                }
                rest.for_each(|argument| all.push(argument));
                self.apply_value(function, &mut all)
            }
            (_, Some(Function::Composition(outer, inner))) => self.nested(|this| {
                let result = this.apply_value(inner, arguments)?;
                this.apply_value(outer, &mut [result])
            }),
            (_, Some(Function::Lambda(_))) => unreachable!("a lambda with all its arguments was called above"),
        }
    }

    /// Calls a primitive on as many arguments as it takes.
    #[inline]
    pub(super) fn call_primitive(&mut self, primitive: &Primitive, arguments: &mut [Value]) -> Result<Value> {
        match primitive.call {
            Call::Noun(call) => call(self),
            Call::Monad(call) => call(mem::take(&mut arguments[0])),
            Call::Dyad(call) => call(mem::take(&mut arguments[0]), mem::take(&mut arguments[1])),
            Call::General(_, _, call) => self.nested(|this| call(this, arguments)),
        }
    }

    /// The global that a handle names, or any other value itself.
    pub(super) fn dereference(&mut self, value: Value) -> Result<Value> {
        let Value::Symbol(handle) = value else { return Ok(value) };
        let global = self.resolve(handle);
        self.fetch_required(&global)
    }

    /// A string runs in the directory that a handle names.
    fn apply_handle(&mut self, handle: crate::value::Sym, arguments: &mut [Value]) -> Result<Value> {
        match (self.dereference(handle.into())?, &*arguments) {
            (Value::Dict(_), [text]) if let Some(text) = text.as_text() => {
                let directory = self.resolve(handle).name;
                self.in_directory(directory, |this| this.eval_text(text))
            }
            (value, _) => self.apply_value(&value, arguments),
        }
    }
}
