//! The expression that the executor runs: a graph of item-wise steps over vectors of one length.

use smallvec::SmallVec;

use super::flat;
use super::kinds::result_kind;
use super::plan::{Form, plan};
use super::selection::Selection;
use crate::error::Result;
use crate::kernel::arith::Kernel;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{NULL, Storage};
use crate::kernel::op::{Comparison, Op};
use crate::value::{Kind, Value, Vector};

/// Past this many nodes a formula takes no more operations, since finding repeats is quadratic.
const MOST_NODES: usize = 4096;
/// The most ranges of consecutive values that membership tests one by one.
const MOST_RANGES: usize = 4;
/// Below this, a tolerant floor of an int's quotient is the exact one.
const EXACT_QUOTIENT: i64 = 1 << 40;

/// A node of a [`Formula`]: one value for each selected row. Equal computations give equal terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term(pub(super) usize);

pub struct Formula {
    pub(super) nodes: Vec<Node>,
    pub(super) selection: Selection,
}

pub(super) struct Node {
    pub source: Source,
    /// `None` for a symbol atom, whose code depends on what it meets.
    pub form: Option<Form>,
}

pub(super) enum Source {
    Constant(Value),
    /// An item for every row.
    Column(Vector),
    /// An item for every selected row.
    Selected(Vector),
    RowNumber,
    /// The items of a vector at a term's positions.
    Lookup(Vector, Term),
    /// A kernel, its lane and its operands.
    Step(Kernel, Storage, [Term; 3]),
    /// A term's stored ints under another kind.
    Alias(Term),
}

impl Formula {
    /// A formula over all of `len` rows.
    pub fn new(len: usize) -> Self {
        Self::over(Selection::all(len))
    }

    pub fn over(selection: Selection) -> Self {
        Self { nodes: Vec::with_capacity(16), selection }
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// Changes which rows the sinks see. No term so far may depend on the old choice.
    pub fn select(&mut self, selection: Selection) {
        self.selection = selection;
    }

    /// An atom, or a vector with an item for every row. `None` for anything else.
    pub fn input(&mut self, value: &Value) -> Option<Term> {
        match value {
            Value::Vector(vector) if vector.len() == self.selection.len() => {
                Some(self.add(Source::Column(vector.clone()), Some(Form::of_vector(vector))))
            }
            atom => atom.atom_kind().map(|_| self.constant(atom.clone())),
        }
    }

    pub(super) fn constant(&mut self, atom: impl Into<Value>) -> Term {
        let atom = atom.into();
        let form = Form::of_atom(&atom, None);
        self.add(Source::Constant(atom), form)
    }

    /// A vector with an item for every selected row.
    pub fn selected(&mut self, vector: &Vector) -> Result<Term> {
        // Blocks of selected rows do not start on words.
        let masked = self.selection.mask().is_some();
        let vector = if masked { vector.unpacked()? } else { vector.clone() };
        let form = Form::of_vector(&vector);
        Ok(self.add(if masked { Source::Selected(vector) } else { Source::Column(vector) }, Some(form)))
    }

    /// Each row's position among all rows.
    pub fn row_number(&mut self) -> Term {
        let bounds = Bounds::below(self.selection.len());
        let storage = bounds.int_storage().max(Storage::I32);
        self.add(Source::RowNumber, Some(Form { kind: Kind::Int, storage, bounds, constant: None }))
    }

    /// The items of `table` at `positions`, if those are ints known to lie within it.
    pub fn lookup(&mut self, table: &Vector, positions: Term) -> Result<Option<Term>> {
        let Some(form) = self.form(positions).filter(|form| form.kind == Kind::Int) else { return Ok(None) };
        if form.bounds.union(Bounds::below(table.len())) != Bounds::below(table.len()) || table.is_empty() {
            return Ok(None);
        }
        let (table, positions) = (table.unpacked()?.tabled()?, self.unpacked(positions));
        let form = Form::of_vector(&table);
        Ok(Some(self.add(Source::Lookup(table, positions), Some(form))))
    }

    pub fn kind(&self, term: Term) -> Kind {
        self.form(term).map_or(Kind::Symbol, |form| form.kind)
    }

    pub(super) fn form(&self, term: Term) -> Option<Form> {
        self.nodes[term.0].form
    }

    /// The bytes in one row of all the inputs.
    pub fn bytes_a_row(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| if let Source::Column(vector) = &node.source { vector.storage().bytes(64) / 64 } else { 0 })
            .sum()
    }

    /// `all&test`, for booleans. A test for a range merges with the last one in `all`, if that is of the same items.
    pub fn conjoin(&mut self, all: Term, test: Term) -> Option<Term> {
        if let Source::Step(Kernel::Logic(0b1000), _, [earlier, last, _]) = self.nodes[all.0].source
            && let Some(merged) = self.simplified(Op::Min, last, test)
        {
            return self.apply(Op::Min, &[earlier, merged]);
        }
        self.apply(Op::Min, &[all, test])
    }

    /// The atom that a term is for every row, if it is one.
    pub fn atom(&self, term: Term) -> Option<&Value> {
        if let Source::Constant(atom) = &self.nodes[term.0].source { Some(atom) } else { None }
    }

