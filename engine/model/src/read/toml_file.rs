//! Reads the tables of a model file into a [`Draft`].

use toml::de::DeTable;

use super::draft::*;
use super::entry::{Entry, Fields, entries};
use super::expression::{Kind, Relation, Syntax, parse};
use super::urdf;
use crate::{Diagnostic, Resolver, Source};

const FORMAT: i64 = 1;

const KEYS: [&str; 18] = [
    "format",
    "name",
    "gravity",
    "urdf",
    "parameters",
    "coordinates",
    "inputs",
    "definitions",
    "speeds",
    "bodies",
    "points",
    "loads",
    "generalized_forces",
    "energy",
    "constraints",
    "drives",
    "states",
    "outputs",
];

pub fn read(source: &Source, files: &dyn Resolver) -> Result<Draft, Diagnostic> {
    let table = DeTable::parse(source.text()).map_err(|error| syntax_error(source, &error))?;
    let top = entries(source, table.get_ref());
    // First, since a later format's keys would otherwise be reported as slips.
    top.iter().filter(|entry| entry.key.text == "format").try_for_each(check_format)?;
    let file = Fields::new(top, &KEYS)?;

    let mut draft = file.read("urdf", |entry| read_urdf(entry, files))?.unwrap_or_default();
    draft.description = opening_comment(source.text());
    draft.name = file.read("name", Entry::text)?.map(|text| text.content).unwrap_or_default();
    draft.gravity = file.read("gravity", Entry::vector)?.or(draft.gravity);
    draft.parameters = symbols(&file, "parameters", &["value", "latex"])?;
    redeclare(&mut draft.coordinates, symbols(&file, "coordinates", &["value", "rate", "fixed", "latex"])?);
    redeclare(&mut draft.inputs, symbols(&file, "inputs", &["value", "latex"])?);
    draft.speeds = file.read_each("speeds", speed)?;
    draft.states = file.read_each("states", state)?;
    draft.outputs = file.read_each("outputs", output)?;

    let named = |entry: &Entry| Ok((entry.key.clone(), entry.expression()?));
    draft.definitions.extend(file.read_each("definitions", named)?);
    draft.forces.extend(file.read_each("generalized_forces", named)?);
    draft.drives = file.read_each("drives", named)?;
    draft.constraints = file.read_each("constraints", constraint)?;
    draft.bodies.extend(file.read_each("bodies", |entry| body(entry, &mut draft.loads))?);
    draft.points = file.read_each("points", point)?;
    draft.loads.extend(file.read_each("loads", load)?);

    if let Some(energy) =
        file.read("energy", |entry| entry.fields(&["kinetic", "potential", "dissipation", "lagrangian"]))?
    {
        draft.kinetic.extend(energy.read("kinetic", Entry::expression)?);
        draft.potential.extend(energy.read("potential", Entry::expression)?);
        draft.dissipation.extend(energy.read("dissipation", Entry::expression)?);
        draft.lagrangian.extend(energy.read("lagrangian", Entry::expression)?);
    }
    Ok(draft)
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> Diagnostic {
    let place = source.place(error.span().unwrap_or_default());
    let line = source.text().lines().nth(place.line() - 1).unwrap_or_default();
    let value = line.split_once('=').map_or("", |(_, value)| value.split('#').next().unwrap_or_default().trim());
    let advice = if source.text().contains('\0') || line.contains('\u{fffd}') {
        "the file is not in UTF-8; save it as UTF-8".into()
    } else if line.contains('\r') {
        "its lines end in a bare carriage return; save it with Unix or Windows line endings".into()
    } else if line.starts_with("```") {
        "remove the Markdown fence from around the model".into()
    } else if line.contains(['“', '”', '‘', '„']) {
        "use straight quotes, not a word processor's curly ones".into()
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "this line has a no-break space or the like; retype its spaces".into()
    } else if error.message().contains("duplicate") {
        "a name is declared once, and a table opened once".into()
    } else if line.split('=').next().is_some_and(|key| !key.is_ascii() && !key.contains('"')) {
        "a key with letters outside ASCII goes in quotes, as in `\"θ\" = 0`".into()
    } else if value.contains(',') && value.chars().all(|c| c.is_ascii_digit() || ",-".contains(c)) {
        format!("a decimal takes a point, as in `{}`", value.replace(',', "."))
    } else if !value.is_empty() && !value.contains(['"', '[', '{']) {
        format!("an expression goes in quotes: `\"{value}\"`")
    } else {
        "a model file is TOML: `key = value` lines under `[table]` headings, with expressions in quotes".into()
    };
    place.error(format!("this is not valid TOML: {}", error.message())).help(advice)
}

fn check_format(entry: &Entry) -> Result<(), Diagnostic> {
    match entry.value.as_integer().and_then(|integer| integer.as_str().parse::<i64>().ok()) {
        Some(FORMAT) => Ok(()),
        Some(format) if format > FORMAT => {
            let message = format!("this file is in format {format}, and this qddot reads format {FORMAT}");
            Err(entry.place.error(message).help("install a newer qddot"))
        }
        _ => Err(entry.place.error("unknown format").help(format!("write `format = {FORMAT}`, or leave it out"))),
    }
}

fn opening_comment(text: &str) -> String {
    let comments = text.trim_start().lines().map_while(|line| line.trim().strip_prefix('#'));
    // `#:schema` is for the editor.
    let prose: Vec<_> =
        comments.filter(|line| !line.starts_with(':')).map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    prose.join("\n")
}

fn read_urdf(entry: &Entry, files: &dyn Resolver) -> Result<Draft, Diagnostic> {
    let mut options = urdf::Options::default();
    let file = if entry.value.is_table() {
        let fields = entry.fields(&["file", "damping", "mimic", "snap", "ignore"])?;
        options.damping = fields.read("damping", Entry::boolean)?.unwrap_or(options.damping);
        options.mimic = fields.read("mimic", Entry::boolean)?.unwrap_or(options.mimic);
        options.snap = fields.read("snap", snap)?.unwrap_or(options.snap);
        options.ignore = fields.read("ignore", tags)?.unwrap_or_default();
        fields.read("file", Entry::text)?.ok_or_else(|| missing(entry, "file", "file = \"arm.urdf\""))?
    } else {
        entry.text()?
    };
    let unreadable = |error: Diagnostic| {
        file.place.error(error.message()).with_kind(error.kind()).help("the path starts from this file's folder")
    };
    urdf::read(&files.resolve(&file.content).map_err(unreadable)?, &options)
}

fn tags(entry: &Entry) -> Result<Vec<String>, Diagnostic> {
    let tags = entry.elements().ok_or_else(|| entry.expected("a list of tags, such as `[\"loop_joint\"]`"))?;
    tags.iter().map(|tag| Ok(tag.text()?.content.trim_matches(['<', '>', '/', ' ']).into())).collect()
}

fn snap(entry: &Entry) -> Result<f64, Diagnostic> {
    match entry.expression()?.kind {
        Kind::Number(value) if (0.0..0.5).contains(&value.to_f64().value()) => Ok(value.to_f64().value()),
        _ => Err(entry.place.error("`snap` is a small angle").help("give a number of radians from 0 to 0.5")),
    }
}

fn missing(entry: &Entry, key: &str, example: &str) -> Diagnostic {
    entry.key.place.error(format!("`{}` has no `{key}`", entry.key.text)).help(format!("add `{example}`"))
}

fn symbols(file: &Fields, key: &str, known: &[&str]) -> Result<Vec<SymbolDraft>, Diagnostic> {
    match file.get(key).and_then(Entry::elements) {
        Some(names) => names.iter().map(|entry| entry.name().map(SymbolDraft::new)).collect(),
        None => file.read_each(key, |entry| symbol(entry, known)),
    }
}

fn symbol(entry: &Entry, known: &[&str]) -> Result<SymbolDraft, Diagnostic> {
    let mut symbol = SymbolDraft { comment: entry.comment(), ..SymbolDraft::new(entry.key.clone()) };
    if entry.key.text == "gravity" {
        let error = entry.key.place.error("`gravity` is a reserved name");
        return Err(error.help("to set the model's gravity, move this line above the first [table]"));
    }
    if !entry.value.is_table() {
        return Ok(SymbolDraft { value: Some(entry.expression()?), ..symbol });
    }
    let fields = entry.fields(known)?;
    symbol.value = fields.read("value", Entry::expression)?;
    symbol.rate = fields.read("rate", Entry::expression)?;
    symbol.formula = fields.get("equals").or(fields.get("derivative")).map(Entry::expression).transpose()?;
    symbol.latex = fields.read("latex", super::latex::read)?;
    (symbol.fixed_value, symbol.fixed_rate) = fields.read("fixed", fixed)?.unwrap_or_default();
    Ok(symbol)
}

fn fixed(entry: &Entry) -> Result<(bool, bool), Diagnostic> {
    match (entry.value.as_bool(), entry.value.as_str()) {
        (Some(both), _) => Ok((both, both)),
        (_, Some("value")) => Ok((true, false)),
        (_, Some("rate")) => Ok((false, true)),
        _ => Err(entry
            .place
            .error("unknown choice for `fixed`")
            .help("it is `true`, `false`, `\"value\"` or `\"rate\"`")),
    }
}

/// Adds `declared` to the symbols of a URDF file, of which it may give one again.
fn redeclare(symbols: &mut Vec<SymbolDraft>, declared: Vec<SymbolDraft>) {
    let inherited = symbols.len();
    for symbol in declared {
        match symbols[..inherited].iter_mut().find(|old| old.name.text == symbol.name.text) {
            Some(old) => *old = symbol,
            None => symbols.push(symbol),
        }
    }
}

fn speed(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let mut speed = symbol(entry, &["equals", "value", "latex"])?;
    if !entry.value.is_table() {
        speed.formula = speed.value.take();
    }
    if speed.formula.is_some() { Ok(speed) } else { Err(missing(entry, "equals", "equals = \"q1' + q2'\"")) }
}

fn state(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let state = symbol(entry, &["value", "derivative", "latex"])?;
    if state.formula.is_some() {
        Ok(state)
    } else {
        Err(missing(entry, "derivative", "{ value = 0, derivative = \"...\" }"))
    }
}

fn output(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let mut output = symbol(entry, &["value", "latex"])?;
    output.formula = Some(output.value.take().ok_or_else(|| missing(entry, "value", "value = \"...\""))?);
    Ok(output)
}

fn constraint(entry: &Entry) -> Result<(Name, Syntax, Syntax), Diagnostic> {
    let Syntax { kind, place } = parse(&entry.text()?)?;
    let (message, help) = match kind {
        Kind::Compare(left, mut rest) if matches!(rest[..], [(Relation::Equal, _)]) => {
            return Ok((entry.key.clone(), *left, rest.remove(0).1));
        }
        Kind::Compare(_, rest) if rest.iter().any(|side| side.0 != Relation::Equal) => {
            ("an inequality", "a constraint is an equation; model each phase of a contact apart, or use a stiff spring")
        }
        Kind::Compare(..) | Kind::And(_) => ("more than one equation", "give each a name of its own"),
        _ => ("not an equation", "give it a right side, such as `= 0`"),
    };
    Err(place.error(format!("constraint `{}` is {message}", entry.key.text)).help(help))
}

/// Its `exhaust` adds a thrust to `loads`.
fn body(entry: &Entry, loads: &mut Vec<LoadDraft>) -> Result<BodyDraft, Diagnostic> {
    let fields = entry.fields(&["parent", "origin", "rotation", "mass", "center", "inertia", "exhaust"])?;
    let body = BodyDraft {
        name: entry.key.clone(),
        parent: fields.read("parent", Entry::name)?,
        origin: fields.read("origin", Entry::vector)?,
        rotation: fields.read("rotation", Entry::expression)?,
        mass: fields.read("mass", Entry::expression)?,
        center: fields.read("center", Entry::vector)?,
        inertia: fields.read("inertia", inertia)?,
    };
    if let Some(exhaust) = fields.get("exhaust") {
        let mass = body.mass.clone().ok_or_else(|| missing(entry, "mass", "mass = \"m0 - mu*t\""))?;
        loads.push(LoadDraft {
            name: Name { text: format!("{}_thrust", body.name.text), place: exhaust.key.place.clone() },
            kind: LoadKind::Thrust(mass),
            vector: in_named_axes(exhaust)?,
            on: Syntax::new(Kind::Member(body.name.text.clone(), "center".into()), &exhaust.place),
            against: None,
        });
    }
    Ok(body)
}

fn inertia(entry: &Entry) -> Result<InertiaDraft, Diagnostic> {
    let given: Vec<Option<Entry>> = match entry.elements() {
        Some(diagonal) if diagonal.len() == 3 && !diagonal[0].value.is_array() => {
            diagonal.into_iter().map(Some).collect()
        }
        Some(_) => {
            let error = entry.place.error("an `inertia` array is the three principal moments");
            return Err(
                error.help("write `[xx, yy, zz]`, or a table with any of `xx`, `yy`, `zz`, `xy`, `xz` and `yz`")
            );
        }
        None if entry.value.is_table() => {
            let keys = INERTIA_ENTRIES.map(|(key, ..)| key);
            let fields = entry.fields(&keys)?;
            keys.iter().map(|key| fields.get(key).cloned()).collect()
        }
        None => return entry.expression().map(InertiaDraft::OneValue),
    };
    let placed = given
        .iter()
        .zip(INERTIA_ENTRIES)
        .filter_map(|(entry, (_, row, column))| Some(entry.as_ref()?.expression().map(|syntax| (row, column, syntax))));
    Ok(InertiaDraft::Entries(placed.collect::<Result<_, _>>()?, None))
}

fn point(entry: &Entry) -> Result<PointDraft, Diagnostic> {
    let fields = entry.fields(&["on", "at", "contact"])?;
    Ok(PointDraft {
        name: entry.key.clone(),
        on: fields.read("on", Entry::name)?,
        at: fields.read("at", Entry::vector)?,
        contact: fields.read("contact", Entry::boolean)?.unwrap_or(false),
    })
}

fn in_named_axes(vector: &Entry) -> Result<Syntax, Diagnostic> {
    if vector.value.is_array() {
        let error =
            vector.place.error(format!("`{}` cannot be an array, whose axes would be a guess", vector.key.text));
        return Err(error.help("name the axes, as in `\"3*world.x\"`"));
    }
    vector.expression()
}

fn load(entry: &Entry) -> Result<LoadDraft, Diagnostic> {
    let fields = entry.fields(&["on", "against", "force", "torque"])?;
    let vector = match (fields.get("force"), fields.get("torque")) {
        (Some(vector), None) | (None, Some(vector)) => vector,
        (None, None) => return Err(missing(entry, "force` or `torque", "force = \"F*world.x\"")),
        (Some(_), Some(torque)) => {
            return Err(torque.key.place.error("a load is a force or a torque, not both").help("make it two loads"));
        }
    };
    Ok(LoadDraft {
        name: entry.key.clone(),
        kind: if vector.key.text == "torque" { LoadKind::Torque } else { LoadKind::Force },
        vector: in_named_axes(vector)?,
        on: fields.read("on", Entry::expression)?.ok_or_else(|| missing(entry, "on", "on = \"NAME\""))?,
        against: fields.read("against", Entry::expression)?,
    })
}
