//! `NAME=VALUE` settings, which replace values in a [`Draft`] before anything is computed from them.

use super::builder::names::identifier;
use super::draft::{Draft, SymbolDraft};
use super::expression::{Kind, Text, parse, undotted};
use super::robot::Loader;
use crate::{Diagnostic, Source};

/// Gives `loader` the settings that change how a robot is read, and returns the others.
pub fn take_robots<'a>(settings: &[&'a str], loader: &mut Loader) -> Result<Vec<&'a str>, Diagnostic> {
    let mut others = Vec::new();
    for &setting in settings {
        if let Some(argument) = setting.strip_prefix("xacro.") {
            let malformed =
                || Diagnostic::new(format!("the argument `{argument}` has no value")).help("write NAME=VALUE");
            let (name, value) = argument.split_once('=').ok_or_else(malformed)?;
            // ROS writes `NAME:=VALUE`.
            loader.arguments.push((name.trim_end_matches(':').trim().into(), value.into()));
        } else if let Some(Ok(floating)) = setting.strip_prefix("robot.floating=").map(str::parse) {
            loader.floating = floating;
        } else {
            others.push(setting);
        }
    }
    Ok(others)
}

pub fn apply(draft: &mut Draft, setting: &str) -> Result<(), Diagnostic> {
    let source = Source::new("the option `set`", setting);
    let part = |span: std::ops::Range<usize>| {
        parse(&Text { content: setting[span.clone()].into(), place: source.place(span) })
    };
    let malformed =
        || source.place(0..setting.len()).error("a setting is NAME=VALUE").help("an example is the setting `m=2`");
    let equals = setting.find('=').ok_or_else(malformed)?;
    if setting.split_once(',').is_some_and(|(_, rest)| rest.contains('=')) {
        return Err(malformed().help("give each name a setting of its own"));
    }
    // A joint may be named as its robot's file has it, unless another joint came to the same name.
    let written = setting[..equals].trim();
    let (stem, marks) = written.split_at(written.trim_end_matches('\'').len());
    let has = |name: &str| draft.names().any(|known| known.text == name);
    let renamed = Some(identifier(stem)).filter(|name| has(name) && !has(&format!("{name}_joint")));
    let target = match renamed {
        Some(name) => parse(&Text { content: name + marks, place: source.place(0..equals) })?,
        None => part(0..equals)?,
    };
    let value = part(equals + 1..setting.len())?;
    let Kind::Name(name, primes) = &target.kind else { return Err(malformed()) };

    let find = |symbols: &[SymbolDraft]| symbols.iter().position(|symbol| symbol.name.text == *name);
    let slot = match primes {
        0 if name == "t" => &mut draft.start_time,
        0 if let Some(i) = find(&draft.parameters) => &mut draft.parameters[i].value,
        0 if let Some(i) = find(&draft.coordinates) => &mut draft.coordinates[i].value,
        0 if let Some(i) = find(&draft.inputs) => &mut draft.inputs[i].value,
        0 if let Some(i) = find(&draft.states) => &mut draft.states[i].value,
        0 if let Some(i) = find(&draft.speeds) => {
            draft.set_speeds.push(i);
            &mut draft.speeds[i].value
        }
        1 if let Some(i) = find(&draft.coordinates) => {
            draft.set_rates.push(i);
            &mut draft.coordinates[i].rate
        }
        1.. if let Some(i) = find(&draft.inputs) => {
            draft.derivative_laws.push((i, *primes, value));
            return Ok(());
        }
        _ => {
            let tables = [&draft.parameters, &draft.coordinates, &draft.inputs, &draft.states, &draft.speeds];
            let others = tables.into_iter().flatten().map(|symbol| symbol.name.text.as_str());
            let error = target.place.error(format!("the model has no `{}` to set", target.place.text()));
            let advice = "a parameter, coordinate, rate, speed, state, input or `t` can be set";
            if let Some(stem) = undotted(name).filter(|stem| draft.coordinates.iter().any(|q| q.name.text == *stem)) {
                return Err(
                    error.help(format!("the rate of `{stem}` is `{stem}'`, which a shell needs in double quotes"))
                );
            }
            let known = others.clone().any(|other| other == name);
            return Err(if known { error.help(advice) } else { error.suggest(name, others, advice) });
        }
    };
    *slot = Some(value);
    Ok(())
}
