//! The item-wise verbs, system functions and words.

use super::adverb::fold;
use super::descend::{dyad, monad};
use crate::error::{Result, fail};
use crate::fuse::aggregate::{Aggregate, Aggregator};
use crate::fuse::{FUSED, Formula};
use crate::kernel::arith::fold::Fold;
use crate::kernel::op::Comparison::{AtLeast, AtMost, Equal, Less, More, Unequal};
use crate::kernel::op::{Math, Op};
use crate::runtime::tuning;
use crate::value::{Kind, Primitive, Role, Sym, Value};
use crate::verb::pervade;
use crate::verb::segment::runs_of;

macro_rules! monad {
    ($name:literal, $op:expr) => {
        Primitive::monad($name, |x| monad($op, &x)).role(Role::Fusable($op))
    };
}

macro_rules! dyad {
    ($name:literal, $op:expr) => {
        Primitive::dyad($name, |x, y| dyad($op, &x, &y)).role(Role::Fusable($op))
    };
}

pub static VERBS: &[Primitive] = &[
    dyad!("+", Op::Add).help(
        "x+y",
        "Plus. Ints wrap; a null gives a null.",
        &[("1 2 3+10", "11 12 13"), ("1 0N+1", "2 0N")],
    ),
    dyad!("-", Op::Subtract).help("x-y", "Minus.", &[("10-1 2.5", "9 7.5"), ("2024.03.01-2024.02.28", "2")]),
    dyad!("*", Op::Multiply).help("x*y", "Times.", &[("2 3*4 5", "8 15")]),
    dyad!("%", Op::Divide).help(
        "x%y",
        "Divided by. Numbers always give a float.",
        &[("9%2", "4.5"), ("1 0%0", "0i 0n")],
    ),
    dyad!("&", Op::Min).help("x&y", "The lesser; of booleans, and.", &[("3 8&5", "3 5")]),
    dyad!("|", Op::Max).help("x|y", "The greater; of booleans, or.", &[("3 8|5", "5 8")]),
    dyad!("^", Op::Power).help("x^y", "x to the power y, as a float.", &[("3^0 1 2", "1 3 9.0")]),
    dyad!("<", Op::Compare(Less)).help(
        "x<y",
        "Less. Floats compare with tolerance; a null is the least value.",
        &[("1 2 3<2", "1 0 0")],
    ),
    dyad!(">", Op::Compare(More)).help("x>y", "More.", &[("`pear`fig>`kiwi", "1 0")]),
    dyad!("=", Op::Compare(Equal)).help("x=y", "Equal, item by item.", &[("\"level\"=\"l\"", "1 0 0 0 1")]),
    dyad!("<=", Op::Compare(AtMost)).help("x<=y", "At most.", &[("4 5 6<=5", "1 1 0")]),
    dyad!(">=", Op::Compare(AtLeast)).help("x>=y", "At least.", &[("4 5 6>=5", "0 1 1")]),
    dyad!("<>", Op::Compare(Unequal)).help("x<>y", "Not equal.", &[("4 5 6<>5", "1 0 1")]),
    monad!("-:", Op::Negate).help("-x", "Negate.", &[("-(1;2.5)", "(-1;-2.5)")]),
    monad!("%:", Op::Reciprocal).help("%x", "Reciprocal.", &[("%2 8", "0.5 0.125")]),
    monad!("_:", Op::Floor).help("_ x", "Round down to an int, with tolerance.", &[("_ 2.9 -0.5", "2 -1")]),
    Primitive::monad("~:", not).role(Role::Fusable(Op::Not)).help(
        "~x",
        "Not. Of a symbol, the handle of its attributes.",
        &[("~2 0", "0 1"), ("~`total", "`total.")],
    ),
];

