//! Verbs within the walk: on atoms in registers, on other values by the primitive, and on long vectors lazily.

use smallvec::smallvec;

use super::Interpreter;
use super::code::{Dyad, Kind, Node};
use super::defer::{Lazy, Operands, is_long};
use super::outcome::{Outcome, discard};
use super::walk::{Frame, Step};
use crate::fuse;
use crate::runtime::tuning;
use crate::value::Kind::Int;
use crate::value::{Call, Primitive, Role, Value};
use crate::verb::itemwise;
use crate::verb::list::{keys, shape};

/// From this many rows, grouping by columns is quicker than flipping them.
const KEYED_ROWS: usize = 64;

/// The items of a list, if they are vectors of one length that is worth grouping by.
fn key_columns(value: &Value) -> Option<&[Value]> {
    let Value::List(list) = value else { return None };
    let rows = list.items().first()?.count();
    let fits = |column: &Value| matches!(column, Value::Vector(vector) if vector.len() == rows);
    (rows > 0 && tuning::pays(rows, KEYED_ROWS) && list.items().iter().all(fits)).then(|| list.items())
}

/// Whether `node`, given this operand, may put its work off or has work that was put off to finish.
#[inline(always)]
pub fn is_lazy(operand: &Outcome, node: &Node) -> bool {
    match operand {
        Outcome::Vector(vector) => node.feeds && is_long(vector),
        _ => matches!(operand, Outcome::Deferred),
    }
}

impl Interpreter {
    #[inline(never)]
    pub(super) fn count(&mut self, node: &Node, frame: &Frame, verb: &'static Primitive, operand: &Node) -> Step {
        match self.borrow(operand, frame) {
            Some(Value::Vector(vector)) => Ok(Outcome::Int(vector.len() as i64)),
            Some(Value::List(list)) => Ok(Outcome::Int(list.len() as i64)),
            _ => self.monad(node, frame, verb, operand),
        }
    }

    #[inline(never)]
    pub(super) fn monad(&mut self, node: &Node, frame: &Frame, verb: &'static Primitive, operand: &Node) -> Step {
        if operand.operand_of("+:").is_some() && verb.name == "=:" {
            return self.group_rows(verb, operand, node, frame);
        }
        let outcome = self.operand(operand, frame)?;
        self.finish_monad(node, frame, verb, outcome)
    }

    /// `=+(a;b)`, which groups by several keys and needs no flip.
    #[inline(never)]
    fn group_rows(&mut self, group: &'static Primitive, flipped: &Node, node: &Node, frame: &Frame) -> Step {
        let (flip, columns) = flipped.operand_of("+:").expect("the walker saw a flip");
        let columns = self.value(columns, frame)?;
        if let Some(columns) = key_columns(&columns) {
            let groups = keys::classify(columns).and_then(|classes| shape::nested(keys::members(&classes)?));
            return self.settle(groups, node.span, frame);
        }
        let columns = self.park(columns);
        let rows = self.finish_monad(flipped, frame, flip, columns)?;
        self.finish_monad(node, frame, group, rows)
    }

    #[inline(always)]
    pub(super) fn finish_monad(&mut self, node: &Node, frame: &Frame, verb: &'static Primitive, of: Outcome) -> Step {
        let result = match (of, verb.call) {
            (Outcome::Vector(vector), Call::Monad(call)) if !(node.feeds && is_long(&vector)) => {
                call(Value::Vector(vector))
            }
            (of, _) => return self.monad_otherwise(node, frame, verb, of),
        };
        self.settle(result, node.span, frame)
    }

    #[inline(never)]
    fn monad_otherwise(&mut self, node: &Node, frame: &Frame, verb: &'static Primitive, outcome: Outcome) -> Step {
        if let Role::Fusable(op) = verb.role
            && let Some(atom) = outcome.transform(op)
        {
            return Ok(atom);
        }
        let count =
            if let (Outcome::Int(count @ 0..), "!:") = (&outcome, verb.name) { Some(*count as usize) } else { None };
        if is_lazy(&outcome, node) || node.feeds && count.is_some_and(|count| tuning::pays(count, fuse::FUSED)) {
            let operand = self.take_lazy(outcome);
            return self.lazily(&verb.into(), smallvec![operand], node, frame);
        }
        let result = match (verb.call, self.take(outcome)) {
            _ if let Some(count) = count => shape::iota(count).map(Value::Vector),
            (Call::Monad(call), operand) => call(operand),
            (Call::General(_, _, call), operand) => call(self, &mut [operand]),
            _ => unreachable!("the compiler saw a monad"),
        };
        self.settle(result, node.span, frame)
    }

