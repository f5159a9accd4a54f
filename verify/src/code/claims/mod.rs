//! What a unit of code says of the mechanism: the rates that it returns, and variables named as the model's are.

mod named;
mod rates;

use rustc_hash::FxHashSet;

use super::names::Parts;
use super::quantity::{NAME_COST, Quantities};
use super::trace::{Event, Key, Rate, Trace, Unit, Var};
use crate::read::Span;
use crate::syntax::{Form, Id};

/// What a formula is said to equal.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Subject {
    /// The time derivative of whatever this datum stands for.
    RateOf(Var),
    /// One of these quantities.
    Among(Vec<usize>),
}

#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub subject: Subject,
    /// A scalar.
    pub formula: Id,
    /// The variable that it is the body of, or an entry of.
    pub variable: Option<Var>,
    pub span: Span,
    pub ground: Ground,
    /// Whether it only puts another claim's variable in its place among the rates, and so is listed only if it fails.
    pub is_placing: bool,
}

/// Why it is taken for a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    /// Its name or its place only hints at it, so it counts if it holds or nearly does.
    Hint,
    Name,
    /// The code returns it, or integrates it, as a rate.
    Use,
}

#[derive(Default)]
pub(super) struct Claims {
    pub all: Vec<Claim>,
    /// Pairs of data, of which the second is the rate of the first.
    pub pairs: Vec<(Var, Var)>,
    /// The entries of the state vector, in order.
    pub state: Vec<Var>,
    /// How many rates are returned; 0 if there is no vector of them.
    pub length: usize,
}

struct Finder<'a> {
    trace: &'a Trace<'a>,
    unit: &'a Unit,
    quantities: &'a Quantities,
    /// The variables that the reader has given a meaning.
    told: &'a dyn Fn(Var) -> Option<usize>,
    /// The variables that the unit sets.
    set: FxHashSet<Var>,
    /// Its scalar data, under each of their names.
    data: Vec<(Parts, Var)>,
    claims: Claims,
}

/// Past so many claims in one unit, those that are only hinted at are dropped.
const MOST_CLAIMS: usize = 200;

/// With `is_dynamics` the unit is known to compute an acceleration, so less shows that it returns rates.
pub(super) fn find(
    trace: &Trace,
    unit: &Unit,
    quantities: &Quantities,
    told: &dyn Fn(Var) -> Option<usize>,
    is_dynamics: bool,
) -> Claims {
    let named = |event: &Event| if let Event::Set(var) = event { Some(*var) } else { None };
    let mut variables: Vec<_> = unit.events.iter().filter_map(named).collect();
    let datum = |var: Var| {
        Some((Parts::of(&trace[var].name), trace.datum(trace[var].node).filter(|&it| !trace[it].has_parts)?))
    };
    let used = trace.variables_in(variables.iter().map(|&var| trace[var].node));
    let data = used.into_iter().chain(unit.arguments.iter().copied()).filter_map(datum).collect();
    let set = variables.iter().copied().collect();
    let mut finder = Finder { trace, unit, quantities, told, set, data, claims: Claims::default() };
    variables.retain(|&var| {
        !trace[var].is_inlined && !trace[var].is_partial && trace.syntax.scalar(trace[var].node).is_some()
    });
    let formulas = variables.iter().filter(|&&var| trace.datum(trace[var].node).is_none());
    let energies: Vec<_> = formulas.filter_map(|&var| Some(Parts::of(&trace[var].name).energy()?.0)).collect();
    for &var in variables.iter().take_while(|_| trace.afford(NAME_COST * quantities.all.len())) {
        finder.by_name(var, &energies);
    }
    let mut rates = unit.steps.clone();
    for vector in unit.vectors.iter().take_while(|_| trace.afford(0)) {
        match finder.state_of(vector, is_dynamics) {
            Some(state) => {
                let rate = |(&of, &(_, formula)): (&Option<Var>, &(Key, Id))| {
                    Some(Rate { of: of?, formula, span: trace.syntax.span(formula) })
                };
                rates.extend(state.iter().zip(&vector.entries).filter_map(rate));
                finder.claims.length = vector.entries.len();
                finder.claims.state = state.into_iter().flatten().collect();
            }
            None => finder.by_position(vector),
        }
    }
    rates.into_iter().for_each(|rate| finder.by_use(rate));
    finder.finish()
}

