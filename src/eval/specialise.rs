//! Picks the function that runs a node. The common shapes have their own, compiled for their verb and for where their
//! operands lie, so that running one decides nothing that the source has settled.

use super::Interpreter;
use super::code::{Assign, Kind, Node, Variable, Verb};
use super::walk::{Frame, Run};
use crate::kernel::op::with_known_op;
use crate::value::{Adverb, Call, Function, Primitive, Role, Value};
use crate::verb::itemwise;

/// Where an operand lies.
pub trait Access {
    /// Whether it can be looked at without being evaluated.
    const IS_LEAF: bool = true;

    /// Its value, if that is quick to find and reading it has no other effect.
    fn peek<'a>(interpreter: &'a Interpreter, node: &'a Node, frame: &Frame) -> Option<&'a Value>;
}

/// Where a variable that is assigned to lies.
pub trait Place {
    /// Its value, to write to, if it has one that is quick to find and nothing is watching it.
    fn find<'a>(interpreter: &'a mut Interpreter, variable: &Variable, frame: &Frame) -> Option<&'a mut Value>;
}

pub struct Local;
pub struct Global;
pub struct Constant;
pub struct Computed;

impl Access for Local {
    #[inline(always)]
    fn peek<'a>(interpreter: &'a Interpreter, node: &'a Node, frame: &Frame) -> Option<&'a Value> {
        let (Kind::Local(slot) | Kind::LastUse(slot)) = node.kind else { return None };
        interpreter.stack.get(frame.base + slot)
    }
}

impl Access for Global {
    #[inline(always)]
    fn peek<'a>(interpreter: &'a Interpreter, node: &'a Node, _: &Frame) -> Option<&'a Value> {
        if let Kind::Global(global, _) = &node.kind { interpreter.settled_value(global) } else { None }
    }
}

impl Access for Constant {
    #[inline(always)]
    fn peek<'a>(_: &'a Interpreter, node: &'a Node, _: &Frame) -> Option<&'a Value> {
        node.as_constant()
    }
}

impl Access for Computed {
    const IS_LEAF: bool = false;

    #[inline(always)]
    fn peek<'a>(_: &'a Interpreter, _: &'a Node, _: &Frame) -> Option<&'a Value> {
        None
    }
}

impl Place for Local {
    #[inline(always)]
    fn find<'a>(interpreter: &'a mut Interpreter, variable: &Variable, frame: &Frame) -> Option<&'a mut Value> {
        if let Variable::Local(slot) = variable { interpreter.stack.get_mut(frame.base + slot) } else { None }
    }
}

impl Place for Global {
    #[inline(always)]
    fn find<'a>(interpreter: &'a mut Interpreter, variable: &Variable, _: &Frame) -> Option<&'a mut Value> {
        if let Variable::Global(global) = variable { interpreter.settled_value_mut(global) } else { None }
    }
}

/// Runs `body` with `A` naming the [`Access`] of a node.
macro_rules! with_access {
    ($node:expr, $A:ident => $body:expr) => {
        match $node.kind {
            Kind::Local(_) | Kind::LastUse(_) => with_access!(@ Local, $A => $body),
            Kind::Global(..) => with_access!(@ Global, $A => $body),
            Kind::Constant(_) => with_access!(@ Constant, $A => $body),
            _ => with_access!(@ Computed, $A => $body),
        }
    };
    (@ $access:ident, $A:ident => $body:expr) => {{
        type $A = $access;
        $body
    }};
}

