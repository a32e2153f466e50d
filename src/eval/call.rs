//! Calls within the walk. Arguments are evaluated straight into the slots of the lambda that receives them.

use smallvec::smallvec;

use super::Interpreter;
use super::code::Node;
use super::defer::{Lazy, Operands, is_long};
use super::enter::Callee;
use super::outcome::Outcome;
use super::verbs::is_lazy;
use super::walk::{Arguments, Frame, Step, Unwind};
use crate::kernel::item::Storage;
use crate::value::{Func, Function, Kind, Primitive, Sym, Value};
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

/// `whole[index]`, for an atom that is in range.
#[inline(always)]
fn pick(whole: &Value, index: &Value) -> Option<Value> {
    match (whole, index) {
        (Value::Vector(vector), &Value::Int(at)) => ((at as usize) < vector.len()).then(|| vector.get(at as usize)),
        _ => part(whole, index).cloned(),
    }
}

/// `whole[path]`, for atoms that are in range, given from last to first.
#[inline(always)]
fn pick_in_depth(mut whole: &Value, mut path: &[Value]) -> Option<Value> {
    loop {
        match (whole, path) {
            (_, [last]) => return pick(whole, last),
            (Value::List(list), &[Value::Int(column), Value::Int(row)]) if list.runs().is_some() => {
                return list.place(row as usize, column as usize).map(|(vector, at)| vector.get(at));
            }
            (_, [rest @ .., first]) => (whole, path) = (part(whole, first)?, rest),
            (_, []) => return None,
        }
    }
}

impl Interpreter {
    #[inline(never)]
    pub(super) fn call_on_one(&mut self, node: &Node, frame: &Frame, argument: &Node) -> Step {
        if let Some((verb, mask)) = argument.operand_of("&:") {
            return self.call_on_where(node, frame, argument, verb, mask);
        }
        let at = match self.operand(argument, frame)? {
            Outcome::Int(at) => at,
            other => return self.call_on_other(node, frame, other),
        };
        match self.borrow(node.head(), frame) {
            Some(Value::Vector(vector)) if let Some(item) = Outcome::item(vector, at as usize) => Ok(item),
            Some(Value::Func(function)) => {
                let (running, base) = (Callee::running(function, frame, 1), self.stack.len());
                let function = running.ok_or_else(|| function.clone());
                self.push(Outcome::Int(at));
                self.call_function(function, base, node, frame)
            }
            _ => self.call_on_other(node, frame, Outcome::Int(at)),
        }
    }

    /// `x@&mask`, which needs no positions.
    #[inline(never)]
    fn call_on_where(&mut self, node: &Node, frame: &Frame, at: &Node, verb: &'static Primitive, mask: &Node) -> Step {
        let mask = self.operand(mask, frame)?;
        if let Outcome::Vector(bits) = &mask
            && bits.storage() == Storage::Bits
            && !is_long(bits)
            && let Some(Value::Vector(items)) = self.borrow(node.head(), frame)
            && items.len() == bits.len()
        {
            let kept = select::compress_vector(items, bits).map(Value::Vector);
            return self.settle(kept, node.span, frame);
        }
        let positions = self.finish_monad(at, frame, verb, mask)?;
        self.call_on_other(node, frame, positions)
    }

    #[inline(never)]
    fn call_on_other(&mut self, node: &Node, frame: &Frame, argument: Outcome) -> Step {
        if is_lazy(&argument, node) {
            return self.call_lazily(node, frame, argument);
        }
        let base = self.stack.len();
        let result = match (self.borrow(node.head(), frame), &argument) {
            (Some(Value::Func(function)), Outcome::Vector(items))
                if let Function::Derived(adverb, verb) = &**function
                    && let Some(fold) = itemwise::folded(*adverb, verb, items) =>
            {
                itemwise::fold_or_scan(*adverb, fold, items)
            }
            (Some(Value::Func(function)), _) => {
                let function = Callee::running(function, frame, 1).ok_or_else(|| function.clone());
                self.push(argument);
                return self.call_function(function, base, node, frame);
            }
            (Some(Value::Vector(from)), Outcome::Vector(at)) if at.kind() == Kind::Int => {
                select::gather_vector(from, at).map(Value::Vector)
            }
            (Some(whole), &Outcome::Int(at)) if let Some(item) = pick(whole, &at.into()) => Ok(item),
            (Some(Value::Dict(dict)), &Outcome::Symbol(id)) if let Some(value) = dict.get(Sym::from_id(id as u32)) => {
                Ok(value.clone())
            }
            _ => {
                self.push(argument);
                return self.index_on_stack(base, node, frame);
            }
        };
        self.settle(result, node.span, frame)
    }

