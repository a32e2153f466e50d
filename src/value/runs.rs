//! Many vectors of one kind, end to end in a single one: the rows of a matrix, groups, pieces of a cut, lines of text.

use std::cell::OnceCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::Vector;
use crate::error::Result;
use crate::runtime::memory;

#[derive(Clone)]
pub struct Runs {
    pub flat: Vector,
    pub offsets: Offsets,
}

/// Where each run starts, then where the last one ends: ascending from 0 to the length of the flat vector.
#[derive(Clone)]
pub struct Offsets(Rc<Cuts>);

/// One of the table and the width is always known. The other is worked out if it is asked for.
#[derive(Clone)]
struct Cuts {
    count: usize,
    table: OnceCell<Vec<usize>>,
    width: OnceCell<Option<usize>>,
}

impl Runs {
    pub fn new(flat: Vector, offsets: Vec<usize>) -> Self {
        debug_assert!(offsets.first() == Some(&0) && offsets.last() == Some(&flat.len()));
        Self { flat, offsets: offsets.into() }
    }

    /// `count` rows of equal length.
    pub fn rows(flat: Vector, count: usize) -> Self {
        let width = flat.len().checked_div(count).unwrap_or(0);
        debug_assert_eq!(width * count, flat.len());
        Self { flat, offsets: Offsets(Rc::new(Cuts { count, table: OnceCell::new(), width: Some(width).into() })) }
    }

    /// The same cuts through other items.
    pub fn with_flat(&self, flat: Vector) -> Self {
        Self { flat, offsets: self.offsets.clone() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.0.count
    }

    /// Whether copying one out costs about as much as allocating it.
    #[inline]
    pub fn are_short(&self) -> bool {
        const MEAN_LENGTH: usize = 64;
        self.flat.len() / MEAN_LENGTH <= self.len()
    }

    #[inline(always)]
    pub fn range(&self, index: usize) -> Range<usize> {
        match self.known_width() {
            Some(width) => index * width..(index + 1) * width,
            None => self.offsets[index]..self.offsets[index + 1],
        }
    }

    /// The length of every run, if they are known to have one.
    #[inline(always)]
    pub fn known_width(&self) -> Option<usize> {
        *self.offsets.0.width.get()?
    }

    /// The length of every run, if they have one.
    pub fn width(&self) -> Option<usize> {
        *self.offsets.0.width.get_or_init(|| {
            let width = *self.offsets.get(1)?;
            self.offsets.array_windows().all(|[start, end]| end - start == width).then_some(width)
        })
    }

    /// One run as a vector of its own. A long row of a matrix shares the items.
    #[inline]
    pub fn get(&self, index: usize) -> Vector {
        assert!(index < self.len(), "the index is below the length");
        match self.known_width() {
            Some(_) => self.flat.share(self.range(index)),
            None => self.flat.slice(self.range(index)),
        }
    }

    /// The runs in `range`.
    pub fn slice(&self, range: Range<usize>) -> Self {
        if let Some(width) = self.known_width() {
            return Self::rows(self.flat.slice(range.start * width..range.end * width), range.len());
        }
        let offsets = &self.offsets[range.start..=range.end];
        let flat = self.flat.slice(offsets[0]..offsets[range.len()]);
        Self::new(flat, offsets.iter().map(|offset| offset - offsets[0]).collect())
    }

    /// Appends the runs of `flat`, which is of the same kind, that lie between `offsets`.
    pub(super) fn append(&mut self, flat: &Vector, offsets: &[usize]) -> Result<()> {
        let keeps_width = offsets.array_windows().all(|[start, end]| self.known_width() == Some(end - start));
        if !keeps_width {
            self.offsets.table();
        }
        let (start, cuts) = (self.flat.len(), Rc::make_mut(&mut self.offsets.0));
        cuts.table.get_mut().map_or(Ok(()), |table| memory::grow(table, offsets.len()))?;
        self.flat.append(flat)?;
        cuts.count += offsets.len() - 1;
        if let Some(table) = cuts.table.get_mut() {
            table.extend(offsets[1..].iter().map(|end| start + end));
        }
        if !keeps_width {
            cuts.width.take();
        }
        Ok(())
    }

    /// Keeps the first `len` runs, of which there is at least one.
    pub(super) fn truncate(&mut self, len: usize) {
        self.flat.truncate(self.range(len - 1).end);
        let cuts = Rc::make_mut(&mut self.offsets.0);
        cuts.count = len;
        cuts.table.get_mut().into_iter().for_each(|table| table.truncate(len + 1));
        if cuts.width.get() == Some(&None) {
            cuts.width.take();
        }
    }
}

impl Offsets {
    #[inline]
    fn table(&self) -> &[usize] {
        let Cuts { count, table, width } = &*self.0;
        table.get_or_init(|| {
            let width = width.get().copied().flatten().expect("without a table, the width is known");
            (0..count + 1).map(|run| run * width).collect()
        })
    }
}

impl From<Vec<usize>> for Offsets {
    fn from(table: Vec<usize>) -> Self {
        Self(Rc::new(Cuts { count: table.len() - 1, table: table.into(), width: OnceCell::new() }))
    }
}

impl Deref for Offsets {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        self.table()
    }
}

impl PartialEq for Offsets {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.width.get(), other.0.width.get()) {
            _ if self.0.count != other.0.count => false,
            (Some(Some(width)), Some(Some(other))) => width == other,
            _ => Rc::ptr_eq(&self.0, &other.0) || self.table() == other.table(),
        }
    }
}
