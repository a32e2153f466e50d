//! Random tables, expressions and queries, as k source.
//!
//! A type is one letter: `b`oolean, `i`nt, `f`loat, `s`ymbol, `c` for strings, `d`ate, `t`ime or timestam`p`. A column's
//! name is its type and a digit.

use fastrand::Rng;

const TYPES: &str = "biiifffsscdtp";
const COLUMNS: &[&str] = &["b1", "i1", "i2", "i3", "f1", "f2", "s1", "s2", "c1", "d1", "t1", "p1"];
const INFIX: &str =
    "+ - * % & | = <> _lin and or in within like xbar fill wavg wsum cor cov mod div msum mavg mmax xprev";

/// Functions, each as the type it gives, itself, and its arguments (types or literals), two blanks apart.
const ITEM_WISE: &str = "i  +  i  i\ni  -  i  i\ni  *  i  i\ni  *  b  i\ni  &  i  i\ni  |  i  i\ni  -:  i\ni  abs  i
i  mod  i  7\ni  !  i  3\ni  div  i  4\ni  xbar  5  i\ni  fill  0  i\ni  fill  i  i\ni  min  i  i\ni  max  i  i\ni  ?  b  i  i
i  -  d  d\ni  $  `year  d\ni  $  `hh  p\ni  {x+2*y}  i  i\ni  {a:x-y;a*a}  i  i\ni  (1+)  i\ni  +  b  b\ni  {:[x;y;0]}'  b  i
f  +  f  f\nf  -  f  i\nf  *  f  f\nf  *  i  f\nf  %  i  4\nf  %  f  2\nf  |  f  f\nf  &  f  i\nf  neg  f\nf  abs  f
f  fill  0.5  f\nf  ?  b  f  f\nf  xbar  0.5  f\nf  {(x+y)%2}  f  f\nf  $  `float  b\nf  max  f  f
b  =  i  i\nb  <>  i  i\nb  <  i  i\nb  >  i  i\nb  lt  i  i\nb  ge  i  i\nb  gt  f  f\nb  le  f  i\nb  <  f  f\nb  =  f  i
b  =  s  s\nb  <>  s  s\nb  lt  s  s\nb  >  s  s\nb  le  d  d\nb  gt  t  t\nb  lt  p  p\nb  ge  p  d\nb  =  d  d
b  and  b  b\nb  or  b  b\nb  &  b  b\nb  not  b\nb  ~:  i\nb  null  i\nb  null  f\nb  null  s\nb  null  d\nb  null  c
b  in  i  1 2 3\nb  _lin  i  0N -1 5 100 300 7 9\nb  in  s  `a`c`zz\nb  _lin  s  ``b\nb  in  f  0.5 0n 2\nb  in  i  1 2.0
b  within  i  0 5\nb  within  f  -1 1.5\nb  within  t  09:00 12:00\nb  like  s  \"[ab]*\"\nb  like  c  \"*e*\"
s  ?  b  s  s\ns  fill  `none  s\ns  upper  s\ns  $  `symbol  c\nc  upper  c\nc  string  s\nc  fill  \"none\"  c
d  +  d  b\nd  $  `month  d\nd  $  `date  p\nd  |  d  d\nd  xbar  7  d\nd  ?  b  d  d
t  +  t  t\nt  xbar  00:30  t\nt  -  p  p\nt  $  `time  p\np  +  p  t\np  +  d  t\np  xbar  06:00  p";

const RUNNING: &str = "i  sums  i\ni  +\\  i\ni  maxs  i\ni  mins  i\ni  |\\  i\ni  &\\  i\ni  sums  b\ni  deltas  i\ni  prev  i
i  next  i\ni  fills  i\ni  xprev  2  i\ni  msum  3  i\ni  mmax  2  i\ni  rank  i\ni  rank  s\ni  reverse  i\ni  asc  i
i  {x-*x}  i\nf  sums  f\nf  +\\  f\nf  mins  f\nf  maxs  f\nf  &\\  f\nf  deltas  f\nf  fills  f\nf  mavg  2  f\nf  desc  f
f  {x-max x}  f\nb  differ  s\nb  differ  i\nb  maxs  b\ns  prev  s\ns  fills  s\nc  prev  c\nd  maxs  d\nd  mins  d\nt  sums  t
t  deltas  p\np  next  p\ni  <:  f\ni  >:  i\nf  {x@>y}  f  d\nd  desc  d\ni  {x?/:x}  i\nf  {x%last x}  f\ni  {!#x}  s";

const AGGREGATES: &str = "i  sum  i\ni  +/  i\ni  sum  b\ni  min  i\ni  max  i\ni  &/  i\ni  |/  i\ni  prd  i\ni  count  s
i  #:  f\ni  count  c\ni  first  i\ni  last  i\ni  *:  i\ni  wsum  i  i\ni  {count distinct x}  s\ni  {#?x}  i\ni  (#?:)  f
i  {(|/x)-&/x}  i\ni  {*|x}  i\ni  {+/x*y}  i  b\ni  {n:0;n+:#x;n}  i\nf  sum  f\nf  +/  f\nf  min  f\nf  max  f\nf  |/  f
f  &/  f\nf  avg  i\nf  avg  f\nf  avg  b\nf  {(+/x)%#x}  f\nf  med  f\nf  med  b\nf  quantile  0.25  f\nf  first  f\nf  last  f
f  wsum  f  f\nf  wavg  b  f\nb  all  b\nb  any  b\nb  any  i\nb  all  f\nb  &/  b\nb  last  b\ns  first  s\ns  last  s\ns  max  s
s  min  s\nd  min  d\nd  max  d\nd  first  d\nd  avg  d\nt  sum  t\nt  max  t\nt  med  t\np  last  p\np  min  p
f  {+/x@&y}  f  b\ni  {max x where y}  i  b\nf  {avg x[&y]}  f  b\ni  {count where x}  b\ns  {x@*>y}  s  f\nd  {x[last@<y]}  d  i
i  {x?max x}  f\ni  {x?last x}  s\ni  {sum sublist[-2;x]}  i\nf  {first desc x}  f\ni  {+/?x}  i\nf  {+/(asc x)-avg y}  f  b
i  {#-':x}  i\nf  {|/(|\\x)-x}  f\ni  {sum ?[(asc x)>first x;1;2]}  i\ns  {max prev x}  s\ni  {last x+1}  i";

/// Aggregates whose last digits depend on the order of a sum. Nothing is built on them.
const STATISTICS: &str =
    "f  var  f\nf  dev  f\nf  svar  b\nf  sdev  f\nf  cov  f  f\nf  cor  f  b\nc  first  c\nc  last  c\nc  max  c";

pub enum Expr {
    Name(String),
    Literal(&'static str),
    Call(&'static str, Vec<Expr>),
}

impl Expr {
    /// As a parse tree.
    pub fn tree(&self) -> String {
        match self {
            Self::Name(name) => format!("`{name}"),
            Self::Literal(text) if text.starts_with('`') => format!(",{text}"),
            Self::Literal(text) => text.to_string(),
            Self::Call("<>", arguments) => format!("(~:;(=;{}))", joined(arguments, ";", Self::tree)),
            Self::Call(function, arguments) => format!("({function};{})", joined(arguments, ";", Self::tree)),
        }
    }

    /// As it is written in a template.
    pub fn text(&self) -> String {
        match self {
            Self::Name(name) => name.clone(),
            Self::Literal(text) => text.to_string(),
            Self::Call(function, arguments) => match (*function, &arguments[..]) {
                ("lt" | "gt" | "le" | "ge", [x, y]) => {
                    let sign = [("lt", "<"), ("gt", ">"), ("le", "<="), ("ge", ">=")].iter().find(|s| s.0 == *function);
                    format!("({}){}({})", x.text(), sign.unwrap().1, y.text())
                }
                (_, [x, y]) if INFIX.split(' ').any(|infix| infix == *function) => {
                    format!("({}) {function} ({})", x.text(), y.text())
                }
                _ => format!("{function}[{}]", joined(arguments, ";", Self::text)),
            },
        }
    }
}

