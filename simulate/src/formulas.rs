//! From a model to the expressions that a simulation compiles, with every input replaced by its law.
//!
//! All are functions of a *point*: the time, the state, the integrals of power, then the values that are held during a
//! step: the sides of the switches, swept values and the recording's piece.

use qddot_algebra::{BinaryFunction, Expr, Function as Call, Node, Symbol, SymbolInfo, Tape, Values};
use qddot_dynamics::cheapest_solution;
use qddot_model::{Constraint, Diagnostic, Equations, Input, Solution, Terms, Turn};

use crate::function::{Function, Optimisation};
use crate::monitor::{EventFunctions, Switches, find_features};
use crate::options::{Method, Settings};
use crate::power::{along_rates, energies, mismatch_power, supplied_power};

#[derive(Clone)]
pub(super) struct Formulas {
    /// With the recorded and the swept inputs' laws in place, and without its speeds unless they are integrated.
    pub model: Equations,
    /// The same with the speeds, if those are not integrated.
    pub with_speeds: Option<Equations>,
    pub solution: Solution,
    pub parameters: Values,
    /// The symbols of a point.
    pub point: Vec<Symbol>,
    /// For each of the settings' `swept`, its index in a point if it is held there.
    pub swept_indices: Vec<Option<usize>>,
    pub column_names: Vec<String>,
    /// Before q'' and λ are replaced: the row, and the powers that are not plainly zero.
    open_row: Vec<Expr>,
    open_powers: Vec<Expr>,
    /// These two have their switches held.
    pub derivative: Vec<Expr>,
    pub energies: Vec<Expr>,
    pub switches: Switches,
}

impl Formulas {
    pub fn new(model: Equations, settings: &Settings) -> Result<Self, Diagnostic> {
        let parameters = model.initial_values()?;
        let (mut model, held, swept_indices) = hold_values(model, settings);
        let (column_names, columns) = columns(&model);
        let mut with_speeds = None;
        if !model.speeds.is_empty() && !keeps_speeds(&model, settings.method) {
            with_speeds = Some(model.clone());
            model = model.in_rates();
        }
        let is_parameter = |symbol: &Symbol| model.parameters.iter().any(|parameter| parameter.symbol == *symbol);
        let swept: Vec<_> = settings.swept.iter().copied().filter(is_parameter).collect();
        let (graph, solution) = (model.graph(), cheapest_solution(&model, &swept));
        let mut point = [vec![model.time], model.state_symbols()].concat();
        let (mut open_powers, mut integrals) = (Vec::new(), [Expr::ZERO; 2]);
        let mismatch = if settings.recording.is_some() { mismatch_power(&model) } else { Expr::ZERO };
        let powers =
            model.with_laws(&[graph.expr(supplied_power(&model) + mismatch), along_rates(&model, model.dissipation)]);
        for (power, integral) in powers.into_iter().zip(&mut integrals).filter(|pair| pair.0 != Expr::ZERO) {
            let symbol = graph.declare(SymbolInfo::variable("work"));
            *integral = graph.symbol(symbol);
            point.push(symbol);
            open_powers.push(power);
        }
        let derivative = close(&model, &solution, &[solution.derivative.clone(), open_powers.clone()].concat());
        let energies = close(&model, &solution, &energies(&model, integrals));
        let own = close(&model, &solution, &[stated(&model), imposed(&model), negative_masses(&model)].concat());
        let derived = [&derivative[..], &energies].concat();
        // Only the solution for constraints has switches of its own.
        let switches = match model.constraints.is_empty() {
            true => Switches::find(graph, &[own, derived].concat(), &[]),
            false => Switches::find(graph, &own, &derived),
        };
        let (derivative, energies) = (switches.hold(graph, &derivative), switches.hold(graph, &energies));
        point.extend(switches.list.iter().map(|switch| switch.side));
        let swept_indices = swept_indices.into_iter().map(|index| Some(point.len() + index?)).collect();
        point.extend(held);
        let open_row = columns;
        Ok(Self {
            model,
            with_speeds,
            solution,
            parameters,
            point,
            swept_indices,
            column_names,
            open_row,
            open_powers,
            derivative,
            energies,
            switches,
        })
    }

