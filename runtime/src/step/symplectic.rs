//! The implicit midpoint rule in coordinates and momenta.
//!
//! The same rule in coordinates and rates is symplectic only if the mass matrix is constant. Here the unknowns are the
//! rates v at the middle of the step, which solve p(q + ½ dt v, v) = p₀ + ½ dt p'.

use super::{System, derivative, size};
use crate::{Checked, Mask, Scalar};

/// A system whose state starts with `Q` unconstrained coordinates and their rates.
///
/// A `Model` generated with `momenta` is one.
pub trait Mechanical<T: Scalar, const N: usize, const Q: usize>: System<T, N> {
    /// The momenta p = ∂L/∂q', and their rates p' = ∂L/∂q + Q − ∂D/∂q'.
    fn momenta(&self, t: T, state: &Self::State, inputs: &Self::Inputs) -> Checked<[[T; Q]; 2], T::Mask>;

    /// M = ∂p/∂q'.
    fn mass_matrix(&self, t: T, state: &Self::State, inputs: &Self::Inputs) -> Checked<[[T; Q]; Q], T::Mask>;
}

const MOST_ITERATIONS: usize = 60;

/// The state at `t + dt`, by one second-order step that is symplectic for any mass matrix.
///
/// At a constant `dt`, the energy of a conservative system stays near its first value for ever, and momenta that
/// belong to cyclic coordinates are kept. The result is not valid if `dt` is too long for the iteration to converge.
pub fn symplectic<T: Scalar, S: Mechanical<T, N, Q>, const N: usize, const Q: usize>(
    system: &S,
    t: T,
    state: &S::State,
    dt: T,
    mut law: impl FnMut(T, &S::State) -> S::Inputs,
) -> Checked<S::State, T::Mask> {
    const { assert!(2 * Q <= N, "the state must hold the coordinates and their rates") };
    let (start, half): ([T; N], T) = ((*state).into(), dt * T::constant(0.5));
    let inputs = law(t, state);
    let ([before, _], has_momenta) = system.momenta(t, state, &inputs).into_parts();
    let (mass, has_mass) = system.mass_matrix(t, state, &inputs).into_parts();
    let mass = Factors::of(mass);

    let (mut middle, mut after) = (start, before);
    let found_middle = iterate(&mut middle, Q, |x| {
        for i in 0..Q {
            x[i] = start[i].add_product(half, x[Q + i]);
        }
        let state = (*x).into();
        let ([momenta, rates], valid) = system.momenta(t + half, &state, &law(t + half, &state)).into_parts();
        after = core::array::from_fn(|i| before[i].add_product(dt, rates[i]));
        if 2 * Q < N {
            let (rate, _) = derivative(system, &mut law, t + half, *x);
            for i in 2 * Q..N {
                x[i] = start[i].add_product(half, rate[i]);
            }
        }
        mass.correct(x, core::array::from_fn(|i| before[i].add_product(half, rates[i]) - momenta[i]));
        valid
    });

    let mut end: [T; N] = core::array::from_fn(|i| {
        if i < Q { start[i].add_product(dt, middle[Q + i]) } else { middle[i] + (middle[i] - start[i]) }
    });
    let found_end = iterate(&mut end, Q, |x| {
        let state = (*x).into();
        let ([momenta, _], valid) = system.momenta(t + dt, &state, &law(t + dt, &state)).into_parts();
        mass.correct(x, core::array::from_fn(|i| after[i] - momenta[i]));
        valid
    });
    Checked::new(end.into(), has_momenta & has_mass & found_middle & found_end & T::all_finite(end))
}

/// Improves `x` until only rounding moves the entries from `first` on, and says whether that came about.
fn iterate<T: Scalar, const N: usize>(
    x: &mut [T; N],
    first: usize,
    mut improve: impl FnMut(&mut [T; N]) -> T::Mask,
) -> T::Mask {
    let epsilon = T::constant(T::EPSILON);
    let (mut done, mut last_change) = (!T::Mask::TRUE, T::constant(f64::INFINITY));
    let mut valid = done;
    for _ in 0..MOST_ITERATIONS {
        let mut next = *x;
        let regular = improve(&mut next);
        let changes: [T; N] = core::array::from_fn(|i| next[i] - x[i]);
        let [change, scale] = [&changes, &next].map(|entries| size(entries.get(first..).unwrap_or_default()));
        // Forces that nearly cancel leave noise far above the last place of a small rate, so a stall also ends it.
        let stalled = !change.is_below(last_change) & change.is_below((scale + T::constant(1.0)) * epsilon.sqrt());
        let converged = stalled | !(scale * epsilon).is_below(change);
        *x = core::array::from_fn(|i| T::select(done, x[i], next[i]));
        valid = valid | (!done & converged & regular);
        (done, last_change) = (done | converged | !regular, change);
        if done.all() {
            break;
        }
    }
    valid
}

/// A mass matrix as L U, with the reciprocals of U's diagonal.
struct Factors<T, const Q: usize>([[T; Q]; Q]);

impl<T: Scalar, const Q: usize> Factors<T, Q> {
    fn of(mut rows: [[T; Q]; Q]) -> Self {
        for k in 0..Q {
            rows[k][k] = T::constant(1.0) / rows[k][k];
            let pivot = rows[k];
            for row in rows.iter_mut().skip(k + 1) {
                let factor = row[k] * pivot[k];
                row[k] = factor;
                for (entry, &above) in row.iter_mut().zip(&pivot).skip(k + 1) {
                    *entry = entry.sub_product(factor, above);
                }
            }
        }
        Self(rows)
    }

    /// Adds M⁻¹ `missing` to the rates in `state`.
    fn correct<const N: usize>(&self, state: &mut [T; N], mut missing: [T; Q]) {
        for (i, row) in self.0.iter().enumerate() {
            missing[i] = row.iter().zip(missing).take(i).fold(missing[i], |sum, (&a, b)| sum.sub_product(a, b));
        }
        for i in (0..Q).rev() {
            let row = &self.0[i];
            missing[i] =
                row[i] * row.iter().zip(missing).skip(i + 1).fold(missing[i], |sum, (&a, b)| sum.sub_product(a, b));
        }
        for (rate, change) in state.iter_mut().skip(Q).zip(missing) {
            *rate = *rate + change;
        }
    }
}
