//! Unknowns that equal formulas in themselves, as a friction's size does if it bears on the reaction that sets it.
//! They are solved for without a branch, so that generated code can hold the result.

use qddot_algebra::{Expr, Function, Graph, Symbol, solve_square};

/// How far Newton's method is taken on smooth, curved laws.
#[derive(Clone, Copy, Debug)]
pub struct Newton {
    steps: usize,
    /// With fewer than these, the result is undefined.
    digits: i32,
}

impl Newton {
    pub const FOR_FLOATS: Self = Self { steps: 6, digits: 5 };
    pub const PRECISE: Self = Self { steps: 11, digits: 60 };
}

/// How the laws depend on the unknowns.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Constant,
    Linear,
    /// Linear in pieces, as `abs` is.
    Piecewise,
    Curved,
}

pub struct FixedPoint<'a> {
    unknowns: &'a [Symbol],
    laws: Vec<Expr>,
    residuals: Vec<Expr>,
    slopes: Vec<Vec<Expr>>,
    shape: Shape,
}

impl<'a> FixedPoint<'a> {
    pub fn new(graph: &Graph, unknowns: &'a [Symbol], laws: Vec<Expr>) -> Self {
        if unknowns.iter().all(|&unknown| graph.all_vanish(&graph.derivatives(&laws, unknown))) {
            return Self { unknowns, laws, residuals: Vec::new(), slopes: Vec::new(), shape: Shape::Constant };
        }
        let residuals: Vec<_> = unknowns.iter().zip(&laws).map(|(&unknown, &law)| graph.expr(law - unknown)).collect();
        let slopes = graph.jacobian(&residuals, unknowns);
        let is_linear = !slopes.iter().flatten().any(|&slope| graph.mentions(slope, unknowns));
        let is_curved = graph.jacobian(&slopes.concat(), unknowns).concat().iter().any(|&bend| bend != Expr::ZERO);
        let shape = match (is_linear, is_curved) {
            (true, _) => Shape::Linear,
            (_, false) => Shape::Piecewise,
            (_, true) => Shape::Curved,
        };
        Self { unknowns, laws, residuals, slopes, shape }
    }

    /// The solution, if one formula holds wherever there is one. That is so for a single law such as μ |λ|.
    pub fn in_closed_form(&self, graph: &Graph) -> Option<Vec<Expr>> {
        let is_one_step = self.shape == Shape::Piecewise && self.unknowns.len() == 1;
        self.exact(graph).or_else(|| is_one_step.then(|| self.iterated(graph, 1)))
    }

    /// The solution of laws that are constant or linear, which needs no test.
    fn exact(&self, graph: &Graph) -> Option<Vec<Expr>> {
        match self.shape {
            Shape::Constant => Some(self.at(graph, &self.laws, &vec![Expr::ZERO; self.unknowns.len()])),
            Shape::Linear => Some(self.iterated(graph, 1)),
            Shape::Piecewise | Shape::Curved => None,
        }
    }

    /// The solution, which is undefined where none is found.
    pub fn tested(&self, graph: &Graph, newton: Newton) -> Vec<Expr> {
        if let Some(exact) = self.exact(graph) {
            return exact;
        }
        // A step is exact within one piece, and may land in another.
        let steps = if self.shape == Shape::Piecewise { self.unknowns.len() } else { newton.steps };
        let point = self.iterated(graph, steps);
        let size = |exprs: &[Expr]| graph.sum(exprs.iter().map(|&expr| graph.call(Function::Abs, expr)));
        let scale = graph.powi(graph.integer(10), newton.digits);
        let slack = graph.expr(size(&point) / scale - size(&self.at(graph, &self.residuals, &point)));
        // log(1) where there is slack, and log(0) where there is none. Its derivative is 0.
        let is_found = graph.call(Function::Sign, graph.expr(1 + graph.call(Function::Sign, slack)));
        point.into_iter().map(|value| graph.expr(value + graph.call(Function::Log, is_found))).collect()
    }

    /// Where Newton's method stands after `steps`, from 0.
    fn iterated(&self, graph: &Graph, steps: usize) -> Vec<Expr> {
        let names: Vec<_> = self.unknowns.iter().map(|&unknown| graph.name(unknown)).collect();
        let mut point = vec![Expr::ZERO; self.unknowns.len()];
        for _ in 0..steps {
            let rows = self.slopes.iter().map(|row| self.at(graph, row, &point)).collect();
            let (step, _) = solve_square(graph, rows, self.at(graph, &self.residuals, &point), &names);
            point.iter_mut().zip(step).for_each(|(value, step)| *value = graph.expr(*value - step));
        }
        point
    }

    fn at(&self, graph: &Graph, exprs: &[Expr], point: &[Expr]) -> Vec<Expr> {
        graph.substitute(exprs, &self.unknowns.iter().copied().zip(point.iter().copied()).collect::<Vec<_>>())
    }
}
