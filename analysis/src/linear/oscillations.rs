//! Small oscillations as they are taught: the characteristic determinant, its factors, and a mode for each root.

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Function, Node, Symbol, SymbolInfo, Tape};

use super::second_order::{Matrix, SecondOrder};
use crate::eigenvalues::eigenvalues;
use crate::setting::Numbers;
use crate::symbolic::Algebra;

/// The determinant of a matrix with more is too long to read.
const MOST_NODES: usize = 400;

/// The motions e^(st) of linear equations with constant coefficients.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Oscillations {
    variable: Symbol,
    /// Whether the determinant is that of K − ω² M, in ω². Otherwise it is in s: that of M s² + C s + K or, without
    /// those, of s − A.
    pub in_squares: bool,
    /// Its factors with their powers, each as its coefficients from the 0th. The first lacks the variable. `None` past
    /// the budget.
    pub determinant: Option<Vec<(Vec<Expr>, i32)>>,
    /// Whether every root has a formula.
    pub is_solved: bool,
    /// One for each pair of roots, rising by ω² at the model's values, or near 1 for a parameter that has none.
    pub modes: Vec<NormalMode>,
    /// The real roots s that belong to no pair.
    pub exponents: Vec<Quantity>,
}

/// A result in formulas and in numbers, as far as there are any.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Quantity {
    /// In the parameters.
    pub formula: Option<Expr>,
    /// At their values.
    pub value: Option<f64>,
}

impl Quantity {
    /// Zero, whatever the parameters.
    pub const ZERO: Self = Self { formula: Some(Expr::ZERO), value: Some(0.0) };
}

/// The roots of s² + 2 β s + ω² = 0, and the motion that they give.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NormalMode {
    /// ω². It is zero for a drift, and negative for a motion that grows.
    pub squared_frequency: Quantity,
    /// ω, where that is simpler than its square.
    pub frequency: Option<Expr>,
    /// β, if the mode is damped.
    pub decay_rate: Option<Quantity>,
    /// The amplitude of each coordinate of the second-order equations, of which the first that is not zero is 1. It is
    /// empty if the coordinates' phases are in no simple relation.
    pub shape: Vec<Quantity>,
    /// Whether ω² is negative: at the model's values or, without them, at any.
    pub grows: bool,
    /// Whether ω² is complex at the model's values, so that the oscillation grows.
    pub flutters: bool,
    order: f64,
}

struct Spectrum<'a, 'g> {
    numbers: &'a Numbers<'a>,
    algebra: &'a Algebra<'g>,
    equations: Option<&'a SecondOrder>,
    found: Oscillations,
    /// The eigenvalues of A that no formula accounts for yet.
    left: Vec<[f64; 2]>,
    is_known: bool,
}

impl Oscillations {
    pub(super) fn new(numbers: &Numbers, algebra: &Algebra, a: &Matrix, equations: Option<&SecondOrder>) -> Self {
        let (model, graph) = (numbers.model, algebra.graph);
        let variable = graph.declare(SymbolInfo::variable("root"));
        let in_squares =
            equations.is_some_and(|equations| equations.damping.is_none() && equations.gyroscopic.is_none());
        let pencil: Matrix = match equations {
            Some(equations) => equations.pencil(graph, variable, in_squares),
            None => {
                let entry =
                    |i: usize, j: usize| graph.expr(graph.integer((i == j).into()) * variable - algebra.tidy(a[i][j]));
                (0..a.len()).map(|i| (0..a.len()).map(|j| entry(i, j)).collect()).collect()
            }
        };
        let pencil: Matrix = pencil.iter().map(|row| model.with_constants(&model.with_ties(row))).collect();
        let entries = Tape::new(graph, &numbers.lawful(&a.concat())).evaluate(numbers.values).ok();
        let left = entries.and_then(|entries| eigenvalues(&DMatrix::from_row_slice(a.len(), a.len(), &entries)).ok());
        let found = Self {
            variable,
            in_squares,
            determinant: None,
            is_solved: false,
            modes: Vec::new(),
            exponents: Vec::new(),
        };
        let is_known = numbers.are_known(&a.concat());
        let mut spectrum = Spectrum { numbers, algebra, equations, found, left: left.unwrap_or_default(), is_known };
        spectrum.solve(&pencil);
        spectrum.add_the_rest();
        spectrum.found.modes.sort_by(|a, b| a.order.total_cmp(&b.order));
        spectrum.found
    }
}

