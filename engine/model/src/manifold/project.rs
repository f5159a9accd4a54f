//! Newton's method onto the constraints on positions, or on rates.

use nalgebra::{DMatrix, DVector};
use qddot_algebra::{Expr, Node, Symbol, Tape, Undefined, Values};

use crate::{Constraint, Equations};

/// The equations of one level, positions or rates, with the unknowns that may move to satisfy them.
pub(super) struct Surface<'a> {
    pub constraints: Vec<&'a Constraint>,
    pub unknowns: Vec<Symbol>,
    pub free: Vec<bool>,
    residuals: Tape,
    /// The entries of K that are not plainly zero, and the row and column of each.
    slopes: Tape,
    places: Vec<(usize, usize)>,
}

/// The equations at one state.
pub(super) struct Reading {
    pub residuals: DVector<f64>,
    pub jacobian: DMatrix<f64>,
    /// For each residual, the size of the terms that should cancel in it.
    pub term_sizes: DVector<f64>,
}

impl<'a> Surface<'a> {
    pub fn positions(model: &'a Equations) -> Self {
        Self::positions_of(model, |_| true)
    }

    pub fn rates(model: &'a Equations) -> Self {
        Self::rates_of(model, |_| true)
    }

    /// With only the constraints whose places `wanted` picks.
    pub fn positions_of(model: &'a Equations, wanted: impl Fn(usize) -> bool) -> Self {
        Self::new(model, model.positions(), |i| model.constraints[i].on_positions.filter(|_| wanted(i)))
    }

    pub fn rates_of(model: &'a Equations, wanted: impl Fn(usize) -> bool) -> Self {
        Self::new(model, model.rates(), |i| wanted(i).then_some(model.constraints[i].on_rates))
    }

    fn new(model: &'a Equations, unknowns: Vec<Symbol>, residual: impl Fn(usize) -> Option<Expr>) -> Self {
        let (constraints, residuals): (Vec<_>, Vec<_>) =
            model.constraints.iter().enumerate().filter_map(|(i, constraint)| Some((constraint, residual(i)?))).unzip();
        let entries = (0..constraints.len()).flat_map(|i| (0..unknowns.len()).map(move |j| (i, j)));
        let (places, slopes): (Vec<_>, Vec<_>) =
            entries.map(|(i, j)| ((i, j), constraints[i].row[j])).filter(|entry| entry.1 != Expr::ZERO).unzip();
        let [residuals, slopes] = [residuals, slopes].map(|roots| Tape::new(model.graph(), &roots));
        Self { residuals, slopes, places, free: vec![true; unknowns.len()], constraints, unknowns }
    }

    pub fn read(&self, values: &Values) -> Result<Reading, Undefined> {
        let residuals = self.residuals.evaluate(values)?.into();
        let mut jacobian = DMatrix::zeros(self.constraints.len(), self.unknowns.len());
        self.places.iter().zip(self.slopes.evaluate(values)?).for_each(|(&place, slope)| jacobian[place] = slope);
        let mut trace = self.residuals.trace_values(values).into_iter();
        let sized = self.residuals.fold(|_, node: Node<&(f64, f64)>| {
            let value = trace.next().unwrap_or_default().abs();
            let size = match node {
                Node::Neg(a) => a.1,
                Node::Add(a, b) | Node::Sub(a, b) => a.1 + b.1,
                Node::Mul(a, b) => a.1 * b.1,
                Node::Div(a, b) => a.1 / b.0,
                _ => value,
            };
            (value, size)
        });
        Ok(Reading { residuals, jacobian, term_sizes: sized.iter().map(|root| root.1).collect::<Vec<_>>().into() })
    }

    pub fn point(&self, values: &Values) -> DVector<f64> {
        values.of(&self.unknowns).into()
    }

    /// The constraint that is broken most, and by how much, if any is by more than `tolerance` of its terms' size.
    pub fn worst(&self, values: &Values, tolerance: f64) -> Result<Option<(&'a Constraint, f64)>, Undefined> {
        let (reading, size) = (self.read(values)?, self.point(values).norm());
        let excess = |i: usize| {
            let scale = reading.jacobian.row(i).norm() * size + reading.term_sizes[i];
            (reading.residuals[i].abs() > tolerance * scale).then(|| (i, reading.residuals[i].abs() / scale))
        };
        let worst = (0..self.constraints.len()).filter_map(excess).max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(worst.map(|(i, _)| (self.constraints[i], reading.residuals[i])))
    }

