//! Plain text: a statement to a line, and everything else behind `#`.

use qddot_algebra::{Notation, Printer};

use super::math::print;
use super::rows::{Page, Rows};
use crate::Typesetter;
use crate::block::{Block, Phrase, Span};

pub(super) fn paragraphs(document: &Typesetter) -> Vec<String> {
    let page = Page { printer: document.printer(), width: document.width() };
    let mut count = document.is_numbered.then_some(0);
    let paragraph = |block: &Block| match block {
        Block::Statements(statements) => lines(&page, &page.lay_out(statements), &mut count),
        Block::Heading(level, words) => heading(&page, *level, words),
        Block::Prose(words) => comment(&page, &sentence(page.printer, words)),
    };
    document.blocks.iter().map(paragraph).collect()
}

pub(super) fn heading(page: &Page, level: u8, words: &Phrase) -> String {
    let words = comment(page, &sentence(page.printer, words));
    let length = words.lines().map(|line| Notation::Unicode.width(line) as usize).max().unwrap_or(0);
    match level {
        1 | 2 => format!("{words}\n# {}", if level == 1 { "=" } else { "-" }.repeat(length.saturating_sub(2))),
        _ => words,
    }
}

pub(super) fn sentence(printer: &Printer, phrase: &Phrase) -> String {
    let span = |span: &Span| match span {
        Span::Words(words) => words.clone(),
        Span::Name(name) => format!("`{name}`"),
        Span::Math(math) => print(printer, math),
    };
    phrase.0.iter().map(span).collect()
}

pub(super) fn comment(page: &Page, words: &str) -> String {
    wrap(words, page.width - 2.0).iter().map(|line| format!("# {line}")).collect::<Vec<_>>().join("\n")
}

/// `words` on lines of at most `width` columns, without any control character.
pub(super) fn wrap(words: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        match lines.last_mut() {
            Some(line) if Notation::Unicode.width(line) + Notation::Unicode.width(word) < width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// `count` is how many statements have been numbered, if they are.
fn lines(page: &Page, statements: &[Rows], count: &mut Option<usize>) -> String {
    let statement = |Rows { lead, rows }: &Rows| {
        let margin = " ".repeat(Notation::Unicode.width(lead) as usize);
        let row = |(index, row): (usize, &String)| match index {
            0 => format!("{lead}{}", row.replace('\n', &format!("\n{margin}   "))),
            _ if row.starts_with(" =") && !lead.is_empty() => format!("{margin}{row}"),
            _ if lead.is_empty() => format!("   {row}"),
            _ => format!("{margin}  {row}"),
        };
        let text = rows.iter().enumerate().map(row).collect::<Vec<_>>().join("\n");
        let Some(count) = count else { return text };
        *count += 1;
        let room = page.width - Notation::Unicode.width(text.lines().last().unwrap_or_default());
        format!("{text}{}({count})", " ".repeat(room as usize + 3))
    };
    // Equations that start at the margin and run on are told apart by a blank line.
    let is_spaced = statements.iter().any(|statement| statement.lead.is_empty() && statement.rows.len() > 1);
    statements.iter().map(statement).collect::<Vec<_>>().join(if is_spaced { "\n\n" } else { "\n" })
}
