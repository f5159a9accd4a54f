//! LaTeX's commands and environments.

use unicode_normalization::char::compose;

use super::Lexer;
use crate::read::symbols::{self, Action, listed};
use crate::read::tex::{Cursor, Raw};
use crate::read::token::{Bracket, Break, Cause, Fault, Gap, Kind, Span};

/// How many tokens a brace may span, for its label to name them.
const LONGEST_LABELLED: usize = 2000;
/// LaTeX's own commands for mathematics that is not read.
const OPERATORS: &str = "int iint iiint oint lim limsup liminf infty nabla grad curl prod arg argmin argmax sup inf \
    otimes oplus cup cap subset subseteq setminus langle rangle lfloor rfloor lceil rceil dagger perp parallel angle \
    Re Im tr Tr rank dim ker exists emptyset input include over choose atop";

/// Whether `command` dresses a name.
pub(super) fn takes_a_name(command: &str) -> bool {
    use Action::{Accent, Dots, Style, Text, Upright};
    matches!(symbols::command(command), Dots(_) | Style(_) | Accent(_) | Upright | Text)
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
            Action::Space(_) if name == "\n" && self.starts_a_statement(cursor, true) => {
                self.push(Kind::Break(Break::Row), span)
            }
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
            "footnote" => {
                let (note, whole) = self.argument(span, cursor);
                if Cursor(note).holds_a_relation() {
                    self.prose(note, span.to(whole));
                }
            }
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
            "_" if self.opens_name() => self.push(Kind::Letter('_'), span),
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
                    let part = self.tokens.get(start..).filter(|part| part.len() <= LONGEST_LABELLED);
                    self.labels.extend(part.map(|part| [label, part.to_vec()]));
                }
                self.widen(Gap::Seam);
            }
            "begin" => self.begin(span, cursor),
            "end" => self.end(span, cursor),
            _ if self.package_command(name, span, cursor) => {}
            _ if name.starts_with(char::is_alphabetic)
                && !listed(OPERATORS, name)
                && self.foreign_macro(name, span, cursor) => {}
            _ => {
                // The limits of an integral hold no statement.
                self.limits(span, cursor);
                let help = match name {
                    "input" | "include" => "only the macros of other files are read; paste the text in",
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
}
