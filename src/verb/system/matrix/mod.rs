//! Matrices, which are lists of equally long rows: products, inverses and least squares.

mod product;
mod solve;

use crate::error::{Result, fail};
use crate::kernel::bounds::Bounds;
use crate::kernel::convert::convert;
use crate::kernel::item::{ItemsMut, Storage};
use crate::value::{Buffer, Kind, Primitive, Runs, Value, Vector};
use crate::verb::itemwise;
use crate::verb::list::shape;
use crate::verb::system::cast;

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::dyad("_mul", |x, y| multiply(&x, &y)).help(
        "x _mul y",
        "The matrix product: the _dot of each row of x with y.",
        &[("(1 1;1 0)_mul(2 1;1 1)", "(3 2\n 2 1)"), ("(1 2;3 4)_mul 10 1", "12 34")],
    ),
    Primitive::monad("_inv", inverse).help(
        "_inv x",
        "The inverse of a square matrix; all null if it has none.",
        &[("_inv(1 2;0 4)", "(1 -0.5\n 0 0.25)")],
    ),
    Primitive::dyad("_lsq", least_squares).help(
        "y _lsq m",
        "Least squares: the x that brings +/m*x nearest to y.",
        &[("5 7 9 _lsq(1 1 1;1 2 3)", "3 2.0")],
    ),
];

/// Floats hold every int up to this.
const EXACT_INTS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Numbers as floats, row after row.
struct Matrix {
    cells: Vector,
    rows: usize,
    columns: usize,
    /// The bounds of the cells, if all were ints.
    ints: Option<Bounds>,
}

impl Matrix {
    /// The matrix that `value` is, if it is a list of vectors of numbers, all of one length and not empty.
    fn of(value: &Value) -> Result<Option<Self>> {
        let Value::List(list) = value else { return Ok(None) };
        let rows = list.len();
        let columns =
            list.runs().map_or_else(|| list.items().first().map_or(0, Value::count), |runs| runs.range(0).len());
        let int_bounds = |vector: &Vector| (vector.kind() == Kind::Int).then(|| vector.bounds());
        if let Some(runs) = list.runs() {
            let fits = columns > 0 && runs.flat.kind().is_number() && runs.width().is_some();
            let matrix = |cells| Self { cells, rows, columns, ints: int_bounds(&runs.flat) };
            return fits.then(|| runs.flat.stored_as(Storage::F64).map(matrix)).transpose();
        }
        let is_row = |row: &Value| row.list_len() == Some(columns) && row.kind().is_some_and(Kind::is_number);
        if columns == 0 || !list.items().iter().all(is_row) {
            return Ok(None);
        }
        let (mut cells, mut ints) = (Buffer::unfilled(rows.saturating_mul(columns))?, Some(Bounds::EMPTY));
        for (row, out) in list.items().iter().zip(cells.chunks_mut(columns)) {
            let Value::Vector(row) = row else { continue };
            convert(row.items(), ItemsMut::F64(out), true);
            ints = ints.and_then(|ints| Some(ints.union(int_bounds(row)?)));
        }
        Ok(Some(Self { cells: cells.into(), rows, columns, ints }))
    }

    /// [`Self::of`], where rows may mix ints and floats, and anything else is an error.
    fn expect(value: &Value, role: &str) -> Result<Self> {
        if let Some(matrix) = Self::of(value)? {
            return Ok(matrix);
        }
        let is_numbers = |row: Value| !row.is_atom() && row.iter().all(|cell| cell.as_float().is_some());
        if value.count() == 0 || !value.iter().all(is_numbers) {
            fail!(Type, "{role} must be a matrix of numbers, not {}", value.describe());
        }
        match Self::of(&cast::to_kind(value, Kind::Float)?)? {
            Some(matrix) => Ok(matrix),
            None => fail!(Length, "the rows of {role} must be equally long, and not empty"),
        }
    }

    fn floats(&self) -> &[f64] {
        self.cells.items().cast()
    }
}

fn into_rows(cells: Vector, columns: usize) -> Result<Value> {
    let rows = cells.len() / columns;
    shape::nested(Runs::rows(cells, rows))
}

fn multiply(x: &Value, y: &Value) -> Result<Value> {
    if let (Value::List(_), Some(right)) = (x, Matrix::of(y)?)
        && let Some(left) = Matrix::of(x)?
        && left.columns == right.rows
    {
        let ints = left.ints.zip(right.ints);
        let is_exact = |(a, b): (Bounds, Bounds)| {
            !a.nulls && !b.nulls && a.magnitude() as f64 * b.magnitude() as f64 * (right.rows as f64) < EXACT_INTS
        };
        if ints.is_none_or(is_exact) {
            let cells = product::multiply(left.floats(), right.floats(), left.columns, right.columns)?.into();
            let cells = if ints.is_some() { cast::whole_floats(&cells)? } else { cells };
            return into_rows(cells, right.columns);
        }
    }
    let row_product = |row| itemwise::dot(row, y.clone());
    if x.is_atom() { row_product(x.clone()) } else { Value::build(x.count(), |row| row_product(x.item(row))) }
}

fn inverse(x: Value) -> Result<Value> {
    let matrix = Matrix::expect(&x, "the argument of _inv")?;
    if matrix.rows != matrix.columns {
        fail!(Length, "only a square matrix has an inverse, not one of {} by {}", matrix.rows, matrix.columns);
    }
    into_rows(solve::invert(matrix.floats(), matrix.rows)?.into(), matrix.rows)
}

fn least_squares(y: Value, basis: Value) -> Result<Value> {
    let single = y.count() > 0 && y.item(0).is_atom();
    let targets = Matrix::expect(&if single { Value::list(vec![y])? } else { y }, "the left of _lsq")?;
    let basis = Matrix::expect(&basis, "the right of _lsq")?;
    if targets.columns != basis.columns {
        fail!(Length, "_lsq is given {} values to fit, but rows of {}", targets.columns, basis.columns);
    } else if basis.rows > basis.columns {
        fail!(Length, "{} values cannot settle {} coefficients", basis.columns, basis.rows);
    }
    let fitted = solve::least_squares(basis.floats(), targets.floats(), basis.columns)?.into();
    if single { Ok(Value::Vector(fitted)) } else { into_rows(fitted, basis.rows) }
}
