//! Verbs on long vectors, put off until it is known what becomes of their result.
//!
//! When a verb's operand is long and its result goes straight to another verb, the walker makes a [`Deferred`] rather
//! than a vector. The verb that ends the chain picks the sink: a fold (`+/a*b+c`), a compress (`x@&x>c`), a fold by
//! group (`+/'v@=k`), a sort (`x@<x`) or a store. Only what cannot fail is put off, so errors keep their order.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Interpreter;
use super::walk::Arguments;
use crate::error::Result;
use crate::fuse::aggregate::{Aggregate, Aggregator};
use crate::fuse::{self, Formula, Term};
use crate::kernel::arith::fold::Fold;
use crate::kernel::item::Storage;
use crate::kernel::op::Op;
use crate::runtime::{memory, tuning};
use crate::value::{Adverb, Function, Kind, Value, Vector};
use crate::verb::itemwise::{self, aggregate};
use crate::verb::list::{search, select, shape, sort, tally};

/// The longest chain of verbs that is put off.
const MAX_CHAIN: usize = 100;
/// The most ints that `_lin` looks for within a chain.
const MAX_MEMBERS: usize = 4;
/// From this many rows, a function of each group is worth planning as a query.
const QUERIED_ROWS: usize = 512;

/// A value, or the work that will give it.
#[derive(Clone)]
pub enum Lazy {
    Ready(Value),
    Deferred(Rc<Deferred>),
}

pub type Operands = SmallVec<Lazy, 3>;

pub struct Deferred {
    work: Work,
    /// The kind and the length of what item-wise work gives.
    items: Option<(Kind, usize)>,
    chain: usize,
    done: OnceCell<Value>,
}

enum Work {
    ItemWise(Op, Vec<Lazy>),
    /// `ints _lin few`.
    Member(Lazy, Vector),
    /// `!n`.
    Count(usize),
    /// `&mask`, with its verb.
    Where(Value, Lazy),
    /// `x@&mask`.
    Compress(Lazy, Lazy),
    /// `<x` or `>x`, with its verb.
    Grade(Value, Value),
    /// `=keys`, with its verb, and what it indexes if anything.
    Group(Value, Value, Option<Value>),
}

/// Whether a vector is worth putting work off for.
#[inline(always)]
pub fn is_long(vector: &Vector) -> bool {
    tuning::pays(vector.len(), fuse::FUSED) && !vector.is_empty()
}

impl Lazy {
    fn new(work: Work, items: Option<(Kind, usize)>, chain: usize) -> Self {
        Self::Deferred(Rc::new(Deferred { work, items, chain, done: OnceCell::new() }))
    }

    pub fn ready(&self) -> Option<&Value> {
        match self {
            Self::Ready(value) => Some(value),
            Self::Deferred(deferred) => deferred.done.get(),
        }
    }

    /// Whether this is a long vector, or work that was put off.
    pub fn is_long(&self) -> bool {
        self.ready().is_none_or(|value| matches!(value, Value::Vector(vector) if is_long(vector)))
    }

    fn work(&self) -> Option<&Work> {
        if let Self::Deferred(deferred) = self { Some(&deferred.work) } else { None }
    }

    /// The kind of an atom or of a vector's items.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Ready(value) => value.kind(),
            Self::Deferred(deferred) => deferred.items.map(|(kind, _)| kind),
        }
    }

    /// The length of a list, or of item-wise work.
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::Ready(value) => value.list_len(),
            Self::Deferred(deferred) => deferred.items.map(|(_, len)| len),
        }
    }

    pub fn is_atom(&self) -> bool {
        matches!(self, Self::Ready(value) if value.is_atom())
    }

    fn chain(&self) -> usize {
        if let (Self::Deferred(deferred), None) = (self, self.ready()) { deferred.chain } else { 0 }
    }

    fn is_boolean(&self) -> bool {
        match (self.ready(), self.work()) {
            (Some(Value::Vector(vector)), _) => vector.storage() == Storage::Bits,
            (_, Some(Work::ItemWise(Op::Compare(_) | Op::CompareKnown(_) | Op::Not | Op::IsNull, _))) => true,
            (_, Some(Work::Member(..))) => true,
            (_, Some(Work::ItemWise(Op::Min | Op::Max, both))) => {
                self.chain() < 12 && both.iter().all(Self::is_boolean)
            }
            _ => false,
        }
    }

    /// An item-wise verb, if it cannot fail on these operands and one is a vector.
    pub fn item_wise(op: Op, operands: &[Self]) -> Option<Self> {
        let kinds = operands.iter().map(Self::kind).collect::<Option<SmallVec<_, 3>>>()?;
        let kind = match (op, &kinds[..]) {
            // An atom chooses a whole branch, which may be an atom.
            (Op::Choose, &[Kind::Int, yes, no]) if !operands[0].is_atom() => (yes == no).then_some(yes),
            (Op::Choose, _) => None,
            _ => fuse::result_kind(op, kinds[0], kinds[kinds.len() - 1]),
        }?;
        let mut lengths = operands.iter().filter_map(Self::len);
        let len = lengths.next().filter(|&len| len > 0 && lengths.all(|other| other == len))?;
        let chain = 1 + operands.iter().map(Self::chain).max()?;
        (chain <= MAX_CHAIN).then(|| Self::new(Work::ItemWise(op, operands.to_vec()), Some((kind, len)), chain))
    }
}

