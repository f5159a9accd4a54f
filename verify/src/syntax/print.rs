//! Nodes as plain text that reads back to the same value, with every product and argument spelt out.

use qddot_algebra::{Expr, Function};

use super::{Changes, Form, Id, Link, Statement, Syntax};
use crate::read::Relation;

const MOST_CHARACTERS: usize = 200_000;
const MOST_DEPTH: usize = 200;

/// What is done with the writer's definitions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Names {
    Kept,
    WrittenOut,
}

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

/// Text with its sign apart, so that signs can be merged.
struct Piece {
    negative: bool,
    text: String,
    binding: Binding,
}

impl Piece {
    fn new(text: String, binding: Binding) -> Self {
        Self { negative: false, text, binding }
    }

    fn unsigned(self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text }
    }

    fn signed(self, least: Binding) -> String {
        match (self.negative, least) {
            (false, _) => self.unsigned(least),
            (true, Binding::Sum) => format!("-{}", self.unsigned(Binding::Product)),
            (true, _) => format!("(-{})", self.unsigned(Binding::Product)),
        }
    }
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    syntax: &'a Syntax<'a>,
    changes: &'a Changes,
    names: Names,
    depth: usize,
}

impl Syntax<'_> {
    /// `id` as text, unless that would be far too long.
    pub fn print(&self, id: Id, changes: &Changes, names: Names) -> Option<String> {
        Some(Printer { syntax: self, changes, names, depth: 0 }.piece(id)?.signed(Binding::Sum))
    }

    /// `id` as text, cut short if it is long.
    pub fn brief(&self, id: Id) -> String {
        const LONGEST: usize = 70;
        let text = self.print(id, &[], Names::Kept).unwrap_or_else(|| "…".into());
        if text.chars().count() <= LONGEST { text } else { text.chars().take(LONGEST - 1).chain(['…']).collect() }
    }

    pub fn print_statement(&self, statement: &Statement, changes: &Changes, names: Names) -> Option<String> {
        // In `a = b = c`, the name that is defined may be `b`.
        let heads_chain =
            |&name: &Id| statement.links.first().is_none_or(|link| self.reach([link.left], false).contains(&name));
        let head = match statement.defines.filter(heads_chain).map(|name| self.form(name)) {
            Some(Form::Definition { label, body }) => match *self.form(*body) {
                Form::Call(Function::Sqrt, square) if self.span(square) == self.span(*body) => {
                    format!("{label}^2 = {}", self.print(square, changes, names)?)
                }
                _ => format!("{label} = {}", self.print(*body, changes, names)?),
            },
            _ => self.print(statement.links.first()?.left, changes, names)?,
        };
        self.print_links(head, &statement.links, changes, names)
    }

    pub fn print_link(&self, link: Link, changes: &Changes, names: Names) -> Option<String> {
        self.print_links(self.print(link.left, changes, names)?, &[link], changes, names)
    }

    fn print_links(&self, mut text: String, links: &[Link], changes: &Changes, names: Names) -> Option<String> {
        for link in links {
            text += if link.relation == Relation::Equal { " = " } else { " ≈ " };
            text += &self.print(link.right, changes, names)?;
        }
        Some(text)
    }
}

