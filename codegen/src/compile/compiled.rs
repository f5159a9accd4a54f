//! A model as a set of programs that share one `prepare`: all that a back end prints.

use std::sync::Arc;

use qddot_algebra::{Expr, Symbol};
use qddot_dynamics::Dynamics;
use qddot_model::{Diagnostic, Equations, Model, StateError};
use qddot_program::{Interpreter, Lowering, Program, hoist};

use super::choose::choose;
use super::extra::find;
use super::formulas::{Formulas, FormulasBuilder};
use super::{Extra, Port, Routine};

/// The functions of generated code, to be called in this process and in `f64`, without a compiler.
///
/// ```
/// use qddot_codegen::{Compiled, Model};
///
/// let text = r#"
///     parameters = { m = 2, k = 4 }
///     coordinates = ["x"]
///     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
/// "#;
/// let spring = Compiled::new(&Model::parse("spring", text, &[])?, &[], false)?.prepare(&[("k", 8.0)])?;
/// let (state, inputs) = ([0.5, 0.0], []);
/// assert_eq!(spring.call("accelerations", 0.0, &[&state, &inputs])?[1], [-2.0]);
/// # Ok::<(), qddot_codegen::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) parameters: Vec<Parameter>,
    /// The work on parameters alone.
    pub(crate) prepare: Program,
    pub(crate) routines: Arc<[Routine]>,
    pub(crate) formulation: String,
    pub(crate) candidates: Vec<(String, usize)>,
    /// The regressor's, if it was asked for.
    pub(crate) base_parameters: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub symbol: Symbol,
    name: String,
    pub default: Option<f64>,
}

/// [`Compiled`] functions with values for their parameters.
#[derive(Clone, Debug)]
pub struct Prepared {
    routines: Arc<[Routine]>,
    interpreters: Vec<Interpreter>,
    prepared: Vec<f64>,
}

impl Prepared {
    /// Calls the routine `name` at the time `t`, with the state, the inputs and, if it takes them, the accelerations.
    ///
    /// It gives the entries of each of [`Routine::results`], or an error where generated code would not be valid.
    pub fn call(&self, name: &str, t: f64, arguments: &[&[f64]]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let index = find("function", name, self.routines.iter().map(|routine| routine.name))?;
        let (routine, interpreter) = (&self.routines[index], &self.interpreters[index]);
        let wanted = &routine.arguments[1..];
        if !arguments.iter().map(|argument| argument.len()).eq(wanted.iter().map(Port::len)) {
            let sizes: Vec<_> = wanted.iter().map(|port| format!("`{}` of length {}", port.name, port.len())).collect();
            return Err(Diagnostic::new(format!("`{name}` takes {}", sizes.join(", "))));
        }
        let (inputs, mut outputs) =
            ([&[t][..], &arguments.concat()].concat(), vec![0.0; routine.program.outputs().len()]);
        if !inputs.iter().all(|input| input.is_finite()) {
            return Err(StateError::new(format!("an argument of `{name}` is not finite")).into());
        }
        interpreter.run(&mut interpreter.workspace(&self.prepared), &inputs, &mut outputs);
        Ok(routine.checked(&outputs, 1.0)?)
    }
}

impl Compiled {
    /// Compiles `accelerations` and the functions `with` it. With `fold`, parameters become their values.
    pub fn new(model: &Model, with: &[Extra], fold: bool) -> Result<Self, Diagnostic> {
        Self::from_equations(&model.equations(), with, fold)
    }

