//! From a relation to the claims that it may make, and from a claim to its test.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use qddot_algebra::{Expr, Rational, Symbol, SymbolInfo};
use qddot_model::{Equations, EulerLagrange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Claim, EITHER, Finding, Holding, IDENTITY, MOTION, REDUCED, Sense, Sides, differences};
use super::exact::Prover;
use super::oracle::Oracle;
use super::premise::{Meaning, Premise};
use super::rest::Rest;
use super::rounding;
use super::series::{self, MOST_ORDER, Series};
use crate::read::Relation;
use crate::syntax::{Changes, Energy, Form, Id, Link, Syntax, Value};
use crate::{Basis, Proof};

/// How many points must give a difference a value before it counts as zero.
const LEAST_DEFINED: usize = 4;
const NO_REST: &str = "this model's constraints give no state of rest to expand about";
const TOO_LONG: &str = "this series is too long to compare";

pub(crate) struct Judge<'m> {
    pub oracle: Oracle<'m>,
    pub prover: Prover<'m>,
    pub fold: bool,
    scale: Symbol,
    rest: OnceCell<Option<Rest<'m>>>,
    /// By the right side of the relation that has it.
    premises: RefCell<FxHashMap<Id, Rc<Premise>>>,
}

impl<'m> Judge<'m> {
    pub fn new(model: &'m Equations, equations: &EulerLagrange, fold: bool) -> Self {
        let oracle = Oracle::new(model, equations, fold);
        Self {
            prover: Prover::new(&oracle, fold),
            oracle,
            fold,
            scale: series::scale_symbol(model.graph()),
            rest: OnceCell::new(),
            premises: RefCell::default(),
        }
    }

    /// From now on `link` is judged on `premise`, and so is every edit of it.
    pub fn assume(&self, link: Link, premise: Premise) {
        let mut premises = self.premises.borrow_mut();
        if premise.is_general() && premise.names.is_empty() && premise.words.is_empty() {
            premises.remove(&link.right);
        } else {
            premises.insert(link.right, premise.into());
        }
    }

    pub fn premise(&self, link: Link) -> Option<Rc<Premise>> {
        self.premises.borrow().get(&link.right).cloned()
    }

    /// Left less right, with the values of the names that earlier statements fixed.
    pub fn residuals(&self, syntax: &Syntax, link: Link) -> Vec<Expr> {
        let residuals = differences(syntax.graph(), &link.sides().map(|side| syntax.value(side).clone()));
        self.premise(link).map_or(residuals.clone(), |premise| syntax.graph().substitute(&residuals, &premise.names))
    }

    /// Whether `link` has a term that a stop or a friction keeps at zero, and says more than that it is zero.
    pub fn has_idle_term(&self, syntax: &Syntax, link: Link) -> bool {
        let (model, active) = (syntax.model, syntax.model.multipliers());
        if model.stops.is_empty() && model.frictions.is_empty() {
            return false;
        }
        // With nothing closed or stuck, only a multiplier is kept at zero.
        let mut contacts =
            model.stops.iter().map(|stop| &stop.constraint).chain(model.frictions.iter().flat_map(|it| &it.slips));
        let basis =
            if contacts.any(|contact| active.contains(&contact.multiplier)) { Basis::Motion } else { Basis::Identity };
        if basis == Basis::Identity && syntax.jump.is_some() {
            return false;
        }
        let is_number = |id| matches!(syntax.form(id), Form::Number { .. });
        let sums = syntax.reach(link.sides(), false).into_iter().filter(|&id| matches!(syntax.form(id), Form::Sum(_)));
        let sides = link.sides().into_iter().filter(|_| !is_number(link.right));
        let mut terms = sums.flat_map(|sum| syntax.form(sum).operands()).chain(sides).filter(|&term| !is_number(term));
        // A term that stays constant is as idle, in an energy whose zero is free.
        let has_free_zero = basis == Basis::Motion && syntax.named_energy(link).is_some();
        let is_idle = |value: Expr| {
            let rate = Some(model.space.time_derivative(value)).filter(|&rate| has_free_zero && rate != Expr::ZERO);
            !self.oracle.refutes(rate.unwrap_or(value), basis)
        };
        terms.any(|term| syntax.value(term).entries().iter().all(|&value| is_idle(value)))
    }

