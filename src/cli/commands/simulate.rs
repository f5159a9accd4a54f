//! `qddot simulate`: reads the options, streams a run's rows, says how it went, and draws it.

mod log;
mod sweep;
mod table;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use qddot_model::{Diagnostic, Equations};
use qddot_report::{self as picture, Trajectory, round_step, rounded};
use qddot_simulate::{Condition, Ending, Method, Options, Simulation, Start, Summary};
use serde_json::json;

use crate::arguments::{ModelArguments, protect};
use crate::failure::Failure;
use crate::output;
use table::{INTERRUPTED, Samples, Table, partial_name};

/// A run writes about this many rows, unless `--every` says otherwise.
const USUAL_ROWS: f64 = 1000.0;
const MOST_ROWS: f64 = 1e10;

/// The numbers that a picture is drawn from are no more than this many.
const MOST_SAMPLED_VALUES: f64 = 400_000.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MethodName {
    /// dop853, and radau for as long as the motion is stiff
    #[value(alias = "auto")]
    Adaptive,
    /// Explicit and adaptive, of order 8
    Dop853,
    /// Implicit and adaptive, of order 5
    Radau,
    /// The classical Runge-Kutta method, with --dt
    Rk4,
    /// Gauss-Legendre of order 4 on coordinates and momenta, with --dt
    Symplectic,
}

/// Integrate the motion, and write it as CSV, plots or an animated report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  qddot simulate double_pendulum.toml --until 20 -o run.csv --report run.html
  qddot simulate double_pendulum.toml --sweep theta1=-pi:pi:64 --stop-when \"abs(theta2) > pi\" --plot flips.svg")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The time of the last row [default: 10 after the start, or the end of --inputs]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    until: Option<String>,
    /// The time between rows [default: a round one that gives up to 1000]
    #[arg(long, value_name = "DT", allow_negative_numbers = true, conflicts_with = "sweep")]
    every: Option<String>,
    /// How to integrate
    #[arg(long, value_enum, default_value = "adaptive", ignore_case = true)]
    method: MethodName,
    /// The step of rk4 or symplectic
    #[arg(long, value_name = "DT", allow_negative_numbers = true)]
    dt: Option<String>,
    /// The error allowed in one adaptive step [default: 1e-9]
    #[arg(long, allow_negative_numbers = true, conflicts_with = "dt")]
    tolerance: Option<f64>,
    /// The longest step that an adaptive method may take
    #[arg(long, value_name = "DT", allow_negative_numbers = true, conflicts_with = "dt")]
    longest_step: Option<String>,
    /// Give up on a run whose pace shows that it needs more steps than this [default: 1e9]
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<String>,
    /// End the run when this first holds, as in "h < 0"; may be repeated
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    stop_when: Vec<String>,
    /// Replay inputs from a table with a column `t` and a column for each
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Hold each recorded value until the next, instead of interpolating
    #[arg(long, requires = "inputs")]
    hold: bool,
    /// Draw time series and phase portraits, or a sweep's curve or map
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write a page with the animation, plots, derivation and parameters
    #[arg(long, value_name = "FILE.html", conflicts_with = "sweep")]
    report: Option<PathBuf>,
    /// Make COUNT runs, with a row for each; may be repeated for a grid
    #[arg(long, value_name = "NAME=FROM:TO:COUNT")]
    sweep: Vec<String>,
    /// The column that a sweep's plot shows [default: t with --stop-when, else the first coordinate]
    #[arg(long, value_name = "NAME", requires_all = ["sweep", "plot"])]
    plot_column: Option<String>,
    /// The threads that a sweep uses [default: all cores]
    #[arg(long, value_name = "COUNT", requires = "sweep", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write JSON instead of CSV
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    if !arguments.sweep.is_empty() {
        return sweep::run(arguments);
    }
    let model = arguments.model.load()?.model().equations();
    arguments.check_files(&model)?;
    let simulation = Simulation::new(&model, arguments.options(&model)?)?;
    let every = arguments.every(&model, simulation.duration())?;
    let start = simulation.start(&[]).map_err(|fault| Failure::No(fault.cause))?;
    let moves = start.moved.iter().map(|moved| {
        let (from, to) = (output::number(moved.from), output::number(moved.to));
        format!("{} from {from} to {to}", model.graph().name(moved.symbol))
    });
    if !start.moved.is_empty() {
        output::note(format!("to satisfy the constraints, moved {}", moves.collect::<Vec<_>>().join(", ")));
    }

    let mut table = Table::open(&arguments, simulation.columns())?;
    let summary = simulation.run(&start, every, &mut table);
    let whole = matches!(summary.ending, Ending::Finished | Ending::Stopped);
    table.close(whole, &summary_json(&summary))?;
    let mut remarks = vec![closing_line(&summary)];
    if let Ending::Failed(fault) = &summary.ending {
        remarks.push(format!("the run failed {fault}"));
    }
    if !summary.last_row.is_empty() {
        output::note(&remarks[0]);
    }
    if summary.ending != Ending::Interrupted && !summary.last_row.is_empty() {
        arguments.draw(&model, &simulation, &start, &summary, &remarks)?;
    }
    match summary.ending {
        Ending::Interrupted => Err(INTERRUPTED),
        _ => remarks.into_iter().nth(1).map_or(Ok(()), |reason| Err(Failure::No(reason))),
    }
}

