//! The indices of a repeat, put into names and expressions, and the sums over them.
//!
//! What comes out keeps the places of the text that it was stamped from, so messages point into the user's file.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Kind, Syntax, Text, parse};
use crate::read::limits;
use crate::{Diagnostic, Place};

/// Indices that advance together, and their values in each part.
#[derive(Debug)]
pub struct Repeat {
    pub name: String,
    pub indices: Vec<(String, Place)>,
    pub parts: Vec<Vec<Syntax>>,
}

/// What all the parts of a file share.
#[derive(Debug, Default)]
struct Tally {
    bytes: Cell<usize>,
    indices: RefCell<Vec<(String, Place)>>,
    has_own_sum: bool,
}

/// The indices that have values at some place in a file, and the repeats that can be summed over there.
#[derive(Clone, Debug, Default)]
pub struct Indices {
    values: Rc<Vec<(String, Syntax)>>,
    repeats: Rc<Vec<Rc<Repeat>>>,
    tally: Rc<Tally>,
}

impl Repeat {
    /// One index that runs from `first` to `last`.
    pub fn range(index: (String, Place), first: i64, last: i64, place: &Place) -> Result<Self, Diagnostic> {
        if last.saturating_sub(first) >= limits::PARTS as i64 {
            return Err(place.past_limit("this range is longer", limits::PARTS, "values"));
        }
        let parts = (first..=last).map(|value| vec![Syntax::number(value, place)]).collect();
        Ok(Self { name: index.0.clone(), indices: vec![index], parts })
    }
}

impl Indices {
    /// Those of a file, in which `sum` may be a function of its own.
    pub fn new(has_own_sum: bool) -> Self {
        Self { tally: Rc::new(Tally { has_own_sum, ..Tally::default() }), ..Self::default() }
    }

    /// These, where `repeats` can be summed over too.
    pub fn beside(&self, repeats: &[Rc<Repeat>]) -> Self {
        Self { repeats: Rc::new([&self.repeats, repeats].concat()), ..self.clone() }
    }

    /// These, and those of each part of `repeat`.
    pub fn within<'a>(&'a self, repeat: &'a Repeat) -> impl Iterator<Item = Self> + 'a {
        let mut known = self.tally.indices.borrow_mut();
        let new: Vec<_> = repeat.indices.iter().filter(|new| known.iter().all(|old| old.0 != new.0)).cloned().collect();
        known.extend(new);
        repeat.parts.iter().map(move |part| {
            let own = repeat.indices.iter().map(|index| index.0.clone()).zip(part.iter().cloned());
            Self { values: Rc::new(self.values.iter().cloned().chain(own).collect()), ..self.clone() }
        })
    }

    /// Each name that has served as an index in the file, with its first place.
    pub fn used(&self) -> Vec<(String, Place)> {
        self.tally.indices.borrow().clone()
    }

    /// Counts `bytes` of text as stamped out, if this is in a repeat or a sum.
    pub fn charge(&self, bytes: usize, place: &Place) -> Result<(), Diagnostic> {
        if !self.values.is_empty() {
            self.tally.bytes.set(self.tally.bytes.get() + bytes + self.values.len());
        }
        if self.tally.bytes.get() > limits::STAMPED_BYTES {
            let error = place.past_limit("the repeats and sums come to more text", limits::STAMPED_BYTES, "bytes");
            return Err(error.help("name what their parts share under [definitions]"));
        }
        Ok(())
    }

    fn value(&self, index: &str) -> Option<&Syntax> {
        self.values.iter().rfind(|value| value.0 == index).map(|value| &value.1)
    }