/// `function` on its operands, if that can be put off.
fn put_off(function: &Value, operands: &[Lazy]) -> Option<Lazy> {
    if let Some(op) = itemwise::operation(function, operands.len(), operands.last()?.is_atom()) {
        return Lazy::item_wise(op, operands);
    } else if let ("_lin", [x, Lazy::Ready(Value::Vector(set))]) = (function.as_primitive()?.name, operands) {
        let ints = x.kind() == Some(Kind::Int) && set.kind() == Kind::Int;
        let len = x.len().filter(|_| ints && (1..=MAX_MEMBERS).contains(&set.len()) && x.chain() < MAX_CHAIN)?;
        return Some(Lazy::new(Work::Member(x.clone(), set.clone()), Some((Kind::Int, len)), x.chain() + 1));
    }
    let [x] = operands else { return None };
    let work = match (function.as_primitive()?.name, x.ready()) {
        ("!:", Some(&Value::Int(count @ 1..))) => {
            let len = usize::try_from(count).ok().filter(|&len| memory::reserve::<i64>(len).is_ok())?;
            return Some(Lazy::new(Work::Count(len), Some((Kind::Int, len)), 0));
        }
        ("&:", _) if x.is_boolean() => Work::Where(function.clone(), x.clone()),
        ("<:" | ">:", Some(list @ Value::Vector(_))) => Work::Grade(function.clone(), list.clone()),
        ("=:", Some(keys @ Value::Vector(_))) => Work::Group(function.clone(), keys.clone(), None),
        _ => return None,
    };
    Some(Lazy::new(work, None, 0))
}

impl Interpreter {
    /// Applies a function or indexes a list, leaving undone what can be.
    pub(super) fn apply_lazily(&mut self, head: &Value, operands: Operands) -> Result<Lazy> {
        if let Some(deferred) = put_off(head, &operands) {
            return Ok(deferred);
        } else if let Some(result) = self.sink(head, &operands)? {
            return Ok(result);
        } else if let Some(result) = self.inline_call(head, &operands) {
            return Ok(result);
        }
        let mut arguments = self.force_all(operands)?;
        self.apply_value(head, &mut arguments).map(Lazy::Ready)
    }

    /// `head` on work that was put off, where the two are done better together.
    fn sink(&mut self, head: &Value, operands: &[Lazy]) -> Result<Option<Lazy>> {
        let [operand @ Lazy::Deferred(deferred)] = operands else { return Ok(None) };
        let indexes = |other: &Lazy| !head.is_atom() && other.len() == head.list_len();
        Ok(match (&deferred.work, head) {
            _ if operand.ready().is_some() => None,
            (Work::Where(_, mask), _) if indexes(mask) => {
                Some(Lazy::new(Work::Compress(Lazy::Ready(head.clone()), mask.clone()), None, 0))
            }
            (Work::Grade(verb, Value::Vector(graded)), Value::Vector(list)) if list.is_same(graded) => {
                Some(Lazy::Ready(sort::sorted(head, verb.as_primitive().is_some_and(|verb| verb.name == ">:"))?))
            }
            (Work::Group(verb, keys, None), Value::Vector(list)) if list.len() == keys.count() => {
                Some(Lazy::new(Work::Group(verb.clone(), keys.clone(), Some(head.clone())), None, 0))
            }
            (Work::Group(_, keys, values), _)
                if let Some(Function::Derived(Adverb::Each, each)) = head.as_function() =>
            {
                self.each_group(each, keys, values.as_ref())?.map(Lazy::Ready)
            }
            (Work::ItemWise(..) | Work::Member(..) | Work::Count(_), _) => {
                self.fold_fused(head, operand, None)?.map(Lazy::Ready)
            }
            (Work::Compress(list, mask), _) => self.fold_fused(head, list, Some(mask))?.map(Lazy::Ready),
            _ => None,
        })
    }

    /// `function'values@=keys`, or without values `function'=keys`, if there is a way that makes no groups.
    fn each_group(&mut self, function: &Value, keys: &Value, values: Option<&Value>) -> Result<Option<Value>> {
        let aggregate = aggregate::recognise(function);
        let tallied = match (aggregate, values) {
            (Some(Aggregate::Count), _) => tally::sizes(keys)?,
            (Some(Aggregate::Verb(Fold::Sum)), Some(Value::Vector(values))) => tally::sums(values, keys)?,
            _ => None,
        };
        match values.or((aggregate == Some(Aggregate::Count)).then_some(keys)) {
            Some(values) if tallied.is_none() && tuning::pays(keys.count(), QUERIED_ROWS) => {
                crate::query::select::each_group(self, function, values, keys)
            }
            _ => Ok(tallied.map(Value::Vector)),
        }
    }

