//! Binary search in an ascending list.

use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::item::{Items, Storage};
use crate::kernel::search::{Bins, Coding, Order, float_key};
use crate::runtime::tuning;
use crate::value::{Kind, Value, Vector};
use crate::verb::list::keys::{self, Column};
use crate::verb::list::order::compare;
use crate::verb::list::{few, select, shape, sort};

/// From this many needles, if they are not far fewer than the items, the items are prepared for searching.
const PREPARED: usize = 48;

/// `x _bin y`: how many items of the ascending list `x` are below `y`.
pub fn bin(x: &Value, y: &Value) -> Result<usize> {
    check(x)?;
    Ok(match (x, y) {
        (Value::Vector(vector), _) if Some(vector.kind()) == y.atom_kind() && vector.kind() != Kind::Symbol => {
            let (items, cell) = (vector.items(), super::cell_in(vector, y).unwrap_or_default());
            match items {
                Items::F64(floats) => {
                    let key = float_key(f64::from_bits(cell as u64));
                    bisect(floats.len(), |index| float_key(floats[index]) < key)
                }
                _ => bisect(items.len(), |index| items.int(index) < cell),
            }
        }
        (Value::Vector(vector), _) if !vector.is_empty() && !are_ordered(vector.kind(), y.atom_kind()) => {
            fail!(Type, "{} has no place in {}", y.describe(), x.describe())
        }
        _ => bisect(x.count(), |index| is_below(&x.item(index), y)),
    })
}

fn check(x: &Value) -> Result<()> {
    if x.is_atom() {
        fail!(Rank, "a binary search looks in a list, not in {}", x.describe());
    }
    Ok(())
}

fn are_ordered(kind: Kind, other: Option<Kind>) -> bool {
    other.is_some_and(|other| kind == other || kind.is_number() && other.is_number())
}

/// An int is not below the float of its value, though grade puts it first.
fn is_below(a: &Value, b: &Value) -> bool {
    match (a.as_float(), b.as_float()) {
        (Some(x), Some(y)) if a.kind() != b.kind() => float_key(x) < float_key(y),
        _ => compare(a, b).is_lt(),
    }
}

/// The first position below `len` of which `is_below` fails, given that it holds of all before and none after.
#[inline]
fn bisect(len: usize, is_below: impl Fn(usize) -> bool) -> usize {
    let (mut base, mut size) = (0, len);
    while size > 1 {
        base = std::hint::select_unpredictable(is_below(base + size / 2 - 1), base + size / 2, base);
        size -= size / 2;
    }
    base + usize::from(size == 1 && is_below(base))
}

/// `x _binl y`: [`bin`] for each item of `y`.
pub fn bins(x: &Value, y: &Value) -> Result<Value> {
    check(x)?;
    match (x, y) {
        _ if y.is_atom() => return bin(x, y).map(Value::from),
        _ if let Some(counts) = few::bins(x, y) => return Ok(counts.into()),
        _ if y.count() == 0 => return Ok(Vector::empty(Kind::Int).into()),
        _ if x.kind() == Some(Kind::Symbol)
            && y.kind() == x.kind()
            && tuning::pays(y.count(), PREPARED.max(x.count() / 16)) =>
        {
            return by_ranks(x, y);
        }
        (Value::Vector(items), Value::Vector(needles))
            if !items.is_empty()
                && items.kind() != Kind::Symbol
                && are_ordered(items.kind(), y.kind())
                && tuning::pays(needles.len(), PREPARED.max(items.len() / 64))
                && let Some(counts) = prepared(items, needles)? =>
        {
            return Ok(counts.into());
        }
        (Value::List(items), Value::List(needles))
            if tuning::pays(needles.len(), PREPARED.max(items.len() / 16))
                && select::is_strings(items)
                && select::is_strings(needles) =>
        {
            return by_ranks(x, y);
        }
        _ => {}
    }
    Value::build(y.count(), |index| bin(x, &y.item(index)).map(Value::from))
}

/// Searches text by its rank among both sides.
fn by_ranks(x: &Value, y: &Value) -> Result<Value> {
    let ranks = sort::ranks(&shape::join(x.clone(), y.clone())?, false)?;
    bins(&ranks.slice(0..x.count()).into(), &ranks.slice(x.count()..ranks.len()).into())
}

/// The counts, unless the items do not ascend after all.
fn prepared(items: &Vector, needles: &Vector) -> Result<Option<Vector>> {
    let (items, needles) = match (items.kind(), needles.kind()) {
        (a, b) if a != b => (items.stored_as(Storage::F64)?, needles.stored_as(Storage::F64)?),
        _ => (items.unpacked()?, needles.unpacked()?),
    };
    let bounds = Bounds::below(items.len() + 1);
    let coding = Coding::new(items.bounds().union(keys::key_bounds(&needles)), Order::ASCENDING);
    let (items, needles) = ([Column { items, coding }], [Column { items: needles, coding }]);
    let (items, needles) = (keys::keys_of(&items)?, keys::keys_of(&needles)?);
    if !items.are_ascending()? {
        return Ok(None);
    }
    let bins = Bins::new(&items, needles.len())?;
    Ok(Some(keys::ints_by(needles.len(), bounds, |out| bins.search(&needles, out))?.0))
}
