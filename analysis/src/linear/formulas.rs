//! The same linearization with the parameters left as symbols.

use qddot_algebra::{Expr, Graph, Symbol, Values};
use qddot_model::{Diagnostic, Equations, ErrorKind, StateError};

use super::motion::LinearMotion;
use super::plan::{LinearizeOptions, Plan};
use super::point::{OperatingPoint, no_formula};
use crate::names::names;
use crate::solve::{MOST_COORDINATES, solve};

type Matrix = Vec<Vec<Expr>>;

/// A linear model in the parameters. Each matrix is a list of rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinearFormulas {
    /// The equations whose graph holds these formulas.
    pub model: Equations,
    /// x.
    pub states: Vec<String>,
    /// The state that the deviations are measured from.
    pub about: OperatingPoint,
    /// The outputs that have no slope there, and so no row in C and D.
    pub kinked_outputs: Vec<String>,
    /// The two sides of each linear equation: for the rate of each state, unless that is a state too, and for each
    /// output.
    pub equations: Vec<(Expr, Expr)>,
    /// A.
    pub a: Matrix,
    /// B.
    pub b: Matrix,
    /// C.
    pub c: Matrix,
    /// D.
    pub d: Matrix,
    /// The rate of each deviation where all are zero. At an equilibrium, or in a steady motion, it is zero too.
    pub residual: Vec<Expr>,
    /// Whether the state is an equilibrium or a steady motion, at the parameters' values.
    pub steady: bool,
    /// The state stays steady at other values of the parameters only if each of these is zero.
    pub steady_if_zero: Vec<Expr>,
    /// Each ω², if the state is steady, A is constant, and the motions are undamped with no more than two coupled.
    pub squared_frequencies: Vec<Expr>,
}

/// As [`linearize`](super::linearize), in formulas that hold at any time. Where the state is still the model's initial
/// one, it too is taken in the parameters.
///
/// Without a `state` it is the initial one, and parameters need no values.
pub fn linearize_in_formulas(
    model: &Equations,
    state: Option<&Values>,
    options: &LinearizeOptions,
) -> Result<LinearFormulas, Diagnostic> {
    if model.coordinates.len() > MOST_COORDINATES {
        let error = Diagnostic::new(format!("formulas are limited to {MOST_COORDINATES} coordinates"));
        return Err(error.help("leave out the option `format` for the numbers").with_kind(ErrorKind::Limit));
    }
    let state = state.cloned().map_or_else(|| with_stand_ins(model), Ok)?;
    let (graph, (plan, tangent)) = (model.graph(), Plan::new(model, &state, options)?);
    let (motion, mut values) = (LinearMotion::new(&plan, &tangent), tangent.values.clone());
    let about = OperatingPoint::new(&plan, &motion, &mut values)?;
    let at = |rows: Matrix, point: &[(Symbol, Expr)], values: &Values| -> Result<Matrix, StateError> {
        let entries = graph.substitute_with_limits(&rows.concat(), point, values).ok_or_else(no_formula)?;
        let mut entries = graph.without_hidden_zeros(&entries).into_iter();
        Ok(rows.iter().map(|row| entries.by_ref().take(row.len()).collect()).collect())
    };
    let solve = |a: &Matrix, right| solve(graph, a, right, &values).ok_or_else(no_formula);

    let system = at(graph.jacobian(&plan.dynamics, &plan.unknowns), &about.formulas, &values)?;
    let opposite: Vec<_> = plan.dynamics.iter().map(|&residual| graph.expr(-residual)).collect();
    let unaccelerated: Vec<_> = plan.unknowns.iter().map(|&unknown| (unknown, Expr::ZERO)).collect();
    let forcing = graph.substitute(&opposite, &unaccelerated).into_iter().map(|force| vec![force]).collect();
    let solved = solve(&system, at(forcing, &about.formulas, &values)?)?;
    let point: Vec<_> = plan.unknowns.iter().copied().zip(solved.concat()).chain(about.formulas.clone()).collect();
    let at = |rows| at(rows, &point, &values);

    let (size, inputs) = (plan.variables.len(), model.inputs.len());
    let (chosen, kept) = (plan.choice.states.len(), plan.kept);
    let given = (0..size).map(|i| (size - chosen - inputs..size).map(|j| graph.integer((i == j).into())).collect());
    let mut follow = solve(&at(graph.jacobian(&plan.choice.fixing(model), &plan.variables))?, given.collect())?;
    follow.extend(solve(&system, multiply(graph, &at(graph.jacobian(&opposite, &plan.variables))?, &follow))?);
    let outputs = model.outputs.iter().map(|output| output.symbol).zip(plan.targets[chosen..].iter().copied());
    let (outputs, of_outputs): (Vec<_>, Vec<_>) = outputs.filter(|(y, _)| !tangent.kinked_outputs.contains(y)).unzip();
    let targets = [&plan.targets[..kept], &of_outputs].concat();
    let derivatives = at(graph.jacobian(&targets, &[&plan.variables[..], &plan.unknowns].concat()))?;
    let whole: Matrix =
        multiply(graph, &derivatives, &follow).iter().map(|row| graph.without_hidden_zeros(row)).collect();

    // The point itself may move, and its rate comes off that of each state.
    let states = plan.choice.states[..kept].to_vec();
    let rate_of_point = |symbol: Symbol| match about.formulas.iter().position(|entry| entry.1 == graph.symbol(symbol)) {
        _ if symbol == model.time => Expr::ONE,
        Some(q) if !graph.info(symbol).constant => {
            graph.substitute(&[graph.symbol(model.coordinates[q].rate)], &point)[0]
        }
        _ => Expr::ZERO,
    };
    let references = graph.substitute(&states.iter().map(|&state| graph.symbol(state)).collect::<Vec<_>>(), &point);
    let rates = at(vec![targets[..kept].to_vec()])?
        .concat()
        .into_iter()
        .zip(graph.total_derivatives(&references, rate_of_point));
    let residual = graph.without_hidden_zeros(&rates.map(|(own, point)| graph.expr(own - point)).collect::<Vec<_>>());

    let deviations = states.iter().copied().chain(model.inputs.iter().map(|input| input.symbol));
    let deviations: Vec<_> = deviations.map(|symbol| graph.symbol(symbol)).collect();
    let rate = |&state: &Symbol| match model.states.iter().find(|first_order| first_order.symbol == state) {
        Some(first_order) => graph.symbol(first_order.rate),
        None => model.space.rate_of(state),
    };
    let lefts = states.iter().map(rate).chain(outputs.into_iter().map(|output| graph.symbol(output)));
    let rights = whole.iter().zip(residual.iter().chain(std::iter::repeat(&Expr::ZERO)));
    let rights = rights
        .map(|(row, &drift)| graph.expr(graph.dot(&[&row[..kept], &row[chosen..]].concat(), &deviations) + drift));
    let equations = lefts.zip(rights).filter(|(left, _)| !deviations[..kept].contains(left)).collect();

    let drifts = states.iter().zip(&residual).filter(|(x, _)| motion.is_steady && !model.positions().contains(x));
    let start = [(model.time, model.start_time)];
    let mut steady_if_zero = graph.substitute(&drifts.map(|(_, &drift)| drift).collect::<Vec<_>>(), &start);
    steady_if_zero.retain(|&drift| !graph.all_vanish(&model.with_constants(&model.with_ties(&[drift]))));

    let columns = |rows: &[Vec<Expr>], range: std::ops::Range<usize>| {
        rows.iter().map(|row| row[range.clone()].to_vec()).collect()
    };
    let a: Matrix = columns(&whole[..kept], 0..kept);
    let is_constant = !motion.is_time_varying && graph.all_vanish(&graph.derivatives(&a.concat(), model.time));
    Ok(LinearFormulas {
        squared_frequencies: if motion.is_steady && is_constant {
            squared_frequencies(model, &states, &a, &values)
        } else {
            Vec::new()
        },
        kinked_outputs: names(model, tangent.kinked_outputs),
        b: columns(&whole[..kept], chosen..chosen + inputs),
        c: columns(&whole[kept..], 0..kept),
        d: columns(&whole[kept..], chosen..chosen + inputs),
        steady: motion.is_steady,
        residual,
        states: names(model, states),
        model: model.clone(),
        steady_if_zero,
        equations,
        about,
        a,
    })
}

