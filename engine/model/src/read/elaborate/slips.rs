//! Velocities that a friction or a strike holds at zero.

use qddot_algebra::{Expr, Symbol};

use super::{Answer, Attempt, Dependence, Elaborator, Query, Value};
use crate::{Constraint, Frame, Place, Vector};

impl Elaborator<'_> {
    /// The constraints that hold `velocity` at zero, which is `what`. It is a scalar or the components of a vector.
    pub(super) fn held_at_rest(
        &self,
        multiplier: Symbol,
        velocity: &[Expr],
        what: &str,
        place: &Place,
    ) -> Attempt<Answer> {
        let not_a_velocity = || {
            let error = place.error(format!("{what} holds no rate"));
            error.help("it is a velocity, such as `x' - R*phi'` or `vel(P)`").into()
        };
        let make = |multiplier, sides: [Expr; 2]| {
            if self.space.graph().mentions(sides[0], &self.declared.coordinates[1]) {
                return self.equation(multiplier, sides, what, place);
            }
            // A component that is prescribed, as across a moving belt, still turns the direction of the slip.
            let idle = self.equation(multiplier, [Expr::ZERO; 2], what, place)?;
            Ok(Constraint { left: sides[0], on_rates: sides[0], on_positions: None, ..idle })
        };
        let sides: Vec<_> = velocity.iter().map(|&component| [component, Expr::ZERO]).collect();
        let answer = self.by_components(multiplier, &sides, make)?;
        match &answer {
            Answer::Constraints(slips, _) if slips.iter().flat_map(|slip| &slip.row).any(|&k| k != Expr::ZERO) => {
                Ok(answer)
            }
            _ => Err(not_a_velocity()),
        }
    }

    pub(super) fn build_slip(&self, index: usize) -> Attempt<Answer> {
        let (graph, draft) = (self.space.graph(), &self.draft.frictions[index]);
        let (what, multiplier) =
            (format!("the slip of `{}`", draft.name.text), self.declared.friction_multipliers()[index]);
        let hold = |slip: &[Expr]| self.held_at_rest(multiplier, slip, &what, &draft.slip.place);
        let mut slip = self.checked_components(&draft.slip, Dependence::State, &what)?;
        if slip.len() == 1 {
            return hold(&slip);
        }
        // Friction bears none of the normal load, so the slip loses its part along each normal.
        let force = self.checked_scalar(&draft.force, Dependence::Multipliers, "a friction's `force`")?;
        let contacts = self.contacts()?.into_iter().filter(|contact| graph.mentions(force, &[contact.multiplier]));
        let mut normals: Vec<Vec<Expr>> = contacts.filter_map(|contact| self.normal(&slip, &contact)).collect();
        while let Some(normal) = normals.pop() {
            let normal = self.velocities().without_hidden_zeros(&normal);
            let idle = graph.vanish(&slip).into_iter().zip(&normal).position(|(still, &n)| still && n == Expr::ZERO);
            match (normal.iter().filter(|&&entry| entry != Expr::ZERO).count(), idle) {
                (0, _) => {}
                (1, _) => {
                    let axis = normal.iter().position(|&entry| entry != Expr::ZERO).unwrap_or(0);
                    normals.iter_mut().chain([&mut slip]).for_each(|vector| vector[axis] = Expr::ZERO);
                }
                // In a plane one direction is left, and one scalar says it all.
                (_, Some(axis)) if normals.is_empty() => {
                    let (length, [a, b]) = (graph.sqrt(graph.dot(&normal, &normal)), [1, 2].map(|k| (axis + k) % 3));
                    let mut tangent = [Expr::ZERO; 3];
                    (tangent[a], tangent[b]) = (graph.expr(normal[b] / length), graph.expr(-normal[a] / length));
                    let Answer::Constraints(along, _) = hold(&[graph.dot(&tangent, &slip)])? else { unreachable!() };
                    let force = Vector::new(Frame::WORLD, tangent.map(|entry| graph.expr(multiplier * entry)));
                    return Ok(Answer::Constraints(along, Value::Vector(force)));
                }
                _ => {
                    for vector in normals.iter_mut().chain([&mut slip]) {
                        let share = graph.expr(graph.dot(&normal, vector) / graph.dot(&normal, &normal));
                        vector.iter_mut().zip(&normal).for_each(|(part, &n)| *part = graph.expr(*part - share * n));
                    }
                }
            }
        }
        hold(&slip)
    }

    /// The stops and the constraints.
    fn contacts(&self) -> Attempt<Vec<Constraint>> {
        let (constraints, stops) = (0..self.draft.constraints.len(), 0..self.draft.stops.len());
        self.need(constraints.clone().map(Query::Constraint).chain(stops.clone().map(Query::Stop)))?;
        let mut contacts = stops.map(|stop| Ok(self.stop(stop)?.constraint)).collect::<Attempt<Vec<_>>>()?;
        for constraint in constraints {
            contacts.extend(self.constraints_of(Query::Constraint(constraint))?.0);
        }
        Ok(contacts)
    }

    /// The vector n, if there is one, for which n · `slip` is the velocity that `contact` constrains.
    fn normal(&self, slip: &[Expr], contact: &Constraint) -> Option<Vec<Expr>> {
        let (graph, velocities) = (self.space.graph(), self.velocities());
        let columns = velocities.jacobian(&[slip, &[contact.on_rates]].concat());
        let row = |j: usize| columns.iter().map(|column| column[j]).collect::<Vec<_>>();
        let mut rows: Vec<_> = (0..velocities.symbols.len()).map(row).collect();
        rows.sort_by_key(|row| row[..3].iter().filter(|&&entry| !graph.is_constant(entry)).count());
        let pivots = graph.row_reduce(&mut rows, 3, |entry| !velocities.all_vanish(&[entry]));
        let others = (0..rows.len()).filter(|&row| !pivots.contains(&Some(row)));
        let exists = velocities.all_vanish(&others.map(|row| rows[row][3]).collect::<Vec<_>>());
        exists.then(|| pivots.iter().map(|pivot| pivot.map_or(Expr::ZERO, |row| rows[row][3])).collect())
    }
}
