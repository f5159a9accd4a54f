//! The ways in which a command ends other than well, and the exit status of each.

use qddot::{Diagnostic, ErrorKind};

#[derive(Debug)]
pub enum Failure {
    /// Status 1 if the error is that there is no solution, and otherwise 2.
    Error(Diagnostic),
    /// The answer is no: status 1.
    No(String),
    /// All has been said already, and only this status is left.
    Reported(u8),
}

impl Failure {
    /// What is left to say, and the exit status.
    pub fn into_parts(self) -> (Option<Diagnostic>, u8) {
        match self {
            Self::Error(error) if error.kind() == ErrorKind::NoSolution => (Some(error), 1),
            Self::Error(error) => (Some(error), 2),
            Self::No(reason) => (Some(Diagnostic::new(reason)), 1),
            Self::Reported(status) => (None, status),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}
