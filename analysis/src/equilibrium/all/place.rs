//! Where each solution is in numbers, which shows the false ones, the repeated ones and their order.

use std::cmp::Ordering;

use qddot_algebra::{Expr, Function, Graph, Node, Symbol, Tape, Values};

use super::balance::Balance;
use crate::symbolic::{Branch, Condition, Solver, vanishes_at};

#[derive(Clone)]
pub(super) struct Place {
    pub branch: Branch,
    /// The unknowns, and parameters at which it exists.
    pub state: Values,
    pub undetermined: Vec<Symbol>,
    /// Whether it exists at the model's values, or may because some are missing.
    pub is_here: bool,
    /// Whether `state` owes nothing to a stand-in.
    pub is_known: bool,
}

impl Place {
    /// No reader wants a longer list.
    pub const MOST: usize = 64;

    /// `expr` at this equilibrium.
    pub fn put(&self, graph: &Graph, expr: Expr) -> Expr {
        graph.substitute(&graph.substitute(&[expr], &self.branch.solved), &self.branch.special)[0]
    }
}

fn are_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-7 * a.abs().max(b.abs()) + 1e-13
}

impl Balance<'_> {
    /// Each distinct solution in rising order, and whether some were left unexplored.
    pub fn places(&self) -> (Vec<Place>, bool) {
        let (model, values) = (self.numbers.model, self.numbers.values);
        let (branches, is_whole) = Solver::solve(self.algebra, self.start.clone(), &self.unknowns, model.time);
        // The parameters that have no value are put where most of the solutions exist, to compare them there.
        let count = |values: &Values| branches.iter().filter(|branch| self.at(branch, values).is_some()).count();
        let others =
            self.draws(&self.numbers.without_value).take(if self.numbers.without_value.is_empty() { 0 } else { 24 });
        let common = others.fold((count(values), values.clone()), |best, draw| match count(&draw) {
            more if more > best.0 => (more, draw),
            _ => best,
        });
        let mut places: Vec<_> = branches.iter().flat_map(|branch| self.placed(branch, &common.1)).collect();
        let mut origin = Values::default();
        origin.assign(&self.unknowns, &vec![0.0; self.unknowns.len()]);
        places.iter_mut().for_each(|place| self.wrap(place, &origin));
        places.sort_by_key(|place| {
            (
                !place.is_here,
                usize::MAX - place.undetermined.len(),
                place.branch.open.len(),
                place.branch.positive.len(),
            )
        });
        let mut distinct: Vec<Place> = Vec::new();
        let mut add = |place: &Place| {
            let is_new = !distinct.iter().any(|earlier| self.includes(earlier, place)) && self.is_regular(place);
            distinct.extend(is_new.then(|| place.clone()));
            is_new
        };
        places.retain(|place| !add(place));
        // Solutions that meet at the model's values, at a bifurcation, are apart at others.
        for mut place in places.into_iter().filter_map(|place| self.at_other_values(place)) {
            self.wrap(&mut place, &origin);
            add(&place);
        }
        let key = |place: &Place| {
            place.state.of(&self.unknowns).into_iter().map(|x| (x * 1e9).round() + 0.0).collect::<Vec<_>>()
        };
        distinct.sort_by(|a, b| {
            key(a).iter().zip(key(b)).fold(Ordering::Equal, |order, (a, b)| order.then(a.total_cmp(&b)))
        });
        (distinct, !is_whole)
    }

    /// `place` at other values of the parameters, if it moves with them.
    fn at_other_values(&self, place: Place) -> Option<Place> {
        let (graph, branch) = (self.algebra.graph, &place.branch);
        let mut parameters = graph.symbols_in(&branch.solved.iter().map(|solved| solved.1).collect::<Vec<_>>());
        parameters.retain(|symbol| !self.unknowns.contains(symbol));
        (place.is_known && branch.open.is_empty() && branch.coincidences.is_empty() && !parameters.is_empty())
            .then_some(())?;
        let state = self.draws(&parameters).take(40).find_map(|draw| self.resting(branch, &draw))?;
        Some(Place { state, is_here: false, is_known: false, ..place })
    }

    /// The values with others for `symbols`, of the same signs and ever further off.
    fn draws(&self, symbols: &[Symbol]) -> impl Iterator<Item = Values> {
        let mut random = fastrand::Rng::with_seed(0);
        (1..).map(move |count| {
            let mut values = self.numbers.values.clone();
            for &symbol in symbols {
                let spread = (0.3 * f64::from(count)).min(6.0) * (2.0 * random.f64() - 1.0);
                let is_signed = self.algebra.graph.info(symbol).sign.is_some() || values[symbol] != 0.0;
                values[symbol] = if is_signed { values[symbol] * spread.exp() } else { spread.sinh() };
            }
            values
        })
    }

    /// `values` with the solved unknowns, if `branch` holds there.
    pub fn at(&self, branch: &Branch, values: &Values) -> Option<Values> {
        let (numbers, graph, mut state) = (self.numbers, self.algebra.graph, values.clone());
        for &x in &self.unknowns {
            state[x] = if state[x].is_finite() { state[x] } else { 0.0 };
        }
        for &(symbol, formula) in branch.special.iter().filter(|special| numbers.without_value.contains(&special.0)) {
            state[symbol] = numbers.estimate(formula, &state);
        }
        let is_zero = |&expr: &Expr| vanishes_at(graph, numbers.lawful(&[expr])[0], &state);
        let holds = |expr: &Expr| (0.0..f64::INFINITY).contains(&numbers.estimate(*expr, &state)) || is_zero(expr);
        (branch.coincidences.iter().all(is_zero) && branch.positive.iter().all(holds)).then_some(())?;
        for &(x, formula) in &branch.solved {
            state[x] = Some(numbers.estimate(formula, &state)).filter(|value| value.is_finite())?;
        }
        Some(state)
    }

    /// `values` with the solved unknowns, if that is an equilibrium. There is none where the potential has no value.
    fn resting(&self, branch: &Branch, values: &Values) -> Option<Values> {
        let (numbers, graph, state) = (self.numbers, self.algebra.graph, self.at(branch, values)?);
        let is_undefined = |&part: &Expr| {
            matches!(graph.node(part), Node::Call(Function::Log, a)
                if graph.mentions(a, &self.unknowns) && numbers.estimate(a, &state) < 0.0)
        };
        let potential = Tape::new(graph, &numbers.lawful(&[numbers.model.potential]));
        (!potential.exprs().iter().any(is_undefined) && self.is_at_rest(branch, &state)).then_some(state)
    }

    /// Whether `state` is at rest at any time. At a pole, a root of the numerators is not.
    fn is_at_rest(&self, branch: &Branch, state: &Values) -> bool {
        let (numbers, graph, mut later) = (self.numbers, self.algebra.graph, state.clone());
        later[numbers.model.time] += 0.731;
        let mut equations = numbers.lawful(&self.start.open);
        equations.retain(|&equation| !branch.is_at_jump || self.jumps(&[equation], state).is_empty());
        let (tape, mut beside) = (Tape::new(graph, &equations), later.clone());
        self.unknowns
            .iter()
            .zip(1..)
            .for_each(|(&x, i)| beside[x] += 1e-4 * (1e-9 + later[x].abs()) / f64::from(i).sqrt());
        let Ok(errors) = graph.evaluate_with_limits(&equations, &later) else { return false };
        let is_small = |((error, near), &equation): ((&f64, f64), &Expr)| {
            error.abs() <= 1e-2 * (near - error).abs() && error.abs() < 1e12
                || error.abs() < 1e-13
                || vanishes_at(graph, equation, &later) && error.abs() <= near.abs().max(1e-6)
        };
        errors.iter().zip(tape.values(&beside)).zip(&equations).all(is_small)
    }

    fn placed(&self, branch: &Branch, common: &Values) -> Vec<Place> {
        let (numbers, graph) = (self.numbers, self.algebra.graph);
        let mut branch = branch.clone();
        branch.solved.iter_mut().for_each(|solved| solved.1 = self.algebra.tidy(solved.1));
        let formulas: Vec<_> = branch.solved.iter().map(|solved| solved.1).collect();
        let moves = |&(x, formula): &(Symbol, Expr)| self.is_state(x) && graph.mentions(formula, &[numbers.model.time]);
        if branch.solved.iter().any(moves) || self.existence(&branch).0 == Some(Condition::Never) {
            return Vec::new();
        }
        let implicit = self.implicit_unknowns(&branch);
        let is_free = |x: &Symbol| !implicit.contains(x) && branch.solved.iter().all(|solved| solved.0 != *x);
        let free: Vec<_> = self.unknowns.iter().copied().filter(is_free).collect();
        let conditions = [&branch.open[..], &branch.positive, &branch.coincidences].concat();
        let is_known = numbers.are_known(&[&conditions[..], &formulas].concat());
        // A coincidence among parameters that have no values is the exception.
        let is_usual = numbers.are_known(&branch.coincidences);
        let place = |state: Values, is_here: bool, loose: &[Symbol]| Place {
            branch: branch.clone(),
            undetermined: [&free[..], loose].concat(),
            is_known: is_known && is_here,
            is_here: is_here && is_usual,
            state,
        };
        let legal = |values: &Values| self.resting(&branch, values);
        if !implicit.is_empty() {
            let mut start = common.clone();
            self.unknowns.iter().filter(|&&x| common[x].is_nan()).for_each(|&x| start[x] = 0.0);
            let roots = self.scan(&branch, &implicit, &start);
            let mut found: Vec<_> =
                roots.iter().filter_map(|root| Some(place(legal(&root.0)?, true, &root.1))).collect();
            if !numbers.are_known(&conditions) {
                // Without numbers the roots are one entry, which any of them stands for.
                let distance =
                    |place: &Place| implicit.iter().map(|&x| (place.state[x] - start[x] - 1e-3).abs()).sum::<f64>();
                found.retain(|place| implicit.iter().any(|&x| place.state[x] != 0.0));
                found.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                implicit.iter().for_each(|&x| start[x] += 0.37);
                found.push(place(self.at(&branch, &start).unwrap_or(start), true, &[]));
                found.truncate(1);
            }
            return found;
        }
        let roaming = |symbols: &[Symbol]| self.draws(symbols).take(60).find_map(|draw| legal(&draw));
        let unset = [&numbers.without_value[..], &free].concat();
        if let Some(state) = legal(common).or_else(|| roaming(&unset).filter(|_| !unset.is_empty())) {
            return vec![place(state, true, &[])];
        }
        let mut parameters = graph.symbols_in(&[&self.start.open[..], &conditions].concat());
        parameters.retain(|symbol| !self.unknowns.contains(symbol) || free.contains(symbol));
        let with_coincidences = |mut draw: Values| {
            branch.special.iter().for_each(|&(symbol, formula)| draw[symbol] = numbers.estimate(formula, &draw));
            legal(&draw)
        };
        let state = self.draws(&parameters).take(200).find_map(with_coincidences);
        // A coincidence that no parameter was solved for is met by no draw.
        let unmet = (branch.coincidences.len() > branch.special.len()).then(|| common.clone());
        state.or(unmet).map(|state| place(state, !numbers.are_known(&conditions), &[])).into_iter().collect()
    }

    fn is_state(&self, x: Symbol) -> bool {
        let model = self.numbers.model;
        self.unknowns[..model.coordinates.len() + model.states.len()].contains(&x)
    }

    /// Takes whole periods off each angle, to leave it within half a period of its value in `middle`.
    pub fn wrap(&self, place: &mut Place, middle: &Values) {
        let graph = self.algebra.graph;
        for &(x, turns) in self.periods.iter().filter(|period| !place.undetermined.contains(&period.0)) {
            let period = self.period(x).unwrap_or(f64::NAN);
            let excess = ((place.state[x] - middle[x]) / period - 0.5 - 1e-12).ceil();
            if excess.is_finite() {
                place.state[x] -= excess * period;
                let shift = graph.expr(graph.integer(2 * turns * excess as i64) * Expr::PI);
                place.branch.solved.iter_mut().filter(|s| s.0 == x).for_each(|s| s.1 = graph.expr(s.1 - shift));
            }
        }
    }

    /// Whether `place` is `family`, or one of its members.
    fn includes(&self, family: &Place, place: &Place) -> bool {
        let same = |state: Values| {
            self.unknowns.iter().filter(|&&x| self.is_state(x)).all(|&x| match self.period(x) {
                Some(period) => (std::f64::consts::PI * (state[x] - place.state[x]) / period).sin().abs() < 1e-7,
                None => are_near(state[x], place.state[x]),
            })
        };
        let (mut values, graph) = (place.state.clone(), self.algebra.graph);
        if !family.branch.coincidences.iter().all(|&zero| vanishes_at(graph, self.numbers.lawful(&[zero])[0], &values))
        {
            return false;
        }
        let implicit = self.implicit_unknowns(&family.branch);
        if place.undetermined.len() > family.undetermined.len() {
            return false;
        }
        if family.is_known && place.is_known && family.undetermined.iter().all(|x| !implicit.contains(x)) {
            implicit.iter().for_each(|&x| values[x] = family.state[x]);
        } else if !family.branch.open.iter().all(|&open| self.numbers.estimate(open, &values).abs() < 1e-9) {
            return false;
        }
        self.at(&family.branch, &values).is_some_and(same)
    }

    /// Whether the potential is infinite wherever `q` comes to zero from `side`. A pole at one point can be passed by.
    pub fn is_barrier(&self, q: Symbol, state: &Values, side: f64) -> bool {
        let (model, mut beside) = (self.numbers.model, state.clone());
        model.positions().into_iter().zip(1..).for_each(|(x, i)| beside[x] += 0.037 / f64::from(i));
        let mut at = |share: f64| {
            beside[q] = share * side * state[q].abs();
            self.numbers.estimate(model.potential, &beside).abs()
        };
        !at(0.0).is_finite() && at(1e-9) > 2.0 * at(1e-3)
    }

    /// Each `sign` in `exprs` that switches at `state`, with its operand.
    pub fn jumps(&self, exprs: &[Expr], state: &Values) -> Vec<(Expr, Expr)> {
        let graph = self.algebra.graph;
        let jump = |&expr: &Expr| match graph.node(expr) {
            Node::Call(Function::Sign, a) if graph.mentions(a, &self.unknowns) => {
                vanishes_at(graph, self.numbers.lawful(&[a])[0], state).then_some((expr, a))
            }
            _ => None,
        };
        Tape::new(graph, exprs).exprs().iter().filter_map(jump).collect()
    }

    /// Leaves out each solution that is the image of another beyond a pole at zero, as −r is that of r. In a
    /// steady motion such a pole is the centrifugal barrier, and all that is beyond it is left out.
    pub fn without_mirror_images(&self, mut places: Vec<Place>) -> (Vec<Place>, Vec<Symbol>) {
        let (numbers, graph, mut one_sided) = (self.numbers, self.algebra.graph, Vec::new());
        for q in numbers.model.positions() {
            let side = if numbers.values[q] < 0.0 { -1.0 } else { 1.0 };
            let is_image = |place: &Place| {
                let mut state = place.state.clone();
                let potential = numbers.lawful(&[numbers.model.potential])[0];
                let mut at = |value: f64| {
                    state[q] = value;
                    Tape::new(graph, &[potential]).values(&state)[0]
                };
                let x = place.state[q];
                let stands_for_both = !place.is_known && !place.branch.open.is_empty();
                x * side < 0.0
                    && self.is_barrier(q, &place.state, side)
                    && !stands_for_both
                    && (!self.momenta.is_empty() || [x, 0.7 * x].iter().all(|&x| are_near(at(x), at(-x))))
            };
            let count = places.len();
            places.retain(|place| !is_image(place));
            one_sided.extend((places.len() < count).then_some(q));
        }
        (places, one_sided)
    }
}
