//! Terms that were left out. What a wrong relation leaves over is simplified, and put into the sum where it is shortest.

use qddot_algebra::{Expr, Formula, Graph, Symbol, SymbolInfo};

use super::edits::{Edit, Wording, Workshop};
use super::screen::Screen;
use super::search::is_equation_of_motion;
use crate::judge::{Judge, Sense, remainder};
use crate::syntax::{Form, Id, Value};
use crate::{Basis, Slip};

/// The longest addition that still counts as a small edit, in symbols and operations.
const LONGEST: usize = 70;
const MOST_TERMS: u32 = 3;
/// How many places are tried for each remainder.
const MOST_PLACES: usize = 40;

fn size(formula: &Formula) -> usize {
    match formula {
        Formula::Number(_) | Formula::Pi | Formula::Symbol(_) => 1,
        Formula::Negative(a) => size(a),
        Formula::Call(_, a) => 1 + size(a),
        Formula::Sum(parts) => parts.iter().map(|part| 1 + size(part)).sum(),
        Formula::Product(parts) => parts.iter().map(size).sum(),
        Formula::Quotient(a, b) => 2 + size(a) + size(b),
        Formula::Power(a, b) | Formula::Call2(_, a, b) => size(a) + size(b),
    }
}

/// How many terms a reader sees in `formula`. A bracket of parameters alone, such as m₁ + m₂, is one coefficient.
fn term_count(graph: &Graph, formula: &Formula) -> u32 {
    let is_coefficient = |term: &Formula| {
        let symbols = graph.symbols_in(&[term.to_expr(graph)]);
        !symbols.is_empty() && symbols.iter().all(|&symbol| graph.info(symbol).constant)
    };
    match formula {
        Formula::Sum(terms) if !terms.iter().all(is_coefficient) => {
            terms.iter().map(|term| term_count(graph, term)).sum()
        }
        Formula::Product(factors) => {
            factors.iter().map(|factor| term_count(graph, factor)).fold(1, u32::saturating_mul)
        }
        Formula::Negative(a) | Formula::Quotient(a, _) => term_count(graph, a),
        _ => 1,
    }
}

/// Edits that each add to one of `nodes`.
pub(super) fn missing_terms(shop: &mut Workshop, screen: &Screen, judge: &Judge, nodes: &[Id]) -> Vec<Edit> {
    let (link, graph) = (screen.link, shop.syntax.graph());
    let Some(sides) = shop.syntax.sides(link, &[]).filter(|_| !screen.is_spent()) else { return Vec::new() };
    let claims: Vec<_> = judge.claims(shop.syntax, link, &sides).flatten().collect();
    let claim = claims.iter().rfind(|claim| matches!(claim.sense, Sense::Order(_))).unwrap_or(&claims[0]);
    let is_wrong = |&(_, residual): &(usize, &Expr)| judge.is_refuted(*residual, Basis::Motion);
    let Some((row, &residual)) = claim.residuals.iter().enumerate().find(is_wrong) else { return Vec::new() };
    let is_place = |&&id: &&Id| {
        let is_whole = screen
            .parents(id)
            .iter()
            .all(|&parent| matches!(shop.syntax.form(parent), Form::Matrix { .. } | Form::Definition { .. }));
        shop.syntax.scalar(id).is_some() && (is_whole || matches!(shop.syntax.form(id), Form::Sum(_)))
    };
    let gap = graph.declare(SymbolInfo::constant("gap"));
    let places: Vec<_> = nodes
        .iter()
        .filter(is_place)
        .take(50 * MOST_PLACES)
        .filter_map(|&id| Place::new(shop, screen, id, row, gap))
        .collect();
    let mut additions = Vec::new();
    let as_identity = (!is_equation_of_motion(shop.syntax, judge, link)).then_some(residual);
    for rest in as_identity.into_iter().chain(remainders(judge, residual)) {
        let tidy = judge.prover.tidy(&judge.world, rest, Basis::Motion);
        let Some(rest) = tidy.filter(|tidy| size(tidy) <= 10 * LONGEST).map(|tidy| tidy.to_expr(graph)) else {
            continue;
        };
        let mut likeliest: Vec<_> = places.iter().map(|place| (place.strangers(judge, rest), place)).collect();
        likeliest.sort_by_key(|&(strangers, place)| (strangers, std::cmp::Reverse(place.symbols.len())));
        additions.extend(
            likeliest.iter().take(MOST_PLACES).filter_map(|(_, place)| Some((place.id, place.addition(judge, rest)?))),
        );
    }
    additions.retain(|(_, addition)| size(addition) <= LONGEST && term_count(graph, addition) <= MOST_TERMS);
    // Among equals, a sum is a likelier home than a side that is one name.
    additions.sort_by_key(|(id, addition)| {
        size(addition)
            + 4 * usize::from(!matches!(
                shop.syntax.form(*id),
                Form::Sum(_) | Form::Product(_) | Form::Negative(_) | Form::Quotient(..)
            ))
    });
    let mut edit = |(rank, (site, addition)): (usize, (Id, Formula))| {
        let count = term_count(graph, &addition);
        let term = shop.syntax.adopt(&addition)?;
        let new = shop.syntax.make(Form::Sum(vec![site, term]))?;
        Some(Edit {
            site,
            new,
            cost: 12 + 8 * count + 4 * rank as u32,
            slip: Slip::Missing,
            wording: Wording::Add(term),
        })
    };
    additions.into_iter().take(4).enumerate().filter_map(&mut edit).collect()
}

