//! The K-tree: globals are entries of plain nested dictionaries.

use std::cell::Cell;
use std::mem;
use std::rc::Rc;

use super::{Interpreter, hint};
use crate::error::{Result, fail};
use crate::runtime::deeper;
use crate::value::{Dict, Sym, Value};

/// The directories that are written in k. Each is loaded when it is first used.
const LIBRARIES: [(&str, &str); 1] = [(".bag", include_str!("../../k/lib/bag.k"))];

/// One name of a path.
#[derive(Clone)]
pub struct PathStep {
    pub key: Sym,
    /// Whether the path goes on into the entry's attributes rather than its value.
    pub attributes: bool,
    /// Where the key was last found in its dictionary.
    position: Cell<usize>,
}

/// A global, as code refers to it.
pub struct Global {
    /// Its absolute path.
    pub name: Sym,
    /// The name that it was written with.
    pub written: Sym,
    pub steps: Vec<PathStep>,
    /// The word that the name means while there is no such global.
    pub word: Option<Value>,
    /// When no dependency or trigger was last found to concern it; see [`super::watch`].
    pub quiet_in: Cell<u64>,
}

impl From<Sym> for PathStep {
    fn from(key: Sym) -> Self {
        Self { key, attributes: false, position: Cell::new(0) }
    }
}

impl PathStep {
    /// The symbol that indexes a dictionary as this step does.
    pub fn as_key(&self) -> Sym {
        if self.attributes { Sym::new([self.key.bytes(), b"."].concat()) } else { self.key }
    }

    /// Where the key is, if that is where it was last found.
    #[inline(always)]
    fn recall(&self, dict: &Dict) -> Option<usize> {
        dict.entries().get_index(self.position.get()).filter(|(key, _)| **key == self.key).map(|_| self.position.get())
    }

    #[inline(always)]
    fn find(&self, dict: &Dict) -> Option<usize> {
        self.recall(dict).or_else(|| self.search(dict))
    }

    #[cold]
    fn search(&self, dict: &Dict) -> Option<usize> {
        dict.entries().get_index_of(&self.key).inspect(|&position| self.position.set(position))
    }
}

/// The steps of `a.b`, `.k.a`, `a.` or `a..d`.
pub fn steps(path: &[u8]) -> Vec<PathStep> {
    let mut steps: Vec<PathStep> = Vec::new();
    for name in path.split(|&byte| byte == b'.') {
        match (name, steps.last_mut()) {
            (b"", Some(last)) => last.attributes = true,
            (b"", None) => {}
            _ => steps.push(Sym::new(name).into()),
        }
    }
    steps
}

/// `key` as a path, if it has a dot and starts at an entry of `dict`.
pub fn path_in(dict: &Dict, key: Sym) -> Option<Vec<PathStep>> {
    let steps = key.bytes().get(1..)?.contains(&b'.').then(|| steps(key.bytes()))?;
    dict.get(steps.first()?.key).is_some().then_some(steps)
}

/// What a path leads to.
pub fn read_path(dict: &Dict, steps: &[PathStep]) -> Option<Value> {
    steps.iter().try_fold(Value::Dict(dict.clone()), |value, step| {
        let Value::Dict(dict) = value else { return None };
        let entry = &dict.entries()[step.find(&dict)?];
        Some(if step.attributes {
            entry.attributes.clone().map_or(Value::Nil, Value::Dict)
        } else {
            entry.value.clone()
        })
    })
}

/// Lets `edit` change what a path leads to, making the dictionaries on the way. A failure makes nothing.
pub fn edit_path(dict: &mut Dict, steps: &[PathStep], edit: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    let mut edit = Some(edit);
    edit_steps(dict, steps, &mut |value| edit.take().map_or(Ok(()), |edit| edit(value)))
}

fn edit_steps(dict: &mut Dict, steps: &[PathStep], edit: &mut dyn FnMut(&mut Value) -> Result<()>) -> Result<()> {
    let [step, rest @ ..] = steps else { unreachable!("a path has a step") };
    let mut descend = |value: &mut Value| match value {
        _ if rest.is_empty() => edit(value),
        Value::Dict(inner) => deeper(|| edit_steps(inner, rest, edit)),
        Value::Nil => {
            let mut inner = Dict::default();
            deeper(|| edit_steps(&mut inner, rest, edit)).map(|()| *value = inner.into())
        }
        _ => fail!(Type, "{} is {}, so it has no entry {}", step.key, value.describe(), rest[0].key),
    };
    let (known, entries) = (dict.len(), dict.entries_mut());
    let entry = entries.entry(step.key).or_default();
    let result = if step.attributes {
        let mut attributes = entry.attributes.clone().map_or(Value::Nil, Value::Dict);
        descend(&mut attributes).and_then(|()| as_attributes(attributes)).map(|new| entry.attributes = new)
    } else {
        descend(&mut entry.value)
    };
    result.inspect_err(|_| entries.truncate(known))
}

