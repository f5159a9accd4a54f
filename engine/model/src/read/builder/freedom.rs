//! Joints and tendons: their coordinates, and the rotors, dampers, springs, friction and stops that act along them.

use nalgebra::{Isometry3, Quaternion, Vector4};

use super::formula::{call, constant, half_square, measured, named, power, real, suffixed, sum, symbol};
use super::{Builder, Part};
use crate::read::draft::{FrictionDraft, JointDraft, JointKind, LinearVelocity, Name, StopDraft, SymbolDraft};
use crate::read::expression::{Kind, Syntax};
use crate::{Diagnostic, Rated};

/// What a robot's file gives a joint or a tendon. A spring or a damper has a linear, a square and a cubic term.
#[derive(Clone, Default)]
pub struct Passive {
    /// The inertia and the gear ratio of each.
    pub rotors: Vec<(f64, f64)>,
    pub damping: [f64; 3],
    pub stiffness: [f64; 3],
    /// The values between which the spring is slack.
    pub rest: [f64; 2],
    /// Where a free joint's spring is slack.
    pub rest_pose: Isometry3<f64>,
    pub friction: f64,
    pub range: Option<[f64; 2]>,
}

/// What `[joints.NAME]` puts in the place of those.
#[derive(Clone, Default)]
pub struct Amendment {
    pub gear: Option<Syntax>,
    pub rotor_inertia: Option<Syntax>,
    pub damping: Option<Syntax>,
    pub friction: Option<Syntax>,
    pub stiffness: Option<Syntax>,
}

/// A joint or a tendon.
#[derive(Clone)]
pub struct Freedom {
    pub part: Part,
    pub is_joint: bool,
    /// `None` if it has one value, which has its name.
    pub kind: Option<JointKind>,
    /// The joint that it mimics, and the ratio of their rates.
    pub leader: Option<(String, f64)>,
    pub passive: Passive,
}

impl Freedom {
    pub fn joint(part: Part, kind: Option<JointKind>, passive: Passive) -> Self {
        Self { part, is_joint: true, kind, leader: None, passive }
    }

    /// Each of its velocities, with the name of its friction.
    fn rates(&self) -> Vec<(Name, Syntax)> {
        let name = &self.part.name;
        let endings: &[&str] = match self.kind {
            None => return vec![(suffixed(name, "friction"), symbol(&name.text, 1, &name.place))],
            Some(JointKind::Planar) => &["x'", "y'", "theta'"],
            Some(JointKind::Ball) => &["wx", "wy", "wz"],
            Some(JointKind::Free(LinearVelocity::InChild)) => &["vx", "vy", "vz", "wx", "wy", "wz"],
            Some(JointKind::Free(LinearVelocity::InWorld)) => &["x'", "y'", "z'", "wx", "wy", "wz"],
        };
        let rate = |ending: &&str| {
            let own = suffixed(name, ending.trim_end_matches('\''));
            (suffixed(&own, "friction"), symbol(&own.text, ending.ends_with('\'').into(), &name.place))
        };
        endings.iter().map(rate).collect()
    }

    /// The squares of the cosine and the sine of half the angle through which a ball joint has turned.
    fn half_angle(&self) -> (Syntax, Syntax) {
        let square = |ending| power(named(&suffixed(&self.part.name, ending)), 2);
        (square("qw"), square("qx") + square("qy") + square("qz"))
    }

    /// How far its spring is stretched. A free joint has one spring for its distance, and one for its angle.
    fn stretches(&self) -> Option<Vec<Syntax>> {
        let (value, place) = (named(&self.part.name), &self.part.name.place);
        let [shortest, longest] = self.passive.rest.map(|rest| constant(rest, place));
        // The root has no derivative at zero, where the spring's force is simply none.
        let root = |square| call("sqrt", vec![square + real(1e-30, place)]);
        let angle = |(cosine, sine)| Syntax::number(2, place) * call("atan2", vec![root(sine), root(cosine)]);
        Some(match self.kind {
            None if self.passive.rest[0] == self.passive.rest[1] => vec![value - shortest],
            None => vec![value.clone() - call("min", vec![call("max", vec![value, shortest]), longest])],
            Some(JointKind::Ball) => vec![angle(self.half_angle())],
            Some(JointKind::Free(_)) => {
                let (rest, own) = (&self.passive.rest_pose, |ending: &str| named(&suffixed(&self.part.name, ending)));
                let travel = |i: usize| power(own(["x", "y", "z"][i]) - constant(rest.translation.vector[i], place), 2);
                // The quaternion's component along the one at rest, turned by 1, i, j or k.
                let along = |i: usize| {
                    let unit = rest.rotation.into_inner() * Quaternion::from(Vector4::ith(i, 1.0));
                    let term = |(ending, &factor)| constant(factor, place) * own(ending);
                    power(sum(["qx", "qy", "qz", "qw"].into_iter().zip(unit.coords.iter()).map(term), place), 2)
                };
                vec![root(sum((0..3).map(travel), place)), angle((along(3), sum((0..3).map(along), place)))]
            }
            Some(JointKind::Planar) => return None,
        })
    }
}

