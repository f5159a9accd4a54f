//! Statics: the conditions for rest by virtual work, solved in formulas where they are linear, and in numbers.

use qddot_algebra::{BinaryFunction, Budget, Expr, Formula, Function, Node, Simplifier, Symbol, Tape, Values};
use qddot_model::{Equations, StateError};

use crate::delays::delays;
use crate::newton::{Problem, Root};
use crate::solve::{MOST_COORDINATES, are_linear, solve_linear};

/// A state of rest. Past 30 coordinates it is in numbers only.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Equilibrium {
    /// The two sides of each condition for rest. The generalized forces on each coordinate balance; then come the
    /// constraints, the commanded accelerations and the rates of the unknown first-order states.
    pub conditions: Vec<(Expr, Expr)>,
    /// Each unknown or multiplier in which the conditions are linear, in terms of the rest.
    pub closed_form: Vec<(Symbol, Expr)>,
    /// The unknowns, and then the multipliers.
    pub values: Vec<(Symbol, f64)>,
    /// Those that the conditions leave free, and that stayed as near their first guess as they could.
    pub undetermined: Vec<Symbol>,
    /// The time, if the forces balance only at that instant.
    pub only_at_time: Option<f64>,
}

/// Finds values for `unknowns` at which `model` stays at rest, starting from `guess`.
///
/// The unknowns are any coordinates, parameters, inputs and first-order states. Other inputs follow their laws.
pub fn equilibrium(model: &Equations, guess: &Values, unknowns: &[Symbol]) -> Result<Equilibrium, StateError> {
    let graph = model.graph();
    let still: Vec<_> =
        [model.rates(), model.accelerations()].concat().into_iter().map(|rate| (rate, Expr::ZERO)).collect();
    let mut values = guess.clone();
    [model.rates(), model.accelerations(), model.multipliers()]
        .concat()
        .into_iter()
        .for_each(|symbol| values[symbol] = 0.0);
    unknowns
        .iter()
        .for_each(|&unknown| values[unknown] = Some(guess[unknown]).filter(|value| value.is_finite()).unwrap_or(0.0));
    // Quadratic drag is 0/0 at rest.
    let at_rest = |exprs: &[Expr], values: &Values| {
        graph.substitute_with_limits(exprs, &still, values).unwrap_or_else(|| graph.substitute(exprs, &still))
    };
    let net = model
        .reactions()
        .into_iter()
        .zip(model.euler_lagrange().residuals)
        .map(|(reaction, rest)| graph.sub(reaction, rest));
    let forces = graph.without_hidden_zeros(&at_rest(&net.collect::<Vec<_>>(), &values));
    let (labels, others): (Vec<_>, Vec<_>) = other_conditions(model, unknowns).into_iter().unzip();
    let others = graph.without_hidden_zeros(&at_rest(&others, &values));
    let (labels, others): (Vec<_>, Vec<_>) =
        labels.into_iter().zip(others).filter(|other| other.1 != Expr::ZERO).unzip();
    let labels: Vec<_> =
        model.positions().into_iter().map(|q| format!("the force on `{}`", graph.name(q))).chain(labels).collect();

    let conditions = [&forces[..], &others].concat();
    let expanded = at_rest(&expand(model, &conditions, unknowns, |_| true), &values);
    let multipliers: Vec<_> = model.acceleration_constraints().iter().map(|condition| condition.multiplier).collect();
    let all = [unknowns, &multipliers].concat();

    let failure = |cause: String| {
        let names: Vec<_> = unknowns.iter().map(|&unknown| format!("`{}`", graph.name(unknown))).collect();
        let advice = "try other unknowns, or another first guess";
        Err(StateError::new(format!("no equilibrium was found by changing {}: {cause}; {advice}", names.join(", "))))
    };
    let undetermined = match Problem::new(model, &expanded, &all, multipliers.len()).solve(&mut values)? {
        Root::Found { undetermined } => undetermined,
        Root::Missed { worst, left } => return failure(format!("{} stays at {left:.4e}", labels[worst])),
        Root::Runaway { fading, unknown, reached } => {
            let (name, label) = (graph.name(unknown), &labels[fading]);
            return failure(format!("`{name}` runs away, past {reached:.1e}, and {label} only fades"));
        }
    };
    // The formulas would otherwise take |k| for k, in a parameter whose solution has left the sign of its default.
    for &unknown in unknowns.iter().filter(|&&unknown| values[unknown] * guess[unknown] < 0.0) {
        graph.describe(unknown, |info| info.sign = None);
    }
    // A law that is a constant is only a default, so that input keeps its name in the formulas.
    let is_feedback = |law: Expr| {
        graph.mentions(law, &[model.positions(), model.rates(), all.clone()].concat()) || {
            graph.mentions(law, &model.states.iter().map(|state| state.symbol).collect::<Vec<_>>())
        }
    };
    let symbolic = at_rest(&expand(model, &conditions, unknowns, is_feedback), &values);
    let determined: Vec<_> = all.iter().copied().filter(|unknown| !undetermined.contains(unknown)).collect();
    let is_readable = model.coordinates.len() <= MOST_COORDINATES;
    Ok(Equilibrium {
        closed_form: if is_readable { closed_form(model, &symbolic, &determined, &values) } else { Vec::new() },
        values: [unknowns, &model.multipliers()].concat().into_iter().map(|symbol| (symbol, values[symbol])).collect(),
        conditions: if is_readable { balances(model, &conditions, &all, &values) } else { Vec::new() },
        only_at_time: (!holds_at_all_times(model, &expanded, &values)).then(|| values[model.time]),
        undetermined,
    })
}

