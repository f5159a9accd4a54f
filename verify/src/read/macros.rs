//! Expands the writer's macros.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tex::{Atom, Cursor, Raw, scan, spelt};
use super::token::Span;

/// How many tokens one use of a macro may expand to.
pub(super) const MOST_PER_MACRO: usize = 20_000;
/// How many tokens all the macros of a file may expand to.
const MOST_PER_FILE: usize = 2_000_000;

#[derive(Default)]
struct Macro {
    arguments: usize,
    default: Option<Vec<Raw>>,
    body: Vec<Raw>,
}

/// The tokens still to be read are the end of `buffer`, from `position`. An expansion is written just before them.
#[derive(Default)]
struct Expander {
    buffer: Vec<Raw>,
    position: usize,
    macros: FxHashMap<Rc<str>, Rc<Macro>>,
    /// How many of the tokens at the end of `buffer` came straight from the file.
    untouched: usize,
    spent_here: usize,
    spent_in_all: usize,
}

/// The last of `files`, with macro definitions taken out and their uses expanded. The others only lend it their
/// macros. A body's tokens get the place of the use.
pub(super) fn expand(files: impl IntoIterator<Item = Vec<Raw>>) -> Vec<Raw> {
    let room = std::iter::repeat_n(Raw { atom: Atom::Runaway, span: Span::default() }, MOST_PER_MACRO);
    let (mut expander, mut expanded) = (Expander::default(), Vec::new());
    for mut raw in files {
        (expander.untouched, expander.position) = (raw.len(), MOST_PER_MACRO);
        raw.splice(..0, room.clone());
        expander.buffer = raw;
        expanded.clear();
        while expander.position < expander.buffer.len() {
            expanded.extend(expander.step());
        }
    }
    expanded
}

impl Expander {
    fn step(&mut self) -> Option<Raw> {
        let left = self.buffer.len() - self.position;
        if left <= self.untouched {
            (self.untouched, self.spent_here) = (left - 1, 0);
        }
        let raw = self.buffer[self.position].clone();
        self.position += 1;
        let Atom::Command(name) = &raw.atom else { return Some(raw) };
        // An argument that is longer than this, or never closed, stays in the text, where its formulas are found.
        let reach = (MOST_PER_MACRO / 2).min(MOST_PER_FILE - self.spent_in_all);
        let end = self.buffer.len().min(self.position + reach);
        let mut cursor = Cursor(&self.buffer[self.position..end]);
        let environment = || format!("{name} {}", Cursor(cursor.0).word());
        let environment = matches!(&**name, "begin" | "end").then(|| self.macros.get(&*environment())).flatten();
        if environment.is_some() {
            cursor.word();
        }
        let Some(known) = environment.or(self.macros.get(name)).cloned() else {
            let defined = define(&mut self.macros, name, &mut cursor);
            if defined == Some(true) {
                self.position = end - cursor.0.len();
                // Without a space, the dollar signs around a definition would open a display.
                return Some(Raw { atom: Atom::Char(' '), ..raw });
            }
            self.spent_in_all += if defined.is_some() { end - self.position } else { 0 };
            return Some(raw);
        };
        let default = known
            .default
            .as_ref()
            .map(|default| Vec::from_iter(default.iter().map(|it| Raw { span: raw.span, ..it.clone() })));
        let Some(arguments) = known.take_arguments(default.as_deref(), &mut cursor) else {
            self.spent_in_all += end - self.position;
            return Some(raw);
        };
        let left = self.buffer.len() - end + cursor.0.len();
        let whole = raw.span.to(self.buffer[self.buffer.len() - left - 1].span);
        // A body with rows or displays in it is placed at the command, so each argument keeps its own line.
        let span = if known.body.iter().any(is_layout) { raw.span } else { whole };
        let allowed = (MOST_PER_MACRO - self.spent_here).min(MOST_PER_FILE - self.spent_in_all);
        let mut expansion: Vec<_> = known.substitute(&arguments, span).take(allowed).collect();
        let cost = (expansion.len() + known.body.len() + 1).min(allowed);
        self.untouched = self.untouched.min(left);
        self.spent_here += cost;
        self.spent_in_all += cost;
        if cost == allowed {
            self.position = self.buffer.len() - self.untouched;
            return Some(Raw { atom: Atom::Runaway, span });
        }
        self.position = self.buffer.len() - left - expansion.len();
        self.buffer[self.position..][..expansion.len()].swap_with_slice(&mut expansion);
        expansion.is_empty().then_some(Raw { atom: Atom::Char(' '), span })
    }
}

