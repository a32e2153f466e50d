//! The codes of a column of symbols.

use crate::kernel::bounds::Bounds;
use crate::kernel::simd::vectorized;
use crate::value::Sym;

/// Numbers symbols in order of first appearance. Symbols made together have neighbouring ids, so a table of pages
/// indexed by id is both small and quicker than hashing.
pub struct Codes {
    pub symbols: Vec<Sym>,
    /// Where in `codes` each page of ids starts. Pages not met yet share the first, which is all [`Self::ABSENT`].
    pages: Vec<u32>,
    codes: Vec<i32>,
}

impl Default for Codes {
    fn default() -> Self {
        let mut codes = Self { symbols: Vec::new(), pages: Vec::new(), codes: vec![Self::ABSENT; Self::PAGE] };
        codes.add(Sym::NULL);
        codes
    }
}

impl Codes {
    const PAGE: usize = 256;
    const ABSENT: i32 = -1;

    /// The codes of some symbols, and the bounds of all codes so far.
    pub fn encode(&mut self, symbols: &[Sym]) -> (Vec<i32>, Bounds) {
        // A loop that adds nothing lets its waits for memory overlap.
        let (pages, known) = (&self.pages[..], &self.codes[..]);
        let mut codes: Vec<i32> = symbols.iter().map(move |&symbol| Self::find(pages, known, symbol)).collect();
        if vectorized!(codes.iter().fold(false, |any, &code| any | (code == Self::ABSENT))) {
            for (code, &symbol) in codes.iter_mut().zip(symbols).filter(|(code, _)| **code == Self::ABSENT) {
                let known = Self::find(&self.pages, &self.codes, symbol);
                *code = if known == Self::ABSENT { self.add(symbol) } else { known };
            }
        }
        (codes, Bounds::below(self.symbols.len()))
    }

    #[inline(always)]
    fn find(pages: &[u32], codes: &[i32], symbol: Sym) -> i32 {
        let id = symbol.id() as usize;
        codes[pages.get(id / Self::PAGE).map_or(0, |&page| page as usize) + id % Self::PAGE]
    }

    #[inline]
    fn add(&mut self, symbol: Sym) -> i32 {
        let (id, code) = (symbol.id() as usize, self.symbols.len() as i32);
        if self.pages.len() <= id / Self::PAGE {
            self.pages.resize(id / Self::PAGE + 1, 0);
        }
        let page = &mut self.pages[id / Self::PAGE];
        if *page == 0 {
            *page = self.codes.len() as u32;
            self.codes.resize(self.codes.len() + Self::PAGE, Self::ABSENT);
        }
        self.codes[*page as usize + id % Self::PAGE] = code;
        self.symbols.push(symbol);
        code
    }
}
