//! Which group each selected row is in. Groups are numbered in order of first appearance.
//!
//! Keys with small ranges are packed, block by block, into a *slot* that indexes the accumulators directly. Other
//! keys are numbered beforehand, and the number is the slot.

use super::formula::{Formula, Source, Term};
use super::program::Program;
use super::selection::Stretch;
use crate::error::Result;
use crate::kernel::arith::Kernel;
use crate::kernel::arith::grouped::streak_starts;
use crate::kernel::arrange::gather;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Item, Items, Storage};
use crate::kernel::op::Op;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::memory;
use crate::value::{Buffer, Kind, Vector};

/// Keys are packed if that takes no more slots than this, or than a quarter of the rows.
const FEW_SLOTS: usize = 512;
/// Random keys have almost surely all appeared after this many rows a slot.
const ROWS_TO_SEE_ALL: usize = 24;

/// Where one row in this many or fewer is selected, keeping the slots is cheaper than picking their keys out again.
const FEW_ROWS: usize = 2;

pub struct Groups {
    /// Each row's slot, as ints but not bits.
    pub(super) slot: Term,
    pub(super) slots: usize,
    /// Each group's slot, unless that is its number.
    slot_of_group: Option<Vec<i32>>,
    /// Each group's first row, as a position among those selected.
    pub firsts: Vector,
}

impl Groups {
    /// Groups from `ids`, which number them and have an item for each selected row.
    pub fn numbered(formula: &mut Formula, ids: &Vector, firsts: Vector) -> Result<Self> {
        let slot = formula.selected(&ids.clone().with_bounds(Bounds::below(firsts.len())))?;
        Ok(Self { slot: formula.unpacked(slot), slots: firsts.len(), slot_of_group: None, firsts })
    }

    /// Groups by `keys`, if they are ints, times, characters or symbols whose ranges are small enough to pack.
    pub fn packed(formula: &mut Formula, keys: &[Term]) -> Result<Option<Self>> {
        let Some((slot, possible)) = pack(formula, keys) else { return Ok(None) };
        let slots = formula.form(slot).map_or(0, |form| form.bounds.max.max(0) as usize + 1);
        let mut slot = formula.unpacked(slot);
        if formula.selection().count() * FEW_ROWS <= formula.selection().len() {
            let stored = formula.vector(slot)?;
            slot = formula.selected(&stored)?;
        }
        let wide = formula.stored(slot, Storage::I32);
        let program = formula.compile(&[wide])?;
        let selection = formula.selection();
        let mut seen = Sightings::new(slots, possible)?;
        // The first rows mostly show every possible key, and then the rest need not be read.
        let mut rest = selection.stretches(1).into_iter().peekable();
        while let Some(stretch) =
            rest.next_if(|stretch| !seen.is_complete() && stretch.kept.start <= possible * ROWS_TO_SEE_ALL)
        {
            seen.search(&program, wide, stretch)?;
        }
        if !seen.is_complete() {
            let rest: Vec<Stretch> = rest.collect();
            let parts = rest.chunks(rest.len().div_ceil(parallel::threads()).max(1));
            for part in parallel::try_map(selection.count() * 2, parts, |stretches| {
                let mut part = Sightings { seen: seen.seen.clone(), found: Vec::new(), missing: seen.missing };
                stretches
                    .iter()
                    .try_for_each(|stretch| part.search(&program, wide, stretch.clone()))
                    .map(|()| part.found)
            })? {
                part.into_iter().for_each(|(slot, row)| seen.note(slot, row));
            }
        }
        let firsts = Vector::from(Buffer::collect(seen.found.iter().map(|&(_, row)| row as i64))?);
        let firsts = firsts.with_bounds(Bounds::below(selection.count())).with_ascending(true);
        Ok(Some(Self {
            slot,
            slots,
            slot_of_group: Some(seen.found.into_iter().map(|(slot, _)| slot).collect()),
            firsts,
        }))
    }

    pub fn count(&self) -> usize {
        self.firsts.len()
    }

    pub(super) fn slot_of(&self, group: usize) -> usize {
        self.slot_of_group.as_ref().map_or(group, |slots| slots[group] as usize)
    }

    /// `item` of each group's slot.
    pub(super) fn collect<T: Item>(&self, item: impl Fn(usize) -> T + Sync) -> Result<Vector> {
        let (mut out, slots) = (Buffer::unfilled(self.count())?, self.slot_of_group.as_deref());
        parallel::fill(&mut out, 4, |groups, out| {
            out.iter_mut()
                .zip(groups)
                .for_each(|(out, group)| *out = item(slots.map_or(group, |slots| slots[group] as usize)));
        })?;
        Ok(out.into())
    }

    /// Each row's item of `values`, which has one for each group.
    pub fn spread(&self, formula: &mut Formula, values: &Vector) -> Result<Term> {
        let by_slot = match &self.slot_of_group {
            None => values.clone(),
            Some(slots) => {
                let values = values.unpacked()?;
                let mut group_of_slot = memory::filled(self.slots, 0)?;
                slots.iter().zip(0..).for_each(|(&slot, group)| group_of_slot[slot as usize] = group);
                let mut by_slot = Vector::unfilled(values.kind(), values.storage(), self.slots)?;
                gather(values.items(), Items::I32(&group_of_slot), by_slot.prepared_items());
                by_slot.drawn_from(&values)
            }
        };
        Ok(formula.lookup(&by_slot, self.slot)?.expect("there is a value for every slot"))
    }

