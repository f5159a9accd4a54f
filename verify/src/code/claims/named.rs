//! Claims that rest on a name: `theta_ddot`, `kinetic_energy`, `tau`.

use super::{Finder, Ground, Subject};
use crate::code::names::{Kind, Parts};
use crate::code::quantity::Sort;
use crate::code::trace::{Var, Vector};
use crate::syntax::{Energy, Id};

impl Finder<'_> {
    /// A vector with an entry for each acceleration, or for each input.
    pub(super) fn by_position(&mut self, vector: &Vector) {
        let (name, length) = (Parts::of(&vector.name), vector.entries.len());
        let accelerations = self.quantities.indices(|quantity| quantity.is_acceleration());
        let inputs = self.quantities.indices(|quantity| quantity.sort == Sort::Input);
        let is_named = name.generic_orders().contains(&(2, true));
        let is_inverse = name.kind() == Some(Kind::Load) && length == inputs.len();
        let (among, ground) = match is_inverse && vector.entries.iter().all(|&(_, id)| self.holds_acceleration(id)) {
            true => (inputs, Ground::Name),
            _ if is_named && length == accelerations.len() && length > 1 => (accelerations, Ground::Name),
            _ if vector.is_returned || length == accelerations.len() => (accelerations, Ground::Hint),
            _ => return,
        };
        for &(_, id) in vector.entries.iter().filter(|_| length <= self.quantities.states) {
            self.add(&Subject::Among(among.clone()), id, self.trace.syntax.span(id), ground);
        }
    }

    /// Whether `id` is made of a datum that is named as an acceleration.
    fn holds_acceleration(&self, id: Id) -> bool {
        let is_named = |var: Var| {
            let name = Parts::of(&self.trace[var].name);
            name.derivatives().iter().any(|reading| reading.order == 2 && reading.is_plain)
        };
        self.trace.variables_in([id]).into_iter().any(|var| {
            self.trace.datum(self.trace[var].node).is_some()
                && (is_named(var) || self.trace[var].parent.as_ref().is_some_and(|part| is_named(part.0)))
        })
    }

    /// `energies` are those that the unit's formulas are named as.
    pub(super) fn by_name(&mut self, var: Var, energies: &[Energy]) {
        let (trace, quantities) = (self.trace, self.quantities);
        let (name, id, span) = (Parts::of(&trace[var].name), trace[var].node, trace[var].span);
        if let Some(told) = (self.told)(var) {
            let is_computed = quantities.all[told].rate.is_none()
                && !matches!(quantities.all[told].sort, Sort::Parameter | Sort::Input);
            if is_computed {
                self.add(&Subject::Among(vec![told]), id, span, Ground::Name);
            }
            return;
        }
        let readings = name.derivatives();
        let is_plain = |order| readings.iter().any(|reading| reading.order == order && reading.is_plain);
        let nearest =
            (0..quantities.all.len()).filter_map(|index| Some((quantities.all[index].distance(&name)?, index))).min();
        let found = nearest.and_then(|(distance, index)| {
            let quantity = &quantities.all[index];
            let ground = match (quantity.sort, quantity.order) {
                (Sort::Coordinate(_), 2) if is_plain(2) || distance == 0 && name.letters.len() > 2 => Ground::Name,
                (Sort::State | Sort::Momentum(_), 1) if is_plain(1) => Ground::Name,
                (Sort::Tied | Sort::Result, _) if distance == 0 => Ground::Name,
                (Sort::Input, 0) if self.holds_acceleration(id) => Ground::Name,
                (Sort::Coordinate(_) | Sort::State | Sort::Momentum(_), 1..) | (Sort::Momentum(_), _) => Ground::Hint,
                _ => return None,
            };
            Some((Subject::Among(vec![index]), ground))
        });
        // Beside an input `w`, `w_dot` is no angular acceleration.
        if nearest.is_some_and(|(distance, index)| {
            distance == 0 && quantities.all[index].sort == Sort::Input && quantities.all[index].order > 0
        }) {
            return;
        }
        let generic = || {
            let (_, is_plain) = name.generic_orders().into_iter().filter(|&(order, _)| order == 2).max()?;
            let mut among = quantities.indices(|quantity| quantity.is_acceleration());
            if let Some(&own) = among
                .iter()
                .find(|&&index| !name.digits.is_empty() && quantities.all[index].parts.digits == name.digits)
            {
                among = vec![own];
            }
            Some((Subject::Among(among), if is_plain { Ground::Name } else { Ground::Hint }))
        };
        let energy = || {
            let (energy, in_words) = name.energy()?;
            let other = if energy == Energy::Kinetic { Energy::Potential } else { Energy::Kinetic };
            let is_paired = energies.contains(&other);
            let among = quantities.indices(|quantity| quantity.sort == Sort::Energy(energy));
            Some((Subject::Among(among), if in_words || is_paired { Ground::Name } else { Ground::Hint }))
        };
        let of_own = || {
            let data = &self.data;
            trace.afford(data.len() / 8);
            readings.iter().filter(|reading| reading.order == 1 && !reading.stem.is_empty()).find_map(|reading| {
                let base = Parts { letters: reading.stem.clone(), digits: name.digits.clone() };
                let &(_, of) =
                    data.iter().find(|(name, of)| *name == base && *of < var && trace.datum(id) != Some(*of))?;
                Some((of, reading.is_plain))
            })
        };
        match found.or_else(generic).or_else(energy) {
            Some((subject, ground)) => self.add(&subject, id, span, ground),
            None if let Some((of, is_plain)) = of_own() => {
                match trace.datum(id).filter(|&datum| !trace[datum].hides_formula) {
                    Some(rate) if trace[rate].body.is_none() && trace.root(var) != var => {
                        self.claims.pairs.push((of, rate))
                    }
                    _ => self.add(&Subject::RateOf(of), id, span, if is_plain { Ground::Name } else { Ground::Hint }),
                }
            }
            None => {}
        }
    }
}
