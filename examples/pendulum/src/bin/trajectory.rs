//! The motor lifts the upper link to the horizontal, while the lower one swings. Prints the motion as CSV.

use pendulum_example::{Inputs, Model, Parameters, State};
use qddot_runtime::DormandPrince;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parameters: Parameters = Parameters { m2: 1.0, ..Parameters::default() };
    let model = Model::new(&parameters);

    let Parameters { m1, m2, c1, l1, g, .. } = parameters;
    let motor = |_t: f64, state: &State| {
        let weight = (m1 * c1 + m2 * l1) * g * state.theta1.sin();
        Inputs { tau: weight + 8.0 * (std::f64::consts::FRAC_PI_2 - state.theta1) - 2.0 * state.theta1_dot }
    };

    let (mut integrator, interval) = (DormandPrince::new(1e-9), 0.1);
    let mut state = State { theta1: 0.0, ..State::initial() };
    println!("t,theta1,theta2,tau,energy");
    for row in 0..=50 {
        let t = f64::from(row) * interval;
        let inputs = motor(t, &state);
        let energy = model.energy(t, &state, &inputs).into_result()?;
        println!(
            "{t:.1},{:.6},{:.6},{:.6},{:.6}",
            state.theta1,
            state.theta2,
            inputs.tau,
            energy.kinetic + energy.potential
        );
        state = integrator.advance(&model, t, &state, interval, motor)?;
    }
    Ok(())
}
