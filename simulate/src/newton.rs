//! Gauss–Newton for conditions that may be too few, too many or singular at the first guess.

use nalgebra::{DMatrix, DVector};
use qddot_algebra::{Expr, Symbol, Tape, Values};
use qddot_derive::{Model, StateError};

pub enum Root {
    Found {
        undetermined: Vec<Symbol>,
    },
    /// The condition that is furthest from holding, and its value.
    Missed {
        worst: usize,
        left: f64,
    },
}

pub struct Problem<'a> {
    model: &'a Model,
    conditions: &'a [Expr],
    /// The unknowns, and then the other coordinates, whose rounding limits how well a condition can hold.
    variables: Vec<Symbol>,
    unknowns: usize,
    /// How many of the last unknowns are multipliers.
    multipliers: usize,
    /// Each condition followed by its gradient, and then the terms of each condition.
    tape: Tape,
    term_counts: Vec<usize>,
}

struct Reading {
    residuals: DVector<f64>,
    jacobian: DMatrix<f64>,
    /// What each residual is small or large beside.
    scales: DVector<f64>,
}

impl Reading {
    fn worst(&self) -> (usize, f64) {
        let errors = self.residuals.zip_map(&self.scales, |residual, scale| residual.abs() / scale);
        (errors.iamax(), errors.amax())
    }
}

const TOLERANCE: f64 = 1e-10;
const RANK_TOLERANCE: f64 = 1e-11;

impl<'a> Problem<'a> {
    pub fn new(model: &'a Model, conditions: &'a [Expr], unknowns: &[Symbol], multipliers: usize) -> Self {
        let graph = model.graph();
        let variables: Vec<_> =
            unknowns.iter().copied().chain(model.positions().into_iter().filter(|q| !unknowns.contains(q))).collect();
        let rows = conditions
            .iter()
            .zip(graph.jacobian(conditions, &variables))
            .flat_map(|(&condition, row)| [vec![condition], row].concat());
        let terms: Vec<_> = conditions.iter().map(|&condition| graph.linear_terms(condition)).collect();
        let sizes =
            terms.iter().flatten().map(|(coefficient, term)| graph.mul(graph.number(coefficient.clone()), *term));
        let (tape, term_counts) =
            (Tape::new(graph, &rows.chain(sizes).collect::<Vec<_>>()), terms.iter().map(Vec::len).collect());
        Self { model, conditions, variables, unknowns: unknowns.len(), multipliers, tape, term_counts }
    }

    fn is_coordinate(&self, symbol: Symbol) -> bool {
        self.model.coordinates.iter().any(|coordinate| coordinate.symbol == symbol)
    }

    fn read(&self, values: &Values) -> Option<Reading> {
        let (numbers, count, width) =
            (self.tape.evaluate(values).ok()?, self.conditions.len(), self.variables.len() + 1);
        let rows = DMatrix::from_row_slice(count, width, &numbers[..count * width]);
        let reach = |&symbol: &Symbol| values[symbol].abs() + if self.is_coordinate(symbol) { 1e-4 } else { 0.0 };
        let mut scales =
            rows.columns(1, width - 1).abs() * DVector::from_iterator(width - 1, self.variables.iter().map(reach));
        let mut terms = numbers[count * width..].iter().map(|term| term.abs());
        for (scale, &count) in scales.iter_mut().zip(&self.term_counts) {
            *scale = (*scale + terms.by_ref().take(count).sum::<f64>()).max(f64::MIN_POSITIVE);
        }
        Some(Reading { residuals: rows.column(0).into(), jacobian: rows.columns(1, self.unknowns).into(), scales })
    }

    /// The Jacobian's last columns with units taken out, and the weights of its rows and of those columns.
    fn scaled(&self, reading: &Reading, first: usize) -> (DMatrix<f64>, DVector<f64>, DVector<f64>) {
        let inverse = |size: f64| if size > 1e-300 { size.recip() } else { 1.0 };
        let mut jacobian = reading.jacobian.columns(first, self.unknowns - first).into_owned();
        let by_coordinates = |i: usize| {
            (0..self.unknowns)
                .filter(|&j| self.is_coordinate(self.variables[j]))
                .map(|j| reading.jacobian[(i, j)].abs())
                .sum::<f64>()
        };
        let rows = DVector::from_fn(jacobian.nrows(), |i, _| inverse(reading.scales[i] + by_coordinates(i)));
        jacobian.column_iter_mut().for_each(|mut column| column.component_mul_assign(&rows));
        // Coordinates keep their own scale, or one on which nothing depends would be moved by rounding error.
        let weight = |j: usize| {
            if self.is_coordinate(self.variables[first + j]) { 1.0 } else { inverse(jacobian.column(j).amax()) }
        };
        let columns = DVector::from_fn(jacobian.ncols(), |j, _| weight(j));
        jacobian.column_iter_mut().zip(&columns).for_each(|(mut column, &weight)| column *= weight);
        (jacobian, rows, columns)
    }

