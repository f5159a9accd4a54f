//! What generated code offers, in terms that every language shares: named entries, and functions with their results.

use std::ops::Range;

use qddot_algebra::Symbol;
use qddot_program::{Counts, Program};

use super::listing::{Leaf, Listing, Requirements, Term};
use super::names::{Language, Scope, one_line};
use super::unit::{MARK, Unit};
use crate::compile::{Loops, Role};
use crate::{Port, Routine, Shape};

/// A parameter, or an entry of the state or of another vector.
pub(super) struct Entry {
    pub(super) identifier: String,
    /// What the model calls it.
    pub(super) name: String,
    pub(super) comment: String,
    /// Its default or initial value.
    pub(super) value: Option<f64>,
}

impl Entry {
    /// What its identifier does not say.
    pub(super) fn remark(&self) -> String {
        let name = (self.name != self.identifier).then_some(self.name.as_str());
        name.into_iter().chain([self.comment.as_str()]).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(": ")
    }
}

/// The type of an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scalar,
    Vector(usize),
    Matrix(usize, usize),
    /// A vector of [`Interface::entries`], with its length.
    Named(&'static str, usize),
}

impl Kind {
    pub(super) fn of(port: &Port) -> Self {
        match (port.role, port.shape) {
            (Role::Named(name), _) if !port.is_empty() || name == "inputs" => Self::Named(name, port.len()),
            (_, Shape::Scalar) => Self::Scalar,
            (_, Shape::Vector(length)) => Self::Vector(length),
            (_, Shape::Matrix(rows, columns)) => Self::Matrix(rows, columns),
        }
    }
}

/// One result of a function.
pub(super) struct Piece<'a> {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) port: &'a Port,
    /// Where its entries are among the program's outputs.
    pub(super) range: Range<usize>,
}

impl Piece<'_> {
    /// If it is a large matrix of mostly zeros, the index and the term of its other entries. To write out the zeros
    /// would take the generator and a compiler far longer than all the rest.
    pub(super) fn sparse_entries<'t>(&self, listing: &'t Listing) -> Option<Vec<([usize; 2], &'t Term)>> {
        let Kind::Matrix(rows, columns) = self.kind else { return None };
        let terms = listing.results.get(self.range.clone()).filter(|_| rows * columns >= LARGE_MATRIX)?;
        let filled = terms.iter().enumerate().filter(|pair| *pair.1 != Term::Leaf(Leaf::Number(0.0)));
        let entries: Vec<_> = filled.map(|(index, term)| ([index / columns, index % columns], term)).collect();
        (10 * entries.len() <= terms.len()).then_some(entries)
    }
}

/// The entries from which a matrix is large.
const LARGE_MATRIX: usize = 2000;

/// A routine, ready to print.
pub(super) struct Function<'a> {
    pub(super) routine: &'a Routine,
    pub(super) identifier: String,
    /// Whether only other functions call it.
    pub(super) is_helper: bool,
    pub(super) pieces: Vec<Piece<'a>>,
    /// What the structure of its results is called after, unless it gives one result bare.
    pub(super) structure: Option<&'static str>,
    /// Those of the routine, if the language has them printed in place of its program.
    pub(super) loops: Option<&'a Loops>,
    /// Empty if it is a procedure or has loops.
    pub(super) listing: Listing,
    /// The same for a large processor, in Rust with the runtime.
    pub(super) tuned: Option<Listing>,
    pub(super) counts: Counts,
}

/// Everything that a back end prints.
pub(super) struct Interface<'a> {
    pub(super) unit: &'a Unit,
    pub(super) parameters: Vec<Entry>,
    pub(super) state: Vec<Entry>,
    pub(super) inputs: Vec<Entry>,
    /// The other vectors with named entries, each after the word for its type.
    pub(super) vectors: Vec<(&'static str, Vec<Entry>)>,
    pub(super) prepare: Listing,
    pub(super) functions: Vec<Function<'a>>,
}

impl<'a> Interface<'a> {
    pub(super) const ABOUT_INITIAL_STATE: &'static str =
        "The model's initial state at its default parameters, on any constraints.";
    pub(super) const ABOUT_REGRESSOR_COLUMNS: &'static str =
        "The base parameter that each of the regressor's columns multiplies.";

