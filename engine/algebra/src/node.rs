//! The operations that an expression is made of.

use crate::{BinaryFunction, Function, Number, Symbol};

/// One operation on operands of type `T`: expressions in a graph, or their values during a pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node<T> {
    /// A number, never negative.
    Number(Number),
    /// π.
    Pi,
    /// A symbol.
    Symbol(Symbol),
    /// −a. Signs are carried outward, so only a function's argument or a power's parts can hold one.
    Neg(T),
    /// a + b.
    Add(T, T),
    /// a − b.
    Sub(T, T),
    /// a b. If one factor is a number, it is the first.
    Mul(T, T),
    /// a / b.
    Div(T, T),
    /// a to the power b.
    Pow(T, T),
    /// f(a).
    Call(Function, T),
    /// f(a, b).
    Call2(BinaryFunction, T, T),
    /// U(a, …) for a function without a formula, or a derivative of one.
    Apply(Box<Application<T>>),
}

impl<T> Node<T> {
    /// The same operation on other operands.
    pub fn map<U>(&self, mut operand: impl FnMut(&T) -> U) -> Node<U> {
        match self {
            Self::Number(number) => Node::Number(number.clone()),
            Self::Pi => Node::Pi,
            Self::Symbol(symbol) => Node::Symbol(*symbol),
            Self::Neg(a) => Node::Neg(operand(a)),
            Self::Add(a, b) => Node::Add(operand(a), operand(b)),
            Self::Sub(a, b) => Node::Sub(operand(a), operand(b)),
            Self::Mul(a, b) => Node::Mul(operand(a), operand(b)),
            Self::Div(a, b) => Node::Div(operand(a), operand(b)),
            Self::Pow(a, b) => Node::Pow(operand(a), operand(b)),
            Self::Call(function, a) => Node::Call(*function, operand(a)),
            Self::Call2(function, a, b) => Node::Call2(*function, operand(a), operand(b)),
            Self::Apply(applied) => Node::Apply(Box::new(Application {
                partial: applied.partial.clone(),
                operands: applied.operands.iter().map(operand).collect(),
            })),
        }
    }

    /// The operands, in order.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &T> {
        let pair = match self {
            Self::Number(_) | Self::Pi | Self::Symbol(_) | Self::Apply(_) => [None, None],
            Self::Neg(a) | Self::Call(_, a) => [Some(a), None],
            Self::Add(a, b)
            | Self::Sub(a, b)
            | Self::Mul(a, b)
            | Self::Div(a, b)
            | Self::Pow(a, b)
            | Self::Call2(_, a, b) => [Some(a), Some(b)],
        };
        let more = if let Self::Apply(applied) = self { &applied.operands[..] } else { &[] };
        pair.into_iter().flatten().chain(more)
    }
}

/// An unspecified function, or one of its partial derivatives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partial {
    /// The function's name.
    pub function: Symbol,
    /// How often it is differentiated by each argument.
    pub orders: Vec<u16>,
}

impl Partial {
    /// The function itself.
    pub fn plain(function: Symbol, arity: usize) -> Self {
        Self { function, orders: vec![0; arity] }
    }

    /// Its derivative by the argument at `index`.
    #[must_use]
    pub fn by(mut self, index: usize) -> Self {
        self.orders[index] = self.orders[index].saturating_add(1);
        self
    }

    /// The index of the argument in each differentiation.
    pub fn differentiations(&self) -> impl Iterator<Item = usize> {
        self.orders.iter().enumerate().flat_map(|(index, &order)| std::iter::repeat_n(index, order.into()))
    }
}

/// A [`Partial`] at some arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application<T> {
    /// What is applied.
    pub partial: Partial,
    /// The function's symbol, and then the arguments.
    pub(crate) operands: Vec<T>,
}

impl<T> Application<T> {
    /// The arguments.
    pub fn arguments(&self) -> &[T] {
        &self.operands[1..]
    }
}
