//! LaTeX's commands and environments.

use unicode_normalization::char::compose;

use super::{Lexer, span_of};
use crate::read::symbols::{self, Action, listed};
use crate::read::tex::{Cursor, Raw, spelt};
use crate::read::token::{Bracket, Break, Cause, Fault, Gap, Kind, Span, Style, Token};

const MATRICES: &str = "matrix bmatrix pmatrix Bmatrix smallmatrix bsmallmatrix psmallmatrix vmatrix";
/// LaTeX's own commands for mathematics that is not read.
const OPERATORS: &str = "int iint iiint oint lim limsup liminf infty nabla grad curl prod arg argmin argmax sup inf \
    otimes oplus cup cap subset subseteq setminus langle rangle lfloor rfloor lceil rceil dagger perp parallel angle \
    Re Im tr Tr rank dim ker exists emptyset input include over choose atop";
const WITH_COLUMNS: &str = "array alignat alignedat IEEEeqnarray empheq";

/// Whether `command` dresses a name.
pub(super) fn takes_a_name(command: &str) -> bool {
    use Action::{Accent, Dots, Style, Text, Upright};
    matches!(symbols::command(command), Dots(_) | Style(_) | Accent(_) | Upright | Text)
}

fn is_name(tokens: &[Token]) -> bool {
    let in_name = |token: &Token| token.kind.starts_name() || token.kind.is_attachment();
    tokens.first().is_some_and(|first| first.kind.starts_name()) && tokens.iter().all(in_name)
}

/// Whether the environment that starts at `cursor` holds equations, and so only lays them out.
fn holds_a_relation(mut cursor: Cursor) -> bool {
    while let Some(raw) = cursor.next() {
        match raw.command() {
            Some("begin" | "end") => return false,
            Some("approx" | "equiv" | "simeq") => return true,
            _ if raw.is('=') || raw.is('≈') => return true,
            _ => {}
        }
    }
    false
}

/// Whether `(3)` or its like comes next, perhaps after more dots.
fn leads_to_a_number(cursor: Cursor) -> bool {
    let is_leader =
        |raw: &&Raw| raw.is_blank() || raw.is('…') || raw.command().is_some_and(|name| name.ends_with("dots"));
    let mut ahead = cursor.0.iter().take(32).skip_while(is_leader);
    ahead.next().is_some_and(|next| next.is('('))
}

/// Whether `length` is wider than the spaces that stand inside a formula.
fn is_wide(length: &str) -> bool {
    let (number, unit) = length.split_at(length.find(char::is_alphabetic).unwrap_or(length.len()));
    let points = [("pt", 1.0), ("mu", 0.6), ("mm", 2.8), ("ex", 4.3), ("em", 10.0), ("cm", 28.0)];
    let known = points.into_iter().find(|&(name, _)| name == unit).zip(number.parse::<f64>().ok());
    known.is_none_or(|((_, each), count)| each * count >= 10.0)
}

