//! Dense output: the motion within one step, as a polynomial in time for each value of a point.

use crate::bounds::{TERMS, Taylor};

#[derive(Default)]
pub(crate) struct Dense {
    start: f64,
    size: f64,
    /// In powers of the share s of the step.
    polynomials: Vec<[f64; TERMS]>,
}

impl Dense {
    pub fn is_empty(&self) -> bool {
        self.polynomials.is_empty()
    }

    pub fn clear(&mut self) {
        self.polynomials.clear();
    }

    /// For a step of `size` from the point `from`, whose first `count` values after the time are integrated.
    /// Value i grows by s (c₀ + (1 − s)(c₁ + s (c₂ + (1 − s)(c₃ + …)))), where c is `nested(i)`.
    pub fn fill(&mut self, from: &[f64], size: f64, count: usize, nested: impl Fn(usize) -> [f64; TERMS - 1]) {
        (self.start, self.size) = (from[0], size);
        self.polynomials.clear();
        self.polynomials.extend(from.iter().map(|&value| [value, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]));
        self.polynomials[0][1] = size;
        for (i, polynomial) in self.polynomials[1..=count].iter_mut().enumerate() {
            let [a, b, c, d, e, f, g] = nested(i);
            let growth =
                [a + b, c + d - b, e + f - c - 2.0 * d, d + g - 2.0 * e - 3.0 * f, e + 3.0 * (f - g), 3.0 * g - f, -g];
            polynomial[1..].copy_from_slice(&growth);
        }
    }

    /// The motion as its `derivative` at `from` predicts it. The first `coordinates` values are followed by their rates.
    pub fn extrapolate(&mut self, from: &[f64], size: f64, derivative: &[f64], coordinates: usize) {
        self.fill(from, size, derivative.len(), |i| {
            let bend = if i < coordinates { 0.5 * size * size * derivative[coordinates + i] } else { 0.0 };
            [size * derivative[i] + bend, -bend, 0.0, 0.0, 0.0, 0.0, 0.0]
        });
    }

    pub fn at(&self, time: f64, point: &mut [f64]) {
        let s = (time - self.start) / self.size;
        for (value, polynomial) in point.iter_mut().zip(&self.polynomials) {
            *value = polynomial.iter().rfold(0.0, |sum, term| sum * s + term);
        }
        point[0] = time;
    }

    /// The value at `index` of a point, for the times from `early` to `late`.
    pub fn over(&self, early: f64, late: f64, index: usize) -> Taylor {
        let radius = 0.5 * (late - early) / self.size;
        let (center, mut terms, mut power) = ((early - self.start) / self.size + radius, self.polynomials[index], 1.0);
        for k in 0..TERMS {
            (k..TERMS - 1).rev().for_each(|i| terms[i] += center * terms[i + 1]);
            terms[k] *= power;
            power *= radius;
        }
        Taylor::polynomial(terms)
    }
}
