//! The small edits that can be made at one node: the slips that people make, each undone.
//!
//! An edit's cost says how unlikely its slip is. Of several that mend a line, the cheapest is shown.

use qddot_algebra::{Expr, Function, Spelling, parse_decimal};
use rustc_hash::FxHashMap;

use crate::Slip;
use crate::syntax::{Form, Id, Role, Syntax};

/// How an edit is put into words.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wording {
    Negate,
    Replace,
    Remove,
    Multiply(Id),
    Divide(Id),
    Add(Id),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edit {
    pub site: Id,
    pub new: Id,
    pub cost: u32,
    pub slip: Slip,
    pub wording: Wording,
}

/// Where a node stands in its parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// A term of a sum, or a whole side, entry, argument or definition.
    Term,
    Factor,
    Exponent,
    Other,
}

/// Makes the nodes that edits put in.
pub(super) struct Editor<'a, 'm> {
    pub syntax: &'a mut Syntax<'m>,
    /// The names that may stand in for one another, with their stems.
    names: Vec<(Id, String)>,
    /// The arguments of the sines and cosines in the work, and then in the model.
    pub angles: Vec<Id>,
    uses: FxHashMap<(Id, u8), Option<Id>>,
    pub zero: Id,
    one: Id,
    edits: Vec<Edit>,
}

impl<'a, 'm> Editor<'a, 'm> {
    pub fn new(syntax: &'a mut Syntax<'m>, names: &[Id], angles: Vec<Id>) -> Self {
        let stem =
            |&name: &Id| Some((name, Spelling::of(syntax.label(name).filter(|_| syntax.scalar(name).is_some())?).stem));
        let names = names.iter().filter_map(stem).collect();
        let (zero, one) = (syntax.omitted(Expr::ZERO), syntax.omitted(Expr::ONE));
        Self { syntax, names, angles, uses: FxHashMap::default(), zero, one, edits: Vec::new() }
    }

    pub fn names(&self) -> Vec<Id> {
        self.names.iter().map(|&(name, _)| name).collect()
    }

    pub fn used(&mut self, name: Id, marks: u8) -> Option<Id> {
        let varies = !matches!(
            self.syntax.role(name),
            Some((Role::Parameter | Role::Constant | Role::Time | Role::Multiplier | Role::Output, _))
        );
        let most = if matches!(self.syntax.role(name), Some((Role::Speed(_), _))) { 1 } else { 2 * u8::from(varies) };
        *self.uses.entry((name, marks)).or_insert_with(|| {
            let used = self.syntax.make(Form::Use { name, marks }).filter(|_| marks <= most)?;
            (marks == 0 || self.syntax.scalar(used) != Some(Expr::ZERO)).then_some(used)
        })
    }

    pub fn negated(&mut self, id: Id) -> Option<Id> {
        if let Form::Negative(inner) = *self.syntax.form(id) {
            Some(inner)
        } else {
            self.syntax.make(Form::Negative(id))
        }
    }

    fn offer(&mut self, site: Id, new: Option<Id>, cost: u32, slip: Slip, wording: Wording) {
        self.edits.extend(new.map(|new| Edit { site, new, cost, slip, wording }));
    }

    fn replace(&mut self, site: Id, form: Form, cost: u32, slip: Slip) {
        let new = self.syntax.make(form);
        self.offer(site, new, cost, slip, Wording::Replace);
    }

