//! What a mechanism calls its state, its inputs and its parameters.

use qddot_algebra::Symbol;
use qddot_model::Equations;

use crate::Mechanism;

/// A named constant of a mechanism.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its value, if it and all that it is tied to have one.
    pub value: Option<f64>,
    /// Whether it is computed from other parameters.
    pub tied: bool,
    /// The comment beside it in the file.
    pub comment: String,
}

impl Mechanism {
    /// The coordinates, in the file's order.
    pub fn coordinate_names(&self) -> Vec<String> {
        self.names(|equations| equations.positions())
    }

    /// The entries of a state vector: the coordinates, then their rates or the speeds, then the first-order states.
    pub fn state_names(&self) -> Vec<String> {
        self.names(|equations| equations.state_symbols())
    }

    /// The inputs, with any derivatives of them that the equations need.
    pub fn input_names(&self) -> Vec<String> {
        self.names(|equations| equations.input_symbols())
    }

    /// The parameters in the file's order, with the values that the file and the settings give them.
    pub fn parameters(&self) -> Vec<Parameter> {
        let equations = self.model().equations();
        let (graph, all) = (equations.graph(), equations.constant_values(|_, value| value.unwrap_or(f64::NAN)).ok());
        let value = |symbol: Symbol| match &all {
            Some(values) => Some(values[symbol]).filter(|value| value.is_finite()),
            None => {
                graph.evaluate(&equations.with_values(&[graph.expr(symbol)]).ok()?, &Default::default()).ok()?.pop()
            }
        };
        (equations.parameters.iter().filter(|parameter| !equations.is_function(parameter.symbol)))
            .map(|parameter| Parameter {
                name: graph.name(parameter.symbol),
                value: value(parameter.symbol),
                tied: parameter.tied,
                comment: parameter.comment.clone(),
            })
            .collect()
    }

    fn names(&self, symbols: fn(&Equations) -> Vec<Symbol>) -> Vec<String> {
        let equations = self.model().equations();
        symbols(&equations).into_iter().map(|symbol| equations.graph().name(symbol)).collect()
    }
}
