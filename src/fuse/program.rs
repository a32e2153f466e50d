//! A formula as steps over registers, which threads can run.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::formula::{Formula, Source, Term};
use super::selection::Stretch;
use crate::error::Result;
use crate::kernel::arith::{Kernel, Operand};
use crate::kernel::arrange::{compress, gather};
use crate::kernel::bits::Bits;
use crate::kernel::item::{Items, ItemsMut, Storage};
use crate::kernel::op::Op;
use crate::kernel::parallel;
use crate::kernel::simd::vectorized;
use crate::runtime::attention;
use crate::value::Buffer;

/// The size of a register: a few fit in the first-level cache.
const REGISTER_BYTES: usize = 8192;
/// Spare words after a register, for kernels that write past the end and so that registers differ in cache set.
const SLACK_WORDS: usize = 40;

pub(super) struct Program<'a> {
    /// By term; `None` for those not needed.
    places: Vec<Option<Place<'a>>>,
    steps: Vec<Step<'a>>,
    registers: usize,
    /// The most rows in a block.
    block: usize,
    /// The selected rows, unless they are all or are listed.
    mask: Option<Bits<'a>>,
    /// The cost of a row, for [`parallel`].
    pub cost: usize,
}

/// Where a term's items for the current block are.
#[derive(Clone, Copy)]
enum Place<'a> {
    /// In a slice with an item for every selected row.
    Input(Items<'a>),
    Register(usize, Storage),
}

struct Step<'a> {
    action: Action<'a>,
    register: usize,
    storage: Storage,
}

#[derive(Clone, Copy)]
enum Action<'a> {
    /// Picks the selected rows out of a column.
    Load(Items<'a>),
    /// Where all rows are selected.
    RowNumber,
    Lookup(Items<'a>, Place<'a>),
    Run(Kernel, [Result<Place<'a>, Operand<'a>>; 3]),
}

/// One thread's scratch space.
pub(super) struct Registers(Vec<Option<Buffer<u64>>>);

/// A block whose steps have run.
pub(super) struct Block<'a> {
    program: &'a Program<'a>,
    registers: &'a mut Registers,
    rows: Range<usize>,
    /// Where its rows fall among all that are selected.
    pub kept: Range<usize>,
}

impl Formula {
    /// The steps that compute `roots`, none of them an atom. Registers are reused once their last reader has run.
    pub(super) fn compile(&self, roots: &[Term]) -> Result<Program<'_>> {
        let underlying = |mut term: Term| {
            while let Source::Alias(inner) = self.nodes[term.0].source {
                term = inner;
            }
            term
        };
        let operands = |index: usize| match &self.nodes[index].source {
            Source::Step(_, _, operands) => &operands[..],
            Source::Lookup(_, term) | Source::Alias(term) => std::slice::from_ref(term),
            _ => &[],
        };
        let end = roots.iter().map(|root| root.0 + 1).max().unwrap_or(0);
        let mut last_reader = vec![None; end];
        for &root in roots {
            (last_reader[root.0], last_reader[underlying(root).0]) = (Some(end), Some(end));
        }
        for index in (0..end).rev() {
            for &operand in if last_reader[index].is_some() { operands(index) } else { &[] } {
                last_reader[operand.0].get_or_insert(index);
                last_reader[underlying(operand).0].get_or_insert(index);
            }
        }
        let is_row_number =
            |index: usize| last_reader[index].is_some() && matches!(self.nodes[index].source, Source::RowNumber);
        let sparse = self.selection.is_sparse();
        let listed = if sparse || (0..end).any(is_row_number) { self.selection.listed()? } else { None };
        let (listed, mask) = (listed.map(|rows| Place::Input(rows.items())), self.selection.bits().filter(|_| !sparse));
        let mut program = Program { places: vec![None; end], steps: Vec::new(), registers: 0, block: 0, mask, cost: 0 };
        let (mut free, mut widest) = (Vec::new(), 0);
        for (index, node) in self.nodes[..end].iter().enumerate().filter(|&(index, _)| last_reader[index].is_some()) {
            let Some(form) = node.form.filter(|form| form.constant.is_none()) else { continue };
            let place = |term: &Term| program.places[term.0].expect("operands come first");
            let size = form.storage.bytes(64) / 64;
            program.cost += size;
            let action = match &node.source {
                Source::Column(vector) if let (true, Some(rows)) = (sparse, listed) => {
                    Ok(Action::Lookup(vector.items(), rows))
                }
                Source::Column(vector) if mask.is_some() => Ok(Action::Load(vector.items())),
                Source::Column(vector) | Source::Selected(vector) => Err(Place::Input(vector.items())),
                Source::Alias(term) => Err(place(term)),
                Source::RowNumber => listed.map_or(Ok(Action::RowNumber), Err),
                Source::Lookup(table, positions) => Ok(Action::Lookup(table.items(), place(positions))),
                Source::Step(kernel, lane, operands) => Ok(Action::Run(
                    *kernel,
                    operands.map(|term| {
                        self.form(term).and_then(|form| form.scalar(*lane)).map_or_else(|| Ok(place(&term)), Err)
                    }),
                )),
                Source::Constant(_) => continue,
            };
            if action.is_ok() || last_reader[index] == Some(end) {
                widest = widest.max(size);
            }
            program.places[index] = Some(match action {
                Ok(action) => program.push(action, form.storage, free.pop()),
                Err(place) => place,
            });
            for operand in operands(index).iter().map(|&operand| underlying(operand).0) {
                if let (Some(Place::Register(register, _)), true) =
                    (program.places[operand], last_reader[operand] == Some(index))
                    && !free.contains(&register)
                {
                    free.push(register);
                }
            }
        }
        program.block = REGISTER_BYTES.checked_div(widest).unwrap_or(4 * REGISTER_BYTES).min(parallel::span());
        program.cost = program.cost.div_ceil(8).max(1);
        Ok(program)
    }
}

