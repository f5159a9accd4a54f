//! A statement with its verdict.

use super::claim::Holding;
use crate::read::{Fault, Span};
use crate::syntax::{Link, Statement};

pub(crate) struct Judged {
    pub line: usize,
    pub span: Span,
    pub statement: Statement,
    pub standing: Standing,
}

pub(crate) enum Standing {
    Definition,
    /// How each link holds.
    Correct(Vec<Holding>),
    /// The first link that does not.
    Wrong(Link),
    Unreadable(Fault),
}
