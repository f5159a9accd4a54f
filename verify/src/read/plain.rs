//! Plain text, where all that is no statement is prose: comments, titles and the words that lead to a formula.

use super::outline::{Outline, Setting, opens_a_problem};
use super::statements::Written;
use super::token::Span;

fn is_rule(line: &str) -> bool {
    let line = line.trim().trim_start_matches(['#', '%', '/', ' ']);
    line.len() >= 3 && line.chars().all(|c| "=-~*_".contains(c))
}

/// Adds `text` to the outline, and gives each of its `statements` its context.
pub(super) fn add_contexts(text: &str, statements: &mut [Written], outline: &mut Outline) {
    let (mut next, mut start, mut formula_end, mut anchors) = (0, 0, 0, Vec::new());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let end = start + line.len();
        let starts_here = |next: usize, end| statements.get(next).is_some_and(|it| it.span.range().start < end);
        let is_prose = formula_end <= start && !starts_here(next, end) && line.contains(char::is_alphabetic);
        let title = line.trim().trim_matches(['#', '%', '/', '=', '-', '*', ' ']);
        let is_marked = line.starts_with("##") || line.starts_with("%%") || lines.peek().is_some_and(|it| is_rule(it));
        if is_prose && (is_marked || opens_a_problem(title)) {
            outline.heading(None, title, Span::new(start..end));
        }
        for (offset, c) in line.char_indices() {
            while starts_here(next, start + offset + 1) {
                formula_end = formula_end.max(statements[next].span.range().end);
                anchors.push(outline.formula(Setting::Line, ""));
                next += 1;
            }
            if start + offset >= formula_end && !"#%".contains(c) {
                outline.push(c);
            }
        }
        if !is_prose {
            outline.end_sentence();
        }
        start = end;
    }
    statements.iter_mut().zip(anchors).for_each(|(statement, anchor)| statement.context = outline.context(anchor));
}
