//! The candidate solutions of a model's equations, and the check that each must pass.

use qddot_algebra::Expr;

use super::Dynamics;
use super::angles::with_fewer_angles;
use super::collected::collected;
use super::mechanism::Mechanism;
use super::plan::{Choice, Role};
use super::search::Search;
use super::sweep::{Solved, Sweep};
use crate::{Pivot, Solution, Terms};

/// How many links a search may sweep over for one mechanism, all its attempts together.
const SEARCH_BUDGET: usize = 400;

/// The literal equations of a tree are tried up to this many coordinates, beyond which they have never won.
const LARGEST_FOR_THE_LITERAL: usize = 3;

const LITERAL: &str = "Euler–Lagrange";
const COLLECTED: &str = "collected normal form";
const COMPOSITE: &str = "composite body";

/// How hard to look for cheap equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Only the algorithm that is likeliest to win, for equations that are evaluated at once.
    Quick,
    /// Every algorithm that can win, for code that is kept.
    Thorough,
}

/// One way to solve a model's equations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Formulation {
    /// The algorithm, or those of the model's independent parts.
    pub name: String,
    /// What it gives.
    pub solution: Solution,
    /// What it was solved from, if the model's own solver did that.
    terms: Option<Terms>,
}

impl Formulation {
    /// Whether it is q'' = M⁻¹ f with a positive definite M.
    pub(super) fn is_plain(&self) -> bool {
        self.terms.is_none()
    }
}

/// One part's accelerations, by one algorithm.
#[derive(Clone)]
struct Outcome {
    name: &'static str,
    cost: usize,
    solved: Solved,
}

impl<'a> Dynamics<'a> {
    /// The candidates that may be the cheapest, the likeliest first. None has been [confirmed](Self::confirms) yet.
    pub fn formulations(&self, effort: Effort) -> Vec<Formulation> {
        let mut formulations = self.formulations_of(&self.mechanism, effort);
        let small = self.model.coordinates.len() <= LARGEST_FOR_THE_LITERAL;
        if effort == Effort::Thorough && small && !self.mechanism.links.is_empty() {
            formulations.extend(self.formulations_of(&Mechanism::of_lagrangian(self.model), effort));
        }
        formulations
    }

    /// The Euler–Lagrange equations, solved as they stand.
    pub fn literal(&self) -> Formulation {
        self.solved_from(LITERAL, self.model.terms())
    }

    /// Whether `formulation` satisfies the Euler–Lagrange equations, by fingerprint.
    pub fn confirms(&self, formulation: &Formulation) -> bool {
        let (model, graph) = (self.model, self.graph);
        match &formulation.terms {
            Some(terms) => self.confirms_terms(terms),
            None => graph.all_vanish(&formulation.solution.apply(model, &self.residuals)),
        }
    }

    fn confirms_terms(&self, terms: &Terms) -> bool {
        let (graph, accelerations) = (self.graph, self.exprs(&self.model.accelerations()));
        let rows = terms.mass_matrix.iter().zip(&terms.forcing);
        self.agree(
            &rows.map(|(row, &f)| graph.sub(graph.dot(row, &accelerations), f)).collect::<Vec<_>>(),
            &self.residuals,
        )
    }

    /// M and f by the composite-body and Newton–Euler recursions, where the bodies allow them.
    pub fn terms(&self) -> Terms {
        Some(self.terms_of(&self.mechanism, Effort::Quick).1)
            .filter(|terms| self.confirms_terms(terms))
            .unwrap_or_else(|| self.model.terms())
    }

    /// As [`Dynamics::terms`], with the cheapest M that a search finds.
    pub fn mass_matrix(&self) -> Vec<Vec<Expr>> {
        let terms = Some(self.terms_for(&self.mechanism, Effort::Thorough, false).1);
        terms.filter(|terms| self.confirms_terms(terms)).unwrap_or_else(|| self.model.terms()).mass_matrix
    }

