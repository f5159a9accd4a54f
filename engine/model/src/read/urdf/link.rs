//! A link as a body: where its joint puts it, and its inertia.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Matrix3;
use qddot_algebra::{Rational, parse_decimal};

use super::element::Element;
use super::tree::{Joint, JointKind, Link};
use super::{ROUNDING, Reader, call, measured, product, symbol, vector};
use crate::read::draft::{BodyDraft, INERTIA_ENTRIES, InertiaDraft, VectorDraft};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Place};

const ROTATIONS: [&str; 3] = ["Rx", "Ry", "Rz"];

fn right_angles(count: i64, place: &Place) -> Syntax {
    Syntax::number(count, place) / Syntax::number(2, place) * symbol("pi", 0, place)
}

fn position(element: Element) -> Result<[Syntax; 3], Diagnostic> {
    let (xyz, place) = element.triple("origin", "xyz")?.unwrap_or((Default::default(), element.place()));
    Ok(xyz.map(|value| measured(Syntax::number(value, &place))))
}

/// A joint's axis. A skew one is given by two angles, so that it has unit length whatever their digits.
enum Axis {
    Principal { index: usize, reversed: bool },
    Skew { azimuth: Syntax, tilt: Syntax },
}

impl Axis {
    fn of(joint: &Joint) -> Result<Self, Diagnostic> {
        let Some(([x, y, z], place)) = joint.element.triple("axis", "xyz")? else {
            return Ok(Self::Principal { index: 0, reversed: false });
        };
        let along: Vec<_> = [&x, &y, &z].into_iter().enumerate().filter(|(_, value)| !value.is_zero()).collect();
        let number = |value: &Rational| Syntax::number(value.clone(), &place);
        let angle = |sine: Syntax, cosine: Syntax| measured(call("atan2", vec![sine, cosine]));
        match along[..] {
            [] => Err(place.error(format!("joint `{}` has a zero axis", joint.name.text)).help("give it a direction")),
            [(index, value)] => Ok(Self::Principal { index, reversed: *value < Rational::ZERO }),
            _ if y.is_zero() => {
                Ok(Self::Skew { azimuth: right_angles(0, &place), tilt: angle(number(&x), number(&z)) })
            }
            _ if x.is_zero() => {
                Ok(Self::Skew { azimuth: right_angles(1, &place), tilt: angle(number(&y), number(&z)) })
            }
            _ => {
                let across = call("sqrt", vec![number(&(&x * &x + &y * &y))]);
                let tilt = if z.is_zero() { right_angles(1, &place) } else { angle(across, number(&z)) };
                Ok(Self::Skew { azimuth: angle(number(&y), number(&x)), tilt })
            }
        }
    }

    fn turns(&self, angle: Syntax) -> Vec<Syntax> {
        let turn = |index: usize, angle: Syntax| call(ROTATIONS[index], vec![angle]);
        match self {
            Self::Principal { index, reversed } => vec![turn(*index, if *reversed { -angle } else { angle })],
            Self::Skew { azimuth, tilt } => vec![
                turn(2, azimuth.clone()),
                turn(1, tilt.clone()),
                turn(2, angle),
                turn(1, -tilt.clone()),
                turn(2, -azimuth.clone()),
            ],
        }
    }

    fn components(&self, place: &Place) -> [Syntax; 3] {
        match self {
            Self::Principal { index, reversed } => {
                [0, 1, 2].map(|i| Syntax::number(i32::from(i == *index) * if *reversed { -1 } else { 1 }, place))
            }
            Self::Skew { azimuth, tilt } => {
                let of = |function, angle: &Syntax| call(function, vec![angle.clone()]);
                let level = |function| of("sin", tilt) * of(function, azimuth);
                [level("cos"), level("sin"), of("cos", tilt)]
            }
        }
    }
}

