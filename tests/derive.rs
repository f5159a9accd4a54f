//! `qddot derive` as a user runs it, and the printers against the reader of model files.

#[path = "derive/textbook.rs"]
mod textbook;

use std::process::{Command, Output};

use fastrand::Rng;
use qddot_algebra::{BinaryFunction, Formula, Function, Notation, Printer, Rational, Symbol, Tape, Values};
use qddot_derive::{Derivation, Document, Format};
use qddot_model::Model;

fn run(arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("derive").args(arguments.split(' ')).output().unwrap()
}

fn derive(arguments: &str) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The statements of a text, each on one line.
fn statements(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match statements.last_mut() {
            Some(last) if line.starts_with(' ') => *last += &format!(" {}", line.trim_start()),
            _ => statements.push(line.into()),
        }
    }
    statements
}

#[test]
fn the_double_pendulum_reads_as_in_a_textbook() {
    let expected = [
        "(I1 + m1 c1² + m2 l1²) θ1'' + m2 l1 c2 θ2'' cos(θ1 − θ2) + m2 l1 c2 θ2'² sin(θ1 − θ2) + (m1 c1 + m2 l1) g sin θ1 = τ",
        "m2 l1 c2 θ1'' cos(θ1 − θ2) + (I2 + m2 c2²) θ2'' − m2 l1 c2 θ1'² sin(θ1 − θ2) + m2 g c2 sin θ2 = 0",
    ];
    assert_eq!(statements(&derive("models/double_pendulum.toml")), expected);
}

#[test]
fn a_free_body_gives_eulers_equations() {
    let expected = ["I1 w1' + (I3 − I2) w2 w3 = 0", "I2 w2' + (I1 − I3) w1 w3 = 0", "I3 w3' + (I2 − I1) w1 w2 = 0"];
    let found = statements(&derive("models/free_body.toml"));
    assert!(expected.iter().all(|equation| found.contains(&equation.to_string())), "{found:#?}");
}

#[test]
fn kanes_steps_leave_no_coordinate_rate() {
    let text = derive("models/two_link_speeds.toml --steps");
    assert!(text.contains("ω_lower = u2 k\nα_lower = d/dt(ω_lower) = u2' k"), "{text}");
    let (_, after_kinematic_equations) = text.split_once("# Frames").unwrap();
    assert!(!after_kinematic_equations.contains("q1'") && !after_kinematic_equations.contains("q2'"));
    assert!(!derive("tests/models/derive/leaning_disk.toml --steps").contains('λ'));
}

#[test]
fn documents_are_as_they_were_reviewed() {
    insta::assert_snapshot!("steps", derive("models/double_pendulum.toml --steps"));
    insta::assert_snapshot!("kane", derive("models/two_link_speeds.toml --steps --format markdown"));
    insta::assert_snapshot!("constraints", derive("models/rolling_disk.toml --form matrices --standalone"));
    insta::assert_snapshot!("script", derive("models/cart_pole.toml --form manipulator --format sympy"));
}

#[test]
fn short_names_keep_clear_of_the_models() {
    // The model has parameters c1 and c2.
    let text = derive("models/double_pendulum.toml --short");
    assert!(text.contains("C12 = cos(θ1 − θ2)") && text.contains("m2 l1 c2 θ2'' C12"), "{text}");
}

#[test]
fn folding_shows_values_and_needs_them() {
    assert_eq!(
        statements(&derive("models/pendulum.toml --fold --set m=2 --set l=0.5 --set g=9.81")),
        ["0.5 θ'' + 9.81 sin θ = 0"]
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bare.toml");
    std::fs::write(&path, "parameters = ['m']\ncoordinates = ['x']\nenergy.kinetic = \"m*x'^2/2\"").unwrap();
    assert_eq!(run(&format!("{} --fold", path.display())).status.code(), Some(2));
}

#[test]
fn singular_equations_are_shown_but_not_solved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("singular.toml");
    std::fs::write(&path, "coordinates = ['x', 'y']\nenergy = { kinetic = \"(x' + y')^2\", potential = 'x^2' }")
        .unwrap();
    assert_eq!(statements(&derive(&path.display().to_string()))[1], "d/dt(2 (x' + y')) = 0");
    let output = run(&format!("{} --form solved", path.display()));
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("singular"));
}

