//! Each integrator, the stop condition, recorded inputs and the energy balance.

use qddot_model::Model;
use qddot_simulate::{Ending, Recording, Simulation};

use crate::{Method, Run, SPRING, gallery, gap, parse, stopping, until};

#[test]
fn rows_between_steps_are_as_accurate_as_the_steps() {
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.007), Method::Symplectic(0.007)] {
        let run = Run::new(&parse(SPRING, &[]), until(6.05, method), 0.1);
        assert!(run.error("x", f64::cos) < 2e-8, "{method:?}: {}", run.error("x", f64::cos));
        assert_eq!((run.rows.len(), run.rows[3][0], run.last("t")), (62, 0.3, 6.05));
    }
}

#[test]
fn rows_have_no_influence_on_the_steps() {
    let last_row = |every| Run::new(&gallery("four_bar", &[]), until(1.0, Method::Adaptive), every).summary.last_row;
    assert_eq!(last_row(0.013), last_row(5.0));
}

#[test]
fn fixed_steps_are_of_fourth_order() {
    let model = gallery("double_pendulum", &[]);
    let mut exact = until(0.5, Method::Dop853);
    exact.tolerance = Some(1e-13);
    let exact = Run::new(&model, exact, 1.0).last("theta2");
    for method in [Method::Rk4, Method::Symplectic] {
        let error = |step| Run::new(&model, until(0.5, method(step)), 1.0).last("theta2") - exact;
        let ratio = error(0.0025) / error(0.00125);
        assert!((14.0..18.5).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_mechanism_of_nanometres_is_followed_as_closely_as_one_of_metres() {
    let run = Run::new(&parse(SPRING, &["x=1e-9"]), until(20.0, Method::Adaptive), 1.0);
    assert!(run.error("x", |t| 1e-9 * t.cos()) < 1e-16);
}

#[test]
fn a_step_from_rest_is_not_leapt_over() {
    let pulse = "F=(sign(t - 5) - sign(t - 5.125))/2";
    let run = Run::new(&parse(SPRING, &["x=0", "k=0", pulse]), until(10.0, Method::Adaptive), 10.0);
    assert!((run.last("x'") - 0.125).abs() < 1e-7, "{:?}", run.summary);
}

/// With m = 1 + x², p = m x'. A symplectic map keeps areas in (x, p), however long its step.
#[test]
fn the_symplectic_step_keeps_areas_when_the_mass_varies() {
    let text = r#"
        coordinates = ["x"]
        energy = { kinetic = "(1 + x^2)*x'^2/2", potential = "x^4" }
    "#;
    let area_change = |method| {
        let step = |x: f64, p: f64| {
            let model = parse(text, &[&format!("x={x}"), &format!("x'={}", p / (1.0 + x * x))]);
            let run = Run::new(&model, until(0.4, method), 1.0);
            (run.last("x"), run.last("x'") * (1.0 + run.last("x").powi(2)))
        };
        let d = 1e-5;
        let [a, b, c, e] = [step(0.8 + d, 1.1), step(0.8 - d, 1.1), step(0.8, 1.1 + d), step(0.8, 1.1 - d)];
        (((a.0 - b.0) * (c.1 - e.1) - (a.1 - b.1) * (c.0 - e.0)) / (4.0 * d * d) - 1.0).abs()
    };
    assert!(area_change(Method::Symplectic(0.4)) < 1e-8);
    assert!(area_change(Method::Rk4(0.4)) > 1e-4);
}

#[test]
fn the_symplectic_energy_error_does_not_grow() {
    let model = gallery("double_pendulum", &["theta1=0.6"]);
    let growth = |method| {
        let error = |time| Run::new(&model, until(time, method), 0.1).summary.balance.error;
        error(100.0) / error(10.0)
    };
    assert!(growth(Method::Symplectic(0.02)) < 1.6);
    assert!(growth(Method::Rk4(0.02)) > 5.0);
}

#[test]
fn every_method_agrees_on_speeds_states_laws_and_prescribed_motion() {
    for name in ["two_link_speeds", "servo", "kapitza", "charged_particle"] {
        let run = |method| Run::new(&gallery(name, &[]), until(0.2, method), 1.0).summary.last_row;
        for method in [Method::Radau, Method::Rk4(2e-4), Method::Symplectic(2e-4)] {
            let difference = gap(&run(Method::Adaptive), &run(method));
            assert!(difference < 2e-5, "{name}, {method:?}: {difference}");
        }
    }
}

#[test]
fn the_symplectic_method_names_what_it_cannot_do() {
    for (name, culprit) in [("four_bar", "`pin_x`"), ("stepper_cart", "`x`")] {
        let error = Simulation::new(&gallery(name, &[]), &until(1.0, Method::Symplectic(0.01))).err().unwrap();
        assert!(error.message().contains(culprit), "{error}");
    }
}

/// y' = −r (y − cos t) − sin t has the solution cos t, whatever the rate r.
fn relaxing(rate: &str) -> Model {
    parse(&format!("{SPRING}states.y = {{ value = 1, derivative = \"-({rate})*(y - cos(t)) - sin(t)\" }}"), &[])
}

#[test]
fn stiff_motion_goes_over_to_the_implicit_method_and_back() {
    let run = Run::new(&relaxing("1e7"), until(10.0, Method::Adaptive), 0.5);
    assert!(run.error("y", f64::cos) < 1e-6 && run.error("x", f64::cos) < 1e-7);
    assert!(run.summary.steps < 1500 && run.summary.implicit_steps + 100 > run.summary.steps, "{:?}", run.summary);

    let run = Run::new(&relaxing("1e6*exp(-8*t)"), until(30.0, Method::Adaptive), 0.5);
    assert!(run.error("y", f64::cos) < 1e-6);
    assert!((1..run.summary.steps - 50).contains(&run.summary.implicit_steps), "{:?}", run.summary);
}

#[test]
fn energy_balances_in_every_gallery_model() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../models")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|e| e == "toml"));
    let models =
        paths.map(|path| Model::load(path, &[]).unwrap()).filter(|model| model.equations().initial_values().is_ok());
    let judged = models.inspect(|model| {
        let Run { summary, .. } = Run::new(model, until(0.5, Method::Adaptive), 0.1);
        let (balance, size) = (summary.balance, 1.0 + summary.last_row.last().unwrap().abs());
        assert_eq!(summary.ending, Ending::Finished, "{}", model.name);
        assert!(balance.error < 1e-6 * size, "{}: {balance:?}", model.name);
        let lost = balance.dissipated + balance.friction + balance.impacts;
        assert!((balance.change - balance.supplied - balance.assigned + lost).abs() < 1e-6 * size, "{}", model.name);
    });
    assert!(judged.count() > 20);
}

#[test]
fn work_and_dissipation_are_counted_apart() {
    let text = SPRING.replace("potential =", "dissipation = \"x'^2\", potential =");
    let balance = Run::new(&parse(&text, &["F=3"]), until(40.0, Method::Adaptive), 40.0).summary.balance;
    // The force moves the mass from 1 to 3, and the spring's energy rises from 1/2 to 9/2.
    assert!(gap(&[balance.change, balance.supplied, balance.dissipated], &[4.0, 6.0, 2.0]) < 1e-7);
}

#[test]
fn a_stop_is_located_to_the_tolerance() {
    let model = parse(SPRING, &[]);
    let third = std::f64::consts::FRAC_PI_3;
    let cases = [
        ("x < 0.5", third),
        ("x'' >= 0.5", 2.0 * third),
        ("x' > 0 and x > 0.5", 5.0 * third),
        ("(t > 9) or (-0.5 > x)", 2.0 * third),
        ("-0.5 < x ≤ 0.5 && x' > 0", 4.0 * third),
        ("max(x, 0.5) <= 0.5", third),
        ("x < -0.999999", (-0.999999_f64).acos()),
        ("x > 0", 0.0),
    ];
    for (condition, time) in cases {
        for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.01)] {
            let run = Run::new(&model, stopping(condition, until(400.0, method)), 1.0);
            assert_eq!((&run.summary.ending, run.last("t")), (&Ending::Stopped, run.summary.time), "{condition}");
            let allowed = if condition.contains("999") { 1e-5 } else { 2e-8 };
            assert!((run.summary.time - time).abs() < allowed, "{condition}, {method:?}: {:?}", run.summary);
        }
    }
}

