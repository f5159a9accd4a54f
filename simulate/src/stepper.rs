//! One run, a step at a time: the choice of method, the cut at a switch, and what happens between steps.

use super::Method;
use super::Simulation;
use super::bounds::{Bounds, Interval};
use super::control::{Control, Stall};
use super::dense::Dense;
use super::dynamics::Dynamics;
use super::energy::{CHECK_EVERY, Energies, GRACE, Imbalance, Ledger, allowed_share};
use super::explicit::{CLASSICAL, DORMAND_PRINCE, Explicit, Step};
use super::implicit::Implicit;
use super::monitor::Monitor;
use super::scalar::Caller;
use super::scale::Scale;
use super::symplectic::Symplectic;

/// The energy balance is checked at each of this many first steps.
const FIRST_STEPS: u64 = 64;

pub(super) struct Stepper<'s> {
    pub simulation: &'s Simulation,
    pub dynamics: Dynamics<'s>,
    pub control: Control,
    pub step: Step<f64>,
    pub scale: Scale<f64>,
    pub ledger: Ledger<f64>,
    pub imbalance: Option<Imbalance>,
    explicit: Explicit<f64>,
    /// Its interpolant is the cubic through both ends, which serves the symplectic method too.
    rk4: Explicit<f64>,
    implicit: Option<Implicit<'s>>,
    symplectic: Option<Symplectic<'s>>,
    monitor: Monitor<'s>,
    energies: Caller<'s>,
    rounding: Option<Bounds<'s, Interval<f64>>>,
    /// Empty until a time inside the last step is wanted.
    dense: Dense,
    last: Taken,
    /// Whether the last step ends on a switch.
    is_cut: bool,
    pub implicit_steps: u64,
    /// Over the ends of all steps.
    pub constraint_error: f64,
}

/// The kind of a step.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Fixed,
    Explicit,
    Implicit,
}

impl<'s> Stepper<'s> {
    pub fn new(simulation: &'s Simulation) -> Self {
        let Simulation { options, watched, point_size, integrated, .. } = simulation;
        let step = Step::new(*point_size, *integrated);
        Self {
            simulation,
            dynamics: Dynamics::new(simulation),
            control: Control::new(simulation),
            scale: Scale::new(simulation.state_count, *integrated, simulation.duration(), options.tolerance),
            ledger: Ledger::new(Energies::default()),
            explicit: Explicit::new(&DORMAND_PRINCE, &step),
            rk4: Explicit::new(&CLASSICAL, &step),
            implicit: None,
            symplectic: matches!(options.method, Method::Symplectic(_)).then(|| Symplectic::new(simulation, &step)),
            monitor: Monitor::new(watched, *point_size, options.tolerance, simulation.duration()),
            energies: simulation.energies.caller(),
            imbalance: None,
            rounding: None,
            dense: Dense::default(),
            step,
            last: Taken::Fixed,
            is_cut: false,
            implicit_steps: 0,
            constraint_error: 0.0,
        }
    }

    /// Starts a run at `point`. Says whether the equations have a value there.
    pub fn restart(&mut self, point: &[f64]) -> bool {
        (self.control, self.implicit_steps, self.constraint_error) = (Control::new(self.simulation), 0, 0.0);
        self.scale.values_mut().for_each(|value| *value = 0.0);
        self.step.from.copy_from_slice(point);
        self.monitor.restart();
        self.imbalance = None;
        self.load_recording();
        self.dynamics.restart(&self.step.from);
        self.dynamics.slope(&self.step.from, &mut self.step.slope_from);
        self.step.to.copy_from_slice(&self.step.from);
        self.step.slope_to.copy_from_slice(&self.step.slope_from);
        self.ledger = Ledger::new(energies(&mut self.energies, &self.step.from));
        self.step.taint() == 0.0
    }

    /// Loads the recorded inputs that start at `step.from`, and chooses the sides that go with them.
    fn load_recording(&mut self) {
        if let Some(recording) = &self.simulation.options.recording {
            let (time, first) = (self.step.from[0], self.step.from.len() - recording.width());
            self.control.limit = recording.load(time, &mut self.step.from[first..]).min(self.simulation.options.until);
        }
        self.monitor.choose_sides(&mut self.step.from);
    }

