//! The formats whose mathematics is LaTeX: a fragment, a whole document, Markdown, and parts for a page of one's own.

use qddot_algebra::escape_latex;

use super::math::print;
use super::rows::{Page, Rows};
use super::text::wrap;
use crate::Typesetter;
use crate::block::{Block, Phrase, Span};

/// TeX holds a whole display in memory, and a Markdown viewer cannot break one over pages.
const MOST_STATEMENTS: usize = 40;

const PREAMBLE: &str = r"\documentclass[a4paper,fleqn]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath}
\allowdisplaybreaks
\raggedbottom
\setlength{\mathindent}{1.5em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\setlength{\rightskip}{0pt plus 1fil}

\begin{document}";

/// A block of a document, with its mathematics in LaTeX.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// A heading and its level; the title's is 1.
    Heading(u8, String),
    /// Running text.
    Paragraph(Vec<Inline>),
    /// Displayed mathematics: one `aligned` environment.
    Display(String),
}

/// A piece of running text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    /// Plain text, not escaped for any format.
    Words(String),
    /// A formula.
    Math(String),
}

impl Typesetter<'_> {
    /// The blocks of a document in [`Format::Latex`](crate::Format::Latex), for setting in a page of one's own.
    pub fn parts(&self) -> Vec<Part> {
        self.parts_with(|_| String::new())
    }

    /// `mark` gives what ends a row of a display, from whether it is a statement's last.
    fn parts_with(&self, mut mark: impl FnMut(bool) -> String) -> Vec<Part> {
        let page = Page { printer: self.printer(), width: self.width() };
        let part = |block: &Block| match block {
            Block::Heading(level, words) => {
                let plain =
                    |span: &Span| if let Span::Name(name) = span { Span::Words(name.clone()) } else { span.clone() };
                vec![Part::Heading(
                    *level,
                    super::text::sentence(page.printer, &Phrase(words.0.iter().map(plain).collect())),
                )]
            }
            Block::Prose(words) => vec![Part::Paragraph(self.inlines(words))],
            Block::Statements(statements) => {
                let laid = page.lay_out(statements);
                laid.chunks(MOST_STATEMENTS).map(|chunk| Part::Display(display(chunk, &mut mark))).collect()
            }
        };
        self.blocks.iter().flat_map(part).collect()
    }

    fn inlines(&self, phrase: &Phrase) -> Vec<Inline> {
        let inline = |span: &Span| match span {
            Span::Name(name) if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                Inline::Math(format!(r"\mathit{{{}}}", escape_latex(name)))
            }
            Span::Words(words) | Span::Name(words) => Inline::Words(words.clone()),
            Span::Math(math) => Inline::Math(print(self.printer(), math)),
        };
        phrase.0.iter().map(inline).collect()
    }
}

fn display(statements: &[Rows], mark: &mut impl FnMut(bool) -> String) -> String {
    let statement = |Rows { lead, rows }: &Rows| {
        let row = |(index, row): (usize, &String)| match index {
            0 => format!("{lead} &{}", row.trim_start()).trim_start().to_owned(),
            _ if row.starts_with(" =") && !lead.is_empty() => format!("  &{}", row.trim_start()),
            _ => format!(r"  &\qquad{row}"),
        };
        let marked = |(index, text): (usize, &String)| row((index, text)) + &mark(index + 1 == rows.len());
        rows.iter().enumerate().map(marked).collect::<Vec<_>>().join(" \\\\\n")
    };
    let is_spaced = statements.iter().any(|statement| statement.lead.is_empty() && statement.rows.len() > 1);
    let printed: Vec<_> = statements.iter().map(statement).collect();
    let after = |pair: &[String]| {
        let is_tall = pair.iter().any(|statement| statement.contains(r"\frac"));
        format!(" \\\\{}\n{}", if is_spaced || is_tall { "[1.5ex]" } else { "" }, pair[1])
    };
    let body: String = printed.first().cloned().into_iter().chain(printed.windows(2).map(after)).collect();
    format!("\\begin{{aligned}}\n{body}\n\\end{{aligned}}")
}

