//! From a node of the graph to its normal form, without recursion, and remembering every node on the way.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Atom, Fraction, Ring};
use crate::simplify::budget::{Outcome, OverBudget};
use crate::{Expr, Node};

/// Writing a form recurses once for each function that stands inside another.
const MOST_NESTING: u8 = 24;
/// A longer sum is not worth trying to find again as a factor.
const MOST_WRITTEN_TERMS: usize = 8;

#[derive(Clone, Debug)]
struct Form {
    value: Rc<Fraction>,
    nesting: u8,
}

/// The normal forms found so far, and the nodes known to have none within the budget.
#[derive(Debug, Default)]
pub struct Converter {
    forms: FxHashMap<Expr, Outcome<Form>>,
    noted_sums: FxHashSet<Expr>,
}

impl Converter {
    pub fn convert(&mut self, ring: &mut Ring, root: Expr) -> Outcome<Rc<Fraction>> {
        // The path from the root to the node in hand.
        let mut path = vec![root];
        while let Some(&expr) = path.last().filter(|_| !self.forms.contains_key(&root)) {
            let node = ring.graph.node(expr);
            let failure = node.operands().find_map(|operand| self.forms.get(operand)?.as_ref().err().copied());
            let unknown = node.operands().find(|operand| !self.forms.contains_key(operand));
            let outcome = match (failure, unknown) {
                (Some(failure), _) => Err(failure),
                (None, Some(&operand)) => {
                    path.push(operand);
                    continue;
                }
                (None, None) => self.operate(ring, &node),
            };
            // Which node exhausts the budget is chance, so only the root is remembered as too costly.
            let blamed = if matches!(outcome, Err(OverBudget::Work)) { root } else { expr };
            self.forms.insert(blamed, outcome);
            path.pop();
        }
        self.forms[&root].clone().map(|form| form.value)
    }

    fn form(&self, expr: Expr) -> &Form {
        self.forms[&expr].as_ref().expect("a node is converted only after its operands have been")
    }

    fn operate(&mut self, ring: &mut Ring, node: &Node<Expr>) -> Outcome<Form> {
        let nests = match *node {
            Node::Pow(_, exponent) => !matches!(ring.graph.as_integer(exponent), Some(0..=12)),
            Node::Div(_, divisor) => self.form(divisor).value.numerator.is_empty(),
            _ => matches!(node, Node::Call(..) | Node::Call2(..) | Node::Apply(_)),
        };
        let nesting = node.operands().map(|&operand| self.form(operand).nesting).max().unwrap_or(0) + u8::from(nests);
        if nesting > MOST_NESTING {
            return Err(OverBudget::Depth);
        }
        match *node {
            Node::Div(_, inner) | Node::Call(crate::Function::Sqrt, inner) => self.note_factors(ring, inner)?,
            _ => {}
        }
        if matches!(node, Node::Mul(..) | Node::Div(..) | Node::Pow(..)) {
            node.operands().for_each(|&operand| self.note_sum(ring, operand));
        }
        let value = match node.map(|&operand| &*self.form(operand).value) {
            Node::Number(number) => Fraction::number(number.exact().clone()),
            Node::Pi => ring.atom(Atom::Pi).into(),
            Node::Symbol(symbol) => ring.atom(Atom::Symbol(symbol)).into(),
            Node::Neg(a) => a.negated(),
            Node::Add(a, b) => ring.sum(a, b)?,
            Node::Sub(a, b) => ring.sum(a, &b.negated())?,
            Node::Mul(a, b) => ring.product(a, b)?,
            Node::Div(a, b) => ring.quotient(a, b)?,
            Node::Pow(a, b) => ring.raise(a, b)?,
            Node::Call(function, a) => ring.call(function, a)?,
            Node::Call2(function, a, b) => ring.call2(function, a, b)?,
            Node::Apply(applied) => {
                let arguments = applied.arguments().iter().map(|&argument| argument.clone()).collect();
                ring.atom(Atom::Apply(applied.partial, arguments)).into()
            }
        };
        Ok(Form { value: Rc::new(value), nesting })
    }

    /// Makes the factors that `product` is written with known, so that trial division finds them once it is expanded.
    fn note_factors(&self, ring: &mut Ring, product: Expr) -> Outcome<()> {
        let (mut pending, mut seen) = (vec![product], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            ring.meter.spend(1)?;
            match ring.graph.node(expr) {
                _ if !seen.insert(expr) => {}
                Node::Mul(a, b) => pending.extend([a, b]),
                Node::Neg(a) | Node::Div(a, _) | Node::Pow(a, _) => pending.push(a),
                _ if self.form(expr).value.numerator.len() > 1 => {
                    ring.factorise(&self.form(expr).value.numerator)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn note_sum(&mut self, ring: &mut Ring, expr: Expr) {
        let value = self.form(expr).value.clone();
        if (2..=MOST_WRITTEN_TERMS).contains(&value.numerator.len())
            && self.noted_sums.insert(expr)
            && matches!(ring.graph.node(expr), Node::Add(..) | Node::Sub(..))
        {
            let (_, sum) = ring.split_monomial(&value.numerator);
            if !ring.degrees(&sum).is_empty() {
                ring.written_sums.intern(sum.primitive().1);
            }
        }
    }
}
