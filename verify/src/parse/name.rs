//! Names where they are used: runs of letters split, arguments that only show dependence, and unknown names.

use qddot_algebra::{Function, Spelling};
use qddot_model::closest;

use super::callee::Callee;
use super::expression::{Parsed, Parser, bracket_length};
use super::identifier::{Identifier, Match, run_length};
use super::scope::Found;
use super::split::{Part, Parts, Split};
use crate::read::{Bracket, Fault, Gap, Kind, Span, Style, Token};
use crate::syntax::{Form, Id, Role};

impl Parser<'_, '_> {
    fn split_next(&self) -> (Split, &[Token]) {
        let (run, rest) = self.rest.split_at(run_length(self.rest));
        // A parameter may be called `norm`, and `norm (a + b)` is then a product.
        let called = matches!(rest.first(), Some(Token { kind: Kind::Open(_), gap, .. })
            if *gap < Gap::Space || !self.scope.has_exactly(&Identifier::of(run)));
        // One called `sin` needs a sign between it and the next name.
        let called = called
            || rest.first().is_some_and(|next| next.kind.starts_name() || matches!(next.kind, Kind::Digit(_)))
                && matches!(&*Identifier::of(run).text, "sin" | "cos" | "tan");
        (if run.is_empty() { Split::Unknown } else { self.scope.split(self.syntax, run, called) }, run)
    }

    fn next_part(&self) -> Option<Part> {
        if let Split::Unique(parts) = self.split_next().0 { Some(parts[0].0) } else { None }
    }

    pub fn sees_function(&self) -> bool {
        matches!(self.peek(), Some(Kind::Function(_))) || matches!(self.next_part(), Some(Part::Function(_)))
    }

    pub fn sees_name(&self) -> Option<Id> {
        if let Some(Part::Name(found)) = self.next_part() { Some(found.name) } else { None }
    }

    /// The first name or function of the run of letters that comes next.
    pub fn name_or_call(&mut self) -> Parsed {
        let start = self.here();
        if let Some(callee) =
            self.peek().and_then(|kind| if let Kind::Function(name) = kind { Callee::named(name) } else { None })
        {
            self.advance(1);
            return self.call(callee, start);
        }
        let (split, run) = self.split_next();
        let span = run.iter().fold(start, |span, token| span.to(token.span));
        let parts = match split {
            Split::Unique(parts) => parts,
            Split::Ambiguous(one, other) => return Err(Fault::ambiguous(span, &spelt(run, &one), &spelt(run, &other))),
            Split::Unknown if run.is_empty() => return Err(self.stuck()),
            Split::Unknown => return Err(self.unknown(run)),
        };
        self.refuse_other_readings(run, &parts, span)?;
        let (part, length) = parts[0];
        let typed = Identifier::of(&run[..length]);
        self.advance(length);
        match part {
            Part::Function(callee) => self.call(callee, start),
            Part::Name(found) => self.used(found, &typed, start),
        }
    }

    /// `dx` where `d` is a length, and `mgasin(x)` where `a` is.
    fn refuse_other_readings(&self, run: &[Token], parts: &Parts, span: Span) -> Parsed<()> {
        let is_known = |name| self.scope.plain(self.syntax, name, None).is_some();
        let text = Identifier::of(run).text;
        let inverse = |part: &Part| {
            matches!(part, Part::Function(Callee::Plain(Function::Asin | Function::Acos | Function::Atan)))
        };
        if matches!(parts[0].0, Part::Name(Found { by: Match::Prefixed, .. })) && text.starts_with('d') && is_known("d")
        {
            return Err(Fault::ambiguous(span, &format!("d*{}", &text[1..]), &format!("{}'", &text[1..])));
        }
        if parts.len() > 1 && parts.iter().any(|(part, _)| inverse(part)) && !text.contains("arc") && is_known("a") {
            let spelt = spelt(run, parts);
            let apart = ["sin", "cos", "tan"]
                .iter()
                .fold(spelt.clone(), |text, f| text.replace(&format!("a{f}"), &format!("a*{f}")));
            return Err(Fault::ambiguous(span, &apart, &spelt));
        }
        Ok(())
    }

