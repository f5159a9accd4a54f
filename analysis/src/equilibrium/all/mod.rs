//! Every equilibrium, with the conditions for it to exist and to be stable.

mod balance;
mod place;
mod potential;
mod scan;
mod stability;

use indexmap::IndexMap;
use qddot_algebra::{Expr, Symbol, Values};
use qddot_model::{Diagnostic, Equations, ErrorKind, Turn};

pub use potential::Section;

use super::formulas::balances;
use crate::setting::{Momentum, Setting};
use crate::solve::MOST_COORDINATES;
use crate::symbolic::{Algebra, Condition};
use balance::Balance;
use place::Place;

/// What [`equilibria`] finds. Its expressions belong to `model`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Equilibria {
    /// The equations, reduced if that was asked for.
    pub model: Equations,
    /// The coordinates that were eliminated. With any, each equilibrium is a steady motion.
    pub momenta: Vec<Momentum>,
    /// The potential whose stationary points these are, if there is one that does not change with time.
    pub potential: Option<Expr>,
    /// The two sides of each condition for rest.
    pub conditions: Vec<(Expr, Expr)>,
    /// The same in the rates of the eliminated coordinates, if there are any.
    pub conditions_in_rates: Vec<(Expr, Expr)>,
    /// Those that exist at the model's values, rising by value. While a parameter has none, all that may.
    pub equilibria: Vec<Rest>,
    /// Those that exist only at other values, or by a coincidence among parameters that have none.
    pub elsewhere: Vec<Rest>,
    /// Coordinates that cannot pass through zero. The solutions on the far side of it are left out.
    pub one_sided: Vec<Symbol>,
    /// Whether a part was left to a search in numbers, which may miss a root.
    pub searched: bool,
    /// Whether the algebra ran out of its budget.
    pub over_budget: bool,
    /// Whether there are too many to list.
    pub truncated: bool,
    /// The potential along each coordinate, if there are numbers for it and no constraints.
    pub sections: Vec<Section>,
}

/// One equilibrium, or a continuous family of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rest {
    /// Each coordinate, first-order state and multiplier, and the rate of each eliminated coordinate.
    pub entries: IndexMap<Symbol, Entry>,
    /// The two sides of each equation that fixes the entries that have no formula.
    pub implicit: Vec<(Expr, Expr)>,
    /// Those that may have any value. They keep the state's, and stability is that of the others.
    pub undetermined: Vec<Symbol>,
    /// When it exists. `None` past the budget.
    pub exists_if: Option<Condition>,
    /// Whether it is stable at the model's values, if that is decided.
    pub stable: Option<bool>,
    /// When it is stable, given that it exists, if that is known.
    pub stable_if: Option<Condition>,
    /// Whether that comes from the linear equations alone, and not from a minimum of the potential.
    pub to_first_order: bool,
    /// With one coordinate, the potential's second derivative there. It may be in that coordinate, if its value is long.
    pub curvature: Option<Expr>,
    /// The state, with stand-ins for what has no value.
    pub(crate) state: Values,
}

impl Rest {
    /// The two sides of each equation among the conditions for it to exist. Its formulas take these for granted.
    pub fn special_case(&self) -> Vec<(Expr, Expr)> {
        let Some(Condition::All(all)) = &self.exists_if else { return Vec::new() };
        all.iter().filter(|one| one.relation == crate::Relation::Equal).map(|one| (one.left, one.right)).collect()
    }
}

/// What one unknown is at an equilibrium.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// In the parameters, and in the unknowns that have no formula.
    pub formula: Option<Expr>,
    /// At the model's values.
    pub value: Option<f64>,
}

/// Finds every equilibrium of `model`, which has no friction in its forces, with the cyclic coordinates in `reduce`
/// eliminated. A stop is closed or open, as each equilibrium needs. Without a `state`, parameters need no values.
pub fn equilibria(model: &Equations, state: Option<&Values>, reduce: &[String]) -> Result<Equilibria, Diagnostic> {
    if let Some(error) = refusal(model) {
        return Err(error.help("ask for the one equilibrium that is nearest the state instead"));
    }
    let setting = Setting::new(model, state, reduce)?;
    let mut found = of_setting(&setting);
    found.sections = potential::sections(&setting.numbers(), &found);
    found.model = setting.model;
    Ok(found)
}

/// Why the equilibria of `model` cannot be listed, if they cannot.
pub(crate) fn refusal(model: &Equations) -> Option<Diagnostic> {
    let ratchet = model.stops.iter().map(|stop| &stop.constraint).find(|stop| stop.on_positions.is_none());
    let holder = model.frictions.first().map(|friction| &friction.name).or(ratchet.map(|ratchet| &ratchet.name));
    if let Some(name) = holder {
        return Some(Diagnostic::new(format!("`{name}` can hold the mechanism over a whole range, which is no list")));
    }
    let turns = |turn: &Turn| matches!(turn, Turn::Quaternion(entries) if !entries.iter().all(|&x| model.graph().is_constant(x)));
    if !model.joints.is_empty() || model.bodies.iter().any(|body| body.turns.iter().any(turns)) {
        return Some(Diagnostic::new("the equilibria of a free joint, a ball joint or a quaternion cannot be listed"));
    }
    let limit = format!("a list of all equilibria is limited to {MOST_COORDINATES} coordinates");
    (model.coordinates.len() > MOST_COORDINATES).then(|| Diagnostic::new(limit).with_kind(ErrorKind::Limit))
}

