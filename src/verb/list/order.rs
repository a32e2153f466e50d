//! When two values are the same, and which comes first.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::error::Result;
use crate::kernel::item::{Items, Storage};
use crate::kernel::op;
use crate::kernel::simd::vectorized;
use crate::runtime::deeper_regardless;
use crate::value::{Dict, Function, Kind, List, Value, Vector};

/// From this length, vectors that are stored differently are converted before they are compared.
const LONG: usize = 64;

/// How floats are told apart. Either way all nulls are equal, and so are the two zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equality {
    Exact,
    Tolerant,
}

/// `x~y`: the same types and structure, and floats within tolerance.
#[inline]
pub fn matches(x: &Value, y: &Value) -> bool {
    Equality::Tolerant.holds(x, y)
}

/// [`matches`] without tolerance, as grouping and join keys have it.
#[inline]
pub fn identical(x: &Value, y: &Value) -> bool {
    Equality::Exact.holds(x, y)
}

/// Whether an item of a list is missing: its type's null, nil or the empty string.
pub fn is_null(item: &Value) -> bool {
    match item.atom_kind() {
        Some(kind) => identical(item, &kind.null()),
        None => matches!(item, Value::Nil) || item.as_text().is_some_and(<[u8]>::is_empty),
    }
}

/// The pairs of containers that one comparison has found equal at some cost. A value can hold the same part in
/// exponentially many places, and a comparison cannot be interrupted, so each such pair is walked once.
#[derive(Default)]
struct Walk {
    steps: usize,
    equal: BTreeSet<[(usize, usize); 2]>,
}

impl Walk {
    /// The number of containers inside a pair that makes it worth remembering.
    const COSTLY: usize = 256;

    /// `same` if the pair is known to be equal, or else what `inside` finds.
    fn enter<R: PartialEq>(&mut self, pair: [&Value; 2], same: R, inside: impl FnOnce(&mut Self) -> R) -> R {
        let [Some(x), Some(y)] = pair.map(place) else { return inside(self) };
        if self.equal.contains(&[x, y]) {
            return same;
        }
        let start = self.steps;
        self.steps += 1;
        let found = deeper_regardless(|| inside(self));
        if found == same && self.steps - start >= Self::COSTLY {
            self.equal.insert([x, y]);
            self.steps = start + 1;
        }
        found
    }
}

/// Where the contents lie, and their count, for a value that may hold other containers.
fn place(value: &Value) -> Option<(usize, usize)> {
    match value {
        Value::List(list) if list.runs().is_none() => Some((list.items().as_ptr().addr(), list.len())),
        Value::Dict(dict) => Some((std::ptr::from_ref(dict.entries()).addr(), 0)),
        Value::Func(function) => Some((std::ptr::from_ref::<Function>(function).addr(), 0)),
        _ => None,
    }
}

impl Equality {
    #[inline]
    pub fn holds(self, x: &Value, y: &Value) -> bool {
        self.values(x, y, &mut Walk::default())
    }

