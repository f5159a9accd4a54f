//! The period and the frequency of small oscillations, under any letter that the text gives them.

use qddot_algebra::Expr;

use super::comparison::{Candidate, Name};
use super::cues::Cue;
use super::interpreter::Interpreter;
use super::wording::Sentence;
use crate::judge::{Standing, Substitution};
use crate::read::{Relation, listed};
use crate::syntax::{Energy, Id, Link, Role, Value};

/// Words that may stand before "period" or "frequency" and leave it the mechanism's own.
const ADJECTIVES: &str = "natural angular circular cyclic small angle oscillation time corresponding resulting";
/// Words that make something else of it, as in "half the period" and "the period of the drive".
const OTHERS: &str = "half quarter twice times ratio square squared change correction drive driving driven forced \
    forcing damped beat large larger finite if when where which that and once";
const VERBS: &str = "is becomes equals will";
/// All that may stand between the verb and the formula.
const LINKS: &str = "is becomes equals will be then therefore thus hence now simply just given by equal found to";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Period,
    Frequency,
}

/// The measure that the end of `before` speaks of, and whether a verb says that the next formula is it.
fn announced(before: &str) -> Option<(Measure, bool)> {
    let before = before.to_lowercase();
    let nouns = [("period", Measure::Period), ("frequency", Measure::Frequency)];
    let places = nouns.into_iter().filter_map(|(noun, measure)| Some((before.rfind(noun)?, noun, measure)));
    let (at, noun, measure) = places.max_by_key(|&(at, ..)| at)?;
    let (lead, rest) = (before[..at].rsplit(['.', ',', ':', ';', '$']).next()?, &before[at + noun.len()..]);
    if rest.starts_with(char::is_alphabetic) || rest.contains("$$") || rest.contains(". ") || rest.ends_with('.') {
        return None;
    }
    // A formula in the sentence counts as the word `$`.
    let rest = rest.split('$').step_by(2).collect::<Vec<_>>().join(" $ ");
    let words = |text| str::split(text, |c: char| !c.is_alphabetic() && c != '$').filter(|word| !word.is_empty());
    let mut lead = words(lead).rev().skip_while(|word| listed(ADJECTIVES, word));
    let is_subject = lead.next().is_none_or(|word| listed("the its a with and so", word))
        && lead.next().is_none_or(|word| !listed("of half quarter twice times in to over by than", word));
    let rest: Vec<_> = words(&rest).collect();
    let (phrase, verbs) = rest.split_at(rest.iter().position(|word| listed(VERBS, word)).unwrap_or(rest.len()));
    let is_own = !phrase.iter().any(|word| listed(OTHERS, word)) && verbs.iter().all(|word| listed(LINKS, word));
    (is_subject && is_own).then_some((measure, !verbs.is_empty()))
}

impl Interpreter<'_, '_> {
    /// For one undamped coordinate, the frequency about each stable point that the text may mean.
    pub fn frequencies(&self) -> Vec<Expr> {
        let (model, graph, oracle) = (self.syntax.model, self.syntax.graph(), &self.judge.oracle);
        let is_plain = model.coordinates.len() == 1
            && model.constraints.is_empty()
            && self.vanishes(graph.substitute(&[model.kinetic], &self.at_rest(&[]))[0]);
        let frequency = |point: Substitution| {
            let (row, typical) = (&self.state_jacobian(Some(&self.equilibrium(&point)?))[1], oracle.typical()?);
            (self.vanishes(row[1]) && typical.value(row[0]) < 0.0).then(|| graph.expr((-row[0]).sqrt()))
        };
        if is_plain { self.operating_points(None).into_iter().filter_map(frequency).collect() } else { Vec::new() }
    }

