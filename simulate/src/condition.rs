//! Conditions that end a run, such as `h < 0 or abs(theta) > pi`, read from text and watched along each step.

use qddot_algebra::Expr;
use qddot_model::{Diagnostic, Equations, Source};
use qddot_program::Lanes;

const ORIGIN: &str = "--stop-when";

/// Comparisons, joined by `and` and `or`, of expressions in a model's names.
#[derive(Clone, Debug)]
pub struct Condition {
    /// It holds when all the comparisons of any alternative do.
    alternatives: Vec<Vec<Comparison>>,
}

/// Holds when `margin < threshold`.
#[derive(Clone, Debug)]
struct Comparison {
    margin: Expr,
    /// Zero, or for `<=` the least step above it.
    threshold: f64,
}

impl Condition {
    /// Reads `text`. `and` binds tighter than `or`.
    pub fn parse(model: &Equations, text: &str) -> Result<Self, Diagnostic> {
        let text = text.replace('≤', "<=").replace('≥', ">=");
        let alternative = |text: &str| -> Result<Vec<_>, Diagnostic> {
            let chains = split(text, "and", '&').into_iter().map(|part| comparisons(model, part));
            Ok(chains.collect::<Result<Vec<_>, _>>()?.concat())
        };
        Ok(Self { alternatives: split(&text, "or", '|').into_iter().map(alternative).collect::<Result<_, _>>()? })
    }

    pub(super) fn margins(&self) -> Vec<Expr> {
        self.alternatives.iter().flatten().map(|comparison| comparison.margin).collect()
    }

    /// Negative where the condition holds, given the value of each of [`Self::margins`] by its place.
    #[inline(always)]
    pub(super) fn margin<V: Lanes>(&self, value: impl Fn(usize) -> V) -> V {
        let (mut any, mut place) = (V::splat(f64::INFINITY), 0);
        for alternative in &self.alternatives {
            let mut all = V::splat(f64::NEG_INFINITY);
            for &Comparison { threshold, .. } in alternative {
                all = all.zip(
                    &value(place),
                    |all, one| if one - threshold > all || one.is_nan() { one - threshold } else { all },
                );
                place += 1;
            }
            any = any.zip(&all, |any, all| if all < any || all.is_nan() { all } else { any });
        }
        any
    }

    /// Negative if the condition may hold somewhere in a step. Each end gives its margins, then their rates.
    #[inline(always)]
    pub(super) fn least_margin<V: Lanes>(&self, before: &[V], after: &[V], step: &V) -> V {
        let count = before.len() / 2;
        self.margin(|place| {
            // A dip between the ends lies above both of their tangents.
            let ahead = before[place].zip3(&before[count + place], step, |value, rate, step| value + rate * step);
            let behind = after[place].zip3(&after[count + place], step, |value, rate, step| value - rate * step);
            let dip = ahead.zip(&behind, |a, b| if a > b { a } else { b });
            dip.zip3(&before[place], &after[place], |dip, a, b| {
                let end = if a < b { a } else { b };
                if dip < end { dip } else { end }
            })
        })
    }
}

/// The parts of `text` between the `word`s or `mark`s that stand outside parentheses.
fn split<'a>(text: &'a str, word: &str, mark: char) -> Vec<&'a str> {
    let text = unwrapped(text);
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (place, c) in text.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        let rest = &text[place..];
        let after = match rest.strip_prefix(word) {
            Some(after) if !after.starts_with(in_name) && !text[..place].ends_with(in_name) => after,
            _ => rest.trim_start_matches(mark),
        };
        if depth == 0 && place >= start && after.len() < rest.len() {
            parts.push(&text[start..place]);
            start = text.len() - after.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// `text` without the parentheses that enclose all of it.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let stays_open = |inner: &&str| {
        let deeper = |depth: u32, c| (depth + u32::from(c == '(')).checked_sub(u32::from(c == ')'));
        inner.chars().try_fold(0, deeper).is_some()
    };
    text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(stays_open).map_or(text, str::trim)
}

/// The comparisons of a chain such as `0 < x <= 1`.
fn comparisons(model: &Equations, text: &str) -> Result<Vec<Comparison>, Diagnostic> {
    let text = unwrapped(text);
    let sides: Vec<_> = text.split(['<', '>']).collect();
    if sides.len() < 2 {
        let error = Source::new(ORIGIN, text).place(0..text.len()).error("this is not a comparison with `<` or `>`");
        return Err(error.help("say which side of the value ends the run, as in `h < 0`"));
    }
    let values = sides.iter().map(|side| model.parse_scalar(ORIGIN, side.trim_start_matches('=').trim()));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    let compare = |(place, sign): (usize, &str)| {
        let (lesser, greater) = if sign == "<" { (place, place + 1) } else { (place + 1, place) };
        let threshold = if sides[place + 1].starts_with('=') { f64::MIN_POSITIVE } else { 0.0 };
        Comparison { margin: model.graph().sub(values[lesser], values[greater]), threshold }
    };
    Ok(text.matches(['<', '>']).enumerate().map(compare).collect())
}