fn is_zero(syntax: &Syntax) -> bool {
    matches!(&syntax.kind, Kind::Number(value) if value.is_zero())
}

/// Its value, if it is a number with or without a sign.
fn number(syntax: &Syntax) -> Option<f64> {
    match &syntax.kind {
        Kind::Number(value) => Some(value.to_f64().value()),
        Kind::Sum(terms) if let [(true, term)] = &terms[..] => number(term).map(|value| -value),
        _ => None,
    }
}

/// The terms of a polynomial force by their orders: the one that was `given`, or else those of the file.
fn terms(given: &Option<Syntax>, own: [f64; 3], name: &Name) -> Vec<(usize, Syntax)> {
    let own = (1..).zip(own).filter(|term| term.1 != 0.0).map(|(order, value)| (order, constant(value, &name.place)));
    given
        .as_ref()
        .map_or_else(|| own.collect(), |given| (!is_zero(given)).then(|| (1, given.clone())).into_iter().collect())
}

/// The integral of `factor` `value`^`order`.
fn integral(factor: Syntax, value: Syntax, order: usize) -> Syntax {
    let divisor = Syntax::number(order + 1, &value.place);
    factor * power(value, order + 1) / divisor
}

impl Builder<'_> {
    /// The value at which the joint is held, if it is.
    pub fn lock(&self, joint: &Part) -> Option<&Syntax> {
        self.options.lock.iter().find(|lock| joint.is(&lock.0)).map(|lock| &lock.1)
    }

    /// Declares a hinge or a slider. It has a coordinate, which is returned, unless it is locked or `follows` another.
    pub fn add_joint(&mut self, joint: Freedom, follows: Option<Syntax>) -> Option<&mut SymbolDraft> {
        let as_constant = |value: &Syntax| match value.kind {
            Kind::Number(_) => measured(value.clone()),
            _ => value.clone(),
        };
        let (name, value) = (joint.part.name.clone(), self.lock(&joint.part).map(as_constant).or(follows));
        self.check_lock(&joint);
        self.rate(&name, Rated::Position, joint.passive.range.filter(|_| value.is_none()));
        self.freedoms.push(joint);
        match value {
            Some(value) => self.draft.definitions.push((name, value)),
            None => return Some(self.draft.coordinates.push_mut(SymbolDraft::new(name))),
        }
        None
    }

    /// A number outside the joint's range is most often in degrees.
    fn check_lock(&mut self, joint: &Freedom) {
        let (Some(lock), Some([lower, upper])) = (self.lock(&joint.part), joint.passive.range) else { return };
        let Some(value) = number(lock).filter(|value| !(lower - 1e-3..=upper + 1e-3).contains(value)) else { return };
        let message = format!("`{}` is locked at {value}, outside its range of {lower} to {upper}", joint.part.written);
        let warning = lock.place.error(message).help("the unit is the radian or the metre; degrees are `\"30*deg\"`");
        self.draft.notes.push(warning.into_warning());
    }

    /// Declares the free, ball or planar joint that carries `body`, and says whether it moves.
    pub fn add_compound_joint(
        &mut self,
        part: Part,
        kind: JointKind,
        body: &Name,
        passive: Passive,
    ) -> Result<bool, Diagnostic> {
        let lock = self.lock(&part).cloned();
        match &lock {
            Some(value) if !is_zero(value) => {
                let error = value.place.error(format!("joint `{}` has more than one value", part.written));
                return Err(error.help("lock it at 0, which holds it as the robot's file places it"));
            }
            Some(_) => {}
            None => {
                let (name, coordinates_before) = (part.name.clone(), self.draft.coordinates.len());
                self.draft.joints.push(JointDraft { name, body: body.clone(), kind, coordinates_before });
            }
        }
        self.freedoms.push(Freedom::joint(part, Some(kind), passive));
        Ok(lock.is_none())
    }

    pub fn add_tendon(&mut self, name: &Name, passive: Passive) {
        let part = Part { name: name.clone(), written: name.text.clone() };
        self.freedoms.push(Freedom { is_joint: false, ..Freedom::joint(part, None, passive) });
    }

    /// What acts along the joint or tendon with this name in the model.
    pub fn passive(&mut self, name: &Name) -> Option<&mut Passive> {
        self.freedoms.iter_mut().find(|freedom| freedom.part.name.text == name.text).map(|found| &mut found.passive)
    }

    /// The index of the joint whose coordinate moves this one, and the ratio of their rates. `None` if nothing does.
    fn mover(&self, mut index: usize, leaders: &[Option<usize>]) -> Option<(usize, f64)> {
        let mut ratio = 1.0;
        // Elaboration reports joints that mimic each other in a circle.
        for _ in &self.freedoms {
            let freedom = &self.freedoms[index];
            if freedom.is_joint && self.lock(&freedom.part).is_some() {
                return None;
            }
            let Some((_, factor)) = &freedom.leader else { return Some((index, ratio)) };
            index = leaders[index]?;
            ratio *= factor;
        }
        None
    }

    pub(super) fn add_passive_forces(&mut self) -> Result<(), Diagnostic> {
        let find = |(name, _): &(String, f64)| self.freedoms.iter().position(|other| other.part.name.text == *name);
        let leaders: Vec<_> = self.freedoms.iter().map(|freedom| freedom.leader.as_ref().and_then(find)).collect();
        let mut frictions = vec![None; self.freedoms.len()];
        for (index, freedom) in self.freedoms.clone().iter().enumerate() {
            let Some((mover, ratio)) = self.mover(index, &leaders) else { continue };
            let amendment = self.options.joints.iter().find(|found| freedom.is_joint && freedom.part.is(&found.0));
            let amendment = amendment.map(|found| found.1.clone()).unwrap_or_default();
            self.add_rotors(freedom, &amendment);
            self.add_spring_and_damper(freedom, &amendment)?;
            // A joint that mimics another sticks and stops when that one does.
            let own = if self.options.friction { freedom.passive.friction.max(0.0) } else { 0.0 };
            for (_, force) in terms(&amendment.friction, [own, 0.0, 0.0], &freedom.part.name) {
                let force = constant(ratio.abs(), &force.place) * force;
                frictions[mover] = Some(frictions[mover].take().into_iter().fold(force, |a, b: Syntax| a + b));
            }
            if mover == index && self.options.limits {
                self.add_stops(freedom);
            }
        }
        for (freedom, force) in self.freedoms.iter().zip(frictions) {
            for (force, (name, slip)) in force.iter().cycle().zip(freedom.rates()) {
                self.draft.frictions.push(FrictionDraft { name, slip, force: force.clone(), breakaway: None });
            }
        }
        Ok(())
    }

    /// A rotor of inertia I behind a gear ratio n adds I n² to its joint's inertia. The input stays the joint's torque.
    fn add_rotors(&mut self, freedom: &Freedom, Amendment { gear, rotor_inertia, .. }: &Amendment) {
        let place = &freedom.part.name.place;
        let own = freedom.passive.rotors.iter().filter(|rotor| rotor.0 != 0.0);
        let mut rotors: Vec<_> =
            own.map(|&(inertia, gear)| (constant(inertia, place), constant(gear, place))).collect();
        if let Some(inertia) = rotor_inertia {
            rotors = vec![(inertia.clone(), rotors.pop().map_or(Syntax::number(1, place), |rotor| rotor.1))];
        }
        if let Some(gear) = gear.as_ref().filter(|_| rotors.is_empty()) {
            let warning =
                gear.place.error(format!("`gear` changes nothing, since `{}` has no rotor", freedom.part.written));
            self.draft
                .notes
                .push(warning.help("give its `rotor_inertia`; the input stays the joint's torque").into_warning());
        }
        for (inertia, own_gear) in rotors {
            let gear = gear.clone().unwrap_or(own_gear);
            let energy = |(_, rate)| half_square(inertia.clone(), gear.clone() * rate);
            self.draft.kinetic.extend(freedom.rates().into_iter().map(energy));
        }
    }

    fn add_spring_and_damper(&mut self, freedom: &Freedom, amendment: &Amendment) -> Result<(), Diagnostic> {
        let (name, passive) = (&freedom.part.name, &freedom.passive);
        let damping = if self.options.damping { passive.damping } else { [0.0; 3] };
        for (order, factor) in terms(&amendment.damping, damping, name) {
            // The square term opposes the motion in both directions.
            let speed = |rate| if order == 2 { call("abs", vec![rate]) } else { rate };
            let dissipation = |(_, rate)| integral(factor.clone(), speed(rate), order);
            self.draft.dissipation.extend(freedom.rates().into_iter().map(dissipation));
        }
        for (order, factor) in terms(&amendment.stiffness, passive.stiffness, name) {
            let refusal = || factor.place.error(format!("joint `{}` cannot have a spring", freedom.part.written));
            let stretches = freedom.stretches().ok_or_else(|| refusal().help("give the spring under [energy]"))?;
            self.draft.potential.extend(stretches.into_iter().map(|stretch| integral(factor.clone(), stretch, order)));
        }
        Ok(())
    }

    fn add_stops(&mut self, freedom: &Freedom) {
        let (name, Some([lower, upper])) = (&freedom.part.name, freedom.passive.range) else { return };
        let mut add = |ending, left, bound: f64, is_upper| {
            let (name, right) = (suffixed(name, ending), constant(bound, &name.place));
            let stop = StopDraft { name, left, right, is_upper, restitution: None, is_limit: true };
            self.draft.stops.extend(bound.is_finite().then_some(stop));
        };
        match freedom.kind {
            None => {
                add("lower", named(name), lower, false);
                add("upper", named(name), upper, true);
            }
            // The cosine of the angle is smooth where the angle itself is not.
            Some(JointKind::Ball) if upper < std::f64::consts::PI => {
                let (cosine, sine) = freedom.half_angle();
                add("upper", cosine - sine, upper.cos(), false);
            }
            Some(_) => {}
        }
    }
}
