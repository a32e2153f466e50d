//! How a query was run, step by step. It is run to find out, since the way depends on the data; nothing is written.

use super::request::{Limit, Request, source};
use super::scope::{Route, Scope};
use super::{read, write};
use crate::error::{Result, fail};
use crate::query::columns::table;
use crate::show;
use crate::value::{Dict, Host, Sym, Value};

/// The steps of a query: what each is, how it was done, and the rows it left.
#[derive(Default)]
pub struct Plan(Vec<Step>);

type Step = (String, String, usize);

pub fn explain(host: &mut dyn Host, arguments: &mut [Value]) -> Result<Value> {
    if arguments[0].as_text().is_none() {
        fail!(Type, "explain takes a query as a string, not {}", arguments[0].describe());
    }
    let parse = host.primitive("parse").unwrap_or_default();
    let (mut tree, mut plan) = (host.apply(&parse, arguments)?, Plan::default());
    if let Value::Symbol(name) = tree
        && let Some(text) = host.global(Sym::new(format!("{name}..d")))?.filter(|text| text.as_text().is_some())
    {
        let rows = match source(host, &tree)? {
            Value::Dict(dict) => dict.rows().unwrap_or(1),
            other => other.count(),
        };
        plan.add("view", host.upkeep(name)?.unwrap_or_else(|| "recomputed when read".into()), rows);
        tree = host.apply(&parse, &mut [text])?;
    }
    match query(&tree) {
        Some(query) => plan.record(host, query, &tree)?.table(),
        None if plan.0.is_empty() => fail!(Domain, "explain takes a select, exec, update or delete, or a view's name"),
        None => plan.table(),
    }
}

enum Query {
    Select,
    Update,
}

/// The query that a parse tree calls, in any spelling.
fn query(tree: &Value) -> Option<Query> {
    let name = match tree.list_len().filter(|&len| len > 0).map(|_| tree.item(0))? {
        Value::Symbol(name) => name.bytes(),
        head => head.as_primitive()?.name.as_bytes(),
    };
    match (name, tree.count() - 1) {
        (b"select" | b"?", 4..=6) => Some(Query::Select),
        (b"update" | b"!", 4) => Some(Query::Update),
        _ => None,
    }
}

impl Plan {
    /// Runs the query that `call` is, and adds its steps.
    fn record(mut self, host: &mut dyn Host, query: Query, call: &Value) -> Result<Self> {
        let arguments: Vec<_> =
            call.iter().skip(1).map(|tree| read::value_in(host, &Dict::default(), &tree)).collect::<Result<_>>()?;
        let (from, request) = (source(host, &arguments[0])?, Request::new(&arguments[1..])?);
        self.add("from", "shared columns", table(&from)?.1);
        let mut plan = Some(self);
        match query {
            Query::Select => drop(read::run(host, &from, &request, &mut plan)?),
            Query::Update => drop(write::edit(host, &from, &request, &mut plan)?),
        }
        Ok(plan.unwrap_or_default())
    }

    fn add(&mut self, step: impl Into<String>, how: impl Into<String>, rows: usize) {
        self.0.push((step.into(), how.into(), rows));
    }

    pub(super) fn step(&mut self, step: &str, routes: Vec<(Route, Value)>, rows: usize) -> Result<()> {
        let how = describe(routes)?;
        self.add(step, if how.is_empty() { "as it is".into() } else { how }, rows);
        Ok(())
    }

    pub(super) fn grouping(&mut self, scope: &mut Scope, groups: usize) -> Result<()> {
        let way = if scope.keys_were_numbered() { "keys numbered first" } else { "keys index the accumulators" };
        let keys = describe(scope.routes.replace(Vec::new()).unwrap_or_default())?;
        self.add("by", if keys.is_empty() { way.into() } else { format!("{keys}; {way}") }, groups);
        Ok(())
    }

    pub(super) fn output(&mut self, name: Sym, scope: &mut Scope) -> Result<()> {
        let rows = scope.groups().map_or(scope.selection().count(), |groups| groups.count());
        self.step(format!("output {name}").trim_end(), scope.routes.replace(Vec::new()).unwrap_or_default(), rows)
    }

    pub(super) fn arranging(&mut self, request: &Request, rows: usize) -> Result<()> {
        match (request.order.is_empty(), request.limit) {
            (true, _) => self.add("limit", "a range of rows", rows),
            (_, Limit::From { .. }) => self.add("order", "only as far as the limit", rows),
            _ => self.add("order", "stable sort", rows),
        }
        Ok(())
    }

    fn table(&self) -> Result<Value> {
        let column = |cell: &dyn Fn(&Step) -> Result<Value>| Value::build(self.0.len(), |row| cell(&self.0[row]));
        let columns = [
            column(&|step| Value::string(&step.0))?,
            column(&|step| Value::string(&step.1))?,
            column(&|step| Ok(step.2.into()))?,
        ];
        Ok(Dict::from_iter(["step", "how", "rows"].map(Sym::new).into_iter().zip(columns)).into())
    }
}

fn describe(mut routes: Vec<(Route, Value)>) -> Result<String> {
    routes.sort_by_key(|(route, _)| *route);
    let mut parts = Vec::new();
    for calls in routes.chunk_by(|a, b| a.0 == b.0) {
        let mut words = vec![["fused:", "native:", "whole columns:", "per group:"][calls[0].0 as usize].to_string()];
        for (_, function) in calls {
            let text = if function.as_function().is_some() { show::text(function, 7)? } else { b"[]".into() };
            let text = String::from_utf8_lossy_owned(text);
            if !words.contains(&text) {
                words.push(text);
            }
        }
        parts.push(words.join(" "));
    }
    Ok(parts.join("; "))
}
