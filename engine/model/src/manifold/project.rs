//! Projection onto constraints, by Newton's method with the shortest steps.

use nalgebra::{DMatrix, DVector};
use qddot_algebra::{Expr, Graph, Node, Symbol, Tape, Undefined, Values};

/// Equations, with the unknowns that may move to satisfy them.
#[derive(Clone, Debug)]
pub struct Projector {
    pub(super) unknowns: Vec<Symbol>,
    /// Whether each unknown may move.
    pub(super) free: Vec<bool>,
    residuals: Tape,
    /// The Jacobian's entries that are not plainly zero, and the row and column of each.
    entries: Tape,
    indices: Vec<(usize, usize)>,
}

/// The equations at one state.
struct Linearized {
    residuals: DVector<f64>,
    jacobian: DMatrix<f64>,
    /// For each residual, the size of the terms that should cancel in it.
    term_sizes: DVector<f64>,
}

impl Projector {
    /// For `equations` = 0.
    pub fn new(graph: &Graph, equations: &[Expr], unknowns: Vec<Symbol>) -> Self {
        let rows: Vec<_> = equations.iter().map(|&equation| graph.gradient(equation, &unknowns)).collect();
        Self::with_jacobian(graph, equations.iter().copied().zip(rows.iter().map(Vec::as_slice)), unknowns)
    }

    /// For equations that come with their rows of the Jacobian.
    pub(super) fn with_jacobian<'a>(
        graph: &Graph,
        equations: impl Iterator<Item = (Expr, &'a [Expr])>,
        unknowns: Vec<Symbol>,
    ) -> Self {
        let (residuals, rows): (Vec<_>, Vec<_>) = equations.unzip();
        let all = (0..rows.len()).flat_map(|i| (0..unknowns.len()).map(move |j| (i, j)));
        let (indices, entries): (Vec<_>, Vec<_>) =
            all.map(|(i, j)| ((i, j), rows[i][j])).filter(|entry| entry.1 != Expr::ZERO).unzip();
        let [residuals, entries] = [residuals, entries].map(|roots| Tape::new(graph, &roots));
        Self { residuals, entries, indices, free: vec![true; unknowns.len()], unknowns }
    }

    fn len(&self) -> usize {
        self.residuals.roots().len()
    }

    fn linearize(&self, values: &Values) -> Result<Linearized, Undefined> {
        let residuals = self.residuals.evaluate(values)?.into();
        let mut jacobian = DMatrix::zeros(self.len(), self.unknowns.len());
        self.indices.iter().zip(self.entries.evaluate(values)?).for_each(|(&index, entry)| jacobian[index] = entry);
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
        Ok(Linearized { residuals, jacobian, term_sizes: sized.iter().map(|root| root.1).collect::<Vec<_>>().into() })
    }

    pub(super) fn point(&self, values: &Values) -> DVector<f64> {
        values.of(&self.unknowns).into()
    }

    /// The equation that is broken most, and by how much, if any is by more than `tolerance` of its terms' size.
    pub(super) fn worst(&self, values: &Values, tolerance: f64) -> Result<Option<(usize, f64)>, Undefined> {
        let (linearized, size) = (self.linearize(values)?, self.point(values).norm());
        let excess = |i: usize| {
            let scale = linearized.jacobian.row(i).norm() * size + linearized.term_sizes[i];
            // A scale that has overflowed would excuse any error.
            let scale = if scale.is_finite() { scale } else { linearized.term_sizes[i].min(f64::MAX) };
            (linearized.residuals[i].abs() > tolerance * scale).then(|| (i, linearized.residuals[i].abs() / scale))
        };
        let worst = (0..self.len()).filter_map(excess).max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(worst.map(|(i, _)| (i, linearized.residuals[i])))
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

    /// The move nearest to `wanted` that, to first order, takes `errors` off the equations.
    pub fn step(&self, values: &Values, errors: &[f64], wanted: &[f64]) -> Option<Vec<f64>> {
        let (jacobian, wanted) = (self.linearize(values).ok()?.jacobian, DVector::from_column_slice(wanted));
        if self.len() == 0 {
            return Some(wanted.data.into());
        }
        let excess = self.shortest_move(&jacobian, &(&jacobian * &wanted + DVector::from_column_slice(errors)))?;
        Some((wanted - excess).data.into())
    }

    /// Moves the unknowns onto the equations, to rounding error, and says whether they got there.
    pub fn project(&self, values: &mut Values) -> bool {
        const STEPS: usize = 100;
        const HALVINGS: i32 = 30;
        if self.len() == 0 {
            return true;
        }
        for _ in 0..STEPS {
            let Ok(linearized) = self.linearize(values) else { return false };
            let Some(step) = self.shortest_move(&linearized.jacobian, &-&linearized.residuals) else { return false };
            let weights = DVector::from_iterator(
                self.len(),
                linearized.jacobian.row_iter().map(|row| if row.norm() > 0.0 { row.norm().recip() } else { 0.0 }),
            );
            let (start, error) = (self.point(values), linearized.residuals.component_mul(&weights).norm());
            let arrived = matches!(self.worst(values, 1e-14), Ok(None));
            let improved = (0..if arrived { 1 } else { HALVINGS }).any(|halvings| {
                values.assign(&self.unknowns, (&start + &step * 0.5f64.powi(halvings)).as_slice());
                let is_better = |next: Vec<f64>| DVector::from(next).component_mul(&weights).norm() < error;
                self.residuals.evaluate(values).is_ok_and(is_better) && self.entries.evaluate(values).is_ok()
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

    /// As [`Projector::project`], and then along the equations to the point that is nearest the one it started from.
    pub(super) fn project_nearest(&self, values: &mut Values) -> bool {
        const STEPS: usize = 200;
        let wanted = self.point(values);
        if !self.project(values) && !self.project_from_nearby(values, &wanted) {
            return false;
        }
        let pull = |values: &Values| {
            let gap = &wanted - self.point(values);
            self.step(values, &vec![0.0; self.len()], gap.as_slice()).map(DVector::from)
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
