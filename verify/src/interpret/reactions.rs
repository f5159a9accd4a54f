//! Reaction forces that the model does not name. One equation fixes each, and the rest are judged.

use qddot_algebra::{Spelling, Symbol};

use super::cues::Cue;
use super::interpreter::{Interpreter, Outcome};
use crate::Basis;
use crate::judge::{Judged, Standing};
use crate::syntax::{Id, Link, Role};

/// How many of the statements that have a name are looked at.
const MOST_USES: usize = 30;

/// The letters that forces and torques go by.
const FORCES: [&str; 14] = ["F", "H", "J", "N", "P", "R", "S", "T", "V", "W", "f", "lambda", "n", "tau"];

impl Interpreter<'_, '_> {
    /// Whether `symbol` has a force's name, and the text or its use in several statements bears that out. A name
    /// that multiplies a rate anywhere, or itself, is a length or a mass.
    fn is_reaction(&self, symbol: Symbol) -> bool {
        let (graph, model) = (self.syntax.graph(), self.syntax.model);
        let is_it = |&name: &Id| self.syntax.scalar(name) == Some(graph.symbol(symbol));
        let users: Vec<_> = self.entries.iter().filter(|entry| entry.free.iter().any(is_it)).take(MOST_USES).collect();
        let statements = users.iter().filter_map(|entry| entry.statement.as_ref());
        let sides = statements.flat_map(|statement| &statement.links).flat_map(|link| link.sides());
        let mut values = sides.flat_map(|side| self.syntax.value(side).entries());
        let others = [model.rates(), model.accelerations(), vec![symbol]].concat();
        FORCES.contains(&&*Spelling::of(&graph.name(symbol)).stem)
            && (self.around().section.has(Cue::Reaction) || users.len() > 1)
            && !values.any(|&value| graph.mentions(graph.derivative(value, symbol), &others))
    }

    /// Marks each equation that fixed a reaction which no other equation has.
    pub fn note_unchecked_reactions(&self, work: &mut [Judged]) {
        let judged = work.iter().filter(|judged| matches!(judged.standing, Standing::Correct(_) | Standing::Wrong(_)));
        let premises = judged.flat_map(|judged| &judged.statement.links).filter_map(|&link| self.judge.premise(link));
        let mut checked: Vec<_> = premises.flat_map(|premise| premise.names.clone()).map(|(name, _)| name).collect();
        for &(symbol, index) in self.reactions.iter().rev() {
            match checked.contains(&symbol) {
                // Its value may rest on reactions that were fixed before it.
                true => checked.extend(work[index].statement.links.iter().flat_map(|&link| self.symbols(link))),
                false if matches!(work[index].standing, Standing::Fixes(_)) => {
                    work[index].caveat = Some(
                        "it only fixes a force that the model does not name, and no other equation has that force"
                            .into(),
                    );
                }
                false => {}
            }
        }
    }

    /// The outcome of `link`, if it balances forces and its `open` names are reactions.
    pub fn balance(&mut self, link: Link, open: &[Symbol]) -> Option<Outcome> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        self.judge.assume(link, self.plain(link));
        let (residuals, moving) =
            (self.judge.residuals(self.syntax, link), [model.rates(), oracle.unknowns.clone()].concat());
        let is_dynamic = residuals.iter().any(|&residual| graph.mentions(residual, &moving))
            && self.names(self.entry()).parameters > 0
            || self.around().paragraph.has(Cue::Reaction) && !self.is_inline();
        // What multiplies a force is geometry. What multiplies an acceleration is a mass, misspelt.
        let is_geometric = |slope| !graph.mentions(slope, &moving) && !graph.mentions(slope, open);
        if !is_dynamic
            || link.sides().iter().any(|&side| matches!(self.syntax.role(side), Some((Role::Energy(_), 0))))
            || !open.iter().all(|&symbol| self.is_reaction(symbol))
            || !graph.jacobian(&residuals, open).into_iter().flatten().all(is_geometric)
        {
            return None;
        }
        let mut found = Vec::new();
        for residual in residuals {
            let residual = graph.substitute(&[residual], &self.fixed)[0];
            let Some(solved) = oracle.solve_for_any(residual, open) else { continue };
            for (_, value) in &mut self.fixed {
                *value = graph.substitute(&[*value], &[solved])[0];
            }
            self.fixed.push(solved);
            self.reactions.push((solved.0, self.index));
            found.push(solved.0);
        }
        self.judge.assume(link, self.plain(link));
        if self.judge.residuals(self.syntax, link).into_iter().any(|residual| oracle.refutes(residual, Basis::Motion)) {
            return Some(Outcome::Fails(link));
        }
        let names = self.listed(found.iter().copied());
        (!found.is_empty()).then(|| {
            Outcome::Fixes(format!(
                "it fixes {names}, which the model does not name, so only another equation with it can check this one"
            ))
        })
    }
}
