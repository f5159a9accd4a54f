//! Frequencies and shapes in symbols: against the textbook, and put back into the equations.

use qddot_analysis::{LinearFormulas, LinearizeOptions, linearize, linearize_in_formulas};

use super::*;

fn about_rest(model: &Equations, reduce: &[&str]) -> LinearFormulas {
    let mut options = LinearizeOptions::default();
    (options.at_equilibrium, options.reduce) = (true, reduce.iter().map(|&name| name.into()).collect());
    linearize_in_formulas(model, None, &options).unwrap()
}

fn chain(count: usize) -> Equations {
    let x = |i: usize| if (1..=count).contains(&i) { format!("x{i}") } else { "0".into() };
    let sum = |terms: Vec<String>| terms.join(" + ");
    parse(&format!(
        "parameters = {{ m = 2, k = 3 }}\ncoordinates = {:?}\nenergy = {{ kinetic = \"m*({})/2\", potential = 'k*({})/2' }}",
        (1..=count).map(x).collect::<Vec<_>>(),
        sum((1..=count).map(|i| format!("x{i}'^2")).collect()),
        sum((0..=count).map(|i| format!("({} - {})^2", x(i + 1), x(i))).collect()),
    ))
}

/// Mode j of n masses has ω = 2 √(k/m) sin(jπ/(2n + 2)), and the shape sin(ijπ/(n + 1)).
#[test]
fn a_chain_has_the_standing_waves() {
    for count in [2, 3, 4, 5, 6, 20] {
        let found = linearize_in_formulas(&chain(count), None, &Default::default()).unwrap().oscillations.unwrap();
        assert_eq!((found.is_solved, found.modes.len()), (count <= 5, count));
        for (mode, j) in found.modes.iter().zip(1..) {
            let angle = f64::from(j) * std::f64::consts::PI / (count + 1) as f64;
            assert_close(&[mode.squared_frequency.value.unwrap()], &[6.0 * (angle / 2.0).sin().powi(2)], 1e-10);
            let wave: Vec<_> = (1..=count).map(|i| (i as f64 * angle).sin() / angle.sin()).collect();
            assert_close(&mode.shape.iter().map(|entry| entry.value.unwrap()).collect::<Vec<_>>(), &wave, 1e-7);
        }
    }
}

#[test]
fn frequencies_are_the_textbook_ones() {
    let plane = |energy: &str| {
        parse(&format!("parameters = ['m', 'k', 'b', 'g']\ncoordinates = {{ x = 1, y = 0 }}\n[energy]\n{energy}"))
    };
    let flat = "kinetic = \"m*(x'^2 + y'^2)/2\"\n";
    let polar = "kinetic = \"m*(x'^2 + x^2*y'^2)/2\"\n";
    let problems: [(String, &[&str], &[&str]); 5] = [
        (format!("{flat}potential = 'k*(x - y)^2/2'"), &[], &["0", "2*k/m"]),
        (
            format!("{flat}potential = 'k*(x^2 + y^2)/2 + g*(x - y)^2/2'\ndissipation = \"b*(x'^2 + y'^2)\""),
            &[],
            &["k/m", "(k + 2*g)/m"],
        ),
        (
            format!("{flat}potential = 'k*(x^2 + y^2)/2'\nlagrangian = \"b*(x*y' - y*x')\""),
            &[],
            &["(sqrt(k/m + b^2/m^2) - b/m)^2", "(sqrt(k/m + b^2/m^2) + b/m)^2"],
        ),
        (format!("{polar}potential = 'k*(x - b)^2/2 - m*g*x*cos(y)'"), &[], &["g/(b + m*g/k)", "k/m"]),
        (format!("{polar}potential = 'k*x^2/2'"), &["y"], &["4*k/m"]),
    ];
    for (energy, reduce, squares) in problems {
        let linear = about_rest(&plane(&energy), reduce);
        let modes = linear.oscillations.unwrap().modes;
        assert_eq!(modes.len(), squares.len(), "{energy}");
        modes
            .iter()
            .zip(squares)
            .for_each(|(mode, square)| assert_formula(&linear.model, mode.squared_frequency.formula.unwrap(), square));
    }
}

