//! Whether a wrong line only carries an earlier slip forward: whether it would be right if that line were.

use qddot_algebra::{Expr, OrthonormalBasis};

use crate::Basis;
use crate::judge::{INDEPENDENT, Judge, Judged, PLAIN_POINTS, solve};
use crate::read::Relation;
use crate::syntax::{Energy, Form, Link, Role, Syntax};

/// How many earlier wrong lines are looked at.
const MOST_EARLIER: usize = 12;
/// The most equations that are solved again under the writer's slip.
const MOST_UNKNOWNS: usize = 12;
/// How closely a value in decimals must agree with the formula that it was worked out from.
const ROUNDED: f64 = 5e-3;

/// Whether `values` are all one number, which is not zero.
fn is_steady(values: &[f64]) -> bool {
    !values.is_empty() && values.iter().all(|value| (value / values[0] - 1.0).abs() < INDEPENDENT)
}

pub(super) struct Tracer<'a, 'm> {
    pub syntax: &'a Syntax<'m>,
    pub judge: &'a Judge<'m>,
}

impl Tracer<'_, '_> {
    /// The index among `earlier` of the line whose slip `link` carries.
    pub fn source(&self, link: Link, earlier: &[Judged]) -> Option<usize> {
        let wrong = |(index, judged): (usize, &Judged)| {
            Some((index, judged.standing.wrong_link().filter(|link| link.relation == Relation::Equal)?))
        };
        let mut suspects: Vec<_> = earlier.iter().enumerate().rev().filter_map(wrong).take(MOST_EARLIER).collect();
        suspects.retain(|&(_, suspect)| self.may_lead(suspect, link));
        let errors = self.errors(link);
        let alone = suspects.iter().find(|&&(_, suspect)| {
            let traces = self.traces(suspect);
            let is_traced = errors.iter().all(|&error| traces.iter().any(|&trace| self.is_multiple(error, &[trace])));
            let is_steady = errors.iter().all(|&error| is_steady(&self.values(error, &errors)));
            let is_carried = match self.is_off_alike(suspect, link) {
                Some(true) => is_traced || is_steady,
                Some(false) => is_traced && !self.restates(suspect, link),
                None => is_traced,
            };
            is_carried || self.follows(&errors, &[suspect])
        });
        let together = || {
            let (recent, last) = (&suspects[..suspects.len().min(2)], suspects.get(..2).map(|_| suspects[0].0)?);
            // The plain points are three pairs of opposites, at which any three even errors would span a fourth.
            let traces: Vec<_> = recent.iter().flat_map(|&(_, suspect)| self.errors(suspect)).take(2).collect();
            let latest = |energy| {
                suspects.iter().map(|&(_, suspect)| suspect).find(|&suspect| self.energy(suspect) == Some(energy))
            };
            let energies: Vec<_> = [Energy::Kinetic, Energy::Potential].into_iter().filter_map(latest).collect();
            let follows = errors.iter().all(|&error| self.is_multiple(error, &traces))
                && !recent.iter().any(|&(_, suspect)| self.restates(suspect, link))
                || energies.len() == 2 && self.follows(&errors, &energies);
            follows.then_some(last)
        };
        alone.map(|&(index, _)| index).or_else(together).filter(|_| !errors.is_empty())
    }

    /// One derivative of an energy comes from the energy or from a lower one, and not from its neighbour: ∂L/∂q
    /// does not come from d/dt ∂L/∂q', even if both lack the same term.
    fn may_lead(&self, suspect: Link, link: Link) -> bool {
        let syntax = self.syntax;
        let is_single = matches!(syntax.form(link.left), Form::Rate(_) | Form::Partial(..) | Form::Use { .. });
        let is_built_in = is_single && (syntax.differentiates_built_in(link.left) || self.energy(link).is_some());
        let (Some(from), Some(to)) = (syntax.scalar(suspect.left), syntax.scalar(link.left)) else { return true };
        let is = |source| !self.judge.oracle.refutes(syntax.graph().expr(source - to), Basis::Identity);
        !is_built_in || self.energy(suspect).is_some() || is(from) || is(syntax.model.space.time_derivative(from))
    }

    /// The entries of left less right that are not zero along the motion.
    fn errors(&self, link: Link) -> Vec<Expr> {
        let sides = link.sides().map(|side| self.syntax.value(side).clone());
        let claim = self.judge.claims(self.syntax, link, &sides).next().and_then(Result::ok);
        let mut errors = claim.map_or(Vec::new(), |claim| claim.residuals);
        errors.retain(|&error| self.judge.oracle.refutes(error, Basis::Motion));
        errors
    }

    fn energy(&self, link: Link) -> Option<Energy> {
        if let Some((Role::Energy(energy), 0)) = self.syntax.role(link.left) { Some(energy) } else { None }
    }

    /// The error of `link`, and what the steps of a derivation make of it.
    fn traces(&self, link: Link) -> Vec<Expr> {
        let (model, graph, mut traces) = (self.syntax.model, self.syntax.graph(), self.errors(link));
        let Some(&error) = traces.first() else { return traces };
        if self.energy(link).is_some() {
            traces.extend(graph.gradient(error, &[model.positions(), model.rates()].concat()));
        }
        if !graph.mentions(error, &self.judge.oracle.unknowns) {
            traces.extend(model.space.time_derivatives(&traces));
        }
        if self.energy(link).is_some() {
            traces.extend(self.judge.lagrange(error));
        }
        traces
    }