#[test]
fn a_flag_for_another_format_is_refused() {
    assert_eq!(run("models/pendulum.toml --format markdown --standalone").status.code(), Some(2));
}

#[test]
fn large_models_come_in_short_named_terms() {
    for model in ["models/bicycle.toml", "tests/models/derive/skew_arm.urdf"] {
        let text = derive(&format!("{model} --form matrices"));
        assert!(text.lines().count() < 900 && text.contains("M11 = "), "{model}");
        assert!(text.lines().all(|line| line.chars().count() <= 110), "{model}");
    }
}

/// A planar chain of `links` rigid links, with each angle from the link before.
fn chain(links: usize) -> Model {
    let mut toml = "gravity = '-9.81*world.y'\n".to_owned();
    for k in 1..=links {
        let joint = format!("parent = 'link{}', origin = [0, '-l{}'],", k - 1, k - 1);
        let joint = if k > 1 { &joint } else { "" };
        toml += &format!("coordinates.q{k} = 0\n");
        toml.extend(["m", "l", "c", "I"].map(|stem| format!("parameters.{stem}{k} = 1\n")));
        toml += &format!(
            "bodies.link{k} = {{ {joint} rotation = 'Rz(q{k})', mass = 'm{k}', center = [0, '-c{k}'], inertia = 'I{k}' }}\n"
        );
    }
    Model::parse("chain", &toml, &[]).unwrap()
}

#[test]
fn equations_are_written_out_while_each_fits_a_page() {
    let equations = |links| {
        let model = chain(links);
        statements(&Document::derivation(&model, Format::Text, &Derivation::default()).unwrap().to_string())
    };
    let six = equations(6);
    assert!(six.len() == 6 && six[5].contains("(I6 + m6 c6²) q6''"), "{six:#?}");
    assert!(equations(9).iter().all(|term| term.len() < 200));
}

/// What `derive` prints with `options`, once `verify` has found it correct.
fn verified(model: &str, options: &str) -> String {
    let (folder, text) = (tempfile::tempdir().unwrap(), derive(&format!("{model} {options}")));
    let path = folder.path().join("derived.txt");
    std::fs::write(&path, &text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["verify", model]).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    text
}

