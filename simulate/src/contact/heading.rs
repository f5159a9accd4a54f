//! The direction of friction on a slip of several components, which has none of its own at zero.

use qddot_algebra::dot;
use qddot_model::{Direction, polar};

/// What a step needs to know of such a slip at its start.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub direction: Direction,
    /// A speed that is next to none.
    pub crawl: f64,
    /// While the slip sets out from rest, a length that is next to none.
    ///
    /// The direction of a slip s that is slow follows its acceleration at a rate of 1/|s|, which no step could resolve.
    /// So friction then resists the slip that there will be when it has gone this much further. At rest that is the
    /// direction of the acceleration, as the law has it, and later the difference is within the tolerance.
    pub reach: Option<f64>,
}

impl Heading {
    /// The direction of `slip` or its opposite, whichever is nearer the heading. It is smooth through zero, where the step
    /// will be cut.
    pub fn along(&self, slip: &[f64]) -> Direction {
        let way = if dot(slip, &self.direction[..slip.len()]) < 0.0 { -1.0 } else { 1.0 };
        polar(slip.iter().zip(self.direction).map(|(s, u)| way * s + self.crawl * u)).1
    }
}
