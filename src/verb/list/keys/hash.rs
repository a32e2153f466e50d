//! Hashes values of any shape, so that lists of them can be searched like ints.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::{FoldHasher, RandomState};

use crate::kernel::item::Items;
use crate::kernel::search::float_key;
use crate::runtime::deeper_regardless;
use crate::value::{Kind, NULL, Value};
use crate::verb::list::order::{Equality, Part, anatomy};

/// Floats that are within tolerance of each other have keys no further apart than this.
pub const NEAR: i64 = 1 << 10;
/// The low bits that a tolerant hash ignores in a float on its own: the fewest that leave it near only one edge of
/// its bucket, so that few floats share one.
const LONE_BUCKET: u32 = 11;
/// Those in a float among others: more, so that few of them are near an edge at all.
const SHARED_BUCKET: u32 = 20;

/// A row's later containers are left out of its hash, since shared parts can make them exponentially many.
const MOST_CONTAINERS: u32 = 1 << 16;

/// The hash of one row, being computed. Rows that are equal have the same one, but for floats near the edge of a
/// bucket: there an equal row has the hash that some choice of `crossings` gives.
pub struct Hashing<'a> {
    hasher: FoldHasher<'a>,
    equality: Equality,
    /// A bit for each float near an edge, saying whether to take the bucket on the other side.
    crossings: u64,
    /// How many such floats there have been.
    pub edges: u32,
    /// Whether the row may yet be a single atom.
    pub is_lone: bool,
    containers: u32,
}

impl<'a> Hashing<'a> {
    #[inline]
    pub fn new(seed: &'a RandomState, equality: Equality, crossings: u64) -> Self {
        Self { hasher: seed.build_hasher(), equality, crossings, edges: 0, is_lone: true, containers: 0 }
    }

    #[inline]
    pub fn finish(&self) -> u64 {
        self.hasher.finish()
    }

    /// Adds the item of `list` at `index`, as [`Self::value`] would.
    #[inline]
    pub fn item(&mut self, list: &Value, index: usize) {
        match Part::of_item(list, index) {
            Some(part) => self.part(&part),
            None => self.value(&list.item(index)),
        }
    }

    #[inline]
    pub fn value(&mut self, value: &Value) {
        self.hasher.write_i64(value.type_code());
        match value {
            Value::Nil => {}
            Value::Int(int) | Value::Time(_, int) => self.hasher.write_i64(*int),
            Value::Float(float) => self.float(*float),
            Value::Char(byte) => self.hasher.write_u8(*byte),
            Value::Symbol(symbol) => symbol.hash(&mut self.hasher),
            Value::Vector(vector) => self.cells(&Part::whole(vector)),
            _ if self.containers == MOST_CONTAINERS => {}
            _ => deeper_regardless(|| self.container(value)),
        }
    }

    fn container(&mut self, value: &Value) {
        self.is_lone = false;
        self.containers += 1;
        match value {
            Value::Dict(dict) => {
                self.hasher.write_usize(dict.len());
                for (key, entry) in dict.entries() {
                    key.hash(&mut self.hasher);
                    self.value(&entry.value);
                    self.value(&entry.attributes.clone().filter(|all| !all.is_empty()).map_or(Value::Nil, Value::Dict));
                }
            }
            Value::Func(function) => {
                let (label, parts) = anatomy(function);
                (label, parts.len()).hash(&mut self.hasher);
                parts.iter().for_each(|part| self.value(part));
            }
            _ => {
                self.hasher.write_usize(value.count());
                (0..value.count()).for_each(|index| self.item(value, index));
            }
        }
    }

    fn part(&mut self, part: &Part) {
        self.hasher.write_i64(-part.vector.kind().code());
        self.cells(part);
    }

    fn cells(&mut self, part: &Part) {
        self.is_lone = false;
        self.hasher.write_usize(part.range.len());
        match (part.items(), part.vector.kind()) {
            (Some(Items::Bytes(bytes)), _) => self.hasher.write(bytes),
            (Some(Items::F64(floats)), _) => floats.iter().for_each(|&float| self.float(float)),
            (_, Kind::Symbol) => part.cells().for_each(|code| part.vector.decode(code).hash(&mut self.hasher)),
            _ => part.cells().for_each(|cell| self.hasher.write_i64(cell)),
        }
    }

    fn float(&mut self, float: f64) {
        let (key, ignored) = (float_key(float), if self.is_lone { LONE_BUCKET } else { SHARED_BUCKET });
        if self.equality == Equality::Exact || key == NULL {
            return self.hasher.write_i64(key);
        }
        // Round numbers, which are the commonest, lie in the middle of their buckets.
        let [below, own, above] =
            [1 - NEAR, 0, NEAR - 1].map(|offset| (key + offset + (1 << (ignored - 1))) >> ignored);
        let crosses = self.crossings.checked_shr(self.edges).unwrap_or(0) & 1 == 1;
        self.edges = self.edges.saturating_add(u32::from(below != above));
        self.hasher.write_i64(if crosses { below + above - own } else { own });
    }
}
