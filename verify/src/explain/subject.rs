//! What a line is about, which says where a slip in it is likely.

use crate::judge::Judge;
use crate::syntax::{Form, Id, Link, Role, Syntax};

/// Whether `id` names what the line is about, as `T`, `θ''` and `∂L/∂θ` do.
pub(super) fn is_subject(syntax: &Syntax, id: Id) -> bool {
    match *syntax.form(id) {
        Form::Rate(of) | Form::Partial(of, _) => is_subject(syntax, of),
        Form::Use { .. } => true,
        _ => syntax.differentiates_built_in(id) && !matches!(syntax.form(id), Form::Matrix { .. } | Form::Product(_)),
    }
}

/// Whether `link` says what an energy, an output, a definition or a derivative is.
pub(super) fn speaks_of_a_name(syntax: &Syntax, link: Link) -> bool {
    syntax.reach(link.sides(), false).iter().any(|&id| match syntax.form(id) {
        Form::Known { role, .. } => {
            matches!(role, Role::Speed(_) | Role::Output | Role::Energy(_) | Role::Momentum | Role::Force(_))
        }
        form => matches!(form, Form::Definition { .. } | Form::Rate(_) | Form::Partial(..)),
    })
}

/// Whether `link` relates accelerations, and would say nothing if it were an identity.
pub(super) fn is_equation_of_motion(syntax: &Syntax, judge: &Judge, link: Link) -> bool {
    let mut entries = link.sides().into_iter().flat_map(|side| syntax.value(side).entries());
    !speaks_of_a_name(syntax, link) && entries.any(|&entry| syntax.graph().mentions(entry, &judge.oracle.unknowns))
}