    /// The likely edits at `site`.
    pub fn likely(&mut self, site: Id, position: Position) -> Vec<Edit> {
        let form = self.syntax.form(site).clone();
        match position {
            Position::Term => {
                let new = self.negated(site);
                self.offer(
                    site,
                    new,
                    if matches!(form, Form::Negative(_)) { 9 } else { 10 },
                    Slip::Sign,
                    Wording::Negate,
                );
                self.offer(site, Some(self.zero), 12, Slip::Extra, Wording::Remove);
            }
            Position::Factor => self.offer(site, Some(self.one), 12, Slip::Factor, Wording::Remove),
            Position::Exponent | Position::Other => {}
        }
        match form {
            Form::Use { name, marks } => self.on_name(site, name, marks),
            Form::Power(base, exponent) => self.on_power(site, base, exponent),
            Form::Product(ref factors) => self.move_brackets(site, factors),
            Form::Call(function, argument) => self.on_call(site, function, argument),
            Form::Number { .. } if position == Position::Factor => {
                for number in 2..=4 {
                    let new = self.syntax.whole_number(number);
                    self.offer(site, Some(new), 12, Slip::Factor, Wording::Replace);
                }
            }
            _ => {}
        }
        if position != Position::Exponent && matches!(form, Form::Use { .. } | Form::Call(..) | Form::Sum(_)) {
            let two = self.syntax.whole_number(2);
            self.replace(site, Form::Power(site, two), 11, Slip::Power);
        }
        std::mem::take(&mut self.edits)
    }

    fn on_name(&mut self, site: Id, name: Id, marks: u8) {
        for other in (0..=2).filter(|&other| other != marks) {
            let new = self.used(name, other);
            self.offer(site, new, 8 + 2 * u32::from(other.abs_diff(marks)), Slip::Dot, Wording::Replace);
        }
        let stem = Spelling::of(self.syntax.label(name).unwrap_or_default()).stem;
        let kin: Vec<_> = self
            .names
            .iter()
            .filter(|(other, its)| *other != name && *its == stem)
            .map(|&(other, _)| other)
            .take(32)
            .collect();
        for other in kin {
            let new = self.used(other, marks);
            self.offer(site, new, 10, Slip::Index, Wording::Replace);
        }
    }

    fn on_power(&mut self, site: Id, base: Id, exponent: Id) {
        let Some(power) = self.syntax.scalar(exponent).and_then(|power| self.syntax.graph().as_integer(power)) else {
            return;
        };
        self.offer(site, Some(base), 10, Slip::Power, Wording::Replace);
        for other in [power.saturating_sub(1), power.saturating_add(1), power.saturating_neg()]
            .into_iter()
            .filter(|&other| other > 1)
        {
            let other = self.syntax.whole_number(other);
            self.replace(site, Form::Power(base, other), 11, Slip::Power);
        }
        if let Form::Use { name, .. } = *self.syntax.form(base) {
            let new = self.used(name, 2);
            self.offer(site, new, 13, Slip::Dot, Wording::Replace);
        }
    }

    fn on_call(&mut self, site: Id, function: Function, argument: Id) {
        use Function::{Cos, Cosh, Sin, Sinh, Tan};
        let others: &[_] = match function {
            Sin => &[(Cos, 10), (Tan, 14)],
            Cos => &[(Sin, 10)],
            Tan => &[(Sin, 12), (Cos, 14)],
            Sinh => &[(Cosh, 10)],
            Cosh => &[(Sinh, 10)],
            _ => &[],
        };
        others.iter().for_each(|&(other, cost)| self.replace(site, Form::Call(other, argument), cost, Slip::Function));
        self.offer(site, Some(argument), 16, Slip::Function, Wording::Replace);
        // sin(x^2) for sin(x)^2.
        if let Form::Power(base, exponent) = *self.syntax.form(argument)
            && let Some(call) = self.syntax.make(Form::Call(function, base))
        {
            self.replace(site, Form::Power(call, exponent), 11, Slip::Bracket);
        }
    }

    /// The other edits at `site`, which are many more.
    pub fn unlikely(&mut self, site: Id, position: Position) -> Vec<Edit> {
        match self.syntax.form(site).clone() {
            Form::Use { name, marks } => self.other_names(site, name, marks),
            Form::Call(function @ (Function::Sin | Function::Cos | Function::Tan), _) => {
                for angle in self.angles.clone() {
                    self.replace(site, Form::Call(function, angle), 15, Slip::Function);
                }
            }
            Form::Quotient(top, bottom) => self.replace(site, Form::Quotient(bottom, top), 15, Slip::Factor),
            _ => {}
        }
        if position == Position::Factor && matches!(self.syntax.form(site), Form::Use { .. } | Form::Call(..)) {
            let one = self.syntax.whole_number(1);
            self.replace(site, Form::Quotient(one, site), 17, Slip::Factor);
        }
        if position == Position::Term {
            let two = self.syntax.whole_number(2);
            for (form, wording) in [
                (Form::Product(vec![two, site]), Wording::Multiply(two)),
                (Form::Quotient(site, two), Wording::Divide(two)),
            ] {
                let new = self.syntax.make(form);
                self.offer(site, new, 14, Slip::Factor, wording);
            }
        }
        std::mem::take(&mut self.edits)
    }

