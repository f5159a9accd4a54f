//! Bounds on a program's results over a range of its inputs.
//!
//! An [`Interval`] is quick, and a [`Taylor`] model is tight. Neither rounds outward: they look for features far larger
//! than a rounding error. An operand that is partly outside a function's domain is cut to it, and one that is wholly
//! outside gives NaN.

mod enclosure;
mod interval;
mod taylor;

use qddot_algebra::Function;
use qddot_program::{Id, Op, Program};

pub(crate) use enclosure::Enclosure;
pub(crate) use interval::Interval;
pub(crate) use taylor::{TERMS, Taylor};

/// Runs a hoisted program on enclosures.
pub(crate) struct Bounds<'p, E> {
    program: &'p Program,
    values: Vec<E>,
}

impl<'p, E: Enclosure> Bounds<'p, E> {
    pub fn new(program: &'p Program, prepared: &[f64]) -> Self {
        let fixed = |op: &Op| match *op {
            Op::Constant(value) => value,
            Op::Tolerance(factor) => factor * Op::TOLERANCE,
            Op::Parameter(index) | Op::Prepared(index) => prepared[index],
            _ => 0.0,
        };
        Self { program, values: program.steps().iter().map(|op| E::constant(fixed(op))).collect() }
    }

    /// `input` is asked only for the inputs that the program reads.
    #[inline]
    pub fn run(&mut self, input: impl Fn(usize) -> E) {
        self.run_with(input, |value| value);
    }

    /// `finish` is applied to the result of each operation.
    #[inline]
    fn run_with(&mut self, input: impl Fn(usize) -> E, finish: impl Fn(E) -> E) {
        for (index, op) in self.program.steps().iter().enumerate() {
            let of = |id: Id| &self.values[id.index()];
            let product = |a, b| if a == b { of(a).square() } else { of(a).mul(of(b)) };
            self.values[index] = finish(match *op {
                Op::Constant(_) | Op::Tolerance(_) | Op::Parameter(_) | Op::Prepared(_) => continue,
                Op::Input(index) => input(index),
                Op::Neg(a) => of(a).neg(),
                Op::Add(a, b) => of(a).add(of(b)),
                Op::Sub(a, b) => of(a).add(&of(b).neg()),
                Op::Mul(a, b) => product(a, b),
                Op::MulAdd(a, b, c) => product(a, b).add(of(c)),
                Op::Div(a, b) => of(a).mul(&of(b).reciprocal()),
                Op::Pow(a, b) => of(a).pow(of(b)),
                Op::Sin(a) => of(a).call(Function::Sin),
                Op::Cos(a) => of(a).call(Function::Cos),
                Op::Call(function, a) => of(a).call(function),
                Op::Call2(function, a, b) => of(a).call2(function, of(b)),
                Op::Pair(..) | Op::Lane(..) => unreachable!("a paired program is only printed"),
            });
        }
    }

    /// An output of the last run.
    #[inline]
    pub fn output(&self, index: usize) -> &E {
        &self.values[self.program.outputs()[index].index()]
    }
}

impl Bounds<'_, Interval<f64>> {
    /// How far each output may be off through rounding, and through an error of `radius(i)` in input i of `point`.
    /// It is 0 where that has no bound.
    pub fn uncertainties(&mut self, point: &[f64], radius: impl Fn(usize) -> f64) -> Vec<f64> {
        let rounded = |Interval { low, high }: Interval<f64>| Interval {
            low: low - f64::EPSILON * low.abs(),
            high: high + f64::EPSILON * high.abs(),
        };
        self.run_with(|index| Interval::around(&point[index], &radius(index)), rounded);
        let radii = (0..self.program.outputs().len()).map(|index| self.output(index).radius());
        radii.map(|radius| if radius.is_finite() { radius } else { 0.0 }).collect()
    }
}
