//! q'' of a model without constraints, with each of its independent parts solved in the way that suits it.

use qddot_algebra::{Expr, Pivot};

use super::Dynamics;
use super::candidates::{COLLECTED, COMPOSITE, Effort, Formulation, LITERAL, Route};
use super::collected::collected;
use super::mechanism::Mechanism;
use super::plan::Choice;
use super::search::Search;
use super::sweep::Sweep;

/// One part's accelerations and then its pivots, by one algorithm.
pub(super) struct Outcome {
    pub name: &'static str,
    cost: usize,
    pub results: Vec<Expr>,
}

/// For each link: its parent, its joint, its number of constant turns, and which of its offsets are zero.
type Shape = Vec<(Option<usize>, usize, usize, [bool; 3])>;

impl Dynamics<'_> {
    /// The best outcomes of all parts together, then the second best; none if M is not positive definite.
    pub(super) fn unconstrained(&self, mechanism: &Mechanism, effort: Effort) -> Vec<Formulation> {
        let (parts, mut known_plans) = (mechanism.parts(), Vec::new());
        let outcomes: Vec<_> = parts.iter().map(|part| outcomes(part, effort, &mut known_plans)).collect();
        let pivots = outcomes.iter().flat_map(|all| &all[0].results[all[0].results.len() / 2..]);
        if mechanism.extra_mass.lower().next().is_some() && !self.are_positive(&pivots.copied().collect::<Vec<_>>()) {
            return Vec::new();
        }
        let ranks = 0..outcomes.iter().map(Vec::len).max().unwrap_or(0);
        let ranked = |rank: usize| outcomes.iter().map(|all| &all[rank.min(all.len() - 1)]).collect::<Vec<_>>();
        ranks.map(|rank| self.joined(&parts, &ranked(rank))).collect()
    }

    fn joined(&self, parts: &[Mechanism], outcomes: &[&Outcome]) -> Formulation {
        let (mut accelerations, mut pivots) = (vec![Expr::ZERO; self.model.coordinates.len()], Vec::new());
        for (part, outcome) in parts.iter().zip(outcomes) {
            let (values, divisors) = outcome.results.split_at(part.coordinates.len());
            for (place, (&i, scale)) in part.coordinates.iter().zip(part.scales()).enumerate().rev() {
                accelerations[i] = values[place];
                pivots.push(Pivot::new(divisors[place], scale, self.graph.name(self.model.coordinates[i].symbol)));
            }
        }
        let mut names: Vec<_> = outcomes.iter().map(|outcome| outcome.name).collect();
        names.sort_unstable();
        names.dedup();
        let solution = self.solver.complete(accelerations, vec![Expr::ZERO; self.model.constraints.len()], pivots);
        Formulation { name: names.join(", "), solution, route: Route::Unconstrained }
    }
}

/// The best recursion for one part, and its normal form if that is any help; the cheaper first.
///
/// `known_plans` holds the plans of earlier parts by their shape, since limbs come in pairs.
pub(super) fn outcomes(part: &Mechanism, effort: Effort, known_plans: &mut Vec<(Shape, Vec<Choice>)>) -> Vec<Outcome> {
    let (roles, shape) = (part.roles(), shape_of(part));
    let solve = |sweep: Sweep| sweep.solve().concat();
    let mut search = Search::new(part, &roles, &solve);
    match known_plans.iter().find(|known| known.0 == shape) {
        Some(known) => search.attempt_all([known.1.clone()]),
        None if effort == Effort::Quick => search.attempt_all(search.plans().into_iter().take(1)),
        None => {
            search.attempt_all(search.plans());
            search.refine();
        }
    }
    let (small, composite, best) = (search.is_small(), search.composite_plans().swap_remove(0), search.finish());
    let name = match best.plan.iter().filter(|choice| choice.articulated).count() {
        _ if part.links.is_empty() => LITERAL,
        0 => COMPOSITE,
        count if count + 1 >= best.plan.len() => "articulated body",
        _ => "articulated and composite body",
    };
    let mut outcomes = vec![Outcome { name, cost: best.cost, results: best.results }];
    if small && effort == Effort::Thorough {
        let sweep = Sweep::new(part, &roles, &composite);
        let found = collected(part, &sweep.entries(), &|entries| solve(sweep.with_entries(entries)));
        outcomes.extend(found.map(|(cost, results)| Outcome { name: COLLECTED, cost, results }));
    }
    known_plans.push((shape, best.plan));
    outcomes.sort_by_key(|outcome| outcome.cost);
    outcomes
}

fn shape_of(part: &Mechanism) -> Shape {
    let links = part.links.iter();
    links.map(|link| (link.parent, link.freedom(), link.turns.len(), link.offset.map(|x| x == Expr::ZERO))).collect()
}
