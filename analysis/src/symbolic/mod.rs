//! Algebra as it is done by hand: factoring, signs and roots. All of it draws on one budget, and then gives up.

mod angles;
mod condition;
mod roots;
mod signs;
mod system;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use qddot_algebra::{
    Budget, Cramer, Expr, Factorizer, Factors, Formula, Function, Graph, Node, Simplifier, Symbol, SymbolInfo, Tape,
    Values,
};

pub use condition::{Condition, Relation, Requirement};
pub use system::{Branch, Solver};

/// How many small simplifications a job may make, and how many of them one that runs out of its own budget counts as.
const CALLS: usize = 6000;
const CALLS_IN_A_FAILURE: usize = 2000;

const MOST_NODES: usize = 120;

/// A product, as its kernels with their exponents.
type Powers = Vec<(Expr, i32)>;

pub struct Algebra<'g> {
    pub graph: &'g Graph,
    /// The parameters' values, which show what is zero by coincidence.
    pub values: Values,
    simplifier: RefCell<Simplifier<'g>>,
    factorizer: RefCell<Factorizer<'g>>,
    /// Results so far. Signs are asked of the same expressions many times over.
    formulas: RefCell<HashMap<Expr, Option<Formula>>>,
    factors: RefCell<HashMap<Expr, Option<Factors>>>,
    calls_left: Cell<usize>,
    /// Symbols for an angle, its sine and its cosine.
    spare: [Symbol; 3],
}

