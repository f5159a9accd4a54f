//! Many runs side by side, one to a lane, each with a step size of its own.
//!
//! The block takes only plain steps. A lane that nears its stop condition, its end, a loss of rank, stiffness or a
//! fault is handed to its scalar [`Run`], and comes back if that is still going and the next step is plain.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use qddot_program::Lanes;

use super::explicit::{CLASSICAL, DORMAND_PRINCE, Estimate, Explicit, Step};
use super::function::{Block, BlockCaller, WIDTH};
use super::single::Run;
use super::stepper::Stepper;
use super::{Ending, Fault, Simulation, Start, Summary};

/// Fewer runs than this go faster one at a time.
const FEWEST_LANES: usize = 5;

pub(super) struct Batch<'s> {
    simulation: &'s Simulation,
    cancelled: &'s AtomicBool,
    runs: Vec<Run<'s>>,
    /// The place in `summaries` of each lane's run.
    occupants: [Option<usize>; WIDTH],
    summaries: Vec<Option<Summary>>,
    step: Step<Block>,
    explicit: Explicit<Block>,
    slope: BlockCaller,
    watch: Option<Watch>,
}

/// The stop condition's margins and their rates at both ends of the block's step.
struct Watch {
    function: BlockCaller,
    arguments: Vec<Block>,
    ends: [Vec<Block>; 2],
}

impl<'s> Batch<'s> {
    pub fn new(simulation: &'s Simulation, cancelled: &'s AtomicBool) -> Self {
        let step = Step::new(simulation.point_size, simulation.integrated);
        let count = simulation.options.stop.as_ref().map_or(0, |condition| 2 * condition.margins().len());
        let results = || vec![Block::splat(0.0); count];
        let watch = |function| Watch { function, arguments: Vec::new(), ends: [results(), results()] };
        Self {
            simulation,
            cancelled,
            runs: (0..WIDTH).map(|_| Run::new(simulation)).collect(),
            occupants: [None; WIDTH],
            summaries: Vec::new(),
            explicit: Explicit::new(if simulation.grid.is_some() { &CLASSICAL } else { &DORMAND_PRINCE }, &step),
            step,
            slope: simulation.slope.block_caller(),
            watch: simulation.watch.as_ref().map(|function| watch(function.block_caller())),
        }
    }

    /// How each run went, or `None` if the work was cancelled. It depends on nothing that came before.
    pub fn run(
        &mut self,
        places: Range<u64>,
        mut start: impl FnMut(u64) -> Result<Start, Fault>,
    ) -> Option<Vec<Summary>> {
        self.summaries = places.clone().map(|_| None).collect();
        let mut waiting = places.enumerate().peekable();
        while !self.cancelled.load(Ordering::Relaxed) {
            for lane in 0..WIDTH {
                while self.occupants[lane].is_none()
                    && let Some((slot, place)) = waiting.next()
                {
                    self.occupants[lane] = Some(slot);
                    let flow = self.runs[lane].restart(&start(place));
                    self.carry_on(lane, flow, false);
                }
            }
            if waiting.peek().is_none() && self.occupants.iter().flatten().count() < FEWEST_LANES {
                break;
            }
            self.step_all();
        }
        for lane in (0..WIDTH).filter(|&lane| self.occupants[lane].is_some()).collect::<Vec<_>>() {
            self.hand_over(lane);
            self.carry_on(lane, ControlFlow::Continue(()), true);
        }
        std::mem::take(&mut self.summaries).into_iter().collect()
    }

    /// Gives the lane's run the start of the block's step.
    fn hand_over(&mut self, lane: usize) {
        let (block, own) = (&self.step, &mut self.runs[lane].stepper.step);
        let pairs = own.from.iter_mut().zip(&block.from).chain(own.slope_from.iter_mut().zip(&block.slope_from));
        pairs.for_each(|(value, block)| *value = block.0[lane]);
    }

