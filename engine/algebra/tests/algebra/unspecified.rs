//! Functions without a formula: their derivatives, their laws and how they read.

use fastrand::Rng;
use qddot_algebra::{Budget, Expr, Jacobian, Law, Partial, Simplifier, Symbol, SymbolInfo, Undefined};

use crate::support::ExprBuilder;

fn function(builder: &mut ExprBuilder, name: &str) -> Symbol {
    *builder.symbols.push_mut(builder.graph.declare(SymbolInfo::constant(name)))
}

fn applied(builder: &ExprBuilder, function: Symbol, arguments: &[&str]) -> Expr {
    let arguments: Vec<_> = arguments.iter().map(|text| builder.read(text)).collect();
    builder.graph.apply(Partial::plain(function, arguments.len()), &arguments)
}

#[test]
fn derivatives_agree_with_differences_and_with_the_law() {
    let mut builder = ExprBuilder::new();
    let f = function(&mut builder, "f");
    let (graph, [x, y, a, b, c]) = (&builder.graph, ["x", "y", "q1", "q2", "q3"].map(|name| builder.symbol(name)));
    let laws = [Law { function: f, arguments: vec![a, b, c], value: builder.read("sin(q1*q2)*q3^3 + q1") }];
    let mut expr = graph.mul(builder.read("y"), applied(&builder, f, &["x*y", "x", "cos(y)"]));
    let mut point = builder.point(&mut Rng::with_seed(1));
    for by in [x, y, x, x, y] {
        let slope = graph.derivative(expr, by);
        let exact = builder.value(slope, &point).unwrap();
        assert!((Jacobian::new(graph, &[expr], &[by]).at(&point)[0][0] - exact).abs() < 1e-9);
        let [above, below] = [1e-6, -2e-6].map(|step| {
            point[by] += step;
            graph.evaluate(&[expr], &point).unwrap()[0]
        });
        assert!(((above - below) / 2e-6 - exact).abs() < 1e-5 * exact.abs().max(1.0), "{exact}");
        let [before, after] = graph.with_laws(&[expr, slope], &laws)[..] else { unreachable!() };
        assert!(graph.all_vanish(&[graph.sub(graph.derivative(before, by), after)]));
        expr = slope;
    }
}

#[test]
fn nothing_is_assumed_of_a_function() {
    let mut builder = ExprBuilder::new();
    let [f, h] = ["f", "h"].map(|name| function(&mut builder, name));
    let (graph, at) = (&builder.graph, |function, argument| applied(&builder, function, &[argument]));
    let differences = [
        graph.sub(at(f, "sin(x)^2"), at(f, "1 - cos(x)^2")),
        graph.sub(at(f, "sqrt(x^2)"), at(f, "abs(x)")),
        graph.sub(at(f, "x"), at(f, "-x")),
        graph.sub(at(f, "abs(x)"), at(h, "abs(x)")),
        graph.sub(at(f, "x"), graph.sqrt(graph.powi(at(f, "x"), 2))),
    ];
    assert_eq!(graph.vanish(&differences), [true, true, false, false, false]);
    assert_eq!(graph.evaluate(&[at(f, "2")], &Default::default()), Err(Undefined::Symbol(f)));
}

#[test]
fn they_read_as_in_a_book() {
    let mut builder = ExprBuilder::new();
    let [u, f] = ["U", "f"].map(|name| function(&mut builder, name));
    let (graph, [r, x, y]) = (&builder.graph, ["r", "x", "y"].map(|name| builder.symbol(name)));
    let force = graph.derivative(applied(&builder, u, &["r"]), r);
    let slope = graph.derivative(applied(&builder, f, &["x", "y"]), x);
    let cases = [
        (graph.mul(graph.powi(force, 2), builder.read("m")), "m*U'(r)^2", "m U'(r)²", "m U'(r)^2"),
        (slope, "diff(f(x, y), x)", "∂f/∂x", r"\frac{\partial f}{\partial x}"),
        (
            graph.derivative(slope, y),
            "diff(f(x, y), x, y)",
            "∂²f/∂x∂y",
            r"\frac{\partial^{2} f}{\partial x \, \partial y}",
        ),
        (graph.substitute(&[slope], &[(x, Expr::ZERO)])[0], "diff(f, 1)(0, y)", "∂₁f(0, y)", r"\partial_{1} f(0, y)"),
    ];
    for (expr, text, unicode, latex) in cases {
        let formula = Simplifier::new(graph, Budget::default()).tidy(expr).unwrap();
        assert_eq!([formula.text(graph), formula.unicode(graph), formula.latex(graph)], [text, unicode, latex]);
    }
}
