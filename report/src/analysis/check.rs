//! What a model is, in words.

use qddot_analysis::{Check, Conserved, ConstraintKind};
use qddot_derive::{Filling, Format, Typesetter};
use serde_json::json;

use super::{Layout, names, pretty, symbols};

/// The degrees of freedom, the constraints and the conserved quantities.
pub fn check_text(check: &Check) -> String {
    let model = &check.conserved_formulas.model;
    let (coordinates, freedoms) = (model.coordinates.len(), check.degrees_of_freedom);
    let mut typesetter = Typesetter::new(model, Format::Text);
    let mut lines = vec![format!("Coordinates: {coordinates}"), format!("Degrees of freedom: {freedoms}")];
    if !check.constraints.is_empty() {
        lines.push("\nConstraints".into());
        lines.extend(constraints(check, &mut typesetter).iter().map(|line| format!("  {line}")));
    }
    let contacts = contacts(check).map(|(kind, names)| format!("{kind}: {}", names.join(", "))).collect::<Vec<_>>();
    lines.extend((!contacts.is_empty()).then(|| format!("\n{}", contacts.join("\n"))));
    lines.push("\nConserved".into());
    for (&quantity, &value) in check.quantities.iter().zip(check.conserved_formulas.exprs.values()) {
        let formula = typesetter.inline(value).map_or(String::new(), |formula| format!(" = {formula}"));
        lines.push(match quantity {
            Conserved::Momentum(q) => {
                let q = typesetter.inline(model.graph().symbol(q)).unwrap_or_default();
                format!("  The momentum of {q}: ∂L/∂{q}'{formula}")
            }
            Conserved::Energy => {
                let part = |(name, energy)| {
                    Some(format!("\n    {name} = {}", typesetter.inline(model.velocities().written_in(&[energy])[0])?))
                };
                let parts: String =
                    [("T", model.kinetic), ("V", model.potential)].into_iter().filter_map(part).collect();
                format!("  The energy T + V{parts}")
            }
            Conserved::Jacobi => format!("  Jacobi's integral: Σ q' ∂L/∂q' − L{formula}"),
        });
    }
    if check.conserved.is_empty() {
        let free = if model.inputs.is_empty() { "" } else { ", with the inputs left free" };
        lines.push(format!("  Neither Jacobi's integral nor the momentum of any coordinate{free}."));
    }
    lines.join("\n") + "\n"
}

fn constraints(check: &Check, typesetter: &mut Typesetter) -> Vec<String> {
    let (model, mut lines) = (&check.conserved_formulas.model, Vec::new());
    for (constraint, class) in model.constraints.iter().filter(|c| !model.is_norm(c)).zip(check.constraints.values()) {
        let level = if class.kind == ConstraintKind::Position { "positions" } else { "rates" };
        let time = if class.time_dependent { "moving" } else { "fixed" };
        let redundant = if class.redundant { ", follows from the others" } else { "" };
        let sides = typesetter.inline(constraint.left).zip(typesetter.inline(constraint.right));
        let equation = sides.map_or(String::new(), |(left, right)| format!(": {left} = {right}"));
        lines.push(format!("{} (on {level}, {time}{redundant}){equation}", constraint.name));
    }
    let usual = model.velocity_count() - check.degrees_of_freedom;
    lines.extend(check.rank.map(|rank| match rank < usual {
        true => format!("Their rank at the initial state is {rank}, not the usual {usual}: the pose is singular."),
        false => format!("Their rank at the initial state is {rank}."),
    }));
    let Some(obstruction) = &check.obstruction else {
        return [lines, vec!["They are integrable (holonomic), by Frobenius's criterion.".into()]].concat();
    };
    let [first, second] = [obstruction.first, obstruction.second]
        .map(|symbol| typesetter.inline(model.graph().symbol(symbol)).unwrap_or_default());
    let term = (typesetter.inline(obstruction.term))
        .map_or(format!("a term in d{first} ∧ d{second}"), |term| format!("the term ({term}) d{first} ∧ d{second}"));
    let name = &model.constraints[obstruction.constraint].name;
    lines.push("They are not integrable (nonholonomic), by Frobenius's criterion:".into());
    lines.push(format!("along the allowed motions, d(K dq + a dt) of {name} keeps {term}."));
    lines
}