    /// `taken` holds the words that the back end uses inside its functions.
    pub(super) fn new(unit: &'a Unit, language: Language, taken: &str) -> Self {
        let (model, compiled) = (&unit.model, &unit.compiled);
        let is_tuned = matches!(language, Language::Rust) && !unit.single_file;
        let named = |names: &[String]| -> Vec<Entry> {
            let entry = |(identifier, name): (_, &String)| Entry {
                identifier,
                name: name.clone(),
                comment: String::new(),
                value: None,
            };
            Scope::new(language, "").claim_all(names).into_iter().zip(names).map(entry).collect()
        };
        let entries = |symbols: Vec<Symbol>| {
            let entry = |(entry, &symbol): (Entry, &Symbol)| {
                let parameter = model.parameters.iter().find(|parameter| parameter.symbol == symbol);
                let comment = parameter.map(|parameter| one_line(&parameter.comment)).unwrap_or_default();
                Entry { comment, value: Some(unit.values[symbol]).filter(|value| value.is_finite()), ..entry }
            };
            let names: Vec<_> = symbols.iter().map(|&symbol| model.graph().name(symbol)).collect();
            named(&names).into_iter().zip(&symbols).map(entry).collect::<Vec<_>>()
        };
        let mut vectors: Vec<(_, Vec<Entry>)> = Vec::new();
        for port in compiled.routines().iter().flat_map(|routine| &routine.results) {
            if let Role::Named(name) = port.role
                && name != "state"
                && vectors.iter().all(|known| known.0 != name)
            {
                vectors.push((name, named(&port.labels)));
            }
        }
        let state = entries(model.state_symbols());
        let mut identifiers = Scope::new(language, "frame_result");
        let with_loops = matches!(language, Language::Rust | Language::C);
        let function = |(index, routine): (usize, &'a Routine)| {
            let (loops, empty) = (routine.loops.as_ref().filter(|_| with_loops), Program::default());
            let (program, guards) =
                if loops.is_some() { (&empty, &[][..]) } else { (&routine.program, &*routine.guards) };
            let pieces = pieces(routine, language);
            let whole_state = if routine.results[0].role == Role::Derivative { 1..1 + state.len() } else { 0..0 };
            let printed = if routine.procedure.is_some() || loops.is_some() { &[][..] } else { &pieces };
            let names: Vec<_> = printed.iter().flat_map(|piece| result_names(piece, &state)).map(Some).collect();
            let optional: Vec<_> =
                printed.iter().flat_map(|piece| vec![piece.port.role == Role::Optional; piece.range.len()]).collect();
            let requirements = Requirements {
                guards,
                names: &names,
                whole: Some(whole_state),
                optional: &optional,
                is_stored: compiled.gives_terms(routine),
            };
            let taken = routine.arguments.iter().fold(taken.to_owned(), |words, port| words + " " + port.name);
            let scope = || Scope::new(language, &taken);
            let mut listing = Listing::new(program, &requirements, scope());
            let mut tuned = is_tuned.then(|| Listing::tuned(program, &requirements, scope())).flatten();
            // The caller has one array for either body.
            if let Some(tuned) = tuned.as_mut().filter(|tuned| tuned.is_stored) {
                listing.slots = listing.slots.max(tuned.slots);
                tuned.slots = listing.slots;
            }
            Function {
                routine,
                identifier: identifiers.claim(routine.name),
                is_helper: index >= compiled.routines().len(),
                structure: routine.structure.or((pieces.len() > 1).then_some(routine.name)),
                listing,
                tuned,
                counts: compiled.counts(routine, with_loops),
                loops,
                pieces,
            }
        };
        let unchecked = Requirements {
            guards: &[],
            names: &vec![None; compiled.prepare.outputs().len()],
            whole: None,
            is_stored: false,
            optional: &[],
        };
        Self {
            unit,
            parameters: entries(compiled.parameters.iter().map(|parameter| parameter.symbol).collect()),
            inputs: entries(model.input_symbols()),
            vectors,
            prepare: Listing::new(&compiled.prepare, &unchecked, Scope::new(language, taken)),
            functions: compiled.called(with_loops).iter().enumerate().map(function).collect(),
            state,
        }
    }

    /// Those of a [`Kind::Named`].
    pub(super) fn entries(&self, name: &str) -> &[Entry] {
        match name {
            "state" => &self.state,
            "inputs" => &self.inputs,
            _ => &self.vectors.iter().find(|vector| vector.0 == name).expect("some function gives it").1,
        }
    }

