//! What a run is asked to do, and the checks that it can be done.

use qddot_algebra::Symbol;
use qddot_model::{Diagnostic, Equations};

use super::{Condition, Recording};

/// How to integrate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// [`Method::Explicit`], and [`Method::Implicit`] for as long as the motion is stiff.
    #[default]
    Adaptive,
    /// Dormand and Prince's adaptive method of order 8.
    Explicit,
    /// The adaptive Radau IIA method of order 5, with exact Jacobians.
    Implicit,
    /// The classical Runge–Kutta method, with this step.
    Classical(f64),
    /// The Gauss–Legendre method of order 4 on coordinates and momenta, with this step.
    Symplectic(f64),
}

impl Method {
    pub(super) fn fixed_step(self) -> Option<f64> {
        match self {
            Self::Classical(step) | Self::Symplectic(step) => Some(step),
            _ => None,
        }
    }
}

/// The settings of a [`Simulation`](super::Simulation).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The time at which a run ends.
    pub until: f64,
    /// How to integrate.
    pub method: Method,
    /// The error allowed in one adaptive step, relative to each value.
    pub tolerance: f64,
    /// No adaptive step is longer than this.
    pub longest_step: f64,
    /// A run fails as soon as its pace shows that it needs more steps than this.
    pub max_steps: f64,
    /// A run ends when this first holds.
    pub stop: Option<Condition>,
    /// Samples that take the place of some inputs' laws.
    pub recording: Option<Recording>,
    /// The parameters, initial values and inputs that differ from run to run.
    pub swept: Vec<Symbol>,
}

impl Default for Options {
    fn default() -> Self {
        let method = Method::Adaptive;
        Self {
            until: 10.0,
            method,
            tolerance: 1e-9,
            longest_step: f64::INFINITY,
            max_steps: 1e9,
            stop: None,
            recording: None,
            swept: Vec::new(),
        }
    }
}

impl Options {
    pub(super) fn check(&self, model: &Equations, start: f64) -> Result<(), Diagnostic> {
        let Self { until, tolerance, max_steps, .. } = *self;
        if !(until >= start && (until - start).is_finite()) {
            let error = Diagnostic::new(format!("the run starts at t = {start}, so it cannot end at t = {until}"));
            return Err(error.help("`--until` is the time of the last row, not a duration"));
        }
        if !(1e-14..=0.1).contains(&tolerance) {
            let error = Diagnostic::new(format!("a tolerance of {tolerance:e} cannot be kept"));
            return Err(error.help("give `--tolerance` a value from 1e-14 to 0.1"));
        }
        if !(self.longest_step > 0.0 && (until - start) / self.longest_step <= max_steps) {
            let error = format!("steps of {:e} do not reach t = {until} in {max_steps:e} steps", self.longest_step);
            return Err(Diagnostic::new(error).help("give `--longest-step` a larger value, or raise `--max-steps`"));
        }
        let Some(step) = self.method.fixed_step() else { return Ok(()) };
        let steps = (until - start) / step;
        if !(step.is_finite() && step > 0.0 && steps <= max_steps && until + step > until) {
            let error = Diagnostic::new(format!("steps of {step:e} do not reach t = {until} in {max_steps:e} steps"));
            return Err(error.help("give `--dt` a larger value, or raise `--max-steps`"));
        }
        if matches!(self.method, Method::Symplectic(_)) { check_symplectic(model) } else { Ok(()) }
    }
}

fn check_symplectic(model: &Equations) -> Result<(), Diagnostic> {
    let advice = "use the default method, which projects onto constraints, or write the model in minimal coordinates";
    if let Some(constraint) = model.constraints.first() {
        let message = format!("the symplectic method cannot keep the constraint `{}`", constraint.name);
        return Err(constraint.place.error(message).help(advice));
    }
    let Some(drive) = model.drives.first() else { return Ok(()) };
    let name = model.graph().name(model.coordinates[drive.coordinate].symbol);
    let error = Diagnostic::new(format!("the symplectic method cannot follow the drive on `{name}`"));
    Err(error.help("use the default method, or `--method rk4`"))
}
