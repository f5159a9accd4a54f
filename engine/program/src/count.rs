//! What one call of a program costs.

use qddot_algebra::Function;
use rustc_hash::FxHashSet;

use super::{Op, Program};

/// Operations by kind. Negations are free, and a fused multiply-add is two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Additions and subtractions.
    pub add: usize,
    /// Multiplications.
    pub mul: usize,
    /// Divisions.
    pub div: usize,
    /// Square roots.
    pub sqrt: usize,
    /// Angles whose sine, cosine or both are taken.
    pub sincos: usize,
    /// Calls of any other function.
    pub other: usize,
}

impl Counts {
    /// add + mul + div + sqrt.
    pub fn total(&self) -> usize {
        self.add + self.mul + self.div + self.sqrt
    }

    fn of(steps: impl Iterator<Item = Op>) -> Self {
        let (mut counts, mut angles) = (Self::default(), FxHashSet::default());
        for op in steps {
            match op {
                Op::Constant(_) | Op::Tolerance(_) | Op::Input(_) | Op::Parameter(_) | Op::Prepared(_) | Op::Neg(_) => {
                }
                Op::Pair(..) | Op::Lane(..) => {}
                Op::Add(..) | Op::Sub(..) => counts.add += 1,
                Op::Mul(..) => counts.mul += 1,
                Op::MulAdd(..) => (counts.add, counts.mul) = (counts.add + 1, counts.mul + 1),
                Op::Div(..) => counts.div += 1,
                Op::Call(Function::Sqrt, _) => counts.sqrt += 1,
                Op::Sin(angle) | Op::Cos(angle) => counts.sincos += usize::from(angles.insert(angle)),
                Op::Call(..) | Op::Call2(..) | Op::Pow(..) => counts.other += 1,
            }
        }
        counts
    }
}

impl Program {
    /// The operations of one call.
    pub fn counts(&self) -> Counts {
        Counts::of(self.steps.iter().copied())
    }

    /// The operations that remain once the work on parameters alone is hoisted.
    pub fn running_counts(&self) -> Counts {
        Counts::of(self.steps.iter().zip(self.varying()).filter_map(|(&op, varying)| varying.then_some(op)))
    }

    /// The longest chain of operations from an input to an output.
    pub fn depth(&self) -> usize {
        let depths = self.trace(|op, depths: &[Option<usize>]| match op {
            Op::Input(_) => Some(0),
            Op::Neg(a) => depths[a.index()],
            _ => op.operands().filter_map(|id| depths[id.index()]).max().map(|depth| depth + 1),
        });
        depths.into_iter().flatten().max().unwrap_or(0)
    }
}
