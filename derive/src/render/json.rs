//! A document for programs: its results and statements, as strings in the syntax of a model file.

use qddot_algebra::{Formula, Printer};
use serde_json::{Map, Value, json};

use super::math::print;
use crate::Typesetter;
use crate::block::{Block, Math, Role};

pub(super) fn object(document: &Typesetter) -> String {
    let printer = document.printer();
    let formulas: Map<_, _> = document.results.iter().map(|(key, math)| (key.clone(), value(printer, math))).collect();
    let (mut definitions, mut lists) = (Map::new(), Map::new());
    for statement in document.blocks.iter().flat_map(Block::statements) {
        let (first, last) = (&statement.members[0], &statement.members[statement.members.len() - 1]);
        match (statement.role, first) {
            (Role::Equation(list), _) => {
                let sign = statement.sign(printer.notation());
                let text = format!("{}{sign}{}", print(printer, first), print(printer, last));
                if let Value::Array(list) = lists.entry(list).or_insert_with(|| json!([])) {
                    list.push(text.into());
                }
            }
            (Role::Restatement, _) => {}
            (_, Math::Formula(Formula::Symbol(name))) => {
                definitions.entry(printer.symbol(*name)).or_insert_with(|| value(printer, last));
            }
            _ => {}
        }
    }
    let mut object =
        Map::from_iter([("name".into(), json!(document.model.name)), ("formulas".into(), formulas.into())]);
    object.insert("definitions".into(), definitions.into());
    object.extend(lists);
    format!("{:#}", Value::Object(object))
}

/// A string, or for a matrix its rows.
fn value(printer: &Printer, math: &Math) -> Value {
    match math {
        Math::Matrix(rows) => {
            rows.iter().map(|row| row.iter().map(|entry| printer.print(entry)).collect::<Value>()).collect()
        }
        _ => print(printer, math).into(),
    }
}
