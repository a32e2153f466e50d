//! Random programs. None may panic, and each must give the same answer however it is computed.
//!
//! For a long search: `SEED=1000 ROUNDS=500 cargo test --release --test generated`.

#[path = "../common/mod.rs"]
mod common;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use common::{INPUT_MARK, Scratch};
use fastrand::Rng;
use kolumn::Interpreter;
use kolumn::console::help;
use regex::{Captures, Regex};

const PRELUDE: &str = include_str!("prelude.k");
/// The first is the plain way, which the others are held to.
const MODES: [&[&str]; 3] = [
    &["--fast-paths", "off", "--simd", "baseline"],
    &["-t", "1"],
    &["--fast-paths", "forced", "-t", "3", "--simd", "avx2"],
];
/// The lengths of the inputs, one a round, with how many statements to run on them.
const SIZES: [(usize, usize); 8] =
    [(9, 800), (70, 300), (0, 200), (1, 200), (300, 300), (5000, 100), (17, 500), (33, 500)];
/// Primitives that reach outside the workspace, run text, or tell how a query is run.
const LEFT_OUT: &str = "_exit _getenv _setenv _host _size read readwith write writewith plot explain . .: : :: _draw";

struct Grammar(HashMap<&'static str, Vec<String>>);

impl Grammar {
    fn new() -> Self {
        let mut rules = HashMap::<_, Vec<_>>::new();
        for rule in include_str!("grammar.txt").split("\n\n[").skip(1) {
            let (name, choices) = rule.split_once("]\n").unwrap();
            rules.insert(name, choices.lines().map(String::from).collect());
        }
        for topic in help::topics().filter(|topic| !LEFT_OUT.split(' ').any(|name| name == topic.name)) {
            let is_primitive =
                !topic.name.starts_with(|first: char| first.is_ascii_digit() || "\\/'{.".contains(first));
            let rule = match (topic.usage.matches(';').count(), topic.usage.starts_with(topic.name)) {
                _ if !is_primitive || topic.usage == topic.name || topic.usage.contains("...") => continue,
                _ if topic.usage.contains(" from ") || topic.name.starts_with(':') => continue,
                (2.., _) => "Other",
                (0, true) => "Monad",
                _ if topic.name.ends_with(':') => "Monad",
                _ => "Dyad",
            };
            rules.entry(rule).or_default().push(format!("({})", topic.name));
        }
        Self(rules)
    }

    fn expand(&self, rule: &str, random: &mut Rng) -> String {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new("<([A-Z][a-z]+)>").unwrap());
        let choice = random.choice(&self.0[rule]).unwrap();
        MENTION.replace_all(choice, |mention: &Captures| self.expand(&mention[1], random)).into()
    }
}

fn seeds() -> Range<usize> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("SEED", 0);
    first..first + setting("ROUNDS", 4)
}

/// Each line of input with its result. Only an error's name is kept, since its words may describe a part or the whole.
fn results(flags: &[&str], program: &str) -> Vec<String> {
    let transcript = Scratch::new().transcript(&[flags, &["-m", "300M"]].concat(), program);
    transcript
        .split(&format!("\n{INPUT_MARK}"))
        .map(|entry| entry.split(" error: ").next().unwrap().trim_end().into())
        .collect()
}

#[test]
fn every_mode_agrees_and_leaves_its_inputs_alone() {
    let grammar = Grammar::new();
    for seed in seeds() {
        let (random, (len, count)) = (&mut Rng::with_seed(seed as u64), SIZES[seed % SIZES.len()]);
        let statements: String = (0..count).map(|_| grammar.expand("Statement", random) + "\n").collect();
        let program = format!("n:{len}\n{PRELUDE}{statements}before~inputs[]\n");
        let [plain, others @ ..] = MODES.map(|flags| results(flags, &program));
        for (flags, other) in MODES[1..].iter().zip(others) {
            for (plain, other) in plain.iter().zip(&other) {
                let ran_out = plain.ends_with("wsfull") || other.ends_with("wsfull");
                assert!(ran_out || plain == other, "seed {seed}, n:{len}, {flags:?}\n{plain}\n{other}");
                assert!(!other.contains("\n(`broken"), "seed {seed}, n:{len}, {flags:?}\n{other}");
            }
            assert_eq!(other.last().unwrap(), "before~inputs[]\n1", "seed {seed}, {flags:?}");
        }
    }
}

/// Each source is the body of a lambda, which is compiled and never run.
#[test]
fn damaged_source_is_parsed_or_refused() {
    let (grammar, mut k) = (Grammar::new(), Interpreter::new());
    let examples: Vec<_> = help::topics().flat_map(|topic| topic.examples).map(|example| example.0).collect();
    let (mut parsed, mut refused) = (0, 0);
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed as u64);
        for _ in 0..2000 {
            let mut source = grammar.expand("Statement", random).into_bytes();
            let spare = random.choice(&examples).unwrap().bytes().chain(*b" \n\t/\\'\"`\0\xff").collect::<Vec<_>>();
            for _ in 0..random.usize(1..4) {
                let (old, new) = (short_span(source.len(), random), short_span(spare.len(), random));
                source.splice(old, spare[new].iter().copied());
            }
            let bytes: Vec<_> = source.into_iter().filter(|byte| !b"{}".contains(byte)).map(i64::from).collect();
            k.set("bytes", kolumn::Value::ints(&bytes).unwrap()).unwrap();
            match k.eval(r#"parse"{",(_ci bytes),"\n}""#) {
                Ok(_) => parsed += 1,
                Err(error) => refused += usize::from(error.report().starts_with(error.name())),
            }
        }
    }
    assert_eq!(parsed + refused, 2000 * seeds().len());
    assert!(parsed > refused / 20 && refused > parsed / 20, "{parsed} were parsed and {refused} refused");
}

fn short_span(len: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=len);
    start..len.min(start + random.usize(..6))
}