    fn solved_from(&self, name: &str, terms: Terms) -> Formulation {
        Formulation { name: name.into(), solution: self.model.solve(&terms), terms: Some(terms) }
    }

    fn formulations_of(&self, mechanism: &Mechanism, effort: Effort) -> Vec<Formulation> {
        let model = self.model;
        if model.constraints.iter().all(|constraint| constraint.redundant) && model.drives.is_empty() {
            let parts = mechanism.parts();
            let mut known_plans = Vec::new();
            let outcomes: Vec<_> = parts.iter().map(|part| outcomes(part, effort, &mut known_plans)).collect();
            let ranks = 0..outcomes.iter().map(Vec::len).max().unwrap_or(0);
            let ranked = |rank: usize| outcomes.iter().map(|all| &all[rank.min(all.len() - 1)]).collect::<Vec<_>>();
            let formulations: Vec<_> = ranks.map(|rank| self.joined(&parts, &ranked(rank))).collect();
            if mechanism.extra_mass.lower().next().is_none() || self.has_positive_pivots(&formulations[0].solution) {
                return formulations;
            }
        }
        let efforts = if effort == Effort::Quick { &[effort][..] } else { &[effort, Effort::Quick] };
        let all_terms = efforts.iter().map(|&effort| self.terms_of(mechanism, effort));
        all_terms.map(|(name, terms)| self.solved_from(name, terms)).collect()
    }

    /// An elimination in a fixed order is safe if M is positive definite, which only the bodies' share is sure to be.
    fn has_positive_pivots(&self, solution: &Solution) -> bool {
        let pivots: Vec<_> = solution.pivots.iter().map(|pivot| pivot.value).collect();
        let tape = qddot_algebra::Tape::new(self.graph, &pivots);
        let positive = |values| tape.evaluate(values).is_ok_and(|pivots| pivots.iter().all(|&pivot| pivot > 0.0));
        let samples = self.model.sample_states(8, 0);
        !samples.is_empty() && samples.iter().all(positive)
    }

    fn joined(&self, parts: &[Mechanism], outcomes: &[&Outcome]) -> Formulation {
        let (model, count) = (self.model, self.model.coordinates.len());
        let mut exprs = vec![Expr::ZERO; 3 * count];
        for (part, Outcome { solved, .. }) in parts.iter().zip(outcomes) {
            for (place, (&i, scale)) in part.coordinates.iter().zip(part.scales()).enumerate() {
                (exprs[i], exprs[count + i], exprs[2 * count + i]) =
                    (solved.accelerations[place], solved.pivots[place], scale);
            }
        }
        let exprs = self.in_known_symbols(&exprs);
        let pivot =
            |i: usize| Pivot::new(exprs[count + i], exprs[2 * count + i], self.graph.name(model.coordinates[i].symbol));
        let solution = model.solution_from(exprs[..count].to_vec(), (0..count).rev().map(pivot).collect());
        Formulation { name: distinct(outcomes.iter().map(|outcome| outcome.name)).join(", "), solution, terms: None }
    }

    fn terms_of(&self, mechanism: &Mechanism, effort: Effort) -> (&'static str, Terms) {
        self.terms_for(mechanism, effort, true)
    }

