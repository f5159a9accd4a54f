//! Small motions.

use qddot_analysis::{LinearFormulas, Linearization, LinearizeOptions, linearize, linearize_in_formulas};
use qddot_model::Diagnostic;

use super::*;

fn states(names: &[&str]) -> LinearizeOptions {
    let mut options = LinearizeOptions::default();
    options.states = names.iter().map(|&name| name.into()).collect();
    options
}

fn numbers(model: &Equations, names: &[&str]) -> Result<Linearization, Diagnostic> {
    linearize(model, &start(model), &states(names))
}

fn formulas(model: &Equations) -> Result<LinearFormulas, Diagnostic> {
    linearize_in_formulas(model, Some(&start(model)), &states(&[]))
}

#[test]
fn every_function_has_the_slope_of_its_formula() {
    let unary = qddot_algebra::Function::NAMED.map(|(name, _)| format!("{name}(x*y)"));
    let binary = ["atan2(x, y)", "min(x, y)", "max(x, y)", "x^y", "(-x)^3/y"].map(String::from);
    let outputs: String =
        unary.iter().chain(&binary).enumerate().map(|(i, f)| format!("outputs.f{i} = '{f}'\n")).collect();
    let model = parse(&format!("coordinates = {{ x = 0.7, y = 0.4 }}\nenergy.kinetic = \"x'^2 + y'^2\"\n{outputs}"));
    let outputs: Vec<_> = model.outputs.iter().map(|output| output.value).collect();
    let formulas = model.graph().jacobian(&outputs, &model.state_symbols()).concat();
    let state = start(&model);
    assert_close(&numbers(&model, &[]).unwrap().c.concat(), &model.evaluate(&formulas, &state).unwrap(), 1e-14);

    let steep = parse("coordinates = ['x']\nenergy.kinetic = \"x'^2\"\ngeneralized_forces.x = 'sqrt(x)'");
    assert!(numbers(&steep, &[]).unwrap_err().to_string().contains("division by zero"));
}

#[test]
fn small_motions_in_formulas() {
    let hanging = |mass| gallery("cartesian_pendulum", &["x=0", "x'=0", "y=-l", mass]);
    for model in [gallery("pendulum", &["theta=0"]), hanging("m=1"), hanging("m=1e-26"), hanging("m=1e26")] {
        let in_formulas = formulas(&model).unwrap();
        assert_formula(&in_formulas.model, in_formulas.a[1][0], "-g/l");
        assert_formula(&in_formulas.model, squares(&in_formulas)[0], "g/l");
    }
    for model in whole_gallery() {
        let state = start(&model);
        let (in_numbers, in_formulas) = (numbers(&model, &[]).unwrap(), formulas(&model).unwrap());
        let mut state = state;
        in_formulas.about.implicit.iter().for_each(|&(symbol, value)| state[symbol] = value.unwrap());
        let found = in_formulas
            .model
            .evaluate(&[in_formulas.a, in_formulas.b, in_formulas.c, in_formulas.d].concat().concat(), &state)
            .unwrap();
        assert_close(&found, &[in_numbers.a, in_numbers.b, in_numbers.c, in_numbers.d].concat().concat(), 1e-8);
    }
}

#[test]
fn equal_pendulums_have_the_textbook_modes() {
    let model = gallery("double_pendulum_points", &["theta1=0", "theta2=0", "m1=1", "m2=1", "l1=1", "l2=1", "g=1"]);
    let (modes, root) = (numbers(&model, &[]).unwrap().modes, 2f64.sqrt());
    assert_close(&[modes[0].frequency.powi(2), modes[1].frequency.powi(2)], &[2.0 - root, 2.0 + root], 1e-12);
    assert_close(
        &modes.iter().flat_map(|mode| mode.shape.values().flatten().copied()).collect::<Vec<_>>(),
        &[1.0 / root, 0.0, 1.0, 0.0, -1.0 / root, 0.0, 1.0, 0.0],
        1e-9,
    );
}

#[test]
fn a_free_molecule_has_exact_zero_eigenvalues() {
    let model = parse(
        "coordinates = ['a', 'b', 'c']\nenergy.kinetic = \"8*a'^2 + 6*b'^2 + 8*c'^2\"\n\
        energy.potential = '((a - b)^2 + (b - c)^2)/2'",
    );
    let (found, fast) = (numbers(&model, &[]).unwrap().eigenvalues, (11.0f64 / 48.0).sqrt());
    assert_close(&found.concat(), &[-fast, -0.25, 0.0, 0.0, 0.25, fast].map(|im| [0.0, im]).concat(), 1e-13);
}

