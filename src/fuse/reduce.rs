//! The fold sinks: any number of folds in one pass, over all the selected rows or by group.
//!
//! The rows are cut into parts that depend only on their number, and the parts are merged in order, so float sums
//! are the same on any number of threads.

use smallvec::SmallVec;

use super::aggregate::too_many;
use super::formula::{Formula, Term};
use super::groups::Groups;
use super::plan::Form;
use super::program::Block;
use crate::error::Result;
use crate::kernel::arith::fold::{Fold, Total};
use crate::kernel::arith::grouped::{Accumulators, Places, WIDEST};
use crate::kernel::item::{Item, Storage};
use crate::kernel::op::Op;
use crate::kernel::parallel;
use crate::runtime::{memory, tuning};
use crate::value::{Buffer, Kind, Vector};

/// Ints that add up to less than this add exactly as floats, and so can share accumulators with floats.
pub(super) const EXACT_IN_FLOATS: i64 = 1 << 53;
/// A part has at least this many rows for each slot, since its accumulators must be cleared and merged.
const ROWS_A_SLOT: usize = 16;
/// But a second part, for a second thread, repays that from this many rows, and so many for each slot.
const HALVED: usize = 1 << 18;
const ROWS_A_SLOT_TO_HALVE: usize = 4;
const MOST_PARTS: usize = 64;
/// Very many folds are done so many at a time, so that their blocks stay in cache.
const PASS: usize = 8;
/// From this many rows, pairing sums saves more than it costs.
const PAIRED: usize = 1 << 16;

/// A fold of the items that are not null, for each group.
#[derive(Clone)]
pub struct Folded {
    /// Ints or floats.
    pub totals: Vector,
    /// How many items were null; `None` if none were.
    pub missing: Option<Vector>,
}

impl Formula {
    /// Folds terms that hold ints or floats. Without `groups`, all the rows are one group.
    pub(super) fn reduce(&mut self, groups: Option<&Groups>, folds: &[(Fold, Term)]) -> Result<Vec<Folded>> {
        let is_ordered = |&(fold, term): &(Fold, Term)| fold == Fold::Product && self.kind(term) == Kind::Float;
        match groups {
            _ if let Some(at) = folds.iter().position(is_ordered) => {
                let (before, after) = (self.reduce(groups, &folds[..at])?, self.reduce(groups, &folds[at + 1..])?);
                Ok([before, vec![self.product_in_order(groups, folds[at].1)?], after].concat())
            }
            _ if folds.is_empty() => Ok(Vec::new()),
            Some(_) if folds.len() > 2 * PASS => {
                Ok(folds.chunks(PASS).map(|pass| self.reduce(groups, pass)).collect::<Result<Vec<_>>>()?.concat())
            }
            Some(groups) => self.reduce_paired(groups, folds)?.map_or_else(|| self.reduce_groups(groups, folds), Ok),
            None => self.reduce_all(folds),
        }
    }

    /// Floats are multiplied strictly in turn: a part on its own can overflow where the whole is zero.
    fn product_in_order(&mut self, groups: Option<&Groups>, term: Term) -> Result<Folded> {
        let (slot, slots) = groups.map_or_else(|| (self.constant(0i64), 1), |groups| (groups.slot, groups.slots));
        let (term, slot) = (self.stored(term, Storage::F64), self.stored(slot, Storage::I32));
        let (program, mut totals) = (self.compile(&[term, slot])?, memory::filled(slots, (1.0, 0i64))?);
        let mut registers = program.registers()?;
        for stretch in self.selection.stretches(1) {
            program.run(&mut registers, stretch, false, &mut |block| {
                for (&item, &slot) in block.get(term).cast::<f64>().iter().zip(block.get(slot).cast::<i32>()) {
                    let (product, missing) = &mut totals[slot as usize];
                    if item.is_nan() { *missing += 1 } else { *product *= item }
                }
                true
            })?;
        }
        let slots = (0..groups.map_or(1, Groups::count)).map(|group| groups.map_or(0, |groups| groups.slot_of(group)));
        let missing = Buffer::collect(slots.clone().map(|slot| totals[slot].1))?;
        Ok(Folded {
            totals: Buffer::collect(slots.map(|slot| totals[slot].0))?.into(),
            missing: missing.iter().any(|&count| count > 0).then(|| missing.into()),
        })
    }

