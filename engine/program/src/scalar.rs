//! A program for one state at a time, laid out so that its arithmetic needs no dispatch.
//!
//! The general interpreter spends most of a scalar operation on choosing it. Here every sum, difference and product is
//! the one form a b ± c, so a stretch of them is a loop without a branch. Negations are tracked when compiling.
//!
//! It is kept beside that interpreter because it pays: `simulate/benches/interpreters.rs` sets the two side by side.

use std::cell::Cell;

use qddot_algebra::{BinaryFunction, Function};
use qddot_runtime::Scalar;

use crate::program::{Id, Op, Program};

/// Beyond this angle the standard library's sine, which is slower, keeps more digits than the runtime's.
const LARGEST_QUICK_ANGLE: f64 = 1e5;

/// A value, as the slot that holds it or its negative.
#[derive(Clone, Copy, Debug)]
struct Signed {
    slot: u32,
    sign: f64,
}

const ZERO: Signed = Signed { slot: 0, sign: 1.0 };
const ONE: Signed = Signed { slot: 1, sign: 1.0 };
const FIRST_INPUT: usize = 2;

impl Signed {
    fn times(self, sign: f64) -> Self {
        Self { sign: self.sign * sign, ..self }
    }
}

/// The product of two slots, plus a value.
#[derive(Clone, Copy, Debug)]
struct Fused([u32; 2], Signed);

#[derive(Clone, Copy, Debug)]
enum Special {
    Div(Signed, Signed),
    Pow(Signed, Signed),
    /// It fills two slots.
    SinCos(Signed),
    Call(Function, Signed),
    Call2(BinaryFunction, Signed, Signed),
}

/// A program ready to run on single numbers. Each operation writes the next slot.
#[derive(Debug)]
pub struct ScalarInterpreter {
    /// Zero, one, room for the inputs, and the constants.
    fixed: Vec<f64>,
    input_count: usize,
    stretches: Vec<(Vec<Fused>, Option<Special>)>,
    slot_count: u32,
    outputs: Vec<Signed>,
}

impl ScalarInterpreter {
    /// `program` is hoisted, and `prepared` is what that left for it.
    pub fn new(program: &Program, input_count: usize, prepared: &[f64]) -> Self {
        let mut fixed = [vec![0.0, 1.0], vec![0.0; input_count]].concat();
        let mut leaf = |op: &Op| {
            match *op {
                Op::Input(index) => return Signed { slot: (FIRST_INPUT + index) as u32, ..ONE },
                Op::Constant(value) => fixed.push(value),
                Op::Tolerance(factor) => fixed.push(factor * Op::TOLERANCE),
                Op::Parameter(index) | Op::Prepared(index) => fixed.push(prepared[index]),
                _ => return ZERO,
            }
            Signed { slot: fixed.len() as u32 - 1, ..ONE }
        };
        let mut values: Vec<_> = program.steps().iter().map(&mut leaf).collect();
        let (slot_count, stretches) = (fixed.len() as u32, vec![(Vec::new(), None)]);
        let mut scalar = Self { fixed, input_count, stretches, slot_count, outputs: Vec::new() };
        scalar.translate(program, &mut values);
        scalar.outputs = program.outputs().iter().map(|id| values[id.index()]).collect();
        scalar
    }

    fn translate(&mut self, program: &Program, values: &mut [Signed]) {
        let uses = program.use_counts();
        let is_lone_product = |id: &Id| uses[id.index()] == 1 && matches!(program.op(*id), Op::Mul(..));
        let mut joins_sum = vec![false; values.len()];
        for op in program.steps().iter().filter(|op| matches!(op, Op::Add(..) | Op::Sub(..))) {
            op.operands().find(is_lone_product).inspect(|product| joins_sum[product.index()] = true);
        }
        let mut sines = vec![None; values.len()];
        for id in in_waves(program, &joins_sum) {
            let of = |id: Id| values[id.index()];
            let mut sum = |first: (Id, f64), second: (Id, f64)| {
                let ((term, sign), rest) = if joins_sum[second.0.index()] { (second, first) } else { (first, second) };
                match program.op(term) {
                    Op::Mul(a, b) if joins_sum[term.index()] => {
                        self.fuse(of(a).times(sign), of(b), of(rest.0).times(rest.1))
                    }
                    _ => self.fuse(of(term).times(sign), ONE, of(rest.0).times(rest.1)),
                }
            };
            values[id.index()] = match program.op(id) {
                Op::Neg(a) => of(a).times(-1.0),
                Op::Add(a, b) => sum((a, 1.0), (b, 1.0)),
                Op::Sub(a, b) => sum((a, 1.0), (b, -1.0)),
                Op::Mul(a, b) => self.fuse(of(a), of(b), ZERO),
                Op::MulAdd(a, b, c) => self.fuse(of(a), of(b), of(c)),
                Op::Div(a, b) => self.special(Special::Div(of(a), of(b))),
                Op::Pow(a, b) => self.special(Special::Pow(of(a), of(b))),
                Op::Call(function, a) => self.special(Special::Call(function, of(a))),
                Op::Call2(function, a, b) => self.special(Special::Call2(function, of(a), of(b))),
                op @ (Op::Sin(a) | Op::Cos(a)) => {
                    let sine = *sines[a.index()].get_or_insert_with(|| self.special(Special::SinCos(of(a))));
                    Signed { slot: sine.slot + u32::from(matches!(op, Op::Cos(_))), ..sine }
                }
                _ => continue,
            };
        }
    }

