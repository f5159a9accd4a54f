//! Works through every declaration, and gathers the results into a [`Reading`].

use qddot_algebra::{Expr, Graph, Symbol, Values};

use super::{Attempt, Done, Elaborator, Holds, Item, Reading, Scope};
use crate::mechanics::*;
use crate::{Diagnostic, EulerLagrange, Frame, Space};

pub(super) fn model(scope: Scope, space: Space) -> Result<Reading, Diagnostic> {
    let this = Elaborator::new(&scope, &space);
    let (draft, declared) = (this.draft, this.declared);
    let mut notes = draft.notes.clone();

    let parameters = this.each(&draft.parameters, |i| this.parameter(i))?;
    // Unused ones too, so that a mistake in one does not wait for the day that it is used.
    this.complete((0..draft.definitions.len()).map(Item::Definition).collect())?;
    let states = this.each(&draft.states, |i| this.state(i))?;
    let speeds = this.each(&draft.speeds, |i| this.speed(i))?;
    let mut bodies = this.settle(|| this.bodies())?;
    for body in &mut bodies {
        body.mass_flux = this.settle(|| this.mass_flux(body))?;
    }
    notes.extend(this.negative_masses(&bodies));
    let mut points = this.each(&draft.points, |i| this.point(i))?;
    let mut loads = this.settle(|| this.loads())?;
    let coordinates = this.coordinates(&bodies, &loads, &mut notes)?;
    let constraints = this.each(&draft.constraints, |i| this.constraint(i))?;
    let drives = this.each(&draft.drives, |i| this.drive(i))?;
    let outputs = this.each(&draft.outputs, |i| {
        Ok(Output { symbol: declared.outputs[i], value: this.scalar_item(Item::Output(i))? })
    })?;
    let [kinetic, potential, lagrangian] =
        [Item::Kinetic, Item::Potential, Item::Lagrangian].map(|item| this.energy(item));
    let ((kinetic, extra_kinetic), (potential, extra_potential), (lagrangian, extra_lagrangian)) =
        (kinetic?, potential?, lagrangian?);
    let dissipation = this.settle(|| this.extra_energy(&draft.dissipation))?;
    let gravity = space.components(&this.settle(|| this.gravity())?, Frame::WORLD);
    let start_time = this.settle(|| this.initial(&draft.start_time))?;

    let sites = points.iter_mut().map(|point| &mut point.site);
    put_parents_first(&mut bodies, sites.chain(loads.iter_mut().flat_map(|load| [&mut load.on, &mut load.against])));
    let constants = scope.constants.borrow().0.clone();
    let mut model = Mechanics {
        time: declared.time,
        set_rates: draft.set_rates.clone(),
        set_speeds: draft.set_speeds.clone(),
        inputs: Vec::new(),
        special_geometry: false,
        start_time,
        parameters,
        constants,
        coordinates,
        speeds,
        states,
        constraints,
        drives,
        outputs,
        bodies,
        points,
        loads,
        gravity,
        kinetic,
        potential,
        lagrangian,
        dissipation,
        extra_kinetic,
        extra_potential,
        extra_lagrangian,
    };
    model.inputs = this.inputs(&model)?;
    this.refuse_idle_laws(&model)?;
    rank_parameters(&model, space.graph());
    let (name, description) = (draft.name.clone(), draft.description.clone());
    Ok(Reading { name, description, notes, mechanics: model, space, scope })
}

