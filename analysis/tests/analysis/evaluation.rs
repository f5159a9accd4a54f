//! Values at one state.

use qddot_analysis::evaluate;

use super::*;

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
    let model = load("puma560", &[]);
    let mass = evaluate(&model, &start(&model.equations())).unwrap().mass_matrix;
    let found = [mass[0][1], mass[0][2], mass[0][3], mass[1][2], mass[1][4], mass[2][4]];
    assert_close(&found, &[-0.4044, 0.1006, -0.0025, 0.3509, 0.0024, 0.0015], 5e-5);
}

fn assert_closed_form_agrees(model: &Equations, states: &[Values]) {
    let solution = model.solve(&model.terms());
    let rates: Vec<_> = model.state_symbols().into_iter().map(|symbol| model.space.rate_of(symbol)).collect();
    assert!(!states.is_empty(), "{}", model.name);
    for state in states {
        let expected = ForwardDynamics::new(model).evaluate(state).unwrap();
        assert_close(
            &model.evaluate(&solution.derivative, state).unwrap(),
            &model.evaluate(&rates, &expected).unwrap(),
            1e-8,
        );
        // The multipliers of the joints' norms come first, and mean nothing.
        let forces = model.evaluate(&solution.multipliers[model.joints.len()..], state).unwrap();
        assert_close(&forces, &expected.of(&model.reported_multipliers()), 1e-8);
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
    let cause = |model: Model| evaluate(&model, &model.equations().initial_values().unwrap()).unwrap_err().to_string();
    assert!(cause(load("spherical_pendulum", &["theta=0"])).contains("`phi` moves no mass"));
    assert!(cause(load("spherical_pendulum", &["theta=pi"])).contains("`phi` moves no mass"));
    assert!(cause(load("top", &["theta=0"])).contains("`phi`, `psi` can change together"));
    assert!(cause(load("cartesian_pendulum", &[])).contains("constraint `rod`"));
    assert!(cause(load("cart_pole", &["F=log(x)"])).contains("input `F` is undefined at this state: log(0)"));
    assert!(cause(load("slider_crank", &["l=r", "theta=pi/2", "phi=pi/2", "x=0"])).contains("lose rank"));
    let at_zero =
        |potential| read(&format!("coordinates = ['r']\nenergy = {{ kinetic = \"r'^2\", potential = '{potential}' }}"));
    assert!(cause(at_zero("sqrt(r)")).contains("sqrt(0)") && cause(at_zero("1/r")).contains("divisor that holds `r`"));
    assert_holds(&gallery("pendulum", &["m=1e-26", "l=1e-9", "g=1e-9"]), &["theta'' + 0.5"]);
}
