//! Newton's method onto the constraints on positions, or on rates.

use nalgebra::{DMatrix, DVector};
use qddot_algebra::{Node, Symbol, Tape, Undefined, Values};

use crate::{Constraint, Model};

/// The equations of one level, positions or rates, with the unknowns that may move to satisfy them.
pub(super) struct Surface<'a> {
    pub constraints: Vec<&'a Constraint>,
    pub unknowns: Vec<Symbol>,
    pub free: Vec<bool>,
    /// The residuals, and then K by rows.
    tape: Tape,
}

/// The equations at one state.
pub(super) struct Reading {
    pub residuals: DVector<f64>,
    pub jacobian: DMatrix<f64>,
    /// For each residual, the size of the terms that should cancel in it.
    pub term_sizes: DVector<f64>,
}

impl<'a> Surface<'a> {
    pub fn positions(model: &'a Model) -> Self {
        Self::new(model, model.positions(), |constraint| constraint.on_positions)
    }

    pub fn rates(model: &'a Model) -> Self {
        Self::new(model, model.rates(), |constraint| Some(constraint.on_rates))
    }

    fn new(model: &'a Model, unknowns: Vec<Symbol>, residual: fn(&Constraint) -> Option<qddot_algebra::Expr>) -> Self {
        let constraints: Vec<_> =
            model.constraints.iter().filter(|constraint| residual(constraint).is_some()).collect();
        let rows = constraints.iter().flat_map(|constraint| constraint.row.iter().copied());
        let roots: Vec<_> = constraints.iter().filter_map(|constraint| residual(constraint)).chain(rows).collect();
        Self { tape: Tape::new(model.graph(), &roots), free: vec![true; unknowns.len()], constraints, unknowns }
    }

    pub fn read(&self, values: &Values) -> Result<Reading, Undefined> {
        let (count, numbers, trace) =
            (self.constraints.len(), self.tape.evaluate(values)?, self.tape.trace_values(values));
        let mut value = trace.iter().map(|value| value.abs());
        let sizes = self.tape.fold(|_, sizes: Node<&f64>| match (sizes, value.next().unwrap_or_default()) {
            (Node::Neg(a), _) => *a,
            (Node::Add(a, b) | Node::Sub(a, b), _) => a + b,
            (Node::Mul(a, b), _) => a * b,
            (_, value) => value,
        });
        Ok(Reading {
            residuals: DVector::from_row_slice(&numbers[..count]),
            jacobian: DMatrix::from_row_slice(count, self.unknowns.len(), &numbers[count..]),
            term_sizes: DVector::from_row_slice(&sizes[..count]),
        })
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
                self.read(values).is_ok_and(|next| next.residuals.component_mul(&weights).norm() < error)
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
