//! The operations that an expression is made of.

use crate::{Number, Symbol};

/// A function of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each has its usual meaning; `Log` is natural, and `Sign` of 0 is 0")]
pub enum Function {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Log,
    Sqrt,
    Abs,
    Sign,
}

impl Function {
    /// Every function, with the name that a model file calls it by.
    pub const NAMED: [(&'static str, Self); 14] = [
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("tan", Self::Tan),
        ("asin", Self::Asin),
        ("acos", Self::Acos),
        ("atan", Self::Atan),
        ("sinh", Self::Sinh),
        ("cosh", Self::Cosh),
        ("tanh", Self::Tanh),
        ("exp", Self::Exp),
        ("log", Self::Log),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("sign", Self::Sign),
    ];

    /// The name in a model file.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The value at `x`; NaN outside the domain.
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Exp => x.exp(),
            Self::Log => x.ln(),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
        }
    }
}

/// A function of two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BinaryFunction {
    /// The angle of the point (second argument, first argument).
    Atan2,
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

impl BinaryFunction {
    /// Every function, with the name that a model file calls it by.
    pub const NAMED: [(&'static str, Self); 3] = [("atan2", Self::Atan2), ("min", Self::Min), ("max", Self::Max)];

    /// The name in a model file.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The value at `a`, `b`; NaN if either is.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Atan2 => a.atan2(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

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
        }
    }

    /// The operands, in order.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &T> {
        let pair = match self {
            Self::Number(_) | Self::Pi | Self::Symbol(_) => [None, None],
            Self::Neg(a) | Self::Call(_, a) => [Some(a), None],
            Self::Add(a, b)
            | Self::Sub(a, b)
            | Self::Mul(a, b)
            | Self::Div(a, b)
            | Self::Pow(a, b)
            | Self::Call2(_, a, b) => [Some(a), Some(b)],
        };
        pair.into_iter().flatten()
    }
}
