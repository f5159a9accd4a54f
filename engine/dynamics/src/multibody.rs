//! A model's dynamics as a tree of links, and beside it whatever no link accounts for: loads, damping and the terms
//! of `[energy]`. Those enter as generalized forces and masses, so they leave the recursions over the tree as they are.
//!
//! Forces, masses and accelerations go by the model's velocities. Here a coordinate is one of those, and q'' its rate.

use qddot_algebra::{Expr, Graph, Symbol, SymmetricMatrix};
use qddot_model::Equations;
use rustc_hash::FxHashMap;

use super::arrange::arranged;
use super::forces::generalized_forces;
use super::inertia::Inertia;
use super::spatial::Triple;
use super::tree::{Compound, Link, links};

/// A link's own inertia is trusted to keep M positive definite only if it is at least this share of its scale.
const LEAST_SHARE_OF_INERTIA: f64 = 1e-3;

/// How a joint's position changes with time.
#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub rate: Expr,
    /// The acceleration is Σ coefficient · q'' over these coordinates, plus `bias`.
    pub row: Vec<(usize, Expr)>,
    pub bias: Expr,
}

/// How a joint's acceleration stands among the unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is an unknown itself, and replaces this coordinate's acceleration. The number is ∂joint/∂coordinate.
    Free(usize, Expr),
    /// It is a multiple of this coordinate's acceleration, which moves no other joint but has a mass of its own.
    Geared(usize),
    /// It is prescribed, or shares its coordinates with other joints.
    Dependent,
}

impl Role {
    /// The unknown that belongs to this joint alone.
    pub fn unknown(self) -> Option<usize> {
        match self {
            Self::Free(unknown, _) | Self::Geared(unknown) => Some(unknown),
            Self::Dependent => None,
        }
    }
}

/// The equations (M of the links + `extra_mass`) q'' + (bias forces of the links) + `extra_bias` = `applied`.
#[derive(Clone, Debug)]
pub(super) struct Multibody<'a> {
    pub model: &'a Equations,
    pub graph: &'a Graph,
    /// The index of each coordinate among the model's velocities.
    pub coordinates: Vec<usize>,
    pub gravity: Triple,
    pub links: Vec<Link>,
    pub joints: Vec<Joint>,
    pub extra_mass: SymmetricMatrix,
    pub extra_bias: Vec<Expr>,
    /// Q − ∂D/∂q'.
    pub applied: Vec<Expr>,
}

impl<'a> Multibody<'a> {
    /// With the bodies as links, if they can be.
    pub fn of_tree(model: &'a Equations) -> Option<Self> {
        Self::with_masses(
            model,
            &model.bodies.iter().map(|body| Inertia::of_body(model.graph(), body)).collect::<Vec<_>>(),
        )
    }

