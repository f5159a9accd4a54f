//! The linear equations as M x'' + (C + G) x' + K x = f in the independent coordinates, and the shapes of their modes.

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Graph, Symbol, Tape};

use crate::setting::Numbers;
use crate::symbolic::Algebra;

pub(super) type Matrix = Vec<Vec<Expr>>;

/// A longer shape is given in numbers.
const MOST_AMPLITUDES: usize = 12;

/// M x'' + (C + G) x' + K x = f, in the deviations x of the independent coordinates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SecondOrder {
    /// x.
    pub coordinates: Vec<Symbol>,
    /// M.
    pub mass: Matrix,
    /// C, which is symmetric, unless it is zero.
    pub damping: Option<Matrix>,
    /// G, which is antisymmetric, unless it is zero.
    pub gyroscopic: Option<Matrix>,
    /// K.
    pub stiffness: Matrix,
    /// f, in the deviations of the inputs.
    pub forces: Vec<Expr>,
    /// Whether each coordinate is a quarter of a cycle behind: it goes as sin ωt, and the others as cos ωt.
    /// `None` if the gyroscopic forces leave no such relation.
    pub lags: Option<Vec<bool>>,
}

impl SecondOrder {
    pub(super) fn new(
        algebra: &Algebra,
        coordinates: Vec<Symbol>,
        [mass, coupling, stiffness]: [Matrix; 3],
        forces: Vec<Expr>,
    ) -> Self {
        let (graph, size) = (algebra.graph, coordinates.len());
        let tidy = |rows: Matrix| -> Matrix {
            rows.iter()
                .map(|row| graph.without_hidden_zeros(row).into_iter().map(|x| algebra.shortest(x)).collect())
                .collect()
        };
        let part = |sign: i64| {
            let entry = |i: usize, j: usize| graph.expr((coupling[i][j] + sign * coupling[j][i]) / 2);
            let part = tidy((0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect());
            (!graph.all_vanish(&part.concat())).then_some(part)
        };
        let (mass, stiffness, damping, gyroscopic) = (tidy(mass), tidy(stiffness), part(1), part(-1));
        let mut equations = Self { coordinates, mass, damping, gyroscopic, stiffness, forces, lags: None };
        equations.lags = equations.phases();
        equations
    }

    /// Two sets of coordinates, with G only between them and the other matrices only within each.
    fn phases(&self) -> Option<Vec<bool>> {
        let size = self.coordinates.len();
        let links = |matrix: &Matrix, i: usize, j: usize| matrix[i][j] != Expr::ZERO || matrix[j][i] != Expr::ZERO;
        let mut lags = vec![None; size];
        let mut pending: Vec<_> = (0..size).rev().map(|i| (i, None)).collect();
        while let Some((i, wanted)) = pending.pop() {
            if let Some(lag) = lags[i] {
                wanted.is_none_or(|wanted| wanted == lag).then_some(())?;
                continue;
            }
            let lag = *lags[i].insert(wanted.unwrap_or(false));
            for j in 0..size {
                let is_alike = [&self.mass, &self.stiffness].into_iter().chain(&self.damping).any(|m| links(m, i, j));
                pending.extend(is_alike.then_some((j, Some(lag))));
                pending.extend(self.gyroscopic.as_ref().filter(|g| links(g, i, j)).map(|_| (j, Some(!lag))));
            }
        }
        lags.into_iter().collect()
    }

    /// K − x M if `in_squares`, and otherwise M x² + (C + G) x + K.
    pub(super) fn pencil(&self, graph: &Graph, x: Symbol, in_squares: bool) -> Matrix {
        self.by_entry(|i, j| {
            let coupling = graph.sum(self.damping.iter().chain(&self.gyroscopic).map(|matrix| matrix[i][j]));
            let inertia = if in_squares { graph.expr(-x) } else { graph.expr(x.powi(2)) };
            graph.expr(self.stiffness[i][j] + coupling * x + self.mass[i][j] * inertia)
        })
    }

    fn by_entry(&self, entry: impl Fn(usize, usize) -> Expr) -> Matrix {
        (0..self.mass.len()).map(|i| (0..self.mass.len()).map(|j| entry(i, j)).collect()).collect()
    }

    /// A basis of the real shapes that move with ω² = `square` and β = `decay`, each with 1 as its first nonzero entry.
    pub(super) fn shapes(
        &self,
        numbers: &Numbers,
        algebra: &Algebra,
        square: Expr,
        decay: Option<Expr>,
        frequency: Option<Expr>,
    ) -> Matrix {
        let (model, graph, size) = (numbers.model, algebra.graph, self.mass.len());
        let Some(lags) = self.lags.as_ref().filter(|_| size <= MOST_AMPLITUDES && !algebra.is_spent()) else {
            return Vec::new();
        };
        if self.gyroscopic.is_some() && (decay.is_some() || square == Expr::ZERO) {
            return Vec::new();
        }
        let omega = frequency.unwrap_or_else(|| algebra.positive_root(square));
        let mut rows = self.by_entry(|i, j| {
            let turning =
                self.gyroscopic.as_ref().map_or(Expr::ZERO, |g| if lags[i] { graph.neg(g[i][j]) } else { g[i][j] });
            graph.expr(self.stiffness[i][j] - square * self.mass[i][j] + omega * turning)
        });
        if let Some(damping) = &self.damping {
            rows.extend(
                self.by_entry(|i, j| graph.expr(damping[i][j] - 2 * decay.unwrap_or(Expr::ZERO) * self.mass[i][j])),
            );
        }
        // From the last column, so that the free amplitudes are the first ones.
        let reversed = |row: Vec<Expr>| model.with_constants(&model.with_ties(&row)).into_iter().rev().collect();
        let mut rows: Matrix = rows.into_iter().rev().map(reversed).collect();
        let pivots = graph.row_reduce(&mut rows, size, |entry| !graph.all_vanish(&[entry]));
        let shape = |free: usize| {
            let amplitude =
                |j: usize| pivots[j].map_or(graph.integer((j == free).into()), |row| graph.neg(rows[row][free]));
            let plain = |entry: Expr| if graph.all_vanish(&[entry]) { Expr::ZERO } else { algebra.shortest(entry) };
            (0..size).rev().map(amplitude).map(plain).collect()
        };
        (0..size).rev().filter(|&j| pivots[j].is_none()).map(shape).collect()
    }

    /// An undamped shape at the model's values: the first for ω² = `square`, or a later one after some `twins`.
    pub(super) fn shape_in_numbers(&self, numbers: &Numbers, square: f64, twins: usize) -> Option<Vec<f64>> {
        let size = self.mass.len();
        let of = |matrix: &Matrix| {
            let entries = Tape::new(numbers.model.graph(), &numbers.lawful(&matrix.concat())).evaluate(numbers.values);
            entries.ok().map(|entries| DMatrix::from_row_slice(size, size, &entries))
        };
        let pencil = of(&self.stiffness)? - of(&self.mass)? * Some(square).filter(|square| square.is_finite())?;
        let axes = pencil.try_svd(false, true, f64::EPSILON, 10_000)?.v_t?;
        let shape = axes.row(size.checked_sub(1 + twins)?).map(|entry| if entry.abs() < 1e-9 { 0.0 } else { entry });
        let first = *shape.iter().find(|&&entry| entry != 0.0)?;
        Some(shape.iter().map(|entry| entry / first).collect())
    }
}
