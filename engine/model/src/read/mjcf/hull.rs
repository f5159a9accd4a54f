//! The convex hull of a mesh's vertices.
//!
//! The points are rounded to a fine grid, on which the side of a face that a point lies on is found exactly. So the
//! many coplanar points of a machined part cannot tear the surface.

use nalgebra::Vector3;
use rustc_hash::FxHashMap;

/// The cells across the mesh. A product of three differences still fits in 128 bits.
const GRID: f64 = (1u64 << 40) as f64;

type Point = [i128; 3];

struct Face {
    corners: [usize; 3],
    /// The points that are above it, and not yet given to another face.
    outside: Vec<usize>,
    is_alive: bool,
}

/// The outward triangles; `None` if the points lie in one plane.
pub fn convex_hull(vertices: &[Vector3<f64>]) -> Option<Vec<[usize; 3]>> {
    let first = vertices.first()?;
    let size = vertices.iter().map(|vertex| (vertex - first).amax()).fold(0.0, f64::max);
    let points: Vec<Point> = vertices.iter().map(|v| ((v - first) / size).map(|x| (x * GRID) as i128).into()).collect();
    let normal = |[a, b, c]: [usize; 3]| -> Point {
        let (u, v) = (|i: usize| points[b][i] - points[a][i], |i: usize| points[c][i] - points[a][i]);
        [0, 1, 2].map(|i| u((i + 1) % 3) * v((i + 2) % 3) - u((i + 2) % 3) * v((i + 1) % 3))
    };
    let height = |corners: [usize; 3], point: usize| -> i128 {
        normal(corners).iter().enumerate().map(|(i, n)| n * (points[point][i] - points[corners[0]][i])).sum()
    };
    let all = 0..points.len();
    let b = all.clone().find(|&b| points[b] != points[0])?;
    let c = all.clone().find(|&c| normal([0, b, c]) != [0; 3])?;
    let d = all.clone().find(|&d| height([0, b, c], d) != 0)?;
    let (b, c) = if height([0, b, c], d) > 0 { (c, b) } else { (b, c) };

    let (mut faces, mut by_edge) = (Vec::<Face>::new(), FxHashMap::default());
    let edges = |[a, b, c]: [usize; 3]| [(a, b), (b, c), (c, a)];
    let (mut new, mut orphans, mut next) = (vec![[0, b, c], [b, 0, d], [c, b, d], [0, c, d]], Vec::from_iter(all), 0);
    loop {
        for corners in new.drain(..) {
            let outside = orphans.extract_if(.., |point| height(corners, *point) > 0).collect();
            by_edge.extend(edges(corners).map(|edge| (edge, faces.len())));
            faces.push(Face { corners, outside, is_alive: true });
        }
        orphans.clear();
        let Some(skipped) = faces[next..].iter().position(|face| !face.outside.is_empty()) else { break };
        next += skipped;
        let apex = *faces[next].outside.iter().max_by_key(|&&point| height(faces[next].corners, point))?;
        // The faces that the apex sees give way to a cone from it to their rim.
        let mut seen = vec![next];
        faces[next].is_alive = false;
        while let Some(face) = seen.pop() {
            orphans.append(&mut faces[face].outside);
            for (from, to) in edges(faces[face].corners) {
                let neighbour = *by_edge.get(&(to, from))?;
                if height(faces[neighbour].corners, apex) <= 0 {
                    new.push([from, to, apex]);
                } else if std::mem::take(&mut faces[neighbour].is_alive) {
                    seen.push(neighbour);
                }
            }
        }
    }
    Some(faces.iter().filter(|face| face.is_alive).map(|face| face.corners).collect())
}
