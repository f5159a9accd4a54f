//! An order of the steps that keeps few values live, so that few are spilled from registers.

use crate::compile::{Id, Op, Program};

/// About how many floating-point registers a compiler has to give out.
const REGISTERS: usize = 24;

/// The steps in the better of two orders: as they stand or depth first, either way with values used up early.
pub fn with_few_live_values(program: &Program) -> Program {
    let orders =
        [Scheduler::new(program).run(program.ids()), Scheduler::new(program).run(program.outputs().iter().copied())];
    orders
        .iter()
        .min_by_key(|order| reloads(program, order))
        .map_or_else(Program::default, |order| program.reordered(order))
}

/// How often an operand is not among the values that were touched last.
fn reloads(program: &Program, order: &[Id]) -> usize {
    let (mut uses, mut recent, mut reloads) = (program.use_counts(), Vec::new(), 0);
    for &id in order.iter().filter(|&&id| program.op(id).operands().next().is_some()) {
        for operand in program.op(id).operands() {
            match recent.iter().position(|&other| other == operand) {
                Some(place) => _ = recent.remove(place),
                None => reloads += 1,
            }
            uses[operand.index()] -= 1;
            recent.extend((uses[operand.index()] > 0).then_some(operand));
        }
        recent.push(id);
        recent.drain(..recent.len().saturating_sub(REGISTERS));
    }
    reloads
}

/// Places units: a step together with the leaves, negations and products that are folded into its instruction.
struct Scheduler<'a> {
    program: &'a Program,
    folded: Vec<bool>,
    /// The units that each unit reads, and those that read it.
    sources: Vec<Vec<Id>>,
    readers: Vec<Vec<Id>>,
    unplaced_readers: Vec<usize>,
    placed: Vec<bool>,
    order: Vec<Id>,
}

impl<'a> Scheduler<'a> {
    fn new(program: &'a Program) -> Self {
        let (uses, count) = (program.use_counts(), program.steps().len());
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
        let mut readers = vec![Vec::new(); count];
        for id in program.ids().filter(|id| !folded[id.index()]) {
            sources[id.index()].iter().for_each(|source| readers[source.index()].push(id));
        }
        let unplaced_readers = readers.iter().map(Vec::len).collect();
        Self { program, folded, sources, readers, unplaced_readers, placed: vec![false; count], order: Vec::new() }
    }

    fn run(mut self, wanted: impl Iterator<Item = Id>) -> Vec<Id> {
        let units: Vec<_> = wanted.filter(|id| !self.folded[id.index()]).collect();
        for goal in units.into_iter().chain(self.program.outputs().iter().copied()) {
            let mut pending = vec![goal];
            while let Some(&id) = pending.last() {
                match self.sources[id.index()].iter().find(|source| !self.placed[source.index()]) {
                    Some(&source) => pending.push(source),
                    None => {
                        self.place_with_followers(id);
                        pending.pop();
                    }
                }
            }
        }
        self.order
    }

    /// Places `first`, and then every unit that is ready and is the last to read some value.
    fn place_with_followers(&mut self, first: Id) {
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            let sources = &self.sources[id.index()];
            let frees = sources.iter().all(|x| self.placed[x.index()])
                && sources.iter().any(|x| self.unplaced_readers[x.index()] == 1);
            if self.placed[id.index()] || !(frees || id == first) {
                continue;
            }
            self.place(id);
            for source in self.sources[id.index()].iter().filter(|_| !self.folded[id.index()]) {
                self.unplaced_readers[source.index()] -= 1;
                if self.unplaced_readers[source.index()] == 1 {
                    pending.extend(self.readers[source.index()].iter().find(|reader| !self.placed[reader.index()]));
                }
            }
            pending.extend(self.readers[id.index()].iter().rev());
        }
    }

    /// Recurses only through what is folded, which is never more than three deep.
    fn place(&mut self, id: Id) {
        if !std::mem::replace(&mut self.placed[id.index()], true) {
            self.program.op(id).operands().for_each(|operand| self.place(operand));
            self.order.push(id);
        }
    }
}
