//! What happens between two steps: crossing a switch, the next recorded piece, projection, and the energy balance.

use super::{Stepper, energies};
use crate::control::Stall;
use crate::energy::{CHECK_EVERY, GRACE, Imbalance, allowed_share};
use crate::explicit::Step;
use crate::formulas::Jump;

/// The energy balance is checked at each of this many first steps.
const FIRST_STEPS: u64 = 64;

impl Stepper<'_> {
    /// Makes the end of the last step the start of the next.
    pub fn move_on(&mut self) -> Result<(), Stall> {
        self.step.swap_ends();
        if self.is_cut {
            self.cross()?;
        }
        let steps = self.control.steps;
        self.prepare_step(self.is_cut || steps < FIRST_STEPS || steps.is_multiple_of(CHECK_EVERY))
    }

    /// Takes `step.from` over the switch that it has reached.
    fn cross(&mut self) -> Result<(), Stall> {
        let Self { system, step, scale, .. } = self;
        let (before, start, point) = (step.from.clone(), step.to[0], &mut step.from);
        let revisited = self.monitor.flip(point, start, &self.dense, scale);
        self.ode.derivative(point, &mut step.derivative_from);
        self.ledger.credit(&energies(&mut self.energies, &before), &energies(&mut self.energies, point));
        let radius = scale.allowed_error(&before, system.settings.tolerance.min(1e-9));
        let radius = |index| if index == 0 { 1e-13 * system.duration() } else { radius(index) };
        if let Some(switch) = revisited {
            let jumps = system.derivative.first_jump([&before, point], radius).is_some();
            // On a mere kink the motion may come to rest, as under sign(v) √|v|. Side 0 lets it, within the hysteresis.
            point[system.watched.sides.start + switch] = 0.0;
            self.ode.derivative(point, &mut step.derivative_from);
            if jumps || !step.derivative_from.iter().all(|value| value.is_finite()) {
                return Err(Stall::Sticking(switch));
            }
        }
        let (tests, jumps) = system.jump_tests();
        let jump = tests.first_jump([&before, point], radius).map(|test| jumps[test]);
        if jump == Some(Jump::NegativeMass) {
            return Err(Stall::NegativeMass);
        }
        // A run that starts on a switch has only now found out which side it starts on.
        if point[0] - system.start_time <= 1e-9 * system.duration() {
            return Ok(());
        }
        let is_flipped = |&side: &usize| before[side] != point[side];
        if jump == Some(Jump::Impulse) {
            Err(Stall::Impulse)
        } else if system.walls.iter().any(is_flipped) && system.energies.first_jump([&before, point], radius) == Some(0)
        {
            Err(Stall::Wall)
        } else {
            Ok(())
        }
    }

    /// Whether [`Self::prepare_step`] has work to do at `time`, beside the energy balance.
    #[inline]
    pub fn needs_preparing(&self, time: f64) -> bool {
        self.system.constraints.is_some() || time >= self.control.limit
    }

    /// Readies `step.from`, which a step has just reached, to start the next.
    pub fn prepare_step(&mut self, checks_energy: bool) -> Result<(), Stall> {
        if self.step.from[0] >= self.control.limit {
            let before = self.system.recording_does_work.then(|| energies(&mut self.energies, &self.step.from));
            self.load_recording();
            if let Some(before) = before {
                self.ledger.credit(&before, &energies(&mut self.energies, &self.step.from));
            }
        } else if self.system.constraints.is_none() {
            return if checks_energy { self.check_energy(false) } else { Ok(()) };
        }
        let error = self.ode.project(&mut self.step.from)?;
        self.check_constraints(error)?;
        self.ode.begin_step();
        self.ode.derivative(&self.step.from, &mut self.step.derivative_from);
        if checks_energy { self.check_energy(false) } else { Ok(()) }
    }

    /// Takes note of the `error` that projection has left. Only a constraint that was left out can have much.
    pub fn check_constraints(&mut self, error: f64) -> Result<(), Stall> {
        self.constraint_error = self.constraint_error.max(error);
        let is_broken = error > 1e-9 && self.ode.weakest_pivot(&self.step.from).is_some_and(|pivot| pivot.1 == 0.0);
        if is_broken && self.system.has_redundant_constraint { Err(Stall::NotRedundant) } else { Ok(()) }
    }

    /// Enters `step.from` in the ledger, and fails if the energy does not balance.
    pub fn check_energy(&mut self, is_last: bool) -> Result<(), Stall> {
        let Self { system, step: Step { from: point, .. }, scale, ledger, control, .. } = self;
        scale.record(point);
        let tolerance = system.settings.tolerance;
        let share = system.grid.is_none().then(|| allowed_share(tolerance, control.steps));
        let excess = ledger.record(energies(&mut self.energies, point), share, system.takes_work) + ledger.noise;
        if excess > ledger.noise {
            let allowed = scale.allowed_error(point, tolerance);
            let radius = |index| allowed(index) + scale.drift(index, tolerance);
            ledger.noise =
                1e-100 + 10.0 * system.energies.bounds().uncertainties(point, radius)[..4].iter().sum::<f64>();
        }
        if excess > ledger.noise {
            let (error, peak, balance, steps) = (ledger.error(), ledger.peak, ledger.balance(), control.steps);
            self.imbalance.get_or_insert_with(|| Imbalance { point: point.clone(), error, peak, balance, steps });
        } else if ledger.has_recovered(is_last) {
            self.imbalance = None;
        }
        let grace = if system.takes_work && !is_last { GRACE } else { 0 };
        match &self.imbalance {
            Some(imbalance) if control.steps >= imbalance.steps + grace => Err(Stall::Imbalance),
            _ => Ok(()),
        }
    }
}
