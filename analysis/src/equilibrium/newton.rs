//! Gauss–Newton for conditions that may be too few, too many or singular at the first guess.

use nalgebra::{DMatrix, DVector, Dyn, FullPivLU};
use qddot_algebra::{Expr, Jacobian, Symbol, Tape, Values};
use qddot_model::Equations;

pub struct GaussNewton<'a> {
    pub model: &'a Equations,
    pub conditions: &'a [Expr],
    /// The unknowns, and then the other coordinates, whose rounding limits how well a condition can hold.
    pub variables: Vec<Symbol>,
    pub unknowns: usize,
    /// How many of the last unknowns are multipliers.
    pub multipliers: usize,
    pub residuals: Tape,
    jacobian: Jacobian<'a>,
    /// The terms of each condition.
    pub terms: Tape,
    term_counts: Vec<usize>,
}

/// The conditions at one point.
pub struct Iterate {
    pub residuals: DVector<f64>,
    jacobian: DMatrix<f64>,
    /// What each residual is small or large beside.
    scales: DVector<f64>,
    /// A change in each variable that counts: 1, unless the variable is huge.
    units: Vec<f64>,
}

impl Iterate {
    pub fn worst(&self) -> (usize, f64) {
        let errors = self.residuals.zip_map(&self.scales, |residual, scale| residual.abs() / scale);
        (errors.iamax(), errors.amax())
    }
}

pub const TOLERANCE: f64 = 1e-10;
const RANK_TOLERANCE: f64 = 1e-11;

impl<'a> GaussNewton<'a> {
    pub fn new(model: &'a Equations, conditions: &'a [Expr], unknowns: &[Symbol], multipliers: usize) -> Self {
        let graph = model.graph();
        let variables: Vec<_> =
            unknowns.iter().copied().chain(model.positions().into_iter().filter(|q| !unknowns.contains(q))).collect();
        let terms: Vec<_> = conditions.iter().map(|&condition| graph.linear_terms(condition)).collect();
        let sizes =
            terms.iter().flatten().map(|(coefficient, term)| graph.expr(graph.number(coefficient.clone()) * *term));
        let term_counts = terms.iter().map(Vec::len).collect();
        let (residuals, terms) = (Tape::new(graph, conditions), Tape::new(graph, &sizes.collect::<Vec<_>>()));
        let (jacobian, unknowns) = (Jacobian::new(graph, conditions, &variables), unknowns.len());
        Self { model, conditions, variables, unknowns, multipliers, residuals, jacobian, terms, term_counts }
    }

    fn is_coordinate(&self, symbol: Symbol) -> bool {
        self.model.coordinates.iter().any(|coordinate| coordinate.symbol == symbol)
    }

    pub fn linearize(&self, values: &Values) -> Option<Iterate> {
        let residuals = self.residuals.evaluate(values).ok()?.into();
        let entries =
            Some(self.jacobian.at(values).concat()).filter(|all| all.iter().all(|entry| entry.is_finite()))?;
        let derivatives = DMatrix::from_row_slice(self.conditions.len(), self.variables.len(), &entries);
        let reach = |&symbol: &Symbol| values[symbol].abs() + if self.is_coordinate(symbol) { 1e-4 } else { 0.0 };
        let mut scales =
            derivatives.abs() * DVector::from_iterator(derivatives.ncols(), self.variables.iter().map(reach));
        let mut terms = self.terms.evaluate(values).ok()?.into_iter().map(f64::abs);
        for (scale, &count) in scales.iter_mut().zip(&self.term_counts) {
            *scale = (*scale + terms.by_ref().take(count).sum::<f64>()).max(f64::MIN_POSITIVE);
        }
        let units = values.of(&self.variables).iter().map(|value| (1e-6 * value.abs()).max(1.0)).collect();
        Some(Iterate { units, residuals, jacobian: derivatives.columns(0, self.unknowns).into(), scales })
    }

    /// The Jacobian's last columns with units taken out, and the weights of its rows and of those columns.
    fn scaled(&self, iterate: &Iterate, first: usize) -> (DMatrix<f64>, DVector<f64>, DVector<f64>) {
        let inverse = |size: f64| if size > 1e-300 { size.recip() } else { 1.0 };
        let mut jacobian = iterate.jacobian.columns(first, self.unknowns - first).into_owned();
        let coordinates: Vec<_> = (0..self.unknowns).filter(|&j| self.is_coordinate(self.variables[j])).collect();
        let by_coordinates = |i: usize| coordinates.iter().map(|&j| iterate.jacobian[(i, j)].abs()).sum::<f64>();
        let rows = DVector::from_fn(jacobian.nrows(), |i, _| inverse(iterate.scales[i] + by_coordinates(i)));
        jacobian.column_iter_mut().for_each(|mut column| column.component_mul_assign(&rows));
        // Coordinates keep their own scale, or one on which nothing depends would be moved by rounding error.
        let weight = |j: usize| {
            if self.is_coordinate(self.variables[first + j]) {
                iterate.units[first + j]
            } else {
                inverse(jacobian.column(j).amax())
            }
        };
        let columns = DVector::from_fn(jacobian.ncols(), |j, _| weight(j));
        jacobian.column_iter_mut().zip(&columns).for_each(|(mut column, &weight)| column *= weight);
        (jacobian, rows, columns)
    }

