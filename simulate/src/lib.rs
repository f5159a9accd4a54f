//! Motion over time: a model and [`Options`] go in, and rows of numbers come out as they are reached.
//!
//! ```text
//! Equations ─ formulas ─ Simulation ─┬─ run:   Run ─ Stepper ─ explicit | implicit | symplectic ─ Dynamics
//!                                └─ sweep: threads ─ Batch of lanes, with a Run for each
//! ```

mod batch;
mod bounds;
mod clock;
mod condition;
mod control;
mod dense;
mod dynamics;
mod energy;
mod explicit;
mod fault;
mod formulas;
mod function;
mod implicit;
mod log;
mod monitor;
mod options;
mod recording;
mod rows;
mod scalar;
mod scale;
mod single;
mod start;
mod stepper;
mod sweep;
mod symplectic;

use std::sync::{Mutex, OnceLock};

use qddot_model::{Diagnostic, Equations};

use clock::Clock;
pub use condition::Condition;
pub use energy::Balance;
pub use fault::Fault;
use formulas::{Closure, Formulas};
use function::{Effort, Function};
use monitor::Watched;
pub use options::{Method, Options};
pub use recording::Recording;
pub use single::{Ending, Observer, Summary};
use start::Initial;
pub use start::Start;
pub use sweep::{Axis, SweepRow};

/// A model compiled for integration.
///
/// ```
/// use qddot_model::Model;
/// use qddot_simulate::{Condition, Ending, Options, Simulation};
///
/// let text = r#"
///     coordinates = { h = 5 }
///     energy = { kinetic = "h'^2/2", potential = "10*h" }
/// "#;
/// let model = Model::parse("fall", text, &[])?.equations();
/// let mut options = Options::default();
/// options.stop = Some(Condition::parse(&model, "h < 0")?);
/// let simulation = Simulation::new(&model, options)?;
///
/// let mut rows: Vec<Vec<f64>> = Vec::new();
/// let summary = simulation.run(&simulation.start(&[])?, 0.3, &mut rows);
/// assert_eq!(simulation.columns(), ["t", "h", "h'", "energy"]);
/// assert_eq!((summary.ending, rows.len()), (Ending::Stopped, 5));
/// assert!((summary.time - 1.0).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation {
    options: Options,
    /// Whatever is derived later is derived in a copy, so that no result depends on what another thread did first.
    formulas: Mutex<Formulas>,
    columns: Vec<String>,
    start_time: f64,
    coordinate_count: usize,
    state_count: usize,
    /// The state and the integrals of power.
    integrated: usize,
    point_size: usize,
    in_speeds: bool,
    /// Where a point holds the sides of the switches at which the potential may jump.
    walls: Vec<usize>,
    /// Whether Jacobi's integral holds a recorded input, and so may jump at a sample.
    recording_does_work: bool,
    /// Whether anything does work on the mechanism.
    takes_work: bool,
    grid: Option<Clock>,
    grid_slack: f64,
    slope: Function,
    pivots: Function,
    row: Function,
    closure: Option<Closure>,
    energies: Function,
    watched: Watched,
    initial: Option<Initial>,
    jacobian: OnceLock<Function>,
    continuous: OnceLock<Function>,
    careful: OnceLock<[Function; 2]>,
    canonical: OnceLock<[Function; 2]>,
}

impl Simulation {
    /// Compiles `model`, or refuses options that cannot be met.
    pub fn new(model: &Equations, options: Options) -> Result<Self, Diagnostic> {
        let values = model.initial_values()?;
        let start_time = values[model.time];
        options.check(model, start_time)?;
        if let Some(recording) = &options.recording {
            recording.check_covers(start_time, options.until)?;
        }
        let formulas = Formulas::new(model, values, &options);
        let grid = options.method.fixed_step().map(|step| Clock::new(start_time, step));
        Ok(Self {
            columns: formulas.column_names.clone(),
            start_time,
            coordinate_count: model.coordinates.len(),
            state_count: formulas.solution.derivative.len(),
            integrated: formulas.slope.len(),
            point_size: formulas.point.len(),
            in_speeds: !formulas.model.speeds.is_empty(),
            takes_work: formulas.energies[2] != qddot_algebra::Expr::ZERO,
            walls: formulas.walls(),
            recording_does_work: options
                .recording
                .as_ref()
                .is_some_and(|recording| formulas.energy_holds_last(recording.width())),
            grid,
            grid_slack: grid.map_or(0.0, |grid| grid.slack()),
            slope: formulas.slope_function(),
            pivots: formulas.pivots(),
            row: formulas.row_function(),
            closure: formulas.closure(),
            energies: formulas.compile(&[], &formulas.energies, Effort::Quick),
            watched: formulas.watched(&options)?,
            continuous: OnceLock::new(),
            initial: Initial::new(&formulas, &options.swept),
            jacobian: OnceLock::new(),
            careful: OnceLock::new(),
            canonical: OnceLock::new(),
            formulas: Mutex::new(formulas),
            options,
        })
    }

    /// The names in a row: `t`, coordinates, rates, speeds, states, inputs, multipliers, outputs and `energy`.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The time from the start to the end.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.options.until - self.start_time
    }

    fn formulas(&self) -> Formulas {
        self.formulas.lock().expect("a copy does not panic").clone()
    }

    fn jacobian(&self) -> &Function {
        self.jacobian.get_or_init(|| self.formulas().jacobian())
    }

    fn continuous(&self) -> &Function {
        self.continuous.get_or_init(|| self.formulas().continuous())
    }

    fn careful(&self) -> &[Function; 2] {
        self.careful.get_or_init(|| self.formulas().careful())
    }

    fn canonical(&self) -> &[Function; 2] {
        self.canonical.get_or_init(|| self.formulas().canonical())
    }
}
