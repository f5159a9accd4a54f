//! States of rest and steady motions, for people and for programs.

use qddot_algebra::{Expr, Symbol};
use qddot_analysis::{Condition, Equilibria, Equilibrium, Momentum, Relation, Requirement, Rest};
use qddot_derive::{Filling, Format, Typesetter};
use qddot_model::Equations;
use serde_json::{Map, Value, json};

use super::{Layout, pretty, symbols};

/// A longer condition tells a reader no more than those that it came from.
const MOST_SYMBOLS: usize = 80;

/// Says which coordinates are gone, and what their momenta are.
pub(super) fn momenta(document: &mut Typesetter, model: &Equations, momenta: &[Momentum]) {
    if momenta.is_empty() {
        return;
    }
    let template = match momenta {
        [_] => "The coordinate {} is cyclic, so its momentum is a constant, by which its rate is eliminated:",
        _ => "The coordinates {} are cyclic, so their momenta are constants, by which their rates are eliminated:",
    };
    document.heading("Cyclic coordinates");
    document.sentence(template, &[symbols(model, momenta.iter().map(|momentum| momentum.coordinate))]);
    momenta.iter().for_each(|momentum| document.equation(model.graph().symbol(momentum.constant), momentum.formula));
    if momenta.iter().all(|momentum| momentum.value.is_some()) {
        document.prose("With the model's values, at the start:");
        momenta.iter().for_each(|momentum| document.value(momentum.constant, momentum.value.unwrap_or_default()));
    }
}

fn conditions(document: &mut Typesetter, conditions: &[(Expr, Expr)], is_steady: bool) {
    if !conditions.is_empty() {
        document.heading("Conditions");
        document.prose(match is_steady {
            true => "In a steady motion the other coordinates are at rest, so on each of them the forces balance.",
            false => "At rest the forces do no virtual work, so on each coordinate they balance.",
        });
        conditions.iter().for_each(|&(left, right)| document.equation(left, right));
    }
}

/// The conditions for rest, and their solution in formulas and in numbers.
pub fn equilibrium_document(rest: &Equilibrium, layout: Layout) -> String {
    if layout.format == Format::Json {
        return pretty(rest);
    }
    let model = &rest.formulas.model;
    let mut document = layout.typesetter(model);
    document.kept_definitions();
    momenta(&mut document, model, &rest.momenta);
    conditions(&mut document, &rest.conditions, !rest.momenta.is_empty());
    if !rest.formulas.exprs.is_empty() {
        document.heading("In closed form");
    }
    for (name, &value) in &rest.formulas.exprs {
        document.equation(model.graph().symbol(rest.symbols[name]), value);
    }
    document.heading("In numbers");
    rest.values.iter().for_each(|(name, &value)| document.value(rest.symbols[name], value));
    if let Some(time) = rest.only_at_time {
        document.prose("The forces change with time, and balance only at this instant:");
        document.value(model.time, time);
    }
    document.to_string()
}

/// Every equilibrium, with when it exists and when it is stable.
pub fn equilibria_document(found: &Equilibria, layout: Layout) -> String {
    if layout.format == Format::Json {
        return pretty(&for_programs(found));
    }
    let (model, mut document) = (&found.model, layout.typesetter(&found.model));
    let is_steady = !found.momenta.is_empty();
    document.kept_definitions();
    momenta(&mut document, model, &found.momenta);
    let mut effective = None;
    if let Some(potential) = found.potential.filter(|&potential| is_steady || potential != model.potential) {
        document.heading("Effective potential");
        document.prose("The effective potential is the energy with the remaining rates at zero.");
        effective = Some(document.define("V_eff", potential));
    }
    conditions(&mut document, &found.conditions, is_steady);
    if !found.conditions_in_rates.is_empty() {
        document.prose("In the rates of that steady motion:");
        found.conditions_in_rates.iter().for_each(|&(left, right)| document.equation(left, right));
    }
    if !model.stops.is_empty() {
        document.prose("Each stop is open and bears no force, or is closed and pushes.");
    }
    for &q in &found.one_sided {
        let q = Filling::Formula(model.graph().symbol(q));
        document.sentence("The potential is infinite where {} is zero. What lies beyond that is left out.", &[q]);
    }
    let remarks = [
        (found.over_budget, "The algebra ran past its budget, so some of what follows is in numbers only."),
        (found.searched, "What has no closed form was found by a search in numbers, which may miss a root."),
        (found.truncated, "There are too many equilibria to list. These are some of them."),
        (found.equilibria.is_empty() && found.elsewhere.is_empty(), "No equilibrium was found."),
        (
            found.equilibria.is_empty() && !found.elsewhere.is_empty(),
            "There is one only in special cases, or at other values than the model's.",
        ),
    ];
    remarks.into_iter().filter(|remark| remark.0).for_each(|remark| document.prose(remark.1));

    let kind = if is_steady { "Steady motion" } else { "Equilibrium" };
    let all = found.equilibria.iter().map(|rest| (rest, true)).chain(found.elsewhere.iter().map(|rest| (rest, false)));
    let is_only = found.equilibria.len() + found.elsewhere.len() == 1;
    for ((rest, is_here), count) in all.zip(1..) {
        let number = if is_only { String::new() } else { format!(" {count}") };
        document.heading(&format!(
            "{kind}{number}{}",
            if is_here {
                ""
            } else if !rest.special_case().is_empty() {
                ", in a special case"
            } else {
                ", at other values"
            }
        ));
        place(&mut document, model, rest);
        stability(&mut document, model, rest, effective);
    }
    document.to_string()
}