fn contacts(check: &Check) -> impl Iterator<Item = (&str, &[String])> {
    let kinds = [("Stops", &check.stops[..]), ("Dry friction", &check.frictions), ("Events", &check.events)];
    kinds.into_iter().filter(|kind| !kind.1.is_empty())
}

/// The same findings as a document, in which every statement can be verified.
pub fn check_document(check: &Check, layout: Layout) -> String {
    let model = &check.conserved_formulas.model;
    if layout.format == Format::Json {
        let mut findings = json!(check);
        findings["formulas"] = findings["conserved_formulas"].clone();
        return pretty(&findings);
    }
    let (graph, mut document) = (model.graph(), layout.typesetter(model));
    let freedoms = match check.degrees_of_freedom {
        1 => "one degree of freedom".into(),
        count => format!("{count} degrees of freedom"),
    };
    document.heading("Degrees of freedom");
    document.sentence(
        &format!("The mechanism is described by {{}}, and has {freedoms}."),
        &[symbols(model, model.positions())],
    );
    document.kept_definitions();
    contacts(check).for_each(|(kind, all)| document.sentence(&format!("{kind}: {{}}."), &[names(all)]));
    if !check.constraints.is_empty() {
        document.heading("Constraints");
        for (constraint, class) in
            model.constraints.iter().filter(|c| !model.is_norm(c)).zip(check.constraints.values())
        {
            let level = if class.kind == ConstraintKind::Position { "positions" } else { "rates" };
            let time = if class.time_dependent { "changes with time" } else { "is fixed" };
            let redundant = if class.redundant { " It follows from the others." } else { "" };
            let template = format!("The constraint {{}} is on {level}, and {time}.{redundant}");
            document.sentence(&template, &[Filling::Name(constraint.name.clone())]);
            document.equation(constraint.left, constraint.right);
        }
        let usual = model.velocity_count() - check.degrees_of_freedom;
        if let Some(rank) = check.rank.filter(|&rank| rank < usual) {
            document.prose(&format!(
                "Their rank at the initial state is {rank}, not the usual {usual}: the pose is singular."
            ));
        }
        match &check.obstruction {
            None => document.prose("They are integrable (holonomic), by Frobenius's criterion."),
            Some(obstruction) => document.sentence(
                "They are not integrable (nonholonomic), by Frobenius's criterion: along the allowed motions, the \
                 exterior derivative of {} keeps a term in the differentials of {}, whose coefficient is {}.",
                &[
                    Filling::Name(model.constraints[obstruction.constraint].name.clone()),
                    symbols(model, [obstruction.first, obstruction.second]),
                    Filling::Formula(obstruction.term),
                ],
            ),
        }
    }
    document.heading("Conserved quantities");
    for (&quantity, &value) in check.quantities.iter().zip(check.conserved_formulas.exprs.values()) {
        let name = match quantity {
            Conserved::Momentum(q) => {
                document.sentence("The coordinate {} is cyclic, so its momentum is conserved.", &[symbols(model, [q])]);
                format!("p_{}", graph.name(q))
            }
            Conserved::Energy => {
                document.prose("The energy is conserved.");
                "E_total".into()
            }
            Conserved::Jacobi => {
                document.prose("Jacobi's integral is conserved. It differs from the energy.");
                "h".into()
            }
        };
        let symbol = document.define(&name, value);
        document.conservation(symbol);
    }
    if check.conserved.is_empty() {
        let free = if model.inputs.is_empty() { "" } else { ", with the inputs left free" };
        document.prose(&format!("Neither Jacobi's integral nor the momentum of any coordinate is conserved{free}."));
    }
    document.to_string()
}
