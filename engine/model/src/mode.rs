//! The equations of a model while some of its stops are closed and some of its frictions stick.

use qddot_algebra::{Expr, Graph, SymbolInfo};

use crate::fixed_point::{FixedPoint, Newton};
use crate::{Equations, Friction, Mechanics, Solver};

/// Which stops are closed and which frictions stick. In the default, all are open and all slide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mode {
    /// Indices in [`Mechanics::stops`].
    pub closed: Vec<usize>,
    /// Indices in [`Mechanics::frictions`].
    pub stuck: Vec<usize>,
}

fn rewrite<'a>(graph: &Graph, exprs: impl IntoIterator<Item = &'a mut Expr>, replacements: &[(Expr, Expr)]) {
    let slots: Vec<_> = exprs.into_iter().collect();
    let find = |expr| replacements.iter().find(|replacement| replacement.0 == expr).map(|replacement| replacement.1);
    let new = graph.rewrite(&slots.iter().map(|slot| **slot).collect::<Vec<_>>(), find);
    slots.into_iter().zip(new).for_each(|(slot, new)| *slot = new);
}

impl Mechanics {
    /// Replaces nodes in what is only reported or watched: the outputs, and the events' conditions.
    fn rewrite_reports(&mut self, graph: &Graph, replacements: &[(Expr, Expr)]) {
        let entries = self.matrices.iter_mut().flat_map(|matrix| matrix.rows.iter_mut().flatten());
        rewrite(graph, self.outputs.iter_mut().map(|output| &mut output.value).chain(entries), replacements);
        for event in &mut self.events {
            event.when.for_each_margin(&mut |margin| rewrite(graph, [margin], replacements));
        }
    }

    /// Takes a friction that is written with `sign` out of the forces, and reports it by its multiplier.
    fn take_out(&mut self, graph: &Graph, friction: usize) {
        let Some(written) = self.frictions[friction].written.clone() else { return };
        let zeros: Vec<_> = written.signs.iter().map(|&sign| (sign, Expr::ZERO)).collect();
        let forces = self.coordinates.iter_mut().flat_map(|q| [&mut q.force, &mut q.direct_force]);
        let laws = self.inputs.iter_mut().flat_map(|input| [&mut input.law, &mut input.own_law]);
        rewrite(graph, forces.chain(laws), &zeros);
        for load in &mut self.loads {
            let mut scalars = load.vector.scalars();
            rewrite(graph, &mut scalars, &zeros);
            load.vector = load.vector.map(|_| scalars);
        }
        let shares = written.signs.iter().map(|&sign| (sign, written.share));
        let shares: Vec<_> = shares.chain(self.whole_inputs(graph, friction)).collect();
        self.rewrite_reports(graph, &shares);
    }

    /// Each input whose law a friction is taken out of, and what it is with that friction.
    fn whole_inputs(&self, graph: &Graph, friction: usize) -> Vec<(Expr, Expr)> {
        let whole = |&(input, gain): &(usize, Expr)| {
            let input = graph.symbol(self.inputs[input].symbol);
            (input, graph.expr(input + gain))
        };
        self.frictions[friction].written.iter().flat_map(|written| &written.inputs).map(whole).collect()
    }

    /// Lets a friction slide with a force of this `size`.
    fn slide(&mut self, graph: &Graph, friction: &Friction, size: Expr) {
        let mut multipliers = Vec::new();
        for (slip, direction) in friction.slips.iter().zip(friction.direction(graph)) {
            let force = graph.expr(-(size * direction));
            multipliers.push((graph.symbol(slip.multiplier), force));
            for (coordinate, &entry) in self.coordinates.iter_mut().zip(&slip.row) {
                if friction.written.is_none() && entry != Expr::ZERO {
                    coordinate.force = graph.expr(coordinate.force + force * entry);
                    coordinate.direct_force = graph.expr(coordinate.direct_force + force * entry);
                }
            }
        }
        self.rewrite_reports(graph, &multipliers);
    }
}

impl Equations {
    /// From the equations as they were read: those with no friction in them.
    pub(crate) fn without_contacts(self) -> Self {
        self.amended_in(|mechanics, graph| (0..mechanics.frictions.len()).for_each(|i| mechanics.take_out(graph, i)))
    }

