//! One recursion that is the composite-body algorithm, the articulated-body algorithm or a hybrid, as a plan says.
//!
//! A first pass outward finds a known motion that the joints allow, and the forces that it takes. The unknowns are
//! what the true accelerations add to it. The pass inward gathers inertias and forces, and either eliminates each
//! unknown on the way or leaves it a row of a mass matrix. Once those rows are solved, a last pass outward finds the
//! eliminated unknowns.

use std::array::from_fn;
use std::collections::BTreeMap;

use qddot_algebra::{Elimination, Expr, Graph, SymmetricMatrix};

use super::mechanism::Mechanism;
use super::motion::Motion;
use super::plan::{Choice, Coupling, Role};
use super::spatial::{Six, Step, Triple, along, plus, plus_scaled};
use super::tree::Link;

const REST: Six = [Expr::ZERO; 6];

/// A six-vector for each of some unknowns.
type Columns = BTreeMap<usize, Six>;

/// All that hangs from a frame: to add δ to the frame's acceleration takes `inertia` δ + `bias` + Σ column · unknown.
#[derive(Clone)]
struct Subtree {
    inertia: [Six; 6],
    bias: Six,
    columns: Columns,
}

impl Subtree {
    fn carry(&mut self, graph: &Graph, step: Step) {
        step.inertia_up(graph, &mut self.inertia);
        for force in self.columns.values_mut().chain([&mut self.bias]) {
            *force = step.force_up(graph, *force);
        }
    }

    fn join(&mut self, graph: &Graph, other: Self) {
        self.inertia = from_fn(|row| plus(graph, self.inertia[row], other.inertia[row]));
        self.bias = plus(graph, self.bias, other.bias);
        other.columns.into_iter().for_each(|(unknown, column)| accumulate(graph, &mut self.columns, unknown, column));
    }
}

fn accumulate(graph: &Graph, columns: &mut Columns, unknown: usize, column: Six) {
    columns.entry(unknown).and_modify(|sum| *sum = plus(graph, *sum, column)).or_insert(column);
}

/// What the passes leave at one link for the last pass.
#[derive(Clone, Default)]
struct Trace {
    /// The acceleration that the known motion would have along a free joint, had the joint not cancelled it.
    cancelled: Option<Expr>,
    /// The acceleration at the joint that the known motion leaves out.
    drift: Option<Triple>,
    /// Each with how much of the link's acceleration comes off its unknown.
    eliminations: Vec<(Elimination, Six)>,
}

/// A mechanism's equations after the pass inward: `matrix` x = `sides`, in the unknowns that are `remaining`.
#[derive(Clone)]
pub(super) struct Sweep<'a> {
    mechanism: &'a Mechanism<'a>,
    roles: &'a [Role],
    plan: &'a [Choice],
    traces: Vec<Trace>,
    pub matrix: SymmetricMatrix,
    pub sides: Vec<Expr>,
    /// Those nearer the root come first.
    pub remaining: Vec<usize>,
}

impl<'a> Sweep<'a> {
    /// With no free roles and the default plan, the equations are M q'' = f.
    pub fn new(mechanism: &'a Mechanism<'a>, roles: &'a [Role], plan: &'a [Choice]) -> Self {
        let traces = vec![Trace::default(); plan.len()];
        let (matrix, sides) = (mechanism.extra_mass.clone(), mechanism.forces());
        let mut sweep = Self { mechanism, roles, plan, traces, matrix, sides, remaining: Vec::new() };
        sweep.refer_forces_to_free_joints();
        let subtrees = sweep.outward();
        sweep.inward(subtrees);
        let mut seen = vec![false; sweep.sides.len()];
        sweep.traces.iter().flat_map(|trace| &trace.eliminations).for_each(|done| seen[done.0.unknown] = true);
        let in_tree = (0..plan.len()).flat_map(|index| sweep.form(index)).map(|entry| entry.0);
        let unknowns = in_tree.chain(0..seen.len()).filter(|&unknown| !std::mem::replace(&mut seen[unknown], true));
        sweep.remaining = unknowns.collect();
        sweep
    }

