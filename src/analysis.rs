//! The options and results of evaluating, checking, balancing and linearizing.

use std::fmt;
use std::ops::Deref;

pub use qddot_analysis::{
    Check, Conserved, ConstraintClass, ConstraintKind, Equilibrium, EquilibriumOptions, Evaluation, LinearFormulas,
    Linearization, LinearizeOptions, Mode, Obstruction,
};
pub use qddot_report::number;
use qddot_report::{check_text, equilibrium_document, evaluation_text, linear_formulas_document, linearization_text};

use crate::Format;

/// A result, which reads as its `T`. It displays as the command's text, and serializes as the command's JSON.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(transparent)]
pub struct Analysis<T>(pub(crate) T);

impl<T> Deref for Analysis<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Analysis<Equilibrium> {
    /// The conditions for rest, and their solution in formulas and in numbers.
    pub fn render(&self, format: Format) -> String {
        equilibrium_document(self, format)
    }
}

impl Analysis<LinearFormulas> {
    /// The operating point, the linear equations, the matrices and the natural frequencies.
    pub fn render(&self, format: Format) -> String {
        linear_formulas_document(self, format)
    }
}

macro_rules! display {
    ($($result:ty => $text:expr,)*) => {$(
        impl fmt::Display for Analysis<$result> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&$text(self))
            }
        }
    )*};
}

display! {
    Evaluation => evaluation_text,
    Check => check_text,
    Linearization => linearization_text,
    Equilibrium => |rest: &Self| rest.render(Format::Text),
    LinearFormulas => |linear: &Self| linear.render(Format::Text),
}
