//! Definitions that are plainly one of the model's quantities, such as its mass matrix, and so can be right or wrong.
//!
//! A writer may order the coordinates freely, scale an equation, and move a term to the other side, so a definition is
//! compared with every such candidate. It is wrong only if it equals none, and its name or the text says which it is.

use qddot_algebra::Expr;
use rustc_hash::FxHashSet;

use super::comparison::Name;
use super::cues::Cue;
use super::given::DATA;
use super::interpreter::Interpreter;
use crate::Basis;
use crate::judge::{Holding, Judged, Standing};
use crate::read::Setting;
use crate::syntax::{Energy, Form, Id, Link, Role};

/// Within how many statements the whole energy must follow one body's share.
const SHARES: usize = 30;
/// How many definitions are compared, so that the work stays bounded.
pub(super) const MOST_COMPARED: usize = 2000;
/// Larger models are not written out as matrices by hand.
pub(super) const MOST_COORDINATES: usize = 8;

/// The stems of the scalars that may be quantities of the model.
const SCALARS: [&str; 24] = [
    "C", "D", "E", "Ek", "Ekin", "Ep", "Epot", "G", "H", "K", "KE", "L", "M", "Omega", "P", "PE", "R", "T", "U", "V",
    "alpha", "omega", "p", "w",
];

impl Interpreter<'_, '_> {
    /// The standing of the definition of `name`. A wrong one is only `Suspect`, since a later statement may check it.
    pub fn quantity(&mut self, name: Id) -> Standing {
        let Form::Definition { ref label, body } = *self.syntax.form(name) else { return Standing::Definition };
        let (label, name) = (label.to_string(), Name::of(label));
        let is_telling = SCALARS.contains(&&*name.stem) || self.around().paragraph.has(Cue::MassMatrix);
        self.compared += usize::from(is_telling || self.syntax.scalar(body).is_none());
        let candidates = match self.syntax.scalar(body) {
            _ if self.compared > MOST_COMPARED => Vec::new(),
            _ if !(1..=MOST_COORDINATES).contains(&self.syntax.model.coordinates.len()) => Vec::new(),
            Some(_) if !is_telling => Vec::new(),
            Some(_) if name.is(&["K"]) && self.syntax.model.coordinates.len() == 1 && self.is_constant(body) => {
                self.matrices_named(&name, body)
            }
            Some(value) => [
                self.energies_named(&name, body, value),
                self.entries_named(&name, body, value),
                Vec::from_iter(self.share_named(&name, body)),
                self.row_named(&name).unwrap_or_default(),
                self.described_as(&name, body),
                Vec::from_iter(self.reaction_named(&name, body, value)),
            ]
            .into_iter()
            .flatten()
            .collect(),
            None => self.matrices_named(&name, body),
        };
        let standing = self.compare(&label, candidates);
        if !matches!(standing, Standing::Definition)
            || self.compared > MOST_COMPARED
            || self.syntax.model.coordinates.len() > MOST_COORDINATES
        {
            return standing;
        }
        if let Some(entry) = self.syntax.scalar(body).and_then(|_| self.entry_of_family(&name, body)) {
            return self.compare(&label, vec![entry]);
        }
        let standing = self.compare(&label, self.measures_named(&label, body));
        if !matches!(standing, Standing::Definition) {
            return standing;
        }
        // These names only suggest a quantity, so a difference needs evidence of a slip.
        self.loosely_named = Some(self.index);
        self.mode_named(&label, body).unwrap_or_else(|| {
            let candidates =
                self.lagrangians_named(&name, body).into_iter().chain(self.effective_potential_named(&name, body));
            self.compare(&label, candidates.collect())
        })
    }