pub static MATHS: &[Primitive] = &[
    monad!("_abs", Op::Abs).help("_abs x", "Absolute value; ints stay ints.", &[("_abs -3 4", "3 4")]),
    monad!("_sqr", Op::Math(Math::Square)).help("_sqr x", "Square.", &[("_sqr 1.5", "2.25")]),
    monad!("_sqrt", Op::Math(Math::Sqrt)).help("_sqrt x", "Square root.", &[("_sqrt 2 -1", "1.414214 0n")]),
    monad!("_exp", Op::Math(Math::Exp)).help("_exp x", "e to the power x.", &[("_exp 1", "2.718282")]),
    monad!("_log", Op::Math(Math::Log)).help("_log x", "Natural logarithm.", &[("_log 2", "0.6931472")]),
    monad!("_floor", Op::Math(Math::Floor)).help(
        "_floor x",
        "Round down to a float, without tolerance.",
        &[("_floor 7.9", "7.0")],
    ),
    monad!("_sin", Op::Math(Math::Sin)).help("_sin x", "Sine of radians.", &[("_sin 0.5", "0.4794255")]),
    monad!("_cos", Op::Math(Math::Cos)).help("_cos x", "Cosine of radians.", &[("_cos 0.5", "0.8775826")]),
    monad!("_tan", Op::Math(Math::Tan)).help("_tan x", "Tangent of radians.", &[("_tan 0.5", "0.5463025")]),
    monad!("_asin", Op::Math(Math::Asin)).help("_asin x", "Inverse sine.", &[("_asin 0.5", "0.5235988")]),
    monad!("_acos", Op::Math(Math::Acos)).help("_acos x", "Inverse cosine.", &[("_acos -1", "3.141593")]),
    monad!("_atan", Op::Math(Math::Atan)).help("_atan x", "Inverse tangent.", &[("4*_atan 1", "3.141593")]),
    monad!("_sinh", Op::Math(Math::Sinh)).help("_sinh x", "Hyperbolic sine.", &[("_sinh 1", "1.175201")]),
    monad!("_cosh", Op::Math(Math::Cosh)).help("_cosh x", "Hyperbolic cosine.", &[("_cosh 1", "1.543081")]),
    monad!("_tanh", Op::Math(Math::Tanh)).help("_tanh x", "Hyperbolic tangent.", &[("_tanh 1", "0.7615942")]),
    Primitive::dyad("_dot", dot).help("x _dot y", "Inner product: +/x*y.", &[("1 2 3 _dot 4 5 6", "32")]),
];