    fn other_names(&mut self, site: Id, name: Id, marks: u8) {
        let role = self.syntax.role(name).map(|(role, _)| std::mem::discriminant(&role));
        let is_coordinate = |syntax: &Syntax, name| matches!(syntax.role(name), Some((Role::Coordinate, _)));
        for other in self.names().into_iter().filter(|&other| other != name) {
            let (new, alike) = (
                self.used(other, marks),
                self.syntax.role(other).map(|(role, _)| std::mem::discriminant(&role)) == role,
            );
            self.offer(site, new, if alike { 13 } else { 17 }, Slip::Name, Wording::Replace);
            // A relative angle for an absolute one, or `R` for `R - r`.
            let adds_up = matches!(self.syntax.role(name), Some((Role::Coordinate | Role::Parameter, _)));
            if let Some(new) = new.filter(|_| alike && adds_up) {
                self.replace(
                    site,
                    Form::Sum(if other < name { vec![new, site] } else { vec![site, new] }),
                    17,
                    Slip::Name,
                );
                self.negated(new)
                    .into_iter()
                    .for_each(|less| self.replace(site, Form::Sum(vec![site, less]), 17, Slip::Name));
            }
        }
        if is_coordinate(self.syntax, name) && marks == 0 {
            self.replace(site, Form::Call(Function::Sin, site), 16, Slip::Function);
        }
        if let Some((rate, two)) = self.used(name, 1).filter(|_| marks == 2).zip(Some(self.syntax.whole_number(2))) {
            self.replace(site, Form::Power(rate, two), 14, Slip::Dot);
        }
    }

    /// `m (a + b)` as `m a + b`, for each term of a bracket.
    fn move_brackets(&mut self, site: Id, factors: &[Id]) {
        for (index, &factor) in factors.iter().enumerate() {
            let Form::Sum(terms) = self.syntax.form(factor).clone() else { continue };
            for &moved in terms.iter().filter(|_| terms.len() <= 12) {
                let mut factors = factors.to_vec();
                let Some(kept) =
                    self.syntax.make(Form::Sum(terms.iter().copied().filter(|&term| term != moved).collect()))
                else {
                    continue;
                };
                factors[index] = kept;
                if let Some(product) = self.syntax.make(Form::Product(factors)) {
                    self.replace(site, Form::Sum(vec![product, moved]), 14, Slip::Bracket);
                }
            }
        }
    }

    fn ratio(&mut self, top: u32, bottom: u32) -> Option<Id> {
        let (top, whole) = (self.syntax.whole_number(top), self.syntax.whole_number(bottom));
        if bottom == 1 { Some(top) } else { self.syntax.make(Form::Quotient(top, whole)) }
    }

    /// The edits that turn the number at `site` into `factor` times itself.
    pub fn renumbered(&mut self, site: Id, factor: f64, rounded: bool) -> Vec<Edit> {
        let Form::Number { ref text, slack, .. } = *self.syntax.form(site) else { return Vec::new() };
        let wanted = factor * text.parse::<f64>().unwrap_or(f64::NAN);
        let exact = as_ratio(wanted).filter(|&(_, bottom)| wanted > 0.0 && (bottom == 1 || slack > 0.0));
        match exact {
            Some((top, bottom)) if slack > 0.0 && bottom > 1 && 1000 % bottom == 0 => {
                self.decimal(site, &(f64::from(top) / f64::from(bottom)).to_string(), 0.0, 11);
            }
            Some((top, bottom)) => {
                let new = self.ratio(top, bottom);
                self.offer(site, new, 11, Slip::Factor, Wording::Replace);
            }
            None => {}
        }
        if rounded && wanted > 0.0 {
            let written = if slack > 0.0 { -(2.0 * slack).log10() } else { 0.0 };
            let decimals = written.max(2.0 - wanted.log10().floor()).round().clamp(1.0, 30.0);
            self.decimal(site, &format!("{wanted:.*}", decimals as usize), 0.5 * 10f64.powf(-decimals), 15);
        }
        std::mem::take(&mut self.edits)
    }

