//! One run, a step at a time: the choice of method, the stop condition, and what happens between steps.

use super::control::{Control, Stall};
use super::dynamics::Dynamics;
use super::explicit::{CLASSICAL, DORMAND_PRINCE, Explicit, Step};
use super::implicit::Implicit;
use super::scalar::Caller;
use super::symplectic::Symplectic;
use super::{Method, Simulation};

/// How many times a step is sampled when the stop condition may hold somewhere inside it.
const SAMPLES: u32 = 8;

pub(super) struct Stepper<'s> {
    pub simulation: &'s Simulation,
    pub dynamics: Dynamics<'s>,
    pub control: Control,
    pub step: Step<f64>,
    explicit: Explicit<f64>,
    implicit: Option<Implicit<'s>>,
    symplectic: Option<Symplectic<'s>>,
    watch: Option<Caller<'s>>,
    last_was_implicit: bool,
    pub implicit_steps: u64,
    /// Over the ends of all steps.
    pub constraint_error: f64,
}

impl<'s> Stepper<'s> {
    pub fn new(simulation: &'s Simulation) -> Self {
        let step = Step::new(simulation.point_size, simulation.integrated);
        let is_symplectic = matches!(simulation.options.method, Method::Symplectic(_));
        Self {
            simulation,
            dynamics: Dynamics::new(simulation),
            control: Control::new(simulation),
            // Its interpolant is the cubic through both ends, which serves the symplectic method too.
            explicit: Explicit::new(if simulation.grid.is_some() { &CLASSICAL } else { &DORMAND_PRINCE }, &step),
            implicit: None,
            symplectic: is_symplectic.then(|| Symplectic::new(simulation, &step)),
            watch: simulation.watch.as_ref().map(|watch| watch.caller()),
            step,
            last_was_implicit: false,
            implicit_steps: 0,
            constraint_error: 0.0,
        }
    }

    /// Starts a run at `point`. Says whether the equations have a value there.
    pub fn restart(&mut self, point: &[f64]) -> bool {
        (self.control, self.implicit_steps, self.constraint_error) = (Control::new(self.simulation), 0, 0.0);
        self.step.from.copy_from_slice(point);
        self.load_recording();
        self.dynamics.restart(&self.step.from);
        self.dynamics.slope(&self.step.from, &mut self.step.slope_from);
        self.step.to.copy_from_slice(&self.step.from);
        self.step.slope_to.copy_from_slice(&self.step.slope_from);
        self.step.taint() == 0.0
    }

    fn load_recording(&mut self) {
        if let Some(recording) = &self.simulation.options.recording {
            let (time, first) = (self.step.from[0], self.step.from.len() - recording.width());
            self.control.limit = recording.load(time, &mut self.step.from[first..]).min(self.simulation.options.until);
        }
    }

