//! Stops and dry friction in statics and small motions: which of them hold, and the equations while they do.

use qddot_algebra::{Expr, Function, Node, Values};
use qddot_model::{Diagnostic, Equations, Friction, Instant, Mode, Model, StateError};

use crate::equilibrium::{Equilibrium, EquilibriumOptions, equilibrium};
use crate::rest::stop;
use crate::setting::Setting;

fn is_smooth(model: &Equations) -> bool {
    model.stops.is_empty() && model.frictions.is_empty()
}

/// A stop that touches and bears no force counts as open.
fn mode_of(model: &Equations, instant: &Instant) -> Mode {
    let bears = |&i: &usize| instant.closed[i] && instant.values[model.stops[i].constraint.multiplier] != 0.0;
    Mode {
        closed: (0..model.stops.len()).filter(bears).collect(),
        stuck: (0..model.frictions.len()).filter(|&i| instant.stuck[i]).collect(),
    }
}

/// The model by name, unless a function's law holds a friction. A mode counts the frictions, and a name would hide that one.
fn with_same_frictions_by_name(model: &Model) -> Model {
    let frictions = |model: &Model| model.equations().frictions.len();
    Some(model.by_name()).filter(|named| frictions(named) == frictions(model)).unwrap_or_else(|| model.clone())
}

/// The equations that `model` follows near `state`, and that state. If `settle`, and a stop or a friction has a part in
/// it, the state first moves to rest. If `by_name`, functions and kept definitions keep their names.
///
/// A stop that bears a force is a constraint in them (a robot's limit only if `settle`), and so is a friction that sticks. One that breaks away acts
/// against the slip that begins. Without a `state` it is the initial one, and parameters need no values.
pub fn equations_near(
    model: &Model,
    mut state: Option<Values>,
    settle: bool,
    by_name: bool,
) -> Result<(Equations, Option<Values>), Diagnostic> {
    let (smooth, named) = (model.equations(), if by_name { with_same_frictions_by_name(model) } else { model.clone() });
    if is_smooth(&smooth) {
        return Ok((named.equations(), state));
    }
    let mut values = Setting::new(&smooth, state.as_ref(), &[])?.values;
    if settle {
        rest_among_contacts(model, Some(&values), &EquilibriumOptions::default())?.assign(&mut values);
        stop(&smooth, &mut values);
        state = Some(values.clone());
    }
    let instant = if settle { model.instant(&values) } else { model.instant_without_limits(&values) }?;
    let equations = named.equations_in(&mode_of(&smooth, &instant))?;
    let (graph, mut signs) = (equations.graph(), Vec::new());
    for (friction, _) in equations.frictions.iter().zip(&instant.stuck).filter(|pair| !pair.1) {
        let [slip] = &friction.slips[..] else { continue };
        let growth = equations.with_function_laws(&[slip.on_rates, equations.space.time_derivative(slip.on_rates)]);
        if let Ok(&[0.0, growth]) = equations.evaluate(&growth, &instant.values).as_deref() {
            let is_same = |form: Expr| graph.all_vanish(&[graph.expr(form - friction.direction(graph)[0])]);
            let forms = friction.written.iter().flat_map(|written| &written.signs).copied();
            for form in forms.chain(friction.direction(graph)) {
                let side = graph.integer(if (growth > 0.0) == is_same(form) { 1 } else { -1 });
                let (negative, sign) = graph.split_sign(form);
                if matches!(graph.node(sign), Node::Call(Function::Sign, _)) {
                    signs.push((sign, if negative { graph.neg(side) } else { side }));
                }
            }
        }
    }
    let side = |expr| signs.iter().find(|sign| sign.0 == expr).map(|sign| sign.1);
    Ok((equations.rewritten(|exprs| graph.rewrite(exprs, side)), state))
}

/// `mode`, if it is new and not too many were `tried`. Once the search goes in a circle, a model with few `stops` may
/// `branch` to an earlier mode with one more of them closed.
fn untried(mut mode: Mode, tried: &[Mode], stops: usize, branch: bool) -> Option<Mode> {
    const FEW: usize = 8;
    mode.closed.sort_unstable();
    let closing = |earlier: &Mode, stop| {
        let closed = (0..stops).filter(|&i| i == stop || earlier.closed.contains(&i)).collect();
        Mode { closed, stuck: earlier.stuck.clone() }
    };
    let earlier = tried.iter().filter(|_| branch && stops <= FEW);
    let branches = earlier.flat_map(|earlier| (0..stops).map(move |stop| closing(earlier, stop)));
    [mode].into_iter().chain(branches).find(|mode| !tried.contains(mode)).filter(|_| tried.len() < 4 * stops + 4)
}

