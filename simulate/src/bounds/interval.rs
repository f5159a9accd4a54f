//! Interval arithmetic, on one interval or on a block of lanes.

use std::f64::consts::PI;

use qddot_algebra::{BinaryFunction, Function};
use qddot_program::Lanes;

use super::enclosure::Enclosure;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval<V> {
    pub low: V,
    pub high: V,
}

impl<V: Lanes> Interval<V> {
    #[inline(always)]
    pub fn around(center: &V, radius: &V) -> Self {
        Self { low: center.zip(radius, |c, r| c - r), high: center.zip(radius, |c, r| c + r) }
    }

    #[inline(always)]
    pub fn center(&self) -> V {
        self.low.zip(&self.high, |low, high| 0.5 * (low + high))
    }

    #[inline(always)]
    pub fn radius(&self) -> V {
        self.low.zip(&self.high, |low, high| 0.5 * (high - low))
    }

    /// The least absolute value.
    #[inline(always)]
    pub fn least_magnitude(&self) -> V {
        self.abs().low
    }

    #[inline(always)]
    fn abs(&self) -> Self {
        let low = self.low.zip(&self.high, |low, high| if low < 0.0 { (-high).max(0.0) } else { low });
        Self { low, high: self.low.zip(&self.high, |low, high| high.max(-low)) }
    }

    /// The image under a function that never falls.
    #[inline(always)]
    fn rising(&self, function: impl Fn(f64) -> f64) -> Self {
        Self { low: self.low.map(&function), high: self.high.map(&function) }
    }

    /// The part from `least` to `most`, if there is any.
    #[inline(always)]
    fn within(&self, least: f64, most: f64) -> Self {
        Self {
            low: self.low.zip(&self.high, |low, high| if high >= least { low.max(least) } else { f64::NAN }),
            high: self.low.zip(&self.high, |low, high| if low <= most { high.min(most) } else { f64::NAN }),
        }
    }

    /// Of a sine or a cosine with this value and derivative at the center.
    #[inline(always)]
    fn wave(&self, value: &V, derivative: &V) -> Self {
        let most = |value: f64, derivative: f64, r: f64| {
            (value + derivative.abs() * r + 0.5 * (-value).max(0.0) * r * r).min(1.0)
        };
        let radius = self.radius();
        Self {
            low: value.zip3(derivative, &radius, |v, d, r| -most(-v, d, r)),
            high: value.zip3(derivative, &radius, most),
        }
    }

    /// The hull of `operate` at the four corners.
    #[inline(always)]
    fn corners(&self, other: &Self, operate: impl Fn(f64, f64) -> f64) -> Self {
        let [a, b] = [&self.low, &self.high].map(|own| [own.zip(&other.low, &operate), own.zip(&other.high, &operate)]);
        Self {
            low: a[0].zip(&a[1], f64::min).zip(&b[0].zip(&b[1], f64::min), f64::min),
            high: a[0].zip(&a[1], f64::max).zip(&b[0].zip(&b[1], f64::max), f64::max),
        }
    }

    /// `self` in the lanes where `choice` is not zero, and `other` in the rest.
    #[inline(always)]
    fn or(&self, choice: &V, other: &Self) -> Self {
        let choose = |choice: f64, a, b| if choice != 0.0 { a } else { b };
        Self { low: choice.zip3(&self.low, &other.low, choose), high: choice.zip3(&self.high, &other.high, choose) }
    }
}

impl<V: Lanes> Enclosure for Interval<V> {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self { low: V::splat(value), high: V::splat(value) }
    }

    #[inline(always)]
    fn neg(&self) -> Self {
        Self { low: self.high.map(|x| -x), high: self.low.map(|x| -x) }
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        Self { low: self.low.zip(&other.low, |a, b| a + b), high: self.high.zip(&other.high, |a, b| a + b) }
    }

    #[inline]
    fn mul(&self, other: &Self) -> Self {
        self.corners(other, |a, b| a * b)
    }

    #[inline(always)]
    fn square(&self) -> Self {
        let least = |low: f64, high: f64| {
            if low > 0.0 {
                low * low
            } else if high < 0.0 {
                high * high
            } else {
                0.0
            }
        };
        let most = |low: f64, high: f64| if -low > high { low * low } else { high * high };
        Self { low: self.low.zip(&self.high, least), high: self.low.zip(&self.high, most) }
    }

    #[inline]
    fn reciprocal(&self) -> Self {
        let end = |near: f64, far: f64| if near < 0.0 && far > 0.0 || near == 0.0 { f64::INFINITY } else { 1.0 / near };
        Self { low: self.low.zip(&self.high, |low, high| -end(-high, -low)), high: self.low.zip(&self.high, end) }
    }

    fn pow(&self, exponent: &Self) -> Self {
        let is_whole = exponent.low.zip(&exponent.high, |a, b| f64::from(a == b && a.fract() == 0.0));
        let is_odd = is_whole.zip(&exponent.low, |whole, n| whole * (n % 2.0));
        let size = self.abs().or(&is_whole, &self.within(0.0, f64::INFINITY)).corners(exponent, f64::powf);
        size.mul(&self.call(Function::Sign)).or(&is_odd, &size)
    }

    fn call(&self, function: Function) -> Self {
        match function {
            Function::Sin | Function::Cos => {
                let (sin, cos) = self.center().sin_cos();
                if function == Function::Sin { self.wave(&sin, &cos) } else { self.wave(&cos, &sin) }
            }
            Function::Tan => self.call(Function::Sin).mul(&self.call(Function::Cos).reciprocal()),
            Function::Abs => self.abs(),
            Function::Cosh => self.abs().rising(f64::cosh),
            Function::Sqrt => self.within(0.0, f64::INFINITY).rising(f64::sqrt),
            Function::Log => self.within(0.0, f64::INFINITY).rising(f64::ln),
            Function::Asin => self.within(-1.0, 1.0).rising(f64::asin),
            Function::Acos => self.within(-1.0, 1.0).rising(|x| -x.acos()).neg(),
            Function::Atan | Function::Sinh | Function::Tanh | Function::Exp | Function::Sign => {
                self.rising(|x| function.apply(x))
            }
        }
    }

    fn call2(&self, function: BinaryFunction, other: &Self) -> Self {
        if function != BinaryFunction::Atan2 {
            let apply = |a, b| function.apply(a, b);
            return Self { low: self.low.zip(&other.low, apply), high: self.high.zip(&other.high, apply) };
        }
        let meets_cut =
            self.low.zip3(&self.high, &other.low, |low, high, x| f64::from(low <= 0.0 && high >= 0.0 && x <= 0.0));
        Self { low: V::splat(-PI), high: V::splat(PI) }.or(&meets_cut, &self.corners(other, f64::atan2))
    }
}
