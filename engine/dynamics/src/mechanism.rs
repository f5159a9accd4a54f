//! A model's dynamics as a tree of links, and beside it whatever no link accounts for: loads, damping and the terms
//! of `[energy]`. Those enter as generalized forces and masses, so they leave the recursions over the tree as they are.

use qddot_algebra::{Expr, Graph, Symbol, SymmetricMatrix};
use qddot_model::Equations;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrange::arranged;
use super::mass::Mass;
use super::motion::Motion;
use super::plan::Role;
use super::spatial::{Six, Triple, plus};
use super::tree::{Link, links};

/// With less of its scale than this, a link's own inertia is not relied on to keep M definite.
const LEAST_SHARE_OF_INERTIA: f64 = 1e-3;

/// How a joint's position changes with time.
#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub rate: Expr,
    /// The acceleration is Σ coefficient · q'' over these coordinates, plus `bias`.
    pub row: Vec<(usize, Expr)>,
    pub bias: Expr,
}

/// The equations (M of the links + `extra_mass`) q'' + (bias forces of the links) + `extra_bias` = `applied`.
#[derive(Clone, Debug)]
pub(super) struct Mechanism<'a> {
    pub model: &'a Equations,
    pub graph: &'a Graph,
    /// The place of each coordinate among the model's.
    pub coordinates: Vec<usize>,
    pub gravity: Triple,
    pub links: Vec<Link>,
    pub joints: Vec<Joint>,
    pub extra_mass: SymmetricMatrix,
    pub extra_bias: Vec<Expr>,
    /// Q − ∂D/∂q'.
    pub applied: Vec<Expr>,
}

impl<'a> Mechanism<'a> {
    /// With the bodies as links, if they can be.
    pub fn of_tree(model: &'a Equations) -> Option<Self> {
        Self::with_masses(
            model,
            &model.bodies.iter().map(|body| Mass::of_body(model.graph(), body)).collect::<Vec<_>>(),
        )
    }

    /// As [`Mechanism::of_tree`], had the bodies these masses.
    pub fn with_masses(model: &'a Equations, masses: &[Mass]) -> Option<Self> {
        let graph = model.graph();
        let links = Some(arranged(graph, links(model, masses)?)).filter(|links| !links.is_empty())?;
        let extra = graph.add(graph.sub(model.extra_kinetic, model.extra_potential), model.extra_lagrangian);
        Some(Self::new(model, links, extra))
    }

    /// With no links: the Euler–Lagrange equations as they stand.
    pub fn of_lagrangian(model: &'a Equations) -> Self {
        Self::new(model, Vec::new(), model.lagrangian)
    }

    /// With so many unknowns, and no mass or force yet.
    pub fn empty(model: &'a Equations, count: usize) -> Self {
        Self {
            model,
            graph: model.graph(),
            coordinates: (0..count).collect(),
            gravity: model.gravity,
            links: Vec::new(),
            joints: Vec::new(),
            extra_mass: SymmetricMatrix::zero(count),
            extra_bias: vec![Expr::ZERO; count],
            applied: vec![Expr::ZERO; count],
        }
    }

    fn new(model: &'a Equations, links: Vec<Link>, lagrangian: Expr) -> Self {
        let (graph, positions, rates) = (model.graph(), model.positions(), model.rates());
        let held: FxHashSet<_> = rates.iter().collect();
        let coasting = |roots: &[Expr]| {
            graph.total_derivatives(roots, |s| if held.contains(&s) { Expr::ZERO } else { model.space.rate_of(s) })
        };
        let joint_rates = coasting(&links.iter().map(|link| link.position).collect::<Vec<_>>());
        let places = places_of(&positions);
        let joints = (links.iter().zip(&joint_rates).zip(coasting(&joint_rates)))
            .map(|((link, &rate), bias)| Joint { rate, row: sparse_gradient(graph, link.position, &places), bias })
            .collect();

        let momenta = graph.gradient(lagrangian, &rates);
        let differences = |a: Vec<Expr>, b: Vec<Expr>| a.into_iter().zip(b).map(|(a, b)| graph.sub(a, b)).collect();
        let forces = model.coordinates.iter().map(|coordinate| coordinate.force).collect();
        Self {
            links,
            joints,
            extra_mass: symmetric_jacobian(graph, &momenta, &rates),
            extra_bias: differences(coasting(&momenta), graph.gradient(lagrangian, &positions)),
            applied: differences(forces, graph.gradient(model.dissipation, &rates)),
            ..Self::empty(model, rates.len())
        }
    }

