//! What a model is, in words.

use qddot_analysis::{Check, Conserved, ConstraintKind};
use qddot_derive::{Format, Typesetter};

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
    lines.push("\nConserved".into());
    for (&quantity, &value) in check.quantities.iter().zip(check.conserved_formulas.exprs.values()) {
        let formula = typesetter.inline(value).map_or(String::new(), |formula| format!(" = {formula}"));
        lines.push(match quantity {
            Conserved::Momentum(q) => {
                let q = typesetter.inline(model.graph().symbol(q)).unwrap_or_default();
                format!("  The momentum of {q}: ∂L/∂{q}'{formula}")
            }
            Conserved::Energy => {
                let part = |(name, energy)| Some(format!("\n    {name} = {}", typesetter.inline(energy)?));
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
    for (constraint, class) in model.constraints.iter().zip(check.constraints.values()) {
        let level = if class.kind == ConstraintKind::Position { "positions" } else { "rates" };
        let time = if class.time_dependent { "moving" } else { "fixed" };
        let redundant = if class.redundant { ", follows from the others" } else { "" };
        let sides = typesetter.inline(constraint.left).zip(typesetter.inline(constraint.right));
        let equation = sides.map_or(String::new(), |(left, right)| format!(": {left} = {right}"));
        lines.push(format!("{} (on {level}, {time}{redundant}){equation}", constraint.name));
    }
    let usual = model.coordinates.len() - check.degrees_of_freedom;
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
