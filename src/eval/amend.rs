//! Amend: changes items of a value, at any depth, in place when it has one owner.

use std::mem;
use std::slice;

use super::Interpreter;
use super::atom::Atom;
use super::compile::number_op;
use super::global::Global;
use super::outcome::Outcome;
use super::tree;
use crate::error::{Result, fail};
use crate::kernel::op::Op;
use crate::runtime::{attention, deeper};
use crate::value::{Call, Dict, Host, Kind, Role, Sym, Value, Vector};
use crate::verb::list::{select, shape};

/// What becomes of each item that an amend reaches.
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Replace,
    Join,
    Apply(&'a Value),
    /// Takes back the keys that a dictionary has gained since [`sizes`] saw it.
    Shrink,
}

impl<'a> Edit<'a> {
    #[inline]
    pub fn of(function: &'a Value) -> Self {
        match function.as_primitive().map(|primitive| primitive.name) {
            Some(":") => Self::Replace,
            Some(",") => Self::Join,
            _ => Self::Apply(function),
        }
    }

    #[inline]
    fn op(self) -> Option<Op> {
        let Self::Apply(function) = self else { return None };
        number_op(function.as_primitive()?)
    }

    /// Whether it may run code that reads the variable being amended.
    pub fn may_look(self) -> bool {
        let Self::Apply(function) = self else { return false };
        function
            .as_primitive()
            .is_none_or(|primitive| matches!(primitive.call, Call::General(..)) && primitive.role == Role::Impure)
    }
}

/// Whether a path reaches one item.
fn is_single(path: &[Value]) -> bool {
    path.iter().all(|index| matches!(index, Value::Int(_) | Value::Symbol(_)))
}

/// How many keys each dictionary among `items` has. Nil, which an amend may make into one, stays nil.
fn sizes(items: &Value) -> Result<Value> {
    match items {
        Value::Nil => Ok(Value::Nil),
        Value::Dict(dict) => Ok(dict.len().into()),
        Value::List(list) => deeper(|| Value::build(list.len(), |position| sizes(&list.get(position)))),
        _ => Ok(Value::Int(0)),
    }
}

impl Interpreter {
    /// Amends a global, and tells whatever is watching it.
    pub(super) fn amend_global(
        &mut self,
        global: &Global,
        path: &[Value],
        edit: Edit,
        new: Option<Value>,
    ) -> Result<()> {
        if !edit.may_look() {
            let replaces = path.is_empty() && matches!(edit, Edit::Replace);
            return self
                .edit_global(global, path, replaces, |this, value| this.amend_whole_or_not(value, path, edit, new));
        }
        // The function may read the global, which must stay whole until the new value is known.
        let mut whole = self.fetch_variable(global)?.unwrap_or_default();
        if is_single(path) {
            let mut item = self.reached(&mem::take(&mut whole), path)?;
            self.edit_leaf(&mut item, edit, new, false)?;
            return self.amend_global(global, path, Edit::Replace, Some(item));
        }
        self.amend(&mut whole, path, edit, new, false)?;
        self.edit_global(global, path, false, |_, value| {
            *value = whole;
            Ok(())
        })
    }

    /// The items that a path reaches; nil where an amend would make them.
    fn reached(&mut self, whole: &Value, path: &[Value]) -> Result<Value> {
        match whole {
            Value::Vector(_) | Value::List(_) | Value::Dict(_) => self.index(whole, path),
            _ if path.is_empty() => Ok(whole.clone()),
            _ => Ok(Value::Nil),
        }
    }

    /// [`Self::amend`] for a variable, which an error must leave as it was.
    pub(super) fn amend_whole_or_not(
        &mut self,
        whole: &mut Value,
        path: &[Value],
        edit: Edit,
        new: Option<Value>,
    ) -> Result<()> {
        if is_single(path) {
            return self.amend(whole, path, edit, new, true);
        } else if let ([Value::Vector(at)], Some(new)) = (path, &new)
            && amend_vector(whole, at, edit, new)?
        {
            return Ok(());
        }
        // Keeping the items that will change costs no more than changing them.
        let before = self.reached(whole, path).ok().filter(|_| !whole.is_atom() || matches!(whole, Value::Dict(_)));
        let Some(before) = before else {
            let copy = whole.clone();
            return self.amend(whole, path, edit, new, true).inspect_err(|_| *whole = copy);
        };
        let mut undo = Vec::new();
        for depth in 0..path.len() {
            if depth == 0 && whole.is_atom() || depth > 0 && path[depth].kind() != Some(Kind::Int) {
                undo.push((&path[..depth], Edit::Shrink, sizes(&self.reached(whole, &path[..depth])?)?));
            }
        }
        undo.push((path, Edit::Replace, before));
        self.amend(whole, path, edit, new, true).inspect_err(|_| {
            for (path, edit, old) in undo.into_iter().rev() {
                // This stops where the amend did.
                attention::set_aside(|| drop(self.amend(whole, path, edit, Some(old), true)));
            }
        })
    }

    /// Changes what `path` reaches in `whole`. Unless `careful`, an error may leave nil in the item it arose at.
    pub(super) fn amend(
        &mut self,
        whole: &mut Value,
        path: &[Value],
        edit: Edit,
        new: Option<Value>,
        careful: bool,
    ) -> Result<()> {
        match path {
            [] => self.edit_leaf(whole, edit, new, careful),
            [index, rest @ ..] => self.amend_at(whole, index, rest, edit, new, careful),
        }
    }

