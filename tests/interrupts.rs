//! Ctrl-C stops whatever is slow, and leaves each variable as it was before a write or after it.
//!
//! An interrupt reaches the whole process, so this program has one test.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use kolumn::{ErrorKind, FastPaths, Interpreter, Tuning};

#[global_allocator]
static ALLOCATOR: kolumn::Allocator = kolumn::Allocator;

/// A computation that outlasts its interrupt by this much is not polling.
const PATIENCE: Duration = Duration::from_secs(30);

const DATA: &str = r#"tree:100{(x;x)}/1;text:3000000#"a";square:1500 1500#0.5+!7;wide:1000000#,text"#;

/// Each would take seconds at the least.
const SLOW: &[&str] = &[
    "while[1;]",
    "do[0I;]",
    "{x+1}/0",
    "0I{x}/1",
    "{1}{x}/1",
    "{:[x;_f[x-1]+_f x-1;0]}60",
    "@[{while[1;]};0;:]",
    r#". "while[1;]""#,
    "\\t:1000000000000 1",
    "tree+1",
    "$tree",
    "5:tree",
    "_bd tree",
    "10 _vs tree",
    r#"text _ss(100000#"?"),"b""#,
    r#"like[text;"*",(100000#"?"),"b*"]"#,
    r#"like[wide;"*b*"]"#,
    r#"extract["b";wide]"#,
    r#"ssr[wide;"a";""]"#,
    "100 _mul[square]/square",
    "exec {while[1;]}a by a from([]a:1 2)",
];

const TABLES: &str = "v:n#0;m:(n,2)#0;t:([]k:!n;a:v;b:v);more:t;s::select sum a,sum b from t;aliases:(v;m;t)";

/// A write, and what holds whenever no write is half done.
const WRITES: &[(&str, &str)] = &[
    ("v+:1", "(n,1)~(#v),#?v"),
    ("v[!n]+:1000", "(n,1)~(#v),#?v"),
    ("v[]:0.5+*v", "(n,1)~(#v),#?v"),
    ("@[`v;!n;{x+1}]", "(n,1)~(#v),#?v"),
    ("v,:!n", "~(#v)!n"),
    ("m[;1]+:1", "(n,1)~(#m),#?m"),
    ("insert[`t;more]", "(~(#t.k)!n)&1=#?#:'t[]"),
    ("update a:a+1,b:b+1 from`t where k>-1", "(t.a~t.b)&1=#?t.a"),
    ("upsert[`t;1;update a:a+1,b:b+1 from t];s", "(t.a~t.b)&(1=#?t.a)&s~select sum a,sum b from t"),
    ("insert[`t;more];delete from`t where i<n;s", "(~(#t.k)!n)&s~select sum a,sum b from t"),
];

fn interrupt_after(delay: Duration, k: &mut Interpreter, source: &str) {
    let (stopped, awaited) = mpsc::channel();
    let result = thread::scope(|scope| {
        scope.spawn(move || {
            thread::sleep(delay);
            kolumn::interrupt();
            if awaited.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                // The harness would hold back `eprintln!`, and lose it at the exit.
                writeln!(io::stderr(), "{source} did not stop").expect("standard error is open");
                std::process::exit(1);
            }
        });
        let result = k.eval(source).map(drop);
        stopped.send(()).unwrap();
        result
    });
    kolumn::clear_interrupt();
    assert_eq!(result.as_ref().map_err(|error| error.kind()), Err(&ErrorKind::Interrupt), "{source}: {result:?}");
}

fn assert_holds(k: &mut Interpreter, claim: &str, after: &str) {
    assert_eq!(k.eval(claim).unwrap().to_string(), "1", "{claim} after {after}");
}

#[test]
fn an_interrupt_stops_the_work_and_spares_the_data() {
    kolumn::set_memory_limit(2 << 30);
    let mut k = Interpreter::new();
    k.eval(DATA).unwrap();
    for source in SLOW {
        interrupt_after(Duration::from_millis(20), &mut k, source);
    }

    let mut random = fastrand::Rng::with_seed(1);
    // Forced, a verb polls every few items.
    for (fast_paths, rows) in [(FastPaths::Forced, 2000_i64), (FastPaths::Auto, 2000), (FastPaths::Off, 200)] {
        Tuning { fast_paths, ..Tuning::DEFAULT }.install();
        k.set("n", rows).unwrap();
        for (write, whole) in WRITES {
            k.eval(TABLES).unwrap();
            for _ in 0..5 {
                interrupt_after(Duration::from_micros(random.u64(..5000)), &mut k, &format!("while[1;{write}]"));
                assert_holds(&mut k, whole, write);
            }
            assert_holds(&mut k, "aliases~(n#0;(n,2)#0;([]k:!n;a:n#0;b:n#0))", write);
        }
    }
}
