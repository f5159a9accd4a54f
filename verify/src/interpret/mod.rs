//! What each statement claims, and so its verdict.
//!
//! A statement is first taken at its word: true at every state. If it is not, the text may show that it means less: a
//! datum, an approximation, one motion, or another subject. Each such reading is a test that the statement can fail.

mod aliases;
mod cues;
mod given;
mod integrals;
mod interpreter;
mod linear;
mod quantities;
mod reactions;
mod stretches;
mod terms;
mod topic;

use qddot_algebra::{Expr, Function, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::judge::{Finding, Holding, Judge, Judged, Meaning, Premise, Sense, Standing};
use crate::parse::{Entry, Scope};
use crate::read::{Cause, Fault, Relation, Setting, Span};
use crate::syntax::{Energy, Form, Id, Link, Role, Statement, Syntax};
use crate::{Basis, Verdict};
use cues::{Cue, Cues, Surroundings};
use interpreter::{Interpreter, Outcome};

/// After this many exact nonlinear statements, an earlier mention of small motions has lapsed.
const LAPSE: usize = 3;
/// It lapses too after this many statements of any kind.
const FORGOTTEN: usize = 30;
/// How many statements that fail at their word are read in other ways, so that the work stays bounded.
const MOST_REREAD: usize = 2000;

/// Each of `entries` with its verdict. `line` gives the line on which a span starts.
pub(crate) fn interpret<'m>(
    syntax: &mut Syntax<'m>,
    scope: &Scope,
    judge: &Judge<'m>,
    entries: &[Entry],
    line: impl Fn(Span) -> usize,
) -> Vec<Judged> {
    let mut interpreter = Interpreter::new(syntax, scope, judge, entries);
    let statements = entries.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.statement.as_ref()?)));
    interpreter.assignments =
        statements.flat_map(|(place, statement)| interpreter.assignments_in(place, statement)).collect();
    let is_explicit = interpreter.marks_approximate_equations();
    let (mut work, mut sections) = (Vec::<Judged>::new(), FxHashMap::<usize, (Cues, usize)>::default());
    let mut announced = 0;
    for (place, entry) in entries.iter().enumerate() {
        let (said, exact) = sections.entry(entry.context.section).or_default();
        let (shown, withdrawn) = interpreter.shown_by(entry);
        let around = &mut interpreter.surroundings[place];
        around.paragraph = around.paragraph.with(shown);
        *said = withdrawn.into_iter().fold(*said, Cues::without);
        *exact = if around.paragraph.has(Cue::SmallMotions) { 0 } else { *exact };
        announced = if around.paragraph.has(Cue::SmallMotions) { place } else { announced };
        *said = if *exact >= LAPSE || place > announced + FORGOTTEN { said.without(Cue::SmallMotions) } else { *said }
            .with(around.paragraph);
        *around =
            Surroundings { section: if is_explicit { said.without(Cue::SmallMotions) } else { *said }, ..*around };
        interpreter.place = place;
        let mut statement = entry.statement.clone().unwrap_or_default();
        let standing = interpreter.statement(&mut statement);
        match &standing {
            Standing::Correct(holdings) if holdings.iter().any(|holding| matches!(holding.sense, Sense::Order(_))) => {
                (*said, *exact, announced) = (said.with(Cues::only(Cue::SmallMotions)), 0, place);
            }
            Standing::Correct(_) => *exact += usize::from(interpreter.is_nonlinear(&statement)),
            _ => {}
        }
        let is_cut = matches!(standing, Standing::Correct(_))
            && entry.fault.as_ref().is_some_and(|fault| fault.cause != Cause::UnknownName)
            || entry.statement.as_ref().is_some_and(|written| written.links.len() > statement.links.len());
        let skipped = entry
            .fault
            .as_ref()
            .filter(|_| is_cut)
            .map(|fault| format!("a general formula in it is not checked: {}", fault.message));
        work.push(Judged {
            line: line(entry.span),
            span: entry.span,
            cell: entry.context.cell,
            setting: entry.context.setting,
            statement,
            standing,
            skipped,
        });
    }
    interpreter.accept_shares(&mut work);
    interpreter.set_aside_other_mechanisms(&mut work);
    interpreter.settle_definitions(&mut work);
    work
}

impl Interpreter<'_, '_> {
    /// Whether this is a plain file that writes `≈` in an equation of motion, and so means `=` exactly.
    fn marks_approximate_equations(&self) -> bool {
        let plain = self.entries.iter().filter(|entry| entry.context.setting == Setting::Line);
        let mut links = plain.flat_map(|entry| &entry.statement).flat_map(|statement| &statement.links);
        links.any(|&link| {
            link.relation == Relation::Approximate && self.mentions(link, &self.syntax.model.accelerations())
        })
    }