    /// The verdict on `link`, once `changes` are made.
    pub fn judge(&self, syntax: &Syntax, link: Link, changes: &Changes) -> Finding {
        let Some(sides) = syntax.sides(link, changes) else { return Finding::Fails };
        match self.judge_sides(syntax, link, &sides) {
            Finding::Fails
                if self.allows_rounding(link)
                    || syntax.reach(link.sides(), true).into_iter().any(|id| syntax.is_printed_float(id)) =>
            {
                self.to_the_digits(syntax, link, changes, usize::MAX).map_or(Finding::Fails, Finding::Holds)
            }
            finding => finding,
        }
    }

    pub fn holds(&self, syntax: &Syntax, link: Link, changes: &Changes) -> bool {
        matches!(self.judge(syntax, link, changes), Finding::Holds(_))
    }

    /// Whether numbers stand for parameters in `link`, so that its decimals may be rounded.
    pub fn allows_rounding(&self, link: Link) -> bool {
        let is_number = |&(_, value): &(Symbol, Expr)| self.oracle.graph().as_number(value).is_some();
        self.fold || self.premise(link).is_some_and(|premise| premise.values.iter().any(is_number))
    }

    pub fn judge_sides(&self, syntax: &Syntax, link: Link, sides: &Sides) -> Finding {
        let mut finding = Finding::Fails;
        for claim in self.claims(syntax, link, sides) {
            match claim.map_or_else(Finding::Undefined, |claim| self.test(&claim)) {
                Finding::Fails if link.relation == Relation::Approximate => finding = Finding::Fails,
                Finding::Fails => {}
                holds @ Finding::Holds(_) => return holds,
                undefined => finding = undefined,
            }
        }
        finding
    }