/// States the equations between parameters that the formulas after them take for granted.
pub(super) fn special_case(document: &mut Typesetter, equations: &[(Expr, Expr)]) {
    if !equations.is_empty() {
        document.prose("This equilibrium exists only if");
        equations.iter().for_each(|&(left, right)| document.equation(left, right));
    }
}

/// Whether it is a curve or a surface of equilibria, which an equation describes.
fn is_family(model: &Equations, rest: &Rest) -> bool {
    rest.implicit
        .iter()
        .flat_map(|&(left, right)| [left, right])
        .any(|side| model.graph().mentions(side, &rest.undetermined))
}

fn place(document: &mut Typesetter, model: &Equations, rest: &Rest) {
    let graph = model.graph();
    let case = rest.special_case();
    special_case(document, &case);
    if !case.is_empty() {
        document.prose("In that case:");
    }
    if !rest.implicit.is_empty() {
        let sides: Vec<_> = rest.implicit.iter().flat_map(|&(left, right)| [left, right]).collect();
        if document.length(&sides) <= MOST_SYMBOLS {
            document.prose(match is_family(model, rest) {
                true => "There is a whole family, on which this equilibrium condition holds:",
                false => "No closed form is known for the equilibrium condition that is left:",
            });
            rest.implicit.iter().for_each(|&(left, right)| document.equation(left, right));
        } else {
            document.prose("No closed form is known.");
        }
        if rest.entries.values().any(|entry| entry.formula.is_some()) {
            document.prose("At that equilibrium,");
        }
    }
    for (&x, entry) in &rest.entries {
        entry.formula.into_iter().for_each(|formula| document.result(graph.symbol(x), formula));
    }
    if !rest.undetermined.is_empty() && !is_family(model, rest) {
        document.sentence("Any value of {} will do.", &[symbols(model, rest.undetermined.iter().copied())]);
    }
    if let Some(Condition::All(all)) = rest.exists_if.as_ref().filter(|condition| condition.verdict().is_none()) {
        let bounds: Vec<_> = all.iter().copied().filter(|one| one.relation != Relation::Equal).collect();
        if !bounds.is_empty() {
            requirements(document, if case.is_empty() { "It exists if {}." } else { "It also needs {}." }, &bounds);
        }
    }
    let is_news = |x: &Symbol, formula: Option<Expr>| {
        !rest.undetermined.contains(x) && formula.is_none_or(|formula| graph.as_number(formula).is_none())
    };
    let numbers = rest.entries.iter().filter(|(x, entry)| is_news(x, entry.formula));
    let numbers: Vec<_> = numbers.filter_map(|(&x, entry)| Some((x, entry.value?, entry.formula))).collect();
    if numbers.iter().any(|number| number.2.is_none_or(|formula| !graph.symbols_in(&[formula]).is_empty())) {
        document.prose("With the model's values:");
        numbers.into_iter().for_each(|(x, value, _)| document.value(x, value));
    }
}

