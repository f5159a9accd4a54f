//! Chooses step sizes, and notices a run that has become stiff or is getting nowhere.

use super::clock::Clock;
use super::explicit::Estimate;
use super::{Method, Simulation};

/// Attempts over which a run's pace is measured.
const WINDOW: u32 = 50_000;

/// The share that is taken of the step that would just meet the tolerance. With the usual 0.9, a chain of pendulums
/// has a fifth of its attempts rejected.
const CAUTION: f64 = 0.75;

/// A step that is this many times the fastest decay time is limited by stability (about 6 for DOP853), not accuracy.
const STIFF: f64 = 3.0;

/// Stiff steps, with no calm spell between them, after which the implicit method takes over.
const STIFF_STEPS: u32 = 15;
const CALM_STEPS: u32 = 6;

/// With fewer steps than this to go, deriving a Jacobian does not pay.
const WORTH_SWITCHING: f64 = 1000.0;

/// Why a run cannot take another step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stall {
    /// The step has shrunk to the rounding error of the time, or a fixed step has no finite result.
    Collapsed,
    /// At its present pace the run would take this many more steps.
    Crawling(f64),
    /// The same, with as many steps rejected as a discontinuity in every few of them causes.
    Chattering,
    /// The stages of the symplectic method do not converge.
    Diverging,
    /// There is no pose nearby that meets the constraints.
    Broken,
    /// The stop condition has no value.
    Unwatchable,
}

#[derive(Clone, Debug)]
pub(super) struct Control {
    /// The size of the next adaptive step.
    pub size: f64,
    pub floor: f64,
    /// No step may pass this: the end of the run, or the next recorded sample.
    pub limit: f64,
    pub stiff: bool,
    pub steps: u64,
    /// The ends of fixed steps.
    grid: Option<Clock>,
    next_on_grid: f64,
    just_rejected: bool,
    stiff_steps: u32,
    calm_steps: u32,
    window_start: f64,
    window_attempts: u32,
    window_rejections: u32,
}

impl Control {
    pub fn new(simulation: &Simulation) -> Self {
        Self {
            size: 1e-3 * simulation.duration(),
            floor: 1e-100,
            limit: simulation.options.until,
            stiff: simulation.options.method == Method::Implicit,
            steps: 0,
            grid: simulation.grid,
            next_on_grid: simulation.start_time,
            just_rejected: false,
            stiff_steps: 0,
            calm_steps: 0,
            window_start: simulation.start_time,
            window_attempts: 0,
            window_rejections: 0,
        }
    }

    /// Where the next attempt from `time` should end.
    #[inline]
    pub fn target(&mut self, time: f64, simulation: &Simulation) -> f64 {
        let Some(grid) = &mut self.grid else {
            let size = self.size.min(simulation.longest_step);
            return if time + 1.01 * size >= self.limit { self.limit } else { time + size };
        };
        while self.next_on_grid <= time + simulation.grid_slack {
            grid.tick();
            self.next_on_grid = grid.now();
        }
        if self.next_on_grid + simulation.grid_slack >= self.limit { self.limit } else { self.next_on_grid }
    }

    /// Whether to accept an explicit step of `size` from `time`. Either way it sets the next size.
    #[inline]
    pub fn judge(&mut self, time: f64, size: f64, estimate: Estimate<f64>, simulation: &Simulation) -> bool {
        let error = estimate.error / simulation.options.tolerance;
        let accepted = error <= 1.0;
        let most = if self.just_rejected { 1.0 } else { 6.0 };
        let factor = if error.is_nan() { 0.2 } else { (CAUTION / error.sqrt().sqrt().sqrt()).clamp(0.2, most) };
        // A step that the limit cut short says little about the next.
        let was_cut = accepted && factor >= 1.0 && size < self.size;
        self.size = if was_cut { self.size.max(size * factor) } else { size * factor };
        if self.count(accepted) {
            self.floor = estimate.floor;
            self.watch_stiffness(estimate.stiffness, (self.limit - time) / size, simulation);
        }
        accepted
    }

    /// Takes note of an attempt, and passes on whether it was accepted.
    #[inline]
    pub fn count(&mut self, accepted: bool) -> bool {
        self.steps += u64::from(accepted);
        self.just_rejected = !accepted;
        self.window_attempts = self.window_attempts.saturating_add(1);
        self.window_rejections += u32::from(!accepted);
        accepted
    }

    #[inline]
    fn watch_stiffness(&mut self, stiffness: f64, steps_to_limit: f64, simulation: &Simulation) {
        if stiffness > STIFF {
            (self.stiff_steps, self.calm_steps) = (self.stiff_steps + 1, 0);
            let steps_to_go = steps_to_limit + (simulation.options.until - self.limit) / self.size;
            let may_switch = simulation.options.method == Method::Adaptive && steps_to_go > WORTH_SWITCHING;
            if self.stiff_steps >= STIFF_STEPS && may_switch {
                (self.stiff, self.stiff_steps) = (true, 0);
            }
        } else if self.stiff_steps > 0 {
            self.calm_steps += 1;
            if self.calm_steps >= CALM_STEPS {
                self.stiff_steps = 0;
            }
        }
    }

    /// Whether [`Self::check`] has something to look at.
    #[inline]
    pub fn needs_check(&self, time: f64, simulation: &Simulation) -> bool {
        self.grid.is_none() && (self.window_attempts >= WINDOW || self.collapsed(time, simulation))
    }

    #[inline]
    fn collapsed(&self, time: f64, simulation: &Simulation) -> bool {
        self.size <= 2.0 * f64::EPSILON * time.abs().max(1e-12 * simulation.duration())
    }

    /// Refuses to go on from `time` if the end is out of reach.
    pub fn check(&mut self, time: f64, simulation: &Simulation) -> Result<(), Stall> {
        if !self.needs_check(time, simulation) {
            return Ok(());
        }
        if self.collapsed(time, simulation) {
            return Err(Stall::Collapsed);
        }
        let to_go = f64::from(self.window_attempts) * (simulation.options.until - time) / (time - self.window_start);
        let chatters = simulation.jumps && self.window_rejections > WINDOW / 5;
        let allowed = simulation.options.max_steps * if chatters { 0.01 } else { 1.0 };
        (self.window_start, self.window_attempts, self.window_rejections) = (time, 0, 0);
        match self.steps as f64 + to_go > allowed {
            true if chatters => Err(Stall::Chattering),
            true if !to_go.is_finite() => Err(Stall::Collapsed),
            true => Err(Stall::Crawling(to_go)),
            false => Ok(()),
        }
    }
}
