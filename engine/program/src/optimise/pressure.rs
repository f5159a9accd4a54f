//! An order that keeps few values live, so that few are spilled from registers.

use super::units::Units;
use crate::Id;

/// About how many floating-point registers a compiler has to give out.
const REGISTERS: usize = 24;

/// The units in the better of two orders, as they stand or depth first, either way with values used up early.
pub fn few_live_values(units: &Units) -> Vec<Id> {
    let (as_written, outputs) = (units.program.ids().filter(|&id| units.is_unit(id)), units.program.outputs());
    let orders = [Walk::run(units, as_written), Walk::run(units, outputs.iter().copied())];
    orders.into_iter().min_by_key(|order| reloads(units, order)).unwrap_or_default()
}

/// How often a source is not among the live values that were touched last.
fn reloads(units: &Units, order: &[Id]) -> usize {
    let mut readers: Vec<_> = units.readers.iter().map(Vec::len).collect();
    let (mut recent, mut reloads) = (Vec::new(), 0);
    for &id in order {
        for &source in &units.sources[id.index()] {
            match recent.iter().position(|&other| other == source) {
                Some(place) => _ = recent.remove(place),
                None => reloads += 1,
            }
            readers[source.index()] -= 1;
            recent.extend((readers[source.index()] > 0).then_some(source));
        }
        recent.push(id);
        recent.drain(..recent.len().saturating_sub(REGISTERS));
    }
    reloads
}

struct Walk<'a> {
    units: &'a Units<'a>,
    unplaced_readers: Vec<usize>,
    placed: Vec<bool>,
    order: Vec<Id>,
}

impl Walk<'_> {
    /// Places each of `goals` after all that it needs, depth first.
    fn run(units: &Units, goals: impl Iterator<Item = Id>) -> Vec<Id> {
        let unplaced_readers: Vec<_> = units.readers.iter().map(Vec::len).collect();
        let mut walk = Walk { units, placed: vec![false; unplaced_readers.len()], unplaced_readers, order: Vec::new() };
        for goal in goals {
            let mut pending = vec![goal];
            while let Some(&id) = pending.last() {
                match units.sources[id.index()].iter().find(|source| !walk.placed[source.index()]) {
                    Some(&source) => pending.push(source),
                    None => {
                        walk.place_with_followers(id);
                        pending.pop();
                    }
                }
            }
        }
        walk.order
    }

    /// Places `first`, and then every unit that is ready and is the last to read some value.
    fn place_with_followers(&mut self, first: Id) {
        let (units, mut pending) = (self.units, vec![first]);
        while let Some(id) = pending.pop() {
            let sources = &units.sources[id.index()];
            let frees = sources.iter().all(|x| self.placed[x.index()])
                && sources.iter().any(|x| self.unplaced_readers[x.index()] == 1);
            if self.placed[id.index()] || !units.is_unit(id) || !(frees || id == first) {
                continue;
            }
            self.placed[id.index()] = true;
            self.order.push(id);
            for source in sources {
                self.unplaced_readers[source.index()] -= 1;
                if self.unplaced_readers[source.index()] == 1 {
                    pending.extend(units.readers[source.index()].iter().find(|reader| !self.placed[reader.index()]));
                }
            }
            pending.extend(units.readers[id.index()].iter().rev());
        }
    }
}
