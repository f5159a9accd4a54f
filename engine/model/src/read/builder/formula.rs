//! The formulas that a robot's numbers go into.

use std::f64::consts::FRAC_PI_2;

use nalgebra::UnitQuaternion;
use qddot_algebra::{Rational, parse_decimal};

use crate::Place;
use crate::read::draft::Name;
use crate::read::expression::{Kind, Syntax};

pub fn measured(syntax: Syntax) -> Syntax {
    Syntax { place: syntax.place.clone(), kind: Kind::Measured(Box::new(syntax)) }
}

/// The shortest decimal that stands for `value`.
pub fn decimal(value: f64) -> Option<Rational> {
    parse_decimal(&format!("{value:e}"))
}

/// `value` as an exact number. One that overflowed becomes a number that elaboration refuses, at `place`.
pub fn real(value: f64, place: &Place) -> Syntax {
    Syntax::number(decimal(value).or_else(|| parse_decimal("1e400")).unwrap_or_default(), place)
}

/// A number of the file's.
pub fn constant(value: f64, place: &Place) -> Syntax {
    measured(real(value, place))
}

/// A computed number without its rounding errors, given the `size` of what it was computed from.
///
/// So what is zero or equal by symmetry is exactly so, which shortens both formulas and code.
pub fn tidy(value: f64, size: f64) -> f64 {
    if value.abs() <= 1e-14 * size { 0.0 } else { format!("{value:.13e}").parse().unwrap_or(value) }
}

pub fn right_angles(count: i64, place: &Place) -> Syntax {
    Syntax::number(count, place) / Syntax::number(2, place) * symbol("pi", 0, place)
}

pub fn symbol(name: &str, primes: u8, place: &Place) -> Syntax {
    Syntax::new(Kind::Name(name.into(), primes), place)
}

pub fn named(name: &Name) -> Syntax {
    symbol(&name.text, 0, &name.place)
}

/// `name` with an underscore and `ending` added.
pub fn suffixed(name: &Name, ending: &str) -> Name {
    Name { text: format!("{}_{ending}", name.text), place: name.place.clone() }
}

pub fn product(factors: impl IntoIterator<Item = Syntax>, place: &Place) -> Syntax {
    Syntax::new(Kind::Product(factors.into_iter().map(|factor| (false, factor)).collect()), place)
}

pub fn sum(terms: impl IntoIterator<Item = Syntax>, place: &Place) -> Syntax {
    Syntax::new(Kind::Sum(terms.into_iter().map(|term| (false, term)).collect()), place)
}

pub fn power(base: Syntax, exponent: usize) -> Syntax {
    let place = base.place.clone();
    product(std::iter::repeat_n(base, exponent), &place)
}

pub fn call(function: &str, arguments: Vec<Syntax>) -> Syntax {
    let place = arguments[0].place.clone();
    Syntax::new(Kind::Call(function.into(), arguments), &place)
}

/// The vector with these components in the axes of `body`.
pub fn vector(body: &Name, [x, y, z]: [Syntax; 3]) -> Syntax {
    x * member(body, "x") + y * member(body, "y") + z * member(body, "z")
}

pub fn member(body: &Name, member: &str) -> Syntax {
    Syntax::new(Kind::Member(body.text.clone(), member.into()), &body.place)
}

/// ½ `factor` `value`².
pub fn half_square(factor: Syntax, value: Syntax) -> Syntax {
    let two = Syntax::number(2, &value.place);
    factor * (value.clone() * value) / two
}

/// The rotation about x, y or z.
pub fn turn(axis: usize, angle: Syntax) -> Syntax {
    call(["Rx", "Ry", "Rz"][axis], vec![angle])
}

/// The same rotation in angles, which the fast formulations need. Half angles keep it accurate at a pitch of ±π/2.
pub fn roll_pitch_yaw(rotation: &UnitQuaternion<f64>) -> [f64; 3] {
    const LOCKED: f64 = 1e-13;
    let [x, y, z, w] = (rotation.coords * 1f64.copysign(rotation.w)).into();
    let (half_sum, half_difference) = ((z + x).atan2(w - y), (z - x).atan2(w + y));
    let (sine, cosine) = ((w + y).hypot(z - x), (w - y).hypot(z + x));
    // At that pitch roll and yaw share an axis, and one of the half angles is only noise.
    let half_sum = if cosine < LOCKED { half_difference } else { half_sum };
    let half_difference = if sine < LOCKED { half_sum } else { half_difference };
    [half_sum - half_difference, 2.0 * sine.atan2(cosine) - FRAC_PI_2, half_sum + half_difference]
}

/// A joint's axis. A skew one is given by two angles, so that it has unit length whatever their digits.
pub enum Axis {
    Principal { index: usize, reversed: bool },
    Skew { azimuth: Syntax, tilt: Syntax },
}

impl Axis {
    /// `None` if the direction is zero.
    pub fn along([x, y, z]: [Rational; 3], place: &Place) -> Option<Self> {
        let along: Vec<_> = [&x, &y, &z].into_iter().enumerate().filter(|(_, value)| !value.is_zero()).collect();
        let number = |value: &Rational| Syntax::number(value.clone(), place);
        let angle = |sine: Syntax, cosine: Syntax| measured(call("atan2", vec![sine, cosine]));
        Some(match along[..] {
            [] => return None,
            [(index, value)] => Self::Principal { index, reversed: *value < Rational::ZERO },
            _ if y.is_zero() => Self::Skew { azimuth: right_angles(0, place), tilt: angle(number(&x), number(&z)) },
            _ if x.is_zero() => Self::Skew { azimuth: right_angles(1, place), tilt: angle(number(&y), number(&z)) },
            _ => {
                let across = call("sqrt", vec![number(&(&x * &x + &y * &y))]);
                let tilt = if z.is_zero() { right_angles(1, place) } else { angle(across, number(&z)) };
                Self::Skew { azimuth: angle(number(&y), number(&x)), tilt }
            }
        })
    }

    /// The rotation by `angle` about it.
    pub fn turns(&self, angle: Syntax) -> Vec<Syntax> {
        match self {
            Self::Principal { index, reversed } => vec![turn(*index, if *reversed { -angle } else { angle })],
            Self::Skew { .. } => {
                let (there, back) = self.alignment(&angle.place);
                [there, vec![turn(2, angle)], back].concat()
            }
        }
    }

    /// The turns that bring z onto it, and those that undo them. For x and y the axes keep their cyclic order.
    pub fn alignment(&self, place: &Place) -> (Vec<Syntax>, Vec<Syntax>) {
        let turns = match self {
            Self::Principal { index, reversed } => {
                let quarters: &[_] = [&[(2, 1), (0, 1)][..], &[(0, -1), (2, -1)], &[]][*index];
                let quarters = quarters.iter().copied().chain(reversed.then_some((0, 2)));
                quarters.map(|(axis, count)| (axis, right_angles(count, place))).collect()
            }
            Self::Skew { azimuth, tilt } => vec![(2, azimuth.clone()), (1, tilt.clone())],
        };
        let back = turns.iter().rev().map(|(axis, angle)| turn(*axis, -angle.clone())).collect();
        (turns.into_iter().map(|(axis, angle)| turn(axis, angle)).collect(), back)
    }

    pub fn components(&self, place: &Place) -> [Syntax; 3] {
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
