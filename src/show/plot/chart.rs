//! What to draw: which column is the x axis, which are series, and in what style.

use indexmap::IndexMap;

use super::Options;
use super::axis::{Axis, Scale, round_step};
use crate::error::{Result, fail};
use crate::runtime::{attention, memory};
use crate::show::escape::escaped;
use crate::value::{INFINITY, Kind, Sym, Value};

/// More series than this cannot be told apart.
const MAX_SERIES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Line,
    Scatter,
    Bar,
    Histogram,
}

pub struct Chart {
    pub title: String,
    pub style: Style,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// How wide the bars at one x are together, in the units of x.
    pub bar_width: f64,
}

/// Points in their order. A null or infinite coordinate is NaN, and leaves a gap.
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

struct Column {
    name: String,
    values: Value,
}

impl Style {
    pub fn named(name: Sym) -> Result<Self> {
        Ok(match name.bytes() {
            b"line" => Self::Line,
            b"scatter" => Self::Scatter,
            b"bar" => Self::Bar,
            b"histogram" => Self::Histogram,
            _ => fail!(Domain, "plot has no style `{name}; it has `line, `scatter, `bar and `histogram"),
        })
    }
}

impl Chart {
    pub(super) fn new(data: &Value, options: &Options) -> Result<Self> {
        let (texts, mut numbers): (Vec<_>, Vec<_>) =
            columns(data)?.into_iter().partition(|(_, column)| column.is_text());
        let Some(rows) = numbers.first().map(|(_, column)| column.values.count()) else {
            fail!(Type, "plot needs a column of numbers");
        };
        let starts_with_text = texts.first().is_some_and(|(position, _)| *position == 0);
        let texts: Vec<_> = texts.into_iter().map(|(_, column)| column).collect();
        // Time is the x axis wherever it stands; otherwise a table's first column is.
        let time = numbers.iter().position(|(_, column)| matches!(column.scale(), Scale::Time(_)));
        let first = (matches!(data, Value::Dict(_)) && !starts_with_text).then_some(0);
        let is_histogram = options.style == Some(Style::Histogram);
        let across = time.or(first).filter(|_| numbers.len() > 1 && !is_histogram).map(|at| numbers.remove(at).1);
        let numbers: Vec<_> = numbers.into_iter().map(|(_, column)| column).collect();

        let (x_name, x_scale, mut series) = match &across {
            None if starts_with_text && !is_histogram => {
                let names: Vec<_> = texts.iter().map(|column| column.name.as_str()).collect();
                memory::reserve::<String>(2 * rows)?;
                let labels = (0..rows).map(|row| label(&texts, row)).collect();
                (names.join(" "), Scale::Labels(labels), split_series(None, &numbers, &[])?)
            }
            None => (String::new(), Scale::Int, split_series(None, &numbers, &texts)?),
            Some(column) => (column.name.clone(), column.scale(), split_series(Some(column), &numbers, &texts)?),
        };
        let (y_name, y_scale) = match &numbers[..] {
            [only] => (only.name.clone(), only.scale()),
            _ => (String::new(), Scale::Float),
        };
        let style = options.style.unwrap_or(default_style(&x_scale, &series));
        if style == Style::Line && matches!(x_scale, Scale::Time(_)) {
            // Grouping leaves times in order of first appearance.
            series.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        }
        let points = || series.iter().flat_map(Series::drawn);
        let x = Axis::spanning(x_name, x_scale, points().map(|point| point.0))?;
        let y = Axis::spanning(y_name, y_scale, points().map(|point| point.1))?;
        let chart = Self { title: options.title.clone(), style, x, y, series, bar_width: 0.0 };
        Ok(match style {
            Style::Line | Style::Scatter => chart,
            Style::Bar => chart.with_bars(),
            Style::Histogram => chart.binned(options.bins)?,
        }
        .with_room())
    }

    fn with_bars(mut self) -> Self {
        let xs = |series: &Series| {
            series.points.array_windows().map(|[point, next]| (next.0 - point.0).abs()).fold(f64::MAX, least_gap)
        };
        let gap = self.series.iter().map(xs).fold(f64::MAX, f64::min);
        let gap = if gap == f64::MAX { 1.0 } else { gap };
        self.bar_width = 0.8 * gap;
        (self.x.low, self.x.high) = (self.x.low - gap / 2.0, self.x.high + gap / 2.0);
        (self.y.low, self.y.high) = (self.y.low.min(0.0), self.y.high.max(0.0));
        self
    }

    /// Counts each series' values in bins, which have round edges unless their number is given.
    fn binned(mut self, bins: Option<usize>) -> Result<Self> {
        let mut x = self.y;
        let is_whole = !matches!(x.scale, Scale::Float);
        let (width, bins) = match bins {
            Some(bins) if x.high > x.low => ((x.high - x.low) / bins as f64, bins),
            _ => {
                let most = self.series.iter().map(|series| series.points.len()).max().unwrap_or(0);
                let width = round_step((x.high - x.low) / (2.0 * (most as f64).cbrt()).clamp(5.0, 40.0));
                let width = if is_whole || x.high == x.low { width.max(1.0) } else { width };
                // A bin of one whole number is centred on it.
                x.low = if is_whole && width == 1.0 { x.low - 0.5 } else { (x.low / width).floor() * width };
                (width, ((x.high - x.low) / width) as usize + 1)
            }
        };
        x.high = x.low + width * bins as f64;
        for series in &mut self.series {
            let mut counts: Vec<_> = (0..bins).map(|bin| (x.low + width * (bin as f64 + 0.5), 0.0)).collect();
            series.drawn().for_each(|(_, y)| counts[(((y - x.low) / width) as usize).min(bins - 1)].1 += 1.0);
            series.points = counts;
        }
        let counts = self.series.iter().flat_map(Series::drawn).map(|point| point.1);
        let y = Axis::spanning("count".into(), Scale::Int, counts.chain([0.0]))?;
        Ok(Self { x, y, bar_width: width, ..self })
    }