    /// An aggregate of the items of `list`, or of those where `mask` holds.
    fn fold_fused(&mut self, function: &Value, list: &Lazy, mask: Option<&Lazy>) -> Result<Option<Value>> {
        let (Some(aggregate), Some(len)) = (aggregate::recognise(function), list.len()) else { return Ok(None) };
        let mut builder = Builder::new(len);
        if let Some(mask) = mask {
            let Value::Vector(mask) = self.force(mask.clone())? else { return Ok(None) };
            let selection = select::as_mask(&mask)?.map(fuse::Selection::of);
            let Some(selection) = selection.filter(|selection| selection.count() > 0) else { return Ok(None) };
            builder.formula.select(selection);
        }
        // Counting reads no items, and the work that was asked for is still to be done.
        let counts = aggregate == Aggregate::Count;
        let Some(term) = builder.term(list).filter(|_| !counts) else { return Ok(None) };
        Ok(Aggregator::new(builder.formula, None).compute(aggregate, &[term])?.map(|result| result.get(0)))
    }

    fn force_all(&mut self, operands: Operands) -> Result<Arguments> {
        operands.into_iter().map(|operand| self.force(operand)).collect()
    }

    /// Does the work that was put off.
    pub(super) fn force(&mut self, lazy: Lazy) -> Result<Value> {
        let deferred = match lazy {
            Lazy::Ready(value) => return Ok(value),
            Lazy::Deferred(ref deferred) if let Some(done) = deferred.done.get() => return Ok(done.clone()),
            Lazy::Deferred(deferred) => deferred,
        };
        let value = match (&deferred.work, deferred.items) {
            (Work::ItemWise(..) | Work::Member(..), Some((_, len))) if let Some(value) = store(&deferred, len)? => {
                value
            }
            // With no other owner, a lone verb may write into its operand.
            (Work::ItemWise(..), _) if Rc::strong_count(&deferred) == 1 => {
                let Some(Work::ItemWise(op, operands)) = Rc::into_inner(deferred).map(|own| own.work) else {
                    unreachable!("it was just seen")
                };
                return itemwise::apply(op, &mut self.force_all(operands.into())?);
            }
            (Work::ItemWise(op, operands), _) => itemwise::apply(*op, &mut self.force_all(operands[..].into())?)?,
            (Work::Member(x, set), _) => search::member_each(&self.force(x.clone())?, &set.clone().into())?,
            (Work::Count(len), _) => shape::iota(*len)?.into(),
            (Work::Where(verb, mask), _) => {
                let mask = self.force(mask.clone())?;
                self.apply_value(verb, &mut [mask])?
            }
            (Work::Compress(list, mask), _) => match &self.force_all(SmallVec::from([list.clone(), mask.clone()]))?[..]
            {
                [list, Value::Vector(mask)] if let Some(mask) = select::as_mask(mask)? => {
                    select::compress(list, &mask)?
                }
                _ => unreachable!("the mask is known to be boolean"),
            },
            (Work::Grade(verb, list) | Work::Group(verb, list, None), _) => {
                self.apply_value(verb, &mut [list.clone()])?
            }
            (Work::Group(verb, keys, Some(list)), _) => {
                select::index(list, &self.apply_value(verb, &mut [keys.clone()])?)?
            }
        };
        Ok(deferred.done.get_or_init(|| value).clone())
    }
}

/// The result of a chain of two or more item-wise verbs, computed block by block.
fn store(deferred: &Rc<Deferred>, len: usize) -> Result<Option<Value>> {
    let mut builder = Builder::new(len);
    let term = (deferred.chain > 1).then(|| builder.term(&Lazy::Deferred(deferred.clone()))).flatten();
    let stored = term.map(|term| builder.formula.store(term)).transpose()?;
    stored.map(|value| if value.is_atom() { shape::repeat(&value, len) } else { Ok(value) }).transpose()
}

/// Turns deferred work into the terms of one formula.
struct Builder {
    formula: Formula,
    known: HashMap<*const Deferred, Term>,
}

impl Builder {
    fn new(len: usize) -> Self {
        Self { formula: Formula::new(len), known: HashMap::default() }
    }

    fn term(&mut self, lazy: &Lazy) -> Option<Term> {
        let (Lazy::Deferred(deferred), None) = (lazy, lazy.ready()) else { return self.formula.input(lazy.ready()?) };
        let term = match &deferred.work {
            _ if let Some(&known) = self.known.get(&Rc::as_ptr(deferred)) => return Some(known),
            Work::Member(x, set) => {
                let x = self.term(x)?;
                self.formula.member(x, set)?
            }
            Work::Count(_) => self.formula.row_number(),
            Work::ItemWise(op, operands) => {
                let terms = operands.iter().map(|operand| self.term(operand)).collect::<Option<SmallVec<_, 3>>>()?;
                self.formula.apply(*op, &terms)?
            }
            _ => return None,
        };
        if Rc::strong_count(deferred) > 1 {
            self.known.insert(Rc::as_ptr(deferred), term);
        }
        Some(term)
    }
}
