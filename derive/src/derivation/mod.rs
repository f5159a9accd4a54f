//! A model's equations of motion as a document, with or without the steps that lead to them.
//!
//! There are three routes. With speeds it is Kane's method, and without them Lagrange's. If Lagrange's equations have
//! no short closed form, the same left sides are computed body by body, in terms that have a physical meaning.

mod constraints;
mod elimination;
mod forms;
mod introduction;
mod kane;
mod lagrange;
mod linear;
mod recursion;
mod recursion_steps;
mod solved;
mod vectors;

pub use introduction::as_title;

use qddot_algebra::{Expr, Graph, Symbol};
use qddot_model::{Diagnostic, Equations, ErrorKind};

use super::block::{Block, Phrase, Statement};
use super::matrix::ShownMatrix;
use super::names::Label;
use super::short::ShortNames;
use super::{Format, Typesetter};
use recursion::Recursion;

/// How the equations of motion are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// One equation for each coordinate or speed, with the applied forces on the right.
    #[default]
    Equations,
    /// M q'' = f + Kᵀλ, or with speeds M u' = f.
    Matrices,
    /// M q'' + C q' + G = Q, with C from the Christoffel symbols and G = ∂V/∂q. Always in the coordinates.
    Manipulator,
    /// Each acceleration and multiplier, in terms of the state.
    Solved,
}

/// What [`Typesetter::derivation`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Derivation {
    /// How the result is arranged.
    pub form: Form,
    /// Whether a worked solution leads up to it.
    pub steps: bool,
    /// Whether sines and cosines have short names, such as s₁ and c₁₂.
    pub short: bool,
    /// Whether parameters are shown by their values.
    pub fold: bool,
    /// Whether each statement has a number.
    pub number: bool,
}

impl<'m> Typesetter<'m> {
    /// The equations of motion, as `options` ask for them.
    pub fn derivation(model: &'m Equations, format: Format, options: &Derivation) -> Result<Self, Diagnostic> {
        let graph = model.graph();
        let folded: Vec<_> =
            model.parameters.iter().map(|parameter| parameter.symbol).filter(|_| options.fold).collect();
        let values = model.with_values(&exprs(graph, &folded))?;
        let page = Self::with_numbers(model, format, &folded.into_iter().zip(values).collect::<Vec<_>>());
        let mut builder = DerivationBuilder {
            page: page.numbered(options.number),
            model,
            graph,
            options: *options,
            body_labels: Vec::new(),
            constraint_matrix: None,
            columns_to_define: Vec::new(),
        };
        // With every value there, all that can go wrong is that the equations have no solution.
        builder.write().map_err(|error| error.with_kind(ErrorKind::NoSolution))?;
        Ok(builder.page)
    }
}

/// One equation for each unknown: `inertial` = `applied` + the reactions.
struct EquationsOfMotion<'m> {
    /// q'', or u'.
    unknowns: Vec<Symbol>,
    /// The terms of inertia, of the potential and of dissipation.
    inertial: Vec<Expr>,
    applied: Vec<Expr>,
    /// The multipliers that appear, each with its coefficient in every equation.
    reactions: Vec<(Symbol, Vec<Expr>)>,
    route: Route<'m>,
}

enum Route<'m> {
    Lagrange,
    Recursion(Recursion<'m>),
    Kane(kane::Motion<'m>),
}

impl EquationsOfMotion<'_> {
    /// `roots` in the variables of the equations.
    fn in_state(&self, graph: &Graph, roots: &[Expr]) -> Vec<Expr> {
        match &self.route {
            Route::Kane(kane::Motion { velocities, rates }) => graph.substitute(&velocities.written_in(roots), rates),
            _ => roots.to_vec(),
        }
    }
}

/// Writes one derivation.
struct DerivationBuilder<'m> {
    page: Typesetter<'m>,
    model: &'m Equations,
    graph: &'m Graph,
    options: Derivation,
    /// How each body appears in a subscript.
    body_labels: Vec<Label>,
    /// K, once it has been shown.
    constraint_matrix: Option<ShownMatrix>,
    /// The definitions of q and λ, which are shown only if a matrix equation uses them.
    columns_to_define: Vec<Statement>,
}

