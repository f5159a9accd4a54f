//! Tries a thousand constant torques, several at a time in SIMD lanes, for the one that lifts the pendulum highest.
//!
//! Build it with `RUSTFLAGS=-Ctarget-cpu=native` for the widest lanes that the processor has.

use pendulum_example::{Inputs, Model, State};
use qddot_runtime::{F64Lanes, Lanes, Mask, Scalar, rk4};

const ROLLOUTS: usize = 1024;
const STEPS: u32 = 100;
const DT: f64 = 0.005;

/// The potential energy after half a second from rest. The same function serves one state or a batch.
fn roll_out<T: Scalar>(model: &Model<T>, tau: T) -> (T, T::Mask) {
    let (inputs, mut state, mut valid) = (Inputs { tau }, State::from([T::constant(0.0); 4]), T::Mask::TRUE);
    let time = |step: u32| T::constant(f64::from(step) * DT);
    for step in 0..STEPS {
        let (next, regular) = rk4(model, time(step), &state, T::constant(DT), |_, _| inputs).into_parts();
        (state, valid) = (next, valid & regular);
    }
    let (energy, regular) = model.energy(time(STEPS), &state, &inputs).into_parts();
    (energy.potential, valid & regular)
}

fn main() {
    let model = Model::<F64Lanes>::default();
    let torque = |rollout: usize| 20.0 * rollout as f64 / ROLLOUTS as f64;
    let (mut best, mut highest) = (0.0, f64::NEG_INFINITY);
    for first in (0..ROLLOUTS).step_by(F64Lanes::COUNT) {
        let (potential, valid) = roll_out(&model, F64Lanes::from_fn(|lane| torque(first + lane)));
        for lane in (0..F64Lanes::COUNT).filter(|&lane| valid.lane(lane)) {
            if potential.lane(lane) > highest {
                (best, highest) = (torque(first + lane), potential.lane(lane));
            }
        }
    }
    let (alone, _) = roll_out(&Model::<f64>::default(), best);
    println!("best of {ROLLOUTS}: {best:.3} N m reaches {highest:.6} J in a batch, and {alone:.6} J alone");
}
