//! The settings of `<compiler>` and `<option>`, and the poses that are written by them.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Matrix3, Quaternion, Rotation3, Unit, UnitQuaternion, Vector3};

use super::classes::{Element, numbers};
use crate::read::builder::{Options, way_out};
use crate::read::xml::Node;
use crate::{Diagnostic, Place};

const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "xyaxes", "zaxis", "euler"];

pub struct Compiler<'a> {
    /// Every `<compiler>`.
    pub settings: Element<'a>,
    /// The unit of angles, in radians.
    pub angle: f64,
    pub gravity: [f64; 3],
    pub disabled_groups: Vec<f64>,
    /// The flags that are set to `disable`.
    disabled: Vec<&'static str>,
    sequence: &'a [u8],
}

impl<'a> Compiler<'a> {
    pub fn read(root: &'a Node, options: &Options) -> Result<Self, Diagnostic> {
        let settings = Element { node: root, layers: root.children("compiler").collect() };
        let option = Element { node: root, layers: root.children("option").collect() };
        let flags = Element { node: root, layers: option.layers.iter().flat_map(|o| o.children("flag")).collect() };
        settings.choice("coordinate", "local")?;
        let sequence = settings.get("eulerseq").map_or("xyz", |attribute| &attribute.value).as_bytes();
        if sequence.len() != 3 || !sequence.iter().all(|letter| b"xyzXYZ".contains(letter)) {
            let error = settings.place("eulerseq").error("this is no sequence of three axes");
            return Err(error.help("use `x`, `y` and `z`, in capitals for axes that stay fixed"));
        }
        let mut disabled = Vec::new();
        for flag in "constraint equality frictionloss limit contact passive spring damper gravity clampctrl actuation"
            .split(' ')
        {
            disabled.extend((flags.choice(flag, "enable disable")? == "disable").then_some(flag));
        }
        let mut compiler = Self {
            angle: if settings.choice("angle", "degree radian")? == "degree" { PI / 180.0 } else { 1.0 },
            gravity: option.exactly("gravity")?.unwrap_or([0.0, 0.0, -9.81]),
            disabled_groups: option.get("actuatorgroupdisable").map(numbers).transpose()?.unwrap_or_default(),
            settings,
            disabled,
            sequence,
        };
        if !compiler.enables("gravity") {
            compiler.gravity = [0.0; 3];
        }
        for fluid in ["density", "viscosity"] {
            let is_ignored = options.ignores(fluid) || options.ignores("fluid");
            if option.number(fluid, 0.0)? != 0.0 && compiler.enables("passive") && !is_ignored {
                let message = format!("the `{fluid}` of a fluid would change the dynamics, and is not supported here");
                return Err(option.place(fluid).error(message).help(way_out("mjcf", "fluid")));
            }
        }
        Ok(compiler)
    }

    /// Whether neither this flag is disabled nor one that covers it.
    pub fn enables(&self, flag: &str) -> bool {
        let is_off = |flag| self.disabled.contains(&flag);
        match flag {
            _ if is_off(flag) => false,
            "equality" | "frictionloss" | "limit" | "contact" => !is_off("constraint"),
            "spring" | "damper" => !is_off("passive"),
            "passive" => !is_off("spring") || !is_off("damper"),
            _ => true,
        }
    }

    /// Whether this free joint moves its body's frame to the mass centre and the principal axes.
    pub fn aligns(&self, joint: &Element) -> Result<bool, Diagnostic> {
        match joint.choice("align", "auto true false")? {
            "auto" => self.settings.is_true("alignfree"),
            given => Ok(given == "true"),
        }
    }

    pub fn pose(&self, element: &Element) -> Result<Isometry3<f64>, Diagnostic> {
        Ok(Isometry3::from_parts(element.exactly("pos")?.unwrap_or_default().into(), self.orientation(element)?))
    }

    /// The pose of a geom or a site, and half its length if `fromto` gives that.
    pub fn stretched_pose(&self, element: &Element) -> Result<(Isometry3<f64>, Option<f64>), Diagnostic> {
        let Some(ends) = element.exactly::<6>("fromto")? else { return Ok((self.pose(element)?, None)) };
        let (from, to) = (Vector3::from_row_slice(&ends[..3]), Vector3::from_row_slice(&ends[3..]));
        let turn = towards(direction(from - to, element.place("fromto"))?);
        Ok((Isometry3::from_parts(((from + to) / 2.0).into(), turn), Some((from - to).norm() / 2.0)))
    }

    fn orientation(&self, element: &Element) -> Result<UnitQuaternion<f64>, Diagnostic> {
        if let Some(second) = ORIENTATIONS.iter().filter_map(|key| element.node.attribute(key)).nth(1) {
            return Err(second.place.error("this element has two orientations").help("give one"));
        }
        let spelling = |layer: &&Node| ORIENTATIONS.iter().find(|key| layer.attribute(key).is_some());
        let key = *element.layers.iter().rev().find_map(spelling).unwrap_or(&"quat");
        let place = element.place(key);
        Ok(match key {
            "axisangle" if let Some([x, y, z, angle]) = element.exactly(key)? => {
                UnitQuaternion::from_axis_angle(&direction([x, y, z].into(), place)?, angle * self.angle)
            }
            "xyaxes" if let Some(axes) = element.exactly::<6>(key)? => {
                let x = direction(Vector3::from_row_slice(&axes[..3]), place)?;
                let z = direction(x.cross(&Vector3::from_row_slice(&axes[3..])), place)?;
                Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[*x, z.cross(&x), *z])).into()
            }
            "zaxis" if let Some(axis) = element.exactly(key)? => towards(direction(axis.into(), place)?),
            "euler" if let Some(angles) = element.exactly::<3>(key)? => {
                self.sequence.iter().zip(angles).fold(UnitQuaternion::identity(), |whole, (letter, angle)| {
                    let axis = Vector3::ith_axis(usize::from(letter.to_ascii_lowercase() - b'x'));
                    let turn = UnitQuaternion::from_axis_angle(&axis, angle * self.angle);
                    if letter.is_ascii_lowercase() { whole * turn } else { turn * whole }
                })
            }
            _ => quaternion(element.exactly("quat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]), place)?,
        })
    }
}

pub fn quaternion([w, x, y, z]: [f64; 4], place: &Place) -> Result<UnitQuaternion<f64>, Diagnostic> {
    let quaternion = Some(Quaternion::new(w, x, y, z)).filter(|quaternion| quaternion.norm().is_normal());
    let zero = || place.error("this quaternion is zero").help("no rotation is `1 0 0 0`");
    quaternion.map(UnitQuaternion::new_normalize).ok_or_else(zero)
}

pub fn direction(vector: Vector3<f64>, place: &Place) -> Result<Unit<Vector3<f64>>, Diagnostic> {
    let unit = Unit::try_new(vector, 1e-14).filter(|_| vector.norm().is_finite());
    unit.ok_or_else(|| place.error("this gives no direction").help("check its numbers"))
}

/// The least rotation that brings z onto `axis`. For −z it is about x.
pub fn towards(axis: Unit<Vector3<f64>>) -> UnitQuaternion<f64> {
    let across = Vector3::z().cross(&axis);
    UnitQuaternion::from_axis_angle(
        &Unit::try_new(across, 1e-10).unwrap_or(Vector3::x_axis()),
        across.norm().atan2(axis.z),
    )
}
