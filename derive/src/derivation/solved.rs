//! The equations of motion solved for the accelerations and multipliers.
//!
//! In closed form if that is short. Otherwise in the entries of M and f: by Cramer's rule where at most three unknowns
//! are coupled, by factoring M for more, and failing those by the elimination that the generated code uses.

use qddot_algebra::{Expr, Formula, Symbol};
use qddot_model::{Diagnostic, Terms};

use super::elimination::MOST_BY_CRAMER;
use super::forms::{FORCING_STEMS, MASS_ENTRIES};
use super::linear::by_cramer;
use super::{DerivationBuilder, EquationsOfMotion, Route, exprs};
use crate::block::{Role, Statement, size};
use crate::matrix::{EntryNaming, column};

/// The most symbols in one unknown's closed form.
const MOST_SYMBOLS: usize = 55;

impl DerivationBuilder<'_> {
    pub(super) fn solved_form(&mut self, dynamics: &EquationsOfMotion) -> Result<(), Diagnostic> {
        let multipliers = dynamics.reactions.iter().map(|reaction| reaction.0);
        let unknowns: Vec<_> = dynamics.unknowns.iter().copied().chain(multipliers).collect();
        let values = match self.closed_solution(dynamics, &unknowns) {
            Some(values) => values,
            None => self.solution_in_entries(dynamics, &unknowns)?,
        };
        let mut solution: Vec<_> = unknowns.iter().copied().zip(self.page.writer.write_all(&values)).collect();
        let count = dynamics.unknowns.len();
        let needs_multipliers = values.iter().any(|&value| self.graph.mentions(value, &unknowns[count..]));
        solution.rotate_left(if needs_multipliers { count } else { 0 });
        self.page.prose(match (count, dynamics.reactions.len()) {
            (1, 0) => "Solved for the acceleration:",
            (_, 0) => "Solved for the accelerations:",
            _ if needs_multipliers => "Solved for the multipliers, and with them for the accelerations:",
            _ => "Solved for the accelerations and multipliers:",
        });
        solution.iter().for_each(|(unknown, value)| self.page.record(&self.graph.name(*unknown), value.clone()));
        let equation =
            |(unknown, value): (Symbol, Formula)| Statement::new(Role::Equation("equations"), unknown, [value.into()]);
        self.page.state(solution.into_iter().map(equation).collect());
        Ok(())
    }

    /// The equations of motion, and what the constraints and drives ask of the accelerations, each as a zero.
    fn residuals(&self, dynamics: &EquationsOfMotion) -> Vec<Expr> {
        let (model, graph) = (self.model, self.graph);
        let of_motion = (0..dynamics.unknowns.len()).map(|index| {
            let reactions = dynamics.reactions.iter().map(|(multiplier, row)| graph.expr(*multiplier * row[index]));
            graph.expr(dynamics.inertial[index] - graph.sum(reactions.chain([dynamics.applied[index]])))
        });
        let reacts = |multiplier| dynamics.reactions.iter().any(|reaction| reaction.0 == multiplier);
        let constraints = model.constraints.iter().filter(|constraint| reacts(constraint.multiplier));
        let of_constraints = constraints.map(|constraint| model.space.time_derivative(constraint.on_rates));
        let of_drives = model
            .drives
            .iter()
            .map(|drive| graph.expr(model.coordinates[drive.coordinate].acceleration - drive.acceleration));
        dynamics.in_state(graph, &of_motion.chain(of_constraints).chain(of_drives).collect::<Vec<_>>())
    }

    fn closed_solution(&mut self, dynamics: &EquationsOfMotion, unknowns: &[Symbol]) -> Option<Vec<Expr>> {
        if self.page.writer.is_large {
            return None;
        }
        let residuals: Vec<_> =
            self.residuals(dynamics).into_iter().map(|residual| self.page.writer.simplified(residual)).collect();
        let solution = by_cramer(self.graph, &residuals, unknowns)?;
        let writer = &mut self.page.writer;
        // The length to beat: that of listing the entries of M and f, and eliminating in their names.
        let given: usize = residuals.iter().filter_map(|&residual| Some(size(&writer.closed(residual)?))).sum();
        let in_entries = given + 4 * unknowns.len().pow(2) + 8;
        let mut length = |expr| Some(size(&writer.closed(expr)?)).filter(|&length| length <= MOST_SYMBOLS);
        length(solution.determinant)?;
        let values = solution.quotients(self.graph);
        (values.iter().map(|&value| length(value)).sum::<Option<usize>>()? <= in_entries).then_some(values)
    }

    fn solution_in_entries(
        &mut self,
        dynamics: &EquationsOfMotion,
        unknowns: &[Symbol],
    ) -> Result<Vec<Expr>, Diagnostic> {
        let (model, graph) = (self.model, self.graph);
        let is_definite = model.extra_kinetic == Expr::ZERO && model.extra_lagrangian == Expr::ZERO;
        // With speeds, a drive ties their rates together as a constraint does.
        let drives = if matches!(dynamics.route, Route::Kane(_)) { 0 } else { model.drives.len() };
        let is_few = dynamics.unknowns.len() - drives <= MOST_BY_CRAMER;
        let is_direct = dynamics.reactions.len() == drives && (is_definite || is_few);
        let of_speeds =
            matches!(dynamics.route, Route::Kane(_)).then(|| self.solve(&model.terms(), unknowns)).transpose()?;
        if let Some(values) = of_speeds.as_ref().filter(|_| !is_direct) {
            self.page.writer.expect_large();
            return Ok(values.clone());
        }
        let (mass_matrix, forcing) = self.prepare_mass_and_forcing(dynamics);
        let named_mass =
            self.page.show_entries("The entries of the mass matrix:", MASS_ENTRIES, &mass_matrix).exprs(graph);
        let named_forcing =
            self.page.show_entries("The forcing:", EntryNaming::called(FORCING_STEMS), &column(&forcing));
        let named_forcing = named_forcing.exprs(graph).concat();
        if dynamics.reactions.len() > drives && self.is_easily_inverted(dynamics, &named_mass, &mass_matrix) {
            self.solve(&Terms::new(mass_matrix, forcing), unknowns)?;
            return Ok(self.by_multipliers(dynamics, &named_mass, &named_forcing));
        }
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
        Ok(self.without_constraints(&named_mass, &named_forcing))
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
}
