//! Aggregates and running words for all groups in one pass over the rows.

use super::native::Terms;
use super::scope::{Cells, Scope};
use super::tree::{Expr, Id, name_of};
use crate::error::Result;
use crate::fuse::Term;
use crate::fuse::aggregate::Aggregate;
use crate::kernel::arith::fold::Fold;
use crate::kernel::op::Op;
use crate::query::columns::is_strings;
use crate::value::{Adverb, Function, Host, Kind, Value};
use crate::verb::itemwise::aggregate::{neutral, recognise};
use crate::verb::itemwise::{monad, operation};
use crate::verb::list::keys::{first_occurrences, lookup};
use crate::verb::list::select::{gather, gather_or_null};
use crate::verb::list::shape::iota;
use crate::verb::list::sort::ranks;

impl Scope<'_, '_> {
    /// `count distinct x`, `*|x` and `n sublist desc x` by group, which are cheaper whole than in steps.
    pub(super) fn of_composite(&mut self, host: &mut dyn Host, function: &Value, ids: &[Id]) -> Result<Option<Cells>> {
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
    pub(super) fn aggregated(&mut self, function: &Value, arguments: &[Cells]) -> Result<Option<Cells>> {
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
            (word @ ("prev" | "next"), [cells], _) if grouped && let Some(list) = self.typed(cells)? => {
                let rows = self.classes()?.neighbours(word == "next")?;
                return Ok(Some(Cells::Rows(gather_or_null(&list, &rows)?)));
            }
            ("last", [cells], _) if grouped => return self.lasts(cells),
            (
                _,
                [cells @ (Cells::Column(list) | Cells::Rows(list))],
                Some(word @ Aggregate::Word(Fold::Min | Fold::Max)),
            ) if grouped && (list.kind() == Some(Kind::Symbol) || is_strings(list)) => {
                return self.extreme_text(word, cells);
            }
            (_, [_], Some(Aggregate::Count)) => Some(Terms::from(&[self.aggregator.formula.row_number()])),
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

    /// The items of the selected rows, if they are a vector or strings.
    fn typed(&mut self, cells: &Cells) -> Result<Option<Value>> {
        Ok(Some(self.whole(cells)?).filter(|list| list.kind().is_some() || is_strings(list)))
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
}
