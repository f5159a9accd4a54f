//! Values at a random point of a large prime field, which find hidden zeros and equal nodes in linear time.
//!
//! Each node is evaluated twice: modulo `P`, and, to serve as an angle, modulo the prime `Q` = (`P` − 1)/1440.
//! With g of order `Q`, θ ↦ g^θ turns sums into products as e^{iθ} does, so every trigonometric identity holds, for
//! any rational multiples of the angles. Multiples of π/720 are kept apart, and map to the 1440th roots of unity.

use std::hash::Hash;
use std::ops::{Add, Div, Mul, Neg};

use crate::residue::{FULL_TURN, Modular, P, Q, generator};
use crate::{Expr, Function, Graph, Node, Rational, Tape};

const PRIMITIVE_ROOT: Modular<P> = Modular(17);
const ANGLE_BASE: Modular<P> = PRIMITIVE_ROOT.pow(FULL_TURN);
const ROOT_OF_UNITY: Modular<P> = PRIMITIVE_ROOT.pow(Q);
const IMAGINARY_UNIT: Modular<P> = ROOT_OF_UNITY.pow(FULL_TURN / 4);

/// An expression's value at one random point. Equal fingerprints are strong evidence of equality, never a proof.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fingerprint {
    /// The value in the field; 0 for an expression that vanishes.
    pub value: u64,
    /// Whether a different value shows a different expression. A root, an `abs` and their kin are treated as
    /// unrelated symbols, so with one of them it does not.
    pub conclusive: bool,
}

impl Fingerprint {
    /// The value that the negated expression has.
    pub fn negated_value(self) -> u64 {
        Modular::<P>(self.value).neg().0
    }
}

#[derive(Clone, Copy)]
struct Sample {
    value: Modular<P>,
    conclusive: bool,
    /// As an angle, the value is `angle` + `pi_steps` · π/720.
    angle: Modular<Q>,
    pi_steps: i64,
    /// Whether equal angles are sure to have equal `angle` and `pi_steps`.
    faithful_angle: bool,
}

impl Sample {
    fn random(key: impl Hash) -> Self {
        let mut random = generator(key);
        Self::plain(Modular(random.u64(1..P)), Modular(random.u64(1..Q)))
    }

    fn plain(value: Modular<P>, angle: Modular<Q>) -> Self {
        Self { value, conclusive: true, angle, pi_steps: 0, faithful_angle: true }
    }

    fn neg(self) -> Self {
        Self { value: self.value.neg(), angle: self.angle.neg(), pi_steps: -self.pi_steps, ..self }
    }

    fn after(self, a: Self, b: Self) -> Self {
        Self {
            conclusive: self.conclusive && a.conclusive && b.conclusive,
            faithful_angle: self.faithful_angle && a.faithful_angle && b.faithful_angle,
            ..self
        }
    }

    fn cos_sin(self) -> (Modular<P>, Modular<P>) {
        let turn =
            |a: Self| ANGLE_BASE.pow(a.angle.0).mul(ROOT_OF_UNITY.pow(a.pi_steps.rem_euclid(FULL_TURN as i64) as u64));
        let (forward, backward) = (turn(self).mul(Modular::HALF), turn(self.neg()).mul(Modular::HALF));
        (forward.add(backward), backward.add(forward.neg()).mul(IMAGINARY_UNIT))
    }
}

struct Sampler<'a> {
    graph: &'a Graph,
    seed: u64,
    /// The angle π/720 where it cannot be kept apart, as in π x.
    pi_step: Modular<Q>,
}

