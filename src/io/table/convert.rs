//! The options `columns` and `types`, for a table that already has types.

use super::about_column;
use super::cells::{Cell, Cells};
use super::column::{Column, Piece};
use super::number::Number;
use super::options::{Options, Selected, Type};
use super::reading::Reading;
use crate::error::{Result, error, fail};
use crate::io::text::excerpt;
use crate::runtime::memory;
use crate::value::{Dict, Kind, NULL, Sym, Value};

pub fn select(table: &Dict, options: &Options) -> Result<Dict> {
    let (names, columns): (Vec<Sym>, Vec<&Value>) = table.iter().unzip();
    let pick = |selected: Selected| Ok((selected.name, as_selected(columns[selected.position], &selected, options)?));
    options.select(&names)?.into_iter().map(pick).collect()
}

/// A column in the type asked of it. Its cells are read from their text, just as they would be from CSV.
pub fn as_selected(column: &Value, selected: &Selected, options: &Options) -> Result<Value> {
    match selected.wanted {
        Some(wanted) if column.kind().is_none_or(|kind| *wanted != Type::Of(kind)) => {
            about_column(selected.name, || reread(column, wanted, options))
        }
        _ => Ok(column.clone()),
    }
}

fn reread(column: &Value, wanted: &Type, options: &Options) -> Result<Value> {
    let cells = Cells::of(column)?;
    memory::reserve::<[Cell; 3]>(column.count())?;
    let spell = |row| {
        let mut text = Vec::new();
        cells.get(row).write(&mut text);
        text
    };
    let texts: Vec<Vec<u8>> = (0..column.count()).map(spell).collect();
    let (mut furthest, mut fitting) = (0, Vec::new());
    for reading in Reading::candidates(Some(wanted), options) {
        match piece(&texts, reading, options) {
            Ok(piece) => fitting.push((reading, piece)),
            Err(row) => furthest = furthest.max(row),
        }
    }
    match fitting.as_slice() {
        [] => fail!(Type, "{} in row {furthest} is not {}", excerpt(&texts[furthest]), wanted.describe()),
        [(Reading::Time(..), Piece::Ints(one)), (_, Piece::Ints(other))] if one != other => {
            Err(error!(Domain, "it can be read in two ways").with_hint("give a format such as \"%d/%m/%Y\""))
        }
        [(reading, piece), ..] => {
            let mut column = Column::new(texts.len())?;
            column.push(piece)?;
            column.finish(reading.unit())
        }
    }
}

/// Some cells as one reading has them, or else the position of the first that does not fit it.
fn piece(texts: &[impl AsRef<[u8]>], reading: Reading, options: &Options) -> Result<Piece, usize> {
    let numbers = texts.iter().map(AsRef::as_ref).enumerate().map(|(row, text)| match options.is_null(text) {
        true => Ok(Number::Int(NULL)),
        false => reading.read(text).ok_or(row),
    });
    let int = |number| if let Number::Int(int) = number { int } else { NULL };
    Ok(match reading {
        Reading::Symbol => Piece::Symbols(Sym::new_all(texts)),
        Reading::String => Piece::strings(texts.iter()),
        Reading::Number(_, Some(Kind::Float)) => {
            Piece::Floats(numbers.map(|n| n.map(Number::as_float)).collect::<Result<_, _>>()?)
        }
        _ => Piece::Ints(numbers.map(|number| number.map(int)).collect::<Result<_, _>>()?),
    })
}