pub(crate) fn of_setting(setting: &Setting) -> Equilibria {
    let (algebra, numbers) = (Algebra::new(setting.model.graph(), &setting.values), setting.numbers());
    let balance = Balance::new(&numbers, &setting.momenta, &algebra);
    let (places, mut truncated) = balance.places();
    let searched = places.iter().any(|place| !place.branch.open.is_empty() && place.is_here && place.is_known);
    let (places, one_sided) = balance.without_mirror_images(places);
    let (mut here, elsewhere): (Vec<_>, Vec<_>) = places.into_iter().partition(|place| place.is_here);
    truncated |= here.len() > Place::MOST;
    here.truncate(Place::MOST);
    let (equilibria, elsewhere) = (balance.described(here), balance.described(elsewhere));
    let graph = algebra.graph;
    let momenta: Vec<_> = setting.momenta.iter().map(|p| (p.constant, balance.at_rest(&[p.formula])[0])).collect();
    let in_rates = if momenta.is_empty() { Vec::new() } else { graph.substitute(&balance.stated, &momenta) };
    let rates: Vec<_> = setting.momenta.iter().map(|momentum| momentum.rate).chain(balance.unknowns.clone()).collect();
    Equilibria {
        conditions_in_rates: balances(&setting.model, &in_rates, &rates, &setting.values),
        potential: balance.potential(),
        conditions: balances(&setting.model, &balance.stated, &balance.unknowns, &setting.values),
        momenta: setting.momenta.clone(),
        over_budget: algebra.is_spent(),
        sections: Vec::new(),
        model: setting.model.clone(),
        equilibria,
        elsewhere,
        one_sided,
        searched,
        truncated,
    }
}

/// The equilibrium that is nearest the state, with whole turns added to bring it near.
pub(crate) fn nearest(setting: &Setting) -> Option<Rest> {
    let (algebra, numbers) = (Algebra::new(setting.model.graph(), &setting.values), setting.numbers());
    let balance = Balance::new(&numbers, &setting.momenta, &algebra);
    let (mut places, truncated) = balance.places();
    places.retain(|place| place.is_here && (place.is_known || place.branch.coincidences.is_empty()) && !truncated);
    let (mut places, _) = balance.without_mirror_images(places);
    places.iter_mut().for_each(|place| balance.wrap(place, &setting.values));
    let distance = |place: &Place| {
        let squares = setting.model.positions().into_iter().map(|q| (place.state[q] - setting.values[q]).powi(2));
        squares.sum::<f64>()
    };
    let least = places.iter().map(distance).fold(f64::INFINITY, f64::min);
    places.retain(|place| distance(place) <= least * (1.0 + 1e-9));
    // Midway between two, the mechanism falls toward the stable one.
    balance.described(places).into_iter().max_by_key(|rest| rest.stable)
}

impl Balance<'_> {
    fn described(&self, places: Vec<Place>) -> Vec<Rest> {
        places.into_iter().map(|place| self.describe(place)).collect()
    }

    fn describe(&self, place: Place) -> Rest {
        let (numbers, algebra, graph) = (self.numbers, self.algebra, self.algebra.graph);
        let (exists_if, mut facts) = self.existence(&place.branch);
        let implicit = self.implicit_unknowns(&place.branch);
        let is_radius = |&&q: &&Symbol| {
            !self.momenta.is_empty()
                && numbers.values[q] >= 0.0
                && place.state[q] > 0.0
                && self.is_barrier(q, &place.state, 1.0)
        };
        facts.extend(implicit.iter().filter(is_radius).map(|&q| graph.symbol(q)));
        let stability = self.stability(&place, &mut facts);
        let entry = |expr: Expr| {
            let formula = place.put(graph, expr);
            let is_known = numbers.are_known(&[formula]) && (place.is_known || !graph.mentions(formula, &implicit));
            let value = numbers.number(formula, &place.state).filter(|_| place.is_here && is_known);
            let is_itself = formula == expr && self.unknowns.iter().any(|&x| graph.symbol(x) == expr);
            let is_found = !is_itself && algebra.are_small(&[algebra.tidy(formula)]);
            Entry { formula: is_found.then(|| algebra.shortest(formula)), value }
        };
        let rates = self.momenta.iter().map(|p| (p.rate, entry(self.at_rest(&[p.rate_formula])[0])));
        let side = |&equation: &Expr| {
            let requirement = algebra.requirement(equation, crate::symbolic::Relation::Equal);
            (requirement.left, requirement.right)
        };
        Rest {
            entries: self.unknowns.iter().map(|&x| (x, entry(graph.symbol(x)))).chain(rates).collect(),
            implicit: place.branch.open.iter().map(side).collect(),
            stable: stability
                .condition
                .as_ref()
                .and_then(Condition::verdict)
                .filter(|_| !place.is_known || !place.is_here)
                .or(stability.here.filter(|_| place.is_here)),
            stable_if: stability.condition,
            to_first_order: stability.to_first_order,
            curvature: stability.curvature,
            undetermined: place.undetermined,
            state: place.state,
            exists_if,
        }
    }
}