impl<'a> Program<'a> {
    fn push(&mut self, action: Action<'a>, storage: Storage, free: Option<usize>) -> Place<'a> {
        let register = free.unwrap_or(self.registers);
        self.registers = self.registers.max(register + 1);
        self.cost += match action {
            Action::Run(Kernel::Floats(Op::Math(_) | Op::Power), _) => 64,
            Action::Lookup(..) => 16,
            _ => 0,
        };
        self.steps.push(Step { action, register, storage });
        Place::Register(register, storage)
    }

    /// Takes the last step out of the run, for a sink that has [`Block::finish`] write it where it belongs.
    pub fn defers_last_step(&self, root: Term) -> bool {
        matches!((self.places[root.0], self.steps.last()), (Some(Place::Register(register, _)), Some(step)) if step.register == register && !matches!(step.action, Action::Load(_)))
    }

    pub fn registers(&self) -> Result<Registers> {
        let words = (0..self.registers).map(|_| Buffer::unfilled(REGISTER_BYTES / 8 + SLACK_WORDS).map(Some));
        words.collect::<Result<_>>().map(Registers)
    }

    /// Runs each block of `stretch`, less its last step if that is `deferred`, until `sink` says false.
    pub fn run(
        &self,
        registers: &mut Registers,
        stretch: Stretch,
        deferred: bool,
        sink: &mut dyn FnMut(&mut Block) -> bool,
    ) -> Result<()> {
        let (mut row, mut kept) = (stretch.rows.start, stretch.kept.start);
        while kept < stretch.kept.end {
            attention::poll()?;
            let (end, count) = match self.mask {
                Some(mask) => self.block_from(mask, row, stretch.rows.end),
                None => (row + self.block, self.block.min(stretch.kept.end - kept)),
            };
            let mut block = Block { program: self, registers, rows: row..end, kept: kept..kept + count };
            for step in &self.steps[..self.steps.len() - usize::from(deferred)] {
                let mut words = block.registers.0[step.register].take().expect("a step does not read its own register");
                block.compute(step, cast_slice_mut(&mut words));
                block.registers.0[step.register] = Some(words);
            }
            if count > 0 && !sink(&mut block) {
                break;
            }
            (row, kept) = (end, kept + count);
        }
        Ok(())
    }

    /// Where the block that starts at `row` ends, and how many of its rows are selected.
    fn block_from(&self, mask: Bits, row: usize, limit: usize) -> (usize, usize) {
        let (mut end, mut count) = (row, 0);
        vectorized!(for word in &mask.words()[row / 64..limit.min(row + (1 << 20)).div_ceil(64)] {
            if count + word.count_ones() as usize > self.block {
                break;
            }
            (end, count) = (end + 64, count + word.count_ones() as usize);
        });
        (end.min(limit), count)
    }
}

impl Block<'_> {
    /// A root's items.
    #[inline]
    pub fn get(&self, term: Term) -> Items<'_> {
        self.read(self.program.places[term.0].as_ref().expect("the term is a root"))
    }

    #[inline(always)]
    fn read<'a>(&'a self, place: &Place<'a>) -> Items<'a> {
        match *place {
            Place::Input(items) => items.slice(self.kept.clone()),
            Place::Register(register, storage) => storage.view(
                cast_slice(self.registers.0[register].as_ref().expect("it is not being written")),
                self.kept.len(),
            ),
        }
    }

    /// Out of line, it writes the operand where the kernel reads it; a copy on the way would stall the processor.
    #[inline(never)]
    fn operand<'a>(&'a self, operand: &Result<Place<'a>, Operand<'a>>) -> Operand<'a> {
        match operand {
            Ok(place) => Operand::Items(self.read(place)),
            Err(scalar) => *scalar,
        }
    }

    /// Runs the deferred step into `out`.
    pub fn finish(&mut self, out: &mut [u8]) {
        let step = self.program.steps.last().expect("a step was deferred");
        self.compute(step, out);
    }

    fn compute(&self, Step { action, storage, .. }: &Step, bytes: &mut [u8]) {
        let (rows, len) = (self.rows.clone(), self.kept.len());
        let out = storage.view_mut(bytes, len);
        match *action {
            Action::Run(ref kernel, [ref a, ref b, ref c]) => {
                let third = if let Kernel::Choose = kernel { self.operand(c) } else { Operand::Scalar(0) };
                kernel.run([&self.operand(a), &self.operand(b), &third], len, out);
            }
            Action::Lookup(table, ref positions) => gather(table, self.read(positions), out),
            Action::Load(column) => {
                let mask = self.program.mask.expect("only selected rows are loaded");
                compress(column.slice(rows.clone()), mask.slice(rows), out);
            }
            Action::RowNumber => match out {
                ItemsMut::I32(out) => {
                    vectorized!(out.iter_mut().zip(rows.start as i32..).for_each(|(out, row)| *out = row))
                }
                out => out.cast().iter_mut().zip(rows).for_each(|(out, row): (&mut i64, _)| *out = row as i64),
            },
        }
    }
}
