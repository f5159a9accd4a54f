//! The evidence that a statement which fails holds a slip, where its form does not show that it is about the model.
//!
//! A slip leaves a line near a true one, or comes from an earlier slip. A line with neither sign is far likelier to
//! pick a case, or to use a letter in another sense.

use super::carried::Tracer;
use super::dimension::Dimensions;
use super::edits::{Edit, Wording};
use super::missing::ONE_TERM;
use super::screen::Screen;
use super::search::{Mend, Search};
use super::subject::is_equation_of_motion;
use super::{Explainer, FEWEST_NAMES, LINE_BUDGET, MOST_EXPLAINED};
use crate::Slip;
use crate::judge::{Judge, Judged, Standing, differences};
use crate::parse::Scope;
use crate::read::Setting;
use crate::syntax::{Changes, Form, Id, Link, Role, Syntax};

/// Gives each doubtful statement that shows no sign of a slip its other standing.
pub(super) fn clear<'m>(syntax: &mut Syntax<'m>, scope: &Scope, judge: &Judge<'m>, work: &mut [Judged]) {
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
        // What is in part unread shows only a slip of the pen.
        let is_whole = work[index].is_whole;
        let shows_slip = |explainer: &mut Explainer, mend: &Mend| match is_whole {
            true => explainer.is_small(link, mend),
            false => explainer.is_plain(link, mend) || explainer.restores_dimensions(link, mend),
        };
        // What the writer works out at length from a wrong equation of motion is no case of the right one.
        let is_sequel = is_whole
            && work[index].setting == Setting::Display
            && matches!(work[index].otherwise, Some(Standing::Given(_)))
            && explainer.name_count(link.sides()) >= 2 * FEWEST_NAMES
            && explainer.is_result_wrong(work[..index].iter().rev(), |_| false) == Some(true);
        // No case makes a relation true whose dimensions do not match.
        let is_garbled = is_whole
            && matches!(work[index].otherwise, Some(Standing::Given(_)))
            && link.sides().iter().any(|&side| explainer.editor.syntax.dependence(side).on_rates)
            && explainer.mismatches_dimensions(link);
        if !is_carried
            && !is_garbled
            && !is_sequel
            && !explainer.uses_suspect(link)
            && !explainer.mend(link).is_some_and(|mend| shows_slip(&mut explainer, &mend))
        {
            cleared.push(index);
        }
    }
    for index in cleared {
        let judged = &mut work[index];
        judged.standing = judged.otherwise.take().unwrap_or(Standing::Definition);
        if let (Standing::Given(reason) | Standing::Aside(reason), true) = (&judged.standing, judged.is_whole) {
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
        let nodes = self.editor.syntax.reach(link.sides(), true);
        let suspects = self.work.iter().filter(|judged| matches!(judged.standing, Standing::Suspect(_)));
        suspects.filter_map(|judged| judged.statement.defines).any(|name| nodes.contains(&name))
    }

    /// Whether terms of `link` differ in dimension, as far as the model can tell, and no number may stand for a datum.
    pub(super) fn mismatches_dimensions(&mut self, link: Link) -> bool {
        let (syntax, oracle) = (&*self.editor.syntax, &self.judge.oracle);
        let (graph, nodes) = (syntax.graph(), syntax.reach(link.sides(), true));
        let known = graph.symbols_in(&oracle.equations);
        let mut constants = graph.symbols_in(&link.sides().map(|it| syntax.value(it).entries()).concat());
        constants.retain(|&symbol| graph.info(symbol).constant);
        let is_telling = !self.judge.fold
            && self.judge.premise(link).is_none_or(|premise| premise.values.is_empty())
            && constants.len() > 1
            && constants.iter().all(|symbol| known.contains(symbol))
            && !nodes.iter().any(|&id| syntax.is_rounded(id));
        is_telling
            && self.dimensions.get_or_insert_with(|| Dimensions::new(oracle)).misfit(syntax, link, None).is_some()
    }

    /// Whether `mend` only gives one term of a long formula the name without which its dimensions cannot match.
    fn restores_dimensions(&mut self, link: Link, mend: &Mend) -> bool {
        let [Edit { wording: Wording::Multiply(by), .. }] = mend.edits[..] else { return false };
        self.name_count([by]) == 1
            && self.name_count(link.sides()) >= 3 * FEWEST_NAMES
            && self.mismatches_dimensions(link)
    }

    pub(super) fn name_count(&self, roots: impl IntoIterator<Item = Id>) -> usize {
        let syntax = &*self.editor.syntax;
        let nodes = syntax.reach(roots, true);
        nodes.into_iter().filter(|&id| matches!(syntax.form(id), Form::Use { .. })).count()
    }

    /// Whether `mend` leaves most of `link` as it was, and about the same kind of thing.
    pub(super) fn is_slight(&self, link: Link, mend: &Mend) -> bool {
        let (syntax, graph) = (&*self.editor.syntax, self.editor.syntax.graph());
        let nodes = syntax.reach(link.sides(), true);
        let in_sum =
            |site| nodes.iter().any(|&id| matches!(syntax.form(id), Form::Sum(terms) if terms.contains(&site)));
        // Whether a relation has variables at all, and whether accelerations.
        let kind = |changes: &Changes| {
            let symbols = graph.symbols_in(&differences(graph, &syntax.sides(link, changes)?));
            let sides = syntax.sides(link, changes)?.map(|side| graph.symbols_in(side.entries())).concat();
            let varies = sides.iter().any(|&symbol| !graph.info(symbol).constant);
            Some((varies, symbols.iter().any(|symbol| self.judge.oracle.unknowns.contains(symbol))))
        };
        let ((varied, moved), (varies, moves)) =
            (kind(&[]).unwrap_or_default(), kind(&mend.changes()).unwrap_or_default());
        (varies || !varied)
            && match &mend.edits[..] {
                [only] if only.slip == Slip::Missing => {
                    only.cost <= ONE_TERM && (moved || !moves) && (varied || !matches!(only.wording, Wording::Replace))
                }
                [Edit { wording: Wording::Multiply(by) | Wording::Divide(by), .. }] => {
                    self.name_count([*by]) <= FEWEST_NAMES
                }
                [only] => only.slip != Slip::Extra || in_sum(only.site),
                edits => {
                    edits.iter().all(|edit| !matches!(edit.slip, Slip::Extra | Slip::Name))
                        && edits.iter().any(|edit| !matches!(edit.wording, Wording::Remove))
                }
            }
    }

    /// Whether `mend` is slight, and `link` says enough for that to be no chance.
    fn is_small(&self, link: Link, mend: &Mend) -> bool {
        let syntax = &*self.editor.syntax;
        let nodes = syntax.reach(link.sides(), true);
        let is_quantity = |&id: &Id| match syntax.form(id) {
            Form::Known { role, .. } => {
                !matches!(role, Role::Coordinate | Role::Parameter | Role::Constant | Role::Time)
            }
            form => matches!(form, Form::Definition { .. }),
        };
        // A constraint is a short relation between coordinates.
        let is_of_a_name = nodes.iter().any(is_quantity) || !syntax.model.constraints.is_empty();
        let is_comparison = syntax.span(link.left).range().is_empty();
        self.is_slight(link, mend)
            && (self.name_count(link.sides()) >= FEWEST_NAMES
                || is_comparison
                || is_of_a_name
                || is_equation_of_motion(syntax, self.judge, link))
    }
}