fn stability(document: &mut Typesetter, model: &Equations, rest: &Rest, effective: Option<Symbol>) {
    if let Some(curvature) = rest.curvature {
        let potential = if effective.is_some() { "effective potential" } else { "potential" };
        let template = format!("The second derivative of the {potential} by {{}} is {{}} there.");
        document.sentence(&template, &[symbols(model, model.positions()), Filling::Formula(curvature)]);
    }
    let order = if rest.to_first_order { " to first order" } else { "" };
    let is_family = is_family(model, rest);
    let others = match rest.undetermined.is_empty() {
        true => "It is",
        false if is_family => "Across the family it is",
        false => "In the other coordinates it is",
    };
    let word = |stable: bool| if stable { format!("stable{order}") } else { "unstable".into() };
    match (&rest.stable_if, rest.stable) {
        _ if !is_family && model.positions().iter().all(|q| rest.undetermined.contains(q)) => {
            document.prose("It is neutral.")
        }
        (Some(Condition::All(all)), here) if !all.is_empty() => {
            let here = here.map(|stable| format!(" At the model's values it is {}.", word(stable))).unwrap_or_default();
            requirements(document, &format!("{others} {} if {{}}.{here}", word(true)), all);
        }
        (Some(always), here) if here.is_none() || here == always.verdict() => {
            document.prose(&format!("{others} {}.", word(always.verdict() == Some(true))));
        }
        (_, Some(stable)) => document.prose(&format!("{others} {} at the model's values.", word(stable))),
        _ => document.prose("Its stability is not decided."),
    }
}

/// `template` with the requirements in its gap or, if they are long, on lines of their own.
fn requirements(document: &mut Typesetter, template: &str, all: &[Requirement]) {
    const MOST_IN_A_SENTENCE: usize = 12;
    let sides: Vec<_> = all.iter().flat_map(|requirement| [requirement.left, requirement.right]).collect();
    let filling = |requirement: &Requirement| match requirement.relation {
        Relation::Equal => Filling::Equal(requirement.left, requirement.right),
        relation => Filling::Above(requirement.left, requirement.right, relation == Relation::AtLeast),
    };
    if document.length(&sides) <= MOST_IN_A_SENTENCE * all.len().min(2) {
        return document.sentence(template, &[Filling::List(all.iter().map(filling).collect())]);
    }
    let (before, after) = template.split_once(" {}.").unwrap_or((template, ""));
    document.prose(before);
    for requirement in all {
        match requirement.relation {
            Relation::Equal => document.equation(requirement.left, requirement.right),
            relation => document.inequality(requirement.left, requirement.right, relation == Relation::AtLeast),
        }
    }
    Some(after.trim()).filter(|after| !after.is_empty()).into_iter().for_each(|after| document.prose(after));
}

fn for_programs(found: &Equilibria) -> Value {
    let (graph, mut typesetter) = (found.model.graph(), Typesetter::new(&found.model, Format::Json));
    let potential = found.potential.and_then(|potential| typesetter.inline_as_given(potential));
    let mut one = |rest: &Rest| {
        let mut text = |expr: Expr| typesetter.inline_as_given(expr);
        let formulas: Map<_, _> =
            rest.entries.iter().map(|(&x, entry)| (graph.name(x), entry.formula.and_then(&mut text).into())).collect();
        let values: Map<_, _> = rest.entries.iter().map(|(&x, entry)| (graph.name(x), entry.value.into())).collect();
        let mut compared = |left: Expr, relation: Relation, right: Expr| {
            let (left, sign, right) = match (left == Expr::ZERO, relation) {
                (_, Relation::Equal) => (left, "=", right),
                (false, Relation::AtLeast) => (left, ">=", right),
                (false, Relation::Greater) => (left, ">", right),
                (true, Relation::AtLeast) => (right, "<=", left),
                (true, Relation::Greater) => (right, "<", left),
            };
            Some(format!("{} {sign} {}", text(left)?, text(right)?))
        };
        let implicit: Vec<_> =
            rest.implicit.iter().map(|&(left, right)| compared(left, Relation::Equal, right)).collect();
        let [exists_if, stable_if] = [&rest.exists_if, &rest.stable_if].map(|condition| match condition {
            Some(Condition::All(all)) if !all.is_empty() => {
                let parts = all.iter().map(|one| compared(one.left, one.relation, one.right));
                json!(parts.collect::<Option<Vec<_>>>().map(|parts| parts.join(" and ")))
            }
            _ => json!(condition.as_ref().and_then(Condition::verdict)),
        });
        let undetermined: Vec<_> = rest.undetermined.iter().map(|&x| graph.name(x)).collect();
        json!({
            "values": values, "formulas": formulas, "implicit": implicit, "undetermined": undetermined,
            "stable": rest.stable, "exists_if": exists_if, "stable_if": stable_if,
        })
    };
    let [here, elsewhere] =
        [&found.equilibria, &found.elsewhere].map(|all| all.iter().map(&mut one).collect::<Vec<_>>());
    let momenta: Map<_, _> = found.momenta.iter().map(|p| (graph.name(p.constant), p.value.into())).collect();
    json!({
        "equilibria": here,
        "elsewhere": elsewhere,
        "complete": !(found.searched || found.truncated || found.over_budget),
        "momenta": momenta,
        "formulas": { "effective_potential": potential },
    })
}
