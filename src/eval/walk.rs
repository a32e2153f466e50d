//! The tree walker.
//!
//! A step returns an [`Outcome`], which fits two registers. An atom or a vector is carried in it; any other value is
//! parked in the interpreter for the caller to take at once, and so is an error. Each kind of node has a small function
//! for its commonest operands, which leaves all others to a second, so that it saves few registers.

use std::{mem, slice};

use smallvec::{SmallVec, smallvec};

use super::Interpreter;
use super::code::{Code, Kind, Node, Shape};
use super::global::Global;
use super::outcome::{Outcome, discard};
use super::run::located;
use crate::error::{Error, Result, error};
use crate::kernel::op::Op;
use crate::runtime::{attention, deeper_regardless};
use crate::syntax::Span;
use crate::value::{Adverb, Function, Primitive, Role, Value};

/// The walk is unwinding: with the error in `Interpreter::failure`, or else to return `Interpreter::returned`.
pub struct Unwind;

pub type Step<T = Outcome> = std::result::Result<T, Unwind>;

/// One run of some code.
pub struct Frame<'a> {
    /// Where its locals start on the stack.
    pub base: usize,
    pub code: &'a Code,
    /// `_f`.
    pub function: &'a Value,
}

pub type Arguments = SmallVec<[Value; 4]>;

impl Interpreter {
    #[inline(always)]
    pub(super) fn park(&mut self, value: Value) -> Outcome {
        match value {
            Value::Vector(vector) => Outcome::Vector(vector),
            Value::Int(int) => {
                discard(value);
                Outcome::Int(int)
            }
            other => self.park_other(other),
        }
    }

    #[inline(never)]
    fn park_other(&mut self, value: Value) -> Outcome {
        let atom = Outcome::of(&value);
        discard(if atom.is_some() { value } else { mem::replace(&mut self.parked, value) });
        atom.unwrap_or(Outcome::Parked)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, outcome: Outcome) -> Value {
        debug_assert!(!matches!(outcome, Outcome::Deferred), "only a node that feeds puts its work off");
        outcome.into_value().unwrap_or_else(|| mem::take(&mut self.parked))
    }

    /// Starts unwinding with an error that arose at `span`, or in a call made there.
    #[cold]
    pub(super) fn raise(&mut self, error: Error, span: Span, frame: &Frame) -> Unwind {
        self.failure = Some(located((error, span), &frame.code.source));
        Unwind
    }

    /// Takes a verb's result into the walk.
    #[inline(always)]
    pub(super) fn settle(&mut self, result: Result<Value>, span: Span, frame: &Frame) -> Step {
        match result {
            Ok(value) => Ok(self.park(value)),
            Err(error) => Err(self.raise(error, span, frame)),
        }
    }

    /// Takes a result out of the walk.
    #[inline(always)]
    pub(super) fn conclude(&mut self, step: Step) -> Result<Value> {
        match step {
            Ok(outcome) => Ok(self.take(outcome)),
            Err(Unwind) => self.unwound().map(|outcome| self.take(outcome)),
        }
    }

    /// What the walk was unwinding with.
    pub(super) fn unwound(&mut self) -> Result<Outcome> {
        self.returned.take().ok_or_else(|| self.failure.take().expect("the walk unwinds with a result or an error"))
    }

    /// [`Self::step`], with the commonest nodes done in line or called directly.
    #[inline(always)]
    pub(super) fn operand(&mut self, node: &Node, frame: &Frame) -> Step {
        match node.kind {
            Kind::Local(slot) | Kind::LastUse(slot) => match self.stack[frame.base + slot] {
                Value::Int(int) => Ok(Outcome::Int(int)),
                Value::Float(float) => Ok(Outcome::Float(float.to_bits())),
                _ => self.local(node, frame.base + slot),
            },
            Kind::Constant(Value::Int(int)) => Ok(Outcome::Int(int)),
            Kind::Constant(Value::Float(float)) => Ok(Outcome::Float(float.to_bits())),
            Kind::Dyad(ref dyad) => match self.dyad_on_leaves(dyad, frame) {
                Some(int) => Ok(Outcome::Int(int)),
                None => self.dyad(node, frame, dyad),
            },
            _ => self.step(node, frame),
        }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, node: &Node, frame: &Frame) -> Step<Value> {
        let outcome = self.step(node, frame)?;
        Ok(self.take(outcome))
    }

    /// The values of `nodes`, which are evaluated from right to left.
    pub(super) fn values(&mut self, nodes: &[Node], frame: &Frame) -> Step<Arguments> {
        let mut values = Arguments::with_capacity(nodes.len());
        for node in nodes.iter().rev() {
            values.push(self.value(node, frame)?);
        }
        values.reverse();
        Ok(values)
    }