impl Finder<'_> {
    /// The formula that `id` only names or copies, and the variable that it is the body or an entry of.
    fn source(&self, mut id: Id) -> (Id, Option<Var>) {
        let (trace, mut holder) = (self.trace, None);
        loop {
            (id, holder) = match (trace.variable(id), trace.syntax.form(id)) {
                (Some(var), _)
                    if trace.datum(id).is_none()
                        && let Some(body) = trace[var].body =>
                {
                    (body, Some(var))
                }
                (_, &Form::Entry(matrix, index)) => match trace.written_entry(matrix, index) {
                    Some(written) => (written, None),
                    None => return (id, trace.variable(matrix).map(|var| trace.root(var)).or(holder)),
                },
                _ => return (id, holder),
            };
        }
    }

    /// Adds the claim that `id` is `subject`, at the formula that it comes from and in each arm of a branch.
    fn add(&mut self, subject: &Subject, id: Id, span: Span, ground: Ground) {
        let trace = self.trace;
        if !trace.afford(4 * self.claims.all.len() + self.unit.events.len())
            || ground == Ground::Hint && self.claims.all.len() > MOST_CLAIMS
        {
            return;
        }
        let (formula, variable) = self.source(id);
        let datum = trace.datum(formula);
        if let Some(choices) = datum.map(|datum| &trace[datum].choices).filter(|choices| !choices.is_empty()) {
            return choices.iter().for_each(|&choice| self.add(subject, choice, span, ground));
        }
        let is_hidden = datum.is_some_and(|datum| trace[datum].hides_formula);
        if ground < Ground::Use && (datum.is_some() && !is_hidden || trace.is_numeral(formula)) {
            return;
        }
        let own = trace.variable(id).filter(|&var| trace[var].body.is_some() && self.set.contains(&var));
        let span = match (variable, own) {
            (Some(var), _) => trace[var].span,
            (None, Some(var)) if datum.is_some() && (is_hidden || self.is_slot(var)) => trace[var].span,
            _ if datum.is_some()
                || ground == Ground::Use && self.unit.steps.iter().any(|step| step.formula == formula) =>
            {
                span
            }
            _ => trace.syntax.span(formula),
        };
        let claim = Claim {
            subject: subject.clone(),
            formula: if datum.is_some() { id } else { formula },
            variable,
            span,
            ground,
            is_placing: false,
        };
        let is_same = |other: &Claim| match (trace.syntax.form(other.formula), trace.syntax.form(formula)) {
            (Form::Entry(_, one), Form::Entry(_, another)) => one == another && other.variable == variable,
            _ => {
                other.formula == claim.formula
                    || datum.is_some() && other.subject == claim.subject && trace.datum(other.formula) == datum
            }
        };
        let relays = ground == Ground::Use && variable.is_some() && own != variable;
        match self.claims.all.iter_mut().find(|other| is_same(other)) {
            // Its name says what it is, and its place must agree.
            Some(other)
                if other.ground == Ground::Name && matches!(&other.subject, Subject::Among(one) if one.len() == 1) => {}
            Some(other) if other.ground < ground => *other = claim.clone(),
            Some(other) if other.subject == claim.subject => return,
            Some(_) if ground < Ground::Use => return,
            Some(_) => {}
            None => self.claims.all.push(claim.clone()),
        }
        let is_claimed = self.claims.all.iter().any(|other| is_same(other) && other.subject == claim.subject);
        let slot = own.filter(|&var| relays && self.is_slot(var));
        let is_placed = |other: &Claim| {
            other.variable.is_none() && other.subject == claim.subject && self.source(other.formula).0 == formula
        };
        if ground == Ground::Use && (!is_claimed || slot.is_some()) && !self.claims.all.iter().any(is_placed) {
            let span = slot.map_or(trace.syntax.span(id), |var| trace[var].span);
            self.claims.all.push(Claim { formula: id, variable: None, span, is_placing: slot.is_none(), ..claim });
        }
    }

    /// Whether `var` is set to be a rate, as `dx[0]` and `x_dot` are in `dx[0] = v` and `x_dot = v`, and is not just
    /// the name under which an entry of the state was unpacked.
    fn is_slot(&self, var: Var) -> bool {
        let copied = self.trace[var].body.and_then(|body| self.trace.variable(body));
        let uses = |event: &Event| match event {
            Event::Set(other) => self.trace[*other].body.is_some_and(|body| {
                self.trace.syntax.scalar(body).is_some()
                    && self.trace.syntax.reach([body], false).contains(&self.trace[var].node)
            }),
            _ => false,
        };
        let shares_line = |event: &Event| match *event {
            Event::Set(other) => other != var && self.trace[other].span == self.trace[var].span,
            _ => false,
        };
        let is_named = || {
            Parts::of(&self.trace[var].name)
                .derivatives()
                .iter()
                .any(|reading| reading.order > 0 && !reading.stem.is_empty())
        };
        copied.is_some()
            && (self.trace[var].is_entry
                || is_named() && !self.unit.events.iter().any(|event| uses(event) || shares_line(event)))
    }

    /// Keeps only the pairs that agree with one another: a slip in one must not settle what the entries are.
    fn finish(mut self) -> Claims {
        let mut seen = FxHashSet::default();
        self.claims.pairs.retain(|&pair| seen.insert(pair));
        let all = self.claims.pairs.clone();
        if !self.trace.afford(all.len().pow(2)) {
            return Claims::default();
        }
        let clashes = |(of, rate): (Var, Var), (other, its): (Var, Var)| {
            (of == other) != (rate == its) || of == its || rate == other
        };
        self.claims.pairs.retain(|&pair| {
            !all.iter().any(|&other| {
                clashes(pair, other) && self.claims.state.contains(&other.1) == self.claims.state.contains(&pair.1)
            })
        });
        self.claims
    }
}
