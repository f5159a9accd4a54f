//! The `latex` key, which is the one place where a model's text is passed to TeX as commands.

use qddot_algebra::Spelling;

use super::entry::Entry;
use crate::Diagnostic;

const COMMANDS: &str = "mathrm mathit mathbf mathsf mathtt mathcal text textrm boldsymbol hat bar tilde vec check breve \
    widehat widetilde overline underline prime ast star dagger circ perp parallel infty hbar imath jmath max min \
    varpi varsigma partial nabla pm";

/// Only what a symbol can need is let through, so that a model cannot make a document read files or fail to compile.
pub fn read(entry: &Entry) -> Result<String, Diagnostic> {
    let mut text = entry.text()?;
    text.content = entry.indices.latex(&text.content, &text.place);
    let refuse = |message: String, help: &str| Err(text.place.error(message).help(help));
    if text.content.contains(char::is_control) {
        return refuse("this LaTeX holds a control character".into(), "use single quotes, as in `'\\theta'`");
    }
    let usable = |c: char| c.is_ascii_alphanumeric() || "\\{}_^ ,.+-*()".contains(c);
    if let Some(c) = text.content.chars().find(|&c| !usable(c)) {
        return refuse(
            format!("`{c}` cannot be part of a symbol's LaTeX"),
            "write one symbol, without `$`, such as `'\\vartheta_1'`",
        );
    }
    for after in text.content.split('\\').skip(1) {
        let command = &after[..after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len())];
        if Spelling::letter(command).is_none() && !COMMANDS.split(' ').any(|known| known == command) {
            let help = "Greek letters, accents such as `\\hat` and fonts such as `\\mathrm` can";
            return refuse(format!("`\\{command}` cannot be part of a symbol's LaTeX"), help);
        }
    }
    let depth = text.content.chars().try_fold(0u32, |depth, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let symbol = text.content.trim();
    if depth != Some(0) || symbol.is_empty() || symbol.ends_with(['_', '^']) || symbol.contains("^^") {
        return refuse(
            "this LaTeX is not a whole symbol".into(),
            "balance its braces, and give each `_` and `^` its text",
        );
    }
    Ok(symbol.into())
}