    /// From the equations as they were read: those with the constraints of `mode`, and no other friction applied yet.
    pub(crate) fn constrained_by(self, mode: &Mode) -> Self {
        self.amended_in(|mechanics, graph| {
            let closed = mechanics.stops.iter().enumerate().filter(|stop| mode.closed.contains(&stop.0));
            mechanics.constraints.extend(closed.map(|stop| stop.1.constraint.clone()));
            for friction in (0..mechanics.frictions.len()).filter(|friction| mode.stuck.contains(friction)) {
                mechanics.take_out(graph, friction);
                let inputs = mechanics.whole_inputs(graph, friction);
                rewrite(graph, mechanics.states.iter_mut().map(|state| &mut state.derivative), &inputs);
                mechanics.constraints.extend(mechanics.frictions[friction].slips.clone());
            }
        })
    }

    /// The same with the other frictions sliding, and the multipliers of the other stops 0. The multipliers in the
    /// frictions' sizes are written out.
    pub(crate) fn sliding(self, mode: &Mode, newton: Newton) -> Self {
        self.sliding_with(mode, |graph, sizes| Some(sizes.tested(graph, newton))).expect("Newton's method has a result")
    }

    /// As [`sliding`](Self::sliding), with the sizes that `solve` gives, if it does.
    pub(crate) fn sliding_with(
        self,
        mode: &Mode,
        solve: impl FnOnce(&Graph, FixedPoint) -> Option<Vec<Expr>>,
    ) -> Option<Self> {
        let graph = self.graph();
        let open = self.stops.iter().enumerate().filter(|stop| !mode.closed.contains(&stop.0));
        let open: Vec<_> = open.map(|stop| (graph.symbol(stop.1.constraint.multiplier), Expr::ZERO)).collect();
        let sliding = self.frictions.iter().enumerate().filter(|friction| !mode.stuck.contains(&friction.0));
        let sliding: Vec<_> = sliding.map(|friction| friction.1.clone()).collect();
        let mut sizes: Vec<_> = sliding.iter().map(|friction| friction.force).collect();
        rewrite(graph, &mut sizes, &open);

        // A size that holds a multiplier stands as an unknown until the equations have been solved with it.
        let (multipliers, mut unknowns, mut laws) = (self.multipliers(), Vec::new(), Vec::new());
        for (size, friction) in sizes.iter_mut().zip(&sliding) {
            if graph.mentions(*size, &multipliers) {
                let unknown = graph.declare(SymbolInfo::variable(&format!("size of {}", friction.name)));
                unknowns.push(unknown);
                laws.push(std::mem::replace(size, graph.symbol(unknown)));
            }
        }
        let equations = self.amended_in(|mechanics, graph| {
            sliding.iter().zip(sizes).for_each(|(friction, size)| mechanics.slide(graph, friction, size));
            mechanics.rewrite_reports(graph, &open);
        });
        if unknowns.is_empty() {
            return Some(equations);
        }
        let graph = equations.graph();
        let sizes = solve(graph, FixedPoint::new(graph, &unknowns, equations.with_multipliers_solved(&laws)))?;
        Some(equations.amended_in(|mechanics, graph| {
            let sizes: Vec<_> = unknowns.iter().map(|&unknown| graph.symbol(unknown)).zip(sizes).collect();
            rewrite(graph, mechanics.coordinates.iter_mut().flat_map(|q| [&mut q.force, &mut q.direct_force]), &sizes);
            mechanics.rewrite_reports(graph, &sizes);
        }))
    }

    /// The same with no multiplier in a state's derivative, where the law of an input that sticks has put one.
    pub(crate) fn with_states_solved(self) -> Self {
        let (rates, multipliers): (Vec<_>, _) =
            (self.states.iter().map(|state| state.derivative).collect(), self.multipliers());
        if !rates.iter().any(|&rate| self.graph().mentions(rate, &multipliers)) {
            return self;
        }
        let rates = self.with_multipliers_solved(&rates);
        self.states.iter().zip(&rates).for_each(|(state, &rate)| self.space.set_rate(state.symbol, rate));
        self.amended(|mechanics| {
            mechanics.states.iter_mut().zip(rates).for_each(|(state, rate)| state.derivative = rate)
        })
    }

    /// `exprs` in the coordinates and their rates, with no multiplier.
    fn with_multipliers_solved(&self, exprs: &[Expr]) -> Vec<Expr> {
        let mut solver = Solver::new(self);
        solver.free = self.parameter_symbols();
        let multipliers =
            self.multipliers().into_iter().zip(solver.solve(&self.velocities().terms(&self.terms())).multipliers);
        let solved = self.graph().substitute(exprs, &multipliers.collect::<Vec<_>>());
        let speeds: Vec<_> = self.speeds.iter().map(|speed| (speed.symbol, speed.definition)).collect();
        self.graph().substitute(&solved, &speeds)
    }
}
