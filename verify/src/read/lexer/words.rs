//! The words among the formulas of plain text, where nothing marks which is which.

use qddot_algebra::Spelling;

use super::{Lexer, starts_with};
use crate::read::symbols::{is_connective, listed};
use crate::read::tex::{Cursor, Raw};
use crate::read::token::{Break, Gap, Kind};

/// Words that more words follow.
const OPENERS: &str = "the this for assuming using taking";
/// Any other run of so few letters may be a product, as `mgl` is.
const SHORT_WORDS: &str = "of in on to its no rod bob bar top car box end arm hub toy";

/// The letters that come next, with any full stops among them and hyphens between them.
fn next_word(raw: &[Raw]) -> String {
    let letters = raw.iter().map_while(|raw| raw.char().filter(|c| c.is_ascii_alphabetic() || ".-".contains(*c)));
    letters.take(20).collect()
}

/// Whether `letters`, in a phrase, are prose and no part of a formula.
fn is_word(letters: &str) -> bool {
    letters.split('-').all(|part| {
        let is_mathematics =
            Spelling::letter(part).is_some() || listed("sqrt sinh cosh tanh sign", part) || part.ends_with("dot");
        part.len() > 3 && !is_mathematics || listed(SHORT_WORDS, part)
    })
}

impl Lexer<'_> {
    /// Takes a word such as "so", or the `np.` of `np.sin`.
    pub(super) fn plain_word(&mut self, cursor: &mut Cursor) -> bool {
        let last = self.tokens.last().map(|token| &token.kind);
        if self.gap == Gap::None && last.is_some_and(|kind| kind.starts_name() || kind.is_attachment()) {
            return false;
        }
        let modules = ["np.", "numpy.", "math.", "sp.", "sympy.", "sm.", "Math."];
        if let Some(module) = modules.into_iter().find(|module| starts_with(cursor.0, module)) {
            cursor.0 = &cursor.0[module.len()..];
            return true;
        }
        let word = next_word(cursor.0);
        if word.is_empty() {
            return false;
        }
        let mut rest = Cursor(&cursor.0[word.len()..]);
        let ends = rest.0.first().is_none_or(|next| next.is_blank() || next.is(','));
        rest.skip_blanks();
        // A phrase goes on up to the word that a sign follows.
        let leads_on = rest.0.first().and_then(Raw::char).is_some_and(char::is_alphabetic);
        let goes_on = self.gap >= Gap::Space && self.phrase == Some(self.tokens.len());
        // After "the", a name of the model's is a word too: "the mass m = 2".
        let follows_article = goes_on && self.has_article;
        let is_prose = |word: &str| is_word(word) && (follows_article || !self.alphabet.has_name(word));
        let is_phrase = ends
            && leads_on
            && match &*word {
                // These are as likely to be accelerations.
                "a" | "an" => last == Some(&Kind::Break(Break::Prose)) && is_prose(&next_word(rest.0)),
                _ => {
                    goes_on && is_prose(&word)
                        || listed(OPENERS, &word.to_lowercase()) && !self.alphabet.has_name(&word)
                }
            };
        let found = is_phrase || ends && word.len() > 1 && is_connective(&word);
        self.has_article = is_phrase && (follows_article || word.eq_ignore_ascii_case("the"));
        self.phrase = is_phrase.then_some(self.tokens.len() + 1).or(self.phrase);
        if found {
            self.push(Kind::Break(Break::Prose), cursor.0[0].span);
            cursor.0 = &cursor.0[word.len()..];
        }
        found
    }
}
