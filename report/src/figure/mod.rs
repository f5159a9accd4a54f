//! A textbook's line drawing of a mechanism, with its coordinates, lengths, masses and gravity labelled.
//!
//! The formulas of the bodies' positions are read as chains of `legs`, which are drawn at a legible `pose`. A model
//! without bodies is drawn if its energies are those of something `implied`.

mod bodies;
mod implied;
mod legs;
mod marks;
mod pose;
mod print;
mod sketch;
mod walls;

use qddot_derive::Figure;
use qddot_model::Equations;

use crate::scene::{Poses, Scene};
use sketch::Sketch;

/// More bodies than this make no legible drawing.
const MOST_BODIES: usize = 24;

/// The drawing, unless the model does not say what it looks like or has too many bodies.
pub fn figure(model: &Equations) -> Option<Figure> {
    let sketch = match model.bodies.len() {
        0 => implied::chain(model).or_else(|| implied::particle(model))?,
        1..=MOST_BODIES => of_bodies(model)?,
        _ => return None,
    };
    let page = sketch.laid_out(model.graph())?;
    Some(Figure { tikz: print::tikz(&page), svg: print::svg(&page, &qddot_derive::as_title(&model.name)) })
}

fn of_bodies(model: &Equations) -> Option<Sketch> {
    let legs = legs::of_bodies(model);
    let frames = pose::frames(model, &legs)?;
    let poses = Poses::new(model, &frames);
    let scene = Scene::of(&poses);
    let size = Some(pose::extent(model, &legs, &frames[0])).filter(|&extent| extent > 0.0);
    Some(Sketch::clearest(poses.view, poses.planar, size.unwrap_or(scene.size), |sketch| {
        marks::draw(sketch, model, &legs, &frames[0], model.gravity);
        bodies::draw(sketch, model, &legs, &scene, &frames[0]);
    }))
}
