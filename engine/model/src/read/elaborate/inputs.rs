//! Which derivatives of the inputs a model needs, and which laws it cannot have.

use qddot_algebra::Expr;

use super::{Elaborator, Query};
use crate::{Diagnostic, EulerLagrange, Event, Input, Mechanics, Space};

impl Elaborator<'_> {
    /// Each input, followed by the derivatives of it that anything in the model needs.
    pub(super) fn inputs(&self, model: &Mechanics) -> Result<Vec<Input>, Diagnostic> {
        let (graph, symbols) = (self.space.graph(), &self.declared.inputs);
        let mut orders = vec![0; self.draft.inputs.len()];
        let mut used = self.each(&orders, |input| self.own_law(input, 0))?;
        used.extend(model.expressions_to_evaluate(self.space, |roots| {
            graph
                .symbols_in(roots)
                .into_iter()
                .any(|symbol| !self.draft.states.is_empty() || self.as_input(symbol).is_some())
        }));
        let set = self.draft.derivative_laws.iter().map(|law| (law.0, law.1));
        for (input, order) in graph.symbols_in(&used).into_iter().filter_map(|symbol| self.as_input(symbol)).chain(set)
        {
            if usize::from(order) >= symbols.len() {
                let name = &self.draft.inputs[input].name;
                let error =
                    name.place.error(format!("the equations need the third derivative of the input `{}`", name.text));
                return Err(error.help("declare its rate as the input instead"));
            }
            orders[input] = order.max(orders[input]);
        }
        let needed =
            orders.iter().enumerate().flat_map(|(input, &highest)| (0..=highest).map(move |order| (input, order)));
        let input = |(input, order): (usize, u8)| {
            let (law, own_law) =
                self.resolve(|| Ok((self.scalar_answer(Query::Law(input, order))?, self.own_law(input, order)?)))?;
            Ok(Input { symbol: symbols[usize::from(order)][input], law, own_law })
        };
        needed.map(input).collect()
    }

    /// An input is held fixed where an energy is differentiated. So one that only names a function of the state, as in
    /// `potential = "U"` with `U = "-1/r"`, would exert no force.
    pub(super) fn refuse_idle_laws(&self, model: &Mechanics) -> Result<(), Diagnostic> {
        let (graph, variables) = (self.space.graph(), [model.positions(), model.rates()].concat());
        let feedback: Vec<_> = model.inputs.iter().filter(|input| graph.mentions(input.law, &variables)).collect();
        let in_energies = graph.symbols_in(&[model.lagrangian, model.dissipation]);
        for input in feedback.into_iter().filter(|input| in_energies.contains(&input.symbol)) {
            let shares = graph.derivatives(&[model.lagrangian, model.dissipation], input.symbol);
            let effects = [graph.gradient(shares[0], &variables), graph.gradient(shares[1], &model.rates())].concat();
            let mut forces = model.coordinates.iter().map(|coordinate| coordinate.force);
            if graph.all_vanish(&effects) && !forces.any(|force| graph.mentions(force, &[input.symbol])) {
                let (name, index) = (graph.name(input.symbol), self.as_input(input.symbol).map_or(0, |found| found.0));
                let message = format!("the input `{name}` stands in an energy, but its law exerts no force there");
                let help =
                    format!("move `{name}` to [definitions], which are written out before an energy is differentiated");
                return Err(self.draft.inputs[index].name.place.error(message).help(help));
            }
        }
        Ok(())
    }
}

impl Mechanics {
    /// Every expression that a command may evaluate. Derivatives are taken only of those for which `has_inputs` holds,
    /// since no other can bring in a derivative of an input.
    fn expressions_to_evaluate(&self, space: &Space, has_inputs: impl Fn(&[Expr]) -> bool) -> Vec<Expr> {
        let mut exprs = vec![self.kinetic, self.potential, self.lagrangian, self.dissipation];
        let mut linear: Vec<_> = self.constraints.iter().map(|constraint| constraint.on_rates).collect();
        linear.extend(self.stops.iter().map(|stop| stop.constraint.on_rates));
        linear.extend(self.frictions.iter().flat_map(|friction| &friction.slips).map(|slip| slip.on_rates));
        linear.extend(self.speeds.iter().map(|speed| speed.definition));
        if has_inputs(&[self.lagrangian]) {
            exprs.extend(EulerLagrange::new(self, space).residuals);
        }
        if has_inputs(&linear) {
            exprs.extend(space.time_derivatives(&linear));
        }
        exprs.extend(linear);
        exprs.extend(self.coordinates.iter().map(|coordinate| coordinate.force));
        exprs.extend(self.states.iter().map(|state| state.derivative));
        exprs.extend(self.drives.iter().map(|drive| drive.acceleration));
        exprs.extend(self.outputs.iter().map(|output| output.value));
        exprs.extend(self.matrices.iter().flat_map(|matrix| matrix.rows.concat()));
        exprs.extend(self.stops.iter().flat_map(|stop| [stop.gap, stop.restitution]));
        exprs.extend(self.frictions.iter().flat_map(|friction| [friction.force, friction.breakaway]));
        exprs.extend(self.events.iter().flat_map(Event::expressions));
        exprs
    }
}
