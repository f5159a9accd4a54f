//! Runs routines in this process, as generated code would.

use std::sync::Arc;

use qddot_model::{Diagnostic, StateError};
use qddot_program::Interpreter;
use rustc_hash::FxHashMap;

use super::extra::find;
use super::{Operand, Port, Procedure, Routine, Shape};

/// [`Compiled`](crate::Compiled) functions with values for their parameters.
#[derive(Clone, Debug)]
pub struct Prepared {
    routines: Arc<[Routine]>,
    /// How many of them can be called by name.
    public: usize,
    interpreters: Vec<Interpreter>,
    prepared: Vec<f64>,
}

/// The entries of a procedure's variables, by their names and those of their fields.
type Variables = FxHashMap<(&'static str, &'static str), Vec<f64>>;

impl Prepared {
    pub(super) fn new(routines: Arc<[Routine]>, public: usize, prepared: Vec<f64>) -> Self {
        let interpreters = routines.iter().map(|routine| Interpreter::new(&routine.program)).collect();
        Self { routines, public, interpreters, prepared }
    }

    /// Calls the routine `name` at the time `t`, with its other [`Routine::arguments`]: the state, the inputs and, if it
    /// takes them, the accelerations or `[dt]`.
    ///
    /// It gives the entries of each of [`Routine::results`], or an error where generated code would not be valid.
    pub fn call(&self, name: &str, t: f64, arguments: &[&[f64]]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let index = find("function", name, self.routines[..self.public].iter().map(|routine| routine.name))?;
        let routine = &self.routines[index];
        let times = usize::from(routine.arguments[0].name == "t");
        let wanted = &routine.arguments[times..];
        if !arguments.iter().map(|argument| argument.len()).eq(wanted.iter().map(Port::len)) {
            let sizes: Vec<_> = wanted.iter().map(|port| format!("`{}` of length {}", port.name, port.len())).collect();
            return Err(Diagnostic::new(format!("`{name}` takes {}", sizes.join(", "))));
        }
        let inputs = [&[t][..times], &arguments.concat()].concat();
        if !inputs.iter().all(|input| input.is_finite()) {
            return Err(StateError::new(format!("an argument of `{name}` is not finite")).into());
        }
        Ok(match &routine.procedure {
            Some(procedure) => self.follow(routine, procedure, &inputs),
            None => self.run(index, &inputs),
        }?)
    }

    fn run(&self, index: usize, inputs: &[f64]) -> Result<Vec<Vec<f64>>, StateError> {
        let (routine, interpreter) = (&self.routines[index], &self.interpreters[index]);
        let mut outputs = vec![0.0; routine.program.outputs().len()];
        interpreter.run(&mut interpreter.workspace(&self.prepared), inputs, &mut outputs);
        routine.checked(&outputs, 1.0)
    }

    fn follow(&self, routine: &Routine, procedure: &Procedure, inputs: &[f64]) -> Result<Vec<Vec<f64>>, StateError> {
        let (mut inputs, directions) = (inputs.iter().copied(), procedure.directions);
        let mut variables: Variables = routine
            .arguments
            .iter()
            .map(|port| ((port.name, ""), inputs.by_ref().take(port.len()).collect()))
            .collect();
        for call in procedure.calls.iter().flat_map(|call| std::iter::repeat_n(call, call.times)) {
            let index = self.routines.iter().position(|called| called.name == call.function).expect("it is defined");
            let (called, mut whole) = (&self.routines[index], Vec::new());
            for direction in 0..if call.is_directional { directions } else { 1 } {
                let given = |(&operand, port)| read(&variables, operand, port, direction, directions);
                let results =
                    self.run(index, &call.arguments.iter().zip(&called.arguments).flat_map(given).collect::<Vec<_>>())?;
                whole.extend(results.iter().flatten());
                variables.extend(called.results.iter().map(|port| (call.result, port.name)).zip(results));
            }
            variables.insert((call.result, ""), whole);
        }
        let results = procedure.results.iter().zip(&routine.results);
        Ok(results.map(|(&operand, port)| read(&variables, operand, port, 0, directions)).collect())
    }
}

/// The entries of `operand` for `port`.
fn read(variables: &Variables, operand: Operand, port: &Port, direction: usize, directions: usize) -> Vec<f64> {
    match operand {
        Operand::Number(value) => vec![value],
        Operand::Variable(name) => variables[&(name, "")].clone(),
        Operand::Field(name, field) => variables[&(name, field)].clone(),
        Operand::Along(name) => variables[&(name, "")][direction * port.len()..][..port.len()].into(),
        Operand::Direction => (0..directions).map(|index| f64::from(index == direction)).collect(),
        Operand::Columns(name, first) => {
            let Shape::Matrix(rows, columns) = port.shape else { unreachable!("columns make a matrix") };
            (0..port.len()).map(|at| variables[&(name, "")][(first + at % columns) * rows + at / columns]).collect()
        }
    }
}