    /// If it is known.
    pub(super) fn initial_state(&self) -> Option<Vec<f64>> {
        self.state.iter().map(|entry| entry.value).collect()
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

    /// The loops that are printed, once for each helper that gives terms.
    pub(super) fn loops(&self) -> Vec<&Loops> {
        let mut all: Vec<_> = self.functions.iter().filter_map(|function| function.loops).collect();
        all.dedup_by_key(|loops| loops.helper);
        all
    }

    /// Whether `function` is the first to give its structure, which others may share.
    pub(super) fn introduces_structure(&self, function: &Function) -> bool {
        let first = self.functions.iter().find(|other| other.structure == function.structure);
        function.structure.is_some() && first.is_some_and(|first| first.routine.name == function.routine.name)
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

    /// A paragraph on which motion the code has, if the model has others.
    pub(super) fn mode(&self) -> Option<String> {
        let (model, holding) = (&self.unit.model, self.unit.model.multipliers());
        let sentence = |all: Vec<(&String, Symbol)>, kind: &str, free: &str, held: &str| {
            let names: Vec<_> =
                all.iter().filter(|one| holding.contains(&one.1)).map(|one| format!("`{}`", one.0)).collect();
            let rest = if names.len() < all.len() { format!(" Every other {kind} {free}.") } else { String::new() };
            match names.is_empty() {
                true => (!all.is_empty()).then(|| format!("Every {kind} {free}.")),
                false => Some(format!("{held}, whatever force that takes: {}.{rest}", names.join(", "))),
            }
        };
        let stops = model.stops.iter().map(|stop| (&stop.constraint.name, stop.constraint.multiplier)).collect();
        let frictions = model.frictions.iter().map(|friction| (&friction.name, friction.slips[0].multiplier)).collect();
        let sentences = [
            sentence(stops, "stop", "is open, so the motion passes through it", "These stops stay closed"),
            sentence(frictions, "friction", "slides, and has no force at rest", "These frictions stick"),
            (!model.events.is_empty()).then(|| "No event fires by itself.".into()),
        ];
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then(|| format!("This is one smooth motion of the model. {text}"))
    }
}

impl Function<'_> {
    /// The routine `accelerations` gives the derivative of the whole state, and users call it so.
    pub(super) fn public_name(&self) -> &str {
        if self.routine.name == "accelerations" { "derivative" } else { &self.identifier }
    }

    /// The paragraphs that document it.
    pub(super) fn about(&self) -> Vec<String> {
        let columns = self.regressor_columns().iter().enumerate();
        let names = columns.map(|(column, name)| format!("Base parameter {column} is `{name}`."));
        [self.routine.summary.to_owned()].into_iter().chain(names).chain([self.cost()]).collect()
    }

    /// Their names, if this is the regressor.
    pub(super) fn regressor_columns(&self) -> &[String] {
        if self.routine.name == "regressor" { &self.routine.results[0].columns } else { &[] }
    }

    /// A sentence on what one call costs.
    pub(super) fn cost(&self) -> String {
        let counts = self.counts;
        let counted = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let mut items = vec![counted(counts.total(), "operation", "operations")];
        items.extend((counts.sincos > 0).then(|| counted(counts.sincos, "sine and cosine", "sines and cosines")));
        items.extend((counts.other > 0).then(|| counted(counts.other, "other function", "other functions")));
        format!("One call takes {}.", items.join(", "))
    }
}

/// The results of `routine`, with the three parts of the state's derivative joined.
fn pieces(routine: &Routine, language: Language) -> Vec<Piece<'_>> {
    let (mut pieces, mut scope) = (Vec::<Piece>::new(), Scope::new(language, ""));
    for port in &routine.results {
        let start = pieces.last().map_or(0, |piece| piece.range.end);
        let range = start..start + port.len();
        pieces.push(match port.role {
            Role::Derivative => {
                Piece { name: "derivative".into(), kind: Kind::Named("state", range.end), port, range: 0..range.end }
            }
            _ => Piece { name: port.name.into(), kind: Kind::of(port), port, range },
        });
    }
    pieces.drain(..pieces.iter().rposition(|piece| piece.port.role == Role::Derivative).unwrap_or(0));
    pieces.iter_mut().for_each(|piece| piece.name = scope.claim(&piece.name));
    pieces
}

/// What to call each entry of a result, where it needs a variable.
fn result_names(piece: &Piece, state: &[Entry]) -> Vec<String> {
    let (name, indices) = (&piece.name, 0..piece.range.len());
    match piece.kind {
        _ if piece.port.role == Role::Derivative => state.iter().map(|entry| format!("{}'", entry.name)).collect(),
        Kind::Scalar => vec![name.clone()],
        Kind::Vector(_) => indices.map(|index| format!("{name}_{index}")).collect(),
        Kind::Matrix(_, columns) => indices.map(|at| format!("{name}_{}_{}", at / columns, at % columns)).collect(),
        Kind::Named(..) => piece.port.labels.clone(),
    }
}

/// What a vector of [`Interface::vectors`] holds.
pub(super) fn meaning(vector: &str) -> &'static str {
    match vector {
        "multipliers" => "The multipliers: each constraint's reaction on the coordinates is λ K.",
        "gaps" => "The gap of each stop, which is positive while it is open.",
        "conditions" => "A margin for each event, which fires as that turns negative.",
        "tangent" => "An error of the state, with a rotation vector in the child's axes for each quaternion.",
        _ => "The model's outputs.",
    }
}