    fn used(&mut self, Found { mut name, mut marks, .. }: Found, typed: &Identifier, start: Span) -> Parsed {
        if self.shows_dependence(name, start)? {
            // `M(q)` beside a mass `M`.
            if matches!(self.syntax.role(name), Some((Role::Parameter, _))) {
                name =
                    self.scope.plain(self.syntax, &typed.text, Some(Style::Vector)).map_or(name, |(matrix, _)| matrix);
            }
            self.advance(bracket_length(self.rest));
            if let Some(&Kind::Marks(more)) = self.peek() {
                self.advance(1);
                marks = marks.saturating_add(more);
            }
        }
        let marks = self.order(0, marks)?;
        self.node(Form::Use { name, marks }, start)
    }

    /// The variables in the round bracket that comes next, if it holds nothing else; or the `t` of `[t]`.
    pub fn listed_variables(&self) -> Option<Vec<Id>> {
        let length = bracket_length(self.rest);
        match self.peek()? {
            Kind::Open(Bracket::Round) => {}
            Kind::Open(Bracket::Square) if length == 3 && self.rest[1].kind == Kind::Letter('t') => {}
            _ => return None,
        }
        let variable = |tokens: &[Token]| {
            let is_run = !tokens.is_empty() && run_length(tokens) == tokens.len();
            Some(self.scope.find(self.syntax, &Identifier::of(tokens)).filter(|_| is_run)?.name)
        };
        self.rest.get(1..length - 1)?.split(|token| token.kind.is_one_of(",;")).map(variable).collect()
    }

    /// Whether the bracket after `name` only says what it depends on, as in `θ(t)` and `M(q)`.
    fn shows_dependence(&self, name: Id, start: Span) -> Parsed<bool> {
        let (syntax, length) = (&*self.syntax, bracket_length(self.rest));
        let role = syntax.role(name).map(|(role, _)| role);
        let is_constant = matches!(role, Some(Role::Parameter | Role::Constant | Role::Time));
        let is_function = self.scope.with_arguments.contains(&name) || matches!(role, Some(Role::Energy(_)));
        let span = self.rest[..length].iter().fold(start, |span, token| span.to(token.span));
        let Some(variables) = self.listed_variables() else {
            let is_number =
                length > 2 && self.rest[1..length - 1].iter().all(|token| matches!(token.kind, Kind::Digit(_)));
            if is_number && !is_constant && self.peek() == Some(&Kind::Open(Bracket::Round)) {
                let fault = Fault::new(span, "a value at one instant or place cannot be checked against the model");
                return Err(fault.help("for a product, write `*`"));
            }
            return Ok(false);
        };
        let [variable] = variables[..] else {
            // A list after a mass is a vector, and after the name of a matrix its arguments.
            return Ok(!is_constant
                || variables.iter().any(|&variable| syntax.scalar(variable).is_none())
                || self.has_matrix_twin(name));
        };
        let (Some(value), Some(argument)) = (syntax.scalar(name), syntax.scalar(variable)) else {
            return Ok(!is_constant || self.has_matrix_twin(name));
        };
        let graph = syntax.graph();
        let depends = || graph.mentions(value, &graph.symbols_in(&[argument])) && !is_constant && value != argument;
        match syntax.role(variable) {
            Some((Role::Time, _)) => {
                Ok(!is_constant
                    && (is_function || syntax.model.space.time_derivative(value) != qddot_algebra::Expr::ZERO))
            }
            _ if is_function => Ok(true),
            Some((Role::Coordinate, _)) if depends() && role.is_none_or(|role| role == Role::Output) => {
                let (name, variable) = (syntax.brief(name), syntax.brief(variable));
                Err(Fault::ambiguous(span, &name, &format!("{name}*{variable}")))
            }
            _ => Ok(matches!(role, Some(Role::Force(_) | Role::Momentum)) && depends()),
        }
    }