    /// One step in the unknowns from `first` on, if any makes the conditions hold better than in `iterate`.
    pub fn improve(&self, values: &mut Values, iterate: &Iterate, first: usize) -> Option<Iterate> {
        let unknowns = Some(&self.variables[first..self.unknowns]).filter(|unknowns| !unknowns.is_empty())?;
        let (jacobian, rows, columns) = self.scaled(iterate, first);
        let error = iterate.residuals.component_mul(&rows);
        let step = match well_conditioned(&jacobian) {
            Some(factors) => factors.solve(&-&error)?,
            None => jacobian.try_svd(true, true, f64::EPSILON, 10_000)?.solve(&-&error, RANK_TOLERANCE).ok()?,
        };
        let step = step.component_mul(&columns);
        // A longer step in an angle could leap over the equilibrium that the guess was meant for.
        let strides = unknowns.iter().zip(&step).filter(|(symbol, _)| self.is_coordinate(**symbol));
        let longest =
            strides.map(|(&symbol, step)| step.abs() / (0.5 + 0.2 * values[symbol].abs())).fold(1.0, f64::max);
        let start = DVector::from(values.of(unknowns));
        let found = (0..30).find_map(|halvings| {
            values.assign(unknowns, (&start + &step * (0.5f64.powi(halvings) / longest)).as_slice());
            let next = DVector::from(self.residuals.evaluate(values).ok()?);
            (next.component_mul(&rows).norm() < error.norm()).then(|| self.linearize(values))?
        });
        if found.is_none() {
            values.assign(unknowns, start.as_slice());
        }
        found
    }

    pub fn descend(&self, values: &mut Values) -> Option<Iterate> {
        let start = self.linearize(values)?;
        let mut iterate = self.improve(values, &start, self.unknowns - self.multipliers).unwrap_or(start);
        for _ in 0..200 {
            let Some(next) = self.improve(values, &iterate, 0) else { break };
            iterate = next;
            if iterate.worst().1 < 1e-16 {
                break;
            }
        }
        Some(self.round_to_zero(values, &iterate).unwrap_or(iterate))
    }

    /// Newton's method leaves 1e-17 where the answer is 0, and a condition whose terms all vanish there never looks met.
    /// An answer that is truly that small fits better than 0 does, and then only far smaller values are rounded.
    fn round_to_zero(&self, values: &mut Values, iterate: &Iterate) -> Option<Iterate> {
        let good_enough = iterate.worst().1.clamp(1e-14, TOLERANCE);
        let (rounded, iterate) = [1e-12, 1e-24, 1e-48].into_iter().find_map(|bound| {
            let mut rounded = values.clone();
            let tiny = self.variables[..self.unknowns].iter().filter(|&&unknown| values[unknown].abs() < bound);
            tiny.for_each(|&unknown| rounded[unknown] = 0.0);
            let iterate = self.linearize(&rounded).filter(|iterate| iterate.worst().1 <= good_enough)?;
            Some((rounded, iterate))
        })?;
        *values = rounded;
        Some(iterate)
    }

    /// Gives `unknowns` their first guess again if the root holds as well there: they may have mattered only on the way.
    pub fn put_back(&self, unknowns: &[Symbol], guess: &Values, values: &mut Values, root: &Iterate) {
        let (found, good_enough) = (values.of(unknowns), root.worst().1.max(1e-14));
        values.assign(unknowns, &guess.of(unknowns));
        let holds = |(residual, scale): (&f64, &f64)| residual.abs() <= good_enough * scale;
        if !self.residuals.evaluate(values).is_ok_and(|residuals| residuals.iter().zip(&root.scales).all(holds)) {
            values.assign(unknowns, &found);
        }
    }

    /// The unknowns that have a part in the Jacobian's kernel.
    pub fn undetermined(&self, iterate: &Iterate) -> Vec<Symbol> {
        let jacobian = (self.unknowns > 0).then(|| self.scaled(iterate, 0).0).filter(|j| well_conditioned(j).is_none());
        let svd = jacobian.and_then(|jacobian| jacobian.try_svd(false, true, f64::EPSILON, 10_000));
        let Some((directions, sizes)) = svd.and_then(|svd| Some((svd.v_t?, svd.singular_values))) else {
            return Vec::new();
        };
        let spanned =
            |j: usize| (0..sizes.len()).filter(|&i| sizes[i] > 1e-9).map(|i| directions[(i, j)].powi(2)).sum::<f64>();
        (0..self.unknowns).filter(|&j| spanned(j) < 1.0 - 1e-6).map(|j| self.variables[j]).collect()
    }
}

/// The factors of a square matrix that is far from singular. They cost a small part of its singular values.
fn well_conditioned(matrix: &DMatrix<f64>) -> Option<FullPivLU<f64, Dyn, Dyn>> {
    matrix.is_square().then(|| matrix.clone().full_piv_lu()).filter(|factors| factors.u().diagonal().amin() > 1e-6)
}