    /// Accepts `T = …` for one body's energy, where a later line has the whole right, and a `V` that is borne out.
    pub fn accept_shares(&self, work: &mut [Judged]) {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let is_whole = |judged: &Judged| {
            let states = |link: &Link| {
                matches!(self.syntax.role(link.left), Some((Role::Energy(_), 0)))
                    && self.energies(Link { left: link.right, ..*link }).is_empty()
            };
            matches!(judged.standing, Standing::Correct(_)) && judged.statement.links.iter().any(states)
        };
        let wholes: Vec<_> = work
            .iter()
            .map(|judged| is_whole(judged).then(|| self.syntax.role(judged.statement.links[0].left)))
            .collect();
        for (index, judged) in work
            .iter_mut()
            .enumerate()
            .filter(|(_, judged)| matches!(judged.setting, Setting::Inline | Setting::Display))
        {
            let Standing::Wrong(link) = judged.standing else { continue };
            let (role, Some(value)) = (self.syntax.role(link.left), self.syntax.scalar(link.right)) else { continue };
            let is_share = model.bodies.iter().filter(|body| body.kinetic != Expr::ZERO).any(|body| match role {
                Some((Role::Energy(Energy::Kinetic), 0)) => self.vanishes(graph.expr(value - body.kinetic)),
                Some((Role::Energy(Energy::Potential), 0)) => self.is_conserved(graph.expr(value - body.potential)),
                _ => false,
            });
            let sums_up =
                |&later: &Option<_>| later == Some(role) || later == Some(Some((Role::Energy(Energy::Lagrangian), 0)));
            if is_share && wholes[index..].iter().take(SHARES).any(sums_up) {
                judged.standing = Standing::Fixes("it gives one body's share of the energy".into());
            } else if self.borne_out.contains(&link.right) {
                let words =
                    "it is not the model's potential energy, but the equation of motion beside it holds with it";
                judged.standing = Standing::Fixes(words.into());
            }
        }
    }

    /// Gives a definition the verdict that its uses leave to it.
    pub fn settle_definitions(&self, work: &mut [Judged]) {
        let used_by = |is_user: &dyn Fn(&Judged) -> bool| -> FxHashSet<_> {
            let links = work.iter().filter(|judged| is_user(judged)).flat_map(|judged| &judged.statement.links);
            self.syntax.reach(links.flat_map(|link| link.sides()), true).into_iter().collect()
        };
        // `M = M^T` checks nothing against the model.
        let checks =
            |(&link, holding): (&Link, &Holding)| holding.basis == Basis::Motion || !self.energies(link).is_empty();
        let confirmed = used_by(
            &|judged| matches!(&judged.standing, Standing::Correct(holdings) if judged.statement.links.iter().zip(holdings).any(checks)),
        );
        let blamed = used_by(&|judged| matches!(judged.standing, Standing::Wrong(_)));
        let judged_with = used_by(&|judged| {
            matches!(judged.standing, Standing::Correct(_) | Standing::Wrong(_) | Standing::Fixes(_))
        });
        let mut wrong = Vec::new();
        for (judged, entry) in work.iter_mut().zip(self.entries) {
            let Some(name) = judged.statement.defines else { continue };
            judged.readings.retain(|reading| reading.meaning.is_none() || !confirmed.contains(&name));
            match judged.standing {
                Standing::Suspect(_) if confirmed.contains(&name) => judged.standing = Standing::Definition,
                Standing::Suspect(link) if !blamed.contains(&name) => {
                    // A matrix that is only made of wrong entries has no slip of its own.
                    let is_inherited = !wrong.is_empty() && self.judge.holds(self.syntax, link, &wrong);
                    judged.standing = if is_inherited { Standing::Definition } else { Standing::Wrong(link) };
                    wrong.extend(self.syntax.scalar(name).filter(|_| !is_inherited).map(|_| (name, link.left)));
                }
                Standing::Unreadable(_) | Standing::Aside(_)
                    if judged.statement.links.is_empty() && judged_with.contains(&name) =>
                {
                    judged.standing = Standing::Definition;
                }
                Standing::Definition
                    if entry.is_datum && !judged_with.contains(&name) && entry.context.setting != Setting::Line =>
                {
                    judged.standing = Standing::Given(DATA.into());
                }
                _ => {}
            }
        }
    }
}