/// Each mode is a motion of the linear equations, which were found in numbers and without M or K.
#[test]
fn each_mode_satisfies_the_state_equations() {
    let turning = parse(
        "parameters = { a = 2, b = 3, w = 0.7 }\ncoordinates = ['x', 'y']
        energy = { kinetic = \"((x' - w*y)^2 + (y' + w*x)^2)/2\", potential = '(a*x^2 + b*y^2)/2' }",
    );
    let hanging = [
        gallery("double_pendulum_points", &["theta1=0", "theta2=0"]),
        gallery("cartesian_pendulum", &["x=0", "y=-l", "x'=0"]),
    ];
    for model in hanging.into_iter().chain([turning, gallery("cart_pole", &["theta=pi"])]) {
        let a = linearize(&model, &start(&model), &Default::default()).unwrap().a;
        let linear = linearize_in_formulas(&model, Some(&start(&model)), &Default::default()).unwrap();
        let (lags, modes) = (linear.second_order.unwrap().lags.unwrap(), linear.oscillations.unwrap().modes);
        assert_eq!(2 * modes.len(), a.len(), "{}", model.name);
        for mode in modes {
            let (omega, phase) = (mode.squared_frequency.value.unwrap().sqrt(), 0.4);
            let derivative = |order: i32| {
                let turn = |lag: bool| phase + f64::from(order - i32::from(lag)) * std::f64::consts::FRAC_PI_2;
                mode.shape
                    .iter()
                    .zip(&lags)
                    .map(|(size, &lag)| size.value.unwrap() * omega.powi(order) * turn(lag).cos())
                    .collect::<Vec<_>>()
            };
            let state = [derivative(0), derivative(1)].concat();
            let rates: Vec<_> = a.iter().map(|row| qddot_algebra::dot(row, &state)).collect();
            assert_close(&rates, &[derivative(1), derivative(2)].concat(), 1e-10);
        }
    }
}

#[test]
fn a_function_keeps_its_name_and_its_law_gives_the_numbers() {
    let model = read(
        "parameters = { k = 2 }\ncoordinates = { r = 1, phi = { rate = 1 } }\nfunctions.U = { of = 's', law = '-k/s' }
        energy = { kinetic = \"(r'^2 + r^2*phi'^2)/2\", potential = 'U(r)' }",
    );
    let linear = about_rest(&model.by_name().equations(), &["phi"]);
    let square = linear.oscillations.unwrap().modes[0].squared_frequency;
    // Kepler's orbits close, so r oscillates at φ' = k²/p³.
    assert_close(&[square.value.unwrap(), linear.about.implicit[0].1.unwrap()], &[16.0, 0.5], 1e-10);
    assert!(linear.model.graph().symbols_in(&[square.formula.unwrap()]).iter().any(|&x| linear.model.is_function(x)));
}

#[test]
fn a_time_step_is_that_of_the_exact_motion() {
    let model = parse(
        "coordinates = ['x']\ninputs = ['F']\nenergy = { kinetic = \"x'^2/2\", potential = '2*x^2' }\ngeneralized_forces.x = 'F'",
    );
    let mut options = LinearizeOptions::default();
    options.dt = Some(0.3);
    let (linear, (s, c)) = (linearize(&model, &start(&model), &options).unwrap(), 0.6f64.sin_cos());
    assert_close(&[linear.a, linear.b].concat().concat(), &[c, s / 2.0, -2.0 * s, c, (1.0 - c) / 4.0, s / 2.0], 1e-14);
    assert_close(&linear.eigenvalues.concat(), &[c, -s, c, s], 1e-14);
}

/// With K = [[1, −P], [P, 2]], the squares are (3 ± √(1 − 4 P²))/2.
#[test]
fn a_circulatory_force_brings_flutter() {
    for (load, flutters) in [(0.49, false), (0.51, true)] {
        let model = parse(&format!(
            "parameters = {{ P = {load} }}\ncoordinates = ['x', 'y']\ngeneralized_forces = {{ x = 'P*y', y = '-P*x' }}
            energy = {{ kinetic = \"(x'^2 + y'^2)/2\", potential = 'x^2/2 + y^2' }}"
        ));
        let modes = about_rest(&model, &[]).oscillations.unwrap().modes;
        assert_eq!(modes.iter().map(|mode| mode.flutters).collect::<Vec<_>>(), [flutters; 2]);
    }
}
