//! A program as a processor sees it. A unit is a step with the leaves, negations and product that its instruction
//! takes in.

use crate::{Id, Op, Program};

pub struct Units<'a> {
    pub program: &'a Program,
    /// Whether each step is only a part of the units that read it.
    folded: Vec<bool>,
    /// The units that each step reads.
    pub sources: Vec<Vec<Id>>,
    /// The units that read each unit.
    pub readers: Vec<Vec<Id>>,
}

impl<'a> Units<'a> {
    pub fn new(program: &'a Program) -> Self {
        let uses = program.use_counts();
        let mut folded = program.trace(|op, _| matches!(op, Op::Neg(_)) || op.operands().next().is_none());
        for op in program.steps().iter().filter(|op| matches!(op, Op::Add(..) | Op::Sub(..))) {
            let fused = op.operands().rfind(|id| matches!(program.op(*id), Op::Mul(..)) && uses[id.index()] == 1);
            fused.into_iter().for_each(|id| folded[id.index()] = true);
        }
        let sources = program.trace(|op, sources: &[Vec<Id>]| {
            let mut own = Vec::new();
            for id in op.operands() {
                own.extend_from_slice(if folded[id.index()] {
                    &sources[id.index()]
                } else {
                    std::slice::from_ref(&id)
                });
            }
            own.sort_unstable();
            own.dedup();
            own
        });
        let mut readers = vec![Vec::new(); uses.len()];
        for id in program.ids().filter(|id| !folded[id.index()]) {
            sources[id.index()].iter().for_each(|source| readers[source.index()].push(id));
        }
        Self { program, folded, sources, readers }
    }

    pub fn is_unit(&self, id: Id) -> bool {
        !self.folded[id.index()]
    }

    /// The program with its units in `order`, each just after the steps that it takes in.
    pub fn in_order(&self, order: &[Id]) -> Program {
        let (mut placed, mut steps) = (vec![false; self.folded.len()], Vec::new());
        order.iter().chain(self.program.outputs()).for_each(|&id| self.place(id, &mut placed, &mut steps));
        self.program.reordered(&steps)
    }

    /// Recurses only through what is folded, which is never more than a few steps deep.
    fn place(&self, id: Id, placed: &mut [bool], steps: &mut Vec<Id>) {
        if !std::mem::replace(&mut placed[id.index()], true) {
            self.program.op(id).operands().for_each(|operand| self.place(operand, placed, steps));
            steps.push(id);
        }
    }
}
