//! The functions that a formula may call, by name.

use qddot_algebra::{BinaryFunction, Function};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Callee {
    Plain(Function),
    /// sec, csc and cot.
    Reciprocal(Function),
    Binary(BinaryFunction),
    Power,
    Dot,
    Cross,
    Norm,
    Determinant,
    Diagonal,
    Rate,
    Partial,
}

impl Callee {
    pub fn named(name: &str) -> Option<Self> {
        let usual = match name {
            "sec" => return Some(Self::Reciprocal(Function::Cos)),
            "csc" | "cosec" => return Some(Self::Reciprocal(Function::Sin)),
            "cot" => return Some(Self::Reciprocal(Function::Tan)),
            "pow" => return Some(Self::Power),
            "dot" => return Some(Self::Dot),
            "cross" => return Some(Self::Cross),
            "norm" | "abs" | "Abs" => return Some(Self::Norm),
            "det" => return Some(Self::Determinant),
            "diag" => return Some(Self::Diagonal),
            "dt" => return Some(Self::Rate),
            "diff" => return Some(Self::Partial),
            "ln" => "log",
            "sgn" => "sign",
            "Sin" | "sen" => "sin",
            "Cos" => "cos",
            "Tan" | "tg" => "tan",
            "Sqrt" => "sqrt",
            "arcsin" => "asin",
            "arccos" => "acos",
            "arctan" | "arctg" => "atan",
            "arctan2" => "atan2",
            _ => name,
        };
        let plain = Function::named(usual).map(Self::Plain);
        plain.or_else(|| BinaryFunction::named(usual).map(Self::Binary))
    }

    pub fn goes_without_brackets(self) -> bool {
        matches!(self, Self::Plain(_) | Self::Reciprocal(_) | Self::Determinant)
    }

    pub fn inverse(self) -> Option<Self> {
        match self {
            Self::Plain(Function::Sin) => Some(Self::Plain(Function::Asin)),
            Self::Plain(Function::Cos) => Some(Self::Plain(Function::Acos)),
            Self::Plain(Function::Tan) => Some(Self::Plain(Function::Atan)),
            _ => None,
        }
    }
}
