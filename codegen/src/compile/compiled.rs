//! A model as a set of programs that share one `prepare`: all that a back end prints.

use std::str::FromStr;

use qddot_algebra::Symbol;
use qddot_dynamics::{BaseParameter, Dynamics};
use qddot_model::{Diagnostic, Equations};
use qddot_program::{Lowering, Program, hoist};

use super::choose::choose;
use super::routines::{Author, Draft};
use super::{Port, Routine};

/// A function that can be generated beside `accelerations`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Extra {
    /// The kinetic and potential energies.
    Energy,
    /// The model's outputs.
    Outputs,
    /// λ of the constraints and drives.
    Multipliers,
    /// M.
    MassMatrix,
    /// C, from the Christoffel symbols.
    Coriolis,
    /// G = ∂V/∂q.
    Gravity,
    /// The generalized forces that given accelerations take.
    InverseDynamics,
    /// The derivatives of the state's rate of change and of the outputs, by the state and the inputs.
    Jacobians,
    /// The inverse dynamics as a matrix times base parameters.
    Regressor,
    /// The momenta and their rates, for a symplectic integrator. It brings M with it.
    Momenta,
}

impl Extra {
    /// All of them, in the order in which they are generated.
    pub const ALL: &[Self] = &[
        Self::Energy,
        Self::Outputs,
        Self::Multipliers,
        Self::MassMatrix,
        Self::Coriolis,
        Self::Gravity,
        Self::InverseDynamics,
        Self::Jacobians,
        Self::Regressor,
        Self::Momenta,
    ];

    /// The function's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Energy => "energy",
            Self::Outputs => "outputs",
            Self::Multipliers => "multipliers",
            Self::MassMatrix => "mass_matrix",
            Self::Coriolis => "coriolis",
            Self::Gravity => "gravity",
            Self::InverseDynamics => "inverse_dynamics",
            Self::Jacobians => "jacobians",
            Self::Regressor => "regressor",
            Self::Momenta => "momenta",
        }
    }
}

impl FromStr for Extra {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        Self::ALL.iter().copied().find(|extra| extra.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|extra| extra.name()).collect();
            Diagnostic::new(format!("unknown function `{name}`")).suggest(
                name,
                names.iter().copied(),
                &format!("there are {}", names.join(", ")),
            )
        })
    }
}

/// A model's functions, optimised and ready to print or interpret.
///
/// ```
/// use qddot_codegen::Compiled;
/// use qddot_model::Model;
///
/// let text = r#"
///     parameters = { m = 2, k = 8 }
///     coordinates = ["x"]
///     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
/// "#;
/// let compiled = Compiled::new(&Model::parse("spring", text, &[])?.equations(), &[], false)?;
/// let prepared = compiled.prepare.evaluate(&[2.0, 8.0], &[]);
/// let (t, x, rate) = (0.0, 0.5, 0.0);
/// assert_eq!(compiled.routines[0].program.evaluate(&prepared, &[t, x, rate])[..2], [0.0, -2.0]);
/// # Ok::<(), qddot_model::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// What `prepare` reads: the parameters that are neither tied, pinned nor folded, in the model's order.
    pub parameters: Vec<Symbol>,
    /// The work on parameters alone.
    pub prepare: Program,
    /// `accelerations`; `constraints`, if there are any; those that were asked for; and `combined`, which gives at once
    /// the results of `accelerations` and of those asked for that take no q''.
    pub routines: Vec<Routine>,
    /// The name of the formulation that won.
    pub formulation: String,
    /// The winner and those that came near it, each with the operations that its `accelerations` takes.
    pub candidates: Vec<(String, usize)>,
    /// The regressor's, if it was asked for.
    pub base_parameters: Vec<BaseParameter>,
}

impl Compiled {
    /// Compiles `accelerations` and the functions `with` it. With `fold`, parameters become their values.
    /// Without it they may change sign, which `model` then no longer assumes.
    pub fn new(model: &Equations, with: &[Extra], fold: bool) -> Result<Self, Diagnostic> {
        if !fold {
            model.forget_signs();
        }
        let graph = model.graph();
        let inputs = model.inputs.iter().map(|input| input.symbol).collect();
        let arguments = [vec![model.time], model.state_symbols(), inputs, model.accelerations()];
        let mut lowering = Lowering::new(graph, &arguments.concat(), model.bindings(fold)?);
        lowering.label(model.outputs.iter().map(|output| (output.value, graph.name(output.symbol))));
        let names = |place: usize| arguments[place].iter().map(|&symbol| graph.name(symbol)).collect();
        let ports = [
            Port::scalar("t"),
            Port::vector("state", names(1)),
            Port::vector("inputs", names(2)),
            Port::vector("accelerations", names(3)),
        ];

        let dynamics = Dynamics::new(model, lowering.parameters());
        let (winner, candidates) = choose(&dynamics, &lowering);
        let mut author = Author::new(model, &dynamics, &winner.formulation);
        let drafts = author.drafts(with)?;
        let mut derivative = Some((winner.program, winner.guards));
        let (mut programs, mut routines) = (Vec::new(), Vec::new());
        for Draft { name, summary, results, values, pivots, takes_accelerations } in drafts {
            let (program, guards) = derivative.take().unwrap_or_else(|| {
                let (plain, guards) = lowering.guarded(&values, &pivots);
                (plain.optimised(), guards)
            });
            programs.push(labelled(program, &results));
            let arguments = ports[..3 + usize::from(takes_accelerations)].to_vec();
            routines.push(Routine { name, summary, arguments, results, program: Program::default(), guards });
        }
        let prepare = hoist(&mut programs);
        routines.iter_mut().zip(programs).for_each(|(routine, program)| routine.program = program);
        let (parameters, base_parameters) = (lowering.parameters().to_vec(), author.base_parameters);
        Ok(Self { parameters, prepare, routines, formulation: winner.formulation.name, candidates, base_parameters })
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
