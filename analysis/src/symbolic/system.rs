//! Several equations solved together: split on the factors of one, solve that for one unknown, put it into the rest.

use qddot_algebra::{BinaryFunction, Expr, Function, Node, Symbol, Tape};

use super::roots::Case;
use super::{Algebra, Condition, Relation};

/// One family of solutions, as far as it has been found.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    /// Unknowns, each in the parameters and in the unknowns that are not here.
    pub solved: Vec<(Symbol, Expr)>,
    /// What must still be made zero.
    pub open: Vec<Expr>,
    /// What must not be negative.
    pub positive: Vec<Expr>,
    /// What must be zero among the parameters.
    pub coincidences: Vec<Expr>,
    /// Parameters as those make them.
    pub special: Vec<(Symbol, Expr)>,
    /// Whether an equation jumps across zero here, as the force does at the bottom of a groove, and so need not vanish.
    pub is_at_jump: bool,
}

pub struct Solver<'a, 'g> {
    algebra: &'a Algebra<'g>,
    unknowns: &'a [Symbol],
    /// The equations must hold whatever this is.
    time: Symbol,
    found: Vec<Branch>,
    steps_left: usize,
}

impl<'a, 'g> Solver<'a, 'g> {
    const MOST_BRANCHES: usize = 64;

    /// The branches that `start` leads to, and whether those are all of them. Later `unknowns` are found first.
    pub fn solve(algebra: &'a Algebra<'g>, start: Branch, unknowns: &'a [Symbol], time: Symbol) -> (Vec<Branch>, bool) {
        let mut solver = Self { algebra, unknowns, time, found: Vec::new(), steps_left: 1000 };
        let mut pending = vec![start];
        while solver.found.len() < Self::MOST_BRANCHES
            && let Some(branch) = pending.pop()
        {
            solver.steps_left = solver.steps_left.saturating_sub(1);
            let next = solver.step(branch);
            pending.extend(next.into_iter().rev());
        }
        (solver.found, pending.is_empty())
    }

    fn step(&mut self, mut branch: Branch) -> Vec<Branch> {
        let (algebra, graph) = (self.algebra, self.algebra.graph);
        if algebra.condition(&branch.positive, Relation::AtLeast, &mut Vec::new()) == Some(Condition::Never) {
            return Vec::new();
        }
        branch.open = branch.open.iter().map(|&equation| algebra.tidy(equation)).collect();
        branch.open.retain(|&equation| equation != Expr::ZERO);
        if self.steps_left == 0 || algebra.is_spent() || branch.open.is_empty() {
            self.found.push(branch);
            return Vec::new();
        }
        if let Some(sides) = self.either_side(&branch) {
            return sides;
        }
        let mut factored: Vec<_> = branch.open.iter().filter_map(|&equation| self.factors(equation)).collect();
        let mut seen = std::collections::HashSet::new();
        factored.retain(|factors| seen.insert(factors.clone()));
        factored.sort_by_key(|factors| (factors.len(), self.unknowns_in(factors).len()));
        let with = |index: usize, equations: &[Expr]| {
            let others = factored.iter().enumerate().filter(|other| other.0 != index);
            let open =
                others.map(|(_, factors)| graph.product(factors.iter().copied())).chain(equations.iter().copied());
            Branch { open: open.collect(), ..branch.clone() }
        };
        let singles = || factored.iter().enumerate().filter(|(_, all)| all.len() == 1).map(|(i, all)| (i, all[0]));
        if factored.first().is_some_and(Vec::is_empty) {
            return Vec::new();
        }
        if let Some((index, factor)) = singles().find(|single| self.unknowns_in(&[single.1]).is_empty()) {
            return self.with_coincidence(with(index, &[]), factor).into_iter().collect();
        }
        // An elimination that divides by an unknown is the last resort.
        for may_divide in [false, true] {
            for (index, factor) in singles() {
                for &x in self.unknowns_in(&[factor]).iter().rev() {
                    let Some(cases) = algebra.cases(factor, x, self.unknowns) else { continue };
                    let divides =
                        |case: &Case| case.equations.get(1).is_some_and(|&lead| graph.mentions(lead, self.unknowns));
                    if may_divide || !cases.iter().any(divides) {
                        let follow = |case: Case| {
                            let mut next = with(index, &case.equations);
                            next.positive.extend(case.positive);
                            case.value.into_iter().for_each(|value| self.put(&mut next, x, value));
                            next
                        };
                        return cases.into_iter().map(follow).collect();
                    }
                }
            }
            if let Some(index) = factored.iter().position(|factors| factors.len() > 1) {
                return factored[index].iter().map(|&factor| with(index, &[factor])).collect();
            }
        }
        // Symmetry often makes zero a root of what has no closed form.
        let (left, mut origin) = (with(usize::MAX, &[]), with(usize::MAX, &[]));
        let unknowns = self.unknowns_in(&left.open);
        unknowns.iter().for_each(|&x| self.put(&mut origin, x, Expr::ZERO));
        self.found.push(left);
        (!unknowns.is_empty() && graph.all_vanish(&std::mem::take(&mut origin.open)))
            .then_some(origin)
            .into_iter()
            .collect()
    }

