//! Drawings for models without bodies whose energies are exactly those of a particle, or of carts between springs.

use nalgebra::Matrix3;
use qddot_algebra::{Expr, Spelling, Symbol};
use qddot_model::{Equations, Frame, Triple, Vector, ZERO};

use super::legs::{self, Goal};
use super::sketch::{Pen, Sketch};
use super::{marks, pose};
use crate::scene::{Point, view};

const MOST_CARTS: usize = 8;

/// Carts in a row, each with a spring to the next, and perhaps to a wall at either end.
pub fn chain(model: &Equations) -> Option<Sketch> {
    let (graph, q, n) = (model.graph(), model.positions(), model.coordinates.len());
    let is_distance = |&x: &Symbol| Spelling::letter(&Spelling::of(&graph.name(x)).stem).is_none();
    let stems: Vec<_> = q.iter().map(|&x| Spelling::of(&graph.name(x)).stem).collect();
    (n <= MOST_CARTS && q.iter().all(is_distance) && stems.iter().all(|stem| *stem == stems[0])).then_some(())?;
    let second = |energy, by: &[Symbol]| graph.jacobian(&graph.gradient(energy, by), by);
    let (masses, springs) = (second(model.kinetic, &model.rates()), second(model.potential, &q));
    let between = |i: usize, j: usize| if j < n { graph.neg(springs[i][j]) } else { Expr::ZERO };
    let links: Vec<_> = (0..n).map(|i| between(i, i + 1)).collect();
    let ends = [graph.sub(springs[0][0], links[0]), graph.sum(springs[n - 1].iter().copied().filter(|_| n > 1))];
    let stiffnesses = [&ends[..1], &links[..n - 1], &ends[1..]].concat();

    let place = |i: usize| if (1..=n).contains(&i) { graph.symbol(q[i - 1]) } else { Expr::ZERO };
    let stored = (0..=n).map(|i| graph.expr(stiffnesses[i] * (place(i + 1) - place(i)).powi(2) / 2));
    let moving = (0..n).map(|i| graph.expr(masses[i][i] * model.coordinates[i].rate.powi(2) / 2));
    let misfit = graph.expr(model.lagrangian - graph.sum(moving) + graph.sum(stored));
    let are_constant = stiffnesses.iter().chain(masses.iter().flatten()).all(|&entry| graph.is_constant(entry));
    let absent = graph.vanish(&stiffnesses);
    (are_constant && absent.contains(&false) && model.constraints.is_empty() && graph.all_vanish(&[misfit])).then_some(())?;

    let mut sketch = Sketch::new(Matrix3::identity(), true, 4.0_f64.max(1.3 * n as f64));
    let at = |x: f64, y: f64| Point::new(x, y, 0.0);
    for i in 0..=n {
        let (left, right) = (2.0 * i as f64 + 0.35, 2.0 * i as f64 + 1.65);
        if !absent[i] {
            sketch.spring(at(left, 0.0), at(right, 0.0));
            sketch.label_toward(at(left + 0.65, 0.1), Point::y(), &[stiffnesses[i]]);
            let walls = [(i == 0, left), (i == n, right)];
            walls.iter().filter(|wall| wall.0).for_each(|&(_, x)| sketch.stroke(&[at(x, -0.25), at(x, 0.5)], Pen::Bar));
        }
        if i < n {
            let outline = [(0.0, -0.25), (0.7, -0.25), (0.7, 0.25), (0.0, 0.25), (0.0, -0.25)];
            sketch.stroke(&outline.map(|(x, y)| at(right + x, y)), Pen::Body);
            sketch.label_toward(at(right + 0.35, 0.25), Point::y(), &[masses[i][i]]);
            sketch.stroke(&[at(right + 0.35, -0.35), at(right + 0.35, -0.55)], Pen::Thin);
            sketch.stroke(&[at(right + 0.35, -0.45), at(right + 0.9, -0.45)], Pen::Arrow);
            sketch.label_toward(at(right + 0.62, -0.45), -Point::y(), &[place(i + 1)]);
        }
    }
    sketch.stroke(&[at(0.35, -0.25), at(2.0 * n as f64 + 1.65, -0.25)], Pen::Guide);
    Some(sketch)
}