impl Reader<'_> {
    pub(super) fn add_root(&mut self, root: &Link) -> Result<(), Diagnostic> {
        let mut body = self.body(root)?;
        if root.name.text == "world" {
            // The world is no body, but mass on it still counts toward the potential.
            body.name.text += "_link";
            if body.mass.is_none() {
                return Ok(());
            }
        }
        self.draft.bodies.push(body);
        Ok(())
    }

    pub(super) fn add_child(&mut self, joint: &Joint) -> Result<(), Diagnostic> {
        let place = &joint.name.place;
        let variable = symbol(&joint.name.text, 0, place);
        let mut origin = vector(&joint.parent, position(joint.element)?);
        let mut turns = self.orientation(joint.element)?;
        match joint.kind {
            JointKind::Fixed => {}
            JointKind::Revolute => turns.extend(Axis::of(joint)?.turns(variable)),
            JointKind::Prismatic => {
                origin = origin + variable * vector(&joint.child.name, Axis::of(joint)?.components(place))
            }
        }
        let body = BodyDraft {
            parent: Some(joint.parent.clone()),
            origin: Some(VectorDraft::Expression(origin)),
            rotation: Some(product(turns, place)),
            ..self.body(&joint.child)?
        };
        self.draft.bodies.push(body);
        Ok(())
    }

    /// Roll, pitch and yaw about fixed axes are yaw, pitch and roll about the turning ones.
    fn orientation(&mut self, element: Element) -> Result<Vec<Syntax>, Diagnostic> {
        let (rpy, place) = match (element.triple("origin", "rpy")?, element.child("origin")) {
            (rpy, Some(origin)) if origin.has_attribute("quat_xyzw") => {
                let (quaternion, place) = origin.numbers("quat_xyzw")?;
                let refuse =
                    |message| place.error(message).help("give the orientation once, as `rpy` or a unit quaternion");
                let angles = roll_pitch_yaw(quaternion).ok_or_else(|| refuse("this quaternion is zero"))?;
                rpy.map_or(Ok((angles, place.clone())), |_| {
                    Err(refuse("this `<origin>` has both `rpy` and `quat_xyzw`"))
                })?
            }
            (Some(rpy), _) => rpy,
            (None, _) => return Ok(Vec::new()),
        };
        let mut angle = |value: Rational| {
            let radians = value.to_f64().value();
            let count = (radians / FRAC_PI_2).round();
            let gap = (radians - count * FRAC_PI_2).abs();
            if gap > self.options.snap.max(ROUNDING) || count.abs() > 1e6 {
                return measured(Syntax::number(value, &place));
            }
            if gap > ROUNDING {
                self.snapped.push(format!("{radians} on line {}", place.line()));
            }
            right_angles(count as i64, &place)
        };
        Ok(ROTATIONS.into_iter().zip(rpy).rev().map(|(rotation, value)| call(rotation, vec![angle(value)])).collect())
    }

    fn body(&mut self, link: &Link) -> Result<BodyDraft, Diagnostic> {
        let name = link.name.clone();
        let mut body =
            BodyDraft { name, parent: None, origin: None, rotation: None, mass: None, center: None, inertia: None };
        let is_used = |inertial: &Element| inertial.elements().any(|part| part.tag() != "origin");
        let Some(inertial) = link.element.child("inertial").filter(is_used) else { return Ok(body) };
        let ([mass], mass_place) = inertial.required_child("mass")?.numbers("value")?;
        // With no `<inertia>`, the link is a particle.
        let (inertia, place) = (inertial.child("inertia"), inertial.place());
        let (mut entries, mut tensor) = (Vec::new(), Matrix3::zeros());
        for (inertia, (key, row, column)) in inertia.into_iter().cycle().zip(INERTIA_ENTRIES) {
            let ([value], place) = inertia.numbers(&format!("i{key}"))?;
            tensor[(row, column)] = value.to_f64().value();
            tensor[(column, row)] = tensor[(row, column)];
            entries.push((row, column, measured(Syntax::number(value, &place))));
        }
        if let Some(fault) = impossibility(mass.to_f64().value(), tensor) {
            let warning = inertia
                .unwrap_or(inertial)
                .place()
                .error(format!("link `{}` has an impossible inertia: {fault}", link.name.text));
            self.draft.notes.push(warning.help("it is used as written").into_warning());
        }
        let center = position(inertial)?;
        let is_zero = |([x, y, z], _): ([Rational; 3], Place)| x.is_zero() && y.is_zero() && z.is_zero();
        if !inertial.triple("origin", "xyz")?.is_none_or(is_zero) {
            body.center = Some(VectorDraft::Components(center.into(), place.clone()));
        }
        body.mass = Some(measured(Syntax::number(mass, &mass_place)));
        body.inertia = Some(InertiaDraft::Entries(entries, Some(product(self.orientation(inertial)?, &place))));
        Ok(body)
    }
}

/// The same rotation in angles, which the fast formulations need. Half angles keep it accurate at a pitch of ±π/2.
fn roll_pitch_yaw(quaternion: [Rational; 4]) -> Option<[Rational; 3]> {
    let [x, y, z, w] = quaternion.map(|entry| entry.to_f64().value());
    let (half_sum, half_difference) = ((z + x).atan2(w - y), (z - x).atan2(w + y));
    let (sine, cosine) = ((w + y).hypot(z - x), (w - y).hypot(z + x));
    let angles = [half_sum - half_difference, 2.0 * sine.atan2(cosine) - FRAC_PI_2, half_sum + half_difference];
    (sine + cosine).is_normal().then(|| angles.map(|angle| parse_decimal(&format!("{angle:e}")).unwrap_or_default()))
}

/// Why no distribution of mass has this inertia, if none has.
fn impossibility(mass: f64, tensor: Matrix3<f64>) -> Option<&'static str> {
    // A thin plate is on the limit, and a file rounds its moments.
    const SLACK: f64 = 1e-3;
    if mass < 0.0 {
        return Some("its mass is negative");
    }
    let size = Some(tensor.amax()).filter(|&size| size > 0.0)?;
    let moments = (tensor / size).try_symmetric_eigen(f64::EPSILON, 100)?.eigenvalues;
    if moments.min() < -SLACK {
        Some("a principal moment is negative")
    } else {
        (2.0 * moments.max() > moments.sum() + SLACK).then_some("one principal moment exceeds the other two together")
    }
}
