//! Opens lambdas, projections and trains into their parts, so that `{(+/x)%#x}` runs as `avg` does.

use std::rc::Rc;

use super::tree::{Expr, Id, Ids, Reach, Trees, aggregates, is_pure};
use crate::runtime::deeper_regardless;
use crate::value::{Function, Host, Outline, Value};

/// No function is opened once a query has this many nodes, which also ends a function that calls itself.
const MOST_NODES: usize = 2000;

impl Trees<'_> {
    /// A node with the same value as `id` that is no call of a function that can be opened.
    pub fn opened(&mut self, host: &mut dyn Host, mut id: Id) -> Id {
        while self.len() < MOST_NODES
            && let Expr::Call(function, ids) = self.expr(id).clone()
            && let Some(inner) = self.open(host, &function, ids)
        {
            id = inner;
        }
        id
    }

    fn open(&mut self, host: &mut dyn Host, function: &Value, ids: Ids) -> Option<Id> {
        let expr = match function.as_function()? {
            Function::Lambda(lambda) if lambda.valence == ids.len() => {
                return self.substitute(&host.outline(function)?, &ids, &mut Vec::new());
            }
            Function::Projection(inner, given) => {
                let mut rest = ids.into_iter();
                let filled = given
                    .iter()
                    .map(|value| value.clone().map(|value| self.add(Expr::Constant(value))).or_else(|| rest.next()));
                let mut filled: Ids = filled.collect::<Option<_>>()?;
                filled.extend(rest);
                Expr::Call(inner.clone(), filled)
            }
            // With fewer arguments than its last verb takes, a train projects.
            Function::Composition(outer, inner)
                if ids.len() == 2 || aggregates(inner, 1) || inner.as_primitive()?.valence() == (1, 1) =>
            {
                Expr::Call(outer.clone(), Ids::from(&[self.add(Expr::Call(inner.clone(), ids))]))
            }
            _ => return None,
        };
        Some(self.add(expr))
    }

    fn substitute(
        &mut self,
        outline: &Rc<Outline>,
        arguments: &[Id],
        done: &mut Vec<(*const Outline, Id)>,
    ) -> Option<Id> {
        if let Some(&(_, id)) = done.iter().find(|(other, _)| *other == Rc::as_ptr(outline)) {
            return Some(id);
        }
        let id = match &**outline {
            Outline::Argument(position) => *arguments.get(*position)?,
            Outline::Constant(value) => self.add(Expr::Constant(value.clone())),
            Outline::Call(function, parts) => {
                let ids: Ids = parts
                    .iter()
                    .map(|part| deeper_regardless(|| self.substitute(part, arguments, done)))
                    .collect::<Option<_>>()?;
                let pure = is_pure(function, ids.len());
                let id = self.add(Expr::Call(function.clone(), ids));
                // What reads no column would run once rather than once a group, which an effect could show.
                (self.len() < MOST_NODES && (pure || self.reach(id) != Reach::Nothing)).then_some(id)?
            }
        };
        done.push((Rc::as_ptr(outline), id));
        Some(id)
    }
}
