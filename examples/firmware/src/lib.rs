//! Balances a cart-pole with a linear-quadratic regulator that it designs at start-up from the generated Jacobians.
#![no_std]

pub mod quadrotor;

use cart_pole::{Inputs, Model, State};
use qddot_runtime::nalgebra::{Matrix4, RowVector4, Vector4};
use qddot_runtime::{InvalidState, matrix, rk4};

mod cart_pole {
    include!(concat!(env!("OUT_DIR"), "/cart_pole.rs"));
}

/// The controller's period, in seconds.
const DT: f32 = 0.01;

/// The gain K of the force −K x that minimises Σ xᵀQx + R F² near the upright pose.
fn regulator(model: &Model) -> Result<RowVector4<f32>, InvalidState> {
    let step = model.step_jacobians(0.0, &State::from([0.0; 4]), &Inputs::default(), DT).into_result()?;
    let (a, b) = (matrix(step.a), matrix(step.b));
    let (q, r) = (Matrix4::from_diagonal(&Vector4::new(10.0, 10.0, 1.0, 1.0)), 0.1);

    let (mut cost, mut gain) = (q, RowVector4::zeros());
    for _ in 0..1000 {
        gain = b.transpose() * cost * a / (r + b.dot(&(cost * b)));
        let closed = a - b * gain;
        cost = q + gain.transpose() * gain * r + closed.transpose() * cost * closed;
    }
    Ok(gain)
}

/// Runs for six seconds from a lean of 0.4 rad, and reports the time, x, θ and the force ten times a second.
pub fn balance(report: &mut dyn FnMut([f32; 4])) -> Result<(), InvalidState> {
    let model = Model::new();
    let gain = regulator(&model)?;
    let mut state = State { theta: 0.4, ..State::initial() };
    for tick in 0..=600_u16 {
        let t = f32::from(tick) * DT;
        let inputs = Inputs { F: -(gain * state.to_vector()).x };
        if tick % 10 == 0 {
            report([t, state.x, state.theta, inputs.F]);
        }
        // The plant. On a real machine, write the force to the motor here, wait, and read the encoders.
        state = rk4(&model, t, &state, DT, |_, _| inputs).into_result()?;
    }
    Ok(())
}

#[test]
fn the_pole_comes_upright_and_the_cart_home() {
    let (mut last, mut farthest) = ([f32::NAN; 4], 0.0_f32);
    balance(&mut |row| (last, farthest) = (row, farthest.max(row[1].abs()))).unwrap();
    assert!(farthest > 0.1 && last[1].abs() < 2e-3 && last[2].abs() < 1e-3, "{last:?}");
}
