//! What comes of integrating the equations: solutions in time, first integrals, and motion that starts from rest.

use qddot_algebra::{Expr, Function, Node, Spelling, Symbol, Tape};

use super::cues::Cue;
use super::interpreter::{Assignment, Interpreter, Outcome};
use super::operating::announces_point;
use crate::Basis;
use crate::judge::{Meaning, Premise, Substitution};
use crate::read::Relation;
use crate::syntax::{Energy, Form, Link, Role, Statement};

/// The letters that constants of the motion go by.
const CONSTANTS: [&str; 17] = ["A", "B", "C", "D", "E", "H", "J", "K", "L", "M", "P", "c", "ell", "h", "k", "l", "p"];

impl Interpreter<'_, '_> {
    /// The coordinate or the rate that `link` gives as a function of time, with that function.
    fn function_of_time(&self, link: Link) -> Option<(Symbol, Expr)> {
        let (model, difference) = (self.syntax.model, self.difference(link)?);
        let mut variables = self.judge.variables_in(difference);
        variables.retain(|&variable| variable != model.time);
        let is_state = |variable| model.positions().contains(variable) || model.rates().contains(variable);
        let is_of_time = self.judge.variables_in(self.syntax.scalar(link.right)?) == [model.time];
        (self.is_name(link.left) && is_of_time && variables.len() == 1 && is_state(&variables[0]))
            .then(|| self.judge.oracle.solve_for_any(difference, &variables))?
    }

    /// The outcome of `link`, if it gives a coordinate or a rate in terms of time.
    pub fn solution(&mut self, link: Link) -> Option<Outcome> {
        if self.differentiates_solution(link) {
            return Some(self.fails_on(link, self.along_solution(link)?));
        }
        let (solved, given) = (self.solved.clone(), self.given_values(link));
        // A special case that was named earlier need not be this one's.
        if !given.is_empty()
            && let Some(holds @ Outcome::Holds(..)) = self.solution_with(link, Vec::new())
        {
            return Some(holds);
        }
        self.solved = solved;
        self.solution_with(link, given)
    }

    /// Whether `link` gives a rate in the constants of the solution that stands just before it.
    fn differentiates_solution(&self, link: Link) -> bool {
        let (graph, Some((symbol, _))) = (self.syntax.graph(), self.function_of_time(link)) else { return false };
        let mut before =
            self.entries[..self.index].iter().rev().take(2).filter_map(|entry| entry.statement.as_ref()?.links.last());
        let is_source = |&other: &Link| {
            self.function_of_time(other).is_some_and(|(coordinate, function)| {
                self.syntax.model.space.rate_of(coordinate) == graph.symbol(symbol)
                    && self.solved.contains(&(coordinate, function))
                    && self.open(link) == self.open(other)
            })
        };
        before.any(is_source)
    }

    fn solution_with(&mut self, link: Link, mut values: Substitution) -> Option<Outcome> {
        let (symbol, function) = self.function_of_time(link)?;
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let coordinate = model.coordinates.iter().find(|q| q.symbol == symbol || q.rate == symbol)?;
        let acceleration = graph.symbol(coordinate.acceleration);
        let unset = model.inputs.iter().filter(|input| !self.symbols(link).contains(&input.symbol));
        let laws: Substitution = unset
            .map(|input| (input.symbol, input.law))
            .filter(|law| values.iter().all(|given| given.0 != law.0))
            .collect();
        values.extend(laws);
        let exact = graph.expr(acceleration - oracle.restricted(&[acceleration], &values)[0]);
        let mut equations = vec![(exact, "it is judged by substitution in the equation of motion")];
        if self.may_be_linear() || link.relation == Relation::Approximate {
            for point in self.operating_points(Some(link)) {
                let Some(linear) = self.judge.through_order(self.judge.shifted(exact, &point, 1), 1) else { continue };
                let both = [linear, self.judge.shifted(linear, &point, -1)];
                equations.extend(
                    both.map(|equation| {
                        (equation, "it is judged by substitution in the linearized equation of motion")
                    }),
                );
            }
        }
        let (others, own) = (self.neighbouring_solutions(coordinate.symbol), oracle.trajectory(symbol, function));
        let residual = |equation| graph.substitute(&graph.substitute(&[equation], &others), &own)[0];
        let depends_on_time_alone = |&(equation, _): &(Expr, &str)| {
            let (residual, variables) = (residual(equation), self.judge.variables_in(residual(equation)));
            variables
                .into_iter()
                .all(|other| other == model.time || !oracle.refutes(graph.derivative(residual, other), Basis::Identity))
        };
        let premise = |(equation, words): (Expr, &str)| Premise {
            values: values.clone(),
            meaning: Meaning::Solution { symbol, equations: graph.substitute(&[equation], &others) },
            words: words.into(),
            ..self.plain(link)
        };
        equations.retain(depends_on_time_alone);
        let mut premises: Vec<_> = equations.iter().copied().map(premise).collect();
        let outcome = self.first_holding(link, &premises);
        let (sentence, open) = (self.around().sentence, self.open(link));
        let is_claimed = !sentence.has(Cue::Ansatz) && (!self.is_inline() || sentence.has(Cue::Solution));
        let likeliest = usize::from(premises.len() > 1);
        let outcome = outcome.unwrap_or_else(|| match equations.get(likeliest) {
            Some(&(equation, _))
                if is_claimed && !self.leaves_to_find(function, residual(equation), equation, &open) =>
            {
                self.fails_on(link, premises.swap_remove(likeliest))
            }
            _ => Outcome::Given("it proposes a motion"),
        });
        self.solved.retain(|(known, _)| own.iter().all(|(new, _)| new != known));
        self.solved.extend(own.into_iter().filter(|_| !matches!(outcome, Outcome::Fails(_))));
        Some(outcome)
    }

