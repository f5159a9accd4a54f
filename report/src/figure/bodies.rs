//! The bodies of a drawing, in the shapes that the animation guesses, with their masses.

use std::f64::consts::TAU;

use qddot_algebra::{Expr, Node, Values};
use qddot_model::{Body, Equations, Frame};

use super::legs::{Goal, Leg, number, point};
use super::sketch::{Pen, Sketch};
use crate::scene::{Kind, Point, Scene};
use crate::still::outline;

pub fn draw(sketch: &mut Sketch, model: &Equations, legs: &[Leg], scene: &Scene, values: &Values) {
    let (graph, to_world) = (model.graph(), sketch.view.transpose());
    for shape in &scene.shapes {
        let named = |colour: usize| model.bodies.iter().position(|body| body.name == scene.legend[colour]);
        let at = |track: usize| to_world * shape.tracks[track].first();
        let corners = || outline(shape, 0).iter().map(|corner| to_world * corner).collect::<Vec<_>>();
        match (shape.kind, shape.colour.and_then(named)) {
            (Kind::Pivot, _) => sketch.pivot(at(0)),
            (Kind::Pin, _) => sketch.dot(at(0), 0.012, Pen::Joint),
            (Kind::Mark, _) => sketch.dot(at(0), 0.014, Pen::Mass),
            (Kind::Ball, Some(_)) if shape.radius < 0.05 => sketch.dot(at(0), 0.036, Pen::Mass),
            (Kind::Ball, Some(_)) => sketch.dot(at(0), shape.radius * scene.size / sketch.size, Pen::Body),
            (Kind::Rod, Some(body)) if model.bodies[body].inertia != [[Expr::ZERO; 3]; 3] => {
                sketch.stroke(&corners(), Pen::Bar);
            }
            (Kind::Rod, _) if shape.colour.is_some() => sketch.stroke(&corners(), Pen::Line),
            (Kind::Disc, Some(body)) if scene.planar => {
                let radius = radius(model, legs, &model.bodies[body], values).map(|known| known / at(1).norm());
                // Of any other rigid body only the size is known.
                let reach = |angle: f64| radius.unwrap_or(1.0 + 0.14 * (2.0 * angle).cos() + 0.07 * (3.0 * angle).sin());
                let rim = (0..=48).map(|step| TAU * f64::from(step) / 48.0);
                let rim: Vec<_> = rim.map(|angle| at(0) + (at(1) * angle.cos() + at(2) * angle.sin()) * reach(angle)).collect();
                sketch.stroke(&rim, Pen::Body);
                sketch.dot(at(0), 0.012, Pen::Mass);
            }
            (Kind::Block, Some(_)) if !scene.planar => {
                for [a, b, c] in [[1, 2, 3], [2, 3, 1], [3, 1, 2]] {
                    let middle = at(0) + at(c) * (sketch.depth(at(c))).signum();
                    let face = [(1., 1.), (1., -1.), (-1., -1.), (-1., 1.), (1., 1.)];
                    sketch.stroke(&face.map(|(x, y)| middle + at(a) * x + at(b) * y), Pen::Body);
                }
            }
            (Kind::Disc | Kind::Wheel | Kind::Block, Some(_)) => sketch.stroke(&corners(), Pen::Body),
            _ => {}
        }
    }
    for body in &model.bodies {
        let is_name = |expr: &Expr| matches!(graph.node(*expr), Node::Symbol(_));
        let mut names: Vec<_> = (0..3).map(|i| body.inertia[i][i]).filter(is_name).collect();
        names.sort_unstable();
        names.dedup();
        names.splice(0..0, Some(body.mass).filter(|&mass| mass != Expr::ZERO));
        let center = point(graph, model.space.components(&body.center_motion.position, Frame::WORLD), values);
        sketch.label_toward(center, Point::zeros(), &names);
    }
}

/// The radius of a body that is known to be round: it turns by a distance over that radius, or has a disc's, a hoop's
/// or a ball's moment of inertia.
fn radius(model: &Equations, legs: &[Leg], body: &Body, values: &Values) -> Option<f64> {
    let graph = model.graph();
    let rolled = |angle: Expr| {
        let mut distances = legs.iter().filter(|leg| leg.goal == Goal::Origin && !graph.is_constant(leg.length));
        distances.find_map(|leg| {
            let [turn, way] = [angle, leg.length].map(|expr| model.space.time_derivative(expr));
            let ratio = |rate| graph.div(graph.derivative(way, rate), graph.derivative(turn, rate));
            let rate = model.rates().into_iter().find(|&rate| graph.mentions(turn, &[rate]))?;
            Some(number(graph, ratio(rate), values).abs()).filter(|radius| radius.is_normal())
        })
    };
    let by_inertia = || {
        let gyration = graph.div(body.inertia[2][2], body.mass);
        let sizes = graph.symbols_in(&[gyration]).into_iter().map(|size| values[size]);
        let is_round = |size: &f64| {
            [0.4, 0.5, 2.0 / 3.0, 1.0].iter().any(|share| (number(graph, gyration, values) / size.powi(2) - share).abs() < 1e-9)
        };
        { sizes }.find(is_round).filter(|_| !matches!(graph.node(body.inertia[2][2]), Node::Symbol(_)))
    };
    body.turns.iter().flat_map(|turn| turn.variables()).find_map(|&angle| rolled(angle)).or_else(by_inertia)
}
