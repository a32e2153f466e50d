//! The one pass from the syntax tree to the walker's: resolves names to slots and globals, and picks each node.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use super::code::{Assign, Code, Deeper, Dyad, Kind, Node, Rework, Shape, Variable, Verb};
use super::scope::{self, Names, Scope};
use super::{Interpreter, build, hint, inline, moves, run};
use crate::error::{Error, Result, Source, error};
use crate::kernel::op::Op;
use crate::runtime::{attention, deeper};
use crate::syntax::{Assignment, Control, Expr, Form, How, Output, Span};
use crate::value::{Call, Primitive, Role, Sym, Value};
use crate::verb::itemwise;

/// The levels of a tree between two checks of the stack.
const UNCHECKED_LEVELS: usize = 16;

pub struct Compiler<'a> {
    pub interpreter: &'a mut Interpreter,
    source: &'a Arc<Source>,
    pub locals: Names,
    in_lambda: bool,
    depth: usize,
}

/// What a dyad does to two numbers.
pub fn number_op(primitive: &Primitive) -> Option<Op> {
    match primitive.role {
        Role::Fusable(op) => Some(op),
        _ => (primitive.name == "!").then_some(Op::Modulo),
    }
}

impl<'a> Compiler<'a> {
    /// A compiler of lines outside any lambda, which may yet see some locals.
    pub fn new(interpreter: &'a mut Interpreter, source: &'a Arc<Source>, locals: &[Sym]) -> Self {
        Self { interpreter, source, locals: locals.iter().copied().collect(), in_lambda: false, depth: 0 }
    }

    pub fn line(mut self, statements: &[Expr], used: bool) -> Result<Code> {
        let root = self.sequence(statements, used)?;
        Ok(self.code(root, 0))
    }

    pub fn code(&mut self, mut root: Node, parameters: usize) -> Code {
        let locals: Vec<_> = mem::take(&mut self.locals).into_iter().collect();
        let inlines = self.in_lambda && inline::is_worth_inlining(&mut root);
        let (is_bare, directory) = (!inlines && locals.len() == parameters, self.interpreter.directory);
        Code { root, locals, parameters, inlines: inlines.into(), is_bare, directory, source: self.source.clone() }
    }

    pub fn located(&self, error: Error, span: Span) -> Error {
        run::located((error, span), self.source)
    }

    /// Builds one level of the tree.
    pub fn level(&mut self, make: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        self.depth += 1;
        let node = deeper(|| make(self));
        self.depth -= 1;
        let mut node = node?;
        if self.depth % UNCHECKED_LEVELS == UNCHECKED_LEVELS - 1 && !node.children_mut().is_empty() {
            let span = node.span;
            node = Node::new(Kind::Deeper(Deeper(Box::new(node))), span);
        }
        Ok(node)
    }

    pub fn value(&mut self, expression: &Expr) -> Result<Node> {
        self.node(expression, true)
    }

    fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Node>> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    /// What is applied or indexed. A name that has no value is an error here, even in a lambda.
    fn head(&mut self, expression: &Expr) -> Result<Node> {
        let mut node = self.value(expression)?;
        if let Kind::Global(_, required) = &mut node.kind {
            *required = true;
        }
        Ok(node)
    }

    fn node(&mut self, expression: &Expr, used: bool) -> Result<Node> {
        self.level(|this| this.form(expression, used))
    }

