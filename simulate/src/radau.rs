//! One step of the Radau IIA method of order 5, for stiff motion.
//!
//! It follows Hairer and Wanner, Solving Ordinary Differential Equations II, section IV.8. Nothing is kept from one step
//! to the next, so the state may be projected, and a switch or a recorded input may move on, between any two.

use std::sync::LazyLock;

use nalgebra::{Complex, DMatrix, DVector, Matrix3, Vector3};

use crate::dense::Dense;
use crate::explicit::Step;
use crate::scale::Scale;

const SQRT_6: f64 = 2.449_489_742_783_178;
const TIMES: [f64; 3] = [(4.0 - SQRT_6) / 10.0, (4.0 + SQRT_6) / 10.0, 1.0];
const ERROR_WEIGHTS: [f64; 3] = [-(13.0 + 7.0 * SQRT_6) / 3.0, (7.0 * SQRT_6 - 13.0) / 3.0, -1.0 / 3.0];

/// The share of a step at which its dense output is tested.
const INTERIOR: f64 = 0.4;

const MOST_NEWTON_ROUNDS: usize = 10;

/// The inverse of the method's matrix, which has one real eigenvalue and a complex pair.
struct Tableau {
    inverse: Matrix3<f64>,
    /// The real one, and one of the pair.
    modes: [Mode; 2],
}

/// An eigenvalue, with its right and its left eigenvector.
type Mode = (Complex<f64>, Vector3<Complex<f64>>, Vector3<Complex<f64>>);

static RADAU: LazyLock<Tableau> = LazyLock::new(|| {
    // The stages integrate 1, t and t² exactly.
    let powers = Matrix3::from_fn(|i, k| TIMES[i].powi(k as i32));
    let integrals = Matrix3::from_fn(|i, k| TIMES[i].powi(k as i32 + 1) / (k + 1) as f64);
    let inverse = powers * integrals.try_inverse().expect("the times differ");
    let (a, b) = (3_f64.cbrt(), 9_f64.cbrt());
    let eigenvalues = [Complex::from(3.0 + b - a), Complex::new(3.0 + (a - b) / 2.0, 3_f64.sqrt() * (a + b) / 2.0)];
    let modes = eigenvalues.map(|value| {
        let singular = inverse.map(Complex::from) - Matrix3::from_diagonal_element(value);
        let [right, left] = [singular.transpose(), singular].map(|matrix| matrix.column(0).cross(&matrix.column(1)));
        (value, right, left / left.dot(&right))
    });
    Tableau { inverse, modes }
});

pub(crate) struct Radau {
    /// At the start of the last attempt.
    jacobian: DMatrix<f64>,
    /// What each stage adds to the start, as columns.
    stages: DMatrix<f64>,
    tolerance: f64,
}

impl Radau {
    pub fn new(count: usize, tolerance: f64) -> Self {
        // The error estimate is of order 3, and the result of order 5.
        let tolerance = 0.1 * (0.1 * tolerance).max(1e-14).powf(2.0 / 3.0);
        Self { jacobian: DMatrix::zeros(count, count), stages: DMatrix::zeros(count, 3), tolerance }
    }

    /// Takes the Jacobian at the start of the next attempt, by rows.
    pub fn load(&mut self, jacobian: &[f64]) {
        // A root's derivative at zero is infinite; Newton's method needs only a fair guess.
        let (n, entries) = (self.stages.nrows(), jacobian.iter().map(|&x| if x.is_finite() { x } else { 0.0 }));
        self.jacobian = DMatrix::from_row_iterator(n, n, entries);
    }

