//! Kinks in prescribed motion, and steps in the potential or the inertia.

use qddot_simulate::EventKind;

use crate::{METHODS, Method, Run, gap, parse, until};

const BASE: &str = "coordinates = ['x']\ninputs.w = 'max(0, t - 1)'\n";

#[test]
fn a_kink_in_prescribed_motion_is_an_impulse_however_it_is_written() {
    let in_energy = "energy = { kinetic = \"(x' + w')^2/2\", potential = 'x^2/2' }";
    let as_force = "energy = { kinetic = \"x'^2/2\", potential = 'x^2/2' }\ngeneralized_forces.x = \"-w''\"";
    for (text, method) in [in_energy, as_force].into_iter().flat_map(|text| METHODS.map(|method| (text, method))) {
        let run = Run::sound(&parse(&format!("{BASE}{text}"), &[]), 3.0, method);
        assert!(run.error("x", |t| -(t - 1.0).max(0.0).sin()) < 1e-7, "{text}, {method:?}");
    }
    let rod = r#"
        coordinates = ["x", "y", "theta"]
        energy.kinetic = "(x'^2 + y'^2)/2 + theta'^2/6"
        constraints.end = "y - sin(theta) = max(0, t - 1)"
    "#;
    let run = Run::sound(&parse(rod, &[]), 1.5, Method::Adaptive);
    assert!(gap(&[run.after(0, "y'"), run.after(0, "theta'")], &[0.25, -0.75]) < 1e-9);

    let table = format!(
        "{BASE}energy = {{ kinetic = \"x'^2/2\", potential = 'x' }}
        constraints.table = {{ holds = 'x >= w', restitution = 0.5 }}"
    );
    Run::sound(&parse(&table, &[]), 1.5, Method::Adaptive).ends_with(&[("x", 0.625), ("x'", 1.0)], 1e-9);
}

#[test]
fn a_prescribed_position_that_jumps_is_named() {
    for (text, name) in [
        ("energy.kinetic = \"(x' + w')^2/2\"", "`w` jumps"),
        ("energy = { kinetic = \"x'^2/2\", dissipation = \"(x' - w')^2\" }", "`w` jumps"),
        ("bodies.b = { origin = ['x + sign(t - 1)', 0], mass = 1 }", "the body `b` jumps"),
        ("energy.kinetic = \"x'^2/2\"\nconstraints.c = 'x = 1 + sign(t - 1)'", "the constraint `c` jumps"),
    ] {
        let run = Run::new(&parse(&format!("{BASE}{text}"), &["w=sign(t - 1)"]), until(2.0, Method::Adaptive), 1.0);
        assert!(run.cause().contains(name) && (run.summary.time - 1.0).abs() < 1e-9, "{:?}", run.summary);
    }
}

#[test]
fn a_step_in_the_potential_refracts_or_reflects() {
    let text = r#"
        parameters = { U = 1, c = 0 }
        coordinates = { x = { value = 0, rate = 2 }, y = { value = 0, rate = 1 } }
        energy = { kinetic = "(x'^2 + y'^2)/2", potential = "U*(1 + sign(x - 1 - c*t))/2" }
    "#;
    for method in METHODS {
        for (height, drift, after) in
            [(1.5, 0.0, 1.0), (-2.5, 0.0, 3.0), (2.5, 0.0, -2.0), (2.5, -1.0, 1.0), (1.5, 1.0, 0.0)]
        {
            let run = Run::sound(&parse(text, &[&format!("U={height}"), &format!("c={drift}")]), 2.0, method);
            run.ends_with(&[("x'", after), ("y'", 1.0)], 1e-9);
            assert_eq!(run.events.len(), 1);
        }
    }
    let well = text.replace("x - 1 - c*t", "x^2 + y^2 - 1");
    let run = Run::sound(&parse(&well, &["U=9", "x=0.5"]), 20.0, Method::Adaptive);
    assert!(run.times_of(EventKind::Reflects).len() > 20 && run.error("energy", |_| 2.5) < 1e-9);
    assert!((run.last("x") * run.last("y'") - run.last("y") * run.last("x'") - 0.5).abs() < 1e-9);
}

