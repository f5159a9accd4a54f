//! Gives a draft its binding: looks up names, builds the geometry and the energies, and checks what each key may hold.
//!
//! A file's order is free, so each value is a [`Query`]. One that needs an unanswered query stops, and is tried
//! again after it. That takes no recursion however long a chain is, and the queries that are waiting show any cycle.

mod bodies;
mod conditions;
mod constraints;
mod contacts;
mod definitions;
mod derivatives;
mod doubts;
mod evaluate;
mod events;
mod finish;
mod functions;
mod inputs;
mod joints;
mod loads;
mod matrices;
mod names;
mod outputs;
mod roles;
mod rotations;
mod shapes;
mod signs;
mod slips;
mod style;
mod symbols;
mod unspecified;
mod varying_mass;

use std::cell::RefCell;
use std::sync::Arc;

use qddot_algebra::{Expr, Law, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Predicate;
use derivatives::Recent;
pub use joints::declare_joints;
pub use names::RESERVED;
use names::{Binding, Declared};
use roles::Dependence;

use super::builder::names::identifier;
use super::draft::{Draft, Name};
use super::expression::{self, Syntax, Text};
use crate::{
    Body, Constant, Constraint, Diagnostic, Frame, Load, MatrixOutput, Mechanics, Motion, Site, Source, Space, Stop,
    Turn, Vector,
};

#[derive(Clone, Debug)]
enum Value {
    Scalar(Expr),
    Vector(Vector),
}

/// A value to work out, for the declaration with this index in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Query {
    Parameter(usize),
    Definition(usize),
    /// The formula of a definition that is kept.
    Kept(usize),
    FunctionLaw(usize),
    Speed(usize),
    Output(usize),
    StateRate(usize),
    /// The law of an input, or of its derivative of this order.
    Law(usize, u8),
    Axes(usize),
    Origin(usize),
    Center(usize),
    Mass(usize),
    Body(usize),
    Point(usize),
    Load(usize),
    Constraint(usize),
    Stop(usize),
    Slip(usize),
    Gravity,
    Kinetic,
    Potential,
    Lagrangian,
}

#[derive(Clone, Debug)]
enum Answer {
    /// A parameter without a value, or a function without a law.
    Nothing,
    Value(Value),
    Matrix(Vec<Vec<Expr>>),
    Law(Law),
    Axes(Frame, Vec<Turn>),
    /// The offset from the parent's origin, or for a mass centre from the body's; and the motion.
    Placed(Vector, Motion),
    Body(Box<Body>),
    Point(Site),
    Load(Box<Load>),
    /// Those of the components, and the force that they exert.
    Constraints(Vec<Constraint>, Value),
    Stop(Box<Stop>),
    /// The whole energy, and its part that is no body's.
    Energy(Expr, Expr),
}

enum Unanswered {
    Needs(Vec<Query>),
    Error(Diagnostic),
}

impl From<Diagnostic> for Unanswered {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

type Attempt<T> = Result<T, Unanswered>;

/// The declarations and what has been made of them. A model keeps it, to read more expressions later.
#[derive(Clone, Debug)]
pub struct Scope {
    draft: Arc<Draft>,
    declared: Arc<Declared>,
    /// Whether functions, and the constants among the kept definitions, stand by their names.
    by_name: bool,
    answers: RefCell<FxHashMap<Query, Answer>>,
    constants: RefCell<(Vec<Constant>, FxHashMap<Expr, Symbol>)>,
    /// The symbols for the components of a vector output or multiplier, by its own symbol and the axis.
    components: RefCell<FxHashMap<(Symbol, usize), Symbol>>,
}

/// All that a file gives.
pub struct Reading {
    pub name: String,
    pub description: String,
    pub notes: Vec<Diagnostic>,
    pub mechanics: Mechanics,
    pub space: Space,
    pub scope: Scope,
}

impl Scope {
    pub fn parse_scalar(&self, space: &Space, origin: &str, text: &str) -> Result<Expr, Diagnostic> {
        let syntax = expression::parse(&Text::new(origin, text))?;
        let recent = Recent::default();
        let elaborator = Elaborator::new(self, space, &recent);
        elaborator.resolve(|| elaborator.checked_scalar(&syntax, Dependence::Anything, "this expression"))
    }

    pub fn parse_condition(&self, space: &Space, origin: &str, text: &str) -> Result<Predicate, Diagnostic> {
        let syntax = expression::parse_condition(&Text::new(origin, text), self.place_of("not").is_some())?;
        let recent = Recent::default();
        let elaborator = Elaborator::new(self, space, &recent);
        elaborator.resolve(|| elaborator.predicate(&syntax, false))
    }

