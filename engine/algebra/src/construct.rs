//! Constructors. Each applies only rewrites that look a fixed depth into its operands, and none can fail:
//! an undefined value such as 1/0 stays a node, for evaluation to report.

use dashu_base::{SquareRoot, UnsignedAbs};

use crate::function::Parity;
use crate::number::{MOST_BITS, bits};
use crate::{BinaryFunction, Expr, Function, Graph, Node, Number, Rational};

impl Graph {
    /// The expression that `node` describes.
    pub fn build(&self, node: Node<Expr>) -> Expr {
        match node {
            Node::Number(_) | Node::Pi | Node::Symbol(_) | Node::Apply(_) => self.intern(node),
            Node::Neg(a) => self.neg(a),
            Node::Add(a, b) => self.add(a, b),
            Node::Sub(a, b) => self.sub(a, b),
            Node::Mul(a, b) => self.mul(a, b),
            Node::Div(a, b) => self.div(a, b),
            Node::Pow(a, b) => self.pow(a, b),
            Node::Call(function, a) => self.call(function, a),
            Node::Call2(function, a, b) => self.call2(function, a, b),
        }
    }

    /// −a.
    pub fn neg(&self, a: Expr) -> Expr {
        match self.split_sign(a) {
            (true, inner) => inner,
            _ if a == Expr::ZERO => a,
            _ => self.intern(Node::Neg(a)),
        }
    }

    fn signed(&self, negative: bool, a: Expr) -> Expr {
        if negative { self.neg(a) } else { a }
    }

    /// a + b.
    pub fn add(&self, a: Expr, b: Expr) -> Expr {
        self.combine(a, b, false)
    }

    /// a − b.
    pub fn sub(&self, a: Expr, b: Expr) -> Expr {
        self.combine(a, b, true)
    }

    fn combine(&self, a: Expr, b: Expr, subtract: bool) -> Expr {
        if b == Expr::ZERO {
            return a;
        }
        if a == Expr::ZERO {
            return self.signed(subtract, b);
        }
        let (a, mut b) = (self.split_sign(a), self.split_sign(b));
        b.0 ^= subtract;
        let ((negative, older), (other_sign, newer)) = if a.1 <= b.1 { (a, b) } else { (b, a) };
        self.signed(negative, self.combine_unsigned(older, newer, negative != other_sign))
    }

    fn combine_unsigned(&self, older: Expr, newer: Expr, subtract: bool) -> Expr {
        let ((left, rest), (right, other_rest)) = (self.split_coefficient(older), self.split_coefficient(newer));
        if rest == other_rest {
            let exact = |number: Option<Number>| number.map_or(Rational::ONE, |number| number.exact().clone());
            let (left, right) = (exact(left), exact(right));
            if bits(&left) + bits(&right) <= MOST_BITS {
                return self.mul(self.number(if subtract { left - right } else { left + right }), rest);
            }
        }
        match (self.node(newer), subtract) {
            (Node::Add(x, y), true) if x == older => self.neg(y),
            (Node::Add(x, y), true) if y == older => self.neg(x),
            (Node::Sub(x, y), true) if x == older => y,
            (Node::Sub(x, y), false) if y == older => x,
            (_, true) => self.intern(Node::Sub(older, newer)),
            (_, false) => self.intern(Node::Add(older, newer)),
        }
    }

    /// An unsigned expression as a number, if it starts with one, times the rest.
    fn split_coefficient(&self, expr: Expr) -> (Option<Number>, Expr) {
        match self.node(expr) {
            Node::Number(number) => (Some(number), Expr::ONE),
            Node::Mul(first, rest) => match self.node(first) {
                Node::Number(number) => (Some(number), rest),
                _ => (None, expr),
            },
            _ => (None, expr),
        }
    }

    /// a b.
    pub fn mul(&self, a: Expr, b: Expr) -> Expr {
        if a == Expr::ZERO || b == Expr::ZERO {
            return Expr::ZERO;
        }
        let ((a_negative, a), (b_negative, b)) = (self.split_sign(a), self.split_sign(b));
        let product = match (a, b) {
            (Expr::ONE, other) | (other, Expr::ONE) => other,
            _ => match (self.node(a), self.node(b)) {
                (Node::Number(number), _) => self.scale(&number, a, b),
                (_, Node::Number(number)) => self.scale(&number, b, a),
                _ if a == b => self.powi(a, 2),
                _ => self.intern(Node::Mul(a.min(b), a.max(b))),
            },
        };
        self.signed(a_negative != b_negative, product)
    }

    fn scale(&self, factor: &Number, factor_expr: Expr, other: Expr) -> Expr {
        match self.split_coefficient(other) {
            (Some(inner), rest) if bits(factor.exact()) + bits(inner.exact()) <= MOST_BITS => {
                let product = self.number(factor.exact() * inner.exact());
                if rest == Expr::ONE { product } else { self.mul(product, rest) }
            }
            _ => self.intern(Node::Mul(factor_expr, other)),
        }
    }

