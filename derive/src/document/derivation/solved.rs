//! The equations of motion solved for the accelerations and multipliers.
//!
//! In closed form if that is short. Otherwise in the entries of M and f: by Cramer's rule for two or three unknowns,
//! by factoring M for more, and with constraints by the elimination that the generated code uses.

use qddot_algebra::{Expr, Formula, Symbol};

use super::forms::{FORCING_STEMS, MASS_ENTRIES};
use super::linear::Cramer;
use super::{Author, Dynamics, Route, exprs};
use crate::document::block::{Role, Statement, phrase, size};
use crate::document::matrix::{Entries, column};
use crate::document::names::{Kind, Label};
use crate::{Diagnostic, Terms};

/// The most symbols in a solution that is given in closed form.
const MOST_SYMBOLS: usize = 55;
const MOST_BY_CRAMER: usize = 3;

impl Author<'_> {
    pub(super) fn solved_form(&mut self, dynamics: &Dynamics) -> Result<(), Diagnostic> {
        let multipliers = dynamics.reactions.iter().map(|reaction| reaction.0);
        let unknowns: Vec<_> = dynamics.unknowns.iter().copied().chain(multipliers).collect();
        let values = match self.closed_solution(dynamics, &unknowns) {
            Some(values) => values,
            None => self.solution_in_entries(dynamics, &unknowns)?,
        };
        let values = self.page.writer.write_all(&values);
        self.page.prose(match (dynamics.unknowns.len(), dynamics.reactions.len()) {
            (1, 0) => "Solved for the acceleration:",
            (_, 0) => "Solved for the accelerations:",
            _ => "Solved for the accelerations and multipliers:",
        });
        let equation =
            |(unknown, value): (Symbol, Formula)| Statement::new(Role::Equation("equations"), unknown, [value.into()]);
        self.page.state(unknowns.into_iter().zip(values).map(equation).collect());
        Ok(())
    }

    /// The equations of motion, and what the constraints and drives ask of the accelerations, each as a zero.
    fn residuals(&self, dynamics: &Dynamics) -> Vec<Expr> {
        let (model, graph) = (self.model, self.graph);
        let of_motion = (0..dynamics.unknowns.len()).map(|place| {
            let reactions =
                dynamics.reactions.iter().map(|(multiplier, row)| graph.mul(graph.symbol(*multiplier), row[place]));
            graph.sub(dynamics.inertial[place], graph.sum(reactions.chain([dynamics.applied[place]])))
        });
        let constraints = model
            .constraints
            .iter()
            .filter(|constraint| !constraint.redundant && !matches!(dynamics.route, Route::Kane(_)));
        let of_constraints = constraints.map(|constraint| model.space.time_derivative(constraint.on_rates));
        let of_drives = model
            .drives
            .iter()
            .map(|drive| graph.sub(graph.symbol(model.coordinates[drive.coordinate].acceleration), drive.acceleration));
        dynamics.in_state(graph, &of_motion.chain(of_constraints).chain(of_drives).collect::<Vec<_>>())
    }

    fn closed_solution(&mut self, dynamics: &Dynamics, unknowns: &[Symbol]) -> Option<Vec<Expr>> {
        if self.page.writer.is_large {
            return None;
        }
        let residuals: Vec<_> =
            self.residuals(dynamics).into_iter().map(|residual| self.page.writer.simplified(residual)).collect();
        let solution = Cramer::of(self.graph, &residuals, unknowns)?;
        let mut is_short =
            |expr: Expr| self.page.writer.closed(expr).is_some_and(|formula| size(&formula) <= MOST_SYMBOLS);
        let values = solution.quotients(self.graph);
        (is_short(solution.determinant) && values.iter().all(|&value| is_short(value))).then_some(values)
    }

    fn solution_in_entries(&mut self, dynamics: &Dynamics, unknowns: &[Symbol]) -> Result<Vec<Expr>, Diagnostic> {
        let (model, graph) = (self.model, self.graph);
        let is_definite = model.extra_kinetic == Expr::ZERO && model.extra_lagrangian == Expr::ZERO;
        let is_direct = dynamics.reactions.is_empty() && (is_definite || unknowns.len() <= MOST_BY_CRAMER);
        let of_speeds =
            matches!(dynamics.route, Route::Kane(_)).then(|| self.solve(&model.terms(), unknowns)).transpose()?;
        if let Some(values) = of_speeds.as_ref().filter(|_| !is_direct) {
            self.page.writer.expect_large();
            return Ok(values.clone());
        }
        let (mass_matrix, forcing) = self.prepare_mass_and_forcing(dynamics);
        let named_mass =
            self.page.show_entries("The entries of the mass matrix:", MASS_ENTRIES, &mass_matrix).exprs(graph);
        let named_forcing = self.page.show_entries("The forcing:", Entries::called(FORCING_STEMS), &column(&forcing));
        let named_forcing = named_forcing.exprs(graph).concat();
        let mut rows = [mass_matrix, vec![forcing]].concat();
        if !is_direct {
            // The elimination is chosen by the entries' values, so it is given them and not their names.
            for (entry, &name) in rows.iter_mut().flatten().zip(named_mass.iter().flatten().chain(&named_forcing)) {
                *entry = self.page.writer.simplified(*entry);
                self.page.writer.remember(name, *entry);
            }
            self.page.writer.expect_large();
        }
        let forcing = rows.pop().unwrap_or_default();
        let general = of_speeds.map_or_else(|| self.solve(&Terms::new(rows, forcing), unknowns), Ok)?;
        if !is_direct {
            return Ok(general);
        }
        Ok(self.by_cramer(&named_mass, &named_forcing).unwrap_or_else(|| self.by_factors(named_mass, named_forcing)))
    }

    /// The `unknowns` by the general elimination, which also tells whether there is a solution at all.
    fn solve(&self, terms: &Terms, unknowns: &[Symbol]) -> Result<Vec<Expr>, Diagnostic> {
        let (model, graph) = (self.model, self.graph);
        let solution = model.solve(terms);
        let vanish = graph.vanish(&solution.pivots.iter().map(|pivot| pivot.value).collect::<Vec<_>>());
        if let Some((pivot, _)) = solution.pivots.iter().zip(vanish).find(|pair| pair.1) {
            let name = &pivot.name;
            return Err(Diagnostic::new(format!(
                "the equations are singular at every state: nothing determines `{name}`"
            )));
        }
        let speed_rates = model.speeds.iter().map(|speed| speed.derivative);
        let of_speeds: Vec<_> = speed_rates.zip(solution.derivative[model.coordinates.len()..].to_vec()).collect();
        Ok(solution.apply(model, &graph.substitute(&exprs(graph, unknowns), &of_speeds)))
    }

    /// Defines `value` as a term, unless it is a single symbol or number already.
    fn term(&mut self, stem: &str, subscript: &[usize], value: Expr) -> Expr {
        let formula = self.page.writer.write(value);
        if size(&formula) == 1 {
            return value;
        }
        let subscript: Vec<_> = subscript.iter().map(|&place| Label::number(place)).collect();
        let name = self.page.writer.names.declare(stem, &subscript, Kind::Scalar);
        self.page.state(vec![Statement::new(Role::Term, name, [formula.into()])]);
        self.graph.symbol(name)
    }

    fn by_cramer(&mut self, mass_matrix: &[Vec<Expr>], forcing: &[Expr]) -> Option<Vec<Expr>> {
        let mut solution =
            Cramer::solve(self.graph, mass_matrix, Some(forcing).filter(|forcing| forcing.len() <= MOST_BY_CRAMER)?)?;
        if forcing.len() > 1 {
            self.page.prose("The determinant of the mass matrix:");
            solution.determinant = self.term("Delta", &[], solution.determinant);
        }
        Some(solution.quotients(self.graph))
    }

    /// Eliminates the last unknown first, which fills in no zero of a tree's matrix. It has to be positive definite.
    fn by_factors(&mut self, mut matrix: Vec<Vec<Expr>>, mut right: Vec<Expr>) -> Vec<Expr> {
        let (graph, count) = (self.graph, right.len());
        let names = &self.page.writer.names;
        let numbers: Vec<_> = (0..count).map(|place| vec![Label::number(place)]).collect();
        let stems =
            [&["D", "Delta"], &["Y", "eta"], &["X", "xi"]].map(|stems| names.stem(stems, &numbers, Kind::Scalar));
        let [pivot, reduced, unknown, factor] =
            [stems[0], stems[1], stems[2], "L"].map(|stem| names.mention(stem, &[], Kind::Scalar));
        let template = "Eliminating the unknowns from the last to the first gives the pivots {}, the factors {} and the right \
            sides {}. Substituting back gives each unknown, {}:";
        self.page.say(phrase!(template, pivot, factor, reduced, unknown));
        for k in (0..count).rev() {
            matrix[k][k] = self.term(stems[0], &[k], matrix[k][k]);
            right[k] = self.term(stems[1], &[k], right[k]);
            let entries: Vec<_> = (0..k).map(|i| self.term("U", &[i, k], matrix[i][k])).collect();
            for i in (0..k).filter(|&i| entries[i] != Expr::ZERO) {
                let factor = self.term("L", &[k, i], graph.div(entries[i], matrix[k][k]));
                (i..k).for_each(|j| matrix[i][j] = graph.sub(matrix[i][j], graph.mul(factor, entries[j])));
                right[i] = graph.sub(right[i], graph.mul(factor, right[k]));
                matrix[i][k] = factor;
            }
        }
        let mut values: Vec<Expr> = Vec::new();
        for k in 0..count {
            let known = graph.sum((0..k).map(|i| graph.mul(matrix[i][k], values[i])));
            let value = self.term(stems[2], &[k], graph.sub(graph.div(right[k], matrix[k][k]), known));
            values.push(value);
        }
        values
    }
}
