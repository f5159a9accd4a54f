//! Whether a sentence is worded so plainly that a line may be called wrong on the strength of it.
//!
//! Each test lists the words that it allows, since no list could hold all those that change a sentence's meaning.

use crate::read::{Context, Setting, listed};

/// A formula, among the words of a sentence.
const FORMULA: &str = "$";
/// All that may stand between "about" and a value of the point.
const OF_POINT: &str = "$ the a an point state angle position configuration nominal operating is at and with given by";
/// All that a sentence may say if it gives the period or the frequency of the mechanism as it is.
const OF_OSCILLATION: &str = "$ the a an its this it we of for in to by with about around near and so then thus hence \
    therefore now finally simply just is are be becomes equals equal will given found has have get find obtain gives \
    giving which that small angle angles amplitude amplitudes oscillation oscillations oscillates vibrations swings \
    motion motions approximation limit linearized linearised equation simple harmonic oscillator pendulum system \
    stable equilibrium position bottom zero natural angular circular cyclic time corresponding resulting period \
    frequency hertz hz cycles radians rad per second seconds s";

/// The words of `pieces`, which alternate between prose and formulas.
fn words<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<String> {
    let prose = pieces.step_by(2).collect::<Vec<_>>().join(" $ ").to_lowercase();
    prose.split(|c: char| !c.is_alphanumeric() && c != '$').filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The words of `before`, which may have been cut in the middle of a formula.
fn words_before(before: &str) -> Vec<String> {
    words(before.split('$').skip(before.matches('$').count() % 2))
}

/// The words after the last "about" of `before`, unless it means "roughly".
fn after_about(before: &str) -> Option<Vec<String>> {
    let mut words = words_before(before);
    let at = words.iter().rposition(|word| listed("about around operating", word))?;
    let is_rough = words[at] != "operating" && words[..at].last().is_some_and(|word| listed("to of at from by", word));
    (!is_rough).then(|| words.split_off(at + 1))
}

/// Whether the formula after `before` is what an "about" leads to, or one of a list of such.
pub(super) fn follows_about(before: &str) -> bool {
    after_about(before).is_some_and(|words| words.iter().all(|word| listed(OF_POINT, word)))
}

/// Whether the last "about" of `before` leads to words, as in "about the vertical".
pub(super) fn is_about_words(before: &str) -> bool {
    after_about(before)
        .is_some_and(|words| words.iter().take_while(|word| *word != FORMULA).any(|word| !listed(OF_POINT, word)))
}

/// The words of a sentence up to a formula, and those after it that may qualify it.
pub(super) struct Sentence {
    lead: Vec<String>,
    tail: Vec<String>,
    /// The words of its paragraph before it.
    earlier: Vec<String>,
}

impl Sentence {
    pub fn of(context: &Context) -> Self {
        let (before, opens) = (&*context.before, |text: &str| text.trim_start().starts_with(char::is_uppercase));
        let stop = before.rfind(". ").map_or(0, |at| at + 2);
        // Many end a sentence with a display and no full stop.
        let display = before.rmatch_indices("$$").map(|(at, _)| at + 2).find(|&at| opens(&before[at..]));
        let (earlier, lead) = before.split_at(stop.max(display.unwrap_or(0)));
        let is_ended = context.setting == Setting::Display && opens(&context.after) && !context.after.starts_with("Hz");
        let mut tail = words(if is_ended { "" } else { &context.after }.split('$'));
        let opens_clause = |at: &usize| {
            listed("and which so", &tail[*at])
                || tail[*at] == "where" && tail.get(at + 1).is_some_and(|it| it == FORMULA)
        };
        tail.truncate((0..tail.len()).find(opens_clause).unwrap_or(tail.len()));
        Self { lead: words_before(lead), tail, earlier: words_before(earlier) }
    }

    /// Whether it can only be about the small oscillations of the mechanism as it is.
    pub fn is_of_own_oscillation(&self) -> bool {
        let all = || self.lead.iter().chain(&self.tail);
        // "For $2l$" picks another case, and so may the sentence before a second period.
        let picks_case = all().zip(all().skip(1)).any(|(word, next)| listed("for with", word) && next == FORMULA);
        let noun = self.lead.iter().rfind(|word| listed("period frequency", word));
        let is_second = noun.is_some_and(|noun| self.earlier.contains(noun)) && !all().any(|word| word == "small");
        all().all(|word| listed(OF_OSCILLATION, word)) && !picks_case && !is_second
    }

    /// Whether the formula's own clause has one of the words in `list`.
    fn says(&self, list: &str) -> bool {
        let clause = self.lead.iter().rev().take_while(|word| !listed("$ and so or", word));
        clause.chain(self.tail.iter().take_while(|word| !listed("$ or", word))).any(|word| listed(list, word))
    }

    /// Whether it says that a frequency counts cycles, and not radians.
    pub fn counts_cycles(&self) -> bool {
        self.says("hertz hz cycles") && !self.says("angular circular radians rad")
    }
}