    /// A joint's unknown acceleration, as Σ coefficient · unknown.
    fn form(&self, index: usize) -> Vec<(usize, Expr)> {
        match self.roles[index] {
            Role::Free(unknown, _) => vec![(unknown, Expr::ONE)],
            _ => self.mechanism.joints[index].row.clone(),
        }
    }

    fn refer_forces_to_free_joints(&mut self) {
        let graph = self.mechanism.graph;
        for (joint, role) in self.mechanism.joints.iter().zip(self.roles).rev() {
            let &Role::Free(unknown, gear) = role else { continue };
            self.sides[unknown] = graph.div(self.sides[unknown], gear);
            for &(other, gear) in joint.row.iter().filter(|entry| entry.0 != unknown) {
                self.sides[other] = graph.sub(self.sides[other], graph.mul(gear, self.sides[unknown]));
            }
        }
    }

    /// In the known motion a free joint keeps its link from accelerating along it, which leaves the most zeros.
    fn outward(&mut self) -> Vec<Subtree> {
        let Mechanism { graph, links, joints, gravity, .. } = self.mechanism;
        let mut motions = Vec::<Motion>::new();
        for (index, (link, trace)) in links.iter().zip(&mut self.traces).enumerate() {
            let parent = link.parent.map_or_else(|| Motion::of_world(graph, *gravity), |parent| motions[parent]);
            let mut motion = parent.at_joint(graph, link);
            if self.plan[index].drifts {
                trace.drift = Some(std::mem::replace(&mut motion.acceleration, [Expr::ZERO; 3]));
            }
            motion = motion.across_joint(graph, link, joints[index].rate);
            let carried = motion.along(link.freedom());
            trace.cancelled = matches!(self.roles[index], Role::Free(..)).then_some(carried);
            let known = if trace.cancelled.is_some() { Expr::ZERO } else { graph.add(carried, joints[index].bias) };
            motion.set_along(graph, link.freedom(), known);
            motions.push(motion);
        }
        let alone = |(link, motion): (&Link, Motion)| Subtree {
            inertia: link.mass.spatial(graph),
            bias: motion.wrench(graph, &link.mass),
            columns: Columns::new(),
        };
        links.iter().zip(motions).map(alone).collect()
    }

    fn inward(&mut self, mut subtrees: Vec<Subtree>) {
        let Mechanism { graph, links, .. } = self.mechanism;
        let (axes, efforts) = (self.joint_axes(), self.sides.clone());
        while let Some(mut subtree) = subtrees.pop() {
            let index = subtrees.len();
            let (link, choice) = (&links[index], self.plan[index]);
            match self.roles[index] {
                Role::Free(unknown, _) if choice.absolute => {
                    self.split_off(index, unknown, efforts[unknown], &mut subtree)
                }
                _ => self.add_joint(index, &mut subtree),
            }
            if choice.articulated {
                self.eliminate_columns(index, &mut subtree);
            }
            if choice.coupling == Coupling::MetAtLink {
                self.meet(&axes[index][1], &mut subtree);
            }
            subtree.carry(graph, link.joint());
            if choice.coupling == Coupling::MetAtJoint {
                self.meet(&axes[index][0], &mut subtree);
            }
            if let Some(drift) = self.traces[index].drift {
                subtree.bias = plus(graph, subtree.bias, subtree.inertia.map(|row| graph.dot(&row[3..], &drift)));
                for (&unknown, column) in &subtree.columns {
                    self.sides[unknown] = graph.sub(self.sides[unknown], graph.dot(&column[3..], &drift));
                }
            }
            if let Some(parent) = link.parent {
                link.placement().into_iter().rev().for_each(|step| subtree.carry(graph, step));
                subtrees[parent].join(graph, subtree);
            }
        }
    }

