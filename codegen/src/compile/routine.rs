//! One function of a generated module: what it takes, what it gives and the program between.

use qddot_model::StateError;
use qddot_program::{Guard, Program};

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

    /// Whether it may hold NaN while the other results are valid, as the Jacobians of an output with a kink do.
    pub(crate) fn is_optional(&self) -> bool {
        matches!(self.name, "c" | "d")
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
    /// What it takes, the time first.
    pub arguments: Vec<Port>,
    /// What it gives.
    pub results: Vec<Port>,
    /// From the arguments, end to end, to the results and then what the guards compare.
    pub(crate) program: Program,
    /// The tests for a singular state.
    pub(crate) guards: Vec<Guard>,
}

impl Routine {
    /// The results among the program's `outputs`, if they are finite and each pivot clears `margin` times its threshold.
    pub(super) fn checked(&self, outputs: &[f64], margin: f64) -> Result<Vec<Vec<f64>>, StateError> {
        let passes = |guard: &Guard| outputs[guard.pivot].abs() > margin * outputs[guard.threshold];
        if let Some(Guard { name, .. }) = self.guards.iter().find(|guard| !passes(guard)) {
            return Err(StateError::new(format!("the state is singular: nothing determines `{name}`")));
        }
        let mut outputs = outputs.iter().copied();
        let result = |port: &Port| {
            let entries: Vec<_> = outputs.by_ref().take(port.len()).collect();
            let is_defined = port.is_optional() || entries.iter().all(|entry| entry.is_finite());
            is_defined
                .then_some(entries)
                .ok_or_else(|| StateError::new(format!("`{}` is undefined at this state", port.name)))
        };
        self.results.iter().map(result).collect()
    }
}