    /// `roots` as functions of a point.
    pub fn closed(&self, roots: &[Expr]) -> Vec<Expr> {
        close(&self.model, &self.solution, roots)
    }

    /// The same, with the switches held.
    fn held(&self, roots: &[Expr]) -> Vec<Expr> {
        self.switches.hold(self.model.graph(), &self.closed(roots))
    }

    pub fn compile(&self, more_arguments: &[Symbol], roots: &[Expr], effort: Optimisation) -> Function {
        Function::new(&self.model, &self.parameters, &[&self.point, more_arguments].concat(), roots, effort)
    }

    pub fn derivative_function(&self) -> Function {
        self.compile(
            &[],
            &self.derivative,
            if self.swept_indices.is_empty() { Optimisation::IfSmall } else { Optimisation::Optimised },
        )
    }

    /// Each pivot of the closed form, followed by its scale.
    pub fn pivots(&self) -> Function {
        let pivots: Vec<_> = self.solution.pivots.iter().flat_map(|pivot| [pivot.value, pivot.scale]).collect();
        self.compile(&[], &self.closed(&pivots), Optimisation::Quick)
    }

    pub fn row(&self) -> Vec<Expr> {
        self.closed(&self.open_row)
    }

    pub fn row_function(&self) -> Function {
        self.compile(&[], &self.row(), Optimisation::Quick)
    }

    /// Whether the energies hold any of the last `count` values of a point.
    pub fn energy_holds_last(&self, count: usize) -> bool {
        self.model.graph().mentions(self.energies[0], &self.point[self.point.len() - count..])
    }

    /// Where a point holds the side of each `sign` that the Lagrangian takes of the coordinates or their rates.
    pub fn walls(&self) -> Vec<usize> {
        let (model, graph, motion) =
            (&self.model, self.model.graph(), [self.model.positions(), self.model.rates()].concat());
        let tape = Tape::new(graph, &[model.lagrangian][..self.switches.list.len().min(1)]);
        let signed = tape
            .steps()
            .iter()
            .filter_map(|step| if let Node::Call(Call::Sign, a) = *step { Some(tape.exprs()[a]) } else { None });
        let guards = self.closed(&signed.filter(|&guard| graph.mentions(guard, &motion)).collect::<Vec<_>>());
        let index =
            |guard: Expr| self.switches.list.iter().position(|switch| switch.guard == graph.split_sign(guard).1);
        guards.into_iter().filter_map(index).map(|index| 1 + self.derivative.len() + index).collect()
    }

    /// What to compare on the two sides of a switch. The first output that jumps says what has happened.
    pub fn jump_tests(&self) -> (Function, Vec<Jump>) {
        let (model, graph) = (&self.model, self.model.graph());
        let groups = [
            (Jump::NegativeMass, negative_masses(model)),
            (Jump::Impulse, imposed(model)),
            (Jump::MassLeaves, model.bodies.iter().map(|body| body.mass).collect()),
            (Jump::Impulse, graph.gradient(model.lagrangian, &model.rates())),
        ];
        let (jumps, roots): (_, Vec<_>) =
            groups.into_iter().flat_map(|(jump, roots)| roots.into_iter().map(move |root| (jump, root))).unzip();
        (self.compile(&[], &self.held(&roots), Optimisation::Quick), jumps)
    }

    /// ∂derivative/∂(integrated values), by rows.
    pub fn jacobian(&self) -> Function {
        let rows = self.model.graph().jacobian(&self.derivative, &self.point[1..=self.derivative.len()]);
        self.compile(&[], &rows.concat(), Optimisation::Quick)
    }

