//! The ways in which a command ends other than well, and the exit status of each.

use qddot::{Diagnostic, ErrorKind};

#[derive(Debug)]
pub enum Failure {
    /// Status 1 if the error is that there is no solution, and otherwise 2.
    Error(Diagnostic),
    /// All has been said already, and only this status is left.
    Reported(u8),
}

impl Failure {
    pub fn no_solution(reason: impl Into<String>) -> Self {
        Self::Error(Diagnostic::new(reason).with_kind(ErrorKind::NoSolution))
    }

    /// What is left to say, and the exit status.
    pub fn into_parts(self) -> (Option<Diagnostic>, u8) {
        match self {
            Self::Error(error) if error.kind() == ErrorKind::NoSolution => (Some(error), 1),
            Self::Error(error) => (Some(error), 2),
            Self::Reported(status) => (None, status),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}
