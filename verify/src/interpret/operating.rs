//! The state that the text names for an expansion, which need be no equilibrium, and the deviations from it.

use qddot_algebra::{Expr, Symbol};

use super::cues::{Cue, Cues};
use super::interpreter::{Assignment, Interpreter};
use super::linear::FURTHEST;
use super::wording::{follows_about, is_about_words};
use crate::judge::Substitution;
use crate::read::Setting;
use crate::syntax::{Form, Id, Link, Role};

/// How surely the text means a state as the point of its expansion.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Naming {
    /// It stands in a paragraph about small motions, where it may as well be a start or an amplitude.
    InPassing,
    /// "Linearize about θ = π/6". Lengths and inputs may be meant to follow.
    AsPoint,
    /// Every other variable is said to be zero.
    InFull,
}

/// How many states are tried where the point is in doubt.
const MOST_RIVALS: usize = 6;
/// Within how many statements of a line a condition on its point is looked for.
const NEAR: usize = 12;

pub(super) fn announces_point(sentence: Cues) -> bool {
    sentence.has(Cue::Expansion) && sentence.has(Cue::About)
}

/// The name of which `label` is the deviation, as `δθ` is of θ.
fn base_of(label: &str) -> Option<&str> {
    label.strip_prefix("delta").or(label.strip_prefix("Delta")).filter(|base| !base.is_empty())
}

/// The latest value of each symbol, in the order of the text. `values` has the latest first.
fn latest(values: &[Assignment]) -> Substitution {
    let mut point = Substitution::new();
    for given in values {
        point.extend(point.iter().all(|(known, _)| *known != given.symbol).then_some((given.symbol, given.value)));
    }
    point.reverse();
    point
}

impl Interpreter<'_, '_> {
    /// The coordinates, their rates, the first-order states and the inputs.
    fn point_variables(&self) -> Vec<Symbol> {
        [self.state(), self.syntax.model.first_order_states(), self.inputs()].concat()
    }

    /// `named`, with zero for every other coordinate and input.
    pub fn with_others_zero(&self, named: &[(Symbol, Expr)]) -> Substitution {
        let others = [self.syntax.model.positions(), self.inputs()].concat().into_iter();
        let zeros = others.filter(|other| named.iter().all(|(known, _)| known != other));
        named.iter().copied().chain(zeros.map(|other| (other, Expr::ZERO))).collect()
    }

    /// How the statement at `index` names a point, if it sets a variable.
    pub fn naming(&self, index: usize) -> Option<Naming> {
        let around = self.surroundings[index];
        match () {
            // From there on `x' = 0` is an equation of motion.
            () if around.paragraph.has(Cue::Deviation) && self.entries[index].context.setting != Setting::Inline => {
                None
            }
            () if around.paragraph.has(Cue::OthersZero) => Some(Naming::InFull),
            () if announces_point(around.sentence) => Some(Naming::AsPoint),
            () => around.paragraph.has(Cue::SmallMotions).then_some(Naming::InPassing),
        }
    }

    /// The values that the section has given to the variables, the latest first.
    fn placings(&self) -> Vec<Assignment> {
        let (variables, graph) = (self.point_variables(), self.syntax.graph());
        let is_value = |given: &Assignment| {
            variables.contains(&given.symbol) && !graph.mentions(given.value, &variables) && self.is_in_force(*given)
        };
        self.earlier_assignments().filter(is_value).collect()
    }

    /// The values that last named a point, how they did so, and those given since. The latest come first.
    fn last_named(&self) -> Option<(Vec<Assignment>, Naming, Vec<Assignment>)> {
        let (all, paragraph) = (self.placings(), |given: &Assignment| self.entries[given.index].context.paragraph);
        let named = || all.iter().filter_map(|given| Some((given, self.naming(given.index)?)));
        let (last, naming) = named().find(|&(_, naming)| naming > Naming::InPassing).or(named().next())?;
        let beside = named().filter(|&(given, its)| its == naming && paragraph(given) == paragraph(last));
        let later = all.iter().copied().take_while(|given| given.index > last.index);
        Some((beside.map(|(&given, _)| given).collect(), naming, later.collect()))
    }

    /// The state that the section last named for an expansion.
    pub fn stated_point(&self) -> Option<(Substitution, Naming)> {
        let (named, naming, later) = self.last_named()?;
        let mut since = (named[0].index.min(self.index)..=self.index).rev().take(FURTHEST);
        let is_in_doubt = since.clone().any(|index| self.surroundings[index].paragraph.has(Cue::Origin))
            || naming == Naming::AsPoint
                && (!later.is_empty() || !self.is_one_point(&named) || since.any(|index| self.may_name_another(index)));
        Some((self.with_others_zero(&latest(&named)), if is_in_doubt { Naming::InPassing } else { naming }))
    }

    /// Whether the last sentence of `named` gives each variable one value, and each as that of the point.
    fn is_one_point(&self, named: &[Assignment]) -> bool {
        let context = |given: &Assignment| &self.entries[given.index].context;
        let own: Vec<_> =
            named.iter().copied().filter(|it| context(it).sentence == context(&named[0]).sentence).collect();
        latest(&own).len() == own.len() && own.iter().all(|given| follows_about(&context(given).before))
    }