    /// The guards, the features and the stop condition.
    pub fn watched(&self, settings: &Settings) -> Result<EventFunctions, Diagnostic> {
        let (model, graph) = (&self.model, self.model.graph());
        let margins = self.closed(&settings.stop.as_ref().map(|condition| condition.margins()).unwrap_or_default());
        let is_known = |symbol: &Symbol| self.point.contains(symbol) || graph.info(*symbol).constant;
        if let Some(unknown) = graph.symbols_in(&margins).into_iter().find(|symbol| !is_known(symbol)) {
            let error = Diagnostic::new(format!("`{}` has no value during a run", graph.name(unknown)));
            return Err(error.help("put the expression under `[outputs]`, and name that in the condition"));
        }
        // Features are sought in what the model says. The solved equations add only the pivots of the mass matrix.
        let clock = settings.dt.map(|_| model.time);
        let found = find_features(graph, &model.with_laws(&stated(model)), &model.rates(), clock);
        let (features, arguments): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let guards: Vec<_> = self.switches.list.iter().map(|switch| switch.guard).collect();
        Ok(EventFunctions {
            guards: self.compile(&[], &self.switches.hold(graph, &guards), Optimisation::Quick),
            sides: 1 + self.derivative.len()..1 + self.derivative.len() + guards.len(),
            features,
            arguments: self.compile(&[], &self.held(&arguments), Optimisation::Quick),
            stop: settings.stop.clone().map(|condition| (condition, self.compile(&[], &margins, Optimisation::Quick))),
        })
    }

    fn independent_constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.model.constraints.iter().filter(|constraint| !constraint.redundant)
    }

    /// K has a row for each independent constraint, and one for each drive, which projection must not move.
    pub fn constraints(&self) -> Option<Constraints> {
        let qddot_model::Mechanics { constraints, drives, coordinates, .. } = &*self.model;
        self.independent_constraints().next()?;
        let of_drives = || drives.iter().map(|_| Some(Expr::ZERO));
        let on_positions: Vec<_> = self.independent_constraints().map(|c| c.on_positions).chain(of_drives()).collect();
        let mut roots: Vec<_> = on_positions.iter().map(|error| error.unwrap_or(Expr::ZERO)).collect();
        roots.extend(self.independent_constraints().map(|constraint| constraint.on_rates).chain(of_drives().flatten()));
        roots.extend(self.independent_constraints().flat_map(|constraint| constraint.row.clone()));
        for drive in drives {
            roots.extend((0..coordinates.len()).map(|i| if i == drive.coordinate { Expr::ONE } else { Expr::ZERO }));
        }
        roots.extend(constraints.iter().map(|constraint| constraint.on_positions.unwrap_or(constraint.on_rates)));
        let function = self.compile(&[], &self.closed(&roots), Optimisation::Quick);
        Some(Constraints { function, on_positions: on_positions.iter().map(Option::is_some).collect() })
    }

    /// To M, f and the b of K q'' = b; and from a point, q'' and the λ of each row of K to the derivative and the row.
    pub fn kkt(&self) -> [Function; 2] {
        let (model, graph) = (&self.model, self.model.graph());
        let zeros = |symbols: Vec<Symbol>| symbols.into_iter().map(|symbol| (symbol, Expr::ZERO)).collect::<Vec<_>>();
        let (terms, conditions) = (model.terms(), model.acceleration_constraints());
        let wanted = conditions.iter().map(|condition| condition.target).collect();
        let terms =
            self.switches.hold(graph, &model.with_laws(&[terms.mass_matrix.concat(), terms.forcing, wanted].concat()));

        let mut unknowns = model.accelerations();
        unknowns.extend(conditions.iter().map(|condition| condition.multiplier));
        let motion = [model.rates(), model.accelerations()].concat().into_iter().map(|symbol| graph.symbol(symbol));
        let motion = motion.chain(model.states.iter().map(|state| state.derivative)).collect();
        let derivative = self.switches.hold(graph, &model.with_laws(&[motion, self.open_powers.clone()].concat()));
        let given = [derivative, model.with_laws(&self.open_row)].concat();
        let redundant = model.multipliers().into_iter().filter(|symbol| !unknowns.contains(symbol)).collect();
        let given = graph.substitute(&given, &zeros(redundant));
        [self.compile(&[], &terms, Optimisation::Quick), self.compile(&unknowns, &given, Optimisation::Quick)]
    }

    /// From a point and momenta to the canonical derivative, with the point's rates improved by one round of Newton's
    /// method; and from a point to its momenta.
    pub fn canonical(&self) -> [Function; 2] {
        let (model, graph, rates) = (&self.model, self.model.graph(), self.model.rates());
        let equations = model.euler_lagrange();
        let given: Vec<_> = rates.iter().map(|_| graph.declare(SymbolInfo::variable("momentum"))).collect();
        let missing = given.iter().zip(&equations.momenta).map(|(&given, &own)| graph.expr(given - own));
        let changes = model.solve(&Terms::new(model.terms().mass_matrix, missing.collect())).accelerations;
        let improve = |(&rate, change)| (rate, graph.expr(rate + change));
        let improved: Vec<_> = rates.iter().zip(self.held(&changes)).map(improve).collect();

        let mut derivative = self.derivative.clone();
        for (i, coordinate) in model.coordinates.iter().enumerate() {
            derivative[rates.len() + i] = graph.expr(equations.gradient[i] + coordinate.force - equations.damping[i]);
        }
        let derivative = graph.substitute(&self.held(&derivative), &improved);
        let momenta = self.held(&equations.momenta);
        [self.compile(&given, &derivative, Optimisation::Optimised), self.compile(&[], &momenta, Optimisation::Quick)]
    }
}