    /// As [`Multibody::of_tree`], had the bodies these masses.
    pub fn with_masses(model: &'a Equations, masses: &[Inertia]) -> Option<Self> {
        let graph = model.graph();
        let links = Some(arranged(graph, links(model, masses)?)).filter(|links| !links.is_empty())?;
        let extra = graph.expr(model.extra_kinetic - model.extra_potential + model.extra_lagrangian);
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

    /// `lagrangian` is the part that no link accounts for.
    pub fn new(model: &'a Equations, links: Vec<Link>, lagrangian: Expr) -> Self {
        let (graph, positions, velocities) = (model.graph(), model.positions(), model.velocities());
        let (indices, held) = (indices_of(&positions), indices_of(&velocities.symbols));
        let coasting = |roots: &[Expr]| {
            let rate = |symbol| if held.contains_key(&symbol) { Expr::ZERO } else { model.space.rate_of(symbol) };
            velocities.written_in(&graph.total_derivatives(roots, rate))
        };
        let joint_rates = coasting(&links.iter().map(|link| link.position).collect::<Vec<_>>());
        let joint = |((link, &rate), bias): ((&Link, &Expr), Expr)| match link.compound {
            Some(Compound { speed, .. }) => Joint { rate: speed, row: sparse_gradient(graph, speed, &held), bias },
            None if model.joints.is_empty() => {
                Joint { rate, row: sparse_gradient(graph, link.position, &indices), bias }
            }
            None => Joint { rate, row: sparse_gradient(graph, rate, &held), bias },
        };
        let joints = links.iter().zip(&joint_rates).zip(coasting(&joint_rates)).map(joint).collect();

        let lagrangian = velocities.written_in(&[lagrangian])[0];
        let momenta = graph.gradient(lagrangian, &velocities.symbols);
        let mut turning = vec![Expr::ZERO; momenta.len()];
        for (row, column, entry) in velocities.brackets() {
            turning[column] = graph.expr(turning[column] + entry * momenta[row]);
        }
        let differences = |a: Vec<Expr>, b: Vec<Expr>| a.into_iter().zip(b).map(|(a, b)| graph.expr(a - b)).collect();
        let extra_mass = symmetric_jacobian(graph, &momenta, &velocities.symbols);
        let bias = differences(coasting(&momenta), velocities.project(&graph.gradient(lagrangian, &positions)));
        let damping = graph.gradient(velocities.written_in(&[model.dissipation])[0], &velocities.symbols);
        Self {
            links,
            joints,
            extra_mass,
            extra_bias: differences(bias, graph.without_hidden_zeros(&turning)),
            applied: differences(generalized_forces(model, &velocities), damping),
            ..Self::empty(model, momenta.len())
        }
    }

    /// The right sides of the equations, but for the links' share.
    pub fn forces(&self) -> Vec<Expr> {
        self.applied.iter().zip(&self.extra_bias).map(|(&applied, &bias)| self.graph.expr(applied - bias)).collect()
    }

    /// The role of each joint. A joint is free if it brings in a coordinate that only free joints use after it, so
    /// that angles measured from the vertical serve as well as those measured from the parent.
    pub fn roles(&self) -> Vec<Role> {
        let mut first_use = vec![usize::MAX; self.coordinates.len()];
        for (index, joint) in self.joints.iter().enumerate().rev() {
            joint.row.iter().for_each(|entry| first_use[entry.0] = index);
        }
        let (mut shared, mut roles) = (vec![false; first_use.len()], vec![Role::Dependent; self.joints.len()]);
        for (index, joint) in self.joints.iter().enumerate().rev() {
            let own = |c: usize| first_use[c] == index && !shared[c] && self.extra_mass.neighbours(c).next().is_none();
            let free = |&&(c, gear): &&(usize, Expr)| {
                own(c) && self.extra_mass.get(c, c) == Expr::ZERO && self.graph.as_number(gear).is_some()
            };
            roles[index] = match (joint.row.iter().find(free), &joint.row[..]) {
                (Some(&(coordinate, gear)), _) => Role::Free(coordinate, gear),
                (None, &[(coordinate, _)]) if own(coordinate) => Role::Geared(coordinate),
                _ => Role::Dependent,
            };
            if !matches!(roles[index], Role::Free(..)) {
                joint.row.iter().for_each(|entry| shared[entry.0] = true);
            }
        }
        roles
    }

    /// The size of each coordinate's inertia, against which its pivot is judged. A link's share is a constant.
    pub fn scales(&self) -> Vec<Expr> {
        let graph = self.graph;
        let mut scales: Vec<_> = (0..self.coordinates.len()).map(|i| self.extra_mass.get(i, i)).collect();
        for ((link, joint), role) in self.links.iter().zip(&self.joints).zip(self.roles()) {
            match role {
                Role::Free(unknown, _) => scales[unknown] = graph.expr(scales[unknown] + link.scale),
                _ => {
                    for &(i, gear) in joint.row.iter().filter(|entry| graph.is_constant(entry.1)) {
                        scales[i] = graph.expr(scales[i] + graph.product([gear, gear, link.scale]));
                    }
                }
            }
        }
        scales
    }

    /// Whether M is well clear of singular at every pose: each coordinate has a joint whose own link or rotor resists it.
    pub fn is_definite(&self) -> bool {
        let graph = self.graph;
        if !self.extra_mass.lower().all(|(row, column, entry)| row == column && graph.is_constant(entry)) {
            return false;
        }
        let joints = self.links.iter().zip(&self.joints).zip(self.roles());
        let owned = joints.filter_map(|((link, joint), role)| match role {
            Role::Geared(_) if graph.as_number(joint.row[0].1).is_none() => None,
            _ => Some((link, role.unknown()?)),
        });
        let sizes: Vec<_> =
            owned.flat_map(|(link, i)| [link.own_inertia, link.scale, self.extra_mass.get(i, i)]).collect();
        let defaults = self.model.constant_values(|_, value| value.unwrap_or(1.0)).ok();
        let sizes = defaults.and_then(|values| graph.evaluate(&sizes, &values).ok()).unwrap_or_default();
        let resists =
            |&&[own, scale, rotor]: &&[f64; 3]| rotor >= 0.0 && own + rotor > LEAST_SHARE_OF_INERTIA * scale.abs();
        sizes.as_chunks().0.iter().filter(resists).count() == self.coordinates.len()
    }

    /// The mechanisms that no inertia couples, such as the legs of a fixed trunk.
    pub fn parts(&self) -> Vec<Self> {
        let count = self.coordinates.len();
        let mut groups = DisjointSets((0..count + self.links.len()).collect());
        for (index, (link, joint)) in self.links.iter().zip(&self.joints).enumerate() {
            let coupled = joint.row.iter().map(|entry| entry.0).chain(link.parent.map(|parent| count + parent));
            coupled.for_each(|other| groups.join(count + index, other));
        }
        self.extra_mass.lower().for_each(|(row, column, _)| groups.join(row, column));
        let mut members = vec![Vec::new(); groups.0.len()];
        (0..groups.0.len()).for_each(|member| members[groups.representative(member)].push(member));
        let with_coordinates = members[..count].iter().filter(|members| !members.is_empty());
        with_coordinates.map(|members| self.part(members)).collect()
    }

    /// `members` are indices of coordinates, and then of links counted on from the last coordinate.
    fn part(&self, members: &[usize]) -> Self {
        let count = self.coordinates.len();
        let (coordinates, links) = members.split_at(members.partition_point(|&member| member < count));
        let index = |members: &[usize], member| members.partition_point(|&other| other < member);
        let mut extra_mass = SymmetricMatrix::zero(coordinates.len());
        for (row, &old) in coordinates.iter().enumerate() {
            for (column, entry) in self.extra_mass.neighbours(old).chain([(old, self.extra_mass.get(old, old))]) {
                extra_mass.set(row, index(coordinates, column), entry);
            }
        }
        let link = |old: &Link| Link { parent: old.parent.map(|parent| index(links, count + parent)), ..old.clone() };
        let joint = |old: &Joint| Joint {
            row: old.row.iter().map(|&(coordinate, gear)| (index(coordinates, coordinate), gear)).collect(),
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

/// Disjoint sets, each represented by its least member.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn representative(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.representative(a), self.representative(b));
        self.0[a.max(b)] = a.min(b);
    }
}

fn indices_of(symbols: &[Symbol]) -> FxHashMap<Symbol, usize> {
    symbols.iter().enumerate().map(|(index, &symbol)| (symbol, index)).collect()
}

/// The derivatives of `expr` by those symbols of `indices` on which it depends, each with its index.
fn sparse_gradient(graph: &Graph, expr: Expr, indices: &FxHashMap<Symbol, usize>) -> Vec<(usize, Expr)> {
    let symbols: Vec<_> = graph.symbols_in(&[expr]).into_iter().filter(|symbol| indices.contains_key(symbol)).collect();
    let entries = symbols.iter().map(|symbol| indices[symbol]).zip(graph.gradient(expr, &symbols));
    entries.filter(|entry| entry.1 != Expr::ZERO).collect()
}

/// ∂momenta/∂rates, without the entries that vanish.
fn symmetric_jacobian(graph: &Graph, momenta: &[Expr], rates: &[Symbol]) -> SymmetricMatrix {
    let mut entries = Vec::new();
    for column in (0..rates.len()).filter(|&column| momenta[column] != Expr::ZERO) {
        let below = graph.derivatives(&momenta[column..], rates[column]).into_iter().zip(column..);
        entries.extend(below.filter(|entry| entry.0 != Expr::ZERO).map(|(entry, row)| (row, column, entry)));
    }
    let fingerprints = graph.fingerprints(&entries.iter().map(|entry| entry.2).collect::<Vec<_>>(), 0);
    let mut matrix = SymmetricMatrix::zero(rates.len());
    for (&(row, column, entry), _) in entries.iter().zip(fingerprints).filter(|pair| pair.1.value != 0) {
        matrix.set(row, column, entry);
    }
    matrix
}