fn other_conditions(model: &Equations, unknowns: &[Symbol]) -> Vec<(String, Expr)> {
    let name = |symbol| model.graph().name(symbol);
    let constraints = model.constraints.iter().flat_map(|constraint| {
        let levels = constraint.on_positions.into_iter().chain([constraint.on_rates]);
        levels.map(|level| (format!("the error in the constraint `{}`", constraint.name), level))
    });
    let drives = model.drives.iter().map(|drive| {
        (format!("the commanded `{}`", name(model.coordinates[drive.coordinate].acceleration)), drive.acceleration)
    });
    let states = model.states.iter().filter(|state| unknowns.contains(&state.symbol));
    constraints.chain(drives).chain(states.map(|state| (format!("`{}`", name(state.rate)), state.derivative))).collect()
}

/// `exprs` with the ties and laws that `wanted` picks written out, but for those of the unknowns.
fn expand(model: &Equations, exprs: &[Expr], unknowns: &[Symbol], wanted: impl Fn(Expr) -> bool) -> Vec<Expr> {
    let graph = model.graph();
    let ties = model.parameters.iter().filter(|p| p.tied).filter_map(|p| Some((p.symbol, p.value?, p.value?)));
    let laws = model.inputs.iter().map(|input| (input.symbol, input.own_law, input.law));
    let chosen =
        ties.chain(laws).filter(|&(symbol, own, whole)| !unknowns.contains(&symbol) && (wanted(own) || wanted(whole)));
    let replacements: Vec<_> = chosen.map(|(symbol, own, _)| (symbol, own)).collect();
    // Laws may mention one another, though never in a cycle.
    let steps = std::iter::successors(Some(exprs.to_vec()), |exprs| {
        Some(graph.substitute(exprs, &replacements)).filter(|next| next != exprs)
    });
    steps.last().unwrap_or_default()
}

