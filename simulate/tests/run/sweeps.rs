//! A sweep gives what single runs give, in the same bits on any number of threads.

use qddot_model::Model;
use qddot_simulate::{Axis, Ending, Options, Simulation, SweepRow};

use crate::{Method, Run, SPRING, gallery, gap, parse, stopping, until};

pub fn sweep(model: &Model, mut options: Options, axes: &[(&str, f64, f64, u64)], threads: usize) -> Vec<SweepRow> {
    options.sweep = axes.iter().map(|&(name, from, to, count)| Axis { name: name.into(), from, to, count }).collect();
    let mut rows = Vec::new();
    assert!(!Simulation::new(model, &options).unwrap().sweep(threads, &mut rows).interrupted);
    rows
}

#[test]
fn lanes_agree_with_single_runs_and_threads_change_nothing() {
    let model = gallery("double_pendulum", &[]);
    let axes = [("theta1", -3.0, 3.0, 12), ("m2", 0.4, 1.1, 8)];
    for method in [Method::Adaptive, Method::Rk4(0.01)] {
        let options = || stopping("abs(theta2) > pi", until(0.8, method));
        let rows = sweep(&model, options(), &axes, 1);
        assert_eq!(rows, sweep(&model, options(), &axes, 3));
        assert!(
            [Ending::Stopped, Ending::Finished].iter().all(|end| rows.iter().any(|row| row.summary.ending == *end))
        );
        for SweepRow { values, summary, .. } in rows.iter().step_by(7) {
            let model = gallery("double_pendulum", &[&format!("theta1={}", values[0]), &format!("m2={}", values[1])]);
            let alone = Run::new(&model, options(), 9.0).summary;
            assert_eq!(summary.ending, alone.ending);
            assert!(gap(&summary.last_row, &alone.last_row) < 1e-6, "{method:?} at {values:?}");
        }
    }
}

#[test]
fn initial_values_follow_a_swept_parameter_and_an_input_can_be_swept() {
    let model = parse(SPRING, &["x=2*k"]);
    let rows = sweep(&model, until(1.0, Method::Adaptive), &[("k", 1.0, 8.0, 8), ("F", -1.0, 1.0, 9)], 0);
    assert_eq!((rows.len(), &rows[10].values[..]), (72, &[2.0, -0.75][..]));
    for row in rows {
        let (k, rest) = (row.values[0], row.values[1] / row.values[0]);
        assert!((row.summary.last_row[1] - rest - (2.0 * k - rest) * k.sqrt().cos()).abs() < 1e-7);
    }
}

#[test]
fn failed_and_stiff_runs_leave_their_neighbours_alone() {
    let model =
        parse(&format!("{SPRING}states.y = {{ value = 0, derivative = \"10^k*(x - y)\" }}"), &["F=0.1*sqrt(k - t)"]);
    for row in sweep(&model, until(1.0, Method::Adaptive), &[("k", 0.05, 6.35, 64)], 2) {
        let k = row.values[0];
        assert_eq!(matches!(row.summary.ending, Ending::Failed(_)), k < 1.0, "{row:?}");
        assert!((row.summary.time - k.min(1.0)).abs() < 1e-9);
        assert!(
            k < 4.5
                || (row.summary.implicit_steps > 0
                    && gap(&row.summary.last_row[1..2], &row.summary.last_row[3..4]) < 1e-3)
        );
    }
}

#[test]
fn each_run_of_a_constrained_model_is_assembled_and_projected() {
    let rows = sweep(&gallery("four_bar", &[]), until(0.2, Method::Adaptive), &[("l2", 0.02, 0.79, 64)], 2);
    assert!(matches!(&rows[0].summary.ending, Ending::Failed(fault) if fault.cause.contains("assembled")));
    let alone = Run::new(&gallery("four_bar", &[]), until(0.2, Method::Adaptive), 9.0).summary;
    assert!(gap(&rows[63].summary.last_row, &alone.last_row) < 1e-7);
    assert!(rows[63].summary.constraint_error.unwrap() < 1e-14);
}