impl Printer<'_> {
    fn piece(mut self, mut id: Id) -> Option<Piece> {
        if let Some(&(_, new)) = self.changes.iter().find(|&&(old, _)| old == id) {
            // The replacement may hold the node that it replaces.
            (id, self.changes) = (new, &[]);
        }
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MOST_DEPTH)?;
        self.compose(id).filter(|piece| piece.text.len() <= MOST_CHARACTERS)
    }

    fn compose(self, id: Id) -> Option<Piece> {
        let atom = |text: String| Some(Piece::new(text, Binding::Atom));
        let whole = |id| Some(self.piece(id)?.signed(Binding::Sum));
        let tight = |id| Some(self.piece(id)?.signed(Binding::Atom));
        match *self.syntax.form(id) {
            Form::Number { ref text, .. } | Form::Known { label: ref text, .. } => atom(text.to_string()),
            Form::Definition { body, .. } if self.names == Names::WrittenOut => self.piece(body),
            Form::Definition { ref label, .. } => atom(label.to_string()),
            Form::Omitted(value) => atom(if value == Expr::ZERO { "0" } else { "1" }.into()),
            Form::Use { name, marks } => self.marked(name, marks),
            Form::Negative(a) => self.piece(a).map(|a| Piece { negative: !a.negative && a.text != "0", ..a }),
            Form::Sum(ref terms) => self.sum(terms),
            Form::Product(ref factors) => self.product(factors),
            Form::Quotient(a, b) => match (self.piece(a)?, self.piece(b)?.signed(Binding::Power)) {
                (a, b) if b == "1" => Some(a),
                (a, b) => {
                    let negative = a.negative;
                    Some(Piece {
                        negative,
                        text: format!("{}/{b}", a.unsigned(Binding::Product)),
                        binding: Binding::Product,
                    })
                }
            },
            Form::Power(a, b) => self.power(a, b),
            Form::Call(function, a) => atom(format!("{}({})", function.name(), whole(a)?)),
            Form::Call2(function, a, b) => atom(format!("{}({}, {})", function.name(), whole(a)?, whole(b)?)),
            Form::Apply(ref partial, ref arguments) => {
                let (name, by) = (self.syntax.graph().name(partial.function), partial.differentiations());
                let head = match arguments.len() == 1 || partial.differentiations().next().is_none() {
                    true => name + &"'".repeat(by.count()),
                    false => format!("diff({name}, {})", joined(by.map(|index| Some((index + 1).to_string())), ", ")?),
                };
                atom(format!("{head}({})", self.list(arguments)?))
            }
            Form::Rate(a) => atom(format!("dt({})", whole(a)?)),
            Form::Jumped(a, is_after) => atom(format!("{}{}", tight(a)?, if is_after { '⁺' } else { '⁻' })),
            Form::Partial(a, b) => atom(format!("diff({}, {})", whole(a)?, whole(b)?)),
            Form::Matrix { columns, ref entries } => {
                let row = |row| self.list(row).map(|row| if columns == 1 { row } else { format!("[{row}]") });
                atom(format!("[{}]", joined(entries.chunks(columns).map(row), ", ")?))
            }
            Form::Transpose(a) => Some(Piece::new(format!("{}^T", tight(a)?), Binding::Power)),
            Form::Inverse(a) => Some(Piece::new(format!("{}^(-1)", tight(a)?), Binding::Power)),
            Form::Determinant(a) => atom(format!("det({})", whole(a)?)),
            Form::Entry(a, index) => self.entry(a, index),
            Form::Cross(a, b) => atom(format!("cross({}, {})", whole(a)?, whole(b)?)),
        }
    }

    /// `v[2]`, or as a product with unit vectors where it must read back.
    fn entry(self, matrix: Id, index: usize) -> Option<Piece> {
        let (value, text) = (self.syntax.value(matrix), self.piece(matrix)?.signed(Binding::Atom));
        let (rows, columns) = value.shape();
        let unit = |one, length| {
            (0..length).map(|position| if position == one { "1" } else { "0" }).collect::<Vec<_>>().join(", ")
        };
        let text = match (self.names, value.is_vector()) {
            _ if rows * columns == 1 => text,
            (Names::Kept, true) => format!("{text}[{}]", index + 1),
            (Names::Kept, false) => format!("{text}[{}, {}]", index / columns + 1, index % columns + 1),
            (Names::WrittenOut, true) => format!("dot([{}], {text})", unit(index, rows * columns)),
            (Names::WrittenOut, false) => {
                format!("dot([{}], {text}*[{}])", unit(index / columns, rows), unit(index % columns, columns))
            }
        };
        Some(Piece::new(text, Binding::Atom))
    }

    fn list(self, ids: &[Id]) -> Option<String> {
        joined(ids.iter().map(|&id| Some(self.piece(id)?.signed(Binding::Sum))), ", ")
    }

    fn marked(self, name: Id, marks: u8) -> Option<Piece> {
        let piece = self.piece(name)?;
        let (count, is_name) = (usize::from(marks), !piece.text.contains(['(', '[']));
        let text = match marks {
            0 => return Some(piece),
            _ if is_name && piece.binding == Binding::Atom && !piece.negative => piece.text + &"'".repeat(count),
            _ => "dt(".repeat(count) + &piece.signed(Binding::Sum) + &")".repeat(count),
        };
        Some(Piece::new(text, Binding::Atom))
    }

    fn power(self, base: Id, exponent: Id) -> Option<Piece> {
        let (piece, exponent) = (self.piece(base)?, self.piece(exponent)?.signed(Binding::Atom));
        let is_root = piece.text.starts_with("sqrt(") && !piece.negative && exponent == "2";
        if let Form::Use { name, marks: 0 } = *self.syntax.form(base)
            && let Form::Definition { body, .. } = *self.syntax.form(name)
            && let Form::Call(Function::Sqrt, square) = *self.syntax.form(body)
            && is_root
            && !self.changes.iter().any(|&(old, _)| old == base || old == body)
        {
            return self.piece(square);
        }
        if exponent == "1" {
            return Some(piece);
        }
        Some(Piece::new(format!("{}^{exponent}", piece.signed(Binding::Atom)), Binding::Power))
    }

    fn pieces(self, ids: &[Id], neutral: &str) -> Option<Vec<Piece>> {
        let (mut pieces, mut length) = (Vec::new(), 0);
        for &id in ids {
            let piece = self.piece(id)?;
            length = Some(length + piece.text.len()).filter(|&length| length <= MOST_CHARACTERS)?;
            pieces.extend((piece.negative || piece.text != neutral).then_some(piece));
        }
        if pieces.is_empty() {
            pieces.push(Piece::new(neutral.into(), Binding::Atom));
        }
        Some(pieces)
    }

    fn sum(self, terms: &[Id]) -> Option<Piece> {
        let mut terms = self.pieces(terms, "0")?.into_iter();
        let first = terms.next()?;
        if terms.len() == 0 {
            return Some(first);
        }
        let text = terms.fold(first.signed(Binding::Sum), |text, term| match term.negative {
            true => text + " - " + &term.unsigned(Binding::Product),
            false if term.text.starts_with('-') => text + " - " + &term.text[1..],
            false => text + " + " + &term.text,
        });
        Some(Piece::new(text, Binding::Sum))
    }

    fn product(self, ids: &[Id]) -> Option<Piece> {
        let mut factors = self.pieces(ids, "1")?;
        if factors.len() == 1 {
            return factors.pop();
        }
        // Dot products do not associate, so among matrices a later factor keeps its brackets.
        let has_matrix = ids.iter().any(|&id| self.syntax.scalar(id).is_none());
        let negative = factors.iter().filter(|factor| factor.negative).count() % 2 == 1;
        let least = |position| if position > 0 && has_matrix { Binding::Power } else { Binding::Product };
        let texts: Vec<_> =
            factors.into_iter().enumerate().map(|(position, factor)| factor.unsigned(least(position))).collect();
        Some(Piece { negative, text: texts.join("*"), binding: Binding::Product })
    }
}

fn joined(mut parts: impl Iterator<Item = Option<String>>, separator: &str) -> Option<String> {
    let first = parts.next()??;
    parts.try_fold(first, |text, part| Some(text + separator + &part?).filter(|text| text.len() <= MOST_CHARACTERS))
}
