//! A state vector whose entries the file never defines, as in `x_1' = x_2` and `x_2' = -g sin(x_1)/l`.

use std::collections::BTreeMap;

use qddot_algebra::Spelling;
use qddot_model::{Diagnostic, Equations};

use crate::interpret::state_orders;
use crate::{Basis, Focus, Line, Report, Slip, Verdict};

/// Each order of a larger state would take a review of its own.
const MOST_COORDINATES: usize = 3;

/// `report`, or a better one from `review` with the state for a numbered family of unknown names.
pub(crate) fn with_state_named(
    report: Report,
    model: &Equations,
    focus: &Focus,
    review: impl Fn(&Focus) -> Result<Report, Diagnostic>,
) -> Report {
    let (graph, count) = (model.graph(), model.coordinates.len());
    let Some(names) = family(&report, 2 * count).filter(|_| count <= MOST_COORDINATES) else { return report };
    let state: Vec<_> = [model.positions(), model.rates()].concat().into_iter().map(|it| graph.name(it)).collect();
    let attempt = |order: Vec<usize>| {
        let meanings: Vec<_> = names.iter().cloned().zip(order.into_iter().map(|index| state[index].clone())).collect();
        let said: Vec<_> = meanings.iter().map(|(name, meaning)| format!("{name} = {meaning}")).collect();
        let mut other =
            review(&Focus { meanings: [focus.meanings.clone(), meanings].concat(), ..focus.clone() }).ok()?;
        other.assumptions.push(format!("it is assumed that {}", said.join(", ")));
        Some(other)
    };
    // Any system of this size has rows such as `x_1' = x_2`. Only an acceleration shows that it is this one.
    let merit = |report: &Report| {
        let count = |test: fn(&Line) -> bool| report.lines.iter().filter(|line| test(line)).count();
        let right = count(|line| line.basis == Some(Basis::Motion) || line.telling.is_confirmed);
        let near =
            count(|line| line.slip.is_some_and(|slip| !matches!(slip, Slip::Several | Slip::Missing | Slip::Extra)));
        (2 * right + near, count(|line| line.verdict == Verdict::Correct))
    };
    let best =
        state_orders(count).into_iter().rev().filter_map(attempt).max_by_key(|other| (merit(other).1, merit(other).0));
    best.filter(|best| merit(best).0 > merit(&report).0).unwrap_or(report)
}

/// The unknown names that share a letter and are numbered in a row, from 1 to `length`.
fn family(report: &Report, length: usize) -> Option<Vec<String>> {
    let mut families = BTreeMap::<_, BTreeMap<usize, _>>::new();
    for name in report.lines.iter().flat_map(|line| &line.telling.unknown_names) {
        let Spelling { stem, subscript, .. } = Spelling::of(name);
        if let Ok(index) = subscript.parse() {
            families.entry(stem).or_default().insert(index, name.clone());
        }
    }
    // An entry that no equation has, such as a cart's place, still stands in its own row.
    let is_state = |(stem, names): &(String, BTreeMap<usize, String>)| {
        ["x", "y", "z", "u", "s", "X", "Y", "xi"].contains(&&**stem) && names.keys().copied().eq(1..=length)
    };
    Some(families.into_iter().find(is_state)?.1.into_values().collect())
}