#[test]
fn a_step_acts_through_the_mass_matrix_as_a_steep_ramp_does() {
    let text = r#"
        coordinates = { a = { value = 0, rate = 2 }, b = { value = 0.3, rate = -1 } }
        energy = { kinetic = "a'^2 + b'^2/2 + a'*b'*cos(a - b)", potential = "U*STEP" }
        parameters.U = 0.2
    "#;
    for height in ["U=0.2", "U=5"] {
        let [sharp, ramp] = ["sign(a - 0.7)", "tanh((a - 0.7)/1e-7)"]
            .map(|step| Run::sound(&parse(&text.replace("STEP", step), &[height]), 1.0, Method::Adaptive));
        sharp.ends_with(&["a", "b", "a'", "b'"].map(|name| (name, ramp.last(name))), 1e-5);
    }
}

#[test]
fn a_bead_keeps_its_energy_round_a_corner() {
    let body = "gravity = [0, -1]\ncoordinates.x = -1\nbodies.bead = { origin = ['x', 'max(-x, 2*x)'], mass = 1 }";
    let constraint = "coordinates = { x = -1, y = 1 }\nconstraints.wire = 'y = max(-x, 2*x)'
        energy = { kinetic = \"(x'^2 + y'^2)/2\", potential = 'y' }";
    for text in [body, constraint] {
        let run = Run::sound(&parse(text, &[]), 9.0, Method::Adaptive);
        assert!(run.error("energy", |_| 1.0) < 1e-9 && (run.after(0, "x'") - 0.4_f64.sqrt()).abs() < 1e-9, "{text}");
    }
}

#[test]
fn steps_that_are_met_at_one_instant_are_each_paid_for_across_their_own_surface() {
    let text = r#"
        parameters = { a = 0, b = 0, c = 0, d = 0 }
        coordinates = { x = { value = -1, rate = 2 }, y = { value = -1, rate = 2 } }
        energy.kinetic = "(x'^2 + y'^2)/2"
        energy.potential = "(a*sign(x) + b*sign(y) + c*sign(t - 0.5) + d*sign(-x - x^3))/2"
    "#;
    for (settings, x, y) in [
        (["a=1.5", "b=0.5"], 1.0, 3f64.sqrt()),
        (["a=1.5", "b=9"], 1.0, -2.0),
        (["a=9", "b=-2.5"], -2.0, 3.0),
        (["a=9", "b=9"], -2.0, -2.0),
        (["a=1.5", "c=9"], 1.0, 2.0),
        // These two are one step, of their difference.
        (["a=9", "d=7.5"], 1.0, 2.0),
    ] {
        for method in [Method::Adaptive, Method::Rk4(0.125)] {
            let run = Run::sound(&parse(text, &settings), 1.5, method);
            run.ends_with(&[("x'", x), ("y'", y), ("x", x), ("y", y)], 1e-9);
        }
    }
}

#[test]
fn friction_takes_its_share_of_the_impulse_of_a_kink() {
    for (holds, lift, left) in [("=", 2.0, 2.0), (">=", 2.0, 2.0), ("=", -2.0, 2.0), ("=", 8.0, 0.0)] {
        let text = format!(
            r#"
            coordinates = {{ x = {{ value = 0, rate = 3 }}, y = 0 }}
            energy.kinetic = "(x'^2 + y'^2)/2"
            constraints.table = "y {holds} {lift}*max(0, t - 1)"
            friction.drag = {{ slip = "x'", force = "lambda_table/2" }}
            "#
        );
        Run::sound(&parse(&text, &[]), 2.0, Method::Adaptive).ends_with(&[("x", 3.0 + left), ("y'", lift)], 1e-9);
    }
}

#[test]
fn a_body_that_settles_against_a_step_does_not_pass_through_it() {
    let text = r#"
        coordinates = { x = -1 }
        energy = { kinetic = "x'^2/2", potential = "50*sign(x) - 3*x" }
        friction.drag = { slip = "x'", force = 1 }
    "#;
    let run = Run::new(&parse(text, &[]), until(30.0, Method::Adaptive), 0.01);
    assert!(run.cause().contains("sticks on the jump of `sign`"), "{:?}", run.summary);
    assert!(run.column("x").iter().all(|&x| x < 1e-8));
}
