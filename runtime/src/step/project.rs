//! Projection onto constraints by Gauss and Newton's method.
//!
//! The engine has a projector too, but firmware cannot use it: this one needs no `std` and allocates nothing.

use super::{System, moved, size};
use crate::{Checked, Mask, Scalar};

/// A system whose state must satisfy `C` equations. Every generated `Model` with such constraints is one.
pub trait Constrained<T: Scalar, const N: usize, const C: usize>: System<T, N> {
    /// For each equation, its error and the gradient of that in the entries of the state that are to mend it.
    fn constraints(&self, t: T, state: &Self::State, inputs: &Self::Inputs) -> Checked<[(T, [T; N]); C], T::Mask>;
}

const MOST_ITERATIONS: usize = 20;

/// The state on the constraints that is nearest to `state`.
///
/// Call it after each step, so that loops stay closed and quaternions keep their length. The result is not valid if
/// there is no such state nearby.
pub fn project<T: Scalar, S: Constrained<T, N, C>, const N: usize, const C: usize>(
    system: &S,
    t: T,
    state: &S::State,
    inputs: &S::Inputs,
) -> Checked<S::State, T::Mask> {
    let (one, epsilon) = (T::constant(1.0), T::constant(T::EPSILON));
    let mut x: [T; N] = (*state).into();
    let (mut done, mut valid) = (!T::Mask::TRUE, !T::Mask::TRUE);
    for _ in 0..MOST_ITERATIONS {
        let (rows, regular) = system.constraints(t, &x.into(), inputs).into_parts();
        let (change, scale) = (least_change(rows), one + size(&x));
        let mut near = T::Mask::TRUE;
        for (error, gradient) in &rows {
            near = near & !(size(gradient) * scale * epsilon.sqrt()).is_below(error.abs());
        }
        // Moving the coordinates upsets the rates' constraints to first order, so a merely small move is not the last.
        let converged = near & size(&change).is_below(scale * epsilon * T::constant(64.0));
        x = core::array::from_fn(|i| T::select(done, x[i], x[i] + change[i]));
        valid = (done & valid) | (!done & near & regular);
        done = done | converged | !regular;
        if done.all() {
            break;
        }
    }
    Checked::new(x.into(), valid & T::all_finite(x))
}

/// The shortest change that cancels every error to first order, by Gram and Schmidt's method on the gradients.
///
/// A gradient that follows from earlier ones, as at a linkage's singular pose, is passed over.
fn least_change<T: Scalar, const N: usize, const C: usize>(mut rows: [(T, [T; N]); C]) -> [T; N] {
    let zero = T::constant(0.0);
    let dot = |a: &[T; N], b: &[T; N]| a.iter().zip(b).fold(zero, |sum, (&a, &b)| sum.add_product(a, b));
    let lengths: [T; C] = core::array::from_fn(|i| dot(&rows[i].1, &rows[i].1));
    let mut change = [zero; N];
    for (i, length) in lengths.into_iter().enumerate() {
        let (error, gradient) = rows[i];
        let square = dot(&gradient, &gradient);
        let weight = T::select(square.is_significant(length), T::constant(1.0) / square, zero);
        change = moved(change, -error * weight, &gradient);
        for (later_error, later) in rows.iter_mut().skip(i + 1) {
            let share = dot(later, &gradient) * weight;
            (*later_error, *later) = (later_error.sub_product(share, error), moved(*later, -share, &gradient));
        }
    }
    change
}