    #[inline(never)]
    fn call_lazily(&mut self, node: &Node, frame: &Frame, argument: Outcome) -> Step {
        let (argument, head) = (self.take_lazy(argument), self.value(node.head(), frame)?);
        self.lazily(&head, smallvec![argument], node, frame)
    }

    #[inline(never)]
    pub(super) fn call_on_many(&mut self, node: &Node, frame: &Frame, arguments: &[Node]) -> Step {
        if arguments.first().is_some_and(|first| first.feeds) {
            return self.call_item_wise(node, frame, arguments);
        }
        let base = self.stack.len();
        for argument in arguments.iter().rev() {
            let outcome = self.operand(argument, frame)?;
            self.push(outcome);
        }
        let Some(Value::Func(function)) = self.borrow(node.head(), frame) else {
            return self.index_on_stack(base, node, frame);
        };
        let function = Callee::running(function, frame, arguments.len()).ok_or_else(|| function.clone());
        self.call_function(function, base, node, frame)
    }

    /// `?[c;a;b]`, `max[a;b]` and the like, whose arguments may put their work off.
    #[inline(never)]
    fn call_item_wise(&mut self, node: &Node, frame: &Frame, arguments: &[Node]) -> Step {
        let mut operands = Operands::new();
        for argument in arguments.iter().rev() {
            let outcome = self.step(argument, frame)?;
            operands.push(self.take_lazy(outcome));
        }
        if operands.iter().any(Lazy::is_long) {
            operands.reverse();
            let head = self.value(node.head(), frame)?;
            return self.lazily(&head, operands, node, frame);
        }
        let base = self.stack.len();
        operands.iter().filter_map(Lazy::ready).for_each(|operand| self.push_copy(operand));
        drop(operands);
        self.index_on_stack(base, node, frame)
    }

    /// Applies the running lambda, or else another function, to what is on the stack from `base` up, and takes that off.
    #[inline(always)]
    fn call_function(&mut self, function: Result<Callee, Func>, base: usize, node: &Node, frame: &Frame) -> Step {
        match function {
            Ok(running) => self.enter(running, base).map_err(|Unwind| self.note_call(node, frame)),
            Err(other) => self.call_another(other, base, node, frame),
        }
    }

    #[inline(never)]
    fn call_another(&mut self, function: Func, base: usize, node: &Node, frame: &Frame) -> Step {
        let function = Value::Func(function);
        let step = match Callee::new(&function, self.stack.len() - base) {
            Some(callee) => self.enter(callee, base).map_err(|Unwind| self.note_call(node, frame)),
            None => self.apply_otherwise(&function, base, node, frame),
        };
        // Dropped as what it is, it needs no call.
        if let Value::Func(function) = function {
            drop(function);
        }
        step
    }

    /// Indexes the head of a call by what is on the stack, or applies it if it turns out to be a function.
    #[inline(never)]
    fn index_on_stack(&mut self, base: usize, node: &Node, frame: &Frame) -> Step {
        let (whole, path) = (self.borrow(node.head(), frame), &self.stack[base..]);
        if let (Some(Value::List(rows)), &[Value::Int(column), Value::Int(row)]) = (whole, path)
            && let Some((vector, at)) = rows.place(row as usize, column as usize)
            && let Some(item) = Outcome::item(vector, at)
        {
            self.pop_to(base);
            return Ok(item);
        } else if let Some(item) = whole.and_then(|whole| pick_in_depth(whole, path)) {
            self.pop_to(base);
            return Ok(self.park(item));
        }
        match self.value(node.head(), frame)? {
            Value::Func(function) => self.call_another(function, base, node, frame),
            whole if let Some(item) = pick_in_depth(&whole, &self.stack[base..]) => {
                self.pop_to(base);
                Ok(self.park(item))
            }
            other => self.apply_otherwise(&other, base, node, frame),
        }
    }

    #[cold]
    fn note_call(&mut self, node: &Node, frame: &Frame) -> Unwind {
        self.failure.take().map_or(Unwind, |error| self.raise(error, node.span, frame))
    }

    #[inline(never)]
    fn apply_otherwise(&mut self, function: &Value, base: usize, node: &Node, frame: &Frame) -> Step {
        let result = match &mut self.stack[base..] {
            [only] => {
                let only = std::mem::take(only);
                self.pop_to(base);
                self.apply_value(function, &mut [only])
            }
            _ => {
                let mut arguments = self.pop_arguments(base);
                self.apply_value(function, &mut arguments)
            }
        };
        self.settle(result, node.span, frame)
    }

    /// What is on the stack from `base` up, in the order in which it was written in the source.
    #[inline]
    pub(super) fn pop_arguments(&mut self, base: usize) -> Arguments {
        let mut arguments = Arguments::new();
        while self.stack.len() > base {
            arguments.push(self.stack.pop().unwrap_or_default());
        }
        arguments
    }
}
