//! The tree walker: reading variables, building values, and control.
//!
//! Each node holds the function that runs it (see [`super::specialise`]). A step returns an [`Outcome`] in two
//! registers; an error waits in the interpreter while the walk unwinds.

use std::{mem, slice};

use smallvec::SmallVec;

use super::Interpreter;
use super::atom::Number;
use super::code::{Code, Kind, Node};
use super::outcome::Outcome;
use super::run::located;
use super::specialise::{Access, Local};
use crate::error::{Error, Result, error};
use crate::runtime::{attention, deeper_regardless};
use crate::syntax::Span;
use crate::value::{Func, Function, Value};

/// The walk is unwinding: with the error in `Interpreter::failure`, or else to return `Interpreter::returned`.
pub struct Unwind;

pub type Step<T = Outcome> = std::result::Result<T, Unwind>;

/// Runs a node of the kind that it was picked for.
pub type Run = fn(&mut Interpreter, &Node, &Frame) -> Step;

/// One run of some code.
pub struct Frame<'a> {
    /// Where its locals start on the stack.
    pub base: usize,
    pub code: &'a Code,
    /// `_f`.
    pub function: Option<&'a Func>,
}

pub type Arguments = SmallVec<Value, 4>;

/// Takes apart the node that a [`Run`] was picked for: `parts!(node, Kind::Do(parts))`.
macro_rules! parts {
    ($node:expr, $pattern:pat) => {
        let $pattern = &$node.kind else { $crate::eval::walk::mismatched() };
    };
}

pub(super) use parts;

#[cold]
pub fn mismatched() -> ! {
    unreachable!("a node is run by the function that was picked for it")
}

impl Interpreter {
    #[inline(always)]
    pub(super) fn step(&mut self, node: &Node, frame: &Frame) -> Step {
        (node.run)(self, node, frame)
    }

    /// [`Self::step`], with no call for a local that holds an int.
    #[inline(always)]
    pub(super) fn operand(&mut self, node: &Node, frame: &Frame) -> Step {
        match Local::peek(self, node, frame) {
            Some(&Value::Int(int)) => Ok(Outcome::Int(int)),
            _ => self.step(node, frame),
        }
    }

    /// The int that a node gives, or else its outcome.
    #[inline(always)]
    pub(super) fn int_operand(&mut self, node: &Node, frame: &Frame) -> Result<i64, Step> {
        if let Some(&Value::Int(int)) = Local::peek(self, node, frame) {
            return Ok(int);
        }
        match self.step(node, frame) {
            Ok(outcome) => i64::from_outcome(outcome).map_err(Ok),
            failed => Err(failed),
        }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, node: &Node, frame: &Frame) -> Step<Value> {
        self.step(node, frame).map(Outcome::into_value)
    }

    /// The values of `nodes`, which are evaluated from right to left.
    pub(super) fn values(&mut self, nodes: &[Node], frame: &Frame) -> Step<Arguments> {
        let mut values = Arguments::new();
        nodes.iter().for_each(|_| values.push(Value::Nil));
        for (node, place) in nodes.iter().zip(&mut values).rev() {
            self.step(node, frame)?.write_over(place);
        }
        Ok(values)
    }

    /// Starts unwinding with an error that arose at `span`, or in a call made there.
    #[cold]
    pub(super) fn raise(&mut self, error: Error, span: Span, frame: &Frame) -> Unwind {
        self.failure = Some(located((error, span), &frame.code.source));
        Unwind
    }

    /// Takes a verb's result into the walk.
    #[inline(always)]
    pub(super) fn settle(&mut self, result: Result<impl Into<Value>>, node: &Node, frame: &Frame) -> Step {
        match result {
            Ok(value) => Ok(value.into().into()),
            Err(error) => Err(self.raise(error, node.span, frame)),
        }
    }

    /// Takes a result out of the walk.
    #[inline(always)]
    pub(super) fn conclude(&mut self, step: Step) -> Result<Value> {
        step.or_else(|Unwind| self.unwound()).map(Outcome::into_value)
    }

    /// What the walk was unwinding with.
    pub(super) fn unwound(&mut self) -> Result<Outcome> {
        self.returned.take().ok_or_else(|| self.failure.take().expect("the walk unwinds with a result or an error"))
    }

