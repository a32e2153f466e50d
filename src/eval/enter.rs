//! Entering and leaving lambdas. Their arguments and locals lie on one stack of values.

use std::{mem, ptr};

use super::Interpreter;
use super::code::{Code, Kind};
use super::defer::{Lazy, Operands, is_long};
use super::outcome::{Outcome, discard};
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
    function: &'a Value,
    code: &'a Code,
}

impl<'a> Callee<'a> {
    /// `function`, if it is a lambda of this many parameters.
    #[inline(always)]
    pub fn new(function: &'a Value, arguments: usize) -> Option<Self> {
        match function.as_function()? {
            Function::Lambda(lambda) if lambda.valence == arguments => {
                Some(Self { function, code: lambda.body.downcast_ref()? })
            }
            _ => None,
        }
    }

    /// [`Self::new`] for the lambda that `frame` is running, which needs neither holding nor looking into.
    #[inline(always)]
    pub fn running(function: &Func, frame: &Frame<'a>, arguments: usize) -> Option<Self> {
        let is_running = matches!(frame.function, Value::Func(own) if ptr::eq::<Function>(&**own, &**function));
        (is_running && frame.code.parameters == arguments)
            .then_some(Self { function: frame.function, code: frame.code })
    }
}

impl Interpreter {
    #[inline(always)]
    pub(super) fn push(&mut self, outcome: Outcome) {
        // Knowing that there is room, the compiler writes the value in place rather than copying it there.
        let has_room = self.stack.len() < self.stack.capacity();
        match outcome {
            Outcome::Int(int) if has_room => self.stack.push(Value::Int(int)),
            Outcome::Float(bits) if has_room => self.stack.push(f64::from_bits(bits).into()),
            Outcome::Vector(vector) if has_room => self.stack.push(Value::Vector(vector)),
            Outcome::Nil if has_room => self.stack.push(Value::Nil),
            other => self.push_other(other),
        }
    }

    #[inline(never)]
    fn push_other(&mut self, outcome: Outcome) {
        let has_room = self.stack.len() < self.stack.capacity();
        match outcome {
            Outcome::Char(byte) if has_room => self.stack.push(Value::Char(byte as u8)),
            other => {
                let value = self.take(other);
                self.stack.push(value);
            }
        }
    }

    #[inline(always)]
    pub(super) fn push_copy(&mut self, value: &Value) {
        match Outcome::of(value) {
            Some(outcome) => self.push(outcome),
            None => self.stack.push(value.clone()),
        }
    }

    /// Pushes a list's item, or an atom itself.
    #[inline(always)]
    pub(super) fn push_item(&mut self, list: &Value, position: usize) {
        match list {
            Value::Vector(vector) if let Some(item) = Outcome::item(vector, position) => self.push(item),
            _ => self.push_other_item(list, position),
        }
    }

    #[inline(never)]
    fn push_other_item(&mut self, list: &Value, position: usize) {
        match list {
            Value::List(list) if list.runs().is_none() => self.push_copy(&list.items()[position]),
            Value::List(_) | Value::Vector(_) => match list.item(position) {
                Value::Vector(vector) => self.push(Outcome::Vector(vector)),
                atom => self.push_copy(&atom),
            },
            atom => self.push_copy(atom),
        }
    }

    /// Takes everything from `base` up off the stack.
    #[inline(always)]
    pub(super) fn pop_to(&mut self, base: usize) {
        while self.stack.len() > base {
            match self.stack.last() {
                Some(Value::Int(_) | Value::Float(_) | Value::Nil) => mem::forget(self.stack.pop()),
                _ => return self.pop_others(base),
            }
        }
    }

    #[inline(never)]
    fn pop_others(&mut self, base: usize) {
        while self.stack.len() > base {
            self.stack.pop().into_iter().for_each(discard);
        }
    }

    /// Runs a lambda whose arguments are on the stack from `base` up, last first. It unwinds only with an error.
    #[inline(always)]
    pub(super) fn enter(&mut self, Callee { function, code }: Callee, base: usize) -> Step {
        let frame = Frame { base, code, function };
        self.depth += 1;
        let is_plain = !self.depth.is_multiple_of(UNCHECKED_CALLS) && code.directory == self.directory;
        let step = match &code.root.kind {
            _ if !is_plain || code.inlines.get() || code.locals.len() > code.parameters => {
                self.prepare_and_step(&frame)
            }
            Kind::Conditional(slots) => self.conditional(slots, &frame),
            Kind::Dyad(dyad) => self.dyad(&code.root, &frame, dyad),
            _ => self.step(&code.root, &frame),
        };
        let step = step.or_else(|Unwind| self.stop_unwinding(&frame));
        self.depth -= 1;
        self.pop_to(base);
        step
    }

    #[inline(never)]
    fn prepare_and_step(&mut self, frame: &Frame) -> Step {
        let &Frame { base, code, function } = frame;
        if code.inlines.get()
            && self.stack[base..].iter().any(|argument| matches!(argument, Value::Vector(vector) if is_long(vector)))
            && let Some(result) = self.step_inlined(frame)
        {
            return Ok(result);
        }
        if let Some(Function::Lambda(lambda)) = function.as_function() {
            lambda.captured.iter().for_each(|value| self.push_copy(value));
        }
        (self.stack.len()..base + code.locals.len()).for_each(|_| self.push(Outcome::Nil));
        if self.depth.is_multiple_of(UNCHECKED_CALLS) || code.directory != self.directory {
            return self.step_with_checks(frame);
        }
        self.step(&code.root, frame)
    }

    #[cold]
    fn step_inlined(&mut self, frame: &Frame) -> Option<Outcome> {
        let operands: Operands = self.stack[frame.base..].iter().rev().cloned().map(Lazy::Ready).collect();
        let result = self.inline_call(frame.function, &operands)?;
        self.force(result).ok().map(|result| self.park(result))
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
        let resumed = self.unwound().or_else(|error| self.suspend(error, frame).map(|value| self.park(value)));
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
        let base = self.stack.len();
        for argument in arguments.iter_mut().rev() {
            let argument = self.park(mem::take(argument));
            self.push(argument);
        }
        let step = self.enter(callee, base);
        self.conclude(step)
    }
}
