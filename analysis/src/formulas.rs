//! Formulas that stand on their own.

use indexmap::IndexMap;
use qddot_algebra::Expr;
use qddot_derive::{Format, Typesetter};
use qddot_model::Equations;
use serde::{Serialize, Serializer};

/// Named formulas, with the equations whose graph holds them. They are simplified only when written, and serialize
/// as their [`texts`](Self::texts).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Formulas {
    /// The equations that these, and all other expressions of the same result, belong to.
    pub model: Equations,
    /// Each formula, by name.
    pub exprs: IndexMap<String, Expr>,
}

impl Formulas {
    /// Each in the syntax of a model file, unless it is too long to read.
    pub fn texts(&self) -> IndexMap<&str, Option<String>> {
        let mut typesetter = Typesetter::new(&self.model, Format::Ascii);
        self.exprs.iter().map(|(name, &expr)| (name.as_str(), typesetter.inline(expr))).collect()
    }
}

impl Serialize for Formulas {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.texts().serialize(serializer)
    }
}