    pub(super) fn read<A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        match A::peek(self, node, frame) {
            Some(value) => Ok(Outcome::copy_of(value)),
            None => self.read_global(node, frame),
        }
    }

    #[inline(never)]
    fn read_global(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Global(global, required));
        let value = match self.quiet_value(global) {
            Some(value) => return Ok(Outcome::copy_of(value)),
            None if *required => self.fetch_required(global),
            None => self.fetch(global).map(Option::unwrap_or_default),
        };
        self.settle(value, node, frame)
    }

    pub(super) fn last_use(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::LastUse(slot));
        let local = &mut self.stack[frame.base + slot];
        Ok(match local {
            &mut Value::Int(int) => Outcome::Int(int),
            // A suspension shows every local.
            Value::Vector(_) | Value::List(_) | Value::Dict(_) if !self.suspends => mem::take(local).into(),
            _ => Outcome::copy_of(local),
        })
    }

    pub(super) fn rare(&mut self, node: &Node, frame: &Frame) -> Step {
        match &node.kind {
            Kind::Itself => Ok(frame.function.cloned().map_or(Outcome::Nil, Outcome::Func)),
            Kind::View(view, text) => {
                let defined = self.define_view(view, text.clone());
                self.settle(defined.map(|()| Value::Nil), node, frame)
            }
            Kind::Fail(error) => Err(self.raise(error.clone(), node.span, frame)),
            Kind::Deeper(inner) => deeper_regardless(|| self.step(&inner.0, frame)),
            _ => mismatched(),
        }
    }

    pub(super) fn give_back(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Return(value));
        let result = self.operand(value, frame)?;
        mem::forget(self.returned.replace(result));
        Err(Unwind)
    }

    pub(super) fn adverb_call(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Adverb(adverb, operand, arguments));
        let mut arguments = match &arguments[..] {
            [only] => match self.step(only, frame)? {
                deferred @ Outcome::Deferred(_) => {
                    let derived = Function::Derived(*adverb, self.value(operand, frame)?).into();
                    return self.lazily(&derived, SmallVec::from([deferred.into()]), node, frame);
                }
                outcome => SmallVec::from([outcome.into_value()]),
            },
            _ => self.values(arguments, frame)?,
        };
        let operand = self.value(operand, frame)?;
        let result = self.apply_adverb(*adverb, &operand, &mut arguments);
        self.settle(result, node, frame)
    }

    pub(super) fn assemble(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Build(shape, parts));
        let mut values = vec![Value::Nil; parts.len()];
        for (part, place) in parts.iter().zip(&mut values).rev() {
            self.step(part, frame)?.write_over(place);
        }
        let result = self.build(shape, values);
        self.settle(result, node, frame)
    }

    /// Whether `test` holds, given the node to evaluate for it: itself, or if `negated` its operand, which saves a call.
    #[inline(always)]
    fn holds(&mut self, test: &Node, inner: &Node, negated: bool, frame: &Frame) -> Step<bool> {
        match i64::from_outcome(self.step(inner, frame)?) {
            Ok(int) => Ok((int != 0) != negated),
            Err(other) if negated => self.holds_negated(other, test, frame),
            Err(other) => self.count_in(other, test, frame).map(|int| int != 0),
        }
    }

    #[cold]
    fn holds_negated(&mut self, operand: Outcome, test: &Node, frame: &Frame) -> Step<bool> {
        let outcome = self.finish_monad(test, frame, operand)?;
        self.count_in(outcome, test, frame).map(|int| int != 0)
    }

    /// The int that a condition or a count gave.
    #[inline(never)]
    fn count_in(&mut self, outcome: Outcome, node: &Node, frame: &Frame) -> Step<i64> {
        i64::from_outcome(outcome).map_err(|other| {
            let found = other.into_value();
            let mut error = error!(Type, "a condition or a count must be one int, not {}", found.describe());
            if !found.is_atom() {
                error = error.with_hint("x~y compares whole lists, and ?[c;a;b] chooses item by item");
            }
            self.raise(error, node.span, frame)
        })
    }

    /// A conditional with one test.
    pub(super) fn choice<const NEGATED: bool>(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Conditional(slots));
        let [test, yes, no] = &slots[..] else { mismatched() };
        let inner = if NEGATED { test.as_monad().1 } else { test };
        if self.holds(test, inner, NEGATED, frame)? { self.step(yes, frame) } else { self.step(no, frame) }
    }

    pub(super) fn conditional(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Conditional(slots));
        let mut slots = &slots[..];
        while let [test, result, rest @ ..] = slots {
            if self.holds(test, test, false, frame)? {
                return self.step(result, frame);
            }
            slots = rest;
        }
        self.step(&slots[0], frame)
    }

    pub(super) fn sequence(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Sequence(statements));
        let Some((last, others)) = statements.split_last() else { return Ok(Outcome::Nil) };
        self.perform(others, frame)?;
        self.step(last, frame)
    }

    /// Runs statements for their effects.
    #[inline(always)]
    fn perform(&mut self, statements: &[Node], frame: &Frame) -> Step<()> {
        for statement in statements {
            self.step(statement, frame)?.discard();
        }
        Ok(())
    }

    #[inline(always)]
    fn round(&mut self, head: &Node, statements: &[Node], frame: &Frame) -> Step<()> {
        if let Err(error) = attention::poll() {
            return Err(self.raise(error, head.span, frame));
        }
        self.perform(statements, frame)
    }

    pub(super) fn repeat(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Do(parts));
        let (head, statements, count) = (&parts[0], statements_of(&parts[1]), self.step(&parts[0], frame)?);
        for _ in 0..self.count_in(count, head, frame)? {
            self.round(head, statements, frame)?;
        }
        Ok(Outcome::Nil)
    }

    pub(super) fn repeat_while(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::While(parts));
        let (test, statements, negated) = (&parts[0], statements_of(&parts[1]), parts[0].negated());
        while self.holds(test, negated.unwrap_or(test), negated.is_some(), frame)? {
            self.round(test, statements, frame)?;
        }
        Ok(Outcome::Nil)
    }
}

fn statements_of(body: &Node) -> &[Node] {
    if let Kind::Sequence(statements) = &body.kind { statements } else { slice::from_ref(body) }
}