    fn with_room(mut self) -> Self {
        self.x.widen();
        self.y.widen();
        self
    }
}

fn default_style(x: &Scale, series: &[Series]) -> Style {
    let ascends = |series: &Series| series.drawn().is_sorted_by(|a, b| a.0 <= b.0);
    let is_one_a_time = |series: &Series| {
        let mut seen = foldhash::HashSet::default();
        series.drawn().all(|(x, _)| seen.insert(x.to_bits()))
    };
    match x {
        Scale::Labels(_) => Style::Bar,
        Scale::Time(_) if series.iter().all(|series| ascends(series) || is_one_a_time(series)) => Style::Line,
        _ if series.iter().all(ascends) => Style::Line,
        _ => Style::Scatter,
    }
}

fn least_gap(least: f64, gap: f64) -> f64 {
    if gap > 0.0 { least.min(gap) } else { least }
}

impl Series {
    pub fn drawn(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().copied().filter(|(x, y)| !x.is_nan() && !y.is_nan())
    }
}

impl Column {
    fn is_text(&self) -> bool {
        self.values.item(0).as_name().is_some()
    }

    fn scale(&self) -> Scale {
        match self.values.kind() {
            Some(Kind::Time(unit)) => Scale::Time(unit),
            Some(Kind::Int) => Scale::Int,
            _ => Scale::Float,
        }
    }

    fn number(&self, row: usize) -> Result<f64> {
        Ok(match self.values.item(row) {
            Value::Float(float) if float.is_finite() => float,
            Value::Int(int) | Value::Time(_, int) if int.unsigned_abs() < INFINITY as u64 => int as f64,
            Value::Float(_) | Value::Int(_) | Value::Time(..) | Value::Nil => f64::NAN,
            other => fail!(Type, "cannot plot {} among numbers", other.describe()),
        })
    }
}

/// The data as lists that are not empty, each with its position.
fn columns(data: &Value) -> Result<Vec<(usize, Column)>> {
    let column = |name: &[u8], values: Value| Column { name: escaped(name), values };
    let columns: Vec<_> = match data {
        Value::Dict(table) if table.rows().is_some() => {
            table.iter().map(|(name, values)| column(name.bytes(), values.clone())).collect()
        }
        Value::Dict(dict) => vec![
            column(b"", Value::list(dict.keys().map(Value::Symbol).collect())?),
            column(b"", Value::list(dict.values().cloned().collect())?),
        ],
        Value::List(_) if data.iter().all(|item| !item.is_atom()) => {
            let named = |(index, values): (usize, Value)| column(index.to_string().as_bytes(), values);
            data.iter().take(MAX_SERIES + 1).enumerate().map(named).collect()
        }
        Value::List(_) | Value::Vector(_) => vec![column(b"", data.clone())],
        _ => fail!(Type, "plot draws a list or a table, not {}", data.describe()),
    };
    if columns.is_empty() || columns.iter().any(|column| column.values.count() == 0) {
        fail!(Domain, "there is nothing to plot");
    } else if matches!(data, Value::List(_)) && columns.iter().any(Column::is_text) {
        fail!(Type, "plot needs numbers to draw, not text");
    }
    Ok(columns.into_iter().enumerate().collect())
}

pub fn check_paired(x: &Value, y: &Value) -> Result<()> {
    if x.count() != y.count() {
        fail!(Length, "cannot plot {} values against {}", y.count(), x.count());
    }
    Ok(())
}

fn label(texts: &[Column], row: usize) -> String {
    let cell = |column: &Column| escaped(column.values.item(row).as_name().unwrap_or_default());
    texts.iter().map(cell).collect::<Vec<_>>().join(" ")
}

/// A series for each column of `ys` and each distinct row of `texts`. With no `x`, points count from 0.
fn split_series(x: Option<&Column>, ys: &[Column], texts: &[Column]) -> Result<Vec<Series>> {
    let mut all = Vec::new();
    for y in ys {
        x.map_or(Ok(()), |x| check_paired(&x.values, &y.values))?;
        let mut groups: IndexMap<String, Vec<_>, foldhash::fast::FixedState> = IndexMap::default();
        for row in 0..y.values.count() {
            attention::poll()?;
            let points = groups.entry(label(texts, row)).or_default();
            memory::grow(points, 1)?;
            points.push((x.map_or(Ok(row as f64), |x| x.number(row))?, y.number(row)?));
            if all.len() + groups.len() > MAX_SERIES {
                fail!(Limit, "plot draws at most {MAX_SERIES} series; select fewer columns or groups");
            }
        }
        let column = if ys.len() > 1 || texts.is_empty() { y.name.as_str() } else { "" };
        all.extend(
            groups
                .into_iter()
                .map(|(group, points)| Series { name: format!("{column} {group}").trim().into(), points }),
        );
    }
    Ok(all)
}
