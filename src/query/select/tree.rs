//! Parse trees bound to a table: names resolved, outside vectors told from plain values, constants worked out.

use std::fmt::Display;

use smallvec::SmallVec;

use crate::error::{Error, Result, error, fail};
use crate::fuse::aggregate::Aggregate;
use crate::query::columns::unknown_column;
use crate::runtime::{attention, deeper, deeper_regardless};
use crate::value::{Adverb, Dict, Function, Host, Kind, Role, Sym, Value};
use crate::verb::itemwise::aggregate::recognise;
use crate::verb::itemwise::operation;

/// The deepest tree that a query takes.
const DEEPEST: usize = 10_000;

/// A position in [`Trees`]. What is used twice has one id, and so is computed once.
pub type Id = usize;
pub type Ids = SmallVec<Id, 3>;

#[derive(Clone)]
pub enum Expr {
    /// A list with an item for every row, and its name.
    Column(Sym, Value),
    RowNumber,
    /// A list from outside the table, before it is known whether it stands for a column.
    Variable(Sym, Value),
    Constant(Value),
    /// An enlisted call: a list that is one cell.
    Cell(Value),
    /// A function on arguments, or a noun indexed by them.
    Call(Value, Ids),
    /// The first on the rest.
    Apply(Ids),
    /// Conditions and branches, as in `:[c;a;b]`.
    Conditional(Ids),
}

/// How much of the table an expression depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Aggregates,
    Rows,
}

/// What an expression is for, which decides whether a variable in it stands for a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A constraint or a key.
    PerRow,
    Output,
    GroupedOutput,
}

pub struct Trees<'a> {
    table: &'a Dict,
    /// `None` if the dictionary is no table: its values are then constants.
    rows: Option<usize>,
    nodes: Vec<(Expr, Reach)>,
    /// Nodes before this have been settled.
    settled: usize,
    pub outputs: Vec<(Sym, Id)>,
    /// Whether an output hides a column of its name, as it does in an order.
    pub outputs_first: bool,
    /// The outputs, while constraints and keys are bound. They serve only to explain a mistake.
    pub unseen: SmallVec<Sym, 8>,
}

