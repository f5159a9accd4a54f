//! Runs a [`Program`] without a compiler, on one state or on a block of states at once.
//!
//! Steps become instructions on reused registers, so that a wide block's values stay in the cache. A product that
//! only one sum uses joins that sum's instruction; nothing is fused in rounding, so every block width gives the same
//! bits.

use std::array::from_fn;

use qddot_algebra::{BinaryFunction, Function};

use super::{Id, Op, Program, Stage};

/// One number, or several that go through the same operations.
pub trait Lanes: Copy {
    /// `value` in every lane.
    fn splat(value: f64) -> Self;

    /// `operate` on each lane of three blocks.
    fn zip3(&self, second: &Self, third: &Self, operate: impl Fn(f64, f64, f64) -> f64) -> Self;

    /// `operate` on each lane of two blocks.
    #[inline(always)]
    fn zip(&self, other: &Self, operate: impl Fn(f64, f64) -> f64) -> Self {
        self.zip3(other, other, |a, b, _| operate(a, b))
    }

    /// `operate` on each lane.
    #[inline(always)]
    fn map(&self, operate: impl Fn(f64) -> f64) -> Self {
        self.zip3(self, self, |a, _, _| operate(a))
    }

    /// The sine and the cosine of each lane.
    #[inline]
    fn sin_cos(&self) -> (Self, Self) {
        (self.map(f64::sin), self.map(f64::cos))
    }
}

impl Lanes for f64 {
    fn splat(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn zip3(&self, second: &Self, third: &Self, operate: impl Fn(f64, f64, f64) -> f64) -> Self {
        operate(*self, *second, *third)
    }
}

impl<const N: usize> Lanes for [f64; N] {
    fn splat(value: f64) -> Self {
        [value; N]
    }

    #[inline(always)]
    fn zip3(&self, second: &Self, third: &Self, operate: impl Fn(f64, f64, f64) -> f64) -> Self {
        from_fn(|lane| operate(self[lane], second[lane], third[lane]))
    }
}

#[derive(Clone, Copy, Debug)]
enum Code {
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    /// a b + c.
    MulAdd,
    /// a b − c.
    MulSub,
    /// c − a b.
    SubMul,
    Sqrt,
    Abs,
    /// The cosine goes to the register of the second operand.
    SinCos,
    Pow,
    Call(Function),
    Call2(BinaryFunction),
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    code: Code,
    target: u32,
    operands: [u32; 3],
}

/// A program ready to run. Threads can share it, each with a [`Workspace`] of its own.
#[derive(Clone, Debug)]
pub struct Interpreter {
    instructions: Vec<Instruction>,
    /// The steps that are the same on every call, each with its register.
    fixed: Vec<(u32, Op)>,
    /// The first registers hold this many inputs.
    input_count: usize,
    outputs: Vec<u32>,
    register_count: usize,
}

/// The registers of one [`Interpreter`], with its constants and parameters loaded.
#[derive(Clone, Debug)]
pub struct Workspace<V>(Vec<V>);

impl Interpreter {
    /// Translates `program`.
    pub fn new(program: &Program) -> Self {
        let input_ends = program.steps().iter().map(|op| if let Op::Input(index) = op { index + 1 } else { 0 });
        let input_count = input_ends.max().unwrap_or(0);
        let mut registers = Registers::new(program, input_count);
        let mut fixed = Vec::new();
        for id in program.ids() {
            match program.op(id) {
                Op::Input(index) => registers.pin(id, index as u32),
                op if op.operands().next().is_none() => {
                    let register = registers.fresh();
                    registers.pin(id, register);
                    fixed.push((register, op));
                }
                _ => {}
            }
        }
        let instructions = translate(program, &mut registers);
        let outputs = program.outputs().iter().map(|id| registers.assigned[id.index()]).collect();
        Self { instructions, fixed, input_count, outputs, register_count: registers.count as usize }
    }