impl Lexer<'_> {
    pub(super) fn command(&mut self, name: &str, span: Span, cursor: &mut Cursor) {
        match symbols::command(name) {
            Action::Emit(Kind::Word(word)) if self.typeset && word.ends_with("elta") => {
                // The space in `\Delta x` only ends the command.
                self.push(Kind::Word(word), span);
                cursor.skip_blanks();
            }
            Action::Emit(kind @ Kind::Function(_)) => {
                self.push(kind, span);
                self.power_in_brackets(span, cursor);
            }
            Action::Emit(Kind::Operator('|')) => self.character('|', span, cursor),
            Action::Emit(kind) => self.push(kind, span),
            Action::Space(gap) => self.gap = if self.gap >= gap { Gap::Wide } else { gap },
            Action::Ignore => self.widen(Gap::Seam),
            Action::DropArgument => {
                cursor.eat('*');
                cursor.option();
                cursor.argument();
            }
            Action::Unwrap(dropped) => {
                (0..dropped).for_each(|_| _ = cursor.argument());
                let (argument, _) = self.argument(span, cursor);
                self.all(argument);
            }
            Action::Dots(count) => self.dots(count, span, cursor),
            Action::Style(style) => {
                cursor.eat('*');
                self.styled(style, span, cursor);
            }
            Action::Accent(ending) => {
                cursor.eat('*');
                self.accented(ending, span, cursor);
            }
            Action::Upright => {
                cursor.eat('*');
                let (argument, whole) = self.argument(span, cursor);
                self.upright(argument, span.to(whole));
            }
            Action::Text if name.ends_with("intertext") => {
                let (argument, whole) = self.argument(span, cursor);
                self.prose(argument, span.to(whole));
            }
            Action::Text => self.text(span, cursor),
            Action::Other => self.structure(name, span, cursor),
        }
    }

    fn structure(&mut self, name: &str, span: Span, cursor: &mut Cursor) {
        match name {
            "frac" | "dfrac" | "tfrac" | "cfrac" | "nicefrac" | "sfrac" | "flatfrac" => {
                self.push(Kind::Fraction, span);
                (0..2).for_each(|_| self.enclosed_argument(span, cursor));
            }
            "sqrt" => self.root(span, cursor),
            "sum" => self.sum(span, cursor),
            "binom" | "dbinom" => {
                self.push(Kind::Open(Bracket::Matrix), span);
                self.enclosed_argument(span, cursor);
                self.push(Kind::Break(Break::Row), span);
                self.enclosed_argument(span, cursor);
                self.push(Kind::Close(Bracket::Matrix), span);
            }
            "left" | "right" => _ = cursor.eat('.'),
            "bg" => {
                cursor.eat('_');
                cursor.0 =
                    &cursor.0[cursor.0.iter().take_while(|raw| raw.char().is_some_and(char::is_alphabetic)).count()..];
                cursor.option();
            }
            "not" => {
                cursor.argument();
                self.push(Kind::Break(Break::Inequality), span);
            }
            "xrightarrow" | "xRightarrow" | "xLeftrightarrow" => {
                cursor.option();
                cursor.argument();
                self.push(Kind::Break(Break::Stop), span);
            }
            "overset" | "stackrel" => {
                let over = cursor.argument().unwrap_or_default().iter().filter(|raw| !raw.is_blank());
                let is_dot = |raw: &Raw| raw.is('.') || matches!(raw.command(), Some("cdot" | "bullet"));
                match over.clone().count() {
                    count @ 1..=3 if over.clone().all(is_dot) => self.dots(count as u8, span, cursor),
                    _ => self.command("boxed", span, cursor),
                }
            }
            // Dots that lead to an equation's number.
            "dots" | "cdots" | "ldots" if leads_to_a_number(*cursor) => self.push(Kind::Break(Break::Quad), span),
            _ if name.contains("dots") => self.push(Kind::Operator('…'), span),
            "half" => self.unicode('½', span, cursor),
            "_" => self.subscript(span, cursor),
            _ if let Some(accent) = symbols::text_accent(name) => {
                let (argument, whole) = self.argument(span, cursor);
                let letter = argument.first().and_then(Raw::char).and_then(|letter| compose(letter, accent));
                match letter {
                    Some(letter) => self.push(Kind::Letter(letter), span.to(whole)),
                    None => self.fail(Fault::new(span.to(whole), "this accent is read only over a letter")),
                }
            }
            "\\" => {
                let is_length = |raw: &[Raw]| raw.iter().rev().take(2).filter_map(Raw::char).collect::<String>();
                let mut ahead = Cursor(&cursor.0[..cursor.0.len().min(16)]);
                if ahead.option().is_some_and(|length| listed("tp mm mc xe me ni", &is_length(length))) {
                    cursor.option();
                }
                self.push(Kind::Break(Break::Row), span);
            }
            "hspace" => {
                cursor.eat('*');
                if is_wide(&cursor.word()) { self.push(Kind::Break(Break::Quad), span) } else { self.widen(Gap::Space) }
            }
            "underbrace" | "overbrace" | "underbracket" | "overbracket" => {
                let ((argument, _), start) = (self.argument(span, cursor), self.tokens.len());
                self.all(argument);
                if cursor.eat(if name.starts_with("under") { '_' } else { '^' }) {
                    let (label, _) = self.argument(span, cursor);
                    let mut label = self.aside(label);
                    label.retain(|token| !matches!(token.kind, Kind::Relation(_)));
                    self.labels.push([label, self.tokens.get(start..).unwrap_or_default().to_vec()]);
                }
                self.widen(Gap::Seam);
            }
            "begin" => self.begin(span, cursor),
            "end" => self.end(span, cursor),
            _ if self.package_command(name, span, cursor) => {}
            // A macro from another file is most likely a symbol, if it takes no argument.
            _ if name.starts_with(char::is_alphabetic)
                && !listed(OPERATORS, name)
                && !cursor.0.first().is_some_and(|next| next.is('{')) =>
            {
                self.dressed(vec![Token { kind: Kind::Word(name.into()), span, gap: Gap::None }], span);
            }
            _ => {
                // The limits of an integral hold no statement.
                self.limits(span, cursor);
                let help = match name {
                    "input" | "include" => "other files are never opened; paste the text in",
                    "prod" => "write the terms out",
                    _ if listed(OPERATORS, name) => "only equations between formulas are checked",
                    _ => "define it in this file with `\\newcommand`",
                };
                self.fail(
                    Fault::new(span, format!("the command `\\{name}` is not read"))
                        .help(help)
                        .because(Cause::Unsupported),
                );
            }
        }
    }

    fn root(&mut self, span: Span, cursor: &mut Cursor) {
        let Some(index) = cursor.option() else {
            self.push(Kind::Function("sqrt".into()), span);
            return self.enclosed_argument(span, cursor);
        };
        self.enclosed_argument(span, cursor);
        self.attach(Kind::Operator('^'), span);
        self.enclose(span, |lexer| {
            lexer.push(Kind::Fraction, span);
            lexer.enclose(span, |lexer| lexer.push(Kind::Digit('1'), span));
            lexer.enclose(span, |lexer| lexer.all(index));
        });
    }

    /// Adds `name`, which a command has dressed, so that it runs into neither neighbour.
    pub(super) fn dressed(&mut self, name: Vec<Token>, span: Span) {
        let after_delta =
            matches!(self.tokens.last(), Some(Token { kind: Kind::Word(word), .. }) if word.ends_with("elta"));
        self.widen(if after_delta { Gap::None } else { Gap::Seam });
        name.into_iter().for_each(|token| self.push(token.kind, span));
        self.widen(Gap::Seam);
    }

    fn dots(&mut self, count: u8, span: Span, cursor: &mut Cursor) {
        let (argument, whole) = self.argument(span, cursor);
        let (mut inner, span) = (self.aside(argument), span.to(whole));
        let power = inner.iter().position(|token| token.kind == Kind::Operator('^'));
        if is_name(&inner) {
            inner.push(Token { kind: Kind::Marks(count), span, gap: Gap::None });
            self.dressed(inner, span);
        } else if power.is_some_and(|power| is_name(&inner[..power])) {
            let fault = Fault::new(span, "this can be read as a power of the rate or as the rate of a power");
            self.fail(fault.help("write `\\dot{x}^2` or `\\frac{d}{dt}(x^2)`"));
        } else {
            self.enclose(span, |lexer| lexer.tokens.extend(inner));
            self.attach(Kind::Marks(count), span);
        }
    }

    fn styled(&mut self, style: Style, span: Span, cursor: &mut Cursor) {
        let (argument, whole) = self.argument(span, cursor);
        self.in_style(style, argument, span.to(whole));
    }

    pub(super) fn in_style(&mut self, style: Style, argument: &[Raw], span: Span) {
        let mut inner = self.aside(argument);
        if !is_name(&inner) {
            self.widen(Gap::Seam);
            if let Some(first) = inner.first_mut() {
                first.gap = std::mem::take(&mut self.gap);
            }
            return self.tokens.extend(inner);
        }
        match inner[0].kind {
            Kind::Letter(letter)
                if style == Style::Script
                    && let Some(energy) = symbols::script_energy(letter) =>
            {
                inner[0].kind = Kind::Word(energy.into());
            }
            _ => inner.push(Token { kind: Kind::Style(style), span, gap: Gap::None }),
        }
        self.dressed(inner, span);
    }

    fn accented(&mut self, ending: &str, span: Span, cursor: &mut Cursor) {
        let (argument, whole) = self.argument(span, cursor);
        let (mut inner, span) = (self.aside(argument), span.to(whole));
        let word = match inner.first().map(|first| &first.kind) {
            Some(Kind::Letter(letter)) if is_name(&inner) => format!("{letter}{ending}"),
            Some(Kind::Word(word)) if is_name(&inner) => format!("{word}{ending}"),
            _ => return self.fail(Fault::new(span, "this accent is read only over a name")),
        };
        inner[0].kind = Kind::Word(word.into());
        self.dressed(inner, span);
    }

    fn upright(&mut self, argument: &[Raw], span: Span) {
        let inner = self.aside(argument);
        if is_name(&inner) && inner.iter().skip(1).all(|token| token.gap == Gap::None) {
            return self.dressed(inner, span);
        }
        self.widen(Gap::Seam);
        self.tokens.extend(inner);
    }

    /// `\text{…}` is a name if it is one word that takes part in a formula, and otherwise prose.
    fn text(&mut self, span: Span, cursor: &mut Cursor) {
        let (argument, whole) = self.argument(span, cursor);
        let letter =
            |raw: &Raw| raw.char().filter(|c| c.is_alphanumeric()).or((raw.command() == Some("_")).then_some('_'));
        let argument = if super::starts_with(argument, "const.") { &argument[.."const".len()] } else { argument };
        let word: Option<String> = argument.iter().map(letter).collect();
        let apart_before = self.tokens.last().is_none_or(|last| matches!(last.kind, Kind::Break(_)));
        let mut ahead = *cursor;
        ahead.eat('&');
        let goes_on = ahead.peek().is_some_and(|next| {
            next.char().is_some_and(|c| "=_^+-(".contains(c)) || matches!(next.command(), Some("approx" | "left"))
        });
        let in_subscript = self.tokens.is_empty() && self.depth > 1 && cursor.0.is_empty();
        let phrase: String = argument.iter().filter_map(Raw::char).collect::<String>().to_lowercase();
        let words: Vec<_> = phrase.split_whitespace().collect();
        let is_subject = apart_before && ahead.peek().is_some_and(|next| next.is('='));
        match word {
            // Left as prose, these words would hand their `=` to the line before.
            _ if is_subject && let Some(name) = symbols::name_in_words(&words) => {
                self.push(Kind::Word(name.into()), span.to(whole));
            }
            _ if argument.iter().all(Raw::is_blank) => self.widen(Gap::Space),
            _ if argument[0].command().and_then(symbols::text_accent).is_some() => self.all(argument),
            _ if in_subscript => self.upright(argument, span.to(whole)),
            Some(word) if !symbols::is_connective(&word) && (goes_on || !apart_before) => {
                self.upright(argument, span.to(whole));
            }
            _ => self.prose(argument, span.to(whole)),
        }
    }

    /// Words inside a formula, which may hold formulas of their own.
    pub(super) fn prose(&mut self, words: &[Raw], span: Span) {
        self.remarks.push((span, spelt(words)));
        self.push(Kind::Break(Break::Prose), span);
        let formulas = words.split(|raw| raw.is('$')).skip(1).step_by(2);
        for formula in formulas.filter(|formula| holds_a_relation(Cursor(formula))) {
            self.all(formula);
            self.push(Kind::Break(Break::Prose), span);
        }
    }

    fn begin(&mut self, span: Span, cursor: &mut Cursor) {
        let name = cursor.word();
        let is_matrix = (listed(MATRICES, &name) || name == "array") && !holds_a_relation(*cursor);
        if listed(WITH_COLUMNS, &name) {
            cursor.option();
            cursor.argument();
        } else if ["[t]", "[b]", "[c]"].iter().any(|position| super::starts_with(cursor.0, position)) {
            cursor.option();
        }
        let last = self.tokens.last().map(|token| &token.kind);
        let as_value =
            last.is_some_and(|kind| matches!(kind, Kind::Relation(_) | Kind::Operator(_)) && !kind.is_one_of(",;."));
        if is_matrix {
            if name == "vmatrix" && self.tokens.last().is_none_or(|last| last.kind != Kind::Function("det".into())) {
                self.push(Kind::Function("det".into()), span);
            }
            self.push(Kind::Open(Bracket::Matrix), span);
        } else if name.ends_with("matrix") && !listed(MATRICES, &name) || name.ends_with("cases") && as_value {
            self.fail(
                Fault::new(span, format!("the environment `{name}` is not read inside a statement"))
                    .because(Cause::Unsupported),
            );
        } else {
            // A brace that gathers several equations is dressing.
            self.tokens.pop_if(|token| token.kind == Kind::Open(Bracket::Curly));
            self.push(Kind::Break(Break::Row), span);
        }
        self.environments.push(is_matrix);
    }

    fn end(&mut self, span: Span, cursor: &mut Cursor) {
        let before = cursor.0;
        cursor.word();
        let span = span_of(&before[..before.len() - cursor.0.len()], span);
        if self.environments.pop() == Some(true) {
            return self.push(Kind::Close(Bracket::Matrix), span);
        }
        self.push(Kind::Break(Break::Row), span);
        let mut ahead = *cursor;
        let mut next = || ahead.argument().and_then(|raw| raw.first()?.command());
        if cursor.peek().and_then(Raw::command) == Some("right") && (next(), next()) == (Some("right"), Some("}")) {
            *cursor = ahead;
        }
    }
}
