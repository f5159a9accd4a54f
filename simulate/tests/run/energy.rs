//! A run whose energy does not balance fails, and a sound one never does.

use qddot_simulate::{Ending, Recording};

use crate::sweeps::sweep;
use crate::{Method, Run, SPRING, gallery, parse, until};

#[test]
fn an_unstable_fixed_step_fails_and_a_coarse_one_finishes() {
    let by_load = SPRING.replace("k*x^2/2", "0").replace("x = \"F\"", "x = \"-k*x\"");
    let damped = |c: &str| SPRING.replace("potential = \"k*x^2/2\"", &format!("dissipation = \"{c}*x'^2/2\""));
    for text in [SPRING, &by_load, &damped("1")] {
        let model = parse(text, &["x'=0.3"]);
        for step in [0.3, 1.0, 2.0, 2.7] {
            let run = Run::new(&model, until(400.0, Method::Rk4(step)), 50.0);
            assert_eq!(run.summary.ending, Ending::Finished, "{text}: {step}");
        }
        let run = Run::new(&model, until(400.0, Method::Rk4(2.95)), 50.0);
        assert!(run.cause().contains("does not balance") && run.summary.time < 60.0, "{text}: {:?}", run.summary);
    }
    for row in sweep(&parse(SPRING, &[]), until(400.0, Method::Rk4(1.0)), &[("k", 0.25, 16.0, 64)], 1) {
        assert_eq!(row.summary.ending == Ending::Finished, row.values[0] <= 8.0, "{row:?}");
    }
}

#[test]
fn a_collision_with_a_point_mass_is_never_passed() {
    let text = SPRING.replace("k*x^2/2", "-1/abs(x)");
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.01), Method::Symplectic(0.01)] {
        let run = Run::new(&parse(&text, &[]), until(2.0, method), 1.0);
        let fall = std::f64::consts::PI / 8_f64.sqrt();
        assert!(!run.cause().is_empty() && (run.summary.time - fall).abs() < 1e-3, "{method:?}: {:?}", run.summary);
    }
}

#[test]
fn the_error_does_not_depend_on_the_rows() {
    let balance =
        |every| Run::new(&gallery("double_pendulum", &[]), until(3.0, Method::Rk4(0.02)), every).summary.balance;
    assert_eq!(balance(0.003), balance(3.0));
}

#[test]
fn a_jump_of_an_input_does_work_and_one_that_takes_an_impulse_fails() {
    let text = SPRING.replace("k*x^2/2", "x^2/2 - F*x").replace("x = \"F\"", "x = 0");
    let base = "coordinates = ['x']\ninputs.w = 0\nenergy = { kinetic = \"(x' + w')^2/2\", potential = 'x^2/2' }";
    for method in [Method::Adaptive, Method::Rk4(0.01)] {
        // From rest at x = 1, a force of 3 takes 3 from the potential at once.
        let stepped = parse(&text, &["F=2 + sign(t - 1)"]);
        let mut held = until(2.0, method);
        let column = vec![(stepped.equations().inputs[0].symbol, vec![1.0, 3.0, 3.0])];
        held.recording = Some(Recording::new(&stepped.equations(), vec![0.0, 1.0, 2.0], column, true).unwrap().into());
        for options in [until(2.0, method), held] {
            let Run { summary, .. } = Run::new(&stepped, options, 1.0);
            assert!(summary.ending == Ending::Finished && summary.balance.error < 1e-7, "{summary:?}");
            assert!((summary.balance.supplied + 2.0).abs() < 1e-7, "{summary:?}");
        }
        for law in ["w=max(0, t - 1)^2", "w=abs(t)"] {
            assert_eq!(
                Run::new(&parse(base, &[law]), until(2.0, method), 1.0).summary.ending,
                Ending::Finished,
                "{law}"
            );
        }
    }
}

#[test]
fn work_is_followed_where_the_state_is_simple() {
    let text = "coordinates.x = { value = 0, rate = 1 }\ndrives.x = 0\nenergy = { kinetic = \"x'^2/2\", potential = 'sin(40*x)' }";
    let Run { summary, .. } = Run::new(&parse(text, &[]), until(10.0, Method::Adaptive), 10.0);
    assert!(summary.ending == Ending::Finished && summary.balance.error < 1e-3, "{summary:?}");
}

