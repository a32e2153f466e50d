//! Globals: finding, reading and writing them in the K-tree.

use std::cell::Cell;
use std::mem;
use std::rc::Rc;

use super::tree::{Path, PathStep, steps};
use super::{Interpreter, hint};
use crate::error::{Result, fail};
use crate::value::{Dict, Sym, Value};

/// The directories that are written in k. Each is loaded when it is first used.
const LIBRARIES: [(&str, &str); 1] = [(".bag", include_str!("../../k/lib/bag.k"))];

/// A global, as code refers to it.
pub struct Global {
    /// Its absolute path.
    pub name: Sym,
    /// The name that it was written with.
    pub written: Sym,
    pub steps: Vec<PathStep>,
    pub path: Path,
    /// The word that the name means while there is no such global.
    pub word: Option<Value>,
    /// When no dependency or trigger was last found to concern it; see [`super::watch`].
    pub quiet_in: Cell<u64>,
}

impl Global {
    pub fn reaches_attributes(&self) -> bool {
        self.steps.iter().any(|step| step.attributes)
    }
}

impl Interpreter {
    /// The global that a name or a handle means in the current directory.
    pub(super) fn resolve(&mut self, written: Sym) -> Rc<Global> {
        if let Some(known) = self.globals.get(&(self.directory, written)) {
            return known.clone();
        }
        let name = match (self.directory.bytes(), written.bytes()) {
            (_, b"" | b".") => Sym::NULL,
            (_, [b'.', ..]) => written,
            (directory, relative) => Sym::new([directory, b".", relative].concat()),
        };
        let (steps, word) = (steps(name.bytes()), self.word(written));
        let global = Rc::new(Global { name, written, path: Path::new(&steps), steps, word, quiet_in: Cell::new(0) });
        self.globals.insert((self.directory, written), global.clone());
        global
    }

    /// A global's value, if nothing is watching it and it is where it was last found.
    #[inline(always)]
    pub(super) fn settled_value(&self, global: &Global) -> Option<&Value> {
        if self.watchers.is_quiet(global) { self.tree.get(&global.path, PathStep::recall) } else { None }
    }

    /// [`Self::settled_value`], to write to, unless its directory is shared.
    #[inline(always)]
    pub(super) fn settled_value_mut(&mut self, global: &Global) -> Option<&mut Value> {
        if self.watchers.is_quiet(global) { self.tree.recall_mut(&global.path) } else { None }
    }

    /// A global's value, or the word's, if nothing is watching it.
    #[inline]
    pub(super) fn quiet_value<'a>(&'a self, global: &'a Global) -> Option<&'a Value> {
        self.watchers.is_quiet(global).then(|| self.tree.get(&global.path, PathStep::find).or(global.word.as_ref()))?
    }

    pub(super) fn quiet_value_mut(&mut self, global: &Global) -> Option<&mut Value> {
        if self.watchers.is_quiet(global) { self.tree.get_mut(&global.path) } else { None }
    }

    /// A global's value as it stands, even if it is stale.
    pub(super) fn stored(&self, global: &Global) -> Option<Value> {
        self.tree.read(&global.steps)
    }

    /// A global's value, brought up to date.
    pub(super) fn fetch_variable(&mut self, global: &Global) -> Result<Option<Value>> {
        self.before_read(global)?;
        match self.stored(global) {
            None if self.load_library(global)? => Ok(self.stored(global)),
            found => Ok(found),
        }
    }

    /// Runs the library whose directory `global` is in, unless that directory is already there.
    pub(super) fn load_library(&mut self, global: &Global) -> Result<bool> {
        let top = global.steps.first().map_or(&[][..], |step| step.key.bytes());
        let Some((directory, source)) = LIBRARIES.iter().find(|(directory, _)| &directory.as_bytes()[1..] == top)
        else {
            return Ok(false);
        };
        if self.peek(directory).is_some() {
            return Ok(false);
        }
        let directory = self.resolve(Sym::new(directory));
        self.store(&directory, Dict::default().into())?;
        self.in_directory(directory.name, |this| this.eval_text(source.as_bytes())).map(|_| true)
    }

    /// A global's value, or else the word of that name.
    pub(super) fn fetch(&mut self, global: &Global) -> Result<Option<Value>> {
        match self.quiet_value(global) {
            Some(value) => Ok(Some(value.clone())),
            None => Ok(self.fetch_variable(global)?.or_else(|| global.word.clone())),
        }
    }

    pub(super) fn fetch_required(&mut self, global: &Global) -> Result<Value> {
        match self.fetch(global)? {
            Some(value) => Ok(value),
            None if global.reaches_attributes() => Ok(Value::Nil),
            None => Err(hint::undefined(global.written, &self.names())),
        }
    }

    /// Lets `edit` change a global where it lies, and tells what is watching which `indices` changed. The global is out
    /// of the tree meanwhile. Unless `edit` `replaces` the value, that is first brought up to date.
    pub(super) fn edit_global(
        &mut self,
        global: &Global,
        indices: &[Value],
        replaces: bool,
        edit: impl FnOnce(&mut Self, &mut Value) -> Result<()>,
    ) -> Result<()> {
        if global.steps.is_empty() && indices.is_empty() {
            fail!(Domain, "the root of the K-tree cannot be replaced");
        } else if !replaces {
            self.before_read(global)?;
        }
        if global.steps.len() + indices.len() > 1 {
            self.load_library(global)?;
        }
        let found = if global.reaches_attributes() || global.steps.is_empty() {
            self.stored(global)
        } else {
            self.tree.get_mut(&global.path).map(mem::take)
        };
        let existed = found.is_some();
        let mut value = found.unwrap_or_default();
        let result = edit(self, &mut value);
        if existed || result.is_ok() {
            self.store(global, value)?;
        }
        result.and_then(|()| self.after_write(global, indices))
    }

    /// Writes a global without telling anything.
    pub(super) fn store(&mut self, global: &Global, value: Value) -> Result<()> {
        if !global.reaches_attributes()
            && let Some(place) = self.tree.get_mut(&global.path)
        {
            *place = value;
            return Ok(());
        }
        self.tree.write(&global.steps, value)
    }

    /// Runs something with another current directory.
    pub(super) fn in_directory<T>(&mut self, directory: Sym, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.directory, directory);
        let result = run(self);
        self.directory = outer;
        result
    }
}
