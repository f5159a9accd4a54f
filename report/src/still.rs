//! A scene as one SVG panel: the last pose, over the paths of its traced points.

use std::f64::consts::TAU;
use std::fmt::Write;

use qddot_simulate::rounded;

use super::chart::{PANEL, path, text};
use super::scene::{Kind, Point, Scene, Shape};
use super::style::{bounds, colour};

/// The corners of the line that stands for `shape` in the given frame.
pub fn outline(shape: &Shape, frame: usize) -> Vec<Point> {
    let at = |track: usize| shape.tracks[track].0[frame];
    let around = |corners: u32, first: f64, reach: f64| {
        let angles = (0..=corners).map(|corner| first + TAU * f64::from(corner) / f64::from(corners));
        angles.map(|angle| at(0) + reach * (angle.cos() * at(1) + angle.sin() * at(2))).collect()
    };
    let ring = |center: Point, first: Point, second: Point, quarters: u32| {
        let angles = (0..=12 * quarters).map(|corner| TAU * f64::from(corner) / 48.0);
        angles.map(move |angle| center + angle.cos() * first + angle.sin() * second)
    };
    match shape.kind {
        Kind::Disc | Kind::Wheel => around(48, 0.0, 1.0),
        // Both rims, and four lines along the side. One stroke draws them, so it goes over some twice.
        Kind::Cylinder => {
            let (near, far, radii) = (at(0) - at(3), at(0) + at(3), [at(1), at(2), -at(1), -at(2)]);
            let quarter = |i: usize| ring(far, radii[i], radii[(i + 1) % 4], 1).chain([near + radii[(i + 1) % 4]]);
            ring(near, at(1), at(2), 4).chain((0..4).flat_map(quarter)).collect()
        }
        // Its three principal sections, each begun where the one before ends.
        Kind::Ellipsoid => (1..=3).flat_map(|i| ring(at(0), at(i), at(i % 3 + 1), 5)).collect(),
        Kind::Block => around(4, TAU / 8.0, 2_f64.sqrt()),
        _ => shape.positions().iter().map(|track| track.0[frame]).collect(),
    }
}

pub fn panel(scene: &Scene) -> String {
    let last = scene.times.len() - 1;
    let (turn, tilt): (f64, f64) = if scene.planar { (0.0, 0.0) } else { (-0.6, 0.35) };
    let flat = |point: &Point| {
        let depth = point.z * turn.cos() - point.x * turn.sin();
        [point.x * turn.cos() + point.z * turn.sin(), depth * tilt.sin() - point.y * tilt.cos()]
    };
    let outlines: Vec<_> = scene.shapes.iter().map(|shape| (shape, outline(shape, last))).collect();
    let traced = scene.traces.iter().flat_map(|trace| &trace.0);
    let all: Vec<_> = outlines.iter().flat_map(|outline| &outline.1).chain(traced).map(flat).collect();
    let ranges = [0, 1].map(|axis| bounds(all.iter().map(|point| point[axis])));
    let (room, middle) = ([PANEL[0] - 110.0, PANEL[1] - 62.0], [PANEL[0] / 2.0 + 26.0, PANEL[1] / 2.0 + 9.0]);
    let fit = |axis: usize| room[axis] / (ranges[axis].1 - ranges[axis].0).max(0.1 * scene.size);
    let zoom = fit(0).min(fit(1));
    let pixel = |point: &Point| [0, 1].map(|i| middle[i] + zoom * (flat(point)[i] - (ranges[i].0 + ranges[i].1) / 2.0));

    let mut panel = text("t", [70.0, 18.0], &format!("Path, and pose at t = {}", rounded(scene.times[last], 4)));
    let mut stroke = |points: &[Point], colour: &str, width: f64| {
        let data = path(&points.iter().map(pixel).collect::<Vec<_>>());
        let _ = write!(
            panel,
            "<path stroke=\"{colour}\" stroke-width=\"{width:.1}\" stroke-linecap=\"round\" d=\"{data}\"/>"
        );
    };
    scene.traces.iter().for_each(|trace| stroke(&trace.0, "#9fb3c8", 1.0));
    for pins in [false, true] {
        for (shape, points) in outlines.iter().filter(|(shape, _)| pins == matches!(shape.kind, Kind::Pin | Kind::Mark))
        {
            let width = 2.0 * shape.radius * scene.size * zoom;
            match shape.kind {
                Kind::Label | Kind::Mark => {}
                Kind::Pin if scene.planar => stroke(points, "#fff", width),
                Kind::Rod | Kind::Ball | Kind::Pin | Kind::Pivot => {
                    stroke(points, shape.colour.map_or("#52606d", colour), (1.3 * width).max(1.5));
                }
                _ => stroke(points, shape.colour.map_or("#9aa5b1", colour), 2.0),
            }
        }
    }
    panel
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Track;

    #[test]
    fn a_cylinder_and_an_ellipsoid_are_drawn_on_their_surfaces() {
        let half_sizes = Point::new(1.0, 2.0, 3.0);
        let tracks = [Point::zeros(), Point::x(), 2.0 * Point::y(), 3.0 * Point::z()].map(|point| Track(vec![point]));
        for kind in [Kind::Cylinder, Kind::Ellipsoid] {
            let line = outline(&Shape::new(kind, &tracks.each_ref(), None, 0.0), 0);
            let scaled = || line.iter().map(|point| point.component_div(&half_sizes));
            let radius = |point: Point| if kind == Kind::Cylinder { point.xy().norm() } else { point.norm() };
            assert!(scaled().all(|point| (radius(point) - 1.0).abs() < 1e-12));
            for axis in 0..3 {
                assert!(scaled().any(|point| point[axis] > 0.999) && scaled().any(|point| point[axis] < -0.999));
            }
        }
    }
}
