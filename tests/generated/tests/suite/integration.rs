//! The runtime's integrators on generated models, judged by orders and conservation laws.

use qddot_generated_tests::double_pendulum::{Inputs, Model, Parameters, State};
use qddot_generated_tests::{four_bar, quadrotor, servo, spherical_pendulum};
use qddot_runtime::nalgebra::Matrix4;
use qddot_runtime::wide::f64x4;
use qddot_runtime::{DormandPrince, Lanes, Scalar, StepError, project, rk4, symplectic};

fn free<T: Scalar>(_: T, _: &State<T>) -> Inputs<T> {
    Inputs::default()
}

fn driven(t: f64, state: &State) -> Inputs {
    Inputs { tau: (3.0 * t).sin() - 0.2 * state.theta1_dot }
}

fn energy<T: Scalar>(model: &Model<T>, state: &State<T>) -> T {
    let energy = model.energy(T::constant(0.0), state, &Inputs::default()).into_result().unwrap();
    energy.kinetic + energy.potential
}

/// The state after `steps` equal steps from the initial one through `span`.
fn after(span: f64, steps: u32, step: impl Fn(f64, &State, f64) -> qddot_runtime::Checked<State>) -> State {
    let dt = span / f64::from(steps);
    (0..steps).fold(State::initial(), |state, i| step(f64::from(i) * dt, &state, dt).into_result().unwrap())
}

fn order(step: impl Fn(f64, &State, f64) -> qddot_runtime::Checked<State>) -> f64 {
    let exact = DormandPrince::new(1e-13).advance(&Model::default(), 0.0, &State::initial(), 0.5, driven).unwrap();
    let [coarse, fine] = [200, 400].map(|steps| (after(0.5, steps, &step).to_vector() - exact.to_vector()).amax());
    (coarse / fine).log2()
}

#[test]
fn rk4_has_fourth_order_and_the_symplectic_method_second() {
    let model = Model::default();
    let orders =
        [order(|t, x, dt| rk4(&model, t, x, dt, driven)), order(|t, x, dt| symplectic(&model, t, x, dt, driven))];
    assert!((orders[0] - 4.0).abs() < 0.15 && (orders[1] - 2.0).abs() < 0.05, "{orders:?}");
}

#[test]
fn free_motion_conserves_energy_at_any_parameters() {
    let model = Model::new(&Parameters { m2: 2.5, l1: 0.9, ..Parameters::default() });
    let start = State::initial();
    let adaptive = DormandPrince::new(1e-11).advance(&model, 0.0, &start, 5.0, free).unwrap();
    for end in [adaptive, after(5.0, 20_000, |t, x, dt| rk4(&model, t, x, dt, free))] {
        assert!((end.theta2 - start.theta2).abs() > 0.01);
        assert!((energy(&model, &end) - energy(&model, &start)).abs() < 1e-7);
    }
}

#[test]
fn the_symplectic_method_keeps_energy_bounded_where_rk4_drifts() {
    let (model, start, dt) = (Model::default(), State::from([0.7, 0.2, 0.0, 0.0]), 0.03);
    let (mut state, mut drifting, mut worst) = (start, start, [0.0_f64; 2]);
    for step in 0..30_000 {
        state = symplectic(&model, 0.0, &state, dt, free).into_result().unwrap();
        drifting = rk4(&model, 0.0, &drifting, dt, free).into_result().unwrap();
        let worst = &mut worst[usize::from(step >= 3000)];
        *worst = worst.max((energy(&model, &state) - energy(&model, &start)).abs());
    }
    assert!(worst[1] < 1.05 * worst[0], "{worst:?}");
    assert!((energy(&model, &drifting) - energy(&model, &start)).abs() > 3.0 * worst[1]);
}

#[test]
fn the_symplectic_method_keeps_the_canonical_form() {
    let model = Model::default();
    let canonical = |state: &State| {
        let [p1, p2] = model.momenta(0.0, state, &Inputs::default()).into_result().unwrap().momenta;
        State::from([state.theta1, state.theta2, p1, p2]).to_vector()
    };
    // The two-form in the columns' directions, after a step of `dt`.
    let form = |dt| {
        let moved = |entry: usize, by: f64| {
            let mut x = [1.0, -0.4, 2.0, -3.0];
            x[entry] += by;
            canonical(&symplectic(&model, 0.0, &x.into(), dt, free).into_result().unwrap())
        };
        let tangents =
            Matrix4::from_columns(&[0, 1, 2, 3].map(|entry| (moved(entry, 1e-5) - moved(entry, -1e-5)) / 2e-5));
        let product = tangents.fixed_rows::<2>(0).transpose() * tangents.fixed_rows::<2>(2);
        product - product.transpose()
    };
    assert!((form(0.03) - form(0.0)).amax() < 1e-8);
}

