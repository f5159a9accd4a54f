//! What a writer may work out on the way to the energies: how each point moves, and each part's share of them.

use qddot_algebra::{Expr, Symbol};

use super::interpreter::{Interpreter, Track};
use crate::Basis;
use crate::syntax::Energy;

/// At how many states values are compared.
const SAMPLES: usize = 3;
/// With more points than this, those between them are not listed. With more terms, nor are their sums.
pub(super) const MOST_COMBINED: usize = 8;

/// A formula's values at a few states of the motion.
#[derive(Clone, Copy)]
pub(super) struct Sample([f64; SAMPLES]);

impl Sample {
    /// From 0 for equal values to 1 for opposite ones.
    pub fn distance(self, other: Self) -> f64 {
        let gap = |(a, b): (f64, f64)| (a - b).abs() / (a.abs() + b.abs() + 1e-4);
        self.0.into_iter().zip(other.0).map(gap).sum::<f64>() / SAMPLES as f64
    }

    pub fn is(self, other: Self) -> bool {
        self.distance(other) < 1e-8
    }

    pub fn is_up_to_sign(self, other: Self) -> bool {
        self.is(other) || self.is(Self(other.0.map(|value| -value)))
    }

    pub fn is_zero(self) -> bool {
        self.is(Self([0.0; SAMPLES]))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

/// The sum of each choice of `terms`, or only the terms if they are many.
pub(super) fn sums<T: Copy>(terms: &[T], add: impl Fn(T, T) -> T) -> Vec<T> {
    let mut sums = Vec::new();
    for &term in terms {
        let longer: Vec<_> = sums.iter().filter(|_| terms.len() <= MOST_COMBINED).map(|&sum| add(sum, term)).collect();
        sums.push(term);
        sums.extend(longer);
    }
    sums
}

impl Interpreter<'_, '_> {
    pub fn sample(&self, expr: Expr) -> Sample {
        self.compared_by(expr, false)
    }

    /// The sample of `expr`, or of its rate if a constant may be added to it.
    pub fn compared_by(&self, expr: Expr, has_free_zero: bool) -> Sample {
        *self.samples.borrow_mut().entry((expr, has_free_zero)).or_insert_with(|| {
            let expr = if has_free_zero { self.syntax.model.space.time_derivative(expr) } else { expr };
            let mut points = self.judge.oracle.points(Basis::Motion, &[expr]).iter().rev().step_by(4);
            Sample(std::array::from_fn(|_| points.next().map_or(f64::NAN, |point| point.value(expr))))
        })
    }

    /// Those of the bodies' origins and centres, the model's points, the centre of mass, and each from another.
    pub fn tracks(&self) -> &[Track] {
        self.tracks.get_or_init(|| {
            let (model, graph, space) = (self.syntax.model, self.syntax.graph(), &self.syntax.model.space);
            let of_bodies = model.bodies.iter().flat_map(|body| [&body.center_motion, &body.origin_motion]);
            let motions = of_bodies.chain(model.points.iter().map(|point| &point.site.motion));
            let mut places: Vec<_> = motions.map(|it| space.in_world(&it.position)).collect();
            let masses: Vec<_> = model.bodies.iter().map(|body| body.mass).collect();
            let center = std::array::from_fn(|axis| {
                let centers: Vec<_> = places.iter().step_by(2).take(masses.len()).map(|place| place[axis]).collect();
                graph.expr(graph.dot(&masses, &centers) / graph.sum(masses.iter().copied()))
            });
            places.extend((masses.len() > 1).then_some(center));
            let mut tracks = Vec::<(Track, [Sample; 3])>::new();
            let mut add = |place: [Expr; 3]| {
                let velocity = place.map(|along| space.time_derivative(along));
                let samples = velocity.map(|along| self.sample(along));
                let is_known = |(_, known): &(_, [Sample; 3])| (0..3).all(|axis| known[axis].is(samples[axis]));
                let is_new = !samples.iter().all(|along| along.is_zero()) && !tracks.iter().any(is_known);
                if is_new {
                    tracks.push(([place, velocity, velocity.map(|along| space.time_derivative(along))], samples));
                }
                is_new
            };
            places.retain(|&place| add(place));
            for (index, to) in places.iter().enumerate().take(MOST_COMBINED) {
                for from in &places[..index] {
                    add(std::array::from_fn(|axis| graph.sub(to[axis], from[axis])));
                }
            }
            tracks.into_iter().map(|(track, _)| track).collect()
        })
    }

    /// The parameters in which `energy` is linear, as it is in a mass or a stiffness.
    fn weights(&self, energy: Expr) -> Vec<Symbol> {
        let (graph, mut symbols) = (self.syntax.graph(), self.syntax.graph().symbols_in(&[energy]));
        symbols.retain(|&it| graph.info(it).constant && !graph.mentions(graph.derivative(energy, it), &[it]));
        symbols
    }

    /// The square of each point's speed, and of each of its components. A model with no bodies shows them in T.
    pub fn squared_speeds(&self) -> Vec<Expr> {
        let (graph, kinetic) = (self.syntax.graph(), self.syntax.model.kinetic);
        let of_points = self.tracks().iter().map(|[_, velocity, _]| graph.dot(velocity, velocity));
        let components = self.tracks().iter().flat_map(|track| track[1]).map(|along| graph.expr(along * along));
        let of_masses = self.weights(kinetic).into_iter().map(|mass| graph.expr(2 * graph.derivative(kinetic, mass)));
        of_points.chain(of_masses).chain(components).collect()
    }

    /// The parts of the kinetic or the potential energy that `written` may be meant as.
    pub fn shares(&self, energy: Energy, written: Expr) -> Vec<Expr> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (whole, mut terms) = match energy {
            Energy::Kinetic => (model.kinetic, vec![model.extra_kinetic]),
            _ => (model.potential, vec![model.extra_potential]),
        };
        for body in &model.bodies {
            let velocity = model.space.in_world(&body.center_motion.velocity);
            let moving = graph.expr(body.mass * graph.dot(&velocity, &velocity) / 2);
            match energy {
                Energy::Kinetic => terms.extend([moving, graph.sub(body.kinetic, moving)]),
                _ => terms.push(body.potential),
            }
        }
        terms.retain(|&term| !self.vanishes(term));
        let absent = self.weights(whole).into_iter().filter(|&weight| !graph.mentions(written, &[weight]));
        let of_its_weights = graph.substitute(&[whole], &Vec::from_iter(absent.map(|weight| (weight, Expr::ZERO))));
        [of_its_weights, sums(&terms, |a, b| graph.expr(a + b)), vec![whole]].concat()
    }
}