    /// Whether the next step is one that a block of lanes can take as well.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.control.stiff && self.symplectic.is_none() && !self.dynamics.is_near_rank_loss()
    }

    /// Takes one step from `step.from`, trying again as often as its error requires.
    pub fn advance(&mut self) -> Result<(), Stall> {
        let (simulation, time) = (self.simulation, self.step.from[0]);
        self.dynamics.undefined = None;
        loop {
            self.control.check(time, simulation)?;
            self.step.to[0] = self.control.target(time, simulation);
            // Newton's method could settle on either branch where two of them cross.
            self.last_was_implicit = self.control.stiff && !self.dynamics.is_near_rank_loss();
            if self.attempt()? {
                self.implicit_steps += u64::from(self.last_was_implicit);
                return Ok(());
            }
        }
    }

    fn attempt(&mut self) -> Result<bool, Stall> {
        let Self { simulation, dynamics, control, step, .. } = self;
        if self.last_was_implicit {
            let implicit = self.implicit.get_or_insert_with(|| Implicit::new(simulation));
            return Ok(implicit.attempt(step, dynamics, control));
        }
        if let Some(symplectic) = &mut self.symplectic {
            let outcome = symplectic.attempt(step);
            // An explicit step over the same time comes upon whatever has no value, so that the fault can name it.
            let probe =
                |_: &Stall| self.explicit.attempt(&mut step.clone(), |point, slope| dynamics.slope(point, slope));
            outcome.inspect_err(probe)?;
            dynamics.slope(&step.to, &mut step.slope_to);
        } else {
            self.explicit.attempt(step, |point, slope| dynamics.slope(point, slope));
        }
        if simulation.grid.is_some() {
            control.steps += 1;
            return if step.taint() == 0.0 { Ok(true) } else { Err(Stall::Collapsed) };
        }
        let estimate = self.explicit.estimate(step, simulation.state_count, &control.floor, simulation.duration());
        Ok(control.judge(step.from[0], step.size(), estimate, simulation))
    }

    /// The point at `time`, within the last step.
    pub fn interpolate(&mut self, time: f64, point: &mut [f64]) {
        match &mut self.implicit {
            _ if time <= self.step.from[0] => point.copy_from_slice(&self.step.from),
            _ if time >= self.step.to[0] => point.copy_from_slice(&self.step.to),
            Some(implicit) if self.last_was_implicit => implicit.interpolate(&self.step, time, point),
            _ => self.explicit.interpolate(&self.step, time, point, |point, slope| self.dynamics.slope(point, slope)),
        }
    }

    /// Makes the end of the last step the start of the next.
    pub fn turn(&mut self) -> Result<(), Stall> {
        self.step.turn();
        self.settle().inspect_err(|_| self.step.turn())
    }

    /// Whether [`Self::settle`] has work to do at `time`.
    #[inline]
    pub fn needs_settling(&self, time: f64) -> bool {
        self.simulation.closure.is_some() || time >= self.control.limit
    }

    /// Readies `step.from`, which a step has just reached, to start the next.
    pub fn settle(&mut self) -> Result<(), Stall> {
        if self.needs_settling(self.step.from[0]) {
            self.load_recording();
            self.constraint_error = self.dynamics.project(&mut self.step.from)?.max(self.constraint_error);
            self.dynamics.begin_step();
            self.dynamics.slope(&self.step.from, &mut self.step.slope_from);
        }
        Ok(())
    }

    /// The first time in the last step at which the stop condition holds. Before any step, that step has no length.
    pub fn find_stop(&mut self) -> Result<Option<f64>, Stall> {
        let (Some(condition), Some(watch)) = (&self.simulation.options.stop, &mut self.watch) else { return Ok(None) };
        let before = watch.call(&[&self.step.from[..], &self.step.slope_from].concat()).to_vec();
        let mut arguments = [&self.step.to[..], &self.step.slope_to].concat();
        let (start, end) = (self.step.from[0], self.step.to[0]);
        let least = condition.least_margin(&before, watch.call(&arguments), &self.step.size());
        if least >= 0.0 {
            return Ok(None);
        }
        let margin = |time| {
            self.interpolate(time, &mut arguments[..self.simulation.point_size]);
            let values = self.watch.as_mut().expect("there is a condition").call(&arguments);
            condition.margin(|place| values[place])
        };
        match first_negative(start, end, margin) {
            None if least.is_nan() => Err(Stall::Unwatchable),
            found => Ok(found),
        }
    }
}

/// The first time from `start` to `end` at which `margin` is negative.
fn first_negative(start: f64, end: f64, mut margin: impl FnMut(f64) -> f64) -> Option<f64> {
    let spacing = (end - start) / f64::from(SAMPLES);
    let mut least = (start, f64::INFINITY);
    for sample in 0..=SAMPLES {
        let time = if sample == SAMPLES { end } else { start + f64::from(sample) * spacing };
        match margin(time) {
            value if value < 0.0 => return Some(crossing((time - spacing).max(start), (time, value), margin)),
            value if value < least.1 => least = (time, value),
            _ => {}
        }
    }
    // A graze between two samples is at the least margin, which a golden-section search closes in on.
    let (mut early, mut late) = ((least.0 - spacing).max(start), (least.0 + spacing).min(end));
    let mut best = least;
    for _ in 0..30 {
        let far = if late - best.0 > best.0 - early { late } else { early };
        let time = best.0 + 0.382 * (far - best.0);
        let value = margin(time);
        if value < 0.0 {
            return Some(crossing(early, (time, value), margin));
        }
        let worse = if value < best.1 { std::mem::replace(&mut best, (time, value)).0 } else { time };
        *(if worse < best.0 { &mut early } else { &mut late }) = worse;
    }
    None
}

/// Narrows a change of sign down to rounding, by the Illinois method, and returns its negative side.
fn crossing(early: f64, mut late: (f64, f64), mut margin: impl FnMut(f64) -> f64) -> f64 {
    let (mut early, mut last_was_late) = ((early, margin(early)), None);
    let resolution = 2.0 * f64::EPSILON * early.0.abs().max(late.0.abs());
    for round in 0..100 {
        let width = late.0 - early.0;
        if width <= 2.0 * resolution {
            break;
        }
        // Halving takes over where the margin jumps, or rests at zero.
        let secant = early.1 / (early.1 - late.1);
        let share = if round < 16 && secant.is_finite() { secant } else { 0.5 };
        let time = (early.0 + share * width).min(late.0 - resolution).max(early.0 + resolution);
        let value = margin(time);
        let (moved, kept) = if value < 0.0 { (&mut late, &mut early) } else { (&mut early, &mut late) };
        *moved = (time, value);
        if last_was_late.replace(value < 0.0) == Some(value < 0.0) {
            kept.1 /= 2.0;
        }
    }
    late.0
}
