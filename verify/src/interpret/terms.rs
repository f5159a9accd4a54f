//! The model's own M, C q', G, A and B, in each arrangement that a writer may choose.

use qddot_algebra::Expr;

use super::interpreter::Interpreter;
use crate::judge::Substitution;
use crate::syntax::Value;

/// The parts of M q'' + coriolis + damping + gravity + springs = B u.
pub(super) struct Terms {
    pub mass: Vec<Vec<Expr>>,
    pub coriolis: Vec<Expr>,
    pub damping: Vec<Expr>,
    pub gravity: Vec<Expr>,
    pub springs: Vec<Expr>,
    pub applied: Vec<Expr>,
    /// B.
    pub actuation: Vec<Vec<Expr>>,
}

/// The orders in which `count` coordinates may be listed, the model's first.
pub(super) fn orders(count: usize) -> Vec<Vec<usize>> {
    match count {
        2 => vec![vec![0, 1], vec![1, 0]],
        3 => [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(Vec::from).into(),
        _ => vec![(0..count).collect()],
    }
}

/// The usual orders of the state: coordinates before rates or after them, apart or in pairs.
pub(crate) fn state_orders(count: usize) -> Vec<Vec<usize>> {
    let layouts = |order: Vec<usize>| {
        let rates: Vec<_> = order.iter().map(|index| index + count).collect();
        let pairs = |a: &[usize], b: &[usize]| a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect();
        [[&order[..], &rates].concat(), [&rates[..], &order].concat(), pairs(&order, &rates), pairs(&rates, &order)]
    };
    orders(count).into_iter().flat_map(layouts).take(if count == 1 { 2 } else { usize::MAX }).collect()
}

/// The entries of `matrix` in these rows and columns.
pub(super) fn arranged(matrix: &[Vec<Expr>], rows: &[usize], columns: &[usize]) -> Value<Expr> {
    Value::matrix(
        columns.len(),
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| matrix[row][column])).collect(),
    )
}

impl Interpreter<'_, '_> {
    pub fn terms(&self) -> Terms {
        let (oracle, model, graph, inputs) =
            (&self.judge.oracle, self.syntax.model, self.syntax.graph(), self.inputs());
        let count = model.coordinates.len();
        let less = |a: &[Expr], b: &[Expr]| a.iter().zip(b).map(|(&a, &b)| graph.expr(a - b)).collect::<Vec<_>>();
        let bias = graph.at_zero(&oracle.equations[..count], &oracle.unknowns);
        let unforced = graph.at_zero(&bias, &inputs);
        let conservative = graph.at_zero(&self.judge.lagrange(model.lagrangian), &oracle.unknowns);
        let [still, conservative_still] =
            [&unforced, &conservative].map(|forces| graph.at_zero(forces, &model.rates()));
        let weight = if model.bodies.is_empty() {
            model.potential
        } else {
            graph.sum(model.bodies.iter().map(|body| body.potential))
        };
        let (coriolis, gravity, applied) = (
            less(&conservative, &conservative_still),
            graph.gradient(weight, &model.positions()),
            less(&unforced, &bias),
        );
        Terms {
            mass: oracle.jacobian()[..count].iter().map(|row| row[..count].to_vec()).collect(),
            damping: less(&less(&unforced, &still), &coriolis),
            springs: less(&still, &gravity),
            actuation: graph.jacobian(&applied, &inputs),
            coriolis,
            gravity,
            applied,
        }
    }

    /// The Jacobians of (q', q'') by (q, q') and then the inputs, at `point` with other rates at zero, or anywhere.
    pub fn state_jacobian(&self, point: Option<&Substitution>) -> Vec<Vec<Expr>> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let rates: Vec<_> =
            [model.rates(), model.accelerations()].concat().into_iter().map(|symbol| graph.symbol(symbol)).collect();
        let variables = [model.positions(), model.rates(), self.inputs()].concat();
        let rows = graph.jacobian(&self.judge.oracle.restricted(&rates, &[]), &variables);
        let values = point
            .map(|point| {
                let named: Vec<_> = point.iter().map(|&(symbol, _)| symbol).collect();
                [&point[..], &self.at_rest(&named)].concat()
            })
            .unwrap_or_default();
        rows.iter().map(|row| graph.substitute(row, &values)).collect()
    }
}