    /// a / b.
    pub fn div(&self, a: Expr, b: Expr) -> Expr {
        let ((a_negative, a), (b_negative, b)) = (self.split_sign(a), self.split_sign(b));
        let quotient = match self.node(b) {
            _ if b == Expr::ZERO => self.intern(Node::Div(a, b)),
            _ if a == Expr::ZERO => a,
            _ if a == b => Expr::ONE,
            Node::Number(number) => self.mul(self.number(Rational::ONE / number.exact()), a),
            _ => self.intern(Node::Div(a, b)),
        };
        self.signed(a_negative != b_negative, quotient)
    }

    /// `base` to the power `exponent`.
    pub fn pow(&self, base: Expr, exponent: Expr) -> Expr {
        if let Some(exponent) = self.as_integer(exponent).and_then(|n| i32::try_from(n).ok()) {
            return self.powi(base, exponent);
        }
        match self.as_number(exponent) {
            _ if base == Expr::ONE => base,
            Some(half) if &half + &half == Rational::ONE => self.sqrt(base),
            _ => self.intern(Node::Pow(base, exponent)),
        }
    }

    /// `base` to a whole power. A negative power becomes a quotient.
    pub fn powi(&self, base: Expr, exponent: i32) -> Expr {
        let power = self.natural_power(base, exponent.unsigned_abs());
        if exponent < 0 { self.div(Expr::ONE, power) } else { power }
    }

    fn natural_power(&self, base: Expr, exponent: u32) -> Expr {
        let (negative, base) = self.split_sign(base);
        let power = match self.node(base) {
            _ if exponent == 0 => Expr::ONE,
            _ if exponent == 1 || base == Expr::ZERO || base == Expr::ONE => base,
            Node::Number(number) if bits(number.exact()).saturating_mul(exponent as usize) <= MOST_BITS => {
                let (top, bottom) = (number.exact().numerator(), number.exact().denominator());
                self.number(Rational::from_parts(top.pow(exponent as usize), bottom.pow(exponent as usize)))
            }
            Node::Call(Function::Sqrt, radicand) if exponent == 2 => radicand,
            _ => self.intern(Node::Pow(base, self.integer(exponent.into()))),
        };
        self.signed(negative && exponent % 2 == 1, power)
    }

    /// `function` of `a`.
    pub fn call(&self, function: Function, a: Expr) -> Expr {
        let (negative, magnitude) = self.split_sign(a);
        match function.parity() {
            Parity::Odd if negative => self.neg(self.call(function, magnitude)),
            Parity::Even if negative => self.call(function, magnitude),
            _ => self.exact_value(function, a).unwrap_or_else(|| self.intern(Node::Call(function, a))),
        }
    }

    fn exact_value(&self, function: Function, a: Expr) -> Option<Expr> {
        use Function::*;
        let (coefficient, rest) = self.split_coefficient(a);
        let coefficient = coefficient.map_or(Rational::ONE, |number| number.exact().clone());
        match (function, rest) {
            _ if a == Expr::ZERO && function.apply(0.0) == 1.0 => Some(Expr::ONE),
            _ if a <= Expr::ONE && function.apply(f64::from(a == Expr::ONE)) == 0.0 => Some(Expr::ZERO),
            (Abs, Expr::ONE) => Some(a),
            (Sign, Expr::ONE) => Some(Expr::ONE),
            (Sqrt, Expr::ONE) => {
                let root = Rational::from_parts(
                    coefficient.numerator().unsigned_abs().sqrt().into(),
                    coefficient.denominator().sqrt(),
                );
                (&root * &root == coefficient).then(|| self.number(root))
            }
            (Sin | Cos, Expr::PI) => {
                let quarter_turns = Some(&coefficient + &coefficient).filter(Rational::is_int)?;
                let quarter = quarter_turns.numerator().unsigned_abs() % 4u8 + u8::from(function == Cos);
                Some(self.integer([0, 1, 0, -1, 0][usize::from(quarter)]))
            }
            _ => None,
        }
    }

    /// `function` of `a` and `b`.
    pub fn call2(&self, function: BinaryFunction, a: Expr, b: Expr) -> Expr {
        match (function, self.as_number(a).zip(self.as_number(b))) {
            (BinaryFunction::Min, Some((a, b))) => self.number(a.min(b)),
            (BinaryFunction::Max, Some((a, b))) => self.number(a.max(b)),
            _ => self.intern(Node::Call2(function, a, b)),
        }
    }

    /// sin a.
    pub fn sin(&self, a: Expr) -> Expr {
        self.call(Function::Sin, a)
    }

    /// cos a.
    pub fn cos(&self, a: Expr) -> Expr {
        self.call(Function::Cos, a)
    }

    /// √a.
    pub fn sqrt(&self, a: Expr) -> Expr {
        self.call(Function::Sqrt, a)
    }

    /// The sum of `terms`, from the left.
    pub fn sum(&self, terms: impl IntoIterator<Item = Expr>) -> Expr {
        terms.into_iter().fold(Expr::ZERO, |sum, term| self.add(sum, term))
    }

    /// The product of `factors`, from the left.
    pub fn product(&self, factors: impl IntoIterator<Item = Expr>) -> Expr {
        factors.into_iter().fold(Expr::ONE, |product, factor| self.mul(product, factor))
    }

    /// Σ aᵢ bᵢ.
    pub fn dot(&self, a: &[Expr], b: &[Expr]) -> Expr {
        self.sum(a.iter().zip(b).map(|(&a, &b)| self.mul(a, b)))
    }
}
