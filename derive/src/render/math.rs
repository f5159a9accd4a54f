//! One member of a statement, as pieces between which a line may break.

use qddot_algebra::{Formula, Notation, Piece, Printer};

use crate::block::Math;

pub(super) fn print(printer: &Printer, math: &Math) -> String {
    pieces(printer, math, f64::INFINITY).into_iter().map(|piece| piece.text).collect()
}

/// No fraction among the pieces is wider than `room`.
pub(super) fn pieces(printer: &Printer, math: &Math, room: f64) -> Vec<Piece> {
    let notation = printer.notation();
    let minus = if notation == Notation::Unicode { "−" } else { "-" };
    match math {
        Math::Formula(formula) => printer.pieces(formula, room),
        Math::Decimal(number) => printer.clone().with_decimals().pieces(number, room),
        Math::Negative(term) if matches!(**term, Math::Partial(..)) => prefixed(minus, pieces(printer, term, room)),
        Math::Negative(term) => prefixed(minus, factor(printer, term, room)),
        Math::Sum(terms) => {
            let term = |(index, term): (usize, &Math)| {
                let mut pieces = pieces(printer, term, room);
                if index > 0 {
                    pieces[0].text = match pieces[0].text.strip_prefix(minus) {
                        Some(rest) => format!(" {minus} {rest}"),
                        None => format!(" + {}", pieces[0].text),
                    };
                }
                pieces
            };
            terms.iter().enumerate().flat_map(term).collect()
        }
        Math::Product(factors) => {
            let sign = match notation {
                Notation::Unicode => " ",
                Notation::Latex => r" \, ",
                _ => "*",
            };
            let factors = factors.iter().map(|part| factor(printer, part, room));
            factors.reduce(|product, next| joined(product, sign, next)).unwrap_or_default()
        }
        Math::Dot(a, b) => {
            let (a, b) = (factor(printer, a, room), factor(printer, b, room));
            match notation {
                Notation::Unicode => joined(a, "·", b),
                Notation::Latex => joined(a, r" \cdot ", b),
                Notation::Sympy => joined(a, ".dot", bracketed(b)),
                _ => joined(a, "*", b),
            }
        }
        Math::Determinant(of) => match (notation, bracketed(pieces(printer, of, room))) {
            (Notation::Sympy, of) => joined(of, ".det()", vec![Piece { text: String::new(), depth: 0 }]),
            (Notation::Latex, of) => prefixed(r"\det", of),
            (_, of) => prefixed("det", of),
        },
        Math::Relation(left, comparison, right) => {
            joined(pieces(printer, left, room), comparison.sign(notation), pieces(printer, right, room))
        }
        _ => vec![Piece { text: unbroken(printer, math), depth: 0 }],
    }
}

fn factor(printer: &Printer, math: &Math, room: f64) -> Vec<Piece> {
    let needs_brackets = match math {
        Math::Sum(_) | Math::Negative(_) | Math::Formula(Formula::Sum(_) | Formula::Negative(_)) => true,
        Math::Partial(..) | Math::Formula(Formula::Quotient(..)) => printer.notation() == Notation::Unicode,
        _ => false,
    };
    if needs_brackets { bracketed(pieces(printer, math, room)) } else { pieces(printer, math, room) }
}

pub(super) fn prefixed(prefix: &str, mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces[0].text.insert_str(0, prefix);
    pieces
}

fn joined(mut a: Vec<Piece>, between: &str, b: Vec<Piece>) -> Vec<Piece> {
    let mut b = prefixed(between, b).into_iter();
    if let Some((last, first)) = a.last_mut().zip(b.next()) {
        last.text.push_str(&first.text);
    }
    a.extend(b);
    a
}

fn bracketed(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.iter_mut().skip(1).for_each(|piece| piece.depth += 1);
    joined(prefixed("(", pieces), ")", vec![Piece { text: String::new(), depth: 0 }])
}

fn unbroken(printer: &Printer, math: &Math) -> String {
    let notation = printer.notation();
    match math {
        Math::Partial(of, by) => match (notation, printer.symbol(*of), printer.symbol(*by)) {
            (Notation::Unicode, of, by) => format!("∂{of}/∂{by}"),
            (Notation::Latex, of, by) => format!(r"\frac{{\partial {of}}}{{\partial {by}}}"),
            (Notation::Sympy, of, by) => format!("sp.diff({of}, {by})"),
            (_, of, by) => format!("diff({of}, {by})"),
        },
        Math::Rate(of) => match (notation, print(printer, of)) {
            (Notation::Unicode, inside) => format!("d/dt({inside})"),
            (Notation::Latex, inside) if matches!(**of, Math::Partial(..)) => {
                format!(r"\frac{{d}}{{dt}} \biggl({inside}\biggr)")
            }
            (Notation::Latex, inside) if !matches!(**of, Math::Formula(Formula::Symbol(_))) => {
                format!(r"\frac{{d}}{{dt}} \left({inside}\right)")
            }
            (Notation::Latex, inside) => format!(r"\frac{{d}}{{dt}} {inside}"),
            (Notation::Sympy, inside) => format!("sp.diff({inside}, t)"),
            (_, inside) => format!("dt({inside})"),
        },
        Math::Transposed(matrix) => match (notation, printer.symbol(*matrix)) {
            (Notation::Latex, name) => format!(r"{name}^{{\top}}"),
            (Notation::Sympy, name) => format!("{name}.T"),
            (_, name) => format!("{name}^T"),
        },
        Math::Matrix(rows) => matrix(printer, rows),
        _ => print(printer, math),
    }
}

/// A matrix with a line for each row; in plain text, a short column is a list on one line.
fn matrix(printer: &Printer, rows: &[Vec<Formula>]) -> String {
    const SHORT: f64 = 60.0;
    let notation = printer.notation();
    let cells: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|entry| printer.print(entry)).collect()).collect();
    let lines = |between: &str| cells.iter().map(|row| row.join(between)).collect::<Vec<_>>();
    let is_column = cells.iter().all(|row| row.len() == 1);
    let is_short = is_column && notation.width(&lines("").join(", ")) <= SHORT;
    match notation {
        Notation::Latex => {
            let is_tall = cells.iter().flatten().any(|cell| cell.contains("frac"));
            let end_of_row = if is_tall { r" \\[1.5ex] " } else { r" \\ " };
            format!(r"\begin{{bmatrix}} {} \end{{bmatrix}}", lines(" & ").join(end_of_row))
        }
        Notation::Sympy if is_short => format!("sp.Matrix([{}])", lines("").join(", ")),
        Notation::Sympy => format!("sp.Matrix([\n    [{}],\n])", lines(", ").join("],\n    [")),
        _ if is_column => format!("[{}]", lines("").join(if is_short { ", " } else { ",\n " })),
        _ => {
            let width = |column: usize| cells.iter().map(|row| notation.width(&row[column])).fold(0.0, f64::max);
            let padded = |row: &Vec<String>| {
                let gap = |column: usize| " ".repeat((width(column) - notation.width(&row[column])) as usize);
                let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell}, {}", gap(column)));
                cells.collect::<String>().trim_end().trim_end_matches(',').to_owned()
            };
            format!("[[{}]]", cells.iter().map(padded).collect::<Vec<_>>().join("],\n ["))
        }
    }
}
