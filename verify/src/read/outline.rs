//! The prose and headings of a file, from which each statement gets its context.

use std::ops::Range;
use std::rc::Rc;

use super::symbols::listed;
use super::token::Span;

/// How many bytes of prose are kept on each side of a formula, and of all formulas together.
const MOST_PROSE: usize = 600;
const MOST_PROSE_IN_ALL: usize = 16 << 20;
/// The level of a line such as "Problem 2" that is not marked as a heading.
const UNMARKED: u8 = 9;
const ABBREVIATIONS: &str = "i.e e.g eq eqs eqn fig figs cf vs resp w.r.t approx sec ref";

/// How a statement is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Setting {
    /// In a sentence.
    Inline,
    Display,
    /// On a line of plain text.
    #[default]
    Line,
    Code,
}

/// What stands around a statement.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub setting: Setting,
    /// Its place among the file's sections, of which the first is the whole file.
    pub section: usize,
    /// The titles of its section and of those that hold it, the outermost first.
    pub headings: Rc<[String]>,
    pub paragraph: usize,
    /// A display belongs to the sentence that leads to it.
    pub sentence: usize,
    /// Its paragraph up to it, and for a display that opens one, the paragraph before. A formula in a sentence
    /// appears between dollar signs, and any other as `$$`.
    pub before: Rc<str>,
    /// The prose of its section that lies between the last formula and `before`.
    pub earlier: Rc<str>,
    /// The rest of its sentence, and the words in its row.
    pub after: Rc<str>,
    /// Its cell of a notebook, from 1.
    pub cell: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub title: String,
    pub parent: Option<usize>,
    /// From its heading to the next one that is no deeper.
    pub span: Span,
    level: u8,
}

/// A formula's place in the prose.
struct Anchor {
    context: Context,
    lead: usize,
    /// Where the prose since the last formula or heading starts.
    since: usize,
    formula: Range<usize>,
}

#[derive(Default)]
pub(super) struct Outline {
    pub sections: Vec<Section>,
    prose: String,
    anchors: Vec<Anchor>,
    /// Where in `prose` each sentence but the last ends.
    sentence_ends: Vec<usize>,
    /// The context of a formula that came next.
    current: Context,
    paragraph_start: usize,
    /// The start of the latest paragraph with words in it.
    worded_start: usize,
    /// The end of the latest formula or heading.
    since: usize,
    /// Whether the line so far is blank.
    blank: bool,
}