    fn edit_leaf(&mut self, item: &mut Value, edit: Edit, new: Option<Value>, careful: bool) -> Result<()> {
        let old = |item: &mut Value| if careful { item.clone() } else { mem::take(item) };
        *item = match (edit, new) {
            (Edit::Replace, Some(new)) | (Edit::Shrink, Some(new @ Value::Nil)) => new,
            (Edit::Shrink, size) => {
                if let (Value::Dict(dict), Some(Value::Int(size))) = (item, size) {
                    dict.entries_mut().truncate(size as usize);
                }
                return Ok(());
            }
            (Edit::Join, Some(new)) if item.is_atom() => shape::join(item.clone(), new)?,
            (Edit::Join, Some(new)) => return item.append(new),
            (Edit::Apply(_), Some(new))
                if let Some(atom) = edit.op().and_then(|op| Atom::combine_any(op, (&*item).into(), (&new).into())) =>
            {
                Outcome::from(atom).into_value()
            }
            (Edit::Apply(function), Some(new)) => self.apply(function, &mut [old(item), new])?,
            (Edit::Apply(function), None) => self.apply(function, &mut [old(item)])?,
            (_, None) => fail!(Valence, "this verb needs a fourth argument to amend with"),
        };
        Ok(())
    }

    fn amend_at(
        &mut self,
        whole: &mut Value,
        index: &Value,
        rest: &[Value],
        edit: Edit,
        new: Option<Value>,
        careful: bool,
    ) -> Result<()> {
        let descend = |this: &mut Self, item: &mut Value, new| match rest {
            [] => this.edit_leaf(item, edit, new, careful),
            [index, rest @ ..] => deeper(|| this.amend_at(item, index, rest, edit, new, careful)),
        };
        match (&mut *whole, index) {
            (Value::Vector(_) | Value::List(_), Value::Int(at)) => {
                let at = select::position(*at, whole.count())?;
                whole.edit_item(at, |item| descend(self, item, new))
            }
            (Value::Dict(dict), Value::Symbol(key)) => edit_key(dict, *key, |item| descend(self, item, new)),
            (Value::Nil, Value::Symbol(key)) => {
                let mut dict = Dict::default();
                edit_key(&mut dict, *key, |item| descend(self, item, new))?;
                *whole = dict.into();
                Ok(())
            }
            (Value::Dict(table), Value::Int(_)) if table.rows().is_some() && matches!(rest, [Value::Symbol(_), ..]) => {
                self.amend_at(whole, &rest[0], &[slice::from_ref(index), &rest[1..]].concat(), edit, new, careful)
            }
            (Value::Dict(dict), Value::Nil) => {
                let keys = dict.key_vector()?;
                self.amend_at(whole, &keys.into(), rest, edit, new, careful)
            }
            (Value::Vector(_) | Value::List(_), Value::Nil) => {
                let all = shape::iota(whole.count())?;
                self.amend_at(whole, &all.into(), rest, edit, new, careful)
            }
            (Value::Vector(_) | Value::List(_) | Value::Dict(_) | Value::Nil, Value::Vector(_) | Value::List(_)) => {
                if let (Value::Vector(at), [], Some(new)) = (index, rest, &new)
                    && amend_vector(whole, at, edit, new)?
                {
                    return Ok(());
                } else if let Some(count) =
                    new.as_ref().and_then(Value::list_len).filter(|&count| count != index.count())
                {
                    fail!(Length, "{count} values cannot go to {} positions", index.count());
                }
                deeper(|| {
                    index.iter().enumerate().try_for_each(|(position, index)| {
                        // These undo an amend, which must not be stopped half way.
                        if !matches!(edit, Edit::Replace | Edit::Shrink) {
                            attention::poll()?;
                        }
                        self.amend_at(whole, &index, rest, edit, new.as_ref().map(|new| new.item(position)), careful)
                    })
                })
            }
            (Value::Dict(_), _) => fail!(Type, "a dictionary is indexed by symbols, not by {}", index.describe()),
            (Value::Vector(_) | Value::List(_), _) => {
                fail!(Type, "a list is indexed by ints, not by {}", index.describe())
            }
            _ => fail!(Rank, "{} has no items to amend", whole.describe()),
        }
    }
}

/// Amends many items of a list by one kernel, all or none, if there is such a kernel.
fn amend_vector(whole: &mut Value, at: &Vector, edit: Edit, new: &Value) -> Result<bool> {
    match (edit, edit.op()) {
        _ if at.kind() != Kind::Int || whole.is_atom() => Ok(false),
        (Edit::Replace, _) => select::scatter(whole, at, new).map(|()| true),
        (_, Some(op)) => select::accumulate(whole, at, op, new),
        _ => Ok(false),
    }
}

/// Lets `edit` change the value of `key`, or the attributes that it names. A failure adds no key.
fn edit_key(dict: &mut Dict, key: Sym, edit: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    if let Some(value) = dict.get_mut(key) {
        return edit(value);
    }
    let steps = tree::path_in(dict, key).filter(|steps| steps.iter().any(|step| step.attributes));
    tree::edit_path(dict, &steps.unwrap_or_else(|| vec![key.into()]), edit)
}
