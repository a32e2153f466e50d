//! The calls of a query that need no plain application for each group.

use smallvec::SmallVec;

use super::scope::{Cells, Route, Scope};
use super::tree::{Expr, Id, Reach, name_of};
use crate::error::Result;
use crate::fuse::Term;
use crate::kernel::op::{Comparison, Op};
use crate::runtime::deeper;
use crate::value::{Adverb, Host, Kind, Value};
use crate::verb::itemwise::aggregate::{quantile_of_runs, recognise};
use crate::verb::itemwise::{fused, operation};
use crate::verb::shortcut;

pub(super) type Terms = SmallVec<Term, 3>;

impl Scope<'_, '_> {
    /// A node as a term, if it is item-wise arithmetic on columns and atoms. Nothing is evaluated for this, and the
    /// term has a value for any row, selected or not.
    pub fn term(&mut self, host: &mut dyn Host, id: Id) -> Result<Option<Term>> {
        let id = self.opened(host, id);
        if let Some(Cells::Term(term)) = self.memo(id).cells {
            return Ok(Some(term));
        } else if self.memo(id).unfusable {
            return Ok(None);
        }
        let term = match self.trees.expr(id).clone() {
            Expr::Column(_, value) => return Ok(self.aggregator.formula.input(&value)),
            Expr::Constant(value) if value.is_atom() => return Ok(self.aggregator.formula.input(&value)),
            Expr::RowNumber => return Ok(Some(self.aggregator.formula.row_number())),
            Expr::Call(function, ids) => deeper(|| self.fuse(&function, &ids, |scope, id| scope.term(host, id)))?,
            _ => None,
        };
        match term {
            Some(term) if self.aggregator.formula.atom(term).is_none() => self.memo(id).cells = Some(Cells::Term(term)),
            Some(_) => {}
            None => self.memo(id).unfusable = true,
        }
        Ok(term)
    }

    fn fuse(
        &mut self,
        function: &Value,
        ids: &[Id],
        mut term: impl FnMut(&mut Self, Id) -> Result<Option<Term>>,
    ) -> Result<Option<Term>> {
        let constant =
            |id: Id| if let Expr::Constant(value) = self.trees.expr(id) { Some(value.clone()) } else { None };
        let right = ids.last().and_then(|&id| constant(id));
        let listed = matches!(
            (name_of(function), ids.len(), function),
            ("in" | "_lin" | "within", 2, _) | (_, 1, Value::Vector(_))
        );
        if !listed && operation(function, ids.len(), true).is_none() {
            return Ok(None);
        }
        let mut terms = Terms::new();
        for &id in if listed { &ids[..1] } else { ids } {
            let Some(operand) = term(self, id)? else { return Ok(None) };
            terms.push(operand);
        }
        let formula = &mut self.aggregator.formula;
        let result = match (name_of(function), function, right) {
            // An atom chooses a whole list or a whole atom, which need not have an item for each row.
            ("?", ..) if formula.atom(terms[0]).is_some() => None,
            _ if !listed => fused(formula, function, &terms),
            (_, Value::Vector(table), _) if formula.atom(terms[0]).is_none() => formula.lookup(table, terms[0])?,
            ("within", _, Some(range)) if range.list_len() == Some(2) => {
                let mut test = |comparison, end: Value| {
                    let end = end.is_atom().then(|| formula.input(&end))??;
                    formula.apply(Op::CompareKnown(comparison), &[terms[0], end])
                };
                let ends = test(Comparison::AtLeast, range.item(0)).zip(test(Comparison::AtMost, range.item(1)));
                ends.and_then(|(from, to)| formula.apply(Op::Min, &[from, to]))
            }
            ("in" | "_lin", _, Some(Value::Vector(set))) => formula.member(terms[0], &set),
            _ => None,
        };
        if result.is_some() {
            self.note(Route::Fused, function);
        }
        Ok(result)
    }

    /// Cells as a term. A value for each group is spread over its rows.
    pub(super) fn as_term(&mut self, cells: &Cells) -> Result<Option<Term>> {
        let (formula, groups) = (&mut self.aggregator.formula, &self.aggregator.groups);
        match (cells, groups) {
            (Cells::Term(term), _) => Ok(Some(*term)),
            (Cells::Column(column), _) => Ok(formula.input(column)),
            (Cells::Plain(atom), _) if atom.is_atom() => Ok(formula.input(atom)),
            (Cells::Plain(Value::Vector(vector)), None) | (Cells::Rows(Value::Vector(vector)), _)
                if vector.len() == formula.selection().count() =>
            {
                formula.selected(vector).map(Some)
            }
            (Cells::Groups(Value::Vector(vector)), Some(groups)) => groups.spread(formula, vector).map(Some),
            _ => Ok(None),
        }
    }

