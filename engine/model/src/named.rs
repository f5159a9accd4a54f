//! What documents leave by its name: unspecified functions, and definitions that are kept.

use qddot_algebra::{Expr, Function, Graph, Law, Node, Symbol};
use rustc_hash::FxHashMap;

use crate::Equations;

/// A definition that varies along a motion, and that documents print by its name. Equations hold it written out.
///
/// One that is constant is a tied parameter of [`Model::by_name`](crate::Model::by_name).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kept {
    /// A symbol with its name, which no expression of the model holds.
    pub symbol: Symbol,
    /// What it equals.
    pub value: Expr,
}

impl Kept {
    /// Its value, and the roots and radicands within it, each with what that is in its symbol. Derivatives hold those
    /// in other ways: that of γ = 1/√u holds √u and u, and no γ.
    fn forms(&self, graph: &Graph) -> Vec<(Expr, Expr)> {
        let (mut inner, mut named, mut forms) = (self.value, graph.symbol(self.symbol), Vec::new());
        let mut is_wanted = true;
        loop {
            let (negative, size) = graph.split_sign(inner);
            (inner, named) = (size, if negative { graph.expr(-named) } else { named });
            let node = graph.node(inner);
            let root = match node {
                Node::Call(Function::Sqrt, radicand) => Some((radicand, 2)),
                Node::Pow(base, exponent) => match graph.as_integer(graph.expr(1 / exponent)) {
                    Some(-2) => Some((base, -2)),
                    _ => None,
                },
                _ => None,
            };
            if (is_wanted || root.is_some()) && node.operands().next().is_some() {
                forms.push((inner, named));
            }
            (inner, named) = match node {
                _ if let Some((radicand, power)) = root => (radicand, graph.powi(named, power)),
                Node::Mul(a, b) if graph.is_constant(a) => (b, graph.expr(named / a)),
                Node::Mul(a, b) if graph.is_constant(b) => (a, graph.expr(named / b)),
                Node::Div(a, b) if graph.is_constant(a) => (b, graph.expr(a / named)),
                Node::Div(a, b) if graph.is_constant(b) => (a, graph.expr(named * b)),
                _ => return forms,
            };
            is_wanted = root.is_some();
        }
    }
}

impl Equations {
    /// `exprs` with each function that has a law replaced by it.
    pub fn with_function_laws(&self, exprs: &[Expr]) -> Vec<Expr> {
        if self.function_laws.is_empty() { exprs.to_vec() } else { self.graph().with_laws(exprs, &self.function_laws) }
    }

    /// The law of the function whose symbol this is.
    pub fn law_of(&self, function: Symbol) -> Option<&Law> {
        self.function_laws.iter().find(|law| law.function == function)
    }

    /// `exprs` with the names of the kept definitions put back. It finds them as they were written, so it comes before
    /// simplifying. The result is for printing: its derivatives would be wrong.
    pub fn with_names(&self, exprs: &[Expr]) -> Vec<Expr> {
        self.with_names_of(exprs, self.kept.iter())
    }

    /// What `kept` equals, in the names of the others that it is made of.
    pub fn definition_of(&self, kept: &Kept) -> Expr {
        self.with_names_of(&[kept.value], self.kept.iter().filter(|other| other.value < kept.value))[0]
    }

    /// `exprs` with the kept definitions written out again.
    pub fn without_names(&self, exprs: &[Expr]) -> Vec<Expr> {
        self.graph().substitute(exprs, &self.kept.iter().map(|kept| (kept.symbol, kept.value)).collect::<Vec<_>>())
    }

    fn with_names_of<'a>(&self, exprs: &[Expr], kept: impl Iterator<Item = &'a Kept>) -> Vec<Expr> {
        let graph = self.graph();
        let mut forms: Vec<_> = kept.flat_map(|kept| kept.forms(graph).into_iter().enumerate()).collect();
        // Of two names for one part, the one that is nearer to it wins.
        forms.sort_by_key(|&(depth, _)| std::cmp::Reverse(depth));
        let forms: FxHashMap<_, _> = forms.into_iter().map(|(_, form)| form).collect();
        if forms.is_empty() { exprs.to_vec() } else { graph.rewrite(exprs, |expr| forms.get(&expr).copied()) }
    }
}