/// Each condition with its opposing terms on opposite sides, less the factors that all share and that are only given.
fn balances(model: &Equations, conditions: &[Expr], unknowns: &[Symbol], solution: &Values) -> Vec<(Expr, Expr)> {
    let (graph, mut simplifier) = (model.graph(), Simplifier::new(model.graph(), Budget::quick()));
    let factors = |term: &Formula| match term {
        Formula::Product(factors) => factors.clone(),
        _ => vec![term.clone()],
    };
    let is_given = |factor: &Formula| {
        let factor = factor.to_expr(graph);
        let varies = graph.mentions(model.with_laws(&model.with_ties(&[factor]))[0], unknowns)
            || graph.mentions(factor, unknowns);
        !varies && graph.evaluate(&[factor], solution).is_ok_and(|value| value[0].abs() > 1e-12)
    };
    let balance = |&condition: &Expr| {
        let Ok(terms) = simplifier.terms(condition) else { return (condition, Expr::ZERO) };
        let signed = |term: Formula| match term {
            Formula::Negative(size) => (true, factors(&size)),
            _ => (false, factors(&term)),
        };
        let terms: Vec<_> = terms.into_iter().map(signed).collect();
        let cancels =
            |factor: &Formula| terms.len() > 1 && terms.iter().all(|term| term.1.contains(factor)) && is_given(factor);
        let side = |negative: bool| {
            let kept =
                |factors: &[Formula]| graph.product(factors.iter().filter(|f| !cancels(f)).map(|f| f.to_expr(graph)));
            graph.sum(terms.iter().filter(|term| term.0 == negative).map(|term| kept(&term.1)))
        };
        if side(false) == Expr::ZERO { (side(true), Expr::ZERO) } else { (side(false), side(true)) }
    };
    conditions.iter().map(balance).filter(|(left, right)| left != right).collect()
}

/// Whether `conditions` stay as they are at `solution`, to rounding beside their terms, when the time changes.
fn holds_at_all_times(model: &Equations, conditions: &[Expr], solution: &Values) -> bool {
    let graph = model.graph();
    let holds = |&condition: &Expr| {
        let terms =
            graph.linear_terms(condition).into_iter().map(|(factor, term)| graph.mul(graph.number(factor), term));
        let (terms, mut later) = (Tape::new(graph, &terms.collect::<Vec<_>>()), solution.clone());
        // A term that is zero but for rounding, as sin π is, is small beside its slope.
        let slopes = Tape::new(graph, &graph.gradient(condition, &model.positions()));
        delays(model, &[condition], solution).into_iter().all(|delay| {
            later[model.time] = solution[model.time] + delay;
            let terms = terms.values(&later);
            let size: f64 = terms
                .iter()
                .map(|term| term.abs())
                .chain(slopes.values(&later).iter().map(|slope| 1e-4 * slope.abs()))
                .sum();
            !size.is_finite() || terms.iter().sum::<f64>().abs() <= 1e-8 * size
        })
    };
    conditions.iter().filter(|&&condition| graph.mentions(condition, &[model.time])).all(holds)
}

/// `conditions` with each `abs`, `sign`, `min` and `max` of the unknowns replaced by the branch that `solution` is on.
fn on_branch(model: &Equations, conditions: &[Expr], unknowns: &[Symbol], solution: &Values) -> Vec<Expr> {
    let graph = model.graph();
    let side = |operand: Expr| {
        let value = graph.mentions(operand, unknowns).then(|| graph.evaluate(&[operand], solution).ok())??[0];
        (value != 0.0).then_some(if value > 0.0 { 1 } else { -1 })
    };
    Tape::new(graph, conditions).fold(|_, node: Node<&Expr>| match node.map(|&&operand| operand) {
        Node::Call(Function::Sign, a) if let Some(side) = side(a) => graph.integer(side),
        Node::Call(Function::Abs, a) if let Some(side) = side(a) => graph.expr(side * a),
        Node::Call2(function @ (BinaryFunction::Min | BinaryFunction::Max), a, b)
            if let Some(side) = side(graph.sub(a, b)) =>
        {
            if (side > 0) == (function == BinaryFunction::Max) {
                a
            } else {
                b
            }
        }
        node => graph.build(node),
    })
}

fn closed_form(model: &Equations, conditions: &[Expr], unknowns: &[Symbol], solution: &Values) -> Vec<(Symbol, Expr)> {
    let (graph, conditions, mut linear) = (model.graph(), on_branch(model, conditions, unknowns, solution), Vec::new());
    // From the last, so that the multipliers, which are always linear, are never crowded out.
    for &unknown in unknowns.iter().rev() {
        linear.insert(0, unknown);
        let column = graph.derivatives(&conditions, unknown);
        if !are_linear(graph, &conditions, &[unknown])
            || !linear.iter().all(|&other| graph.all_vanish(&graph.derivatives(&column, other)))
        {
            linear.remove(0);
        }
    }
    let solved = solve_linear(graph, &conditions, &linear, solution).unwrap_or_default();
    linear.into_iter().zip(solved).collect()
}