/// A node that something can be added to.
struct Place {
    id: Id,
    /// The change in the difference when `gap` is added is `slope` × gap / (1 + `bend` × gap).
    slope: Expr,
    bend: Expr,
    symbols: Vec<Symbol>,
}

impl Place {
    fn new(shop: &Workshop, screen: &Screen, id: Id, row: usize, gap: Symbol) -> Option<Self> {
        let (syntax, graph) = (&*shop.syntax, shop.syntax.graph());
        let site = screen.site(syntax, id);
        let through = |&above: &Id| {
            syntax.form(above).differentiates() || matches!(syntax.form(above), Form::Call(..) | Form::Power(..))
        };
        if site.above.iter().any(through) {
            return None;
        }
        let widened = Value::Scalar(graph.add(syntax.scalar(id)?, graph.symbol(gap)));
        let sides = syntax.revalue(screen.link, &site.above, [(id, widened)].into_iter().collect())?;
        let slope = graph.derivative(*crate::judge::differences(graph, &sides).get(row)?, gap);
        let &[slope, curve] = &graph.substitute(&[slope, graph.derivative(slope, gap)], &[(gap, Expr::ZERO)])[..]
        else {
            return None;
        };
        let bend = graph.div(graph.neg(curve), graph.mul(graph.integer(2), slope));
        (slope != Expr::ZERO).then(|| Self { id, slope, bend, symbols: graph.symbols_in(&[slope]) })
    }

    /// How many symbols multiply this place that `rest` lacks.
    fn strangers(&self, judge: &Judge, rest: Expr) -> usize {
        let present = judge.world.graph().symbols_in(&[rest]);
        self.symbols.iter().filter(|symbol| !present.contains(symbol)).count()
    }

    /// What, added here, takes `rest` off the difference.
    fn addition(&self, judge: &Judge, rest: Expr) -> Option<Formula> {
        let graph = judge.world.graph();
        let addition = graph.div(graph.neg(rest), graph.add(self.slope, graph.mul(self.bend, rest)));
        judge.prover.tidy(&judge.world, addition, Basis::Identity)
    }
}

/// What is left of `residual` beside a multiple of the model's equations.
fn remainders(judge: &Judge, residual: Expr) -> Vec<Expr> {
    let (world, graph) = (&judge.world, judge.world.graph());
    let mut remainders = Vec::new();
    let Some(point) = world.points(Basis::Identity, &[]).last() else { return remainders };
    remainders.extend(remainder(world, residual).filter(|&rest| rest != residual));
    // If the missing term holds an acceleration, the multiple shows in the other symbols' coefficients.
    let constraints = world.model.constraints.iter().flat_map(|c| c.on_positions.into_iter().chain([c.on_rates]));
    let symbols = graph.symbols_in(&[&world.equations[..], &[residual]].concat());
    let (own, mut multiples) = (graph.gradient(residual, &symbols), Vec::new());
    for equation in world.equations.iter().copied().chain(constraints) {
        let theirs = graph.gradient(equation, &symbols);
        let ratios: Vec<_> = own
            .iter()
            .zip(&theirs)
            .map(|(&own, &theirs)| match [own, theirs].map(|entry| point.rough(entry).is_clearly_nonzero()) {
                [true, true] => point.value(own) / point.value(theirs),
                _ => f64::NAN,
            })
            .collect();
        for (place, &ratio) in ratios.iter().enumerate() {
            let same = |other: &&f64| (**other / ratio - 1.0).abs() < 1e-9;
            let is_linear = !graph.mentions(own[place], &[symbols[place]]);
            if is_linear && ratio.is_finite() && !multiples.iter().any(|&(_, known, _)| same(&&known)) {
                let multiple = graph.mul(graph.div(own[place], theirs[place]), equation);
                multiples.push((ratios.iter().filter(same).count(), ratio, graph.sub(residual, multiple)));
            }
        }
    }
    multiples.sort_by_key(|&(agreeing, ..)| std::cmp::Reverse(agreeing));
    remainders.extend(multiples.into_iter().take(3).map(|(.., rest)| rest));
    remainders
}
