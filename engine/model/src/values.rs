//! Symbols replaced by what they stand for, in formulas or in numbers.

use qddot_algebra::{Expr, Symbol, Tape, Undefined, Values};

use crate::undefined::explain;
use crate::{Diagnostic, Equations, Parameter, StateError};

impl Equations {
    /// `exprs` with each tied parameter written out in the others.
    pub fn with_ties(&self, exprs: &[Expr]) -> Vec<Expr> {
        let tied = self.parameters.iter().filter(|parameter| parameter.tied);
        self.replace(exprs, tied.filter_map(|parameter| Some((parameter.symbol, parameter.value?))))
    }

    /// `exprs` with a URDF's numbers written out.
    pub fn with_constants(&self, exprs: &[Expr]) -> Vec<Expr> {
        self.replace(exprs, self.constants.iter().map(|constant| (constant.symbol, constant.value)))
    }

    /// `exprs` with each parameter and constant replaced by its exact value.
    pub fn with_values(&self, exprs: &[Expr]) -> Result<Vec<Expr>, Diagnostic> {
        let exprs = self.with_constants(&self.with_ties(exprs));
        if let Some(parameter) = self
            .parameters
            .iter()
            .find(|parameter| parameter.value.is_none() && self.graph().symbols_in(&exprs).contains(&parameter.symbol))
        {
            return Err(self.no_value(parameter));
        }
        Ok(self
            .replace(&exprs, self.parameters.iter().filter_map(|parameter| Some((parameter.symbol, parameter.value?)))))
    }

    /// `exprs` with each input replaced by its law.
    pub fn with_laws(&self, exprs: &[Expr]) -> Vec<Expr> {
        self.replace(exprs, self.inputs.iter().map(|input| (input.symbol, input.law)))
    }

    fn replace(&self, exprs: &[Expr], replacements: impl Iterator<Item = (Symbol, Expr)>) -> Vec<Expr> {
        let replacements: Vec<_> = replacements.collect();
        if replacements.is_empty() { exprs.to_vec() } else { self.graph().substitute(exprs, &replacements) }
    }

    /// Whether `symbol` is the name of a function. A number given to it picks a stand-in, which serves only for tests at
    /// random points.
    pub fn is_function(&self, symbol: Symbol) -> bool {
        !self.graph().info(symbol).arguments.is_empty()
    }

    pub(crate) fn no_value(&self, parameter: &Parameter) -> Diagnostic {
        let name = self.graph().name(parameter.symbol);
        if self.is_function(parameter.symbol) {
            let error = parameter.place.error(format!("function `{name}` has no law, and numbers need one"));
            return error
                .help(format!("give it one under [functions], as in `{name} = {{ of = \"s\", law = \"-k/s\" }}`"));
        }
        let error = parameter.place.error(format!("parameter `{name}` has no value"));
        error.help(format!("give it one in the file, or with the setting `{name}=VALUE`"))
    }

    /// The value of each of `exprs` at a state, or its limit if its formula fails there, or else the reason.
    pub fn evaluate(&self, exprs: &[Expr], values: &Values) -> Result<Vec<f64>, StateError> {
        self.graph().evaluate_with_limits(exprs, values).map_err(|cause| explain(self, cause, values))
    }

    /// Gives each symbol the value of its expression.
    pub fn compute(
        &self,
        values: &mut Values,
        formulas: impl IntoIterator<Item = (Symbol, Expr)>,
    ) -> Result<(), (Symbol, Undefined)> {
        let (symbols, exprs): (Vec<_>, Vec<_>) = formulas.into_iter().unzip();
        match self.graph().evaluate(&exprs, values) {
            Ok(numbers) => {
                values.assign(&symbols, &numbers);
                Ok(())
            }
            Err(cause) => {
                let failed = exprs.iter().position(|&expr| self.graph().evaluate(&[expr], values).is_err());
                Err((symbols[failed.unwrap_or(0)], cause))
            }
        }
    }

    /// The values of the parameters and constants, with `free` deciding each parameter that is not tied.
    pub fn constant_values(
        &self,
        mut free: impl FnMut(Symbol, Option<f64>) -> f64,
    ) -> Result<Values, (Symbol, Undefined)> {
        let mut values = Values::default();
        self.compute(&mut values, self.constants.iter().map(|constant| (constant.symbol, constant.value)))?;
        for parameter in self.parameters.iter().filter(|parameter| !parameter.tied) {
            values[parameter.symbol] = free(parameter.symbol, self.graph().info(parameter.symbol).typical);
        }
        let tied = self.parameters.iter().filter(|parameter| parameter.tied);
        self.compute(&mut values, tied.filter_map(|parameter| Some((parameter.symbol, parameter.value?))))?;
        Ok(values)
    }

    /// Sets the time, coordinates, rates and first-order states to their initial values.
    pub(crate) fn start(&self, values: &mut Values) -> Result<(), (Symbol, Undefined)> {
        let mechanical = self.coordinates.iter().flat_map(|q| [(q.symbol, q.initial), (q.rate, q.initial_rate)]);
        let states = self.states.iter().map(|state| (state.symbol, state.initial));
        self.compute(values, mechanical.chain(states).chain([(self.time, self.start_time)]))
    }

    /// Sets each input by its law. One whose law is undefined at this state is left without a value.
    pub fn follow_laws(&self, values: &mut Values) {
        let (symbols, laws): (Vec<_>, Vec<_>) = self.inputs.iter().map(|input| (input.symbol, input.law)).unzip();
        let mut numbers = Tape::new(self.graph(), &laws).values(values);
        for (number, &law) in numbers.iter_mut().zip(&laws).filter(|(number, _)| !number.is_finite()) {
            *number = self.graph().evaluate_with_limits(&[law], values).map_or(*number, |limit| limit[0]);
        }
        values.assign(&symbols, &numbers);
    }

    /// The value of every parameter, of `t`, and of the state and inputs, as the file and its settings give them.
    ///
    /// The state may break a constraint; [`Manifold::assemble`](crate::Manifold::assemble) mends that.
    pub fn initial_values(&self) -> Result<Values, Diagnostic> {
        self.initial_values_with(&[])
    }

    /// The same, as if settings had given these numbers to parameters, coordinates, rates, speeds, states or `t`.
    pub fn initial_values_with(&self, given: &[(Symbol, f64)]) -> Result<Values, Diagnostic> {
        let find = |symbol: Symbol| given.iter().rfind(|given| given.0 == symbol).map(|given| given.1);
        let give = |values: &mut Values| given.iter().for_each(|&(symbol, value)| values[symbol] = value);
        if let Some(parameter) = self.parameters.iter().find(|p| p.value.is_none() && find(p.symbol).is_none()) {
            return Err(self.no_value(parameter));
        }
        let undefined = |(symbol, cause): (Symbol, Undefined)| {
            let name = self.graph().name(symbol);
            let error = match self.scope.place_of(&self.graph().info(symbol).name) {
                Some(place) => place.error(format!("`{name}` has no initial value: {cause}")),
                None => Diagnostic::new(format!("`{name}` has no initial value: {cause}")),
            };
            error.help("check the parameters that it uses")
        };
        let mut values =
            self.constant_values(|symbol, value| find(symbol).or(value).unwrap_or(f64::NAN)).map_err(undefined)?;
        give(&mut values);
        self.start(&mut values).map_err(undefined)?;
        give(&mut values);
        self.follow_laws(&mut values);
        if !self.speeds.is_empty() {
            self.start_speeds(&mut values, given)?;
            self.follow_laws(&mut values);
        }
        Ok(values)
    }
}
