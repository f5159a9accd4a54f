//! A grid of runs on all cores, summed up in the grid's order.
//!
//! The grid is cut into chunks by its size alone, and one thread does a whole chunk, so the results are the same bits
//! whatever the number of threads.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::batch::Batch;
use super::function::WIDTH;
use super::start::Starter;
use super::{Observer, Simulation, Summary};

/// Evenly spaced values, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// The first value.
    pub from: f64,
    /// The last value, unless there is only one.
    pub to: f64,
    /// How many there are.
    pub count: u64,
}

impl Axis {
    /// The value at `place`, counted from 0.
    pub fn value(&self, place: u64) -> f64 {
        let (place, last) = (place as f64, self.count.saturating_sub(1) as f64);
        match place {
            0.0 => self.from,
            _ if place == last => self.to,
            _ => (self.from * (last - place) + self.to * place) / last,
        }
    }
}

/// One run of a sweep.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// Its value on each axis.
    pub values: Vec<f64>,
    /// How it went.
    pub summary: Summary,
}

/// The last axis varies fastest.
fn values_at(axes: &[Axis], mut place: u64) -> Vec<f64> {
    let mut values = vec![0.0; axes.len()];
    for (value, axis) in values.iter_mut().zip(axes).rev() {
        (*value, place) = (axis.value(place % axis.count), place / axis.count);
    }
    values
}

impl Simulation {
    /// Makes a run for each point of the grid, whose `axes` match the options' `swept`. With 0 `threads` it takes all
    /// cores. It breaks if `observer` does.
    pub fn sweep(&self, axes: &[Axis], threads: usize, observer: &mut dyn Observer<SweepRow>) -> ControlFlow<()> {
        let total = axes.iter().fold(1, |total: u64, axis| total.saturating_mul(axis.count));
        let lanes = WIDTH as u64;
        let chunk = if total < 2 * lanes { 1 } else { (total / (32 * lanes)).clamp(1, 32) * lanes };
        let threads = match threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let (next, cancelled) = (&AtomicU64::new(0), &AtomicBool::new(false));
        let (sender, receiver) = sync_channel(2 * threads);
        std::thread::scope(|scope| {
            for (_, sender) in (0..total.div_ceil(chunk)).zip(std::iter::repeat_n(sender, threads)) {
                scope.spawn(move || {
                    let (mut batch, mut starter) = (Batch::new(self, cancelled), Starter::new(self));
                    let firsts = std::iter::repeat_with(|| next.fetch_add(chunk, Ordering::Relaxed));
                    firsts.take_while(|&first| first < total).try_for_each(|first| {
                        let start = |place| starter.start(&values_at(axes, place));
                        sender.send((first, batch.run(first..total.min(first + chunk), start)?)).ok()
                    })
                });
            }
            let flow = gather(receiver, axes, total, observer);
            cancelled.store(true, Ordering::Relaxed);
            flow
        })
    }
}

/// Hands on the chunks' rows in the grid's order, whichever order the chunks come in.
fn gather(
    receiver: Receiver<(u64, Vec<Summary>)>,
    axes: &[Axis],
    total: u64,
    observer: &mut dyn Observer<SweepRow>,
) -> ControlFlow<()> {
    let (mut early, mut place) = (BTreeMap::new(), 0);
    while place < total {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok((first, summaries)) => drop(early.insert(first, summaries)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return ControlFlow::Break(()),
        }
        while let Some(summaries) = early.remove(&place) {
            for summary in summaries {
                observer.row(&SweepRow { values: values_at(axes, place), summary })?;
                place += 1;
            }
        }
        observer.progress(place as f64 / total as f64)?;
    }
    ControlFlow::Continue(())
}
