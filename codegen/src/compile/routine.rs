//! One function of a generated module: what it takes, what it gives and the program between.

use std::ops::Range;

use qddot_program::{Guard, Op, Program};

/// How the entries of a [`Port`] are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One number.
    Scalar,
    /// So many entries.
    Vector(usize),
    /// So many rows and columns, stored row after row.
    Matrix(usize, usize),
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// Its name, in snake case.
    pub name: &'static str,
    /// Its shape.
    pub shape: Shape,
    /// The model's names for a vector's entries, or for a matrix's rows.
    pub labels: Vec<String>,
}

impl Port {
    pub(super) fn scalar(name: &'static str) -> Self {
        Self { name, shape: Shape::Scalar, labels: vec![name.into()] }
    }

    pub(super) fn vector(name: &'static str, labels: Vec<String>) -> Self {
        Self { name, shape: Shape::Vector(labels.len()), labels }
    }

    pub(super) fn matrix(name: &'static str, labels: Vec<String>, columns: usize) -> Self {
        Self { name, shape: Shape::Matrix(labels.len(), columns), labels }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        match self.shape {
            Shape::Scalar => 1,
            Shape::Vector(length) => length,
            Shape::Matrix(rows, columns) => rows * columns,
        }
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A function of the time, the state and the inputs, and for some of q''.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Routine {
    /// Its name, in snake case.
    pub name: &'static str,
    /// A sentence that says what it gives.
    pub summary: &'static str,
    /// The program's inputs are these, end to end.
    pub arguments: Vec<Port>,
    /// The program's outputs are these, end to end, and then what the guards compare.
    pub results: Vec<Port>,
    /// The work, after hoisting.
    pub program: Program,
    /// The tests for a singular state.
    pub guards: Vec<Guard>,
}

impl Routine {
    /// Whether the program reads any entry of the argument at this place.
    pub fn uses(&self, argument: usize) -> bool {
        let start = self.arguments[..argument].iter().map(Port::len).sum();
        let entries: Range<usize> = start..start + self.arguments[argument].len();
        self.program.steps().iter().any(|op| matches!(op, Op::Input(index) if entries.contains(index)))
    }
}
