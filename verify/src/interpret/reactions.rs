//! Reaction forces that the model does not name. One equation fixes each, and the rest are judged.

use qddot_algebra::{Spelling, Symbol};

use super::cues::Cue;
use super::interpreter::{Interpreter, Outcome};
use crate::Basis;
use crate::syntax::Link;

/// The letters that forces and torques go by.
const FORCES: [&str; 13] = ["F", "H", "N", "P", "R", "S", "T", "V", "W", "f", "lambda", "n", "tau"];

impl Interpreter<'_, '_> {
    /// Whether `symbol` has a force's name, and the text or its use in several statements bears that out.
    fn is_reaction(&self, symbol: Symbol) -> bool {
        let value = Some(self.syntax.graph().symbol(symbol));
        let users =
            self.entries.iter().filter(|entry| entry.free.iter().any(|&name| self.syntax.scalar(name) == value));
        FORCES.contains(&&*Spelling::of(&self.syntax.graph().name(symbol)).stem)
            && (self.around().section.has(Cue::Reaction) || users.take(2).count() == 2)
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
            || self.syntax.named_energy(link).is_some()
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
