//! The model's quantities that a variable may stand for, and their values at a few states.

use qddot_algebra::{Expr, Symbol, Tape, Values};
use qddot_model::{Equations, EulerLagrange};

use super::names::{Parts, is_short_for};
use crate::judge::Oracle;
use crate::syntax::{Energy, Form, Id, Role, Syntax};

/// What it takes to compare a name with a quantity's, in visits to a node.
pub(super) const NAME_COST: usize = 8;
/// How many states are tried besides the two typical ones.
const MOST_SPECIAL: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Parameter,
    /// A parameter that the model computes from others.
    Tied,
    Input,
    Time,
    /// A coordinate or a derivative of one, with the coordinate's index.
    Coordinate(usize),
    Momentum(usize),
    /// A speed or a first-order state, or its derivative.
    State,
    /// An output or a multiplier.
    Result,
    Energy(Energy),
    /// What the reader says that a name means.
    Told,
}

pub(super) struct Quantity {
    /// The name that it is a use of, with `order` primes.
    pub name: Id,
    pub order: u8,
    pub sort: Sort,
    pub parts: Parts,
    /// The index of its time derivative.
    pub rate: Option<usize>,
    /// A parameter's value in the model.
    pub default: Option<f64>,
    pub value: Expr,
}

pub(super) struct Quantities {
    pub all: Vec<Quantity>,
    pub coordinates: usize,
    /// How long the state is.
    pub states: usize,
    /// The value of each at some states. The first two are typical, and have the same parameters. At each of the
    /// others something is zero, so a formula with a slip in one term still holds at some.
    pub samples: Vec<Vec<f64>>,
    /// How many of them, from the first on, have the same parameters.
    pub alike: usize,
    /// The value of each at the first of those states, with other values of all the parameters.
    pub varied: Vec<f64>,
    /// By what share two values may differ there, and be the same.
    pub tolerance: f64,
    /// Whether the code never names the model's one mass, so that its energies are those of a unit mass.
    pub is_per_mass: bool,
}

impl Quantity {
    /// Whether it may be an entry of a state vector.
    pub fn is_state(&self) -> bool {
        matches!(self.sort, Sort::Coordinate(_) | Sort::Momentum(_) | Sort::State) && self.rate.is_some()
    }

    pub fn is_acceleration(&self) -> bool {
        matches!(self.sort, Sort::Coordinate(_)) && self.order == 2
    }

    pub fn label(&self, syntax: &Syntax) -> String {
        syntax.label(self.name).unwrap_or_default().to_owned() + &"'".repeat(self.order.into())
    }

    /// How far `name` is from spelling it: 0 exactly, 1 but for case, 2 in short.
    pub fn distance(&self, name: &Parts) -> Option<u32> {
        let is_first = self.sort == Sort::Input && self.parts.digits.is_empty() && name.digits == "1";
        if name.digits != self.parts.digits && !is_first {
            return None;
        }
        let own = &self.parts.letters;
        let distance = |stem: &str| match self.sort {
            _ if stem == own => Some(u32::from(is_first)),
            Sort::Time => (stem == "time").then_some(1),
            _ if stem.eq_ignore_ascii_case(own) => Some(1),
            _ => is_short_for(stem, own, !name.digits.is_empty()).then_some(2),
        };
        let readings = name.derivatives().into_iter().filter(|reading| reading.order == self.order);
        readings.filter_map(|reading| distance(&reading.stem)).min()
    }
}

impl Quantities {
    /// `own` are the model's names.
    pub fn new(syntax: &mut Syntax, own: &[Id], equations: &EulerLagrange) -> Self {
        let (model, graph) = (syntax.model, syntax.graph());
        let (coordinates, states) = (model.coordinates.len(), model.state_symbols().len());
        let mut quantities = Self {
            all: Vec::new(),
            coordinates,
            states,
            samples: Vec::new(),
            alike: 0,
            varied: Vec::new(),
            tolerance: 0.0,
            is_per_mass: false,
        };
        let defaults = model.initial_values().ok();
        for &name in own {
            let (Some((role, _)), Some(value)) = (syntax.role(name), syntax.scalar(name)) else { continue };
            let is = |symbol: Symbol| graph.symbol(symbol) == value;
            let parameter = model.parameters.iter().find(|parameter| is(parameter.symbol));
            let (sort, highest) = match role {
                Role::Parameter if parameter.is_some_and(|parameter| parameter.tied) => (Sort::Tied, 0),
                Role::Parameter => (Sort::Parameter, 0),
                Role::Coordinate => (Sort::Coordinate(model.positions().into_iter().position(is).unwrap_or(0)), 2),
                Role::Signal if model.inputs.iter().any(|input| is(input.symbol)) => (Sort::Input, 0),
                Role::Signal | Role::Speed(_) => (Sort::State, 1),
                Role::Time => (Sort::Time, 0),
                _ => (Sort::Result, 0),
            };
            let first = quantities.add(syntax, name, sort, highest);
            quantities.all[first].default = parameter.zip(defaults.as_ref()).map(|(it, values)| values[it.symbol]);
            // An input that prescribes a motion has derivatives.
            let inputs = model.inputs.iter().map(|input| graph.info(input.symbol));
            for info in
                inputs.filter(|info| info.primes > 0 && Some(&*info.name) == syntax.label(name)).collect::<Vec<_>>()
            {
                quantities.push(syntax, name, info.primes, Sort::Input);
            }
        }
        for (index, coordinate) in model.coordinates.iter().enumerate() {
            let label = format!("p_{}", graph.name(coordinate.symbol));
            let name = syntax.known(&label, equations.momenta[index], Role::Momentum);
            quantities.add(syntax, name, Sort::Momentum(index), 1);
        }
        let total = graph.add(model.kinetic, model.potential);
        for (label, value, energy) in [
            ("kinetic", model.kinetic, Energy::Kinetic),
            ("potential", model.potential, Energy::Potential),
            ("lagrangian", model.lagrangian, Energy::Lagrangian),
            ("E", total, Energy::Total),
        ] {
            let name = syntax.known(label, value, Role::Energy(energy));
            quantities.add(syntax, name, Sort::Energy(energy), 0);
        }
        quantities
    }

