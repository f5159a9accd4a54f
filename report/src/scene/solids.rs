//! The primitive shapes that a robot's file gives its bodies.

use qddot_model::{Primitive, Solid};

use super::shape::{Kind, Shape};
use super::track::{Point, Track};

/// A primitive in motion.
pub struct MovingSolid {
    pub primitive: Primitive,
    pub center: Track,
    /// Its own axes, of unit length.
    axes: [Track; 3],
    half_sizes: [f64; 3],
}

impl MovingSolid {
    /// `solid`, in a body with this origin and these axes.
    pub fn new(solid: &Solid, origin: &Track, axes: &[Track; 3]) -> Self {
        let turned = |[x, y, z]: [f64; 3]| &(&(&axes[0] * x) + &(&axes[1] * y)) + &(&axes[2] * z);
        let Solid { primitive, half_sizes, .. } = *solid;
        Self { primitive, center: origin + &turned(solid.center), axes: solid.axes.map(turned), half_sizes }
    }

    /// Where it reaches along each of its axes, at the start.
    pub fn extremes(&self) -> impl Iterator<Item = Point> {
        let reach = |axis: usize| self.axes[axis].first() * self.half_sizes[axis];
        (0..3).flat_map(move |axis| [self.center.first() - reach(axis), self.center.first() + reach(axis)])
    }

    /// Its height, if it is a level plane that faces up.
    pub fn floor(&self) -> Option<f64> {
        (self.primitive == Primitive::Plane && self.axes[2].first().y > 1.0 - 1e-9).then(|| self.center.first().y)
    }

    /// `size` is the scene's. A plane has no shape.
    pub fn shape(&self, colour: Option<usize>, size: f64) -> Option<Shape> {
        let (center, radius) = (&self.center, self.half_sizes[0] / size);
        let [x, y, z] = [0, 1, 2].map(|axis| &self.axes[axis] * self.half_sizes[axis]);
        Some(match self.primitive {
            Primitive::Plane => return None,
            Primitive::Capsule => Shape::new(Kind::Rod, &[&(center - &z), &(center + &z)], colour, radius),
            Primitive::Ellipsoid if self.half_sizes == [self.half_sizes[0]; 3] => {
                Shape::new(Kind::Ball, &[center], colour, radius)
            }
            Primitive::Ellipsoid => Shape::new(Kind::Ellipsoid, &[center, &x, &y, &z], colour, 0.0),
            Primitive::Cylinder => Shape::new(Kind::Cylinder, &[center, &x, &y, &z], colour, 0.0),
            Primitive::Box => Shape::new(Kind::Block, &[center, &x, &y, &z], colour, 0.0),
        })
    }
}