/// The value of an option, which may be an expression in the parameters, such as `2*pi/omega`.
fn constant(model: &Equations, option: &str, text: &str) -> Result<f64, Diagnostic> {
    let (graph, expr) = (model.graph(), model.parse_scalar(option, text)?);
    if let Some(&variable) = graph.symbols_in(&[expr]).iter().find(|&&symbol| !graph.info(symbol).constant) {
        let error = Diagnostic::new(format!("`{option}` cannot depend on `{}`", graph.name(variable)));
        return Err(error.help("it takes numbers and parameters"));
    }
    let values = graph.evaluate(&[expr], &model.initial_values().unwrap_or_default());
    values.map(|values| values[0]).map_err(|cause| Diagnostic::new(format!("`{option} {text}` has no value: {cause}")))
}

fn positive(model: &Equations, option: &str, text: Option<&str>) -> Result<Option<f64>, Diagnostic> {
    match text.map(|text| constant(model, option, text)).transpose()? {
        Some(value) if value <= 0.0 => Err(Diagnostic::new(format!("`{option}` must be positive, not {value}"))),
        value => Ok(value),
    }
}

impl Arguments {
    /// Refuses, before any work, an output that cannot be written or that would replace another file of the run.
    fn check_files(&self, model: &Equations) -> Result<(), Failure> {
        model.files.iter().chain(&self.inputs).try_for_each(|input| protect(input, None))?;
        let mut targets = Vec::new();
        for path in [&self.model.output, &self.plot, &self.report].into_iter().flatten() {
            // A run that fails writes to the second name.
            for path in [path.clone(), partial_name(path)] {
                let stand_in = output::stand_in(&path).map_err(|error| output::write_failure(Some(&path), &error))?;
                let Some((file, target)) = stand_in else { continue };
                let folder = file.path().parent().and_then(|folder| folder.canonicalize().ok());
                let target = (folder, target.file_name().map(ToOwned::to_owned));
                if targets.contains(&target) {
                    return Err(Diagnostic::new(format!("{} is named for two outputs", path.display())).into());
                }
                targets.push(target);
            }
        }
        let extension = self.plot.as_deref().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        if extension
            .is_some_and(|extension| ["png", "pdf", "jpg", "jpeg", "gif"].iter().any(|other| extension == *other))
        {
            return Err(Diagnostic::new("`--plot` writes SVG only")
                .help("give the file a name that ends in .svg")
                .into());
        }
        Ok(())
    }

    fn options(&self, model: &Equations) -> Result<Options, Diagnostic> {
        let mut options = Options::default();
        options.method = self.method(model)?;
        options.tolerance = self.tolerance.unwrap_or(options.tolerance);
        options.longest_step =
            positive(model, "--longest-step", self.longest_step.as_deref())?.unwrap_or(f64::INFINITY);
        options.max_steps = positive(model, "--max-steps", self.max_steps.as_deref())?.unwrap_or(options.max_steps);
        options.recording = self.inputs.as_deref().map(|path| log::read(model, path, self.hold)).transpose()?;
        options.until = match (&self.until, &options.recording) {
            (Some(until), _) => constant(model, "--until", until)?,
            (None, Some(recording)) => recording.span().1,
            (None, None) => model.initial_values()?[model.time] + options.until,
        };
        if !self.stop_when.is_empty() {
            options.stop = Some(Condition::parse(model, &self.stop_when.join(" or "))?);
        }
        Ok(options)
    }

    fn method(&self, model: &Equations) -> Result<Method, Diagnostic> {
        match (self.method, positive(model, "--dt", self.dt.as_deref())?) {
            (MethodName::Adaptive, None) => Ok(Method::Adaptive),
            (MethodName::Dop853, None) => Ok(Method::Explicit),
            (MethodName::Radau, None) => Ok(Method::Implicit),
            (MethodName::Rk4, Some(step)) => Ok(Method::Classical(step)),
            (MethodName::Symplectic, Some(step)) => Ok(Method::Symplectic(step)),
            (_, None) => Err(Diagnostic::new("this method needs a step").help("give one, as in `--dt 0.001`")),
            (_, Some(_)) => Err(Diagnostic::new("an adaptive method chooses its own steps, so it takes no `--dt`")
                .help("`--every` sets the time between rows, and `--method rk4` takes fixed steps")),
        }
    }

