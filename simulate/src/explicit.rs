//! One step of an explicit Runge–Kutta method, for a single run or for a block of lanes with a step size each.

use std::sync::LazyLock;

use differential_equations::tableau::ButcherTableau;
use qddot_program::Lanes;

/// A step's two ends. A point is the time, the integrated values, then those that are held.
#[derive(Clone)]
pub(super) struct Step<V> {
    pub from: Vec<V>,
    pub to: Vec<V>,
    /// d/dt of the integrated values at `from`.
    pub slope_from: Vec<V>,
    pub slope_to: Vec<V>,
}

impl<V: Lanes> Step<V> {
    pub fn new(point_size: usize, integrated: usize) -> Self {
        let (point, slope) = (vec![V::splat(0.0); point_size], vec![V::splat(0.0); integrated]);
        Self { from: point.clone(), to: point, slope_from: slope.clone(), slope_to: slope }
    }

    #[inline(always)]
    pub fn size(&self) -> V {
        self.to[0].zip(&self.from[0], |to, from| to - from)
    }

    /// Zero if the end is finite, and otherwise NaN.
    #[inline(always)]
    pub fn taint(&self) -> V {
        let add = |sum: V, (value, slope)| sum.zip3(value, slope, |sum, a, b| sum + 0.0 * (a + b));
        self.to[1..].iter().zip(&self.slope_to).fold(V::splat(0.0), add)
    }

    pub fn turn(&mut self) {
        std::mem::swap(&mut self.from, &mut self.to);
        std::mem::swap(&mut self.slope_from, &mut self.slope_to);
    }
}

impl Step<f64> {
    /// The cubic through both ends and their slopes, with `extra(i)` times s²(1 − s)² added to component i.
    pub fn interpolate(&self, time: f64, point: &mut [f64], extra: impl Fn(usize, f64) -> f64) {
        let size = self.size();
        let s = (time - self.from[0]) / size;
        point.copy_from_slice(&self.from);
        point[0] = time;
        for (i, value) in point[1..=self.slope_from.len()].iter_mut().enumerate() {
            let change = self.to[1 + i] - *value;
            let first = size * self.slope_from[i] - change;
            let second = change - size * self.slope_to[i] - first;
            *value += s * (change + (1.0 - s) * (first + s * (second + (1.0 - s) * extra(i, s))));
        }
    }
}

/// The nonzero weights of a sum of stages.
type Weights = Vec<(usize, f64)>;

fn sparse(weights: &[f64]) -> Weights {
    weights.iter().copied().enumerate().filter(|weight| weight.1 != 0.0).collect()
}

pub(super) struct Tableau {
    /// The time and the weights of each stage. The one at `end` is the step's result; later ones serve dense output.
    stages: Vec<(f64, Weights)>,
    end: usize,
    /// Error estimates of fifth and third order.
    errors: [Weights; 2],
    dense: Vec<Weights>,
}

pub(super) static CLASSICAL: LazyLock<Tableau> = LazyLock::new(|| {
    let rows: [(f64, &[f64]); 5] = [
        (0.0, &[]),
        (0.5, &[0.5]),
        (0.5, &[0.0, 0.5]),
        (1.0, &[0.0, 0.0, 1.0]),
        (1.0, &[1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0]),
    ];
    let stages = rows.map(|(time, weights)| (time, sparse(weights))).into();
    Tableau { stages, end: 4, errors: Default::default(), dense: Vec::new() }
});

/// DOP853, of Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I, section II.10.
pub(super) static DORMAND_PRINCE: LazyLock<Tableau> = LazyLock::new(|| {
    let ButcherTableau { c, a, b, bh: Some(third), bi: Some(dense), er: Some(fifth) } = ButcherTableau::dop853() else {
        unreachable!("DOP853 has error estimates and dense output")
    };
    let mut stages: Vec<_> = c.into_iter().zip(a.map(|row| sparse(&row))).collect();
    stages[b.len()] = (1.0, sparse(&b));
    let third: Vec<f64> = b.iter().zip(third).map(|(high, low)| high - low).collect();
    let dense = dense[4..8].iter().map(|row| sparse(row)).collect();
    Tableau { stages, end: b.len(), errors: [sparse(&fifth), sparse(&third)], dense }
});

/// What the step size control needs to know of a step.
#[derive(Clone, Copy)]
pub(super) struct Estimate<V> {
    /// Relative to the state.
    pub error: V,
    /// The step size times the fastest rate of decay.
    pub stiffness: V,
    /// The size below which a value's error counts as absolute.
    pub floor: V,
}

pub(super) struct Explicit<V> {
    tableau: &'static Tableau,
    /// The slope at each stage.
    slopes: Vec<Vec<V>>,
    stage: Vec<V>,
    /// For each component, the four coefficients beyond the cubic. Empty until a time inside the step is wanted.
    dense: Vec<[f64; 4]>,
}

/// The weighted sums of `N` components from `first` on.
#[inline(always)]
fn weighted<V: Lanes, const N: usize>(slopes: &[Vec<V>], weights: &Weights, first: usize) -> [V; N] {
    let mut sums = [V::splat(0.0); N];
    for &(stage, weight) in weights {
        for (sum, slope) in sums.iter_mut().zip(&slopes[stage][first..first + N]) {
            *sum = sum.zip(slope, |sum, slope| sum + weight * slope);
        }
    }
    sums
}

#[inline(always)]
fn weighted_one<V: Lanes>(slopes: &[Vec<V>], weights: &Weights, component: usize) -> V {
    weighted::<V, 1>(slopes, weights, component)[0]
}