    /// The cues that `entry` gives by its mathematics, and those that it ends by bringing in a force or a damper.
    fn shown_by(&self, entry: &Entry) -> (Cues, Vec<Cue>) {
        let links = || entry.statement.iter().flat_map(|statement| &statement.links);
        let drops_sine = |link: &Link| {
            matches!(*self.syntax.form(link.left), Form::Call(Function::Sin | Function::Tan, angle)
                if self.syntax.scalar(angle) == self.syntax.scalar(link.right) && !self.is_constant(angle))
        };
        let is_small = entry.context.setting != Setting::Line && links().any(drops_sine);
        let is_written = |symbols: &[Symbol]| {
            let has = |&(name, _): &(Id, u8)| {
                self.syntax
                    .scalar(name)
                    .and_then(|value| self.symbol(value))
                    .is_some_and(|symbol| symbols.contains(&symbol))
            };
            entry.context.setting != Setting::Inline && entry.mentions.iter().any(has)
        };
        let ended = [(Cue::Unforced, &self.inputs()), (Cue::Undamped, &self.dampers)]
            .into_iter()
            .filter(|(_, symbols)| is_written(symbols))
            .map(|(cue, _)| cue)
            .collect();
        (if is_small { Cues::only(Cue::SmallMotions) } else { Cues::default() }, ended)
    }

    fn is_nonlinear(&self, statement: &Statement) -> bool {
        let nodes = self.syntax.reach(statement.links.iter().map(|link| link.right), false);
        nodes.into_iter().any(|id| matches!(self.syntax.form(id), Form::Call(..)) && !self.is_constant(id))
    }

