//! Factoring undoes multiplying out.

use qddot_algebra::{Budget, Expr, Factorizer, Graph, SymbolInfo};

fn symbols<const N: usize>(graph: &Graph) -> [Expr; N] {
    std::array::from_fn(|i| graph.symbol(graph.declare(SymbolInfo::constant(&format!("x{i}")))))
}

#[test]
fn random_products_split_again() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let graph = Graph::new();
        let variables: [Expr; 4] = symbols(&graph);
        let count = random.usize(2..4);
        let factor = |i: usize| {
            let terms = (0..3).map(|_| {
                let powers = variables.map(|x| graph.powi(x, random.i32(0..2)));
                graph.expr(graph.integer(random.i64(1..9) * [1, -1][random.usize(..2)]) * graph.product(powers))
            });
            let rest = graph.sum(terms.collect::<Vec<_>>());
            graph.expr(variables[0].powi(2) * variables[1].powi(2) + rest + graph.integer(30 + i as i64))
        };
        let product = graph.product((0..count).map(factor).collect::<Vec<_>>());
        let terms = Factorizer::new(&graph, Budget::default()).terms(product).unwrap();
        let expanded = graph.sum(terms.iter().map(|term| term.to_expr(&graph)));
        let factors = Factorizer::new(&graph, Budget::default()).factor(expanded).unwrap();
        assert!(graph.all_vanish(&[graph.expr(factors.to_expr(&graph) - product)]));
        assert!(factors.powers.iter().map(|power| power.1).sum::<i32>() >= count as i32);
    }
}

#[test]
fn quotients_roots_and_sines_cancel() {
    let graph = Graph::new();
    let [a, b] = symbols(&graph);
    let mut factorizer = Factorizer::new(&graph, Budget::default());
    let mut count = |expr| factorizer.factor(expr).unwrap().powers.iter().map(|power| power.1).collect::<Vec<_>>();
    assert_eq!(count(graph.expr((a.powi(2) - b.powi(2)) / (a.powi(2) + 2 * a * b + b.powi(2)) * (a + b))), [1]);
    assert_eq!(count(graph.expr(a.powi(4) + b.powi(4))), [1]);
    assert_eq!(
        count(graph.expr(a.powi(2) - 2 * a * b * b.sin().powi(2) - 2 * a * b * b.cos().powi(2) + b.powi(2))),
        [2]
    );

    let quotient = graph.expr(1 / (1 + graph.integer(2).sqrt()));
    let rational = factorizer.rationalize(quotient).unwrap();
    assert!(rational.powers.iter().all(|power| power.1 > 0));
    assert!(graph.all_vanish(&[graph.expr(rational.to_expr(&graph) - quotient)]));
}

#[test]
fn a_swelling_product_runs_out_of_budget() {
    let graph = Graph::new();
    let sum = graph.sum(symbols::<12>(&graph));
    assert_eq!(Factorizer::new(&graph, Budget::quick()).factor(graph.expr(sum.powi(40) + 1)), None);
}
