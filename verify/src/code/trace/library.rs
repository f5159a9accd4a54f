//! The functions of NumPy, SymPy, MATLAB, `math.h`, Eigen, Rust's floats and nalgebra that formulas are made of.

use std::rc::Rc;

use qddot_algebra::{Function, Node};

use super::array::{LONGEST, Pick};
use super::builtin::Builtin;
use super::{Cells, Event, TRUNCATED, Tracer, Value};
use crate::code::tree::{Expression, Kind, Operator};
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id};

impl Tracer<'_> {
    /// The value of `name(arguments)` or `receiver.name(arguments)`, if the function is known.
    pub(super) fn library(
        &mut self,
        name: &str,
        receiver: Option<&Expression>,
        arguments: &[Expression],
        span: Span,
    ) -> Option<Value> {
        // Digits in quotes keep a decimal exact.
        if let ("Rational" | "Fraction" | "Float" | "Decimal", [Expression { kind: Kind::Text(text), .. }]) =
            (name, arguments)
        {
            let number = self.number(text.strip_prefix('-').unwrap_or(text), span);
            return Some(Value::Node(if text.starts_with('-') {
                self.node(Form::Negative(number), span)
            } else {
                number
            }));
        }
        let path = receiver.and_then(Expression::path).unwrap_or_default();
        let (root, last) = (path.split('.').next()?, path.rsplit('.').next()?);
        let is_module = !root.is_empty() && root != "self" && self.find(root).is_none();
        // C has a `sinf` for each `sin`, and Rust builds a `Vector2` with `new`.
        let single = || Builtin::named(name.strip_suffix(['f', 'l'])?).filter(|builtin| builtin.arity().is_some());
        let builtin = Builtin::named(if name == "new" { last } else { name }).or_else(single)?;
        // To Rust's vectors of graphics, `length` is the norm.
        let builtin = if name == "length" && self.trace.language == Language::Rust { Builtin::Norm } else { builtin };
        let placed =
            &arguments[..arguments.iter().take_while(|argument| !matches!(argument.kind, Kind::Keyword(..))).count()];
        let is_method = match builtin.arity() {
            // Rust's `x.log(2.0)` takes a base.
            _ if name == "log" && self.trace.language == Language::Rust => !is_module,
            Some(arity) => placed.len() < arity,
            None => !is_module || placed.is_empty() && !matches!(builtin, Builtin::Zeros | Builtin::Vector),
        };
        let mut values = Vec::from_iter(receiver.filter(|_| is_method).map(|receiver| self.value(receiver)));
        values.extend(self.values(placed));
        for argument in &arguments[placed.len()..] {
            let Kind::Keyword(key, value) = &argument.kind else { continue };
            let text = if let Kind::Number(text) | Kind::Text(text) = &value.kind { &**text } else { "" };
            match (builtin, &**key, text) {
                (Builtin::Concatenate, "axis", "1") => values.push(self.value(value)),
                (Builtin::Copy | Builtin::Zeros, ..) | (_, "order", "C") | (_, "ord", "2") | (_, "k", "0") => {}
                (_, "order" | "ord" | "k", _) => {
                    return Some(Value::Node(self.failed(span, format!("`{name}` is not read with `{key}`"))));
                }
                _ => {}
            }
        }
        let value = self.arranged(builtin, &values, span).or_else(|| {
            let operands: Vec<_> = values.iter().map(|value| self.node_of(value, span)).collect();
            self.computed(builtin, &operands, span).map(Value::Node)
        });
        let reason = || Rc::new(Fault::new(span, format!("`{name}` is not read with such arguments")));
        Some(value.unwrap_or_else(|| Value::Node(self.opaque(reason(), builtin.arity().is_some()))))
    }

    /// The functions that only move values about.
    fn arranged(&mut self, builtin: Builtin, values: &[Value], span: Span) -> Option<Value> {
        use Builtin::{Across, Concatenate, Down};
        let node = match (builtin, values) {
            (Builtin::Copy, [value, ..]) | (Builtin::Vector, [value]) => return Some(value.clone()),
            (Builtin::Truncate, [Value::Node(id)]) if self.has_fraction(*id) => self.failed(span, TRUNCATED),
            (Builtin::Truncate, [value]) => return Some(value.clone()),
            (Builtin::Vector, [_, ..]) => return Some(Value::List(values.into())),
            (Builtin::Vector, []) => return Some(Value::Cells(Rc::default())),
            (Builtin::Zeros, _) => return Some(self.zeros(values)),
            (Builtin::SinCos, [Value::Node(angle)]) => {
                return Some(Value::List(
                    [Function::Sin, Function::Cos].map(|f| Value::Node(self.apply(f, *angle, span))).into(),
                ));
            }
            (Builtin::Structure, _) => {
                let mut fields = std::collections::BTreeMap::new();
                for pair in values.chunks(2) {
                    let [Value::Text(name), value] = pair else { return None };
                    let value = self.stored(name, value.clone(), span);
                    self.note_field(name, &value);
                    fields.insert(name.clone(), value);
                }
                return Some(Value::Record(Rc::new(fields), None));
            }
            (Builtin::Split, [value, Value::Node(count), ..]) => {
                let (length, count) = (self.length(value).unwrap_or(self.state_size()) as i64, self.integer(*count)?);
                let size = length.checked_div(count).filter(|&size| size > 0 && size * count == length)?;
                let part =
                    |index| self.picked(value, &[Pick::Several(index * size, Some((index + 1) * size), 1)], span);
                return Some(Value::List((0..count).map(part).collect()));
            }
            (Builtin::End(is_tail), [value, Value::Node(count)]) => {
                let count = self.integer(*count).filter(|count| (1..=LONGEST as i64).contains(count))?;
                let pick = if is_tail { Pick::Several(-count, None, 1) } else { Pick::Several(0, Some(count), 1) };
                return Some(self.picked(value, &[pick], span));
            }
            (Builtin::Length, [value]) => {
                let length = self.length(value).unwrap_or(self.state_size());
                self.whole(length)
            }
            (Down | Across | Concatenate, [Value::List(parts)] | [Value::List(parts), Value::Node(_)])
                if values.len() == 1 || matches!(values[1], Value::Node(axis) if self.trace.is_numeral(axis)) =>
            {
                let is_across = matches!(values.get(1), Some(Value::Node(axis)) if self.integer(*axis) == Some(1));
                self.joined(parts, builtin == Across || is_across, span)
            }
            (Down | Across | Concatenate, _) => self.joined(values, builtin == Across, span),
            (Builtin::Block, [Value::List(rows)]) => {
                let row = |row: &Value| match row {
                    Value::List(blocks) => blocks.iter().map(|block| self.node_of(block, span)).collect(),
                    other => vec![self.node_of(other, span)],
                };
                let rows: Vec<_> = rows.iter().map(row).collect();
                self.blocks(&rows, span)
            }
            _ => return None,
        };
        Some(Value::Node(node))
    }

    /// Whether `id` is a formula whose value need not be whole. Of a bare unknown nothing is known.
    fn has_fraction(&self, id: Id) -> bool {
        let graph = self.trace.syntax.graph();
        let node = self.trace.syntax.scalar(id).map(|expr| graph.node(graph.split_sign(expr).1));
        self.integer(id).is_none() && !matches!(node, None | Some(Node::Symbol(_) | Node::Call(Function::Sign, _)))
    }

    /// Vectors end to end, or else blocks side by side or one above the other.
    fn joined(&mut self, parts: &[Value], is_across: bool, span: Span) -> Id {
        let mut parts: Vec<_> = parts.iter().map(|part| self.node_of(part, span)).collect();
        // The rates beside the accelerations are as many.
        if let [first, second] = parts[..] {
            parts[0] = self.as_vector(first, self.trace.syntax.value(second).entries().len());
        }
        let are_flat = self.trace.language == Language::Python && parts.iter().all(|&part| self.shape(part).1 == 1);
        let rows =
            if is_across && !are_flat { vec![parts] } else { parts.into_iter().map(|part| vec![part]).collect() };
        self.blocks(&rows, span)
    }

    fn zeros(&self, values: &[Value]) -> Value {
        let sizes = match values {
            [Value::List(sizes), ..] => &sizes[..],
            _ if self.trace.language == Language::Matlab => values,
            _ => &values[..values.len().min(1)],
        };
        let size = |value: &Value| match value {
            Value::Node(id) => usize::try_from(self.integer(*id)?).ok().filter(|size| (1..=LONGEST).contains(size)),
            _ => None,
        };
        let shape = match sizes.iter().map(size).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[side]) if self.trace.language == Language::Matlab => (side, side),
            Some(&[length]) => (length, 1),
            Some(&[rows, columns]) => (rows, columns),
            _ => return Value::Cells(Rc::default()),
        };
        Value::Cells(Rc::new(Cells { shape, ..Cells::default() }))
    }

    fn computed(&mut self, builtin: Builtin, operands: &[Id], span: Span) -> Option<Id> {
        let form = match (builtin, operands) {
            (Builtin::Elementary(function), &[a]) => return Some(self.apply(function, a, span)),
            (Builtin::Elementary(Function::Log), &[a, base]) => {
                Form::Quotient(self.apply(Function::Log, a, span), self.apply(Function::Log, base, span))
            }
            (Builtin::Reciprocal(function), &[a]) => Form::Quotient(self.whole(1), self.apply(function, a, span)),
            (Builtin::OfDegrees(function), &[a]) => Form::Call(function, self.computed(Builtin::Radians, &[a], span)?),
            (Builtin::Binary(function), &[a, b]) => Form::Call2(function, a, b),
            (Builtin::Operator(Operator::Solve), &[a, _]) if self.is_scalar(a) => return None,
            (Builtin::Operator(operator), &[a, b]) => return Some(self.operate(operator, a, b, span)),
            (Builtin::Radians | Builtin::Degrees, &[a]) => {
                let ratio = [self.constant("pi", Span::default())?, self.whole(180)];
                let index = usize::from(builtin == Builtin::Degrees);
                Form::Quotient(self.node(Form::Product(vec![a, ratio[index]]), span), ratio[1 - index])
            }
            (Builtin::Power, &[a, b]) if self.trace.language == Language::Matlab => {
                return Some(self.entry_power(a, b, span));
            }
            (Builtin::Power, &[a, b]) => return Some(self.power(a, b, span)),
            (Builtin::Square, &[a]) => {
                let two = self.whole(2);
                return Some(self.entry_power(a, two, span));
            }
            (Builtin::Hypot, &[a, b]) => {
                let vector = self.matrix(1, vec![a, b], span);
                return self.computed(Builtin::Norm, &[vector], span);
            }
            (Builtin::SquaredNorm, &[a]) if self.trace.syntax.value(a).is_vector() => Form::Product(vec![a, a]),
            (Builtin::Norm, &[a]) => Form::Call(Function::Sqrt, self.computed(Builtin::SquaredNorm, &[a], span)?),
            (Builtin::Direction, &[a]) => Form::Quotient(a, self.computed(Builtin::Norm, &[a], span)?),
            (Builtin::Distance, &[a, b]) => {
                let less = self.node(Form::Negative(b), span);
                let difference = self.sum(vec![a, less], span);
                return self.computed(Builtin::Norm, &[difference], span);
            }
            (Builtin::MulAdd, &[a, b, c]) => Form::Sum(vec![self.node(Form::Product(vec![a, b]), span), c]),
            (Builtin::Inverse, &[a]) if self.is_scalar(a) => Form::Quotient(self.whole(1), a),
            (Builtin::Inverse, &[a]) => Form::Inverse(a),
            (Builtin::Transpose, &[a]) if self.is_scalar(a) => return Some(a),
            (Builtin::Transpose, &[a]) => Form::Transpose(a),
            (Builtin::Determinant, &[a]) => Form::Determinant(a),
            (Builtin::Cross, &[a, b]) => Form::Cross(a, b),
            (Builtin::Sum, &[a]) if self.trace.syntax.value(a).is_vector() => Form::Sum(self.entries(a)),
            (Builtin::Derivative, &[a, ref rest @ ..]) => return self.derivative(a, rest, span),
            (Builtin::Equation, &[a, b]) => {
                self.unit.events.push(Event::Equation(span, a, b));
                return None;
            }
            _ => return self.shaped(builtin, operands, span),
        };
        Some(self.node(form, span))
    }

    fn shaped(&mut self, builtin: Builtin, operands: &[Id], span: Span) -> Option<Id> {
        let whole =
            |tracer: &Self, id| usize::try_from(tracer.integer(id)?).ok().filter(|&size| (1..=LONGEST).contains(&size));
        let (columns, entries) = match (builtin, operands) {
            (Builtin::Algebraic, &[a]) => {
                self.algebraic.insert(a);
                return Some(a);
            }
            (Builtin::Matrix, _) if operands.len() > 1 && operands.len().isqrt().pow(2) == operands.len() => {
                (operands.len().isqrt(), operands.into())
            }
            (Builtin::Reshape | Builtin::Flatten, &[a, ref sizes @ ..]) => {
                let sizes: Vec<_> = sizes.iter().flat_map(|&sizes| self.entries(sizes)).collect();
                let columns = sizes.get(1).and_then(|&columns| whole(self, columns)).unwrap_or(1);
                let entries = self.entries(a);
                let is_flat = columns == 1 || columns == entries.len();
                if entries.len() == 1 || is_flat && self.trace.syntax.value(a).is_vector() {
                    return Some(a);
                }
                (
                    Some(columns).filter(|columns| {
                        entries.len().is_multiple_of(*columns) && self.trace.language != Language::Matlab
                    })?,
                    entries,
                )
            }
            (Builtin::Identity | Builtin::Diagonal, [first, ..]) => {
                let diagonal: Vec<_> = match builtin {
                    Builtin::Identity => vec![self.whole(1); whole(self, *first)?],
                    _ => operands.iter().flat_map(|&part| self.entries(part)).collect(),
                };
                let (side, zero) = (Some(diagonal.len()).filter(|side| (2..=LONGEST).contains(side))?, self.whole(0));
                (
                    side,
                    (0..side * side)
                        .map(|index| if index % (side + 1) == 0 { diagonal[index / side] } else { zero })
                        .collect(),
                )
            }
            _ => return None,
        };
        Some(self.matrix(columns, entries, span))
    }

    /// `diff(a, t)`, `diff(a, t, 2)` and `diff(a, x)` of a symbolic script.
    fn derivative(&mut self, mut of: Id, by: &[Id], span: Span) -> Option<Id> {
        let mut variables = Vec::new();
        for &operand in by {
            match self.integer(operand).filter(|_| self.trace.is_numeral(operand)) {
                Some(order @ 1..=4) => variables.extend(vec![*variables.last()?; order as usize - 1]),
                Some(_) => return None,
                None => variables.push(operand),
            }
        }
        variables.first().filter(|_| variables.len() <= 4)?;
        for variable in variables {
            let is_time = self.trace.variable(variable).is_some_and(|var| matches!(&*self.trace[var].name, "t" | "_t"));
            of = self.node(if is_time { Form::Rate(of) } else { Form::Partial(of, variable) }, span);
        }
        Some(of)
    }
}
