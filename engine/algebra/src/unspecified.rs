//! Functions that have a name and no formula, such as the U of U(r).
//!
//! The function's name is a constant symbol, and the first operand of each application. Its value picks one member of a
//! family of smooth functions, so every test by random numbers also tries a random function. Where the symbol has no
//! value, neither has the application.

use rustc_hash::FxHashMap;

use crate::{Application, Expr, Function, Graph, Node, Partial, Precise, Rational, Symbol, Tape};

impl<T> Application<T> {
    /// The member s of the family is s + Σ sin(wₖ·x + k s)/4, with weights that depend on the function's name.
    fn sample<N>(&self, of: impl Fn(&T) -> N, operate: impl Fn(Node<&N>) -> Option<N>) -> Option<N> {
        let number = |top: usize, bottom: usize| {
            operate(Node::Number(crate::Number::new(Rational::from(top) / Rational::from(bottom))))
        };
        let (member, order) = (of(&self.operands[0]), self.partial.differentiations().count());
        let mut sum = if order == 0 { of(&self.operands[0]) } else { number(0, 1)? };
        for wave in 1..=3 {
            let weight = |index: usize| {
                number(40 + (53 * wave * (index + 1) + 29 * (self.partial.function.index() + wave * wave)) % 127, 101)
            };
            let mut phase = operate(Node::Mul(&number(wave, 1)?, &member))?;
            for (index, argument) in self.arguments().iter().enumerate() {
                phase = operate(Node::Add(&phase, &operate(Node::Mul(&weight(index)?, &of(argument)))?))?;
            }
            let harmonic = operate(Node::Call([Function::Sin, Function::Cos][order % 2], &phase))?;
            let mut term = operate(Node::Mul(&number(1, 4)?, &harmonic))?;
            for index in self.partial.differentiations() {
                term = operate(Node::Mul(&term, &weight(index)?))?;
            }
            sum = operate(if order % 4 < 2 { Node::Add(&sum, &term) } else { Node::Sub(&sum, &term) })?;
        }
        Some(sum)
    }
}

impl Application<f64> {
    pub(crate) fn value(&self) -> f64 {
        self.sample(|&x| x, |node| Some(node.map(|&&x| x).value(|_| f64::NAN))).unwrap_or(f64::NAN)
    }
}

impl Application<&Precise> {
    pub(crate) fn value(&self) -> Option<Precise> {
        self.sample(|&x| x.clone(), Precise::operate)
    }
}

/// The formula that an unspecified function follows.
#[derive(Clone, Debug)]
pub struct Law {
    /// The function's name.
    pub function: Symbol,
    /// Symbols that stand for its arguments, and for nothing else.
    pub arguments: Vec<Symbol>,
    /// Its value.
    pub value: Expr,
}

impl Graph {
    /// `partial` at `arguments`, of which there must be one for each of its orders.
    pub fn apply(&self, partial: Partial, arguments: &[Expr]) -> Expr {
        assert_eq!(partial.orders.len(), arguments.len(), "a function is applied to the wrong number of arguments");
        let function = partial.function;
        if self.info(function).arguments.is_empty() {
            self.describe(function, |info| info.arguments = arguments.to_vec());
        }
        let operands = [&[self.symbol(function)], arguments].concat();
        self.intern(Node::Apply(Box::new(Application { partial, operands })))
    }

    /// `roots` with each function that has one of `laws` replaced by it. The laws' own values are left as they are.
    pub fn with_laws(&self, roots: &[Expr], laws: &[Law]) -> Vec<Expr> {
        let laws: FxHashMap<_, _> = laws.iter().map(|law| (law.function, law)).collect();
        let rebuilt = Tape::new(self, roots).fold(|expr, node: Node<&(Expr, bool)>| match node.map(|part| part.0) {
            Node::Apply(applied) if let Some(law) = laws.get(&applied.partial.function) => {
                let by = |value, index: usize| self.derivative(value, law.arguments[index]);
                let point: Vec<_> = law.arguments.iter().copied().zip(applied.arguments().iter().copied()).collect();
                (self.substitute(&[applied.partial.differentiations().fold(law.value, by)], &point)[0], true)
            }
            changed if node.operands().any(|operand| operand.1) => (self.build(changed), true),
            _ => (expr, false),
        });
        rebuilt.into_iter().map(|(expr, _changed)| expr).collect()
    }
}
