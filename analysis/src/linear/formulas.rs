//! The same linearization with the parameters left as symbols.

use qddot_algebra::{Expr, Graph, Symbol, Values, parse_decimal};
use qddot_model::{Equations, StateError};

use super::{LinearizeError, Plan, linearize};
use crate::eliminate::{MOST_COORDINATES, reduce};
use crate::evaluate::accelerate;

type Matrix = Vec<Vec<Expr>>;

/// A linear model in the parameters. Each matrix is a list of rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinearFormulas {
    /// x.
    pub states: Vec<Symbol>,
    /// The time, coordinates, rates, first-order states and inputs that the deviations are measured from.
    pub about: Vec<(Symbol, Expr)>,
    /// A.
    pub a: Matrix,
    /// B.
    pub b: Matrix,
    /// C.
    pub c: Matrix,
    /// D.
    pub d: Matrix,
    /// x' at the state itself; zero at an equilibrium.
    pub residual: Vec<Expr>,
    /// Each ω², if the motions are undamped and no more than two of them are coupled.
    pub squared_frequencies: Vec<Expr>,
}

/// As [`linearize`], in formulas. Where the state is still the model's initial one, it too is taken in the parameters.
pub fn linearize_in_formulas(
    model: &Equations,
    state: &Values,
    states: &[Symbol],
) -> Result<LinearFormulas, LinearizeError> {
    if model.coordinates.len() > MOST_COORDINATES {
        return Err(LinearizeError::TooLarge(MOST_COORDINATES));
    }
    let numbers = linearize(model, state, states)?;
    let (graph, (values, _)) = (model.graph(), accelerate(model, &model.terms(), state)?);
    let (plan, about) = (Plan::new(model, &values, states)?, operating_point(model, &values));
    let at = |rows: Matrix, point: &[(Symbol, Expr)]| -> Matrix {
        let mut entries = graph.without_hidden_zeros(&graph.substitute(&rows.concat(), point)).into_iter();
        rows.iter().map(|row| entries.by_ref().take(row.len()).collect()).collect()
    };

    let system = at(graph.jacobian(&plan.dynamics, &plan.unknowns), &about);
    let unaccelerated: Vec<_> =
        plan.unknowns.iter().map(|&unknown| (unknown, Expr::ZERO)).chain(about.clone()).collect();
    let forcing = at(plan.dynamics.iter().map(|&residual| vec![graph.neg(residual)]).collect(), &unaccelerated);
    let solved = solve(graph, &system, forcing, &values)?;
    let point: Vec<_> = plan.unknowns.iter().copied().zip(solved.concat()).chain(about.clone()).collect();

    let (size, chosen, kept) = (plan.variables.len(), plan.choice.states.len(), numbers.states.len());
    let given = (0..size)
        .map(|i| (size - chosen - plan.inputs..size).map(|j| graph.integer((i == j).into())).collect())
        .collect();
    let mut follow =
        solve(graph, &at(graph.jacobian(&plan.choice.fixing(model), &plan.variables), &point), given, &values)?;
    let opposite: Vec<_> = plan.dynamics.iter().map(|&residual| graph.neg(residual)).collect();
    let push = multiply(graph, &at(graph.jacobian(&opposite, &plan.variables), &point), &follow);
    follow.extend(solve(graph, &system, push, &values)?);
    let targets = at(graph.jacobian(&plan.targets, &[&plan.variables[..], &plan.unknowns].concat()), &point);
    let whole = at(multiply(graph, &targets, &follow), &[]);

    let columns = |rows: &[Vec<Expr>], range: std::ops::Range<usize>| {
        rows.iter().map(|row| row[range.clone()].to_vec()).collect()
    };
    let (of_states, of_inputs) = (0..kept, chosen..chosen + plan.inputs);
    let a: Matrix = columns(&whole[..kept], of_states.clone());
    Ok(LinearFormulas {
        squared_frequencies: squared_frequencies(model, &numbers.states, &a, &values),
        residual: at(vec![plan.targets[..kept].to_vec()], &point).concat(),
        states: numbers.states,
        b: columns(&whole[..kept], of_inputs.clone()),
        c: columns(&whole[chosen..], of_states),
        d: columns(&whole[chosen..], of_inputs),
        about,
        a,
    })
}

