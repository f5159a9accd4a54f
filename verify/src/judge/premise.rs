//! What a writer takes for granted in a relation, and what is then left to vanish.

use qddot_algebra::{Expr, Symbol};

use super::oracle::Oracle;
use crate::Basis;

/// Symbols, each with the expression that replaces it.
pub(crate) type Substitution = Vec<(Symbol, Expr)>;

/// The terms on which a relation is judged, where they are not "at every state".
#[derive(Clone, Debug, Default)]
pub(crate) struct Premise {
    /// Names that the model lacks, with the values that earlier statements fixed.
    pub names: Substitution,
    /// Values that hold in the model's equations too, such as data and control laws.
    pub values: Substitution,
    /// Whether the sides are compared by their squares, because a root leaves the sign open.
    pub squared: bool,
    /// Whether the sides stand for their changes from the point of a linearization, so that no constant counts.
    pub is_change: bool,
    /// Whether the left side is in the variables themselves, though the right is in their deviations.
    pub is_left_whole: bool,
    pub meaning: Meaning,
    /// The premise as a note for the reader.
    pub words: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Meaning {
    /// The sides are equal.
    #[default]
    Literal,
    /// They are equal wherever this, their difference with the other choice of signs, is not zero.
    Either(Expr),
    /// They are equal along this motion, which gives each q, q' and q'' in terms of time.
    Along(Substitution),
    /// They are equal while each of these signs of a slip has the value beside it.
    Sliding(Vec<(Expr, Expr)>),
    /// A motion that meets the relation once meets it always. It also holds at `start`, unless that is empty.
    FirstIntegral { start: Substitution },
    /// Where the relation holds, so does `balance`, with the values in `rest`.
    Equilibrium { balance: Expr, rest: Substitution },
    /// The entries of the right side, put for the symbols that are the left, satisfy `equations`.
    Satisfies { symbols: Vec<Symbol>, equations: Vec<Expr> },
    /// Their difference is `polynomial` times something that does not depend on `variable`.
    Multiple { polynomial: Expr, variable: Symbol },
    /// The right side, put for `symbol`, satisfies `equations`.
    Solution { symbol: Symbol, equations: Vec<Expr> },
    /// The sides agree through `order` about `point`. With `deviations`, their variables are measured from there.
    Linearized { point: Substitution, deviations: bool, order: u32 },
}

impl Premise {
    /// Whether the relation, with its names put in, is still an exact statement about every motion.
    pub fn is_general(&self) -> bool {
        self.values.is_empty() && matches!(self.meaning, Meaning::Literal)
    }
}

impl Oracle<'_> {
    /// `exprs` as functions of the state, with `values` put in.
    pub fn restricted(&self, exprs: &[Expr], values: &[(Symbol, Expr)]) -> Vec<Expr> {
        let graph = self.graph();
        let moves = exprs.iter().any(|&expr| graph.mentions(expr, &self.unknowns));
        self.with_given(&if moves { graph.substitute(exprs, self.solution()) } else { exprs.to_vec() }, values)
    }

    pub fn with_given(&self, exprs: &[Expr], values: &[(Symbol, Expr)]) -> Vec<Expr> {
        if values.is_empty() {
            return exprs.to_vec();
        }
        // One value may be given in terms of another.
        (0..2).fold(exprs.to_vec(), |exprs, _| self.graph().substitute(&self.model.with_ties(&exprs), values))
    }

    /// Whether `expr` is clearly not zero at some state of this basis.
    pub fn refutes(&self, expr: Expr, basis: Basis) -> bool {
        expr != Expr::ZERO
            && self.points(basis, &[expr]).iter().rev().any(|point| point.estimate(expr).is_clearly_nonzero())
    }

