//! What one step of the walk gives.

use std::mem;
use std::rc::Rc;

use super::defer::{Deferred, Lazy};
use crate::fuse::short::Flat;
use crate::value::{Dict, Func, List, Sym, Unit, Value, Vector};

/// A value, or the work that will give it. Every payload is one word, so that the whole goes in two registers, where a
/// [`Value`] goes through memory.
///
/// The compiler drops an enum like this by a call. So the methods here take numbers and vectors in line, and leave the
/// rest to a second function.
#[derive(Clone)]
pub enum Outcome {
    Nil,
    Int(i64),
    /// Its bits.
    Float(u64),
    Char(u64),
    Symbol(u64),
    Date(i64),
    Span(i64),
    Timestamp(i64),
    Vector(Vector),
    List(List),
    Dict(Dict),
    Func(Func),
    /// Only a node that `feeds` gives this.
    Deferred(Rc<Deferred>),
}

impl From<Value> for Outcome {
    #[inline(always)]
    fn from(value: Value) -> Self {
        #[inline(never)]
        fn any(value: Value) -> Outcome {
            match value {
                Value::Nil => Outcome::Nil,
                Value::Int(int) => Outcome::Int(int),
                Value::Float(float) => Outcome::Float(float.to_bits()),
                Value::Char(byte) => Outcome::Char(byte.into()),
                Value::Symbol(symbol) => Outcome::Symbol(symbol.id().into()),
                Value::Time(Unit::Date, count) => Outcome::Date(count),
                Value::Time(Unit::Span, count) => Outcome::Span(count),
                Value::Time(Unit::Timestamp, count) => Outcome::Timestamp(count),
                Value::Vector(vector) => Outcome::Vector(vector),
                Value::List(list) => Outcome::List(list),
                Value::Dict(dict) => Outcome::Dict(dict),
                Value::Func(function) => Outcome::Func(function),
            }
        }
        let number = match value {
            Value::Vector(vector) => return Self::Vector(vector),
            Value::List(list) => return Self::List(list),
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float.to_bits()),
            other => return any(other),
        };
        mem::forget(value);
        number
    }
}

impl From<Outcome> for Lazy {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Deferred(work) => Self::Deferred(work),
            ready => Self::Ready(ready.into_value()),
        }
    }
}

impl Outcome {
    #[inline(always)]
    pub fn copy_of(value: &Value) -> Self {
        #[inline(never)]
        fn any(value: &Value) -> Outcome {
            match *value {
                Value::Char(byte) => Outcome::Char(byte.into()),
                Value::Symbol(symbol) => Outcome::Symbol(symbol.id().into()),
                Value::List(ref list) => Outcome::List(list.clone()),
                Value::Func(ref function) => Outcome::Func(function.clone()),
                _ => value.clone().into(),
            }
        }
        match *value {
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float.to_bits()),
            Value::Vector(ref vector) => Self::Vector(vector.clone()),
            Value::Nil => Self::Nil,
            _ => any(value),
        }
    }

    #[inline(always)]
    pub fn copy(&self) -> Self {
        match *self {
            Self::Int(int) => Self::Int(int),
            Self::Float(bits) => Self::Float(bits),
            _ => self.clone(),
        }
    }

    #[inline(always)]
    pub fn into_value(self) -> Value {
        let mut value = Value::Nil;
        self.write_over(&mut value);
        value
    }

    /// Puts the value in the place of one that owns nothing. Writing it there field by field spares the next read a stall.
    #[inline(always)]
    pub fn write_over(self, place: &mut Value) {
        #[inline(never)]
        fn any(outcome: Outcome, place: &mut Value) {
            let mut write = |value| mem::forget(mem::replace(place, value));
            match outcome {
                Outcome::Nil => write(Value::Nil),
                Outcome::Int(int) => write(Value::Int(int)),
                Outcome::Float(bits) => write(Value::Float(f64::from_bits(bits))),
                Outcome::Char(byte) => write(Value::Char(byte as u8)),
                Outcome::Symbol(id) => write(Value::Symbol(Sym::from_id(id as u32))),
                Outcome::Date(count) => write(Value::Time(Unit::Date, count)),
                Outcome::Span(count) => write(Value::Time(Unit::Span, count)),
                Outcome::Timestamp(count) => write(Value::Time(Unit::Timestamp, count)),
                Outcome::Vector(vector) => write(Value::Vector(vector)),
                Outcome::List(list) => write(Value::List(list)),
                Outcome::Dict(dict) => write(Value::Dict(dict)),
                Outcome::Func(function) => write(Value::Func(function)),
                Outcome::Deferred(_work) => unreachable!("only a node that feeds puts its work off"),
            }
        }
        match self {
            Self::Int(int) => mem::forget((self, mem::replace(place, Value::Int(int)))),
            Self::Float(bits) => mem::forget((self, mem::replace(place, Value::Float(f64::from_bits(bits))))),
            Self::Vector(vector) => mem::forget(mem::replace(place, Value::Vector(vector))),
            Self::Nil => mem::forget((self, mem::take(place))),
            other => any(other, place),
        }
    }

    #[inline(always)]
    pub fn discard(self) {
        #[inline(never)]
        fn any(outcome: Outcome) {
            drop(outcome);
        }
        match self {
            Self::Nil | Self::Int(_) | Self::Float(_) | Self::Char(_) | Self::Symbol(_) => mem::forget(self),
            Self::Vector(vector) => drop(vector),
            other => any(other),
        }
    }

    #[inline(always)]
    pub fn flat(&self) -> Flat<'_> {
        match *self {
            Self::Int(int) => Flat::Int(int),
            Self::Float(bits) => Flat::Float(bits),
            Self::Char(byte) => Flat::Char(byte),
            Self::Symbol(id) => Flat::Symbol(id),
            Self::Vector(ref vector) => Flat::Vector(vector),
            _ => Flat::Other,
        }
    }
}

/// Makes a value one that owns nothing.
#[inline(always)]
pub fn release(value: &mut Value) {
    #[inline(never)]
    fn any(value: &mut Value) {
        match mem::take(value) {
            Value::Vector(vector) => drop(vector),
            other => drop(other),
        }
    }
    if matches!(value, Value::Vector(_) | Value::List(_) | Value::Dict(_) | Value::Func(_)) {
        any(value);
    }
}
