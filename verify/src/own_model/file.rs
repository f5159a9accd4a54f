//! The model file that is written for a document.

use std::fmt::Write;

use qddot_model::Source;
use rustc_hash::FxHashSet;

use crate::read::Span;

pub(super) struct ModelFile {
    pub coordinates: Vec<String>,
    /// Each with the value that the document gives it.
    pub parameters: Vec<(String, Option<String>)>,
    pub inputs: Vec<String>,
    pub kinetic: String,
    pub potential: String,
    pub forces: Vec<Force>,
    /// The statements that it is taken from.
    pub sources: Vec<Span>,
}

/// A generalized force that the document states.
pub(super) struct Force {
    pub coordinate: String,
    pub formula: String,
    /// Its names that the energies lack: those that multiply a rate, and the others.
    pub parameters: Vec<String>,
    pub inputs: Vec<String>,
    pub span: Span,
}

/// A string of TOML's. A formula has no backslash, and no character that needs one.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace(|c: char| c.is_control() || "\"\\".contains(c), " "))
}

fn key(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') { name.into() } else { quoted(name) }
}

impl ModelFile {
    pub fn lines(&self, source: &Source) -> Vec<usize> {
        let mut lines: Vec<_> = self.sources.iter().map(|span| source.place(span.range()).line()).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// Takes in `forces`, with the names that they bring.
    pub fn add(&mut self, forces: Vec<Force>) {
        let mut seen = FxHashSet::default();
        for force in &forces {
            let mut new = |names: &[String]| {
                names.iter().filter(|name| seen.insert(name.to_string())).cloned().collect::<Vec<_>>()
            };
            self.parameters.extend(new(&force.parameters).into_iter().map(|name| (name, None)));
            self.inputs.extend(new(&force.inputs));
            self.sources.push(force.span);
        }
        self.forces = forces;
    }

    pub fn toml(&self, source: &Source) -> String {
        let list =
            |names: &mut dyn Iterator<Item = &String>| names.map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let lines: Vec<_> = self.lines(source).iter().map(usize::to_string).collect();
        let (name, unit) =
            (source.name().replace(char::is_control, " "), if lines.len() == 1 { "line" } else { "lines" });
        let mut text = format!("# The energies as {name} states them, on {unit} {}.\n", lines.join(", "));
        text += "# Nothing has checked them. To do so, put the mechanism's bodies in their place.\n";
        let values: Option<Vec<_>> =
            self.parameters.iter().map(|(name, value)| Some((key(name), value.as_ref()?))).collect();
        let _ = match values.filter(|values| !values.is_empty()) {
            Some(values) => {
                let pair = |(name, value): &(String, &String)| {
                    format!("{name} = {}", if value.parse::<f64>().is_ok() { value.to_string() } else { quoted(value) })
                };
                writeln!(text, "parameters = {{ {} }}", values.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
            None => writeln!(text, "parameters = [{}]", list(&mut self.parameters.iter().map(|(name, _)| name))),
        };
        let _ = writeln!(text, "coordinates = [{}]", list(&mut self.coordinates.iter()));
        if !self.inputs.is_empty() {
            let _ = writeln!(text, "inputs = [{}]", list(&mut self.inputs.iter()));
        }
        let _ =
            writeln!(text, "\n[energy]\nkinetic = {}\npotential = {}", quoted(&self.kinetic), quoted(&self.potential));
        text += if self.forces.is_empty() { "" } else { "\n[generalized_forces]\n" };
        self.forces
            .iter()
            .fold(text, |text, force| text + &format!("{} = {}\n", key(&force.coordinate), quoted(&force.formula)))
    }
}