impl Spectrum<'_, '_> {
    fn solve(&mut self, pencil: &Matrix) -> Option<()> {
        let (algebra, graph, x) = (self.algebra, self.algebra.graph, self.found.variable);
        (Tape::new(graph, &pencil.concat()).steps().len() <= MOST_NODES).then_some(())?;
        let mut factors = algebra.factor(algebra.determinant(pencil)?).filter(|factors| !factors.number.is_zero())?;
        let pieces: Vec<_> = factors.powers.extract_if(.., |power| graph.mentions(power.0, &[x])).collect();
        let mut written = vec![(vec![factors.to_expr(graph)], 1)];
        for &(piece, count) in &pieces {
            let mut coefficients = algebra.coefficients(piece, x)?;
            // A book writes k − m ω², and otherwise starts from the highest power.
            let is_stiffness_first = self.found.in_squares && coefficients.len() == 2 && coefficients[0] != Expr::ZERO;
            if (self.numbers.estimate(*coefficients.last()?, self.numbers.values) < 0.0) != is_stiffness_first {
                coefficients.iter_mut().for_each(|coefficient| *coefficient = graph.neg(*coefficient));
                written[0].0[0] = graph.expr(written[0].0[0] * graph.powi(graph.integer(-1), count));
            }
            written.push((coefficients, count));
        }
        written[1..].sort_by_key(|(coefficients, _)| Tape::new(graph, coefficients).steps().len());
        // One coordinate's is K − ω² M as it stands, which clearing its fractions would hide.
        if self.equations.is_some() && pencil.len() == 1 && factors.powers.iter().any(|power| power.1 < 0) {
            let slopes = std::iter::successors(Some(pencil[0][0]), |&expr| Some(graph.derivative(expr, x)));
            let divided = slopes.zip([1, 1, 2]).map(|(slope, factorial)| graph.expr(slope / factorial));
            let divided: Vec<_> = divided.take(if self.found.in_squares { 2 } else { 3 }).collect();
            written = vec![(vec![Expr::ONE], 1), (graph.substitute(&divided, &[(x, Expr::ZERO)]), 1)];
        }
        self.found.determinant = Some(written);
        self.found.is_solved = true;
        let is_even = |polynomial: Expr| {
            graph.all_vanish(&[graph.expr(graph.substitute(&[polynomial], &[(x, graph.expr(-x))])[0] - polynomial)])
        };
        let mut pending = pieces.clone();
        while let Some((piece, count)) = pending.pop() {
            // The factors s − a and s + a are one mode, with ω² = −a².
            let opposite = graph.substitute(&[piece], &[(x, graph.expr(-x))])[0];
            let is_twin = |other: &(Expr, i32)| {
                other.1 == count
                    && graph.vanish(&[graph.expr(other.0 - opposite), graph.expr(other.0 + opposite)]).contains(&true)
            };
            let twin = pending.iter().position(is_twin).filter(|_| !self.found.in_squares).map(|i| pending.remove(i).0);
            let piece = graph.expr(piece * twin.unwrap_or(Expr::ONE));
            let coefficients = algebra.coefficients(piece, x).unwrap_or_default();
            let count = count.unsigned_abs() as usize;
            let is_solved = match coefficients[..] {
                _ if self.found.in_squares => self.add_undamped(&coefficients, count),
                [Expr::ZERO, _] => {
                    self.add_exponent(Expr::ZERO, count % 2);
                    self.add_undamped(&[Expr::ZERO, Expr::ONE], count / 2)
                }
                _ if is_even(piece) => {
                    let alternating = coefficients.iter().step_by(2).zip([1, -1].into_iter().cycle());
                    self.add_undamped(&alternating.map(|(&c, sign)| graph.expr(sign * c)).collect::<Vec<_>>(), count)
                }
                [c, b] => self.add_exponent(graph.expr(-c / b), count),
                [c, b, a] => self.add_modes(graph.expr(c / a), Some(graph.expr(b / (2 * a))), None, count),
                _ => false,
            };
            self.found.is_solved &= is_solved;
        }
        Some(())
    }

    /// For a polynomial in ω².
    fn add_undamped(&mut self, coefficients: &[Expr], count: usize) -> bool {
        let (algebra, graph) = (self.algebra, self.algebra.graph);
        match *coefficients {
            [c, b] => self.add_modes(graph.expr(-c / b), None, None, count),
            [c, b, a] => {
                if let Some(frequencies) = self.split_frequencies([c, b, a]) {
                    return frequencies
                        .into_iter()
                        .all(|omega| self.add_modes(graph.powi(omega, 2), None, Some(omega), count));
                }
                algebra.quadratic_roots([c, b, a]).0.into_iter().all(|root| self.add_modes(root, None, None, count))
            }
            _ => false,
        }
    }

    /// Both frequencies, if a gyroscopic force splits one in two, so that the polynomial factors in ω itself.
    fn split_frequencies(&self, [c, b, a]: [Expr; 3]) -> Option<[Expr; 2]> {
        let (algebra, graph, x) = (self.algebra, self.algebra.graph, self.found.variable);
        self.equations?.gyroscopic.as_ref()?;
        let factors = algebra.factor(graph.expr(c + b * x.powi(2) + a * x.powi(4)))?;
        let quadratic = factors.powers.iter().find_map(|power| algebra.coefficients(power.0, x)?.try_into().ok())?;
        let positive = |root: Expr| match self.numbers.estimate(root, self.numbers.values) {
            value if value < 0.0 => algebra.shortest(graph.neg(root)),
            _ => algebra.shortest(root),
        };
        Some(algebra.quadratic_roots(quadratic).0.map(positive))
    }