    /// a b + c.
    fn fuse(&mut self, a: Signed, b: Signed, c: Signed) -> Signed {
        let (sign, last) = (a.sign * b.sign, self.stretches.len() - 1);
        self.stretches[last].0.push(Fused([a.slot, b.slot], c.times(sign)));
        self.slot_count += 1;
        Signed { slot: self.slot_count - 1, sign }
    }

    fn special(&mut self, special: Special) -> Signed {
        let (slot, last) = (self.slot_count, self.stretches.len() - 1);
        self.stretches[last].1 = Some(special);
        self.stretches.push((Vec::new(), None));
        self.slot_count += if matches!(special, Special::SinCos(_)) { 2 } else { 1 };
        Signed { slot, ..ONE }
    }

    /// Slots to run it in.
    pub fn evaluator(&self) -> Evaluator<'_> {
        let mut slots = self.fixed.clone();
        slots.resize(self.slot_count.next_power_of_two() as usize, 0.0);
        Evaluator { program: self, slots, results: vec![0.0; self.outputs.len()] }
    }

    fn run(&self, slots: &mut [f64], arguments: &[f64], results: &mut [f64]) {
        slots[FIRST_INPUT..][..self.input_count].copy_from_slice(&arguments[..self.input_count]);
        // The length is a power of two, so this mask changes no index, and it spares each of them a check.
        let (slots, mut next) = (Cell::from_mut(slots).as_slice_of_cells(), self.fixed.len());
        let Some(mask) = slots.len().checked_sub(1) else { return };
        let get = |slot: u32| slots[slot as usize & mask].get();
        let read = |value: Signed| value.sign * get(value.slot);
        for (stretch, special) in &self.stretches {
            for (slot, &Fused([a, b], c)) in slots[next..].iter().zip(stretch) {
                slot.set(get(a) * get(b) + read(c));
            }
            next += stretch.len();
            // Adding zero turns the −0 of a tracked negation into the 0 that `atan2` and a quotient expect.
            let at = |value| read(value) + 0.0;
            let value = match *special {
                None => break,
                Some(Special::Div(a, b)) => at(a) / at(b),
                Some(Special::Pow(a, b)) => at(a).powf(at(b)),
                Some(Special::Call(function, a)) => function.apply(at(a)),
                Some(Special::Call2(function, a, b)) => function.apply(at(a), at(b)),
                Some(Special::SinCos(a)) => {
                    let angle = at(a);
                    let (sin, cos) =
                        if angle.abs() < LARGEST_QUICK_ANGLE { Scalar::sin_cos(angle) } else { angle.sin_cos() };
                    slots[next].set(sin);
                    next += 1;
                    cos
                }
            };
            slots[next].set(value);
            next += 1;
        }
        results.iter_mut().zip(&self.outputs).for_each(|(result, &output)| *result = read(output));
    }
}

/// The steps that join no sum, each as early as its operands allow. A result takes long to pass through its slot, and
/// in this order the processor has other work meanwhile.
fn in_waves(program: &Program, joins_sum: &[bool]) -> Vec<Id> {
    // Arithmetic has the even waves, and what would end its stretch the odd ones.
    let mut waves = vec![0; joins_sum.len()];
    for id in program.ids() {
        let Some(latest) = program.op(id).operands().map(|operand| waves[operand.index()]).max() else { continue };
        waves[id.index()] = match program.op(id) {
            _ if joins_sum[id.index()] => latest,
            Op::Neg(_) => latest,
            Op::Add(..) | Op::Sub(..) | Op::Mul(..) | Op::MulAdd(..) => (latest | 1) + 1,
            _ => (latest + 1) | 1,
        };
    }
    let mut ids: Vec<_> = program.ids().filter(|id| !joins_sum[id.index()]).collect();
    ids.sort_by_key(|id| waves[id.index()]);
    ids
}

/// A [`ScalarInterpreter`] with slots of its own.
pub struct Evaluator<'a> {
    program: &'a ScalarInterpreter,
    slots: Vec<f64>,
    results: Vec<f64>,
}

impl Evaluator<'_> {
    /// All results.
    pub fn call(&mut self, arguments: &[f64]) -> &[f64] {
        self.program.run(&mut self.slots, arguments, &mut self.results);
        &self.results
    }

    /// The first results, as many as fit.
    pub fn call_into(&mut self, arguments: &[f64], results: &mut [f64]) {
        self.program.run(&mut self.slots, arguments, results);
    }
}
