//! The pose, Jacobian and bias of a body or a point, in the world's axes.

use qddot_model::{Diagnostic, Frame, Motion};

use super::Port;
use super::definition::{Context, Definition};
use super::routine::interned;

impl Context<'_> {
    pub(super) fn frame(&self, name: &str) -> Result<Definition, Diagnostic> {
        let (space, velocities, (motion, frame)) = (&self.model.space, self.model.velocities(), self.find_frame(name)?);
        let twist = [motion.velocity.clone(), space.spin(frame)];
        let in_world = |vector| space.components(&vector, Frame::WORLD);
        let bias = velocities.bias(&twist.each_ref().map(|part| in_world(space.vector_derivative(part))).concat());
        let jacobian = velocities.jacobian(&twist.map(in_world).concat());
        let axes = [0, 1, 2].map(|index| in_world(qddot_model::Vector::new(frame, qddot_model::axis(index))));

        let labels = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
        let of_twist = labels("vx vy vz wx wy wz");
        let position = Port::vector("position", labels("x y z")).about("Where the frame's origin is.");
        let rotation =
            Port::square("rotation", labels("x y z")).about("The rows of R, whose columns are the frame's axes.");
        let of_jacobian = Port::matrix("jacobian", of_twist.clone(), velocities.labels()).about(
            "The rows of J, whose product with the velocities v is the origin's velocity and then the angular velocity.",
        );
        let of_bias = Port::vector("bias", of_twist).about("`J' v`: the two accelerations are `J v' + J' v`.");
        let summary = interned(&format!("The pose, Jacobian and bias of `{name}`, in the world's axes."));
        let definition = Definition::new(interned(&format!("frame_{name}")), summary)
            .giving(position, in_world(motion.position.clone()))
            .giving(rotation, qddot_model::transpose(axes).concat())
            .giving(of_jacobian, jacobian.concat())
            .giving(of_bias, bias);
        Ok(Definition { structure: Some("frame"), ..definition }.rewritten(|exprs| self.solved(exprs)))
    }

    /// A body's origin, or a point with the axes of its body.
    fn find_frame(&self, name: &str) -> Result<(&Motion, Frame), Diagnostic> {
        let (bodies, points) = (&self.model.bodies, &self.model.points);
        let of_bodies = bodies.iter().map(|body| (body.name.as_str(), &body.origin_motion, body.frame));
        let axes = |body: Option<usize>| body.map_or(Frame::WORLD, |body| bodies[body].frame);
        let all = of_bodies
            .chain(points.iter().map(|point| (point.name.as_str(), &point.site.motion, axes(point.site.body))));
        let found = all.clone().find(|frame| frame.0 == name).ok_or_else(|| {
            let names: Vec<_> = all.map(|frame| frame.0).collect();
            let help = match names.is_empty() {
                true => "a frame is a body or a point, and this model has none".into(),
                false => format!("its bodies and points are {}", names.join(", ")),
            };
            Diagnostic::new(format!("unknown frame `{name}`")).suggest(name, names, &help)
        })?;
        Ok((found.1, found.2))
    }
}
