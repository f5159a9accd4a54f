//! The same program with its twin steps done side by side, in the two lanes of a register.
//!
//! A robot's left and right limbs take the same steps on other numbers. Compilers do not find that in thousands of
//! lines, and it nearly halves the instructions.

mod signs;
#[cfg(test)]
mod tests;
mod twins;

use std::ops::RangeInclusive;

use signs::Signs;
use twins::{Kind, Signed, Twins};

use crate::builder::Builder;
use crate::optimise::schedule;
use crate::{Id, Op, Program};

/// A shorter program gains too little for a second copy of its code, and a longer one takes too long to compile.
const WORTHWHILE: RangeInclusive<usize> = 800..=20_000;

impl Program {
    /// The same outputs by [`Op::Pair`] and [`Op::Lane`], if that saves a quarter of the steps. Call it after
    /// [`hoist`](crate::hoist). The result is only for printing.
    pub fn paired(&self) -> Option<Self> {
        let total = self.counts().total();
        let paired = WORTHWHILE.contains(&total).then(|| in_pairs(self))??;
        let moves = paired.steps().iter().filter(|op| match **op {
            Op::Pair(a, b) => !(paired.is_fixed(a) && paired.is_fixed(b)),
            op => matches!(op, Op::Lane(_, 1)),
        });
        (4 * (paired.counts().total() + moves.count()) <= 3 * total).then(|| schedule(&paired).with_angles_gathered())
    }

    /// Whether `id` is a number or an output of `prepare`, but for its sign.
    pub fn is_fixed(&self, id: Id) -> bool {
        match self.op(id) {
            Op::Neg(inner) => self.is_fixed(inner),
            op => matches!(op, Op::Constant(_) | Op::Tolerance(_) | Op::Parameter(_) | Op::Prepared(_)),
        }
    }

    /// Whether each step's value has two lanes.
    pub fn are_pairs(&self) -> Vec<bool> {
        self.trace(|op, pairs: &[bool]| match op {
            Op::Pair(..) => true,
            Op::Lane(..) => false,
            _ => op.operands().any(|id| pairs[id.index()]),
        })
    }
}

fn in_pairs(program: &Program) -> Option<Program> {
    let mut twins = Twins::of(program);
    let order = twins.order()?;
    let signs = Signs::of(&twins, &order);
    let mut builder = Builder::default();
    // Each step's own value, and for the first of two twins their pair.
    let (mut scalars, mut pairs) = (vec![Id::new(0); program.steps().len()], vec![Id::new(0); program.steps().len()]);
    let signed = |builder: &mut Builder, negative: bool, id: Id| if negative { builder.push(Op::Neg(id)) } else { id };
    for id in order {
        let Some((twin, kind, operands)) = twins.pair(id) else {
            scalars[id.index()] = builder.push(program.op(id).map(|operand| scalars[operand.index()]));
            continue;
        };
        let [a, mut b] = [0, 1].map(|i| {
            let [Signed { negative, id: first }, Signed { id: second, .. }] = operands[i];
            let pair = if twins.are_merged(first, second) {
                pairs[first.index()]
            } else {
                let second = signed(&mut builder, signs.of_operand(id, i), scalars[second.index()]);
                builder.intern(Op::Pair(scalars[first.index()], second))
            };
            signed(&mut builder, negative, pair)
        });
        if signs.clashes(id) {
            let [one, opposite] = [1.0, -1.0].map(|value| builder.push(Op::Constant(value)));
            let flip = builder.intern(Op::Pair(one, opposite));
            b = builder.push(Op::Mul(flip, b));
        }
        pairs[id.index()] = builder.push(match kind {
            Kind::Sum => Op::Add(a, b),
            Kind::Product => Op::Mul(a, b),
            Kind::Quotient => Op::Div(a, b),
        });
        let (negative, pair) = builder.split_sign(pairs[id.index()]);
        for (lane, member, negative) in [(0, id, negative), (1, twin, negative != signs.of_pair(id))] {
            let value = builder.intern(Op::Lane(pair, lane));
            scalars[member.index()] = signed(&mut builder, negative, value);
        }
    }
    program.names.iter().for_each(|(id, name)| builder.name(scalars[id.index()], name));
    Some(builder.finish(program.outputs().iter().map(|id| scalars[id.index()]).collect()))
}
