//! A state at which a relation fails, and the narrower senses in which it may yet hold.

use qddot_algebra::{Expr, Symbol};

use crate::judge::{Finding, Judge, PLAIN_POINTS, Point, Sense, Sides, differences};
use crate::read::Relation;
use crate::syntax::{Form, Link, Role, Syntax};
use crate::{Basis, Counterexample};

pub(super) fn counterexample(judge: &Judge, sides: &Sides) -> Option<Counterexample> {
    let (oracle, graph) = (&judge.oracle, judge.oracle.graph());
    let pairs = sides[0].zip(&sides[1], Expr::ZERO, |left, right| [left, right]).ok()?;
    let residuals = differences(graph, sides);
    let points = || oracle.points(Basis::Motion, &residuals).iter().enumerate();
    let find = |differs: &dyn Fn(&Point, Expr) -> bool| {
        points().find_map(|(index, point)| {
            Some((index, point, residuals.iter().position(|&residual| differs(point, residual))?))
        })
    };
    let plainly = |point: &Point, residual| {
        point.value(residual).abs() > 1e-3 * point.estimate(residual).size && point.value(residual).is_finite()
    };
    let (index, point, entry) =
        find(&plainly).or_else(|| find(&|point, residual| point.vanishes(residual) == Some(false)))?;
    let (pair, columns) = (pairs.entries()[entry], pairs.shape().1);
    let (variables, parameters) = symbols_behind(judge, &pair);
    let named = |symbol: &Symbol| (graph.name(*symbol), point.value(graph.symbol(*symbol)));
    Some(Counterexample {
        state: variables.iter().chain(&parameters).map(named).collect(),
        left: point.value(pair[0]),
        right: point.value(pair[1]),
        entry: pairs.scalar().is_none().then_some((entry / columns + 1, entry % columns + 1)),
        defaults: if oracle.has_defaults && (judge.fold || index < PLAIN_POINTS) { parameters.len() } else { 0 },
    })
}

/// The variables and the parameters on which `exprs` depend, those behind the accelerations too.
fn symbols_behind(judge: &Judge, exprs: &[Expr]) -> (Vec<Symbol>, Vec<Symbol>) {
    let (oracle, graph) = (&judge.oracle, judge.oracle.graph());
    let mut symbols = graph.symbols_in(exprs);
    let behind: Vec<_> =
        oracle.solution().iter().filter(|(unknown, _)| symbols.contains(unknown)).map(|&(_, value)| value).collect();
    symbols.extend(graph.symbols_in(&behind));
    symbols.sort_by_key(|&symbol| (oracle.unknowns.contains(&symbol), graph.info(symbol).primes, symbol));
    symbols.dedup();
    symbols.retain(|&symbol| oracle.model.constants.iter().all(|constant| constant.symbol != symbol));
    symbols.into_iter().partition(|&symbol| !graph.info(symbol).constant)
}

/// Whether `link` holds once the parameters take their values.
pub(super) fn holds_at_defaults(judge: &Judge, syntax: &Syntax, link: Link, sides: &Sides) -> bool {
    let holds = |residuals: &[Expr], basis| {
        let points = judge.oracle.points(basis, residuals);
        points
            .iter()
            .take(PLAIN_POINTS)
            .all(|point| residuals.iter().all(|&residual| point.vanishes(residual) == Some(true)))
    };
    let mut claims = judge.claims(syntax, link, sides).flatten();
    let has_numbers = || syntax.reach(link.sides(), true).iter().any(|&id| syntax.is_rounded(id));
    let is_numeric =
        || syntax.graph().symbols_in(sides[1].entries()).iter().all(|&symbol| !syntax.graph().info(symbol).constant);
    let rounded = || has_numbers() && is_numeric() && judge.to_the_digits(syntax, link, &[], PLAIN_POINTS).is_some();
    !judge.allows_rounding(link)
        && judge.oracle.has_defaults
        && (claims.any(|claim| holds(&claim.residuals, claim.basis())) || rounded())
}

/// A name of the model's that is a side of `link`, and the energy that it would be right for.
pub(super) fn shadowed_energy<'s>(judge: &Judge, syntax: &'s Syntax, link: Link) -> Option<(&'s str, &'static str)> {
    let (model, graph) = (syntax.model, syntax.graph());
    [(link.left, link.right), (link.right, link.left)].into_iter().find_map(|(side, other)| {
        let (label, other) = (syntax.label(side)?, syntax.scalar(other)?);
        let (name, energy) = match (label, syntax.role(side)?) {
            (_, (Role::Energy(_), _) | (_, 1..)) => return None,
            ("T" | "K", _) => ("kinetic", model.kinetic),
            ("V" | "U", _) => ("potential", model.potential),
            ("L", _) => ("lagrangian", model.lagrangian),
            _ => return None,
        };
        let drift = model.space.time_derivative(graph.expr(energy - other));
        (energy != Expr::ZERO && !judge.oracle.refutes(drift, Basis::Motion)).then_some((label, name))
    })
}

/// Whether `link` holds once the inputs follow their laws.
pub(super) fn holds_under_laws(judge: &Judge, sides: &Sides) -> bool {
    let (oracle, graph) = (&judge.oracle, judge.oracle.graph());
    let residuals = differences(graph, sides);
    let under_laws = || oracle.model.with_laws(&graph.substitute(&residuals, oracle.solution()));
    let is_driven = oracle.model.inputs.iter().any(|input| input.law != Expr::ZERO);
    is_driven && !under_laws().into_iter().any(|residual| judge.oracle.refutes(residual, Basis::Motion))
}

/// Whether `link` is the linearized form of a true relation.
pub(super) fn holds_for_small_motions(judge: &Judge, syntax: &Syntax, link: Link, sides: &Sides) -> bool {
    let approximate = Link { relation: Relation::Approximate, ..link };
    let is_polynomial = |side| syntax.reach([side], true).iter().all(|&id| !matches!(syntax.form(id), Form::Call(..)));
    let holds = || matches!(judge.judge_sides(syntax, approximate, sides), Finding::Holds(holding) if matches!(holding.sense, Sense::Order(1..)));
    let only_vanishes =
        syntax.scalar(link.right) == Some(Expr::ZERO) && !matches!(syntax.form(link.left), Form::Sum(_));
    link.relation == Relation::Equal
        && !only_vanishes
        && is_polynomial(link.right)
        && (is_polynomial(link.left) || matches!(syntax.form(link.left), Form::Call(..)))
        && holds()
}
