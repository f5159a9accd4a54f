//! The ways in which a command ends other than well, and the exit status of each.

use std::process::ExitCode;

use qddot_model::{Diagnostic, StateError};

#[derive(Debug)]
pub enum Failure {
    /// Bad input or usage: status 2.
    BadInput(Diagnostic),
    /// The answer is no: status 1.
    No(String),
    /// All has been said already, and only this status is left.
    Reported(u8),
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (error, status) = match self {
            Self::BadInput(error) => (error, 2),
            Self::No(reason) => (Diagnostic::new(reason), 1),
            Self::Reported(status) => return status.into(),
        };
        crate::output::tell(&error);
        ExitCode::from(status)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::BadInput(error)
    }
}

impl From<StateError> for Failure {
    fn from(error: StateError) -> Self {
        Self::No(error.to_string())
    }
}