    /// M and f, chosen for the cost of both or of M alone.
    fn terms_for(&self, mechanism: &Mechanism, effort: Effort, with_forcing: bool) -> (&'static str, Terms) {
        let count = self.model.coordinates.len();
        let (mut mass_matrix, mut forcing) = (vec![vec![Expr::ZERO; count]; count], vec![Expr::ZERO; count]);
        let mut name = if mechanism.links.is_empty() { LITERAL } else { COMPOSITE };
        for part in mechanism.parts() {
            let (roles, size) = (vec![Role::Dependent; part.links.len()], part.coordinates.len());
            let entries = |sweep: Sweep| {
                let matrix = (0..size * size).map(|entry| sweep.matrix.get(entry / size, entry % size));
                matrix.chain(sweep.sides.iter().copied().filter(|_| with_forcing)).collect::<Vec<_>>()
            };
            let mut search = Search::new(&part, &roles, &entries);
            let plans = search.composite_plans();
            plans
                .into_iter()
                .take(if effort == Effort::Quick { 1 } else { usize::MAX })
                .for_each(|plan| _ = search.attempt(plan));
            let (small, mut best) = (search.is_small(), search.finish());
            let sweep = Sweep::new(&part, &roles, &best.plan);
            if let Some((_, results)) =
                (small && effort == Effort::Thorough).then(|| collected(&part, &sweep, entries)).flatten()
            {
                (name, best.results) = (COLLECTED, results);
            }
            best.results.extend(sweep.sides);
            let results = self.in_known_symbols(&best.results);
            for (place, &row) in part.coordinates.iter().enumerate() {
                part.coordinates
                    .iter()
                    .zip(&results[place * size..])
                    .for_each(|(&column, &entry)| mass_matrix[row][column] = entry);
                forcing[row] = results[size * size + place];
            }
        }
        (name, Terms::new(mass_matrix, forcing))
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The best recursion for one part, and its normal form if that is any help; the cheaper first.
///
/// `known_plans` holds the plans of earlier parts by their shape, since limbs come in pairs.
fn outcomes(part: &Mechanism, effort: Effort, known_plans: &mut Vec<(Shape, Vec<Choice>)>) -> Vec<Outcome> {
    let (roles, shape) = (part.roles(), shape_of(part));
    let solve = |sweep: Sweep| {
        let Solved { accelerations, pivots } = sweep.solve();
        [accelerations, pivots].concat()
    };
    let outcome = |name, cost, results: Vec<Expr>| {
        let (accelerations, pivots) = results.split_at(part.coordinates.len());
        Outcome { name, cost, solved: Solved { accelerations: accelerations.to_vec(), pivots: pivots.to_vec() } }
    };
    let mut search = Search::new(part, &roles, &solve);
    match known_plans.iter().find(|known| known.0 == shape) {
        Some(known) => _ = search.attempt(known.1.clone()),
        None if effort == Effort::Quick => _ = search.attempt(search.plans().swap_remove(0)),
        None => {
            search.plans().into_iter().for_each(|plan| _ = search.attempt(plan));
            search.refine(
                std::env::var("QBUDGET").map_or(SEARCH_BUDGET, |b| b.parse().unwrap()) / part.links.len().max(1),
            );
        }
    }
    let (small, composite, best) = (search.is_small(), search.composite_plans().swap_remove(0), search.finish());
    let name = match best.plan.iter().filter(|choice| choice.articulated).count() {
        _ if part.links.is_empty() => LITERAL,
        0 => COMPOSITE,
        count if count + 1 >= best.plan.len() => "articulated body",
        _ => "articulated and composite body",
    };
    let results = if part.links.is_empty() { with_fewer_angles(part.graph, &best.results) } else { best.results };
    let mut outcomes = vec![outcome(name, best.cost, results)];
    if small && effort == Effort::Thorough {
        let found = collected(part, &Sweep::new(part, &roles, &composite), solve);
        outcomes.extend(found.map(|(cost, results)| outcome(COLLECTED, cost, results)));
    }
    known_plans.push((shape, best.plan));
    outcomes.sort_by_key(|outcome| outcome.cost);
    outcomes
}

/// For each link: its parent, its joint, its number of constant turns, and which of its offsets are zero.
type Shape = Vec<(Option<usize>, usize, usize, [bool; 3])>;

fn shape_of(part: &Mechanism) -> Shape {
    let links = part.links.iter();
    links.map(|link| (link.parent, link.freedom(), link.turns.len(), link.offset.map(|x| x == Expr::ZERO))).collect()
}