#[test]
fn a_mechanism_at_rest_or_nearly_so_balances() {
    let hanging = SPRING.replace("k*x^2/2", "1e6 + 0.7*(x - 0.3)^2/2 - 0.1*x");
    let swinging = SPRING.replace("k*x^2/2", "1 - cos(x)");
    let cases = [
        (&hanging, "x=0.3 + 1/7"),
        (&hanging, "x=0.3 + 1/7 + 1e-9"),
        (&swinging, "x=1e-9"),
        (&swinging, "x=0"),
        (&swinging, "x=2*pi"),
    ];
    for (text, start) in cases {
        for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.5), Method::Symplectic(0.5)] {
            let Run { summary, .. } = Run::new(&parse(text, &[start]), until(200.0, method), 200.0);
            assert!(summary.ending == Ending::Finished && summary.steps < 9000, "{start}, {method:?}: {summary:?}");
        }
    }
}

#[test]
fn a_force_that_sets_in_steeply_from_rest_is_no_imbalance() {
    for force in ["F=t^4", "F=t^12", "F=exp(-(3*t - 20)^2)", "F=max(0, t - 1)^1.5", "F=(1 - cos(t))^3"] {
        for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.1), Method::Symplectic(0.1)] {
            let Run { summary, .. } = Run::new(&parse(SPRING, &["x=0", force]), until(8.0, method), 8.0);
            assert_eq!(summary.ending, Ending::Finished, "{force}, {method:?}");
        }
    }
}

#[test]
fn recorded_derivatives_that_disagree_a_little_still_balance() {
    let text = "coordinates = ['x']\ninputs.w = 0\nenergy = { kinetic = \"(x' + w')^2/2\", potential = 'x^2/2' }";
    let (model, times): (_, Vec<_>) = (parse(text, &[]), (0..=60).map(|i| f64::from(i) / 10.0).collect());
    let tracks: [fn(f64) -> f64; 3] = [f64::sin, f64::cos, |t| 0.1 - 1.2 * t.sin()];
    let columns = model
        .equations()
        .inputs
        .clone()
        .into_iter()
        .zip(tracks)
        .map(|(input, track)| (input.symbol, times.iter().map(|&t| track(t)).collect()));
    let columns: Vec<_> = columns.collect();
    for hold in [false, true] {
        let mut options = until(6.0, Method::Adaptive);
        options.recording =
            Some(Recording::new(&model.equations(), times.clone(), columns.clone(), hold).unwrap().into());
        let Run { summary, .. } = Run::new(&model, options, 6.0);
        assert!(summary.ending == Ending::Finished && summary.balance.error < 1e-8, "{summary:?}");
    }
}

#[test]
fn a_poor_balance_is_not_called_conserved() {
    let line = |step| Run::new(&parse(SPRING, &[]), until(100.0, Method::Rk4(step)), 100.0).summary.to_string();
    assert!(line(2.5).contains("energy change -0.5, but it balances poorly") && line(0.1).contains("is conserved"));
}

#[test]
fn mass_may_leave_at_once_but_not_run_out_and_inertia_may_not_jump() {
    let run = |body: &str| {
        let text = format!("coordinates.q = {{ value = 0, rate = 1 }}\nbodies.b = {{ {body} }}");
        Run::new(&parse(&text, &[]), until(10.0, Method::Adaptive), 10.0)
    };
    for mass in ["2 - sign(t - 1)", "1 + max(0, 20 - 3*t)"] {
        assert!(run(&format!("origin = ['q', 0], mass = '{mass}'")).error("q", |t| t) < 1e-9, "{mass}");
    }
    let drained = run("origin = ['q', 0], mass = '20 - 3*t'");
    assert!(!drained.cause().is_empty() && (drained.summary.time - 20.0 / 3.0).abs() < 1e-6, "{:?}", drained.summary);
    let skater = run("rotation = 'Rz(q)', mass = 1, inertia = '2 + sign(t - 1)'");
    assert!(skater.error("q", |t| t.min(1.0 + (t - 1.0) / 3.0)) < 1e-9);
}

#[test]
fn a_coarse_step_response_finishes_and_an_unstable_one_leaves_no_rows_past_its_failure() {
    let model = parse(SPRING, &["x=0", "F=100*(1 - x) - 15*x'"]);
    for step in (4..=27).map(|hundredths| f64::from(hundredths) / 100.0) {
        let run = Run::new(&model, until(100.0, Method::Rk4(step)), 100.0);
        assert!(
            run.summary.ending == Ending::Finished && (run.last("x") - 100.0 / 101.0).abs() < 1e-6,
            "{step}: {:?}",
            run.summary
        );
    }
    let run = Run::new(&model, until(100.0, Method::Rk4(0.4)), 0.4);
    assert!(
        run.cause().contains("balance") && run.last("t") <= run.summary.time && run.summary.steps < 9,
        "{:?}",
        run.summary
    );
}
