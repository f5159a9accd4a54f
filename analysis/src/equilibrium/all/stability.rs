//! Stability: a minimum of the potential where that decides it, and otherwise the roots of the linear equations.

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Symbol, SymbolInfo, Tape, Values};

use super::balance::Balance;
use super::place::Place;
use crate::eigenvalues::roots;
use crate::symbolic::{Condition, Relation};

type Matrix = Vec<Vec<Expr>>;

/// Minors of more rows than this are not worth reading.
const MOST_ROWS: usize = 6;

#[derive(Default)]
pub(super) struct Stability {
    pub condition: Option<Condition>,
    /// At the model's values.
    pub here: Option<bool>,
    pub to_first_order: bool,
    pub curvature: Option<Expr>,
}

impl Balance<'_> {
    /// The indices of the equations, and so of the unknowns, that take part: all but those of the open stops.
    fn engaged(&self, place: &Place) -> Vec<usize> {
        let first_stop = self.unknowns.len() - self.numbers.model.stops.len();
        (0..self.unknowns.len()).filter(|&i| i < first_stop || place.state[self.unknowns[i]] != 0.0).collect()
    }

    /// The derivatives of these equations at `place`.
    fn slopes(&self, place: &Place, rows: &[usize], by: &[Symbol]) -> Matrix {
        let (graph, equations) = (self.algebra.graph, rows.iter().map(|&i| self.motion[i]).collect::<Vec<_>>());
        let row =
            |row: Vec<Expr>| self.at_rest(&row).into_iter().map(|x| self.algebra.tidy(place.put(graph, x))).collect();
        graph.jacobian(&equations, by).into_iter().map(row).collect()
    }

    /// Displacements that span those which the constraints allow with the undetermined coordinates held, as rows.
    fn freedoms(&self, place: &Place) -> Matrix {
        let (model, graph) = (self.numbers.model, self.algebra.graph);
        let (size, positions) = (model.coordinates.len(), model.positions());
        let holonomic: Vec<_> = self.engaged(place).into_iter().filter(|&i| i >= size + model.states.len()).collect();
        let unit = |i: usize| (0..size).map(|j| graph.integer((i == j).into())).collect::<Vec<_>>();
        let mut rows = self.slopes(place, &holonomic, &positions);
        rows.extend((0..size).filter(|&i| place.undetermined.contains(&positions[i])).map(unit));
        let pivots = graph.row_reduce_near(&mut rows, size, &place.state);
        let direction = |free: usize| {
            (0..size).map(|i| pivots[i].map_or(unit(free)[i], |row| graph.neg(rows[row][free]))).collect()
        };
        (0..size).filter(|&i| pivots[i].is_none()).map(direction).collect()
    }

    /// The derivatives of the equations of motion along `freedoms`.
    fn projected(&self, place: &Place, freedoms: &Matrix, by: &[Symbol]) -> Matrix {
        let (graph, whole) = (self.algebra.graph, self.slopes(place, &(0..by.len()).collect::<Vec<_>>(), by));
        let entry =
            |a: &[Expr], b: &[Expr]| graph.dot(a, &whole.iter().map(|row| graph.dot(row, b)).collect::<Vec<_>>());
        freedoms.iter().map(|a| freedoms.iter().map(|b| self.algebra.tidy(entry(a, b))).collect()).collect()
    }

    /// The eigenvalues of a symmetric matrix that is scaled to have no diagonal entry above 1 in size.
    fn spectrum(&self, matrix: &Matrix, state: &Values) -> Option<Vec<f64>> {
        let entries = Tape::new(self.algebra.graph, &self.numbers.lawful(&matrix.concat())).evaluate(state).ok()?;
        let numbers = DMatrix::from_row_slice(matrix.len(), matrix.len(), &entries);
        let scales = numbers.diagonal().map(|x| x.abs().max(1e-12 * numbers.amax()).max(1e-300).sqrt().recip());
        let scaled = numbers.component_mul(&(&scales * scales.transpose()));
        if matrix.is_empty() {
            Some(Vec::new())
        } else {
            Some(scaled.try_symmetric_eigen(1e-15, 10_000)?.eigenvalues.data.into())
        }
    }

    /// Whether the coordinates are sound at `place`. Where a direction has no inertia, as φ has none at r = 0, its
    /// equation holds whatever the forces.
    pub fn is_regular(&self, place: &Place) -> bool {
        let model = self.numbers.model;
        let mass = self.projected(place, &self.freedoms(place), &model.accelerations());
        self.spectrum(&mass, &place.state).is_none_or(|all| all.iter().all(|value| value.abs() > 1e-13))
    }

    pub fn stability(&self, place: &Place, facts: &mut Vec<Expr>) -> Stability {
        let (model, algebra, graph) = (self.numbers.model, self.algebra, self.algebra.graph);
        if let Some(stability) = self.at_jump(place, facts) {
            return stability;
        }
        let freedoms = self.freedoms(place);
        let [stiffness, damping] = [model.positions(), model.rates()].map(|by| self.projected(place, &freedoms, &by));
        let size = freedoms.len();
        if stiffness.iter().chain(&damping).flatten().any(|&entry| graph.mentions(entry, &[model.time])) {
            return Stability::default();
        }
        let part = |matrix: &Matrix, sign: i64| -> Matrix {
            let size = matrix.len();
            (0..size).map(|i| (0..size).map(|j| graph.expr(matrix[i][j] + sign * matrix[j][i])).collect()).collect()
        };
        let is_symmetric = |matrix: &Matrix| graph.all_vanish(&part(matrix, -1).concat());
        let is_known = place.is_known && self.numbers.are_known(&[stiffness.concat(), damping.concat()].concat());
        // A gyroscopic force couples the others to a coordinate that is free, so that one cannot be held.
        let unheld = |by: &[Symbol]| {
            let loose = Place { undetermined: Vec::new(), ..place.clone() };
            self.projected(&loose, &self.freedoms(&loose), by)
        };
        let is_gyroscopic =
            !is_symmetric(&damping) || !place.undetermined.is_empty() && !is_symmetric(&unheld(&model.rates()));
        if self.implicit_unknowns(&place.branch).iter().any(|x| place.undetermined.contains(x)) {
            let stiffness = unheld(&model.positions());
            let is_judged = is_known && !is_gyroscopic && model.states.is_empty() && is_symmetric(&stiffness);
            let here = is_judged.then(|| self.across_family(place, &stiffness)).flatten();
            return Stability { here, ..Stability::default() };
        }
        let is_plain = model.states.is_empty()
            && model.drives.is_empty()
            && model.constraints.iter().all(|constraint| constraint.on_positions.is_some())
            && is_symmetric(&stiffness)
            && self
                .spectrum(&part(&damping, 1), &place.state)
                .is_some_and(|all| all.iter().all(|&value| value > -1e-9))
            && (0..size).all(|i| algebra.sign(damping[i][i], facts).is_some() || algebra.is_zero_here(damping[i][i]));
        if is_plain {
            let minimum = self.minimum(place, &stiffness, &mut facts.clone(), is_known);
            if !is_gyroscopic || minimum.condition.as_ref().and_then(Condition::verdict) == Some(true) {
                return minimum;
            }
        }
        self.by_roots(place, facts, is_known).unwrap_or_default()
    }

    /// Whether a curve or a surface of equilibria lies in a valley of the potential.
    fn across_family(&self, place: &Place, stiffness: &Matrix) -> Option<bool> {
        let entries = Tape::new(self.algebra.graph, &self.numbers.lawful(&stiffness.concat())).evaluate(&place.state);
        let matrix = DMatrix::from_row_slice(stiffness.len(), stiffness.len(), &entries.ok()?);
        let least = Some(1e-7 * matrix.amax()).filter(|&least| least > 0.0)?;
        let values = matrix.try_symmetric_eigen(1e-15, 10_000)?.eigenvalues;
        let (falls, flat) = (values.min() < -least, values.iter().filter(|value| value.abs() <= least).count());
        (falls || flat + place.branch.open.len() == place.undetermined.len()).then_some(!falls)
    }

    /// Where a force jumps, its slope says nothing. One coordinate is stable if it is pushed back from either side.
    fn at_jump(&self, place: &Place, facts: &mut Vec<Expr>) -> Option<Stability> {
        let (numbers, algebra, graph) = (self.numbers, self.algebra, self.algebra.graph);
        let (forces, x) = (&self.start.open, self.unknowns[0]);
        let jumps = Some(self.jumps(forces, &place.state)).filter(|jumps| !jumps.is_empty())?;
        let [above, below] = [1, -1].map(|side| {
            let value = |operand: Expr| {
                graph.integer(if numbers.estimate(graph.derivative(operand, x), &place.state) < 0.0 {
                    -side
                } else {
                    side
                })
            };
            graph.rewrite(forces, |expr| jumps.iter().find(|jump| jump.0 == expr).map(|jump| value(jump.1)))
        });
        let there = |expr: Expr| algebra.tidy(place.put(graph, expr));
        let is_zero = |expr: Expr| crate::symbolic::vanishes_at(graph, numbers.lawful(&[expr])[0], &place.state);
        (!above.iter().zip(&below).all(|(&a, &b)| is_zero(there(graph.expr(a - b))))).then_some(())?;
        let restoring = |force: Expr, side: i64| match there(force) {
            Expr::ZERO => there(graph.derivative(force, x)),
            limit => graph.expr(side * limit),
        };
        let sides = [restoring(above[0], 1), restoring(below[0], -1)];
        if self.unknowns.len() > 1 || numbers.model.coordinates.is_empty() || sides.contains(&Expr::ZERO) {
            return Some(Stability::default());
        }
        let condition = algebra.condition(&sides, Relation::Greater, facts);
        let here = match place.is_known && numbers.are_known(&sides) {
            true => Some(sides.iter().all(|&side| numbers.estimate(side, &place.state) > 0.0)),
            false => condition.as_ref().and_then(Condition::verdict),
        };
        Some(Stability { condition, here, ..Stability::default() })
    }

    /// By Lagrange and Dirichlet, with Sylvester's test of the `stiffness`.
    fn minimum(&self, place: &Place, stiffness: &Matrix, facts: &mut Vec<Expr>, is_known: bool) -> Stability {
        let (model, algebra, graph) = (self.numbers.model, self.algebra, self.algebra.graph);
        let leading = |size: usize| stiffness[..size].iter().map(|row| row[..size].to_vec()).collect::<Vec<_>>();
        let is_diagonal = (0..stiffness.len()).all(|i| stiffness[i][..i].iter().all(|&entry| entry == Expr::ZERO));
        let minor = |size: usize| match is_diagonal {
            true => Some(stiffness[size - 1][size - 1]),
            false => (stiffness.len() <= MOST_ROWS).then(|| algebra.determinant(&leading(size)))?,
        };
        let minors: Option<Vec<_>> = (1..=stiffness.len()).map(minor).collect();
        let is_alone = self.engaged(place).len() == 1 && stiffness.len() == 1 && model.stops.is_empty();
        let curvature = is_alone.then(|| self.curvature(place, stiffness[0][0]));
        let minors = curvature.map(|curvature| vec![curvature[0]]).or(minors);
        let is_readable = is_diagonal || algebra.are_small(&stiffness.concat());
        let mut condition =
            minors.as_ref().filter(|_| is_readable).and_then(|all| algebra.condition(all, Relation::Greater, facts));
        let least = self.spectrum(stiffness, &place.state).map(|all| all.into_iter().fold(f64::INFINITY, f64::min));
        let mut here = least.filter(|least| least.abs() > 1e-9).map(|least| least > 0.0);
        let is_flat = |expr| crate::symbolic::vanishes_at(graph, self.numbers.lawful(&[expr])[0], &place.state);
        if is_alone && is_flat(stiffness[0][0]) {
            // The first derivative of the potential that is not zero decides.
            let slope = |&expr: &Expr| Some(graph.derivative(expr, model.coordinates[0].symbol));
            let higher = std::iter::successors(Some(self.at_rest(&self.motion[..1])[0]), slope).zip(1..9).skip(2);
            let mut higher = higher.map(|(expr, order)| (algebra.tidy(place.put(graph, expr)), order));
            let first = higher.find(|&(expr, _)| !is_flat(expr));
            here = first.map(|(expr, order)| order % 2 == 0 && self.numbers.estimate(expr, &place.state) > 0.0);
            if stiffness[0][0] == Expr::ZERO {
                condition = first.and_then(|(expr, order)| match order % 2 {
                    0 => algebra.condition(&[expr], Relation::Greater, facts),
                    _ => Some(Condition::Never),
                });
            }
        } else if minors.is_some_and(|minors| graph.vanish(&minors).contains(&true)) && here != Some(false) {
            (condition, here) = (None, None);
        } else if (0..stiffness.len()).any(|i| is_flat(stiffness[i][i])) && here == Some(true) {
            here = None;
        }
        let here = here.filter(|_| is_known).or(condition.as_ref().and_then(Condition::verdict).filter(|_| !is_known));
        Stability { condition, here, to_first_order: false, curvature: curvature.map(|curvature| curvature[1]) }
    }

    /// `stiffness` again, by way of the condition for rest if that makes it shorter: U'' + 3 U'/r for an orbit.
    /// The second form is the one to read, which keeps the coordinate if its value would make it long.
    fn curvature(&self, place: &Place, stiffness: Expr) -> [Expr; 2] {
        let (numbers, algebra, graph) = (self.numbers, self.algebra, self.algebra.graph);
        let (x, plain) = (self.unknowns[0], algebra.shortest(stiffness));
        let (slope, value) = (graph.derivative(self.start.open[0], x), numbers.estimate(stiffness, &place.state));
        let is_root = |factor: &Expr| {
            let (error, slope) = (numbers.estimate(*factor, &place.state), graph.derivative(*factor, x));
            error.abs() < 1e-8 * (numbers.estimate(slope, &place.state) * place.state[x]).abs()
        };
        let factors =
            algebra.factor(algebra.tidy(self.start.open[0])).map(|factors| factors.powers).unwrap_or_default();
        let zero = place.branch.open.first().copied().or_else(|| factors.iter().map(|power| power.0).find(is_root));
        let Some(zero) = zero.filter(|_| algebra.are_small(&[slope])) else { return [plain; 2] };
        let is_placed = is_root(&zero);
        let agrees =
            |form: Expr| !is_placed || (numbers.estimate(form, &place.state) - value).abs() <= 1e-7 * value.abs();
        let momenta: Vec<_> = self.momenta.iter().map(|momentum| momentum.constant).collect();
        let Some(mut factors) = algebra.factor(algebra.given(slope, zero, &momenta, agrees)) else { return [plain; 2] };
        let in_coordinate = factors.to_expr(graph);
        factors.powers.iter_mut().for_each(|power| power.0 = algebra.shortest(place.put(graph, power.0)));
        let other = factors.to_expr(graph);
        let nodes = |expr: Expr| Tape::new(graph, &[expr]).steps().len();
        let best = if !place.branch.open.is_empty() || nodes(other) + 4 < nodes(plain) { other } else { plain };
        let is_long =
            place.branch.open.is_empty() && algebra.size(best) > algebra.size(in_coordinate).saturating_add(10);
        [best, if is_long { in_coordinate } else { best }]
    }

    /// By the characteristic polynomial of all the equations, with their constraints, laws and first-order states.
    fn by_roots(&self, place: &Place, facts: &mut Vec<Expr>, is_known: bool) -> Option<Stability> {
        let (model, algebra, graph) = (self.numbers.model, self.algebra, self.algebra.graph);
        let (engaged, s) = (self.engaged(place), graph.declare(SymbolInfo::variable("s")));
        (engaged.len() <= 2 * MOST_ROWS).then_some(())?;
        let values: Vec<_> = engaged.iter().map(|&i| self.unknowns[i]).collect();
        let rates = [model.rates(), model.states.iter().map(|state| state.rate).collect()].concat();
        let mut pencil = self.slopes(place, &engaged, &values);
        for (power, by) in [(1, rates), (2, model.accelerations())] {
            for (row, slopes) in pencil.iter_mut().zip(self.slopes(place, &engaged, &by)) {
                row.iter_mut()
                    .zip(slopes)
                    .for_each(|(entry, slope)| *entry = graph.expr(*entry + slope * s.powi(power)));
            }
        }
        let determinant = algebra.determinant(&pencil)?;
        // A root at zero is a drift along the family, or else leaves the question open.
        let may_drift = !place.undetermined.is_empty();
        let in_symbols = |facts: &mut Vec<Expr>| {
            let (factors, mut positive) =
                (algebra.factor(determinant).filter(|all| !all.number.is_zero())?, Vec::new());
            for &(factor, _) in factors.powers.iter().filter(|power| graph.mentions(power.0, &[s])) {
                match factor == graph.symbol(s) {
                    true => may_drift.then_some(())?,
                    false => positive.extend(self.hurwitz(&algebra.coefficients(factor, s)?)?),
                }
            }
            algebra.condition(&positive, Relation::Greater, facts)
        };
        let is_readable = place.branch.open.is_empty() && algebra.are_small(&pencil.concat());
        let condition = is_readable.then(|| in_symbols(facts)).flatten();
        let in_numbers = || {
            let derivatives = std::iter::successors(Some(determinant), |&expr| Some(graph.derivative(expr, s)));
            let derivatives: Vec<_> = derivatives.take(2 * model.coordinates.len() + model.states.len() + 1).collect();
            let at_zero = graph.without_hidden_zeros(&graph.substitute(&derivatives, &[(s, Expr::ZERO)]));
            let mut coefficients = Tape::new(graph, &self.numbers.lawful(&at_zero)).values(&place.state);
            (1..coefficients.len()).for_each(|n| coefficients[n..].iter_mut().for_each(|value| *value /= n as f64));
            while coefficients.pop_if(|last| *last == 0.0).is_some() {}
            let roots = roots(&coefficients)?;
            let least = 1e-7 * roots.iter().map(|root| root[0].hypot(root[1])).fold(0.0, f64::max);
            let grows = roots.iter().any(|root| root[0] > least);
            (grows || may_drift || !roots.contains(&[0.0; 2])).then_some(!grows)
        };
        let here = match is_known && self.numbers.are_known(&pencil.concat()) {
            true => in_numbers(),
            false => condition.as_ref().and_then(Condition::verdict),
        };
        Some(Stability { condition, here, to_first_order: true, curvature: None })
    }

    /// What is positive just when no root of the polynomial with these coefficients has a positive real part.
    fn hurwitz(&self, coefficients: &[Expr]) -> Option<Vec<Expr>> {
        let (graph, lead) = (self.algebra.graph, *coefficients.last()?);
        let monic: Vec<_> = coefficients.iter().map(|&c| graph.expr(c / lead)).collect();
        Some(match monic[..] {
            [a, _] | [a, Expr::ZERO, _] => vec![a],
            [a, b, _] => vec![a, b],
            [a, b, c, _] => vec![a, c, graph.expr(b * c - a)],
            [a, Expr::ZERO, c, Expr::ZERO, _] => vec![a, c, graph.expr(c * c - 4 * a)],
            [a, b, c, d, _] => vec![a, b, d, graph.expr(b * c * d - b * b - a * d * d)],
            _ => return None,
        })
    }
}
