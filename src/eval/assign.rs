//! Assignment within the walk.

use std::mem;

use super::Interpreter;
use super::amend::Edit;
use super::atom::{Atom, Number, with_number};
use super::code::{Assign, Kind, Node, Variable, Verb};
use super::outcome::{Outcome, release};
use super::specialise::{Access, Place};
use super::verbs::quickly;
use super::walk::{Frame, Step, mismatched, parts};
use crate::error::Result;
use crate::fuse::short::Flat;
use crate::kernel::op::{KnownOp, Op};
use crate::value::{Sym, Value, Vector};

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

/// [`put_item`] at a path of atoms, given from last to first.
fn put(mut whole: &mut Value, mut path: &[Value], verb: Option<&Verb>, new: Flat) -> Option<Atom> {
    loop {
        let (vector, at) = match (whole, path) {
            (Value::Vector(vector), &[Value::Int(at)]) => (vector, at as usize),
            (Value::List(list), &[Value::Int(column), Value::Int(row)]) => {
                list.place_mut(row as usize, column as usize)?
            }
            (Value::Dict(dict), [rest @ .., Value::Symbol(key)]) => {
                (whole, path) = (dict.get_if_unique(*key)?, rest);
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
        match A::peek(self, value, frame) {
            Some(&Value::Int(int)) => self.update_by_number::<P, O, _>(node, frame, assign, int),
            _ => with_number!(self.step(value, frame)?,
                new => self.update_by_number::<P, O, _>(node, frame, assign, new),
                new => self.update_other::<P, O>(node, frame, new)
            ),
        }
    }

    #[inline(always)]
    fn update_by_number<P: Place, O: KnownOp, N: Number>(
        &mut self,
        node: &Node,
        frame: &Frame,
        assign: &Assign,
        new: N,
    ) -> Step {
        if let Some(variable) = P::find(self, &assign.variable, frame)
            && let Some(result) = N::of(variable).and_then(|old| old.combine(O::OP, new))
        {
            Outcome::from(result).write_over(variable);
            return Ok(result.into());
        }
        self.update_other::<P, O>(node, frame, new.atom().into())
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
        let new = self.step(value, frame)?;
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

    /// `x[i]:y`.
    pub(super) fn assign_at<P: Place>(&mut self, node: &Node, frame: &Frame) -> Step {
        with_number!(self.step(node.as_assignment().1, frame)?,
            new => self.put_number::<P, _>(node, frame, None, new),
            new => self.finish_assignment(node, frame, new)
        )
    }

    /// `x[i]+:y`.
    pub(super) fn update_at<P: Place, O: KnownOp>(&mut self, node: &Node, frame: &Frame) -> Step {
        with_number!(self.step(node.as_assignment().1, frame)?,
            new => self.put_number::<P, _>(node, frame, Some(O::OP), new),
            new => self.finish_assignment(node, frame, new)
        )
    }

    /// The rest of an assignment of a number at one index. In a vector of its kind, it goes straight to its place.
    #[inline(always)]
    fn put_number<P: Place, N: Number>(&mut self, node: &Node, frame: &Frame, op: Option<Op>, new: N) -> Step {
        let assign = node.as_assignment().0;
        let at = match self.int_operand(&assign.indices[0], frame) {
            Ok(at) => at,
            Err(other) => return self.put_at::<P>(new.atom(), other?, &(node, frame)),
        };
        if let Some(Value::Vector(vector)) = P::find(self, &assign.variable, frame)
            && vector.kind() == N::KIND
            && let Some(written) = match op {
                Some(op) => vector.cell(at as usize).and_then(|old| N::from_cell(old).combine(op, new)),
                None => Some(new.atom()),
            }
            && let Ok(written) = N::from_outcome(written.into()).map_err(Outcome::discard)
            && vector.try_set(at as usize, written.cell())
        {
            return Ok(written.atom().into());
        }
        self.put_at::<P>(new.atom(), Outcome::Int(at), &(node, frame))
    }

    #[inline(never)]
    fn put_at<P: Place>(&mut self, new: Atom, index: Outcome, &(node, frame): &(&Node, &Frame)) -> Step {
        let assign = node.as_assignment().0;
        if let (Some(Value::Dict(dict)), &Outcome::Symbol(id)) = (P::find(self, &assign.variable, frame), &index)
            && let Some(place) = dict.get_if_unique(Sym::from_id(id as u32))
            && let Some(written) = put_whole(place, assign.verb.as_ref(), new.flat())
        {
            index.discard();
            return Ok(written.into());
        }
        let result = self.amend_variable(assign, &[index.into_value()], Some(Outcome::from(new).into_value()), frame);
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
                self.watchers.is_quiet(global).then(|| self.tree.get_mut(&global.path)).flatten()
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
