//! The forces of the contacts, given which of them hold and which slide.

use qddot_algebra::dot;

use super::linear::LinearSystem;
use super::reactions::{Element, ElementKind, Reactions};

const MOST_NEWTON_ROUNDS: usize = 60;

/// After so many rounds Newton's method may be going round in a circle, which half steps break.
const WHOLE_STEPS: usize = 12;

/// Where the laws leave the forces open, stops bear what they can and friction the rest.
const WEIGHT_OF_A_STOP: f64 = 1e-10;

/// A unit vector in the components of a slip, followed by zeros.
pub type Direction = [f64; 3];

/// What a stop, a friction or a strike is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It exerts no force.
    Open,
    /// It exerts whatever keeps its velocity zero: a stop is closed, or a friction sticks.
    Held,
    /// A friction exerts its sliding force against this direction.
    Sliding(Direction),
    /// A friction exerts its breakaway force against this direction, and others keep it from slipping.
    Poised(Direction),
}

/// The contacts at one instant, in forces and accelerations or in impulses and velocities.
pub struct Problem<'a> {
    /// The *motion* is the acceleration along each row, and then each load. This is the motion without any force,
    /// followed by what a unit force along each row adds to it. It may be empty if nothing is held and there are no loads.
    pub response: &'a [f64],
    /// From the loads to the values of [`Reactions::limits`].
    pub limits: &'a mut dyn FnMut(&[f64], &mut [f64]),
}

/// Solves [`Problem`]s, and holds the last solution.
#[derive(Clone, Debug)]
pub struct ContactSolver<'r> {
    pub(super) elements: &'r [Element],
    /// For each element.
    pub statuses: Vec<Status>,
    /// For each row.
    pub forces: Vec<f64>,
    /// For each row, what is added to its acceleration.
    pub leads: Vec<f64>,
    /// The acceleration along each row, and then each load.
    pub motion: Vec<f64>,
    /// For each row, 1/√(its response to its own force). Forces over it and accelerations times it share one unit.
    pub units: Vec<f64>,
    /// The largest force in play, in that unit.
    pub size: f64,
    limits: Vec<f64>,
    /// The rows whose forces Newton's method finds, each with its element.
    unknowns: Vec<(usize, usize)>,
    system: LinearSystem,
}

/// `vector` as a length and a direction. Without a length, the direction is the first axis.
pub fn polar(vector: impl Iterator<Item = f64>) -> (f64, Direction) {
    let mut direction = [0.0; 3];
    direction.iter_mut().zip(vector).for_each(|(entry, value)| *entry = value);
    let length = direction[0].hypot(direction[1]).hypot(direction[2]);
    (length, if length > 0.0 { direction.map(|entry| entry / length) } else { [1.0, 0.0, 0.0] })
}

impl<'r> ContactSolver<'r> {
    /// With every element open.
    pub fn new(reactions: &'r Reactions) -> Self {
        let Reactions { elements, rows, loads, limits, .. } = reactions;
        Self {
            elements,
            statuses: vec![Status::Open; elements.len()],
            forces: vec![0.0; rows.len()],
            leads: vec![0.0; rows.len()],
            motion: vec![0.0; rows.len() + loads.len()],
            units: vec![1.0; rows.len()],
            size: 0.0,
            limits: vec![0.0; limits.len()],
            unknowns: Vec::new(),
            system: LinearSystem::default(),
        }
    }

    /// The most that the friction with this index holds.
    pub fn breakaway(&self, element: usize) -> f64 {
        self.limits[2 * element + 1].max(0.0)
    }

    /// Whether more rows were held than are independent.
    pub fn is_redundant(&self) -> bool {
        !self.unknowns.is_empty() && self.system.is_singular
    }

    /// How far the last solution was from unbounded forces, from 0 to 1.
    pub fn regularity(&self) -> f64 {
        if self.unknowns.is_empty() { 1.0 } else { self.system.weakest }
    }

    /// Finds the forces that go with the statuses, whether or not the laws of contact allow them. Says if there are any.
    pub fn balance(&mut self, problem: &mut Problem) -> bool {
        self.forces.fill(0.0);
        self.resist(problem, &|_| false);
        self.converge(problem, &|_| false)
    }

    /// The same from the forces `anchor`: if there are many solutions, it finds one near those. Each friction that `turns`
    /// resists its motion, whichever way that is, and holds if it can.
    pub fn balance_near(&mut self, problem: &mut Problem, anchor: &[f64], turns: &dyn Fn(usize) -> bool) -> bool {
        self.forces.copy_from_slice(anchor);
        self.resist(problem, turns);
        if !self.converge(problem, turns) {
            return self.balance(problem);
        }
        for (index, element) in self.elements.iter().enumerate().filter(|pair| turns(pair.0)) {
            let urge = self.urge(element).1;
            if let Status::Sliding(direction) | Status::Poised(direction) = &mut self.statuses[index] {
                *direction = urge;
            }
        }
        true
    }

    /// Gives each friction that is not held, but those that it `spares`, the force that the present loads make.
    fn resist(&mut self, problem: &mut Problem, spares: &dyn Fn(usize) -> bool) {
        self.measure(problem.response);
        self.respond(problem);
        for (index, element) in self.elements.iter().enumerate().filter(|pair| !spares(pair.0)) {
            if let Some((limit, direction)) = self.resistance(index) {
                let limit = self.limits[limit];
                element.rows.clone().zip(direction).for_each(|(row, along)| self.forces[row] = -limit * along);
            }
        }
    }

    /// By how much the force that would hold a friction passes its sliding force.
    pub fn excess(&self, element: usize) -> f64 {
        self.urge(&self.elements[element]).0 - self.limits[2 * element]
    }

