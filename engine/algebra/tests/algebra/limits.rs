//! Expressions that would swell are refused or left whole, within a budget that takes milliseconds.

use qddot_algebra::{Budget, Expr, OverBudget, Simplifier};

use crate::support::ExprBuilder;

fn tidy(builder: &ExprBuilder, expr: Expr) -> Result<String, OverBudget> {
    Simplifier::new(&builder.graph, Budget::quick()).tidy(expr).map(|formula| formula.unicode(&builder.graph))
}

#[test]
fn high_powers_and_multiples_stay_whole() {
    let builder = ExprBuilder::new();
    assert_eq!(tidy(&builder, builder.read("(x + y + z + r)^500")).unwrap(), "(x + y + z + r)⁵⁰⁰");
    assert_eq!(tidy(&builder, builder.read("cos(64*x)")).unwrap(), "cos(64 x)");
    assert_eq!(tidy(&builder, builder.read("sin(x)^300")).unwrap(), "sin³⁰⁰ x");
    assert_eq!(tidy(&builder, builder.read("cos((x + 2)^8)")).unwrap(), "cos((2 + x)⁸)");
}

#[test]
fn doubling_is_refused() {
    let builder = ExprBuilder::new();
    let (graph, x) = (&builder.graph, builder.read("x"));
    let steps: [&dyn Fn(Expr) -> Expr; 6] = [
        &|d| graph.add(graph.mul(d, d), x),
        &|d| graph.add(graph.sin(d), graph.cos(d)),
        &|d| graph.mul(d, graph.mul(d, x)),
        &|d| graph.add(d, graph.div(Expr::ONE, d)),
        &|d| graph.add(d, graph.sqrt(d)),
        &|d| graph.mul(graph.mul(graph.integer(3), graph.div(d, x)), d),
    ];
    for step in steps {
        assert!(tidy(&builder, (0..40).fold(x, |d, _| step(d))).is_err());
    }
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let builder = ExprBuilder::new();
    let (graph, x, y) = (&builder.graph, builder.read("x"), builder.read("y"));
    assert_eq!(tidy(&builder, (0..50_000).fold(x, |inner, _| graph.sin(inner))), Err(OverBudget::Depth));
    let long = (0..10_000).fold(x, |sum, k| graph.add(sum, if k % 2 == 0 { y } else { x }));
    assert_eq!(tidy(&builder, long).unwrap(), "5001 x + 5000 y");
}

#[test]
fn a_refusal_spoils_no_later_call() {
    let builder = ExprBuilder::new();
    let mut simplifier = Simplifier::new(&builder.graph, Budget::quick());
    assert_eq!(simplifier.tidy(builder.read("(x + y + z + r + t + l)^12")), Err(OverBudget::Terms));
    assert_eq!(simplifier.is_zero(builder.read("x + y + z + r + t + l - (l + t + r + z + y + x)")), Ok(true));
}
