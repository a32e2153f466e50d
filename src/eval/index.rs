//! Indexing in depth: `x[i;j]`, `x . path`.

use super::walk::Arguments;
use super::{Interpreter, tree};
use crate::error::{Result, fail};
use crate::runtime::{deeper, tuning};
use crate::value::{Dict, Host, Kind, Sym, Value};
use crate::verb::list::select;

impl Interpreter {
    /// What `path` reaches in `whole`. A function on the way is applied to the rest of it.
    pub(super) fn index(&mut self, whole: &Value, path: &[Value]) -> Result<Value> {
        let [first, rest @ ..] = path else { return Ok(whole.clone()) };
        if let (Value::List(list), [columns]) = (whole, rest)
            && let Some(matrix) = list.runs().filter(|_| tuning::pays(0, 0))
            && let Some(cells) = select::cells(matrix, first, columns)?
        {
            return Ok(cells);
        }
        deeper(|| match (whole, first) {
            (Value::Func(_), _) => self.apply(whole, &mut path.iter().cloned().collect::<Arguments>()),
            (Value::Nil, Value::Symbol(_)) => Ok(Value::Nil),
            (Value::Nil, _) if rest.is_empty() => Ok(first.clone()),
            (Value::Nil, _) => Value::list(path.to_vec()),
            (Value::Dict(dict), Value::Symbol(key)) => self.index(&entry(dict, *key), rest),
            (Value::Dict(dict), _) if let Some(text) = first.as_text() => {
                let value = self.execute_within(dict, text)?;
                self.index(&value, rest)
            }
            (Value::Dict(dict), _) if first.as_primitive().is_some_and(|verb| verb.name == ".") => {
                let all = dict.entries().values().map(|entry| entry.attributes.clone().map_or(Value::Nil, Value::Dict));
                self.index_each(&Value::list(all.collect())?, rest)
            }
            // Rows of a table are a dictionary still, and the next index picks their columns.
            (Value::Dict(_), _) if first.kind() == Some(Kind::Int) => self.index(&select::index(whole, first)?, rest),
            (Value::Dict(_), Value::Vector(_) | Value::List(_))
            | (Value::List(_), Value::Vector(_) | Value::List(_))
                if !rest.is_empty() || whole.is_atom() =>
            {
                let mut path: Arguments = path.iter().cloned().collect();
                Value::build(first.count(), |position| {
                    path[0] = first.item(position);
                    self.index(whole, &path)
                })
            }
            (Value::Vector(_), _) if !rest.is_empty() && first.count() > 0 && whole.count() > 0 => {
                select::index(whole, first)?;
                fail!(Rank, "{} takes one index, not {}", whole.describe(), path.len())
            }
            _ if rest.is_empty() => select::index(whole, first),
            (_, Value::Int(_)) => self.index(&select::index(whole, first)?, rest),
            _ => self.index_each(&select::index(whole, first)?, rest),
        })
    }

    fn index_each(&mut self, list: &Value, path: &[Value]) -> Result<Value> {
        Value::build(list.count(), |position| self.index(&list.item(position), path))
    }
}

/// The value of a key, which may be a path or name attributes; nil if there is none.
fn entry(dict: &Dict, key: Sym) -> Value {
    let found = dict.get(key).cloned();
    found.or_else(|| tree::follow(dict.clone().into(), &tree::path_in(dict, key)?)).unwrap_or_default()
}