    /// Only chooses, so that each kind of node pays for its own registers and no others.
    #[inline(never)]
    pub(super) fn step(&mut self, node: &Node, frame: &Frame) -> Step {
        match &node.kind {
            Kind::Constant(value) => self.constant(value),
            Kind::Local(slot) | Kind::LastUse(slot) => self.local(node, frame.base + slot),
            Kind::Global(global, _) => self.read(node, frame, global),
            Kind::Monad(verb, operand) => self.monad(node, frame, verb, operand),
            Kind::Count(verb, operand) => self.count(node, frame, verb, operand),
            Kind::Dyad(dyad) => self.dyad(node, frame, dyad),
            Kind::Call(_, arguments) if let [only] = &arguments[..] => self.call_on_one(node, frame, only),
            Kind::Call(_, arguments) => self.call_on_many(node, frame, arguments),
            Kind::Assign(assign) => self.assign(node, frame, assign),
            Kind::Conditional(slots) => self.conditional(slots, frame),
            Kind::Sequence(statements) => self.sequence(statements, frame),
            _ => self.rare(node, frame),
        }
    }

    #[inline(never)]
    fn rare(&mut self, node: &Node, frame: &Frame) -> Step {
        match &node.kind {
            Kind::Itself => self.constant(frame.function),
            Kind::Adverb(adverb, operand, arguments) => self.adverb_call(*adverb, operand, arguments, node, frame),
            Kind::Build(shape, parts) => self.assemble(shape, parts, node, frame),
            Kind::Rework(rework) => self.rework(rework, node, frame),
            Kind::Do(parts) => self.repeat(parts, frame),
            Kind::While(parts) => self.repeat_while(parts, frame),
            Kind::Return(value) => {
                self.returned = Some(self.step(value, frame)?);
                Err(Unwind)
            }
            _ => self.rarest(node, frame),
        }
    }

    #[inline(never)]
    fn rarest(&mut self, node: &Node, frame: &Frame) -> Step {
        match &node.kind {
            Kind::View(view, text) => {
                let defined = self.define_view(view, text.clone());
                self.settle(defined.map(|()| Value::Nil), node.span, frame)
            }
            Kind::Fail(error) => Err(self.raise(error.clone(), node.span, frame)),
            Kind::Deeper(inner) => deeper_regardless(|| self.step(&inner.0, frame)),
            _ => self.step(node, frame),
        }
    }

    #[inline(never)]
    fn constant(&mut self, value: &Value) -> Step {
        Ok(Outcome::of(value).unwrap_or_else(|| self.park_copy(value)))
    }

    #[inline(never)]
    fn park_copy(&mut self, value: &Value) -> Outcome {
        discard(mem::replace(&mut self.parked, value.clone()));
        Outcome::Parked
    }

    /// Reads the local at `at` on the stack, or at its last use moves it. A suspension shows every local.
    #[inline(never)]
    fn local(&mut self, node: &Node, at: usize) -> Step {
        let (moves, local) = (matches!(node.kind, Kind::LastUse(_)) && !self.suspends, &mut self.stack[at]);
        match local {
            Value::Vector(_) if moves => match mem::take(local) {
                Value::Vector(vector) => Ok(Outcome::Vector(vector)),
                _ => unreachable!("it was just seen"),
            },
            _ if let Some(outcome) = Outcome::of(local) => Ok(outcome),
            _ => self.park_local(at, moves),
        }
    }

    #[inline(never)]
    fn park_local(&mut self, at: usize, moves: bool) -> Step {
        let value = if moves { mem::take(&mut self.stack[at]) } else { self.stack[at].clone() };
        discard(mem::replace(&mut self.parked, value));
        Ok(Outcome::Parked)
    }

    #[inline(never)]
    fn read(&mut self, node: &Node, frame: &Frame, global: &Global) -> Step {
        match self.settled_value(global).and_then(Outcome::of) {
            Some(outcome) => Ok(outcome),
            None => self.read_otherwise(node, frame, global),
        }
    }

    #[inline(never)]
    fn read_otherwise(&mut self, node: &Node, frame: &Frame, global: &Global) -> Step {
        let value = match node.kind {
            Kind::Global(_, true) => self.fetch_required(global),
            _ => self.fetch(global).map(Option::unwrap_or_default),
        };
        self.settle(value, node.span, frame)
    }

