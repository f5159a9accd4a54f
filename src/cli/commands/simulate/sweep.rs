//! `--sweep`: reads the axes, writes a row for each run, and draws the curve or the map.

use std::ops::ControlFlow;

use qddot_algebra::Symbol;
use qddot_model::{Diagnostic, Equations, Model, Source};
use qddot_report::{self as picture, rounded};
use qddot_simulate::{Axis, Ending, Observer, Simulation, SweepRow};
use serde_json::json;

use super::table::{INTERRUPTED, Table};
use super::{Arguments, constant, ending_name};
use crate::failure::Failure;
use crate::output;

const MOST_RUNS: f64 = 1e9;
const MOST_RUNS_PLOTTED: f64 = 2048.0 * 2048.0;

/// What can be swept: parameters, then whatever has an initial value or a law.
fn sweepable(model: &Equations) -> impl Iterator<Item = Symbol> {
    (model.parameters.iter().map(|parameter| parameter.symbol))
        .chain(model.positions())
        .chain(model.rates())
        .chain(model.speeds.iter().map(|speed| speed.symbol))
        .chain(model.states.iter().map(|state| state.symbol))
        .chain(model.inputs.iter().map(|input| input.symbol))
}

fn find(model: &Equations, name: &str) -> Option<Symbol> {
    sweepable(model).find(|&symbol| model.graph().name(symbol) == name)
}

/// Reads `NAME=FROM:TO:COUNT`.
fn read_axis(model: &Equations, text: &str) -> Result<(String, Axis), Diagnostic> {
    let source = Source::new("--sweep", text);
    let (name, range) = text.split_once('=').unwrap_or((text, ""));
    let [from, to, count] = range.split(':').collect::<Vec<_>>()[..] else {
        let error = source.place(0..text.len()).error("a sweep is NAME=FROM:TO:COUNT");
        return Err(error.help("for example `--sweep theta=-pi:pi:64`"));
    };
    let (place, name) = (source.place(0..name.len()), name.trim().replace(['′', '’'], "'"));
    if find(model, &name).is_none() {
        let known: Vec<_> = sweepable(model).map(|symbol| model.graph().name(symbol)).collect();
        let advice = "a parameter, coordinate, rate, speed, state or input can be swept";
        let error = place.error(format!("the model has no `{name}` to sweep"));
        return Err(error.suggest(&name, known.iter().map(String::as_str), advice));
    }
    let place = source.place(text.len() - count.len()..text.len());
    let [from, to, count] = [from, to, count].map(|part| constant(model, "--sweep", part));
    let (from, to, count) = (from?, to?, count?);
    if count < 1.0 || count.fract() != 0.0 {
        return Err(place
            .error("this is not a count of runs")
            .help("the order is FROM:TO:COUNT, and both ends are run"));
    }
    Ok((name, Axis { from, to, count: count as u64 }))
}

fn read_axes(arguments: &Arguments) -> Result<Vec<(String, Axis)>, Diagnostic> {
    let settings: Vec<_> = arguments.model.set.iter().map(String::as_str).collect();
    let model = Model::load(&arguments.model.model, &settings)?.equations();
    let axes = arguments.sweep.iter().map(|text| read_axis(&model, text)).collect::<Result<Vec<_>, _>>()?;
    if let Some(twice) = (1..axes.len()).find(|&i| axes[..i].iter().any(|earlier| earlier.0 == axes[i].0)) {
        return Err(Diagnostic::new(format!("`{}` is swept twice", axes[twice].0)));
    }
    let (runs, plots) = (axes.iter().map(|axis| axis.1.count as f64).product::<f64>(), arguments.plot.is_some());
    let (most, kind) = if plots { (MOST_RUNS_PLOTTED, "a plotted sweep") } else { (MOST_RUNS, "a sweep") };
    if runs > most {
        return Err(Diagnostic::new(format!(
            "that would be {} runs, and {kind} is limited to {most}",
            rounded(runs, 7)
        )));
    }
    if plots && axes.len() > 2 {
        return Err(Diagnostic::new("a plot shows a sweep over one axis or two").help("fix the others with `--set`"));
    }
    Ok(axes)
}

/// Loads the model as if `--set` gave each swept name, which cuts a parameter's tie and an input's law.
fn load(arguments: &mut Arguments, axes: &[(String, Axis)]) -> Result<(Equations, Vec<Symbol>), Failure> {
    let larger = |axis: &Axis| if axis.from.abs() > axis.to.abs() { axis.from } else { axis.to };
    arguments.model.set.extend(axes.iter().map(|(name, axis)| format!("{name}={:e}", larger(axis))));
    let model = arguments.model.load()?.model().equations();
    let mut symbols = Vec::new();
    model.forget_signs();
    for (name, axis) in axes {
        let symbol = find(&model, name).ok_or_else(|| Diagnostic::new(format!("the equations do not use `{name}`")))?;
        if model.pinned_parameters().contains(&symbol) {
            let error =
                Diagnostic::new(format!("`{name}` cannot be swept: a constraint is redundant only at this value"));
            return Err(error.help("remove that constraint, or tie the parameters that must stay equal").into());
        }
        if axis.from * axis.to <= 0.0 {
            model.graph().describe(symbol, |info| info.sign = None);
        }
        symbols.push(symbol);
    }
    Ok((model, symbols))
}

