//! A definition beside the model's quantities that it may be.

use qddot_algebra::{Expr, Spelling, Symbol};

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::judge::{Finding, Premise, Standing, Substitution};
use crate::read::{Relation, Span};
use crate::syntax::{Form, Id, Link, Role, Value};

pub(super) const MASS_MATRIX: &str = "mass matrix";

pub(super) struct Candidate {
    pub what: &'static str,
    /// What is compared: the definition's body, or C q'.
    pub written: Id,
    pub truth: Value<Expr>,
    pub role: Role,
    /// Whether the name or the text says that this is meant.
    pub is_named: bool,
}

impl Candidate {
    pub fn new(what: &'static str, written: Id, truth: Value<Expr>, is_named: bool) -> Self {
        Self { what, written, truth, role: Role::Output, is_named }
    }
}

/// A definition's name, in the parts that say what it is.
pub(super) struct Name {
    pub stem: String,
    pub subscript: String,
    /// All of it, in lower case.
    lower: String,
}

impl Name {
    pub fn of(label: &str) -> Self {
        let Spelling { stem, subscript, .. } = Spelling::of(label);
        Self { stem, subscript, lower: label.to_lowercase() }
    }

    pub fn is(&self, stems: &[&str]) -> bool {
        stems.contains(&&*self.stem) && ["", "q", "mat", "matrix", "vec", "lin"].contains(&&*self.subscript)
    }

    pub fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.lower.contains(word))
    }

    /// Its subscript as indices counted from 1, if there are `length` of them and none passes `most`.
    pub fn indices(&self, length: usize, most: usize) -> Option<Vec<usize>> {
        let index = |c: char| (c.to_digit(10)? as usize).checked_sub(1).filter(|&index| index < most);
        let digits = self.subscript.chars().filter(|c| !"_,".contains(*c));
        digits.map(index).collect::<Option<Vec<_>>>().filter(|indices| indices.len() == length)
    }
}

impl Interpreter<'_, '_> {
    /// The writer's name with this stem and subscript.
    pub fn defined(&self, stem: &str, subscript: &str) -> Option<Id> {
        self.by_spelling.get(&(stem.into(), subscript.into())).copied()
    }

    /// Whether the writer has a matrix by one of these letters.
    pub fn is_defined(&self, stems: &[&str]) -> bool {
        stems.iter().any(|stem| ["", "mat", "matrix"].iter().any(|subscript| self.defined(stem, subscript).is_some()))
    }

    pub fn compare(&mut self, label: &str, candidates: Vec<Candidate>) -> Standing {
        let Some(first) = candidates.first() else { return Standing::Definition };
        let written = Link { left: first.written, relation: Relation::Equal, right: first.written };
        let mut values = self.given_values(written);
        let defaults = self.with_defaults(written).filter(|_| !self.has_put_in(written, &values));
        values.extend(defaults.iter().flat_map(|premise| &premise.values));
        let mut ranked: Vec<_> =
            candidates.into_iter().map(|candidate| (self.agreement(&candidate, &values), candidate)).collect();
        ranked.sort_by_key(|&((_, differing), _)| differing);
        let is_of_constraints = self.is_number(written.right) && self.around().paragraph.has(Cue::Reaction);
        // Most of its entries say what a matrix is, whatever it is called.
        let is_meant = |&((equal, differing), ref candidate): &((usize, usize), Candidate)| {
            differing == 0 && equal > 0
                || candidate.is_named
                || equal >= differing.max(2) && candidate.what == MASS_MATRIX && !is_of_constraints
        };
        let mut suspect = None;
        for ((equal, differing), candidate) in ranked.into_iter().filter(is_meant).take(4) {
            let Some(link) = self.comparison(label, &candidate) else { continue };
            // Numbers of which none is the model's may stand for other data.
            let is_numeric = self.lacks_parameters(link, &values)
                || defaults.is_some() && self.lacks_parameters(link, &[]) && equal == 0 && !self.shares_data;
            for premise in [Premise::default(), Premise { values: values.clone(), ..Premise::default() }] {
                let has_values = !premise.values.is_empty();
                // No proof is shown for a definition, and that of a large identity is slow.
                let is_identity = !has_values && differing == 0 && self.is_identity(link);
                if is_identity || matches!(self.attempt(link, premise), Finding::Holds(_)) {
                    self.shares_data |= has_values && defaults.is_some();
                    return Standing::Confirmed(format!("`{label}` agrees with the model's {}", candidate.what));
                }
            }
            suspect = suspect.or((!is_numeric).then_some((link, candidate.what)));
        }
        let Some((link, what)) = suspect else { return Standing::Definition };
        let values = if self.lacks_parameters(link, &[]) || defaults.is_some() && self.shares_data {
            values
        } else {
            Vec::new()
        };
        self.judge.assume(
            link,
            Premise { values, words: format!("`{label}` is taken to be the {what}"), ..Premise::default() },
        );
        Standing::Suspect(link)
    }

    fn is_identity(&self, link: Link) -> bool {
        self.judge.assume(link, Premise::default());
        let residuals = self.judge.residuals(self.syntax, link);
        self.syntax.graph().all_vanish(&self.syntax.model.with_ties(&residuals))
    }

    /// Whether the writer has numbers where the model still has parameters, which may stand for other data.
    fn lacks_parameters(&self, link: Link, values: &[(Symbol, Expr)]) -> bool {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let has_any = |side| {
            let symbols = graph.symbols_in(&oracle.with_given(self.syntax.value(side).entries(), values));
            self.syntax.model.parameters.iter().any(|parameter| symbols.contains(&parameter.symbol))
        };
        !self.judge.fold && has_any(link.left) && !has_any(link.right)
    }

    /// How many entries agree and are not zero, and how many differ.
    pub fn agreement(&self, candidate: &Candidate, values: &Substitution) -> (usize, usize) {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let pairs = self.syntax.value(candidate.written).entries().iter().zip(candidate.truth.entries());
        pairs.fold((0, 0), |(equal, differing), (&written, &truth)| {
            let difference = graph.expr(written - truth);
            match self.vanishes(difference)
                || !values.is_empty() && self.vanishes(oracle.with_given(&[difference], values)[0])
            {
                true => (equal + usize::from(written != Expr::ZERO), differing),
                false => (equal, differing + 1),
            }
        })
    }

    /// A name that is no part of the file, for `value`.
    pub fn named(&mut self, label: &str, value: &Value<Expr>, role: Role) -> Option<Id> {
        let entries: Vec<_> = value.entries().iter().map(|&entry| self.syntax.known(label, entry, role)).collect();
        if let [only] = entries[..] {
            return Some(only);
        }
        let body = self.syntax.make(Form::Matrix { columns: value.shape().1, entries })?;
        self.syntax.push(Form::Definition { label: label.into(), body }, Span::default()).ok()
    }

    /// The relation "the model's quantity = what was written".
    pub fn comparison(&mut self, label: &str, candidate: &Candidate) -> Option<Link> {
        let name = self.named(label, &candidate.truth, candidate.role)?;
        Some(Link {
            left: self.syntax.make(Form::Use { name, marks: 0 })?,
            relation: Relation::Equal,
            right: candidate.written,
        })
    }
}
