//! Functions as values. What they do when applied is the evaluator's business.

use std::any::Any;
use std::ops::Deref;
use std::rc::Rc;
use std::{fmt, mem};

use super::{Primitive, Value};
use crate::runtime::deeper_regardless;

/// A shared [`Function`].
#[derive(Clone)]
pub struct Func(Rc<Function>);

pub enum Function {
    /// A verb, system function or word. `-` and `-:` are two primitives.
    Primitive(&'static Primitive),
    Lambda(Lambda),
    /// An adverb on its operand, which may be a noun.
    Derived(Adverb, Value),
    /// A function with some arguments given; `None` is a hole.
    Projection(Value, Vec<Option<Value>>),
    /// A train: the first applied to the result of the second, which fixes the valence.
    Composition(Value, Value),
}

pub struct Lambda {
    /// The text, braces included.
    pub source: Rc<[u8]>,
    pub valence: usize,
    /// The body, in a form that only the evaluator knows.
    pub body: Rc<dyn Any>,
    /// The values that the enclosing lambda's locals had when this one was made.
    pub captured: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Adverb {
    Each,
    Over,
    Scan,
    EachPrior,
    EachRight,
    EachLeft,
}

/// What a lambda without loops or effects computes, with its names resolved, so that fusion and queries can see inside.
#[derive(Debug)]
pub enum Outline {
    Argument(usize),
    Constant(Value),
    /// A function on arguments. A local that is used twice is shared.
    Call(Value, Vec<Rc<Outline>>),
}

impl Adverb {
    pub fn from_glyph(glyph: &[u8]) -> Option<Self> {
        [Self::Each, Self::Over, Self::Scan, Self::EachPrior, Self::EachRight, Self::EachLeft]
            .into_iter()
            .find(|adverb| adverb.glyph().as_bytes() == glyph)
    }

    pub fn glyph(self) -> &'static str {
        match self {
            Self::Each => "'",
            Self::Over => "/",
            Self::Scan => "\\",
            Self::EachPrior => "':",
            Self::EachRight => "/:",
            Self::EachLeft => "\\:",
        }
    }
}

impl Func {
    #[inline]
    pub(crate) fn new(function: Function) -> Self {
        Self(Rc::new(function))
    }

    /// Whether both are handles on one function.
    #[inline(always)]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Value {
    #[inline]
    pub(crate) fn as_function(&self) -> Option<&Function> {
        if let Value::Func(function) = self { Some(function) } else { None }
    }

    #[inline]
    pub(crate) fn as_primitive(&self) -> Option<&'static Primitive> {
        if let Some(Function::Primitive(primitive)) = self.as_function() { Some(primitive) } else { None }
    }
}

impl Deref for Func {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.0
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        match self {
            Self::Primitive(_) => {}
            Self::Lambda(lambda) => deeper_regardless(|| lambda.captured.clear()),
            Self::Derived(_, operand) => deeper_regardless(|| drop(mem::take(operand))),
            Self::Projection(function, arguments) => {
                deeper_regardless(|| drop((mem::take(function), mem::take(arguments))))
            }
            Self::Composition(outer, inner) => deeper_regardless(|| drop((mem::take(outer), mem::take(inner)))),
        }
    }
}

impl fmt::Debug for Func {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        deeper_regardless(|| match &**self {
            Function::Primitive(primitive) => f.write_str(primitive.name),
            Function::Lambda(lambda) => f.write_str(&String::from_utf8_lossy(&lambda.source)),
            Function::Derived(adverb, operand) => write!(f, "{operand:?}{}", adverb.glyph()),
            Function::Projection(function, arguments) => write!(f, "{function:?}{arguments:?}"),
            Function::Composition(outer, inner) => write!(f, "{outer:?}{inner:?}"),
        })
    }
}
