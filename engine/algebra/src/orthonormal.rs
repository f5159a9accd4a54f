//! Gram–Schmidt in numbers.

/// Σ aᵢ bᵢ.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Independent linear equations, row · x = target, kept as orthonormal rows.
#[derive(Clone, Debug, Default)]
pub struct OrthonormalBasis(Vec<(Vec<f64>, f64)>);

impl OrthonormalBasis {
    /// Adds an equation if more than `least_angle` of its row lies outside the span so far, and says whether it did.
    pub fn add(&mut self, mut row: Vec<f64>, mut target: f64, least_angle: f64) -> bool {
        let before = dot(&row, &row).sqrt();
        // The second pass removes what rounding left of the first.
        for (unit, unit_target) in self.0.iter().chain(&self.0) {
            let share = dot(&row, unit);
            row.iter_mut().zip(unit).for_each(|(entry, along)| *entry -= share * along);
            target -= share * unit_target;
        }
        let length = dot(&row, &row).sqrt();
        let independent = length > least_angle * before;
        if independent {
            self.0.push((row.iter().map(|entry| entry / length).collect(), target / length));
        }
        independent
    }

    /// How many equations were independent.
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// The solution that is nearest to `x`.
    pub fn nearest(&self, mut x: Vec<f64>) -> Vec<f64> {
        for (row, target) in &self.0 {
            let short = target - dot(row, &x);
            x.iter_mut().zip(row).for_each(|(x, entry)| *x += short * entry);
        }
        x
    }
}
