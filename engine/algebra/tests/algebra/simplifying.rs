//! Simplifying keeps the value, and reads like a textbook.

use fastrand::Rng;
use qddot_algebra::{Budget, Formula, Node, Simplifier, Tape};

use crate::support::ExprBuilder;

#[test]
fn every_form_keeps_the_value() {
    let (mut random, mut checked) = (Rng::with_seed(3), 0);
    for _ in 0..150 {
        let builder = ExprBuilder::new();
        let (graph, mut simplifier) = (&builder.graph, Simplifier::new(&builder.graph, Budget::quick()));
        for depth in [1, 2, 2, 3, 3, 3, 4, 4] {
            let (expr, point) = (builder.random(&mut random, depth, false), builder.point(&mut random));
            let Some(expected) = builder.value(expr, &point) else { continue };
            let tidy = simplifier.tidy(expr).map(|formula| formula.to_expr(graph));
            let terms = simplifier.terms(expr).map(|terms| Formula::Sum(terms).to_expr(graph));
            for form in [tidy, terms, simplifier.factored(expr)].into_iter().flatten() {
                let found = builder.value(form, &point).unwrap_or(f64::NAN);
                let text = |expr| graph.formula(expr).map(|formula| formula.text(graph));
                let close = found == expected || (found - expected).abs() <= 1e-12 * expected.abs();
                assert!(close, "{:?} became {:?}: {expected} and {found}", text(expr), text(form));
                checked += 1;
            }
        }
    }
    assert!(checked > 2500, "{checked}");
}

const TEXTBOOK: &[(&str, &str)] = &[
    ("sin(q1)*sin(q1 + q2) + cos(q1)*cos(q1 + q2)", "cos q2"),
    ("sin(q2)*cos(q1) - cos(q2)*sin(q1)", "−sin(q1 − q2)"),
    ("sin(q1 + q2)*cos(q3) + cos(q1 + q2)*sin(q3)", "sin(q1 + q2 + q3)"),
    ("(cos(q2)*cos(q3) - sin(q2)*sin(q3))*cos(q1)*l", "l cos q1 cos(q2 + q3)"),
    ("m*cos(q2)*cos(q2 + q3) + I1*(1 - cos(q2 + q3)^2)", "m cos q2 cos(q2 + q3) + I1 sin²(q2 + q3)"),
    ("M + m - m*cos(theta)^2", "M + m sin² θ"),
    ("I1*sin(theta)^2 + I3*cos(theta)^2", "I1 sin² θ + I3 cos² θ"),
    ("2*m*sin(theta)*cos(theta)", "m sin(2 θ)"),
    ("m*sin(2*theta)/2", "½ m sin(2 θ)"),
    ("m*sin(theta)*cos(theta)", "m sin θ cos θ"),
    ("cos(theta)^2 - sin(theta)^2", "cos(2 θ)"),
    ("g*sin(theta)/cos(theta)", "g tan θ"),
    ("g*cos(theta)/sin(theta)", "g cot θ"),
    ("8*g/((9*pi - 16)*R)", "8 g/((9 π − 16) R)"),
    ("1 + tan(theta)^2", "1/cos²(θ)"),
    ("k*(r - l0)^2/2", "½ k (r − l0)²"),
    ("m*(l + a*theta)^2*theta'' + m*a*(l + a*theta)*theta'^2", "m (l + a θ)² θ'' + m a (l + a θ) θ'²"),
    ("x^2 - 2*x*y + y^2", "(x − y)²"),
    ("I3*(psi' + phi'*cos(theta))^2/2", "½ I3 (φ' cos θ + ψ')²"),
    ("k*(sqrt(x^2 + y^2) - l0)^2/2", "½ k (sqrt(x² + y²) − l0)²"),
    ("m*x'' + k*x*(sqrt(x^2 + y^2) - l0)/sqrt(x^2 + y^2)", "m x'' + k x − k l0 x/sqrt(x² + y²)"),
    ("m*r'' - m*r*theta'^2 + k/r^2", "m r'' − m r θ'² + k/r²"),
    ("x/sqrt(x^2 + y^2)^3", "x/(x² + y²)^(3/2)"),
    ("m*g*l - m*g*l*cos(theta)", "m l g (1 − cos θ)"),
    ("sqrt(l^2)*sqrt(x^2)", "l abs(x)"),
    ("sqrt(g/l)", "sqrt(g/l)"),
    ("l*sqrt(1 - (a*sin(theta)/l)^2)", "sqrt(l² − a² sin² θ)"),
    ("sin(pi/6) + cos(2*pi/3) + sin(x + 3*pi/2)", "−cos x"),
    ("cos(pi/4)", "½ sqrt(2)"),
    ("cos(theta + pi/6)", "cos(θ + π/6)"),
    ("cos(theta + pi/3)", "cos(θ + π/3)"),
    ("sin(a + w*t)", "sin(w t + a)"),
    ("-x + y", "y − x"),
    ("k*(r - 0.43)^2/2", "½ k (r − 0.43)²"),
    ("(z - R*x - k*phi')/l", "(z − k φ' − R x)/l"),
    ("(0.351*x + 1.277*y)*(0.2*x' + 0.7*y')", "(0.0351 x + 0.1277 y) (2 x' + 7 y')"),
    ("m*r'' + k*r - k*l0", "m r'' + k (r − l0)"),
    ("(g*sin(theta)/l - m*theta'^2)/(M + m*sin(theta)^2)", "(g sin θ − m l θ'²)/(l (M + m sin² θ))"),
    ("(x^2 - y^2)/(x + y)", "x − y"),
    ("m*x'^2/2 + m*y'^2/2", "½ m (x'² + y'²)"),
    ("(I1*x + m*l^2*x)/(I1^2 + 2*I1*m*l^2 + m^2*l^4)", "x/(I1 + m l²)"),
    ("m*x'' - I1*theta''/R", "m x'' − (I1/R) θ''"),
    ("(I1 - I3)*x'*y'/m + k/m", "((I1 − I3) x' y' + k)/m"),
    ("m*r'' + (1 - a)*(a + x)/sqrt(x^2 + y^2)", "m r'' + (1 − a) (a + x)/sqrt(x² + y²)"),
    ("0.35*x + 1.27*y", "0.35 x + 1.27 y"),
    ("x/(1 + 0.123*x^2)", "x/(1 + 0.123 x²)"),
];