    /// The names of the parameters that can be given: those that are neither tied nor folded in.
    pub fn parameters(&self) -> impl Iterator<Item = &str> + Clone {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// `accelerations`; `constraints`, if there are any; those that were asked for; and `combined`, which gives at once
    /// the results of `accelerations` and of those asked for that take no q''.
    pub fn routines(&self) -> &[Routine] {
        &self.routines
    }

    /// Does the work on parameters alone. Those that are not `given` have their defaults.
    pub fn prepare(&self, given: &[(&str, f64)]) -> Result<Prepared, Diagnostic> {
        let mut values: Vec<_> = self.parameters.iter().map(|parameter| parameter.default).collect();
        for &(name, value) in given {
            values[find("parameter", name, self.parameters())?] = Some(value);
        }
        let missing = |name| Diagnostic::new(format!("parameter `{name}` has no value"));
        let values = values.into_iter().zip(self.parameters()).map(|(value, name)| value.ok_or_else(|| missing(name)));
        let prepared = self.prepare.evaluate(&values.collect::<Result<Vec<_>, _>>()?, &[]);
        let interpreters = self.routines.iter().map(|routine| Interpreter::new(&routine.program)).collect();
        Ok(Prepared { routines: self.routines.clone(), interpreters, prepared })
    }

    /// Without `fold` the parameters may change sign, which `model` then no longer assumes.
    pub(crate) fn from_equations(model: &Equations, with: &[Extra], fold: bool) -> Result<Self, Diagnostic> {
        model.manifold().check_solvable(fold)?;
        if !fold {
            model.forget_signs();
        }
        let graph = model.graph();
        let inputs = model.inputs.iter().map(|input| input.symbol).collect();
        let arguments = [vec![model.time], model.state_symbols(), inputs, model.velocities().derivatives];
        let mut lowering = Lowering::new(graph, &arguments.concat(), model.bindings(fold)?);
        lowering.label(model.outputs.iter().map(|output| (output.value, graph.name(output.symbol))));
        let names = |index: usize| arguments[index].iter().map(|&symbol| graph.name(symbol)).collect();
        let ports = [
            Port::scalar("t"),
            Port::vector("state", names(1)),
            Port::vector("inputs", names(2)),
            Port::vector("accelerations", names(3)),
        ];

        let dynamics = Dynamics::new(model, lowering.parameters());
        let (winner, candidates) = choose(&dynamics, &lowering);
        let mut builder = FormulasBuilder::new(model, &dynamics, &winner.formulation);
        let all = builder.all(with)?;
        let mut derivative = Some((winner.program, winner.guards));
        let (mut programs, mut routines) = (Vec::new(), Vec::new());
        for Formulas { name, summary, results, values, pivots, takes_accelerations } in all {
            let (program, guards) = derivative.take().unwrap_or_else(|| {
                // A constraint that is smooth only by a limit passes that need on to the accelerations.
                let (plain, guards) = match name {
                    "constraints" => {
                        lowering.with_limits_as_for(&winner.formulation.solution.derivative).guarded(&values, &[])
                    }
                    _ => lowering.guarded(&values, &pivots),
                };
                (plain.optimised(), guards)
            });
            programs.push(labelled(program, &results));
            let arguments = ports[..3 + usize::from(takes_accelerations)].to_vec();
            routines.push(Routine { name, summary, arguments, results, program: Program::default(), guards });
        }
        let prepare = hoist(&mut programs);
        routines.iter_mut().zip(programs).for_each(|(routine, program)| routine.program = program);
        let parameter = |&symbol| Parameter { symbol, name: graph.name(symbol), default: graph.info(symbol).typical };
        Ok(Self {
            parameters: lowering.parameters().iter().map(parameter).collect(),
            prepare,
            routines: routines.into(),
            base_parameters: builder.base_parameters,
            formulation: winner.formulation.name,
            candidates,
        })
    }
}

/// `program` with the entries of its vectors and scalars named, where they have no name yet.
fn labelled(mut program: Program, results: &[Port]) -> Program {
    let mut start = 0;
    for port in results {
        for (i, label) in port.labels.iter().enumerate().filter(|_| port.labels.len() == port.len()) {
            program.label(program.outputs()[start + i], label);
        }
        start += port.len();
    }
    program
}
