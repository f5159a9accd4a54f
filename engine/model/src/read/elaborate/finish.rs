//! Works through every declaration, and gathers the results into a [`Reading`].

use qddot_algebra::{Expr, Values};

use super::{Answer, Attempt, Dependence, Elaborator, Query, Reading, Recent, Scope, style};
use crate::mechanics::*;
use crate::{Diagnostic, Space};

pub(super) fn model(scope: Scope, space: Space) -> Result<Reading, Diagnostic> {
    let recent = Recent::default();
    let this = Elaborator::new(&scope, &space, &recent);
    let (draft, declared) = (this.draft, this.declared);
    let mut notes = draft.notes.clone();

    let parameters = this.each(&draft.parameters, |i| this.parameter(i))?;
    // Unused ones too, so that a mistake in one does not wait for the day that it is used.
    this.complete((0..draft.definitions.len()).map(Query::Definition).collect())?;
    let states = this.each(&draft.states, |i| this.state(i))?;
    let speeds = this.each(&draft.speeds, |i| this.speed(i))?;
    let mut bodies = this.resolve(|| this.bodies())?;
    for body in &mut bodies {
        body.mass_flux = this.resolve(|| this.mass_flux(body))?;
    }
    notes.extend(this.negative_masses(&bodies));
    let mut points = this.each(&draft.points, |i| this.point(i))?;
    let mut loads = this.resolve(|| this.loads())?;
    let coordinates = this.coordinates(&bodies, &loads, &mut notes)?;
    let constraints = this.each(&draft.constraints, |i| Ok(this.constraints_of(Query::Constraint(i))?.0))?.concat();
    let stops = this.each(&draft.stops, |i| this.stop(i))?;
    let frictions = this.each(&draft.frictions, |i| this.friction(i, &stops))?;
    let drives = this.each(&draft.drives, |i| this.drive(i))?;
    let [kinetic, potential, lagrangian] =
        [Query::Kinetic, Query::Potential, Query::Lagrangian].map(|query| this.energy(query));
    let ((kinetic, extra_kinetic), (potential, extra_potential), (lagrangian, extra_lagrangian)) =
        (kinetic?, potential?, lagrangian?);
    let dissipation = this.resolve(|| this.extra_energy(&draft.dissipation))?;
    let gravity = space.in_world(&this.resolve(|| this.gravity())?);
    let start_time = this.resolve(|| this.initial(&draft.start_time))?;

    let sites = points.iter_mut().map(|point| &mut point.site);
    put_parents_first(&mut bodies, sites.chain(loads.iter_mut().flat_map(|load| [&mut load.on, &mut load.against])));
    let shapes = this.shapes(&bodies)?;
    let mut model = Mechanics {
        time: declared.time,
        set_rates: draft.set_rates.clone(),
        set_speeds: draft.set_speeds.clone(),
        inputs: Vec::new(),
        joints: Vec::new(),
        special_geometry: false,
        start_time,
        parameters,
        constants: Vec::new(),
        coordinates,
        speeds,
        states,
        constraints,
        stops,
        frictions,
        events: Vec::new(),
        drives,
        outputs: Vec::new(),
        definitions: Vec::new(),
        kept: Vec::new(),
        function_laws: Vec::new(),
        matrices: Vec::new(),
        bodies,
        points,
        loads,
        shapes,
        ratings: draft.ratings.clone(),
        gravity,
        kinetic,
        potential,
        lagrangian,
        dissipation,
        extra_kinetic,
        extra_potential,
        extra_lagrangian,
    };
    this.add_joints(&mut model)?;
    this.add_outputs(&mut model)?;
    model.events = (0..draft.events.len()).map(|i| this.event(i, &model.constraints)).collect::<Result<_, _>>()?;
    model.inputs = this.inputs(&model)?;
    let (laws, unspecified) = this.functions()?;
    model.function_laws = laws;
    model.parameters.extend(unspecified);
    this.add_definitions(&mut model)?;
    model.constants = scope.constants.borrow().0.clone();
    this.refuse_idle_laws(&model)?;
    model.frictions.extend(this.written_frictions(&model));
    notes.extend(this.doubts(&model));
    style::rank_parameters(&model, space.graph());
    space.graph().prefer_fractions(model.constants.is_empty() && !style::has_decimals(draft));
    let (name, description) = (draft.name.clone(), draft.description.clone());
    Ok(Reading { name, description, notes, mechanics: model, space, scope })
}