    fn values(self, x: &Value, y: &Value, walk: &mut Walk) -> bool {
        match (x, y) {
            (Value::Nil, Value::Nil) => true,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => self.floats(*a, *b),
            (Value::Char(a), Value::Char(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Time(unit, a), Value::Time(other, b)) => unit == other && a == b,
            (Value::Vector(a), Value::Vector(b)) => self.vectors(a, b),
            (Value::List(a), Value::List(b)) => a.is_same(b) || walk.enter([x, y], true, |walk| self.lists(a, b, walk)),
            (Value::Dict(a), Value::Dict(b)) => a.is_same(b) || walk.enter([x, y], true, |walk| self.dicts(a, b, walk)),
            (Value::Func(a), Value::Func(b)) => {
                a.is_same(b) || walk.enter([x, y], true, |walk| self.functions(a, b, walk))
            }
            _ => false,
        }
    }

    /// Whether an item of one list equals an item of another. Runs are not unpacked for this.
    #[inline]
    pub fn items(self, x: &Value, at: usize, y: &Value, other: usize) -> bool {
        match (Part::of_item(x, at), Part::of_item(y, other)) {
            (Some(a), Some(b)) => self.parts(&a, &b),
            (None, None) => self.holds(&x.item(at), &y.item(other)),
            _ => false,
        }
    }

    #[inline(always)]
    fn floats(self, a: f64, b: f64) -> bool {
        match self {
            Self::Exact => (a == b) | (a.is_nan() & b.is_nan()),
            Self::Tolerant => op::equal(a, b),
        }
    }

    #[inline]
    fn vectors(self, a: &Vector, b: &Vector) -> bool {
        a.is_same(b) || self.parts(&Part::whole(a), &Part::whole(b))
    }

    #[inline]
    pub(super) fn parts(self, a: &Part, b: &Part) -> bool {
        match (a.text(), b.text()) {
            _ if a.vector.kind() != b.vector.kind() || a.range.len() != b.range.len() => false,
            (Some(a), Some(b)) => a.last() == b.last() && a == b,
            _ => self.cells(a, b),
        }
    }

    /// Whether equally long parts of one kind have equal items.
    fn cells(self, a: &Part, b: &Part) -> bool {
        let (x, y) = (a.vector, b.vector);
        let same_codes = x.kind() != Kind::Symbol || x.shares_codes(y);
        match (a.items(), b.items()) {
            (Some(Items::F64(a)), Some(Items::F64(b))) => vectorized!({
                let all =
                    |(a, b): (&[f64], &[f64])| a.iter().zip(b).fold(true, |all, (&a, &b)| all & self.floats(a, b));
                a.chunks(64).zip(b.chunks(64)).all(all)
            }),
            (Some(a), Some(b)) if same_codes && a.storage() == b.storage() => a.cast::<u8>() == b.cast::<u8>(),
            _ if a.range.len() >= LONG
                && a.range.len() == x.len()
                && b.range.len() == y.len()
                && let Ok(same) = same_cells(x, y) =>
            {
                same
            }
            _ if same_codes => a.cells().eq(b.cells()),
            _ => a.cells().zip(b.cells()).all(|(a, b)| x.decode(a) == y.decode(b)),
        }
    }

    fn lists(self, a: &List, b: &List, walk: &mut Walk) -> bool {
        match (a.runs(), b.runs()) {
            _ if a.len() != b.len() => false,
            (Some(a), Some(b)) => a.offsets == b.offsets && self.vectors(&a.flat, &b.flat),
            (None, None) => self.all(a.items(), b.items(), walk),
            _ => (0..a.len()).all(|index| self.values(&a.get(index), &b.get(index), walk)),
        }
    }

    fn all(self, a: &[Value], b: &[Value], walk: &mut Walk) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.values(a, b, walk))
    }

    fn dicts(self, a: &Dict, b: &Dict, walk: &mut Walk) -> bool {
        let attributes = |a: &Option<Dict>, b: &Option<Dict>, walk: &mut Walk| match (a, b) {
            (Some(a), Some(b)) => self.values(&a.clone().into(), &b.clone().into(), walk),
            _ => a.iter().chain(b).all(Dict::is_empty),
        };
        let mut entries = a.entries().values().zip(b.entries().values());
        a.keys().eq(b.keys())
            && entries
                .all(|(a, b)| self.values(&a.value, &b.value, walk) && attributes(&a.attributes, &b.attributes, walk))
    }

    fn functions(self, a: &Function, b: &Function, walk: &mut Walk) -> bool {
        let ((label, parts), (other_label, other_parts)) = (anatomy(a), anatomy(b));
        label == other_label && self.all(&parts, &other_parts, walk)
    }
}

/// Whether two equally long vectors of ints, times or symbols have the same items, once stored alike.
fn same_cells(x: &Vector, y: &Vector) -> Result<bool> {
    let y = if x.kind() == Kind::Symbol { y.codes_as_in(x)? } else { y.clone() };
    let storage = x.storage().max(y.storage());
    Ok(x.stored_as(storage)?.items().cast::<u8>() == y.stored_as(storage)?.items().cast::<u8>())
}

/// What tells a function from others: some text, and the values inside it.
pub(super) fn anatomy(function: &Function) -> (&[u8], Vec<Value>) {
    match function {
        Function::Primitive(primitive) => (primitive.name.as_bytes(), Vec::new()),
        Function::Lambda(lambda) => (&lambda.source, lambda.captured.clone()),
        Function::Derived(adverb, operand) => (adverb.glyph().as_bytes(), vec![operand.clone()]),
        Function::Composition(outer, inner) => (b"()", vec![outer.clone(), inner.clone()]),
        Function::Projection(function, arguments) => {
            // Holes at the end are implied: `f[1]` is `f[1;]`.
            let given = arguments.iter().enumerate().flat_map(|(at, given)| Some([at.into(), given.clone()?]));
            (b"[]", std::iter::once(function.clone()).chain(given.flatten()).collect())
        }
    }
}

