//! `qddot check`.

use qddot_algebra::Expr;
use qddot_analysis::{Check, Conserved, check};
use qddot_derive::{Format, Typesetter};
use qddot_model::Equations;
use serde_json::{Value, json};

use crate::arguments::ModelArguments;
use crate::failure::Failure;
use crate::output;

/// Say what a model is: its degrees of freedom, its constraints and what it conserves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot check rolling_disk.toml")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let model = arguments.model.load()?.equations();
    let findings = check(&model)?;
    let has_numbers = model.parameters.iter().all(|parameter| parameter.value.is_some());
    let rank = match has_numbers && !model.constraints.is_empty() {
        true => model.manifold().rank(&arguments.model.assembled_state(&model)?),
        false => model.constraints.is_empty().then_some(0),
    };
    let formulas = Typesetter::new(&model, if arguments.json { Format::Ascii } else { Format::Text });
    let mut report = Report { model: &model, findings: &findings, rank, formulas };
    arguments.model.write(&if arguments.json { output::json(&report.json()) } else { report.text() })
}

struct Report<'a> {
    model: &'a Equations,
    findings: &'a Check,
    /// K's at the initial state, if there are numbers for it.
    rank: Option<usize>,
    formulas: Typesetter<'a>,
}

impl Report<'_> {
    fn key(&self, conserved: &Conserved) -> String {
        conserved.coordinate.map_or("jacobi".into(), |q| format!("momentum:{}", self.model.graph().name(q)))
    }

    fn json(&mut self) -> Value {
        let (model, findings) = (self.model, self.findings);
        let constraints = model.constraints.iter().zip(&findings.time_dependent).map(|(constraint, time_dependent)| {
            let kind = if constraint.on_positions.is_some() { "position" } else { "velocity" };
            let facts = json!({ "kind": kind, "time_dependent": time_dependent, "redundant": constraint.redundant });
            (constraint.name.clone(), facts)
        });
        let formula = |conserved: &Conserved| (self.key(conserved), Value::from(self.formulas.inline(conserved.value)));
        let formulas: serde_json::Map<_, _> = findings.conserved.iter().map(formula).collect();
        json!({
            "degrees_of_freedom": model.degrees_of_freedom(),
            "constraints": constraints.collect::<Value>(),
            "rank": self.rank,
            "integrable": findings.obstruction.is_none(),
            "conserved": formulas.keys().collect::<Vec<_>>(),
            "conserved_formulas": formulas,
        })
    }

    fn text(&mut self) -> String {
        let (coordinates, freedoms) = (self.model.coordinates.len(), self.model.degrees_of_freedom());
        let mut lines = vec![format!("Coordinates: {coordinates}"), format!("Degrees of freedom: {freedoms}")];
        if !self.model.constraints.is_empty() {
            lines.push("\nConstraints".into());
            lines.extend(self.constraints().iter().map(|line| format!("  {line}")));
        }
        lines.push("\nConserved".into());
        let findings = self.findings;
        lines.extend(findings.conserved.iter().map(|conserved| format!("  {}", self.conserved(conserved))));
        if findings.conserved.is_empty() {
            let free = if self.model.inputs.is_empty() { "" } else { ", with the inputs left free" };
            lines.push(format!("  Neither Jacobi's integral nor the momentum of any coordinate{free}."));
        }
        lines.join("\n") + "\n"
    }

    fn constraints(&mut self) -> Vec<String> {
        let (model, graph, mut lines) = (self.model, self.model.graph(), Vec::new());
        for (constraint, &time_dependent) in model.constraints.iter().zip(&self.findings.time_dependent) {
            let level = if constraint.on_positions.is_some() { "positions" } else { "rates" };
            let time = if time_dependent { "moving" } else { "fixed" };
            let redundant = if constraint.redundant { ", follows from the others" } else { "" };
            let sides = self.formulas.inline(constraint.left).zip(self.formulas.inline(constraint.right));
            let equation = sides.map_or(String::new(), |(left, right)| format!(": {left} = {right}"));
            lines.push(format!("{} (on {level}, {time}{redundant}){equation}", constraint.name));
        }
        let usual = model.coordinates.len() - model.degrees_of_freedom();
        lines.extend(self.rank.map(|rank| match rank < usual {
            true => format!("Their rank at the initial state is {rank}, not the usual {usual}: the pose is singular."),
            false => format!("Their rank at the initial state is {rank}."),
        }));
        let Some(obstruction) = &self.findings.obstruction else {
            return [lines, vec!["They are integrable (holonomic), by Frobenius's criterion.".into()]].concat();
        };
        let mut written = |expr: Expr| self.formulas.inline(expr);
        let [first, second] =
            [obstruction.first, obstruction.second].map(|symbol| written(graph.symbol(symbol)).unwrap_or_default());
        let term = written(obstruction.term).map_or(format!("a term in d{first} ∧ d{second}"), |term| {
            format!("the term ({term}) d{first} ∧ d{second}")
        });
        let name = &model.constraints[obstruction.constraint].name;
        lines.push("They are not integrable (nonholonomic), by Frobenius's criterion:".into());
        lines.push(format!("along the allowed motions, d(K dq + a dt) of {name} keeps {term}."));
        lines
    }

    fn conserved(&mut self, conserved: &Conserved) -> String {
        let (model, graph) = (self.model, self.model.graph());
        let formula = self.formulas.inline(conserved.value).map_or(String::new(), |formula| format!(" = {formula}"));
        let beyond_energy = graph.sub(conserved.value, graph.add(model.kinetic, model.potential));
        match conserved.coordinate.and_then(|q| self.formulas.inline(graph.symbol(q))) {
            Some(q) => format!("The momentum of {q}: ∂L/∂{q}'{formula}"),
            None if graph.all_vanish(&[beyond_energy]) => {
                let parts = [("T", model.kinetic), ("V", model.potential)];
                let part = |(name, energy)| Some(format!("\n    {name} = {}", self.formulas.inline(energy)?));
                format!("The energy T + V{}", parts.into_iter().filter_map(part).collect::<String>())
            }
            None => format!("Jacobi's integral: Σ q' ∂L/∂q' − L{formula}"),
        }
    }
}
