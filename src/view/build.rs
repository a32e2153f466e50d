//! Turns a query into operators. Each gives only the columns that the next one wants.

use super::Snag;
use super::join::Join;
use super::operator::{Flow, Operator};
use super::query::{Query, Relation, request};
use super::select::Select;
use super::table::Maintained;
use super::top::Top;
use crate::query::select::request::Limit;
use crate::query::select::tree::name_of;
use crate::query::table::key_names;
use crate::runtime::deeper;
use crate::value::{Dict, Host, Kind, Sym, Value};

/// The operators of a whole query; the table for its rows unless it groups; and its order and limit if it has any.
pub fn build(
    host: &mut dyn Host,
    query: &Query,
    tables: &[Dict],
    thorough: bool,
) -> Result<(Flow, Option<Maintained>, Option<Top>), Snag> {
    let mut schema = query.root.schema(host, tables)?;
    let (visible, mut builder) = (schema.len(), Builder { host, tables, thorough, flow: Flow::default() });
    let Relation::Select(function, from, arguments) = &query.root else {
        builder.build(&query.root, &schema.keys().collect::<Vec<_>>())?;
        return Ok((builder.flow, Some(Maintained::new(schema)), None));
    };
    let (request, _) = request(function, arguments, &from.schema(builder.host, tables)?)?;
    let (mut hidden, mut keys) = (Vec::new(), Vec::new());
    for (tree, descending) in &request.order {
        let named = if let Value::Symbol(name) = tree { schema.entries().get_index_of(name) } else { None };
        keys.push((named.unwrap_or(schema.len()), *descending));
        if named.is_none() {
            hidden.push(tree.clone());
            schema.insert(Sym::new(format!(" order {}", hidden.len())), Value::empty_list());
        }
    }
    let (leaf, select) = builder.select(function, from, arguments, &hidden, &schema)?;
    builder.flow.add(leaf, Operator::Select(select));
    let rows = builder.flow.table().is_none().then(|| Maintained::new(schema));
    let top = (!keys.is_empty() || request.limit != Limit::None).then(|| Top::new(keys, request.limit, visible));
    Ok((builder.flow, rows, top))
}

struct Builder<'a> {
    host: &'a mut dyn Host,
    tables: &'a [Dict],
    thorough: bool,
    flow: Flow,
}

impl Builder<'_> {
    /// Adds the operators that give these columns of a relation, and says which leaf's delta they leave them in.
    fn build(&mut self, relation: &Relation, wanted: &[Sym]) -> Result<usize, Snag> {
        let schema = relation.schema(self.host, self.tables)?;
        let (leaf, names) = match relation {
            &Relation::Source(source) => {
                let columns = wanted.iter().copied().zip(positions(schema.keys(), wanted)?).collect();
                return Ok(self.flow.add_leaf(source, columns));
            }
            Relation::Select(_, _, arguments) if arguments.len() > 3 => {
                return Err(Snag::Outside("an inner query has an order or a limit"));
            }
            Relation::Select(function, from, arguments) => {
                let (leaf, mut select) = deeper(|| self.select(function, from, arguments, &[], &schema))?;
                if select.grouping().is_some_and(|grouping| grouping.is_one_group()) {
                    return Err(Snag::Outside("an inner query aggregates without by"));
                }
                self.flow.add(leaf, Operator::Select(select));
                (leaf, schema.keys().collect())
            }
            Relation::Join(function, keys, sides) => deeper(|| self.join(function, keys, sides, &schema, wanted))?,
        };
        if names != wanted {
            self.flow.add(leaf, Operator::Pick(positions(names.into_iter(), wanted)?));
        }
        Ok(leaf)
    }

    /// Adds the operators under a select, and gives their leaf and the select.
    fn select(
        &mut self,
        function: &Value,
        from: &Relation,
        arguments: &[Value],
        hidden: &[Value],
        schema: &Dict,
    ) -> Result<(usize, Select), Snag> {
        let columns = from.schema(self.host, self.tables)?;
        let (request, outputs) = request(function, arguments, &columns)?;
        let (select, read) = Select::new(self.host, &columns, &request, &outputs, hidden, schema, self.thorough)?;
        Ok((self.build(from, &read)?, select))
    }

    /// Adds a join that gives at least the columns wanted of `schema`. Gives its leaf and the names of its columns.
    fn join(
        &mut self,
        function: &Value,
        keys: &Value,
        sides: &[Relation; 2],
        schema: &Dict,
        wanted: &[Sym],
    ) -> Result<(usize, Vec<Sym>), Snag> {
        let (left, right) = (sides[0].schema(self.host, self.tables)?, sides[1].schema(self.host, self.tables)?);
        let (mut left_names, mut right_names) = key_names(keys)?;
        let (key_count, kind) = (left_names.len(), |table: &Dict, name: &Sym| table.get(*name).and_then(Value::kind));
        let plain = |(a, b)| kind(&left, a).is_some_and(|own| own != Kind::Char) && kind(&left, a) == kind(&right, b);
        if !left_names.iter().zip(&right_names).all(plain) {
            return Err(Snag::Outside("a join's keys are strings or of two types"));
        }
        // The right table's columns follow the left's in the result, perhaps renamed.
        let others = right.keys().filter(|name| !right_names.contains(name)).zip(schema.keys().skip(left.len()));
        let (own, renamed): (Vec<Sym>, Vec<Sym>) = others.filter(|(_, name)| wanted.contains(name)).unzip();
        left_names
            .extend(left.keys().filter(|name| wanted.contains(name) && !left_names.contains(name)).collect::<Vec<_>>());
        let right_kinds = own
            .iter()
            .map(|name| kind(&right, name))
            .collect::<Option<_>>()
            .ok_or(Snag::Outside("a join's right side has nested or mixed cells"))?;
        right_names.extend(own);
        let keeps_unmatched = name_of(function) == "lj";
        let join = Join::new(
            key_count,
            keeps_unmatched,
            left_names.iter().map(|name| kind(&left, name)).collect(),
            right_kinds,
            self.thorough,
        );
        let (left, right) = (self.build(&sides[0], &left_names)?, self.build(&sides[1], &right_names)?);
        self.flow.add(left, Operator::Join(right, Box::new(join)));
        left_names.extend(renamed);
        Ok((left, left_names))
    }
}

fn positions(names: impl Iterator<Item = Sym> + Clone, wanted: &[Sym]) -> Result<Vec<usize>, Snag> {
    wanted
        .iter()
        .map(|&name| names.clone().position(|other| other == name).ok_or(Snag::Outside("a column has gone")))
        .collect()
}
