//! Expressions compiled to be called on one state, or on the block of lanes that a sweep takes side by side.

use std::array::from_fn;

use qddot_algebra::{Expr, Symbol, Values};
use qddot_model::Equations;
use qddot_program::{Interpreter, Lanes, Lowering, Program, Workspace, hoist};
use qddot_runtime::{F64Lanes, Lanes as Simd, Scalar};

use super::bounds::{Bounds, Enclosure};
use super::scalar::{Caller, Straight};

/// A program whose work on parameters alone is done.
#[derive(Debug)]
pub(super) struct Function {
    program: Program,
    prepared: Vec<f64>,
    straight: Straight,
}

/// Whether a function is called often enough to repay optimising it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Quick,
    /// Optimised if it is small. A large one takes longer to optimise than most single runs take in all.
    IfSmall,
    Optimised,
}

const SMALL: usize = 300;

impl Function {
    pub fn new(model: &Equations, parameters: &Values, arguments: &[Symbol], roots: &[Expr], effort: Effort) -> Self {
        let lowering = Lowering::new(model.graph(), arguments, model.bindings(false).expect("only folding can fail"));
        let program = lowering.program(roots);
        let pays = effort == Effort::Optimised || (effort == Effort::IfSmall && program.steps().len() <= SMALL);
        let mut programs = [if pays { program.optimised() } else { program }];
        let prepared = hoist(&mut programs).evaluate(&parameters.of(lowering.parameters()), &[]);
        let [program] = programs;
        Self { straight: Straight::new(&program, arguments.len(), &prepared), program, prepared }
    }

    pub fn caller(&self) -> Caller<'_> {
        self.straight.caller()
    }

    pub fn bounds<E: Enclosure>(&self) -> Bounds<'_, E> {
        Bounds::new(&self.program, &self.prepared)
    }

    /// The first output that differs between two `points` by far more than an error of `radius` in each value explains.
    pub fn first_jump(&self, points: [&[f64]; 2], radius: impl Fn(usize) -> f64) -> Option<usize> {
        let [old, new] = points.map(|point| self.caller().call(point).to_vec());
        if old == new {
            return None;
        }
        let [a, b] = points.map(|point| self.bounds().uncertainties(point, &radius));
        (0..old.len()).find(|&i| (new[i] - old[i]).abs() > 100.0 * (a[i] + b[i]))
    }

    pub fn block_caller(&self) -> BlockCaller {
        let prepared: Vec<_> = self.prepared.iter().map(|&value| Block::splat(value)).collect();
        let interpreter = Interpreter::new(&self.program);
        BlockCaller { workspace: interpreter.workspace(&prepared), interpreter }
    }
}

/// A [`Function`] on blocks, with registers of its own.
pub(super) struct BlockCaller {
    interpreter: Interpreter,
    workspace: Workspace<Block>,
}

impl BlockCaller {
    pub fn call_into(&mut self, arguments: &[Block], results: &mut [Block]) {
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
