//! Why a model has no value at some state.

use qddot_algebra::{Function, Node, Undefined, Values};

use crate::{Diagnostic, Equations, ErrorKind};

/// Why a sound model has no answer at some state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct StateError(String);

impl From<StateError> for Diagnostic {
    fn from(error: StateError) -> Self {
        Self::new(error.0).with_kind(ErrorKind::NoSolution)
    }
}

impl StateError {
    /// An error with this explanation.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// Words for the divisor at fault, if one is. The user may have written no division: a derivative can bring one.
fn divisor_in(model: &Equations, cause: &Undefined) -> String {
    let graph = model.graph();
    let Undefined::Operation { expr, description } = cause else { return String::new() };
    let (Node::Div(_, divisor), true) = (graph.node(*expr), description.contains("zero")) else {
        return String::new();
    };
    if let Node::Call(Function::Sqrt, _) = graph.node(divisor) {
        return ", namely by sqrt(0), as in `unit` of a zero vector or in the slope of `sqrt`, `norm`, `asin` or `acos`".into();
    }
    let named = graph.symbols_in(&model.with_constants(&[divisor]));
    let names: Vec<_> = named.iter().take(8).map(|&symbol| format!("`{}`", graph.name(symbol))).collect();
    if names.is_empty() { String::new() } else { format!(", in a divisor that holds {}", names.join(", ")) }
}

/// `cause` in the terms of the model.
pub(crate) fn explain(model: &Equations, cause: Undefined, values: &Values) -> StateError {
    let Undefined::Symbol(symbol) = cause else {
        return StateError(format!("the model is undefined at this state: {cause}{}", divisor_in(model, &cause)));
    };
    let name = model.graph().name(symbol);
    let law = model.inputs.iter().find(|input| input.symbol == symbol).map(|input| input.law);
    StateError(match law.map(|law| model.graph().evaluate(&[law], values)) {
        Some(Err(Undefined::Symbol(inner))) => return explain(model, Undefined::Symbol(inner), values),
        Some(Err(cause)) => format!("the law of the input `{name}` is undefined at this state: {cause}"),
        _ if !model.speeds.is_empty() && model.rates().contains(&symbol) => {
            format!("the speeds do not determine `{name}` at this state")
        }
        _ => format!("`{name}` has no finite value"),
    })
}