/// What a jump at a switch means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    NegativeMass,
    Impulse,
    /// It takes its own momentum with it, so the rates stay as they are.
    MassLeaves,
}

/// The constraints, compiled.
pub(super) struct Constraints {
    pub function: Function,
    /// For each row of K, whether positions must meet it.
    pub on_positions: Vec<bool>,
}

/// `roots` as functions of a point.
fn close(model: &Equations, solution: &Solution, roots: &[Expr]) -> Vec<Expr> {
    let close = |roots: &[Expr]| model.with_laws(&solution.apply(model, roots));
    // A law holds rates, which speeds replace by expressions that may hold prescribed motion.
    if model.speeds.is_empty() { close(roots) } else { close(&close(roots)) }
}

/// All that the model says about its dynamics.
fn stated(model: &Equations) -> Vec<Expr> {
    ([model.lagrangian, model.dissipation].into_iter())
        .chain(model.coordinates.iter().map(|coordinate| coordinate.force))
        .chain(model.states.iter().map(|state| state.derivative))
        .chain(model.constraints.iter().map(|constraint| constraint.on_positions.unwrap_or(constraint.on_rates)))
        .chain(model.drives.iter().map(|drive| drive.acceleration))
        .collect()
}

/// For each mass that varies, −1 while it is negative, and otherwise 0.
fn negative_masses(model: &Equations) -> Vec<Expr> {
    let graph = model.graph();
    let varies = |mass: &Expr| graph.symbols_in(&[*mass]).into_iter().any(|symbol| !graph.info(symbol).constant);
    let is_negative = |mass| graph.call(Call::Sign, graph.call2(BinaryFunction::Min, mass, Expr::ZERO));
    model.bodies.iter().map(|body| body.mass).filter(varies).map(is_negative).collect()
}

