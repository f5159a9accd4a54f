//! What generated code offers, in terms that every language shares: named entries, and functions with their results.

use std::ops::Range;

use qddot_algebra::{Budget, Simplifier, Symbol};

use super::listing::{Leaf, Listing, Requirements};
use super::names::{Language, Scope, one_line};
use super::unit::{MARK, Unit};
use crate::{Routine, Shape};

/// A parameter, or an entry of the state or of another vector.
pub(super) struct Entry {
    pub(super) identifier: String,
    /// What the model calls it.
    pub(super) name: String,
    pub(super) comment: String,
    /// Its default or initial value.
    pub(super) value: Option<f64>,
}

/// The type of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scalar,
    Vector(usize),
    Matrix(usize, usize),
    State,
    Outputs,
    Multipliers,
}

/// One result of a function.
pub(super) struct Piece {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// Where its entries are among the program's outputs.
    pub(super) range: Range<usize>,
}

/// A routine, ready to print.
pub(super) struct Function<'a> {
    pub(super) routine: &'a Routine,
    pub(super) pieces: Vec<Piece>,
    pub(super) listing: Listing,
}

/// Everything that a back end prints.
pub(super) struct Interface<'a> {
    pub(super) unit: &'a Unit,
    pub(super) parameters: Vec<Entry>,
    pub(super) state: Vec<Entry>,
    pub(super) inputs: Vec<Entry>,
    pub(super) outputs: Vec<Entry>,
    pub(super) multipliers: Vec<Entry>,
    pub(super) prepare: Listing,
    pub(super) functions: Vec<Function<'a>>,
}

impl<'a> Interface<'a> {
    /// `taken` holds the words that the back end uses inside its functions.
    pub(super) fn new(unit: &'a Unit, language: Language, taken: &str) -> Self {
        let (model, compiled) = (&unit.model, &unit.compiled);
        let entries = |symbols: Vec<Symbol>| {
            let names: Vec<_> = symbols.iter().map(|&symbol| model.graph().name(symbol)).collect();
            let identifiers = Scope::new(language, "").claim_all(&names);
            let entry = |((identifier, name), symbol)| {
                let parameter = model.parameters.iter().find(|parameter| parameter.symbol == symbol);
                let comment = parameter.map(|parameter| one_line(&parameter.comment)).unwrap_or_default();
                Entry { identifier, name, comment, value: Some(unit.values[symbol]).filter(|value| value.is_finite()) }
            };
            identifiers.into_iter().zip(names).zip(symbols).map(entry).collect::<Vec<_>>()
        };
        let scope = || Scope::new(language, taken);
        let state = entries(model.state_symbols());
        let function = |routine: &'a Routine| {
            let pieces = pieces(routine);
            let whole_state = if pieces[0].kind == Kind::State { 1..1 + state.len() } else { 0..0 };
            let names = result_names(unit, routine, &pieces);
            let optional: Vec<_> =
                routine.results.iter().flat_map(|port| vec![port.is_optional(); port.len()]).collect();
            let requirements =
                Requirements { guards: &routine.guards, names: &names, whole: Some(whole_state), optional: &optional };
            Function { routine, listing: Listing::new(&routine.program, &requirements, scope()), pieces }
        };
        let unchecked = Requirements {
            guards: &[],
            names: &vec![None; compiled.prepare.outputs().len()],
            whole: None,
            optional: &[],
        };
        Self {
            unit,
            parameters: entries(compiled.parameters.iter().map(|parameter| parameter.symbol).collect()),
            inputs: entries(model.inputs.iter().map(|input| input.symbol).collect()),
            outputs: entries(model.outputs.iter().map(|output| output.symbol).collect()),
            multipliers: entries(model.multipliers()),
            prepare: Listing::new(&compiled.prepare, &unchecked, scope()),
            functions: compiled.routines.iter().map(function).collect(),
            state,
        }
    }

    /// The variable that a function reads `leaf` from, and its index there.
    pub(super) fn locate(&self, leaf: Leaf) -> Option<(&'static str, usize)> {
        let (inputs, accelerations) = (1 + self.state.len(), 1 + self.state.len() + self.inputs.len());
        Some(match leaf {
            Leaf::Parameter(index) => ("parameters", index),
            Leaf::Prepared(index) => ("p", index),
            Leaf::Carried(index) => ("carried", index),
            Leaf::Input(0) => ("t", 0),
            Leaf::Input(index) if index < inputs => ("state", index - 1),
            Leaf::Input(index) if index < accelerations => ("inputs", index - inputs),
            Leaf::Input(index) => ("accelerations", index - accelerations),
            Leaf::Number(_) | Leaf::Tolerance(_) | Leaf::Variable(_) => return None,
        })
    }

    /// Where the derivatives of the rates or speeds are in the state's derivative.
    pub(super) fn accelerations(&self) -> Range<usize> {
        self.unit.model.coordinates.len()..self.state.len() - self.unit.model.states.len()
    }

    /// What those derivatives are called.
    pub(super) fn acceleration_names(&self) -> String {
        self.state[self.accelerations()].iter().map(|entry| format!("`{}'`", entry.name)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn function(&self, name: &str) -> Option<&Function<'a>> {
        self.functions.iter().find(|function| function.routine.name == name)
    }

    /// The lines of the comment that opens a file.
    pub(super) fn heading(&self) -> Vec<String> {
        let model = &self.unit.model;
        let mut lines = vec![format!("The equations of motion of {}.", one_line(&model.name))];
        if !model.description.trim().is_empty() {
            lines.push(String::new());
            lines.extend(model.description.trim().lines().map(one_line));
        }
        let file = model.files.first().and_then(|path| path.file_name()).map(|name| one_line(&name.to_string_lossy()));
        let origin = file.map(|file| format!(" from {file}")).unwrap_or_default();
        let version = env!("CARGO_PKG_VERSION");
        lines.extend([String::new(), format!("{} {version}{origin}. Edit the model, not this file.", MARK)]);
        lines
    }

    /// The paragraphs that document a function.
    pub(super) fn about(&self, function: &Function) -> Vec<String> {
        let (model, graph) = (&self.unit.model, self.unit.model.graph());
        let mut paragraphs = vec![function.routine.summary.to_owned()];
        // A URDF's numbers have no names, so its base parameters are known by their values alone.
        if function.routine.name == "regressor" && model.constants.is_empty() {
            let mut simplifier = Simplifier::new(graph, Budget::quick());
            for (column, &formula) in self.unit.compiled.base_parameters.iter().enumerate() {
                let formula = simplifier.tidy(formula).map_or(formula, |tidy| tidy.to_expr(graph));
                let text = graph.formula(formula).map(|formula| formula.text(graph)).filter(|text| text.len() <= 400);
                paragraphs.extend(text.map(|text| format!("Base parameter {column} is `{text}`.")));
            }
        }
        paragraphs.push(function.cost());
        paragraphs
    }
}

