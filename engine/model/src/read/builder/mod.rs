//! What the readers of robots share: they describe joints and links, and this puts those in a draft, as amended.

pub mod formula;
mod freedom;
mod mass;
pub mod names;

pub use freedom::{Amendment, Freedom, Passive};
pub use mass::Mass;
use nalgebra::Isometry3;

use super::draft::{Draft, Name};
use super::expression::Syntax;
use crate::{Diagnostic, Place, Primitive, Rated, Rating, Solid};

/// Closer than this to a right angle, an angle is that angle as a file would round it.
pub const ROUNDING: f64 = 1e-8;

/// How a model file has its robot read.
pub struct Options {
    /// `urdf` or `mjcf`, for messages.
    pub key: &'static str,
    pub floating: bool,
    pub damping: bool,
    pub friction: bool,
    pub limits: bool,
    pub mimic: bool,
    pub snap: f64,
    /// Tags and attributes to go on without.
    pub ignore: Vec<String>,
    /// Joints, each with the value at which it is held.
    pub lock: Vec<(Name, Syntax)>,
    /// The links whose mass data are parameters.
    pub parameters: Vec<Name>,
    pub joints: Vec<(Name, Amendment)>,
}

impl Default for Options {
    fn default() -> Self {
        let (ignore, lock, parameters, joints) = Default::default();
        let (floating, damping, friction, limits, mimic) = (false, true, true, true, true);
        Self {
            key: "urdf",
            floating,
            damping,
            friction,
            limits,
            mimic,
            snap: ROUNDING,
            ignore,
            lock,
            parameters,
            joints,
        }
    }
}

impl Options {
    pub fn ignores(&self, name: &str) -> bool {
        self.ignore.iter().any(|ignored| ignored == name)
    }
}

/// The advice for what is refused as `name`, in a robot that the key `key` loads.
pub fn way_out(key: &str, name: &str) -> String {
    format!(
        "To go on without it, load the robot from a model file: `{key} = {{ file = \"...\", ignore = [\"{name}\"] }}`"
    )
}

/// A joint or a link by its name in the model and its name in its file. An amendment may use either.
#[derive(Clone)]
pub struct Part {
    pub name: Name,
    pub written: String,
}

impl Part {
    fn is(&self, name: &Name) -> bool {
        name.text == self.name.text || name.text == self.written
    }
}

pub struct Builder<'a> {
    pub options: &'a Options,
    pub draft: Draft,
    freedoms: Vec<Freedom>,
    links: Vec<Part>,
    /// The angles that only a widened `snap` changed.
    snapped: Vec<String>,
}

impl<'a> Builder<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, draft: Draft::default(), freedoms: Vec::new(), links: Vec::new(), snapped: Vec::new() }
    }

    pub fn note(&mut self, text: String) {
        self.draft.notes.push(Diagnostic::new(text).into_note());
    }

    /// A fixed angle, in radians. It is an exact multiple of π/2 if it is within `snap` of one.
    pub fn angle(&mut self, radians: f64, place: &Place) -> Syntax {
        let count = (radians / std::f64::consts::FRAC_PI_2).round();
        let gap = (radians - count * std::f64::consts::FRAC_PI_2).abs();
        if gap > self.options.snap.max(ROUNDING) || count.abs() > 1e6 {
            return formula::constant(radians, place);
        }
        if gap > ROUNDING {
            self.snapped.push(format!("{radians} on line {}", place.line()));
        }
        formula::right_angles(count as i64, place)
    }

    /// Roll, pitch and yaw about fixed axes are yaw, pitch and roll about the turning ones.
    pub fn turns(&mut self, roll_pitch_yaw: [f64; 3], place: &Place) -> Vec<Syntax> {
        (0..3).rev().map(|axis| formula::turn(axis, self.angle(roll_pitch_yaw[axis], place))).collect()
    }

    pub fn add_solid(&mut self, body: &Name, primitive: Primitive, pose: &Isometry3<f64>, half_sizes: [f64; 3]) {
        let (center, axes) = (pose.translation.vector.into(), pose.rotation.to_rotation_matrix().into_inner().into());
        self.draft.shapes.solids.push((body.text.clone(), Solid { primitive, center, axes, half_sizes }));
    }

    pub fn rate(&mut self, name: &Name, kind: Rated, range: Option<[f64; 2]>) {
        self.draft.ratings.extend(range.map(|[lower, upper]| Rating { name: name.text.clone(), kind, lower, upper }));
    }

    pub fn finish(mut self) -> Result<Draft, Diagnostic> {
        let joints: Vec<_> = self.freedoms.iter().filter(|freedom| freedom.is_joint).map(|joint| &joint.part).collect();
        let amended = self.options.lock.iter().map(|lock| &lock.0).chain(self.options.joints.iter().map(|j| &j.0));
        amended.into_iter().try_for_each(|name| find(name, &joints, "moving joint"))?;
        self.options
            .parameters
            .iter()
            .try_for_each(|name| find(name, &self.links.iter().collect::<Vec<_>>(), "link"))?;
        self.add_passive_forces()?;
        if !self.snapped.is_empty() {
            self.note(format!("`snap` took these angles as multiples of pi/2: {}", self.snapped.join(", ")));
        }
        Ok(self.draft)
    }
}

fn find(name: &Name, parts: &[&Part], what: &str) -> Result<(), Diagnostic> {
    if parts.iter().any(|part| part.is(name)) {
        return Ok(());
    }
    let error = name.place.error(format!("the robot has no {what} `{}`", name.text));
    Err(error.suggest(&name.text, parts.iter().map(|part| part.name.text.as_str()), "use its name in the robot's file"))
}
