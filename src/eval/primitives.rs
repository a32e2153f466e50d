//! The primitives that need the evaluator.

use std::any::Any;
use std::mem;

use super::amend::Edit;
use super::code::Shape;
use super::walk::Arguments;
use super::{Interpreter, tree};
use crate::error::{Error, ErrorKind, Result, error, fail};
use crate::kernel::op::Op;
use crate::runtime::memory;
use crate::value::{Adverb, Call, Dict, Entry, Function, Host, Kind, Primitive, Role, Section, Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::{search, shape};
use crate::{io, query};

pub static SECTIONS: &[Section] = &[
    Section { title: "Apply, amend and dictionaries", primitives: VERBS },
    Section { title: "The interpreter", primitives: SYSTEM },
];

type General = fn(&mut dyn Host, &mut [Value]) -> Result<Value>;

const fn general(name: &'static str, fewest: usize, most: usize, call: General) -> Primitive {
    Primitive::new(name, Call::General(fewest, most, call)).role(Role::Impure)
}

const fn noun(name: &'static str, call: fn(&mut dyn Host) -> Result<Value>) -> Primitive {
    Primitive::new(name, Call::Noun(call)).role(Role::Impure)
}

static VERBS: &[Primitive] = &[
    general("@", 2, 4, at).help(
        "x@y",
        "Indexes or applies with one argument. @[x;i;f] and @[x;i;f;y] amend the items at i, and @[f;x;:] traps errors.",
        &[("\"abc\"@2 0", "\"ca\""), ("@[0 0 0;1 1 2;+;5]", "0 10 5"), ("@[{x+`a};1;:]", "(1;\"type\")")],
    ),
    general(".", 2, 4, dot).help(
        "x . y",
        "Indexes in depth, or applies to a list of arguments. .[x;path;f;y] amends in depth, and .[f;args;:] traps errors.",
        &[("(1 2;3 4) . 1 0", "3"), ("{x-y} . 9 4", "5"), (".[(1 2;3 4);1 0;:;9]1", "9 4")],
    ),
    general(".:", 1, 1, value).help(
        ". x",
        "Runs a string, reads the global that a symbol names, makes a dictionary of (key;value) pairs, or unmakes one.",
        &[(". \"2+3\"", "5"), ("v:7;. `v", "7"), (".((`a;1);(`b;2))", ".((`a;1;)\n  (`b;2;))")],
    ),
    general("!", 2, 4, bang).help(
        "x!y",
        "The remainder by an atom; a list rotated left by an int; a dictionary of symbols and values. ![t;c;b;a] is update.",
        &[("7 8 9!3", "1 2 0"), ("1!\"abc\"", "\"bca\""), ("(`a`b!1 2)`b", "2")],
    ),
    general("!:", 1, 1, enumerate).help(
        "!x",
        "The ints below x; the keys of a dictionary or of the one a symbol names; the files in the folder a string names.",
        &[("!4", "0 1 2 3"), ("!`a`b!1 2", "`a `b")],
    ),
    general("?", 2, 6, question).help(
        "x?y",
        "Where y first is in x, else #x. f?y solves f[x]=y. ?[c;a;b] chooses item by item, and ?[t;c;b;a] is select.",
        &[("4 5 6?5", "1"), ("{x*x}?9", "3.0"), ("?[1 0 1;1 2 3;0]", "1 0 3")],
    ),
    Primitive::dyad(":", |_, right| Ok(right)).help(
        "@[x;i;:;y]",
        "As a function, gives its right argument. name:x assigns, :x returns, and :[c;a;b] or $[c;a;b] is a conditional.",
        &[("@[1 2 3;0;:;9]", "9 2 3"), (":[2>1;`yes;`no]", "`yes")],
    ),
    Primitive::monad("::", Ok).help("(::)x", "As a function, gives its argument. name::x assigns a global.", &[("(::)5", "5")]),
];

static SYSTEM: &[Primitive] = &[
    general("parse", 1, 1, parse).help(
        "parse x",
        "The parse tree of an expression or a template, as eval and select take it.",
        &[("parse\"a+1\"", "(+;`a;1)")],
    ),
    general("_exit", 1, 1, exit).help("_exit n", "Ends the program with status n.", &[("if[0;_exit 1];2", "2")]),
    noun("_n", |_| Ok(Value::Nil)).help("_n", "Nil. As an index it selects everything.", &[("4:_n", "6")]),
    noun("_f", |_| Ok(Value::Nil)).help("_f", "The lambda that is running.", &[("{:[x;x*_f x-1;1]}5", "120")]),
    noun("_d", |host| Ok(interpreter(host).directory.into())).help(
        "_d",
        "The current directory of the K-tree.",
        &[("_d", "`.k")],
    ),
    noun("_v", watched).help(
        "_v",
        "In a trigger or a dependency, the handle of its variable.",
        &[("v..t:\"w:_v\";v:1;w", "`.k.v")],
    ),
    noun("_i", indices).help(
        "_i",
        "In a trigger, the indices that were assigned to. Elsewhere, the script's arguments.",
        &[("v:1 2 3;v..t:\"w:_i\";v[2]:0;w", ",2")],
    ),
    noun("_s", |_| space()).help("_s", "The bytes of memory in use, and the most that may be.", &[("#_s", "2")]),
    noun("_k", |_| Value::string(env!("CARGO_PKG_VERSION"))).help("_k", "The version, as a string.", &[("4:_k", "-3")]),
];

/// What stands first in the parse trees of templates for the forms that are no plain call. No program can name these.
pub static TREE_HEADS: &[Primitive] = &[
    Primitive::dyad(".local", |_name, captured| Ok(captured)),
    Primitive::monad(".quote", Ok),
    general(".list", 1, usize::MAX / 2, |_, items| Value::list(items.to_vec())).role(Role::Pure),
    general(".cond", 1, usize::MAX / 2, choose).role(Role::Pure),
    general(".apply", 2, usize::MAX / 2, |host, all| host.apply(&mem::take(&mut all[0]), &mut all[1..])),
    Primitive::dyad(".adverb", derive),
    Primitive::dyad(".train", |outer, inner| Ok(Function::Composition(outer, inner).into())),
    general(".project", 3, usize::MAX / 2, project),
];

fn interpreter(host: &mut dyn Host) -> &mut Interpreter {
    (host as &mut dyn Any).downcast_mut().expect("only the interpreter calls its own primitives")
}

fn at(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let (head, rest) = arguments.split_at_mut(1);
    let (path, how) = rest.split_at_mut(1);
    interpreter(host).apply_or_amend(mem::take(&mut head[0]), path, how)
}

fn dot(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let mut path: Arguments = mem::take(&mut arguments[1]).iter().collect();
    interpreter(host).apply_or_amend(mem::take(&mut arguments[0]), &mut path, &mut arguments[2..])
}

impl Interpreter {
    /// `@` and `.`, by what follows their first two arguments.
    fn apply_or_amend(&mut self, mut head: Value, path: &mut [Value], how: &mut [Value]) -> Result<Value> {
        let [function, new @ ..] = how else {
            return match head {
                Value::Func(_) if path.is_empty() => self.apply(&head, &mut [Value::Nil]),
                _ => self.apply(&head, path),
            };
        };
        match (Edit::of(function), new.first_mut().map(mem::take), &head) {
            (Edit::Replace, None, _) => return self.trap(head, path),
            (edit, new, Value::Symbol(handle)) => {
                let global = self.resolve(*handle);
                self.amend_global(&global, path, edit, new)?;
            }
            (edit, new, _) => self.amend(&mut head, path, edit, new, false)?,
        }
        Ok(head)
    }

    fn trap(&mut self, function: Value, arguments: &mut [Value]) -> Result<Value> {
        self.traps += 1;
        let result = self.apply_or_amend(function, arguments, &mut []);
        self.traps -= 1;
        Value::list(match result {
            Ok(value) => vec![false.into(), value],
            Err(error) if error.is_trappable() => vec![true.into(), Value::string(error.name())?],
            Err(error) => return Err(error),
        })
    }
}

fn value(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let x = mem::take(&mut arguments[0]);
    match &x {
        _ if let Some(text) = x.as_text() => host.execute(text),
        Value::Symbol(_) => interpreter(host).dereference(x),
        Value::Dict(dict) => Value::build(dict.len(), |position| {
            let (key, entry) = dict.entries().get_index(position).expect("the position is below the length");
            Value::list(vec![
                (*key).into(),
                entry.value.clone(),
                entry.attributes.clone().map_or(Value::Nil, Value::Dict),
            ])
        }),
        Value::List(list) if matches!(list.len(), 3 | 4) && matches!(list.get(2), Value::Func(_)) => {
            dot(host, &mut x.iter().collect::<Arguments>())
        }
        Value::List(_) | Value::Vector(_) => make_dictionary(&x),
        Value::Nil => Ok(x),
        _ => fail!(Type, ". takes a string, a symbol, a dictionary or a list of entries, not {}", x.describe()),
    }
}

fn make_dictionary(entries: &Value) -> Result<Value> {
    let mut dict = Dict::default();
    memory::reserve::<(Entry, Entry)>(entries.count())?;
    for entry in entries.iter() {
        let (Some(len @ 2..=3), Value::Symbol(key)) = (entry.list_len(), shape::first(&entry)) else {
            fail!(Type, "an entry is (symbol;value) or (symbol;value;attributes), not {}", entry.describe());
        };
        let attributes = if len == 3 { tree::as_attributes(entry.item(2))? } else { None };
        dict.entries_mut().insert(key, Entry { value: entry.item(1), attributes });
    }
    Ok(dict.into())
}

fn bang(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    match arguments {
        [keys, values] if keys.kind() == Some(Kind::Symbol) => pair(keys, mem::take(values)),
        [_, divisor] if divisor.is_atom() => itemwise::apply(Op::Modulo, arguments),
        [count, list] if count.is_atom() => shape::rotate(count.expect_int("a rotation")?, mem::take(list)),
        [keys @ Value::List(_), values] if keys.count() + values.count() == 0 => Ok(Dict::default().into()),
        [left, right] => {
            let error = error!(Int, "a list is rotated by one int, not by {}", left.describe());
            let lengths_agree = left.count() == right.count();
            Err(if lengths_agree {
                error.with_hint("x!'y gives remainders pair by pair; a dictionary's keys are symbols")
            } else {
                error
            })
        }
        [_, _, _] => fail!(Valence, "! takes two arguments, or four to update a table, not three"),
        _ => query::select::update(host, arguments),
    }
}

/// `keys!values`.
fn pair(keys: &Value, values: Value) -> Result<Value> {
    let names = keys.as_symbols().unwrap_or_default();
    match values.list_len() {
        _ if keys.is_atom() => Ok(Dict::from_iter([(names[0], values)]).into()),
        Some(len) if len != names.len() => fail!(Length, "{} keys cannot have {len} values", names.len()),
        _ => Ok(names.iter().enumerate().map(|(position, key)| (*key, values.item(position))).collect::<Dict>().into()),
    }
}

fn enumerate(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    match interpreter(host).dereference(mem::take(&mut arguments[0]))? {
        Value::Dict(dict) => dict.key_vector().map(Value::Vector),
        Value::Nil => Ok(Vector::empty(Kind::Symbol).into()),
        ref folder if let Some(path) = folder.as_text() => io::list_directory(path),
        list if !list.is_atom() => Err(error!(Int, "! counts up to one int, not to {}", list.describe())
            .with_hint("for every index of an array of shape s, write +s _vs !*/s")),
        Value::Float(_) => {
            Err(error!(Int, "! counts up to an int, not to a float").with_hint("round it down first, as in !_ x"))
        }
        count => match usize::try_from(count.expect_int("the count of !")?) {
            Ok(count) => shape::iota(count).map(Value::Vector),
            Err(_) => fail!(Domain, "! cannot count up to a number that is negative or null"),
        },
    }
}

fn question(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    match arguments {
        [function @ Value::Func(_), goal] => solve(host, function, goal, &Value::Float(1.0)),
        [function @ Value::Func(_), goal, guess] => solve(host, function, goal, guess),
        [Value::Nil, item] => Ok(mem::take(item)),
        [Value::Int(_), _] => {
            Err(error!(Domain, "? searches a list, not an int").with_hint("for n random ints below m, write n _draw m"))
        }
        [atom, _] if atom.is_atom() => fail!(Domain, "? searches a list, not {}", atom.describe()),
        [list, item] => search::find(list, item),
        [_, _, _] => itemwise::apply(Op::Choose, arguments),
        _ => query::select::select(host, arguments),
    }
}

/// The secant method, from `guess`.
fn solve(host: &mut dyn Host, function: &Value, goal: &Value, guess: &Value) -> Result<Value> {
    const STEPS: usize = 20;
    const TOLERANCE: f64 = 1e-6;
    if let Some(len) = goal.list_len() {
        return crate::runtime::deeper(|| {
            Value::build(len, |position| solve(host, function, &goal.item(position), guess))
        });
    }
    let number =
        |value: &Value| value.as_float().ok_or_else(|| error!(Type, "solving needs numbers, not {}", value.describe()));
    let (goal, guess) = (number(goal)?, number(guess)?);
    let mut miss = |x: f64| Ok::<_, Error>(number(&host.apply(function, &mut [x.into()])?)? - goal);
    let (mut previous, mut x) = (if guess == 0.0 { -1e-4 } else { guess * 0.9999 }, guess);
    let mut previous_miss = miss(previous)?;
    for _ in 0..STEPS {
        let current = miss(x)?;
        let next = x - current * (x - previous) / (current - previous_miss);
        if current.abs() <= TOLERANCE * if goal == 0.0 { 1.0 } else { goal.abs() } {
            return Ok(if next.is_finite() { next } else { x }.into());
        }
        (previous, previous_miss, x) = (x, current, next);
    }
    fail!(Limit, "no solution was found in {STEPS} steps; ?[f;y;guess] starts from another guess")
}

fn parse(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let Some(text) = arguments[0].as_text() else {
        fail!(Type, "parse takes a string, not {}", arguments[0].describe())
    };
    interpreter(host).parse_tree(text)
}

fn exit(_: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let status = if let Value::Nil = arguments[0] { 0 } else { arguments[0].expect_int("an exit status")? };
    Err(exiting(status.try_into().unwrap_or(1)))
}

pub fn exiting(status: i32) -> Error {
    Error::new(ErrorKind::Exit(status), format_args!("the program ended with status {status}"))
}

fn watched(host: &mut dyn Host) -> Result<Value> {
    Ok(interpreter(host).watchers.occasion.as_ref().map_or(Value::Nil, |(handle, _)| (*handle).into()))
}

fn indices(host: &mut dyn Host) -> Result<Value> {
    let interpreter = interpreter(host);
    Ok(interpreter.watchers.occasion.as_ref().map_or(&interpreter.arguments, |(_, indices)| indices).clone())
}

pub fn space() -> Result<Value> {
    Value::list(vec![memory::used().into(), memory::budget().into()])
}

fn choose(_: &mut dyn Host, slots: &mut [Value]) -> Result<Value> {
    let (pairs, otherwise) = slots.as_chunks_mut();
    for [test, result] in pairs {
        if test.expect_int("a condition")? != 0 {
            return Ok(mem::take(result));
        }
    }
    Ok(otherwise.first_mut().map(mem::take).unwrap_or_default())
}

/// A function, its arguments, and last a list with 1 for each of those that is left out.
fn project(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    let (holes, parts) = arguments.split_last_mut().expect("it takes three arguments or more");
    if holes.count() + 1 != parts.len() {
        fail!(Length, "{} arguments cannot have {} marks for holes", parts.len() - 1, holes.count());
    }
    let holes = holes.iter().map(|hole| Ok(hole.expect_int("a hole's mark")? != 0)).collect::<Result<_>>()?;
    interpreter(host).build(&Shape::Projection(holes), parts.iter_mut().map(mem::take).collect())
}

fn derive(glyph: Value, operand: Value) -> Result<Value> {
    let Some(adverb) = glyph.as_text().and_then(Adverb::from_glyph) else { fail!(Domain, "this is no adverb") };
    Ok(Function::Derived(adverb, operand).into())
}