#[test]
fn forms_are_the_textbook_ones() {
    let mut wrong = String::new();
    for (text, expected) in TEXTBOOK {
        let builder = ExprBuilder::new();
        let found = Simplifier::new(&builder.graph, Budget::default())
            .tidy(builder.read(text))
            .unwrap()
            .unicode(&builder.graph);
        if found != *expected {
            wrong += &format!("{text}: {found}, not {expected}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_order_of_building_does_not_show() {
    let texts = ["m*l^2*x'' + k*(x - y) + m*g*sin(x - y)*y'^2", "y'^2*sin(y - x)*(-g)*m - (y - x)*k + x''*l*m*l"];
    let [a, b] = texts.map(|text| {
        let builder = ExprBuilder::new();
        Simplifier::new(&builder.graph, Budget::default()).tidy(builder.read(text)).unwrap()
    });
    assert_eq!(a, b);
}

#[test]
fn code_keeps_constants_apart() {
    let builder = ExprBuilder::new();
    let expr = builder.read("m*x*l*x*x + k*x*x*a + x*x*g + y*m*x*l + I1*x");
    let factored = Simplifier::new(&builder.graph, Budget::default()).factored(expr).unwrap();
    let mut operations = 0;
    Tape::new(&builder.graph, &[factored]).trace(|_, node: Node<&bool>| match node {
        Node::Symbol(symbol) => !builder.graph.info(symbol).constant,
        _ => node.operands().any(|varies| **varies).then(|| operations += 1).is_some(),
    });
    assert_eq!(operations, 7);
}
