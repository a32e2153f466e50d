//! A select as a step for deltas: filters and computed columns pass them on, and aggregates sum them.

use super::Snag;
use super::calculation::{Calculation, NOT_ROW_WISE};
use super::delta::Delta;
use super::group::Grouping;
use super::measure::Measure;
use super::table::Maintained;
use crate::fuse::aggregate::Aggregate;
use crate::kernel::arith::fold::Fold;
use crate::kernel::op::Op;
use crate::query::select::request::Request;
use crate::query::select::tree::{Expr, Id, Purpose, Trees, name_of};
use crate::value::{Dict, Host, Kind, Sym, Value};
use crate::verb::itemwise::aggregate::recognise;

pub struct Select {
    constraints: Vec<Calculation>,
    outputs: Outputs,
}

enum Outputs {
    RowWise(Vec<Calculation>),
    Grouped(Box<Grouping>),
}

/// Translates a select's trees, noting which columns they read.
struct Translator<'a> {
    from: &'a Dict,
    read: Vec<Sym>,
    measures: Vec<Measure>,
    /// The aggregates so far, so that one named twice is kept once.
    known: Vec<(Id, Calculation)>,
    thorough: bool,
}

impl Select {
    /// The select, and the columns that it wants of `from`. `schema` has its keys and outputs, which are followed by
    /// `hidden` ones to order by.
    pub fn new(
        host: &mut dyn Host,
        from: &Dict,
        request: &Request,
        outputs: &[(Sym, Value)],
        hidden: &[Value],
        schema: &Dict,
        thorough: bool,
    ) -> Result<(Self, Vec<Sym>), Snag> {
        let mut trees = Trees::new(from, Some(0));
        let mut translator = Translator { from, read: Vec::new(), measures: Vec::new(), known: Vec::new(), thorough };
        let mut per_row = |host: &mut dyn Host, tree| {
            let id = trees.bind(host, tree, Purpose::PerRow)?;
            translator.row_wise(host, &mut trees, id)
        };
        let constraints = request.constraints.iter().map(|tree| per_row(host, tree)).collect::<Result<_, Snag>>()?;
        let keys: Vec<_> = request.keys.iter().map(|(_, tree)| per_row(host, tree)).collect::<Result<_, Snag>>()?;
        let purpose = if keys.is_empty() { Purpose::Output } else { Purpose::GroupedOutput };
        let mut ids = indexmap::IndexMap::new();
        for (name, tree) in outputs {
            let id = trees.bind(host, tree, purpose)?;
            trees.outputs.push((*name, id));
            ids.insert(*name, id);
        }
        trees.outputs_first = true;
        let hidden = hidden.iter().map(|tree| trees.bind(host, tree, purpose)).collect::<Result<Vec<_>, _>>()?;
        let ids: Vec<Id> = ids.into_values().chain(hidden).collect();
        let row_wise = keys.is_empty().then(|| {
            ids.iter().map(|&id| translator.row_wise(host, &mut trees, id)).collect::<Result<Vec<_>, _>>().ok()
        });
        let outputs = match row_wise
            .flatten()
            .filter(|all| all.iter().take(outputs.len()).any(|one| !matches!(one, Calculation::Constant(_))))
        {
            Some(all) => Outputs::RowWise(all),
            None => {
                let outputs =
                    ids.iter().map(|&id| translator.aggregated(host, &mut trees, id)).collect::<Result<_, _>>()?;
                let keys = keys
                    .into_iter()
                    .map(|key| translator.kind(host, &key).map(|kind| (key, kind)))
                    .collect::<Result<_, _>>()?;
                Outputs::Grouped(Box::new(Grouping::new(
                    host,
                    keys,
                    translator.measures,
                    outputs,
                    Maintained::new(schema.clone()),
                )?))
            }
        };
        Ok((Self { constraints, outputs }, translator.read))
    }

    /// Turns a change to the input, which has rows, into the change to the result. Without `emit` that may be left out.
    #[inline]
    pub fn step(&mut self, host: &mut dyn Host, delta: &mut Delta, emit: bool) -> Result<(), Snag> {
        for constraint in &self.constraints {
            delta.retain(&constraint.run(host, &delta.columns, delta.len())?)?;
            if delta.len() == 0 {
                return Ok(());
            }
        }
        match (&mut self.outputs, delta.len()) {
            (Outputs::Grouped(grouping), _) => grouping.step(host, delta, emit),
            (Outputs::RowWise(outputs), len) => {
                delta.project(outputs.len(), |inputs, position| outputs[position].run(host, inputs, len))
            }
        }
    }

