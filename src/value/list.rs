//! General lists: mixed, nested or empty.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefMut};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::notes::Notes;
use super::queue::Queue;
use super::{Kind, Runs, Value, Vector};
use crate::error::Result;
use crate::runtime::deeper_regardless;

/// Up to this many runs are unpacked once they have been copied out often enough to pay for that.
const UNPACKED: usize = 1 << 16;
/// Unpacking costs about as much as copying each run out this many times.
const COPIES: usize = 3;
/// Moving this many offsets costs about as much as copying a run out.
const OFFSETS_A_COPY: usize = 32;

/// A list that is no vector. It holds its items as values, or as [`Runs`], or both.
#[derive(Clone)]
pub struct List(Rc<Body>);

struct Body {
    items: OnceCell<Queue>,
    runs: Option<Runs>,
    /// How many times a run has been copied out.
    copies: Cell<usize>,
    /// Where an item was last seen that keeps this from being a vector, so that amending need not search again.
    misfit: Cell<usize>,
    notes: OnceCell<Box<Notes>>,
}

impl From<Runs> for Value {
    fn from(runs: Runs) -> Self {
        if runs.len() == 0 { Value::empty_list() } else { Value::List(List::of_runs(runs)) }
    }
}

impl List {
    fn of_runs(runs: Runs) -> Self {
        Self(Rc::new(Body {
            runs: Some(runs),
            items: OnceCell::new(),
            copies: Cell::new(0),
            misfit: Cell::new(0),
            notes: OnceCell::new(),
        }))
    }