    /// The shortest move of the free unknowns that changes the linearized residuals by `change`.
    fn shortest_move(&self, jacobian: &DMatrix<f64>, change: &DVector<f64>) -> Option<DVector<f64>> {
        let (mut jacobian, mut change) = (jacobian.clone(), change.clone());
        for (mut row, change) in jacobian.row_iter_mut().zip(&mut change) {
            let size = row.norm().max(f64::MIN_POSITIVE);
            row.iter_mut().zip(&self.free).for_each(|(entry, &free)| *entry = if free { *entry / size } else { 0.0 });
            *change = if size > f64::MIN_POSITIVE { *change / size } else { 0.0 };
        }
        // The normal equations are much quicker, and good enough where the rows are far from dependent.
        let normal =
            (&jacobian * jacobian.transpose()).cholesky().filter(|factor| factor.l_dirty().diagonal().min() > 1e-2);
        let mut step = match normal {
            Some(factor) => jacobian.tr_mul(&factor.solve(&change)),
            None => jacobian.try_svd(true, true, f64::EPSILON, 10_000)?.solve(&change, 1e-11).ok()?,
        };
        step.iter_mut().zip(&self.free).filter(|(_, free)| !**free).for_each(|(entry, _)| *entry = 0.0);
        Some(step)
    }

    /// Moves the unknowns onto the equations, to rounding error, and says whether they got there.
    pub fn project(&self, values: &mut Values) -> bool {
        const STEPS: usize = 100;
        const HALVINGS: i32 = 30;
        if self.constraints.is_empty() {
            return true;
        }
        for _ in 0..STEPS {
            let Ok(reading) = self.read(values) else { return false };
            let Some(step) = self.shortest_move(&reading.jacobian, &-&reading.residuals) else { return false };
            let weights = DVector::from_iterator(
                self.constraints.len(),
                reading.jacobian.row_iter().map(|row| if row.norm() > 0.0 { row.norm().recip() } else { 0.0 }),
            );
            let (start, error) = (self.point(values), reading.residuals.component_mul(&weights).norm());
            let arrived = matches!(self.worst(values, 1e-14), Ok(None));
            let improved = (0..if arrived { 1 } else { HALVINGS }).any(|halvings| {
                values.assign(&self.unknowns, (&start + &step * 0.5f64.powi(halvings)).as_slice());
                let is_better = |next: Vec<f64>| DVector::from(next).component_mul(&weights).norm() < error;
                self.residuals.evaluate(values).is_ok_and(is_better) && self.slopes.evaluate(values).is_ok()
            });
            if !improved {
                values.assign(&self.unknowns, start.as_slice());
            }
            if arrived || !improved {
                break;
            }
        }
        matches!(self.worst(values, 1e-12), Ok(None))
    }

    /// As [`Surface::project`], and then along the equations to the point that is nearest the one it started from.
    pub fn project_nearest(&self, values: &mut Values) -> bool {
        const STEPS: usize = 200;
        let wanted = self.point(values);
        if !self.project(values) && !self.project_from_nearby(values, &wanted) {
            return false;
        }
        let pull = |values: &Values| {
            let (jacobian, gap) = (self.read(values).ok()?.jacobian, &wanted - self.point(values));
            Some(&gap - self.shortest_move(&jacobian, &(&jacobian * &gap))?)
        };
        let mut fraction = 1.0;
        for _ in 0..STEPS {
            let (here, distance) = (self.point(values), (self.point(values) - &wanted).norm());
            let Some(along) = pull(values).filter(|along| along.norm() > 1e-14 * (distance + here.norm())) else {
                break;
            };
            let mut trial = values.clone();
            trial.assign(&self.unknowns, (here + &along * fraction).as_slice());
            // Near the end the distance changes by less than its rounding, and the pull along the surface decides.
            let gain =
                if self.project(&mut trial) { distance - (self.point(&trial) - &wanted).norm() } else { -distance };
            let weaker = pull(&trial).is_some_and(|next| next.norm() < 0.9 * along.norm());
            if gain > 0.1 * fraction * along.norm_squared() / distance || gain > -1e-13 * distance && weaker {
                *values = trial;
            } else if fraction < 1e-6 {
                break;
            } else {
                fraction /= 2.0;
            }
        }
        true
    }

    /// Starts again from around `center`, which may be a pose where K vanishes, such as a linkage laid flat.
    fn project_from_nearby(&self, values: &mut Values, center: &DVector<f64>) -> bool {
        let mut random = fastrand::Rng::with_seed(0);
        [0.01, 0.1, 0.3, 0.3, 1.0, 1.0, 1.0, 3.0].into_iter().any(|spread| {
            for ((&unknown, &value), _) in self.unknowns.iter().zip(center).zip(&self.free).filter(|(_, free)| **free) {
                values[unknown] = value + spread * (2.0 * random.f64() - 1.0);
            }
            self.project(values)
        })
    }
}
