//! Calls within the walk. Arguments are evaluated straight into the slots of the lambda that receives them.

use smallvec::SmallVec;

use super::Interpreter;
use super::atom::{Atom, Number};
use super::code::{Kind, Node};
use super::defer::{Lazy, Operands, is_long};
use super::enter::Callee;
use super::outcome::Outcome;
use super::specialise::Access;
use super::verbs::is_lazy;
use super::walk::{Frame, Step, Unwind, mismatched, parts};
use crate::fuse::running::running;
use crate::fuse::short;
use crate::kernel::arith::fold::Fold;
use crate::kernel::item::Storage;
use crate::value::{self, Func, Sym, Value};
use crate::verb::itemwise;
use crate::verb::list::select;

/// The item of a list, or the value of a key, where it lies. Vectors and runs hold no values to point to.
#[inline(always)]
fn part<'a>(whole: &'a Value, index: &Value) -> Option<&'a Value> {
    match (whole, index) {
        (Value::List(list), Value::Int(at)) if list.runs().is_none() => list.items().get(*at as usize),
        (Value::Dict(dict), Value::Symbol(key)) => dict.get(*key),
        _ => None,
    }
}

/// `whole[path]`, for atoms that are in range, given from last to first.
#[inline(always)]
fn pick(mut whole: &Value, mut path: &[Value]) -> Option<Outcome> {
    loop {
        let (vector, at) = match (whole, path) {
            (Value::List(list), &[Value::Int(column), Value::Int(row)])
                if let Some(place) = list.place(row as usize, column as usize) =>
            {
                place
            }
            (Value::Vector(vector), &[Value::Int(at)]) if (at as usize) < vector.len() => (vector, at as usize),
            (_, [rest @ .., first]) => {
                (whole, path) = (part(whole, first)?, rest);
                continue;
            }
            (_, []) => return Some(Outcome::copy_of(whole)),
        };
        return Some(Atom::item(vector, at).map_or_else(|| vector.get(at).into(), Outcome::from));
    }
}

impl Node {
    /// The head and the one argument of a call.
    #[inline(always)]
    fn as_call_on_one(&self) -> (&Self, &Self) {
        parts!(self, Kind::Call(head, arguments));
        (head, arguments.first().unwrap_or_else(|| mismatched()))
    }
}

