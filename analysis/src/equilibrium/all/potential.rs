//! The effective potential: its formula, and its values for a plot.

use qddot_algebra::{Expr, Symbol, Tape};

use super::Equilibria;
use super::balance::Balance;
use crate::setting::Numbers;

/// The effective potential along one coordinate, with the others at an equilibrium.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// The coordinate.
    pub coordinate: Symbol,
    /// Its values, each with the potential there.
    pub points: Vec<[f64; 2]>,
    /// The equilibria that lie on it, each with whether it is stable.
    pub marks: Vec<([f64; 2], Option<bool>)>,
}

impl Balance<'_> {
    /// The energy at rest, if its slopes are the forces.
    pub fn potential(&self) -> Option<Expr> {
        let (model, graph) = (self.numbers.model, self.algebra.graph);
        let at_rest = self.at_rest(&[graph.neg(model.lagrangian)])[0];
        let is_given = graph.all_vanish(&[graph.expr(at_rest - model.potential)]);
        let potential = if is_given { model.potential } else { self.algebra.tidy(at_rest) };
        let reactions: Vec<_> = model.multipliers().into_iter().map(|multiplier| (multiplier, Expr::ZERO)).collect();
        let stops = model.stops.iter().map(|stop| (stop.constraint.multiplier, Expr::ZERO));
        let forces = graph.substitute(&self.stated, &stops.chain(reactions).collect::<Vec<_>>());
        let slopes = graph.gradient(potential, &model.positions());
        let mut errors: Vec<_> = slopes.iter().zip(forces).map(|(&slope, force)| graph.expr(slope + force)).collect();
        errors.push(graph.derivative(potential, model.time));
        let is_fed_back =
            model.inputs.iter().any(|u| graph.mentions(potential, &[u.symbol]) && !graph.is_constant(u.law));
        (graph.all_vanish(&errors) && !is_fed_back && potential != Expr::ZERO).then_some(potential)
    }
}

/// Each passes through the first stable equilibrium, or else through any, or else through the state.
pub(super) fn sections(numbers: &Numbers, found: &Equilibria) -> Vec<Section> {
    const POINTS: u32 = 600;
    let (model, graph) = (numbers.model, numbers.model.graph());
    let algebra = crate::symbolic::Algebra::new(graph, numbers.values);
    let balance = Balance::new(numbers, &found.momenta, &algebra);
    let forces = balance.at_rest(&balance.motion[..model.coordinates.len()]);
    let is_steady = graph.all_vanish(&graph.derivatives(&forces, model.time));
    if !model.constraints.is_empty() || !model.drives.is_empty() || !is_steady || !numbers.are_known(&forces) {
        return Vec::new();
    }
    let rests = &found.equilibria;
    let through = rests.iter().find(|rest| rest.stable == Some(true)).or(rests.first());
    let mut middle = through.map_or(numbers.values, |rest| &rest.state).clone();
    model.stops.iter().for_each(|stop| middle[stop.constraint.multiplier] = 0.0);
    let section = |(q, force): (Symbol, Expr)| {
        let others = || model.positions().into_iter().filter(move |&other| other != q);
        let on_it: Vec<_> =
            rests.iter().filter(|rest| others().all(|x| (rest.state[x] - middle[x]).abs() < 1e-9)).collect();
        let places = || on_it.iter().map(|rest| rest.state[q]).chain([middle[q]]);
        let (low, high) = (places().fold(f64::INFINITY, f64::min), places().fold(f64::NEG_INFINITY, f64::max));
        let margin =
            Some((0.5 * (high - low)).max(low.abs().max(high.abs()))).filter(|&width| width > 0.0).unwrap_or(1.0);
        let (mut low, mut high) =
            balance.period(q).map_or((low - margin, high + margin), |period| (-period / 2.0, period / 2.0));

        let tape = Tape::new(graph, &numbers.lawful(&[found.potential.unwrap_or(force)]));
        let at = |x: f64| {
            let mut state = middle.clone();
            state[q] = x;
            tape.values(&state)[0]
        };
        // A radius stays on its side of a pole at zero, and its well is long.
        let stretch = if balance.period(q).is_some() { 1.0 } else { 2.5 };
        match at(0.0).is_finite() {
            false if places().all(|x| x >= 0.0) => (low, high) = (0.0, stretch * high),
            false if places().all(|x| x < 0.0) => (low, high) = (stretch * low, 0.0),
            _ => {}
        }
        let across = (0..=POINTS).map(|i| low + (high - low) * f64::from(i) / f64::from(POINTS));
        let mut points: Vec<_> = across.map(|x| [x, at(x)]).collect();
        if found.potential.is_none() {
            // The work against the forces, from the equilibrium.
            let (step, mut work) = ((high - low) / f64::from(POINTS), 0.0);
            for point in &mut points {
                work += Some(step * at(point[0] - step / 2.0)).filter(|part| part.is_finite()).unwrap_or(0.0);
                point[1] = work;
            }
            let level = height(&points, middle[q]);
            points.iter_mut().for_each(|point| point[1] -= level);
        }
        let marks = on_it.iter().map(|rest| ([rest.state[q], height(&points, rest.state[q])], rest.stable)).collect();
        Section { coordinate: q, points, marks }
    };
    model.positions().into_iter().zip(forces).map(section).collect()
}

/// The curve through `points` at `x`.
fn height(points: &[[f64; 2]], x: f64) -> f64 {
    let index = points.partition_point(|point| point[0] < x).clamp(1, points.len() - 1);
    let (a, b) = (points[index - 1], points[index]);
    a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])
}
