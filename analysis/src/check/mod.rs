//! What a model is: its freedoms, its constraints and what it conserves.

mod conserved;
mod frobenius;
mod samples;

use indexmap::IndexMap;
use qddot_algebra::Values;
use qddot_model::{Diagnostic, Equations, StateError};
use serde::Serialize;

pub use conserved::Conserved;
pub use frobenius::Obstruction;
use samples::Samples;

use crate::formulas::Formulas;
use crate::setting::Setting;

/// The findings of [`check`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The coordinates less the independent constraints.
    pub degrees_of_freedom: usize,
    /// Each constraint, by name. The unit norm of a joint's quaternion is none.
    pub constraints: IndexMap<String, ConstraintClass>,
    /// The names of the stops. They take no degree of freedom while they are open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<String>,
    /// The names of the dry frictions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frictions: Vec<String>,
    /// The names of the events.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// The rank of K at the state, if there was one.
    pub rank: Option<usize>,
    /// Frobenius's verdict on all the constraints together.
    pub integrable: bool,
    /// Why they are not integrable, if they are not.
    #[serde(skip)]
    pub obstruction: Option<Obstruction>,
    /// What is constant along every motion, with the inputs left free: any of `jacobi` and `momentum:NAME`.
    pub conserved: Vec<String>,
    /// What each of those is.
    #[serde(skip)]
    pub quantities: Vec<Conserved>,
    /// The formula of each.
    pub conserved_formulas: Formulas,
}

/// How a constraint is classified.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ConstraintClass {
    /// What it is written in.
    pub kind: ConstraintKind,
    /// Whether it changes with time or with an input.
    pub time_dependent: bool,
    /// Whether it follows from the others.
    pub redundant: bool,
}

/// What a constraint is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConstraintKind {
    /// Coordinates and time.
    Position,
    /// Rates as well.
    Velocity,
}

/// Classifies the constraints, applies Frobenius's criterion, and finds the conserved quantities.
///
/// The verdicts hold for the parameters as symbols; `state`, which is on the constraints, serves only for their rank.
/// It fails only if no state satisfies the constraints.
pub fn check(model: &Equations, state: Option<&Values>) -> Result<Check, Diagnostic> {
    let (graph, states) = (model.graph(), model.manifold().sample_nearby_states(4, 0));
    if states.is_empty() && !model.constraints.is_empty() {
        let cause = model.initial_values().ok().and_then(|mut values| model.manifold().assemble(&mut values).err());
        return Err(cause
            .unwrap_or_else(|| StateError::new("no state near the initial one satisfies the constraints"))
            .into());
    }
    let samples = Samples { model, states };
    let sides: Vec<_> = model.constraints.iter().map(|c| graph.expr(c.left - c.right)).collect();
    let are_fixed = graph.vanish(&samples.explicit_rates(&model.with_ties(&sides)));
    let classes =
        model.constraints.iter().zip(are_fixed).filter(|pair| !model.is_norm(pair.0)).map(|(constraint, is_fixed)| {
            let kind =
                if constraint.on_positions.is_some() { ConstraintKind::Position } else { ConstraintKind::Velocity };
            (
                constraint.name.clone(),
                ConstraintClass { kind, time_dependent: !is_fixed, redundant: constraint.redundant },
            )
        });
    let obstruction = frobenius::obstruction(&samples);
    let (quantities, values): (Vec<_>, Vec<_>) = conserved::find(&samples).into_iter().unzip();
    let values = model.velocities().written_in(&values);
    let name = |quantity: &Conserved| match *quantity {
        Conserved::Momentum(q) => format!("momentum:{}", graph.name(q)),
        Conserved::Energy | Conserved::Jacobi => "jacobi".into(),
    };
    let conserved: Vec<_> = quantities.iter().map(name).collect();
    let lawful = model.rewritten(|exprs| model.with_function_laws(exprs));
    let setting = state.map(|state| Setting::new(model, Some(state), &[])).transpose()?;
    let rank = setting.and_then(|setting| lawful.manifold().rank(&setting.values)?.checked_sub(model.joints.len()));
    Ok(Check {
        degrees_of_freedom: model.degrees_of_freedom(),
        constraints: classes.collect(),
        stops: model.stops.iter().map(|stop| stop.constraint.name.clone()).collect(),
        frictions: model.frictions.iter().map(|friction| friction.name.clone()).collect(),
        events: model.events.iter().map(|event| event.name.clone()).collect(),
        rank: if model.constraints.len() == model.joints.len() { Some(0) } else { rank },
        integrable: obstruction.is_none(),
        conserved_formulas: Formulas { exprs: conserved.iter().cloned().zip(values).collect(), model: model.clone() },
        obstruction,
        conserved,
        quantities,
    })
}
