//! Whether a statement that cannot be judged is about this mechanism, and so unreadable, or about something else.

use std::collections::BTreeSet;

use qddot_algebra::{Expr, Spelling};

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::judge::{Meaning, Standing};
use crate::parse::Entry;
use crate::read::{Cause, Fault, Relation, Setting};
use crate::syntax::{Form, Id, Link, Role};

/// How many names a long formula has.
const LONG: usize = 10;

const NO_COORDINATE: &str = "it has none of this mechanism's coordinates";
const OTHER_QUANTITY: &str = "it is about a quantity that the model lacks";

/// What the names in a statement say of its subject.
pub(super) struct Names {
    /// A coordinate or its rate, or a definition made of them.
    pub state: bool,
    pub acceleration: bool,
    pub energy: bool,
    /// How many of the model's parameters.
    pub parameters: usize,
    /// An unknown name that is nearly one of the model's.
    pub misspelt: bool,
    /// An unknown name with a dot, which is another mechanism's coordinate.
    pub other_coordinate: bool,
}

fn is_word(label: &str) -> bool {
    let stem = Spelling::of(label).stem;
    stem.len() > 5 && Spelling::letter(&stem).is_none()
}

impl Interpreter<'_, '_> {
    pub fn names(&self, entry: &Entry) -> Names {
        let syntax = &*self.syntax;
        let is_own = |name: Id| match syntax.form(name) {
            Form::Known { role, .. } => matches!(role, Role::Coordinate | Role::Speed(_) | Role::Output),
            _ => !self.is_generic(name),
        };
        let own = || {
            entry
                .mentions
                .iter()
                .filter(|&&(name, _)| is_own(name))
                .map(|&(name, marks)| (syntax.dependence(name), marks))
        };
        let has_role = |test: fn(Role) -> bool| {
            entry.mentions.iter().any(|&(name, _)| syntax.role(name).is_some_and(|(role, _)| test(role)))
        };
        let is_variable =
            |&name: &Id| syntax.scalar(name).is_some_and(|value| !self.judge.variables_in(value).is_empty());
        Names {
            state: own().any(|(it, _)| it.on_positions || it.on_rates),
            acceleration: own().any(|(it, marks)| marks >= 2 && it.on_positions || marks >= 1 && it.on_rates),
            energy: has_role(|role| matches!(role, Role::Energy(_))),
            parameters: entry
                .mentions
                .iter()
                .filter(|&&(name, _)| matches!(syntax.role(name), Some((Role::Parameter, _))))
                .map(|&(name, _)| name)
                .collect::<BTreeSet<_>>()
                .len(),
            misspelt: entry.free.iter().any(|&name| syntax.label(name).is_some_and(|label| self.is_misspelt(label))),
            other_coordinate: entry.free.iter().any(is_variable)
                || entry.mentions.iter().any(|(name, _)| self.initial_values.contains(name)),
        }
    }

    /// Whether `name` serves for any mechanism, as the built-in `q` and a writer's `p_j` do.
    fn is_generic(&self, name: Id) -> bool {
        let Form::Definition { label, .. } = self.syntax.form(name) else { return false };
        self.syntax.span(name).range().is_empty() || ["i", "j"].contains(&&*Spelling::of(label).subscript)
    }

    /// Whether `label` differs from a name of the model's by a letter, by its case or by its index.
    fn is_misspelt(&self, label: &str) -> bool {
        let typed = Spelling::of(label);
        let is_index = |subscript: &str| subscript.parse::<u8>().is_ok_and(|index| index > 0);
        let is_near = |own: Spelling| match own.stem == typed.stem {
            true if [&*own.subscript, &*typed.subscript] == ["0", "o"] => true,
            true => is_index(&own.subscript) && (is_index(&typed.subscript) || typed.subscript.is_empty()),
            false if own.subscript != typed.subscript => false,
            false if own.stem.len().min(typed.stem.len()) >= 3 => strsim::osa_distance(&own.stem, &typed.stem) == 1,
            false => own.stem.eq_ignore_ascii_case(&typed.stem) || [&*own.stem, &*typed.stem] == ["omega", "w"],
        };
        let names = self.scope.own.iter().filter(|&&name| self.syntax.role(name) != Some((Role::Time, 0)));
        names.filter_map(|&name| self.syntax.label(name)).map(Spelling::of).any(is_near)
    }

    /// Whether `link` differentiates a name with no meaning, or by one, which would come out as zero.
    pub fn differentiates_unknown(&self, link: Link) -> bool {
        let is_unknown = |id| self.syntax.role(id).is_some_and(|(role, _)| role == Role::Free);
        self.syntax.reach(link.sides(), false).into_iter().any(|id| match *self.syntax.form(id) {
            Form::Partial(of, by) => is_unknown(of) || is_unknown(by) && self.syntax.differentiates_built_in(id),
            Form::Rate(of) => is_unknown(of) && self.is_constant(of),
            _ => false,
        })
    }