    fn form(&mut self, expression: &Expr, used: bool) -> Result<Node> {
        let span = expression.span;
        let kind = match &*expression.form {
            Form::Empty => Kind::Constant(Value::Nil),
            Form::Literal(value) => Kind::Constant(value.clone()),
            Form::Name(name) => self.name(*name, span),
            Form::Column(_) => return Err(self.located(error!(Parse, "no column can be read here"), span)),
            Form::Primitive(name) => self.primitive(*name, span)?,
            Form::Derived(adverb, operand) => fold(Shape::Derived(*adverb), vec![self.head(operand)?])?,
            Form::List(items) => fold(Shape::List, self.values(items)?)?,
            Form::Table(columns) => self.table(columns)?,
            Form::Lambda(parameters, body) => self.lambda(parameters.as_deref(), body, span)?,
            Form::Apply(head, arguments) => return self.call(head, &arguments.iter().collect::<Vec<_>>()),
            Form::Prefix(verb, operand) => match hint::missing_left_operand(verb) {
                Some(error) => return Ok(Node::new(Kind::Fail(error), verb.span)),
                None => return self.call(verb, &[operand]),
            },
            Form::Infix(verb, left, right) => return self.call(verb, &[left, right]),
            Form::Compose(outer, inner) => fold(Shape::Composition, vec![self.head(outer)?, self.value(inner)?])?,
            Form::Assign(assignment) => return self.assignment(assignment, used),
            Form::Conditional(slots) => self.conditional(slots, used)?,
            Form::Control(control, slots) => self.control(*control, slots, used)?,
            Form::Return(value) => Kind::Return(Box::new(self.value(value)?)),
            Form::Signal(value) => Kind::Build(Shape::Signal, vec![self.value(value)?]),
            Form::Trace(value) => Kind::Build(Shape::Trace, vec![self.value(value)?]),
            Form::Template(template) => self.template(template, span)?,
        };
        Ok(Node::new(kind, span))
    }

