//! A scene as shapes, each with the tracks that it follows.

use serde::Serialize;

use super::track::Track;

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
    /// The centre, two radii and half the axis.
    Cylinder,
    /// The centre and three half axes.
    Ellipsoid,
    /// Where the shape's text goes.
    Label,
}

pub struct Shape {
    pub kind: Kind,
    pub tracks: Vec<Track>,
    /// An index in the palette, or none for grey.
    pub colour: Option<usize>,
    /// A ball's radius or half a rod's width, as a share of the scene's size.
    pub radius: f64,
    pub text: String,
}

impl Shape {
    pub fn new(kind: Kind, tracks: &[&Track], colour: Option<usize>, radius: f64) -> Self {
        Self { kind, tracks: tracks.iter().map(|&track| track.clone()).collect(), colour, radius, text: String::new() }
    }

    /// The tracks that are positions, not directions.
    pub fn positions(&self) -> &[Track] {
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