    /// What the words before the statement say that `label` is, which has the value `body`.
    fn measure(&self, label: &str, body: Id) -> Option<Measure> {
        self.syntax.scalar(body).filter(|_| self.is_constant(body))?;
        let context = &self.entry().context;
        let (measure, has_verb) = announced(&context.before)?;
        let letters = if measure == Measure::Period { "T P tau" } else { "f nu omega Omega" };
        // The words lead to every statement of a display, and then only its letter tells which one they mean.
        let is_alone = self.nearby(2).iter().filter(|entry| entry.context.before == context.before).count() == 1;
        (has_verb && is_alone || listed(letters, &Name::of(label).stem)).then_some(measure)
    }

    fn has_pi(&self, id: Id) -> bool {
        self.syntax.reach([id], true).into_iter().any(|id| self.syntax.scalar(id) == Some(Expr::PI))
    }

    /// What `written` may be as `measure`. A frequency may count cycles or radians, unless the text says cycles.
    fn measures(&self, measure: Measure, written: Id, is_named: bool) -> Vec<Candidate> {
        let (graph, sentence) = (self.syntax.graph(), Sentence::of(&self.entry().context));
        let is_named = is_named && self.around().paragraph.has(Cue::SmallMotions) && sentence.is_of_own_oscillation();
        let candidates = |rate: Expr| {
            let cycles = graph.expr(rate / (2 * Expr::PI));
            let (what, truths) = match measure {
                Measure::Period => ("period of small oscillations", vec![graph.expr(2 * Expr::PI / rate)]),
                Measure::Frequency if sentence.counts_cycles() => ("frequency of small oscillations", vec![cycles]),
                Measure::Frequency if self.has_pi(written) => ("frequency of small oscillations", vec![cycles, rate]),
                Measure::Frequency => ("frequency of small oscillations", vec![rate, cycles]),
            };
            truths.into_iter().map(move |truth| Candidate::new(what, written, Value::Scalar(truth), is_named))
        };
        self.frequencies().into_iter().flat_map(candidates).collect()
    }

    /// Whether `id` is a formula with no rounded number in it, as one with 6.28 for 2π has.
    fn is_exact_formula(&self, id: Id) -> bool {
        !self.is_number(id) && !self.has_numbers(Link { left: id, relation: Relation::Equal, right: id })
    }

    /// For the definition `label = body`, if the text calls it the period or the frequency.
    pub fn measures_named(&self, label: &str, body: Id) -> Vec<Candidate> {
        self.measure(label, body)
            .map_or(Vec::new(), |measure| self.measures(measure, body, self.is_exact_formula(body)))
    }

    /// What the text calls the left side of `link`, if that is a letter such as `T` or `τ` which has another meaning.
    pub fn measure_in(&self, link: Link) -> Option<Measure> {
        self.measure(self.syntax.label(link.left).filter(|_| !self.is_constant(link.left))?, link.right)
    }

    /// The standing of `link`, if it gives such a letter to the period or the frequency.
    pub fn period(&mut self, link: Link) -> Option<Standing> {
        let (label, said) = (self.syntax.label(link.left)?.to_owned(), self.measure_in(link));
        let is_kinetic = self.syntax.role(link.left) == Some((Role::Energy(Energy::Kinetic), 0)) && label == "T";
        let has_pi = self.has_pi(link.right);
        let is_period =
            is_kinetic && self.is_constant(link.right) && (has_pi || self.around().sentence.has(Cue::Frequency));
        let measure = said.or(is_period.then_some(Measure::Period))?;
        let is_named = (has_pi || said.is_some() && self.is_exact_formula(link.right))
            && self.open(link).is_empty()
            && link.relation == Relation::Equal;
        Some(match self.compare(&label, self.measures(measure, link.right, is_named)) {
            Standing::Definition => {
                let what = if measure == Measure::Period { "period" } else { "frequency" };
                let usual = if is_kinetic { "the kinetic energy" } else { "the model's quantity of that name" };
                Standing::Aside(format!("its `{label}` is a {what}, and not {usual}"))
            }
            Standing::Suspect(link) => Standing::Wrong(link),
            confirmed => confirmed,
        })
    }
}