    /// Whether `link`, in names that serve for any mechanism, is the law of a class that this one is not in.
    pub fn is_general_law(&self, link: Link) -> bool {
        let (syntax, graph, names) = (&*self.syntax, self.syntax.graph(), self.names(self.entry()));
        if names.state || names.parameters > 0 || matches!(self.entry().context.setting, Setting::Line | Setting::Code)
        {
            return false;
        }
        // Both `p_j' = 0` and `∂L/∂q_j = 0` speak of a cyclic coordinate.
        let has_column = self.entry().mentions.iter().any(|&(name, _)| self.is_generic(name));
        let is_cyclic =
            !matches!(syntax.form(link.left), Form::Sum(_)) && syntax.scalar(link.right) == Some(Expr::ZERO);
        let (residuals, unforced) = (self.judge.residuals(syntax, link), self.judge.lagrange(syntax.model.lagrangian));
        let is_lagranges = |sign: i64| {
            residuals.len() == unforced.len()
                && residuals
                    .iter()
                    .zip(&unforced)
                    .all(|(&own, &lagrange)| self.vanishes(graph.expr(own + sign * lagrange)))
        };
        has_column && (is_cyclic || is_lagranges(1) || is_lagranges(-1))
    }

    /// What the statement at hand is if `link` fails with no sign of a slip. `None` if it is plainly a claim about the
    /// model: an equation of motion, a formula for an energy, or a result that the text announces.
    pub fn otherwise(&self, link: Link) -> Option<Standing> {
        let (syntax, entry, names) = (&*self.syntax, self.entry(), self.names(self.entry()));
        let energies = self.energies(link);
        let is_motion = names.acceleration || self.mentions(link, &self.judge.oracle.unknowns) && energies.is_empty();
        let is_stated = match (syntax.role(link.left), syntax.form(link.left)) {
            (Some((Role::Multiplier, _)), _) => return None,
            // The constraints fix it.
            (Some((Role::Coordinate, 0)), _) => syntax.scalar(link.left).is_some_and(|value| self.is_conserved(value)),
            (Some((role, _)), _) => !matches!(role, Role::Coordinate | Role::Parameter),
            (None, form) => matches!(form, Form::Rate(_) | Form::Use { marks: 1.., .. }),
        };
        let nodes = syntax.reach(link.sides(), true);
        let has = |test: fn(&Form) -> bool| nodes.iter().any(|&id| test(syntax.form(id)));
        let is_written =
            |id| matches!(syntax.form(id), Form::Known { role: Role::Coordinate | Role::Speed(_) | Role::Output, .. });
        let has_state = nodes.iter().any(|&id| is_written(id));
        let is_formula = (is_stated || !energies.is_empty()) && has_state
            || has(|form| matches!(form, Form::Jumped(..)))
            || matches!(syntax.form(link.left), Form::Determinant(_))
            || !energies.is_empty()
                && (has(|form| matches!(form, Form::Partial(..)))
                    || syntax.scalar(link.right) == Some(Expr::ZERO)
                    || energies.len() > 1);
        // Once this mechanism has its equations, one with none of its parameters is likelier to be another's.
        let is_bare = self.is_done
            && !syntax.model.parameters.is_empty()
            && !has(|form| matches!(form, Form::Known { role: Role::Parameter, .. }))
            && !self.has_numbers(link)
            && !has(|form| matches!(form, Form::Matrix { .. }));
        let is_announced = self.judge.premise(link).is_some_and(|premise| {
            matches!(
                premise.meaning,
                Meaning::Solution { .. }
                    | Meaning::Along(_)
                    | Meaning::FirstIntegral { .. }
                    | Meaning::Equilibrium { .. }
            ) || !premise.names.is_empty() && is_motion
        });
        let is_comparison = entry.statement.iter().flat_map(|it| &it.links).all(|own| own.left != link.left)
            && syntax.span(link.left).range().is_empty();
        match () {
            () if matches!(entry.context.setting, Setting::Line | Setting::Code) => None,
            () if let Some(fault) = self.misreading(link) => Some(self.unjudged(fault)),
            () if is_formula || self.is_expansion(link) || self.restates(link) || is_announced || is_comparison || link.relation == Relation::Approximate && has_state => None,
            () if is_motion && is_bare => Some(Standing::Aside(
                "it is taken to be another mechanism's, since it has none of the parameters and is near no equation of the model's".into(),
            )),
            () if is_motion && !self.around().sentence.has(Cue::Control) => None,
            () if is_motion => Some(Standing::Aside("it is taken to describe a controller, since it is near no equation of the model's".into())),
            () if !energies.is_empty() => {
                Some(Standing::Aside("it is taken to use an energy's letter for something else, since it is near no true statement".into()))
            }
            () => Some(Standing::Given("it is taken to pick a case, since it neither holds at every state nor nearly does".into())),
        }
    }

    /// The fault of the statement at hand, if `link` may fail only for how it was read. An unknown name may be just
    /// what seems to be missing, as the h of m g h is.
    pub fn misreading(&self, link: Link) -> Option<&Fault> {
        let has_unknown = || self.judge.premise(link).is_none() && !self.open(link).is_empty();
        self.entry().fault.as_ref().filter(|fault| fault.cause == Cause::Remediable || has_unknown())
    }