/// Whether `line` opens with "Problem 2" or its like.
pub(super) fn opens_a_problem(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_noun = |word: &str| {
        word.starts_with(char::is_uppercase) && listed("problem exercise question example task", &word.to_lowercase())
    };
    words.next().is_some_and(is_noun) && words.next().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

impl Outline {
    pub fn new(length: usize) -> Self {
        let whole = Section { title: String::new(), parent: None, span: Span::new(0..length), level: 0 };
        Self { sections: vec![whole], blank: true, ..Self::default() }
    }

    pub fn at_line_start(&self) -> bool {
        self.blank
    }

    /// How many words the sentence has so far, or its last stretch if it is long.
    pub fn words_in_sentence(&self) -> usize {
        let start = self.sentence_ends.last().map_or(0, |&end| end).max(self.prose.len().saturating_sub(200));
        let words = self.prose[self.prose.ceil_char_boundary(start)..].split(' ');
        words.filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)).count()
    }

    pub fn push(&mut self, c: char) {
        if c == '\n' && std::mem::replace(&mut self.blank, true) {
            return self.end_paragraph();
        }
        if !c.is_whitespace() {
            self.blank = false;
            self.worded_start = if c.is_alphabetic() { self.paragraph_start } else { self.worded_start };
            self.prose.push(c);
        } else if !self.prose.ends_with(' ') {
            let near = &self.prose[self.prose.floor_char_boundary(self.prose.len().saturating_sub(12))..];
            let word = near.strip_suffix(['.', '?', '!']).and_then(|rest| rest.rsplit([' ', '(']).next());
            if word.is_some_and(|word| !listed(ABBREVIATIONS, &word.to_lowercase())) {
                self.end_sentence();
            }
            self.prose.push(' ');
        }
    }

    pub fn end_sentence(&mut self) {
        self.sentence_ends.push(self.prose.len());
    }

    pub fn end_paragraph(&mut self) {
        self.push(' ');
        // Markdown sets a display apart by empty lines, in the middle of a sentence too.
        let is_open = self.prose.ends_with("$$ ") || self.prose.ends_with([':', ',']) || self.prose.ends_with(": ");
        if self.paragraph_start < self.prose.len() && !is_open {
            self.end_sentence();
            self.current.paragraph += 1;
            self.paragraph_start = self.prose.len();
        }
    }

    /// Opens a section at `place`. Its `level` is greater the deeper it is, and `None` if the file does not mark it.
    pub fn heading(&mut self, level: Option<u8>, title: &str, place: Span) {
        let (level, mut parent) = (level.unwrap_or(UNMARKED), self.current.section);
        while let Some(outer) = self.sections[parent].parent.filter(|_| self.sections[parent].level >= level) {
            let start = self.sections[parent].span.range().start;
            self.sections[parent].span = Span::new(start..place.range().start.max(start));
            parent = outer;
        }
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        let span = Span::new(place.range().start..self.sections[0].span.range().end);
        self.sections.push(Section { title, parent: Some(parent), span, level });
        self.current.section = self.sections.len() - 1;
        let nested = std::iter::successors(self.sections.last(), |section| Some(&self.sections[section.parent?]));
        let titles: Vec<_> = nested.filter(|section| section.parent.is_some()).collect();
        self.current.headings = titles.into_iter().rev().map(|section| section.title.clone()).collect();
        self.end_sentence();
        self.current.paragraph += 1;
        (self.paragraph_start, self.worded_start) = (self.prose.len(), self.prose.len());
        self.since = self.prose.len();
    }

    /// Adds a formula, which the prose shows as `shown`, and gives its number.
    pub fn formula(&mut self, setting: Setting, shown: &str) -> usize {
        let lead = if setting == Setting::Inline { self.paragraph_start } else { self.worded_start };
        let mut context = Context { setting, sentence: self.sentence_ends.len(), ..self.current.clone() };
        // After "the energy is" and an empty line, the display is still of that sentence.
        let is_led = self.prose.trim_end().ends_with(char::is_alphabetic) && self.paragraph_start == self.prose.len();
        if setting == Setting::Display && is_led && lead < self.paragraph_start {
            self.sentence_ends.pop();
            self.current.paragraph -= 1;
            self.paragraph_start = lead;
            (context.sentence, context.paragraph) = (self.sentence_ends.len(), self.current.paragraph);
        }
        let start = self.prose.len();
        self.prose.extend(["$", shown, "$"]);
        let since = std::mem::replace(&mut self.since, self.prose.len());
        self.anchors.push(Anchor { context, lead, since, formula: start..self.prose.len() });
        self.blank = false;
        self.anchors.len() - 1
    }

    /// The context of the formula of that number, once the whole file has been added.
    pub fn context(&self, formula: usize) -> Context {
        let Anchor { context, lead, since, formula } = &self.anchors[formula];
        let most = MOST_PROSE.min(MOST_PROSE_IN_ALL / self.anchors.len());
        let start = self.prose.ceil_char_boundary(formula.start.saturating_sub(most).max(*lead));
        let end = self.sentence_ends.get(context.sentence).map_or(self.prose.len(), |&end| end.max(formula.end));
        let end = self.prose.floor_char_boundary(end.min(formula.end + most));
        let first = self.prose.ceil_char_boundary(start.saturating_sub(most).max(*since)).min(start);
        let [earlier, before, after] =
            [first..start, start..formula.start, formula.end..end].map(|range| self.prose[range].trim().into());
        Context { earlier, before, after, ..context.clone() }
    }
}
