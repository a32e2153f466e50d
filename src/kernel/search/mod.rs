//! Finds and numbers rows. Whatever their columns hold, rows come here as [`Keys`]: one unsigned int each.
//!
//! | work | when | strategy |
//! |---|---|---|
//! | one item | | a vector scan that stops at the first match |
//! | anything | a few items | compare all pairs in registers |
//! | membership | a few candidates | compare with each |
//! | | bytes | a table of 256 bits in registers |
//! | | a small range | a table of bytes or bits |
//! | numbering | ascending keys | compare neighbours |
//! | | a small range | a direct table |
//! | | keys that repeat | a hash table, which all threads read while few keys are new |
//! | | past the cache | partition by hash, then a table a partition |
//! | look-up | few needles | a table of the needles, and a scan that stops when all are found |
//! | | otherwise | a table of the haystack: direct, hashed or partitioned, as for numbering |
//! | bins | | a direct table narrows the range, then a block of binary searches runs in step |

mod bins;
mod classify;
mod direct;
mod few;
mod keys;
mod lookup;
mod member;
mod partition;
mod regroup;
mod table;

pub use bins::Bins;
pub use classify::classify;
pub use direct::is_dense;
pub use few::{FEW, Question, ask};
pub use keys::{BLOCK, Coding, Keys, Order, float_key, key_float};
pub use lookup::lookup;
pub use member::{member, position};
pub use partition::{Partitions, Rows};
pub use regroup::Regrouping;
pub use table::{ABSENT, BATCH, HashTable};