    /// The motions that the nearest statements of the section give to the coordinates other than `own`.
    fn neighbouring_solutions(&self, own: Symbol) -> Substitution {
        let near = self.nearby(8).into_iter().filter(|entry| entry.context.section == self.entry().context.section);
        let functions = near.filter_map(|entry| self.function_of_time(*entry.statement.as_ref()?.links.last()?));
        let mut motion = Substitution::new();
        for (symbol, function) in functions {
            if symbol != own
                && self.syntax.model.positions().contains(&symbol)
                && motion.iter().all(|(known, _)| *known != symbol)
            {
                motion.extend(self.judge.oracle.trajectory(symbol, function));
            }
        }
        motion
    }

    /// Whether some of the `open` constants of a trial `function` are yet to be chosen so that `residual` vanishes.
    fn leaves_to_find(&self, function: Expr, residual: Expr, equation: Expr, open: &[Symbol]) -> bool {
        let (oracle, graph, time) = (&self.judge.oracle, self.syntax.graph(), self.syntax.model.time);
        let tape = Tape::new(graph, &[function]);
        let is_frequency = |step: &Node<usize>| match *step {
            Node::Call(_, a) | Node::Pow(_, a) => graph.mentions(graph.derivative(tape.exprs()[a], time), open),
            _ => false,
        };
        let is_coefficient = |&symbol: &Symbol| {
            oracle
                .solve_for_any(residual, &[symbol])
                .is_some_and(|(_, value)| !self.vanishes(value) && self.is_conserved(value))
        };
        let is_forced = !open.is_empty() && graph.mentions(equation, &[time]);
        is_forced || tape.steps().iter().any(is_frequency) || open.iter().any(is_coefficient)
    }

    /// The outcome of `link`, if it is the equation of motion with ω for the natural frequency.
    pub fn names_frequency(&mut self, link: Link) -> Option<Outcome> {
        let &[symbol] = &self.open(link)[..] else { return None };
        let name = Spelling::of(&self.syntax.graph().name(symbol));
        if !["omega", "Omega"].contains(&&*name.stem) || !self.mentions(link, &self.syntax.model.accelerations()) {
            return None;
        }
        self.fixed.push((symbol, *self.frequencies().first()?));
        let words = format!("it is judged with {} as the natural frequency", self.listed([symbol]));
        let premises = [
            vec![Premise { words, ..self.plain(link) }],
            Vec::from_iter(self.with_given(link)),
            self.linearizations(link),
        ];
        let outcome = self.first_holding(link, &premises.concat());
        self.fixed.pop_if(|_| outcome.is_none());
        outcome
    }

