//! Derivatives against differences, and forward against reverse.

use fastrand::Rng;
use qddot_algebra::Function;

use crate::support::ExprBuilder;

#[test]
fn derivatives_match_central_differences() {
    let (builder, mut random, mut checked) = (ExprBuilder::new(), Rng::with_seed(1), 0);
    let x = builder.symbol("x");
    let step = builder.read("1/10^25");
    let every_function = Function::NAMED.map(|(name, _)| builder.read(&format!("{name}(x^2/4)")));
    let binary = ["atan2(x, y*x + 1)", "min(x, x^2)", "max(x, x^2)", "l^x", "(x^2)^y"].map(|text| builder.read(text));
    let drawn: Vec<_> = (0..150).map(|_| builder.random(&mut random, 3, true)).collect();
    for expr in every_function.into_iter().chain(binary).chain(drawn) {
        let (graph, point) = (&builder.graph, builder.point(&mut random));
        let at = |offset| graph.substitute(&[expr], &[(x, graph.add(graph.symbol(x), offset))])[0];
        let difference = graph.div(graph.sub(at(step), at(graph.neg(step))), graph.add(step, step));
        let Some(expected) = builder.value(difference, &point) else { continue };
        let found = builder.value(graph.derivative(expr, x), &point).unwrap();
        assert!((found - expected).abs() <= 1e-12 * (1.0 + expected.abs()), "{:?}", graph.formula(expr));
        checked += 1;
    }
    assert!(checked > 150);
}

#[test]
fn reverse_mode_matches_forward_mode() {
    let (builder, mut random) = (ExprBuilder::new(), Rng::with_seed(2));
    let (graph, symbols) = (&builder.graph, ["x", "y", "x'", "l"].map(|name| builder.symbol(name)));
    for _ in 0..200 {
        let expr = builder.random(&mut random, 4, true);
        let pairs = graph.gradient(expr, &symbols).into_iter().zip(symbols);
        let differences: Vec<_> = pairs.map(|(reverse, x)| graph.sub(reverse, graph.derivative(expr, x))).collect();
        let defined = builder.value(expr, &builder.point(&mut random)).is_some();
        assert!(!defined || graph.all_vanish(&differences), "{:?}", graph.formula(expr));
    }
}
