//! From characters and commands to tokens: dressing is dropped, and each idea is left with one notation.
//!
//! Dots follow their letter, a subscript comes before a superscript, and braces that only group are gone, so that
//! what is judged is what the page shows.

mod commands;
mod environments;
mod names;
mod packages;
mod words;

use std::rc::Rc;

use rustc_hash::FxHashSet;
use unicode_normalization::char::decompose_canonical;

use super::alphabet::Alphabet;
use super::limits::{Excess, Tally};
use super::macros::MOST_PER_MACRO;
use super::symbols::{self, LIGATURES};
use super::tex::{Atom, Cursor, Raw};
use super::token::{Bracket, Break, Cause, Fault, Gap, Kind, MOST_NESTING, Span, Style, Token};

pub(super) struct Lexed {
    pub tokens: Vec<Token>,
    /// The words that stand among them.
    pub remarks: Vec<(Span, String)>,
    /// What is written under or over each horizontal brace, and what that spans.
    pub labels: Vec<[Vec<Token>; 2]>,
}

struct Lexer<'m> {
    tokens: Vec<Token>,
    remarks: Vec<(Span, String)>,
    labels: Vec<[Vec<Token>; 2]>,
    alphabet: &'m Alphabet,
    /// Whether this is TeX, where a line's end is a space and braces cannot be seen.
    typeset: bool,
    /// The gap that the next token gets.
    gap: Gap,
    depth: usize,
    /// How many tokens there were after the latest word of a phrase such as "for a thin rod".
    phrase: Option<usize>,
    /// Whether that phrase has had a "the".
    has_article: bool,
    /// The words that plain text gives values to.
    defined: FxHashSet<String>,
    /// The tokens of the latest superscript.
    superscript: std::ops::Range<usize>,
    /// For each open environment, whether it is a matrix.
    environments: Vec<bool>,
}

/// The tokens of `raw`. They are counted as they come, so that no work is done past a limit.
pub(super) fn lex(raw: &[Raw], typeset: bool, alphabet: &Alphabet, tally: &mut Tally) -> Result<Lexed, Excess> {
    let mut lexer = Lexer {
        tokens: Vec::new(),
        remarks: Vec::new(),
        labels: Vec::new(),
        alphabet,
        typeset,
        gap: Gap::None,
        depth: 1,
        phrase: None,
        has_article: false,
        defined: if typeset { FxHashSet::default() } else { words::defined_words(raw) },
        superscript: 0..0,
        environments: Vec::new(),
    };
    let mut cursor = Cursor(raw);
    while !cursor.0.is_empty() {
        let counted = lexer.tokens.len();
        lexer.step(&mut cursor);
        tally.add(lexer.tokens.get(counted..).unwrap_or_default())?;
    }
    Ok(Lexed { tokens: lexer.tokens, remarks: lexer.remarks, labels: lexer.labels })
}

/// The tokens of a short stretch of TeX, apart from any file. One that is past a limit has none.
pub(super) fn tokens_alone(raw: &[Raw], alphabet: &Alphabet) -> Vec<Token> {
    lex(raw, true, alphabet, &mut Tally::default()).map_or(Vec::new(), |lexed| lexed.tokens)
}

fn span_of(raw: &[Raw], otherwise: Span) -> Span {
    raw.iter().filter(|raw| !raw.is_blank()).map(|raw| raw.span).fold(otherwise, Span::to)
}

fn starts_with(raw: &[Raw], text: &str) -> bool {
    raw.len() >= text.len() && text.chars().zip(raw).all(|(c, raw)| raw.is(c))
}