    /// One step in the unknowns from `first` on. It says whether the conditions hold better than before.
    fn improve(&self, values: &mut Values, first: usize) -> Option<()> {
        let (reading, unknowns) = (self.read(values)?, &self.variables[first..self.unknowns]);
        if unknowns.is_empty() {
            return None;
        }
        let (jacobian, rows, columns) = self.scaled(&reading, first);
        let error = |reading: &Reading| reading.residuals.component_mul(&rows);
        let step = jacobian
            .try_svd(true, true, f64::EPSILON, 10_000)?
            .solve(&-error(&reading), RANK_TOLERANCE)
            .ok()?
            .component_mul(&columns);
        // A longer step in an angle could leap over the equilibrium that the guess was meant for.
        let strides = unknowns.iter().zip(&step).filter(|(symbol, _)| self.is_coordinate(**symbol));
        let longest =
            strides.map(|(&symbol, step)| step.abs() / (0.5 + 0.2 * values[symbol].abs())).fold(1.0, f64::max);
        let start = DVector::from(values.of(unknowns));
        let found = (0..30).find(|&halvings| {
            values.assign(unknowns, (&start + &step * (0.5f64.powi(halvings) / longest)).as_slice());
            self.read(values).is_some_and(|next| error(&next).norm() < error(&reading).norm())
        });
        if found.is_none() {
            values.assign(unknowns, start.as_slice());
        }
        found.map(drop)
    }

    fn descend(&self, values: &mut Values) -> Option<Reading> {
        self.improve(values, self.unknowns - self.multipliers);
        for _ in 0..200 {
            if self.improve(values, 0).is_none() || self.read(values)?.worst().1 < 1e-16 {
                break;
            }
        }
        self.read(values)
    }

    /// Moves `values` to a root, trying nearby guesses if the given one leads to none.
    pub fn solve(&self, values: &mut Values) -> Result<Root, StateError> {
        let forces = self.model.evaluate(self.conditions, values)?;
        let (guess, mut random, mut missed) = (values.clone(), fastrand::Rng::with_seed(0), None);
        for attempt in 0..8 {
            *values = guess.clone();
            for &unknown in self.variables[..self.unknowns - self.multipliers].iter().filter(|_| attempt > 0) {
                // The second attempt goes the way that the forces push, and so toward a stable equilibrium.
                let pushed = self
                    .model
                    .positions()
                    .iter()
                    .position(|&q| q == unknown)
                    .map(|i| qddot_algebra::Function::Sign.apply(forces[i]));
                values[unknown] += 0.3 * pushed.filter(|_| attempt == 1).unwrap_or_else(|| 2.0 * random.f64() - 1.0);
            }
            let Some(reading) = self.descend(values) else { continue };
            let (worst, error) = reading.worst();
            if error < TOLERANCE {
                self.round_to_zero(values);
                return Ok(Root::Found { undetermined: self.undetermined(&reading) });
            }
            missed.get_or_insert(Root::Missed { worst, left: reading.residuals[worst] });
        }
        missed.ok_or_else(|| StateError::new("the forces have no derivative near the first guess"))
    }

    /// Newton's method leaves 1e-17 where the answer is 0.
    fn round_to_zero(&self, values: &mut Values) {
        let mut rounded = values.clone();
        let tiny = self.variables[..self.unknowns].iter().filter(|&&unknown| values[unknown].abs() < 1e-12);
        tiny.for_each(|&unknown| rounded[unknown] = 0.0);
        if self.read(&rounded).is_some_and(|reading| reading.worst().1 < TOLERANCE) {
            *values = rounded;
        }
    }

    /// The unknowns that have a part in the Jacobian's kernel.
    fn undetermined(&self, reading: &Reading) -> Vec<Symbol> {
        let svd =
            (self.unknowns > 0).then(|| self.scaled(reading, 0).0.try_svd(false, true, f64::EPSILON, 10_000)).flatten();
        let Some((directions, sizes)) = svd.and_then(|svd| Some((svd.v_t?, svd.singular_values))) else {
            return Vec::new();
        };
        let spanned =
            |j: usize| (0..sizes.len()).filter(|&i| sizes[i] > 1e-9).map(|i| directions[(i, j)].powi(2)).sum::<f64>();
        (0..self.unknowns).filter(|&j| spanned(j) < 1.0 - 1e-6).map(|j| self.variables[j]).collect()
    }
}