impl Sampler<'_> {
    const MOST_PI_STEPS: i64 = 1 << 40;

    fn absorb_pi(&self, a: Sample) -> Sample {
        let steps = Modular(a.pi_steps.rem_euclid(Q as i64) as u64);
        let faithful_angle = a.faithful_angle && a.pi_steps == 0;
        Sample { angle: a.angle.add(steps.mul(self.pi_step)), pi_steps: 0, faithful_angle, ..a }
    }

    fn opaque(&self, name: &str, a: Sample, b: Sample) -> Sample {
        Sample { conclusive: false, faithful_angle: false, ..Sample::random((self.seed, name, a.value.0, b.value.0)) }
    }

    fn add(&self, a: Sample, b: Sample) -> Sample {
        let pi_steps = a.pi_steps + b.pi_steps;
        let sum = Sample { pi_steps, ..Sample::plain(a.value.add(b.value), a.angle.add(b.angle)) }.after(a, b);
        if pi_steps.abs() > Self::MOST_PI_STEPS { self.absorb_pi(sum) } else { sum }
    }

    fn mul(&self, expr: Expr, a: Sample, b: Sample) -> Sample {
        let scaled_steps = || {
            let Node::Mul(first, _) = self.graph.node(expr) else { return None };
            let steps = Some(self.graph.as_number(first)? * Rational::from(b.pi_steps)).filter(Rational::is_int)?;
            i64::try_from(steps.numerator()).ok().filter(|steps| steps.unsigned_abs() <= Self::MOST_PI_STEPS as u64)
        };
        let (a, b, pi_steps) = match (b.pi_steps != 0).then(scaled_steps).flatten() {
            Some(steps) => (a, b, steps),
            None => (self.absorb_pi(a), self.absorb_pi(b), 0),
        };
        Sample { pi_steps, ..Sample::plain(a.value.mul(b.value), a.angle.mul(b.angle)) }.after(a, b)
    }

    fn trigonometric(&self, function: Function, a: Sample) -> Sample {
        let (cos, sin) = a.cos_sin();
        let value = match function {
            Function::Cos => cos,
            Function::Sin => sin,
            _ => sin.div(cos),
        };
        let unrelated = Sample::random((self.seed, value.0));
        Sample { value, conclusive: a.conclusive && a.faithful_angle, faithful_angle: false, ..unrelated }
    }

    fn sample(&self, expr: Expr, node: Node<Sample>) -> Sample {
        match node {
            Node::Number(number) => Sample::plain(Modular::of(number.exact()), Modular::of(number.exact())),
            Node::Pi => Sample { angle: Modular(0), pi_steps: FULL_TURN as i64 / 2, ..Sample::random(self.seed) },
            Node::Symbol(symbol) => Sample::random((self.seed, "symbol", symbol)),
            Node::Neg(a) => a.neg(),
            Node::Add(a, b) => self.add(a, b),
            Node::Sub(a, b) => self.add(a, b.neg()),
            Node::Mul(a, b) => self.mul(expr, a, b),
            Node::Div(a, b) if b.value.0 == 0 => self.opaque("/", a, b),
            Node::Div(a, b) => {
                let (a, b) = (self.absorb_pi(a), self.absorb_pi(b));
                Sample::plain(a.value.div(b.value), a.angle.div(b.angle)).after(a, b)
            }
            Node::Pow(a, b) => {
                let Node::Pow(_, exponent) = self.graph.node(expr) else { unreachable!("the tape mirrors the graph") };
                match self.graph.as_integer(exponent).and_then(|n| u64::try_from(n).ok()) {
                    Some(n) => {
                        let a = self.absorb_pi(a);
                        Sample::plain(a.value.pow(n), a.angle.pow(n)).after(a, a)
                    }
                    None => self.opaque("^", a, b),
                }
            }
            Node::Call(function @ (Function::Sin | Function::Cos | Function::Tan), a) => {
                self.trigonometric(function, a)
            }
            Node::Call(function, a) => self.opaque(function.name(), a, a),
            Node::Call2(function, a, b) => self.opaque(function.name(), a, b),
            Node::Apply(applied) => {
                // Nothing is known of the function, so its values at different points are unrelated indeed.
                let point: Vec<_> = applied.operands.iter().map(|operand| operand.value.0).collect();
                let value = Sample::random((self.seed, &applied.partial, point));
                Sample { conclusive: applied.operands.iter().all(|operand| operand.conclusive), ..value }
            }
        }
    }
}

impl Graph {
    /// `roots`, with 0 in place of each whose fingerprint shows that it vanishes.
    pub fn without_hidden_zeros(&self, roots: &[Expr]) -> Vec<Expr> {
        let prints = self.fingerprints(roots, 0);
        roots.iter().zip(prints).map(|(&root, print)| if print.value == 0 { Expr::ZERO } else { root }).collect()
    }

    /// The fingerprint of each root at the point that `seed` picks. Calls with one seed can be compared.
    pub fn fingerprints(&self, roots: &[Expr], seed: u64) -> Vec<Fingerprint> {
        let sampler = Sampler { graph: self, seed, pi_step: Sample::random(seed).angle };
        let samples = Tape::new(self, roots).fold(|expr, node| sampler.sample(expr, node.map(|&&sample| sample)));
        samples.iter().map(|sample| Fingerprint { value: sample.value.0, conclusive: sample.conclusive }).collect()
    }
}
