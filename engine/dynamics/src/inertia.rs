//! The ten inertial parameters of a rigid body, in which its dynamics are linear.

use std::array::from_fn;

use qddot_algebra::{Expr, Graph};
use qddot_model::Body;

use super::spatial::{Rotation, SpatialVector, Triple, across, plus, plus_scaled};

/// The moments of a mass distribution about a frame's origin, in its axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Inertia {
    /// ∫ dm.
    pub total: Expr,
    /// ∫ r dm.
    pub first: Triple,
    /// ∫ r rᵀ dm.
    pub second: [Triple; 3],
}

impl Inertia {
    pub const NONE: Self = Self { total: Expr::ZERO, first: [Expr::ZERO; 3], second: [[Expr::ZERO; 3]; 3] };

    /// A body's mass, in its own frame.
    pub fn of_body(graph: &Graph, body: &Body) -> Self {
        Self::from_inertia(graph, body.mass, [Expr::ZERO; 3], body.inertia).shifted(graph, body.center)
    }

    /// With the inertia tensor about the origin.
    pub fn from_inertia(graph: &Graph, total: Expr, first: Triple, inertia: [Triple; 3]) -> Self {
        let diagonal = |axis: usize| {
            let (x, y) = across(axis);
            let excess = graph.expr(inertia[x][x] + inertia[y][y] - inertia[axis][axis]);
            graph.expr(graph.fraction(1, 2) * excess)
        };
        let second = from_fn(|i| from_fn(|j| if i == j { diagonal(i) } else { graph.expr(-inertia[i][j]) }));
        Self { total, first, second }
    }

    /// The ten parameters: the mass, the first moments, and xx, yy, zz, xy, xz, yz.
    pub fn entries(&self) -> [Expr; 10] {
        let Self { total, first: [x, y, z], second: [[xx, xy, xz], [_, yy, yz], [_, _, zz]] } = *self;
        [total, x, y, z, xx, yy, zz, xy, xz, yz]
    }

    pub fn from_entries([total, x, y, z, xx, yy, zz, xy, xz, yz]: [Expr; 10]) -> Self {
        Self { total, first: [x, y, z], second: [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]] }
    }

    pub fn plus(&self, graph: &Graph, other: &Self) -> Self {
        Self::from_entries(plus(graph, self.entries(), other.entries()))
    }

    /// The same mass, moved by `offset`.
    pub fn shifted(&self, graph: &Graph, offset: Triple) -> Self {
        let first = plus_scaled(graph, self.first, self.total, offset);
        let entry = |i: usize, j: usize| {
            graph.expr(self.second[i][j] + graph.dot(&[first[i], self.first[j]], &[offset[j], offset[i]]))
        };
        Self { total: self.total, first, second: from_fn(|i| from_fn(|j| entry(i.min(j), i.max(j)))) }
    }

    /// The same mass, turned by `rotation`.
    pub fn turned(&self, graph: &Graph, rotation: Rotation) -> Self {
        Self {
            total: self.total,
            first: rotation.up(graph, self.first),
            second: rotation.tensor_up(graph, self.second),
        }
    }

    /// Whether turning about `axis` leaves it as it is.
    pub fn is_symmetric_about(&self, axis: usize) -> bool {
        let ((x, y), second) = (across(axis), self.second);
        let lopsided = [self.first[x], self.first[y], second[x][y], second[x][axis], second[y][axis]];
        lopsided == [Expr::ZERO; 5] && second[x][x] == second[y][y]
    }

    /// The 6×6 inertia.
    pub fn spatial(&self, graph: &Graph) -> [SpatialVector; 6] {
        let mut inertia = [[Expr::ZERO; 6]; 6];
        for axis in 0..3 {
            let (x, y) = across(axis);
            let entries = [
                (axis, axis, graph.expr(self.second[x][x] + self.second[y][y])),
                (x, y, graph.expr(-self.second[x][y])),
                (y, 3 + x, self.first[axis]),
                (x, 3 + y, graph.expr(-self.first[axis])),
                (3 + axis, 3 + axis, self.total),
            ];
            for (row, column, entry) in entries {
                (inertia[row][column], inertia[column][row]) = (entry, entry);
            }
        }
        inertia
    }
}