    /// The right sides of the equations, but for the links' share.
    pub fn forces(&self) -> Vec<Expr> {
        self.applied.iter().zip(&self.extra_bias).map(|(&applied, &bias)| self.graph.sub(applied, bias)).collect()
    }

    /// The size of each coordinate's inertia, against which its pivot is judged. A link's share is a constant.
    pub fn scales(&self) -> Vec<Expr> {
        let graph = self.graph;
        let mut scales: Vec<_> = (0..self.coordinates.len()).map(|i| self.extra_mass.get(i, i)).collect();
        for ((link, joint), role) in self.links.iter().zip(&self.joints).zip(self.roles()) {
            match role {
                Role::Free(unknown, _) => scales[unknown] = graph.add(scales[unknown], link.scale),
                _ => {
                    for &(i, gear) in joint.row.iter().filter(|entry| graph.is_constant(entry.1)) {
                        scales[i] = graph.add(scales[i], graph.product([gear, gear, link.scale]));
                    }
                }
            }
        }
        scales
    }

    /// Whether M is well clear of singular at every pose: each coordinate has a joint whose own link resists it.
    pub fn is_definite(&self) -> bool {
        let free = self.links.iter().zip(self.roles()).filter(|pair| matches!(pair.1, Role::Free(..)));
        let sizes: Vec<_> = free.flat_map(|(link, _)| [link.own_inertia, link.scale]).collect();
        let defaults = self.model.constant_values(|_, value| value.unwrap_or(1.0)).ok();
        let sizes = defaults.and_then(|values| self.graph.evaluate(&sizes, &values).ok()).unwrap_or_default();
        let resisting = sizes.chunks(2).filter(|pair| pair[0] > LEAST_SHARE_OF_INERTIA * pair[1].abs());
        resisting.count() == self.coordinates.len() && self.extra_mass.lower().next().is_none()
    }

    /// The generalized forces that give these accelerations, by the Newton–Euler recursion.
    pub fn inverse_dynamics(&self, accelerations: &[Expr]) -> Vec<Expr> {
        let graph = self.graph;
        let mut forces = self.link_forces(&self.motions(accelerations));
        for (row, column, mass) in self.extra_mass.lower() {
            forces[row] = graph.add(forces[row], graph.mul(mass, accelerations[column]));
            if row != column {
                forces[column] = graph.add(forces[column], graph.mul(mass, accelerations[row]));
            }
        }
        forces.into_iter().zip(self.forces()).map(|(needed, given)| graph.sub(needed, given)).collect()
    }

    /// How each link moves, given q''.
    pub fn motions(&self, accelerations: &[Expr]) -> Vec<Motion> {
        let (graph, mut motions) = (self.graph, Vec::<Motion>::new());
        for (link, joint) in self.links.iter().zip(&self.joints) {
            let parent = link.parent.map_or_else(|| Motion::of_world(graph, self.gravity), |parent| motions[parent]);
            let mut motion = parent.at_joint(graph, link).across_joint(graph, link, joint.rate);
            let driven = joint.row.iter().map(|&(coordinate, gear)| graph.mul(gear, accelerations[coordinate]));
            let own = graph.add(graph.sum(driven), joint.bias);
            motion.set_along(graph, link.freedom(), graph.add(motion.along(link.freedom()), own));
            motions.push(motion);
        }
        motions
    }

    /// The generalized forces that move the links so.
    pub fn link_forces(&self, motions: &[Motion]) -> Vec<Expr> {
        let graph = self.graph;
        let mut wrenches: Vec<Six> =
            self.links.iter().zip(motions).map(|(link, motion)| motion.wrench(graph, &link.mass)).collect();
        let mut forces = vec![Expr::ZERO; self.coordinates.len()];
        for (index, link) in self.links.iter().enumerate().rev() {
            let wrench = wrenches[index];
            for &(coordinate, gear) in &self.joints[index].row {
                forces[coordinate] = graph.add(forces[coordinate], graph.mul(gear, wrench[link.freedom()]));
            }
            if let Some(parent) = link.parent {
                let steps = link.placement().into_iter().chain([link.joint()]).rev();
                wrenches[parent] = plus(graph, wrenches[parent], steps.fold(wrench, |w, step| step.force_up(graph, w)));
            }
        }
        forces
    }

