//! Finds the mathematics among the prose.

use super::tex::{Atom, Cursor, Raw};
use crate::Format;

const DISPLAYS: &str = "equation align alignat flalign gather multline eqnarray displaymath math dmath dgroup \
    IEEEeqnarray empheq aligned gathered split";
const VERBATIM: &str = "verbatim Verbatim comment lstlisting minted tikzpicture";

/// One formula, or one display with all its rows.
pub(super) struct Passage {
    pub raw: Vec<Raw>,
    pub inline: bool,
    /// Whether words stand between it and the passage before.
    pub after_prose: bool,
}

enum Closer {
    Dollar,
    Dollars,
    Command(&'static str),
    Environment(String),
}

pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The passages of a file, in order. Plain text is one passage.
pub(super) fn find(raw: &[Raw], format: Format) -> Vec<Passage> {
    if format == Format::Text {
        return vec![Passage { raw: raw.to_vec(), inline: false, after_prose: false }];
    }
    let (mut cursor, mut passages, mut after_prose) = (Cursor(raw), Vec::new(), false);
    loop {
        let from = cursor.0;
        let Some(first) = cursor.next() else { return passages };
        after_prose |= first.char().is_some_and(char::is_alphabetic);
        let closer = match first.command() {
            _ if first.atom == Atom::Runaway => {
                passages.push(Passage { raw: vec![first.clone()], inline: true, after_prose });
                continue;
            }
            _ if first.is('$') && cursor.0.first().is_some_and(|next| next.is('$')) => {
                cursor.next();
                Closer::Dollars
            }
            _ if first.is('$') => Closer::Dollar,
            Some("[") => Closer::Command("]"),
            Some("(") => Closer::Command(")"),
            Some("iffalse") => {
                take(&mut cursor, &Closer::Command("fi"));
                continue;
            }
            Some("begin") => match cursor.word() {
                name if listed(DISPLAYS, &name) || listed(VERBATIM, &name) => Closer::Environment(name),
                _ => continue,
            },
            Some("end") if cursor.word() == "document" => return passages,
            _ => continue,
        };
        let (opened, (inner, closed)) = (cursor, take(&mut cursor, &closer));
        let inner = match &closer {
            Closer::Environment(name) if listed(VERBATIM, name) => continue,
            Closer::Environment(_) => &from[..from.len() - cursor.0.len()],
            // In Markdown a dollar sign may be money.
            Closer::Dollar if format == Format::Markdown && (!closed || is_money(inner, cursor)) => {
                cursor = opened;
                continue;
            }
            _ => inner,
        };
        let inline = matches!(closer, Closer::Dollar | Closer::Command(")"));
        passages.push(Passage { raw: without_comments(inner), inline, after_prose: std::mem::take(&mut after_prose) });
    }
}

/// Whether either dollar sign around `inner` opens an amount, as in "$5, or $6".
fn is_money(inner: &[Raw], after: Cursor) -> bool {
    let opens_amount = |raw: &[Raw]| raw.first().and_then(Raw::char).is_some_and(|c| c.is_ascii_digit());
    let states = inner.iter().any(|raw| raw.is('=') || raw.command().is_some());
    !states && (opens_amount(after.0) || opens_amount(inner) && inner.last().is_some_and(Raw::is_blank))
}

/// The tokens up to `closer`, and whether it was found. An inline formula ends with its paragraph at the latest.
fn take<'a>(cursor: &mut Cursor<'a>, closer: &Closer) -> (&'a [Raw], bool) {
    let (all, mut blank_line) = (cursor.0, false);
    loop {
        let inner = &all[..all.len() - cursor.0.len()];
        let Some(raw) = cursor.next() else { return (inner, false) };
        let closed = match closer {
            Closer::Dollar | Closer::Command(")") if blank_line && raw.is('\n') => return (inner, false),
            Closer::Dollar => raw.is('$'),
            Closer::Dollars => raw.is('$') && cursor.0.first().is_some_and(|next| next.is('$')) && cursor.eat('$'),
            Closer::Command(name) => raw.command() == Some(name),
            Closer::Environment(name) => raw.command() == Some("end") && cursor.word() == *name,
        };
        if closed {
            return (inner, true);
        }
        blank_line = raw.is('\n') || blank_line && raw.is_blank();
    }
}

/// In Markdown a `%` opens a comment only inside mathematics.
fn without_comments(raw: &[Raw]) -> Vec<Raw> {
    let mut commented = false;
    let kept = raw.iter().filter(|raw| {
        commented = raw.is('%') || commented && !raw.is('\n');
        !commented
    });
    kept.cloned().collect()
}
