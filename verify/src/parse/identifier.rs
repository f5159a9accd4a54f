//! A name as it was typed.

use qddot_algebra::Spelling;

use crate::read::{Gap, Kind, Style, Token};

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

    pub fn key(&self) -> (Spelling, Option<Style>) {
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
