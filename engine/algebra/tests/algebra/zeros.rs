//! Identities and near misses, by fingerprints, by values and by the normal form.

use qddot_algebra::{Budget, Expr, Simplifier};

use crate::support::ExprBuilder;

/// Identities that every route must find.
const TRIGONOMETRIC: [&str; 9] = [
    "sin(x)^2 + cos(x)^2 - 1",
    "sin(x)*sin(x + y) + cos(x)*cos(x + y) - cos(y)",
    "2*sin(x/2)^2 - 1 + cos(x)",
    "tan(x + y)*(1 - tan(x)*tan(y)) - tan(x) - tan(y)",
    "sin(3*w*t) - 3*sin(w*t) + 4*sin(w*t)^3",
    "cos(x + pi/2) + sin(x)",
    "cos(x) + cos(x + 2*pi/3) + cos(x - 2*pi/3)",
    "(x^3 - y^3)/(x - y) - x^2 - x*y - y^2",
    "1/(1 - sin(x)) + 1/(1 + sin(x)) - 2/cos(x)^2",
];

const ALGEBRAIC: [&str; 9] = [
    "sqrt(l^2) - l",
    "sqrt(x^2) - abs(x)",
    "sqrt(g/l)*sqrt(l) - sqrt(g)",
    "sqrt(8) - 2*sqrt(2)",
    "2*cos(pi/6) - sqrt(3)",
    "x^2/sqrt(x^2 + y^2) + y^2/sqrt(x^2 + y^2) - sqrt(x^2 + y^2)",
    "cos(asin(x)) - sqrt(1 - x^2)",
    "sin(atan2(y, x))*sqrt(x^2 + y^2) - y",
    "sign(l) - 1",
];

const TRANSCENDENTAL: [&str; 6] = [
    "exp(x + y) - exp(x)*exp(y)",
    "log(x*y) - log(x) - log(y)",
    "cosh(x)^2 - sinh(x)^2 - 1",
    "max(x, y) + min(x, y) - x - y",
    "sign(exp(x)*exp(-x) - 1)",
    "acos(cos(x)^2 + sin(x)^2)",
];

const NOT_ZERO: [&str; 12] = [
    "sqrt(x^2) - x",
    "abs(x*y) - x*y",
    "sin(x + y) - sin(x) - sin(y)",
    "sin(x/2) - sqrt((1 - cos(x))/2)",
    "asin(sin(x)) - x",
    "max(0, x - 50)",
    "sqrt(2) - 1.4142135623730950488016887242",
    "sqrt(x^2 + 1/10^30) - abs(x)",
    "sqrt(x^2 + 1)/10^400",
    "pi - 3.14159265358979323846",
    "sqrt(-1 - x^2)",
    "atan(y/x) - atan2(y, x)",
];

#[test]
fn identities_vanish() {
    let builder = ExprBuilder::new();
    for text in TRIGONOMETRIC.iter().chain(&ALGEBRAIC).chain(&TRANSCENDENTAL) {
        assert!(builder.graph.all_vanish(&[builder.read(text)]), "{text}");
    }
    for text in TRIGONOMETRIC {
        assert_eq!(builder.graph.fingerprints(&[builder.read(text)], 7)[0].value, 0, "{text}");
    }
}

#[test]
fn identities_are_proved() {
    let builder = ExprBuilder::new();
    let mut simplifier = Simplifier::new(&builder.graph, Budget::default());
    for text in TRIGONOMETRIC.iter().chain(&ALGEBRAIC) {
        assert_eq!(simplifier.is_zero(builder.read(text)), Ok(true), "{text}");
    }
}

#[test]
fn near_misses_are_not_zero() {
    let builder = ExprBuilder::new();
    let mut simplifier = Simplifier::new(&builder.graph, Budget::default());
    for text in NOT_ZERO {
        assert!(!builder.graph.all_vanish(&[builder.read(text)]), "{text}");
        assert_eq!(simplifier.is_zero(builder.read(text)), Ok(false), "{text}");
    }
}

#[test]
fn typical_values_find_a_narrow_domain() {
    let builder = ExprBuilder::new();
    let identity = builder.read("sqrt(4 - 4*(x - 700)^2) - 2*sqrt(1 - (x - 700)^2)");
    builder.graph.describe(builder.symbol("x"), |info| info.typical = Some(700.0));
    assert!(builder.graph.all_vanish(&[identity]));
}

#[test]
fn a_large_graph_with_roots_is_decided() {
    let builder = ExprBuilder::new();
    let (graph, sine, cosine) = (&builder.graph, builder.read("sin(x)"), builder.read("cos(x)"));
    let turn =
        |[a, b]: [Expr; 2], _| [graph.dot(&[cosine, graph.neg(sine)], &[a, b]), graph.dot(&[sine, cosine], &[a, b])];
    let turned = (0..3500).fold([builder.read("y"), Expr::ZERO], turn);
    let length = graph.sqrt(graph.dot(&turned, &turned));
    let differences = ["abs(y)", "y"].map(|text| graph.sub(length, builder.read(text)));
    assert_eq!(graph.vanish(&differences[..1]), [true]);
    assert_eq!(graph.vanish(&differences[1..]), [false]);
}

#[test]
fn a_relation_is_used_once_assumed() {
    let builder = ExprBuilder::new();
    let mut simplifier = Simplifier::new(&builder.graph, Budget::default());
    let consequence = builder.read("(r^2 + x^2 - y^2 - z^2)^2 + 4*(x*y + r*z)^2 + 4*(x*z - r*y)^2 - 1");
    assert_eq!(simplifier.is_zero(consequence), Ok(false));
    simplifier.assume_zero(builder.read("r^2 + x^2 + y^2 + z^2 - 1")).unwrap();
    assert_eq!(simplifier.is_zero(consequence), Ok(true));
    assert_eq!(simplifier.is_zero(builder.read("r^2 + x^2 - 1")), Ok(false));
    let normalised = simplifier.tidy(builder.read("x/(r^2 + x^2 + y^2 + z^2)^3")).unwrap();
    assert_eq!(normalised.to_expr(&builder.graph), builder.read("x"));
}