#[test]
fn a_large_models_steps_give_each_derivative_of_the_lagrangian() {
    let text = verified("tests/models/derive/shaken_arm.toml", "--steps");
    assert!(["built up body by body", "\n∂L/∂a1' = ", "\n∂L/∂a1 = "].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_function_keeps_its_brackets_beside_a_symbol_of_its_name() {
    assert!(verified("tests/models/derive/awkward_names.toml", "--steps").contains("sin(θ1)"));
}

#[test]
fn a_commanded_acceleration_is_moved_over_before_solving() {
    let text = verified("tests/models/derive/driven_cart.toml", "--form solved");
    assert!(text.contains("b2 = f2 − u M12") && text.contains("θ1'' = (M33 b2 − M23 b3)/Δ23"), "{text}");
}

#[test]
fn a_solution_is_closed_only_if_that_is_short() {
    let solved = |name| statements(&derive(&format!("models/{name}.toml --form solved")));
    assert_eq!(solved("cart_pole")[0], "x'' = (m (l θ'² − g cos θ) sin θ + F)/(M + m sin² θ)");
    assert!(solved("two_link_speeds").contains(&"u1' = (M22 f1 − M12 f2)/Δ".into()));
    assert!(solved("chain_3").contains(&"q1'' = (f1 C11 + f2 C12 + f3 C13)/Δ".into()));
    let four_bar = solved("four_bar");
    assert!(["a3 = f3/M33", "λ_pin_x = (A22 b1 − A12 b2)/D"].iter().all(|line| four_bar.contains(&line.to_string())));
}

#[test]
fn the_lagrangian_keeps_its_energies_apart() {
    let text = derive("models/cart_pole.toml --steps");
    assert!(text.contains("L = T − V = ½ (M + m) x'² + m l x' θ' cos θ + ½ m l² θ'² − m g l cos θ"), "{text}");
}

#[test]
fn a_spelt_out_energy_is_not_multiplied_out() {
    let toml = "coordinates = ['x', 'y', 'z']\nenergy.kinetic = \"x'^2 + y'^2 + z'^2\"\n\
        energy.potential = '(x - y + 1)^2 + (y - z + 1)^2'";
    let (model, mut options) = (Model::parse("springs", toml, &[]).unwrap(), Derivation::default());
    options.steps = true;
    let text = Document::derivation(&model, Format::Text, &options).unwrap().to_string();
    assert!(text.contains("V = (1 + x − y)² + (1 + y − z)²"), "{text}");
}

#[test]
fn the_square_of_a_root_has_no_exponent() {
    let toml = r#"
        coordinates = { x1 = 0.6, y1 = -0.8, x2 = 0.6, y2 = -1.8 }
        parameters = { m1 = 1, m2 = 2, g = 9.81 }
        constraints = { upper = "x1^2 + y1^2 = 1", lower = "sqrt((x2 - x1)^2 + (y2 - y1)^2) = 1" }
        energy = { kinetic = "m1*(x1'^2 + y1'^2)/2 + m2*(x2'^2 + y2'^2)/2", potential = "g*(m1*y1 + m2*y2)" }
    "#;
    let (model, mut options) = (Model::parse("rods", toml, &[]).unwrap(), Derivation::default());
    options.form = qddot_derive::Form::Solved;
    let text = Document::derivation(&model, Format::Text, &options).unwrap().to_string();
    assert!(text.contains("((x1 − x2)² + (y1 − y2)²))/") && !text.contains('¹'), "{text}");
}

#[test]
fn a_bracket_that_fits_a_line_is_not_broken() {
    let text = derive("models/chain_3.toml");
    assert!(text.contains("\n    − l1 ((m2 c2 + m3 l2) sin q2 + m3 c3 sin(q2 + q3)) q2' (2 q1' + q2')"), "{text}");
}

#[test]
fn a_second_letter_is_a_subscript_in_latex() {
    let toml = "parameters = ['ms', 'mu']\ncoordinates = ['x']\nenergy.kinetic = \"(ms + mu)*x'^2/2\"";
    let model = Model::parse("car", toml, &[]).unwrap();
    let latex = Document::derivation(&model, Format::Latex, &Derivation::default()).unwrap().to_string();
    assert!(latex.contains(r"(\mu + m_{s})"), "{latex}");
}

#[test]
fn a_formula_with_a_trillion_leaves_is_printed_in_terms() {
    let doublings: String = (1..=40).map(|k| format!("d{k} = \"d{} + sin(d{})/40\"\n", k - 1, k - 1)).collect();
    let toml = format!(
        "coordinates = ['x']\nenergy = {{ kinetic = \"x'^2\", potential = 'd40' }}\n[definitions]\nd0 = 'x'\n{doublings}"
    );
    let model = Model::parse("doubling", &toml, &[]).unwrap();
    let mut options = Derivation::default();
    options.steps = true;
    let document = Document::derivation(&model, Format::Text, &options).unwrap();
    assert!((40..200).contains(&statements(&document.to_string()).len()));
}

#[test]
fn a_users_words_stay_words() {
    let latex = derive("tests/models/derive/awkward_names.toml --steps --format latex");
    assert!(latex.is_ascii() && !latex.contains(r"\input") && latex.contains(r"100\% of them \& more"));
    let markdown = derive("tests/models/derive/awkward_names.toml --steps --format markdown");
    assert!(markdown.contains(r"\$x = 1\$") && !markdown.contains("<b>"));
}

fn random_formula(random: &mut Rng, symbols: &[Symbol], depth: usize) -> Formula {
    const NUMBERS: [(i64, u64); 10] =
        [(1, 1), (2, 1), (3, 1), (1, 2), (3, 5), (7, 3), (1, 10), (981, 100), (1201, 3000), (3, 10_000_000)];
    let (kind, count) = (random.usize(..if depth == 0 { 4 } else { 14 }), random.usize(2..4));
    let (pick, (top, bottom)) = (random.usize(..), NUMBERS[random.usize(..NUMBERS.len())]);
    let mut part = || {
        let depth = random.usize(..depth);
        Box::new(random_formula(random, symbols, depth))
    };
    match kind {
        0 => Formula::Number(Rational::from_parts(top.into(), bottom.into())),
        1 if pick % 4 == 0 => Formula::Pi,
        1..=3 => Formula::Symbol(symbols[pick % symbols.len()]),
        4 => Formula::Negative(part()),
        5 | 6 => Formula::Sum((0..count).map(|_| *part()).collect()),
        7 | 8 => Formula::Product((0..count).map(|_| *part()).collect()),
        9 | 10 => Formula::Quotient(part(), part()),
        11 => Formula::Power(part(), part()),
        12 => Formula::Call(Function::NAMED[pick % Function::NAMED.len()].1, part()),
        _ => Formula::Call2(BinaryFunction::NAMED[pick % 3].1, part(), part()),
    }
}

#[test]
fn text_reads_back_with_the_same_value() {
    let toml = "parameters = ['m', 'l_1']\ncoordinates = ['theta']\nenergy.kinetic = \"m*l_1*theta'^2\"";
    let model = Model::parse("names", toml, &[]).unwrap().equations();
    let graph = model.graph();
    let symbols =
        [model.parameters.iter().map(|parameter| parameter.symbol).collect(), model.positions(), model.rates()]
            .concat();
    let mut values = Values::default();
    values.assign(&symbols, &[1.3, 0.7, 0.4, 1.9]);
    let printers = [Printer::new(graph, Notation::Text), Printer::new(graph, Notation::Text).with_decimals()];
    let (mut random, mut compared) = (Rng::with_seed(5), 0);
    for round in 0..6000 {
        let formula = random_formula(&mut random, &symbols, 5);
        let expr = formula.to_expr(graph);
        let Some(&[value]) = graph.evaluate(&[expr], &values).as_deref().ok().filter(|value| value[0].abs() < 1e6)
        else {
            continue;
        };
        for formula in [formula.clone(), graph.formula(expr).unwrap()] {
            let text = printers[round % 2].print(&formula);
            assert!(!text.contains("+ -") && !text.contains("--"), "{text}");
            let read = match model.parse_scalar("text", &text) {
                // The reader refuses what `f64` lets pass: a quotient by infinity.
                Err(_) if Tape::new(graph, &[expr]).trace_values(&values).iter().any(|step| !step.is_finite()) => {
                    continue;
                }
                read => graph.evaluate(&[read.unwrap()], &values).unwrap()[0],
            };
            assert!((read - value).abs() <= 1e-6 * (1.0 + value.abs()), "{text} is {read}, not {value}");
        }
        compared += 1;
    }
    assert!(compared > 4000);
}

#[test]
fn an_energy_does_not_take_the_letter_of_a_symbols_latex() {
    let text = "parameters.pull = { value = 1, latex = 'T' }\ncoordinates = ['x']\nenergy.kinetic = \"pull*x'^2\"";
    let (model, mut options) = (Model::parse("m", text, &[]).unwrap(), Derivation::default());
    options.steps = true;
    let latex = Document::derivation(&model, Format::Latex, &options).unwrap().to_string();
    assert!(latex.contains(r"\mathcal{T} &= T \dot{x}^2"), "{latex}");
}
