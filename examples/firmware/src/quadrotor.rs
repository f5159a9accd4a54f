//! Holds a quadrotor at a point with a discrete LQR, which sees only what an extended Kalman filter makes of noisy sensors.
//!
//! Both work on the state's error, which has 12 entries where the state has 13: a rotation vector stands for the quaternion.

use generated::{Inputs, Model, State, Tangent};
use qddot_runtime::nalgebra::{SMatrix, SVector};
use qddot_runtime::{InvalidState, matrix};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/quadrotor.rs"));
}

type Vector = SVector<f32, 12>;
type Matrix = SMatrix<f32, 12, 12>;

/// The controller's period, in seconds.
const DT: f32 = 0.01;

/// The most that a rotor gives, in newtons.
const FULL_THRUST: f32 = 5.0;

/// The standard deviation of each output: the position, the gyro and the compass.
const NOISE: [f32; 9] = [0.02, 0.02, 0.02, 0.01, 0.01, 0.01, 0.03, 0.03, 0.03];

/// A diagonal matrix with one value each for the position, the attitude, the velocity and the angular velocity.
fn diagonal(values: [f32; 4]) -> Matrix {
    matrix(core::array::from_fn(|i| core::array::from_fn(|j| if i == j { values[i / 3] } else { 0.0 })))
}

/// Kalman's update of `p` by one number, which gives the gain. By duality it is also Riccati's update by one input.
fn absorb(p: &mut Matrix, along: &Vector, variance: f32) -> Vector {
    let spread = *p * along;
    let gain = spread / (variance + along.dot(&spread));
    *p -= gain * spread.transpose();
    gain
}

/// A P Aᵀ + Q, kept symmetric against rounding.
fn propagate(a: &Matrix, p: &Matrix, q: &Matrix) -> Matrix {
    let product = a * p * a.transpose();
    (product + product.transpose()) * 0.5 + q
}

/// Thrusts of `hover` − K e, for the error e from `goal`, with the K that minimises Σ eᵀQe + |u − `hover`|².
struct Regulator {
    goal: State,
    hover: Inputs,
    gain: SMatrix<f32, 4, 12>,
}

impl Regulator {
    fn new(model: &Model, goal: State) -> Result<Self, InvalidState> {
        let weight = model.gravity(0.0, &goal, &Inputs::default()).into_result()?[2];
        let hover = Inputs::from([weight / 4.0; 4]);
        let step = model.step_jacobians(0.0, &goal, &hover, DT).into_result()?;
        let (a, b, q) = (matrix(step.a), matrix(step.b), diagonal([8.0, 2.0, 1.0, 0.05]));
        let (mut cost, mut controlled) = (q, q);
        for _ in 0..400 {
            controlled = cost;
            for input in matrix(step.b).data.0 {
                absorb(&mut controlled, &input.into(), 1.0);
            }
            cost = propagate(&a.transpose(), &controlled, &q);
        }
        Ok(Self { goal, hover, gain: b.transpose() * controlled * a })
    }

    fn thrusts(&self, model: &Model, state: &State) -> Result<Inputs, InvalidState> {
        let error = model.difference(state, &self.goal).into_result()?;
        let wanted = self.hover.to_vector() - self.gain * error.to_vector();
        Ok(Inputs::from_vector(wanted.map(|thrust| thrust.clamp(0.0, FULL_THRUST))))
    }
}

/// An estimate of the state, with the covariance of its error.
struct Filter {
    state: State,
    covariance: Matrix,
}

impl Filter {
    fn predict(&mut self, model: &Model, inputs: &Inputs) -> Result<(), InvalidState> {
        let step = model.step_jacobians(0.0, &self.state, inputs, DT).into_result()?;
        let gusts = diagonal([0.0, 0.0, 1e-5, 1e-4]);
        (self.state, self.covariance) = (step.next, propagate(&matrix(step.a), &self.covariance, &gusts));
        Ok(())
    }

    fn correct(&mut self, model: &Model, inputs: &Inputs, measured: [f32; 9]) -> Result<(), InvalidState> {
        let expected = model.outputs(0.0, &self.state, inputs).into_result()?.to_array();
        let slopes = model.jacobians(0.0, &self.state, inputs).into_result()?.c;
        let mut error = Vector::zeros();
        for i in 0..NOISE.len() {
            let row = Vector::from(slopes[i]);
            let surprise = measured[i] - expected[i] - row.dot(&error);
            error += absorb(&mut self.covariance, &row, NOISE[i] * NOISE[i]) * surprise;
        }
        self.state = model.retract(&self.state, &Tangent::from_vector(error)).into_result()?;
        Ok(())
    }
}

/// The next of a fixed sequence of numbers that are evenly spread, with no mean and unit variance.
fn noise(seed: &mut u32) -> f32 {
    *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    (f32::from((*seed >> 16) as u16) / 65_535.0 - 0.5) * 3.464
}

/// Flies for six seconds, after a throw that the filter knows nothing of.
///
/// Ten times a second it reports the time, the distance and the angle from the goal, and the largest error of the estimate.
pub fn hover(report: &mut dyn FnMut([f32; 4])) -> Result<(), InvalidState> {
    let (model, goal) = (Model::new(), State::initial());
    let regulator = Regulator::new(&model, goal)?;
    let mut filter = Filter { state: goal, covariance: diagonal([1.0, 0.1, 1.0, 1.0]) };
    let throw = Tangent::from([0.6, -0.4, -0.5, 0.4, -0.3, 0.5, 0.5, 0.0, 1.0, 1.0, -2.0, 0.5]);
    let (mut truth, mut inputs, mut seed) = (model.retract(&goal, &throw).into_result()?, regulator.hover, 1);
    for tick in 0..=600_u16 {
        // On a real machine, read the sensors here.
        let exact = model.outputs(0.0, &truth, &inputs).into_result()?.to_array();
        filter.correct(&model, &inputs, core::array::from_fn(|i| exact[i] + NOISE[i] * noise(&mut seed)))?;
        inputs = regulator.thrusts(&model, &filter.state)?;
        if tick % 10 == 0 {
            let length = |x: f32, y: f32, z: f32| qddot_runtime::Scalar::sqrt(x * x + y * y + z * z);
            let [x, y, z, roll, pitch, yaw, ..] = model.difference(&truth, &goal).into_result()?.to_array();
            let misjudged = model.difference(&truth, &filter.state).into_result()?.to_array();
            let worst = misjudged.into_iter().fold(0.0, |worst, error| error.abs().max(worst));
            report([f32::from(tick) * DT, length(x, y, z), length(roll, pitch, yaw), worst]);
        }
        filter.predict(&model, &inputs)?;
        // The plant. On a real machine, write the thrusts to the motors here, and wait.
        truth = model.step(0.0, &truth, &inputs, DT).into_result()?;
    }
    Ok(())
}

#[test]
fn it_recovers_from_the_throw_and_holds_still() {
    let mut reports = 0;
    hover(&mut |row @ [t, distance, angle, misjudged]| {
        reports += 1;
        assert!(t > 0.0 || distance > 0.8 && angle > 0.7 && misjudged > 0.5, "{row:?}");
        assert!(t < 4.0 || distance < 0.03 && angle < 0.03 && misjudged < 0.04, "{row:?}");
    })
    .unwrap();
    assert_eq!(reports, 61);
}