    /// The outcome of `link`, if it is the condition for an equilibrium, with θ₀ for the value of θ there.
    pub fn names_equilibrium(&mut self, link: Link) -> Option<Outcome> {
        let (graph, mut open, count) = (self.syntax.graph(), self.open(link), self.fixed.len());
        open.extend(self.symbols(link).into_iter().filter(|symbol| self.point_names.contains(symbol)));
        let named = self.named_start(&open);
        if open.is_empty() || named.len() != open.len() || self.mentions(link, &self.state()) {
            return None;
        }
        let renamed: Substitution = named
            .into_iter()
            .filter_map(|(coordinate, name)| Some((self.symbol(name)?, graph.symbol(coordinate))))
            .collect();
        self.fixed.extend(renamed);
        // "Linearize about θ₀, where …" need not call θ₀ an equilibrium.
        let is_of_point = announces_point(self.around().sentence);
        let premises = if is_of_point { self.balance_conditions(link) } else { self.equilibrium_conditions(link) };
        let is_solvable =
            self.difference(link).is_some_and(|difference| self.judge.oracle.level_set(difference).is_some());
        self.fixed.truncate(count);
        let is_claimed = is_solvable && self.around().sentence.has(Cue::Equilibrium);
        let holds = self.first_holding(link, &premises);
        if holds.is_some() {
            self.note_point_condition(link, &open);
        }
        holds.or_else(|| Some(self.fails_on(link, premises.into_iter().find(|_| is_claimed)?)))
    }

    /// `link` as a statement about the motion that the work has solved for.
    pub fn along_solution(&self, link: Link) -> Option<Premise> {
        let solved: Vec<_> = self.solved.iter().map(|&(symbol, _)| symbol).collect();
        self.mentions(link, &solved).then(|| Premise {
            values: self.given_values(link),
            meaning: Meaning::Along(self.solved.clone()),
            words: "it holds along the solution given earlier".into(),
            ..self.plain(link)
        })
    }

    /// Whether a side of `link` is the root of something that varies, and so has no sign to be judged by.
    pub fn has_root(&self, link: Link) -> bool {
        let is_root = |id| matches!(self.syntax.form(id), Form::Call(Function::Sqrt, _)) && !self.is_constant(id);
        let mut pending = link.sides().to_vec();
        for _ in 0..200 {
            let Some(id) = pending.pop() else { break };
            match self.syntax.form(id) {
                _ if is_root(id) => return true,
                Form::Sum(_) | Form::Call(..) | Form::Power(..) => {}
                form => pending.extend(form.operands()),
            }
        }
        false
    }

    /// Whether `statement` gives a momentum that the text rightly calls constant.
    pub fn is_constant_momentum(&self, statement: &Statement) -> bool {
        let momentum = statement.links.first().filter(|link| self.syntax.role(link.left) == Some((Role::Momentum, 0)));
        self.around().paragraph.has(Cue::Conserved)
            && momentum.and_then(|link| self.syntax.scalar(link.left)).is_some_and(|value| self.is_conserved(value))
    }

    /// The coordinates whose initial values `open` names, as θ₀ does.
    fn named_start(&self, open: &[Symbol]) -> Substitution {
        let graph = self.syntax.graph();
        let start = |coordinate: Symbol| {
            let own = Spelling::of(&graph.name(coordinate));
            let is_start = |name: &&Symbol| {
                let name = Spelling::of(&graph.name(**name));
                let mark = name.subscript.strip_prefix(&own.subscript).unwrap_or("?").trim_start_matches('_');
                name.stem == own.stem && ["0", "o", "i", "m", "max", "e", "eq"].contains(&mark)
            };
            Some((coordinate, graph.symbol(*open.iter().find(is_start)?)))
        };
        self.syntax.model.positions().into_iter().filter_map(start).collect()
    }