    /// Each row's group number.
    pub fn ids(&self, formula: &mut Formula) -> Result<Vector> {
        let numbers =
            Vector::from(Buffer::collect(0..self.count() as i32)?).with_exact_bounds(Bounds::below(self.count()));
        let ids = if self.slot_of_group.is_some() { self.spread(formula, &numbers.narrowed()?)? } else { self.slot };
        formula.vector(ids)
    }
}

impl Formula {
    /// If a term is ints or times rounded down to multiples of a width: how many widths each is, and the width.
    pub fn buckets(&mut self, term: Term) -> Result<Option<(Vector, i64)>> {
        let Source::Step(
            Kernel::Ints { op: Op::Bucket, .. } | Kernel::DivideBy { op: Op::Bucket, .. },
            _,
            [width, items, _],
        ) = self.nodes[term.0].source
        else {
            return Ok(None);
        };
        let Some(width @ 1..) = self.form(width).and_then(|form| form.constant) else { return Ok(None) };
        let operands = [self.with_kind(items, Kind::Int), self.constant(width)];
        self.apply(Op::Quotient, &operands).map(|numbers| Ok((self.vector(numbers)?, width))).transpose()
    }
}

/// The keys as digits of one int, and how many values that can take.
fn pack(formula: &mut Formula, keys: &[Term]) -> Option<(Term, usize)> {
    let most = FEW_SLOTS.max(formula.selection().count() / 4).min(1 << 24) as u64;
    let (mut packed, mut possible) = (None, 1u64);
    for &key in keys {
        formula.tighten(key);
        let form = formula
            .form(key)
            .filter(|form| form.kind != Kind::Float && form.constant.is_none() && form.bounds.width() > 0)?;
        let (bounds, key) =
            (form.bounds, if form.storage == Storage::Bytes { formula.stored(key, Storage::I16) } else { key });
        let base = bounds.width().saturating_add(bounds.nulls.into());
        possible = possible.checked_mul(base).filter(|&possible| possible <= most)?;
        let mut with = |op, left: Term, right: i64| {
            let (left, right) = (formula.with_kind(left, Kind::Int), formula.constant(right));
            formula.apply(op, &if op == Op::Fill { [right, left] } else { [left, right] })
        };
        // Codes start at one: leaving slot zero idle is cheaper than subtracting.
        let idle = packed.is_none() && bounds.min == 1 || bounds.min == 0;
        let mut digit = if idle { key } else { with(Op::Subtract, key, bounds.min)? };
        if bounds.nulls {
            digit = with(Op::Fill, digit, bounds.width() as i64 + if idle { bounds.min } else { 0 })?;
        }
        let shifted = match packed {
            Some(packed) => Some(with(Op::Multiply, packed, base as i64)?),
            None => None,
        };
        let digit = formula.with_kind(digit, Kind::Int);
        packed = Some(shifted.map_or(Some(digit), |shifted| formula.apply(Op::Add, &[shifted, digit]))?);
    }
    Some((packed?, possible as usize))
}

/// The slots seen so far, in order, each with its first row.
struct Sightings {
    seen: Vec<bool>,
    found: Vec<(i32, usize)>,
    /// How many more there could be.
    missing: usize,
}

impl Sightings {
    fn new(slots: usize, possible: usize) -> Result<Self> {
        Ok(Self { seen: memory::filled(slots, false)?, found: Vec::new(), missing: possible })
    }

    fn is_complete(&self) -> bool {
        self.missing == 0
    }

    #[inline]
    fn note(&mut self, slot: i32, row: usize) {
        if !self.seen[slot as usize] {
            self.seen[slot as usize] = true;
            self.found.push((slot, row));
            self.missing -= 1;
        }
    }

    fn search(&mut self, program: &Program, slot: Term, stretch: Stretch) -> Result<()> {
        let mut starts = Vec::new();
        program.run(&mut program.registers()?, stretch, false, &mut |block| {
            let slots: &[i32] = block.get(slot).cast();
            if streak_starts(slots, &mut starts) {
                starts.iter().for_each(|&at| self.note(slots[at], block.kept.start + at));
            } else if self.has_news(slots) {
                slots.iter().zip(block.kept.clone()).for_each(|(&slot, row)| self.note(slot, row));
            }
            !self.is_complete()
        })
    }

    /// False only if all of `slots` have been seen. Up to 32 slots are tested as a set of bits.
    fn has_news(&self, slots: &[i32]) -> bool {
        self.seen.len() > 32 || {
            let present = vectorized!(slots.iter().fold(0u32, |set, &slot| set | 1u32.wrapping_shl(slot as u32)));
            self.seen.iter().enumerate().any(|(slot, &seen)| !seen && present >> slot & 1 == 1)
        }
    }
}
