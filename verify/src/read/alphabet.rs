//! What a model adds to the notation: letters with dots of their own, and symbols that only LaTeX can spell.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::tex::{Atom, Cursor, scan};

/// A symbol whose LaTeX would otherwise be read as a formula, or not at all: `g^{(0)}`, `\hbar`.
pub(super) struct Glyph {
    atoms: Vec<Atom>,
    pub name: Rc<str>,
    pub marks: u8,
}

#[derive(Default)]
pub(crate) struct Alphabet {
    letters: String,
    names: FxHashSet<String>,
    /// The longest first.
    glyphs: Vec<Glyph>,
}

/// The next token that is no space. Braces around a single one are dropped.
fn significant<'a>(cursor: &mut Cursor<'a>) -> Option<&'a Atom> {
    cursor.skip_blanks();
    match cursor.0 {
        [open, only, close, rest @ ..] if open.is('{') && close.is('}') && !only.is('}') => {
            cursor.0 = rest;
            Some(&only.atom)
        }
        _ => cursor.next().map(|raw| &raw.atom),
    }
}

impl Alphabet {
    /// Makes each `ä` in `name` a letter, and no second derivative. So is an underscore that opens it.
    pub fn add_name(&mut self, name: &str) {
        self.letters.extend(name.chars().filter(|c| !c.is_ascii()));
        self.letters.extend(name.starts_with('_').then_some('_'));
        self.names.insert(name.into());
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn add_glyph(&mut self, latex: &str, name: &str, marks: u8) {
        let raw = scan(latex, None);
        let mut cursor = Cursor(&raw);
        let atoms: Vec<_> = std::iter::from_fn(|| significant(&mut cursor).cloned()).collect();
        let index = self.glyphs.partition_point(|glyph| glyph.atoms.len() >= atoms.len());
        self.glyphs.insert(index, Glyph { atoms, name: name.into(), marks });
    }

    pub(super) fn has_letter(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    /// Takes the glyph that comes next, if one does.
    pub(super) fn take_glyph(&self, cursor: &mut Cursor) -> Option<&Glyph> {
        cursor.0.first().filter(|first| !first.is_blank())?;
        self.glyphs.iter().find(|glyph| {
            let mut ahead = *cursor;
            let found = glyph.atoms.iter().all(|atom| significant(&mut ahead) == Some(atom));
            if found {
                *cursor = ahead;
            }
            found
        })
    }
}
