//! Characters and commands, with comments dropped and the writer's macros expanded.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Span;

/// How many tokens one use of a macro may expand to.
pub(super) const MOST_PER_MACRO: usize = 20_000;
/// How many tokens all the macros of a file may expand to.
const MOST_PER_FILE: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Atom {
    Char(char),
    Command(Rc<str>),
    /// A command that `\let` took before it was redefined.
    Frozen(Rc<str>),
    /// A macro that passed the limits.
    Runaway,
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
        if self.eat('[') { self.until('[', ']') } else { None }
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

#[derive(Default)]
struct Macro {
    arguments: usize,
    default: Option<Vec<Raw>>,
    body: Vec<Raw>,
}

/// The tokens still to be read are the end of `buffer`, from `place`. An expansion is written just before them.
struct Expander {
    buffer: Vec<Raw>,
    place: usize,
    macros: FxHashMap<Rc<str>, Rc<Macro>>,
    /// How many of the tokens at the end of `buffer` came straight from the file.
    untouched: usize,
    spent_here: usize,
    spent_in_all: usize,
}

/// `raw` with macro definitions taken out and their uses expanded. A body's tokens get the place of the use.
pub(super) fn expand(raw: Vec<Raw>) -> Vec<Raw> {
    let room = std::iter::repeat_n(Raw { atom: Atom::Runaway, span: Span::default() }, MOST_PER_MACRO);
    let mut expander = Expander {
        untouched: raw.len(),
        buffer: room.chain(raw).collect(),
        place: MOST_PER_MACRO,
        macros: FxHashMap::default(),
        spent_here: 0,
        spent_in_all: 0,
    };
    let mut expanded = Vec::new();
    while expander.place < expander.buffer.len() {
        expanded.extend(expander.step());
    }
    expanded
}

impl Expander {
    fn step(&mut self) -> Option<Raw> {
        let left = self.buffer.len() - self.place;
        if left <= self.untouched {
            (self.untouched, self.spent_here) = (left - 1, 0);
        }
        let raw = self.buffer[self.place].clone();
        self.place += 1;
        let Atom::Command(name) = &raw.atom else { return Some(raw) };
        let mut cursor = Cursor(&self.buffer[self.place..]);
        let Some(known) = self.macros.get(name).cloned() else {
            if !define(&mut self.macros, name, &mut cursor) {
                return Some(raw);
            }
            self.place = self.buffer.len() - cursor.0.len();
            return None;
        };
        let arguments = known.take_arguments(&mut cursor);
        let left = cursor.0.len();
        let span = raw.span.to(self.buffer[self.buffer.len() - left - 1].span);
        let allowed = (MOST_PER_MACRO - self.spent_here).min(MOST_PER_FILE - self.spent_in_all);
        let mut expansion: Vec<_> = known.substitute(&arguments, span).take(allowed).collect();
        let cost = (expansion.len() + known.body.len() + 1).min(allowed);
        self.untouched = self.untouched.min(left);
        self.spent_here += cost;
        self.spent_in_all += cost;
        if cost == allowed {
            self.place = self.buffer.len() - self.untouched;
            return Some(Raw { atom: Atom::Runaway, span });
        }
        self.place = self.buffer.len() - left - expansion.len();
        self.buffer[self.place..][..expansion.len()].swap_with_slice(&mut expansion);
        None
    }
}

impl Macro {
    fn take_arguments<'a>(&'a self, cursor: &mut Cursor<'a>) -> Vec<&'a [Raw]> {
        let take = |index| match &self.default {
            Some(default) if index == 0 => cursor.option().unwrap_or(default),
            _ => cursor.argument().unwrap_or_default(),
        };
        (0..self.arguments).map(take).collect()
    }

    fn substitute<'a>(&'a self, arguments: &'a [&'a [Raw]], span: Span) -> impl Iterator<Item = Raw> + 'a {
        let argument_at = move |place: usize| {
            let number = self.body.get(place + 1)?.char()?.to_digit(10).filter(|_| self.body[place].is('#'))?;
            arguments.get((number as usize).checked_sub(1)?).copied()
        };
        self.body.iter().enumerate().flat_map(move |(place, raw)| {
            let is_number = place > 0 && argument_at(place - 1).is_some();
            let own = (!is_number && argument_at(place).is_none()).then(|| Raw { atom: raw.atom.clone(), span });
            argument_at(place).unwrap_or_default().iter().cloned().chain(own)
        })
    }
}

/// Reads the definition that `command` opens, if it opens one.
fn define(macros: &mut FxHashMap<Rc<str>, Rc<Macro>>, command: &str, cursor: &mut Cursor) -> bool {
    let read: fn(&mut Cursor) -> Option<Macro> = match command {
        "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" => new_command,
        "def" | "gdef" | "edef" | "xdef" => plain_definition,
        "DeclareMathOperator" => |cursor| Some(wrapped(0, "\\operatorname{", cursor.argument()?, "}")),
        "DeclarePairedDelimiter" => |cursor| {
            let body = [cursor.argument()?, &scan("#1", None), cursor.argument()?].concat();
            Some(wrapped(1, "", &body, ""))
        },
        "newenvironment" | "renewenvironment" => |cursor| new_command(cursor).filter(|_| cursor.argument().is_some()),
        "let" => |cursor| {
            cursor.eat('=');
            Some(wrapped(0, "", cursor.argument()?, ""))
        },
        _ => return false,
    };
    cursor.eat('*');
    let name = cursor.argument().and_then(|name| Cursor(name).peek()?.command());
    if let (Some(name), Some(mut new)) = (name, read(cursor)) {
        let copied = new.body.first().and_then(Raw::command).filter(|_| command == "let").map(Rc::<str>::from);
        let known = copied.as_ref().and_then(|copied| macros.get(copied)).cloned();
        if let Some(copied) = copied {
            new.body[0].atom = Atom::Frozen(copied);
        }
        macros.insert(name.into(), known.unwrap_or(Rc::new(new)));
    }
    true
}

fn wrapped(arguments: usize, before: &str, body: &[Raw], after: &str) -> Macro {
    Macro { arguments, default: None, body: [&scan(before, None), body, &scan(after, None)].concat() }
}

fn new_command(cursor: &mut Cursor) -> Option<Macro> {
    let count = cursor.option().and_then(|count| Cursor(count).peek()?.char()?.to_digit(10));
    let default = cursor.option().map(<[Raw]>::to_vec);
    Some(Macro { arguments: count.unwrap_or(0) as usize, default, body: cursor.argument()?.to_vec() })
}

fn plain_definition(cursor: &mut Cursor) -> Option<Macro> {
    let pattern = cursor.0.split_off(..cursor.0.iter().take_while(|raw| !raw.is('{')).count())?;
    Some(wrapped(pattern.iter().filter(|raw| raw.is('#')).count().min(9), "", cursor.argument()?, ""))
}
