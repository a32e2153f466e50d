//! Writes a table as records, and any other value as the document that reads back as it.

use jiter::JsonWriter;

use super::check_depth;
use crate::error::{Result, error, fail};
use crate::io::sink::Sink;
use crate::io::table::cells::{self, Cell, Cells};
use crate::io::table::format::Format;
use crate::io::table::options::Options;
use crate::io::text::as_utf8;
use crate::runtime::{attention, deeper, memory};
use crate::value::{Dict, Kind, Sym, Value};

pub fn write(sink: &mut Sink, value: &Value, options: &Options, format: Format) -> Result<()> {
    if options.encoding.is_some_and(|encoding| encoding != encoding_rs::UTF_8) {
        fail!(Domain, "JSON is written in UTF-8");
    }
    let lines = format == Format::JsonLines;
    if !options.nested && matches!(value, Value::Dict(table) if is_records(table)) {
        let (table, rows) = cells::chosen(value, options)?;
        return records(sink, &table, rows, lines);
    }
    let is_split = lines && value.as_text().is_none();
    (0..if is_split { value.count() } else { 1 }).try_for_each(|index| {
        let mut out = Vec::new();
        document(&if is_split { value.item(index) } else { value.clone() }, 0, &mut out)?;
        out.push(b'\n');
        sink.write(&out)
    })
}

/// An object whose values happen to be equally long looks like a table, but no table that was read holds a string as
/// a column, or a dictionary as a cell.
fn is_records(table: &Dict) -> bool {
    let is_column = |column: &Value| match column {
        Value::List(list) => list.runs().is_some() || !list.items().iter().any(|cell| matches!(cell, Value::Dict(_))),
        other => other.kind() != Some(Kind::Char),
    };
    table.rows().is_some() && table.values().all(is_column)
}

enum Field<'a> {
    Flat(Cells<'a>),
    /// The JSON of each cell.
    Nested(Vec<Vec<u8>>),
}

fn records(sink: &mut Sink, table: &Dict, rows: usize, lines: bool) -> Result<()> {
    let spell = |value: Value| {
        let mut out = Vec::new();
        document(&value, 2, &mut out).map(|()| out)
    };
    let fields = cells::each_column(table, |column| match Cells::of(column) {
        Ok(cells) => Ok(Field::Flat(cells)),
        Err(_) => column.iter().map(spell).collect::<Result<_>>().map(Field::Nested),
    })?;
    let key = |(position, name): (usize, Sym)| {
        let mut key = vec![if position == 0 { b'{' } else { b',' }];
        string(name.bytes(), &mut key)?;
        key.push(b':');
        Ok(key)
    };
    let keys = table.keys().enumerate().map(key).collect::<Result<Vec<_>>>()?;
    let flat_size = |field: &Field| if let Field::Flat(cells) = field { cells.usual_size(rows) } else { 0 };
    let blocks = cells::blocks(rows, keys.iter().map(Vec::len).chain(fields.iter().map(flat_size)).sum());
    let [start, between, end]: [&[u8]; 3] = match (lines, rows) {
        (true, _) => [b"", b"}\n", b"}\n"],
        (false, 0) => [b"[]\n", b"", b""],
        (false, _) => [b"[", b"},\n", b"}]\n"],
    };
    sink.write(start)?;
    sink.write_blocks(blocks.len(), &|index| {
        let mut out = Vec::new();
        for row in blocks[index].clone() {
            for (key, field) in keys.iter().zip(&fields) {
                out.extend_from_slice(key);
                match field {
                    Field::Flat(cells) => scalar(cells.get(row), &mut out)?,
                    Field::Nested(spelled) => out.extend_from_slice(&spelled[row]),
                }
            }
            out.extend_from_slice(if row + 1 < rows { between } else { end });
        }
        Ok(out)
    })
}

fn document(value: &Value, depth: usize, out: &mut Vec<u8>) -> Result<()> {
    attention::poll()?;
    check_depth(depth)?;
    memory::grow(out, 1)?;
    let mut enclose = |brackets: &[u8; 2], items: &mut dyn Iterator<Item = (Option<Sym>, Value)>| {
        out.push(brackets[0]);
        for (index, (key, item)) in items.enumerate() {
            out.extend((index > 0).then_some(b','));
            if let Some(key) = key {
                string(key.bytes(), out)?;
                out.push(b':');
            }
            deeper(|| document(&item, depth + 1, out))?;
        }
        out.push(brackets[1]);
        Ok(())
    };
    match (value, Cell::of(value)) {
        (Value::Dict(dict), _) => enclose(b"{}", &mut dict.iter().map(|(key, item)| (Some(key), item.clone()))),
        (Value::Func(_), _) => fail!(Type, "JSON cannot hold a function"),
        (_, None) => enclose(b"[]", &mut value.iter().map(|item| (None, item))),
        (Value::Symbol(symbol), _) => string(symbol.bytes(), out),
        (_, Some(cell)) => scalar(cell, out),
    }
}

fn scalar(cell: Cell, out: &mut Vec<u8>) -> Result<()> {
    match cell {
        Cell::Text(text) => string(text, out)?,
        Cell::Time(..) => {
            out.push(b'"');
            cell.write(out);
            out.push(b'"');
        }
        Cell::Null => out.extend_from_slice(b"null"),
        Cell::Float(float) if float.is_infinite() => out.extend_from_slice(b"null"),
        number => number.write(out),
    }
    Ok(())
}

fn string(text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let mut writer = JsonWriter::new(out);
    writer.write_str(as_utf8(text)?).map_err(|refusal| error!(Wsfull, "{refusal}"))?;
    writer.finish();
    Ok(())
}
