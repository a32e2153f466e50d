//! Names for the columns of a file.

use crate::value::Sym;

/// Column names that are all different: an empty one becomes `c` and its position, and repeats get 1, 2, ...
pub fn distinct_names(names: &[impl AsRef<[u8]>]) -> Vec<Sym> {
    let given: Vec<Sym> = names.iter().map(Sym::new).collect();
    let mut taken: foldhash::HashSet<Sym> = given.iter().copied().collect();
    let mut seen = foldhash::HashSet::default();
    let mut repeats = foldhash::HashMap::<Sym, usize>::default();
    let distinct = |(position, &name): (usize, &Sym)| {
        let stem = if name == Sym::NULL { Sym::new(format!("c{}", position + 1)) } else { name };
        let is_free = if name == Sym::NULL { taken.insert(stem) } else { seen.insert(name) };
        if is_free {
            return stem;
        }
        let count = repeats.entry(stem).or_default();
        loop {
            *count += 1;
            let numbered = Sym::new([stem.bytes(), count.to_string().as_bytes()].concat());
            if taken.insert(numbered) {
                return numbered;
            }
        }
    };
    given.iter().enumerate().map(distinct).collect()
}
