//! The primitive shapes of a robot's bodies, and the planes that they may meet.

use rustc_hash::FxHashMap;

use super::{Dependence, Elaborator};
use crate::{Body, Diagnostic, Shapes, Strike};

impl Elaborator<'_> {
    /// `bodies` are in their final order.
    pub(super) fn shapes(&self, bodies: &[Body]) -> Result<Shapes, Diagnostic> {
        let draft = &self.draft.shapes;
        let indices: FxHashMap<_, _> = bodies.iter().enumerate().map(|(index, body)| (&body.name, index)).collect();
        let solids = draft.solids.iter().map(|(body, solid)| (indices.get(body).copied(), solid.clone())).collect();
        let strikes = self.each(&draft.strikes, |i| {
            let (shape, plane, clearance) = &draft.strikes[i];
            let clearance = self.checked_scalar(clearance, Dependence::Geometry, "a clearance")?;
            Ok(Strike { shape: shape.clone(), plane: plane.clone(), clearance })
        })?;
        Ok(Shapes { solids, strikes })
    }
}