    /// Registers for calls with these values of [`Op::Parameter`] or, in a hoisted program, of [`Op::Prepared`].
    pub fn workspace<V: Lanes>(&self, fixed: &[V]) -> Workspace<V> {
        let mut registers = vec![V::splat(0.0); self.register_count];
        for &(register, op) in &self.fixed {
            registers[register as usize] = match op {
                Op::Constant(value) => V::splat(value),
                Op::Tolerance(factor) => V::splat(factor * Op::TOLERANCE),
                Op::Parameter(index) | Op::Prepared(index) => fixed[index],
                _ => unreachable!("only steps without operands are fixed"),
            };
        }
        Workspace(registers)
    }

    /// Runs the program once, and fills `outputs` with as many of its outputs as fit. It allocates nothing.
    #[inline(always)]
    pub fn run<V: Lanes>(&self, workspace: &mut Workspace<V>, inputs: &[V], outputs: &mut [V]) {
        let registers = workspace.0.as_mut_slice();
        registers[..self.input_count].copy_from_slice(&inputs[..self.input_count]);
        for instruction in &self.instructions {
            let operand = |place: usize| &registers[instruction.operands[place] as usize];
            let target = instruction.target as usize;
            match instruction.code {
                Code::Neg => registers[target] = operand(0).map(|a| -a),
                Code::Add => registers[target] = operand(0).zip(operand(1), |a, b| a + b),
                Code::Sub => registers[target] = operand(0).zip(operand(1), |a, b| a - b),
                Code::Mul => registers[target] = operand(0).zip(operand(1), |a, b| a * b),
                Code::Div => registers[target] = operand(0).zip(operand(1), |a, b| a / b),
                Code::MulAdd => registers[target] = operand(0).zip3(operand(1), operand(2), |a, b, c| a * b + c),
                Code::MulSub => registers[target] = operand(0).zip3(operand(1), operand(2), |a, b, c| a * b - c),
                Code::SubMul => registers[target] = operand(0).zip3(operand(1), operand(2), |a, b, c| c - a * b),
                Code::Sqrt => registers[target] = operand(0).map(f64::sqrt),
                Code::Abs => registers[target] = operand(0).map(f64::abs),
                Code::SinCos => (registers[target], registers[instruction.operands[1] as usize]) = operand(0).sin_cos(),
                Code::Pow => registers[target] = operand(0).zip(operand(1), f64::powf),
                Code::Call(function) => registers[target] = operand(0).map(|a| function.apply(a)),
                Code::Call2(function) => registers[target] = operand(0).zip(operand(1), |a, b| function.apply(a, b)),
            }
        }
        for (output, &register) in outputs.iter_mut().zip(&self.outputs) {
            *output = registers[register as usize];
        }
    }
}

impl Program {
    /// The outputs of a single call. `fixed` is as in [`Interpreter::workspace`].
    pub fn evaluate(&self, fixed: &[f64], inputs: &[f64]) -> Vec<f64> {
        let (interpreter, mut outputs) = (Interpreter::new(self), vec![0.0; self.outputs.len()]);
        interpreter.run(&mut interpreter.workspace(fixed), inputs, &mut outputs);
        outputs
    }
}

/// Hands out registers, and takes each back after its value's last use.
struct Registers {
    assigned: Vec<u32>,
    uses_left: Vec<usize>,
    free: Vec<u32>,
    count: u32,
}

impl Registers {
    fn new(program: &Program, input_count: usize) -> Self {
        let uses_left = program.use_counts();
        Self { assigned: vec![0; uses_left.len()], uses_left, free: Vec::new(), count: input_count as u32 }
    }

    fn fresh(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }

    fn pin(&mut self, id: Id, register: u32) {
        (self.assigned[id.index()], self.uses_left[id.index()]) = (register, usize::MAX);
    }

    fn read(&mut self, id: Id) -> u32 {
        self.uses_left[id.index()] -= 1;
        if self.uses_left[id.index()] == 0 {
            self.free.push(self.assigned[id.index()]);
        }
        self.assigned[id.index()]
    }

