//! The meanings that each datum may have, each with a cost that says how little speaks for it.

use rustc_hash::FxHashSet;

use super::{Binder, Meaning, Memory};
use crate::code::claims::Subject;
use crate::code::names::{Kind, Parts};
use crate::code::quantity::{NAME_COST, Quantity, Sort};
use crate::code::trace::{Event, Key, Var};

/// A name that costs no more than this is not overruled by the claims.
pub(super) const SURE: u32 = 3;
/// The cost of `theta` or `omega` for one of several coordinates.
pub(super) const VAGUE: u32 = SURE + 2;
/// The cost of a meaning for which nothing speaks.
pub(super) const BLIND: u32 = 8;

pub(super) struct Choice {
    pub var: Var,
    /// The cheapest first.
    pub options: Vec<(Meaning, u32)>,
    /// Whether its meaning is settled by its name, and so may be another datum's too.
    pub is_named: bool,
}

impl Binder<'_> {
    /// The choices that bear on the claims, and the meanings of the unit's other data.
    pub(super) fn choices(&self, memory: &Memory) -> (Vec<Choice>, Vec<(Var, Meaning)>) {
        let (trace, claims) = (self.trace, self.claims);
        let subjects = claims
            .all
            .iter()
            .filter_map(|claim| if let Subject::RateOf(var) = claim.subject { Some(var) } else { None });
        let states: Vec<_> = subjects.chain(claims.pairs.iter().flat_map(|&(of, rate)| [of, rate])).collect();
        let roots = claims.all.iter().map(|claim| claim.formula).chain(states.iter().map(|&var| trace[var].node));
        let needed: FxHashSet<_> = trace.variables_in(roots).into_iter().collect();
        let set = |event: &Event| if let Event::Set(var) = event { Some(trace[*var].node) } else { None };
        let all = trace
            .variables_in(self.unit.events.iter().filter_map(set).chain(needed.iter().map(|&var| trace[var].node)));
        let is_claimed = |var| claims.all.iter().any(|claim| claim.variable == Some(var));
        let scalars = all.into_iter().filter(|&var| trace.syntax.scalar(trace[var].node).is_some() && !is_claimed(var));
        let scalars = scalars.take_while(|_| {
            trace.afford(NAME_COST * self.quantities.all.len() + claims.all.len() + claims.pairs.len().pow(2))
        });
        let mut choices: Vec<_> = scalars.filter_map(|var| self.choice(var, states.contains(&var), memory)).collect();
        // The nearest spelling has a quantity to itself: `L` is the model's `l` only if the code has no `l`.
        let mut taken = FxHashSet::default();
        for cost in 0..=SURE {
            let mut newly = Vec::new();
            for choice in choices.iter_mut().filter(|choice| !choice.is_named && trace.is_datum(choice.var)) {
                let mut open = choice.options.iter().filter(|(meaning, its)| {
                    *its == cost && meaning.index().is_some_and(|index| !taken.contains(&index))
                });
                if let (Some(&only), None) = (open.next(), open.next())
                    && self.spelling(choice.var, only.0) <= cost
                {
                    (choice.options, choice.is_named) = (vec![only], true);
                    newly.extend(only.0.index().filter(|_| needed.contains(&choice.var) || claims.all.is_empty()));
                }
            }
            taken.extend(newly);
        }
        for choice in choices.iter_mut().filter(|choice| !choice.is_named) {
            let is_cut = !trace.is_datum(choice.var) || self.is_constant(choice.var);
            for (meaning, cost) in &mut choice.options {
                *cost += if meaning.index().is_some_and(|index| taken.contains(&index)) { BLIND } else { 0 };
            }
            choice
                .options
                .retain(|&(meaning, _)| is_cut || meaning.index().is_none_or(|index| !taken.contains(&index)));
            choice.options.sort_by_key(|&(_, cost)| cost);
        }
        let (choices, others): (Vec<_>, Vec<_>) = choices.into_iter().partition(|choice| needed.contains(&choice.var));
        let likely =
            |choice: Choice| Some((choice.var, choice.options[0].0)).filter(|_| choice.options[0].1 <= SURE + 1);
        (choices, others.into_iter().filter_map(likely).collect())
    }

    fn is_constant(&self, var: Var) -> bool {
        self.trace[var].body.is_some()
    }

    /// What `var` is called: by its own name and its aliases, and as an entry by its array's name and its place.
    fn names(&self, var: Var) -> Vec<Parts> {
        let trace = self.trace;
        let spellings = |var: Var| {
            [var].into_iter().chain(trace[var].aliases.iter().copied()).map(|var| Parts::of(&trace[var].name))
        };
        let mut names: Vec<_> = spellings(var).filter(|name| !name.letters.is_empty()).collect();
        // After `t = self.theta` it is no time.
        let is_time = |name: &Parts| name.letters == "t" && name.digits.is_empty();
        if names.first().is_some_and(|own| !is_time(own) && own.letters.len() > 4 && !own.letters.contains("time")) {
            names.retain(|name| !is_time(name));
        }
        match &trace[var].parent {
            Some((parent, Key::Index(index))) => {
                let digits = (index + 1).to_string();
                // In `x1, x2 = x` the names only count the entries, whatever the model calls `x2`.
                let counts = |name: &Parts| {
                    name.digits == digits
                        && spellings(*parent).any(|array| array.letters.eq_ignore_ascii_case(&name.letters))
                };
                let is_state = self.claims.state.contains(&var);
                names.retain(|name| !(is_state && counts(name)));
                let whole = spellings(*parent)
                    .filter(|array| !array.letters.is_empty() && array.digits.is_empty() && !is_state && *index >= 0);
                names.extend(whole.map(|array| Parts { digits: digits.clone(), ..array }));
            }
            Some((parent, Key::Field(_))) => {
                // The mass of `link2`, or of `links[1]`, is `m2`.
                let digits = match trace[*parent].parent {
                    Some((_, Key::Index(index))) => (index + 1).to_string(),
                    _ => Parts::of(&trace[*parent].name).digits,
                };
                if let Some(own) = names.first_mut().filter(|own| own.digits.is_empty()) {
                    own.digits = digits;
                }
            }
            None => {}
        }
        names.dedup();
        names
    }

    /// The cost of `meaning` by the names of `var` alone.
    pub(super) fn spelling(&self, var: Var, meaning: Meaning) -> u32 {
        let Some(index) = meaning.index() else { return BLIND };
        if (self.told)(var) == Some(index) {
            return 0;
        }
        self.names(var)
            .iter()
            .filter_map(|name| self.affinity(name, &self.quantities.all[index]))
            .min()
            .unwrap_or(BLIND)
    }

    fn affinity(&self, name: &Parts, quantity: &Quantity) -> Option<u32> {
        let is_only =
            |sort: fn(Sort) -> bool| self.quantities.indices(|other| sort(other.sort) && other.order == 0).len() == 1;
        let by_index = |index: usize, is_only: bool| match &*name.digits {
            "" if is_only => SURE,
            "" => VAGUE,
            digits if digits == quantity.parts.digits => SURE,
            digits if digits == (index + 1).to_string() => SURE + 1,
            _ => SURE + 4,
        };
        quantity.distance(name).or_else(|| match quantity.sort {
            Sort::Coordinate(index) => {
                let is_of_order = name
                    .generic_orders()
                    .iter()
                    .any(|&(order, is_plain)| order == quantity.order && (order < 2 || is_plain));
                is_of_order.then(|| by_index(index, is_only(|sort| matches!(sort, Sort::Coordinate(_)))))
            }
            Sort::Momentum(index)
                if quantity.order == 0
                    && name.letters.starts_with('p')
                    && name.letters.len() <= 3
                    && name.letters != "pos" =>
            {
                Some(by_index(index, false) + 1)
            }
            Sort::Input if name.kind() == Some(Kind::Load) => {
                let inputs = self.quantities.indices(|other| other.sort == Sort::Input);
                let index = inputs.iter().position(|&input| std::ptr::eq(&self.quantities.all[input], quantity))?;
                Some(by_index(index, inputs.len() == 1) + 1)
            }
            Sort::Parameter | Sort::Tied if name.kind().is_some() && name.kind() == quantity.parts.kind() => {
                let is_sure =
                    name.kind() == Some(Kind::Gravity) && name.worded_kind().or(quantity.parts.worded_kind()).is_some();
                // `masspole` is `m_p`, sooner than `m_c`.
                let shares = quantity.parts.letters.chars().skip(1).any(|letter| {
                    name.letters
                        .to_lowercase()
                        .trim_start_matches("mass")
                        .trim_start_matches("length")
                        .starts_with(letter)
                });
                Some(if is_sure {
                    SURE
                } else {
                    SURE + 1 + u32::from(name.digits != quantity.parts.digits) * 2 + u32::from(!shares)
                })
            }
            _ => None,
        })
    }

    /// The cost of `quantity` for an entry of the state, by where it stands and by whose rate it is.
    fn by_layout(&self, var: Var, quantity: &Quantity) -> Option<u32> {
        let (state, pairs, count) = (&self.claims.state, &self.claims.pairs, self.quantities.coordinates);
        let Sort::Coordinate(coordinate) = quantity.sort else { return None };
        let mut ordered = pairs.clone();
        ordered.sort_by_key(|&(of, _)| (state.iter().position(|&entry| entry == of), of));
        if let Some(index) = ordered.iter().position(|&(of, rate)| [of, rate].contains(&var)) {
            let is_of_order = quantity.order == u8::from(ordered[index].1 == var);
            return is_of_order.then_some(if index == coordinate { SURE + 1 } else { SURE + 3 });
        }
        let index = match self.trace[var].parent {
            Some((_, Key::Index(index))) => usize::try_from(index).ok()?,
            _ => state.iter().position(|&entry| entry == var)?,
        };
        let layouts = [(index % count, index / count), (index / 2, index % 2)];
        layouts
            .iter()
            .position(|&layout| layout == (coordinate, quantity.order.into()))
            .map(|layout| SURE + 3 + layout as u32)
    }

    fn choice(&self, var: Var, is_state: bool, memory: &Memory) -> Option<Choice> {
        let (trace, all) = (self.trace, &self.quantities.all);
        if let Some(told) = (self.told)(var) {
            return Some(Choice { var, options: vec![(Meaning::Quantity(told), 0)], is_named: true });
        }
        if !trace.is_datum(var) {
            return self.cut(var);
        }
        let (names, value) = (self.names(var), self.value(var));
        let is_state = is_state || self.claims.state.contains(&var);
        let is_entry = matches!(trace[var].parent, Some((_, Key::Index(_))));
        let is_nameless =
            names.is_empty() && !is_entry || trace[var].hides_formula && names.is_empty() || trace[var].has_parts;
        // A formula that could not be read is not made true by its name.
        let is_claimed = || self.claims.all.iter().any(|claim| trace.datum(claim.formula) == Some(var));
        let is_nameless = is_nameless || trace[var].hides_formula && is_claimed();
        let remembered =
            memory.by_variable.get(&var).or(memory.by_name.get(&self.remembered_as(var)).filter(|_| !is_nameless));
        let kind = names.iter().find_map(Parts::worded_kind);
        let option = |index: usize| {
            let quantity = &all[index];
            let is_opposite = value.zip(quantity.default).is_some_and(|(value, default)| value * default < 0.0);
            let meaning = if is_opposite { Meaning::Opposite(index) } else { Meaning::Quantity(index) };
            let mut cost = self.spelling(var, meaning);
            let is_constant = matches!(quantity.sort, Sort::Parameter | Sort::Tied);
            let may_be = match quantity.sort {
                _ if is_state => {
                    quantity.is_state()
                        || cost <= SURE && quantity.is_acceleration()
                        || cost == 0 && quantity.sort == Sort::Input
                }
                Sort::Energy(_) | Sort::Told => false,
                // `g1 = 0` is an entry of the gravity terms.
                Sort::Parameter if value == Some(0.0) && cost > 2 && quantity.parts.kind() == Some(Kind::Gravity) => {
                    false
                }
                _ if trace[var].hides_formula => {
                    cost <= SURE && !quantity.is_acceleration() || cost < BLIND && quantity.sort == Sort::Input
                }
                _ if cost < BLIND => true,
                Sort::Parameter => value != Some(0.0) && (kind.is_none() || quantity.parts.kind().is_none()),
                Sort::Input => value.is_none_or(|value| value == 0.0) || is_entry,
                Sort::Coordinate(_) | Sort::State => {
                    quantity.is_state() && (is_entry || value.is_none() && kind.is_none())
                }
                _ => false,
            };
            cost = self
                .by_layout(var, quantity)
                .filter(|_| cost > SURE)
                .map_or(cost, |by_layout| by_layout.min(cost) - u32::from(cost < BLIND && by_layout == SURE + 1));
            if is_constant
                && cost > SURE + 1
                && value
                    .zip(quantity.default)
                    .is_some_and(|(value, default)| (value.abs() - default.abs()).abs() <= 2e-3 * default.abs())
            {
                cost = (cost - 3).max(SURE + 1);
            }
            // `l` and `b` are sooner constants than states.
            cost += u32::from(cost == BLIND && !is_constant && names.iter().any(|name| name.kind().is_some()));
            cost = match remembered {
                Some(remembered) if *remembered == meaning => cost.min(SURE + 1),
                Some(_) if is_entry && cost > SURE => cost + 4 * BLIND,
                _ => cost,
            };
            (may_be && !is_nameless).then_some((meaning, cost))
        };
        let mut options: Vec<_> = (0..all.len()).filter_map(option).collect();
        options.push((Meaning::Own, if value.is_some() && !is_state { BLIND - 1 } else { 2 * BLIND }));
        Some(Choice { var, options, is_named: false })
    }

    /// A computed variable may stand for a symbol of the model's too: a control law for an input, or an inertia that
    /// the code works out and the model takes as given.
    fn cut(&self, var: Var) -> Option<Choice> {
        let (trace, name) = (self.trace, Parts::of(&self.trace[var].name));
        let is_alias = trace.root(var) != var;
        let option = |(index, quantity): (usize, &Quantity)| {
            let cost = self
                .affinity(&name, quantity)
                .filter(|_| !is_alias || quantity.sort == Sort::Parameter || trace.datum(trace[var].node).is_none())?;
            let most = match quantity.sort {
                Sort::Parameter | Sort::Tied if is_alias => 0,
                Sort::Parameter | Sort::Tied => SURE + 2,
                Sort::Input => SURE + 3,
                _ if quantity.is_state() => SURE,
                _ => return None,
            };
            (cost <= most).then_some((Meaning::Quantity(index), cost))
        };
        let mut options: Vec<_> = self.quantities.all.iter().enumerate().filter_map(option).collect();
        if is_alias && trace.datum(trace[var].node).is_some() {
            return Some(Choice { var, options, is_named: true }).filter(|choice| choice.options.len() == 1);
        }
        options.first()?;
        let is_known = |var: Var| !trace.is_datum(var) || trace[var].body.is_some() || !self.names(var).is_empty();
        options.push((
            Meaning::Own,
            if trace.variables_in(trace[var].body).into_iter().all(is_known) { 2 } else { BLIND },
        ));
        Some(Choice { var, options, is_named: false })
    }

    /// The number that the code gives `var`.
    pub(super) fn value(&self, var: Var) -> Option<f64> {
        let syntax = &self.trace.syntax;
        let value = syntax.graph().evaluate(&[syntax.scalar(self.trace[var].body?)?], &Default::default());
        Some(value.ok()?[0])
    }
}