/// One mass whose Cartesian, polar, cylindrical or spherical coordinates are the model's.
pub fn particle(model: &Equations) -> Option<Sketch> {
    let (graph, q) = (model.graph(), model.positions());
    let inertia = graph.jacobian(&graph.gradient(model.lagrangian, &model.rates()), &model.rates());
    let (mass, potential) = (inertia[0][0], graph.sub(model.potential, model.extra_lagrangian));
    let fits = |position: &Triple| {
        let slopes = graph.jacobian(position, &q);
        let metric = |i: usize, j: usize| graph.sum(slopes.iter().map(|row| graph.mul(row[i], row[j])));
        let misfit = |k: usize| graph.expr(inertia[k / q.len()][k % q.len()] - mass * metric(k / q.len(), k % q.len()));
        graph.is_constant(mass) && graph.all_vanish(&(0..q.len().pow(2)).map(misfit).collect::<Vec<_>>())
    };
    let charts: Vec<_> = charts(model).into_iter().filter(fits).collect();
    // Gravity is a uniform pull in which a parameter g stands.
    let g = model.parameters.iter().map(|parameter| parameter.symbol).find(|&symbol| graph.name(symbol) == "g");
    let with_gravity = |position: &Triple| {
        let (g, up) = (g?, q.len() - 1);
        let misfit = graph.expr(graph.derivative(potential, g) - mass * position[up]);
        let gravity = qddot_model::axis(up).map(|part| graph.expr(-(part * g)));
        graph.all_vanish(&graph.gradient(misfit, &q)).then_some((*position, gravity))
    };
    let (position, gravity) = match g {
        Some(_) => charts.iter().find_map(with_gravity)?,
        None => (*charts.first()?, ZERO),
    };
    let legs = legs::along(model, 0, Goal::Origin, ZERO, &Vector::new(Frame::WORLD, position));
    let values = pose::frames(model, &legs)?.swap_remove(0);
    let normal = (q.len() == 2).then_some(2);
    let mut sketch = Sketch::new(view(Point::zeros(), normal), normal.is_some(), pose::extent(model, &legs, &values));
    marks::draw(&mut sketch, model, &legs, &values, gravity);
    let center = legs::point(graph, position, &values);
    sketch.dot(center, 0.036, Pen::Mass);
    sketch.label_toward(center, center, &[mass]);
    Some(sketch)
}

/// The positions that two or three coordinates might mean.
fn charts(model: &Equations) -> Vec<Triple> {
    let graph = model.graph();
    let q: Vec<_> = model.positions().into_iter().map(|symbol| graph.symbol(symbol)).collect();
    let is_cartesian = model.positions().iter().zip(["x", "y", "z"]).all(|(&symbol, name)| graph.name(symbol) == name);
    let polar = |r: Expr, angle: Expr| (graph.expr(r * angle.cos()), graph.expr(r * angle.sin()));
    match q[..] {
        [x, y] if is_cartesian => vec![[x, y, Expr::ZERO]],
        [x, y, z] if is_cartesian => vec![[x, y, z]],
        [r, angle] => {
            let (x, y) = polar(r, angle);
            [[x, y], [y, graph.neg(x)], [y, x]].map(|[x, y]| [x, y, Expr::ZERO]).into()
        }
        [r, a, b] => {
            let ((x, y), (height, arm)) = (polar(r, a), polar(r, a));
            let around = polar(arm, b);
            vec![[x, y, b], [around.0, around.1, height], [around.0, around.1, graph.neg(height)]]
        }
        _ => Vec::new(),
    }
}