    /// The first of `candidates` in which `expr` is linear, with its value where `expr` vanishes.
    pub fn solve_for_any(&self, expr: Expr, candidates: &[Symbol]) -> Option<(Symbol, Expr)> {
        let (graph, present) = (self.graph(), self.graph().symbols_in(&[expr]));
        candidates.iter().filter(|symbol| present.contains(symbol)).find_map(|&symbol| {
            let slope = graph.derivative(expr, symbol);
            let is_linear =
                self.refutes(slope, Basis::Motion) && !self.refutes(graph.derivative(slope, symbol), Basis::Motion);
            let from = |start: Expr| {
                let there = graph.substitute(&[expr, slope], &[(symbol, start)]);
                graph.expr(start - there[0] / there[1])
            };
            // The square of a root has no slope at zero.
            let is_defined =
                |&value: &Expr| self.points(Basis::Motion, &[value]).iter().any(|point| point.value(value).is_finite());
            is_linear.then(|| {
                (symbol, [Expr::ZERO, Expr::ONE].into_iter().map(from).find(is_defined).unwrap_or(from(Expr::ZERO)))
            })
        })
    }

    /// A value of one symbol that makes `expr` vanish. Samples stay on the constraints, so none of theirs is taken.
    pub fn level_set(&self, expr: Expr) -> Option<(Symbol, Expr)> {
        let (model, graph) = (self.model, self.graph());
        let constraints: Vec<_> =
            model.constraints.iter().flat_map(|c| c.on_positions.into_iter().chain([c.on_rates])).collect();
        let (held, mut symbols) = (graph.symbols_in(&model.with_ties(&constraints)), graph.symbols_in(&[expr]));
        symbols.retain(|symbol| !held.contains(symbol) && *symbol != model.time);
        // The writer's constants come first, since a parameter may have to stay positive.
        let is_parameter = |symbol| model.parameters.iter().any(|parameter| parameter.symbol == symbol);
        symbols.sort_by_key(|&symbol| (is_parameter(symbol), !graph.info(symbol).constant, std::cmp::Reverse(symbol)));
        // A common factor, such as a mass, solves it only by vanishing.
        let solve =
            |symbol| self.solve_for_any(expr, &[symbol]).filter(|&(_, value)| self.refutes(value, Basis::Motion));
        symbols.into_iter().find_map(solve)
    }

    /// As [`Self::level_set`], or else the positive value of a symbol of which `expr` has only the square.
    pub fn root(&self, expr: Expr) -> Option<(Symbol, Expr)> {
        let graph = self.graph();
        let of_square = |symbol: Symbol| {
            let bend = graph.derivative(graph.derivative(expr, symbol), symbol);
            let rest = graph.at_zero(&[expr], &[symbol])[0];
            let root = graph.expr((-2 * rest / bend).sqrt());
            let is_even = !self.refutes(graph.expr(expr - rest - bend * symbol * symbol / 2), Basis::Motion);
            (is_even && self.refutes(root, Basis::Motion)).then_some((symbol, root))
        };
        self.level_set(expr).or_else(|| graph.symbols_in(&[expr]).into_iter().find_map(of_square))
    }

    /// What vanishes if `level` = 0 is a first integral.
    pub(super) fn drift(&self, level: Expr, start: &[(Symbol, Expr)], values: &[(Symbol, Expr)]) -> Vec<Expr> {
        let (graph, level) = (self.graph(), self.restricted(&[level], values)[0]);
        let drift = self.restricted(&[self.model.space.time_derivative(level)], values);
        let mut residuals = graph.substitute(&drift, self.level_set(level).as_slice());
        if !start.is_empty() {
            residuals.extend(graph.substitute(&[level], start));
        }
        residuals
    }

    /// `symbol` and its first two derivatives along the motion `value`, as far as they are symbols.
    pub fn trajectory(&self, symbol: Symbol, value: Expr) -> Substitution {
        let (graph, space) = (self.graph(), &self.model.space);
        let next = |&(symbol, value): &(Symbol, Expr)| match graph.symbols_in(&[space.rate_of(symbol)])[..] {
            [rate] if graph.info(rate).primes > 0 => Some((rate, space.time_derivative(value))),
            _ => None,
        };
        std::iter::successors(Some((symbol, value)), next)
            .take(3 - usize::from(graph.info(symbol).primes.min(2)))
            .collect()
    }
}
