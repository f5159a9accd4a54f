//! A name as it was typed.

use qddot_algebra::Spelling;

use crate::read::{Gap, Kind, Style, Token, tokens_of};

/// How many letters, digits and marks one name may have.
pub(super) const LONGEST_NAME: usize = 96;

/// How firmly a spelling means a name. Among the ways to split a run of letters, the firmest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    Exact = 10,
    /// `dtheta`.
    Prefixed = 15,
    /// `T` or `E`, which a new name such as `EI` may hold.
    Energy = 25,
    /// A meaning that lasts only until the writer gives another: `q`, `D`, `Q_1`.
    Default = 40,
    /// `vx` for `v_x`.
    Flattened = 100,
}

/// What makes two names the same.
pub(super) type Key = (Spelling, Option<Style>);

#[derive(Clone, Debug, Default)]
pub(super) struct Identifier {
    /// Its letters, with Greek ones as words and the subscript after an underscore.
    pub text: String,
    pub marks: u8,
    pub style: Option<Style>,
}

impl Identifier {
    pub fn of(tokens: &[Token]) -> Self {
        let mut typed = Self::default();
        for token in tokens {
            match &token.kind {
                Kind::Letter(c) | Kind::Digit(c) => typed.text.push(*c),
                Kind::Word(word) => typed.text.push_str(word),
                Kind::Underscore => typed.text.push('_'),
                Kind::Subscript(text) => typed.text.extend(["_", text]),
                Kind::Marks(count) => typed.marks = typed.marks.saturating_add(*count),
                Kind::Style(style) => typed.style = Some(*style),
                _ => {}
            }
        }
        typed
    }

    /// The name that `text` spells, in plain text or in LaTeX, if it is one and has no dots.
    pub fn parse(text: &str) -> Option<Self> {
        let tokens = tokens_of(text);
        let is_name = tokens.iter().all(|token| token.kind.starts_name() || token.kind.is_attachment());
        Some(Self::of(&tokens)).filter(|name| is_name && name.marks == 0 && !name.text.is_empty())
    }

    /// The name without its dots, written or spelt out, and how many those were.
    pub fn undotted(&self) -> (Self, u8) {
        let spelt = if self.text.contains("dot") { self.as_derivatives() } else { Vec::new() };
        let (text, marks, _) =
            spelt.into_iter().find(|&(.., by)| by == Match::Exact).unwrap_or((self.text.clone(), 0, Match::Exact));
        (Self { text, marks: 0, style: self.style }, self.marks.saturating_add(marks))
    }

    pub fn is_rate(&self) -> bool {
        self.undotted().1 > 0
    }

    pub fn key(&self) -> Key {
        (Spelling::of(&self.text), self.style)
    }

    /// How a message or a correction writes it.
    pub fn label(&self) -> String {
        let Spelling { stem, subscript, .. } = Spelling::of(&self.text);
        let joint = if subscript.bytes().all(|byte| byte.is_ascii_digit()) { "" } else { "_" };
        let style = match self.style {
            Some(Style::Star) => "^*",
            _ => "",
        };
        format!("{stem}{joint}{subscript}{style}")
    }

    /// Each name that this could be a derivative of, with the order.
    pub fn as_derivatives(&self) -> Vec<(String, u8, Match)> {
        let (text, mut readings) = (&self.text, Vec::new());
        if !text.contains('d') {
            return readings;
        }
        for (word, marks) in [
            ("_dddot", 3),
            ("_ddot", 2),
            ("_dotdot", 2),
            ("_dot", 1),
            ("dddot", 3),
            ("ddot", 2),
            ("dotdot", 2),
            ("dot", 1),
        ] {
            if let Some((stem, rest)) = text.split_once(word)
                && !stem.is_empty()
                && rest.chars().next().is_none_or(|c| c == '_' || c.is_ascii_digit())
            {
                readings.push((format!("{stem}{rest}"), marks, Match::Exact));
            }
        }
        let prefixed = [("dd", 2), ("d", 1)].map(|(d, marks)| (text.strip_prefix(d), marks, Match::Prefixed));
        let suffixed = [("_dd", 2, Match::Prefixed), ("dd", 2, Match::Prefixed), ("d", 1, Match::Default)];
        let suffixed = suffixed.map(|(d, marks, by)| (text.strip_suffix(d), marks, by));
        for (rest, marks, by) in prefixed.into_iter().chain(suffixed) {
            readings.extend(
                rest.filter(|rest| !rest.is_empty() && !rest.ends_with('_')).map(|rest| (rest.into(), marks, by)),
            );
        }
        readings
    }
}

/// How many of `tokens` are letters and marks with nothing between them.
pub(super) fn run_length(tokens: &[Token]) -> usize {
    let goes_on = |token: &&Token| token.gap == Gap::None && (token.kind.starts_name() || token.kind.is_attachment());
    // A digit after a dressed letter is its index, as in `\dot\theta1`.
    let is_index = |token: &&Token| token.gap == Gap::Seam && token.kind.is_attachment();
    match tokens.split_first() {
        Some((first, rest)) if first.kind.starts_name() => {
            1 + rest.iter().take(2 * LONGEST_NAME).take_while(|token| goes_on(token) || is_index(token)).count()
        }
        _ => 0,
    }
}

/// Each run of letters in `tokens`, with the tokens after it.
pub(super) fn runs(mut tokens: &[Token]) -> impl Iterator<Item = (&[Token], &[Token])> {
    std::iter::from_fn(move || {
        tokens = &tokens[tokens.iter().position(|token| token.kind.starts_name())?..];
        let (run, rest) = tokens.split_at(run_length(tokens));
        tokens = rest;
        Some((run, rest))
    })
}

/// `run` cut wherever one name must end, as in `m_2l_3g`. If it is `typeset`, each letter that no command has
/// gathered into a word is a name of its own.
pub(super) fn pieces(run: &[Token], typeset: bool) -> impl Iterator<Item = &[Token]> {
    run.chunk_by(move |before, after| match (&before.kind, &after.kind) {
        (Kind::Underscore, _) => true,
        (_, kind) if !kind.starts_name() => true,
        (Kind::Word(word), _) => word.ends_with("elta"),
        (Kind::Letter(_), Kind::Letter(_)) => !typeset || before.span == after.span,
        _ => false,
    })
}
