//! One elementary rotation.

use std::array::from_fn;

use qddot_algebra::{Expr, Graph};

/// A vector's components.
pub type Triple = [Expr; 3];
/// A 3 × 3 matrix, as rows.
pub type Matrix = [Triple; 3];

/// The zero vector.
pub const ZERO: Triple = [Expr::ZERO; 3];

/// The unit vector along x, y or z.
pub fn axis(index: usize) -> Triple {
    from_fn(|i| if i == index { Expr::ONE } else { Expr::ZERO })
}

/// a × b.
pub fn cross(graph: &Graph, a: Triple, b: Triple) -> Triple {
    from_fn(|i| graph.expr(a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
}

/// Aᵀ.
pub fn transpose(matrix: Matrix) -> Matrix {
    from_fn(|row| from_fn(|column| matrix[column][row]))
}

/// A v.
pub fn apply(graph: &Graph, matrix: &Matrix, vector: Triple) -> Triple {
    matrix.map(|row| graph.dot(&row, &vector))
}

/// A right-handed rotation from one set of axes to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// By an angle about a constant axis.
    About {
        /// A unit vector, the same in the old axes and the new. Its first nonzero entry is not a negation.
        axis: [Expr; 3],
        /// In radians.
        angle: Expr,
    },
    /// By the unit quaternion (w, x, y, z).
    Quaternion([Expr; 4]),
}

impl Turn {
    /// Opposite axes are given one sign, so that turns about them merge.
    pub(crate) fn about(graph: &Graph, axis: Triple, angle: Expr) -> Self {
        match axis.iter().find(|&&entry| entry != Expr::ZERO) {
            Some(&first) if graph.split_sign(first).0 => {
                Self::About { axis: axis.map(|entry| graph.expr(-entry)), angle: graph.expr(-angle) }
            }
            _ => Self::About { axis, angle },
        }
    }

    /// The matrix whose columns are the new axes in the old.
    pub fn matrix(&self, graph: &Graph) -> [[Expr; 3]; 3] {
        let skew = |vector: Triple| transpose(from_fn(|column| cross(graph, vector, axis(column))));
        match *self {
            Self::About { axis, angle } => {
                let (sin, cos, across) = (graph.expr(angle.sin()), graph.expr(angle.cos()), skew(axis));
                from_fn(|row| {
                    from_fn(|column| {
                        let along = graph.expr(axis[row] * axis[column]);
                        let in_plane = graph.expr((if row == column { Expr::ONE } else { Expr::ZERO }) - along);
                        graph.expr(along + graph.dot(&[cos, sin], &[in_plane, across[row][column]]))
                    })
                })
            }
            Self::Quaternion([w, x, y, z]) => {
                let (vector, across) = ([x, y, z], skew([x, y, z]));
                let twice = |expr| graph.expr(2 * expr);
                from_fn(|row| {
                    from_fn(|column| {
                        if row == column {
                            let others = [vector[(row + 1) % 3], vector[(row + 2) % 3]];
                            graph.expr(1 - twice(graph.dot(&others, &others)))
                        } else {
                            twice(graph.dot(&[vector[row], w], &[vector[column], across[row][column]]))
                        }
                    })
                })
            }
        }
    }

    pub(crate) fn inverse(&self, graph: &Graph) -> Self {
        match *self {
            Self::About { axis, angle } => Self::About { axis, angle: graph.expr(-angle) },
            Self::Quaternion([w, x, y, z]) => Self::Quaternion([w, graph.expr(-x), graph.expr(-y), graph.expr(-z)]),
        }
    }

    /// This turn and then `next` as one, if they are about the same axis.
    pub(crate) fn merged(&self, graph: &Graph, next: &Self) -> Option<Self> {
        match (self, next) {
            (&Self::About { axis, angle }, &Self::About { axis: other, angle: more }) if axis == other => {
                let sum = graph.expr(angle + more);
                // A lone symbol cancels nothing worth a walk down the whole sum, which a long chain would repeat.
                let lone = graph.node(more).operands().next().is_none();
                Some(Self::About { axis, angle: if lone { sum } else { graph.collect(sum) } })
            }
            _ => None,
        }
    }

    /// The angle, or the quaternion's entries.
    pub fn variables(&self) -> &[Expr] {
        match self {
            Self::About { angle, .. } => std::slice::from_ref(angle),
            Self::Quaternion(entries) => entries,
        }
    }

    /// The angular velocity of the new axes relative to the old, in the new, given the rates of the variables.
    pub fn angular_velocity(&self, graph: &Graph, rates: &[Expr]) -> Triple {
        match *self {
            Self::About { axis, .. } => axis.map(|entry| graph.expr(entry * rates[0])),
            Self::Quaternion([w, x, y, z]) => {
                let (vector, vector_rate) = ([x, y, z], [rates[1], rates[2], rates[3]]);
                let twist = cross(graph, vector, vector_rate);
                from_fn(|i| {
                    let along = graph.expr(w * vector_rate[i] - rates[0] * vector[i]);
                    graph.expr(2 * (along - twist[i]))
                })
            }
        }
    }
}