pub fn runner(kind: &Kind) -> Run {
    match kind {
        Kind::Constant(_) => Interpreter::read::<Constant>,
        Kind::Local(_) => Interpreter::read::<Local>,
        Kind::Global(..) => Interpreter::read::<Global>,
        Kind::LastUse(_) => Interpreter::last_use,
        Kind::Monad(verb, operand) => monad(verb, operand),
        Kind::Count(_, operand) => with_access!(operand, A => Interpreter::count::<A>),
        Kind::Dyad(dyad) if dyad.verb.name == "," => Interpreter::join,
        Kind::Dyad(dyad)
            if dyad.verb.name == "#" && matches!(&dyad.sides[1].kind, Kind::Dyad(rest) if rest.verb.name == "_") =>
        {
            Interpreter::window
        }
        Kind::Dyad(dyad) => with_known_op!(dyad.op, O => {
            with_access!(dyad.sides[0], L => with_access!(dyad.sides[1], R => Interpreter::known_dyad::<O, L, R>))
        }, _ => Interpreter::dyad),
        Kind::Call(head, arguments) => call(head, arguments),
        Kind::Assign(assign) if matches!(assign.variable, Variable::Local(_)) => assignment::<Local>(assign),
        Kind::Assign(assign) => assignment::<Global>(assign),
        Kind::Conditional(slots) => match &slots[..] {
            [test, _, _] if test.negated().is_some() => Interpreter::choice::<true>,
            [_, _, _] => Interpreter::choice::<false>,
            _ => Interpreter::conditional,
        },
        Kind::Sequence(_) => Interpreter::sequence,
        Kind::Do(_) => Interpreter::repeat,
        Kind::While(_) => Interpreter::repeat_while,
        Kind::Return(_) => Interpreter::give_back,
        Kind::Adverb(..) => Interpreter::adverb_call,
        Kind::Build(..) => Interpreter::assemble,
        Kind::Rework(_) => Interpreter::rework,
        Kind::Itself | Kind::View(..) | Kind::Fail(_) | Kind::Deeper(_) => Interpreter::rare,
    }
}

fn monad(verb: &Primitive, operand: &Node) -> Run {
    match verb.name {
        "=:" | "?:" | "<:" | ">:" if operand.operand_of("+:").is_some() => Interpreter::on_rows,
        "=:" => Interpreter::group,
        "*:" if let Some(list) = operand.operand_of("|:") => with_access!(list, A => Interpreter::last::<A>),
        "*:" => with_access!(operand, A => Interpreter::first::<A>),
        _ if matches!(verb.role, Role::Fusable(_)) => Interpreter::item_wise_monad,
        _ => Interpreter::monad,
    }
}

fn call(head: &Node, arguments: &[Node]) -> Run {
    match (head.as_constant().and_then(Value::as_function), arguments) {
        (Some(Function::Derived(adverb, verb)), [_]) if let Some(fold) = itemwise::folded(*adverb, verb) => {
            macro_rules! for_each_fold {
                ($run:ident) => {
                    [Interpreter::$run::<0>, Interpreter::$run::<1>, Interpreter::$run::<2>, Interpreter::$run::<3>]
                };
            }
            let runs: [Run; 4] =
                if *adverb == Adverb::Over { for_each_fold!(call_fold) } else { for_each_fold!(call_scan) };
            runs[fold as usize]
        }
        (_, [first, _, ..]) if first.feeds => Interpreter::call_item_wise,
        (Some(Function::Derived(..) | Function::Primitive(Primitive { call: Call::General(..), .. })), _) => {
            Interpreter::call_built_in
        }
        (_, [only]) if only.operand_of("&:").is_some() => with_access!(head, H => Interpreter::call_on_where::<H>),
        _ if matches!(head.kind, Kind::Itself) => Interpreter::call_itself,
        (_, [only]) => with_access!(head, H => match only.kind {
            Kind::Constant(Value::Nil) => Interpreter::call_on_nil::<H>,
            Kind::Constant(_) => Interpreter::call_on_one::<H, Constant>,
            Kind::Local(_) | Kind::LastUse(_) => Interpreter::call_on_one::<H, Local>,
            _ => Interpreter::call_on_one::<H, Computed>,
        }),
        _ => with_access!(head, H => Interpreter::call_on_many::<H>),
    }
}

fn assignment<P: Place>(assign: &Assign) -> Run {
    let Some(value) = &assign.value else { return Interpreter::assign };
    match (&assign.indices[..], &assign.verb) {
        ([_], None) => Interpreter::assign_at::<P>,
        ([_], Some(verb)) => with_known_op!(verb.op, O => Interpreter::update_at::<P, O>, _ => Interpreter::assign),
        ([], None) => Interpreter::assign_whole::<P>,
        ([], Some(Verb { joins: true, .. })) if !assign.used => Interpreter::append::<P>,
        ([], Some(verb)) => with_known_op!(verb.op, O => match value.kind {
            Kind::Constant(_) => Interpreter::update::<P, O, Constant>,
            Kind::Local(_) | Kind::LastUse(_) => Interpreter::update::<P, O, Local>,
            _ => Interpreter::update::<P, O, Computed>,
        }, _ => Interpreter::assign),
        _ => Interpreter::assign,
    }
}
