//! Moves items about without looking at them. Floats and bytes go as ints of their size.
//!
//! | work | strategy |
//! |---|---|
//! | compress, where | a mask word at a time: a full word is copied, a sparse one walked, the rest shuffled in registers |
//! | gather | shuffles from a source that fits in a register, else plain loads, which the processor overlaps |
//! | scatter, accumulate | stores in order, since indices may repeat; threads take a part each of a large target |
//! | repeat | doubles what is written until it fills a cache-sized block, then copies that |
//! | transpose | square tiles in registers; a few rows are zipped, and short ones unzipped |

mod compress;
mod copy;
mod gather;
mod sink;
mod transpose;

pub use compress::{SLACK, compress, compress_all, compress_cells, positions, replicate, walk_ones};
pub use copy::{concatenate, cycle, cycle_bits, reverse, reverse_bits, rotate_rows};
pub use gather::{gather, gather_cells, gather_or, prefetch, update};
pub use sink::Sink;
pub use transpose::{TILE, transpose, unzip};