    /// For each link that meets its columns, and those nearer the root: the acceleration that each nearer unknown
    /// gives it, before its joint and after.
    fn joint_axes(&self) -> Vec<[Columns; 2]> {
        let Mechanism { graph, links, .. } = self.mechanism;
        let mut wanted: Vec<_> = self.plan.iter().map(|choice| choice.coupling != Coupling::Carried).collect();
        for (index, link) in links.iter().enumerate().rev() {
            link.parent.into_iter().for_each(|parent| wanted[parent] |= wanted[index]);
        }
        let mut axes = vec![[Columns::new(), Columns::new()]; links.len()];
        for (index, link) in links.iter().enumerate().filter(|link| wanted[link.0]) {
            let Some(parent) = link.parent else { continue };
            let (mut columns, freedom) = (axes[parent][1].clone(), links[parent].freedom());
            if self.plan[parent].absolute {
                columns.values_mut().for_each(|column| column[freedom] = Expr::ZERO);
            }
            for (unknown, gear) in self.form(parent) {
                accumulate(graph, &mut columns, unknown, along(freedom, gear));
            }
            for (stage, steps) in [link.placement(), vec![link.joint()]].into_iter().enumerate() {
                for column in columns.values_mut() {
                    *column = steps.iter().fold(*column, |column, step| step.motion_down(graph, column));
                }
                axes[index][stage] = columns.clone();
            }
        }
        axes
    }

    fn couple(&mut self, a: usize, b: usize, entry: Expr) {
        let graph = self.mechanism.graph;
        self.matrix.add(graph, a, b, if a == b { graph.add(entry, entry) } else { entry });
    }

    fn meet(&mut self, axes: &Columns, subtree: &mut Subtree) {
        for (unknown, column) in std::mem::take(&mut subtree.columns) {
            for (&nearer, axis) in axes {
                self.couple(unknown, nearer, self.mechanism.graph.dot(axis, &column));
            }
        }
    }

    /// A joint whose unknowns add to the acceleration of the link.
    fn add_joint(&mut self, index: usize, subtree: &mut Subtree) {
        let (graph, freedom, form) = (self.mechanism.graph, self.mechanism.links[index].freedom(), self.form(index));
        for (place, &(unknown, gear)) in form.iter().enumerate() {
            for (&further, column) in &subtree.columns {
                self.couple(unknown, further, graph.mul(gear, column[freedom]));
            }
            for &(other, other_gear) in &form[..=place] {
                self.matrix.add(
                    graph,
                    unknown,
                    other,
                    graph.product([gear, other_gear, subtree.inertia[freedom][freedom]]),
                );
            }
            self.sides[unknown] = graph.sub(self.sides[unknown], graph.mul(gear, subtree.bias[freedom]));
        }
        for (unknown, gear) in form {
            accumulate(graph, &mut subtree.columns, unknown, plus_scaled(graph, REST, gear, subtree.inertia[freedom]));
        }
    }

    /// A joint whose unknown is the link's whole acceleration along it. Only its `effort` passes along it.
    fn split_off(&mut self, index: usize, unknown: usize, effort: Expr, subtree: &mut Subtree) {
        let (graph, link) = (self.mechanism.graph, &self.mechanism.links[index]);
        let take = |force: &mut Six| std::mem::replace(&mut force[link.freedom()], Expr::ZERO);
        for (&further, column) in &mut subtree.columns {
            self.couple(unknown, further, take(column));
        }
        subtree.columns.insert(unknown, subtree.inertia.each_mut().map(take));
        subtree.inertia[link.freedom()] = REST;
        let diagonal = subtree.columns.get_mut(&unknown).map_or(Expr::ZERO, take);
        self.matrix.add(graph, unknown, unknown, diagonal);
        self.sides[unknown] = graph.sub(self.sides[unknown], take(&mut subtree.bias));
        // Taken straight off a parallel parent's effort, it cancels where that effort is a sum that holds it.
        let parallel =
            |&parent: &usize| self.plan[parent].absolute && link.is_parallel_to(&self.mechanism.links[parent]);
        match link.parent.filter(parallel).and_then(|parent| self.roles[parent].unknown()) {
            Some(parent) => self.sides[parent] = graph.sub(self.sides[parent], effort),
            None => subtree.bias[link.freedom()] = effort,
        }
    }