#[test]
fn the_symplectic_method_carries_first_order_states_along() {
    let (model, law) = (servo::Model::default(), |_, x: &servo::State| servo::Inputs { V: 2.0 - x.phi + x.integral });
    let exact = DormandPrince::new(1e-10).advance(&model, 0.0, &servo::State::initial(), 0.2, law).unwrap();
    let step = |state, _| symplectic(&model, 0.0, &state, 1e-4, law).into_result().unwrap();
    assert!(((0..2000).fold(servo::State::initial(), step).to_vector() - exact.to_vector()).amax() < 1e-4);
}

#[test]
fn single_precision_and_lanes_follow_the_same_motion() {
    let (model, lanes) = (Model::default(), Model::<f64x4>::default());
    let expected = after(0.5, 500, |t, x, dt| rk4(&model, t, x, dt, free));
    let (mut single, mut plain, mut canonical) = (State::<f32>::initial(), State::initial(), State::initial());
    let adaptive = DormandPrince::new(1e-6).advance(&Model::default(), 0.0, &single, 0.5, free).unwrap();
    let (zero, dt) = (f64x4::splat(0.0), f64x4::splat(1e-3));
    for _ in 0..500 {
        single = symplectic(&Model::default(), 0.0, &single, 1e-3, free).into_result().unwrap();
        plain = rk4(&lanes, zero, &plain, dt, free).into_result().unwrap();
        canonical = symplectic(&lanes, zero, &canonical, dt, free).into_result().unwrap();
    }
    assert_eq!(plain.theta2.lane(3), expected.theta2);
    for found in [single.theta2.into(), adaptive.theta2.into(), canonical.theta2.lane(1)] {
        assert!((found - expected.theta2).abs() < 1e-3, "{found}");
    }
}

#[test]
fn projection_keeps_a_loop_closed() {
    let (model, inputs) = (four_bar::Model::<f64>::default(), four_bar::Inputs { tau: 0.0 });
    let gap = |state: &four_bar::State| {
        let errors = model.constraints(0.0, state, &inputs).into_result().unwrap().errors;
        errors.into_iter().map(f64::abs).fold(0.0, f64::max)
    };
    let step = |state: &_| rk4(&model, 0.0, state, 0.01, |_, _| inputs).into_result().unwrap();
    let (mut drifting, mut projected) = (four_bar::State::initial(), four_bar::State::initial());
    for _ in 0..1000 {
        (drifting, projected) =
            (step(&drifting), project(&model, 0.0, &step(&projected), &inputs).into_result().unwrap());
        assert!(gap(&projected) < 1e-13);
    }
    assert!(gap(&drifting) > 1e-7);
    let too_short = four_bar::Model::new(&four_bar::Parameters { l0: 5.0, ..Default::default() });
    assert!(!project(&too_short, 0.0, &projected, &inputs).is_valid());
}

#[test]
fn projection_scales_a_quaternion_to_unit_length() {
    let state = quadrotor::State::<f32> { qw: 0.9, qy: -1.2, ..quadrotor::State::initial() };
    let found =
        project(&quadrotor::Model::default(), 0.0, &state, &quadrotor::Inputs::default()).into_result().unwrap();
    assert!((found.to_vector() - quadrotor::State { qw: 0.6, qy: -0.8, ..state }.to_vector()).amax() < 1e-6);
}

#[test]
fn failures_are_values() {
    let (sphere, pole) = (spherical_pendulum::Model::default(), spherical_pendulum::State::from([0.0; 4]));
    let none = |_, _: &_| spherical_pendulum::Inputs;
    assert!(
        !rk4(&sphere, 0.0, &pole, 0.01, none).is_valid() && !symplectic(&sphere, 0.0, &pole, 0.01, none).is_valid()
    );
    assert_eq!(DormandPrince::new(1e-6).advance(&sphere, 2.0, &pole, 1.0, none), Err(StepError::InvalidState(2.0)));

    let (model, start) = (Model::default(), State::initial());
    assert!(!symplectic(&model, 0.0, &State::from([1.0, 2.0, 30.0, -40.0]), 1.0, free).is_valid());
    let limited = DormandPrince::new(1e-9).most_steps(5).advance(&model, 0.0, &start, 10.0, free);
    assert!(matches!(limited, Err(StepError::TooManySteps(_))));
    let blowing_up = |t: f64, _: &State| Inputs { tau: (1.0 - t).powf(-0.5) };
    let stopped = DormandPrince::new(1e-9).advance(&model, 0.0, &start, 2.0, blowing_up);
    assert!(matches!(stopped, Err(StepError::InvalidState(t) | StepError::StepTooSmall(t)) if (t - 1.0).abs() < 1e-6));
}

#[test]
fn the_adaptive_method_goes_back_in_time() {
    let (model, mut integrator) = (Model::default(), DormandPrince::new(1e-12));
    let later = integrator.advance(&model, 0.0, &State::initial(), 1.0, driven).unwrap();
    let back = integrator.advance(&model, 1.0, &later, -1.0, driven).unwrap();
    assert!((back.to_vector() - State::initial().to_vector()).amax() < 1e-8);
    assert_eq!(integrator.advance(&model, 1.0, &later, 0.0, driven), Ok(later));
}
