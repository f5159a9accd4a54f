//! What happens at the instant that ends a step: a jump at a switch, the model's events, impacts and changes of contact.

use super::{Stepper, energies};
use crate::control::Stall;
use crate::event::{Event, EventKind};
use crate::formulas::Jump;
use crate::jump::Crossing;

/// Events may set one another off at one instant this many times.
const MOST_ROUNDS: usize = 100;

/// So many changes on end with next to no time between them are getting nowhere.
const MOST_IDLE_CHANGES: u32 = 2000;

impl Stepper<'_> {
    /// Takes `step.from` over the switch that it has reached.
    pub(super) fn cross(&mut self) -> Result<(), Stall> {
        let (system, step, scale) = (self.system, &mut self.step, &self.scale);
        let (before, start, point) = (step.from.clone(), step.to[0], &mut step.from);
        let revisited = self.monitor.flip(point, start, &self.dense, scale);
        self.ledger.credit(&energies(&mut self.energies, &before), &energies(&mut self.energies, point));
        let mut radii: Vec<_> =
            (0..before.len()).map(scale.allowed_error(&before, system.settings.tolerance.min(1e-9))).collect();
        radii[0] = 1e-13 * system.duration();
        let radius = |index: usize| radii[index];
        if let Some(switch) = revisited {
            let has_jump = !system.derivative.jumps([&before, point], radius).is_empty();
            // On a mere kink the motion may come to rest, as under sign(v) √|v|. Side 0 lets it, within the hysteresis.
            point[system.watched.sides.start + switch] = 0.0;
            self.ode.derivative(point, &mut step.derivative_from);
            if has_jump || !step.derivative_from.iter().all(|value| value.is_finite()) {
                return Err(Stall::Sticking(switch));
            }
        }
        let (tests, meanings) = system.jump_tests();
        let jumped = tests.jumps([&before, point], radius);
        let first = jumped.first().map(|&test| &meanings[test]);
        if first == Some(&Jump::NegativeMass) {
            return Err(Stall::NegativeMass);
        }
        // A run that starts on a switch has only now found out which side it starts on.
        if point[0] - system.start_time <= 1e-9 * system.duration() {
            return Ok(());
        }
        if let Some(&test) = jumped.iter().find(|&&test| matches!(meanings[test], Jump::Position(_))) {
            return Err(Stall::Leap(test));
        }
        let walls: Vec<_> =
            (0..system.walls.len()).filter(|&i| before[system.walls[i]] != point[system.walls[i]]).collect();
        let is_step = !walls.is_empty() && system.energies.jumps([&before, point], radius).contains(&0);
        let sheds_mass = jumped.iter().any(|&test| meanings[test] == Jump::MassLeaves);
        let name = match first {
            _ if sheds_mass && is_step => return Err(Stall::Wall),
            Some(Jump::Rate(_)) if sheds_mass => return Err(Stall::Impulse),
            Some(Jump::Rate(name)) => name,
            Some(Jump::Momentum) => "inertia",
            None if is_step => "potential",
            _ => return Ok(()),
        };
        self.jump(before, name, &walls)
    }

    /// Gives `step.from` the rates that it has after a jump from `before`, perhaps at one of these `walls`.
    fn jump(&mut self, before: Vec<f64>, name: &str, walls: &[usize]) -> Result<(), Stall> {
        let (mut crossing, mut point) = (Crossing::new(self.system, &before), self.step.from.clone());
        let closed = self.ode.contacts.as_ref().map_or(Vec::new(), |contacts| contacts.closed_rows());
        let kind = match crossing.wall(walls.iter().copied(), &point) {
            None if walls.is_empty() => crossing.keep_momenta(&mut point).map(|()| EventKind::Jumps)?,
            None => return Err(Stall::Wall),
            Some(wall) if crossing.keep_energy(&mut point, &wall, false, &closed)? => EventKind::Crosses,
            Some(wall) => {
                point = self.just_before(&before);
                let is_found = Crossing::new(self.system, &point).keep_energy(&mut point, &wall, true, &closed)?;
                is_found.then_some(EventKind::Reflects).ok_or(Stall::Wall)?
            }
        };
        self.ledger.credit(&energies(&mut self.energies, &self.step.from), &energies(&mut self.energies, &point));
        self.step.from = point;
        self.record(before, [(name, kind)]);
        Ok(())
    }

    /// The last point of the step that ends at `end` whose guards are all on their sides.
    fn just_before(&mut self, end: &[f64]) -> Vec<f64> {
        let (start, sides) = (self.step.to[0], self.system.watched.sides.clone());
        let (mut point, mut back) = (end.to_vec(), 4.0 * f64::EPSILON * end[0].abs().max(end[0] - start));
        loop {
            self.dense.at((end[0] - back).max(start), &mut point);
            self.monitor.choose_sides(&mut point);
            if point[sides.clone()] == end[sides.clone()] || point[0] == start {
                point[sides.clone()].copy_from_slice(&end[sides]);
                return point;
            }
            back *= 2.0;
        }
    }

    /// Measures the noise of the gaps and slips at `step.from`.
    pub(super) fn measure_contacts(&mut self) {
        if let Some(contacts) = &mut self.ode.contacts {
            let point = &self.step.from;
            contacts.measure(point, self.scale.sizes(point), self.monitor.finest_step(point[0]));
        }
    }

    /// Fires the events that are due at `step.from`, resolves its impacts, and chooses what is closed and what sticks.
    /// The state may have `jumped`, and then the old statuses say nothing of it.
    pub(super) fn settle(&mut self, mut jumped: bool) -> Result<(), Stall> {
        let time = self.step.from[0];
        let is_idle = time - self.last_change.0 <= 1e3 * self.monitor.finest_step(time);
        self.last_change = (time, if is_idle { self.last_change.1 + 1 } else { 0 });
        if self.last_change.1 > MOST_IDLE_CHANGES {
            return Err(Stall::Restless);
        }
        let is_start = self.control.steps == 0;
        let mut due = if is_start { Vec::new() } else { self.due_events()? };
        for _ in 0..MOST_ROUNDS {
            jumped |= !due.is_empty();
            due.iter().try_for_each(|&event| self.fire(event))?;
            if !jumped {
                self.ode.project(&mut self.step.from)?;
            }
            self.measure_contacts();
            let before = self.step.from.clone();
            let Some(contacts) = &mut self.ode.contacts else { return Ok(()) };
            let mut outcome = contacts.settle(&mut self.step.from)?;
            self.book_impact(&before, outcome.loss);
            outcome.changes.retain(|change| !is_start || change.1 == EventKind::Impact);
            self.record(before, outcome.changes);
            // An impact may have carried a rate across a switch, and that changes the forces.
            let has_flipped = outcome.loss.is_some() && self.monitor.choose_sides(&mut self.step.from);
            due = self.due_events()?;
            if due.is_empty() && !has_flipped {
                return Ok(());
            }
        }
        Err(due.first().map_or(Stall::Restless, |&event| Stall::Endless(event)))
    }

    fn due_events(&mut self) -> Result<Vec<usize>, Stall> {
        let (point, contacts) = (&self.step.from, self.ode.contacts.as_mut());
        contacts.map_or(Ok(Vec::new()), |contacts| contacts.due_events(point, self.scale.sizes(point)))
    }

    /// Strikes, and then assigns.
    fn fire(&mut self, event: usize) -> Result<(), Stall> {
        let (system, before) = (self.system, self.step.from.clone());
        let (Some(contacts), Some(functions)) = (&mut self.ode.contacts, &system.contacts) else { return Ok(()) };
        let loss = contacts.strike(&mut self.step.from, event)?;
        self.book_impact(&before, loss);
        let (struck, point) = (self.step.from.clone(), &mut self.step.from);
        system.assignments()[event].evaluator().call_into(&struck, &mut point[1..=system.state_count]);
        if !point.iter().all(|value| value.is_finite()) {
            point.copy_from_slice(&struck);
            return Err(Stall::Unassignable(event));
        }
        self.monitor.choose_sides(point);
        self.ode.project_constraints(point)?;
        let [old, new] = [&struck, &*point].map(|point| energies(&mut self.energies, point));
        self.ledger.credit(&old, &new);
        self.tally.assigned += new[4] - old[4];
        self.record(before, [(&*functions.triggers[event].name, EventKind::Fires)]);
        Ok(())
    }

    /// Enters in the ledger an impact since `before`, which took `loss`. Whatever else it changed is a moving stop's work.
    fn book_impact(&mut self, before: &[f64], loss: Option<f64>) {
        let Some(loss) = loss else { return };
        let [old, mut new] = [before, &self.step.from].map(|point| energies(&mut self.energies, point));
        if !self.system.takes_work {
            new[0] = old[0] - loss;
        }
        self.ledger.credit(&old, &new);
        self.tally.impacts += loss;
    }

    /// Notes `changes` that led from `before` to `step.from`.
    fn record<'a>(&mut self, before: Vec<f64>, changes: impl IntoIterator<Item = (&'a str, EventKind)>) {
        let mut rows = None;
        for (name, kind) in changes {
            let both = || [&before, &self.step.from].map(|point| self.ode.row(point).to_vec());
            let [before, after] = rows.get_or_insert_with(both).clone();
            self.events.push(Event { time: self.step.from[0], name: name.into(), kind, before, after });
            self.tally.events += 1;
        }
    }
}