    fn sequence(&mut self, statements: &[Expr], used: bool) -> Result<Node> {
        let statement = |(position, statement)| self.node(statement, used && position + 1 == statements.len());
        let mut nodes = statements.iter().enumerate().map(statement).collect::<Result<Vec<_>>>()?;
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::new(Kind::Sequence(nodes), Span::default()) })
    }

    fn conditional(&mut self, slots: &[Expr], used: bool) -> Result<Kind> {
        let is_test = |position: usize| position.is_multiple_of(2) && position + 1 < slots.len();
        let nodes = slots.iter().enumerate().map(|(position, slot)| self.node(slot, used || is_test(position)));
        let otherwise = slots.len().is_multiple_of(2).then(|| Ok(Node::constant(Value::Nil, Span::default())));
        Ok(Kind::Conditional(nodes.chain(otherwise).collect::<Result<_>>()?))
    }

    fn control(&mut self, control: Control, slots: &[Expr], used: bool) -> Result<Kind> {
        let (first, body) = (self.value(&slots[0])?, self.sequence(&slots[1..], false)?);
        let nil = || Node::constant(Value::Nil, Span::default());
        Ok(match control {
            Control::If => {
                let body = if used { Node::new(Kind::Sequence(vec![body, nil()]), first.span) } else { body };
                Kind::Conditional(vec![first, body, nil()])
            }
            Control::Do => Kind::Do(Box::new([first, body])),
            Control::While => Kind::While(Box::new([first, body])),
        })
    }

    /// The slot of the local that a name starts with, and the keys that lead on from there.
    fn local(&self, name: Sym, span: Span) -> Option<(usize, Vec<Node>)> {
        let root = scope::root(name);
        let slot = self.locals.get_index_of(&root)?;
        let steps = super::tree::steps(name.bytes());
        (!steps[0].attributes)
            .then(|| (slot, steps[1..].iter().map(|step| Node::constant(step.as_key(), span)).collect()))
    }

    fn name(&mut self, name: Sym, span: Span) -> Kind {
        match self.local(name, span) {
            Some((slot, keys)) if keys.is_empty() => Kind::Local(slot),
            Some((slot, keys)) => Kind::Call(Box::new(Node::new(Kind::Local(slot), span)), keys),
            None => Kind::Global(self.interpreter.resolve(name), !self.in_lambda),
        }
    }

    pub fn function(&mut self, name: Sym, span: Span) -> Result<Value> {
        self.interpreter.builtin(name).ok_or_else(|| self.located(hint::unknown_primitive(name), span))
    }

    fn primitive(&mut self, name: Sym, span: Span) -> Result<Kind> {
        let function = self.function(name, span)?;
        Ok(match function.as_primitive().map(|primitive| (primitive.name, primitive.call)) {
            Some(("_n", _)) => Kind::Constant(Value::Nil),
            Some(("_f", _)) => Kind::Itself,
            Some((_, Call::Noun(_))) => Kind::Call(Box::new(Node::constant(function, span)), Vec::new()),
            _ => Kind::Constant(function),
        })
    }

    fn call(&mut self, head: &Expr, arguments: &[&Expr]) -> Result<Node> {
        let span = head.span;
        let verb = if let Form::Primitive(name) = *head.form { name.bytes() } else { b"" };
        let mut nodes = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let applied = nodes.is_empty() && arguments.len() == 2 && matches!(verb, b"@" | b".");
            nodes.push(if applied { self.head(argument) } else { self.value(argument) }?);
        }
        let head = self.head(head)?;
        let holes: Vec<bool> = arguments.iter().map(|argument| argument.is_empty()).collect();
        let kind = if holes.len() > 1 && holes.contains(&true) {
            nodes.insert(0, head);
            Kind::Build(Shape::Projection(holes), nodes)
        } else {
            application(head, nodes)
        };
        // A call points at what is called, whether or not its work is put off.
        let span = if let Kind::Call(head, _) = &kind { head.span } else { span };
        Ok(Node::new(kind, span))
    }

    fn table(&mut self, columns: &[Output]) -> Result<Kind> {
        let names = super::naming::Naming::of_table(columns).map_err(|(error, span)| self.located(error, span))?;
        Ok(Kind::Build(Shape::Table(names), self.values(columns.iter().map(|column| &column.value))?))
    }

    fn lambda(&mut self, named: Option<&[Sym]>, body: &[Expr], span: Span) -> Result<Kind> {
        // Finding the names of lambdas that nest very deeply is slow.
        attention::poll()?;
        let Scope { locals, parameters, captured } = Scope::new(named, body, &self.locals);
        if named.is_some_and(|named| named.len() > parameters || named.iter().any(|&name| scope::root(name) != name)) {
            return Err(self.located(error!(Parse, "parameters must be plain names, each different"), span));
        }
        let depth = self.depth;
        let mut inner = Compiler { interpreter: self.interpreter, source: self.source, locals, in_lambda: true, depth };
        let mut root = inner.sequence(body, true)?;
        moves::mark_last_uses(&mut root);
        let shape = Shape::Closure(Rc::new(inner.code(root, parameters)), self.source.text[span.range()].into());
        fold(shape, captured.into_iter().map(|slot| Node::new(Kind::Local(slot), span)).collect())
    }

    fn assignment(&mut self, assignment: &Assignment, used: bool) -> Result<Node> {
        let &Assignment { name, how, target: span, .. } = assignment;
        let value = assignment.value.as_ref();
        let whole = assignment.indices.is_empty();
        if let Some(view) =
            value.filter(|value| how == How::Global && whole && !self.in_lambda && value.contains_template())
        {
            let text = Value::string(&self.source.text[view.span.range()])?;
            return Ok(Node::new(Kind::View(self.interpreter.resolve(name), text), span));
        }
        let (variable, mut indices) = match self.local(name, span) {
            Some((slot, keys)) => (Variable::Local(slot), keys),
            None => (Variable::Global(self.interpreter.resolve(name)), Vec::new()),
        };
        if let (Variable::Global(global), true, How::Plain | How::Global) = (&variable, whole, how)
            && let Some(parts) = value.and_then(|value| reworked(name, value))
        {
            let rework = Rework { global: global.clone(), parts: self.values(parts)?, used };
            return Ok(Node::new(Kind::Rework(Box::new(rework)), span));
        }
        indices.extend(self.values(&assignment.indices)?);
        let verb = if let How::Verb(monad) = how { Some(self.verb(monad, value.is_some(), span)?) } else { None };
        let value = value.map(|value| self.value(value)).transpose()?;
        Ok(Node::new(Kind::Assign(Box::new(Assign { variable, indices, verb, value, used })), span))
    }

    fn verb(&mut self, monad: Sym, dyadic: bool, span: Span) -> Result<Verb> {
        let glyph = &monad.bytes()[..monad.bytes().len() - usize::from(dyadic)];
        let function = self.function(Sym::new(glyph), span)?;
        let op = function.as_primitive().filter(|_| dyadic).and_then(number_op);
        Ok(Verb { function, op, joins: glyph == b"," })
    }
}

