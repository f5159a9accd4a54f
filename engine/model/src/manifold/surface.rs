//! The constraints on the coordinates, or on their rates, as equations to project onto.

use qddot_algebra::{Expr, Symbol, Undefined, Values};

use super::Projector;
use crate::{Constraint, Equations};

pub(super) struct Surface<'a> {
    constraints: Vec<&'a Constraint>,
    pub projector: Projector,
}

impl<'a> Surface<'a> {
    pub fn positions(model: &'a Equations) -> Self {
        Self::positions_of(model, |_| true)
    }

    pub fn rates(model: &'a Equations) -> Self {
        Self::rates_of(model, |_| true)
    }

    /// With only the constraints whose indices `wanted` picks.
    pub fn positions_of(model: &'a Equations, wanted: impl Fn(usize) -> bool) -> Self {
        Self::new(model, model.positions(), |i| model.constraints[i].on_positions.filter(|_| wanted(i)))
    }

    pub fn rates_of(model: &'a Equations, wanted: impl Fn(usize) -> bool) -> Self {
        Self::new(model, model.rates(), |i| wanted(i).then_some(model.constraints[i].on_rates))
    }

    fn new(model: &'a Equations, unknowns: Vec<Symbol>, residual: impl Fn(usize) -> Option<Expr>) -> Self {
        let (constraints, residuals): (Vec<&Constraint>, Vec<_>) =
            model.constraints.iter().enumerate().filter_map(|(i, constraint)| Some((constraint, residual(i)?))).unzip();
        let equations = residuals.into_iter().zip(constraints.iter().map(|constraint| &constraint.row[..]));
        Self { projector: Projector::with_jacobian(model.graph(), equations, unknowns), constraints }
    }

    pub fn project(&self, values: &mut Values) -> bool {
        self.projector.project(values)
    }

    /// The constraint that is broken most, and by how much, if any is by more than `tolerance` of its terms' size.
    pub fn worst(&self, values: &Values, tolerance: f64) -> Result<Option<(&'a Constraint, f64)>, Undefined> {
        Ok(self.projector.worst(values, tolerance)?.map(|(i, error)| (self.constraints[i], error)))
    }
}
