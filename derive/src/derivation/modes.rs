//! The modes of a non-smooth model for which the equations are solved.

use qddot_algebra::{Expr, Symbol};
use qddot_model::{Constraint, Equations, Mode};

use super::{DerivationBuilder, EquationsOfMotion};
use crate::block::{Phrase, phrase};

/// With more stops and frictions than this, only the mode of the initial state and the open one are shown.
const MOST_SWITCHES: usize = 2;

/// The constraints that `mode` adds.
pub(super) fn constraints_of<'m>(model: &'m Equations, mode: &Mode) -> Vec<&'m Constraint> {
    let closed = mode.closed.iter().map(|&stop| &model.stops[stop].constraint);
    closed.chain(mode.stuck.iter().flat_map(|&friction| &model.frictions[friction].slips)).collect()
}

impl DerivationBuilder<'_> {
    /// The mode that was asked for, or else that of the initial state and then the others.
    pub(super) fn modes(&self) -> Vec<Mode> {
        let (model, graph) = (self.model, self.graph);
        if let Some(mode) = &self.mode {
            return vec![mode.clone()];
        }
        let stops: Vec<_> = (0..model.stops.len()).filter(|&stop| !model.stops[stop].is_limit).collect();
        let start = model.coordinates.iter().flat_map(|q| [(q.symbol, q.initial), (q.rate, q.initial_rate)]);
        let start: Vec<_> = start.chain([(model.time, model.start_time)]).collect();
        let rests = |stop: &usize| {
            let stop = &model.stops[*stop];
            let errors = graph.substitute(&model.with_laws(&[stop.gap, stop.constraint.on_rates]), &start);
            graph.all_vanish(&model.with_values(&errors).unwrap_or_else(|_| model.with_ties(&errors)))
        };
        let mut modes = vec![Mode { closed: stops.iter().copied().filter(rests).collect(), stuck: Vec::new() }];
        if self.options.use_energy || self.page.format.is_for_programs() {
            return modes;
        }
        let frictions: Vec<_> = (0..model.frictions.len()).filter(|&k| !model.frictions[k].is_in_an_input()).collect();
        let switches = Some(stops.len() + frictions.len()).filter(|&count| count <= MOST_SWITCHES).unwrap_or(0);
        for bits in (0..1 << switches).rev() {
            let chosen = |all: &[usize], first: usize| {
                let is_set = |place: &usize| switches > 0 && bits >> (first + place) & 1 == 1;
                (0..all.len()).filter(is_set).map(|place| all[place]).collect()
            };
            let mode = Mode { closed: chosen(&stops, 0), stuck: chosen(&frictions, stops.len()) };
            let holds = |&k: &usize| {
                !graph.all_vanish(&graph.substitute(&[model.frictions[k].breakaway], &self.idle_in(&mode)))
            };
            if !modes.contains(&mode) && mode.stuck.iter().all(holds) {
                modes.push(mode);
            }
        }
        modes
    }

    /// The multipliers that `mode` has no equation for: 0 for an open stop, and its law for a sliding friction.
    pub(super) fn idle_in(&self, mode: &Mode) -> Vec<(Symbol, Expr)> {
        let (model, graph) = (self.model, self.graph);
        let open = model.stops.iter().enumerate().filter(|(index, _)| !mode.closed.contains(index));
        let mut idle: Vec<_> = open.map(|(_, stop)| (stop.constraint.multiplier, Expr::ZERO)).collect();
        for (_, friction) in model.frictions.iter().enumerate().filter(|(index, _)| !mode.stuck.contains(index)) {
            let forces = graph.substitute(&friction.sliding_force(graph), &idle);
            idle.extend(friction.slips.iter().map(|slip| slip.multiplier).zip(forces));
        }
        idle
    }

    /// The applied forces of `mode`, without the sliding force of what sticks.
    pub(super) fn applied_in(&self, dynamics: &EquationsOfMotion, mode: &Mode) -> Vec<Expr> {
        let (graph, mut applied) = (self.graph, dynamics.applied.clone());
        for friction in mode.stuck.iter().map(|&index| &self.model.frictions[index]) {
            for (slip, force) in friction.slips.iter().zip(friction.sliding_force(graph)) {
                let row = dynamics.project(self.model, slip);
                applied.iter_mut().zip(row).for_each(|(sum, entry)| *sum = graph.expr(*sum - force * entry));
            }
        }
        dynamics.in_state(graph, &graph.substitute(&applied, &self.idle_in(mode)))
    }

    /// "While `floor` is closed and `skid` slides", or `None` for a smooth model.
    pub(super) fn while_in(&self, mode: &Mode) -> Option<Phrase> {
        let model = self.model;
        let group = |names: Vec<&String>, one: &str, many: &str, all: Option<&str>| match (names.len(), all) {
            (0, _) => None,
            (4.., Some(all)) => Some(Phrase::from(all)),
            (count, _) => {
                let names = Phrase::list(names.into_iter().map(|name| Phrase::name(name)));
                Some(phrase!("{} {}", names, super::numbered(count, one, many)))
            }
        };
        let stops = |closed: bool| {
            let chosen = model.stops.iter().enumerate().filter(|(index, _)| mode.closed.contains(index) == closed);
            chosen.map(|(_, stop)| &stop.constraint.name).collect()
        };
        let frictions = |stuck: bool| {
            let chosen = model.frictions.iter().enumerate().filter(|(index, _)| mode.stuck.contains(index) == stuck);
            chosen.map(|(_, friction)| &friction.name).collect()
        };
        let every_stop = if mode.closed.is_empty() { "every stop is open" } else { "every other stop is open" };
        let every_friction =
            if mode.stuck.is_empty() { "every friction slides" } else { "every other friction slides" };
        let groups = [
            group(stops(true), "is closed", "are closed", None),
            group(stops(false), "is open", "are open", Some(every_stop)),
            group(frictions(true), "sticks", "stick", None),
            group(frictions(false), "slides", "slide", Some(every_friction)),
        ];
        let groups: Vec<_> = groups.into_iter().flatten().collect();
        (!groups.is_empty()).then(|| phrase!("While {}", Phrase::list(groups)))
    }
}
