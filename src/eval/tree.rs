//! The K-tree: globals are entries of plain nested dictionaries, which paths lead through.

use std::cell::Cell;
use std::mem;

use crate::error::{Result, fail};
use crate::runtime::deeper;
use crate::value::{Dict, Sym, Value};

/// The directory that programs start in.
const HOME: &[u8] = b"k";

/// Nearly every name is in `.k`, so its value is held beside the root, a step nearer.
pub struct Tree {
    /// A dictionary whose first entry is `.k`, with its attributes but with nil for its value.
    root: Value,
    home: Value,
}

/// One name of a path.
#[derive(Clone)]
pub struct PathStep {
    pub key: Sym,
    /// Whether the path goes on into the entry's attributes rather than its value.
    pub attributes: bool,
    /// Where the key was last found in its dictionary.
    position: Cell<usize>,
}

/// An absolute path, ready to be followed.
pub struct Path {
    /// Whether it goes through the value of `.k`, and so starts there.
    is_at_home: bool,
    /// The steps from there, or from the root.
    steps: Box<[PathStep]>,
    /// A copy of the only step, for a name that is directly in `.k`.
    name: Option<PathStep>,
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
    pub fn recall(&self, dict: &Dict) -> Option<usize> {
        dict.entries().get_index(self.position.get()).filter(|(key, _)| **key == self.key).map(|_| self.position.get())
    }

    #[inline(always)]
    pub fn find(&self, dict: &Dict) -> Option<usize> {
        self.recall(dict).or_else(|| self.search(dict))
    }

    #[cold]
    fn search(&self, dict: &Dict) -> Option<usize> {
        dict.entries().get_index_of(&self.key).inspect(|&position| self.position.set(position))
    }
}

/// The steps that are left of an absolute path once it has reached the value of `.k`, if it does.
fn from_home(steps: &[PathStep]) -> Option<&[PathStep]> {
    steps.split_first().filter(|(first, _)| first.key.bytes() == HOME && !first.attributes).map(|(_, rest)| rest)
}

impl Path {
    pub fn new(steps: &[PathStep]) -> Self {
        let rest = from_home(steps);
        let name = if let Some([name]) = rest { Some(name.clone()) } else { None };
        Self { is_at_home: rest.is_some(), steps: rest.unwrap_or(steps).into(), name }
    }
}

impl Tree {
    pub fn new() -> Self {
        Self { root: Dict::from_iter([(Sym::new(HOME), Value::Nil)]).into(), home: Dict::default().into() }
    }

    /// The value where it lies, if `find` finds each step. Not for the root or a path through attributes.
    #[inline(always)]
    pub fn get(&self, path: &Path, find: impl Fn(&PathStep, &Dict) -> Option<usize>) -> Option<&Value> {
        let descend = |value, step| {
            let Value::Dict(dict): &Value = value else { return None };
            Some(&dict.entries().get_index(find(step, dict)?)?.1.value)
        };
        let Some(name) = &path.name else {
            std::hint::cold_path();
            return path.steps.iter().try_fold(if path.is_at_home { &self.home } else { &self.root }, descend);
        };
        descend(&self.home, name)
    }

    /// [`Self::get`], to write to, if each key is where it was last found and no directory on the way is shared.
    #[inline(always)]
    pub fn recall_mut(&mut self, path: &Path) -> Option<&mut Value> {
        #[inline(always)]
        fn descend<'a>(value: &'a mut Value, step: &PathStep) -> Option<&'a mut Value> {
            let Value::Dict(dict) = value else { return None };
            dict.get_at_if_unique(step.position.get(), step.key)
        }
        let Some(name) = &path.name else {
            std::hint::cold_path();
            return path.steps.iter().try_fold(if path.is_at_home { &mut self.home } else { &mut self.root }, descend);
        };
        descend(&mut self.home, name)
    }

    /// The value to write to, if there is one. Not for the root or a path through attributes.
    pub fn get_mut<'a>(&'a mut self, path: &Path) -> Option<&'a mut Value> {
        let descend = |value: &'a mut Value, step: &PathStep| {
            let Value::Dict(dict) = value else { return None };
            let position = step.find(dict)?;
            Some(&mut dict.entries_mut()[position].value)
        };
        match &path.name {
            Some(name) => descend(&mut self.home, name),
            None if path.is_at_home => path.steps.iter().try_fold(&mut self.home, descend),
            None => path.steps.iter().try_fold(path.steps.first().map(|_| &mut self.root)?, descend),
        }
    }

    /// What any absolute path leads to.
    pub fn read(&self, steps: &[PathStep]) -> Option<Value> {
        let (mut start, rest) = from_home(steps).map_or((self.root.clone(), steps), |rest| (self.home.clone(), rest));
        if steps.is_empty() {
            *home_in(&mut start) = self.home.clone();
        }
        follow(start, rest)
    }

    /// Writes at any absolute path, making the directories on the way. The root can only be a changed copy of itself.
    pub fn write(&mut self, steps: &[PathStep], value: Value) -> Result<()> {
        *home_in(&mut self.root) = mem::take(&mut self.home);
        let written = match &mut self.root {
            Value::Dict(root) if !steps.is_empty() => edit_path(root, steps, |place| {
                *place = value;
                Ok(())
            }),
            root => {
                *root = value;
                Ok(())
            }
        };
        self.home = mem::take(home_in(&mut self.root));
        written
    }
}

fn home_in(root: &mut Value) -> &mut Value {
    let Value::Dict(root) = root else { unreachable!("the root is never replaced") };
    root.slot(Sym::new(HOME))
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
pub fn follow(start: Value, steps: &[PathStep]) -> Option<Value> {
    steps.iter().try_fold(start, |value, step| {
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
    let (known, entry) = (dict.len(), dict.entry(step.key));
    let result = if step.attributes {
        let mut attributes = entry.attributes.clone().map_or(Value::Nil, Value::Dict);
        descend(&mut attributes).and_then(|()| as_attributes(attributes)).map(|new| entry.attributes = new)
    } else {
        descend(&mut entry.value)
    };
    result.inspect_err(|_| dict.entries_mut().truncate(known))
}

pub fn as_attributes(value: Value) -> Result<Option<Dict>> {
    match value {
        Value::Nil => Ok(None),
        Value::Dict(dict) => Ok(Some(dict)),
        _ => fail!(Type, "attributes are a dictionary, not {}", value.describe()),
    }
}