    fn decimal(&mut self, site: Id, text: &str, slack: f64, cost: u32) {
        if let Some(value) = parse_decimal(text).map(|value| self.syntax.graph().number(value)) {
            self.replace(site, Form::Number { value, text: text.into(), slack }, cost, Slip::Factor);
        }
    }

    /// The edits that multiply the term at `site` by `factor`: a simple number, or one or two of `pieces`.
    pub fn scaled(&mut self, site: Id, factor: f64, pieces: &[(Id, f64)]) -> Vec<Edit> {
        if let Some((top, bottom)) = as_ratio(factor.abs()) {
            let cost = if top * bottom == 2 { 12 } else { 15 } + if factor < 0.0 { 6 } else { 0 };
            if factor > 0.0 && top == 1 {
                let by = self.syntax.whole_number(bottom);
                self.scale(site, &[], &[by], cost);
            } else if let Some(by) =
                self.ratio(top, bottom).and_then(|by| if factor < 0.0 { self.negated(by) } else { Some(by) })
            {
                self.scale(site, &[by], &[], cost);
            }
        }
        let is = |wanted: f64, value: f64| (wanted - value).abs() <= 1e-8 * wanted.abs();
        for (index, &(a, x)) in pieces.iter().enumerate() {
            if is(factor, x) || is(factor, 1.0 / x) {
                let (top, bottom): (&[Id], &[Id]) = if is(factor, x) { (&[a], &[]) } else { (&[], &[a]) };
                self.scale(site, top, bottom, 15);
            }
            for &(b, y) in &pieces[index..] {
                let readings: [(_, &[Id], &[Id]); 4] =
                    [(x * y, &[a, b], &[]), (x / y, &[a], &[b]), (y / x, &[b], &[a]), (1.0 / (x * y), &[], &[a, b])];
                readings
                    .into_iter()
                    .filter(|&(value, ..)| is(factor, value))
                    .for_each(|(_, top, bottom)| self.scale(site, top, bottom, 21));
            }
        }
        std::mem::take(&mut self.edits)
    }

    fn scale(&mut self, site: Id, top: &[Id], bottom: &[Id], cost: u32) {
        // To divide a term by itself is to replace it, which other edits do.
        if bottom.iter().any(|&divisor| self.syntax.scalar(divisor) == self.syntax.scalar(site)) {
            return;
        }
        let product = |syntax: &mut Syntax, factors: &[Id]| syntax.make(Form::Product(factors.to_vec()));
        let above = if top.is_empty() { Some(self.one) } else { product(self.syntax, top) };
        let below = if bottom.is_empty() { Some(self.one) } else { product(self.syntax, bottom) };
        let (Some(above), Some(below)) = (above, below) else { return };
        let new =
            product(self.syntax, &[above, site]).and_then(|scaled| self.syntax.make(Form::Quotient(scaled, below)));
        let by = self.syntax.make(Form::Quotient(above, below)).filter(|_| !top.is_empty());
        self.offer(site, new, cost, Slip::Factor, by.map_or(Wording::Divide(below), Wording::Multiply));
    }
}

/// `value` as a simple fraction, if it is one.
fn as_ratio(value: f64) -> Option<(u32, u32)> {
    (1..=48).chain([100, 120, 1000]).find_map(|bottom| {
        let top = value * f64::from(bottom);
        ((top - top.round()).abs() <= 1e-8 * top && top.round() < 1000.0 * f64::from(bottom).min(10.0))
            .then(|| (top.round() as u32, bottom))
    })
}
