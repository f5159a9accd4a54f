//! A small linear system that may be singular, as it is when more contacts bear than the motion needs.

/// The entries are of order 1, and a smaller pivot is rounding.
const LEAST_PIVOT: f64 = 1e-10;

/// Gauss–Jordan elimination with complete pivoting. A run solves at every stage, so the buffers are kept.
#[derive(Clone, Debug, Default)]
pub(super) struct LinearSystem {
    size: usize,
    /// Each row is followed by its right side.
    entries: Vec<f64>,
    /// The unknown that each column stands for.
    order: Vec<usize>,
    pub solution: Vec<f64>,
    /// Whether the last solve left out an equation.
    pub is_singular: bool,
    /// The least pivot that it used.
    pub weakest: f64,
}

impl LinearSystem {
    /// Makes it a system of `size` equations, all zero.
    pub fn clear(&mut self, size: usize) {
        self.size = size;
        self.entries.clear();
        self.entries.resize(size * (size + 1), 0.0);
    }

    /// The coefficients of an equation, and then its right side.
    pub fn row(&mut self, index: usize) -> &mut [f64] {
        &mut self.entries[index * (self.size + 1)..][..=self.size]
    }

    /// Solves the equations that are independent. Of many solutions it takes the shortest, with each unknown counted by
    /// its `weight`.
    pub fn solve(&mut self, weight: impl Fn(usize) -> f64) {
        let rank = self.eliminate();
        let (size, width) = (self.size, self.size + 1);
        self.solution.clear();
        self.solution.resize(size, 0.0);
        (0..rank).for_each(|k| self.solution[self.order[k]] = self.entries[k * width + size]);
        self.is_singular = rank < size;

        let product = |a: &[f64], b: &[f64]| (0..size).map(|i| weight(i) * a[i] * b[i]).sum::<f64>();
        let take_out = |from: &mut [f64], null: &[f64]| {
            let share = product(from, null) / product(null, null);
            from.iter_mut().zip(null).for_each(|(entry, null)| *entry -= share * null);
        };
        let mut nulls: Vec<Vec<f64>> = Vec::new();
        for free in rank..size {
            let mut null = vec![0.0; size];
            null[self.order[free]] = 1.0;
            for k in (0..rank).filter(|k| self.entries[k * width + free].abs() > LEAST_PIVOT) {
                null[self.order[k]] = -self.entries[k * width + free];
            }
            nulls.iter().for_each(|earlier| take_out(&mut null, earlier));
            take_out(&mut self.solution, &null);
            nulls.push(null);
        }
    }

    /// Returns the rank.
    fn eliminate(&mut self) -> usize {
        let (size, width, entries) = (self.size, self.size + 1, &mut self.entries);
        self.order.clear();
        self.order.extend(0..size);
        self.weakest = 1.0;
        for k in 0..size {
            let (mut largest, mut at) = (LEAST_PIVOT, None);
            for row in k..size {
                for (column, entry) in (k..).zip(&entries[row * width..][k..size]) {
                    if entry.abs() > largest {
                        (largest, at) = (entry.abs(), Some((row, column)));
                    }
                }
            }
            let Some((row, column)) = at else { return k };
            self.weakest = self.weakest.min(largest);
            (0..width).for_each(|j| entries.swap(k * width + j, row * width + j));
            (0..size).for_each(|i| entries.swap(i * width + k, i * width + column));
            self.order.swap(k, column);

            let (above, rest) = entries.split_at_mut(k * width);
            let (own, below) = rest.split_at_mut(width);
            let pivot = own[k];
            own[k..].iter_mut().for_each(|entry| *entry /= pivot);
            for other in above.chunks_exact_mut(width).chain(below.chunks_exact_mut(width)) {
                let share = other[k];
                other[k..].iter_mut().zip(&own[k..]).for_each(|(entry, own)| *entry -= share * own);
            }
        }
        size
    }
}