pub static WORDS: &[Primitive] = &[
    monad!("not", Op::Not).help("not x", "1 where x is zero.", &[("not 0 5", "1 0")]),
    monad!("null", Op::IsNull).help(
        "null x",
        "1 where x is missing; in a list of strings, where one is empty.",
        &[("null 1 0N 3", "0 1 0")],
    ),
    dyad!("fill", Op::Fill).help("fill[v;x]", "x, with v for its nulls.", &[("fill[0;4 0N 6]", "4 0 6")]),
    monad!("neg", Op::Negate).help("neg x", "Negate.", &[("neg 1 -2", "-1 2")]),
    monad!("abs", Op::Abs).help("abs x", "Absolute value.", &[("abs -1.5", "1.5")]),
    monad!("sqrt", Op::Math(Math::Sqrt)).help("sqrt x", "Square root.", &[("sqrt 49", "7.0")]),
    monad!("exp", Op::Math(Math::Exp)).help("exp x", "e to the power x.", &[("exp 0 1", "1 2.718282")]),
    monad!("log", Op::Math(Math::Log)).help("log x", "Natural logarithm.", &[("log 1 0", "0 -0i")]),
    monad!("floor", Op::Floor).help("floor x", "Round down to an int.", &[("floor 1.5 -1.5", "1 -2")]),
    monad!("ceiling", Op::Ceiling).help("ceiling x", "Round up to an int.", &[("ceiling 1.5 -1.5", "2 -1")]),
    dyad!("mod", Op::Modulo).help("mod[x;y]", "The remainder of x by y, with y's sign.", &[("mod[10 -10;3]", "1 2")]),
    dyad!("div", Op::Quotient).help("div[x;y]", "x divided by y, rounded down.", &[("div[10 -10;3]", "3 -4")]),
    dyad!("xbar", Op::Bucket).help(
        "xbar[width;x]",
        "x rounded down to a multiple of width.",
        &[("xbar[10;7 15 29]", "0 10 20"), ("xbar[00:15;10:44]", "10:30:00")],
    ),
    dyad!("and", Op::Min).help("and[x;y]", "Both; in a template, x and y.", &[("and[1 1 0;1 0 0]", "1 0 0")]),
    dyad!("or", Op::Max).help("or[x;y]", "Either; in a template, x or y.", &[("or[1 1 0;1 0 0]", "1 1 0")]),
    dyad!("lt", Op::CompareKnown(Less)).help(
        "lt[x;y]",
        "A template's <: false if either is null.",
        &[("lt[1 0N 9;5]", "1 0 0")],
    ),
    dyad!("gt", Op::CompareKnown(More)).help(
        "gt[x;y]",
        "A template's >: false if either is null.",
        &[("gt[5;1 0N 9]", "1 0 0")],
    ),
    dyad!("le", Op::CompareKnown(AtMost)).help(
        "le[x;y]",
        "A template's <=: false if either is null.",
        &[("le[5 0N 9;5]", "1 0 0")],
    ),
    dyad!("ge", Op::CompareKnown(AtLeast)).help(
        "ge[x;y]",
        "A template's >=: false if either is null.",
        &[("ge[5;5 0N 9]", "1 0 0")],
    ),
    Primitive::dyad("within", within).role(Role::ItemWiseIn(0)).help(
        "within[x;low,high]",
        "1 where x is from low to high; false for a null.",
        &[("within[1 2 4 0N;2 4]", "0 1 1 0")],
    ),
];

fn not(x: Value) -> Result<Value> {
    match x.kind() {
        Some(Kind::Symbol) => {
            let handle = |name: Sym| Value::symbol([name.bytes(), b"."].concat());
            let mut handles = x.as_symbols().unwrap_or_default().into_iter().map(handle);
            match x.list_len() {
                Some(0) => Ok(x),
                Some(_) => Value::list(handles.collect()),
                None => Ok(handles.next().unwrap_or(x)),
            }
        }
        None if !x.is_atom() && runs_of(&x).is_none_or(|runs| runs.flat.kind() == Kind::Symbol) => {
            pervade::monad(x, &not)
        }
        _ => monad(Op::Not, &x),
    }
}

pub fn dot(x: Value, y: Value) -> Result<Value> {
    let len = x.count();
    let is_fit = |value: &Value| value.kind().is_some_and(Kind::is_number) && value.list_len() == Some(len);
    if len > 0
        && tuning::pays(len, FUSED)
        && is_fit(&x)
        && is_fit(&y)
        && let mut formula = Formula::new(len)
        && let (Some(a), Some(b)) = (formula.input(&x), formula.input(&y))
        && let Some(product) = formula.apply(Op::Multiply, &[a, b])
        && let Some(total) = Aggregator::new(formula, None).compute(Aggregate::Verb(Fold::Sum), &[product])?
    {
        return Ok(total.get(0));
    }
    fold(Op::Add, &dyad(Op::Multiply, &x, &y)?)
}

fn within(x: Value, range: Value) -> Result<Value> {
    if range.list_len() != Some(2) {
        fail!(Length, "within needs a low and a high end, not {}", range.describe());
    }
    let (from, to) =
        (dyad(Op::CompareKnown(AtLeast), &x, &range.item(0))?, dyad(Op::CompareKnown(AtMost), &x, &range.item(1))?);
    dyad(Op::Min, &from, &to)
}
