//! What each generated function computes, as expressions.

use qddot_algebra::{Expr, Pivot, Symbol};
use qddot_dynamics::{Dynamics, Formulation};
use qddot_model::{Constraint, Diagnostic, Equations};

use super::{Extra, Port};

/// C, the Jacobians and the regressor grow with the square or the cube of the number of coordinates.
const MOST_FOR_MATRICES: usize = 64;

/// A routine before it is lowered.
#[derive(Clone, Default)]
pub(super) struct Formulas {
    pub name: &'static str,
    pub summary: &'static str,
    pub results: Vec<Port>,
    /// The entries of the results, end to end.
    pub values: Vec<Expr>,
    /// The divisors to test, if it solves the equations of motion.
    pub pivots: Vec<Pivot>,
    pub takes_accelerations: bool,
}

impl Formulas {
    fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, ..Self::default() }
    }

    fn giving(mut self, port: Port, values: impl IntoIterator<Item = Expr>) -> Self {
        self.results.push(port);
        self.values.extend(values);
        self
    }

    fn dividing_by(self, pivots: &[Pivot]) -> Self {
        Self { pivots: pivots.into(), ..self }
    }

    /// The same values, with as few angles as can be shared among all of them.
    fn with_fewer_angles(mut self, dynamics: &Dynamics) -> Self {
        let tested = self.pivots.iter_mut().flat_map(|pivot| [&mut pivot.value, &mut pivot.scale]);
        let mut entries: Vec<_> = self.values.iter_mut().chain(tested).collect();
        let exprs = dynamics.with_fewer_angles(&entries.iter().map(|expr| **expr).collect::<Vec<_>>());
        entries.iter_mut().zip(exprs).for_each(|(entry, expr)| **entry = expr);
        self
    }
}

/// Derives the formulas of each routine of one model.
pub(super) struct FormulasBuilder<'a> {
    model: &'a Equations,
    dynamics: &'a Dynamics<'a>,
    formulation: &'a Formulation,
    /// Known once the regressor is written.
    pub base_parameters: Vec<Expr>,
}

impl<'a> FormulasBuilder<'a> {
    pub fn new(model: &'a Equations, dynamics: &'a Dynamics<'a>, formulation: &'a Formulation) -> Self {
        Self { model, dynamics, formulation, base_parameters: Vec::new() }
    }

    /// In the order of [`Compiled::routines`](super::Compiled::routines).
    pub fn all(&mut self, with: &[Extra]) -> Result<Vec<Formulas>, Diagnostic> {
        let wanted =
            |extra: &Extra| with.contains(extra) || *extra == Extra::MassMatrix && with.contains(&Extra::Momenta);
        let extras: Vec<_> =
            Extra::ALL.iter().copied().filter(wanted).map(|extra| self.extra(extra)).collect::<Result<_, _>>()?;
        let accelerations = self.accelerations();
        let summary =
            "The results of the other functions of the state at once, with the work that they share done once.";
        let mut combined = Formulas { name: "combined", summary, ..accelerations.clone() };
        for extra in extras.iter().filter(|extra| !extra.takes_accelerations) {
            combined.results.extend(extra.results.iter().cloned());
            combined.values.extend(&extra.values);
        }
        let combined = Some(combined).filter(|combined| combined.results.len() > accelerations.results.len());
        let others = self.constraints().into_iter().chain(extras).chain(combined);
        Ok([accelerations]
            .into_iter()
            .chain(others.map(|formulas| formulas.with_fewer_angles(self.dynamics)))
            .collect())
    }

    fn names(&self, symbols: impl IntoIterator<Item = Symbol>) -> Vec<String> {
        symbols.into_iter().map(|symbol| self.model.graph().name(symbol)).collect()
    }

    fn accelerations(&self) -> Formulas {
        let model = self.model;
        let second = match model.speeds.is_empty() {
            true => model.accelerations(),
            false => model.speeds.iter().map(|speed| speed.derivative).collect(),
        };
        Formulas::new("accelerations", "The time derivative of the state, from the equations of motion.")
            .giving(Port::vector("rates", self.names(model.rates())), self.formulation.solution.derivative.clone())
            .giving(Port::vector("accelerations", self.names(second)), [])
            .giving(Port::vector("state_rates", self.names(model.states.iter().map(|state| state.rate))), [])
            .dividing_by(&self.formulation.solution.pivots)
    }

