//! Columns laid out class by class, for work on each class's items as a list.

use std::cell::OnceCell;

use super::{Classes, Column, keys_of, members};
use crate::error::Result;
use crate::kernel::item::with_int_type;
use crate::kernel::search::Regrouping;
use crate::runtime::tuning;
use crate::value::{Offsets, Runs, Value, Vector};
use crate::verb::list::select::{index, scatter};

/// With more classes than this, their write positions crowd the cache, and gathering by a grade is faster.
const MOST_CLASSES: usize = 1 << 17;

pub struct Layout {
    classes: Classes,
    ids: [Column; 1],
    regrouping: Option<Regrouping>,
    members: OnceCell<Runs>,
    /// Where each class starts, then where the last ends.
    pub offsets: Offsets,
}

impl Layout {
    /// There must be a row.
    pub fn new(classes: &Classes) -> Result<Self> {
        let (ids, classes) = ([classes.column()?], classes.clone());
        if classes.firsts.len() > MOST_CLASSES || !tuning::pays(0, 0) {
            let members = members(&classes)?;
            return Ok(Self {
                classes,
                ids,
                regrouping: None,
                offsets: members.offsets.clone(),
                members: members.into(),
            });
        }
        let regrouping = Regrouping::new(&keys_of(&ids)?)?;
        let offsets = regrouping.offsets().into();
        Ok(Self { classes, ids, regrouping: Some(regrouping), members: OnceCell::new(), offsets })
    }

    fn members(&self) -> Result<&Runs> {
        match self.members.get() {
            Some(members) => Ok(members),
            None => members(&self.classes).map(|members| self.members.get_or_init(|| members)),
        }
    }

    /// A list with an item for each row, as a list for each class.
    pub fn split(&self, list: &Value) -> Result<Value> {
        match self.moved(list, false)? {
            Some(flat) => Ok(Runs { flat, offsets: self.offsets.clone() }.into()),
            None => index(list, &self.members()?.clone().into()),
        }
    }

    /// A list that has its items class by class, in order of rows.
    pub fn restore(&self, grouped: &Value) -> Result<Value> {
        if let Some(in_order) = self.moved(grouped, true)? {
            return Ok(in_order.into());
        }
        let mut in_order = grouped.clone();
        scatter(&mut in_order, &self.members()?.flat, grouped)?;
        Ok(in_order)
    }

    fn moved(&self, list: &Value, back: bool) -> Result<Option<Vector>> {
        let (Some(regrouping), Value::Vector(vector)) = (&self.regrouping, list) else { return Ok(None) };
        let (ids, vector) = (keys_of(&self.ids)?, vector.unpacked()?);
        with_int_type!(vector.storage(), T => {
            let items: &[T] = vector.items().cast();
            let fill = |out: &mut [T]| match back {
                true => regrouping.restore(&ids, items, out),
                false => regrouping.group(&ids, items, out),
            };
            vector.rebuilt(items.len(), fill).map(Some)
        })
    }
}
