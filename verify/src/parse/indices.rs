//! Indices: a formula in `i` as the formulas in 1, 2, … that it stands for.

use std::borrow::Cow;

use qddot_algebra::Spelling;
use rustc_hash::FxHashSet;

use super::scope::Scope;
use super::survey::Target;
use crate::read::{Bracket, Gap, Kind, Token, Written};
use crate::syntax::Syntax;

/// How many tokens the instances of all indexed definitions may have.
const MOST_TOKENS: usize = 100_000;

/// `statements`, with `c_1 = cos θ_1` and `c_2 = cos θ_2` before `c_i = cos θ_i`. An index runs as far as those of
/// the model's names do, and a name that has a definition of its own keeps that.
pub(super) fn with_instances<'a>(statements: &'a [Written], syntax: &Syntax, scope: &Scope) -> Cow<'a, [Written]> {
    let head = |written: &Written| Some(Target::of(written.head.as_deref()?)?.identifier).filter(|it| !it.is_rate());
    let indices = |written: &Written| {
        let subscript = head(written)?.key().0.subscript;
        let letters = subscript.strip_prefix('c').unwrap_or(&subscript).replace('_', "");
        matches!(&*letters, "i" | "j" | "k" | "ij").then_some(letters)
    };
    let subscripts = scope.own.iter().filter_map(|&name| Spelling::of(syntax.label(name)?).subscript.parse().ok());
    let last: u32 = subscripts.filter(|&index| index < 10).max().unwrap_or(0);
    if last == 0 || statements.iter().all(|written| indices(written).is_none()) {
        return statements.into();
    }
    let stated: FxHashSet<_> = statements.iter().filter_map(head).map(|name| name.key()).collect();
    let (mut all, mut tokens) = (Vec::new(), 0);
    for written in statements {
        if let Some(indices) = indices(written).filter(|_| tokens < MOST_TOKENS && written.links.len() <= 4) {
            let mut instances = vec![Written { is_hidden: true, ..written.clone() }];
            for index in indices.chars() {
                let each = |written: &Written| {
                    (1..=last).filter_map(|value| instance(written, index, value)).collect::<Vec<_>>()
                };
                instances = instances.iter().flat_map(each).collect();
            }
            tokens += instances.iter().flat_map(Written::members).map(<[_]>::len).sum::<usize>();
            all.extend(instances.into_iter().filter(|it| head(it).is_some_and(|name| !stated.contains(&name.key()))));
        }
        all.push(written.clone());
    }
    all.into()
}

/// `written` with `value` for `index`, unless the index is in its head alone, as in `q_i = θ`.
fn instance(written: &Written, index: char, value: u32) -> Option<Written> {
    let (mut instance, mut is_indexed) = (written.clone(), false);
    instance.head = Some(with_index(written.head.as_deref()?, index, value).0);
    for (.., member) in &mut instance.links {
        let (tokens, has_index) = with_index(member, index, value);
        (*member, is_indexed) = (tokens, is_indexed || has_index);
    }
    is_indexed.then_some(instance)
}

/// `term` with `value` for `index`, and whether a subscript held that.
pub(super) fn with_index(term: &[Token], index: char, value: u32) -> (Vec<Token>, bool) {
    let (mut tokens, mut is_indexed) = (Vec::<Token>::new(), false);
    for (position, token) in term.iter().enumerate() {
        let like = |kind| Token { kind, span: token.span, gap: Gap::None };
        let is_joined = |token: &Token| token.gap == Gap::None && token.kind.starts_name();
        let is_alone = !term.get(position + 1).is_some_and(is_joined)
            && (position == 0 || !term[position - 1].kind.starts_name() || token.gap > Gap::None);
        match &token.kind {
            Kind::Letter(letter)
                if *letter == index && tokens.pop_if(|last| last.kind == Kind::Underscore).is_some() =>
            {
                tokens.push(like(Kind::Subscript(value.to_string().into())));
                is_indexed = true;
            }
            Kind::Letter(letter) if *letter == index && is_alone => {
                let digits = value.to_string().chars().map(Kind::Digit).collect::<Vec<_>>();
                tokens.push(Token { kind: Kind::Open(Bracket::Argument), ..token.clone() });
                tokens.extend(digits.into_iter().chain([Kind::Close(Bracket::Argument)]).map(like));
            }
            Kind::Subscript(text) if text.split('_').any(|part| part.len() <= 3 && part.contains(index)) => {
                let with = |part: &str| {
                    let offset = part.strip_prefix(index).filter(|rest| rest.starts_with(['+', '-']));
                    match offset.and_then(|offset| offset.parse::<i64>().ok()) {
                        Some(offset) => (i64::from(value) + offset).to_string(),
                        None if part.len() <= 3 => part.replace(index, &value.to_string()),
                        None => part.into(),
                    }
                };
                tokens.push(like(Kind::Subscript(text.split('_').map(with).collect::<Vec<_>>().join("_").into())));
                is_indexed = true;
            }
            _ => tokens.push(token.clone()),
        }
    }
    (tokens, is_indexed)
}