    /// Whether `link` is code that multiplies by a constant matrix, as `A @ x + B @ u` does, and is right for small motions.
    pub fn is_linear_model(&self, link: Link) -> bool {
        let is_state_matrix = |id| {
            let (rows, columns) = self.syntax.value(id).shape();
            rows == columns && rows == self.state().len() && self.is_constant(id)
        };
        let approximate = Link { relation: Relation::Approximate, ..link };
        self.entry().context.setting == Setting::Code
            && self.syntax.reach([link.right], true).into_iter().any(is_state_matrix)
            && self.judge.holds(self.syntax, approximate, &[])
    }

    /// Whether `link` goes on from the definition of a moving quantity, in names that were known by then.
    fn restates(&self, link: Link) -> bool {
        let (syntax, entry) = (&*self.syntax, self.entry());
        let is_later = |id| syntax.span(id).range().start >= entry.span.range().end;
        entry.statement.as_ref().is_some_and(|statement| statement.defines.is_some())
            && !self.is_inline()
            && syntax.dependence(link.left).on_rates
            && !self.is_constant(link.right)
            && (syntax.dependence(link.right).on_rates || !self.around().paragraph.has(Cue::Released))
            && !syntax.reach(link.sides(), true).into_iter().any(is_later)
    }

    /// Whether `link` rewrites a long formula in the same variables, as a step of algebra does.
    fn is_expansion(&self, link: Link) -> bool {
        let variables = |side| self.syntax.scalar(side).map(|value| self.judge.variables_in(value)).unwrap_or_default();
        let is_used = |&&id: &&Id| matches!(self.syntax.form(id), Form::Use { .. });
        let (left, right) = (variables(link.left), variables(link.right));
        let (fewer, more) = if left.len() < right.len() { (left, right) } else { (right, left) };
        fewer.len() > 1
            && fewer.iter().all(|variable| more.contains(variable))
            && self.mentions(link, &self.syntax.model.rates())
            && self.syntax.reach(link.sides(), false).iter().filter(is_used).count() >= LONG
    }

    /// The standing of the statement at hand, which `fault` keeps from being judged.
    pub fn unjudged(&self, fault: &Fault) -> Standing {
        let (entry, unreadable) = (self.entry(), Standing::Unreadable(fault.clone()));
        let names = self.names(entry);
        let is_foreign = matches!(fault.cause, Cause::UnknownName | Cause::Unsupported);
        let is_about_it = match entry.context.setting {
            _ if fault.hides_text || fault.cause == Cause::Limit => true,
            _ if fault.cause == Cause::Instant => {
                return Standing::Given("it gives a value at one instant or place".into());
            }
            Setting::Code => true,
            // A legend: "T = kinetic energy".
            _ if !names.state
                && !names.misspelt
                && entry.free.iter().filter_map(|&it| self.syntax.label(it)).any(is_word) =>
            {
                false
            }
            // A plain file is written to be checked.
            Setting::Line => !is_foreign || names.state || names.energy || names.parameters > 0 || names.misspelt,
            _ if !names.state => {
                let has_index = entry
                    .free
                    .iter()
                    .filter_map(|&name| self.syntax.label(name))
                    .any(|label| label.ends_with(|c: char| c.is_ascii_digit()));
                let energies = entry
                    .mentions
                    .iter()
                    .filter(|&&(name, _)| matches!(self.syntax.role(name), Some((Role::Energy(_), _))))
                    .count();
                let is_garbled = !is_foreign
                    || names.parameters > 0 && names.misspelt && has_index
                    || energies > 1 && energies == entry.mentions.len() && entry.free.len() <= 1;
                names.energy && !names.other_coordinate && is_garbled
            }
            // The step of an integrator, and the laws of any state vector: `x' = f(x, u)`, `y = C x + D u`.
            _ if entry.free.iter().any(|&name| self.syntax.label(name).is_some_and(|label| label.ends_with("+1"))) => {
                false
            }
            _ if entry.mentions.iter().all(|&(name, _)| {
                self.syntax.scalar(name).is_none()
                    || matches!(self.syntax.role(name), Some((Role::Signal | Role::Time, _)))
            }) && (fault.cause == Cause::Unsupported || !names.acceleration) =>
            {
                false
            }
            // The form of any equation of motion: `x'' = f(t, x, x')`.
            _ if fault.cause == Cause::Unsupported && names.parameters == 0 && !names.energy => false,
            _ if names.acceleration && names.parameters > 0 => true,
            _ if self.around().sentence.has(Cue::OtherField) => false,
            _ if names.parameters > 0 && names.other_coordinate => true,
            _ if names.parameters > 1 && !self.is_inline() => true,
            _ => !is_foreign || names.acceleration || names.energy || names.misspelt && names.parameters > 0,
        };
        if is_about_it {
            unreadable
        } else {
            Standing::Aside(if names.state { OTHER_QUANTITY } else { NO_COORDINATE }.into())
        }
    }
}
