//! The shape of a view's query: selects and joins over named tables.

use super::Snag;
use crate::query::select::request::{Outputs, Request};
use crate::query::select::tree::name_of;
use crate::runtime::deeper;
use crate::value::{Dict, Host, Sym, Value};
use crate::verb::list::select::map_columns;
use crate::verb::list::shape::slice;

pub struct Query {
    pub(super) root: Relation,
    /// The names of the tables that it reads.
    pub sources: Vec<Sym>,
}

/// A table-valued expression. A call keeps its function and its other arguments.
pub(super) enum Relation {
    Source(usize),
    Select(Value, Box<Relation>, Vec<Value>),
    Join(Value, Value, Box<[Relation; 2]>),
}

impl Query {
    /// From a parse tree.
    pub fn new(host: &mut dyn Host, tree: &Value) -> Result<Self, Snag> {
        let mut sources = Vec::new();
        match Relation::new(host, tree, &mut sources)? {
            Relation::Source(_) => Err(Snag::Outside("it is no query")),
            root => Ok(Self { root, sources }),
        }
    }
}

impl Relation {
    fn new(host: &mut dyn Host, tree: &Value, sources: &mut Vec<Sym>) -> Result<Self, Snag> {
        let function = match (tree, tree.list_len()) {
            (&Value::Symbol(name), _) => {
                if !sources.contains(&name) {
                    sources.push(name);
                }
                return Ok(Self::Source(sources.iter().position(|&source| source == name).unwrap_or_default()));
            }
            (_, Some(4..)) => constant(host, tree.item(0))?,
            _ => Value::Nil,
        };
        let mut inner = |host: &mut dyn Host, index| deeper(|| Self::new(host, &tree.item(index), sources));
        match (name_of(&function), tree.count()) {
            ("select" | "?", 5..=7) | ("update" | "!", 5) => {
                let from = inner(host, 1)?;
                let arguments =
                    tree.iter().skip(2).map(|argument| constant(host, argument)).collect::<Result<_, _>>()?;
                Ok(Self::Select(function, Box::new(from), arguments))
            }
            ("ij" | "lj", 4) => {
                let sides = Box::new([inner(host, 2)?, inner(host, 3)?]);
                Ok(Self::Join(function, constant(host, tree.item(1))?, sides))
            }
            _ => Err(Snag::Outside("only select, ij and lj of named tables pass changes on")),
        }
    }

    /// Its columns, with no rows.
    pub fn schema(&self, host: &mut dyn Host, tables: &[Dict]) -> Result<Dict, Snag> {
        let table = deeper(|| -> Result<Value, Snag> {
            Ok(match self {
                Self::Source(source) => tables[*source].clone().into(),
                Self::Select(function, from, arguments) => {
                    let mut all = vec![from.schema(host, tables)?.into()];
                    all.extend_from_slice(&arguments[..3]);
                    host.apply(function, &mut all)
                        .map_err(|_| Snag::Outside("it needs the table's rows to make sense"))?
                }
                Self::Join(function, keys, sides) => {
                    let mut all =
                        [keys.clone(), sides[0].schema(host, tables)?.into(), sides[1].schema(host, tables)?.into()];
                    host.apply(function, &mut all)?
                }
            })
        })?;
        match table {
            Value::Dict(table) if table.rows().is_some() => Ok(map_columns(&table, |column| slice(column, 0..0))?),
            _ => Err(Snag::Outside("its result is no table")),
        }
    }
}

/// A select's or an update's arguments as a select with named outputs.
pub(super) fn request(
    function: &Value,
    arguments: &[Value],
    from: &Dict,
) -> Result<(Request, Vec<(Sym, Value)>), Snag> {
    let request = Request::new(arguments)?;
    let updates = matches!(name_of(function), "update" | "!");
    let every_column = || from.keys().map(|name| (name, name.into()));
    let outputs = match &request.outputs {
        _ if request.distinct => None,
        Outputs::Named(outputs) if !updates => Some(outputs.clone()),
        Outputs::EveryColumn if request.keys.is_empty() && !updates => Some(every_column().collect()),
        Outputs::Named(outputs) if request.keys.is_empty() && request.constraints.is_empty() => {
            Some(every_column().chain(outputs.iter().cloned()).collect())
        }
        _ => None,
    };
    Ok((request, outputs.ok_or(Snag::Outside("this form of query is not kept up"))?))
}

/// The value of a tree that reads no column.
fn constant(host: &mut dyn Host, tree: Value) -> Result<Value, Snag> {
    let eval = host.primitive("eval").unwrap_or_default();
    Ok(host.apply(&eval, &mut [Dict::default().into(), tree])?)
}
