//! The primitive shapes of a robot's bodies, and the planes that they may meet.

use super::Elaborator;
use crate::{Body, Diagnostic, Shapes};

#[derive(Clone, Debug, Default)]
pub struct ShapesDraft {}

impl Elaborator<'_> {
    /// `bodies` are in their final order.
    pub(super) fn shapes(&self, _bodies: &[Body]) -> Result<Shapes, Diagnostic> {
        let ShapesDraft {} = self.draft.shapes;
        Ok(Shapes {})
    }
}
