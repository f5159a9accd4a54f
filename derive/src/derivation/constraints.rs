//! Constraints and drives, and the reactions that enforce them.

use qddot_algebra::{Expr, Formula, Symbol};
use qddot_model::Constraint;

use super::{DerivationBuilder, EquationsOfMotion, Form, numbered};
use crate::block::{Math, Phrase, Statement, phrase};
use crate::formula::{is_zero, total};
use crate::matrix::EntryNaming;
use crate::names::Kind;

impl DerivationBuilder<'_> {
    /// Each multiplier that is not 0 by definition, with its row of K. The drives come last.
    pub(super) fn reaction_rows(&self) -> Vec<(Symbol, Vec<Expr>)> {
        let model = self.model;
        let independent = model.independent_constraints().chain(self.contacts_in_equations());
        // Differentiating forward keeps the parts of the constraint, so named terms serve for both.
        let row = |constraint: &Constraint| {
            self.pruned(&self.graph.jacobian(&self.pruned(&[constraint.on_rates]), &model.rates())[0])
        };
        let unit_row =
            |index| (0..model.coordinates.len()).map(move |k| if k == index { Expr::ONE } else { Expr::ZERO });
        let drives = model.drives.iter().map(|drive| (drive.multiplier, unit_row(drive.coordinate).collect()));
        independent.map(|constraint| (constraint.multiplier, row(constraint))).chain(drives).collect()
    }

    /// The stops, and the slips of each friction that has several, whose reactions stand in the equations. The solved
    /// form has each mode apart.
    pub(super) fn contacts_in_equations(&self) -> Vec<&Constraint> {
        let frictions =
            self.model.frictions.iter().filter(|friction| friction.slips.len() > 1 && !friction.is_in_an_input());
        let stops = self.shown_stops().into_iter().map(|stop| &stop.constraint);
        stops
            .chain(frictions.flat_map(|friction| &friction.slips))
            .filter(|_| self.options.form != Form::Solved)
            .collect()
    }

    /// `roots` without the coordinates that cancel in them, such as a wheel's angle in where it touches the ground.
    fn pruned(&self, roots: &[Expr]) -> Vec<Expr> {
        let (graph, positions) = (self.graph, self.model.positions());
        let prune = |root: Expr| {
            let mut written = graph.symbols_in(&[root]);
            written.retain(|symbol| positions.contains(symbol));
            let cancels = graph.vanish(&graph.gradient(root, &written));
            let idle: Vec<_> = written.into_iter().zip(cancels).filter(|pair| pair.1).map(|pair| pair.0).collect();
            Some(graph.at_zero(&[root], &idle)[0])
                .filter(|&new| graph.all_vanish(&[graph.expr(new - root)]))
                .unwrap_or(root)
        };
        graph.without_hidden_zeros(roots).into_iter().map(prune).collect()
    }

    /// States `constraints` as the model has them.
    pub(super) fn state_constraints(&mut self, constraints: &[&Constraint]) {
        let names = Phrase::list(constraints.iter().map(|constraint| Phrase::name(&constraint.name)));
        self.page.say(phrase!(numbered(constraints.len(), "The constraint {} is", "The constraints {} are"), names));
        let (left, right): (Vec<_>, Vec<_>) =
            constraints.iter().map(|constraint| (constraint.left, constraint.right)).unzip();
        self.page.equations("constraints", &self.pruned(&left), &self.pruned(&right));
    }

    pub(super) fn note_redundant(&mut self, constraints: &[Constraint]) {
        for constraint in constraints.iter().filter(|constraint| constraint.redundant) {
            let template = "As {} follows from the others, {} is taken to be zero.";
            self.page.say(phrase!(template, Phrase::name(&constraint.name), constraint.multiplier));
        }
    }

    /// Introduces the constraints and drives of Lagrange's equations. Returns the name of the reaction on each
    /// coordinate that has one.
    pub(super) fn constraints(&mut self, dynamics: &EquationsOfMotion) -> Vec<Option<Symbol>> {
        let model = self.model;
        let none = vec![None; model.coordinates.len()];
        if model.constraints.is_empty() && self.shown_stops().is_empty() && self.contacts_in_equations().is_empty() {
            self.drives(dynamics);
            return none;
        }
        self.page.heading("Constraints");
        if !model.constraints.is_empty() {
            self.state_constraints(&model.constraints.iter().collect::<Vec<_>>());
        }
        self.state_stops();
        self.note_redundant(&model.constraints);
        let on_positions = model.constraints.iter().filter(|constraint| constraint.on_positions.is_some());
        let on_rates: Vec<_> = on_positions.map(|constraint| constraint.on_rates).collect();
        if self.options.steps && !on_rates.is_empty() && self.page.writer.are_closed(&on_rates) {
            self.page.prose("Differentiating by time gives");
            self.page.equations("constraints", &on_rates, &vec![Expr::ZERO; on_rates.len()]);
        }
        self.state_drives(dynamics);
        if dynamics.reactions.is_empty() {
            return none;
        }
        self.show_constraint_matrix(dynamics);
        self.show_reactions(dynamics)
    }

    pub(super) fn drives(&mut self, dynamics: &EquationsOfMotion) {
        if !self.model.drives.is_empty() {
            self.page.heading("Drives");
            self.state_drives(dynamics);
        }
    }

    fn state_drives(&mut self, dynamics: &EquationsOfMotion) {
        for drive in &self.model.drives {
            let driven = &self.model.coordinates[drive.coordinate];
            let template =
                "The acceleration of {} is commanded. The force that this takes is {}, counted positive along {}.";
            self.page.say(phrase!(template, driven.symbol, drive.multiplier, driven.symbol));
            let sides = dynamics.in_state(self.graph, &[self.graph.symbol(driven.acceleration), drive.acceleration]);
            self.page.equations("constraints", &sides[..1], &sides[1..]);
        }
    }

    /// Defines K, unless that has been done.
    pub(super) fn show_constraint_matrix(&mut self, dynamics: &EquationsOfMotion) {
        if self.constraint_matrix.is_some() {
            return;
        }
        // K is reserved as a name of the kinetic energy, but a hand derivation may give it to a matrix.
        let names = &mut self.page.writer.names;
        let name = match names.model_has("K") {
            true => names.single(&["K", "A", "J"], Kind::Array),
            false => names.mention("K", &[], Kind::Array),
        };
        let (multipliers, rows): (Vec<_>, Vec<_>) = dynamics.reactions.iter().cloned().unzip();
        let kinds: Vec<_> = self
            .model
            .constraints
            .iter()
            .chain(self.contacts_in_equations())
            .map(|constraint| constraint.on_positions.is_some())
            .collect();
        let by = match (kinds.contains(&true), kinds.contains(&false)) {
            (true, false) => "the coordinates",
            (false, true) => "the rates",
            _ => "the coordinates, or by the rates for a constraint on those",
        };
        let rows_are = numbered(
            rows.len(),
            "{} has one row, for the multiplier {}.",
            "{} has a row for each of the multipliers {}.",
        );
        let mut words = phrase!(rows_are, name, Phrase::list(multipliers));
        if !kinds.is_empty() && !matches!(dynamics.route, super::Route::Kane(_)) {
            words = words.then(phrase!(
                " A constraint's row holds the derivatives of its left side less its right side by {}:",
                by
            ));
        }
        self.page.say(words);
        let naming = EntryNaming::called(&["K", "J", "A", "B"]);
        self.constraint_matrix = Some(self.page.show_matrix(name, naming, &rows));
    }

    fn show_reactions(&mut self, dynamics: &EquationsOfMotion) -> Vec<Option<Symbol>> {
        let positions = self.model.positions();
        let names = &mut self.page.writer.names;
        let letter = self.constraint_matrix.as_ref().and_then(|shown| shown.name).map(|name| self.graph.name(name));
        let row = names.mention(letter.as_deref().unwrap_or("K"), &[], Kind::Scalar);
        let subscripts: Vec<_> = positions.iter().map(|&position| vec![names.label(position)]).collect();
        // The sentence has the letter alone, which must not be a radius.
        let stem = names.stem(&["R", "N", "Z"], &[&subscripts[..], &[Vec::new()]].concat(), Kind::Scalar);
        let [reaction, multiplier] = [stem, "lambda"].map(|stem| names.mention(stem, &[], Kind::Scalar));
        let symbols = names.family(&[stem], &subscripts, Kind::Scalar);
        let template = "Sign convention: a row {} with the multiplier {} exerts the reaction {} = {}, which is added to \
            the applied forces. So a positive multiplier pushes the way that makes the constraint's left side greater. \
            In all, on each coordinate:";
        self.page.say(phrase!(template, row, multiplier, reaction, Math::times(multiplier, row)));
        let mut statements = Vec::new();
        let define = |(index, name): (usize, Symbol)| {
            let sum = self.reaction(dynamics, index);
            (!is_zero(&sum)).then(|| {
                statements.push(Statement::definition(name, sum));
                name
            })
        };
        let defined = symbols.into_iter().enumerate().map(define).collect();
        self.page.state(statements);
        defined
    }

    /// Σ λ K in one equation, a term for each multiplier.
    pub(super) fn reaction(&mut self, dynamics: &EquationsOfMotion, index: usize) -> Formula {
        let graph = self.graph;
        let coefficients: Vec<_> = match &self.constraint_matrix {
            Some(shown) if self.page.writer.is_large => {
                shown.entries.iter().map(|row| row[index].to_expr(graph)).collect()
            }
            _ => dynamics.reactions.iter().map(|(_, row)| row[index]).collect(),
        };
        let multipliers = graph.symbols(&dynamics.reactions.iter().map(|reaction| reaction.0).collect::<Vec<_>>());
        total(self.page.writer.write_all(&super::pairwise(&coefficients, &multipliers, |a, b| graph.expr(a * b))))
    }
}