impl<V: Lanes> Explicit<V> {
    pub fn new(tableau: &'static Tableau, step: &Step<V>) -> Self {
        let slopes = vec![step.slope_from.clone(); tableau.stages.len()];
        Self { tableau, slopes, stage: step.from.clone(), dense: Vec::new() }
    }

    /// Fills in the end of `step`, whose time is already set.
    pub fn attempt(&mut self, step: &mut Step<V>, mut slope: impl FnMut(&[V], &mut [V])) {
        let (size, end, held) = (step.size(), self.tableau.end, 1 + step.slope_from.len());
        self.dense.clear();
        self.slopes[0].copy_from_slice(&step.slope_from);
        self.stage[held..].copy_from_slice(&step.from[held..]);
        for stage in 1..end {
            self.take_stage(stage, &step.from, &size, &mut slope);
        }
        step.to[held..].copy_from_slice(&step.from[held..]);
        Self::advance(&self.slopes, &self.tableau.stages[end].1, &step.from, &size, &mut step.to);
        slope(&step.to, &mut step.slope_to);
    }

    #[inline(always)]
    fn advance(slopes: &[Vec<V>], weights: &Weights, from: &[V], size: &V, to: &mut [V]) {
        let count = slopes[0].len();
        // A block is wide enough by itself. Single numbers go four at a time, which shares the work on the weights.
        let in_fours = if size_of::<V>() == size_of::<f64>() { count / 4 * 4 } else { 0 };
        let mut put = |i: usize, sum: &V| to[1 + i] = from[1 + i].zip3(size, sum, |from, size, sum| from + size * sum);
        for first in (0..in_fours).step_by(4) {
            (first..).zip(&weighted::<V, 4>(slopes, weights, first)).for_each(|(i, sum)| put(i, sum));
        }
        (in_fours..count).for_each(|i| put(i, &weighted_one(slopes, weights, i)));
    }

    fn take_stage(&mut self, stage: usize, from: &[V], size: &V, slope: &mut impl FnMut(&[V], &mut [V])) {
        let (share, weights) = &self.tableau.stages[stage];
        self.stage[0] = from[0].zip(size, |time, size| time + share * size);
        Self::advance(&self.slopes, weights, from, size, &mut self.stage);
        slope(&self.stage, &mut self.slopes[stage]);
    }

    /// Judges the last attempt by its first `count` components. `floor` is the last estimate's.
    pub fn estimate(&self, step: &Step<V>, count: usize, floor: &V, duration: f64) -> Estimate<V> {
        let floor = self::floor(&step.to[1..=count], &step.slope_to, floor, duration);
        let add_square =
            |sum: &mut V, value: V, scale: &V| *sum = sum.zip3(&value, scale, |sum, x, s| sum + x * s * x * s);
        let [mut fifth, mut third, mut rise, mut run] = [V::splat(0.0); 4];
        for i in 0..count {
            let (from, to) = (&step.from[1 + i], &step.to[1 + i]);
            let scale = from.zip3(to, &floor, |from, to, floor| 1.0 / (floor + larger(from.abs(), to.abs())));
            add_square(&mut fifth, weighted_one(&self.slopes, &self.tableau.errors[0], i), &scale);
            add_square(&mut third, weighted_one(&self.slopes, &self.tableau.errors[1], i), &scale);
            // The last stage and the result are at the same time, so their slopes differ through the state alone.
            add_square(&mut rise, step.slope_to[i].zip(&self.slopes[self.tableau.end - 1][i], |a, b| a - b), &scale);
            add_square(&mut run, to.zip(&self.stage[1 + i], |a, b| a - b), &scale);
        }
        let size = step.size();
        let blend = |a: f64, b: f64, size: f64| size * a / (count as f64 * (a + 0.01 * b) + f64::MIN_POSITIVE).sqrt();
        Estimate {
            error: fifth.zip3(&third, &size, blend).zip(&step.taint(), |error, taint| error + taint),
            stiffness: rise.zip3(&run, &size, |rise, run, size| size * (rise / run).sqrt()),
            floor,
        }
    }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// The largest value so far, up to 1, so that a mechanism of nanometres is followed as closely as one of metres.
/// A slope counts as what it would add in a thousandth of the run's `duration`, which covers a start from zero.
#[inline(always)]
pub(super) fn floor<V: Lanes>(values: &[V], slopes: &[V], so_far: &V, duration: f64) -> V {
    let raise = |floor, value: f64, slope: f64| larger(floor, larger(value.abs(), 1e-3 * duration * slope.abs()));
    let largest = values.iter().zip(slopes).fold(*so_far, |floor, (value, slope)| floor.zip3(value, slope, raise));
    largest.map(|x| if x < 1.0 { x } else { 1.0 })
}

impl Explicit<f64> {
    /// The point at `time`, inside the step that was last attempted.
    pub fn interpolate(
        &mut self,
        step: &Step<f64>,
        time: f64,
        point: &mut [f64],
        mut slope: impl FnMut(&[f64], &mut [f64]),
    ) {
        let Tableau { stages, end, dense, .. } = self.tableau;
        if dense.is_empty() {
            return step.interpolate(time, point, |_, _| 0.0);
        }
        if self.dense.is_empty() {
            let size = step.size();
            self.slopes[*end].copy_from_slice(&step.slope_to);
            for stage in end + 1..stages.len() {
                self.take_stage(stage, &step.from, &size, &mut slope);
            }
            let coefficients = |i| std::array::from_fn(|order| size * weighted_one(&self.slopes, &dense[order], i));
            self.dense.extend((0..step.slope_to.len()).map(coefficients));
        }
        step.interpolate(time, point, |i, s| {
            let [a, b, c, d] = self.dense[i];
            a + s * (b + (1.0 - s) * (c + s * d))
        });
    }
}
