//! Terms as an expression that is cheap to evaluate: constants collected, then Horner's rule on the variables.

use std::cmp::Reverse;

use super::layout::{self, Item};
use super::term::{self, CONSTANT, Term};
use crate::simplify::budget::{Outcome, WorkCounter};
use crate::simplify::collections::grouped;
use crate::{Expr, Graph, Rational};

/// A constant coefficient, and a product of variables.
type Row = (Expr, Term);

pub fn nest(graph: &Graph, terms: &[Term], meter: &WorkCounter) -> Outcome<Expr> {
    let constant = |term: &Term| Term { number: term.number.clone(), factors: term.select(|level| level == CONSTANT) };
    let mut rows = Vec::new();
    for (factors, parts) in grouped(terms.iter().map(|x| (x.select(|level| level > CONSTANT), constant(x)))) {
        rows.push((item(graph, &layout::product(&parts, meter)?), Term { number: Rational::ONE, factors }));
    }
    sum(graph, rows, meter)
}

fn item(graph: &Graph, whole: &Item) -> Expr {
    let bracket = |(items, exponent): &(Vec<Item>, i32)| {
        graph.expr(graph.sum(items.iter().map(|inner| item(graph, inner))).powi(*exponent))
    };
    times(graph, graph.product(whole.sums.iter().map(bracket)), &whole.term)
}

fn times(graph: &Graph, start: Expr, term: &Term) -> Expr {
    let side = |sign: i32| {
        let factors = term.factors.iter().filter(|factor| factor.1.signum() == sign);
        graph.product(factors.map(|(factor, exponent)| graph.expr(factor.formula.to_expr(graph).powi(exponent.abs()))))
    };
    graph.expr(graph.number(term.number.clone()) * (start * side(1)) / side(-1))
}

fn sum(graph: &Graph, mut rows: Vec<Row>, meter: &WorkCounter) -> Outcome<Expr> {
    let mut total = Expr::ZERO;
    loop {
        meter.spend(1 + rows.len())?;
        let uses = rows.iter().flat_map(|row| row.1.factors.iter().map(|x| ((x.0.clone(), x.1 > 0), ())));
        let shared = grouped(uses).into_iter().filter(|(_, users)| users.len() > 1);
        let Some(((factor, above), _)) = shared.min_by_key(|(key, users)| (Reverse(users.len()), key.clone())) else {
            break;
        };
        let holds = |row: &mut Row| row.1.factors.iter().any(|x| x.0 == factor && (x.1 > 0) == above);
        let (coefficients, variables): (Vec<_>, Vec<_>) = rows.extract_if(.., holds).unzip();
        let common = term::common(&variables);
        let inner = coefficients.into_iter().zip(term::divided(&variables, &common)).collect();
        total = graph.expr(total + times(graph, sum(graph, inner, meter)?, &common));
    }
    let unsigned = rows.iter().map(|(coefficient, variables)| {
        let ((negative, magnitude), product) = (graph.split_sign(*coefficient), times(graph, Expr::ONE, variables));
        (magnitude, if negative { graph.expr(-product) } else { product })
    });
    let alike =
        grouped(unsigned).into_iter().map(|(coefficient, products)| graph.expr(coefficient * graph.sum(products)));
    Ok(graph.expr(total + graph.sum(alike)))
}
