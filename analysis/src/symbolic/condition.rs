//! What the parameters must satisfy for something to be so.

use qddot_algebra::Expr;

/// How the left side of a [`Requirement`] stands to its right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// =.
    Equal,
    /// ≥.
    AtLeast,
    /// \>.
    Greater,
}

/// An equation or an inequality.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Requirement {
    /// Its left side.
    pub left: Expr,
    /// How that stands to the right side.
    pub relation: Relation,
    /// Its right side.
    pub right: Expr,
}

/// When something is so, given that each parameter keeps its sign.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// For no values.
    Never,
    /// When all of these hold, and so always if there are none.
    All(Vec<Requirement>),
}

impl Condition {
    /// The answer, if it is the same for all values.
    pub fn verdict(&self) -> Option<bool> {
        match self {
            Self::Never => Some(false),
            Self::All(requirements) => requirements.is_empty().then_some(true),
        }
    }
}