impl Elaborator<'_> {
    pub(super) fn each<D, T>(&self, table: &[D], make: impl Fn(usize) -> Attempt<T>) -> Result<Vec<T>, Diagnostic> {
        (0..table.len()).map(|index| self.resolve(|| make(index))).collect()
    }

    fn energy(&self, query: Query) -> Result<(Expr, Expr), Diagnostic> {
        match self.resolve(|| self.answer(query))? {
            Answer::Energy(whole, extra) => Ok((whole, extra)),
            _ => unreachable!("{query:?} is an energy"),
        }
    }

    fn parameter(&self, i: usize) -> Attempt<Parameter> {
        let (draft, (value, tied)) = (&self.draft.parameters[i], self.tie(i)?);
        let (comment, place) = (draft.comment.clone(), draft.name.place.clone());
        Ok(Parameter { symbol: self.declared.parameters[i], value, tied, comment, place })
    }

    fn state(&self, i: usize) -> Attempt<State> {
        let [symbol, rate] = self.declared.states.each_ref().map(|symbols| symbols[i]);
        let (derivative, initial) =
            (self.scalar_answer(Query::StateRate(i))?, self.initial(&self.draft.states[i].value)?);
        Ok(State { symbol, rate, derivative, initial })
    }

    fn speed(&self, i: usize) -> Attempt<Speed> {
        let ([symbol, derivative], draft) =
            (self.declared.speeds.each_ref().map(|symbols| symbols[i]), &self.draft.speeds[i]);
        let initial = draft.value.is_some().then(|| self.initial(&draft.value)).transpose()?;
        Ok(Speed {
            symbol,
            derivative,
            definition: self.scalar_answer(Query::Speed(i))?,
            initial,
            place: draft.name.place.clone(),
        })
    }

    fn point(&self, i: usize) -> Attempt<Point> {
        match self.answer(Query::Point(i))? {
            Answer::Point(site) => Ok(Point { name: self.draft.points[i].name.text.clone(), site }),
            _ => unreachable!("a point gives a site"),
        }
    }

    fn drive(&self, i: usize) -> Attempt<Drive> {
        let (name, syntax) = &self.draft.drives[i];
        Ok(Drive {
            coordinate: self.coordinate_named(name)?,
            acceleration: self.checked_scalar(syntax, Dependence::State, "a commanded acceleration")?,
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
            let shares = self.resolve(|| self.shares_of_a_force(name))?;
            let force = self.resolve(|| self.checked_scalar(syntax, Dependence::State, "a generalized force"))?;
            for (index, share) in shares {
                let coordinate = &mut coordinates[index];
                coordinate.direct_force = graph.expr(coordinate.direct_force + share * force);
                coordinate.force = coordinate.direct_force;
            }
        }
        for (load, draft) in loads.iter().zip(&self.draft.loads) {
            let forces = self.resolve(|| self.virtual_work(load))?;
            if forces.iter().all(|&force| force == Expr::ZERO) {
                let note = draft.name.place.error(format!("load `{}` can do no work, so it moves nothing", load.name));
                notes.push(note.help("check what it is `on`, and its direction").into_note());
            }
            for (coordinate, force) in coordinates.iter_mut().zip(forces) {
                coordinate.force = graph.expr(coordinate.force + force);
            }
        }
        for body in bodies {
            coordinates.iter_mut().zip(&body.mass_flux).for_each(|(q, &flux)| q.force = graph.expr(q.force + flux));
        }
        Ok(coordinates)
    }
}

/// Reorders `bodies` no more than it must, and updates the index of the body in each of `sites`.
fn put_parents_first<'a>(bodies: &mut Vec<Body>, sites: impl Iterator<Item = &'a mut Site>) {
    let (mut indices, mut ordered) = (vec![None; bodies.len()], Vec::new());
    for body in 0..bodies.len() {
        let lineage = std::iter::successors(Some(body), |&body| bodies[body].parent);
        let unplaced: Vec<_> = lineage.take_while(|&body| indices[body].is_none()).collect();
        for body in unplaced.into_iter().rev() {
            indices[body] = Some(ordered.len());
            ordered
                .push(Body { parent: bodies[body].parent.and_then(|parent| indices[parent]), ..bodies[body].clone() });
        }
    }
    *bodies = ordered;
    sites.for_each(|site| site.body = site.body.and_then(|body| indices[body]));
}
