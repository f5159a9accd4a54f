//! Eigenvalues and the roots of polynomials, in numbers.

use nalgebra::{Complex, ComplexField, DMatrix, Schur};
use qddot_model::StateError;

pub(crate) fn tidy(value: Complex<f64>, size: f64) -> [f64; 2] {
    [value.re, value.im].map(|part| if part.abs() < 1e-12 * size { 0.0 } else { part })
}

pub(crate) fn eigenvalues(a: &DMatrix<f64>) -> Result<Vec<[f64; 2]>, StateError> {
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