    /// A list of items that are known not to be atoms of one kind.
    #[inline]
    pub(super) fn mixed(items: Vec<Value>) -> Self {
        Self(Rc::new(Body {
            items: Queue::from(items).into(),
            runs: None,
            copies: Cell::new(0),
            misfit: Cell::new(0),
            notes: OnceCell::new(),
        }))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.runs().map_or_else(|| self.items().len(), Runs::len)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The compact form, if the list has one. Fast paths look here first.
    #[inline]
    pub(crate) fn runs(&self) -> Option<&Runs> {
        self.0.runs.as_ref()
    }

    /// The item at `index`, which must be below the length.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        match (self.0.items.get(), self.runs()) {
            (None, Some(runs))
                if runs.len() > UNPACKED || self.0.copies.replace(self.0.copies.get() + 1) < COPIES * runs.len() =>
            {
                runs.get(index).into()
            }
            _ => self.items()[index].clone(),
        }
    }

    /// Where the item at `column` of the item at `row` lies, if that is a vector and has one.
    #[inline(always)]
    pub(crate) fn place(&self, row: usize, column: usize) -> Option<(&Vector, usize)> {
        let (vector, range) = match self.runs() {
            Some(runs) => (&runs.flat, (row < runs.len()).then(|| runs.range(row))?),
            None if let Value::Vector(vector) = self.0.items.get()?.get(row)? => (vector, 0..vector.len()),
            None => return None,
        };
        (column < range.len()).then_some((vector, range.start.wrapping_add(column)))
    }

    /// [`Self::place`], to write an item of the same kind to. `None` also if the list is shared.
    #[inline]
    pub(crate) fn place_mut(&mut self, row: usize, column: usize) -> Option<(&mut Vector, usize)> {
        let (_, at) = self.place(row, column)?;
        let body = Rc::get_mut(&mut self.0)?;
        body.notes.take();
        match (body.items.get_mut(), &mut body.runs) {
            (None, Some(runs)) => Some((&mut runs.flat, at)),
            (Some(items), None) => {
                if let Value::Vector(vector) = &mut items[row] {
                    Some((vector, at))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The items as values. Runs are unpacked for this, once, at an allocation an item: [`Self::get`] avoids that.
    #[inline]
    pub(crate) fn items(&self) -> &[Value] {
        self.0.items.get_or_init(|| {
            let runs = self.runs().expect("a list has items or runs");
            (0..runs.len()).map(|index| runs.get(index).into()).collect::<Vec<_>>().into()
        })
    }

    /// The bytes of the item at `index`, if it is a string or a character. Copies nothing.
    #[inline]
    pub(crate) fn text(&self, index: usize) -> Option<&[u8]> {
        match self.runs() {
            Some(runs) => (runs.flat.kind() == Kind::Char).then(|| &runs.flat.items().cast()[runs.range(index)]),
            None => self.items()[index].as_text(),
        }
    }

    /// Whether both are handles on one list.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// See [`Notes::stamp`].
    pub(crate) fn stamp(&self) -> u64 {
        self.0.notes.get_or_init(Box::default).stamp()
    }

    /// See [`Notes::attachment`].
    pub(crate) fn attachment<T: Any + Default>(&self) -> RefMut<'_, T> {
        self.0.notes.get_or_init(Box::default).attachment()
    }

    /// The items, to write to: copied first if they are shared. The caller sees to collapsing.
    #[inline]
    pub(super) fn items_mut(&mut self) -> Result<&mut Queue> {
        if let Some(body) = Rc::get_mut(&mut self.0) {
            body.notes.take();
        }
        self.own_items()
    }

    /// [`Self::items_mut`] for appending.
    #[inline]
    fn own_items(&mut self) -> Result<&mut Queue> {
        if Rc::get_mut(&mut self.0).is_none_or(|body| body.runs.is_some()) {
            *self = Self::mixed(Value::List(self.clone()).to_items(0)?);
        }
        Ok(Rc::get_mut(&mut self.0).and_then(|body| body.items.get_mut()).expect("the items were just made our own"))
    }

    /// The runs, to append vectors of this kind to. Short ones that are shared are copied, which beats unpacking them.
    fn own_runs(&mut self, kind: Kind) -> Option<&mut Runs> {
        let runs = self.runs().filter(|runs| runs.flat.kind() == kind && self.0.items.get().is_none())?;
        if Rc::strong_count(&self.0) > 1 && runs.are_short() {
            *self = Self::of_runs(runs.clone());
        }
        Rc::get_mut(&mut self.0)?.runs.as_mut()
    }

    pub(super) fn push(&mut self, item: Value) -> Result<()> {
        if let Value::Vector(vector) = &item
            && let Some(runs) = self.own_runs(vector.kind())
        {
            return runs.append(vector, &[0, vector.len()]);
        }
        self.own_items()?.room_for(1).map(|items| items.push(item))
    }

    /// Keeps some items, unless the list is shared. Says whether it did. The caller sees to collapsing.
    pub(super) fn trim(&mut self, kept: Range<usize>) -> Result<bool> {
        let Some(body) = Rc::get_mut(&mut self.0) else { return Ok(false) };
        body.notes.take();
        match &mut body.runs {
            Some(runs) if kept.start == 0 => runs.truncate(kept.end),
            Some(_) if body.items.get().is_some() => body.runs = None,
            // A queue is better off unpacked than moving its offsets for ever.
            Some(runs) if runs.known_width().is_none() && body.copies.get() > COPIES * runs.len() => {
                self.own_items()?;
                return self.trim(kept);
            }
            Some(runs) => {
                *body.copies.get_mut() += if runs.known_width().is_some() { 0 } else { runs.len() / OFFSETS_A_COPY };
                *runs = runs.slice(kept.clone());
            }
            None => {}
        }
        body.misfit.set(body.misfit.get().saturating_sub(kept.start));
        body.items.get_mut().into_iter().for_each(|items| items.keep(kept.clone()));
        Ok(true)
    }

    pub(super) fn extend(&mut self, other: &Value) -> Result<()> {
        if other.count() == 1 {
            return self.push(other.item(0));
        } else if let (Value::List(more), Some(kind)) = (other, self.runs().map(|runs| runs.flat.kind()))
            && let Some(more) = more.packed_as(kind)?
            && let Some(runs) = self.own_runs(kind)
        {
            return runs.append(&more.flat, &more.offsets);
        }
        self.own_items()?.room_for(other.count()).map(|items| items.extend(other.iter()))
    }

    /// The items as runs, if they are short vectors of this kind.
    fn packed_as(&self, kind: Kind) -> Result<Option<Runs>> {
        if let Some(runs) = self.runs() {
            return Ok(Some(runs.clone()).filter(|runs| runs.flat.kind() == kind));
        }
        let mut runs = Runs::new(Vector::empty(kind), vec![0]);
        for item in self.items() {
            match item {
                Value::Vector(run) if run.kind() == kind && runs.are_short() => runs.append(run, &[0, run.len()])?,
                _ => return Ok(None),
            }
        }
        Ok(Some(runs))
    }

    /// The vector that this list has become by a write at `changed`, if it has.
    #[inline]
    pub(super) fn collapsed(&self, changed: usize) -> Result<Option<Vector>> {
        let items = self.items();
        let Some(kind) = items[changed].atom_kind() else { return Ok(None) };
        // Searching on from the last misfit makes filling a list in any order linear overall.
        let start = self.0.misfit.get().min(items.len());
        match (start..items.len()).chain((0..start).rev()).find(|&index| items[index].atom_kind() != Some(kind)) {
            Some(misfit) => {
                self.0.misfit.set(misfit);
                Ok(None)
            }
            None => Vector::from_atoms(kind, items).map(Some),
        }
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Some(items) = self.items.take() {
            deeper_regardless(|| drop(items));
        }
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        deeper_regardless(|| self.items().iter().fold(&mut f.debug_tuple(""), |tuple, item| tuple.field(item)).finish())
    }
}
