//! Where a formula starts and ends, also when its closing delimiter is missing.

use std::ops::Range;

use qddot_algebra::Spelling;

use super::markdown::{PLAIN, is_mathematics};
use super::symbols::{is_connective, is_mathematical, listed};
use super::tex::{Atom, Cursor, Raw, spelt};

pub(super) const VERBATIM: &str =
    "verbatim Verbatim comment lstlisting minted tikzpicture circuitikz pspicture asy filecontents";

#[derive(PartialEq)]
pub(super) enum Closer {
    Dollar,
    Dollars,
    Plain,
    Command(&'static str),
    Environment(String),
}

pub(super) fn first_line(raw: &[Raw]) -> &[Raw] {
    &raw[..raw.iter().take_while(|raw| !raw.is('\n') && raw.atom != Atom::Boundary).count()]
}

/// Whether `raw` has three words in a row outside braces, as no formula does.
pub(super) fn has_sentence(raw: &[Raw]) -> bool {
    let mut depth = 0;
    let outside = raw.iter().map(|raw| {
        depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
        raw.char().filter(|_| depth == 0).unwrap_or('\\')
    });
    let text: String = outside.collect();
    let is_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let words: Vec<_> = text.split_whitespace().collect();
    words.windows(3).any(|three| three.iter().all(is_word) && three.iter().any(|word| word.len() > 3))
}

/// The first equation in a `line` of prose or a row of a table, if it is in plain text and plainly mathematics.
pub(super) fn formula_in_sentence(line: &[Raw]) -> Option<Range<usize>> {
    let is_prose = |word: &[Raw]| {
        let word = spelt(word);
        let letters = word.trim().trim_end_matches(['.', ',', ':', ';']);
        let is_word = letters.len() > 3
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && Spelling::letter(letters).is_none();
        is_word || is_connective(letters) || listed("| the of in as to by on", letters) || word.trim().ends_with(':')
    };
    let words: Vec<_> = line.split_inclusive(Raw::is_blank).collect();
    let equals = words.iter().position(|word| word.iter().any(|raw| raw.is('=')))?;
    let first = words[..equals].iter().rposition(|word| is_prose(word)).map_or(0, |last| last + 1);
    let end = equals + 1 + words[equals + 1..].iter().take_while(|word| !is_prose(word)).count();
    let [start, end] = [first, end].map(|count| words[..count].iter().map(|word| word.len()).sum());
    let text = spelt(&line[start..end]);
    let is_whole = !text.trim().starts_with('=') && !text.trim().ends_with('=');
    (is_whole && is_mathematics(&text)).then_some(start..end)
}

/// The `T =` or the `=` that `prose` ends in, which belongs to the formula after it.
pub(super) fn lead_of(prose: &[Raw]) -> &[Raw] {
    let trimmed = |raw: &[Raw]| raw.iter().rposition(|raw| !raw.is_blank()).map_or(0, |last| last + 1);
    let Some((equals, before)) = prose[..trimmed(prose)].split_last() else { return &[] };
    let before = &before[..trimmed(before)];
    let name =
        before.iter().rev().take_while(|raw| raw.char().is_some_and(|c| c.is_alphanumeric() || c == '_')).count();
    if equals.is('=') && (before.is_empty() || (1..=6).contains(&name)) { &prose[before.len() - name..] } else { &[] }
}

/// Whether what stands between two dollar signs is the prose between two formulas.
pub(super) fn is_prose(inner: &[Raw]) -> bool {
    !inner.iter().any(|raw| raw.is('=') || raw.command().is_some_and(is_mathematical)) && has_sentence(inner)
}

/// Whether either dollar sign around `inner` opens an amount, as in "$5, or $6".
pub(super) fn is_money(inner: &[Raw], after: Cursor) -> bool {
    let opens_amount = |raw: &[Raw]| raw.first().and_then(Raw::char).is_some_and(|c| c.is_ascii_digit());
    let states = inner.iter().any(|raw| raw.is('=') || raw.command().is_some());
    !states && (opens_amount(after.0) || opens_amount(inner) && inner.last().is_some_and(Raw::is_blank))
}

/// The tokens up to `closer`, and whether it was found. If it is missing, a formula in a sentence ends with its
/// paragraph, and a display where a sentence or another display begins.
pub(super) fn take<'a>(cursor: &mut Cursor<'a>, closer: &Closer) -> (&'a [Raw], bool) {
    let (all, mut blank_line, mut depth) = (cursor.0, false, 0);
    let is_code = *closer == Closer::Plain
        || matches!(closer, Closer::Environment(name) if listed(VERBATIM, name))
        || *closer == Closer::Command("fi");
    loop {
        let (inner, here) = (&all[..all.len() - cursor.0.len()], *cursor);
        let Some(raw) = cursor.next() else { return (inner, false) };
        depth += i32::from(raw.is('{')) - i32::from(raw.is('}'));
        let ends_paragraph = blank_line && raw.is('\n');
        let (closed, cut_off) = match closer {
            // `\text{…}` may hold a formula of its own.
            Closer::Dollar => (raw.is('$') && (depth <= 0 || !is_in_text(inner)), ends_paragraph),
            Closer::Plain => (raw.is(PLAIN), false),
            Closer::Command(")") => (raw.command() == Some(")"), ends_paragraph),
            Closer::Dollars => {
                (raw.is('$') && cursor.0.first().is_some_and(|next| next.is('$')) && cursor.eat('$'), false)
            }
            Closer::Command("fi") => (matches!(raw.command(), Some("fi" | "else")), false),
            Closer::Command(name) => (raw.command() == Some(name), *name == "]" && raw.command() == Some("[")),
            Closer::Environment(name) => (raw.command() == Some("end") && cursor.word() == *name, false),
        };
        let prose_follows = || {
            let line = first_line(cursor.0);
            Cursor(line).peek().and_then(Raw::char).is_some_and(char::is_alphabetic) && has_sentence(line)
        };
        if cut_off || raw.atom == Atom::Boundary || ends_paragraph && !is_code && prose_follows() {
            // The formula ended before the first line of prose.
            let lines = inner.split_inclusive(|raw| raw.is('\n')).enumerate();
            let lines = lines.take_while(|(number, line)| *number == 0 || is_code || !has_sentence(line));
            let length = lines.map(|(_, line)| line.len()).sum();
            *cursor = if length < inner.len() { Cursor(&all[length..]) } else { here };
            return (&inner[..length], false);
        }
        if closed {
            return (inner, true);
        }
        blank_line = raw.is('\n') || blank_line && raw.is_blank();
    }
}

