//! Assignment within the walk.

use std::mem;

use super::Interpreter;
use super::amend::Edit;
use super::atom::Atom;
use super::code::{Assign, Kind, Node, Variable, Verb};
use super::outcome::{Outcome, release};
use super::specialise::{Access, Place};
use super::verbs::quickly;
use super::walk::{Frame, Step, mismatched, parts};
use crate::error::Result;
use crate::fuse::flat::Flat;
use crate::kernel::op::KnownOp;
use crate::value::{Dict, Sym, Value, Vector};

/// Writes or combines the atom `new` at a position of a vector, and gives what was written. Nothing is changed unless
/// that is simple and succeeds.
#[inline(always)]
fn put_item(vector: &mut Vector, at: usize, verb: Option<&Verb>, new: Flat) -> Option<Atom> {
    let written = match verb {
        Some(verb) => Atom::combine_any(verb.op?, Atom::item(vector, at)?.flat(), new)?,
        None => Atom::of(new)?,
    };
    vector.try_set(at, written.cell_for(vector)?).then_some(written)
}

/// [`put_item`] for a value itself.
#[inline(always)]
fn put_whole(place: &mut Value, verb: Option<&Verb>, new: Flat) -> Option<Atom> {
    let written = match verb {
        Some(verb) => Atom::combine_any(verb.op?, (&*place).into(), new)?,
        None => Atom::of(new)?,
    };
    release(place);
    Outcome::from(written).write_over(place);
    Some(written)
}

/// [`put_item`] for the value of a key, given as its id.
#[inline(never)]
fn put_entry(dict: &mut Dict, key: u64, verb: Option<&Verb>, new: Flat) -> Option<Atom> {
    put_whole(&mut dict.entries_if_unique()?.get_mut(&Sym::from_id(key as u32))?.value, verb, new)
}

/// [`put_item`] at a path of atoms, given from last to first.
fn put(mut whole: &mut Value, mut path: &[Value], verb: Option<&Verb>, new: Flat) -> Option<Atom> {
    loop {
        let (vector, at) = match (whole, path) {
            (Value::Vector(vector), &[Value::Int(at)]) => (vector, at as usize),
            (Value::List(list), &[Value::Int(column), Value::Int(row)]) => {
                list.place_mut(row as usize, column as usize)?
            }
            (Value::Dict(dict), [rest @ .., Value::Symbol(key)]) => {
                (whole, path) = (&mut dict.entries_if_unique()?.get_mut(key)?.value, rest);
                continue;
            }
            (place, []) => return put_whole(place, verb, new),
            _ => return None,
        };
        return put_item(vector, at, verb, new);
    }
}

impl Node {
    /// An assignment that has a value, and that value.
    #[inline(always)]
    fn as_assignment(&self) -> (&Assign, &Self) {
        parts!(self, Kind::Assign(assign));
        (assign, assign.value.as_ref().unwrap_or_else(|| mismatched()))
    }
}