/// As [`equilibrium`], with each stop closed or open as the rest needs it. If friction holds the mechanism where it is,
/// it stays there. Otherwise a rest that needs no friction is preferred.
pub fn rest_among_contacts(
    model: &Model,
    guess: Option<&Values>,
    options: &EquilibriumOptions,
) -> Result<Equilibrium, Diagnostic> {
    let (smooth, named) = (model.equations(), with_same_frictions_by_name(model));
    if is_smooth(&smooth) {
        return equilibrium(&named.equations(), guess, options);
    }
    let (graph, mut start) = (smooth.graph(), Setting::new(&smooth, guess, &[])?.values);
    stop(&smooth, &mut start);
    let mut instant = model.instant(&start).ok().filter(|_| options.solve.is_empty());
    let is_still = |instant: &Instant| {
        let forces = smooth.evaluate(&smooth.terms().forcing, &instant.values).unwrap_or_default();
        let least = 1e-9 * forces.iter().fold(1e-3, |most, force| force.abs().max(most));
        instant.values.of(&smooth.accelerations()).iter().all(|acceleration| acceleration.abs() <= least)
    };
    let mut mode = instant.as_ref().map(|instant| mode_of(&smooth, instant)).unwrap_or_default();
    mode.stuck.retain(|_| instant.as_ref().is_some_and(is_still));
    let gaps: Vec<_> = smooth.stops.iter().map(|stop| stop.gap).collect();
    // The open stop that it reaches first, if it is let go at an instant where the gaps are `room`.
    let struck = |mode: &Mode, instant: Option<&Instant>, room: &[f64]| {
        let falls = smooth.space.time_derivatives(&smooth.space.time_derivatives(&gaps));
        let pushed = instant.and_then(|instant| smooth.evaluate(&falls, &instant.values).ok());
        let falls = pushed.unwrap_or_else(|| vec![-1.0; gaps.len()]);
        let reached = (0..gaps.len()).filter(|i| !mode.closed.contains(i) && falls[*i] < 0.0);
        reached.min_by(|&i, &j| (room[i] / -falls[i]).total_cmp(&(room[j] / -falls[j])))
    };
    let (mut tried, mut failure, mut room) = (Vec::new(), None, smooth.evaluate(&gaps, &start)?);
    while let Some(next) = untried(mode, &tried, gaps.len(), options.solve.is_empty()) {
        mode = next;
        tried.push(mode.clone());
        let open = |i: &usize| !tried[tried.len() - 1].closed.contains(i);
        let mut rest = match named.equations_in(&mode).and_then(|equations| equilibrium(&equations, guess, options)) {
            Ok(rest) => rest,
            Err(error) => {
                failure.get_or_insert(error);
                // Nothing holds it yet, so it falls to the stop that it reaches first. Failing that, it sticks.
                match struck(&mode, instant.as_ref(), &room) {
                    Some(first) => mode.closed.push(first),
                    None if options.solve.is_empty() => mode.stuck = (0..smooth.frictions.len()).collect(),
                    None => {}
                }
                continue;
            }
        };
        let mut state = start.clone();
        rest.assign(&mut state);
        let (there, moved) = (smooth.evaluate(&gaps, &state)?, rest.symbols.values().copied().collect::<Vec<_>>());
        let is_passed = |&i: &usize| there[i] < -1e-9 && (graph.mentions(gaps[i], &moved) || !smooth.stops[i].is_limit);
        let pulls = |&i: &usize| {
            state[smooth.stops[i].constraint.multiplier] * if smooth.stops[i].is_upper { 1.0 } else { -1.0 } > 0.0
        };
        if let Some(passed) =
            (0..gaps.len()).filter(open).filter(is_passed).min_by(|&i, &j| there[i].total_cmp(&there[j]))
        {
            mode.closed.push(passed);
        } else if let Some(pulling) = mode.closed.iter().position(pulls) {
            mode.closed.remove(pulling);
            // What is let go falls from here, and not from the guess.
            if let Some(here) = model.instant(&state).ok().filter(|_| options.solve.is_empty()) {
                (instant, room) = (Some(here), there);
            }
            // The rest without that stop lay beyond it, as an upright pose does. So it falls the other way.
            if tried.contains(&mode) {
                mode.closed.extend(struck(&mode, instant.as_ref(), &room));
            }
        } else if mode.stuck.is_empty() || model.instant(&state).is_ok_and(|instant| is_still(&instant)) {
            // A friction that slides at rest, as on a moving belt, cannot hold anything.
            let is_idle = |friction: &Friction| {
                let slips: Vec<_> = friction.slips.iter().map(|slip| slip.on_rates).collect();
                smooth.evaluate(&slips, &state).is_ok_and(|slips| slips.iter().all(|&slip| slip == 0.0))
            };
            rest.needs_no_friction =
                smooth.frictions.iter().enumerate().any(|(i, friction)| !mode.stuck.contains(&i) && is_idle(friction));
            return Ok(rest);
        }
    }
    let beyond = StateError::new(
        "no equilibrium was found that the stops allow and the friction can hold; try another first guess",
    );
    // With chosen unknowns, the first failure says which force they cannot balance.
    let is_telling =
        |error: &Diagnostic| error.kind() != qddot_model::ErrorKind::NoSolution || !options.solve.is_empty();
    Err(failure.filter(is_telling).unwrap_or_else(|| beyond.into()))
}