    /// Whether the words that lead to the statement at `index` may name a state.
    fn may_name_another(&self, index: usize) -> bool {
        let sentence = self.surroundings[index].sentence;
        let says = |cues: &[Cue]| cues.iter().any(|&cue| sentence.has(cue));
        says(&[Cue::Upright, Cue::Hanging, Cue::Equilibrium])
            || match announces_point(sentence) {
                true => is_about_words(&self.entries[index].context.before),
                false => says(&[Cue::SmallMotions, Cue::Condition]),
            }
    }

    /// The other states that the text may mean, where it has announced a point and given more values.
    pub fn rival_points(&self) -> Vec<Substitution> {
        let Some((named, Naming::AsPoint, later)) = self.last_named() else { return Vec::new() };
        let all = [later, named].concat();
        // Each value with the latest ones before it, so that "about θ = 0 and θ = π" names two points.
        (0..all.len().min(MOST_RIVALS)).map(|first| self.with_others_zero(&latest(&all[first..]))).collect()
    }

    /// Whether a statement near the one at hand puts a condition on one of `names`, as `cos θ_0 = 1/2` does.
    pub fn has_condition_on(&self, names: &[Symbol]) -> bool {
        let is_condition = |&link: &Link| {
            let is_set = self.syntax.scalar(link.left).and_then(|left| self.symbol(left)).is_some_and(|symbol| {
                self.earlier_assignments().any(|given| given.symbol == symbol && names.contains(&symbol))
            });
            link.sides().iter().all(|&side| self.is_constant(side)) && self.mentions(link, names) && !is_set
        };
        self.nearby(NEAR).into_iter().flat_map(|entry| &entry.statement).flat_map(|it| &it.links).any(is_condition)
    }

    /// The model's name of which `name`, which nothing defines, is the deviation.
    fn deviating(&self, name: Id) -> Option<Id> {
        let base = base_of(self.syntax.label(name)?)?.replace('_', "");
        self.scope.own.iter().copied().find(|&own| {
            matches!(self.syntax.role(own), Some((Role::Coordinate | Role::Signal, 0)))
                && self.syntax.label(own).is_some_and(|label| label.replace('_', "") == base)
        })
    }

    /// The value that the statement at `index` gives `set` at the point, if it reads `θ = θ_0 + δθ`.
    pub fn without_deviation(&self, index: usize, set: Expr, value: Expr) -> Option<Expr> {
        let is_its = |&&name: &&Id| self.deviating(name).and_then(|own| self.syntax.scalar(own)) == Some(set);
        let deviation = self.symbol(self.syntax.scalar(*self.entries[index].free.iter().find(is_its)?)?)?;
        let graph = self.syntax.graph();
        (graph.derivative(value, deviation) == Expr::ONE).then(|| graph.at_zero(&[value], &[deviation])[0])
    }

    /// `link`, an equation of motion in a `δθ` that nothing defines, with that as θ measured from the point.
    pub fn with_deviations_named(&mut self, link: Link) -> Option<Link> {
        let mut changes = Vec::new();
        for &name in &self.entry().free {
            let Some(own) = self.deviating(name) else { continue };
            let (label, body) = (self.syntax.label(name)?.into(), self.syntax.make(Form::Use { name: own, marks: 0 })?);
            changes.push((name, self.syntax.make(Form::Definition { label, body })?));
        }
        self.syntax.rebuilt(link, &changes).filter(|&link| self.mentions(link, &self.syntax.model.accelerations()))
    }

    /// `link` with each speed on its right as the first-order change in it, where the text says that it stands for that.
    pub fn with_speeds_as_changes(&mut self, link: Link) -> Option<Link> {
        let (point, _) = self.said.has(Cue::Deviation).then(|| self.stated_point())??;
        let (graph, mut changes) = (self.syntax.graph(), Vec::new());
        for &(name, _) in self.entry().mentions.iter().filter(|&&(_, marks)| marks == 0) {
            let Some((Role::Speed(_), _)) = self.syntax.role(name) else { continue };
            let about = self.judge.shifted(self.syntax.scalar(name)?, &point, 1);
            let change = graph.expr(self.judge.through_order(about, 1)? - self.judge.through_order(about, 0)?);
            let label = self.syntax.label(name)?.to_owned();
            changes.push((name, self.syntax.known(&label, change, Role::Output)));
        }
        let right = self.syntax.rebuilt(Link { left: link.right, ..link }, &changes)?.right;
        Some(Link { right, ..link })
    }

    /// Whether `link` relates deviations such as `δθ`, and has no constant term where its variables are at `origin`.
    pub fn is_between_deviations(&self, link: Link, origin: &[(Symbol, Expr)]) -> bool {
        let (syntax, graph) = (&*self.syntax, self.syntax.graph());
        let is_deviation = |id| {
            matches!(syntax.form(id), Form::Definition { label, .. } if base_of(label).is_some())
                && syntax.scalar(id).is_some_and(|value| self.judge.variables_in(value).len() == 1)
        };
        let is_homogeneous = |difference| {
            let constant = self.judge.through_order(self.judge.shifted(difference, origin, 1), 0);
            constant.is_some_and(|constant| self.vanishes(constant))
        };
        let [left, right] = link.sides().map(|side| syntax.value(side));
        let differences = left.zip(right, Expr::ZERO, |left, right| graph.expr(left - right));
        syntax.reach(link.sides(), true).into_iter().any(is_deviation)
            && self.mentions(link, &syntax.model.accelerations())
            && differences.is_ok_and(|differences| differences.entries().iter().copied().all(is_homogeneous))
    }
}
