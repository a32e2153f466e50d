//! Words that combine and change tables.

mod as_of;
mod insert;
mod join;
mod keys;
mod reshape;
mod rows;
mod stack;
mod survey;
mod timeline;
mod window_join;
mod write;

pub use keys::key_names;
pub use write::write_rows;

use crate::error::{Result, fail};
use crate::value::{Call, Change, Dict, Host, Primitive, Role, Section, Sym, Value};
use join::Keep;

pub static SECTIONS: &[Section] = &[
    Section { title: "Changing tables", primitives: CHANGING },
    Section { title: "Joins", primitives: JOINS },
    Section { title: "Arranging and describing tables", primitives: ARRANGING },
];

static CHANGING: &[Primitive] = &[
    Primitive::new("insert", Call::General(2, 2, insert::insert)).role(Role::Impure).help(
        "insert[t;rows]",
        "Appends a row, a list of columns, a dictionary, a list of those, or a table. Given a name, it works in place.",
        &[("insert[([]a:1 2;b:`x`y);(3;`z)]`b", "`x `y `z"), ("t:([]a:1 2;b:`x`y);insert[`t;.,(`b;`z)];t.a", "1 2 0N")],
    ),
    Primitive::new("upsert", Call::General(3, 3, insert::upsert)).role(Role::Impure).help(
        "upsert[t;n;rows]",
        "As insert, but a row whose first n columns are already there updates that row.",
        &[("upsert[([]a:1 2;b:`x`y);1;(2 3;`p`q)]`b", "`x `p `q")],
    ),
];

static JOINS: &[Primitive] = &[
    Primitive::new("ij", Call::General(3, 3, |_, x| join::join(Keep::Matches, x))).help(
        "ij[keys;t;u]",
        "Inner join: each row of t with each row of u that has its keys. keys may map t's names to u's.",
        &[("ij[`k;([]k:1 2 3);([]k:3 1;v:`c`a)]`v", "`a `c")],
    ),
    Primitive::new("lj", Call::General(3, 3, |_, x| join::join(Keep::Left, x))).help(
        "lj[keys;t;u]",
        "Left join: as ij, keeping the rows of t that match nothing.",
        &[("lj[`k;([]k:1 2 3);([]k:3 1;v:30 10)]`v", "10 0N 30")],
    ),
    Primitive::new("oj", Call::General(3, 3, |_, x| join::join(Keep::Both, x))).help(
        "oj[keys;t;u]",
        "Full join: as lj, then the rows of u that match nothing.",
        &[("oj[`k;([]k:1 2);([]k:3 1;v:30 10)]`k", "1 2 3")],
    ),
    Primitive::new("aj", Call::General(3, 3, |_, x| as_of::as_of_join(x))).help(
        "aj[keys;t;u]",
        "As-of join: each row of t with the row of u that has its leading keys, and the latest last key up to its own.",
        &[("aj[`at;([]at:1 5 9);([]at:8 2;v:80 20)]`v", "0N 20 80")],
    ),
    Primitive::new("wj", Call::General(5, 5, window_join::window_join)).role(Role::Impure).help(
        "wj[(lo;hi);keys;t;u;a]",
        "Window join: for each row of t, the aggregates a over the rows of u whose last key is from lo to hi past its own.",
        &[("wj[-2 0;`at;([]at:3 9);([]at:1 2 4;v:10 20 40);.,(`s;(sum;`v))]`s", "30 0")],
    ),
    Primitive::dyad("uj", stack::union_join).help(
        "uj[t;u]",
        "The rows of t, then those of u, with the columns of both.",
        &[("uj[([]a:1 2);([]a:3 4;b:5 6)]`b", "0N 0N 5 6")],
    ),
    Primitive::new("merge", Call::General(3, 3, |_, x| join::merge(x))).help(
        "merge[keys;t;u]",
        "A full join that folds columns of one name: a null yields, and differing values become text joined by a semicolon.",
        &[("merge[`k;([]k:1 2;v:10 0N);([]k:2 3;v:20 30)]`v", "10 20 30")],
    ),
];

static ARRANGING: &[Primitive] = &[
    Primitive::new("xasc", Call::General(2, 2, |host, x| reshape::sort(host, x, false))).role(Role::Impure).help(
        "xasc[names;t]",
        "The rows in ascending order of these columns, nulls last. Ties keep their order.",
        &[("xasc[`a;([]a:2 0N 1)]`a", "1 2 0N")],
    ),
    Primitive::new("xdesc", Call::General(2, 2, |host, x| reshape::sort(host, x, true))).role(Role::Impure).help(
        "xdesc[names;t]",
        "As xasc, in descending order.",
        &[("xdesc[`a;([]a:1 0N 2)]`a", "2 1 0N")],
    ),
    Primitive::dyad("xcol", reshape::rename).help(
        "xcol[names;t]",
        "Renames the first columns; or, given a dictionary from old names to new, those columns.",
        &[("!xcol[`id;([]a:1 2;b:3 4)]", "`id `b"), ("!xcol[.,(`b;`size);([]a:1 2;b:3 4)]", "`a `size")],
    ),
    Primitive::monad("ungroup", reshape::ungroup).help(
        "ungroup t",
        "A row for each item of the nested columns. Other cells, strings among them, are repeated.",
        &[("ungroup[([]g:`a`b;v:(1 2;,3))]`g", "`a `a `b")],
    ),
    Primitive::new("pivot", Call::General(4, 4, |_, x| reshape::pivot(x))).help(
        "pivot[t;rows;across;value]",
        "A row for each key in rows and a column for each value of across, holding the cells of value.",
        &[("pivot[([]r:1 1 2;c:`x`y`x;v:10 20 30);`r;`c;`v]`y", "20 0N")],
    ),
    Primitive::monad("meta", survey::meta).help(
        "meta t",
        "A table of the name, the type and the number of nulls of each column.",
        &[("meta[([]a:1 0N;b:(\"ab\";\"cd\"))]`type", "`int `string")],
    ),
    Primitive::monad("pure", survey::pure).help(
        "pure x",
        "Whether x is a typed vector, or a table whose columns are all typed vectors or lists of strings.",
        &[("pure 1 2 3", "1"), ("pure(1;`a)", "0")],
    ),
];

/// Lets `edit` change a table and gives it; or, given a table's name, changes that global and gives the name.
fn edit(
    host: &mut dyn Host,
    target: &mut Value,
    edit: &mut dyn FnMut(&mut Dict, bool) -> Result<Change>,
) -> Result<Value> {
    match target {
        Value::Symbol(name) => host.edit_table(*name, edit)?,
        Value::Dict(table) => drop(edit(table, false)?),
        other => fail!(Type, "a table or its name is needed, not {}", other.describe()),
    }
    Ok(std::mem::take(target))
}

/// The names in an argument that must be a symbol or a list of them.
fn names(value: &Value, role: &str) -> Result<Vec<Sym>> {
    match value.as_symbols() {
        Some(names) => Ok(names),
        None => fail!(Type, "{role} must be column names, as symbols, not {}", value.describe()),
    }
}
