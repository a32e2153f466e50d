//! Evaluates bound trees on the selected rows, whole or group by group.

use super::tree::{Expr, Id, Reach, Trees, apply, blame};
use crate::error::{Result, fail};
use crate::fuse::aggregate::Aggregator;
use crate::fuse::{Formula, Groups, Selection, Term};
use crate::kernel::op::Op;
use crate::runtime::{deeper, tuning};
use crate::value::{Buffer, Host, Sym, Value, Vector};
use crate::verb::itemwise::dyad;
use crate::verb::list::keys::{Classes, Layout, classify};
use crate::verb::list::select::{compress, gather, index};
use crate::verb::list::shape::{iota, repeat};

/// Finding one selected row by its position costs about as much as listing this many.
const ROW_SEARCH: usize = 512;

/// The value of an expression, in the form that it is cheapest to keep it in.
#[derive(Clone)]
pub enum Cells {
    /// One value, the same for every group. Without groups, anything that has been computed.
    Plain(Value),
    /// A list with an item for every row of the table, selected or not.
    Column(Value),
    /// An item for each selected row, yet to be computed.
    Term(Term),
    /// A list with an item for each selected row.
    Rows(Value),
    /// A list with an item for each group.
    Groups(Value),
}

/// How a node was computed, for `explain`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Fused,
    Native,
    Whole,
    PerGroup,
}

#[derive(Clone, Default)]
pub(super) struct Memo {
    pub cells: Option<Cells>,
    /// A list with an item for each group.
    split: Option<Value>,
    /// The node that this one opens into.
    opened: Option<Id>,
    pub unfusable: bool,
    pub anticipated: bool,
}

pub struct Scope<'a, 't> {
    pub trees: &'a mut Trees<'t>,
    pub(super) aggregator: Aggregator,
    memos: Vec<Memo>,
    classes: Option<Classes>,
    layout: Option<Layout>,
    pub(super) fast: bool,
    /// Whether a function with no kernel may be applied group by group. If not, that is an error.
    pub(super) allows_loops: bool,
    /// Each call's function and route, if `explain` wants them.
    pub routes: Option<Vec<(Route, Value)>>,
}

impl<'a, 't> Scope<'a, 't> {
    pub fn new(trees: &'a mut Trees<'t>, selection: Selection, explained: bool) -> Self {
        let (memos, aggregator) = (vec![Memo::default(); trees.len()], Aggregator::new(Formula::over(selection), None));
        Self {
            trees,
            aggregator,
            memos,
            allows_loops: true,
            classes: None,
            layout: None,
            fast: tuning::pays(0, 0),
            routes: explained.then(Vec::new),
        }
    }

    pub fn selection(&self) -> &Selection {
        self.aggregator.formula.selection()
    }

    pub fn groups(&self) -> Option<&Groups> {
        self.aggregator.groups.as_ref()
    }

    pub(super) fn memo(&mut self, id: Id) -> &mut Memo {
        if self.memos.len() <= id {
            self.memos.resize(self.trees.len(), Memo::default());
        }
        &mut self.memos[id]
    }

    pub(super) fn note(&mut self, route: Route, function: &Value) {
        if let Some(routes) = &mut self.routes {
            routes.push((route, function.clone()));
        }
    }

    pub(super) fn opened(&mut self, host: &mut dyn Host, id: Id) -> Id {
        if let (true, None) = (self.fast && matches!(self.trees.expr(id), Expr::Call(..)), self.memo(id).opened) {
            self.memo(id).opened = Some(self.trees.opened(host, id));
        }
        self.memo(id).opened.unwrap_or(id)
    }

    /// Groups the selected rows, if there are any, by `keys`. Gives each key's item for each group.
    pub fn group(&mut self, host: &mut dyn Host, keys: &[(Sym, Id)]) -> Result<Vec<Value>> {
        let (count, mut all, mut widths) = (self.selection().count(), Vec::new(), Vec::new());
        for &(name, id) in keys {
            all.push(match self.evaluate(host, id).map_err(blame(name))? {
                column @ Cells::Column(_) => column,
                // Buckets are far apart, and their numbers are not.
                Cells::Term(term)
                    if count > 0
                        && let Some((numbers, width)) = self.aggregator.formula.buckets(term)? =>
                {
                    widths.push((all.len(), width, self.aggregator.formula.kind(term)));
                    Cells::Rows(numbers.into())
                }
                cells => match self.whole(&cells)? {
                    atom if atom.is_atom() => Cells::Rows(repeat(&atom, count)?),
                    list if list.count() == count => Cells::Rows(list),
                    list => fail!(Length, "the key {name} has {} items for {count} rows", list.count()),
                },
            });
        }
        if count == 0 {
            return all.iter().map(|cells| self.whole(cells)).collect();
        }
        let terms =
            all.iter().map(|cells| self.as_term(cells)).collect::<Result<Option<Vec<_>>>>()?.filter(|_| self.fast);
        let groups = match terms.map_or(Ok(None), |terms| Groups::packed(&mut self.aggregator.formula, &terms))? {
            Some(groups) => groups,
            None => {
                let classes = classify(&all.iter().map(|cells| self.whole(cells)).collect::<Result<Vec<_>>>()?)?;
                let groups = Groups::numbered(&mut self.aggregator.formula, &classes.ids, classes.firsts.clone())?;
                self.classes = Some(classes);
                groups
            }
        };
        let mut keys = self.pick(&all, &groups.firsts)?;
        for (at, width, kind) in widths {
            keys[at] = dyad(Op::Multiply, &keys[at], &Value::Int(width))?.into_vector().with_kind(kind)?.into();
        }
        // What was computed for all the rows as one holds no longer.
        self.memos.clear();
        self.aggregator.regroup(groups);
        Ok(keys)
    }

