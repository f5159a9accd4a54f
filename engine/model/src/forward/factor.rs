//! The linear system for q'' and λ at one state, factored if it is regular and explained if it is not.

use nalgebra::{DMatrix, DVector, Dyn, FullPivLU};
use qddot_algebra::{Expr, Tape, Values};

use crate::{AccelerationConstraint, Equations, StateError};

/// In the scaled system, whose entries are of order 1, a smaller pivot is rounding error.
const LEAST_PIVOT: f64 = 1e-14;

/// The matrix [M −Kᵀ; −K 0], which takes (q'', λ) to (f, −b).
#[derive(Clone, Debug)]
pub struct Factorization {
    scaled: DMatrix<f64>,
    factors: FullPivLU<f64, Dyn, Dyn>,
    scales: DVector<f64>,
}

impl Factorization {
    pub(super) fn new(
        model: &Equations,
        mass: &[Vec<Expr>],
        constraints: &[AccelerationConstraint],
        values: &Values,
    ) -> Result<Self, StateError> {
        let (coordinates, size) = (mass.len(), mass.len() + constraints.len());
        let rows: Vec<_> =
            mass.iter().cloned().chain(constraints.iter().map(|constraint| constraint.row.clone())).collect();
        let (entries, shaped) =
            (rows.concat(), |numbers: Vec<f64>| DMatrix::from_row_slice(size, coordinates, &numbers));
        let tape = Tape::new(model.graph(), &entries);
        let stacked = shaped(tape.evaluate(values).or_else(|_| model.evaluate(&entries, values))?);

        // An entry such as sin²θ at θ = π is tiny but not zero. What it is tiny beside is its value at poses nearby.
        let mut typical = stacked.abs();
        for stretch in [0.13, -0.21] {
            let mut nearby = values.clone();
            for (i, coordinate) in model.coordinates.iter().enumerate() {
                nearby[coordinate.symbol] *= 1.0 + stretch * (1.0 + (i % 3) as f64 / 2.0);
            }
            // Capped, so that an entry that grows exponentially does not make its present value look like rounding.
            let cap = stacked.abs().map(|entry| if entry == 0.0 { f64::INFINITY } else { entry * 1e40 });
            typical = tape.evaluate(&nearby).map_or(typical.clone(), |near| typical.sup(&shaped(near).abs().inf(&cap)));
        }
        let scales = balance(&typical);
        let scaled = DMatrix::from_fn(size, size, |i, j| match i.min(j) {
            column if column >= coordinates => 0.0,
            column => {
                stacked[(i.max(j), column)] * scales[i] * scales[j] * if i.max(j) < coordinates { 1.0 } else { -1.0 }
            }
        });
        let factors = scaled.clone().full_piv_lu();
        if factors.u().diagonal().iter().all(|pivot| pivot.abs() > LEAST_PIVOT) {
            return Ok(Self { scaled, factors, scales });
        }
        Err(explain(model, constraints, scaled))
    }

    /// Solves for each column of `right`.
    pub fn solve(&self, mut right: DMatrix<f64>) -> Result<DMatrix<f64>, StateError> {
        let rescale =
            |matrix: &mut DMatrix<f64>| matrix.column_iter_mut().for_each(|mut c| c.component_mul_assign(&self.scales));
        rescale(&mut right);
        let mut rest = right.clone();
        let mut solved = self.factors.solve_mut(&mut right);
        // One step of refinement wins back the digits that masses of very different sizes cost.
        rest.gemm(-1.0, &self.scaled, &right, 1.0);
        solved &= self.factors.solve_mut(&mut rest);
        right += rest;
        rescale(&mut right);
        if solved && right.iter().all(|value| value.is_finite()) {
            Ok(right)
        } else {
            Err(StateError::new("the accelerations at this state are too large for a 64-bit float"))
        }
    }
}

/// A scale for each coordinate and constraint that takes the units out of the system, given the sizes of M over K.
fn balance(sizes: &DMatrix<f64>) -> DVector<f64> {
    let coordinates = sizes.ncols();
    let of_coordinate =
        |i: usize| if sizes[(i, i)] > 0.0 { sizes[(i, i)] } else { sizes.view((0, i), (coordinates, 1)).max() };
    let mut scales =
        DVector::from_fn(
            sizes.nrows(),
            |i, _| if i < coordinates { of_coordinate(i).sqrt().recip() } else { f64::INFINITY },
        );
    // A constraint takes its scale from the coordinates in it, and a coordinate with no mass from its constraints.
    while let Some(unknown) = scales.iter().position(|scale| !scale.is_finite()) {
        let mut progressed = false;
        for i in 0..scales.len() {
            let others = if i < coordinates { coordinates..scales.len() } else { 0..coordinates };
            let coupling = others
                .filter(|&j| scales[j].is_finite())
                .map(|j| sizes[(i.max(j), i.min(j))] * scales[j])
                .fold(0.0, f64::max);
            if !scales[i].is_finite() && coupling.recip().is_finite() {
                (scales[i], progressed) = (coupling.recip(), true);
            }
        }
        if !progressed {
            scales[unknown] = 1.0;
        }
    }
    scales
}

/// Names what the system's null vector is made of.
fn explain(model: &Equations, constraints: &[AccelerationConstraint], scaled: DMatrix<f64>) -> StateError {
    let Some(eigen) = scaled.try_symmetric_eigen(f64::EPSILON, 100_000) else {
        return StateError::new("the mass matrix is singular at this state");
    };
    let null = eigen.eigenvectors.column(eigen.eigenvalues.iamin());
    let symbols = model.positions().into_iter().chain(constraints.iter().map(|constraint| constraint.multiplier));
    let of_constraints = null.iamax() >= model.coordinates.len();
    let involved = symbols
        .enumerate()
        .filter(|&(i, _)| null[i].abs() > 0.05 * null.amax() && (i >= model.coordinates.len()) == of_constraints);
    let names: Vec<_> = involved.map(|(_, symbol)| format!("`{}`", model.graph().name(symbol))).collect();
    StateError::new(match (of_constraints, &names[..]) {
        (true, _) => format!("the constraints lose rank at this state, so nothing determines {}", names.join(", ")),
        (false, [name]) => format!("the mass matrix is singular at this state: {name} moves no mass"),
        (false, _) => format!(
            "the mass matrix is singular at this state: {} can change together and move no mass",
            names.join(", ")
        ),
    })
}