    /// Where that makes the rows of accumulators narrower, two small sums of ints are the digits of one float.
    fn reduce_paired(&mut self, groups: &Groups, folds: &[(Fold, Term)]) -> Result<Option<Vec<Folded>>> {
        let rows = self.selection.count();
        let sums = folds.iter().filter(|(fold, _)| *fold == Fold::Sum).count();
        if sums.is_multiple_of(WIDEST) || groups.slots * ROWS_A_SLOT > rows.max(PAIRED) || !tuning::pays(rows, PAIRED) {
            return Ok(None);
        }
        let radix = |(index, &(fold, term)): (usize, &(Fold, Term))| {
            let form = self.form(term).filter(|form| {
                fold == Fold::Sum && form.kind == Kind::Int && !form.bounds.nulls && form.bounds.min >= 0
            })?;
            Some((form.bounds.max.max(0).checked_mul(rows as i64)?.checked_add(1)?, index))
        };
        let mut small: Vec<_> = folds.iter().enumerate().filter_map(radix).collect();
        small.sort_unstable();
        let [(most, high), (radix, low), ..] = small[..] else { return Ok(None) };
        let scale = self.constant(radix as f64);
        let digits = self
            .apply(Op::Multiply, &[folds[high].1, scale])
            .and_then(|high| self.apply(Op::Add, &[high, folds[low].1]));
        let Some(digits) = digits.filter(|_| most.saturating_mul(radix) < EXACT_IN_FLOATS) else { return Ok(None) };
        let mut fewer = folds.to_vec();
        fewer[low].1 = digits;
        fewer.remove(high);
        let mut results = self.reduce_groups(groups, &fewer)?;
        let both = results[low - usize::from(high < low)].clone();
        let digit = |op: Op| -> Result<Folded> {
            let totals =
                both.totals.items().cast::<f64>().iter().map(|&total| op.ints(total as i64, radix).unwrap_or_default());
            Ok(Folded { totals: Buffer::collect(totals)?.into(), missing: None })
        };
        results.insert(high, digit(Op::Quotient)?);
        results[low] = digit(Op::Modulo)?;
        Ok(Some(results))
    }

    fn reduce_all(&mut self, folds: &[(Fold, Term)]) -> Result<Vec<Folded>> {
        let inputs: Vec<_> =
            folds.iter().map(|&(fold, term)| self.fold_input(fold, term, |form| form.storage)).collect();
        let program = self.compile(&inputs.iter().map(|input| input.term).collect::<Vec<_>>())?;
        let start: SmallVec<Partial, 4> = inputs.iter().map(Partial::new).collect();
        let work = self.selection.len() * program.cost;
        let parts = parallel::map_with(
            work,
            self.selection.stretches(1),
            || program.registers(),
            |registers, stretch| {
                let mut partials = start.clone();
                program.run(registers.as_mut().map_err(|error| error.clone())?, stretch, false, &mut |block| {
                    partials
                        .iter_mut()
                        .zip(&inputs)
                        .for_each(|(partial, input)| partial.merge(input.fold, Partial::of(input, block)));
                    true
                })?;
                Ok(partials)
            },
        )?;
        let mut totals = start.clone();
        for part in parts {
            let part: Result<_> = part;
            totals
                .iter_mut()
                .zip(part?)
                .zip(&inputs)
                .for_each(|((total, partial), input)| total.merge(input.fold, partial));
        }
        totals.into_iter().map(Partial::finish).collect()
    }

    fn reduce_groups(&mut self, groups: &Groups, folds: &[(Fold, Term)]) -> Result<Vec<Folded>> {
        let rows = self.selection.count();
        let lane = |fold: Fold, form: Form| {
            let terms = if fold == Fold::Sum { rows as i64 } else { 1 };
            let exact = fold != Fold::Product && form.bounds.magnitude().saturating_mul(terms) < EXACT_IN_FLOATS;
            if form.kind == Kind::Float || exact { Storage::F64 } else { Storage::I64 }
        };
        // A least is the greatest of negations, and so shares a row of accumulators with the greatest.
        let input = |&(fold, term): &(Fold, Term)| {
            let (fold, term) = match fold {
                Fold::Min => (Fold::Max, self.apply(Op::Negate, &[term]).ok_or_else(too_many)?),
                _ => (fold, term),
            };
            Ok(self.fold_input(fold, term, |form| lane(fold, form)))
        };
        let inputs: Vec<_> = folds.iter().map(input).collect::<Result<_>>()?;
        let (floats, ints) = (Bundle::all(&inputs, Storage::F64), Bundle::all(&inputs, Storage::I64));
        let slot = groups.slot;
        let program = self.compile(&inputs.iter().map(|input| input.term).chain([slot]).collect::<Vec<_>>())?;
        let fewest = if rows >= HALVED.max(ROWS_A_SLOT_TO_HALVE * groups.slots) { 2 } else { 1 };
        let parts = 1 << (rows / (ROWS_A_SLOT * groups.slots).max(1)).clamp(fewest, MOST_PARTS).ilog2();
        let stretches = self.selection.stretches(self.selection.len().div_ceil(parts * parallel::span()).max(1));
        let slots = groups.slots;
        let start =
            || -> Result<_> { Ok((Bundle::start::<f64>(&floats, slots)?, Bundle::start::<i64>(&ints, slots)?)) };
        let parts = parallel::try_map(self.selection.len() * program.cost + rows * 4, stretches, |stretch| {
            let (mut float_totals, mut int_totals) = start()?;
            let mut places = Places::new(slots);
            program.run(&mut program.registers()?, stretch, false, &mut |block| {
                places.set(block.get(slot));
                Bundle::add(&floats, &mut float_totals, &places, block);
                Bundle::add(&ints, &mut int_totals, &places, block);
                true
            })?;
            Ok((float_totals, int_totals))
        })?;
        let merged = parts.into_iter().reduce(|mut first, later| {
            first.0.iter_mut().zip(later.0).for_each(|(totals, later)| totals.merge(later));
            first.1.iter_mut().zip(later.1).for_each(|(totals, later)| totals.merge(later));
            first
        });
        let (float_totals, int_totals) = merged.map_or_else(start, Ok)?;
        let collect = |(input, &(fold, _)): (&FoldInput, &(Fold, Term))| {
            let sign = if fold == Fold::Min { -1 } else { 1 };
            match (input.storage, input.kind) {
                (Storage::F64, Kind::Float) => {
                    Bundle::collect(&floats, &float_totals, input, groups, |total| total * sign as f64)
                }
                (Storage::F64, _) => {
                    Bundle::collect(&floats, &float_totals, input, groups, |total| (total as i64).wrapping_mul(sign))
                }
                _ => Bundle::collect(&ints, &int_totals, input, groups, |total| total.wrapping_mul(sign)),
            }
        };
        inputs.iter().zip(folds).map(collect).collect()
    }

