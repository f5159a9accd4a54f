//! One state, at which any expression can be evaluated: roughly with its error, or to 77 digits.
//!
//! Values are remembered, so the model's own nodes are evaluated once however many statements use them.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use qddot_algebra::{Expr, Graph, Node, Precise, Symbol, Values};
use rustc_hash::FxHashMap;

use super::surface::Surface;
use crate::syntax::Arithmetic;

/// A value in `f64`, whose rounding error is about 10⁻¹⁶ of `size`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub value: f64,
    pub size: f64,
}

/// Far above rounding error, as a share of a value's size.
const MARGIN: f64 = 1e-9;

impl Estimate {
    pub fn is_clearly_nonzero(self) -> bool {
        self.value.is_finite() && self.value.abs() > MARGIN * self.size
    }

    pub fn may_be_zero(self) -> bool {
        self.value.is_finite() && !self.is_clearly_nonzero()
    }

    fn after(node: &Node<&Self>) -> Self {
        let value = node.map(|operand| operand.value).value(|_| f64::NAN);
        let inherited =
            match *node {
                Node::Number(_) | Node::Pi | Node::Symbol(_) => 0.0,
                Node::Neg(a) => a.size,
                Node::Add(a, b) | Node::Sub(a, b) => a.size.max(b.size),
                Node::Mul(a, b) => (a.size * b.value.abs()).max(b.size * a.value.abs()),
                Node::Div(a, b) => a.size.max(b.size * value.abs()) / b.value.abs(),
                Node::Pow(a, b) if b.value == 2.0 => 2.0 * a.size * a.value.abs(),
                Node::Pow(a, b) => Self::spread(a, value, |x| x.powf(b.value)),
                Node::Apply(_) => node.operands().map(|operand| operand.size).fold(1.0, f64::max),
                Node::Call(function, a) => Self::spread(a, value, |x| function.apply(x)),
                Node::Call2(function, a, b) => Self::spread(a, value, |x| function.apply(x, b.value))
                    .max(Self::spread(b, value, |x| function.apply(a.value, x))),
            };
        Self { value, size: inherited.max(value.abs()) }
    }

    /// How the error of `a` shows in a function of it, be that smooth or not.
    fn spread(a: &Self, value: f64, function: impl Fn(f64) -> f64) -> f64 {
        let change = |step: f64| (function(a.value + step * a.size) - value).abs() / MARGIN;
        [change(MARGIN), change(-MARGIN)]
            .into_iter()
            .map(|change| if change.is_nan() { f64::INFINITY } else { change })
            .fold(0.0, f64::max)
    }
}

/// Symbols that stand for expressions.
pub(super) type Bindings = FxHashMap<Symbol, Expr>;

pub(crate) struct Point<'m> {
    pub(super) graph: &'m Graph,
    /// A symbol that has no value here, and no binding, takes a random one from `seed`.
    pub(super) values: Values,
    pub(super) seed: u64,
    pub(super) constants: Bindings,
    /// The accelerations and multipliers, for a point on the motion.
    pub(super) motion: Rc<RefCell<Bindings>>,
    /// The constraints that `values` meet to the precision of `f64`.
    pub(super) surfaces: Option<Rc<[Surface; 2]>>,
    pub(super) estimate: RefCell<FxHashMap<Expr, Estimate>>,
    pub(super) precise: RefCell<FxHashMap<Expr, Option<Precise>>>,
}

