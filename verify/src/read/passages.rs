//! Finds the mathematics among the prose, and gives the prose and headings to the outline.

use qddot_algebra::Spelling;

use super::delimiters::{
    Closer, VERBATIM, first_line, formula_in_sentence, has_sentence, is_money, is_prose, lead_of, take, without_bullets,
};
use super::markdown::PLAIN;
use super::outline::{Outline, Setting, opens_a_problem};
use super::symbols::{is_mathematical, listed};
use super::tex::{Atom, Cursor, Raw, spelt};

const DISPLAYS: &str = "equation align alignat flalign gather multline eqnarray displaymath math dmath dgroup \
    IEEEeqnarray empheq numcases subnumcases xalignat aligned gathered split";
/// From the outermost to the innermost.
const HEADINGS: [&str; 6] = ["part", "chapter", "section", "subsection", "subsubsection", "paragraph"];
/// Commands and environments that open a problem of a sheet.
const PROBLEMS: &str = "problem question exercise example homeworkproblem prob frametitle";
/// Commands whose argument is not prose.
const REFERENCES: &str = "label ref eqref cref Cref autoref cite citep citet url usepackage documentclass \
    includegraphics vspace hspace bibliography input include";

/// How many tokens the formula of an `\ensuremath` in prose may have.
const LONGEST_ARGUMENT: usize = 1000;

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

struct Finder<'a> {
    cursor: Cursor<'a>,
    markdown: bool,
    outline: &'a mut Outline,
    passages: Vec<Passage>,
    after_prose: bool,
    /// The tokens from the end of the latest passage or line.
    since: &'a [Raw],
}

/// The passages of LaTeX or of Markdown, in order.
pub(super) fn find(raw: &[Raw], markdown: bool, outline: &mut Outline) -> Vec<Passage> {
    let mut finder =
        Finder { cursor: Cursor(raw), markdown, outline, passages: Vec::new(), after_prose: false, since: raw };
    let mut line_start = true;
    while let Some(first) = finder.cursor.0.first() {
        if line_start && finder.whole_line() {
            line_start = false;
            continue;
        }
        line_start = first.is('\n');
        finder.step();
        finder.since = if line_start { finder.cursor.0 } else { finder.since };
    }
    finder.passages
}