impl Interpreter {
    /// `x:y`.
    pub(super) fn assign_whole<P: Place>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (assign, value) = node.as_assignment();
        let new = self.step(value, frame)?;
        let Some(variable) = P::find(self, &assign.variable, frame) else {
            return self.finish_assignment(node, frame, new);
        };
        release(variable);
        new.write_over(variable);
        Ok(if assign.used { Outcome::copy_of(variable) } else { Outcome::Nil })
    }

    /// `x+:y`.
    pub(super) fn update<P: Place, O: KnownOp, A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (assign, value) = node.as_assignment();
        let new = match A::peek(self, value, frame) {
            Some(&Value::Int(int)) => Outcome::Int(int),
            _ => self.operand(value, frame)?,
        };
        match (P::find(self, &assign.variable, frame), &new) {
            (Some(Value::Int(old)), &Outcome::Int(int)) if let Some(int) = O::OP.ints(*old, int) => {
                *old = int;
                new.discard();
                Ok(Outcome::Int(int))
            }
            _ => self.update_other::<P, O>(node, frame, new),
        }
    }

    #[inline(never)]
    fn update_other<P: Place, O: KnownOp>(&mut self, node: &Node, frame: &Frame, new: Outcome) -> Step {
        let assign = node.as_assignment().0;
        if let Some(variable) = P::find(self, &assign.variable, frame)
            && let Some(result) = quickly::<O>((&*variable).into(), new.flat())
        {
            new.discard();
            release(variable);
            result.write_over(variable);
            return Ok(if assign.used { Outcome::copy_of(variable) } else { Outcome::Nil });
        }
        self.finish_assignment(node, frame, new)
    }

    /// `x,:y`, where nothing reads the result.
    pub(super) fn append<P: Place>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (assign, value) = node.as_assignment();
        let new = self.operand(value, frame)?;
        let Some(list @ (Value::Vector(_) | Value::List(_))) = P::find(self, &assign.variable, frame) else {
            return self.finish_assignment(node, frame, new);
        };
        if let Value::Vector(vector) = list
            && let Some(cell) = Atom::of(new.flat()).and_then(|atom| atom.cell_for(vector))
            && vector.try_push(cell)
        {
            new.discard();
            return Ok(Outcome::Nil);
        }
        list.append(new.into_value()).map(|()| Outcome::Nil).map_err(|error| self.raise(error, node.span, frame))
    }

    /// `x[i]:y` or `x[i]+:y`. An atom goes straight to its place.
    pub(super) fn assign_at<P: Place>(&mut self, node: &Node, frame: &Frame) -> Step {
        let (assign, value) = node.as_assignment();
        let (new, index) = (self.operand(value, frame)?, self.operand(&assign.indices[0], frame)?);
        let written = match (P::find(self, &assign.variable, frame), &index) {
            (Some(Value::Vector(vector)), &Outcome::Int(at)) => {
                put_item(vector, at as usize, assign.verb.as_ref(), new.flat())
            }
            (Some(Value::Dict(dict)), &Outcome::Symbol(id)) => put_entry(dict, id, assign.verb.as_ref(), new.flat()),
            _ => None,
        };
        let Some(written) = written else { return self.assign_at_other(new, index, &(node, frame)) };
        new.discard();
        index.discard();
        Ok(written.into())
    }

    #[inline(never)]
    fn assign_at_other(&mut self, new: Outcome, index: Outcome, &(node, frame): &(&Node, &Frame)) -> Step {
        let result = self.amend_variable(node.as_assignment().0, &[index.into_value()], Some(new.into_value()), frame);
        self.settle(result, node, frame)
    }

    /// Any assignment.
    pub(super) fn assign(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Assign(assign));
        let Some(value) = &assign.value else {
            let path = self.values(&assign.indices, frame)?;
            let result = self.amend_variable(assign, &path, None, frame);
            return self.settle(result, node, frame);
        };
        let new = self.operand(value, frame)?;
        self.finish_assignment(node, frame, new)
    }

    /// The rest of any assignment, given its value.
    #[inline(never)]
    fn finish_assignment(&mut self, node: &Node, frame: &Frame, new: Outcome) -> Step {
        let assign = node.as_assignment().0;
        let base = self.push_arguments(&assign.indices, frame)?;
        let (locals, path) = self.stack.split(base);
        let whole = match &assign.variable {
            Variable::Local(slot) => Some(&mut locals[frame.base + slot]),
            Variable::Global(global) => {
                self.watchers.is_quiet(global).then(|| global.within_mut(&mut self.root)).flatten()
            }
        };
        if let Some(written) = whole.and_then(|whole| put(whole, path, assign.verb.as_ref(), new.flat())) {
            new.discard();
            self.stack.pop_to(base);
            return Ok(written.into());
        }
        let path = self.stack.pop_arguments(base);
        let result = self.amend_variable(assign, &path, Some(new.into_value()), frame);
        self.settle(result, node, frame)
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
