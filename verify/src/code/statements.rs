//! What each statement of a unit comes to: a claim to judge, a definition, data or an aside.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::bind::{Binding, Meaning};
use super::claims::{Claim, Claims, Ground, Subject};
use super::emit::{Edition, Emitted, Emitter, Obstacle};
use super::names::Parts;
use super::quantity::Sort;
use super::trace::{Event, TRUNCATED, Unit, Var};
use crate::format::Language;
use crate::read::{Fault, Relation, Span};
use crate::syntax::{Form, Id, Link, Statement};

pub(super) enum Reading {
    Statement(Statement),
    Unreadable(Fault),
    Given(String),
    Aside(String),
}

/// A statement is followed in its own unit and in each that calls it. The reading of the highest rank is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Aside,
    Given,
    Definition,
    Unreadable,
    /// It fails, but is only hinted to be a claim.
    Suspected,
    /// A claim that fails is made from it.
    Used,
    Fails,
    /// A claim that holds is made from it.
    Confirmed,
    Holds,
}

pub(super) struct Finding {
    pub span: Span,
    pub rank: Rank,
    pub reading: Reading,
    /// Why it may not be about the model's mechanism, and the quantity that it would be for. It is an aside if another
    /// unit has a formula for that which holds, or with no quantity, for any acceleration.
    pub doubt: Option<(String, Option<usize>)>,
}

struct Lister<'a, 'e, 'm> {
    emitter: &'a mut Emitter<'e, 'm>,
    claims: &'a Claims,
    binding: &'a Binding,
    /// With the variables of all claims standing for the model's quantities, so that each is judged for itself.
    alone: Edition,
    /// With those of the claims that fail left as they are, to show where a slip is carried.
    carried: Edition,
    findings: Vec<Finding>,
}

pub(super) fn list(emitter: &mut Emitter, unit: &Unit, claims: &Claims, binding: &Binding) -> Vec<Finding> {
    let trace = emitter.trace;
    let edition = |only_true: bool| {
        let judged = claims
            .all
            .iter()
            .zip(&binding.fits)
            .zip(&binding.kept)
            .filter(|&((_, fit), &kept)| kept && (fit.holds || !only_true));
        let known = judged.filter_map(|((claim, fit), _)| Some((claim.variable?, Meaning::Quantity(fit.subject?))));
        let scalars = known.filter(|&(var, _)| trace.syntax.scalar(trace[var].node).is_some());
        Edition::new(binding.meanings.clone().into_iter().chain(scalars).collect())
    };
    let mut lister =
        Lister { emitter, claims, binding, alone: edition(false), carried: edition(true), findings: Vec::new() };
    let is_listed =
        |&index: &usize| binding.kept[index] && !(claims.all[index].is_placing && binding.holds_alone[index]);
    let kept: Vec<_> = (0..claims.all.len()).filter(is_listed).collect();
    // The entries of a vector that is computed as a whole are judged together.
    let mut vectors = BTreeMap::<_, Vec<_>>::new();
    for &index in &kept {
        let claim = &claims.all[index];
        match *trace.syntax.form(claim.formula) {
            Form::Entry(vector, at) => {
                let body = trace.variable(vector).and_then(|var| trace[trace.root(var)].body);
                vectors.entry(body.unwrap_or(vector)).or_default().push((at, index));
            }
            _ => lister.claim(&[index], claim.formula),
        }
    }
    for (vector, mut entries) in vectors {
        entries.sort_unstable();
        let indices: Vec<_> = entries.iter().map(|&(_, index)| index).collect();
        if entries.iter().map(|&(at, _)| at).eq(0..trace.syntax.value(vector).entries().len()) {
            lister.claim(&indices, vector);
        } else {
            indices.into_iter().for_each(|index| lister.claim(&[index], claims.all[index].formula));
        }
    }
    let made_of = |holds: bool| {
        let formulas =
            kept.iter().filter(|&&index| binding.fits[index].holds == holds).map(|&index| claims.all[index].formula);
        FxHashSet::from_iter(trace.variables_in(formulas))
    };
    let (confirmed, used) = (made_of(true), made_of(false));
    let mut spans: Vec<_> = lister.findings.iter().map(|finding| finding.span.range()).collect();
    spans.sort_by_key(|span| span.start);
    for event in &unit.events {
        let (span, rank, reading) = match *event {
            Event::Set(var) => {
                let rank = [(&used, Rank::Used), (&confirmed, Rank::Confirmed)]
                    .into_iter()
                    .find(|(set, _)| set.contains(&var));
                let Some((rank, reading)) = lister.variable(var, rank.map(|(_, rank)| rank)) else { continue };
                (trace[var].span, rank, reading)
            }
            Event::Equation(span, left, right) => match lister.equation(left, right) {
                Some(statement) => (span, Rank::Fails, Reading::Statement(statement)),
                None => (span, Rank::Aside, Reading::Aside("it is not in the model's names".into())),
            },
            Event::Passed(span, reason) => (span, Rank::Aside, Reading::Aside(reason.into())),
        };
        // A statement that holds claims is accounted for by them.
        let inside = spans.get(spans.partition_point(|claim| claim.start < span.range().start));
        if inside.is_none_or(|claim| claim.end > span.range().end) {
            lister.findings.push(Finding { span, rank, reading, doubt: None });
        }
    }
    lister.findings
}

