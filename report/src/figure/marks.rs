//! What a drawing says about the geometry: legs with their lengths, angles, guides and gravity.

use qddot_algebra::{Expr, Symbol, Values};
use qddot_model::{Equations, Triple};

use super::legs::{Goal, Leg, angles_in, number, point};
use super::sketch::{Pen, Sketch, is_named};
use crate::scene::Point;

const ARC_POINTS: usize = 16;

struct Marker<'a> {
    sketch: &'a mut Sketch,
    model: &'a Equations,
    legs: &'a [Leg],
    values: &'a Values,
    /// Where each arc so far has its centre.
    vertices: Vec<Point>,
}

pub fn draw(sketch: &mut Sketch, model: &Equations, legs: &[Leg], values: &Values, gravity: Triple) {
    let graph = model.graph();
    let mut marker = Marker { sketch, model, legs, values, vertices: Vec::new() };
    (0..legs.len()).filter(|&i| legs[i].goal != Goal::Axis).for_each(|index| marker.leg(index));
    let directions: Vec<_> = legs.iter().flat_map(|leg| leg.direction).collect();
    let turning = angles_in(graph, &directions);
    for symbol in graph.symbols_in(&turning) {
        let of_time = turning.iter().copied().find(|&angle| symbol == model.time && graph.mentions(angle, &[symbol]));
        let angle = of_time.unwrap_or(graph.symbol(symbol));
        // A leg shows an angle better than a body's axis does, and an axis better than its shadow.
        [(false, true), (true, false), (true, true)].into_iter().any(|(on_axis, by_shadow)| {
            let mut candidates = legs.iter().filter(|leg| (leg.goal == Goal::Axis) == on_axis);
            candidates.any(|leg| marker.angle(leg, symbol, angle, by_shadow))
        });
    }
    model.positions().into_iter().for_each(|coordinate| marker.guide(coordinate));
    if let Some(down) = point(graph, gravity, values).try_normalize(0.0) {
        sketch.gravity(down, gravity.into_iter().filter(|&part| part != Expr::ZERO).map(|g| graph.split_sign(g).1));
    }
}

