//! Floats of 256 bits, which tell rounding from a real difference.

use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::Abs;
use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, FpResult};

use crate::{BinaryFunction, Function, Node, Rational, Symbol, Tape};

type Float = FBig<HalfEven, 2>;

const BITS: usize = 256;
const CONTEXT: Context<HalfEven> = Context::new(BITS);
/// A result that is this many bits smaller than what it came from is rounding error.
const NOISE_BITS: isize = 180;
/// Past 2 to this power, or below its reciprocal, a value counts as undefined.
const MOST_SIZE: isize = 1 << 20;

/// A finite number with about 77 significant digits.
///
/// ```
/// use qddot_algebra::{Function, Node, Precise};
///
/// let pi = Precise::operate(Node::Pi).unwrap();
/// assert!(Precise::operate(Node::Call(Function::Sin, &pi)).unwrap().is_zero());
/// assert_eq!(Precise::operate(Node::Call(Function::Sqrt, &-pi)), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precise(Float);

impl Precise {
    fn new(value: Float) -> Self {
        Self(if value.repr().significand().is_zero() { Float::ZERO } else { value }.with_precision(BITS).value())
    }

    /// 0.
    pub fn zero() -> Self {
        Self::new(Float::ZERO)
    }

    /// Exactly `value`, if that is finite.
    pub fn from_f64(value: f64) -> Option<Self> {
        Float::try_from(value).ok().filter(|_| value.is_finite()).map(Self::new)
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// Whether this is exactly 0.
    pub fn is_zero(&self) -> bool {
        self.0.repr().significand().is_zero()
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        Self(self.0.clone().abs())
    }

    /// The quotient, unless `divisor` is 0.
    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| Self::new(&self.0 / &divisor.0))
    }

    /// The result of one operation; `None` outside its domain, and for a symbol.
    ///
    /// A sum, sine or logarithm that cancels to below 10⁻⁵⁴ of its operands is exactly 0, so that an identity gives 0
    /// and `sign` is never taken of rounding error.
    pub fn operate(node: Node<&Self>) -> Option<Self> {
        let value = match node {
            Node::Number(number) => Self::from(number.exact()),
            Node::Pi => Self(Float::pi(BITS)),
            Node::Symbol(_) => return None,
            Node::Neg(a) => -a,
            Node::Add(a, b) => (a + b).unless_noise_beside(a),
            Node::Sub(a, b) => a.less(b),
            Node::Mul(a, b) => a * b,
            Node::Div(a, b) => a.checked_div(b)?,
            Node::Pow(a, b) => a.raised(b)?,
            Node::Call(function, a) => a.apply(function)?,
            Node::Call2(BinaryFunction::Min, a, b) => a.min(b).clone(),
            Node::Call2(BinaryFunction::Max, a, b) => a.max(b).clone(),
            Node::Call2(BinaryFunction::Atan2, y, x) if y.is_zero() && x.is_zero() => Self::zero(),
            Node::Call2(BinaryFunction::Atan2, y, x) => Self::finite(CONTEXT.atan2(y.0.repr(), x.0.repr(), None))?,
            Node::Apply(applied) => applied.value()?,
        };
        (value.size().abs() <= MOST_SIZE).then_some(value)
    }

    /// About log₂ of the magnitude.
    fn size(&self) -> isize {
        if self.is_zero() { 0 } else { self.0.repr().exponent() + self.0.repr().digits() as isize }
    }

    fn finite(result: FpResult<Float>) -> Option<Self> {
        result.ok().map(|rounded| rounded.value()).filter(|value| value.repr().is_finite()).map(Self::new)
    }

    fn unless_noise_beside(self, source: &Self) -> Self {
        if !source.is_zero() && self.size() < source.size() - NOISE_BITS { Self::zero() } else { self }
    }

    fn less(&self, other: &Self) -> Self {
        (self - other).unless_noise_beside(self)
    }

    fn raised(&self, exponent: &Self) -> Option<Self> {
        if exponent.size() > 32 || exponent.to_f64().abs() * self.size().abs() as f64 > 2.0 * MOST_SIZE as f64 {
            return None;
        }
        Self::finite(if exponent.is_zero() || exponent.0.repr().is_int() {
            CONTEXT.powi(self.0.repr(), exponent.0.to_int().value())
        } else {
            CONTEXT.powf(self.0.repr(), exponent.0.repr(), None)
        })
    }

    fn apply(&self, function: Function) -> Option<Self> {
        let (one, x) = (Self::new(Float::ONE), self.0.repr());
        let sign = || Self::new(Float::from(self.cmp(&Self::zero()) as i8));
        let result = match function {
            Function::Abs => return Some(self.abs()),
            Function::Sign => return Some(sign()),
            Function::Tan => return self.apply(Function::Sin)?.checked_div(&self.apply(Function::Cos)?),
            Function::Tanh if self.size() > 10 => return Some(sign()),
            Function::Sin | Function::Cos if self.size() > 64 => return None,
            Function::Exp | Function::Sinh | Function::Cosh if self.size() > 19 => return None,
            Function::Asin | Function::Acos | Function::Log if self.abs() != one && self.abs().less(&one).is_zero() => {
                return sign().apply(function);
            }
            Function::Sin => return Some(Self::finite(CONTEXT.sin(x, None))?.unless_noise_beside(self)),
            Function::Cos => return Some(Self::finite(CONTEXT.cos(x, None))?.unless_noise_beside(self)),
            Function::Asin => CONTEXT.asin(x, None),
            Function::Acos => CONTEXT.acos(x, None),
            Function::Atan => CONTEXT.atan(x, None),
            Function::Sinh => CONTEXT.sinh(x, None),
            Function::Cosh => CONTEXT.cosh(x, None),
            Function::Tanh => CONTEXT.tanh(x, None),
            Function::Exp => CONTEXT.exp(x, None),
            Function::Log => CONTEXT.ln(x, None),
            Function::Sqrt => CONTEXT.sqrt(x),
        };
        Self::finite(result)
    }
}

impl From<&Rational> for Precise {
    fn from(value: &Rational) -> Self {
        let (top, bottom) =
            (Self::new(value.numerator().clone().into()), Self::new(value.denominator().clone().into()));
        Self::new(top.0 / bottom.0)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator<&Precise> for &Precise {
            type Output = Precise;

            fn $method(self, other: &Precise) -> Precise {
                Precise::new((&self.0).$method(&other.0))
            }
        }

        impl $operator for Precise {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                (&self).$method(&other)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul);

impl Neg for &Precise {
    type Output = Precise;

    fn neg(self) -> Precise {
        Precise::new(-&self.0)
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}

impl Tape {
    /// The value of each root by [`Precise::operate`]; `None` where it is undefined.
    pub fn evaluate_precisely(&self, mut value: impl FnMut(Symbol) -> Precise) -> Vec<Option<Precise>> {
        self.fold(|_, node: Node<&Option<Precise>>| match node {
            Node::Symbol(symbol) => Some(value(symbol)),
            _ if node.operands().any(|operand| operand.is_none()) => None,
            _ => Precise::operate(node.map(|operand| operand.as_ref().expect("every operand is defined"))),
        })
    }
}
