//! From the tokens of each statement to its tree. Definitions enter the scope as they are met.
//!
//! A statement with an unknown name is tried again after later definitions, so that `…, where ω² = g/l` reads.

mod callee;
mod derivative;
mod expression;
mod function;
mod identifier;
mod name;
mod scope;
mod split;

use qddot_algebra::{Expr, Function};

pub(crate) use scope::Scope;

use crate::read::{Fault, Gap, Kind, Relation, Span, Style, Token, Written};
use crate::syntax::{Form, Id, Link, Role, Statement, Syntax};
use expression::{Parsed, Parser, bracket_length, checked};
use identifier::{Identifier, Match, run_length};
use split::{Part, Split};

/// How many tokens may be read a second time, in all, after later definitions.
const MOST_RETRIED: usize = 500_000;

struct Reader<'a, 'm> {
    syntax: &'a mut Syntax<'m>,
    scope: &'a mut Scope,
    /// For each statement, the member that it is about if it starts with `=`.
    anchors: Vec<Option<Id>>,
}

/// Each of `written`, read or with the reason why not.
pub(crate) fn parse(written: &[Written], syntax: &mut Syntax, scope: &mut Scope) -> Vec<Result<Statement, Fault>> {
    let mut reader = Reader { syntax, scope, anchors: vec![None; written.len() + 1] };
    let (mut parsed, mut waiting, mut retried) = (Vec::new(), Vec::new(), 0);
    for (place, statement) in written.iter().enumerate() {
        let mut known = reader.scope.defined.len();
        parsed.push(reader.statement(statement, place));
        waiting.extend(parsed[place].as_ref().is_err_and(|fault| fault.unknown_name).then_some(place));
        while known < reader.scope.defined.len() && retried < MOST_RETRIED {
            known = reader.scope.defined.len();
            waiting.retain(|&earlier| {
                let Written { head, links, .. } = &written[earlier];
                retried +=
                    head.iter().chain(links.iter().map(|(_, _, member)| member)).map(Vec::len).sum::<usize>() + 1;
                parsed[earlier] = reader.statement(&written[earlier], earlier);
                parsed[earlier].as_ref().is_err_and(|fault| fault.unknown_name)
            });
        }
    }
    parsed
}

/// The left side of what may be a definition.
struct NewName {
    typed: Identifier,
    span: Span,
    with_arguments: bool,
    squared: bool,
}

