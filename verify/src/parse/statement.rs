//! One statement: its members, the names that it defines, and the links between the other members.

use qddot_algebra::{Expr, Spelling};
use rustc_hash::FxHashMap;

use super::brackets::balanced;
use super::callee::Callee;
use super::data::{is_datum, is_subject, quantity};
use super::entry::Entry;
use super::expression::{Parsed, Parser, Unknowns, bracket_length, checked};
use super::identifier::{Identifier, run_length, runs};
use super::rewrite::{
    choose_signs, deltas_as_partials, lower_indices, mark_exponentials, part_amplitudes, separate_entries,
};
use super::scope::{Reach, Scope};
use super::split::{Part, Split};
use super::survey::{Survey, Target};
use super::unknown::has_list;
use crate::read::{Bracket, Cause, Fault, Gap, Kind, Relation, Section, Span, Token, Written};
use crate::syntax::{Form, Id, Link, Role, Statement, Syntax};

/// How many unknown names are listed for one statement.
const MOST_FREE: usize = 64;

/// How many tokens the head of a chain may have, to be read again for a later row.
const LONGEST_HEAD: usize = 256;

/// What may give a name its meaning. Each pass also allows what those before it did.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Pass {
    /// `name = formula`.
    Stated,
    /// `formula = name`, and `name' = formula`.
    Implied,
    /// Nothing: an unknown name is a free symbol.
    Free,
}

/// What a statement has defined.
#[derive(Clone)]
pub(super) struct Defined {
    pub name: Id,
    /// The name as it stands at the head, if it does.
    pub head: Option<Id>,
    /// The members that the definition took.
    pub taken: Vec<usize>,
    /// The unknown name in its body, if there is one.
    pub fault: Option<Fault>,
}

pub(super) struct Binder<'a, 'm> {
    pub syntax: &'a mut Syntax<'m>,
    pub scope: &'a mut Scope,
    pub statements: &'a [Written],
    pub survey: Survey<'a>,
    pub pass: Pass,
    /// The names that the latest statement defined, and the letters that hold the one it lacked, without underscores.
    pub new_names: Vec<String>,
    pub missing: String,
    /// Whether that statement only gives names a number.
    pub is_datum: bool,
    pub unknowns: Unknowns,
    pub defined: Vec<Option<Defined>>,
    /// Whether a letter that names both a scalar and a matrix is taken as the matrix.
    prefers_matrices: bool,
    /// For each statement, the member that it is about if it starts with `=`, and the statement that heads its chain.
    anchors: Vec<Option<Id>>,
    chain_heads: Vec<usize>,
    /// The unknown names under each definition that has any.
    free_under: FxHashMap<Id, Vec<Id>>,
}

impl<'a, 'm> Binder<'a, 'm> {
    pub fn new(
        statements: &'a [Written],
        sections: &[Section],
        syntax: &'a mut Syntax<'m>,
        scope: &'a mut Scope,
    ) -> Self {
        let chain_heads = statements.iter().enumerate().scan(0, |head, (position, written)| {
            *head = if written.head.is_some() { position } else { *head };
            Some(*head)
        });
        let mut survey = Survey::new(statements, scope.lookup(syntax, "d").is_some());
        scope.enter(statements, sections, std::mem::take(&mut survey.varying), std::mem::take(&mut survey.unstyled));
        let mut binder = Self {
            syntax,
            scope,
            statements,
            survey,
            pass: Pass::Stated,
            new_names: Vec::new(),
            missing: String::new(),
            is_datum: false,
            unknowns: Unknowns::default(),
            defined: vec![None; statements.len()],
            prefers_matrices: false,
            anchors: vec![None; statements.len() + 1],
            chain_heads: chain_heads.collect(),
            free_under: FxHashMap::default(),
        };
        binder.reserve_names();
        binder.add_polar_unit_vectors();
        binder
    }

