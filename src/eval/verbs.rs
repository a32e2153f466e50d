//! Verbs within the walk: on atoms in registers, on short vectors where they lie, on long ones lazily, and on other
//! values by the primitive.

use smallvec::smallvec;

use super::Interpreter;
use super::atom::Atom;
use super::code::{Dyad, Kind, Node};
use super::defer::{Lazy, Operands, is_long};
use super::outcome::Outcome;
use super::specialise::Access;
use super::walk::{Frame, Step, parts};
use crate::fuse;
use crate::fuse::flat::{self, Flat};
use crate::kernel::op::{KnownOp, Op, known};
use crate::runtime::tuning;
use crate::value::{Call, Role, Value};
use crate::verb::itemwise;
use crate::verb::list::{keys, shape};

/// From this many rows, grouping by columns is quicker than flipping them.
const KEYED_ROWS: usize = 64;

/// The items of a list, if they are vectors of one length that is worth grouping by.
fn key_columns(value: &Value) -> Option<&[Value]> {
    let Value::List(list) = value else { return None };
    let rows = shape::first(value).count();
    let fits = |column: &Value| matches!(column, Value::Vector(vector) if vector.len() == rows);
    (rows > 0 && tuning::pays(rows, KEYED_ROWS) && !list.is_empty() && list.items().iter().all(fits))
        .then(|| list.items())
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
    match Atom::combine(O::OP, left, right) {
        Some(atom) => Some(atom.into()),
        // `!` with a list on its right rotates.
        None if O::OP == Op::Modulo && matches!(right, Flat::Vector(_)) => None,
        None => flat::short::<O>(left, right).map(Outcome::Vector),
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

    pub(super) fn item_wise_monad(&mut self, node: &Node, frame: &Frame) -> Step {
        let (verb, operand) = node.as_monad();
        let operand = self.operand(operand, frame)?;
        let result = match (verb.role, operand.flat()) {
            (Role::Fusable(Op::Not), vector @ Flat::Vector(_)) => {
                flat::short::<known::Not>(vector, vector).map(Outcome::Vector)
            }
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

    /// `=+(a;b)`, which groups by several keys and needs no flip.
    pub(super) fn group_rows(&mut self, node: &Node, frame: &Frame) -> Step {
        let flipped = node.as_monad().1;
        let columns = self.value(flipped.as_monad().1, frame)?;
        if let Some(columns) = key_columns(&columns) {
            let groups = keys::classify(columns).and_then(|classes| shape::nested(keys::members(&classes)?));
            return self.settle(groups, node, frame);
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
                return self.lazily(&verb.into(), smallvec![operand.into()], node, frame);
            }
            (_, Call::Monad(call)) => call(operand.into_value()),
            _ => self.call_primitive(verb, &mut [operand.into_value()]),
        };
        self.settle(result, node, frame)
    }

    /// [`Self::dyad`] for a common item-wise verb. A variable is looked at where it lies, if nothing can change it first.
    pub(super) fn known_dyad<O: KnownOp, L: Access, R: Access>(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Dyad(dyad));
        let [left, right] = &dyad.sides;
        let y = match (R::peek(self, right, frame), R::IS_LEAF) {
            (Some(y), _) if !L::IS_LEAF => Outcome::copy_of(y),
            (Some(y), _)
                if let Some(done) = L::peek(self, left, frame).and_then(|x| quickly::<O>(x.into(), y.into())) =>
            {
                return Ok(done);
            }
            (_, true) => return self.dyad(node, frame),
            (_, false) => self.step(right, frame)?,
        };
        if let Some(x) = L::peek(self, left, frame)
            && let Some(done) = quickly::<O>(x.into(), y.flat())
        {
            y.discard();
            return Ok(done);
        }
        let x = self.step(left, frame)?;
        if !L::IS_LEAF
            && let Some(done) = quickly::<O>(x.flat(), y.flat())
        {
            x.discard();
            y.discard();
            return Ok(done);
        }
        self.finish_dyad(x, y, &(node, frame))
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

    /// The node and its frame come as one, so that all the arguments fit in registers.
    #[inline(never)]
    fn finish_dyad(&mut self, left: Outcome, right: Outcome, &(node, frame): &(&Node, &Frame)) -> Step {
        parts!(node, Kind::Dyad(dyad));
        let Dyad { verb, op, .. } = **dyad;
        if let Some(atom) = op.and_then(|op| Atom::combine_any(op, left.flat(), right.flat())) {
            return Ok(atom.into());
        } else if is_lazy(&left, node) || is_lazy(&right, node) {
            return self.lazily(&verb.into(), smallvec![left.into(), right.into()], node, frame);
        }
        let mut both = [left.into_value(), right.into_value()];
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
