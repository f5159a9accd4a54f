//! The value of an expression.

use std::rc::Rc;

use qddot_algebra::{Expr, Function, parse_decimal};

use super::array::LONGEST;
use super::{Closure, Key, MOST_HELD, Tracer, Value};
use crate::code::tree::{Expression, Kind, Name, Operator, Statement};
use crate::format::Language;
use crate::read::Span;
use crate::syntax::{Form, Id, Role};

/// How deeply expressions and calls may be nested in all.
const MOST_DEPTH: usize = 160;
/// How many factors one product may have. Each division nests the ones before it.
const MOST_FACTORS: usize = 128;
/// A power of a matrix is written out as a product.
const HIGHEST_MATRIX_POWER: u64 = 8;

impl Tracer<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Value {
        if self.depth >= MOST_DEPTH || !self.may_go_on(expression.span) {
            return Value::Node(self.failed(expression.span, "this is nested too deeply to follow"));
        }
        self.depth += 1;
        let value = self.compound(expression).unwrap_or_else(|| Value::Node(self.arithmetic(expression)));
        self.depth -= 1;
        if let Value::Node(_) = value { value } else { self.bounded(value, expression.span) }
    }

    /// The value as a scalar or a matrix.
    pub(super) fn formula(&mut self, expression: &Expression) -> Id {
        let value = self.value(expression);
        self.node_of(&value, expression.span)
    }

    fn compound(&mut self, expression: &Expression) -> Option<Value> {
        let span = expression.span;
        Some(match &expression.kind {
            Kind::Text(text) => Value::Text(text.clone()),
            Kind::List(entries) if entries.len() > 2 * LONGEST => Value::Node(self.matrix(1, Vec::new(), span)),
            Kind::Rows(rows) if rows.iter().map(Vec::len).chain([rows.len()]).any(|length| length > LONGEST) => {
                Value::Node(self.matrix(1, Vec::new(), span))
            }
            Kind::Name(name) => self.named(name, span),
            Kind::Member(base, field) => self.member(base, field, span),
            Kind::Call(callee, arguments) => self.call(callee, arguments, span),
            Kind::Keyword(_, value) => self.value(value),
            Kind::Index(base, indices) => self.indexed(base, indices, span),
            Kind::List(entries) => Value::List(self.values(entries).into()),
            Kind::Record(fields) => self.record(fields.iter().map(|(name, value)| (name, value))),
            Kind::Lambda(function) => {
                let closure = Closure { function: function.clone(), outer: (self.scope, self.time) };
                self.queue(&closure);
                Value::Function(closure)
            }
            Kind::Choice(parts) => match self.truth(&parts[0]) {
                Some(holds) => self.value(&parts[if holds { 1 } else { 2 }]),
                None => {
                    let values = [self.value(&parts[1]), self.value(&parts[2])];
                    self.merged(&values, span)
                }
            },
            Kind::Block(block) => self.block_value(block, span),
            _ => return None,
        })
    }

    fn block_value(&mut self, block: &[Statement], span: Span) -> Value {
        match block.split_last() {
            Some((Statement::Evaluate(last), rest)) => {
                self.run(rest);
                self.value(last)
            }
            Some((Statement::Branch(arms), rest)) if !arms.is_empty() => {
                self.run(rest);
                let values: Vec<_> = arms.iter().map(|(_, arm)| self.block_value(arm, span)).collect();
                self.merged(&values, span)
            }
            _ => {
                self.run(block);
                Value::Node(self.failed(span, "this block has no value"))
            }
        }
    }

    /// The values of a list, with Python's `*entries` spread out.
    pub(super) fn values(&mut self, expressions: &[Expression]) -> Vec<Value> {
        let mut values = Vec::new();
        for expression in expressions.iter().take(MOST_HELD + 1) {
            match &expression.kind {
                Kind::Call(star, inner) if star.is_named("*") => {
                    let spread = self.value(&inner[0]);
                    let length = self.length(&spread).unwrap_or(self.state_size());
                    values.extend(self.unpacked(&spread, length, expression.span));
                }
                _ => values.push(self.value(expression)),
            }
        }
        values
    }

    pub(super) fn record<'e>(&mut self, fields: impl Iterator<Item = (&'e Name, &'e Expression)>) -> Value {
        let fields = fields.map(|(name, expression)| {
            let value = self.value(expression);
            let value = self.stored(name, value, expression.span);
            self.note_field(name, &value);
            self.set_as_part(&value, name);
            (name.clone(), value)
        });
        Value::Record(Rc::new(fields.collect()), None)
    }

    /// `value` as it is met again at `span`.
    pub(super) fn met(&mut self, value: Value, span: Span) -> Value {
        match value {
            Value::Node(id) if let Some(var) = self.trace.variable(id) => Value::Node(self.used(var, span)),
            value => value,
        }
    }

    pub(super) fn named(&mut self, name: &Name, span: Span) -> Value {
        if let Some(value) = self.find(name) {
            return self.met(value, span);
        }
        match &**name {
            "True" | "true" | "False" | "false" | "None" => Value::Text(name.to_lowercase().into()),
            _ if let Some(constant) = self.constant(name, span) => Value::Node(constant),
            _ if let Some(closure) = self.functions.get(name) => Value::Function(closure.clone()),
            _ => {
                let var = self.outsider(name, span);
                Value::Node(self.used(var, span))
            }
        }
    }

    pub(super) fn constant(&mut self, name: &str, span: Span) -> Option<Id> {
        let pi = |tracer: &mut Self| {
            let name = tracer.trace.syntax.known("pi", Expr::PI, Role::Constant);
            tracer.node(Form::Use { name, marks: 0 }, span)
        };
        let form = match name {
            "pi" | "Pi" | "PI" | "M_PI" | "π" => return Some(pi(self)),
            "M_PI_2" | "FRAC_PI_2" | "HALF_PI" => Form::Quotient(pi(self), self.whole(2)),
            "M_PI_4" | "FRAC_PI_4" => Form::Quotient(pi(self), self.whole(4)),
            "TWO_PI" => Form::Product(vec![self.whole(2), pi(self)]),
            "ZERO" => Form::Matrix {
                columns: 1,
                entries: vec![self.whole(0); self.trace.syntax.model.coordinates.len().clamp(2, 3)],
            },
            "Half" => Form::Quotient(self.whole(1), self.whole(2)),
            _ => return None,
        };
        Some(self.node(form, span))
    }

    pub(super) fn whole(&mut self, number: usize) -> Id {
        self.trace.syntax.whole_number(number as u64)
    }

    fn member(&mut self, base: &Expression, field: &Name, span: Span) -> Value {
        if self.is_self(base) {
            let key = self.member_key(field);
            if let Some(value) = self.find(&key) {
                return self.met(value, span);
            }
            let object = self.outsider(&self.member_key("self"), span);
            return Value::Node(self.part(object, Key::Field(field.clone()), span));
        }
        let of_class = base.name().and_then(|class| self.find(&format!("{class}.{field}")));
        if let Some(value) = of_class.or_else(|| self.constant(field, span).map(Value::Node)) {
            return self.met(value, span);
        }
        let value = self.value(base);
        self.field(&value, field, span)
    }

    pub(super) fn field(&mut self, value: &Value, field: &Name, span: Span) -> Value {
        let holder = match value {
            Value::Record(fields, _) if let Some(value) = fields.get(field) => return self.met(value.clone(), span),
            Value::Record(_, rest) => *rest,
            _ => Some(self.node_of(value, span)),
        };
        let unknown = holder.and_then(|holder| self.unknown_at(holder));
        let axis = ["x", "y", "z", "w"].iter().position(|axis| **axis == **field);
        Value::Node(match (holder, unknown, &**field) {
            (Some(holder), _, "T" | "I") if !self.is_scalar(holder) => {
                self.node(if &**field == "T" { Form::Transpose(holder) } else { Form::Inverse(holder) }, span)
            }
            (Some(holder), _, "T" | "real" | "A1")
                if self.trace.language == Language::Python && !self.is_structure(holder) =>
            {
                holder
            }
            (_, Some(unknown), _) => self.part(unknown, Key::Field(field.clone()), span),
            (Some(holder), ..) if let Some(axis) = axis.filter(|_| self.trace.syntax.value(holder).is_vector()) => {
                self.entry(holder, axis, span)
            }
            _ => {
                let anything = self.outsider("", span);
                self.part(anything, Key::Field(field.clone()), span)
            }
        })
    }

    /// Whether `id` is named as a set of parameters is, whose `T` is a field and no transpose.
    fn is_structure(&self, id: Id) -> bool {
        let name = self.trace.variable(id).map(|var| self.trace[var].name.to_lowercase());
        name.is_some_and(|name| ["par", "c"].iter().any(|start| name.starts_with(start)) || name == "p")
    }

    fn arithmetic(&mut self, expression: &Expression) -> Id {
        let span = expression.span;
        match &expression.kind {
            Kind::Number(text) => self.number(text, span),
            Kind::Rows(rows) => self.rows(rows, span),
            Kind::Sum(terms) => {
                let terms =
                    terms.iter().map_while(|term| self.trace.limit.is_none().then(|| self.formula(term))).collect();
                self.sum(terms, span)
            }
            Kind::Negative(inner) => {
                let inner = self.formula(inner);
                self.node(Form::Negative(inner), span)
            }
            Kind::Product(_, rest) if rest.len() >= MOST_FACTORS => {
                self.failed(span, format!("this has more than the limit of {MOST_FACTORS} factors"))
            }
            Kind::Product(first, rest) => self.product(first, rest, span),
            Kind::Power(base, exponent) => {
                let (base, exponent) = (self.formula(base), self.formula(exponent));
                self.power(base, exponent, span)
            }
            Kind::EntryPower(base, exponent) => {
                let (base, exponent) = (self.formula(base), self.formula(exponent));
                self.entry_power(base, exponent, span)
            }
            Kind::Transpose(inner) => {
                let inner = self.formula(inner);
                if self.is_scalar(inner) { inner } else { self.node(Form::Transpose(inner), span) }
            }
            Kind::Other(fault) => self.opaque(fault.clone(), true),
            _ => self.unfollowed(span, "a test or a range is no formula"),
        }
    }

    pub(super) fn number(&mut self, text: &str, span: Span) -> Id {
        let plain = text.replace('_', "");
        let suffixes = ["f32", "f64", "usize", "i32", "i64", "u32", "u64", "f", "F", "l", "L", "u", "U"];
        let digits = suffixes.iter().find_map(|suffix| plain.strip_suffix(suffix)).unwrap_or(&plain);
        let (mantissa, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
        // `2.0` is how a program writes 2, and says nothing of its precision.
        let mantissa =
            if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
        let text =
            format!("{}{mantissa}{exponent}", if mantissa.starts_with('.') || mantissa.is_empty() { "0" } else { "" });
        match parse_decimal(&text).and_then(|_| self.trace.syntax.decimal(&text, span)) {
            Some(number) => number,
            None => self.failed(span, "this is no number that can be read"),
        }
    }

    pub(super) fn integer(&self, id: Id) -> Option<i64> {
        self.trace.syntax.graph().as_integer(self.trace.syntax.scalar(id)?)
    }

    pub(super) fn sum(&mut self, mut terms: Vec<Id>, span: Span) -> Id {
        if let Some(&array) = terms.iter().find(|&&term| !self.is_scalar(term)) {
            terms = terms.into_iter().map(|term| self.shaped_as(term, array)).collect();
        }
        self.node(Form::Sum(terms), span)
    }

    fn product(&mut self, first: &Expression, rest: &[(Operator, Expression)], span: Span) -> Id {
        let (mut factors, mut end) = (vec![self.formula(first)], first.span);
        for (index, (operator, next)) in rest.iter().enumerate() {
            let (right, before) = (self.formula(next), first.span.to(end));
            let whole = if index + 1 == rest.len() { span } else { first.span.to(next.span) };
            let all_scalar = [factors[0], right].iter().all(|&id| self.is_scalar(id));
            end = next.span;
            if all_scalar && matches!(operator, Operator::Times | Operator::EntryTimes) {
                factors.push(right);
                continue;
            }
            let left = self.multiplied(std::mem::take(&mut factors), before);
            factors.push(self.operate(*operator, left, right, whole));
        }
        self.multiplied(factors, span)
    }

    fn multiplied(&mut self, factors: Vec<Id>, span: Span) -> Id {
        if let [only] = factors[..] { only } else { self.node(Form::Product(factors), span) }
    }

    pub(super) fn operate(&mut self, operator: Operator, left: Id, right: Id, span: Span) -> Id {
        let are_arrays =
            self.trace.language == Language::Python && ![left, right].iter().any(|id| self.algebraic.contains(id));
        match operator {
            Operator::Times if !are_arrays => self.matrix_product(left, right, false, span),
            Operator::MatrixTimes => self.matrix_product(left, right, true, span),
            Operator::Times | Operator::EntryTimes => {
                self.entrywise(&[left, right], span, |pair| Form::Product(pair.into()))
            }
            Operator::Divide if !are_arrays && !self.is_scalar(right) => {
                let inverse = self.node(Form::Inverse(right), self.trace.syntax.span(right));
                self.matrix_product(left, inverse, true, span)
            }
            Operator::Divide | Operator::EntryDivide if self.is_scalar(right) => {
                self.node(Form::Quotient(left, right), span)
            }
            Operator::Divide | Operator::EntryDivide => {
                self.entrywise(&[left, right], span, |pair| Form::Quotient(pair[0], pair[1]))
            }
            Operator::Solve if self.is_scalar(left) => self.node(Form::Quotient(right, left), span),
            Operator::Solve => {
                let inverse = self.node(Form::Inverse(left), self.trace.syntax.span(left));
                self.matrix_product(inverse, right, true, span)
            }
            Operator::FloorDivide => self.floor_quotient(left, right, span),
        }
    }

    fn floor_quotient(&mut self, left: Id, right: Id, span: Span) -> Id {
        let Some((top @ 0.., bottom @ 1..)) = self.integer(left).zip(self.integer(right)) else {
            return self.failed(span, "a division that rounds down is not read");
        };
        if top % bottom == 0 {
            return self.node(Form::Quotient(left, right), span);
        }
        let remark = format!("{top}/{bottom} is a division of whole numbers, which gives {}", top / bottom);
        self.trace.remarks.push((span, remark));
        self.number(&(top / bottom).to_string(), span)
    }

    pub(super) fn power(&mut self, base: Id, exponent: Id, span: Span) -> Id {
        let (rows, columns) = self.trace.syntax.value(base).shape();
        let is_algebraic = self.trace.language == Language::Matlab || self.algebraic.contains(&base);
        if rows != columns || rows == 1 || !is_algebraic {
            return self.entry_power(base, exponent, span);
        }
        let Some(count) =
            self.integer(exponent).filter(|count| (1..=HIGHEST_MATRIX_POWER).contains(&count.unsigned_abs()))
        else {
            return self.failed(span, "this power of a matrix is not read");
        };
        let factor = if count < 0 { self.node(Form::Inverse(base), span) } else { base };
        (1..count.abs()).fold(factor, |product, _| self.matrix_product(product, factor, true, span))
    }

    pub(super) fn entry_power(&mut self, base: Id, exponent: Id, span: Span) -> Id {
        self.entrywise(&[base, exponent], span, |pair| Form::Power(pair[0], pair[1]))
    }

    pub(super) fn apply(&mut self, function: Function, argument: Id, span: Span) -> Id {
        self.entrywise(&[argument], span, |one| Form::Call(function, one[0]))
    }

    /// Whether `id` is a number that this very function sets, outside any loop, as in `config = 3`.
    fn is_setting(&self, id: Id) -> bool {
        let is_own = |var| self.trace[var].level == self.level && !self.unit.arguments.contains(&var);
        self.open_loops == 0 && self.trace.datum(id).is_some_and(is_own)
    }

    /// Whether `condition` holds, if a choice that is written in the code settles it.
    pub(super) fn truth(&mut self, condition: &Expression) -> Option<bool> {
        match &condition.kind {
            Kind::Not(inner) => self.truth(inner).map(|holds| !holds),
            Kind::Equal(left, right) => match (self.value(left), self.value(right)) {
                (Value::Text(left), Value::Text(right)) => Some(left == right),
                (Value::Node(left), Value::Node(right)) if self.is_setting(left) && self.trace.is_numeral(right) => {
                    Some(self.integer(left)? == self.integer(right)?)
                }
                _ => None,
            },
            Kind::Name(_) | Kind::Member(..) => match self.value(condition) {
                Value::Text(text) => Some(!matches!(&*text, "false" | "none" | "")),
                _ => None,
            },
            _ => None,
        }
    }
}
