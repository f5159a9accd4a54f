//! Standard problems against their well-known answers, in value and in length.

use qddot_algebra::Values;
use qddot_model::Model;

use super::{derive, run, statements};

/// A gallery model, or else one of the problems.
fn path(name: &str) -> String {
    name.strip_prefix('/').map_or(format!("tests/models/textbook/{name}.toml"), |name| format!("models/{name}.toml"))
}

/// The names and numbers in `formula`, with the primes spelt out.
fn words(formula: &str) -> Vec<String> {
    let formula = formula.replace('\'', "_dot");
    formula.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Whether two formulas agree where each name has some value between 0.3 and 1.3.
fn agree(found: &str, known: &str) -> bool {
    let is_name = |word: &String| {
        word.starts_with(char::is_alphabetic) && !["sin", "cos", "tan", "sqrt", "sign", "t"].contains(&word.as_str())
    };
    let mut names: Vec<_> = [words(found), words(known)].concat().into_iter().filter(is_name).collect();
    names.sort();
    names.dedup();
    let toml = format!("parameters = {names:?}\ncoordinates = ['idle']\nenergy.kinetic = \"idle'^2\"");
    let (model, mut values) = (Model::parse("names", &toml, &[]).unwrap().equations(), Values::default());
    let mut random = fastrand::Rng::with_seed(3);
    for symbol in model.parameters.iter().map(|parameter| parameter.symbol).chain([model.time]) {
        values[symbol] = 0.3 + random.f64();
    }
    let exprs = [found, known].map(|formula| model.parse_scalar("formula", &formula.replace('\'', "_dot")).unwrap());
    let numbers = model.graph().evaluate(&exprs, &values).unwrap();
    (numbers[0] - numbers[1]).abs() <= 1e-10 * (1.0 + numbers[1].abs())
}

fn assert_answers(options: &str, answers: &[(&str, &str, &str)]) {
    for (name, key, known) in answers {
        let text = derive(format!("{} --format json {options}", path(name)).trim_end());
        let output: serde_json::Value = serde_json::from_str(&text).unwrap();
        let found = output["formulas"][key].as_str().unwrap_or_else(|| panic!("{name} has no {key}: {text}"));
        assert!(agree(found, known), "{name}: {key} is {found}, not {known}");
        assert!(words(found).len() <= words(known).len() * 5 / 4 + 1, "{name}: {found} is longer than {known}");
    }
}

#[test]
fn constraint_forces_come_in_closed_form() {
    assert_answers(
        "--form solved",
        &[
            ("atwood_tension", "lambda_string", "-2*m1*m2*g/(m1 + m2)"),
            ("incline_rolling", "x''", "2*g*sin(alpha)/3"),
            ("incline_rolling", "lambda_roll", "-m*g*sin(alpha)/3"),
            ("pendulum_tension", "tension", "m*(l*theta'^2 + g*cos(theta))"),
            ("cartesian_rod", "lambda_rod", "m*(g*y - x'^2 - y'^2)/(2*l^2)"),
            ("falling_stick", "Fx", "m*sin(theta)*(3*g*cos(theta) - 2*l*theta'^2)/4"),
            ("/bead_on_sphere", "theta''", "g*sin(theta)/a"),
            ("/two_body", "r''", "r*phi'^2 - G*M/r^2"),
            ("rolling_cone", "kinetic", "3*m*h^2*(1 + 5*cos(alpha)^2)*theta'^2/40"),
        ],
    );
}

#[test]
fn energy_takes_the_place_of_the_rate() {
    assert_answers(
        "--use-energy",
        &[
            ("/bead_on_sphere", "lambda_N", "m*g*(3*cos(theta) - 2*cos(theta0))"),
            ("pendulum_tension", "tension", "m*g*(3*cos(theta) - 2*cos(theta0))"),
            ("loop_the_loop", "lambda_N", "m*v0^2/R - m*g*(2 - 3*cos(theta))"),
            ("hoop_off_cylinder", "lambda_N", "m*g*(2*cos(theta) - 1)"),
            ("ladder", "lambda_wall", "3*m*g*sin(theta)*(3*cos(theta) - 2*cos(theta0))/4"),
            ("falling_stick", "Fy", "m*g*(3*cos(theta) - 1)^2/4"),
            ("parabola_force", "lambda_wire", "m*g*(1 + 4*k^2*x0^2)/(1 + 4*k^2*x^2)^2"),
        ],
    );
}

#[test]
fn hamiltonians_are_the_known_ones() {
    let top = "p_theta^2/(2*I1) + (p_phi - p_psi*cos(theta))^2/(2*I1*sin(theta)^2) + p_psi^2/(2*I3) + M*g*l*cos(theta)";
    let double = "(m2*l2^2*p_phi1^2 + (m1 + m2)*l1^2*p_phi2^2 - 2*m2*l1*l2*p_phi1*p_phi2*cos(phi1 - phi2)) \
        / (2*m2*l1^2*l2^2*(m1 + m2*sin(phi1 - phi2)^2)) - (m1 + m2)*g*l1*cos(phi1) - m2*g*l2*cos(phi2)";
    assert_answers(
        "--form hamiltonian",
        &[
            ("heavy_top", "hamiltonian", top),
            ("double_pendulum", "hamiltonian", double),
            ("magnetic", "hamiltonian", "((p_x + q*B*y/2)^2 + (p_y - q*B*x/2)^2 + p_z^2)/(2*m)"),
            ("rotating_frame", "hamiltonian", "(p_x^2 + p_y^2)/(2*m) - Omega*(x*p_y - y*p_x)"),
            ("relativistic", "hamiltonian", "sqrt(p_x^2*c^2 + m^2*c^4) + k*x^2/2"),
            ("relativistic", "x'", "c*p_x/sqrt(p_x^2 + m^2*c^2)"),
            ("damped_driven", "p_x'", "-k*x - b*p_x/m + F0*cos(omega*t)"),
        ],
    );
}

#[test]
fn reduction_leaves_the_effective_potential() {
    let top = "(p_phi - p_psi*cos(theta))^2/(2*I1*sin(theta)^2) + p_psi^2/(2*I3) + M*g*l*cos(theta)";
    assert_answers("--reduce phi,psi", &[("heavy_top", "effective_potential", top)]);
    let charge = "(p_phi - q*B*rho^2/2)^2/(2*m*rho^2) + p_z^2/(2*m)";
    assert_answers("--reduce phi,z", &[("magnetic_polar", "effective_potential", charge)]);
    let cone = "p_phi^2*sin(alpha)^2/(m^2*r^3) - g*sin(alpha)*cos(alpha)";
    assert_answers("--reduce phi --form solved", &[("cone", "r''", cone)]);
    let swing = "-((m1 + m2)*g + m2*l*phi'^2*cos(phi))*sin(phi)/(l*(m1 + m2*sin(phi)^2))";
    assert_answers("--reduce x --form solved", &[("sliding_support", "phi''", swing)]);
}

#[test]
fn impacts_are_solved_in_symbols() {
    let rod = "m*(1 + e)*(l*cos(theta)*theta_minus'/2 - y_minus')/(1 + 3*cos(theta)^2)";
    assert_answers(
        "",
        &[
            ("/colliding_carts", "x1_plus'", "((m1 - e*m2)*x1_minus' + (1 + e)*m2*x2_minus')/(m1 + m2)"),
            ("struck_rod", "Lambda_end", rod),
            ("rimless", "theta_plus'", "cos(2*alpha)*theta_minus'"),
        ],
    );
}

#[test]
fn lines_read_as_in_a_textbook() {
    for (name, options, line) in [
        ("/two_body", "", "d/dt(μ r² φ') = 0"),
        ("/two_body", "", "p_φ = μ r² φ'"),
        ("/bead_on_wire", "", "(1 + f'(x)²) x'' + f'(x) f''(x) x'² + g f'(x) = 0"),
        ("/central_force", " --reduce phi", "V_eff = p_φ²/(2 m r²) + U(r)"),
        ("spring_pendulum", "", "(l + x) θ'' + 2 x' θ' + g sin θ = 0"),
        ("spring_pendulum", " --steps", "i = [1, 0, 0],   j = [0, 1, 0]"),
        ("relativistic_gamma", "", "m γ³ x'' − F = 0"),
        ("three_body", "", "y'' + 2 x' − y + (1 − μ) y/r1³ + μ y/r2³ = 0"),
    ] {
        let found = statements(&derive(&format!("{}{options}", path(name))));
        assert!(found.contains(&line.to_owned()), "{name}: {found:#?}");
    }
}

#[test]
fn steps_show_only_what_is_used() {
    let given = derive(&format!("{} --steps", path("magnetic")));
    assert!(!given.contains("T = ") && !given.contains("V = "), "{given}");
    assert!(!derive(&format!("{} --steps", path("spring_pendulum"))).contains("a_bob"));
}

#[test]
fn a_first_integral_has_its_brackets_in_latex() {
    let latex = derive("models/central_force.toml --format latex");
    assert!(latex.contains(r"\frac{d}{dt} \left(m r^2 \dot{\phi}\right) &= 0"), "{latex}");
}

#[test]
fn a_start_with_infinite_energy_gets_a_name() {
    let text = derive(&format!("{} --reduce phi,psi --use-energy", path("heavy_top")));
    assert!(text.contains("θ is θ0"), "{text}");
}

#[test]
fn a_rolling_ball_is_solved_in_each_mode() {
    let sliding = [("bowling", "x''", "-mu*g*sign(x' - R*phi')"), ("bowling", "lambda_lane", "m*g")];
    assert_answers("--form solved", &sliding);
    assert_answers("--closed lane,skid", &[("bowling", "x''", "0"), ("bowling", "lambda_skid", "0")]);
    assert_answers("--closed=", &[("bowling", "y''", "-g"), ("bowling", "x''", "0")]);
}

#[test]
fn equations_are_numbered_in_order() {
    let text = derive("models/pendulum.toml --number");
    assert!(matches!(&statements(&text)[..], [a, b] if a.ends_with(" (1)") && b.ends_with(" (2)")), "{text}");
    assert!(derive("models/double_pendulum.toml --number --format latex").contains(r"\notag"));
    assert_eq!(run("models/pendulum.toml --number --format sympy").status.code(), Some(2));
}

#[test]
fn what_does_not_exist_is_refused_with_its_cause() {
    for (arguments, status, cause) in [
        ("models/top.toml --reduce theta", 2, "`theta` is not cyclic: the Lagrangian depends on it"),
        ("models/cart_pole.toml --reduce x", 2, "a force or damping acts along it"),
        ("models/top.toml --reduce phy", 2, "did you mean `phi`"),
        ("models/top.toml --use-energy", 1, "3 degrees of freedom"),
        ("models/kapitza.toml --use-energy", 1, "not conserved"),
        ("models/pendulum.toml --use-energy --form matrices", 2, "only to the solved form"),
        ("models/free_body.toml --form hamiltonian", 1, "the Legendre map is singular"),
        ("models/colliding_carts.toml --closed wall", 2, "no stop or friction `wall`"),
    ] {
        let output = run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(cause), "{arguments}: {message}");
    }
}
