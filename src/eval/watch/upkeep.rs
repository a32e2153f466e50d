//! Keeps a dependency fresh by deltas when it is a query that allows it. Anything else drops its view and recomputes.

use std::rc::Rc;

use foldhash::HashSet;

use super::sites::{Place, SiteId};
use super::{Duty, Watcher, Watchers};
use crate::error::{Result, fail};
use crate::eval::{Interpreter, hint};
use crate::runtime::tuning;
use crate::value::{Change, Dict, Host, Sym, Value};
use crate::view::{Delta, Query, Snag, View};

/// Building a view costs many runs of its query, so after each loss twice as many pass before the next try, up to this.
const LONGEST_WAIT: u32 = 256;

/// How a dependency is being kept fresh.
#[derive(Default)]
pub(super) struct Upkeep {
    live: Option<Live>,
    /// Why there is no view.
    reason: &'static str,
    thorough: bool,
    /// The recomputations to let pass before the next try, and how many that will be next time.
    wait: u32,
    next_wait: u32,
}

struct Live {
    view: View,
    /// Its tables, whose changes it takes as deltas.
    sources: Vec<(SiteId, Sym)>,
    /// All else that it read. That may include one of its tables, as in `where k in t.k`.
    others: HashSet<SiteId>,
    /// The table whose change, which is being announced, has reached it as a delta.
    fed: Option<SiteId>,
    /// Whether the variable holds the view's last result, so that its next delta applies to that.
    in_step: bool,
}

impl Upkeep {
    pub fn is_live(&self) -> bool {
        self.live.is_some()
    }

    fn lose(&mut self, reason: &'static str) {
        (self.live, self.reason, self.wait) = (None, reason, self.next_wait);
        self.next_wait = (2 * self.next_wait + 1).min(LONGEST_WAIT);
    }

    /// Notes that `site`, which the dependency read, has been written (`directly`) or has gone stale.
    #[inline]
    pub fn disturbed(&mut self, site: SiteId, directly: bool) {
        let Some(live) = &mut self.live else { return };
        if directly && live.fed.take_if(|fed| *fed == site).is_none() || live.others.contains(&site) {
            self.lose("a change to what it reads was no insert, upsert, update or delete of a table's rows");
        }
    }
}

impl Live {
    /// The positions of its sources that are the table at `site`.
    fn uses(sources: &[(SiteId, Sym)], site: SiteId) -> impl Iterator<Item = usize> {
        (0..sources.len()).filter(move |&source| sources[source].0 == site)
    }

    /// Gives the view a change to the table at `site`, and says whether it took it.
    #[inline]
    fn feed(&mut self, site: SiteId, give: impl Fn(&mut View, usize) -> Result<(), Snag>) -> bool {
        let taken =
            Self::uses(&self.sources, site).try_fold(false, |_, use_| give(&mut self.view, use_).map(|()| true));
        taken.unwrap_or(false)
    }
}

impl Watchers {
    /// Visits the standing views that read `site`, but for any that is at work.
    #[inline(always)]
    fn each_view_on(&self, site: SiteId, mut visit: impl FnMut(&mut Live)) {
        for reader in self.sites[site].readers.values() {
            if let Ok(mut upkeep) = reader.upkeep.try_borrow_mut() {
                upkeep.live.iter_mut().for_each(&mut visit);
            }
        }
    }

    fn has_view_on(&self, site: SiteId) -> bool {
        let mut found = false;
        self.each_view_on(site, |live| found |= Live::uses(&live.sources, site).next().is_some());
        found
    }

    /// Passes a dependency's change on to the views over it; without one, they are dropped.
    pub(super) fn pass_on(&self, dependency: &Rc<Watcher>, change: Option<(&Dict, &Delta)>) {
        self.each_reader(Place::At(dependency.site), |reader, read| {
            if let (false, Ok(mut upkeep)) = (Rc::ptr_eq(reader, dependency), reader.upkeep.try_borrow_mut())
                && !upkeep.live.as_mut().zip(change).is_some_and(|(live, (table, delta))| {
                    read == dependency.site && live.feed(read, |view, source| view.view_changed(source, table, delta))
                })
            {
                upkeep.disturbed(read, true);
            }
        });
    }
}

impl Interpreter {
    pub(in crate::eval) fn edit_watched_table(
        &mut self,
        name: Sym,
        edit: &mut dyn FnMut(&mut Dict, bool) -> Result<Change>,
    ) -> Result<()> {
        let global = self.resolve(name);
        let mut found = true;
        let result = self.edit_global(&global, &[], false, |this, table| {
            found = !matches!(table, Value::Nil);
            let Value::Dict(table) = table else { fail!(Type, "{name} is {}, not a table", table.describe()) };
            let site = this.watchers.sites.of(&global);
            let is_watched = !global.reaches_attributes() && this.watchers.has_view_on(site);
            let change = edit(table, is_watched)?;
            if is_watched {
                this.watchers.each_view_on(site, |live| {
                    live.fed =
                        live.feed(site, |view, source| view.table_changed(source, table, &change)).then_some(site);
                });
            }
            Ok(())
        });
        if found { result } else { Err(hint::undefined(name, &self.names())) }
    }