    /// Eliminates the unknowns that move nothing outside `subtree`, the furthest first.
    fn eliminate_columns(&mut self, index: usize, subtree: &mut Subtree) {
        let graph = self.mechanism.graph;
        let owned = self.roles[index..].iter().filter_map(|role| role.unknown());
        let mut ready: Vec<_> = owned.filter(|unknown| subtree.columns.contains_key(unknown)).collect();
        while let Some((unknown, column)) = ready.pop().and_then(|unknown| subtree.columns.remove_entry(&unknown)) {
            let elimination = self.matrix.eliminate(graph, unknown);
            elimination.reduce(graph, &mut self.sides);
            for &(other, gain) in &elimination.factors {
                accumulate(graph, &mut subtree.columns, other, plus_scaled(graph, REST, graph.neg(gain), column));
            }
            let gains = column.map(|entry| graph.div(entry, elimination.pivot));
            for (row, other) in (0..6).flat_map(|row| (0..=row).map(move |other| (row, other))) {
                let entry = graph.sub(subtree.inertia[row][other], graph.mul(gains[row], column[other]));
                (subtree.inertia[row][other], subtree.inertia[other][row]) = (entry, entry);
            }
            subtree.bias = plus_scaled(graph, subtree.bias, self.sides[unknown], gains);
            self.traces[index].eliminations.push((elimination, gains));
        }
    }

    /// The entries on and below the diagonal of the matrix, and the right sides.
    pub fn entries(&self) -> [Vec<Expr>; 2] {
        [self.matrix.lower().map(|entry| entry.2).collect(), self.sides.clone()]
    }

    /// The same equations with their [entries](Self::entries), end to end, in another form.
    pub fn with_entries(&self, entries: &[Expr]) -> Self {
        let (mut sweep, mut entries) = (self.clone(), entries.iter().copied());
        self.matrix
            .lower()
            .zip(&mut entries)
            .for_each(|((row, column, _), entry)| sweep.matrix.set(row, column, entry));
        Self { sides: entries.collect(), ..sweep }
    }

    /// Solves the remaining equations, and makes the last pass. Gives q'', and each coordinate's pivot.
    pub fn solve(self) -> [Vec<Expr>; 2] {
        let Self { mechanism: Mechanism { graph, links, joints, .. }, sides: mut values, .. } = self;
        let factors = self.matrix.factor(graph, self.remaining);
        factors.solve(graph, &mut values);
        let mut pivots = vec![Expr::ZERO; values.len()];
        factors.0.iter().for_each(|elimination| pivots[elimination.unknown] = elimination.pivot);
        let (mut motions, mut relative) = (Vec::<Six>::new(), Vec::new());
        for (index, (link, trace)) in links.iter().zip(&self.traces).enumerate() {
            let mut motion = link.parent.map_or(REST, |parent| motions[parent]);
            motion = link.placement().into_iter().fold(motion, |motion, step| step.motion_down(graph, motion));
            for (entry, drift) in motion[3..].iter_mut().zip(trace.drift.into_iter().flatten()) {
                *entry = graph.add(*entry, drift);
            }
            motion = link.joint().motion_down(graph, motion);
            for (elimination, gains) in trace.eliminations.iter().rev() {
                elimination.substitute(graph, &mut values);
                values[elimination.unknown] = graph.sub(values[elimination.unknown], graph.dot(gains, &motion));
                pivots[elimination.unknown] = elimination.pivot;
            }
            let own = match self.roles[index] {
                Role::Free(unknown, _) => values[unknown],
                _ => graph.sum(joints[index].row.iter().map(|&(unknown, gear)| graph.mul(gear, values[unknown]))),
            };
            let (carried, absolute) = (&mut motion[link.freedom()], self.plan[index].absolute);
            relative.push(if absolute { graph.sub(own, *carried) } else { own });
            *carried = if absolute { own } else { graph.add(*carried, own) };
            motions.push(motion);
        }
        for (index, joint) in joints.iter().enumerate() {
            let (Role::Free(unknown, gear), Some(cancelled)) = (self.roles[index], self.traces[index].cancelled) else {
                continue;
            };
            let others = joint
                .row
                .iter()
                .filter(|entry| entry.0 != unknown)
                .map(|&(other, gear)| graph.mul(gear, values[other]));
            let own = graph.sub(graph.sub(relative[index], graph.sum(others)), graph.add(cancelled, joint.bias));
            values[unknown] = graph.div(own, gear);
        }
        [values, pivots]
    }
}
