//! Matrices and vectors that a name or their entries mark as the model's: M, C, G, K, A and B.

use qddot_algebra::Expr;

use super::comparison::{Candidate, MASS_MATRIX, Name};
use super::cues::Cue;
use super::interpreter::Interpreter;
use super::terms::{Terms, arranged, orders, state_orders};
use crate::judge::Substitution;
use crate::read::Setting;
use crate::syntax::{Form, Id, Role, Value};

fn in_each_order(what: &'static str, written: Id, square: &[Vec<Expr>], is_named: bool) -> Vec<Candidate> {
    orders(square.len())
        .iter()
        .map(|order| Candidate::new(what, written, arranged(square, order, order), is_named))
        .collect()
}

impl Interpreter<'_, '_> {
    /// What the matrix `body`, called `name`, may be.
    pub fn matrices_named(&mut self, name: &Name, body: Id) -> Vec<Candidate> {
        let (count, written) = (self.syntax.model.coordinates.len(), self.syntax.value(body));
        let symbols = self.syntax.graph().symbols_in(written.entries());
        if symbols.iter().any(|symbol| self.judge.oracle.unknowns.contains(symbol)) {
            return Vec::new();
        }
        let has_rates = symbols.iter().any(|symbol| self.syntax.model.rates().contains(symbol));
        let (is_square, is_column) =
            (written.shape() == (count, count), written.is_vector() && written.entries().len() == count);
        let mut all = self.state_space_named(name, body);
        all.extend(self.state_rates(name, body));
        if written.shape().0 != count && !is_column {
            return all;
        }
        let terms = self.terms();
        // A `C` that varies is no matrix of dampers, even if its rates were forgotten.
        let is_bare_coriolis = name.is(&["C"]) && !self.is_constant(body) && self.is_defined(&["M", "D", "H"]);
        if is_square && (has_rates || is_bare_coriolis) || is_column && !self.is_number(body) {
            all.extend(self.forces_named(name, body, &terms, has_rates || is_square));
        } else if is_square {
            all.extend(self.mass_named(name, body, &terms));
            all.extend(self.stiffness_named(name, body, &terms));
        }
        if name.is(&["B"]) && self.syntax.value(body).shape() == (count, self.inputs().len()) && !has_rates {
            let (rows, inputs) = (self.scaled(&terms.actuation), Vec::from_iter(0..self.inputs().len()));
            let is_named = !is_square && self.is_number(body);
            all.extend(
                orders(count)
                    .iter()
                    .map(|order| Candidate::new("input matrix", body, arranged(&rows, order, &inputs), is_named)),
            );
        }
        all
    }

    fn mass_named(&mut self, name: &Name, body: Id, terms: &Terms) -> Vec<Candidate> {
        if name.says(&["inv"]) || matches!(self.syntax.form(body), Form::Inverse(_)) {
            return Vec::new();
        }
        let is_named = name.is(&["M"])
            || name.says(&["mass"])
            || self.around().sentence.has(Cue::MassMatrix) && name.is(&["A", "B", "D", "H", "I", "J"]);
        let mut masses = self.masses(terms, body);
        if let Some((scales, mass)) =
            masses.iter().find_map(|mass| Some((self.scales(self.syntax.value(body), mass)?, mass)))
        {
            self.row_scales = scales;
            masses.push(self.scaled(mass));
        }
        masses.iter().flat_map(|mass| in_each_order(MASS_MATRIX, body, mass, is_named)).collect()
    }

    fn stiffness_named(&self, name: &Name, body: Id, terms: &Terms) -> Vec<Candidate> {
        let (graph, positions) = (self.syntax.graph(), self.syntax.model.positions());
        if !name.is(&["K"]) || !self.is_constant(body) || self.is_number(body) {
            return Vec::new();
        }
        let is_named = self.may_be_linear() && self.is_defined(&["M"]);
        let whole: Vec<_> =
            terms.gravity.iter().zip(&terms.springs).map(|(&gravity, &spring)| graph.expr(gravity + spring)).collect();
        let (points, mut all) = (self.linearization_points(), Vec::new());
        for slopes in [&whole, &terms.springs].map(|forces| graph.jacobian(forces, &positions)) {
            for point in &points {
                let stiffness: Vec<_> = slopes.iter().map(|row| graph.substitute(row, point)).collect();
                all.extend(in_each_order("stiffness matrix", body, &self.scaled(&stiffness), is_named));
            }
        }
        all
    }

