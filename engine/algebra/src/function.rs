//! The elementary functions. A row of the table gives one its name, symmetry, value and derivative, and with those it
//! can be read, differentiated, simplified, printed and evaluated. The compiler then asks for it in each other kind of
//! number, such as [`Precise`](crate::Precise).

use std::ops::{Add, Div, Mul, Sub};

/// What derivatives are written in.
pub(crate) trait Arithmetic:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn call(self, function: Function) -> Self;
}

/// What f(−x) is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parity {
    Even,
    Odd,
    Neither,
}

macro_rules! functions {
    (|$x:ident, $y:ident, $dx:ident, $zero:ident, $one:ident| $($function:ident $name:literal $parity:ident $value:expr, $dy:expr;)*) => {
        /// A function of one argument.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs, reason = "each has its usual meaning; `Log` is natural, and `Sign` of 0 is 0")]
        pub enum Function {
            $($function),*
        }

        impl Function {
            /// Every function, with the name that a model file calls it by.
            pub const NAMED: [(&'static str, Self); [$($name),*].len()] = [$(($name, Self::$function)),*];

            /// The value at `x`; NaN outside the domain.
            pub fn apply(self, $x: f64) -> f64 {
                match self {
                    $(Self::$function => $value),*
                }
            }

            pub(crate) fn parity(self) -> Parity {
                match self {
                    $(Self::$function => Parity::$parity),*
                }
            }

            /// The differential of y = f(x).
            pub(crate) fn differential<T: Arithmetic>(self, $x: T, $y: T, $dx: T, [$zero, $one]: [T; 2]) -> T {
                use Function::*;
                match self {
                    $($function => $dy),*
                }
            }
        }
    };
}

functions! {
    |x, y, dx, zero, one|
    Sin  "sin"  Odd     x.sin(),  dx * x.call(Cos);
    Cos  "cos"  Even    x.cos(),  zero - dx * x.call(Sin);
    Tan  "tan"  Odd     x.tan(),  dx / (x.call(Cos) * x.call(Cos));
    Asin "asin" Odd     x.asin(), dx / (one - x * x).call(Sqrt);
    Acos "acos" Neither x.acos(), zero - dx / (one - x * x).call(Sqrt);
    Atan "atan" Odd     x.atan(), dx / (one + x * x);
    Sinh "sinh" Odd     x.sinh(), dx * x.call(Cosh);
    Cosh "cosh" Even    x.cosh(), dx * x.call(Sinh);
    Tanh "tanh" Odd     x.tanh(), dx * (one - y * y);
    Exp  "exp"  Neither x.exp(),  dx * y;
    Log  "log"  Neither x.ln(),   dx / x;
    Sqrt "sqrt" Neither x.sqrt(), one / (one + one) * dx / y;
    Abs  "abs"  Even    x.abs(),  dx * x.call(Sign);
    Sign "sign" Odd     if x == 0.0 { 0.0 } else { x.signum() }, zero;
}

impl Function {
    /// The one that a model file calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    /// The name in a model file.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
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

    /// The one that a model file calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|known| known.0 == name).map(|known| known.1)
    }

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