    pub fn grouping(&mut self) -> Option<&mut Grouping> {
        if let Outputs::Grouped(grouping) = &mut self.outputs { Some(grouping) } else { None }
    }
}

impl Translator<'_> {
    fn row_wise(&mut self, host: &mut dyn Host, trees: &mut Trees, id: Id) -> Result<Calculation, Snag> {
        Calculation::new(host, trees, id, &mut |_, trees, id| match *trees.expr(id) {
            Expr::Column(name, _) if self.from.get(name).is_some() => {
                if !self.read.contains(&name) {
                    self.read.push(name);
                }
                Ok(self.read.iter().position(|&other| other == name).map(Calculation::Input))
            }
            _ => Ok(None),
        })
    }

    fn kind(&self, host: &mut dyn Host, calculation: &Calculation) -> Result<Kind, Snag> {
        let columns: Vec<Value> = self.read.iter().filter_map(|&name| self.from.get(name).cloned()).collect();
        calculation
            .run(host, &columns, 0)?
            .kind()
            .ok_or(Snag::Outside("a key or an aggregate has nested or mixed cells"))
    }

    /// An output in terms of a group's rows and measures.
    fn aggregated(&mut self, host: &mut dyn Host, trees: &mut Trees, id: Id) -> Result<Calculation, Snag> {
        Calculation::new(host, trees, id, &mut |host, trees, id| {
            let Expr::Call(function, ids) = trees.expr(id).clone() else { return Ok(None) };
            let Some(aggregate) = recognise(&function).filter(|aggregate| aggregate.valence() == ids.len()) else {
                return Ok(None);
            };
            if let Some((_, known)) = self.known.iter().find(|(other, _)| *other == id) {
                return Ok(Some(known.clone()));
            }
            let calculation = self.aggregate(host, trees, aggregate, &ids)?;
            self.known.push((id, calculation.clone()));
            Ok(Some(calculation))
        })
    }

    fn aggregate(
        &mut self,
        host: &mut dyn Host,
        trees: &mut Trees,
        aggregate: Aggregate,
        ids: &[Id],
    ) -> Result<Calculation, Snag> {
        let sum = Some(Aggregate::Word(Fold::Sum));
        if aggregate == Aggregate::Count {
            match trees.expr(ids[0]).clone() {
                Expr::RowNumber | Expr::Column(..) => return Ok(Calculation::Input(0)),
                Expr::Call(function, ids) if matches!(name_of(&function), "distinct" | "?:") => {
                    let items = self.row_wise(host, trees, ids[0])?;
                    return self.measure(host, None, items);
                }
                _ => {}
            }
        }
        let arguments = ids.iter().map(|&id| self.row_wise(host, trees, id)).collect::<Result<Vec<_>, _>>()?;
        let (x, y) = (arguments[0].clone(), arguments[arguments.len() - 1].clone());
        if arguments.iter().all(|argument| matches!(argument, Calculation::Constant(_))) {
            return Err(NOT_ROW_WISE);
        }
        match aggregate {
            Aggregate::Count => Ok(Calculation::Input(0)),
            Aggregate::WeightedSum => self.measure(host, sum, Calculation::op(Op::Multiply, [x, y])),
            Aggregate::WeightedAverage => {
                let weights = if self.kind(host, &y)? == Kind::Float {
                    x
                } else {
                    Calculation::op(Op::Multiply, [x, Calculation::Constant(1.0.into())])
                };
                let total = self.measure(host, sum, Calculation::op(Op::Multiply, [weights.clone(), y.clone()]))?;
                let null = Calculation::Constant(self.kind(host, &weights)?.null());
                let weight = self.measure(
                    host,
                    sum,
                    Calculation::op(Op::Choose, [Calculation::op(Op::IsNull, [y]), null, weights]),
                )?;
                Ok(Calculation::op(Op::Divide, [total, weight]))
            }
            _ => self.measure(host, Some(aggregate), x),
        }
    }

    fn measure(
        &mut self,
        host: &mut dyn Host,
        aggregate: Option<Aggregate>,
        items: Calculation,
    ) -> Result<Calculation, Snag> {
        let kind = self.kind(host, &items)?;
        self.measures.push(Measure::new(aggregate, items, kind, self.thorough)?);
        Ok(Calculation::Input(self.measures.len()))
    }
}