    /// The vector that a term's items are drawn from unchanged, if there is one.
    pub(super) fn origin(&self, term: Term) -> Option<&Vector> {
        match &self.nodes[term.0].source {
            Source::Column(vector) | Source::Selected(vector) | Source::Lookup(vector, _) => Some(vector),
            _ => None,
        }
    }

    fn add(&mut self, source: Source, form: Option<Form>) -> Term {
        let same = |node: &Node| match (&node.source, &source) {
            (Source::Column(a), Source::Column(b)) | (Source::Selected(a), Source::Selected(b)) => a.is_same(b),
            (Source::Lookup(a, at), Source::Lookup(b, also_at)) => a.is_same(b) && at == also_at,
            (Source::Constant(Value::Symbol(a)), Source::Constant(Value::Symbol(b))) => a == b,
            (Source::Constant(_), Source::Constant(_)) => form.is_some() && node.form == form,
            (Source::RowNumber, Source::RowNumber) => true,
            (Source::Step(a, lane, of), Source::Step(b, also_lane, also_of)) => {
                (of, a, lane) == (also_of, b, also_lane)
                    && node.form.map(|f| (f.kind, f.storage)) == form.map(|f| (f.kind, f.storage))
            }
            (Source::Alias(a), Source::Alias(b)) => a == b && node.form == form,
            _ => false,
        };
        Term(self.nodes.iter().position(same).unwrap_or_else(|| {
            self.nodes.push(Node { source, form });
            self.nodes.len() - 1
        }))
    }

    /// The term as a slice in `storage`, which must hold it. An atom is repeated. Not for a symbol atom.
    pub(super) fn stored(&mut self, term: Term, storage: Storage) -> Term {
        let form = self.form(term).expect("a symbol atom has no storage");
        if form.storage == storage && form.constant.is_none() {
            return term;
        }
        let (kind, bounds) =
            if storage == Storage::F64 { (Kind::Float, Bounds::ANY) } else { (form.kind, form.bounds) };
        let bounds = Bounds { nulls: form.bounds.nulls, ..bounds };
        let step = Source::Step(Kernel::Convert { nulls: form.bounds.nulls }, storage, [term; 3]);
        self.add(step, Some(Form { kind, storage, bounds, constant: None }))
    }

    /// The term as bytes if it is bits. Not for a symbol atom.
    pub(super) fn unpacked(&mut self, term: Term) -> Term {
        self.stored(term, self.form(term).map_or(Storage::I8, |form| form.storage.max(Storage::I8)))
    }

    /// A time's counts or a symbol's codes as ints, or ints as times. Not for a symbol atom.
    pub(super) fn with_kind(&mut self, term: Term, kind: Kind) -> Term {
        let form = self.form(term).expect("a symbol atom has no code");
        if form.kind == kind {
            return term;
        }
        let term = self.unpacked(term);
        let form = self.form(term).map(|form| Form { kind, ..form });
        self.add(Source::Alias(term), form)
    }

    /// Makes the bounds of an input exact.
    pub(super) fn tighten(&mut self, term: Term) {
        if let Node { source: Source::Column(vector) | Source::Selected(vector), form: Some(form) } =
            &mut self.nodes[term.0]
        {
            form.bounds = vector.exact_bounds();
        }
    }

