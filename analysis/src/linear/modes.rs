//! Eigenvalues, and the shapes of the oscillations among them.

use indexmap::IndexMap;
use nalgebra::{Complex, ComplexField, DMatrix, DVector, Schur};
use qddot_model::StateError;
use serde::Serialize;

/// An oscillation of a linear model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mode {
    /// The natural frequency |s|, in radians per unit of time.
    pub frequency: f64,
    /// −Re s / |s|; negative if the oscillation grows.
    pub damping_ratio: f64,
    /// The complex amplitude of each coordinate, as real and imaginary parts. The largest is 1.
    pub shape: IndexMap<String, [f64; 2]>,
}

const MOST_MODES: usize = 20;

fn tidy(value: Complex<f64>, size: f64) -> [f64; 2] {
    [value.re, value.im].map(|part| if part.abs() < 1e-12 * size { 0.0 } else { part })
}

pub(super) fn eigenvalues(a: &DMatrix<f64>) -> Result<Vec<[f64; 2]>, StateError> {
    // A state that drives no other, or that none drives, has its own entry as an eigenvalue. Taking those out first
    // keeps exact the chains of zeros that free motions give, which iteration would find to a few digits only.
    let (mut core, mut found) = (a.clone(), Vec::new());
    let stands_alone = |a: &DMatrix<f64>, k: usize| {
        (0..a.nrows()).all(|i| i == k || a[(i, k)] == 0.0) || (0..a.nrows()).all(|j| j == k || a[(k, j)] == 0.0)
    };
    while let Some(k) = (0..core.nrows()).find(|&k| stands_alone(&core, k)) {
        found.push([core[(k, k)] + 0.0, 0.0]);
        core = core.remove_row(k).remove_column(k);
    }
    if !core.is_empty() {
        nalgebra::linalg::balancing::balance_parlett_reinsch(&mut core);
    }
    // So does taking out a kernel that no single state shows, such as the drift of a whole molecule.
    let negligible = 1e-14 * core.norm();
    while let Some(rest) = without_kernel(&core, negligible) {
        found.resize(a.nrows() - rest.nrows(), [0.0; 2]);
        core = rest;
    }
    if !core.is_empty() {
        // The iteration can stall on a spectrum that is symmetric about zero; in turned axes, it does not.
        let (size, mut random) = (core.nrows(), fastrand::Rng::with_seed(0));
        let attempt = |attempt: usize| {
            let turn = DMatrix::from_fn(size, size, |_, _| random.f64() - 0.5).qr().q();
            let similar = if attempt == 0 { core.clone() } else { turn.transpose() * &core * turn };
            let values =
                Schur::try_new(similar, f64::EPSILON * (1 << attempt) as f64, 100 * size)?.complex_eigenvalues();
            values.iter().all(|value| value.is_finite()).then_some(values)
        };
        let values = (0..8).find_map(attempt).ok_or_else(|| StateError::new("the eigenvalues did not converge"))?;
        found.extend(values.iter().map(|&value| tidy(value, value.modulus())));
    }
    found.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    Ok(found)
}

/// Those of the polynomial with these coefficients, from the 0th power.
pub(crate) fn roots(coefficients: &[f64]) -> Option<Vec<[f64; 2]>> {
    let (lead, lower) = coefficients.split_last()?;
    let entry = |i: usize, j: usize| if j + 1 == lower.len() { -lower[i] / lead } else { f64::from(i == j + 1) };
    let companion = DMatrix::from_fn(lower.len(), lower.len(), entry);
    companion.iter().all(|entry| entry.is_finite()).then(|| eigenvalues(&companion).ok())?
}

/// `a` in axes at right angles to its kernel, if it has one. The other eigenvalues are unchanged.
fn without_kernel(a: &DMatrix<f64>, negligible: f64) -> Option<DMatrix<f64>> {
    let svd =
        |with_axes| (!a.is_empty()).then(|| a.clone().try_svd(false, with_axes, f64::EPSILON, 100 * a.nrows()))?;
    let rank = Some(svd(false)?.rank(negligible)).filter(|&rank| rank < a.nrows())?;
    let axes = svd(true)?.v_t?.rows(0, rank).into_owned();
    Some(&axes * a * axes.transpose())
}

/// `coordinates` gives the deviation of each coordinate, of these `names`, from those of the states.
pub(super) fn modes(
    a: &DMatrix<f64>,
    eigenvalues: &[[f64; 2]],
    coordinates: &DMatrix<f64>,
    names: &[String],
) -> Vec<Mode> {
    let fastest = eigenvalues.iter().map(|s| s[0].hypot(s[1])).fold(0.0, f64::max);
    let mut oscillating: Vec<_> =
        eigenvalues.iter().filter(|s| s[1] > 1e-7 * fastest).map(|s| Complex::new(s[0], s[1])).collect();
    oscillating.sort_by(|a, b| a.modulus().total_cmp(&b.modulus()));
    let mut vectors: Vec<(Complex<f64>, DVector<Complex<f64>>)> = Vec::new();
    let are_twins = |a: Complex<f64>, b: Complex<f64>| (a - b).modulus() < 1e-8 * b.modulus();
    for &s in oscillating.iter().take(MOST_MODES) {
        let twins: Vec<_> = vectors.iter().filter(|(other, _)| are_twins(*other, s)).map(|twin| &twin.1).collect();
        let is_repeated = oscillating.iter().filter(|&other| are_twins(*other, s)).count() > 1;
        vectors.extend(eigenvector(a, s, is_repeated, &twins).map(|vector| (s, vector)));
    }
    let mode = |(s, vector): (Complex<f64>, DVector<Complex<f64>>)| {
        let shape = coordinates.map(Complex::from) * vector;
        let largest = shape.iter().map(|entry| entry.modulus()).fold(0.0, f64::max);
        let unit =
            shape.iter().find(|entry| entry.modulus() > (1.0 - 1e-9) * largest).copied().unwrap_or(Complex::from(1.0));
        let shape = names.iter().cloned().zip(shape.iter().map(|entry| tidy(entry / unit, 1e3))).collect();
        Mode { frequency: s.modulus(), damping_ratio: -s.re / s.modulus() + 0.0, shape }
    };
    vectors.into_iter().map(mode).collect()
}

/// By inverse iteration, at right angles to `twins` of the same eigenvalue.
fn eigenvector(
    a: &DMatrix<f64>,
    s: Complex<f64>,
    is_repeated: bool,
    twins: &[&DVector<Complex<f64>>],
) -> Option<DVector<Complex<f64>>> {
    let (size, mut random) = (a.nrows(), fastrand::Rng::with_seed(0));
    let shifted = (a.map(Complex::from) - DMatrix::identity(size, size) * (s * (1.0 + 1e-10))).lu();
    // Among equal modes, the state that stirs one most gives a plainer shape than a random start does.
    let starts = if is_repeated {
        DMatrix::identity(size, size)
    } else {
        DMatrix::from_fn(size, 1, |_, _| (random.f64() - 0.5).into())
    };
    let apart =
        |vector: DVector<Complex<f64>>| twins.iter().fold(vector, |rest, &twin| &rest - twin * twin.dotc(&rest));
    let start = (shifted.solve(&starts)?.column_iter())
        .map(|column| apart(column.into()))
        .reduce(|a, b| if b.norm() > 1.001 * a.norm() { b } else { a })?;
    Some(apart(shifted.solve(&start.normalize())?).normalize())
}
