//! Dormand and Prince's embedded pair of orders 5 and 4, with control of the step.

use core::fmt;

use super::{System, derivative, moved};
use crate::Scalar;

/// An adaptive integrator, which remembers its step from one call to the next.
///
/// ```
/// use qddot_runtime::{Checked, DormandPrince, System};
///
/// struct Decay;
///
/// impl System<f64, 1> for Decay {
///     type State = [f64; 1];
///     type Inputs = ();
///
///     fn derivative(&self, _: f64, &[x]: &[f64; 1], _: &()) -> Checked<[f64; 1]> {
///         Checked::new([-x], true)
///     }
/// }
///
/// let [x] = DormandPrince::new(1e-10).advance(&Decay, 0.0, &[1.0], 2.0, |_, _| ())?;
/// assert!((x - (-2f64).exp()).abs() < 1e-9);
/// # Ok::<(), qddot_runtime::StepError<f64>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DormandPrince<T> {
    tolerance: T,
    most_steps: u32,
    step: Option<T>,
}

/// Why [`DormandPrince::advance`] stopped, with the time that it had reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum StepError<T> {
    /// The state is singular or not finite, there or just after.
    InvalidState(T),
    /// No step that time can resolve meets the tolerance.
    StepTooSmall(T),
    /// The limit on steps was reached.
    TooManySteps(T),
}

impl<T: fmt::Debug> fmt::Display for StepError<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidState(t) => write!(formatter, "the state is singular or not finite at t = {t:?}"),
            Self::StepTooSmall(t) => write!(formatter, "no step meets the tolerance at t = {t:?}"),
            Self::TooManySteps(t) => write!(formatter, "the limit on steps was reached at t = {t:?}"),
        }
    }
}

impl<T: fmt::Debug> core::error::Error for StepError<T> {}

/// An array of exact fractions, each rounded while compiling.
macro_rules! fractions {
    ($($numerator:literal / $denominator:literal),*) => {
        [$(T::constant(const { $numerator as f64 / $denominator as f64 })),*]
    };
}

/// The end of a step that may yet be rejected.
struct Attempt<T, const N: usize> {
    state: [T; N],
    rate: [T; N],
    /// As a multiple of what the tolerance allows.
    error: T,
}

impl<T: Scalar<Mask = bool>> DormandPrince<T> {
    /// Keeps each step's error in each entry x of the state below `tolerance` · (1 + |x|).
    pub fn new(tolerance: T) -> Self {
        Self { tolerance, most_steps: 1_000_000, step: None }
    }

    /// Limits the steps that one call may try, and so its time. The default is a million.
    pub fn most_steps(self, most_steps: u32) -> Self {
        Self { most_steps, ..self }
    }

    /// The state at `t + duration`. A negative duration goes back in time.
    pub fn advance<S: System<T, N>, const N: usize>(
        &mut self,
        system: &S,
        t: T,
        state: &S::State,
        duration: T,
        mut law: impl FnMut(T, &S::State) -> S::Inputs,
    ) -> Result<S::State, StepError<T>> {
        let mut evaluate = |t, x| match derivative(system, &mut law, t, x) {
            (rate, true) if T::all_finite(rate) && T::all_finite([t, duration]) => Some(rate),
            _ => None,
        };
        let (mut x, mut done, span, direction) = ((*state).into(), T::constant(0.0), duration.abs(), duration.sign());
        let mut first = evaluate(t, x).ok_or(StepError::InvalidState(t))?;
        let mut step = self.step.unwrap_or(span * T::constant(0.01));
        let mut steps = 0..self.most_steps;
        while done.is_below(span) {
            let now = t + direction * done;
            steps.next().ok_or(StepError::TooManySteps(now))?;
            let last = !step.is_below(span - done);
            // A step that `done` holds exactly keeps the state and the time from drifting apart.
            let length = if last { span - done } else { done + step - done };
            let attempt = self.attempt(&mut evaluate, now, x, first, direction * length);
            let proposed = length * attempt.as_ref().map_or(T::constant(0.2), |attempt| growth(attempt.error));
            match attempt {
                Some(attempt) if attempt.error.is_below(T::constant(1.0)) => {
                    (x, first, done) = (attempt.state, attempt.rate, if last { span } else { done + length });
                    step = if last { step.greater(proposed) } else { proposed };
                    self.step = Some(step);
                }
                Some(_) => step = proposed,
                None if resolves(proposed, done, span) => step = proposed,
                None => return Err(StepError::InvalidState(now)),
            }
            if !resolves(step, done, span) && done.is_below(span) {
                self.step = None;
                return Err(StepError::StepTooSmall(now));
            }
        }
        Ok(x.into())
    }

    fn attempt<const N: usize>(
        &self,
        derivative: &mut impl FnMut(T, [T; N]) -> Option<[T; N]>,
        t: T,
        start: [T; N],
        first: [T; N],
        dt: T,
    ) -> Option<Attempt<T, N>> {
        let rows: [&[T]; 6] = [
            &fractions![1 / 5],
            &fractions![3 / 40, 9 / 40],
            &fractions![44 / 45, -56 / 15, 32 / 9],
            &fractions![19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
            &fractions![9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
            &fractions![35 / 384, 0 / 1, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
        ];
        let times = fractions![1 / 5, 3 / 10, 4 / 5, 8 / 9, 1 / 1, 1 / 1];
        let error_row = fractions![71 / 57600, 0 / 1, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40];
        let combine = |weights: &[T], rates: &[[T; N]; 7]| {
            weights.iter().zip(rates).fold([T::constant(0.0); N], |sum, (&weight, rate)| moved(sum, weight, rate))
        };
        let (mut rates, mut state) = ([first; 7], start);
        for (stage, (row, time)) in rows.into_iter().zip(times).enumerate() {
            state = moved(start, dt, &combine(row, &rates));
            *rates.get_mut(stage + 1)? = derivative(t + time * dt, state)?;
        }
        let mut error = T::constant(0.0);
        for (difference, x) in combine(&error_row, &rates).into_iter().zip(state) {
            error = error.greater((difference * dt / (self.tolerance * (T::constant(1.0) + x.abs()))).abs());
        }
        T::all_finite(state).then_some(Attempt { state, rate: rates[6], error })
    }
}

/// Whether a step moves time on, after `done` of `span`.
fn resolves<T: Scalar<Mask = bool>>(step: T, done: T, span: T) -> bool {
    let epsilon = T::constant(T::EPSILON);
    ((done + span * epsilon) * epsilon * T::constant(2.0)).is_below(step)
}

/// How much longer the next step may be. The fourth root is a little shyer than the fifth, and needs no logarithm.
fn growth<T: Scalar<Mask = bool>>(error: T) -> T {
    let (least, ideal) = (T::constant(0.2), T::constant(0.9) / error.sqrt().sqrt());
    T::select(least.is_below(ideal), ideal.lesser(T::constant(5.0)), least)
}
