//! The crate's entry: a model and its options, compiled once for any number of runs.

use qddot_algebra::Values;
use qddot_model::{Diagnostic, ErrorKind, Model};

use crate::options::{Options, Settings};
use crate::start::Start;
use crate::summary::{Observer, Summary};
use crate::sweep::{Sweep, SweepRow, SweepSummary};
use crate::system::System;

/// A model compiled for integration.
///
/// ```
/// use qddot_model::Model;
/// use qddot_simulate::{Ending, Options, Simulation};
///
/// let text = r#"
///     coordinates = { h = 5 }
///     energy = { kinetic = "h'^2/2", potential = "10*h" }
/// "#;
/// let model = Model::parse("fall", text, &[])?;
/// let mut options = Options::default();
/// (options.every, options.stop_when) = (Some(0.3.into()), vec!["h < 0".into()]);
/// let simulation = Simulation::new(&model, &options)?;
///
/// let mut rows: Vec<Vec<f64>> = Vec::new();
/// let summary = simulation.run(&simulation.start()?.state, &mut rows)?;
/// assert_eq!(simulation.columns(), ["t", "h", "h'", "energy"]);
/// assert_eq!((summary.ending, rows.len()), (Ending::Stopped, 5));
/// assert!((summary.time - 1.0).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation {
    system: System,
    options: Options,
}

impl Simulation {
    /// Compiles `model`, or refuses options that cannot be met.
    pub fn new(model: &Model, options: &Options) -> Result<Self, Diagnostic> {
        let model = model.equations_without_contacts();
        model.bindings(false)?;
        let settings = Settings::new(&model, options)?;
        Ok(Self { system: System::new(model, settings)?, options: options.clone() })
    }

    /// What it was asked to do.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The time at which a run starts.
    pub fn start_time(&self) -> f64 {
        self.system.start_time
    }

    /// The names in a row: `t`, coordinates, rates, speeds, states, inputs, multipliers, outputs and `energy`.
    pub fn columns(&self) -> &[String] {
        &self.system.columns
    }

    /// The model's initial state, moved the least distance onto the constraints and within the stops.
    pub fn start(&self) -> Result<Start, Diagnostic> {
        let start = self.single()?.assemble(&[]).map(|(start, _)| start);
        start.map_err(|fault| Diagnostic::new(fault.cause).with_kind(ErrorKind::NoSolution))
    }

    /// Runs from `state`, and hands `observer` the rows, which have no influence on the steps. A run that fails says so
    /// in its summary.
    ///
    /// It refuses a state that breaks a constraint, or whose time or parameters are not the model's.
    pub fn run(&self, state: &Values, observer: &mut dyn Observer<[f64]>) -> Result<Summary, Diagnostic> {
        self.run_every(state, self.system.settings.every, observer)
    }

    /// The same, with another time between rows.
    pub fn run_every(
        &self,
        state: &Values,
        every: f64,
        observer: &mut dyn Observer<[f64]>,
    ) -> Result<Summary, Diagnostic> {
        if every.is_nan() || every <= 0.0 {
            return Err(Diagnostic::new(format!("the time between rows must be positive, not {every}")));
        }
        Ok(self.system.run(self.single()?.point(state)?, every, observer))
    }

    fn single(&self) -> Result<&System, Diagnostic> {
        let error = || Diagnostic::new("a simulation with the option `sweep` makes no single run");
        Some(&self.system).filter(|_| self.options.sweep.is_empty()).ok_or_else(error)
    }

    /// The names of [`SweepRow::numbers`], and last that of a run's status. No two are the same.
    pub fn sweep_columns(&self) -> Vec<String> {
        let swept = self.options.sweep.iter().map(|axis| &axis.name);
        let swept = swept.map(|name| if self.columns().contains(name) { format!("{name}(0)") } else { name.clone() });
        let mut names: Vec<_> = swept.chain(self.columns().iter().cloned()).collect();
        for mut name in ["energy_error", "status"].map(String::from) {
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        names
    }

    /// Makes a run for each point of the grid, on so many `threads`, or with 0 on all cores.
    ///
    /// With 1, or without the feature `rayon`, it starts no thread and reads no clock.
    #[cfg_attr(not(feature = "rayon"), expect(unused_variables))]
    pub fn sweep(&self, threads: usize, observer: &mut dyn Observer<SweepRow>) -> SweepSummary {
        let (sweep, mut tally) = (Sweep::new(&self.system, &self.options.sweep), SweepSummary::default());
        #[cfg(feature = "rayon")]
        if threads != 1
            && let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build()
        {
            tally.interrupted = sweep.run_in(&pool, &mut tally, observer).is_break();
            return tally;
        }
        tally.interrupted = sweep.run_here(&mut tally, observer).is_break();
        tally
    }
}
