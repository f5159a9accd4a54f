//! Edits in words.

use super::edits::{Edit, Wording};
use crate::Slip;
use crate::syntax::{Form, Syntax};

/// An edit as a sentence, and as a label for the place where it is made.
pub(super) fn words(syntax: &Syntax, edit: &Edit) -> (String, String) {
    let (negative, unsigned) =
        if let Form::Negative(inner) = *syntax.form(edit.site) { (true, inner) } else { (false, edit.site) };
    let (old, new) = (syntax.brief(unsigned), syntax.brief(edit.new));
    let (sentence, label) = match edit.wording {
        Wording::Negate => {
            (format!("the sign of `{old}` is wrong"), format!("this should be {}", if negative { "+" } else { "−" }))
        }
        Wording::Remove if edit.slip == Slip::Extra => {
            (format!("the term `{old}` is extra"), "take this term out".into())
        }
        Wording::Remove => (format!("the factor `{old}` is extra"), "take this factor out".into()),
        Wording::Replace if edit.slip == Slip::Bracket => {
            (format!("a bracket is misplaced: `{old}` should be `{new}`"), format!("should be {new}"))
        }
        Wording::Replace if new == "1" => (format!("the factor `{old}` is extra"), "take this factor out".into()),
        Wording::Replace => (format!("`{old}` should be `{new}`"), format!("should be {new}")),
        Wording::Multiply(by) => {
            let by = syntax.brief(by);
            (format!("`{old}` lacks a factor `{by}`"), format!("multiply this by {by}"))
        }
        Wording::Divide(by) => {
            let by = syntax.brief(by);
            (
                format!(
                    "`{old}` lacks a factor `1/{}`",
                    if by.contains(['*', ' ']) { format!("({by})") } else { by.clone() }
                ),
                format!("divide this by {by}"),
            )
        }
        Wording::Add(term) => {
            let (text, several) = (syntax.brief(term), matches!(syntax.form(term), Form::Sum(_)));
            (
                if several {
                    format!("the terms `{text}` are missing")
                } else {
                    format!("the term `{text}` is missing")
                },
                format!("add {text} after this"),
            )
        }
    };
    (sentence, label)
}
