//! What the work comes to: the accelerations that it determines, and whether its last equations for them are right.

use qddot_algebra::{Expr, OrthonormalBasis};

use super::claim::Sense;
use super::complete::undetermined;
use super::linear::INDEPENDENT;
use super::premise::Meaning;
use super::standing::{Judged, Standing};
use super::tester::Judge;
use crate::read::Relation;
use crate::syntax::{Form, Id, Link, Role, Syntax};
use crate::{Basis, Conclusion, FinalEquations};

/// Tells the members of a statement that are written out from those that still differentiate a built-in name.
struct Writing<'a, 'm> {
    syntax: &'a Syntax<'m>,
    /// The momenta that the work has given a right formula for, and whose rates are therefore written out.
    momenta: Vec<Expr>,
}

impl<'a, 'm> Writing<'a, 'm> {
    fn new(syntax: &'a Syntax<'m>, work: &[Judged]) -> Self {
        let correct = work.iter().filter(|judged| matches!(judged.standing, Standing::Correct(_)));
        let gives_momentum = |link: &&Link| {
            syntax.role(link.left) == Some((Role::Momentum, 0)) && !syntax.differentiates_built_in(link.right)
        };
        let links = correct.flat_map(|judged| &judged.statement.links).filter(gives_momentum);
        Self { syntax, momenta: links.filter_map(|link| syntax.scalar(link.left)).collect() }
    }

    fn has(&self, member: Id) -> bool {
        let is_given = |name| self.syntax.scalar(name).is_some_and(|value| self.momenta.contains(&value));
        match *self.syntax.form(member) {
            Form::Use { name, .. } | Form::Rate(name) if is_given(name) && self.syntax.role(name).is_some() => true,
            _ => !self.syntax.differentiates_built_in(member),
        }
    }

    /// The rate of the constant momentum that `judged` gives, if it does.
    fn integral(&self, judged: &Judged) -> Option<Expr> {
        let is_judged = judged.is_integral && matches!(judged.standing, Standing::Correct(_) | Standing::Wrong(_));
        let link = judged.statement.links.last().filter(|link| is_judged && self.has(link.right))?;
        Some(self.syntax.model.space.time_derivative(self.syntax.scalar(link.right)?))
    }
}

/// The names of the accelerations that the correct statements do not determine.
pub(crate) fn open_accelerations(judge: &Judge, syntax: &Syntax, work: &[Judged]) -> Vec<String> {
    let (graph, mut residuals, mut rounded) = (syntax.graph(), Vec::new(), false);
    // The latest chain's first member, and the first of its members that is written out, with its difference from that.
    let mut chain: Option<(Id, Vec<Expr>)> = None;
    let writing = Writing::new(syntax, work);
    for judged @ Judged { statement, standing, .. } in work {
        let Standing::Correct(holdings) = standing else { continue };
        residuals.extend(writing.integral(judged));
        for (&link, holding) in statement.links.iter().zip(holdings) {
            if link.relation != Relation::Equal
                || holding.sense != Sense::Equal
                || judge.premise(link).is_some_and(|premise| {
                    !matches!(premise.meaning, Meaning::Literal)
                        || premise.values.iter().any(|&(_, value)| value == Expr::ZERO)
                })
                || !writing.has(link.right)
            {
                continue;
            }
            rounded |= holding.rounded.is_some();
            let exact = || judge.residuals(syntax, link);
            let own = holding.rounded.clone().unwrap_or_else(exact);
            match &chain {
                _ if writing.has(link.left) => residuals.extend(own),
                Some((head, first)) if *head == link.left => {
                    residuals.extend(own.iter().zip(first).map(|(&a, &b)| graph.expr(a - b)))
                }
                _ => chain = Some((link.left, own)),
            }
        }
    }
    undetermined(&judge.oracle, &residuals, rounded).into_iter().map(|symbol| graph.name(symbol)).collect()
}

