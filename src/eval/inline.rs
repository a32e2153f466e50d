//! Runs a lambda of item-wise verbs on whole vectors, through its locals and the lambdas that it calls, so that all of it
//! is fused: a call on long vectors, and each over a vector.
//!
//! Nothing here has effects, so whatever does not fit, an error included, is left to the plain walk.

use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Interpreter;
use super::code::{Code, Kind, Node, Variable};
use super::defer::{Lazy, Operands};
use crate::kernel::op::Op;
use crate::runtime::{deeper_regardless, tuning};
use crate::value::{Function, Outline, Role, Value};
use crate::verb::itemwise::{self, aggregate};
use crate::verb::list::select;

/// From this many items, each is quicker on the whole vector.
pub const WHOLE_EACH: usize = 48;
/// The most calls that are followed. Recursion soon uses them up.
const MAX_CALLS: usize = 400;

struct Inliner<'a> {
    interpreter: &'a mut Interpreter,
    /// Whether every vector stands for one of its items.
    each: bool,
    calls: usize,
}

/// Whether a body has only item-wise verbs, locals and calls, and gains from more than the fusion of one expression.
pub fn is_worth_inlining(body: &mut Node) -> bool {
    fn survey(node: &mut Node, gains: &mut bool) -> bool {
        let fits = match &node.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::LastUse(_) | Kind::Global(..) => true,
            Kind::Sequence(_) | Kind::Deeper(_) | Kind::Count(..) => true,
            Kind::Dyad(dyad) => dyad.op.is_some(),
            Kind::Monad(verb, _) => matches!(verb.role, Role::Fusable(_)),
            Kind::Call(head, _) => matches!(head.kind, Kind::Global(..) | Kind::Constant(Value::Func(_))),
            Kind::Assign(assign) => matches!(assign.variable, Variable::Local(_)) && assign.indices.is_empty(),
            _ => false,
        };
        *gains |= match &node.kind {
            Kind::Call(head, _) => matches!(&head.kind, Kind::Global(global, _) if global.word.is_none()),
            kind => matches!(kind, Kind::Assign(_)),
        };
        fits && deeper_regardless(|| node.children_mut().into_iter().all(|child| survey(child, gains)))
    }
    let mut gains = false;
    survey(body, &mut gains) && gains
}

fn code_of(function: &Value) -> Option<&Code> {
    if let Function::Lambda(lambda) = function.as_function()? { lambda.body.downcast_ref() } else { None }
}

impl Interpreter {
    /// A lambda on operands of which one is long.
    pub(super) fn inline_call(&mut self, function: &Value, operands: &[Lazy]) -> Option<Lazy> {
        let code = code_of(function).filter(|code| code.inlines.get())?;
        operands.iter().find(|operand| operand.is_long())?;
        let result = Inliner { interpreter: self, each: false, calls: 0 }.call(function, operands.into());
        code.inlines.set(result.is_some());
        result
    }

    /// Each, where the arguments are atoms and vectors of one length.
    pub(super) fn inline_each(&mut self, function: &Value, arguments: &[Value]) -> Option<Value> {
        let len = arguments.iter().find_map(Value::list_len)?;
        let fits = |argument: &Value| argument.kind().is_some() && argument.list_len().is_none_or(|own| own == len);
        if len == 0 || !tuning::pays(len, WHOLE_EACH) || !arguments.iter().all(fits) {
            return None;
        }
        let operands = arguments.iter().cloned().map(Lazy::Ready).collect();
        let result = Inliner { interpreter: self, each: true, calls: 0 }.call(function, operands)?;
        self.force(result).ok().filter(|result| result.list_len() == Some(len))
    }
}

impl Inliner<'_> {
    fn constant(&self, value: &Value) -> Option<Lazy> {
        (!self.each || value.is_atom()).then(|| Lazy::Ready(value.clone()))
    }

    fn call(&mut self, function: &Value, operands: Operands) -> Option<Lazy> {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return None;
        }
        deeper_regardless(|| match function.as_function() {
            Some(Function::Lambda(lambda)) if lambda.valence == operands.len() => {
                let outline = self.interpreter.outline_of(function, self.each)?;
                self.calls += MAX_CALLS / 40;
                self.evaluate(&outline, &operands, &mut HashMap::default())
            }
            Some(Function::Projection(inner, given)) => {
                let mut rest = operands.into_iter();
                let fill =
                    |given: &Option<Value>| given.as_ref().map_or_else(|| rest.next(), |given| self.constant(given));
                let mut all = given.iter().map(fill).collect::<Option<Operands>>()?;
                all.extend(rest);
                self.call(inner, all)
            }
            Some(Function::Composition(outer, inner)) => {
                let result = self.call(inner, operands)?;
                self.call(outer, SmallVec::from([result]))
            }
            Some(_) => self.primitive(function, operands),
            None => match (function, &operands[..]) {
                (Value::Vector(_), [at]) if self.each => {
                    select::index(function, &self.interpreter.force(at.clone()).ok()?).ok().map(Lazy::Ready)
                }
                _ => None,
            },
        })
    }

    fn primitive(&mut self, function: &Value, operands: Operands) -> Option<Lazy> {
        let chooses = function.as_primitive().is_some_and(|primitive| primitive.name == ".cond");
        let ends_in_atom = self.each || operands.last()?.is_atom();
        let op = if chooses { Some(Op::Choose) } else { itemwise::operation(function, operands.len(), ends_in_atom) };
        match op {
            Some(op) if !operands.iter().all(Lazy::is_atom) => Lazy::item_wise(op, &operands),
            Some(_) if operands.iter().any(|operand| operand.kind().is_none()) => None,
            Some(_) if chooses && operands[0].kind() != Some(crate::value::Kind::Int) => None,
            None if self.each || aggregate::recognise(function).is_none() => None,
            _ => self.interpreter.apply_lazily(function, operands).ok(),
        }
    }

    fn evaluate(
        &mut self,
        outline: &Rc<Outline>,
        arguments: &[Lazy],
        known: &mut HashMap<*const Outline, Lazy>,
    ) -> Option<Lazy> {
        match &**outline {
            Outline::Argument(position) => Some(arguments[*position].clone()),
            Outline::Constant(value) => self.constant(value),
            Outline::Call(..) if let Some(known) = known.get(&Rc::as_ptr(outline)) => Some(known.clone()),
            Outline::Call(function, operands) => {
                let operands = deeper_regardless(|| {
                    operands.iter().map(|operand| self.evaluate(operand, arguments, known)).collect::<Option<_>>()
                })?;
                let result = self.call(function, operands)?;
                known.insert(Rc::as_ptr(outline), result.clone());
                Some(result)
            }
        }
    }
}