/// The verb and the arguments of `name,y`, `1_ name`, `@[name;...]` or `.[name;...]`.
fn reworked(name: Sym, value: &Expr) -> Option<Vec<&Expr>> {
    let parts: Vec<&Expr> = match &*value.form {
        Form::Infix(verb, left, right) => vec![verb, left, right],
        Form::Apply(verb, arguments) => [verb].into_iter().chain(arguments).collect(),
        _ => return None,
    };
    let Form::Primitive(verb) = *parts[0].form else { return None };
    let changed = match (verb.bytes(), &parts[1..]) {
        (b",", [first, _]) | (b"@" | b".", [first, _, _] | [first, _, _, _]) => first,
        (b"_", [count, list]) if matches!(*count.form, Form::Literal(Value::Int(_))) => list,
        _ => return None,
    };
    let is_whole = !parts.iter().any(|part| part.is_empty());
    (is_whole && matches!(*changed.form, Form::Name(changed) if changed == name)).then_some(parts)
}

/// Builds a value now if all its parts are constants, and otherwise each time it is reached.
pub fn fold(shape: Shape, parts: Vec<Node>) -> Result<Kind> {
    match parts.iter().map(|part| part.as_constant().cloned()).collect() {
        Some(constants) => build::assemble(&shape, constants).map(Kind::Constant),
        None => Ok(Kind::Build(shape, parts)),
    }
}

/// The node that applies `head` to arguments.
fn application(head: Node, mut arguments: Vec<Node>) -> Kind {
    let primitive = head.as_constant().and_then(Value::as_primitive);
    let count = arguments.len();
    let word = if let Kind::Global(global, _) = &head.kind { global.word.as_ref() } else { head.as_constant() };
    let item_wise = word.is_some_and(|word| itemwise::operation(word, count, false).is_some());
    let mut next = |feeds: bool| arguments.remove(0).feeding(feeds);
    match (primitive.map(|verb| (verb, verb.valence())), count, head.kind) {
        (Some((verb, _)), 1, _) if verb.name == "#:" => Kind::Count(verb, Box::new(next(false))),
        (Some((verb, (1, 1))), 1, _) if matches!(verb.call, Call::Monad(_)) || verb.name == "!:" => {
            Kind::Monad(verb, Box::new(next(matches!(verb.role, Role::Fusable(_)) || verb.name == "&:")))
        }
        (Some((verb, _)), 2, _) if verb.name == "@" => Kind::Call(Box::new(next(false)), vec![next(true)]),
        (Some((verb, (2, _))), 2, _) => {
            let op = number_op(verb);
            let sides = [next(op.is_some() || verb.name == "_lin"), next(op.is_some())];
            Kind::Dyad(Box::new(Dyad { verb, op, sides }))
        }
        (_, _, kind) => {
            let arguments = (0..count).map(|_| next(count == 1 || item_wise)).collect();
            match kind {
                Kind::Build(Shape::Derived(adverb), mut operand) => {
                    Kind::Adverb(adverb, Box::new(operand.remove(0)), arguments)
                }
                kind => Kind::Call(Box::new(Node::new(kind, head.span)), arguments),
            }
        }
    }
}