    #[inline(never)]
    pub(super) fn dyad(&mut self, node: &Node, frame: &Frame, dyad: &Dyad) -> Step {
        let right = self.operand(&dyad.sides[1], frame)?;
        if let Outcome::Parked | Outcome::Deferred = right {
            return self.dyad_on_held(node, frame, right);
        }
        let left = self.operand(&dyad.sides[0], frame)?;
        match dyad.op.and_then(|op| Outcome::combine_alike(op, &left, &right)) {
            Some(number) => Ok(number),
            None => self.finish_dyad(left, right, &(node, frame)),
        }
    }

    /// A verb on two ints that are locals or constants, which is too little work for a call.
    #[inline(always)]
    pub(super) fn dyad_on_leaves(&self, dyad: &Dyad, frame: &Frame) -> Option<i64> {
        let int = |node: &Node| match node.kind {
            Kind::Constant(Value::Int(int)) => Some(int),
            Kind::Local(slot) | Kind::LastUse(slot)
                if let Some(&Value::Int(int)) = self.stack.get(frame.base + slot) =>
            {
                Some(int)
            }
            _ => None,
        };
        dyad.op_on_leaves?.ints(int(&dyad.sides[0])?, int(&dyad.sides[1])?)
    }

    /// The rest of a dyad whose right operand is held in the interpreter, where the left one would displace it.
    #[inline(never)]
    fn dyad_on_held(&mut self, node: &Node, frame: &Frame, right: Outcome) -> Step {
        let right = self.take_lazy(right);
        let left = self.step(&node.as_dyad().sides[0], frame)?;
        match right {
            Lazy::Ready(right) if !is_lazy(&left, node) => {
                let left = self.take(left);
                self.call_dyad(left, right, node, frame)
            }
            _ => self.dyad_lazily(left, right, node, frame),
        }
    }

    /// The node and its frame come as one, so that all the arguments fit in registers.
    #[inline(never)]
    fn finish_dyad(&mut self, left: Outcome, right: Outcome, &(node, frame): &(&Node, &Frame)) -> Step {
        if !matches!(right, Outcome::Vector(_))
            && let Some(atom) = node.as_dyad().op.and_then(|op| Outcome::combine(op, &left, &right))
        {
            return Ok(atom);
        } else if is_lazy(&left, node) || is_lazy(&right, node) {
            let right = Lazy::Ready(self.take(right));
            return self.dyad_lazily(left, right, node, frame);
        }
        let (left, right) = (self.take(left), self.take(right));
        self.call_dyad(left, right, node, frame)
    }

    #[inline(always)]
    fn call_dyad(&mut self, left: Value, right: Value, node: &Node, frame: &Frame) -> Step {
        let &Dyad { verb, op, .. } = node.as_dyad();
        let is_item_wise =
            || matches!(verb.role, Role::Fusable(_)) || matches!(right, Value::Int(_)) && left.kind() == Some(Int);
        let result = match (op, verb.call) {
            (Some(op), _) if is_item_wise() => {
                let result = itemwise::dyad(op, &left, &right);
                discard(left);
                discard(right);
                result
            }
            (_, Call::Dyad(call)) => call(left, right),
            _ => self.call_primitive(verb, &mut [left, right]),
        };
        self.settle(result, node.span, frame)
    }

    #[inline(never)]
    fn dyad_lazily(&mut self, left: Outcome, right: Lazy, node: &Node, frame: &Frame) -> Step {
        let left = self.take_lazy(left);
        self.lazily(&node.as_dyad().verb.into(), smallvec![left, right], node, frame)
    }

    #[inline]
    pub(super) fn take_lazy(&mut self, outcome: Outcome) -> Lazy {
        match outcome {
            Outcome::Deferred => Lazy::Deferred(self.deferred.take().expect("the work was left here")),
            _ => Lazy::Ready(self.take(outcome)),
        }
    }

    #[inline(never)]
    pub(super) fn lazily(&mut self, head: &Value, operands: Operands, node: &Node, frame: &Frame) -> Step {
        let result = match self.apply_lazily(head, operands) {
            Ok(Lazy::Deferred(deferred)) if node.feeds => {
                self.deferred = Some(deferred);
                return Ok(Outcome::Deferred);
            }
            result => result.and_then(|result| self.force(result)),
        };
        self.settle(result, node.span, frame)
    }
}
