//! Solves the complementarity problem: finds statuses whose forces and motion obey the laws of contact.
//!
//! Pivoting changes the elements that break their law, and nearly always ends within a few trials. With friction or with
//! redundant contacts it can circle. Then relaxation gives a new start, and last the statuses around it are tried in turn.

use std::collections::VecDeque;

use qddot_algebra::dot;
use rustc_hash::FxHashSet;

use super::reactions::ElementKind;
use super::solver::{ContactSolver, Problem, Status, polar};

/// A law that is broken by this share of the largest force holds but for rounding.
const EXACT: f64 = 1e-12;

/// Rounding can do this much to contacts that are nearly redundant, so it serves if there is nothing better.
const NEAR_ENOUGH: f64 = 1e-7;

/// Enough for every mode of eight frictions.
const MOST_TRIALS: usize = 8000;
const MOST_SWEEPS: usize = 3000;

/// What the search may do with an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
    /// Its status is given: a stop is apart, or a friction is under way.
    Fixed,
    /// A stop touches, or a friction is at rest and holds up to its breakaway force.
    AtRest,
    /// A friction may end up at rest, but has only its sliding force to get there.
    Moving,
}

/// The least breach so far, and the statuses that have it.
type Best = (f64, Vec<Status>);

impl ContactSolver<'_> {
    /// Finds statuses and forces that obey the laws of contact, as near the present statuses as it can. Says whether
    /// there are any.
    pub fn solve(&mut self, problem: &mut Problem, freedoms: &[Freedom]) -> bool {
        let mut freedoms = freedoms.to_vec();
        loop {
            if !self.search(problem, &freedoms) {
                return false;
            }
            // What breaks away has only its sliding force from then on, and that may set others off.
            let mut is_final = true;
            for (index, freedom) in freedoms.iter_mut().enumerate() {
                if let Status::Poised(direction) = self.statuses[index]
                    && self.along(index, direction) > EXACT * self.size
                {
                    (self.statuses[index], *freedom) = (Status::Sliding(direction), Freedom::Moving);
                    is_final &= self.limit(2 * index) == self.limit(2 * index + 1);
                }
            }
            if is_final {
                return true;
            }
        }
    }

    fn search(&mut self, problem: &mut Problem, freedoms: &[Freedom]) -> bool {
        let (start, mut best) = (self.statuses.clone(), (f64::INFINITY, Vec::new()));
        if self.pivot(problem, freedoms, 20 + 4 * freedoms.len(), &mut best) {
            return true;
        }
        self.statuses = start;
        self.relax(problem, freedoms);
        // Where several slips set out together, Newton's method needs the relaxed forces as its start.
        if self.turn(problem, freedoms) && self.breaches(freedoms).0 <= EXACT {
            return true;
        }
        if best.0 > NEAR_ENOUGH && self.pivot(problem, freedoms, MOST_TRIALS, &mut best) {
            return true;
        }
        if best.0 <= NEAR_ENOUGH {
            self.statuses = best.1;
            return self.balance(problem) && self.turn(problem, freedoms);
        }
        false
    }

    /// Tries so many sets of statuses, first those that the breaches point to, and says whether one was exact.
    fn pivot(&mut self, problem: &mut Problem, freedoms: &[Freedom], trials: usize, best: &mut Best) -> bool {
        let (mut pending, mut seen) = (VecDeque::from([self.statuses.clone()]), FxHashSet::default());
        let kind = |status: &Status| match status {
            Status::Open => 0_u8,
            Status::Held => 1,
            Status::Sliding(direction) | Status::Poised(direction) => 2 + u8::from(direction.iter().sum::<f64>() < 0.0),
        };
        while let Some(trial) = pending.pop_front().filter(|_| seen.len() < trials) {
            if !seen.insert(trial.iter().map(kind).collect::<Vec<_>>()) {
                continue;
            }
            self.statuses.clone_from(&trial);
            let is_solved = self.balance(problem) && self.turn(problem, freedoms);
            let (breach, changes) = if is_solved { self.breaches(freedoms) } else { (f64::INFINITY, Vec::new()) };
            if breach <= EXACT {
                return true;
            } else if breach < best.0 {
                *best = (breach, self.statuses.clone());
            }
            let changed = |changes: &[(usize, Status)]| {
                let mut statuses = self.statuses.clone();
                changes.iter().for_each(|&(index, status)| statuses[index] = status);
                statuses
            };
            changes.iter().rev().for_each(|&change| pending.push_front(changed(&[change])));
            pending.push_front(changed(&changes));
            if pending.len() < 8 * trials {
                let free = (0..freedoms.len()).filter(|&index| freedoms[index] != Freedom::Fixed);
                let others = free.flat_map(|index| self.choices(index, freedoms[index]).map(move |new| (index, new)));
                pending.extend(others.filter(|(i, new)| kind(new) != kind(&trial[*i])).map(|other| changed(&[other])));
            }
        }
        false
    }

    fn choices(&self, index: usize, freedom: Freedom) -> impl Iterator<Item = Status> + use<> {
        let direction = self.urge(&self.elements[index]).1;
        let mut choices = vec![Status::Held];
        match self.elements[index].kind {
            ElementKind::Friction => choices.extend([direction, direction.map(|u| -u)].map(|u| slipping(freedom, u))),
            _ => choices.push(Status::Open),
        }
        choices.into_iter()
    }

    /// Lets each slip of several components that sets out from rest find its direction.
    fn turn(&mut self, problem: &mut Problem, freedoms: &[Freedom]) -> bool {
        let turns = |i: usize| freedoms[i] != Freedom::Fixed && self.elements[i].rows.len() > 1;
        let turning: Vec<_> = (0..freedoms.len()).filter(|&i| turns(i) && self.resistance(i).is_some()).collect();
        if !self.converge(problem, &|index| turning.contains(&index)) {
            return false;
        }
        turning.into_iter().for_each(|index| self.statuses[index] = self.by_urge(index, freedoms[index]));
        true
    }

    fn by_urge(&self, index: usize, freedom: Freedom) -> Status {
        let (urge, direction) = self.urge(&self.elements[index]);
        // A force that is right at its limit would pass it at once if it were held, and may still turn inward if not.
        let is_poised = freedom == Freedom::AtRest && self.elements[index].rows.len() > 1;
        if urge > self.most_held(index, freedom) * if is_poised { 1.0 - NEAR_ENOUGH } else { 1.0 } {
            slipping(freedom, direction)
        } else {
            Status::Held
        }
    }

    fn most_held(&self, index: usize, freedom: Freedom) -> f64 {
        self.limit(2 * index + usize::from(freedom == Freedom::AtRest)).max(0.0)
    }

    /// An element's motion along `direction`, in the common unit.
    fn along(&self, index: usize, direction: [f64; 3]) -> f64 {
        let rows = self.elements[index].rows.clone();
        self.units[rows.start] * dot(&self.motion[rows.clone()], &direction[..rows.len()])
    }

    /// The worst breach of a law beside the largest force, and a new status for each element that breaks its own.
    fn breaches(&self, freedoms: &[Freedom]) -> (f64, Vec<(usize, Status)>) {
        let (mut worst, mut changes) = (0.0_f64, Vec::new());
        for (index, element) in self.elements.iter().enumerate().filter(|pair| freedoms[pair.0] != Freedom::Fixed) {
            let (rows, freedom) = (element.rows.clone(), freedoms[index]);
            let (first, unit) = (rows.start, self.units[rows.start]);
            let (drift, way) = polar(rows.clone().map(|row| unit * self.motion[row]));
            let (breach, status) = match (element.kind, self.statuses[index]) {
                (_, Status::Sliding(direction) | Status::Poised(direction)) => {
                    (-self.along(index, direction), Status::Held)
                }
                (_, Status::Open) => (-unit * self.motion[first], Status::Held),
                // Only a row that depends on others can be held and yet move.
                (ElementKind::Friction, _) if drift > NEAR_ENOUGH * self.size => (drift, slipping(freedom, way)),
                (ElementKind::Friction, _) => {
                    let (force, against) = polar(rows.map(|row| -self.forces[row]));
                    ((force - self.most_held(index, freedom)) / unit, slipping(freedom, against))
                }
                _ if drift > NEAR_ENOUGH * self.size => (drift, Status::Open),
                _ => (-self.forces[first] / unit, Status::Open),
            };
            if breach > EXACT * self.size {
                worst = worst.max(breach / self.size);
                changes.push((index, status));
            }
        }
        (worst, changes)
    }

    /// Projected Gauss–Seidel: each element in turn obeys its own law. It leaves the statuses that this ends with.
    fn relax(&mut self, problem: &mut Problem, freedoms: &[Freedom]) {
        self.forces.fill(0.0);
        for _ in 0..MOST_SWEEPS {
            let mut moved = 0.0_f64;
            for (index, element) in self.elements.iter().enumerate() {
                if freedoms[index] == Freedom::Fixed && self.statuses[index] == Status::Open {
                    continue;
                }
                self.respond(problem);
                let (urge, way) = self.urge(element);
                self.statuses[index] = match element.kind {
                    _ if freedoms[index] == Freedom::Fixed => self.statuses[index],
                    ElementKind::Friction => self.by_urge(index, freedoms[index]),
                    _ if way[0] > 0.0 => Status::Open,
                    _ => Status::Held,
                };
                let unresisted = (if self.statuses[index] == Status::Held { urge } else { 0.0 }, way);
                let (size, way) = self.resistance(index).map_or(unresisted, |(limit, way)| (self.limit(limit), way));
                for (row, along) in element.rows.clone().zip(way) {
                    let change = 0.7 * (-size * along - self.forces[row]);
                    self.forces[row] += change;
                    moved = moved.max(change.abs() / self.units[row]);
                }
            }
            if moved <= EXACT * self.size {
                break;
            }
        }
    }
}

fn slipping(freedom: Freedom, direction: [f64; 3]) -> Status {
    if freedom == Freedom::AtRest { Status::Poised(direction) } else { Status::Sliding(direction) }
}