    /// The pose, Jacobian and bias of the body or point that `name` is. Messages call that text `origin`.
    pub fn frame(&self, space: &Space, origin: &str, name: &str) -> Result<Vec<MatrixOutput>, Diagnostic> {
        let (recent, place) = (Recent::default(), Text::new(origin, name).place);
        let elaborator = Elaborator::new(self, space, &recent);
        // A robot file's `base-link` is `base_link` here.
        let name = identifier(name);
        let is_place = |name: &str| matches!(elaborator.binding(name), Some(Binding::Body(_) | Binding::Point(_)));
        // A link or a site that has a joint's name was given another.
        let is_taken = elaborator.binding(&name).is_some() && !is_place(&name);
        let renamed = ["link", "body", "site"].map(|ending| format!("{name}_{ending}"));
        let name = renamed.iter().find(|renamed| is_taken && is_place(renamed)).unwrap_or(&name);
        elaborator.resolve(|| elaborator.frame_matrices(name, &place))
    }

    /// The same file read again with its functions and kept constants left by name, if that differs and can be done.
    pub fn by_name(&self) -> Option<Reading> {
        let differs = !self.draft.kept.is_empty() || self.draft.functions.iter().any(|function| function.law.is_some());
        (differs && !self.by_name).then(|| elaborated(self.draft.clone(), true).ok()).flatten()
    }

    /// Where `name` is declared.
    pub fn place_of(&self, name: &str) -> Option<&crate::Place> {
        self.declared.names.iter().find(|declared| declared.text == name).map(|declared| &declared.place)
    }
}

#[derive(Clone, Copy)]
struct Elaborator<'a> {
    scope: &'a Scope,
    space: &'a Space,
    draft: &'a Draft,
    declared: &'a Declared,
    recent: &'a Recent,
    /// The function whose law is being read.
    within: Option<usize>,
}

pub fn elaborate(draft: Draft, source: &Source) -> Result<Reading, Diagnostic> {
    if draft.coordinates.is_empty() {
        let error = source.place(0..0).error(format!("{} has no coordinates, so nothing moves", source.name()));
        return Err(
            error.help("declare them under [coordinates], as in `theta = 0`; in URDF, a moving joint gives one")
        );
    }
    elaborated(Arc::new(draft), false)
}

fn elaborated(draft: Arc<Draft>, by_name: bool) -> Result<Reading, Diagnostic> {
    let space = Space::new();
    let (declared, (answers, constants, components)) = (Arc::new(Declared::new(&draft, &space)?), Default::default());
    finish::model(Scope { draft, declared, by_name, answers, constants, components }, space)
}

impl<'a> Elaborator<'a> {
    fn new(scope: &'a Scope, space: &'a Space, recent: &'a Recent) -> Self {
        Self { scope, space, draft: &scope.draft, declared: &scope.declared, recent, within: None }
    }

    fn answer(&self, query: Query) -> Attempt<Answer> {
        self.scope.answers.borrow().get(&query).cloned().ok_or_else(|| Unanswered::Needs(vec![query]))
    }

    /// Asks for all of `queries` at once, so that an attempt is restarted once and not once for each.
    fn need(&self, queries: impl IntoIterator<Item = Query>) -> Attempt<()> {
        let answers = self.scope.answers.borrow();
        let missing: Vec<_> = queries.into_iter().filter(|query| !answers.contains_key(query)).collect();
        if missing.is_empty() { Ok(()) } else { Err(Unanswered::Needs(missing)) }
    }

    /// The result of `attempt`, once every query that it needs is answered.
    fn resolve<T>(&self, attempt: impl Fn() -> Attempt<T>) -> Result<T, Diagnostic> {
        loop {
            match attempt() {
                Ok(result) => return Ok(result),
                Err(Unanswered::Error(error)) => return Err(error),
                Err(Unanswered::Needs(queries)) => self.complete(queries)?,
            }
        }
    }

    fn complete(&self, mut pending: Vec<Query>) -> Result<(), Diagnostic> {
        let (mut waiting, mut is_waiting) = (Vec::new(), FxHashSet::default());
        pending.reverse();
        while let Some(&query) = pending.last() {
            if self.scope.answers.borrow().contains_key(&query) {
                pending.pop();
                continue;
            }
            if is_waiting.insert(query) {
                waiting.push(query);
            }
            match self.compute(query) {
                Ok(answer) => {
                    self.scope.answers.borrow_mut().insert(query, answer);
                    is_waiting.remove(&query);
                    waiting.pop();
                }
                Err(Unanswered::Error(error)) => return Err(error),
                Err(Unanswered::Needs(queries)) => match queries.iter().find(|query| is_waiting.contains(query)) {
                    Some(first) => {
                        return Err(self.cycle(waiting.iter().skip_while(|query| *query != first).chain([first])));
                    }
                    None => pending.extend(queries.into_iter().rev()),
                },
            }
        }
        Ok(())
    }

