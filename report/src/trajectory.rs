//! A run, sampled finely enough to draw.

use std::ops::ControlFlow;

use qddot_algebra::Values;
use qddot_simulate::{Ending, Observer, Simulation, Summary};

/// The numbers that a picture is drawn from are no more than this many.
const MOST_VALUES: f64 = 400_000.0;
const FEWEST_ROWS: f64 = 1000.0;

/// A run, sampled finely enough to draw.
pub struct Trajectory {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Vec<f64>>,
    pub(crate) summary: Summary,
}

struct Sampler<F>(Vec<Vec<f64>>, F);

impl<F: FnMut(f64) -> ControlFlow<()>> Observer<[f64]> for Sampler<F> {
    fn row(&mut self, row: &[f64]) -> ControlFlow<()> {
        self.0.row(row)
    }

    fn progress(&mut self, share: f64) -> ControlFlow<()> {
        self.1(share)
    }
}

impl Trajectory {
    /// Repeats the run from `state` that ended in `summary`, with rows as close together as a smooth curve needs.
    /// There is none if that run had no row, or if `progress` breaks.
    pub fn sample(
        simulation: &Simulation,
        state: &Values,
        summary: &Summary,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Option<Self> {
        let (columns, mut sampler) = (simulation.columns().to_vec(), Sampler(Vec::new(), progress));
        let count = (6.0 * summary.steps as f64).min(MOST_VALUES / columns.len() as f64).max(FEWEST_ROWS);
        let every = (summary.time - simulation.start_time()) / count;
        let ending = simulation.run_every(state, if every > 0.0 { every } else { 1.0 }, &mut sampler).ok()?.ending;
        (ending != Ending::Interrupted && !sampler.0.is_empty()).then(|| Self {
            columns,
            rows: sampler.0,
            summary: summary.clone(),
        })
    }

    pub(crate) fn column(&self, index: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row[index]).collect()
    }
}
