//! The results that are matrices: the model's own, and the pose, Jacobian and bias of each frame that is asked for.

use qddot_model::MatrixOutput;

use super::definition::{Context, Definition};
use super::routine::interned;
use super::{Port, Shape};

/// `Model::with_frame` puts this many matrices after the others.
const OF_A_FRAME: usize = 4;

impl Context<'_> {
    /// `matrices` if the model has any of its own, and a function for each of `frames`, which it was given last.
    pub(super) fn matrices(&self, frames: &[String]) -> (Option<Definition>, Vec<Definition>) {
        let (own, added) = self.model.matrices.split_at(self.model.matrices.len() - OF_A_FRAME * frames.len());
        let mut definition = Definition::new("matrices", "The model's outputs that are matrices.");
        for matrix in own {
            let (name, shape) = (interned(&matrix.name), Shape::Matrix(matrix.rows.len(), matrix.rows[0].len()));
            let port = Port { shape, ..Port::array(name, 0) }.about(format!("The output `{name}`, as rows."));
            definition = definition.giving(port, self.solved(&matrix.rows.concat()));
        }
        let frames = frames.iter().zip(added.chunks(OF_A_FRAME)).map(|(name, matrices)| self.frame(name, matrices));
        ((!own.is_empty()).then_some(Definition { structure: Some("matrices"), ..definition }), frames.collect())
    }

    fn frame(&self, name: &str, matrices: &[MatrixOutput]) -> Definition {
        let labels = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
        let (axes, twist) = (labels("x y z"), labels("vx vy vz wx wy wz"));
        let results = [
            Port::vector("position", axes.clone()).about("Where the frame's origin is."),
            Port::square("rotation", axes).about("The rows of R, whose columns are the frame's axes."),
            Port::matrix("jacobian", twist.clone(), self.model.velocities().labels())
                .about("The rows of J: `J v` is the origin's velocity, and then the angular velocity."),
            Port::vector("bias", twist).about("`J' v`: the two accelerations are `J v' + J' v`."),
        ];
        let values = self.solved(&matrices.iter().flat_map(|matrix| matrix.rows.concat()).collect::<Vec<_>>());
        let summary = interned(&format!("The pose, Jacobian and bias of `{name}`, in the world's axes."));
        let definition = Definition::new(interned(&format!("frame_{name}")), summary);
        Definition { results: results.into(), values, structure: Some("frame"), ..definition }
    }
}