    fn compute(&self, query: Query) -> Attempt<Answer> {
        let scalar = |expr| Answer::Value(Value::Scalar(expr));
        match query {
            Query::Parameter(i) => Ok(self.parameter_value(i)?.map_or(Answer::Nothing, scalar)),
            Query::Definition(i) => self.definition(i).map(Answer::Value),
            Query::Kept(i) => self.kept_value(i).map(scalar),
            Query::FunctionLaw(i) => self.build_function_law(i),
            Query::Speed(i) => self.speed_definition(i).map(scalar),
            Query::Output(i) => self.build_output(i),
            Query::StateRate(i) => self.state_rate(i).map(scalar),
            Query::Law(i, order) => self.law(i, order).map(scalar),
            Query::Axes(i) => self.body_axes(i),
            Query::Origin(i) => self.body_origin(i),
            Query::Center(i) => self.body_center(i),
            Query::Mass(i) => {
                let mass = self.draft.bodies[i].mass.as_ref();
                mass.map_or(Ok(Expr::ZERO), |mass| self.mass_property(mass, "`mass`")).map(scalar)
            }
            Query::Body(i) => Ok(Answer::Body(Box::new(self.build_body(i)?))),
            Query::Point(i) => self.point_site(i).map(Answer::Point),
            Query::Load(i) => Ok(Answer::Load(Box::new(self.build_load(i)?))),
            Query::Constraint(i) => self.build_constraint(i),
            Query::Stop(i) => Ok(Answer::Stop(Box::new(self.build_stop(i)?))),
            Query::Slip(i) => self.build_slip(i),
            Query::Gravity => Ok(Answer::Value(Value::Vector(self.gravity_vector()?))),
            Query::Kinetic | Query::Potential | Query::Lagrangian => self.sum_energy(query),
        }
    }

    /// The result of a query that gives a scalar.
    fn scalar_answer(&self, query: Query) -> Attempt<Expr> {
        match self.answer(query)? {
            Answer::Value(Value::Scalar(expr)) | Answer::Energy(expr, _) => Ok(expr),
            _ => unreachable!("{query:?} gives a scalar"),
        }
    }

    fn name_of(&self, query: Query) -> Name {
        let draft = self.draft;
        let keyword = |text: &str, place: Option<&crate::Place>| Name {
            text: text.into(),
            place: place.unwrap_or(&draft.coordinates[0].name.place).clone(),
        };
        let energy = |text, terms: &[Syntax]| keyword(text, terms.first().map(|term| &term.place));
        match query {
            Query::Parameter(i) => draft.parameters[i].name.clone(),
            Query::Definition(i) => draft.definitions[i].0.clone(),
            Query::Kept(i) => draft.kept[i].name.clone(),
            Query::FunctionLaw(i) => draft.functions[i].name.clone(),
            Query::Speed(i) => draft.speeds[i].name.clone(),
            Query::Output(i) => draft.outputs[i].name.clone(),
            Query::StateRate(i) => draft.states[i].name.clone(),
            Query::Law(i, _) => draft.inputs[i].name.clone(),
            Query::Axes(i) | Query::Origin(i) | Query::Center(i) | Query::Mass(i) | Query::Body(i) => {
                draft.bodies[i].name.clone()
            }
            Query::Point(i) => draft.points[i].name.clone(),
            Query::Load(i) => draft.loads[i].name.clone(),
            Query::Constraint(i) => draft.constraints[i].0.clone(),
            Query::Stop(i) => draft.stops[i].name.clone(),
            Query::Slip(i) => draft.frictions[i].name.clone(),
            Query::Gravity => keyword("gravity", draft.gravity.as_ref().map(|gravity| gravity.place())),
            Query::Kinetic => energy("kinetic", &draft.kinetic),
            Query::Potential => energy("potential", &draft.potential),
            Query::Lagrangian => energy("lagrangian", &draft.lagrangian),
        }
    }

    fn cycle<'i>(&self, queries: impl Iterator<Item = &'i Query>) -> Diagnostic {
        let names: Vec<_> =
            queries.filter(|query| !matches!(query, Query::Kept(_))).map(|&query| self.name_of(query)).collect();
        let path: Vec<_> = names.iter().map(|name| name.text.as_str()).collect();
        let error = names[0].place.error(format!("`{}` depends on itself: {}", path[0], path.join(" → ")));
        error.help("write one of these without the next")
    }

    fn binding(&self, name: &str) -> Option<Binding> {
        let argument = self.within.and_then(|function| {
            let index = self.draft.functions[function].arguments.iter().position(|argument| argument.text == name)?;
            Some(Binding::Argument(self.declared.arguments[function][index]))
        });
        argument.or_else(|| self.declared.bindings.get(name).copied())
    }
}
