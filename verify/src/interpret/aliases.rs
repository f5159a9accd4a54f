//! Names that the writer means otherwise than the checker: a tension `T`, or a constant of the
//! motion that a partial derivative holds fixed. The relation is built again with the writer's meaning.

use qddot_algebra::{Expr, Symbol, SymbolInfo};

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::parse::Entry;
use crate::read::{Relation, Setting};
use crate::syntax::{Energy, Form, Id, Link, Role, Statement};

impl Interpreter<'_, '_> {
    /// The built-in energies that `link` names.
    pub fn energies(&self, link: Link) -> Vec<(Id, Energy)> {
        let energy = |id| match *self.syntax.form(id) {
            Form::Known { role: Role::Energy(energy), .. } => Some((id, energy)),
            _ => None,
        };
        self.syntax.reach(link.sides(), true).into_iter().filter_map(energy).collect()
    }

    /// A name like `old`, with this value.
    pub fn alias(&mut self, old: Id, value: Expr, role: Role) -> (Id, Id) {
        let label = self.syntax.label(old).unwrap_or_default().to_owned();
        (old, self.syntax.known(&label, value, role))
    }

    fn new_constant(&self, name: Id) -> Symbol {
        self.syntax.graph().declare(SymbolInfo::constant(self.syntax.label(name).unwrap_or_default()))
    }

