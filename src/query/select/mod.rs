//! eval, select and update.
//!
//! A query is three adverbs: *over* its constraints, narrowing the rows (`filter`); *each* of its outputs; *each* of
//! its groups (`scope`). Parse trees are first bound to columns and values (`tree`). Whatever has a kernel goes to the
//! block executor (`native`, `summary`), and the rest is applied plainly, group by group if need be.

mod each;
mod explain;
mod filter;
mod native;
mod open;
mod read;
pub mod request;
mod scope;
mod summary;
pub mod tree;
mod write;

pub use each::{each_group, each_run};
pub use read::select;
pub use write::update;

use crate::value::{Call, Primitive, Role, Section};

pub static SECTIONS: &[Section] = &[Section { title: "Queries", primitives: WORDS }];

static WORDS: &[Primitive] = &[
    Primitive::new("select", Call::General(4, 6, select)).role(Role::Impure).help(
        "select[t;c;b;a], ?[t;c;b;a;n;o]",
        "The outputs a, by the keys b, of the rows of t that meet the constraints c; at most n, in the order o.",
        &[
            ("select[([]g:1 1 2;v:4 5 6);,(>;`v;4);`g;(+/;`v)]", "5 6"),
            ("exec sum v by g from([]g:1 1 2;v:4 5 6)", "9 6"),
        ],
    ),
    Primitive::new("update", Call::General(4, 4, update)).role(Role::Impure).help(
        "update[t;c;b;a], ![t;c;b;a]",
        "t with the outputs a written to the rows that meet c. Names for a delete columns, and none rows.",
        &[("update[([]v:4 5 6);,(>;`v;4);();.,(`v;(-:;`v))]`v", "4 -5 -6")],
    ),
    Primitive::new("eval", Call::General(2, 2, read::eval)).role(Role::Impure).help(
        "eval[t;e]",
        "The value of the parse tree e, whose symbols name the columns of t.",
        &[("eval[([]a:1 2;b:3 4);(+;`a;(*;`b;10))]", "31 42")],
    ),
    Primitive::new("explain", Call::General(1, 1, explain::explain)).role(Role::Impure).help(
        "explain x",
        "The steps of the query or view in the string x, each with how it runs and the rows it leaves. Nothing is changed.",
        &[("t:([]g:1 1 2;v:4 5 6);explain[\"select sum v by g from t where v>4\"]`rows", "3 2 2 2")],
    ),
    Primitive::new("fby", Call::General(2, 2, write::fby)).role(Role::Impure).help(
        "fby[(f;x);keys]",
        "For each item of x, f of the items with its key. In a template: (f;x) fby keys.",
        &[("fby[(max;4 9 6 1);`a`b`a`b]", "6 9 6 9")],
    ),
];