/// The initial state, with a number for each parameter that has none. Numbers only choose the pivots, so any unequal
/// ones serve.
fn with_stand_ins(model: &Equations) -> Result<Values, Diagnostic> {
    let without_value = model.parameters.iter().filter(|parameter| parameter.value.is_none());
    let stand_ins: Vec<_> =
        without_value.zip(2..).map(|(p, i)| (p.symbol, f64::from(i).sqrt().fract() + 0.7)).collect();
    model.initial_values_with(&stand_ins)
}

fn multiply(graph: &Graph, a: &Matrix, b: &Matrix) -> Matrix {
    let entry =
        |row: &[Expr], j: usize| graph.sum(row.iter().zip(b).map(|(&factor, other)| graph.expr(factor * other[j])));
    a.iter().map(|row| (0..b[0].len()).map(|j| entry(row, j)).collect()).collect()
}

/// The eigenvalues of S in q'' = −S q, where the states are coordinates with their rates and nothing else acts.
fn squared_frequencies(model: &Equations, states: &[Symbol], a: &Matrix, values: &Values) -> Vec<Expr> {
    let graph = model.graph();
    let index = |symbol: Symbol| states.iter().position(|&state| state == symbol);
    let pairs: Vec<_> = model.coordinates.iter().filter_map(|q| index(q.symbol).zip(index(q.rate))).collect();
    if 2 * pairs.len() != states.len() || pairs.iter().any(|i| pairs.iter().any(|j| a[i.1][j.1] != Expr::ZERO)) {
        return Vec::new();
    }
    let stiffness = |i: usize, j: usize| graph.expr(-a[pairs[i].1][pairs[j].0]);
    let (mut open, mut found): (Vec<_>, Vec<_>) = ((0..pairs.len()).collect(), Vec::new());
    let stands_alone = |open: &[usize], k: usize| {
        open.iter().all(|&i| i == k || stiffness(i, k) == Expr::ZERO)
            || open.iter().all(|&j| j == k || stiffness(k, j) == Expr::ZERO)
    };
    while let Some(alone) = open.iter().position(|&k| stands_alone(&open, k)) {
        let k = open.remove(alone);
        found.push(stiffness(k, k));
    }
    match open[..] {
        [] => {}
        [i, j] => {
            let half = |expr| graph.expr(graph.fraction(1, 2) * expr);
            let (mean, gap) = (
                half(graph.expr(stiffness(i, i) + stiffness(j, j))),
                half(graph.expr(stiffness(i, i) - stiffness(j, j))),
            );
            let root = graph.expr(graph.dot(&[gap, stiffness(i, j)], &[gap, stiffness(j, i)]).sqrt());
            found.extend([graph.expr(mean - root), graph.expr(mean + root)]);
        }
        _ => return Vec::new(),
    }
    found.retain(|&square| graph.evaluate(&[square], values).is_ok_and(|value| value[0] > 0.0));
    found
}