    fn fold_input(&mut self, fold: Fold, term: Term, lane: impl Fn(Form) -> Storage) -> FoldInput {
        let form = self.form(term).expect("only numbers are folded");
        let storage = lane(form);
        FoldInput { fold, term: self.stored(term, storage), kind: form.kind, storage, nulls: form.bounds.nulls }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct FoldInput {
    fold: Fold,
    term: Term,
    /// The kind of the result.
    kind: Kind,
    storage: Storage,
    nulls: bool,
}

/// A fold of some rows, and the nulls among them.
#[derive(Clone, Copy)]
enum Partial {
    Int(i64, usize),
    Float(f64, usize),
}

impl Partial {
    fn new(input: &FoldInput) -> Self {
        if input.kind == Kind::Float {
            Self::Float(Total::identity(input.fold), 0)
        } else {
            Self::Int(Total::identity(input.fold), 0)
        }
    }

    fn of(input: &FoldInput, block: &Block) -> Self {
        let items = block.get(input.term);
        if input.kind == Kind::Float {
            let (total, missing) = Total::of(input.fold, items, input.nulls);
            Self::Float(total, missing)
        } else {
            let (total, missing) = Total::of(input.fold, items, input.nulls);
            Self::Int(total, missing)
        }
    }

    fn merge(&mut self, fold: Fold, later: Self) {
        *self = match (*self, later) {
            (Self::Int(a, missing), Self::Int(b, more)) => Self::Int(a.combine(fold, b), missing + more),
            (Self::Float(a, missing), Self::Float(b, more)) => Self::Float(a.combine(fold, b), missing + more),
            _ => unreachable!("a fold has one kind"),
        };
    }

    fn finish(self) -> Result<Folded> {
        let (totals, missing) = match self {
            Self::Int(total, missing) => (Buffer::filled(1, total)?.into(), missing),
            Self::Float(total, missing) => (Buffer::filled(1, total)?.into(), missing),
        };
        Ok(Folded { totals, missing: (missing > 0).then(|| Vector::from_ints(&[missing as i64])).transpose()? })
    }
}

/// Folds that share a row of accumulators.
struct Bundle(SmallVec<FoldInput, WIDEST>);

impl Bundle {
    fn all(inputs: &[FoldInput], storage: Storage) -> Vec<Self> {
        let mut bundles: Vec<Self> = Vec::new();
        for &input in inputs.iter().filter(|input| input.storage == storage) {
            match bundles
                .iter_mut()
                .find(|bundle| bundle.0[0].fold == input.fold && bundle.0.len() < input.fold.widest(storage))
            {
                Some(bundle) => bundle.0.push(input),
                None => bundles.push(Self(SmallVec::from([input]))),
            }
        }
        bundles
    }

    fn start<T: Total + Item>(bundles: &[Self], slots: usize) -> Result<Vec<Accumulators<T>>> {
        bundles.iter().map(|bundle| Accumulators::new(bundle.0[0].fold, bundle.0.len(), slots)).collect()
    }

    fn add<T: Total + Item>(bundles: &[Self], totals: &mut [Accumulators<T>], places: &Places, block: &Block) {
        for (bundle, totals) in bundles.iter().zip(totals) {
            let columns: SmallVec<_, WIDEST> =
                bundle.0.iter().map(|input| (block.get(input.term).cast(), input.nulls)).collect();
            totals.add(places, &columns);
        }
    }

    /// One input's results, in group order.
    fn collect<T: Total + Item, U: Item>(
        bundles: &[Self],
        totals: &[Accumulators<T>],
        input: &FoldInput,
        groups: &Groups,
        finish: impl Fn(T) -> U + Sync,
    ) -> Result<Folded> {
        let found = bundles
            .iter()
            .zip(totals)
            .find_map(|(bundle, totals)| Some((totals, bundle.0.iter().position(|other| other == input)?)));
        let (totals, column) = found.expect("every input is in a bundle");
        Ok(Folded {
            totals: groups.collect(|slot| finish(totals.total(column, slot)))?,
            missing: totals.missing(column).map(|missing| groups.collect(|slot| missing[slot])).transpose()?,
        })
    }
}