/// The constraints, and the inputs whose derivatives the Lagrangian holds.
fn imposed(model: &Equations) -> Vec<Expr> {
    let graph = model.graph();
    let moves =
        |pair: &&[Input]| graph.info(pair[1].symbol).primes > 0 && graph.mentions(model.lagrangian, &[pair[1].symbol]);
    let prescribed = model.inputs.windows(2).filter(moves).map(|pair| graph.symbol(pair[0].symbol));
    model.constraints.iter().flat_map(|c| c.on_positions.into_iter().chain([c.on_rates])).chain(prescribed).collect()
}

/// A loop's speeds fail where it loses rank, and its rates do not. The symplectic method needs the rates' momenta.
fn keeps_speeds(model: &Equations, method: Method) -> bool {
    let on_positions = model.constraints.iter().filter(|constraint| constraint.on_positions.is_some()).count();
    let turns = model.bodies.iter().flat_map(|body| &body.turns);
    let quaternions = turns.filter(|turn| !matches!(turn, Turn::About { .. })).count();
    on_positions <= quaternions && method != Method::Symplectic
}

/// Gives the recorded and the swept inputs their laws. Returns the symbols that are held during a step, the
/// recording's last, and each swept value's index among them.
fn hold_values(mut model: Equations, settings: &Settings) -> (Equations, Vec<Symbol>, Vec<Option<usize>>) {
    let graph = model.graph();
    let (mut held, mut indices, mut laws) = (Vec::new(), Vec::new(), Vec::new());
    for &symbol in &settings.swept {
        let is_input = model.inputs.iter().any(|input| input.symbol == symbol);
        indices.push((is_input || graph.info(symbol).constant).then_some(held.len()));
        if is_input {
            let value = graph.declare(SymbolInfo::constant("swept"));
            held.push(value);
            laws.push((symbol, graph.symbol(value)));
        } else if graph.info(symbol).constant {
            held.push(symbol);
        }
    }
    if let Some((symbols, recorded)) = settings.recording.as_ref().map(|recording| recording.laws(&model)) {
        held.extend(symbols);
        laws.extend(recorded);
    }
    if !laws.is_empty() {
        model = replace_laws(model, &laws);
    }
    (model, held, indices)
}

/// Gives some inputs new `laws`, which the laws that mention them and those of their derivatives then follow.
fn replace_laws(model: Equations, laws: &[(Symbol, Expr)]) -> Equations {
    let graph = model.graph();
    let given = |input: &Input| laws.iter().find(|law| law.0 == input.symbol).map(|law| law.1);
    let mut written: Vec<_> = model.inputs.iter().map(|input| given(input).unwrap_or(input.own_law)).collect();
    // No law mentions itself, however indirectly, so each round settles one more at least.
    for _ in &model.inputs {
        let current: Vec<_> = model.inputs.iter().map(|input| input.symbol).zip(written.iter().copied()).collect();
        let before = written;
        written = graph.substitute(&before, &current);
        if written == before {
            break;
        }
    }
    for (index, input) in model.inputs.iter().enumerate().skip(1) {
        let follows_change = graph.info(input.symbol).primes > 0 && written[index - 1] != model.inputs[index - 1].law;
        if follows_change && given(input).is_none() {
            written[index] = graph.derivative(written[index - 1], model.time);
        }
    }
    model.following(written)
}

/// The name and the value of each column.
fn columns(model: &Equations) -> (Vec<String>, Vec<Expr>) {
    let graph = model.graph();
    let plain = |symbol: Symbol| (graph.name(symbol), graph.symbol(symbol));
    let motion = [vec![model.time], model.positions(), model.rates()].concat().into_iter().map(plain);
    motion
        .chain(model.speeds.iter().map(|speed| (graph.name(speed.symbol), speed.definition)))
        .chain(model.states.iter().map(|state| plain(state.symbol)))
        .chain(model.inputs.iter().map(|input| plain(input.symbol)))
        .chain(model.multipliers().into_iter().map(plain))
        .chain(model.outputs.iter().map(|output| (graph.name(output.symbol), output.value)))
        .chain([("energy".into(), graph.expr(model.kinetic + model.potential))])
        .unzip()
}