    /// Fills in the end of `step`, whose time is already set. Returns its error beside the tolerance, or NaN if Newton's
    /// method fails.
    pub fn attempt(
        &mut self,
        step: &mut Step<f64>,
        scale: &Scale<f64>,
        energy: f64,
        mut derivative: impl FnMut(&[f64], &mut [f64]),
    ) -> f64 {
        let (n, size, Tableau { inverse, modes }) = (step.derivative_from.len(), step.size(), &*RADAU);
        let real = (DMatrix::from_diagonal_element(n, n, modes[0].0.re / size) - &self.jacobian).lu();
        let complex = (DMatrix::from_diagonal_element(n, n, modes[1].0 / size) - self.jacobian.map(Complex::from)).lu();
        let (Step { from, to, derivative_from, derivative_to }, mut point) = (&mut *step, Vec::new());
        let mut derivative_at = |share: f64, growth: &[f64], result: &mut [f64]| {
            point.clone_from(from);
            point[0] += share * size;
            point[1..].iter_mut().zip(growth).for_each(|(value, growth)| *value += growth);
            derivative(&point, result);
        };
        to[1..].copy_from_slice(&from[1..]);
        let norm = |to: &[f64], errors: &[f64]| {
            let scale = scale.over(from, to, &energy);
            let squares = errors.iter().enumerate().map(|(i, error)| (error / scale(i % n)).powi(2));
            (squares.sum::<f64>() / errors.len() as f64).sqrt() / self.tolerance
        };

        self.stages.fill(0.0);
        let (mut derivatives, mut last_change) = (self.stages.clone(), f64::INFINITY);
        for round in 1.. {
            for (stage, result) in derivatives.as_mut_slice().chunks_mut(n).enumerate() {
                derivative_at(TIMES[stage], self.stages.column(stage).as_slice(), result);
            }
            let residuals = &derivatives - &self.stages * (inverse.transpose() / size);
            let [mut first, mut second] = modes.map(|(_, _, left)| residuals.map(Complex::from) * left);
            let mut real_part = first.map(|x| x.re);
            if !(real.solve_mut(&mut real_part) && complex.solve_mut(&mut second)) {
                return f64::NAN;
            }
            first = real_part.map(Complex::from);
            let changes =
                DMatrix::from_fn(n, 3, |i, k| (first[i] * modes[0].1[k] + 2.0 * second[i] * modes[1].1[k]).re);
            self.stages += &changes;
            (0..n).for_each(|i| to[1 + i] = from[1 + i] + self.stages[(i, 2)]);
            let change = norm(to, changes.as_slice());
            let is_stalled = round == MOST_NEWTON_ROUNDS || (round > 2 && change > 0.9 * last_change);
            let left = if round == 1 { change } else { change * (2.0 * change / last_change).min(1.0) };
            // Rounding can stall it just short of its goal.
            if left <= self.tolerance.sqrt() || (is_stalled && change <= 0.1) {
                break;
            }
            if is_stalled || !change.is_finite() {
                return f64::NAN;
            }
            last_change = change;
        }

        let at_end = DVector::from_column_slice(derivative_from) + &self.stages * (Vector3::from(ERROR_WEIGHTS) / size);
        // A stiff value is right at the end of a step however long it is, but rows and switches need it inside as well.
        let (s, mut inside) = (INTERIOR, DVector::zeros(n));
        let growth: Vec<_> = (0..n).map(|i| self.cubic(i)).map(|[a, b, c]| s * (a + (1.0 - s) * (b + s * c))).collect();
        derivative_at(s, &growth, inside.as_mut_slice());
        for (i, defect) in inside.iter_mut().enumerate() {
            let [a, b, c] = self.cubic(i);
            *defect -= (a + b * (1.0 - 2.0 * s) + c * s * (2.0 - 3.0 * s)) / size;
        }
        let [at_end, inside] =
            [at_end, inside].map(|defect| real.solve(&defect).map_or(f64::NAN, |error| norm(to, error.as_slice())));
        derivative(to, derivative_to);
        at_end.max(inside) + 0.0 * inside + step.nan_unless_finite()
    }

    /// The collocation polynomial of value `i`, as [`Dense::fill`] takes it.
    fn cubic(&self, i: usize) -> [f64; 3] {
        let whole = self.stages[(i, 2)];
        let [first, second] = [0, 1].map(|k| (self.stages[(i, k)] / TIMES[k] - whole) / (1.0 - TIMES[k]));
        let rise = (second - first) / (TIMES[1] - TIMES[0]);
        [whole, first - TIMES[0] * rise, rise]
    }

    /// The dense output of the last attempt.
    pub fn interpolate(&self, step: &Step<f64>, dense: &mut Dense) {
        dense.fill(&step.from, step.size(), step.derivative_from.len(), |i| {
            let [a, b, c] = self.cubic(i);
            [a, b, c, 0.0, 0.0, 0.0, 0.0]
        });
    }

    /// The fastest rate of the motion, as the mean growth of a vector under repeated multiplication by the Jacobian.
    pub fn spectral_radius(&self) -> f64 {
        const ROUNDS: u32 = 24;
        let (mut vector, mut growth) =
            (DVector::from_fn(self.stages.nrows(), |i, _| 1.0 + (i as f64).sin() / 2.0), 0.0);
        for _ in 0..ROUNDS {
            vector = &self.jacobian * vector;
            growth += vector.normalize_mut().ln();
        }
        (growth / f64::from(ROUNDS)).exp()
    }
}
