//! Equations with a change made throughout their formulas.

use qddot_algebra::Expr;

use crate::{Equations, Mechanics};

impl Equations {
    /// The same with `change` made to all that the motion and the outputs follow from. Bodies, loads, stops and events
    /// stay as they were. `change` works in the graph of `self`, and gives one expression for each that it is given.
    #[must_use]
    pub fn rewritten(&self, change: impl FnOnce(&[Expr]) -> Vec<Expr>) -> Self {
        let mut all = Mechanics::clone(self);
        let energies = [&mut all.kinetic, &mut all.potential, &mut all.lagrangian, &mut all.dissipation];
        let mut slots: Vec<_> = energies.into_iter().collect();
        slots.extend(all.coordinates.iter_mut().flat_map(|q| [&mut q.force, &mut q.direct_force]));
        slots.extend(all.inputs.iter_mut().flat_map(|input| [&mut input.law, &mut input.own_law]));
        slots.extend(all.speeds.iter_mut().map(|speed| &mut speed.definition));
        slots.extend(all.states.iter_mut().map(|state| &mut state.derivative));
        slots.extend(all.drives.iter_mut().map(|drive| &mut drive.acceleration));
        slots.extend(all.outputs.iter_mut().map(|output| &mut output.value));
        for constraint in &mut all.constraints {
            slots.extend([&mut constraint.left, &mut constraint.right, &mut constraint.on_rates]);
            slots.extend(constraint.row.iter_mut().chain(&mut constraint.on_positions));
        }
        let changed = change(&slots.iter().map(|slot| **slot).collect::<Vec<_>>());
        slots.into_iter().zip(changed).for_each(|(slot, new)| *slot = new);
        self.clone().amended(|old| *old = all)
    }
}
