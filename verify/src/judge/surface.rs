//! The constraints on the coordinates, or on the rates, as a surface to walk on.
//!
//! A walk reaches negative coordinates without leaving the branch on which a linkage was assembled.

use qddot_algebra::{Expr, Graph, Precise, Symbol, Tape, Values};
use qddot_model::Projector;

use super::linear::norm;

pub(super) struct Surface {
    unknowns: Vec<Symbol>,
    /// Those of `unknowns` that some equation holds.
    bound: Vec<Symbol>,
    equations: Tape,
    projector: Projector,
}

impl Surface {
    pub fn new(graph: &Graph, equations: &[Expr], unknowns: Vec<Symbol>) -> Self {
        let (projector, equations) = (Projector::new(graph, equations, unknowns.clone()), Tape::new(graph, equations));
        let bound = equations.symbols().into_iter().filter(|symbol| unknowns.contains(symbol)).collect();
        Self { unknowns, bound, equations, projector }
    }

    pub fn moves(&self, symbol: Symbol) -> bool {
        self.bound.contains(&symbol)
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        self.equations.symbols()
    }

    /// Moves `values` onto the surface, and says how far if it got there.
    pub fn project(&self, values: &mut Values) -> Option<f64> {
        let before = values.of(&self.unknowns);
        let moves = self.projector.project(values).then(|| values.of(&self.unknowns))?;
        Some(norm(&moves.iter().zip(before).map(|(after, before)| after - before).collect::<Vec<_>>()))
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
            let wanted: Vec<_> = self.unknowns.iter().map(|&unknown| target[unknown] - values[unknown]).collect();
            let Some(along) = self.projector.step(values, &vec![0.0; self.equations.roots().len()], &wanted) else {
                return;
            };
            let (mut trial, length) = (values.clone(), norm(&along));
            if length < 1e-3 {
                return;
            }
            stride = stride.min(length);
            self.unknowns.iter().zip(&along).for_each(|(&unknown, entry)| trial[unknown] += entry * stride / length);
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
                Some(index) => point[index].clone(),
                None => precise(symbol).unwrap_or_else(Precise::zero),
            };
            let errors: Option<Vec<_>> =
                self.equations.evaluate_precisely(value).into_iter().map(|error| Some(error?.to_f64())).collect();
            let step = self.projector.step(estimate, &errors?, &vec![0.0; point.len()])?;
            for (entry, &step) in point.iter_mut().zip(&step) {
                *entry = &*entry + &Precise::from_f64(step)?;
            }
            Some(norm(&step) <= 1e-60)
        };
        let converged = (0..10).map_while(|_| improve()).any(|done| done);
        self.unknowns.iter().zip(point).map(|(&unknown, value)| (unknown, converged.then_some(value))).collect()
    }
}
