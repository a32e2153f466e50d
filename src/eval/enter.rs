//! Entering and leaving lambdas. Their arguments and locals lie on one stack of values.

use std::mem;

use super::Interpreter;
use super::code::Code;
use super::defer::{Lazy, Operands, is_long};
use super::outcome::Outcome;
use super::walk::{Frame, Step, Unwind};
use crate::error::{Result, error};
use crate::runtime::{attention, check_stack, deeper, deeper_regardless};
use crate::value::{Func, Function, Value};

/// The most calls that may be under way at once.
const MAX_DEPTH: usize = 100_000;
/// The calls between two checks of the stack and of Ctrl-C.
const UNCHECKED_CALLS: usize = 8;

/// A lambda that is ready to be called, any number of times.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    function: &'a Func,
    code: &'a Code,
}

impl<'a> Callee<'a> {
    /// `function`, if it is a lambda of this many parameters.
    #[inline(always)]
    pub fn new(function: &'a Value, arguments: usize) -> Option<Self> {
        if let Value::Func(function) = function { Self::of(function, arguments) } else { None }
    }

    #[inline(always)]
    pub fn of(function: &'a Func, arguments: usize) -> Option<Self> {
        match &**function {
            Function::Lambda(lambda) if lambda.valence == arguments => {
                Some(Self { function, code: lambda.body.downcast_ref()? })
            }
            _ => None,
        }
    }

    /// The lambda that `frame` is running, if it has this many parameters.
    #[inline(always)]
    pub fn running(frame: &Frame<'a>, arguments: usize) -> Option<Self> {
        (frame.code.parameters == arguments).then_some(Self { function: frame.function?, code: frame.code })
    }
}

impl Interpreter {
    /// Runs a lambda whose arguments are on the stack from `base` up, last first. It unwinds only with an error.
    #[inline(always)]
    pub(super) fn enter(&mut self, Callee { function, code }: Callee, base: usize) -> Step {
        let frame = Frame { base, code, function: Some(function) };
        self.depth += 1;
        let step = match code.is_bare && !self.needs_checks(code) {
            true => self.step(&code.root, &frame),
            false => self.prepare_and_step(&frame),
        };
        let step = step.or_else(|Unwind| self.stop_unwinding(&frame));
        self.depth -= 1;
        self.stack.pop_to(base);
        step
    }

    #[inline(always)]
    fn needs_checks(&self, code: &Code) -> bool {
        self.depth.is_multiple_of(UNCHECKED_CALLS) || code.directory != self.directory
    }

    #[inline(never)]
    fn prepare_and_step(&mut self, frame: &Frame) -> Step {
        let &Frame { base, code, function } = frame;
        if code.inlines.get()
            && self
                .stack
                .above(base)
                .iter()
                .any(|argument| matches!(argument, Value::Vector(vector) if is_long(vector)))
            && let Some(result) = self.step_inlined(frame)
        {
            return Ok(result);
        }
        if let Some(Function::Lambda(lambda)) = function.map(|function| &**function) {
            for value in &lambda.captured {
                self.stack.push_copy(value);
            }
        }
        self.stack.fill_to(base + code.locals.len());
        if self.needs_checks(code) { self.step_with_checks(frame) } else { self.step(&code.root, frame) }
    }

    #[cold]
    fn step_inlined(&mut self, frame: &Frame) -> Option<Outcome> {
        let operands: Operands = self.stack.above(frame.base).iter().rev().cloned().map(Lazy::Ready).collect();
        let result = self.inline_call(&Value::Func(frame.function?.clone()), &operands)?;
        self.force(result).ok().map(Outcome::from)
    }

    #[inline(never)]
    fn step_with_checks(&mut self, frame: &Frame) -> Step {
        if let Err(error) = self.check_depth() {
            self.failure = Some(error);
            return Err(Unwind);
        }
        let (outer, own) = (self.directory, frame.code.directory);
        self.directory = own;
        let step = deeper_regardless(|| self.step(&frame.code.root, frame));
        if outer != own {
            self.directory = outer;
        }
        step
    }

    /// At the edge of a lambda, a return becomes its result, and an error may suspend it.
    #[inline(never)]
    fn stop_unwinding(&mut self, frame: &Frame) -> Step {
        self.returned.take().map_or_else(|| self.stop_at_error(frame), Ok)
    }

    #[cold]
    fn stop_at_error(&mut self, frame: &Frame) -> Step {
        let resumed = self.unwound().or_else(|error| self.suspend(error, frame).map(Outcome::from));
        resumed.map_err(|error| {
            self.failure = Some(error);
            Unwind
        })
    }

    #[inline]
    fn check_depth(&self) -> Result<()> {
        if self.depth >= MAX_DEPTH {
            return Err(error!(Stack, "calls nest too deeply; the limit is {MAX_DEPTH}"));
        }
        check_stack()?;
        attention::poll()
    }

    /// Runs something that may lead back to itself, counting it as a call.
    #[inline]
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = match self.depth.is_multiple_of(UNCHECKED_CALLS) {
            true => self.check_depth().and_then(|()| deeper(|| run(self))),
            false => attention::poll().and_then(|()| run(self)),
        };
        self.depth -= 1;
        result
    }

    /// Calls a lambda from outside the walk.
    #[inline(never)]
    pub(super) fn call_lambda(&mut self, callee: Callee, arguments: &mut [Value]) -> Result<Value> {
        let base = self.stack.top();
        for argument in arguments.iter_mut().rev() {
            self.stack.push(mem::take(argument).into());
        }
        let step = self.enter(callee, base);
        self.conclude(step)
    }
}