impl<'a> Trees<'a> {
    pub fn new(table: &'a Dict, rows: Option<usize>) -> Self {
        Self {
            table,
            rows,
            nodes: Vec::with_capacity(32),
            settled: 0,
            outputs: Vec::new(),
            outputs_first: false,
            unseen: SmallVec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn expr(&self, id: Id) -> &Expr {
        &self.nodes[id].0
    }

    pub fn reach(&self, id: Id) -> Reach {
        self.nodes[id].1
    }

    /// Whether a list that a node gave is one cell of a nested column, such as the first of some strings.
    pub fn is_one_cell(&self, id: Id, value: &Value) -> bool {
        let picked =
            matches!(self.expr(id), Expr::Call(function, ids) if aggregates(function, ids.len()) && ids.len() == 1);
        self.reach(id) == Reach::Aggregates && (picked || value.kind() == Some(Kind::Char))
    }

    pub fn add(&mut self, expr: Expr) -> Id {
        self.nodes.push((expr, Reach::Nothing));
        self.update_reach(self.len() - 1);
        self.len() - 1
    }

    fn update_reach(&mut self, id: Id) {
        let widest = |ids: &Ids| ids.iter().map(|&id| self.reach(id)).max().unwrap_or(Reach::Nothing);
        self.nodes[id].1 = match self.expr(id) {
            Expr::Column(..) | Expr::RowNumber => Reach::Rows,
            Expr::Variable(..) | Expr::Constant(_) | Expr::Cell(_) => Reach::Nothing,
            Expr::Call(function, ids) if aggregates(function, ids.len()) => widest(ids).min(Reach::Aggregates),
            Expr::Call(_, ids) | Expr::Apply(ids) | Expr::Conditional(ids) => widest(ids),
        };
    }

    /// Binds a tree. The parts that read no column are evaluated now, once.
    pub fn bind(&mut self, host: &mut dyn Host, tree: &Value, purpose: Purpose) -> Result<Id> {
        self.settled = self.len();
        let id = self.resolve(host, tree, 0)?;
        self.promote(id, purpose == Purpose::PerRow, purpose == Purpose::GroupedOutput)?;
        self.fold(host, id)?;
        Ok(id)
    }

    fn resolve(&mut self, host: &mut dyn Host, tree: &Value, depth: usize) -> Result<Id> {
        attention::poll()?;
        if depth > DEEPEST {
            fail!(Limit, "a parse tree is nested more than {DEEPEST} deep");
        }
        let callable = |value: &Value| matches!(value, Value::Symbol(_) | Value::Func(_));
        let expr = match (tree, tree.list_len()) {
            (Value::Symbol(name), _) => return self.name(host, *name, None),
            (_, Some(2..)) if callable(&tree.item(0)) => return deeper(|| self.call(host, tree, depth + 1)),
            (_, Some(1)) => match tree.item(0) {
                item if !callable(&first_atom(&item)) => Expr::Constant(tree.clone()),
                item @ Value::List(_) => Expr::Cell(item),
                item => Expr::Constant(item),
            },
            _ => Expr::Constant(tree.clone()),
        };
        Ok(self.add(expr))
    }

    fn call(&mut self, host: &mut dyn Host, tree: &Value, depth: usize) -> Result<Id> {
        let head = tree.item(0);
        let form = name_of(&head);
        let mut first = 0;
        match form {
            ".quote" if tree.item(1).count() == 1 => return Ok(self.add(Expr::Constant(tree.item(1).item(0)))),
            ".local" if let Some((name, value)) = captured(tree) => return self.name(host, name, Some(value)),
            ".apply" => first = 1,
            _ => {}
        }
        let callee = self.callee(host, &tree.item(first), depth)?;
        let mut ids = Ids::new();
        for index in first + 1..tree.count() {
            let operand = form == ".adverb" && index == 2;
            ids.push(if operand {
                self.callee(host, &tree.item(index), depth)?
            } else {
                self.resolve(host, &tree.item(index), depth)?
            });
        }
        if self.reach(callee) != Reach::Nothing {
            ids.insert(0, callee);
            let at = host.primitive("@").filter(|_| ids.len() == 2);
            return Ok(self.add(at.map_or_else(|| Expr::Apply(ids.clone()), |at| Expr::Call(at, ids.clone()))));
        }
        let function = self.constant(host, callee)?;
        Ok(self.add(if form == ".cond" { Expr::Conditional(ids) } else { Expr::Call(function, ids) }))
    }

    /// A name being applied is a function if one has that name.
    fn callee(&mut self, host: &mut dyn Host, tree: &Value, depth: usize) -> Result<Id> {
        let named = match tree {
            Value::Symbol(name) => {
                host.global(*name)?.filter(|value| matches!(value, Value::Func(_))).or_else(|| word(host, *name))
            }
            _ => captured(tree)
                .and_then(|(name, value)| if let Value::Func(_) = value { Some(value) } else { word(host, name) }),
        };
        match named {
            Some(function) => Ok(self.add(Expr::Constant(function))),
            None => self.resolve(host, tree, depth).map_err(|error| match tree {
                Value::Symbol(name) => error!(Value, "no function or column is named {name}"),
                _ => error,
            }),
        }
    }

    fn name(&mut self, host: &mut dyn Host, name: Sym, local: Option<Value>) -> Result<Id> {
        let output = self.outputs.iter().rev().find(|&&(other, _)| other == name).map(|&(_, id)| id);
        let outside = |value: Value| if value.is_atom() { Expr::Constant(value) } else { Expr::Variable(name, value) };
        let expr = match (self.table.get(name), output, local) {
            (column, Some(id), _) if column.is_none() || self.outputs_first => return Ok(id),
            (Some(value), ..) if self.rows.is_none() => Expr::Constant(value.clone()),
            (Some(column), ..) => {
                let bound = self.nodes.iter().position(
                    |node| matches!(&node.0, Expr::Column(other, value) if *other == name && is_same(value, column)),
                );
                return Ok(bound.unwrap_or_else(|| self.add(Expr::Column(name, column.clone()))));
            }
            (.., Some(value)) => outside(value),
            _ if name.bytes() == b"i" && self.rows.is_some() => Expr::RowNumber,
            _ => outside(host.global(name)?.or_else(|| word(host, name)).ok_or_else(|| self.unknown(name))?),
        };
        Ok(self.add(expr))
    }

    fn unknown(&self, name: Sym) -> Error {
        if !self.unseen.contains(&name) {
            return unknown_column(name, self.table);
        }
        error!(Value, "{name} is an output, and where and by see only the table's columns")
            .with_hint("select from the result, as in select from (select ...) where ...")
    }

    /// Turns the variables that stand for columns into columns. `per_row` says that this node's value is one.
    fn promote(&mut self, id: Id, per_row: bool, grouped: bool) -> Result<()> {
        let Some(rows) = self.rows.filter(|_| id >= self.settled) else { return Ok(()) };
        match self.expr(id).clone() {
            Expr::Variable(name, value) if per_row && value.count() == rows => {
                self.nodes[id].0 = Expr::Column(name, value)
            }
            // A string is more likely a mistake for a symbol, which has a better error.
            Expr::Variable(name, value) if per_row && value.kind() != Some(Kind::Char) => {
                fail!(Length, "{name} stands for a column here, but has {} items for {rows} rows", value.count())
            }
            Expr::Call(function, ids) => {
                let beside_column = ids.iter().any(|&id| self.reach(id) == Reach::Rows);
                let aggregated = aggregates(&function, ids.len()) && recognise(&function) != Some(Aggregate::Count);
                let quantile = name_of(&function) == "quantile";
                for (position, &argument) in ids.iter().enumerate() {
                    let per_row = match aggregated {
                        true => (grouped || beside_column) && !(quantile && position == 0),
                        false => (per_row || beside_column) && self.is_item_wise(&function, &ids, position),
                    };
                    deeper(|| self.promote(argument, per_row, grouped))?;
                }
            }
            Expr::Apply(ids) | Expr::Conditional(ids) => {
                ids.into_iter().try_for_each(|id| deeper(|| self.promote(id, false, grouped)))?
            }
            _ => {}
        }
        self.update_reach(id);
        Ok(())
    }

    /// Whether each item of a call's result depends only on that item of the argument at `position`.
    pub fn is_item_wise(&self, function: &Value, ids: &[Id], position: usize) -> bool {
        let atom = |id: Id| matches!(self.expr(id), Expr::Constant(value) if value.is_atom());
        let Some(callable) = function.as_function() else {
            return ids.len() == 1 && !matches!(function, Value::Symbol(_));
        };
        operation(function, ids.len(), ids.last().is_some_and(|&id| atom(id))).is_some()
            || match callable {
                Function::Primitive(primitive) => {
                    let cast = primitive.name == "$" && position == 1 && atom(ids[0]);
                    ids.len() >= primitive.valence().0
                        && (cast || primitive.role == Role::ItemWise || primitive.role == Role::ItemWiseIn(position))
                }
                Function::Derived(Adverb::Each, _) => true,
                Function::Derived(Adverb::EachLeft, _) => ids.len() == 2 && position == 0,
                Function::Derived(Adverb::EachRight, _) => position == 1,
                _ => false,
            }
    }

    /// Evaluates the largest parts that read no column, but for a conditional's branches.
    fn fold(&mut self, host: &mut dyn Host, id: Id) -> Result<()> {
        match self.expr(id) {
            _ if id < self.settled => Ok(()),
            _ if self.reach(id) == Reach::Nothing => self.constant(host, id).map(drop),
            Expr::Call(_, ids) | Expr::Apply(ids) => {
                ids.clone().into_iter().rev().try_for_each(|id| deeper(|| self.fold(host, id)))
            }
            _ => Ok(()),
        }
    }

    /// The value of a node that reads no column. It is computed once.
    pub fn constant(&mut self, host: &mut dyn Host, id: Id) -> Result<Value> {
        let value = match self.expr(id).clone() {
            Expr::Constant(value) | Expr::Cell(value) => return Ok(value),
            Expr::Variable(_, value) => value,
            expr => deeper(|| apply(host, &expr, &mut |host, id| self.constant(host, id)))?,
        };
        self.nodes[id].0 = Expr::Constant(value.clone());
        Ok(value)
    }
}

/// Plain application of a call or conditional, with `operand` for the values of its parts.
pub fn apply(
    host: &mut dyn Host,
    expr: &Expr,
    operand: &mut dyn FnMut(&mut dyn Host, Id) -> Result<Value>,
) -> Result<Value> {
    let mut values = |host: &mut dyn Host, ids: &Ids| -> Result<SmallVec<Value, 3>> {
        let mut values: SmallVec<_, _> = ids.iter().rev().map(|&id| operand(host, id)).collect::<Result<_>>()?;
        values.reverse();
        Ok(values)
    };
    match expr {
        Expr::Call(function, ids) => {
            let mut arguments = values(host, ids)?;
            host.apply(function, &mut arguments)
        }
        Expr::Apply(ids) => {
            let mut arguments = values(host, ids)?;
            host.apply(&arguments.remove(0), &mut arguments)
        }
        Expr::Conditional(ids) => {
            for pair in ids.chunks(2) {
                match (operand(host, pair[0])?, pair.get(1)) {
                    (otherwise, None) => return Ok(otherwise),
                    (Value::Int(0), _) => {}
                    (Value::Int(_), Some(&branch)) => return operand(host, branch),
                    (other, _) => {
                        let error = error!(Type, "a condition must be an int atom, not {}", other.describe());
                        return Err(error.with_hint("?[c;a;b] chooses row by row"));
                    }
                }
            }
            Ok(Value::Nil)
        }
        _ => unreachable!("a leaf is not applied"),
    }
}

/// Whether a call takes lists to one cell.
pub fn aggregates(function: &Value, arguments: usize) -> bool {
    recognise(function).is_some_and(|aggregate| aggregate.valence() == arguments)
        || matches!((name_of(function), arguments), ("first" | "*:" | "last" | "med", 1) | ("quantile", 2))
}

/// Whether a function has no effects, and gives the same for the same arguments every time.
pub fn is_pure(function: &Value, arguments: usize) -> bool {
    match function.as_function() {
        None => !matches!(function, Value::Symbol(_)),
        Some(Function::Primitive(primitive)) => {
            primitive.role != Role::Impure || primitive.name == "$" || operation(function, arguments, true).is_some()
        }
        Some(Function::Derived(_, operand)) => deeper_regardless(|| is_pure(operand, 2)),
        Some(_) => false,
    }
}

/// The name of a primitive; of anything else, none.
pub fn name_of(function: &Value) -> &'static str {
    function.as_primitive().map_or("", |primitive| primitive.name)
}

/// An empty list has its null.
fn first_atom(value: &Value) -> Value {
    let mut first = value.clone();
    while let Some(len) = first.list_len() {
        first = if len == 0 { first.kind().map_or(Value::Nil, Kind::null) } else { first.item(0) };
    }
    first
}

/// Says which part of a query an error came from, unless it has a place of its own in a lambda.
pub fn blame(part: impl Display) -> impl FnOnce(Error) -> Error {
    move |error| match part.to_string() {
        part if !part.is_empty() && error.is_trappable() && error.trace().is_empty() => {
            error.about(format_args!("in {part}"))
        }
        _ => error,
    }
}

/// The name and value of a local that a template captured.
fn captured(tree: &Value) -> Option<(Sym, Value)> {
    let is_local = tree.list_len() == Some(3) && tree.item(0).as_primitive()?.name == ".local";
    let only = |index| Some(tree.item(index)).filter(|list| list.count() == 1).map(|list| list.item(0));
    if let (true, Some(Value::Symbol(name))) = (is_local, is_local.then(|| only(1))?) {
        Some((name, only(2)?))
    } else {
        None
    }
}

fn word(host: &mut dyn Host, name: Sym) -> Option<Value> {
    host.primitive(str::from_utf8(name.bytes()).ok()?)
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Vector(a), Value::Vector(b)) => a.is_same(b),
        (Value::List(a), Value::List(b)) => a.is_same(b),
        _ => false,
    }
}
