//! A model's own functions, and definitions that are kept.

use qddot_algebra::Expr;
use qddot_model::Equations;

use super::{parse, solved};
use crate::support::*;

const ORBIT: &str = r#"
parameters = { m = 2, k = 3 }
coordinates = { r = 0.5, phi = { value = 0, rate = 4 } }
energy = { kinetic = "m*(r'^2 + r^2*phi'^2)/2", potential = "U(r)" }
"#;

#[track_caller]
fn assert_same(model: &Equations, found: Expr, expected: &str) {
    let expected = model.parse_scalar("test", expected).unwrap();
    assert!(model.graph().all_vanish(&[model.graph().expr(found - expected)]));
}

#[test]
fn numbers_follow_the_law_and_documents_the_name() {
    // The argument may be called as a coordinate is, and one law may use another.
    for laws in [
        "functions.U = { of = 's', law = '-k/s' }",
        "functions.U = { of = 'r', law = '-k/r' }",
        "functions = { U = { of = 'phi', law = \"f(phi, k)\" }, f = { of = ['a', 'b'], law = '-b/a' } }",
        "functions = { U = { of = 's', law = \"-k*W'(s)\" }, W = { of = 's', law = 'log(s)' } }",
    ] {
        let model = parse(&format!("{ORBIT}{laws}"), &[]);
        assert_close(solved(&model.equations(), "r''"), 8.0 - 6.0);
        assert_close(value(&model, "U'(1) + U''(1) + U'''(1) + diff(U, 1)(1) + diff(U(r), r, r)"), 18.0 - 48.0);
        let named = model.by_name().equations();
        let force = named.terms().forcing[0];
        assert_same(&named, force, "m*r*phi'^2 - U'(r)");
        assert_same(&named, named.with_function_laws(&[force])[0], "m*r*phi'^2 - k/r^2");
        assert_eq!(named.accelerations(), model.equations().accelerations());
    }
}

#[test]
fn a_function_without_a_law_has_equations_and_no_numbers() {
    let model = parse(&format!("{ORBIT}functions = ['U', 'f']\nconstraints.wire = 'phi = f(r, t)'"), &[]).equations();
    assert_same(&model, model.constraints[0].on_rates, "phi' - diff(f(r, t), r)*r' - diff(f, 2)(r, t)");
    for error in [model.initial_values().unwrap_err(), model.bindings(false).unwrap_err()] {
        assert!(error.message().contains("function `U` has no law"), "{error}");
    }
}

#[test]
fn a_kept_definition_changes_no_number_and_comes_back_by_name() {
    let text = r#"
        parameters = { m1 = 1, m2 = 3, c = 5 }
        coordinates = { x = { value = 0, rate = 3 } }
        definitions.mu = { value = "m1*m2/(m1 + m2)", keep = true }
        definitions.gamma = { value = "1/sqrt(1 - x'^2/c^2)", keep = true }
        energy.lagrangian = "-mu*c^2/gamma + x"
    "#;
    let model = parse(text, &[]);
    assert_close(solved(&model.equations(), "x''"), 1.0 / (0.75 * 1.25f64.powi(3)));
    assert_eq!(model.equations().parameters.len(), 3);

    let named = model.by_name().equations();
    let (graph, inertia) = (named.graph(), named.terms().mass_matrix[0][0]);
    assert_close(solved(&named, "x''"), 1.0 / (0.75 * 1.25f64.powi(3)));
    let printed = named.with_names(&[inertia])[0];
    let names: Vec<_> = graph.symbols_in(&[printed]).into_iter().map(|symbol| graph.name(symbol)).collect();
    assert_eq!(names, ["c", "mu", "gamma", "x'"]);
    let has_root = |&expr: &Expr| matches!(graph.node(expr), qddot_algebra::Node::Call(..));
    assert!(!qddot_algebra::Tape::new(graph, &[printed]).exprs().iter().any(has_root));
    assert!(graph.all_vanish(&[graph.expr(named.without_names(&[printed])[0] - inertia)]));
}

#[test]
fn each_mistake_in_a_function_is_named() {
    for (line, words) in [
        ("", &["unknown function `U`", "functions = [\"U\"]"][..]),
        ("functions = ['U']\noutputs.a = 'U(r, phi)'", &["`U` takes"]),
        ("functions = ['U']\noutputs.a = 'U()'", &["takes 1 argument"]),
        ("functions = ['U']\noutputs.a = '2*U'", &["a function, not a value"]),
        ("functions = ['U']\noutputs.a = 'U(world.x)'", &["must be a scalar"]),
        ("functions = ['U']\noutputs.a = \"r'(t)\"", &["takes no `(t)`"]),
        ("functions = ['U', 'f']\noutputs.a = \"f'(r, phi)\"", &["by which argument"]),
        ("functions = ['U']\noutputs.a = 'diff(U, 2)(r)'", &["no such argument"]),
        ("functions = ['U', 'sin']", &["built-in function"]),
        ("functions = ['U', 'k']", &["declared twice"]),
        ("functions.U = '-k/s'", &["of = \"s\""]),
        ("functions.U = { law = '-k/s' }", &["has no `of`"]),
        ("functions.U = { of = 's', law = '-k/r' }", &["coordinate `r`", "`of`"]),
        ("functions.U = { of = 's', law = \"s'\" }", &["has no rate"]),
        ("functions.U = { of = 's', law = 'U(s - 1)' }", &["depends on itself"]),
        ("functions.U = { of = ['s', 's'], law = 's' }", &["two arguments"]),
        ("functions.U = { of = 'a, b', law = 'a' }", &["more than one name"]),
        ("functions = ['U']\ndefinitions.e = { value = 'world.x', keep = true }", &["kept must be a scalar"]),
        ("functions = ['U']\ndefinitions.e = { value = 'e', keep = true }", &["e → e"]),
        ("functions = ['U']\ndefinitions.e = { keep = true }", &["has no `value`"]),
    ] {
        assert_refused("model.toml", &format!("{ORBIT}{line}"), words);
    }
}
