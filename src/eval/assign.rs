//! Assignment within the walk.

use std::mem;

use super::Interpreter;
use super::amend::{Edit, combined};
use super::code::{Assign, Node, Rework, Variable, Verb};
use super::outcome::{Outcome, arithmetic, discard};
use super::walk::{Arguments, Frame, Step};
use crate::error::Result;
use crate::kernel::op::Op;
use crate::value::{Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::shape;

/// Replaces a value with a number or a vector, and gives any other outcome back. Writing each field by itself spares the
/// next read a stall.
#[inline(always)]
fn store(place: &mut Value, new: Outcome) -> Result<(), Outcome> {
    match (&mut *place, new) {
        (Value::Int(old), Outcome::Int(int)) => *old = int,
        (Value::Float(old), Outcome::Float(bits)) => *old = f64::from_bits(bits),
        (Value::Vector(old), Outcome::Vector(vector)) => *old = vector,
        (Value::Nil, Outcome::Int(int)) => mem::forget(mem::replace(place, Value::Int(int))),
        (Value::Nil, Outcome::Float(bits)) => mem::forget(mem::replace(place, f64::from_bits(bits).into())),
        (Value::Nil, Outcome::Vector(vector)) => mem::forget(mem::replace(place, Value::Vector(vector))),
        (_, other) => return Err(other),
    }
    Ok(())
}

/// Writes or combines the atom `new` at a position of a vector, and gives what was written. Nothing is changed unless
/// that is simple and succeeds.
#[inline(always)]
fn put_item(vector: &mut Vector, at: i64, verb: Option<&Verb>, new: &Outcome) -> Option<Outcome> {
    let written = match verb {
        Some(verb) => Outcome::combine_alike(verb.op?, &Outcome::item(vector, at as usize)?, new)?,
        None => new.number_or_character()?,
    };
    vector.try_set(at as usize, written.cell_for(vector)?).then_some(written)
}

/// [`put_item`] at a path of atoms, given from last to first.
fn put(whole: &mut Value, path: &[Value], verb: Option<&Verb>, new: &Outcome) -> Option<Outcome> {
    match (&mut *whole, path) {
        (Value::Vector(vector), &[Value::Int(at)]) => put_item(vector, at, verb, new),
        (Value::List(list), &[Value::Int(column), Value::Int(row)]) => {
            let (vector, at) = list.place_mut(row as usize, column as usize)?;
            put_item(vector, at as i64, verb, new)
        }
        (Value::List(list), [rest @ .., Value::Int(at)]) if (*at as usize) < list.len() && rest.len() == 2 => {
            whole.edit_item(*at as usize, |item| Ok(put(item, rest, verb, new))).ok()?
        }
        (Value::Dict(dict), [rest @ .., Value::Symbol(key)]) if rest.len() < 3 => {
            let value = &mut dict.entries_mut().get_mut(key)?.value;
            if !rest.is_empty() {
                return put(value, rest, verb, new);
            }
            let written = match verb {
                Some(verb) => Outcome::combine_alike(verb.op?, &Outcome::of(value)?, new)?,
                None => new.number_or_character()?,
            };
            store(value, written.number_or_character()?).ok().map(|()| written)
        }
        _ => None,
    }
}

/// Drops a list's last item. A failure leaves the list as it was.
fn pop(stack: &mut Value) -> Result<()> {
    let len = stack.count();
    if len < 2 || !stack.truncate_list(len - 1)? {
        *stack = shape::drop(-1, stack.clone())?;
    }
    Ok(())
}

impl Interpreter {
    /// A variable, to write to, if it has a value and nothing is watching it.
    #[inline(always)]
    fn variable(&mut self, variable: &Variable, frame: &Frame) -> Option<&mut Value> {
        match variable {
            Variable::Local(slot) => Some(&mut self.stack[frame.base + slot]),
            Variable::Global(global) => self.quiet_value_mut(global),
        }
    }

    /// Does `i+:1`, if that is what this is and the variable holds an int.
    #[inline(always)]
    pub(super) fn increment(&mut self, assign: &Assign, frame: &Frame) -> Option<()> {
        let by = assign.increment?;
        let Value::Int(counter) = self.variable(&assign.variable, frame)? else { return None };
        Op::Add.ints(*counter, by).map(|sum| *counter = sum)
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, node: &Node, frame: &Frame, assign: &Assign) -> Step {
        let Some(value) = &assign.value else { return self.assign_monad(assign, node, frame) };
        let mut new = self.operand(value, frame)?;
        if let [index] = &assign.indices[..] {
            return self.assign_at(node, frame, index, new);
        } else if let (false, []) = (assign.used, &assign.indices[..])
            && let Some(variable) = self.variable(&assign.variable, frame)
        {
            let done = match (&assign.verb, &mut *variable, &new) {
                (None, ..) => match store(variable, new) {
                    Ok(()) => return Ok(Outcome::Nil),
                    Err(other) => {
                        new = other;
                        false
                    }
                },
                (Some(Verb { op: Some(op), .. }), Value::Int(old), &Outcome::Int(int)) => {
                    op.ints(*old, int).map(|int| *old = int).is_some()
                }
                (Some(Verb { op: Some(op), .. }), Value::Float(old), &Outcome::Float(bits)) => {
                    arithmetic(*op, *old, f64::from_bits(bits)).map(|float| *old = float).is_some()
                }
                (Some(Verb { joins: true, .. }), Value::Vector(list), _) => {
                    new.cell_for(list).is_some_and(|cell| list.try_push(cell))
                }
                _ => false,
            };
            if done {
                return Ok(Outcome::Nil);
            }
        }
        self.assign_otherwise(node, frame, new)
    }

    #[inline(never)]
    fn assign_otherwise(&mut self, node: &Node, frame: &Frame, new: Outcome) -> Step {
        let assign = node.as_assignment();
        if !assign.indices.is_empty() {
            let base = self.stack.len();
            self.push(new);
            for index in assign.indices.iter().rev() {
                let index = self.operand(index, frame)?;
                self.push(index);
            }
            return self.assign_from_stack(node, frame, base);
        }
        let new = self.take(new);
        let Some(variable) = self.variable(&assign.variable, frame) else {
            return self.assign_by_path(assign, Arguments::new(), Some(new), node, frame);
        };
        let new = match &assign.verb {
            None => new,
            Some(verb) if verb.joins && !assign.used && !variable.is_atom() => {
                let joined = variable.append(new);
                return self.settle(joined.map(|()| Value::Nil), node.span, frame);
            }
            Some(verb) if let Some(atom) = combined(verb.op, variable, &new) => atom,
            Some(Verb { op: Some(op), .. }) if *op != Op::Modulo => match itemwise::dyad(*op, variable, &new) {
                Ok(result) => result,
                failed => return self.settle(failed, node.span, frame),
            },
            Some(_) => return self.assign_by_path(assign, Arguments::new(), Some(new), node, frame),
        };
        let echo = if assign.used { new.clone() } else { Value::Nil };
        discard(mem::replace(variable, new));
        Ok(self.park(echo))
    }

    /// An assignment with one index. An atom put into a vector goes straight to its place.
    #[inline(never)]
    fn assign_at(&mut self, node: &Node, frame: &Frame, index: &Node, new: Outcome) -> Step {
        if let Outcome::Parked = new {
            return self.assign_otherwise(node, frame, new);
        }
        let (assign, index) = (node.as_assignment(), self.operand(index, frame)?);
        if let Outcome::Int(at) = index
            && let Some(Value::Vector(vector)) = self.variable(&assign.variable, frame)
            && let Some(written) = put_item(vector, at, assign.verb.as_ref(), &new)
        {
            return Ok(written);
        }
        let base = self.stack.len();
        self.push(new);
        self.push(index);
        self.assign_from_stack(node, frame, base)
    }

    /// Finishes an assignment whose value, and then indices from last to first, are on the stack from `base` up.
    #[inline(never)]
    fn assign_from_stack(&mut self, node: &Node, frame: &Frame, base: usize) -> Step {
        let assign = node.as_assignment();
        let (locals, [new, path @ ..]) = self.stack.split_at_mut(base) else { unreachable!("the value was pushed") };
        let whole = match &assign.variable {
            Variable::Local(slot) => Some(&mut locals[frame.base + slot]),
            Variable::Global(global) => {
                self.watchers.is_quiet(global).then(|| global.within_mut(&mut self.root)).flatten()
            }
        };
        if let (Some(whole), Some(new)) = (whole, Outcome::of(new))
            && let Some(written) = put(whole, path, assign.verb.as_ref(), &new)
        {
            self.pop_to(base);
            return Ok(written);
        }
        let (path, new) = (self.pop_arguments(base + 1), self.stack.pop());
        self.assign_by_path(assign, path, new, node, frame)
    }

    #[inline(never)]
    pub(super) fn rework(&mut self, rework: &Rework, node: &Node, frame: &Frame) -> Step {
        let [verb, first, others @ ..] = &rework.parts[..] else { unreachable!("the compiler saw a call") };
        let (global, mut others) = (&*rework.global, self.values(others, frame)?);
        let function = verb.as_constant().expect("the compiler saw a verb");
        let name = function.as_primitive().map_or("", |verb| verb.name);
        let in_place = match (self.quiet_value_mut(global), &mut others[..]) {
            (Some(list @ Value::Vector(_)), [same]) if let Some(&Value::Int(count)) = first.as_constant() => {
                *list = Value::Nil;
                Some(shape::drop(count, mem::take(same)).map(|rest| *list = rest))
            }
            (Some(stack @ Value::List(_)), [same]) if let Some(&Value::Int(-1)) = first.as_constant() => {
                *same = Value::Nil;
                Some(pop(stack))
            }
            (Some(list @ (Value::Vector(_) | Value::List(_))), [tail]) if name == "," => {
                Some(list.append(mem::take(tail)))
            }
            (Some(Value::Vector(_) | Value::List(_) | Value::Dict(_)), [at, how, new @ ..])
                if let edit = Edit::of(how)
                    && !edit.may_look()
                    && !matches!((edit, &new), (Edit::Replace, [])) =>
            {
                let path: Arguments =
                    if name == "." { at.iter().collect() } else { [mem::take(at)].into_iter().collect() };
                Some(self.amend_global(global, &path, edit, new.first_mut().map(mem::take)))
            }
            _ => None,
        };
        let result = match in_place {
            Some(done) if rework.used => done.and_then(|()| self.fetch_required(global)),
            Some(done) => done.map(|()| Value::Nil),
            None => {
                others.insert(0, self.value(first, frame)?);
                let new =
                    self.apply_value(function, &mut others).map_err(|error| self.raise(error, verb.span, frame))?;
                let assigned = self.amend_global(global, &[], Edit::Replace, Some(new.clone()));
                return self.settle(assigned.map(|()| new), node.span, frame);
            }
        };
        self.settle(result, verb.span, frame)
    }

    #[inline(never)]
    fn assign_monad(&mut self, assign: &Assign, node: &Node, frame: &Frame) -> Step {
        let path = self.values(&assign.indices, frame)?;
        self.assign_by_path(assign, path, None, node, frame)
    }

    #[inline(never)]
    fn assign_by_path(
        &mut self,
        assign: &Assign,
        path: Arguments,
        new: Option<Value>,
        node: &Node,
        frame: &Frame,
    ) -> Step {
        let result = self.amend_variable(assign, &path, new, frame);
        self.settle(result, node.span, frame)
    }

    fn amend_variable(&mut self, assign: &Assign, path: &[Value], new: Option<Value>, frame: &Frame) -> Result<Value> {
        let echo = new.as_ref().filter(|_| assign.used && assign.verb.is_none()).cloned();
        let edit = assign.verb.as_ref().map_or(Edit::Replace, |verb| Edit::of(&verb.function));
        match &assign.variable {
            Variable::Local(slot) => self.amend_local(frame.base + slot, path, edit, new)?,
            Variable::Global(global) => self.amend_global(global, path, edit, new)?,
        }
        let whole = match (echo, &assign.variable) {
            (Some(echo), _) => return Ok(echo),
            _ if !assign.used => return Ok(Value::Nil),
            (None, Variable::Local(slot)) => self.stack[frame.base + slot].clone(),
            (None, Variable::Global(global)) => self.fetch_required(global)?,
        };
        self.index(&whole, path)
    }

    fn amend_local(&mut self, at: usize, path: &[Value], edit: Edit, new: Option<Value>) -> Result<()> {
        let mut value = mem::take(&mut self.stack[at]);
        let result = self.amend_whole_or_not(&mut value, path, edit, new);
        self.stack[at] = value;
        result
    }
}
