//! Carries the motion across a switch at which a prescribed rate, an inertia or the potential jumps.
//!
//! The momenta are kept, but for the constraints' impulses. Where the switch is a *wall* g(q, t) = 0 in the coordinates,
//! there is also an impulse along ∂g/∂q, of the size that keeps the energy. These are Weierstrass and Erdmann's corner
//! conditions, and what a steep, smooth ramp does in the limit. If no impulse can pay for the step, the motion is reflected.

use qddot_algebra::dot;
use qddot_program::Evaluator;

use crate::control::Stall;
use crate::impulse::{Impulses, add_scaled};
use crate::system::System;

/// One round is exact where the kinetic energy is quadratic, and the second shows it.
const MOST_ROUNDS: usize = 30;

/// What [`System::invariants`] gives.
struct Invariants {
    momenta: Vec<f64>,
    velocities: Vec<f64>,
    energy: f64,
    walls: Vec<f64>,
}

/// The surface of a step: the slopes of its guard by the coordinates, and by the time.
#[derive(Clone)]
pub(crate) struct Wall {
    normal: Vec<f64>,
    drift: f64,
}

pub(crate) struct Crossing<'s> {
    impulses: Impulses<'s>,
    invariants: Evaluator<'s>,
    /// The rates before the switch, and what is kept across it.
    rates: Vec<f64>,
    old: Invariants,
}

fn measure(invariants: &mut Evaluator, rows: usize, point: &[f64], rates: &[f64]) -> Invariants {
    let (momenta, rest) = invariants.call(&[point, rates].concat()).split_at(rates.len());
    let (velocities, rest) = rest.split_at(rows);
    Invariants { momenta: momenta.into(), velocities: velocities.into(), energy: rest[0], walls: rest[1..].into() }
}

impl<'s> Crossing<'s> {
    pub fn new(system: &'s System, before: &[f64]) -> Self {
        let (mut impulses, mut invariants) = (Impulses::new(system), system.invariants().evaluator());
        let rates = impulses.rates(before);
        let old = measure(&mut invariants, impulses.row_count(), before, &rates);
        Self { impulses, invariants, rates, old }
    }

    /// The first of these of [`System::walls`] that the motion passes through on its way to `after`.
    pub fn wall(&mut self, indices: impl Iterator<Item = usize>, after: &[f64]) -> Option<Wall> {
        let (n, new) = (self.rates.len(), measure(&mut self.invariants, self.impulses.row_count(), after, &self.rates));
        let slopes = indices.flat_map(|index| [&self.old.walls, &new.walls].map(|all| &all[index * (n + 1)..][..=n]));
        let mut walls = slopes.map(|slopes| Wall { normal: slopes[..n].into(), drift: slopes[n] });
        walls.find(|wall| wall.normal.iter().any(|&slope| slope != 0.0))
    }

    /// Gives `point` the rates that keep the momenta.
    pub fn keep_momenta(&mut self, point: &mut [f64]) -> Result<(), Stall> {
        self.carry(point, None, &[]).map(drop)
    }

    /// Gives `point` the rates that also keep the energy, and that go on through `wall` or, if `reflected`, back. The
    /// contacts' rows that are `closed` take part as long as they push. Says whether there are such rates.
    pub fn keep_energy(
        &mut self,
        point: &mut [f64],
        wall: &Wall,
        reflected: bool,
        closed: &[usize],
    ) -> Result<bool, Stall> {
        let onward = (dot(&wall.normal, &self.rates) + wall.drift).signum();
        let (way, mut closed) = (if reflected { -onward } else { onward }, closed.to_vec());
        loop {
            let Some(reactions) = self.carry(point, Some((wall, way)), &closed)? else { return Ok(false) };
            let (first, count) = (self.impulses.first_contact(), closed.len());
            closed.retain(|row| reactions[first + row] >= 0.0);
            if closed.len() == count {
                return Ok(true);
            }
        }
    }

    /// Newton's method on the rates. Returns the impulse along each row, or none if the wall is too high.
    fn carry(
        &mut self,
        point: &mut [f64],
        wall: Option<(&Wall, f64)>,
        closed: &[usize],
    ) -> Result<Option<Vec<f64>>, Stall> {
        let Self { impulses, invariants, old, .. } = self;
        let (mut rates, mut push, rows) = (self.rates.clone(), 0.0, impulses.row_count());
        let largest = |values: &[f64]| values.iter().fold(0.0, |most: f64, value| value.abs().max(most));
        let differences =
            |old: &[f64], new: &[f64]| old.iter().zip(new).map(|(old, new)| old - new).collect::<Vec<_>>();
        for _ in 0..MOST_ROUNDS {
            impulses.set_rates(point, &rates);
            impulses.load(point, &[], closed);
            let new = measure(invariants, rows, point, &rates);
            let mut missing = differences(&old.momenta, &new.momenta);
            wall.inspect(|(wall, _)| add_scaled(&mut missing, push, &wall.normal));
            let wanted = differences(&old.velocities, &new.velocities);
            let (changes, reactions) = impulses.solve(&missing, &wanted).ok_or(Stall::Impulse)?;
            add_scaled(&mut rates, 1.0, &changes);
            let mut moved = largest(&changes);
            if let Some((wall, way)) = wall {
                let (changes, _) = impulses.respond(&wall.normal).ok_or(Stall::Impulse)?;
                let (give, speed) = (dot(&wall.normal, &changes), dot(&wall.normal, &rates) + wall.drift);
                let work: f64 = (0..rows).map(|row| reactions[row] * dot(impulses.row(row), &rates)).sum();
                let excess = measure(invariants, rows, point, &rates).energy - old.energy + push * wall.drift - work;
                // The excess is a parabola in the push, whose slope is the speed across the wall.
                let square = speed * speed - 2.0 * give * excess;
                if square < 0.0 {
                    return Ok(None);
                }
                // A drive that carries the motion across pays for the step itself.
                let more = if give == 0.0 { 0.0 } else { (way * square.sqrt() - speed) / give };
                push += more;
                add_scaled(&mut rates, more, &changes);
                moved += more.abs() * largest(&changes);
            }
            if moved <= 1e-11 * (largest(&rates) + largest(&self.rates)) {
                impulses.set_rates(point, &rates);
                return Ok(Some(reactions));
            }
        }
        Err(Stall::Impulse)
    }
}
