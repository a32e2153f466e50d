//! Patterns: `?` is any byte, `[a-z]` and `[^a]` are sets, and in a [`Glob`] `*` is any run of bytes.
//!
//! A piece without stars has a fixed length. Plain text is sought with `memmem`, and sets by trying each place.
//! To find every match of a short plain piece in a long text, masks of where each byte occurs are combined.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use smallvec::SmallVec;

use crate::error::Result;
use crate::kernel::simd::vectorized;
use crate::kernel::{bits, parallel};
use crate::runtime::{attention, memory, tuning};
use crate::value::{Buffer, Vector};
use crate::verb::list::select;

/// The longest piece, and the shortest text, for which masks beat `memmem`, which stops at every match.
const MASKED_PIECE: usize = 8;
const MASKED_TEXT: usize = 256;
/// A text shorter than this is searched by trying each place.
const SEARCHED_TEXT: usize = 32;
/// The words of mask that are made at once.
const MASK_BLOCK: usize = 64;

#[derive(Clone, Copy)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn only(byte: u8) -> Self {
        let mut words = [0; 4];
        bits::set(&mut words, byte.into(), true);
        Self(words)
    }

    #[inline]
    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }

    /// Reads a set from just after its `[`. A `]` that comes first, or a `-` at either end, is itself;
    /// and so is a `[` that is never closed.
    fn read(pattern: &mut &[u8]) -> Option<Self> {
        let (negated, rest) = pattern.strip_prefix(b"^").map_or((false, *pattern), |rest| (true, rest));
        let (mut members, rest) = rest.split_at(1 + memchr::memchr(b']', rest.get(1..)?)?);
        *pattern = &rest[1..];
        let mut words = [0; 4];
        loop {
            let range;
            (range, members) = match members {
                [low, b'-', high, rest @ ..] => (*low..=*high, rest),
                [byte, rest @ ..] => (*byte..=*byte, rest),
                [] => return Some(Self(words.map(|word| if negated { !word } else { word }))),
            };
            range.for_each(|byte| bits::set(&mut words, byte.into(), true));
        }
    }
}

/// A pattern that matches a fixed number of bytes.
pub struct Piece<'a>(Form<'a>);

enum Form<'a> {
    Plain(Needle<'a>),
    /// Plain text that no letter or digit touches.
    Word(Needle<'a>),
    Sets(Vec<ByteSet>),
}

/// Plain text to search for. The searcher is made only once a text is long enough to repay it.
struct Needle<'a> {
    bytes: &'a [u8],
    finder: OnceLock<Box<Finder<'a>>>,
}

impl<'a> Needle<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, finder: OnceLock::new() }
    }

    #[inline]
    fn find(&self, text: &[u8]) -> Option<usize> {
        match self.bytes {
            [] => Some(0),
            bytes if text.len() < SEARCHED_TEXT => text.windows(bytes.len()).position(|part| part.iter().eq(bytes)),
            bytes => self.finder.get_or_init(|| Box::new(Finder::new(bytes))).find(text),
        }
    }
}

impl<'a> Piece<'a> {
    /// A pattern in which `*` is itself.
    pub fn new(mut pattern: &'a [u8]) -> Self {
        Self::read(&mut pattern, None)
    }

    pub fn word(word: &'a [u8]) -> Self {
        Self(Form::Word(Needle::new(word)))
    }

    /// Reads up to the end or to `stop`.
    fn read(pattern: &mut &'a [u8], stop: Option<u8>) -> Self {
        let whole = *pattern;
        let plain = whole.iter().take_while(|&&byte| Some(byte) != stop && !b"?[".contains(&byte)).count();
        if whole.get(plain).is_none_or(|&byte| Some(byte) == stop) {
            *pattern = &whole[plain..];
            return Self(Form::Plain(Needle::new(&whole[..plain])));
        }
        let mut sets = Vec::new();
        while let Some((&byte, rest)) = pattern.split_first().filter(|&(&byte, _)| Some(byte) != stop) {
            *pattern = rest;
            sets.push(match byte {
                b'?' => ByteSet([u64::MAX; 4]),
                b'[' if let Some(set) = ByteSet::read(pattern) => set,
                _ => ByteSet::only(byte),
            });
        }
        Self(Form::Sets(sets))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Form::Plain(needle) | Form::Word(needle) => needle.bytes.len(),
            Form::Sets(sets) => sets.len(),
        }
    }

    /// Whether it matches `text`, which is as long.
    #[inline]
    fn is(&self, text: &[u8]) -> bool {
        match &self.0 {
            Form::Plain(needle) | Form::Word(needle) => needle.bytes.iter().eq(text),
            Form::Sets(sets) => sets.iter().zip(text).all(|(set, &byte)| set.has(byte)),
        }
    }

    /// Where the first match from `from` on starts. Ctrl-C cuts the search short, so poll before trusting a miss.
    #[inline]
    fn find(&self, text: &[u8], mut from: usize) -> Option<usize> {
        match &self.0 {
            Form::Plain(needle) => needle.find(&text[from..]).map(|at| from + at),
            Form::Sets(sets) => {
                let mut parts = text[from..].windows(sets.len()).take_while(|_| !is_interrupted());
                parts.position(|part| self.is(part)).map(|at| from + at)
            }
            Form::Word(needle) => loop {
                let at = from + needle.find(text.get(from..).filter(|_| !is_interrupted())?)?;
                let touches = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
                if !touches(at.wrapping_sub(1)) && !touches(at + self.len()) {
                    break Some(at);
                }
                // The next word starts after a byte that is in none.
                from = at + 1 + text[at..].iter().position(|byte| !byte.is_ascii_alphanumeric())?;
            },
        }
    }

    /// Where each match starts, leaving out those that overlap an earlier one. The piece must not be empty.
    pub fn matches(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        std::iter::successors(self.find(text, 0), |&at| self.find(text, at + self.len()))
    }

    /// [`Self::matches`] as a vector.
    pub fn positions(&self, text: &[u8]) -> Result<Vector> {
        if let Form::Plain(needle) = &self.0
            && self.len() <= MASKED_PIECE.min(text.len())
            && tuning::pays(text.len(), MASKED_TEXT)
        {
            return select::positions(&match_mask(text, needle.bytes)?);
        }
        let mut found = SmallVec::<i64, 16>::new();
        for at in self.matches(text) {
            if found.len() == found.capacity() {
                memory::reserve::<i64>(2 * found.len())?;
            }
            found.push(at as i64);
        }
        attention::poll()?;
        Ok(Vector::from_ints(&found)?.with_ascending(true))
    }
}