    /// The standing of the statement at hand. Its links are replaced by those that were judged.
    fn statement(&mut self, statement: &mut Statement) -> Standing {
        let entry = self.entry();
        match (&entry.settled, &entry.fault) {
            (Some((Verdict::Given, reason)), _) => return Standing::Given(reason.clone()),
            (Some((_, reason)), _) => return Standing::Aside(reason.clone()),
            (None, Some(fault)) if entry.statement.is_none() => return self.unjudged(fault),
            _ => {}
        }
        // In an equation of motion, the derivative of an effective potential can only be meant at fixed constants.
        for link in &mut statement.links {
            if self.mentions(*link, &self.syntax.model.accelerations()) {
                *link = self.with_constants_held(*link).unwrap_or(*link);
            }
            if let Some(along) = self.with_path_derivatives(*link)
                && !matches!(self.at_its_word(*link, None), Finding::Holds(_))
            {
                *link = along;
            }
        }
        let either = |place: usize| statement.either.get(place).copied();
        let findings: Vec<_> =
            statement.links.iter().enumerate().map(|(place, &link)| self.at_its_word(link, either(place))).collect();
        let fails = findings.iter().any(|finding| matches!(finding, Finding::Fails));
        if let Some(reason) = fails.then(|| self.redefines(statement).or_else(|| self.sets(statement))).flatten() {
            return Standing::Given(reason.into());
        }
        let (mut holdings, mut other, mut open) = (Vec::new(), None, Vec::new());
        for (written, finding) in statement.links.iter_mut().zip(findings) {
            let outcome = match finding {
                _ if self.differentiates_unknown(*written) => Outcome::Open,
                Finding::Holds(holding) => Outcome::Holds(*written, holding),
                Finding::Undefined(reason) if written.relation == Relation::Equal && self.open(*written).is_empty() => {
                    Outcome::Undefined(reason)
                }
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
                    self.note_zero(link, &holding);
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
            (Some(_), Some(fault)) if statement.links.is_empty() => self.unjudged(fault),
            (Some(_), None) if entry.is_datum => Standing::Definition,
            (Some(name), None) => self.quantity(name),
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
        let redefined = self.syntax.rebuilt(written, &self.redefined);
        // A line that says what `L` is may be about the Lagrangian again.
        let link = redefined.filter(|_| self.syntax.named_energy(written).is_none()).unwrap_or(written);
        let link = self.with_letters_reused(link).unwrap_or(link);
        let variants: Vec<_> =
            [Some(link), self.with_writers_zero(link), self.with_constants_held(link)].into_iter().flatten().collect();
        for variant in variants.iter().copied().chain(self.with_whole_forces(link)).chain(redefined) {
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
                .chain(self.releases(variant))
                .chain(self.equilibrium_conditions(variant));
            premises.extend(narrower);
            if let Some(outcome) = self.first_holding(variant, &premises) {
                return outcome;
            }
        }
        if let Some(outcome) = self.solution(link).or_else(|| self.names_frequency(link)) {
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
            return self.fails_on(link, premise);
        }
        if !open.is_empty() {
            let outcome = self.balance(link, &open).or_else(|| self.first_integral(link, &open));
            return outcome.unwrap_or_else(|| {
                if self.fails_whatever(link, &open) { Outcome::Fails(link) } else { Outcome::Open }
            });
        }
        if self.is_constant(link.left) && self.is_number(link.right) && !self.is_evaluable(link) {
            return Outcome::Given(given::DATA);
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
            && open.iter().all(|&name| self.mentions(link, &[name]))
            && claim.is_some_and(|claim| {
                graph.jacobian(&claim.residuals, open).into_iter().flatten().all(|slope| self.vanishes(slope))
            })
    }

    /// Accepts `T = …` for one body's energy, where a later line has the whole right.
    fn accept_shares(&self, work: &mut [Judged]) {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let is_whole = |judged: &Judged| {
            let states = |link: &Link| {
                matches!(self.syntax.role(link.left), Some((Role::Energy(_), 0)))
                    && self.energies(Link { left: link.right, ..*link }).is_empty()
            };
            matches!(judged.standing, Standing::Correct(_)) && judged.statement.links.iter().any(states)
        };
        let wholes: Vec<_> = work
            .iter()
            .map(|judged| is_whole(judged).then(|| self.syntax.role(judged.statement.links[0].left)))
            .collect();
        for (place, judged) in work
            .iter_mut()
            .enumerate()
            .filter(|(_, judged)| matches!(judged.setting, Setting::Inline | Setting::Display))
        {
            let Standing::Wrong(link) = judged.standing else { continue };
            let (role, Some(value)) = (self.syntax.role(link.left), self.syntax.scalar(link.right)) else { continue };
            let is_share = model.bodies.iter().filter(|body| body.kinetic != Expr::ZERO).any(|body| match role {
                Some((Role::Energy(Energy::Kinetic), 0)) => self.vanishes(graph.sub(value, body.kinetic)),
                Some((Role::Energy(Energy::Potential), 0)) => self.is_conserved(graph.sub(value, body.potential)),
                _ => false,
            });
            let sums_up =
                |&later: &Option<_>| later == Some(role) || later == Some(Some((Role::Energy(Energy::Lagrangian), 0)));
            if is_share && wholes[place..].iter().take(FORGOTTEN).any(sums_up) {
                judged.standing = Standing::Fixes("it gives one body's share of the energy".into());
            }
        }
    }

    /// Gives a definition the verdict that its uses leave to it.
    fn settle_definitions(&self, work: &mut [Judged]) {
        let used_by = |is_user: &dyn Fn(&Judged) -> bool| -> FxHashSet<_> {
            let links = work.iter().filter(|judged| is_user(judged)).flat_map(|judged| &judged.statement.links);
            self.syntax.reach(links.flat_map(|link| [link.left, link.right]), true).into_iter().collect()
        };
        // `M = M^T` checks nothing against the model.
        let checks =
            |(&link, holding): (&Link, &Holding)| holding.basis == Basis::Motion || !self.energies(link).is_empty();
        let confirmed = used_by(
            &|judged| matches!(&judged.standing, Standing::Correct(holdings) if judged.statement.links.iter().zip(holdings).any(checks)),
        );
        let blamed = used_by(&|judged| matches!(judged.standing, Standing::Wrong(_)));
        let judged_with = used_by(&|judged| {
            matches!(judged.standing, Standing::Correct(_) | Standing::Wrong(_) | Standing::Fixes(_))
        });
        let mut wrong = Vec::new();
        for (judged, entry) in work.iter_mut().zip(self.entries) {
            let Some(name) = judged.statement.defines else { continue };
            match judged.standing {
                Standing::Suspect(_) if confirmed.contains(&name) => judged.standing = Standing::Definition,
                Standing::Suspect(link) if !blamed.contains(&name) => {
                    // A matrix that is only made of wrong entries has no slip of its own.
                    let is_inherited =
                        !wrong.is_empty() && matches!(self.judge.judge(self.syntax, link, &wrong), Finding::Holds(_));
                    judged.standing = if is_inherited { Standing::Definition } else { Standing::Wrong(link) };
                    wrong.extend(self.syntax.scalar(name).filter(|_| !is_inherited).map(|_| (name, link.left)));
                }
                Standing::Unreadable(_) | Standing::Aside(_)
                    if judged.statement.links.is_empty() && judged_with.contains(&name) =>
                {
                    judged.standing = Standing::Definition;
                }
                Standing::Definition
                    if entry.is_datum && !judged_with.contains(&name) && entry.context.setting != Setting::Line =>
                {
                    judged.standing = Standing::Given(given::DATA.into());
                }
                _ => {}
            }
        }
    }
}
