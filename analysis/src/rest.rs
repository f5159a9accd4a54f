//! What holds a mechanism at rest.

use qddot_algebra::{Symbol, Values};
use qddot_model::Equations;

/// Brings `values` to rest.
pub(crate) fn stop(model: &Equations, values: &mut Values) {
    let speeds = model.speeds.iter().map(|speed| speed.symbol);
    model.rates().into_iter().chain(speeds).for_each(|rate| values[rate] = 0.0);
    model.follow_laws(values);
}

/// The names of the stops that are closed in `model`, and of the frictions that stick.
pub(crate) fn holding(model: &Equations) -> Vec<String> {
    let is_held = |multiplier: Symbol| model.constraints.iter().any(|held| held.multiplier == multiplier);
    let stops = model.stops.iter().map(|stop| &stop.constraint).filter(|stop| is_held(stop.multiplier));
    let frictions = model.frictions.iter().filter(|friction| friction.slips.iter().any(|s| is_held(s.multiplier)));
    stops.map(|stop| stop.name.clone()).chain(frictions.map(|friction| friction.name.clone())).collect()
}
