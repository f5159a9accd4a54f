//! Whether a statement that cannot be judged is about this mechanism, and so unreadable, or about something else.

use qddot_algebra::Spelling;
use rustc_hash::FxHashSet;

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::judge::{Judged, Standing};
use crate::parse::Entry;
use crate::read::{Cause, Fault, Setting};
use crate::syntax::{Form, Id, Role};

const NO_COORDINATE: &str = "it has none of this mechanism's coordinates";
const OTHER_QUANTITY: &str = "it is about a quantity that the model lacks";
const OTHER_MECHANISM: &str = "its section is about another mechanism";

/// What the names in a statement say of its subject.
pub(super) struct Names {
    /// A coordinate or its rate, or a definition made of them.
    state: bool,
    acceleration: bool,
    energy: bool,
    parameter: bool,
    /// An unknown name that is nearly one of the model's.
    pub misspelt: bool,
    /// An unknown name with a dot, which is another mechanism's coordinate.
    other_coordinate: bool,
}

impl Interpreter<'_, '_> {
    pub fn names(&self, entry: &Entry) -> Names {
        let (syntax, model, graph) = (&*self.syntax, self.syntax.model, self.syntax.graph());
        let holds =
            |name: Id, symbols: &[_]| syntax.value(name).entries().iter().any(|&entry| graph.mentions(entry, symbols));
        // The built-in `q` and `L` serve for any mechanism.
        let is_own = |name: Id| match syntax.form(name) {
            Form::Known { role, .. } => matches!(role, Role::Coordinate | Role::Speed(_) | Role::Output),
            _ => !syntax.span(name).range().is_empty(),
        };
        let own = || entry.mentions.iter().filter(|&&(name, _)| is_own(name));
        let (positions, rates) = (model.positions(), model.rates());
        let has_role = |test: fn(Role) -> bool| {
            entry.mentions.iter().any(|&(name, _)| syntax.role(name).is_some_and(|(role, _)| test(role)))
        };
        let is_variable =
            |&name: &Id| syntax.scalar(name).is_some_and(|value| !self.judge.variables_in(value).is_empty());
        Names {
            state: own().any(|&(name, _)| holds(name, &positions) || holds(name, &rates)),
            acceleration: own()
                .any(|&(name, marks)| marks >= 2 && holds(name, &positions) || marks >= 1 && holds(name, &rates)),
            energy: has_role(|role| matches!(role, Role::Energy(_))),
            parameter: has_role(|role| role == Role::Parameter),
            misspelt: entry.free.iter().any(|&name| syntax.label(name).is_some_and(|label| self.is_misspelt(label))),
            other_coordinate: entry.free.iter().any(is_variable),
        }
    }

    /// Whether `label` differs from a name of the model's by a letter, by its case or by its index.
    fn is_misspelt(&self, label: &str) -> bool {
        let typed = Spelling::of(label);
        let is_index = |subscript: &str| subscript.parse::<u8>().is_ok_and(|index| index > 0);
        let is_near = |own: Spelling| match own.stem == typed.stem {
            true => is_index(&own.subscript) && (is_index(&typed.subscript) || typed.subscript.is_empty()),
            false if own.subscript != typed.subscript => false,
            false if own.stem.len().min(typed.stem.len()) >= 3 => strsim::osa_distance(&own.stem, &typed.stem) == 1,
            false => own.stem.eq_ignore_ascii_case(&typed.stem) || [&*own.stem, &*typed.stem] == ["omega", "w"],
        };
        let names = self.scope.own.iter().filter(|&&name| self.syntax.role(name) != Some((Role::Time, 0)));
        names.filter_map(|&name| self.syntax.label(name)).map(Spelling::of).any(is_near)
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
            // A plain file is written to be checked.
            Setting::Line => !is_foreign || names.state || names.energy || names.parameter || names.misspelt,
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
                    || names.parameter && names.misspelt && has_index
                    || energies > 1 && energies == entry.mentions.len() && entry.free.len() <= 1;
                names.energy && !names.other_coordinate && is_garbled
            }
            _ if names.acceleration && names.parameter => true,
            _ if self.around().sentence.has(Cue::OtherField) => false,
            _ => !is_foreign || names.acceleration || names.energy || names.misspelt && names.parameter,
        };
        if is_about_it {
            unreadable
        } else {
            Standing::Aside(if names.state { OTHER_QUANTITY } else { NO_COORDINATE }.into())
        }
    }

    /// Sets aside what fails in a section that states another mechanism's dynamics, and nothing true of this one.
    pub fn set_aside_other_sections(&self, work: &mut [Judged]) {
        let (mut own, mut other) = (FxHashSet::default(), FxHashSet::default());
        for (judged, entry) in work.iter().zip(self.entries) {
            let names = self.names(entry);
            match judged.standing {
                Standing::Correct(_) if names.state && names.parameter && (names.energy || names.acceleration) => {
                    own.insert(entry.context.section)
                }
                Standing::Aside(_) | Standing::Unreadable(_) if names.other_coordinate && names.energy => {
                    other.insert(entry.context.section)
                }
                _ => false,
            };
        }
        for (judged, entry) in work.iter_mut().zip(self.entries).filter(|_| !own.is_empty()) {
            let is_other = other.contains(&entry.context.section) && !own.contains(&entry.context.section);
            let hides_text = entry.fault.as_ref().is_some_and(|fault| fault.hides_text);
            if is_other
                && !hides_text
                && matches!(judged.standing, Standing::Wrong(_) | Standing::Suspect(_) | Standing::Unreadable(_))
            {
                judged.standing = Standing::Aside(OTHER_MECHANISM.into());
            }
        }
    }
}