    /// Each joint's norm, each other constraint on positions, and then each on rates, unless the speeds keep it.
    fn constraints(&self) -> Option<Formulas> {
        let (model, width) = (self.model, self.model.state_symbols().len());
        let (graph, [of_positions, of_rates]) = (model.graph(), self.dynamics.selections());
        let (mut labels, mut errors, mut gradients) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |constraint: &Constraint, error: Expr, row: &[Expr], first: usize| {
            labels.push(constraint.name.clone());
            errors.push(error);
            gradients.extend((0..width).map(|i| row.get(i.wrapping_sub(first)).copied().unwrap_or(Expr::ZERO)));
        };
        let (norms, kept): (Vec<_>, Vec<_>) =
            model.constraints.iter().filter(|c| !c.redundant).partition(|c| model.is_norm(c));
        norms.into_iter().for_each(|norm| add(norm, graph.expr(norm.left - norm.right), &norm.row, 0));
        let (all, rows): (Vec<_>, Vec<_>) =
            model.constraints.iter().map(|c| (c.on_positions.unwrap_or(Expr::ZERO), c.row.clone())).unzip();
        let chosen = of_positions.pick(graph, &all).into_iter().zip(of_positions.pick_rows(graph, &rows));
        for (constraint, (error, row)) in kept.iter().filter(|c| c.on_positions.is_some()).zip(chosen) {
            add(constraint, error, &row, 0);
        }
        if model.speeds.is_empty() || !model.joints.is_empty() {
            let all = model.velocities().written_in(&model.constraints.iter().map(|c| c.on_rates).collect::<Vec<_>>());
            let chosen = of_rates.pick(graph, &all).into_iter().zip(of_rates.rows(model));
            for (constraint, (error, row)) in kept.iter().zip(chosen) {
                add(constraint, error, &row, model.coordinates.len());
            }
        }
        let summary = "How far the state is from each constraint, and the direction in which that grows.";
        let formulas = Formulas::new("constraints", summary).giving(Port::vector("errors", labels.clone()), errors);
        (!labels.is_empty()).then(|| formulas.giving(Port::matrix("gradients", labels, width), gradients))
    }

    fn extra(&mut self, extra: Extra) -> Result<Formulas, Diagnostic> {
        let (model, dynamics, solution) = (self.model, self.dynamics, &self.formulation.solution);
        let (coordinates, floats) = (model.velocities().labels(), !model.joints.is_empty());
        if matches!(extra, Extra::Coriolis | Extra::Jacobians | Extra::Regressor)
            && coordinates.len() > MOST_FOR_MATRICES
        {
            let (name, count) = (extra.name(), coordinates.len());
            let error =
                format!("`{name}` is generated for at most {MOST_FOR_MATRICES} coordinates, and the model has {count}");
            return Err(Diagnostic::new(error).help("its code would run to millions of operations"));
        }
        let vector = |name| Port::vector(name, coordinates.clone());
        let square = Port::matrix(extra.name(), coordinates.clone(), coordinates.len());
        let formulas = |summary| Formulas::new(extra.name(), summary);
        let mut formulas = match extra {
            Extra::Energy => formulas("The kinetic and the potential energy.")
                .giving(Port::scalar("kinetic"), [model.kinetic])
                .giving(Port::scalar("potential"), [model.potential]),
            Extra::Outputs => {
                let (symbols, values): (Vec<_>, Vec<_>) =
                    model.outputs.iter().map(|output| (output.symbol, output.value)).unzip();
                let solved = [model.accelerations(), model.multipliers()].concat();
                let solves = model.graph().symbols_in(&values).iter().any(|symbol| solved.contains(symbol));
                formulas("The model's outputs.")
                    .giving(Port::vector("outputs", self.names(symbols)), values)
                    .dividing_by(if solves { &solution.pivots } else { &[] })
            }
            Extra::Multipliers => {
                let symbols = model.reported_multipliers();
                formulas("λ of each constraint and drive, in `M q'' = f + Kᵀλ`.")
                    .giving(
                        Port::vector("multipliers", self.names(symbols.clone())),
                        symbols.into_iter().map(|symbol| model.graph().symbol(symbol)),
                    )
                    .dividing_by(&solution.pivots)
            }
            Extra::MassMatrix => {
                formulas(if floats { "The mass matrix M, by the velocities." } else { "The mass matrix M." })
                    .giving(square, dynamics.mass_matrix().concat())
            }
            Extra::Coriolis => formulas(if floats && self.is_manipulator() {
                "C in `M v' + C v + G = Q`, by the velocities, such that `M' − 2C` is skew."
            } else if self.is_manipulator() {
                "C in `M q'' + C q' + G = Q`, from the Christoffel symbols."
            } else {
                "C, from the Christoffel symbols. Prescribed motion or the `lagrangian` adds terms to this model's \
                 `M q'' + C q' + G`, which `inverse_dynamics` includes."
            })
            .giving(square, dynamics.coriolis().concat()),
            Extra::Gravity => {
                formulas(if floats { "G, the gradient of V by the velocities." } else { "G = ∂V/∂q." })
                    .giving(vector("gravity"), dynamics.gravity())
            }
            Extra::InverseDynamics => {
                let summary = if model.reported_multipliers().is_empty() {
                    "The generalized forces that give these accelerations, in place of the inputs that only apply forces."
                } else {
                    "The generalized forces that give these accelerations with every constraint and drive cut: they \
                     include the reactions Kᵀλ, so no single entry is a motor's torque."
                };
                Formulas {
                    takes_accelerations: true,
                    ..formulas(summary).giving(vector("forces"), dynamics.inverse_dynamics())
                }
            }
            Extra::Jacobians => self.jacobians(),
            Extra::Regressor => self.regressor()?,
            Extra::Momenta => {
                let (momenta, rates) = self.momenta()?;
                formulas("The momenta ∂L/∂q', and their time derivatives.")
                    .giving(vector("momenta"), momenta)
                    .giving(vector("momentum_rates"), rates)
            }
        };
        if formulas.takes_accelerations {
            let rates: Vec<_> = model.rates().into_iter().zip(solution.rates.iter().copied()).collect();
            formulas.values = model.graph().substitute(&formulas.values, &rates);
        } else {
            formulas.values = solution.apply(model, &formulas.values);
        }
        Ok(formulas)
    }