/// All runs share one end and one step.
fn check_times(arguments: &Arguments, model: &Equations, swept: &[Symbol]) -> Result<(), Diagnostic> {
    for (option, text) in
        [("--until", &arguments.until), ("--dt", &arguments.dt), ("--longest-step", &arguments.longest_step)]
    {
        let Some(text) = text else { continue };
        if model.graph().mentions(model.with_ties(&[model.parse_scalar(option, text)?])[0], swept) {
            let error =
                Diagnostic::new(format!("`{option}` is the same for every run, so it cannot use a swept value"));
            return Err(error.help("to end each run at its own time, use `--stop-when \"t > …\"`"));
        }
    }
    Ok(())
}

/// The swept values, the last row, the error of the energy balance and the status, under names that differ.
fn column_names(axes: &[(String, Axis)], of_rows: &[String]) -> Vec<String> {
    let swept = axes.iter().map(|(name, _)| if of_rows.contains(name) { format!("{name}(0)") } else { name.clone() });
    let mut names: Vec<_> = swept.chain(of_rows.iter().cloned()).collect();
    for mut name in ["energy_error", "status"].map(String::from) {
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

struct Rows {
    table: Table,
    width: usize,
    /// The column that is plotted, and its value in each run.
    plotted: Option<(usize, Vec<f64>)>,
    /// Whether that column is the time at which a run stops.
    plots_stop: bool,
    runs: u64,
    stopped: u64,
    failed: u64,
    energy_error: f64,
    constraint_error: Option<f64>,
}

impl Observer<SweepRow> for Rows {
    fn row(&mut self, SweepRow { values, summary, .. }: &SweepRow) -> ControlFlow<()> {
        let mut numbers = values.clone();
        let failure = if let Ending::Failed(fault) = &summary.ending { Some(fault) } else { None };
        if failure.is_none() {
            numbers.extend(summary.last_row.iter().chain([&summary.balance.error]));
            self.energy_error = self.energy_error.max(summary.balance.error);
            self.constraint_error =
                summary.constraint_error.map(|error| error.max(self.constraint_error.unwrap_or(0.0)));
        }
        numbers.extend(failure.map(|fault| fault.time));
        numbers.resize(self.width, f64::NAN);
        self.runs += 1;
        self.stopped += u64::from(summary.ending == Ending::Stopped);
        self.failed += u64::from(failure.is_some());
        if let Some((column, plotted)) = &mut self.plotted {
            let never = self.plots_stop && summary.ending == Ending::Finished;
            plotted.push(failure.map_or(if never { f64::INFINITY } else { numbers[*column] }, |_| f64::NAN));
        }
        let status = failure.map(|fault| format!("failed: {}", fault.cause));
        self.table.push(numbers, Some(status.as_deref().unwrap_or(ending_name(&summary.ending))))
    }

    fn progress(&mut self, share: f64) -> ControlFlow<()> {
        self.table.show_progress(share)
    }
}

pub fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let axes = read_axes(&arguments)?;
    let (model, swept) = load(&mut arguments, &axes)?;
    arguments.check_files(&model)?;
    check_times(&arguments, &model, &swept)?;
    let mut options = arguments.options(&model)?;
    options.swept = swept;
    let simulation = Simulation::new(&model, options)?;

    let names = column_names(&axes, simulation.columns());
    let (numeric, stops) = (&names[..names.len() - 1], !arguments.stop_when.is_empty());
    let shown = arguments.plot_column.as_ref().unwrap_or(&names[axes.len() + usize::from(!stops)]);
    let column = numeric.iter().position(|name| name == shown).ok_or_else(|| {
        let error = Diagnostic::new(format!("the sweep has no column `{shown}`"));
        error.suggest(shown, numeric.iter().map(String::as_str), &format!("it has {}", numeric.join(", ")))
    })?;
    let mut rows = Rows {
        table: Table::open(&arguments, &names)?,
        width: numeric.len(),
        plotted: arguments.plot.as_ref().map(|_| (column, Vec::new())),
        plots_stop: stops && shown == "t",
        runs: 0,
        stopped: 0,
        failed: 0,
        energy_error: 0.0,
        constraint_error: None,
    };
    let grid: Vec<_> = axes.iter().map(|axis| axis.1).collect();
    let whole = simulation.sweep(&grid, arguments.threads.map_or(0, usize::from), &mut rows).is_continue();

    let Rows { table, runs, stopped, failed, energy_error, constraint_error, plotted, plots_stop, .. } = rows;
    table.close(whole, &json!({ "runs": runs, "stopped": stopped, "failed": failed, "energy_error": energy_error }))?;
    if !whole {
        return Err(INTERRUPTED);
    }
    let worst = constraint_error.map(|error| format!("; worst constraint error {}", rounded(error, 2)));
    let (finished, error, worst) = (runs - stopped - failed, rounded(energy_error, 2), worst.unwrap_or_default());
    let count = if runs == 1 { "1 run".into() } else { format!("{runs} runs") };
    output::note(format!(
        "{count}: {finished} finished, {stopped} stopped, {failed} failed; energy balances to within {error}{worst}"
    ));
    if let (Some(path), Some((_, values))) = (&arguments.plot, plotted) {
        let subject = if plots_stop {
            format!("time until {}", arguments.stop_when.join(" or "))
        } else {
            format!("final {shown}")
        };
        let labelled: Vec<_> = names.iter().cloned().zip(grid).collect();
        output::write_file(
            path,
            picture::sweep_plot(&format!("{}: {subject}", model.name), &labelled, shown, &values),
        )?;
    }
    if failed == runs { Err(Failure::No("every run failed; the last column says why".into())) } else { Ok(()) }
}
