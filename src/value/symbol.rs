//! Symbols: text interned once for the life of the process, so that equality is a comparison of ids.

use std::cmp::Ordering;
use std::fmt;

use super::symbol_store::STORE;

/// How many symbols are interned under one lock.
const BATCH: usize = 1 << 11;

/// An interned name. Ids depend on the order of interning and never show in a result.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Sym(u32);

impl Sym {
    /// The empty symbol, `` ` ``.
    pub const NULL: Self = Self(0);

    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self(STORE.id(text.as_ref()))
    }

    /// [`Self::new`] of each text. For many, this is several times quicker.
    pub(crate) fn new_all(texts: &[impl AsRef<[u8]>]) -> Vec<Self> {
        let mut symbols = Vec::with_capacity(texts.len());
        for texts in texts.chunks(BATCH) {
            symbols.extend(STORE.ids(texts.iter().map(AsRef::as_ref)).into_iter().map(Self));
        }
        symbols
    }

    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        STORE.text(self.0)
    }

    #[inline]
    pub(crate) fn id(self) -> u32 {
        self.0
    }

    /// The symbol that [`Self::id`] came from.
    #[inline]
    pub(crate) fn from_id(id: u32) -> Self {
        Self(id)
    }
}

/// By text.
impl Ord for Sym {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.bytes().cmp(other.bytes()) }
    }
}

impl PartialOrd for Sym {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(self.bytes()))
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{self}")
    }
}
