//! Numbers from their digits in any base, and back.

use smallvec::SmallVec;

use crate::error::{Result, fail};
use crate::kernel::op::Op;
use crate::runtime::{attention, deeper};
use crate::value::{Kind, NULL, Primitive, Value, Vector};
use crate::verb::itemwise;
use crate::verb::pervade::common_len;

pub static PRIMITIVES: &[Primitive] = &[
    Primitive::dyad("_sv", from_digits).help(
        "b _sv x",
        "The number whose digits in base b are x. b may give a radix for each digit.",
        &[("2 _sv 1 1 0", "6"), ("24 60 60 _sv 1 0 5", "3605")],
    ),
    Primitive::dyad("_vs", to_digits).help(
        "b _vs x",
        "The digits of x in base b; of a vector, a column for each number.",
        &[("8 _vs 100", "1 4 4"), ("7 24 _vs 50", "2 2"), ("10 _vs 7 42", "(0 4\n 7 2)")],
    ),
];

fn arithmetic(op: Op, x: Value, y: Value) -> Result<Value> {
    match (&x, &y) {
        (&Value::Int(a), &Value::Int(b)) if let Some(int) = op.ints(a, b) => Ok(int.into()),
        _ => itemwise::dyad(op, &x, &y),
    }
}

fn from_digits(radix: Value, digits: Value) -> Result<Value> {
    if let (&Value::Int(radix), Value::Vector(digits), Some(Kind::Int)) = (&radix, &digits, digits.kind()) {
        let step = |total, digit| Op::Add.ints(Op::Multiply.ints(total, radix)?, digit);
        return Ok(digits.ints().try_fold(0, step).unwrap_or(NULL).into());
    }
    let len = common_len([&radix, &digits])?.unwrap_or(1);
    (0..len).try_fold(Value::Int(0), |total, place| {
        attention::poll()?;
        arithmetic(Op::Add, arithmetic(Op::Multiply, total, radix.item(place))?, digits.item(place))
    })
}

fn to_digits(radix: Value, number: Value) -> Result<Value> {
    if let (&Value::Int(radix @ 2..), &Value::Int(mut rest @ 0..)) = (&radix, &number) {
        let mut digits = SmallVec::<i64, 64>::new();
        while rest > 0 {
            // A constant divisor is a multiplication.
            let quotient = if radix == 10 { rest / 10 } else { rest / radix };
            digits.push(rest - quotient * radix);
            rest = quotient;
        }
        digits.reverse();
        return Ok(Vector::from_ints(&digits)?.into());
    }
    if let (Value::Vector(radices), Some(Kind::Int), &Value::Int(mut rest @ 0..)) = (&radix, radix.kind(), &number)
        && radices.exact_bounds().min > 0
        && !radices.bounds().nulls
    {
        let mut digits: SmallVec<i64, 64> = radices.ints().collect();
        digits.iter_mut().rev().for_each(|place| (*place, rest) = (rest % *place, rest / *place));
        return Ok(Vector::from_ints(&digits)?.into());
    }
    let places = match (radix.list_len(), radix.as_float()) {
        (Some(len), _) => len,
        (_, Some(base)) if base >= 2.0 => places_needed(&radix, greatest(&number)?)?,
        (_, Some(base)) => fail!(Domain, "a base must be at least 2, not {base}"),
        _ => fail!(Type, "a base must be a number or a list of numbers, not {}", radix.describe()),
    };
    let (mut digits, mut rest) = (Vec::new(), number);
    for radix in (0..places).rev().map(|place| radix.item(place)) {
        attention::poll()?;
        digits.push(arithmetic(Op::Modulo, rest.clone(), radix.clone())?);
        // A radix of zero takes all that is left.
        rest = arithmetic(if radix.as_float() == Some(0.0) { Op::Multiply } else { Op::Quotient }, rest, radix)?;
    }
    digits.reverse();
    if digits.is_empty() { Ok(Vector::empty(Kind::Int).into()) } else { Value::list(digits) }
}

/// The greatest of some numbers, all of which must have digits.
fn greatest(numbers: &Value) -> Result<Value> {
    attention::poll()?;
    match numbers {
        Value::Vector(ints) if ints.kind() == Kind::Int && ints.exact_bounds().min >= 0 && !ints.bounds().nulls => {
            // Bits report what their storage allows, not what they hold.
            Ok(if ints.bounds().max > 1 { ints.bounds().max } else { ints.ints().max().unwrap_or(0) }.into())
        }
        Value::Vector(_) | Value::List(_) => {
            deeper(|| numbers.iter().try_fold(Value::Int(0), |most, item| arithmetic(Op::Max, most, greatest(&item)?)))
        }
        _ => match numbers.as_float() {
            Some(0.0..=f64::MAX) => Ok(numbers.clone()),
            // `0I` is infinite as a float.
            _ if matches!(numbers, Value::Int(0..)) => Ok(numbers.clone()),
            Some(number) => fail!(Domain, "{number} has no digits in a single base; give a radix for each place"),
            None => fail!(Type, "_vs takes numbers, not {}", numbers.describe()),
        },
    }
}

fn places_needed(radix: &Value, mut number: Value) -> Result<usize> {
    // No finite number has more digits than the largest float has bits.
    for places in 0..=f64::MAX_EXP as usize {
        if !number.as_float().is_some_and(|number| number > 0.0) {
            return Ok(places);
        }
        number = arithmetic(Op::Quotient, number, radix.clone())?;
    }
    fail!(Domain, "an infinity has no digits")
}
