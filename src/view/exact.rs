//! Float sums without rounding, so that what was added can be taken away again and leave no trace.

use smallvec::SmallVec;

/// A sum held as floats that share no bits, smallest first (Shewchuk's expansions). Infinities are counted apart.
#[derive(Clone, Default)]
pub struct Exact {
    parts: SmallVec<f64, 3>,
    infinities: [i32; 2],
}

impl Exact {
    /// Adds `x`, which is not null, so many times.
    #[inline]
    pub fn add(&mut self, x: f64, times: i64) {
        match times {
            _ if x.is_infinite() => self.infinities[usize::from(x < 0.0)] += times as i32,
            1 | -1 => self.grow(x * times as f64),
            _ => self.add_product(x, times as f64, 1),
        }
    }

    /// Adds `a*b` so many times.
    pub fn add_product(&mut self, a: f64, b: f64, times: i64) {
        let product = a * b;
        self.add(product, times);
        if product.is_finite() {
            self.add(a.mul_add(b, -product), times);
        }
    }

    #[inline]
    fn grow(&mut self, mut x: f64) {
        let (parts, mut kept) = (self.parts.as_mut_slice(), 0);
        for index in 0..parts.len() {
            let (part, sum) = (parts[index], x + parts[index]);
            let taken = sum - x;
            parts[kept] = (x - (sum - taken)) + (part - taken);
            kept += usize::from(parts[kept] != 0.0 && sum.is_finite());
            x = sum;
        }
        self.parts.truncate(kept);
        self.parts.push(x);
    }

    /// The sum, rounded. `None` if finite items have overflowed, which cannot be undone.
    pub fn value(&self) -> Option<f64> {
        let finite = Some(self.parts.iter().fold(0.0, |sum, part| sum + part)).filter(|sum: &f64| sum.is_finite())?;
        Some(match self.infinities {
            [0, 0] => finite,
            [_, 0] => f64::INFINITY,
            [0, _] => f64::NEG_INFINITY,
            _ => f64::NAN,
        })
    }

    /// From the sums of `count` items and of their squares: `count` times the sum of their squared deviations.
    pub fn scatter(sum: &Self, squares: &Self, count: i64) -> Option<f64> {
        if sum.infinities != [0, 0] {
            return Some(f64::NAN);
        }
        let mut scatter = Self::default();
        squares.parts.iter().for_each(|&part| scatter.add(part, count));
        for &part in &sum.parts {
            sum.parts.iter().for_each(|&other| scatter.add_product(part, other, -1));
        }
        scatter.value().filter(|value| value.is_finite() && squares.infinities == [0, 0]).map(|value| value.max(0.0))
    }
}