impl Marker<'_> {
    fn at(&self, triple: Triple) -> Point {
        point(self.model.graph(), triple, self.values)
    }

    /// `triple` as `symbol` goes from one share of its value to another.
    fn sweep(&self, triple: Triple, symbol: Symbol, [from, to]: [f64; 2], count: usize) -> Vec<Point> {
        let mut values = self.values.clone();
        let at = |step: usize| {
            values[symbol] = self.values[symbol] * (from + (to - from) * step as f64 / count as f64);
            point(self.model.graph(), triple, &values)
        };
        (0..=count).map(at).collect()
    }

    /// The stiffness of a spring in the potential that stretches with `leg`.
    fn stiffness(&self, leg: &Leg) -> Option<Expr> {
        let graph = self.model.graph();
        let stretches = |q: &Symbol| graph.as_integer(graph.derivative(leg.length, *q)).is_some_and(|n| n.abs() == 1);
        let q = self.model.positions().into_iter().find(stretches)?;
        let force = graph.derivative(self.model.extra_potential, q);
        let is_alone = graph.symbols_in(&[force]).iter().all(|&other| other == q || graph.info(other).constant);
        Some(graph.derivative(force, q)).filter(|&k| is_alone && graph.is_constant(k) && !graph.all_vanish(&[k]))
    }

    fn leg(&mut self, index: usize) {
        let (graph, leg) = (self.model.graph(), &self.legs[index]);
        let (from, to, length) = (self.at(leg.from), self.at(leg.end(graph)), number(graph, leg.length, self.values));
        let is_repeat = |other: &Leg| other.from == leg.from && other.end(graph) == leg.end(graph);
        if length.abs() < 0.01 * self.sketch.size || self.legs[..index].iter().any(is_repeat) {
            return;
        }
        let (stiffness, turns) = (self.stiffness(leg), !leg.direction.iter().all(|&part| graph.is_constant(part)));
        match stiffness {
            Some(stiffness) => {
                self.sketch.spring(from, to);
                self.sketch.label_beside(from.lerp(&to, 0.3), to - from, true, &[stiffness]);
            }
            None if !graph.is_constant(leg.length) => self.sketch.stroke(&[from, to], Pen::Arrow),
            None => self.sketch.stroke(&[from, to], if turns { Pen::Line } else { Pen::Reference }),
        }
        if turns && leg.from.iter().all(|&part| graph.is_constant(part)) {
            self.sketch.pivot(from);
        }
        // Beside l, the l/2 to a mass centre goes without saying. Any other part is named, and l on a line of its own.
        let inside = self.legs.iter().filter(|other| other.from == leg.from && other.direction == leg.direction);
        let share = |other: &Leg| number(graph, other.length, self.values) / length;
        let is_share_of =
            |part: &Leg, whole: &Leg| graph.symbols_in(&[part.length]) == graph.symbols_in(&[whole.length]);
        let whole = inside.clone().find(|other| share(other) > 1.001);
        if whole.is_some_and(|whole| is_share_of(leg, whole)) || !is_named(graph, leg.length) {
            return;
        }
        let is_covered = { inside }.any(|other| (0.01..0.999).contains(&share(other)) && !is_share_of(other, leg));
        let along = if stiffness.is_some() { 0.65 } else { 0.55 };
        let size = if length < 0.0 { graph.neg(leg.length) } else { leg.length };
        if is_covered && stiffness.is_none() {
            self.sketch.dimension(from, to, size);
        } else {
            self.sketch.label_beside(from.lerp(&to, along), to - from, whole.is_none(), &[size]);
        }
    }

    /// Marks `angle` on `leg`, if that is how far the leg turns as `symbol` goes from zero to its value.
    fn angle(&mut self, leg: &Leg, symbol: Symbol, angle: Expr, by_shadow: bool) -> bool {
        let (graph, swept) = (self.model.graph(), self.sweep(leg.direction, symbol, [0.0, 1.0], ARC_POINTS));
        let normal = (swept[1] - swept[0]).cross(&(swept[2] - swept[1]));
        let Some(axis) = normal.try_normalize(1e-9) else { return false };
        let flat: Vec<_> = swept.iter().map(|way| (way - axis * axis.dot(way)).normalize()).collect();
        let turned: f64 = flat.windows(2).map(|pair| pair[0].angle(&pair[1])).sum();
        let is_shadow = (flat[ARC_POINTS] - swept[ARC_POINTS]).norm() > 1e-6;
        if (turned - number(graph, angle, self.values).abs()).abs() > 1e-6 || turned.is_nan() || is_shadow && !by_shadow
        {
            return false;
        }
        let (vertex, size) = (self.at(leg.from), self.sketch.size);
        let length = number(graph, leg.length, self.values);
        let nested = self.vertices.iter().filter(|other| (*other - vertex).norm() < 0.05 * size).count();
        let most = size / (self.model.coordinates.len() + 1).max(3) as f64;
        let usual = if length == 0.0 { most } else { (0.5 * length.abs()).clamp(0.5 * most, most) };
        let radius = usual.copysign(length) * (1.0 + 0.3 * nested as f64);
        let arc: Vec<_> = flat.iter().map(|way| vertex + way * radius).collect();
        self.sketch.stroke(&[vertex, vertex + flat[0] * radius * 1.7], Pen::Reference);
        if leg.goal == Goal::Axis || is_shadow {
            let shadow = (swept[ARC_POINTS].dot(&flat[ARC_POINTS]) * length).abs().max(1.3 * radius.abs());
            self.sketch.stroke(&[vertex, vertex + flat[ARC_POINTS] * shadow.copysign(radius)], Pen::Reference);
        }
        self.sketch.stroke(&arc, if graph.is_constant(angle) { Pen::Thin } else { Pen::Arrow });
        self.sketch.label_toward(arc[ARC_POINTS / 2], arc[ARC_POINTS / 2] - vertex, &[angle]);
        self.sketch.faces(axis);
        self.vertices.push(vertex);
        true
    }

    /// The rail or wire of each body that `coordinate` alone moves, where no rod shows its path.
    fn guide(&mut self, coordinate: Symbol) {
        let (graph, positions) = (self.model.graph(), self.model.positions());
        for chain in self.legs.chunk_by(|a, b| (a.body, a.goal) == (b.body, b.goal)) {
            let moves = |leg: &&Leg, by: &[Symbol]| graph.mentions(leg.length, by);
            let others: Vec<_> = positions.iter().copied().filter(|&other| other != coordinate).collect();
            let turns = |leg: &Leg| leg.direction.iter().any(|&part| graph.mentions(part, &others));
            let is_free = chain.iter().any(|leg| moves(&leg, &others) || turns(leg));
            let moved: Vec<_> = chain.iter().filter(|leg| moves(leg, &[coordinate])).collect();
            if chain[0].goal != Goal::Origin || is_free || moved.is_empty() {
                continue;
            }
            let winds = chain.iter().any(|leg| leg.direction.iter().any(|&part| graph.mentions(part, &[coordinate])));
            let reach = match (chain.len(), moved.len()) {
                _ if winds && moved[0].direction.iter().all(|&part| graph.is_constant(part)) => [-1.5, 4.5],
                _ if winds => continue,
                (1, _) => [1.0, 1.45],
                (_, 1) if graph.is_constant(graph.derivative(moved[0].length, coordinate)) => continue,
                _ => [-0.6, 1.35],
            };
            let path = self.sweep(chain[chain.len() - 1].end(graph), coordinate, reach, 40);
            self.sketch.stroke(&path, Pen::Guide);
        }
    }
}
