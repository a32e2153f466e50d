//! The commonest verbs on vectors too short to fuse, where finding the loop costs more than running it.
//!
//! Each function is compiled for one operation and branches once on the storage, so that only the bounds are left to
//! work out. The kernels are those of [`super::plan`], and `None` leaves the work to it.

use fearless_simd::prelude::*;

use super::plan::{EXACT_DIVIDEND, float_range, int_bounds, int_range, truth_table, widens};
use super::{FUSED, flat};
use crate::kernel::arith::fold::{Fold, Total};
use crate::kernel::arith::{self, Kernel, Operand, compare, ints, math};
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::int_to_float;
use crate::kernel::item::{Int, Item, Items, Storage, with_int_type};
use crate::kernel::op::{Comparison, KnownOp, Op, known};
use crate::kernel::simd::line;
use crate::runtime::tuning::{self, FastPaths};
use crate::value::{Buffer, Kind, Sym, Value, Vector};

/// Up to this length a fold is a single block, and needs no executor.
pub const ONE_BLOCK: usize = 1024;
/// Up to this many floats are worked on without choosing the instructions for them.
const FEW_FLOATS: usize = 12;

/// A value as far as these functions care, in two registers.
#[derive(Clone, Copy)]
pub enum Flat<'a> {
    Other,
    Int(i64),
    /// Its bits.
    Float(u64),
    Char(u64),
    Symbol(u64),
    Vector(&'a Vector),
}

impl<'a> From<&'a Value> for Flat<'a> {
    #[inline(always)]
    fn from(value: &'a Value) -> Self {
        match *value {
            Value::Vector(ref vector) => Self::Vector(vector),
            Value::Int(int) => Self::Int(int),
            Value::Float(float) => Self::Float(float.to_bits()),
            Value::Char(byte) => Self::Char(byte.into()),
            Value::Symbol(symbol) => Self::Symbol(symbol.id().into()),
            _ => Self::Other,
        }
    }
}

#[inline(always)]
fn is_short(vector: &Vector) -> bool {
    (1..FUSED).contains(&vector.len()) && tuning::fast_paths() == FastPaths::Auto
}

/// Runs `ints` with `T` naming the type of an int storage, or else `bits`.
macro_rules! match_storage {
    ($storage:expr, $T:ident => $ints:expr, $bits:expr) => {
        if $storage == Storage::Bits { $bits } else { with_int_type!($storage, $T => $ints) }
    };
}

/// A dyad of which at least one side is a short vector.
#[inline(always)]
pub fn dyad<O: KnownOp>(x: Flat, y: Flat) -> Option<Vector> {
    match (x, y) {
        // `!` with a list on its right rotates.
        (_, Flat::Vector(_)) if O::OP == Op::Modulo => None,
        (Flat::Vector(a), Flat::Vector(b)) => pair::<O>(a, b),
        (Flat::Vector(vector), atom) => with_atom::<O, false>(vector, atom),
        (atom, Flat::Vector(vector)) => with_atom::<O, true>(vector, atom),
        _ => None,
    }
}

#[inline(never)]
fn pair<O: KnownOp>(a: &Vector, b: &Vector) -> Option<Vector> {
    let (len, op) = (a.len(), O::OP);
    let test = if let Op::Compare(test) = op { Some(test) } else { None };
    match (a.kind(), b.kind(), a.storage()) {
        _ if len != b.len() || !is_short(a) => None,
        (.., Storage::F64) if b.storage() == Storage::F64 => match (a.items().cast(), b.items().cast(), test) {
            (x, y, Some(test)) => compared::<f64>(test, x, y, len),
            (x, y, None) => floats(op, Side::Items(x), Side::Items(y), len),
        },
        (Kind::Int, Kind::Int, storage) if storage == b.storage() && op != Op::Divide => match_storage!(storage,
            T => match (a.padded::<T>()?, b.padded()?, test) {
                (x, y, Some(test)) => compared(test, x, y, len),
                (x, y, None) => arithmetic(op, (Side::Items(x), a.bounds()), (Side::Items(y), b.bounds()), len),
            },
            match truth_table(op) {
                Some(table) => logic(table, a, b),
                None => converted::<O>(a, b),
            }
        ),
        (Kind::Char, Kind::Char, _) => compared::<u8>(test?, a.padded()?, b.padded()?, len),
        _ => converted::<O>(a, b),
    }
}

#[inline(always)]
fn logic(table: u8, a: &Vector, b: &Vector) -> Option<Vector> {
    let (mut words, combine) = (Buffer::unfilled(a.len().div_ceil(64)).ok()?, compare::by_table(table));
    for ((out, &x), &y) in words.iter_mut().zip(a.items().cast()).zip(b.items().cast()) {
        *out = combine(x, y);
    }
    Some(words.into_bits(a.len()))
}

