//! One statement: taken at its word, and then read in each narrower sense that its surroundings allow.

use qddot_algebra::{Expr, Symbol};

use super::cues::Cue;
use super::given::DATA;
use super::interpreter::{Interpreter, Outcome};
use super::operating::Naming;
use crate::Verdict;
use crate::judge::{Finding, Meaning, Premise, Standing};
use crate::read::{Cause, Fault, Relation, Setting};
use crate::syntax::{Energy, Link, Statement};

/// How many statements that fail at their word are read in other ways, so that the work stays bounded.
const MOST_REREAD: usize = 2000;

impl Interpreter<'_, '_> {
    /// The standing of the statement at hand. Its links are replaced by those that were judged.
    pub fn statement(&mut self, statement: &mut Statement) -> Standing {
        let entry = self.entry();
        match (&entry.settled, &entry.fault) {
            (Some((Verdict::Given, reason)), _) => return Standing::Given(reason.clone()),
            (Some((_, reason)), _) => return Standing::Aside(reason.clone()),
            (None, Some(fault)) if entry.statement.is_none() => return self.unjudged(fault),
            _ if self.syntax.jump.is_some() && !self.speaks_of_jump(statement) => {
                return Standing::Aside("it is not about this jump".into());
            }
            _ => {}
        }
        // In an equation of motion, the derivative of an effective potential can only be meant at fixed constants.
        for link in &mut statement.links {
            *link = self.with_solved_slopes(*link).unwrap_or(*link);
            if self.mentions(*link, &self.syntax.model.accelerations()) {
                *link = self.with_constants_held(*link).unwrap_or(*link);
            }
            if let Some(along) = self.with_path_derivatives(*link)
                && !matches!(self.at_its_word(*link, None), Finding::Holds(_))
            {
                *link = along;
            }
        }
        let either = |index: usize| statement.either.get(index).copied();
        let findings: Vec<_> =
            statement.links.iter().enumerate().map(|(index, &link)| self.at_its_word(link, either(index))).collect();
        // In "the period is $T = …$" no state is named at which the kinetic energy has that value.
        let fails = findings.iter().any(|finding| matches!(finding, Finding::Fails))
            && statement.links.first().is_none_or(|&link| self.measure_in(link).is_none());
        if let Some(reason) = fails.then(|| self.redefines(statement).or_else(|| self.sets(statement))).flatten() {
            return Standing::Given(reason.into());
        }
        let (mut holdings, mut other, mut open) = (Vec::new(), None, Vec::new());
        for (written, finding) in statement.links.iter_mut().zip(findings) {
            let outcome = match finding {
                _ if self.differentiates_unknown(*written) => Outcome::Open,
                Finding::Holds(holding) => Outcome::Holds(*written, holding),
                _ if let Some(standing) = self.period(*written) => return standing,
                Finding::Undefined(reason) => match self.reread(*written) {
                    Outcome::Fails(_) => Outcome::Undefined(reason),
                    outcome => outcome,
                },
                Finding::Fails if self.is_general_law(*written) => {
                    return Standing::Aside("it is a general law, for other mechanisms than this".into());
                }
                Finding::Fails => self.reread(*written),
            };
            match outcome {
                Outcome::Holds(link, holding) => {
                    self.note_energy(link, &holding);
                    *written = link;
                    holdings.push(holding);
                }
                Outcome::Fails(link) => {
                    *written = link;
                    return Standing::Wrong(link);
                }
                Outcome::Undefined(reason) => other = Some(Standing::Unreadable(Fault::new(entry.span, reason))),
                Outcome::Open => open.push(*written),
                Outcome::Fixes(words) => other = other.or(Some(Standing::Fixes(words))),
                Outcome::Aside(reason) => other = other.or(Some(Standing::Aside(reason.into()))),
                Outcome::Given(reason) => other = other.or(Some(Standing::Given(reason.into()))),
            }
        }
        // In `T = ½mv² = ½ml²θ'²` the middle is a general formula, and the rest is the claim.
        let is_general = |link: &Link| {
            let symbols = self.symbols(Link { left: link.right, ..*link });
            let is_specific =
                |&symbol: &Symbol| self.state().contains(&symbol) || self.syntax.graph().info(symbol).primes > 0;
            !self.names(entry).misspelt
                && !symbols.iter().any(is_specific)
                && statement.links.last().is_some_and(|last| last.right != link.right)
        };
        let lost = entry.fault.as_ref().filter(|fault| fault.cause != Cause::UnknownName);
        let is_checked = !holdings.is_empty()
            && entry.context.setting != Setting::Line
            && open.iter().all(is_general)
            && lost.is_none_or(|fault| matches!(fault.cause, Cause::Unsupported | Cause::Instant));
        if is_checked {
            statement.links.retain(|link| open.iter().all(|open| open.right != link.right));
        } else if !open.is_empty() || lost.is_some() {
            other = Some(
                self.unjudged(entry.fault.as_ref().unwrap_or(&Fault::new(entry.span, "it has a name with no meaning"))),
            );
        }
        let defined = match (statement.defines, &entry.fault) {
            (Some(name), Some(fault)) if fault.cause == Cause::UnknownName && self.has_only_point_names() => {
                self.quantity(name)
            }
            (Some(_), Some(fault)) if statement.links.is_empty() => self.unjudged(fault),
            (Some(_), None) if entry.is_datum => Standing::Definition,
            (Some(name), None)
                if self.slopes_of_accelerations(self.syntax.form(name).operands(), false).next().is_none() =>
            {
                self.quantity(name)
            }
            _ => Standing::Definition,
        };
        match (other, defined) {
            (_, suspect @ Standing::Suspect(_)) => suspect,
            (Some(other), _) => other,
            (None, defined) if holdings.is_empty() => defined,
            (None, _) => Standing::Correct(holdings),
        }
    }