    /// Whether the keys had to be numbered before they could index accumulators.
    pub fn keys_were_numbered(&self) -> bool {
        self.classes.is_some()
    }

    pub fn evaluate(&mut self, host: &mut dyn Host, id: Id) -> Result<Cells> {
        if let Some(cells) = &self.memo(id).cells {
            return Ok(cells.clone());
        }
        let opened = self.opened(host, id);
        let cells = match self.trees.expr(id).clone() {
            _ if opened != id => deeper(|| self.evaluate(host, opened))?,
            _ if self.trees.reach(id) == Reach::Nothing => Cells::Plain(self.trees.constant(host, id)?),
            Expr::Column(_, column) => Cells::Column(column),
            Expr::RowNumber => Cells::Term(self.aggregator.formula.row_number()),
            expr => deeper(|| self.call(host, id, &expr))?,
        };
        self.memo(id).cells = Some(cells.clone());
        Ok(cells)
    }

    fn call(&mut self, host: &mut dyn Host, id: Id, expr: &Expr) -> Result<Cells> {
        let mut function = &Value::Nil;
        if let Expr::Call(callee, ids) = expr {
            if self.fast
                && let Some(cells) = self.native(host, id, callee, ids)?
            {
                return Ok(cells);
            }
            function = callee;
        }
        let Some(groups) = self.groups().map(Groups::count) else {
            self.note(Route::Whole, function);
            let operand = &mut |host: &mut dyn Host, id| self.evaluate(host, id).and_then(|cells| self.whole(&cells));
            return apply(host, expr, operand).map(Cells::Plain);
        };
        if !self.allows_loops {
            fail!(Nonce, "a function has no kernel for many lists");
        }
        self.note(Route::PerGroup, function);
        Value::build(groups, |group| self.in_group(host, id, group)).map(Cells::Groups)
    }

    /// A node's value for one group, by plain application of whatever has not been computed for all.
    fn in_group(&mut self, host: &mut dyn Host, id: Id, group: usize) -> Result<Value> {
        let expr = self.trees.expr(id);
        if matches!(expr, Expr::Call(..) | Expr::Apply(_) | Expr::Conditional(_))
            && self.trees.reach(id) != Reach::Nothing
            && self.memo(id).cells.is_none()
        {
            let expr = self.trees.expr(id).clone();
            return deeper(|| apply(host, &expr, &mut |host, id| self.in_group(host, id, group)));
        } else if let Some(split) = &self.memo(id).split {
            return Ok(split.item(group));
        }
        match self.evaluate(host, id)? {
            Cells::Plain(value) => Ok(value),
            _ => Ok(self.by_group(host, id)?.item(group)),
        }
    }

    /// A node's value as a list with an item for each group.
    pub fn by_group(&mut self, host: &mut dyn Host, id: Id) -> Result<Value> {
        if let Some(split) = &self.memo(id).split {
            return Ok(split.clone());
        }
        let split = match self.evaluate(host, id)? {
            Cells::Groups(list) => list,
            Cells::Plain(value) => repeat(&value, self.groups().map_or(0, Groups::count))?,
            cells => {
                let list = self.whole(&cells)?;
                self.layout()?.split(&list)?
            }
        };
        Ok(self.memo(id).split.insert(split).clone())
    }

    /// Each selected row's group.
    pub fn classes(&mut self) -> Result<&Classes> {
        if let (None, Some(groups)) = (&self.classes, &self.aggregator.groups) {
            self.classes =
                Some(Classes { ids: groups.ids(&mut self.aggregator.formula)?, firsts: groups.firsts.clone() });
        }
        Ok(self.classes.as_ref().expect("the rows are grouped"))
    }

    /// The selected rows, group by group.
    pub fn layout(&mut self) -> Result<&Layout> {
        let layout = self.layout.take().map_or_else(|| Layout::new(self.classes()?), Ok)?;
        Ok(self.layout.insert(layout))
    }

    /// The cells as one value.
    pub fn whole(&mut self, cells: &Cells) -> Result<Value> {
        let selection = self.selection();
        match (cells, selection.mask()) {
            (Cells::Term(term), _) => self.aggregator.formula.store(*term),
            (Cells::Column(column), Some(_)) if selection.is_sparse() => gather(column, &self.positions()?),
            (Cells::Column(column), Some(mask)) => compress(column, mask),
            (Cells::Plain(value) | Cells::Column(value) | Cells::Rows(value) | Cells::Groups(value), _) => {
                Ok(value.clone())
            }
        }
    }

    /// The selected rows' numbers.
    pub fn positions(&self) -> Result<Vector> {
        self.selection().listed()?.map_or_else(|| iota(self.selection().len()), |rows| Ok(rows.clone()))
    }

    /// The items of each list at positions among the selected rows. Columns are not filtered for this.
    pub fn pick(&mut self, lists: &[Cells], at: &Vector) -> Result<Vec<Value>> {
        let selection = self.selection();
        let rows = if selection.mask().is_none() || !lists.iter().any(|cells| matches!(cells, Cells::Column(_))) {
            at.clone().into()
        } else if at.len() * ROW_SEARCH < selection.count() {
            Buffer::collect(at.ints().map(|index| selection.row(index as usize) as i64))?.into()
        } else {
            gather(&self.positions()?.into(), at)?
        };
        let pick = |cells: &Cells| {
            if let Cells::Column(column) = cells { index(column, &rows) } else { gather(&self.whole(cells)?, at) }
        };
        lists.iter().map(pick).collect()
    }
}
