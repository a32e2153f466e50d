//! The adverbs' own loops, for when no vector operation does the work.

use std::mem;
use std::ops::Range;

use super::Interpreter;
use super::apply::{self, Valence};
use super::enter::Callee;
use super::inline::WHOLE_EACH;
use super::outcome::Outcome;
use super::walk::{Arguments, Step};
use crate::error::{Result, fail};
use crate::fuse::short::Flat;
use crate::query;
use crate::runtime::{attention, tuning};
use crate::value::{Adverb, Function, Kind, ListBuilder, Value};
use crate::verb::list::order::matches;
use crate::verb::list::shape;
use crate::verb::{self, pervade};

/// An adverb's operand, with the way to call it found once.
#[derive(Clone, Copy)]
struct Operand<'a> {
    function: &'a Value,
    /// The lambda, if it is one or is a projection of one whose missing arguments are next to each other.
    lambda: Option<Callee<'a>>,
    /// The arguments that the projection gives, before and after those.
    before: &'a [Option<Value>],
    after: &'a [Option<Value>],
}

impl<'a> Operand<'a> {
    fn new(function: &'a Value, arguments: usize) -> Self {
        let Some(Function::Projection(inner, given)) = function.as_function() else {
            return Self { function, lambda: Callee::new(function, arguments), before: &[], after: &[] };
        };
        let (before, rest) = given.split_at(given.iter().take_while(|given| given.is_some()).count());
        let (holes, after) = rest.split_at(arguments.min(rest.len()));
        let are_adjacent = holes.iter().all(Option::is_none) && after.iter().all(Option::is_some);
        let lambda = Callee::new(inner, before.len() + arguments + after.len()).filter(|_| are_adjacent);
        Self { function, lambda, before, after }
    }

    /// Calls the lambda on the arguments that `push` puts on the stack, last first.
    #[inline(always)]
    fn enter(self, interpreter: &mut Interpreter, callee: Callee, push: impl FnOnce(&mut Interpreter)) -> Step {
        #[inline(always)]
        fn push_given(interpreter: &mut Interpreter, given: &[Option<Value>]) {
            for argument in given.iter().rev() {
                interpreter.stack.push_copy(argument.as_ref().unwrap_or(&Value::Nil));
            }
        }
        let base = interpreter.stack.top();
        push_given(interpreter, self.after);
        push(interpreter);
        push_given(interpreter, self.before);
        interpreter.enter(callee, base)
    }

    #[inline(always)]
    fn call(self, interpreter: &mut Interpreter, arguments: &mut [Value]) -> Result<Value> {
        match (self.lambda, self.function.as_primitive()) {
            (Some(callee), _) if self.before.is_empty() && self.after.is_empty() => {
                interpreter.call_lambda(callee, arguments)
            }
            (_, Some(verb)) if verb.valence() == (arguments.len(), arguments.len()) => {
                interpreter.call_primitive(verb, arguments)
            }
            _ => interpreter.apply_value(self.function, arguments),
        }
    }
}

/// The values that over passes through: a scan keeps them all.
struct Trail(Option<ListBuilder>);

impl Trail {
    fn new(adverb: Adverb, expected: usize) -> Self {
        Self((adverb == Adverb::Scan).then(|| ListBuilder::new(expected)))
    }

    #[inline(always)]
    fn pass(&mut self, value: &Value) -> Result<()> {
        self.0.as_mut().map_or_else(attention::poll, |kept| kept.push(value.clone()))
    }

    fn end(mut self, last: Value) -> Result<Value> {
        self.pass(&last)?;
        self.0.map_or(Ok(last), ListBuilder::finish)
    }
}

/// Adds a result to a list. A number goes straight there.
#[inline(always)]
fn keep(list: &mut ListBuilder, result: Outcome) -> Result<()> {
    match result.flat() {
        Flat::Int(int) if list.try_push(Kind::Int, int) => result.discard(),
        Flat::Float(bits) if list.try_push(Kind::Float, bits as i64) => result.discard(),
        _ => return list.push(result.into_value()),
    }
    attention::poll()
}

