//! The sentences that the text and the page share. With no model they say "follows", and never "right".

use crate::report::{Basis, Conclusion, Counterexample, Line, Outcome, Proof, Report, Verdict};

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn listed(items: &[String]) -> String {
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

pub(crate) fn on_lines(lines: &[usize]) -> String {
    let mut numbers: Vec<_> = lines.iter().map(usize::to_string).collect();
    numbers.dedup();
    format!("{} {}", if numbers.len() == 1 { "line" } else { "lines" }, listed(&numbers))
}

pub(super) fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

impl Report {
    /// Whether the final equations are right, and the verdict whose colour that has.
    pub(super) fn answer(&self) -> (Verdict, String) {
        let last = &self.final_equations;
        let (place, open) = (on_lines(&last.lines), listed(&self.undetermined));
        let is_one = !place.starts_with("lines");
        let subject = format!("The final {}, on {place},", if is_one { "equation" } else { "equations" });
        let (right, wrong) = match (self.own_model.is_some(), is_one) {
            (false, true) => ("is right", "is wrong"),
            (false, false) => ("are right", "are wrong"),
            (true, true) => ("follows from your Lagrangian", "does not follow from your Lagrangian"),
            (true, false) => ("follow from your Lagrangian", "do not follow from your Lagrangian"),
        };
        let is_wrong =
            |&number: &usize| self.lines.iter().any(|line| line.line == number && line.verdict == Verdict::Wrong);
        let nearly = if last.approximate { " for small motions" } else { "" };
        match last.verdict {
            Conclusion::Correct => (Verdict::Correct, format!("{subject} {right}{nearly}.")),
            Conclusion::Wrong if last.lines.iter().all(is_wrong) || is_one => {
                (Verdict::Wrong, format!("{subject} {wrong}."))
            }
            Conclusion::Wrong => (
                Verdict::Wrong,
                format!("{subject} {}.", right.replace("are", "are not all").replace("follow", "do not all follow")),
            ),
            Conclusion::Incomplete if open.is_empty() => {
                (Verdict::Unreadable, format!("{subject} {right}{nearly}, but more are needed."))
            }
            Conclusion::Incomplete => {
                (Verdict::Unreadable, format!("{subject} {right}{nearly}, but nothing determines {open}."))
            }
            Conclusion::Absent => (Verdict::Unreadable, "No equation of motion was judged.".into()),
        }
    }

    /// Where the work first goes wrong, and what could not be read.
    pub(super) fn findings(&self) -> Vec<String> {
        let first = self.first_wrong.map(|number| {
            let line = self.lines.iter().find(|line| line.line == number);
            format!("The first slip is on {}.", line.map_or(format!("line {number}"), Line::place))
        });
        let unread = self.lines.iter().find(|line| line.verdict == Verdict::Unreadable).map(|line| {
            match self.count(Verdict::Unreadable) {
                1 => format!("The statement on {} could not be read.", line.place()),
                count => format!("{count} statements could not be read, the first on {}.", line.place()),
            }
        });
        first.into_iter().chain(unread).collect()
    }

    /// What the verdicts rest on.
    pub(super) fn premises(&self) -> Vec<String> {
        let own = self.own_model.iter().flat_map(|own| {
            let names = [("Coordinates", &own.coordinates), ("Parameters", &own.parameters), ("Inputs", &own.inputs)];
            let names = names
                .into_iter()
                .filter(|(_, names)| !names.is_empty())
                .map(|(title, names)| format!("{title}: {}.", names.join(", ")));
            let source = format!(
                "With no model, the Lagrangian was taken from {}. Nothing shows that it is your mechanism's.",
                on_lines(&own.lines)
            );
            [source, names.collect::<Vec<_>>().join(" ")]
        });
        own.chain(self.assumptions.iter().map(|assumption| sentence(assumption))).collect()
    }

    /// The outcome in a word or two, and the count of each verdict.
    pub(super) fn tally(&self) -> (Verdict, &'static str, String) {
        let carried = self.lines.iter().filter(|line| line.carried_from.is_some()).count();
        let wrong = if carried > 0 { format!("wrong ({carried} carried forward)") } else { "wrong".into() };
        let is_own = self.own_model.is_some();
        let kinds = [
            (Verdict::Correct, if is_own { ("follows", "follow") } else { ("correct", "correct") }),
            (Verdict::Wrong, (&wrong, &wrong)),
            (Verdict::Unreadable, ("unreadable", "unreadable")),
            (Verdict::Definition, ("definition", "definitions")),
            (Verdict::Given, ("given", "given")),
            (Verdict::Aside, ("aside", "asides")),
        ];
        let found = kinds.into_iter().filter(|&(verdict, _)| self.count(verdict) > 0);
        let counts = found
            .map(|(verdict, (one, several))| counted(self.count(verdict), one, several))
            .collect::<Vec<_>>()
            .join(", ");
        match self.outcome {
            Outcome::Correct => {
                (Verdict::Correct, if is_own { "Follows from your Lagrangian" } else { "Correct" }, counts)
            }
            Outcome::Wrong => (Verdict::Wrong, "Wrong", counts),
            Outcome::Unreadable => (Verdict::Unreadable, "Not all read", counts),
            Outcome::Empty if counts.is_empty() => {
                (Verdict::Unreadable, "Nothing to judge", "no statement with `=` or `≈` was found".into())
            }
            Outcome::Empty if self.count(Verdict::Definition) == self.lines.len() => {
                (Verdict::Unreadable, "Nothing to judge", "there are only definitions".into())
            }
            Outcome::Empty => (Verdict::Unreadable, "Nothing to judge", counts),
        }
    }

    pub(super) fn completeness(&self) -> Option<String> {
        let statements = if self.own_model.is_some() { "the statements that follow" } else { "the correct statements" };
        match self.complete {
            _ if self.outcome == Outcome::Empty => None,
            true => Some(format!("Complete: {statements} determine every acceleration.")),
            false if self.undetermined.is_empty() => None,
            false => Some(format!("Not complete: {statements} do not determine {}.", self.undetermined.join(", "))),
        }
    }

    pub(super) fn status(&self, line: &Line) -> String {
        let basis = if line.basis == Some(Basis::Identity) { "identity" } else { "motion" };
        let proof = if line.proof == Some(Proof::Exact) { "exact" } else { "numeric" };
        match line.verdict {
            Verdict::Correct if self.own_model.is_some() => format!("follows, {proof}"),
            Verdict::Correct => format!("ok {basis}, {proof}"),
            Verdict::Wrong => line.carried_from.map_or("WRONG".into(), |from| format!("WRONG, from {from}")),
            Verdict::Definition => "definition".into(),
            Verdict::Given => "given".into(),
            Verdict::Aside => "aside".into(),
            Verdict::Unreadable => "UNREADABLE".into(),
        }
    }
}

pub(super) fn sentence(words: &str) -> String {
    let mut characters = words.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect()
}

fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

pub(super) fn shown(example: &Counterexample) -> String {
    let given = &example.state[..example.state.len() - example.defaults];
    let state: Vec<_> = given.iter().map(|(name, value)| format!("{name} = {}", rounded(*value, 5))).collect();
    let digits = (4..17).find(|&digits| rounded(example.left, digits) != rounded(example.right, digits)).unwrap_or(17);
    // What is left of a zero is not worth its digits.
    let side =
        |value: f64, other: f64| rounded(if value.abs() < 1e-12 * other.abs() { 0.0 } else { value }, digits + 1);
    let entry = match example.entry {
        None => String::new(),
        Some((row, 1)) => format!("in row {row}, "),
        Some((row, column)) => format!("in row {row} and column {column}, "),
    };
    let sides = format!(
        "{entry}the left side is {} and the right {}",
        side(example.left, example.right),
        side(example.right, example.left)
    );
    if state.is_empty() { sides } else { format!("{sides}\nat {}", state.join(", ")) }
}
