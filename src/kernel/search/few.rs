//! A few items, which fit in a register or two and so are compared with a needle all at once.

use fearless_simd::prelude::*;

use crate::kernel::item::{Int, Items, match_ints};
use crate::kernel::simd::{line, vectorized};

/// The most items of any width that count as few. More do if they fit in a line.
pub const FEW: usize = 16;

/// What to find out about each needle.
#[derive(Clone, Copy)]
pub enum Question {
    /// The position of its first equal, or else the count.
    Position,
    CountBelow,
    /// Its place in a stable sort. The needles are the items.
    Rank {
        descending: bool,
    },
}

/// Writes the answer for each of the first `needles` about `count` items, which are stored alike, as ints. Anything
/// may follow the items, but there must be [`FEW`] and a line in all.
#[inline(always)]
pub fn ask(question: Question, items: Items, count: usize, needles: Items, out: &mut [i8]) {
    use Question::*;
    let all = u64::MAX.unbounded_shr(64 - count as u32);
    let rank = |ahead: u64, equal: u64, index: usize| (ahead | equal & ((1 << index) - 1)).count_ones();
    match_ints!(items, ints => match question {
        Position => each(ints, needles.cast(), out, move |_, equal, _| (equal | !all).trailing_zeros()),
        CountBelow => each(ints, needles.cast(), out, move |below, _, _| (below & all).count_ones()),
        Rank { descending: false } => each(ints, needles.cast(), out, move |below, equal, at| rank(below & all, equal, at)),
        Rank { descending: true } => {
            each(ints, needles.cast(), out, move |below, equal, at| rank(!(below | equal) & all, equal, at))
        }
    }, _ => unreachable!("few items come as ints"))
}

/// `answer` is given masks of the items that are below a needle and equal to it, and the needle's position.
#[inline(always)]
fn each<T: Int>(items: &[T], needles: &[T], out: &mut [i8], answer: impl Fn(u64, u64, usize) -> u32) {
    vectorized!(simd => {
        let second = FEW.saturating_sub(T::LANES);
        let (front, back, answer) = (line(simd, items, 0), line(simd, items, second), answer);
        for (index, (out, &needle)) in out.iter_mut().zip(needles).enumerate() {
            let below = front.simd_lt(needle).to_bitmask() | back.simd_lt(needle).to_bitmask() << second;
            let equal = front.simd_eq(needle).to_bitmask() | back.simd_eq(needle).to_bitmask() << second;
            *out = answer(below, equal, index) as i8;
        }
    })
}
