//! The point at which a run starts: the model's initial values, with a sweep's in their place, on the constraints.

use qddot_algebra::Symbol;
use qddot_model::Moved;

use super::formulas::Formulas;
use super::function::{Effort, Function};
use super::scalar::Caller;
use super::{Fault, Simulation};

/// The initial state of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// What had to move to meet the constraints.
    pub moved: Vec<Moved>,
    pub(super) point: Vec<f64>,
}

impl Simulation {
    /// The model's initial state, moved the least distance onto the constraints.
    ///
    /// `swept` has a value for each of the options' `swept`. Assembly keeps those, as it does whatever is `fixed`.
    pub fn start(&self, swept: &[f64]) -> Result<Start, Fault> {
        let Formulas { model, with_speeds, point: symbols, swept_places, .. } = self.formulas();
        let fault = |cause: String| Fault { time: self.start_time, cause };
        let mut point = vec![0.0; self.point_size];
        self.hold(&swept_places, swept, &mut point);
        let model = with_speeds.unwrap_or(model).fixing(&self.options.swept);
        let held = symbols.iter().copied().zip(point.iter().copied()).skip(1 + self.integrated);
        let given: Vec<_> = self.options.swept.iter().copied().zip(swept.iter().copied()).chain(held).collect();
        let mut values = model.initial_values_with(&given).map_err(|error| fault(error.message().into()))?;
        let moved = model.manifold().assemble(&mut values).map_err(|error| fault(error.to_string()))?;
        point[..=self.state_count].copy_from_slice(&values.of(&symbols[..=self.state_count]));
        Ok(Start { moved, point })
    }

    /// Writes the values that are held at the start.
    fn hold(&self, places: &[Option<usize>], swept: &[f64], point: &mut [f64]) {
        for (place, &value) in places.iter().zip(swept) {
            place.inspect(|&place| point[place] = value);
        }
        if let Some(recording) = &self.options.recording {
            recording.load(self.start_time, &mut point[self.point_size - recording.width()..]);
        }
    }
}

/// The initial state as a function of a point that holds the swept values, where there is nothing to assemble.
pub(super) struct Initial {
    function: Function,
    places: Vec<Option<usize>>,
}

impl Initial {
    pub fn new(formulas: &Formulas, swept: &[Symbol]) -> Option<Self> {
        let Formulas { model, with_speeds, point, .. } = formulas;
        if swept.is_empty() || !model.constraints.is_empty() || !with_speeds.as_ref().unwrap_or(model).speeds.is_empty()
        {
            return None;
        }
        let coordinates = || model.coordinates.iter();
        let given = coordinates().map(|q| q.initial).chain(coordinates().map(|q| q.initial_rate));
        let given = given.chain(model.states.iter().map(|state| state.initial)).zip(model.state_symbols());
        let roots =
            given.map(|(given, symbol)| if swept.contains(&symbol) { model.graph().symbol(symbol) } else { given });
        let place = |(symbol, held): (&Symbol, &Option<usize>)| held.or(point.iter().position(|own| own == symbol));
        let function = formulas.compile(&[], &roots.collect::<Vec<_>>(), Effort::Quick);
        Some(Self { function, places: swept.iter().zip(&formulas.swept_places).map(place).collect() })
    }
}

/// Finds the starts of a sweep's runs.
pub(super) struct Starter<'s> {
    simulation: &'s Simulation,
    quick: Option<(Caller<'s>, &'s [Option<usize>])>,
}

impl<'s> Starter<'s> {
    pub fn new(simulation: &'s Simulation) -> Self {
        let quick = simulation.initial.as_ref().map(|initial| (initial.function.caller(), &initial.places[..]));
        Self { simulation, quick }
    }

    pub fn start(&mut self, swept: &[f64]) -> Result<Start, Fault> {
        let simulation = self.simulation;
        if let Some((function, places)) = &mut self.quick {
            let mut point = vec![0.0; simulation.point_size];
            point[0] = simulation.start_time;
            simulation.hold(places, swept, &mut point);
            let state = function.call(&point);
            if state.iter().all(|value| value.is_finite()) {
                point[1..=state.len()].copy_from_slice(state);
                return Ok(Start { moved: Vec::new(), point });
            }
        }
        simulation.start(swept)
    }
}
