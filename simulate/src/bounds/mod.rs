//! Bounds on a program's results over a range of its inputs.
//!
//! An [`Interval`] is quick, and a [`Taylor`] model is tight. Neither rounds outward: they look for features far larger
//! than a rounding error. An operand that is partly outside a function's domain is cut to it, and one that is wholly
//! outside gives NaN.

mod interval;
mod taylor;

use qddot_algebra::{BinaryFunction, Function};
use qddot_program::{Id, Op, Program};

pub(crate) use interval::Interval;
pub(crate) use taylor::{TERMS, Taylor};

/// A set of numbers, with operations whose results hold every result on its members.
pub(crate) trait Enclosure: Copy {
    fn constant(value: f64) -> Self;
    fn neg(&self) -> Self;
    fn add(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    fn reciprocal(&self) -> Self;
    fn pow(&self, exponent: &Self) -> Self;
    fn call(&self, function: Function) -> Self;
    fn call2(&self, function: BinaryFunction, other: &Self) -> Self;
}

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

#[cfg(test)]
mod tests {
    use qddot_algebra::Values;
    use qddot_model::Model;

    use super::{Interval, Taylor};
    use crate::function::{Effort, Function};

    #[test]
    fn bounds_hold_every_sampled_value() {
        let model = Model::parse("m", "coordinates = ['x', 'y']\nenergy.kinetic = \"x'^2 + y'^2\"", &[]).unwrap();
        let model = model.equations();
        let forms = "A + B; A - B; A*B; A^2; A^3; A/B; sin(A); cos(A); tan(A); asin(A); acos(A); atan(A); sinh(A); \
            cosh(A); tanh(A); exp(A); log(A); sqrt(A); abs(A); sign(A); min(A, B); max(A, B); atan2(A, B); A^1.3; \
            A^-0.7; A^B; A^66; A^67";
        let (forms, mut random): (Vec<_>, _) = (forms.split(';').collect(), fastrand::Rng::with_seed(3));
        for _ in 0..1500 {
            let mut texts = vec!["x".to_owned(), "y".into(), "x - 0.5".into()];
            for _ in 0..3 {
                let [a, b] = [(); 2].map(|()| format!("({})", random.choice(&texts).unwrap()));
                texts.push(random.choice(&forms).unwrap().replace('A', &a).replace('B', &b));
            }
            let Ok(root) = model.parse_scalar("test", &texts[5]) else { continue };
            let function = Function::new(&model, &Values::default(), &model.positions(), &[root], Effort::Quick);
            let reach = 10_f64.powf(4.0 * random.f64() - 3.0);
            let paths = [(); 2].map(|()| {
                std::array::from_fn(|k| (4.0 * random.f64() - 2.0) * reach.powi(k.min(1) as i32) / 3_f64.powi(k as i32))
            });
            let (mut tight, mut quick) = (function.bounds::<Taylor>(), function.bounds::<Interval<f64>>());
            tight.run(|index| Taylor::polynomial(paths[index]));
            quick.run(|index| Taylor::polynomial(paths[index]).range());
            for sample in -20..=20 {
                let at = paths.map(|path| path.iter().rfold(0.0, |sum, term| sum * f64::from(sample) / 20.0 + term));
                let value = function.caller().call(&at)[0];
                for Interval { low, high } in [tight.output(0).range(), *quick.output(0)] {
                    let slack = 1e-9 * (1.0 + value.abs());
                    assert!(!(value < low - slack || value > high + slack), "{}: {value} in {low}..{high}", texts[5]);
                }
            }
        }
    }
}