    /// Adds `name` and its derivatives through the order `highest`, and gives its index.
    pub fn add(&mut self, syntax: &mut Syntax, name: Id, sort: Sort, highest: u8) -> usize {
        let first = self.all.len();
        (0..=highest).for_each(|order| self.push(syntax, name, order, sort));
        (first + 1..self.all.len()).for_each(|index| self.all[index - 1].rate = Some(index));
        first
    }

    fn push(&mut self, syntax: &mut Syntax, name: Id, order: u8, sort: Sort) {
        let value = syntax.make(Form::Use { name, marks: order }).and_then(|used| syntax.scalar(used));
        let parts = Parts::of(syntax.label(name).unwrap_or_default());
        self.all.extend(value.map(|value| Quantity { name, order, sort, parts, rate: None, default: None, value }));
    }

    /// The parameters with values for which none of `names` could stand.
    pub fn unnamed(&self, names: &[Parts]) -> Vec<usize> {
        let is_named = |it: &Quantity| {
            names.iter().any(|name| {
                it.distance(name).is_some() || name.worded_kind().is_some() && name.kind() == it.parts.kind()
            })
        };
        self.indices(|it| it.sort == Sort::Parameter && it.default.is_some() && !is_named(it))
    }

    pub fn indices(&self, test: impl Fn(&Quantity) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| test(&self.all[index])).collect()
    }

    /// The parameters at `fixed` have the model's values. If there are any, the code's numbers may have been rounded.
    pub fn sample(&mut self, model: &Equations, equations: &EulerLagrange, fixed: &[usize]) {
        let (oracle, graph) = (Oracle::new(model, equations, false), model.graph());
        self.tolerance = if fixed.is_empty() { 1e-8 } else { 1e-3 };
        let Some(point) = oracle.typical() else { return };
        let rates: Vec<_> = model.states.iter().map(|state| (state.rate, state.derivative)).collect();
        let values: Vec<_> = self.all.iter().map(|quantity| quantity.value).collect();
        let values = graph.substitute(&graph.substitute(&values, &rates), oracle.solution());
        let (tape, mut typical) = (Tape::new(graph, &model.with_ties(&values)), Values::default());
        tape.symbols().into_iter().for_each(|symbol| typical[symbol] = point.value(graph.symbol(symbol)));
        for Quantity { value, default, .. } in fixed.iter().map(|&index| &self.all[index]) {
            graph.symbols_in(&[*value]).into_iter().for_each(|symbol| typical[symbol] = default.unwrap_or(f64::NAN));
        }
        let (positions, rates) = (model.positions(), model.rates());
        let inputs = model.input_symbols();
        let mut zeros =
            vec![rates.clone(), [&rates[..], &inputs].concat(), inputs.clone(), [&rates[..], &positions].concat()];
        for (index, &position) in positions.iter().enumerate() {
            zeros.extend([vec![rates[index]], vec![position], [&rates[..], &[position]].concat()]);
        }
        zeros.truncate(MOST_SPECIAL / 2 + 2);
        zeros.retain(|symbols| !symbols.is_empty());
        self.alike = 2 + zeros.len();
        zeros.extend(model.parameters.iter().rev().map(|parameter| vec![parameter.symbol]));
        let scaled = |symbols: &[Symbol], by: f64| {
            let mut values = typical.clone();
            symbols.iter().for_each(|&symbol| values[symbol] *= by);
            tape.values(&values)
        };
        self.samples = vec![scaled(&[], 1.0), scaled(&[positions.clone(), rates.clone()].concat(), 0.73)];
        self.samples.extend(zeros.iter().take(MOST_SPECIAL).map(|symbols| scaled(symbols, 0.0)));
        for (index, parameter) in model.parameters.iter().enumerate() {
            typical[parameter.symbol] *= 1.0 + (index as f64 + 0.3).sqrt() / 7.0;
        }
        self.varied = tape.values(&typical);
    }
}