#[test]
fn linearize_refuses_a_kink_and_states_that_are_no_system() {
    let rubbing = parse("coordinates = ['x']\nenergy.kinetic = \"x'^2\"\ngeneralized_forces.x = \"-sign(x')\"");
    assert!(numbers(&rubbing, &[]).unwrap_err().to_string().contains("`sign` has a kink"));
    let stop = parse("coordinates = ['x']\nenergy = { kinetic = \"x'^2\", potential = 'max(x, 0)^2' }");
    assert!(numbers(&stop, &[]).unwrap_err().to_string().contains("`max` has a kink"));
    let outputs = "outputs = { place = 'x', speed = \"sqrt(x'^2 + y'^2)\" }";
    let puck = parse(&format!("coordinates = ['x', 'y']\nenergy.kinetic = \"x'^2 + y'^2\"\n{outputs}"));
    let rows = numbers(&puck, &[]).unwrap().c;
    assert!(rows[0] == [1.0, 0.0, 0.0, 0.0] && rows[1].iter().all(|entry| entry.is_nan()), "{rows:?}");
    assert_eq!(formulas(&puck).unwrap().kinked_outputs, ["speed"]);
    let cart = gallery("cart_pole", &[]);
    let error = numbers(&cart, &["x", "x'"]).unwrap_err();
    assert!(error.to_string().contains("`theta` feeds back"));
}

/// Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007), table 2.
#[test]
fn the_bicycle_has_its_published_eigenvalues_and_critical_speeds() {
    let model = gallery("bicycle", &[]);
    let (speed, options) = (symbols(&model, &["v"])[0], states(&["lean", "steer", "lean'", "steer'"]));
    let eigenvalues =
        |v: f64| linearize(&model, &model.initial_values_with(&[(speed, v)]).unwrap(), &options).unwrap().eigenvalues;
    for (v, [weave, wobble, capsize, castering]) in [
        (2.0, [2.68234517512745, 1.68066296590675, -3.07158645641514, -8.67387984831735]),
        (4.0, [0.41325331521125, 3.07910818603206, -1.42944427361326, -12.15861426576447]),
        (5.0, [-0.77534188219585, 4.46486771378823, -0.32286642900409, -14.07838969279822]),
        (6.0, [-1.52644486584142, 5.87673060598709, -0.00406690076970, -16.08537123098026]),
        (10.0, [-3.72016840437287, 10.90681139476287, 0.16105338653172, -24.62459635017404]),
    ] {
        let mut published = [[weave, -wobble], [weave, wobble], [capsize, 0.0], [castering, 0.0]];
        published.sort_by(|a, b| f64::total_cmp(&a[0], &b[0]));
        assert_close(&eigenvalues(v).concat(), &published.concat(), 1e-12);
    }
    let (slow, fast) = (3.13164324790656, 5.53094371765393);
    assert_close(&eigenvalues(0.0).concat(), &[-fast, 0.0, -slow, 0.0, slow, 0.0, fast, 0.0], 1e-12);

    let growth = |v: f64| eigenvalues(v)[3][0];
    for (guess, published) in [(4.2, 4.29238253634111), (6.1, 6.02426201538837)] {
        let newton = |v: f64, _| v - growth(v) * 1e-6 / (growth(v + 1e-6) - growth(v));
        assert_close(&[(0..4).fold(guess, newton)], &[published], 1e-11);
    }
}

#[test]
fn what_is_smooth_at_rest_has_its_slopes() {
    let speed = "definitions.N = \"sqrt(x'^2 + y'^2)\"\ncoordinates = ['x', 'y']";
    for (term, stiffness, damping) in [
        ("generalized_forces.x = \"-c*x'*abs(x') - k*x\"", "-k/m", "0"),
        ("generalized_forces.x = \"-c*N*x' - l*x'\"", "0", "-l/m"),
        ("energy.dissipation = 'c*N^3/3'", "0", "0"),
        ("energy.dissipation = 'c*l*log(cosh(N/l))'", "0", "-c/(l*m)"),
        ("energy.potential = 'k*max(0, abs(x) - l)^2'", "0", "0"),
        ("energy.potential = 'k*max(0, x - l)^(3/2) + k*abs(x)^2/2'", "-k/m", "0"),
        ("energy.potential = 'k*max(0, x)^(5/2) + c*max(0, x)^2 + c*min(0, x)^2'", "-2*c/m", "0"),
        ("energy.potential = 'k*max(0, sqrt(x^2 + y^2) - l)^2'", "0", "0"),
        ("energy.potential = 'k*sqrt(max(0, x - l))^5'", "0", "0"),
        ("energy.potential = 'k*sqrt(x^2 + y^2)^3'", "0", "0"),
    ] {
        let model = particle(&format!("{speed}\n{term}"));
        assert_holds(&model, &["x''", "y''"]);
        let (state, expected) =
            (start(&model), [stiffness, damping].map(|text| model.parse_scalar("test", text).unwrap()));
        let a = numbers(&model, &[]).expect(term).a;
        assert_close(&[a[2][0], a[2][2]], &model.evaluate(&expected, &state).unwrap(), 1e-12);
        let LinearFormulas { model, a, .. } = formulas(&model).expect(term);
        assert_formula(&model, a[2][0], stiffness);
        assert_formula(&model, a[2][2], damping);
    }
}