    pub fn parser<'p>(&'p mut self, tokens: &'p [Token], at: Span) -> Parser<'p, 'm> {
        let mut parser = Parser::new(self.syntax, self.scope, &mut self.unknowns, tokens, at);
        parser.prefers_matrices = self.prefers_matrices;
        parser
    }

    pub fn push(&mut self, form: Form, span: Span) -> Parsed {
        self.syntax.push(form, span).map_err(|message| Fault::new(span, message))
    }

    /// The value of `tokens`, with the upper sign of each `±`.
    pub fn member(&mut self, tokens: &[Token], at: Span) -> Parsed {
        let mut tokens = checked(quantity(tokens, |unit| self.is_name(unit)).unwrap_or(tokens))?;
        // With one coordinate, `[m l]` is a matrix of one entry. So is a stiffness matrix of one row, as it is square.
        let is_single = self.syntax.model.coordinates.len() == 1
            || self.statements.get(self.scope.current).is_some_and(|it| it.context.before.contains("stiffness matri"))
                && !tokens.iter().any(|token| token.kind.is_one_of(",;") || matches!(token.kind, Kind::Break(_)));
        separate_entries(&mut tokens, |name| {
            let role = self.scope.find(self.syntax, name).and_then(|found| self.syntax.role(found.name));
            Callee::named(&name.text).is_some() || role == Some((Role::Parameter, 0)) && is_single
        });
        lower_indices(&mut tokens);
        deltas_as_partials(&mut tokens);
        choose_signs(&mut tokens, ['+', '-']);
        mark_exponentials(&mut tokens, self.unknowns.typeset);
        if self.unknowns.typeset {
            part_amplitudes(&mut tokens, self.scope.lookup(self.syntax, "a").is_some());
        }
        self.parser(&[], at).within(&tokens, Parser::sum)
    }

    /// A member of a statement. In a document, one with a stray bracket or two readings is still read in the likelier
    /// way, since it may hold a slip besides.
    pub fn side(&mut self, tokens: &[Token], at: Span) -> Parsed {
        let fault = match self.member(tokens, at) {
            Err(fault) if self.unknowns.typeset && fault.is_of_notation() => fault,
            read => return read,
        };
        let mut likelier = balanced(tokens).unwrap_or_else(|| tokens.to_vec());
        likelier.retain(|token| !matches!(&token.kind, Kind::Fault(it) if it.cause == Cause::Remediable));
        self.unknowns.is_lenient = true;
        let read = self.member(&likelier, at);
        self.unknowns.is_lenient = false;
        match read {
            Ok(_) => self.unknowns.first = Some(fault.because(Cause::Remediable)),
            Err(Fault { cause: Cause::UnknownName, .. }) => {}
            Err(_) => return Err(fault),
        }
        read
    }

    pub fn entry(&mut self, position: usize) -> Entry {
        let written = &self.statements[position];
        self.scope.current = position;
        self.is_datum = self.gives_a_number(written);
        let mentions = (!self.scope.twins.is_empty()).then(|| self.mentions(written));
        // Among matrices, a letter that names one too most likely means it.
        let among_matrices = mentions.iter().flatten().any(|&(name, _)| self.syntax.scalar(name).is_none());
        let mut entry = self.attempt(position, among_matrices);
        if !self.scope.twins.is_empty() && entry.fault.as_ref().is_some_and(|fault| fault.cause == Cause::Malformed) {
            let (anchor, other) = (self.anchors[position + 1], self.attempt(position, !among_matrices));
            match &other.fault {
                Some(fault) if fault.cause != Cause::UnknownName => self.anchors[position + 1] = anchor,
                _ => entry = other,
            }
        }
        self.missing = self.unknowns.letters.replace('_', "");
        if self.pass < Pass::Free && entry.fault.as_ref().is_some_and(|fault| fault.cause == Cause::UnknownName) {
            return entry;
        }
        let mentions = self.mentions(written);
        Entry { mentions, is_datum: self.is_datum, context: written.context.clone(), ..entry }
    }

    /// Whether `written` only gives names a number. After a parameter, the `m` of `0.5 m` is a unit.
    fn gives_a_number(&self, written: &Written) -> bool {
        let ([Some(head), Some(value)], None) = ([0, 1].map(|i| written.members().nth(i)), written.links.get(1)) else {
            return is_datum(written);
        };
        // `K = [0]` is a stiffness matrix, and no value of the kinetic energy.
        let is_matrix = matches!(value.first().map(|it| &it.kind), Some(Kind::Open(Bracket::Square | Bracket::Matrix)));
        if is_matrix && Identifier::of(head).text == "K" {
            return false;
        }
        let name = self.scope.find(self.syntax, &Identifier::of(head)).filter(|_| is_subject(head));
        let is_measured = name.is_some_and(|found| self.syntax.role(found.name) == Some((Role::Parameter, 0)))
            && value.iter().any(|token| token.kind.starts_name() && token.gap > Gap::None);
        let is_name = |unit: &str| !is_measured && self.is_name(unit);
        written.head.is_some() && is_subject(head) && quantity(value, is_name).is_some()
    }

    /// Whether `unit` could be a name, or a product of names, somewhere in the file.
    fn is_name(&self, unit: &str) -> bool {
        let is_name = |text: &str| {
            self.survey.equated.contains(&(Spelling::of(text), None)) || self.scope.lookup(self.syntax, text).is_some()
        };
        is_name(unit) || unit.chars().all(|letter| is_name(letter.encode_utf8(&mut [0; 4])))
    }

    fn mentions(&self, written: &Written) -> Vec<(Id, u8)> {
        let mut mentions = Vec::new();
        for (run, _) in written.members().flat_map(runs) {
            let parts = match self.scope.split(self.syntax, run, false) {
                Split::Unique(parts) | Split::Ambiguous(parts, _) => parts,
                Split::Unknown => self.scope.known_pieces(self.syntax, run, written.typeset),
            };
            let name = |(part, _)| if let Part::Name(found) = part { Some((found.name, found.marks)) } else { None };
            mentions.extend(parts.into_iter().filter_map(name));
        }
        mentions.sort_unstable();
        mentions.dedup();
        mentions
    }

    fn attempt(&mut self, position: usize, prefers_matrices: bool) -> Entry {
        let written = &self.statements[position];
        self.prefers_matrices = prefers_matrices;
        self.unknowns = Unknowns::new(self.pass == Pass::Free, written.typeset);
        let mut faults = Vec::new();
        let statement = self.statement(position, &mut faults);
        let free = self.free_names(&statement);
        let inherited = free.first().map(|&name| {
            let label = self.syntax.label(name).unwrap_or_default();
            let fault = Fault::new(written.span, format!("unknown name `{label}`, in a definition that this uses"));
            fault.because(Cause::UnknownName)
        });
        // A free symbol is a scalar, so it may be what made a later step fail.
        let says_more = |fault: &&Fault| !fault.is_of_notation();
        let waits = faults.iter().find(|fault| fault.cause == Cause::UnknownName).filter(|_| self.pass < Pass::Free);
        let fault = waits.or(faults.iter().find(says_more)).or(self.unknowns.first.as_ref()).or(faults.first());
        let (fault, is_empty) =
            (fault.cloned().or(inherited), statement.defines.is_none() && statement.links.is_empty());
        Entry { span: written.span, statement: (!is_empty).then_some(statement), fault, free, ..Entry::default() }
    }

    fn free_names(&mut self, statement: &Statement) -> Vec<Id> {
        let mut free = self.unknowns.free.clone();
        let roots = statement.links.iter().flat_map(|link| link.sides()).chain(statement.defines);
        roots.for_each(|root| free.extend(self.free_in(root)));
        free.sort_unstable();
        free.dedup();
        free
    }

    /// The unknown names under `root`.
    pub fn free_in(&mut self, root: Id) -> Vec<Id> {
        if !self.syntax.has_free_name(root) {
            return Vec::new();
        }
        let mut free = Vec::new();
        let body = if let Form::Definition { body, .. } = *self.syntax.form(root) { body } else { root };
        for id in self.syntax.reach([body], false) {
            free.extend(matches!(self.syntax.form(id), Form::Known { role: Role::Free, .. }).then_some(id));
            free.extend(self.free_under.get(&id).into_iter().flatten());
        }
        free.sort_unstable();
        free.dedup();
        free.truncate(MOST_FREE);
        self.free_under.extend((body != root).then(|| (root, free.clone())));
        free
    }

    /// As much of the statement as can be read, with the reasons for the rest in `faults`.
    fn statement(&mut self, position: usize, faults: &mut Vec<Fault>) -> Statement {
        let written = &self.statements[position];
        // A row that opens with `=` takes its chain's head, if that could not be read or defined where it stands.
        let anchor = self.anchors[position].filter(|_| written.head.is_none());
        let head = self.statements[self.chain_heads[position]].head.as_deref();
        let head = head.filter(|head| written.head.is_some() || head.len() <= LONGEST_HEAD);
        let mut members = vec![(Relation::Equal, written.span, head.filter(|_| anchor.is_none()).unwrap_or_default())];
        members.extend(written.links.iter().map(|(relation, at, tokens)| (*relation, *at, &tokens[..])));
        if self.pass == Pass::Implied {
            self.define_speeds(members[0].2, members[members.len() - 1].2);
        }
        if self.defined[position].is_none() && self.pass == Pass::Implied {
            self.defined[position] = self.defined_as_factor(&members);
        }
        if self.defined[position].is_none() {
            match self.definition(position, &members, anchor) {
                Ok(defined) => self.defined[position] = defined,
                Err(fault) => {
                    self.anchors[position + 1] = anchor;
                    faults.push(fault);
                    return Statement::default();
                }
            }
        }
        let defined = self.defined[position].clone();
        faults.extend(defined.as_ref().and_then(|defined| defined.fault.clone()));
        let mut statement = Statement { defines: defined.as_ref().map(|defined| defined.name), ..Statement::default() };
        let is_taken = |index: usize| defined.as_ref().is_some_and(|defined| defined.taken.contains(&index));
        let (mut anchor, mut lower) = (defined.as_ref().and_then(|defined| defined.head).or(anchor), Vec::new());
        let signed_head =
            Some(members[0].2).filter(|head| head.iter().any(|it| it.kind.is_one_of("±∓"))).unwrap_or_default();
        for (index, &(relation, at, tokens)) in members.iter().enumerate() {
            let read = match anchor {
                _ if is_taken(index) => continue,
                Some(_) if index == 0 => continue,
                None if index == 0 && head.is_none() => Err(Fault::new(at, "no line stands before this relation")),
                None if index == 0 => self.head(tokens, at).map(|head| anchor = Some(head)),
                None => self.side(tokens, at).map(|first| anchor = Some(first)),
                Some(left) => self.link(left, relation, tokens, at).and_then(|link| {
                    lower.push(self.with_lower_signs(link, signed_head, tokens, at)?);
                    // The rest of a chain is judged against its first member that is written in known names.
                    let moves = link.relation == Relation::Approximate || self.syntax.has_free_name(left);
                    anchor = Some(if moves { link.right } else { left });
                    statement.links.push(link);
                    Ok(())
                }),
            };
            faults.extend(read.err());
            if index == 0 && anchor.is_none() && self.pass < Pass::Free && faults[0].cause == Cause::UnknownName {
                break;
            }
        }
        self.anchors[position + 1] = anchor;
        self.restate_in_momenta(head, &statement);
        if lower.iter().any(Option::is_some) {
            statement.either = lower.iter().zip(&statement.links).map(|(lower, &link)| lower.unwrap_or(link)).collect();
        }
        statement
    }

    /// Once the writer's `H` has been written in momenta, its partial derivatives are that formula's.
    fn restate_in_momenta(&mut self, head: Option<&[Token]>, statement: &Statement) -> Option<()> {
        let (target, link) = (Target::of(head?).filter(|target| !target.squared)?, statement.links.last()?);
        let Form::Use { name, marks: 0 } = *self.syntax.form(link.left) else { return None };
        let Form::Definition { label, .. } = self.syntax.form(name).clone() else { return None };
        let is_restated =
            !self.syntax.has_momentum(name) && self.syntax.has_momentum(link.right) && link.relation == Relation::Equal;
        if is_restated && !self.syntax.has_free_name(link.right) && !self.syntax.differentiates_built_in(link.right) {
            let name = self.push(Form::Definition { label, body: link.right }, target.span).ok()?;
            self.scope.define(&target.identifier, name, Reach::Later);
        }
        Some(())
    }

    /// `link` with the lower sign of each `±`, if its sides have any.
    fn with_lower_signs(&mut self, link: Link, left: &[Token], right: &[Token], at: Span) -> Parsed<Option<Link>> {
        let mut lowered = |tokens: &[Token]| {
            let mut tokens = tokens.to_vec();
            choose_signs(&mut tokens, ['-', '+']).then(|| self.member(&tokens, at)).transpose()
        };
        Ok(match (lowered(left)?, lowered(right)?) {
            (None, None) => None,
            (left, right) => Some(Link { left: left.unwrap_or(link.left), right: right.unwrap_or(link.right), ..link }),
        })
    }

    fn head(&mut self, tokens: &[Token], span: Span) -> Parsed {
        let (run, rest) = tokens.split_at(run_length(tokens));
        // A functional's arguments, as in `L[θ, θ']`.
        let is_energy = self
            .scope
            .find(self.syntax, &Identifier::of(run))
            .is_some_and(|found| matches!(self.syntax.role(found.name), Some((Role::Energy(_), 0))));
        let is_square = rest.first().is_some_and(|open| open.kind == Kind::Open(Bracket::Square));
        if is_energy && is_square && bracket_length(rest) == rest.len() && has_list(rest) {
            return self.side(run, span);
        }
        let shows_arguments =
            bracket_length(rest) == rest.len() && self.parser(rest, span).listed_variables().is_some();
        let is_lagrangian = run.len() == 1 && run[0].kind == Kind::Letter('L') && shows_arguments;
        let head = self.side(if is_lagrangian { run } else { tokens }, span)?;
        if self.is_datum {
            return Ok(head);
        }
        self.parser(&[], span).as_lagrangian(head)
    }

    pub fn says_constant(&self, tokens: &[Token]) -> bool {
        let word = Identifier::of(tokens);
        let is_word = matches!(
            &*word.text.to_lowercase(),
            "const" | "constant" | "constante" | "konstant" | "cte" | "cst" | "konst"
        );
        is_word && run_length(tokens) == tokens.len() && self.scope.find(self.syntax, &word).is_none()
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
        let value = quantity(tokens, |_| false).filter(|_| self.is_datum);
        let mut right = self.side(value.unwrap_or(&tokens[..end.unwrap_or(tokens.len())]), at)?;
        // Where only v² was defined, v has no sign to be judged by.
        if matches!(*self.syntax.form(left), Form::Use { name, marks: 0 } if self.scope.squares.contains(&name)) {
            for side in [&mut left, &mut right] {
                let two = self.syntax.whole_number(2);
                *side = self.push(Form::Power(*side, two), self.syntax.span(*side))?;
            }
        }
        let fits = self.syntax.value(left).zip(self.syntax.value(right), Expr::ZERO, |_, _| ());
        fits.map_err(|message| Fault::new(at, message))?;
        Ok(Link { left, relation, right })
    }
}
