//! The cases that a statement may be about: the modes of a model with stops and frictions, its jumps, and the laws
//! of its functions.
//!
//! The file is reviewed once for each, and every statement takes its verdict from the case that suits it.

use qddot_model::{Diagnostic, Equations, Mode, Model};

use crate::judge::jumps;
use crate::syntax::Jump;
use crate::{Conclusion, Line, Report, Slip, Verdict};

/// With more stops and frictions than this, the modes are those with one of them active, and that with all.
const MOST_COMBINED: usize = 3;
/// How many modes, and how many jumps, are tried.
const MOST_CASES: usize = 16;

pub(crate) struct Case {
    pub equations: Equations,
    pub jump: Option<Jump>,
    /// When a statement that is true of it holds.
    pub words: String,
}

/// The report on a file, from what `review` makes of it in each case. That explains the lines whose indices pass the
/// test which it is given. If the file may speak of the model's functions `by_name`, their laws are one more case.
pub(crate) fn judged(
    numeric: &Model,
    by_name: bool,
    review: impl Fn(&Case, &dyn Fn(usize) -> bool) -> Result<Report, Diagnostic>,
) -> Result<Report, Diagnostic> {
    let model = if by_name { numeric.by_name() } else { numeric.clone() };
    let smooth = Case { equations: model.equations(), jump: None, words: String::new() };
    let has_modes = !smooth.equations.stops.is_empty() || !smooth.equations.frictions.is_empty();
    let words = "with the model's laws for its functions".into();
    let laws = (by_name && !smooth.equations.function_laws.is_empty()).then(|| Case {
        equations: numeric.equations(),
        jump: None,
        words,
    });
    if !has_modes && smooth.equations.events.is_empty() && laws.is_none() {
        return review(&smooth, &|_| true);
    }
    // Most lines fail in most cases, so no mend is looked for until it is known which lines hold in none.
    let mut report = review(&smooth, &|_| false)?;
    let mut is_open: Vec<_> = report.lines.iter().map(|line| !is_settled(line)).collect();
    let cases = if is_open.contains(&true) {
        laws.into_iter().chain(modes_and_jumps(&model, &smooth)).collect()
    } else {
        Vec::new()
    };
    let mut others = Vec::new();
    for case in &cases {
        let other = review(case, &|_| false)?;
        let is_kept = |line: &&Line| line.telling.has_jump == case.jump.is_some();
        is_open
            .iter_mut()
            .zip(&other.lines)
            .for_each(|(is_open, line)| *is_open &= !Some(line).filter(is_kept).is_some_and(is_settled));
        others.push((case, other));
    }
    for (case, report) in
        [(&smooth, &mut report)].into_iter().chain(others.iter_mut().map(|(case, other)| (*case, other)))
    {
        if report.lines.iter().zip(&is_open).any(|(line, &is_open)| is_open && line.verdict == Verdict::Wrong) {
            *report = review(case, &|index| is_open.get(index) != Some(&false))?;
        }
    }
    merge(&mut report, &others, has_modes);
    Ok(report)
}

fn is_settled(line: &Line) -> bool {
    line.verdict == Verdict::Correct && !line.telling.has_idle_term || line.telling.is_confirmed
}

fn modes_and_jumps(model: &Model, smooth: &Case) -> Vec<Case> {
    let case = |mode| {
        Some(Case { equations: model.equations_in(mode).ok()?, jump: None, words: described(&smooth.equations, mode) })
    };
    let all = modes(&smooth.equations);
    let (mut cases, mut across): (Vec<_>, _) = (all.iter().filter_map(case).collect(), Vec::new());
    for case in [smooth].into_iter().chain(&cases) {
        let found = if across.len() < MOST_CASES { jumps(&case.equations) } else { Vec::new() };
        across.extend(found.into_iter().map(|(words, jump)| Case {
            equations: case.equations.clone(),
            jump: Some(jump),
            words: format!("{words} {}", case.words).trim_end().into(),
        }));
    }
    cases.extend(across.into_iter().take(MOST_CASES));
    cases
}

/// The modes other than the smooth one, the simplest first.
fn modes(model: &Equations) -> Vec<Mode> {
    let (stops, count) = (model.stops.len(), model.stops.len() + model.frictions.len());
    let mut choices: Vec<Vec<_>> = match count <= MOST_COMBINED {
        true => (1..1 << count).map(|set: usize| (0..count).filter(|index| set >> index & 1 == 1).collect()).collect(),
        false => {
            let own = || (0..count).filter(|&index| model.stops.get(index).is_none_or(|stop| !stop.is_limit));
            let wholes = [own().filter(|&index| index < stops).collect(), own().collect()];
            own().map(|index| vec![index]).take(MOST_CASES - 2).chain(wholes).collect()
        }
    };
    choices.retain(|active| !active.is_empty());
    choices.sort_by_key(Vec::len);
    choices.dedup();
    let mode = |active: Vec<usize>| {
        let (closed, stuck): (Vec<_>, Vec<_>) = active.into_iter().partition(|&index| index < stops);
        Mode { closed, stuck: stuck.into_iter().map(|index| index - stops).collect() }
    };
    choices.into_iter().map(mode).collect()
}

