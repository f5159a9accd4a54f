//! Warnings of what is valid in a model, and is seldom meant.

use qddot_algebra::Expr;

use super::Elaborator;
use crate::{Diagnostic, Mechanics};

impl Elaborator<'_> {
    pub(super) fn doubts(&self, model: &Mechanics) -> Vec<Diagnostic> {
        let others = [self.unused_coordinate(model), self.forgotten_gravity(model)];
        self.repeated_energies(model).into_iter().chain(others.into_iter().flatten()).collect()
    }

    /// A textbook writes out the whole of T and V, and here the bodies' share is added to what is written.
    fn repeated_energies(&self, model: &Mechanics) -> Vec<Diagnostic> {
        let graph = self.space.graph();
        let are_twins = |written: &[Expr], of_bodies: &[Expr]| {
            let gaps: Vec<_> = written.iter().zip(of_bodies).map(|(&a, &b)| graph.expr(a - b)).collect();
            graph.all_vanish(&gaps) && !graph.all_vanish(of_bodies)
        };
        let mut warnings = Vec::new();
        if let Some(written) = self.draft.kinetic.first().filter(|_| !model.bodies.is_empty())
            && are_twins(&[model.extra_kinetic], &[graph.sum(model.bodies.iter().map(|body| body.kinetic))])
        {
            let warning = written.place.error("the bodies have this kinetic energy already, so it counts twice");
            warnings.push(warning.help("remove it: [energy] adds to what the bodies have").into_warning());
        }
        // The weights are told from a spring's force by the parameters of gravity, where it has any.
        let weights = |potential| {
            let parts = graph.gradient(potential, &graph.symbols_in(&model.gravity));
            graph.gradient(parts.first().copied().unwrap_or(potential), &model.positions())
        };
        if let Some(written) = self.draft.potential.first().filter(|_| !model.bodies.is_empty())
            && are_twins(
                &weights(model.extra_potential),
                &weights(graph.sum(model.bodies.iter().map(|body| body.potential))),
            )
        {
            let warning =
                written.place.error("this holds the bodies' weight, which `gravity` gives too, so it counts twice");
            warnings.push(warning.help("leave it out here, or remove `gravity`").into_warning());
        }
        warnings
    }

    /// Bodies weigh nothing without the key `gravity`, though a parameter is called `g`.
    fn forgotten_gravity(&self, model: &Mechanics) -> Option<Diagnostic> {
        let graph = self.space.graph();
        let g = model.parameters.iter().find(|parameter| graph.name(parameter.symbol) == "g")?;
        if self.draft.gravity.is_some() || model.bodies.is_empty() {
            return None;
        }
        let mut uses = [model.forces(), vec![model.lagrangian, model.dissipation]].concat();
        uses.extend(model.parameters.iter().filter_map(|parameter| parameter.value));
        uses.extend(model.frictions.iter().map(|friction| friction.force));
        uses.extend(model.inputs.iter().map(|input| input.law));
        let warning = g.place.error("no force or energy holds `g`, so the bodies have no weight");
        let warning = warning.help("for weight along −y, put `gravity = \"-g*world.y\"` at the top of the file");
        (!graph.symbols_in(&uses).contains(&g.symbol)).then(|| warning.into_warning())
    }

    /// The first coordinate whose equation would be 0 = 0, unless the model is a study of constraints alone.
    fn unused_coordinate(&self, model: &Mechanics) -> Option<Diagnostic> {
        if model.lagrangian == Expr::ZERO && !model.constraints.is_empty() {
            return None;
        }
        let stops = model.stops.iter().map(|stop| &stop.constraint);
        let slips = model.frictions.iter().flat_map(|friction| &friction.slips);
        let rows = model.constraints.iter().chain(stops).chain(slips).map(|constraint| constraint.on_rates);
        let uses: Vec<_> = rows.chain([model.lagrangian, model.dissipation]).collect();
        let used = self.space.graph().symbols_in(&uses);
        let (_, draft) = model.coordinates.iter().zip(&self.draft.coordinates).enumerate().find_map(|(i, pair)| {
            let is_used = [pair.0.symbol, pair.0.rate].iter().any(|symbol| used.binary_search(symbol).is_ok());
            let is_driven = pair.0.force != Expr::ZERO || model.drives.iter().any(|drive| drive.coordinate == i);
            (!is_used && !is_driven).then_some(pair)
        })?;
        let message = format!("no energy or constraint holds `{}`, so nothing determines it", draft.name.text);
        let help = "give what it moves a mass or an inertia; an initial rate is written `x = { value = 0, rate = 1 }`";
        Some(draft.name.place.error(message).help(help).into_warning())
    }
}
