//! Finds the mathematics among the prose, and gives the prose and headings to the outline.

use super::outline::{Outline, Setting, opens_a_problem};
use super::symbols::{is_mathematical, listed};
use super::tex::{Atom, Cursor, Raw, spelt};

const DISPLAYS: &str = "equation align alignat flalign gather multline eqnarray displaymath math dmath dgroup \
    IEEEeqnarray empheq aligned gathered split";
const VERBATIM: &str = "verbatim Verbatim comment lstlisting minted tikzpicture circuitikz pspicture asy filecontents";
/// From the outermost to the innermost.
const HEADINGS: [&str; 6] = ["part", "chapter", "section", "subsection", "subsubsection", "paragraph"];
/// Commands and environments that open a problem of a sheet.
const PROBLEMS: &str = "problem question exercise example homeworkproblem prob frametitle";
/// Commands whose argument is not prose.
const REFERENCES: &str = "label ref eqref cref Cref autoref cite citep citet url usepackage documentclass \
    includegraphics vspace hspace bibliography input include";

/// One formula, or one display with all its rows.
pub(super) struct Passage {
    pub raw: Vec<Raw>,
    pub inline: bool,
    /// Whether it is TeX, and not plain text.
    pub typeset: bool,
    /// Whether words stand between it and the passage before.
    pub after_prose: bool,
    /// Its number in the outline.
    pub anchor: usize,
}

#[derive(PartialEq)]
enum Closer {
    Dollar,
    Dollars,
    Command(&'static str),
    Environment(String),
}

struct Finder<'a> {
    cursor: Cursor<'a>,
    markdown: bool,
    outline: &'a mut Outline,
    passages: Vec<Passage>,
    after_prose: bool,
}

/// The passages of LaTeX or of Markdown, in order.
pub(super) fn find(raw: &[Raw], markdown: bool, outline: &mut Outline) -> Vec<Passage> {
    let mut finder = Finder { cursor: Cursor(raw), markdown, outline, passages: Vec::new(), after_prose: false };
    let mut line_start = true;
    while let Some(first) = finder.cursor.0.first() {
        if line_start && finder.whole_line() {
            continue;
        }
        line_start = first.is('\n');
        finder.step();
    }
    finder.passages
}

fn first_line(raw: &[Raw]) -> &[Raw] {
    &raw[..raw.iter().take_while(|raw| !raw.is('\n') && raw.atom != Atom::Boundary).count()]
}

fn words(raw: &[Raw]) -> String {
    let greek = |raw: &Raw| raw.command().and_then(qddot_algebra::Spelling::letter);
    raw.iter().filter_map(|raw| raw.char().or(greek(raw))).filter(|c| !"{}#*$".contains(*c)).take(200).collect()
}

/// Whether `raw` has three words in a row outside braces, as no formula does.
fn has_sentence(raw: &[Raw]) -> bool {
    let mut depth = 0;
    let outside = raw.iter().map(|raw| {
        depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
        raw.char().filter(|_| depth == 0).unwrap_or('\\')
    });
    let text: String = outside.collect();
    let is_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let words: Vec<_> = text.split_whitespace().collect();
    words.windows(3).any(|three| three.iter().all(is_word) && three.iter().any(|word| word.len() > 3))
}

impl<'a> Finder<'a> {
    /// Deals with what only a whole line shows: a heading, or a formula with no delimiters. Says whether it took any.
    fn whole_line(&mut self) -> bool {
        let (all, line) = (self.cursor.0, first_line(self.cursor.0));
        let Some(first) = Cursor(line).peek() else { return false };
        let (text, title) = (spelt(line), words(line));
        let text = text.trim();
        let hashes = text.bytes().take_while(|&byte| byte == b'#').count();
        let tagged = text.strip_prefix("<h").and_then(|rest| rest.chars().next()?.to_digit(7));
        let below = spelt(first_line(all.get(line.len() + 1..).unwrap_or_default()));
        let is_ruled = |sign: char| below.trim().len() >= 3 && below.trim().chars().all(|c| c == sign);
        let has_formula = text.contains(['=', '$']);
        match hashes {
            1..=6 if self.markdown => self.outline.heading(Some(hashes as u8), &title, first.span),
            _ if self.markdown && tagged.is_some() => {
                let title = title.split(['<', '>']).step_by(2).collect::<String>();
                self.outline.heading(tagged.map(|level| level as u8), &title, first.span);
            }
            _ if self.markdown && !has_formula && (is_ruled('=') || is_ruled('-')) => {
                self.outline.heading(Some(if is_ruled('=') { 1 } else { 2 }), &title, first.span);
            }
            _ if opens_a_problem(&title)
                && !line.iter().filter_map(Raw::command).any(|name| HEADINGS.contains(&name)) =>
            {
                self.outline.heading(None, title.split_inclusive(". ").take(2).collect::<String>().trim(), first.span);
            }
            _ => return self.undelimited(line, text),
        }
        false
    }

