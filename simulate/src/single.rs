//! A run from its start to its end, with rows handed out as they are reached.

use std::ops::ControlFlow;

use super::clock::Clock;
use super::control::Stall;
use super::stepper::Stepper;
use super::{Balance, Fault, Simulation, Start};

/// Steps between two reports of progress.
const REPORT_EVERY: u64 = 64;

/// Takes the rows of a run or of a sweep. Breaking interrupts the work.
pub trait Observer<Row: ?Sized> {
    /// The next row.
    fn row(&mut self, row: &Row) -> ControlFlow<()>;

    /// Called often, with the share of the work that is done.
    fn progress(&mut self, _share: f64) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Keeps every row.
impl<Row: ?Sized + ToOwned> Observer<Row> for Vec<Row::Owned> {
    fn row(&mut self, row: &Row) -> ControlFlow<()> {
        self.push(row.to_owned());
        ControlFlow::Continue(())
    }
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// It reached the end time.
    Finished,
    /// The stop condition came to hold.
    Stopped,
    /// The observer broke it off.
    Interrupted,
    /// It could not go on.
    Failed(Fault),
}

/// How a run went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Why it ended.
    pub ending: Ending,
    /// The time that it reached.
    pub time: f64,
    /// The last row; empty if there was none.
    pub last_row: Vec<f64>,
    /// Where the energy went.
    pub balance: Balance,
    /// The largest |left − right| of any constraint at any step or row, if there are constraints.
    pub constraint_error: Option<f64>,
    /// The steps that were accepted.
    pub steps: u64,
    /// Those of them that the implicit method took.
    pub implicit_steps: u64,
}

/// A [`Stepper`] that writes rows.
pub(super) struct Run<'s> {
    pub stepper: Stepper<'s>,
    point: Vec<f64>,
    row: Vec<f64>,
}

impl<'s> Run<'s> {
    pub fn new(simulation: &'s Simulation) -> Self {
        let (stepper, point) = (Stepper::new(simulation), vec![0.0; simulation.point_size]);
        Self { stepper, point, row: Vec::new() }
    }

    /// Puts the run at `start` and writes its first row. Breaks if it ends there.
    pub fn restart(&mut self, start: &Result<Start, Fault>) -> ControlFlow<Ending> {
        let simulation = self.stepper.simulation;
        self.row.clear();
        let defined = self.stepper.restart(&fail(start.as_ref().map_err(Fault::clone))?.point);
        fail(simulation.check_start(&mut self.stepper, defined))?;
        self.write(simulation.start_time)?;
        match self.attempt(Stepper::find_stop)? {
            Some(_) => ControlFlow::Break(Ending::Stopped),
            None if simulation.duration() == 0.0 => ControlFlow::Break(Ending::Finished),
            None => ControlFlow::Continue(()),
        }
    }

    /// Does `work`, and ends the run with an explanation if it stalls.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Stepper<'s>) -> Result<T, Stall>) -> ControlFlow<Ending, T> {
        let simulation = self.stepper.simulation;
        fail(work(&mut self.stepper).map_err(|stall| simulation.explain(stall, &mut self.stepper)))
    }

    /// Takes one step, and hands the rows that `clock` asks for within it to `observer`. Breaks at the run's end, whose
    /// row is written but not handed on.
    pub fn step(&mut self, rows: Option<(&mut Clock, &mut dyn Observer<[f64]>)>) -> ControlFlow<Ending> {
        let simulation = self.stepper.simulation;
        self.attempt(Stepper::advance)?;
        let stop = self.attempt(Stepper::find_stop)?;
        let end = stop.unwrap_or(self.stepper.step.to[0]);
        if let Some((clock, observer)) = rows {
            while clock.now() + clock.slack() < end {
                self.write(clock.now())?;
                observer.row(&self.row).map_break(|()| Ending::Interrupted)?;
                clock.tick();
            }
        }
        if stop.is_some() || end >= simulation.options.until {
            self.write(end)?;
            self.stepper.step.from.copy_from_slice(&self.point);
            self.attempt(|stepper| stepper.check_energy(true))?;
            return ControlFlow::Break(if stop.is_some() { Ending::Stopped } else { Ending::Finished });
        }
        self.attempt(Stepper::turn)
    }

    /// Makes the row at `time`, within the last step.
    fn write(&mut self, time: f64) -> ControlFlow<Ending> {
        let (simulation, stepper) = (self.stepper.simulation, &mut self.stepper);
        stepper.interpolate(time, &mut self.point);
        self.point[0] = time;
        let error =
            fail(stepper.dynamics.project(&mut self.point).map_err(|stall| simulation.explain(stall, stepper)))?;
        stepper.constraint_error = stepper.constraint_error.max(error);
        let row = stepper.dynamics.row(&self.point);
        if let Some(column) = row.iter().position(|value| !value.is_finite()) {
            return fail(Err(simulation.undefined_column(column, &self.point)));
        }
        self.row.clear();
        self.row.extend_from_slice(row);
        ControlFlow::Continue(())
    }

    pub fn summary(&self, ending: Ending) -> Summary {
        let Stepper { simulation, control, implicit_steps, constraint_error, step, .. } = &self.stepper;
        let time = match &ending {
            Ending::Failed(fault) => fault.time,
            Ending::Interrupted => step.from[0],
            Ending::Finished | Ending::Stopped => self.row[0],
        };
        let (steps, implicit_steps) = if self.row.is_empty() { (0, 0) } else { (control.steps, *implicit_steps) };
        let constraint_error = simulation.closure.as_ref().map(|_| *constraint_error);
        let (last_row, balance) =
            (self.row.clone(), if self.row.is_empty() { Balance::default() } else { self.stepper.ledger.balance() });
        Summary { ending, time, last_row, balance, constraint_error, steps, implicit_steps }
    }
}

fn fail<T>(result: Result<T, Fault>) -> ControlFlow<Ending, T> {
    result.map_or_else(|fault| ControlFlow::Break(Ending::Failed(fault)), ControlFlow::Continue)
}

impl Simulation {
    /// Runs from `start`, and hands `observer` a row at the start, one after each interval of `every`, and one at the
    /// end. The rows have no influence on the steps.
    ///
    /// # Panics
    /// Unless `every` is positive.
    pub fn run(&self, start: &Start, every: f64, observer: &mut dyn Observer<[f64]>) -> Summary {
        assert!(every > 0.0, "the interval between rows must be positive");
        let (mut run, mut clock) = (Run::new(self), Clock::new(self.start_time, every.min(1e3 * self.duration())));
        let mut flow = run.restart(&Ok(start.clone()));
        if flow.is_continue() {
            flow = observer.row(&run.row).map_break(|()| Ending::Interrupted);
            clock.tick();
        }
        let ending = loop {
            if let ControlFlow::Break(ending) = flow {
                break ending;
            }
            flow = run.step(Some((&mut clock, observer)));
            if flow.is_continue() && run.stepper.control.steps.is_multiple_of(REPORT_EVERY) {
                let share = (run.stepper.step.from[0] - self.start_time) / self.duration();
                flow = observer.progress(share).map_break(|()| Ending::Interrupted);
            }
        };
        let has_last_row = matches!(ending, Ending::Finished | Ending::Stopped);
        run.summary(if has_last_row && observer.row(&run.row).is_break() { Ending::Interrupted } else { ending })
    }
}
