//! How a model's formulas are written: the order of its parameters in a product, and fractions or decimals.

use qddot_algebra::{Expr, Graph, Node, Spelling};

use crate::Mechanics;
use crate::read::draft::{Draft, InertiaDraft, VectorDraft};
use crate::read::expression::Syntax;

/// Where a URDF's number stands in a product.
pub(super) const RANK_OF_A_NUMBER: i8 = -5;

/// A physicist writes G M m, μ m g and m g l, whatever the order of declaration.
pub(super) fn rank_parameters(model: &Mechanics, graph: &Graph) {
    let is_symbol = |expr: &Expr| matches!(graph.node(*expr), Node::Symbol(_));
    let inertias = model.bodies.iter().flat_map(|body| body.inertia.into_iter().flatten().chain([body.mass]));
    let inertias = graph.symbols_in(&inertias.filter(is_symbol).collect::<Vec<_>>());
    let gravity = graph.symbols_in(&model.gravity);
    for symbol in model.parameters.iter().map(|parameter| parameter.symbol) {
        let rank = match Spelling::of(&graph.name(symbol)).stem.as_str() {
            _ if inertias.binary_search(&symbol).is_ok() => -3,
            "G" | "mu" => -4,
            "m" | "M" | "I" | "J" | "rho" => -3,
            stem if stem == "g" || gravity == [symbol] => -2,
            _ => 0,
        };
        graph.describe(symbol, |info| info.rank = rank);
    }
}

/// Whether the formulas that make up the equations hold a decimal such as 0.35. If none does, 3/40 is not 0.075.
pub(super) fn has_decimals(draft: &Draft) -> bool {
    let mut formulas: Vec<&Syntax> =
        [&draft.kinetic, &draft.potential, &draft.dissipation, &draft.lagrangian].into_iter().flatten().collect();
    formulas.extend([&draft.definitions, &draft.forces, &draft.drives].into_iter().flatten().map(|named| &named.1));
    formulas.extend(draft.constraints.iter().flat_map(|(_, left, right)| [left, right]));
    formulas.extend(draft.stops.iter().flat_map(|stop| [&stop.left, &stop.right]));
    formulas.extend(draft.frictions.iter().flat_map(|friction| [&friction.slip, &friction.force]));
    formulas.extend(draft.events.iter().flat_map(|event| event.set.iter().map(|set| &set.1).chain([&event.when])));
    formulas.extend(draft.loads.iter().map(|load| &load.vector));
    let mut vectors: Vec<_> = draft.points.iter().map(|point| &point.at).chain([&draft.gravity]).collect();
    for body in &draft.bodies {
        vectors.extend([&body.origin, &body.center]);
        formulas.extend(body.mass.iter().chain(&body.rotation));
        match &body.inertia {
            Some(InertiaDraft::OneValue(value)) => formulas.push(value),
            Some(InertiaDraft::Entries(entries, _)) => formulas.extend(entries.iter().map(|entry| &entry.2)),
            None => {}
        }
    }
    for vector in vectors.into_iter().flatten() {
        match vector {
            VectorDraft::Expression(whole) => formulas.push(whole),
            VectorDraft::Components(components, _) => formulas.extend(components),
        }
    }
    formulas.into_iter().any(Syntax::has_decimal)
}