impl<'m> Reader<'_, 'm> {
    fn parser<'a>(&'a mut self, tokens: &'a [Token], at: Span) -> Parser<'a, 'm> {
        Parser { syntax: self.syntax, scope: self.scope, rest: tokens, last: at, depth: 0, in_bars: false }
    }

    fn member(&mut self, tokens: &[Token], at: Span) -> Parsed {
        let tokens = checked(tokens)?;
        self.parser(&[], at).within(&tokens, Parser::sum)
    }

    fn push(&mut self, form: Form, span: Span) -> Parsed {
        self.syntax.push(form, span).map_err(|message| Fault::new(span, message))
    }

    fn statement(&mut self, written: &Written, place: usize) -> Parsed<Statement> {
        let (mut members, mut defines) = (&written.links[..], None);
        let twins = self.twins(written);
        let mut anchor = match (&written.head, members.get(twins.len())) {
            (Some(head), Some((_, at, first))) if let Some((name, anchor)) = self.definition(head, first, *at)? => {
                twins.iter().for_each(|twin| self.scope.insert(twin, name));
                (members, defines) = (&members[twins.len() + 1..], Some(name));
                anchor
            }
            (Some(head), _) => self.head(head, written.span)?,
            (None, _) => self.anchors[place].ok_or_else(|| Fault {
                unknown_name: true,
                ..Fault::new(written.span, "no line that can be read stands before this relation")
            })?,
        };
        self.anchors[place + 1] = Some(anchor);
        let mut links = Vec::new();
        for (relation, at, tokens) in members {
            let link = self.link(anchor, *relation, tokens, *at)?;
            anchor = if link.relation == Relation::Approximate { link.right } else { anchor };
            links.push(link);
        }
        self.anchors[place + 1] = Some(anchor);
        Ok(Statement { defines, links })
    }

    /// The `M_21` of `M_12 = M_21 = …`: new names that differ from the first by their subscripts alone.
    fn twins(&mut self, written: &Written) -> Vec<Identifier> {
        let mut new_name = |tokens: &[Token]| {
            let typed = self.lone_name(tokens).filter(|new| !new.squared)?.typed;
            (self.scope.find(self.syntax, &typed).is_none() && !typed.key().0.subscript.is_empty()).then_some(typed)
        };
        let Some(first) = written.head.as_deref().and_then(&mut new_name) else { return Vec::new() };
        let inner = written.links.iter().take(written.links.len().saturating_sub(1));
        inner
            .map_while(|(_, _, member)| new_name(member).filter(|twin| twin.key().0.stem == first.key().0.stem))
            .collect()
    }

    fn head(&mut self, tokens: &[Token], span: Span) -> Parsed {
        let tokens = checked(tokens)?;
        let (run, rest) = tokens.split_at(run_length(&tokens));
        let shows_arguments =
            bracket_length(rest) == rest.len() && self.parser(rest, span).listed_variables().is_some();
        let is_lagrangian = run.len() == 1 && run[0].kind == Kind::Letter('L') && shows_arguments;
        let head = self.member(if is_lagrangian { run } else { &tokens }, span)?;
        self.parser(&[], span).as_lagrangian(head)
    }

    fn says_constant(&self, tokens: &[Token]) -> bool {
        let word = Identifier::of(tokens);
        let is_word = matches!(&*word.text, "const" | "constant") && run_length(tokens) == tokens.len();
        is_word && self.scope.find(self.syntax, &word).is_none()
    }

    fn link(&mut self, mut left: Id, relation: Relation, tokens: &[Token], at: Span) -> Parsed<Link> {
        if self.says_constant(tokens) {
            let zero = self.syntax.whole_number(0);
            self.syntax.widen(zero, at);
            return Ok(Link { left: self.push(Form::Rate(left), self.syntax.span(left))?, relation, right: zero });
        }
        let has_free_zero = self.syntax.is_relative_energy(left);
        let plus = tokens.iter().rposition(|token| token.kind.is_one_of("+"));
        let end = plus.filter(|&plus| has_free_zero && self.says_constant(&tokens[plus + 1..]));
        let mut right = self.member(&tokens[..end.unwrap_or(tokens.len())], at)?;
        // Where only v² was defined, v has no sign to be judged by.
        if matches!(*self.syntax.form(left), Form::Use { name, marks: 0 } if self.scope.squares.contains(&name)) {
            for side in [&mut left, &mut right] {
                let two = self.syntax.whole_number(2);
                *side = self.push(Form::Power(*side, two), self.syntax.span(*side))?;
            }
        }
        let fits = self.syntax.value(left).zip(self.syntax.value(right), Expr::ZERO, |_, _| ());
        fits.map_err(|message| {
            Fault::new(at, message).help("a matrix needs a name that the model lacks, or a bold one")
        })?;
        Ok(Link { left, relation, right })
    }

    /// The name that `head = body` defines, and the member that its chain goes on from.
    fn definition(&mut self, head: &[Token], body: &[Token], at: Span) -> Parsed<Option<(Id, Id)>> {
        let Some(mut new) = self.lone_name(head) else { return Ok(None) };
        let found =
            self.scope.plain(self.syntax, &new.typed.text, new.typed.style).filter(|&(_, by)| by != Match::Default);
        let is_new = found.is_none() && !self.splits(&head[..run_length(head)], new.with_arguments);
        // A matrix may take the letter of an energy, or a bold or `M(q)` form of any scalar's.
        let is_energy = found.is_some_and(|(name, _)| matches!(self.syntax.role(name), Some((Role::Energy(_), _))));
        let is_dressed = new.with_arguments || new.typed.style == Some(Style::Vector);
        let may_shadow = found.is_some_and(|(name, _)| self.syntax.scalar(name).is_some()) && (is_energy || is_dressed);
        if !is_new && !may_shadow || Identifier::of(body).text.starts_with("const") {
            return Ok(None);
        }
        let value = match self.member(body, at) {
            Ok(value) if is_new || self.syntax.scalar(value).is_none() => value,
            Err(fault) if is_new => return Err(fault),
            _ => return Ok(None),
        };
        if !is_new && !is_energy {
            new.typed.style = Some(Style::Vector);
        }
        let body =
            if new.squared { self.push(Form::Call(Function::Sqrt, value), self.syntax.span(value))? } else { value };
        let name = self.push(Form::Definition { label: new.typed.label().into(), body }, new.span)?;
        self.scope.define(&new.typed, name);
        self.scope.with_arguments.extend(new.with_arguments.then_some(name));
        self.scope.squares.extend(new.squared.then_some(name));
        let mut anchor = self.push(Form::Use { name, marks: 0 }, new.span)?;
        if new.squared {
            let two = self.syntax.whole_number(2);
            anchor = self.push(Form::Power(anchor, two), new.span)?;
        }
        Ok(Some((name, anchor)))
    }

    /// `x`, `x(t)` or `x^2`, with no derivative mark.
    fn lone_name(&mut self, head: &[Token]) -> Option<NewName> {
        let (run, mut rest) = head.split_at(run_length(head));
        let span = run.iter().map(|token| token.span).reduce(Span::to)?;
        let arguments = self.parser(rest, span).listed_variables();
        let with_arguments = arguments.is_some();
        rest = &rest[if with_arguments { bracket_length(rest) } else { 0 }..];
        let power: Vec<_> = rest
            .iter()
            .map(|token| &token.kind)
            .filter(|kind| !matches!(kind, Kind::Open(_) | Kind::Close(_)))
            .collect();
        let squared = power == [&Kind::Operator('^'), &Kind::Digit('2')];
        let typed = Identifier::of(run);
        let has_mark = typed.marks > 0 || typed.as_derivatives().iter().any(|&(_, _, by)| by == Match::Exact);
        ((squared || rest.is_empty()) && !has_mark && is_one_name(run)).then_some(NewName {
            typed,
            span,
            with_arguments,
            squared,
        })
    }

    fn splits(&self, run: &[Token], called: bool) -> bool {
        let is_firm = |&(part, _): &(Part, usize)| !matches!(part, Part::Name(found) if found.by > Match::Prefixed);
        match self.scope.split(self.syntax, run, called) {
            Split::Unknown => false,
            Split::Unique(parts) | Split::Ambiguous(parts, _) => {
                // A function's name alone, such as `sign`, may be given a meaning.
                let is_bare_function =
                    !called && matches!(parts[..], [(Part::Function(_), length)] if length == run.len());
                parts.iter().all(is_firm) && !is_bare_function
            }
        }
    }
}

/// Whether `run` looks like one name: `x_2`, `den` and `Δθ` do, but `αl` and `m_1a_1` are products.
fn is_one_name(run: &[Token]) -> bool {
    let stem = run.iter().take_while(|token| token.kind.starts_name()).count();
    let is_change = matches!(&run[0].kind, Kind::Word(word) if word.ends_with("elta"));
    let letters = &run[usize::from(is_change && stem > 1)..stem];
    let is_word = letters.len() == 1 || letters.iter().all(|token| matches!(token.kind, Kind::Letter(_)));
    let closed = run.iter().position(|token| matches!(token.kind, Kind::Subscript(_))).unwrap_or(run.len());
    let indexed = |three: &[Token]| {
        matches!((&three[0].kind, &three[2].kind), (Kind::Digit(_), Kind::Digit(_) | Kind::Underscore))
            && three[1].kind.starts_name()
            && three[1].gap == Gap::None
    };
    is_word && !run[closed..].iter().any(|token| token.kind.starts_name()) && !run.windows(3).any(indexed)
}
