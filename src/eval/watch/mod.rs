//! Dependencies (`v..d`) and triggers (`v..t`).
//!
//! The attributes are the truth; a [`Watcher`] is made when one is written. Code pays one comparison for all this: a
//! global remembers the epoch in which no watcher concerned it, and the epoch moves on whenever that could change.
//! A dependency learns what it depends on by running: it depends on each global that it read.

mod sites;
mod upkeep;

use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::Rc;

use foldhash::HashSet;
use sites::{Place, SiteId, Sites};
use smallvec::SmallVec;
use upkeep::Upkeep;

use super::Interpreter;
use super::amend::Edit;
use super::global::Global;
use super::tree::{self, PathStep};
use crate::error::Result;
use crate::runtime::deeper;
use crate::value::{Sym, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Duty {
    Dependency,
    Trigger,
}

struct Watcher {
    /// Watchers that one event concerns act in the order in which they were made.
    number: u64,
    duty: Duty,
    target: Rc<Global>,
    site: SiteId,
    text: Vec<u8>,
    /// What a dependency read when it last ran.
    reads: RefCell<HashSet<SiteId>>,
    stale: Cell<bool>,
    /// It cannot set itself off.
    running: Cell<bool>,
    upkeep: RefCell<Upkeep>,
}

pub struct Watchers {
    sites: Sites,
    epoch: u64,
    /// The dependency that is being computed.
    recording: Option<Rc<Watcher>>,
    /// `_v` and `_i` of the watcher that is running.
    pub occasion: Option<(Sym, Value)>,
}

impl Duty {
    fn attribute(self) -> &'static [u8] {
        match self {
            Self::Dependency => b"..d",
            Self::Trigger => b"..t",
        }
    }
}

fn handle(path: &[PathStep]) -> Sym {
    Sym::new(path.iter().flat_map(|step| b".".iter().chain(step.key.bytes())).copied().collect::<Vec<_>>())
}

impl Watcher {
    fn is_due(&self) -> bool {
        self.stale.get() && !self.running.get()
    }
}

impl Watchers {
    pub fn new() -> Self {
        Self { sites: Sites::new(), epoch: 1, recording: None, occasion: None }
    }

    /// Whether a global can be read and written with no more ado.
    #[inline(always)]
    pub fn is_quiet(&self, global: &Global) -> bool {
        global.quiet_in.get() == self.epoch
    }

    /// Whether any watcher concerns a global. If none does, the global remembers that.
    #[inline]
    fn concern(&self, global: &Global, site: SiteId) -> bool {
        let mut concerned = false;
        self.sites.each_watched(Place::At(site), |_, site| concerned |= site.is_watched());
        if !concerned && !global.steps.is_empty() {
            global.quiet_in.set(self.epoch);
        }
        concerned
    }

    /// The watchers at, above and below a place that pass a test.
    #[inline(always)]
    fn around(&self, place: Place, test: impl Fn(&Watcher) -> bool) -> SmallVec<Rc<Watcher>, 2> {
        let mut found = SmallVec::<Rc<Watcher>, 2>::new();
        self.sites.each_watched(place, |_, site| {
            site.watchers.iter().filter(|watcher| test(watcher)).for_each(|watcher| found.push(watcher.clone()));
        });
        if found.len() > 1 {
            found.sort_unstable_by_key(|watcher| watcher.number);
        }
        found
    }

    /// Visits each dependency in which a change at `place` shows, with the site that it read.
    #[inline(always)]
    fn each_reader<'a>(&'a self, place: Place, mut visit: impl FnMut(&'a Rc<Watcher>, SiteId)) {
        self.sites.each_watched(place, |id, site| site.readers.values().for_each(|reader| visit(reader, id)));
    }

    #[inline]
    fn note_read(&mut self, site: SiteId) {
        // A dependency may have been replaced while it ran.
        let stands = |reader: &&Rc<Watcher>| self.sites[reader.site].watchers.iter().any(|one| Rc::ptr_eq(one, reader));
        if let Some(reader) = self.recording.as_ref().filter(stands)
            && reader.reads.borrow_mut().insert(site)
        {
            self.sites[site].readers.insert(reader.number, reader.clone());
        }
    }