    /// The value of whole numbers and indices under `+`, `-`, `*` and `mod`.
    pub fn integer(&self, syntax: &Syntax) -> Result<i64, Diagnostic> {
        let fold = |parts: &[(bool, Syntax)], start, step: fn(i64, i64, bool) -> Option<i64>| {
            parts.iter().try_fold(Some(start), |total, (inverse, part)| {
                self.integer(part).map(|value| step(total?, value, *inverse))
            })
        };
        let value = match &syntax.kind {
            Kind::Number(value) if value.is_int() => value.numerator().try_into().ok(),
            Kind::Name(name, 0) => match self.value(name) {
                Some(value) => Self::default().integer(value).ok(),
                None => {
                    let error = syntax.place.error(format!("`{name}` is not an index here"));
                    return Err(error.help("a [repeat.NAME] or a `sum` declares one; a plain name takes no braces"));
                }
            },
            Kind::Sum(terms) => fold(terms, 0, |a, b, minus| if minus { a.checked_sub(b) } else { a.checked_add(b) })?,
            Kind::Product(factors) => fold(factors, 1, |a, b, divides| a.checked_mul(b).filter(|_| !divides))?,
            Kind::Call(name, arguments) if name == "mod" && arguments.len() == 2 => {
                self.integer(&arguments[0])?.checked_rem_euclid(self.integer(&arguments[1])?)
            }
            _ => None,
        };
        let help = "an index takes whole numbers, `+`, `-`, `*` and `mod(a, b)`";
        value.ok_or_else(|| syntax.place.error("this is not a whole number").help(help))
    }

    /// What `syntax` is as a piece of a name.
    fn spelling(&self, syntax: &Syntax) -> Result<String, Diagnostic> {
        if let Kind::Name(index, 0) = &syntax.kind
            && let Some(Syntax { kind: Kind::Name(word, 0), .. }) = self.value(index)
        {
            return Ok(word.clone());
        }
        match self.integer(syntax)? {
            value @ 0.. => Ok(value.to_string()),
            value => Err(syntax
                .place
                .error(format!("this index comes to {value}, which no name can hold"))
                .help("start it higher")),
        }
    }

    /// `name` with each `{...}` worked out, and each index replaced that follows a `_` or is the whole of it.
    pub fn name(&self, name: &str, place: &Place) -> Result<String, Diagnostic> {
        let (mut stamped, mut rest) = (String::new(), name);
        while !rest.is_empty() {
            let length = if let Some((inner, _)) = rest.strip_prefix('{').and_then(|after| after.split_once('}')) {
                stamped += &self.spelling(&parse(&Text { content: inner.into(), place: place.clone() })?)?;
                inner.len() + 2
            } else {
                let end = rest.char_indices().skip(1).find(|(_, c)| "_{".contains(*c)).map_or(rest.len(), |end| end.0);
                let (mark, word) = rest[..end].split_at(usize::from(rest.starts_with('_')));
                if self.value(word).is_some() && (mark == "_" || word == name) {
                    stamped += mark;
                    stamped += &self.spelling(&Syntax::new(Kind::Name(word.into(), 0), place))?;
                } else {
                    stamped += &rest[..end];
                }
                end
            };
            rest = &rest[length..];
            if stamped.len() > name.len() + 4 * limits::NAME_CHARACTERS {
                return Err(place.past_limit("this name is longer", limits::NAME_CHARACTERS, "characters"));
            }
        }
        Ok(stamped)
    }

    /// `latex` with each index replaced that stands alone between braces.
    pub fn latex(&self, latex: &str, place: &Place) -> String {
        self.values.iter().fold(latex.into(), |latex, (index, _)| match self.name(index, place) {
            Ok(value) => latex.replace(&format!("{{{index}}}"), &format!("{{{value}}}")),
            Err(_) => latex,
        })
    }

    /// The expression in `text`, stamped.
    pub fn parse(&self, text: &Text) -> Result<Syntax, Diagnostic> {
        let is_plain = self.values.is_empty() && !text.content.contains('{') && !text.content.contains("sum");
        parse(text).and_then(|syntax| if is_plain { Ok(syntax) } else { self.stamp(&syntax) })
    }

