//! A grid of runs, handed on in the grid's order.
//!
//! The grid is cut into chunks by its size alone, and one thread does a whole chunk, so the results are the same bits
//! whatever the number of threads.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::ControlFlow;

use serde::Serialize;

use crate::axis::Axis;
use crate::batch::Batch;
use crate::function::WIDTH;
use crate::start::{Initial, InitialStates};
use crate::summary::{Ending, Observer, Summary, errors};
use crate::system::System;

/// Steps between two reports of progress, on the calling thread.
const REPORT_EVERY: u32 = 256;

/// One run of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepRow {
    /// Its value on each axis.
    pub values: Vec<f64>,
    /// How it went.
    pub summary: Summary,
}

impl SweepRow {
    /// The swept values, the last row and the error of the energy balance. A failed run has its time, then NaN for ever.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let Summary { ending, time, last_row, balance, .. } = &self.summary;
        let results = if ending.fault().is_some() { vec![*time] } else { [last_row, &[balance.error][..]].concat() };
        self.values.iter().copied().chain(results).chain(std::iter::repeat(f64::NAN))
    }
}

/// How a sweep went.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepSummary {
    /// The runs that were handed on.
    pub runs: u64,
    /// Those of them in which the stop condition came to hold.
    pub stopped: u64,
    /// Those that failed. They count towards neither error.
    pub failed: u64,
    /// Those that would have started beyond a stop, and started at it.
    pub moved_to_stop: u64,
    /// The largest error of an energy balance.
    pub energy_error: f64,
    /// The largest error of a constraint, if there are any.
    #[serde(skip)]
    pub constraint_error: Option<f64>,
    /// Whether the observer broke it off.
    #[serde(skip)]
    pub interrupted: bool,
}

impl fmt::Display for SweepSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { runs, stopped, failed, .. } = self;
        let (finished, errors) = (runs - stopped - failed, errors(self.energy_error, self.constraint_error));
        let count = if *runs == 1 { "1 run".into() } else { format!("{runs} runs") };
        write!(
            formatter,
            "{count}: {finished} finished, {stopped} stopped, {failed} failed; energy balances {errors}"
        )?;
        match self.moved_to_stop {
            0 => Ok(()),
            moved => write!(formatter, "; {moved} would have started beyond a stop, and started at it"),
        }
    }
}

/// The last axis varies fastest.
fn values_at(axes: &[Axis], mut index: u64) -> Vec<f64> {
    let mut values = vec![0.0; axes.len()];
    for (value, axis) in values.iter_mut().zip(axes).rev() {
        (*value, index) = (axis.value(index % axis.count), index / axis.count);
    }
    values
}

/// How some runs went, and how many of them had to move to a stop to start.
type Chunk = (Vec<Summary>, u64);

pub(crate) struct Sweep<'s> {
    system: &'s System,
    axes: &'s [Axis],
    initial: Option<Initial>,
    total: u64,
    chunk_size: u64,
}

impl<'s> Sweep<'s> {
    pub fn new(system: &'s System, axes: &'s [Axis]) -> Self {
        let (total, lanes): (u64, _) = (axes.iter().map(|axis| axis.count).product(), WIDTH as u64);
        let chunk_size = if total < 2 * lanes { 1 } else { (total / (32 * lanes)).clamp(1, 32) * lanes };
        Self { system, axes, initial: Initial::new(&system.formulas(), &system.settings.swept), total, chunk_size }
    }

    /// A function that does the chunk with a given first run, unless it is cancelled.
    fn worker<'a>(&'a self, is_cancelled: &'a dyn Fn() -> bool) -> impl FnMut(u64) -> Option<Chunk> {
        let mut batch = Batch::new(self.system, is_cancelled);
        let mut starter = InitialStates::new(self.system, self.initial.as_ref());
        move |first| {
            let mut moved = 0;
            let start = |run| {
                let (point, has_moved) = starter.start(&values_at(self.axes, run))?;
                moved += u64::from(has_moved);
                Ok(point)
            };
            batch.run(first..self.total.min(first + self.chunk_size), start).map(|summaries| (summaries, moved))
        }
    }

    /// Hands on the next chunk's rows, and counts them in `tally`.
    fn hand_on(
        &self,
        (chunk, moved): Chunk,
        tally: &mut SweepSummary,
        observer: &mut dyn Observer<SweepRow>,
    ) -> ControlFlow<()> {
        tally.moved_to_stop += moved;
        chunk.into_iter().try_for_each(|summary| {
            let values = values_at(self.axes, tally.runs);
            tally.runs += 1;
            tally.stopped += u64::from(summary.ending == Ending::Stopped);
            if summary.ending.fault().is_some() {
                tally.failed += 1;
            } else {
                tally.energy_error = tally.energy_error.max(summary.balance.error);
                tally.constraint_error =
                    summary.constraint_error.map(|error| error.max(tally.constraint_error.unwrap_or(0.0)));
            }
            observer.row(&SweepRow { values, summary })
        })
    }

    pub fn run_here(&self, tally: &mut SweepSummary, observer: &mut dyn Observer<SweepRow>) -> ControlFlow<()> {
        let (observer, share, polls, cancelled) =
            (RefCell::new(observer), Cell::new(0.0), Cell::new(0), Cell::new(false));
        let is_cancelled = || {
            polls.set((polls.get() + 1) % REPORT_EVERY);
            cancelled
                .set(cancelled.get() || (polls.get() == 0 && observer.borrow_mut().progress(share.get()).is_break()));
            cancelled.get()
        };
        let mut work = self.worker(&is_cancelled);
        while tally.runs < self.total {
            let Some(chunk) = work(tally.runs) else { return ControlFlow::Break(()) };
            self.hand_on(chunk, tally, *observer.borrow_mut())?;
            share.set(tally.runs as f64 / self.total as f64);
        }
        ControlFlow::Continue(())
    }

    /// The pool's threads take chunks as they become free, while this one puts their rows in order.
    #[cfg(feature = "rayon")]
    pub fn run_in(
        &self,
        pool: &rayon::ThreadPool,
        tally: &mut SweepSummary,
        observer: &mut dyn Observer<SweepRow>,
    ) -> ControlFlow<()> {
        use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

        let (next, cancelled) = (&AtomicU64::new(0), &AtomicBool::new(false));
        let (sender, receiver) = std::sync::mpsc::sync_channel(2 * pool.current_num_threads());
        pool.in_place_scope(move |scope| {
            scope.spawn_broadcast(move |_, _| {
                let is_cancelled = || cancelled.load(Relaxed);
                let mut work = self.worker(&is_cancelled);
                let firsts = std::iter::repeat_with(|| next.fetch_add(self.chunk_size, Relaxed));
                firsts
                    .take_while(|&first| first < self.total)
                    .try_for_each(|first| sender.send((first, work(first)?)).ok());
            });
            let mut early = std::collections::BTreeMap::new();
            let mut gather = || {
                while tally.runs < self.total {
                    match receiver.recv_timeout(std::time::Duration::from_millis(50)) {
                        Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => return ControlFlow::Break(()),
                        chunk => early.extend(chunk),
                    }
                    while let Some(chunk) = early.remove(&tally.runs) {
                        self.hand_on(chunk, tally, observer)?;
                    }
                    observer.progress(tally.runs as f64 / self.total as f64)?;
                }
                ControlFlow::Continue(())
            };
            let flow = gather();
            cancelled.store(true, Relaxed);
            flow
        })
    }
}
