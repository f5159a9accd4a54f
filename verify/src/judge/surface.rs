//! The constraints on the coordinates, or on the rates, as a surface to walk on.
//!
//! A walk reaches negative coordinates without leaving the branch on which a linkage was assembled.

use qddot_algebra::{Expr, Graph, Precise, Symbol, Tape, Values};

use super::linear::{Planes, norm};

pub(super) struct Surface {
    unknowns: Vec<Symbol>,
    /// Those of `unknowns` that some equation holds.
    bound: Vec<Symbol>,
    equations: Tape,
    jacobian: Tape,
}

impl Surface {
    pub fn new(graph: &Graph, equations: &[Expr], unknowns: Vec<Symbol>) -> Self {
        let (jacobian, equations) =
            (Tape::new(graph, &graph.jacobian(equations, &unknowns).concat()), Tape::new(graph, equations));
        let bound = equations.symbols().into_iter().filter(|symbol| unknowns.contains(symbol)).collect();
        Self { unknowns, bound, equations, jacobian }
    }

    pub fn moves(&self, symbol: Symbol) -> bool {
        self.bound.contains(&symbol)
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        self.equations.symbols()
    }

    /// The move nearest to `wanted` that changes the equations by −`errors`. `None` where they lose rank.
    fn step(&self, values: &Values, errors: &[f64], wanted: Vec<f64>) -> Option<Vec<f64>> {
        let (jacobian, mut planes) = (self.jacobian.evaluate(values).ok()?, Planes::default());
        let regular =
            jacobian.chunks(self.unknowns.len()).zip(errors).all(|(row, error)| planes.add(row.to_vec(), -error));
        regular.then(|| planes.nearest(wanted))
    }

    fn shift(&self, values: &mut Values, step: &[f64]) {
        self.unknowns.iter().zip(step).for_each(|(&unknown, step)| values[unknown] += step);
    }

    /// Newton's method. Says how far it moved, if it converged.
    pub fn project(&self, values: &mut Values) -> Option<f64> {
        let mut moved = 0.0;
        for _ in 0..12 {
            let step = self.step(values, &self.equations.evaluate(values).ok()?, vec![0.0; self.unknowns.len()])?;
            self.shift(values, &step);
            moved += norm(&step);
            if norm(&step) <= 1e-13 * norm(&values.of(&self.unknowns)) {
                return Some(moved);
            }
        }
        None
    }

    /// From `values`, which are on the surface, along it towards `target`.
    pub fn walk(&self, values: &mut Values, target: &Values) {
        const LONGEST_STRIDE: f64 = 0.5;
        self.unknowns
            .iter()
            .filter(|&&unknown| !self.moves(unknown))
            .for_each(|&unknown| values[unknown] = target[unknown]);
        let mut stride = LONGEST_STRIDE;
        for _ in 0..40 {
            let wanted = self.unknowns.iter().map(|&unknown| target[unknown] - values[unknown]).collect();
            let Some(along) = self.step(values, &vec![0.0; self.equations.roots().len()], wanted) else { return };
            let (mut trial, length) = (values.clone(), norm(&along));
            if length < 1e-3 {
                return;
            }
            stride = stride.min(length);
            self.shift(&mut trial, &along.iter().map(|entry| entry * stride / length).collect::<Vec<_>>());
            if self.project(&mut trial).is_some_and(|moved| moved < 0.3 * stride) {
                (*values, stride) = (trial, LONGEST_STRIDE.min(1.5 * stride));
            } else {
                stride /= 2.0;
            }
        }
    }

    /// The unknowns on the surface in high precision. Each step, taken in `f64`, gains a dozen digits.
    pub fn refine(
        &self,
        estimate: &Values,
        precise: impl Fn(Symbol) -> Option<Precise>,
    ) -> Vec<(Symbol, Option<Precise>)> {
        let mut point: Vec<_> =
            self.unknowns.iter().map(|&unknown| precise(unknown).unwrap_or_else(Precise::zero)).collect();
        let mut improve = || {
            let value = |symbol| match self.unknowns.iter().position(|&unknown| unknown == symbol) {
                Some(place) => point[place].clone(),
                None => precise(symbol).unwrap_or_else(Precise::zero),
            };
            let errors: Option<Vec<_>> =
                self.equations.evaluate_precisely(value).into_iter().map(|error| Some(error?.to_f64())).collect();
            let step = self.step(estimate, &errors?, vec![0.0; point.len()])?;
            for (entry, &step) in point.iter_mut().zip(&step) {
                *entry = &*entry + &Precise::from_f64(step)?;
            }
            Some(norm(&step) <= 1e-60)
        };
        let converged = (0..10).map_while(|_| improve()).any(|done| done);
        self.unknowns.iter().zip(point).map(|(&unknown, value)| (unknown, converged.then_some(value))).collect()
    }
}
