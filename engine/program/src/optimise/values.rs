//! What steps are worth in the prime field, by which equal ones are found however they are bracketed.

use qddot_algebra::Residue;

/// Small multiples of ¼ are themselves. Any other number has been rounded, so it is taken as a symbol.
pub fn of_magnitude(value: f64) -> Residue {
    let quarters = 4.0 * value;
    if quarters < 1e9 && quarters == (quarters as u64) as f64 {
        Residue::from(quarters as u64) * Residue::HALF * Residue::HALF
    } else {
        Residue::random(value.to_bits().swap_bytes())
    }
}

/// A point on the unit circle that depends on `angle` alone.
pub fn cos_sin(angle: Residue) -> (Residue, Residue) {
    let half_tangent = Residue::random(("angle", angle));
    let (square, scale) = (half_tangent * half_tangent, (Residue::ONE + half_tangent * half_tangent).inverse());
    ((Residue::ONE - square) * scale, (half_tangent + half_tangent) * scale)
}