pub fn as_attributes(value: Value) -> Result<Option<Dict>> {
    match value {
        Value::Nil => Ok(None),
        Value::Dict(dict) => Ok(Some(dict)),
        _ => fail!(Type, "attributes are a dictionary, not {}", value.describe()),
    }
}

impl Global {
    pub fn reaches_attributes(&self) -> bool {
        self.steps.iter().any(|step| step.attributes)
    }

    /// The value where it lies, if `find` finds each step. Not for a path through attributes.
    #[inline(always)]
    fn within<'a>(&self, root: &'a Value, find: impl Fn(&PathStep, &Dict) -> Option<usize>) -> Option<&'a Value> {
        let descend = |value: &'a Value, step| {
            let Value::Dict(dict) = value else { return None };
            Some(&dict.entries().get_index(find(step, dict)?)?.1.value)
        };
        match &self.steps[..] {
            [directory, name] => descend(descend(root, directory)?, name),
            steps => steps.iter().try_fold(root, descend),
        }
    }

    pub fn within_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.steps.iter().try_fold(root, |value, step| {
            let Value::Dict(dict) = value else { return None };
            let position = step.find(dict)?;
            Some(&mut dict.entries_mut()[position].value)
        })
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
        let global = Rc::new(Global { name, written, steps, word, quiet_in: Cell::new(0) });
        self.globals.insert((self.directory, written), global.clone());
        global
    }

    /// A global's value, if nothing is watching it and it is where it was last found.
    #[inline(always)]
    pub(super) fn settled_value(&self, global: &Global) -> Option<&Value> {
        if self.watchers.is_quiet(global) { global.within(&self.root, PathStep::recall) } else { None }
    }

    /// [`Self::settled_value`], to write to, unless its directory is shared.
    #[inline(always)]
    pub(super) fn settled_value_mut(&mut self, global: &Global) -> Option<&mut Value> {
        #[inline(always)]
        fn descend<'a>(value: &'a mut Value, step: &PathStep) -> Option<&'a mut Value> {
            let Value::Dict(dict) = value else { return None };
            let (key, entry) = dict.entries_if_unique()?.get_index_mut(step.position.get())?;
            (*key == step.key).then_some(&mut entry.value)
        }
        match &global.steps[..] {
            _ if !self.watchers.is_quiet(global) => None,
            [directory, name] => descend(descend(&mut self.root, directory)?, name),
            steps => steps.iter().try_fold(&mut self.root, descend),
        }
    }

    /// A global's value, or the word's, if nothing is watching it.
    #[inline]
    pub(super) fn quiet_value<'a>(&'a self, global: &'a Global) -> Option<&'a Value> {
        self.watchers.is_quiet(global).then(|| global.within(&self.root, PathStep::find).or(global.word.as_ref()))?
    }

    pub(super) fn quiet_value_mut(&mut self, global: &Global) -> Option<&mut Value> {
        if self.watchers.is_quiet(global) { global.within_mut(&mut self.root) } else { None }
    }

    /// A global's value as it stands, even if it is stale.
    pub(super) fn stored(&self, global: &Global) -> Option<Value> {
        let Value::Dict(root) = &self.root else { return None };
        read_path(root, &global.steps)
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
        let found = if global.reaches_attributes() {
            self.stored(global)
        } else {
            global.within_mut(&mut self.root).map(mem::take)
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
            && let Some(place) = global.within_mut(&mut self.root)
        {
            *place = value;
            return Ok(());
        }
        let Value::Dict(root) = &mut self.root else { unreachable!("the root is never replaced") };
        edit_path(root, &global.steps, |place| {
            *place = value;
            Ok(())
        })
    }

    /// Runs something with another current directory.
    pub(super) fn in_directory<T>(&mut self, directory: Sym, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.directory, directory);
        let result = run(self);
        self.directory = outer;
        result
    }
}
