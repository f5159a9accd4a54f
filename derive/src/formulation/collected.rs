//! The collected normal form of a small mechanism's equations, kept entry by entry wherever it is cheaper.

use qddot_algebra::{Budget, Expr, Simplifier, SymbolInfo};
use rustc_hash::FxHashMap;

use super::angles::with_fewer_angles;
use super::cost::Meter;
use super::mechanism::Mechanism;
use super::sweep::Sweep;

const MOST_TERMS: usize = 400;
const MOST_WORK: usize = 20_000;

/// `finish` of the sweep's equations, with those entries collected that make it cheaper; `None` if none does.
pub(super) fn collected(
    mechanism: &Mechanism,
    sweep: &Sweep,
    finish: impl Fn(Sweep) -> Vec<Expr>,
) -> Option<(usize, Vec<Expr>)> {
    let (graph, places) = (mechanism.graph, sweep.matrix.lower().collect::<Vec<_>>());
    let plain: Vec<_> = places.iter().map(|place| place.2).chain(sweep.sides.iter().copied()).collect();
    let forms = [plain.clone(), factored(mechanism, &plain)];
    let mut meter = Meter::new(graph);
    let mut attempt = |chosen: Vec<bool>| {
        let (mut sweep, mut entries) =
            (sweep.clone(), chosen.iter().enumerate().map(|(i, &new)| forms[usize::from(new)][i]));
        places.iter().zip(&mut entries).for_each(|(&(row, column, _), entry)| sweep.matrix.set(row, column, entry));
        sweep.sides = entries.collect();
        let results = with_fewer_angles(graph, &finish(sweep));
        (meter.cost(&results), chosen, results)
    };
    let starts = [0, places.len(), plain.len()].map(|count| attempt((0..plain.len()).map(|i| i < count).collect()));
    let mut best = starts.into_iter().min_by_key(|start| start.0)?;
    for entry in (0..plain.len()).filter(|&entry| forms[0][entry] != forms[1][entry]) {
        let mut chosen = best.1.clone();
        chosen[entry] ^= true;
        best = std::cmp::min_by_key(best, attempt(chosen), |trial| trial.0);
    }
    best.1.contains(&true).then_some((best.0, best.2))
}

/// Each entry in normal form, or as it is if that is past the budget.
fn factored(mechanism: &Mechanism, entries: &[Expr]) -> Vec<Expr> {
    let graph = mechanism.graph;
    // A URDF link's numbers are long formulas in which nothing cancels, so symbols stand in for them.
    let mut stand_ins = FxHashMap::default();
    for link in mechanism.links.iter().filter(|_| !mechanism.model.constants.is_empty()) {
        let constants =
            link.offset.into_iter().chain(link.mass.entries()).map(|expr| (expr, SymbolInfo::constant("k")));
        for (expr, info) in constants.chain([(link.position, SymbolInfo::variable("q"))]) {
            let expr = graph.split_sign(expr).1;
            if graph.node(expr).operands().next().is_some() {
                stand_ins.entry(expr).or_insert_with(|| graph.declare(info));
            }
        }
    }
    let entries = graph.rewrite(entries, |expr| stand_ins.get(&expr).map(|&symbol| graph.symbol(symbol)));
    let mut simplifier = Simplifier::new(graph, Budget::quick().with_terms(MOST_TERMS).with_work(MOST_WORK));
    let forms: Vec<_> = entries.into_iter().map(|entry| simplifier.factored(entry).unwrap_or(entry)).collect();
    graph.substitute(&forms, &stand_ins.into_iter().map(|(expr, symbol)| (symbol, expr)).collect::<Vec<_>>())
}