    /// The finding on `link` as a claim about every state. With a `±`, it or `other` must hold at each.
    fn at_its_word(&self, link: Link, other: Option<Link>) -> Finding {
        let plain = self.plain(link);
        match other.and_then(|other| self.difference(other)) {
            Some(other) => self.attempt(link, Premise { meaning: Meaning::Either(other), ..plain }),
            None => self.attempt(link, plain),
        }
    }

    /// What `written` comes to, given that it does not hold at every state.
    fn reread(&mut self, written: Link) -> Outcome {
        self.reread += 1;
        if self.reread > MOST_REREAD {
            return if self.open(written).is_empty() { Outcome::Fails(written) } else { Outcome::Open };
        }
        if let Some(what) = self.reuses_letter(written) {
            return Outcome::Fixes(format!("it gives an energy's letter to {what}"));
        }
        if let Some(outcome) = self.in_deviations(written) {
            return outcome;
        }
        let redefined = self.syntax.rebuilt(written, &self.redefined);
        // A line that says what `L` is may be about the Lagrangian again.
        let link = redefined.filter(|_| self.syntax.named_energy(written).is_none()).unwrap_or(written);
        let link = self.with_letters_reused(link).unwrap_or(link);
        let variants: Vec<_> = [Some(link), self.with_stated_energies(link), self.with_constants_held(link)]
            .into_iter()
            .flatten()
            .collect();
        let others = [self.with_whole_forces(link), self.with_energies_divided(link)].concat();
        for variant in variants.iter().copied().chain(others).chain(redefined) {
            let is_rooted =
                self.has_root(variant) && self.energies(variant).iter().any(|&(_, energy)| energy == Energy::Total);
            let mut premises = vec![Premise { squared: is_rooted, ..self.plain(variant) }];
            let narrower = [
                self.with_given(variant),
                self.with_defaults(variant),
                self.with_units(variant),
                self.with_forcing(variant),
                self.along_solution(variant),
            ]
            .into_iter()
            .flatten();
            let narrower = narrower
                .chain(self.linearizations(variant))
                .chain(self.at_jump(variant))
                .chain(self.slidings(variant))
                .chain(self.with_coordinate_held(variant))
                .chain(self.releases(variant))
                .chain(self.equilibrium_conditions(variant))
                .chain(self.at_equilibrium(variant));
            premises.extend(narrower);
            if let Some(outcome) = self.first_holding(variant, &premises) {
                return outcome;
            }
        }
        if let Some((variant, formula)) = self.with_potential_beside(link)
            && let Some(outcome) = self.first_holding(variant, &[self.plain(variant)])
        {
            self.borne_out.push(formula);
            return outcome;
        }
        if let Some(outcome) = self
            .solution(link)
            .or_else(|| self.names_frequency(link))
            .or_else(|| self.names_equilibrium(link))
            .or_else(|| self.names_root(link))
        {
            return outcome;
        }
        let open = self.open(link);
        // The point of an expansion may be left open, as θ₀.
        let point: Vec<_> = self.shifts(link).into_iter().map(|(_, at)| at).collect();
        let is_point = |symbol| self.syntax.graph().symbols_in(&point).contains(symbol);
        if !open.is_empty()
            && open.iter().all(is_point)
            && let Some(premise) = self.linearizations(link).into_iter().next()
        {
            return if self.has_condition_on(&open) { Outcome::Open } else { self.fails_on(link, premise) };
        }
        if !open.is_empty() {
            let outcome = self
                .balance(link, &open)
                .or_else(|| self.first_integral(link, &open))
                .or_else(|| self.characteristic_equation(link, &open));
            return outcome.unwrap_or_else(|| {
                if self.fails_whatever(link, &open) { Outcome::Fails(link) } else { Outcome::Open }
            });
        }
        let is_written_out = !self.has_jump(link)
            && !self.syntax.reach([link.right], false).into_iter().any(|id| self.syntax.form(id).differentiates());
        if self.is_constant(link.left) && self.is_number(link.right) && is_written_out && !self.is_evaluable(link) {
            return Outcome::Given(DATA);
        }
        if let Some(outcome) = self.unchecked(link) {
            return outcome;
        }
        let link = variants.last().copied().unwrap_or(link);
        let is_plain = link.relation == Relation::Approximate
            && self.operating_points(Some(link)).iter().flatten().all(|&(_, at)| self.vanishes(at));
        let is_of_state = !self.mentions(link, &self.syntax.model.accelerations()) && self.energies(link).is_empty();
        let likeliest = (self.linearizations(link).into_iter().filter(|_| !is_plain))
            .chain(
                self.equilibrium_conditions(link).into_iter().filter(|_| self.around().sentence.has(Cue::Equilibrium)),
            )
            .chain(
                self.releases(link).into_iter().filter(|_| is_of_state && self.around().paragraph.has(Cue::Released)),
            )
            .chain(self.with_given(link).filter(|premise| self.has_put_in(link, &premise.values)))
            .chain(self.with_units(link))
            .chain(self.with_defaults(link).filter(|_| self.has_numbers(link)))
            .next();
        let premise = likeliest.unwrap_or_else(|| self.plain(link));
        let is_own = |&(symbol, _): &(Symbol, Expr)| {
            self.syntax.model.parameters.iter().all(|parameter| parameter.symbol != symbol)
        };
        let keeps_all =
            !matches!(premise.meaning, Meaning::Linearized { .. }) || self.has_put_in(link, &premise.values);
        let values = premise.values.iter().copied().filter(|value| keeps_all || is_own(value)).collect();
        self.fails_on(link, Premise { values, ..premise })
    }

