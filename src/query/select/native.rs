//! The calls of a query that need no plain application for each group.

use smallvec::SmallVec;

use super::scope::{Cells, Route, Scope};
use super::tree::{Expr, Id, Reach, name_of};
use crate::error::Result;
use crate::fuse::Term;
use crate::fuse::aggregate::Aggregate;
use crate::kernel::arith::fold::Fold;
use crate::kernel::op::{Comparison, Op};
use crate::runtime::deeper;
use crate::value::{Adverb, Function, Host, Kind, Value};
use crate::verb::itemwise::aggregate::{neutral, quantile_of_runs, recognise};
use crate::verb::itemwise::{fused, monad, operation};
use crate::verb::list::keys::{first_occurrences, lookup};
use crate::verb::list::select::{gather, is_strings};
use crate::verb::list::shape::iota;
use crate::verb::list::sort::ranks;
use crate::verb::shortcut;

type Terms = SmallVec<[Term; 3]>;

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
        let mut arguments: SmallVec<[Cells; 3]> =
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
            let mut values: SmallVec<[Value; 3]> =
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

    /// `count distinct x`, `*|x` and `n sublist desc x` by group, which are cheaper whole than in steps.
    fn of_composite(&mut self, host: &mut dyn Host, function: &Value, ids: &[Id]) -> Result<Option<Cells>> {
        let inner = match (ids, name_of(function), self.groups()) {
            (&[inner], _, Some(_)) => inner,
            (&[count, sorted], "sublist", Some(_)) => return self.leaders(host, count, sorted),
            _ => return Ok(None),
        };
        let Expr::Call(first_step, ids) = self.trees.expr(inner).clone() else { return Ok(None) };
        let (&[list], ("count" | "#:", "distinct" | "?:") | ("first" | "*:", "reverse" | "|:")) =
            (&ids[..], (name_of(function), name_of(&first_step)))
        else {
            return Ok(None);
        };
        match self.evaluate(host, list)? {
            Cells::Plain(_) | Cells::Groups(_) => Ok(None),
            cells if recognise(function).is_none() => self.lasts(&cells),
            cells => {
                let pairs = [self.classes()?.ids.clone().into(), self.whole(&cells)?];
                let is_new = self.aggregator.formula.selected(&first_occurrences(&pairs)?)?;
                let counts = self.aggregator.compute(Aggregate::Word(Fold::Sum), &[is_new])?;
                Ok(counts.map(|counts| Cells::Groups(counts.into())))
            }
        }
    }

    fn leaders(&mut self, host: &mut dyn Host, count: Id, sorted: Id) -> Result<Option<Cells>> {
        let (&Expr::Constant(Value::Int(count @ 1..)), Expr::Call(sort, ids)) =
            (self.trees.expr(count), self.trees.expr(sorted))
        else {
            return Ok(None);
        };
        let (direction @ ("asc" | "desc"), &[items]) = (name_of(sort), &ids[..]) else { return Ok(None) };
        let term = self.term(host, items)?.filter(|&term| self.aggregator.formula.atom(term).is_none());
        let term = if direction == "asc" {
            term.and_then(|term| self.aggregator.formula.apply(Op::Negate, &[term]))
        } else {
            term
        };
        let Some(runs) = term.map_or(Ok(None), |term| self.aggregator.leaders(term, count as usize))? else {
            return Ok(None);
        };
        Ok(Some(Cells::Groups(if direction == "asc" { monad(Op::Negate, &runs.into())? } else { runs.into() })))
    }

    /// Aggregates and running totals, from the block executor.
    fn aggregated(&mut self, function: &Value, arguments: &[Cells]) -> Result<Option<Cells>> {
        let (grouped, aggregate) = (self.groups().is_some(), recognise(function));
        let scanned = match (function.as_function(), name_of(function)) {
            (Some(Function::Derived(Adverb::Scan, verb)), _) => operation(verb, 2, false).and_then(Fold::of),
            (_, word) => [("sums", Fold::Sum), ("prds", Fold::Product), ("mins", Fold::Min), ("maxs", Fold::Max)]
                .into_iter()
                .find(|(name, _)| *name == word)
                .map(|(_, fold)| fold),
        };
        let terms = match (name_of(function), arguments, aggregate) {
            _ if self.selection().count() == 0 => return Ok(None),
            ("first" | "*:", [_], _) if let Some(firsts) = self.groups().map(|groups| groups.firsts.clone()) => {
                return Ok(self.pick(arguments, &firsts)?.pop().map(Cells::Groups));
            }
            ("last", [cells], _) if grouped => return self.lasts(cells),
            (
                _,
                [cells @ (Cells::Column(list) | Cells::Rows(list))],
                Some(word @ Aggregate::Word(Fold::Min | Fold::Max)),
            ) if grouped && is_text(list) => {
                return self.extreme_text(word, cells);
            }
            (_, [_], Some(Aggregate::Count)) => Some(Terms::from_slice(&[self.aggregator.formula.row_number()])),
            _ if aggregate.is_some() || grouped && scanned.is_some() => {
                arguments.iter().map(|cells| self.as_term(cells)).collect::<Result<_>>()?
            }
            _ => None,
        };
        Ok(match (terms.as_deref(), aggregate, scanned) {
            (Some(terms), Some(aggregate), _) => self
                .aggregator
                .compute(aggregate, terms)?
                .map(|each| if grouped { Cells::Groups(each.into()) } else { Cells::Plain(each.get(0)) }),
            (Some(&[term]), _, Some(fold)) => self.running(fold, function.as_primitive().is_some(), term)?,
            _ => None,
        })
    }

    fn running(&mut self, fold: Fold, skips_nulls: bool, term: Term) -> Result<Option<Cells>> {
        let (formula, Some(groups)) = (&mut self.aggregator.formula, &self.aggregator.groups) else { return Ok(None) };
        let term = match (skips_nulls, fold) {
            (true, Fold::Sum | Fold::Product) => {
                formula.input(&neutral(fold, None)).and_then(|neutral| formula.apply(Op::Fill, &[neutral, term]))
            }
            (true, Fold::Min) => formula.apply(Op::Negate, &[term]),
            _ => Some(term),
        };
        let negated = skips_nulls && fold == Fold::Min;
        let Some(totals) =
            term.map_or(Ok(None), |term| formula.running_by(groups, if negated { Fold::Max } else { fold }, term))?
        else {
            return Ok(None);
        };
        if negated {
            let totals = formula.selected(&totals)?;
            return Ok(formula.apply(Op::Negate, &[totals]).map(Cells::Term));
        }
        Ok(Some(Cells::Rows(totals.into())))
    }

    /// Each group's last item.
    fn lasts(&mut self, cells: &Cells) -> Result<Option<Cells>> {
        let (list, row) = match cells {
            Cells::Column(column) => (column.clone(), self.aggregator.formula.row_number()),
            Cells::Term(_) | Cells::Rows(_) => {
                (self.whole(cells)?, self.aggregator.formula.selected(&iota(self.selection().count())?)?)
            }
            Cells::Plain(_) | Cells::Groups(_) => return Ok(None),
        };
        let rows = self.aggregator.compute(Aggregate::Word(Fold::Max), &[row])?;
        rows.map(|rows| gather(&list, &rows).map(Cells::Groups)).transpose()
    }

    /// Each group's least or greatest symbol or string, by way of their ranks.
    fn extreme_text(&mut self, word: Aggregate, cells: &Cells) -> Result<Option<Cells>> {
        let texts = self.whole(cells)?;
        let ranks = ranks(&texts, true)?;
        let term = self.aggregator.formula.selected(&ranks)?;
        let Some(best) = self.aggregator.compute(word, &[term])? else { return Ok(None) };
        Ok(Some(Cells::Groups(gather(&texts, &lookup(&[ranks.into()], &[best.into()])?)?)))
    }

    /// Functions that have a way with many lists at once.
    fn of_lists(
        &mut self,
        host: &mut dyn Host,
        function: &Value,
        ids: &[Id],
        arguments: &[Cells],
    ) -> Result<Option<Cells>> {
        let mut lists: SmallVec<[Value; 3]> = SmallVec::new();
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

fn is_text(list: &Value) -> bool {
    list.kind() == Some(Kind::Symbol) || matches!(list, Value::List(list) if is_strings(list))
}
