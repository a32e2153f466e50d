//! Aggregates as arithmetic on folds, so that a query's aggregates share one pass and each is defined once.

use smallvec::SmallVec;

use super::flat;
use super::formula::{Formula, Term};
use super::groups::Groups;
use super::reduce::{EXACT_IN_FLOATS, Folded};
use crate::error::{Error, Result, error};
use crate::kernel::arith::fold::Fold;
use crate::kernel::item::Storage;
use crate::kernel::op::{Comparison, Math, Op};
use crate::value::{Buffer, Kind, Unit, Value, Vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Count,
    /// `+/`, `*/`, `&/` or `|/`, with k3's rules for nulls.
    Verb(Fold),
    /// `sum`, `prd`, `min` or `max`. This and all that follow skip nulls.
    Word(Fold),
    All,
    Any,
    Average,
    Variance {
        sample: bool,
    },
    Deviation {
        sample: bool,
    },
    Covariance,
    Correlation,
    WeightedSum,
    WeightedAverage,
}

/// Aggregates of a formula's terms, for each group or for all its rows as one. There must be a row.
pub struct Aggregator {
    pub formula: Formula,
    pub groups: Option<Groups>,
    wanted: Vec<TermFold>,
    /// The results of the first few that are wanted.
    done: Vec<Folded>,
}

type TermFold = (Fold, Term);
type Folds = SmallVec<TermFold, 2>;

/// The term of a sum, less the mean of each group.
struct Centred {
    sum: TermFold,
    means: Vector,
    term: Term,
}

impl Centred {
    fn of(all: &[Self], sum: TermFold) -> &Self {
        all.iter().find(|own| own.sum == sum).expect("each sum of a pair is centred")
    }

    /// Whether some variance is so small that the rounding of its mean could be much of it.
    fn may_be_rounding(&self, variances: &Vector) -> bool {
        const DOUBTFUL: f64 = 1e-14;
        let mut groups = variances.items().cast::<f64>().iter().zip(self.means.items().cast::<f64>());
        groups.any(|(&variance, &mean)| variance > 0.0 && variance < DOUBTFUL * mean * mean)
    }
}

impl Aggregate {
    pub fn valence(self) -> usize {
        1 + usize::from(matches!(
            self,
            Self::Covariance | Self::Correlation | Self::WeightedSum | Self::WeightedAverage
        ))
    }

    /// Whether its result is made with the number of rows.
    fn counts(self) -> bool {
        use Aggregate::*;
        matches!(self, Count | Average | Variance { .. } | Deviation { .. } | Covariance | Correlation)
    }
}

impl Aggregator {
    pub fn new(formula: Formula, groups: Option<Groups>) -> Self {
        Self { formula, groups, wanted: Vec::new(), done: Vec::new() }
    }

    /// Starts afresh with these groups.
    pub fn regroup(&mut self, groups: Groups) {
        (self.groups, self.wanted, self.done) = (Some(groups), Vec::new(), Vec::new());
    }

    /// Says that an aggregate will be asked for, so that its folds join the next pass. False if it cannot be had.
    pub fn request(&mut self, aggregate: Aggregate, terms: &[Term]) -> bool {
        let Some(folds) = self.folds(aggregate, terms) else { return false };
        let products = Self::pairs(aggregate, &folds).into_iter().filter_map(|pair| self.exact_product(pair));
        let folds: Folds = folds.iter().copied().chain(products).collect();
        let count = (aggregate.counts() && self.groups.is_some()).then(|| (Fold::Sum, self.formula.constant(1i64)));
        for fold in folds.into_iter().chain(count) {
            self.want(fold);
        }
        true
    }