    fn forces_named(&mut self, name: &Name, body: Id, terms: &Terms, has_rates: bool) -> Vec<Candidate> {
        let is_named = match has_rates {
            true => {
                name.is(&["C"])
                    || name.says(&["coriolis"])
                    || self.around().sentence.has(Cue::Coriolis) && name.is(&["B", "N", "V", "c", "h"])
            }
            false => name.is(&["G", "g"]) || name.says(&["grav", "tau_g"]),
        };
        let (forces, mut all) = (self.forces(name, terms, has_rates), Vec::new());
        for order in orders(terms.mass.len()) {
            // C is not unique, so C q' is judged.
            let product = if self.syntax.value(body).is_vector() { Some(body) } else { self.times_rates(body, &order) };
            let column = |force: &[Expr]| Value::matrix(1, order.iter().map(|&row| force[row]).collect());
            all.extend(
                forces.iter().filter_map(|(what, force)| Some(Candidate::new(what, product?, column(force), is_named))),
            );
        }
        all
    }

    /// The f of x' = f(x, u), or of x' = f(x) + g(x) u. The rows that say q' = q' show its order.
    fn state_rates(&self, name: &Name, body: Id) -> Vec<Candidate> {
        let (model, graph, written) = (self.syntax.model, self.syntax.graph(), self.syntax.value(body));
        let (count, entries) = (model.coordinates.len(), written.entries());
        let is_formula = |&&entry: &&Expr| entry != Expr::ZERO && self.symbol(entry).is_none();
        if !written.is_vector() || entries.len() != 2 * count || entries.iter().filter(is_formula).count() != count {
            return Vec::new();
        }
        let rates: Vec<_> =
            [model.rates(), model.accelerations()].concat().into_iter().map(|it| graph.symbol(it)).collect();
        let unforced: Substitution = self.inputs().into_iter().map(|input| (input, Expr::ZERO)).collect();
        let is_linear = entries.iter().all(|&entry| self.judge.degree(entry).is_some_and(|degree| degree <= 1));
        let is_named = (name.is(&["f", "F"]) || name.says(&["dot", "rhs"])) && !(is_linear && self.may_be_linear());
        let mut all = Vec::new();
        for order in state_orders(count) {
            if entries.iter().zip(&order).all(|(&entry, &row)| row >= count || entry == rates[row]) {
                let ordered: Vec<_> = order.iter().map(|&row| rates[row]).collect();
                all.extend([&[], &unforced[..]].map(|values| {
                    let truth = written.with_entries(self.judge.oracle.restricted(&ordered, values));
                    Candidate::new("rate of the state", body, truth, is_named)
                }));
            }
        }
        all
    }

    /// A and B of x' = A x + B u. Under another name, A is known by most of its entries.
    fn state_space_named(&self, name: &Name, body: Id) -> Vec<Candidate> {
        let (model, written, mut all) = (self.syntax.model, self.syntax.value(body), Vec::new());
        let (count, inputs) = (model.coordinates.len(), model.inputs.len());
        let is_a = written.shape() == (2 * count, 2 * count) && (name.is(&["A"]) || count > 1 && !self.is_number(body));
        let is_b = name.is(&["B"]) && written.shape() == (2 * count, inputs);
        if !is_a && !is_b || !model.constraints.is_empty() || !model.states.is_empty() {
            return all;
        }
        let is_constant = self.is_constant(body);
        let points = if is_constant { self.linearization_points().into_iter().map(Some).collect() } else { vec![None] };
        let (input_columns, width) = (Vec::from_iter(2 * count..2 * count + inputs), written.shape().1);
        let what = if is_a { "linearized state matrix" } else { "linearized input matrix" };
        for jacobian in points.iter().map(|point| self.state_jacobian(point.as_ref())) {
            for order in state_orders(count) {
                let truth = arranged(&jacobian, &order, if is_a { &order } else { &input_columns });
                // The rows that only say q' = q' show the writer's order, and that time is not discrete.
                let rows = written.entries().chunks(width).zip(truth.entries().chunks(width));
                if rows.zip(&order).all(|((written, truth), &row)| row >= count || written == truth) {
                    let mut candidate = Candidate::new(what, body, truth, is_constant && name.is(&["A", "B"]));
                    let (equal, differing) = self.agreement(&candidate, &Vec::new());
                    candidate.is_named |= is_a && equal >= count + 3 * differing;
                    all.push(candidate);
                }
            }
        }
        all
    }

    /// `rows`, each multiplied as the writer has multiplied its equation.
    fn scaled(&self, rows: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
        let scaled = |(i, row): (usize, &Vec<Expr>)| {
            row.iter().map(|&entry| self.syntax.graph().expr(self.row_scale(i) * entry)).collect()
        };
        rows.iter().enumerate().map(scaled).collect()
    }

