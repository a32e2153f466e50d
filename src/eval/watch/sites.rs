//! The places in the K-tree that code has named, each with the watchers that are there and those that read it.
//!
//! A change shows above and below its place and nowhere else, so it costs nothing for watchers that it does not concern.

use std::cell::Cell;
use std::iter;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Watcher;
use crate::eval::global::Global;
use crate::value::Sym;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteId(u32);

const ROOT: SiteId = SiteId(0);

#[derive(Default)]
pub struct Site {
    parent: Option<SiteId>,
    first_child: Option<SiteId>,
    next_sibling: Option<SiteId>,
    /// When no site above or below it was last found to be watched.
    alone_in: Cell<u64>,
    /// Its dependency and its trigger.
    pub watchers: Vec<Rc<Watcher>>,
    /// The dependencies that read it, by their numbers.
    pub readers: IndexMap<u64, Rc<Watcher>, RandomState>,
}

impl Site {
    #[inline]
    pub fn is_watched(&self) -> bool {
        !self.watchers.is_empty() || !self.readers.is_empty()
    }
}

/// Where a change is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    At(SiteId),
    /// In a part of this site that has none of its own.
    Inside(SiteId),
}

pub struct Sites {
    all: Vec<Site>,
    children: HashMap<(SiteId, Sym), SiteId>,
    by_name: HashMap<Sym, SiteId>,
    /// Moves on whenever a site may have gained a watcher or a reader.
    version: u64,
}

impl Sites {
    pub fn new() -> Self {
        Self { all: vec![Site::default()], children: HashMap::default(), by_name: HashMap::default(), version: 1 }
    }

    #[inline]
    pub fn of(&mut self, global: &Global) -> SiteId {
        self.by_name.get(&global.name).copied().unwrap_or_else(|| self.add(global))
    }

    #[cold]
    fn add(&mut self, global: &Global) -> SiteId {
        let site = global.steps.iter().fold(ROOT, |parent, step| {
            *self.children.entry((parent, step.key)).or_insert_with(|| {
                let child = SiteId(self.all.len() as u32);
                let next_sibling = self.all[parent.0 as usize].first_child.replace(child);
                self.all.push(Site { parent: Some(parent), next_sibling, ..Site::default() });
                child
            })
        });
        self.by_name.insert(global.name, site);
        site
    }

    /// The place that `keys` lead to from `site`.
    pub fn descend(&self, site: SiteId, mut keys: impl Iterator<Item = Sym>) -> Place {
        let found = keys.try_fold(site, |site, key| self.children.get(&(site, key)).copied().ok_or(site));
        found.map_or_else(Place::Inside, Place::At)
    }

    /// Visits the watched sites in which a change at `place` shows. Mostly there is only its own.
    #[inline(always)]
    pub fn each_watched<'a>(&'a self, place: Place, mut visit: impl FnMut(SiteId, &'a Site)) {
        match place {
            Place::At(site) if self[site].alone_in.get() == self.version => visit(site, &self[site]),
            _ => self.search(place, &mut visit),
        }
    }

    #[inline(never)]
    fn search<'a>(&'a self, place: Place, visit: &mut dyn FnMut(SiteId, &'a Site)) {
        let mut is_alone = true;
        for site in self.overlapping(place).filter(|&site| self[site].is_watched()) {
            is_alone &= Place::At(site) == place;
            visit(site, &self[site]);
        }
        if let (Place::At(site), true) = (place, is_alone) {
            self[site].alone_in.set(self.version);
        }
    }

    /// The sites below a place, its own, and those above it.
    fn overlapping(&self, place: Place) -> impl Iterator<Item = SiteId> {
        let (top, mut below) = match place {
            Place::At(site) => (site, self[site].first_child),
            Place::Inside(site) => (site, None),
        };
        let mut above = Some(top);
        iter::from_fn(move || match below {
            Some(site) => std::mem::replace(&mut below, self.after(site, top)),
            None => above.inspect(|&site| above = self[site].parent),
        })
    }

    /// The next site in a walk through all that are below `top`.
    fn after(&self, site: SiteId, top: SiteId) -> Option<SiteId> {
        let line = iter::successors(Some(site), |&site| self[site].parent);
        self[site].first_child.or_else(|| line.take_while(|&site| site != top).find_map(|site| self[site].next_sibling))
    }

    pub fn watchers(&self) -> impl Iterator<Item = &Rc<Watcher>> {
        self.all.iter().flat_map(|site| &site.watchers)
    }
}

impl Index<SiteId> for Sites {
    type Output = Site;

    #[inline(always)]
    fn index(&self, site: SiteId) -> &Site {
        &self.all[site.0 as usize]
    }
}

impl IndexMut<SiteId> for Sites {
    fn index_mut(&mut self, site: SiteId) -> &mut Site {
        self.version += 1;
        &mut self.all[site.0 as usize]
    }
}
