//! Verbs within the walk: on atoms in registers, on short vectors where they lie, on long ones lazily, and on other
//! values by the primitive.

use smallvec::SmallVec;

use super::Interpreter;
use super::atom::{Atom, Number, with_number};
use super::code::{Dyad, Kind, Node};
use super::defer::{Lazy, Operands, is_long};
use super::outcome::Outcome;
use super::specialise::Access;
use super::walk::{Frame, Step, parts};
use crate::error::Result;
use crate::fuse;
use crate::fuse::short::{self, Flat};
use crate::kernel::op::KnownOp;
use crate::runtime::tuning;
use crate::value::{Call, Role, Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::{keys, select, shape, sort};

/// From this many rows, working on columns is quicker than flipping them.
const KEYED_ROWS: usize = 64;

/// From this many rows, folding by key is quicker than grouping first.
const GROUPED_ROWS: usize = 8;

/// The items of a list, if they are vectors of one length that are worth keeping as columns.
fn key_columns(value: &Value) -> Option<&[Value]> {
    let Value::List(list) = value else { return None };
    let rows = shape::first(value).count();
    let fits = |column: &Value| matches!(column, Value::Vector(vector) if vector.len() == rows);
    (rows > 0 && tuning::pays(rows, KEYED_ROWS) && !list.is_empty() && list.items().iter().all(fits))
        .then(|| list.items())
}

/// The monad of this name, on the rows of some columns.
fn by_keys(verb: &str, columns: &[Value]) -> Result<Value> {
    match verb {
        "=:" => shape::nested(keys::members(&keys::classify(columns)?)?),
        "?:" => {
            let firsts = keys::first_occurrences(columns)?;
            shape::flip(Value::build(columns.len(), |column| select::compress(&columns[column], &firsts))?)
        }
        _ => sort::grade_rows(columns, verb == ">:").map(Value::Vector),
    }
}

/// Whether `node`, given this operand, may put its work off or has work that was put off to finish.
#[inline(always)]
pub fn is_lazy(operand: &Outcome, node: &Node) -> bool {
    match operand {
        Outcome::Vector(vector) => node.feeds && is_long(vector),
        _ => matches!(operand, Outcome::Deferred(_)),
    }
}

/// A dyad on atoms and short vectors.
#[inline(always)]
pub fn quickly<O: KnownOp>(left: Flat, right: Flat) -> Option<Outcome> {
    #[inline(never)]
    fn on_atoms<O: KnownOp>(left: Flat, right: Flat) -> Option<Atom> {
        Atom::combine(O::OP, left, right)
    }
    match (left, right) {
        (Flat::Vector(_), _) | (_, Flat::Vector(_)) => short::dyad::<O>(left, right).map(Outcome::Vector),
        _ => on_atoms::<O>(left, right).map(Outcome::from),
    }
}

#[inline(always)]
fn quickly_where_they_lie<O: KnownOp>(left: &Value, right: &Value) -> Option<Outcome> {
    #[inline(never)]
    fn on_vectors<O: KnownOp>(left: &Value, right: &Value) -> Option<Vector> {
        match (left, right) {
            (Value::Vector(left), Value::Vector(right)) => short::dyad::<O>(Flat::Vector(left), Flat::Vector(right)),
            (Value::Vector(left), &Value::Int(int)) => short::dyad::<O>(Flat::Vector(left), Flat::Int(int)),
            _ => short::dyad::<O>(left.into(), right.into()),
        }
    }
    #[inline(never)]
    fn on_atoms<O: KnownOp>(left: &Value, right: &Value) -> Option<Atom> {
        match (left, right) {
            (&Value::Int(x), &Value::Float(y)) => x.combine(O::OP, y),
            (&Value::Float(x), &Value::Int(y)) => x.combine(O::OP, y),
            _ => Atom::combine(O::OP, left.into(), right.into()),
        }
    }
    match (left, right) {
        (Value::Vector(_), _) | (_, Value::Vector(_)) => on_vectors::<O>(left, right).map(Outcome::Vector),
        _ => on_atoms::<O>(left, right).map(Outcome::from),
    }
}

impl Node {
    #[inline(always)]
    fn sides(&self) -> &[Self; 2] {
        parts!(self, Kind::Dyad(dyad));
        &dyad.sides
    }
}

impl Interpreter {
    pub(super) fn count<A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        match A::peek(self, node.as_monad().1, frame) {
            Some(Value::Vector(vector)) => Ok(Outcome::Int(vector.len() as i64)),
            Some(Value::List(list)) => Ok(Outcome::Int(list.len() as i64)),
            _ => self.monad(node, frame),
        }
    }

    pub(super) fn first<A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        match A::peek(self, node.as_monad().1, frame) {
            Some(Value::Vector(vector)) if let Some(item) = Atom::item(vector, 0) => Ok(item.into()),
            _ => self.monad(node, frame),
        }
    }

    /// `*|x`, which needs no reversal.
    pub(super) fn last<A: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let list = node.as_monad().1.as_monad().1;
        match A::peek(self, list, frame) {
            Some(list) => Ok(shape::last(list).into()),
            None => Ok(shape::last(&self.value(list, frame)?).into()),
        }
    }

    pub(super) fn item_wise_monad(&mut self, node: &Node, frame: &Frame) -> Step {
        let (verb, operand) = node.as_monad();
        let operand = self.operand(operand, frame)?;
        let result = match (verb.role, operand.flat()) {
            (Role::Fusable(op), Flat::Vector(vector)) => short::monad(op, vector).map(Outcome::Vector),
            (Role::Fusable(op), atom) => Atom::transform(op, atom).map(Outcome::from),
            _ => None,
        };
        let Some(result) = result else { return self.finish_monad(node, frame, operand) };
        operand.discard();
        Ok(result)
    }

    #[inline(never)]
    pub(super) fn monad(&mut self, node: &Node, frame: &Frame) -> Step {
        let (verb, operand) = node.as_monad();
        let result = match (self.step(operand, frame)?, verb.call) {
            (Outcome::Vector(vector), Call::Monad(call)) if !(node.feeds && is_long(&vector)) => call(vector.into()),
            (other, _) => return self.finish_monad(node, frame, other),
        };
        self.settle(result, node, frame)
    }

    /// `=x`, which is worth putting off for shorter vectors than other verbs are.
    pub(super) fn group(&mut self, node: &Node, frame: &Frame) -> Step {
        let (verb, keys) = node.as_monad();
        match self.step(keys, frame)? {
            Outcome::Vector(keys) if node.feeds && tuning::pays(keys.len(), GROUPED_ROWS) && !keys.is_empty() => {
                self.lazily(&verb.into(), SmallVec::from([Lazy::Ready(keys.into())]), node, frame)
            }
            other => self.finish_monad(node, frame, other),
        }
    }

    /// `=+(a;b)`, and the same with `?`, `<` or `>`. Each works on several keys and needs no flip of them.
    pub(super) fn on_rows(&mut self, node: &Node, frame: &Frame) -> Step {
        let (verb, flipped) = node.as_monad();
        let columns = self.value(flipped.as_monad().1, frame)?;
        if let Some(columns) = key_columns(&columns) {
            return self.settle(by_keys(verb.name, columns), node, frame);
        }
        let rows = self.finish_monad(flipped, frame, columns.into())?;
        self.finish_monad(node, frame, rows)
    }

    #[inline(never)]
    pub(super) fn finish_monad(&mut self, node: &Node, frame: &Frame, operand: Outcome) -> Step {
        let verb = node.as_monad().0;
        let count =
            if let (&Outcome::Int(count @ 0..), "!:") = (&operand, verb.name) { Some(count as usize) } else { None };
        let result = match (count, verb.call) {
            (Some(count), _) if !(node.feeds && tuning::pays(count, fuse::FUSED)) => {
                operand.discard();
                shape::iota(count).map(Value::Vector)
            }
            _ if count.is_some() || is_lazy(&operand, node) => {
                return self.lazily(&verb.into(), SmallVec::from([operand.into()]), node, frame);
            }
            (_, Call::Monad(call)) => call(operand.into_value()),
            _ => self.call_primitive(verb, &mut [operand.into_value()]),
        };
        self.settle(result, node, frame)
    }

    /// [`Self::dyad`] for a common item-wise verb. A variable is looked at where it lies, if nothing can change it first.
    pub(super) fn known_dyad<O: KnownOp, L: Access, R: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        let [left, right] = node.sides();
        if !R::IS_LEAF {
            return with_number!(self.step(right, frame)?,
                y => self.dyad_with_number::<O, L, _>(node, frame, y),
                y => self.dyad_with::<O, L>(node, frame, y)
            );
        }
        match (L::peek(self, left, frame), R::peek(self, right, frame)) {
            (Some(&Value::Int(x)), Some(&Value::Int(y))) if let Some(atom) = x.combine(O::OP, y) => Ok(atom.into()),
            (Some(&Value::Float(x)), Some(&Value::Float(y))) if let Some(atom) = x.combine(O::OP, y) => Ok(atom.into()),
            (Some(x), Some(y)) if let Some(done) = quickly_where_they_lie::<O>(x, y) => Ok(done),
            (_, Some(&Value::Int(y))) if !L::IS_LEAF => self.dyad_with_number::<O, L, _>(node, frame, y),
            (_, Some(&Value::Float(y))) if !L::IS_LEAF => self.dyad_with_number::<O, L, _>(node, frame, y),
            (_, Some(y)) if !L::IS_LEAF => self.dyad_with::<O, L>(node, frame, Outcome::copy_of(y)),
            _ => self.dyad(node, frame),
        }
    }

    /// The rest of [`Self::known_dyad`], given a number on the right.
    #[inline(always)]
    fn dyad_with_number<O: KnownOp, L: Access, N: Number>(&mut self, node: &Node, frame: &Frame, y: N) -> Step {
        let left = &node.sides()[0];
        if L::IS_LEAF {
            return match L::peek(self, left, frame) {
                Some(&Value::Int(x)) if let Some(atom) = x.combine(O::OP, y) => Ok(atom.into()),
                Some(&Value::Float(x)) if let Some(atom) = x.combine(O::OP, y) => Ok(atom.into()),
                _ => self.dyad_with::<O, L>(node, frame, y.atom().into()),
            };
        }
        let x = with_number!(self.step(left, frame)?,
            x => match x.combine(O::OP, y) {
                Some(atom) => return Ok(atom.into()),
                None => x.atom().into(),
            },
            x => x
        );
        self.finish_known_dyad::<O>(x, y.atom().into(), &(node, frame))
    }

    /// The rest of [`Self::known_dyad`], given anything on the right.
    #[inline(never)]
    fn dyad_with<O: KnownOp, L: Access>(&mut self, node: &Node, frame: &Frame, y: Outcome) -> Step {
        let left = &node.sides()[0];
        if let (Some(x), Outcome::Vector(vector)) = (L::peek(self, left, frame), &y) {
            let done = match *x {
                Value::Vector(ref x) => short::dyad::<O>(Flat::Vector(x), Flat::Vector(vector)),
                Value::Int(x) => short::dyad::<O>(Flat::Int(x), Flat::Vector(vector)),
                Value::Float(x) => short::dyad::<O>(Flat::Float(x.to_bits()), Flat::Vector(vector)),
                _ => None,
            };
            if let Some(done) = done {
                y.discard();
                return Ok(Outcome::Vector(done));
            }
        }
        let x = self.step(left, frame)?;
        self.finish_known_dyad::<O>(x, y, &(node, frame))
    }

    #[inline(never)]
    fn finish_known_dyad<O: KnownOp>(&mut self, x: Outcome, y: Outcome, place: &(&Node, &Frame)) -> Step {
        let Some(done) = quickly::<O>(x.flat(), y.flat()) else { return self.finish_dyad(x, y, place) };
        x.discard();
        y.discard();
        Ok(done)
    }

    #[inline(never)]
    pub(super) fn dyad(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Dyad(dyad));
        let (right, left) = (self.step(&dyad.sides[1], frame)?, self.operand(&dyad.sides[0], frame)?);
        let (None, Call::Dyad(call), false) = (dyad.op, dyad.verb.call, is_lazy(&left, node)) else {
            return self.finish_dyad(left, right, &(node, frame));
        };
        self.settle(call(left.into_value(), right.into_value()), node, frame)
    }

    /// `x,y`.
    pub(super) fn join(&mut self, node: &Node, frame: &Frame) -> Step {
        let [left, right] = node.sides();
        let (right, left) = (self.step(right, frame)?, self.operand(left, frame)?);
        if let (Outcome::Vector(x), Outcome::Vector(y)) = (&left, &right)
            && let Some(both) = shape::joined_by_copying(x, y)
        {
            left.discard();
            right.discard();
            return self.settle(both, node, frame);
        }
        self.settle(shape::join(left.into_value(), right.into_value()), node, frame)
    }

    /// `n#i _ x`, which need not copy what lies beyond the window.
    pub(super) fn window(&mut self, node: &Node, frame: &Frame) -> Step {
        let [count, rest] = node.sides();
        let (list, start) = (self.step(&rest.sides()[1], frame)?, self.step(&rest.sides()[0], frame)?);
        let (Outcome::Vector(_) | Outcome::List(_), &Outcome::Int(start @ 0..)) = (&list, &start) else {
            let rest = self.finish_dyad(start, list, &(rest, frame))?;
            let count = self.step(count, frame)?;
            return self.finish_dyad(count, rest, &(node, frame));
        };
        let (list, first) = (list.into_value(), start as usize);
        match self.step(count, frame)? {
            Outcome::Int(count @ 1..) if first + count as usize <= list.count() => {
                self.settle(shape::slice(&list, first..first + count as usize), node, frame)
            }
            count => {
                let rest = self.settle(shape::drop(start, list), rest, frame)?;
                self.finish_dyad(count, rest, &(node, frame))
            }
        }
    }

    /// The node and its frame come as one, so that all the arguments fit in registers.
    #[inline(never)]
    fn finish_dyad(&mut self, left: Outcome, right: Outcome, &(node, frame): &(&Node, &Frame)) -> Step {
        parts!(node, Kind::Dyad(dyad));
        let Dyad { verb, op, .. } = **dyad;
        if let Some(atom) = op.and_then(|op| Atom::combine_any(op, left.flat(), right.flat())) {
            return Ok(atom.into());
        } else if is_lazy(&left, node) || is_lazy(&right, node) {
            return self.lazily(&verb.into(), SmallVec::from([left.into(), right.into()]), node, frame);
        }
        let mut both = [Value::Nil, Value::Nil];
        left.write_over(&mut both[0]);
        right.write_over(&mut both[1]);
        let result = match verb.role {
            Role::Fusable(op) => itemwise::dyad(op, &both[0], &both[1]),
            _ => self.call_primitive(verb, &mut both),
        };
        self.settle(result, node, frame)
    }

    #[inline(never)]
    pub(super) fn lazily(&mut self, head: &Value, operands: Operands, node: &Node, frame: &Frame) -> Step {
        let result = match self.apply_lazily(head, operands) {
            Ok(Lazy::Deferred(work)) if node.feeds => return Ok(Outcome::Deferred(work)),
            result => result.and_then(|result| self.force(result)),
        };
        self.settle(result, node, frame)
    }
}
