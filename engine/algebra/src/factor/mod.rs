//! Factoring. An expression is taken as a rational function of its *kernels*: symbols, and calls such as sin θ and √x.

mod meter;
mod polynomial;
mod product;
mod split;

use rustc_hash::FxHashMap;

use crate::{Budget, Expr, Function, Graph, Node, Rational, Tape};
use meter::Meter;
use polynomial::Polynomial;
use product::Product;

/// A number times whole powers of expressions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Factors {
    /// The number.
    pub number: Rational,
    /// Each base with its exponent, which is negative in a denominator.
    pub powers: Vec<(Expr, i32)>,
}

impl Factors {
    /// Their product.
    pub fn to_expr(&self, graph: &Graph) -> Expr {
        let side = |sign: i32| {
            let powers = self.powers.iter().filter(|power| power.1 * sign > 0);
            graph.product(powers.map(|&(base, exponent)| graph.powi(base, exponent * sign)))
        };
        graph.expr(graph.number(self.number.clone()) * side(1) / side(-1))
    }
}

/// Factors expressions of one graph over the rationals. Each method gives `None` past its budget.
///
/// ```
/// use qddot_algebra::{Budget, Factorizer, Graph, SymbolInfo};
///
/// let graph = Graph::new();
/// let [x, y] = ["x", "y"].map(|name| graph.declare(SymbolInfo::variable(name)));
/// let cubes = graph.expr(x.powi(3) - y.powi(3));
/// assert_eq!(Factorizer::new(&graph, Budget::quick()).factor(cubes).unwrap().powers.len(), 2);
/// ```
#[derive(Debug)]
pub struct Factorizer<'g> {
    graph: &'g Graph,
    meter: Meter,
    kernels: Vec<Expr>,
    forms: FxHashMap<Expr, Product>,
    splits: FxHashMap<Polynomial, Product>,
}

impl<'g> Factorizer<'g> {
    /// One that may spend `budget` on each call.
    pub fn new(graph: &'g Graph, budget: Budget) -> Self {
        let (kernels, forms, splits) = Default::default();
        Self { graph, meter: Meter::new(budget), kernels, forms, splits }
    }

    /// `expr` in lowest terms, as a product of polynomials. Powers of roots are worked out, and sin² + cos² = 1 is used
    /// where it shortens the result. Every factor that is repeated, or is of degree two at most in a kernel, is found.
    pub fn factor(&mut self, expr: Expr) -> Option<Factors> {
        self.meter.refill();
        let form = self.form(expr)?;
        let product = self.shortest(&form)?;
        Some(self.factors(&product))
    }

    /// As [`factor`](Self::factor), with no square root left in a sum below the line.
    pub fn rationalize(&mut self, expr: Expr) -> Option<Factors> {
        self.meter.refill();
        let form = self.form(expr)?;
        let mut product = self.shortest(&form)?;
        for root in (0..self.kernels.len()).rev() {
            let Some((2, square)) = self.radical(root) else { continue };
            for (base, power) in product.powers.clone() {
                if let [plain, multiple] = &base.coefficients(root)[..]
                    && power < 0
                    && !plain.is_zero()
                {
                    let conjugate = Polynomial::from_coefficients(root, [plain.clone(), multiple.scaled(&(-1).into())]);
                    let norm = self.reduced(&base.times(&conjugate, &self.meter)?, root, 2, &square)?;
                    product = product.times(&(&base).into(), -power)?.times(&(&conjugate).into(), -power)?;
                    product = product.times(&norm, power)?;
                }
            }
            let has_root = |base: &Polynomial, power: i32| power > 0 && base.degree(root) > 0;
            let mut above = Product::one();
            above.powers = product.powers.extract_if(.., |base, power| has_root(base, *power)).collect();
            product = self.shortest(&product.times(&(&above.expanded(&self.meter)?).into(), 1)?)?;
        }
        Some(self.factors(&product))
    }

    /// The terms of `polynomial` multiplied out, each a number times powers of kernels.
    pub fn terms(&mut self, polynomial: Expr) -> Option<Vec<Factors>> {
        self.meter.refill();
        let form = self.form(polynomial).filter(|form| form.powers.values().all(|&power| power > 0))?;
        let below = Rational::from(form.number.denominator().clone());
        let terms = self.monomials(&form.expanded(&self.meter)?);
        Some(terms.into_iter().map(|term| Factors { number: term.number / &below, ..term }).collect())
    }

    fn monomials(&self, polynomial: &Polynomial) -> Vec<Factors> {
        let term = |(exponents, value): (&Vec<u16>, &dashu_int::IBig)| {
            let powers = self.kernels.iter().copied().zip(exponents.iter().map(|&power| i32::from(power)));
            Factors { number: value.clone().into(), powers: powers.filter(|power| power.1 > 0).collect() }
        };
        polynomial.terms().map(term).collect()
    }