impl DerivationBuilder<'_> {
    fn write(&mut self) -> Result<(), Diagnostic> {
        self.introduce();
        let index_of_short_names = self.page.blocks.len();
        if self.options.short {
            self.shorten();
        }
        let by_rates = self.options.form == Form::Manipulator && self.model.joints.is_empty();
        let uses_speeds = !self.model.speeds.is_empty() && !by_rates;
        let dynamics = if uses_speeds { self.kane() } else { self.lagrange() };
        if self.page.blocks.len() > index_of_short_names {
            self.page.heading("Equations of motion");
        }
        match self.options.form {
            Form::Equations => self.equations_form(&dynamics),
            Form::Matrices => self.matrices_form(&dynamics),
            Form::Manipulator => self.manipulator_form(&dynamics),
            Form::Solved => self.solved_form(&dynamics)?,
        }
        self.conclude(&dynamics);
        if self.page.format == Format::Json {
            self.record_energies(&dynamics);
        }

        let definitions = self.page.writer.short.as_ref().map(ShortNames::definitions).unwrap_or_default();
        if !definitions.is_empty() {
            let blocks = [Block::Prose("For short, write".into()), Block::Statements(definitions)];
            self.page.blocks.splice(index_of_short_names..index_of_short_names, blocks);
        }
        Ok(())
    }

    /// T, V and L for programs, whether or not the steps have shown them.
    fn record_energies(&mut self, dynamics: &EquationsOfMotion) {
        let energies = [self.model.kinetic, self.model.potential, self.model.lagrangian];
        let formulas = self.page.writer.write_given(&dynamics.in_state(self.graph, &energies));
        self.page.state(Vec::new());
        let keys = ["kinetic", "potential", "lagrangian"].map(String::from);
        self.page.results.splice(0..0, keys.into_iter().zip(formulas.into_iter().map(Into::into)));
    }

    fn shorten(&mut self) {
        let writer = &mut self.page.writer;
        writer.short.get_or_insert_with(|| ShortNames::new(self.model, &writer.names));
    }

    /// Prepares for named terms unless all of `roots` have a closed form.
    fn probe(&mut self, roots: &[Expr]) {
        if !self.page.writer.are_closed(roots) {
            self.page.writer.expect_large();
            if !self.model.bodies.is_empty() {
                self.shorten();
            }
        }
    }

    /// A subsection, as for one body or one coordinate.
    fn subheading(&mut self, words: Phrase) {
        self.page.say(words.then(":"));
    }
}

fn exprs(graph: &Graph, symbols: &[Symbol]) -> Vec<Expr> {
    symbols.iter().map(|&symbol| graph.symbol(symbol)).collect()
}

fn pairwise(a: &[Expr], b: &[Expr], combine: impl Fn(Expr, Expr) -> Expr) -> Vec<Expr> {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

/// `roots` with each of `symbols` set to 0.
fn without(graph: &Graph, roots: &[Expr], symbols: &[Symbol]) -> Vec<Expr> {
    graph.substitute(roots, &symbols.iter().map(|&symbol| (symbol, Expr::ZERO)).collect::<Vec<_>>())
}

/// d/dt ∂L/∂q' − ∂L/∂q for each coordinate.
fn lagrange_operator(model: &Equations, lagrangian: Expr) -> Vec<Expr> {
    let graph = model.graph();
    let momentum_rates = model.space.time_derivatives(&graph.gradient(lagrangian, &model.rates()));
    pairwise(&momentum_rates, &graph.gradient(lagrangian, &model.positions()), |a, b| graph.expr(a - b))
}

/// `one` if there is one of the things, and otherwise `many`.
fn numbered<'w>(count: usize, one: &'w str, many: &'w str) -> &'w str {
    if count == 1 { one } else { many }
}
