//! A model made ready for work in formulas: reduced if that is asked for, and with a number for every symbol.

use qddot_algebra::{Expr, Symbol, Tape, Values};
use qddot_model::{Diagnostic, Equations};

use crate::names::symbols_named;

/// A cyclic coordinate that has been eliminated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Momentum {
    /// The coordinate.
    pub coordinate: Symbol,
    /// Its rate.
    pub rate: Symbol,
    /// The constant p.
    pub constant: Symbol,
    /// ∂L/∂q', which p equals.
    pub formula: Expr,
    /// The rate, in the constants and in the state that remains.
    pub rate_formula: Expr,
    /// The value of p in the state, if the parameters have theirs.
    pub value: Option<f64>,
}

pub struct Setting {
    pub model: Equations,
    /// The state. What has no value has a stand-in near 1, which only ever chooses pivots and orders.
    pub values: Values,
    pub without_value: Vec<Symbol>,
    pub momenta: Vec<Momentum>,
}

impl Setting {
    /// Without a `state` it is the initial one.
    pub fn new(model: &Equations, state: Option<&Values>, reduce: &[String]) -> Result<Self, Diagnostic> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut stand_in = |symbol: Symbol| (symbol, 1.0 + 0.02 * random.f64());
        let parameters = model.parameters.iter().filter(|p| p.value.is_none()).map(|parameter| parameter.symbol);
        let stand_ins: Vec<_> = parameters.map(&mut stand_in).collect();
        let mut values = state.cloned().map_or_else(|| model.initial_values_with(&stand_ins), Ok)?;
        for &(symbol, value) in &stand_ins {
            values[symbol] = if values[symbol].is_finite() { values[symbol] } else { value };
        }
        // A kept definition is a tied parameter only in the equations by name, so the state may lack it.
        for tied in model.parameters.iter().filter(|parameter| parameter.tied) {
            let value = model.with_function_laws(tied.value.as_slice());
            values[tied.symbol] = Tape::new(model.graph(), &value).values(&values)[0];
        }
        let without_value = stand_ins.iter().map(|entry| entry.0).collect();
        let mut setting = Self { model: model.clone(), values, without_value, momenta: Vec::new() };
        if reduce.is_empty() {
            return Ok(setting);
        }
        let reduction = model.reduced(&symbols_named(model, reduce, &model.positions(), "a coordinate")?)?;
        if reduction.equations.coordinates.is_empty() {
            return Err(Diagnostic::new("no coordinate would be left").help("eliminate fewer of them"));
        }
        setting.model = reduction.equations;
        for cyclic in reduction.cyclic {
            let value = setting.numbers().number(cyclic.momentum, &setting.values);
            setting.values[cyclic.constant] = value.unwrap_or_else(|| stand_in(cyclic.constant).1);
            setting.without_value.extend(value.is_none().then_some(cyclic.constant));
            let coordinate = &model.coordinates[cyclic.index];
            setting.momenta.push(Momentum {
                coordinate: coordinate.symbol,
                rate: coordinate.rate,
                constant: cyclic.constant,
                formula: cyclic.momentum,
                rate_formula: cyclic.rate,
                value,
            });
        }
        Ok(setting)
    }

    pub fn numbers(&self) -> Numbers<'_> {
        Numbers { model: &self.model, values: &self.values, without_value: self.without_value.clone() }
    }
}

/// Puts numbers into formulas, and knows which of them may be shown.
pub struct Numbers<'a> {
    pub model: &'a Equations,
    pub values: &'a Values,
    pub without_value: Vec<Symbol>,
}

impl Numbers<'_> {
    /// `exprs` with the laws of the functions that have one.
    pub fn lawful(&self, exprs: &[Expr]) -> Vec<Expr> {
        self.model.with_function_laws(exprs)
    }

    /// The value of `expr`, stand-ins and all, or NaN.
    pub fn estimate(&self, expr: Expr, values: &Values) -> f64 {
        Tape::new(self.model.graph(), &self.lawful(&[expr])).values(values)[0]
    }

    /// Whether `exprs` owe nothing to a stand-in.
    pub fn are_known(&self, exprs: &[Expr]) -> bool {
        let symbols = self.model.graph().symbols_in(&self.lawful(&self.model.with_ties(&self.model.with_laws(exprs))));
        !symbols.iter().any(|symbol| self.without_value.contains(symbol))
    }

    /// The value of `expr`, if it has one that may be shown.
    pub fn number(&self, expr: Expr, values: &Values) -> Option<f64> {
        Some(self.estimate(expr, values) + 0.0).filter(|value| value.is_finite() && self.are_known(&[expr]))
    }
}