    /// Brings a stale dependency up to date by deltas, if it has a view and that can.
    pub(super) fn refresh(&mut self, dependency: &Rc<Watcher>) -> Result<bool> {
        let Some(sources) = dependency.upkeep.borrow().live.as_ref().map(|live| live.sources.len()) else {
            return Ok(false);
        };
        dependency.running.set(true);
        let refreshed = (0..sources).try_for_each(|source| {
            let site = dependency.upkeep.borrow().live.as_ref().map(|live| live.sources[source].0);
            site.map_or(Ok(()), |site| self.freshen(site))
        });
        dependency.running.set(false);
        refreshed?;
        let mut change = self.watchers.has_view_on(dependency.site).then(Delta::default);
        let upkeep = &mut *dependency.upkeep.borrow_mut();
        let Some(live) = &mut upkeep.live else { return Ok(false) };
        // Letting go of the old result leaves the view free to write in place.
        self.store(&dependency.target, Value::Nil)?;
        match live.view.refresh(self, change.as_mut()) {
            Ok(Some(table)) => {
                let in_step = std::mem::replace(&mut live.in_step, true);
                self.watchers.pass_on(dependency, change.as_ref().filter(|_| in_step).map(|delta| (&table, delta)));
                upkeep.next_wait = upkeep.next_wait.saturating_sub(1);
                return self.store(&dependency.target, table.into()).map(|()| true);
            }
            Ok(None) => live.in_step = false,
            Err(Snag::NeedsHistory) => (upkeep.live, upkeep.thorough, upkeep.wait) = (None, true, 0),
            Err(snag) => {
                upkeep.live = None;
                upkeep.lose(reason(snag)?);
            }
        }
        Ok(false)
    }

    /// Tries to give a view to a dependency that has just been computed, and gives the value to store.
    pub(super) fn start_upkeep(&mut self, dependency: &Rc<Watcher>, computed: Value) -> Result<Value> {
        let mut upkeep = dependency.upkeep.take();
        let result = match &computed {
            _ if upkeep.live.is_some() => Ok(None),
            _ if upkeep.wait > 0 => {
                upkeep.wait -= 1;
                Ok(None)
            }
            _ if !tuning::pays(0, 0) => Err(Snag::Outside("fast paths are off")),
            Value::Dict(table) if table.rows().is_some() => self.build_view(dependency, &mut upkeep, table),
            _ => Err(Snag::Outside("its value is no table")),
        };
        let result = result.or_else(|snag| reason(snag).map(|reason| upkeep.lose(reason)).map(|()| None));
        dependency.upkeep.replace(upkeep);
        Ok(result?.map_or(computed, Value::Dict))
    }

    fn build_view(
        &mut self,
        dependency: &Rc<Watcher>,
        upkeep: &mut Upkeep,
        computed: &Dict,
    ) -> Result<Option<Dict>, Snag> {
        let names_clock = |name: &[u8]| matches!(name, b"_t" | b"_T");
        if dependency.text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(names_clock) {
            return Err(Snag::Outside("it reads the clock"));
        }
        let (reads, seed) = (dependency.reads.take(), self.random.get_seed());
        let built = self.as_watcher(dependency, Value::Nil, |this| {
            let tree = this.parse_tree(&dependency.text).map_err(|_| Snag::Outside("it is no single query"))?;
            let query = Query::new(this, &tree)?;
            let others = dependency.reads.take();
            let table = |&name: &Sym| {
                if let Some(Value::Dict(table)) = this.global(name)? {
                    Ok(table)
                } else {
                    Err(Snag::Outside("it reads no named table"))
                }
            };
            let tables = query.sources.iter().map(table).collect::<Result<Vec<_>, Snag>>()?;
            dependency.reads.replace(others);
            let view = match View::new(this, &query, &tables, upkeep.thorough) {
                Err(Snag::NeedsHistory) => View::new(this, &query, &tables, true),
                view => view,
            };
            let source = |&name: &Sym| {
                let global = this.resolve(name);
                (this.watchers.sites.of(&global), name)
            };
            Ok::<_, Snag>((view?, query.sources.iter().map(source).collect()))
        });
        let others = dependency.reads.replace(reads);
        dependency.reads.borrow_mut().extend(&others);
        let (mut view, sources) = built?;
        if self.random.get_seed() != seed {
            return Err(Snag::Outside("it draws random numbers"));
        }
        let result = view.refresh(self, None)?;
        if result.as_ref().is_some_and(|table| !table.keys().eq(computed.keys())) {
            return Err(Snag::Outside("its columns are named by what is in the table"));
        }
        upkeep.live = Some(Live { view, sources, others, fed: None, in_step: result.is_some() });
        Ok(result)
    }

    pub(in crate::eval) fn upkeep_of(&mut self, name: Sym) -> Result<Option<String>> {
        let global = self.resolve(name);
        let site = self.watchers.sites.of(&global);
        let Some(dependency) = self.watchers.on_duty(site, Duty::Dependency).filter(|one| !one.running.get()) else {
            return Ok(None);
        };
        if dependency.upkeep.borrow().live.is_none() {
            dependency.upkeep.borrow_mut().wait = 0;
            dependency.stale.set(true);
        }
        self.freshen(site)?;
        let upkeep = dependency.upkeep.borrow();
        Ok(Some(match &upkeep.live {
            Some(live) => {
                let names: Vec<_> = live.sources.iter().map(|(_, name)| name.to_string()).collect();
                format!("incremental: takes deltas from {}", names.join(", "))
            }
            None => format!("recomputed when read: {}", upkeep.reason),
        }))
    }
}

/// Why a view was lost. An error that the query itself would raise is left for running it to raise.
fn reason(snag: Snag) -> Result<&'static str> {
    match snag {
        Snag::Outside(reason) => Ok(reason),
        Snag::Failed(error) if !error.is_trappable() => Err(error),
        _ => Ok("a part of it needs the whole table"),
    }
}