    /// Whether the next step is one that a block of lanes can take as well.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.imbalance.is_none()
            && !(self.control.stiff
                || self.control.refining
                || self.symplectic.is_some()
                || self.dynamics.is_near_rank_loss())
    }

    /// Takes one step from `step.from`, trying again as often as its error or what it would miss requires.
    pub fn advance(&mut self) -> Result<(), Stall> {
        let (simulation, time) = (self.simulation, self.step.from[0]);
        self.dynamics.undefined = None;
        loop {
            let Self { control, dynamics, step, scale, .. } = self;
            control.check(time, simulation, |size| is_at_jump(dynamics, step, scale, size, simulation))?;
            self.step.to[0] = self.control.target(time, simulation);
            self.dense.clear();
            self.is_cut = false;
            let accepted = if self.control.is_fixed() { self.attempt_fixed()? } else { self.attempt_adaptive() };
            if accepted && self.examine() {
                self.control.accept(self.step.to[0]);
                self.implicit_steps += u64::from(self.last == Taken::Implicit);
                return Ok(());
            }
        }
    }

    fn attempt_fixed(&mut self) -> Result<bool, Stall> {
        let Self { dynamics, step, rk4, .. } = self;
        self.last = Taken::Fixed;
        let mut outcome = Ok(());
        if let Some(symplectic) = &mut self.symplectic {
            outcome = symplectic.attempt(step);
            if outcome.is_err() {
                // An explicit step over the same time comes upon whatever has no value, so that the fault can name it.
                rk4.attempt(step, |point, slope| dynamics.slope(point, slope));
            }
            dynamics.slope(&step.to, &mut step.slope_to);
        } else {
            rk4.attempt(step, |point, slope| dynamics.slope(point, slope));
        }
        match outcome.and(if step.taint() == 0.0 { Ok(true) } else { Err(Stall::Collapsed) }) {
            // It may have run past a switch or into a feature.
            Err(_) if self.simulation.watched.is_rough() => {
                self.control.shorten(step.size());
                Ok(false)
            }
            outcome => outcome,
        }
    }

    fn attempt_adaptive(&mut self) -> bool {
        let Self { simulation, dynamics, control, step, scale, ledger, .. } = self;
        scale.record(&step.from);
        // Newton's method could settle on either branch where two of them cross.
        self.last = if control.stiff && !dynamics.is_near_rank_loss() { Taken::Implicit } else { Taken::Explicit };
        let slope = |point: &[f64], slope: &mut [f64]| dynamics.slope(point, slope);
        let accepted = if self.last == Taken::Implicit {
            let new =
                || Implicit::new(simulation.jacobian().caller(), simulation.integrated, simulation.options.tolerance);
            let implicit = self.implicit.get_or_insert_with(new);
            let error = implicit.attempt(step, scale, ledger.peak, slope);
            control.judge_implicit(step.size(), error, || implicit.spectral_radius(), simulation)
        } else {
            self.explicit.attempt(step, slope);
            let estimate = self.explicit.estimate(step, scale, &ledger.peak);
            control.judge(step.from[0], step.size(), estimate, simulation)
        };
        if control.is_rounding_due() && scale.disparity(&step.to) != 0.0 {
            self.measure_rounding();
        }
        accepted
    }

    pub fn measure_rounding(&mut self) {
        // Near a loss of rank the closed form is not in use, and its errors have no bound.
        if self.dynamics.is_near_rank_loss() {
            return;
        }
        let bounds = self.rounding.get_or_insert_with(|| self.simulation.slope.bounds());
        self.scale.measure_rounding(
            bounds,
            [&self.step.from, &self.step.to],
            self.control.size,
            self.simulation.options.tolerance,
        );
    }

    /// The derivative at a stage inside the last step, or `None` for a stiff one, whose derivatives bound nothing.
    fn inner<'a>(last: Taken, explicit: &'a Explicit<f64>, step: &'a Step<f64>) -> Option<&'a [f64]> {
        match last {
            Taken::Fixed => Some(&step.slope_from),
            Taken::Explicit => Some(explicit.inner()),
            Taken::Implicit => None,
        }
    }

    /// Whether the last attempt stands, now cut at its first switch if it has one.
    #[inline]
    fn examine(&mut self) -> bool {
        let is_clear = |inner| self.monitor.screen.roughness(&self.step, inner) == 0.0;
        if !self.simulation.watched.is_rough()
            || Self::inner(self.last, &self.explicit, &self.step).is_some_and(is_clear)
        {
            return true;
        }
        self.fill_dense();
        let Self { monitor, step, dense, .. } = self;
        let share = monitor.resolved_share(step, dense, &self.scale);
        let crossing = if share < 1.0 { None } else { monitor.first_crossing(step, dense) };
        if self.last == Taken::Fixed {
            // It has no error control, so it leaves whatever is rough to the adaptive method. A stage that struck
            // something may have thrown it far off, so the path that it set out on is examined too.
            let mut tangent = Dense::default();
            tangent.extrapolate(
                &step.from,
                step.size(),
                &step.slope_from,
                if self.simulation.in_speeds { 0 } else { self.simulation.coordinate_count },
            );
            let is_smooth = share == 1.0
                && crossing.is_none()
                && monitor.resolved_share(step, &tangent, &self.scale) == 1.0
                && monitor.first_crossing(step, &tangent).is_none();
            if !is_smooth {
                self.control.shorten(step.size());
            }
            return is_smooth;
        }
        // The stages and the error estimate speak for a cut step only if it keeps most of its length.
        let kept = crossing.map(|time| time - step.from[0]);
        let too_little = kept.filter(|&kept| kept < 0.8 * step.size() && kept > monitor.finest_step(step.from[0]));
        let too_little =
            too_little.filter(|_| crossing.is_some_and(|time| !monitor.is_noise(step, dense, time, &self.scale)));
        if share < 1.0 || too_little.is_some() {
            self.control.shorten(too_little.map_or(share * step.size(), |kept| 1.1 * kept));
            return false;
        }
        if let Some(time) = crossing {
            dense.at(time, &mut step.to);
            self.dynamics.slope(&step.to, &mut step.slope_to);
            self.is_cut = true;
        }
        true
    }

    fn fill_dense(&mut self) {
        let Self { step, dense, dynamics, .. } = self;
        match (self.last, &self.implicit) {
            _ if !dense.is_empty() => {}
            (Taken::Implicit, Some(implicit)) => implicit.interpolate(step, dense),
            (Taken::Fixed, _) => self.rk4.interpolate(step, dense, |_, _| {}),
            _ => self.explicit.interpolate(step, dense, |point, slope| dynamics.slope(point, slope)),
        }
    }

    /// The point at `time`, within the last step.
    pub fn interpolate(&mut self, time: f64, point: &mut [f64]) {
        if time <= self.step.from[0] {
            point.copy_from_slice(&self.step.from);
        } else if time >= self.step.to[0] {
            point.copy_from_slice(&self.step.to);
        } else {
            self.fill_dense();
            self.dense.at(time, point);
        }
    }

    /// The first time in the last step at which the stop condition holds. Before any step, that step has no length.
    pub fn find_stop(&mut self) -> Result<Option<f64>, Stall> {
        let inner =
            Self::inner(self.last, &self.explicit, &self.step).filter(|_| !self.is_cut && self.step.size() > 0.0);
        let is_clear = |inner| self.monitor.screen.may_stop(&self.step, inner) == 0.0;
        if self.simulation.watched.stop.is_none() || inner.is_some_and(is_clear) {
            return Ok(None);
        }
        let mut stop = Some(self.step.from[0]).filter(|_| self.monitor.stop_margin(&self.step.from) < 0.0);
        if stop.is_none() && self.step.size() > 0.0 {
            self.fill_dense();
            stop = self.monitor.first_stop(&self.step, &self.dense);
        }
        if stop.is_none() && self.monitor.stop_margin(&self.step.to).is_nan() {
            Err(Stall::Unwatchable)
        } else {
            Ok(stop)
        }
    }

    /// Makes the end of the last step the start of the next.
    pub fn turn(&mut self) -> Result<(), Stall> {
        self.step.turn();
        if self.is_cut {
            self.cross()?;
        }
        let steps = self.control.steps;
        self.settle(self.is_cut || steps < FIRST_STEPS || steps.is_multiple_of(CHECK_EVERY))
    }

    /// Takes `step.from` over the switch that it has reached.
    fn cross(&mut self) -> Result<(), Stall> {
        let Self { simulation, step, scale, .. } = self;
        let (before, start, point) = (step.from.clone(), step.to[0], &mut step.from);
        let revisited = self.monitor.flip(point, start, &self.dense, scale);
        self.dynamics.slope(point, &mut step.slope_from);
        self.ledger.credit(&energies(&mut self.energies, &before), &energies(&mut self.energies, point));
        let radius = scale.allowed_error(&before, simulation.options.tolerance.min(1e-9));
        let radius = |index| if index == 0 { 1e-13 * simulation.duration() } else { radius(index) };
        // Quick, small swings about a mere kink are a true motion, as of a ball that settles on a stiff floor.
        if let Some(switch) = revisited.filter(|_| simulation.slope.first_jump([&before, point], radius).is_some()) {
            return Err(Stall::Sticking(switch));
        }
        // A run that starts on a switch has only now found out which side it starts on.
        if point[0] - simulation.start_time <= 1e-9 * simulation.duration() {
            return Ok(());
        }
        let is_flipped = |&side: &usize| before[side] != point[side];
        if simulation.continuous().first_jump([&before, point], radius).is_some() {
            Err(Stall::Impulse)
        } else if simulation.walls.iter().any(is_flipped)
            && simulation.energies.first_jump([&before, point], radius) == Some(0)
        {
            Err(Stall::Wall)
        } else {
            Ok(())
        }
    }

    /// Whether [`Self::settle`] has work to do at `time`, beside the energy balance.
    #[inline]
    pub fn needs_settling(&self, time: f64) -> bool {
        self.simulation.closure.is_some() || time >= self.control.limit
    }

    /// Readies `step.from`, which a step has just reached, to start the next.
    pub fn settle(&mut self, checks_energy: bool) -> Result<(), Stall> {
        if self.step.from[0] >= self.control.limit {
            let before = self.simulation.recording_does_work.then(|| energies(&mut self.energies, &self.step.from));
            self.load_recording();
            if let Some(before) = before {
                self.ledger.credit(&before, &energies(&mut self.energies, &self.step.from));
            }
        } else if self.simulation.closure.is_none() {
            return if checks_energy { self.check_energy(false) } else { Ok(()) };
        }
        self.constraint_error = self.dynamics.project(&mut self.step.from)?.max(self.constraint_error);
        self.dynamics.begin_step();
        self.dynamics.slope(&self.step.from, &mut self.step.slope_from);
        if checks_energy { self.check_energy(false) } else { Ok(()) }
    }

    /// Enters `step.from` in the ledger, and fails if the energy does not balance.
    pub fn check_energy(&mut self, is_last: bool) -> Result<(), Stall> {
        let Self { simulation, step: Step { from: point, .. }, scale, ledger, control, .. } = self;
        scale.record(point);
        let tolerance = simulation.options.tolerance;
        let share = simulation.grid.is_none().then(|| allowed_share(tolerance, control.steps));
        let excess = ledger.record(energies(&mut self.energies, point), share) + ledger.noise;
        if excess > ledger.noise {
            let allowed = scale.allowed_error(point, tolerance);
            let radius = |index| allowed(index) + scale.drift(index, tolerance);
            ledger.noise =
                1e-100 + 10.0 * simulation.energies.bounds().uncertainties(point, radius)[..4].iter().sum::<f64>();
        }
        if excess > ledger.noise {
            let deadline = control.steps + if simulation.takes_work { GRACE } else { 0 };
            let (error, peak) = (ledger.error(), ledger.peak);
            self.imbalance.get_or_insert_with(|| Imbalance { point: point.clone(), error, peak, deadline });
        } else if !ledger.is_coarse() {
            self.imbalance = None;
        }
        match &self.imbalance {
            Some(imbalance) if is_last || control.steps >= imbalance.deadline => Err(Stall::Imbalance),
            _ => Ok(()),
        }
    }
}