    fn write(&mut self, id: Id) -> u32 {
        self.assigned[id.index()] = self.fresh();
        self.assigned[id.index()]
    }
}

fn translate(program: &Program, registers: &mut Registers) -> Vec<Instruction> {
    let (uses, mut absorbed) = (program.use_counts(), vec![false; program.steps().len()]);
    let selected: Vec<_> = program.steps().iter().map(|&op| select(program, &uses, &mut absorbed, op)).collect();
    let mut instructions = Vec::new();
    for stage in program.stages() {
        match stage {
            Stage::Step(id) => {
                let Some((code, sources)) = selected[id.index()].as_ref().filter(|_| !absorbed[id.index()]) else {
                    continue;
                };
                let operands = from_fn(|place| sources.get(place).map_or(0, |&source| registers.read(source)));
                instructions.push(Instruction { code: *code, target: registers.write(id), operands });
            }
            Stage::SinCos(angles) => {
                for angle in angles {
                    let parts = [angle.sin, angle.cos];
                    let source = parts.iter().flatten().fold(0, |_, _| registers.read(angle.angle));
                    let [sin, cos] = parts.map(|part| match part {
                        Some(id) => registers.write(id),
                        None => registers.fresh(),
                    });
                    registers
                        .free
                        .extend(parts.iter().zip([sin, cos]).filter(|pair| pair.0.is_none()).map(|pair| pair.1));
                    instructions.push(Instruction { code: Code::SinCos, target: sin, operands: [source, cos, 0] });
                }
            }
        }
    }
    instructions
}

/// The instruction for `op` and the steps that it reads. It marks the steps that it takes over as `absorbed`.
fn select(program: &Program, uses: &[usize], absorbed: &mut [bool], op: Op) -> Option<(Code, Vec<Id>)> {
    let lone = |id: Id| (uses[id.index()] == 1).then(|| program.op(id));
    let (code, taken, sources) = match op {
        Op::Add(product, c) | Op::Add(c, product) if let Some(Op::Mul(a, b)) = lone(product) => {
            (Code::MulAdd, product, [a, b, c])
        }
        Op::Sub(c, product) if let Some(Op::Mul(a, b)) = lone(product) => (Code::SubMul, product, [a, b, c]),
        Op::Sub(product, c) if let Some(Op::Mul(a, b)) = lone(product) => (Code::MulSub, product, [a, b, c]),
        Op::MulAdd(negated, b, c) | Op::MulAdd(b, negated, c) if let Some(Op::Neg(a)) = lone(negated) => {
            (Code::SubMul, negated, [a, b, c])
        }
        Op::MulAdd(a, b, negated) if let Some(Op::Neg(c)) = lone(negated) => (Code::MulSub, negated, [a, b, c]),
        _ => return Some((plain_code(op)?, op.operands().collect())),
    };
    absorbed[taken.index()] = true;
    Some((code, sources.into()))
}

fn plain_code(op: Op) -> Option<Code> {
    Some(match op {
        Op::Constant(_) | Op::Tolerance(_) | Op::Input(_) | Op::Parameter(_) | Op::Prepared(_) => return None,
        Op::Sin(_) | Op::Cos(_) => Code::SinCos,
        Op::Neg(_) => Code::Neg,
        Op::Add(..) => Code::Add,
        Op::Sub(..) => Code::Sub,
        Op::Mul(..) => Code::Mul,
        Op::Div(..) => Code::Div,
        Op::MulAdd(..) => Code::MulAdd,
        Op::Pow(..) => Code::Pow,
        Op::Pair(..) | Op::Lane(..) => unreachable!("a paired program is only printed"),
        Op::Call(Function::Sqrt, _) => Code::Sqrt,
        Op::Call(Function::Abs, _) => Code::Abs,
        Op::Call(function, _) => Code::Call(function),
        Op::Call2(function, ..) => Code::Call2(function),
    })
}