    /// Each sense in which `link` may hold, the strictest first.
    pub fn claims<'a>(
        &'a self,
        syntax: &Syntax,
        link: Link,
        sides: &Sides,
    ) -> impl Iterator<Item = Result<Claim, &'static str>> + use<'a, 'm> {
        let (graph, premise) = (self.oracle.graph(), self.premise(link));
        let sides = sides.clone().map(|side| match &premise {
            Some(premise) => side
                .with_entries(graph.substitute(side.entries(), &premise.names))
                .map(|entry| if premise.squared { graph.expr(entry.powi(2)) } else { entry }),
            None => side,
        });
        let (energy, differences) = (syntax.named_energy(link), differences(graph, &sides));
        let special = premise.as_ref().and_then(|premise| self.special(premise, &sides, energy.is_some()));
        let (first, approximate) = (differences[0], link.relation == Relation::Approximate);
        let mut plain = Some(Claim { sense: Sense::Equal, residuals: differences, bases: EITHER });
        let literal = (0..if special.is_some() { 0 } else { 5 }).filter_map(move |step| match step {
            0 => plain.take().map(Ok),
            1 if energy.is_some() => Some(Ok(self.constant(first))),
            2 if energy == Some(Energy::Lagrangian) => Some(Ok(self.total_derivative(first))),
            3 | 4 if approximate => self.truncated(&sides, energy.is_some(), step == 4).transpose(),
            _ => None,
        });
        special.into_iter().chain(literal.map(move |claim| match (claim, &premise) {
            // What must vanish identically, such as Lagrange's expression for a total derivative, gains nothing from the motion.
            (Ok(claim), Some(premise)) if claim.basis() == Basis::Identity => {
                Ok(Claim { residuals: self.oracle.with_given(&claim.residuals, &premise.values), ..claim })
            }
            (Ok(claim), Some(premise)) if !premise.values.is_empty() => Ok(Claim {
                residuals: self.oracle.restricted(&claim.residuals, &premise.values),
                bases: MOTION,
                ..claim
            }),
            (claim, _) => claim,
        }))
    }

    /// The claim of a relation whose `sides` are not meant to be equal as they stand.
    fn special(&self, premise: &Premise, sides: &Sides, free_zero: bool) -> Option<Result<Claim, &'static str>> {
        let (oracle, graph, values) = (&self.oracle, self.oracle.graph(), &premise.values[..]);
        let differences = &differences(graph, sides)[..];
        let (first, unsolved) = (differences[0], || vec![Expr::ONE]);
        let residuals = match &premise.meaning {
            Meaning::Literal => return None,
            Meaning::Either(other) => vec![graph.expr(first * *other)],
            Meaning::Along(motion) => oracle.with_given(&graph.substitute(differences, motion), values),
            Meaning::Sliding(signs) => {
                let value = |expr| signs.iter().find(|&&(sign, _)| sign == expr).map(|&(_, value)| value);
                oracle.with_given(&graph.rewrite(&oracle.restricted(differences, &[]), value), values)
            }
            Meaning::FirstIntegral { start } => oracle.drift(first, start, values),
            Meaning::Equilibrium { balance, rest } => {
                let at_rest = graph.substitute(&oracle.with_given(&[first, *balance], values), rest);
                match oracle.level_set(at_rest[0]) {
                    Some(level) => graph.substitute(&at_rest[1..], &[level]),
                    // With nothing to solve for, it must be a constant multiple of the balance.
                    None => graph.gradient(
                        graph.expr(at_rest[1] / at_rest[0]),
                        &[oracle.model.positions(), oracle.model.rates(), oracle.model.multipliers()].concat(),
                    ),
                }
            }
            Meaning::Satisfies { symbols, equations } => {
                let pairs = symbols.iter().zip(differences);
                let written = |(&symbol, &difference): (&Symbol, &Expr)| {
                    (symbol, graph.expr(-graph.at_zero(&[difference], &[symbol])[0]))
                };
                oracle.with_given(&graph.substitute(equations, &pairs.map(written).collect::<Vec<_>>()), values)
            }
            Meaning::Multiple { polynomial, variable } => {
                oracle.with_given(&[graph.derivative(graph.expr(first / *polynomial), *variable)], values)
            }
            Meaning::Solution { symbol, equations } => {
                oracle.solve_for_any(first, &[*symbol]).map_or_else(unsolved, |(symbol, value)| {
                    oracle.with_given(&graph.substitute(equations, &oracle.trajectory(symbol, value)), values)
                })
            }
            Meaning::Linearized { point, deviations, order } => {
                let absolute = |side: &Value<Expr>, is_whole: bool| {
                    side.map(|entry| if is_whole { entry } else { self.shifted(entry, point, -1) })
                };
                let sides =
                    [absolute(&sides[0], !deviations || premise.is_left_whole), absolute(&sides[1], !deviations)];
                // The shift must not bring back a name that has been given a value.
                let given: Vec<_> =
                    point.iter().map(|&(symbol, at)| (symbol, oracle.with_given(&[at], values)[0])).collect();
                let expand = |absolute: Expr| {
                    let reduced = self.series().along_motion(absolute, *order, point).ok_or(NO_REST)?;
                    let about = self.shifted(oracle.with_given(&[reduced], values)[0], &given, 1);
                    let terms = self.series().terms(about, *order).ok_or(TOO_LONG)?;
                    Ok(graph.sum(terms.into_iter().skip((free_zero || premise.is_change).into())))
                };
                let residuals = self::differences(graph, &sides).into_iter().map(expand).collect::<Result<_, _>>();
                return Some(residuals.map(|residuals| Claim {
                    sense: Sense::Order(*order),
                    residuals,
                    bases: REDUCED,
                }));
            }
        };
        Some(Ok(Claim { sense: Sense::Equal, residuals, bases: MOTION }))
    }

    /// `expr` with `times` its value at `point` added to each variable.
    pub fn shifted(&self, expr: Expr, point: &[(Symbol, Expr)], times: i64) -> Expr {
        let graph = self.oracle.graph();
        let shift = |&(symbol, at): &(Symbol, Expr)| (symbol, graph.expr(symbol + graph.integer(times) * at));
        graph.substitute(&[expr], &point.iter().map(shift).collect::<Vec<_>>())[0]
    }

    /// The degree of `expr` in the variables, if it is written as a polynomial in them.
    pub fn degree(&self, expr: Expr) -> Option<u32> {
        self.series().degree(expr)
    }

    pub fn variables_in(&self, expr: Expr) -> Vec<Symbol> {
        self.oracle.graph().variables_in(&[expr])
    }

    fn constant(&self, difference: Expr) -> Claim {
        let (model, variables) = (self.oracle.model, self.variables_in(difference));
        // A function of the coordinates alone may be constant on the constraints. With rates it could be conserved.
        if variables.iter().all(|variable| model.positions().contains(variable)) {
            return Claim {
                sense: Sense::UpToConstant,
                residuals: vec![model.space.time_derivative(difference)],
                bases: EITHER,
            };
        }
        Claim { sense: Sense::UpToConstant, residuals: model.graph().gradient(difference, &variables), bases: IDENTITY }
    }

    /// A total derivative adds nothing to Lagrange's equations.
    fn total_derivative(&self, difference: Expr) -> Claim {
        let model = self.oracle.model;
        let states = model.first_order_states();
        let strangers = model.graph().gradient(difference, &[self.oracle.unknowns.clone(), states].concat());
        Claim {
            sense: Sense::UpToTotalDerivative,
            residuals: [self.lagrange(difference), strangers].concat(),
            bases: IDENTITY,
        }
    }

    /// d/dt ∂L/∂q' − ∂L/∂q for each coordinate.
    pub fn lagrange(&self, lagrangian: Expr) -> Vec<Expr> {
        let (model, graph) = (self.oracle.model, self.oracle.graph());
        let rates = model.space.time_derivatives(&graph.gradient(lagrangian, &model.rates()));
        rates
            .into_iter()
            .zip(graph.gradient(lagrangian, &model.positions()))
            .map(|(rate, slope)| graph.expr(rate - slope))
            .collect()
    }

    fn series(&self) -> Series<'_, 'm> {
        Series { oracle: &self.oracle, scale: self.scale, rest: &self.rest }
    }

    /// `expr` along the motion in the coordinates and rates that the constraints leave free, to first order about `point`.
    pub fn in_free_coordinates(&self, expr: Expr, point: &[(Symbol, Expr)]) -> Option<Expr> {
        self.series().along_motion(expr, 1, point)
    }

    /// The order through which the sides of an approximation must agree.
    pub fn order(&self, [left, right]: &Sides) -> u32 {
        let series = self.series();
        let orders = left.zip(right, Expr::ZERO, |left, right| series.order([left, right]));
        orders.ok().and_then(|orders| orders.entries().iter().copied().max()).unwrap_or(0)
    }

    /// The series of `expr` about rest, cut after `order`.
    pub fn through_order(&self, expr: Expr, order: u32) -> Option<Expr> {
        Some(self.oracle.graph().sum(self.series().terms(expr, order)?))
    }

    fn truncated(&self, sides: &Sides, skip_constant: bool, along_motion: bool) -> Result<Option<Claim>, &'static str> {
        let (graph, series) = (self.oracle.graph(), self.series());
        let Ok(pairs) = sides[0].zip(&sides[1], Expr::ZERO, |left, right| [left, right]) else { return Ok(None) };
        let order = self.order(sides);
        let mut residuals = Vec::new();
        for &[left, right] in pairs.entries() {
            let mut difference = graph.expr(left - right);
            if along_motion {
                let reduced = series.along_motion(difference, order.min(MOST_ORDER), &[]);
                difference = reduced.ok_or(NO_REST)?;
            }
            let terms = (order <= MOST_ORDER).then(|| series.terms(difference, order)).flatten();
            residuals.push(graph.sum(terms.ok_or(TOO_LONG)?.into_iter().skip(skip_constant.into())));
        }
        let bases = if along_motion { REDUCED } else { IDENTITY };
        Ok(Some(Claim { sense: Sense::Order(order), residuals, bases }))
    }

    fn test(&self, claim: &Claim) -> Finding {
        let mut holding = Holding { basis: Basis::Identity, proof: Proof::Exact, sense: claim.sense, rounded: None };
        let refuted = |residual: &Expr| claim.bases.iter().all(|&(on, _)| self.oracle.refutes(*residual, on));
        if claim.residuals.iter().any(refuted) {
            return Finding::Fails;
        }
        for &residual in &claim.residuals {
            let mut outcomes = Vec::new();
            let found = claim.bases.iter().find_map(|&(on, basis)| {
                let outcome = self.vanishes(residual, on);
                outcomes.push(outcome);
                Some((basis, outcome??))
            });
            match found {
                Some((basis, proof)) => {
                    (holding.basis, holding.proof) = (holding.basis.max(basis), holding.proof.max(proof))
                }
                None if outcomes.last().is_some_and(Option::is_some) => return Finding::Fails,
                None if matches!(claim.sense, Sense::Order(_)) => {
                    return Finding::Undefined(
                        "this has no series about q = q' = 0, where it or the model is singular",
                    );
                }
                None => return Finding::Undefined("this has no value at the states that were tried"),
            }
        }
        Finding::Holds(Holding { basis: holding.basis.max(claim.bases[0].1), ..holding })
    }

    /// The proof that `residual` is zero; `Some(None)` if it is not, and `None` if it has too few values to tell.
    fn vanishes(&self, residual: Expr, basis: Basis) -> Option<Option<Proof>> {
        if self.oracle.refutes(residual, basis) {
            return Some(None);
        }
        let points = self.oracle.points(basis, &[residual]);
        if points.iter().any(|point| point.value(residual).is_finite())
            && self.prover.proves(&self.oracle, residual, basis)
        {
            return Some(Some(Proof::Exact));
        }
        // A large model's values are slow to work out and take room to remember.
        let (wanted, mut defined) = (if self.oracle.graph().node_count() > 100_000 { 6 } else { 16 }, 0);
        for vanishes in points.iter().rev().filter_map(|point| point.vanishes(residual)).take(wanted) {
            if !vanishes {
                return Some(None);
            }
            defined += 1;
        }
        (defined >= LEAST_DEFINED).then_some(Some(Proof::Numeric))
    }

    /// Whether `link` holds at the first `count` points if its decimals were rounded.
    pub fn to_the_digits(&self, syntax: &Syntax, link: Link, changes: &Changes, count: usize) -> Option<Holding> {
        let graph = self.oracle.graph();
        let (old, new): (Vec<Id>, Vec<Id>) = changes.iter().copied().unzip();
        let nodes = syntax.reach(link.sides().into_iter().chain(new), true);
        let exponents: FxHashSet<_> = nodes
            .iter()
            .filter_map(|&id| if let Form::Power(_, exponent) = syntax.form(id) { Some(*exponent) } else { None })
            .collect();
        // Printed floats loosen no short decimal beside them.
        let is_any_rounded = self.allows_rounding(link) || !nodes.iter().any(|&id| syntax.is_printed_float(id));
        let mut shifts = Vec::new();
        let mut shifted = |id: Id| {
            let &Form::Number { value, slack, .. } = syntax.form(id) else { return None };
            let is_loose = !exponents.contains(&id) && (is_any_rounded || syntax.is_printed_float(id));
            let slack = Rational::try_from(slack).ok().filter(|slack| !slack.is_zero() && is_loose)?;
            shifts.push(graph.declare(SymbolInfo::constant("δ")));
            Some((id, Value::Scalar(graph.expr(value + graph.number(slack) * *shifts.last()?))))
        };
        let mut changed: FxHashMap<_, _> =
            nodes.iter().copied().filter(|id| !old.contains(id)).filter_map(&mut shifted).collect();
        for &(old, new) in changes {
            let [value, _] = syntax.revalue(Link { left: new, ..link }, &syntax.reach([new], true), changed.clone())?;
            changed.insert(old, value);
        }
        let sides = syntax.revalue(link, &nodes, changed).filter(|_| !shifts.is_empty())?;
        self.claims(syntax, link, &sides).flatten().find_map(|claim| {
            claim.bases.iter().find_map(|&(on, basis)| {
                let points = self.oracle.points(on, &claim.residuals);
                let fitted = rounding::fit(graph, &claim.residuals, &shifts, &points[..count.min(points.len())])?;
                let rounded = Some(graph.substitute(&claim.residuals, &fitted));
                Some(Holding { basis, proof: Proof::Numeric, sense: claim.sense, rounded })
            })
        })
    }
}