/// Whether over and scan repeat this operand, rather than fold with it. A vector is a monad and a matrix a dyad.
fn repeats(operand: &Value, valence: Valence) -> bool {
    match operand {
        Value::List(list) => list.is_empty() || list.get(0).is_atom(),
        _ => valence.fewest == 1 && (operand.as_primitive().is_none() || valence.most == 1),
    }
}

/// What a verb folds an empty list to, if not the list itself.
fn identity(verb: &Value) -> Option<i64> {
    match verb.as_primitive()?.name {
        "+" | "|" | "-" => Some(0),
        "*" | "&" | "=" => Some(1),
        _ => None,
    }
}

impl Interpreter {
    pub(super) fn apply_adverb(&mut self, adverb: Adverb, operand: &Value, arguments: &mut [Value]) -> Result<Value> {
        if let Value::Symbol(_) = operand {
            let named = self.dereference(operand.clone())?;
            return self.nested(|this| this.apply_adverb(adverb, &named, arguments));
        }
        if let (Adverb::Each, [list]) = (adverb, &*arguments)
            && let Some(len) = list.list_len().filter(|&len| !tuning::pays(len, WHOLE_EACH))
            && let operand @ Operand { lambda: Some(_), .. } = Operand::new(operand, 1)
        {
            // Nothing below applies to a lambda on a short list, which is how most recursion branches.
            return self.each_lambda(operand, len, |this, position| this.stack.push_item(list, position));
        }
        let valence = Valence::of(operand)?;
        if matches!(adverb, Adverb::EachLeft | Adverb::EachRight) && arguments.len() == 1 && valence.most == 1 {
            return self.apply_adverb(Adverb::Each, operand, arguments);
        }
        // Each passes too few arguments on, which gives a list of projections.
        let passes_on = adverb == Adverb::Each && operand.as_primitive().is_none();
        if !valence.under(adverb).is_met_by(arguments.len())? && !passes_on {
            return apply::project_on(&Function::Derived(adverb, operand.clone()).into(), arguments);
        } else if let Some(result) = verb::shortcut(adverb, operand, arguments)? {
            return Ok(result);
        }
        let pairs = match (adverb, &*arguments) {
            (Adverb::Each, _) => true,
            (Adverb::EachLeft, [_, fixed]) | (Adverb::EachRight, [fixed, _]) => fixed.is_atom(),
            _ => false,
        };
        if pairs && let Some(result) = self.inline_each(operand, arguments) {
            return Ok(result);
        } else if adverb == Adverb::Each
            && let Some(result) = query::select::each_run(self, operand, arguments)?
        {
            return Ok(result);
        }
        self.nested(|this| match (adverb, arguments) {
            (Adverb::Each, arguments) => this.each(operand, arguments),
            (Adverb::EachLeft, [left, right]) => this.each_against(operand, left, right, false),
            (Adverb::EachRight, [left, right]) => this.each_against(operand, right, left, true),
            (Adverb::EachPrior, [first @ .., list]) => this.each_prior(operand, first.first(), list),
            (_, [start]) if repeats(operand, valence) => this.converge(adverb, operand, mem::take(start)),
            (_, [bound, start]) if repeats(operand, valence) => this.iterate(adverb, operand, bound, mem::take(start)),
            (_, [list]) => this.reduce(adverb, operand, mem::take(list)),
            (_, [seed, lists @ ..]) => this.fold(adverb, operand, mem::take(seed), lists),
            (_, []) => fail!(Valence, "an adverb needs an argument"),
        })
    }