    fn unknowns_in(&self, exprs: &[Expr]) -> Vec<Symbol> {
        let symbols = self.algebra.graph.symbols_in(exprs);
        self.unknowns.iter().copied().filter(|unknown| symbols.contains(unknown)).collect()
    }

    /// The factors of `equation` that can vanish, the simplest first. `None` if it is zero.
    fn factors(&self, equation: Expr) -> Option<Vec<Expr>> {
        let (algebra, graph) = (self.algebra, self.algebra.graph);
        let Some(factors) = algebra.factor(equation) else { return Some(vec![equation]) };
        let can_vanish = |&factor: &Expr| match self.unknowns_in(&[factor]).is_empty() {
            true if graph.mentions(factor, &[self.time]) => false,
            true => algebra.is_zero_here(factor) || algebra.sign(factor, &[]).is_none(),
            // A sum of like signs is not zero, if one of its terms never is.
            false => {
                let is_firm = |term: &qddot_algebra::Factors| {
                    let term = term.to_expr(graph);
                    !graph.mentions(term, self.unknowns) && !algebra.is_zero_here(term)
                };
                algebra.factor_sign(factor, &[]).is_none()
                    || !algebra.terms(factor).is_some_and(|all| all.iter().any(is_firm))
            }
        };
        let mut above: Vec<_> = factors.powers.iter().filter(|power| power.1 > 0).map(|power| power.0).collect();
        above.retain(can_vanish);
        above.sort_by_key(|&factor| Tape::new(graph, &[factor]).steps().len());
        (!factors.number.is_zero()).then_some(above)
    }

    fn put(&self, branch: &mut Branch, x: Symbol, value: Expr) {
        let (graph, value) = (self.algebra.graph, self.algebra.tidy(value));
        let formulas = branch.solved.iter_mut().chain(&mut branch.special).map(|entry| &mut entry.1);
        for expr in formulas.chain(&mut branch.open).chain(&mut branch.positive) {
            *expr = graph.substitute(&[*expr], &[(x, value)])[0];
        }
        if self.unknowns.contains(&x) { &mut branch.solved } else { &mut branch.special }.push((x, value));
    }

    /// `branch` for parameters at which `factor` is zero. A second such coincidence is followed only if it is so now.
    fn with_coincidence(&self, mut branch: Branch, factor: Expr) -> Option<Branch> {
        let (algebra, graph) = (self.algebra, self.algebra.graph);
        let factor = match algebra.terms(factor).as_deref() {
            Some([term]) => graph.product(term.powers.iter().map(|power| power.0)),
            _ => factor,
        };
        (branch.coincidences.is_empty() || algebra.is_zero_here(factor)).then_some(())?;
        branch.coincidences.push(factor);
        let solved = graph.symbols_in(&[factor]).into_iter().find_map(|parameter| {
            let [rest, lead] = algebra.coefficients(factor, parameter)?[..] else { return None };
            (!algebra.is_zero_here(lead)).then(|| (parameter, graph.expr(-rest / lead)))
        });
        match solved {
            Some((parameter, value)) => self.put(&mut branch, parameter, value),
            None => (algebra.is_zero_here(factor) || branch.open.is_empty()).then_some(())?,
        }
        Some(branch)
    }

    /// The branches on which the operand of an `abs`, `sign`, `min` or `max` is above zero, below it, and zero.
    fn either_side(&self, branch: &Branch) -> Option<Vec<Branch>> {
        let graph = self.algebra.graph;
        let (switch, operand, [above, below, at]) =
            Tape::new(graph, &branch.open).exprs().iter().find_map(|&expr| {
                let (operand, values) = match graph.node(expr) {
                    Node::Call(Function::Abs, a) => (a, [a, graph.neg(a), Expr::ZERO]),
                    Node::Call(Function::Sign, a) => (a, [Expr::ONE, graph.integer(-1), Expr::ZERO]),
                    Node::Call2(BinaryFunction::Max, a, b) => (graph.expr(a - b), [a, b, a]),
                    Node::Call2(BinaryFunction::Min, a, b) => (graph.expr(a - b), [b, a, a]),
                    _ => return None,
                };
                graph.mentions(operand, self.unknowns).then_some((expr, operand, values))
            })?;
        let side = |value: Expr| Branch {
            open: graph.rewrite(&branch.open, |expr| (expr == switch).then_some(value)),
            ..branch.clone()
        };
        let mut sides = [side(at), side(above), side(below)];
        let changed: Vec<_> = (0..branch.open.len()).filter(|&i| sides[1].open[i] != branch.open[i]).collect();
        if let ([index], Node::Call(Function::Sign, _)) = (&changed[..], graph.node(switch))
            && self.unknowns_in(&[branch.open[*index]]).len() == 1
            && !graph.mentions(branch.open[*index], &[self.time])
        {
            let [above, below] = [1, 2].map(|side| sides[side].open[*index]);
            sides[0].open.remove(*index);
            sides[0].positive.push(graph.expr(-above * below));
            sides[0].is_at_jump = true;
        }
        sides[0].open.push(operand);
        sides[1].positive.push(operand);
        sides[2].positive.push(graph.neg(operand));
        Some(sides.into())
    }
}
