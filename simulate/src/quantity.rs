//! The value of an option: a number, or a formula in the parameters.

use qddot_algebra::Symbol;
use qddot_model::{Diagnostic, Equations};

/// A number, or a formula in the parameters such as `2*pi*sqrt(l/g)`.
#[derive(Clone, Debug, PartialEq)]
pub enum Quantity {
    /// The value itself.
    Number(f64),
    /// Text in the grammar of a model file.
    Formula(String),
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for Quantity {
    fn from(text: &str) -> Self {
        Self::Formula(text.into())
    }
}

impl Quantity {
    /// Its value at the parameters of `model`. Messages call it the `option`.
    pub fn in_model(&self, model: &Equations, option: &str) -> Result<f64, Diagnostic> {
        self.value(model, option, &[])
    }

    /// Its value as that of `option`, which all runs share however the `swept` symbols vary.
    pub(crate) fn value(&self, model: &Equations, option: &str, swept: &[Symbol]) -> Result<f64, Diagnostic> {
        let text = match self {
            Self::Number(value) => return Ok(*value),
            Self::Formula(text) => text,
        };
        let (graph, named) = (model.graph(), format!("the option `{option}`"));
        let expr = model.parse_scalar(&named, text)?;
        if graph.mentions(model.with_ties(&[expr])[0], swept) {
            let error = Diagnostic::new(format!("{named} is the same for every run, so it cannot use a swept value"));
            return Err(error.help("to end each run at its own time, use the option `stop_when=\"t > …\"`"));
        }
        if let Some(&variable) = graph.symbols_in(&[expr]).iter().find(|&&symbol| !graph.info(symbol).constant) {
            let error = Diagnostic::new(format!("{named} cannot depend on `{}`", graph.name(variable)));
            return Err(error.help("it takes numbers and parameters"));
        }
        let values = graph.evaluate(&[expr], &model.initial_values().unwrap_or_default());
        let undefined = |cause| Diagnostic::new(format!("the option `{option}={text}` has no value: {cause}"));
        values.map(|values| values[0]).map_err(undefined)
    }
}