    fn every(&self, model: &Equations, duration: f64) -> Result<f64, Diagnostic> {
        let usual = round_step(duration / USUAL_ROWS).max(f64::MIN_POSITIVE);
        let whole_steps = |step: f64| rounded((usual / step - 1e-9).ceil().max(1.0) * step, 15).parse().unwrap_or(step);
        let usual = positive(model, "--dt", self.dt.as_deref())?.map_or(usual, whole_steps);
        let every = positive(model, "--every", self.every.as_deref())?.unwrap_or(usual);
        if duration / every > MOST_ROWS {
            let error =
                Diagnostic::new(format!("that would be {:.0e} rows, and the limit is {MOST_ROWS:e}", duration / every));
            return Err(error.help("give `--every` a larger value"));
        }
        Ok(every)
    }

    fn wants_pictures(&self) -> bool {
        self.plot.is_some() || self.report.is_some()
    }

    /// Whoever asks for a picture does not want the rows poured over a terminal as well.
    fn wants_rows(&self) -> bool {
        self.model.output.is_some() || !self.wants_pictures() || !std::io::stdout().is_terminal()
    }

    /// Repeats the run, now that its length is known, with rows as close together as a smooth curve needs.
    fn draw(
        &self,
        model: &Equations,
        simulation: &Simulation,
        start: &Start,
        summary: &Summary,
        remarks: &[String],
    ) -> Result<(), Failure> {
        if !self.wants_pictures() {
            return Ok(());
        }
        let columns = simulation.columns();
        let count = (6.0 * summary.steps as f64).min(MOST_SAMPLED_VALUES / columns.len() as f64).max(USUAL_ROWS);
        let every = (summary.time - model.initial_values()?[model.time]) / count;
        let mut samples = Samples::default();
        if simulation.run(start, if every > 0.0 { every } else { 1.0 }, &mut samples).ending == Ending::Interrupted {
            return Err(INTERRUPTED);
        }
        let trajectory = Trajectory { columns, rows: samples.rows };
        let write = |path: &Path, text: String| match summary.ending {
            Ending::Failed(_) => {
                output::note(format!("the motion so far is drawn in {}", partial_name(path).display()));
                output::write_file(&partial_name(path), text)
            }
            _ => output::write_file(path, text),
        };
        self.plot.iter().try_for_each(|path| write(path, picture::plot(model, &trajectory)))?;
        self.report.iter().try_for_each(|path| write(path, picture::report(model, &trajectory, remarks)))
    }
}

fn ending_name(ending: &Ending) -> &'static str {
    match ending {
        Ending::Finished => "finished",
        Ending::Stopped => "stopped",
        Ending::Interrupted => "interrupted",
        _ => "failed",
    }
}

/// How far the run got, where the energy went, and how well the constraints held.
fn closing_line(summary: &Summary) -> String {
    let Summary { balance, steps, implicit_steps, .. } = summary;
    let implicit = if *implicit_steps > 0 { format!(" ({implicit_steps} implicit)") } else { String::new() };
    let (verb, time) = (ending_name(&summary.ending), rounded(summary.time, 10));
    let shown = |amount: f64| Some(rounded(amount, 6)).filter(|_| amount.abs() > 2.0 * balance.error);
    let energy = match (rounded(balance.change, 6), shown(balance.supplied), shown(balance.dissipated)) {
        (_, None, None) if balance.supplied == 0.0 && balance.dissipated == 0.0 => "energy is conserved".into(),
        (_, None, None) => "energy balances".into(),
        (change, Some(work), None) => format!("energy change {change} = work {work}"),
        (change, None, Some(lost)) => format!("energy change {change} = - dissipation {lost}"),
        (change, Some(work), Some(lost)) => format!("energy change {change} = work {work} - dissipation {lost}"),
    };
    let worst = summary.constraint_error.map(|error| format!("; worst constraint error {}", rounded(error, 2)));
    let (error, worst) = (rounded(balance.error, 2), worst.unwrap_or_default());
    format!("{verb} at t = {time} after {steps} steps{implicit}; {energy} to within {error}{worst}")
}

fn summary_json(summary: &Summary) -> serde_json::Value {
    let Summary { balance, ending, .. } = summary;
    json!({
        "status": ending_name(ending),
        "cause": if let Ending::Failed(fault) = ending { Some(&fault.cause) } else { None },
        "time": summary.time,
        "steps": summary.steps,
        "implicit_steps": summary.implicit_steps,
        "energy_change": balance.change,
        "work": balance.supplied,
        "dissipation": balance.dissipated,
        "energy_error": balance.error,
        "constraint_error": summary.constraint_error.unwrap_or(0.0),
    })
}
