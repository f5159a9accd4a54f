//! The declarations: types, indices, constants and functions.

use super::{Printer, comment, harmless, public_name};
use crate::emit::body::Syntax;
use crate::emit::interface::{Entry, Function, Kind, Piece, meaning};

impl Printer<'_> {
    pub(super) fn declarations(&self) -> String {
        let (interface, prefix, real) = (&self.interface, &self.prefix, self.real());
        let mut blocks = vec![
            format!("#ifndef QDDOT_{0}_H\n#define QDDOT_{0}_H\n", prefix.to_uppercase()),
            "#include <stdbool.h>\n".into(),
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n".into(),
        ];
        if !interface.parameters.is_empty() {
            let fields: String =
                interface.parameters.iter().map(|entry| line(format!("{real} {};", entry.identifier), entry)).collect();
            let about = comment("The model's parameters. Those that are tied to others are computed from these.");
            blocks.push(format!("{about}typedef struct {{\n{fields}}} {prefix}_parameters;\n"));
        }
        blocks.push(self.indices("STATE", "STATES", "the state", &interface.state));
        blocks.push(self.indices("INPUT", "INPUTS", "the inputs; with none, pass NULL", &interface.inputs));
        if interface.function("outputs").is_some() {
            blocks.push(self.indices("OUTPUT", "OUTPUTS", "the outputs", &interface.outputs));
        }
        if interface.function("multipliers").is_some() {
            blocks.push(self.indices("MULTIPLIER", "MULTIPLIERS", "the multipliers", &interface.multipliers));
        }
        blocks.extend(
            self.constants()
                .into_iter()
                .map(|(declaration, about, _)| format!("{}extern {declaration};\n", comment(&about))),
        );
        let about = comment("All that depends on the parameters alone.");
        let prepared = interface.prepare.results.len().max(1);
        blocks.push(format!("{about}typedef struct {{\n    {real} prepared[{prepared}];\n}} {prefix}_model;\n"));
        blocks.push(format!(
            "{}{};\n",
            comment("Fills the model, which the other functions then only read."),
            self.prepare_signature()
        ));
        blocks.push(comment(
            "Each function below returns false if the state is singular or not finite; its result then means nothing.",
        ));
        let about = comment(&format!("The accelerations: {}.", interface.acceleration_names()));
        blocks.push(format!("{about}{};\n", self.accelerations_signature()));
        blocks.extend(interface.functions.iter().map(|function| self.declaration(function)));
        blocks.push("#ifdef __cplusplus\n}\n#endif\n\n#endif\n".into());
        blocks.join("\n")
    }

    fn indices(&self, one: &str, count: &str, what: &str, entries: &[Entry]) -> String {
        let prefix = self.prefix.to_uppercase();
        let members: String =
            entries.iter().map(|entry| line(format!("{prefix}_{one}_{},", entry.identifier), entry)).collect();
        format!(
            "{}enum {{\n{members}    {prefix}_{count}\n}};\n",
            comment(&format!("The order and number of the entries of {what}."))
        )
    }

    /// Each constant's declaration, meaning and values.
    pub(super) fn constants(&self) -> Vec<(String, String, Vec<String>)> {
        let (interface, prefix, real) = (&self.interface, &self.prefix, self.real());
        let size = interface.state.len();
        let of = |entries: &[Entry]| entries.iter().map(|entry| entry.value).collect::<Option<Vec<_>>>();
        let constants = [
            (
                format!("const {prefix}_parameters {prefix}_default_parameters"),
                "The values in the model's file.".to_owned(),
                of(&interface.parameters),
            ),
            (
                format!("const {real} {prefix}_initial_state[{size}]"),
                "The model's initial state at its default parameters, on any constraints.".to_owned(),
                of(&interface.state),
            ),
        ];
        let printed = constants.into_iter().filter_map(|(declaration, about, values)| {
            let values = values.filter(|values| !values.is_empty())?;
            Some((declaration, about, values.into_iter().map(|value| self.number(value)).collect()))
        });
        printed.collect()
    }

    fn declaration(&self, function: &Function) -> String {
        let name = public_name(function);
        let declaration =
            format!("{}{};\n", comment(&self.interface.about(function).join(" ")), self.signature(function));
        if function.pieces.len() == 1 {
            return declaration;
        }
        let field =
            |piece: &Piece| format!("    {}; {}", self.variable(piece, piece.name), comment(meaning(piece.name)));
        let fields: String = function.pieces.iter().filter(|piece| !piece.range.is_empty()).map(field).collect();
        format!("typedef struct {{\n{fields}}} {}_{name}_result;\n\n{declaration}", self.prefix)
    }

    fn variable(&self, piece: &Piece, name: &str) -> String {
        let real = self.real();
        match piece.kind {
            Kind::Scalar => format!("{real} {name}"),
            _ if piece.range.is_empty() => format!("{real} *{name}"),
            Kind::Matrix(rows, columns) => format!("{real} {name}[{rows}][{columns}]"),
            _ => format!("{real} {name}[{}]", piece.range.len()),
        }
    }

    pub(super) fn prepare_signature(&self) -> String {
        let prefix = &self.prefix;
        let parameters = if self.interface.parameters.is_empty() {
            String::new()
        } else {
            format!(", const {prefix}_parameters *parameters")
        };
        format!("void {prefix}_prepare({prefix}_model *model{parameters})")
    }

    pub(super) fn signature(&self, function: &Function) -> String {
        let (name, real) = (public_name(function), self.real());
        let result = match &function.pieces[..] {
            [piece] if piece.kind == Kind::Scalar => format!("{real} *result"),
            [piece] => self.variable(piece, "result"),
            _ => format!("{}_{name}_result *result", self.prefix),
        };
        let accelerations =
            function.takes_accelerations().map(|count| format!("const {real} accelerations[{count}], "));
        self.any_signature(name, &(accelerations.unwrap_or_default() + &result))
    }

    pub(super) fn accelerations_signature(&self) -> String {
        self.any_signature(
            "accelerations",
            &format!("{} result[{}]", self.real(), self.interface.accelerations().len().max(1)),
        )
    }

    fn any_signature(&self, name: &str, rest: &str) -> String {
        let (prefix, real, size) = (&self.prefix, self.real(), self.interface.state.len());
        let inputs = match self.interface.inputs.len() {
            0 => "*inputs".into(),
            count => format!("inputs[{count}]"),
        };
        format!(
            "bool {prefix}_{name}(\n    const {prefix}_model *model, {real} t, const {real} state[{size}], const {real} {inputs}, {rest})"
        )
    }
}

/// One line of a structure or an enumeration, with what its identifier does not say.
fn line(code: String, entry: &Entry) -> String {
    let name = (entry.name != entry.identifier).then_some(entry.name.as_str());
    let remarks: Vec<_> = name.into_iter().chain([entry.comment.as_str()]).filter(|text| !text.is_empty()).collect();
    if remarks.is_empty() {
        format!("    {code}\n")
    } else {
        format!("    {code} /* {} */\n", harmless(&remarks.join(": ")))
    }
}
