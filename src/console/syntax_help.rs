//! Help on what is syntax rather than a primitive.

use super::help::Topic;
use crate::value::Example;

/// What `\` prints. It fits 80 columns by 24 lines.
pub const CARD: &str = r#"   monad      dyad            adverbs                  data
+  flip       plus            f'x    each              1 2 3    1.5    0N 0n
-  negate     minus           f/x    over              "text"   `symbol
*  first      times           f\x    scan              2024.01.15   09:30
%  reciprocal divide          f':x   each prior        (1;`a;"list")
&  where      min, and        x f\:y each left         `a`b!(1;2)    {x+y}
|  reverse    max, or         x f/:y each right        ([]a:1 2;b:3 4)
<  grade up   less
>  grade down more            a:1  a+:1  a[i]:1  :[c;t;f]  if[] do[] while[]
=  group      equal
^  shape      power           t:read"in.csv"   write["out.csv";t]   plot t
!  0..n-1     mod, rotate     select n:count i,avg p by s from t where p>0
~  not        match             order by n desc limit 5
,  enlist     join            update exec delete insert upsert   lj ij aj uj
#  count      take, reshape
_  floor      drop, cut       \h         list everything
$  format     pad, convert    \h +/      explain one thing, or search
?  distinct   find            \l file    load         \t expr  time
@  is atom    index, apply    \v         variables    \p n     digits
.  execute    index deep      \e 1       debug        \\       exit

No precedence: 2*3+4 is 14. Tab completes, Ctrl-R searches, Ctrl-C stops.
"#;

const fn topic(name: &'static str, usage: &'static str, help: &'static str, examples: &'static [Example]) -> Topic {
    Topic { name, usage, help, examples }
}

pub static FORMS: &[(&str, &[Topic])] =
    &[("Adverbs", ADVERBS), ("Names and control", CONTROL), ("Templates", TEMPLATES)];

const ADVERBS: &[Topic] = &[
    topic(
        "'",
        "f'x",
        "Each: applies f to each item, or to the matching items of several lists. A verb under an adverb is dyadic \
         unless it has a colon. At the start of an expression, 'x signals an error instead.",
        &[("#:'(1 2;3 4 5)", "2 3"), ("1 2{x*y}'10 20", "10 40")],
    ),
    topic(
        "/",
        "f/x",
        "Over: folds a dyad between the items, from a seed on its left if there is one. A monad is repeated until \
         nothing changes, or n times, or while a test holds.",
        &[("+/1 2 3", "6"), ("100+/1 2 3", "106"), ("3{2*x}/1", "8"), ("{x<100}{2*x}/1", "128")],
    ),
    topic(
        "\\",
        "f\\x",
        "Scan: like over, but keeps every step. A seed is the first item of the result.",
        &[("+\\1 2 3", "1 3 6"), ("100+\\1 2", "100 101 103"), ("{_ x%2}\\9", "9 4 2 1 0")],
    ),
    topic(
        "':",
        "f':x",
        "Each prior: f of each item and the one before it. The result is one shorter, unless a first item is given \
         on the left.",
        &[("-':1 4 9", "3 5"), ("0-':1 4 9", "0 3 5")],
    ),
    topic("\\:", "x f\\:y", "Each left: f of each item of x and the whole of y.", &[("1 2,\\:0", "(1 0\n 2 0)")]),
    topic("/:", "x f/:y", "Each right: f of the whole of x and each item of y.", &[("0,/:1 2", "(0 1\n 0 2)")]),
];

const CONTROL: &[Topic] = &[
    topic(
        ":",
        "name:x",
        "Assigns. With a verb before the colon it updates, and with indices it amends. At the start of an \
         expression, :x returns from the lambda.",
        &[("a:1 2 3;a[0]+:10;a", "11 2 3"), ("{if[x<0;:0];x}[-5]", "0")],
    ),
    topic(
        "::",
        "name::x",
        "Assigns a global from inside a lambda. Outside one, with a template on its right, it defines a view that \
         stays up to date.",
        &[("{a::x}5;a", "5")],
    ),
    topic(
        "{",
        "{[a;b]...}",
        "A lambda. Without a list of parameters they are x, y and z. It calls itself as _f, and too few arguments \
         make a projection.",
        &[("{x*y}[6;7]", "42"), ("{[n]:[n<2;1;n*_f n-1]}5", "120"), ("half:{x%y}[;2];half 5", "2.5")],
    ),
    topic(
        ":[",
        ":[c;t;f]",
        "t if the int c is not 0, else f; the other is not evaluated. More pairs may come before f. $[c;t;f] is the \
         same.",
        &[(":[0;`a;1;`b;`c]", "`b")],
    ),
    topic("if", "if[c;...]", "Runs the statements if c is not 0.", &[("a:1;if[a>0;a:2];a", "2")]),
    topic("do", "do[n;...]", "Runs the statements n times.", &[("a:1;do[3;a*:2];a", "8")]),
    topic("while", "while[c;...]", "Runs the statements while c is not 0.", &[("a:1;while[a<50;a*:3];a", "81")]),
    topic(
        "..d",
        "name..d:\"expr\"",
        "A dependency: the name is recomputed when it is read after a change to a global that expr read.",
        &[("a:1;b..d:\"2*a\";a:5;b", "10")],
    ),
    topic(
        "..t",
        "name..t:\"expr\"",
        "A trigger: expr runs after each change to the name.",
        &[("n:0;a..t:\"n+:1\";a:7;a:8;n", "2")],
    ),
];

const TEMPLATES: &[Topic] = &[
    topic(
        "select",
        "select a by b from t where c order by o limit n",
        "Queries a table. Every part but `from` may be left out. Constraints apply in turn, and groups come in order \
         of first appearance.",
        &[("t:([]s:`a`b`a;p:1 2 3);select sum p by s from t where p>0", "s  p\n-  -\na  4\nb  2")],
    ),
    topic(
        "exec",
        "exec a by b from t where c",
        "Like select, but gives one output's value rather than a table.",
        &[("t:([]s:`a`b`a;p:1 2 3);exec p from t where s=`a", "1 3")],
    ),
    topic(
        "update",
        "update a by b from t where c",
        "Adds or changes columns and keeps every row. Given `t rather than t, it changes the table in place.",
        &[("t:([]p:1 2);update q:10*p from t", "p   q\n-  --\n1  10\n2  20")],
    ),
    topic(
        "delete",
        "delete from t where c",
        "Removes rows, or with `delete a,b from t` columns.",
        &[("t:([]p:1 2 3);delete from t where p=2", "p\n-\n1\n3")],
    ),
];
