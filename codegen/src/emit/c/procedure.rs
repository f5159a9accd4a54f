//! The body of a function that only calls others.

use super::Printer;
use crate::compile::{Operand, Procedure};
use crate::emit::body::Syntax;
use crate::emit::interface::{Function, Kind};

impl Printer<'_> {
    /// The inside of the function, up to where its results are in place.
    pub(super) fn procedure(&self, function: &Function, procedure: &Procedure) -> String {
        let (real, count) = (self.real(), procedure.directions);
        let operands = procedure.calls.iter().flat_map(|call| &call.arguments);
        let is_read = |name: &&str| operands.clone().any(|operand| operand.variable() == Some(name));
        let unread = function.routine.arguments.iter().map(|port| port.name).filter(|name| !is_read(name));
        let mut lines: Vec<_> = unread.map(|name| format!("(void){name};")).collect();
        lines.push("bool regular = true;".into());
        for (position, call) in procedure.calls.iter().enumerate() {
            let (called, name) = (self.interface.function(call.function).expect("it is defined"), call.result);
            let each = |text: String| if call.is_directional { text } else { String::new() };
            if procedure.calls[..position].iter().all(|earlier| earlier.result != name) {
                lines.push(match called.structure {
                    Some(structure) => format!("{}_{structure}_result {name};", self.prefix),
                    None => {
                        self.variable(called.pieces[0].kind, &format!("{name}{}", each(format!("[{count}]")))) + ";"
                    }
                });
            }
            let is_array = called.structure.is_none() && called.pieces[0].kind != Kind::Scalar;
            let arguments: String = call.arguments.iter().map(|&operand| self.operand(operand) + ", ").collect();
            let result = format!("{}{name}{}", if is_array { "" } else { "&" }, each("[j]".into()));
            let statement = format!("regular &= {}(model, {arguments}{result});", self.name_of(called));
            let repeat = format!("for (int j = 0; j < {}; ++j)", procedure.runs(call));
            if call.arguments.contains(&Operand::Direction) {
                let inside = [format!("{real} direction[{count}] = {{0}};"), "direction[j] = 1;".into(), statement];
                lines.push(repeat + " {");
                lines.extend(inside.map(|line| format!("    {line}")));
                lines.push("}".into());
            } else {
                lines.push(if call.is_directional || call.times > 1 {
                    format!("{repeat} {statement}")
                } else {
                    statement
                });
            }
        }
        for (&result, piece) in procedure.results.iter().zip(&function.pieces).filter(|pair| !pair.1.range.is_empty()) {
            let target = if function.structure.is_some() { format!("result->{}", piece.name) } else { "result".into() };
            if let (Operand::Columns(name, first), Kind::Matrix(rows, columns)) = (result, piece.kind) {
                let first = if first > 0 { format!("{first} + ") } else { String::new() };
                lines.push(format!("for (int i = 0; i < {rows}; ++i)"));
                lines.push(format!("    for (int j = 0; j < {columns}; ++j) {target}[i][j] = {name}[{first}j][i];"));
            } else {
                let (length, source) = (piece.range.len(), self.operand(result));
                lines.push(format!("for (int i = 0; i < {length}; ++i) {target}[i] = {source}[i];"));
            }
        }
        super::syntax::indented(lines)
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Number(value) => self.number(value),
            Operand::Field(name, field) => format!("{name}.{field}"),
            Operand::Along(name) => format!("{name}[j]"),
            _ => operand.variable().unwrap_or("direction").into(),
        }
    }
}
