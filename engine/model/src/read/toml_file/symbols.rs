//! The tables that declare symbols: parameters, coordinates, inputs, speeds, states, outputs, definitions and functions.

use rustc_hash::FxHashSet;

use crate::Diagnostic;
use crate::read::draft::{Draft, FunctionDraft, Name, SymbolDraft};
use crate::read::entry::{Entry, Fields};
use crate::read::limits;

/// What `declared` makes of each entry in the table at `key`. A list of names may stand for that table.
fn table_or_list<T>(
    file: &Fields,
    key: &str,
    listed: impl Fn(Name) -> T,
    declared: impl Fn(&Entry) -> Result<T, Diagnostic>,
) -> Result<Vec<T>, Diagnostic> {
    // An element keeps the key of its list.
    let lists: FxHashSet<_> =
        file.all(key).filter(|table| table.value.is_array()).map(|list| list.key.place.span.start).collect();
    let read = |entry: &Entry| {
        if lists.contains(&entry.key.place.span.start) { entry.name().map(&listed) } else { declared(entry) }
    };
    file.members(key, |table| table.elements().map_or_else(|| table.entries(), Ok))?.iter().map(read).collect()
}

pub fn symbols(file: &Fields, key: &str, known: &[&str]) -> Result<Vec<SymbolDraft>, Diagnostic> {
    table_or_list(file, key, SymbolDraft::new, |entry| symbol(entry, known))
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
    symbol.latex = fields.read("latex", crate::read::latex::read)?;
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
pub fn redeclare(symbols: &mut Vec<SymbolDraft>, declared: Vec<SymbolDraft>) {
    let inherited = symbols.len();
    for symbol in declared {
        match symbols[..inherited].iter_mut().find(|old| old.name.text == symbol.name.text) {
            Some(old) => *old = symbol,
            None => symbols.push(symbol),
        }
    }
}

pub fn speed(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let mut speed = symbol(entry, &["equals", "value", "latex"])?;
    if !entry.value.is_table() {
        speed.formula = speed.value.take();
    }
    // A joint's speed needs no `equals`, so any other's is missed once the joints are known.
    Ok(speed)
}

pub fn state(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let state = symbol(entry, &["value", "derivative", "latex"])?;
    if state.formula.is_some() {
        Ok(state)
    } else {
        Err(entry.missing("derivative", "{ value = 0, derivative = \"...\" }"))
    }
}

pub fn output(entry: &Entry) -> Result<SymbolDraft, Diagnostic> {
    let mut output = symbol(entry, &["value", "latex"])?;
    output.formula = Some(output.value.take().ok_or_else(|| entry.missing("value", "value = \"...\""))?);
    Ok(output)
}

pub fn definition(entry: &Entry, draft: &mut Draft) -> Result<(), Diagnostic> {
    if !entry.value.is_table() {
        draft.definitions.push((entry.key.clone(), entry.expression()?));
        return Ok(());
    }
    let known = ["value", "keep", "latex"];
    let symbol = symbol(entry, &known)?;
    let value = symbol.value.clone().ok_or_else(|| entry.missing("value", "value = \"...\""))?;
    draft.definitions.push((entry.key.clone(), value));
    if entry.fields(&known)?.read("keep", Entry::boolean)? == Some(true) {
        draft.kept.push(symbol);
    }
    Ok(())
}

pub fn functions(file: &Fields) -> Result<Vec<FunctionDraft>, Diagnostic> {
    let unspecified =
        |name: Name| FunctionDraft { name, arguments: Vec::new(), law: None, latex: None, comment: String::new() };
    table_or_list(file, "functions", unspecified, function)
}

fn function(entry: &Entry) -> Result<FunctionDraft, Diagnostic> {
    if !entry.value.is_table() {
        return Err(entry.expected("a table, such as `{ of = \"s\", law = \"-k/s\" }`"));
    }
    let fields = entry.fields(&["of", "law", "latex"])?;
    let arguments = fields.list("of").iter().map(Entry::name).collect::<Result<Vec<_>, _>>()?;
    let law = fields.read("law", Entry::expression)?;
    if law.is_some() && arguments.is_empty() {
        return Err(entry.missing("of", "of = \"s\""));
    }
    if let Some(excess) = arguments.get(limits::ARGUMENTS) {
        return Err(excess.place.past_limit("this function has more arguments", limits::ARGUMENTS, ""));
    }
    for (index, argument) in arguments.iter().enumerate() {
        if argument.text.contains(',') {
            return Err(argument.place.error("this is more than one name").help("list them, as in `[\"x\", \"y\"]`"));
        }
        if arguments[..index].iter().any(|earlier| earlier.text == argument.text) {
            return Err(argument
                .place
                .error(format!("two arguments are called `{}`", argument.text))
                .help("rename one"));
        }
    }
    let latex = fields.read("latex", crate::read::latex::read)?;
    Ok(FunctionDraft { name: entry.key.clone(), arguments, law, latex, comment: entry.comment() })
}