    /// Whether both lines give one quantity in closed form. No step leads from one to the other that would scale a slip.
    fn restates(&self, suspect: Link, link: Link) -> bool {
        let (syntax, oracle) = (self.syntax, &self.judge.oracle);
        let subject = |link: Link| {
            let is_name = matches!(syntax.form(link.left), Form::Use { .. }) && self.energy(link).is_none();
            let is_closed = !syntax.graph().mentions(syntax.scalar(link.right)?, &oracle.unknowns);
            syntax.scalar(link.left).filter(|_| is_name && is_closed)
        };
        let subjects = subject(suspect).zip(subject(link));
        subjects.is_some_and(|(from, to)| !oracle.refutes(syntax.graph().expr(from - to), Basis::Motion))
    }

    /// Whether both right sides are the same multiple of their left sides, if those are not zero.
    fn is_off_alike(&self, suspect: Link, link: Link) -> Option<bool> {
        let (syntax, oracle, premise) = (self.syntax, &self.judge.oracle, self.judge.premise(link).unwrap_or_default());
        let sides = [suspect.sides(), link.sides()].concat().into_iter().map(|side| syntax.scalar(side));
        let sides: Vec<_> = sides.collect::<Option<_>>()?;
        let sides = if premise.values.is_empty() { sides } else { oracle.restricted(&sides, &premise.values) };
        let values: Vec<_> =
            sides.iter().map(|&side| self.values(side, &sides).first().copied()).collect::<Option<_>>()?;
        let (theirs, own) = (values[1] / values[0], values[3] / values[2]);
        let is_rounded = syntax.reach([link.right], true).into_iter().any(|id| syntax.is_rounded(id));
        let slack = if is_rounded { ROUNDED } else { INDEPENDENT };
        (theirs * own).is_normal().then(|| (own / theirs - 1.0).abs() < slack)
    }

    /// Those of `expr` at the plain points at which all of `among` are defined.
    fn values(&self, expr: Expr, among: &[Expr]) -> Vec<f64> {
        let points = self.judge.oracle.points(Basis::Motion, among).iter().take(PLAIN_POINTS);
        let estimates = points.map(|point| point.estimate(expr));
        estimates.map(|estimate| if estimate.may_be_zero() { 0.0 } else { estimate.value }).collect()
    }

    /// Whether `error` is a sum of `traces`, with coefficients that do not depend on the state.
    fn is_multiple(&self, error: Expr, traces: &[Expr]) -> bool {
        let (graph, all) = (self.syntax.graph(), [traces, &[error]].concat());
        let values = |expr| self.values(expr, &all);
        let (mut span, error) = (OrthonormalBasis::default(), values(error));
        // Any constant is a multiple of any other, so only one step counts: a sign, and one parameter as a factor.
        if is_steady(&error) {
            let parameters = self.syntax.model.parameters.iter().map(|parameter| graph.symbol(parameter.symbol));
            let factors: Vec<_> = parameters.chain([Expr::ONE]).map(|factor| values(factor)[0]).collect();
            let is_step = |ratio: f64| factors.iter().any(|factor| ((ratio / factor).abs() - 1.0).abs() < INDEPENDENT);
            let mut traces = traces.iter().map(|&trace| values(trace)).filter(|trace| is_steady(trace));
            return traces.any(|trace| is_step(error[0] / trace[0]) || is_step(trace[0] / error[0]));
        }
        let count = traces.iter().filter(|&&trace| span.add(values(trace), 0.0, INDEPENDENT)).count();
        count > 0
            && error.iter().all(|value| value.is_finite())
            && error.iter().filter(|&&value| value != 0.0).count() > count + 1
            && !span.add(error, 0.0, INDEPENDENT)
    }

    /// Whether `errors` vanish along the motion that the writer would get from `suspects`.
    fn follows(&self, errors: &[Expr], suspects: &[Link]) -> bool {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let moves = |&error: &Expr| graph.mentions(error, &oracle.unknowns);
        if oracle.unknowns.len() > MOST_UNKNOWNS || !errors.iter().all(moves) {
            return false;
        }
        let (mut equations, mut stated) = (oracle.equations.clone(), Vec::new());
        for &suspect in suspects {
            match (self.energy(suspect), &self.errors(suspect)[..]) {
                (Some(energy @ (Energy::Kinetic | Energy::Potential | Energy::Lagrangian)), &[error]) => {
                    let change =
                        self.judge.lagrange(if energy == Energy::Potential { error } else { graph.expr(-error) });
                    equations
                        .iter_mut()
                        .zip(change)
                        .for_each(|(equation, change)| *equation = graph.expr(*equation + change));
                }
                (_, errors) => stated.extend(errors.iter().copied().filter(moves)),
            }
        }
        if stated.is_empty() && equations == oracle.equations {
            return false;
        }
        // A stated equation takes the place of one of the model's, and which one is not known.
        let without = |left_out: usize| {
            [&stated[..], &equations[..left_out], equations.get(left_out + 1..).unwrap_or_default()].concat()
        };
        let choices = if stated.is_empty() { equations.len()..equations.len() + 1 } else { 0..equations.len() };
        choices.map(without).any(|equations| {
            let solution = solve(graph, &equations, &oracle.unknowns, |entry| {
                oracle.typical().is_some_and(|point| point.estimate(entry).is_clearly_nonzero())
            });
            let left = graph.substitute(errors, &solution);
            let defined = oracle.typical().is_some_and(|point| left.iter().all(|&rest| point.value(rest).is_finite()));
            defined && !left.iter().any(|&rest| self.judge.oracle.refutes(rest, Basis::Motion))
        })
    }
}