impl Lister<'_, '_, '_> {
    /// Lists the claims at `indices`, which are one claim or the entries of the vector `formula`.
    fn claim(&mut self, indices: &[usize], formula: Id) {
        let (trace, binding, claim) = (self.emitter.trace, self.binding, &self.claims.all[indices[0]]);
        let fits = || indices.iter().map(|&index| binding.fits[index]);
        let (holds, is_near) = (fits().all(|fit| fit.holds), fits().any(|fit| fit.is_near()));
        let subjects: Option<Vec<_>> = fits().map(|fit| fit.subject).collect();
        let is_energy = subjects
            .iter()
            .flatten()
            .any(|&subject| matches!(self.emitter.quantities.all[subject].sort, Sort::Energy(_)));
        let carries = indices.iter().all(|&index| binding.holds_alone[index]);
        let right = self.emitter.emit(formula, if carries { &mut self.carried } else { &mut self.alone });
        let data = trace.variables_in([formula]);
        let extra = indices.iter().find_map(|&index| binding.extras[index]);
        let is_blind = |var: &&Var| Some(**var) == extra || data.contains(var) && !is_near && !carries;
        // An angle that the code works out by cases is no coordinate, whatever its name suggests.
        let is_piecewise = |var: &&Var| !holds && data.contains(var) && !trace[**var].choices.is_empty();
        let guess = binding.guessed.iter().find(is_blind).or(binding.vague.iter().find(is_piecewise));
        let is_explained = |&index: &usize| binding.fits[index].holds || !binding.groups[index].is_empty();
        let group = indices.iter().find_map(|&index| binding.groups[index].first());
        let guess = group.filter(|_| indices.iter().all(is_explained)).or(guess);
        let is_foreign = !self.is_of_this_mechanism();
        let mismatch = self.mismatch().map(|(mismatch, _)| mismatch).filter(|_| is_foreign && !holds);
        // With a meaning to choose freely, a formula may come near by chance.
        let chosen = binding.guessed.iter().find(|var| claim.ground == Ground::Hint && !holds && data.contains(var));
        let mut lacking = extra.or(guess.or(chosen).copied());
        if is_foreign && trace.datum(formula).is_some() {
            return;
        }
        let is_updated = |subjects: &[usize]| {
            let is_own =
                |var: &Var| claim.variable.is_some_and(|own| own != *var && trace[own].name == trace[*var].name);
            let means =
                |var: &Var| binding.meanings.get(var).and_then(|it| it.index()).is_some_and(|it| subjects == [it]);
            data.iter().any(|var| is_own(var) && means(var))
        };
        let reading = match (subjects, right, guess) {
            _ if !holds && is_energy && self.emitter.quantities.is_per_mass => {
                Reading::Aside("the code has no mass, so this is not the model's energy".into())
            }
            (Some(subjects), ..) if !holds && claim.ground == Ground::Hint && is_updated(&subjects) => {
                Reading::Aside("it changes a variable of the state".into())
            }
            _ if !holds && self.has_true_rival(claim, indices[0]) => {
                Reading::Aside("another branch has the model's equation".into())
            }
            (None, ..)
                if self.claims.length == self.emitter.quantities.states
                    && let Subject::RateOf(var) = claim.subject =>
            {
                Reading::Unreadable(self.fault(Obstacle::Unknown(var, claim.span)))
            }
            (None, ..) => Reading::Aside("it is the rate of something that the model lacks".into()),
            (_, Err(_), _) | (_, _, Some(_)) if is_energy || claim.ground == Ground::Hint => {
                Reading::Aside("it is not in the model's names".into())
            }
            _ if let Some(mismatch) = &mismatch
                && (is_energy || claim.ground == Ground::Hint) =>
            {
                Reading::Aside(mismatch.clone())
            }
            _ if let Some(mismatch) = &mismatch => Reading::Unreadable(Fault::new(claim.span, mismatch)),
            (_, Err(obstacle), _) => {
                if let Obstacle::Unknown(var, _) = obstacle
                    && !trace[var].hides_formula
                {
                    lacking = lacking.or(Some(var));
                }
                Reading::Unreadable(self.fault(obstacle))
            }
            (_, _, Some(&var)) => Reading::Unreadable(self.fault(Obstacle::Unknown(var, self.first_use(formula, var)))),

            (Some(subjects), Ok(right), _) => match self.subject(&subjects) {
                Ok(left) => Reading::Statement(equation(left, right)),
                Err(obstacle) => Reading::Unreadable(self.fault(obstacle)),
            },
        };
        let rank = match reading {
            Reading::Statement(_) if holds => Rank::Holds,
            Reading::Statement(_) if claim.ground == Ground::Hint => Rank::Suspected,
            Reading::Statement(_) => Rank::Fails,
            Reading::Unreadable(_) => Rank::Unreadable,
            _ => Rank::Definition,
        };
        let subject = binding.fits[indices[0]].subject;
        let is_faint = rank == Rank::Suspected && !fits().any(|fit| fit.is_very_near());
        let doubt = match (mismatch, lacking) {
            (Some(mismatch), _) => Some((mismatch, None)),
            (_, Some(var)) => Some((format!("it uses `{}`, which the model lacks", trace.spelt(var)), subject)),
            _ => is_faint.then(|| ("nothing says what it is meant to be".into(), subject)),
        };
        self.findings.push(Finding { span: claim.span, rank, reading, doubt });
    }

    fn subject(&mut self, subjects: &[usize]) -> Emitted {
        let entries = subjects.iter().map(|&subject| self.emitter.quantity(subject, Span::default()));
        match &entries.collect::<Result<Vec<_>, _>>()?[..] {
            [only] => Ok(*only),
            entries => self.emitter.push(Form::Matrix { columns: 1, entries: entries.into() }, Span::default()),
        }
    }

    /// Whether `claim` is in one arm of a branch, and another formula for the same quantity holds.
    fn has_true_rival(&self, claim: &Claim, index: usize) -> bool {
        let fits = &self.binding.fits;
        claim.variable.is_some_and(|var| self.emitter.trace[var].is_conditional)
            && fits.iter().any(|fit| fit.holds && fit.subject == fits[index].subject)
    }

    /// How the unit's state differs from the model's, and whether it lacks a whole coordinate.
    fn mismatch(&self) -> Option<(String, bool)> {
        let (quantities, length) = (self.emitter.quantities, self.claims.length);
        let (states, count) = (quantities.states, quantities.coordinates);
        if length > 0 {
            return (length != states).then(|| {
                (format!("its state has {length} entries, and the model's has {states}"), length + 1 < states)
            });
        }
        let coordinate = |var: &Var| match quantities.all[self.binding.meanings[var].index()?].sort {
            Sort::Coordinate(index) => Some(index),
            _ => None,
        };
        let own = self
            .binding
            .meanings
            .keys()
            .filter(|var| !self.binding.guessed.contains(var))
            .filter_map(coordinate)
            .collect::<FxHashSet<_>>()
            .len();
        let is_vague = self.binding.vague.iter().any(|var| coordinate(var).is_some());
        // A coordinate that the equations ignore is absent from the code too, but then no parameter is.
        let parameters = quantities.indices(|quantity| quantity.sort == Sort::Parameter);
        let has_all = parameters
            .iter()
            .all(|&index| self.binding.meanings.values().any(|meaning| meaning.index() == Some(index)));
        (own < count && is_vague && !has_all)
            .then(|| (format!("it has only {own} of the model's {count} coordinates"), true))
    }

    /// Code with another state than the model's is about another mechanism, unless its accelerations say otherwise.
    fn is_of_this_mechanism(&self) -> bool {
        let formulas = self
            .claims
            .all
            .iter()
            .zip(&self.binding.fits)
            .filter(|(claim, _)| self.emitter.trace.datum(claim.formula).is_none());
        let mut fits = formulas.map(|(_, fit)| fit);
        self.mismatch().is_none_or(|(_, is_smaller)| fits.any(|fit| fit.holds || fit.is_near() && !is_smaller))
    }

    fn first_use(&self, formula: Id, var: Var) -> Span {
        let trace = self.emitter.trace;
        let uses = trace
            .reach([formula], |_| false)
            .into_iter()
            .filter(|&id| trace.named_by(id).is_none() && trace.datum(id) == Some(var));
        uses.map(|id| trace.syntax.span(id)).next_back().unwrap_or(trace[var].span)
    }

    fn fault(&self, obstacle: Obstacle) -> Fault {
        let trace = self.emitter.trace;
        match obstacle {
            Obstacle::Fault(fault) => fault,
            Obstacle::Unknown(var, span) => match (&trace[var].fault, trace.spelt(var)) {
                (Some(fault), name) if trace[var].hides_formula || name.is_empty() => Fault::clone(fault),
                (_, name) => Fault::new(span, format!("it is not known which of the model's quantities `{name}` is"))
                    .help(format!("say so with the option `let={name}=…`")),
            },
        }
    }

    fn equation(&mut self, left: Id, right: Id) -> Option<Statement> {
        let [left, right] = [left, right].map(|side| self.emitter.emit(side, &mut self.alone).ok());
        let moves =
            |side: Id| {
                self.emitter.syntax.value(side).entries().iter().any(|&entry| {
                    self.emitter.syntax.graph().mentions(entry, &self.emitter.syntax.model.accelerations())
                })
            };
        left.zip(right).filter(|&(left, right)| moves(left) || moves(right)).map(|(left, right)| equation(left, right))
    }

    /// `rank` is what it has for being part of a claim.
    fn variable(&mut self, var: Var, rank: Option<Rank>) -> Option<(Rank, Reading)> {
        let (trace, quantities) = (self.emitter.trace, self.emitter.quantities);
        let (body, root) = (trace[var].body?, trace.root(var));
        if root != var {
            let is_formula =
                trace[root].hides_formula && trace[root].parent.is_none() && trace.variable(body) == Some(root);
            let fault = trace[root].fault.as_ref().filter(|_| is_formula)?;
            // A formula takes `int g = 9.81` for the model's `g` by its name, so only this line can show the loss.
            let is_bound =
                [var, root].iter().any(|var| self.binding.meanings.get(var).and_then(|it| it.index()).is_some());
            // C's constants serve functions that are listed apart from them.
            let is_used = rank.is_some() || trace.language == Language::C;
            if Parts::of(&trace[var].name).names_rates() || fault.message == TRUNCATED && is_bound && is_used {
                return Some((Rank::Unreadable, Reading::Unreadable(Fault::clone(fault))));
            }
            return Some((Rank::Aside, Reading::Aside(format!("it was not followed, since {}", fault.message))));
        }
        let is_data = trace.is_numeral(body) || trace[var].has_parts;
        if let Some(index) = self.binding.meanings.get(&var).and_then(|meaning| meaning.index()) {
            let label = quantities.all[index].label(self.emitter.syntax);
            return Some((rank.unwrap_or(Rank::Given), Reading::Given(format!("it sets the model's `{label}`"))));
        }
        if is_data {
            return Some((Rank::Given, Reading::Given("it is a constant of the code's own".into())));
        }
        let (rows, columns) = trace.syntax.value(body).shape();
        if rows > 1 && columns > 1 && Parts::of(&trace[var].name).generic_orders().contains(&(2, true)) {
            let fault = Fault::new(
                trace[var].span,
                format!("this is named as accelerations are, but is a {rows} × {columns} matrix"),
            );
            return Some((
                Rank::Unreadable,
                Reading::Unreadable(fault.help("check which products are of matrices, and which go entry by entry")),
            ));
        }
        let node = trace[var].node;
        let edition = if self.carried.has_copied(node) { &mut self.carried } else { &mut self.alone };
        let defined = self.emitter.emit(node, edition).ok().filter(|_| rank.is_some() || edition.is_related(node));
        Some(match defined.filter(|&name| matches!(self.emitter.syntax.form(name), Form::Definition { .. })) {
            Some(name) => {
                let statement = Statement { defines: Some(name), ..Statement::default() };
                (rank.unwrap_or(Rank::Definition), Reading::Statement(statement))
            }
            None => (Rank::Aside, Reading::Aside("it is not in the model's names".into())),
        })
    }
}

fn equation(left: Id, right: Id) -> Statement {
    Statement { links: vec![Link { left, relation: Relation::Equal, right }], ..Statement::default() }
}
