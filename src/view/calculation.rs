//! The part of a query's expressions that a delta can pass through: those that take each row alone.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Snag;
use crate::kernel::op::Op;
use crate::query::select::tree::{Expr, Id, Reach, Trees, is_pure};
use crate::runtime::deeper;
use crate::value::{Host, Value};
use crate::verb::itemwise::{apply, dyad, operation};
use crate::verb::list::shape::repeat;

/// Past this many steps an expression is recomputed instead: one that shares its parts may hide millions.
const MOST_STEPS: usize = 500;

pub const NOT_ROW_WISE: Snag = Snag::Outside("an expression depends on more than its own row");

#[derive(Clone)]
pub enum Calculation {
    Input(usize),
    Constant(Value),
    Op(Op, Rc<[Calculation]>),
    Call(Value, Rc<[Calculation]>),
}

/// Says what a node stands for, if it is an input.
pub type Inputs<'a> = dyn FnMut(&mut dyn Host, &mut Trees, Id) -> Result<Option<Calculation>, Snag> + 'a;

impl Calculation {
    pub fn new(host: &mut dyn Host, trees: &mut Trees, id: Id, inputs: &mut Inputs) -> Result<Self, Snag> {
        match Self::translate(host, trees, id, inputs, &mut 0)? {
            Self::Constant(list) if !list.is_atom() => Err(Snag::Outside("an output is a list that reads no column")),
            calculation => Ok(calculation),
        }
    }

    fn translate(
        host: &mut dyn Host,
        trees: &mut Trees,
        id: Id,
        inputs: &mut Inputs,
        steps: &mut usize,
    ) -> Result<Self, Snag> {
        let id = trees.opened(host, id);
        *steps += 1;
        if trees.reach(id) == Reach::Nothing {
            return Ok(Self::Constant(trees.constant(host, id)?));
        } else if let Some(input) = inputs(host, trees, id)? {
            return Ok(input);
        }
        let (Expr::Call(function, ids), ..=MOST_STEPS) = (trees.expr(id).clone(), *steps) else {
            return Err(NOT_ROW_WISE);
        };
        let mut arguments = Vec::new();
        for (position, &argument) in ids.iter().enumerate() {
            let argument = deeper(|| Self::translate(host, trees, argument, inputs, steps))?;
            let fits = match (&argument, trees.is_item_wise(&function, &ids, position)) {
                (Self::Constant(value), item_wise) => value.is_atom() || !item_wise,
                (_, item_wise) => item_wise,
            };
            if !fits || !is_pure(&function, ids.len()) {
                return Err(NOT_ROW_WISE);
            }
            arguments.push(argument);
        }
        Ok(match operation(&function, ids.len(), true) {
            Some(Op::Choose) if matches!(arguments[0], Self::Constant(_)) => return Err(NOT_ROW_WISE),
            Some(op) if op != Op::Not => Self::Op(op, arguments.into()),
            _ => Self::Call(function, arguments.into()),
        })
    }

    pub fn op<const N: usize>(op: Op, arguments: [Self; N]) -> Self {
        Self::Op(op, Rc::new(arguments))
    }

    /// Lends [`Self::run`]'s result to `take`. An input, the usual case, is not copied for that.
    #[inline(always)]
    pub fn lend(
        &self,
        host: &mut dyn Host,
        inputs: &[Value],
        len: usize,
        take: impl FnOnce(&Value) -> Result<(), Snag>,
    ) -> Result<(), Snag> {
        let computed;
        take(match self {
            Self::Input(position) => &inputs[*position],
            _ => {
                computed = self.run(host, inputs, len)?;
                &computed
            }
        })
    }

    /// Its value for each of `len` rows, as a delta's column.
    pub fn run(&self, host: &mut dyn Host, inputs: &[Value], len: usize) -> Result<Value, Snag> {
        let mut each = |parts: &[Self]| {
            parts.iter().map(|part| deeper(|| part.run(host, inputs, len))).collect::<Result<SmallVec<Value, 3>, _>>()
        };
        Ok(match self {
            Self::Input(position) => inputs[*position].clone(),
            Self::Constant(value) => value.clone(),
            Self::Op(op, parts) => match &**parts {
                [Self::Input(x), Self::Input(y)] => dyad(*op, &inputs[*x], &inputs[*y])?,
                _ => apply(*op, &mut each(parts)?)?,
            },
            Self::Call(function, parts) => {
                let mut arguments = each(parts)?;
                for (argument, part) in arguments.iter_mut().zip(&**parts) {
                    if argument.is_atom() && !matches!(part, Self::Constant(_)) {
                        *argument = repeat(argument, len)?;
                    }
                }
                let result = host.apply(function, &mut arguments)?;
                if result.list_len() != Some(len) {
                    return Err(Snag::Outside("a function does not give an item for each row"));
                }
                result
            }
        })
    }
}
