//! Moves a state that is beyond some stops onto them.

use qddot_algebra::{Expr, Tape, Values};

use crate::{Equations, StateError};

impl Equations {
    /// Moves `values`, which meet the constraints, the least distance onto each stop that they are beyond. Returns the
    /// indices of those stops. A rate into a stop is kept, since that is an impact.
    pub fn move_within_stops(&self, values: &mut Values) -> Result<Vec<usize>, StateError> {
        let gaps = Tape::new(self.graph(), &self.stops.iter().map(|stop| stop.gap).collect::<Vec<_>>());
        let mut met = Vec::new();
        // Meeting one may break another. A ratchet is left to the first impact.
        loop {
            let (gaps, count) = (gaps.values(values), met.len());
            let is_broken = |&index: &usize| gaps[index] < 0.0 && self.stops[index].constraint.on_positions.is_some();
            met.extend((0..gaps.len()).filter(is_broken).filter(|index| !met.contains(index)).collect::<Vec<_>>());
            if met.len() == count {
                return Ok(met);
            }
            let closed = self.clone().amended(|model| {
                for stop in met.iter().map(|&index| &self.stops[index]) {
                    model.constraints.push(stop.constraint.clone());
                    // A robot's joint is within its range, whatever is fixed.
                    let moving = model.coordinates.iter_mut().zip(&stop.constraint.row).filter(|_| stop.is_limit);
                    moving.for_each(|(coordinate, &slope)| coordinate.fixed_value &= slope == Expr::ZERO);
                }
                model.constraints.iter_mut().for_each(|constraint| constraint.on_rates = Expr::ZERO);
            });
            closed.in_rates().manifold().assemble(values)?;
            self.speeds_from_rates(values);
            self.manifold().assemble(values)?;
            self.follow_laws(values);
        }
    }
}
