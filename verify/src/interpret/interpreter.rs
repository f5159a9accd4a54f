//! What the work has set up by the time of a statement, and the tests that every reading of one needs.

use std::cell::{OnceCell, RefCell};

use qddot_algebra::{Expr, Node, Spelling, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cues::{Cue, Cues, Surroundings};
use super::parts::Sample;
use crate::Basis;
use crate::judge::{Finding, Holding, Judge, Premise, Substitution};
use crate::parse::{Entry, Scope};
use crate::read::Setting;
use crate::syntax::{Form, Id, Link, Role, Syntax};

/// A symbol that a statement sets to a value: `m = 2`, `θ = π`, `u = -k x`.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub index: usize,
    pub symbol: Symbol,
    pub value: Expr,
}

/// A position, a velocity and an acceleration, each along the world's axes.
pub(super) type Track = [[Expr; 3]; 3];

/// What one relation comes to.
pub(super) enum Outcome {
    Holds(Link, Holding),
    Fails(Link),
    Undefined(&'static str),
    Fixes(String),
    Given(&'static str),
    Aside(&'static str),
    /// It has names that nothing gives a meaning.
    Open,
}

pub(super) struct Interpreter<'a, 'm> {
    pub syntax: &'a mut Syntax<'m>,
    pub scope: &'a Scope,
    pub judge: &'a Judge<'m>,
    pub entries: &'a [Entry],
    pub surroundings: Vec<Surroundings>,
    /// Those of the whole file, in order.
    pub assignments: Vec<Assignment>,
    /// The parameters that act only through forces which vanish at rest.
    pub dampers: Vec<Symbol>,
    /// Names that a sentence set to a constant, as in "at t = 0, r = a", though the file gives them rates.
    pub initial_values: FxHashSet<Id>,
    /// The writer's names, by stem and subscript. Of two alike, it has the first.
    pub by_spelling: FxHashMap<(String, String), Id>,
    /// How many definitions have been compared with the model's quantities.
    pub compared: usize,
    /// The index of the statement at hand.
    pub index: usize,
    /// Reactions and constants of integration, in terms of the state.
    pub fixed: Substitution,
    /// The coordinates whose constant momenta the work has named so far, by index.
    pub held: Vec<usize>,
    /// Names for the coordinates of an equilibrium that only its conditions fix, as θ₀.
    pub point_names: Vec<Symbol>,
    /// Those conditions, each solved for a parameter.
    pub point_conditions: Substitution,
    /// The coordinates that the work has solved for, in terms of time.
    pub solved: Substitution,
    /// Built-in names, each with what the writer means by it instead.
    pub renamed: Vec<(Id, Id)>,
    /// Definitions, each with the one that a later sentence put in its place.
    pub redefined: Vec<(Id, Id)>,
    /// The energies as the writer last gave them, where that was right.
    pub stated: Stated,
    /// The formulas for an energy's letter that an equation of motion has borne out.
    pub borne_out: Vec<Id>,
    /// By its letter, the matrix that a family of entries was found to be.
    pub families: FxHashMap<String, Option<Family>>,
    /// The squares of the frequencies that the work has found, by their subscripts.
    pub roots: Vec<(String, Expr)>,
    /// Whether an equation of motion has held so far.
    pub is_done: bool,
    /// All that the file has said so far, in any section.
    pub said: Cues,
    /// The point of the last linearization that held, with the index of its statement.
    pub last_point: Option<(usize, Substitution)>,
    /// The reactions, each with the index of the statement that fixed it.
    pub reactions: Vec<(Symbol, usize)>,
    /// The last definition whose name only suggests the quantity that it was compared with.
    pub loosely_named: Option<usize>,
    /// The factors by which the writer's equations exceed the model's, as a mass matrix showed.
    pub row_scales: Vec<Expr>,
    /// Whether a matrix in numbers has agreed with the model at its own values.
    pub shares_data: bool,
    /// How many relations have been read again.
    pub reread: usize,
    /// The section in which a line has stated the condition of a closed stop, or of a friction that sticks.
    pub mode_stated_in: Option<usize>,
    pub tracks: OnceCell<Vec<Track>>,
    /// Those of formulas, or else of their rates. Each definition is compared with the same points and parts.
    pub samples: RefCell<FxHashMap<(Expr, bool), Sample>>,
}

impl<'a, 'm> Interpreter<'a, 'm> {
    pub fn new(syntax: &'a mut Syntax<'m>, scope: &'a Scope, judge: &'a Judge<'m>, entries: &'a [Entry]) -> Self {
        let (model, graph) = (syntax.model, syntax.graph());
        let forces: Vec<_> = model.coordinates.iter().map(|q| q.force).chain([model.dissipation]).collect();
        let others = graph.symbols_in(&[graph.at_zero(&forces, &model.rates()), vec![model.lagrangian]].concat());
        let mut dampers = graph.symbols_in(&forces);
        dampers.retain(|symbol| graph.info(*symbol).constant && !others.contains(symbol));
        let dotted: FxHashSet<_> = entries
            .iter()
            .flat_map(|entry| &entry.mentions)
            .filter(|&&(_, marks)| marks > 0)
            .map(|&(name, _)| name)
            .collect();
        let inline = entries.iter().filter(|entry| entry.context.setting == Setting::Inline);
        let is_constant = |&name: &Id| syntax.scalar(name).is_some_and(|value| judge.variables_in(value).is_empty());
        let initial_values = inline
            .filter_map(|entry| entry.statement.as_ref()?.defines)
            .filter(|name| dotted.contains(name))
            .filter(is_constant)
            .collect();
        let spelt = |&name: &Id| {
            let Spelling { stem, subscript, .. } = Spelling::of(syntax.label(name)?);
            Some(((stem, subscript.replace([',', '_'], "")), name))
        };
        let rate =
            |&(symbol, rate): &(Symbol, Expr)| Some((*graph.symbols_in(&[model.space.rate_of(symbol)]).first()?, rate));
        let fixed = syntax.eliminated.iter().filter_map(rate).collect();
        Self {
            by_spelling: scope.defined.iter().rev().filter_map(spelt).collect(),
            compared: 0,
            dampers,
            initial_values,
            syntax,
            scope,
            judge,
            entries,
            surroundings: entries.iter().map(|entry| Surroundings::of(&entry.context)).collect(),
            assignments: Vec::new(),
            index: 0,
            fixed,
            held: Vec::new(),
            point_names: Vec::new(),
            point_conditions: Vec::new(),
            solved: Vec::new(),
            renamed: Vec::new(),
            redefined: Vec::new(),
            stated: Stated::default(),
            borne_out: Vec::new(),
            families: FxHashMap::default(),
            roots: Vec::new(),
            is_done: false,
            said: Cues::default(),
            last_point: None,
            reactions: Vec::new(),
            loosely_named: None,
            row_scales: Vec::new(),
            shares_data: false,
            reread: 0,
            mode_stated_in: None,
            tracks: OnceCell::new(),
            samples: RefCell::default(),
        }
    }

    pub fn entry(&self) -> &'a Entry {
        &self.entries[self.index]
    }

    pub fn around(&self) -> Surroundings {
        self.surroundings[self.index]
    }

    pub fn is_inline(&self) -> bool {
        self.entry().context.setting == Setting::Inline
    }

    /// Whether the statement stands in a sentence that supposes something, or picks one case.
    pub fn is_supposed(&self) -> bool {
        let sentence = self.around().sentence;
        self.is_inline() && (sentence.has(Cue::Condition) || sentence.has(Cue::Equilibrium))
    }

    /// The premise of any statement: only that names have the values fixed so far.
    pub fn plain(&self, link: Link) -> Premise {
        let symbols = self.symbols(link);
        let names = self.fixed.iter().copied().filter(|(name, _)| symbols.contains(name)).collect();
        Premise { names, ..Premise::default() }
    }

    pub fn attempt(&self, link: Link, premise: Premise) -> Finding {
        self.judge.assume(link, premise);
        self.judge.judge(self.syntax, link, &[])
    }

    /// How `link` holds on the first of `premises` on which it does.
    pub fn first_holding(&self, link: Link, premises: &[Premise]) -> Option<Outcome> {
        premises.iter().find_map(|premise| match self.attempt(link, premise.clone()) {
            Finding::Holds(holding) => Some(Outcome::Holds(link, holding)),
            _ => None,
        })
    }

    /// `link` is wrong, and is to be mended on `premise`.
    pub fn fails_on(&self, link: Link, premise: Premise) -> Outcome {
        self.judge.assume(link, premise);
        Outcome::Fails(link)
    }

    pub fn symbols(&self, link: Link) -> Vec<Symbol> {
        self.syntax.graph().symbols_in(&link.sides().map(|side| self.syntax.value(side).entries()).concat())
    }

    /// Left less right, if they are scalars, with the fixed names put in.
    pub fn difference(&self, link: Link) -> Option<Expr> {
        let graph = self.syntax.graph();
        let difference = graph.expr(self.syntax.scalar(link.left)? - self.syntax.scalar(link.right)?);
        Some(graph.substitute(&[difference], &self.fixed)[0])
    }

    /// The symbols of the names in `link` that the model lacks and that no statement has fixed.
    pub fn open(&self, link: Link) -> Vec<Symbol> {
        let nodes = self.syntax.reach(link.sides(), true);
        let free = nodes.into_iter().filter(|&id| matches!(self.syntax.form(id), Form::Known { role: Role::Free, .. }));
        let (graph, model) = (self.syntax.graph(), self.syntax.model);
        // A constant that a derivative has removed plays no part.
        let present = self.symbols(link);
        let plays_a_part = |&value: &Expr| {
            self.symbol(value).is_some_and(|symbol| present.contains(&symbol) || !graph.info(symbol).constant)
        };
        let values: Vec<_> = free.filter_map(|id| self.syntax.scalar(id)).filter(plays_a_part).collect();
        let mut symbols = graph.symbols_in(&graph.substitute(&values, &self.fixed));
        // A name may have been fixed in terms of another that is still open.
        let is_models = |symbol: &Symbol| {
            let name = graph.info(*symbol).name;
            self.scope.own.iter().any(|&own| self.syntax.label(own) == Some(&name))
                || model.constants.iter().any(|constant| constant.symbol == *symbol)
        };
        symbols.retain(|symbol| values.contains(&graph.symbol(*symbol)) || !is_models(symbol));
        symbols.retain(|symbol| !self.point_names.contains(symbol));
        symbols
    }

    pub fn symbol(&self, expr: Expr) -> Option<Symbol> {
        if let Node::Symbol(symbol) = self.syntax.graph().node(expr) { Some(symbol) } else { None }
    }

    pub fn is_constant(&self, id: Id) -> bool {
        !self.syntax.dependence(id).on_variables
    }

    pub fn is_number(&self, id: Id) -> bool {
        !self.syntax.dependence(id).on_symbols
    }

    /// Whether `id` is one name, perhaps with dots or under d/dt.
    pub fn is_name(&self, id: Id) -> bool {
        match *self.syntax.form(id) {
            Form::Rate(of) => self.is_name(of),
            ref form => matches!(form, Form::Use { .. }),
        }
    }

    pub fn mentions(&self, link: Link, symbols: &[Symbol]) -> bool {
        self.symbols(link).iter().any(|symbol| symbols.contains(symbol))
    }

    pub fn vanishes(&self, expr: Expr) -> bool {
        let oracle = &self.judge.oracle;
        let is_defined = || oracle.points(Basis::Motion, &[expr]).iter().any(|point| point.value(expr).is_finite());
        !oracle.refutes(expr, Basis::Motion) && is_defined()
    }

    /// Whether `expr` keeps its value along every motion.
    pub fn is_conserved(&self, expr: Expr) -> bool {
        self.vanishes(self.syntax.model.space.time_derivative(expr))
    }

    /// Whether `expr` is more than linear in the rates.
    pub fn is_quadratic(&self, expr: Expr) -> bool {
        let (graph, rates) = (self.syntax.graph(), self.syntax.model.rates());
        graph.gradient(expr, &rates).into_iter().any(|slope| graph.mentions(slope, &rates))
    }

    /// The statements within `reach` of the one at hand, the nearest first.
    pub fn nearby(&self, reach: usize) -> Vec<&'a Entry> {
        let mut indices = Vec::from_iter(self.index.saturating_sub(reach)..self.entries.len().min(self.index + reach));
        indices.sort_by_key(|index| index.abs_diff(self.index));
        indices.into_iter().map(|index| &self.entries[index]).collect()
    }

    /// q and q'.
    pub fn state(&self) -> Vec<Symbol> {
        [self.syntax.model.positions(), self.syntax.model.rates()].concat()
    }

    pub fn inputs(&self) -> Vec<Symbol> {
        self.syntax.model.input_symbols()
    }

    /// The assignments made before the statement or in the rest of its sentence, the latest first.
    pub fn earlier_assignments(&self) -> impl Iterator<Item = Assignment> {
        /// How many are looked at, so that the work stays proportional to the file.
        const MOST: usize = 200;
        let own = &self.entry().context;
        let end = self.assignments.partition_point(|assignment| {
            let other = &self.entries[assignment.index].context;
            assignment.index < self.index || other.setting == Setting::Inline && other.sentence == own.sentence
        });
        self.assignments[..end].iter().rev().copied().filter(|assignment| assignment.index != self.index).take(MOST)
    }

    pub fn listed(&self, symbols: impl IntoIterator<Item = Symbol>) -> String {
        let names: Vec<_> =
            symbols.into_iter().map(|symbol| format!("`{}`", self.syntax.graph().name(symbol))).collect();
        names.join(", ")
    }

    /// `theta = pi, x = 0`.
    pub fn described(&self, values: &[(Symbol, Expr)]) -> String {
        let graph = self.syntax.graph();
        let one = |&(symbol, value): &(Symbol, Expr)| {
            let tidy = self.judge.prover.tidy(&self.judge.oracle, value, Basis::Identity);
            format!("{} = {}", graph.name(symbol), tidy.map_or("…".into(), |value| value.text(graph)))
        };
        values.iter().map(one).collect::<Vec<_>>().join(", ")
    }
}

/// Each is the model's until the writer gives it.
#[derive(Clone, Copy, Default)]
pub(super) struct Stated {
    pub kinetic: Option<Expr>,
    pub potential: Option<Expr>,
    pub lagrangian: Option<Expr>,
}

/// One of the model's matrices, with what it is called.
pub(super) type Family = (&'static str, crate::syntax::Value<Expr>);