    /// The ways to read `link` as a statement about a motion that starts from rest.
    pub fn releases(&self, link: Link) -> Vec<Premise> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let moving = [model.rates(), oracle.unknowns.clone()].concat();
        let is_moving = self.difference(link).is_some_and(|difference| graph.mentions(difference, &moving));
        if !self.said.has(Cue::Released) || !is_moving || self.syntax.named_energy(link).is_some() {
            return Vec::new();
        }
        let positions = model.positions();
        let given = self.earlier_assignments().filter(|given| positions.contains(&given.symbol)).take(4);
        let mut starts: Vec<_> = given.map(|given| vec![(given.symbol, given.value)]).collect();
        starts.insert(0, self.named_start(&self.open(link)));
        // One sentence may give the whole state, with its rates.
        let of_state: Vec<_> =
            self.earlier_assignments().filter(|given| self.state().contains(&given.symbol)).collect();
        let sentence = |given: &Assignment| self.entries[given.index].context.sentence;
        let together = of_state.iter().take_while(|given| sentence(given) == sentence(&of_state[0]));
        starts.insert(1, together.map(|given| (given.symbol, given.value)).collect());
        starts.retain(|start| !start.is_empty());
        let constraints: Vec<_> = model.constraints.iter().filter_map(|constraint| constraint.on_positions).collect();
        let is_free = |symbol: &Symbol| !graph.symbols_in(&constraints).contains(symbol);
        starts.extend([
            model
                .coordinates
                .iter()
                .map(|q| (q.rate, q.initial_rate))
                .filter(|&(_, rate)| rate != Expr::ZERO)
                .collect(),
            positions.iter().copied().filter(is_free).map(|symbol| (symbol, Expr::ZERO)).collect(),
            Vec::new(),
        ]);
        starts.extend(
            self.judge.oracle.angular_coordinates().first().map(|&angle| vec![(angle, graph.expr(Expr::PI / 2))]),
        );
        let initial: Substitution = model.coordinates.iter().map(|q| (q.symbol, q.initial)).collect();
        let initial = [initial, self.at_rest(&[])].concat();
        let premise = |start: Substitution| {
            let energy = graph.expr(model.kinetic + model.potential);
            let at_start = graph.substitute(&graph.substitute(&[energy], &start), &initial)[0];
            let mut values = self.given_values(link);
            let level = oracle.with_given(&[graph.expr(model.kinetic + model.potential - at_start)], &values);
            values.push(oracle.level_set(level[0])?);
            let place = if start.is_empty() { "the model's initial position".into() } else { self.described(&start) };
            let is_still = start.iter().all(|(symbol, value)| positions.contains(symbol) || *value == Expr::ZERO);
            let words =
                format!("it is judged for a motion that starts {}at {place}", if is_still { "from rest " } else { "" });
            Some(Premise { values, squared: self.has_root(link), words, ..self.plain(link) })
        };
        starts.dedup();
        starts.into_iter().filter_map(premise).collect()
    }

    /// The outcome of `link`, if it is a first integral whose constant is among the `open` names.
    pub fn first_integral(&mut self, link: Link, open: &[Symbol]) -> Option<Outcome> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let difference = self.difference(link)?;
        let level = oracle.restricted(&[difference], &[])[0];
        let has_momentum = matches!(self.syntax.role(link.left), Some((Role::Momentum, 0)));
        if !open.iter().all(|&symbol| graph.info(symbol).constant)
            || !graph.mentions(level, &model.rates()) && !has_momentum
        {
            return None;
        }
        // `M` for `m` in an identity also makes a constant of `M`, but only the one that the model already has.
        let solved = oracle.solve_for_any(level, open);
        let varies = |value: Expr| {
            graph.gradient(value, &self.judge.variables_in(value)).into_iter().any(|slope| !self.vanishes(slope))
        };
        let on_level = graph.substitute(&graph.gradient(level, &model.rates()), oracle.level_set(level).as_slice());
        if solved.is_some_and(|(_, value)| !varies(value)) || on_level.into_iter().all(|slope| self.vanishes(slope)) {
            return None;
        }
        let mut start = self.named_start(open);
        let is_released = start.len() == open.len()
            && start.len() == model.coordinates.len()
            && !self.mentions(link, &oracle.unknowns);
        start.extend(self.at_rest(&[]));
        let is_regular =
            oracle.typical().is_some_and(|point| point.value(graph.substitute(&[level], &start)[0]).is_finite());
        start.retain(|_| is_released && is_regular);
        let premise = Premise {
            squared: self.has_root(link),
            meaning: Meaning::FirstIntegral { start },
            words: format!("it is judged as a first integral, with {} constant", self.listed(open.iter().copied())),
            ..self.plain(link)
        };
        let with_given = Premise { values: self.given_values(link), ..premise.clone() };
        let holds = self.first_holding(link, &[premise.clone(), with_given]);
        let is_constant = |&symbol: &Symbol| {
            let name = Spelling::of(&graph.name(symbol));
            CONSTANTS.contains(&&*name.stem) || name.subscript == "0"
        };
        let is_claimed = open.len() == 1
            && open.iter().all(is_constant)
            && (self.around().paragraph.has(Cue::Conserved)
                || is_released
                || link.sides().iter().any(|&side| self.syntax.role(side) == Some((Role::Free, 0))))
            && !self.is_inline()
            && self.syntax.named_energy(link).is_none_or(|energy| energy == Energy::Total)
            && !self.mentions(link, &model.accelerations());
        let outcome = holds.or_else(|| is_claimed.then(|| self.fails_on(link, premise)))?;
        if let (Outcome::Holds(..), [_]) = (&outcome, open) {
            self.fixed.extend(solved);
        }
        Some(outcome)
    }
}
