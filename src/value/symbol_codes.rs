//! Symbol vectors as narrow codes, so that filtering, grouping and joining index rather than hash.
//!
//! A long vector's codes are positions in a shared [`SymbolTable`]. A short one has no table: its codes are the
//! symbols' own ids. Either way equal codes mean equal symbols, and the null symbol is code 0.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::{Buffer, Kind, Sym, Vector};
use crate::error::Result;
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Int, Items, match_ints, with_int_type};
use crate::kernel::parallel;
use crate::runtime::{memory, tuning};

/// From this length a new symbol vector gets a table.
const TABLED: usize = 64;

/// Distinct symbols, the null first. It only grows, so vectors that share it never see each other's additions.
pub struct SymbolTable {
    symbols: RefCell<Vec<Sym>>,
    /// The codes of the symbols, or of the first few of them: it is brought up to date when asked.
    codes: RefCell<HashMap<Sym, u32>>,
}

impl SymbolTable {
    /// A table of `symbols`, which are distinct and begin with [`Sym::NULL`].
    pub fn new(symbols: Vec<Sym>) -> Rc<Self> {
        debug_assert_eq!(symbols.first(), Some(&Sym::NULL));
        Rc::new(Self { symbols: symbols.into(), codes: RefCell::default() })
    }

    pub fn symbols(&self) -> Ref<'_, [Sym]> {
        Ref::map(self.symbols.borrow(), Vec::as_slice)
    }

    #[inline]
    pub fn code(&self, symbol: Sym) -> Option<u32> {
        let (symbols, mut codes) = (self.symbols(), self.codes.borrow_mut());
        if codes.len() < symbols.len() {
            let indexed = codes.len();
            codes.extend(symbols[indexed..].iter().copied().zip(indexed as u32..));
        }
        codes.get(&symbol).copied()
    }

    /// The code of `symbol`, which is added if it is new.
    pub fn insert(&self, symbol: Sym) -> u32 {
        self.code(symbol).unwrap_or_else(|| {
            let mut symbols = self.symbols.borrow_mut();
            symbols.push(symbol);
            symbols.len() as u32 - 1
        })
    }
}

impl Vector {
    /// Symbols from int `codes`, which are positions in `table`.
    pub(crate) fn from_codes(codes: Vector, table: Rc<SymbolTable>) -> Result<Self> {
        let bounds = codes.known_bounds().unwrap_or(Bounds::below(table.symbols().len()));
        let mut symbols = codes.with_kind(Kind::Symbol)?.with_bounds(bounds);
        symbols.set_symbol_table(Some(table));
        Ok(symbols)
    }

    #[inline]
    pub(crate) fn symbol_table(&self) -> Option<&Rc<SymbolTable>> {
        self.header().extras.get()?.symbols.as_ref()
    }

    #[inline(always)]
    pub(super) fn set_symbol_table(&mut self, symbols: Option<Rc<SymbolTable>>) {
        if symbols.is_some() {
            self.0.relabel(Kind::Symbol, symbols);
        }
    }

    /// The symbol that a code of this vector stands for.
    #[inline]
    pub(crate) fn decode(&self, code: i64) -> Sym {
        self.symbol_table().map_or(Sym::from_id(code as u32), |table| table.symbols()[code as usize])
    }

    /// The code that `symbol` has here, or -1, which no item has.
    #[inline]
    pub(crate) fn code_of(&self, symbol: Sym) -> i64 {
        self.symbol_table().map_or(symbol.id().into(), |table| table.code(symbol).map_or(-1, i64::from))
    }

    /// Each symbol in turn.
    pub(crate) fn symbols(&self) -> impl ExactSizeIterator<Item = Sym> + DoubleEndedIterator + Clone {
        self.ints().map(|code| self.decode(code))
    }

    /// Whether a code means the same in both.
    #[inline]
    pub(crate) fn shares_codes(&self, other: &Self) -> bool {
        self.symbol_table().map(Rc::as_ptr) == other.symbol_table().map(Rc::as_ptr)
    }

    /// Whether both have one kind, and a stored item means the same in both.
    #[inline(always)]
    pub(crate) fn is_coded_like(&self, other: &Self) -> bool {
        self.kind().is(other.kind()) && (self.kind() != Kind::Symbol || self.shares_codes(other))
    }

    /// The same items; symbols get a table if they have none. Do this before making a long vector from a short one.
    pub(crate) fn tabled(&self) -> Result<Self> {
        if self.kind() != Kind::Symbol || self.symbol_table().is_some() {
            return Ok(self.clone());
        }
        let table = SymbolTable::new(vec![Sym::NULL]);
        Self::from_codes(self.map_symbols(|symbol| table.insert(symbol).into())?, table)
    }

    #[inline]
    pub(super) fn tabled_if_large(self) -> Result<Self> {
        if self.kind() == Kind::Symbol && tuning::pays(self.len(), TABLED) { self.tabled() } else { Ok(self) }
    }

    /// Ints: these symbols' codes as `other` has them, and -1 for those that it lacks.
    pub(crate) fn codes_as_in(&self, other: &Self) -> Result<Self> {
        if self.shares_codes(other) {
            self.clone().with_kind(Kind::Int)
        } else {
            self.map_symbols(|symbol| other.code_of(symbol))
        }
    }

    /// The same symbols with `target`'s codes. Its table gains those that it lacks.
    pub(crate) fn recoded_for(&self, target: &Self) -> Result<Self> {
        match target.symbol_table() {
            _ if self.shares_codes(target) => Ok(self.clone()),
            Some(table) => Self::from_codes(self.map_symbols(|symbol| table.insert(symbol).into())?, table.clone()),
            None => self.map_symbols(|symbol| symbol.id().into())?.with_kind(Kind::Symbol),
        }
    }

    /// Ints, never bits: `f` of each symbol. Where the codes are fewer than the items, `f` is called once a code, and
    /// so perhaps for symbols that no item has.
    pub(crate) fn map_symbols(&self, mut f: impl FnMut(Sym) -> i64) -> Result<Self> {
        let codes = self.bounds();
        if codes.width() >= self.len() as u64 {
            let ints = Vector::from(Buffer::collect(self.symbols().map(f))?);
            return ints.stored_as(ints.exact_bounds().int_storage());
        }
        let mut results = memory::with_capacity(codes.width() as usize)?;
        results.extend((codes.min..=codes.max).map(|code| f(self.decode(code))));
        let bounds = Bounds::of_ints(&results);
        with_int_type!(bounds.int_storage(), T => {
            let results: Vec<T> = results.into_iter().map(T::narrow).collect();
            Ok(Vector::from(translate(self.items(), codes.min, &results)?).with_bounds(bounds))
        })
    }
}

fn translate<T: Int>(codes: Items, first: i64, results: &[T]) -> Result<Buffer<T>> {
    let mut out = Buffer::unfilled(codes.len())?;
    parallel::fill(&mut out, 2, |span, out| {
        match_ints!(codes.slice(span), codes => for (out, &code) in out.iter_mut().zip(codes) {
            *out = results[code.index() - first as usize];
        }, _ => unreachable!("codes are ints"))
    })?;
    Ok(out)
}
