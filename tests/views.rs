//! Random views are driven through random changes, and each step is compared with a fresh run of the query.

use fastrand::Rng;
use kolumn::{Interpreter, Value};

/// `t` and `u` are the tables, `w` is a view over `t`, and `cut` and `scale` are globals.
const SETUP: &str = "cut:3; scale:{x*2}; w::select s:sum n,m:max x by k from t
sorted:{x@<+x[]}
agree:{[a;b;ordered] if[~(!a)~!b;:0]; if[~(4::'a[])~4::'b[];:0]; if[~(count a)=count b;:0]; if[0=count a;:1]
  if[~ordered;a:sorted a;b:sorted b]
  &/{:[-2=4:x;&/(x=y)|(~null[x]|null y)&1e-9>_abs x-y;x~y]}'[a[];b[]]}";

const SOURCES: &[&str] = &[
    "t",
    "t",
    "ij[`k;t;u]",
    "lj[`k;t;u]",
    "lj[`k`g;t;u]",
    "ij[`k;t;t]",
    "ij[`k;u;t]",
    "lj[`k;ij[`g;t;u];w]",
    "lj[`k;t;select c:count i by k from t where n>1]",
    "(select k,g,n:n+1,x,d from t where n<8)",
    "(update x:x*n from t)",
];
const CONSTRAINTS: &[&str] = &["n>cut", "g in`a`b", "not null x", "k<>2", "x within -1 2.0", "4<scale n", "k in u.k"];
const KEYS: &[&str] = &["g", "k", "g,k", "b:2 xbar n", "d", "x"];
const AGGREGATES: &[&str] = &[
    "count i",
    "sum n",
    "sum x",
    "+/n",
    "avg x",
    "avg n",
    "n wsum x",
    "k wavg x",
    "var x",
    "dev n",
    "svar n",
    "min n",
    "max x",
    "max d",
    "&/n",
    "count distinct g",
    "(max n)-min n",
    "{(+/x)%#x}k",
    "sum scale n",
];
const ROW_WISE: &[&str] = &["k", "g", "n*x", "scale n", "d+1", "?[n>4;`hi;`lo]", "0 fill n"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A query, and whether its rows have an order.
fn query(random: &mut Rng) -> (String, bool) {
    if random.u8(..10) == 0 {
        return (
            pick(random, &["select from w where s>5", "select sum s,max m from w", "select c:count i by s from w"])
                .into(),
            false,
        );
    }
    let choices = if random.u8(..4) == 0 { ROW_WISE } else { AGGREGATES };
    let outputs: Vec<_> =
        (0..random.usize(1..4)).map(|number| format!("o{number}:{}", pick(random, choices))).collect();
    let mut text = format!("select {}", outputs.join(","));
    if choices == AGGREGATES && random.u8(..5) > 0 {
        text += &format!(" by {}", pick(random, KEYS));
    }
    text += &format!(" from {}", pick(random, SOURCES));
    if random.bool() {
        text += &format!(" where {}", pick(random, CONSTRAINTS));
    }
    // Floats that differ only by rounding could order either way.
    let ordered = random.u8(..3) == 0 && !["var", "dev", "avg", "%"].iter().any(|rounds| outputs[0].contains(rounds));
    if ordered {
        text += pick(random, &[" order by o0", " order by o0 desc limit 2", " order by o0 limit 1 2", " limit 3"]);
    }
    (text, ordered)
}

/// `count` rows for `t` or `u`, as a list of columns.
fn rows(random: &mut Rng, table: &str, count: usize) -> String {
    let mut column = |cells: &[&str]| {
        let cells: Vec<_> = (0..count).map(|_| pick(random, cells)).collect();
        format!("(),({})", cells.join(";"))
    };
    let shared = [
        column(&["1", "2", "3", "4", "0N"]),
        column(&["`a", "`b", "`c", "`"]),
        column(&["0", "1", "5", "9", "300", "0N"]),
    ];
    match table {
        "t" => format!(
            "({};{};{})",
            shared.join(";"),
            column(&["0.5", "-1.25", "2.0", "7.0", "0n"]),
            column(&["2024.01.01", "2024.03.05", "0Nd"])
        ),
        _ => format!("({};{};{})", shared[0], shared[1], column(&["1.5", "4.0", "0n"])),
    }
}

fn change(random: &mut Rng) -> String {
    let (table, count, key) = (pick(random, &["t", "t", "u"]), random.usize(1..4), random.u8(1..5));
    match random.u8(..20) {
        0..2 => format!("insert[`{table};*:'{}]", rows(random, table, 1)),
        2..4 => format!("upsert[`{table};{};*:'{}]", random.u8(1..3), rows(random, table, 1)),
        4..8 => format!("insert[`{table};{}]", rows(random, table, count)),
        8..11 => format!("upsert[`{table};2;{}]", rows(random, table, count)),
        11..13 => format!("delete from `{table} where k={key},i<6"),
        13 => "delete from `t where x=max x".into(),
        14..16 => format!("update g:`b from `{table} where k={key}"),
        16 => format!("update n:n+1,k:{key} from `t where g=`a"),
        17 => "@[.:;\"update n:`oops from `t where k=1\";:]".into(),
        _ => pick(
            random,
            &["cut+:1", "scale:{x+3}", "t:select from t where i<5", "if[count t;t.n[0]:4]", "update n:n+1 from `t"],
        )
        .into(),
    }
}

fn check(seed: u64) -> bool {
    let (mut random, mut k, mut history) = (Rng::with_seed(seed), Interpreter::new(), String::new());
    let mut run = |source: String| {
        history += &format!("{source}\n");
        (k.eval(&source).unwrap_or_else(|error| panic!("{error} after\n{history}")), history.clone())
    };
    let (text, ordered) = query(&mut random);
    run(format!("t:`k`g`n`x`d!{}\nu:`k`g`p!{}", rows(&mut random, "t", 8), rows(&mut random, "u", 3)));
    run(format!("{SETUP}\nv::{text}"));
    let (how, _) = run("*explain[\"v\"]`how".into());
    for _ in 0..25 {
        run(change(&mut random));
        if random.u8(..3) > 0 {
            let (same, history) = run(format!("agree[v;{text};{}]", u8::from(ordered)));
            std::assert_matches!(same, Value::Int(1), "the view is wrong after\n{history}");
        }
    }
    how.as_text().is_some_and(|how| how.starts_with(b"incremental"))
}

#[test]
fn views_agree_with_their_queries() {
    let cases = std::env::var("CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(200);
    let incremental = (0..cases).filter(|&seed| check(seed)).count();
    assert_eq!(incremental as u64, cases, "every one of these queries is in the incremental subset");
}
