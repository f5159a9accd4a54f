//! Gives a draft its meaning: looks up names, builds the geometry and the energies, and checks what each key may hold.
//!
//! A file's order is free, so the work is split into [`Item`]s. One that meets an unfinished item stops, and is tried
//! again after it. That takes no recursion however long a chain is, and the items that are waiting show any cycle.

mod bodies;
mod conditions;
mod constraints;
mod evaluate;
mod finish;
mod functions;
mod loads;
mod names;
mod roles;
mod symbols;
mod varying_mass;

use std::cell::RefCell;
use std::sync::Arc;

use qddot_algebra::{Expr, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub use conditions::Predicate;
pub use names::RESERVED;
use names::{Declared, Meaning};
use roles::Holds;

use super::draft::{Draft, Name};
use super::expression::{self, Syntax, Text};
use crate::{Body, Constant, Diagnostic, Frame, Load, Mechanics, Motion, Site, Source, Space, Turn, Vector};

#[derive(Clone, Debug)]
enum Value {
    Scalar(Expr),
    Vector(Vector),
}

/// A piece of work, for the declaration at this place in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Item {
    Parameter(usize),
    Definition(usize),
    Speed(usize),
    Output(usize),
    StateRate(usize),
    /// The law of an input, or of its derivative of this order.
    Law(usize, u8),
    Axes(usize),
    Origin(usize),
    Center(usize),
    Body(usize),
    Point(usize),
    Load(usize),
    Gravity,
    Kinetic,
    Potential,
    Lagrangian,
}

#[derive(Clone, Debug)]
enum Done {
    /// A parameter without a value.
    Nothing,
    Value(Value),
    Axes(Frame, Vec<Turn>),
    /// The offset from the parent's origin, or for a mass centre from the body's; and the motion.
    Placed(Vector, Motion),
    Body(Box<Body>),
    Point(Site),
    Load(Box<Load>),
    /// The whole energy, and its part that is no body's.
    Energy(Expr, Expr),
}

enum Stop {
    Needs(Vec<Item>),
    Error(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

type Attempt<T> = Result<T, Stop>;

/// The declarations and what has been made of them. A model keeps it, to read more expressions later.
#[derive(Clone, Debug)]
pub struct Scope {
    draft: Arc<Draft>,
    declared: Arc<Declared>,
    done: RefCell<FxHashMap<Item, Done>>,
    constants: RefCell<(Vec<Constant>, FxHashMap<Expr, Symbol>)>,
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
        let elaborator = Elaborator::new(self, space);
        elaborator.settle(|| elaborator.scalar_holding(&syntax, Holds::Anything, "this expression"))
    }

    pub fn parse_condition(&self, space: &Space, origin: &str, text: &str) -> Result<Predicate, Diagnostic> {
        let syntax = expression::parse_condition(&Text::new(origin, text), self.place_of("not").is_some())?;
        let elaborator = Elaborator::new(self, space);
        elaborator.settle(|| elaborator.predicate(&syntax, false))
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
}

pub fn elaborate(draft: Draft, source: &Source) -> Result<Reading, Diagnostic> {
    if draft.coordinates.is_empty() {
        let error = source.place(0..0).error(format!("{} has no coordinates, so nothing moves", source.name()));
        return Err(
            error.help("declare them under [coordinates], as in `theta = 0`; in URDF, a moving joint gives one")
        );
    }
    let space = Space::new();
    let (declared, draft) = (Arc::new(Declared::new(&draft, &space)?), Arc::new(draft));
    finish::model(Scope { draft, declared, done: RefCell::default(), constants: RefCell::default() }, space)
}

impl<'a> Elaborator<'a> {
    fn new(scope: &'a Scope, space: &'a Space) -> Self {
        Self { scope, space, draft: &scope.draft, declared: &scope.declared }
    }

    fn done(&self, item: Item) -> Attempt<Done> {
        self.scope.done.borrow().get(&item).cloned().ok_or_else(|| Stop::Needs(vec![item]))
    }

    /// Asks for all of `items` at once, so that a long list does not mean as many fresh starts.
    fn need(&self, items: impl IntoIterator<Item = Item>) -> Attempt<()> {
        let done = self.scope.done.borrow();
        let missing: Vec<_> = items.into_iter().filter(|item| !done.contains_key(item)).collect();
        if missing.is_empty() { Ok(()) } else { Err(Stop::Needs(missing)) }
    }

    /// The result of `attempt`, once all that it needs is done.
    fn settle<T>(&self, attempt: impl Fn() -> Attempt<T>) -> Result<T, Diagnostic> {
        loop {
            match attempt() {
                Ok(result) => return Ok(result),
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::Needs(items)) => self.complete(items)?,
            }
        }
    }

    fn complete(&self, mut pending: Vec<Item>) -> Result<(), Diagnostic> {
        let (mut waiting, mut is_waiting) = (Vec::new(), FxHashSet::default());
        pending.reverse();
        while let Some(&item) = pending.last() {
            if self.scope.done.borrow().contains_key(&item) {
                pending.pop();
                continue;
            }
            if is_waiting.insert(item) {
                waiting.push(item);
            }
            match self.work(item) {
                Ok(done) => {
                    self.scope.done.borrow_mut().insert(item, done);
                    is_waiting.remove(&item);
                    waiting.pop();
                }
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::Needs(items)) => match items.iter().find(|item| is_waiting.contains(item)) {
                    Some(first) => {
                        return Err(self.cycle(waiting.iter().skip_while(|item| *item != first).chain([first])));
                    }
                    None => pending.extend(items.into_iter().rev()),
                },
            }
        }
        Ok(())
    }

