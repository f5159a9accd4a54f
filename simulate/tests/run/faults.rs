//! A run that cannot go on says when and why, soon, and keeps the rows so far.

use qddot_simulate::Ending;

use crate::{METHODS, Method, Run, SPRING, parse, stopping, until};

#[test]
fn a_blow_up_is_reported_at_its_time() {
    // x = 1/(1 − t).
    let model = parse(SPRING, &["k=0", "F=2*x^3", "x'=1"]);
    for method in METHODS {
        let run = Run::new(&model, until(2.0, method), 0.25);
        assert!(run.cause().contains("blows up") || run.cause().contains("converge"), "{method:?}: {}", run.cause());
        assert!((run.summary.time - 1.0).abs() < 0.01 && run.rows.len() >= 4, "{method:?}: {:?}", run.summary);
        assert!(run.rows.iter().flatten().all(|value| value.is_finite()));
    }
}

#[test]
fn a_function_that_leaves_its_domain_is_named() {
    for method in METHODS {
        let run = Run::new(&parse(SPRING, &["F=sqrt(1.5 - t)"]), until(2.0, method), 0.4);
        assert!(run.cause().contains("sqrt("), "{method:?}: {}", run.cause());
        assert!((run.summary.time - 1.5).abs() < 2e-3);
    }
    let run = Run::new(&parse(&format!("{SPRING}outputs.root = \"log(x)\""), &[]), until(2.0, Method::Adaptive), 0.1);
    assert!(run.cause().starts_with("`root` has no value: log("), "{}", run.cause());
    assert_eq!((run.summary.time, run.rows.len()), (1.6, 16));

    let model = parse(SPRING, &[]);
    let run = Run::new(&model, stopping("sqrt(x) > 2", until(2.0, Method::Adaptive)), 0.1);
    assert!(run.cause().contains("stop condition"), "{}", run.cause());
}

#[test]
fn a_singular_mass_names_its_coordinate() {
    let text = r#"
        coordinates = { x = { value = 0, rate = 1 }, y = { value = 0, rate = 1 } }
        energy.kinetic = "x'^2/2 + (1 - t)*y'^2/2"
    "#;
    let run = Run::new(&parse(text, &[]), until(2.0, Method::Adaptive), 0.3);
    assert!(run.cause().contains("`y") && (run.summary.time - 1.0).abs() < 1e-6, "{:?}", run.summary);
    let run = Run::new(&parse(text, &["t=1"]), until(2.0, Method::Adaptive), 0.3);
    assert!(run.cause().contains("`y`") && run.rows.is_empty(), "{:?}", run.summary);
}

#[test]
fn a_linkage_that_is_driven_into_its_limit_fails_there() {
    let text = r#"
        coordinates = { x = { value = 0, rate = 1 }, y = 1 }
        energy.kinetic = "(x'^2 + y'^2)/2"
        constraints.rod = "x^2 + y^2 = 1"
        drives.x = 0
    "#;
    for method in [Method::Adaptive, Method::Rk4(1e-3)] {
        let run = Run::new(&parse(text, &[]), until(2.0, method), 0.3);
        assert!(!run.cause().is_empty() && (run.summary.time - 1.0).abs() < 5e-3, "{:?}", run.summary);
    }
}

#[test]
fn a_run_that_would_never_end_is_refused_early() {
    let run = Run::new(&parse(SPRING, &["k=1e20"]), until(10.0, Method::Adaptive), 1.0);
    assert!(run.cause().contains("max_steps") && run.summary.steps <= 50_000, "{:?}", run.summary);
}

#[test]
fn sticking_on_what_is_not_known_for_friction_fails_at_once_in_every_method() {
    for force in ["F=-x'/abs(x')", "F=-x'/sqrt(x'^2)", "F=-2*atan2(x', 0)/pi"] {
        for method in METHODS {
            // Each half swing loses 0.2, so the fifth ends at −0.05, within reach of friction.
            let run = Run::new(&parse(SPRING, &["k=10", "x=1.05", "x'=-1e-9", force]), until(10.0, method), 1.0);
            let rest = 5.0 * std::f64::consts::PI / 10_f64.sqrt();
            assert!(run.cause().contains("friction"), "{force}, {method:?}: {:?}", run.summary);
            assert!(
                (run.summary.time - rest).abs() < 0.01 && run.summary.steps < 9000,
                "{force}, {method:?}: {:?}",
                run.summary
            );
        }
    }
}

#[test]
fn endless_ever_quicker_switching_fails() {
    let run = Run::new(&parse(SPRING, &["k=0", "F=-sign(x) - x'"]), until(100.0, Method::Adaptive), 1.0);
    assert!(run.cause().contains("sticks") && run.summary.steps < 100_000, "{:?}", run.summary);
}

#[test]
fn friction_in_a_plane_that_is_written_as_a_force_is_named() {
    let plane = r#"
        coordinates = { x = { value = 0, rate = 1 }, y = { value = 0, rate = 2 } }
        energy = { kinetic = "(x'^2 + y'^2)/2", dissipation = "0.5*sqrt(x'^2 + y'^2)" }
    "#;
    let run = Run::new(&parse(plane, &[]), until(10.0, Method::Adaptive), 1.0);
    assert!(run.cause().contains("[friction]") && run.summary.steps < 3000, "{:?}", run.summary);
}

#[test]
fn a_ball_that_settles_on_a_stiff_floor_does_not_stick() {
    let model = parse(SPRING, &["k=0", "F=1e8*max(0, -x)*(1 - x'/2) - 9.81"]);
    let run = Run::new(&model, stopping("t > 4.3", until(100.0, Method::Adaptive)), 1.0);
    assert!(run.summary.ending == Ending::Stopped && run.last("x").abs() < 1e-6, "{:?}", run.summary);
}