    /// `syntax` with the indices put in, and the sums written out.
    pub fn stamp(&self, syntax: &Syntax) -> Result<Syntax, Diagnostic> {
        let place = &syntax.place;
        let boxed = |inner| self.stamp(inner).map(Box::new);
        let all = |parts: &[Syntax]| parts.iter().map(|part| self.stamp(part)).collect::<Result<_, _>>();
        let kind = match &syntax.kind {
            Kind::Name(index, 0) if let Some(value) = self.value(index) => {
                self.charge(value.nodes().count(), place)?;
                value.kind.clone()
            }
            Kind::Name(name, primes) => Kind::Name(self.name(name, place)?, *primes),
            Kind::Member(body, member) => Kind::Member(self.name(body, place)?, member.clone()),
            Kind::Call(name, arguments) if name == "sum" && !self.tally.has_own_sum => self.sum(arguments, place)?,
            Kind::Call(name, arguments) => Kind::Call(self.name(name, place)?, all(arguments)?),
            Kind::Derivative(name, by, arguments) => {
                Kind::Derivative(self.name(name, place)?, by.clone(), all(arguments)?)
            }
            Kind::Sum(terms) => Kind::Sum(self.stamp_marked(terms)?),
            Kind::Product(factors) => Kind::Product(self.stamp_marked(factors)?),
            Kind::Power(base, exponent) => Kind::Power(boxed(base)?, boxed(exponent)?),
            Kind::Compare(first, rest) => Kind::Compare(boxed(first)?, self.stamp_marked(rest)?),
            Kind::And(parts) => Kind::And(all(parts)?),
            Kind::Or(parts) => Kind::Or(all(parts)?),
            Kind::Not(inner) => Kind::Not(boxed(inner)?),
            Kind::Number(_) | Kind::Measured(_) => syntax.kind.clone(),
        };
        Ok(Syntax::new(kind, place))
    }

    fn stamp_marked<M: Copy>(&self, parts: &[(M, Syntax)]) -> Result<Vec<(M, Syntax)>, Diagnostic> {
        parts.iter().map(|(mark, part)| Ok((*mark, self.stamp(part)?))).collect()
    }

    /// `sum(term, i)` over a repeat, or `sum(term, i, first, last)`.
    fn sum(&self, arguments: &[Syntax], place: &Place) -> Result<Kind, Diagnostic> {
        let (term, repeat) = match arguments {
            [term] if let [only] = &self.repeats[..] => (term, only.clone()),
            [term, Syntax { kind: Kind::Name(over, 0), place }] => (term, self.repeat_named(over, place)?),
            [term, Syntax { kind: Kind::Name(index, 0), place: at }, first, last] => {
                let (first, last) = (self.integer(first)?, self.integer(last)?);
                (term, Rc::new(Repeat::range((index.clone(), at.clone()), first, last, place)?))
            }
            _ => {
                let error = place.error("`sum` takes a term, and then an index");
                return Err(error.help("write `sum(m*x_i, i)` for a [repeat.NAME]'s index, or `sum(m*x_i, i, 1, 5)`"));
            }
        };
        let size = term.nodes().map(|node| if let Kind::Name(name, _) = node { name.len() } else { 1 }).sum();
        let stamp = |part: Self| part.charge(size, place).and_then(|()| Ok((false, part.stamp(term)?)));
        self.within(&repeat).map(stamp).collect::<Result<_, _>>().map(Kind::Sum)
    }

    /// The repeat with this name, or the only one with this index.
    fn repeat_named(&self, name: &str, place: &Place) -> Result<Rc<Repeat>, Diagnostic> {
        let mut found = self.repeats.iter().filter(|repeat| repeat.indices.iter().any(|index| index.0 == name));
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only.clone()),
            _ if let Some(named) = self.repeats.iter().rfind(|repeat| repeat.name == name) => Ok(named.clone()),
            (Some(first), Some(second)) => {
                let error = place.error(format!("`{name}` is an index of `{}` and of `{}`", first.name, second.name));
                Err(error.help(format!("name the repeat instead, as in `sum(..., {})`", first.name)))
            }
            _ => Err(place
                .error(format!("no repeat has the index `{name}`"))
                .help(format!("give its range, as in `sum(..., {name}, 1, 5)`"))),
        }
    }
}