fn is_interrupted() -> bool {
    attention::poll().is_err_and(|error| !error.is_trappable())
}

/// Booleans: where `needle` starts in `text`, without overlaps.
fn match_mask(text: &[u8], needle: &[u8]) -> Result<Vector> {
    let starts = text.len() + 1 - needle.len();
    let mut mask = Buffer::<u64>::unfilled(starts.div_ceil(64))?;
    let size = parallel::span();
    parallel::map(starts / 4, parallel::spans(starts, size).zip(mask.chunks_mut(size / 64)), |(span, mask)| {
        for (block, mask) in parallel::spans(span.len(), 64 * MASK_BLOCK).zip(mask.chunks_mut(MASK_BLOCK)) {
            let shifted = |by: usize| &text[span.start + by..][block.clone()];
            let mut found = [0; MASK_BLOCK];
            mask.fill(u64::MAX);
            // Two bytes of the needle a pass, from its ends inwards.
            for (i, j) in (0..needle.len().div_ceil(2)).map(|i| (i, needle.len() - 1 - i)) {
                let (first, second) = (needle[i], needle[j]);
                vectorized!({
                    bits::pack_pairs(shifted(i), shifted(j), &mut found, |a, b| (a == first) & (b == second));
                    mask.iter_mut().zip(found).for_each(|(word, found)| *word &= found);
                });
            }
        }
    })?;
    if (1..needle.len()).any(|shift| needle.starts_with(&needle[shift..])) {
        drop_overlaps(&mut mask, needle.len());
    }
    Ok(mask.into_bits(starts))
}

/// Clears each one that comes less than `len` places after a one that is kept.
fn drop_overlaps(mask: &mut [u64], len: usize) {
    let mut carried = 0;
    for word in mask {
        let mut rest = *word & !carried;
        (*word, carried) = (0, 0);
        while rest != 0 {
            let covered = ((1u128 << len) - 1) << rest.trailing_zeros();
            *word |= rest.isolate_lowest_one();
            (rest, carried) = (rest & !(covered as u64), (covered >> 64) as u64);
        }
    }
}

/// A pattern for a whole string: pieces with stars between them.
pub struct Glob<'a>(SmallVec<Piece<'a>, 3>);

impl<'a> Glob<'a> {
    pub fn new(mut pattern: &'a [u8]) -> Self {
        let mut pieces = SmallVec::from([Piece::read(&mut pattern, Some(b'*'))]);
        while pattern.split_off_first().is_some() {
            pieces.push(Piece::read(&mut pattern, Some(b'*')));
        }
        Self(pieces)
    }

    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        let [first, middle @ .., last] = &self.0[..] else {
            return text.len() == self.0[0].len() && self.0[0].is(text);
        };
        let Some(end) = text.len().checked_sub(last.len()).filter(|&end| end >= first.len()) else { return false };
        // The earliest match of each piece leaves the most room for the rest, so nothing is tried twice.
        let after = |from, piece: &Piece| piece.find(&text[..end], from).map(|at| at + piece.len());
        first.is(&text[..first.len()]) && last.is(&text[end..]) && middle.iter().try_fold(first.len(), after).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::tuning::in_every_tuning;

    #[test]
    fn masks_find_what_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..200).chain([4095, 4097, 9000]) {
            let mut letters = |len| (0..len).map(|_| random.u8(b'a'..=b'b')).collect::<Vec<_>>();
            let (text, needle) = (letters(len), letters(1 + len % 9));
            let expected: Vec<i64> = memchr::memmem::find_iter(&text, &needle).map(|at| at as i64).collect();
            let piece = Piece::new(&needle);
            in_every_tuning(|| assert_eq!(piece.positions(&text).unwrap().ints().collect::<Vec<_>>(), expected));
        }
    }
}