impl Function<'_> {
    pub(super) fn takes_accelerations(&self) -> Option<usize> {
        self.routine.arguments.get(3).map(|port| port.len())
    }

    /// A sentence on what one call costs.
    pub(super) fn cost(&self) -> String {
        let counts = self.routine.program.counts();
        let counted = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let mut items = vec![counted(counts.total(), "operation", "operations")];
        items.extend((counts.sincos > 0).then(|| counted(counts.sincos, "sine and cosine", "sines and cosines")));
        items.extend((counts.other > 0).then(|| counted(counts.other, "other function", "other functions")));
        format!("One call takes {}.", items.join(", "))
    }
}

/// The results of `routine`, with the three parts of the state's derivative joined.
fn pieces(routine: &Routine) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for port in &routine.results {
        let start = pieces.last().map_or(0, |piece| piece.range.end);
        let range = start..start + port.len();
        let (name, kind) = match (port.name, &port.shape) {
            ("rates" | "accelerations" | "state_rates", _) => ("derivative", Kind::State),
            ("outputs", _) if !port.is_empty() => (port.name, Kind::Outputs),
            ("multipliers", _) if !port.is_empty() => (port.name, Kind::Multipliers),
            (name, Shape::Scalar) => (name, Kind::Scalar),
            (name, &Shape::Vector(length)) => (name, Kind::Vector(length)),
            (name, &Shape::Matrix(rows, columns)) => (name, Kind::Matrix(rows, columns)),
        };
        match pieces.last_mut() {
            Some(last) if last.name == name => last.range.end = range.end,
            _ => pieces.push(Piece { name, kind, range }),
        }
    }
    pieces
}

/// What to call each entry of the results, where it needs a variable.
fn result_names(unit: &Unit, routine: &Routine, pieces: &[Piece]) -> Vec<Option<String>> {
    let (model, graph) = (&unit.model, unit.model.graph());
    let names_of = |piece: &Piece| -> Vec<String> {
        let (name, indices) = (piece.name, 0..piece.range.len());
        match piece.kind {
            Kind::Scalar => vec![name.into()],
            Kind::Vector(_) => indices.map(|index| format!("{name}_{index}")).collect(),
            Kind::Matrix(_, columns) => indices.map(|at| format!("{name}_{}_{}", at / columns, at % columns)).collect(),
            Kind::State => model.state_symbols().into_iter().map(|symbol| graph.name(symbol) + "'").collect(),
            Kind::Outputs | Kind::Multipliers => {
                routine.results.iter().filter(|port| port.name == name).flat_map(|port| port.labels.clone()).collect()
            }
        }
    };
    pieces.iter().flat_map(names_of).map(Some).collect()
}

/// A sentence on the result with this name.
pub(super) fn meaning(piece: &str) -> &'static str {
    match piece {
        "derivative" => "The derivative of the state.",
        "kinetic" => "The kinetic energy T.",
        "potential" => "The potential energy V.",
        "outputs" => "The model's outputs.",
        "multipliers" => "The multipliers λ.",
        "mass_matrix" => "M, as rows.",
        "coriolis" => "C, as rows.",
        "gravity" => "G = ∂V/∂q.",
        "a" => "A = ∂x'/∂x for the state x, as rows.",
        "b" => "B = ∂x'/∂u for the inputs u, as rows.",
        "c" => "C = ∂y/∂x for the outputs y, as rows. An output that has no derivative here can have NaN in its row.",
        "d" => "D = ∂y/∂u, as rows, likewise.",
        "regressor" => "Y, as rows.",
        "base_parameters" => "The values that Y's columns multiply, for this model's parameters.",
        "momenta" => "p = ∂L/∂q'.",
        "momentum_rates" => "p' = ∂L/∂q − ∂D/∂q' + Q.",
        "errors" => "How far each constraint is from being met, first in positions and then in rates.",
        "gradients" => "For each error, its gradient in the entries of the state that are to mend it.",
        _ => "See the function that returns it.",
    }
}