    /// M, and where `written` is constant under an announced linearization, M at the operating points.
    pub fn masses(&self, terms: &Terms, written: Id) -> Vec<Vec<Vec<Expr>>> {
        let is_linear = self.may_be_linear() && self.is_constant(written);
        let points = if is_linear { self.operating_points(None) } else { Vec::new() };
        let at =
            |point: &Substitution| terms.mass.iter().map(|row| self.syntax.graph().substitute(row, point)).collect();
        points.iter().map(at).chain([terms.mass.clone()]).collect()
    }

    /// The sums of terms that go by one name. `C` and `G` stand beside M q'', `τ_g` opposite, and others on either side.
    pub fn forces(&self, name: &Name, terms: &Terms, has_rates: bool) -> Vec<(&'static str, Vec<Expr>)> {
        let graph = self.syntax.graph();
        let Terms { coriolis, damping, gravity, springs, applied, .. } = terms;
        let unapplied: Vec<_> = applied.iter().map(|&force| graph.expr(-force)).collect();
        let (what, sums): (_, &[&[&Vec<Expr>]]) = match has_rates {
            false => ("gravity terms", &[&[gravity], &[gravity, springs], &[gravity, springs, &unapplied]]),
            true => (
                "Coriolis and centrifugal terms",
                &[
                    &[coriolis],
                    &[coriolis, damping],
                    &[coriolis, gravity],
                    &[coriolis, gravity, springs],
                    &[coriolis, damping, gravity, springs],
                    &[coriolis, damping, gravity, springs, &unapplied],
                    &[damping],
                ],
            ),
        };
        let sum = |parts: &[&Vec<Expr>], sign: i64| {
            let entry = |row: usize| {
                graph.expr(graph.integer(sign) * self.row_scale(row) * graph.sum(parts.iter().map(|part| part[row])))
            };
            (what, (0..coriolis.len()).map(entry).collect())
        };
        let signs: &[i64] = match () {
            () if name.says(&["tau_g"]) => &[-1],
            () if ["C", "G", "g"].contains(&&*name.stem) => &[1],
            () => &[1, -1],
        };
        signs
            .iter()
            .copied()
            .flat_map(|sign| sums.iter().map(move |parts| (parts, sign)))
            .map(|(parts, sign)| sum(parts, sign))
            .collect()
    }

    fn row_scale(&self, row: usize) -> Expr {
        self.row_scales.get(row).copied().unwrap_or(Expr::ONE)
    }

    /// The factor by which each row of `written` exceeds that of `mass`, if the writer has scaled the equations.
    fn scales(&self, written: &Value<Expr>, mass: &[Vec<Expr>]) -> Option<Vec<Expr>> {
        let graph = self.syntax.graph();
        let scale = |(i, (row, truth)): (usize, (&[Expr], &Vec<Expr>))| {
            let scale = graph.expr(row[i] / truth[i]);
            // One entry alone would fit any factor.
            let is_fixed = self.vanishes(graph.expr(scale - 1))
                || truth.iter().filter(|&&entry| !self.vanishes(entry)).count() > 1;
            let fits = row.iter().zip(truth).all(|(&entry, &truth)| self.vanishes(graph.expr(entry - scale * truth)));
            (is_fixed && fits && !self.vanishes(scale)).then_some(scale)
        };
        written.entries().chunks(mass.len()).zip(mass).enumerate().map(scale).collect()
    }

    /// With several coordinates no slip turns one equilibrium's matrices into another's, so any may be meant.
    pub fn linearization_points(&self) -> Vec<Substitution> {
        // Code may list its point in a way that is not read.
        if self.entry().context.setting == Setting::Code && self.around().section.has(Cue::OthersZero) {
            return Vec::new();
        }
        let is_open = self.syntax.model.coordinates.len() > 1 || self.entry().context.before.is_empty();
        let poses = self.vertical_poses().into_iter().filter(|_| is_open).filter_map(|pose| self.equilibrium(&pose));
        let mut points = self.operating_points(None);
        points.retain(|point| !point.is_empty());
        points.into_iter().chain(poses).take(12).collect()
    }

    pub fn times_rates(&mut self, matrix: Id, order: &[usize]) -> Option<Id> {
        let (graph, rates) = (self.syntax.graph(), self.syntax.model.rates());
        let entries = order
            .iter()
            .map(|&row| self.syntax.known(&graph.name(rates[row]), graph.symbol(rates[row]), Role::Output))
            .collect();
        let column = self.syntax.make(Form::Matrix { columns: 1, entries })?;
        self.syntax.make(Form::Product(vec![matrix, column]))
    }
}