    fn forget_reads(&mut self, reader: &Watcher) {
        for site in reader.reads.take() {
            self.sites[site].readers.swap_remove(&reader.number);
        }
    }

    /// Marks the dependencies on `written` stale, and theirs in turn.
    fn invalidate(&self, written: Place) {
        let (mut next, mut waiting) = (Some(written), SmallVec::<Place, 4>::new());
        while let Some(changed) = next {
            self.each_reader(changed, |reader, read| {
                if Place::At(reader.site) == written {
                    return;
                } else if let Ok(mut upkeep) = reader.upkeep.try_borrow_mut() {
                    upkeep.disturbed(read, changed == written);
                }
                if !reader.running.get() && !reader.stale.replace(true) {
                    waiting.push(Place::At(reader.site));
                }
            });
            next = waiting.pop();
        }
    }

    /// The dependencies that are stale, or those that read `source`.
    pub fn dependents(&mut self, source: Option<&Global>) -> Vec<Sym> {
        let mut chosen = Vec::new();
        match source.map(|source| self.sites.of(source)) {
            Some(site) => self.each_reader(Place::At(site), |reader, _| chosen.push(reader)),
            None => chosen.extend(self.sites.watchers().filter(|watcher| watcher.stale.get())),
        }
        chosen.sort_unstable_by_key(|watcher| watcher.number);
        chosen.dedup_by_key(|watcher| watcher.number);
        chosen.iter().map(|watcher| watcher.target.name).collect()
    }

    pub fn forget_running(&mut self) {
        self.sites.watchers().for_each(|watcher| watcher.running.set(false));
        (self.recording, self.occasion) = (None, None);
    }

    fn on_duty(&self, site: SiteId, duty: Duty) -> Option<Rc<Watcher>> {
        self.sites[site].watchers.iter().find(|watcher| watcher.duty == duty).cloned()
    }
}

impl Interpreter {
    pub(super) fn define_view(&mut self, view: &Global, text: Value) -> Result<()> {
        let attribute = self.attribute(view, Duty::Dependency);
        self.amend_global(&attribute, &[], Edit::Replace, Some(text))
    }

    fn attribute(&mut self, owner: &Global, duty: Duty) -> Rc<Global> {
        self.resolve(Sym::new([owner.name.bytes(), duty.attribute()].concat()))
    }

    /// Recomputes the stale dependencies that a read of `global` would see.
    pub(super) fn before_read(&mut self, global: &Global) -> Result<()> {
        if self.watchers.is_quiet(global) || global.reaches_attributes() {
            return Ok(());
        }
        let site = self.watchers.sites.of(global);
        self.watchers.note_read(site);
        if self.watchers.concern(global, site) { self.freshen(site) } else { Ok(()) }
    }

    #[inline]
    fn freshen(&mut self, site: SiteId) -> Result<()> {
        let mut is_due = false;
        self.watchers
            .sites
            .each_watched(Place::At(site), |_, site| is_due |= site.watchers.iter().any(|one| one.is_due()));
        if is_due { self.recompute_around(site) } else { Ok(()) }
    }

    fn recompute_around(&mut self, site: SiteId) -> Result<()> {
        for dependency in &self.watchers.around(Place::At(site), Watcher::is_due) {
            if dependency.is_due() {
                deeper(|| self.recompute(dependency))?;
            }
        }
        Ok(())
    }

    fn recompute(&mut self, dependency: &Rc<Watcher>) -> Result<()> {
        if !self.refresh(dependency)? {
            self.watchers.pass_on(dependency, None);
            // A view that is still standing goes on depending on all that it was built from.
            if !dependency.upkeep.borrow().is_live() {
                self.watchers.forget_reads(dependency);
            }
            let value = self.run_watcher(dependency, Value::Nil)?;
            let value = self.start_upkeep(dependency, value)?;
            self.store(&dependency.target, value)?;
        }
        dependency.stale.set(false);
        Ok(())
    }