    fn has_matrix_twin(&self, name: Id) -> bool {
        let twin = self.syntax.label(name).and_then(|label| self.scope.plain(self.syntax, label, Some(Style::Vector)));
        twin.is_some_and(|(twin, _)| self.scope.with_arguments.contains(&twin))
    }

    /// The Lagrangian, if `id` is a bare `L`, whatever else the model calls by that letter.
    pub fn as_lagrangian(&mut self, id: Id) -> Parsed {
        let is_bare = self.syntax.label(id) == Some("L")
            && matches!(self.syntax.role(id), Some((role, 0)) if !matches!(role, Role::Energy(_)));
        match self.scope.plain(self.syntax, "lagrangian", None) {
            Some((name, _)) if is_bare => {
                let span = self.syntax.span(id);
                self.syntax.push(Form::Use { name, marks: 0 }, span).map_err(|message| Fault::new(span, message))
            }
            _ => Ok(id),
        }
    }

    fn unknown(&self, run: &[Token]) -> Fault {
        let culprit = self.unknown_part(run);
        let (typed, span) =
            (Identifier::of(culprit), culprit.iter().fold(culprit[0].span, |span, token| span.to(token.span)));
        let label = typed.label();
        let labels = self.scope.own.iter().chain(&self.scope.defined).filter_map(|&id| self.syntax.label(id));
        let functions = Function::NAMED.iter().map(|(name, _)| *name).filter(|_| label.len() > 2);
        let help = match (self.rate_meant_by(&typed), closest(&label, labels.chain(functions))) {
            (Some(rate), _) => format!("if it is a rate, define it first: `{label} = {rate}`"),
            (None, Some(near)) => format!("did you mean `{near}`?"),
            (None, None) => format!("use the model's names, or define it on a line of its own: `{label} = …`"),
        };
        Fault { unknown_name: true, ..Fault::new(span, format!("unknown name `{label}`")).help(help) }
    }

    /// In `m_2l_3g`, the `l_3`. A word of plain letters is blamed whole.
    fn unknown_part<'t>(&self, run: &'t [Token]) -> &'t [Token] {
        let ends_name = |place: usize| match (&run[place - 1].kind, &run[place].kind) {
            (Kind::Underscore, _) => false,
            (before, after) => {
                after.starts_name()
                    && (before.is_attachment() || [before, after].iter().any(|kind| matches!(kind, Kind::Word(_))))
            }
        };
        let cuts: Vec<_> =
            [0].into_iter().chain((1..run.len()).filter(|&place| ends_name(place))).chain([run.len()]).collect();
        let mut parts = cuts.windows(2).map(|pair| &run[pair[0]..pair[1]]);
        parts.find(|part| matches!(self.scope.split(self.syntax, part, false), Split::Unknown)).unwrap_or(run)
    }

    /// The rate that `ω₁` or `α₁` most likely stands for.
    fn rate_meant_by(&self, typed: &Identifier) -> Option<String> {
        let Spelling { stem, subscript, .. } = Spelling::of(&typed.text);
        let marks = [("omega", "'"), ("w", "'"), ("alpha", "''")].iter().find(|(known, _)| *known == stem)?.1;
        let names = self.syntax.model.positions().into_iter().map(|symbol| self.syntax.graph().name(symbol));
        let mut matching = names.filter(|name| {
            Spelling::of(name).subscript == subscript && !["x", "y", "z", "r"].contains(&&*Spelling::of(name).stem)
        });
        Some(matching.next()? + marks)
    }
}

fn spelt(mut run: &[Token], parts: &Parts) -> String {
    let names = parts.iter().filter_map(|&(_, length)| run.split_off(..length)).map(Identifier::of);
    names.map(|typed| typed.label() + &"'".repeat(typed.marks.into())).collect::<Vec<_>>().join("*")
}
