//! The classical Runge–Kutta method.

use super::{System, derivative, moved};
use crate::{Checked, Mask, Scalar};

/// The state at `t + dt`, by one fourth-order step that calls the system and the control law four times.
///
/// ```
/// use qddot_runtime::nalgebra::Vector2;
/// use qddot_runtime::{Checked, System, rk4};
///
/// struct Mass;
///
/// impl System<f64, 2> for Mass {
///     type State = Vector2<f64>;
///     type Inputs = f64;
///
///     fn derivative(&self, _: f64, state: &Vector2<f64>, force: &f64) -> Checked<Vector2<f64>> {
///         Checked::new(Vector2::new(state[1], *force), true)
///     }
/// }
///
/// let spring = |_, state: &Vector2<f64>| -state[0];
/// let later = rk4(&Mass, 0.0, &Vector2::new(1.0, 0.0), 0.1, spring).into_result()?;
/// assert!((later[0] - 0.1f64.cos()).abs() < 1e-8);
/// # Ok::<(), qddot_runtime::InvalidState>(())
/// ```
#[inline]
pub fn rk4<T: Scalar, S: System<T, N>, const N: usize>(
    system: &S,
    t: T,
    state: &S::State,
    dt: T,
    mut law: impl FnMut(T, &S::State) -> S::Inputs,
) -> Checked<S::State, T::Mask> {
    let (zero, start) = (T::constant(0.0), (*state).into());
    let (half, third, sixth) = (dt * T::constant(0.5), dt * T::constant(1.0 / 3.0), dt * T::constant(1.0 / 6.0));
    // The change is summed apart from the state, so that it is rounded to the state's last place only once.
    let (mut change, mut last, mut valid) = ([zero; N], [zero; N], T::Mask::TRUE);
    for &(ahead, weight) in &[(zero, sixth), (half, third), (half, third), (dt, sixth)] {
        let (next, regular) = derivative(system, &mut law, t + ahead, moved(start, ahead, &last));
        (change, last, valid) = (moved(change, weight, &next), next, valid & regular);
    }
    let end = moved(start, T::constant(1.0), &change);
    Checked::new(end.into(), valid & T::all_finite(end))
}
