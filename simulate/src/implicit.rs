//! One step of the library's Radau IIA method, for stiff motion.
//!
//! The solver is made anew for each step. That costs a Jacobian, and lets the state be projected, the recorded inputs
//! move on and the tolerances follow the state between any two steps.

use std::cell::{Cell, RefCell};

use differential_equations::interpolate::Interpolation;
use differential_equations::linalg::Matrix;
use differential_equations::methods::ImplicitRungeKutta;
use differential_equations::ode::{ODE, OrdinaryNumericalMethod};
use differential_equations::traits::State;

use super::Simulation;
use super::control::Control;
use super::dynamics::Dynamics;
use super::explicit::{Step, floor};
use super::scalar::Caller;

/// Steps between two looks at whether the motion is still stiff.
const LOOK_EVERY: u64 = 25;

thread_local! {
    /// The solver makes its scratch vectors with [`State::zeros`], which is not told a length.
    static LENGTH: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone, Debug)]
struct Vector(Vec<f64>);

impl State<f64> for Vector {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn get_component(&self, index: usize) -> f64 {
        self.0[index]
    }

    fn set_component(&mut self, index: usize, value: f64) {
        self.0[index] = value;
    }

    fn map_components_mut<F: FnMut(usize, &mut f64)>(&mut self, mut change: F) {
        self.0.iter_mut().enumerate().for_each(|(index, value)| change(index, value));
    }

    fn zeros_like(&self) -> Self {
        Self(vec![0.0; self.0.len()])
    }

    fn zeros() -> Self {
        Self(vec![0.0; LENGTH.get()])
    }

    fn mul_add_assign(&mut self, alpha: f64, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(value, other)| *value += alpha * other);
    }

    fn scale_mut(&mut self, alpha: f64) {
        self.0.iter_mut().for_each(|value| *value *= alpha);
    }
}

struct Problem<'a, 's> {
    dynamics: RefCell<(&'a mut Dynamics<'s>, Vec<f64>)>,
    /// By rows, at the start of the step.
    jacobian: &'a [f64],
}

impl ODE<f64, Vector> for Problem<'_, '_> {
    fn diff(&self, time: f64, values: &Vector, slope: &mut Vector) {
        let (dynamics, point) = &mut *self.dynamics.borrow_mut();
        point[0] = time;
        point[1..=values.len()].copy_from_slice(&values.0);
        dynamics.slope(point, &mut slope.0);
    }

    fn jacobian(&self, _: f64, values: &Vector, matrix: &mut Matrix<f64>) {
        for (place, &entry) in self.jacobian.iter().enumerate() {
            // A root's slope at zero is infinite; Newton's method needs only a fair guess.
            matrix[(place / values.len(), place % values.len())] = if entry.is_finite() { entry } else { 0.0 };
        }
    }
}

pub(super) struct Implicit<'s> {
    simulation: &'s Simulation,
    jacobian: Caller<'s>,
    /// The values at a time inside the last step. The solver's own type has no public name.
    dense: Box<dyn FnMut(f64) -> Vector>,
}

impl<'s> Implicit<'s> {
    pub fn new(simulation: &'s Simulation) -> Self {
        Self { simulation, jacobian: simulation.jacobian().caller(), dense: Box::new(|_| Vector::zeros()) }
    }

    /// Tries `step`, whose end time is already set, and says whether it is accepted.
    pub fn attempt(&mut self, step: &mut Step<f64>, dynamics: &mut Dynamics<'s>, control: &mut Control) -> bool {
        let (count, states, size) = (step.slope_from.len(), self.simulation.state_count, step.size());
        LENGTH.set(count);
        let floor = floor(&step.from[1..=states], &step.slope_from, &control.floor, self.simulation.duration());
        let floor = if floor < 1e-50 { 1.0 } else { floor };
        // The solver's own tolerance is the 2/3 power of this, which is loose beside the explicit method's.
        let tolerance = (0.1 * self.simulation.options.tolerance).max(1e-14);
        let absolute: Vec<_> = (0..count).map(|i| if i < states { tolerance * floor } else { 1e100 }).collect();
        let mut solver = ImplicitRungeKutta::radau5().rtol(vec![tolerance; count]).atol(absolute).h0(size);
        let jacobian = self.jacobian.call(&step.from);
        let problem = Problem { dynamics: RefCell::new((dynamics, step.from.clone())), jacobian };
        let (start, values) = (step.from[0], Vector(step.from[1..=count].to_vec()));
        let stepped = solver.init(&problem, start, start + 100.0 * size, &values).and_then(|_| solver.step(&problem));

        step.to[1..].copy_from_slice(&step.from[1..]);
        step.to[1..=count].copy_from_slice(&solver.y().0);
        dynamics.slope(&step.to, &mut step.slope_to);
        let accepted = stepped.is_ok() && solver.t() > start && step.taint() == 0.0;
        control.count(accepted);
        control.size = match accepted {
            true if solver.h() >= size => solver.h().max(control.size),
            true => solver.h(),
            false => 0.3 * size,
        };
        if accepted && control.steps.is_multiple_of(LOOK_EVERY) && self.simulation.switches() {
            control.stiff = control.size * spectral_radius(jacobian, count) > 0.5;
        }
        // Rounding can put the solver's end just before the time that was asked for.
        self.dense = Box::new(move |time| solver.interpolate(time.min(solver.t())).expect("it is inside the step"));
        accepted
    }

    /// The point at `time`, inside the step that was last accepted.
    pub fn interpolate(&mut self, step: &Step<f64>, time: f64, point: &mut [f64]) {
        let values = (self.dense)(time);
        point.copy_from_slice(&step.from);
        point[0] = time;
        point[1..=values.len()].copy_from_slice(&values.0);
    }
}

/// The mean growth of a vector under repeated multiplication.
fn spectral_radius(matrix: &[f64], size: usize) -> f64 {
    const ROUNDS: u32 = 24;
    let mut vector: Vec<_> = (0..size).map(|i| 1.0 + (i as f64).sin() / 2.0).collect();
    let mut growth = 0.0;
    for _ in 0..ROUNDS {
        vector = matrix.chunks(size).map(|row| super::rows::dot(row, &vector)).collect();
        let length = super::rows::dot(&vector, &vector).sqrt();
        vector.iter_mut().for_each(|entry| *entry /= length);
        growth += length.ln();
    }
    (growth / f64::from(ROUNDS)).exp()
}