    fn run_watcher(&mut self, watcher: &Rc<Watcher>, indices: Value) -> Result<Value> {
        self.as_watcher(watcher, indices, |this| this.eval_text(&watcher.text))
    }

    /// Runs something in a watcher's directory, recording what a dependency reads.
    fn as_watcher<T>(&mut self, watcher: &Rc<Watcher>, indices: Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let records = watcher.duty == Duty::Dependency;
        let recording = mem::replace(&mut self.watchers.recording, records.then(|| watcher.clone()));
        let occasion = self.watchers.occasion.replace((watcher.target.name, indices));
        self.watchers.epoch += u64::from(records);
        watcher.running.set(true);
        let directory = handle(&watcher.target.steps[..watcher.target.steps.len() - 1]);
        let result = self.in_directory(directory, run);
        watcher.running.set(false);
        self.watchers.epoch += u64::from(records || recording.is_some());
        (self.watchers.recording, self.watchers.occasion) = (recording, occasion);
        result
    }

    /// Tells the watchers that the items of `global` at `indices` have changed.
    pub(super) fn after_write(&mut self, global: &Global, indices: &[Value]) -> Result<()> {
        let keys = indices.iter().map_while(|index| if let Value::Symbol(key) = index { Some(*key) } else { None });
        if self.watchers.is_quiet(global) && !keys.clone().any(|key| key.bytes().contains(&b'.')) {
            return Ok(());
        }
        let mut inner = Vec::new();
        for key in keys {
            inner.extend(tree::steps(key.bytes()));
        }
        if let Some(owner) = global.steps.iter().chain(&inner).position(|step| step.attributes) {
            let owner = self.resolve(handle(&[&global.steps[..], &inner].concat()[..=owner]));
            self.reconsider(&owner);
            return Ok(());
        }
        let site = self.watchers.sites.of(global);
        // A write is no read, so it must not hide the next one from a dependency that is being computed.
        if self.watchers.recording.is_none() && !self.watchers.concern(global, site) {
            return Ok(());
        }
        let place = self.watchers.sites.descend(site, inner.iter().map(|step| step.key));
        self.watchers.invalidate(place);
        for watcher in self.watchers.around(place, |_| true).iter().filter(|watcher| !watcher.running.get()) {
            let depth = watcher.target.steps.len();
            match watcher.duty {
                _ if depth > global.steps.len() + inner.len() => self.reconsider(&watcher.target),
                Duty::Dependency => {
                    watcher.upkeep.take();
                    watcher.stale.set(watcher.stale.get() && watcher.reads.borrow().is_empty());
                }
                Duty::Trigger => {
                    let named = global.steps.iter().map(|step| Value::Symbol(step.key));
                    let changed: Vec<_> = named.chain(indices.iter().cloned()).skip(depth).collect();
                    self.run_watcher(watcher, if changed.is_empty() { Value::Nil } else { Value::list(changed)? })?;
                }
            }
        }
        Ok(())
    }

    /// Makes the watchers of one global agree with its attributes.
    fn reconsider(&mut self, target: &Rc<Global>) {
        let site = self.watchers.sites.of(target);
        for duty in [Duty::Dependency, Duty::Trigger] {
            let attribute = self.attribute(target, duty);
            let text = self.stored(&attribute).and_then(|text| Some(text.as_text()?.to_vec())).unwrap_or_default();
            let watchers = &mut self.watchers;
            match watchers.on_duty(site, duty) {
                Some(old) if old.text != text => watchers.forget_reads(&old),
                None if !text.is_empty() => {}
                _ => continue,
            }
            watchers.sites[site].watchers.retain(|watcher| watcher.duty != duty);
            watchers.epoch += 1;
            watchers.invalidate(Place::At(site));
            if !text.is_empty() {
                let (number, stale, target) = (watchers.epoch, Cell::new(duty == Duty::Dependency), target.clone());
                let (reads, running, upkeep) = Default::default();
                let watcher = Watcher { number, duty, target, site, text, reads, stale, running, upkeep };
                watchers.sites[site].watchers.push(Rc::new(watcher));
            }
        }
    }
}