/// Whether steps of `size` are held back by a jump of the derivative at `step.from`: a move across it changes the
/// derivative by as much as one that is a hundred times longer.
fn is_at_jump(
    dynamics: &mut Dynamics,
    step: &Step<f64>,
    scale: &Scale<f64>,
    size: f64,
    simulation: &Simulation,
) -> bool {
    let allowed = scale.allowed_error(&step.from, simulation.options.tolerance);
    let [[a, b], [c, d]] = [1e3, 1e5].map(|reach| {
        [reach, -reach].map(|reach| {
            // The weights differ, or the move might leave a relative velocity as it is.
            let moved = |(i, value): (usize, &f64)| value + reach * allowed(i) * (1.0 + (i as f64).sin() / 2.0);
            let mut slope = step.slope_from.clone();
            dynamics.slope(&step.from.iter().enumerate().map(moved).collect::<Vec<_>>(), &mut slope);
            slope
        })
    });
    let jumps = |i: usize| (a[i] - b[i]).abs() > (0.5 * (c[i] - d[i]).abs()).max(1e-4 * allowed(1 + i) / size);
    (0..simulation.state_count).any(jumps)
}

fn energies(function: &mut Caller, point: &[f64]) -> Energies<f64> {
    let mut energies = Energies::default();
    function.call_into(point, &mut energies);
    energies
}
