//! Settles the type of each column.
//!
//! Each column is read in the first way that suits the top of the file. If the rest of the file says otherwise, that
//! column is read again in the next way that might suit, so a type is settled by the whole column.

use super::cells::{Evidence, Plan};
use super::scan::{Scanner, Stop, Target};
use crate::error::{Result, error};
use crate::io::table::column::Column;
use crate::io::table::options::{Options, Selected};
use crate::io::table::reading::Reading;
use crate::io::text::excerpt;
use crate::value::{Dict, Kind, Sym, Value, Vector};

/// A column whose type is being settled.
struct Candidate<'a> {
    selected: Selected<'a>,
    /// The readings not yet ruled out, the likeliest first.
    readings: Vec<Reading<'a>>,
    /// The column as the first of them has it.
    result: Option<Target<'a>>,
}

pub struct Loader<'a> {
    scanner: &'a Scanner<'a>,
    options: &'a Options,
    candidates: Vec<Candidate<'a>>,
    /// Whether a column of numbers has `NA` in it.
    na_is_null: bool,
    rows: usize,
}

impl<'a> Loader<'a> {
    pub fn new(scanner: &'a Scanner, options: &'a Options) -> Result<Self> {
        let candidate = |selected: Selected<'a>| Candidate {
            readings: Reading::candidates(selected.wanted, options),
            selected,
            result: None,
        };
        let candidates = options.select(&scanner.layout.names)?.into_iter().map(candidate).collect();
        Ok(Self { scanner, options, candidates, na_is_null: false, rows: 0 })
    }

    pub fn load(mut self) -> Result<Dict, Stop> {
        while self.read_pending(true)? {}
        self.candidates.iter_mut().for_each(|candidate| candidate.result = None);
        while self.read_pending(false)? || self.reconsider()? {}
        if !self.na_is_null && self.options.picks_columns() && self.unread_numbers_use_na()? {
            self.na_is_null = true;
            self.reconsider()?;
            self.read_pending(false)?;
        }
        let mut table = Dict::default();
        for Candidate { selected, readings, result } in self.candidates {
            let column = result.expect("every column has been read").column;
            let column = match column.finish(readings[0].unit())? {
                empty if empty.count() == 0 => empty_column(readings[0]),
                column => column,
            };
            let is_void = || column.iter().all(|cell| matches!(cell, Value::Symbol(Sym::NULL)));
            // A separator at the end of each line makes no column.
            if selected.position < self.scanner.layout.named || !is_void() {
                table.insert(selected.name, column);
            }
        }
        Ok(table)
    }

    /// Reads the columns that have no result, and rules out the readings that fail. Says if there were any to read.
    fn read_pending(&mut self, trial: bool) -> Result<bool, Stop> {
        let (options, scanner) = (self.options, self.scanner);
        let doubts_points = options.decimal.is_none() && scanner.layout.shape.dialect.separator != b',';
        let mut pending: Vec<_> = self.candidates.iter_mut().filter(|candidate| candidate.result.is_none()).collect();
        if pending.is_empty() {
            return Ok(false);
        }
        let target = |candidate: &&mut Candidate<'a>| {
            let plan = Plan { reading: candidate.readings[0], options, na_is_null: self.na_is_null, doubts_points };
            let column = Column::new(if trial { 0 } else { self.rows })?;
            Ok(Target {
                position: candidate.selected.position,
                plan,
                column,
                findings: Default::default(),
                misfit: None,
            })
        };
        let mut targets = pending.iter().map(target).collect::<Result<Vec<_>>>()?;
        self.rows = scanner.pass(&mut targets, trial)?;
        for (candidate, target) in pending.iter_mut().zip(targets) {
            let Some(misfit) = target.misfit else {
                candidate.result = Some(target);
                continue;
            };
            candidate.readings.remove(0);
            candidate.readings.retain(|reading| reading.is_text() || reading.read(&misfit.text).is_some());
            if let (Some(wanted), []) = (candidate.selected.wanted, &*candidate.readings) {
                let problem = format!("{} is not {}", excerpt(&misfit.text), wanted.describe());
                return Err(scanner.complain(misfit.at, target.position, &problem).into());
            }
        }
        self.na_is_null = self.numbers_use_na();
        Ok(true)
    }

    fn numbers(&self) -> impl Iterator<Item = (u8, &Target<'a>)> {
        self.candidates.iter().filter_map(|candidate| match (candidate.readings[0], &candidate.result) {
            (Reading::Number(decimal, _), Some(result)) if result.findings.has_values => Some((decimal, result)),
            _ => None,
        })
    }

    fn numbers_use_na(&self) -> bool {
        self.options.nulls.is_none() && self.numbers().any(|(_, result)| result.findings.has_na)
    }

    /// Leaving columns out must not change what `NA` means in the others.
    fn unread_numbers_use_na(&self) -> Result<bool, Stop> {
        let is_open = |candidate: &Candidate| candidate.result.as_ref().is_some_and(|result| result.findings.has_na);
        if self.options.nulls.is_some() || !self.candidates.iter().any(is_open) {
            return Ok(false);
        }
        let plain = Options::default();
        let mut all = Loader::new(self.scanner, &plain)?;
        all.read_pending(false)?;
        Ok(all.numbers_use_na())
    }

    /// Drops the results that the whole file has put in doubt, and says if there were any.
    fn reconsider(&mut self) -> Result<bool> {
        let is_proven =
            |mark| self.numbers().any(|(own, result)| own == mark && result.findings.evidence == Evidence::Proven);
        let (points, commas) = (is_proven(b'.'), is_proven(b','));
        let comma_separated = self.scanner.layout.shape.dialect.separator == b',';
        let mut changed = false;
        for candidate in &mut self.candidates {
            let Some(Target { plan, findings, column, .. }) = &candidate.result else { continue };
            let is_inferred = candidate.selected.wanted.is_none();
            let is_doubtful = findings.evidence == Evidence::Doubtful;
            let better = match plan.reading {
                text if text.is_text() && findings.has_na && plan.na_is_null != self.na_is_null => text,
                text if text.is_text() => continue,
                _ if is_inferred && !findings.has_values => Reading::Symbol,
                _ if is_inferred && findings.has_long_int && column.holds_floats() => Reading::Symbol,
                // `1,234` and `1.234` take their meaning from the other columns.
                Reading::Number(b'.', kind) if is_doubtful && self.options.decimal.is_none() => {
                    match (points, commas) {
                        (false, true) => Reading::Number(b',', kind),
                        (true, false) => continue,
                        _ if comma_separated || !findings.has_thousands => continue,
                        _ => Reading::Symbol,
                    }
                }
                Reading::Time(..) if is_doubtful => Reading::Symbol,
                _ => continue,
            };
            if !is_inferred && better.is_text() && !plan.reading.is_text() {
                return Err(error!(File, "column {} can be read in two ways", candidate.selected.name)
                    .with_hint("give readwith the option decimal, or a format such as \"%d/%m/%Y\""));
            }
            candidate.readings =
                if better.is_text() || !is_inferred { vec![better] } else { vec![better, Reading::Symbol] };
            (candidate.result, changed) = (None, true);
        }
        Ok(changed)
    }
}

fn empty_column(reading: Reading) -> Value {
    let kind = match reading {
        Reading::String => return Value::empty_list(),
        Reading::Symbol => Kind::Symbol,
        Reading::Number(_, Some(kind)) => kind,
        other => other.unit().map_or(Kind::Int, Kind::Time),
    };
    Vector::empty(kind).into()
}
