//! Entries that are defined one by one, such as `A_21` and `a12`. Whatever their letter, they are the entries of the
//! model's matrix that most of them equal.

use qddot_algebra::Expr;

use super::comparison::{Candidate, MASS_MATRIX, Name};
use super::interpreter::Family;
use super::interpreter::Interpreter;
use super::terms::{arranged, orders, state_orders};
use crate::syntax::{Id, Value};

/// How many entries must agree for each that does not, unless so many agree that it is no chance.
const MAJORITY: usize = 2;
const TELLING: usize = 4;
/// The fewest entries of a family.
const FEWEST: usize = 3;

impl Interpreter<'_, '_> {
    /// The entry that `name` is, if its family is one of the model's matrices.
    pub fn entry_of_family(&mut self, name: &Name, body: Id) -> Option<Candidate> {
        let at = name.indices(2, 2 * self.syntax.model.coordinates.len())?;
        if !self.families.contains_key(&name.stem) {
            self.families.insert(name.stem.clone(), self.family(&name.stem));
        }
        let (what, matrix) = self.families[&name.stem].as_ref()?;
        Some(Candidate::new(what, body, Value::Scalar(entry(matrix, at[0], at[1])?), true))
    }

    fn family(&self, stem: &str) -> Option<Family> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let count = model.coordinates.len();
        let places = (0..2 * count).flat_map(|row| (0..2 * count).map(move |column| (row, column)));
        let written = |(row, column): (usize, usize)| {
            let value = self.syntax.scalar(self.defined(stem, &format!("{}{}", row + 1, column + 1))?)?;
            graph.as_number(value).is_none().then_some((row, column, value))
        };
        let written: Vec<_> = places.filter_map(written).collect();
        if written.len() < FEWEST || !model.constraints.is_empty() || !model.states.is_empty() {
            return None;
        }
        let (mass, mut matrices) = (self.terms().mass, Vec::new());
        matrices.extend(orders(count).iter().map(|order| (MASS_MATRIX, arranged(&mass, order, order))));
        let is_constant = written.iter().all(|&(.., value)| self.judge.variables_in(value).is_empty());
        let points = if is_constant { self.linearization_points().into_iter().map(Some).collect() } else { vec![None] };
        for jacobian in points.iter().map(|point| self.state_jacobian(point.as_ref())) {
            matrices.extend(state_orders(count).iter().map(|order| ("Jacobian", arranged(&jacobian, order, order))));
            for order in orders(count) {
                let rates: Vec<_> = order.iter().map(|index| index + count).collect();
                matrices.extend([&order, &rates].map(|columns| ("Jacobian", arranged(&jacobian, &rates, columns))));
            }
        }
        let equal = |matrix: &Value<Expr>| {
            let is_equal = |&&(row, column, value): &&_| {
                entry(matrix, row, column).is_some_and(|truth| self.vanishes(graph.sub(value, truth)))
            };
            written.iter().filter(is_equal).count()
        };
        let (equal, best) = matrices.into_iter().map(|it| (equal(&it.1), it)).max_by_key(|&(equal, _)| equal)?;
        (equal >= FEWEST.min(written.len() - 1) && equal >= (MAJORITY * (written.len() - equal)).min(TELLING))
            .then_some(best)
    }
}

fn entry(matrix: &Value<Expr>, row: usize, column: usize) -> Option<Expr> {
    let (rows, columns) = matrix.shape();
    (row < rows && column < columns).then(|| matrix.entries()[row * columns + column])
}
