//! Statics.

use qddot_analysis::{Equilibrium, EquilibriumOptions, equilibrium};
use qddot_model::Diagnostic;

use super::*;

fn solve(model: &Equations, unknowns: &[&str]) -> Result<Equilibrium, Diagnostic> {
    let mut options = EquilibriumOptions::default();
    options.solve = unknowns.iter().map(|&name| name.into()).collect();
    equilibrium(model, Some(&start(model)), &options)
}

#[test]
fn statics_by_virtual_work() {
    let lever = gallery("lever", &[]);
    assert_eq!(solve(&lever, &["B"]).unwrap().formulas.texts()["B"].as_deref(), Some("a*A/b"));
    let rest = solve(&lever, &["B"]).unwrap();
    assert_formula(&rest.formulas.model, rest.conditions[0].0, "A*a");
    assert_formula(&rest.formulas.model, rest.conditions[0].1, "B*b");
    let tackle = gallery("block_and_tackle", &[]);
    let rest = solve(&tackle, &["P"]).unwrap();
    assert_formula(&rest.formulas.model, rest.formulas.exprs["P"], "m*g/(2*n)");
    assert!(solve(&tackle, &["p", "q"]).unwrap_err().to_string().contains("no equilibrium"));

    // The first guess is level, where the stiffness is zero.
    let pendulum = gallery("double_pendulum", &["tau=2.3"]);
    let values: Vec<_> = solve(&pendulum, &["theta1", "theta2"]).unwrap().values.into_values().collect();
    assert_close(&values, &[(2.3 / (9.81 * 0.7_f64)).asin(), 0.0], 1e-12);
    let cart = gallery("cart_pole", &["theta=3"]);
    assert_eq!(solve(&cart, &["x", "theta"]).unwrap().undetermined, ["x"]);
}

#[test]
fn statics_where_every_term_of_a_condition_vanishes() {
    // Nothing but the ground's friction acts on a wheel, and at rest that is zero.
    for (guess, yaw) in [("lean=0", 0.0), ("lean=0.05", 0.0), ("yaw=1", 1.0)] {
        let bicycle = gallery("bicycle", &[guess]);
        let rest = solve(&bicycle, &[]).unwrap();
        let value = |symbol| rest.values[&bicycle.graph().name(symbol)];
        let found: Vec<_> = bicycle.positions().into_iter().map(value).collect();
        assert_close(&found, &[0.0, 0.0, yaw, 0.0, 0.0, 0.0, 0.0, 0.0], 1e-12);
        let front_load = 9.81 * (85.0 * 0.3 + 4.0 * 0.9 + 3.0 * 1.02) / 1.02;
        let multipliers: Vec<_> = bicycle.multipliers().into_iter().map(value).collect();
        assert_close(&multipliers, &[-front_load, 0.0, 0.0, 0.0, 0.0], 1e-12);
    }
}

#[test]
fn statics_far_from_the_usual_sizes_and_signs() {
    let solve = |potential: &str, unknown: &str| {
        let model = parse(&format!("parameters.k = 2\ncoordinates.r = 1\nenergy.potential = '{potential}'"));
        let rest = solve(&model, &[unknown]);
        rest.map(|rest| (rest, model))
    };
    for potential in ["-1/r", "exp(-r)"] {
        assert!(solve(potential, "r").unwrap_err().to_string().contains("`r` runs away"));
    }
    assert_close(&[solve("(r - 3e-15)^2", "r").unwrap().0.values[0] * 1e15], &[3.0], 1e-9);
    let (rest, model) = solve("(abs(k) + 3*k + 2)*r", "k").unwrap();
    let mut values = model.initial_values().unwrap();
    values[rest.symbols[0]] = rest.values[0];
    let sides = rest.formulas.model.evaluate(&[rest.conditions[0].0, rest.conditions[0].1], &values).unwrap();
    assert_close(&[rest.values[0], sides[0]], &[-1.0, sides[1]], 1e-12);
}

#[test]
fn a_unique_equilibrium_is_found_from_afar() {
    for (potential, guesses, root) in [
        ("1/(2*x^2) - 1/x", [2.0, 1e3, 1e9], 1.0),
        ("1/x^12 - 2/x^6", [1.5, 5.0, 100.0], 1.0),
        ("(1 - exp(3 - x))^2", [4.0, 10.0, 30.0], 3.0),
        ("-exp(-(x - 7)^2)", [0.0, 5.0, 12.0], 7.0),
        ("k*max(0, x - 50)^2/2 - 3*x", [0.0, -1e4, 49.0], 50.1),
        ("-exp(-(x - 7)^2)", [40.0, -1e3, 1e5], 7.0),
        ("7e-19*(1 - exp(2e10*(1e-10 - x)))^2", [1.0, 1e-8, 3e-10], 1e-10),
        ("abs(x - 0.3)", [3.0, -1.0, 0.3], 0.3),
        ("(x - 1e17)^2", [0.0, 1.0, -5.0], 1e17),
    ] {
        for guess in guesses {
            let model =
                particle(&format!("coordinates = {{ x = {guess:e}, y = 0 }}\nenergy.potential = '{potential} + y^2'"));
            let rest = solve(&model, &[]).expect(potential);
            assert!(rest.undetermined.is_empty(), "{potential} from {guess}");
            assert_close(&[rest.values[0] / root], &[1.0], 1e-9);
        }
    }
    let cords = "energy.potential = 'k*max(0, x - 5)^2/2 + k*max(0, y - x - 9)^2/2 - m*g*(x + y)'";
    let model = particle(&format!("coordinates = ['x', 'y']\n{cords}\nenergy.dissipation = \"c*sqrt(x'^2 + y'^2)^3\""));
    let rest = solve(&model, &[]).unwrap();
    assert_formula(&rest.formulas.model, rest.formulas.exprs["y"], "14 + 3*m*g/k");
    assert_close(&[rest.values[1]], &[14.0 + 3.0 * 2.0 * 9.81 / 30.0], 1e-12);

    let hanging = "energy.potential = 'k*max(0, sqrt(x^2 + y^2) - 4)^2/2 + m*g*y'";
    let model = particle(&format!("coordinates = {{ x = 0.5, y = 0 }}\n{hanging}"));
    let rest = solve(&model, &[]).unwrap();
    assert_close(&[rest.values[0], rest.values[1]], &[0.0, -4.0 - 2.0 * 9.81 / 30.0], 1e-12);
    for force in ["1/(x - 1)", "2 + sin(x)", "1 - tanh(x)", "exp(-1000 - x^2)", "sign(1 - x) + 1/2"] {
        let model = particle(&format!("coordinates = ['x', 'y']\ngeneralized_forces.x = '{force}'"));
        assert!(solve(&model, &[]).is_err(), "{force}");
    }
}

#[test]
fn a_balance_that_lasts_an_instant_says_so() {
    let instant = |model: Equations| solve(&model, &[]).unwrap().only_at_time;
    assert_eq!(instant(particle("coordinates = ['x', 'y']\ngeneralized_forces.x = 'sin(t) - x'")), Some(0.0));
    assert_eq!(instant(gallery("kapitza", &[])), None);
}
