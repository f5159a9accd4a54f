//! True statements about a model, and seeded ways to rewrite them or to spoil them.

use fastrand::Rng;
use qddot_algebra::{Budget, Expr, Formula, Function, Graph, Rational, Simplifier, Symbol};
use qddot_model::Equations;

/// Longer formulas are not written by hand.
const MOST_CHARACTERS: usize = 450;

#[derive(Clone)]
pub enum Left {
    /// A built-in name or a derivative of one, as text and as LaTeX, with its value.
    Named([String; 2], Expr),
    Written(Formula),
}

#[derive(Clone)]
pub struct Statement {
    pub left: Left,
    pub right: Formula,
}

fn number(value: u32) -> Formula {
    Formula::Number(Rational::from(value))
}

fn negative(formula: Formula) -> Formula {
    if let Formula::Negative(inner) = formula { *inner } else { Formula::Negative(Box::new(formula)) }
}

fn sum(mut terms: Vec<Formula>) -> Formula {
    if terms.len() > 1 { Formula::Sum(terms) } else { terms.pop().unwrap_or(number(0)) }
}

fn terms(formula: &Formula) -> Vec<Formula> {
    match formula {
        Formula::Sum(terms) => terms.clone(),
        Formula::Number(value) if value.is_zero() => Vec::new(),
        _ => vec![formula.clone()],
    }
}

fn times(factor: Formula, formula: Formula) -> Formula {
    match formula {
        Formula::Negative(inner) => negative(times(factor, *inner)),
        Formula::Product(factors) if !matches!(factors[0], Formula::Number(_)) => {
            Formula::Product([vec![factor], factors].concat())
        }
        _ => Formula::Product(vec![factor, formula]),
    }
}

fn over(formula: Formula, divisor: Formula) -> Formula {
    match formula {
        Formula::Negative(inner) => negative(over(*inner, divisor)),
        _ => Formula::Quotient(Box::new(formula), Box::new(divisor)),
    }
}

fn call(function: Function, argument: Formula) -> Formula {
    Formula::Call(function, Box::new(argument))
}

fn power(base: Formula, exponent: u32) -> Formula {
    if exponent == 1 { base } else { Formula::Power(Box::new(base), Box::new(number(exponent))) }
}

fn parts(formula: &mut Formula) -> Vec<&mut Formula> {
    match formula {
        Formula::Sum(parts) | Formula::Product(parts) => parts.iter_mut().collect(),
        Formula::Negative(a) | Formula::Call(_, a) | Formula::Power(a, _) => vec![a],
        Formula::Quotient(a, b) | Formula::Call2(_, a, b) => vec![a, b],
        _ => Vec::new(),
    }
}

/// Visits every node, saying whether it is a term.
fn visit(formula: &mut Formula, is_term: bool, action: &mut dyn FnMut(&mut Formula, bool)) {
    let is_sum = matches!(formula, Formula::Sum(_));
    parts(formula).into_iter().for_each(|part| visit(part, is_sum, action));
    action(formula, is_term && !is_sum);
}

/// With no product inside a product, and one number at the front of each.
fn flattened(formula: &Formula) -> Formula {
    let mut formula = formula.clone();
    visit(&mut formula, false, &mut |node, _| {
        let Formula::Product(factors) = node else { return };
        let opened = factors
            .drain(..)
            .flat_map(|factor| if let Formula::Product(inner) = factor { inner } else { vec![factor] });
        let (mut coefficient, mut others) = (Rational::ONE, Vec::new());
        opened.for_each(
            |factor| if let Formula::Number(value) = factor { coefficient *= value } else { others.push(factor) },
        );
        if !coefficient.is_one() || others.is_empty() {
            others.insert(0, Formula::Number(coefficient));
        }
        *node = if others.len() == 1 { others.remove(0) } else { Formula::Product(others) };
    });
    formula
}

