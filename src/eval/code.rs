//! The tree that the walker runs: the syntax tree with its names resolved.

use std::cell::Cell;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use super::global::Global;
use super::naming::Naming;
use super::specialise;
use super::walk::{Run, mismatched};
use crate::error::{Error, Source};
use crate::kernel::op::Op;
use crate::runtime::deeper_regardless;
use crate::syntax::Span;
use crate::value::{Adverb, Primitive, Sym, Value};

/// A lambda's body, or a line outside any lambda.
pub struct Code {
    pub root: Node,
    /// The name of each slot: the parameters from last to first (the order in which arguments are evaluated), then
    /// what is captured, then the other locals.
    pub locals: Vec<Sym>,
    pub parameters: usize,
    /// Whether to try running it on whole vectors; see [`super::inline`].
    pub inlines: Cell<bool>,
    /// Whether a call has nothing to prepare: the parameters are its only locals, and it was never worth inlining.
    pub is_bare: bool,
    pub directory: Sym,
    pub source: Arc<Source>,
}

pub struct Node {
    /// Picked for `kind`, which therefore does not change.
    pub run: Run,
    pub kind: Kind,
    /// What the caret points to if this fails.
    pub span: Span,
    /// Whether its parent can take work that was put off, in place of a value.
    pub feeds: bool,
}

#[repr(u8)]
pub enum Kind {
    Constant(Value),
    Local(usize),
    /// A read after which the local is never read again, so that its value can be moved.
    LastUse(usize),
    /// A global, and whether it is an error for it to have no value.
    Global(Rc<Global>, bool),
    /// `_f`.
    Itself,
    Monad(&'static Primitive, Box<Node>),
    /// `#x`, which needs no copy of a variable.
    Count(&'static Primitive, Box<Node>),
    Dyad(Box<Dyad>),
    /// Applies or indexes.
    Call(Box<Node>, Vec<Node>),
    /// Applies an adverb's operand, without making the derived function.
    Adverb(Adverb, Box<Node>, Vec<Node>),
    /// Makes a value from the values of its parts.
    Build(Shape, Vec<Node>),
    Assign(Box<Assign>),
    Rework(Box<Rework>),
    /// Tests, each followed by its result, and then the result if none holds.
    Conditional(Vec<Node>),
    /// The count and the body.
    Do(Box<[Node; 2]>),
    /// The test and the body.
    While(Box<[Node; 2]>),
    Sequence(Vec<Node>),
    Return(Box<Node>),
    /// `v::select ...`: the view and its text.
    View(Rc<Global>, Value),
    /// Raises this when it is reached.
    Fail(Error),
    Deeper(Deeper),
}

pub struct Dyad {
    pub verb: &'static Primitive,
    /// What it does to two numbers.
    pub op: Option<Op>,
    /// The left and the right operand.
    pub sides: [Node; 2],
}

pub enum Shape {
    List,
    /// A dictionary with these keys.
    Record(Vec<Sym>),
    /// A table with these columns, over whose rows atoms spread.
    Table(Vec<Sym>),
    Derived(Adverb),
    Composition,
    /// A function, then its arguments; true marks a hole.
    Projection(Vec<bool>),
    /// A lambda and its text. The parts are what it captures.
    Closure(Rc<Code>, Rc<[u8]>),
    /// A local that a template applies: the first part if that is a function, else the second.
    Callee,
    /// A call of a query primitive, once its columns can be named.
    Query(&'static Primitive, Naming),
    /// The one part's value is raised.
    Signal,
    /// The one part's value is shown.
    Trace,
}

#[derive(Clone)]
pub enum Variable {
    Local(usize),
    Global(Rc<Global>),
}

pub struct Assign {
    pub variable: Variable,
    pub indices: Vec<Node>,
    /// None for a plain assignment.
    pub verb: Option<Verb>,
    /// None if the verb is a monad.
    pub value: Option<Node>,
    /// Whether anything reads the assignment's own value.
    pub used: bool,
}

/// `x:x,y`, `x:-1_ x`, `x:@[x;...]` or `x:.[x;...]` for a global, which has no last use and would otherwise be copied.
pub struct Rework {
    pub global: Rc<Global>,
    /// The verb and its arguments.
    pub parts: Vec<Node>,
    /// Whether anything reads the assignment's own value.
    pub used: bool,
}

/// The verb of `x+:y`.
pub struct Verb {
    pub function: Value,
    pub op: Option<Op>,
    pub joins: bool,
}

/// Stands every few dozen levels down a tree, so that walking or dropping it checks the stack only that often.
pub struct Deeper(pub Box<Node>);

impl Drop for Deeper {
    fn drop(&mut self) {
        let kind = mem::replace(&mut self.0.kind, Kind::Itself);
        deeper_regardless(|| drop(kind));
    }
}

impl Node {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { run: specialise::runner(&kind), kind, span, feeds: false }
    }

    pub fn constant(value: impl Into<Value>, span: Span) -> Self {
        Self::new(Kind::Constant(value.into()), span)
    }

    pub fn feeding(mut self, feeds: bool) -> Self {
        if let Kind::Deeper(Deeper(inner)) = &mut self.kind {
            inner.feeds = feeds;
        }
        Self { feeds, ..self }
    }

    /// The verb and the operand of what is known to be a monad.
    #[inline(always)]
    pub fn as_monad(&self) -> (&'static Primitive, &Self) {
        let (Kind::Monad(verb, operand) | Kind::Count(verb, operand)) = &self.kind else { mismatched() };
        (verb, operand)
    }

    /// The operand of the monad of this name, if that is what this is.
    pub fn operand_of(&self, name: &str) -> Option<&Self> {
        match &self.kind {
            Kind::Monad(verb, operand) if verb.name == name => Some(operand),
            _ => None,
        }
    }

    /// The operand, if this is `~x`.
    pub fn negated(&self) -> Option<&Self> {
        self.operand_of("~:")
    }

    #[inline(always)]
    pub fn as_constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    /// The nodes directly inside this one, in the order in which they are evaluated.
    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match &mut self.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::LastUse(_) | Kind::Global(..) | Kind::Itself => Vec::new(),
            Kind::View(..) | Kind::Fail(_) => Vec::new(),
            Kind::Monad(_, only) | Kind::Count(_, only) | Kind::Return(only) | Kind::Deeper(Deeper(only)) => vec![only],
            Kind::Dyad(dyad) => dyad.sides.iter_mut().rev().collect(),
            Kind::Call(head, arguments) | Kind::Adverb(_, head, arguments) => {
                arguments.iter_mut().rev().chain([&mut **head]).collect()
            }
            Kind::Build(_, parts) => parts.iter_mut().rev().collect(),
            Kind::Rework(rework) => rework.parts.iter_mut().rev().collect(),
            Kind::Assign(assign) => assign.value.iter_mut().chain(assign.indices.iter_mut().rev()).collect(),
            Kind::Conditional(all) | Kind::Sequence(all) => all.iter_mut().collect(),
            Kind::Do(both) | Kind::While(both) => both.iter_mut().collect(),
        }
    }
}
