//! Remarks on lines that are not wrong.

use qddot_algebra::{Expr, Spelling};
use rustc_hash::FxHashSet;

use crate::Basis;
use crate::judge::{Holding, Judge, Judged, Sense, Standing};
use crate::parse::Scope;
use crate::read::Setting;
use crate::syntax::{Form, Id, Syntax};

pub(super) struct Annotator<'a, 'm> {
    syntax: &'a Syntax<'m>,
    scope: &'a Scope,
    judge: &'a Judge<'m>,
    /// The names that some statement uses; `None` if one could not be read, and so may use any.
    used: Option<FxHashSet<Id>>,
}

fn on_holding(holding: &Holding) -> Option<String> {
    Some(match holding.sense {
        Sense::UpToConstant => "it differs from the model's by a constant, which changes no equation".into(),
        Sense::UpToTotalDerivative => {
            "it differs from the model's by a total time derivative, which changes no equation".into()
        }
        Sense::Order(order) => format!("the sides agree through order {order} about rest"),
        Sense::Equal => holding.rounded.as_ref().map(|_| "it holds to the digits written".into())?,
    })
}

impl<'a, 'm> Annotator<'a, 'm> {
    pub fn new(syntax: &'a Syntax<'m>, scope: &'a Scope, judge: &'a Judge<'m>, work: &[Judged]) -> Self {
        let roots = work.iter().map(|judged| &judged.statement).flat_map(|statement| {
            let bodies = statement.defines.into_iter().flat_map(|name| syntax.form(name).operands());
            statement.links.iter().flat_map(|link| link.sides()).chain(bodies)
        });
        let all_read = !work.iter().any(|judged| matches!(judged.standing, Standing::Unreadable(_)));
        Self { syntax, scope, judge, used: all_read.then(|| syntax.reach(roots, false).into_iter().collect()) }
    }

    pub fn notes(&self, judged: &Judged) -> Vec<String> {
        let mut notes = Vec::new();
        match &judged.standing {
            Standing::Correct(holdings) => {
                let premises = judged.statement.links.iter().filter_map(|&link| self.judge.premise(link));
                notes.extend(premises.map(|premise| premise.words.clone()).filter(|words| !words.is_empty()));
                notes.extend(holdings.iter().filter_map(on_holding));
                notes.dedup();
                notes.extend(judged.skipped.clone());
            }
            Standing::Confirmed(words) | Standing::Fixes(words) | Standing::Given(words) | Standing::Aside(words) => {
                return vec![words.clone()];
            }
            Standing::Wrong(_) | Standing::Unreadable(_) => return notes,
            Standing::Definition | Standing::Suspect(_) => {}
        }
        let Some(name) = judged.statement.defines.filter(|_| judged.setting != Setting::Code) else { return notes };
        let Form::Definition { label, .. } = self.syntax.form(name) else { return notes };
        notes.extend(
            self.near_miss(label).map(|near| format!("`{label}` is taken as a new name; the model has `{near}`")),
        );
        notes.extend(self.syntax.scalar(name).and_then(|value| self.on_energy(label, value)));
        if self.used.as_ref().is_some_and(|used| !used.contains(&name)) {
            notes.push(format!("`{label}` is never used, so nothing checks it"));
        }
        notes
    }

    /// A name of the model's that `label` differs from by its case or by a letter.
    fn near_miss(&self, label: &str) -> Option<&str> {
        let own = Spelling::of(label);
        let mut names = self.scope.own.iter().filter_map(|&name| self.syntax.label(name));
        names.find(|name| {
            let other = Spelling::of(name);
            let is_misspelt =
                own.stem.len().max(other.stem.len()) >= 3 && strsim::osa_distance(&own.stem, &other.stem) == 1;
            own.subscript == other.subscript
                && (own.stem.eq_ignore_ascii_case(&other.stem) && own.stem != other.stem || is_misspelt)
        })
    }

    /// A `T_1` or `V_2` should be one body's energy.
    fn on_energy(&self, label: &str, value: Expr) -> Option<String> {
        let (model, graph, Spelling { stem, subscript, .. }) =
            (self.syntax.model, self.syntax.graph(), Spelling::of(label));
        let is_kinetic = ["T", "K", "KE"].contains(&&*stem);
        let names_a_body = subscript.parse::<u32>().is_ok() || model.bodies.iter().any(|body| body.name == subscript);
        if !names_a_body || model.bodies.is_empty() || !is_kinetic && !["V", "U", "PE"].contains(&&*stem) {
            return None;
        }
        let differs = |body: &qddot_model::Body| {
            let difference = if is_kinetic {
                graph.expr(value - body.kinetic)
            } else {
                model.space.time_derivative(graph.expr(value - body.potential))
            };
            self.judge.oracle.refutes(difference, Basis::Motion)
        };
        let kind = if is_kinetic { "kinetic" } else { "potential" };
        model.bodies.iter().all(differs).then(|| format!("`{label}` equals no body's {kind} energy"))
    }
}
