//! No mistake ends the process or damages a value: each meets a limit, which is an error that can be trapped.

mod common;

use common::Scratch;

/// Runs `program` in a small workspace, and gives what it prints.
fn run(program: &str) -> String {
    let outcome = Scratch::new().with_file("self.k", "\\l self.k\n").run(&["-m", "64M", "-"], program);
    assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""), "{program}");
    outcome.out.trim_end().into()
}

/// Asserts that each source raises one of `errors`, and that work goes on afterwards.
fn assert_each_raises(errors: &[&str], sources: &[&str]) {
    for source in sources {
        let out = run(&format!("kept:!1000\nr:@[.:;{source:?};:];x:0\n`0:,:[*r;r 1;\"nothing\"]\n+/kept"));
        assert!(errors.iter().any(|error| out == format!("{error}\n499500")), "{source} raised {out}");
    }
}

#[test]
fn runaway_recursion_is_stack() {
    assert_each_raises(
        &["stack"],
        &[
            "{1+_f x}1",
            "f:{f'x,x};f 1",
            "f:{f/[1;x]};f 1",
            "f:{1 2 f\\:y};f[1;2]",
            "f:{@[0 1;0;f]};f 1",
            "s:\". s\";. s",
            "\\l self.k",
            "f:{select f a by a from([]a:1 2)};f 1",
            "f:{_ssr[\"a\";\"a\";f]};f 1",
            "f:{x};do[20000;f:f'];f 1",
            "f:{f[;y]x};f[1;2]",
            "f:{(-f@)x};f 1",
            "f:`f;f 1",
            "f:{n:\"v\",$x;. n,\"..t:\\\"f \",($x+1),\"\\\";\",n,\":1\"};f 0",
            "t:([]a:1 2);f:{. \"select f a from t\"};v::select f a from t;v",
        ],
    );
}

#[test]
fn honest_recursion_works() {
    let outcome = Scratch::new().run(&["-e", "f:{:[x;1+*f',x-1;0]};({:[x;1+_f x-1;0]}10000;f 10000)"], "");
    assert_eq!(outcome.out, "10000 10000\n");
}

#[test]
fn a_trigger_does_not_fire_itself() {
    assert_eq!(run("a..t:\"a+:1\";a:1\na"), "2");
}

#[test]
fn impossible_sizes_are_wsfull() {
    assert_each_raises(
        &["wsfull"],
        &[
            "!1000000000000",
            "0I#\"a\"",
            "1000000 1000000#0",
            "&1000000000000",
            "1000000000000 _draw 5",
            "1000000000000$\"a\"",
            "1000000000000{x}\\1",
            "x:1.5 2;while[1;x,:x]",
            "x:();while[1;x,:,5000#0.5]",
            ",/100000#,!100000",
            "(100000#,1#1.0)_mul,100000#1.0",
            "_ssr[100000#\"a\";\"a\";100000#\"b\"]",
            "$9000#,10000000#\"a\"",
            "$9000#`$10000000#\"a\"",
            ". 4000000#\"1 \"",
            "t:([]k:100000#1;v:!100000);ij[`k;t;t]",
            "t:([]k:!30000;j:!30000;v:!30000);pivot[t;`k;`j;`v]",
        ],
    );
}

#[test]
fn deep_text_and_trees_are_refused() {
    assert_each_raises(
        &["limit", "stack", "file"],
        &[
            ". (1000000#\"(\"),\"1\",1000000#\")\"",
            ". (1000000#\"{\"),1000000#\"}\"",
            ". (100000#\"-\"),\"1\"",
            "e:`a;do[20000;e:(+;1;e)];eval[([]a:1 2);e]",
            "\"deep.json\"6:(1000000#\"[\"),1000000#\"]\";read\"deep.json\"",
            "x:1;do[1000;x:,x];write[\"deep.json\";([]a:x)]",
            "x:1;do[200000;x:,x];x+1",
        ],
    );
}

#[test]
fn deep_values_are_matched_saved_and_freed() {
    for (start, wrap) in [("1", ",x"), ("1", ".,(`a;x)"), ("{x}", "{x y}[x]"), ("{x}", "x'")] {
        let program = format!("deep:{{20000{{{wrap}}}/x}};a:deep[{start}];r:(a~deep[{start}];a~_db _bd a);a:0;r");
        assert_eq!(Scratch::new().run(&["-e", &program], "").out, "1 1\n", "{wrap}");
    }
}

#[test]
fn parts_shared_many_times_over_are_compared_once() {
    for double in ["(x;x)", ".((`a;x);(`b;x))", "{z}[x;x]"] {
        let values = format!("tree:{{100{{{double}}}/x}};a:tree 1;b:tree 1;c:tree 2");
        assert_eq!(run(&format!("{values};(a~b),((a;a)~(b;c)),(#?(a;b;c)),<((a;c);(b;a))")), "1 0 2 1 0", "{double}");
    }
}

#[test]
fn the_shape_of_shared_parts_is_found_once() {
    assert_eq!(run("(100#2)~^100{(x;x)}/1"), "1");
}

#[test]
fn repetitive_text_takes_linear_time() {
    assert_eq!(run("#(1000000#\"a\")_ss`$100000#\"a\""), "0");
    assert_eq!(run("a:,1;*|!. \"([]\",(40000#\"a;\"),\"a)\""), "`a20000");
    assert_eq!(run("!. \"select a,\",(100000#\"\\n\"),\"b from([]a:1 2;b:1 2)\""), "`a `b");
}

#[test]
fn evaluating_does_not_grow_memory() {
    let work = "work:{do[x;. \"{x+y}[1]2\";@[{x+`a};1;:];select sum a by b from t]};t:([]a:1 2;b:`x`y)";
    assert_eq!(run(&format!("{work}\nused:{{work x;*. \"\\\\w\"}};before:used 100;1000>used[2000]-before")), "1");
}

#[test]
fn a_failed_write_changes_nothing() {
    let table = "([]a:1 2 3;b:`x`y`z)";
    for (value, write) in [
        ("1 2 3", "@[`v;0 1 9;:;7]"),
        ("1 2 3", "@[`v;0 1 2;+;(1;1;`a)]"),
        ("(1 2;3 4)", ".[`v;(0 1;0);{:[x>1;'\"no\";0]}]"),
        ("(1 2;`a)", ".[`v;();+;1]"),
        (table, "insert[`v;(4;5)]"),
        (table, "update a:a+1,b:0 from`v where a>1"),
    ] {
        for alias in ["", "w:v;"] {
            assert_eq!(run(&format!("v:{value};{alias}(*@[.:;{write:?};:];v~{value})")), "1 1", "{write}");
        }
    }
}
