//! Equilibria and the small motions about them, as the documents of `equilibrium` and `linearize` state them.

use qddot_model::Model;

use super::{check, letter};

/// `text` has the verdicts `letters`, and each slip, a part of it with its replacement, has the verdicts beside it.
#[track_caller]
fn expect_slips(model: &str, extension: &str, text: &str, letters: &str, slips: &[(&str, &str, &str)]) {
    let model = Model::parse("model", model, &[]).unwrap();
    let slipped = slips.iter().map(|&(right, wrong, letters)| (text.replacen(right, wrong, 1), letters));
    let failure = |(text, letters): (String, &str)| {
        let report = check(&model, extension, &text);
        let found: String = report.lines.iter().map(letter).collect();
        (found != letters).then(|| format!("{text}\nshould be {letters}, but is {found}\n{report}"))
    };
    let failures: Vec<_> = [(text.to_string(), letters)].into_iter().chain(slipped).filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn with_energies(parameters: &str, coordinates: &str, kinetic: &str, potential: &str) -> String {
    let energy = format!("energy = {{ kinetic = \"{kinetic}\", potential = \"{potential}\" }}");
    format!("parameters = {parameters}\ncoordinates = {coordinates}\n{energy}\n")
}

const SMALL: &str = "# Small oscillations\n# ------------------\n\n";
const DEVIATIONS: &str = "\n\n# Each variable stands for its deviation.\n\n# To first order in the deviations:\n\n";
const ELLIPSE: &str = r#"
    gravity = "-g*world.y"
    parameters = ["m", "a", "b", "g"]
    coordinates = { x = 0, y = "-b" }
    bodies.bob = { origin = ["x", "y"], mass = "m" }
    constraints = { N = "x^2/a^2 + y^2/b^2 = 1" }"#;

#[test]
fn the_forces_at_rest_balance_with_those_of_the_constraints() {
    let text = "# At rest the forces balance.\n\n2 λ_N x/a² = 0\n2 λ_N y/b² = m g";
    let slips = [("= m g", "= -m g", "mw"), ("x/a²", "y/a²", "wm"), ("2 λ_N y", "λ_N y", "mw")];
    expect_slips(ELLIPSE, "txt", text, "mm", &slips);
}

#[test]
fn an_equilibrium_on_a_constraint_is_judged_with_its_multiplier() {
    let text = "# Equilibrium\n# -----------\n\nx = 0\ny = b\nλ_N = m g b/2";
    let slips = [("= m g", "= -m g", "gmw"), ("b/2", "a/2", "gmw"), ("y = b", "y = a", "gww")];
    expect_slips(ELLIPSE, "txt", text, "gmm", &slips);
}

#[test]
fn a_curved_constraint_is_expanded_about_the_state_that_is_named() {
    let text = format!("{SMALL}# About this state:\n\ny = -b{DEVIATIONS}x'' + g b x/a² = 0");
    expect_slips(ELLIPSE, "txt", &text, "gm", &[("+ g", "- g", "gw"), ("b x/a²", "a x/b²", "gw"), ("-b", "b", "gw")]);
}

#[test]
fn the_point_of_one_linear_equation_serves_the_next() {
    let kinetic = "((x' - n*y)^2 + (y' + n*x)^2)/2";
    let hill = with_energies(r#"["n", "mu"]"#, r#"["x", "y"]"#, kinetic, "-mu/sqrt(x^2 + y^2) - n^2*x^2 + n^2*y^2/2");
    let equations = "x'' - 2 n y' - 9 n² x = 0\ny'' + 2 n x' + 3 n² y = 0";
    let text = format!("{SMALL}# About this state:\n\nx = (μ/(3 n²))^(1/3){DEVIATIONS}{equations}");
    expect_slips(&hill, "txt", &text, "gmm", &[("+ 3 n²", "- 3 n²", "gmw")]);
}

#[test]
fn the_origin_named_in_words_goes_before_the_lowest_point() {
    let potential = "m*g*l*cos(theta) + k*l^2*sin(theta)^2/2";
    let model = with_energies(r#"["m", "k", "l", "g"]"#, r#"["theta"]"#, "m*l^2*theta'^2/2", potential);
    let text = format!("{SMALL}# About the state where every variable is zero.{DEVIATIONS}m l θ'' + (k l - m g) θ = 0");
    expect_slips(&model, "txt", &text, "m", &[("- m g", "+ m g", "w")]);
}

#[test]
fn an_equilibrium_of_a_special_case_is_judged_in_that_case() {
    let model = with_energies("{ m = 1, a = 1, b = 1, d = 1 }", "{ x = 0.3 }", "m*x'^2/2", "a/x + b/(d - x)");
    let text = "# Equilibrium\n# -----------\n\n# It exists only if\n\nb = a\n\n# In that case:\n\nx = d/2";
    expect_slips(&model, "txt", text, "gm", &[("b = a", "b = 2 a", "gw")]);
    let text = format!(
        "{SMALL}# It exists only if\n\nb = a\n\n# About this state:\n\nx = d/2{DEVIATIONS}m x'' + 32 b x/d³ = 0"
    );
    expect_slips(&model, "txt", &text, "ggm", &[("32", "16", "ggw")]);
}

#[test]
fn a_parameter_named_d_makes_no_differential() {
    let model = with_energies(r#"["m", "k", "c", "d"]"#, r#"["x"]"#, "m*x'^2/2", "k*x^2/2 - c/(d - x)");
    let point = "x = x_0\n\n# The condition for equilibrium fixes it:\n\nk d² x_0 + k x_0³ = c + 2 k d x_0²";
    let text = format!("{SMALL}# About this state:\n\n{point}{DEVIATIONS}m x'' + (k - 2 c/(d - x_0)³) x = 0");
    expect_slips(&model, "txt", &text, "gmm", &[("k - 2 c", "k + 2 c", "gmw")]);
}

#[test]
fn a_stiffness_matrix_may_have_one_entry() {
    let flat = with_energies(r#"["m", "k"]"#, r#"["x"]"#, "m*x'^2/2", "k*x^4");
    let text = "M = [m]\nK = [0]\ndet(K - ω² M) = -m ω²\nω² = 0";
    expect_slips(&flat, "txt", text, "ddid", &[("[0]", "[1]", "ddwd"), ("[0]", "0", "dwwd")]);
    let text = "# The mass and stiffness matrices are\n\nM = [m a]\nK = [m g b]\n\ndet(K - 2 M) = m (g b - 2 a)";
    expect_slips(ELLIPSE, "txt", text, "ddi", &[("m g b]", "m g a]", "ddw")]);
    let text = r"$$\mathbf{K} = \begin{bmatrix} m g b \end{bmatrix}$$ $$\det(\mathbf{K}) = m g b$$";
    expect_slips(ELLIPSE, "md", text, "di", &[("m g b", "m g a", "dw")]);
}