/// Whether `raw` ends inside the argument of `\text` or `\mbox`.
fn is_in_text(raw: &[Raw]) -> bool {
    let mut depth = 0;
    let mut outward = raw.iter().rev().take(200).skip_while(|raw| {
        depth += i32::from(raw.is('}')) - i32::from(raw.is('{'));
        depth >= 0
    });
    outward.nth(1).and_then(Raw::command).is_some_and(|name| name.starts_with("text") || name.ends_with("box"))
}

/// `raw` without the `-` or `+` that opens each item of a list of equations. One alone is a sign, unless a colon
/// leads to it.
pub(super) fn without_bullets(raw: Vec<Raw>) -> Vec<Raw> {
    let lines: Vec<_> = raw.split_inclusive(|raw| raw.is('\n')).collect();
    let bullet = |line: &[Raw]| match &line[line.iter().take_while(|raw| raw.is_blank()).count()..] {
        [sign, space, rest @ ..] if space.is(' ') && Cursor(rest).holds_a_relation() => {
            sign.char().filter(|sign| "-+–".contains(*sign))
        }
        _ => None,
    };
    let mut kept = Vec::with_capacity(raw.len());
    for (number, line) in lines.iter().enumerate() {
        let [above, below] = [number.wrapping_sub(1), number + 1].map(|it| lines.get(it).copied().unwrap_or_default());
        let is_led = above.iter().rfind(|raw| !raw.is_blank()).is_some_and(|last| last.is(':'));
        let is_item = bullet(line).is_some_and(|sign| is_led || [bullet(above), bullet(below)].contains(&Some(sign)));
        let margin = if is_item { line.iter().take_while(|raw| raw.is_blank()).count() + 1 } else { 0 };
        kept.extend_from_slice(&line[margin..]);
    }
    kept
}
