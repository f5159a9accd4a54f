//! A point or a vector in each frame of an animation, and the geometry that shapes are guessed from.

use std::ops::{Add, Mul, Sub};

use nalgebra::Vector3;

pub type Point = Vector3<f64>;

#[derive(Clone, Debug, PartialEq)]
pub struct Track(pub Vec<Point>);

impl Track {
    pub fn fixed(point: Point, frames: usize) -> Self {
        Self(vec![point; frames])
    }

    pub fn first(&self) -> Point {
        self.0[0]
    }

    pub fn map(&self, change: impl Fn(&Point) -> Point) -> Self {
        Self(self.0.iter().map(change).collect())
    }

    pub fn zip(&self, other: &Self, combine: impl Fn(&Point, &Point) -> Point) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| combine(a, b)).collect())
    }

    /// The greatest length that it has.
    pub fn longest(&self) -> f64 {
        self.0.iter().map(Point::norm).fold(0.0, f64::max)
    }

    /// How far it gets from where it starts.
    pub fn travel(&self) -> f64 {
        self.0.iter().map(|point| (point - self.first()).norm()).fold(0.0, f64::max)
    }

    pub fn path_length(&self) -> f64 {
        self.0.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum()
    }

    pub fn keeps_length(&self) -> bool {
        let length = self.first().norm();
        self.0.iter().all(|vector| (vector.norm() - length).abs() <= 1e-5 * length)
    }

    /// Its components along `axes`.
    pub fn in_axes(&self, axes: &[Self; 3]) -> Self {
        let component = |frame: usize, axis: usize| self.0[frame].dot(&axes[axis].0[frame]);
        Self((0..self.0.len()).map(|frame| Point::from_fn(|axis, _| component(frame, axis))).collect())
    }

    /// The ends of its path, if it moves and that path is straight.
    pub fn straight_ends(&self) -> Option<[Point; 2]> {
        let farthest = |from: Point| {
            *self.0.iter().max_by(|a, b| (*a - from).norm().total_cmp(&(*b - from).norm())).unwrap_or(&from)
        };
        let (one, other) = (farthest(self.first()), farthest(farthest(self.first())));
        let along = (other - one).try_normalize(0.0)?;
        let on_line = |point: &Point| (point - one).cross(&along).norm() <= 1e-6 * (other - one).norm();
        self.0.iter().all(on_line).then_some([one, other])
    }
}

impl Add for &Track {
    type Output = Track;

    fn add(self, other: Self) -> Track {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for &Track {
    type Output = Track;

    fn sub(self, other: Self) -> Track {
        self.zip(other, |a, b| a - b)
    }
}

impl Mul<f64> for &Track {
    type Output = Track;

    fn mul(self, factor: f64) -> Track {
        self.map(|vector| vector * factor)
    }
}
