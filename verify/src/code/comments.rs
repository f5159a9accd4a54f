//! The comments that speak of a statement.

use std::rc::Rc;

use super::lexer::Comment;
use super::trace::Unit;
use crate::read::{Context, Setting, Span, listed};

/// A comment speaks of the statements that start within so many lines of it.
const REACH: usize = 5;
const LONGEST: usize = 600;

pub(super) struct Comments<'a> {
    pub file: &'a str,
    /// In the file's order.
    pub all: Vec<Comment>,
}

impl Comments<'_> {
    /// How many line breaks lie between two places, or else more than [`REACH`].
    fn lines_between(&self, from: usize, to: usize) -> usize {
        let between = self.file.get(from..to).filter(|between| between.len() < 2 * LONGEST);
        between.map_or(REACH + 1, |between| between.matches('\n').count())
    }

    /// The run of whole-line comments that ends no more than `reach` lines before `place`, and not before `floor`.
    fn above(&self, mut place: usize, mut reach: usize, floor: usize) -> Vec<&str> {
        let mut run = Vec::new();
        let before = &self.all[..self.all.partition_point(|comment| comment.span.range().start < place)];
        for comment in before.iter().rev().take(4 * REACH).filter(|comment| !comment.trails) {
            if comment.span.range().start < floor || self.lines_between(comment.span.range().end, place) > reach {
                break;
            }
            run.insert(0, &*comment.text);
            (place, reach) = (comment.span.range().start, 1);
        }
        run
    }

    /// The first comment after `place`, if it starts within `reach` lines.
    fn next(&self, place: usize, reach: usize) -> Option<&Comment> {
        let next = self.all.get(self.all.partition_point(|comment| comment.span.range().start < place))?;
        (self.lines_between(place, next.span.range().start) <= reach).then_some(next)
    }

    /// The context of the statement at `span`, in the function `unit`.
    pub fn context(&self, span: Span, section: usize, unit: &Unit) -> Context {
        let (start, is_function) = (unit.span.range().start, unit.span != Span::default());
        let opening = self.next(start, 1).filter(|_| is_function).map(|comment| &*comment.text);
        let heading = if is_function { self.above(start, 1, 0) } else { Vec::new() };
        let mut before: Vec<_> =
            heading.into_iter().chain(opening).chain(self.above(span.range().start, REACH, start)).collect();
        before.dedup();
        let short = |text: &str| Rc::<str>::from(&text[..text.floor_char_boundary(LONGEST)]);
        let after = self.next(span.range().end, 0).map_or("", |comment| &comment.text);
        // A function that is called `linear` announces a linearization, as prose about something linear does not.
        let words = unit
            .name
            .split('_')
            .map(|word| if listed("linear lin", &word.to_lowercase()) { "linearized" } else { word });
        let is_denied = unit.name.to_lowercase().contains("non");
        let heading = if is_denied { unit.name.replace('_', " ") } else { words.collect::<Vec<_>>().join(" ") };
        let headings = [heading].into_iter().filter(|name| !name.is_empty()).collect();
        let (before, after) = (short(&before.join(" ")), short(after));
        let above = &self.all[..self.all.partition_point(|comment| comment.span.range().start < span.range().start)];
        let earlier = above.iter().rev().take(2 * REACH).take_while(|comment| comment.span.range().start >= start);
        let earlier = short(&earlier.map(|comment| short(&comment.text)).collect::<Vec<_>>().join(". "));
        Context { setting: Setting::Code, section, headings, earlier, before, after, ..Context::default() }
    }
}