/// The energies, their derivatives, the equations and the solved accelerations, collected and multiplied out.
pub fn true_statements(model: &Equations) -> (Vec<Statement>, Vec<Formula>) {
    let (graph, equations) = (model.graph(), model.euler_lagrange());
    let mut simplifier = Simplifier::new(graph, Budget::quick());
    let mut forms = |expr| {
        let forms = [simplifier.tidy(expr).ok(), simplifier.terms(expr).ok().map(sum)].into_iter().flatten();
        forms.filter(|form| *form != number(0) && form.text(graph).len() <= MOST_CHARACTERS).collect::<Vec<_>>()
    };
    let named = |text: &str, latex: &str, value| (Left::Named([text.into(), latex.into()], value), value);
    let partial = |by| {
        (
            format!("diff(lagrangian, {})", graph.name(by)),
            format!("\\frac{{\\partial \\mathcal{{L}}}}{{\\partial {}}}", graph.latex(by)),
        )
    };
    let mut subjects = vec![
        named("kinetic", "\\mathcal{T}", model.kinetic),
        named("potential", "\\mathcal{V}", model.potential),
        named("lagrangian", "\\mathcal{L}", model.lagrangian),
    ];
    let is_plain = model.constraints.is_empty() && model.speeds.is_empty() && model.coordinates.len() <= 3;
    let solved = if is_plain { model.solve(&model.terms()).accelerations } else { Vec::new() };
    for (i, coordinate) in model.coordinates.iter().enumerate() {
        let (by_rate, by_position) = (partial(coordinate.rate), partial(coordinate.symbol));
        subjects.push(named(&by_rate.0, &by_rate.1, equations.momenta[i]));
        subjects.push(named(
            &format!("dt({})", by_rate.0),
            &format!("\\frac{{d}}{{dt}}{}", by_rate.1),
            equations.momentum_rates[i],
        ));
        subjects.push(named(&by_position.0, &by_position.1, equations.gradient[i]));
        subjects.extend(solved.get(i).map(|&value| (Left::Written(Formula::Symbol(coordinate.acceleration)), value)));
    }
    let mut statements = Vec::new();
    for (left, value) in subjects {
        statements.extend(forms(value).into_iter().map(|right| Statement { left: left.clone(), right }));
    }
    let balances = equations
        .residuals
        .iter()
        .zip(model.reactions())
        .flat_map(|(&residual, reaction)| forms(graph.expr(residual - reaction)));
    (statements, balances.filter(|balance| terms(balance).len() > 1).collect())
}

impl Statement {
    /// `balance = 0`, with its last terms taken across.
    pub fn balanced(balance: &Formula, random: &mut Rng) -> Self {
        let mut left = terms(balance);
        let right = left.split_off(left.len() - random.usize(..left.len().min(3)));
        Self { left: Left::Written(sum(left)), right: sum(right.into_iter().map(negative).collect()) }
    }

    pub fn difference(&self, graph: &Graph) -> Expr {
        let left = match &self.left {
            Left::Named(_, value) => *value,
            Left::Written(formula) => formula.to_expr(graph),
        };
        graph.expr(left - self.right.to_expr(graph))
    }

    /// A file's name and text, in plain text, Unicode or LaTeX.
    pub fn written(&self, graph: &Graph, style: usize) -> (&'static str, String) {
        let print = [Formula::text, Formula::unicode, Formula::latex][style];
        let left = match &self.left {
            Left::Named(spellings, _) => spellings[style / 2].clone(),
            Left::Written(formula) => print(&flattened(formula), graph),
        };
        let statement = format!("{left} = {}", print(&flattened(&self.right), graph));
        if style == 2 { ("work.tex", format!("\\[ {statement} \\]")) } else { ("work.txt", statement) }
    }

    fn sides(&mut self) -> Vec<&mut Formula> {
        match &mut self.left {
            Left::Written(left) if !matches!(left, Formula::Symbol(_)) => vec![left, &mut self.right],
            _ => vec![&mut self.right],
        }
    }

    /// The same truth: rescaled, combined with one of `balances`, reordered, and with its sines and cosines rewritten.
    pub fn rewritten(mut self, model: &Equations, balances: &[Formula], random: &mut Rng) -> Self {
        let factor = |random: &mut Rng| match (random.u8(..3), random.choice(&model.parameters)) {
            (0, Some(parameter)) => Formula::Symbol(parameter.symbol),
            (1, _) => call(Function::Cos, Formula::Symbol(model.coordinates[0].symbol)),
            _ => number(random.u32(2..10)),
        };
        if let Left::Written(left) = &mut self.left {
            if let Some(other) = random.choice(balances).filter(|_| random.bool()) {
                *left = sum([terms(left), vec![times(factor(random), other.clone())]].concat());
            }
            let (by, divide) = (factor(random), random.bool());
            for side in [left, &mut self.right] {
                let scale = |term| if divide { over(term, by.clone()) } else { times(by.clone(), term) };
                *side =
                    if random.bool() { sum(terms(side).into_iter().map(scale).collect()) } else { scale(side.clone()) };
            }
        }
        self.sides().into_iter().for_each(|side| visit(side, true, &mut |node, _| rewrite(node, random)));
        self
    }

    /// With one slip of this `kind`, if it has a place for one.
    pub fn slipped(mut self, kind: &str, model: &Equations, random: &mut Rng) -> Option<Self> {
        let (mut places, mut place, mut seed) = (0, 0, random.fork());
        for side in self.sides() {
            visit(side, true, &mut |node, is_term| {
                places += usize::from(slip(kind, node, is_term, model, &mut seed).is_some())
            });
        }
        let chosen = random.choice(0..places)?;
        for side in self.sides() {
            visit(side, true, &mut |node, is_term| {
                if let Some(slipped) = slip(kind, node, is_term, model, random) {
                    if place == chosen {
                        *node = slipped;
                    }
                    place += 1;
                }
            });
        }
        Some(self)
    }
}

