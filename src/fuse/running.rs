//! The scan sinks: running folds with k3's rules for nulls.
//!
//! A long scan first folds each span, which gives every span its carry and the result its width, and then scans the
//! spans side by side.

use std::ops::Range;

use super::formula::{Formula, Term};
use super::groups::Groups;
use crate::error::Result;
use crate::kernel::arith::fold::{Fold, Total};
use crate::kernel::arith::scan::{scan, scan_by_key};
use crate::kernel::arith::{repeat, stream};
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::convert;
use crate::kernel::item::{Items, Storage};
use crate::kernel::parallel;
use crate::runtime::{attention, memory};
use crate::value::{Buffer, Kind, Vector};

/// Items are converted and scanned this many at a time, while they are in cache.
const PIECE: usize = 2048;

/// `+\`, `*\`, `&\` or `|\` of ints, floats or times.
pub fn running(fold: Fold, vector: Vector) -> Result<Vector> {
    if vector.len() > PIECE.min(parallel::span()) {
        return in_pieces(fold, &vector);
    } else if vector.is_empty() {
        return Ok(vector);
    }
    let (float, own) = (vector.kind() == Kind::Float, vector.bounds());
    let bounds = reach(fold, own, 0, vector.len());
    let storage = if float { Storage::F64 } else { bounds.int_storage().max(vector.storage()) };
    let mut out = if vector.is_unique() && storage == vector.storage() { vector } else { vector.copied(storage, 0)? };
    scan(fold, out.prepared_items(), fold.start(float), bounds.nulls);
    Ok(with_facts(out, fold, own, bounds))
}

#[inline(never)]
fn in_pieces(fold: Fold, vector: &Vector) -> Result<Vector> {
    let (items, len, span) = (vector.items(), vector.len(), parallel::span());
    let (float, own) = (vector.kind() == Kind::Float, vector.bounds());
    let mut bounds = reach(fold, own, 0, len);
    let carries = match len > span && fold != Fold::Product && (float || !bounds.nulls) {
        true if float => carries::<f64>(fold, items, own.nulls)?,
        true => carries::<i64>(fold, items, own.nulls)?,
        false => None,
    };
    if let (Some(carries), Fold::Sum, false) = (&carries, fold, float) {
        bounds = carries.iter().fold(Bounds::EMPTY, |bounds, &carry| bounds.union(reach(fold, own, carry, span)));
    }
    let storage = if float { Storage::F64 } else { bounds.int_storage().max(vector.storage()) };
    let mut out = Vector::unfilled(vector.kind(), storage, len)?;
    let bytes: &mut [u8] = out.prepared_items().cast();
    let streamed = bytes.len() >= stream::STREAMED;
    let run = |rows: Range<usize>, out: &mut [u8], mut carry: i64, settled: bool| {
        let mut spare = Buffer::<u8>::unfilled(if streamed { storage.bytes(PIECE) } else { 0 })?;
        for (piece, out) in parallel::spans(rows.len(), PIECE).zip(out.chunks_mut(storage.bytes(PIECE))) {
            attention::poll()?;
            let (len, work) = (piece.len(), if streamed { &mut spare[..out.len()] } else { &mut *out });
            if settled {
                repeat(carry, len, storage.view_mut(work, len));
            } else {
                convert(
                    items.slice(rows.start + piece.start..rows.start + piece.end),
                    storage.view_mut(work, len),
                    own.nulls,
                );
                carry = scan(fold, storage.view_mut(work, len), carry, bounds.nulls);
            }
            if streamed {
                stream::copy(&spare[..out.len()], out);
            }
        }
        if streamed {
            stream::finish();
        }
        Ok(())
    };
    match carries {
        None => run(0..len, bytes, fold.start(float), false)?,
        Some(carries) => {
            // A span that leaves the least or greatest as it was need not be read again.
            let settled = |job: usize| fold != Fold::Sum && job > 0 && carries.get(job + 1) == Some(&carries[job]);
            let jobs = parallel::spans(len, span).zip(bytes.chunks_mut(storage.bytes(span))).enumerate();
            parallel::try_map(len * 2, jobs, |(job, (rows, out))| run(rows, out, carries[job], settled(job)))?;
        }
    }
    Ok(with_facts(out, fold, own, bounds))
}