    /// Whether M q'' + C q' + G is the whole left side of Lagrange's equations.
    fn is_manipulator(&self) -> bool {
        let (model, graph) = (self.model, self.model.graph());
        let rates = model.rates();
        let own = [&model.positions()[..], &rates].concat();
        let is_own = |symbol: &Symbol| graph.info(*symbol).constant || own.contains(symbol);
        let momenta = graph.gradient(model.kinetic, &rates);
        let along = graph.dot(&momenta, &rates.iter().map(|&rate| graph.symbol(rate)).collect::<Vec<_>>());
        let beyond_quadratic = graph.expr(along - (model.kinetic + model.kinetic));
        graph.without_hidden_zeros(&[beyond_quadratic, model.extra_lagrangian]) == [Expr::ZERO; 2]
            && graph.symbols_in(&[model.kinetic]).iter().all(is_own)
            && !graph.mentions(model.potential, &rates)
    }

    fn jacobians(&self) -> Formulas {
        let (model, jacobians) = (self.model, self.dynamics.jacobians(self.formulation));
        let (state, outputs) =
            (self.names(model.tangent().symbols), self.names(model.outputs.iter().map(|output| output.symbol)));
        let (states, inputs) = (state.len(), model.inputs.len());
        let summary = if model.joints.is_empty() {
            "The derivatives of the state's rate of change (a, b) and of the outputs (c, d), by the state and the inputs."
        } else {
            "The derivatives of the rate of the state's error (a, b) and of the outputs (c, d), by that error and the \
             inputs. A quaternion's error is a rotation vector r in the child's axes, with `q = q₀ ⊗ exp(r/2)`."
        };
        Formulas::new("jacobians", summary)
            .giving(Port::matrix("a", state.clone(), states), jacobians.a.concat())
            .giving(Port::matrix("b", state, inputs), jacobians.b.concat())
            .giving(Port::matrix("c", outputs.clone(), states), jacobians.c.concat())
            .giving(Port::matrix("d", outputs, inputs), jacobians.d.concat())
            .dividing_by(&[self.formulation.solution.pivots.clone(), jacobians.kinks].concat())
    }

    fn regressor(&mut self) -> Result<Formulas, Diagnostic> {
        let regressor = self.dynamics.regressor()?;
        let labels: Vec<_> = (1..=regressor.parameters.len()).map(|number| format!("base{number}")).collect();
        self.base_parameters = regressor.parameters.clone();
        let formulas =
            Formulas::new("regressor", "The matrix whose product with the base parameters is the inverse dynamics.")
                .giving(
                    Port::matrix("regressor", self.model.velocities().labels(), labels.len()),
                    regressor.matrix.concat(),
                )
                .giving(Port::vector("base_parameters", labels), regressor.parameters);
        Ok(Formulas { takes_accelerations: true, ..formulas })
    }

    fn momenta(&self) -> Result<(Vec<Expr>, Vec<Expr>), Diagnostic> {
        let (model, graph) = (self.model, self.model.graph());
        let obstacles = [
            (model.joints.len(), "a free or ball joint"),
            (model.constraints.len(), "constraints"),
            (model.drives.len(), "drives"),
            (model.speeds.len(), "speeds"),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|obstacle| obstacle.0 > 0) {
            let error = Diagnostic::new(format!("`momenta` cannot be generated for a model with {obstacle}"));
            return Err(
                error.help("its motion is not that of free coordinates and their momenta; integrate it with RK4")
            );
        }
        let equations = model.euler_lagrange();
        let rate = |i: usize| graph.expr(equations.gradient[i] - equations.damping[i] + model.coordinates[i].force);
        Ok((equations.momenta.clone(), (0..model.coordinates.len()).map(rate).collect()))
    }
}
