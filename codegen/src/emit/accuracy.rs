//! How far `f32` strays from `f64` on a model's accelerations.

use qddot_algebra::{BinaryFunction, Function, Values};
use qddot_program::{Op, Program};
use qddot_runtime::Scalar;

use super::Code;

const SAMPLES: usize = 32;

/// The error of the accelerations in `f32` at sampled states, relative to the largest of them at each.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SingleError {
    /// How many states were sampled.
    pub states: usize,
    /// At how many of them `f32` finds the state singular or overflows. These count as an error of 1.
    pub invalid: usize,
    /// The median error.
    pub median: f64,
    /// The largest error.
    pub worst: f64,
}

impl SingleError {
    /// Whether `f32` keeps fewer than three digits at a typical state, or fewer than two at the worst.
    pub fn is_ill_conditioned(&self) -> bool {
        self.median > 1e-3 || self.worst > 1e-2
    }

    pub(super) fn of(code: &Code) -> Option<Self> {
        let error_at = |sample: &Values| {
            let (exact, rounded) = (accelerations::<f64>(code, sample)?, accelerations::<f32>(code, sample));
            let size = exact.iter().fold(f64::MIN_POSITIVE, |size, value| size.max(value.abs()));
            Some(
                rounded.map(|rounded| exact.iter().zip(rounded).map(|(a, b)| (a - b).abs() / size).fold(0.0, f64::max)),
            )
        };
        let found: Vec<_> = code.model.manifold().sample_states(SAMPLES, 0).iter().filter_map(error_at).collect();
        let mut errors: Vec<_> = found.iter().map(|error| error.map_or(1.0, |error| error.min(1.0))).collect();
        errors.sort_by(f64::total_cmp);
        let invalid = found.iter().filter(|error| error.is_none()).count();
        Some(Self { states: errors.len(), invalid, worst: *errors.last()?, median: errors[errors.len() / 2] })
    }
}

/// The accelerations at a sampled state and the model's own parameters, if the state is valid in `T`.
fn accelerations<T: Scalar<Mask = bool> + Into<f64>>(code: &Code, sample: &Values) -> Option<Vec<f64>> {
    let (model, routine) = (&code.model, &code.compiled.routines[0]);
    let own =
        |&symbol| T::constant(Some(code.values[symbol]).filter(|value| value.is_finite()).unwrap_or(sample[symbol]));
    let prepared = run(&code.compiled.prepare, &code.compiled.parameters.iter().map(own).collect::<Vec<_>>(), &[]);
    let symbols =
        [model.time].into_iter().chain(model.state_symbols()).chain(model.inputs.iter().map(|input| input.symbol));
    let outputs =
        run(&routine.program, &prepared, &symbols.map(|symbol| T::constant(sample[symbol])).collect::<Vec<_>>());
    let regular = routine.guards.iter().all(|guard| outputs[guard.pivot].exceeds_in_size(outputs[guard.threshold]));
    let wanted = outputs.iter().skip(routine.results[0].len()).take(routine.results[1].len());
    let accelerations: Vec<f64> = wanted.map(|&value| value.into()).collect();
    (regular && accelerations.iter().all(|value| value.is_finite())).then_some(accelerations)
}

/// A program's outputs in the arithmetic that generated code has.
fn run<T: Scalar>(program: &Program, fixed: &[T], inputs: &[T]) -> Vec<T> {
    let mut values: Vec<T> = Vec::with_capacity(program.steps().len());
    for &op in program.steps() {
        let of = |id: qddot_program::Id| values[id.index()];
        values.push(match op {
            Op::Constant(value) => T::constant(value),
            Op::Tolerance(factor) => T::constant(factor * T::TOLERANCE),
            Op::Input(index) => inputs[index],
            Op::Parameter(index) | Op::Prepared(index) => fixed[index],
            Op::Neg(a) => -of(a),
            Op::Add(a, b) => of(a) + of(b),
            Op::Sub(a, b) => of(a) - of(b),
            Op::Mul(a, b) => of(a) * of(b),
            Op::Div(a, b) => of(a) / of(b),
            Op::MulAdd(a, b, c) => of(a) * of(b) + of(c),
            Op::Sin(a) => call(Function::Sin, of(a)),
            Op::Cos(a) => call(Function::Cos, of(a)),
            Op::Call(function, a) => call(function, of(a)),
            Op::Call2(BinaryFunction::Atan2, a, b) => of(a).atan2(of(b)),
            Op::Call2(BinaryFunction::Min, a, b) => of(a).lesser(of(b)),
            Op::Call2(BinaryFunction::Max, a, b) => of(a).greater(of(b)),
            Op::Pow(a, b) => of(a).powf(of(b)),
        });
    }
    program.outputs().iter().map(|id| values[id.index()]).collect()
}

fn call<T: Scalar>(function: Function, x: T) -> T {
    match function {
        Function::Sin => x.sin_cos().0,
        Function::Cos => x.sin_cos().1,
        Function::Tan => x.tan(),
        Function::Asin => x.asin(),
        Function::Acos => x.acos(),
        Function::Atan => x.atan(),
        Function::Sinh => x.sinh(),
        Function::Cosh => x.cosh(),
        Function::Tanh => x.tanh(),
        Function::Exp => x.exp(),
        Function::Log => x.ln(),
        Function::Sqrt => x.sqrt(),
        Function::Abs => x.abs(),
        Function::Sign => x.sign(),
    }
}