/// Notes what is known of a scan that has these `bounds`, of items that have their `own`.
#[inline(always)]
fn with_facts(scan: Vector, fold: Fold, own: Bounds, bounds: Bounds) -> Vector {
    scan.with_bounds(bounds).with_ascending(fold == Fold::Max || fold == Fold::Sum && own.min >= 0 && !bounds.nulls)
}

/// Bounds on a running fold of `len` items from `carry`.
fn reach(fold: Fold, items: Bounds, carry: i64, len: usize) -> Bounds {
    let end = |step: i64| step.checked_mul(len as i64)?.checked_add(carry).filter(|end| end.checked_neg().is_some());
    match (fold, end(items.min.min(0)), end(items.max.max(0))) {
        (Fold::Min | Fold::Max, ..) => items,
        (Fold::Sum, Some(min), Some(max)) => Bounds { min, max, nulls: items.nulls },
        _ => Bounds::ANY,
    }
}

/// What each span's scan starts from, if that can be known without scanning.
fn carries<T: Total>(fold: Fold, items: Items, nulls: bool) -> Result<Option<Vec<i64>>> {
    let spans = parallel::spans(items.len(), parallel::span());
    let totals = parallel::map(items.len(), spans, |span| T::of(fold, items.slice(span), nulls))?;
    if totals.iter().any(|&(_, missing)| missing > 0) {
        return Ok(None);
    }
    let before = totals
        .into_iter()
        .scan(T::identity(fold), |carry, (total, _)| Some(std::mem::replace(carry, carry.combine(fold, total))));
    let float = items.storage() == Storage::F64;
    let carries: Vec<i64> = [fold.start(float)].into_iter().chain(before.skip(1).map(bytemuck::cast)).collect();
    // Which of two zeros is the least or greatest depends on their order, which a span's fold does not keep.
    let is_tied = float && fold != Fold::Sum && carries.iter().any(|&bits| f64::from_bits(bits as u64) == 0.0);
    Ok((!is_tied).then_some(carries))
}

impl Formula {
    /// [`running`] within each group, in row order. `None` unless the term holds ints or floats.
    pub fn running_by(&mut self, groups: &Groups, fold: Fold, term: Term) -> Result<Option<Vector>> {
        let Some(form) = self.form(term).filter(|form| form.kind.is_number()) else { return Ok(None) };
        let (float, bounds) = (form.kind == Kind::Float, reach(fold, form.bounds, 0, self.selection.count()));
        let (lane, storage) = if float { (Storage::F64, Storage::F64) } else { (Storage::I64, bounds.int_storage()) };
        let (term, slot) = (self.stored(term, lane), self.stored(groups.slot, Storage::I32));
        let program = self.compile(&[term, slot])?;
        let mut out = Vector::unfilled(form.kind, storage, self.selection.count())?;
        let bytes: &mut [u8] = out.prepared_items().cast();
        let (mut carries, mut wide) = (memory::filled(groups.slots, fold.start(float))?, Vec::<i64>::new());
        let mut registers = program.registers()?;
        for stretch in self.selection.stretches(1) {
            program.run(&mut registers, stretch, false, &mut |block| {
                wide.clear();
                wide.extend_from_slice(block.get(term).cast());
                let (len, wide) = (wide.len(), bytemuck::cast_slice_mut(&mut wide));
                scan_by_key(fold, block.get(slot).cast(), lane.view_mut(wide, len), &mut carries);
                convert(
                    lane.view(wide, len),
                    storage.view_mut(&mut bytes[storage.bytes(block.kept.start)..], len),
                    bounds.nulls,
                );
                true
            })?;
        }
        Ok(Some(out.with_bounds(bounds)))
    }
}
