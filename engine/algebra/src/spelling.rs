//! How a name reads, whichever way it was typed.

use unicode_normalization::UnicodeNormalization;

#[rustfmt::skip]
const LETTERS: [(&str, char); 36] = [
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ε'), ("zeta", 'ζ'),
    ("eta", 'η'), ("theta", 'θ'), ("iota", 'ι'), ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'),
    ("nu", 'ν'), ("xi", 'ξ'), ("pi", 'π'), ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'),
    ("upsilon", 'υ'), ("phi", 'φ'), ("chi", 'χ'), ("psi", 'ψ'), ("omega", 'ω'), ("Gamma", 'Γ'),
    ("Delta", 'Δ'), ("Theta", 'Θ'), ("Lambda", 'Λ'), ("Xi", 'Ξ'), ("Pi", 'Π'), ("Sigma", 'Σ'),
    ("Upsilon", 'Υ'), ("Phi", 'Φ'), ("Psi", 'Ψ'), ("Omega", 'Ω'), ("vartheta", 'ϑ'), ("ell", 'ℓ'),
];

/// A name as a stem and a subscript. `theta1`, `theta_1`, `θ1` and `θ₁` have one spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Spelling {
    /// What comes before the first underscore or digit. A Greek letter is given as its word.
    pub stem: String,
    /// The rest, without that underscore; empty if there is none.
    pub subscript: String,
}

impl Spelling {
    /// The spelling of `name`.
    pub fn of(name: &str) -> Self {
        // Compatibility forms turn ₁ into 1 and µ into μ, but would also merge ℓ with l and ϑ with θ.
        let fold = |c: char| if "ℓϑ".contains(c) { c.to_string() } else { c.to_string().nfkc().collect() };
        let name: String = if name.is_ascii() { name.into() } else { name.nfc().map(fold).collect() };
        let starts_subscript =
            |&(index, c): &(usize, char)| index > 0 && (c.is_ascii_digit() || c == '_' && index + 1 < name.len());
        let (stem, rest) =
            name.split_at(name.char_indices().find(starts_subscript).map_or(name.len(), |(index, _)| index));
        let word = |part: &str| {
            LETTERS.iter().find(|(_, letter)| part.chars().eq([*letter])).map_or(part, |(word, _)| word).to_owned()
        };
        let subscript = match rest.strip_prefix('_').unwrap_or(rest) {
            "" => String::new(),
            rest => rest.split('_').map(word).collect::<Vec<_>>().join("_"),
        };
        Self { stem: word(stem), subscript }
    }

    /// The letter that `word` names, if LaTeX has a command `\word` for it: θ for `theta`.
    pub fn letter(word: &str) -> Option<char> {
        let word = match word {
            "varphi" | "varepsilon" | "varrho" => &word[3..],
            _ => word,
        };
        LETTERS.iter().find(|(known, _)| *known == word).map(|(_, letter)| *letter)
    }
}