impl<'g> Algebra<'g> {
    pub fn new(graph: &'g Graph, values: &Values) -> Self {
        let budget = Budget::default().with_terms(1000).with_work(200_000);
        Self {
            graph,
            values: values.clone(),
            simplifier: Simplifier::new(graph, budget).into(),
            factorizer: Factorizer::new(graph, budget).into(),
            formulas: RefCell::default(),
            factors: RefCell::default(),
            calls_left: CALLS.into(),
            spare: [(); 3].map(|()| graph.declare(SymbolInfo::variable("spare"))),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.calls_left.get() == 0
    }

    fn within_budget<T>(&self, expr: Expr, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let result = (!self.is_spent()).then(work)?;
        let cost =
            if result.is_some() { 1 + Tape::new(self.graph, &[expr]).steps().len() / 20 } else { CALLS_IN_A_FAILURE };
        self.calls_left.set(self.calls_left.get().saturating_sub(cost));
        result
    }

    fn formula(&self, expr: Expr) -> Option<Formula> {
        let tidy = || self.simplifier.borrow_mut().tidy(self.without_arcs(expr)).ok();
        self.within_budget(expr, || self.formulas.borrow_mut().entry(expr).or_insert_with(tidy).clone())
    }

    /// `expr` simplified, or as it is past the budget.
    pub fn tidy(&self, expr: Expr) -> Expr {
        let is_plain = self.graph.node(expr).operands().next().is_none();
        (!is_plain).then(|| self.formula(expr)).flatten().map_or(expr, |formula| formula.to_expr(self.graph))
    }

    /// The factors of `expr` as it is written.
    pub fn factor(&self, expr: Expr) -> Option<Factors> {
        let factor = || self.factorizer.borrow_mut().factor(expr);
        self.within_budget(expr, || self.factors.borrow_mut().entry(expr).or_insert_with(factor).clone())
    }

    pub fn terms(&self, polynomial: Expr) -> Option<Vec<Factors>> {
        (!self.is_spent()).then(|| self.factorizer.borrow_mut().terms(polynomial))?
    }

    /// How many symbols, numbers and calls `expr` is printed with.
    pub fn size(&self, expr: Expr) -> usize {
        fn size(formula: &Formula) -> usize {
            let own = usize::from(matches!(formula, Formula::Call(..)));
            own + formula.parts().into_iter().map(size).sum::<usize>().max(1)
        }
        self.formula(expr).map_or(usize::MAX, |formula| size(&formula))
    }

    /// Whether `exprs` are so few nodes that work on them in symbols may give something to read.
    pub fn are_small(&self, exprs: &[Expr]) -> bool {
        Tape::new(self.graph, exprs).steps().len() <= MOST_NODES
    }

    /// Whichever of `expr`, its lowest terms and its rationalized form is the shortest to read.
    pub fn shortest(&self, expr: Expr) -> Expr {
        let (graph, tidy) = (self.graph, self.tidy(expr));
        if graph.node(tidy).operands().next().is_none() || !self.are_small(&[tidy]) {
            return tidy;
        }
        let rational = self.within_budget(tidy, || self.factorizer.borrow_mut().rationalize(tidy));
        let [rational, lowest] = [rational, self.factor(tidy)].map(|factors| Some(factors?.to_expr(graph)));
        // A number is known by its rationalized form.
        if let Some(number) = rational.filter(|_| graph.symbols_in(&[tidy]).is_empty()) {
            return number;
        }
        [Some(tidy), lowest, rational].into_iter().flatten().min_by_key(|&form| self.size(form)).unwrap_or(tidy)
    }

    /// `polynomial` as a sum of multiples of products of those of its kernels that mention `x`.
    fn collect(&self, polynomial: Expr, x: &[Symbol]) -> Option<Vec<(Powers, Expr)>> {
        let (graph, mut groups) = (self.graph, Vec::<(Vec<_>, Expr)>::new());
        for mut term in self.terms(polynomial)? {
            let own: Vec<_> = term.powers.extract_if(.., |power| graph.mentions(power.0, x)).collect();
            match groups.iter_mut().find(|group| group.0 == own) {
                Some(group) => group.1 = graph.expr(group.1 + term.to_expr(graph)),
                None => groups.push((own, term.to_expr(graph))),
            }
        }
        Some(groups)
    }

    /// Those of each power of `x`, from the 0th, if `polynomial` is one in `x`.
    pub fn coefficients(&self, polynomial: Expr, x: Symbol) -> Option<Vec<Expr>> {
        let mut coefficients = Vec::new();
        for (powers, coefficient) in self.collect(polynomial, &[x])? {
            let degree = match powers[..] {
                [] => 0,
                [(kernel, degree)] if kernel == self.graph.symbol(x) => degree as usize,
                _ => return None,
            };
            coefficients.resize(coefficients.len().max(degree + 1), Expr::ZERO);
            coefficients[degree] = coefficient;
        }
        Some(coefficients)
    }

    /// `expr` wherever `zero` vanishes, with a parameter or a function eliminated by that, if any such form is shorter.
    /// Each must be one that `agrees`. Of two that are as short, that without one of `unwanted` is taken.
    pub fn given(&self, expr: Expr, zero: Expr, unwanted: &[Symbol], agrees: impl Fn(Expr) -> bool) -> Expr {
        let graph = self.graph;
        let Some((terms, own)) = self.terms(zero).zip(self.factor(self.tidy(expr))) else { return expr };
        let mut kernels: Vec<_> = terms.iter().flat_map(|term| &term.powers).copied().collect();
        kernels.sort_unstable();
        kernels.dedup();
        let without = |&(kernel, degree): &(Expr, i32)| {
            let is_lone = kernels.iter().filter(|other| other.0 == kernel).count() == 1;
            let is_given =
                graph.is_constant(kernel) || matches!(graph.node(kernel), Node::Pow(..) | Node::Call(Function::Exp, _));
            (is_lone && is_given && degree <= 2).then_some(())?;
            let at = |value: Expr, expr: Expr| graph.rewrite(&[expr], |part| (part == kernel).then_some(value))[0];
            let rest = at(Expr::ZERO, zero);
            let root = graph.pow(graph.expr(rest / (rest - at(Expr::ONE, zero))), graph.fraction(1, degree.into()));
            Some(self.tidy(self.factor(at(root, own.to_expr(graph)))?.to_expr(graph))).filter(|&form| agrees(form))
        };
        let forms = [expr].into_iter().chain(kernels.iter().filter_map(without));
        forms
            .min_by_key(|&form| self.size(form).saturating_add(2 * usize::from(graph.mentions(form, unwanted))))
            .unwrap_or(expr)
    }

    /// `None` for a matrix that is large and full.
    pub fn determinant(&self, matrix: &[Vec<Expr>]) -> Option<Expr> {
        Cramer::solve(self.graph, matrix, &vec![Expr::ZERO; matrix.len()]).map(|solved| solved.determinant)
    }

    /// The value at the parameters' values, or NaN.
    fn value(&self, expr: Expr) -> f64 {
        Tape::new(self.graph, &[expr]).values(&self.values)[0]
    }

    /// Whether `expr` is zero, to rounding, at the parameters' values.
    pub fn is_zero_here(&self, expr: Expr) -> bool {
        vanishes_at(self.graph, expr, &self.values)
    }

    /// `expr` with each sine and cosine of a sum that holds an arc opened up, so that the simplifier undoes the arc.
    pub fn without_arcs(&self, expr: Expr) -> Expr {
        let graph = self.graph;
        let is_arc =
            |term: Expr| matches!(graph.node(term), Node::Call(Function::Asin | Function::Acos | Function::Atan, _));
        let tape = Tape::new(graph, &[expr]);
        if !tape.exprs().iter().any(|&part| is_arc(part)) {
            return expr;
        }
        tape.fold(|_, node: Node<&Expr>| match node.map(|&&operand| operand) {
            Node::Call(function @ (Function::Sin | Function::Cos | Function::Tan), angle) => {
                let (mut arcs, mut rest) = (Vec::new(), Expr::ZERO);
                for (multiple, term) in graph.linear_terms(angle) {
                    match graph.as_integer(graph.number(multiple.clone())).filter(|n| n.abs() <= 8 && is_arc(term)) {
                        Some(n) => arcs.extend((0..n.abs()).map(|_| graph.expr(graph.integer(n.signum()) * term))),
                        None => rest = graph.expr(rest + graph.number(multiple) * term),
                    }
                }
                let [c, s] = arcs.into_iter().fold([graph.cos(rest), graph.sin(rest)], |[c, s], arc| {
                    [graph.expr(c * arc.cos() - s * arc.sin()), graph.expr(s * arc.cos() + c * arc.sin())]
                });
                match function {
                    Function::Sin => s,
                    Function::Cos => c,
                    _ => graph.expr(s / c),
                }
            }
            node => graph.build(node),
        })[0]
    }
}

/// Whether `expr` is no further from zero at `values` than a change of them in the twelfth digit would move it.
pub fn vanishes_at(graph: &Graph, expr: Expr, values: &Values) -> bool {
    let (tape, mut nudged, mut random) = (Tape::new(graph, &[expr]), values.clone(), fastrand::Rng::with_seed(0));
    let value = tape.values(values)[0];
    tape.symbols().into_iter().for_each(|symbol| nudged[symbol] *= 1.0 + 1e-11 * (0.2 + random.f64()));
    let terms = graph.linear_terms(expr).into_iter().map(|(factor, term)| graph.expr(graph.number(factor) * term));
    let size: f64 = Tape::new(graph, &terms.collect::<Vec<_>>()).values(values).iter().map(|term| term.abs()).sum();
    value.is_finite() && value.abs() <= (1e-13 * size).max((tape.values(&nudged)[0] - value).abs())
}
