//! What an edit would leave of a relation's difference, as one number at one state.
//!
//! Only the nodes between the edit and the sides are worked out again, and in `f64` unless one is a derivative.

use std::cell::Cell;

use qddot_algebra::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Basis;
use crate::judge::{Judge, PLAIN_POINTS, Point, Sense};
use crate::read::Relation;
use crate::syntax::{Id, Link, Syntax, Value, combine};

/// What building and evaluating one node of the graph costs, beside one operation in `f64`.
const NODE_COST: usize = 12;

pub(super) struct Screen<'a, 'm> {
    judge: &'a Judge<'m>,
    pub link: Link,
    /// The difference is summed over these with their weights. Two cancel a constant.
    points: Vec<(&'a Point<'m>, f64)>,
    parents: FxHashMap<Id, Vec<Id>>,
    /// The number with no edit.
    pub unedited: f64,
    /// What is left for all the searches in a file.
    budget: &'a Cell<usize>,
    /// The level of `budget` at which this search stops.
    floor: usize,
}

/// A node, with all those that depend on it, in order.
pub(super) struct Site {
    pub id: Id,
    pub above: Vec<Id>,
    differentiated: bool,
    cost: usize,
}

fn weighted(entries: impl IntoIterator<Item = f64>) -> f64 {
    entries.into_iter().enumerate().map(|(index, entry)| entry * (1.0 + (index as f64).sqrt() / 3.0)).sum()
}

impl<'a, 'm> Screen<'a, 'm> {
    /// A screen at a state where the difference shows, which may spend `share` of `budget`.
    pub fn new(
        judge: &'a Judge<'m>,
        syntax: &Syntax,
        link: Link,
        budget: &'a Cell<usize>,
        share: usize,
    ) -> Option<Self> {
        let sides = link.sides().map(|side| syntax.value(side).entries()).concat();
        judge.oracle.solution();
        let all =
            judge.oracle.points(if link.relation == Relation::Equal { Basis::Motion } else { Basis::Identity }, &sides);
        let choices: Vec<Vec<_>> = match syntax.named_energy(link) {
            Some(_) => {
                judge.oracle.varied.windows(3).rev().map(|three| vec![(&three[2], 1.0), (&three[0], -1.0)]).collect()
            }
            None => all.iter().skip(PLAIN_POINTS).chain(all).map(|point| vec![(point, 1.0)]).collect(),
        };
        let mut parents = FxHashMap::<_, Vec<_>>::default();
        for id in syntax.reach(link.sides(), true) {
            syntax.form(id).operands().for_each(|operand| parents.entry(operand).or_default().push(id));
        }
        let floor = budget.get().saturating_sub(share);
        let mut screen = Self { judge, link, points: Vec::new(), parents, unedited: 0.0, budget, floor };
        let sides = syntax.sides(link, &[])?;
        for points in choices {
            screen.points = points;
            screen.unedited = screen.of_sides(syntax, &sides);
            let size: f64 =
                sides.iter().flat_map(Value::entries).map(|&entry| screen.points[0].0.estimate(entry).size).sum();
            if screen.unedited.abs() > 1e-11 * size {
                return Some(screen);
            }
        }
        None
    }

    pub fn point(&self) -> &'a Point<'m> {
        self.points[0].0
    }

    pub fn parents(&self, id: Id) -> &[Id] {
        self.parents.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn spend(&self, work: usize) {
        self.budget.set(self.budget.get().saturating_sub(work));
    }

    pub fn is_spent(&self) -> bool {
        self.budget.get() <= self.floor
    }

    pub fn site(&self, syntax: &Syntax, id: Id) -> Site {
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(id) = pending.pop() {
            pending.extend(self.parents(id).iter().filter(|&&parent| seen.insert(parent)));
        }
        let mut above = Vec::from_iter(seen);
        above.sort_unstable();
        let cost = above
            .iter()
            .map(|&id| syntax.form(id).operands().count() + syntax.value(id).entries().len())
            .sum::<usize>()
            + 20;
        self.spend(cost);
        Site { id, differentiated: above.iter().any(|&id| syntax.form(id).needs_formulas()), above, cost }
    }

    /// The number when `site` has the value `new`. NaN if it then has none.
    pub fn with(&self, syntax: &Syntax, site: &Site, new: &Value<Expr>) -> f64 {
        self.spend(site.cost);
        if !site.differentiated && self.link.relation == Relation::Equal && self.judge.premise(self.link).is_none() {
            let at = |&(point, weight): &(&Point, f64)| Some(weight * self.in_numbers(syntax, site, new, point)?);
            return self.points.iter().map(at).sum::<Option<f64>>().unwrap_or(f64::NAN);
        }
        let before = syntax.graph().node_count();
        let sides = syntax.revalue(self.link, &site.above, [(site.id, new.clone())].into_iter().collect());
        let number = sides.map_or(f64::NAN, |sides| self.of_sides(syntax, &sides));
        self.spend(NODE_COST * (syntax.graph().node_count() - before + 4 * site.cost));
        number
    }

    fn in_numbers(&self, syntax: &Syntax, site: &Site, new: &Value<Expr>, point: &Point) -> Option<f64> {
        let mut changed = vec![new.map(|entry| point.value(entry))];
        let value = |changed: &[Value<f64>], id| match site.above.binary_search(&id) {
            _ if id == site.id => changed[0].clone(),
            Ok(index) => changed[index + 1].clone(),
            Err(_) => syntax.value(id).map(|entry| point.value(entry)),
        };
        for &id in &site.above {
            let next = combine(syntax.form(id), &|operand| value(&changed, operand), point).ok()?;
            changed.push(next);
        }
        let difference =
            value(&changed, self.link.left).zip(&value(&changed, self.link.right), 0.0, |left, right| left - right);
        Some(weighted(difference.ok()?.entries().iter().copied()))
    }

    fn of_sides(&self, syntax: &Syntax, sides: &[Value<Expr>; 2]) -> f64 {
        let is_series = |sense| matches!(sense, Sense::Order(_));
        let mut claims = self.judge.claims(syntax, self.link, sides).flatten();
        let claim = match self.link.relation {
            Relation::Equal => claims.next(),
            Relation::Approximate => claims.filter(|claim| is_series(claim.sense)).last(),
        };
        let Some(claim) = claim else { return f64::NAN };
        let at = |&(point, weight): &(&Point, f64)| {
            weight * weighted(claim.residuals.iter().map(|&residual| point.value(residual)))
        };
        self.points.iter().map(at).sum()
    }

    /// Whether an edit that leaves `number` may mend the relation. Rounded decimals leave a little.
    pub fn passes(&self, number: f64) -> bool {
        number.abs() <= self.unedited.abs() * if self.judge.allows_rounding(self.link) { 3e-2 } else { 1e-5 }
    }

    /// The factor on a site that would mend the relation, from the numbers with the site at zero and negated.
    /// It is exact where the site is in a numerator or in a denominator.
    pub fn factor(&self, at_zero: f64, negated: f64) -> Option<f64> {
        let bend = (2.0 * at_zero - self.unedited - negated) / (self.unedited - negated);
        Some(at_zero / (at_zero - self.unedited * (bend + 1.0)))
            .filter(|factor| factor.is_finite() && factor.abs() > 1e-9)
    }
}
