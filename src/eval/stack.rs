//! The arguments and locals of every call under way.

use std::mem;
use std::ops::{Index, IndexMut};

use super::atom::Atom;
use super::outcome::{Outcome, release};
use super::walk::Arguments;
use crate::value::Value;

/// Unlike a `Vec`, it writes a value straight into its slot, and drops one only if it owns something.
#[derive(Default)]
pub struct Stack {
    /// Those from `top` up own nothing.
    slots: Vec<Value>,
    top: usize,
}

impl Stack {
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.top
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Option<&Value> {
        self.slots.get(at)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, at: usize) -> Option<&mut Value> {
        self.slots.get_mut(at)
    }

    /// The values from `base` up.
    #[inline(always)]
    pub fn above(&self, base: usize) -> &[Value] {
        &self.slots[base..self.top]
    }

    /// The values below `base`, and those from there up.
    #[inline(always)]
    pub fn split(&mut self, base: usize) -> (&mut [Value], &mut [Value]) {
        self.slots[..self.top].split_at_mut(base)
    }

    #[inline(always)]
    pub fn push(&mut self, outcome: Outcome) {
        let top = self.top;
        self.top = top + 1;
        match self.slots.get_mut(top) {
            Some(slot) => outcome.write_over(slot),
            None => self.grow(outcome),
        }
    }

    #[cold]
    fn grow(&mut self, outcome: Outcome) {
        self.slots.push(outcome.into_value());
    }

    #[inline(always)]
    pub fn push_copy(&mut self, value: &Value) {
        self.push(Outcome::copy_of(value));
    }

    /// Pushes nil until there are `top` values.
    #[inline(always)]
    pub fn fill_to(&mut self, top: usize) {
        if top > self.slots.len() {
            std::hint::cold_path();
            self.slots.resize(top, Value::Nil);
        }
        for slot in &mut self.slots[mem::replace(&mut self.top, top)..top] {
            mem::forget(mem::take(slot));
        }
    }

    /// Pushes a list's item, or an atom itself.
    #[inline(always)]
    pub fn push_item(&mut self, list: &Value, position: usize) {
        #[inline(never)]
        fn any(list: &Value, position: usize) -> Outcome {
            match list {
                Value::List(list) if list.runs().is_none() => Outcome::copy_of(&list.items()[position]),
                Value::Vector(vector) if let Some(item) = Atom::item(vector, position) => item.into(),
                Value::List(_) | Value::Vector(_) => list.item(position).into(),
                atom => Outcome::copy_of(atom),
            }
        }
        match if let Value::Vector(vector) = list { Atom::item(vector, position) } else { None } {
            Some(Atom::Int(int)) => self.push(Outcome::Int(int)),
            Some(Atom::Float(bits)) => self.push(Outcome::Float(bits)),
            _ => self.push(any(list, position)),
        }
    }

    /// Takes everything from `base` up off.
    #[inline(always)]
    pub fn pop_to(&mut self, base: usize) {
        let top = mem::replace(&mut self.top, base);
        if top == base + 1 && matches!(self.slots.get(base), Some(Value::Nil | Value::Int(_) | Value::Float(_))) {
            return;
        }
        for slot in &mut self.slots[base..top] {
            release(slot);
        }
    }

    /// Takes everything from `base` up off, and gives it from the top down, as it was written in the source.
    #[inline]
    pub fn pop_arguments(&mut self, base: usize) -> Arguments {
        let (top, mut arguments) = (mem::replace(&mut self.top, base), Arguments::new());
        for slot in self.slots[base..top].iter_mut().rev() {
            arguments.push(mem::take(slot));
        }
        arguments
    }
}

impl Index<usize> for Stack {
    type Output = Value;

    #[inline(always)]
    fn index(&self, at: usize) -> &Value {
        &self.slots[at]
    }
}

impl IndexMut<usize> for Stack {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut Value {
        &mut self.slots[at]
    }
}
