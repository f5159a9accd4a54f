//! What documents leave by its name: unspecified functions, and definitions that are kept.

use qddot_algebra::{Expr, Law, Symbol};
use rustc_hash::FxHashMap;

use crate::{Equations, Kept};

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
