//! How wide printed mathematics is, without running TeX.

use std::iter::Peekable;
use std::str::Chars;

use unicode_normalization::char::is_combining_mark;

/// Widths of a to z and of A to Z in Computer Modern's math italic, in hundredths of an em, italic correction included.
const ITALIC: [u8; 52] = [
    53, 43, 44, 53, 47, 60, 52, 58, 35, 47, 56, 32, 88, 61, 49, 51, 49, 48, 47, 37, 58, 53, 75, 58, 53, 51, //
    75, 81, 79, 86, 80, 79, 79, 92, 52, 66, 93, 69, 108, 92, 80, 79, 80, 77, 68, 73, 80, 81, 109, 91, 81, 76,
];
/// The same in its roman.
const UPRIGHT: [u8; 52] = [
    50, 56, 45, 56, 45, 33, 52, 56, 28, 31, 53, 28, 84, 56, 50, 56, 53, 40, 40, 39, 56, 53, 73, 53, 53, 45, //
    75, 71, 73, 77, 69, 66, 79, 75, 37, 52, 78, 63, 92, 75, 78, 69, 78, 74, 56, 73, 75, 77, 105, 75, 78, 62,
];
/// Letters in a script are smaller, but wider for their height.
const SCRIPT: f64 = 0.8;
const THIN_SPACE: f64 = 0.17;

pub(super) fn columns(text: &str) -> usize {
    let is_wide = |c| matches!(c, '\u{2e80}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..);
    text.chars().map(|c| if is_combining_mark(c) { 0 } else { 1 + usize::from(is_wide(c)) }).sum()
}

pub(super) fn latex_width(latex: &str) -> f64 {
    LatexScanner(latex.chars().peekable()).group(&ITALIC)
}

struct LatexScanner<'a>(Peekable<Chars<'a>>);

impl LatexScanner<'_> {
    /// Up to the closing brace, or the end.
    fn group(&mut self, font: &[u8; 52]) -> f64 {
        let mut width = 0.0;
        while self.0.peek().is_some() && self.0.next_if_eq(&'}').is_none() {
            width += self.item(font);
        }
        width
    }

    fn item(&mut self, font: &[u8; 52]) -> f64 {
        match self.0.next() {
            None | Some(' ' | '&') => 0.0,
            Some('{') => self.group(font),
            Some('\\') => self.command(font),
            Some('_' | '^') => {
                let first = self.item(font);
                let second = if self.0.next_if_eq(&'^').is_some() { self.item(font) } else { 0.0 };
                SCRIPT * first.max(second) + 0.05
            }
            Some(c @ 'a'..='z') => f64::from(font[c as usize - 'a' as usize]) / 100.0,
            Some(c @ 'A'..='Z') => f64::from(font[c as usize - 'A' as usize + 26]) / 100.0,
            Some('+' | '-') => 1.23,
            Some('=') => 1.34,
            Some('(' | ')') => 0.39,
            Some('.' | '[' | ']' | '\'') => 0.28,
            Some(_) => 0.5,
        }
    }

    fn command(&mut self, font: &[u8; 52]) -> f64 {
        let name: String = std::iter::from_fn(|| self.0.next_if(char::is_ascii_alphabetic)).collect();
        match name.as_str() {
            "" if self.0.next() == Some(',') => THIN_SPACE,
            "" => 0.37,
            "frac" => self.item(font).max(self.item(font)) + 0.24,
            "tfrac" => SCRIPT * self.item(font).max(self.item(font)) + 0.24,
            "sqrt" => self.item(font) + 1.0,
            "mathrm" | "textrm" | "text" => self.item(&UPRIGHT),
            "mathbf" => 1.16 * self.item(&UPRIGHT),
            "boldsymbol" => 1.16 * self.item(font),
            "dot" | "ddot" | "hat" | "bar" | "tilde" | "vec" | "mathcal" | "mathsf" => self.item(font),
            "bigl" | "bigr" => self.item(font) + 0.14,
            "biggl" | "biggr" => self.item(font) + 0.35,
            "lvert" | "rvert" => 0.28,
            "times" | "approx" => 1.34,
            "quad" => 1.0,
            "qquad" => 2.0,
            "begin" | "end" => self.item(font).min(0.7),
            "theta" | "zeta" | "eta" | "epsilon" | "xi" | "rho" | "ell" => 0.54,
            _ if name.starts_with(char::is_uppercase) => 0.84,
            _ if crate::Spelling::letter(&name).is_some() => 0.68,
            "cdot" | "partial" => 0.73,
            _ => LatexScanner(name.chars().peekable()).group(&UPRIGHT) + 2.0 * THIN_SPACE,
        }
    }
}
