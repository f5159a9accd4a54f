//! TeX's own tokens, characters and commands, and how arguments are taken from them.

use std::rc::Rc;

use super::token::Span;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Atom {
    Char(char),
    Command(Rc<str>),
    /// A command that `\let` took before it was redefined.
    Frozen(Rc<str>),
    /// A macro that passed the limits.
    Runaway,
    /// The end of a notebook's cell, which no formula runs across.
    Boundary,
}

#[derive(Clone, Debug)]
pub(super) struct Raw {
    pub atom: Atom,
    pub span: Span,
}

impl Raw {
    pub fn is(&self, c: char) -> bool {
        self.atom == Atom::Char(c)
    }

    pub fn char(&self) -> Option<char> {
        if let Atom::Char(c) = self.atom { Some(c) } else { None }
    }

    pub fn command(&self) -> Option<&str> {
        if let Atom::Command(name) | Atom::Frozen(name) = &self.atom { Some(name) } else { None }
    }

    pub fn is_blank(&self) -> bool {
        self.char().is_some_and(char::is_whitespace)
    }

    pub fn includes_a_file(&self) -> bool {
        matches!(self.command(), Some("input" | "include" | "subfile" | "import" | "InputIfFileExists"))
    }
}

/// The characters and commands of `text`, without what follows `comment` on a line.
pub(super) fn scan(text: &str, comment: Option<char>) -> Vec<Raw> {
    let (mut raw, mut place) = (Vec::new(), 0);
    while let Some(c) = text[place..].chars().next() {
        let (start, rest) = (place, &text[place + c.len_utf8()..]);
        place += c.len_utf8();
        let atom = match c {
            _ if Some(c) == comment => {
                // TeX's comment takes its line's end with it; in plain text the line still ends.
                place += rest.find('\n').map_or(rest.len(), |end| end + usize::from(c == '%'));
                continue;
            }
            '\\' => {
                let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                let name = &rest[..if letters > 0 { letters } else { rest.chars().next().map_or(0, char::len_utf8) }];
                place += name.len();
                if name == "verb" {
                    place += verbatim_length(&text[place..]);
                    continue;
                }
                // A `%` in an address opens no comment.
                if matches!(name, "url" | "href") && text[place..].starts_with('{') {
                    place += text[place..].find(['}', '\n']).map_or(text.len() - place, |end| end + 1);
                    continue;
                }
                Atom::Command(name.into())
            }
            _ => Atom::Char(c),
        };
        raw.push(Raw { atom, span: Span::new(start..place) });
    }
    raw
}

fn verbatim_length(text: &str) -> usize {
    let Some(fence) = text.chars().next() else { return 0 };
    let inner = &text[fence.len_utf8()..];
    fence.len_utf8() + inner.match_indices([fence, '\n']).next().map_or(inner.len(), |(end, c)| end + c.len())
}

/// A place in a list of tokens, from which arguments are taken as TeX takes them.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [Raw]);

impl<'a> Cursor<'a> {
    pub fn next(&mut self) -> Option<&'a Raw> {
        self.0.split_off_first()
    }

    /// The next token that is no space.
    pub fn peek(&self) -> Option<&'a Raw> {
        self.0.iter().find(|raw| !raw.is_blank())
    }

    pub fn skip_blanks(&mut self) {
        self.0 = &self.0[self.0.iter().take_while(|raw| raw.is_blank()).count()..];
    }

    /// Takes `c` if it comes next, spaces aside.
    pub fn eat(&mut self, c: char) -> bool {
        let found = self.peek().is_some_and(|raw| raw.is(c));
        if found {
            self.skip_blanks();
            self.next();
        }
        found
    }

    /// The tokens up to the `close` that matches an `open` just taken. `None`, taking all, if there is none.
    pub fn until(&mut self, open: char, close: char) -> Option<&'a [Raw]> {
        let (all, mut depth) = (self.0, 1);
        while let Some(raw) = self.next() {
            depth += i32::from(raw.is(open)) - i32::from(raw.is(close));
            if depth == 0 {
                return Some(&all[..all.len() - self.0.len() - 1]);
            }
        }
        None
    }

    /// One token, or what a pair of braces holds.
    pub fn argument(&mut self) -> Option<&'a [Raw]> {
        if self.eat('{') {
            return self.until('{', '}');
        }
        self.skip_blanks();
        self.0.split_off(..1)
    }

    /// What a pair of square brackets holds, if one comes next.
    pub fn option(&mut self) -> Option<&'a [Raw]> {
        const LONGEST: usize = 512;
        let (mut ahead, mut depth) = (*self, 0);
        if !ahead.eat('[') {
            return None;
        }
        // As in TeX, it ends at the first `]` outside braces: square brackets do not nest.
        let length = ahead.0.iter().take(LONGEST).position(|raw| {
            depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
            depth == 0 && raw.is(']')
        })?;
        self.0 = &ahead.0[length + 1..];
        Some(&ahead.0[..length])
    }

    /// Whether a relation comes before the next `\begin` or `\end`.
    pub fn holds_a_relation(&self) -> bool {
        let mut inside = self.0.iter().take_while(|raw| !matches!(raw.command(), Some("begin" | "end")));
        inside.any(|raw| raw.is('=') || raw.is('≈') || matches!(raw.command(), Some("approx" | "equiv" | "simeq")))
    }

    /// The characters of a short argument, such as an environment's name, without a star.
    pub fn word(&mut self) -> String {
        const LONGEST: usize = 64;
        let mut near = Cursor(&self.0[..self.0.len().min(LONGEST)]);
        let available = near.0.len();
        let Some(word) = near.argument() else { return String::new() };
        self.0 = &self.0[available - near.0.len()..];
        word.iter().filter_map(Raw::char).filter(|&c| c != '*' && !c.is_whitespace()).collect()
    }
}

/// `raw` as text again.
pub(super) fn spelt(raw: &[Raw]) -> String {
    let mut text = String::new();
    for (place, token) in raw.iter().enumerate() {
        text.extend(token.char());
        if let Some(name) = token.command() {
            let letter_follows = raw.get(place + 1).and_then(Raw::char).is_some_and(char::is_alphabetic);
            text.extend(["\\", name, if letter_follows { " " } else { "" }]);
        }
    }
    text
}