/// [`pair`] for numbers that must first be stored alike.
#[inline(never)]
fn converted<O: KnownOp>(a: &Vector, b: &Vector) -> Option<Vector> {
    let lane = a.storage().max(b.storage()).max(if O::OP == Op::Divide { Storage::F64 } else { Storage::I8 });
    let are_numbers = a.kind().is_number() && b.kind().is_number();
    are_numbers.then(|| pair::<O>(&a.stored_as(lane).ok()?, &b.stored_as(lane).ok()?))?
}

/// The atom is on the right, unless it `LEADS`.
#[inline(never)]
fn with_atom<O: KnownOp, const LEADS: bool>(vector: &Vector, atom: Flat) -> Option<Vector> {
    #[inline(always)]
    fn in_order<T>(leads: bool, vector: T, atom: T) -> (T, T) {
        if leads { (atom, vector) } else { (vector, atom) }
    }
    let (op, len) = (O::OP, is_short(vector).then_some(vector.len())?);
    let test = if let Op::Compare(test) = op { Some(if LEADS { test.flipped() } else { test }) } else { None };
    if let Items::F64(items) = vector.items() {
        let float = match atom {
            Flat::Float(bits) => f64::from_bits(bits),
            Flat::Int(int) => int_to_float(int),
            _ => return None,
        };
        let (x, y) = in_order(LEADS, Side::Items(items), Side::Atom(float));
        return match test {
            Some(test) => within::<f64>(float_range(test, false, float), vector.padded()?, len),
            None => floats(op, x, y, len),
        };
    }
    let int = match (vector.kind(), atom, test) {
        (Kind::Int, Flat::Int(int), _) if op != Op::Divide => int,
        (Kind::Int, Flat::Int(_) | Flat::Float(_), _) => return widened::<O, LEADS>(vector, atom, Storage::F64),
        (Kind::Char, Flat::Char(byte), Some(test)) => {
            return within::<u8>(int_range(test, false, byte as i64), vector.padded()?, len);
        }
        (Kind::Symbol, Flat::Symbol(id), Some(Comparison::Equal)) => vector.code_of(Sym::from_id(id as u32)),
        _ => return None,
    };
    match_storage!(vector.storage(), T => match (test, T::try_narrow(int)) {
        (Some(test), _) => within::<T>(int_range(test, false, int), vector.padded()?, len),
        (_, Some(narrow)) => {
            let items = (Side::Items(vector.padded()?), vector.bounds());
            let (x, y) = in_order(LEADS, items, (Side::Atom(narrow), Bounds::only(int)));
            arithmetic(op, x, y, len)
        }
        _ => widened::<O, LEADS>(vector, atom, Bounds::only(int).int_storage()),
    }, widened::<O, LEADS>(vector, atom, Storage::I8))
}

#[inline(never)]
fn widened<O: KnownOp, const LEADS: bool>(vector: &Vector, atom: Flat, lane: Storage) -> Option<Vector> {
    with_atom::<O, LEADS>(&vector.stored_as(lane).ok()?, atom)
}

/// An operand. A slice may go on past the items, as [`Vector::padded`] does.
#[derive(Clone, Copy)]
enum Side<'a, T> {
    Items(&'a [T]),
    Atom(T),
}

impl<'a, T: Item> Side<'a, T> {
    #[inline(always)]
    fn operand(self) -> Operand<'a> {
        match self {
            Self::Items(items) => Operand::Items(T::wrap(items)),
            Self::Atom(atom) => Operand::Scalar(T::wrap(&[atom]).int(0)),
        }
    }

    /// Saying how long a slice is spares the checks of each position.
    #[inline(always)]
    fn first(self, len: usize) -> Option<Self> {
        if let Self::Items(items) = self { items.get(..len).map(Self::Items) } else { Some(self) }
    }

    #[inline(always)]
    fn at(self, index: usize) -> T {
        match self {
            Self::Items(items) => items[index],
            Self::Atom(atom) => atom,
        }
    }
}

/// `len` items that `fill` writes.
#[inline(always)]
fn filled<T: Item>(len: usize, fill: impl FnOnce(&mut [T])) -> Option<Vector> {
    let mut out = Buffer::unfilled(len).ok()?;
    fill(&mut out);
    Some(out.into())
}

#[inline(always)]
fn compared<T: Item>(test: Comparison, a: &[T], b: &[T], len: usize) -> Option<Vector> {
    let mut words = Buffer::unfilled(len.div_ceil(64)).ok()?;
    compare::pairs(test, false, T::wrap(a), T::wrap(b), &mut words);
    Some(words.into_bits(len))
}

#[inline(always)]
fn within<T: Item>(range: Kernel, items: &[T], len: usize) -> Option<Vector> {
    let Kernel::Within { low, high, negated } = range else { return None };
    let mut words = Buffer::unfilled(len.div_ceil(64)).ok()?;
    compare::within(T::wrap(items), low, high, negated, &mut words);
    Some(words.into_bits(len))
}

