//! Evaluation, `check`, statics and small motions, against closed forms, published values and each other.

use qddot_algebra::{Expr, Symbol, Values};
use qddot_analysis::{check, equilibrium, evaluate, linearize, linearize_in_formulas};
use qddot_model::{Equations, Model};

const GALLERY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../models");

fn gallery(name: &str, settings: &[&str]) -> Equations {
    Model::load(format!("{GALLERY}/{name}.toml"), settings).unwrap().equations()
}

fn whole_gallery() -> Vec<Equations> {
    std::fs::read_dir(GALLERY)
        .unwrap()
        .map(|entry| Model::load(entry.unwrap().path(), &[]).unwrap().equations())
        .collect()
}

fn parse(text: &str) -> Equations {
    Model::parse("test", text, &[]).unwrap().equations()
}

fn start(model: &Equations) -> Values {
    let mut values = model.initial_values().unwrap();
    model.manifold().assemble(&mut values).unwrap();
    values
}

fn symbols(model: &Equations, names: &[&str]) -> Vec<Symbol> {
    names.iter().map(|name| model.graph().symbols_in(&[model.parse_scalar("test", name).unwrap()])[0]).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let size = expected.iter().fold(1.0, |size, value| value.abs().max(size));
    let close =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * size);
    assert!(close, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_formula(model: &Equations, found: Expr, expected: &str) {
    let difference = model.graph().sub(found, model.parse_scalar("test", expected).unwrap());
    assert!(model.graph().all_vanish(&[difference]), "the formula is not {expected}");
}

/// Each of `claims` is an expression that should be zero at the initial state.
#[track_caller]
fn assert_holds(model: &Equations, claims: &[&str]) {
    let values = evaluate(model, &start(model)).unwrap().values;
    let claims: Vec<_> = claims.iter().map(|claim| model.parse_scalar("test", claim).unwrap()).collect();
    assert_close(&model.evaluate(&claims, &values).unwrap(), &vec![0.0; claims.len()], 1e-11);
}

#[test]
fn textbook_problems_have_their_textbook_answers() {
    assert_holds(
        &gallery("atwood", &[]),
        &["x'' - (m1 - m2)*g/(m1 + m2 + J/R^2)", "T1 - m1*(g - x'')", "(T1 - T2)*R^2 - J*x''"],
    );
    let claims = ["x'' + m*g*sin(alpha)*cos(alpha)/(M + m*sin(alpha)^2)", "N - M*m*g*cos(alpha)/(M + m*sin(alpha)^2)"];
    assert_holds(&gallery("wedge", &[]), &claims);
    assert_holds(&gallery("cylinder_in_cylinder", &[]), &["theta'' + 2*g*sin(theta)/(3*(R - r))"]);
    assert_holds(&gallery("free_body", &["w1=1", "w2=2", "w3=3"]), &["I1*w1' - (I2 - I3)*w2*w3", "w2 - 2"]);
    assert_holds(&gallery("cartesian_pendulum", &[]), &["tension - m*(x'^2 + y'^2 - g*y)/l", "x - 0.9", "x' - 0.6"]);
    assert_holds(&gallery("stepper_cart", &[]), &["x'' - a", "lambda_x - (M + m)*a - m*l*cos(theta)*theta''"]);
}

/// The off-diagonal inertias, which the motors do not touch, are those in the Robotics Toolbox's tests.
#[test]
fn the_puma_560_has_its_published_inertia() {
    let model = gallery("puma560", &[]);
    let mass = evaluate(&model, &start(&model)).unwrap().mass_matrix;
    let found = [mass[0][1], mass[0][2], mass[0][3], mass[1][2], mass[1][4], mass[2][4]];
    assert_close(&found, &[-0.4044, 0.1006, -0.0025, 0.3509, 0.0024, 0.0015], 5e-5);
}

fn assert_closed_form_agrees(model: &Equations, states: &[Values]) {
    let solution = model.solve(&model.terms());
    let rates: Vec<_> = model.state_symbols().into_iter().map(|symbol| model.space.rate_of(symbol)).collect();
    assert!(!states.is_empty(), "{}", model.name);
    for state in states {
        let expected = evaluate(model, state).unwrap().values;
        assert_close(
            &model.evaluate(&solution.derivative, state).unwrap(),
            &model.evaluate(&rates, &expected).unwrap(),
            1e-8,
        );
        assert_close(&model.evaluate(&solution.multipliers, state).unwrap(), &expected.of(&model.multipliers()), 1e-8);
    }
}

#[test]
fn closed_forms_equal_the_pivoted_solve_across_the_gallery() {
    for model in whole_gallery() {
        assert_closed_form_agrees(&model, &[model.manifold().sample_states(3, 7), vec![start(&model)]].concat());
    }
}

#[test]
fn closed_forms_hold_where_a_fixed_pivot_would_vanish() {
    let particle = "coordinates = ['x', 'y', 'z', 'u', 'v', 'w']\n\
        energy = { kinetic = \"x'^2 + y'^2 + z'^2 + u'^2 + v'^2 + w'^2\", potential = 'x*y + z + u*v + w' }\n";
    let dense = |size: usize| -> String {
        let names = ["x", "y", "z", "u", "v", "w"];
        let speed = |i: usize| match i < size {
            true => (0..size)
                .map(|j| format!("{}({}*x)*{}'", if j == (i + 1) % size { "cos" } else { "sin" }, i * j + 1, names[j]))
                .collect::<Vec<_>>()
                .join(" + "),
            false => format!("{}'", names[i]),
        };
        (0..6).map(|i| format!("speeds.s{i} = {{ equals = \"{}\", value = {i} }}\n", speed(i))).collect()
    };
    for text in [
        format!("{particle}{}", dense(2)),
        format!("{particle}{}", dense(3)),
        format!("{particle}{}", dense(6)),
        // An indefinite M: Bateman's damped oscillator with its mirror.
        "coordinates = { x = 1, y = 2 }\nenergy.lagrangian = \"x'*y' + (x*y' - y*x')/4 - 3*x*y\"".into(),
        // M is singular at this pose, and the constraint makes up for it.
        "coordinates = ['a', 'b']\nenergy = { kinetic = \"a'^2 + sin(a)^2*b'^2\", potential = 'b' }\nconstraints.c = 'b = 2*a'".into(),
        // A drive and a constraint on the same coordinate.
        format!("{particle}drives.x = 'sin(t) + 2'\nconstraints.c = \"y' = cos(z)*x'\""),
    ] {
        let model = parse(&text);
        assert_closed_form_agrees(&model, &[model.manifold().sample_nearby_states(2, 3), vec![start(&model)]].concat());
    }
}

#[test]
fn a_state_without_an_answer_names_its_cause() {
    let cause = |model: Equations| evaluate(&model, &model.initial_values().unwrap()).unwrap_err().to_string();
    assert!(cause(gallery("spherical_pendulum", &["theta=0"])).contains("`phi` moves no mass"));
    assert!(cause(gallery("spherical_pendulum", &["theta=pi"])).contains("`phi` moves no mass"));
    assert!(cause(gallery("top", &["theta=0"])).contains("`phi`, `psi` can change together"));
    assert!(cause(gallery("cartesian_pendulum", &[])).contains("constraint `rod`"));
    assert!(cause(gallery("cart_pole", &["F=log(x)"])).contains("input `F` is undefined at this state: log(0)"));
    assert!(cause(gallery("slider_crank", &["l=r", "theta=pi/2", "phi=pi/2", "x=0"])).contains("lose rank"));
    let at_zero = |potential| {
        parse(&format!("coordinates = ['r']\nenergy = {{ kinetic = \"r'^2\", potential = '{potential}' }}"))
    };
    assert!(cause(at_zero("sqrt(r)")).contains("sqrt(0)") && cause(at_zero("1/r")).contains("divisor that holds `r`"));
    assert_holds(&gallery("pendulum", &["m=1e-26", "l=1e-9", "g=1e-9"]), &["theta'' + 0.5"]);
}

#[test]
fn assembling_moves_the_least_distance() {
    let text = "coordinates = { x = { value = 9, rate = 1 }, y = 12 }\nenergy.kinetic = \"x'^2 + y'^2\"\n";
    let circle = parse(&format!("{text}constraints.c = 'x^2 + y^2 = 1'"));
    assert_close(&start(&circle).of(&circle.state_symbols()), &[0.6, 0.8, 0.64, -0.48], 1e-12);
    let ellipse = parse(&format!("{text}constraints.c = 'x^2/4 + y^2 = 1'"));
    assert_holds(&ellipse, &["(9 - x)*y - (12 - y)*x/4"]);

    let too_short = gallery("four_bar", &["l2=0.01", "l3=0.01"]);
    let error = too_short.manifold().assemble(&mut too_short.initial_values().unwrap()).unwrap_err().to_string();
    assert!(error.contains("cannot be assembled") && error.contains("`pin_"), "{error}");
}

#[test]
fn a_constraint_is_redundant_on_the_constraints_not_at_a_random_point() {
    let text = "parameters = { a = 1, b = 1 }\ncoordinates = { p = 1, q = 1 }\nenergy.kinetic = \"p'^2 + q'^2\"\n\
        constraints = { across = 'a*cos(p) = b*cos(q)', along = 'a*sin(p) = b*sin(q)' }";
    let model = parse(text);
    assert_eq!(model.degrees_of_freedom(), 1);
    assert!(Model::parse("test", text, &[]).unwrap().notes[0].message().contains("`along` follows from earlier ones"));

    // Here `across` has no slope, and `along` must stand in for it.
    let level = Model::parse("test", &format!("{text}\nenergy.potential = 'p'"), &["p=0", "q=0"]).unwrap().equations();
    assert_holds(&level, &["p'' + 1/4", "q'' + 1/4", "lambda_across"]);
}

#[test]
fn the_rank_at_a_state_ignores_rounding_and_units() {
    let rank = |model: Equations| model.manifold().rank(&model.initial_values().unwrap());
    assert_eq!(rank(gallery("slider_crank", &["l=r", "theta=pi/2", "phi=pi/2", "x=0"])), Some(1));
    assert_eq!(
        rank(parse("coordinates = ['x', 'y']\nconstraints = { a = '1e-20*(x + y) = 0', b = 'x = y' }")),
        Some(2)
    );
}

#[test]
fn check_finds_what_is_conserved_and_what_is_not_integrable() {
    let conserved = |model: &Equations| -> Vec<String> {
        let name = |coordinate: Option<Symbol>| coordinate.map_or("jacobi".into(), |q| model.graph().name(q));
        check(model).unwrap().conserved.iter().map(|conserved| name(conserved.coordinate)).collect()
    };
    assert_eq!(conserved(&gallery("top", &[])), ["jacobi", "phi", "psi"]);
    assert_eq!(conserved(&gallery("wedge", &[])), ["jacobi", "x"]);
    assert_eq!(conserved(&gallery("falling_disk", &[])), ["jacobi"]);
    assert!(conserved(&gallery("kapitza", &[])).is_empty());

    let disk = gallery("rolling_disk", &[]);
    assert_formula(&disk, check(&disk).unwrap().obstruction.unwrap().term, "-a*cos(theta)");
    let bicycle = gallery("bicycle", &[]);
    let found = check(&bicycle).unwrap().obstruction.unwrap();
    let free = symbols(&bicycle, &["lean", "steer", "rear"]);
    assert!(free.contains(&found.first) && free.contains(&found.second));
    let particle = "coordinates = { x = 1, y = 2, z = 3 }\nenergy.kinetic = \"x'^2 + y'^2 + z'^2\"\n";
    let is_integrable = |constraint: &str| {
        check(&parse(&format!("{particle}constraints.c = \"{constraint}\""))).unwrap().obstruction.is_none()
    };
    assert!(is_integrable("y*z*x' + 2*x*z*y' + 3*x*y*z' = 0"));
    assert!(is_integrable("t*x' + x = y'"));
    assert!(!is_integrable("y'*cos(t) = x'*sin(t)"));
    assert!(!is_integrable("x' = y"));
}

#[test]
fn statics_by_virtual_work() {
    let solve = |model: &Equations, unknowns: &[&str]| {
        equilibrium(model, &model.initial_values().unwrap(), &symbols(model, unknowns))
    };
    let lever = gallery("lever", &[]);
    assert_formula(&lever, solve(&lever, &["B"]).unwrap().closed_form[0].1, "A*a/b");
    let (left, right) = solve(&lever, &["B"]).unwrap().conditions[0];
    assert_formula(&lever, left, "A*a");
    assert_formula(&lever, right, "B*b");
    let tackle = gallery("block_and_tackle", &[]);
    assert_formula(&tackle, solve(&tackle, &["P"]).unwrap().closed_form[0].1, "m*g/(2*n)");
    assert!(solve(&tackle, &["p", "q"]).unwrap_err().to_string().contains("no equilibrium"));

    // The first guess is level, where the stiffness is zero.
    let pendulum = gallery("double_pendulum", &["tau=2.3"]);
    let values: Vec<_> = solve(&pendulum, &["theta1", "theta2"]).unwrap().values.iter().map(|value| value.1).collect();
    assert_close(&values, &[(2.3 / (9.81 * 0.7_f64)).asin(), 0.0], 1e-12);
    let cart = gallery("cart_pole", &["theta=3"]);
    assert_eq!(solve(&cart, &["x", "theta"]).unwrap().undetermined, symbols(&cart, &["x"]));
}

#[test]
fn statics_where_every_term_of_a_condition_vanishes() {
    // Nothing but the ground's friction acts on a wheel, and at rest that is zero.
    for (guess, yaw) in [("lean=0", 0.0), ("lean=0.05", 0.0), ("yaw=1", 1.0)] {
        let bicycle = gallery("bicycle", &[guess]);
        let rest = equilibrium(&bicycle, &start(&bicycle), &bicycle.positions()).unwrap();
        let value = |symbol| rest.values.iter().find(|value| value.0 == symbol).unwrap().1;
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
        let rest = equilibrium(&model, &model.initial_values().unwrap(), &symbols(&model, &[unknown]));
        rest.map(|rest| (rest, model))
    };
    for potential in ["-1/r", "exp(-r)"] {
        assert!(solve(potential, "r").unwrap_err().to_string().contains("`r` runs away"));
    }
    assert_close(&[solve("(r - 3e-15)^2", "r").unwrap().0.values[0].1 * 1e15], &[3.0], 1e-9);
    let (rest, model) = solve("(abs(k) + 3*k + 2)*r", "k").unwrap();
    let mut values = model.initial_values().unwrap();
    values[rest.values[0].0] = rest.values[0].1;
    let sides = model.evaluate(&[rest.conditions[0].0, rest.conditions[0].1], &values).unwrap();
    assert_close(&[rest.values[0].1, sides[0]], &[-1.0, sides[1]], 1e-12);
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
    assert_close(
        &linearize(&model, &state, &[]).unwrap().c.concat(),
        &model.evaluate(&formulas, &state).unwrap(),
        1e-14,
    );

    let steep = parse("coordinates = ['x']\nenergy.kinetic = \"x'^2\"\ngeneralized_forces.x = 'sqrt(x)'");
    assert!(linearize(&steep, &start(&steep), &[]).unwrap_err().to_string().contains("division by zero"));
}

#[test]
fn small_motions_in_formulas() {
    let hanging = |mass| gallery("cartesian_pendulum", &["x=0", "x'=0", "y=-l", mass]);
    for model in [gallery("pendulum", &["theta=0"]), hanging("m=1"), hanging("m=1e-26"), hanging("m=1e26")] {
        let formulas = linearize_in_formulas(&model, &start(&model), &[]).unwrap();
        assert_formula(&model, formulas.a[1][0], "-g/l");
        assert_formula(&model, formulas.squared_frequencies[0], "g/l");
    }
    for model in whole_gallery() {
        let state = start(&model);
        let (numbers, formulas) =
            (linearize(&model, &state, &[]).unwrap(), linearize_in_formulas(&model, &state, &[]).unwrap());
        let mut state = state;
        formulas.about.implicit.iter().for_each(|&(symbol, value)| state[symbol] = value);
        let found =
            model.evaluate(&[formulas.a, formulas.b, formulas.c, formulas.d].concat().concat(), &state).unwrap();
        assert_close(&found, &[numbers.a, numbers.b, numbers.c, numbers.d].concat().concat(), 1e-8);
    }
}

#[test]
fn equal_pendulums_have_the_textbook_modes() {
    let model = gallery("double_pendulum_points", &["theta1=0", "theta2=0", "m1=1", "m2=1", "l1=1", "l2=1", "g=1"]);
    let (modes, root) = (linearize(&model, &start(&model), &[]).unwrap().modes, 2f64.sqrt());
    assert_close(&[modes[0].frequency.powi(2), modes[1].frequency.powi(2)], &[2.0 - root, 2.0 + root], 1e-12);
    assert_close(
        &[modes[0].shape.concat(), modes[1].shape.concat()].concat(),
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
    let (found, fast) = (linearize(&model, &start(&model), &[]).unwrap().eigenvalues, (11.0f64 / 48.0).sqrt());
    assert_close(&found.concat(), &[-fast, -0.25, 0.0, 0.0, 0.25, fast].map(|im| [0.0, im]).concat(), 1e-13);
}

#[test]
fn linearize_refuses_a_kink_and_states_that_are_no_system() {
    let rubbing = parse("coordinates = ['x']\nenergy.kinetic = \"x'^2\"\ngeneralized_forces.x = \"-sign(x')\"");
    assert!(linearize(&rubbing, &start(&rubbing), &[]).unwrap_err().to_string().contains("`sign` has a kink"));
    let stop = parse("coordinates = ['x']\nenergy = { kinetic = \"x'^2\", potential = 'max(x, 0)^2' }");
    assert!(linearize(&stop, &start(&stop), &[]).unwrap_err().to_string().contains("`max` has a kink"));
    let outputs = "outputs = { place = 'x', speed = \"sqrt(x'^2 + y'^2)\" }";
    let puck = parse(&format!("coordinates = ['x', 'y']\nenergy.kinetic = \"x'^2 + y'^2\"\n{outputs}"));
    let rows = linearize(&puck, &start(&puck), &[]).unwrap().c;
    assert!(rows[0] == [1.0, 0.0, 0.0, 0.0] && rows[1].iter().all(|entry| entry.is_nan()), "{rows:?}");
    assert_eq!(linearize_in_formulas(&puck, &start(&puck), &[]).unwrap().outputs, [puck.outputs[0].symbol]);
    let cart = gallery("cart_pole", &[]);
    let error = linearize(&cart, &start(&cart), &symbols(&cart, &["x", "x'"])).unwrap_err();
    assert!(error.to_string().contains("`theta` feeds back"));
}

/// Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007), table 2.
#[test]
fn the_bicycle_has_its_published_eigenvalues_and_critical_speeds() {
    let model = gallery("bicycle", &[]);
    let (speed, states) = (symbols(&model, &["v"])[0], symbols(&model, &["lean", "steer", "lean'", "steer'"]));
    let eigenvalues =
        |v: f64| linearize(&model, &model.initial_values_with(&[(speed, v)]).unwrap(), &states).unwrap().eigenvalues;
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

fn particle(rest: &str) -> Equations {
    parse(&format!(
        "parameters = {{ m = 2, k = 30, c = 0.7, l = 0.3, g = 9.81 }}\nenergy.kinetic = \"m*(x'^2 + y'^2)/2\"\n{rest}"
    ))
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
        let a = linearize(&model, &state, &[]).expect(term).a;
        assert_close(&[a[2][0], a[2][2]], &model.evaluate(&expected, &state).unwrap(), 1e-12);
        let a = linearize_in_formulas(&model, &state, &[]).expect(term).a;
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
    let spin = linearize_in_formulas(&racket, &start(&racket), &[]).unwrap();
    assert_formula(&racket, spin.a[3][4], "(I2 - I3)*Omega/I1");
    assert_formula(&racket, spin.a[0][3], "cos(Omega*t)");
    assert!(racket.graph().all_vanish(&spin.residual));
    let wobble = linearize(&racket, &start(&racket), &[racket.speeds[0].symbol, racket.speeds[1].symbol]).unwrap();
    assert!(wobble.steady && !wobble.time_varying && (wobble.modes[0].frequency - 1.0).abs() < 1e-12);

    let shaken = gallery("kapitza", &["theta=0"]);
    let mathieu = linearize_in_formulas(&shaken, &start(&shaken), &[]).unwrap();
    assert_formula(&shaken, mathieu.a[1][0], "(A*Omega^2*cos(Omega*t) - g)/l");
    let numbers = linearize(&shaken, &start(&shaken), &[]).unwrap();
    assert!(mathieu.squared_frequencies.is_empty() && numbers.time_varying && numbers.modes.is_empty());

    // The rolling rate follows the given one, in the parameters, although the file gives it as a number.
    let rolling =
        particle("coordinates = { x = 0, y = { rate = 'c', fixed = true } }\nconstraints.roll = \"x' = l*y'\"");
    let about = linearize_in_formulas(&rolling, &start(&rolling), &[]).unwrap().about.formulas;
    assert_formula(&rolling, about[0].1, "l*c*t");
}

#[test]
fn only_a_steady_state_with_a_constant_a_has_frequencies() {
    let has_modes = |model: Equations| {
        let (numbers, formulas) =
            (linearize(&model, &start(&model), &[]), linearize_in_formulas(&model, &start(&model), &[]));
        [numbers.unwrap().modes.len(), formulas.unwrap().squared_frequencies.len()].map(|count| count > 0)
    };
    let spring = |force: &str| particle(&format!("coordinates = ['x', 'y']\ngeneralized_forces.x = '{force}'"));
    assert_eq!(has_modes(gallery("pendulum", &["theta=0.5"])), [false; 2]);
    assert_eq!(has_modes(gallery("pendulum", &["theta=0", "theta'=1"])), [false; 2]);
    assert_eq!(has_modes(gallery("pendulum", &["theta=6.283185307"])), [true; 2]);
    assert_eq!(has_modes(spring("-k*x + sin(t)")), [true; 2]);
    assert_eq!(has_modes(spring("-k*x*(1 + l*sin(t))")), [false; 2]);
    assert_eq!(has_modes(spring("-k*x*(2 + sign(t - 5000))")), [false; 2]);
    assert_eq!(has_modes(spring("-k*x*(1 + max(0, 1 - abs(t - 40)))")), [false; 2]);
}

#[test]
fn a_unique_equilibrium_is_found_from_afar() {
    for (potential, guesses, root) in [
        ("1/(2*x^2) - 1/x", [2.0, 1e3, 1e9], 1.0),
        ("1/x^12 - 2/x^6", [1.5, 5.0, 100.0], 1.0),
        ("(1 - exp(3 - x))^2", [4.0, 10.0, 30.0], 3.0),
        ("-exp(-(x - 7)^2)", [0.0, 5.0, 12.0], 7.0),
        ("k*max(0, x - 50)^2/2 - 3*x", [0.0, -1e4, 49.0], 50.1),
        ("(x - 1e17)^2", [0.0, 1.0, -5.0], 1e17),
    ] {
        for guess in guesses {
            let model =
                particle(&format!("coordinates = {{ x = {guess:e}, y = 0 }}\nenergy.potential = '{potential} + y^2'"));
            let rest = equilibrium(&model, &start(&model), &model.positions()).expect(potential);
            assert_close(&[rest.values[0].1 / root], &[1.0], 1e-9);
        }
    }
    let cords = "energy.potential = 'k*max(0, x - 5)^2/2 + k*max(0, y - x - 9)^2/2 - m*g*(x + y)'";
    let model = particle(&format!("coordinates = ['x', 'y']\n{cords}\nenergy.dissipation = \"c*sqrt(x'^2 + y'^2)^3\""));
    let rest = equilibrium(&model, &start(&model), &model.positions()).unwrap();
    assert_formula(&model, rest.closed_form[1].1, "14 + 3*m*g/k");
    assert_close(&[rest.values[1].1], &[14.0 + 3.0 * 2.0 * 9.81 / 30.0], 1e-12);

    let hanging = "energy.potential = 'k*max(0, sqrt(x^2 + y^2) - 4)^2/2 + m*g*y'";
    let model = particle(&format!("coordinates = {{ x = 0.5, y = 0 }}\n{hanging}"));
    let rest = equilibrium(&model, &start(&model), &model.positions()).unwrap();
    assert_close(&[rest.values[0].1, rest.values[1].1], &[0.0, -4.0 - 2.0 * 9.81 / 30.0], 1e-12);
    for force in ["1/(x - 1)", "2 + sin(x)", "sign(1 - x) + 1/2"] {
        let model = particle(&format!("coordinates = ['x', 'y']\ngeneralized_forces.x = '{force}'"));
        assert!(equilibrium(&model, &start(&model), &model.positions()).is_err(), "{force}");
    }
}

#[test]
fn a_balance_that_lasts_an_instant_says_so() {
    let instant = |model: Equations| equilibrium(&model, &start(&model), &model.positions()).unwrap().only_at_time;
    assert_eq!(instant(particle("coordinates = ['x', 'y']\ngeneralized_forces.x = 'sin(t) - x'")), Some(0.0));
    assert_eq!(instant(gallery("kapitza", &[])), None);
}

#[test]
fn a_brief_or_distant_force_conserves_nothing() {
    for term in [
        "generalized_forces.x = 'max(0, 1/100 - abs(t - 50))'",
        "generalized_forces.x = 'sign(t - 3000) - sign(t - 3000.005)'",
        "energy.potential = 'x^2*sign(t - 1)'",
    ] {
        let model = particle(&format!("coordinates = ['x', 'y']\n{term}"));
        let conserved: Vec<_> = check(&model).unwrap().conserved.iter().map(|conserved| conserved.coordinate).collect();
        assert_eq!(conserved, [Some(model.coordinates[1].symbol)], "{term}");
    }
}

#[test]
fn constraints_that_no_values_meet_are_refused() {
    let verdict = |constraints: &str, fold| {
        particle(&format!("coordinates = {{ x = 1, y = 0.5 }}\nconstraints = {{ {constraints} }}"))
            .manifold()
            .check_solvable(fold)
    };
    for constraints in
        ["a = 'x^2 + y^2 = -1'", "a = 'x^2 + y^2 = -l'", "a = 'x = 1', b = 'x = 2'", "a = 'sin(x) + cos(y) = 3'"]
    {
        assert!(verdict(constraints, false).is_err(), "{constraints}");
    }
    assert!(verdict("a = 'x^2 + y^2 = 1', b = 'x = 3'", false).unwrap_err().to_string().contains("`b` together"));
    assert!(
        verdict("a = '(x - 900)^2 + y^2 = 1e-4'", true).is_ok() && verdict("a = 'x^2 + y^2 = t - 50'", true).is_ok()
    );
    let for_other_values = "a = 'x^2 + y^2 = l^2', b = 'x = k'";
    assert!(verdict(for_other_values, false).is_ok() && verdict(for_other_values, true).is_err());
    assert!(whole_gallery().iter().all(|model| model.manifold().check_solvable(true).is_ok()));
}

#[test]
fn a_point_at_rest_on_a_moving_body_has_the_speed_zero() {
    let wheel = "coordinates = { x = { rate = '-0.7*1.3*cos(0.4)' }, y = { rate = '-0.7*1.3*sin(0.4)' }, a = { value = 0.4, rate = 1.3 } }\n\
        bodies.B = { origin = ['x', 'y'], rotation = 'Rz(a)', mass = 1, inertia = 1 }\n\
        points.P = { on = 'B', at = [0, -0.7] }\nloads.d = { on = 'P', force = '-tanh(10*norm(vel(P)))*unit(vel(P))' }";
    let model = parse(wheel);
    assert_holds(&model, &["norm(vel(P))", "a''"]);
    assert_close(&[linearize(&model, &start(&model), &[]).unwrap().a[3][3]], &[-10.0], 1e-7);
}