pub fn joined<T>(items: &[T], separator: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    if let [only] = items { format!(",{}", text(only)) } else { format!("({})", joined(items, ";", text)) }
}

#[derive(Default)]
pub struct Query {
    pub updates: bool,
    constraints: Vec<Expr>,
    keys: Vec<(String, Expr)>,
    outputs: Vec<(String, Expr)>,
    /// Names, and whether each is descending.
    order: Vec<(String, bool)>,
    limit: Option<&'static str>,
}

impl Query {
    pub fn functional(&self) -> String {
        let dictionary = |pairs: &[(String, Expr)]| match pairs {
            [] => "()".into(),
            _ => format!(".{}", list(pairs, |(name, expr)| format!("(`{name};{})", expr.tree()))),
        };
        let mut arguments =
            vec![list(&self.constraints, Expr::tree), dictionary(&self.keys), dictionary(&self.outputs)];
        if self.limit.is_some() || !self.order.is_empty() {
            arguments.push(self.limit.unwrap_or("0I").into());
            arguments.push(list(&self.order, |(name, down)| format!("({};`{name})", if *down { '>' } else { '<' })));
        }
        format!("{}[t;{}]", if self.updates { "update" } else { "select" }, arguments.join(";"))
    }

    pub fn template(&self) -> String {
        let named = |pairs: &[(String, Expr)]| joined(pairs, ",", |(name, expr)| format!("{name}:{}", expr.text()));
        let clause = |keyword: &str, text: String| if text.is_empty() { text } else { format!(" {keyword} {text}") };
        format!(
            "{} {}{} from t{}{}{}",
            if self.updates { "update" } else { "select" },
            named(&self.outputs),
            clause("by", named(&self.keys)),
            clause("where", joined(&self.constraints, ",", Expr::text)),
            clause(
                "order by",
                joined(&self.order, ",", |(name, down)| name.clone() + if *down { " desc" } else { "" })
            ),
            clause("limit", self.limit.unwrap_or_default().into()),
        )
    }
}

