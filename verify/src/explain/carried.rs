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

pub(super) struct Tracer<'a, 'm> {
    pub syntax: &'a Syntax<'m>,
    pub judge: &'a Judge<'m>,
}

impl Tracer<'_, '_> {
    /// The index among `earlier` of the line whose slip `link` carries.
    pub fn source(&self, link: Link, earlier: &[Judged]) -> Option<usize> {
        let wrong = |(index, judged): (usize, &Judged)| Some((index, judged.standing.wrong_link().filter(|link| link.relation == Relation::Equal)?));
        let mut suspects: Vec<_> = earlier.iter().enumerate().rev().filter_map(wrong).take(MOST_EARLIER).collect();
        suspects.retain(|&(_, suspect)| self.may_lead(suspect, link));
        let errors = self.errors(link);
        let alone = suspects.iter().find(|&&(_, suspect)| {
            let traces = self.traces(suspect);
            errors.iter().all(|&error| traces.iter().any(|&trace| self.is_multiple(error, &[trace])))
                || self.follows(&errors, &[suspect])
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

    /// Whether `error` is a sum of `traces`, with coefficients that do not depend on the state.
    fn is_multiple(&self, error: Expr, traces: &[Expr]) -> bool {
        let points = self.judge.oracle.points(Basis::Motion, &[traces, &[error]].concat());
        let values = |expr| {
            points
                .iter()
                .take(PLAIN_POINTS)
                .map(|point| point.estimate(expr))
                .map(|estimate| if estimate.may_be_zero() { 0.0 } else { estimate.value })
                .collect::<Vec<_>>()
        };
        let (mut span, error) = (OrthonormalBasis::default(), values(error));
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