#[test]
fn formulas_keep_time_and_the_parameters_of_the_state() {
    let racket = parse(
        "parameters = { I1 = 1, I2 = 2, I3 = 3, Omega = 1 }\ncoordinates = ['a', 'b', 'c']\n\
        bodies.B = { rotation = 'Rx(a)*Ry(b)*Rz(c)', inertia = ['I1', 'I2', 'I3'] }\n\
        speeds = { w1 = 'dot(angvel(B), B.x)', w2 = 'dot(angvel(B), B.y)', w3 = { equals = 'dot(angvel(B), B.z)', value = 'Omega' } }",
    );
    let spin = formulas(&racket).unwrap();
    assert_formula(&spin.model, spin.a[3][4], "(I2 - I3)*Omega/I1");
    assert_formula(&spin.model, spin.a[0][3], "cos(Omega*t)");
    assert!(spin.model.graph().all_vanish(&spin.residual));
    let wobble = numbers(&racket, &["w1", "w2"]).unwrap();
    assert!(wobble.steady && !wobble.time_varying && (wobble.modes[0].frequency - 1.0).abs() < 1e-12);

    let shaken = gallery("kapitza", &["theta=0"]);
    let mathieu = formulas(&shaken).unwrap();
    assert_formula(&mathieu.model, mathieu.a[1][0], "(A*Omega^2*cos(Omega*t) - g)/l");
    let in_numbers = numbers(&shaken, &[]).unwrap();
    assert!(mathieu.oscillations.is_none() && in_numbers.time_varying && in_numbers.modes.is_empty());

    // The rolling rate follows the given one, in the parameters, although the file gives it as a number.
    let rolling =
        particle("coordinates = { x = 0, y = { rate = 'c', fixed = true } }\nconstraints.roll = \"x' = l*y'\"");
    let rolling = formulas(&rolling).unwrap();
    assert_formula(&rolling.model, rolling.about.formulas[0].1, "l*c*t");
}

#[test]
fn only_a_steady_state_with_a_constant_a_has_frequencies() {
    let has_modes = |model: Equations| {
        let (in_numbers, in_formulas) = (numbers(&model, &[]), formulas(&model));
        [in_numbers.unwrap().modes.len(), squares(&in_formulas.unwrap()).len()].map(|count| count > 0)
    };
    let spring = |force: &str| particle(&format!("coordinates = ['x', 'y']\ngeneralized_forces.x = '{force}'"));
    assert_eq!(has_modes(gallery("pendulum", &["theta=0.5"])), [false; 2]);
    assert_eq!(has_modes(gallery("pendulum", &["theta=0", "theta'=1"])), [false; 2]);
    assert_eq!(has_modes(gallery("pendulum", &["theta=6.283185307"])), [true; 2]);
    let loaded = formulas(&spring("-k*sin(x) + l - 3/10")).unwrap();
    assert_formula(&loaded.model, loaded.steady_if_zero[0], "(l - 3/10)/m");
    assert!(formulas(&spring("-k*x + sin(t)")).unwrap().steady_if_zero.is_empty());
    assert_eq!(has_modes(spring("-k*x + sin(t)")), [true; 2]);
    assert_eq!(has_modes(spring("-k*x*(1 + l*sin(t))")), [false; 2]);
    assert_eq!(has_modes(spring("-k*x*(2 + sign(t - 5000))")), [false; 2]);
    assert_eq!(has_modes(spring("-k*x*(1 + max(0, 1 - abs(t - 40)))")), [false; 2]);
}

#[test]
fn a_point_at_rest_on_a_moving_body_has_the_speed_zero() {
    let wheel = "coordinates = { x = { rate = '-0.7*1.3*cos(0.4)' }, y = { rate = '-0.7*1.3*sin(0.4)' }, a = { value = 0.4, rate = 1.3 } }\n\
        bodies.B = { origin = ['x', 'y'], rotation = 'Rz(a)', mass = 1, inertia = 1 }\n\
        points.P = { on = 'B', at = [0, -0.7] }\nloads.d = { on = 'P', force = '-tanh(10*norm(vel(P)))*unit(vel(P))' }";
    let model = parse(wheel);
    assert_holds(&model, &["norm(vel(P))", "a''"]);
    assert_close(&[numbers(&model, &[]).unwrap().a[3][3]], &[-10.0], 1e-7);
}

fn squares(linear: &qddot_analysis::LinearFormulas) -> Vec<qddot_algebra::Expr> {
    linear
        .oscillations
        .iter()
        .flat_map(|found| &found.modes)
        .filter_map(|mode| mode.squared_frequency.formula)
        .collect()
}