    fn each(&mut self, function: &Value, lists: &mut [Value]) -> Result<Value> {
        let Some(len) = pervade::common_len(&*lists)? else { return self.apply_value(function, lists) };
        let operand = Operand::new(function, lists.len());
        match (operand.lambda, &*lists) {
            (Some(_), [list]) => self.each_lambda(operand, len, |this, position| this.stack.push_item(list, position)),
            (Some(_), _) => self.each_lambda(operand, len, |this, position| {
                for list in lists.iter().rev() {
                    this.stack.push_item(list, position);
                }
            }),
            (None, [list]) => Value::build(len, |position| operand.call(self, &mut [list.item(position)])),
            (None, _) => {
                let mut items: Arguments = lists.iter().map(|_| Value::Nil).collect();
                Value::build(len, |position| {
                    items.iter_mut().zip(&*lists).for_each(|(item, list)| *item = list.item(position));
                    operand.call(self, &mut items)
                })
            }
        }
    }

    /// Each-left, or if the `fixed` argument is the left one, each-right.
    fn each_against(&mut self, function: &Value, list: &Value, fixed: &Value, fixed_is_left: bool) -> Result<Value> {
        let operand = Operand::new(function, 2);
        let call = |this: &mut Self, item| {
            operand.call(this, &mut if fixed_is_left { [fixed.clone(), item] } else { [item, fixed.clone()] })
        };
        match (list.list_len(), operand.lambda) {
            (None, _) => call(self, list.clone()),
            (Some(len), None) => Value::build(len, |position| call(self, list.item(position))),
            (Some(len), Some(_)) => self.each_lambda(operand, len, |this, position| {
                if !fixed_is_left {
                    this.stack.push_copy(fixed);
                }
                this.stack.push_item(list, position);
                if fixed_is_left {
                    this.stack.push_copy(fixed);
                }
            }),
        }
    }

    /// Calls a lambda `len` times, on the arguments that `push` puts on the stack.
    #[inline(never)]
    fn each_lambda(&mut self, operand: Operand, len: usize, push: impl Fn(&mut Self, usize)) -> Result<Value> {
        let callee = operand.lambda.expect("the operand is a lambda");
        let mut results = ListBuilder::new(len);
        for position in 0..len {
            match operand.enter(self, callee, |this| push(this, position)) {
                Ok(result) => keep(&mut results, result)?,
                failed => return self.conclude(failed),
            }
        }
        results.finish()
    }

    /// Threads a state through a lambda at each position. `push` puts the arguments that follow it on the stack.
    #[inline(never)]
    fn fold_lambda(
        &mut self,
        operand: Operand,
        mut trail: Trail,
        state: Value,
        positions: Range<usize>,
        push: impl Fn(&mut Self, usize),
    ) -> Result<Value> {
        let callee = operand.lambda.expect("the operand is a lambda");
        let mut state = Outcome::from(state);
        for position in positions {
            match &mut trail.0 {
                None => attention::poll()?,
                Some(kept) => keep(kept, state.copy())?,
            }
            let push_all = |this: &mut Self| {
                push(this, position);
                this.stack.push(state);
            };
            state = match operand.enter(self, callee, push_all) {
                Ok(next) => next,
                failed => return self.conclude(failed),
            };
        }
        trail.end(state.into_value())
    }

    fn each_prior(&mut self, function: &Value, first: Option<&Value>, list: &Value) -> Result<Value> {
        if let Value::Vector(vector) = list
            && let len @ WHOLE_EACH.. = vector.len()
            && let Some(rest) =
                self.inline_each(function, &[vector.slice(1..len).into(), vector.slice(0..len - 1).into()])
        {
            return first.map_or(Ok(rest.clone()), |first| shape::join(shape::enlist(first.clone())?, rest));
        }
        let (operand, mut results) = (Operand::new(function, 2), ListBuilder::new(list.count()));
        first.map_or(Ok(()), |first| results.push(first.clone()))?;
        for position in 1..list.count() {
            results.push(operand.call(self, &mut [list.item(position), list.item(position - 1)])?)?;
        }
        results.finish()
    }