#[inline(always)]
fn floats(op: Op, a: Side<f64>, b: Side<f64>, len: usize) -> Option<Vector> {
    let mut buffer = Buffer::<f64>::unfilled(len).ok()?;
    let (out, a, b) = (&mut buffer[..len], a.first(len)?, b.first(len)?);
    if len <= FEW_FLOATS && op != Op::Modulo {
        #[inline(always)]
        fn result(op: Op, a: Side<f64>, b: Side<f64>, at: usize) -> f64 {
            op.floats(a.at(at), b.at(at)).unwrap_or(f64::NAN)
        }
        // Counting to a constant keeps the compiler from preparing for a long loop.
        for at in (0..FEW_FLOATS).step_by(2).take_while(|at| at + 2 <= len) {
            [out[at], out[at + 1]] = [result(op, a, b, at), result(op, a, b, at + 1)];
        }
        if len % 2 == 1 {
            out[len - 1] = result(op, a, b, len - 1);
        }
    } else {
        arith::floats(op, a.operand(), b.operand(), out);
    }
    Some(buffer.into())
}

#[inline(always)]
fn arithmetic<T: Int>(
    op: Op,
    (a, own): (Side<T>, Bounds),
    (b, other): (Side<T>, Bounds),
    len: usize,
) -> Option<Vector> {
    let (bounds, nulls) = (int_bounds(op, own, other), own.nulls || other.nulls);
    let (x, y, most) = (a.operand(), b.operand(), bounds.magnitude());
    let out = match (op, y) {
        (Op::Modulo, Operand::Scalar(divisor @ 1..EXACT_DIVIDEND)) if own.magnitude() < EXACT_DIVIDEND => {
            filled(len, |out| ints::divide_by::<T>(op, x.items().cast(), divisor, out, nulls))?
        }
        (Op::Modulo, _) => return None,
        _ if most <= T::MAX.into() && len <= T::LANES && !nulls => one_line(op, a, b, len)?,
        _ if most <= T::MAX.into() => filled(
            len,
            #[inline(always)]
            |out| ints::apply::<T>(op, x, y, out, nulls),
        )?,
        // Loose bounds may cost some width, but not that of 64 bits.
        _ if size_of::<T>() < 4 && widens(op) && !nulls => filled(
            len,
            #[inline(always)]
            |out| ints::widening::<T>(op, x, y, out),
        )?,
        _ => return None,
    };
    flat::shrunk(op, out.with_bounds(bounds)).ok()
}

/// Ints without nulls that fit in one line need no loop.
#[inline(always)]
fn one_line<T: Int>(op: Op, a: Side<T>, b: Side<T>, len: usize) -> Option<Vector> {
    #[inline(always)]
    fn load<S: Simd, T: Int>(simd: S, side: Side<T>) -> T::Line<S> {
        match side {
            Side::Items(items) => line(simd, items, 0),
            Side::Atom(atom) => T::Line::splat(simd, atom),
        }
    }
    let mut out = Buffer::<T>::unfilled(T::LANES).ok()?;
    let (simd, lanes) = (crate::kernel::simd::baseline(), &mut out[..]);
    let (a, b) = (load(simd, a), load(simd, b));
    match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        _ => return None,
    }
    .store_slice(lanes);
    out.truncate(len);
    Some(out.into())
}

/// A monad on a short vector.
pub fn monad(op: Op, vector: &Vector) -> Option<Vector> {
    let len = is_short(vector).then_some(vector.len())?;
    match (op, vector.items()) {
        (Op::Not, Items::Bits(bits)) => {
            Some(Buffer::collect(bits.words().iter().map(|word| !word)).ok()?.into_bits(len))
        }
        (Op::Not, _) if vector.kind() == Kind::Int => with_atom::<known::Equal, false>(vector, Flat::Int(0)),
        (Op::Negate, _) if vector.kind() == Kind::Int => with_atom::<known::Subtract, true>(vector, Flat::Int(0)),
        (Op::Floor, Items::F64(items)) => {
            Some(filled(len, |out| math::round_to_ints(items, false, out))?.with_bounds(Bounds::ANY))
        }
        (Op::Math(function), Items::F64(items)) => filled(len, |out| math::apply(function, items, out)),
        (Op::Negate | Op::Abs | Op::Reciprocal, items @ Items::F64(_)) => {
            filled(len, |out| arith::floats(op, Operand::Items(items), Operand::Items(items), out))
        }
        _ => None,
    }
}

/// `+/`, `*/`, `&/` or `|/` of one block of numbers, if none is null.
#[inline(always)]
pub fn total(fold: Fold, vector: &Vector) -> Option<Flat<'static>> {
    let (total, missing) = match vector.kind() {
        _ if !(1..=ONE_BLOCK).contains(&vector.len()) => return None,
        Kind::Int => {
            let (total, missing) =
                i64::of(fold, vector.items(), vector.known_bounds().is_none_or(|bounds| bounds.nulls));
            (Flat::Int(total), missing)
        }
        Kind::Float => {
            let (total, missing) = f64::of(fold, vector.items(), true);
            (Flat::Float(total.settled(fold).to_bits()), missing)
        }
        _ => return None,
    };
    (missing == 0).then_some(total)
}