/// The last exact equations for the accelerations, and the last approximate ones if they come later.
pub(crate) fn final_equations(judge: &Judge, syntax: &Syntax, work: &[Judged]) -> FinalEquations {
    let [(mut chosen, mut determined), (approximate, linear_determined)] =
        [false, true].map(|approximate| last_equations(judge, syntax, work, approximate));
    let only_approximate = !determined && (linear_determined || chosen.is_empty()) && !approximate.is_empty();
    determined |= linear_determined;
    let last_exact = chosen.first().copied().filter(|_| !only_approximate);
    chosen.extend(approximate.into_iter().filter(|&index| Some(index) > last_exact));
    chosen.sort_unstable();
    let verdict = match chosen.iter().any(|&index| matches!(work[index].standing, Standing::Wrong(_))) {
        true => Conclusion::Wrong,
        false if chosen.is_empty() => Conclusion::Absent,
        false if determined => Conclusion::Correct,
        false => Conclusion::Incomplete,
    };
    let mut lines: Vec<_> = chosen.into_iter().map(|index| work[index].line).collect();
    lines.dedup();
    FinalEquations { verdict, lines, approximate: only_approximate }
}

/// From the end backwards, the statements that each say something new about the accelerations; and whether they say all.
fn last_equations(judge: &Judge, syntax: &Syntax, work: &[Judged], approximate: bool) -> (Vec<usize>, bool) {
    let (oracle, graph, count) = (&judge.oracle, syntax.graph(), syntax.model.coordinates.len());
    let Some(point) = oracle.typical() else { return (Vec::new(), false) };
    let row = |residual: Expr| -> Vec<f64> {
        let entries = graph.gradient(residual, &oracle.unknowns);
        oracle.points(Basis::Motion, &entries);
        let estimates = entries.into_iter().map(|entry| point.estimate(entry));
        estimates.map(|entry| if entry.is_clearly_nonzero() { entry.value } else { 0.0 }).collect()
    };
    let (mut span, mut chosen, writing) = (OrthonormalBasis::default(), Vec::new(), Writing::new(syntax, work));
    for &condition in &oracle.equations[count..] {
        span.add(row(condition), 0.0, INDEPENDENT);
    }
    let determines_all = |span: &OrthonormalBasis| {
        let unit = |index| (0..oracle.unknowns.len()).map(|other| f64::from(other == index)).collect();
        (0..count).all(|index| !span.clone().add(unit(index), 0.0, INDEPENDENT))
    };
    for (index, judged) in work.iter().enumerate().rev() {
        let Some((link, is_approximate)) = stated(judge, &writing, judged) else { continue };
        let residuals = writing.integral(judged).map_or_else(|| judge.residuals(syntax, link), |rate| vec![rate]);
        let moves = |&residual: &Expr| graph.mentions(residual, &oracle.unknowns[..count]);
        if is_approximate == approximate
            && residuals.into_iter().filter(moves).filter(|&residual| span.add(row(residual), 0.0, INDEPENDENT)).count()
                > 0
        {
            chosen.push(index);
            if determines_all(&span) {
                return (chosen, true);
            }
        }
    }
    (chosen, false)
}

/// The last relation of a judged statement that is written out on both sides, and whether it is an approximation.
fn stated(judge: &Judge, writing: &Writing, judged: &Judged) -> Option<(Link, bool)> {
    if !matches!(judged.standing, Standing::Correct(_) | Standing::Wrong(_)) {
        return None;
    }
    let links = &judged.statement.links;
    let members = links.first().map(|link| link.left).into_iter().chain(links.iter().map(|link| link.right));
    let mut written = members.filter(|&member| writing.has(member));
    let link = Link { left: written.next()?, right: written.next_back()?, ..*links.last()? };
    let is_linearized =
        |link| judge.premise(link).is_some_and(|premise| matches!(premise.meaning, Meaning::Linearized { .. }));
    Some((link, links.iter().any(|&link| link.relation == Relation::Approximate || is_linearized(link))))
}
