//! The words among the formulas of plain text, where nothing marks which is which.

use qddot_algebra::Spelling;
use rustc_hash::FxHashSet;

use super::{Lexer, starts_with};
use crate::read::symbols::{is_connective, listed};
use crate::read::tex::{Cursor, Raw};
use crate::read::token::{Break, Fault, Gap, Kind};

/// Words that more words follow.
const OPENERS: &str = "the this for assuming using taking";
/// Any other run of so few letters may be a product, as `mgl` is.
const SHORT_WORDS: &str = "of in on to its no rod bob bar top car box end arm hub toy";
/// Words that act on the formula after them.
const OPERATORS: &str = "minus plus times twice thrice squared cubed divided multiplied";
/// These do so unless they describe a noun, as in "a half cylinder".
const FACTORS: &str = "half quarter third double triple three four negative";
/// These do so before "of".
const FUNCTIONS: &str = "derivative rate gradient slope integral magnitude modulus square cube root inverse reciprocal \
    opposite sine cosine tangent logarithm ratio product sum difference halves thirds quarters average mean";
const LINKS: &str = "of the this its";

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

/// What follows the `word` that `raw` starts with, and the blanks after it.
fn after<'a>(raw: &'a [Raw], word: &str) -> &'a [Raw] {
    let rest = &raw[word.len()..];
    &rest[rest.iter().take_while(|raw| raw.char().is_some_and(|c| c == ' ' || c == '\t')).count()..]
}

fn opens_with_letter(raw: &[Raw]) -> bool {
    raw.first().and_then(Raw::char).is_some_and(char::is_alphabetic)
}

/// Whether `raw` opens with one name that has no dots, and then `=`.
fn sets_a_name(raw: &[Raw]) -> bool {
    let name = raw.iter().take_while(|raw| raw.char().is_some_and(|c| c.is_alphanumeric() || c == '_')).count();
    Cursor(&raw[name..]).peek().is_some_and(|next| next.is('='))
}

/// Whether `word` is arithmetic, where `next` follows it.
fn is_arithmetic(word: &str, next: &str) -> bool {
    listed(OPERATORS, word)
        || listed(FACTORS, word) && (listed(LINKS, next) || !is_word(next))
        || listed(FUNCTIONS, word) && next == "of"
}

/// The words of plain text that stand before an `=`, which the writer may have defined.
pub(super) fn defined_words(raw: &[Raw]) -> FxHashSet<String> {
    let text: String = raw.iter().map(|raw| raw.char().unwrap_or('\\')).collect();
    let lines = text.lines().filter_map(|line| line.split(['#', '%']).next()?.split("//").next());
    let sides = lines.filter_map(|line| line.rsplit_once('=')).flat_map(|(sides, _)| sides.split('='));
    sides.filter_map(|side| side.split_whitespace().next_back()).filter(|word| is_word(word)).map(Into::into).collect()
}

impl Lexer<'_> {
    fn is_name(&self, word: &str) -> bool {
        self.alphabet.has_name(word) || self.defined.contains(word)
    }

    /// Takes arithmetic in words, such as "twice the energy", which leaves its formula unreadable.
    fn arithmetic(&mut self, word: &str, cursor: &mut Cursor) {
        let fault = Fault::new(cursor.0[0].span.to(cursor.0[word.len() - 1].span), "arithmetic in words is not read");
        self.fail(fault.help("write it in symbols"));
        cursor.0 = after(cursor.0, word);
        // A "the" among the next words would open a phrase, and so cut them off from the formula.
        while let next = next_word(cursor.0)
            && (is_word(&next) || listed(LINKS, &next))
            && !is_connective(&next)
            && opens_with_letter(after(cursor.0, &next))
        {
            cursor.0 = after(cursor.0, &next);
        }
    }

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
        let next = next_word(rest.0);
        let has_operand = opens_with_letter(rest.0) || rest.0.first().is_some_and(|it| it.is('('));
        if ends && has_operand && !self.is_name(&word) && is_arithmetic(&word.to_lowercase(), &next) {
            self.arithmetic(&word, cursor);
            return true;
        }
        // A phrase goes on up to the word that a sign follows.
        let leads_on = opens_with_letter(rest.0);
        let goes_on = self.gap >= Gap::Space && self.phrase == Some(self.tokens.len());
        // After "the", a name of the model's is a word too: "the mass m = 2".
        let follows_article = goes_on && self.has_article;
        let is_prose = |word: &str| is_word(word) && (follows_article || !self.alphabet.has_name(word));
        let is_phrase = ends
            && leads_on
            && match &*word {
                // These are as likely to be accelerations.
                "a" | "an" => last == Some(&Kind::Break(Break::Prose)) && is_prose(&next),
                _ => {
                    goes_on && is_prose(&word)
                        || listed(OPENERS, &word.to_lowercase()) && !self.alphabet.has_name(&word)
                }
            };
        // The last word of a phrase may be the formula's first factor, if it is a name.
        let is_last = (!is_word(&next) || self.is_name(&next)) && !is_connective(&next) && !listed(LINKS, &next);
        if is_phrase && is_last && self.is_name(&word) && !(follows_article && sets_a_name(rest.0)) {
            let span = cursor.0[0].span.to(cursor.0[word.len() - 1].span);
            let fault = Fault::new(span, format!("`{word}` may be a word or a factor here"));
            self.fail(fault.help("put a colon before the formula"));
            cursor.0 = &cursor.0[word.len()..];
            return true;
        }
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
