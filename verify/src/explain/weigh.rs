//! The evidence that a statement which fails holds a slip, where its form does not show that it is about the model.
//!
//! A slip leaves a line near a true one, or comes from an earlier slip. A line with neither sign is far likelier to
//! pick a case, or to use a letter in another sense.

use super::carried::Tracer;
use super::missing::ONE_TERM;
use super::screen::Screen;
use super::search::{Mend, Search};
use super::subject::is_equation_of_motion;
use super::{Explainer, LINE_BUDGET, MOST_EXPLAINED};
use crate::Slip;
use crate::judge::{Judge, Judged, Standing};
use crate::parse::Scope;
use crate::syntax::{Form, Id, Link, Role, Syntax};

/// A relation with fewer names than this is a small edit away from some identity, whatever it says.
const FEWEST_NAMES: usize = 4;

/// Gives each doubtful statement that shows no sign of a slip its other standing.
pub(crate) fn weigh<'m>(syntax: &mut Syntax<'m>, scope: &Scope, judge: &Judge<'m>, work: &mut [Judged]) {
    let doubtful = |(index, judged): (usize, &Judged)| match judged.standing {
        Standing::Wrong(link) if judged.otherwise.is_some() && judged.is_explained => Some((index, link)),
        _ => None,
    };
    let doubtful: Vec<_> = work.iter().enumerate().filter_map(doubtful).take(MOST_EXPLAINED).collect();
    if doubtful.is_empty() {
        return;
    }
    let (mut explainer, mut cleared) = (Explainer::new(syntax, scope, judge, work), Vec::new());
    for (index, link) in doubtful {
        let source = Tracer { syntax: explainer.editor.syntax, judge }.source(link, &work[..index]);
        let is_carried = source.is_some_and(|source| !cleared.contains(&source));
        if !is_carried
            && !explainer.uses_suspect(link)
            && !explainer.mend(link).is_some_and(|it| explainer.is_small(link, &it))
        {
            cleared.push(index);
        }
    }
    for index in cleared {
        let judged = &mut work[index];
        judged.standing = judged.otherwise.take().unwrap_or(Standing::Definition);
        if let Standing::Given(reason) | Standing::Aside(reason) = &judged.standing {
            judged.caveat = Some(reason.clone());
        }
    }
}

impl Explainer<'_, '_> {
    pub(super) fn mend(&mut self, link: Link) -> Option<Mend> {
        let screen = Screen::new(self.judge, self.editor.syntax, link, &self.budget, LINE_BUDGET)?;
        Search::new(&mut self.editor, screen, self.judge, self.work).run()
    }

    fn uses_suspect(&self, link: Link) -> bool {
        let nodes = self.editor.syntax.reach([link.left, link.right], true);
        let suspects = self.work.iter().filter(|judged| matches!(judged.standing, Standing::Suspect(_)));
        suspects.filter_map(|judged| judged.statement.defines).any(|name| nodes.contains(&name))
    }

    /// Whether `mend` leaves most of `link` as it was.
    fn is_small(&self, link: Link, mend: &Mend) -> bool {
        let syntax = &*self.editor.syntax;
        let nodes = syntax.reach([link.left, link.right], true);
        let names = nodes.iter().filter(|&&id| matches!(syntax.form(id), Form::Use { .. })).count();
        let in_sum =
            |site| nodes.iter().any(|&id| matches!(syntax.form(id), Form::Sum(terms) if terms.contains(&site)));
        let is_slight = match &mend.edits[..] {
            [only] if only.slip == Slip::Missing => only.cost <= ONE_TERM,
            [only] => only.slip != Slip::Extra || in_sum(only.site),
            edits => edits.iter().all(|edit| !matches!(edit.slip, Slip::Extra | Slip::Name)),
        };
        let is_quantity = |&id: &Id| match syntax.form(id) {
            Form::Known { role, .. } => {
                !matches!(role, Role::Coordinate | Role::Parameter | Role::Constant | Role::Time)
            }
            form => matches!(form, Form::Definition { .. }),
        };
        // A constraint is a short relation between coordinates.
        let is_of_a_name = nodes.iter().any(is_quantity) || !syntax.model.constraints.is_empty();
        let is_comparison = syntax.span(link.left).range().is_empty();
        is_slight
            && (names >= FEWEST_NAMES
                || is_comparison
                || is_of_a_name
                || is_equation_of_motion(syntax, self.judge, link))
    }
}
