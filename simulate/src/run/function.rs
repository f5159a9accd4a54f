//! Expressions compiled for the interpreter, and the block of lanes that sweeps run them on.

use std::array::from_fn;

use qddot_algebra::{Expr, Symbol, Values};
use qddot_codegen::{Interpreter, Lanes, Lowering, Workspace, hoist};
use qddot_derive::Model;
use qddot_runtime::{F64Lanes, Lanes as Simd, Scalar};

/// A program whose work on parameters alone is done.
#[derive(Debug)]
pub(super) struct Function {
    interpreter: Interpreter,
    prepared: Vec<f64>,
    output_count: usize,
}

/// Whether a function is called often enough to repay optimising it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Quick,
    Optimised,
}

impl Function {
    pub fn new(model: &Model, parameters: &Values, arguments: &[Symbol], roots: &[Expr], effort: Effort) -> Self {
        let lowering = Lowering::new(model, arguments, false).expect("only folding can fail");
        let program = lowering.program(roots);
        let mut programs = [if effort == Effort::Optimised { program.optimised() } else { program }];
        let prepared = hoist(&mut programs).evaluate(&parameters.of(lowering.parameters()), &[]);
        Self { interpreter: Interpreter::new(&programs[0]), prepared, output_count: roots.len() }
    }

    pub fn caller<V: Lanes>(&self) -> Caller<'_, V> {
        let prepared: Vec<V> = self.prepared.iter().map(|&value| V::splat(value)).collect();
        let (interpreter, results) = (&self.interpreter, vec![V::splat(0.0); self.output_count]);
        Caller { interpreter, workspace: interpreter.workspace(&prepared), results }
    }
}

/// A [`Function`] with registers of its own.
pub(super) struct Caller<'a, V> {
    interpreter: &'a Interpreter,
    workspace: Workspace<V>,
    results: Vec<V>,
}

impl<V: Lanes> Caller<'_, V> {
    /// All results.
    pub fn call(&mut self, arguments: &[V]) -> &[V] {
        self.interpreter.run(&mut self.workspace, arguments, &mut self.results);
        &self.results
    }

    /// The first results, as many as fit.
    pub fn call_into(&mut self, arguments: &[V], results: &mut [V]) {
        self.interpreter.run(&mut self.workspace, arguments, results);
    }
}

/// Enough lanes to hide the interpreter's overhead, and few enough for a small model to stay in the first cache.
pub(super) const WIDTH: usize = 32;

/// One number for each of the runs that a sweep takes side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block(pub [f64; WIDTH]);

impl Lanes for Block {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

    #[inline(always)]
    fn zip3(&self, second: &Self, third: &Self, operate: impl Fn(f64, f64, f64) -> f64) -> Self {
        Self(from_fn(|lane| operate(self.0[lane], second.0[lane], third.0[lane])))
    }

    #[inline(always)]
    fn sin_cos(&self) -> (Self, Self) {
        let (mut sines, mut cosines) = (*self, *self);
        let parts = sines.0.chunks_exact_mut(F64Lanes::COUNT).zip(cosines.0.chunks_exact_mut(F64Lanes::COUNT));
        for (sines, cosines) in parts {
            let (sin, cos) = Scalar::sin_cos(<F64Lanes as Simd>::from_fn(|lane| sines[lane]));
            sines.copy_from_slice(&sin.to_array());
            cosines.copy_from_slice(&cos.to_array());
        }
        (sines, cosines)
    }
}
