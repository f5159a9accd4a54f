//! What is known of a statement before it is judged.

use crate::read::{Context, Fault, Span};
use crate::report::Verdict;
use crate::syntax::{Id, Statement};

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub span: Span,
    pub context: Context,
    /// As much as could be read. Unknown names stand in it as free symbols, and a member of a chain that cannot be
    /// read at all is left out.
    pub statement: Option<Statement>,
    /// Why not all of it could be read in known names.
    pub fault: Option<Fault>,
    /// Its unknown names, with those in the definitions that it uses.
    pub free: Vec<Id>,
    /// The known names in it, each with its dots.
    pub mentions: Vec<(Id, u8)>,
    /// Whether it only gives names a number: `g = 9.81 m/s²`, `θ(0) = 0`.
    pub is_datum: bool,
    /// A verdict that its reader is sure of, with the reason.
    pub settled: Option<(Verdict, String)>,
}

impl Entry {
    pub fn new(span: Span, context: Context, parsed: Result<Statement, Fault>) -> Self {
        Self { span, context, statement: parsed.clone().ok(), fault: parsed.err(), ..Self::default() }
    }
}