impl Elaborator<'_> {
    fn each<D, T>(&self, table: &[D], make: impl Fn(usize) -> Attempt<T>) -> Result<Vec<T>, Diagnostic> {
        (0..table.len()).map(|place| self.settle(|| make(place))).collect()
    }

    fn energy(&self, item: Item) -> Result<(Expr, Expr), Diagnostic> {
        match self.settle(|| self.done(item))? {
            Done::Energy(whole, extra) => Ok((whole, extra)),
            _ => unreachable!("{item:?} is an energy"),
        }
    }

    fn parameter(&self, i: usize) -> Attempt<Parameter> {
        let (draft, (value, tied)) = (&self.draft.parameters[i], self.tie(i)?);
        let (comment, place) = (draft.comment.clone(), draft.name.place.clone());
        Ok(Parameter { symbol: self.declared.parameters[i], value, tied, comment, place })
    }

    fn state(&self, i: usize) -> Attempt<State> {
        let [symbol, rate] = self.declared.states.each_ref().map(|symbols| symbols[i]);
        let (derivative, initial) = (self.scalar_item(Item::StateRate(i))?, self.initial(&self.draft.states[i].value)?);
        Ok(State { symbol, rate, derivative, initial })
    }

    fn speed(&self, i: usize) -> Attempt<Speed> {
        let ([symbol, derivative], draft) =
            (self.declared.speeds.each_ref().map(|symbols| symbols[i]), &self.draft.speeds[i]);
        let initial = draft.value.is_some().then(|| self.initial(&draft.value)).transpose()?;
        Ok(Speed {
            symbol,
            derivative,
            definition: self.scalar_item(Item::Speed(i))?,
            initial,
            place: draft.name.place.clone(),
        })
    }

    fn point(&self, i: usize) -> Attempt<Point> {
        match self.done(Item::Point(i))? {
            Done::Point(site) => Ok(Point { name: self.draft.points[i].name.text.clone(), site }),
            _ => unreachable!("a point gives a site"),
        }
    }

    fn drive(&self, i: usize) -> Attempt<Drive> {
        let (name, syntax) = &self.draft.drives[i];
        Ok(Drive {
            coordinate: self.coordinate_named(name)?,
            acceleration: self.scalar_holding(syntax, Holds::State, "a commanded acceleration")?,
            multiplier: self.declared.multipliers[self.draft.constraints.len() + i],
        })
    }

    /// Only a warning, since a negative mass is also a way to cut a hole.
    fn negative_masses(&self, bodies: &[Body]) -> Vec<Diagnostic> {
        let (graph, mut values) = (self.space.graph(), Values::default());
        for &parameter in &self.declared.parameters {
            values[parameter] = graph.info(parameter).typical.unwrap_or(f64::NAN);
        }
        let is_negative = |body: &&Body| graph.evaluate(&[body.mass], &values).is_ok_and(|mass| mass[0] < 0.0);
        let warning = |body: &Body| {
            let place = &self.draft.bodies.iter().find(|draft| draft.name.text == body.name)?.mass.as_ref()?.place;
            Some(
                place
                    .error(format!("`{}` has a negative mass", body.name))
                    .help("it is used as written")
                    .into_warning(),
            )
        };
        bodies.iter().filter(is_negative).filter_map(warning).collect()
    }

    fn coordinates(
        &self,
        bodies: &[Body],
        loads: &[Load],
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Coordinate>, Diagnostic> {
        let graph = self.space.graph();
        let mut coordinates = self.each(&self.draft.coordinates, |i| {
            let draft = &self.draft.coordinates[i];
            let [symbol, rate, acceleration] = self.declared.coordinates.each_ref().map(|symbols| symbols[i]);
            let (initial, initial_rate) = (self.initial(&draft.value)?, self.initial(&draft.rate)?);
            let (fixed_value, fixed_rate, force) = (draft.fixed_value, draft.fixed_rate, Expr::ZERO);
            Ok(Coordinate {
                symbol,
                rate,
                acceleration,
                initial,
                initial_rate,
                fixed_value,
                fixed_rate,
                force,
                direct_force: force,
            })
        })?;
        for (name, syntax) in &self.draft.forces {
            let coordinate = &mut coordinates[self.settle(|| self.coordinate_named(name))?];
            let force = self.settle(|| self.scalar_holding(syntax, Holds::State, "a generalized force"))?;
            coordinate.direct_force = graph.add(coordinate.direct_force, force);
            coordinate.force = coordinate.direct_force;
        }
        for (load, draft) in loads.iter().zip(&self.draft.loads) {
            let forces = self.settle(|| self.virtual_work(load))?;
            if forces.iter().all(|&force| force == Expr::ZERO) {
                let note = draft.name.place.error(format!("load `{}` can do no work, so it moves nothing", load.name));
                notes.push(note.help("check what it is `on`, and its direction").into_note());
            }
            for (coordinate, force) in coordinates.iter_mut().zip(forces) {
                coordinate.force = graph.add(coordinate.force, force);
            }
        }
        for body in bodies {
            coordinates.iter_mut().zip(&body.mass_flux).for_each(|(q, &flux)| q.force = graph.expr(q.force + flux));
        }
        Ok(coordinates)
    }

    /// Each input, followed by the derivatives of it that anything in the model needs.
    fn inputs(&self, model: &Mechanics) -> Result<Vec<Input>, Diagnostic> {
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
                self.settle(|| Ok((self.scalar_item(Item::Law(input, order))?, self.own_law(input, order)?)))?;
            Ok(Input { symbol: symbols[usize::from(order)][input], law, own_law })
        };
        needed.map(input).collect()
    }

    /// An input is held fixed where an energy is differentiated. So one that only names a function of the state, as in
    /// `potential = "U"` with `U = "-1/r"`, would exert no force.
    fn refuse_idle_laws(&self, model: &Mechanics) -> Result<(), Diagnostic> {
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
    /// All that a command may evaluate. What must be differentiated first is, only if it `has_inputs`.
    fn expressions_to_evaluate(&self, space: &Space, has_inputs: impl Fn(&[Expr]) -> bool) -> Vec<Expr> {
        let mut exprs = vec![self.kinetic, self.potential, self.lagrangian, self.dissipation];
        let mut linear: Vec<_> = self.constraints.iter().map(|constraint| constraint.on_rates).collect();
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
        exprs
    }
}

/// Reorders `bodies` no more than it must, and mends every reference to one.
fn put_parents_first<'a>(bodies: &mut Vec<Body>, sites: impl Iterator<Item = &'a mut Site>) {
    let (mut places, mut ordered) = (vec![None; bodies.len()], Vec::new());
    for body in 0..bodies.len() {
        let lineage = std::iter::successors(Some(body), |&body| bodies[body].parent);
        let unplaced: Vec<_> = lineage.take_while(|&body| places[body].is_none()).collect();
        for body in unplaced.into_iter().rev() {
            places[body] = Some(ordered.len());
            ordered
                .push(Body { parent: bodies[body].parent.and_then(|parent| places[parent]), ..bodies[body].clone() });
        }
    }
    *bodies = ordered;
    sites.for_each(|site| site.body = site.body.and_then(|body| places[body]));
}

/// A physicist writes masses and inertias first in a product, and g last.
fn rank_parameters(model: &Mechanics, graph: &Graph) {
    let is_parameter =
        |symbol: &Symbol| model.parameters.binary_search_by_key(symbol, |parameter| parameter.symbol).is_ok();
    let rank = |exprs: &[Expr], rank: i8| {
        graph
            .symbols_in(exprs)
            .into_iter()
            .filter(is_parameter)
            .for_each(|symbol| graph.describe(symbol, |info| info.rank = rank));
    };
    let is_symbol = |expr: &Expr| matches!(graph.node(*expr), qddot_algebra::Node::Symbol(_));
    let inertias = model.bodies.iter().flat_map(|body| body.inertia.into_iter().flatten().chain([body.mass]));
    rank(&inertias.filter(is_symbol).collect::<Vec<_>>(), -1);
    rank(&model.gravity, 1);
}