pub struct Random {
    rng: Rng,
    /// Whether to keep to what `k/lib/select.k` states.
    plain: bool,
    /// The outputs so far of the query being made.
    earlier: Vec<String>,
}

impl Random {
    pub fn new(seed: u64, plain: bool) -> Self {
        Self { rng: Rng::with_seed(seed), plain, earlier: Vec::new() }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    fn any_type(&mut self) -> char {
        self.pick(TYPES.as_bytes()).into()
    }

    /// A column of `rows` items, drawn from a pool in which `n` is that number. Floats are small multiples of a quarter, so their sums are exact in any order.
    pub fn column(&mut self, kind: char, rows: usize) -> String {
        let (null, pools): (_, &[&str]) = match kind {
            'b' => ("0", &["0 1", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1", "1 1"]),
            'i' => (
                "0N",
                &[
                    "0 1",
                    "!4",
                    "1+!6",
                    "-127 127 0 5",
                    "-3+!300",
                    "32767 -32767 1",
                    "2147483647 -9 3",
                    "1000*!900",
                    "5 5",
                    "!1+n",
                    "-4611686018427387904+8796093022209*!1+n",
                ],
            ),
            'f' => ("0n", &["0.25*-8+!20", "0 1 2.0", "0.5*!400", "1.5 1.5", "0.25*!1+n"]),
            's' => ("`", &["`a`b", "`c`b`a`ab`e", "`$'\"s\",/:$!300", "`b`b", "`$'\"s\",/:$!1+n"]),
            'c' => (",\"\"", &["(\"red\";\"green\";\"blue\";,\"e\")", "\"n\",/:$!200", "\"level \",/:$!1+n"]),
            'd' => ("0Nd", &["2024.02.27+!5", "1969.12.01+37*!600"]),
            't' => ("0Nt", &["09:00+00:20*!12", "00:00:00.000000001*!100"]),
            _ => ("0Np", &["2024.02.27D00:00+05:00*!20", "1969.12.31D23:59+00:00:01*!200"]),
        };
        let pool = match (self.pick(pools), self.rng.u32(..16)) {
            (_, 0) => format!("(),{null}"),
            (pool, 1..4) => format!("({pool}),{null}"),
            (pool, 4..7) => format!("{{x,(#x)#{null}}}[{pool}]"),
            (pool, _) => pool.into(),
        };
        let sorted = if self.one_in(6) { "{x@<x}" } else { "" };
        format!("{sorted}{{x@{rows} _draw #x}}[{}]", pool.replace("+n", &format!("+{rows}")))
    }

    pub fn table(&mut self, name: &str, rows: usize) -> String {
        let columns: Vec<_> = COLUMNS.iter().map(|name| self.column(name.chars().next().unwrap(), rows)).collect();
        format!("{name}:`{}!({})", COLUMNS.join("`"), columns.join(";"))
    }

    fn column_name(&mut self, kind: char) -> String {
        let names: Vec<_> = COLUMNS.iter().copied().filter(|name| name.starts_with(kind)).collect();
        self.pick(&names).into()
    }

    fn literal(&mut self, kind: char) -> Option<Expr> {
        let choices: &[&str] = match kind {
            'b' => &["0", "1"],
            'i' => &["0", "1", "2", "3", "-1", "127", "200", "40000", "0N"],
            'f' => &["0.0", "0.5", "1.5", "-2.0", "100.25", "0n"],
            's' => &["`a", "`b", "`s7", "`zz", "`"],
            'd' => &["2024.02.29", "1970.01.01", "0Nd"],
            't' => &["10:00", "00:00:00.00000005", "0Nt"],
            'p' => &["2024.02.29D12:00", "1970.01.01D00:00"],
            _ => return None,
        };
        Some(Expr::Literal(self.pick(choices)))
    }

    /// A call from a table of functions. One of its arguments comes from `main`, and the others from `other`.
    fn call(
        &mut self,
        functions: &'static str,
        kind: char,
        main: impl Fn(&mut Self, char) -> Expr,
        other: impl Fn(&mut Self, char) -> Expr,
    ) -> Option<Expr> {
        let lines: Vec<_> = functions.lines().filter(|line| line.starts_with(kind)).collect();
        let parts: Vec<_> = self.rng.choice(lines)?.split("  ").collect();
        let type_of = |part: &str| part.parse::<char>().ok().filter(char::is_ascii_lowercase);
        let chosen =
            self.rng.choice((2..parts.len()).filter(|&at| type_of(parts[at]).is_some()).collect::<Vec<_>>())?;
        let arguments = (2..parts.len()).map(|at| match type_of(parts[at]) {
            Some(_) if !self.plain && self.one_in(150) => {
                let mistaken = self.any_type();
                main(self, mistaken)
            }
            Some(kind) if at == chosen => main(self, kind),
            Some(kind) => other(self, kind),
            None => Expr::Literal(parts[at]),
        });
        Some(Expr::Call(parts[1], arguments.collect()))
    }

    /// An expression with an item for each row.
    fn per_row(&mut self, kind: char, depth: u32) -> Expr {
        let inner = |random: &mut Self, kind| random.per_row(kind, depth - 1);
        let operand = |random: &mut Self, kind| match random.rng.u32(..8) {
            0..3 if let Some(literal) = random.literal(kind) => literal,
            3 if kind != 'c' => random.aggregate(kind, depth - 1),
            4 if kind == 'i' && !random.plain => Expr::Name("outside".into()),
            _ => inner(random, kind),
        };
        let call = match self.rng.u32(..10) {
            _ if depth == 0 => None,
            0..6 => self.call(ITEM_WISE, kind, inner, operand),
            6 => self.call(RUNNING, kind, inner, inner),
            _ => None,
        };
        call.unwrap_or_else(|| {
            Expr::Name(if kind == 'i' && self.one_in(8) { "i".into() } else { self.column_name(kind) })
        })
    }

    /// An expression with one value for a group.
    fn aggregate(&mut self, kind: char, depth: u32) -> Expr {
        let earlier: Vec<_> = self.earlier.iter().filter(|name| name.starts_with(kind)).cloned().collect();
        if let Some(name) = self.rng.choice(earlier).filter(|_| self.one_in(3)) {
            return Expr::Name(name);
        }
        let rows = |random: &mut Self, kind| random.per_row(kind, depth);
        let inner = |random: &mut Self, kind| random.aggregate(kind, depth - 1);
        let combined = if depth > 0 && self.one_in(4) { self.call(ITEM_WISE, kind, inner, inner) } else { None };
        let call = combined.or_else(|| self.call(AGGREGATES, kind, rows, rows));
        call.unwrap_or_else(|| Expr::Call("first", vec![rows(self, kind)]))
    }

    pub fn query(&mut self) -> Query {
        self.earlier.clear();
        let mut query = Query { updates: self.one_in(3), ..Query::default() };
        query.constraints = (0..self.pick(&[0, 0, 1, 1, 2, 3])).map(|_| self.constraint()).collect();
        for number in 0..self.pick(&[0, 0, 1, 1, 1, 2, 3]) {
            let (kind, depth) = (self.any_type(), self.pick(&[0, 0, 0, 1]));
            query.keys.push((format!("key{number}"), self.per_row(kind, depth)));
        }
        let aggregated = self.rng.u32(..5) < if query.keys.is_empty() { 2 } else { 4 };
        for number in 0..self.rng.usize(usize::from(query.updates)..4) {
            let (kind, depth) = (self.any_type(), self.rng.u32(..3));
            // An update of no rows cannot tell strings from other lists.
            let kind = if self.plain && query.updates && kind == 'c' { 's' } else { kind };
            let mut name = format!("{kind}out{number}");
            let rows = |random: &mut Self, kind| random.per_row(kind, depth);
            let expr = match self.rng.u32(..8) {
                0 if !self.plain || kind != 'c' => self.call(STATISTICS, kind, rows, rows),
                _ => None,
            };
            let is_exact = expr.is_none();
            let expr = expr.unwrap_or_else(|| match aggregated != self.one_in(8) && !(self.plain && kind == 'c') {
                true => self.aggregate(kind, depth),
                false => rows(self, kind),
            });
            if query.updates && self.one_in(3) {
                name = self.column_name(kind);
            } else if is_exact && kind != 'c' {
                self.earlier.push(name.clone());
            }
            if query.outputs.iter().all(|(other, _)| *other != name) {
                query.outputs.push((name, expr));
            }
        }
        if !self.plain && !query.updates {
            self.arrange(&mut query);
        }
        query
    }

    fn constraint(&mut self) -> Expr {
        let depth = self.pick(&[1, 1, 2, 3]);
        self.per_row('b', depth)
    }

    fn arrange(&mut self, query: &mut Query) {
        let mut names: Vec<_> = query.keys.iter().map(|(name, _)| name).chain(&self.earlier).cloned().collect();
        if query.keys.is_empty() && self.one_in(2) {
            names.extend(COLUMNS.iter().map(|name| name.to_string()));
        }
        let count = self.pick(&[0, 0, 1, 1, 2]);
        query.order = self.rng.choose_multiple(names, count).into_iter().map(|name| (name, self.rng.bool())).collect();
        query.limit = self.one_in(3).then(|| self.pick(&["0", "1", "3", "-2", "2 5", "1000"]));
    }

    /// A function on each group of a column, in plain k. Some of the lists may be empty.
    pub fn each(&mut self) -> String {
        let (kind, key, functions) =
            (self.any_type(), self.pick(COLUMNS), self.pick(&[AGGREGATES, AGGREGATES, RUNNING]));
        let groups =
            self.pick(&["=t.KEY", "=t.KEY", "{(0,_(#x)*0.01*asc(7*!99)!60)_ x}[!count t]"]).replace("KEY", key);
        let column = |random: &mut Self, kind| Expr::Name(format!("t.{}@{groups}", random.column_name(kind)));
        match self.call(functions, kind, column, column) {
            Some(Expr::Call(function, lists)) => format!("({function})'[{}]", joined(&lists, ";", Expr::text)),
            _ => self.each(),
        }
    }

    /// A join of `t` and `u`, or another use of them that is no plain select or update.
    pub fn combination(&mut self) -> String {
        let count = self.pick(&[1, 1, 2, 3]);
        let keys = self.rng.choose_multiple(COLUMNS.iter().copied(), count);
        let (names, key) = (format!("`{}", keys.join("`")), keys[0]);
        let (test, kind) = (self.constraint().text(), self.any_type());
        let (value, function) = (self.column_name(kind), self.pick(&["max", "count", "first", "last", "sum", "avg"]));
        match self.rng.u32(..12) {
            0..4 => format!("{}[{names};t;sublist[40;u]]", self.pick(&["ij", "lj", "oj", "merge"])),
            4 => format!("lj[{names};t;select by {} from u]", keys.join(",")),
            5 => format!("aj[{names},`{};t;u]", self.pick(&["i3", "f2", "t1", "p1"])),
            6 => format!("wj[-1 2;{names},`i3;sublist[40;t];u;.,(`w;({function};`{value}))]"),
            7 => format!("delete from t where {test}"),
            8 => format!("exec ({function};{value}) fby {key} from t where {test}"),
            9 => format!("upsert[select by {key} from t;1;select from u where {test}]"),
            10 => format!("ungroup select {value},j:i by {key} from t where {test}"),
            _ => format!("v:t;update {value}:prev {value} by {key} from `v where {test};(v;t)"),
        }
    }
}