    /// What `written` comes to as a linearization, if it has names for deviations that nothing defines.
    fn in_deviations(&mut self, written: Link) -> Option<Outcome> {
        let link = self.with_deviations_named(written).or_else(|| self.with_speeds_as_changes(written))?;
        let premises = self.linearizations(link);
        self.first_holding(link, &premises).or_else(|| {
            // Unless the text says from where they are measured, they may be right about some other state.
            let (point, _) = self.stated_point().filter(|&(_, naming)| naming > Naming::InPassing)?;
            let known = self.syntax.graph().symbols_in(&Vec::from_iter(point.into_iter().map(|(_, at)| at)));
            let open = self.open(link);
            let is_closed = open.iter().all(|name| known.contains(name)) && !self.has_condition_on(&open);
            // A decimal may be a rounded cosine of the point.
            premises
                .into_iter()
                .next()
                .filter(|_| is_closed && !self.has_numbers(link))
                .map(|premise| self.fails_on(link, premise))
        })
    }

    /// Whether `link` fails in a way that its `open` names play no part in, as when they only shift an energy's zero.
    fn fails_whatever(&self, link: Link, open: &[Symbol]) -> bool {
        let graph = self.syntax.graph();
        self.judge.assume(link, self.plain(link));
        let Some(sides) = self.syntax.sides(link, &[]).filter(|_| open.iter().all(|&name| graph.info(name).constant))
        else {
            return false;
        };
        let claim = self.judge.claims(self.syntax, link, &sides).flatten().last();
        !self.is_constant(link.right)
            && claim.is_some_and(|claim| {
                graph.jacobian(&claim.residuals, open).into_iter().flatten().all(|slope| self.vanishes(slope))
            })
    }
}
