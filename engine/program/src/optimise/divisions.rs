//! Divisions, which take several times as long as multiplications, are made as few as is worth it.

use crate::{Op, Program};

/// A reciprocal is one more operation, and pays from this many divisions by one value.
const WORTH_A_RECIPROCAL: usize = 3;

/// Multiplies by the reciprocal of a divisor that does not vary, is used often, or has its reciprocal taken anyway.
pub fn share_reciprocals(program: &Program) -> Program {
    let (varying, mut weights) = (program.varying(), vec![0; program.steps().len()]);
    for op in program.steps() {
        if let Op::Div(top, divisor) = *op {
            weights[divisor.index()] += if program.op(top) == Op::Constant(1.0) { WORTH_A_RECIPROCAL } else { 1 };
        }
    }
    program.rebuilt(|builder, id, op| match (program.op(id), op) {
        (Op::Div(_, old), Op::Div(top, divisor))
            if varying[id.index()] && (!varying[old.index()] || weights[old.index()] >= WORTH_A_RECIPROCAL) =>
        {
            let one = builder.push(Op::Constant(1.0));
            let reciprocal = builder.push(Op::Div(one, divisor));
            builder.push(Op::Mul(top, reciprocal))
        }
        _ => builder.push(op),
    })
}

/// Divides in place of multiplying by a reciprocal that has no other use.
pub fn drop_lone_reciprocals(program: &Program) -> Program {
    let (varying, uses) = (program.varying(), program.use_counts());
    program.rebuilt(|builder, id, op| {
        if let (Op::Mul(old_a, old_b), Op::Mul(a, b)) = (program.op(id), op) {
            for (old, factor, other) in [(old_a, a, b), (old_b, b, a)] {
                if let Op::Div(top, divisor) = builder.op(factor)
                    && varying[old.index()]
                    && uses[old.index()] == 1
                    && builder.as_constant(top) == Some(1.0)
                {
                    return builder.push(Op::Div(other, divisor));
                }
            }
        }
        builder.push(op)
    })
}