    /// An operation on terms. `None` if it has no kernel for their kinds; plain application then gives the answer or
    /// the error. A term that is returned can be computed for any row without one.
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        if operands.len() != op.valence() || self.nodes.len() > MOST_NODES {
            return None;
        }
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        if op == Op::Choose {
            return self.choose(x, operands[1], y);
        } else if let (Some(a), Some(b)) = (self.atom(x), self.atom(y)) {
            return flat::atoms(op, a, b).map(|atom| self.constant(atom));
        } else if let Some(term) = self.simplified(op, x, y) {
            return Some(term);
        }
        let (a, b) = self.forms(x, y)?;
        let mut planned = plan(op, a, b)?;
        if planned.outgrows(a, b) {
            self.tighten(x);
            self.tighten(y);
            planned = plan(op, self.form(x)?, self.form(y)?)?;
        }
        let mut operand = |term| if self.atom(term).is_some() { term } else { self.stored(term, planned.lane) };
        let operands = [operand(x), operand(y), x];
        // A range has its atom built in, so only the slice is an operand.
        let slice = operands[usize::from(a.constant.is_some())];
        let operands = if let Kernel::Within { .. } = planned.kernel {
            [slice; 3]
        } else {
            [operands[0], operands[1], operands[0]]
        };
        let term = self.add(Source::Step(planned.kernel, planned.lane, operands), Some(planned.result));
        let narrowest = planned.result.bounds.int_storage();
        let shrinks = matches!(op, Op::Modulo | Op::Quotient)
            && narrowest < planned.result.storage
            && planned.result.kind != Kind::Float;
        Some(if shrinks { self.stored(term, narrowest) } else { term })
    }

    /// The forms of two operands, with symbols in one set of codes.
    fn forms(&self, x: Term, y: Term) -> Option<(Form, Form)> {
        let (codes_x, codes_y) = (self.origin(x), self.origin(y));
        if self.kind(x) == Kind::Symbol && codes_x.zip(codes_y).is_some_and(|(a, b)| !a.shares_codes(b)) {
            return None;
        }
        let form = |term, codes| self.form(term).or_else(|| Form::of_atom(self.atom(term)?, codes));
        Some((form(x, codes_y)?, form(y, codes_x)?))
    }

    /// Operations that need no step of their own, or that merge with the one before.
    fn simplified(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        let (a, b) = (self.form(x)?, self.form(y)?);
        match (op, &self.nodes[x.0].source, &self.nodes[y.0].source) {
            (Op::Floor | Op::Ceiling, ..) if a.kind == Kind::Int => Some(x),
            (Op::Fill, ..)
                if a.kind == b.kind
                    && b.storage <= Storage::I64
                    && b.kind != Kind::Symbol
                    && !b.bounds.nulls
                    && b.constant.is_none() =>
            {
                Some(y)
            }
            // `_ x%n` is how k3 divides ints.
            (Op::Floor, &Source::Step(Kernel::Floats(Op::Divide), _, [dividend, divisor, _]), _) => {
                let Source::Step(Kernel::Convert { .. }, _, [ints, ..]) = self.nodes[dividend.0].source else {
                    return None;
                };
                let small = self
                    .form(ints)
                    .is_some_and(|form| form.kind == Kind::Int && form.bounds.magnitude() < EXACT_QUOTIENT);
                let whole = matches!(self.atom(divisor), Some(Value::Int(1..EXACT_QUOTIENT)));
                (small && whole).then(|| self.apply(Op::Quotient, &[ints, divisor]))?
            }
            (
                Op::Min,
                &Source::Step(Kernel::Within { low, high, negated: false }, lane, operands),
                &Source::Step(Kernel::Within { low: also_low, high: also_high, negated: false }, _, also_operands),
            ) if operands == also_operands => {
                let float = |bits: i64| f64::from_bits(bits as u64);
                let tighter = |op: Op, a, b| {
                    if lane == Storage::F64 {
                        op.floats(float(a), float(b)).map(|x| x.to_bits() as i64)
                    } else {
                        Some(if op == Op::Min { a.min(b) } else { a.max(b) })
                    }
                };
                let kernel = Kernel::Within {
                    low: tighter(Op::Greatest, low, also_low)?,
                    high: tighter(Op::Min, high, also_high)?,
                    negated: false,
                };
                Some(self.add(Source::Step(kernel, lane, operands), Some(a)))
            }
            _ => None,
        }
    }

    fn choose(&mut self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        let (test, a, b) = (self.form(condition)?, self.form(yes)?, self.form(no)?);
        let kind =
            result_kind(Op::Choose, a.kind, b.kind).filter(|&kind| kind != Kind::Symbol && test.kind == Kind::Int)?;
        let lane = a.storage.max(b.storage).max(Storage::I8);
        let flags = if lane == Storage::Bytes { Storage::I8 } else { lane.min(Storage::I64) };
        let zero = self.constant(0i64);
        let condition = if test.storage > flags {
            self.apply(Op::Compare(Comparison::Unequal), &[condition, zero])?
        } else {
            condition
        };
        let operands = [self.stored(condition, flags), self.stored(yes, lane), self.stored(no, lane)];
        let bounds = if kind == Kind::Float { Bounds::ANY } else { a.bounds.union(b.bounds) };
        Some(self.add(
            Source::Step(Kernel::Choose, lane, operands),
            Some(Form { kind, storage: lane, bounds, constant: None }),
        ))
    }

    /// Whether each item is in `set`, if that is a few ranges of ints, times or codes of the term's kind.
    pub fn member(&mut self, term: Term, set: &Vector) -> Option<Term> {
        let form = self
            .form(term)
            .filter(|form| form.kind == set.kind() && form.kind != Kind::Float && form.constant.is_none())?;
        if set.len() > 256 {
            return None;
        }
        let code = |index| Form::of_atom(&set.get(index), self.origin(term))?.constant;
        let mut cells: SmallVec<i64, 8> = (0..set.len()).map(code).collect::<Option<_>>()?;
        cells.sort_unstable();
        let ranges = cells.chunk_by(|&a, &b| a != NULL && b.abs_diff(a) <= 1);
        if ranges.clone().count() > MOST_RANGES {
            return None;
        }
        let lane = form.storage.max(Storage::I8);
        let operands = [self.stored(term, lane); 3];
        let boolean = Form { kind: Kind::Int, storage: Storage::Bits, bounds: Bounds::BOOLEAN, constant: None };
        let mut any = None;
        for range in ranges {
            let kernel = Kernel::Within { low: range[0], high: range[range.len() - 1], negated: false };
            let within = self.add(Source::Step(kernel, lane, operands), Some(boolean));
            any = Some(any.map_or(Some(within), |any| self.apply(Op::Max, &[any, within]))?);
        }
        any
    }
}