    /// A fold or scan with no seed.
    fn reduce(&mut self, adverb: Adverb, function: &Value, list: Value) -> Result<Value> {
        let Some(len @ 1..) = list.list_len() else {
            let identity = identity(function).filter(|_| adverb == Adverb::Over && !list.is_atom());
            return Ok(identity.map_or(list, Value::Int));
        };
        self.fold_items(adverb, function, list.item(0), &list, 1..len)
    }

    fn fold_items(
        &mut self,
        adverb: Adverb,
        function: &Value,
        mut state: Value,
        list: &Value,
        positions: Range<usize>,
    ) -> Result<Value> {
        let (operand, mut trail) = (Operand::new(function, 2), Trail::new(adverb, positions.len() + 1));
        if operand.lambda.is_some() {
            return self
                .fold_lambda(operand, trail, state, positions, |this, position| this.stack.push_item(list, position));
        }
        for position in positions {
            trail.pass(&state)?;
            state = operand.call(self, &mut [state, list.item(position)])?;
        }
        trail.end(state)
    }

    fn fold(&mut self, adverb: Adverb, function: &Value, seed: Value, lists: &[Value]) -> Result<Value> {
        let mut items: Arguments = [seed].into_iter().chain(lists.iter().cloned()).collect();
        let Some(len) = pervade::common_len(lists)? else { return self.apply_value(function, &mut items) };
        if let [list] = lists {
            return self.fold_items(adverb, function, mem::take(&mut items[0]), list, 0..len);
        }
        let (operand, mut trail) = (Operand::new(function, items.len()), Trail::new(adverb, len + 1));
        if operand.lambda.is_some() {
            return self.fold_lambda(operand, trail, mem::take(&mut items[0]), 0..len, |this, position| {
                lists.iter().rev().for_each(|list| this.stack.push_item(list, position));
            });
        }
        for position in 0..len {
            trail.pass(&items[0])?;
            items[1..].iter_mut().zip(lists).for_each(|(item, list)| *item = list.item(position));
            items[0] = operand.call(self, &mut items)?;
        }
        trail.end(mem::take(&mut items[0]))
    }

    /// Repeats a monad until its result matches the one before, or the start.
    fn converge(&mut self, adverb: Adverb, function: &Value, start: Value) -> Result<Value> {
        let (operand, mut trail, mut state) = (Operand::new(function, 1), Trail::new(adverb, 0), start.clone());
        loop {
            let next = operand.call(self, &mut [state.clone()])?;
            if matches(&next, &state) || matches(&next, &start) {
                return trail.end(state);
            }
            trail.pass(&state)?;
            state = next;
        }
    }

    /// Repeats a monad a number of times, or while a test holds.
    fn iterate(&mut self, adverb: Adverb, function: &Value, bound: &Value, mut state: Value) -> Result<Value> {
        let (operand, test) = (Operand::new(function, 1), bound.as_function().map(|_| Operand::new(bound, 1)));
        let times = if test.is_some() { 0 } else { bound.expect_int("the number of times to repeat")? };
        let Ok(mut times) = usize::try_from(times) else { fail!(Domain, "nothing can be repeated {times} times") };
        let mut trail = Trail::new(adverb, times.saturating_add(1));
        if operand.lambda.is_some() && test.is_none() {
            return self.fold_lambda(operand, trail, state, 0..times, |_, _| {});
        }
        while match test {
            Some(test) => holds(&test.call(self, &mut [state.clone()])?)?,
            None => times.checked_sub(1).inspect(|&fewer| times = fewer).is_some(),
        } {
            trail.pass(&state)?;
            state = operand.call(self, &mut [state])?;
        }
        trail.end(state)
    }
}

fn holds(condition: &Value) -> Result<bool> {
    let Value::Int(int) = condition else { fail!(Type, "a condition must be one int, not {}", condition.describe()) };
    Ok(*int != 0)
}