    /// Lets the lane's run go on alone until it ends or, unless `to_the_end`, until the block can take it back.
    fn carry_on(&mut self, lane: usize, mut flow: ControlFlow<Ending>, to_the_end: bool) {
        let run = &mut self.runs[lane];
        while flow.is_continue() && (to_the_end || !run.stepper.is_plain()) {
            if self.cancelled.load(Ordering::Relaxed) {
                return;
            }
            flow = run.step(None);
        }
        if let ControlFlow::Break(ending) = flow {
            let slot = self.occupants[lane].take().expect("the lane had a run");
            self.summaries[slot] = Some(run.summary(ending));
        } else {
            let (block, own) = (&mut self.step, &run.stepper.step);
            let pairs = block.from.iter_mut().zip(&own.from).chain(block.slope_from.iter_mut().zip(&own.slope_from));
            pairs.for_each(|(block, value)| block.0[lane] = *value);
        }
    }

    /// Negative in the lanes where the stop condition may hold during the step.
    fn least_margin(&mut self) -> Block {
        let (Some(condition), Some(watch)) = (&self.simulation.options.stop, &mut self.watch) else {
            return Block::splat(1.0);
        };
        let (Watch { function, arguments, ends }, Step { from, to, slope_from, slope_to }) = (watch, &self.step);
        for (results, (point, slope)) in ends.iter_mut().zip([(from, slope_from), (to, slope_to)]) {
            arguments.clear();
            arguments.extend(point.iter().chain(slope));
            function.call_into(arguments, results);
        }
        condition.least_margin(&ends[0], &ends[1], &self.step.size())
    }

    /// One attempt in every lane.
    fn step_all(&mut self) {
        let (simulation, time) = (self.simulation, self.step.from[0].0);
        let mut floor = Block::splat(1.0);
        for (lane, run) in self.runs.iter_mut().enumerate() {
            if self.occupants[lane].is_some() {
                self.step.to[0].0[lane] = run.stepper.control.target(time[lane], simulation);
                floor.0[lane] = run.stepper.control.floor;
            } else {
                self.step.to[0].0[lane] = time[lane];
            }
        }
        self.explicit.attempt(&mut self.step, |point, slope| self.slope.call_into(point, slope));
        let estimates = (simulation.grid.is_none())
            .then(|| self.explicit.estimate(&self.step, simulation.state_count, &floor, simulation.duration()));
        let (margin, taint, end) = (self.least_margin(), self.step.taint(), self.step.to[0].0);

        let (mut stays, mut unsettled, mut special) = (Block::splat(1.0), 0_u64, 0_u64);
        for (lane, run) in self.runs.iter_mut().enumerate().filter(|(lane, _)| self.occupants[*lane].is_some()) {
            let (control, size) = (&mut run.stepper.control, end[lane] - time[lane]);
            let may_end = margin.0[lane] < 0.0 || margin.0[lane].is_nan() || end[lane] >= simulation.options.until;
            if may_end || taint.0[lane] != 0.0 || control.needs_check(time[lane], simulation) {
                special |= 1 << lane;
                continue;
            }
            let accepted = match &estimates {
                Some(Estimate { error, stiffness, floor }) => {
                    let estimate =
                        Estimate { error: error.0[lane], stiffness: stiffness.0[lane], floor: floor.0[lane] };
                    control.judge(time[lane], size, estimate, simulation)
                }
                None => control.count(true),
            };
            if accepted {
                stays.0[lane] = 0.0;
                unsettled |= u64::from(control.stiff || run.stepper.needs_settling(end[lane])) << lane;
            }
        }
        self.keep_accepted(&stays);
        for lane in (0..WIDTH).filter(|lane| (special | unsettled) >> lane & 1 == 1) {
            self.hand_over(lane);
            let run = &mut self.runs[lane];
            let flow = if special >> lane & 1 == 1 { run.step(None) } else { run.attempt(Stepper::settle) };
            self.carry_on(lane, flow, false);
        }
    }

    /// Moves on to the end of the step, but for the lanes where `stays` is not zero.
    fn keep_accepted(&mut self, stays: &Block) {
        let Step { from, to, slope_from, slope_to } = &mut self.step;
        for (old, new) in from.iter_mut().zip(&*to).chain(slope_from.iter_mut().zip(&*slope_to)) {
            *old = old.zip3(new, stays, |old, new, stays| if stays == 0.0 { new } else { old });
        }
    }
}