fn words(raw: &[Raw]) -> String {
    let greek = |raw: &Raw| raw.command().and_then(Spelling::letter);
    raw.iter().filter_map(|raw| raw.char().or(greek(raw))).filter(|c| !"{}#*$".contains(*c)).take(200).collect()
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
        let delimits =
            |raw: &Raw| raw.is('$') || raw.is(PLAIN) || matches!(raw.command(), Some("(" | "[" | "begin" | "end"));
        if !text.contains(['=', '≈']) && !text.contains("\\approx") || line.iter().any(delimits) {
            return false;
        }
        // A bullet, and words that end in a colon, may lead to it.
        let head = &line[..line.iter().take_while(|raw| !raw.is('=') && !raw.is('≈')).count()];
        let bullet = line
            .iter()
            .position(|raw| !raw.is_blank())
            .filter(|_| ["- ", "+ ", "* "].iter().any(|it| text.starts_with(it)));
        let colon = head.iter().rposition(|raw| raw.is(':')).filter(|&colon| colon + 1 < head.len());
        let (words, formula) = line.split_at(colon.or(bullet.filter(|_| self.markdown)).map_or(0, |last| last + 1));
        let typeset = formula.iter().filter_map(Raw::command).any(is_mathematical);
        let is_markup = ["=\"", "='", "://", "](", "{{", "{%", "=="].iter().any(|mark| text.contains(mark))
            || text.starts_with(['|', '<', ':', '%'])
            || text.ends_with('=');
        let is_plain = self.markdown && !is_markup && formula.iter().all(|raw| raw.command().is_none());
        let is_embedded = self.markdown && (has_sentence(formula) || text.starts_with('|')) && !text.contains("://");
        if let Some(range) = formula_in_sentence(line).filter(|_| is_embedded) {
            line[..range.start].iter().filter_map(Raw::char).for_each(|c| self.outline.push(c));
            (self.cursor.0, self.after_prose) = (&self.cursor.0[range.end..], true);
            self.add(line[range].to_vec(), Setting::Inline, false);
            return true;
        }
        if has_sentence(formula) || !(typeset || is_plain && text.contains(char::is_alphabetic)) {
            return false;
        }
        words.iter().filter_map(Raw::char).for_each(|c| self.outline.push(c));
        self.cursor.0 = &self.cursor.0[line.len()..];
        self.add(without_emphasis(formula), if typeset { Setting::Display } else { Setting::Line }, typeset);
        true
    }

    fn add(&mut self, raw: Vec<Raw>, setting: Setting, typeset: bool) {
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
        self.passages.push(Passage { raw, inline, typeset, after_prose, anchor });
        self.since = self.cursor.0;
    }

    fn step(&mut self) {
        let from = self.cursor.0;
        let Some(first) = self.cursor.next() else { return };
        let closer = match first.command() {
            _ if first.atom == Atom::Runaway => return self.add(vec![first.clone()], Setting::Inline, true),
            _ if first.is('$') && self.cursor.0.first().is_some_and(|next| next.is('$')) => {
                self.cursor.next();
                Closer::Dollars
            }
            _ if first.is('$') => Closer::Dollar,
            _ if first.is(PLAIN) => Closer::Plain,
            Some("[") => Closer::Command("]"),
            Some("(") => Closer::Command(")"),
            Some("ensuremath") => {
                let mut ahead = Cursor(&self.cursor.0[..self.cursor.0.len().min(LONGEST_ARGUMENT)]);
                let formula = ahead.argument().filter(|&formula| Cursor(formula).holds_a_relation());
                let Some(formula) = formula else { return };
                self.cursor.argument();
                return self.add(formula.to_vec(), Setting::Inline, true);
            }
            Some("iffalse") => return self.skip(&Closer::Command("fi")),
            Some("begin") => match self.cursor.word() {
                name if listed(VERBATIM, &name) => return self.skip(&Closer::Environment(name)),
                name if listed(DISPLAYS, &name) || self.markdown && listed("array cases", &name) => {
                    Closer::Environment(name)
                }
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
        // In the middle of a sentence, an equals sign before a few mere letters is a word.
        let is_formula = |raw: &Raw| {
            raw.is('^') || raw.command().is_some_and(|it| is_mathematical(it) && Spelling::letter(it).is_none())
        };
        let lead = Some(lead_of(&self.since[..self.since.len() - from.len()]));
        let lead = lead
            .filter(|lead| !lead.is_empty() && (self.outline.words_in_sentence() <= 4 || inner.iter().any(is_formula)))
            .unwrap_or_default();
        let raw = [lead, &without_comments(inner)].concat();
        match closer {
            Closer::Plain if inner.iter().any(|raw| raw.is('\n')) => {
                self.add(without_bullets(raw), Setting::Line, false)
            }
            Closer::Plain => self.add(raw, if in_sentence { Setting::Inline } else { Setting::Line }, false),
            _ => self.add(raw, if inline { Setting::Inline } else { Setting::Display }, true),
        }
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

/// In Markdown a `%` opens a comment only inside mathematics.
fn without_comments(raw: &[Raw]) -> Vec<Raw> {
    let mut commented = false;
    let kept = raw.iter().filter(|raw| {
        commented = raw.is('%') || commented && !raw.is('\n');
        !commented
    });
    kept.cloned().collect()
}

/// `raw` without the `**` that open or close bold type, which unlike a power have a space on one side only.
fn without_emphasis(raw: &[Raw]) -> Vec<Raw> {
    let is_edge = |index: usize| raw.get(index).is_none_or(|raw| raw.is_blank() || raw.is(':'));
    let is_pair =
        |index: usize| raw.get(index..).is_some_and(|rest| matches!(rest, [a, b, ..] if a.is('*') && b.is('*')));
    let is_emphasis = |index: usize| is_pair(index) && (index == 0 || is_edge(index - 1) != is_edge(index + 2));
    let kept = (0..raw.len()).filter(|&index| !is_emphasis(index) && !is_emphasis(index.wrapping_sub(1)));
    kept.map(|index| raw[index].clone()).collect()
}