    /// The value of a variable or constant where it lies, if that is quick to find and reading it has no other effect.
    #[inline(always)]
    pub(super) fn borrow<'a>(&'a self, node: &'a Node, frame: &'a Frame) -> Option<&'a Value> {
        match &node.kind {
            Kind::Local(slot) | Kind::LastUse(slot) => self.stack.get(frame.base + slot),
            Kind::Global(global, _) => self.settled_value(global),
            Kind::Constant(value) => Some(value),
            Kind::Itself => Some(frame.function),
            _ => None,
        }
    }

    #[inline(never)]
    fn adverb_call(&mut self, adverb: Adverb, operand: &Node, arguments: &[Node], node: &Node, frame: &Frame) -> Step {
        let mut arguments = match arguments {
            [only] => match self.step(only, frame)? {
                Outcome::Deferred => {
                    let (argument, operand) = (self.take_lazy(Outcome::Deferred), self.value(operand, frame)?);
                    return self.lazily(&Function::Derived(adverb, operand).into(), smallvec![argument], node, frame);
                }
                outcome => smallvec![self.take(outcome)],
            },
            _ => self.values(arguments, frame)?,
        };
        let operand = self.value(operand, frame)?;
        let result = self.apply_adverb(adverb, &operand, &mut arguments);
        self.settle(result, node.span, frame)
    }

    #[inline(never)]
    fn assemble(&mut self, shape: &Shape, parts: &[Node], node: &Node, frame: &Frame) -> Step {
        let parts = self.values(parts, frame)?.into_vec();
        let result = self.build(shape, parts);
        self.settle(result, node.span, frame)
    }

    /// Whether a condition holds. It is often negated, which then costs no call.
    #[inline(always)]
    fn holds(&mut self, test: &Node, frame: &Frame) -> Step<bool> {
        let (inner, sense) = match &test.kind {
            Kind::Monad(Primitive { role: Role::Fusable(Op::Not), .. }, inner) => (&**inner, false),
            _ => (test, true),
        };
        match self.operand(inner, frame)? {
            Outcome::Int(int) => Ok((int != 0) == sense),
            other => self.holds_otherwise(other, test, frame),
        }
    }

    /// [`Self::holds`], given what the test or its negated operand gave.
    #[cold]
    fn holds_otherwise(&mut self, mut outcome: Outcome, test: &Node, frame: &Frame) -> Step<bool> {
        if let Kind::Monad(not @ Primitive { role: Role::Fusable(Op::Not), .. }, _) = test.kind {
            outcome = self.finish_monad(test, frame, not, outcome)?;
        }
        if let Outcome::Int(int) = outcome { Ok(int != 0) } else { Err(self.not_an_int(outcome, test, frame)) }
    }

    #[cold]
    fn not_an_int(&mut self, outcome: Outcome, node: &Node, frame: &Frame) -> Unwind {
        let found = self.take(outcome);
        let mut error = error!(Type, "a condition or a count must be one int, not {}", found.describe());
        if !found.is_atom() {
            error = error.with_hint("x~y compares whole lists, and ?[c;a;b] chooses item by item");
        }
        self.raise(error, node.span, frame)
    }

    /// The node that a conditional's tests choose.
    #[inline(always)]
    fn choose<'a>(&mut self, mut slots: &'a [Node], frame: &Frame) -> Step<&'a Node> {
        while let [test, result, rest @ ..] = slots {
            if self.holds(test, frame)? {
                return Ok(result);
            }
            slots = rest;
        }
        Ok(&slots[0])
    }

    #[inline(never)]
    pub(super) fn conditional(&mut self, slots: &[Node], frame: &Frame) -> Step {
        let chosen = self.choose(slots, frame)?;
        self.operand(chosen, frame)
    }

    /// Runs a node for its effects.
    #[inline(always)]
    fn perform(&mut self, mut node: &Node, frame: &Frame) -> Step<()> {
        let outcome = loop {
            break match &node.kind {
                Kind::Assign(assign) if self.increment(assign, frame).is_some() => return Ok(()),
                Kind::Assign(assign) => self.assign(node, frame, assign),
                Kind::Conditional(slots) => {
                    node = self.choose(slots, frame)?;
                    continue;
                }
                Kind::Constant(_) => return Ok(()),
                _ => self.step(node, frame),
            };
        };
        if let Outcome::Parked = outcome? {
            self.parked = Value::Nil;
        }
        Ok(())
    }

    #[inline(never)]
    fn sequence(&mut self, statements: &[Node], frame: &Frame) -> Step {
        let Some((last, others)) = statements.split_last() else { return Ok(Outcome::Nil) };
        for statement in others {
            self.perform(statement, frame)?;
        }
        self.step(last, frame)
    }

    #[inline(always)]
    fn round(&mut self, [head, body]: &[Node; 2], frame: &Frame) -> Step<()> {
        attention::poll().map_err(|error| self.raise(error, head.span, frame))?;
        let statements = if let Kind::Sequence(statements) = &body.kind { statements } else { slice::from_ref(body) };
        for statement in statements {
            self.perform(statement, frame)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn repeat(&mut self, parts: &[Node; 2], frame: &Frame) -> Step {
        let count = match self.step(&parts[0], frame)? {
            Outcome::Int(count) => count,
            other => return Err(self.not_an_int(other, &parts[0], frame)),
        };
        for _ in 0..count {
            self.round(parts, frame)?;
        }
        Ok(Outcome::Nil)
    }

    #[inline(never)]
    fn repeat_while(&mut self, parts: &[Node; 2], frame: &Frame) -> Step {
        while self.holds(&parts[0], frame)? {
            self.round(parts, frame)?;
        }
        Ok(Outcome::Nil)
    }
}
