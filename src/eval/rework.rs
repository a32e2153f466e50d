//! `x:x,y` and its like for a global, done in place.

use std::mem;

use super::Interpreter;
use super::amend::Edit;
use super::code::{Kind, Node};
use super::walk::{Arguments, Frame, Step, parts};
use crate::error::Result;
use crate::value::Value;
use crate::verb::list::shape;

/// `list:count _ list`. A failure leaves the list as it was.
fn drop_from(list: &mut Value, count: i64) -> Result<()> {
    if !list.trim_list(shape::left_by_drop(count, list.count()))? {
        *list = shape::drop(count, list.clone())?;
    }
    Ok(())
}

impl Interpreter {
    pub(super) fn rework(&mut self, node: &Node, frame: &Frame) -> Step {
        parts!(node, Kind::Rework(rework));
        let [verb, first, others @ ..] = &rework.parts[..] else { unreachable!("the compiler saw a call") };
        let (global, mut others) = (&*rework.global, self.values(others, frame)?);
        let function = verb.as_constant().expect("the compiler saw a verb");
        let name = function.as_primitive().map_or("", |verb| verb.name);
        let in_place = match (self.quiet_value_mut(global), &mut others[..]) {
            (Some(list @ Value::Vector(_)), [same]) if let Some(&Value::Int(count)) = first.as_constant() => {
                *list = Value::Nil;
                Some(shape::drop(count, mem::take(same)).map(|rest| *list = rest))
            }
            (Some(list @ Value::List(_)), [same]) if let Some(&Value::Int(count)) = first.as_constant() => {
                *same = Value::Nil;
                Some(drop_from(list, count))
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
                return self.settle(assigned.map(|()| new), node, frame);
            }
        };
        self.settle(result, verb, frame)
    }
}
