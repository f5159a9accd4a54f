//! States on the constraints, in numbers: checking one, moving one there, and drawing random ones.

mod assemble;
mod project;
mod quaternions;
mod rank;
mod redundancy;
mod sample;
mod surface;

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Function, Graph, Node, Undefined, Values};

pub use assemble::Moved;
pub use project::Projector;
pub(crate) use rank::independent_rows;

use crate::Equations;

/// Why a sound model has no answer at some state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct StateError(String);

impl From<StateError> for crate::Diagnostic {
    fn from(error: StateError) -> Self {
        Self::new(error.0).with_kind(crate::ErrorKind::NoSolution)
    }
}

impl StateError {
    /// An error with this explanation.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl Equations {
    /// The coordinates less the constraints that are not redundant. Drives do not count.
    pub fn degrees_of_freedom(&self) -> usize {
        self.coordinates.len() - self.constraints.iter().filter(|constraint| !constraint.redundant).count()
    }

    /// The value of each of `exprs` at a state, or its limit if its formula fails there, or else the reason.
    pub fn evaluate(&self, exprs: &[Expr], values: &Values) -> Result<Vec<f64>, StateError> {
        self.graph().evaluate_with_limits(exprs, values).map_err(|cause| self.explain(cause, values))
    }

    /// Words for the divisor at fault, if one is. The user may have written no division: a slope can bring one.
    fn divisor_in(&self, cause: &Undefined) -> String {
        let graph = self.graph();
        let Undefined::Operation { expr, description } = cause else { return String::new() };
        let (Node::Div(_, divisor), true) = (graph.node(*expr), description.contains("zero")) else {
            return String::new();
        };
        if let Node::Call(Function::Sqrt, _) = graph.node(divisor) {
            return ", namely by sqrt(0), as in `unit` of a zero vector or in the slope of `sqrt`, `norm`, `asin` or `acos`".into();
        }
        let named = graph.symbols_in(&self.with_constants(&[divisor]));
        let names: Vec<_> = named.iter().take(8).map(|&symbol| format!("`{}`", graph.name(symbol))).collect();
        if names.is_empty() { String::new() } else { format!(", in a divisor that holds {}", names.join(", ")) }
    }

    fn explain(&self, cause: Undefined, values: &Values) -> StateError {
        let Undefined::Symbol(symbol) = cause else {
            return StateError(format!("the model is undefined at this state: {cause}{}", self.divisor_in(&cause)));
        };
        let name = self.graph().name(symbol);
        let law = self.inputs.iter().find(|input| input.symbol == symbol).map(|input| input.law);
        StateError(match law.map(|law| self.graph().evaluate(&[law], values)) {
            Some(Err(Undefined::Symbol(inner))) => return self.explain(Undefined::Symbol(inner), values),
            Some(Err(cause)) => format!("the law of the input `{name}` is undefined at this state: {cause}"),
            _ if !self.speeds.is_empty() && self.rates().contains(&symbol) => {
                format!("the speeds do not determine `{name}` at this state")
            }
            _ => format!("`{name}` has no finite value"),
        })
    }
}

/// The values of a matrix of expressions.
pub fn matrix(graph: &Graph, rows: &[Vec<Expr>], values: &Values) -> Result<DMatrix<f64>, Undefined> {
    let columns = rows.first().map_or(0, Vec::len);
    Ok(DMatrix::from_row_slice(rows.len(), columns, &graph.evaluate(&rows.concat(), values)?))
}