impl Macro {
    fn take_arguments<'a>(&self, default: Option<&'a [Raw]>, cursor: &mut Cursor<'a>) -> Option<Vec<&'a [Raw]>> {
        let take = |index| match default {
            Some(default) if index == 0 => Some(cursor.option().unwrap_or(default)),
            _ => cursor.argument(),
        };
        (0..self.arguments).map(take).collect()
    }

    fn substitute<'a>(&'a self, arguments: &'a [&'a [Raw]], span: Span) -> impl Iterator<Item = Raw> + 'a {
        let argument_at = move |position: usize| {
            let number = self.body.get(position + 1)?.char()?.to_digit(10).filter(|_| self.body[position].is('#'))?;
            arguments.get((number as usize).checked_sub(1)?).copied()
        };
        self.body.iter().enumerate().flat_map(move |(position, raw)| {
            let is_number = position > 0 && argument_at(position - 1).is_some();
            // The ends of a body's lines are only spaces, and must not end the formula that uses it.
            let atom = if raw.is('\n') { Atom::Char(' ') } else { raw.atom.clone() };
            let own = (!is_number && argument_at(position).is_none()).then_some(Raw { atom, span });
            argument_at(position).unwrap_or_default().iter().cloned().chain(own)
        })
    }
}

fn is_layout(raw: &Raw) -> bool {
    raw.is('$') || matches!(raw.command(), Some("\\" | "[" | "begin"))
}

/// Reads the definition that `command` opens, if it opens one, and says whether it is whole.
fn define(macros: &mut FxHashMap<Rc<str>, Rc<Macro>>, command: &str, cursor: &mut Cursor) -> Option<bool> {
    let read: fn(&mut Cursor) -> Option<Macro> = match command {
        "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" => new_command,
        "def" | "gdef" | "edef" | "xdef" => plain_definition,
        "DeclareMathOperator" => |cursor| Some(wrapped(0, "\\operatorname{", cursor.argument()?, "}")),
        "DeclarePairedDelimiter" => |cursor| {
            let body = [cursor.argument()?, &scan("#1", None), cursor.argument()?].concat();
            Some(wrapped(1, "", &body, ""))
        },
        "newenvironment" | "renewenvironment" => return Some(new_environment(macros, cursor).is_some()),
        "let" => |cursor| {
            cursor.eat('=');
            Some(wrapped(0, "", cursor.argument()?, ""))
        },
        _ => return None,
    };
    cursor.eat('*');
    let name = cursor.argument().and_then(|name| Cursor(name).peek()?.command());
    let Some(mut new) = read(cursor) else { return Some(false) };
    if let Some(name) = name {
        let copied = new.body.first().and_then(Raw::command).filter(|_| command == "let").map(Rc::<str>::from);
        let known = copied.as_ref().and_then(|copied| macros.get(copied)).cloned();
        if let Some(copied) = copied {
            new.body[0].atom = Atom::Frozen(copied);
        }
        macros.insert(name.into(), known.unwrap_or(Rc::new(new)));
    }
    Some(true)
}

/// An environment matters only if it opens mathematics. Any other keeps its name, which may be `problem`.
fn new_environment(macros: &mut FxHashMap<Rc<str>, Rc<Macro>>, cursor: &mut Cursor) -> Option<()> {
    let (name, begin, end) = (cursor.word(), new_command(cursor)?, wrapped(0, "", cursor.argument()?, ""));
    let opening = spelt(&begin.body);
    let opens = ["{equation", "{align", "{eqnarray", "{gather", "matrix", "{array", "\\[", "$$"];
    if opens.iter().any(|opener| opening.contains(opener)) && !opening.contains(&format!("{{{name}}}")) {
        macros.extend([("begin", begin), ("end", end)].map(|(at, body)| (format!("{at} {name}").into(), body.into())));
    }
    Some(())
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