    fn factors(&self, product: &Product) -> Factors {
        let sum = |base| self.graph.sum(self.monomials(base).iter().map(|term| term.to_expr(self.graph)));
        let powers = product.powers.iter().map(|(base, &power)| (sum(base), power)).collect();
        Factors { number: product.number.clone(), powers }
    }

    fn kernel(&mut self, expr: Expr) -> Product {
        if let Some(number) = self.graph.as_number(expr) {
            return number.into();
        }
        let (negative, expr) = self.graph.split_sign(expr);
        let index = self.kernels.iter().position(|&kernel| kernel == expr).unwrap_or(self.kernels.len());
        self.kernels.extend((index == self.kernels.len()).then_some(expr));
        let kernel = Product::from(&Polynomial::variable(index));
        if negative { kernel.negated() } else { kernel }
    }

    fn form(&mut self, root: Expr) -> Option<Product> {
        let (graph, tape) = (self.graph, Tape::new(self.graph, &[root]));
        // What stands inside a kernel need not be converted.
        let mut needed = vec![false; tape.steps().len()];
        needed[tape.roots()[0]] = true;
        for (index, step) in tape.steps().iter().enumerate().rev() {
            let is_arithmetic = match *step {
                Node::Pow(_, exponent) => graph.as_integer(tape.exprs()[exponent]).is_some(),
                _ => matches!(step, Node::Neg(_) | Node::Add(..) | Node::Sub(..) | Node::Mul(..) | Node::Div(..)),
            };
            if needed[index] && is_arithmetic && !self.forms.contains_key(&tape.exprs()[index]) {
                step.operands().for_each(|&operand| needed[operand] = true);
            }
        }
        for (&expr, _) in tape.exprs().iter().zip(needed).filter(|entry| entry.1) {
            if !self.forms.contains_key(&expr) {
                self.meter.spend(1)?;
                let form = self.operate(expr)?;
                self.forms.insert(expr, form);
            }
        }
        self.forms.get(&root).cloned()
    }

    fn operate(&mut self, expr: Expr) -> Option<Product> {
        let graph = self.graph;
        match graph.node(expr) {
            Node::Neg(a) => Some(self.forms[&a].negated()),
            Node::Add(a, b) => self.forms[&a].plus(&self.forms[&b], &self.meter),
            Node::Sub(a, b) => self.forms[&a].plus(&self.forms[&b].negated(), &self.meter),
            Node::Mul(a, b) => self.forms[&a].times(&self.forms[&b], 1),
            Node::Div(a, b) => {
                let divisor = self.split(&self.forms[&b].clone())?;
                self.forms[&a].times(&divisor, -1)
            }
            Node::Pow(base, exponent) if let Some(power) = graph.as_number(exponent) => {
                let (above, below) = (i32::try_from(power.numerator()).ok()?, i64::try_from(power.denominator()).ok()?);
                let root = if below == 1 {
                    self.forms[&base].clone()
                } else {
                    self.kernel(graph.pow(base, graph.fraction(1, below)))
                };
                Product::one().times(&root, above)
            }
            Node::Pow(base, exponent) if let Some((whole, rest)) = self.whole_part(exponent) => {
                let (power, base) = (self.kernel(graph.pow(base, rest)), self.form(base)?);
                power.times(&base, whole)
            }
            Node::Call(Function::Exp, exponent) => {
                let mut unit = self.form(exponent).and_then(|form| self.split(&form))?;
                let count = i8::try_from(unit.number.numerator()).ok().filter(|&n| n != 0 && !unit.powers.is_empty());
                unit.number /= Rational::from(count.unwrap_or(1));
                let kernel = self.kernel(graph.call(Function::Exp, self.factors(&unit).to_expr(graph)));
                Product::one().times(&kernel, count.unwrap_or(1).into())
            }
            Node::Call(function @ (Function::Sin | Function::Cos | Function::Tan), angle) => {
                let [cosine, sine] = self.cosine_and_sine(angle)?;
                match function {
                    Function::Sin => Some(sine),
                    Function::Cos => Some(cosine),
                    _ => sine.times(&cosine, -1),
                }
            }
            _ => Some(self.kernel(expr)),
        }
    }

    /// `exponent` as a whole number and the rest, so that xⁿ⁻¹ and xⁿ⁻² are in one kernel.
    fn whole_part(&self, exponent: Expr) -> Option<(i32, Expr)> {
        let (graph, terms) = (self.graph, self.graph.linear_terms(exponent));
        let whole = terms.iter().find(|term| term.1 == Expr::ONE && term.0.is_int())?;
        let rest =
            terms.iter().filter(|term| term.1 != Expr::ONE).map(|term| graph.mul(graph.number(term.0.clone()), term.1));
        Some((i32::try_from(whole.0.numerator()).ok()?, graph.sum(rest)))
    }