fn rewrite(node: &mut Formula, random: &mut Rng) {
    use Function::{Cos, Sin, Tan};
    match node {
        Formula::Sum(terms) => random.shuffle(terms),
        Formula::Product(factors) => {
            let first = usize::from(matches!(factors[0], Formula::Number(_)));
            random.shuffle(&mut factors[first..]);
        }
        Formula::Call(function @ (Sin | Cos), angle) if random.bool() => {
            let (angle, is_sine) = (Formula::clone(angle), *function == Sin);
            let (half, mut addends) = (over(angle.clone(), number(2)), terms(&angle));
            let product =
                |f, a: &Formula, g, b: &Formula| Formula::Product(vec![call(f, a.clone()), call(g, b.clone())]);
            *node = match (random.u8(..3), addends.pop().filter(|_| !addends.is_empty()).map(|b| (sum(addends), b))) {
                (0 | 1, Some((a, b))) if is_sine => sum(vec![product(Sin, &a, Cos, &b), product(Cos, &a, Sin, &b)]),
                (0 | 1, Some((a, b))) => sum(vec![product(Cos, &a, Cos, &b), negative(product(Sin, &a, Sin, &b))]),
                (0, _) if is_sine => times(number(2), product(Sin, &half, Cos, &half)),
                (0, _) => sum(vec![number(1), negative(times(number(2), power(call(Sin, half), 2)))]),
                (1, _) if is_sine => product(Tan, &angle, Cos, &angle),
                _ => call(if is_sine { Cos } else { Sin }, sum(vec![over(Formula::Pi, number(2)), negative(angle)])),
            };
        }
        _ => {}
    }
}

pub const KINDS: [&str; 8] = ["sign", "factor", "power", "sin for cos", "index", "dot", "dropped term", "added term"];

/// The symbols whose names differ from that of `symbol` only in their digits, or only in their dots.
fn kin(model: &Equations, symbol: Symbol, by_dots: bool) -> Vec<Symbol> {
    let (graph, parameters) = (model.graph(), model.parameters.iter().map(|parameter| parameter.symbol).collect());
    let (own, all) =
        (graph.info(symbol), [parameters, model.positions(), model.rates(), model.accelerations()].concat());
    let stem = |name: &str| name.trim_end_matches(char::is_numeric).to_owned();
    let is_kin = |&other: &Symbol| match graph.info(other) {
        info if by_dots => info.name == own.name && info.primes.abs_diff(own.primes) == 1,
        info => info.name != own.name && info.primes == own.primes && stem(&info.name) == stem(&own.name),
    };
    all.into_iter().filter(is_kin).collect()
}

fn slip(kind: &str, node: &Formula, is_term: bool, model: &Equations, random: &mut Rng) -> Option<Formula> {
    let is_term = is_term && *node != number(0);
    match (kind, node) {
        ("sign", _) if is_term => Some(negative(node.clone())),
        ("factor", _) if is_term => {
            Some(if random.bool() { times(number(2), node.clone()) } else { over(node.clone(), number(2)) })
        }
        ("factor", Formula::Product(factors)) => {
            let mut factors = factors.clone();
            let is_constant = |factor: &Formula| match factor {
                Formula::Symbol(symbol) => model.graph().info(*symbol).constant,
                _ => matches!(factor, Formula::Number(_)),
            };
            factors.remove(
                random
                    .choice(factors.iter().enumerate().filter(|(_, factor)| is_constant(factor)).collect::<Vec<_>>())?
                    .0,
            );
            Some(if factors.len() == 1 { factors.remove(0) } else { Formula::Product(factors) })
        }
        ("power", Formula::Power(base, exponent)) if **exponent == number(2) => {
            Some(power(Formula::clone(base), if random.bool() { 1 } else { 3 }))
        }
        ("power", Formula::Symbol(_)) => Some(power(node.clone(), 2)),
        ("sin for cos", Formula::Call(Function::Sin, angle)) => Some(call(Function::Cos, Formula::clone(angle))),
        ("sin for cos", Formula::Call(Function::Cos, angle)) => Some(call(Function::Sin, Formula::clone(angle))),
        ("index" | "dot", Formula::Symbol(symbol)) => {
            random.choice(kin(model, *symbol, kind == "dot")).map(Formula::Symbol)
        }
        ("dropped term", Formula::Sum(terms)) => {
            let mut terms = terms.clone();
            terms.remove(random.usize(..terms.len()));
            Some(sum(terms))
        }
        ("added term", Formula::Sum(terms)) => {
            let (parameter, coordinate) =
                (random.choice(&model.parameters)?.symbol, random.choice(&model.coordinates)?);
            let moving =
                [power(Formula::Symbol(coordinate.rate), 2), call(Function::Sin, Formula::Symbol(coordinate.symbol))];
            let mut terms = terms.clone();
            terms.insert(random.usize(..=terms.len()), times(Formula::Symbol(parameter), random.choice(moving)?));
            Some(Formula::Sum(terms))
        }
        _ => None,
    }
}
