//! Formulas that read as formulas: `graph.expr(m * l.powi(2) * rate + m * g * l * theta.sin())`.
//!
//! A handle does not know its graph, so an operator only records what is asked. [`Graph::expr`] then builds it, from
//! the left, with the graph's constructors.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Expr, Function, Graph, Symbol};

/// What can stand in a formula: an expression, a symbol, an integer, or an operation on those.
pub trait Operand: Copy {
    /// The expression that it stands for.
    fn build(self, graph: &Graph) -> Expr;
}

impl Graph {
    /// The expression that `formula` stands for.
    pub fn expr(&self, formula: impl Operand) -> Expr {
        formula.build(self)
    }
}

/// An operation on two operands, not yet built.
#[derive(Clone, Copy)]
#[must_use]
pub struct Binary<A, B>(fn(&Graph, Expr, Expr) -> Expr, A, B);

/// An operation on one operand, not yet built.
#[derive(Clone, Copy)]
#[must_use]
pub struct Unary<A>(Operation, A);

#[derive(Clone, Copy)]
enum Operation {
    Negate,
    Power(i32),
    Call(Function),
}

impl Operand for Expr {
    fn build(self, _: &Graph) -> Expr {
        self
    }
}

impl Operand for Symbol {
    fn build(self, graph: &Graph) -> Expr {
        graph.symbol(self)
    }
}

impl Operand for i64 {
    fn build(self, graph: &Graph) -> Expr {
        graph.integer(self)
    }
}

impl<A: Operand, B: Operand> Operand for Binary<A, B> {
    fn build(self, graph: &Graph) -> Expr {
        self.0(graph, self.1.build(graph), self.2.build(graph))
    }
}

impl<A: Operand> Operand for Unary<A> {
    fn build(self, graph: &Graph) -> Expr {
        let operand = self.1.build(graph);
        match self.0 {
            Operation::Negate => graph.neg(operand),
            Operation::Power(exponent) => graph.powi(operand, exponent),
            Operation::Call(function) => graph.call(function, operand),
        }
    }
}

macro_rules! operators {
    ($name:ident $(<$($part:ident),*>)?) => {
        operators!(@each [$($($part),*)?] $name$(<$($part),*>)?);
    };
    (@each [$($part:ident),*] $operand:ty) => {
        operators!(@binary Add add [$($part),*] $operand);
        operators!(@binary Sub sub [$($part),*] $operand);
        operators!(@binary Mul mul [$($part),*] $operand);
        operators!(@binary Div div [$($part),*] $operand);

        impl<$($part),*> Neg for $operand {
            type Output = Unary<Self>;

            fn neg(self) -> Unary<Self> {
                Unary(Operation::Negate, self)
            }
        }

        impl<$($part),*> $operand {
            /// This to a whole power.
            pub fn powi(self, exponent: i32) -> Unary<Self> {
                Unary(Operation::Power(exponent), self)
            }

            /// Its sine.
            pub fn sin(self) -> Unary<Self> {
                Unary(Operation::Call(Function::Sin), self)
            }

            /// Its cosine.
            pub fn cos(self) -> Unary<Self> {
                Unary(Operation::Call(Function::Cos), self)
            }

            /// Its square root.
            pub fn sqrt(self) -> Unary<Self> {
                Unary(Operation::Call(Function::Sqrt), self)
            }
        }
    };
    (@binary $operator:ident $method:ident [$($part:ident),*] $operand:ty) => {
        impl<Right: Operand, $($part),*> $operator<Right> for $operand {
            type Output = Binary<Self, Right>;

            fn $method(self, right: Right) -> Self::Output {
                Binary(Graph::$method, self, right)
            }
        }

        impl<$($part),*> $operator<$operand> for i64 {
            type Output = Binary<i64, $operand>;

            fn $method(self, right: $operand) -> Self::Output {
                Binary(Graph::$method, self, right)
            }
        }
    };
}

operators!(Expr);
operators!(Symbol);
operators!(Unary<A>);
operators!(Binary<A, B>);
