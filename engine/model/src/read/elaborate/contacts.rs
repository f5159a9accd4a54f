//! One-sided constraints, and the frictions under `[friction]`.

use fastrand::Rng;
use qddot_algebra::{Expr, Function, Symbol, Tape, Values};

use super::{Answer, Attempt, Dependence, Elaborator, Query};
use crate::read::expression::Syntax;
use crate::{Friction, Stop};

impl Elaborator<'_> {
    /// The value of `expr` with the parameters' defaults, if it holds nothing else.
    pub(super) fn default_value(&self, expr: Expr) -> Option<f64> {
        let (graph, mut values) = (self.space.graph(), Values::default());
        for symbol in graph.symbols_in(&[expr]) {
            let info = graph.info(symbol);
            values[symbol] = info.typical.filter(|_| info.constant)?;
        }
        graph.evaluate(&[expr], &values).ok().map(|value| value[0])
    }

    pub(super) fn build_stop(&self, index: usize) -> Attempt<Stop> {
        let (graph, draft) = (self.space.graph(), &self.draft.stops[index]);
        let what = format!("constraint `{}`", draft.name.text);
        let side = |syntax| self.checked_scalar(syntax, Dependence::Velocities, &what);
        let (left, right, place) = (side(&draft.left)?, side(&draft.right)?, &draft.name.place);
        let gap = graph.expr(if draft.is_upper { right - left } else { left - right });
        if !graph.mentions(gap, &self.declared.coordinates[..2].concat()) {
            let error = place.error(format!("{what} holds no coordinate or rate, so it stops nothing"));
            return Err(error.help("bound a position, as in `y >= 0`").into());
        }
        let constraint = self.equation(self.declared.stop_multipliers()[index], [left, right], &what, place)?;
        let mut restitution = Expr::ZERO;
        if let Some(syntax) = &draft.restitution {
            restitution = self.checked_scalar(syntax, Dependence::State, "`restitution`")?;
            if let Some(value) = self.default_value(restitution).filter(|value| !(0.0..=1.0).contains(value)) {
                let error = syntax.place.error(format!("the restitution of `{}` is {value}", draft.name.text));
                return Err(error.help("it is from 0, for no bounce, to 1, for one that loses no energy").into());
            }
        }
        Ok(Stop { constraint, is_upper: draft.is_upper, gap, restitution, is_limit: draft.is_limit })
    }

    pub(super) fn stop(&self, index: usize) -> Attempt<Stop> {
        match self.answer(Query::Stop(index))? {
            Answer::Stop(stop) => Ok(*stop),
            _ => unreachable!("a stop gives a stop"),
        }
    }

    pub(super) fn friction(&self, index: usize, stops: &[Stop]) -> Attempt<Friction> {
        let (draft, multiplier) = (&self.draft.frictions[index], self.declared.friction_multipliers()[index]);
        let (slips, _) = self.constraints_of(Query::Slip(index))?;
        let force = self.size(&draft.force, "a friction's `force`", stops)?;
        let breakaway = draft.breakaway.as_ref().map_or(Ok(force), |syntax| self.size(syntax, "`breakaway`", stops))?;
        let with_unit_loads = |expr| {
            let graph = self.space.graph();
            let ones: Vec<_> = self.loads_in(expr).into_iter().map(|load| (load, Expr::ONE)).collect();
            self.default_value(graph.substitute(&[expr], &ones)[0])
        };
        if let (Some(syntax), Some(held), Some(sliding)) =
            (&draft.breakaway, with_unit_loads(breakaway), with_unit_loads(force))
            && held.abs() < sliding.abs() * (1.0 - 1e-12)
            && self.loads_in(force) == self.loads_in(breakaway)
        {
            let error = syntax.place.error(format!("`{}` breaks away at less than its sliding force", draft.name.text));
            return Err(error.help("it could then neither stick nor slide; `breakaway` is at least `force`").into());
        }
        let name = self.space.graph().name(multiplier)["lambda_".len()..].into();
        Ok(Friction { name, slips, force, breakaway, written: None, place: draft.name.place.clone() })
    }

    /// The multipliers in `expr`.
    fn loads_in(&self, expr: Expr) -> Vec<Symbol> {
        let symbols = self.space.graph().symbols_in(&[expr]);
        symbols.into_iter().filter(|&symbol| self.as_multiplier(symbol).is_some()).collect()
    }

    /// The size of a friction force. A multiplier's sign is a convention, so it does not make the size negative.
    fn size(&self, syntax: &Syntax, what: &str, stops: &[Stop]) -> Attempt<Expr> {
        const SAMPLES: usize = 32;
        let graph = self.space.graph();
        let size = self.checked_scalar(syntax, Dependence::Multipliers, what)?;
        let (loads, tape) = (self.loads_in(size), Tape::new(graph, &[size]));
        let first_of_frictions = self.declared.multipliers.len() - self.draft.frictions.len();
        if let Some(&other) = loads.iter().find(|&&load| self.as_multiplier(load) >= Some(first_of_frictions)) {
            let error =
                syntax.place.error(format!("{what} cannot depend on the friction force `{}`", graph.name(other)));
            return Err(error.help("it may hold the multipliers of [constraints] and [drives]").into());
        }
        if loads.is_empty() {
            if let Some(value) = self.default_value(size).filter(|&value| value < 0.0) {
                let error = syntax.place.error(format!("{what} is {value}"));
                return Err(error.help("give its size; it acts against the slip by itself").into());
            }
            return Ok(size);
        }
        let mut random = Rng::with_seed(0);
        let mut sample = || {
            let mut values = Values::default();
            for symbol in tape.symbols() {
                let (info, magnitude) = (graph.info(symbol), 10f64.powf(6.0 * random.f64() - 3.0));
                values[symbol] = match stops.iter().find(|stop| stop.constraint.multiplier == symbol) {
                    _ if info.constant => info.typical.filter(|&value| value != 0.0).unwrap_or(1.0),
                    Some(stop) if stop.is_upper => -magnitude,
                    None if random.bool() => -magnitude,
                    _ => magnitude,
                };
            }
            tape.values(&values)[0]
        };
        let samples: Vec<_> = (0..SAMPLES).map(|_| sample()).collect();
        Ok(match (samples.iter().any(|&value| value > 0.0), samples.iter().any(|&value| value < 0.0)) {
            (_, false) => size,
            (false, true) => graph.expr(-size),
            (true, true) => graph.call(Function::Abs, size),
        })
    }
}
