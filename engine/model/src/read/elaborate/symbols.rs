//! What the symbols stand for: parameters' values, inputs' laws, speeds' definitions and states' derivatives.

use qddot_algebra::{Expr, Sign, Symbol, Values};

use super::{Answer, Attempt, Binding, Dependence, Elaborator, Query, Value};
use crate::read::draft::SymbolDraft;
use crate::read::expression::Syntax;

impl Elaborator<'_> {
    /// The parameter's value in those that are not tied. It also sets the symbol's sign and typical value.
    pub(super) fn parameter_value(&self, parameter: usize) -> Attempt<Option<Expr>> {
        let (graph, symbol) = (self.space.graph(), self.declared.parameters[parameter]);
        let Some(syntax) = &self.draft.parameters[parameter].value else {
            graph.describe(symbol, |info| info.sign = Some(Sign::Positive));
            return Ok(None);
        };
        let value = self.untie_except(&[self.checked_scalar(syntax, Dependence::Constants, "a parameter")?], None)?[0];
        let mut others = Values::default();
        let number = self.with_function_laws(value)?;
        for other in graph.symbols_in(&[number]) {
            others[other] = graph.info(other).typical.unwrap_or(f64::NAN);
        }
        let typical = self.number_for(number, &others, &syntax.place)?;
        let sign = typical
            .filter(|&value| value != 0.0)
            .map(|value| if value < 0.0 { Sign::Negative } else { Sign::Positive });
        graph.describe(symbol, |info| (info.typical, info.sign) = (typical, sign));
        Ok(Some(value))
    }

    /// The parameter's value, and whether it is tied to others.
    pub(super) fn tie(&self, parameter: usize) -> Attempt<(Option<Expr>, bool)> {
        Ok(match self.answer(Query::Parameter(parameter))? {
            Answer::Value(Value::Scalar(value)) => (Some(value), !self.space.graph().symbols_in(&[value]).is_empty()),
            _ => (None, false),
        })
    }

    /// `exprs` with every tied parameter but `kept` written out.
    pub(super) fn untie_except(&self, exprs: &[Expr], kept: Option<Symbol>) -> Attempt<Vec<Expr>> {
        let graph = self.space.graph();
        let exprs = &self.without_kept_constants(exprs.to_vec(), kept)?;
        let indexed = |symbol| Some((symbol, self.declared.parameters.binary_search(&symbol).ok()?));
        let parameters: Vec<_> =
            graph.symbols_in(exprs).into_iter().filter(|&symbol| Some(symbol) != kept).filter_map(indexed).collect();
        self.need(parameters.iter().map(|parameter| Query::Parameter(parameter.1)))?;
        let mut ties = Vec::new();
        for (symbol, parameter) in parameters {
            if let (Some(value), true) = self.tie(parameter)? {
                ties.push((symbol, value));
            }
        }
        Ok(graph.substitute(exprs, &ties))
    }

    pub(super) fn formula(&self, symbol: &SymbolDraft, allowed: Dependence, what: &str) -> Attempt<Expr> {
        symbol.formula.as_ref().map_or(Ok(Expr::ZERO), |syntax| self.checked_scalar(syntax, allowed, what))
    }

    pub(super) fn initial(&self, value: &Option<Syntax>) -> Attempt<Expr> {
        value
            .as_ref()
            .map_or(Ok(Expr::ZERO), |syntax| self.checked_scalar(syntax, Dependence::Constants, "an initial value"))
    }

    pub(super) fn speed_definition(&self, speed: usize) -> Attempt<Expr> {
        if let Some(definition) = self.joint_speed(speed) {
            return Ok(definition);
        }
        let draft = &self.draft.speeds[speed];
        let definition = self.formula(draft, Dependence::Velocities, "a speed")?;
        self.coefficients_of_rates(definition, &format!("speed `{}`", draft.name.text), &draft.name.place)?;
        Ok(definition)
    }

    pub(super) fn state_rate(&self, state: usize) -> Attempt<Expr> {
        let rate = self.formula(&self.draft.states[state], Dependence::State, "a state's derivative")?;
        self.space.set_rate(self.declared.states[0][state], rate);
        Ok(rate)
    }

    pub(super) fn own_law(&self, input: usize, order: u8) -> Attempt<Expr> {
        let draft = &self.draft.inputs[input];
        let set = self.draft.derivative_laws.iter().rfind(|law| (law.0, law.1) == (input, order)).map(|law| &law.2);
        match (order, set.or(draft.value.as_ref().filter(|_| order == 0))) {
            (_, Some(syntax)) => self.checked_scalar(syntax, Dependence::State, "an input's law"),
            (0, None) => Ok(Expr::ZERO),
            (_, None) => self.differentiated_law(input, order),
        }
    }

    /// The law with those of the inputs that it mentions written out.
    pub(super) fn law(&self, input: usize, order: u8) -> Attempt<Expr> {
        let (graph, law) = (self.space.graph(), self.own_law(input, order)?);
        let used: Vec<_> = graph.symbols_in(&[law]).into_iter().filter_map(|s| Some((s, self.as_input(s)?))).collect();
        let laws = used
            .into_iter()
            .map(|(symbol, (input, order))| Ok((symbol, self.scalar_answer(Query::Law(input, order))?)));
        Ok(graph.substitute(&[law], &laws.collect::<Attempt<Vec<_>>>()?)[0])
    }

    fn differentiated_law(&self, input: usize, order: u8) -> Attempt<Expr> {
        let (graph, draft) = (self.space.graph(), &self.draft.inputs[input]);
        let below = self.scalar_answer(Query::Law(input, order - 1))?;
        let is_feedback = |&symbol: &Symbol| !graph.info(symbol).constant && symbol != self.declared.time;
        let Some(state) = graph.symbols_in(&[below]).into_iter().find(is_feedback) else {
            return Ok(self.space.time_derivative(below));
        };
        let (name, state) = (&draft.name.text, graph.name(state));
        let message =
            format!("the equations need derivatives of the input `{name}`, so its law cannot depend on `{state}`");
        let help = "make it a law in `t`, or make it a coordinate and command its acceleration under [drives]";
        Err(draft.value.as_ref().map_or(&draft.name.place, |law| &law.place).error(message).help(help).into())
    }

    /// The index of the coordinate that a key of `[generalized_forces]` or `[drives]` names.
    pub(super) fn coordinate_named(&self, name: &crate::read::draft::Name) -> Attempt<usize> {
        let Some(Binding::Coordinate(coordinate)) = self.binding(&name.text) else {
            let known = self.draft.coordinates.iter().map(|coordinate| coordinate.name.text.as_str());
            let error = name.place.error(format!("`{}` is not a coordinate", name.text));
            return Err(error
                .suggest(&name.text, known, "each key of this table names one of the [coordinates]")
                .into());
        };
        Ok(coordinate)
    }
}
