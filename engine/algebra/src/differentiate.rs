//! Derivatives, forward and in reverse. Either way the result is a fixed multiple of the input's size.

use rustc_hash::FxHashMap;

use crate::function::Arithmetic;
use crate::{BinaryFunction, Expr, Function, Graph, Node, Symbol, Tape};

impl Graph {
    /// ∂expr/∂symbol.
    pub fn derivative(&self, expr: Expr, symbol: Symbol) -> Expr {
        self.derivatives(&[expr], symbol)[0]
    }

    /// The partial derivative of each root by `symbol`.
    pub fn derivatives(&self, roots: &[Expr], symbol: Symbol) -> Vec<Expr> {
        self.total_derivatives(roots, |other| if other == symbol { Expr::ONE } else { Expr::ZERO })
    }

    /// How fast each root changes when each symbol changes at the given `rate`.
    pub fn total_derivatives(&self, roots: &[Expr], mut rate: impl FnMut(Symbol) -> Expr) -> Vec<Expr> {
        Tape::new(self, roots).fold(|expr, rates| self.derivative_of(expr, rates, &mut rate))
    }

    /// As [`total_derivatives`](Self::total_derivatives), but `known` keeps the result for every node. So a derivative of
    /// a derivative costs only what is new in it.
    pub fn remembered_derivatives(
        &self,
        roots: &[Expr],
        mut rate: impl FnMut(Symbol) -> Expr,
        known: &mut FxHashMap<Expr, Expr>,
    ) -> Vec<Expr> {
        let mut pending: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(&expr) = pending.last() {
            let node = self.node(expr);
            if let Some(&operand) = node.operands().find(|operand| !known.contains_key(operand)) {
                pending.push(operand);
                continue;
            }
            let derivative = self.derivative_of(expr, node.map(|operand| &known[operand]), &mut rate);
            known.insert(expr, derivative);
            pending.pop();
        }
        roots.iter().map(|root| known[root]).collect()
    }

    /// How fast `expr` changes, given how fast its operands do.
    fn derivative_of(&self, expr: Expr, rates: Node<&Expr>, rate: &mut impl FnMut(Symbol) -> Expr) -> Expr {
        match rates {
            Node::Symbol(symbol) => rate(symbol),
            _ => self.sum(rates.operands().enumerate().map(|(operand, &&rate)| self.chain(expr, operand, rate))),
        }
    }

    /// The partial derivatives of `expr` by all of `symbols`, in one pass.
    pub fn gradient(&self, expr: Expr, symbols: &[Symbol]) -> Vec<Expr> {
        self.weighted_gradient(&[expr], &[Expr::ONE], symbols)
    }

    /// Σᵢ weightᵢ ∂rootᵢ/∂s for each symbol s, in one pass. The weights are not differentiated.
    pub fn weighted_gradient(&self, roots: &[Expr], weights: &[Expr], symbols: &[Symbol]) -> Vec<Expr> {
        let tape = Tape::new(self, roots);
        let mut gradient: FxHashMap<_, _> = symbols.iter().map(|&symbol| (symbol, Expr::ZERO)).collect();
        let varies = tape.trace(|_, node| match node {
            Node::Symbol(symbol) => gradient.contains_key(&symbol),
            _ => node.operands().any(|&&varies| varies),
        });
        let mut adjoints = vec![Expr::ZERO; varies.len()];
        for (&root, &weight) in tape.roots().iter().zip(weights) {
            adjoints[root] = self.expr(adjoints[root] + weight);
        }
        for (index, step) in tape.steps().iter().enumerate().rev().filter(|&(index, _)| varies[index]) {
            if let Node::Symbol(symbol) = step {
                gradient.insert(*symbol, adjoints[index]);
            }
            for (operand, &source) in step.operands().enumerate().filter(|&(_, &source)| varies[source]) {
                let share = self.chain(tape.exprs()[index], operand, adjoints[index]);
                adjoints[source] = self.expr(adjoints[source] + share);
            }
        }
        symbols.iter().map(|symbol| gradient[symbol]).collect()
    }

    /// The matrix ∂rootᵢ/∂symbolⱼ, as rows.
    pub fn jacobian(&self, roots: &[Expr], symbols: &[Symbol]) -> Vec<Vec<Expr>> {
        let columns: Vec<_> = symbols.iter().map(|&symbol| self.derivatives(roots, symbol)).collect();
        (0..roots.len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
    }

    /// `factor` times the partial derivative of `expr` by one of its operands.
    pub(crate) fn chain(&self, expr: Expr, operand: usize, factor: Expr) -> Expr {
        if factor == Expr::ZERO {
            return factor;
        }
        match (self.node(expr), operand) {
            (Node::Number(_) | Node::Pi | Node::Symbol(_), _) | (Node::Apply(_), 0) => Expr::ZERO,
            (Node::Apply(applied), _) => {
                self.expr(factor * self.apply(applied.partial.clone().by(operand - 1), applied.arguments()))
            }
            (Node::Add(..), _) | (Node::Sub(..), 0) => factor,
            (Node::Neg(_) | Node::Sub(..), _) => self.expr(-factor),
            (Node::Mul(_, other), 0) | (Node::Mul(other, _), _) => self.expr(factor * other),
            (Node::Div(_, b), 0) => self.expr(factor / b),
            (Node::Div(_, b), _) => self.expr(-(factor / b * expr)),
            (Node::Pow(a, b), 0) => self.expr(factor * b * self.pow(a, self.expr(b - 1))),
            (Node::Pow(a, _), _) => self.product([factor, expr, self.call(Function::Log, a)]),
            (Node::Call(function, a), _) => {
                let [x, y, dx, zero, one] = [a, expr, factor, Expr::ZERO, Expr::ONE].map(|expr| InGraph(self, expr));
                function.differential(x, y, dx, [zero, one]).1
            }
            (Node::Call2(BinaryFunction::Atan2, y, x), _) => {
                let across = if operand == 0 { x } else { self.expr(-y) };
                self.expr(factor * across / self.dot(&[x, y], &[x, y]))
            }
            (Node::Call2(function, a, b), _) => {
                let chosen_if_greater = (function == BinaryFunction::Max) == (operand == 0);
                let lead = if chosen_if_greater { self.expr(a - b) } else { self.expr(b - a) };
                self.product([factor, self.fraction(1, 2), self.expr(1 + self.call(Function::Sign, lead))])
            }
        }
    }
}

/// An expression with its graph, so that each operation builds its result at once.
#[derive(Clone, Copy)]
struct InGraph<'g>(&'g Graph, Expr);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl std::ops::$operator for InGraph<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$method(self.1, other.1))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Arithmetic for InGraph<'_> {
    fn call(self, function: Function) -> Self {
        Self(self.0, self.0.call(function, self.1))
    }
}
