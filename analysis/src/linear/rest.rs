//! Moving to the nearest equilibrium before linearizing.

use qddot_model::{Diagnostic, StateError};

use crate::equilibrium::{Rest, nearest, refusal};
use crate::rest::stop;
use crate::setting::Setting;
use crate::{EquilibriumOptions, equilibrium};

/// Past this many coordinates, the equilibrium that Newton's method leads to is taken as the nearest.
const MOST_TO_COMPARE: usize = 6;

/// Moves the state of `setting` to the nearest equilibrium, and describes that if it was found among all of them.
pub(crate) fn settle(setting: &mut Setting) -> Result<Option<Rest>, Diagnostic> {
    let model = &setting.model;
    let is_listed = refusal(model).is_none() && model.stops.is_empty() && model.coordinates.len() <= MOST_TO_COMPARE;
    let rest = is_listed.then(|| nearest(setting)).flatten();
    let mut values = match &rest {
        Some(rest) => rest.state.clone(),
        None if is_listed && setting.without_value.iter().any(|&symbol| model.law_of(symbol).is_none()) => {
            let advice = "give them values, or eliminate a cyclic coordinate for a steady motion";
            return Err(StateError::new(format!("no equilibrium was found for general parameters; {advice}")).into());
        }
        None => {
            let mut values = setting.values.clone();
            equilibrium(model, Some(&values), &EquilibriumOptions::default())?.assign(&mut values);
            values
        }
    };
    stop(model, &mut values);
    setting.values = values;
    Ok(rest)
}
