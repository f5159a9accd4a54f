//! `qddot simulate`: streams a run's rows, says how it went, and draws it.

mod arguments;
mod log;
mod sweep;
mod table;

use std::path::Path;

use qddot_report::Trajectory;
use qddot_simulate::{Ending, Simulation};

use crate::failure::Failure;
use crate::output;
pub use arguments::Arguments;
use arguments::partial_name;
use table::{INTERRUPTED, Progress, Table};

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    if !arguments.sweep.is_empty() {
        return sweep::run(arguments);
    }
    let model = arguments.model.load()?.equations();
    let simulation = Simulation::new(&model, &arguments.options(&model)?)?;
    let start = simulation.start()?;
    let moves = start
        .moved
        .iter()
        .map(|&(ref name, from, to)| format!("{name} from {} to {}", output::number(from), output::number(to)));
    if !start.moved.is_empty() {
        output::note(format!("to satisfy the constraints, moved {}", moves.collect::<Vec<_>>().join(", ")));
    }

    let mut table = Table::open(&arguments, simulation.columns())?;
    let mut summary = simulation.run(&start.state, &mut table)?;
    if let Ending::Failed(fault) = &mut summary.ending {
        fault.cause = output::with_flags(&fault.cause);
    }
    table.close(matches!(summary.ending, Ending::Finished | Ending::Stopped), &summary)?;
    if !summary.last_row.is_empty() {
        output::note(summary.to_string());
    }
    if summary.ending == Ending::Interrupted {
        return Err(INTERRUPTED);
    }
    if arguments.wants_pictures() && !summary.last_row.is_empty() {
        let mut progress = Progress::default();
        let trajectory = Trajectory::sample(&simulation, &start.state, &summary, move |share| progress.report(share))
            .ok_or(INTERRUPTED)?;
        let write = |path: &Path, text: String| {
            if summary.ending.fault().is_none() {
                return output::write_file(path, text);
            }
            output::note(format!("the motion so far is drawn in {}", partial_name(path).display()));
            output::write_file(&partial_name(path), text)
        };
        arguments.plot.iter().try_for_each(|path| write(path, qddot_report::plot(&model, &trajectory)))?;
        arguments.report.iter().try_for_each(|path| write(path, qddot_report::report(&model, &trajectory)))?;
    }
    summary.ending.fault().map_or(Ok(()), |fault| Err(Failure::No(format!("the run failed {fault}"))))
}
