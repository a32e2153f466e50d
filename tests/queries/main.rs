//! Seeded random queries, which must give one answer however they are run.
//!
//! `SEEDS=100..900 cargo test --test queries` tries other seeds, or more, and `ROWS=300000` another size of table.

#[path = "../common/mod.rs"]
mod common;
mod random;

use std::ops::Range;

use common::{INPUT_MARK, Scratch, project_path};
use random::Random;

const QUERIES: usize = 20;
const SMALL: &[usize] = &[0, 1, 2, 5, 9, 20, 63, 64, 65, 130, 200];
/// Past the sizes at which fusion, and then threads, start by themselves.
const LARGE: &[usize] = &[4100, 70_000];

/// `answer x` is text that shows types, but not a float's last digits. The odd offset keeps floats off rounding's ties.
const ANSWER: &str =
    "rounded:{:[5=4:x;(!x;_f'x[]);0=4:x;_f'x;2=_abs 4:x;round[5;x+0.123456789];x]};answer:{5:rounded x}";
/// [`ANSWER`] for long lists: their length, a sample, and a weighted sum of their numbers or of their grade.
const BRIEF_ANSWER: &str = "numbers:{:[-1=4:x;fill[0;x];-2=4:x;_f@_ 1e3*0.123456789+1e6&-1e6|fill[0.0;x];<x]}
weigh:{(#x;x@&0=(!#x)!1+_(#x)%9;+/(numbers x)*1+(!#x)!97)}
brief:{:[5=4:x;(!x;_f'x[]);@x;x;4:x;weigh x;0=#x;x;5=4:*x;_f'x;&/@:'x;weigh@4::'x;(weigh@#:'x;_f@,/x)]}
answer:{5:rounded brief x}";
/// `answer x` shows every digit.
const EXACT_ANSWER: &str = "\\p 0\nanswer:{5:x}";

/// One way to run queries: the options of `k`, and source to run first.
struct Way<'a>(&'a [&'a str], &'a str);

/// What `k` prints for each query; for an error, its name.
fn answers(way: &Way, tables: &str, queries: &[String]) -> Vec<String> {
    let lines: String = queries.iter().map(|query| format!("answer {{{query}}}[]\n")).collect();
    let transcript = Scratch::new().transcript(way.0, &format!("{}\n{tables}\n{lines}", way.1));
    let start = format!("\n{INPUT_MARK}answer {{");
    let mut parts = transcript.split(&start);
    let setup = parts.next().unwrap();
    assert!(setup.lines().all(|line| line.starts_with(INPUT_MARK)), "the tables were not made:\n{setup}");
    let printed = parts.map(|part| part.split_once('\n').map_or("", |(_, printed)| printed));
    printed.map(|text| text.split_once(" error").map_or(text, |(name, _)| name).trim_end().into()).collect()
}

/// Describes each query whose answers differ.
fn differences(tables: &str, queries: &[String], expected: &[String], actual: &[String]) -> Vec<String> {
    assert_eq!((expected.len(), actual.len()), (queries.len(), queries.len()));
    let answered = expected.iter().filter(|answer| answer.starts_with(['"', ','])).count();
    assert!(answered * 3 > queries.len(), "most queries fail:\n{tables}\n{queries:#?}\n{expected:#?}");
    let differing = queries.iter().zip(expected.iter().zip(actual)).filter(|(_, (one, other))| one != other);
    let describe = |(query, (one, other)): (&String, (&String, &String))| {
        let start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(40);
        format!("{tables}\n  query    {query}\n  expected {:.140}\n  got      {:.140}", &one[start..], &other[start..])
    };
    differing.map(describe).collect()
}

/// Runs `check` on each seed, or on those in `$SEEDS`, and fails with all the faults that it finds.
fn for_seeds(seeds: Range<u64>, check: impl Fn(u64) -> Vec<String>) {
    let asked = std::env::var("SEEDS").ok().map(|range| {
        let (start, end) = range.split_once("..").expect("SEEDS is a range such as 0..100");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let faults: Vec<_> = asked.unwrap_or(seeds).flat_map(check).collect();
    assert!(faults.is_empty(), "{} faults\n{}", faults.len(), faults.join("\n"));
}

fn tables(random: &mut Random, seed: u64, sizes: &[usize]) -> String {
    let asked = std::env::var("ROWS").ok().map(|rows| rows.parse().expect("ROWS is a count"));
    let (rows, others) = (asked.unwrap_or(sizes[seed as usize % sizes.len()]), random.pick(SMALL));
    let others = if asked.is_some() { random.pick(&[others, rows]) } else { others };
    let (t, u, outside) = (random.table("t", rows), random.table("u", others), random.column('i', rows));
    format!("\\r {}\n{t};{u};outside:{outside}", seed + 1)
}

/// Checks that every way agrees with the first.
fn agree(ways: &[Way], tables: &str, queries: &[String]) -> Vec<String> {
    let expected = answers(&ways[0], tables, queries);
    ways[1..].iter().flat_map(|way| differences(tables, queries, &expected, &answers(way, tables, queries))).collect()
}

const PLAINLY: Way = Way(&["--fast-paths", "off"], ANSWER);
const USUALLY: Way = Way(&[], ANSWER);
const FORCED: Way = Way(&["--fast-paths", "forced"], ANSWER);

#[test]
fn built_ins_agree_with_their_statement_in_k() {
    // The statement in k leaves the types of empty columns open.
    let untyped = format!("{ANSWER};answer:{{5:rounded(!x)!{{:[#x;x;()]}}'x[]}}");
    let library = std::fs::read_to_string(project_path("k/lib/select.k")).unwrap().replace("\n\n", "\n");
    let stated = format!("{library}{untyped};select:.plain.select;update:.plain.update");
    for_seeds(0..10, |seed| {
        let mut random = Random::new(seed, true);
        let tables = tables(&mut random, seed, &SMALL[1..]);
        let queries: Vec<_> = (0..QUERIES).map(|_| random.query().functional()).collect();
        agree(&[Way(&[], &stated), Way(&[], &untyped)], &tables, &queries)
    });
}

#[test]
fn templates_agree_with_functional_forms() {
    for_seeds(0..11, |seed| {
        let mut random = Random::new(seed, false);
        let tables = tables(&mut random, seed, SMALL);
        let (templates, forms): (Vec<_>, Vec<_>) =
            (0..QUERIES).map(|_| random.query()).map(|query| (query.template(), query.functional())).unzip();
        differences(&tables, &templates, &answers(&USUALLY, &tables, &forms), &answers(&USUALLY, &tables, &templates))
    });
}

#[test]
fn fast_paths_change_no_query() {
    for_seeds(0..11, |seed| {
        let mut random = Random::new(seed, false);
        let tables = tables(&mut random, seed, SMALL);
        let queries: Vec<_> = (0..QUERIES).map(|_| random.query().template()).collect();
        agree(&[PLAINLY, USUALLY, FORCED], &tables, &queries)
    });
}

#[test]
fn fast_paths_change_no_join() {
    for_seeds(0..11, |seed| {
        let mut random = Random::new(seed, false);
        let tables = tables(&mut random, seed, SMALL);
        let queries: Vec<_> = (0..QUERIES / 2).map(|_| random.combination()).collect();
        agree(&[PLAINLY, USUALLY, FORCED], &tables, &queries)
    });
}

#[test]
fn fast_paths_change_no_each() {
    for_seeds(0..11, |seed| {
        let mut random = Random::new(seed, false);
        let tables = tables(&mut random, seed, &SMALL[1..]);
        let queries: Vec<_> = (0..QUERIES).map(|_| random.each()).collect();
        agree(&[PLAINLY, USUALLY, FORCED], &tables, &queries)
    });
}

/// Checks what `queries` makes on large tables: plainly, usually, and on one thread.
fn agree_when_large(seeds: Range<u64>, queries: impl Fn(&mut Random) -> Vec<String>) {
    let setup = format!("{ANSWER}\n{BRIEF_ANSWER}");
    for_seeds(seeds, |seed| {
        let mut random = Random::new(seed, false);
        let tables = tables(&mut random, seed, LARGE);
        let ways = [Way(PLAINLY.0, &setup), Way(&[], &setup), Way(&["--threads", "1"], &setup)];
        agree(&ways, &tables, &queries(&mut random))
    });
}

#[test]
fn fast_paths_change_no_large_query() {
    agree_when_large(0..2, |random| (0..QUERIES / 5).map(|_| random.query().template()).collect());
}

#[test]
fn fast_paths_change_no_large_join_or_each() {
    agree_when_large(0..1, |random| (0..2).flat_map(|_| [random.each(), random.combination()]).collect());
}

#[test]
fn threads_and_instructions_change_no_digit() {
    for_seeds(0..2, |seed| {
        let mut random = Random::new(seed, false);
        // Thirds and sevenths make the order of a sum show.
        let tables = tables(&mut random, seed, &[300, 700]) + ";t.f1%:3;t.f2%:7";
        let queries: Vec<_> = (0..QUERIES).map(|_| random.query().template()).collect();
        let ways = [
            Way(&["--fast-paths", "forced", "--threads", "1"], EXACT_ANSWER),
            Way(&["--fast-paths", "forced", "--threads", "3", "--simd", "baseline"], EXACT_ANSWER),
        ];
        agree(&ways, &tables, &queries)
    });
}

#[test]
fn bags_obey_their_laws() {
    let laws = project_path("tests/queries/bag_laws.k");
    let outcome = Scratch::new().run(&[laws.to_str().unwrap()], "");
    assert_eq!((outcome.err.as_str(), outcome.out.as_str()), ("", "\"all laws hold\"\n"));
}