fn operating_point(model: &Equations, values: &Values) -> Vec<(Symbol, Expr)> {
    let graph = model.graph();
    let exact = |(symbol, formula): (Symbol, Expr)| {
        let (written, value) =
            (graph.evaluate(&[formula], values).map_or(f64::NAN, |written| written[0]), values[symbol]);
        let decimal = || parse_decimal(&format!("{value:.11e}")).map_or(formula, |number| graph.number(number));
        (symbol, if (written - value).abs() <= 1e-12 * value.abs().max(1e-3) { formula } else { decimal() })
    };
    let mechanical = model.positions().into_iter().zip(model.coordinates.iter().map(|q| q.initial));
    let mechanical = mechanical.chain(model.coordinates.iter().map(|q| (q.rate, q.initial_rate)));
    let others = model.states.iter().map(|state| (state.symbol, state.initial)).chain([(model.time, model.start_time)]);
    let mut point: Vec<_> = mechanical.chain(others).map(exact).collect();
    let laws = graph.substitute(&model.inputs.iter().map(|input| input.law).collect::<Vec<_>>(), &point);
    point.extend(model.inputs.iter().map(|input| input.symbol).zip(laws));
    point
}

fn multiply(graph: &Graph, a: &Matrix, b: &Matrix) -> Matrix {
    let entry =
        |row: &[Expr], j: usize| graph.sum(row.iter().zip(b).map(|(&factor, other)| graph.mul(factor, other[j])));
    a.iter().map(|row| (0..b[0].len()).map(|j| entry(row, j)).collect()).collect()
}

/// a⁻¹ `right`.
fn solve(graph: &Graph, a: &Matrix, right: Matrix, values: &Values) -> Result<Matrix, StateError> {
    let reduced =
        reduce(graph, a.iter().zip(right).map(|(row, right)| [row.clone(), right].concat()).collect(), a.len(), values);
    let solved = (0..a.len()).map(|column| Some(reduced.row_for(column)?[a.len()..].to_vec())).collect::<Option<_>>();
    solved.ok_or_else(|| StateError::new("the equations are too near singular at this state to be solved in formulas"))
}

/// The eigenvalues of S in q'' = −S q, where the states are coordinates with their rates and nothing else acts.
fn squared_frequencies(model: &Equations, states: &[Symbol], a: &Matrix, values: &Values) -> Vec<Expr> {
    let graph = model.graph();
    let place = |symbol: Symbol| states.iter().position(|&state| state == symbol);
    let pairs: Vec<_> = model.coordinates.iter().filter_map(|q| place(q.symbol).zip(place(q.rate))).collect();
    if 2 * pairs.len() != states.len() || pairs.iter().any(|i| pairs.iter().any(|j| a[i.1][j.1] != Expr::ZERO)) {
        return Vec::new();
    }
    let stiffness = |i: usize, j: usize| graph.neg(a[pairs[i].1][pairs[j].0]);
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
            let half = |expr| graph.mul(graph.fraction(1, 2), expr);
            let (mean, gap) =
                (half(graph.add(stiffness(i, i), stiffness(j, j))), half(graph.sub(stiffness(i, i), stiffness(j, j))));
            let root = graph.sqrt(graph.dot(&[gap, stiffness(i, j)], &[gap, stiffness(j, i)]));
            found.extend([graph.sub(mean, root), graph.add(mean, root)]);
        }
        _ => return Vec::new(),
    }
    found.retain(|&square| graph.evaluate(&[square], values).is_ok_and(|value| value[0] > 0.0));
    found
}