    /// Takes a formula whose delimiters are missing, or are made in a file that is not read.
    fn undelimited(&mut self, line: &'a [Raw], text: &str) -> bool {
        let delimits = |raw: &Raw| raw.is('$') || matches!(raw.command(), Some("(" | "[" | "begin" | "end"));
        if !text.contains(['=', '≈']) && !text.contains("\\approx") || line.iter().any(delimits) || has_sentence(line)
        {
            return false;
        }
        let typeset = line.iter().filter_map(Raw::command).any(is_mathematical);
        let is_markup = text.contains("=\"") || text.contains("='") || text.contains("://") || text.starts_with('|');
        let is_plain = self.markdown && !is_markup && line.iter().all(|raw| raw.command().is_none());
        if !typeset && !(is_plain && text.contains(char::is_alphabetic)) {
            return false;
        }
        self.cursor.0 = &self.cursor.0[line.len()..];
        self.add(line.to_vec(), if typeset { Setting::Display } else { Setting::Line });
        true
    }

    fn add(&mut self, raw: Vec<Raw>, setting: Setting) {
        let inline = setting == Setting::Inline;
        let anchor = self.outline.formula(setting, &if inline { spelt(&raw) } else { String::new() });
        let is_dressing = |raw: &Raw| matches!(raw.command(), Some("end" | "label" | "tag"));
        let closing = raw.iter().rposition(|raw| raw.is('.')).map(|dot| (Cursor(&raw[dot + 1..]).peek(), &raw[..dot]));
        if closing.is_some_and(|(next, before)| {
            next.is_none_or(is_dressing) && before.last().and_then(Raw::command) != Some("right")
        }) {
            self.outline.push('.');
        }
        let after_prose = std::mem::take(&mut self.after_prose);
        self.passages.push(Passage { raw, inline, typeset: setting != Setting::Line, after_prose, anchor });
    }

    fn step(&mut self) {
        let from = self.cursor.0;
        let Some(first) = self.cursor.next() else { return };
        let closer = match first.command() {
            _ if first.atom == Atom::Runaway => return self.add(vec![first.clone()], Setting::Inline),
            _ if first.is('$') && self.cursor.0.first().is_some_and(|next| next.is('$')) => {
                self.cursor.next();
                Closer::Dollars
            }
            _ if first.is('$') => Closer::Dollar,
            Some("[") => Closer::Command("]"),
            Some("(") => Closer::Command(")"),
            Some("iffalse") => return self.skip(&Closer::Command("fi")),
            Some("begin") => match self.cursor.word() {
                name if listed(VERBATIM, &name) => return self.skip(&Closer::Environment(name)),
                name if listed(DISPLAYS, &name) => Closer::Environment(name),
                name => return self.structure(&name, first),
            },
            Some("end") if self.cursor.word() == "document" && !self.markdown => return self.cursor.0 = &[],
            Some(name) => return self.structure(name, first),
            None if first.atom == Atom::Boundary => return self.outline.end_paragraph(),
            None => {
                self.after_prose |= first.char().is_some_and(char::is_alphabetic);
                let shown = first.char().filter(|c| !"{}*".contains(*c)).map(|c| if c == '~' { ' ' } else { c });
                return shown.into_iter().for_each(|c| self.outline.push(c));
            }
        };
        let (opened, (inner, closed)) = (self.cursor, take(&mut self.cursor, &closer));
        let inner = match &closer {
            Closer::Environment(_) => &from[..from.len() - self.cursor.0.len()],
            // A lone dollar sign is money, or a slip that must not turn the formulas after it into prose.
            Closer::Dollar if self.markdown && (!closed || is_money(inner, self.cursor)) || is_prose(inner) => {
                return self.cursor = opened;
            }
            _ => inner,
        };
        // Some Markdown has `$$` for a formula in a sentence too.
        let goes_on = || first_line(&self.cursor.0[..self.cursor.0.len().min(80)]).iter().any(|raw| !raw.is_blank());
        let in_sentence = self.markdown && !self.outline.at_line_start() && self.after_prose && goes_on();
        let inline =
            matches!(closer, Closer::Dollar | Closer::Command(")")) || closer == Closer::Dollars && in_sentence;
        self.add(without_comments(inner), if inline { Setting::Inline } else { Setting::Display });
    }

