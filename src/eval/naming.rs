//! The names of a template's columns. One that is given none takes that of the first column it reads, and since a name
//! may be a column or a variable, that may not be known until the table is.

use foldhash::HashMap;

use super::registry;
use super::scope::Names;
use crate::error::{Result, error, fail};
use crate::runtime::deeper_regardless;
use crate::syntax::{Expr, Fault, Form, Output, Query, Template, is_infix_word};
use crate::value::{Dict, Sym, Value};

/// Where `by` and the outputs stand among the arguments of `select` and `update`.
const KEYS: usize = 2;
const OUTPUTS: usize = 3;

enum Label {
    Given(Sym),
    /// The names that it reads, the likeliest columns first.
    Reads(Vec<Sym>),
}

pub struct Naming {
    keys: Vec<Label>,
    outputs: Vec<Label>,
    updates: bool,
}

fn is_word(expression: &Expr) -> bool {
    matches!(*expression.form, Form::Name(name) if registry::find(name.bytes()).is_some())
}

/// Collects the names in `expression` that may be columns, and whether each is applied.
fn candidates(expression: &Expr, applied: bool, found: &mut Vec<(Sym, bool)>) {
    deeper_regardless(|| match &*expression.form {
        Form::Name(_) if applied && is_word(expression) => {}
        Form::Name(name) | Form::Column(name) => found.push((*name, applied)),
        Form::Lambda(..) | Form::Template(_) => {}
        Form::Derived(_, operand) => candidates(operand, true, found),
        Form::Infix(verb, left, right)
            if let Form::Primitive(word) = *verb.form
                && is_infix_word(word) =>
        {
            // `(max;price) fby sym` is a kind of price.
            let sides = if word.bytes() == b"fby" { [left, right] } else { [right, left] };
            sides.into_iter().for_each(|side| candidates(side, false, found));
        }
        form => {
            // In `dest[i]` a name that is no word is likelier a column than a function.
            let lacks_brackets = |last: &Expr| last.span.end == expression.span.end;
            let applies =
                matches!(form, Form::Apply(head, given) if is_word(head) || given.last().is_some_and(lacks_brackets));
            let children = expression.children().into_iter().enumerate();
            children.for_each(|(position, child)| candidates(child, applies && position == 0, found));
        }
    });
}

fn counts_rows(expression: &Expr) -> bool {
    let is = |part: &Expr, text: &[u8]| match *part.form {
        Form::Name(name) | Form::Primitive(name) => name.bytes() == text,
        _ => false,
    };
    match &*expression.form {
        Form::Apply(head, arguments) => is(head, b"count") && matches!(&arguments[..], [only] if is(only, b"i")),
        Form::Prefix(verb, operand) => is(verb, b"#:") && is(operand, b"i"),
        _ => false,
    }
}

impl Label {
    fn of(output: &Output) -> Self {
        if let Some(name) = output.name {
            return Self::Given(name);
        } else if counts_rows(&output.value) {
            return Self::Reads(vec![Sym::new("n")]);
        }
        let mut found = Vec::new();
        candidates(&output.value, false, &mut found);
        found.sort_by_key(|&(_, applied)| applied);
        Self::Reads(found.into_iter().map(|(name, _)| name).collect::<Names>().into_iter().collect())
    }
}

/// The names that are in use, each with the last number that has been put after it.
#[derive(Default)]
struct Taken(HashMap<Sym, usize>);

impl Taken {
    /// The names that were given to any of `labels`.
    fn given<'a>(labels: impl IntoIterator<Item = &'a Label>) -> Self {
        let given = |label: &Label| if let Label::Given(name) = label { Some((*name, 0)) } else { None };
        Self(labels.into_iter().filter_map(given).collect())
    }

    /// `name`, or the first of `name1`, `name2` and so on that is free.
    fn claim(&mut self, name: Sym) -> Sym {
        let mut free = name;
        while self.0.contains_key(&free) {
            let number = self.0.entry(name).or_default();
            *number += 1;
            free = Sym::new([name.bytes(), number.to_string().as_bytes()].concat());
        }
        self.0.insert(free, 0);
        free
    }
}

impl Naming {
    pub fn new(template: &Template) -> Self {
        let labels = |outputs: &[Output]| outputs.iter().map(Label::of).collect();
        Self {
            keys: labels(&template.keys),
            outputs: labels(&template.outputs),
            updates: template.query == Query::Update,
        }
    }

    /// The names of the columns of `([]a:1 2;b)`.
    pub fn of_table(columns: &[Output]) -> Result<Vec<Sym>, Fault> {
        let naming = Self { keys: Vec::new(), outputs: columns.iter().map(Label::of).collect(), updates: false };
        let mut given = Names::default();
        match columns.iter().find(|column| column.name.is_some_and(|name| !given.insert(name))) {
            Some(repeat) => Err((error!(Parse, "a table cannot have two columns of one name"), repeat.value.span)),
            None => Ok(naming.choose(|_| true).1),
        }
    }

    pub fn depends_on_table(&self) -> bool {
        let is_open = |label: &Label, least: usize| matches!(label, Label::Reads(names) if names.len() >= least);
        self.keys.iter().any(|key| is_open(key, 2))
            || self.outputs.iter().any(|output| is_open(output, if self.updates { 0 } else { 2 }))
    }

    /// The names of the keys and of the outputs.
    pub fn choose(&self, is_column: impl Fn(Sym) -> bool) -> (Vec<Sym>, Vec<Sym>) {
        let name_all = |labels: &[Label], taken: &mut Taken, reserved: &mut Taken| -> Vec<Sym> {
            let name = |label: &Label| match label {
                Label::Given(name) => taken.claim(*name),
                Label::Reads(names) => {
                    let first = names.iter().find(|&&name| is_column(name)).or(names.first());
                    taken.claim(reserved.claim(first.copied().unwrap_or_else(|| Sym::new("x"))))
                }
            };
            labels.iter().map(name).collect()
        };
        let (mut taken, mut reserved) = (Taken::default(), Taken::given(self.keys.iter().chain(&self.outputs)));
        let keys = name_all(&self.keys, &mut taken, &mut reserved);
        if self.updates {
            // An update's keys are not among its results.
            (taken, reserved) = (Taken::default(), Taken::given(&self.outputs));
        }
        (keys, name_all(&self.outputs, &mut taken, &mut reserved))
    }

    /// Renames the keys and outputs among a query's arguments, now that its table is known.
    pub fn rename(&self, table: &Value, arguments: &mut [Value]) -> Result<()> {
        let Value::Dict(table) = table else { return Ok(()) };
        let is_column = |name: Sym| table.get(name).is_some();
        for output in self.outputs.iter().filter(|_| self.updates) {
            if let Label::Reads(names) = output
                && let count @ (0 | 2..) = names.iter().filter(|&&name| is_column(name)).count()
                && (count > 0 || names.len() != 1)
            {
                fail!(Parse, "an output of update that reads {count} columns needs a name, as in total:a*b");
            }
        }
        let (keys, outputs) = self.choose(is_column);
        for (position, names) in [(KEYS, keys), (OUTPUTS, outputs)] {
            if let Value::Dict(trees) = &mut arguments[position] {
                *trees = names.into_iter().zip(trees.values().cloned()).collect::<Dict>();
            }
        }
        Ok(())
    }
}