    /// An aggregate's value for each group. `None` if it has no kernel for the terms' kinds.
    pub fn compute(&mut self, aggregate: Aggregate, terms: &[Term]) -> Result<Option<Vector>> {
        let (true, Some(folds)) = (self.request(aggregate, terms), self.folds(aggregate, terms)) else {
            return Ok(None);
        };
        let Some(&first) = folds.first() else { return self.counts().map(Some) };
        let Folded { totals, missing } = self.folded(first)?;
        let (zero, pairs) = (Value::Int(0), Self::pairs(aggregate, &folds));
        Ok(Some(match aggregate {
            Aggregate::Verb(fold) | Aggregate::Word(fold) => {
                let totals = match (self.formula.kind(terms[0]), fold) {
                    // Which of two zeros wins depends on the order of the fold, so neither keeps its sign.
                    (Kind::Float, Fold::Min | Fold::Max) => apply(Op::Add, totals, 0.0)?,
                    (kind, _) => totals.with_kind(kind)?,
                };
                match (missing, aggregate, fold) {
                    (None, ..) | (_, Aggregate::Word(_), Fold::Sum | Fold::Product) => totals,
                    (Some(missing), Aggregate::Verb(Fold::Sum | Fold::Product | Fold::Min), _) => {
                        null_where(missing, totals)?
                    }
                    (Some(missing), ..) => {
                        null_where(apply(Op::Compare(Comparison::Equal), missing, self.counts()?)?, totals)?
                    }
                }
            }
            Aggregate::All => apply(Op::Compare(Comparison::Equal), totals, zero)?,
            Aggregate::Any => apply(Op::Compare(Comparison::More), totals, zero)?,
            Aggregate::Count | Aggregate::WeightedSum => totals,
            Aggregate::Average => self.mean(first)?,
            Aggregate::WeightedAverage => apply(Op::Divide, totals, self.folded(folds[1])?.totals)?,
            Aggregate::Variance { sample } => self.covariances(&pairs, sample)?.remove(0),
            Aggregate::Deviation { sample } => root(self.covariances(&pairs, sample)?.remove(0))?,
            Aggregate::Covariance => self.covariances(&pairs, false)?.remove(0),
            Aggregate::Correlation => {
                let all = self.covariances(&pairs, false)?;
                apply(Op::Divide, all[0].clone(), apply(Op::Multiply, root(all[1].clone())?, root(all[2].clone())?)?)?
            }
        }))
    }

    /// The folds of an aggregate's first pass.
    fn folds(&mut self, aggregate: Aggregate, terms: &[Term]) -> Option<Folds> {
        let formula = &mut self.formula;
        let (&x, &y) = (terms.first()?, terms.last().filter(|_| terms.len() == aggregate.valence())?);
        let sum = |term: Term| (Fold::Sum, term);
        Some(match (aggregate, formula.kind(x)) {
            (Aggregate::Count, _) => Folds::new(),
            (Aggregate::Verb(fold) | Aggregate::Word(fold), Kind::Time(unit))
                if matches!(fold, Fold::Min | Fold::Max) || fold == Fold::Sum && unit == Unit::Span =>
            {
                SmallVec::from([(fold, formula.with_kind(x, Kind::Int))])
            }
            (_, kind) if !kind.is_number() || !formula.kind(y).is_number() => return None,
            (Aggregate::Verb(fold) | Aggregate::Word(fold), _) => SmallVec::from([(fold, x)]),
            (Aggregate::All, _) => SmallVec::from([sum(formula.apply(Op::Not, &[x])?)]),
            (Aggregate::Any, _) => {
                let zero = formula.constant(0i64);
                let unequal = formula.apply(Op::Compare(Comparison::Unequal), &[x, zero])?;
                SmallVec::from([sum(known_with(formula, unequal, x)?)])
            }
            (Aggregate::Average | Aggregate::Variance { .. } | Aggregate::Deviation { .. }, _) => {
                SmallVec::from([sum(unwrapping(formula, x))])
            }
            (Aggregate::Covariance | Aggregate::Correlation, _) => {
                let (x, y) = (unwrapping(formula, x), unwrapping(formula, y));
                SmallVec::from([sum(known_with(formula, x, y)?), sum(known_with(formula, y, x)?)])
            }
            (Aggregate::WeightedSum, _) => SmallVec::from([sum(formula.apply(Op::Multiply, &[x, y])?)]),
            (Aggregate::WeightedAverage, _) => {
                let weights = formula.stored(x, Storage::F64);
                SmallVec::from([
                    sum(formula.apply(Op::Multiply, &[weights, y])?),
                    sum(known_with(formula, weights, y)?),
                ])
            }
        })
    }