    /// The mechanisms that no inertia couples, such as the legs of a fixed trunk.
    pub fn parts(&self) -> Vec<Self> {
        let count = self.coordinates.len();
        let mut groups = Groups((0..count + self.links.len()).collect());
        for (index, (link, joint)) in self.links.iter().zip(&self.joints).enumerate() {
            let coupled = joint.row.iter().map(|entry| entry.0).chain(link.parent.map(|parent| count + parent));
            coupled.for_each(|other| groups.join(count + index, other));
        }
        self.extra_mass.lower().for_each(|(row, column, _)| groups.join(row, column));
        let mut members = vec![Vec::new(); groups.0.len()];
        (0..groups.0.len()).for_each(|member| members[groups.leader(member)].push(member));
        let with_coordinates = members[..count].iter().filter(|members| !members.is_empty());
        with_coordinates.map(|members| self.part(members)).collect()
    }

    /// `members` are places of coordinates, and then of links counted on from the last coordinate.
    fn part(&self, members: &[usize]) -> Self {
        let count = self.coordinates.len();
        let (coordinates, links) = members.split_at(members.partition_point(|&member| member < count));
        let place = |members: &[usize], member| members.partition_point(|&other| other < member);
        let mut extra_mass = SymmetricMatrix::zero(coordinates.len());
        for (row, &old) in coordinates.iter().enumerate() {
            for (column, entry) in self.extra_mass.neighbours(old).chain([(old, self.extra_mass.get(old, old))]) {
                extra_mass.set(row, place(coordinates, column), entry);
            }
        }
        let link = |old: &Link| Link { parent: old.parent.map(|parent| place(links, count + parent)), ..old.clone() };
        let joint = |old: &Joint| Joint {
            row: old.row.iter().map(|&(coordinate, gear)| (place(coordinates, coordinate), gear)).collect(),
            ..*old
        };
        Self {
            coordinates: coordinates.iter().map(|&old| self.coordinates[old]).collect(),
            links: links.iter().map(|&old| link(&self.links[old - count])).collect(),
            joints: links.iter().map(|&old| joint(&self.joints[old - count])).collect(),
            extra_mass,
            extra_bias: coordinates.iter().map(|&old| self.extra_bias[old]).collect(),
            applied: coordinates.iter().map(|&old| self.applied[old]).collect(),
            ..*self
        }
    }
}

/// Disjoint sets, each led by its least member.
struct Groups(Vec<usize>);

impl Groups {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }
}

fn places_of(symbols: &[Symbol]) -> FxHashMap<Symbol, usize> {
    symbols.iter().enumerate().map(|(place, &symbol)| (symbol, place)).collect()
}

/// The derivatives of `expr` by those symbols of `places` on which it depends, each with its place.
fn sparse_gradient(graph: &Graph, expr: Expr, places: &FxHashMap<Symbol, usize>) -> Vec<(usize, Expr)> {
    let symbols: Vec<_> = graph.symbols_in(&[expr]).into_iter().filter(|symbol| places.contains_key(symbol)).collect();
    let entries = symbols.iter().map(|symbol| places[symbol]).zip(graph.gradient(expr, &symbols));
    entries.filter(|entry| entry.1 != Expr::ZERO).collect()
}

/// ∂momenta/∂rates, without the entries that vanish.
fn symmetric_jacobian(graph: &Graph, momenta: &[Expr], rates: &[Symbol]) -> SymmetricMatrix {
    let mut entries = Vec::new();
    for column in (0..rates.len()).filter(|&column| momenta[column] != Expr::ZERO) {
        let below = graph.derivatives(&momenta[column..], rates[column]).into_iter().zip(column..);
        entries.extend(below.filter(|entry| entry.0 != Expr::ZERO).map(|(entry, row)| (row, column, entry)));
    }
    let prints = graph.fingerprints(&entries.iter().map(|entry| entry.2).collect::<Vec<_>>(), 0);
    let mut matrix = SymmetricMatrix::zero(rates.len());
    for (&(row, column, entry), _) in entries.iter().zip(prints).filter(|pair| pair.1.value != 0) {
        matrix.set(row, column, entry);
    }
    matrix
}