impl Lexer<'_> {
    fn push(&mut self, kind: Kind, span: Span) {
        self.tokens.push(Token { kind, span, gap: std::mem::take(&mut self.gap) });
    }

    /// Adds something that belongs to the token before it, whatever space lies between.
    fn attach(&mut self, kind: Kind, span: Span) {
        self.gap = Gap::None;
        self.push(kind, span);
    }

    fn fail(&mut self, fault: Fault) {
        let span = fault.span;
        self.push(Kind::Fault(Rc::new(fault)), span);
    }

    fn widen(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn all(&mut self, raw: &[Raw]) {
        if self.depth > MOST_NESTING {
            return raw.first().map_or((), |first| self.fail(Fault::too_deep(first.span)));
        }
        self.depth += 1;
        let mut cursor = Cursor(raw);
        while !cursor.0.is_empty() {
            self.step(&mut cursor);
        }
        self.depth -= 1;
    }

    fn step(&mut self, cursor: &mut Cursor) {
        let rest = cursor.0;
        if self.typeset
            && let Some(glyph) = self.alphabet.take_glyph(cursor)
        {
            let span = span_of(&rest[..rest.len() - cursor.0.len()], rest[0].span);
            let kinds = [Kind::Word(glyph.name.clone())]
                .into_iter()
                .chain((glyph.marks > 0).then_some(Kind::Marks(glyph.marks)));
            return self.dressed(kinds.map(|kind| Token { kind, span, gap: Gap::None }).collect(), span);
        }
        let may_rule = !self.typeset && rest[0].char().is_some_and(|c| "-=*_—─".contains(c));
        let ruled = rest.iter().take_while(|raw| may_rule && raw.atom == rest[0].atom).count();
        if ruled >= 3 {
            cursor.0 = &rest[ruled..];
            return self.push(Kind::Break(Break::Stop), rest[0].span);
        }
        if let Some(&(typed, meant)) = LIGATURES.iter().find(|(typed, _)| starts_with(rest, typed)) {
            cursor.0 = &rest[typed.len()..];
            return self.character(meant, rest[0].span.to(rest[typed.len() - 1].span), cursor);
        }
        if !self.typeset && (rest[0].is('%') || rest[0].is('#') || starts_with(rest, "//")) {
            cursor.0 = &rest[rest.iter().take_while(|raw| !raw.is('\n')).count()..];
            return;
        }
        if !self.typeset && self.plain_word(cursor) {
            return;
        }
        let Some(Raw { atom, span }) = cursor.next() else { return };
        match atom {
            Atom::Char(c) => self.character(*c, *span, cursor),
            Atom::Command(name) | Atom::Frozen(name) => self.command(name, *span, cursor),
            Atom::Boundary => {}
            Atom::Runaway => {
                let message = format!("this macro expands past the limit of {MOST_PER_MACRO} tokens");
                self.fail(Fault::past_limit(*span, message).help("does it use itself?"));
            }
        }
    }

    fn character(&mut self, c: char, span: Span, cursor: &mut Cursor) {
        let before = cursor.0;
        match c {
            '\n' if !self.typeset => self.push(Kind::Break(Break::Row), span),
            '\n' if self.starts_a_statement(cursor, false) => self.push(Kind::Break(Break::Row), span),
            '。' => self.push(Kind::Break(Break::Stop), span),
            '、' => self.sign(',', span),
            '！'..='～' => self.character(symbols::compatible(c), span, cursor),
            '\t' => self.widen(Gap::Wide),
            '~' if self.typeset => self.widen(Gap::Space),
            _ if c.is_whitespace() => self.gap = if self.gap >= Gap::Space { Gap::Wide } else { Gap::Space },
            '$' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2062}' | '\u{feff}' | '\u{ad}' => {}
            '{' if self.typeset => match cursor.until('{', '}') {
                Some(inner) => self.group(inner, span_of(&before[..=inner.len()], span)),
                None => self.fail(Fault { hides_text: true, ..Fault::new(span, "this brace is never closed") }),
            },
            '}' if self.typeset => self.fail(Fault::new(span, "this brace closes nothing")),
            '…' | '⋯' => self.command("dots", span, cursor),
            '∑' => self.sum(span, cursor),
            '∫' => self.command("int", span, cursor),
            '|' if cursor.peek().is_some_and(|next| next.is('_')) => self.evaluated(span, cursor),
            '_' if !self.typeset && self.opens_name() => self.push(Kind::Letter('_'), span),
            '_' => self.subscript(span, cursor),
            '^' => self.superscript(span, cursor),
            _ if c.is_ascii() => self.sign(c, span),
            _ => self.unicode(c, span, cursor),
        }
    }

    /// Whether the line at `cursor` is an equation that follows another, though no `\\` ends the row. Unless a lone
    /// backslash ended the last line, as Markdown leaves it, its left side must be one name.
    fn starts_a_statement(&self, cursor: &Cursor, after_backslash: bool) -> bool {
        let mut line = cursor.0.iter().take(400).take_while(|raw| !raw.is('\n'));
        let Some(equals) = line.position(|raw| raw.is('=')) else { return false };
        let row = self
            .tokens
            .iter()
            .rev()
            .take(400)
            .take_while(|token| !matches!(token.kind, Kind::Break(Break::Row | Break::Stop)));
        let ends_formula = |kind: &Kind| kind.starts_name() || kind.is_attachment() || matches!(kind, Kind::Close(_));
        if self.depth > 1
            || !self.tokens.last().is_some_and(|last| ends_formula(&last.kind))
            || !row.into_iter().any(|token| matches!(token.kind, Kind::Relation(_)))
        {
            return false;
        }
        let mut left = tokens_alone(&cursor.0[..equals], self.alphabet);
        left.pop_if(|last| last.kind == Kind::Break(Break::Cell));
        let is_name = left
            .split_first()
            .is_some_and(|(first, rest)| first.kind.starts_name() && rest.iter().all(|it| it.kind.is_attachment()));
        is_name
            || after_backslash
                && left.first().is_some_and(|first| !matches!(first.kind, Kind::Operator(_) | Kind::Break(_)))
    }

    fn sign(&mut self, c: char, span: Span) {
        match symbols::character(c) {
            Some(marks @ Kind::Marks(_)) => {
                // A typeset L′ is another Lagrangian.
                let is_lagrangian =
                    |last: &&mut Token| last.kind == Kind::Letter('L') || last.kind == Kind::Word("lagrangian".into());
                match self
                    .tokens
                    .last_mut()
                    .filter(is_lagrangian)
                    .filter(|_| self.typeset && c == '\'' && self.gap < Gap::Space)
                {
                    Some(last) => (last.kind, last.span) = (Kind::Word("Lprime".into()), last.span.to(span)),
                    None => self.attach(marks, span),
                }
            }
            Some(kind) => self.push(kind, span),
            None => self.fail(Fault::new(span, format!("`{}` has no meaning here", c.escape_debug()))),
        }
    }

    fn unicode(&mut self, c: char, mut span: Span, cursor: &mut Cursor) {
        let mut run = |convert: fn(char) -> Option<char>| {
            let mut text = String::from(convert(c)?);
            while let Some(next) = cursor.0.first().and_then(Raw::char).and_then(convert) {
                text.push(next);
                span = span_of(cursor.0.split_off(..1)?, span);
            }
            Some((text, span))
        };
        if let Some((text, span)) = run(symbols::subscript) {
            self.lower(Kind::Subscript(text.into()), span);
        } else if let Some((text, span)) = run(symbols::superscript) {
            self.raise(span, |lexer| lexer.enclose(span, |lexer| text.chars().for_each(|c| lexer.sign(c, span))));
        } else if let Some((top, bottom)) = symbols::vulgar_fraction(c) {
            self.push(Kind::Fraction, span);
            for part in [top, bottom] {
                self.enclose(span, |lexer| part.chars().for_each(|c| lexer.sign(c, span)));
            }
        } else {
            let mut parts = Vec::new();
            decompose_canonical(c, |part| parts.push(part));
            let dotted = matches!(parts[..], [_, '\u{307}' | '\u{308}']);
            if dotted && !self.alphabet.has_letter(c) { parts } else { vec![c] }
                .into_iter()
                .for_each(|c| self.sign(c, span));
        }
    }

    /// Puts what `fill` adds between an argument's braces.
    fn enclose(&mut self, span: Span, fill: impl FnOnce(&mut Self)) {
        self.push(Kind::Open(Bracket::Argument), span);
        fill(self);
        self.attach(Kind::Close(Bracket::Argument), span);
    }

    /// The next argument, or else a fault.
    fn argument<'a>(&mut self, span: Span, cursor: &mut Cursor<'a>) -> (&'a [Raw], Span) {
        let before = cursor.0;
        // As in `\dot\mathbf{q}`: a command comes with the argument that it needs.
        let wraps = cursor.peek().and_then(Raw::command).is_some_and(commands::takes_a_name);
        let mut argument = cursor.argument();
        if wraps && cursor.argument().is_some() {
            argument = Some(&before[..before.len() - cursor.0.len()]);
        }
        if argument.is_none() {
            self.fail(Fault {
                hides_text: true,
                ..Fault::new(span, "an argument is missing here, or its brace is never closed")
            });
        }
        let taken = &before[..before.len() - cursor.0.len()];
        let first = Cursor(taken).peek().map_or(span, |first| first.span);
        (argument.unwrap_or_default(), span_of(taken, first))
    }

    fn enclosed_argument(&mut self, span: Span, cursor: &mut Cursor) {
        let (argument, span) = self.argument(span, cursor);
        self.enclose(span, |lexer| lexer.all(argument));
    }

    /// The tokens of `raw`, apart from the rest.
    fn aside(&mut self, raw: &[Raw]) -> Vec<Token> {
        let (outer, gap) = (std::mem::take(&mut self.tokens), std::mem::take(&mut self.gap));
        let superscript = std::mem::take(&mut self.superscript);
        self.all(raw);
        (self.gap, self.superscript) = (gap, superscript);
        std::mem::replace(&mut self.tokens, outer)
    }

    fn group(&mut self, inner: &[Raw], span: Span) {
        let mut depth = 0;
        let over = inner.iter().position(|raw| {
            depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
            depth == 0 && raw.command() == Some("over")
        });
        if let Some(over) = over {
            self.push(Kind::Fraction, span);
            for part in [&inner[..over], &inner[over + 1..]] {
                self.enclose(span_of(part, inner[over].span), |lexer| lexer.all(part));
            }
        } else if let Some(style) = Cursor(inner).peek().and_then(Raw::command).and_then(symbols::font) {
            self.in_style(style, inner, span);
        } else if self.follows_a_function() && !inner.is_empty() && !self.runs_past_angle(inner) {
            self.enclose(span, |lexer| lexer.all(inner));
        } else {
            self.all(inner);
        }
    }

    /// Whether the braces after a sine close too late, as in `\cos{(a - b)\dot a}`, which the page does not show.
    fn runs_past_angle(&self, inner: &[Raw]) -> bool {
        let mut rest = Cursor(inner);
        matches!(self.tokens.last(), Some(Token { kind: Kind::Function(name), .. }) if matches!(&**name, "sin" | "cos"))
            && (!rest.eat('(') || rest.until('(', ')').is_some())
            && rest
                .peek()
                .is_some_and(|next| !matches!(next.command(), Some("left" | "dot")) || rest.0.len() < inner.len())
            && rest.0.iter().any(|raw| matches!(raw.command(), Some("dot" | "ddot")))
    }

    fn follows_a_function(&self) -> bool {
        let end = if self.superscript.end == self.tokens.len() { self.superscript.start } else { self.tokens.len() };
        matches!(self.tokens[..end].last(), Some(Token { kind: Kind::Function(_), .. }))
    }

    fn raise(&mut self, span: Span, exponent: impl FnOnce(&mut Self)) {
        let start = self.tokens.len();
        self.attach(Kind::Operator('^'), span);
        exponent(self);
        self.superscript = start..self.tokens.len();
    }

    /// Adds a subscript, before the superscript that it follows.
    fn lower(&mut self, subscript: Kind, span: Span) {
        let raised = self.superscript.end == self.tokens.len();
        self.attach(subscript, span);
        if raised {
            self.tokens[std::mem::take(&mut self.superscript).start..].rotate_right(1);
        }
    }

    /// Whether a sign comes next that is all of a script, as in `v^+`, and does not open an exponent, as in `x^-1`.
    fn sees_lone_sign(&self, cursor: &Cursor) -> bool {
        let opens = |raw: &Raw| {
            raw.char().is_some_and(|c| c.is_ascii_digit() || !self.typeset && (c.is_alphabetic() || c == '('))
        };
        cursor.0.first().is_some_and(|sign| sign.is('+') || sign.is('-')) && !cursor.0.get(1).is_some_and(opens)
    }

    /// Whether an underscore here is the first letter of one of the model's names, since it has nothing to lower.
    fn opens_name(&self) -> bool {
        let takes_subscript =
            |Token { kind, .. }: &Token| kind.starts_name() || kind.is_attachment() || matches!(kind, Kind::Close(_));
        self.alphabet.has_letter('_') && (self.gap >= Gap::Space || !self.tokens.last().is_some_and(takes_subscript))
    }

    fn subscript(&mut self, span: Span, cursor: &mut Cursor) {
        let next = if self.typeset { cursor.peek() } else { cursor.0.first() };
        let after_superscript = self.typeset && self.superscript.end == self.tokens.len();
        if !after_superscript
            && !self.sees_lone_sign(cursor)
            && !next.is_some_and(|next| next.is('{') || next.command().is_some())
        {
            if self.typeset {
                cursor.skip_blanks();
            }
            return self.attach(Kind::Underscore, span);
        }
        let (argument, whole) = self.argument(span, cursor);
        let mut text = String::new();
        for token in self.aside(argument) {
            match token.kind {
                Kind::Fault(_)
                    if let [only] = argument
                        && let Some(name) = only.command() =>
                {
                    text.push_str(name)
                }
                Kind::Letter(c) | Kind::Digit(c) | Kind::Operator(c @ ('+' | '-' | '±' | '/')) => text.push(c),
                Kind::Word(word) | Kind::Function(word) => text.push_str(&word),
                Kind::Subscript(word) => text.extend(["_", &word]),
                Kind::Underscore | Kind::Operator(',') => text.push('_'),
                Kind::Marks(count) => text.extend((0..count).map(|_| '\'')),
                Kind::Style(_) | Kind::Operator('.') => {}
                _ => {
                    return self.fail(
                        Fault::new(span.to(whole), "this subscript is not part of a name").because(Cause::Unsupported),
                    );
                }
            }
        }
        self.lower(Kind::Subscript(text.into()), span.to(whole));
    }

    fn superscript(&mut self, span: Span, cursor: &mut Cursor) {
        let mut ahead = *cursor;
        let argument: Vec<_> = ahead.argument().unwrap_or_default().iter().filter(|raw| !raw.is_blank()).collect();
        let all = |names: &[&str], c| {
            let is_named = |raw: &Raw| raw.command().is_some_and(|name| names.contains(&name));
            !argument.is_empty() && argument.iter().all(|raw| raw.is(c) || is_named(raw))
        };
        let mark = match () {
            () if all(&["prime"], '\'') => Some(Kind::Marks(argument.len().min(9) as u8)),
            () if all(&["circ"], '°') => Some(Kind::Operator('°')),
            () if all(&["ast", "star"], '*') => Some(Kind::Style(Style::Star)),
            () => None,
        };
        if let Some(mark) = mark {
            let span = argument.iter().fold(span, |span, raw| span.to(raw.span));
            *cursor = ahead;
            return self.attach(mark, span);
        }
        let digits: String = cursor.0.iter().map_while(|raw| raw.char().filter(char::is_ascii_digit)).collect();
        let next = cursor.peek();
        let one_digit = digits.len() == 1 && !starts_with(&cursor.0[1..], ".");
        if self.sees_lone_sign(cursor) {
            self.raise(span, |lexer| lexer.enclosed_argument(span, cursor));
        } else if self.typeset && digits.len() > 1 {
            let (first, rest) = digits.split_at(1);
            self.fail(Fault::ambiguous(span, &format!("^{{{digits}}}"), &format!("^{{{first}}} {rest}")));
        } else if next.is_some_and(|next| next.is('{')) || self.typeset && one_digit {
            self.raise(span, |lexer| lexer.enclosed_argument(span, cursor));
        } else {
            self.attach(Kind::Operator('^'), span);
        }
    }
}
