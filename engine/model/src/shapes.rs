//! The primitive shapes of a robot's bodies, and the planes that they may meet.

/// The shapes and planes of a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shapes {}
