//! An order that keeps few values live, so that few are spilled from registers.

use super::instructions::Instructions;
use crate::Id;

/// About how many floating-point registers a compiler has to give out.
const REGISTERS: usize = 24;

/// The instructions in the better of two orders, as they stand or depth first, either way with values used up early.
pub fn few_live_values(instructions: &Instructions) -> Vec<Id> {
    let (as_written, outputs) =
        (instructions.program.ids().filter(|&id| instructions.is_instruction(id)), instructions.program.outputs());
    let orders = [Scheduler::run(instructions, as_written), Scheduler::run(instructions, outputs.iter().copied())];
    orders.into_iter().min_by_key(|order| reloads(instructions, order)).unwrap_or_default()
}

/// How often a source is not among the live values that were touched last.
fn reloads(instructions: &Instructions, order: &[Id]) -> usize {
    let mut readers: Vec<_> = instructions.readers.iter().map(Vec::len).collect();
    let (mut recent, mut reloads) = (Vec::new(), 0);
    for &id in order {
        for &source in &instructions.sources[id.index()] {
            match recent.iter().position(|&other| other == source) {
                Some(schedule) => _ = recent.remove(schedule),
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

struct Scheduler<'a> {
    instructions: &'a Instructions<'a>,
    readers_left: Vec<usize>,
    scheduled: Vec<bool>,
    order: Vec<Id>,
}

impl Scheduler<'_> {
    /// Schedules each of `goals` after all that it needs, depth first.
    fn run(instructions: &Instructions, goals: impl Iterator<Item = Id>) -> Vec<Id> {
        let readers_left: Vec<_> = instructions.readers.iter().map(Vec::len).collect();
        let mut scheduler =
            Scheduler { instructions, scheduled: vec![false; readers_left.len()], readers_left, order: Vec::new() };
        for goal in goals {
            let mut pending = vec![goal];
            while let Some(&id) = pending.last() {
                match instructions.sources[id.index()].iter().find(|source| !scheduler.scheduled[source.index()]) {
                    Some(&source) => pending.push(source),
                    None => {
                        scheduler.schedule_with_followers(id);
                        pending.pop();
                    }
                }
            }
        }
        scheduler.order
    }

    /// Schedules `first`, and then every instruction that is ready and is the last to read some value.
    fn schedule_with_followers(&mut self, first: Id) {
        let (instructions, mut pending) = (self.instructions, vec![first]);
        while let Some(id) = pending.pop() {
            let sources = &instructions.sources[id.index()];
            let frees = sources.iter().all(|x| self.scheduled[x.index()])
                && sources.iter().any(|x| self.readers_left[x.index()] == 1);
            if self.scheduled[id.index()] || !instructions.is_instruction(id) || !(frees || id == first) {
                continue;
            }
            self.scheduled[id.index()] = true;
            self.order.push(id);
            for source in sources {
                self.readers_left[source.index()] -= 1;
                if self.readers_left[source.index()] == 1 {
                    pending.extend(
                        instructions.readers[source.index()].iter().find(|reader| !self.scheduled[reader.index()]),
                    );
                }
            }
            pending.extend(instructions.readers[id.index()].iter().rev());
        }
    }
}