    /// The pairs of sums whose covariances an aggregate is made of.
    fn pairs(aggregate: Aggregate, folds: &[TermFold]) -> SmallVec<(TermFold, TermFold), 3> {
        match (aggregate, folds) {
            (Aggregate::Variance { .. } | Aggregate::Deviation { .. }, &[x]) => SmallVec::from([(x, x)]),
            (Aggregate::Covariance, &[x, y]) => SmallVec::from([(x, y)]),
            (Aggregate::Correlation, &[x, y]) => SmallVec::from([(x, y), (x, x), (y, y)]),
            _ => SmallVec::new(),
        }
    }

    /// The sum of a pair's products, if they are ints so small that it is exact. One pass then gives their covariance.
    fn exact_product(&mut self, ((_, x), (_, y)): (TermFold, TermFold)) -> Option<TermFold> {
        let mut most = self.formula.selection().count() as i64;
        for term in [x, y] {
            self.formula.tighten(term);
            most =
                most.checked_mul(self.formula.form(term).filter(|form| form.kind == Kind::Int)?.bounds.magnitude())?;
        }
        Some((Fold::Sum, (most < EXACT_IN_FLOATS).then(|| self.formula.apply(Op::Multiply, &[x, y]))??))
    }

    fn exact_covariance(&mut self, (x, y): (TermFold, TermFold), product: TermFold, sample: bool) -> Result<Vector> {
        let sums = [self.known(x)?, self.folded(x)?.totals, self.folded(y)?.totals, self.folded(product)?.totals];
        let sums = sums.each_ref().map(Vector::items);
        let covariance = |group: usize| {
            let [n, x, y, xy] = sums.map(|sums| i128::from(sums.int(group)));
            (n * xy - x * y) as f64 / (n as f64 * (n as i64 - i64::from(sample)) as f64)
        };
        Ok(Buffer::collect((0..sums[0].len()).map(covariance))?.into())
    }

    fn want(&mut self, fold: TermFold) -> usize {
        self.wanted.iter().position(|&other| other == fold).unwrap_or_else(|| {
            self.wanted.push(fold);
            self.wanted.len() - 1
        })
    }

    fn folded(&mut self, fold: TermFold) -> Result<Folded> {
        let index = self.want(fold);
        if index >= self.done.len() {
            let more = self.formula.reduce(self.groups.as_ref(), &self.wanted[self.done.len()..])?;
            self.done.extend(more);
        }
        Ok(self.done[index].clone())
    }

    /// The rows in each group.
    fn counts(&mut self) -> Result<Vector> {
        if self.groups.is_none() {
            return Vector::from_ints(&[self.formula.selection().count() as i64]);
        }
        let one = self.formula.constant(1i64);
        Ok(self.folded((Fold::Sum, one))?.totals)
    }

    /// The items of each group that a sum did not skip.
    fn known(&mut self, sum: TermFold) -> Result<Vector> {
        match self.folded(sum)?.missing {
            Some(missing) => apply(Op::Subtract, self.counts()?, missing),
            None => self.counts(),
        }
    }

    fn mean(&mut self, sum: TermFold) -> Result<Vector> {
        apply(Op::Divide, self.folded(sum)?.totals, self.known(sum)?)
    }

    /// A sum's term less its group's mean. Summing products of these, in a second pass, cancels nothing.
    fn centred(&mut self, sum: TermFold, means: Vector) -> Result<Centred> {
        let mean = match &self.groups {
            Some(groups) => groups.spread(&mut self.formula, &means)?,
            None => self.formula.constant(means.get(0)),
        };
        Ok(Centred { sum, means, term: self.formula.apply(Op::Subtract, &[sum.1, mean]).ok_or_else(too_many)? })
    }

