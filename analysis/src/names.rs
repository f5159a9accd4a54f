//! Options and results speak in names, and the work is done in symbols.

use indexmap::IndexMap;
use qddot_algebra::{Symbol, Values};
use qddot_model::{Diagnostic, Equations};

pub fn names(model: &Equations, symbols: impl IntoIterator<Item = Symbol>) -> Vec<String> {
    symbols.into_iter().map(|symbol| model.graph().name(symbol)).collect()
}

pub fn named_values(model: &Equations, symbols: &[Symbol], values: &Values) -> IndexMap<String, f64> {
    // Adding 0 turns −0 into 0.
    symbols.iter().map(|&symbol| (model.graph().name(symbol), values[symbol] + 0.0)).collect()
}

/// The one of `choices` that each of `typed` names. `kinds` says what they are.
pub fn symbols_named(
    model: &Equations,
    typed: &[String],
    choices: &[Symbol],
    kinds: &str,
) -> Result<Vec<Symbol>, Diagnostic> {
    let (known, mut symbols) = (names(model, choices.iter().copied()), Vec::new());
    for name in typed.iter().map(|name| name.trim().replace(['′', '’'], "'")) {
        let Some(index) = known.iter().position(|known| *known == name) else {
            let error = Diagnostic::new(format!("`{name}` is not {kinds} of the model"));
            return Err(error.suggest(
                &name,
                known.iter().map(String::as_str),
                &format!("choose among {}", known.join(", ")),
            ));
        };
        if symbols.contains(&choices[index]) {
            return Err(Diagnostic::new(format!("`{name}` is named twice")).help("name it once"));
        }
        symbols.push(choices[index]);
    }
    Ok(symbols)
}