/// A vector that is an item of a list, where it lies.
pub(super) struct Part<'a> {
    pub vector: &'a Vector,
    pub range: Range<usize>,
}

impl<'a> Part<'a> {
    #[inline]
    pub fn whole(vector: &'a Vector) -> Self {
        Self { vector, range: 0..vector.len() }
    }

    /// The item of `list` at `index`, if it is a vector.
    #[inline]
    pub fn of_item(list: &'a Value, index: usize) -> Option<Self> {
        let Value::List(list) = list else { return None };
        match list.runs() {
            Some(runs) => Some(Self { vector: &runs.flat, range: runs.range(index) }),
            None => match &list.items()[index] {
                Value::Vector(vector) => Some(Self::whole(vector)),
                _ => None,
            },
        }
    }

    /// The stored items, unless they are some bits out of more.
    #[inline]
    pub fn items(&self) -> Option<Items<'a>> {
        let sliceable = self.vector.storage() != Storage::Bits || self.range == (0..self.vector.len());
        sliceable.then(|| self.vector.items().slice(self.range.clone()))
    }

    #[inline]
    pub fn text(&self) -> Option<&'a [u8]> {
        (self.vector.kind() == Kind::Char).then(|| &self.vector.items().cast()[self.range.clone()])
    }

    pub fn cells(&self) -> impl Iterator<Item = i64> + use<'a> {
        let items = self.vector.items();
        self.range.clone().map(move |index| items.int(index))
    }
}

/// The order of grade, which is exact and total. Numbers go by size with nulls first, symbols by text, and lists item
/// by item; an atom comes just before the list of itself. Atoms of different types go by their type numbers.
#[inline]
pub fn compare(x: &Value, y: &Value) -> Ordering {
    order(x, y, &mut Walk::default())
}

fn order(x: &Value, y: &Value, walk: &mut Walk) -> Ordering {
    walk.enter([x, y], Ordering::Equal, |walk| order_contents(x, y, walk))
}

fn order_contents(x: &Value, y: &Value, walk: &mut Walk) -> Ordering {
    match (x, y) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Char(a), Value::Char(b)) => a.cmp(b),
        (Value::Symbol(a), Value::Symbol(b)) => a.cmp(b),
        (Value::Time(unit, a), Value::Time(other, b)) if unit == other => a.cmp(b),
        (Value::Dict(a), Value::Dict(b)) => a.keys().cmp(b.keys()).then_with(|| in_turn(a.values(), b.values(), walk)),
        (Value::Func(a), Value::Func(b)) => {
            let ((label, parts), (other_label, other_parts)) = (anatomy(a), anatomy(b));
            label.cmp(other_label).then_with(|| in_turn(parts.iter(), other_parts.iter(), walk))
        }
        (Value::Vector(a), Value::Vector(b)) if a.kind() == b.kind() => match (a.items(), b.items()) {
            (Items::Bytes(a), Items::Bytes(b)) => a.cmp(b),
            _ if matches!(a.kind(), Kind::Int | Kind::Time(_)) => a.ints().cmp(b.ints()),
            _ => in_turn(x.iter(), y.iter(), walk),
        },
        _ if x.is_atom() && y.is_atom() => match (x.as_float(), y.as_float()) {
            (Some(a), Some(b)) => a.partial_cmp(&b).unwrap_or_else(|| b.is_nan().cmp(&a.is_nan())),
            _ => Ordering::Equal,
        }
        .then(x.type_code().cmp(&y.type_code())),
        _ => in_turn(x.iter(), y.iter(), walk)
            .then(y.is_atom().cmp(&x.is_atom()))
            .then(x.type_code().cmp(&y.type_code())),
    }
}

/// Lexicographic order.
fn in_turn<V: std::borrow::Borrow<Value>>(
    a: impl ExactSizeIterator<Item = V>,
    b: impl ExactSizeIterator<Item = V>,
    walk: &mut Walk,
) -> Ordering {
    let lengths = a.len().cmp(&b.len());
    deeper_regardless(|| a.zip(b).map(|(a, b)| order(a.borrow(), b.borrow(), walk)).find(|order| order.is_ne()))
        .unwrap_or(lengths)
}