    fn covariances(&mut self, pairs: &[(TermFold, TermFold)], sample: bool) -> Result<Vec<Vector>> {
        if let Some(products) = pairs.iter().map(|&pair| self.exact_product(pair)).collect::<Option<Vec<_>>>() {
            return pairs.iter().zip(products).map(|(&pair, sum)| self.exact_covariance(pair, sum, sample)).collect();
        }
        let mut centred: SmallVec<Centred, 2> = SmallVec::new();
        for sum in pairs.iter().flat_map(|&(x, y)| [x, y]) {
            if !centred.iter().any(|own| own.sum == sum) {
                let means = self.mean(sum)?;
                centred.push(self.centred(sum, means)?);
            }
        }
        let rough = self.around_means(pairs, &centred, sample)?;
        let is_doubtful = |(&(x, y), variances)| x == y && Centred::of(&centred, x).may_be_rounding(variances);
        if !pairs.iter().zip(&rough).any(is_doubtful) {
            return Ok(rough);
        }
        // With its own error added back, the mean of equal items is exact, and they do not seem to vary.
        centred.iter().for_each(|own| _ = self.want((Fold::Sum, own.term)));
        for own in &mut centred {
            let means = apply(Op::Add, own.means.clone(), self.mean((Fold::Sum, own.term))?)?;
            *own = self.centred(own.sum, means)?;
        }
        self.around_means(pairs, &centred, sample)
    }

    fn around_means(
        &mut self,
        pairs: &[(TermFold, TermFold)],
        centred: &[Centred],
        sample: bool,
    ) -> Result<Vec<Vector>> {
        let mut products = Vec::new();
        for &(x, y) in pairs {
            let factors = [x, y].map(|sum| Centred::of(centred, sum).term);
            products.push((Fold::Sum, self.formula.apply(Op::Multiply, &factors).ok_or_else(too_many)?));
            self.want(products[products.len() - 1]);
        }
        let finish = |(&(x, _), product)| {
            let (known, degrees) = (self.known(x)?, self.known(product)?);
            // An infinity leaves a product that is no number, and then there is no answer.
            let spoilt = apply(Op::Compare(Comparison::Unequal), known, degrees.clone())?;
            let degrees = apply(Op::Max, apply(Op::Subtract, degrees, sample)?, 0i64)?;
            null_where(spoilt, apply(Op::Divide, self.folded(product)?.totals, degrees)?)
        };
        pairs.iter().zip(products).map(finish).collect()
    }
}

/// A term whose sum cannot wrap.
fn unwrapping(formula: &mut Formula, term: Term) -> Term {
    let rows = formula.selection().count() as i64;
    let wraps = formula.form(term).is_some_and(|form| form.bounds.magnitude().checked_mul(rows).is_none());
    if wraps { formula.stored(term, Storage::F64) } else { term }
}

/// `term`, but null wherever `other` is.
fn known_with(formula: &mut Formula, term: Term, other: Term) -> Option<Term> {
    if !formula.form(other)?.bounds.nulls {
        return Some(term);
    }
    let (absent, null) = (formula.apply(Op::IsNull, &[other])?, formula.constant(formula.kind(term).null()));
    formula.apply(Op::Choose, &[absent, null, term])
}

pub(super) fn too_many() -> Error {
    error!(Limit, "the query has too many operations")
}

fn vector(result: Option<Value>) -> Vector {
    match result {
        Some(Value::Vector(vector)) => vector,
        _ => unreachable!("arithmetic on vectors of numbers gives one"),
    }
}

fn apply(op: Op, x: Vector, y: impl Into<Value>) -> Result<Vector> {
    flat::apply(op, &x.into(), &y.into()).map(vector)
}

fn root(x: Vector) -> Result<Vector> {
    apply(Op::Math(Math::Sqrt), x.clone(), x)
}

fn null_where(condition: Vector, values: Vector) -> Result<Vector> {
    let (null, len) = (values.kind().null(), values.len());
    flat::blocked(Op::Choose, &[&condition.into(), &null, &values.into()], len).map(vector)
}