    fn skip(&mut self, closer: &Closer) {
        take(&mut self.cursor, closer);
    }

    /// Deals with a command or an environment of the prose.
    fn structure(&mut self, name: &str, command: &Raw) {
        let level = HEADINGS.iter().position(|heading| *heading == name).map(|level| level as u8 + 1);
        if level.is_some() || listed(PROBLEMS, &name.to_lowercase()) {
            // The title is left in place, since it may hold a formula.
            let mut ahead = Cursor(&self.cursor.0[..self.cursor.0.len().min(400)]);
            ahead.eat('*');
            let option = ahead.option();
            let title = ahead.eat('{').then(|| ahead.until('{', '}')).flatten().or(option).map(words);
            let title = title.unwrap_or_default();
            let title = if level.is_some() || name == "frametitle" { title } else { format!("{name} {title}") };
            self.outline.heading(level, &title, command.span);
        } else if listed(REFERENCES, name) {
            self.cursor.eat('*');
            self.cursor.option();
            self.cursor.word();
        } else if listed("item par", name) {
            self.outline.end_paragraph();
        } else if listed("\\ , ; quad qquad", name) || name.trim().is_empty() {
            self.outline.push(' ');
        }
    }
}

/// Whether what stands between two dollar signs is the prose between two formulas.
fn is_prose(inner: &[Raw]) -> bool {
    !inner.iter().any(|raw| raw.is('=') || raw.command().is_some_and(is_mathematical)) && has_sentence(inner)
}

/// Whether either dollar sign around `inner` opens an amount, as in "$5, or $6".
fn is_money(inner: &[Raw], after: Cursor) -> bool {
    let opens_amount = |raw: &[Raw]| raw.first().and_then(Raw::char).is_some_and(|c| c.is_ascii_digit());
    let states = inner.iter().any(|raw| raw.is('=') || raw.command().is_some());
    !states && (opens_amount(after.0) || opens_amount(inner) && inner.last().is_some_and(Raw::is_blank))
}

/// The tokens up to `closer`, and whether it was found. If it is missing, a formula in a sentence ends with its
/// paragraph, and a display where a sentence or another display begins.
fn take<'a>(cursor: &mut Cursor<'a>, closer: &Closer) -> (&'a [Raw], bool) {
    let (all, mut blank_line, mut depth) = (cursor.0, false, 0);
    let is_code =
        matches!(closer, Closer::Environment(name) if listed(VERBATIM, name)) || *closer == Closer::Command("fi");
    loop {
        let (inner, here) = (&all[..all.len() - cursor.0.len()], *cursor);
        let Some(raw) = cursor.next() else { return (inner, false) };
        depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
        let ends_paragraph = blank_line && raw.is('\n');
        let (closed, cut_off) = match closer {
            // `\text{…}` may hold a formula of its own.
            Closer::Dollar => (raw.is('$') && (depth <= 0 || !is_in_text(inner)), ends_paragraph),
            Closer::Command(")") => (raw.command() == Some(")"), ends_paragraph),
            Closer::Dollars => {
                (raw.is('$') && cursor.0.first().is_some_and(|next| next.is('$')) && cursor.eat('$'), false)
            }
            Closer::Command(name) => (raw.command() == Some(name), *name == "]" && raw.command() == Some("[")),
            Closer::Environment(name) => (raw.command() == Some("end") && cursor.word() == *name, false),
        };
        let prose_follows = || {
            let line = first_line(cursor.0);
            Cursor(line).peek().and_then(Raw::char).is_some_and(char::is_alphabetic) && has_sentence(line)
        };
        if cut_off || raw.atom == Atom::Boundary || ends_paragraph && !is_code && prose_follows() {
            *cursor = here;
            return (inner, false);
        }
        if closed {
            return (inner, true);
        }
        blank_line = raw.is('\n') || blank_line && raw.is_blank();
    }
}

/// Whether `raw` ends inside the argument of `\text` or `\mbox`.
fn is_in_text(raw: &[Raw]) -> bool {
    let mut depth = 0;
    let mut outward = raw.iter().rev().take(200).skip_while(|raw| {
        depth += i32::from(raw.is('}')) - i32::from(raw.is('{'));
        depth >= 0
    });
    outward.nth(1).and_then(Raw::command).is_some_and(|name| name.starts_with("text") || name.ends_with("box"))
}

/// In Markdown a `%` opens a comment only inside mathematics.
fn without_comments(raw: &[Raw]) -> Vec<Raw> {
    let mut commented = false;
    let kept = raw.iter().filter(|raw| {
        commented = raw.is('%') || commented && !raw.is('\n');
        !commented
    });
    kept.cloned().collect()
}
