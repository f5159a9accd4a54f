//! Finds few values to test for being finite. A NaN or an infinity spreads through sums and products, so testing a result
//! also tests most of what it was computed from.

use std::ops::Range;

use qddot_algebra::Function;
use qddot_program::{Id, Op, Program};
use rustc_hash::FxHashSet;

use super::{Leaf, Term};

/// The values to test. They cover `results`, the inputs that the program reads, and the inputs in `whole`.
pub(super) fn witnesses(
    program: &Program,
    results: &[Id],
    whole: Range<usize>,
    mut term: impl FnMut(Id) -> Term,
) -> Vec<Term> {
    let results: FxHashSet<_> = results.iter().copied().collect();
    let (mut shows, mut found) = (vec![false; program.steps().len()], Vec::new());
    let mut read = FxHashSet::default();
    for id in program.ids().rev() {
        let op = program.op(id);
        let matters = match op {
            Op::Constant(_) | Op::Tolerance(_) => false,
            Op::Neg(inner) if matches!(program.op(inner), Op::Constant(_)) => false,
            Op::Input(index) => read.insert(index),
            _ => results.contains(&id),
        };
        if matters && !shows[id.index()] {
            shows[id.index()] = true;
            found.push(term(id).unsigned());
        }
        if shows[id.index()] {
            passed_on(op).for_each(|operand| shows[operand.index()] = true);
        }
    }
    found.extend(whole.filter(|index| !read.contains(index)).map(|index| Term::Leaf(Leaf::Input(index))));
    found
}

/// The operands that cannot be infinite or NaN while the result is finite.
fn passed_on(op: Op) -> impl Iterator<Item = Id> {
    let count = match op {
        Op::Div(..) | Op::Call(Function::Sqrt | Function::Abs, _) => 1,
        Op::Call(..) | Op::Call2(..) | Op::Pow(..) => 0,
        _ => usize::MAX,
    };
    op.operands().take(count)
}