fn running_text(inlines: &[Inline], escape: fn(&str) -> String) -> String {
    let inline = |inline: &Inline| match inline {
        Inline::Words(words) => escape(words),
        Inline::Math(math) => format!("${math}$"),
    };
    inlines.iter().map(inline).collect()
}

pub(super) fn fragment(document: &Typesetter) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let mut follows_prose = false;
    // LaTeX does the counting, so that a fragment goes on from the equations before it.
    let mark = |is_last: bool| if document.is_numbered && !is_last { r" \notag".into() } else { String::new() };
    let environment = if document.is_numbered { "{align}" } else { "{align*}" };
    for part in document.parts_with(mark) {
        let paragraph = match &part {
            Part::Heading(level, words) => {
                format!(r"\{}section*{{{}}}", "sub".repeat(usize::from(level - 1)), escape_latex(words))
            }
            Part::Paragraph(inlines) => wrap(&running_text(inlines, escape_latex), 100.0).join("\n"),
            Part::Display(display) => display.replace("{aligned}", environment),
        };
        // A blank line before a display would make TeX leave an empty line there, as it does after a heading.
        match (paragraphs.last_mut(), &part) {
            (Some(before), Part::Display(_)) if follows_prose => *before += &format!("\n{paragraph}"),
            (Some(_), Part::Display(_)) => paragraphs.push(format!("\\vspace{{-\\baselineskip}}\n{paragraph}")),
            _ => paragraphs.push(paragraph),
        }
        follows_prose = !matches!(part, Part::Heading(..));
    }
    paragraphs
}

pub(super) fn standalone(document: &Typesetter) -> Vec<String> {
    let (mut preamble, mut body) = (PREAMBLE.to_owned(), fragment(document));
    if let Some(figure) = &document.figure {
        // The smallest installations of LaTeX have no TikZ, and there the figure is left out.
        preamble = preamble.replace("{amsmath}", "{amsmath}\n\\IfFileExists{tikz.sty}{\\usepackage{tikz}}{}");
        body.insert(1, format!("\\ifdefined\\tikz\n\\begin{{center}}\n{}\n\\end{{center}}\n\\fi", figure.tikz));
    }
    [vec![preamble], body, vec![r"\end{document}".into()]].concat()
}

pub(super) fn markdown(document: &Typesetter) -> Vec<String> {
    let paragraph = |part| match part {
        Part::Heading(level, words) => format!("{} {}", "#".repeat(level.into()), escape_markdown(&words)),
        Part::Paragraph(inlines) => running_text(&inlines, escape_markdown),
        Part::Display(display) if document.is_numbered => {
            format!("$$\n{}\n$$", display.replace("{aligned}", "{align*}"))
        }
        Part::Display(display) => format!("$$\n{display}\n$$"),
    };
    let mut count = 0;
    let mark = |is_last: bool| {
        count += usize::from(is_last);
        if document.is_numbered && is_last { format!(r" \tag{{{count}}}") } else { String::new() }
    };
    let mut paragraphs: Vec<_> = document.parts_with(mark).into_iter().map(paragraph).collect();
    if let Some([shown, held]) = document.figure.as_ref().map(crate::Figure::in_markdown) {
        paragraphs.insert(1, shown);
        paragraphs.push(held);
    }
    paragraphs
}

fn escape_markdown(words: &str) -> String {
    let escape = |c: char| match c {
        // Behind a backslash these would open mathematics in some viewers.
        '[' | ']' | '\\' => format!("&#{};", u32::from(c)),
        '`' | '*' | '_' | '<' | '>' | '#' | '$' | '&' | '|' | '~' => format!(r"\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    words.chars().map(escape).collect()
}
