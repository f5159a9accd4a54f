//! Abbreviations that writers leave undefined: `c_2` and `s_{12}` for cosines and sines, and `ω` for an angle's rate.

use qddot_algebra::{Expr, Function, Node, Spelling, Tape};

use super::identifier::Identifier;
use super::statement::Binder;
use crate::syntax::{Form, Id, Role};

impl Binder<'_, '_> {
    /// Gives each such name of the file its usual meaning, and says whether there was any.
    pub fn add_shorthands(&mut self) -> bool {
        let is_open = |name: &&Identifier| {
            let Spelling { stem, .. } = name.key().0;
            matches!(&*stem, "c" | "s" | "C" | "S" | "omega")
                && name.style.is_none()
                && !self.survey.equated.contains(&name.key())
                && self.scope.find(self.syntax, name).is_none()
        };
        let mut names: Vec<_> = self.survey.names.values().filter(is_open).cloned().collect();
        if names.is_empty() {
            return false;
        }
        names.sort_by_key(Identifier::label);
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let tape = Tape::new(graph, &[model.kinetic, model.potential]);
        let argument = |step: &Node<usize>| {
            if let Node::Call(Function::Sin | Function::Cos, a) = step { Some(tape.exprs()[*a]) } else { None }
        };
        let angles: Vec<_> = tape.steps().iter().filter_map(argument).collect();
        // Constants of integration are called `c_1` and `c_2` too.
        let is_solved = |stem: &str| {
            !names.iter().any(|name| name.text.starts_with(['s', 'S']))
                && (stem == "C" || self.survey.used.contains(&("t".into(), false)) && self.has_solution())
        };
        let skipped = ["c", "C"].map(is_solved);
        self.scope.place = 0;
        for name in &names {
            let Spelling { stem, subscript, .. } = name.key().0;
            let body = match &*stem {
                "omega" if self.scope.varies(&name.label()) => self.rate(&subscript, &angles),
                "s" | "S" => self.angle(&subscript, &angles).map(|angle| Form::Call(Function::Sin, angle)),
                "c" | "C" if !skipped[usize::from(stem == "C")] => {
                    self.angle(&subscript, &angles).map(|angle| Form::Call(Function::Cos, angle))
                }
                _ => None,
            };
            let Some(body) = body.and_then(|form| self.syntax.make(form)) else { continue };
            if let Ok(id) = self.scope.abbreviation(self.syntax, name, body) {
                self.scope.imply(name, id);
            }
        }
        true
    }

    /// Whether some statement gives a coordinate as a function of time.
    fn has_solution(&self) -> bool {
        let mut heads =
            self.survey.heads.iter().flatten().filter_map(|head| self.scope.find(self.syntax, &head.identifier));
        heads.any(|found| self.syntax.role(found.name) == Some((Role::Coordinate, 0)))
    }

    /// The coordinates that stand in `angles`.
    fn turning(&self, angles: &[Expr]) -> Vec<Id> {
        let (syntax, symbols) = (&*self.syntax, self.syntax.graph().symbols_in(angles));
        let turns = |&name: &Id| {
            syntax.role(name) == Some((Role::Coordinate, 0))
                && syntax.scalar(name).is_some_and(|value| syntax.graph().mentions(value, &symbols))
        };
        self.scope.own.iter().copied().filter(turns).collect()
    }

    /// The one among `names` whose subscript or whole name is `index`.
    fn indexed(&self, names: &[Id], index: &str) -> Option<Id> {
        let named = self.scope.plain(self.syntax, index, None).map(|(name, _)| name);
        let mut found = names.iter().copied().filter(|&name| {
            named == Some(name) || self.syntax.label(name).is_some_and(|label| Spelling::of(label).subscript == index)
        });
        found.next().filter(|_| found.next().is_none())
    }

    fn rate(&self, subscript: &str, angles: &[Expr]) -> Option<Form> {
        Some(Form::Use { name: self.indexed(&self.turning(angles), subscript)?, marks: 1 })
    }

    /// The angle that a subscript such as `2`, `θ`, `12` or `1-2` stands for.
    fn angle(&mut self, subscript: &str, angles: &[Expr]) -> Option<Id> {
        let (graph, mut names) = (self.syntax.graph(), self.turning(angles));
        if let Some(name) = self.indexed(&names, subscript).filter(|_| !subscript.is_empty()) {
            return self.syntax.make(Form::Use { name, marks: 0 });
        }
        let coordinates =
            self.scope.own.iter().copied().filter(|&name| self.syntax.role(name) == Some((Role::Coordinate, 0)));
        names = coordinates.collect();
        let digits = subscript.chars().filter(|c| !"+-_".contains(*c));
        let names: Vec<_> = digits.map(|c| self.indexed(&names, &c.to_string())).collect::<Option<_>>()?;
        let values: Vec<_> = names.iter().filter_map(|&name| self.syntax.scalar(name)).collect();
        let symbols = graph.symbols_in(&values);
        if symbols.len() < 2 || symbols.len() != names.len() {
            return None;
        }
        // Where each angle is measured from the ground, it is their difference that matters.
        let slopes = |&angle: &Expr| graph.gradient(angle, &symbols).into_iter().map(|slope| graph.as_integer(slope));
        let has_sum = angles.iter().any(|angle| slopes(angle).all(|slope| slope == Some(1)));
        let has_difference = angles
            .iter()
            .any(|angle| matches!(slopes(angle).collect::<Vec<_>>()[..], [Some(a @ (1 | -1)), Some(b)] if a == -b));
        let is_difference = subscript.contains('-') || has_difference && !has_sum && !subscript.contains('+');
        let mut terms: Vec<_> =
            names.into_iter().filter_map(|name| self.syntax.make(Form::Use { name, marks: 0 })).collect();
        if is_difference {
            let last = terms.pop()?;
            terms.push(self.syntax.make(Form::Negative(last))?);
        }
        self.syntax.make(Form::Sum(terms))
    }
}