    /// Whether `square` holds the root of a negative number, and not a mere 0/0.
    fn is_complex(&self, square: Expr) -> bool {
        let (numbers, graph) = (self.numbers, self.algebra.graph);
        Tape::new(graph, &[square]).exprs().iter().any(|&part| {
            matches!(graph.node(part), Node::Call(Function::Sqrt, a) if numbers.estimate(a, numbers.values) < -1e-12)
        })
    }

    fn quantity(&self, formula: Expr) -> Quantity {
        Quantity { formula: Some(formula), value: self.numbers.number(formula, self.numbers.values) }
    }

    /// Takes the eigenvalue that is nearest `root` off those that are left.
    fn account_for(&mut self, root: [f64; 2]) {
        let distance = |i: &usize| (self.left[*i][0] - root[0]).hypot(self.left[*i][1] - root[1]);
        (0..self.left.len())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .map(|nearest| self.left.remove(nearest));
    }

    fn add_exponent(&mut self, root: Expr, count: usize) -> bool {
        for _ in 0..count {
            self.account_for([self.numbers.estimate(root, self.numbers.values), 0.0]);
            self.found.exponents.push(self.quantity(self.algebra.shortest(root)));
        }
        true
    }

    fn add_modes(&mut self, square: Expr, decay: Option<Expr>, frequency: Option<Expr>, count: usize) -> bool {
        let (numbers, algebra) = (self.numbers, self.algebra);
        let square = if frequency.is_some() { square } else { algebra.shortest(square) };
        let decay = decay.map(|decay| algebra.shortest(decay));
        let [order, beta] = [square, decay.unwrap_or(Expr::ZERO)].map(|expr| numbers.estimate(expr, numbers.values));
        let shapes = self
            .equations
            .filter(|_| count > 0)
            .map(|equations| equations.shapes(numbers, algebra, square, decay, frequency));
        for index in 0..count {
            let spread = (beta * beta - order).abs().sqrt();
            for side in [spread, -spread] {
                self.account_for(if beta * beta < order { [-beta, side] } else { [side - beta, 0.0] });
            }
            let shape = shapes.iter().flatten().nth(index).filter(|_| shapes.iter().all(|all| all.len() == count));
            self.found.modes.push(NormalMode {
                squared_frequency: self.quantity(square),
                decay_rate: decay.map(|decay| self.quantity(decay)),
                shape: shape.into_iter().flatten().map(|&entry| self.quantity(entry)).collect(),
                grows: self
                    .quantity(square)
                    .value
                    .map_or_else(|| algebra.sign(square, &[]) == Some(-1), |value| value < 0.0),
                flutters: order.is_nan() && self.is_known && self.is_complex(square),
                frequency,
                order,
            });
        }
        true
    }

    /// The modes that have no formula, in numbers.
    fn add_the_rest(&mut self) {
        let shown = |value: f64| Quantity { formula: None, value: self.is_known.then_some(value + 0.0) };
        let (mut left, mut zeros) = (if self.found.is_solved { Vec::new() } else { self.left.clone() }, 0);
        let is_undamped = self.equations.is_some_and(|equations| equations.damping.is_none());
        left.retain(|root| root[1] > 0.0 || root[1] == 0.0 && (root[0] >= 0.0 || !is_undamped));
        for [re, im] in left {
            zeros += usize::from(re == 0.0 && im == 0.0);
            match (im == 0.0, is_undamped) {
                (true, false) => self.found.exponents.push(shown(re)),
                (true, true) if re == 0.0 && zeros % 2 == 0 => {}
                (is_real, _) => {
                    let order = if is_real { -re * re } else { re * re + im * im };
                    let decay_rate = (!is_real && re.abs() > 1e-9 * im).then(|| shown(-re));
                    self.found.modes.push(NormalMode {
                        squared_frequency: shown(order),
                        decay_rate,
                        order,
                        grows: self.is_known && is_real && re > 0.0,
                        ..NormalMode::default()
                    });
                }
            }
        }
        let Some(equations) = self.equations.filter(|_| self.found.in_squares && self.is_known) else { return };
        let orders: Vec<_> = self.found.modes.iter().map(|mode| mode.order).collect();
        for (index, mode) in self.found.modes.iter_mut().enumerate().filter(|mode| mode.1.shape.is_empty()) {
            let twins =
                orders[..index].iter().filter(|&other| (other - mode.order).abs() <= 1e-9 * other.abs()).count();
            mode.shape =
                equations.shape_in_numbers(self.numbers, mode.order, twins).into_iter().flatten().map(shown).collect();
        }
    }
}
