//! Checking a state against the constraints, and mending it.

use qddot_algebra::{Symbol, Values};

use super::Manifold;
use super::surface::Surface;
use crate::StateError;
use crate::undefined::explain;

/// A state may miss a constraint by this much of the size of the constraint's terms.
const TOLERANCE: f64 = 1e-8;

/// A coordinate or a rate that assembling changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moved {
    /// Which one.
    pub symbol: Symbol,
    /// Its value before.
    pub from: f64,
    /// Its value after.
    pub to: f64,
}

impl Manifold<'_> {
    /// Refuses a state that breaks a constraint, in position or in velocity.
    pub fn check_state(&self, values: &Values) -> Result<(), StateError> {
        for (surface, level) in [(Surface::positions(self.model), "coordinates"), (Surface::rates(self.model), "rates")]
        {
            if let Some((constraint, error)) =
                surface.worst(values, TOLERANCE).map_err(|cause| explain(self.model, cause, values))?
            {
                let name = &constraint.name;
                return Err(StateError::new(format!(
                    "the {level} break the constraint `{name}` by {error:.3e}; the option `assemble` moves the state onto it"
                )));
            }
        }
        Ok(())
    }

    /// Moves the coordinates, and then the rates, the least distance onto the constraints, keeping those that are
    /// fixed.
    ///
    /// If any speed was given a value, the speeds are kept and the rates follow. Returns what moved by more than
    /// rounding.
    pub fn assemble(&self, values: &mut Values) -> Result<Vec<Moved>, StateError> {
        if self.model.constraints.is_empty() {
            return Ok(Vec::new());
        }
        let (before, mut positions, mut rates) =
            (values.clone(), Surface::positions(self.model), Surface::rates(self.model));
        (positions.projector.free, rates.projector.free) =
            self.model.coordinates.iter().map(|q| (!q.fixed_value, !q.fixed_rate)).unzip();
        self.mend(&positions, values, "coordinates")?;
        let of_joints = !self.model.joints.is_empty() && !self.model.speeds.is_empty();
        let is_replaced =
            |&i: &usize| !of_joints || self.model.joints.iter().any(|joint| joint.replaced().contains(&i));
        let has_speeds = self.model.speeds.iter().any(|speed| speed.initial.is_some());
        if has_speeds && !self.model.set_rates.iter().any(is_replaced) {
            self.model.rates_from_speeds(values);
        }
        self.mend(&rates, values, "rates")?;
        self.model.speeds_from_rates(values);
        self.model.follow_laws(values);

        let moved = |symbols: Vec<Symbol>| {
            let size =
                before.of(&symbols).iter().chain(&values.of(&symbols)).fold(0.0, |size, value| value.abs().max(size));
            let changes = symbols.into_iter().map(|symbol| Moved { symbol, from: before[symbol], to: values[symbol] });
            changes.filter(|change| (change.to - change.from).abs() > 1e-11 * size).collect::<Vec<_>>()
        };
        Ok([moved(self.model.positions()), moved(self.model.rates())].concat())
    }

    fn mend(&self, surface: &Surface, values: &mut Values, level: &str) -> Result<(), StateError> {
        let mut mended = values.clone();
        if matches!(surface.worst(values, 4.0 * f64::EPSILON), Ok(None))
            || surface.projector.project_nearest(&mut mended)
        {
            *values = mended;
            return Ok(());
        }
        // Fixed values that were typed to ten digits can be met no better than that.
        let Some((constraint, _)) =
            surface.worst(values, TOLERANCE).map_err(|cause| explain(self.model, cause, values))?
        else {
            return Ok(());
        };
        let culprit = surface.worst(&mended, TOLERANCE).ok().flatten().map_or(constraint, |worst| worst.0);
        let fixed = surface.projector.unknowns.iter().zip(&surface.projector.free).filter(|(_, free)| !**free);
        let fixed: Vec<_> = fixed.map(|(&symbol, _)| format!("`{}`", self.model.graph().name(symbol))).collect();
        let keeping = if fixed.is_empty() { String::new() } else { format!(" while {} stay fixed", fixed.join(", ")) };
        let keeping = if fixed.len() == 1 { keeping.replace("stay", "stays") } else { keeping };
        Err(StateError::new(format!(
            "the state cannot be assembled: no {level} nearby satisfy the constraint `{}`{keeping}",
            culprit.name
        )))
    }
}