fn replay(model: &Model, times: Vec<f64>, values: Vec<f64>, hold: bool, method: Method) -> Run {
    let mut options = until(*times.last().unwrap(), method);
    options.recording = Some(
        Recording::new(&model.equations(), times, vec![(model.equations().inputs[0].symbol, values)], hold)
            .unwrap()
            .into(),
    );
    Run::new(model, options, 0.25)
}

#[test]
fn a_recorded_spike_is_joined_by_lines_or_held() {
    let model = parse(SPRING, &["k=0"]);
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.1), Method::Symplectic(0.1)] {
        for (hold, impulse) in [(false, 1.5), (true, 2.0)] {
            let run = replay(&model, vec![0.0, 1.0, 1.001, 1.003, 3.0], vec![0.0, 0.0, 1e3, 0.0, 0.0], hold, method);
            assert!((run.last("x'") - impulse).abs() < 1e-9, "{method:?}, {hold}: {:?}", run.summary);
        }
    }
}

#[test]
fn recorded_motion_has_a_splines_derivatives_and_reaches_other_laws() {
    let text = r#"
        coordinates = ["x"]
        inputs = { w = "sin(t)", F = "w - x" }
        energy = { kinetic = "(x' + w')^2/2" }
        generalized_forces = { x = "F" }
    "#;
    let times: Vec<_> = (0..=300).map(|i| f64::from(i) / 100.0).collect();
    let values = times.iter().map(|time| time.sin()).collect();
    let replayed = replay(&parse(text, &["w=0"]), times, values, false, Method::Adaptive);
    let by_law = Run::new(&parse(text, &[]), until(3.0, Method::Adaptive), 0.25);
    assert!(gap(&replayed.column("x"), &by_law.column("x")) < 1e-4);
    assert!(replayed.error("w'", f64::cos) < 1e-4 && replayed.summary.balance.error < 1e-9);
}