fn described(model: &Equations, mode: &Mode) -> String {
    let closed = mode.closed.iter().map(|&stop| format!("`{}` is closed", model.stops[stop].constraint.name));
    let stuck = mode.stuck.iter().map(|&friction| format!("`{}` sticks", model.frictions[friction].name));
    format!("while {}", closed.chain(stuck).collect::<Vec<_>>().join(" and "))
}

/// Whether a slip of the pen would make a true line into `line`.
fn is_slight(line: &Line) -> bool {
    use Slip::{Bracket, Dot, Factor, Function, Index, Power, Sign};
    matches!(line.slip, Some(Sign | Factor | Power | Function | Index | Dot | Bracket))
}

/// Gives each line of `report`, which is the smooth case's, the verdict of the case that suits it.
fn merge(report: &mut Report, others: &[(&Case, Report)], has_modes: bool) {
    let mut is_used = vec![false; others.len()];
    for (index, line) in report.lines.iter_mut().enumerate() {
        let rival = |(place, (case, other)): (usize, &(&Case, Report))| {
            let its = other.lines.get(index).filter(|its| its.telling.span == line.telling.span)?;
            (its.telling.has_jump == case.jump.is_some()).then(|| (Some(place), its.clone()))
        };
        let all: Vec<_> =
            [(None, line.clone())].into_iter().chain(others.iter().enumerate().filter_map(rival)).collect();
        // A slip in a term that one mode keeps at zero shows only in another.
        let is_slipped = all.iter().any(|(_, its)| is_slight(its));
        let rank = |(place, its): &(Option<usize>, Line)| match its.verdict {
            Verdict::Correct if !its.telling.has_idle_term => 0,
            Verdict::Correct if !is_slipped => 1,
            Verdict::Definition if its.telling.is_confirmed => 1,
            Verdict::Given if place.is_none() && !its.telling.is_unchecked => 2,
            Verdict::Wrong if is_slight(its) => 3,
            Verdict::Definition if place.is_none() => 4,
            Verdict::Wrong if its.slip.is_some() => 5,
            Verdict::Wrong => 6,
            _ if its.telling.has_jump => 7,
            _ => 8,
        };
        let is_general = all.iter().all(|(_, its)| its.verdict == Verdict::Correct);
        let Some((place, mut chosen)) = all.into_iter().min_by_key(rank) else { continue };
        let words = place.map_or("while every stop is open and every friction slides", |place| &others[place].0.words);
        match chosen.verdict {
            Verdict::Correct if !is_general && (has_modes || place.is_some()) || chosen.telling.has_jump => {
                chosen.notes.insert(0, format!("it holds {words}"))
            }
            Verdict::Wrong if place.is_some() => {
                chosen.hint = chosen.hint.map(|hint| format!("{hint}; it is judged {words}"));
                chosen.telling.remarks.push(format!("it is judged {words}"));
            }
            _ => {}
        }
        place.into_iter().for_each(|place| is_used[place] = true);
        *line = chosen;
    }
    let used = others.iter().zip(is_used).filter(|&((case, _), is_used)| is_used && case.jump.is_none());
    conclude(report, used.map(|((_, other), _)| other).collect());
}

/// Sums `report` up again, with the final equations of the `others` that its lines were taken from.
fn conclude(report: &mut Report, others: Vec<&Report>) {
    let all = || [&*report].into_iter().chain(others.iter().copied());
    let has = |number, verdict| report.lines.iter().any(|line| line.line == number && line.verdict == verdict);
    let mut lines: Vec<_> = all().flat_map(|it| it.final_equations.lines.clone()).collect();
    lines.sort_unstable();
    lines.dedup();
    let is_wrong = lines.iter().any(|&number| has(number, Verdict::Wrong));
    let best = all().min_by_key(|it| (!it.complete, it.undetermined.len())).unwrap_or(report);
    let (complete, undetermined) = (best.complete, best.undetermined.clone());
    let is_whole = complete || all().any(|it| it.final_equations.verdict == Conclusion::Correct);
    report.final_equations.verdict = match () {
        () if lines.is_empty() => Conclusion::Absent,
        () if is_wrong => Conclusion::Wrong,
        () if is_whole => Conclusion::Correct,
        () => Conclusion::Incomplete,
    };
    (report.final_equations.lines, report.complete, report.undetermined) = (lines, complete, undetermined);
    // The smooth case's remarks may be about lines that another case has since judged.
    report.notes.retain(|note| others.iter().all(|other| other.notes.contains(note)));
    report.sum_up();
}
