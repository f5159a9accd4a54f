//! Syntax to a scalar or a vector: names and operators.

use qddot_algebra::{Expr, Sign, Spelling, SymbolInfo, Tape, Undefined, Values};

use super::functions::misplaced_matrix;
use super::{Answer, Attempt, Binding, Elaborator, Query, RESERVED, Value};
use crate::read::expression::{Kind, Relation, Syntax, undotted};
use crate::read::limits;
use crate::{Constant, Diagnostic, Place, Vector};

impl Elaborator<'_> {
    /// The value of a whole expression.
    pub(super) fn value(&self, syntax: &Syntax) -> Attempt<Value> {
        self.need(syntax.names().into_iter().filter_map(|name| match self.binding(name)? {
            Binding::Definition(i) => Some(Query::Definition(i)),
            Binding::Output(i) => Some(Query::Output(i)),
            Binding::Point(i) => Some(Query::Point(i)),
            Binding::Multiplier(i) if i < self.draft.constraints.len() => Some(Query::Constraint(i)),
            _ => None,
        }))?;
        self.evaluate(syntax)
    }

    pub(super) fn evaluate(&self, syntax: &Syntax) -> Attempt<Value> {
        let (graph, place) = (self.space.graph(), &syntax.place);
        let value = match &syntax.kind {
            Kind::Number(value) => Value::Scalar(graph.number(value.clone())),
            Kind::Name(name, primes) => self.named(name, *primes, place)?,
            Kind::Member(body, member) => Value::Vector(self.axis(body, member, place)?),
            Kind::Call(function, arguments) => self.call(function, arguments, place)?,
            Kind::Derivative(function, by, arguments) => {
                Value::Scalar(self.applied_derivative(function, by, arguments, place)?)
            }
            Kind::Sum(terms) => self.sum(terms)?,
            Kind::Product(factors) => self.product(factors)?,
            Kind::Power(base, exponent) => Value::Scalar(graph.pow(self.scalar(base)?, self.scalar(exponent)?)),
            Kind::Compare(_, sides) if sides[0].0 == Relation::Equal => {
                return Err(place
                    .error("a value belongs here, not an equation")
                    .help("only a constraint has an `=`")
                    .into());
            }
            Kind::Compare(..) | Kind::And(_) | Kind::Or(_) | Kind::Not(_) => {
                let error = place.error("a value belongs here, not a condition");
                return Err(error.help("`min`, `max` and `sign` can switch a force").into());
            }
            Kind::Measured(constant) => Value::Scalar(self.anonymous(self.scalar(constant)?, place)?),
        };
        if graph.node_count() > limits::NODES {
            let error = place.past_limit("the model's expressions grow larger", limits::NODES, "nodes");
            return Err(error.help("look for derivatives nested in derivatives").into());
        }
        if let Value::Scalar(expr) = value
            && is_literal(syntax)
        {
            self.number_for(expr, &Values::default(), place)?;
        }
        Ok(value)
    }

    /// The value of a constant, which must be finite.
    pub(super) fn number_for(&self, expr: Expr, values: &Values, place: &Place) -> Result<Option<f64>, Diagnostic> {
        match Tape::new(self.space.graph(), &[expr]).evaluate(values) {
            Ok(value) if value[0] == 0.0 && expr != Expr::ZERO && self.space.graph().as_number(expr).is_some() => {
                Err(place.error("this constant is too small for a 64-bit float").help("choose other units"))
            }
            Ok(value) => Ok(Some(value[0])),
            Err(Undefined::Symbol(_)) => Ok(None),
            Err(cause) => {
                let error = place.error(format!("this constant has no value: {cause}"));
                Err(error.help("a constant must be a finite 64-bit float"))
            }
        }
    }

    pub(super) fn scalar(&self, syntax: &Syntax) -> Attempt<Expr> {
        Ok(self.expect_scalar(self.evaluate(syntax)?, &syntax.place, "this operand")?)
    }

    pub(super) fn vector(&self, syntax: &Syntax) -> Attempt<Vector> {
        Ok(self.expect_vector(self.evaluate(syntax)?, &syntax.place, "this operand")?)
    }

    pub(super) fn expect_scalar(&self, value: Value, place: &Place, what: &str) -> Result<Expr, Diagnostic> {
        match value {
            Value::Scalar(expr) => Ok(expr),
            Value::Vector(_) => Err(place
                .error(format!("{what} must be a scalar, but this is a vector"))
                .help("take a component, as in `dot(v, world.y)`, or the length, `norm(v)`")),
        }
    }

    pub(super) fn expect_vector(&self, value: Value, place: &Place, what: &str) -> Result<Vector, Diagnostic> {
        match value {
            Value::Vector(vector) => Ok(vector),
            Value::Scalar(Expr::ZERO) => Ok(Vector::default()),
            Value::Scalar(_) => Err(place
                .error(format!("{what} must be a vector, but this is a scalar"))
                .help("give it a direction, as in `\"-g*world.y\"`")),
        }
    }

    fn sum(&self, terms: &[(bool, Syntax)]) -> Attempt<Value> {
        let (space, graph) = (self.space, self.space.graph());
        let mut sum = None;
        for (subtract, syntax) in terms {
            let term = self.scaled(graph.integer(if *subtract { -1 } else { 1 }), self.evaluate(syntax)?);
            sum = Some(match (sum, term) {
                (None | Some(Value::Scalar(Expr::ZERO)), only) | (Some(only), Value::Scalar(Expr::ZERO)) => only,
                (Some(Value::Scalar(a)), Value::Scalar(b)) => Value::Scalar(graph.expr(a + b)),
                (Some(Value::Vector(a)), Value::Vector(b)) => Value::Vector(space.add(&a, &b)),
                _ => {
                    let error = syntax.place.error("a scalar and a vector cannot be added");
                    return Err(error.help("give the scalar a direction, as in `l*world.x`").into());
                }
            });
        }
        Ok(sum.unwrap_or(Value::Scalar(Expr::ZERO)))
    }

    fn scaled(&self, factor: Expr, value: Value) -> Value {
        match value {
            Value::Scalar(expr) => Value::Scalar(self.space.graph().expr(factor * expr)),
            Value::Vector(vector) => Value::Vector(self.space.scale(factor, &vector)),
        }
    }

    fn product(&self, factors: &[(bool, Syntax)]) -> Attempt<Value> {
        let graph = self.space.graph();
        let (mut scalar, mut vector) = (Expr::ONE, None);
        for (divide, syntax) in factors {
            let refuse = |message: &str, help: &str| Err(syntax.place.error(message).help(help).into());
            match (self.evaluate(syntax)?, divide) {
                (Value::Scalar(Expr::ZERO), true) => return refuse("this divides by zero", "check the divisor"),
                (Value::Scalar(divisor), true) => scalar = graph.expr(scalar / divisor),
                (Value::Scalar(factor), false) => scalar = graph.expr(scalar * factor),
                (Value::Vector(_), true) => return refuse("a vector cannot divide", "divide by its length, `norm(v)`"),
                (factor, false) if vector.is_none() => vector = Some(factor),
                (_, false) => return refuse("`*` cannot join two vectors", "write `dot(a, b)` or `cross(a, b)`"),
            }
        }
        Ok(vector.map_or(Value::Scalar(scalar), |vector| self.scaled(scalar, vector)))
    }

    fn named(&self, name: &str, primes: u8, place: &Place) -> Attempt<Value> {
        let (graph, declared) = (self.space.graph(), self.declared);
        let symbol = |symbol| Value::Scalar(graph.symbol(symbol));
        let query = |query| self.scalar_answer(query).map(Value::Scalar);
        let value = match (self.binding(name), name) {
            (Some(Binding::Parameter(_)), _) if primes > 0 => {
                let error = place.error(format!("`{name}` is a parameter, so it has no rate"));
                return Err(error.help("if it varies, declare it under [coordinates] or [inputs]").into());
            }
            (Some(Binding::Parameter(i)), _) => symbol(declared.parameters[i]),
            (Some(Binding::Coordinate(i)), _) => symbol(declared.coordinates[0][i]),
            (Some(Binding::Input(i)), _) => symbol(declared.inputs[0][i]),
            (Some(Binding::State(i)), _) => symbol(declared.states[0][i]),
            (Some(Binding::Multiplier(i)), _) => self.multiplier(i)?,
            (Some(Binding::Speed(i)), _) => query(Query::Speed(i))?,
            (Some(Binding::Output(i)), _) => match self.answer(Query::Output(i))? {
                Answer::Value(value) => value,
                _ => return Err(misplaced_matrix(name, place).into()),
            },
            (Some(Binding::Argument(_)), _) if primes > 0 => {
                let error = place.error(format!("`{name}` is the function's argument, so it has no rate"));
                return Err(error.help("make the rate a second argument").into());
            }
            (Some(Binding::Argument(argument)), _) => symbol(argument),
            (Some(Binding::Function(_)), _) => {
                let error = place.error(format!("`{name}` is a function, not a value"));
                return Err(error.help(format!("give it its argument, as in `{name}(x)` or `{name}'(x)`")).into());
            }
            (Some(Binding::Definition(i)), _) => self.value_answer(Query::Definition(i))?,
            (Some(Binding::Body(_) | Binding::Point(_)), _) | (None, "world") => {
                let error = place.error(format!("`{name}` is a body or a point, not a value"));
                return Err(error.help(format!("use an axis, `{name}.x`, or its place, `pos({name})`")).into());
            }
            (None, "t") => symbol(declared.time),
            (None, "pi" | "π") => Value::Scalar(Expr::PI),
            (None, "deg") => Value::Scalar(graph.expr(Expr::PI / 180)),
            (None, "gravity") => self.value_answer(Query::Gravity)?,
            (None, "kinetic") => query(Query::Kinetic)?,
            (None, "potential") => query(Query::Potential)?,
            (None, "lagrangian") => query(Query::Lagrangian)?,
            (None, "energy") => {
                Value::Scalar(graph.expr(self.scalar_answer(Query::Kinetic)? + self.scalar_answer(Query::Potential)?))
            }
            (None, _)
                if let Some((whole, axis)) = self.as_component(name)
                    && let Value::Vector(vector) = self.named(whole, 0, place)? =>
            {
                Value::Scalar(self.space.in_world(&vector)[axis])
            }
            (None, _) => return Err(self.unknown(name, place).into()),
        };
        (0..primes).try_fold(value, |value, _| self.time_derivative(&value))
    }

    fn multiplier(&self, index: usize) -> Attempt<Value> {
        let multipliers = &self.declared.multipliers;
        match (index + self.draft.frictions.len()).checked_sub(multipliers.len()) {
            Some(friction) => Ok(self.constraints_of(Query::Slip(friction))?.1),
            None if index < self.draft.constraints.len() => Ok(self.constraints_of(Query::Constraint(index))?.1),
            None => Ok(Value::Scalar(self.space.graph().symbol(multipliers[index]))),
        }
    }

    pub(super) fn value_answer(&self, query: Query) -> Attempt<Value> {
        match self.answer(query)? {
            Answer::Value(value) => Ok(value),
            _ => unreachable!("{query:?} gives a value"),
        }
    }

    pub(super) fn unknown(&self, name: &str, place: &Place) -> Diagnostic {
        let error = place.error(format!("unknown name `{name}`"));
        let known = self.declared.names.iter().map(|name| name.text.as_str());
        let spelling = Spelling::of(name);
        match (known.clone().find(|other| Spelling::of(other) == spelling), undotted(name).as_deref()) {
            _ if place.text().contains('{') => error.help(format!(
                "where an index runs past an end, declare the name, as in `{name} = 0` under [definitions]"
            )),
            (Some(other), _) => error.help(format!("did you mean `{other}`?")),
            (_, Some(stem)) if matches!(self.binding(stem), Some(Binding::Coordinate(_))) => {
                error.help(format!("the rate of `{stem}` is `{stem}'`"))
            }
            _ => {
                let other = match name {
                    "e" => "; a power of e is `exp(...)`".into(),
                    "x" | "y" | "z" => format!("; an axis is `world.{name}`"),
                    _ => String::new(),
                };
                let advice = format!("declare it under [parameters], [coordinates] or [inputs]{other}");
                error.suggest(name, known.chain(RESERVED), &advice)
            }
        }
    }

    /// The symbol that stands for a URDF's number. Numbers of equal size share one, and 0 and ±1 need none.
    fn anonymous(&self, value: Expr, place: &Place) -> Result<Expr, Diagnostic> {
        let graph = self.space.graph();
        let (negative, size) = graph.split_sign(value);
        if size == Expr::ZERO || size == Expr::ONE {
            return Ok(value);
        }
        let typical = self.number_for(size, &Values::default(), place)?.unwrap_or(1.0);
        let (constants, symbols) = &mut *self.scope.constants.borrow_mut();
        let symbol = *symbols.entry(size).or_insert_with(|| {
            let mut info = SymbolInfo::constant(&typical.to_string());
            let sign = if typical < 0.0 { Sign::Negative } else { Sign::Positive };
            (info.rank, info.sign, info.typical) = (super::style::RANK_OF_A_NUMBER, Some(sign), Some(typical));
            let symbol = graph.declare(info);
            constants.push(Constant { symbol, value: size });
            symbol
        });
        Ok(if negative { graph.expr(-symbol) } else { graph.symbol(symbol) })
    }
}

/// Whether the expression is made of numbers alone, and so has one value that can be checked now.
fn is_literal(syntax: &Syntax) -> bool {
    match &syntax.kind {
        Kind::Number(_) => true,
        Kind::Name(name, _) => ["pi", "π", "deg"].contains(&name.as_str()),
        Kind::Call(_, arguments) => arguments.iter().all(is_literal),
        Kind::Sum(parts) | Kind::Product(parts) => parts.iter().all(|part| is_literal(&part.1)),
        Kind::Power(base, exponent) => is_literal(base) && is_literal(exponent),
        _ => false,
    }
}