    /// `link` with `Q` taken to include the damping, and then the forces of the potential too, as many books have it.
    pub fn with_whole_forces(&mut self, link: Link) -> Vec<Link> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let force = |id| match *self.syntax.form(id) {
            Form::Known { role: Role::Force(index), value, .. } => Some((id, index, value)),
            _ => None,
        };
        let forces: Vec<_> = self.syntax.reach(link.sides(), true).into_iter().filter_map(force).collect();
        let mut variant = |potential: Expr| {
            let mut changes = Vec::new();
            for &(name, index, value) in &forces {
                let q = &model.coordinates[index];
                let parts = [graph.derivative(model.dissipation, q.rate), graph.derivative(potential, q.symbol)];
                changes.push(self.alias(name, graph.expr(value - graph.sum(parts)), Role::Force(index)));
            }
            self.syntax.rebuilt(link, &changes)
        };
        [Expr::ZERO, model.potential].into_iter().filter_map(&mut variant).collect()
    }

    /// `link` with the constants of the motion held fixed in its partial derivatives.
    pub fn with_constants_held(&mut self, link: Link) -> Option<Link> {
        let (syntax, graph) = (&*self.syntax, self.syntax.graph());
        let differentiated = syntax.reach(link.sides(), true).into_iter().filter_map(|id| match *syntax.form(id) {
            Form::Partial(of, _) => {
                syntax.form(of).operands().next().map(|name| if self.is_name(of) { name } else { of })
            }
            _ => None,
        });
        let subjects: Vec<_> = differentiated.collect();
        let is_held = |&id: &Id| {
            matches!(
                syntax.form(id),
                Form::Definition { .. } | Form::Known { role: Role::Momentum | Role::Output | Role::Speed(_), .. }
            ) && !subjects.contains(&id)
                && syntax
                    .scalar(id)
                    .is_some_and(|value| graph.mentions(value, &syntax.model.rates()) && self.is_conserved(value))
        };
        let held: Vec<_> = syntax.reach(subjects.iter().copied(), true).into_iter().filter(is_held).collect();
        let mut changes = Vec::new();
        for name in held {
            let symbol = self.new_constant(name);
            self.fixed.push((symbol, self.syntax.scalar(name)?));
            changes.push(self.alias(name, graph.symbol(symbol), Role::Constant));
        }
        self.syntax.rebuilt(link, &changes)
    }

    /// `link` with a built-in energy's letter taken as a name of the writer's, where the text says that it is one.
    pub fn with_letters_reused(&mut self, link: Link) -> Option<Link> {
        let (around, energies, graph) = (self.around(), self.energies(link), self.syntax.graph());
        let &[(name, energy)] = &energies[..] else { return None };
        let is_side = |side| matches!(*self.syntax.form(side), Form::Use { name: used, marks: 0 } if used == name);
        let is_differentiated = link.sides().iter().any(|&side| self.syntax.differentiates_built_in(side));
        let model = self.syntax.model;
        let is_accelerated = self.mentions(link, &model.accelerations()) && !is_differentiated;
        let has_weight = || {
            self.difference(link).is_some_and(|rest| !self.vanishes(graph.substitute(&[rest], &self.at_rest(&[]))[0]))
        };
        let is_known = self.renamed.iter().any(|&(old, _)| old == name);
        let is_force = match self.syntax.label(name)? {
            "T" if is_accelerated => around.section.has(Cue::Reaction) || around.section.has(Cue::Tension),
            "T" => (around.paragraph.has(Cue::Tension) || is_known) && !is_differentiated && has_weight(),
            "V" => is_accelerated && around.section.has(Cue::Reaction),
            _ => false,
        };
        let is_integral = energy == Energy::Kinetic
            && is_side(link.right)
            && around.paragraph.has(Cue::Conserved)
            && self.syntax.scalar(link.left).is_some_and(|value| self.is_conserved(value));
        if !is_known && (is_force || is_integral) {
            let symbol = self.new_constant(name);
            let alias = self.alias(name, graph.symbol(symbol), Role::Free);
            self.renamed.push(alias);
        } else if !is_known || !is_force && self.syntax.role(link.left).is_some_and(|_| is_side(link.left)) {
            return None;
        }
        self.syntax.rebuilt(link, &self.renamed)
    }

    /// Whether `statement` gives a name of the writer's another value in passing, as "now take θ₀ = π/2" does.
    pub fn redefines(&mut self, statement: &Statement) -> Option<&'static str> {
        let (&[link], None, true) = (&statement.links[..], statement.defines, self.is_inline()) else { return None };
        let Form::Use { name, marks: 0 } = *self.syntax.form(link.left) else { return None };
        let Form::Definition { label, .. } = self.syntax.form(name).clone() else { return None };
        let is_inline = |entry: &Entry| entry.context.setting == Setting::Inline;
        let definer =
            self.entries.iter().find(|entry| entry.statement.as_ref().is_some_and(|other| other.defines == Some(name)));
        if link.relation != Relation::Equal
            || !definer.is_some_and(is_inline)
            || self.mentions(link, &self.syntax.model.rates())
        {
            return None;
        }
        let new = self.syntax.push(Form::Definition { label, body: link.right }, self.syntax.span(link.left)).ok()?;
        self.redefined.retain(|&(old, _)| old != name);
        self.redefined.push((name, new));
        Some("it gives another value to a name of the writer's")
    }

    /// What else `link` calls by an energy's letter, as the text says. Later lines may then use it so.
    pub fn reuses_letter(&mut self, link: Link) -> Option<&'static str> {
        let (Some((Role::Energy(energy), 0)), &Form::Use { name, .. }) =
            (self.syntax.role(link.left), self.syntax.form(link.left))
        else {
            return None;
        };
        let (around, graph, rates, value) =
            (self.around(), self.syntax.graph(), self.syntax.model.rates(), self.syntax.scalar(link.right)?);
        let is_momentum = || graph.mentions(value, &rates) && !self.is_quadratic(value);
        let what = match energy {
            _ if self.redefined.iter().any(|&(old, _)| old == name) && !around.sentence.has(Cue::Lyapunov) => {
                return None;
            }
            Energy::Potential if around.sentence.has(Cue::Effective) => "an effective potential",
            Energy::Potential if around.paragraph.has(Cue::Lyapunov) => "a Lyapunov function",
            Energy::Total if around.paragraph.has(Cue::SwingUp) && self.syntax.model.coordinates.len() > 1 => {
                "a part of the energy"
            }
            Energy::Lagrangian if around.paragraph.has(Cue::AngularMomentum) && is_momentum() => "an angular momentum",
            _ => return None,
        };
        let alias = self.alias(name, value, Role::Output);
        self.redefined.retain(|&(old, _)| old != name);
        self.redefined.push(alias);
        Some(what)
    }

    /// `link` with each acceleration that is differentiated by the state taken as a function of it, as in a Jacobian.
    pub fn with_solved_slopes(&mut self, link: Link) -> Option<Link> {
        let slopes: Vec<_> = self.slopes_of_accelerations(link.sides(), true).collect();
        let mut changes = Vec::new();
        for of in slopes {
            let value = self.syntax.value(of);
            let (solved, label) =
                (value.with_entries(self.judge.oracle.restricted(value.entries(), &[])), self.syntax.brief(of));
            let name = self.named(&label, &solved, Role::Output)?;
            changes.push((of, self.syntax.push(Form::Use { name, marks: 0 }, self.syntax.span(of)).ok()?));
        }
        self.syntax.rebuilt(link, &changes)
    }

    /// The accelerations under `roots` that stand in a partial derivative.
    pub fn slopes_of_accelerations(&self, roots: impl IntoIterator<Item = Id>, deep: bool) -> impl Iterator<Item = Id> {
        let unknowns = &self.judge.oracle.unknowns;
        let moves =
            |id| self.syntax.value(id).entries().iter().any(|&entry| self.syntax.graph().mentions(entry, unknowns));
        self.syntax.reach(roots, deep).into_iter().filter_map(move |id| match *self.syntax.form(id) {
            Form::Partial(of, by) if self.is_name(of) && moves(of) && !moves(by) => Some(of),
            _ => None,
        })
    }

    /// `link` with a derivative by a coordinate taken along the motion, where the partial one is zero, as in du/dθ.
    pub fn with_path_derivatives(&mut self, link: Link) -> Option<Link> {
        let mut new = None;
        self.syntax.scalar(link.left)?;
        for _ in 0..4 {
            let (current, syntax) = (new.unwrap_or(link), &*self.syntax);
            let vacuous = syntax.reach(current.sides(), false).into_iter().find_map(|id| match *syntax.form(id) {
                Form::Partial(of, by) if syntax.role(by) == Some((Role::Coordinate, 0)) => {
                    // An energy's derivative is always partial, and so is one that is set equal to a formula in the coordinates.
                    let is_vacuous = !syntax.differentiates_built_in(id)
                        && (id != link.left
                            || self.mentions(link, &syntax.model.rates())
                            || syntax.has_free_name(link.right))
                        && self.vanishes(syntax.scalar(id)?)
                        && !self.is_constant(of);
                    is_vacuous.then_some((id, of, by))
                }
                _ => None,
            });
            let Some((partial, of, by)) = vacuous else { break };
            let quotient = Form::Quotient(self.syntax.make(Form::Rate(of))?, self.syntax.make(Form::Rate(by))?);
            let quotient = self.syntax.push(quotient, self.syntax.span(partial)).ok()?;
            new = self.syntax.rebuilt(current, &[(partial, quotient)]);
        }
        new
    }
}
