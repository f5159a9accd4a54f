//! What a unit of code says of the mechanism: the rates that it returns, and variables named as the model's are.

use rustc_hash::FxHashSet;

use super::names::{Kind, Parts};
use super::quantity::{NAME_COST, Quantities, Sort};
use super::trace::{Event, Key, Rate, Trace, Unit, Var, Vector};
use crate::read::Span;
use crate::syntax::{Energy, Form, Id};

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

pub(super) fn find(trace: &Trace, unit: &Unit, quantities: &Quantities, told: &dyn Fn(Var) -> Option<usize>) -> Claims {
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
        match finder.state_of(vector) {
            Some(state) => {
                let rate = |(&of, &(_, formula)): (&Option<Var>, &(Key, Id))| {
                    Some(Rate { of: of?, formula, span: trace.syntax.span(formula) })
                };
                rates.extend(state.iter().zip(&vector.entries).filter_map(rate));
                finder.claims.length = vector.entries.len();
                finder.claims.state = state.into_iter().flatten().collect();
            }
            None => finder.by_place(vector),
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

    /// Whether `var` is set to be a rate, as `dx[0]` and `x_dot` are in `dx[0] = v` and `x_dot = v`, and is not just the
    /// name under which an entry of the state was unpacked.
    fn is_slot(&self, var: Var) -> bool {
        let copied = self.trace[var].body.and_then(|body| self.trace.variable(body));
        let uses = |event: &Event| match event {
            Event::Set(other) => self.trace[*other].body.is_some_and(|body| {
                self.trace.syntax.scalar(body).is_some()
                    && self.trace.syntax.reach([body], false).contains(&self.trace[var].node)
            }),
            _ => false,
        };
        let shares_line = |event: &Event| matches!(event, Event::Set(other) if *other != var && self.trace[*other].span == self.trace[var].span);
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

    fn by_use(&mut self, rate: Rate) {
        let (formula, _) = self.source(rate.formula);
        let datum = self
            .trace
            .datum(formula)
            .filter(|&datum| !self.trace[datum].hides_formula && self.trace[datum].choices.is_empty());
        self.claims.pairs.extend(datum.map(|datum| (rate.of, datum)));
        // That `x += v*dt` integrates `v` says what `v` is, and claims nothing.
        if datum.is_none() || self.unit.steps.iter().all(|step| step.formula != rate.formula) {
            self.add(&Subject::RateOf(rate.of), rate.formula, rate.span, Ground::Use);
        }
    }

    /// The data that the entries of `vector` are the rates of, if it is such a vector.
    fn state_of(&self, vector: &Vector) -> Option<Vec<Option<Var>>> {
        let trace = self.trace;
        let data: Vec<_> = trace
            .variables_in(vector.entries.iter().map(|&(_, id)| id))
            .into_iter()
            .filter(|&var| trace.is_datum(var))
            .collect();
        let mut parents: Vec<_> = data.iter().filter_map(|&datum| Some(trace[datum].parent.as_ref()?.0)).collect();
        parents.sort();
        parents.dedup();
        let copies: Vec<_> = vector.entries.iter().map(|&(_, id)| trace.datum(self.source(id).0)).collect();
        let by_parent =
            parents.into_iter().map(|parent| vector.entries.iter().map(|(key, _)| self.part(parent, key)).collect());
        let is_time = |var: &&Var| matches!(&*trace[**var].name, "t" | "_t" | "time" | "_" | "~");
        let arguments = self
            .unit
            .arguments
            .iter()
            .filter(|var| !is_time(var))
            .map(|&var| Some(var).filter(|&var| !trace[var].has_parts));
        let candidates = by_parent.chain([arguments.take(vector.entries.len()).collect::<Vec<_>>()]);
        let (size, length) = (self.quantities.states, vector.entries.len());
        let is_named =
            Parts::of(&vector.name).names_rates() || vector.is_returned && Parts::of(&self.unit.name).names_rates();
        let has_numeral = vector.entries.iter().any(|&(_, id)| trace.is_numeral(self.source(id).0));
        let has_formula = vector.entries.iter().any(|&(_, id)| {
            let formula = self.source(id).0;
            trace.datum(formula).map_or(!trace.is_numeral(formula), |datum| {
                trace[datum].hides_formula || !trace[datum].choices.is_empty()
            })
        });
        let rank = |state: &Vec<Option<Var>>| {
            let is_link = |(index, copy): (usize, &Option<Var>)| {
                copy.is_some() && state.contains(copy) && state.get(index) != Some(copy)
            };
            let links = copies.iter().enumerate().filter(|&slot| is_link(slot)).count();
            let is_copy = copies.iter().zip(state).filter(|(copy, own)| copy.is_some() && copy == own).count() > links;
            let parent = state.iter().flatten().next().and_then(|&first| trace[first].parent.as_ref());
            let is_state = parent.is_some_and(|(parent, _)| {
                super::names::is_among("x y z s u w q xx state states", &trace[*parent].name.to_lowercase())
            });
            let is_sure = links > 0 && (is_named || vector.is_returned && 2 * links + 1 >= length)
                || is_named && is_state && length == size && !has_numeral;
            let is_whole = 2 * links == length && length == size;
            ((is_sure || is_whole) && !is_copy && has_formula).then_some((
                links,
                is_state,
                state.iter().flatten().count(),
            ))
        };
        candidates
            .filter_map(|state| Some((rank(&state)?, state)))
            .max_by_key(|(rank, _)| *rank)
            .map(|(_, state)| state)
    }

    /// The part of `parent` whose rate stands at `key`: the same index, the same field, or `x` for `dx`.
    fn part(&self, parent: Var, key: &Key) -> Option<Var> {
        let unmarked = |field: &str| {
            let names = [field.strip_prefix("d_"), field.strip_prefix('d'), field.strip_suffix("_dot")];
            names.into_iter().flatten().find_map(|name| self.trace.child(parent, Key::Field(name.into())))
        };
        self.trace
            .child(parent, key.clone())
            .or_else(|| if let Key::Field(field) = key { unmarked(field) } else { None })
    }

    /// A vector with an entry for each acceleration, or for each input.
    fn by_place(&mut self, vector: &Vector) {
        let (name, length) = (Parts::of(&vector.name), vector.entries.len());
        let accelerations = self.quantities.indices(|quantity| quantity.is_acceleration());
        let inputs = self.quantities.indices(|quantity| quantity.sort == Sort::Input);
        let is_named = name.generic_orders().contains(&(2, true));
        let is_inverse = name.kind() == Some(Kind::Load) && length == inputs.len();
        let (among, ground) = match is_inverse && vector.entries.iter().all(|&(_, id)| self.holds_acceleration(id)) {
            true => (inputs, Ground::Name),
            _ if is_named && length == accelerations.len() && length > 1 => (accelerations, Ground::Name),
            _ if vector.is_returned || length == accelerations.len() => (accelerations, Ground::Hint),
            _ => return,
        };
        for &(_, id) in vector.entries.iter().filter(|_| length <= self.quantities.states) {
            self.add(&Subject::Among(among.clone()), id, self.trace.syntax.span(id), ground);
        }
    }

    /// Whether `id` is made of a datum that is named as an acceleration.
    fn holds_acceleration(&self, id: Id) -> bool {
        let is_named = |var: Var| {
            let name = Parts::of(&self.trace[var].name);
            name.derivatives().iter().any(|reading| reading.order == 2 && reading.is_plain)
        };
        self.trace.variables_in([id]).into_iter().any(|var| {
            self.trace.datum(self.trace[var].node).is_some()
                && (is_named(var) || self.trace[var].parent.as_ref().is_some_and(|part| is_named(part.0)))
        })
    }

    /// `energies` are those that the unit's formulas are named as.
    fn by_name(&mut self, var: Var, energies: &[Energy]) {
        let (trace, quantities) = (self.trace, self.quantities);
        let (name, id, span) = (Parts::of(&trace[var].name), trace[var].node, trace[var].span);
        if let Some(told) = (self.told)(var) {
            let is_computed = quantities.all[told].rate.is_none()
                && !matches!(quantities.all[told].sort, Sort::Parameter | Sort::Input);
            return is_computed.then(|| self.add(&Subject::Among(vec![told]), id, span, Ground::Name)).unwrap_or(());
        }
        let readings = name.derivatives();
        let is_plain = |order| readings.iter().any(|reading| reading.order == order && reading.is_plain);
        let nearest =
            (0..quantities.all.len()).filter_map(|index| Some((quantities.all[index].distance(&name)?, index))).min();
        let found = nearest.and_then(|(distance, index)| {
            let quantity = &quantities.all[index];
            let ground = match (quantity.sort, quantity.order) {
                (Sort::Coordinate(_), 2) if is_plain(2) || distance == 0 && name.letters.len() > 2 => Ground::Name,
                (Sort::State | Sort::Momentum(_), 1) if is_plain(1) => Ground::Name,
                (Sort::Tied | Sort::Result, _) if distance == 0 => Ground::Name,
                (Sort::Input, 0) if self.holds_acceleration(id) => Ground::Name,
                (Sort::Coordinate(_) | Sort::State | Sort::Momentum(_), 1..) | (Sort::Momentum(_), _) => Ground::Hint,
                _ => return None,
            };
            Some((Subject::Among(vec![index]), ground))
        });
        let generic = || {
            let (_, is_plain) = name.generic_orders().into_iter().filter(|&(order, _)| order == 2).max()?;
            let mut among = quantities.indices(|quantity| quantity.is_acceleration());
            if let Some(&own) = among
                .iter()
                .find(|&&index| !name.digits.is_empty() && quantities.all[index].parts.digits == name.digits)
            {
                among = vec![own];
            }
            Some((Subject::Among(among), if is_plain { Ground::Name } else { Ground::Hint }))
        };
        let energy = || {
            let (energy, in_words) = name.energy()?;
            let other = if energy == Energy::Kinetic { Energy::Potential } else { Energy::Kinetic };
            let is_paired = energies.contains(&other);
            let among = quantities.indices(|quantity| quantity.sort == Sort::Energy(energy));
            Some((Subject::Among(among), if in_words || is_paired { Ground::Name } else { Ground::Hint }))
        };
        let of_own = || {
            let data = &self.data;
            trace.afford(data.len() / 8);
            readings.iter().filter(|reading| reading.order == 1).find_map(|reading| {
                let base = Parts { letters: reading.stem.clone(), digits: name.digits.clone() };
                let &(_, of) =
                    data.iter().find(|(name, of)| *name == base && *of < var && trace.datum(id) != Some(*of))?;
                Some((of, reading.is_plain))
            })
        };
        match found.or_else(generic).or_else(energy) {
            Some((subject, ground)) => self.add(&subject, id, span, ground),
            None if let Some((of, is_plain)) = of_own() => {
                match trace.datum(id).filter(|&datum| !trace[datum].hides_formula) {
                    Some(rate) if trace[rate].body.is_none() && trace.root(var) != var => {
                        self.claims.pairs.push((of, rate))
                    }
                    _ => self.add(&Subject::RateOf(of), id, span, if is_plain { Ground::Name } else { Ground::Hint }),
                }
            }
            None => {}
        }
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