    /// Where `limits` has the force of a friction that is not held, and the direction that it resists.
    pub(super) fn resistance(&self, element: usize) -> Option<(usize, Direction)> {
        match self.statuses[element] {
            Status::Sliding(direction) => Some((2 * element, direction)),
            Status::Poised(direction) => Some((2 * element + 1, direction)),
            Status::Open | Status::Held => None,
        }
    }

    pub(super) fn limit(&self, index: usize) -> f64 {
        self.limits[index]
    }

    fn measure(&mut self, response: &[f64]) {
        let height = self.motion.len();
        for element in self.elements.iter().filter(|_| !response.is_empty()) {
            let own = element.rows.clone().map(|row| response[(1 + row) * height + row]).fold(0.0, f64::max);
            self.units[element.rows.clone()].fill(if own > 0.0 { own.sqrt().recip() } else { 1.0 });
        }
    }

    /// Works out the motion and the limits that the forces give.
    pub(super) fn respond(&mut self, Problem { response, limits }: &mut Problem) {
        let mut columns = response.chunks_exact(self.motion.len().max(1));
        if let Some(free) = columns.next() {
            self.motion.copy_from_slice(free);
            self.motion.iter_mut().zip(&self.leads).for_each(|(motion, lead)| *motion += lead);
        }
        for (column, &force) in columns.zip(&self.forces).filter(|pair| *pair.1 != 0.0) {
            self.motion.iter_mut().zip(column).for_each(|(motion, slope)| *motion += slope * force);
        }
        limits(&self.motion[self.forces.len()..], &mut self.limits);

        let live = self.elements.iter().zip(&self.statuses).filter(|pair| *pair.1 != Status::Open);
        let size = |row: usize| {
            let free = response.get(row).map_or(0.0, |free| free.abs() * self.units[row]);
            free.max(self.forces[row].abs() / self.units[row])
        };
        self.size = live.flat_map(|pair| pair.0.rows.clone()).map(size).fold(0.0, f64::max);
    }

    /// The force that would hold a friction if all others stayed as they are, reversed. Its slip sets out that way.
    pub(super) fn urge(&self, element: &Element) -> (f64, Direction) {
        polar(element.rows.clone().map(|row| self.motion[row] * self.units[row].powi(2) - self.forces[row]))
    }

    /// Newton's method, from the present forces. It also finds the direction of each slip that `turns`, or that it sticks.
    pub(super) fn converge(&mut self, problem: &mut Problem, turns: &dyn Fn(usize) -> bool) -> bool {
        let (elements, mut is_linear) = (self.elements, true);
        self.unknowns.clear();
        for (index, element) in elements.iter().enumerate() {
            let is_implicit = self.resistance(index).is_some() && (element.is_loaded || turns(index));
            if is_implicit || self.statuses[index] == Status::Held {
                self.unknowns.extend(element.rows.clone().map(|row| (row, index)));
            }
            is_linear &= !is_implicit;
        }
        let mut is_solved = self.unknowns.is_empty();
        for round in 0..MOST_NEWTON_ROUNDS {
            self.respond(problem);
            if is_solved || (self.linearize(problem.response, turns) <= 1e-14 * self.size && round > 0) {
                return self.size.is_finite() && self.forces.iter().all(|force| force.is_finite());
            }
            let is_stop = |k: usize| elements[self.unknowns[k].1].kind == ElementKind::Stop;
            self.system.solve(|k| if is_stop(k) { WEIGHT_OF_A_STOP } else { 1.0 });
            let share = if round < WHOLE_STEPS { 1.0 } else { 0.5 };
            for (&(row, _), change) in self.unknowns.iter().zip(&self.system.solution) {
                self.forces[row] += share * change * self.units[row];
            }
            is_solved = is_linear || self.system.solution.iter().all(|change| change.abs() <= 1e-12 * self.size);
        }
        false
    }

    /// Writes Newton's equations, and returns their largest residual.
    fn linearize(&mut self, response: &[f64], turns: &dyn Fn(usize) -> bool) -> f64 {
        let (rows, height, count, mut worst) = (self.forces.len(), self.motion.len(), self.unknowns.len(), 0.0_f64);
        let column = |row: usize| &response[(1 + row) * height..][..height];
        self.system.clear(count);
        for k in 0..count {
            let (row, index) = self.unknowns[k];
            let (element, unit) = (&self.elements[index], self.units[row]);
            // How readily the direction follows the urge. It is 0 for a direction that is given.
            let (mut resistance, mut give) = (self.resistance(index), 0.0);
            if let Some((limit, _)) = resistance.filter(|_| turns(index)) {
                let (urge, direction) = self.urge(element);
                resistance = (urge > self.limits[limit].max(0.0)).then_some((limit, direction));
                give = self.limits[limit] / urge;
            }
            let (equation, own) = (self.system.row(k), row - element.rows.start);
            for (entry, &(other, _)) in equation.iter_mut().zip(&self.unknowns) {
                let (column, is_own) = (column(other), |row: usize| f64::from(row == other));
                *entry = self.units[other]
                    * resistance.map_or(unit * column[row], |(limit, direction)| {
                        let slopes = &self.limits[2 * self.elements.len() + limit * (height - rows)..][..height - rows];
                        let urge = |row: usize| column[row] * unit * unit - is_own(row);
                        let along: f64 = element.rows.clone().zip(direction).map(|(row, u)| u * urge(row)).sum();
                        let turn = give * (urge(row) - direction[own] * along);
                        (is_own(row) + direction[own] * dot(slopes, &column[rows..]) + turn) / unit
                    });
            }
            equation[count] = -resistance.map_or(unit * self.motion[row], |(limit, direction)| {
                (self.forces[row] + self.limits[limit] * direction[own]) / unit
            });
            worst = worst.max(equation[count].abs());
        }
        worst
    }
}
