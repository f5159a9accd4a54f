//! What to draw of a mechanism, frame by frame.
//!
//! A model gives its bodies no shapes, so they are guessed from what it does give: origins, mass centres, points,
//! moments of inertia, and which distances stay the same as it moves.

mod gauges;
mod motion;
mod shapes;
mod track;

use qddot_algebra::{Symbol, Values};
use qddot_model::Equations;
use serde::Serialize;

use super::Trajectory;
use motion::Motion;
pub use track::{Point, Track};

/// The frames of all bodies together; this bounds the size of a report.
const MOST_POSES: usize = 24_000;
const MOST_FRAMES: usize = 4000;

/// The player's script draws each of these. The comments list a shape's tracks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Both ends.
    Rod,
    /// Both ends of something whose length changes.
    Spring,
    /// Both ends of a guide.
    Rail,
    /// The centre.
    Ball,
    /// A mass centre.
    Mark,
    /// A joint, and in space its axis if it has one.
    Pin,
    /// A joint with the world.
    Pivot,
    /// The centre and two radii.
    Disc,
    /// The same, with a rim and spokes.
    Wheel,
    /// The centre and three half sides.
    Block,
    /// Where the shape's text goes.
    Label,
}

pub struct Shape {
    pub kind: Kind,
    pub tracks: Vec<Track>,
    /// A place in the palette, or none for grey.
    pub colour: Option<usize>,
    /// A ball's radius or half a rod's width, as a share of the scene's size.
    pub radius: f64,
    pub text: String,
}

impl Shape {
    fn new(kind: Kind, tracks: &[&Track], colour: Option<usize>, radius: f64) -> Self {
        Self { kind, tracks: tracks.iter().map(|&track| track.clone()).collect(), colour, radius, text: String::new() }
    }

    /// The tracks that are places, not directions.
    pub fn places(&self) -> &[Track] {
        if matches!(self.kind, Kind::Rod | Kind::Spring | Kind::Rail) { &self.tracks } else { &self.tracks[..1] }
    }
}

#[derive(Default)]
pub struct Scene {
    pub times: Vec<f64>,
    pub shapes: Vec<Shape>,
    /// The points whose paths are drawn.
    pub traces: Vec<Track>,
    /// The name of each colour that is in use.
    pub legend: Vec<String>,
    /// How large the mechanism is, wherever it goes.
    pub size: f64,
    pub planar: bool,
    /// The height of the ground that wheels roll on.
    pub ground: Option<f64>,
}

impl Scene {
    pub fn new(model: &Equations, trajectory: &Trajectory) -> Self {
        let rows = &trajectory.rows;
        let stride = rows.len().div_ceil((MOST_POSES / model.bodies.len().max(1)).clamp(2, MOST_FRAMES));
        let chosen = (0..rows.len() - 1).step_by(stride).chain([rows.len() - 1]);
        let inputs = model.inputs.iter().map(|input| input.symbol);
        let symbols: Vec<Symbol> = [model.time].into_iter().chain(model.positions()).chain(inputs).collect();
        let column = |&symbol: &Symbol| trajectory.columns.iter().position(|name| *name == model.graph().name(symbol));
        let columns: Vec<_> = symbols.iter().filter_map(column).collect();
        let parameters = model.initial_values().unwrap_or_default();
        let frame = |row: usize| {
            let mut values = parameters.clone();
            symbols.iter().zip(&columns).for_each(|(&symbol, &column)| values[symbol] = rows[row][column]);
            values
        };
        let frames: Vec<Values> = chosen.map(frame).collect();
        let motion = Motion::new(model, &frames);
        let scene = Some(shapes::draw(&motion)).filter(|scene| !scene.shapes.is_empty());
        let times = frames.iter().map(|values| values[model.time]).collect();
        Self { times, ..scene.unwrap_or_else(|| gauges::draw(model, &frames)) }
    }
}
