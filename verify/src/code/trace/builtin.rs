//! The names under which the libraries of each language offer the same few functions.

use qddot_algebra::{BinaryFunction, Function};

use crate::code::tree::Operator;
use crate::read::listed;

/// These change the type, the storage or the look of a value, or limit it, and leave it as it is.
const COPIES: &str = "double float single real f32 f64 float32 float64 static_cast cast array asarray \
    asfarray atleast_1d tensor copy deepcopy clone list tuple to_vec as_slice into from unwrap tolist item \
    expect Some Ok astype simplify expand factor trigsimp collect doit evalf vpa S sympify ldlt llt lu qr \
    colPivHouseholderQr fullPivLu partialPivLu eval clip clamp constrain from_vec from_column_slice";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    Copy,
    /// A conversion to whole numbers.
    Truncate,
    Elementary(Function),
    /// sec, csc and cot.
    Reciprocal(Function),
    /// MATLAB's `sind`.
    OfDegrees(Function),
    Binary(BinaryFunction),
    Operator(Operator),
    Radians,
    Degrees,
    Power,
    Square,
    Hypot,
    SinCos,
    MulAdd,
    Inverse,
    Transpose,
    Determinant,
    Cross,
    Norm,
    SquaredNorm,
    Direction,
    Distance,
    Sum,
    Length,
    Reshape,
    Split,
    /// Eigen's `head(n)` and `tail(n)`.
    End(bool),
    Flatten,
    /// A matrix of SymPy's or of `np.matrix`, on which `*` is the matrix product.
    Algebraic,
    /// The arguments are the entries.
    Vector,
    Matrix,
    Down,
    Across,
    Concatenate,
    Block,
    Zeros,
    Identity,
    Diagonal,
    Structure,
    Derivative,
    Equation,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            _ if let Some(function) = Function::named(name) => Self::Elementary(function),
            _ if listed(COPIES, name) => Self::Copy,
            "int" | "usize" => Self::Truncate,
            "arcsin" => Self::Elementary(Function::Asin),
            "arccos" => Self::Elementary(Function::Acos),
            "arctan" => Self::Elementary(Function::Atan),
            "ln" => Self::Elementary(Function::Log),
            "sgn" | "signum" => Self::Elementary(Function::Sign),
            "fabs" | "Abs" | "absolute" => Self::Elementary(Function::Abs),
            "sec" => Self::Reciprocal(Function::Cos),
            "csc" => Self::Reciprocal(Function::Sin),
            "cot" => Self::Reciprocal(Function::Tan),
            "sind" | "cosd" | "tand" => Self::OfDegrees(Function::named(&name[..3])?),
            "atan2" | "arctan2" => Self::Binary(BinaryFunction::Atan2),
            "min" | "fmin" | "minimum" | "Min" => Self::Binary(BinaryFunction::Min),
            "max" | "fmax" | "maximum" | "Max" => Self::Binary(BinaryFunction::Max),
            "dot" | "matmul" | "mtimes" | "inner" | "mm" => Self::Operator(Operator::MatrixTimes),
            "multiply" | "times" | "cwiseProduct" | "component_mul" => Self::Operator(Operator::EntryTimes),
            "divide" | "Rational" | "Fraction" => Self::Operator(Operator::EntryDivide),
            "solve" | "linsolve" | "LUsolve" | "mldivide" => Self::Operator(Operator::Solve),
            "radians" | "deg2rad" | "to_radians" => Self::Radians,
            "degrees" | "rad2deg" | "to_degrees" => Self::Degrees,
            "pow" | "powi" | "powf" | "power" => Self::Power,
            "square" | "sq" | "sqr" => Self::Square,
            "hypot" => Self::Hypot,
            "sin_cos" => Self::SinCos,
            "mul_add" | "fma" => Self::MulAdd,
            "inv" | "inverse" | "try_inverse" | "pinv" | "recip" => Self::Inverse,
            "transpose" => Self::Transpose,
            "det" | "determinant" => Self::Determinant,
            "cross" => Self::Cross,
            "norm" | "magnitude" | "mag" => Self::Norm,
            "squaredNorm" | "norm_squared" | "length_squared" | "magnitude_squared" => Self::SquaredNorm,
            "normalize" | "normalized" | "normalize_or_zero" => Self::Direction,
            "distance" => Self::Distance,
            "sum" => Self::Sum,
            "len" | "length" | "numel" => Self::Length,
            "reshape" => Self::Reshape,
            "split" | "hsplit" | "array_split" | "chunk" => Self::Split,
            "head" | "tail" => Self::End(name == "tail"),
            "flatten" | "ravel" | "squeeze" => Self::Flatten,
            "matrix" | "mat" | "asmatrix" | "Matrix" | "ImmutableMatrix" => Self::Algebraic,
            "vstack" | "vertcat" | "row_stack" => Self::Down,
            "hstack" | "horzcat" => Self::Across,
            "concatenate" | "append" | "cat" | "stack" => Self::Concatenate,
            "block" | "bmat" => Self::Block,
            "zeros" | "zeros_like" | "empty" | "empty_like" | "Zero" | "full" => Self::Zeros,
            "eye" | "identity" => Self::Identity,
            "diag" => Self::Diagonal,
            "struct" => Self::Structure,
            "diff" | "Derivative" => Self::Derivative,
            "Eq" => Self::Equation,
            _ if name.starts_with("Matrix") || name.starts_with("Mat2") || name.starts_with("Mat3") => Self::Matrix,
            _ if name.contains("Vec") || matches!(name, "vec2" | "vec3") || name.starts_with("State") => Self::Vector,
            _ => return None,
        })
    }

    /// How many operands it takes, if that is fixed.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::Binary(_)
            | Self::Operator(_)
            | Self::Power
            | Self::Hypot
            | Self::Distance
            | Self::Cross
            | Self::Equation => Some(2),
            Self::Elementary(_) | Self::Reciprocal(_) | Self::Radians | Self::Degrees | Self::Inverse => Some(1),
            Self::MulAdd => Some(3),
            _ => None,
        }
    }
}
