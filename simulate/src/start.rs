//! The point at which a run starts: the model's initial values, with a sweep's in their place, on the constraints.

use qddot_algebra::{Symbol, Values};
use qddot_model::{Diagnostic, ErrorKind, Moved};

use crate::formulas::Formulas;
use crate::function::{Function, Optimisation};
use crate::summary::Fault;
use crate::system::System;
use qddot_program::Evaluator;

impl System {
    /// The model's initial state, moved the least distance onto the constraints, with what moved and the point there.
    ///
    /// `swept` has a value for each axis. Assembly keeps those, as it does whatever is `fixed`.
    pub fn assemble(&self, swept: &[f64]) -> Result<(Values, Vec<Moved>, Vec<f64>), Fault> {
        let Formulas { model, with_speeds, point: symbols, swept_indices, .. } = self.formulas();
        let fault = |cause: String| Fault { time: self.start_time, cause };
        let mut point = self.blank_point(&swept_indices, swept);
        let model = with_speeds.unwrap_or(model).fixing(&self.settings.swept);
        let held = symbols.iter().copied().zip(point.iter().copied()).skip(1 + self.integrated);
        let given: Vec<_> = self.settings.swept.iter().copied().zip(swept.iter().copied()).chain(held).collect();
        let mut values = model.initial_values_with(&given).map_err(|error| fault(error.message().into()))?;
        let moved = model.manifold().assemble(&mut values).map_err(|error| fault(error.to_string()))?;
        point[..=self.state_count].copy_from_slice(&values.of(&symbols[..=self.state_count]));
        Ok((values, moved, point))
    }

    /// The point for `state`, which must meet the constraints, at the time and with the parameters that were compiled.
    pub fn point(&self, state: &Values) -> Result<Vec<f64>, Diagnostic> {
        let Formulas { model, parameters, point: symbols, .. } = self.formulas();
        let mut fixed = model.parameters.iter().map(|parameter| parameter.symbol).chain([model.time]);
        if let Some(symbol) = fixed.find(|&symbol| state[symbol] != parameters[symbol]) {
            let (name, value) = (model.graph().name(symbol), state[symbol]);
            let error = Diagnostic::new(format!("this simulation was compiled for {name} = {}", parameters[symbol]));
            return Err(error.help(format!("read the model with the setting `{name}={value}`, or sweep `{name}`")));
        }
        let (mut point, mut state) = (self.blank_point(&[], &[]), state.clone());
        point[..=self.state_count].copy_from_slice(&state.of(&symbols[..=self.state_count]));
        state.assign(&symbols, &point);
        model.follow_laws(&mut state);
        let unmet = model.manifold().check_state(&state).err().filter(|_| self.constraints.is_some());
        unmet.map_or(Ok(point), |error| Err(Diagnostic::from(error).with_kind(ErrorKind::NoSolution)))
    }

    /// A point with the start time and the values that are held then.
    fn blank_point(&self, indices: &[Option<usize>], swept: &[f64]) -> Vec<f64> {
        let mut point = vec![0.0; self.point_size];
        point[0] = self.start_time;
        for (index, &value) in indices.iter().zip(swept) {
            index.inspect(|&index| point[index] = value);
        }
        if let Some(recording) = &self.settings.recording {
            recording.load(self.start_time, &mut point[self.point_size - recording.width()..]);
        }
        point
    }
}

/// The initial state as a function of a point that holds the swept values, where there is nothing to assemble.
pub(crate) struct Initial {
    function: Function,
    indices: Vec<Option<usize>>,
}

impl Initial {
    pub fn new(formulas: &Formulas, swept: &[Symbol]) -> Option<Self> {
        let Formulas { model, with_speeds, point, .. } = formulas;
        if !model.constraints.is_empty() || !with_speeds.as_ref().unwrap_or(model).speeds.is_empty() {
            return None;
        }
        let coordinates = || model.coordinates.iter();
        let given = coordinates().map(|q| q.initial).chain(coordinates().map(|q| q.initial_rate));
        let given = given.chain(model.states.iter().map(|state| state.initial)).zip(model.state_symbols());
        let roots =
            given.map(|(given, symbol)| if swept.contains(&symbol) { model.graph().symbol(symbol) } else { given });
        let index = |(symbol, held): (&Symbol, &Option<usize>)| held.or(point.iter().position(|own| own == symbol));
        let function = formulas.compile(&[], &roots.collect::<Vec<_>>(), Optimisation::Quick);
        Some(Self { function, indices: swept.iter().zip(&formulas.swept_indices).map(index).collect() })
    }
}

/// Finds the starts of a sweep's runs.
pub(super) struct InitialStates<'s> {
    system: &'s System,
    quick: Option<(Evaluator<'s>, &'s [Option<usize>])>,
}

impl<'s> InitialStates<'s> {
    pub fn new(system: &'s System, initial: Option<&'s Initial>) -> Self {
        let quick = initial.map(|initial| (initial.function.evaluator(), &initial.indices[..]));
        Self { system, quick }
    }

    pub fn start(&mut self, swept: &[f64]) -> Result<Vec<f64>, Fault> {
        let system = self.system;
        if let Some((function, indices)) = &mut self.quick {
            let mut point = system.blank_point(indices, swept);
            let state = function.call(&point);
            if state.iter().all(|value| value.is_finite()) {
                point[1..=state.len()].copy_from_slice(state);
                return Ok(point);
            }
        }
        system.assemble(swept).map(|(.., point)| point)
    }
}