    /// By the addition formulas, in the sines and cosines of the terms of `angle`.
    fn cosine_and_sine(&mut self, angle: Expr) -> Option<[Product; 2]> {
        const MOST_MULTIPLE: u32 = 12;
        let (graph, mut turn) = (self.graph, [Product::one(), Product::default()]);
        for (multiple, term) in graph.linear_terms(angle) {
            let count = i32::try_from(multiple.numerator()).ok().filter(|n| n.unsigned_abs() <= MOST_MULTIPLE);
            let count = count.filter(|_| term != Expr::ONE).unwrap_or(1);
            let unit = graph.expr(graph.number(multiple / Rational::from(count.abs())) * term);
            let [c, s] = [graph.cos(unit), graph.sin(unit)].map(|value| self.kernel(value));
            for _ in 0..count.abs() {
                let [cosine, sine] = &turn;
                turn = [
                    cosine.times(&c, 1)?.plus(&sine.times(&s, 1)?.negated(), &self.meter)?,
                    sine.times(&c, 1)?.plus(&cosine.times(&s, 1)?, &self.meter)?,
                ];
            }
        }
        Some(turn)
    }

    /// n and a, if the kernel is the nth root of a.
    fn radical(&mut self, kernel: usize) -> Option<(i32, Product)> {
        match self.graph.node(self.kernels[kernel]) {
            Node::Call(Function::Sqrt, radicand) => Some((2, self.form(radicand)?)),
            Node::Pow(radicand, exponent) => {
                Some((i32::try_from(self.graph.as_number(exponent)?.denominator()).ok()?, self.form(radicand)?))
            }
            _ => None,
        }
    }

    /// `base` with `value` in place of the `degree`th power of a kernel.
    fn reduced(&self, base: &Polynomial, kernel: usize, degree: i32, value: &Product) -> Option<Product> {
        let variable = Product::from(&Polynomial::variable(kernel));
        base.coefficients(kernel).iter().zip(0..).try_fold(Product::default(), |sum, (part, power)| {
            sum.plus(&Product::from(part).times(&variable, power % degree)?.times(value, power / degree)?, &self.meter)
        })
    }

    /// `product` with each of its sums [`reduced`](Self::reduced).
    fn with_sums_reduced(&self, product: &Product, kernel: usize, degree: i32, value: &Product) -> Option<Product> {
        product.powers.iter().try_fold(product.number.clone().into(), |whole: Product, (base, &power)| {
            let is_affected = base.len() > 1 && i32::from(base.degree(kernel)) >= degree;
            whole.times(&if is_affected { self.reduced(base, kernel, degree, value)? } else { base.into() }, power)
        })
    }

    fn shortest(&mut self, product: &Product) -> Option<Product> {
        let holds = |product: &Product, kernel: usize| product.powers.keys().any(|base| base.degree(kernel) > 0);
        let mut product = product.clone();
        // A radicand may hold other roots, so this goes on until nothing changes.
        let mut before = None;
        while before.replace(product.powers.clone()).is_none_or(|before| before != product.powers) {
            for kernel in 0..self.kernels.len() {
                let Some((degree, value)) = holds(&product, kernel).then(|| self.radical(kernel)).flatten() else {
                    continue;
                };
                product = self.split(&self.with_sums_reduced(&product, kernel, degree, &value)?)?;
                let root = Polynomial::variable(kernel);
                let whole = product.powers.get(&root).map_or(0, |power| power / degree);
                product = product.times(&(&root).into(), -whole * degree)?.times(&value, whole)?;
            }
        }
        let mut best = self.split(&product)?;
        for eliminated in [Function::Sin, Function::Cos] {
            let mut other = product.clone();
            for kernel in (0..self.kernels.len()).filter(|&kernel| holds(&product, kernel)) {
                let partner = match self.graph.node(self.kernels[kernel]) {
                    Node::Call(function, _) if function != eliminated => continue,
                    Node::Call(Function::Sin, angle) => self.graph.cos(angle),
                    Node::Call(_, angle) => self.graph.sin(angle),
                    _ => continue,
                };
                let square = Product::one().negated().times(&self.kernel(partner), 2)?;
                other = self.with_sums_reduced(&other, kernel, 2, &square.plus(&Product::one(), &self.meter)?)?;
            }
            best = std::cmp::min_by_key(best, self.split(&other)?, Product::length);
        }
        Some(best)
    }

    /// `product` with its polynomials split as far as they will go.
    fn split(&mut self, product: &Product) -> Option<Product> {
        let mut whole = Product::from(product.number.clone());
        for (base, &power) in &product.powers {
            if !self.splits.contains_key(base) {
                let parts = match split::factor_of(base, &self.meter) {
                    Some(part) => {
                        self.split(&Product::from(&base.over(&part, &self.meter)?).times(&(&part).into(), 1)?)?
                    }
                    None => base.into(),
                };
                // A search that ran out of budget has not shown that there is no factor.
                self.meter.spend(1)?;
                self.splits.insert(base.clone(), parts);
            }
            whole = whole.times(&self.splits[base], power)?;
        }
        Some(whole)
    }
}