    /// Announces the aggregates within a node, so that all of a query's are computed in one pass.
    pub fn anticipate(&mut self, host: &mut dyn Host, id: Id) -> Result<()> {
        let id = self.opened(host, id);
        let Expr::Call(function, ids) = self.trees.expr(id).clone() else { return Ok(()) };
        if !self.fast || self.selection().count() == 0 || std::mem::replace(&mut self.memo(id).anticipated, true) {
            return Ok(());
        }
        if let Some(aggregate) =
            recognise(&function).filter(|_| ids.iter().any(|&id| self.trees.reach(id) == Reach::Rows))
            && let Some(terms) = ids.iter().map(|&id| self.term(host, id)).collect::<Result<Option<Terms>>>()?
        {
            self.aggregator.request(aggregate, &terms);
            return Ok(());
        }
        ids.into_iter().try_for_each(|id| deeper(|| self.anticipate(host, id)))
    }

    /// A call's cells, if there is a way to them without applying it to each group.
    pub(super) fn native(
        &mut self,
        host: &mut dyn Host,
        id: Id,
        function: &Value,
        ids: &[Id],
    ) -> Result<Option<Cells>> {
        if let Some(cells) = self.of_composite(host, function, ids)? {
            self.note(Route::Native, function);
            return Ok(Some(cells));
        } else if let Some(term) = self.term(host, id)? {
            return Ok(Some(
                self.aggregator.formula.atom(term).map_or(Cells::Term(term), |atom| Cells::Plain(atom.clone())),
            ));
        }
        let mut arguments: SmallVec<Cells, 3> =
            ids.iter().rev().map(|&id| self.evaluate(host, id)).collect::<Result<_>>()?;
        arguments.reverse();
        let per_row = |cells: &Cells| matches!(cells, Cells::Column(_) | Cells::Term(_) | Cells::Rows(_));
        if arguments.iter().any(per_row) {
            let operand = |scope: &mut Self, id| scope.evaluate(host, id).and_then(|cells| scope.as_term(&cells));
            let chooses_by_group = name_of(function) == "?" && matches!(arguments[..], [Cells::Groups(_), _, _]);
            if !chooses_by_group && let Some(term) = self.fuse(function, ids, operand)? {
                return Ok(Some(Cells::Term(term)));
            } else if let Some(cells) = self.aggregated(function, &arguments)? {
                self.note(Route::Native, function);
                return Ok(Some(cells));
            }
        }
        if self.groups().is_none() {
            return Ok(None);
        }
        // An item-wise function gives the same whether it sees the groups together or apart.
        let rows = arguments.iter().any(per_row);
        let together = arguments.iter().enumerate().all(|(position, cells)| {
            match (cells, self.trees.is_item_wise(function, ids, position)) {
                (Cells::Plain(value), item_wise) => value.is_atom() || !item_wise,
                (Cells::Groups(list), item_wise) => {
                    item_wise && !rows && list.kind().is_some_and(|kind| kind != Kind::Char)
                }
                (Cells::Column(list) | Cells::Rows(list), item_wise) => item_wise && list.kind() != Some(Kind::Char),
                (Cells::Term(_), item_wise) => item_wise,
            }
        });
        if together {
            let mut values: SmallVec<Value, 3> =
                arguments.iter().map(|cells| self.whole(cells)).collect::<Result<_>>()?;
            let result = host.apply(function, &mut values)?;
            let len = if rows { self.selection().count() } else { self.groups().map_or(0, |groups| groups.count()) };
            if result.list_len() == Some(len) {
                self.note(Route::Whole, function);
                return Ok(Some(if rows { Cells::Rows(result) } else { Cells::Groups(result) }));
            }
        }
        let cells = self.of_lists(host, function, ids, &arguments)?;
        if cells.is_some() {
            self.note(Route::Native, function);
        }
        Ok(cells)
    }

    /// Functions that have a way with many lists at once.
    fn of_lists(
        &mut self,
        host: &mut dyn Host,
        function: &Value,
        ids: &[Id],
        arguments: &[Cells],
    ) -> Result<Option<Cells>> {
        let mut lists: SmallVec<Value, 3> = SmallVec::new();
        for (&id, cells) in ids.iter().zip(arguments) {
            lists.push(match cells {
                Cells::Plain(atom) if atom.is_atom() => atom.clone(),
                Cells::Plain(_) => return Ok(None),
                _ => self.by_group(host, id)?,
            });
        }
        let result = match (name_of(function), &lists[..]) {
            ("med", [Value::List(list)]) if let Some(runs) = list.runs() => {
                quantile_of_runs(0.5, runs)?.map(Value::Vector)
            }
            ("quantile", [p, Value::List(list)]) if let (Some(p), Some(runs)) = (p.as_float(), list.runs()) => {
                quantile_of_runs(p, runs)?.map(Value::Vector)
            }
            _ if function.as_function().is_some() => shortcut(Adverb::Each, function, &lists)?,
            _ => None,
        };
        Ok(result.map(Cells::Groups))
    }
}