impl Interpreter {
    /// A call on one argument, which `A` finds. An item of a vector takes so little that all else is left to others.
    pub(super) fn call_on_one<H: Access, A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (head, argument) = node.as_call_on_one();
        let at = match A::peek(self, argument, frame) {
            Some(&Value::Int(at)) => at,
            _ if A::IS_LEAF => return self.call_on_any::<H>(node, frame),
            _ => match i64::from_outcome(self.step(argument, frame)?) {
                Ok(at) => at,
                Err(other) => return self.call_on_other::<H>(node, frame, other),
            },
        };
        match H::peek(self, head, frame) {
            Some(Value::Vector(vector)) if let Some(item) = Atom::item(vector, at as usize) => Ok(item.into()),
            Some(Value::Func(function)) => self.call_on_int(node, frame, function.clone(), at),
            _ => self.call_on_other::<H>(node, frame, Outcome::Int(at)),
        }
    }

    #[inline(never)]
    fn call_on_int(&mut self, node: &Node, frame: &Frame, function: Func, argument: i64) -> Step {
        self.call_with_one(function, Outcome::Int(argument), node, frame)
    }

    #[inline(never)]
    fn call_on_any<H: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let argument = self.step(node.as_call_on_one().1, frame)?;
        self.call_on_other::<H>(node, frame, argument)
    }

    /// `f[]`.
    pub(super) fn call_on_nil<H: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        match H::peek(self, node.as_call_on_one().0, frame) {
            Some(Value::Func(function)) => self.call_with_one(function.clone(), Outcome::Nil, node, frame),
            _ => self.call_on_any::<H>(node, frame),
        }
    }

    #[inline(always)]
    fn call_with_one(&mut self, function: Func, argument: Outcome, node: &Node, frame: &Frame) -> Step {
        let base = self.stack.top();
        self.stack.push(argument);
        self.call_function(function, base, 1, node, frame)
    }

    #[inline(never)]
    fn call_on_other<H: Access>(&mut self, node: &Node, frame: &Frame, argument: Outcome) -> Step {
        let result = match (H::peek(self, node.as_call_on_one().0, frame), &argument) {
            (Some(Value::Func(function)), _) if !is_lazy(&argument, node) => {
                return self.call_with_one(function.clone(), argument, node, frame);
            }
            (Some(Value::Vector(from)), Outcome::Vector(at)) if at.kind() == value::Kind::Int => {
                select::gather_vector(from, at).map(Outcome::Vector)
            }
            (Some(Value::Vector(from)), &Outcome::Int(at)) if (at as usize) < from.len() => {
                Ok(from.get(at as usize).into())
            }
            (Some(Value::List(from)), &Outcome::Int(at)) if (at as usize) < from.len() => Ok(match from.runs() {
                None => Outcome::copy_of(&from.items()[at as usize]),
                Some(_) => from.get(at as usize).into(),
            }),
            (Some(Value::Dict(dict)), &Outcome::Symbol(id)) if let Some(value) = dict.get(Sym::from_id(id as u32)) => {
                Ok(Outcome::copy_of(value))
            }
            _ => return self.call_otherwise(node, frame, argument),
        };
        argument.discard();
        result.map_err(|error| self.raise(error, node.span, frame))
    }

    /// The rest of any call on one argument.
    #[inline(never)]
    fn call_otherwise(&mut self, node: &Node, frame: &Frame, argument: Outcome) -> Step {
        if is_lazy(&argument, node) {
            let head = self.value(node.as_call_on_one().0, frame)?;
            return self.lazily(&head, SmallVec::from([argument.into()]), node, frame);
        }
        let base = self.stack.top();
        self.stack.push(argument);
        self.call_on_stack(base, node, frame)
    }

    /// `x@&mask`, which needs no positions.
    pub(super) fn call_on_where<H: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (head, positions) = node.as_call_on_one();
        let mask = self.step(positions.as_monad().1, frame)?;
        if let Outcome::Vector(bits) = &mask
            && bits.storage() == Storage::Bits
            && !is_long(bits)
            && let Some(Value::Vector(items)) = H::peek(self, head, frame)
            && items.len() == bits.len()
        {
            let kept = select::compress_vector(items, bits);
            mask.discard();
            return self.settle(kept, node, frame);
        }
        let positions = self.finish_monad(positions, frame, mask)?;
        self.call_otherwise(node, frame, positions)
    }

    /// `+/x` and the like, for the fold at this position in [`Fold::ALL`].
    pub(super) fn call_fold<const FOLD: usize>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (fold, argument) = (Fold::ALL[FOLD], self.step(node.as_call_on_one().1, frame)?);
        if let Outcome::Vector(items) = &argument
            && let Some(total) = short::total(fold, items).and_then(Atom::of)
        {
            argument.discard();
            return Ok(total.into());
        }
        self.call_otherwise(node, frame, argument)
    }

    /// `+\x` and the like, as for [`Self::call_fold`].
    pub(super) fn call_scan<const FOLD: usize>(&mut self, node: &Node, frame: &Frame) -> Step {
        match self.step(node.as_call_on_one().1, frame)? {
            Outcome::Vector(items) if items.kind().is_number() => {
                self.settle(running(Fold::ALL[FOLD], items), node, frame)
            }
            other => self.call_otherwise(node, frame, other),
        }
    }

    /// A call of a primitive or of a verb under an adverb, which wants its arguments in a slice.
    pub(super) fn call_built_in(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Call(head, arguments));
        parts!(head, Kind::Constant(function));
        let result = match &arguments[..] {
            [only] => match self.step(only, frame)? {
                lazy if is_lazy(&lazy, node) => return self.call_otherwise(node, frame, lazy),
                only => self.apply_value(function, &mut [only.into_value()]),
            },
            [left, right] => {
                let (right, left) = (self.step(right, frame)?, self.step(left, frame)?);
                self.apply_value(function, &mut [left.into_value(), right.into_value()])
            }
            _ => {
                let mut arguments = self.values(arguments, frame)?;
                self.apply_value(function, &mut arguments)
            }
        };
        self.settle(result, node, frame)
    }

    /// Evaluates the arguments of a call onto the stack, and gives where they start.
    #[inline(always)]
    pub(super) fn push_arguments(&mut self, arguments: &[Node], frame: &Frame) -> Step<usize> {
        let base = self.stack.top();
        for argument in arguments.iter().rev() {
            match self.int_operand(argument, frame) {
                Ok(int) => self.stack.push(Outcome::Int(int)),
                Err(other) => self.stack.push(other?),
            }
        }
        Ok(base)
    }

    pub(super) fn call_on_many<H: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Call(head, arguments));
        let base = self.push_arguments(arguments, frame)?;
        match H::peek(self, head, frame) {
            Some(Value::Func(function)) => self.call_function(function.clone(), base, arguments.len(), node, frame),
            Some(whole) if let Some(item) = pick(whole, self.stack.above(base)) => {
                self.stack.pop_to(base);
                Ok(item)
            }
            _ => self.call_on_stack(base, node, frame),
        }
    }

    /// `_f[...]`.
    pub(super) fn call_itself(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Call(_, arguments));
        let base = match &arguments[..] {
            [only] => match self.operand(only, frame)? {
                lazy if is_lazy(&lazy, node) => return self.call_otherwise(node, frame, lazy),
                only => {
                    self.stack.push(only);
                    self.stack.top() - 1
                }
            },
            _ => self.push_arguments(arguments, frame)?,
        };
        match Callee::running(frame, arguments.len()) {
            Some(itself) => self.enter(itself, base).map_err(|Unwind| self.note_call(node, frame)),
            None => self.call_on_stack(base, node, frame),
        }
    }

    /// `?[c;a;b]`, `max[a;b]` and the like, whose arguments may put their work off.
    pub(super) fn call_item_wise(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Call(head, arguments));
        let base = self.stack.top();
        for (position, argument) in arguments.iter().enumerate().rev() {
            match self.step(argument, frame)? {
                outcome if is_lazy(&outcome, argument) => {
                    let ready = self.stack.pop_arguments(base);
                    let mut operands: Operands =
                        ready.into_iter().rev().map(Lazy::Ready).chain([outcome.into()]).collect();
                    for argument in arguments[..position].iter().rev() {
                        operands.push(self.step(argument, frame)?.into());
                    }
                    operands.reverse();
                    let head = self.value(head, frame)?;
                    return self.lazily(&head, operands, node, frame);
                }
                outcome => self.stack.push(outcome),
            }
        }
        if let (Kind::Global(global, _), [right, left]) = (&head.kind, self.stack.above(base))
            && let Some(op) = self.quiet_value(global).and_then(|word| itemwise::operation(word, 2, false))
            && let Some(atom) = Atom::combine_any(op, left.into(), right.into())
        {
            self.stack.pop_to(base);
            return Ok(atom.into());
        }
        self.call_on_stack(base, node, frame)
    }

    /// Evaluates the head of a call, and applies it to what is on the stack from `base` up, which it takes off.
    #[inline(never)]
    fn call_on_stack(&mut self, base: usize, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Call(head, arguments));
        let whole = match self.step(head, frame)? {
            Outcome::Func(function) => return self.call_function(function, base, arguments.len(), node, frame),
            other => other.into_value(),
        };
        let Some(item) = pick(&whole, self.stack.above(base)) else {
            return self.apply_to_stack(whole, base, node, frame);
        };
        self.stack.pop_to(base);
        Ok(item)
    }

    /// Applies a function to the `count` values on the stack from `base` up, and takes them off.
    #[inline(always)]
    fn call_function(&mut self, function: Func, base: usize, count: usize, node: &Node, frame: &Frame) -> Step {
        let callee = match frame.function {
            Some(running) if running.is_same(&function) => Callee::running(frame, count),
            _ => Callee::of(&function, count),
        };
        match callee {
            Some(callee) => self.enter(callee, base).map_err(|Unwind| self.note_call(node, frame)),
            None => self.apply_to_stack(Value::Func(function), base, node, frame),
        }
    }

    #[cold]
    fn note_call(&mut self, node: &Node, frame: &Frame) -> Unwind {
        self.failure.take().map_or(Unwind, |error| self.raise(error, node.span, frame))
    }

    #[inline(never)]
    fn apply_to_stack(&mut self, head: Value, base: usize, node: &Node, frame: &Frame) -> Step {
        let mut arguments = self.stack.pop_arguments(base);
        let result = self.apply_value(&head, &mut arguments);
        self.settle(result, node, frame)
    }
}
