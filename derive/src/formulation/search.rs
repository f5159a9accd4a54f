//! Finds a cheap plan for a mechanism: the best of the known algorithms, then changed link by link while that pays.

use qddot_algebra::Expr;
use rustc_hash::FxHashSet;

use super::cost::Meter;
use super::mechanism::Mechanism;
use super::plan::{Choice, Coupling, Role};
use super::sweep::Sweep;

/// A mass matrix tried the square of a chain's length or more, so along a longer chain it cannot win.
const DEEPEST_FOR_A_MASS_MATRIX: usize = 12;

/// Polynomials grow exponentially along a chain, so past this many joints in a row they cannot win.
const DEEPEST_TO_COLLECT: usize = 5;
const LARGEST_TO_COLLECT: usize = 8;

/// How many links a search may sweep over, all its attempts together.
const BUDGET: usize = 200;

/// A plan that was tried.
#[derive(Clone)]
pub(super) struct Trial {
    pub plan: Vec<Choice>,
    pub results: Vec<Expr>,
    pub cost: usize,
}

pub(super) struct Search<'a> {
    mechanism: &'a Mechanism<'a>,
    roles: &'a [Role],
    /// What is wanted of a sweep, and so what is counted.
    finish: &'a dyn Fn(Sweep) -> Vec<Expr>,
    meter: Meter<'a>,
    depths: Vec<usize>,
    /// Whether each link's axis is parallel to its parent's or to a child's.
    parallel: Vec<bool>,
    tried: FxHashSet<Vec<Choice>>,
    best: Option<Trial>,
}

impl<'a> Search<'a> {
    pub fn new(mechanism: &'a Mechanism<'a>, roles: &'a [Role], finish: &'a dyn Fn(Sweep) -> Vec<Expr>) -> Self {
        let links = &mechanism.links;
        let (mut depths, mut parallel) = (Vec::<usize>::new(), vec![false; links.len()]);
        for (index, link) in links.iter().enumerate() {
            depths.push(link.parent.map_or(0, |parent| depths[parent] + 1));
            if let Some(parent) = link.parent.filter(|&parent| link.is_parallel_to(&links[parent])) {
                (parallel[index], parallel[parent]) = (true, true);
            }
        }
        let meter = Meter::new(mechanism.graph);
        Self { mechanism, roles, finish, meter, depths, parallel, tried: FxHashSet::default(), best: None }
    }

    /// Composite bodies up to depth `articulated_from`, whose couplings are met up to depth `met_to`.
    fn preset(&self, articulated_from: usize, met_to: usize, drifts: bool) -> Vec<Choice> {
        let choice = |(&depth, &parallel): (&usize, &bool)| Choice {
            absolute: parallel,
            articulated: depth >= articulated_from,
            drifts: drifts && depth > articulated_from,
            coupling: if depth <= met_to { Coupling::MetAtLink } else { Coupling::Carried },
        };
        self.mechanism.feasible(self.roles, self.depths.iter().zip(&self.parallel).map(choice).collect())
    }

    /// The most joints in a row.
    fn depth(&self) -> usize {
        self.depths.iter().max().map_or(0, |deepest| deepest + 1)
    }

    /// Whether the normal form of the equations is worth a try.
    pub fn is_small(&self) -> bool {
        self.depth() <= DEEPEST_TO_COLLECT && self.mechanism.coordinates.len() <= LARGEST_TO_COLLECT
    }

    /// The plans that eliminate nothing on their way.
    pub fn composite_plans(&self) -> Vec<Vec<Choice>> {
        [3, 2, 0, 4].map(|met_to| self.preset(usize::MAX, met_to, false)).into()
    }

    /// The known algorithms and their hybrids, the likeliest to win first.
    pub fn plans(&self) -> Vec<Vec<Choice>> {
        let (depth, planar) = (self.depth(), !self.parallel.contains(&false));
        let articulated = [self.preset(0, 0, planar), self.preset(3, 2, planar), self.preset(2, 1, planar)];
        let composite = self.composite_plans();
        match depth {
            _ if depth > DEEPEST_FOR_A_MASS_MATRIX => articulated.into(),
            _ if depth > if planar { 4 } else { 7 } => [&articulated[..], &composite].concat(),
            _ => [&composite[..], &articulated].concat(),
        }
    }

    pub fn attempt_all(&mut self, plans: impl IntoIterator<Item = Vec<Choice>>) {
        for plan in plans {
            self.attempt(plan);
        }
    }

    /// Tries `plan`, and says whether it is the best so far.
    fn attempt(&mut self, plan: Vec<Choice>) -> bool {
        let plan = self.mechanism.feasible(self.roles, plan);
        if !self.tried.insert(plan.clone()) {
            return false;
        }
        let results = (self.finish)(Sweep::new(self.mechanism, self.roles, &plan));
        let cost = self.meter.cost(&results);
        let better = self.best.as_ref().is_none_or(|best| cost < best.cost);
        if better {
            self.best = Some(Trial { plan, results, cost });
        }
        better
    }

    /// Changes one choice at a time, until none helps or the budget is spent.
    pub fn refine(&mut self) {
        let most_attempts = BUDGET / self.roles.len().max(1);
        let changes: [fn(&mut Choice); 6] = [
            |choice| choice.articulated ^= true,
            |choice| choice.absolute ^= true,
            |choice| choice.coupling = Coupling::MetAtJoint,
            |choice| choice.coupling = Coupling::MetAtLink,
            |choice| choice.coupling = Coupling::Carried,
            |choice| choice.drifts ^= true,
        ];
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (change, index) in
                changes.iter().flat_map(|change| (0..self.roles.len()).rev().map(move |i| (change, i)))
            {
                let Some(best) = self.best.as_ref().filter(|_| self.tried.len() < most_attempts) else { return };
                let mut plan = best.plan.clone();
                change(&mut plan[index]);
                improved |= self.attempt(plan);
            }
        }
    }

    /// The cheapest of the plans that were tried.
    pub fn finish(self) -> Trial {
        self.best.expect("a search tries at least one plan")
    }
}