impl Point<'_> {
    fn number(&self, symbol: Symbol) -> f64 {
        Some(self.values[symbol]).filter(|value| value.is_finite()).unwrap_or_else(|| {
            let mut random = Rng::with_seed((self.seed / 2) << 32 | symbol.index() as u64);
            (0.2 + 2.0 * random.f64()) * if random.bool() == self.seed.is_multiple_of(2) { 1.0 } else { -1.0 }
        })
    }

    /// Gives `root` and all under it an entry in `memo`.
    fn fill<V: Clone>(&self, memo: &mut FxHashMap<Expr, V>, root: Expr, operate: impl Fn(Node<&V>) -> V) -> V {
        if let Some(known) = memo.get(&root) {
            return known.clone();
        }
        let mut pending = vec![root];
        while let Some(&expr) = pending.last() {
            let (node, waiting) = (self.graph.node(expr), pending.len());
            let bound = match node {
                Node::Symbol(symbol) => self.constants.get(&symbol).or(self.motion.borrow().get(&symbol)).copied(),
                _ => None,
            };
            pending.extend(node.operands().chain(&bound).filter(|operand| !memo.contains_key(operand)));
            if pending.len() == waiting {
                pending.pop();
                if !memo.contains_key(&expr) {
                    let value =
                        bound.map_or_else(|| operate(node.map(|operand| &memo[operand])), |bound| memo[&bound].clone());
                    memo.insert(expr, value);
                }
            }
        }
        memo[&root].clone()
    }

    pub fn estimate(&self, expr: Expr) -> Estimate {
        self.fill(&mut self.estimate.borrow_mut(), expr, |node| match node {
            Node::Symbol(symbol) => {
                let value = self.number(symbol);
                // Newton's method leaves an error even in a coordinate that comes out as zero.
                let is_projected =
                    self.surfaces.iter().flat_map(|both| both.iter()).any(|surface| surface.moves(symbol));
                Estimate { value, size: value.abs().max(if is_projected { 1e-2 } else { 0.0 }) }
            }
            _ => Estimate::after(&node),
        })
    }

    pub fn value(&self, expr: Expr) -> f64 {
        self.estimate(expr).value
    }

    fn precise(&self, expr: Expr) -> Option<Precise> {
        self.fill(&mut self.precise.borrow_mut(), expr, |node| match node {
            Node::Symbol(symbol) => Precise::from_f64(self.number(symbol)),
            _ if node.operands().any(|operand| operand.is_none()) => None,
            _ => {
                let zero = Precise::zero();
                Precise::operate(node.map(|operand| operand.as_ref().unwrap_or(&zero)))
            }
        })
    }

    /// Puts the precise values of the coordinates, and then of the rates, on the constraints.
    fn refine(&self, surfaces: &[Surface; 2]) {
        for surface in surfaces {
            let refined = surface.refine(&self.values, |symbol| self.precise(self.graph.symbol(symbol)));
            for (symbol, value) in refined {
                self.precise.borrow_mut().insert(self.graph.symbol(symbol), value);
            }
        }
    }

    /// Whether `expr` is zero here in high precision; `None` if it has no value.
    pub fn vanishes(&self, expr: Expr) -> Option<bool> {
        /// What is left of a zero when the constraints hold to 54 digits.
        const LEFT_BY_PROJECTION: f64 = 1e-44;
        let estimate = self.estimate(expr);
        if estimate.is_clearly_nonzero() {
            return Some(false);
        }
        let Some(surfaces) = &self.surfaces else { return Some(self.precise(expr)?.is_zero()) };
        if self.precise.borrow().is_empty() {
            self.refine(surfaces);
        }
        let size = if estimate.size.is_finite() { estimate.size } else { 1.0 };
        Some(self.precise(expr)?.to_f64().abs() <= LEFT_BY_PROJECTION * size)
    }

    /// The same state with nothing remembered, and with its accelerations free.
    pub(super) fn released(&self) -> Self {
        self.moved(self.values.clone())
    }

    /// The same state, with each of `parameters` times the `factor` of a random number from 0 to 1.
    pub(super) fn varied(&self, parameters: &[Symbol], seed: u64, factor: impl Fn(f64) -> f64) -> Self {
        let (mut point, mut random) = (Self { motion: self.motion.clone(), ..self.released() }, Rng::with_seed(seed));
        for &parameter in parameters {
            point.constants.remove(&parameter);
            point.values[parameter] *= factor(random.f64());
        }
        point
    }

    /// Another state, with its accelerations free.
    pub(super) fn moved(&self, values: Values) -> Self {
        Self {
            values,
            constants: self.constants.clone(),
            motion: Rc::default(),
            surfaces: self.surfaces.clone(),
            estimate: RefCell::default(),
            precise: RefCell::default(),
            ..*self
        }
    }
}

impl Arithmetic for Point<'_> {
    type Scalar = f64;

    fn constant(&self, expr: Expr) -> f64 {
        if expr == Expr::ZERO { 0.0 } else { self.value(expr) }
    }

    fn apply(&self, node: Node<f64>) -> f64 {
        node.value(|_| f64::NAN)
    }
}
