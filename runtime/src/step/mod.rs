//! Steps through time: a system, a state and a control law go in, and a later state comes out.
//!
//! A control law is a function of time and the state that gives the inputs. It is called at every stage of a step. To
//! hold the inputs over a step, as a sampled controller does, pass `|_, _| inputs`.

mod dormand_prince;
mod project;
mod rk4;
mod symplectic;

pub use dormand_prince::{DormandPrince, StepError};
use nalgebra::SMatrix;
pub use project::{Constrained, project};
pub use rk4::rk4;
pub use symplectic::{Mechanical, symplectic};

use crate::{Checked, Scalar};

/// The equations x' = f(t, x, u) of a state with `N` entries. Every generated `Model` is one.
pub trait System<T: Scalar, const N: usize> {
    /// x: a generated `State`, an array, or an [`SVector`](nalgebra::SVector).
    type State: Copy + From<[T; N]> + Into<[T; N]>;
    /// u.
    type Inputs;

    /// x', each entry in the place of the one that it is the derivative of.
    fn derivative(&self, t: T, state: &Self::State, inputs: &Self::Inputs) -> Checked<Self::State, T::Mask>;
}

/// The matrix with these rows, as generated functions return them.
///
/// ```
/// let matrix = qddot_runtime::matrix([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
/// assert_eq!(matrix[(0, 2)], 3.0);
/// ```
#[inline]
pub fn matrix<T: Copy, const R: usize, const C: usize>(rows: [[T; C]; R]) -> SMatrix<T, R, C> {
    let columns = core::array::from_fn(|column| core::array::from_fn(|row| rows[row][column]));
    SMatrix::from_array_storage(nalgebra::ArrayStorage(columns))
}

/// x' under a control law, on arrays.
#[inline(always)]
fn derivative<T: Scalar, S: System<T, N>, const N: usize>(
    system: &S,
    law: &mut impl FnMut(T, &S::State) -> S::Inputs,
    t: T,
    x: [T; N],
) -> ([T; N], T::Mask) {
    let state = x.into();
    let (derivative, valid) = system.derivative(t, &state, &law(t, &state)).into_parts();
    (derivative.into(), valid)
}

/// x + factor · direction.
#[inline(always)]
fn moved<T: Scalar, const N: usize>(mut x: [T; N], factor: T, direction: &[T; N]) -> [T; N] {
    for (entry, &along) in x.iter_mut().zip(direction) {
        *entry = entry.add_product(factor, along);
    }
    x
}

/// The sum of the absolute values.
#[inline]
fn size<T: Scalar>(entries: &[T]) -> T {
    entries.iter().fold(T::constant(0.0), |sum, entry| sum + entry.abs())
}