    fn work(&self, item: Item) -> Attempt<Done> {
        let scalar = |expr| Done::Value(Value::Scalar(expr));
        match item {
            Item::Parameter(i) => Ok(self.parameter_value(i)?.map_or(Done::Nothing, scalar)),
            Item::Definition(i) => self.value(&self.draft.definitions[i].1).map(Done::Value),
            Item::Speed(i) => self.speed_definition(i).map(scalar),
            Item::Output(i) => self.formula(&self.draft.outputs[i], Holds::Anything, "an output").map(scalar),
            Item::StateRate(i) => self.state_rate(i).map(scalar),
            Item::Law(i, order) => self.law(i, order).map(scalar),
            Item::Axes(i) => self.place_axes(i),
            Item::Origin(i) => self.place_origin(i),
            Item::Center(i) => self.place_center(i),
            Item::Body(i) => Ok(Done::Body(Box::new(self.weigh_body(i)?))),
            Item::Point(i) => self.place_point(i).map(Done::Point),
            Item::Load(i) => Ok(Done::Load(Box::new(self.apply_load(i)?))),
            Item::Gravity => Ok(Done::Value(Value::Vector(self.gravity_vector()?))),
            Item::Kinetic | Item::Potential | Item::Lagrangian => self.sum_energy(item),
        }
    }

    /// The result of an item that gives a scalar.
    fn scalar_item(&self, item: Item) -> Attempt<Expr> {
        match self.done(item)? {
            Done::Value(Value::Scalar(expr)) | Done::Energy(expr, _) => Ok(expr),
            _ => unreachable!("{item:?} gives a scalar"),
        }
    }

    fn name_of(&self, item: Item) -> Name {
        let draft = self.draft;
        let keyword = |text: &str, place: Option<&crate::Place>| Name {
            text: text.into(),
            place: place.unwrap_or(&draft.coordinates[0].name.place).clone(),
        };
        let energy = |text, terms: &[Syntax]| keyword(text, terms.first().map(|term| &term.place));
        match item {
            Item::Parameter(i) => draft.parameters[i].name.clone(),
            Item::Definition(i) => draft.definitions[i].0.clone(),
            Item::Speed(i) => draft.speeds[i].name.clone(),
            Item::Output(i) => draft.outputs[i].name.clone(),
            Item::StateRate(i) => draft.states[i].name.clone(),
            Item::Law(i, _) => draft.inputs[i].name.clone(),
            Item::Axes(i) | Item::Origin(i) | Item::Center(i) | Item::Body(i) => draft.bodies[i].name.clone(),
            Item::Point(i) => draft.points[i].name.clone(),
            Item::Load(i) => draft.loads[i].name.clone(),
            Item::Gravity => keyword("gravity", draft.gravity.as_ref().map(|gravity| gravity.place())),
            Item::Kinetic => energy("kinetic", &draft.kinetic),
            Item::Potential => energy("potential", &draft.potential),
            Item::Lagrangian => energy("lagrangian", &draft.lagrangian),
        }
    }

    fn cycle<'i>(&self, items: impl Iterator<Item = &'i Item>) -> Diagnostic {
        let names: Vec<_> = items.map(|&item| self.name_of(item)).collect();
        let path: Vec<_> = names.iter().map(|name| name.text.as_str()).collect();
        let error = names[0].place.error(format!("`{}` depends on itself: {}", path[0], path.join(" → ")));
        error.help("write one of these without the next")
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.declared.meanings.get(name).copied()
    }
}
